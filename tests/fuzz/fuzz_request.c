/* Each line is a request to an inspector. It gets a reply, a refusal changes nothing, and the world
 * stays valid. */
#include "client.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static client c;
    static cadre_snapshot *start;
    if (!start) {
        client_start(&c, 20, NULL);
        start = cadre_snapshot_create(c.world);
    }
    for (const char *line = (const char *)data, *const end = line + size; line < end;) {
        const char *const stop = memchr(line, '\n', (size_t)(end - line));
        const size_t length = (size_t)((stop ? stop : end) - line);
        const uint64_t hash = cadre_hash(c.world);
        const json_t *const error = at(ask_bytes(&c, line, length), "error");
        if (error) {
            CHECK(strcmp(json_string_value(json_object_get(error, "status")),
                      "CADRE_ERROR_MEMORY") != 0);
            CHECK(cadre_hash(c.world) == hash);
        }
        line += length + (stop != NULL);
    }
    (void)cadre_flush(c.world);
    CHECK_VALID(c.world);
    CHECK_OK(cadre_snapshot_restore(c.world, start));
    return 0;
}
