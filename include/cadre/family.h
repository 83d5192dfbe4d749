/** @file
 * Families, from outside systems.
 *
 * A family has a cadre_archetype, and each component that it shares a cadre_component. They are
 * found, resolved and described as an archetype's are. The calls that take no slot accept them:
 * cadre_count, cadre_delete_all, the revisions, and those that make, count, describe or release a
 * query. A call about one entity takes the handles of that entity's member instead. */
#ifndef CADRE_FAMILY_H
#define CADRE_FAMILY_H

#include "query.h"

/** The family at `index` in order of declaration; null past the end. */
CADRE_API cadre_archetype cadre_family_at(const cadre_world *world, uint32_t index);

/** The archetype at position `member` of a family; null past the end, and for any other handle. */
CADRE_API cadre_archetype cadre_member_at(const cadre_world *world, cadre_archetype family,
    uint32_t member);

/** cadre_query_list_in for a query on a family. The list goes member after member. */
CADRE_API cadre_family_refs cadre_query_list_refs(cadre_world *world, cadre_archetype family,
    cadre_query query);

/** cadre_query_copy for a query on a family. */
CADRE_API uint32_t cadre_query_copy_refs(cadre_world *world, cadre_query query,
    cadre_family_ref *matches, uint32_t capacity);

/** cadre_query_scan for a query on a family. */
CADRE_API uint32_t cadre_query_scan_refs(cadre_world *world, const cadre_query_desc *desc,
    cadre_family_ref *matches, uint32_t capacity);

/** cadre_query_test for a query on a family. */
CADRE_API bool cadre_query_test_ref(cadre_world *world, cadre_query query, cadre_family_ref ref);

/** cadre_get_holders where the target may be of a family. It is an entity of `of`: an archetype,
 * for which `target.member` is 0, or a family. A zeroed `of` stands for what the field refers to.
 * It is an error if the field can name no entity of `of` at all. */
CADRE_API cadre_slots cadre_get_holders_of(cadre_world *world, cadre_component component,
    const char *field, cadre_archetype of, cadre_family_ref target);

/** The same for a component that a family shares. The list goes member after member. */
CADRE_API cadre_family_refs cadre_get_holder_refs(cadre_world *world, cadre_component component,
    const char *field, cadre_archetype of, cadre_family_ref target);

/** cadre_parents_first for a component that a family shares. Siblings go member after member. An
 * entity whose parent is outside the family is a root too. */
CADRE_API cadre_family_refs cadre_parents_first_refs(cadre_world *world, cadre_component component,
    const char *field);

/** @cond */

/* What a macro is about to do in a member. Each use but the first asks more than the one before. */
typedef enum cadre_impl_use {
    CADRE_IMPL_USE_WHOLE,  /* nothing: it wants the family's own handle */
    CADRE_IMPL_USE_READ,   /* the member may lack the component, and the reference be null */
    CADRE_IMPL_USE_REMOVE, /* the member may lack the component */
    CADRE_IMPL_USE_WRITE
} cadre_impl_use;

/* An `id` of 0 with CADRE_OK says that the member lacks the component. */
typedef struct cadre_impl_resolved {
    uint32_t id;
    cadre_status status;
} cadre_impl_resolved;

/* The slow way to the id of a member's handle or, with `declared`, of its component's. `print` is
 * what the directory was asked for. Errors go to the chunk or, if that is NULL, to the world. */
CADRE_API cadre_impl_resolved cadre_impl_resolve_member(cadre_world *world,
    const cadre_chunk *chunk, uint64_t print, const char *family,
    const cadre_component_desc *declared, cadre_family_ref who, cadre_impl_use use,
    const char *site);

/** @endcond */

#endif
