/* Checks cached results, and the forms derived from them, against the columns. */
#include "query/cache.h"
#include "query/family.h"

/* Each of these returns what is wrong, or NULL. */

static const char *verify_group(const cdr_query *query, uint32_t index, uint32_t *count)
{
    const cdr_matcher *const matcher = &query->matcher;
    const cdr_result_group *const group = cdr_result_find(&query->result, index);
    uint64_t words[CDR_GROUP_WORDS];
    uint8_t changed[CDR_FAN];
    uint32_t group_count = 0;
    uint32_t filled =
        cdr_matcher_match(matcher, index, cdr_matcher_candidates(matcher, index), words);
    if (filled != (group ? group->filled : 0) ||
        (filled &&
            matcher->kernels->compare(words, query->result.pool, group->places, filled, changed)))
        return "its result differs from its columns";
    for (; filled; filled &= filled - 1) {
        const cdr_census census = matcher->kernels->census(words + cdr_lowest_block_offset(filled));
        const cdr_census kept = group->census[cdr_lowest_bit(filled)];
        if (census.bits != kept.bits || census.runs != kept.runs)
            return "the count of a block is wrong";
        group_count += census.bits;
    }
    *count += group_count;
    return !group || group->count == group_count ? NULL : "the count of a group is wrong";
}

static const char *verify_list(const cdr_query *query)
{
    const cadre_slots list = query->list.view;
    if (list.count != query->result.count)
        return "its list has the wrong length";
    cdr_result_cursor cursor = {0};
    for (uint32_t at = 0; cdr_result_next(&query->result, &cursor); at += cursor.count) {
        uint32_t slots[CDR_BLOCK_SLOTS + CDR_EXPAND_SLACK];
        query->matcher.kernels->expand(cursor.words, cursor.count, cursor.block << CDR_BLOCK_SHIFT,
            slots);
        if (memcmp(slots, list.items + at, cursor.count * sizeof *slots) != 0)
            return "its list differs from its result";
    }
    return NULL;
}

static const char *verify_runs(const cdr_query *query)
{
    uint32_t count = 0, end = 0;
    for (uint32_t i = 0; i < query->runs.count; i++) {
        const cdr_run run = query->runs.items[i];
        if (run.first <= end || run.count == 0 || run.before != count)
            return "its runs are out of order";
        end = run.first + run.count;
        count += run.count;
        if (!cdr_matcher_test(&query->matcher, run.first) ||
            !cdr_matcher_test(&query->matcher, end - 1))
            return "a run ends on an entity that does not match";
    }
    return count == query->result.count ? NULL : "its runs differ from its result";
}

static const char *verify_query(const cdr_query *query)
{
    const char *fault = NULL;
    uint32_t count = 0;
    for (uint32_t group = 0; !fault && group < cdr_matcher_groups(&query->matcher); group++)
        fault = verify_group(query, group, &count);
    if (!fault && count != query->result.count)
        fault = "its count is wrong";
    if (!fault && query->list_revision == query->revision)
        fault = verify_list(query);
    if (!fault && query->runs_revision == query->revision)
        fault = verify_runs(query);
    return fault;
}

cadre_status cdr_queries_validate(const cdr_queries *queries, cadre_error *error)
{
    for (const cdr_query *query = NULL; (query = cdr_queries_next(queries, query)) != NULL;) {
        if (query->family && !cdr_family_query_is_sound(query))
            return CDR_FAIL(error, CADRE_ERROR_INVALID,
                "a cached query on %s is broken: its list differs from its members' results",
                query->family->model->name);
        const char *const fault = cdr_query_is_current(query) ? verify_query(query) : NULL;
        if (fault)
            return CDR_FAIL(error, CADRE_ERROR_INVALID, "a cached query on %s is broken: %s",
                query->matcher.table->model->name, fault);
    }
    return CADRE_OK;
}
