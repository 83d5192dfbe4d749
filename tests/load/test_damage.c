/* Saves that are damaged, or that have right checksums and impossible contents. */
#include "base/text.h"
#include "forge.h"
#include "realm.h"
#include "seal.h"

static void checksum_is_xxh64(void)
{
    const char *const text = "Nobody inspects the spammish repetition";
    CHECK(cdr_checksum_of("", 0) == UINT64_C(0xEF46DB3751D8E999));
    CHECK(cdr_checksum_of("abc", 3) == UINT64_C(0x44BC2CF5AD770999));
    CHECK(cdr_checksum_of(text, strlen(text)) == UINT64_C(0xFBCEA83C8A378BF1));

    static unsigned char bytes[5000], copy[5000];
    rng random = {1};
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)rng_next(&random);
    for (uint32_t longest = 2; longest < 5000; longest *= 3) {
        cdr_checksum sum;
        cdr_checksum_start(&sum);
        memset(copy, 0, sizeof copy);
        for (size_t at = 0, size; at < sizeof bytes; at += size) {
            size = rng_below(&random, longest);
            size = CDR_MIN(size, sizeof bytes - at);
            cdr_checksum_copy(&sum, copy + at, bytes + at, size);
        }
        CHECK(cdr_checksum_result(&sum) == cdr_checksum_of(bytes, sizeof bytes));
        CHECK(memcmp(copy, bytes, sizeof bytes) == 0);
    }
}

static size_t read_saved(void *context, void *bytes, size_t size)
{
    saved *const rest = context;
    const size_t given = CDR_MIN(size, rest->size);
    memcpy(bytes, rest->bytes, given);
    *rest = (saved){rest->bytes + given, rest->size - given};
    return given;
}

static cadre_status load_stream(cadre_world *world, saved save)
{
    return cadre_load_from(world, &(cadre_reader){read_saved, &save}, NULL);
}

static cadre_status load_file(cadre_world *world, const void *bytes, size_t size, const char *tail)
{
    FILE *const file = fopen("damaged.cadre", "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fputs(tail, file) >= 0);
    CHECK(fclose(file) == 0);
    const cadre_status status = cadre_load(world, "damaged.cadre");
    CHECK(remove("damaged.cadre") == 0);
    return status;
}

static void every_truncation_and_altered_byte(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const saved save = save_of(world);
    CHECK_OK(cadre_tick(world));
    const uint64_t hash = cadre_hash(world);
    for (size_t at = 0; at < save.size; at++) {
        CHECK_EQ(cadre_load_memory(world, save.bytes, at, NULL), CADRE_ERROR_CORRUPT);
        CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "truncated");
        CHECK_EQ(load_stream(world, (saved){save.bytes, at}), CADRE_ERROR_CORRUPT);
        CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "truncated");

        save.bytes[at] ^= (unsigned char)(1U << at % 8);
        CHECK_EQ(cadre_load_memory(world, save.bytes, save.size, NULL), CADRE_ERROR_CORRUPT);
        CHECK_ERROR(world, CADRE_ERROR_CORRUPT, at < 8 ? "does not start as" : "checksum");
        save.bytes[at] ^= (unsigned char)(1U << at % 8);
    }
    CHECK_EQ(load_file(world, save.bytes, 0, ""), CADRE_ERROR_CORRUPT);
    CHECK_EQ(load_file(world, save.bytes, save.size - 1, ""), CADRE_ERROR_CORRUPT);
    CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "'damaged.cadre': the save is truncated");
    CHECK_EQ(load_file(world, save.bytes, save.size, "x"), CADRE_ERROR_CORRUPT);
    CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "more bytes follow");
    CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    CHECK_OK(load_file(world, save.bytes, save.size, ""));
    free(save.bytes);
    cadre_world_destroy(world);
}

static void newer_version_and_false_size(void)
{
    test_heap heap = {0};
    cadre_world *const world = realm_create(1, &heap, 0);
    const saved save = save_of(world);
    save.bytes[CDR_SAVE_VERSION_AT] = CADRE_SAVE_VERSION + 1;
    seal_header(save.bytes);
    CHECK_EQ(cadre_load_memory(world, save.bytes, save.size, NULL), CADRE_ERROR_VERSION);
    CHECK_ERROR(world, CADRE_ERROR_VERSION, "newer format version 3");

    save.bytes[CDR_SAVE_VERSION_AT] = CADRE_SAVE_VERSION;
    save.bytes[CDR_SAVE_SIZE_AT + 5] = 1;
    seal_header(save.bytes);
    heap.peak = heap.bytes;
    CHECK_EQ(load_stream(world, save), CADRE_ERROR_CORRUPT);
    CHECK_EQ(load_file(world, save.bytes, save.size, ""), CADRE_ERROR_CORRUPT);
    CHECK(heap.peak < heap.bytes + 65536);
    free(save.bytes);
    cadre_world_destroy(world);
}

static void check_is_utf8(const char *text)
{
    for (size_t left = strlen(text), length; left != 0; left -= length, text += length) {
        length = cdr_utf8_length((const unsigned char *)text, left);
        CHECK(length != 0);
    }
}

/* Each is refused with the world untouched, or gives a valid world. */
static void every_altered_byte_with_right_checksums(void)
{
    test_heap heap = {0};
    cadre_world *const world = realm_create(1, &heap, 0);
    const saved save = save_of(world);
    uint64_t hash = cadre_hash(world);
    uint32_t refused = 0, loaded = 0;
    for (size_t at = CDR_SAVE_HEADER_SIZE; at < save.size - CDR_SAVE_TRAILER_SIZE; at++) {
        const unsigned char original = save.bytes[at];
        save.bytes[at] = at % 3 == 0 ? (unsigned char)(original + 1) : (unsigned char)~original;
        seal(save.bytes, save.size);
        const size_t bytes = heap.peak = heap.bytes;
        if (cadre_load_memory(world, save.bytes, save.size, NULL) == CADRE_OK) {
            CHECK_VALID(world);
            hash = cadre_hash(world);
            loaded++;
        } else {
            check_is_utf8(cadre_last_error(world)->message);
            CHECK(cadre_hash(world) == hash);
            refused++;
        }
        CHECK(heap.peak < bytes + 400000);
        save.bytes[at] = original;
    }
    CHECK(refused > 1000 && loaded > 300);
    free(save.bytes);
    cadre_world_destroy(world);
    CHECK_EQ(realm_oaths, 0);
}

static cadre_status load_forged(cadre_world *world)
{
    put(0, 8);
    seal(forged, forged_size);
    return cadre_load_memory(world, forged, forged_size, NULL);
}

CADRE_REFS(Node);
CADRE_OWNED_LIST(Flags, bool);
CADRE_STRUCT(Ping, CADRE_FIELD(bool, on));
CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(NodeRef, next, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Flags, flags),
    CADRE_ISOTOPE(bool, marks));

CADRE_SYSTEM(listen, CADRE_RECEIVES(Ping, pings))
{
    CHECK(pings.count < 2);
}

static cadre_world *node_world(test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_EVENT(schema, Ping);
    CADRE_ADD_SYSTEM(schema, listen);
    return make_world(schema, 1, heap);
}

static void forge_types(const lie *told)
{
    put(say(told, "type count", 5), 4);
    put_type("NodeRef", CADRE_TYPE_REFERENCE);
    put_text("Node");
    put_type("bool", (cadre_type_kind)say(told, "type kind", CADRE_TYPE_BOOL));
    put_type("Flags", CADRE_TYPE_LIST);
    put(say(told, "element", 1), 4);
    put_type("uint32_t", CADRE_TYPE_UINT);
    put(say(told, "number size", 4), 4);
    put_type("Ping", CADRE_TYPE_STRUCT);
    put(say(told, "field count", 1), 4);
    put_text("on");
    put(say(told, "field type", 1) & 7, 4);
    put(say(told, "field type", 0) >> 3, 4);
}

/* Nodes 1 and 3, which refer to each other. */
static void forge_nodes(const lie *told)
{
    put(say(told, "archetype count", 1), 4);
    put_text("Node");
    put(say(told, "end", 4), 4);
    put(say(told, "live", 10), 8);
    put(say(told, "id base", 0), 4);
    put(0, 4);
    put(1, 4);
    put(0, 4);
    put(say(told, "generation count", 3), 4);
    put(0, 8);
    put(say(told, "generation", 1), 4);
    put(say(told, "kept count", 0), 4);

    put(say(told, "component count", 4), 4);
    put_component("next", CADRE_COMPONENT_REQUIRED, (uint32_t)say(told, "component type", 0), 1);
    put_column(0, say(told, "required set", 10), say(told, "length", 8));
    put(say(told, "reference", 3), 4);
    put(1, 4);
    put_component(say(told, "repeated name", 0) ? "next" : "flags",
        (cadre_component_kind)say(told, "component kind", CADRE_COMPONENT_OPTIONAL), 2, 1);
    put_column((uint32_t)say(told, "plain key", 0), say(told, "optional set", 8), 5);
    put(say(told, "list count", 1), 4);
    put(say(told, "bool", 1), 1);
    put_component("marks", CADRE_COMPONENT_ISOTOPE, 1, (uint32_t)say(told, "column count", 2));
    put_column(5, 2, 1);
    put(1, 1);
    put(say(told, "second key", 6), 4);
    put(say(told, "form", 2), 1);
    put(say(told, "page count", 1), 2);
    put(say(told, "page offset", 3), 2);
    put(1, 8);
    put(0, 1);
    put_component(say(told, "no deleting", 0) ? "dying" : "deleting", CADRE_COMPONENT_TAG,
        UINT32_MAX, 1);
    put_column(0, say(told, "deleting set", 0), 0);
}

static void forge_cells(const lie *told)
{
    put(say(told, "cell count", 2), 4);
    put_text("Ping");
    put(say(told, "cell kind", 4), 1);
    put(4, 4);
    put(say(told, "event count", 1), 4);
    put(1, 8);
    put(1, 1);
    put_text("Ping@listen");
    put(3, 1);
    put(3, 4);
    put(say(told, "cursor count", 1), 4);
    put(4, 8);
    put(say(told, "cursor", 1), 4);
}

static cadre_status load_nodes(cadre_world *world, const lie *told)
{
    put_header(1);
    forge_types(told);
    forge_nodes(told);
    forge_cells(told);
    return load_forged(world);
}

static void impossible_contents(void)
{
    static const lie lies[] = {
        {"type count", UINT32_MAX, "no room for 4294967295 types"},
        {"type kind", 12, "unknown kind 12"},
        {"element", 2, "type 2 is used, but only 2 come before it"},
        {"number size", 3, "a number of 3 bytes"},
        {"field count", 0, "has no fields"},
        {"field count", 1U << 30, "no room for"},
        {"field type", (uint64_t)UINT32_MAX << 3 | 3, "4 GiB"},
        {"archetype count", 1U << 31, "no room for"},
        {"end", 0, "cannot end at slot 0"},
        {"end", UINT32_MAX, "cannot end at slot"},
        {"end", 1U << 31, "no room for the 268435456 bytes"},
        {"live", 11, "slot 0, or one past the end"},
        {"live", 26, "slot 0, or one past the end"},
        {"id base", UINT32_MAX, "weak identities of Node"},
        {"generation count", 1U << 30, "no room for"},
        {"generation", 2, "weak identities of Node"},
        {"kept count", 1U << 29, "no room for"},
        {"component count", UINT32_MAX, "no room for"},
        {"component type", 5, "type 5 is used"},
        {"component kind", 7, "unknown kind 7"},
        {"repeated name", 1, "two components are named 'next'"},
        {"required set", 2, "1 values for 2 entities"},
        {"optional set", 4, "a free slot has a value"},
        {"deleting set", 1, "a free slot has a value"},
        {"length", UINT64_MAX, "no room for"},
        {"length", 9, "left over"},
        {"reference", 2, "Node.next: cannot refer to Node 2"},
        {"reference", UINT32_MAX, "(held by Node 1)"},
        {"plain key", 1, "key 1 is out of place"},
        {"list count", UINT32_MAX, "component flags: the save has no room"},
        {"bool", 2, "neither 0 nor 1"},
        {"column count", 1U << 20, "no room for"},
        {"second key", 5, "key 5 is out of place"},
        {"form", 0, "cannot have the form 0"},
        {"page count", 60000, "no room for"},
        {"page offset", 16385, "out of order or range"},
        {"page offset", 2, "a free slot has a value"},
        {"no deleting", 1, "lacks the tag 'deleting'"},
        {"cell count", 1, "left over after the last cell"},
        {"cell kind", 6, "unknown kind 6"},
        {"event count", UINT32_MAX, "no room for"},
        {"cursor count", 0, "0 values instead of one"},
        {"cursor", 2, "has seen 2 of 1 events"},
    };
    test_heap heap = {0};
    cadre_world *const world = node_world(&heap);
    CHECK_OK(load_nodes(world, &(lie){.about = "nothing"}));
    CHECK_EQ(CADRE_GET(world, Node, next, (NodeRef){1})->slot, 3);
    CHECK(CADRE_GET(world, Node, flags, (NodeRef){3})->items[0]);
    CHECK(CADRE_HAS_ISOTOPE(world, Node, marks, 6, (NodeRef){3}));
    CHECK_OK(cadre_tick(world));
    const uint64_t hash = cadre_hash(world);
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        heap.peak = heap.bytes;
        if (load_nodes(world, &lies[i]) == CADRE_OK)
            check_failed(__FILE__, __LINE__, "a lie about '%s' was believed", lies[i].about);
        CHECK_ERROR(world, CADRE_ERROR_CORRUPT, lies[i].message);
        CHECK(heap.peak < heap.bytes + 131072);
        CHECK(cadre_hash(world) == hash);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* Each struct holds the one before it twice, so a walk of the last type would never end. */
static void deep_nesting(void)
{
    cadre_world *const world = node_world(NULL);
    for (uint32_t depth = CADRE_MAX_DEPTH; depth <= CADRE_MAX_DEPTH + 1; depth++) {
        put_header(1);
        put(depth, 4);
        put_type("text", CADRE_TYPE_STRING);
        for (uint32_t i = 1; i < depth; i++) {
            put_type("Pair", CADRE_TYPE_STRUCT);
            put(2, 4);
            for (int field = 0; field < 2; field++) {
                put_text(field ? "a" : "b");
                put(i - 1, 4);
                put(UINT32_MAX, 4);
            }
        }
        put(0, 4);
        put(1, 4);
        put_text("Pair");
        put(0, 1);
        put(depth - 1, 4);
        put(1, 4);
        put(8, 8);
        put(0, 8);
        CHECK_EQ(load_forged(world), CADRE_ERROR_CORRUPT);
        CHECK_ERROR(world, CADRE_ERROR_CORRUPT,
            depth > CADRE_MAX_DEPTH ? "nests deeper" : "no room");
    }
    cadre_world_destroy(world);
}

/* A few bytes for each key must not buy a dense column of every slot. */
static void many_keys_times_many_slots(void)
{
    enum {
        END = 16 * 16384,
        KEYS = 2000
    };
    test_heap heap = {0};
    cadre_world *const world = node_world(&heap);
    put_header(1);
    forge_types(&(lie){.about = "nothing"});
    put(1, 4);
    put_text("Node");
    put(END, 4);
    for (int i = 0; i < END / 64 + 3; i++)
        put(0, 8);
    put(2, 4);
    for (uint32_t key = 0; key <= KEYS; key++) {
        if (key == 0)
            put_component("deleting", CADRE_COMPONENT_TAG, UINT32_MAX, 1);
        if (key == 1)
            put_component("marks", CADRE_COMPONENT_ISOTOPE, 1, KEYS);
        put(key, 4);
        put(2, 1);
        for (int i = 0; i < 5; i++)
            put(0, 8);
    }
    put(0, 4);
    heap.peak = heap.bytes;
    CHECK_EQ(load_forged(world), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "Node.marks was saved as a sparse isotope");
    CHECK(heap.peak < heap.bytes + 4 * forged_size);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(checksum_is_xxh64);
    RUN(every_truncation_and_altered_byte);
    RUN(newer_version_and_false_size);
    RUN(every_altered_byte_with_right_checksums);
    RUN(impossible_contents);
    RUN(deep_nesting);
    RUN(many_keys_times_many_slots);
    return 0;
}
