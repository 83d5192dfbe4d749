/* A family in each term, and in each macro of a system's body. Also built as C++20. */
#include "check.h"

CADRE_REFS(Ant, Bee, Cow, Den);
CADRE_FAMILY_REFS(Beast, Ant, Bee, Cow);
CADRE_STRUCT(Log, CADRE_ARRAY(int, at, 40), CADRE_FIELD(int, count));
CADRE_STRUCT(Lair, CADRE_FIELD(int, depth), CADRE_FIELD(BeastRef, boss, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Asked, CADRE_FIELD(uint32_t, slot), CADRE_FIELD(uint32_t, member));

CADRE_ARCHETYPE(Ant,
    CADRE_REQUIRED(int, health, .tracked = true),
    CADRE_REQUIRED(cadre_string, name),
    CADRE_OPTIONAL(int, armor, .tracked = true),
    CADRE_OPTIONAL(cadre_string, title, .tracked = true),
    CADRE_OPTIONAL(BeastRef, prey, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(DenRef, home, .on_delete = CADRE_CLEAR),
    CADRE_TAG(angry),
    CADRE_ISOTOPE(int, scent));
CADRE_ARCHETYPE(Bee,
    CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(int, health, .tracked = true),
    CADRE_ISOTOPE(int, scent));
CADRE_ARCHETYPE(Cow,
    CADRE_OPTIONAL(int, armor, .tracked = true, .sparse = true),
    CADRE_REQUIRED(int, health, .tracked = true),
    CADRE_REQUIRED(cadre_string, name),
    CADRE_OPTIONAL(cadre_string, title, .tracked = true),
    CADRE_OPTIONAL(BeastRef, prey, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(DenRef, home, .on_delete = CADRE_CLEAR),
    CADRE_TAG(angry));
CADRE_ARCHETYPE(Den, CADRE_REQUIRED(Lair, lair));

CADRE_FAMILY(Beast, CADRE_REQUIRED(int, health), CADRE_REQUIRED(cadre_string, name),
    CADRE_OPTIONAL(int, armor), CADRE_OPTIONAL(cadre_string, title), CADRE_OPTIONAL(BeastRef, prey),
    CADRE_OPTIONAL(DenRef, home), CADRE_TAG(angry), CADRE_ISOTOPE(int, scent));

static const AntRef ant1 = {1}, ant2 = {2};
static const BeeRef bee1 = {1};
static const CowRef cow1 = {1}, cow2 = {2};

static BeastRef beast(uint32_t member, uint32_t slot)
{
    const BeastRef made = {slot, member};
    return made;
}

static void note(Log *log, int number)
{
    CHECK(log->count < 40);
    log->at[log->count++] = number;
}

/* An entity as two digits: its member and its slot. */
static int code(BeastRef who)
{
    return (int)(who.member * 10 + who.slot);
}

static void note_list(Log *log, BeastList list)
{
    for (uint32_t i = 0; i < list.count; i++)
        note(log, code(list.refs[i]));
    note(log, -1);
}

static cadre_schema *begin(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Den);
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_GLOBAL(schema, Log);
    CADRE_ADD_GLOBAL(schema, Asked);
    return schema;
}

/* Each one's health is 100 and its code. */
static cadre_world *populate(cadre_schema *schema)
{
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Ant, .health = 101, .armor = CADRE_SOME(5), .angry = true);
    CADRE_CREATE(world, Ant, .health = 102);
    CADRE_CREATE(world, Bee, .health = 111);
    CADRE_CREATE(world, Cow, .health = 121, .angry = true);
    CADRE_CREATE(world, Cow, .armor = CADRE_SOME(7), .health = 122);
    return world;
}

static void check_tick(cadre_world *world, const char *wanted)
{
    Log *log = CADRE_GET_GLOBAL(world, Log);
    memset(log, 0, sizeof *log);
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    char text[512] = "";
    size_t used = 0;
    for (int i = 0; i < log->count; i++) {
        used += (size_t)(log->at[i] == -1
                             ? snprintf(text + used, sizeof text - used, " |")
                             : snprintf(text + used, sizeof text - used, " %d", log->at[i]));
    }
    if (strcmp(text + (used != 0), wanted) != 0)
        check_failed(__FILE__, __LINE__, "got \"%s\", wanted \"%s\"", text, wanted);
}

CADRE_EACH(all, Beast, CADRE_WRITE(health), CADRE_MAYBE_READ(armor), CADRE_WRITE_GLOBAL(Log, log))
{
    CHECK_EQ(*health % 100, code(self));
    *health += 100;
    note(log, armor ? *armor * 100 + code(self) : code(self));
}

CADRE_EACH(armored, Beast, CADRE_READ(armor), CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, *armor);
}

CADRE_EACH(calm, Beast, CADRE_WITHOUT(angry), CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, code(self));
}

CADRE_EACH(either, Beast, CADRE_ANY(angry), CADRE_ANY_ISOTOPE(scent, 0),
    CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, code(self));
}

static void own_rows_go_member_after_member(void)
{
    static const uint32_t keys[] = {9};
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, all);
    CADRE_ADD_SYSTEM(schema, armored);
    CADRE_ADD_SYSTEM(schema, calm);
    CADRE_ADD_SYSTEM(schema, either, .keys = keys, .key_count = 1);
    cadre_world *world = populate(schema);
    for (int i = 0; i < 3; i++)
        check_tick(world, "501 2 11 21 722 5 7 2 11 22 1 21");
    CHECK_EQ(*CADRE_GET(world, Bee, health, bee1), 411);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Bee, scent, 9, bee1, 1));
    CHECK_OK(CADRE_DELETE(world, Ant, ant1));
    check_tick(world, "2 11 21 722 7 2 11 22 11 21");
    cadre_world_destroy(world);
}

static int health_of(CADRE_LOOKUP_TYPE(Beast, health) healths, BeastRef who)
{
    return CADRE_AT(healths, who);
}

CADRE_SYSTEM(look, CADRE_MATCH(Beast, beasts), CADRE_LOOKUP(Beast, health, healths),
    CADRE_LOOKUP(Beast, armor, armors), CADRE_LOOKUP(Beast, angry, angers),
    CADRE_WRITE_GLOBAL(Log, log))
{
    for (uint32_t i = 0; i < beasts.count;) {
        const BeastRef who = beasts.refs[i];
        const int *armor = CADRE_TRY(armors, who);
        CHECK_EQ(CADRE_CONTAINS(armors, who), armor != NULL);
        CHECK_EQ(health_of(healths, who), CADRE_AT(healths, beasts.refs[i++]));
        note(log, *CADRE_TRY(healths, who) + (armor ? *armor * 1000 : 0));
        if (CADRE_CONTAINS(angers, who))
            note(log, 0);
    }
    const BeastRef nobody[] = {beast(0, 0), beast(2, 0), beast(77, 0), beast(3, 1), beast(1, 999)};
    for (uint32_t i = 0; i < LENGTH(nobody); i++)
        CHECK(!CADRE_TRY(healths, nobody[i]) && !CADRE_CONTAINS(armors, nobody[i]));
}

static void lookups_reach_each_member(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, look);
    cadre_world *world = populate(schema);
    check_tick(world, "5101 0 102 111 121 0 7122");
    CHECK_OK(CADRE_DELETE(world, Bee, bee1));
    check_tick(world, "5101 0 102 121 0 7122");
    cadre_world_destroy(world);
}

CADRE_EACH(bite, Ant, CADRE_READ(prey), CADRE_UPDATE(Beast, health, healths))
{
    CADRE_AT(healths, *prey) -= 1;
}

CADRE_EACH(hurt, Beast, CADRE_CHANGED(health), CADRE_WRITE_GLOBAL(Log, log))
{
    if (self.slot <= 2 || self.slot == 4000)
        note(log, code(self));
}

/* The bitten cow's column moves between ticks, and comes to be long enough for a journal. */
static void updates_are_stamped_and_follow_growth(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, bite);
    CADRE_ADD_SYSTEM(schema, hurt);
    cadre_world *world = populate(schema);
    CHECK_OK(CADRE_SET(world, Ant, prey, ant1, CADRE_WIDEN(Beast, Cow, cow2)));
    check_tick(world, "1 2 11 21 22");
    check_tick(world, "22");
    CowRef last = cow2;
    while (last.slot < 4000)
        last = CADRE_CREATE(world, Cow, .health = 50);
    check_tick(world, "22 4020");
    CHECK_OK(CADRE_SET(world, Ant, prey, ant1, CADRE_WIDEN(Beast, Bee, bee1)));
    CHECK_OK(CADRE_SET(world, Ant, prey, ant2, CADRE_WIDEN(Beast, Cow, last)));
    check_tick(world, "11 4020");
    check_tick(world, "11 4020");
    CHECK_EQ(*CADRE_GET(world, Cow, health, cow2), 119);
    CHECK_EQ(*CADRE_GET(world, Cow, health, last), 48);
    cadre_world_destroy(world);
}

CADRE_EACH(stare, Ant, CADRE_READ(prey), CADRE_LOOKUP(Beast, health, healths),
    CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, CADRE_AT(healths, *prey));
}

CADRE_EACH(glare, Beast, CADRE_READ(prey), CADRE_LOOKUP(Beast, health, healths),
    CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, CADRE_AT(healths, *prey));
}

/* Nothing that these two visit changes, so they skip their preparation. */
static void quiet_systems_see_a_member_move(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, stare);
    CADRE_ADD_SYSTEM(schema, glare);
    cadre_world *world = populate(schema);
    CHECK_OK(CADRE_SET(world, Ant, prey, ant1, CADRE_WIDEN(Beast, Bee, bee1)));
    for (int i = 0; i < 3; i++)
        check_tick(world, "111 111");
    for (int i = 0; i < 50000; i++)
        CADRE_CREATE(world, Bee, .health = 0);
    CHECK_OK(CADRE_SET(world, Bee, health, bee1, 8));
    check_tick(world, "8 8");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(dress, CADRE_READ_GLOBAL(Asked, asked), CADRE_UPDATE(Beast, armor, armors),
    CADRE_UPDATE(Beast, angry, angers), CADRE_UPDATE(Beast, title, titles),
    CADRE_UPDATE(Beast, name, names))
{
    const BeastRef who = beast(asked->member, asked->slot);
    cadre_string title = CADRE_IMPL_EMPTY;
    CHECK_OK(cadre_string_set(&title, "a title too long to lie in place"));
    CADRE_PUT(titles, who, title);
    CADRE_PUT(armors, who, 40);
    CADRE_MARK(angers, who);
    int *armor = CADRE_TRY(armors, who);
    if (armor)
        *armor += 2;
    CHECK_OK(cadre_string_set(&CADRE_AT(names, who), "dressed"));
}

CADRE_EACH(strip, Beast, CADRE_UPDATE(Beast, armor, armors), CADRE_UPDATE(Beast, angry, angers))
{
    CHECK_OK(CADRE_UNSET(armors, self));
    CHECK_OK(CADRE_UNSET(angers, self));
}

static cadre_status ask(cadre_world *world, uint32_t member, uint32_t slot)
{
    Asked *asked = CADRE_GET_GLOBAL(world, Asked);
    asked->slot = slot;
    asked->member = member;
    const cadre_status status = cadre_tick(world);
    CHECK_VALID(world);
    return status;
}

static void updates_insert_and_remove(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, strip);
    CADRE_ADD_SYSTEM(schema, dress);
    cadre_world *world = populate(schema);
    CHECK_OK(ask(world, 0, 2));
    CHECK_EQ(*CADRE_GET(world, Ant, armor, ant2), 42);
    CHECK(CADRE_HAS(world, Ant, angry, ant2) && CADRE_HAS(world, Ant, title, ant2));
    CHECK(!CADRE_HAS(world, Ant, armor, ant1) && !CADRE_HAS(world, Cow, angry, cow1));
    CHECK_OK(ask(world, 2, 1));
    CHECK_EQ(*CADRE_GET(world, Cow, armor, cow1), 42);
    CHECK_CONTAINS(cadre_string_text(CADRE_GET(world, Cow, name, cow1)), "dressed");

    CHECK_EQ(ask(world, 1, 1), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Bee has no component 'title'");
    CHECK_EQ(ask(world, 2, 0), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "null");
    CHECK_EQ(ask(world, 9, 1), CADRE_ERROR_REFERENCE);
    CHECK(!CADRE_HAS(world, Ant, armor, ant1));
    cadre_world_destroy(world);
}

CADRE_SYSTEM(sniff, CADRE_UPDATE(Beast, scent, scents), CADRE_WRITE_GLOBAL(Log, log))
{
    uint32_t keys[4];
    CHECK_OK(CADRE_PUT_ISOTOPE(scents, 8, beast(0, 1), 80));
    CHECK_OK(CADRE_PUT_ISOTOPE(scents, 3, beast(1, 1), 30));
    CHECK_OK(CADRE_PUT_ISOTOPE(scents, 8, beast(1, 1), 81));
    CHECK_OK(CADRE_PUT_ISOTOPE(scents, 5, beast(0, 2), 50));
    CHECK_OK(CADRE_UNSET_ISOTOPE(scents, 5, beast(2, 1)));
    CHECK(!CADRE_TRY_ISOTOPE(scents, 8, beast(2, 1)));
    note(log, *CADRE_TRY_ISOTOPE(scents, 8, beast(1, 1)));
    const BeastRef asked[] = {beast(1, 1), beast(2, 1), beast(2, 0)};
    for (uint32_t i = 0; i < LENGTH(asked); i++) {
        const uint32_t count = CADRE_KEYS_OF(scents, asked[i], keys, 4);
        for (uint32_t key = 0; key < count; key++)
            note(log, (int)keys[key]);
        note(log, -1);
    }
    CHECK_EQ(CADRE_KEYS_OF(scents, beast(0, 0), keys, 1), 3);
}

static void isotopes_have_the_keys_of_all_members(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, sniff);
    cadre_world *world = populate(schema);
    check_tick(world, "81 3 8 | | 3 5 8 |");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(list, CADRE_MATCH(Beast, fierce, CADRE_WITH(angry)),
    CADRE_MATCH(Beast, bare, CADRE_WITHOUT(armor)), CADRE_WRITE_GLOBAL(Log, log))
{
    note_list(log, fierce);
    note_list(log, bare);
}

static void matches_follow_each_member(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, list);
    cadre_world *world = populate(schema);
    check_tick(world, "1 21 | 2 11 21 |");
    CHECK_OK(CADRE_ADD(world, Cow, angry, cow2));
    CADRE_CREATE(world, Bee, .health = 0);
    check_tick(world, "1 21 22 | 2 11 12 21 |");
    CHECK_OK(CADRE_DELETE(world, Ant, ant1));
    check_tick(world, "21 22 | 2 11 12 21 |");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(audit, CADRE_CHANGES(Beast, armor, armors), CADRE_CHANGES(Beast, title, titles),
    CADRE_WRITE_GLOBAL(Log, log))
{
    note_list(log, armors.added);
    note_list(log, armors.changed);
    note_list(log, armors.removed);
    for (uint32_t i = 0; i < armors.removed.count; i++) {
        note(log, (int)armors.removed_weak[i].member);
        note(log, armors.removed_values[i]);
    }
    for (uint32_t i = 0; i < titles.removed.count; i++)
        note(log, (int)strlen(cadre_string_text(&titles.removed_values[i])));
}

static void changes_are_merged(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, audit);
    cadre_world *world = populate(schema);
    cadre_string title = CADRE_IMPL_EMPTY;
    CHECK_OK(cadre_string_set(&title, "the cow that jumped over the moon"));
    CHECK_OK(CADRE_SET(world, Cow, title, cow2, title));
    check_tick(world, "1 22 | | |");
    check_tick(world, "| | |");
    CHECK_OK(CADRE_SET(world, Cow, armor, cow1, 1));
    CHECK_OK(CADRE_SET(world, Cow, armor, cow2, 8));
    CHECK_OK(CADRE_SET(world, Ant, armor, ant1, 6));
    check_tick(world, "21 | 1 22 | |");
    CHECK_OK(CADRE_REMOVE(world, Ant, armor, ant1));
    CHECK_OK(CADRE_REMOVE(world, Cow, armor, cow1));
    CHECK_OK(CADRE_DELETE(world, Cow, cow2));
    check_tick(world, "| | 1 0 21 | 0 6 2 8 2 1 33");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(trace, CADRE_HOLDERS(Beast, prey, hunters), CADRE_HOLDERS(Cow, prey, cows),
    CADRE_HOLDERS(Beast, home, dwellers), CADRE_HOLDERS_BY(Den, lair, boss, Beast, dens),
    CADRE_HOLDERS_BY(Den, lair, boss, Cow, barns), CADRE_WRITE_GLOBAL(Log, log))
{
    const DenRef den = {1};
    const BeastList of_bee = CADRE_HOLDERS_OF(hunters, beast(1, 1));
    const BeastList of_ant = CADRE_HOLDERS_OF(hunters, beast(0, 1));
    note_list(log, of_bee);
    note_list(log, of_ant);
    note_list(log, CADRE_HOLDERS_OF(dwellers, den));
    note(log, (int)CADRE_HOLDERS_OF(cows, beast(1, 1)).refs[0].slot);
    note(log, (int)CADRE_HOLDERS_OF(dens, beast(2, 1)).count);
    CHECK_EQ(CADRE_HOLDERS_OF(dens, beast(0, 1)).count, 0);
    CHECK_EQ(CADRE_HOLDERS_OF(barns, cow1).count, 1);
    CHECK_EQ(CADRE_HOLDERS_OF(barns, cow2).count, 0);
    CHECK_EQ(CADRE_HOLDERS_OF(hunters, beast(1, 0)).count, 0);
    CHECK_EQ(CADRE_HOLDERS_OF(hunters, beast(8, 1)).count, 0);
}

static void holders_of_and_in_families(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, trace);
    cadre_world *world = populate(schema);
    const Lair lair = {1, CADRE_WIDEN(Beast, Cow, cow1)};
    const DenRef den = CADRE_CREATE(world, Den, .lair = lair);
    CHECK_OK(CADRE_SET(world, Ant, prey, ant2, CADRE_WIDEN(Beast, Bee, bee1)));
    CHECK_OK(CADRE_SET(world, Cow, prey, cow2, CADRE_WIDEN(Beast, Bee, bee1)));
    CHECK_OK(CADRE_SET(world, Cow, prey, cow1, CADRE_WIDEN(Beast, Ant, ant1)));
    CHECK_OK(CADRE_SET(world, Cow, home, cow1, den));
    CHECK_OK(CADRE_SET(world, Ant, home, ant1, den));
    check_tick(world, "2 22 | 21 | 1 21 | 2 1");
    CHECK_OK(CADRE_DELETE(world, Ant, ant1));
    CHECK_OK(CADRE_SET(world, Cow, prey, cow1, CADRE_WIDEN(Beast, Bee, bee1)));
    check_tick(world, "2 21 22 | | 21 | 1 1");
    cadre_world_destroy(world);
}

/* A new member is named by widening its provisional reference. */
CADRE_EACH(breed, Beast, CADRE_WRITE(prey), CADRE_COMMANDS(Bee, bees),
    CADRE_LOOKUP(Beast, health, healths))
{
    *prey = CADRE_WIDEN(Beast, Bee, CADRE_CREATE(bees, Bee, .health = code(self)));
    CHECK(!CADRE_TRY(healths, *prey));
}

CADRE_EACH(rash, Beast, CADRE_COMMANDS(Bee, bees), CADRE_UPDATE(Beast, health, healths))
{
    CADRE_AT(healths, CADRE_WIDEN(Beast, Bee, CADRE_CREATE(bees, Bee, .health = 1))) = 9;
}

static void provisional_references_widen(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, breed);
    CADRE_ADD_SYSTEM(schema, glare);
    cadre_world *world = populate(schema);
    CHECK_OK(CADRE_ADD(world, Ant, prey, ant2));
    CHECK_OK(CADRE_ADD(world, Cow, prey, cow1));
    check_tick(world, "2 21");
    CHECK_EQ(code(*CADRE_GET(world, Cow, prey, cow1)), 13);
    cadre_world_destroy(world);

    schema = begin();
    CADRE_ADD_SYSTEM(schema, rash);
    world = populate(schema);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "provisional Bee");
    CHECK_EQ(CADRE_COUNT(world, Bee), 6);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* No member sees another's commands: they apply when the last has been visited. */
CADRE_EACH(cull, Beast, CADRE_READ(health), CADRE_COMMANDS(Beast, beasts),
    CADRE_COMMANDS(Cow, cows), CADRE_ENTITIES(Beast, herd), CADRE_WRITE_GLOBAL(Log, log))
{
    note(log, (int)CADRE_COUNT(herd, Beast));
    CHECK(CADRE_ALIVE(herd, Beast, self) && !CADRE_ALIVE(herd, Beast, beast(3, 1)));
    CHECK_EQ(code(CADRE_UPGRADE(herd, Beast, CADRE_WEAK(herd, Beast, self))), code(self));
    CHECK_OK(CADRE_REMOVE(beasts, Beast, angry, self));
    if (*health == 101) {
        const BeastRef calf = CADRE_WIDEN(Beast, Cow, CADRE_CREATE(cows, Cow, .health = 1));
        CHECK(!CADRE_ALIVE(herd, Beast, calf));
        CHECK_OK(CADRE_SET(beasts, Beast, armor, calf, 3));
        CHECK_OK(CADRE_SET(beasts, Beast, prey, beast(0, 2), calf));
        CHECK_OK(CADRE_SET(beasts, Beast, health, self, 0));
        CHECK_OK(CADRE_DELETE(beasts, Beast, beast(1, 1)));
        CHECK_OK(CADRE_DELETE(beasts, Beast, beast(2, 2)));
    }
}

static void commands_apply_after_every_member(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, cull);
    cadre_world *world = populate(schema);
    check_tick(world, "5 5 5 5 5");
    const BeastRef calf = *CADRE_GET(world, Ant, prey, ant2);
    CHECK_EQ(code(calf), 23);
    CHECK_EQ(*CADRE_GET(world, Beast, armor, calf), 3);
    CHECK(!CADRE_HAS(world, Cow, angry, cow1));
    check_tick(world, "4 4 4 4");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(astray, CADRE_HOLDERS_BY(Den, lair, boss, Den, dens))
{
}

static void a_stranger_has_no_holders(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, astray);
    check_refused(schema, CADRE_ERROR_SCHEMA, "Den.lair.boss cannot be asked for by a DenRef");
}

/* These two neither read nor filter by a component of their own. */
CADRE_EACH(roll_call, Beast, CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[log->count++] = (int)self.member;
}

CADRE_EACH(delve, Beast, CADRE_READ_VIA(home, Den, lair))
{
}

static cadre_schema *begin_reordered(void)
{
    static const cadre_component_desc *const shared[] = {
        CADRE_IMPL_DESC(Beast, health), CADRE_IMPL_DESC(Beast, home)};
    cadre_family_desc reordered = CADRE_IMPL_OF(family, Beast);
    reordered.members = "Bee,Ant,Cow";
    reordered.components = shared;
    reordered.component_count = LENGTH(shared);
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Den);
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Ant);
    cadre_schema_add_family(schema, &reordered);
    CADRE_ADD_GLOBAL(schema, Log);
    return schema;
}

static void other_members_are_refused(void)
{
    cadre_schema *const schemas[] = {begin_reordered(), begin_reordered(), begin_reordered()};
    CADRE_ADD_SYSTEM(schemas[0], hurt);
    CADRE_ADD_SYSTEM(schemas[1], roll_call);
    CADRE_ADD_SYSTEM(schemas[2], delve);
    for (uint32_t i = 0; i < LENGTH(schemas); i++)
        check_refused(schemas[i], CADRE_ERROR_LAYOUT, "Bee,Ant,Cow");

    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, roll_call);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Cow);
    CHECK_OK(cadre_tick(world));
    CHECK(CADRE_GET_GLOBAL(world, Log)->count == 1 && CADRE_GET_GLOBAL(world, Log)->at[0] == 2);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(own_rows_go_member_after_member);
    RUN(lookups_reach_each_member);
    RUN(updates_are_stamped_and_follow_growth);
    RUN(quiet_systems_see_a_member_move);
    RUN(updates_insert_and_remove);
    RUN(isotopes_have_the_keys_of_all_members);
    RUN(matches_follow_each_member);
    RUN(changes_are_merged);
    RUN(holders_of_and_in_families);
    RUN(provisional_references_widen);
    RUN(commands_apply_after_every_member);
    RUN(a_stranger_has_no_holders);
    RUN(other_members_are_refused);
    return 0;
}
