/* Looking at a world without a trace in its log, its profiler or its cache of queries. */
#include "base/clock.h"
#include "query/cache.h"
#include "query/family.h"
#include "query/parse.h"
#include "schedule/schedule.h"
#include "world/family.h"
#include "world/world.h"

uint64_t cadre_unstable_ticks(const cadre_world *world)
{
    return world->ticks;
}

uint64_t cadre_unstable_nanoseconds(void)
{
    return cdr_nanoseconds();
}

const char *cadre_unstable_name(const cadre_world *world, cadre_archetype archetype)
{
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    const cdr_family_model *const family = model ? NULL : cdr_world_family_model(world, archetype);
    return model ? model->name : family ? family->name : "";
}

uint32_t cadre_unstable_locate(const cadre_world *world, cadre_archetype archetype,
    cadre_weak identity)
{
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    if (!model)
        return 0;
    const cdr_table *const table = &world->store->tables[model->index];
    const uint32_t slot = cdr_identity_find(&table->identities, identity);
    return cdr_table_live(table, slot) ? slot : 0;
}

void cadre_unstable_hush(cadre_world *world, cadre_error *kept)
{
    *kept = world->error;
    world->hushed = true;
}

void cadre_unstable_unhush(cadre_world *world, const cadre_error *kept)
{
    world->error = *kept;
    world->hushed = false;
}

void cadre_unstable_time_systems(cadre_world *world, bool timings)
{
    cdr_schedule_inspect(world->schedule, timings);
}

static cadre_status inspection_match(cadre_world *world, cdr_filters *filters, uint64_t *words)
{
    cdr_filters_finish(filters);
    const cadre_allocator *const allocator = &world->store->allocator;
    const size_t source_count = (size_t)filters->count + CDR_IMPLIED_SOURCES;
    cdr_source *const sources = CDR_NEW(allocator, cdr_source, source_count);
    if (!sources)
        return CDR_NO_MEMORY(&world->scratch, "matching a query");
    const cdr_matcher matcher = cdr_matcher_make(filters, &world->queries->kernels, sources);
    const size_t count = cdr_word_count(world->store->tables[filters->archetype].end);
    memset(words, 0, count * sizeof *words);
    uint64_t found[CDR_GROUP_WORDS];
    for (uint32_t group = 0; group < cdr_matcher_groups(&matcher); group++) {
        uint32_t blocks = cdr_matcher_candidates(&matcher, group);
        if (blocks)
            blocks = cdr_matcher_match(&matcher, group, blocks, found);
        for (; blocks; blocks &= blocks - 1) {
            const size_t offset = cdr_lowest_block_offset(blocks);
            const size_t at = (size_t)group * (size_t)CDR_GROUP_WORDS + offset;
            if (at < count)
                memcpy(words + at, found + offset,
                    CDR_MIN(count - at, (size_t)CDR_BLOCK_WORDS) * sizeof *words);
        }
    }
    CDR_DELETE(allocator, sources, source_count);
    return CADRE_OK;
}

/* Filters on an archetype of any world, matched in this world's of the same name. */
static cadre_status inspection_match_by_name(cadre_world *world, const cdr_filters *filters,
    uint64_t *words)
{
    const cdr_model *const model = world->store->model;
    const uint32_t archetype =
        cdr_model_find_archetype(model, cdr_filters_subject(filters), &world->scratch);
    if (archetype == CDR_NONE)
        return world->scratch.status;
    cdr_filters own;
    cdr_filters_start(&own, world->store, archetype);
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; status == CADRE_OK && i < filters->count; i++) {
        cdr_filter filter = cdr_filter_unpack(filters->items[i]);
        if (filter.component != CDR_NONE)
            filter.component = cdr_model_find_component(model, archetype,
                cdr_filters_describe(filters, filter.component)->name, NULL);
        status = cdr_filters_add(&own, filter, &world->scratch);
    }
    if (status == CADRE_OK)
        status = inspection_match(world, &own, words);
    cdr_filters_free(&own);
    return status;
}

static cadre_status inspection_match_member(cadre_world *world, const cdr_filters *filters,
    uint32_t member, uint64_t *words)
{
    cdr_filters own;
    cadre_status status = cdr_filters_narrow(filters, member, &own, &world->scratch);
    if (status == CADRE_OK)
        status = inspection_match_by_name(world, &own, words);
    cdr_filters_free(&own);
    return status;
}

cadre_status cadre_unstable_match(cadre_world *world, const cadre_world *home, const char *text,
    uint32_t member, uint64_t *words, const char **subject, size_t *position)
{
    if (!cdr_world_at_rest(world, "an add-on's function", NULL))
        return cdr_world_refusal(world);
    cdr_filters filters;
    cdr_filters_start(&filters, home->store, 0);
    cadre_status status = cdr_query_parse(text, &filters, position, &world->scratch);
    if (status == CADRE_OK)
        *subject = cdr_filters_subject(&filters);
    if (status == CADRE_OK && words)
        status = filters.family ? inspection_match_member(world, &filters, member, words)
                                : inspection_match_by_name(world, &filters, words);
    cdr_filters_free(&filters);
    return status == CADRE_OK ? CADRE_OK : cdr_world_report(world, NULL);
}
