/** @file
 * The host between ticks: taking events and changes, and steering systems by their parameters.
 * Errors and the lives of pointers are those of the function API. */
#ifndef CADRE_TYPED_HOST_H
#define CADRE_TYPED_HOST_H

#include "../host.h"
#include "../schedule.h"
#include "entity.h"

/** A `const T *` to the events that the host has not taken yet, NULL if there are none. `count`
 * points to a `uint32_t`, which receives their number. */
#define CADRE_TAKE_EVENTS(world, T, count) \
    CADRE_IMPL_WITH_TYPE(T,                \
        ((const T *)cadre_impl_take_events(world, CADRE_TYPE(T), count, CADRE_IMPL_SITE)))

/** Lets the host take the changes of the tracked component `c`. Returns a cadre_status. */
#define CADRE_ADD_CHANGES(schema, A, c) CADRE_IMPL_ADD_CHANGES(false, schema, A, c, 0)

/** CADRE_ADD_CHANGES for one key of an isotope. */
#define CADRE_ADD_CHANGES_ISOTOPE(schema, A, c, key) CADRE_IMPL_ADD_CHANGES(true, schema, A, c, key)

/** A struct like the variable of a CADRE_CHANGES. Each use is a new type, so give it a name with
 * `typedef` to pass it on. */
#define CADRE_CHANGES_TYPE(A, c)                       \
    struct {                                           \
        A##List added, changed, removed;               \
        const A##Weak *removed_weak;                   \
        const CADRE_IMPL_VALUE(A, c) * removed_values; \
    }

/** Fills the CADRE_CHANGES_TYPE that `changes` points to with how `c` differs from when the host
 * last asked. Returns a cadre_status. */
#define CADRE_TAKE_CHANGES(world, A, c, changes) \
    CADRE_IMPL_TAKE_CHANGES(false, world, A, c, 0, changes)

/** CADRE_TAKE_CHANGES for one key of an isotope. */
#define CADRE_TAKE_CHANGES_ISOTOPE(world, A, c, key, changes) \
    CADRE_IMPL_TAKE_CHANGES(true, world, A, c, key, changes)

/** A `const T *` to the parameters of the system that the text `name` names, or NULL with an error.
 */
#define CADRE_GET_PARAMS(world, name, T) \
    CADRE_IMPL_WITH_TYPE(T,              \
        ((const T *)cadre_get_params(world, name, CADRE_TYPE(T), CADRE_IMPL_SITE)))

/** `CADRE_SET_PARAMS(world, name, T, value)` gives that system a copy of the value as its
 * parameters. Returns a cadre_status. */
#define CADRE_SET_PARAMS(world, name, T, ...)                            \
    CADRE_IMPL_WITH_TYPE(T, cadre_set_params(world, name, CADRE_TYPE(T), \
                                CADRE_IMPL_HOLD(T, __VA_ARGS__), CADRE_IMPL_SITE))

/** @cond */

CADRE_IMPL_FUNCTION const void *cadre_impl_take_events(cadre_world *world, const cadre_type *type,
    uint32_t *count, const char *site)
{
    cadre_events events = {NULL, 0};
    (void)cadre_take_events(world, type, count ? &events : NULL, site);
    if (count)
        *count = events.count;
    return events.items;
}

#define CADRE_IMPL_ADD_CHANGES(keyed, schema, A, c, key)                           \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                \
        cadre_schema_add_changes(schema, CADRE_IMPL_QUOTE(A), CADRE_IMPL_QUOTE(c), \
            (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed), key)))

/* A CADRE_CHANGES_TYPE has the layout of both these structs. */
CADRE_IMPL_FUNCTION cadre_status cadre_impl_take_changes(cadre_world *world, cadre_impl_named named,
    bool family, uint32_t key, void *typed)
{
    const cadre_component component = cadre_impl_component(cadre_impl_outside(world), named);
    union {
        cadre_changes own;
        cadre_family_changes shared;
    } changes;
    const cadre_status status =
        family ? cadre_take_family_changes(world, component, key, typed ? &changes.shared : NULL)
               : cadre_take_changes(world, component, key, typed ? &changes.own : NULL);
    if (typed)
        memcpy(typed, &changes, sizeof changes);
    return status;
}

#define CADRE_IMPL_TAKE_CHANGES(keyed, world, A, c, key, changes)                               \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                             \
        cadre_impl_take_changes(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A) != 0, key, \
            (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed),                           \
                CADRE_IMPL_REQUIRE(CADRE_IMPL_IS(A##List *, &(changes)->added) &&               \
                                       CADRE_IMPL_IS(const CADRE_IMPL_VALUE(A, c) **,           \
                                           &(changes)->removed_values),                         \
                    "the changes of " CADRE_IMPL_TITLE(A,                                       \
                        c) " go into a CADRE_CHANGES_TYPE of theirs"),                          \
                (changes))))

/** @endcond */

#endif
