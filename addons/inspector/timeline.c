/* What happened in time: the ticks in brief, and one tick step by step. */
#include "past.h"

#define TIMELINE_MOST_BUCKETS 2000
#define TIMELINE_BATCH 512

/* The values that are given of the events of one type in one step. */
#define TIMELINE_MOST_EVENTS 20

/* An hour has too many ticks to sum in one poll. */
typedef struct timeline_job {
    uint64_t first, last, width;
    uint64_t next;                /* tick */
    uint64_t microseconds, bytes; /* of the bucket that it lies in, so far */
    json_t *buckets;
} timeline_job;

static void timeline_end_job(cadre_inspector *inspector, void *job)
{
    json_decref(((timeline_job *)job)->buckets);
    cadre_unstable_release(&inspector->allocator, job, sizeof(timeline_job));
}

/* Also when the ticks that were to come next have left the history. */
static bool timeline_begin(cdr_request *request, const cadre_recording_info *info)
{
    cadre_inspector *const inspector = request->inspector;
    uint64_t from, to, buckets = 200;
    if (!cdr_take_range(request, &from, &to) ||
        !cdr_take_count(request, "buckets", TIMELINE_MOST_BUCKETS, &buckets))
        return false;
    if (buckets == 0) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'buckets' must be at least 1");
        return false;
    }
    if (request->job)
        timeline_end_job(inspector, request->job);
    timeline_job *const job = request->job =
        cadre_unstable_resize(&inspector->allocator, NULL, 0, sizeof *job);
    request->end_job = job ? timeline_end_job : NULL;
    from += from == info->first_tick; /* which is a state, and has no steps */
    if (job)
        *job = (timeline_job){.first = from,
            .last = to,
            .width = (to + buckets - from) / buckets,
            .next = from,
            .buckets = json_array()};
    return job != NULL;
}

static void timeline_add(timeline_job *job, const cadre_unstable_tick_summary *summary)
{
    const uint64_t ticks = (job->next - job->first) % job->width + 1;
    job->microseconds += summary->microseconds;
    job->bytes += summary->bytes;
    if (job->next++ != job->last && ticks != job->width)
        return;
    job->buckets = cdr_json_push(job->buckets,
        json_pack("{sIsIsIsI}", "tick", (json_int_t)(job->next - ticks), "ticks", (json_int_t)ticks,
            "nanoseconds", (json_int_t)(job->microseconds * 1000 / ticks), "bytes",
            (json_int_t)(job->bytes / ticks)));
    job->microseconds = job->bytes = 0;
}

json_t *cdr_answer_timeline(cdr_request *request)
{
    cadre_recording_info info;
    if (!cdr_past_extent(request, &info))
        return NULL;
    timeline_job *job = request->job;
    if ((!job || job->next <= info.first_tick) && !timeline_begin(request, &info))
        return NULL;
    for (job = request->job; job->next <= job->last;) {
        cadre_unstable_tick_summary summaries[TIMELINE_BATCH];
        const uint64_t left = job->last - job->next + 1;
        const size_t count = left < TIMELINE_BATCH ? (size_t)left : TIMELINE_BATCH;
        if (cadre_unstable_recording_summarise(request->inspector->past->recording, job->next,
                count, summaries) != CADRE_OK)
            return cdr_refuse_as_recording(request);
        for (size_t i = 0; i < count; i++)
            timeline_add(job, &summaries[i]);
        request->again = count < left && cdr_request_late(request);
        if (request->again)
            return NULL;
    }
    return cdr_json_with(json_pack("{sIsI}", "first", (json_int_t)info.first_tick, "last",
                             (json_int_t)info.last_tick),
        "buckets", json_incref(job->buckets));
}

/* What one step did. */
typedef struct steps_tally {
    cadre_world *world; /* before it */
    json_int_t changed, created, deleted;
    byte_buffer emitted; /* steps_emission */
} steps_tally;

typedef struct steps_emission {
    const char *name;
    uint32_t count;
} steps_emission;

static bool steps_count(void *context, const cadre_unstable_change *change)
{
    steps_tally *const tally = context;
    if (change->kind == CADRE_UNSTABLE_BORN) {
        tally->created++;
    } else if (change->kind == CADRE_UNSTABLE_FREED) { /* a cascade does both at once */
        tally->deleted += cadre_alive(tally->world, change->archetype, change->old_slot);
    } else if (change->kind == CADRE_UNSTABLE_VALUE && strcmp(change->name, "deleting") == 0) {
        tally->deleted += change->after_count;
    } else if (change->kind == CADRE_UNSTABLE_VALUE) {
        tally->changed += change->component.id != 0 && change->old_slot != 0;
    } else if (change->kind == CADRE_UNSTABLE_CELL && change->cell_kind == CADRE_CELL_EVENTS) {
        if (change->after_count > change->before_count)
            buffer_put(&tally->emitted,
                &(steps_emission){change->name, change->after_count - change->before_count},
                sizeof(steps_emission));
    } else if (change->kind == CADRE_UNSTABLE_CELL) {
        tally->changed += change->cell_kind == CADRE_CELL_GLOBAL;
    }
    return true;
}

/* The events are at the end of their queue, in the world after the step. */
static json_t *steps_events(cadre_world *world, const cadre_recorded_step *step,
    const steps_emission *emission)
{
    json_t *values = json_array();
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        if (cell.kind != CADRE_CELL_EVENTS || strcmp(cell.name, emission->name) != 0 ||
            cell.count < emission->count)
            continue;
        for (uint32_t j = 0; j < emission->count && j < TIMELINE_MOST_EVENTS; j++) {
            const size_t offset = (size_t)(cell.count - emission->count + j) * cell.type->size;
            const cadre_part value = {cell.type, (unsigned char *)cell.values + offset, 0};
            values = cdr_json_push(values, cdr_present_json(world, &value));
        }
    }
    json_t *events = json_pack("{sI}", "count", (json_int_t)emission->count);
    events = cdr_json_with(events, "name", cdr_json_name(emission->name));
    events = cdr_json_with(events, "by", cdr_author(step->kind, step->system));
    return cdr_json_with(events, "values", values);
}

static json_t *steps_describe(const cadre_recorded_step *step, const steps_tally *tally)
{
    json_t *item = json_pack("{sIsIsI}", "changed", tally->changed, "created", tally->created,
        "deleted", tally->deleted);
    if (step->system)
        item = cdr_json_with(item, "nanoseconds", cdr_json_integer(step->nanoseconds, false));
    if (step->failed)
        item = cdr_json_with(item, "failed", json_true());
    return cdr_json_with(item, "by", cdr_author(step->kind, step->system));
}

/* Adds to the two lists. False if it refused, or without memory. */
static bool steps_add(cdr_request *request, const cadre_recorded_tick *tick, uint32_t index,
    json_t *steps, json_t *events)
{
    cadre_recording *const recording = request->inspector->past->recording;
    const cadre_recorded_step *const step = &tick->steps[index];
    const bool acts = step->kind == CADRE_STEP_HOST || step->kind == CADRE_STEP_DELETION;
    if (step->system ? !step->ran : !acts || step->size == 0)
        return true;
    cadre_world *world = cadre_unstable_recording_step(recording, tick->number, index);
    steps_tally tally = {.world = world, .emitted.allocator = &request->inspector->allocator};
    bool sound = world != NULL;
    if (world && cadre_unstable_step_list(world, step->changes, step->size, NULL, steps_count,
                     &tally) != CADRE_OK) {
        cdr_refuse(request, cadre_last_error(world)->status, "%s",
            cadre_last_error(world)->message);
        sound = false;
    } else if (!world ||
               !(world = cadre_unstable_recording_step(recording, tick->number, index + 1))) {
        cdr_refuse_as_recording(request);
        sound = false;
    }
    sound = sound && !tally.emitted.failed &&
            json_array_append_new(steps, steps_describe(step, &tally)) == 0;
    const steps_emission *const emitted = (const void *)tally.emitted.data;
    for (size_t i = 0; sound && !step->replaced && i < tally.emitted.size / sizeof *emitted; i++)
        sound = json_array_append_new(events, steps_events(world, step, &emitted[i])) == 0;
    buffer_free(&tally.emitted);
    return sound;
}

json_t *cdr_answer_steps(cdr_request *request)
{
    cadre_recording_info info;
    if (!cdr_past_extent(request, &info))
        return NULL;
    uint64_t number = info.last_tick;
    if (!cdr_take_count(request, "tick", INT64_MAX, &number))
        return NULL;
    const bool stepless = number == info.first_tick;
    const bool recorded = number > info.first_tick && number <= info.last_tick;
    if (!stepless && !cdr_past_world(request, number - recorded))
        return NULL;
    const cadre_recorded_tick *const tick =
        stepless ? NULL : cadre_recording_tick(request->inspector->past->recording, number);
    if (!tick && !stepless)
        return cdr_refuse_as_recording(request);
    json_t *const reply = json_pack("{sIs[]s[]}", "tick", (json_int_t)number, "steps", "events");
    for (uint32_t i = 0; reply && tick && i < tick->step_count; i++) {
        if (!steps_add(request, tick, i, json_object_get(reply, "steps"),
                json_object_get(reply, "events"))) {
            json_decref(reply);
            return NULL;
        }
    }
    return reply;
}
