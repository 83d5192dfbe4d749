/** @file
 * Components: the named, typed columns of an archetype. */
#ifndef CADRE_COMPONENT_H
#define CADRE_COMPONENT_H

#include "type.h"

/** When an entity has a component. */
typedef enum cadre_component_kind {
    CADRE_COMPONENT_REQUIRED = 0,  /**< Always; zero unless given. */
    CADRE_COMPONENT_COMPUTED = 1,  /**< Always; from its initializer unless given. */
    CADRE_COMPONENT_OPTIONAL = 2,  /**< A value and a presence bit. */
    CADRE_COMPONENT_TAG = 3,       /**< A presence bit alone. */
    CADRE_COMPONENT_FINALIZER = 4, /**< An optional that postpones the freeing of its entity. */
    CADRE_COMPONENT_ISOTOPE = 5,   /**< An optional value under each uint32_t key. */
    /** A value under every key: zero, or what its initializer gives, until it is written. */
    CADRE_COMPONENT_DEFAULT_ISOTOPE = 6,
    CADRE_COMPONENT_GIVEN = 7, /**< Always; a creation that does not give it is refused. */
    /** Always, and it never changes: a cadre_id, which is made unless one other than 0 is given. An
     * archetype has at most one. */
    CADRE_COMPONENT_ID = 8
} cadre_component_kind;

/** A component. Every archetype also has the built-in tag `deleting`. */
typedef struct cadre_component_desc {
    const char *name CADRE_IMPL_ZERO;
    const cadre_type *type CADRE_IMPL_ZERO; /**< NULL for a tag. */
    cadre_component_kind kind CADRE_IMPL_ZERO;
    cadre_rule on_delete CADRE_IMPL_ZERO;
    bool tracked CADRE_IMPL_ZERO; /**< Systems may ask what was added, changed and removed. */
    /** For optionals, finalizers and optional isotopes: memory follows the values present. */
    bool sparse CADRE_IMPL_ZERO;
    const char *alias CADRE_IMPL_ZERO; /**< Former names, comma-separated, for loading saves. */
    /** Its references own their targets, which are deleted, cloned and copied with the holder. An
     * entity has at most one owner, and does not own itself through others. Unless `on_delete` is
     * given, it is CADRE_CASCADE for a required reference and CADRE_CLEAR for any other. It cannot
     * be CADRE_RESTRICT. */
    bool owns CADRE_IMPL_ZERO;
} cadre_component_desc;

/** The values of an isotope for a new entity: `values[i]` goes under `keys[i]`. */
typedef struct cadre_isotope_values {
    const uint32_t *keys CADRE_IMPL_ZERO;
    const void *values CADRE_IMPL_ZERO;
    uint32_t count CADRE_IMPL_ZERO;
} cadre_isotope_values;

/** What a new entity is given.
 *
 * `values[i]` is NULL (not given) or points to a value, to a bool for a tag, or to
 * cadre_isotope_values for an isotope. It belongs to `components[i]` or, where `components` is
 * NULL, to the archetype's i-th component in order of declaration. */
typedef struct cadre_row {
    const void *const *values CADRE_IMPL_ZERO;
    uint32_t count CADRE_IMPL_ZERO;
    const cadre_component *components CADRE_IMPL_ZERO;
} cadre_row;

#endif
