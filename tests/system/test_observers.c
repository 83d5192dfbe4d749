/* Observers leave no trace, and miss nothing. The model test has them follow changes at length. */
#include "check.h"

CADRE_REFS(Unit);
CADRE_STRUCT(Hit, CADRE_FIELD(int32_t, number), CADRE_FIELD(UnitRef, victim),
    CADRE_FIELD(UnitRef, cause, .on_delete = CADRE_CASCADE), CADRE_FIELD(cadre_string, cry));
CADRE_STRUCT(Game, CADRE_FIELD(int32_t, hits), CADRE_FIELD(bool, paused));
CADRE_STRUCT(Screen, CADRE_FIELD(int32_t, added), CADRE_FIELD(int32_t, changed),
    CADRE_FIELD(int32_t, removed));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, health, .tracked = true),
    CADRE_DEFAULT_ISOTOPE(int32_t, skill, .tracked = true));

CADRE_SYSTEM(fight, CADRE_WRITE_GLOBAL(Game, game), CADRE_EMITS(Hit, hits))
{
    Hit hit = {.number = ++game->hits};
    CHECK_OK(cadre_string_set(&hit.cry, "ouch"));
    CADRE_EMIT(hits, Hit, hit);
}

CADRE_EACH(heal, Unit, CADRE_WRITE(health), CADRE_CHANGED(health))
{
    *health += *health < 5;
}

/* What each of two listeners has heard. */
static struct {
    int32_t count, last;
    uint32_t victim;
} heard[2];

CADRE_SYSTEM(listen, CADRE_RECEIVES(Hit, hits), CADRE_PARAMS(int32_t, ear),
    CADRE_LOCAL(int32_t, runs))
{
    ++*runs;
    for (uint32_t i = 0; i < hits.count; i++) {
        if (hits.items[i].number != 0) {
            CHECK(hits.items[i].number > heard[*ear].last);
            CHECK(strcmp(cadre_string_text(&hits.items[i].cry), "ouch") == 0);
            heard[*ear].last = hits.items[i].number;
        }
        heard[*ear].victim = hits.items[i].victim.slot;
        heard[*ear].count++;
    }
}

CADRE_SYSTEM(draw, CADRE_CHANGES(Unit, health, changes), CADRE_WRITE_GLOBAL(Screen, screen))
{
    *screen = (Screen){(int32_t)changes.added.count, (int32_t)changes.changed.count,
        (int32_t)changes.removed.count};
}

CADRE_CONDITION(playing, CADRE_READ_GLOBAL(Game, game))
{
    return !game->paused;
}

static cadre_schema *bare_schema(void)
{
    memset(heard, 0, sizeof heard);
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, Game);
    CADRE_ADD_EVENT(schema, Hit);
    return schema;
}

/* The first listener runs ahead of the emitter, and the second only with the partition "render". */
static cadre_world *game(bool client, uint32_t threads, test_heap *heap)
{
    cadre_schema *schema = bare_schema();
    if (client) {
        CADRE_ADD_GLOBAL(schema, Screen, .transient = true);
        CADRE_ADD_SYSTEM(schema, draw, .partition = "render", .observer = true);
        CADRE_ADD_SYSTEM(schema, listen, .partition = "logic", .observer = true);
    }
    CADRE_ADD_SYSTEM(schema, fight, .partition = "logic");
    CADRE_ADD_SYSTEM(schema, heal, .partition = "logic");
    if (client)
        CADRE_ADD_SYSTEM(schema, listen, .name = "sounds", .partition = "render", .observer = true,
            .params = CADRE_VALUE(int32_t, 1));
    cadre_world *world = make_world(schema, threads, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 3, NULL));
    return world;
}

static void a_client_has_the_hash_saves_and_snapshots_of_its_server(void)
{
    cadre_world *server = game(false, 1, NULL), *client = game(true, 3, NULL);
    for (int32_t tick = 1; tick <= 12; tick++) {
        CHECK_OK(cadre_tick(server));
        CHECK_OK(tick % 4 ? cadre_tick_partition(client, "logic") : cadre_tick(client));
        CHECK_OK(cadre_enable_system(client, "draw", tick % 3 != 0));
        CHECK_EQ(heard[0].count, tick - 1);
        CHECK_EQ(heard[1].count, tick / 4 * 4);

        char bytes[4096];
        size_t size = 0;
        cadre_desync desync;
        CHECK(cadre_hash(client) == cadre_hash(server));
        CHECK(cadre_compare(client, server, &desync) == CADRE_OK && !desync.found);
        CHECK_OK(cadre_save_memory(server, bytes, sizeof bytes, &size));
        check_saves_as(client, bytes, size);
        CHECK_VALID(client);
    }
    cadre_snapshot *snapshot = cadre_snapshot_create(client);
    const uint64_t hash = cadre_hash(client);
    CHECK_OK(cadre_tick(server));
    CHECK_OK(cadre_snapshot_restore(server, snapshot));
    CHECK(cadre_hash(server) == hash);
    CHECK_OK(cadre_tick(server));
    CHECK_OK(cadre_snapshot_take(server, snapshot));
    CHECK_OK(cadre_snapshot_restore(client, snapshot));
    CHECK(cadre_hash(client) == cadre_hash(server));
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(server);
    cadre_world_destroy(client);
}

static void an_event_that_waits_for_an_observer_keeps_nothing_alive(void)
{
    cadre_world *world = game(true, 1, NULL);
    CHECK_OK(cadre_enable_system(world, "fight", false));
    CHECK_OK(CADRE_EMIT(world, Hit, (Hit){.cause = {1}}));
    CHECK_OK(CADRE_EMIT(world, Hit, (Hit){.victim = {2}}));
    CHECK_OK(cadre_tick_partition(world, "logic"));
    CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){1}));
    CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){2}));
    CHECK_OK(cadre_tick_partition(world, "render"));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Unit)).deleting, 0);
    CHECK(heard[1].count == 1 && heard[1].victim == 0);

    CHECK_OK(CADRE_EMIT(world, Hit, (Hit){.victim = {3}}));
    CHECK_OK(cadre_tick_partition(world, "logic"));
    CHECK_OK(CADRE_COMPACT(world, Unit));
    CHECK_OK(cadre_tick_partition(world, "render"));
    CHECK(heard[1].count == 2 && heard[1].victim == 1);
    cadre_world_destroy(world);
}

static void check_draws(cadre_world *world, int32_t added, int32_t changed, int32_t removed)
{
    CHECK_OK(cadre_tick_partition(world, "render"));
    const Screen *const screen = CADRE_GET_GLOBAL(world, Screen);
    CHECK_EQ(screen->added, added);
    CHECK_EQ(screen->changed, changed);
    CHECK_EQ(screen->removed, removed);
    CHECK_VALID(world);
}

static void a_rollback_is_a_change_like_any_other(void)
{
    cadre_world *world = game(true, 1, NULL);
    check_draws(world, 3, 0, 0);
    cadre_snapshot *start = cadre_snapshot_create(world);
    CHECK_OK(CADRE_SET(world, Unit, health, (UnitRef){3}, 9));
    CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, 1);
    check_draws(world, 1, 1, 1);
    CHECK_OK(cadre_snapshot_restore(world, start));
    check_draws(world, 1, 1, 1);

    /* What it never saw is not undone for it, and moving is no change. */
    CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){1}));
    CHECK_OK(cadre_tick_partition(world, "logic"));
    CHECK_OK(CADRE_COMPACT(world, Unit));
    CHECK_OK(cadre_snapshot_restore(world, start));
    check_draws(world, 0, 0, 0);
    CHECK_EQ(heard[1].count, 0);
    cadre_snapshot_destroy(start);
    cadre_world_destroy(world);
}

static void no_event_is_lost_to_a_failed_allocation(void)
{
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *world = game(true, 1, &heap);
        CHECK_OK(cadre_enable_system(world, "fight", false));
        heap.fail_at = heap.calls + call;
        int32_t emitted = 0;
        for (int tick = 1; tick <= 6; tick++) {
            emitted += CADRE_EMIT(world, Hit, (Hit){0}) == CADRE_OK;
            const cadre_status status = cadre_tick_partition(world, tick % 3 ? "logic" : "render");
            CHECK(status == CADRE_OK || status == CADRE_ERROR_MEMORY);
        }
        failures = heap.failures;
        heap.fail_at = 0;
        CHECK_OK(cadre_tick(world));
        CHECK(heard[0].count == emitted && heard[1].count == emitted);
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

CADRE_EXTENSION(Marking, Unit,
    CADRE_OPTIONAL(UnitRef, mark, .on_delete = CADRE_CLEAR, .sparse = true, .tracked = true));

CADRE_SYSTEM(count_marks, CADRE_CHANGES(Unit, mark, changes), CADRE_WRITE_GLOBAL(Screen, screen))
{
    screen->added += (int32_t)changes.added.count;
    screen->removed += (int32_t)changes.removed.count;
}

/* After one failure a call must work. */
#define PERSIST(call) CHECK((call) == CADRE_OK || (call) == CADRE_OK)

static void no_change_is_lost_to_a_failed_allocation(void)
{
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_schema *schema = bare_schema();
        CADRE_ADD_EXTENSION(schema, Marking);
        CADRE_ADD_GLOBAL(schema, Screen, .transient = true);
        CADRE_ADD_SYSTEM(schema, count_marks, .observer = true);
        cadre_world *world = make_world(schema, 1, &heap);
        const cadre_component mark = CADRE_COMPONENT_OF(world, Unit, mark);
        CHECK_OK(CADRE_CREATE_MANY(world, Unit, 4, NULL));
        for (uint32_t slot = 1; slot <= 4; slot++)
            CHECK_OK(CADRE_SET(world, Unit, mark, (UnitRef){slot}, (UnitRef){4}));
        CHECK_OK(cadre_tick(world));
        CHECK_OK(CADRE_REMOVE(world, Unit, mark, (UnitRef){1}));
        char bytes[4096];
        size_t size = 0;
        CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
        cadre_snapshot *snapshot = cadre_snapshot_create(world);
        const uint32_t last = 4;
        const cadre_order order = {.kind = CADRE_ORDER_LIST, .list = {&last, 1}};

        heap.fail_at = heap.calls + call;
        PERSIST(cadre_tick(world));
        PERSIST(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Unit), &order));
        PERSIST(cadre_snapshot_restore(world, snapshot));
        PERSIST(cadre_load_memory(world, bytes, size, NULL));
        PERSIST(cadre_tick(world));
        PERSIST(cadre_get_holders(world, mark, NULL, 4).count == 3 ? CADRE_OK : CADRE_ERROR_MEMORY);
        PERSIST(cadre_validate(world));
        failures = heap.failures;
        const Screen *const screen = CADRE_GET_GLOBAL(world, Screen);
        CHECK(screen->added == 4 && screen->removed == 1);
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

CADRE_SYSTEM(double_hits, CADRE_WRITE_GLOBAL(Game, game))
{
    game->hits *= 2;
}

CADRE_SYSTEM(idle)
{
}

static void an_observer_leaves_the_others_in_their_order(void)
{
    cadre_schema *schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, idle, .partition = "early");
    CADRE_ADD_SYSTEM(schema, fight, .partition = "late", .after = "early");
    CADRE_ADD_SYSTEM(schema, double_hits);
    CADRE_ADD_SYSTEM(schema, listen, .partition = "early", .observer = true);
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Game)->hits, 2);
    CHECK_EQ(heard[0].count, 0);
    cadre_world_destroy(world);

    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, fight, .partition = "first");
    CADRE_ADD_SYSTEM(schema, double_hits, .partition = "second");
    CADRE_ADD_SYSTEM(schema, listen, .after = "second", .before = "first", .observer = true);
    check_refused(schema, CADRE_ERROR_CYCLE, "an observer cannot change the order");
}

static void stand_by(const cadre_chunk *chunk)
{
    (void)chunk;
}

CADRE_EXTENSION(Carrying, Unit, CADRE_ISOTOPE(int32_t, goods));

/* A client's observers are namesakes of its system, and hold the first key that is free. */
static cadre_world *traders(bool client)
{
    const uint32_t key = 1;
    const cadre_term goods = {CADRE_TERM_LOOKUP, "Unit", .component = "goods"};
    const cadre_system_desc namesake = {"double_hits", NULL, &goods, 1, stand_by, NULL};
    const cadre_system_options options = {.keys = &key, .key_count = 1, .observer = true};
    cadre_schema *schema = bare_schema();
    CADRE_ADD_EXTENSION(schema, Carrying);
    for (int i = 0; i < 2; i++) {
        if (client)
            cadre_schema_add_system(schema, &namesake, &options);
        CADRE_ADD_SYSTEM(schema, double_hits, .disabled = i == 0);
    }
    return make_world(schema, 1, NULL);
}

static void an_observer_takes_no_name_and_no_key_from_the_state(void)
{
    cadre_world *worlds[] = {traders(false), traders(false), traders(true)};
    const cadre_component goods = CADRE_COMPONENT_OF(worlds[0], Unit, goods);
    CHECK(cadre_hash(worlds[1]) == cadre_hash(worlds[2]));
    CHECK_OK(cadre_key_set_name(worlds[0], goods, 0, "wood"));
    CHECK_OK(CADRE_SET_ISOTOPE(worlds[0], Unit, goods, 0, CADRE_CREATE(worlds[0], Unit), 5));
    CHECK_OK(cadre_enable_system(worlds[0], "double_hits#2", false));
    char bytes[4096];
    size_t size = 0;
    CHECK_OK(cadre_save_memory(worlds[0], bytes, sizeof bytes, &size));
    for (uint32_t i = 1; i < 3; i++) {
        CHECK_OK(cadre_key_set_name(worlds[i], goods, 0, "iron"));
        CHECK_OK(cadre_load_memory(worlds[i], bytes, size, NULL));
    }
    CHECK(cadre_hash(worlds[1]) == cadre_hash(worlds[2]));
    for (uint32_t i = 0; i < 3; i++)
        cadre_world_destroy(worlds[i]);
}

CADRE_SYSTEM(spawn, CADRE_COMMANDS(Unit, units))
{
}

CADRE_EACH(show_skill, Unit, CADRE_READ_ISOTOPE(skill, 0, level))
{
}

static void an_observer_that_would_leave_a_trace_is_refused(void)
{
    cadre_schema *schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, double_hits, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "and transient globals, not 'Game'");
    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, heal, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "not 'health'");
    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, spawn, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "not 'Unit'");

    const uint32_t key = 7;
    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, show_skill, .keys = &key, .key_count = 1, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "would add key 7 of Unit.skill");
    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, show_skill, .keys = &key, .key_count = 1, .observer = true);
    CADRE_ADD_SYSTEM(schema, show_skill, .keys = &key, .key_count = 1);
    cadre_world_destroy(make_world(schema, 1, NULL));
}

static void pause_a_reader(uint32_t threads, bool observer)
{
    cadre_schema *schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, fight);
    CADRE_ADD_SYSTEM(schema, listen, .condition = CADRE_IF(playing), .observer = observer,
        .condition_skips_events = true);
    CADRE_ADD_SYSTEM(schema, listen, .condition = CADRE_IF(playing), .observer = observer,
        .skips_events = true, .params = CADRE_VALUE(int32_t, 1));
    cadre_world *world = make_world(schema, threads, NULL);
    for (int tick = 1; tick <= 20; tick++) {
        CADRE_GET_GLOBAL(world, Game)->paused = tick < 20;
        CHECK_OK(cadre_tick(world));
    }
    CHECK(heard[0].count == 1 && heard[0].last == 20);
    CHECK_EQ(heard[1].count, 20);
    cadre_world_destroy(world);
}

static void a_reader_may_skip_events_while_its_condition_says_no(void)
{
    pause_a_reader(1, false);
    pause_a_reader(3, false);
    pause_a_reader(1, true);
}

int main(void)
{
    RUN(a_client_has_the_hash_saves_and_snapshots_of_its_server);
    RUN(an_event_that_waits_for_an_observer_keeps_nothing_alive);
    RUN(a_rollback_is_a_change_like_any_other);
    RUN(no_event_is_lost_to_a_failed_allocation);
    RUN(no_change_is_lost_to_a_failed_allocation);
    RUN(an_observer_leaves_the_others_in_their_order);
    RUN(an_observer_takes_no_name_and_no_key_from_the_state);
    RUN(an_observer_that_would_leave_a_trace_is_refused);
    RUN(a_reader_may_skip_events_while_its_condition_says_no);
    return 0;
}
