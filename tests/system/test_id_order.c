/* A model whose every outcome hangs on the order of ids. One world of it is left alone, and another
 * is rearranged, rolled back, reloaded and split among threads. They must stay the same. */
#include "check.h"

CADRE_REFS(Ant, Bee, Hive, Egg, Wing);
CADRE_FAMILY_REFS(Bug, Ant, Bee);

CADRE_ARCHETYPE(Hive, CADRE_ID(id), CADRE_REQUIRED(cadre_id, last), CADRE_REQUIRED(uint32_t, key));
CADRE_ARCHETYPE(Wing, CADRE_REQUIRED(uint32_t, key), CADRE_ID(id));
CADRE_ARCHETYPE(Ant, CADRE_ID(id), CADRE_REQUIRED(HiveRef, hive), CADRE_REQUIRED(uint32_t, key),
    CADRE_OPTIONAL(AntRef, elder, .on_delete = CADRE_CLEAR), CADRE_TAG(awake));
CADRE_ARCHETYPE(Bee, CADRE_REQUIRED(HiveRef, hive, .on_delete = CADRE_CLEAR), CADRE_ID(id),
    CADRE_REQUIRED(uint32_t, key), CADRE_OPTIONAL(WingRef, wing, .owns = true), CADRE_TAG(awake));
CADRE_FAMILY(Bug, CADRE_ID(id), CADRE_REQUIRED(HiveRef, hive), CADRE_TAG(awake));
CADRE_ARCHETYPE(Egg, CADRE_REQUIRED(cadre_id, layer));

CADRE_STRUCT(Call, CADRE_FIELD(cadre_id, from), CADRE_FIELD(uint32_t, number));
CADRE_STRUCT(Visit, CADRE_FIELD(cadre_id, from), CADRE_FIELD(HiveRef, hive));
CADRE_STRUCT(Birth, CADRE_FIELD(cadre_id, id), CADRE_FIELD(BugRef, child));
CADRE_STRUCT(Trail, CADRE_FIELD(uint64_t, heard), CADRE_FIELD(uint64_t, turns),
    CADRE_FIELD(AntRef, youngest, .on_delete = CADRE_CLEAR));

static uint64_t fold(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 31;
}

CADRE_EACH(bustle, Bug, CADRE_READ(id), CADRE_READ(hive), CADRE_TIME(time), CADRE_SPAWNS(Bug, bugs),
    CADRE_COMMANDS(Ant, ants), CADRE_COMMANDS(Hive, hives), CADRE_COMMANDS(Egg, eggs),
    CADRE_EMITS(Call, calls), CADRE_EMITS(Visit, visits), CADRE_EMITS(Birth, births))
{
    rng dice = {fold(*id, time->run)};
    CHECK_EQ(CADRE_CREATED_ID(ants), 0);
    /* Most bodies only lengthen the record of events that an earlier one began. */
    for (uint32_t i = 0, count = rng_below(&dice, 3); i < count; i++)
        CADRE_EMIT(calls, Call, (Call){*id, i});
    if (rng_below(&dice, 4) == 0) {
        CADRE_SET(hives, Hive, last, *hive, *id);
        CADRE_EMIT(visits, Visit, (Visit){*id, *hive});
    }
    while (rng_below(&dice, 8) == 0) {
        BugRef child;
        if (rng_below(&dice, 2) == 0) {
            child = (BugRef){CADRE_CREATE(ants, Ant, .hive = *hive, .awake = true).slot, 0};
        } else {
            child = CADRE_SPAWN(bugs, Bug, cadre_prefab_named("bee"));
            CADRE_SET(bugs, Bug, hive, child, *hive);
        }
        CADRE_EMIT(births, Birth, (Birth){CADRE_CREATED_ID(bugs), child});
    }
    if (rng_below(&dice, 16) == 0)
        CADRE_CREATE(eggs, Egg, .layer = *id);
    if (rng_below(&dice, 5) == 0)
        CADRE_REMOVE(bugs, Bug, awake, self);
    if (rng_below(&dice, 7) == 0)
        CADRE_DELETE(bugs, Bug, self);
}

/* What the order must be is checked here, and that it is the same in both worlds at the end. */
CADRE_SYSTEM(listen, CADRE_RECEIVES(Call, calls), CADRE_RECEIVES(Visit, visits),
    CADRE_RECEIVES(Birth, births), CADRE_LOOKUP(Hive, last, lasts), CADRE_LOOKUP(Bug, id, ids),
    CADRE_WRITE_GLOBAL(Trail, trail))
{
    for (uint32_t i = 0; i < calls.count; i++) {
        const Call call = calls.items[i];
        if (call.number == 0)
            CHECK(i == 0 || calls.items[i - 1].from < call.from);
        else
            CHECK(i != 0 && calls.items[i - 1].from == call.from);
        trail->heard = fold(trail->heard, call.from + call.number);
    }
    for (uint32_t i = 0; i < visits.count; i++) {
        cadre_id highest = 0;
        for (uint32_t j = 0; j < visits.count; j++) {
            if (visits.items[j].hive.slot == visits.items[i].hive.slot &&
                visits.items[j].from > highest)
                highest = visits.items[j].from;
        }
        CHECK(CADRE_AT(lasts, visits.items[i].hive) == highest);
    }
    for (uint32_t i = 0; i < births.count; i++) {
        CHECK(CADRE_AT(ids, births.items[i].child) == births.items[i].id);
        trail->heard = fold(trail->heard, births.items[i].id);
    }
}

CADRE_EACH(take_turns, Bug, CADRE_READ(id), CADRE_WITH(awake), CADRE_WRITE_GLOBAL(Trail, trail))
{
    trail->turns = fold(trail->turns, *id);
}

/* Each new ant refers to the one before, whose creator may have a higher id than its own. */
CADRE_EACH(queue_up, Ant, CADRE_READ(id), CADRE_READ(hive), CADRE_WRITE_GLOBAL(Trail, trail),
    CADRE_COMMANDS(Ant, ants))
{
    trail->turns = fold(trail->turns, *id);
    if (trail->turns % 32 != 0)
        return;
    const AntRef elder = trail->youngest;
    trail->youngest =
        CADRE_CREATE(ants, Ant, .hive = *hive, .elder = CADRE_SOME_IF(elder.slot != 0, elder));
    if (elder.slot != 0)
        CADRE_ADD(ants, Ant, awake, elder);
}

/* It only creates and deletes, in broods. */
CADRE_EACH(moult, Ant, CADRE_READ(id), CADRE_READ(hive), CADRE_COMMANDS(Ant, ants),
    CADRE_COMMANDS(Egg, eggs))
{
    if (fold(*id, 1) % 4 != 0)
        return;
    CADRE_CREATE(ants, Ant, .hive = *hive, .awake = true);
    CADRE_DELETE(ants, Ant, self);
    if (fold(*id, 2) % 100 == 0)
        CADRE_CREATE(eggs, Egg, .layer = *id);
}

/* Through the function API. Its context says whether it names its visits. */
static void swarm(const cadre_chunk *chunk)
{
    const cadre_archetype wing = cadre_chunk_resolve_archetype(chunk, "Wing", NULL);
    const cadre_archetype egg = cadre_chunk_resolve_archetype(chunk, "Egg", NULL);
    CHECK(chunk->context || chunk->count == 1);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const void *const values[] = {
            &chunk->ids[chunk->first + (chunk->rows ? chunk->rows[i] : i)]};
        if (chunk->context)
            CHECK_OK(cadre_chunk_visit(chunk, i));
        cadre_defer_create(chunk, wing, NULL);
        cadre_defer_create(chunk, egg, &(cadre_row){values, 1, NULL});
    }
}

static cadre_world *make_colony(uint64_t seed, uint32_t bugs, bool stirred, test_heap *heap)
{
    static char names_visits;
    static const cadre_term terms[] = {{.kind = CADRE_TERM_COMMANDS, .archetype = "Wing"},
        {.kind = CADRE_TERM_COMMANDS, .archetype = "Egg"}};
    const bool named = stirred && seed % 2 == 0;
    const uint32_t grain = stirred ? 1 + (uint32_t)(seed * 7 % 40) : 0;
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hive);
    CADRE_ADD_ARCHETYPE(schema, Wing);
    CADRE_ADD_ARCHETYPE(schema, Ant, .packed = stirred && seed % 3 == 0);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Egg);
    CADRE_ADD_FAMILY(schema, Bug);
    CADRE_ADD_GLOBAL(schema, Trail);
    CADRE_ADD_EVENT(schema, Call);
    CADRE_ADD_EVENT(schema, Visit);
    CADRE_ADD_EVENT(schema, Birth);
    CADRE_ADD_SYSTEM(schema, bustle, .grain = grain);
    CADRE_ADD_SYSTEM(schema, listen, .disabled = heap != NULL, .skips_events = true);
    CADRE_ADD_SYSTEM(schema, take_turns, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, queue_up, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, moult, .shuffled = true);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"swarm", "Hive", terms, 2, swarm, named ? &names_visits : NULL},
        &(cadre_system_options){.grain = grain, .names_visits = named});
    cadre_world *const world = make_world(schema, stirred ? 1 + (uint32_t)(seed % 4) : 1, heap);
    CHECK_OK(cadre_set_seed(world, seed));

    const BeeRef model = CADRE_CREATE(world, Bee, .wing = CADRE_SOME(CADRE_CREATE(world, Wing)));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Bee, model, "bee"));
    CADRE_DELETE(world, Bee, model);
    for (int i = 0; i < 5; i++)
        CADRE_CREATE(world, Hive);
    rng random = {seed};
    for (uint32_t i = 0; i < bugs; i++) {
        const HiveRef hive = {1 + rng_below(&random, 5)};
        const cadre_id id = rng_below(&random, 2) ? 0 : bugs - i;
        if (rng_below(&random, 2))
            CADRE_CREATE(world, Ant, .id = id, .hive = hive, .awake = i % 4 != 0);
        else
            CADRE_CREATE(world, Bee, .id = id, .hive = hive, .awake = i % 4 != 0);
    }
    return world;
}

#define FOR_ALL(world, A, ref)                                                              \
    for (A##Ref ref = {1};                                                                  \
         ref.slot < cadre_column_get(world, CADRE_COMPONENT_OF(world, A, deleting), 0).end; \
         ref.slot++)                                                                        \
        if (CADRE_ALIVE(world, A, ref))

#define SCRAMBLE(world, A, random)                           \
    do {                                                     \
        FOR_ALL(world, A, ref)                               \
        CADRE_SET(world, A, key, ref, rng_next(random));     \
        CHECK_OK(CADRE_SORT(world, A, CADRE_BY_VALUE(key))); \
    } while (0)

static cadre_id hive_id(cadre_world *world, const HiveRef *hive)
{
    return *CADRE_GET(world, Hive, id, *hive);
}

/* It ignores slots, but for the eggs': they have no ids, and are laid in the order of their
 * layers'.
 */
static uint64_t outcome(cadre_world *world)
{
    const Trail *const trail = CADRE_GET_GLOBAL(world, Trail);
    uint64_t sum = fold(trail->heard, trail->turns);
    FOR_ALL(world, Egg, egg)
    sum = fold(sum, *CADRE_GET(world, Egg, layer, egg));
    FOR_ALL(world, Hive, hive)
    sum += fold(hive_id(world, &hive), *CADRE_GET(world, Hive, last, hive));
    FOR_ALL(world, Wing, wing)
    sum += fold(*CADRE_GET(world, Wing, id, wing), 1);
    FOR_ALL(world, Ant, ant)
    {
        const AntRef *const elder = CADRE_GET(world, Ant, elder, ant);
        sum += fold(fold(*CADRE_GET(world, Ant, id, ant),
                        elder ? *CADRE_GET(world, Ant, id, *elder) : 0),
            hive_id(world, CADRE_GET(world, Ant, hive, ant)) + CADRE_HAS(world, Ant, awake, ant));
    }
    FOR_ALL(world, Bee, bee)
    {
        const WingRef *const wing = CADRE_GET(world, Bee, wing, bee);
        sum += fold(fold(*CADRE_GET(world, Bee, id, bee),
                        wing ? *CADRE_GET(world, Wing, id, *wing) : 0),
            hive_id(world, CADRE_GET(world, Bee, hive, bee)) + CADRE_HAS(world, Bee, awake, bee));
    }
    return sum;
}

/* Goes into another future, and comes back by a snapshot or by a save. */
static void detour(cadre_world *world, bool saves, rng *random)
{
    static unsigned char bytes[1 << 20];
    size_t size = 0;
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK_OK(saves ? cadre_save_memory(world, bytes, sizeof bytes, &size)
                   : cadre_snapshot_take(world, snapshot));
    CHECK_OK(cadre_set_seed(world, rng_next(random)));
    CADRE_CREATE(world, Hive);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(saves ? cadre_load_memory(world, bytes, size, NULL)
                   : cadre_snapshot_restore(world, snapshot));
    cadre_snapshot_destroy(snapshot);
}

static void stir(cadre_world *world, rng *random)
{
    if (rng_below(random, 2))
        SCRAMBLE(world, Ant, random);
    if (rng_below(random, 2))
        SCRAMBLE(world, Bee, random);
    if (rng_below(random, 3) == 0)
        SCRAMBLE(world, Hive, random);
    if (rng_below(random, 3) == 0)
        detour(world, rng_below(random, 2), random);
}

static void no_arrangement_changes_an_outcome(void)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        rng random = {seed + 1000};
        const uint32_t bugs = seed % 8 == 7 ? 1500 : 1 + rng_below(&random, 200);
        cadre_world *const calm = make_colony(seed, bugs, false, NULL);
        cadre_world *const stirred = make_colony(seed, bugs, true, NULL);
        for (int tick = 0; tick < 12; tick++) {
            CHECK_OK(cadre_tick(calm));
            CHECK_OK(cadre_tick(stirred));
            stir(stirred, &random);
            CHECK_VALID(stirred);
            CHECK(outcome(calm) == outcome(stirred));
            CADRE_CREATE(calm, Hive);
            CADRE_CREATE(stirred, Hive);
        }
        cadre_world_destroy(calm);
        cadre_world_destroy(stirred);
    }
}

static void each_failed_allocation_leaves_a_valid_world(void)
{
    for (size_t call = 1;; call++) {
        test_heap heap = {0};
        cadre_world *const world = make_colony(4, 120, true, &heap);
        heap.fail_at = heap.calls + call;
        const cadre_status status = cadre_tick(world);
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || (heap.failures != 0 && status == CADRE_ERROR_MEMORY));
        CHECK_VALID(world);
        (void)cadre_tick(world); /* a bee that could not be given its hive fails it */
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
        if (heap.failures == 0) {
            CHECK(call > 20);
            return;
        }
    }
}

int main(void)
{
    RUN(no_arrangement_changes_an_outcome);
    RUN(each_failed_allocation_leaves_a_valid_world);
    return 0;
}
