/* Keeping one query's result up to date.
 *
 * Nothing tells a query of a change. A run compares the latest presence stamp of each source with
 * `since`, and that is all of a hit. Otherwise it *repairs*: it descends the sources' stamps to the
 * blocks that changed, matches those again, and compares them with the result. Only a real
 * difference moves `revision`, so a component that came and went leaves the list and the runs
 * standing. After a replacement of the table the stamps say nothing, and it *rebuilds*.
 *
 * Matching a block twice does no harm. So `since` moves only after a whole run, and one that lacked
 * memory is finished by the next. */
#include "query/query.h"

#include "store/component.h"

/* Runs serve a loop better than a list does once they are this long on average. */
#define QUERY_MIN_MEAN_RUN 8U

/* The same for a loop that makes no vectors of a run, but still mispredicts its end. */
#define QUERY_MIN_MEAN_SCALAR_RUN 32U

/* What is watched in place of a column's stamp: for padding, and for a key with no column yet. */
static const uint64_t query_never_stamped = 0;
static const uint64_t query_always_stamped = UINT64_MAX;

static const cadre_allocator *query_allocator(const cdr_query *query)
{
    return &query->matcher.table->store->allocator;
}

static cadre_status query_no_memory(const cdr_query *query, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while running a query on %s",
        query->matcher.table->model->name);
}

/* A query is one block: the struct and what it watches, then its sources and its filters. */
typedef struct query_layout {
    uint64_t sources, filters, size;
} query_layout;

static query_layout query_layout_for(uint32_t filter_count)
{
    const uint64_t source_count = (uint64_t)filter_count + CDR_IMPLIED_SOURCES;
    query_layout layout;
    layout.sources = sizeof(cdr_query) +
                     CDR_MAX(source_count + filter_count, CDR_MIN_WATCHED) * sizeof(uint64_t);
    layout.filters = layout.sources + source_count * sizeof(cdr_source);
    layout.size = layout.filters + (uint64_t)filter_count * sizeof(cdr_packed_filter);
    return layout;
}

static void query_watch(cdr_query *query, uint32_t index)
{
    const cdr_source *const source = &query->matcher.sources[index];
    query->watch[query->watch_count - query->matcher.source_count + index] =
        source->column ? &source->column->presence.latest : &query_always_stamped;
}

cdr_query *cdr_query_create(const cdr_filters *filters, const cdr_kernels *kernels)
{
    const query_layout layout = query_layout_for(filters->count);
    cdr_query *const query = cdr_allocate_zeroed(&filters->store->allocator,
        (size_t)CDR_MIN(layout.size, SIZE_MAX), CDR_CACHE_LINE);
    if (!query)
        return NULL;
    unsigned char *const bytes = (unsigned char *)query;
    query->matcher = filters->family ? (cdr_matcher){.kernels = kernels,
                                           .table = &filters->store->tables[filters->archetype]}
                                     : cdr_matcher_make(filters, kernels,
                                           (cdr_source *)(bytes + layout.sources));
    query->replacements = CDR_UNBUILT;
    query->filters = (cdr_packed_filter *)(bytes + layout.filters);
    query->filter_count = filters->count;
    memcpy(query->filters, filters->items, filters->count * sizeof *filters->items);
    for (uint32_t i = 0; i < CDR_MIN_WATCHED; i++)
        query->watch[i] = &query_never_stamped;
    for (uint32_t i = 0; i < query->matcher.source_count; i++) {
        if (query->matcher.sources[i].isotope)
            query->watch[query->watch_count++] = &query->matcher.sources[i].isotope->lost_at;
    }
    query->watch_count += query->matcher.source_count;
    for (uint32_t i = 0; i < query->matcher.source_count; i++)
        query_watch(query, i);
    return query;
}

void cdr_query_destroy(cdr_query *query)
{
    const cadre_allocator *const allocator = query_allocator(query);
    cdr_result_free(&query->result, allocator);
    cdr_match_list_free(&query->list, allocator);
    CDR_ARRAY_FREE(allocator, &query->runs);
    cdr_release(allocator, query, (size_t)query_layout_for(query->filter_count).size,
        CDR_CACHE_LINE);
}

/* Finds the columns of keys that have come into use, and again those that may have gone. If one
 * did, the result is no longer whole. Returns whether anything that is watched was stamped. */
static bool query_poll_sources(cdr_query *query)
{
    const bool replaced = query->replacements != query->matcher.table->replacements;
    bool stamped = false;
    for (uint32_t i = 0; i < query->matcher.source_count; i++) {
        cdr_source *const source = &query->matcher.sources[i];
        const bool lost = source->isotope && source->isotope->lost_at > query->since;
        if (source->isotope && (replaced || lost || !source->column)) {
            cdr_column *const column = cdr_isotope_find(source->isotope, source->key);
            if (lost && source->column && (!column || column->blind_until > query->since))
                query->replacements = CDR_UNBUILT;
            source->column = column;
            query_watch(query, i);
        }
        stamped |= lost || (source->column && source->column->presence.latest > query->since);
    }
    return stamped;
}

/* Matches some blocks of a group again. Without memory it returns false and changes nothing. */
static bool query_rematch(cdr_query *query, uint32_t index, uint32_t blocks)
{
    const cdr_kernels *const kernels = query->matcher.kernels;
    cdr_result *const result = &query->result;
    cdr_group_change change;
    cdr_change_find(&change, &query->matcher, result, index, blocks);
    query->blocks += cdr_count_bits(blocks);
    uint32_t changed = change.blocks;
    if (!changed)
        return true;
    cdr_result_group *group = cdr_result_find(result, index);
    const uint32_t gained = changed & ~(group ? group->filled : 0);
    if (gained) {
        group = cdr_result_make_room(result, query_allocator(query), index, cdr_count_bits(gained));
        if (!group)
            return false;
    }
    /* One step for the run, however many groups change and however often it is retried. */
    query->revision = query->counted_revision + 1;
    query->runs_good = CDR_MIN(query->runs_good, index * CDR_FAN + cdr_lowest_bit(changed));
    /* Before the result changes, since the edits are its difference from the new words. */
    if (query->list.patchable)
        cdr_match_list_note(&query->list, result, index, &change);
    for (; changed; changed &= changed - 1) {
        const uint64_t *const words = change.words + cdr_lowest_block_offset(changed);
        cdr_result_put(result, group, cdr_lowest_bit(changed), words, kernels->census(words));
    }
    return true;
}

static bool query_repair(cdr_query *query)
{
    const cdr_matcher *const matcher = &query->matcher;
    const uint32_t group_count = cdr_matcher_groups(matcher);
    for (uint32_t region = 0; region * CDR_FAN < group_count; region++) {
        uint32_t groups = cdr_matcher_changed_groups(matcher, region, query->since);
        for (; groups; groups &= groups - 1) {
            const uint32_t group = region * CDR_FAN + cdr_lowest_bit(groups);
            if (!query_rematch(query, group,
                    cdr_matcher_changed_blocks(matcher, group, query->since)))
                return false;
        }
    }
    return true;
}

static bool query_rebuild(cdr_query *query)
{
    const cdr_matcher *const matcher = &query->matcher;
    /* Until the end, so that a rebuild that fails is started again. */
    query->replacements = CDR_UNBUILT;
    query->revision = query->counted_revision + 1;
    query->list.patchable = false;
    query->runs_good = 0;
    if (matcher->table->capacity < query->built_capacity)
        cdr_result_free(&query->result, query_allocator(query));
    else
        cdr_result_clear(&query->result);
    const uint32_t group_count = cdr_matcher_groups(matcher);
    for (uint32_t group = 0; group < group_count; group++) {
        const uint32_t blocks = cdr_matcher_candidates(matcher, group);
        if (blocks && !query_rematch(query, group, blocks))
            return false;
    }
    query->replacements = matcher->table->replacements;
    return true;
}

static void query_free_list(cdr_query *query)
{
    cdr_match_list_free(&query->list, query_allocator(query));
    query->list_revision = query->matches_revision = 0;
}

static void query_free_runs(cdr_query *query)
{
    CDR_ARRAY_FREE(query_allocator(query), &query->runs);
    query->runs_revision = query->matches_revision = query->runs_good = 0;
}

static void query_note_result(cdr_query *query)
{
    cdr_slack_note(&query->result_slack, query->result.filled_blocks * CDR_RESULT_BLOCK_BYTES);
}

static void query_note_list(cdr_query *query)
{
    cdr_slack_note(&query->list_slack, query->result.count * sizeof(uint32_t));
}

static void query_note_runs(cdr_query *query)
{
    cdr_slack_note(&query->runs_slack, query->result.pieces * sizeof(cdr_run));
}

/* A form is needed while it is up to date and the query is in use. A hit leaves no trace that is
 * the same at every thread count, so a query counts as out of use only once it is stale. */
bool cdr_query_relax(cdr_query *query)
{
    const bool used = query->since != query->relaxed_since || cdr_query_is_current(query);
    query->relaxed_since = query->since;
    query_note_result(query);
    if (used && query->list_revision == query->revision)
        query_note_list(query);
    if (used && query->runs_revision == query->revision)
        query_note_runs(query);

    if (cdr_slack_is_due(&query->result_slack,
            query->result.pool_capacity * CDR_RESULT_BLOCK_BYTES))
        cdr_result_shrink(&query->result, query_allocator(query));
    const bool list = cdr_slack_is_due(&query->list_slack, query->list.capacity * sizeof(uint32_t));
    const bool runs = cdr_slack_is_due(&query->runs_slack, query->runs.capacity * sizeof(cdr_run));
    if (list)
        query_free_list(query);
    if (runs)
        query_free_runs(query);
    return list || runs;
}

cadre_status cdr_query_refresh(cdr_query *query, cadre_error *error)
{
    const cdr_table *const table = query->matcher.table;
    const bool stamped = query_poll_sources(query);
    const bool rebuild = query->replacements != table->replacements;
    if (!rebuild && !stamped) {
        query->hits++;
        return CADRE_OK;
    }
    /* A table shrinks only when it is replaced, which has ended the life of lists and runs. */
    if (table->capacity < query->built_capacity) {
        query_free_list(query);
        query_free_runs(query);
    }
    const uint64_t now = cdr_clock_observe(&table->store->clock);
    if (!(rebuild ? query_rebuild(query) : query_repair(query)))
        return query_no_memory(query, error);

    const bool changed = query->revision != query->counted_revision;
    query->since = now;
    query->built_capacity = table->capacity;
    query->counted_revision = query->revision;
    query_note_result(query);
    query->rebuilds += rebuild;
    query->repairs += changed && !rebuild;
    query->hits += !changed;
    return CADRE_OK;
}

uint32_t cdr_query_copy(cdr_query *query, uint32_t *slots, uint32_t capacity)
{
    if (cdr_query_run(query, NULL) != CADRE_OK)
        return cdr_matcher_scan(&query->matcher, slots, capacity);
    if (capacity)
        cdr_result_copy(&query->result, query->matcher.kernels, slots, capacity);
    return query->result.count;
}

cadre_status cdr_query_update_list(cdr_query *query, cadre_error *error)
{
    if (query->list_revision == query->revision)
        return CADRE_OK;
    if (!cdr_match_list_update(&query->list, &query->result, query->matcher.kernels,
            query_allocator(query)))
        return query_no_memory(query, error);
    query_note_list(query);
    query->list_revision = query->revision;
    return CADRE_OK;
}

cadre_status cdr_query_update_runs(cdr_query *query, cadre_error *error)
{
    if (query->runs_revision == query->revision)
        return CADRE_OK;
    if (!cdr_result_runs(&query->result, query_allocator(query), &query->runs, query->runs_good))
        return query_no_memory(query, error);
    query->runs_good = UINT32_MAX;
    query_note_runs(query);
    query->runs_revision = query->revision;
    return CADRE_OK;
}

cadre_status cdr_query_list(cdr_query *query, const cadre_slots **list, cadre_error *error)
{
    CDR_TRY(cdr_query_run(query, error));
    CDR_TRY(cdr_query_update_list(query, error));
    *list = &query->list.view;
    return CADRE_OK;
}

/* After a run: the result as runs if their mean length is at least `mean`, and else as a list. */
static cadre_status query_choose_form(cdr_query *query, uint32_t mean, cdr_matches *matches,
    cadre_error *error)
{
    const cdr_result *const result = &query->result;
    if (result->pieces <= 1 || result->count / mean >= result->pieces) {
        CDR_TRY(cdr_query_update_runs(query, error));
        *matches = (cdr_matches){result->count, query->runs.count, query->runs.items, NULL};
    } else {
        CDR_TRY(cdr_query_update_list(query, error));
        *matches = (cdr_matches){result->count, 0, NULL, query->list.slots};
    }
    return CADRE_OK;
}

cadre_status cdr_query_matches(cdr_query *query, const cdr_matches **matches, cadre_error *error)
{
    CDR_TRY(cdr_query_run(query, error));
    /* Other systems may be reading a result that stands, so it is not even written again. */
    if (query->matches_revision != query->revision) {
        CDR_TRY(query_choose_form(query, QUERY_MIN_MEAN_RUN, &query->matches, error));
        query->matches_revision = query->revision;
    }
    *matches = &query->matches;
    return CADRE_OK;
}

cadre_status cdr_query_list_for_system(cdr_query *query, const cadre_slots **list,
    cadre_error *error)
{
    const uint64_t hits = query->hits;
    const cadre_status status = cdr_query_list(query, list, error);
    query->hits = hits;
    return status;
}

cadre_status cdr_query_matches_for_system(cdr_query *query, const cdr_matches **matches,
    cadre_error *error)
{
    /* Most systems find that another has brought the query up to date. */
    if (cdr_query_is_current(query) && query->matches_revision == query->revision) {
        *matches = &query->matches;
        return CADRE_OK;
    }
    const uint64_t hits = query->hits;
    const cadre_status status = cdr_query_matches(query, matches, error);
    query->hits = hits;
    return status;
}

cadre_status cdr_query_matches_for_scalar_loop(cdr_query *query, cdr_matches *matches,
    cadre_error *error)
{
    const uint64_t hits = query->hits;
    const cadre_status status = cdr_query_run(query, error);
    query->hits = hits;
    CDR_TRY(status);
    return query_choose_form(query, QUERY_MIN_MEAN_SCALAR_RUN, matches, error);
}

cadre_query_stats cdr_query_stats(const cdr_query *query)
{
    return (cadre_query_stats){.hits = query->hits,
        .misses = query->repairs + query->rebuilds,
        .repairs = query->repairs,
        .rebuilds = query->rebuilds,
        .blocks = query->blocks,
        .bytes = (size_t)query_layout_for(query->filter_count).size +
                 cdr_result_bytes(&query->result) + cdr_match_list_bytes(&query->list) +
                 query->runs.capacity * sizeof(cdr_run),
        .queries = 1};
}
