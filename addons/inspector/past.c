/* The inspector's history: its life, the world at a past tick, and the forms that requests share.
 */
#include "past.h"

#define PAST_DEFAULT_BYTES ((size_t)64 << 20)

/* More than the requests that can wait at once, so the one that sought gets its turn. */
#define PAST_PATIENCE 256

static cdr_past *past_create(cadre_inspector *inspector)
{
    inspector->past = cadre_unstable_resize(&inspector->allocator, NULL, 0, sizeof(cdr_past));
    if (inspector->past)
        *inspector->past = (cdr_past){0};
    return inspector->past;
}

cadre_status cdr_past_start(cadre_inspector *inspector)
{
    const cadre_inspector_options *const options = &inspector->options;
    if (options->no_history)
        return CADRE_OK;
    cdr_past *const past = past_create(inspector);
    if (!past)
        return cadre_unstable_fail(inspector->world, CADRE_ERROR_MEMORY,
            "out of memory while starting the inspector's history");
    past->budget = options->history_bytes != 0 ? options->history_bytes : PAST_DEFAULT_BYTES;
    cadre_error programs;
    cadre_unstable_hush(inspector->world, &programs);
    past->recorder = cadre_recorder_start(inspector->world, NULL,
        &(cadre_recorder_options){.ring_bytes = past->budget});
    const cadre_error cause = *cadre_last_error(inspector->world);
    cadre_unstable_unhush(inspector->world, &programs);
    if (!past->recorder) {
        cdr_past_stop(inspector);
        inspector->options.no_history = true;
        inspector->unrecorded = cause;
        /* Not every world can be saved, and the two calls work for any. */
        if (options->history_bytes == 0 && cause.status != CADRE_ERROR_MEMORY)
            return CADRE_OK;
        return cadre_unstable_fail(inspector->world, cause.status,
            "the inspector cannot keep a history: %s", cause.message);
    }
    cadre_unstable_recorder_hide(past->recorder, options->unseen_partitions);
    past->recording = cadre_recorder_recording(past->recorder);
    return CADRE_OK;
}

cadre_status cdr_past_open(cadre_inspector *inspector, const char *path, cadre_error *error)
{
    cdr_past *const past = past_create(inspector);
    if (!past) {
        *error = (cadre_error){CADRE_ERROR_MEMORY, "out of memory while opening a recording"};
        return error->status;
    }
    past->recording = cadre_recording_open(path,
        &(cadre_recording_options){.allocator = inspector->allocator}, error);
    if (!past->recording)
        return error->status;
    const cadre_recording_info info = cadre_recording_describe(past->recording);
    inspector->tick = info.last_tick;
    if (!info.inputs_only)
        return CADRE_OK;
    *error = (cadre_error){CADRE_ERROR_INCOMPATIBLE,
        "the recording has only the host's inputs, so only its program can show its ticks"};
    return error->status;
}

void cdr_past_rest(cadre_inspector *inspector)
{
    if (!inspector->past)
        return;
    cdr_chronicles_free(inspector->past);
    inspector->past->seeking = false;
}

/* Stopping reports a failure once more, and that is none of the program's. */
static void past_stop_recorder(cadre_world *world, cadre_recorder *recorder)
{
    cadre_error programs;
    if (world)
        cadre_unstable_hush(world, &programs);
    (void)cadre_recorder_stop(recorder);
    if (world)
        cadre_unstable_unhush(world, &programs);
}

void cdr_past_stop(cadre_inspector *inspector)
{
    cdr_past *const past = inspector->past;
    cdr_watches_free(inspector);
    if (!past)
        return;
    cdr_past_rest(inspector);
    if (past->recorder)
        past_stop_recorder(inspector->world, past->recorder);
    else
        cadre_recording_close(past->recording);
    cadre_unstable_release(&inspector->allocator, past, sizeof *past);
    inspector->past = NULL;
}

cadre_recording *cdr_past_recording(const cadre_inspector *inspector)
{
    return inspector->past ? inspector->past->recording : NULL;
}

json_t *cdr_refuse_as_recording(cdr_request *request)
{
    const cadre_error *const error = cadre_recording_error(request->inspector->past->recording);
    return cdr_refuse(request, error->status, "%s", error->message);
}

bool cdr_past_extent(cdr_request *request, cadre_recording_info *info)
{
    const cadre_inspector *const inspector = request->inspector;
    if (!inspector->past) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT, "there is no history: %s",
            inspector->unrecorded.status != CADRE_OK ? inspector->unrecorded.message
            : strcmp(inspector->source, "save") == 0 ? "a save has only one state"
                                                     : "the program has set no_history");
        return false;
    }
    *info = cadre_recording_describe(inspector->past->recording);
    return true;
}

cadre_world *cdr_past_world(cdr_request *request, uint64_t tick)
{
    cadre_recording_info info;
    if (!cdr_past_extent(request, &info))
        return NULL;
    cdr_past *const past = request->inspector->past;
    if (tick < info.first_tick || tick > info.last_tick) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "tick %llu is not in the history, which has the ticks from %llu to %llu",
            (unsigned long long)tick, (unsigned long long)info.first_tick,
            (unsigned long long)info.last_tick);
        return NULL;
    }
    if (past->seeking && past->sought != tick && past->patience-- > 0) {
        request->again = true;
        return NULL;
    }
    cadre_status status;
    bool arrived = false;
    do
        status = cadre_unstable_recording_approach(past->recording, tick, &arrived);
    while (status == CADRE_OK && !arrived && !cdr_request_late(request));
    past->seeking = status == CADRE_OK && !arrived;
    past->sought = tick;
    past->patience = PAST_PATIENCE;
    request->again = past->seeking;
    cadre_world *const world = arrived ? cadre_recording_world(past->recording, tick) : NULL;
    if (!world && !request->again)
        cdr_refuse_as_recording(request);
    return world;
}

static json_t *past_history_status(cadre_inspector *inspector)
{
    const cdr_past *const past = inspector->past;
    if (!past)
        return json_null();
    const cadre_recording_info info = cadre_recording_describe(past->recording);
    if (!past->recorder && info.last_tick != inspector->tick) { /* the file is still growing */
        inspector->tick = info.last_tick;
        inspector->revision++;
    }
    json_t *const history = json_pack("{sIsIsIsI}", "first", (json_int_t)info.first_tick, "last",
        (json_int_t)info.last_tick, "bytes", (json_int_t)info.bytes, "budget",
        (json_int_t)(past->recorder ? past->budget : info.bytes));
    const cadre_error *const error = past->recorder ? cadre_recorder_error(past->recorder) : NULL;
    return error && error->status != CADRE_OK
               ? cdr_json_with(history, "error", cdr_json_name(error->message))
               : history;
}

bool cdr_past_status(cadre_inspector *inspector, json_t *status)
{
    return json_object_set_new(status, "history", past_history_status(inspector)) == 0 &&
           cdr_watches_status(inspector, status);
}

bool cdr_take_range(cdr_request *request, uint64_t *from, uint64_t *to)
{
    cadre_recording_info info;
    *from = 0;
    *to = INT64_MAX;
    if (!cdr_past_extent(request, &info) || !cdr_take_count(request, "from", INT64_MAX, from) ||
        !cdr_take_count(request, "to", INT64_MAX, to))
        return false;
    if (*from > *to) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'from' is after 'to'");
        return false;
    }
    uint64_t *const ends[] = {from, to};
    for (size_t i = 0; i < 2; i++) {
        *ends[i] = *ends[i] < info.first_tick ? info.first_tick : *ends[i];
        *ends[i] = *ends[i] > info.last_tick ? info.last_tick : *ends[i];
    }
    return true;
}

bool cdr_take_timeless_place(cdr_request *request, cdr_asked_place *asked)
{
    *asked = (cdr_asked_place){0};
    cadre_place *const place = &asked->place;
    if (!cdr_take_text(request, "global", false, &place->global) ||
        !cdr_take_text(request, "field", false, &asked->field))
        return false;
    if (place->global) {
        place->path = asked->field;
        return true;
    }
    if (!cdr_take_identity(request, "entity", &asked->identity))
        return false;
    place->archetype = asked->identity.archetype;
    place->entity = asked->identity.weak;
    const cadre_archetype archetype = cadre_archetype_find(request->world, place->archetype);
    if (!asked->field || archetype.id == 0)
        return true; /* reading the place tells what is wrong with it */
    cdr_field field;
    if (!cdr_find_field(request, archetype, asked->field, &field))
        return false;
    place->component = field.desc->name;
    place->key = field.key;
    place->path = field.path;
    return true;
}

json_t *cdr_author(cadre_step_kind kind, const char *system)
{
    static const char *const kinds[] = {"host", "rules", "packing", "system", "expiry", "upkeep"};
    json_t *const author = json_pack("{ss}", "kind", kinds[kind]);
    return system ? cdr_json_with(author, "name", cdr_json_name(system)) : author;
}

json_t *cdr_deed(uint64_t tick, cadre_step_kind kind, const char *system)
{
    return cdr_json_with(json_pack("{sI}", "tick", (json_int_t)tick), "by",
        cdr_author(kind, system));
}

json_t *cdr_change(json_t *deed, json_t *before, json_t *after)
{
    if (before)
        deed = cdr_json_with(deed, "old", json_incref(before));
    return after ? cdr_json_with(deed, "new", json_incref(after)) : deed;
}

json_t *cdr_present_json(cadre_world *world, const cadre_part *value)
{
    return value->type ? cdr_part_json(world, value, CDR_PAST_VALUE_BUDGET) : json_true();
}
