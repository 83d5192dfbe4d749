/* Finding archetypes and components by name from inside a system. */
#include "system/lane.h"

static uint32_t resolve_in_chunk(cdr_lane *lane, const char *name, const char *site)
{
    if (!name) {
        (void)CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "an archetype's name is NULL");
        return CDR_NONE;
    }
    const uint32_t index =
        cdr_model_find_archetype(lane->store->model, name, cdr_failure_sink(&lane->failure));
    if (index == CDR_NONE)
        cdr_failure_note(&lane->failure, CADRE_ERROR_UNKNOWN, site);
    return index;
}

cadre_archetype cadre_chunk_resolve_archetype(const cadre_chunk *chunk, const char *name,
    const char *site)
{
    const uint32_t index = resolve_in_chunk(cdr_lane_of(chunk), name, site);
    return cdr_archetype_handle(cdr_lane_of(chunk)->store->model, index, site);
}

cadre_component cadre_chunk_resolve_component(const cadre_chunk *chunk, const char *archetype,
    const cadre_component_desc *declared, const char *site)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cadre_component null = {0, site};
    if (!archetype || !declared || !declared->name) {
        (void)CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "a component needs its archetype's name and a description");
        return null;
    }
    uint32_t index;
    const cadre_status status = cdr_model_resolve_component(lane->store->model, archetype, declared,
        &index, cdr_failure_sink(&lane->failure));
    if (cdr_failure_note(&lane->failure, status, site) != CADRE_OK)
        return null;
    return cdr_component_handle(lane->store->model, index, site);
}
