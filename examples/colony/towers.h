/* The towers: what they aim at, and what their shots do. */
#ifndef COLONY_TOWERS_H
#define COLONY_TOWERS_H

#include "model.h"

typedef struct WeaponSpec {
    const char *name;
    uint32_t price; /* of the first level; level n costs n times as much */
    float range, radius;
    uint16_t harm; /* at the first level; it doubles with each */
    uint8_t reload, ailments;
} WeaponSpec;

/* Accepts any number, since a loaded one may be no enumerator. */
const WeaponSpec *weapon_spec(Weapon weapon);

void towers_add_systems(cadre_schema *schema);

#endif
