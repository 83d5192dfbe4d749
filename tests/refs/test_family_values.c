/* Family references as values, in what test_model.c leaves out: systems, cells, copies and text. */
#include "hunt.h"

static const HunterRef hunter = {1};
static const PreyRef nobody = {0, 0};

/* Both halves, so that a null must be all zero. */
#define CHECK_IS(got, wanted) check_is(__LINE__, got, wanted)

static void check_is(int line, PreyRef got, PreyRef wanted)
{
    check_equal(__FILE__, line, "its slot", got.slot, wanted.slot);
    check_equal(__FILE__, line, "its member", got.member, wanted.member);
}

/* Checks each place in which hunt_create puts Hare 2, and those of Deer 2 and Fox 2 beside them. */
static void check_hare(cadre_world *world, HunterRef holder, PreyRef hare)
{
    const PreyRef *const aim = CADRE_GET(world, Hunter, aim, holder);
    const PreyRef *const trap = CADRE_GET_ISOTOPE(world, Hunter, traps, 5, holder);
    CHECK_EQ((aim != NULL) + (trap != NULL), hare.slot != 0 ? 2 : 0);
    CHECK_IS(aim ? *aim : nobody, hare);
    CHECK_IS(trap ? *trap : nobody, hare);
    CHECK_IS(CADRE_GET(world, Hunter, plan, holder)->marks[0], hare);
    CHECK_IS(CADRE_GET(world, Hunter, bag, holder)->items[1], hare);
    CHECK_IS(CADRE_GET(world, Hunter, scent, holder)->trail[1], hare);
    CHECK_VALID(world);
}

static void check_others_stand(cadre_world *world)
{
    CHECK_IS(CADRE_GET(world, Hunter, plan, hunter)->marks[1], FOX(2));
    CHECK_IS(CADRE_GET(world, Hunter, bag, hunter)->items[0], DEER(2));
    CHECK_IS(CADRE_GET(world, Hunter, scent, hunter)->trail[0], DEER(2));
    CHECK_IS(*CADRE_GET_ISOTOPE(world, Hunter, traps, 6, hunter), DEER(2));
}

/* The hare that a hunter has seen, or 0. */
static uint32_t seen_by(cadre_world *world, HunterRef holder)
{
    const PreyWeak seen = CADRE_GET(world, Hunter, plan, holder)->seen;
    CHECK_EQ(seen.member, seen.id != 0 ? CADRE_MEMBER(Prey, Hare) : 0);
    return CADRE_UPGRADE(world, Hare, ((HareWeak){seen.id, seen.generation})).slot;
}

static void only_the_named_member_is_moved_and_cleared(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Hare));
    check_hare(world, hunter, HARE(1));
    check_others_stand(world);
    CHECK_IS(CADRE_GET_GLOBAL(world, Bounty)->wanted, HARE(1));
    CHECK_EQ(seen_by(world, hunter), 1);

    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){1}));
    CHECK_OK(CADRE_DELETE(world, Deer, (DeerRef){3}));
    CHECK_OK(cadre_flush(world));
    check_hare(world, hunter, nobody);
    check_others_stand(world);
    CHECK_IS(CADRE_GET_GLOBAL(world, Bounty)->wanted, nobody);

    CHECK_OK(CADRE_DELETE(world, Fox, (FoxRef){3}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Hunter), 0);
    cadre_world_destroy(world);
}

static void bad_values_are_refused(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    const uint64_t hash = cadre_hash(world);
    const PreyRef stranger = {1, 3};
    CHECK(CADRE_SET(world, Hunter, aim, hunter, stranger) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "Hunter.aim: the reference is bad: its member number");
    CHECK(CADRE_SET(world, Hunter, scent, hunter, (Scent){{DEER(1), stranger}}) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Hunter.scent: the reference is bad");
    CHECK(CADRE_SET(world, Hunter, plan, hunter, (Plan){.marks = {DEER(1), FOX(4)}}) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Hunter.plan.marks: cannot refer to Fox 4");
    CHECK(CADRE_CREATE(world, Hunter, .quarry = {0, 2}).slot == 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Hunter.quarry cannot be null");
    CHECK(CADRE_EMIT(world, Shot, (Shot){1, stranger}) != CADRE_OK);
    PreyRef root = stranger;
    CHECK_EQ(CADRE_ROOT_ADD(world, PreyRef, &root), CADRE_ERROR_REFERENCE);
    CHECK(cadre_hash(world) == hash);
    cadre_world_destroy(world);
}

static void bad_writes_put_back_both_halves(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(cadre_flush(world));
    const uint64_t hash = cadre_hash(world);
    *CADRE_EDIT(world, Hunter, quarry, hunter) = nobody;
    CHECK(cadre_flush(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "null only under CADRE_CLEAR; it is back at Fox 3");
    *CADRE_EDIT(world, Hunter, aim, hunter) = DEER(9);
    CHECK(cadre_flush(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Deer 9 does not exist; it is back at Hare 2");
    Plan *const plan = CADRE_EDIT(world, Hunter, plan, hunter);
    plan->decoy.slot = plan->marks[1].member = plan->bait.slot = 9;
    CHECK(cadre_flush(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "(and 2 more)");
    CADRE_GET_GLOBAL(world, Bounty)->wanted.member = UINT32_MAX;
    CHECK(cadre_flush(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Bounty.wanted: its member number is not one of");
    CHECK(cadre_hash(world) == hash);
    cadre_world_destroy(world);
}

CADRE_STRUCT(Tally, CADRE_FIELD(uint32_t, changes), CADRE_FIELD(uint32_t, shots),
    CADRE_FIELD(PreyRef, last, .on_delete = CADRE_CLEAR));

CADRE_EACH(count_changes, Hunter, CADRE_CHANGED(aim), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->changes++;
}

static void a_null_with_a_member_is_null(void)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, count_changes);
    cadre_world *const world = hunt_create(schema, 1, NULL);
    CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, nobody));
    CHECK_OK(CADRE_SET(world, Hunter, plan, hunter, (Plan){0}));
    CHECK_OK(cadre_tick(world));
    cadre_world *const twin = cadre_world_clone(world, NULL);
    CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, (PreyRef){0, 2}));
    *CADRE_EDIT(world, Hunter, plan, hunter) =
        (Plan){.marks = {{0, 1}, {0, 900}}, .seen = {0, 4, 900}};
    cadre_world *const both[] = {world, twin};
    for (uint32_t i = 0; i < LENGTH(both); i++) {
        CHECK_OK(CADRE_DELETE(both[i], Fox, (FoxRef){1}));
        CHECK_OK(cadre_tick(both[i]));
        CHECK_OK(CADRE_COMPACT(both[i], Fox));
        CHECK_VALID(both[i]);
    }
    cadre_desync desync;
    CHECK_OK(cadre_compare(world, twin, &desync));
    CHECK(!desync.found && cadre_hash(world) == cadre_hash(twin));

    /* The same slot of another member is a change. */
    const uint32_t changes = CADRE_GET_GLOBAL(world, Tally)->changes;
    for (uint32_t member = 0; member < 2; member++) {
        CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, (PreyRef){2, member}));
        CHECK_OK(cadre_tick(world));
    }
    CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->changes, changes + 2);
    CHECK_OK(cadre_compare(world, twin, &desync));
    CHECK_CONTAINS(desync.message, "aim is Hare 2 in the first world and null in the second");

    /* The shadow follows a move, and hears of a clearing. */
    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Hare));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->changes, changes + 2);
    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_VALID(world);
    cadre_world_destroy(twin);
    cadre_world_destroy(world);
}

static cadre_world *with_nulls(uint32_t member)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    const PreyRef null = {0, member & 1};
    CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, null));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Hunter, traps, 5, hunter, null));
    CADRE_EDIT(world, Hunter, bag, hunter)->items[1] = null;
    CADRE_GET_GLOBAL(world, Bounty)->wanted = null;
    Plan *const plan = CADRE_EDIT(world, Hunter, plan, hunter);
    plan->marks[1] = (PreyRef){0, member & 2};
    plan->seen = (PreyWeak){0, member & 4, member & 8};
    return world;
}

static void a_null_with_a_member_is_saved_as_any_other(void)
{
    static unsigned char bytes[1 << 13];
    size_t size;
    cadre_world *const tidy = with_nulls(0);
    CHECK_OK(cadre_save_memory(tidy, bytes, sizeof bytes, &size));
    for (uint32_t member = 1; member <= 8; member *= 2) {
        cadre_world *const world = with_nulls(member);
        check_saves_as(world, bytes, size);
        cadre_world_destroy(world);
    }
    cadre_world_destroy(tidy);
}

/* Each hunter gets a new hare and a new fox, whose ages are the hunter's slot. */
CADRE_EACH(breed, Hunter, CADRE_WRITE(quarry), CADRE_WRITE(plan), CADRE_WRITE(bag),
    CADRE_COMMANDS(Hare, hares), CADRE_COMMANDS(Fox, foxes), CADRE_EMITS(Shot, shots))
{
    const PreyRef hare =
        CADRE_WIDEN(Prey, Hare, CADRE_CREATE(hares, Hare, .age = (int32_t)self.slot));
    const FoxRef fox =
        CADRE_CREATE(foxes, Fox, .age = (int32_t)self.slot, .leader = CADRE_SOME(hare));
    *quarry = CADRE_WIDEN(Prey, Fox, fox);
    plan->marks[1] = hare;
    if (bag->count != 0)
        bag->items[0] = *quarry;
    CADRE_EMIT(shots, Shot, (Shot){self.slot, hare});
}

CADRE_SYSTEM(watch, CADRE_RECEIVES(Shot, shots), CADRE_LOOKUP(Hare, age, ages),
    CADRE_LOCAL(Bounty, mine), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->last = mine->wanted;
    for (uint32_t i = 0; i < shots.count; i++) {
        mine->wanted = shots.items[i].at;
        tally->shots +=
            CADRE_AT(ages, CADRE_NARROW(Prey, Hare, mine->wanted)) == (int32_t)shots.items[i].range;
    }
}

static void provisional_references_of_any_member_are_settled(void)
{
    uint64_t hashes[2];
    for (uint32_t run = 0; run < LENGTH(hashes); run++) {
        cadre_schema *const schema = hunt_schema();
        CADRE_ADD_GLOBAL(schema, Tally);
        CADRE_ADD_SYSTEM(schema, breed);
        CADRE_ADD_SYSTEM(schema, watch);
        cadre_world *const world = hunt_create(schema, run == 0 ? 1 : 4, NULL);
        const uint32_t count = 6000;
        for (uint32_t i = 1; i < count; i++)
            CADRE_CREATE(world, Hunter, .quarry = DEER(1));
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->shots, count);
        for (uint32_t slot = 1; slot <= count; slot++) {
            CHECK_IS(*CADRE_GET(world, Hunter, quarry, (HunterRef){slot}), FOX(slot + 3));
            CHECK_IS(CADRE_GET(world, Hunter, plan, (HunterRef){slot})->marks[1], HARE(slot + 3));
            CHECK_IS(*CADRE_GET(world, Fox, leader, (FoxRef){slot + 3}), HARE(slot + 3));
        }
        CHECK_IS(CADRE_GET(world, Hunter, bag, hunter)->items[0], FOX(4));
        CHECK_VALID(world);
        hashes[run] = cadre_hash(world);
        cadre_world_destroy(world);
    }
    CHECK(hashes[0] == hashes[1]);
}

CADRE_EACH(mistake, Hunter, CADRE_WRITE(quarry), CADRE_COMMANDS(Hare, hares),
    CADRE_EMITS(Shot, shots))
{
    const HareRef hare = CADRE_CREATE(hares, Hare, .age = 0);
    *quarry = (PreyRef){hare.slot, CADRE_MEMBER(Prey, Deer)};
    CADRE_EMIT(shots, Shot, (Shot){0, {1, 3}});
}

static void a_system_cannot_leave_a_wrong_member(void)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_SYSTEM(schema, mistake);
    cadre_world *const world = hunt_create(schema, 1, NULL);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_IS(*CADRE_GET(world, Hunter, quarry, hunter), FOX(3));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void events_and_local_state_follow_the_rules(void)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, watch);
    cadre_world *const world = hunt_create(schema, 1, NULL);
    CHECK_OK(CADRE_EMIT(world, Shot, (Shot){3, HARE(3)}));
    CHECK_OK(CADRE_EMIT(world, Shot, (Shot){1, HARE(1)}));
    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){1}));
    CHECK_OK(CADRE_DELETE(world, Deer, (DeerRef){3}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Hare));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    const Tally *const tally = CADRE_GET_GLOBAL(world, Tally);
    CHECK_EQ(tally->shots, 1);
    CHECK_IS(tally->last, HARE(2));
    CHECK_OK(CADRE_DELETE(world, Hare, (HareRef){2}));
    CHECK_OK(cadre_tick(world));
    CHECK_IS(tally->last, nobody);
    cadre_world_destroy(world);
}

static void a_restricting_root_is_named(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    PreyRef selected = FOX(1);
    CHECK_OK(CADRE_ROOT_ADD(world, PreyRef, &selected, .name = "selected"));
    CHECK_OK(CADRE_DELETE(world, Deer, (DeerRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_DELETE(world, Fox, (FoxRef){1}));
    CHECK(cadre_flush(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_DANGLING, "Fox 1 is deleted but still held by root selected");
    cadre_world_destroy(world);
}

CADRE_EXTENSION(DeerGrief, Deer, CADRE_FINALIZER(PreyRef, waits_for, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(PreyRef, owes));
CADRE_EXTENSION(HareGrief, Hare, CADRE_FINALIZER(PreyRef, waits_for, .on_delete = CADRE_CLEAR));

/* Deer and hares up to slot `count`. */
static cadre_world *herd_create(uint32_t count)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_EXTENSION(schema, DeerGrief);
    CADRE_ADD_EXTENSION(schema, HareGrief);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < count; i++) {
        CADRE_CREATE(world, Deer, .age = 0);
        CADRE_CREATE(world, Hare, .age = 0);
    }
    return world;
}

static uint32_t herd_left(cadre_world *world, const char *archetype)
{
    return cadre_archetype_describe(world, cadre_archetype_find(world, archetype)).deleting;
}

/* Deer n waits for Hare n, who waits for Deer n + 1. */
static void a_chain_of_finalizers_may_cross_members(void)
{
    const uint32_t count = 50, loop = 20;
    cadre_world *const world = herd_create(count);
    for (uint32_t slot = 1; slot <= count; slot++) {
        CHECK_OK(CADRE_SET(world, Deer, waits_for, (DeerRef){slot}, HARE(slot)));
        if (slot != count)
            CHECK_OK(CADRE_SET(world, Hare, waits_for, (HareRef){slot},
                DEER(slot == loop ? slot : slot + 1)));
    }
    CHECK_OK(CADRE_DELETE_ALL(world, Deer));
    CHECK_OK(CADRE_DELETE_ALL(world, Hare));
    CHECK_OK(cadre_flush(world));
    CHECK(herd_left(world, "Deer") == loop && herd_left(world, "Hare") == loop);
    CHECK_VALID(world);
    CHECK_OK(CADRE_REMOVE(world, Hare, waits_for, (HareRef){loop}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(herd_left(world, "Deer") + herd_left(world, "Hare"), 0);
    cadre_world_destroy(world);
}

/* With so many keys, what deleting entities hold is read from an index of its own. */
static void a_waiting_holder_keeps_what_its_keys_name(void)
{
    const uint32_t count = 100, keys = 12;
    cadre_world *const world = herd_create(count);
    const DeerRef debtor = {count};
    CHECK_OK(CADRE_SET(world, Deer, waits_for, debtor, nobody));
    for (uint32_t key = 0; key < keys; key++)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Deer, owes, key, debtor,
            key % 3 ? HARE(60 + key) : DEER(key + 1)));
    CHECK_OK(CADRE_DELETE_ALL(world, Deer));
    CHECK_OK(CADRE_DELETE_ALL(world, Hare));
    CHECK_OK(cadre_flush(world));
    CHECK(herd_left(world, "Deer") == keys / 3 + 1 && herd_left(world, "Hare") == keys - keys / 3);
    CHECK(cadre_archetype_describe(world, cadre_archetype_find(world, "Deer")).index_bytes != 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void copies_refer_to_copies(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    const cadre_entity originals[] = {{cadre_archetype_find(world, "Hunter"), 1},
        {cadre_archetype_find(world, "Hare"), 2}, {cadre_archetype_find(world, "Fox"), 3}};

    /* Its archetypes have other numbers. */
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hunter);
    CADRE_ADD_ARCHETYPE(schema, Fox);
    CADRE_ADD_ARCHETYPE(schema, Deer);
    CADRE_ADD_ARCHETYPE(schema, Hare);
    cadre_world *const other = make_world(schema, 1, NULL);
    CHECK(cadre_copy_entities(other, world, originals, 2, NULL, NULL) != CADRE_OK);
    CHECK_ERROR(other, CADRE_ERROR_REFERENCE, "quarry refers to Fox 3, which is not copied");
    CHECK_OK(cadre_copy_entities(other, world, originals + 2, 1, NULL, NULL));
    check_hare(other, hunter, nobody);
    CHECK_EQ(seen_by(other, hunter), 0);
    CHECK_OK(cadre_copy_entities(other, world, originals, 3, NULL, NULL));
    check_hare(other, (HunterRef){2}, HARE(1));
    CHECK_IS(*CADRE_GET(other, Hunter, quarry, (HunterRef){2}), FOX(2));
    CHECK_EQ(seen_by(other, (HunterRef){2}), 1);

    CHECK_OK(cadre_copy_entities(world, world, originals, 2, NULL, NULL));
    check_hare(world, (HunterRef){2}, HARE(4));
    CHECK_IS(*CADRE_GET(world, Hunter, quarry, (HunterRef){2}), FOX(3));
    CHECK_EQ(seen_by(world, (HunterRef){2}), 4);
    cadre_world_destroy(other);
    cadre_world_destroy(world);
}

static void a_prefab_holds_them(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    const FoxWeak fox = CADRE_WEAK(world, Fox, (FoxRef){1});
    const Plan plan = {
        .marks = {DEER(1), FOX(1)}, .seen = {fox.id, fox.generation, CADRE_MEMBER(Prey, Fox)}};
    CADRE_CREATE(world, Hunter, .quarry = FOX(1), .plan = plan);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Fox, (FoxRef){1}, "chase"));
    const FoxRef spawned = CADRE_SPAWN(world, Fox, cadre_prefab_named("chase"));
    const Plan copy = *CADRE_GET(world, Hunter, plan, (HunterRef){3});
    CHECK_IS(*CADRE_GET(world, Hunter, quarry, (HunterRef){3}), FOX(spawned.slot));
    CHECK_IS(copy.marks[0], nobody);
    CHECK_IS(copy.marks[1], FOX(spawned.slot));
    CHECK_EQ(copy.seen.member, CADRE_MEMBER(Prey, Fox));
    CHECK_EQ(copy.seen.id, CADRE_WEAK(world, Fox, spawned).id);

    /* One that is spawned by moving bytes. */
    CHECK_OK(CADRE_SET(world, Fox, leader, (FoxRef){2}, FOX(2)));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Fox, (FoxRef){2}, "loner"));
    const FoxRef loner = CADRE_SPAWN(world, Fox, cadre_prefab_named("loner"));
    CHECK_IS(*CADRE_GET(world, Fox, leader, loner), FOX(loner.slot));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void orders_go_through_them(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    const PreyRef aims[] = {FOX(1), nobody, DEER(3), HARE(1)}; /* after Hare 2 */
    for (uint32_t i = 0; i < LENGTH(aims); i++)
        CADRE_CREATE(world, Hunter, .quarry = DEER(1), .aim = CADRE_SOME(aims[i]));
    CHECK_OK(CADRE_UPKEEP_START(world, Hunter, CADRE_BY_REF(aim), 0));
    CHECK_OK(CADRE_UPKEEP_START(world, Hare, CADRE_BY_VALUE(age, .descending = true), 0));
    CHECK_OK(cadre_tick(world));
    const PreyRef sorted[] = {DEER(3), HARE(2), HARE(3), FOX(1), nobody};
    for (uint32_t i = 0; i < LENGTH(sorted); i++)
        CHECK_IS(*CADRE_GET(world, Hunter, aim, (HunterRef){i + 1}), sorted[i]);
    CHECK_EQ(CADRE_UPKEEP_START(world, Fox, CADRE_BY_REF(leader), 0), CADRE_ERROR_CYCLE);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "would follow that of Fox");

    /* A parent of another member leaves a root. */
    CHECK_OK(CADRE_SET(world, Fox, leader, (FoxRef){1}, FOX(3)));
    CHECK_OK(CADRE_SET(world, Fox, leader, (FoxRef){2}, DEER(3)));
    CHECK_OK(CADRE_SORT(world, Fox, CADRE_BY_PARENT(leader)));
    for (uint32_t slot = 1; slot <= 3; slot++)
        CHECK_EQ(*CADRE_GET(world, Fox, age, (FoxRef){slot}), slot % 3 + 1);
    CHECK_IS(*CADRE_GET(world, Fox, leader, (FoxRef){3}), FOX(2));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* Only the references to the sorted member are edges. */
static void a_graph_takes_its_own_member(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(CADRE_SET(world, Fox, leader, (FoxRef){1}, DEER(3)));
    CHECK_OK(CADRE_SORT(world, Fox, CADRE_BY_NEIGHBOURS(Fox, leader)));
    CHECK_EQ(*CADRE_GET(world, Fox, age, (FoxRef){2}), 2);
    CHECK_OK(CADRE_SET(world, Fox, leader, (FoxRef){1}, FOX(3)));
    CHECK_OK(CADRE_SORT(world, Fox, CADRE_BY_NEIGHBOURS(Fox, leader)));
    CHECK_EQ(*CADRE_GET(world, Fox, age, (FoxRef){2}), 3);
    CHECK_IS(*CADRE_GET(world, Fox, leader, (FoxRef){1}), FOX(2));
    cadre_world_destroy(world);
}

static void they_are_text(void)
{
    static const char text[] =
        "{day: 1, decoy: null, marks: [Fox 4, #9 2], seen: weak Hare 3:5, bait: null}";
    Plan plan = {0};
    char printed[128];
    cadre_error error;
    CHECK_OK(cadre_value_parse(CADRE_TYPE(Plan), &plan, "", text, NULL, NULL));
    CHECK_IS(plan.marks[0], FOX(4));
    CHECK(plan.seen.id == 3 && plan.seen.generation == 5 && plan.seen.member == 1);
    cadre_value_print(CADRE_TYPE(Plan), &plan, "", printed, sizeof printed, NULL);
    CHECK_CONTAINS(printed, text);
    CHECK_OK(cadre_value_parse(CADRE_TYPE(Plan), &plan, "marks[1]", "Fox 0", NULL, NULL));
    CHECK_IS(plan.marks[1], nobody);
    CHECK_EQ(cadre_value_parse(CADRE_TYPE(Plan), &plan, "marks[0]", "Hunter 1", NULL, &error),
        CADRE_ERROR_SYNTAX);
    CHECK_CONTAINS(error.message, "null or 'MEMBER SLOT' with one of Deer,Hare,Fox");
    CHECK_EQ(cadre_value_parse(CADRE_TYPE(Plan), &plan, "seen", "Hare 1:1", NULL, NULL),
        CADRE_ERROR_SYNTAX);
    CHECK_IS(plan.marks[0], FOX(4));
}

static void check_members_refused(const char *members, cadre_status status, const char *part)
{
    const cadre_type type = hunt_type((hunt_change){.members = members}, false);
    cadre_schema *const schema = hunt_schema();
    cadre_schema_add_global(schema, &type, NULL);
    check_refused(schema, status, part);
}

static void bad_types_are_refused(void)
{
    check_members_refused(NULL, CADRE_ERROR_SCHEMA, "names no member");
    check_members_refused("Deer,Fox, Deer", CADRE_ERROR_SCHEMA, "the member 'Deer' twice");
    check_members_refused("Deer Fox", CADRE_ERROR_SCHEMA, "'Deer Fox', is not an identifier");
    check_members_refused("Deer,Hair", CADRE_ERROR_UNKNOWN, "did you mean 'Hare'");
    char many[8 * CADRE_MAX_MEMBERS] = "";
    for (uint32_t i = 0; i <= CADRE_MAX_MEMBERS; i++)
        (void)snprintf(many + strlen(many), 8, "A%u,", i);
    check_members_refused(many, CADRE_ERROR_LIMIT, "more than 256 members");

    /* A trace hook reports a member that its type leaves out. */
    cadre_type narrow = *CADRE_TYPE(Scent);
    narrow.name = "Narrow";
    narrow.target = "Deer,Hare";
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    Scent scent = {{FOX(1)}};
    CHECK_EQ(cadre_root_add(world, &(cadre_root_desc){.type = &narrow, .values = &scent}, NULL),
        CADRE_ERROR_HOOK);
    cadre_world_destroy(world);
}

static void indexing_survives_each_failed_allocation(void)
{
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t call = 1; status != CADRE_OK; call++) {
        test_heap heap = {0};
        cadre_world *const world = hunt_create(hunt_schema(), 1, &heap);
        uint32_t count;
        heap.fail_at = heap.calls + call;
        status = CADRE_LIST_HOLDERS(world, Hare, (HareRef){2}, NULL, 0, &count);
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || status == CADRE_ERROR_MEMORY);
        CHECK_OK(CADRE_LIST_HOLDERS(world, Hare, (HareRef){2}, NULL, 0, &count));
        CHECK_EQ(count, 6);
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

int main(void)
{
    RUN(only_the_named_member_is_moved_and_cleared);
    RUN(bad_values_are_refused);
    RUN(bad_writes_put_back_both_halves);
    RUN(a_null_with_a_member_is_null);
    RUN(a_null_with_a_member_is_saved_as_any_other);
    RUN(provisional_references_of_any_member_are_settled);
    RUN(a_system_cannot_leave_a_wrong_member);
    RUN(events_and_local_state_follow_the_rules);
    RUN(a_restricting_root_is_named);
    RUN(a_chain_of_finalizers_may_cross_members);
    RUN(a_waiting_holder_keeps_what_its_keys_name);
    RUN(copies_refer_to_copies);
    RUN(a_prefab_holds_them);
    RUN(orders_go_through_them);
    RUN(a_graph_takes_its_own_member);
    RUN(they_are_text);
    RUN(bad_types_are_refused);
    RUN(indexing_survives_each_failed_allocation);
    return 0;
}
