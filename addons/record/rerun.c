/* Running a program again with what its host did in a recording. */
#include "record/divergence.h"
#include "record/error.h"

#include <cadre/schedule.h>
#include <cadre/snapshot.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct rerun {
    rec_trial trial;
    cadre_recording *recording;
    const cadre_load_options *load;
    cadre_unstable_tap tap;
    cadre_snapshot *shadow;
    bool began;          /* the latest tick or flush did */
    cadre_status status; /* of the tap's work in it */
} rerun;

static cadre_status rerun_take_step(rerun *self, cadre_world *world,
    const cadre_unstable_step *step)
{
    byte_buffer *const bytes = &self->trial.now.bytes;
    const rec_deed deed = {.kind = rec_step_kind_of(step->moment),
        .system = step->moment == CADRE_UNSTABLE_SYSTEM
                      ? cadre_system_describe(world, step->position).name
                      : NULL,
        .closing = step->closing,
        .offset = bytes->size};
    cadre_unstable_buffer room = {bytes->allocator, bytes->data, bytes->size, bytes->capacity};
    const cadre_status status = cadre_unstable_step_write(world, self->shadow, &room, NULL);
    *bytes = (byte_buffer){room.allocator, room.data, room.size, room.capacity, false};
    REC_TRY(rec_error_from(self->trial.error, world, status));
    return rec_deeds_add(&self->trial.now, deed, self->trial.error);
}

static void rerun_hear(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    rerun *const self = context;
    self->began = true;
    if (!self->shadow || self->status != CADRE_OK || step->moment >= CADRE_UNSTABLE_ENDED)
        return;
    self->status =
        step->moment == CADRE_UNSTABLE_BEGAN
            ? rec_error_from(self->trial.error, world, cadre_snapshot_take(world, self->shadow))
            : rerun_take_step(self, world, step);
}

/* Gives the program's world the state that `tick` starts from, and the follower its schema. */
static cadre_status rerun_start(rerun *self, uint64_t tick)
{
    rec_trial *const trial = &self->trial;
    const rec_span *const span = rec_enter_steps(self->recording, tick);
    if (!span)
        return trial->error->status;
    if (rec_advance(&trial->follower, span, span->tick, 0) != CADRE_OK)
        return (*trial->error = trial->follower.error).status;
    REC_TRY(cadre_unstable_steps_pass(trial->follower.world, trial->world, &trial->same_schema,
        trial->error));
    return cadre_unstable_recording_seek_start(self->recording, trial->world, tick, self->load);
}

static cadre_status rerun_play_host(rerun *self, const cadre_recorded_step *step)
{
    rec_trial *const trial = &self->trial;
    byte_buffer *const own = &trial->scratch;
    buffer_clear(own);
    REC_TRY(rec_translate(trial->follower.world, trial->world, step->changes, step->size, own,
        trial->error));
    if (own->size == 0 || cadre_unstable_step_apply(trial->world, own->data, own->size) == CADRE_OK)
        return CADRE_OK;
    const cadre_error *const cause = cadre_last_error(trial->world);
    return REC_FAIL(trial->error, cause->status,
        "what the host changed before tick %" PRIu64 " cannot be done again: %s", trial->tick,
        cause->message);
}

/* The recorded tick may have failed too, and what a failure changes is compared like all else. */
static cadre_status rerun_run(rerun *self, const char *partitions)
{
    cadre_world *const world = self->trial.world;
    rec_deeds_clear(&self->trial.now);
    self->began = false;
    const cadre_status status = self->trial.flush ? cadre_flush(world)
                                : partitions      ? cadre_tick_partition(world, partitions)
                                                  : cadre_tick(world);
    if (!self->began || status == CADRE_ERROR_MEMORY)
        return REC_FAIL(self->trial.error, status, "tick %" PRIu64 " cannot be run again: %s",
            self->trial.tick, cadre_last_error(world)->message);
    return self->status;
}

/* Gathers the recorded steps from `*index` up to the host's next. */
static cadre_status rerun_gather(rec_trial *trial, const cadre_recorded_tick *tick, uint32_t *index)
{
    rec_deeds_clear(&trial->recorded);
    trial->start = *index;
    bool closing = false;
    for (; *index < tick->step_count && tick->steps[*index].kind != CADRE_STEP_HOST; ++*index) {
        const cadre_recorded_step *const step = &tick->steps[*index];
        closing |= step->kind == CADRE_STEP_EXPIRY;
        const rec_deed deed = {.kind = step->kind,
            .system = step->system,
            .closing = closing,
            .offset = trial->recorded.bytes.size};
        buffer_put(&trial->recorded.bytes, step->changes, step->size);
        REC_TRY(rec_deeds_add(&trial->recorded, deed, trial->error));
    }
    return CADRE_OK;
}

static cadre_status rerun_check_hash(rec_trial *trial, uint64_t recorded)
{
    uint64_t sum;
    REC_TRY(rec_error_from(trial->error, trial->world,
        cadre_unstable_sums(trial->world, NULL, &sum)));
    if (sum == recorded)
        return CADRE_OK;
    cadre_divergence *const divergence = trial->divergence;
    divergence->found = true;
    (void)snprintf(divergence->message, sizeof divergence->message,
        "tick %" PRIu64 " does not end with the recorded hash; a recording of inputs only cannot "
        "tell where%s",
        trial->tick,
        trial->same_schema ? ""
                           : ". The hash covers globals and systems' state, which are others now");
    return CADRE_OK;
}

static cadre_status rerun_tick(rerun *self, bool first)
{
    rec_trial *const trial = &self->trial;
    const rec_span *const span = rec_enter_steps(self->recording, trial->tick);
    if (!span)
        return trial->error->status;
    if (first || (span->restarts && trial->tick == span->tick + 1))
        REC_TRY(rerun_start(self, trial->tick));
    const cadre_recorded_tick *const tick = cadre_recording_tick(self->recording, trial->tick);
    if (!tick)
        return trial->error->status;
    for (uint32_t i = 0; i < tick->step_count && !trial->divergence->found;) {
        trial->flush = tick->steps[i].flush;
        REC_TRY(rerun_play_host(self, &tick->steps[i++]));
        REC_TRY(rerun_gather(trial, tick, &i));
        REC_TRY(rerun_run(self, tick->partitions));
        if (self->shadow)
            REC_TRY(rec_trial_judge(trial));
    }
    return self->shadow ? CADRE_OK : rerun_check_hash(trial, tick->hash);
}

static cadre_status rerun_all(rerun *self, uint64_t from, uint64_t to)
{
    rec_trial *const trial = &self->trial;
    cadre_world *const world = trial->world;
    const cadre_recording_info info = cadre_recording_describe(self->recording);
    from = from != 0 ? from : info.first_tick;
    to = to != 0 ? to : info.last_tick;
    if (!rec_enter_state(self->recording, from) || !rec_enter_state(self->recording, to))
        return trial->error->status;
    /* Which would pass as a test, having tested nothing. */
    if (from >= to)
        return REC_FAIL(trial->error, CADRE_ERROR_ARGUMENT,
            "there is no tick to run again after %" PRIu64 " and up to %" PRIu64, from, to);
    self->tap.steps = !info.inputs_only;
    if (self->tap.steps && (self->shadow = cadre_snapshot_create(world)) == NULL)
        return rec_error_from(trial->error, world, cadre_last_error(world)->status);
    REC_TRY(rec_error_from(trial->error, world, cadre_unstable_tap_add(world, &self->tap)));
    for (trial->tick = from + 1; trial->tick <= to && !trial->divergence->found; trial->tick++) {
        REC_TRY(rerun_tick(self, trial->tick == from + 1));
        trial->divergence->tick = trial->tick;
    }
    return CADRE_OK;
}

static cadre_status rerun_with(cadre_recording *recording, cadre_world *world,
    const cadre_rerun_options *options, cadre_divergence *divergence)
{
    const byte_buffer empty = {.allocator = &recording->allocator};
    const rec_deeds none = {empty, empty};
    rerun self = {.trial = {.world = world,
                      .recorded = none,
                      .now = none,
                      .common = {none, none},
                      .scratch = empty,
                      .divergence = divergence,
                      .error = &recording->error},
        .recording = recording,
        .load = options->load,
        .tap = {.call = rerun_hear, .context = &self}};
    rec_trial *const trial = &self.trial;
    rec_recording_init_twin(&trial->follower, recording);
    const cadre_status status = rerun_all(&self, options->from, options->to);
    (void)cadre_unstable_tap_remove(world, &self.tap);
    cadre_snapshot_destroy(self.shadow);
    rec_recording_free(&trial->follower);
    rec_deeds_free(&trial->recorded);
    rec_deeds_free(&trial->now);
    rec_deeds_free(&trial->common[0]);
    rec_deeds_free(&trial->common[1]);
    buffer_free(&trial->scratch);
    return status;
}

cadre_status cadre_recording_rerun(cadre_recording *recording, cadre_world *world,
    const cadre_rerun_options *options, cadre_divergence *divergence)
{
    if (divergence)
        *divergence = (cadre_divergence){0};
    const cadre_status status =
        recording && world && divergence && !cadre_save_describe(world)
            ? rerun_with(recording, world, options ? options : &(cadre_rerun_options){0},
                  divergence)
            : cadre_unstable_recording_fail(recording, CADRE_ERROR_ARGUMENT,
                  "running again needs a recording, a world of the program's, and a place for the "
                  "divergence");
    if (status != CADRE_OK && divergence)
        *divergence = (cadre_divergence){.tick = divergence->tick};
    return rec_tell_world(recording, world, status);
}
