/* Packed archetypes. The model test predicts each of their moves, with every kind of column. */
#include "check.h"
#include "world/world.h"

CADRE_REFS(Ant);
CADRE_ARCHETYPE(Ant,
    CADRE_REQUIRED(uint32_t, number),
    CADRE_REQUIRED(AntRef, leader, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(uint32_t, load),
    CADRE_OPTIONAL(uint32_t, mark, .sparse = true),
    CADRE_TAG(lost),
    CADRE_TAG(old),
    CADRE_ISOTOPE(uint32_t, scent));

static cadre_schema *schema_with(cadre_archetype_options options)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant, .append_only = options.append_only, .packed = options.packed,
        .group_by = options.group_by);
    return schema;
}

/* Ant n has the slot n, and follows the one before it. */
static cadre_world *colony(const char *group_by, uint32_t count, test_heap *heap)
{
    cadre_world *const world =
        make_world(schema_with((cadre_archetype_options){.packed = true, .group_by = group_by}), 1,
            heap);
    for (uint32_t n = 1; n <= count; n++) {
        const AntRef ant = CADRE_CREATE(world, Ant, .number = n, .leader = {n - 1});
        if (n % 7 == 0)
            CHECK_OK(CADRE_SET(world, Ant, mark, ant, n));
    }
    CHECK_OK(cadre_flush(world));
    return world;
}

static uint32_t number_in(cadre_world *world, uint32_t slot)
{
    return *CADRE_GET(world, Ant, number, (AntRef){slot});
}

static void check_whole(cadre_world *world)
{
    const AntList all = CADRE_QUERY(world, Ant);
    for (uint32_t i = 0; i < all.count; i++) {
        const uint32_t n = number_in(world, all.refs[i].slot);
        const AntRef leader = *CADRE_GET(world, Ant, leader, all.refs[i]);
        const uint32_t *const mark = CADRE_GET(world, Ant, mark, all.refs[i]);
        CHECK(leader.slot == 0 || number_in(world, leader.slot) == n - 1);
        CHECK_EQ(mark ? *mark : 0, n % 7 == 0 ? n : 0);
    }
    CHECK_VALID(world);
}

static void bad_options_are_refused_by_name(void)
{
    static const struct {
        const char *group_by;
        cadre_status status;
        const char *part;
    } cases[] = {{"lod", CADRE_ERROR_UNKNOWN, "Ant has no component 'lod'; did you mean"},
        {"number", CADRE_ERROR_SCHEMA, "'number' is not one of its optionals or tags"},
        {"scent", CADRE_ERROR_SCHEMA, "'scent' is not one"},
        {"deleting", CADRE_ERROR_SCHEMA, "'deleting' is not one"},
        {"mark", CADRE_ERROR_SCHEMA, "'mark' is sparse"},
        {"load, load", CADRE_ERROR_SCHEMA, "'load' is named twice"},
        {"load,lost,old", CADRE_ERROR_LIMIT, "'old' is a third name"}};
    for (uint32_t i = 0; i < LENGTH(cases); i++)
        check_refused(schema_with((cadre_archetype_options){
                          .packed = true, .group_by = cases[i].group_by}),
            cases[i].status, cases[i].part);
    check_refused(schema_with((cadre_archetype_options){.group_by = "load"}), CADRE_ERROR_SCHEMA,
        "needs packed");
    check_refused(schema_with((cadre_archetype_options){.packed = true, .append_only = true}),
        CADRE_ERROR_SCHEMA, "both packed and append_only");
    cadre_schema *const schema =
        schema_with((cadre_archetype_options){.packed = true, .group_by = "load"});
    CADRE_ADD_ARCHETYPE(schema, Ant, .group_by = "lost");
    check_refused(schema, CADRE_ERROR_SCHEMA, "grouped by 'load' and by 'lost'");
    check_making_survives(schema_with((cadre_archetype_options){
                              .packed = true, .group_by = "load"}),
        1);
}

typedef struct heard {
    uint32_t calls, count, new_slots[16];
} heard;

static void hear(void *context, const uint32_t *new_slots, uint32_t count)
{
    heard *const kept = context;
    kept->calls++;
    kept->count = count;
    memcpy(kept->new_slots, new_slots, count * sizeof *new_slots);
}

static void the_last_fill_the_gaps_and_a_listener_hears(void)
{
    cadre_world *const world = colony(NULL, 6, NULL);
    heard kept = {0};
    CHECK_OK(cadre_set_move_listener(world, CADRE_ARCHETYPE_OF(world, Ant), hear, &kept));
    const AntWeak sixth = CADRE_WEAK(world, Ant, (AntRef){6}),
                  second = CADRE_WEAK(world, Ant, (AntRef){2});
    CADRE_DELETE(world, Ant, (AntRef){2});
    CADRE_DELETE(world, Ant, (AntRef){4});
    CHECK_OK(cadre_flush(world));
    CHECK_OK(cadre_tick(world));
    static const uint32_t wanted[] = {0, 1, 0, 3, 0, 2, 4};
    CHECK(kept.calls == 1 && kept.count == 7 && memcmp(kept.new_slots, wanted, sizeof wanted) == 0);
    CHECK_EQ(CADRE_GET(world, Ant, leader, (AntRef){4})->slot, 2);

    /* Those born in the slots that were left have identities of their own. */
    CHECK_EQ(CADRE_CREATE(world, Ant).slot, 5);
    const AntWeak born = CADRE_WEAK(world, Ant, CADRE_CREATE(world, Ant));
    CHECK_EQ(CADRE_UPGRADE(world, Ant, born).slot, 6);
    CHECK_EQ(CADRE_UPGRADE(world, Ant, sixth).slot, 4);
    CHECK_EQ(CADRE_UPGRADE(world, Ant, second).slot, 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static uint32_t runs_of(cadre_world *world, const char *name)
{
    const cadre_archetype ants = CADRE_ARCHETYPE_OF(world, Ant);
    const cadre_filter filter = {CADRE_TERM_WITH, cadre_component_find(world, ants, name), 0};
    return cadre_query_runs(world, cadre_query_lookup(world, &(cadre_query_desc){ants, &filter, 1}))
        .count;
}

static void stir(cadre_world *world, rng *random, uint32_t changes)
{
    const uint32_t count = CADRE_COUNT(world, Ant);
    for (uint32_t i = 0; i < changes; i++) {
        const AntRef ant = {1 + rng_below(random, count)};
        if (i % 4 == 0)
            CHECK_OK(CADRE_SET(world, Ant, load, ant, i));
        else if (i % 4 == 1)
            CHECK_OK(CADRE_ADD(world, Ant, lost, ant));
        else if (i % 4 == 2)
            CHECK_OK(CADRE_REMOVE(world, Ant, load, ant));
        else
            CHECK_OK(CADRE_DELETE(world, Ant, ant));
    }
}

/* Large enough for the reverse index, which the model's worlds seldom use. */
static void a_long_life_keeps_runs_references_and_weak_ones(void)
{
    enum {
        ANTS = 20000
    };
    static AntWeak weak[ANTS + 1];
    cadre_world *const world = colony("load, lost", ANTS, NULL);
    for (uint32_t n = 1; n <= ANTS; n++)
        weak[n] = CADRE_WEAK(world, Ant, (AntRef){n});
    rng random = {5};
    for (uint32_t round = 0; round < 150; round++) {
        stir(world, &random, round % 50 == 0 ? 3000 : 12);
        CHECK_OK(cadre_flush(world));
        CHECK(runs_of(world, "number") == 1 && runs_of(world, "load") == 1 &&
              runs_of(world, "lost") == 1);
    }
    check_whole(world);
    uint32_t found = 0;
    for (uint32_t n = 1; n <= ANTS; n++) {
        const uint32_t slot = CADRE_UPGRADE(world, Ant, weak[n]).slot;
        CHECK(slot == 0 || number_in(world, slot) == n);
        found += slot != 0;
    }
    CHECK_EQ(found, CADRE_COUNT(world, Ant));
    cadre_world_destroy(world);
}

static void one_death_writes_only_the_blocks_that_it_touches(void)
{
    cadre_world *const world = colony(NULL, 100000, NULL);
    const cdr_component *const leaders =
        cdr_world_component(world, CADRE_COMPONENT_OF(world, Ant, leader));
    const uint64_t since = cdr_clock_observe(&world->store->clock);
    CADRE_DELETE(world, Ant, (AntRef){1000});
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(number_in(world, 1000), 100000);
    CHECK_EQ(cdr_stamps_next(&leaders->column->writes, since, 0), 1);
    CHECK_EQ(cdr_stamps_next(&leaders->column->writes, since, 2), CDR_NONE);
    CHECK_EQ(leaders->table->replacements, 0);
    cadre_world_destroy(world);
}

static void a_sort_keeps_the_groups_and_upkeep_is_refused(void)
{
    cadre_world *const world = colony("lost", 6, NULL);
    CHECK_OK(CADRE_ADD(world, Ant, lost, (AntRef){2}));
    CHECK_OK(CADRE_ADD(world, Ant, lost, (AntRef){5}));
    const cadre_order order = {
        CADRE_ORDER_VALUE, CADRE_COMPONENT_OF(world, Ant, number), .descending = true};
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Ant), &order));
    CHECK_OK(cadre_flush(world));
    static const uint32_t wanted[] = {5, 2, 6, 4, 3, 1};
    for (uint32_t i = 0; i < LENGTH(wanted); i++)
        CHECK_EQ(number_in(world, i + 1), wanted[i]);
    CHECK(cadre_upkeep_start(world, CADRE_ARCHETYPE_OF(world, Ant), &order, 0.1) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "group_by would undo that order");
    cadre_world_destroy(world);
}

static void ignore_moves(void *context, const uint32_t *new_slots, uint32_t count)
{
    (void)context;
    (void)new_slots;
    (void)count;
}

static void packing_survives_each_failed_allocation(void)
{
    uint64_t hashes[200];
    uint32_t tries = 0, refused = 0;
    for (bool failed = true; failed; tries++) {
        CHECK(tries < LENGTH(hashes));
        test_heap heap = {0};
        cadre_world *const world = colony("load", 6000, &heap);
        CHECK_OK(cadre_set_move_listener(world, CADRE_ARCHETYPE_OF(world, Ant), ignore_moves,
            NULL));
        stir(world, &(rng){3}, 16);
        heap.fail_at = heap.calls + 1 + tries;
        const cadre_status status = cadre_flush(world);
        failed = heap.failures != 0;
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || status == CADRE_ERROR_MEMORY);
        const bool in_packing =
            status != CADRE_OK && strstr(cadre_last_error(world)->message, "cannot pack Ant: ");
        refused += in_packing;
        check_whole(world);
        CHECK_OK(cadre_flush(world));
        check_whole(world);
        CHECK(runs_of(world, "number") == 1 && runs_of(world, "load") == 1);
        hashes[tries] = cadre_hash(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
    CHECK(refused >= 8);
    for (uint32_t i = 1; i < tries; i++)
        CHECK(hashes[i] == hashes[0]);
}

int main(void)
{
    RUN(bad_options_are_refused_by_name);
    RUN(the_last_fill_the_gaps_and_a_listener_hears);
    RUN(a_long_life_keeps_runs_references_and_weak_ones);
    RUN(one_death_writes_only_the_blocks_that_it_touches);
    RUN(a_sort_keeps_the_groups_and_upkeep_is_refused);
    RUN(packing_survives_each_failed_allocation);
    return 0;
}
