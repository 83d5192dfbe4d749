/* Running again: the same program passes, and a changed one is told what it did otherwise. */
#include "fleet.h"
#include "reading.h"
#include "town.h"

CADRE_REFS(Ant);
CADRE_STRUCT(Spot, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_ARCHETYPE(Ant, CADRE_REQUIRED(Spot, spot), CADRE_REQUIRED(int32_t, food, .tracked = true),
    CADRE_ISOTOPE(int32_t, load));
CADRE_STRUCT(Nest, CADRE_FIELD(int32_t, tick), CADRE_FIELD(int32_t, store));
CADRE_STRUCT(Tally, CADRE_FIELD(int32_t, count));
CADRE_STRUCT(Call, CADRE_FIELD(int32_t, pitch));

typedef enum bug {
    NO_BUG,
    STUMBLES,
    STARVES,
    LIFTS,
    SHOUTS,
    HOARDS,
    HATCHES
} bug;

static bug present_bug;
static int32_t bug_tick;

static bool strikes(bug kind, const Nest *nest)
{
    return present_bug == kind && nest->tick == bug_tick;
}

CADRE_SYSTEM(chime, CADRE_WRITE_GLOBAL(Nest, nest), CADRE_LOCAL(Tally, tally))
{
    nest->tick = ++tally->count;
    nest->store += strikes(HOARDS, nest);
}

CADRE_EACH(walk, Ant, CADRE_WRITE(spot), CADRE_READ_GLOBAL(Nest, nest))
{
    spot->x++;
    spot->y += 2 + (strikes(STUMBLES, nest) && self.slot == 2);
}

CADRE_EACH(walk_across, Ant, CADRE_WRITE(spot))
{
    spot->x++;
}

CADRE_EACH(walk_down, Ant, CADRE_WRITE(spot))
{
    spot->y += 2;
}

CADRE_EACH(feed, Ant, CADRE_WRITE(food), CADRE_COMMANDS(Ant, ants), CADRE_READ_GLOBAL(Nest, nest))
{
    ++*food;
    if (self.slot == 3 && strikes(STARVES, nest))
        CADRE_DELETE(ants, Ant, self);
    if (self.slot == 3 && strikes(LIFTS, nest))
        CADRE_SET_ISOTOPE(ants, Ant, load, 7, self, 5);
    if (self.slot == 3 && strikes(HATCHES, nest))
        CADRE_CREATE(ants, Ant);
}

CADRE_EACH(report, Ant, CADRE_READ(spot), CADRE_EMITS(Call, calls), CADRE_READ_GLOBAL(Nest, nest))
{
    CADRE_EMIT(calls, Call, (Call){spot->y + (strikes(SHOUTS, nest) && self.slot == 2)});
}

/* It keeps every kind of state that a system can. */
CADRE_SYSTEM(audit, CADRE_CHANGES(Ant, food, food), CADRE_RECEIVES(Call, calls),
    CADRE_LOCAL(Tally, own), CADRE_WRITE_GLOBAL(Tally, tally), CADRE_TIME(time))
{
    (void)time;
    own->count += (int32_t)(food.changed.count + calls.count);
    tally->count = own->count;
}

enum {
    AUDITED = 1,
    RENAMED = 2, /* with aliases */
    SPLIT = 4,
    FED_FIRST = 8,
    UNFED = 16,
    REPORTS_FIRST = 32,
    WALKS_TWICE = 64,
    STRIDES = 128 /* renamed without one */
};

static cadre_world *anthill(unsigned edits, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_GLOBAL(schema, Nest);
    CADRE_ADD_EVENT(schema, Call, .for_host = true);
    CADRE_ADD_SYSTEM(schema, chime, .name = edits & RENAMED ? "ring" : "chime",
        .alias = edits & RENAMED ? "chime" : NULL, .partition = "time");
    if (edits & REPORTS_FIRST)
        CADRE_ADD_SYSTEM(schema, report);
    if (edits & FED_FIRST)
        CADRE_ADD_SYSTEM(schema, feed);
    if (edits & SPLIT) {
        CADRE_ADD_SYSTEM(schema, walk_across);
        CADRE_ADD_SYSTEM(schema, walk_down);
    } else {
        CADRE_ADD_SYSTEM(schema, walk, .name = edits & STRIDES ? "stride" : "walk");
    }
    if (edits & WALKS_TWICE)
        CADRE_ADD_SYSTEM(schema, walk_down);
    if (!(edits & (FED_FIRST | UNFED)))
        CADRE_ADD_SYSTEM(schema, feed, .name = edits & RENAMED ? "dine" : "feed",
            .alias = edits & RENAMED ? "feed" : NULL);
    if (!(edits & REPORTS_FIRST))
        CADRE_ADD_SYSTEM(schema, report);
    if (edits & AUDITED) {
        CADRE_ADD_GLOBAL(schema, Tally);
        CADRE_ADD_SYSTEM(schema, audit);
    }
    return make_world(schema, 1, heap);
}

/* The recorder outlives its world. */
static cadre_recorder *record_anthill(unsigned edits, bool inputs_only, int32_t ticks,
    test_heap *heap)
{
    present_bug = NO_BUG;
    cadre_world *const world = anthill(edits, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Ant, 4, NULL));
    cadre_recorder *const recorder = start_recorder(world, NULL,
        (cadre_recorder_options){.keyframe_ticks = 5, .inputs_only = inputs_only});
    for (int32_t tick = 1; tick <= ticks; tick++) {
        if (tick % 4 == 2)
            CHECK(CADRE_CREATE(world, Ant, .food = tick).slot);
        if (tick == 7) {
            CHECK_OK(CADRE_DELETE(world, Ant, (AntRef){4}));
            CHECK_OK(cadre_flush(world));
            CHECK_OK(CADRE_EMIT(world, Call, (Call){-1}));
        }
        if ((tick == 9 || tick == 10) && !(edits & UNFED))
            CHECK_OK(cadre_enable_system(world, "feed", tick == 10));
        if (tick == 9 && (edits & AUDITED))
            CHECK_OK(cadre_enable_system(world, "audit", true));
        CHECK_OK(tick == 3 ? cadre_tick_partition(world, "time") : cadre_tick(world));
    }
    cadre_world_destroy(world);
    return recorder;
}

static cadre_divergence rerun(cadre_recorder *recorder, cadre_world *world,
    cadre_rerun_options options)
{
    cadre_divergence divergence;
    if (cadre_recording_rerun(cadre_recorder_recording(recorder), world, &options, &divergence))
        check_failed(__FILE__, __LINE__, "%s", cadre_last_error(world)->message);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    return divergence;
}

static cadre_divergence check_told(cadre_recorder *recorder, unsigned edits, const char *message)
{
    const cadre_divergence divergence =
        rerun(recorder, anthill(edits, NULL), (cadre_rerun_options){0});
    if (strcmp(divergence.message, message) != 0)
        check_failed(__FILE__, __LINE__, "edits %u: \"%s\"", edits, divergence.message);
    CHECK_EQ(divergence.found, *message != '\0');
    return divergence;
}

static void changes_that_keep_the_results_pass(void)
{
    static const unsigned harmless[] = {
        0, AUDITED, RENAMED, STRIDES, SPLIT, FED_FIRST, AUDITED | RENAMED | SPLIT};
    for (unsigned then = 0; then <= AUDITED; then++) {
        cadre_recorder *const recorder = record_anthill(then, false, 12, NULL);
        for (uint32_t i = 0; i < LENGTH(harmless); i++)
            CHECK_EQ(check_told(recorder, harmless[i], "").tick, 12);
        CHECK_OK(cadre_recorder_stop(recorder));
    }
}

static void each_bug_is_told_with_its_system_and_values(void)
{
    static const char *const messages[] = {"",
        "tick 6, system walk: Ant 2: spot.y is 11, but was recorded as 10",
        "tick 6, system feed: Ant 3: deleting is present, but was recorded as absent",
        "tick 6, system feed: Ant 3: load[7] is 5, but was recorded as absent",
        "tick 6, system report: Call[1].pitch is 11, but was recorded as 10",
        "tick 6, system chime: Nest.store is 1, but was recorded as 0",
        "tick 6, system feed: Ant 7 is present, but was recorded as absent"};
    cadre_recorder *const recorder = record_anthill(0, false, 12, NULL);
    bug_tick = 6;
    for (present_bug = STUMBLES; present_bug <= HATCHES; present_bug = (bug)(present_bug + 1)) {
        check_told(recorder, 0, messages[present_bug]);
        check_told(recorder, AUDITED | FED_FIRST, messages[present_bug]);
    }
    present_bug = STUMBLES;
    const cadre_divergence found = check_told(recorder, STRIDES,
        "tick 6, system stride, which is new: Ant 2: spot.y is 11, but was recorded as 10");
    CHECK(found.located && found.tick == 6 && found.by == CADRE_STEP_SYSTEM && found.slot == 2 &&
          found.entity.id == 2);
    char all[2000];
    (void)snprintf(all, sizeof all, "%s %s %s %s %s %s", found.system, found.archetype, found.name,
        found.field, found.recorded, found.now);
    CHECK_CONTAINS(all, "stride Ant spot y 10 11");
    CHECK(!rerun(recorder, anthill(0, NULL), (cadre_rerun_options){.to = 5}).found);
    CHECK(!rerun(recorder, anthill(0, NULL), (cadre_rerun_options){.from = 6}).found);
    CHECK_EQ(rerun(recorder, anthill(0, NULL), (cadre_rerun_options){.from = 3}).tick, 6);

    present_bug = NO_BUG;
    check_told(recorder, UNFED,
        "tick 1, system feed, which is gone: Ant 1: food is 0, but was recorded as 1");
    check_told(recorder, WALKS_TWICE,
        "tick 1, system walk_down, which is new: Ant 1: spot.y is 4, but was recorded as 2");
    check_told(recorder, REPORTS_FIRST,
        "tick 1, system report: Call[0].pitch is 0, but was recorded as 2");
    CHECK_OK(cadre_recorder_stop(recorder));
}

static void a_recording_of_inputs_names_the_tick(void)
{
    cadre_recorder *const recorder = record_anthill(0, true, 12, NULL);
    check_told(recorder, 0, "");
    check_told(recorder, SPLIT, "");
    present_bug = STUMBLES;
    bug_tick = 8;
    cadre_divergence found = rerun(recorder, anthill(0, NULL), (cadre_rerun_options){.from = 2});
    CHECK(found.found && found.tick == 8 && !found.located);
    found = rerun(recorder, anthill(AUDITED, NULL), (cadre_rerun_options){0});
    CHECK_CONTAINS(found.message, "systems' state");
    CHECK_OK(cadre_recorder_stop(recorder));
}

/* At any thread count, and through sorts, rollbacks and a migration. */
static void busy_worlds_run_again_as_recorded(void)
{
    for (uint32_t seed = 1; seed <= 4; seed++) {
        cadre_schema *const schema = fleet_schema();
        town_declare(schema);
        cadre_world *const world = fleet_create(20, 1, NULL);
        CHECK_OK(cadre_migrate(world, schema, NULL));
        town_populate(world, 20, 80);
        cadre_recorder *const recorder = start_recorder(world, NULL,
            (cadre_recorder_options){.keyframe_ticks = 9, .inputs_only = seed == 4});
        cadre_snapshot *earlier = NULL;
        for (uint32_t tick = 1; tick <= 30; tick++) {
            if (tick == 14)
                CHECK_OK(cadre_migrate(world, schema, NULL));
            if (tick == 17)
                earlier = cadre_snapshot_create(world);
            if (tick == 22)
                CHECK_OK(cadre_snapshot_restore(world, earlier));
            fleet_steer(world, tick);
            town_day(world, seed * 100 + tick);
        }
        cadre_world *const other = make_world(schema, seed, NULL);
        cadre_divergence divergence;
        CHECK_OK(cadre_recording_rerun(cadre_recorder_recording(recorder), other, NULL,
            &divergence));
        CHECK(!divergence.found && cadre_hash(other) == cadre_hash(world));
        CHECK_OK(cadre_recorder_stop(recorder));
        cadre_snapshot_destroy(earlier);
        cadre_world_destroy(other);
        cadre_world_destroy(world);
    }
}

CADRE_EXTENSION(Winged, Ant, CADRE_TAG(wings));

static void check_refused_rerun(cadre_recorder *recorder, cadre_schema *schema,
    cadre_rerun_options options, const char *part)
{
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_recording *const recording = cadre_recorder_recording(recorder);
    cadre_divergence divergence;
    const cadre_status status = cadre_recording_rerun(recording, world, &options, &divergence);
    CHECK(status != CADRE_OK && !divergence.found);
    CHECK_ERROR(world, status, part);
    CHECK_CONTAINS(cadre_recording_error(recording)->message, part);
    cadre_world_destroy(world);
}

static cadre_schema *bare_ants(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    return schema;
}

static void what_cannot_be_compared_is_refused(void)
{
    const cadre_rerun_options all = {0};
    cadre_recorder *const recorder = record_anthill(0, false, 4, NULL);
    check_refused_rerun(recorder, fleet_schema(), all, "archetype Ant is only in the recording");
    cadre_schema *schema = bare_ants();
    CADRE_ADD_EXTENSION(schema, Winged);
    check_refused_rerun(recorder, schema, all, "Ant.wings is not in the recording");
    schema = bare_ants();
    cadre_schema_add_global(schema,
        &(cadre_type){.name = "Nest", .kind = CADRE_TYPE_INT, .size = 8, .alignment = 4}, NULL);
    check_refused_rerun(recorder, schema, all, "the type Nest is not as it is in the recording");
    check_refused_rerun(recorder, bare_ants(), (cadre_rerun_options){.from = 2},
        "tick 3 cannot be run again");
    check_refused_rerun(recorder, bare_ants(), (cadre_rerun_options){.to = 5}, "tick 5 is not in");
    check_refused_rerun(recorder, bare_ants(), (cadre_rerun_options){.from = 4}, "no tick to run");
    CHECK_EQ(cadre_recording_rerun(NULL, NULL, NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_OK(cadre_recorder_stop(recorder));
}

static void a_failed_allocation_is_no_divergence(void)
{
    static test_heap heap;
    cadre_recorder *const recorder = record_anthill(0, false, 2, &heap);
    cadre_world *const world = anthill(AUDITED, &heap);
    present_bug = STUMBLES;
    bug_tick = 2;
    for (size_t nth = 1; heap.failures + 1 == nth; nth++) {
        heap.fail_at = heap.calls + nth;
        cadre_divergence found;
        const cadre_status status =
            cadre_recording_rerun(cadre_recorder_recording(recorder), world, NULL, &found);
        heap.fail_at = 0;
        CHECK(status == CADRE_OK
                  ? strstr(found.message, "tick 2, system walk: Ant 2: spot.y") != NULL
                  : status == CADRE_ERROR_MEMORY && !found.found);
    }
    CHECK(heap.failures > 100);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_OK(cadre_recorder_stop(recorder));
    CHECK_EQ(heap.blocks, 0);
}

int main(void)
{
    RUN(changes_that_keep_the_results_pass);
    RUN(each_bug_is_told_with_its_system_and_values);
    RUN(a_recording_of_inputs_names_the_tick);
    RUN(busy_worlds_run_again_as_recorded);
    RUN(what_cannot_be_compared_is_refused);
    RUN(a_failed_allocation_is_no_divergence);
    return 0;
}
