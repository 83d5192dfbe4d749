/* Owners, prefabs, family references, given components and extensions, all at once and at random.
 *
 * One world only plays. Its twin has threads, and is rolled back, loaded, cloned and starved of
 * memory on the way, so equal hashes show that no result depends on any of that. */
#include "check.h"
#include "seal.h"

CADRE_REFS(Hero, Item, Mind, Aura);
CADRE_FAMILY_REFS(Thing, Hero, Item);
CADRE_OWNED_LIST(Things, ThingRef);
CADRE_STRUCT(Belt, CADRE_ARRAY(ThingRef, loops, 2, .owns = true), CADRE_FIELD(ThingWeak, idol),
    CADRE_FIELD(ThingRef, foe, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Hero, CADRE_GIVEN(uint32_t, luck), CADRE_REQUIRED(MindRef, mind, .owns = true),
    CADRE_OPTIONAL(ThingRef, hand, .owns = true, .tracked = true),
    CADRE_REQUIRED(Things, bag, .owns = true, .tracked = true), CADRE_REQUIRED(Belt, belt),
    CADRE_ISOTOPE(ItemRef, worn, .owns = true), CADRE_FINALIZER(ItemRef, will, .owns = true),
    CADRE_REQUIRED(cadre_prefab, heir));
CADRE_ARCHETYPE(Item, CADRE_GIVEN(uint32_t, luck),
    CADRE_OPTIONAL(ThingRef, hand, .owns = true, .sparse = true), CADRE_FINALIZER(uint8_t, fuse));
CADRE_EXTENSION(Magic, Item, CADRE_GIVEN(uint8_t, charges),
    CADRE_OPTIONAL(MindRef, spirit, .owns = true, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Mind, CADRE_REQUIRED(uint32_t, mood, .tracked = true));
CADRE_ARCHETYPE(Aura, CADRE_REQUIRED(ThingRef, source, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(ItemRef, spark, .owns = true));
CADRE_FAMILY(Thing, CADRE_REQUIRED(uint32_t, luck), CADRE_OPTIONAL(ThingRef, hand));
CADRE_STRUCT(Tally, CADRE_FIELD(uint32_t, sum));

#define CROWD 40U

static const char *const prefab_names[] = {"a", "b", "c"};

/* Often no entity, or one that has an owner. */
static uint32_t any_slot(rng *dice)
{
    return 1 + rng_below(dice, 1 + rng_below(dice, CROWD));
}

static ThingRef any_thing(rng *dice)
{
    const uint32_t slot = any_slot(dice);
    return (ThingRef){slot, rng_below(dice, 2)};
}

static cadre_prefab any_prefab(rng *dice)
{
    return cadre_prefab_named(prefab_names[rng_below(dice, LENGTH(prefab_names))]);
}

static void rummage(rng *dice, Things *bag, Belt *belt, ThingRef thing)
{
    const uint32_t choice = rng_below(dice, 5);
    if (choice == 0 && bag->count < 4) {
        (void)CADRE_PUSH(Things, bag, thing);
    } else if (choice == 1 && bag->count != 0) {
        const ThingRef first = bag->items[0];
        bag->items[0] = belt->loops[0];
        belt->loops[0] = first;
    } else if (choice == 2) {
        belt->foe = thing;
    } else {
        belt->loops[choice % 2] = thing;
    }
}

CADRE_EACH(roll, Thing, CADRE_WRITE(luck))
{
    *luck = *luck * 1664525U + 1013904223U + self.slot;
}

CADRE_EACH(think, Hero, CADRE_READ(luck), CADRE_WRITE_VIA(mind, Mind, mood))
{
    *mood += *luck >> 31;
}

CADRE_EACH(polish, Hero, CADRE_WRITE_VIA(hand, Item, luck))
{
    ++*luck;
}

CADRE_EACH(act, Hero, CADRE_READ(luck), CADRE_READ(heir), CADRE_WRITE(bag), CADRE_WRITE(belt),
    CADRE_SPAWNS(Thing, things), CADRE_COMMANDS(Hero, heroes), CADRE_COMMANDS(Item, items),
    CADRE_COMMANDS(Mind, minds))
{
    rng dice = {*luck};
    const uint32_t choice = rng_below(&dice, 48), seed = rng_next(&dice);
    const ThingRef other = any_thing(&dice);
    if (choice < 4) {
        rummage(&dice, bag, belt, other);
    } else if (choice == 4) {
        rummage(&dice, bag, belt, CADRE_SPAWN(things, Thing, *heir));
    } else if (choice == 5) {
        CADRE_SET(things, Thing, hand, other, CADRE_SPAWN(things, Thing, *heir));
    } else if (choice == 6) {
        const ThingRef root = CADRE_SPAWN(things, Thing, *heir);
        CADRE_SET(things, Thing, luck, root, seed);
        CADRE_SET(things, Thing, hand, root, other);
    } else if (choice == 7) {
        const MindRef mind =
            seed % 2 ? CADRE_CREATE(minds, Mind, .mood = 1) : (MindRef){other.slot};
        const HeroRef hero = CADRE_CREATE(heroes, Hero, .luck = CADRE_SOME(seed), .mind = mind,
            .hand = CADRE_SOME_IF(seed % 3 == 0, other), .heir = *heir);
        rummage(&dice, bag, belt, CADRE_WIDEN(Thing, Hero, hero));
    } else if (choice == 8) {
        const ItemRef item = CADRE_CREATE(items, Item, .luck = CADRE_SOME(seed),
            CADRE_EXTEND(Magic, .charges = CADRE_SOME_IF(seed % 4 != 0, 1),
                .spirit = CADRE_SOME_IF(seed % 3 == 0, (MindRef){other.slot})));
        CADRE_SET_ISOTOPE(heroes, Hero, worn, seed % 3, self, item);
    } else if (choice == 9) {
        CADRE_REMOVE(things, Thing, hand, other);
    } else if (choice == 10) {
        CADRE_DELETE(things, Thing, other);
    }
}

CADRE_EACH(bequeath, Hero, CADRE_WITH(deleting), CADRE_READ(will), CADRE_READ(luck),
    CADRE_COMMANDS(Hero, heroes))
{
    rng dice = {*luck + self.slot};
    CADRE_REMOVE(heroes, Hero, will, self);
    CADRE_SET_ISOTOPE(heroes, Hero, worn, 1, (HeroRef){any_slot(&dice)}, *will);
}

CADRE_EACH(burn, Item, CADRE_WITH(deleting), CADRE_WRITE(fuse), CADRE_COMMANDS(Item, items))
{
    if (--*fuse == 0)
        CADRE_REMOVE(items, Item, fuse, self);
}

CADRE_SYSTEM(watch, CADRE_CHANGES(Hero, hand, hands), CADRE_CHANGES(Hero, bag, bags),
    CADRE_CHANGES(Mind, mood, moods), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum = tally->sum * 31 + hands.added.count + 3 * hands.changed.count +
                 5 * hands.removed.count + 7 * bags.changed.count + 11 * bags.removed.count +
                 13 * moods.changed.count + 17 * moods.added.count;
}

static cadre_world *mixed_world(uint32_t seed, uint32_t threads, bool reordered, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    if (reordered)
        CADRE_ADD_ARCHETYPE(schema, Aura);
    CADRE_ADD_ARCHETYPE(schema, Hero, .packed = seed % 2, .max_slots = 3 * CROWD,
        .group_by = seed % 4 == 1 ? "hand" : NULL);
    CADRE_ADD_ARCHETYPE(schema, Item, .packed = seed % 3 == 0, .max_slots = 4 * CROWD);
    CADRE_ADD_ARCHETYPE(schema, Mind, .packed = seed % 5 < 2);
    if (!reordered)
        CADRE_ADD_ARCHETYPE(schema, Aura);
    CADRE_ADD_EXTENSION(schema, Magic);
    CADRE_ADD_FAMILY(schema, Thing);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, roll);
    CADRE_ADD_SYSTEM(schema, act, .grain = 4);
    CADRE_ADD_SYSTEM(schema, think, .grain = 4);
    CADRE_ADD_SYSTEM(schema, polish, .grain = 4);
    CADRE_ADD_SYSTEM(schema, bequeath);
    CADRE_ADD_SYSTEM(schema, burn);
    CADRE_ADD_SYSTEM(schema, watch);
    return make_world(schema, threads, heap);
}

static ThingRef create_item(cadre_world *world, rng *dice)
{
    const uint32_t luck = rng_next(dice);
    const MindRef spirit = luck % 5 == 0 ? CADRE_CREATE(world, Mind, .mood = 2) : (MindRef){0};
    return CADRE_WIDEN(Thing, Item,
        CADRE_CREATE(world, Item, .luck = CADRE_SOME(luck), .fuse = CADRE_SOME_IF(luck % 4 == 0, 2),
            CADRE_EXTEND(Magic, .charges = CADRE_SOME(3),
                .spirit = CADRE_SOME_IF(spirit.slot != 0, spirit))));
}

static void create_hero(cadre_world *world, rng *dice)
{
    const MindRef mind = CADRE_CREATE(world, Mind, .mood = 0);
    const ThingRef item = create_item(world, dice);
    const uint32_t luck = rng_next(dice);
    (void)CADRE_CREATE(world, Hero, .luck = CADRE_SOME(luck), .mind = mind,
        .heir = any_prefab(dice), .hand = CADRE_SOME_IF(luck % 2 == 0, item),
        .will = CADRE_SOME_IF(luck % 4 == 1, (ItemRef){item.slot}));
}

static cadre_entity entity_of(cadre_world *world, ThingRef thing)
{
    return (cadre_entity){
        cadre_member_at(world, cadre_archetype_find(world, "Thing"), thing.member), thing.slot};
}

/* What the host may do between two ticks, but for making prefabs. */
static void meddle(cadre_world *world, rng *dice)
{
    const ThingRef thing = any_thing(dice), other = any_thing(dice);
    const HeroRef hero = {thing.slot};
    const uint32_t choice = rng_below(dice, 20);
    if (choice < 4) {
        create_hero(world, dice);
    } else if (choice == 4) {
        CADRE_SET(world, Thing, hand, thing, other);
    } else if (choice < 8) {
        const ThingRef given = choice == 5 ? other : create_item(world, dice);
        Things *const bag = CADRE_EDIT(world, Hero, bag, hero);
        Belt *const belt = CADRE_EDIT(world, Hero, belt, hero);
        if (bag && belt) {
            belt->idol = CADRE_WEAK(world, Thing, given);
            rummage(dice, bag, belt, given);
        }
    } else if (choice == 8) {
        MindRef *const mind = CADRE_EDIT(world, Hero, mind, hero);
        if (mind)
            mind->slot = other.slot;
    } else if (choice == 9) {
        (void)CADRE_CREATE(world, Aura, .source = thing,
            .spark = CADRE_SOME_IF(other.member, (ItemRef){other.slot}));
    } else if (choice == 10) {
        CADRE_DELETE(world, Thing, thing);
    } else if (choice == 11) {
        CADRE_DELETE(world, Mind, (MindRef){other.slot});
    } else if (choice == 12) {
        (void)CADRE_CLONE(world, Thing, thing);
    } else if (choice == 13) {
        const cadre_entity both[] = {entity_of(world, thing), entity_of(world, other)};
        (void)cadre_copy_entities(world, world, both, 2, NULL, NULL);
    } else if (choice == 14) {
        (void)CADRE_SPAWN(world, Thing, any_prefab(dice));
    } else if (choice == 15) {
        CADRE_SET(world, Hero, will, hero, (ItemRef){other.slot});
    } else if (choice == 16) {
        CADRE_SET_ISOTOPE(world, Hero, worn, other.member, hero, (ItemRef){other.slot});
    } else if (choice == 17) {
        CADRE_SORT(world, Hero, CADRE_BY_VALUE(luck));
    } else if (choice == 18) {
        CADRE_SORT(world, Item, CADRE_BY_VALUE(luck));
    } else {
        CADRE_COMPACT(world, Mind);
    }
}

static cadre_status play(cadre_world *world, rng dice)
{
    for (uint32_t left = rng_below(&dice, 8); left > 0; left--)
        meddle(world, &dice);
    return rng_below(&dice, 4) == 0 ? cadre_flush(world) : cadre_tick(world);
}

typedef struct trial {
    rng dice;
    test_heap heap;
    cadre_world *plain, *twin, *spare;
    cadre_snapshot *snapshot;
    unsigned char bytes[1 << 17];
    size_t size;
} trial;

static struct {
    uint32_t good, refused, mindless, prefabs, copies, damaged;
    size_t failures;
} seen;

static void save(trial *self, cadre_world *world)
{
    CHECK_OK(cadre_save_memory(world, self->bytes, sizeof self->bytes, &self->size));
}

/* The twin has another future, perhaps without enough memory, and comes back. */
static void step_stray(trial *self)
{
    CHECK_OK(cadre_snapshot_take(self->twin, self->snapshot));
    for (uint32_t left = 1 + rng_below(&self->dice, 3); left > 0; left--) {
        self->heap.fail_at = self->heap.calls + 1 + rng_below(&self->dice, 24);
        self->heap.stay_failed = rng_below(&self->dice, 2);
        (void)play(self->twin, (rng){rng_next(&self->dice)});
        self->heap.fail_at = 0;
        CHECK_VALID(self->twin);
    }
    if (rng_below(&self->dice, 2)) {
        rng dice = {rng_next(&self->dice)};
        meddle(self->twin, &dice);
    }
    CHECK_OK(cadre_snapshot_restore(self->twin, self->snapshot));
}

static void step_load(trial *self)
{
    save(self, self->plain);
    check_saves_as(self->twin, self->bytes, self->size);
    self->heap.fail_at = self->heap.calls + 1 + rng_below(&self->dice, 300);
    const cadre_status status = cadre_load_memory(self->twin, self->bytes, self->size, NULL);
    self->heap.fail_at = 0;
    CHECK(status == CADRE_OK || status == CADRE_ERROR_MEMORY);
    CHECK_OK(cadre_load_memory(self->spare, self->bytes, self->size, NULL));
    CHECK_VALID(self->spare);
    cadre_world *const opened = cadre_world_open_memory(self->bytes, self->size, NULL, NULL);
    CHECK(opened && cadre_hash(opened) == cadre_hash(self->plain));
    CHECK(cadre_hash(self->spare) == cadre_hash(self->plain));
    cadre_world_destroy(opened);
}

static void step_clone(trial *self)
{
    cadre_world *const clone = cadre_world_clone(self->twin, NULL);
    CHECK(clone);
    cadre_world_destroy(self->twin);
    self->twin = clone;
}

/* A prefab is made whenever a copy can go to another world, and has as many entities. */
static void step_prefab(trial *self)
{
    const ThingRef root = any_thing(&self->dice);
    const cadre_prefab name = any_prefab(&self->dice);
    const cadre_status status = CADRE_MAKE_PREFAB(self->plain, Thing, root, name.name);
    CHECK_EQ(CADRE_MAKE_PREFAB(self->twin, Thing, root, name.name), status);
    cadre_world *const empty = mixed_world(0, 1, true, NULL);
    const cadre_entity entity = entity_of(self->plain, root);
    CHECK_EQ(cadre_copy_entities(empty, self->plain, &entity, 1, NULL, NULL), status);
    CHECK_VALID(empty);
    if (status == CADRE_OK)
        CHECK_EQ(cadre_prefab_describe(self->plain, &name).count,
            CADRE_COUNT(empty, Thing) + CADRE_COUNT(empty, Mind) + CADRE_COUNT(empty, Aura));
    seen.prefabs += status == CADRE_OK;
    cadre_world_destroy(empty);
}

/* Nothing has checked who owns what in an opened save. */
static void copy_from_save(trial *self)
{
    cadre_error error;
    cadre_world *const opened = cadre_world_open_memory(self->bytes, self->size,
        &(cadre_world_desc){.log = quiet_log}, &error);
    if (!opened)
        return;
    const cadre_entity hero = {cadre_archetype_at(opened, 0), any_slot(&self->dice)};
    seen.copies += cadre_copy_entities(self->spare, opened, &hero, 1, NULL, NULL) == CADRE_OK;
    CHECK_VALID(self->spare);
    cadre_world_destroy(opened);
}

/* Only low bits flip, so that a slot or a member often becomes another that exists. */
static void step_damage(trial *self)
{
    save(self, self->plain);
    for (uint32_t left = 4; left > 0; left--) {
        const uint32_t span = (uint32_t)self->size - CDR_SAVE_HEADER_SIZE - CDR_SAVE_TRAILER_SIZE;
        self->bytes[CDR_SAVE_HEADER_SIZE + rng_below(&self->dice, span)] ^=
            (unsigned char)(1 + rng_below(&self->dice, 7));
        seal(self->bytes, self->size);
        copy_from_save(self);
        const uint64_t hash = cadre_hash(self->spare);
        if (cadre_load_memory(self->spare, self->bytes, self->size, NULL) != CADRE_OK) {
            CHECK(cadre_hash(self->spare) == hash);
            return;
        }
        CHECK_VALID(self->spare);
        (void)play(self->spare, self->dice);
        CHECK_VALID(self->spare);
        seen.damaged++;
    }
}

/* After a flush no living entity is a part of a deleting one, or is bound to it. */
static void check_reaped(cadre_world *world)
{
    const HeroList dying = CADRE_QUERY(world, Hero, CADRE_WITH(deleting));
    for (uint32_t i = 0; i < dying.count; i++) {
        const ThingRef *const hand = CADRE_GET(world, Hero, hand, dying.refs[i]);
        CHECK(!hand || !CADRE_ALIVE(world, Thing, *hand));
        CHECK(!CADRE_ALIVE(world, Mind, *CADRE_GET(world, Hero, mind, dying.refs[i])));
    }
    const HeroList living = CADRE_QUERY(world, Hero, CADRE_WITHOUT(will));
    for (uint32_t i = 0; i < living.count; i++) {
        const MindRef mind = *CADRE_GET(world, Hero, mind, living.refs[i]);
        CHECK(mind.slot == 0 || CADRE_ALIVE(world, Mind, mind));
        seen.mindless += mind.slot == 0;
    }
}

static void check_twins(const trial *self)
{
    CHECK_VALID(self->plain);
    CHECK_VALID(self->twin);
    cadre_desync desync;
    CHECK_OK(cadre_compare(self->plain, self->twin, &desync));
    if (desync.found)
        check_failed(__FILE__, __LINE__, "%s", desync.message);
    CHECK(cadre_hash(self->plain) == cadre_hash(self->twin));
}

static void run_trial(uint32_t seed)
{
    static void (*const steps[])(trial *) = {
        step_stray, step_stray, step_load, step_clone, step_prefab, step_prefab, step_damage};
    static trial self;
    self.dice = (rng){seed};
    self.heap = (test_heap){0};
    self.plain = mixed_world(seed, 1, false, NULL);
    self.twin = mixed_world(seed, 1 + seed % 4, false, &self.heap);
    self.spare = mixed_world(seed + 1, 1, true, NULL);
    self.snapshot = cadre_snapshot_create(self.twin);
    for (uint32_t turn = 0; turn < 80; turn++) {
        const rng dice = {rng_next(&self.dice)};
        const cadre_status status = play(self.plain, dice);
        CHECK_EQ(play(self.twin, dice), status);
        seen.good += status == CADRE_OK;
        seen.refused += status != CADRE_OK;
        check_twins(&self);
        check_reaped(self.plain);
        steps[rng_below(&self.dice, LENGTH(steps))](&self);
        check_twins(&self);
    }
    cadre_snapshot_destroy(self.snapshot);
    cadre_world_destroy(self.plain);
    cadre_world_destroy(self.twin);
    cadre_world_destroy(self.spare);
    CHECK_EQ(self.heap.blocks, 0);
    seen.failures += self.heap.failures;
}

/* The arguments, if any, are the first seed and the last. */
int main(int argc, char **argv)
{
    const uint32_t first = argc == 3 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    const uint32_t last = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 12;
    for (uint32_t seed = first; seed <= last; seed++) {
        printf("seed %u\n", seed);
        (void)fflush(stdout);
        run_trial(seed);
    }
    CHECK(argc == 3 ||
          (seen.good > 100 && seen.refused > 100 && seen.mindless > 100 && seen.prefabs > 50 &&
              seen.copies > 0 && seen.damaged > 30 && seen.failures > 300));
    return 0;
}
