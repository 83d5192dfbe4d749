#include "schema/dependents.h"

static uint32_t dependents_add(uint32_t *archetypes, uint32_t count, uint32_t archetype)
{
    for (uint32_t i = 0; i < count; i++) {
        if (archetypes[i] == archetype)
            return count;
    }
    archetypes[count] = archetype;
    return count + 1;
}

uint32_t cdr_model_list_dependents(const cdr_model *model, uint32_t root, uint32_t *archetypes)
{
    uint32_t count = dependents_add(archetypes, 0, root);
    for (uint32_t i = 0; i < count; i++) {
        const cdr_archetype_model *const archetype = &model->archetypes[archetypes[i]];
        for (uint32_t j = 0; archetype->owns && j < archetype->user_count; j++) {
            const cdr_links *const links = &model->components[archetype->first_component + j].links;
            for (uint32_t k = 0; k < links->count; k++) {
                if (links->items[k].owns)
                    count = dependents_add(archetypes, count, links->items[k].target);
            }
        }
        for (uint32_t j = 0; j < archetype->inbound_count; j++) {
            const cdr_component_model *const holder =
                &model->components[archetype->inbound[j].component];
            if (cdr_link_makes_dependent(&holder->links.items[archetype->inbound[j].link]))
                count = dependents_add(archetypes, count, holder->archetype);
        }
    }
    return count;
}
