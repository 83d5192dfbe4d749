/* A place's history. One reader skims the ticks, which unpacks their directories but no values.
 * Only where a step concerns the place does a second bring its world there, and read the place. So
 * a span in which nothing happened to it costs neither its keyframe nor any step. */
#include "record/error.h"
#include "record/place.h"
#include "record/recording.h"

#include <cadre/reflect.h>

struct cadre_history {
    cadre_recording *origin;
    /* Its own, so that other uses of the recording between two slices undo no work. */
    cadre_recording skimmer, follower;
    cadre_place place;
    byte_buffer names;

    bool started;
    bool strict;       /* it refuses a place that its first world does not have */
    uint64_t tick;     /* that it is reading; before it has started, the one after `from` */
    uint32_t position; /* how many of that tick's steps come before the next state to consider */
    cadre_unstable_focus focus;
    cadre_unstable_reading seen, fresh;
    byte_buffer before, after, spare; /* texts; empty where the value is absent */
    unsigned pending;                 /* a bit for each kind of entry that is yet to be given */
    cadre_history_entry entry;
};

static cadre_status history_check(cadre_recording *recording, const cadre_place *place)
{
    if (!place || !place->archetype == !place->global)
        return REC_FAIL(&recording->error, CADRE_ERROR_ARGUMENT,
            "a history needs a place with either an archetype or a global");
    if (place->archetype && !place->component && place->path && *place->path)
        return REC_FAIL(&recording->error, CADRE_ERROR_ARGUMENT,
            "the place has the path '%s', but no component", place->path);
    if (recording->archive->inputs_only)
        return REC_FAIL(&recording->error, CADRE_ERROR_INCOMPATIBLE,
            "the recording has only inputs, and so not what its systems changed");
    return CADRE_OK;
}

cadre_history *cadre_history_create(cadre_recording *recording, const cadre_place *place,
    uint64_t from)
{
    if (!recording || history_check(recording, place) != CADRE_OK ||
        (from > cadre_recording_describe(recording).first_tick &&
            !rec_enter_state(recording, from)))
        return NULL;
    const cadre_allocator *const allocator = &recording->allocator;
    cadre_history *const history = cadre_unstable_resize(allocator, NULL, 0, sizeof *history);
    if (history) {
        const byte_buffer empty = {.allocator = allocator};
        *history = (cadre_history){.origin = recording,
            .names = empty,
            .tick = from + 1,
            .seen.mark = empty,
            .fresh.mark = empty,
            .before = empty,
            .after = empty,
            .spare = empty};
        rec_recording_init_twin(&history->skimmer, recording);
        rec_recording_init_twin(&history->follower, recording);
        history->skimmer.predictor.skims = true;
        if (cadre_unstable_copy_place(&history->place, place, &history->names))
            return history;
    }
    cadre_history_destroy(history);
    (void)REC_NO_MEMORY(&recording->error, "starting a history");
    return NULL;
}

void cadre_history_destroy(cadre_history *history)
{
    if (!history)
        return;
    rec_recording_free(&history->skimmer);
    rec_recording_free(&history->follower);
    buffer_free(&history->names);
    buffer_free(&history->seen.mark);
    buffer_free(&history->fresh.mark);
    buffer_free(&history->before);
    buffer_free(&history->after);
    buffer_free(&history->spare);
    cadre_unstable_release(&history->origin->allocator, history, sizeof *history);
}

/* Gives the status of a call on one of its readers, and passes on the error. */
static cadre_status history_relay(cadre_history *history, const cadre_recording *reader,
    cadre_status status)
{
    if (status != CADRE_OK)
        history->origin->error = reader->error;
    return status;
}

static bool history_print(const cadre_unstable_reading *reading, byte_buffer *text)
{
    const cadre_part *const part = &reading->value;
    buffer_clear(text);
    if (!part->type)
        return !reading->present || buffer_put(text, "true", sizeof "true");
    /* Only a field can be a fixed array. */
    const cadre_field items = {.name = "items", .type = part->type, .count = part->count};
    const cadre_type holder = {.name = "", .fields = &items, .field_count = 1};
    for (size_t room = 32; buffer_reserve(text, room);) {
        room = 1 + cadre_value_print(&holder, part->data, items.name, (char *)text->data,
                       text->capacity, NULL);
        if (room <= text->capacity) {
            text->size = room;
            return true;
        }
    }
    return false;
}

/* The kinds of entry that a step gives. */
static unsigned history_judge(const cadre_history *history, cadre_step_kind by)
{
    const cadre_unstable_reading *const old = &history->seen, *const now = &history->fresh;
    const bool appeared = old->slot == 0 && now->slot != 0,
               freed = old->slot != 0 && now->slot == 0;
    /* What a hook saves may hold slots, and so differ after a mere move. */
    const bool moves = by == CADRE_STEP_PACKING || by == CADRE_STEP_UPKEEP;
    return (unsigned)(appeared || (now->alive && !old->alive)) << CADRE_HISTORY_CREATED |
           (unsigned)(!readings_agree(old, now) && !freed && !moves) << CADRE_HISTORY_CHANGED |
           (unsigned)(!now->alive && (old->alive || appeared)) << CADRE_HISTORY_DELETED |
           (unsigned)freed << CADRE_HISTORY_FREED;
}

/* Reads the place in the follower's world, which `step` has just changed; NULL stands for the
 * start. A failure changes nothing. */
static cadre_status history_look(cadre_history *history, uint64_t tick,
    const cadre_recorded_step *step)
{
    cadre_world *const world = history->follower.world;
    const cadre_place *const place = &history->place;
    cadre_unstable_reading *const fresh = &history->fresh;
    cadre_error error;
    const cadre_status status = cadre_unstable_read_place(world, place, fresh, &error);
    if (status == CADRE_ERROR_MEMORY ||
        (status != CADRE_OK && !history->started && history->strict))
        return REC_FAIL(&history->origin->error, status, "%s", error.message);
    const bool differs = !step || !readings_agree(&history->seen, fresh);
    if (differs && !history_print(fresh, &history->spare))
        return REC_NO_MEMORY(&history->origin->error, "reading a history");
    if (rec_error_from(&history->origin->error, world,
            cadre_unstable_focus_on(world,
                &(cadre_unstable_subject){fresh->archetype, fresh->component, place->key,
                    CADRE_CELL_GLOBAL, place->global},
                place->entity, &history->focus)) != CADRE_OK)
        return history->origin->error.status;

    history->pending = step ? history_judge(history, step->kind) : 1U << CADRE_HISTORY_START;
    if (differs) {
        const byte_buffer oldest = history->before;
        history->before = history->after;
        history->after = history->spare;
        history->spare = oldest;
    }
    const byte_buffer *const before = differs ? &history->before : &history->after;
    history->entry = (cadre_history_entry){.tick = tick,
        .by = step ? step->kind : CADRE_STEP_HOST,
        .system = step ? step->system : NULL,
        .before = step && before->size != 0 ? (const char *)before->data : NULL,
        .after = history->after.size != 0 ? (const char *)history->after.data : NULL,
        .value = fresh->value,
        .world = world};
    const cadre_unstable_reading stale = history->seen;
    history->seen = *fresh;
    *fresh = stale;
    return CADRE_OK;
}

/* Brings the follower through `steps` of the tick after `tick`. Only whole ticks take effort. */
static cadre_status history_follow(cadre_history *history, const rec_span *span, uint64_t tick,
    uint32_t steps, uint64_t *effort, bool *arrived)
{
    cadre_recording *const follower = &history->follower;
    *arrived = rec_world_is_at(follower, span, tick);
    for (; !*arrived && *effort != 0; --*effort) {
        REC_TRY(history_relay(history, follower, rec_approach(follower, span, tick)));
        *arrived = rec_world_is_at(follower, span, tick);
    }
    return *arrived ? history_relay(history, follower, rec_advance(follower, span, tick, steps))
                    : CADRE_OK;
}

static cadre_status history_start(cadre_history *history, uint64_t tick, uint64_t *effort)
{
    bool arrived;
    const rec_span *const span = rec_enter_state(history->origin, tick);
    if (!span)
        return history->origin->error.status;
    REC_TRY(history_follow(history, span, tick, 0, effort, &arrived));
    if (!arrived)
        return CADRE_OK;
    REC_TRY(history_look(history, tick, NULL));
    history->started = true;
    history->tick = tick + 1;
    history->position = 0;
    return CADRE_OK;
}

/* After a restore, a reference with the same bytes may name another entity. */
static bool history_is_concerned(cadre_history *history, const cadre_recorded_step *step)
{
    return (step->replaced && history->focus.refers) ||
           cadre_unstable_step_concerns(step->changes, step->size, step->kind == CADRE_STEP_HOST,
               &history->focus);
}

/* Goes on in the present tick until it ends, an entry is pending, or the effort is spent. */
static cadre_status history_read_tick(cadre_history *history, uint64_t *effort)
{
    static const cadre_recorded_step restart = {.kind = CADRE_STEP_HOST};
    cadre_recording *const skimmer = &history->skimmer;
    const rec_span *const span = rec_span_of_steps(skimmer->archive, history->tick);
    const cadre_recorded_tick *const tick = &skimmer->view;
    if (!rec_span_is(span, skimmer->decoding) || tick->number != history->tick) {
        --*effort;
        REC_TRY(history_relay(history, skimmer, rec_decode(skimmer, span, history->tick)));
    }
    for (; history->position <= tick->step_count && history->pending == 0; history->position++) {
        const cadre_recorded_step *const step =
            history->position != 0 ? &tick->steps[history->position - 1] : &restart;
        if (step == &restart ? !tick->restarts : !history_is_concerned(history, step))
            continue;
        bool arrived;
        REC_TRY(history_follow(history, span, history->tick - 1, history->position, effort,
            &arrived));
        if (!arrived)
            return CADRE_OK;
        REC_TRY(history_look(history, history->tick, step));
    }
    if (history->pending == 0) {
        history->tick++;
        history->position = 0;
    }
    return CADRE_OK;
}

cadre_status cadre_unstable_history_work(cadre_history *history, uint64_t until, uint64_t *effort,
    const cadre_history_entry **entry)
{
    *entry = NULL;
    /* Which waits for a live recorder, so that the archive stands still for the rest of the call.
     */
    if (!rec_enter(history->origin))
        return history->origin->error.status;
    const rec_archive *const archive = history->origin->archive;
    const uint64_t first = rec_span_at(archive, 0)->tick, last = rec_last_tick(archive);
    /* A ring may have dropped the tick of an entry, but not the readers' copies that it points to.
     */
    while (history->pending == 0 && *effort != 0) {
        if (!history->started || history->tick <= first)
            REC_TRY(history_start(history, history->tick > first ? history->tick - 1 : first,
                effort));
        else if (history->tick <= until && history->tick <= last)
            REC_TRY(history_read_tick(history, effort));
        else
            return CADRE_OK;
    }
    for (unsigned kind = 0; history->pending != 0 && !*entry; kind++) {
        if (history->pending & 1U << kind) {
            history->pending &= ~(1U << kind);
            history->entry.kind = (cadre_history_kind)kind;
            *entry = &history->entry;
        }
    }
    return CADRE_OK;
}

cadre_status cadre_history_next(cadre_history *history, uint64_t until,
    const cadre_history_entry **entry)
{
    uint64_t effort = UINT64_MAX;
    if (entry)
        *entry = NULL;
    if (!history)
        return CADRE_ERROR_ARGUMENT;
    if (!entry)
        return REC_FAIL(&history->origin->error, CADRE_ERROR_ARGUMENT,
            "the place for the entry is NULL");
    history->strict = true;
    return cadre_unstable_history_work(history, until, &effort, entry);
}
