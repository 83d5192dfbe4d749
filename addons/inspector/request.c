/* The table of requests, one turn of a request, and reading its arguments. */
#include "requests.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const cdr_request_kind present_requests[] = {
    {"status", 0, cdr_answer_status},
    {"schema", CDR_READS, cdr_answer_schema},
    {"archetypes", CDR_READS, cdr_answer_archetypes},
    {"rows", CDR_READS, cdr_answer_rows},
    {"entity", CDR_READS, cdr_answer_entity},
    {"get", CDR_READS, cdr_answer_get},
    {"holders", CDR_READS, cdr_answer_holders},
    {"tree", CDR_READS, cdr_answer_tree},
    {"cells", CDR_READS, cdr_answer_cells},
    {"points", CDR_READS, cdr_answer_points},
    {"schedule", 0, cdr_answer_schedule},
    {"set", CDR_CHANGES, cdr_answer_set},
    {"add", CDR_CHANGES, cdr_answer_add},
    {"remove", CDR_CHANGES, cdr_answer_remove},
    {"create", CDR_CHANGES, cdr_answer_create},
    {"clone", CDR_CHANGES, cdr_answer_clone},
    {"spawn", CDR_CHANGES, cdr_answer_spawn},
    {"delete", CDR_CHANGES, cdr_answer_delete},
    {"enable", CDR_CHANGES, cdr_answer_enable},
    {NULL, 0, NULL},
};

static const cdr_request_kind *find_kind(const cdr_request_kind *kind, const char *name)
{
    while (kind->name && strcmp(kind->name, name) != 0)
        kind++;
    return kind->name ? kind : NULL;
}

json_t *cdr_refuse(cdr_request *request, cadre_status status, const char *format, ...)
{
    request->error.status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(request->error.message, sizeof request->error.message, format, arguments);
    va_end(arguments);
    return NULL;
}

json_t *cdr_refuse_as_world(cdr_request *request)
{
    request->error = *cadre_last_error(request->world);
    return NULL;
}

bool cdr_request_late(const cdr_request *request)
{
    return cadre_unstable_nanoseconds() >= request->deadline;
}

void *cdr_request_allocate(cdr_request *request, size_t size)
{
    void *const block = cadre_unstable_resize(&request->inspector->allocator, NULL, 0, size);
    if (block)
        return memset(block, 0, size);
    return cdr_refuse(request, CADRE_ERROR_MEMORY, "out of memory while answering a request");
}

/* ---- Arguments ---- */

static const json_t *argument(const cdr_request *request, const char *name)
{
    const json_t *const json = json_object_get(request->arguments, name);
    return json_is_null(json) ? NULL : json;
}

bool cdr_take_text(cdr_request *request, const char *name, bool required, const char **text)
{
    const json_t *const json = argument(request, name);
    if (json_is_string(json))
        *text = json_string_value(json);
    else if (json || required)
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'%s' must be a string", name), false;
    return true;
}

bool cdr_take_count(cdr_request *request, const char *name, uint64_t most, uint64_t *count)
{
    const json_t *const json = argument(request, name);
    if (!json)
        return true;
    const json_int_t number = json_is_integer(json) ? json_integer_value(json) : -1;
    if (number < 0)
        cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'%s' must be a whole number, from 0", name);
    else if ((uint64_t)number > most)
        cdr_refuse(request, CADRE_ERROR_LIMIT, "'%s' may be at most %" PRIu64, name, most);
    else
        return *count = (uint64_t)number, true;
    return false;
}

bool cdr_take_flag(cdr_request *request, const char *name, bool *flag)
{
    const json_t *const json = argument(request, name);
    if (json_is_boolean(json))
        *flag = json_is_true(json);
    else if (json)
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'%s' must be true or false", name), false;
    return true;
}

bool cdr_take_window(cdr_request *request, cdr_window *window)
{
    *window = (cdr_window){0, 100};
    return cdr_take_count(request, "offset", UINT32_MAX, &window->offset) &&
           cdr_take_count(request, "limit", CDR_MOST_PAGE, &window->limit);
}

json_t *cdr_page_reply(const cdr_window *window, uint64_t total, const char *name, json_t *items)
{
    return json_pack("{s:I, s:I, s:o}", "total", (json_int_t)total, "offset",
        (json_int_t)window->offset, name, items);
}

/* ---- A turn ---- */

static bool choose_world(cdr_request *request, unsigned needs)
{
    const cadre_inspector *const inspector = request->inspector;
    request->world = inspector->world;
    request->tick = inspector->tick;
    request->past = false;
    if (needs & CDR_READS) {
        if (!cdr_take_count(request, "tick", UINT64_MAX, &request->tick))
            return false;
        /* The present may hold edits since its tick, so a tick that was asked for is the record's.
         */
        request->past = inspector->past ? argument(request, "tick") || !inspector->world
                                        : request->tick != inspector->tick;
        if (request->past) {
            request->world = cdr_past_world(request, request->tick);
            return request->world != NULL;
        }
    }
    if (needs != 0 && strcmp(inspector->source, "gone") == 0)
        cdr_refuse(request, CADRE_ERROR_REFERENCE, "the program has destroyed its world");
    else if ((needs & (CDR_LIVE | CDR_CHANGES)) && strcmp(inspector->source, "program") != 0)
        cdr_refuse(request, CADRE_ERROR_READ_ONLY, "this is a %s, with no program to run or change",
            inspector->source);
    else if ((needs & CDR_CHANGES) && !inspector->options.allow_changes)
        cdr_refuse(request, CADRE_ERROR_READ_ONLY,
            "the inspector is read-only; the program can start it with .allow_changes = true");
    else
        return true;
    return false;
}

cdr_request cdr_request_make(cadre_inspector *inspector, const json_t *arguments)
{
    return (cdr_request){.inspector = inspector, .arguments = arguments, .position = -1};
}

void cdr_request_end(cdr_request *request)
{
    if (request->job)
        request->end_job(request->inspector, request->job);
    request->job = NULL;
    request->again = false;
}

static void call_handler(cdr_request *request, const cdr_request_kind *kind)
{
    cadre_inspector *const inspector = request->inspector;
    /* A past world is the recording's own, whose errors no one else hears. */
    cadre_world *const present = inspector->world;
    cadre_error programs;
    if (present)
        cadre_unstable_hush(present, &programs);
    cadre_world *const past = request->past ? request->world : NULL;
    cadre_error recordings;
    if (past)
        cadre_unstable_hush(past, &recordings);
    request->reply = kind->handler(request);
    if (past)
        cadre_unstable_unhush(past, &recordings);
    if (present)
        cadre_unstable_unhush(present, &programs);
    if (request->reply && (kind->needs & CDR_READS))
        request->reply =
            cdr_json_with(request->reply, "tick", json_integer((json_int_t)request->tick));
    if ((kind->needs & CDR_CHANGES) && request->error.status == CADRE_OK) {
        inspector->revision++;
        inspector->edits++;
    }
}

void cdr_request_turn(cdr_request *request, uint64_t nanoseconds)
{
    const cadre_inspector *const inspector = request->inspector;
    /* What a job has gathered means nothing under another schema, or in another past. */
    const uint64_t epoch = inspector->schema + inspector->era;
    if (request->epoch != epoch)
        cdr_request_end(request);
    request->epoch = epoch;
    request->again = false;

    const char *const name = json_string_value(json_object_get(request->arguments, "request"));
    const cdr_request_kind *kind = find_kind(present_requests, name);
    kind = kind ? kind : find_kind(cdr_time_requests, name);
    request->deadline = cadre_unstable_nanoseconds() + nanoseconds;
    if (!kind) {
        cdr_refuse(request, CADRE_ERROR_UNKNOWN, "there is no request '%.64s'", name);
    } else if (choose_world(request, kind->needs)) {
        /* From here, so that a turn which had to seek still gets something done. */
        request->deadline = cadre_unstable_nanoseconds() + nanoseconds;
        call_handler(request, kind);
    }
    if (!request->again)
        cdr_request_end(request);
}
