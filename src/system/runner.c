/* The steps of one run, and the short way round them for a system whose matches stand. */
#include "system/runner_state.h"

/* Without a grain, matches are cut into this many chunks, within the two bounds below. */
#define RUNNER_CHUNKS 16U
#define RUNNER_MIN_ROWS 512U
#define RUNNER_MAX_ROWS 16384U

bool cdr_runner_splits(const cdr_runner *runner)
{
    return runner->splits;
}

cdr_runner *cdr_runner_condition(const cdr_runner *runner)
{
    return runner->condition;
}

bool cdr_runner_verdict(const cdr_runner *condition)
{
    return condition->verdict;
}

uint32_t cdr_runner_rows(const cdr_runner *runner)
{
    return runner->matches.count;
}

const cadre_error *cdr_runner_error(const cdr_runner *runner)
{
    return &runner->failure.error;
}

static void runner_cut_chunks(cdr_runner *runner)
{
    const uint32_t count = runner->matches.count;
    uint32_t rows = runner->model->options->grain;
    if (rows == 0) {
        rows = (count + RUNNER_CHUNKS - 1) / RUNNER_CHUNKS;
        rows = CDR_MIN(CDR_MAX(rows, RUNNER_MIN_ROWS), RUNNER_MAX_ROWS);
    }
    runner->chunk_rows = rows;
    runner->chunk_count = count <= rows ? count != 0 : (count - 1) / rows + 1;
}

static cadre_status runner_refresh_lists(cdr_runner *runner, cadre_error *error)
{
    for (uint32_t i = 0; i < runner->match_terms.count; i++) {
        const cadre_slots *list;
        CDR_TRY(cdr_query_list_for_system(runner->match_terms.items[i].query, &list, error));
        *runner->match_terms.items[i].list = *list;
    }
    for (uint32_t i = 0; i < runner->holders.count; i++) {
        cdr_view *const view = runner->holders.items[i];
        CDR_TRY(cdr_refs_prepare_holders(runner->parts.refs, view->component->model->index,
            view->link, &view->index, error));
    }
    return CADRE_OK;
}

/* All of prepare that can fail. Nothing here uses up an event or a change. */
static cadre_status runner_gather(cdr_runner *runner, cadre_error *error)
{
    for (uint32_t i = 0; i < runner->trackers.count; i++)
        CDR_TRY(cdr_tracker_collect(runner->trackers.items[i], error));
    CDR_TRY(cdr_runner_match(runner, error));
    runner_cut_chunks(runner);
    if (runner->chunk_count == 0)
        return CADRE_OK;
    if (runner->logs && runner->lane_count > 1 &&
        !CDR_RESERVE(runner->allocator, &runner->spans, runner->chunk_count))
        return CDR_NO_MEMORY(error, "preparing for commands and events");
    if (runner->plain)
        return CADRE_OK;
    CDR_TRY(runner_refresh_lists(runner, error));
    CDR_TRY(cdr_runner_reserve_parts(runner, error));
    return cdr_runner_open_writes(runner, error);
}

uint32_t cdr_runner_prepare(cdr_runner *runner)
{
    runner->steady.ready = false;
    runner->verdict = false;
    runner->failure.status = runner_gather(runner, &runner->failure.error);
    if (CDR_UNLIKELY(runner->failure.status != CADRE_OK)) {
        for (uint32_t i = 0; i < runner->trackers.count; i++)
            cdr_tracker_cancel(runner->trackers.items[i]);
        runner->matches = (cdr_matches){0};
        runner->chunk_count = 0;
        return 0;
    }
    for (uint32_t i = 0; i < runner->trackers.count; i++)
        cdr_tracker_commit(runner->trackers.items[i]);
    if (runner->readers.count != 0)
        cdr_runner_receive(runner);
    /* Last, so that the system's own trackers find these blocks newer than what they observed. */
    if (runner->chunk_count != 0)
        cdr_runner_stamp_writes(runner);
    return runner->chunk_count;
}

void cdr_runner_chunk(cdr_runner *runner, uint32_t chunk, uint32_t lane)
{
    cdr_lane *const own = runner->lanes[runner->splits ? lane : 0];
    const size_t begin = own->log.used;
    own->chunk.context = runner->desc->context;
    own->open_batch = CDR_NO_BATCH;
    if (own->failure.status == CADRE_OK)
        own->failed_chunk = chunk;
    if (runner->reductions.count != 0)
        cdr_runner_start_parts(runner, own, chunk);

    if (runner->table) {
        const uint32_t from = chunk * runner->chunk_rows;
        cdr_runner_visit(runner, own, from,
            CDR_MIN(runner->chunk_rows, runner->matches.count - from));
    } else {
        runner->desc->run(&own->chunk);
    }
    if (runner->logs && runner->lane_count > 1)
        runner->spans.items[chunk] = (cdr_log_span){own, begin, own->log.used};
}

/* Keeps the failure of the earliest chunk. Returns whether any lane has a log to apply. */
static bool runner_drain_lanes(cdr_runner *runner)
{
    uint32_t earliest = CDR_NONE;
    bool logged = false;
    for (uint32_t i = 0; i < runner->lane_count; i++) {
        cdr_lane *const lane = runner->lanes[i];
        logged = logged || lane->log.used != 0;
        if (CDR_LIKELY(lane->failure.status == CADRE_OK))
            continue;
        if (lane->failed_chunk < earliest) {
            earliest = lane->failed_chunk;
            runner->failure = lane->failure;
        }
        lane->failure.status = CADRE_OK;
    }
    return logged;
}

cadre_status cdr_runner_finish(cdr_runner *runner)
{
    cdr_failure checked;
    checked.status = CADRE_OK;
    if (runner_drain_lanes(runner))
        cdr_runner_apply(runner, &checked);
    if (runner->reductions.count != 0)
        cdr_runner_merge_parts(runner);
    if (CDR_UNLIKELY(runner->failure.status != CADRE_OK))
        cdr_error_prefix(&runner->failure.error, "system %s: ", runner->model->name);
    if (!runner->plain) {
        cdr_runner_check_rows(runner, &checked);
        cdr_runner_check_cells(runner, &checked);
        if (CDR_UNLIKELY(checked.status != CADRE_OK) && runner->failure.status == CADRE_OK)
            runner->failure = checked;
        for (uint32_t i = 0; i < runner->trackers.count; i++)
            cdr_tracker_release(runner->trackers.items[i]);
    }
    runner->births.count = 0;

    const cadre_status status = runner->failure.status;
    runner->failure.status = CADRE_OK;
    if (status != CADRE_OK)
        runner->verdict = false;
    return status;
}

/* Changes whenever the callback is replaced, or the table's arrays move or are replaced. */
static uint32_t runner_version(const cdr_runner *runner)
{
    const cdr_table *const table = runner->table;
    return *runner->steady.rebinds + (table ? table->moves + table->replacements : 0);
}

/* Whether the prepared run is at most one call of the callback. */
static bool runner_is_one_call(const cdr_runner *runner)
{
    const cdr_matches *const matches = &runner->matches;
    if (!runner->table || runner->chunk_count == 0)
        return true;
    return runner->chunk_count == 1 && runner->delivery == CDR_DELIVER_DENSE &&
           (matches->slots || matches->run_count == 1);
}

static cadre_status runner_run_steps(cdr_runner *runner)
{
    const uint32_t chunks = cdr_runner_prepare(runner);
    if (runner->plain && !runner->condition && !runner->first_lane->chunk.verdict &&
        runner->failure.status == CADRE_OK && runner_is_one_call(runner)) {
        runner->steady.ready = true;
        runner->steady.idle = chunks == 0;
        runner->steady.version = runner_version(runner);
        runner->steady.since = cdr_clock_observe(&runner->parts.store->clock);
        runner->steady.run = runner->desc->run;
    }
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        cdr_runner_chunk(runner, chunk, 0);
    return cdr_runner_finish(runner);
}

CDR_NOINLINE static cadre_status runner_run_in_full(cdr_runner *runner)
{
    if (runner->condition) {
        const cadre_status status = runner_run_steps(runner->condition);
        if (status != CADRE_OK)
            runner->failure.error = runner->condition->failure.error;
        if (!runner->condition->verdict)
            return status;
    }
    return runner_run_steps(runner);
}

static bool runner_is_steady(const cdr_runner *runner)
{
    const cdr_steady *const steady = &runner->steady;
    const cdr_table *const table = runner->table;
    if (CDR_UNLIKELY(!steady->ready || runner_version(runner) != steady->version))
        return false;
    if (table && CDR_UNLIKELY(table->live->presence.latest > steady->since ||
                              table->deleting->presence.latest > steady->since))
        return false;
    for (uint32_t i = 0; i < steady->stamp_count; i++) {
        if (CDR_UNLIKELY(*steady->stamps[i] > steady->since))
            return false;
    }
    for (uint32_t i = 0; i < steady->flag_count; i++) {
        if (CDR_UNLIKELY(*steady->flags[i]))
            return steady->idle;
    }
    return true;
}

cadre_status cdr_runner_run(cdr_runner *runner)
{
    if (CDR_UNLIKELY(!runner_is_steady(runner)))
        return runner_run_in_full(runner);
    if (CDR_UNLIKELY(runner->steady.idle))
        return CADRE_OK;
    cdr_lane *const lane = runner->first_lane;
    runner->steady.run(&lane->chunk);
    if (CDR_LIKELY(lane->log.used == 0 && lane->failure.status == CADRE_OK))
        return CADRE_OK;
    return cdr_runner_finish(runner);
}
