/* Asking an inspector without a socket. */
#ifndef CLIENT_H
#define CLIENT_H

#include "check.h"
#include "common/bytes.h"
#include "harbour.h"
#include "inspector/viewer.h"

#include <jansson.h>
#include <stdarg.h>

typedef struct client {
    byte_buffer bytes; /* of the latest reply. First, since the writer's context is all of this. */
    cadre_world *world;
    cadre_inspector *inspector;
    json_t *reply;
    const unsigned char *points; /* after a binary reply's JSON */
    void (*between)(void *client);
    uint32_t turns;
} client;

static inline void client_attach(client *asker, cadre_world *world, bool allow_changes)
{
    const cadre_inspector_options options = {
        .allow_changes = allow_changes, .no_history = true, .no_wait = true, .quiet = true};
    *asker = (client){
        .world = world, .inspector = cadre_unstable_inspector_start_patient(world, &options)};
    CHECK(asker->inspector);
}

static inline void client_start(client *asker, uint32_t drops, test_heap *heap)
{
    cadre_world *const world = make_world(harbour_schema(), 1, heap);
    harbour_populate(world, drops);
    client_attach(asker, world, true);
}

static inline void client_stop(client *asker)
{
    cadre_inspector_stop(asker->inspector);
    cadre_world_destroy(asker->world);
    json_decref(asker->reply);
    buffer_free(&asker->bytes);
}

/* The reply, which lasts until the next. */
static inline json_t *ask_bytes(client *asker, const char *text, size_t size)
{
    json_decref(asker->reply);
    buffer_clear(&asker->bytes);
    const cadre_writer writer = buffer_writer(&asker->bytes);
    CHECK(cadre_unstable_inspector_ask(asker->inspector, text, size, &writer, asker->between));
    const unsigned char *const bytes = asker->bytes.data;
    const bool binary = bytes[3] == 0;
    const size_t length = binary ? (size_t)load_little(bytes, 4) : asker->bytes.size;
    asker->points = binary ? bytes + 4 + length : NULL;
    asker->reply = json_loadb((const char *)bytes + (binary ? 4 : 0), length, JSON_ALLOW_NUL, NULL);
    CHECK(json_is_object(asker->reply));
    return asker->reply;
}

/* Tests write ' for " and ` for \". */
static inline void requote(const char *from, char *to)
{
    for (; *from != '\0'; from++) {
        if (*from == '`')
            *to++ = '\\';
        *to++ = (char)(*from == '\'' || *from == '`' ? '"' : *from);
    }
    *to = '\0';
}

/* Takes the request's name and other members, as `'get','global':'Weather'`. */
CADRE_IMPL_PRINTF(2, 3) static inline json_t *ask(client *asker, const char *format, ...)
{
    char members[1000], whole[1024], text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(members, sizeof members, format, arguments);
    va_end(arguments);
    (void)snprintf(whole, sizeof whole, "{'request':%s}", members);
    requote(whole, text);
    return ask_bytes(asker, text, strlen(text));
}

/* The part at a path such as "rows.0.slot", or NULL. */
static inline json_t *at(json_t *json, const char *path)
{
    while (json && *path != '\0') {
        const size_t length = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
        path += length + (path[length] == '.');
    }
    return json;
}

static inline void check_json(const char *file, int line, json_t *json, const char *path,
    const char *wanted)
{
    char text[2048];
    requote(wanted, text);
    json_t *const expected = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(at(json, path), expected))
        check_failed(file, line, "'%s' is not %s in %s", path, text, json_dumps(json, 0));
    json_decref(expected);
}

#define CHECK_JSON(json, path, wanted) check_json(__FILE__, __LINE__, json, path, wanted)

static inline void check_refusal(const char *file, int line, json_t *reply, const char *status,
    const char *part)
{
    if (!at(reply, "error"))
        check_failed(file, line, "not refused: %s", json_dumps(reply, 0));
    check_contains(file, line, json_string_value(at(reply, "error.message")), part);
    check_contains(file, line, json_string_value(at(reply, "error.status")), status);
}

#define CHECK_REFUSAL(reply, status, part) check_refusal(__FILE__, __LINE__, reply, status, part)

#endif
