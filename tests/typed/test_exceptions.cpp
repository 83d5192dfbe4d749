/* An exception that leaves typed code is the tick's error, on whichever thread it is thrown. */
#include "check.h"

#include <stdexcept>
#include <string>

#if defined(__GLIBC__) && !defined(CADRE_NO_THREADS)
#include <pthread.h>
#define ENDS_THREADS_BY_UNWINDING 1
#endif

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, visits),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(int32_t, rare, .sparse = true));

static cadre_world *populate(cadre_schema *schema, uint32_t threads, uint32_t units)
{
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, int32_t);
    cadre_world *world = make_world(schema, threads, nullptr);
    for (uint32_t i = 0; i < units; i++)
        CHECK(CADRE_CREATE(world, Unit, .rare = CADRE_SOME(0)).slot);
    return world;
}

static void stumble(UnitRef unit, UnitCommands units)
{
    cadre_string name = {};
    CHECK_OK(cadre_string_set(&name, "seen"));
    CHECK_OK(CADRE_SET(units, Unit, name, unit, name));
    if (unit.slot % 300 == 250)
        throw std::runtime_error("unit " + std::to_string(unit.slot));
}

CADRE_EACH(in_one_call, Unit, CADRE_WRITE(visits), CADRE_COMMANDS(Unit, units))
{
    stumble(self, units);
    ++*visits;
}

/* A sparse component makes a call of each entity. */
CADRE_EACH(in_many_calls, Unit, CADRE_WRITE(visits), CADRE_READ(rare), CADRE_COMMANDS(Unit, units))
{
    stumble(self, units);
    ++*visits;
}

CADRE_SYSTEM(count, CADRE_WRITE_GLOBAL(int32_t, runs))
{
    ++*runs;
}

static void an_exception_ends_one_visit(uint32_t threads, bool sparse)
{
    cadre_schema *schema = cadre_schema_create();
    if (sparse)
        CADRE_ADD_SYSTEM(schema, in_many_calls, .name = "walk", .grain = 100);
    else
        CADRE_ADD_SYSTEM(schema, in_one_call, .name = "walk", .grain = 100);
    CADRE_ADD_SYSTEM(schema, count);
    cadre_world *world = populate(schema, threads, 20000);
    for (int32_t ticks = 1; ticks <= 3; ticks++) {
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_HOOK);
        CHECK_ERROR(world, CADRE_ERROR_HOOK, "system walk: an exception was thrown: unit 250 (at ");
        CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), ticks);
        for (UnitRef unit = {1}; unit.slot <= 20000; unit.slot++) {
            const bool visited = unit.slot % 300 != 250;
            CHECK_EQ(*CADRE_GET(world, Unit, visits, unit), visited ? ticks : 0);
            CHECK(CADRE_HAS(world, Unit, name, unit));
        }
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void visits_end_alike_on_any_threads()
{
    for (uint32_t threads = 1; threads <= 4; threads++) {
        an_exception_ends_one_visit(threads, false);
        an_exception_ends_one_visit(threads, true);
    }
}

CADRE_SYSTEM(third_throws, CADRE_WRITE_GLOBAL(int32_t, runs))
{
    if (++*runs == 3)
        throw 7;
}

static void a_system_runs_again_after_anything_is_thrown()
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_SYSTEM(schema, third_throws);
    cadre_world *world = populate(schema, 1, 0);
    for (int ticks = 1; ticks <= 5; ticks++)
        CHECK_EQ(cadre_tick(world), ticks == 3 ? CADRE_ERROR_HOOK : CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "it is no std::exception");
    CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), 5);
    cadre_world_destroy(world);
}

CADRE_CONDITION(second_throws, CADRE_LOCAL(int32_t, asked))
{
    if (++*asked == 2)
        throw std::logic_error("undecided");
    return true;
}

static void a_condition_that_throws_is_false()
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_SYSTEM(schema, count, .condition = CADRE_IF(second_throws));
        cadre_world *world = populate(schema, threads, 0);
        for (int ticks = 1; ticks <= 3; ticks++)
            CHECK_EQ(cadre_tick(world), ticks == 2 ? CADRE_ERROR_HOOK : CADRE_OK);
        CHECK_ERROR(world, CADRE_ERROR_HOOK, "undecided");
        CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), 2);
        cadre_world_destroy(world);
    }
}

/* It owns memory, and fills a cache line to the end. */
CADRE_STRUCT(Census, CADRE_FIELD(cadre_string, note), CADRE_ARRAY(int32_t, counts, 12));

static void start_badly(Census *part)
{
    CHECK_OK(cadre_string_set(&part->note, "begun"));
    throw std::runtime_error("no start");
}

static void merge_badly(Census *total, const Census *part)
{
    total->counts[11] += part->counts[11];
    if (total->counts[11] % 300 == 0)
        throw std::runtime_error("at " + std::to_string(total->counts[11]));
}

CADRE_EACH(bad_merge, Unit, CADRE_REDUCE(Census, census, merge_badly))
{
    CHECK_OK(cadre_string_set(&census->note, "counted"));
    census->counts[11]++;
}

CADRE_EACH(bad_start, Unit, CADRE_REDUCE(Census, census, merge_badly, start_badly))
{
    census->counts[11]++;
}

static void a_reduction_goes_on_after_an_exception(uint32_t threads, bool in_start)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Census);
    if (in_start)
        CADRE_ADD_SYSTEM(schema, bad_start, .grain = 100);
    else
        CADRE_ADD_SYSTEM(schema, bad_merge, .grain = 100);
    cadre_world *world = populate(schema, threads, 30000);
    for (int32_t ticks = 1; ticks <= 2; ticks++) {
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_HOOK);
        const char *first =
            ticks == 1 ? "bad_merge: an exception was thrown: at 300 (" : ": at 30300 (";
        CHECK_ERROR(world, CADRE_ERROR_HOOK, in_start ? "no start" : first);
        CHECK_EQ(CADRE_GET_GLOBAL(world, Census)->counts[11], 30000 * ticks);
    }
    cadre_world_destroy(world);
}

static void reductions_fail_alike_on_any_threads()
{
    for (uint32_t threads = 1; threads <= 3; threads++) {
        a_reduction_goes_on_after_an_exception(threads, false);
        a_reduction_goes_on_after_an_exception(threads, true);
    }
}

#ifdef ENDS_THREADS_BY_UNWINDING

static int reason;

CADRE_SYSTEM(quit)
{
    pthread_exit(&reason);
}

/* Without a world, which would be left in the middle of a tick. */
static void *run_quit(void *)
{
    const cadre_chunk chunk = {};
    cadre_impl_system_of_quit.run(&chunk);
    return nullptr;
}

static void a_thread_may_still_end()
{
    pthread_t thread;
    void *result = nullptr;
    CHECK_EQ(pthread_create(&thread, nullptr, run_quit, nullptr), 0);
    CHECK_EQ(pthread_join(thread, &result), 0);
    CHECK(result == &reason);
}

#endif

int main()
{
#ifdef __EMSCRIPTEN__ /* which catches nothing unless it is asked to */
    return 77;
#endif
    RUN(visits_end_alike_on_any_threads);
    RUN(a_system_runs_again_after_anything_is_thrown);
    RUN(a_condition_that_throws_is_false);
    RUN(reductions_fail_alike_on_any_threads);
#ifdef ENDS_THREADS_BY_UNWINDING
    RUN(a_thread_may_still_end);
#endif
    return 0;
}
