/** @file
 * Where a macro acts: on a world, or through a handle that a system was given. */
#ifndef CADRE_TYPED_TARGET_H
#define CADRE_TYPED_TARGET_H

#include "../chunk.h"
#include "../family.h"
#include "../world.h"
#include "fingerprint.h"

/** @cond */

/* Each member is a word. Unoptimised code copies this by words, and a load that spans a narrower
 * store has to wait for it. */
typedef struct cadre_impl_target {
    uintptr_t inside; /* a constant once inlined, so only one of the two ways is compiled */
    cadre_world *world;
    const cadre_chunk *chunk;
    uintptr_t term;
} cadre_impl_target;

CADRE_IMPL_INLINE cadre_impl_target cadre_impl_outside(cadre_world *world)
{
    const cadre_impl_target target = {false, world, NULL, 0};
    return target;
}

CADRE_IMPL_FAST cadre_impl_target cadre_impl_inside(const cadre_chunk *chunk, uint32_t term)
{
    const cadre_impl_target target = {true, NULL, chunk, term};
    return target;
}

/* CADRE_IMPL_TARGET(H, to) takes a world or a handle of type H, and nothing else. */
#ifdef __cplusplus
#define CADRE_IMPL_TARGET(H, to) CADRE_IMPL_OF(target, H)(to)
/* An overload, which an enclosing `extern "C"` would forbid. */
#define CADRE_IMPL_OR_WORLD(H)                                                                 \
    extern "C++" {                                                                             \
    CADRE_IMPL_FAST cadre_impl_target CADRE_IMPL_OF(target, H)(cadre_world * cadre_impl_world) \
    {                                                                                          \
        return cadre_impl_outside(cadre_impl_world);                                           \
    }                                                                                          \
    }
#else
#define CADRE_IMPL_TARGET(H, to) \
    _Generic((to), cadre_world * : cadre_impl_outside, H : CADRE_IMPL_OF(target, H))(to)
#define CADRE_IMPL_OR_WORLD(H)
#endif

/* Declares H as a handle on one term of a running system. */
#define CADRE_IMPL_HANDLE(H)                                                        \
    typedef struct H {                                                              \
        const cadre_chunk *chunk;                                                   \
        uint32_t term;                                                              \
    } H;                                                                            \
    CADRE_IMPL_FAST cadre_impl_target CADRE_IMPL_OF(target, H)(H cadre_impl_handle) \
    {                                                                               \
        return cadre_impl_inside(cadre_impl_handle.chunk, cadre_impl_handle.term);  \
    }                                                                               \
    CADRE_IMPL_OR_WORLD(H)

/* Before a function over the row of `A`, whose type is CADRE_IMPL_ROW(A) there. As a template, C++
 * does not analyse it unless it is called. */
#ifdef __cplusplus
#define CADRE_IMPL_OVER_ROW(A) template <class cadre_impl_Row = CADRE_IMPL_OF(row, A)>
#define CADRE_IMPL_TEMPLATES_BEGIN extern "C++" {
#define CADRE_IMPL_TEMPLATES_END }
#define CADRE_IMPL_ROW(A) cadre_impl_Row
#else
#define CADRE_IMPL_OVER_ROW(A)
#define CADRE_IMPL_TEMPLATES_BEGIN
#define CADRE_IMPL_TEMPLATES_END
#define CADRE_IMPL_ROW(A) CADRE_IMPL_OF(row, A)
#endif

#define CADRE_IMPL_TO(A, to) CADRE_IMPL_TARGET(CADRE_IMPL_JOIN(A, Commands), to)

CADRE_IMPL_FAST bool cadre_impl_bit(const uint64_t *words, uint32_t slot)
{
    return (words[slot >> 6] >> (slot & 63)) & 1;
}

/* NULL on a miss, which a NULL world and a busy one always are. */
CADRE_IMPL_INLINE const cadre_impl_entry *cadre_impl_search_world(cadre_world *world,
    uint64_t print)
{
    if (!CADRE_IMPL_LIKELY(world))
        return NULL;
    return cadre_impl_find((const cadre_impl_directory *)(const void *)world, print);
}

CADRE_IMPL_FAST const cadre_impl_entry *cadre_impl_search(cadre_impl_target target, uint64_t print)
{
    return target.inside ? cadre_impl_find(target.chunk->directory, print)
                         : cadre_impl_search_world(target.world, print);
}

/* The same for a global or a queue of events. `layout` is the fingerprint of `type`. */
CADRE_IMPL_INLINE const cadre_impl_entry *cadre_impl_search_cell(cadre_world *world,
    const cadre_type *type, uint64_t layout, bool is_event)
{
    return cadre_impl_search_world(world, cadre_impl_hash_cell(layout, type->alignment, is_event));
}

/* A name that does not resolve gives a null handle with a site. The function API refuses such a
 * handle without a second message. */
CADRE_IMPL_FAST cadre_archetype cadre_impl_archetype(cadre_impl_target target, uint64_t print,
    const char *name, const char *site)
{
    const cadre_impl_entry *entry = cadre_impl_search(target, print);
    if (CADRE_IMPL_LIKELY(entry)) {
        const cadre_archetype archetype = {entry->id, site};
        return archetype;
    }
    return target.inside ? cadre_chunk_resolve_archetype(target.chunk, name, site)
                         : cadre_resolve_archetype(target.world, name, site);
}

/* The entries that the `column` of a family's entry stands for. */
CADRE_IMPL_INLINE const cadre_impl_entry *cadre_impl_members_at(const cadre_impl_column *column)
{
    return (const cadre_impl_entry *)(const void *)column;
}

/* From what a search gave for a family or a shared component to the entry of one member, which then
 * serves as an archetype's would. NULL leaves the rest to cadre_impl_resolve_member. */
CADRE_IMPL_FAST const cadre_impl_entry *cadre_impl_in_member(const cadre_impl_entry *found,
    uint32_t member)
{
    if (!CADRE_IMPL_LIKELY(found && member < found->index))
        return NULL;
    const cadre_impl_entry *entry = cadre_impl_members_at(found->column) + member;
    return CADRE_IMPL_LIKELY(entry->id) ? entry : NULL;
}

/* cadre_impl_archetype where the name may be that of a family of `members`: its own handle, */
CADRE_IMPL_FAST cadre_archetype cadre_impl_subject(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members)
{
    if (!members)
        return cadre_impl_archetype(target, print, name, site);
    const cadre_impl_entry *entry = cadre_impl_search(target, print);
    const cadre_family_ref none = {0, 0};
    const cadre_archetype family = {CADRE_IMPL_LIKELY(entry)
                                        ? entry->id
                                        : cadre_impl_resolve_member(target.world, target.chunk,
                                              print, name, NULL, none, CADRE_IMPL_USE_WHOLE, site)
                                              .id,
        site};
    return family;
}

/* or that of the archetype which `who` is of. */
CADRE_IMPL_FAST cadre_archetype cadre_impl_home(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who)
{
    if (!members)
        return cadre_impl_archetype(target, print, name, site);
    const cadre_impl_entry *entry =
        cadre_impl_in_member(cadre_impl_search(target, print), who.member);
    const cadre_archetype member = {CADRE_IMPL_LIKELY(entry)
                                        ? entry->id
                                        : cadre_impl_resolve_member(target.world, target.chunk,
                                              print, name, NULL, who, CADRE_IMPL_USE_READ, site)
                                              .id,
        site};
    return member;
}

/* Null has one form. */
CADRE_IMPL_FAST cadre_family_ref cadre_impl_whom(uint32_t slot, uint32_t member)
{
    return CADRE_IMPL_LITERAL(cadre_family_ref, slot, slot ? member : 0);
}

/* Lists travel through the typed layer in one form, from which CADRE_IMPL_LIST takes them. */
CADRE_IMPL_FAST cadre_slots cadre_impl_as_slots(cadre_family_refs list)
{
    return CADRE_IMPL_LITERAL(cadre_slots, (const uint32_t *)(const void *)list.items, list.count);
}

/* All that a macro knows of a component, and where it was used. */
typedef struct cadre_impl_named {
    uint64_t print;
    const char *archetype;
    const cadre_component_desc *declared;
    const char *site;
} cadre_impl_named;

/* `entry` is what the search for `named` gave. */
CADRE_IMPL_FAST cadre_component cadre_impl_found(cadre_impl_target target,
    const cadre_impl_entry *entry, cadre_impl_named named)
{
    if (CADRE_IMPL_LIKELY(entry)) {
        const cadre_component component = {entry->id, named.site};
        return component;
    }
    return target.inside
               ? cadre_chunk_resolve_component(target.chunk, named.archetype, named.declared,
                     named.site)
               : cadre_resolve_component(target.world, named.archetype, named.declared, named.site);
}

CADRE_IMPL_FAST cadre_component cadre_impl_component(cadre_impl_target target,
    cadre_impl_named named)
{
    return cadre_impl_found(target, cadre_impl_search(target, named.print), named);
}

CADRE_IMPL_FAST cadre_impl_resolved cadre_impl_resolve_shared(cadre_impl_target target,
    cadre_impl_named named, cadre_family_ref who, cadre_impl_use use)
{
    return cadre_impl_resolve_member(target.world, target.chunk, named.print, named.archetype,
        named.declared, who, use, named.site);
}

/* cadre_impl_component where it may be a family's, whose members must then be the world's. */
CADRE_IMPL_FAST cadre_component cadre_impl_whole_component(cadre_world *world,
    cadre_impl_named named, bool shared)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_impl_entry *entry = cadre_impl_search(target, named.print);
    if (!shared || CADRE_IMPL_LIKELY(entry))
        return cadre_impl_found(target, entry, named);
    return CADRE_IMPL_LITERAL(cadre_component,
        cadre_impl_resolve_shared(target, named, cadre_impl_whom(0, 0), CADRE_IMPL_USE_WHOLE).id,
        named.site);
}

/* The status of a name that did not resolve, for a caller that stops there. */
CADRE_IMPL_FAST cadre_status cadre_impl_unresolved(cadre_impl_target target)
{
    return target.inside ? CADRE_ERROR_UNKNOWN : cadre_last_error(target.world)->status;
}

/* Wherever `A` may be a family: how many members it has, which is 0 for an archetype; the
 * cadre_family_ref of an `ARef`, whose member is a constant 0 for an archetype; and back. */
#define CADRE_IMPL_MEMBERS(A) ((uint32_t)CADRE_IMPL_IF_REFS(A, CADRE_IMPL_OF(members, A)))
#define CADRE_IMPL_WHO(A, ref) (CADRE_IMPL_OF(who, A))(ref)
#define CADRE_IMPL_REF_TO(A, who) (CADRE_IMPL_OF(ref_to, A))(who)

/* The arguments that name an archetype, and the one that names a component. */
#define CADRE_IMPL_ARCHETYPE_NAMED(A) \
    CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A)), CADRE_IMPL_QUOTE(A), CADRE_IMPL_SITE
#define CADRE_IMPL_NAMED(A, c) CADRE_IMPL_LITERAL(cadre_impl_named, CADRE_IMPL_NAMING(A, c))
#define CADRE_IMPL_NAMING(A, c)                                                        \
    CADRE_IMPL_COMPONENT_PRINT(A, c), CADRE_IMPL_QUOTE(A), &CADRE_IMPL_IN(desc, A, c), \
        CADRE_IMPL_SITE
#define CADRE_IMPL_COMPONENT_PRINT(A, c) \
    (CADRE_IMPL_PRINT_OF(CADRE_IMPL_IN(print, A, c)) + CADRE_IMPL_TAIL_PRINT(CADRE_IMPL_QUOTE(c)))

/* The arguments that name an archetype or a family, and those that name an entity of one. */
#define CADRE_IMPL_SUBJECT(A) CADRE_IMPL_ARCHETYPE_NAMED(A), CADRE_IMPL_MEMBERS(A)
#define CADRE_IMPL_ENTITY(A, ref) CADRE_IMPL_SUBJECT(A), CADRE_IMPL_WHO(A, ref)

/* A check, as an expression, for a macro that makes no sense for a family; and
 * CADRE_IMPL_ARCHETYPE_NAMED behind that check. */
#define CADRE_IMPL_NO_FAMILY(A)                    \
    CADRE_IMPL_REQUIRE(CADRE_IMPL_MEMBERS(A) == 0, \
        CADRE_IMPL_QUOTE(A) " is a family, but this takes an archetype")
#define CADRE_IMPL_ONLY_ARCHETYPE(A)                                  \
    CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A)), CADRE_IMPL_QUOTE(A), \
        (CADRE_IMPL_NO_FAMILY(A), CADRE_IMPL_SITE)

/** @endcond */

/** The cadre_archetype of the archetype or family `A`, for the function API; null, with an error,
 * if the world lacks it. */
#define CADRE_ARCHETYPE_OF(world, A) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_subject(cadre_impl_outside(world), CADRE_IMPL_SUBJECT(A)))

/** The cadre_component of `A`'s component `c`; null, with an error, if the world lacks it or has it
 * with another kind or layout. */
#define CADRE_COMPONENT_OF(world, A, c) \
    CADRE_IMPL_WITH_COMPONENT(A, c,     \
        cadre_impl_component(cadre_impl_outside(world), CADRE_IMPL_NAMED(A, c)))

/** The slot of `ref`, which must be an `ARef`. */
#define CADRE_SLOT_OF(A, ref) (CADRE_IMPL_OF(slot, A))(ref)

#endif
