/** @file
 * Holders, hierarchies and roots, outside systems. Errors and the lives of lists are those of the
 * function API; a list whose `refs` is NULL is a failure. Inside a system, use CADRE_HOLDERS.
 *
 * `A` and `Target` may be families, and a list of a family goes member after member. */
#ifndef CADRE_TYPED_REFERENCE_H
#define CADRE_TYPED_REFERENCE_H

#include "../reference.h"
#include "typed.h"

/** An `AList` of the entities of `A` that refer to `target` through `c`, which is a reference or an
 * owned list of references. It is ascending, and has no deleting entity. */
#define CADRE_GET_HOLDERS(world, A, c, target)                                       \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                  \
        CADRE_IMPL_LIST(A,                                                           \
            cadre_impl_holders(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A), \
                CADRE_IMPL_HOLD(CADRE_IMPL_IN(referent, A, c), target),              \
                sizeof(CADRE_IMPL_IN(referent, A, c)))))

/** CADRE_GET_HOLDERS through a member of `c`, such as `link.next`, that refers to `Target`. */
#define CADRE_GET_HOLDERS_BY(world, A, c, field, Target, target)                            \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                         \
        CADRE_IMPL_WITH_REFS(Target,                                                        \
            CADRE_IMPL_LIST(A,                                                              \
                cadre_impl_holders_by(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A), \
                    CADRE_IMPL_PATH_TO(Target, A, c, field), CADRE_IMPL_ENTITY(Target, target)))))

/** An `AList` of every entity, each followed by its descendants. `c` is a reference to the parent.
 * Where `A` or that reference is a family's, a parent that is no entity of `A` counts as none. */
#define CADRE_PARENTS_FIRST(world, A, c)                                                   \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                        \
        CADRE_IMPL_LIST(A,                                                                 \
            cadre_impl_parents_first(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A), \
                (CADRE_IMPL_REQUIRE(CADRE_IMPL_MAY_BE_PARENT(A, c),                        \
                     CADRE_IMPL_TITLE(A, c) " is not a reference to its own archetype"),   \
                    (const char *)0))))

/** CADRE_PARENTS_FIRST where the parent is a member of `c`. */
#define CADRE_PARENTS_FIRST_BY(world, A, c, field)                                 \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                \
        CADRE_IMPL_LIST(A, cadre_impl_parents_first(world, CADRE_IMPL_NAMED(A, c), \
                               CADRE_IMPL_MEMBERS(A), CADRE_IMPL_PATH_TO(A, A, c, field))))

/** cadre_list_holders for an `ARef`. Returns a cadre_status. */
#define CADRE_LIST_HOLDERS(world, A, ref, holders, capacity, count) \
    CADRE_IMPL_WITH_REFS(A,                                         \
        cadre_impl_list_holders(world, CADRE_IMPL_ENTITY(A, ref), holders, capacity, count))

/** `CADRE_ROOT_ADD(world, T, values, options...)` has the world keep the references in the host's
 * own `T *values`. Options: `.count`, `.on_delete`, `.name`. Returns a cadre_status. */
#define CADRE_ROOT_ADD(world, T, ...) CADRE_IMPL_ADD_ROOT(world, T, CADRE_IMPL_PAD(__VA_ARGS__))

/** Forgets the root that was added with `values`. Returns a cadre_status. */
#define CADRE_ROOT_REMOVE(world, values) cadre_root_remove(world, values, CADRE_IMPL_SITE)

/** @cond */

#define CADRE_IMPL_ADD_ROOT(...) CADRE_IMPL_ADD_ROOT_NOW(__VA_ARGS__)
#define CADRE_IMPL_ADD_ROOT_NOW(world, T, address, ...)                                      \
    CADRE_IMPL_WITH_TYPE(T, cadre_root_add(world,                                            \
                                CADRE_IMPL_TEMPORARY(cadre_root_desc, .type = CADRE_TYPE(T), \
                                    .values = CADRE_IMPL_POINTER(T, address), __VA_ARGS__),  \
                                CADRE_IMPL_SITE))

/* A field may also refer to just one member of a family, or to another family that has one. */
#define CADRE_IMPL_PATH_TO(Target, A, c, field)                                             \
    (CADRE_IMPL_REQUIRE(CADRE_IMPL_MAY_REFER(CADRE_IMPL_JOIN(Target, Ref),                  \
                            ((CADRE_IMPL_VALUE(A, c) *)0)->field) ||                        \
                            (CADRE_IMPL_MEMBERS(Target) != 0 &&                             \
                                sizeof(((CADRE_IMPL_VALUE(A, c) *)0)->field) <=             \
                                    sizeof(cadre_family_ref)),                              \
         CADRE_IMPL_TITLE(A, c) "." #field " does not refer to " CADRE_IMPL_QUOTE(Target)), \
        #field)

/* Only the world knows whether two families, or a family and an archetype, have one in common. */
#define CADRE_IMPL_MAY_BE_PARENT(A, c)                                                  \
    (CADRE_IMPL_IS(CADRE_IMPL_JOIN(A, Ref) *, (CADRE_IMPL_VALUE(A, c) *)0) ||           \
        (CADRE_IMPL_IS(CADRE_IMPL_IN(referent, A, c) *, (CADRE_IMPL_VALUE(A, c) *)0) && \
            (CADRE_IMPL_MEMBERS(A) != 0 ||                                              \
                sizeof(CADRE_IMPL_VALUE(A, c)) == sizeof(cadre_family_ref))))

CADRE_IMPL_FAST cadre_slots cadre_impl_holders_of(cadre_world *world, cadre_component component,
    uint32_t members, const char *field, cadre_archetype of, cadre_family_ref target)
{
    return members ? cadre_impl_as_slots(cadre_get_holder_refs(world, component, field, of, target))
                   : cadre_get_holders_of(world, component, field, of, target);
}

/* `target` is a reference of either size. */
CADRE_IMPL_FAST cadre_slots cadre_impl_holders(cadre_world *world, cadre_impl_named named,
    uint32_t members, const void *target, size_t size)
{
    const cadre_slots none = {NULL, 0};
    const cadre_archetype own = {0, NULL};
    const cadre_family_ref who = cadre_impl_who_at(target, size);
    const cadre_component component = cadre_impl_whole_component(world, named, members != 0);
    if (!component.id)
        return none;
    if (!members && size == sizeof who.slot)
        return cadre_get_holders(world, component, NULL, who.slot);
    return cadre_impl_holders_of(world, component, members, NULL, own, who);
}

CADRE_IMPL_FAST cadre_slots cadre_impl_holders_by(cadre_world *world, cadre_impl_named named,
    uint32_t members, const char *field, uint64_t print, const char *name, const char *site,
    uint32_t target_members, cadre_family_ref target)
{
    const cadre_slots none = {NULL, 0};
    const cadre_component component = cadre_impl_whole_component(world, named, members != 0);
    if (!component.id)
        return none;
    const cadre_archetype of =
        cadre_impl_subject(cadre_impl_outside(world), print, name, site, target_members);
    return of.id ? cadre_impl_holders_of(world, component, members, field, of, target) : none;
}

CADRE_IMPL_FAST cadre_slots cadre_impl_parents_first(cadre_world *world, cadre_impl_named named,
    uint32_t members, const char *field)
{
    const cadre_slots none = {NULL, 0};
    const cadre_component component = cadre_impl_whole_component(world, named, members != 0);
    if (!component.id)
        return none;
    return members ? cadre_impl_as_slots(cadre_parents_first_refs(world, component, field))
                   : cadre_parents_first(world, component, field);
}

CADRE_IMPL_FAST cadre_status cadre_impl_list_holders(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who,
    cadre_holder *holders, uint32_t capacity, uint32_t *count)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_home(target, print, name, site, members, who);
    if (archetype.id)
        return cadre_list_holders(world, archetype, who.slot, holders, capacity, count);
    if (count)
        *count = 0;
    return cadre_impl_unresolved(target);
}

/** @endcond */

#endif
