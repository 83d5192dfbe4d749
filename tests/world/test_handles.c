/* A world takes a handle only where it means what it did in the world that gave it. */
#include "check.h"

CADRE_STRUCT(Grid, CADRE_ARRAY(int32_t, cells, 64));
CADRE_REFS(Unit, Board);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, health), CADRE_TAG(asleep));
CADRE_ARCHETYPE(Board, CADRE_REQUIRED(Grid, grid), CADRE_TAG(folded));
CADRE_EXTENSION(Armored, Unit, CADRE_OPTIONAL(int32_t, armor));

static cadre_archetype foreign_archetype;
static cadre_component foreign_component;

static void defer_foreign(const cadre_chunk *chunk)
{
    const int32_t value = 1;
    CHECK_EQ(cadre_defer_set(chunk, foreign_component, 0, 1, &value), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_defer_delete(chunk, foreign_archetype, 1), CADRE_ERROR_ARGUMENT);
}

static cadre_world *units(bool armored)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    if (armored)
        CADRE_ADD_EXTENSION(schema, Armored);
    cadre_world *world = make_world(schema, 1, NULL);
    for (int i = 0; i < 5; i++)
        CADRE_CREATE(world, Unit, .health = i, .asleep = i == 0);
    return world;
}

static cadre_world *boards(void)
{
    const cadre_term commands = {.kind = CADRE_TERM_COMMANDS, .archetype = "Board"};
    const cadre_system_desc system = {"defer", NULL, &commands, 1, defer_foreign, NULL};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Board);
    cadre_schema_add_system(schema, &system, NULL);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Board);
    return world;
}

static void every_call_refuses_the_handles_of_another_schema(void)
{
    cadre_world *other = units(false), *world = boards();
    const cadre_archetype unit = foreign_archetype = CADRE_ARCHETYPE_OF(other, Unit);
    const cadre_component health = foreign_component = CADRE_COMPONENT_OF(other, Unit, health);
    const cadre_archetype board = CADRE_ARCHETYPE_OF(world, Board);
    const cadre_status refused = CADRE_ERROR_ARGUMENT;
    const uint64_t hash = cadre_hash(world);
    const int32_t value = 1;
    const void *const values[] = {&value};
    const uint32_t slot = 1;

    CHECK_EQ(cadre_set(world, health, 0, 1, &value), refused);
    CHECK_ERROR(world, refused, "the component handle is not of this world's schema");
    CHECK_EQ(cadre_delete(world, unit, 1), refused);
    CHECK_ERROR(world, refused, "the archetype handle is not of this world's schema");
    CHECK(!cadre_get(world, health, 0, 1) && !cadre_edit(world, health, 0, 1));
    CHECK_EQ(cadre_add(world, CADRE_COMPONENT_OF(other, Unit, asleep), 0, 1), refused);
    CHECK_EQ(cadre_create(world, unit, &(cadre_row){values, 1, NULL}), 0);
    CHECK_EQ(cadre_create(world, board, &(cadre_row){values, 1, &health}), 0);
    CHECK_EQ(cadre_column_get(world, health, 0).end, 0);
    CHECK_EQ(cadre_column_set(world, health, 0, &slot, &value, 1), refused);
    CHECK(!cadre_component_describe(world, health) && !cadre_component_at(world, unit, 0).id);
    const cadre_order order = {.kind = CADRE_ORDER_VALUE, .component = health};
    CHECK_EQ(cadre_sort(world, board, &order), refused);
    CHECK_EQ(cadre_copy_entities(world, world, &(cadre_entity){unit, 1}, 1, NULL, NULL), refused);
    CHECK(!cadre_query_lookup(world, &(cadre_query_desc){.archetype = unit}).id);
    cadre_mask mask;
    CHECK_OK(cadre_mask_get(other, unit, 1, &mask));
    CHECK_EQ(cadre_mask_set(world, board, 1, &mask), refused);
    CHECK_EQ(cadre_tick(world), refused);
    cadre_snapshot *snapshot = cadre_snapshot_create(other);
    CHECK_EQ(cadre_snapshot_restore(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    CHECK_EQ(cadre_snapshot_take(world, snapshot), CADRE_ERROR_INCOMPATIBLE);

    CHECK(cadre_hash(world) == hash);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
    cadre_world_destroy(other);
}

static void a_handle_serves_wherever_it_means_the_same(void)
{
    cadre_world *world = units(false), *twin = units(false), *armored = units(true);
    const cadre_archetype unit = CADRE_ARCHETYPE_OF(world, Unit);
    const cadre_component health = CADRE_COMPONENT_OF(world, Unit, health);
    CHECK_EQ(cadre_count(twin, unit), 5);
    CHECK_EQ(*(const int32_t *)cadre_get(twin, health, 0, 3), 2);
    CHECK_EQ(*(const int32_t *)cadre_get(armored, health, 0, 3), 2);
    CHECK_EQ(cadre_delete(armored, unit, 1), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(world);
    cadre_world_destroy(twin);
    cadre_world_destroy(armored);
}

static void a_clone_takes_the_queries_that_its_original_had(void)
{
    cadre_world *world = units(false), *twin = units(false);
    const cadre_query released = CADRE_QUERY_PREPARE(world, Unit);
    const cadre_query sleepers = CADRE_QUERY_PREPARE(world, Unit, CADRE_WITH(asleep));
    const cadre_query awake = CADRE_QUERY_LOOKUP(world, Unit, CADRE_WITHOUT(asleep));
    CHECK_OK(cadre_query_release(world, released));
    cadre_world *clone = cadre_world_clone(world, NULL);
    CHECK_OK(CADRE_ADD(clone, Unit, asleep, (UnitRef){2}));
    CHECK_EQ(cadre_query_count(clone, sleepers), 2);
    CHECK_EQ(cadre_query_count(world, sleepers), 1);
    CHECK_EQ(CADRE_QUERY_LOOKUP(clone, Unit, CADRE_WITHOUT(asleep)).generation, awake.generation);
    CHECK(!cadre_query_list(clone, released).items);

    const cadre_query later = CADRE_QUERY_PREPARE(world, Unit);
    CHECK_EQ(CADRE_QUERY_PREPARE(clone, Unit).id, later.id);
    CHECK_EQ(CADRE_QUERY_PREPARE(twin, Unit).id, later.id);
    CHECK_EQ(cadre_query_release(clone, later), CADRE_ERROR_ARGUMENT);
    CHECK(!cadre_query_list(twin, later).items);
    CHECK_ERROR(twin, CADRE_ERROR_ARGUMENT, "belongs to another world");

    CHECK_OK(cadre_query_release(clone, sleepers));
    CHECK_EQ(cadre_query_count(world, sleepers), 1);
    cadre_world_destroy(world);
    CHECK_EQ(cadre_query_count(clone, awake), 3);
    CHECK_VALID(clone);
    cadre_world_destroy(clone);
    cadre_world_destroy(twin);
}

/* More components than an id has bits of index for. */
static void a_wide_schema_tells_all_of_its_components_apart(void)
{
    enum {
        TAGS = 3000
    };
    static char names[TAGS][8];
    static cadre_component_desc tags[TAGS];
    static const cadre_component_desc *list[TAGS];
    for (uint32_t i = 0; i < TAGS; i++) {
        (void)snprintf(names[i], sizeof names[i], "t%u", (unsigned)i);
        tags[i] = (cadre_component_desc){.name = names[i], .kind = CADRE_COMPONENT_TAG};
        list[i] = &tags[i];
    }
    cadre_schema *schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"A", list, TAGS}, NULL);
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"B", list, TAGS}, NULL);
    cadre_world *world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < 2 * TAGS; i++) {
        const cadre_archetype archetype = cadre_archetype_at(world, i / TAGS);
        const cadre_component tag = cadre_component_at(world, archetype, i % TAGS);
        CHECK(strcmp(cadre_component_describe(world, tag)->name, names[i % TAGS]) == 0);
        CHECK_EQ(cadre_component_archetype(world, tag).id, archetype.id);
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(every_call_refuses_the_handles_of_another_schema);
    RUN(a_handle_serves_wherever_it_means_the_same);
    RUN(a_clone_takes_the_queries_that_its_original_had);
    RUN(a_wide_schema_tells_all_of_its_components_apart);
    return 0;
}
