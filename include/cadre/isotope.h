/** @file
 * The keys of an isotope, and their names. Values go through the functions of entity.h.
 *
 * Saves match named keys by name. Names are not state: a rollback keeps them, and the hash is
 * blind to them. */
#ifndef CADRE_ISOTOPE_H
#define CADRE_ISOTOPE_H

#include "base.h"

/** The keys that `slot` holds or, with slot 0, that any entity holds, ascending. For an isotope
 * with a default: every key that was written or given to a system. Stores at most `capacity`, and
 * returns how many there are. */
CADRE_API uint32_t cadre_keys(cadre_world *world, cadre_component component, uint32_t slot,
    uint32_t *keys, uint32_t capacity);

/** Names a key. A key has one name for the world's life, and a name one key. */
CADRE_API cadre_status cadre_key_set_name(cadre_world *world, cadre_component component,
    uint32_t key, const char *name);

/** Stores the key of that name. A new name takes the lowest key that has no name and no use. */
CADRE_API cadre_status cadre_key_intern(cadre_world *world, cadre_component component,
    const char *name, uint32_t *key);

/** Stores the key of that name and returns true, if there is one. */
CADRE_API bool cadre_key_find(cadre_world *world, cadre_component component, const char *name,
    uint32_t *key);

/** The key's name, good for the world's life, or NULL. */
CADRE_API const char *cadre_key_name(cadre_world *world, cadre_component component, uint32_t key);

#endif
