/** @file
 * Reading and changing entities, globals and events.
 *
 * `to` is a world (at once) or a system's `ACommands` (when it returns). `from` is a world or a
 * system's CADRE_ENTITIES. `ref` is an `ARef`. Ownership, errors and the lives of pointers are
 * those of the function API.
 *
 * `A` may be a family. A component that the entity's member lacks is then absent: reading or
 * removing it is no error, and setting or adding it is CADRE_ERROR_UNKNOWN. */
#ifndef CADRE_TYPED_ENTITY_H
#define CADRE_TYPED_ENTITY_H

#include "access.h"
#include "archetype.h"

/** A `const` pointer to the entity's value, or NULL if it has none. */
#define CADRE_GET(world, A, c, ref) CADRE_IMPL_GET(false, world, A, c, 0, ref)

/** A pointer through which to change the entity's value in place, or NULL if it has none. */
#define CADRE_EDIT(world, A, c, ref) CADRE_IMPL_EDIT(false, world, A, c, 0, ref)

/** Whether the entity has the component, which may be `deleting`. */
#define CADRE_HAS(world, A, c, ref) CADRE_IMPL_HAS(false, world, A, c, 0, ref)

/** `CADRE_SET(to, A, c, ref, value)` gives the entity this value. Returns a cadre_status. */
#define CADRE_SET(to, A, c, ref, ...) CADRE_IMPL_SET(false, to, A, c, 0, ref, __VA_ARGS__)

/** Adds a tag, or an optional that is zero or comes from its initializer. One that is present
 * stays as it is. Returns a cadre_status. */
#define CADRE_ADD(to, A, c, ref) CADRE_IMPL_TOGGLE(cadre_impl_add, false, to, A, c, 0, ref)

/** Removes a tag or an optional, if present. Returns a cadre_status. */
#define CADRE_REMOVE(to, A, c, ref) CADRE_IMPL_TOGGLE(cadre_impl_remove, false, to, A, c, 0, ref)

/** CADRE_GET under one key of an isotope. */
#define CADRE_GET_ISOTOPE(world, A, c, key, ref) CADRE_IMPL_GET(true, world, A, c, key, ref)

/** CADRE_EDIT under one key of an isotope. */
#define CADRE_EDIT_ISOTOPE(world, A, c, key, ref) CADRE_IMPL_EDIT(true, world, A, c, key, ref)

/** CADRE_HAS under one key of an isotope. */
#define CADRE_HAS_ISOTOPE(world, A, c, key, ref) CADRE_IMPL_HAS(true, world, A, c, key, ref)

/** `CADRE_SET_ISOTOPE(to, A, c, key, ref, value)` is CADRE_SET under one key of an isotope. */
#define CADRE_SET_ISOTOPE(to, A, c, key, ref, ...) \
    CADRE_IMPL_SET(true, to, A, c, key, ref, __VA_ARGS__)

/** CADRE_ADD under one key of an isotope. */
#define CADRE_ADD_ISOTOPE(to, A, c, key, ref) \
    CADRE_IMPL_TOGGLE(cadre_impl_add, true, to, A, c, key, ref)

/** CADRE_REMOVE under one key of an isotope. */
#define CADRE_REMOVE_ISOTOPE(to, A, c, key, ref) \
    CADRE_IMPL_TOGGLE(cadre_impl_remove, true, to, A, c, key, ref)

/** Deletes the entity; twice is harmless. Returns a cadre_status. */
#define CADRE_DELETE(to, A, ref) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_delete(CADRE_IMPL_TO(A, to), CADRE_IMPL_ENTITY(A, ref)))

/** Deletes every entity of the archetype or family. Returns a cadre_status. */
#define CADRE_DELETE_ALL(world, A) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_delete_all(world, CADRE_IMPL_SUBJECT(A)))

/** How many entities have not been deleted. */
#define CADRE_COUNT(from, A) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_count(CADRE_IMPL_FROM(A, from), CADRE_IMPL_SUBJECT(A)))

/** Whether `ref` is an entity that has not been deleted. Any reference may be asked about. */
#define CADRE_ALIVE(from, A, ref) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_alive(CADRE_IMPL_FROM(A, from), CADRE_IMPL_ENTITY(A, ref)))

/** An `AWeak` for the entity; null if `ref` is null or deleted. */
#define CADRE_WEAK(from, A, ref)                                                \
    CADRE_IMPL_WITH_REFS(A,                                                     \
        (CADRE_IMPL_OF(weak, A))(cadre_impl_make_weak(CADRE_IMPL_FROM(A, from), \
            CADRE_IMPL_ENTITY(A, ref))))

/** The `ARef` of an `AWeak`'s entity; null once that has been deleted. */
#define CADRE_UPGRADE(from, A, weak)                                                             \
    CADRE_IMPL_WITH_REFS(A,                                                                      \
        CADRE_IMPL_REF_TO(A, cadre_impl_upgrade(CADRE_IMPL_FROM(A, from), CADRE_IMPL_SUBJECT(A), \
                                 (CADRE_IMPL_OF(identity, A))(weak))))

/** A `T *` to the world's global, good for the world's life, or NULL with an error. */
#define CADRE_GET_GLOBAL(world, T) \
    CADRE_IMPL_WITH_TYPE(T,        \
        ((T *)cadre_impl_get_global(world, CADRE_TYPE(T), CADRE_IMPL_LAYOUT(T), CADRE_IMPL_SITE)))

/** `CADRE_EMIT(to, T, event)` queues an event. Here `to` is a world or the variable of a
 * `CADRE_EMITS(T, var)`. Returns a cadre_status. */
#define CADRE_EMIT(to, T, ...)                                                         \
    CADRE_IMPL_WITH_TYPE(T,                                                            \
        (CADRE_IMPL_STORER(emit, T))(CADRE_IMPL_TARGET(CADRE_IMPL_OF(emitter, T), to), \
            CADRE_TYPE(T), CADRE_IMPL_LAYOUT(T), CADRE_IMPL_HOLD(T, __VA_ARGS__),      \
            CADRE_IMPL_SITE))

/** @cond */

#define CADRE_IMPL_FROM(A, from) CADRE_IMPL_TARGET(CADRE_IMPL_OF(entities, A), from)

/* `check` is CADRE_IMPL_REQUIRE in an expression, and CADRE_IMPL_ASSERT_TRAITS among declarations.
 */
#define CADRE_IMPL_CHECK_KEYED(check, A, c, keyed)                 \
    check(CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_KEYED) == (keyed), \
        CADRE_IMPL_TITLE(A, c) ": isotopes take a key, and other components do not")
#define CADRE_IMPL_CHECK_VALUED(check, A, c)             \
    check(CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_VALUED), \
        CADRE_IMPL_TITLE(A, c) " is a tag, and has no value")

#define CADRE_IMPL_CHECK_WRITTEN(check, A, c, writes)                 \
    check(!(writes) || !CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_FIXED), \
        CADRE_IMPL_TITLE(A, c) " is an id, which never changes")

/* The arguments that find a value, behind the checks that it is one. */
#define CADRE_IMPL_VALUE_AT(keyed, A, c, key, ref)                                       \
    CADRE_IMPL_NAMED(A, c),                                                              \
        (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed),                        \
            CADRE_IMPL_CHECK_VALUED(CADRE_IMPL_REQUIRE, A, c), CADRE_IMPL_TRAITS(A, c)), \
        sizeof(CADRE_IMPL_VALUE(A, c)), key, CADRE_IMPL_WHO(A, ref)

#define CADRE_IMPL_GET(keyed, world, A, c, key, ref)           \
    CADRE_IMPL_WITH_COMPONENT(A, c,                            \
        ((const CADRE_IMPL_VALUE(A, c) *)cadre_impl_get(world, \
            CADRE_IMPL_VALUE_AT(keyed, A, c, key, ref))))

#define CADRE_IMPL_EDIT(keyed, world, A, c, key, ref)     \
    CADRE_IMPL_WITH_COMPONENT(A, c,                       \
        ((CADRE_IMPL_VALUE(A, c) *)cadre_impl_edit(world, \
            CADRE_IMPL_VALUE_AT(keyed, A, c,              \
                (CADRE_IMPL_CHECK_WRITTEN(CADRE_IMPL_REQUIRE, A, c, true), key), ref))))

#define CADRE_IMPL_SET(keyed, to, A, c, key, ref, ...)                          \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                             \
        CADRE_IMPL_SET_AS(A, c, CADRE_IMPL_TO(A, to),                           \
            CADRE_IMPL_TEMPORARY(cadre_impl_named, CADRE_IMPL_NAMING(A, c)),    \
            (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed),           \
                CADRE_IMPL_CHECK_VALUED(CADRE_IMPL_REQUIRE, A, c),              \
                CADRE_IMPL_CHECK_WRITTEN(CADRE_IMPL_REQUIRE, A, c, true), key), \
            CADRE_IMPL_WHO(A, ref), CADRE_IMPL_HOLD(CADRE_IMPL_VALUE(A, c), __VA_ARGS__)))

#define CADRE_IMPL_HAS(keyed, world, A, c, key, ref)                                            \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                             \
        cadre_impl_has(world, CADRE_IMPL_NAMED(A, c),                                           \
            (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed), CADRE_IMPL_TRAITS(A, c)), \
            key, CADRE_IMPL_WHO(A, ref)))

#define CADRE_IMPL_TOGGLE(function, keyed, to, A, c, key, ref)                       \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                  \
        function(CADRE_IMPL_TO(A, to), CADRE_IMPL_NAMED(A, c),                       \
            (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, keyed),                \
                CADRE_IMPL_REQUIRE(CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_REMOVABLE), \
                    CADRE_IMPL_TITLE(A, c) " cannot be added or removed"),           \
                CADRE_IMPL_TRAITS(A, c)),                                            \
            key, CADRE_IMPL_WHO(A, ref)))

/** @endcond */

#endif
