/** @file
 * Holders, hierarchies and roots, outside systems. Errors and the lives of lists are those of the
 * function API; a list whose `refs` is NULL is a failure. Inside a system, use CADRE_HOLDERS. */
#ifndef CADRE_TYPED_REFERENCE_H
#define CADRE_TYPED_REFERENCE_H

#include "../reference.h"
#include "typed.h"

/** An `AList` of the entities of `A` that refer to `target` through `c`, which is a reference or an
 * owned list of references. It is ascending, and has no deleting entity. */
#define CADRE_GET_HOLDERS(world, A, c, target)                  \
    CADRE_IMPL_LIST(A,                                          \
        cadre_impl_holders(world, CADRE_IMPL_NAMED(A, c), NULL, \
            (1 ? (target) : CADRE_IMPL_LITERAL(CADRE_IMPL_IN(referent, A, c), 0)).slot))

/** CADRE_GET_HOLDERS through a member of `c`, such as `link.next`, that refers to `Target`. */
#define CADRE_GET_HOLDERS_BY(world, A, c, field, Target, target)                                   \
    CADRE_IMPL_LIST(A,                                                                             \
        cadre_impl_holders(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_PATH_TO(Target, A, c, field), \
            CADRE_SLOT_OF(Target, target)))

/** An `AList` of every entity, each followed by its descendants. `c` is an `ARef` to the parent. */
#define CADRE_PARENTS_FIRST(world, A, c)                                             \
    CADRE_IMPL_LIST(A,                                                               \
        cadre_impl_parents_first(world, CADRE_IMPL_NAMED(A, c),                      \
            (CADRE_IMPL_REQUIRE(CADRE_IMPL_IS(CADRE_IMPL_JOIN(A, Ref) *,             \
                                    (CADRE_IMPL_VALUE(A, c) *)0),                    \
                 CADRE_IMPL_TITLE(A, c) " is not a reference to its own archetype"), \
                (const char *)0)))

/** CADRE_PARENTS_FIRST where the parent is a member of `c`. */
#define CADRE_PARENTS_FIRST_BY(world, A, c, field)                             \
    CADRE_IMPL_LIST(A, cadre_impl_parents_first(world, CADRE_IMPL_NAMED(A, c), \
                           CADRE_IMPL_PATH_TO(A, A, c, field)))

/** cadre_list_holders for an `ARef`. Returns a cadre_status. */
#define CADRE_LIST_HOLDERS(world, A, ref, holders, capacity, count)                               \
    cadre_impl_list_holders(world, CADRE_IMPL_ARCHETYPE_NAMED(A), CADRE_SLOT_OF(A, ref), holders, \
        capacity, count)

/** `CADRE_ROOT_ADD(world, T, values, options...)` has the world keep the references in the host's
 * own `T *values`. Options: `.count`, `.on_delete`, `.name`. Returns a cadre_status. */
#define CADRE_ROOT_ADD(world, T, ...) CADRE_IMPL_ADD_ROOT(world, T, CADRE_IMPL_PAD(__VA_ARGS__))

/** Forgets the root that was added with `values`. Returns a cadre_status. */
#define CADRE_ROOT_REMOVE(world, values) cadre_root_remove(world, values, CADRE_IMPL_SITE)

/** @cond */

#define CADRE_IMPL_ADD_ROOT(...) CADRE_IMPL_ADD_ROOT_NOW(__VA_ARGS__)
#define CADRE_IMPL_ADD_ROOT_NOW(world, T, address, ...)              \
    cadre_root_add(world,                                            \
        CADRE_IMPL_TEMPORARY(cadre_root_desc, .type = CADRE_TYPE(T), \
            .values = CADRE_IMPL_POINTER(T, address), __VA_ARGS__),  \
        CADRE_IMPL_SITE)

#define CADRE_IMPL_PATH_TO(Target, A, c, field)                                             \
    (CADRE_IMPL_REQUIRE(CADRE_IMPL_MAY_REFER(CADRE_IMPL_JOIN(Target, Ref),                  \
                            ((CADRE_IMPL_VALUE(A, c) *)0)->field),                          \
         CADRE_IMPL_TITLE(A, c) "." #field " does not refer to " CADRE_IMPL_QUOTE(Target)), \
        #field)

CADRE_IMPL_FAST cadre_slots cadre_impl_holders(cadre_world *world, cadre_impl_named named,
    const char *field, uint32_t target)
{
    const cadre_slots none = {NULL, 0};
    const cadre_component component = cadre_impl_component(cadre_impl_outside(world), named);
    return component.id ? cadre_get_holders(world, component, field, target) : none;
}

CADRE_IMPL_FAST cadre_slots cadre_impl_parents_first(cadre_world *world, cadre_impl_named named,
    const char *field)
{
    const cadre_slots none = {NULL, 0};
    const cadre_component component = cadre_impl_component(cadre_impl_outside(world), named);
    return component.id ? cadre_parents_first(world, component, field) : none;
}

CADRE_IMPL_FAST cadre_status cadre_impl_list_holders(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t slot, cadre_holder *holders, uint32_t capacity,
    uint32_t *count)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_archetype(target, print, name, site);
    if (archetype.id)
        return cadre_list_holders(world, archetype, slot, holders, capacity, count);
    if (count)
        *count = 0;
    return cadre_impl_unresolved(target);
}

/** @endcond */

#endif
