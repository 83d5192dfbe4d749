/* Any bytes, given right checksums, are refused with the world untouched or give a valid world that
 * runs and saves again. They go to the schemas that wrote the seeds, to later versions of those,
 * and to none. */
#include "guild.h"
#include "hunt.h"
#include "realm.h"
#include "seal.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

CADRE_REFS(Hero);

/* Mood, narrower and renumbered. */
static const cadre_enumerator tempers[] = {{"ANGRY", 1}, {"AFRAID", 2}, {"CALM", 0}};
static const cadre_type temper = {.name = "Temper",
    .kind = CADRE_TYPE_ENUM,
    .size = 1,
    .alignment = 1,
    .enumerators = tempers,
    .enumerator_count = 3};

CADRE_STRUCT(Point, CADRE_FIELD(double, y), CADRE_FIELD(double, x),
    CADRE_FIELD(cadre_string, label));
CADRE_STRUCT(Diary, CADRE_FIELD(Notes, notes), CADRE_FIELD(uint64_t, day),
    CADRE_FIELD(Point, where), CADRE_OPTIONS(.alias = "Calendar"));

CADRE_ARCHETYPE(Hero,
    CADRE_OPTIONAL(TownRef, home, .on_delete = CADRE_CLEAR),
    CADRE_COMPUTED(int32_t, power),
    CADRE_REQUIRED(HeroRef, rival, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Route, route, .on_delete = CADRE_CLEAR),
    CADRE_DEFAULT_ISOTOPE(uint16_t, skill));

CADRE_INITIALIZER(hero_power, Hero, CADRE_WRITE(power), CADRE_MAYBE_READ(home))
{
    *power = home != NULL;
}

static bool fold_seed(void *context, void *to, const void *from)
{
    (void)context;
    *(uint8_t *)to = (uint8_t) * (const uint64_t *)from;
    return *(const uint64_t *)from != 1;
}

static bool read_difference(void *context, const cadre_difference *difference)
{
    (void)context;
    return strlen(difference->message) > strlen(difference->path);
}

static cadre_world *later_world(void)
{
    const cadre_field fields[] = {{.name = "health", .type = CADRE_TYPE(int64_t), .alias = "hp"},
        {.name = "level", .type = CADRE_TYPE(float), .offset = 8},
        {.name = "code", .type = CADRE_TYPE(char), .offset = 12, .count = 9},
        {.name = "seed", .type = CADRE_TYPE(uint8_t), .offset = 21},
        {.name = "mood", .type = &temper, .offset = 22}};
    const cadre_type type = {
        .name = "Traits", .size = 24, .alignment = 8, .fields = fields, .field_count = 5};
    const cadre_component_desc traits = {.name = "traits",
        .type = &type,
        .kind = CADRE_COMPONENT_OPTIONAL,
        .sparse = true,
        .alias = "stats"};
    const cadre_component_desc *const extension[] = {&traits};
    const cadre_component_desc position = {.name = "position", .type = CADRE_TYPE(Point)};
    const cadre_component_desc stock = {.name = "stock",
        .type = CADRE_TYPE(double),
        .kind = CADRE_COMPONENT_ISOTOPE,
        .sparse = true};
    const cadre_component_desc *const components[] = {&position, &stock};

    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Town", components, 2}, NULL);
    CADRE_ADD_ARCHETYPE(schema, Hero, .alias = "Unit");
    CADRE_ADD_INITIALIZER(schema, hero_power);
    CADRE_ADD_GLOBAL(schema, Diary);
    cadre_schema_add_extension(schema, &(cadre_archetype_desc){"Hero", extension, 1});
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_key_set_name(world, cadre_resolve_component(world, "Town", &stock, NULL), 0,
        "iron"));
    return world;
}

static void check_round_trip(cadre_world *world)
{
    CHECK_VALID(world);
    const uint64_t hash = cadre_hash(world);
    const saved save = save_of(world);
    CHECK_OK(cadre_load_memory(world, save.bytes, save.size, NULL));
    CHECK(cadre_hash(world) == hash);
    free(save.bytes);
}

static bool try_load(cadre_world *world, saved save, cadre_load_options options)
{
    options.max_table_bytes = 16 << 20;
    const uint64_t hash = cadre_hash(world);
    const cadre_status status = cadre_load_memory(world, save.bytes, save.size, &options);
    if (status == CADRE_OK)
        check_round_trip(world);
    else
        CHECK(status != CADRE_ERROR_MEMORY && cadre_hash(world) == hash);
    return status == CADRE_OK;
}

static cadre_world *open_quietly(saved save, test_heap *heap)
{
    const cadre_world_desc desc = {.allocator = test_allocator(heap), .log = quiet_log};
    cadre_error error;
    cadre_world *const world = cadre_world_open_memory(save.bytes, save.size, &desc, &error);
    CHECK(error.status != CADRE_ERROR_MEMORY && !world == (error.status != CADRE_OK));
    return world;
}

static void read_archetype(cadre_world *world, cadre_archetype archetype)
{
    const cadre_component deleting = cadre_component_find(world, archetype, "deleting");
    const cadre_column slots = cadre_column_get(world, deleting, 0);
    for (uint32_t slot = 1; slot < slots.end && slot < 64; slot++) {
        char text[200];
        uint32_t count;
        if (!(slots.live[0] >> slot & 1))
            continue;
        CHECK(cadre_print_entity(world, archetype, slot, text, sizeof text) != 0);
        CHECK_OK(cadre_list_holders(world, archetype, slot, NULL, 0, &count));
    }
}

static void try_open(saved save)
{
    test_heap heap = {0};
    cadre_world *const world = open_quietly(save, &heap);
    CHECK(heap.peak < ((size_t)128 << 20) + 1000 * save.size);
    if (world) {
        CHECK_VALID(world);
        for (uint32_t i = 0; i < cadre_archetype_count(world); i++)
            read_archetype(world, cadre_archetype_at(world, i));
        /* The first save may not be as the library writes them, but the second is. */
        const saved again = save_of(world);
        cadre_world *const twin = open_quietly(again, &heap);
        CHECK(twin && cadre_hash(twin) == cadre_hash(world));
        check_saves_as(twin, again.bytes, again.size);
        free(again.bytes);
        cadre_world_destroy(twin);
        cadre_world_destroy(world);
    }
    CHECK_EQ(heap.blocks, 0);
}

/* Writes the seed that has family references, before the fuzzer reads its seeds. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(cadre_save(world, HUNT_SEED));
    cadre_world_destroy(world);
    return 0;
}

/* The first world has an isotope, the names of whose keys would outlast a load. */
static void try_families(saved save)
{
    static cadre_world *same, *later;
    if (!same) {
        same = make_world(hunt_schema(), 1, NULL);
        later = hunt_later((hunt_change){"Boar,Rabbit,Deer", .renamed = "Rabbit"}, NULL);
    }
    if (try_load(same, save, (cadre_load_options){0})) {
        (void)cadre_tick(same);
        check_round_trip(same);
        cadre_world_destroy(same);
        same = make_world(hunt_schema(), 1, NULL);
    }
    (void)try_load(later, save, (cadre_load_options){.report = read_difference});
}

static void try_owners(saved save)
{
    static cadre_world *world;
    if (!world)
        world = make_world(guild_schema(), 1, NULL);
    if (!try_load(world, save, (cadre_load_options){0}))
        return;
    (void)CADRE_CLONE(world, Smith, (SmithRef){1});
    (void)CADRE_DELETE(world, Smith, (SmithRef){1});
    (void)cadre_flush(world); /* a tick could overflow a skill */
    check_round_trip(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static cadre_world *same, *later;
    if (!same) {
        same = make_world(realm_schema(), 1, NULL);
        later = later_world();
    }
    const saved save = {malloc(size + 1), size};
    CHECK(save.bytes);
    memcpy(save.bytes, data, size);
    if (size >= CDR_SAVE_HEADER_SIZE + CDR_SAVE_TRAILER_SIZE)
        seal(save.bytes, size);

    const cadre_conversion conversion = {
        CADRE_TYPE(uint64_t), CADRE_TYPE(uint8_t), fold_seed, NULL, NULL};
    const bool loaded = try_load(same, save, (cadre_load_options){0});
    const bool changed =
        try_load(later, save, (cadre_load_options){&conversion, 1, .report = read_difference});
    try_families(save);
    try_owners(save);
    try_open(save);
    free(save.bytes);
    if (loaded) {
        (void)cadre_tick(same); /* which may find a deleted entity still referred to */
        check_round_trip(same);
    }
    /* Names of keys outlast a load, and must not make one input depend on another. */
    if (loaded || changed) {
        cadre_world_destroy(same);
        cadre_world_destroy(later);
        same = NULL;
        CHECK_EQ(realm_oaths, 0);
    }
    return 0;
}
