/** @file
 * Making and spawning prefabs. `cadre_prefab` may be the type of a component or a field.
 *
 * `A` may be a family: its prefabs are those whose root is of any member. */
#ifndef CADRE_TYPED_PREFAB_H
#define CADRE_TYPED_PREFAB_H

#include "../prefab.h"
#include "archetype.h"

/** Keeps a copy of the entity, what it owns and what cascades from it, as the prefab of that name.
 * cadre_prefab_make has the rules. Returns a cadre_status. */
#define CADRE_MAKE_PREFAB(world, A, ref, name) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_make_prefab(world, CADRE_IMPL_ENTITY(A, ref), name))

/** `CADRE_SPAWN(to, A, prefab)` creates the entities of a cadre_prefab, all or none, and returns
 * the root's `ARef`; null on failure. `to` is a world (at once) or the variable of a CADRE_SPAWNS
 * (when the system returns, so the reference is provisional). */
#define CADRE_SPAWN(to, A, ...)                                                         \
    CADRE_IMPL_WITH_REFS(A, CADRE_IMPL_REF_TO(A, cadre_impl_spawn(CADRE_IMPL_TO(A, to), \
                                                     CADRE_IMPL_SUBJECT(A), __VA_ARGS__)))

/** A term: CADRE_COMMANDS on `A`, and on every archetype that a prefab of `A` can have in it. Gives
 * an `ACommands`, which is also the `to` of CADRE_SPAWN. */
#define CADRE_SPAWNS(A, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_COMMANDS, var, CADRE_TERM_SPAWNS, CADRE_IMPL_JOIN(A, Commands), A)

/** @cond */

CADRE_IMPL_SCALAR(cadre_prefab, "cadre_prefab", CADRE_TYPE_PREFAB);

CADRE_IMPL_FAST cadre_status cadre_impl_make_prefab(cadre_world *world, uint64_t print,
    const char *archetype, const char *site, uint32_t members, cadre_family_ref who,
    const char *name)
{
    return cadre_prefab_make(world,
        cadre_impl_home(cadre_impl_outside(world), print, archetype, site, members, who), who.slot,
        name);
}

CADRE_IMPL_FAST cadre_family_ref cadre_impl_spawn(cadre_impl_target to, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_prefab prefab)
{
    const cadre_archetype archetype = cadre_impl_subject(to, print, name, site, members);
    return to.inside ? cadre_defer_spawn(to.chunk, archetype, &prefab)
                     : cadre_spawn(to.world, archetype, &prefab);
}

/** @endcond */

#endif
