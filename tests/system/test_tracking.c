/* Change tracking: exact per entity, whatever wrote, and however seldom the reader runs. */
#include "system_fixture.h"

/* The slots that `note_rows` has visited during the last `tick_rows`, as bits. */
static uint32_t visited, visits;

static void note_rows(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        visited |= 1U << slot_at(chunk, i);
        visits++;
    }
}

static uint32_t tick_rows(cadre_world *world)
{
    visited = visits = 0;
    tick(world);
    return visited;
}

static void write_on_fourth_tick(const cadre_chunk *chunk)
{
    if (++*(uint32_t *)chunk->args[1] == 4)
        *(uint32_t *)cadre_view_edit(chunk, chunk->args[0], 0, 2, NULL) = 99;
}

static void a_seldom_and_earlier_reader_sees_one_write_once(uint32_t threads)
{
    const cadre_term counter[] = {TYPED(LOCAL, number)};
    const cadre_system_desc seldom = {"seldom", NULL, counter, 1, every_third_tick, NULL};
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.condition = &seldom), note_rows, "Unit", OWN(CHANGED, n));
    ADD(schema, write_on_fourth_tick, NULL, OF(UPDATE, Unit, n), TYPED(LOCAL, number));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 3);
    for (uint32_t ticks = 1; ticks <= 12; ticks++)
        CHECK_EQ(tick_rows(world), ticks == 3 ? 0xE : ticks == 6 ? 0x4 : 0);
    close_world(world);
}

static void alter_even_rows(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) += slot_at(chunk, i) % 2 == 0;
}

static void only_altered_rows_are_reported(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = threads == 1 ? 0 : 1), alter_even_rows, "Unit",
        OWN(WRITE, n));
    ADD(schema, note_rows, "Unit", OWN(CHANGED, n));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 4);
    CHECK_EQ(tick_rows(world), 0x1E);
    for (uint32_t i = 0; i < 3; i++) {
        CHECK_EQ(tick_rows(world), 0x14);
        CHECK_EQ(visits, 2);
    }
    close_world(world);
}

static void change_filters_combine_with_others(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, note_rows, "Unit", OWN(WITHOUT, mark), OWN(CHANGED, n), OWN(ADDED, opt),
        OWN(ANY, rare), OWN(ANY, wide));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 6);
    set_number(world, OPT, 0, 3, 1);
    CHECK_EQ(tick_rows(world), 0);
    for (uint32_t slot = 1; slot <= 6; slot++) {
        set_number(world, N, 0, slot, slot == 2 ? slot : 50);
        set_number(world, OPT, 0, slot, 2);
        if (slot != 5)
            CHECK_OK(cadre_add(world, part[slot == 6 ? WIDE : RARE], 0, slot));
    }
    CHECK_OK(cadre_add(world, part[MARK], 0, 4));
    CHECK_EQ(tick_rows(world), 1U << 1 | 1U << 6);
    CHECK_EQ(tick_rows(world), 0);
    close_world(world);
}

static void halve_and_note(const cadre_chunk *chunk)
{
    note_rows(chunk);
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) /= 2;
}

static void a_system_sees_its_own_writes_on_its_next_run(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, halve_and_note, "Unit", OWN(WRITE, n), OWN(CHANGED, n));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 2);
    const uint32_t wanted[] = {0x6, 0x6, 0x4, 0};
    for (uint32_t i = 0; i < LENGTH(wanted); i++)
        CHECK_EQ(tick_rows(world), wanted[i]);
    close_world(world);
}

static void a_cleared_reference_is_a_change(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, note_rows, "Unit", OWN(CHANGED, pal));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 4);
    set_number(world, PAL, 0, 1, 4);
    set_number(world, PAL, 0, 2, 4);
    tick(world);
    CHECK_OK(cadre_delete(world, unit, 4));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_create(world, unit, NULL), 4);
    set_number(world, PAL, 0, 2, 4); /* the same slot, but another entity */
    CHECK_EQ(tick_rows(world), 0x16);
    CHECK_EQ(tick_rows(world), 0);
    close_world(world);
}

#define MOST_SLOTS 1400U
#define TRACKED_KEY 7U

static const uint32_t tracked[] = {N, OPT, MARK, RARE, GOODS, BOX};

/* What one reader last saw, kept the slow way. */
typedef struct memory {
    uint32_t count, runs;
    cadre_weak who[MOST_SLOTS];
    uint32_t what[MOST_SLOTS];
} memory;

static memory memories[UNIT_COMPONENTS];

static uint32_t read_value(uint32_t component, const void *value)
{
    if (!value)
        return ABSENT;
    if (component == BOX)
        return *((const box *)value)->number;
    return component == MARK ? 0 : *(const uint32_t *)value;
}

static void check_removed(const cadre_changes *changes, uint32_t component, cadre_weak who,
    uint32_t slot, uint32_t what)
{
    uint32_t i = 0;
    while (i < changes->removed.count && memcmp(&changes->removed_weak[i], &who, sizeof who) != 0)
        i++;
    CHECK(i < changes->removed.count);
    if (slot != 0)
        CHECK_EQ(changes->removed.items[i], slot);
    if (component != MARK) {
        const size_t size = unit_components[component].type->size;
        CHECK_EQ(read_value(component, (const char *)changes->removed_values + i * size), what);
    }
}

static void compare_with_memory(const cadre_chunk *chunk)
{
    const cadre_changes *const changes = chunk->args[0];
    const cadre_view *const view = chunk->args[1];
    const uint32_t component = *(const uint32_t *)chunk->args[2];
    memory *const known = &memories[component];

    uint32_t then[MOST_SLOTS];
    memset(then, 0xFF, sizeof then);
    uint32_t removed = 0;
    for (uint32_t i = 0; i < known->count; i++) {
        const uint32_t slot = cadre_view_upgrade(view, known->who[i]);
        if (cadre_view_get(view, TRACKED_KEY, slot)) {
            then[slot] = known->what[i];
        } else {
            check_removed(changes, component, known->who[i], slot, known->what[i]);
            removed++;
        }
    }
    CHECK_EQ(changes->removed.count, removed);

    uint32_t added = 0;
    uint32_t changed = 0;
    known->count = 0;
    for (uint32_t slot = 1; slot < MOST_SLOTS; slot++) {
        const uint32_t now = read_value(component, cadre_view_get(view, TRACKED_KEY, slot));
        if (now == ABSENT || !cadre_view_alive(view, slot))
            continue;
        if (then[slot] == ABSENT)
            CHECK(added < changes->added.count && changes->added.items[added++] == slot);
        else if (then[slot] != now)
            CHECK(changed < changes->changed.count && changes->changed.items[changed++] == slot);
        known->who[known->count] = cadre_view_weak(view, slot);
        known->what[known->count++] = now;
    }
    CHECK(added == changes->added.count && changed == changes->changed.count);
    known->runs++;
}

/* Writes in place, in a way that depends on state alone, and now and then deletes. */
static void stir(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        uint32_t *const opt = number_at(chunk, 0, i);
        uint32_t *const rare = (uint32_t *)cadre_view_get(chunk->args[1], 0, slot_at(chunk, i));
        *opt += *opt % 4 != 0;
        if (rare)
            *rare = *opt;
        if (*opt == 2 && rare)
            cadre_defer_delete(chunk, unit, slot_at(chunk, i));
    }
}

static cadre_world *tracking_world(uint32_t threads, test_heap *heap, uint32_t count)
{
    const uint32_t key = TRACKED_KEY;
    cadre_schema *const schema = limited_schema(MOST_SLOTS - 1);
    ADD_WITH(schema, OPTIONS(.grain = 16), stir, "Unit", OWN(WRITE, opt), OWN(MAYBE_WRITE, rare),
        ALL_OF(COMMANDS, Unit));
    for (uint32_t i = 0; i < LENGTH(tracked); i++) {
        const char *const name = unit_components[tracked[i]].name;
        ADD_WITH(schema,
            OPTIONS(name, .params = {&number_type, &tracked[i]}, .keys = &key, .key_count = 1),
            compare_with_memory, NULL, {CADRE_TERM_CHANGES, "Unit", .component = name},
            {CADRE_TERM_LOOKUP, "Unit", .component = name}, TYPED(PARAMS, number));
    }
    memset(memories, 0, sizeof memories);
    cadre_world *const world = open_world(schema, threads, heap);
    create_units(world, count);
    return world;
}

static void change_at_random(cadre_world *world, rng *random, uint32_t slots)
{
    const uint32_t slot = 1 + rng_below(random, slots);
    const uint32_t component = tracked[rng_below(random, LENGTH(tracked))];
    const uint32_t key = TRACKED_KEY + (rng_below(random, 4) == 0);
    const uint32_t number = rng_below(random, 4);
    const uint32_t action = rng_below(random, 12);
    if (!cadre_alive(world, unit, slot)) {
        CHECK(cadre_create(world, unit, NULL));
    } else if (action == 0) {
        CHECK_OK(cadre_delete(world, unit, slot));
    } else if (action <= 2 && component != N) {
        CHECK_OK(cadre_remove(world, part[component], key, slot));
    } else if (component == MARK) {
        CHECK_OK(cadre_add(world, part[MARK], 0, slot));
    } else if (component == BOX) {
        const box value = make_box(number);
        CHECK_OK(cadre_set(world, part[BOX], 0, slot, &value));
    } else if (action <= 5 && cadre_has(world, part[component], key, slot)) {
        *(uint32_t *)cadre_edit(world, part[component], key, slot) = number;
    } else {
        set_number(world, component, key, slot, number);
    }
}

static void play_a_round(cadre_world *world, rng *random)
{
    const uint32_t changes = rng_below(random, 3) == 0 ? 400 : rng_below(random, 4);
    for (uint32_t i = 0; i < changes; i++)
        change_at_random(world, random, 1100);
    for (uint32_t i = 0; i < LENGTH(tracked); i++)
        CHECK_OK(cadre_enable_system(world, unit_components[tracked[i]].name,
            rng_below(random, 3) != 0));
    if (rng_below(random, 10) == 0) {
        const cadre_order order = {CADRE_ORDER_VALUE, .component = part[OPT]};
        CHECK_OK(cadre_sort(world, unit, &order));
    }
    tick(world);
}

static void random_changes_match_a_slow_comparison(uint32_t threads)
{
    rng random = {threads};
    cadre_world *const world = tracking_world(threads, NULL, 1100);
    for (uint32_t round = 0; round < 50; round++)
        play_a_round(world, &random);
    for (uint32_t i = 0; i < LENGTH(tracked); i++)
        CHECK(memories[tracked[i]].runs > 20 && memories[tracked[i]].count > 50);
    close_world(world);
}

/* Goes back by snapshot in even rounds and by save in odd ones. Readers check themselves. */
static void a_replay_reports_the_same_changes(uint32_t threads)
{
    static memory kept[UNIT_COMPONENTS];
    static unsigned char saved[1 << 19];
    rng random = {threads + 10};
    cadre_world *const world = tracking_world(threads, NULL, 1100);
    for (uint32_t round = 0; round < 8; round++) {
        size_t size = 0;
        cadre_snapshot *const snapshot = cadre_snapshot_create(world);
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        CHECK_OK(cadre_save_memory(world, saved, sizeof saved, &size));
        memcpy(kept, memories, sizeof kept);
        const rng start = random;
        uint64_t hashes[3];
        for (uint32_t i = 0; i < 3; i++) {
            play_a_round(world, &random);
            hashes[i] = cadre_hash(world);
        }

        CHECK_OK(round % 2 == 0 ? cadre_snapshot_restore(world, snapshot)
                                : cadre_load_memory(world, saved, size, NULL));
        memcpy(memories, kept, sizeof kept);
        random = start;
        for (uint32_t i = 0; i < 3; i++) {
            play_a_round(world, &random);
            CHECK(cadre_hash(world) == hashes[i]);
        }
        cadre_snapshot_destroy(snapshot);
    }
    close_world(world);
}

/* The restore leaves the column as it is, and takes back only what the system knew. */
static void a_restore_brings_back_an_unseen_change(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, note_rows, "Unit", OWN(CHANGED, n));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 3);
    tick(world);
    set_number(world, N, 0, 2, 99);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK_OK(cadre_snapshot_take(world, snapshot));
    for (uint32_t i = 0; i < 3; i++) {
        CHECK_EQ(tick_rows(world), 0x4);
        CHECK_EQ(tick_rows(world), 0);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
    }
    cadre_snapshot_destroy(snapshot);
    close_world(world);
}

CADRE_REFS(Gauge);
CADRE_ARCHETYPE(Gauge, CADRE_REQUIRED(int32_t, level, .tracked = true));

CADRE_SYSTEM(raise_far_gauge, CADRE_UPDATE(Gauge, level, levels))
{
    const GaugeRef distant = {1500};
    CADRE_AT(levels, distant)++;
}

CADRE_EACH(count_gauges, Gauge, CADRE_CHANGED(level))
{
    visited = self.slot;
    visits++;
}

static void a_bare_write_through_a_view_is_seen(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Gauge);
    CADRE_ADD_SYSTEM(schema, raise_far_gauge);
    CADRE_ADD_SYSTEM(schema, count_gauges);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Gauge, 1600, NULL));
    CHECK_EQ(tick_rows(world), 1600);
    for (uint32_t i = 0; i < 3; i++) {
        CHECK_EQ(tick_rows(world), 1500);
        CHECK_EQ(visits, 1);
    }
    close_world(world);
}

CADRE_REFS(Probe);
CADRE_STRUCT(Place, CADRE_ARRAY(uint8_t, bytes, 12));
CADRE_ARCHETYPE(Probe, CADRE_REQUIRED(Place, place, .tracked = true));

CADRE_EACH(count_probes, Probe, CADRE_CHANGED(place))
{
    visited = self.slot;
    visits++;
}

static void each_byte_of_a_twelve_byte_value_counts(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Probe);
    CADRE_ADD_SYSTEM(schema, count_probes);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Probe, 200, NULL));
    CHECK_EQ(tick_rows(world), 200);
    const ProbeRef probes[] = {{1}, {63}, {64}, {70}, {200}};
    for (uint32_t i = 0; i < LENGTH(probes); i++) {
        for (uint32_t byte = 0; byte < sizeof(Place); byte++) {
            CADRE_EDIT(world, Probe, place, probes[i])->bytes[byte] = 1;
            CHECK_EQ(tick_rows(world), probes[i].slot);
            CHECK_EQ(visits, 1);
            CADRE_EDIT(world, Probe, place, probes[i])->bytes[byte] = 1;
            CHECK_EQ(tick_rows(world), 0);
        }
    }
    close_world(world);
}

static void a_failed_run_misses_nothing(void)
{
    for (size_t step = 1;; step++) {
        test_heap heap = {0};
        rng random = {5};
        cadre_world *const world = tracking_world(1, &heap, 40);
        for (uint32_t round = 0; round < 2; round++) {
            for (uint32_t i = 0; i < 200; i++)
                change_at_random(world, &random, 40);
            heap.fail_at = heap.calls + step;
            const cadre_status status = cadre_tick(world);
            heap.fail_at = 0;
            CHECK(status == CADRE_OK || (status == CADRE_ERROR_MEMORY && heap.failures != 0));
            CHECK_VALID(world);
            tick(world);
        }
        close_world(world);
        CHECK_EQ(heap.blocks, 0);
        if (heap.failures == 0)
            return;
    }
}

int main(void)
{
    RUN_THREADED(a_seldom_and_earlier_reader_sees_one_write_once);
    RUN_THREADED(only_altered_rows_are_reported);
    RUN(change_filters_combine_with_others);
    RUN(a_system_sees_its_own_writes_on_its_next_run);
    RUN(a_cleared_reference_is_a_change);
    RUN_THREADED(random_changes_match_a_slow_comparison);
    RUN_THREADED(a_replay_reports_the_same_changes);
    RUN(a_restore_brings_back_an_unseen_change);
    RUN(a_bare_write_through_a_view_is_seen);
    RUN(each_byte_of_a_twelve_byte_value_counts);
    RUN(a_failed_run_misses_nothing);
    return 0;
}
