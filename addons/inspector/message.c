/* Requests from text, and answers to text. */
#include "common/bytes.h"
#include "common/value_json.h"
#include "server.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_DEPTH 8

void cdr_describe_error(cadre_error *error, cadre_status status, const char *format, ...)
{
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static bool nests_within(json_t *json, int depth)
{
    if (!json_is_array(json) && !json_is_object(json))
        return true;
    bool fits = depth > 0;
    for (size_t i = 0; fits && i < json_array_size(json); i++)
        fits = nests_within(json_array_get(json, i), depth - 1);
    for (void *at = json_object_iter(json); fits && at; at = json_object_iter_next(json, at))
        fits = nests_within(json_object_iter_value(at), depth - 1);
    return fits;
}

json_t *cdr_parse_request(const char *text, size_t size, cadre_error *error)
{
    json_error_t cause;
    json_t *const json = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
    if (json ? !nests_within(json, MOST_DEPTH)
             : json_error_code(&cause) == json_error_stack_overflow)
        cdr_describe_error(error, CADRE_ERROR_LIMIT, "a request nests at most %d deep", MOST_DEPTH);
    else if (!json)
        cdr_describe_error(error, CADRE_ERROR_SYNTAX, "the request is not JSON: at byte %d, %s",
            cause.position, cause.text);
    else if (!json_is_string(json_object_get(json, "request")))
        cdr_describe_error(error, CADRE_ERROR_ARGUMENT,
            "a request is an object with its name in 'request', as {\"request\": \"status\"}");
    else
        return json;
    json_decref(json);
    return NULL;
}

static const char *status_name(cadre_status status)
{
    static const char *const names[] = {
#define NAME(name, number, text) [number] = #name,
        CADRE_STATUS_LIST(NAME)
#undef NAME
    };
    return names[status];
}

static json_t *error_json(const cdr_request *request)
{
    const bool said = request->error.status != CADRE_OK;
    json_t *error = json_pack("{s:s, s:o}", "status",
        status_name(said ? request->error.status : CADRE_ERROR_MEMORY), "message",
        cdr_json_name(said ? request->error.message : "out of memory while answering a request"));
    if (request->position >= 0)
        error = cdr_json_with(error, "position", json_integer(request->position));
    return json_pack("{s:o}", "error", error);
}

static int dump_to(const char *text, size_t size, void *context)
{
    const cadre_writer *const writer = context;
    return writer->write(writer->context, text, size) ? 0 : -1;
}

static bool write_json(const json_t *json, cadre_writer writer)
{
    return json && json_dump_callback(json, dump_to, &writer, JSON_COMPACT) == 0;
}

bool cdr_write_answer(const cdr_request *request, const cadre_writer *writer, bool *binary)
{
    *binary = request->reply && request->bytes;
    if (*binary) {
        const size_t size = json_dumpb(request->reply, NULL, 0, JSON_COMPACT);
        const size_t padding = (4 - size % 4) % 4;
        unsigned char length[4];
        store_little(length, size + padding, sizeof length);
        return size != 0 && writer->write(writer->context, length, sizeof length) &&
               write_json(request->reply, *writer) &&
               writer->write(writer->context, "   ", padding) &&
               writer->write(writer->context, request->bytes, request->byte_count);
    }
    json_t *const json = request->reply ? json_incref(request->reply) : error_json(request);
    const bool written = write_json(json, *writer) && writer->write(writer->context, "\n", 1);
    json_decref(json);
    return written;
}

void cdr_forget_answer(cdr_request *request)
{
    json_decref(request->reply);
    free(request->bytes);
    request->reply = NULL;
    request->bytes = NULL;
}
