/* Time, the ids that systems make, and shuffled visits. */
#include "check.h"

#include <math.h>
#include <setjmp.h>

CADRE_REFS(Seed, Plant, Moss, Tree);
CADRE_FAMILY_REFS(Green, Plant, Moss);
CADRE_ARCHETYPE(Seed, CADRE_REQUIRED(uint32_t, size));
CADRE_EXTENSION(Numbered, Seed, CADRE_ID(id));
CADRE_ARCHETYPE(Plant, CADRE_REQUIRED(uint32_t, size), CADRE_ID(id));
CADRE_ARCHETYPE(Moss, CADRE_REQUIRED(uint32_t, size));
CADRE_FAMILY(Green, CADRE_REQUIRED(uint32_t, size));
CADRE_ARCHETYPE(Tree, CADRE_ID(id), CADRE_COMPUTED(cadre_id, twin), CADRE_OPTIONAL(TreeRef, parent), CADRE_OPTIONAL(TreeRef, shoot));

CADRE_STRUCT(Seen, CADRE_FIELD(uint64_t, run), CADRE_FIELD(double, step),
    CADRE_FIELD(uint32_t, count));
CADRE_STRUCT(Rustle, CADRE_FIELD(uint32_t, size));

CADRE_INITIALIZER(copy_id, Tree, CADRE_WRITE(twin), CADRE_READ(id))
{
    *twin = *id;
}

static cadre_schema *garden(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Seed);
    CADRE_ADD_EXTENSION(schema, Numbered);
    CADRE_ADD_ARCHETYPE(schema, Plant);
    CADRE_ADD_ARCHETYPE(schema, Moss);
    CADRE_ADD_ARCHETYPE(schema, Tree);
    CADRE_ADD_INITIALIZER(schema, copy_id);
    CADRE_ADD_FAMILY(schema, Green);
    CADRE_ADD_GLOBAL(schema, Seen);
    CADRE_ADD_EVENT(schema, Rustle, .for_host = true);
    return schema;
}

CADRE_EACH(watch_clock, Moss, CADRE_TIME(time), CADRE_WRITE_GLOBAL(Seen, seen))
{
    *seen = (Seen){time->run, time->step, seen->count + 1};
}

CADRE_CONDITION(every_third, CADRE_TIME(time))
{
    return time->run % 3 == 0;
}

CADRE_SYSTEM(peek, CADRE_TIME(time), CADRE_LOCAL(Seen, seen))
{
    CHECK(time->run == seen->count++ && time->step == 0.5);
}

static void runs_are_counted_for_each_system(void)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_schema *const schema = garden();
        CADRE_ADD_SYSTEM(schema, watch_clock, .condition = CADRE_IF(every_third));
        cadre_world *const world = make_world(schema, threads, NULL);
        const Seen *const seen = CADRE_GET_GLOBAL(world, Seen);
        CHECK_OK(cadre_tick(world)); /* a run without entities counts */
        CADRE_CREATE(world, Moss);
        for (int i = 0; i < 3; i++)
            CHECK_OK(cadre_tick(world));
        CHECK(seen->count == 1 && seen->run == 1 && seen->step == 1);

        cadre_snapshot *const snapshot = cadre_snapshot_create(world);
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        const uint64_t hash = cadre_hash(world);
        CHECK_OK(cadre_set_time_step(world, 0.25));
        CHECK(cadre_hash(world) != hash);
        CHECK_EQ(cadre_set_time_step(world, INFINITY), CADRE_ERROR_ARGUMENT);
        CHECK_EQ(cadre_set_time_step(world, NAN), CADRE_ERROR_ARGUMENT);
        for (int i = 0; i < 6; i++)
            CHECK_OK(cadre_tick(world));
        CHECK(seen->count == 3 && seen->run == 3 && seen->step == 0.25);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK(cadre_hash(world) == hash);
        for (int i = 0; i < 3; i++)
            CHECK_OK(cadre_tick(world));
        CHECK(seen->count == 2 && seen->run == 2 && seen->step == 1);
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
    }
}

static void a_renamed_system_keeps_its_count(void)
{
    static unsigned char bytes[8192];
    size_t size;
    cadre_schema *schema = garden();
    CADRE_ADD_SYSTEM(schema, watch_clock);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Moss);
    CHECK_OK(cadre_set_time_step(world, 3));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    cadre_world_destroy(world);

    schema = garden();
    CADRE_ADD_SYSTEM(schema, watch_clock, .name = "clock", .alias = "watch_clock");
    world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    CHECK_OK(cadre_tick(world));
    CHECK(CADRE_GET_GLOBAL(world, Seen)->run == 1 && CADRE_GET_GLOBAL(world, Seen)->step == 3);
    cadre_world_destroy(world);
}

static void what_only_observers_use_is_no_state(void)
{
    static unsigned char bytes[8192];
    size_t size;
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, peek, .observer = true);
    cadre_world *const observed = make_world(schema, 1, NULL);
    cadre_world *const plain = make_world(garden(), 1, NULL);
    CHECK_OK(cadre_save_memory(plain, bytes, sizeof bytes, &size));
    cadre_world *const worlds[] = {observed, plain};
    const uint64_t hash = cadre_hash(plain);
    for (uint32_t i = 0; i < LENGTH(worlds); i++) {
        CHECK_OK(cadre_set_seed(worlds[i], 9));
        CHECK_OK(cadre_set_time_step(worlds[i], 0.5));
        CHECK_OK(cadre_tick(worlds[i]));
        CHECK_OK(cadre_tick(worlds[i]));
        CHECK(cadre_hash(worlds[i]) == hash);
        check_saves_as(worlds[i], bytes, size);
        cadre_world_destroy(worlds[i]);
    }
}

#define SOWN 200
#define WAYS 8

/* What the sowers were told, for the host to look for. They are pinned. */
static cadre_id told[2 * SOWN * WAYS];
static uint32_t told_count;

static void tell(cadre_id id)
{
    CHECK(id != 0 && told_count < LENGTH(told));
    told[told_count++] = id;
}

static void sow(SeedCommands seeds, PlantCommands plants, TreeCommands trees, MossCommands mosses)
{
    const cadre_archetype plant = cadre_chunk_resolve_archetype(plants.chunk, "Plant", NULL);
    CADRE_CREATE(plants, Plant, .size = 1);
    tell(CADRE_CREATED_ID(plants));
    CADRE_CREATE(plants, Plant, .id = 1 + told_count);
    CHECK_EQ(CADRE_CREATED_ID(plants), 1 + told_count);
    tell(CADRE_CREATED_ID(plants));
    CADRE_CREATE(seeds, Seed, .size = 1);
    tell(CADRE_CREATED_ID(seeds));
    CADRE_CREATE(seeds, Seed, CADRE_EXTEND(Numbered, .id = 1 + told_count));
    CHECK_EQ(CADRE_CREATED_ID(seeds), 1 + told_count);
    tell(CADRE_CREATED_ID(seeds));
    CADRE_CREATE(seeds, Seed, CADRE_EXTEND(Numbered, .id = 0));
    tell(CADRE_CREATED_ID(seeds));
    CADRE_CREATE(trees, Tree);
    tell(CADRE_CREATED_ID(trees));
    cadre_defer_create(plants.chunk, plant, NULL);
    tell(CADRE_CREATED_ID(plants));
    const cadre_component_desc desc = {.name = "size", .type = CADRE_TYPE(uint32_t)};
    const cadre_component size = cadre_chunk_resolve_component(plants.chunk, "Plant", &desc, NULL);
    const void *const values[] = {&told_count};
    cadre_defer_create(plants.chunk, plant, &(cadre_row){values, 1, &size});
    tell(CADRE_CREATED_ID(plants));
    CADRE_DELETE(mosses, Moss, CADRE_CREATE(mosses, Moss));
    CHECK_EQ(CADRE_CREATED_ID(mosses), 0);
}

#define SOWING                                                                               \
    CADRE_COMMANDS(Seed, seeds), CADRE_COMMANDS(Plant, plants), CADRE_COMMANDS(Tree, trees), \
        CADRE_COMMANDS(Moss, mosses)

CADRE_EACH(sow_each, Moss, SOWING)
{
    sow(seeds, plants, trees, mosses);
}

CADRE_SYSTEM(sow_once, SOWING)
{
    for (int i = 0; i < SOWN; i++)
        sow(seeds, plants, trees, mosses);
}

static int compare_ids(const void *a, const void *b)
{
    const cadre_id left = *(const cadre_id *)a, right = *(const cadre_id *)b;
    return (left > right) - (left < right);
}

/* Returns the highest id. */
static cadre_id sow_with(uint64_t seed, int idle_ticks)
{
    static cadre_id found[LENGTH(told)];
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, sow_each, .pinned = true);
    CADRE_ADD_SYSTEM(schema, sow_once, .pinned = true);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_set_seed(world, seed));
    for (int i = 0; i < SOWN; i++)
        CADRE_CREATE(world, Moss);
    for (int i = 0; i <= idle_ticks; i++) {
        CADRE_DELETE_ALL(world, Seed), CADRE_DELETE_ALL(world, Plant),
            CADRE_DELETE_ALL(world, Tree);
        told_count = 0;
        CHECK_OK(cadre_tick(world));
    }
    CHECK_VALID(world);
    const cadre_component columns[] = {CADRE_COMPONENT_OF(world, Seed, id),
        CADRE_COMPONENT_OF(world, Plant, id), CADRE_COMPONENT_OF(world, Tree, twin)};
    uint32_t count = 0;
    for (uint32_t i = 0; i < LENGTH(columns); i++)
        count +=
            cadre_column_copy(world, columns[i], 0, NULL, found + count, LENGTH(found) - count);
    CHECK(count == LENGTH(told) && told_count == count);
    qsort(told, count, sizeof *told, compare_ids);
    qsort(found, count, sizeof *found, compare_ids);
    for (uint32_t i = 0; i < count; i++) {
        CHECK(told[i] == found[i] && (i == 0 || found[i - 1] != found[i]));
        CHECK_EQ(found[i] >> 63, i >= count / WAYS * 2);
    }
    cadre_world_destroy(world);
    return found[count - 1];
}

static void every_way_of_creating_gets_the_id_that_it_was_told(void)
{
    const cadre_id first = sow_with(1, 0);
    CHECK(sow_with(1, 0) == first);
    CHECK(sow_with(2, 0) != first);
    CHECK(sow_with(1, 1) != first);
    CHECK(first == UINT64_C(0xFFFF78C82EE99F63)); /* on every platform, and in every release */
}

CADRE_EACH(rustle, Green, CADRE_READ(size), CADRE_EMITS(Rustle, rustles))
{
    CADRE_EMIT(rustles, Rustle, (Rustle){*size});
}

static void equal_ids_go_by_slot_and_members_without_come_last(void)
{
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, rustle, .grain = 3);
    cadre_world *const world = make_world(schema, 4, NULL);
    for (uint32_t i = 0; i < 100; i++) {
        CADRE_CREATE(world, Plant, .size = (3 - i % 4) * 25 + i / 4, .id = 4 - i % 4);
        CADRE_CREATE(world, Moss, .size = 100 + i);
    }
    CHECK_OK(cadre_tick(world));
    uint32_t count;
    const Rustle *const heard = CADRE_TAKE_EVENTS(world, Rustle, &count);
    CHECK_EQ(count, 200);
    for (uint32_t i = 0; i < count; i++)
        CHECK_EQ(heard[i].size, i);
    cadre_world_destroy(world);
}

CADRE_EACH(note_order, Green, CADRE_READ(size), CADRE_WRITE_GLOBAL(Seen, seen))
{
    seen->count = seen->count * 4 + *size;
}

/* Of four entities, with ids, without, and mixed. Returns the first orders, packed. */
static uint64_t count_orders(uint32_t plants, uint64_t seed, const char *name)
{
    enum {
        RUNS = 4800,
        EACH = RUNS / 24
    };
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, note_order, .name = name, .shuffled = true);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_set_seed(world, seed));
    for (uint32_t i = 0; i < 4; i++)
        (void)(i < plants ? CADRE_CREATE(world, Plant, .size = i).slot
                          : CADRE_CREATE(world, Moss, .size = i).slot);
    Seen *const seen = CADRE_GET_GLOBAL(world, Seen);
    int counts[256] = {0};
    uint64_t first = 0;
    for (int run = 0; run < RUNS; run++) {
        seen->count = 0;
        CHECK_OK(cadre_tick(world));
        CHECK(seen->count < 256);
        counts[seen->count]++;
        first = run < 8 ? first << 8 | seen->count : first;
    }
    int squares = 0;
    for (int order = 0; order < 256; order++) {
        const bool whole =
            (1 << order % 4 | 1 << order / 4 % 4 | 1 << order / 16 % 4 | 1 << order / 64) == 15;
        CHECK(whole || counts[order] == 0);
        squares += whole ? (counts[order] - EACH) * (counts[order] - EACH) : 0;
    }
    CHECK(squares < 57 * EACH); /* chi-squared with 23 degrees of freedom, at 1 in 10,000 */
    cadre_world_destroy(world);
    return first;
}

static void every_order_is_equally_likely(void)
{
    const uint64_t first = count_orders(4, 0, "a");
    CHECK(count_orders(4, 1, "a") != first);
    CHECK(count_orders(4, 0, "b") != first);
    (void)count_orders(2, 2, "a");
    CHECK(first == UINT64_C(0x4E93D89C87729393)); /* on every platform, and in every release */
}

CADRE_EACH(tally, Moss, CADRE_WRITE(size), CADRE_WRITE_GLOBAL(Seen, seen))
{
    seen->run += *size + 1 == seen->count;
    *size = seen->count++;
}

static void without_ids_each_is_visited_once(void)
{
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, tally, .shuffled = true);
    test_heap heap = {0};
    cadre_world *const world = make_world(schema, 2, &heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Moss, 5000, NULL));
    Seen *const seen = CADRE_GET_GLOBAL(world, Seen);
    for (uint32_t step = 1000; step != 0; step /= 3) {
        for (uint32_t slot = step; step > 1 && slot <= 5000; slot += step) {
            if (CADRE_ALIVE(world, Moss, (MossRef){slot}))
                CADRE_DELETE(world, Moss, (MossRef){slot});
        }
        *seen = (Seen){0};
        CHECK_OK(cadre_tick(world));
        static uint32_t turns[5000];
        bool taken[5000] = {0};
        const uint32_t count =
            cadre_column_copy(world, CADRE_COMPONENT_OF(world, Moss, size), 0, NULL, turns, 5000);
        uint32_t rises = 0;
        for (uint32_t i = 0; i < count; i++) {
            CHECK(turns[i] < count && !taken[turns[i]]);
            taken[turns[i]] = true;
            rises += i != 0 && turns[i] > turns[i - 1];
        }
        CHECK(seen->count == count && seen->run < 20);
        CHECK(rises > count * 45 / 100 && rises < count * 55 / 100);
    }
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

CADRE_EACH(descend, Tree, CADRE_FROM_PARENT(parent, twin, above))
{
}

CADRE_EACH(graft, Tree, CADRE_READ(id), CADRE_MAYBE_WRITE(shoot),
    CADRE_FROM_PARENT(parent, shoot, above), CADRE_COMMANDS(Tree, trees),
    CADRE_EMITS(Rustle, rustles))
{
    *shoot = CADRE_CREATE(trees, Tree, .parent = CADRE_SOME_IF(above, above ? *above : self));
    CADRE_EMIT(rustles, Rustle, (Rustle){(uint32_t)*id});
}

/* Each child has a lower id than its parent, and uses what that created. */
static void parents_first_still_goes_by_id(void)
{
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, graft);
    cadre_world *const world = make_world(schema, 2, NULL);
    TreeRef last = {0};
    for (cadre_id id = 40; id != 0; id--)
        last = CADRE_CREATE(world, Tree, .id = id, .parent = CADRE_SOME_IF(last.slot, last),
            .shoot = CADRE_SOME((TreeRef){0}));
    CHECK_OK(cadre_tick(world));
    uint32_t count;
    const Rustle *const heard = CADRE_TAKE_EVENTS(world, Rustle, &count);
    CHECK_EQ(count, 40);
    for (uint32_t i = 0; i < count; i++)
        CHECK_EQ(heard[i].size, i + 1);
    for (TreeRef tree = {2}; tree.slot <= 40; tree.slot++) {
        const TreeRef shoot = *CADRE_GET(world, Tree, shoot, tree);
        CHECK_EQ(CADRE_GET(world, Tree, parent, shoot)->slot,
            CADRE_GET(world, Tree, shoot, (TreeRef){tree.slot - 1})->slot);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static jmp_buf escape;

CADRE_EACH(bolt, Plant, CADRE_READ(size), CADRE_EMITS(Rustle, rustles), CADRE_COMMANDS(Seed, seeds))
{
    CADRE_EMIT(rustles, Rustle, (Rustle){*size});
    CADRE_CREATE(seeds, Seed);
    if (*size == 5)
        longjmp(escape, 1);
}

static void a_run_that_is_cut_short_keeps_its_order(void)
{
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, bolt);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t size = 10; size != 0; size--)
        CADRE_CREATE(world, Plant, .size = size, .id = size);
    if (setjmp(escape) == 0)
        (void)cadre_tick(world);
    CHECK_OK(cadre_recover(world));
    uint32_t count;
    const Rustle *const heard = CADRE_TAKE_EVENTS(world, Rustle, &count);
    CHECK(count == 6 && heard[0].size == 5 && heard[5].size == 10 && CADRE_COUNT(world, Seed) == 6);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void backtrack(const cadre_chunk *chunk)
{
    CHECK_OK(cadre_chunk_visit(chunk, 1));
    CHECK_EQ(cadre_chunk_visit(chunk, *(const uint32_t *)chunk->context), CADRE_ERROR_ARGUMENT);
}

static void mistakes_are_refused(void)
{
    cadre_schema *schema = garden();
    CADRE_ADD_SYSTEM(schema, peek, .shuffled = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "'peek' is shuffled, but visits no entities");
    schema = garden();
    CADRE_ADD_SYSTEM(schema, descend, .shuffled = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "visits parents first");

    uint32_t position = 0;
    const cadre_term emits = {.kind = CADRE_TERM_EMITS, .type = CADRE_TYPE(Rustle)};
    schema = garden();
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"back", "Plant", &emits, 1, backtrack, &position},
        &(cadre_system_options){.names_visits = true});
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Plant, 20, NULL));
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "position 0 after position 1");
    position = 20;
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "position 20 of a call with 20 rows");
    cadre_world_destroy(world);
}

static void making_such_a_world_survives_failures(void)
{
    cadre_schema *const schema = garden();
    CADRE_ADD_SYSTEM(schema, sow_each, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, watch_clock);
    CADRE_ADD_SYSTEM(schema, rustle, .shuffled = true);
    check_making_survives(schema, 1);
}

int main(void)
{
    RUN(runs_are_counted_for_each_system);
    RUN(a_renamed_system_keeps_its_count);
    RUN(what_only_observers_use_is_no_state);
    RUN(every_way_of_creating_gets_the_id_that_it_was_told);
    RUN(equal_ids_go_by_slot_and_members_without_come_last);
    RUN(every_order_is_equally_likely);
    RUN(without_ids_each_is_visited_once);
    RUN(parents_first_still_goes_by_id);
    RUN(a_run_that_is_cut_short_keeps_its_order);
    RUN(mistakes_are_refused);
    RUN(making_such_a_world_survives_failures);
    return 0;
}
