/* Lists and runs of many matches under steady change, and the memory that a burst leaves. */
#include "query_world.h"

#define UNITS 40000U
#define LONG 300U /* ticks, in which every query is looked at twice */

static void pass(const units *u, uint32_t ticks)
{
    while (ticks-- > 0)
        CHECK_OK(cadre_tick(u->world));
}

static void check_forms(const units *u, cadre_query query, const bool *matches)
{
    const cadre_slots list = cadre_query_list(u->world, query);
    const cadre_runs runs = cadre_query_runs(u->world, query);
    uint32_t count = 0, run_count = 0;
    for (uint32_t slot = 1; slot <= UNITS; slot++) {
        if (matches[slot] && !matches[slot - 1]) {
            CHECK(run_count < runs.count);
            CHECK(runs.runs[run_count].first == slot && runs.runs[run_count].before == count);
            run_count++;
        }
        if (matches[slot])
            CHECK(count < list.count && list.items[count++] == slot);
    }
    CHECK(count == list.count && run_count == runs.count);
}

/* Changes are few or many, spread out or in one place, and seen by one run or by several. */
static void forms_follow_any_pattern_of_change(void)
{
    static bool matches[UNITS + 1];
    const units u = make_units(UNITS, NULL);
    const cadre_query query = query_of(&u, "Unit: c, !d");
    rng random = {5};
    for (uint32_t slot = 1; slot <= UNITS; slot++) {
        matches[slot] = slot < UNITS / 2 ? rng_below(&random, 8) == 0 : slot % 5000 < 700;
        give(&u, C, slot);
        if (!matches[slot])
            give(&u, D, slot);
    }
    for (uint32_t round = 0; round < 200; round++) {
        const uint32_t width = rng_below(&random, 2) ? UNITS : 40;
        const uint32_t first = 1 + rng_below(&random, UNITS - width + 1);
        for (uint32_t runs = 1 + rng_below(&random, 3); runs > 0; runs--) {
            for (uint32_t left = 1U << rng_below(&random, 8); left > 0; left--) {
                const uint32_t slot = first + rng_below(&random, width);
                (matches[slot] ? give : take)(&u, D, slot);
                matches[slot] = !matches[slot];
            }
            CHECK(cadre_query_count(u.world, query) > 0);
        }
        check_forms(&u, query, matches);
    }
    CHECK_VALID(u.world);
    cadre_world_destroy(u.world);
}

static void burst(const units *u, cadre_query query)
{
    for (uint32_t slot = 1; slot <= UNITS; slot += 2)
        give(u, C, slot);
    CHECK_EQ(cadre_query_list(u->world, query).count, UNITS / 2);
    CHECK_EQ(cadre_query_runs(u->world, query).count, UNITS / 2);
}

static void calm(const units *u)
{
    for (uint32_t slot = 3; slot < UNITS - 2; slot += 2)
        take(u, C, slot);
}

static void a_burst_is_returned(void)
{
    for (int asked = 0; asked < 2; asked++) {
        const units u = make_units(UNITS, NULL);
        const cadre_query query = query_of(&u, "Unit: c");
        burst(&u, query);
        const size_t peak = cadre_query_describe(u.world, query).bytes;
        pass(&u, LONG);
        CHECK_EQ(cadre_query_describe(u.world, query).bytes, peak);
        calm(&u);
        if (asked)
            CHECK_LIST(cadre_query_list(u.world, query), 1, UNITS - 1);
        pass(&u, LONG);
        CHECK(cadre_query_describe(u.world, query).bytes < (asked ? 2500U : 10000U));
        CHECK_LIST(cadre_query_list(u.world, query), 1, UNITS - 1);
        CHECK_EQ(cadre_query_runs(u.world, query).count, 2);
        burst(&u, query);
        CHECK_EQ(cadre_query_describe(u.world, query).rebuilds, 1);
        CHECK_VALID(u.world);
        cadre_world_destroy(u.world);
    }
}

CADRE_REFS(Spark);
CADRE_ARCHETYPE(Spark, CADRE_REQUIRED(uint32_t, age), CADRE_TAG(lit));

CADRE_EACH(burn, Spark, CADRE_WRITE(age), CADRE_WITH(lit))
{
    ++*age;
}

/* The system skips its preparation while nothing changes, and holds on to the query's list. */
static void a_system_outlives_the_list_that_it_was_using(void)
{
    for (int starved = 0; starved < 2; starved++) {
        test_heap heap = {0};
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Spark);
        CADRE_ADD_SYSTEM(schema, burn);
        const units u = {.world = make_world(schema, 1, &heap)};
        const cadre_component lit = CADRE_COMPONENT_OF(u.world, Spark, lit);
        CHECK_OK(CADRE_CREATE_MANY(u.world, Spark, UNITS, NULL));
        for (uint32_t slot = 1; slot <= UNITS; slot += 2)
            CHECK_OK(cadre_add(u.world, lit, 0, slot));
        pass(&u, 1);
        for (uint32_t slot = 7; slot <= UNITS; slot += 2)
            CHECK_OK(cadre_remove(u.world, lit, 0, slot));
        pass(&u, 1);
        /* The first request is for the smaller pool, which it can do without. */
        heap.fail_at = starved ? heap.calls + 1 : 0;
        pass(&u, LONG);
        CHECK_EQ(heap.failures, starved);
        CHECK(cadre_get_query_stats(u.world).bytes < 10000);
        CHECK_EQ(*CADRE_GET(u.world, Spark, age, (SparkRef){5}), LONG + 2);
        CHECK_EQ(*CADRE_GET(u.world, Spark, age, (SparkRef){7}), 1);
        CHECK_VALID(u.world);
        cadre_world_destroy(u.world);
    }
}

static void a_burst_of_queries_is_returned(void)
{
    static cadre_query queries[3000];
    test_heap heap = {0};
    const units u = make_units(10, &heap);
    pass(&u, 1);
    const size_t bytes = heap.bytes;
    for (uint32_t i = 0; i < 3000; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "Unit: stock[%u]", (unsigned)i);
        queries[i] = query_of(&u, text);
    }
    for (uint32_t i = 0; i < 3000; i++) {
        if (i != 5)
            CHECK_OK(cadre_query_release(u.world, queries[i]));
    }
    pass(&u, LONG);
    CHECK(heap.bytes < bytes + 4096);
    CHECK_EMPTY(cadre_query_list(u.world, queries[5]));
    CHECK(cadre_query_release(u.world, queries[2999]) != CADRE_OK);
    CHECK_EQ(cadre_query_count(u.world, query_of(&u, "Unit")), 10);
    CHECK(same_query(query_of(&u, "Unit: stock[5]"), queries[5]));
    cadre_world_destroy(u.world);
}

int main(void)
{
    RUN(forms_follow_any_pattern_of_change);
    RUN(a_burst_is_returned);
    RUN(a_system_outlives_the_list_that_it_was_using);
    RUN(a_burst_of_queries_is_returned);
    return 0;
}
