/* A place's history is what a tap on the live world saw of it, step by step. */
#include "fleet.h"
#include "reading.h"
#include "town.h"

#include <cadre/unstable.h>

enum {
    TICKS = 26,
    MOST_PLACES = 200,
    LOG_BYTES = 8000
};

typedef struct subject {
    cadre_place place;
    bool exists, alive;
    char fact[200]; /* empty if it is absent */
    char log[LOG_BYTES];
} subject;

static subject subjects[MOST_PLACES];
static uint32_t subject_count, ticks_done, kinds_seen[5], authors_seen[6];

/* A reference shows as its target's identity. */
static void tell_fact(cadre_world *world, const cadre_type *type, const void *value,
    const char *path, char fact[200])
{
    cadre_part part;
    fact[0] = '\0';
    if (value && !type) {
        memcpy(fact, "true", sizeof "true");
    } else if (!value || cadre_value_find(type, value, path, &part, NULL) != CADRE_OK) {
        return;
    } else if (part.type->kind == CADRE_TYPE_REFERENCE) {
        const cadre_weak target = cadre_identity(world,
            cadre_archetype_find(world, part.type->target), *(const uint32_t *)part.data);
        (void)snprintf(fact, 200, "->%u:%u", (unsigned)target.id, (unsigned)target.generation);
    } else {
        CHECK(cadre_value_print(type, value, path, fact, 200, NULL) < 200);
    }
}

static void add_line(char *log, cadre_history_kind kind, uint64_t tick, cadre_step_kind by,
    const char *system, const char *fact)
{
    const size_t length = strlen(log);
    CHECK((size_t)snprintf(log + length, LOG_BYTES - length, "%d at %u by %d %s: %s\n", (int)kind,
              (unsigned)tick, (int)by, system ? system : "", fact) < LOG_BYTES - length);
}

/* By a search of every slot. */
static uint32_t slot_of(cadre_world *world, const cadre_place *place)
{
    const cadre_archetype archetype = cadre_archetype_find(world, place->archetype);
    const cadre_column column = cadre_column_get(world, cadre_component_at(world, archetype, 0), 0);
    for (uint32_t slot = 1; slot < column.end; slot++) {
        if (!(column.live[slot / 64] >> slot % 64 & 1))
            continue;
        const cadre_weak weak = cadre_identity(world, archetype, slot);
        if (weak.id == place->entity.id && weak.generation == place->entity.generation)
            return slot;
    }
    return 0;
}

static void observe(subject *self, cadre_world *world, const cadre_unstable_step *step)
{
    const cadre_place *const place = &self->place;
    bool exists = false, alive = false;
    char fact[200] = "";
    if (place->global) {
        const cadre_cell_info cell = cadre_cell_describe(world, 0);
        tell_fact(world, cell.type, cell.values, place->path, fact);
    } else {
        const cadre_archetype archetype = cadre_archetype_find(world, place->archetype);
        const uint32_t slot = slot_of(world, place);
        exists = slot != 0;
        alive = cadre_alive(world, archetype, slot);
        if (place->component) {
            const cadre_component component =
                cadre_component_find(world, archetype, place->component);
            tell_fact(world, cadre_component_describe(world, component)->type,
                cadre_get(world, component, place->key, slot), place->path, fact);
        }
    }
    const bool born = exists && !self->exists, freed = !exists && self->exists;
    const bool happened[] = {!step, step && (born || (alive && !self->alive)),
        step && !freed && strcmp(fact, self->fact) != 0, step && !alive && (born || self->alive),
        step && freed};
    const bool system = step && step->moment == CADRE_UNSTABLE_SYSTEM;
    for (int kind = 0; kind < 5; kind++) {
        if (happened[kind])
            add_line(self->log, (cadre_history_kind)kind, ticks_done + (step != NULL),
                step ? (cadre_step_kind)step->moment : CADRE_STEP_HOST,
                system ? cadre_system_describe(world, step->position).name : NULL, fact);
    }
    self->exists = exists;
    self->alive = alive;
    memcpy(self->fact, fact, sizeof fact);
}

static void observe_all(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    (void)context;
    for (uint32_t i = 0; i < subject_count && (!step || step->moment < CADRE_UNSTABLE_ENDED); i++)
        observe(&subjects[i], world, step);
    ticks_done += step && step->moment == CADRE_UNSTABLE_ENDED && !step->flush;
}

/* In slices of random length, between which the recording is used for something else. */
static void check_history(cadre_recording *recording, const subject *self, rng *random)
{
    static char log[LOG_BYTES];
    char last[200] = "";
    log[0] = '\0';
    cadre_history *const history = cadre_history_create(recording, &self->place, 0);
    for (uint64_t until = 0; until < TICKS;) {
        until += rng_below(random, 20);
        if (rng_below(random, 8) == 0)
            CHECK(cadre_recording_tick(recording, 1 + rng_below(random, TICKS)));
        for (;;) {
            const cadre_history_entry *entry;
            CHECK_OK(cadre_history_next(history, until, &entry));
            if (!entry)
                break;
            char fact[200];
            (void)snprintf(fact, sizeof fact, "%s", entry->after ? entry->after : "");
            if (entry->kind == CADRE_HISTORY_CHANGED)
                CHECK(strcmp(entry->before ? entry->before : "", last) == 0);
            if (entry->kind != CADRE_HISTORY_CREATED)
                memcpy(last, fact, sizeof fact);
            if (entry->value.type && entry->value.count == 0)
                tell_fact(entry->world, entry->value.type, entry->value.data, NULL, fact);
            add_line(log, entry->kind, entry->tick, entry->by, entry->system, fact);
            CHECK(entry->tick <= until);
            kinds_seen[entry->kind]++;
            authors_seen[entry->by] += entry->kind == CADRE_HISTORY_CHANGED;
        }
    }
    cadre_history_destroy(history);
    if (strcmp(log, self->log) != 0)
        check_failed(__FILE__, __LINE__, "%s %s gave\n%snot\n%s",
            self->place.component ? self->place.component : "",
            self->place.path ? self->place.path : "", log, self->log);
}

typedef struct game {
    cadre_world *(*create)(void);
    void (*turn)(cadre_world *world, uint32_t seed, uint32_t tick);
    const cadre_place *forms;
    uint32_t form_count;
} game;

/* With a rollback, which brings entities back. With `random`, it picks the places. */
static void play(const game *rules, cadre_world *world, uint32_t seed, rng *random)
{
    cadre_snapshot *const earlier = cadre_snapshot_create(world);
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        if (tick == 12)
            CHECK_OK(cadre_snapshot_take(world, earlier));
        if (tick == 19)
            CHECK_OK(cadre_snapshot_restore(world, earlier));
        rules->turn(world, seed, tick);
        for (uint32_t i = 0; random && i < 3; i++) {
            cadre_place place = rules->forms[subject_count % rules->form_count];
            const cadre_archetype archetype = cadre_archetype_find(world, place.archetype);
            for (uint32_t tries = 0; place.archetype && !place.entity.id && tries < 50; tries++) {
                const uint32_t slot = 1 + rng_below(random, cadre_count(world, archetype) + 2);
                if (cadre_alive(world, archetype, slot) &&
                    (!place.component || tries > 40 ||
                        cadre_has(world, cadre_component_find(world, archetype, place.component),
                            place.key, slot)))
                    place.entity = cadre_make_weak(world, archetype, slot);
            }
            subjects[subject_count++] = (subject){.place = place};
        }
    }
    cadre_snapshot_destroy(earlier);
}

static void check_game(const game *rules, uint32_t seed)
{
    rng random = {seed};
    subject_count = ticks_done = 0;
    cadre_world *world = rules->create();
    play(rules, world, seed, &random);
    cadre_world_destroy(world);

    world = rules->create();
    cadre_unstable_tap tap = {.call = observe_all, .steps = true};
    CHECK_OK(cadre_unstable_tap_add(world, &tap));
    observe_all(NULL, world, NULL);
    cadre_recorder *const recorder =
        start_recorder(world, NULL, (cadre_recorder_options){.keyframe_ticks = 7});
    play(rules, world, seed, NULL);
    for (uint32_t i = 0; i < subject_count; i++)
        check_history(cadre_recorder_recording(recorder), &subjects[i], &random);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

static cadre_world *small_town(void)
{
    cadre_world *const world = town_create(1);
    town_populate(world, 6, 14);
    CADRE_UPKEEP_START(world, Person, CADRE_BY_REF(home), 0.1);
    return world;
}

static void town_turn(cadre_world *world, uint32_t seed, uint32_t tick)
{
    town_day(world, seed * 100 + tick);
}

static cadre_world *small_fleet(void)
{
    return fleet_create(12, 1, NULL);
}

static void fleet_turn(cadre_world *world, uint32_t seed, uint32_t tick)
{
    fleet_steer(world, seed + tick);
    fleet_tick(world, seed + tick);
}

static uint32_t seeds = 1;

static void histories_are_what_a_tap_saw(void)
{
    static const cadre_place in_town[] = {{.archetype = "Person", .component = "health"},
        {.archetype = "Person", .component = "partner"},
        {.archetype = "Person", .component = "home"},
        {.archetype = "Person", .component = "asleep"},
        {.archetype = "Person", .component = "rival"},
        {.archetype = "Person", .component = "notes", .key = 3},
        {.archetype = "Person", .component = "route", .path = "[1]"}, {.archetype = "Person"},
        {.archetype = "House", .component = "ledger", .path = "totals"},
        {.archetype = "House", .component = "ledger", .path = "keeper"},
        {.archetype = "House", .component = "stock", .key = 1},
        {.archetype = "House", .component = "price", .key = 1},
        {.archetype = "House", .component = "closing"}, {.archetype = "House", .component = "name"},
        {.global = "Calendar", .path = "mayor"}, {.global = "Calendar", .path = "motto"}};
    static const cadre_place at_sea[] = {{.archetype = "Boat", .component = "place", .path = "x"},
        {.archetype = "Boat", .component = "course"}, {.archetype = "Boat", .component = "escort"},
        {.archetype = "Boat", .component = "cargo", .key = 1}, {.archetype = "Boat"},
        {.global = "Harbour"}, {.archetype = "Boat", .component = "escort"}};
    for (uint32_t seed = 1; seed <= seeds; seed++) {
        check_game(&(game){small_town, town_turn, in_town, LENGTH(in_town)}, seed);
        check_game(&(game){small_fleet, fleet_turn, at_sea, LENGTH(at_sea)}, seed);
    }
    for (int kind = 0; kind < 5; kind++)
        CHECK(kinds_seen[kind] > 10);
    CHECK(authors_seen[CADRE_STEP_HOST] && authors_seen[CADRE_STEP_DELETION] &&
          authors_seen[CADRE_STEP_SYSTEM]);
}

/* The host names another boat, and sorts that into the slot of the first; then it goes back. */
static void a_reference_may_change_and_keep_its_bytes(void)
{
    cadre_world *const world = fleet_create(3, 1, NULL);
    const cadre_archetype boats = CADRE_ARCHETYPE_OF(world, Boat);
    CHECK_OK(CADRE_SET(world, Boat, escort, (BoatRef){1}, (BoatRef){2}));
    cadre_recorder *const recorder = start_recorder(world, NULL, (cadre_recorder_options){0});
    cadre_snapshot *const earlier = cadre_snapshot_create(world);
    CHECK_OK(CADRE_SET(world, Boat, escort, (BoatRef){1}, (BoatRef){3}));
    CHECK_OK(cadre_sort(world, boats,
        &(cadre_order){.kind = CADRE_ORDER_LIST, .list = {(const uint32_t[]){1, 3, 2}, 3}}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_snapshot_restore(world, earlier));
    CHECK_OK(cadre_tick(world));
    cadre_history *const history = cadre_history_create(cadre_recorder_recording(recorder),
        &(cadre_place){
            .archetype = "Boat", .entity = cadre_make_weak(world, boats, 1), .component = "escort"},
        0);
    for (uint64_t tick = 0; tick <= 2; tick++) {
        const cadre_history_entry *entry;
        CHECK_OK(cadre_history_next(history, 2, &entry));
        CHECK(entry && entry->tick == tick && strcmp(entry->after, "Boat 2") == 0);
    }
    cadre_history_destroy(history);
    cadre_snapshot_destroy(earlier);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

static void check_no_history(cadre_recording *recording, cadre_place place, const char *part)
{
    const cadre_history_entry *entry;
    cadre_history *const history = cadre_history_create(recording, &place, 0);
    CHECK(cadre_history_next(history, 9, &entry) != CADRE_OK && !entry);
    CHECK_CONTAINS(cadre_recording_error(recording)->message, part);
    cadre_history_destroy(history);
}

static void mistakes_are_named(void)
{
    cadre_world *const world = small_town();
    cadre_recorder *const recorder = start_recorder(world, NULL, (cadre_recorder_options){0});
    cadre_recorder *const inputs =
        start_recorder(world, NULL, (cadre_recorder_options){.inputs_only = true});
    town_day(world, 1);
    cadre_recording *const recording = cadre_recorder_recording(recorder);
    check_no_history(recording, (cadre_place){0}, "either an archetype or a global");
    check_no_history(recording, (cadre_place){.archetype = "Elf"}, "no archetype 'Elf'");
    check_no_history(recording, (cadre_place){.global = "Clock"}, "no global 'Clock'");
    check_no_history(recording, (cadre_place){.global = "Calendar", .path = "dya"}, "'day'");
    check_no_history(recording, (cadre_place){.archetype = "House", .component = "roof"}, "'roof'");
    check_no_history(recording, (cadre_place){.archetype = "House", .path = "x"}, "no component");
    check_no_history(recording,
        (cadre_place){.archetype = "Person", .component = "asleep", .path = "x"}, "is a tag");
    check_no_history(recording,
        (cadre_place){.archetype = "Person", .component = "route", .path = "[4].x"}, "'x'");
    check_no_history(recording,
        (cadre_place){.archetype = "House", .component = "ledger", .path = "totals[3]"}, "range");
    check_no_history(cadre_recorder_recording(inputs), (cadre_place){.global = "Calendar"},
        "only inputs");
    CHECK(!cadre_history_create(recording, &(cadre_place){.global = "Calendar"}, 2));
    CHECK_CONTAINS(cadre_recording_error(recording)->message, "tick 2 is not in the recording");
    CHECK_OK(cadre_recorder_stop(inputs));
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

/* Counts the entries of each kind, and tries each call again that lacked memory. */
static void count_entries(cadre_history *history, uint32_t counts[5])
{
    for (;;) {
        const cadre_history_entry *entry;
        const cadre_status status = cadre_history_next(history, UINT64_MAX, &entry);
        CHECK(status == CADRE_OK || status == CADRE_ERROR_MEMORY);
        if (entry)
            counts[entry->kind]++;
        else if (status == CADRE_OK)
            return;
    }
}

static void a_history_follows_a_ring_and_a_migration(void)
{
    cadre_world *const world = small_town();
    cadre_recorder *const recorder = start_recorder(world, NULL,
        (cadre_recorder_options){.ring_bytes = 6000, .keyframe_ticks = 4});
    cadre_history *const history = cadre_history_create(cadre_recorder_recording(recorder),
        &(cadre_place){.global = "Calendar", .path = "day"}, 0);
    uint32_t counts[5] = {0};
    for (uint32_t tick = 1; tick <= 2; tick++) {
        town_day(world, tick);
        count_entries(history, counts);
    }
    CHECK(counts[CADRE_HISTORY_START] == 1 && counts[CADRE_HISTORY_CHANGED] == 2);
    for (uint32_t tick = 3; tick <= 14; tick++)
        town_day(world, tick);
    count_entries(history, counts);
    const uint64_t first = cadre_recording_describe(cadre_recorder_recording(recorder)).first_tick;
    CHECK(counts[CADRE_HISTORY_START] == 2 && counts[CADRE_HISTORY_CHANGED] == 2 + 14 - first);
    cadre_history_destroy(history);
    CHECK_OK(cadre_recorder_stop(recorder));

    /* The new schema numbers its sections anew. */
    cadre_recorder *const lasting = start_recorder(world, NULL, (cadre_recorder_options){0});
    town_day(world, 15);
    cadre_schema *const schema = fleet_schema();
    town_declare(schema);
    CHECK_OK(cadre_migrate(world, schema, NULL));
    cadre_schema_destroy(schema);
    CADRE_GET_GLOBAL(world, Calendar)->day = 100;
    town_day(world, 16);
    town_day(world, 17);
    cadre_history *const across = cadre_history_create(cadre_recorder_recording(lasting),
        &(cadre_place){.global = "Calendar", .path = "day"}, 0);
    memset(counts, 0, sizeof counts);
    count_entries(across, counts);
    CHECK(counts[CADRE_HISTORY_START] == 1 && counts[CADRE_HISTORY_CHANGED] == 4);
    cadre_history_destroy(across);
    CHECK_OK(cadre_recorder_stop(lasting));
    cadre_world_destroy(world);
}

static void each_failed_allocation_may_be_tried_again(void)
{
    static test_heap heap;
    cadre_world *const world = fleet_create(3, 1, &heap);
    const cadre_place place = {.archetype = "Boat",
        .entity = cadre_make_weak(world, CADRE_ARCHETYPE_OF(world, Boat), 1),
        .component = "stores"};
    cadre_recorder *const recorder = start_recorder(world, NULL, (cadre_recorder_options){0});
    for (uint32_t tick = 1; tick <= 3; tick++)
        fleet_tick(world, tick);
    const size_t blocks = heap.blocks;
    for (size_t nth = 1; heap.failures + 1 == nth; nth++) {
        heap.fail_at = heap.calls + nth;
        cadre_history *const history =
            cadre_history_create(cadre_recorder_recording(recorder), &place, 0);
        uint32_t counts[5] = {0};
        if (history) {
            count_entries(history, counts);
            CHECK(memcmp(counts, (uint32_t[]){1, 0, 2, 1, 1}, sizeof counts) == 0);
        }
        cadre_history_destroy(history);
        CHECK_EQ(heap.blocks, blocks);
    }
    heap.fail_at = 0;
    CHECK(heap.failures > 20);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

/* An argument is the number of seeds. */
int main(int count, char **arguments)
{
    if (count > 1)
        seeds = (uint32_t)strtoul(arguments[1], NULL, 10);
    RUN(histories_are_what_a_tap_saw);
    RUN(a_reference_may_change_and_keep_its_bytes);
    RUN(mistakes_are_named);
    RUN(a_history_follows_a_ring_and_a_migration);
    RUN(each_failed_allocation_may_be_tried_again);
    return 0;
}
