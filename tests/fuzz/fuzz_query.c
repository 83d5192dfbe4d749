/* Any text is refused at a position inside it, or gives a query whose forms agree. */
#include "realm.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_query(cadre_world *world, cadre_query query)
{
    const cadre_slots matches = cadre_query_list(world, query);
    CHECK(matches.items && matches.count == cadre_query_count(world, query));
    uint32_t found = 0;
    for (uint32_t slot = 0; slot < 64; slot++) {
        const bool listed = found < matches.count && matches.items[found] == slot;
        CHECK(cadre_query_test(world, query, slot) == listed);
        found += listed;
    }
    CHECK_EQ(found, matches.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static cadre_world *world;
    static uint64_t hash;
    if (!world) {
        world = realm_create(1, NULL, 20);
        hash = cadre_hash(world);
    }
    char *const text = malloc(size + 1);
    CHECK(text);
    memcpy(text, data, size);
    text[size] = '\0';

    size_t position = 0;
    const cadre_query query = cadre_query_parse(world, text, &position);
    if (query.id != 0) {
        check_query(world, query);
        CHECK_OK(cadre_query_release(world, query));
        CHECK(cadre_hash(world) == hash);
    } else {
        const cadre_error *const error = cadre_last_error(world);
        CHECK(position <= strlen(text));
        CHECK(error->status != CADRE_OK && error->status != CADRE_ERROR_MEMORY &&
              error->message[0]);
    }
    free(text);
    return 0;
}
