/* A world as a whole: hashes, snapshots, clones and saves, with a type that has every hook. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Pet);

typedef struct Leash {
    PetRef *held;
} Leash;

static void drop_leash(void *value)
{
    free(((Leash *)value)->held);
}

static bool hold(Leash *leash, PetRef pet)
{
    leash->held = (PetRef *)malloc(sizeof pet);
    if (leash->held)
        *leash->held = pet;
    return leash->held != NULL;
}

static bool copy_leash(void *to, const void *from)
{
    const PetRef *held = ((const Leash *)from)->held;
    return !held || hold((Leash *)to, *held);
}

static void trace_leash(void *value, cadre_tracer *tracer)
{
    PetRef *held = ((Leash *)value)->held;
    CADRE_TRACE(tracer, Pet, held, held ? 1 : 0);
}

static bool save_leash(const void *value, const cadre_writer *writer)
{
    const PetRef *held = ((const Leash *)value)->held;
    const uint8_t slot = held ? (uint8_t)held->slot : 0;
    return writer->write(writer->context, &slot, 1);
}

static bool load_leash(void *value, const cadre_reader *reader)
{
    uint8_t slot = 0;
    if (reader->read(reader->context, &slot, 1) != 1)
        return false;
    const PetRef pet = {slot};
    return hold((Leash *)value, pet);
}

typedef struct Toy {
    uint32_t owner;
} Toy;

static void trace_toy(void *value, cadre_tracer *tracer)
{
    cadre_trace(tracer, "Pet", &((Toy *)value)->owner, 1);
}

CADRE_OPAQUE(Leash, .target = "Pet", .drop = drop_leash, .copy = copy_leash, .trace = trace_leash,
    .save = save_leash, .load = load_leash);
CADRE_OPAQUE(Toy, .target = "Pet", .trace = trace_toy);

CADRE_STRUCT(Diet, CADRE_FIELD(int32_t, grams));
CADRE_ARCHETYPE(Pet, CADRE_REQUIRED(Diet, diet), CADRE_OPTIONAL(Leash, leash, .on_delete = CADRE_CLEAR));

static const PetRef cat = {1}, dog = {2};

static cadre_world *make_home(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Pet);
    cadre_world *world = make_world(schema, 1, NULL);
    Leash leash;
    CHECK(hold(&leash, dog));
    CADRE_CREATE(world, Pet, .diet = {100});
    CADRE_CREATE(world, Pet, .diet = {400});
    CHECK_OK(CADRE_SET(world, Pet, leash, cat, leash));
    return world;
}

static void tracing(void)
{
    cadre_world *world = make_home();
    Toy toy = {dog.slot};
    CHECK_OK(CADRE_ROOT_ADD(world, Toy, &toy, .on_delete = CADRE_CLEAR));
    CADRE_DELETE(world, Pet, dog);
    CHECK_OK(cadre_flush(world));
    CHECK(toy.owner == 0 && CADRE_GET(world, Pet, leash, cat)->held->slot == 0);
    cadre_world_destroy(world);
}

static void snapshots(void)
{
    cadre_world *world = make_home();
    cadre_world *twin = cadre_world_clone(world, NULL);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    CHECK(twin && snapshot && cadre_hash(twin) == cadre_hash(world));

    CADRE_EDIT(world, Pet, diet, dog)->grams = 450;
    CHECK_OK(cadre_snapshot_take(world, snapshot));
    cadre_desync desync;
    CHECK_OK(cadre_compare(world, twin, &desync));
    CHECK(desync.found && desync.slot == dog.slot && desync.key == 0);
    CHECK(strcmp(desync.archetype, "Pet") == 0 && strcmp(desync.name, "diet") == 0);
    CHECK_CONTAINS(desync.field, "grams");
    CHECK_CONTAINS(desync.message, "450");

    CHECK_OK(cadre_snapshot_restore(twin, snapshot));
    CHECK(cadre_hash(twin) == cadre_hash(world));
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(twin);
    cadre_world_destroy(world);
}

static bool write_file(void *context, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, (FILE *)context) == size;
}

static size_t read_file(void *context, void *bytes, size_t size)
{
    return fread(bytes, 1, size, (FILE *)context);
}

static void saves(void)
{
    cadre_world *world = make_home();
    const uint64_t hash = cadre_hash(world);
    unsigned char bytes[4096];
    size_t size = 0;
    FILE *file = fopen("streamed.cadre", "w+b");
    const cadre_writer writer = {.write = write_file, .context = file};
    const cadre_reader reader = {.read = read_file, .context = file};
    CHECK(file != NULL);
    CHECK_OK(cadre_save(world, "home.cadre"));
    CHECK_OK(cadre_save_to(world, &writer));
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    CHECK_EQ(fseek(file, 0, SEEK_SET), 0);

    for (int way = 0; way < 3; way++) {
        CADRE_DELETE_ALL(world, Pet);
        CHECK_OK(way == 0   ? cadre_load(world, "home.cadre")
                 : way == 1 ? cadre_load_from(world, &reader, NULL)
                            : cadre_load_memory(world, bytes, size, NULL));
        CHECK(cadre_hash(world) == hash);
    }
    CHECK_EQ(fclose(file), 0);
    cadre_world_destroy(world);
}

static bool to_kilograms(void *context, void *to, const void *from)
{
    *(double *)to = ((const Diet *)from)->grams / *(const double *)context;
    return true;
}

static bool count_conversions(void *context, const cadre_difference *difference)
{
    CHECK_CONTAINS(difference->message, difference->path);
    *(int *)context += difference->kind == CADRE_DIFFERENCE_CONVERTED;
    return true;
}

static void a_later_program(void)
{
    cadre_world *old = make_home();
    CHECK_OK(cadre_save(old, "old.cadre"));
    cadre_world_destroy(old);

    const cadre_component_desc food = {.name = "food", .type = CADRE_TYPE(double), .alias = "diet"};
    const cadre_component_desc *const components[] = {&food};
    const cadre_archetype_desc pet = {
        .name = "Pet", .components = components, .component_count = 1};
    cadre_schema *schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &pet, NULL);
    cadre_world *world = make_world(schema, 1, NULL);

    double kilo = 1000;
    int converted = 0;
    const cadre_conversion conversion = {.from = CADRE_TYPE(Diet),
        .to = CADRE_TYPE(double),
        .convert = to_kilograms,
        .context = &kilo,
        .only = "Pet.food"};
    const cadre_load_options options = {.conversions = &conversion,
        .conversion_count = 1,
        .report = count_conversions,
        .report_context = &converted};
    CHECK_OK(cadre_load_with(world, "old.cadre", &options));
    const cadre_component handle = cadre_resolve_component(world, "Pet", &food, NULL);
    const double eaten = *(const double *)cadre_get(world, handle, 0, dog.slot);
    CHECK(converted == 1 && eaten > 0.39 && eaten < 0.41);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(tracing);
    RUN(snapshots);
    RUN(saves);
    RUN(a_later_program);
    return 0;
}
