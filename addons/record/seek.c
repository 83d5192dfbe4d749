/* A recording's states: in its own read-only world, and in the program's. */
#include "record/error.h"
#include "record/recording.h"

#include <cadre/reflect.h>
#include <cadre/schedule.h>
#include <cadre/snapshot.h>

#include <inttypes.h>

/* ---- The recording's own world ---- */

static void log_nothing(void *context, const cadre_error *error)
{
    (void)context;
    (void)error;
}

static cadre_status open_keyframe(cadre_recording *recording, const rec_span *span)
{
    cadre_world_destroy(recording->world);
    recording->world = NULL;
    recording->epoch++;
    byte_buffer save = {.allocator = &recording->allocator};
    if (rec_read_keyframe(recording, span, &save) == CADRE_OK) {
        const cadre_world_desc desc = {
            .threads = 1, .allocator = recording->allocator, .log = log_nothing};
        cadre_error error;
        recording->world = cadre_world_open_memory(save.data, save.size, &desc, &error);
        if (!recording->world)
            rec_error_set(&recording->error, error.status, "the keyframe at tick %" PRIu64 ": %s",
                span->tick, error.message);
    }
    buffer_free(&save);
    recording->world_span = (rec_span_name){span->offset, span->mark};
    recording->world_tick = span->tick;
    recording->world_steps = 0;
    return recording->world ? CADRE_OK : recording->error.status;
}

static cadre_status apply_step(cadre_recording *recording, cadre_world *world, uint32_t index)
{
    const cadre_recorded_step *const step = &recording->view.steps[index];
    const cadre_status status =
        step->size != 0 ? cadre_unstable_step_apply(world, step->changes, step->size) : CADRE_OK;
    if (status != CADRE_OK)
        rec_error_set(&recording->error, status, "tick %" PRIu64 " of the recording: %s",
            recording->view.number, cadre_last_error(world)->message);
    return status;
}

/* Each step applies whole or not at all, so after a failure the world is still where it says. */
static cadre_status apply_steps(cadre_recording *recording, const rec_span *span, uint32_t steps)
{
    REC_TRY(rec_decode(recording, span, recording->world_tick + 1));
    for (; recording->world_steps < steps && recording->world_steps < recording->view.step_count;
         recording->world_steps++)
        REC_TRY(apply_step(recording, recording->world, recording->world_steps));
    return CADRE_OK;
}

/* Whether the world can get there without going back to the keyframe. */
static bool is_on_the_way(const cadre_recording *recording, const rec_span *span, uint64_t tick,
    uint32_t steps)
{
    return recording->world && rec_span_is(span, recording->world_span) &&
           (recording->world_tick < tick ||
               (recording->world_tick == tick && recording->world_steps <= steps));
}

cadre_status rec_advance(cadre_recording *recording, const rec_span *span, uint64_t tick,
    uint32_t steps)
{
    if (recording->archive->inputs_only && (tick != span->tick || steps != 0))
        return REC_FAIL(&recording->error, CADRE_ERROR_INCOMPATIBLE,
            "the recording has only inputs, so the states between its keyframes need the program; "
            "the latest keyframe is at tick %" PRIu64,
            span->tick);
    if (!is_on_the_way(recording, span, tick, steps))
        REC_TRY(open_keyframe(recording, span));
    for (; recording->world_tick < tick; recording->world_tick++) {
        REC_TRY(apply_steps(recording, span, UINT32_MAX));
        recording->world_steps = 0;
    }
    return steps != 0 ? apply_steps(recording, span, steps) : CADRE_OK;
}

cadre_world *cadre_recording_world(cadre_recording *recording, uint64_t tick)
{
    const rec_span *const span = rec_enter_state(recording, tick);
    return span && rec_advance(recording, span, tick, 0) == CADRE_OK ? recording->world : NULL;
}

cadre_world *cadre_unstable_recording_step(cadre_recording *recording, uint64_t tick,
    uint32_t steps)
{
    const rec_span *const span = rec_enter_steps(recording, tick);
    if (!span || rec_advance(recording, span, tick - 1, steps) != CADRE_OK ||
        rec_decode(recording, span, tick) != CADRE_OK)
        return NULL;
    return recording->world;
}

cadre_status rec_approach(cadre_recording *recording, const rec_span *span, uint64_t tick)
{
    if (!is_on_the_way(recording, span, tick, 0))
        return open_keyframe(recording, span);
    return rec_advance(recording, span, recording->world_tick + (recording->world_tick < tick), 0);
}

cadre_status cadre_unstable_recording_approach(cadre_recording *recording, uint64_t tick,
    bool *arrived)
{
    *arrived = false;
    const rec_span *const span = rec_enter_state(recording, tick);
    if (!span)
        return cadre_recording_error(recording)->status;
    REC_TRY(rec_approach(recording, span, tick));
    *arrived = recording->world_tick == tick;
    return CADRE_OK;
}

uint64_t cadre_unstable_recording_epoch(const cadre_recording *recording)
{
    return recording ? recording->epoch : 0;
}

/* ---- Events ---- */

typedef struct listener {
    void (*hear)(void *context, const cadre_recorded_step *step, const cadre_type *type,
        cadre_events events);
    void *context;
    const cadre_recorded_step *step;
} listener;

/* A step that emits only lengthens a queue, though a sort may rewrite the references in it. After a
 * restore or a load, a queue that does not go on from the old one holds no news. */
static bool hear_queue(void *context, const cadre_unstable_change *change)
{
    const listener *const self = context;
    const uint32_t old = change->before_count;
    if (change->after_count > old && (!self->step->replaced || change->same_count == old)) {
        const unsigned char *const items = change->after;
        self->hear(self->context, self->step, change->type,
            (cadre_events){items + (size_t)old * change->type->size, change->after_count - old});
    }
    return true;
}

static cadre_status hear_step(cadre_recording *recording, listener *self)
{
    cadre_world *const world = recording->world;
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        const cadre_unstable_subject queue = {.cell_kind = cell.kind, .cell_name = cell.name};
        if (cell.kind == CADRE_CELL_EVENTS)
            REC_TRY(rec_error_from(&recording->error, world,
                cadre_unstable_step_list(world, self->step->changes, self->step->size, &queue,
                    hear_queue, self)));
    }
    return CADRE_OK;
}

cadre_status cadre_recording_events(cadre_recording *recording, uint64_t tick,
    void (*hear)(void *context, const cadre_recorded_step *step, const cadre_type *type,
        cadre_events events),
    void *context)
{
    const rec_span *const span = rec_enter_steps(recording, tick);
    if (!span)
        return cadre_recording_error(recording)->status;
    if (!hear)
        return REC_FAIL(&recording->error, CADRE_ERROR_ARGUMENT,
            "cadre_recording_events needs a callback");
    if (recording->archive->inputs_only)
        return REC_FAIL(&recording->error, CADRE_ERROR_INCOMPATIBLE,
            "the recording has only inputs, and so not the events of its ticks");
    REC_TRY(rec_advance(recording, span, tick - 1, 0));
    REC_TRY(rec_decode(recording, span, tick));
    for (uint32_t i = 0; i < recording->view.step_count; i++) {
        listener self = {hear, context, &recording->view.steps[i]};
        if (self.step->size == 0 ||
            (self.step->kind != CADRE_STEP_HOST && self.step->kind != CADRE_STEP_SYSTEM))
            continue;
        REC_TRY(rec_advance(recording, span, tick - 1, i));
        REC_TRY(hear_step(recording, &self));
    }
    return CADRE_OK;
}

/* ---- The program's world ---- */

/* It goes through a save, which is what makes it whole or not at all, and by name. */
static cadre_status load_state(cadre_recording *recording, const rec_span *span, uint64_t tick,
    cadre_world *world, const cadre_load_options *options)
{
    byte_buffer save = {.allocator = &recording->allocator};
    const cadre_writer writer = buffer_writer(&save);
    cadre_status status = tick == span->tick ? rec_read_keyframe(recording, span, &save)
                                             : rec_advance(recording, span, tick, 0);
    if (status == CADRE_OK && tick != span->tick)
        status = rec_error_from(&recording->error, recording->world,
            cadre_save_to(recording->world, &writer));
    if (save.failed)
        status = REC_NO_MEMORY(&recording->error, "seeking");
    if (status == CADRE_OK)
        status = rec_error_from(&recording->error, world,
            cadre_load_memory(world, save.data, save.size, options));
    buffer_free(&save);
    return status;
}

/* The statuses of flushes and ticks are passed over: the recorded ones may have failed too. */
static cadre_status run_again(cadre_recording *recording, const rec_span *span, uint64_t last,
    cadre_world *world)
{
    const cadre_recorded_tick *const tick = &recording->view;
    for (uint64_t number = span->tick + 1; number <= last; number++) {
        REC_TRY(rec_decode(recording, span, number));
        for (uint32_t i = 0; i < tick->step_count; i++) {
            REC_TRY(apply_step(recording, world, i));
            if (tick->steps[i].flush)
                (void)cadre_flush(world);
        }
        (void)(tick->partitions ? cadre_tick_partition(world, tick->partitions)
                                : cadre_tick(world));
    }
    uint64_t sum;
    REC_TRY(rec_error_from(&recording->error, world, cadre_unstable_sums(world, NULL, &sum)));
    if (sum == tick->hash)
        return CADRE_OK;
    return REC_FAIL(&recording->error, CADRE_ERROR_INCOMPATIBLE,
        "running again from tick %" PRIu64 " did not give the recorded hash at tick %" PRIu64
        ": the program has changed, or uses something that is not state",
        span->tick, last);
}

/* The world runs the ticks itself, since a clone would lack its transient values. */
static cadre_status seek_by_running(cadre_recording *recording, const rec_span *span, uint64_t tick,
    cadre_world *world, const cadre_load_options *options)
{
    cadre_snapshot *const before = cadre_snapshot_create(world);
    if (!before)
        return rec_error_from(&recording->error, world, cadre_last_error(world)->status);
    cadre_status status = load_state(recording, span, span->tick, world, options);
    if (status != CADRE_OK) {
        cadre_snapshot_destroy(before);
        return status;
    }
    cadre_unstable_taps_mute(world, true);
    status = run_again(recording, span, tick, world);
    cadre_unstable_taps_mute(world, false);

    /* Restoring its own state discards what those ticks left for the host, as a load would. */
    if (status == CADRE_OK)
        status = rec_error_from(&recording->error, world, cadre_snapshot_take(world, before));
    if (cadre_snapshot_restore(world, before) != CADRE_OK && status != CADRE_OK)
        status = cadre_unstable_recording_fail(recording, cadre_last_error(world)->status,
            "a seek failed, and the world could not be put back: %s",
            cadre_last_error(world)->message);
    cadre_snapshot_destroy(before);
    return status;
}

cadre_status rec_tell_world(const cadre_recording *recording, cadre_world *world,
    cadre_status status)
{
    const char *const message = cadre_recording_error(recording)->message;
    if (status != CADRE_OK && world && strcmp(cadre_last_error(world)->message, message) != 0)
        (void)cadre_unstable_fail(world, status, "%s", message);
    return status;
}

/* `span` is NULL after a failure. */
static cadre_status seek(cadre_recording *recording, const rec_span *span, uint64_t tick,
    cadre_world *world, const cadre_load_options *options)
{
    cadre_status status;
    if (!span)
        status = cadre_recording_error(recording)->status;
    else if (!world || world == recording->world)
        status = REC_FAIL(&recording->error, CADRE_ERROR_ARGUMENT,
            "a seek needs a world of the program's");
    else if (recording->archive->inputs_only && tick != span->tick)
        status = seek_by_running(recording, span, tick, world, options);
    else
        status = load_state(recording, span, tick, world, options);
    return rec_tell_world(recording, world, status);
}

cadre_status cadre_recording_seek(cadre_recording *recording, cadre_world *world, uint64_t tick,
    const cadre_load_options *options)
{
    return seek(recording, rec_enter_state(recording, tick), tick, world, options);
}

cadre_status cadre_unstable_recording_seek_start(cadre_recording *recording, cadre_world *world,
    uint64_t tick, const cadre_load_options *options)
{
    return seek(recording, rec_enter_steps(recording, tick), tick - 1, world, options);
}
