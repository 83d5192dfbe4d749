/* What a recording holds, and what a recorder does when things go wrong. */
#include "../../addons/record/reader.h"
#include "fleet.h"
#include "reading.h"
#include "realm.h"

#define FIXTURES CADRE_SOURCE_DIR "/tests/fixtures/"

enum {
    TICKS = 24,
    FIXTURE_BOATS = 70
};

static const cadre_recorder_options usual = {0};

typedef struct file_bytes {
    unsigned char bytes[1 << 16];
    size_t size;
} file_bytes;

static void read_file(const char *path, file_bytes *to)
{
    FILE *const file = fopen(path, "rb");
    CHECK(file);
    to->size = fread(to->bytes, 1, sizeof to->bytes, file);
    CHECK(to->size < sizeof to->bytes && fclose(file) == 0);
}

static void record_fleet(const char *path, uint32_t boats, uint32_t ticks,
    cadre_recorder_options options, uint64_t *hashes)
{
    cadre_world *const world = fleet_create(boats, 1, NULL);
    cadre_recorder *const recorder = start_recorder(world, path, options);
    fleet_run(world, 0, ticks, hashes);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

static uint64_t last_tick(cadre_recorder *recorder)
{
    return cadre_recording_describe(cadre_recorder_recording(recorder)).last_tick;
}

static void steps_say_who_changed_what(void)
{
    uint64_t hashes[TICKS + 1];
    record_fleet("fleet.recording", 600, TICKS, usual, hashes);
    cadre_recording *const recording = open_recording("fleet.recording");
    CHECK_EQ(check_states(recording, hashes), TICKS);

    static const cadre_step_kind kinds[] = {CADRE_STEP_HOST, CADRE_STEP_DELETION,
        CADRE_STEP_PACKING, CADRE_STEP_HOST, CADRE_STEP_DELETION, CADRE_STEP_PACKING,
        CADRE_STEP_SYSTEM, CADRE_STEP_SYSTEM, CADRE_STEP_SYSTEM, CADRE_STEP_EXPIRY,
        CADRE_STEP_DELETION, CADRE_STEP_PACKING};
    const cadre_recorded_tick *tick = cadre_recording_tick(recording, 8);
    CHECK(tick && tick->number == 8 && !tick->partitions && !tick->restarts);
    CHECK_EQ(tick->step_count, LENGTH(kinds));
    uint64_t hash = cadre_hash(cadre_unstable_recording_step(recording, 8, 0));
    CHECK(hash == hashes[7]);
    for (uint32_t i = 0; i < LENGTH(kinds); i++) {
        CHECK_EQ(tick->steps[i].kind, kinds[i]);
        CHECK_EQ(tick->steps[i].flush, i < 3);
        const uint64_t after = cadre_hash(cadre_unstable_recording_step(recording, 8, i + 1));
        CHECK_EQ(after != hash, tick->steps[i].size != 0);
        hash = after;
    }
    CHECK(hash == hashes[8]);
    CHECK(strcmp(tick->steps[6].system, "sail") == 0 && tick->steps[6].ran);
    CHECK(tick->steps[6].rows > 500 && tick->steps[6].size > 500 * sizeof(Place));

    tick = cadre_recording_tick(recording, 7);
    CHECK(tick && strcmp(tick->partitions, "sea") == 0);
    CHECK_EQ(tick->step_count, 8);
    cadre_unstable_tick_summary summaries[TICKS];
    CHECK_OK(cadre_unstable_recording_summarise(recording, 1, TICKS, summaries));
    CHECK_EQ(summaries[6].microseconds, (tick->nanoseconds + 500) / 1000);
    CHECK(cadre_unstable_recording_summarise(recording, 2, TICKS, summaries) != CADRE_OK);

    const cadre_unstable_recorded_schedule *const plan =
        cadre_unstable_recording_schedule(recording, 0);
    CHECK(plan && plan->system_count == 3 && plan->edge_count == 2);
    CHECK(strcmp(plan->systems[2].partition, "shore") == 0);
    CHECK(strcmp(plan->systems[1].archetype, "Boat") == 0);
    CHECK(strcmp(plan->systems[1].terms[0].component, "stores") == 0);
    CHECK(plan->systems[1].terms[0].writes && !plan->systems[1].terms[1].writes);
    CHECK(strcmp(plan->systems[2].terms[0].cell, "Wreck") == 0);
    CHECK_CONTAINS(plan->edges[0].thing, "Boat");

    /* A twin finds its own way, a little at a time. */
    cadre_recording *const twin = cadre_unstable_recording_twin(recording);
    int calls = 0;
    for (bool arrived = false; !arrived; calls++)
        CHECK_OK(cadre_unstable_recording_approach(twin, 5, &arrived));
    CHECK(calls == 6 && hash_at(twin, 5) == hashes[5] && cadre_unstable_recording_epoch(twin) == 1);
    cadre_recording_close(twin);
    cadre_recording_close(recording);
}

CADRE_EACH(drift, Boat, CADRE_WRITE(place), CADRE_READ(course))
{
    place->x += course->x;
    place->y += course->y;
}

static void steady_motion_takes_next_to_nothing(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Boat);
    CADRE_ADD_SYSTEM(schema, drift);
    cadre_world *const world = make_world(schema, 1, NULL);
    rng random = {1};
    for (int i = 0; i < 2000; i++)
        CADRE_CREATE(world, Boat, .place = {1100 + (float)rng_below(&random, 800000) / 1000, 5000},
            .course = {(float)rng_below(&random, 1000) / 999, 0.3F});
    cadre_recorder *const recorder = start_recorder(world, NULL, usual);
    for (int i = 0; i < 10; i++)
        CHECK_OK(cadre_tick(world));
    cadre_unstable_tick_summary last;
    CHECK_OK(cadre_unstable_recording_summarise(cadre_recorder_recording(recorder), 10, 1, &last));
    CHECK(last.bytes < 2000 * sizeof(Place) / 50);
    CHECK(hash_at(cadre_recorder_recording(recorder), 10) == cadre_hash(world));
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

typedef struct heard {
    uint32_t wrecks, hails, flares;
} heard;

static void hear(void *context, const cadre_recorded_step *step, const cadre_type *type,
    cadre_events events)
{
    heard *const sums = context;
    const uint32_t *const numbers = events.items;
    if (strcmp(type->name, "Hail") == 0) {
        CHECK(step->kind == CADRE_STEP_HOST && events.count == 1);
        sums->hails += numbers[0];
    } else if (strcmp(type->name, "Wreck") == 0) {
        CHECK(strcmp(step->system, "eat") == 0);
        sums->wrecks += events.count;
    } else {
        CHECK(strcmp(step->system, "salvage") == 0);
        for (uint32_t i = 0; i < events.count; i++)
            CHECK_EQ(numbers[i], ++sums->flares);
    }
}

static void events_are_heard_once_each(void)
{
    uint64_t hashes[TICKS + 1];
    cadre_world *const world = fleet_create(100, 1, NULL);
    cadre_recorder *const recorder = start_recorder(world, NULL, usual);
    fleet_run(world, 0, TICKS, hashes);
    heard sums = {0};
    for (uint32_t tick = 1; tick <= TICKS; tick++)
        CHECK_OK(cadre_recording_events(cadre_recorder_recording(recorder), tick, hear, &sums));
    const Harbour harbour = *CADRE_GET_GLOBAL(world, Harbour);
    CHECK(harbour.lost > 20 && sums.wrecks == harbour.lost && sums.flares == harbour.lost);
    CHECK_EQ(sums.hails, harbour.hailed);
    uint32_t flares = 0;
    CHECK(CADRE_TAKE_EVENTS(world, Flare, &flares) && flares == harbour.lost);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

static void transients_are_left_and_key_names_kept(void)
{
    uint64_t hashes[4];
    cadre_world *const world = fleet_create(5, 1, NULL), *const other = fleet_create(0, 1, NULL);
    cadre_recorder *const recorder = start_recorder(world, NULL, usual);
    fleet_run(world, 0, 1, hashes);
    CHECK_OK(cadre_key_set_name(world, CADRE_COMPONENT_OF(world, Boat, cargo), 40, "tea"));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Boat, cargo, 40, (BoatRef){2}, 7));
    fleet_run(world, 1, 3, hashes);

    CADRE_GET_GLOBAL(other, Spyglass)->looks = 99;
    CHECK_OK(cadre_recording_seek(cadre_recorder_recording(recorder), other, 2, NULL));
    uint32_t key = 0;
    CHECK_OK(cadre_key_intern(other, CADRE_COMPONENT_OF(other, Boat, cargo), "tea", &key));
    CHECK(key == 40 && cadre_hash(other) == hashes[2]);
    CHECK_EQ(CADRE_GET_GLOBAL(other, Spyglass)->looks, 99);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
    cadre_world_destroy(other);
}

/* The recording's own world has only the bytes that the hooks saved. */
static void hooks_and_upkeep_come_through(bool inputs_only)
{
    uint64_t hashes[9];
    cadre_world *const world = realm_create(1, NULL, 30);
    cadre_recorder *const recorder =
        start_recorder(world, NULL, (cadre_recorder_options){.inputs_only = inputs_only});
    CHECK_OK(CADRE_UPKEEP_START(world, Unit, CADRE_BY_REF(home), 0));
    for (uint32_t tick = 1; tick < LENGTH(hashes); tick++) {
        const UnitRef unit = CADRE_QUERY(world, Unit).refs[tick];
        CHECK_OK(CADRE_SET(world, Unit, oath, unit, oath_make((TownRef){2 + tick % 2}, tick)));
        CHECK_OK(cadre_tick(world));
        hashes[tick] = cadre_hash(world);
    }
    for (uint32_t tick = LENGTH(hashes) - 1; tick > 0; tick--) {
        CHECK_OK(cadre_recording_seek(cadre_recorder_recording(recorder), world, tick, NULL));
        CHECK(cadre_hash(world) == hashes[tick]);
    }
    const cadre_recorded_tick *const first =
        cadre_recording_tick(cadre_recorder_recording(recorder), 1);
    const cadre_recorded_step *const last = &first->steps[first->step_count - 1];
    CHECK(last->kind == (inputs_only ? CADRE_STEP_HOST : CADRE_STEP_UPKEEP) && last->size != 0);
    cadre_world_destroy(world);
    CHECK_EQ(realm_oaths, 0);
    CHECK_OK(cadre_recorder_stop(recorder));
}

static void owned_values_come_through(void)
{
    hooks_and_upkeep_come_through(false);
    hooks_and_upkeep_come_through(true);
}

static void endless_flushes_give_way_to_a_keyframe(void)
{
    enum {
        NAME = 2 << 20,
        FLUSHES = 33
    };
    char *const name = calloc(NAME + 1, 1);
    cadre_world *const world = realm_create(1, NULL, 0);
    cadre_recorder *const recorder = start_recorder(world, NULL, usual);
    const uint64_t first = cadre_hash(world);
    CHECK(name);
    for (int i = 0; i < FLUSHES; i++) {
        memset(name, 'A' + i, NAME);
        CHECK_OK(CADRE_SET(world, Town, name, (TownRef){2}, realm_text(name)));
        CHECK_OK(cadre_flush(world));
    }
    CHECK_OK(cadre_tick(world));
    cadre_recording *const recording = cadre_recorder_recording(recorder);
    CHECK(hash_at(recording, 0) == first && hash_at(recording, 1) == cadre_hash(world));
    const cadre_recorded_tick *const tick = cadre_recording_tick(recording, 1);
    CHECK(tick->restarts && tick->step_count < FLUSHES);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
    free(name);
}

static void a_ring_keeps_to_its_budget(void)
{
    enum {
        LONG = 150,
        BUDGET = 24000
    };
    uint64_t hashes[LONG + 1];
    cadre_world *const world = fleet_create(60, 1, NULL);
    CHECK(!cadre_recorder_start(world, NULL, &(cadre_recorder_options){.ring_bytes = 100}));
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "ring_bytes is 100");
    cadre_recorder *const ring =
        start_recorder(world, NULL, (cadre_recorder_options){.ring_bytes = BUDGET});
    cadre_recording *const recording = cadre_recorder_recording(ring);
    for (uint32_t tick = 1; tick <= LONG; tick++) {
        fleet_run(world, tick - 1, tick, hashes);
        const cadre_recording_info info = cadre_recording_describe(recording);
        CHECK(info.last_tick == tick && info.bytes <= BUDGET + 20);
        CHECK(info.first_tick == 0 || info.bytes > BUDGET / 2);
    }
    const uint64_t first = cadre_recording_describe(recording).first_tick;
    CHECK(first > 0 && !cadre_recording_world(recording, first - 1));
    CHECK_CONTAINS(cadre_recording_error(recording)->message, "to 150");
    CHECK(!cadre_recording_tick(recording, first) && cadre_recording_tick(recording, first + 1));

    CHECK_EQ(cadre_recorder_save(ring, "no such folder/ring"), CADRE_ERROR_IO);
    CHECK_OK(cadre_recorder_save(ring, "ring.recording"));
    cadre_recording *const saved = open_recording("ring.recording");
    const cadre_recording_info info = cadre_recording_describe(saved);
    CHECK(info.first_tick == first && info.finished && check_states(saved, hashes) == LONG);
    cadre_recording_close(saved);
    CHECK_OK(cadre_recorder_stop(ring));
    cadre_world_destroy(world);
}

/* Many small spans have a long table, and a thread answers late. */
static void check_budget(uint32_t boats, uint32_t threads, uint32_t ticks,
    cadre_recorder_options options)
{
    test_heap heap = {0};
    cadre_world *const world = fleet_create(boats, threads, &heap);
    cadre_recorder *const ring = start_recorder(world, NULL, options);
    cadre_recording *const recording = cadre_recorder_recording(ring);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        fleet_tick(world, tick);
        if (tick % 10 != 0)
            continue;
        const cadre_recording_info info = cadre_recording_describe(recording);
        CHECK(info.bytes + info.keyframes * 64 <= options.ring_bytes);
    }
    CHECK(cadre_recording_describe(recording).first_tick > 0);
    CHECK(hash_at(recording, ticks) == cadre_hash(world));
    CHECK_OK(cadre_recorder_stop(ring));
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static void a_ring_counts_its_table_and_what_its_thread_holds(void)
{
    check_budget(1, 1, 200, (cadre_recorder_options){.ring_bytes = 50000, .keyframe_ticks = 1});
    check_budget(1000, 2, 50, (cadre_recorder_options){.ring_bytes = 50000});
}

/* A second recorder sees each rewind as the host's work, and a reader follows the file. */
static void rewind_with(const char *path, bool inputs_only, uint32_t threads)
{
    uint64_t hashes[200], all[200];
    uint32_t tick = 0, total = 0;
    rng random = {threads};
    cadre_world *const world = fleet_create(30, threads, NULL);
    cadre_recorder *const recorder = start_recorder(world, path,
        (cadre_recorder_options){.keyframe_ticks = 4, .inputs_only = inputs_only});
    cadre_recorder *const witness = start_recorder(world, NULL, usual);
    cadre_recording *const reader =
        path ? open_recording(path) : cadre_recorder_recording(recorder);
    all[0] = cadre_hash(world);
    for (int round = 0; round < 12; round++) {
        for (uint32_t left = 1 + rng_below(&random, 9); left > 0; left--, tick++) {
            hashes[tick] = cadre_hash(world);
            CHECK_OK(CADRE_EMIT(world, Hail, (Hail){rng_next(&random)}));
            fleet_steer(world, tick + 1);
            fleet_tick(world, tick + 1);
            all[++total] = hashes[tick + 1] = cadre_hash(world);
        }
        CHECK_OK(cadre_recorder_error(recorder)->status);
        CHECK_EQ(cadre_recording_describe(reader).last_tick, tick);
        if (!inputs_only)
            check_states(reader, hashes);
        CHECK_EQ(cadre_recorder_rewind(recorder, tick + 1), CADRE_ERROR_ARGUMENT);
        CHECK_OK(CADRE_DELETE(world, Boat, (BoatRef){2}));
        CHECK_OK(cadre_flush(world));
        tick -= rng_below(&random, tick < 7 ? tick + 1 : 7);
        CHECK_OK(cadre_recorder_rewind(recorder, tick));
        CHECK(cadre_hash(world) == hashes[tick] && last_tick(recorder) == tick);
        uint32_t flares = 1;
        (void)CADRE_TAKE_EVENTS(world, Flare, &flares);
        CHECK_EQ(flares, 0);
    }
    CHECK_EQ(check_states(cadre_recorder_recording(witness), all), total);
    cadre_recording_close(reader);
    CHECK_OK(cadre_recorder_stop(recorder));
    CHECK_OK(cadre_recorder_stop(witness));
    cadre_world_destroy(world);
}

static void rewinding_forgets_what_followed(void)
{
    rewind_with(NULL, false, 1);
    rewind_with("rewound.recording", false, 2);
    rewind_with(NULL, true, 3);
}

static void inputs_need_the_same_program(void)
{
    uint64_t hashes[TICKS + 1];
    record_fleet("inputs.recording", 50, TICKS,
        (cadre_recorder_options){.inputs_only = true, .keyframe_ticks = 20}, hashes);
    cadre_recording *const recording = open_recording("inputs.recording");
    CHECK(cadre_recording_describe(recording).inputs_only && hash_at(recording, 20) == hashes[20]);
    CHECK(!cadre_recording_world(recording, 21));
    CHECK_CONTAINS(cadre_recording_error(recording)->message, "keyframe is at tick 20");
    uint64_t sum;
    CHECK_OK(cadre_unstable_sums(cadre_recording_world(recording, 20), NULL, &sum));
    CHECK(cadre_recording_tick(recording, 20)->hash == sum);
    CHECK_EQ(cadre_recording_tick(recording, 8)->step_count, 2);

    cadre_schema *const schema = fleet_schema();
    CADRE_ADD_SYSTEM(schema, drift);
    cadre_world *const changed = make_world(schema, 1, NULL);
    CHECK(CADRE_CREATE(changed, Boat, .luck = 5).slot);
    const uint64_t before = cadre_hash(changed);
    CHECK_EQ(cadre_recording_seek(recording, changed, 2, NULL), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(changed, CADRE_ERROR_INCOMPATIBLE, "the program has changed");
    CHECK(cadre_hash(changed) == before);
    cadre_world_destroy(changed);
    cadre_recording_close(recording);
}

CADRE_EXTENSION(Rigging, Boat, CADRE_OPTIONAL(uint16_t, mast));

static void a_migration_restarts_from_a_keyframe(void)
{
    uint64_t hashes[TICKS + 1];
    cadre_world *const world = fleet_create(40, 2, NULL);
    cadre_recorder *const recorder = start_recorder(world, "migrated.recording", usual);
    cadre_recording *const recording = cadre_recorder_recording(recorder);
    fleet_run(world, 0, 6, hashes);
    const uint64_t before = hashes[6];
    cadre_schema *const schema = fleet_schema();
    CADRE_ADD_EXTENSION(schema, Rigging);
    CADRE_ADD_SYSTEM(schema, drift);
    CHECK_OK(CADRE_DELETE(world, Boat, (BoatRef){3}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(cadre_migrate(world, schema, NULL));
    cadre_schema_destroy(schema);
    const uint64_t migrated = cadre_hash(world);
    CHECK_OK(CADRE_SET(world, Boat, mast, (BoatRef){2}, 30));
    fleet_run(world, 6, 12, hashes);
    hashes[6] = before;

    CHECK_EQ(check_states(recording, hashes), 12);
    CHECK(cadre_recording_tick(recording, 7)->restarts);
    CHECK(!cadre_recording_tick(recording, 8)->restarts);
    CHECK(cadre_hash(cadre_unstable_recording_step(recording, 7, 0)) == migrated);
    CHECK_EQ(cadre_unstable_recording_schedule(recording, 6)->system_count, 3);
    CHECK_EQ(cadre_unstable_recording_schedule(recording, 7)->system_count, 4);

    /* Going back loads the old state into the new schema. */
    CHECK_OK(cadre_recorder_rewind(recorder, 4));
    const uint64_t old = hashes[4];
    fleet_run(world, 4, 8, hashes);
    hashes[4] = old;
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_recording *const file = open_recording("migrated.recording");
    CHECK(check_states(file, hashes) == 8 && cadre_recording_tick(file, 5)->restarts);
    cadre_recording_close(file);
    cadre_world_destroy(world);
}

static void a_file_opens_at_any_length(void)
{
    enum {
        SHORT = 12
    };
    static file_bytes file;
    uint64_t hashes[SHORT + 1];
    record_fleet("cut.recording", 4, SHORT, (cadre_recorder_options){.keyframe_ticks = 5}, hashes);
    read_file("cut.recording", &file);
    int64_t reached = -1;
    uint64_t keyframes = 0;
    for (size_t size = 0; size <= file.size; size++) {
        cadre_error error;
        cadre_recording *const recording =
            cadre_recording_open_memory(file.bytes, size, NULL, &error);
        if (!recording) {
            CHECK(reached == -1 && error.status == CADRE_ERROR_CORRUPT);
            continue;
        }
        const cadre_recording_info info = cadre_recording_describe(recording);
        CHECK((int64_t)info.last_tick == reached || (int64_t)info.last_tick == reached + 1);
        CHECK_EQ(info.finished, size == file.size);
        if ((int64_t)info.last_tick != reached || info.keyframes != keyframes || size % 64 == 0)
            CHECK(hash_at(recording, info.last_tick) == hashes[info.last_tick]);
        reached = (int64_t)info.last_tick;
        keyframes = info.keyframes;
        cadre_recording_close(recording);
    }
    CHECK_EQ(reached, SHORT);
}

static void damage_never_gives_another_state(void)
{
    static file_bytes file;
    uint64_t hashes[7];
    record_fleet("hurt.recording", 4, 6, (cadre_recorder_options){.keyframe_ticks = 4}, hashes);
    read_file("hurt.recording", &file);
    for (size_t at = 0; at < file.size; at += at < 100 ? 1 : 11) {
        file.bytes[at] ^= 0x10;
        cadre_recording *const recording =
            cadre_recording_open_memory(file.bytes, file.size, NULL, NULL);
        for (uint32_t tick = 3; recording && tick <= 6; tick += 3) {
            cadre_world *const world = cadre_recording_world(recording, tick);
            CHECK(world ? cadre_hash(world) == hashes[tick]
                        : cadre_recording_error(recording)->status != CADRE_OK);
        }
        cadre_recording_close(recording);
        file.bytes[at] ^= 0x10;
    }

    cadre_error error;
    cadre_recording *const limited = cadre_recording_open_memory(file.bytes, file.size,
        &(cadre_recording_options){.max_bytes = 100}, &error);
    CHECK(limited && !cadre_recording_world(limited, 1));
    CHECK_CONTAINS(cadre_recording_error(limited)->message, "max_bytes");
    cadre_recording_close(limited);

    file.bytes[8] = CADRE_RECORDING_VERSION + 1;
    const uint64_t sum = cadre_unstable_checksum(file.bytes, 16);
    for (int i = 0; i < 4; i++)
        file.bytes[16 + i] = (unsigned char)(sum >> 8 * i);
    CHECK(!cadre_recording_open_memory(file.bytes, file.size, NULL, &error));
    CHECK_EQ(error.status, CADRE_ERROR_VERSION);
}

/* Fails the allocation of that number among the recorder's own: those of its start, and those of
 * the callbacks between two taps. */
typedef struct saboteur {
    test_heap heap;
    size_t left, calls_before;
} saboteur;

static void arm(saboteur *self)
{
    self->calls_before = self->heap.calls;
    self->heap.fail_at = self->left != 0 ? self->heap.calls + self->left : 0;
}

static void disarm(saboteur *self)
{
    const size_t used = self->heap.calls - self->calls_before;
    self->left -= used < self->left ? used : self->left;
    self->heap.fail_at = 0;
}

static void arm_tap(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    (void)world;
    if (step->moment != CADRE_UNSTABLE_DESTROYING)
        arm(context);
}

static void disarm_tap(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    (void)world;
    if (step->moment != CADRE_UNSTABLE_DESTROYING)
        disarm(context);
}

static bool record_without(size_t allocation, const uint64_t *expected, uint32_t ticks)
{
    uint64_t hashes[TICKS + 1];
    saboteur self = {.left = allocation};
    cadre_unstable_tap before = {.call = arm_tap, .context = &self, .steps = true};
    cadre_unstable_tap after = {.call = disarm_tap, .context = &self, .steps = true};
    cadre_world *const world = fleet_create(4, 1, &self.heap);
    CHECK_OK(cadre_unstable_tap_add(world, &before));
    arm(&self);
    cadre_recorder *const recorder =
        cadre_recorder_start(world, NULL, &(cadre_recorder_options){.keyframe_ticks = 3});
    disarm(&self);
    CHECK(recorder || cadre_last_error(world)->status == CADRE_ERROR_MEMORY);
    CHECK_OK(cadre_unstable_tap_add(world, &after));
    fleet_run(world, 0, ticks, hashes);
    CHECK(memcmp(hashes, expected, (ticks + 1) * sizeof *hashes) == 0);
    if (recorder) {
        const uint64_t last = last_tick(recorder);
        CHECK(hash_at(cadre_recorder_recording(recorder), last) == hashes[last]);
        const cadre_status status = cadre_recorder_stop(recorder);
        CHECK(status == CADRE_ERROR_MEMORY || (status == CADRE_OK && last == ticks));
    }
    cadre_world_destroy(world);
    CHECK_EQ(self.heap.blocks, 0);
    return self.heap.failures != 0;
}

static void a_lack_of_memory_stops_only_the_recording(void)
{
    uint64_t hashes[TICKS + 1];
    record_fleet("small.recording", 4, 5, usual, hashes);
    size_t allocation = 1;
    while (record_without(allocation, hashes, 5))
        allocation++;
    CHECK(allocation > 50);
}

static void a_failed_start_leaves_the_old_file(void)
{
    static file_bytes before, after;
    uint64_t hashes[TICKS + 1];
    record_fleet("old.recording", 4, 3, usual, hashes);
    read_file("old.recording", &before);
    test_heap heap = {0};
    cadre_world *const world = fleet_create(9, 1, &heap);
    cadre_recorder *recorder = NULL;
    for (size_t allocation = 1; !recorder; allocation++) {
        read_file("old.recording", &after);
        CHECK(after.size == before.size && memcmp(after.bytes, before.bytes, after.size) == 0);
        heap.fail_at = heap.calls + allocation;
        recorder = cadre_recorder_start(world, "old.recording", NULL);
    }
    heap.fail_at = 0;
    CHECK(heap.failures > 10);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

static void a_seek_without_memory_changes_nothing(void)
{
    uint64_t hashes[TICKS + 1];
    record_fleet("small.recording", 4, 3, usual, hashes);
    test_heap heap = {0};
    const cadre_recording_options options = {.allocator = test_allocator(&heap)};
    cadre_world *const world = fleet_create(2, 1, &heap);
    const uint64_t before = cadre_hash(world);
    for (size_t allocation = 1;; allocation++) {
        heap.fail_at = heap.calls + allocation;
        cadre_error error;
        cadre_recording *const recording =
            cadre_recording_open("small.recording", &options, &error);
        const cadre_status status =
            recording ? cadre_recording_seek(recording, world, 3, NULL) : error.status;
        heap.fail_at = 0;
        /* The reader is none the worse for it. */
        CHECK(!recording || hash_at(recording, 3) == hashes[3]);
        cadre_recording_close(recording);
        if (status == CADRE_OK)
            break;
        CHECK(status == CADRE_ERROR_MEMORY && cadre_hash(world) == before);
    }
    CHECK(cadre_hash(world) == hashes[3]);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static void mistakes_are_named(void)
{
    cadre_error error;
    cadre_world *const world = fleet_create(3, 1, NULL);
    CHECK(!cadre_recorder_start(world, "no such folder/file", NULL));
    CHECK_ERROR(world, CADRE_ERROR_IO, "no such folder/file");
    CHECK(!cadre_recorder_start(world, "both", &(cadre_recorder_options){.ring_bytes = 1}));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "ring_bytes");
    CHECK(!cadre_recording_open("missing", NULL, &error) && error.status == CADRE_ERROR_IO);
    CHECK(!cadre_recording_open(FIXTURES "version2.cadre", NULL, &error));
    CHECK_CONTAINS(error.message, "not a cadre recording");

    cadre_recorder *const recorder = start_recorder(world, "own.recording", usual);
    CHECK_EQ(cadre_recorder_save(recorder, "own.recording"), CADRE_ERROR_ARGUMENT);
    CHECK(cadre_recorder_save(recorder, "./own.recording") != CADRE_OK);
    cadre_recording *const recording = cadre_recorder_recording(recorder);
    cadre_world *const past = cadre_recording_world(recording, 0);
    CHECK(!cadre_recorder_start(past, NULL, NULL));
    CHECK_ERROR(past, CADRE_ERROR_ARGUMENT, "read-only");
    CHECK_EQ(cadre_recording_seek(recording, past, 0, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_recording_seek(recording, world, 1, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "tick 1 is not in the recording");
    cadre_world_destroy(world);
    CHECK_EQ(cadre_recorder_rewind(recorder, 0), CADRE_ERROR_ARGUMENT);
    CHECK_OK(cadre_recorder_stop(recorder));

    CHECK_OK(cadre_recorder_stop(NULL));
    CHECK(!cadre_recording_world(NULL, 0) && !cadre_recording_tick(NULL, 1));
    CHECK_EQ(cadre_recording_events(NULL, 1, hear, NULL), CADRE_ERROR_ARGUMENT);
}

/* The files that it writes are how the committed ones were made. */
static void committed_recordings_open(void)
{
    uint64_t hashes[TICKS + 1];
    record_fleet("version1.recording", FIXTURE_BOATS, TICKS, usual, hashes);
    record_fleet("version1_inputs.recording", FIXTURE_BOATS, TICKS,
        (cadre_recorder_options){.inputs_only = true}, hashes);
    cadre_recording *const whole = open_recording(FIXTURES "version1.recording");
    cadre_recording *const inputs = open_recording(FIXTURES "version1_inputs.recording");
    CHECK_EQ(cadre_recording_describe(whole).version, 1);
    CHECK_EQ(check_states(whole, hashes), TICKS);
    cadre_world *const world = fleet_create(0, 1, NULL);
    CHECK_OK(cadre_recording_seek(inputs, world, TICKS, NULL));
    CHECK(cadre_hash(world) == hashes[TICKS]);
    cadre_world_destroy(world);
    cadre_recording_close(whole);
    cadre_recording_close(inputs);
}

int main(void)
{
    RUN(steps_say_who_changed_what);
    RUN(steady_motion_takes_next_to_nothing);
    RUN(events_are_heard_once_each);
    RUN(transients_are_left_and_key_names_kept);
    RUN(owned_values_come_through);
    RUN(endless_flushes_give_way_to_a_keyframe);
    RUN(a_ring_keeps_to_its_budget);
    RUN(a_ring_counts_its_table_and_what_its_thread_holds);
    RUN(rewinding_forgets_what_followed);
    RUN(inputs_need_the_same_program);
    RUN(a_migration_restarts_from_a_keyframe);
    RUN(a_file_opens_at_any_length);
    RUN(damage_never_gives_another_state);
    RUN(a_lack_of_memory_stops_only_the_recording);
    RUN(a_failed_start_leaves_the_old_file);
    RUN(a_seek_without_memory_changes_nothing);
    RUN(mistakes_are_named);
    RUN(committed_recordings_open);
    return 0;
}
