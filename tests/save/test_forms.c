/* The short forms of version 2: that they are chosen, that they come back, and what they may claim.
 */
#include "forge.h"
#include "save/image.h"
#include "seal.h"
#include "worn_realm.h"

CADRE_REFS(Seed);
CADRE_STRUCT(Husk, CADRE_FIELD(uint16_t, weight), CADRE_FIELD(bool, dry));
CADRE_ARCHETYPE(Seed,
    CADRE_REQUIRED(uint8_t, age),
    CADRE_OPTIONAL(Husk, husk),
    CADRE_OPTIONAL(uint8_t, rare, .sparse = true),
    CADRE_TAG(sown),
    CADRE_ISOTOPE(uint8_t, dense),
    CADRE_ISOTOPE(uint8_t, thin, .sparse = true),
    CADRE_DEFAULT_ISOTOPE(uint8_t, all));

static cadre_world *field_of(uint32_t count, bool packed, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Seed, .packed = packed);
    cadre_world *const world = make_world(schema, 1, heap);
    CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Seed), count, NULL, NULL));
    return world;
}

/* Every entity then keeps an identity from an earlier epoch. */
static void shift_all(cadre_world *world)
{
    CHECK(CADRE_CREATE(world, Seed, .age = 1).slot);
    CHECK_OK(CADRE_DELETE(world, Seed, (SeedRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Seed));
}

/* A bit for each form that has been met. */
typedef struct met_forms {
    uint32_t live, generations, kept, columns[8];
} met_forms;

static void note_forms(saved save, met_forms *met)
{
    cdr_image image;
    CHECK_OK(cdr_image_open(&image, NULL, save.bytes, save.size, NULL));
    const cdr_image_table *const table = image.tables;
    /* The form of the live set follows the archetype's name and end. */
    const unsigned char *name = save.bytes;
    while (memcmp(name, "\4\0\0\0Seed", 8) != 0)
        name++;
    met->live |= 1U << name[12];
    met->generations |= 1U << table->generation_form;
    met->kept |= 1U << table->kept_form;
    for (uint32_t i = 0; i < table->component_count; i++) {
        for (uint32_t j = 0; j < table->components[i].column_count; j++)
            met->columns[i] |= 1U << table->components[i].columns[j].rows.form;
    }
    cdr_image_close(&image);
}

/* Returns the size of the save. */
static size_t check_round_trip(cadre_world *world, met_forms *met)
{
    const saved save = save_of(world);
    cadre_world *const twins[] = {
        field_of(0, false, NULL), cadre_world_open_memory(save.bytes, save.size, NULL, NULL)};
    CHECK_OK(cadre_load_memory(twins[0], save.bytes, save.size, NULL));
    for (uint32_t i = 0; i < 2; i++) {
        CHECK(twins[i] && cadre_hash(twins[i]) == cadre_hash(world));
        CHECK_VALID(twins[i]);
        check_saves_as(twins[i], save.bytes, save.size);
        cadre_world_destroy(twins[i]);
    }
    note_forms(save, met);
    free(save.bytes);
    return save.size;
}

/* Gives stretches of entities a component, or deletes them if that is NULL. */
static void sow(cadre_world *world, rng *random, uint32_t count, const char *name)
{
    const cadre_archetype seeds = CADRE_ARCHETYPE_OF(world, Seed);
    const cadre_component component = cadre_component_find(world, seeds, name ? name : "deleting");
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    const uint32_t key = desc->kind >= CADRE_COMPONENT_ISOTOPE ? rng_below(random, 2) : 0;
    const uint32_t longest = 1U << rng_below(random, 15), gap = 1U << rng_below(random, 15);
    for (uint32_t slot = 1; slot <= count; slot += 1 + rng_below(random, gap)) {
        for (uint32_t left = 1 + rng_below(random, longest); left != 0 && slot <= count;
             left--, slot++) {
            const Husk value = {(uint16_t)slot, slot % 3 == 0};
            if (cadre_alive(world, seeds, slot))
                CHECK_OK(!name        ? cadre_delete(world, seeds, slot)
                         : desc->type ? cadre_set(world, component, key, slot, &value)
                                      : cadre_add(world, component, key, slot));
        }
    }
}

static void every_form_comes_back(void)
{
    static const char *const names[] = {"husk", "rare", "sown", "dense", "thin", "all", NULL, NULL};
    met_forms met = {0};
    for (uint32_t seed = 1; seed <= 40; seed++) {
        rng random = {seed};
        const uint32_t count = seed % 8 == 0 ? 20000 : 1 + rng_below(&random, 3000);
        cadre_world *const world = field_of(count, seed % 5 == 0, NULL);
        if (seed % 3 == 0)
            shift_all(world);
        for (uint32_t i = 0; i < LENGTH(names); i++)
            sow(world, &random, count, names[i]);
        for (uint32_t slot = 1; seed % 6 == 0 && slot < count - count / 8; slot++)
            CHECK_OK(CADRE_DELETE(world, Seed, (SeedRef){slot}));
        (void)check_round_trip(world, &met);
        CHECK_OK(cadre_flush(world));
        (void)check_round_trip(world, &met);
        cadre_world_destroy(world);
    }
    CHECK(met.live == 0xE && met.generations == 0x3 && met.kept == 0x3);
    CHECK(met.columns[1] == 0xE && met.columns[2] == 0xC && met.columns[3] == 0xE);
    CHECK(met.columns[4] == 0xA && met.columns[5] == 0x4 && met.columns[6] == 0xA);
}

static void generations_widen_as_they_must(void)
{
    cadre_world *const world = field_of(2, false, NULL);
    for (uint32_t top = 1; top <= 65536; top++) {
        met_forms met = {0};
        CHECK_OK(CADRE_DELETE(world, Seed, (SeedRef){2}));
        CHECK_OK(cadre_flush(world));
        CHECK_EQ(CADRE_CREATE(world, Seed, .age = 1).slot, 2);
        if (top % 65280 != 255 && top % 65280 != 256)
            continue;
        (void)check_round_trip(world, &met);
        CHECK_EQ(met.generations, 1U << (top < 256 ? 1 : top < 65536 ? 2 : 4));
    }
    cadre_world_destroy(world);
}

/* All but each `stride`th of `count` entities are gone. */
static cadre_world *fallen_field(uint32_t count, uint32_t stride)
{
    cadre_world *const world = field_of(count, false, NULL);
    shift_all(world);
    for (uint32_t slot = 1; slot <= count; slot++) {
        if (slot % stride != 0)
            CHECK_OK(CADRE_DELETE(world, Seed, (SeedRef){slot}));
    }
    CHECK_OK(cadre_flush(world));
    return world;
}

static void a_save_follows_what_is_left(void)
{
    met_forms met = {0};
    cadre_world *const world = fallen_field(300000, 3000);
    CHECK(check_round_trip(world, &met) < 4000);

    const saved save = save_of(world);
    test_heap heap = {0};
    cadre_world *const wary = field_of(0, false, &heap);
    heap.peak = heap.bytes;
    CHECK(cadre_load_memory(wary, save.bytes, save.size,
        &(cadre_load_options){.max_table_bytes = 4 << 20}));
    CHECK_ERROR(wary, CADRE_ERROR_LIMIT, "with the 300000 slots of Seed, the save's tables would");
    CHECK(heap.peak < heap.bytes + 100000);
    CHECK_OK(cadre_load_memory(wary, save.bytes, save.size,
        &(cadre_load_options){.max_table_bytes = 9 << 20}));
    CHECK(heap.bytes > 4 << 20 && heap.bytes < 9 << 20);
    for (size_t call = 1; heap.fail_at = heap.calls + call,
                cadre_load_memory(wary, save.bytes, save.size, NULL) != CADRE_OK;
         call += 1 + call / 16)
        CHECK_ERROR(wary, CADRE_ERROR_MEMORY, "out of memory");
    CHECK(cadre_hash(wary) == cadre_hash(world));
    free(save.bytes);
    cadre_world_destroy(wary);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

/* Each key claims every slot, so the writer must come to pay with bitmaps. */
static void what_is_written_stays_within_the_limit(void)
{
    met_forms met = {0};
    cadre_world *const world = field_of(1 << 18, false, NULL);
    CHECK_OK(CADRE_DELETE_ALL(world, Seed));
    CHECK_OK(cadre_flush(world));
    const SeedRef seed = CADRE_CREATE(world, Seed, .age = 1);
    for (uint32_t key = 0; key < 70; key++)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Seed, dense, key, seed, 1));
    CHECK(check_round_trip(world, &met) < 5 * (1 << 15));
    CHECK_EQ(met.columns[4], 1U << CDR_SET_BITMAP | 1U << CDR_SET_RUNS);
    cadre_world_destroy(world);
}

/* Seeds 2 to 4, of which the last two are sown. */
static void forge_field(const lie *told)
{
    put_header(2);
    put(2, 4);
    put_type("bool", (cadre_type_kind)say(told, "type kind", CADRE_TYPE_BOOL));
    put_type("Flag", CADRE_TYPE_STRUCT);
    put(1, 4);
    put_text("on");
    put(0, 8);
    put(say(told, "field flags", 0), 1);

    put(1, 4);
    put_text("Seed");
    put(say(told, "end", 100), 4);
    put(say(told, "live form", CDR_SET_RUNS), 1);
    put(say(told, "live runs", 1), 4);
    put(say(told, "live first", 2), 4);
    put(say(told, "live length", 3), 4);
    put(0, 8);
    put(1, 8);
    put(say(told, "generation count", 50), 4);
    put(say(told, "generation form", CDR_GENERATION_RUNS), 1);
    put(2, 4);
    put(5, 8);
    put(45, 4);
    put(say(told, "generation", 1), 4);
    put(say(told, "kept count", 5), 4);
    put(say(told, "kept form", CDR_KEPT_LISTED), 1);
    put(1, 4);
    put(say(told, "kept slot", 4), 4);
    put(say(told, "kept id", 9), 8);

    put(2, 4);
    for (uint32_t i = 0; i < 2; i++) {
        put_text(i == 0 ? "sown" : "deleting");
        put(say(told, "component kind", CADRE_COMPONENT_TAG), 1);
        put(say(told, "component flags", 0), 1);
        put(UINT32_MAX, 4);
        put(0, 4);
        put(1, 4);
        put(0, 4);
        put(say(told, "form", CDR_SET_RUNS), 1);
        put(i == 0 ? 1 + say(told, "second run", 0) / 100 : 0, 4);
        if (i == 0)
            put(say(told, "length", 2) << 32 | 3, 8);
        put(say(told, "second run", 0) % 100, 8);
    }

    put(1, 4);
    put_text("Flag");
    put(say(told, "cell kind", 0), 1);
    put(1, 4);
    put(1, 4);
    put(1, 8);
    put(1, 1);
    put(0, 8);
    seal(forged, forged_size);
}

static void check_lies(const lie *lies, uint32_t count, cadre_status status)
{
    test_heap heap = {0};
    cadre_world *const world = field_of(0, false, &heap);
    forge_field(&(lie){.about = "nothing"});
    CHECK_OK(cadre_load_memory(world, forged, forged_size, NULL));
    CHECK(CADRE_COUNT(world, Seed) == 3 && CADRE_HAS(world, Seed, sown, (SeedRef){4}));
    CHECK_EQ(CADRE_UPGRADE(world, Seed, ((SeedWeak){9, 0})).slot, 4);
    const uint64_t hash = cadre_hash(world);
    for (uint32_t i = 0; i < count; i++) {
        cadre_error error;
        heap.peak = heap.bytes;
        forge_field(&lies[i]);
        if (cadre_load_memory(world, forged, forged_size, NULL) == CADRE_OK)
            check_failed(__FILE__, __LINE__, "a lie about '%s' was believed", lies[i].about);
        CHECK_ERROR(world, status, lies[i].message);
        CHECK(heap.peak < heap.bytes + 131072 && cadre_hash(world) == hash);
        CHECK(!cadre_world_open_memory(forged, forged_size, NULL, &error) &&
              error.status == status);
    }
    cadre_world_destroy(world);
}

static void impossible_forms_are_damage(void)
{
    static const lie lies[] = {
        {"live form", 0, "cannot have the form 0"},
        {"live runs", UINT32_MAX, "no room for"},
        {"live first", 0, "slot 0"},
        {"live first", UINT32_MAX, "out of order or range"},
        {"live length", 0, "are empty"},
        {"live length", 99, "out of order or range"},
        {"generation count", 51, "cover 50 slots instead of 51"},
        {"end", 49, "more weak identities than slots"},
        {"generation", 2, "weak identities of Seed"},
        {"kept count", 101, "more weak identities than slots"},
        {"kept slot", 5, "kept identities are out of order or range"},
        {"kept slot", 1, "weak identities of Seed"},
        {"kept id", 3, "weak identities of Seed"},
        {"length", 3, "a free slot has a value"},
        {"second run", 102, "out of order or range"},
    };
    check_lies(lies, LENGTH(lies), CADRE_ERROR_CORRUPT);
}

static void what_is_not_known_is_a_later_release(void)
{
    static const lie lies[] = {
        {"type kind", 200, "type bool: it has the unknown kind 200, and so needs a later release"},
        {"field flags", 4, "field on: it has the unknown flags 4"},
        {"live form", 4, "archetype Seed: it has the unknown form of a set 4"},
        {"generation form", 3, "unknown form of generations 3"},
        {"kept form", 2, "unknown form of kept identities 2"},
        {"component kind", 200, "component sown: it has the unknown kind 200"},
        {"component flags", 128, "component sown: it has the unknown flags 128"},
        {"form", 9, "unknown form of a set 9"},
        {"cell kind", 200, "cell Flag: it has the unknown kind 200"},
    };
    check_lies(lies, LENGTH(lies), CADRE_ERROR_VERSION);
}

static void a_small_save_cannot_claim_a_huge_table(void)
{
    static const lie lies[] = {
        {"end", 1U << 31, "Seed: the save claims memory for 2147483648 slots"},
        {"end", (1U << 24) + 4096, "may claim at most 1677"},
        {"kept count", 1U << 23, "claims memory for 33554532 slots"},
    };
    check_lies(lies, LENGTH(lies), CADRE_ERROR_LIMIT);
}

static void a_worn_save_of_release_1_0_comes_back_whole(void)
{
    const char *const path = CADRE_SOURCE_DIR "/tests/fixtures/version1_worn.cadre";
    const saved fixture = read_fixture(path);
    cadre_world *const rebuilt = worn_realm_create();
    cadre_world *const world = make_world(realm_schema(), 2, NULL);
    cadre_world *const opened = cadre_world_open(path, NULL, NULL);
    CHECK_OK(cadre_load(world, path));
    CHECK(opened && cadre_hash(opened) == cadre_hash(rebuilt));
    check_saves_as(opened, fixture.bytes, fixture.size);
    const saved save = save_of(rebuilt);
    check_saves_as(world, save.bytes, save.size);
    CHECK(save.size < fixture.size / 2);

    /* What release 1.0 had counted ten ticks later. */
    for (int i = 0; i < 10; i++)
        CHECK_OK(cadre_tick(world));
    CHECK(memcmp(CADRE_GET_GLOBAL(world, Ledger), &(Ledger){1160, 722, 1405, 247341},
              sizeof(Ledger)) == 0);
    free(fixture.bytes);
    free(save.bytes);
    cadre_world_destroy(rebuilt);
    cadre_world_destroy(world);
    cadre_world_destroy(opened);
}

int main(void)
{
    RUN(every_form_comes_back);
    RUN(generations_widen_as_they_must);
    RUN(a_save_follows_what_is_left);
    RUN(what_is_written_stays_within_the_limit);
    RUN(impossible_forms_are_damage);
    RUN(what_is_not_known_is_a_later_release);
    RUN(a_small_save_cannot_claim_a_huge_table);
    RUN(a_worn_save_of_release_1_0_comes_back_whole);
    return 0;
}
