/* The parents-first order of an archetype or a family that refers to itself. */
#ifndef CDR_HIERARCHY_H
#define CDR_HIERARCHY_H

#include "store/store.h"

/* Whether each entity has at most one reference through the link, into its own archetype. */
static inline bool cdr_link_names_parent(const cdr_component_model *component, const cdr_link *link)
{
    return !component->isotope && cdr_link_is_single(link) && link->target == component->archetype;
}

/* Of the links of a field, the one into the component's own archetype; else the one given. */
static inline uint32_t cdr_link_to_own(const cdr_component_model *component, uint32_t link)
{
    const cdr_link *const links = component->links.items;
    const uint32_t lead = link - links[link].member;
    for (uint32_t i = lead; i < lead + links[link].members; i++) {
        if (links[i].target == component->archetype)
            return i;
    }
    return link;
}

/* Stores the table's entities depth first: each is followed by its descendants, and siblings are
 * in slot order. An entity whose parent is null, absent, left out or of another member of a family
 * is a root. With `deleting`, `order` receives `live_count` slots; without, only those that are not
 * deleting.
 *
 * CADRE_ERROR_ARGUMENT unless the link names a parent, and
 * CADRE_ERROR_CYCLE, with the path, for an entity that is its own ancestor. */
cadre_status cdr_hierarchy_order(const cdr_component *component, uint32_t link, bool deleting,
    uint32_t *order, cadre_error *error);

/* The same for the entities of a family that are not deleting. Siblings go member after member.
 * `lead` is among the links of each member's component. */
cadre_status cdr_hierarchy_order_family(const cdr_store *store, const cdr_shared_model *shared,
    uint32_t lead, cadre_family_ref *order, cadre_error *error);

#endif
