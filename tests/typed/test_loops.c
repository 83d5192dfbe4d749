/* A typed loop visits each match once and in order, however its matches fall into runs and steps.
 */
#include "check.h"

CADRE_REFS(Dot);
CADRE_ARCHETYPE(Dot, CADRE_REQUIRED(uint8_t, visits), CADRE_REQUIRED(uint32_t, slot), CADRE_TAG(on));

enum {
    DOTS = 40000
};

CADRE_EACH(count_visits, Dot, CADRE_WRITE(visits), CADRE_WRITE(slot), CADRE_WITH(on))
{
    ++*visits;
    *slot = self.slot;
}

CADRE_EACH(count_holding, Dot, CADRE_WRITE(visits), CADRE_WITH(on), CADRE_COMMANDS(Dot, dots))
{
    ++*visits;
}

CADRE_EACH(chain, Dot, CADRE_READ(slot), CADRE_WITH(on), CADRE_WRITE_GLOBAL(uint32_t, order))
{
    *order = *order * 31 + *slot;
}

/* Runs have up to `longest` entities. */
static void visit_runs(uint32_t longest, uint32_t threads, uint32_t grain)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dot);
    CADRE_ADD_GLOBAL(schema, uint32_t);
    CADRE_ADD_SYSTEM(schema, count_visits, .grain = grain);
    CADRE_ADD_SYSTEM(schema, count_holding, .grain = grain);
    CADRE_ADD_SYSTEM(schema, chain, .grain = grain);
    cadre_world *const world = make_world(schema, threads, NULL);
    rng random = {longest};
    for (uint32_t i = 0, left = 0; i < DOTS; i++) {
        CADRE_CREATE(world, Dot, .on = left != 0);
        left = left != 0 ? left - 1 : rng_below(&random, longest + 1);
    }
    uint32_t order = 0;
    for (uint32_t tick = 1; tick <= 3; tick++) {
        CHECK_OK(cadre_tick(world));
        for (DotRef dot = {1}; dot.slot <= DOTS; dot.slot++) {
            const bool on = CADRE_HAS(world, Dot, on, dot);
            CHECK_EQ(*CADRE_GET(world, Dot, visits, dot), on ? 2 * tick : 0);
            order = on ? order * 31 + dot.slot : order;
        }
        CHECK_EQ(*CADRE_GET_GLOBAL(world, uint32_t), order);
    }
    cadre_world_destroy(world);
}

static void runs_of_every_length_are_visited_in_order(void)
{
    static const uint32_t lengths[] = {3, 24, 70, 700, 30000};
    for (uint32_t i = 0; i < LENGTH(lengths); i++) {
        visit_runs(lengths[i], 1, 0);
        visit_runs(lengths[i], 3, 0);
        visit_runs(lengths[i], 3, 333);
    }
}

/* A timed tick keeps its chunks, and the last of them begins inside a run. The plain ticks that
 * follow visit a list, and then runs again. */
static void runs_are_visited_from_their_start_after_a_list(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dot);
    CADRE_ADD_SYSTEM(schema, count_visits, .grain = 300);
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    for (uint32_t i = 0; i < 1000; i++)
        CADRE_CREATE(world, Dot, .on = true);
    const cadre_profiler timed = {.timings = true};
    CHECK_OK(cadre_set_profiler(world, &timed));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_set_profiler(world, NULL));
    for (DotRef dot = {1}; dot.slot <= 1000; dot.slot += 2)
        CHECK_OK(CADRE_REMOVE(world, Dot, on, dot));
    CHECK_OK(cadre_tick(world));
    for (DotRef dot = {1}; dot.slot <= 1000; dot.slot += 2)
        CHECK_OK(CADRE_ADD(world, Dot, on, dot));
    CHECK_OK(cadre_tick(world));
    for (DotRef dot = {1}; dot.slot <= 1000; dot.slot++)
        CHECK_EQ(*CADRE_GET(world, Dot, visits, dot), 3 - dot.slot % 2);
    cadre_world_destroy(world);
}

static void note_longest(const cadre_chunk *chunk)
{
    uint32_t *const longest = (uint32_t *)chunk->context;
    *longest = chunk->count > *longest ? chunk->count : *longest;
}

/* Such a callback can tell where a call ends, and may size a buffer by it. */
static void a_plain_callback_keeps_its_chunks(void)
{
    uint32_t longest = 0;
    const cadre_system_desc desc = {"note", "Dot", NULL, 0, note_longest, &longest};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dot);
    cadre_schema_add_system(schema, &desc, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < DOTS; i++)
        CADRE_CREATE(world, Dot);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(longest, DOTS / 16);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(runs_of_every_length_are_visited_in_order);
    RUN(runs_are_visited_from_their_start_after_a_list);
    RUN(a_plain_callback_keeps_its_chunks);
    return 0;
}
