/* A tapped tick is the same tick, and a tap sees all of it. */
#include "support.h"
#include "town.h"

#include <cadre/unstable.h>

#include <setjmp.h>

CADRE_REFS(Spark);
CADRE_ARCHETYPE(Spark, CADRE_REQUIRED(int32_t, heat));

static jmp_buf landing;
static bool leaving;

CADRE_SYSTEM(kindle, CADRE_COMMANDS(Spark, sparks), CADRE_READ_GLOBAL(Calendar, calendar))
{
    CADRE_CREATE(sparks, Spark, .heat = 1 + (int32_t)(calendar->day % 4));
    if (calendar->day % 5 == 0)
        CADRE_SET(sparks, Spark, heat, (SparkRef){900}, 1); /* an error */
    if (leaving)
        longjmp(landing, 1);
}

CADRE_EACH(cool, Spark, CADRE_WRITE(heat), CADRE_COMMANDS(Spark, sparks))
{
    if (--*heat <= 0)
        CADRE_DELETE(sparks, Spark, self);
}

static cadre_world *sparkling_town(cadre_world_desc desc)
{
    cadre_schema *const schema = cadre_schema_create();
    town_declare(schema);
    CADRE_ADD_ARCHETYPE(schema, Spark, .packed = true);
    CADRE_ADD_SYSTEM(schema, kindle, .pinned = true, .partition = "fire");
    CADRE_ADD_SYSTEM(schema, cool, .partition = "fire");
    cadre_world *const world = world_with(schema, desc);
    town_populate(world, 40, 200);
    CADRE_UPKEEP_START(world, House, CADRE_BY_SPACE(position), 0.1);
    return world;
}

typedef struct witness {
    cadre_unstable_tap tap;
    char heard[256];          /* a letter for each call; a system's is its position */
    cadre_snapshot *snapshot; /* if set, each call checks that the stamps tell all */
    cadre_world *mirror;
    cadre_unstable_tap *victim;
    bool halts, meddles;
} witness;

static void hear(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    witness *const self = context;
    const size_t length = strlen(self->heard);
    (void)snprintf(self->heard + length, sizeof self->heard - length, "%s%c%s",
        step->moment != CADRE_UNSTABLE_BEGAN ? ""
        : step->replaced                     ? "!"
        : step->partitions                   ? step->partitions
                                             : "",
        step->moment == CADRE_UNSTABLE_SYSTEM ? (char)('0' + step->position)
                                              : "<RPSTO>mMX"[step->moment],
        step -> moment != CADRE_UNSTABLE_SYSTEM ? ""
                : step->failed                  ? "f"
                : step->ran                     ? ""
                                                : "n");
    if (self->snapshot && step->moment != CADRE_UNSTABLE_DESTROYING) {
        CHECK_OK(cadre_snapshot_take(world, self->snapshot));
        CHECK_OK(cadre_snapshot_restore(self->mirror, self->snapshot));
        CHECK(cadre_hash(self->mirror) == cadre_hash(world));
        CHECK_EQ(CADRE_QUERY(world, Person).count, CADRE_COUNT(world, Person));
    }
    if (self->meddles) {
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_BUSY);
        CHECK_EQ(CADRE_CREATE(world, Spark).slot, 0);
        CHECK_EQ(CADRE_SET(world, Person, health, (PersonRef){1}, 0), CADRE_ERROR_BUSY);
        cadre_world_destroy(world);
        CHECK_ERROR(world, CADRE_ERROR_BUSY, "cadre_world_destroy was called from a hook");
    }
    if (self->halts)
        cadre_unstable_halt(world);
    CHECK_OK(cadre_unstable_tap_remove(world, self->victim));
}

static void attach(witness *self, cadre_world *world, bool steps)
{
    *self = (witness){.tap = {.call = hear, .context = self, .steps = steps}};
    CHECK_OK(cadre_unstable_tap_add(world, &self->tap));
}

static void check_heard(witness *self, const char *wanted)
{
    if (strcmp(self->heard, wanted) != 0)
        check_failed(__FILE__, __LINE__, "heard %s, not %s", self->heard, wanted);
    self->heard[0] = '\0';
}

/* Returns whether the tick was left. */
static bool tick_and_leave(cadre_world *world)
{
    leaving = true;
    if (!setjmp(landing))
        (void)cadre_tick_partition(world, "fire");
    leaving = false;
    return cadre_validate(world) == CADRE_ERROR_BUSY;
}

static cadre_status take_turn(cadre_world *world, uint32_t seed)
{
    for (uint32_t i = 0; i < 3; i++)
        (void)town_act(world, town_roll(seed, i, TOWN_ACTIONS), town_roll(seed, 9 + i, 100000));
    switch (town_roll(seed, 50, 8)) {
    case 0:
        return cadre_flush(world);
    case 1:
        return cadre_tick_partition(world, "fire");
    case 2:
        return cadre_advance(world, &(cadre_stepper){.rate = 2}, 1);
    case 3:
        CHECK_OK(cadre_enable_system(world, "trade", seed % 2));
        return cadre_tick(world);
    case 4:
        CHECK(tick_and_leave(world));
        return cadre_recover(world);
    default:
        return cadre_tick(world);
    }
}

static void run_twins(uint32_t seed, uint32_t threads, host_kind kind)
{
    static host jobs;
    cadre_world *const plain = sparkling_town((cadre_world_desc){.threads = 1});
    cadre_world *const tapped = sparkling_town((cadre_world_desc){
        .threads = threads, .always_parallel = threads > 1, .jobs = host_jobs(&jobs, kind)});
    CHECK_OK(cadre_set_profiler(plain, &(cadre_profiler){.timings = true}));
    CHECK_OK(cadre_set_profiler(tapped, &(cadre_profiler){.timings = true}));
    witness seer;
    attach(&seer, tapped, true);
    seer.snapshot = cadre_snapshot_create(tapped);
    seer.mirror = cadre_world_clone(plain, NULL);
    uint32_t failures = 0;
    for (uint32_t turn = 0; turn < 24; turn++) {
        seer.tap.steps = town_roll(seed, turn, 5) != 0;
        const cadre_status status = take_turn(plain, seed * 100 + turn);
        CHECK_EQ(take_turn(tapped, seed * 100 + turn), status);
        CHECK(strcmp(cadre_last_error(plain)->message, cadre_last_error(tapped)->message) == 0);
        CHECK(cadre_hash(plain) == cadre_hash(tapped));
        failures += status != CADRE_OK;
    }
    CHECK(failures > 0);
    for (uint32_t i = 0; i < 6; i++) /* which no tick left */
        CHECK_EQ(cadre_system_describe(tapped, i).runs, cadre_system_describe(plain, i).runs);
    CHECK_VALID(tapped);
    cadre_world_destroy(tapped);
    cadre_world_destroy(plain);
    cadre_world_destroy(seer.mirror);
    cadre_snapshot_destroy(seer.snapshot);
}

static void a_tapped_world_keeps_step_with_a_plain_one(void)
{
    run_twins(1, 1, HOST_NONE);
    run_twins(2, 3, HOST_NONE);
    run_twins(3, 4, HOST_REVERSE);
    run_twins(4, 4, HAS_THREADS ? HOST_THREADS : HOST_INLINE);
}

static void taps_hear_each_moment_in_order(void)
{
    cadre_world *const world = sparkling_town((cadre_world_desc){.threads = 2});
    witness all, few;
    attach(&all, world, true);
    attach(&few, world, false);
    CHECK_EQ(cadre_unstable_tap_add(world, &few.tap), CADRE_ERROR_ARGUMENT);
    CHECK(cadre_tick_partition(world, "fire") != CADRE_OK);
    check_heard(&all, "fire<RP6f7TRPO>");
    check_heard(&few, "fire<>");
    CHECK_OK(cadre_enable_system(world, "trade", false));
    CHECK_OK(cadre_tick(world));
    check_heard(&all, "<RP013n4n567TRPO>");
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    cadre_snapshot_destroy(snapshot);
    CHECK_OK(cadre_flush(world));
    check_heard(&all, "!<RP>");
    CHECK(tick_and_leave(world));
    CHECK_OK(cadre_recover(world));
    check_heard(&all, "fire<RP6TRPO>");
    cadre_world_destroy(cadre_world_clone(world, NULL));
    cadre_world_destroy(world);
    check_heard(&all, "X");
    check_heard(&few, "<>!<>fire<>X");
}

static void a_callback_may_halt_and_remove_but_not_write(void)
{
    cadre_world *const world = sparkling_town((cadre_world_desc){.threads = 1});
    witness first, second;
    attach(&first, world, true);
    attach(&second, world, true);
    first.meddles = first.halts = true;
    first.victim = &second.tap;
    cadre_stepper stepper = {.rate = 3};
    CHECK_OK(cadre_advance(world, &stepper, 1));
    CHECK_OK(cadre_last_error(world)->status);
    CHECK_EQ(stepper.ticks, 1);
    check_heard(&second, "");
    first = (witness){.tap = first.tap, .victim = &first.tap};
    CHECK_OK(cadre_advance(world, &stepper, 1));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Calendar)->day, 4);
    check_heard(&first, "<");
    cadre_world_destroy(world);
}

static void the_edges_are_those_that_are_drawn(void)
{
    cadre_world *const world = sparkling_town((cadre_world_desc){.threads = 1});
    const char *const drawing = written_by(cadre_plan_save_to, world);
    cadre_unstable_edge edge;
    uint32_t count = 0;
    for (; cadre_unstable_plan_edge(world, count, &edge); count++) {
        char line[1200];
        (void)snprintf(line, sizeof line, "s%u -> s%u [label=\"%s\\n%s, then %s\"]",
            (unsigned)edge.from, (unsigned)edge.to, edge.thing, edge.from_use, edge.to_use);
        CHECK_CONTAINS(drawing, line);
    }
    CHECK(count > 4);
    CHECK_EQ(count, occurrences(drawing, " -> "));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(taps_hear_each_moment_in_order);
    RUN(a_callback_may_halt_and_remove_but_not_write);
    RUN(the_edges_are_those_that_are_drawn);
    RUN(a_tapped_world_keeps_step_with_a_plain_one);
    return 0;
}
