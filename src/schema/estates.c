#include "schema/estates.h"

/* While they are being joined, `estate` is an earlier archetype of the same one, or the archetype
 * itself if it is the first. */
static uint32_t estates_first(cdr_archetype_model *archetypes, uint32_t at)
{
    while (archetypes[at].estate != at) {
        archetypes[at].estate = archetypes[archetypes[at].estate].estate;
        at = archetypes[at].estate;
    }
    return at;
}

void cdr_model_find_estates(cdr_model *model)
{
    cdr_archetype_model *const archetypes = model->archetypes;
    for (uint32_t i = 0; i < model->archetype_count; i++)
        archetypes[i].estate = archetypes[i].owns || archetypes[i].ownable ? i : CDR_NONE;
    for (uint32_t i = 0; model->owns && i < model->component_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        for (uint32_t k = 0; k < links->count; k++) {
            if (!links->items[k].owns)
                continue;
            const uint32_t holder = estates_first(archetypes, model->components[i].archetype);
            const uint32_t target = estates_first(archetypes, links->items[k].target);
            archetypes[CDR_MAX(holder, target)].estate = CDR_MIN(holder, target);
        }
    }
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const uint32_t earlier = archetypes[i].estate;
        if (earlier != CDR_NONE)
            archetypes[i].estate =
                earlier == i ? model->estate_count++ : archetypes[earlier].estate;
    }
}
