/* What a system's random streams follow from, and what they do not. */
#include "check.h"

#define COUNT 3000U

CADRE_REFS(Ant, Bee, Moth);
CADRE_FAMILY_REFS(Bug, Ant, Bee, Moth);

CADRE_STRUCT(Draw, CADRE_FIELD(uint64_t, key), CADRE_FIELD(uint64_t, stream),
    CADRE_FIELD(uint32_t, word));
CADRE_STRUCT(Log, CADRE_FIELD(cadre_random, kept), CADRE_FIELD(uint64_t, keys));

CADRE_ARCHETYPE(Ant,
    CADRE_ID(id),
    CADRE_REQUIRED(Draw, draw),
    CADRE_OPTIONAL(Draw, rare, .sparse = true));
CADRE_ARCHETYPE(Bee,
    CADRE_ID(id),
    CADRE_REQUIRED(Draw, draw));
CADRE_ARCHETYPE(Moth,
    CADRE_REQUIRED(Draw, draw));

CADRE_FAMILY(Bug, CADRE_REQUIRED(Draw, draw));

static Draw drawn(cadre_random *dice)
{
    CHECK_EQ(dice->position, 0);
    cadre_random fresh = cadre_random_make(dice->key);
    fresh.stream = dice->stream;
    const uint32_t word = cadre_random_u32(dice);
    CHECK_EQ(word, cadre_random_u32(&fresh));
    for (uint32_t i = 0; i < 5; i++)
        CHECK_EQ(cadre_random_u32(dice), cadre_random_u32(&fresh));
    CHECK(memcmp(dice, &fresh, sizeof fresh) == 0);
    return (Draw){dice->key, dice->stream, word};
}

CADRE_EACH(dense, Bug, CADRE_WRITE(draw), CADRE_RANDOM(dice))
{
    *draw = drawn(dice);
}

/* The view has the rows delivered as lists. */
CADRE_EACH(listed, Bug, CADRE_LOOKUP(Bug, draw, all), CADRE_RANDOM(dice), CADRE_WRITE(draw))
{
    *draw = drawn(dice);
}

CADRE_EACH(single, Ant, CADRE_WRITE(rare), CADRE_RANDOM(dice))
{
    *rare = drawn(dice);
}

CADRE_EACH(twice, Bug, CADRE_RANDOM(first), CADRE_WRITE(draw), CADRE_RANDOM(second))
{
    CHECK(first->key != second->key && first->stream == second->stream);
    *draw = drawn(first);
}

static void run_plainly(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t row = chunk->rows ? chunk->rows[i] : i;
        cadre_random dice = cadre_chunk_random(chunk, 1, chunk->first + row);
        ((Draw *)chunk->args[0])[row] = drawn(&dice);
    }
}

static const cadre_term plain_terms[] = {
    {.kind = CADRE_TERM_WRITE, .component = "draw"}, {.kind = CADRE_TERM_RANDOM}};
static const cadre_system_desc plain = {"plain", "Bug", plain_terms, 2, run_plainly, NULL};

CADRE_SYSTEM(note, CADRE_RANDOM(dice), CADRE_WRITE_GLOBAL(Log, log))
{
    CHECK(dice->stream == 0 && dice->key != log->keys);
    log->keys = dice->key;
    (void)cadre_random_u32(&log->kept);
}

CADRE_CONDITION(half, CADRE_RANDOM(dice))
{
    return cadre_random_below(dice, 2) != 0;
}

static cadre_schema *bug_schema(const cadre_system_desc *system, const char *name)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Moth);
    CADRE_ADD_FAMILY(schema, Bug);
    CADRE_ADD_GLOBAL(schema, Log);
    CHECK_OK(cadre_schema_add_system(schema, system,
        &(cadre_system_options){.name = name, .grain = 77}));
    return schema;
}

/* Ants and bees have the same ids, and about one slot in nine is free. */
static cadre_world *bug_world(cadre_schema *schema, uint32_t threads, uint64_t seed)
{
    cadre_world *world = make_world(schema, threads, NULL);
    CHECK_OK(cadre_set_seed(world, seed));
    rng random = {1};
    for (uint32_t i = 1; i <= COUNT; i++) {
        const AntRef ant = CADRE_CREATE(world, Ant, .id = 7 * (COUNT + 1 - i));
        CADRE_CREATE(world, Bee, .id = 7 * (COUNT + 1 - i));
        const MothRef moth = CADRE_CREATE(world, Moth, .draw = {0});
        if (rng_below(&random, 9) == 0) {
            CADRE_DELETE(world, Ant, ant);
            CADRE_DELETE(world, Moth, moth);
        } else if (i % 5 == 0) {
            CADRE_SET(world, Ant, rare, ant, (Draw){0});
        }
    }
    return world;
}

static uint64_t hash_after_ticks(cadre_world *world)
{
    for (uint32_t i = 0; i < 3; i++)
        CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    return cadre_hash(world);
}

/* Checks every entity's draw against Philox itself, and gives each member's key. */
static void check_draws(cadre_world *world, uint64_t keys[3])
{
    const BugList bugs = CADRE_QUERY(world, Bug, CADRE_WITH(draw));
    keys[0] = keys[1] = keys[2] = 0;
    for (uint32_t i = 0; i < bugs.count; i++) {
        const BugRef bug = bugs.refs[i];
        const AntRef ant = CADRE_NARROW(Bug, Ant, bug);
        const BeeRef bee = CADRE_NARROW(Bug, Bee, bug);
        const Draw *draw = CADRE_GET(world, Bug, draw, bug);
        const uint64_t stream = ant.slot   ? *CADRE_GET(world, Ant, id, ant)
                                : bee.slot ? *CADRE_GET(world, Bee, id, bee)
                                           : bug.slot;
        if (keys[bug.member] == 0)
            keys[bug.member] = draw->key;
        CHECK_EQ(draw->word, cadre_impl_philox(keys[bug.member], 0, stream).a);
    }
}

static void every_way_of_running_gives_one_result(void)
{
    const cadre_system_desc *const systems[] = {&cadre_impl_system_of_dense,
        &cadre_impl_system_of_listed, &cadre_impl_system_of_twice, &plain};
    for (uint32_t i = 0; i < 2 * LENGTH(systems); i++) {
        cadre_world *world = bug_world(bug_schema(systems[i / 2], "buzz"), 1 + i % 2 * 3, 5);
        (void)hash_after_ticks(world);
        uint64_t keys[3];
        check_draws(world, keys);
        /* Replays depend on it, so it may never change. */
        if (keys[0] != UINT64_C(0x932B233DB2713E1A))
            check_failed(__FILE__, __LINE__, "the key is %016llX", (unsigned long long)keys[0]);
        cadre_world_destroy(world);
    }
}

static void sparse_rows_go_by_their_ids(void)
{
    cadre_world *world = bug_world(bug_schema(&cadre_impl_system_of_single, NULL), 2, 5);
    CHECK_OK(cadre_tick(world));
    const AntList ants = CADRE_QUERY(world, Ant, CADRE_WITH(rare));
    CHECK(ants.count > 100);
    for (uint32_t i = 0; i < ants.count; i++)
        CHECK(CADRE_GET(world, Ant, rare, ants.refs[i])->stream ==
              *CADRE_GET(world, Ant, id, ants.refs[i]));
    cadre_world_destroy(world);
}

static void seeds_names_runs_and_members_have_their_own_keys(void)
{
    uint64_t keys[36];
    for (uint32_t i = 0; i < 4; i++) {
        cadre_world *world =
            bug_world(bug_schema(&cadre_impl_system_of_dense, i % 2 ? "hum" : "buzz"), 1, i / 2);
        for (uint32_t run = 0; run < 3; run++) {
            CHECK_OK(cadre_tick(world));
            check_draws(world, &keys[9 * i + 3 * run]);
        }
        cadre_world_destroy(world);
    }
    for (uint32_t i = 0; i < LENGTH(keys); i++) {
        for (uint32_t earlier = 0; earlier < i; earlier++)
            CHECK(keys[i] != keys[earlier]);
    }
}

static void sorting_changes_no_draw(void)
{
    cadre_world *world = bug_world(bug_schema(&cadre_impl_system_of_dense, "buzz"), 2, 5);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_SORT(world, Ant, CADRE_BY_VALUE(id)));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    uint64_t keys[3];
    check_draws(world, keys);
    CHECK(keys[0] == UINT64_C(0x932B233DB2713E1A) && *CADRE_GET(world, Ant, id, (AntRef){1}) < 100);
    cadre_world_destroy(world);
}

static cadre_schema *noting_schema(void)
{
    cadre_schema *schema = bug_schema(&cadre_impl_system_of_dense, NULL);
    CADRE_ADD_SYSTEM(schema, note, .condition = CADRE_IF(half));
    return schema;
}

static void conditions_draw_anew_each_tick(void)
{
    cadre_world *world = make_world(noting_schema(), 1, NULL);
    for (uint32_t i = 0; i < 1000; i++)
        CHECK_OK(cadre_tick(world));
    const uint64_t runs = CADRE_GET_GLOBAL(world, Log)->kept.position;
    CHECK(runs > 440 && runs < 560);
    cadre_world_destroy(world);
}

static void snapshots_clones_and_saves_draw_on_alike(void)
{
    cadre_world *world = bug_world(noting_schema(), 1, 9);
    const uint64_t before = hash_after_ticks(world);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    cadre_world *clone = cadre_world_clone(world, NULL);
    cadre_world *loaded = make_world(noting_schema(), 3, NULL);
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    CHECK_OK(cadre_load_memory(loaded, bytes, size, NULL));

    const uint64_t after = hash_after_ticks(world);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK(after != before && hash_after_ticks(world) == after);
    CHECK(hash_after_ticks(clone) == after && hash_after_ticks(loaded) == after);
    free(bytes);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(loaded);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
}

/* The context holds a term and a slot. */
static void ask_wrongly(const cadre_chunk *chunk)
{
    const uint32_t *asked = chunk->context;
    CHECK(cadre_chunk_random(chunk, asked[0], asked[1]).key == 0);
}

static void a_wrong_term_or_slot_fails_the_tick(void)
{
    uint32_t asked[][2] = {{0, 1}, {2, 1}, {1, 0}, {1, UINT32_MAX}};
    for (uint32_t i = 0; i < LENGTH(asked); i++) {
        const cadre_system_desc system = {"ask", "Bug", plain_terms, 2, ask_wrongly, asked[i]};
        cadre_world *world = bug_world(bug_schema(&system, NULL), 1, 0);
        CHECK_EQ(cadre_tick(world), i < 2 ? CADRE_ERROR_ARGUMENT : CADRE_ERROR_REFERENCE);
        CHECK_CONTAINS(cadre_last_error(world)->message, "random stream");
        cadre_world_destroy(world);
    }
}

static void binding_survives_each_failed_allocation(void)
{
    check_making_survives(noting_schema(), 2);
}

int main(void)
{
    RUN(every_way_of_running_gives_one_result);
    RUN(sparse_rows_go_by_their_ids);
    RUN(seeds_names_runs_and_members_have_their_own_keys);
    RUN(sorting_changes_no_draw);
    RUN(conditions_draw_anew_each_tick);
    RUN(snapshots_clones_and_saves_draw_on_alike);
    RUN(a_wrong_term_or_slot_fails_the_tick);
    RUN(binding_survives_each_failed_allocation);
    return 0;
}
