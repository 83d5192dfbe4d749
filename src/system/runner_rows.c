/* Which rows a run visits, and how they reach the callback. */
#include "base/sorted.h"
#include "system/runner_state.h"

static bool rows_contain(const cdr_slot_array *list, uint32_t slot)
{
    return cdr_sorted_contain(list->items, list->count, slot);
}

/* Whether a slot passes every test but the first, which gave it. */
static bool rows_pass(const cdr_runner *runner, uint32_t slot)
{
    bool wants_any = false;
    bool has_any = false;
    for (uint32_t i = 1; i < runner->tests.count; i++) {
        const cdr_row_test *const test = &runner->tests.items[i];
        if (test->tracker) {
            if (!rows_contain(&test->tracker->added, slot) &&
                (test->kind == CADRE_TERM_ADDED || !rows_contain(&test->tracker->changed, slot)))
                return false;
        } else if (test->kind == CADRE_TERM_ANY) {
            wants_any = true;
            has_any = has_any || cdr_column_has(test->column, slot);
        } else if (cdr_column_has(test->column, slot) != (test->kind == CADRE_TERM_WITH)) {
            return false;
        }
    }
    return has_any == wants_any;
}

/* Costs what changed, where a query would cost what matches. */
static cadre_status rows_match_changes(cdr_runner *runner, cadre_error *error)
{
    const cdr_row_test *const first = &runner->tests.items[0];
    const cdr_slot_array *const added = &first->tracker->added;
    const uint32_t *const changed = first->tracker->changed.items;
    const uint32_t changed_count =
        first->kind == CADRE_TERM_CHANGED ? first->tracker->changed.count : 0;
    if (!CDR_RESERVE(runner->allocator, &runner->tested, (uint64_t)added->count + changed_count))
        return CDR_NO_MEMORY(error, "listing changed entities");

    uint32_t count = 0;
    for (uint32_t a = 0, c = 0; a < added->count || c < changed_count;) {
        const bool is_new =
            c == changed_count || (a < added->count && added->items[a] < changed[c]);
        const uint32_t slot = is_new ? added->items[a++] : changed[c++];
        if (rows_pass(runner, slot))
            runner->tested.items[count++] = slot;
    }
    runner->matches = (cdr_matches){.count = count, .slots = runner->tested.items};
    return CADRE_OK;
}

cadre_status cdr_runner_match(cdr_runner *runner, cadre_error *error)
{
    if (!runner->table) {
        runner->matches.count = 1;
        return CADRE_OK;
    }
    if (!runner->query)
        return rows_match_changes(runner, error);
    const cdr_matches *matches;
    CDR_TRY(cdr_query_matches_for_system(runner->query, &matches, error));
    runner->matches = *matches;
    return CADRE_OK;
}

/* For columns that are all dense. */
static void rows_call(const cdr_runner *runner, cdr_lane *lane, uint32_t first, uint32_t count,
    const uint32_t *rows)
{
    for (uint32_t i = 0; i < runner->own_rows.count; i++) {
        const cdr_own_row *const own = &runner->own_rows.items[i];
        lane->args[own->term] =
            (unsigned char *)own->column->head.values + (size_t)first * own->size;
    }
    lane->chunk.first = first;
    lane->chunk.count = count;
    lane->chunk.rows = rows;
    runner->desc->run(&lane->chunk);
}

/* Skips the entity if a view has removed one of its values since the run began. */
static void rows_call_single(const cdr_runner *runner, cdr_lane *lane, uint32_t slot)
{
    for (uint32_t i = 0; i < runner->own_rows.count; i++) {
        const cdr_own_row *const own = &runner->own_rows.items[i];
        lane->args[own->term] = cdr_column_find(own->column, slot);
        if (!lane->args[own->term])
            return;
    }
    lane->chunk.first = slot;
    lane->chunk.count = 1;
    lane->chunk.rows = runner->counting;
    runner->desc->run(&lane->chunk);
}

static void rows_visit_run(const cdr_runner *runner, cdr_lane *lane, uint32_t first, uint32_t count)
{
    switch (runner->delivery) {
    case CDR_DELIVER_DENSE:
        rows_call(runner, lane, first, count, NULL);
        break;
    case CDR_DELIVER_LISTED:
        for (uint32_t done = 0; done < count; done += CDR_LISTED_ROWS)
            rows_call(runner, lane, first + done, CDR_MIN(count - done, CDR_LISTED_ROWS),
                runner->counting);
        break;
    case CDR_DELIVER_SINGLE:
        for (uint32_t i = 0; i < count; i++)
            rows_call_single(runner, lane, first + i);
        break;
    }
}

/* The run that holds match number `index`. */
static const cdr_run *rows_find_run(const cdr_matches *matches, uint32_t index)
{
    uint32_t low = 0;
    uint32_t high = matches->run_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (matches->runs[middle].before <= index)
            low = middle;
        else
            high = middle;
    }
    return &matches->runs[low];
}

void cdr_runner_visit(const cdr_runner *runner, cdr_lane *lane, uint32_t from, uint32_t count)
{
    const cdr_matches *const matches = &runner->matches;
    if (matches->runs) {
        for (const cdr_run *run = rows_find_run(matches, from); count != 0; run++) {
            const uint32_t skipped = from - run->before;
            const uint32_t taken = CDR_MIN(count, run->count - skipped);
            rows_visit_run(runner, lane, run->first + skipped, taken);
            from += taken;
            count -= taken;
        }
    } else if (runner->delivery == CDR_DELIVER_SINGLE) {
        for (uint32_t i = 0; i < count; i++)
            rows_call_single(runner, lane, matches->slots[from + i]);
    } else {
        rows_call(runner, lane, 0, count, matches->slots + from);
    }
}
