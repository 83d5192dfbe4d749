/* The steps of one run, in their order. Each step is handed only its own part of the system. */
#include "system/descent.h"
#include "system/footprint.h"
#include "system/relax.h"
#include "system/steady_members.h"

typedef enum runner_stage {
    RUNNER_AT_REST, /* or on the short way */
    RUNNER_WORKING, /* in prepare or finish */
    RUNNER_PREPARED
} runner_stage;

struct cdr_runner {
    cdr_steady steady;
    bool plain; /* prepare and finish have nothing to do but match, stamp and apply the log */
    bool verdict;
    runner_stage stage;
    cdr_store *store;
    cdr_runner *condition;
    cdr_steady_member *members; /* NULL unless it visits a family, and may go the short way */
    const cdr_inputs *skipped;  /* of a condition: its system's, if a no skips their events */
    cdr_lanes lanes;
    cdr_bound bound;
    cdr_slack slack;
    cdr_arena arena;
    cdr_failure failure;
};

/* `*result` is set even after a failure, for the caller to destroy. */
static cadre_status runner_create_one(const cdr_parts *parts, uint32_t system, uint32_t lanes,
    cdr_runner **result, cadre_error *error)
{
    cdr_store *const store = parts->store;
    const cdr_system_model *const model = &store->model->systems[system];
    cdr_runner *const runner = *result =
        cdr_allocate_zeroed(&store->allocator, sizeof *runner, CDR_CACHE_LINE);
    if (!runner)
        return CDR_NO_MEMORY(error, "binding a system");
    cdr_bound *const bound = &runner->bound;
    runner->store = store;
    runner->arena.allocator = &store->allocator;
    CDR_TRY(cdr_bind(bound, parts, model, &runner->arena, error));
    bound->splits &= lanes != 0;
    const cdr_lane lane = {
        .chunk.verdict = system >= store->model->system_count ? &runner->verdict : NULL,
        .issuer.by_body = bound->commands.bodies != NULL,
        .commands = &bound->commands,
        .log.alignment = bound->commands.alignment,
        .store = store,
        .args = bound->args};
    if (!cdr_lanes_create(&runner->lanes, bound->splits ? lanes : 1, &lane, model->desc->term_count,
            &runner->arena))
        return CDR_NO_MEMORY(error, "binding a system");
    CDR_TRY(cdr_contention_bind(bound, &runner->lanes, &runner->arena, error));
    runner->steady.lane = runner->lanes.items[0];
    runner->plain = cdr_steady_watch(&runner->steady, bound, &bound->chunks);
    if (bound->chunks.members && runner->plain) {
        runner->members =
            CDR_ARENA_NEW(&runner->arena, cdr_steady_member, bound->chunks.members->count);
        if (!runner->members)
            return CDR_NO_MEMORY(error, "binding a system");
        runner->plain = cdr_steady_members_watch(runner->members, bound, runner->steady.lane);
        if (!runner->plain || model->condition != CDR_NONE)
            runner->members = NULL;
    }
    if (model->condition == CDR_NONE)
        return CADRE_OK;
    CDR_TRY(runner_create_one(parts, model->condition, 1, &runner->condition, error));
    if (model->options->condition_skips_events)
        runner->condition->skipped = &bound->inputs;
    return CADRE_OK;
}

cadre_status cdr_runner_create(const cdr_parts *parts, uint32_t system, uint32_t lanes,
    cdr_runner **runner, cadre_error *error)
{
    const cadre_status status = runner_create_one(parts, system, lanes, runner, error);
    if (status != CADRE_OK) {
        cdr_runner_destroy(*runner);
        *runner = NULL;
    }
    return status;
}

void cdr_runner_destroy(cdr_runner *runner)
{
    if (!runner)
        return;
    const cadre_allocator *const allocator = &runner->store->allocator;
    cdr_runner_destroy(runner->condition);
    cdr_lanes_free(&runner->lanes, allocator);
    cdr_unbind(&runner->bound, allocator);
    cdr_arena_free(&runner->arena);
    cdr_release(allocator, runner, sizeof *runner, CDR_CACHE_LINE);
}

bool cdr_runner_splits(const cdr_runner *runner)
{
    return runner->bound.splits;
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
    return runner->bound.chunks.matches.count;
}

cdr_stage cdr_runner_stage(const cdr_runner *runner, uint32_t chunk)
{
    const cdr_chunks *const chunks = &runner->bound.chunks;
    if (!chunks->descent)
        return (cdr_stage){chunks->count, chunks->matches.count};
    const cdr_descent_chunk *const cut = &chunks->descent->chunks.items[chunk];
    return (cdr_stage){cut->stage_end, cut->stage_rows};
}

cadre_status cdr_runner_validate(const cdr_runner *runner, cadre_error *error)
{
    const cdr_component *const stale =
        runner->bound.contention ? cdr_contention_unsound(runner->bound.contention) : NULL;
    if (stale)
        return CDR_FAIL(error, CADRE_ERROR_INVALID, "system %s: its copy of %s.%s is out of date",
            runner->bound.writes.system, stale->table->model->name, stale->model->desc.name);
    if (cdr_chunks_are_sound(&runner->bound.chunks))
        return CADRE_OK;
    return CDR_FAIL(error, CADRE_ERROR_INVALID,
        "system %s: what it keeps of the references that it follows, or of ids, is out of date",
        runner->bound.writes.system);
}

size_t cdr_runner_footprint(const cdr_runner *runner, const cdr_table *table)
{
    return runner->bound.follows ? cdr_chunks_footprint(&runner->bound.chunks, table) : 0;
}

const cadre_error *cdr_runner_error(const cdr_runner *runner)
{
    return &runner->failure.error;
}

/* Whether chunk order must be pieced together from several logs. */
static bool runner_needs_spans(const cdr_runner *runner)
{
    return runner->bound.commands.logs && runner->lanes.count > 1;
}

/* All of prepare that can fail. Nothing here uses up an event or a change. */
static cadre_status runner_gather(cdr_runner *runner, cadre_error *error)
{
    cdr_bound *const bound = &runner->bound;
    const cadre_allocator *const allocator = &runner->store->allocator;
    if (!runner->plain) {
        if (bound->timing.runs)
            cdr_timing_begin(&bound->timing, runner->store);
        if (bound->commands.system->makes_ids)
            bound->commands.bodies->key = cdr_timing_key(&bound->timing, CDR_KEY_OF_IDS);
        CDR_TRY(cdr_inputs_collect(&bound->inputs, error));
    }
    CDR_TRY(cdr_chunks_cut(&bound->chunks, error));
    const uint32_t chunks = bound->chunks.count;
    if (!runner->plain)
        CDR_TRY(cdr_reductions_reserve(&bound->reductions, chunks, allocator, error));
    if (chunks == 0)
        return CADRE_OK;
    if (runner_needs_spans(runner) && !CDR_RESERVE(allocator, &bound->commands.spans, chunks))
        return CDR_NO_MEMORY(error, "preparing for commands and events");
    if (runner->plain)
        return CADRE_OK;
    CDR_TRY(cdr_inputs_refresh(&bound->inputs, error));
    if (bound->contention)
        CDR_TRY(cdr_contention_prepare(bound->contention, chunks, error));
    if (bound->follows)
        CDR_TRY(cdr_chunks_open_targets(&bound->chunks, error));
    return cdr_writes_open(&bound->writes, error);
}

uint32_t cdr_runner_prepare(cdr_runner *runner)
{
    cdr_bound *const bound = &runner->bound;
    runner->steady.ready = false;
    runner->verdict = false;
    runner->stage = RUNNER_WORKING;
    runner->failure.status = runner_gather(runner, &runner->failure.error);
    if (CDR_UNLIKELY(runner->failure.status != CADRE_OK)) {
        cdr_inputs_cancel(&bound->inputs);
        bound->chunks.matches = (cdr_matches){0};
        bound->chunks.count = 0;
        runner->stage = RUNNER_PREPARED;
        return 0;
    }
    if (!runner->plain) {
        cdr_inputs_commit(&bound->inputs);
        if (bound->timing.runs)
            ++*bound->timing.runs;
    }
    /* Last, so that the system's own trackers find these blocks newer than what they observed. */
    if (bound->chunks.count != 0) {
        cdr_writes_stamp(&bound->writes);
        if (CDR_UNLIKELY(bound->follows))
            cdr_chunks_stamp_targets(&bound->chunks);
        if (CDR_UNLIKELY(bound->inputs.families))
            cdr_family_inputs_show(bound->inputs.families);
    }
    runner->stage = RUNNER_PREPARED;
    return bound->chunks.count;
}

void cdr_runner_chunk(cdr_runner *runner, uint32_t chunk, uint32_t lane)
{
    cdr_bound *const bound = &runner->bound;
    cdr_lane *const own = runner->lanes.items[bound->splits ? lane : 0];
    cdr_log_span *const span =
        runner_needs_spans(runner) ? &bound->commands.spans.items[chunk] : NULL;
    if (span)
        *span = (cdr_log_span){own, own->log.used, own->log.used, 0};
    own->latest_chunk = chunk;
    cdr_lane_end_batch(own); /* a record belongs to one chunk */
    if (own->failure.status == CADRE_OK)
        own->failed_chunk = chunk;
    if (bound->reductions.count != 0)
        cdr_reductions_start(&bound->reductions, chunk, own);
    if (CDR_UNLIKELY(bound->contention))
        cdr_contention_start(bound->contention, chunk, bound->splits ? lane : 0);
    cdr_chunks_run(&bound->chunks, chunk, own);
    if (span)
        span->end = own->log.used;
}

cadre_status cdr_runner_finish(cdr_runner *runner)
{
    cdr_bound *const bound = &runner->bound;
    cdr_provisional *const provisional = &bound->commands.provisional;
    cdr_failure *const failure = &runner->failure;
    cdr_failure checked; /* apart, because its messages name the system themselves */
    checked.status = CADRE_OK;
    runner->stage = RUNNER_WORKING;
    if (runner->steady.strays)
        cdr_writes_clear_strays(&bound->writes);
    if (CDR_UNLIKELY(bound->writes.estates.count != 0))
        cdr_writes_defer_owners(&bound->writes);
    const bool began = failure->status == CADRE_OK;
    const bool logged = cdr_lanes_drain(&runner->lanes, failure);
    if (CDR_UNLIKELY(bound->contention))
        cdr_contention_finish(bound->contention, failure);
    if (logged)
        cdr_commands_apply(&bound->commands, &runner->lanes, bound->chunks.count, &bound->writes,
            failure, &checked);
    if (bound->reductions.count != 0 && began)
        cdr_reductions_merge(&bound->reductions, bound->chunks.count, provisional,
            runner->lanes.items[0], failure);
    if (CDR_UNLIKELY(failure->status != CADRE_OK))
        cdr_error_prefix(&failure->error, "system %s: ", bound->writes.system);
    if (!runner->plain) {
        cdr_writes_check_rows(&bound->writes, cdr_provisional_births(provisional), &checked);
        cdr_writes_check_cells(&bound->writes, cdr_provisional_births(provisional), &checked);
        if (CDR_UNLIKELY(checked.status != CADRE_OK) && failure->status == CADRE_OK)
            *failure = checked;
        cdr_inputs_release(&bound->inputs, &runner->lanes);
    }
    if (CDR_UNLIKELY(bound->writes.estates.count != 0))
        cdr_writes_check_owners(&bound->writes, bound->commands.declared, failure);
    if (CDR_UNLIKELY(failure->status != CADRE_OK) && bound->contention)
        cdr_contention_withdraw(bound->contention);
    provisional->births.count = 0;
    runner->stage = RUNNER_AT_REST;
    const cadre_status status = failure->status;
    failure->status = CADRE_OK;
    if (status != CADRE_OK)
        runner->verdict = false;
    else if (CDR_UNLIKELY(runner->skipped) && !runner->verdict)
        cdr_inputs_skip_events(runner->skipped);
    return status;
}

/* The short way's call, for a system with views of families. Their members' arrays may have moved.
 */
static void runner_show_and_call(const cadre_chunk *chunk)
{
    const char *const commands = (const char *)cdr_lane_of(chunk)->commands;
    const cdr_bound *const bound =
        (const cdr_bound *)(const void *)(commands - offsetof(cdr_bound, commands));
    cdr_family_inputs_show(bound->inputs.families);
    bound->chunks.desc->run(chunk);
}

static cadre_status runner_run_steps(cdr_runner *runner)
{
    uint32_t chunks = cdr_runner_prepare(runner);
    if (runner->bound.reductions.count == 0)
        chunks = cdr_chunks_join(&runner->bound.chunks);
    /* The short way neither asks a condition nor resets a verdict. */
    if (runner->plain && !runner->condition && !runner->steady.lane->chunk.verdict &&
        runner->failure.status == CADRE_OK && cdr_chunks_are_one_call(&runner->bound.chunks)) {
        cdr_steady_begin(&runner->steady, &runner->bound.chunks, &runner->store->clock);
        if (CDR_UNLIKELY(runner->bound.inputs.families))
            runner->steady.run = runner_show_and_call;
    }
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        cdr_runner_chunk(runner, chunk, 0);
    return cdr_runner_finish(runner);
}

CDR_INLINE cadre_status runner_end_short_way(cdr_runner *runner, const cdr_lane *lane)
{
    if (CDR_LIKELY(lane->log.used == 0 && lane->failure.status == CADRE_OK &&
                   !runner->steady.strays))
        return CADRE_OK;
    return cdr_runner_finish(runner);
}

/* The call that the lane holds. */
CDR_INLINE cadre_status runner_run_again(cdr_runner *runner)
{
    cdr_lane *const lane = runner->steady.lane;
    runner->steady.run(&lane->chunk);
    return runner_end_short_way(runner, lane);
}

/* Whether the short way failed only because entities came or went, and has been mended. */
static bool runner_follow_matches(cdr_runner *runner)
{
    cdr_steady *const steady = &runner->steady;
    if (!steady->ready || steady->idle || cdr_steady_version(steady) != steady->version ||
        cdr_steady_is_watched(steady) || !cdr_chunks_follow(&runner->bound.chunks, steady->lane))
        return false;
    steady->since = cdr_clock_observe(&runner->store->clock);
    return true;
}

CDR_NOINLINE static cadre_status runner_run_in_full(cdr_runner *runner)
{
    if (runner_follow_matches(runner))
        return runner_run_again(runner);
    if (runner->members && !cdr_steady_is_watched(&runner->steady) &&
        cdr_steady_members_run(runner->members, &runner->bound))
        return runner_end_short_way(runner, runner->steady.lane);
    if (runner->condition) {
        const cadre_status status = runner_run_steps(runner->condition);
        if (status != CADRE_OK)
            runner->failure.error = runner->condition->failure.error;
        if (!runner->condition->verdict)
            return status;
    }
    return runner_run_steps(runner);
}

cadre_status cdr_runner_run(cdr_runner *runner)
{
    const cdr_steady *const steady = &runner->steady;
    if (CDR_UNLIKELY(!cdr_steady_holds(steady)))
        return runner_run_in_full(runner);
    return CDR_UNLIKELY(steady->idle) ? CADRE_OK : runner_run_again(runner);
}

bool cdr_runner_is_torn(const cdr_runner *runner)
{
    return runner && (runner->stage == RUNNER_WORKING || cdr_runner_is_torn(runner->condition));
}

cadre_status cdr_runner_cut_short(cdr_runner *runner, uint32_t taken)
{
    if (runner->condition && cdr_runner_cut_short(runner->condition, 0) != CADRE_OK) {
        runner->failure.error = runner->condition->failure.error;
        return runner->failure.error.status;
    }
    const cdr_lane *const lane = runner->lanes.items[0];
    /* The short way marks nothing, but it is on one lane, and leaves only these three to finish. */
    cdr_writes_clear_strays(&runner->bound.writes);
    if (runner->stage == RUNNER_AT_REST && lane->log.used == 0 && lane->failure.status == CADRE_OK)
        return CADRE_OK;
    runner->verdict = true; /* a condition that gave no answer skips no events */
    cdr_chunks *const chunks = &runner->bound.chunks;
    chunks->count = CDR_MIN(chunks->count, CDR_MAX(taken, lane->latest_chunk + 1));
    if (runner->stage != RUNNER_AT_REST && runner_needs_spans(runner))
        runner->bound.commands.spans.items[lane->latest_chunk].end = lane->log.used;
    return cdr_runner_finish(runner);
}

void cdr_runner_skip_events(cdr_runner *runner)
{
    for (; runner; runner = runner->condition)
        cdr_inputs_skip_events(&runner->bound.inputs);
}

void cdr_runner_relax(cdr_runner *runner)
{
    for (; runner; runner = runner->condition) {
        if (cdr_bound_relax(&runner->bound, &runner->lanes, &runner->slack))
            runner->steady.ready = false;
    }
}
