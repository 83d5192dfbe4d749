/* Ticks, flushes and fixed steps. */
#include "arrange/pack.h"
#include "base/clock.h"
#include "index/value_index.h"
#include "schedule/schedule.h"
#include "store/shedding.h"
#include "world/world.h"

#include <float.h>

/* A tick that is this close to due runs, so that rounding in frame times loses none. */
#define TICK_TOLERANCE 0.001

/* Each system's buffers and each query are looked at once in this many ticks. They take turns. */
#define TICK_RELAX_TICKS 128U

/* A call that goes on after failures: each is logged, and the first is its result. */
typedef struct tick_outcome {
    cadre_world *world;
    cadre_status status;
    cadre_error first; /* unset while `status` is CADRE_OK */
} tick_outcome;

CDR_INLINE bool tick_enter(tick_outcome *outcome, cadre_world *world, const char *call)
{
    if (cdr_world_was_left(world, CDR_FRAME()))
        (void)cadre_recover(world);
    outcome->world = world;
    outcome->status = CADRE_OK;
    return cdr_world_enter(world, call, NULL);
}

CDR_COLD static void tick_report(tick_outcome *outcome)
{
    const cadre_status status = cdr_world_report(outcome->world, NULL);
    if (outcome->status == CADRE_OK) {
        outcome->status = status;
        outcome->first = outcome->world->error;
    }
}

/* Takes the status of a step that writes to the world's scratch error. */
CDR_INLINE void tick_note(tick_outcome *outcome, cadre_status status)
{
    if (CDR_UNLIKELY(status != CADRE_OK))
        tick_report(outcome);
}

static cadre_status tick_leave(tick_outcome *outcome)
{
    if (CDR_UNLIKELY(outcome->status != CADRE_OK))
        outcome->world->error = outcome->first;
    cdr_world_leave(outcome->world, CADRE_OK, NULL);
    return outcome->status;
}

CDR_COLD static void tick_report_systems(tick_outcome *outcome)
{
    cdr_schedule *const schedule = outcome->world->schedule;
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        if (!schedule->failures[i])
            continue;
        outcome->world->scratch = *schedule->failures[i];
        schedule->failures[i] = NULL;
        tick_report(outcome);
    }
}

CDR_COLD static void tick_report_refusals(tick_outcome *outcome)
{
    cadre_world *const world = outcome->world;
    cdr_error_set(&world->scratch, CADRE_ERROR_BUSY,
        "%s was called on the world from inside a system, and refused", world->refused_call);
    cdr_error_locate(&world->scratch, world->refused_site);
    world->refused_call = NULL;
    tick_report(outcome);
}

/* This is logged, but the tick does not fail: no result may depend on whether the host listens. */
CDR_NOINLINE static void tick_report_losses(cadre_world *world)
{
    for (uint32_t i = 0; i < world->schedule->inbox_count; i++) {
        cdr_inbox *const inbox = &world->schedule->inboxes[i];
        if (!inbox->unreported)
            continue;
        inbox->unreported = false;
        (void)cdr_inbox_describe_loss(inbox, &world->scratch);
        (void)cdr_world_report(world, NULL);
    }
}

/* `tapped` is a constant wherever a tick has no tap, so that such a tick tests nothing. */
CDR_INLINE void tick_tell(cadre_world *world, bool tapped, cadre_unstable_moment moment)
{
    if (tapped)
        cdr_taps_tell_step(world, moment);
}

/* What blocks a tick's first reaping may be put right by a system, so only the last one reports it.
 * A reaping without memory frees nothing, and packing waits with it. */
CDR_INLINE void tick_reap(tick_outcome *outcome, bool last, bool tapped)
{
    cadre_world *const world = outcome->world;
    const cadre_status status = cdr_refs_reap(world->refs, &world->scratch);
    tick_note(outcome, status == CADRE_ERROR_DANGLING && !last ? CADRE_OK : status);
    tick_tell(world, tapped, CADRE_UNSTABLE_REAPED);
    if (world->packer && (status == CADRE_OK || status == CADRE_ERROR_DANGLING)) {
        tick_note(outcome, cdr_packer_run(world->packer, world->upkeep, &world->scratch));
        tick_tell(world, tapped, CADRE_UNSTABLE_PACKED);
    }
    if (last)
        cdr_store_shed(world->store);
}

/* Last in a tick or a flush, so that what it reports follows from the state, and the slots that it
 * names are still good. */
CDR_NOINLINE static void tick_check_unique(tick_outcome *outcome)
{
    cadre_world *const world = outcome->world;
    for (uint32_t i = 0; i < world->indexes->count; i++)
        tick_note(outcome, cdr_value_index_check(&world->indexes->items[i], &world->scratch));
}

/* Not inlined, so that its frame lies between those of the public functions and the systems'. */
CDR_NOINLINE static bool tick_run_systems(cadre_world *world, const bool *chosen)
{
    world->tick_frame = CDR_FRAME();
    world->activity = CDR_IN_TICK;
    const bool sound = cdr_schedule_run(world->schedule, chosen);
    world->activity = CDR_IN_CALL;
    return sound;
}

/* The same, one at a time, for the taps that hear each. */
CDR_NOINLINE static bool tick_step_systems(cadre_world *world, const bool *chosen)
{
    cdr_schedule *const schedule = world->schedule;
    bool sound = true;
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        if (*schedule->turns[i].disabled || (chosen && !chosen[i]))
            continue;
        world->taps.step.position = i;
        world->tick_frame = CDR_FRAME();
        world->activity = CDR_IN_TICK;
        cdr_schedule_run_one(schedule, i);
        world->activity = CDR_IN_CALL;
        sound = sound && !schedule->failures[i];
        cdr_taps_tell_system(world);
    }
    return sound;
}

/* Gives back the memory of a burst that has passed. */
CDR_INLINE void tick_relax(cadre_world *world)
{
    const cdr_schedule *const schedule = world->schedule;
    const uint32_t first = (uint32_t)(world->ticks++ % TICK_RELAX_TICKS);
    for (uint32_t i = first; i < schedule->plan.count; i += TICK_RELAX_TICKS)
        cdr_runner_relax(schedule->turns[i].runner);
    cdr_queries_relax(world->queries, first, TICK_RELAX_TICKS);
    cdr_store_relax(world->store);
}

/* What follows the systems. Unless `sound`, some may have failed. */
CDR_INLINE void tick_settle(tick_outcome *outcome, bool sound, bool tapped)
{
    cadre_world *const world = outcome->world;
    if (tapped)
        world->taps.step.closing = true;
    if (!sound)
        tick_report_systems(outcome);
    if (world->refused_call)
        tick_report_refusals(outcome);

    tick_note(outcome, cdr_schedule_trim_events(world->schedule, &world->scratch));
    if (world->schedule->inbox_count != 0)
        tick_report_losses(world);
    tick_tell(world, tapped, CADRE_UNSTABLE_TRIMMED);
    tick_relax(world);
    tick_reap(outcome, true, tapped);
    if (world->upkeep) {
        tick_note(outcome, cdr_upkeep_run(world->upkeep, world->store, world->refs, world->workers,
                               &world->scratch));
        tick_tell(world, tapped, CADRE_UNSTABLE_SORTED);
    }
    if (world->indexes)
        tick_check_unique(outcome);
}

CDR_INLINE void tick_take_steps(tick_outcome *outcome, const char *partitions, bool tapped)
{
    cadre_world *const world = outcome->world;
    const bool *const chosen = partitions ? world->schedule->chosen : NULL;
    cdr_timeline *const timeline = world->schedule->timeline;
    const uint64_t start = timeline ? cdr_nanoseconds() : 0;
    tick_note(outcome, cdr_refs_check_host(world->refs, &world->scratch));
    if (tapped)
        cdr_taps_begin(world, partitions, false);
    tick_reap(outcome, false, tapped);
    const bool sound = tapped && world->taps.stepping ? tick_step_systems(world, chosen)
                                                      : tick_run_systems(world, chosen);
    tick_settle(outcome, sound, tapped);
    if (timeline)
        cdr_timeline_add_tick(timeline, start, cdr_nanoseconds());
}

CDR_NOINLINE static bool tick_run_tapped(tick_outcome *outcome, const char *partitions)
{
    tick_take_steps(outcome, partitions, true);
    return cdr_taps_end(outcome->world, outcome->status);
}

/* Unless `partitions` is NULL, they have been chosen. False if a tap wants no tick to follow. */
static bool tick_run(tick_outcome *outcome, const char *partitions)
{
    if (CDR_UNLIKELY(outcome->world->taps.awake))
        return tick_run_tapped(outcome, partitions);
    tick_take_steps(outcome, partitions, false);
    return true;
}

cadre_status cadre_recover(cadre_world *world)
{
    if (!world || world->activity != CDR_IN_TICK)
        return cdr_world_at_rest(world, __func__, NULL) ? CADRE_OK : cdr_world_refusal(world);
    const bool mended = cdr_schedule_cut_short(world->schedule);
    world->activity = CDR_IN_CALL;
    if (!mended)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_BUSY,
            "a hook or an initializer did not return, so the world cannot be changed or freed");
    /* What was refused may have come from the host, after the system was left. */
    world->refused_call = NULL;
    tick_outcome outcome = {.world = world};
    const bool tapped = world->taps.open;
    world->taps.step.partitions = NULL; /* the text may have gone with its caller's frame */
    if (world->taps.stepping)
        cdr_taps_tell_system(world);
    tick_settle(&outcome, false, tapped);
    if (tapped)
        (void)cdr_taps_end(world, outcome.status);
    return tick_leave(&outcome);
}

cadre_status cadre_tick(cadre_world *world)
{
    tick_outcome outcome;
    if (!tick_enter(&outcome, world, "cadre_tick"))
        return cdr_world_refusal(world);
    (void)tick_run(&outcome, NULL);
    return tick_leave(&outcome);
}

cadre_status cadre_flush(cadre_world *world)
{
    tick_outcome outcome;
    if (!tick_enter(&outcome, world, "cadre_flush"))
        return cdr_world_refusal(world);
    tick_note(&outcome, cdr_refs_check_host(world->refs, &world->scratch));
    const bool tapped = world->taps.awake;
    if (tapped)
        cdr_taps_begin(world, NULL, true);
    tick_reap(&outcome, true, tapped);
    if (world->indexes)
        tick_check_unique(&outcome);
    if (tapped)
        (void)cdr_taps_end(world, outcome.status);
    return tick_leave(&outcome);
}

static cadre_status tick_choose(cadre_world *world, const char *partitions)
{
    cdr_schedule *const schedule = world->schedule;
    return cdr_plan_choose(&schedule->plan, partitions, schedule->chosen, &world->scratch);
}

cadre_status cadre_tick_partition(cadre_world *world, const char *partitions)
{
    tick_outcome outcome;
    if (!tick_enter(&outcome, world, "cadre_tick_partition"))
        return cdr_world_refusal(world);
    tick_note(&outcome, tick_choose(world, partitions));
    if (outcome.status == CADRE_OK)
        (void)tick_run(&outcome, partitions);
    return tick_leave(&outcome);
}

/* The comparisons are written so that they refuse NaN. */
static cadre_status tick_check_stepper(cadre_world *world, const cadre_stepper *stepper,
    double seconds)
{
    cadre_error *const error = &world->scratch;
    if (!stepper)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "cadre_advance needs a stepper");
    if (!(stepper->rate > 0 && stepper->rate <= DBL_MAX))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "a stepper's rate must be positive and finite, not %g", stepper->rate);
    if (!(stepper->fraction >= -2 * TICK_TOLERANCE && stepper->fraction <= 1))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "a stepper's fraction must be from 0 to 1, not %g", stepper->fraction);
    if (!(seconds >= 0 && seconds <= DBL_MAX))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "cannot advance by %g seconds", seconds);
    return stepper->partitions ? tick_choose(world, stepper->partitions) : CADRE_OK;
}

static void tick_accumulate(cadre_stepper *stepper, double seconds)
{
    uint32_t most = stepper->max_ticks;
    if (most == 0)
        most = (uint32_t)CDR_MIN(stepper->rate + 1 - TICK_TOLERANCE, (double)UINT32_MAX);
    most = CDR_MAX(most, 1);
    const double due = stepper->fraction + seconds * stepper->rate;
    const bool behind = due + TICK_TOLERANCE >= (double)most + 1;
    stepper->ticks = behind ? most : (uint32_t)(due + TICK_TOLERANCE);
    stepper->fraction = behind ? 0 : due - stepper->ticks;
}

cadre_status cadre_advance(cadre_world *world, cadre_stepper *stepper, double seconds)
{
    tick_outcome outcome;
    if (!tick_enter(&outcome, world, "cadre_advance"))
        return cdr_world_refusal(world);
    const cadre_status status = tick_check_stepper(world, stepper, seconds);
    if (status != CADRE_OK)
        return cdr_world_leave(world, status, NULL);
    tick_accumulate(stepper, seconds);
    const char *const partitions = stepper->partitions;
    for (uint32_t left = stepper->ticks; left > 0; left--) {
        if (!tick_run(&outcome, partitions)) {
            stepper->ticks -= left - 1;
            break;
        }
    }
    return tick_leave(&outcome);
}
