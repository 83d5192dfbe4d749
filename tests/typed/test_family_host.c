/* A family in place of an archetype, in the macros on entities, views, queries and holders. */
#include "bestiary.h"

typedef struct scene {
    cadre_world *world;
    ThingRef hero, crate, wolf;
} scene;

static const ThingRef nothing = {0, 0}, odd_null = {0, 77}, stranger = {1, 3};

/* All three have the slot 1, so only their members tell them apart. */
static scene make_scene(cadre_schema *schema)
{
    scene s;
    s.world = make_world(schema, 1, NULL);
    s.hero = make_thing(s.world, 0, 100);
    s.crate = make_thing(s.world, 1, 3);
    s.wolf = make_thing(s.world, 2, 6);
    return s;
}

static void end_scene(scene s)
{
    CHECK_VALID(s.world);
    cadre_world_destroy(s.world);
}

static cadre_string text(const char *letters)
{
    cadre_string string = CADRE_IMPL_EMPTY;
    CHECK_OK(cadre_string_set(&string, letters));
    return string;
}

#define CHECK_LIST(list, ...)                                \
    do {                                                     \
        const ThingList got = list;                          \
        const ThingRef wanted[] = {__VA_ARGS__};             \
        CHECK_EQ(got.count, LENGTH(wanted));                 \
        CHECK(memcmp(got.refs, wanted, sizeof wanted) == 0); \
    } while (0)

static void references_widen_narrow_and_compare(void)
{
    const WolfRef wolf = {5}, no_wolf = {0};
    const ThingRef thing = CADRE_WIDEN(Thing, Wolf, wolf);
    CHECK(thing.slot == 5 && thing.member == 2);
    CHECK_EQ(CADRE_WIDEN(Prey, Wolf, wolf).member, 1);
    CHECK_EQ(CADRE_WIDEN(Thing, Wolf, no_wolf).member, 0);
    CHECK(CADRE_SAME(Wolf, CADRE_NARROW(Thing, Wolf, thing), wolf));
    CHECK_EQ(CADRE_NARROW(Thing, Hero, thing).slot, 0);
    const ThingRef crate = {5, 1};
    CHECK(!CADRE_SAME(Thing, thing, crate) && CADRE_SAME(Thing, nothing, odd_null));
    CHECK(!CADRE_SAME(Wolf, wolf, no_wolf));
    CHECK_EQ(sizeof(ThingRef), 8);
}

static void values_go_to_the_member(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    const ThingRef all[] = {s.hero, s.crate, s.wolf};
    /* The second round finds the gates open. */
    for (int32_t round = 0; round < 2; round++) {
        const ThingRef *next = all;
        for (int32_t i = 0; i < 3; i++)
            CHECK_OK(CADRE_SET(world, Thing, health, *next++, i + 10 * round));
        for (int32_t i = 0; i < 3; i++)
            *CADRE_EDIT(world, Thing, health, all[i]) += 5;
        CHECK_EQ(*CADRE_GET(world, Crate, health, CADRE_NARROW(Thing, Crate, s.crate)),
            6 + 10 * round);
        for (int32_t i = 0; i < 3; i++)
            CHECK_EQ(*CADRE_GET(world, Thing, health, all[i]), i + 5 + 10 * round);

        CHECK_OK(CADRE_SET(world, Thing, armor, s.wolf, 2));
        CHECK_OK(CADRE_ADD(world, Thing, armor, s.hero));
        CHECK_OK(CADRE_ADD(world, Thing, asleep, s.wolf));
        CHECK(*CADRE_GET(world, Thing, armor, s.wolf) == 2 &&
              *CADRE_GET(world, Thing, armor, s.hero) == 0);
        CHECK(CADRE_HAS(world, Thing, asleep, s.wolf) && !CADRE_HAS(world, Thing, asleep, s.hero));
        CHECK_OK(CADRE_REMOVE(world, Thing, armor, s.hero));
        CHECK_OK(CADRE_REMOVE(world, Thing, asleep, s.wolf));
        CHECK(!CADRE_GET(world, Thing, armor, s.hero) && !CADRE_HAS(world, Thing, asleep, s.wolf));
    }
    CHECK_OK(CADRE_SET_ISOTOPE(world, Thing, goods, 7, s.crate, 40));
    CHECK_OK(CADRE_ADD_ISOTOPE(world, Thing, goods, 7, s.hero));
    *CADRE_EDIT_ISOTOPE(world, Thing, goods, 7, s.crate) += 2;
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Thing, goods, 7, s.crate), 42);
    CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Thing, goods, 7, s.crate));
    CHECK(CADRE_HAS_ISOTOPE(world, Thing, goods, 7, s.hero) &&
          !CADRE_HAS_ISOTOPE(world, Thing, goods, 7, s.crate));
    CHECK_OK(cadre_last_error(world)->status);
    end_scene(s);
}

static void what_a_member_lacks_is_absent(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    CHECK(!CADRE_GET(world, Thing, armor, s.crate) && !CADRE_EDIT(world, Thing, armor, s.crate));
    CHECK(!CADRE_HAS(world, Thing, asleep, s.crate) &&
          !CADRE_GET_ISOTOPE(world, Thing, goods, 0, s.wolf));
    CHECK_OK(CADRE_REMOVE(world, Thing, armor, s.crate));
    CHECK_OK(cadre_last_error(world)->status);

    CHECK_EQ(CADRE_SET(world, Thing, armor, s.crate, 1), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN,
        "cannot write Thing.armor: its member Crate has no component 'armor' (at ");
    CHECK_EQ(CADRE_ADD(world, Thing, asleep, s.crate), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Crate has no component 'asleep'");
    /* The leak checker sees whether the value is dropped. */
    CHECK_EQ(CADRE_SET(world, Thing, name, s.wolf, text("Grey")), CADRE_ERROR_UNKNOWN);
    CHECK_OK(CADRE_SET(world, Thing, name, s.hero, text("Ada")));

    const ThingRef free_crate = {9, 1};
    CHECK(!CADRE_GET(world, Thing, armor, free_crate));
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "cannot read Crate 9");
    CHECK_EQ(CADRE_REMOVE(world, Thing, armor, free_crate), CADRE_ERROR_REFERENCE);
    end_scene(s);
}

static void null_and_bad_references(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    const ThingRef null_crate = {0, 1};
    const ThingRef nulls[] = {nothing, odd_null, null_crate};
    for (uint32_t i = 0; i < LENGTH(nulls); i++) {
        CHECK(!CADRE_GET(world, Thing, health, nulls[i]) &&
              !CADRE_HAS(world, Thing, armor, nulls[i]));
        CHECK(!CADRE_EDIT(world, Thing, armor, nulls[i]) && !CADRE_ALIVE(world, Thing, nulls[i]));
        const ThingWeak weak = CADRE_WEAK(world, Thing, nulls[i]);
        CHECK(weak.id == 0 && weak.generation == 0 && weak.member == 0);
        CHECK_EQ(CADRE_GET_HOLDERS(world, Thing, parent, nulls[i]).count, 0);
    }
    ThingWeak weak = CADRE_WEAK(world, Thing, s.hero);
    weak.member = 3;
    CHECK(!CADRE_ALIVE(world, Thing, stranger) && CADRE_UPGRADE(world, Thing, weak).slot == 0);
    CHECK(!CADRE_QUERY_TEST(world, Thing, stranger));
    CHECK_OK(cadre_last_error(world)->status);

    for (uint32_t i = 0; i < LENGTH(nulls); i++) {
        CHECK_EQ(CADRE_SET(world, Thing, armor, nulls[i], 1), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "null");
        CHECK_EQ(CADRE_DELETE(world, Thing, nulls[i]), CADRE_ERROR_REFERENCE);
    }
    CHECK(!CADRE_GET(world, Thing, health, stranger));
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "names member 3 of Thing, which has only 3");
    CHECK_EQ(CADRE_SET(world, Thing, health, stranger, 1), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_DELETE(world, Thing, stranger), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_CLONE(world, Thing, stranger).slot, 0);
    CHECK(!CADRE_GET_HOLDERS(world, Thing, parent, stranger).refs);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "member 3");

    cadre_world *const no_world = NULL;
    CHECK(!CADRE_GET(no_world, Thing, health, s.hero) && CADRE_COUNT(no_world, Thing) == 0);
    CHECK_EQ(CADRE_SET(no_world, Thing, name, s.hero, text("Ada")), CADRE_ERROR_ARGUMENT);
    CHECK(!CADRE_QUERY(no_world, Thing).refs);
    end_scene(s);
}

static void entities_as_wholes(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    const ThingRef twin = CADRE_CLONE(world, Thing, s.wolf);
    CHECK(twin.slot == 2 && twin.member == s.wolf.member &&
          *CADRE_GET(world, Thing, health, twin) == 6);
    CHECK(CADRE_COUNT(world, Thing) == 4 && CADRE_COUNT(world, Prey) == 3);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Thing, s.crate, "crate"));
    CHECK_EQ(*CADRE_GET(world, Crate, health,
                 CADRE_SPAWN(world, Crate, cadre_prefab_named("crate"))),
        3);

    cadre_mask mask, sleeping;
    CHECK_OK(CADRE_MASK_BUILD(world, Wolf, &sleeping, asleep));
    CHECK_OK(CADRE_MASK_SET(world, Thing, twin, &sleeping));
    CHECK_OK(CADRE_MASK_GET(world, Thing, twin, &mask));
    CHECK(cadre_mask_matches(&mask, &sleeping, NULL));

    const ThingWeak weak = CADRE_WEAK(world, Thing, s.wolf),
                    weak_twin = CADRE_WEAK(world, Thing, twin);
    CHECK(CADRE_SAME(Thing, CADRE_UPGRADE(world, Thing, weak), s.wolf));
    CHECK_OK(CADRE_DELETE(world, Thing, s.wolf));
    CHECK(!CADRE_ALIVE(world, Thing, s.wolf) && CADRE_HAS(world, Thing, deleting, s.wolf));
    CHECK(CADRE_ALIVE(world, Thing, s.crate) && !CADRE_HAS(world, Thing, deleting, s.crate));
    const ThingRef gone = CADRE_UPGRADE(world, Thing, weak);
    CHECK(gone.slot == 0 && gone.member == 0);
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Wolf));
    CHECK(CADRE_SAME(Thing, CADRE_UPGRADE(world, Thing, weak_twin), s.wolf));

    CHECK_OK(CADRE_DELETE_ALL(world, Prey));
    CHECK(CADRE_COUNT(world, Thing) == 2 && CADRE_COUNT(world, Crate) == 2);
    end_scene(s);
}

static void views_follow_their_members(void)
{
    const scene s = make_scene(bestiary_schema());
    const CADRE_VIEW_TYPE(Thing, health) healths = CADRE_VIEW(s.world, Thing, health);
    const CADRE_VIEW_TYPE(Thing, armor) armors = CADRE_VIEW(s.world, Thing, armor);
    ThingRef last = nothing;
    for (int32_t i = 0; i < 3000; i++)
        last = make_thing(s.world, (uint32_t)i % 3, i);
    CHECK_OK(CADRE_SET(s.world, Thing, armor, last, 4));
    CHECK_OK(CADRE_SET(s.world, Thing, armor, s.hero, 5));
    CHECK(CADRE_VIEW_AT(healths, Thing, health, last) == 2999 &&
          CADRE_VIEW_AT(healths, Thing, health, s.crate) == 3);
    CHECK(*CADRE_VIEW_GET(armors, Thing, armor, last) == 4 &&
          *CADRE_VIEW_GET(armors, Thing, armor, s.hero) == 5);
    CHECK(!CADRE_VIEW_GET(armors, Thing, armor, s.crate) &&
          !CADRE_VIEW_GET(armors, Thing, armor, s.wolf));
    CHECK(!CADRE_VIEW_GET(healths, Thing, health, stranger) &&
          !CADRE_VIEW_GET(healths, Thing, health, odd_null));
    CHECK_EQ(CADRE_VIEW_AT(healths, Thing, health, odd_null), 0);
    end_scene(s);
}

static void queries_go_member_after_member(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    CHECK_OK(CADRE_ADD(world, Thing, asleep, s.wolf));
    CHECK_OK(CADRE_ADD_ISOTOPE(world, Thing, goods, 7, s.crate));
    CHECK_LIST(CADRE_QUERY(world, Thing), s.hero, s.crate, s.wolf);
    CHECK_LIST(CADRE_QUERY(world, Thing, CADRE_WITH(asleep)), s.wolf);
    CHECK_LIST(CADRE_QUERY(world, Thing, CADRE_WITHOUT(asleep)), s.hero, s.crate);
    CHECK_LIST(CADRE_QUERY(world, Thing, CADRE_ANY(asleep), CADRE_ANY_ISOTOPE(goods, 7)), s.crate,
        s.wolf);
    CHECK_EQ(CADRE_QUERY_COUNT(world, Thing, CADRE_WITHOUT(armor)), 3);
    CHECK(CADRE_QUERY(world, Thing, CADRE_WITH(armor)).refs);
    CHECK(CADRE_QUERY_TEST(world, Thing, s.crate, CADRE_WITHOUT(asleep)));
    CHECK(!CADRE_QUERY_TEST(world, Thing, s.crate, CADRE_WITH(asleep)));

    ThingRef copied[3] = {stranger, stranger, stranger},
             scanned[3] = {stranger, stranger, stranger};
    CHECK_EQ(CADRE_QUERY_COPY(world, Thing, copied, 2), 3);
    CHECK_EQ(CADRE_QUERY_SCAN(world, Thing, scanned, 2), 3);
    CHECK(CADRE_SAME(Thing, copied[1], s.crate) && CADRE_SAME(Thing, copied[2], stranger));
    CHECK(memcmp(copied, scanned, sizeof copied) == 0);

    const cadre_query awake = CADRE_QUERY_PREPARE(world, Thing, CADRE_WITHOUT(asleep));
    CHECK_OK(CADRE_DELETE(world, Thing, s.hero));
    CHECK_LIST(CADRE_QUERY_LIST(world, Thing, awake), s.crate);
    CHECK_LIST(CADRE_QUERY(world, Thing, CADRE_WITH(deleting)), s.hero);
    CHECK(!CADRE_QUERY_LIST(world, Prey, awake).refs);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the query is on Thing, not on Prey");
    CHECK(!CADRE_QUERY_LIST(world, Hero, awake).refs);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "on the family Thing");
    CHECK(!CADRE_QUERY_LIST(world, Thing, CADRE_QUERY_LOOKUP(world, Hero)).refs);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the query is on Hero, not on Thing");
    end_scene(s);
}

static void holders_of_every_form(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    const HeroRef hero = CADRE_NARROW(Thing, Hero, s.hero);
    const Bonds bonds = {s.crate, hero};
    CHECK_OK(CADRE_SET(world, Thing, bonds, s.wolf, bonds));
    CHECK_OK(CADRE_SET(world, Thing, bonds, s.crate, bonds));
    CHECK_OK(CADRE_SET(world, Thing, parent, s.wolf, s.crate));
    CHECK_OK(CADRE_SET(world, Thing, parent, s.hero, s.crate));
    const TrapRef trap = CADRE_CREATE(world, Trap, .victim = CADRE_SOME(s.wolf));

    CHECK_LIST(CADRE_GET_HOLDERS(world, Thing, parent, s.crate), s.hero, s.wolf);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Thing, parent, s.hero).count, 0);
    CHECK(CADRE_SAME(Trap, CADRE_GET_HOLDERS(world, Trap, victim, s.wolf).refs[0], trap));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Trap, victim, s.hero).count, 0);
    CHECK_LIST(CADRE_GET_HOLDERS_BY(world, Thing, bonds, ally, Thing, s.crate), s.crate, s.wolf);
    CHECK_LIST(CADRE_GET_HOLDERS_BY(world, Thing, bonds, ally, Crate,
                   CADRE_NARROW(Thing, Crate, s.crate)),
        s.crate, s.wolf);
    CHECK_LIST(CADRE_GET_HOLDERS_BY(world, Thing, bonds, master, Hero, hero), s.crate, s.wolf);
    CHECK_LIST(CADRE_GET_HOLDERS_BY(world, Thing, bonds, master, Prey,
                   CADRE_WIDEN(Prey, Hero, hero)),
        s.crate, s.wolf);
    CHECK_EQ(CADRE_GET_HOLDERS_BY(world, Wolf, bonds, ally, Thing, s.crate).count, 1);
    const ThingList none = CADRE_GET_HOLDERS_BY(world, Thing, bonds, master, Thing, s.wolf);
    CHECK(none.refs && none.count == 0);
    CHECK_OK(cadre_last_error(world)->status);
    CHECK(!CADRE_GET_HOLDERS_BY(world, Thing, bonds, ally, Trap, trap).refs);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "bonds.ally does not refer to Trap");

    ThingRef kept = s.wolf;
    cadre_holder holders[4];
    uint32_t count;
    CHECK_OK(CADRE_ROOT_ADD(world, ThingRef, &kept, .on_delete = CADRE_CLEAR));
    CHECK_OK(CADRE_LIST_HOLDERS(world, Thing, s.wolf, holders, 4, &count));
    CHECK(count == 2 && strcmp(holders[0].name, "Trap") == 0 &&
          holders[1].kind == CADRE_HOLDER_ROOT);
    CHECK_OK(CADRE_DELETE(world, Thing, s.wolf));
    CHECK_OK(cadre_flush(world));
    CHECK(kept.slot == 0 && kept.member == 0);
    end_scene(s);
}

static void hierarchies_mix_members(void)
{
    const scene s = make_scene(bestiary_schema());
    cadre_world *world = s.world;
    CHECK_OK(CADRE_SET(world, Thing, parent, s.hero, s.wolf));
    CHECK_OK(CADRE_SET(world, Thing, parent, s.wolf, s.crate));
    CHECK_LIST(CADRE_PARENTS_FIRST(world, Thing, parent), s.crate, s.wolf, s.hero);
    CHECK_EQ(CADRE_PARENTS_FIRST(world, Hero, parent).count, 1);
    CADRE_EDIT(world, Thing, bonds, s.wolf)->master = CADRE_NARROW(Thing, Hero, s.hero);
    CHECK_LIST(CADRE_PARENTS_FIRST_BY(world, Thing, bonds, master), s.hero, s.wolf, s.crate);
    CHECK_LIST(CADRE_PARENTS_FIRST_BY(world, Thing, bonds, ally), s.hero, s.crate, s.wolf);
    CHECK_OK(CADRE_SET(world, Thing, parent, s.wolf, s.hero));
    CHECK(!CADRE_PARENTS_FIRST(world, Thing, parent).refs);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE,
        "Thing.parent has no parents-first order, for the cycle Hero 1 -> Wolf 1 -> Hero 1");
    end_scene(s);
}

CADRE_STRUCT(Errand, CADRE_FIELD(int32_t, mistake));

CADRE_EACH(meddle, Thing, CADRE_READ(health), CADRE_READ_GLOBAL(Errand, errand),
    CADRE_COMMANDS(Thing, things), CADRE_ENTITIES(Thing, everything))
{
    CHECK(CADRE_COUNT(everything, Thing) == 3 && CADRE_ALIVE(everything, Thing, self));
    CHECK(!CADRE_ALIVE(everything, Thing, stranger) &&
          CADRE_WEAK(everything, Thing, odd_null).member == 0);
    CHECK(CADRE_SAME(Thing, CADRE_UPGRADE(everything, Thing, CADRE_WEAK(everything, Thing, self)),
        self));
    CHECK_OK(CADRE_SET(things, Thing, health, self, *health + 1));
    CHECK_OK(CADRE_REMOVE(things, Thing, armor, self));
    const bool crate = self.member == CADRE_MEMBER(Thing, Crate);
    if (!crate)
        CHECK_OK(CADRE_ADD(things, Thing, asleep, self));
    else if (errand->mistake == 0)
        CHECK_OK(CADRE_SET_ISOTOPE(things, Thing, goods, 2, self, 9));
    else if (errand->mistake == 1)
        CHECK_EQ(CADRE_SET(things, Thing, name, self, text("Box")), CADRE_ERROR_UNKNOWN);
    else if (errand->mistake == 2)
        CHECK_EQ(CADRE_DELETE(things, Thing, stranger), CADRE_ERROR_REFERENCE);
    else
        CHECK_OK(CADRE_DELETE(things, Thing, self));
}

static void commands_reach_the_member(void)
{
    cadre_schema *schema = bestiary_schema();
    CADRE_ADD_GLOBAL(schema, Errand);
    CADRE_ADD_SYSTEM(schema, meddle);
    const scene s = make_scene(schema);
    cadre_world *world = s.world;
    CHECK_OK(CADRE_SET(world, Thing, armor, s.wolf, 1));
    /* The second tick finds room in the log. */
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK(*CADRE_GET(world, Thing, health, s.hero) == 102 &&
          *CADRE_GET(world, Thing, health, s.wolf) == 8);
    CHECK(CADRE_HAS(world, Thing, asleep, s.hero) && !CADRE_HAS(world, Thing, armor, s.wolf));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Thing, goods, 2, s.crate), 9);
    CADRE_GET_GLOBAL(world, Errand)->mistake = 1;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "its member Crate has no component 'name'");
    CADRE_GET_GLOBAL(world, Errand)->mistake = 2;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "member 3 of Thing");
    CADRE_GET_GLOBAL(world, Errand)->mistake = 3;
    CHECK_OK(cadre_tick(world));
    CHECK_LIST(CADRE_QUERY(world, Thing), s.hero, s.wolf);
    end_scene(s);
}

static scene watched;
static int hook_calls;

typedef struct Alarm {
    int32_t unused;
} Alarm;

/* The directory is shut while a hook runs, so all of this goes by name. */
static void drop_alarm(void *value)
{
    (void)value;
    cadre_world *world = watched.world;
    hook_calls++;
    CHECK(*CADRE_GET(world, Thing, health, watched.wolf) == 6 &&
          !CADRE_HAS(world, Thing, armor, watched.crate));
    CHECK(CADRE_COUNT(world, Thing) == 3 && CADRE_ALIVE(world, Thing, watched.crate));
    const CADRE_VIEW_TYPE(Thing, health) healths = CADRE_VIEW(world, Thing, health);
    CHECK_EQ(CADRE_VIEW_AT(healths, Thing, health, watched.crate), 3);
    CHECK_EQ(CADRE_QUERY_SCAN(world, Thing, NULL, 0, CADRE_WITHOUT(asleep)), 3);
    CHECK_EQ(CADRE_SET(world, Thing, health, watched.wolf, 1), CADRE_ERROR_BUSY);
    CHECK_EQ(CADRE_ADD(world, Thing, asleep, watched.wolf), CADRE_ERROR_BUSY);
    CHECK(!CADRE_EDIT(world, Thing, health, watched.wolf));
}

CADRE_OPAQUE(Alarm, .drop = drop_alarm);
CADRE_EXTENSION(Alarms, Trap, CADRE_OPTIONAL(Alarm, alarm));

CADRE_SYSTEM(intrude, CADRE_COMMANDS(Trap, traps))
{
    (void)traps;
    CHECK(!CADRE_GET(watched.world, Thing, health, watched.wolf) &&
          !CADRE_GET(watched.world, Thing, armor, watched.crate));
    CHECK_EQ(CADRE_SET(watched.world, Thing, name, watched.wolf, text("Grey")), CADRE_ERROR_BUSY);
}

static void hooks_read_and_systems_are_refused(void)
{
    cadre_schema *schema = bestiary_schema();
    CADRE_ADD_EXTENSION(schema, Alarms);
    CADRE_ADD_SYSTEM(schema, intrude);
    watched = make_scene(schema);
    const TrapRef trap = CADRE_CREATE(watched.world, Trap);
    CHECK_OK(CADRE_ADD(watched.world, Trap, alarm, trap));
    CHECK_OK(CADRE_REMOVE(watched.world, Trap, alarm, trap));
    CHECK_EQ(hook_calls, 1);
    CHECK_EQ(cadre_tick(watched.world), CADRE_ERROR_BUSY);
    end_scene(watched);
}

/* As a module that was compiled with another list would meet it. */
static void other_members_are_refused(void)
{
    for (int missing = 0; missing < 2; missing++) {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Hero);
        CADRE_ADD_ARCHETYPE(schema, Crate);
        CADRE_ADD_ARCHETYPE(schema, Wolf);
        const cadre_component_desc health = {.name = "health", .type = CADRE_TYPE(int32_t)};
        const cadre_component_desc *const shared[] = {&health};
        const cadre_family_desc reordered = {
            missing ? "Think" : "Thing", "Wolf,Crate,Hero", shared, 1};
        cadre_schema_add_family(schema, &reordered);
        const scene s = make_scene(schema);
        const cadre_status status = missing ? CADRE_ERROR_UNKNOWN : CADRE_ERROR_LAYOUT;
        CHECK(!CADRE_GET(s.world, Thing, health, s.hero));
        CHECK_ERROR(s.world, status,
            missing ? "there is no family 'Thing'; did you mean 'Think'?"
                    : "has the members 'Wolf,Crate,Hero' in this world");
        CHECK_EQ(CADRE_DELETE(s.world, Thing, s.hero), status);
        CHECK(!CADRE_QUERY(s.world, Thing).refs && CADRE_COUNT(s.world, Wolf) == 1);
        const CADRE_VIEW_TYPE(Thing, health) healths = CADRE_VIEW(s.world, Thing, health);
        CHECK(!CADRE_VIEW_GET(healths, Thing, health, s.hero));
        end_scene(s);
    }
}

int main(void)
{
    RUN(references_widen_narrow_and_compare);
    RUN(values_go_to_the_member);
    RUN(what_a_member_lacks_is_absent);
    RUN(null_and_bad_references);
    RUN(entities_as_wholes);
    RUN(views_follow_their_members);
    RUN(queries_go_member_after_member);
    RUN(holders_of_every_form);
    RUN(hierarchies_mix_members);
    RUN(commands_reach_the_member);
    RUN(hooks_read_and_systems_are_refused);
    RUN(other_members_are_refused);
    return 0;
}
