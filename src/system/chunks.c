#include "system/chunks.h"

#include "base/sorted.h"
#include "store/ids.h"
#include "system/bodies.h"
#include "system/descent.h"
#include "system/members.h"
#include "system/shuffled.h"

/* Without a grain, matches are cut into this many chunks, within the two bounds below. Reductions
 * round by chunk, so changing any of the three changes results. */
#define CHUNKS_WANTED 16U
#define CHUNKS_MIN_ROWS 512U
#define CHUNKS_MAX_ROWS 16384U

static bool chunks_contain(const cdr_slot_array *list, uint32_t slot)
{
    return cdr_sorted_contain(list->items, list->count, slot);
}

/* Whether a slot passes every test but the first, which gave it. */
static bool chunks_pass(const cdr_chunks *chunks, uint32_t slot)
{
    bool wants_any = false;
    bool has_any = false;
    for (uint32_t i = 1; i < chunks->tests.count; i++) {
        const cdr_row_test *const test = &chunks->tests.items[i];
        if (test->tracker) {
            if (!chunks_contain(&test->tracker->added, slot) &&
                (!(test->kind->sees & CDR_SEES_CHANGED) ||
                    !chunks_contain(&test->tracker->changed, slot)))
                return false;
        } else if (test->kind->filter == CADRE_TERM_ANY) {
            wants_any = true;
            has_any = has_any || cdr_column_has(test->column, slot);
        } else if (cdr_column_has(test->column, slot) != (test->kind->filter == CADRE_TERM_WITH)) {
            return false;
        }
    }
    return has_any == wants_any;
}

/* Costs what changed, where a query would cost what matches. */
static cadre_status chunks_match_changes(cdr_chunks *chunks, cadre_error *error)
{
    const cdr_row_test *const first = &chunks->tests.items[0];
    const cdr_slot_array *const added = &first->tracker->added;
    const uint32_t *const changed = first->tracker->changed.items;
    const uint32_t changed_count =
        first->kind->sees & CDR_SEES_CHANGED ? first->tracker->changed.count : 0;
    if (!CDR_RESERVE(&chunks->table->store->allocator, &chunks->tested,
            (uint64_t)added->count + changed_count))
        return CDR_NO_MEMORY(error, "listing changed entities");

    uint32_t count = 0;
    for (uint32_t a = 0, c = 0; a < added->count || c < changed_count;) {
        const bool is_new =
            c == changed_count || (a < added->count && added->items[a] < changed[c]);
        const uint32_t slot = is_new ? added->items[a++] : changed[c++];
        if (chunks_pass(chunks, slot))
            chunks->tested.items[count++] = slot;
    }
    chunks->matches = (cdr_matches){.count = count, .slots = chunks->tested.items};
    return CADRE_OK;
}

static cadre_status chunks_match(const cdr_chunks *chunks, cdr_matches *matches, cadre_error *error)
{
    if (chunks->scalar && cdr_chunks_takes_runs(chunks))
        return cdr_query_matches_for_scalar_loop(chunks->query, matches, error);
    const cdr_matches *shared;
    CDR_TRY(cdr_query_matches_for_system(chunks->query, &shared, error));
    *matches = *shared;
    return CADRE_OK;
}

uint32_t cdr_chunk_rows(uint32_t grain, uint32_t count)
{
    if (grain != 0)
        return grain;
    const uint32_t rows = (count + CHUNKS_WANTED - 1) / CHUNKS_WANTED;
    return CDR_MIN(CDR_MAX(rows, CHUNKS_MIN_ROWS), CHUNKS_MAX_ROWS);
}

CDR_INLINE cadre_status chunks_cut_by_slot(cdr_chunks *chunks, cadre_error *error)
{
    if (chunks->query) {
        CDR_TRY(chunks_match(chunks, &chunks->matches, error));
    } else if (chunks->table) {
        CDR_TRY(chunks_match_changes(chunks, error));
    } else if (chunks->members) {
        return cdr_members_cut(chunks, error);
    } else {
        chunks->matches.count = chunks->count = chunks->rows_each = 1;
        return CADRE_OK;
    }
    if (CDR_UNLIKELY(chunks->vias))
        CDR_TRY(cdr_vias_narrow(chunks->vias, chunks->query, &chunks->matches, error));
    const uint32_t count = chunks->matches.count, rows = cdr_chunk_rows(chunks->grain, count);
    chunks->rows_each = rows;
    chunks->count = count <= rows ? count != 0 : (count - 1) / rows + 1;
    return CADRE_OK;
}

cadre_status cdr_chunks_cut(cdr_chunks *chunks, cadre_error *error)
{
    CDR_TRY(chunks_cut_by_slot(chunks, error));
    if (CDR_UNLIKELY(chunks->descent) && chunks->count != 0) {
        CDR_TRY(cdr_descent_update(chunks->descent, error));
        chunks->count = chunks->descent->chunks.count;
    } else if (CDR_UNLIKELY(chunks->shuffled) && chunks->count != 0) {
        CDR_TRY(cdr_shuffled_update(chunks->shuffled, chunks->matches.count, error));
        chunks->count = 1;
        chunks->rows_each = chunks->matches.count;
    }
    return CADRE_OK;
}

cadre_status cdr_chunks_open_targets(const cdr_chunks *chunks, cadre_error *error)
{
    for (uint32_t i = 0; chunks->members && i < chunks->members->count; i++)
        CDR_TRY(cdr_chunks_open_targets(&chunks->members->items[i].chunks, error));
    return chunks->vias ? cdr_vias_open(chunks->vias, &chunks->matches, error) : CADRE_OK;
}

void cdr_chunks_stamp_targets(const cdr_chunks *chunks)
{
    for (uint32_t i = 0; chunks->members && i < chunks->members->count; i++)
        cdr_chunks_stamp_targets(&chunks->members->items[i].chunks);
    if (chunks->vias)
        cdr_vias_stamp(chunks->vias, &chunks->matches);
}

bool cdr_chunks_are_sound(const cdr_chunks *chunks)
{
    for (uint32_t i = 0; chunks->members && i < chunks->members->count; i++) {
        if (!cdr_chunks_are_sound(&chunks->members->items[i].chunks))
            return false;
    }
    return (!chunks->vias || cdr_vias_are_sound(chunks->vias)) &&
           (!chunks->descent || cdr_descent_is_sound(chunks->descent)) &&
           (!chunks->shuffled || cdr_shuffled_is_sound(chunks->shuffled));
}

void cadre_impl_fail(const cadre_chunk *chunk, cadre_status status, const char *text,
    const char *site)
{
    cdr_failure *const failure = &cdr_lane_of(chunk)->failure;
    const bool thrown = status == CADRE_ERROR_HOOK;
    (void)CDR_FAILURE(failure, site, status, "%s%s", thrown ? "an exception was thrown: " : "",
        text ? text : "");
}

static void chunks_deliver(const cdr_chunks *chunks, cdr_lane *lane, uint32_t first, uint32_t count,
    const uint32_t *rows)
{
    lane->chunk.first = first;
    lane->chunk.count = count;
    lane->chunk.rows = rows;
    lane->chunk.ids = cdr_table_ids(chunks->table);
    if (CDR_UNLIKELY(lane->issuer.by_body))
        cdr_bodies_call(lane, chunks->desc, chunks->name_hash);
    else
        chunks->desc->run(&lane->chunk);
}

/* For columns that are all dense. */
CDR_INLINE void chunks_point(const cdr_chunks *chunks, void **args, uint32_t first)
{
    for (uint32_t i = 0; i < chunks->own_rows.count; i++) {
        const cdr_own_row *const own = &chunks->own_rows.items[i];
        args[own->term] = (unsigned char *)own->column->head.values + (size_t)first * own->size;
    }
}

static void chunks_call(const cdr_chunks *chunks, cdr_lane *lane, uint32_t first, uint32_t count,
    const uint32_t *rows)
{
    chunks_point(chunks, lane->args, first);
    chunks_deliver(chunks, lane, first, count, rows);
}

/* Skips the entity if a view has removed one of its values since the run began. */
static void chunks_call_single(const cdr_chunks *chunks, cdr_lane *lane, uint32_t slot)
{
    for (uint32_t i = 0; i < chunks->own_rows.count; i++) {
        const cdr_own_row *const own = &chunks->own_rows.items[i];
        lane->args[own->term] = cdr_column_find(own->column, slot);
        if (!lane->args[own->term])
            return;
    }
    if (CDR_UNLIKELY(chunks->vias) && chunks->vias->fragile && !cdr_vias_reach(chunks->vias, slot))
        return;
    chunks_deliver(chunks, lane, slot, 1, chunks->counting);
}

static void chunks_visit_run(const cdr_chunks *chunks, cdr_lane *lane, uint32_t first,
    uint32_t count)
{
    switch (chunks->delivery) {
    case CDR_DELIVER_DENSE:
        chunks_call(chunks, lane, first, count, NULL);
        break;
    case CDR_DELIVER_LISTED:
        for (uint32_t done = 0; done < count; done += CDR_LISTED_ROWS)
            chunks_call(chunks, lane, first + done, CDR_MIN(count - done, CDR_LISTED_ROWS),
                chunks->counting);
        break;
    case CDR_DELIVER_SINGLE:
        for (uint32_t i = 0; i < count; i++)
            chunks_call_single(chunks, lane, first + i);
        break;
    }
}

static uint64_t chunks_matches_before(const void *runs, uint32_t index)
{
    return ((const cdr_run *)runs)[index].before;
}

/* Visits `count` matches from number `from` on. */
static void chunks_visit_runs(const cdr_chunks *chunks, cdr_lane *lane, uint32_t from,
    uint32_t count)
{
    const cdr_run *run = chunks->matches.runs;
    /* Match number `from` is in the last run that starts at or before it. */
    if (from != 0)
        run += cdr_search(run, chunks->matches.run_count, from + 1ULL, chunks_matches_before) - 1;
    uint32_t skipped = from - run->before;
    if (chunks->delivery == CDR_DELIVER_DENSE && cdr_chunks_takes_runs(chunks)) {
        lane->chunk.impl_runs = run;
        lane->chunk.impl_skipped = skipped;
        chunks_call(chunks, lane, 0, count, NULL);
        return;
    }
    for (; count != 0; run++, skipped = 0) {
        const uint32_t taken = CDR_MIN(count, run->count - skipped);
        chunks_visit_run(chunks, lane, run->first + skipped, taken);
        count -= taken;
    }
}

CDR_INLINE void chunks_visit_list(const cdr_chunks *chunks, cdr_lane *lane, const uint32_t *slots,
    uint32_t count)
{
    if (chunks->delivery != CDR_DELIVER_SINGLE) {
        chunks_call(chunks, lane, 0, count, slots);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        chunks_call_single(chunks, lane, slots[i]);
}

CDR_NOINLINE static void chunks_descend(const cdr_chunks *whole, uint32_t chunk, cdr_lane *lane)
{
    const cdr_descent *const descent = whole->descent;
    const cdr_descent_chunk cut = descent->chunks.items[chunk];
    for (uint32_t i = cut.first_call; i < cut.end_call; i++) {
        const cdr_descent_call call = descent->calls.items[i];
        const uint32_t *const slots = descent->levels.slots.items + call.start;
        const cdr_chunks *const chunks =
            whole->members
                ? cdr_members_enter(whole->members, descent->members[call.member].visited, lane)
                : whole;
        if (!call.run) {
            chunks_visit_list(chunks, lane, slots, call.count);
        } else if (chunks->delivery == CDR_DELIVER_DENSE && cdr_chunks_takes_runs(chunks)) {
            const cdr_run run = {.first = slots[0], .count = call.count};
            lane->chunk.impl_runs = &run;
            lane->chunk.impl_skipped = 0;
            chunks_call(chunks, lane, 0, call.count, NULL);
            lane->chunk.impl_runs = NULL;
        } else {
            chunks_visit_run(chunks, lane, slots[0], call.count);
        }
    }
}

CDR_NOINLINE static void chunks_visit_shuffled(const cdr_chunks *whole, cdr_lane *lane)
{
    const cdr_shuffled *const shuffled = whole->shuffled;
    const uint32_t *const places = shuffled->places.items;
    const uint32_t count = shuffled->slots.count;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const uint32_t place = places ? places[first] : 0;
        for (end = places ? first + 1 : count; end < count && places[end] == place;)
            end++;
        chunks_visit_list(whole->members ? cdr_members_enter(whole->members, place, lane) : whole,
            lane, shuffled->slots.items + first, end - first);
    }
}

void cdr_chunks_run(const cdr_chunks *chunks, uint32_t chunk, cdr_lane *lane)
{
    const cdr_matches *const matches = &chunks->matches;
    const uint32_t from = chunk * chunks->rows_each;
    const uint32_t count = CDR_MIN(chunks->rows_each, matches->count - from);
    lane->chunk.context = chunks->desc->context;
    if (CDR_UNLIKELY(chunks->descent)) {
        chunks_descend(chunks, chunk, lane);
    } else if (CDR_UNLIKELY(chunks->shuffled)) {
        chunks_visit_shuffled(chunks, lane);
    } else if (!chunks->table) {
        if (chunks->members)
            cdr_members_run(chunks->members, chunk, lane);
        else
            chunks->desc->run(&lane->chunk);
    } else if (matches->runs) {
        chunks_visit_runs(chunks, lane, from, count);
    } else {
        chunks_visit_list(chunks, lane, matches->slots + from, count);
    }
}

void cdr_chunks_aim(const cdr_chunks *chunks, cadre_chunk *call, void **args)
{
    const cdr_matches *const matches = &chunks->matches;
    call->first = matches->runs && !cdr_chunks_takes_runs(chunks) ? matches->runs->first : 0;
    call->count = matches->count;
    call->rows = matches->slots;
    call->context = chunks->desc->context;
    call->impl_runs = matches->runs;
    call->ids = cdr_table_ids(chunks->table);
    chunks_point(chunks, args, call->first);
}

bool cdr_chunks_follow(cdr_chunks *chunks, cdr_lane *lane)
{
    cdr_matches matches;
    if (!chunks->query || !cdr_chunks_takes_runs(chunks) ||
        chunks_match(chunks, &matches, NULL) != CADRE_OK || matches.count == 0)
        return false;
    chunks->matches = matches;
    chunks->rows_each = lane->chunk.count = matches.count;
    lane->chunk.rows = matches.slots;
    lane->chunk.impl_runs = matches.runs;
    lane->chunk.impl_skipped = 0; /* a call with a list leaves that of an earlier chunk */
    return true;
}
