/* The request `history`. A *chronicle* is what has been read of one place's history. It is kept,
 * and grows with the recording, so a page that follows a running program pays only for the new
 * ticks. */
#include "past.h"
#include "scan.h"

#include <math.h>

#define CHRONICLE_MOST_CHANGES 1000
#define CHRONICLE_MOST_POINTS 2000

/* A value that the place took: a start, or a change. */
typedef struct chronicle_point {
    uint64_t tick;
    double number; /* NaN if it is absent, or no finite number */
    bool change;
} chronicle_point;

struct cdr_chronicle {
    cadre_place place;
    byte_buffer texts;
    cadre_history *history;
    uint64_t epoch;    /* the inspector's era and schema */
    uint64_t from;     /* the tick of its first point */
    uint64_t reached;  /* it has everything up to here, once it has a point */
    uint64_t asked_at; /* by the count of `asked` in the past */
    uint32_t users;
    bool numeric;
    byte_buffer points;
    json_t *value;   /* the latest; NULL if it is absent */
    json_t *changes; /* the latest */
    json_t *deeds;   /* `created`, `deleted` and `freed` */
};

/* One request's hold on a chronicle. */
typedef struct chronicle_job {
    cdr_chronicle *chronicle;
    uint64_t from, to;
} chronicle_job;

static chronicle_point *chronicle_points(const cdr_chronicle *chronicle, size_t *count)
{
    *count = chronicle->points.size / sizeof(chronicle_point);
    return (chronicle_point *)(void *)chronicle->points.data;
}

static void chronicle_free(cdr_chronicle *chronicle)
{
    if (!chronicle)
        return;
    cadre_history_destroy(chronicle->history);
    json_decref(chronicle->value);
    json_decref(chronicle->changes);
    json_decref(chronicle->deeds);
    buffer_free(&chronicle->points);
    buffer_free(&chronicle->texts);
    cadre_unstable_release(chronicle->texts.allocator, chronicle, sizeof *chronicle);
}

void cdr_chronicles_free(cdr_past *past)
{
    for (size_t i = 0; i < CDR_CHRONICLES; i++) {
        chronicle_free(past->chronicles[i]);
        past->chronicles[i] = NULL;
    }
}

/* ---- Reading ---- */

static bool chronicle_add(cdr_chronicle *chronicle, const cadre_history_entry *entry)
{
    static const char *const deeds[] = {[CADRE_HISTORY_CREATED] = "created",
        [CADRE_HISTORY_DELETED] = "deleted",
        [CADRE_HISTORY_FREED] = "freed"};
    if (deeds[entry->kind] && json_object_set_new(chronicle->deeds, deeds[entry->kind],
                                  cdr_deed(entry->tick, entry->by, entry->system)) != 0)
        return false;
    if (entry->kind == CADRE_HISTORY_CREATED) { /* again, by a restore */
        (void)json_object_del(chronicle->deeds, "deleted");
        (void)json_object_del(chronicle->deeds, "freed");
    }
    if (entry->kind == CADRE_HISTORY_START) {
        buffer_clear(&chronicle->points);
        (void)json_array_clear(chronicle->changes);
        chronicle->from = chronicle->reached = entry->tick;
    } else if (entry->kind == CADRE_HISTORY_CREATED || entry->kind == CADRE_HISTORY_DELETED) {
        return true;
    }

    const cadre_part *const part = &entry->value;
    json_t *const value = entry->after ? cdr_present_json(entry->world, part) : NULL;
    chronicle_point point = {entry->tick, NAN, entry->kind == CADRE_HISTORY_CHANGED};
    if (part->type && cdr_is_number(part->type, part->count)) {
        chronicle->numeric = true;
        point.number = cdr_reading_number(&(cdr_reading){part->type, part->data, 0});
    }
    bool sound = (value || !entry->after) && buffer_put(&chronicle->points, &point, sizeof point);
    if (sound && point.change)
        sound = json_array_append_new(chronicle->changes,
                    cdr_change(cdr_deed(entry->tick, entry->by, entry->system), chronicle->value,
                        value)) == 0;
    if (json_array_size(chronicle->changes) > CHRONICLE_MOST_CHANGES)
        (void)json_array_remove(chronicle->changes, 0);
    json_decref(chronicle->value);
    chronicle->value = value;
    return sound;
}

/* False if it must be called again, if it refused, or without memory. */
static bool chronicle_read(cdr_request *request, cdr_chronicle *chronicle, uint64_t to)
{
    for (;;) {
        const cadre_history_entry *entry;
        uint64_t effort = 1;
        if (cadre_unstable_history_work(chronicle->history, to, &effort, &entry) != CADRE_OK) {
            cdr_refuse_as_recording(request);
            return false;
        }
        if (!entry && effort != 0)
            break;
        if (entry && !chronicle_add(chronicle, entry)) {
            chronicle->epoch = UINT64_MAX; /* it has a gap, so nobody else takes it */
            return false;
        }
        if (entry && entry->tick > chronicle->reached)
            chronicle->reached = entry->tick;
        request->again = effort == 0 && cdr_request_late(request);
        if (request->again)
            return false;
    }
    chronicle->reached = to > chronicle->reached ? to : chronicle->reached;
    return true;
}

/* The index of the point that holds at `tick`. */
static size_t chronicle_point_at(const cdr_chronicle *chronicle, uint64_t tick)
{
    size_t low = 0, high;
    const chronicle_point *const points = chronicle_points(chronicle, &high);
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(points[middle].tick <= tick ? &low : &high) = middle;
    }
    return low;
}

/* So that its memory follows the ring's. */
static void chronicle_forget_before(cdr_chronicle *chronicle, uint64_t tick)
{
    size_t count;
    chronicle_point *const points = chronicle_points(chronicle, &count);
    const size_t first = chronicle_point_at(chronicle, tick);
    if (first == 0 || tick > chronicle->reached)
        return;
    memmove(points, points + first, (count - first) * sizeof *points);
    chronicle->points.size -= first * sizeof *points;
    chronicle->from = tick;
}

/* ---- Finding one ---- */

static bool texts_agree(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool places_agree(const cadre_place *a, const cadre_place *b)
{
    return texts_agree(a->archetype, b->archetype) && a->entity.id == b->entity.id &&
           a->entity.generation == b->entity.generation && a->key == b->key &&
           texts_agree(a->component, b->component) && texts_agree(a->global, b->global) &&
           texts_agree(a->path, b->path);
}

static cdr_chronicle *chronicle_create(cdr_request *request, const cadre_place *place,
    uint64_t from)
{
    cadre_inspector *const inspector = request->inspector;
    cdr_chronicle *const chronicle = cdr_request_allocate(request, sizeof *chronicle);
    if (!chronicle)
        return NULL;
    *chronicle = (cdr_chronicle){.texts.allocator = &inspector->allocator,
        .history = cadre_history_create(inspector->past->recording, place, from),
        .epoch = request->epoch,
        .from = from,
        .reached = from,
        .points.allocator = &inspector->allocator,
        .changes = json_array(),
        .deeds = json_object()};
    if (!chronicle->history)
        cdr_refuse_as_recording(request);
    else if (chronicle->changes && chronicle->deeds &&
             cadre_unstable_copy_place(&chronicle->place, place, &chronicle->texts))
        return chronicle;
    chronicle_free(chronicle);
    return NULL;
}

/* One that can answer, or else a new one in place of that which was asked for longest ago. If all
 * are in use, the request waits. */
static cdr_chronicle *chronicle_find(cdr_request *request, const cadre_place *place, uint64_t from,
    uint64_t to)
{
    cdr_chronicle **const kept = request->inspector->past->chronicles;
    cdr_chronicle **spare = NULL;
    for (cdr_chronicle **at = kept; at < kept + CDR_CHRONICLES; at++) {
        const cdr_chronicle *const chronicle = *at;
        if (chronicle && chronicle->epoch == request->epoch && chronicle->from <= from &&
            chronicle->reached >= from && chronicle->reached <= to &&
            places_agree(&chronicle->place, place))
            return *at;
        if (!chronicle || (chronicle->users == 0 &&
                              (!spare || (*spare && chronicle->asked_at < (*spare)->asked_at))))
            spare = at;
    }
    request->again = !spare;
    if (!spare)
        return NULL;
    chronicle_free(*spare);
    return *spare = chronicle_create(request, place, from);
}

static void chronicle_end_job(cadre_inspector *inspector, void *job)
{
    ((chronicle_job *)job)->chronicle->users--;
    cadre_unstable_release(&inspector->allocator, job, sizeof(chronicle_job));
}

static bool chronicle_check(cdr_request *request, const cadre_place *place)
{
    for (uint32_t i = 0; place->global && i < cadre_cell_count(request->world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(request->world, i);
        if (cell.kind == CADRE_CELL_GLOBAL && cell.transient &&
            strcmp(cell.name, place->global) == 0) {
            cdr_refuse(request, CADRE_ERROR_ARGUMENT,
                "%s is transient, so it has no history; a watch does see it change", cell.name);
            return false;
        }
    }
    cadre_unstable_reading reading = {.mark.allocator = &request->inspector->allocator};
    const cadre_status status =
        cadre_unstable_read_place(request->world, place, &reading, &request->error);
    buffer_free(&reading.mark);
    return status == CADRE_OK;
}

static bool chronicle_begin_job(cdr_request *request)
{
    cdr_past *const past = request->inspector->past;
    chronicle_job job;
    cdr_asked_place asked;
    if (!cdr_take_range(request, &job.from, &job.to))
        return false;
    /* The names are the present's, as a key may have got its name after the latest keyframe. */
    if (!request->world)
        request->world =
            cdr_past_world(request, cadre_unstable_recording_keyframe(past->recording, job.to));
    if (!request->world || !cdr_take_timeless_place(request, &asked) ||
        !chronicle_check(request, &asked.place))
        return false;
    job.chronicle = chronicle_find(request, &asked.place, job.from, job.to);
    request->job = job.chronicle ? cdr_request_allocate(request, sizeof job) : NULL;
    if (!request->job)
        return false;
    if (job.chronicle->users++ == 0)
        chronicle_forget_before(job.chronicle,
            cadre_recording_describe(past->recording).first_tick);
    job.chronicle->asked_at = ++past->asked;
    *(chronicle_job *)request->job = job;
    request->end_job = chronicle_end_job;
    return true;
}

/* ---- The reply ---- */

static void plot_add(json_t **ticks, json_t **values, const chronicle_point *point, uint64_t from)
{
    *ticks =
        cdr_json_push(*ticks, json_integer((json_int_t)(point->tick > from ? point->tick : from)));
    *values =
        cdr_json_push(*values, isfinite(point->number) ? json_real(point->number) : json_null());
}

/* The value after each tick that changed it. Of too many, each run gives its least, its greatest
 * and its last, so that no spike is lost. */
static json_t *chronicle_plot(const chronicle_point *points, size_t count, uint64_t from)
{
    const size_t runs = (CHRONICLE_MOST_POINTS - 1) / 3;
    const size_t width = count <= CHRONICLE_MOST_POINTS ? 1 : (count + runs - 1) / runs;
    json_t *ticks = json_array(), *values = json_array();
    for (size_t first = 0; first < count; first += width) {
        const size_t end = first + width < count ? first + width : count;
        const chronicle_point *least = NULL, *greatest = NULL, *last = NULL;
        for (const chronicle_point *point = points + first; point < points + end; point++) {
            if (point + 1 < points + count && point[1].tick == point->tick)
                continue;
            least = least && !(point->number < least->number) ? least : point;
            greatest = greatest && !(point->number > greatest->number) ? greatest : point;
            last = point;
        }
        for (const chronicle_point *point = points + first; point < points + end; point++) {
            if (point == least || point == greatest || point == last || point == points)
                plot_add(&ticks, &values, point, from);
        }
    }
    return cdr_json_with(cdr_json_with(json_object(), "ticks", ticks), "values", values);
}

static uint64_t deed_tick(const json_t *deed)
{
    return (uint64_t)json_integer_value(json_object_get(deed, "tick"));
}

static json_t *chronicle_reply(const cdr_chronicle *chronicle, uint64_t from, uint64_t limit)
{
    from = from > chronicle->from ? from : chronicle->from;
    size_t count, total = 0;
    const chronicle_point *const points = chronicle_points(chronicle, &count);
    const size_t first = chronicle_point_at(chronicle, from);
    for (size_t i = first + 1; i < count; i++)
        total += points[i].change;
    const size_t kept = json_array_size(chronicle->changes);
    size_t shown = total < limit ? total : (size_t)limit;
    shown = shown < kept ? shown : kept;
    /* Copies, because the reply goes to the thread that serves the sockets. */
    json_t *changes = json_array();
    for (size_t i = kept - shown; i < kept; i++)
        changes = cdr_json_push(changes, json_deep_copy(json_array_get(chronicle->changes, i)));

    json_t *reply = json_pack("{sIsIsI}", "from", (json_int_t)from, "to",
        (json_int_t)chronicle->reached, "total", (json_int_t)total);
    reply = cdr_json_with(reply, "changes", changes);
    reply = cdr_json_with(reply, "plot",
        chronicle->numeric ? chronicle_plot(points + first, count - first, from) : json_null());
    const char *name;
    json_t *deed;
    json_object_foreach(chronicle->deeds, name, deed)
    {
        if (deed_tick(deed) > from)
            reply = cdr_json_with(reply, name, json_deep_copy(deed));
    }
    return reply;
}

json_t *cdr_answer_history(cdr_request *request)
{
    uint64_t limit = 200;
    if (!cdr_take_count(request, "limit", CHRONICLE_MOST_CHANGES, &limit) ||
        (!request->job && !chronicle_begin_job(request)))
        return NULL;
    const chronicle_job *const job = request->job;
    if (job->chronicle->epoch != request->epoch)
        return NULL; /* another request ran out of memory in it */
    const uint64_t to = job->to > job->chronicle->reached ? job->to : job->chronicle->reached;
    return chronicle_read(request, job->chronicle, to)
               ? chronicle_reply(job->chronicle, job->from, limit)
               : NULL;
}
