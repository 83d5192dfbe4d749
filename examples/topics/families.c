/* A family: one reference, one system and one query for several archetypes. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Hero, Crate, Wolf);
CADRE_FAMILY_REFS(Thing, Hero, Crate, Wolf);

CADRE_ARCHETYPE(Hero,
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(int32_t, armor),
    CADRE_OPTIONAL(ThingRef, carrier, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Crate,
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(ThingRef, carrier, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Wolf,
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(ThingRef, prey, .on_delete = CADRE_CLEAR));

CADRE_FAMILY(Thing, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(int32_t, armor),
    CADRE_OPTIONAL(ThingRef, carrier));

CADRE_EACH(bite, Wolf, CADRE_READ(prey), CADRE_LOOKUP(Thing, armor, armors),
    CADRE_UPDATE(Thing, health, healths))
{
    const int32_t *armor = CADRE_TRY(armors, *prey);
    CADRE_AT(healths, *prey) -= 5 - (armor ? *armor : 0);
}

CADRE_EACH(bury, Thing, CADRE_READ(health), CADRE_COMMANDS(Thing, things))
{
    if (*health <= 0)
        CADRE_DELETE(things, Thing, self);
}

static const char *describe(ThingRef thing)
{
    switch (thing.member) {
    case CADRE_MEMBER(Thing, Hero):
        return "a hero";
    case CADRE_MEMBER(Thing, Crate):
        return "a crate";
    default:
        return "a wolf";
    }
}

static bool hunt(cadre_world *world)
{
    const HeroRef hero = CADRE_CREATE(world, Hero, .health = 8, .armor = CADRE_SOME(1));
    const ThingRef prey = CADRE_WIDEN(Thing, Hero, hero);
    const WolfRef wolf = CADRE_CREATE(world, Wolf, .health = 6, .prey = CADRE_SOME(prey));
    const bool is_hero = CADRE_SAME(Hero, CADRE_NARROW(Thing, Hero, prey), hero);

    CADRE_CREATE(world, Crate, .health = 3, .carrier = CADRE_SOME(prey));
    CADRE_SET(world, Thing, carrier, prey, CADRE_WIDEN(Thing, Wolf, wolf));
    const ThingList load = CADRE_GET_HOLDERS(world, Thing, carrier, prey); /* the crate */
    const ThingList stack = CADRE_PARENTS_FIRST(world, Thing, carrier);    /* wolf, hero, crate */
    const bool stacked = load.count == 1 && stack.count == 3 &&
                         CADRE_SAME(Thing, stack.refs[1], prey) &&
                         CADRE_SAME(Thing, stack.refs[2], load.refs[0]);

    const ThingList bare = CADRE_QUERY(world, Thing, CADRE_WITHOUT(armor));
    for (uint32_t i = 0; i < bare.count; i++) {
        const int32_t health = *CADRE_GET(world, Thing, health, bare.refs[i]);
        printf("%s with %d health has no armor\n", describe(bare.refs[i]), (int)health);
    }

    /* Two bites kill the hero. The crate goes too, and the wolf has no prey any more. */
    const ThingWeak remembered = CADRE_WEAK(world, Thing, prey);
    bool ticked = true;
    for (int i = 0; i < 2; i++)
        ticked &= cadre_tick(world) == CADRE_OK;
    return is_hero && stacked && ticked && CADRE_COUNT(world, Thing) == 1 &&
           CADRE_UPGRADE(world, Thing, remembered).slot == 0 && !CADRE_HAS(world, Wolf, prey, wolf);
}

/* The same kind of work with names that come as the program runs. */
static int32_t total_health(cadre_world *world)
{
    int32_t total = 0;
    const cadre_query query = cadre_query_parse(world, "Thing: !armor", NULL);
    const cadre_archetype family = cadre_query_archetype(world, query);
    const cadre_family_refs found = cadre_query_list_refs(world, family, query);
    for (uint32_t i = 0; i < found.count; i++) {
        const cadre_archetype member = cadre_member_at(world, family, found.items[i].member);
        const cadre_component health = cadre_component_find(world, member, "health");
        total += *(const int32_t *)cadre_get(world, health, 0, found.items[i].slot);
    }
    return total;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_FAMILY(schema, Thing);
    CADRE_ADD_SYSTEM(schema, bite);
    CADRE_ADD_SYSTEM(schema, bury);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool good = world && hunt(world) && total_health(world) == 6;
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
