/* What the player does: building, upgrading and selling. */
#ifndef COLONY_ORDERS_H
#define COLONY_ORDERS_H

#include "model.h"

/* What it costs to bring a tower to `level` from the one below. */
uint32_t level_price(const WeaponSpec *spec, uint32_t level);

/* What selling a tower pays: half of all that it cost. */
uint32_t sale_price(const WeaponSpec *spec, uint32_t level);

void orders_add_systems(cadre_schema *schema);

#endif
