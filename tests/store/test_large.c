/* Large components reserve in proportion to the entities, in all that holds a copy of a table. */
#include "check.h"

enum {
    SIZE = 300000
};

CADRE_STRUCT(Terrain, CADRE_ARRAY(uint8_t, cells, SIZE));
CADRE_REFS(Region);
CADRE_ARCHETYPE(Region,
    CADRE_REQUIRED(int32_t, id),
    CADRE_REQUIRED(RegionRef, next, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Terrain, terrain, .tracked = true),
    CADRE_OPTIONAL(Terrain, roads),
    CADRE_ISOTOPE(Terrain, layer),
    CADRE_DEFAULT_ISOTOPE(Terrain, fog));

CADRE_EACH(erode, Region, CADRE_WRITE(terrain), CADRE_CHANGED(terrain))
{
    terrain->cells[SIZE - 1]++;
}

static Terrain terrain;

static uint32_t add_region(cadre_world *world, uint32_t id)
{
    const uint32_t slot = cadre_create(world, CADRE_ARCHETYPE_OF(world, Region), NULL);
    terrain.cells[SIZE - 1] = (uint8_t)id;
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Region, terrain), 0, slot, &terrain));
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Region, roads), 0, slot, &terrain));
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Region, layer), 3, slot, &terrain));
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Region, fog), 4, slot, &terrain));
    CHECK_OK(CADRE_SET(world, Region, id, (RegionRef){slot}, -(int32_t)id));
    *CADRE_EDIT(world, Region, next, (RegionRef){slot}) = (RegionRef){1};
    return slot;
}

static cadre_world *regions(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Region);
    CADRE_ADD_SYSTEM(schema, erode);
    return make_world(schema, 1, heap);
}

/* Five columns of 8 rows. A block of 512 would take as much as 64 of these. */
static const size_t table_bytes = (size_t)5 * 8 * SIZE;

static void a_few_entities_take_a_few_rows(void)
{
    test_heap heap = {0};
    cadre_world *world = regions(&heap);
    for (uint32_t id = 1; id <= 6; id++)
        CHECK_EQ(add_region(world, id), id);
    CHECK_OK(cadre_tick(world));
    CHECK(heap.bytes < table_bytes + (size_t)3 * SIZE);
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Region)).capacity, 7);
    const uint64_t hash = cadre_hash(world);

    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    size_t size = 0;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));

    CHECK_OK(CADRE_SORT(world, Region, CADRE_BY_VALUE(id)));
    CHECK_EQ(CADRE_GET(world, Region, roads, (RegionRef){1})->cells[SIZE - 1], 6);
    for (uint32_t slot = 2; slot <= 6; slot++)
        CHECK_OK(CADRE_DELETE(world, Region, (RegionRef){slot}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_COMPACT(world, Region));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Region)).capacity, 1);
    CHECK_EQ(add_region(world, 9), 2);
    CHECK_VALID(world);

    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK(cadre_hash(world) == hash);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);

    world = regions(&heap);
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    CHECK(cadre_hash(world) == hash);
    CHECK_EQ(add_region(world, 9), 7);
    CHECK_VALID(world);
    cadre_world_destroy(world);

    const cadre_world_desc desc = {.allocator = test_allocator(&heap)};
    world = cadre_world_open_memory(bytes, size, &desc, NULL);
    CHECK(world && cadre_hash(world) == hash);
    cadre_world_destroy(world);
    free(bytes);
    CHECK(heap.peak < 4 * table_bytes);
}

CADRE_STRUCT(Page, CADRE_ARRAY(uint8_t, bytes, 3000));
CADRE_REFS(Book);
CADRE_ARCHETYPE(Book, CADRE_REQUIRED(Page, page));

static void inlined_creation_stops_where_the_rows_do(void)
{
    test_heap heap = {0};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Book);
    cadre_world *world = make_world(schema, 1, &heap);
    for (uint32_t slot = 1; slot < 700; slot++) {
        CHECK_EQ(CADRE_CREATE(world, Book, .page = {{(uint8_t)slot}}).slot, slot);
        const uint32_t capacity =
            cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Book)).capacity;
        CHECK(slot <= capacity && capacity < 64 + 2 * slot);
    }
    CHECK_EQ(CADRE_GET(world, Book, page, (BookRef){200})->bytes[0], 200);
    cadre_world_destroy(world);
}

/* The test heap fills each new block with junk, so bytes that were copied stand out. */
static void growth_copies_no_optional_that_nobody_has(void)
{
    test_heap heap = {0};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Region);
    cadre_world *const world = make_world(schema, 1, &heap);
    const RegionRef first = {add_region(world, 77)};
    const Terrain *const before = CADRE_GET(world, Region, roads, first);
    CHECK_OK(CADRE_RESERVE(world, Region, 10));
    CHECK(CADRE_GET(world, Region, roads, first) != before);
    CHECK_EQ(CADRE_GET(world, Region, roads, first)->cells[SIZE - 1], 77);

    CHECK_OK(CADRE_REMOVE(world, Region, roads, first));
    CHECK_OK(CADRE_RESERVE(world, Region, 30));
    const RegionRef second = {add_region(world, 78)};
    const Terrain *const rows = CADRE_GET(world, Region, roads, second) - second.slot;
    CHECK(rows[first.slot].cells[SIZE - 1] != 77);
    CHECK_EQ(rows[0].cells[SIZE - 1], 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_few_entities_take_a_few_rows);
    RUN(inlined_creation_stops_where_the_rows_do);
    RUN(growth_copies_no_optional_that_nobody_has);
    return 0;
}
