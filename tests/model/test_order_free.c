/* An order-free model gives one digest, whatever happens to its slots between ticks.
 *
 * Each seed takes some of the systems, in a random order. One world then runs undisturbed on one
 * thread. Its twins run on 1, 2 and 8, with other grains and layouts, and are shuffled, sorted,
 * packed, rolled back, cloned, saved and loaded. Usage: test_model_order_free [COUNT [FIRST]]. */
#include "check.h"

#define SIDE 24.0F
#define CLANS 12U

CADRE_REFS(Hare, Fox, Pouch);
CADRE_FAMILY_REFS(Beast, Hare, Fox);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Cry, CADRE_FIELD(cadre_id, who), CADRE_FIELD(uint32_t, pitch));
CADRE_STRUCT(Census, CADRE_FIELD(uint32_t, count), CADRE_FIELD(cadre_sum, east));
CADRE_STRUCT(Extent, CADRE_FIELD(Vec2, most));
CADRE_STRUCT(Parity, CADRE_FIELD(uint64_t, bits));
CADRE_STRUCT(Diary, CADRE_FIELD(uint64_t, story), CADRE_FIELD(float, sum),
    CADRE_FIELD(HareRef, loudest, .on_delete = CADRE_CLEAR));
CADRE_OWNED_LIST(Pouches, PouchRef);

CADRE_ARCHETYPE(Hare,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, at),
    CADRE_REQUIRED(uint32_t, clan, .tracked = true),
    CADRE_REQUIRED(uint32_t, mood),
    CADRE_REQUIRED(uint32_t, line),
    CADRE_OPTIONAL(BeastRef, suitor, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(HareRef, mother, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(BeastWeak, feared),
    CADRE_OPTIONAL(float, thirst, .sparse = true),
    CADRE_OPTIONAL(cadre_id, youngest),
    CADRE_FINALIZER(uint32_t, will),
    CADRE_TAG(shy));

CADRE_ARCHETYPE(Fox,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, at),
    CADRE_REQUIRED(uint32_t, clan),
    CADRE_REQUIRED(uint32_t, mood),
    CADRE_OPTIONAL(HareRef, prey, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(PouchRef, pouch, .owns = true),
    CADRE_REQUIRED(Pouches, spares, .owns = true));

CADRE_ARCHETYPE(Pouch,
    CADRE_REQUIRED(uint32_t, crumbs),
    CADRE_OPTIONAL(PouchRef, inner, .owns = true));

CADRE_FAMILY(Beast, CADRE_ID(id), CADRE_REQUIRED(Vec2, at), CADRE_REQUIRED(uint32_t, clan),
    CADRE_REQUIRED(uint32_t, mood));

/* The result depends on the order of what is folded in. */
static uint32_t fold(uint32_t state, uint64_t word)
{
    return (uint32_t)((state + word) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static bool one_in(cadre_random *dice, uint32_t n)
{
    return cadre_random_below(dice, n) == 0;
}

/* Whole steps, so that many are equally near. */
CADRE_EACH(wander, Beast, CADRE_WRITE(at), CADRE_WRITE(clan), CADRE_RANDOM(dice))
{
    at->x += (float)cadre_random_below(dice, 3) - 1;
    at->y += (float)cadre_random_below(dice, 3) - 1;
    if (one_in(dice, 20))
        *clan = cadre_random_below(dice, CLANS);
}

CADRE_EACH(gossip, Hare, CADRE_READ(at), CADRE_WRITE(mood), CADRE_NEAR(Beast, at, around),
    CADRE_AT_START(Beast, mood, moods))
{
    CADRE_FOR_NEAR(other, Beast, at, around, *at, 1.5)
        *mood = fold(*mood, CADRE_AT(moods, other.ref));
    CADRE_FOR_NEAREST(other, Beast, at, around, *at, 3, 2, CADRE_WIDEN(Beast, Hare, self))
        *mood = fold(*mood, CADRE_AT(moods, other.ref));
}

CADRE_EACH(court, Beast, CADRE_READ(at), CADRE_NEAR(Hare, at, hares),
    CADRE_CLAIMS(Hare, suitor, suits), CADRE_RANDOM(dice))
{
    const HareRef nearest = CADRE_NEAREST(hares, *at, 2, CADRE_NARROW(Beast, Hare, self));
    CADRE_CLAIM(suits, nearest, cadre_random_below(dice, 2));
}

CADRE_EACH(answer, Hare, CADRE_READ(suitor), CADRE_READ(mood), CADRE_SUM_INTO(Beast, mood, moods),
    CADRE_COMMANDS(Hare, hares), CADRE_ENTITIES(Beast, beasts))
{
    CADRE_SEND(moods, *suitor, *mood);
    CADRE_SET(hares, Hare, feared, self, CADRE_WEAK(beasts, Beast, *suitor));
    CADRE_REMOVE(hares, Hare, suitor, self);
}

/* Many command one entity, which the order of a find chooses. */
CADRE_EACH(nag, Beast, CADRE_WRITE(clan), CADRE_READ(mood), CADRE_FINDS(Beast, clan, clans),
    CADRE_COMMANDS(Beast, beasts), CADRE_MIN_INTO(Hare, thirst, thirsts), CADRE_RANDOM(dice))
{
    const BeastList kin = CADRE_FIND(clans, Beast, clan, *clan);
    const BeastRef elder = kin.refs[cadre_random_below(dice, 3) % kin.count];
    CADRE_SET(beasts, Beast, mood, elder, *mood);
    CADRE_SEND(thirsts, CADRE_NARROW(Beast, Hare, elder), cadre_random_float(dice));
    if (one_in(dice, 30))
        *clan = (*clan + 1) % CLANS;
}

CADRE_EACH(breed, Hare, CADRE_READ(at), CADRE_READ(clan), CADRE_COMMANDS(Hare, hares),
    CADRE_RANDOM(dice))
{
    while (one_in(dice, 9)) {
        const HareRef young = CADRE_CREATE(hares, Hare, .at = *at, .clan = *clan,
            .mother = CADRE_SOME(self), .shy = one_in(dice, 2));
        CADRE_SET(hares, Hare, youngest, self, CADRE_CREATED_ID(hares));
        if (one_in(dice, 3))
            CADRE_SET(hares, Hare, will, young, 2);
    }
    if (one_in(dice, 12))
        CADRE_DELETE(hares, Hare, self);
}

CADRE_EACH(mourn, Hare, CADRE_WITH(deleting), CADRE_WRITE(will), CADRE_READ(id),
    CADRE_COMMANDS(Hare, hares), CADRE_EMITS(Cry, cries))
{
    CADRE_EMIT(cries, Cry, (Cry){*id, *will});
    if (--*will == 0)
        CADRE_REMOVE(hares, Hare, will, self);
}

CADRE_EACH(hunt, Fox, CADRE_READ(at), CADRE_NEAR(Hare, at, hares), CADRE_SPAWNS(Fox, foxes),
    CADRE_COMMANDS(Pouch, pouches), CADRE_RANDOM(dice))
{
    const HareRef nearest = CADRE_NEAREST(hares, *at, 1, (HareRef){0});
    if (nearest.slot && one_in(dice, 4))
        CADRE_SET(foxes, Fox, prey, self, nearest);
    if (one_in(dice, 15))
        CADRE_SET(foxes, Fox, at, CADRE_SPAWN(foxes, Fox, cadre_prefab_named("cub")), *at);
    if (one_in(dice, 6))
        CADRE_SET(foxes, Fox, pouch, self,
            CADRE_CREATE(pouches, Pouch, .crumbs = cadre_random_u32(dice)));
    if (one_in(dice, 40))
        CADRE_DELETE(foxes, Fox, self);
}

CADRE_EACH(hoard, Fox, CADRE_READ(mood), CADRE_WRITE_VIA(pouch, Pouch, crumbs), CADRE_TIME(time))
{
    *crumbs = fold(*crumbs, *mood + time->run);
}

CADRE_EACH(stalk, Fox, CADRE_WRITE(mood), CADRE_READ_VIA(prey, Hare, line))
{
    *mood = fold(*mood, *line);
}

CADRE_EACH(spill, Pouch, CADRE_READ(inner), CADRE_READ(crumbs), CADRE_SUM_INTO(Pouch, crumbs, into))
{
    CADRE_SEND(into, *inner, *crumbs);
}

CADRE_EACH(inherit, Hare, CADRE_WRITE(line), CADRE_READ(mood),
    CADRE_FROM_PARENT(mother, line, above))
{
    *line = fold(above ? *above : 0, *mood);
}

CADRE_EACH(confess, Hare, CADRE_CHANGED(clan), CADRE_READ(id), CADRE_READ(mood),
    CADRE_EMITS(Cry, cries))
{
    CADRE_EMIT(cries, Cry, (Cry){*id, *mood});
}

CADRE_EACH(shout, Beast, CADRE_READ(id), CADRE_READ(mood), CADRE_EMITS(Cry, cries))
{
    if (*mood % 8 == 0)
        CADRE_EMIT(cries, Cry, (Cry){*id, *mood});
}

CADRE_SYSTEM(listen, CADRE_RECEIVES(Cry, cries), CADRE_WRITE_GLOBAL(Diary, diary),
    CADRE_FINDS(Hare, id, named), CADRE_UPDATE(Hare, mood, moods), CADRE_COMMANDS(Hare, hares))
{
    for (uint32_t i = 0; i < cries.count; i++) {
        const HareList crier = CADRE_FIND(named, Hare, id, cries.items[i].who);
        diary->story = fold((uint32_t)diary->story, cries.items[i].who + cries.items[i].pitch);
        if (crier.count == 0)
            continue;
        diary->loudest = crier.refs[0];
        CADRE_AT(moods, crier.refs[0]) = (uint32_t)diary->story;
    }
    CADRE_CREATE(hares, Hare, .mood = (uint32_t)diary->story);
}

static void merge_parity(Parity *total, const Parity *part)
{
    total->bits ^= part->bits;
}

CADRE_EACH(survey, Beast, CADRE_READ(at), CADRE_READ(id), CADRE_READ(mood),
    CADRE_SUM_GLOBAL(Census, census), CADRE_MAX_GLOBAL(Extent, extent, .afresh = true),
    CADRE_REDUCE(Parity, parity, merge_parity, CADRE_OPTIONS(.order_free = true)))
{
    census->count++;
    cadre_sum_add(&census->east, (double)at->x / (1.0 + *mood));
    extent->most.x = at->x > extent->most.x ? at->x : extent->most.x;
    parity->bits ^= *id;
}

/* Order-free only when it is shuffled. */
CADRE_EACH(queue, Beast, CADRE_READ(id), CADRE_WRITE(mood), CADRE_WRITE_GLOBAL(Diary, diary))
{
    diary->sum += 1 / (float)(1 + *id % 1000);
    diary->story = *mood = fold((uint32_t)diary->story, *mood);
}

CADRE_CONDITION(sometimes, CADRE_RANDOM(dice))
{
    return !one_in(dice, 3);
}

#define SYSTEMS 16U

static void add_system(cadre_schema *schema, uint32_t which, uint32_t grain, bool shuffled)
{
#define CASE(number, name, ...)                                      \
    case number:                                                     \
        CADRE_ADD_SYSTEM(schema, name, .grain = grain, __VA_ARGS__); \
        break
    switch (which) {
        CASE(0, wander, .shuffled = false);
        CASE(1, gossip, .shuffled = false);
        CASE(2, court, .shuffled = shuffled);
        CASE(3, answer, .shuffled = false);
        CASE(4, nag, .shuffled = shuffled);
        CASE(5, breed, .shuffled = shuffled);
        CASE(6, mourn, .shuffled = false);
        CASE(7, hunt, .shuffled = false);
        CASE(8, hoard, .condition = CADRE_IF(sometimes));
        CASE(9, stalk, .shuffled = false);
        CASE(10, spill, .shuffled = false);
        CASE(11, inherit, .shuffled = false);
        CASE(12, confess, .shuffled = false);
        CASE(13, shout, .shuffled = shuffled);
        CASE(14, listen, .condition = CADRE_IF(sometimes));
        CASE(15, survey, .shuffled = false);
    default:
        break;
    }
}

/* `layout` is 0 for the undisturbed world. Unless `sound`, one system can see the slots. */
static cadre_world *make(uint32_t seed, uint32_t layout, uint32_t threads, bool sound)
{
    rng shared = {seed}, own = {(uint64_t)seed << 8 | layout};
    cadre_schema *schema = cadre_schema_create();
    const bool packed = layout != 0 && rng_below(&own, 2);
    if (layout % 2)
        CADRE_ADD_ARCHETYPE(schema, Pouch, .packed = packed);
    CADRE_ADD_ARCHETYPE(schema, Hare, .packed = packed, .group_by = packed ? "shy" : NULL);
    CADRE_ADD_ARCHETYPE(schema, Fox, .append_only = layout == 2);
    if (layout % 2 == 0)
        CADRE_ADD_ARCHETYPE(schema, Pouch);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_SPACE(schema, Beast, at, .cell = 2, .period = {SIDE, SIDE});
    CADRE_ADD_SPACE(schema, Hare, at, .cell = 1.5, .period = {SIDE, SIDE});
    CADRE_ADD_INDEX(schema, Beast, clan);
    CADRE_ADD_INDEX(schema, Beast, id);
    CADRE_ADD_INDEX(schema, Hare, id);
    CADRE_ADD_GLOBAL(schema, Census);
    CADRE_ADD_GLOBAL(schema, Extent);
    CADRE_ADD_GLOBAL(schema, Parity);
    CADRE_ADD_GLOBAL(schema, Diary);
    CADRE_ADD_EVENT(schema, Cry);
    const uint32_t first = rng_below(&shared, SYSTEMS), stride = 1 + 2 * rng_below(&shared, 8);
    for (uint32_t i = 0; i < SYSTEMS; i++) {
        const bool taken = seed % 4 == 0 || rng_below(&shared, 4) != 0;
        const bool shuffled = rng_below(&shared, 4) == 0;
        if (taken)
            add_system(schema, (first + i * stride) % SYSTEMS, layout ? rng_below(&own, 60) : 0,
                shuffled);
    }
    CADRE_ADD_SYSTEM(schema, queue, .shuffled = sound);
    cadre_world *world = make_world(schema, threads, NULL);
    uint32_t hazards;
    CHECK_OK(cadre_check_order_free(world, NULL, 0, &hazards));
    CHECK_EQ(hazards, !sound);
    if (layout != 0 && !packed && rng_below(&own, 2))
        CHECK_OK(CADRE_UPKEEP_START(world, Hare, CADRE_BY_SPACE(at), 0.1));
    return world;
}

static FoxRef make_fox(cadre_world *world, Vec2 at, uint32_t clan)
{
    const PouchRef inner = CADRE_CREATE(world, Pouch, .crumbs = clan);
    Pouches spares = {0};
    CADRE_PUSH(Pouches, &spares, CADRE_CREATE(world, Pouch, .crumbs = 7));
    return CADRE_CREATE(world, Fox, .at = at, .clan = clan, .spares = spares,
        .pouch = CADRE_SOME(CADRE_CREATE(world, Pouch, .inner = CADRE_SOME(inner))));
}

static void populate(cadre_world *world, uint32_t seed)
{
    rng random = {seed};
    CHECK_OK(cadre_set_seed(world, seed));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Fox, make_fox(world, (Vec2){0, 0}, 1), "cub"));
    for (uint32_t i = seed % 3 ? 150 : 800; i > 0; i--) {
        const float x = (float)rng_below(&random, (uint32_t)SIDE);
        const Vec2 at = {x, (float)rng_below(&random, (uint32_t)SIDE)};
        if (i % 5 == 0)
            make_fox(world, at, i % CLANS);
        else
            CADRE_CREATE(world, Hare, .id = i % 2 ? i : 0, .at = at, .clan = i % CLANS, .mood = i);
    }
}

/* What the host does between ticks, naming entities by what they are. */
static void meddle(cadre_world *world, uint32_t tick)
{
    const BeastList kin = CADRE_FIND(world, Beast, clan, tick % CLANS);
    if (kin.count > 2) {
        CHECK_OK(CADRE_SET(world, Beast, clan, kin.refs[1], 0));
        CHECK_OK(CADRE_DELETE(world, Beast, kin.refs[kin.count / 2]));
    }
    const BeastRef near = CADRE_GET_NEAREST(world, Beast, at, ((Vec2){5, 5}), 9, (BeastRef){0});
    if (near.slot)
        CHECK_OK(CADRE_SET(world, Beast, at, near, (Vec2){(float)tick, 9}));
    CHECK(CADRE_SPAWN(world, Fox, cadre_prefab_named("cub")).slot != 0);
}

static uint64_t random_rank(void *context, uint32_t slot, const void *value)
{
    (void)slot;
    (void)value;
    return rng_next(context);
}

static void shuffle(cadre_world *world, rng *random)
{
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++)
        CHECK_OK(cadre_sort(world, cadre_archetype_at(world, i),
            &(cadre_order){CADRE_ORDER_RANK, .rank = random_rank, .context = random}));
}

/* Leads the world astray, for a rollback or a load to undo. */
static void stray(cadre_world *world, rng *random)
{
    meddle(world, rng_below(random, 100));
    if (rng_below(random, 2))
        shuffle(world, random);
    CHECK_OK(cadre_tick(world));
}

static cadre_world *disturb(cadre_world *world, rng *random, cadre_snapshot *snapshot)
{
    size_t size;
    void *bytes;
    cadre_world *clone;
    switch (rng_below(random, 12)) {
    case 0:
    case 1:
        shuffle(world, random);
        break;
    case 2:
        CHECK_OK(CADRE_SORT(world, Fox, CADRE_BY_SPACE(at)));
        CHECK_OK(CADRE_SORT(world, Hare, CADRE_BY_DEPTH(mother)));
        break;
    case 3:
        CHECK_OK(CADRE_COMPACT(world, Hare));
        CHECK_OK(CADRE_COMPACT(world, Pouch));
        break;
    case 4:
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        stray(world, random);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        break;
    case 5:
        CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
        bytes = malloc(size);
        CHECK_OK(cadre_save_memory(world, bytes, size, &size));
        stray(world, random);
        CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
        free(bytes);
        break;
    case 6:
        clone = cadre_world_clone(world, NULL);
        cadre_world_destroy(world);
        return clone;
    case 7:
        CHECK_VALID(world);
        break;
    default:
        break;
    }
    return world;
}

#define TICKS 16U

/* Returns the first tick after which the twin differs, or TICKS. */
static uint32_t follow(uint32_t seed, uint32_t layout, bool sound, uint64_t digests[TICKS])
{
    const uint32_t threads[] = {1, 1, 2, 8};
    cadre_world *world = make(seed, layout, threads[layout], sound);
    rng random = {(uint64_t)seed << 2 | layout};
    populate(world, seed);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    uint32_t tick = 0;
    for (; tick < TICKS; tick++) {
        meddle(world, tick);
        if (layout != 0)
            world = disturb(world, &random, snapshot);
        if (cadre_tick(world) != CADRE_OK)
            check_failed(__FILE__, __LINE__, "%s", cadre_last_error(world)->message);
        if (layout == 0)
            digests[tick] = cadre_digest(world);
        else if (cadre_digest(world) != digests[tick])
            break;
        CHECK(digests[tick] != 0 && (tick == 0 || digests[tick] != digests[tick - 1]));
    }
    CHECK(CADRE_COUNT(world, Hare) > 20);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
    return tick;
}

int main(int argc, char **argv)
{
    const uint32_t count = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 6;
    const uint32_t first = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    uint64_t digests[TICKS];
    for (uint32_t seed = first; seed - first < count; seed++) {
        for (uint32_t layout = 0; layout < 4; layout++) {
            const uint32_t tick = follow(seed, layout, true, digests);
            if (tick != TICKS)
                check_failed(__FILE__, __LINE__, "seed %u: twin %u differs after tick %u",
                    (unsigned)seed, (unsigned)layout, (unsigned)tick);
        }
    }
    /* One term that the check names is enough to part them. */
    (void)follow(1, 0, false, digests);
    CHECK(follow(1, 1, false, digests) != TICKS);
    return 0;
}
