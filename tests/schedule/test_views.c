/* Timings, hooks, timelines and plans. It leaves plan.dot and timeline.json for parse_views.py. */
#include "base/atomic.h"
#include "base/clock.h"
#include "support.h"

/* The same as in parse_views.py, which adds a long one. */
static const char *const odd_names[] = {"plain", "say \"hi\" \\", "\"]; s0 -> s1; //", "\\N\\l",
    "<b>&amp;</b>{a|b}", "two\nlines\t\x01", "d\xC3\xA9j\xC3\xA0 \xF0\x9F\x90\x99", "100%s%n",
    "cut\xE2\x82", "\xFF\xC0\xAF\xED\xA0\x80"};

/* Lets the clock move, however coarse it is. */
static void dawdle(const cadre_chunk *chunk)
{
    (void)chunk;
    for (const uint64_t start = cdr_nanoseconds(); cdr_nanoseconds() == start;) {
    }
}

static void never(const cadre_chunk *chunk)
{
    *chunk->verdict = false;
}

static cadre_world *watched_world(uint32_t threads, test_heap *heap)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "x"};
    static const cadre_system_desc condition = {.name = "never", .run = never};
    const cadre_system_desc desc = {"work", "A", &term, 1, dawdle, NULL};
    cadre_schema *schema = sample_schema();
    cadre_schema_add_system(schema, &desc, &(cadre_system_options){.name = "split", .grain = 2});
    cadre_schema_add_system(schema, &desc, &(cadre_system_options){.name = "draw", .pinned = true});
    cadre_schema_add_system(schema, &desc,
        &(cadre_system_options){.name = "off", .disabled = true});
    cadre_schema_add_system(schema, &desc,
        &(cadre_system_options){.name = "asked", .condition = &condition});
    cadre_world *world = make_world(schema, threads, heap);
    CHECK_OK(cadre_create_many(world, archetype_of(world, "A"), 40, &(cadre_row){0}, NULL));
    return world;
}

static void test_timings(void)
{
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        cadre_world *world = watched_world(threads, NULL);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(cadre_system_describe(world, 0).runs, 0);
        CHECK_OK(cadre_set_profiler(world, &(cadre_profiler){.timings = true}));
        for (int tick = 0; tick < 3; tick++)
            CHECK_OK(cadre_tick(world));
        CHECK_OK(cadre_set_profiler(world, NULL));
        CHECK_OK(cadre_tick(world));
        for (uint32_t i = 0; i < 4; i++) {
            const cadre_system_info info = cadre_system_describe(world, i);
            CHECK_EQ(info.runs, i < 2 ? 3 : 0);
            CHECK_EQ(info.rows, i < 2 ? 40 : 0);
            CHECK_EQ(info.last_nanoseconds > 0, i < 2);
            CHECK(info.longest_nanoseconds >= info.last_nanoseconds);
            CHECK(i >= 2 || info.total_nanoseconds > info.longest_nanoseconds);
            CHECK(info.pinned == (i == 1) && info.splits == (i != 1) && info.enabled == (i != 2));
        }
        CHECK_OK(cadre_set_profiler(world, &(cadre_profiler){.timings = true}));
        CHECK_EQ(cadre_system_describe(world, 0).total_nanoseconds, 0);
        cadre_world_destroy(world);
    }
}

typedef struct zones {
    const char *open[3]; /* by thread */
    uint32_t spans[4];   /* by position */
} zones;

static void zone_begin(void *context, const cadre_span *span)
{
    zones *self = context;
    CHECK(span->thread < 3 && !self->open[span->thread]);
    CHECK(span->position != 1 || (span->thread == 0 && strcmp(span->name, "draw") == 0));
    self->open[span->thread] = span->name;
}

static void zone_end(void *context, const cadre_span *span)
{
    zones *self = context;
    CHECK(self->open[span->thread] == span->name);
    self->open[span->thread] = NULL;
    cdr_atomic_add32(&self->spans[span->position], 1);
}

static void test_hooks_pair_up(void)
{
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        zones seen = {0};
        cadre_world *world = watched_world(threads, NULL);
        CHECK_OK(cadre_set_profiler(world, &(cadre_profiler){false, zone_begin, zone_end, &seen}));
        for (int tick = 0; tick < 10; tick++)
            CHECK_OK(cadre_tick(world));
        CHECK(!seen.open[0] && !seen.open[1] && !seen.open[2]);
        CHECK(seen.spans[0] >= 10 && seen.spans[1] == 10);
        CHECK(seen.spans[2] == 0 && seen.spans[3] == 10);
        cadre_world_destroy(world);
    }
}

static void test_timeline_is_bounded(void)
{
    test_heap heap = {0};
    cadre_world *world = watched_world(1, &heap);
    CHECK_OK(cadre_timeline_start(world, 10));
    for (int tick = 0; tick < 5; tick++)
        CHECK_OK(cadre_tick(world));
    for (size_t call = 1; call <= 2; call++) {
        heap.fail_at = heap.calls + call;
        CHECK_EQ(cadre_timeline_start(world, 0), CADRE_ERROR_MEMORY);
    }
    CHECK_EQ(cadre_timeline_start(world, UINT32_MAX), CADRE_ERROR_LIMIT);
    const char *text = written_by(cadre_timeline_save_to, world);
    CHECK_EQ(occurrences(text, "\"ph\":\"X\""), 10);
    CHECK_CONTAINS(text, "\"dropped_spans\":10");
    CHECK_OK(cadre_timeline_start(world, 0));
    CHECK_EQ(occurrences(written_by(cadre_timeline_save_to, world), "\"ph\":\"X\""), 0);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static bool refuse(void *context, const void *bytes, size_t size)
{
    (void)context;
    (void)bytes;
    (void)size;
    return false;
}

static void test_failed_output(void)
{
    cadre_world *world = watched_world(1, NULL);
    CHECK_OK(cadre_timeline_start(world, 0));
    CHECK_EQ(cadre_timeline_save_to(world, &(cadre_writer){refuse, NULL}), CADRE_ERROR_IO);
    CHECK_EQ(cadre_plan_save_to(world, &(cadre_writer){refuse, NULL}), CADRE_ERROR_IO);
    CHECK_EQ(cadre_plan_save_to(world, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_plan_save(world, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_plan_save(world, "absent/plan.dot"), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, "absent/plan.dot");
    CHECK_OK(cadre_timeline_stop(world));
    CHECK_EQ(cadre_timeline_save(world, "none.json"), CADRE_ERROR_ARGUMENT);
    CHECK(!fopen("none.json", "rb"));
    cadre_world_destroy(world);
}

static void test_names_stay_text(void)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "x"};
    static char long_name[20001];
    memset(long_name, 'w', sizeof long_name - 1);
    cadre_schema *schema = sample_schema();
    for (uint32_t i = 0; i <= LENGTH(odd_names); i++)
        cadre_schema_add_system(schema, &(cadre_system_desc){"work", "A", &term, 1, dawdle, NULL},
            &(cadre_system_options){.name = i < LENGTH(odd_names) ? odd_names[i] : long_name,
                .partition = i % 2 ? "\"odd\" \\" : NULL});
    cadre_world *world = make_world(schema, 2, NULL);
    CHECK_OK(cadre_timeline_start(world, 0));
    CHECK_OK(cadre_tick(world));
    CHECK_CONTAINS(written_by(cadre_plan_save_to, world), "[label=\"say \\\"hi\\\" \\\\\"]");
    CHECK_CONTAINS(written_by(cadre_timeline_save_to, world), "\"two\\u000alines\\u0009\\u0001\"");
    CHECK_OK(cadre_plan_save(world, "plan.dot"));
    CHECK_OK(cadre_timeline_save(world, "timeline.json"));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_timings);
    RUN(test_hooks_pair_up);
    RUN(test_timeline_is_bounded);
    RUN(test_failed_output);
    RUN(test_names_stay_text);
    return 0;
}
