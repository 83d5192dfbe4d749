/* The public face of holders, hierarchies and roots. */
#include "refs/family_lists.h"
#include "refs/holders.h"
#include "refs/roots.h"
#include "world/family.h"

#include <cadre/family.h>

/* A failure is left in `world->scratch`. */
static cadre_status reference_find_link(cadre_world *world, const cdr_component *component,
    const char *field, cdr_link_place *place)
{
    place->component = component->model->index;
    place->link =
        cdr_model_find_link(world->store->model, place->component, field, &world->scratch);
    return place->link == CDR_NONE ? world->scratch.status : CADRE_OK;
}

static cadre_status reference_holders(cadre_world *world, const cdr_component *component,
    const char *field, uint32_t target, cadre_slots *list)
{
    cdr_link_place place;
    CDR_TRY(reference_find_link(world, component, field, &place));
    const cdr_link *const link = &component->model->links.items[place.link];
    if (link->members != 0)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "%s.%s refers to a family, so a slot alone does not name its target; use "
            "cadre_get_holders_of",
            component->table->model->name, component->model->desc.name);
    const cdr_table *const table = &world->store->tables[link->target];
    if (target != 0 && !cdr_table_live(table, target)) {
        cdr_table_refuse(table, target, "find the holders of", &world->scratch);
        return CADRE_ERROR_REFERENCE;
    }
    return cdr_holders_through(world->refs, place, target, list, &world->scratch);
}

cadre_slots cadre_get_holders(cadre_world *world, cadre_component component, const char *field,
    uint32_t target)
{
    cadre_slots list = {NULL, 0};
    if (!cdr_world_enter_to_read(world, "cadre_get_holders", component.site))
        return list;
    const cdr_component *const found = cdr_world_component(world, component);
    cdr_world_leave(world, found ? reference_holders(world, found, field, target, &list) : CADRE_OK,
        component.site);
    return list;
}

/* What is asked about in a field that may be a family's, of a target that may be a family's. */
typedef struct reference_question {
    const char *field;
    cadre_archetype of;
    cadre_slots archetypes; /* those of `of`; none for what the field refers to */
    cadre_family_ref target;
} reference_question;

/* The link of a field that leads into an archetype, or NULL. */
static const cdr_link *reference_link_into(const cdr_link *lead, uint32_t archetype)
{
    for (uint32_t i = 0; i < cdr_link_span(lead); i++) {
        if (lead[i].target == archetype)
            return &lead[i];
    }
    return NULL;
}

/* Finds the link and the slot through which the target is held. If it is of a member to which the
 * field cannot refer, that is the slot 0, which has no holders. */
static cadre_status reference_aim(cadre_world *world, const cdr_component *holder,
    const reference_question *question, uint32_t *link, uint32_t *slot)
{
    cdr_link_place place;
    CDR_TRY(reference_find_link(world, holder, question->field, &place));
    const cdr_link *const lead = &holder->model->links.items[place.link];
    const cadre_slots of = question->archetypes;
    const uint32_t count = of.count ? of.count : cdr_link_span(lead);
    const uint32_t member = question->target.slot ? question->target.member : 0;
    if (member >= count)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_REFERENCE,
            "cannot find the holders of an entity of member %u, since there are only %u", member,
            count);
    const cdr_table *const table =
        &world->store->tables[of.count ? of.items[member] : lead[member].target];
    const cdr_link *const found =
        of.count ? reference_link_into(lead, table->model->index) : &lead[member];
    bool related = found != NULL;
    for (uint32_t i = 0; !related && i < of.count; i++)
        related = reference_link_into(lead, of.items[i]) != NULL;
    if (!related)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "%s.%s%s%s does not refer to %s",
            holder->table->model->name, holder->model->desc.name, lead->path[0] ? "." : "",
            lead->path, table->model->name);
    if (question->target.slot != 0 && !cdr_table_live(table, question->target.slot)) {
        cdr_table_refuse(table, question->target.slot, "find the holders of", &world->scratch);
        return CADRE_ERROR_REFERENCE;
    }
    *link = place.link + (found ? found->member : 0);
    *slot = found ? question->target.slot : 0;
    return CADRE_OK;
}

/* False, with an error reported, if `of` is a bad handle. */
static bool reference_read_question(cadre_world *world, reference_question *question)
{
    if (question->of.id == 0 && !question->of.site)
        return true;
    question->archetypes = cdr_world_archetypes(world, question->of);
    return question->archetypes.count != 0;
}

cadre_slots cadre_get_holders_of(cadre_world *world, cadre_component component, const char *field,
    cadre_archetype of, cadre_family_ref target)
{
    cadre_slots list = {NULL, 0};
    if (!cdr_world_enter_to_read(world, __func__, component.site))
        return list;
    reference_question question = {.field = field, .of = of, .target = target};
    const cdr_component *const found = cdr_world_component(world, component);
    cadre_status status = CADRE_OK;
    if (found && reference_read_question(world, &question)) {
        cdr_link_place place = {found->model->index, 0};
        uint32_t slot = 0;
        status = reference_aim(world, found, &question, &place.link, &slot);
        if (status == CADRE_OK)
            status = cdr_holders_through(world->refs, place, slot, &list, &world->scratch);
    }
    cdr_world_leave(world, status, component.site);
    return list;
}

cadre_family_refs cadre_get_holder_refs(cadre_world *world, cadre_component component,
    const char *field, cadre_archetype of, cadre_family_ref target)
{
    cadre_family_refs list = {NULL, 0};
    if (!cdr_world_enter_to_read(world, __func__, component.site))
        return list;
    reference_question question = {.field = field, .of = of, .target = target};
    const cdr_shared_model *const shared = cdr_world_shared(world, component);
    cadre_status status = CADRE_OK;
    if (shared && reference_read_question(world, &question)) {
        uint32_t link = 0, slot = 0;
        /* The members' components have one type, and so the same links. */
        status = reference_aim(world, &world->store->components[shared->sample], &question, &link,
            &slot);
        if (status == CADRE_OK)
            status =
                cdr_family_holders(world->refs, (uint32_t)(shared - world->store->model->shared),
                    link, slot, &list, &world->scratch);
    }
    cdr_world_leave(world, status, component.site);
    return list;
}

cadre_family_refs cadre_parents_first_refs(cadre_world *world, cadre_component component,
    const char *field)
{
    cadre_family_refs list = {NULL, 0};
    if (!cdr_world_at_rest(world, __func__, component.site))
        return list;
    const cdr_shared_model *const shared = cdr_world_shared(world, component);
    cdr_link_place place;
    if (shared &&
        (reference_find_link(world, &world->store->components[shared->sample], field, &place) !=
                CADRE_OK ||
            cdr_family_parents_first(world->refs, (uint32_t)(shared - world->store->model->shared),
                place.link, &list, &world->scratch) != CADRE_OK))
        cdr_world_report(world, component.site);
    return list;
}

cadre_slots cadre_parents_first(cadre_world *world, cadre_component component, const char *field)
{
    cadre_slots list = {NULL, 0};
    if (!cdr_world_at_rest(world, "cadre_parents_first", component.site))
        return list;
    const cdr_component *const found = cdr_world_component(world, component);
    cdr_link_place place;
    if (found &&
        (reference_find_link(world, found, field, &place) != CADRE_OK ||
            cdr_holders_parents_first(world->refs, place, &list, &world->scratch) != CADRE_OK))
        cdr_world_report(world, component.site);
    return list;
}

static cadre_status reference_list(cadre_world *world, const cdr_table *table, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count)
{
    if (!count || (!holders && capacity != 0))
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "cadre_list_holders has nowhere to store them");
    if (!cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, "list the holders of", &world->scratch);
        return CADRE_ERROR_REFERENCE;
    }
    return cdr_holders_list(world->refs, table->model->index, slot, holders, capacity, count,
        &world->scratch);
}

cadre_status cadre_list_holders(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count)
{
    if (count)
        *count = 0;
    const cdr_table *const table = cdr_world_table_at_rest(world, "cadre_list_holders", archetype);
    if (!table || !cdr_world_enter_to_read(world, "cadre_list_holders", archetype.site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, reference_list(world, table, slot, holders, capacity, count),
        archetype.site);
}

cadre_status cadre_root_add(cadre_world *world, const cadre_root_desc *desc, const char *site)
{
    if (!cdr_world_enter(world, "cadre_root_add", site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_root_add(world->refs, desc, &world->scratch), site);
}

cadre_status cadre_root_remove(cadre_world *world, const void *values, const char *site)
{
    if (!cdr_world_enter(world, "cadre_root_remove", site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_root_remove(world->refs, values, &world->scratch), site);
}
