/* Declaring types and archetypes, and changing entities from outside systems. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Ship);

typedef enum Rig {
    SLOOP,
    KETCH = 5
} Rig;

typedef struct Flag {
    uint8_t colours[3];
    bool raised;
} Flag;

CADRE_ENUM(Rig, SLOOP, KETCH, CADRE_OPTIONS(.alias = "Rigging"));
CADRE_DESCRIBE(Flag, CADRE_ARRAY(uint8_t, colours, 3), CADRE_FIELD(bool, raised, .alias = "up"));
CADRE_STRUCT(Hull, CADRE_FIELD(Rig, rig), CADRE_FIELD(Flag, flag), CADRE_OPTIONS(.alias = "Body"));
CADRE_OWNED_LIST(Depths, float);

CADRE_STRUCT(Scalars, CADRE_FIELD(char, a), CADRE_FIELD(int8_t, b), CADRE_FIELD(int16_t, c),
    CADRE_FIELD(int64_t, d), CADRE_FIELD(uint16_t, e), CADRE_FIELD(uint64_t, f),
    CADRE_FIELD(short, g), CADRE_FIELD(int, h), CADRE_FIELD(unsigned, i), CADRE_FIELD(long, j),
    CADRE_FIELD(size_t, k), CADRE_FIELD(double, l), CADRE_FIELD(cadre_string, m),
    CADRE_FIELD(ShipWeak, n));

CADRE_ARCHETYPE(Ship,
    CADRE_REQUIRED(Hull, hull),
    CADRE_REQUIRED(int32_t, crew, .tracked = true),
    CADRE_COMPUTED(int32_t, rations),
    CADRE_OPTIONAL(Depths, soundings, .sparse = true),
    CADRE_FINALIZER(int32_t, debt),
    CADRE_TAG(docked, .alias = "moored"),
    CADRE_ISOTOPE(int32_t, cargo),
    CADRE_DEFAULT_ISOTOPE(int32_t, standing));

CADRE_EXTENSION(Piracy, Ship, CADRE_OPTIONAL(int32_t, bounty));

CADRE_INITIALIZER(provision, Ship, CADRE_WRITE(rations), CADRE_READ(crew), CADRE_MAYBE_READ(docked))
{
    *rations = docked ? 0 : 3 * *crew;
}

static cadre_world *make_sea(void)
{
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(CADRE_ADD_ARCHETYPE(schema, Ship, .max_slots = 1000));
    CHECK_OK(CADRE_ADD_EXTENSION(schema, Piracy));
    CHECK_OK(CADRE_ADD_INITIALIZER(schema, provision));
    CHECK_OK(CADRE_ADD_GLOBAL(schema, Scalars));
    CHECK_OK(CADRE_ADD_GLOBAL(schema, Rig, .initial = CADRE_VALUE(Rig, KETCH)));
    return make_world(schema, 1, NULL);
}

static void types(void)
{
    CHECK(CADRE_TYPE(Rig)->enumerator_count == 2 && CADRE_TYPE(Rig)->enumerators[1].value == KETCH);
    CHECK(CADRE_TYPE(Flag)->size == sizeof(Flag) && CADRE_TYPE(Flag)->fields[0].count == 3);
    CHECK(strcmp(CADRE_TYPE(Hull)->alias, "Body") == 0);
    CHECK(strcmp(CADRE_TYPE(ShipRef)->target, "Ship") == 0);

    cadre_world *world = make_sea();
    CHECK(CADRE_GET_GLOBAL(world, Scalars)->h == 0 && *CADRE_GET_GLOBAL(world, Rig) == KETCH);
    cadre_world_destroy(world);
}

static void creating(void)
{
    cadre_world *world = make_sea();
    const uint32_t keys[] = {2};
    const int32_t amounts[] = {40, 50};
    CHECK_OK(CADRE_RESERVE(world, Ship, 10));
    const ShipRef ship = CADRE_CREATE(world, Ship, .hull = {KETCH, {{1, 2, 3}, true}}, .crew = 4,
        .cargo = {keys, amounts, 1});
    const ShipRef idle = CADRE_CREATE(world, Ship, .rations = CADRE_SOME(9), .docked = true);
    CHECK_EQ(*CADRE_GET(world, Ship, rations, ship), 12);
    CHECK(*CADRE_GET(world, Ship, rations, idle) == 9 && CADRE_HAS(world, Ship, docked, idle));

    const ShipRef twin = CADRE_CLONE(world, Ship, ship);
    CHECK_EQ(CADRE_GET(world, Ship, hull, twin)->flag.colours[2], 3);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Ship, cargo, 2, twin), 40);

    ShipRef fleet[2];
    CHECK_OK(CADRE_CREATE_MANY(world, Ship, 2, fleet, .crew = amounts));
    CHECK_OK(CADRE_CREATE_MANY(world, Ship, 3, NULL));
    CHECK_EQ(*(const int32_t *)cadre_get(world, CADRE_COMPONENT_OF(world, Ship, rations), 0,
                 CADRE_SLOT_OF(Ship, fleet[1])),
        150);
    CHECK_EQ(cadre_count(world, CADRE_ARCHETYPE_OF(world, Ship)), 8);
    CHECK_OK(CADRE_DELETE_ALL(world, Ship));
    CHECK_EQ(CADRE_COUNT(world, Ship), 0);
    cadre_world_destroy(world);
}

static void changing(void)
{
    cadre_world *world = make_sea();
    const ShipRef ship = CADRE_CREATE(world, Ship);
    CHECK_OK(CADRE_SET(world, Ship, bounty, ship, 100));
    *CADRE_EDIT(world, Ship, bounty, ship) += 1;
    CHECK_EQ(*CADRE_GET(world, Ship, bounty, ship), 101);
    CHECK_OK(CADRE_REMOVE(world, Ship, bounty, ship));
    CHECK(CADRE_GET(world, Ship, bounty, ship) == NULL);

    CHECK_OK(CADRE_ADD(world, Ship, soundings, ship));
    Depths *depths = CADRE_EDIT(world, Ship, soundings, ship);
    CHECK_OK(CADRE_PUSH(Depths, depths, 1.5F));
    CHECK_OK(CADRE_PUSH(Depths, depths, 2.5F));
    CHECK_OK(CADRE_ERASE(Depths, depths, 0));
    CHECK(depths->count == 1 && depths->capacity >= 1 && depths->items[0] == 2.5F);

    CHECK_OK(CADRE_ADD_ISOTOPE(world, Ship, cargo, 1, ship));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Ship, cargo, 9, ship, 5));
    *CADRE_EDIT_ISOTOPE(world, Ship, cargo, 9, ship) *= 2;
    CHECK(CADRE_HAS_ISOTOPE(world, Ship, cargo, 1, ship));
    CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Ship, cargo, 1, ship));
    CHECK(!CADRE_HAS_ISOTOPE(world, Ship, cargo, 1, ship));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Ship, cargo, 9, ship), 10);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Ship, standing, 77, ship), 0);
    cadre_world_destroy(world);
}

static void deleting(void)
{
    cadre_world *world = make_sea();
    const ShipRef ship = CADRE_CREATE(world, Ship, .debt = CADRE_SOME(30));
    const ShipWeak weak = CADRE_WEAK(world, Ship, ship);
    CHECK(weak.id != 0 || weak.generation != 0);
    CHECK_EQ(CADRE_UPGRADE(world, Ship, weak).slot, ship.slot);
    CHECK_OK(CADRE_DELETE(world, Ship, ship));
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_ALIVE(world, Ship, ship) && CADRE_HAS(world, Ship, deleting, ship));
    CHECK_OK(CADRE_REMOVE(world, Ship, debt, ship));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_CREATE(world, Ship).slot, ship.slot);
    CHECK_EQ(CADRE_UPGRADE(world, Ship, weak).slot, 0);
    cadre_world_destroy(world);
}

static void giving_on_a_condition(void)
{
    cadre_world *world = make_sea();
    for (int32_t owed = 0; owed < 2; owed++) {
        const ShipRef ship = CADRE_CREATE(world, Ship, .debt = CADRE_SOME_IF(owed > 0, owed));
        const int32_t *debt = CADRE_GET(world, Ship, debt, ship);
        CHECK(owed ? debt && *debt == 1 : !debt);
    }
    cadre_world_destroy(world);
}

static void pushing_an_own_item(void)
{
    Depths depths = {NULL, 0, 0};
    CHECK_OK(CADRE_PUSH(Depths, &depths, 4.5F));
    for (uint32_t i = 0; i < 100; i++)
        CHECK_OK(CADRE_PUSH(Depths, &depths, depths.items[i]));
    CHECK(depths.items[100] == 4.5F);
    cadre_value_drop(CADRE_TYPE(Depths), &depths);
}

int main(void)
{
    RUN(types);
    RUN(creating);
    RUN(changing);
    RUN(deleting);
    RUN(giving_on_a_condition);
    RUN(pushing_an_own_item);
    return 0;
}
