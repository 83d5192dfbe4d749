/* Weak references: null from the moment of deletion, and never revived. */
#include "check.h"
#include "world/world.h"

CADRE_REFS(Ship);
CADRE_STRUCT(Radar, CADRE_FIELD(ShipWeak, contact), CADRE_FIELD(uint32_t, slot));
CADRE_ARCHETYPE(Ship,
    CADRE_REQUIRED(int32_t, id),
    CADRE_OPTIONAL(ShipWeak, rival),
    CADRE_FINALIZER(char, sinking));

CADRE_SYSTEM(track, CADRE_ENTITIES(Ship, ships), CADRE_MATCH(Ship, all),
    CADRE_WRITE_GLOBAL(Radar, radar))
{
    radar->slot = CADRE_UPGRADE(ships, Ship, radar->contact).slot;
    if (radar->contact.id == 0 && all.count != 0)
        radar->contact = CADRE_WEAK(ships, Ship, all.refs[0]);
}

static cadre_world *make_sea(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_GLOBAL(schema, Radar);
    CADRE_ADD_SYSTEM(schema, track);
    return make_world(schema, 1, NULL);
}

static ShipWeak launch(cadre_world *world, int32_t id)
{
    const ShipRef ship = CADRE_CREATE(world, Ship, .id = id);
    CHECK(ship.slot != 0);
    return CADRE_WEAK(world, Ship, ship);
}

/* 0 for a null one. */
static int32_t id_of(cadre_world *world, ShipWeak weak)
{
    const ShipRef ship = CADRE_UPGRADE(world, Ship, weak);
    return ship.slot != 0 ? *CADRE_GET(world, Ship, id, ship) : 0;
}

static void sink(cadre_world *world, ShipWeak weak)
{
    CHECK_OK(CADRE_DELETE(world, Ship, CADRE_UPGRADE(world, Ship, weak)));
    CHECK_OK(cadre_flush(world));
}

static void null_from_the_deletion_on(void)
{
    cadre_world *const world = make_sea();
    const ShipRef ship = CADRE_CREATE(world, Ship, .id = 1, .sinking = CADRE_SOME(0));
    const uint64_t hash = cadre_hash(world);
    const ShipWeak weak = CADRE_WEAK(world, Ship, ship);
    CHECK(cadre_hash(world) == hash);
    CHECK_EQ(id_of(world, weak), 1);
    CADRE_CREATE(world, Ship, .id = 2, .rival = CADRE_SOME(weak));

    CHECK_OK(CADRE_DELETE(world, Ship, ship));
    CHECK_EQ(id_of(world, weak), 0);
    CHECK_EQ(CADRE_WEAK(world, Ship, ship).id, 0);
    CHECK_OK(CADRE_REMOVE(world, Ship, sinking, ship));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_CREATE(world, Ship, .id = 3).slot, ship.slot);
    CHECK_EQ(id_of(world, weak), 0);
    CHECK_EQ(id_of(world, (ShipWeak){0}), 0);
    CHECK_EQ(id_of(world, (ShipWeak){UINT32_MAX, UINT32_MAX}), 0);
    cadre_world_destroy(world);
}

static void inside_systems(void)
{
    cadre_world *const world = make_sea();
    const Radar *const radar = CADRE_GET_GLOBAL(world, Radar);
    const ShipWeak weak = launch(world, 1);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK(radar->slot == 1 && id_of(world, radar->contact) == 1);
    sink(world, weak);
    launch(world, 2);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(radar->slot, 0);
    cadre_world_destroy(world);
}

static void generations_wrap(void)
{
    for (uint32_t left = 0; left < 4; left++) {
        cadre_world *const world = make_sea();
        ShipWeak sunk[8] = {launch(world, 1)};
        const ShipWeak bystander = launch(world, 99);
        sink(world, sunk[0]);

        /* As if the slot had been reused four billion times. */
        cdr_identities *const identities = &world->store->tables[0].identities;
        identities->top = identities->generations[1] = UINT32_MAX - left;
        for (int32_t round = 1; round < 8; round++) {
            sunk[round] = launch(world, round);
            CHECK_EQ(CADRE_UPGRADE(world, Ship, sunk[round]).slot, 1);
            for (int32_t older = 0; older < round; older++)
                CHECK_EQ(id_of(world, sunk[older]), 0);
            sink(world, sunk[round]);
            CHECK_EQ(id_of(world, bystander), 99);
            CHECK_VALID(world);
        }
        cadre_world_destroy(world);
    }
}

static void a_wrap_survives_a_lack_of_memory(void)
{
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_schema *const schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Ship);
        cadre_world *const world = make_world(schema, 1, &heap);
        sink(world, launch(world, 1));
        cdr_identities *const identities = &world->store->tables[0].identities;
        identities->top = identities->generations[1] = UINT32_MAX;
        const ShipWeak doomed = launch(world, 2), bystander = launch(world, 3);
        CHECK_OK(CADRE_DELETE(world, Ship, CADRE_UPGRADE(world, Ship, doomed)));
        heap.fail_at = heap.calls + call;
        const cadre_status status = cadre_flush(world);
        failures = heap.failures;
        heap.fail_at = 0;
        CHECK_EQ(status, failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        CHECK_OK(cadre_flush(world));
        CHECK(id_of(world, doomed) == 0 && id_of(world, bystander) == 3);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void across_deaths_and_rearrangements(void)
{
    enum {
        SHIPS = 400
    };
    cadre_world *const world = make_sea();
    ShipWeak weaks[SHIPS];
    bool afloat[SHIPS];
    rng random = {3};
    for (uint32_t made = 0; made < SHIPS; made++) {
        weaks[made] = launch(world, (int32_t)made + 1);
        afloat[made] = true;
        const uint32_t victim = rng_below(&random, made + 1);
        if (afloat[victim])
            sink(world, weaks[victim]);
        afloat[victim] = false;
        const cadre_order order = {.kind = CADRE_ORDER_VALUE,
            .component = CADRE_COMPONENT_OF(world, Ship, id),
            .descending = made % 2 == 0};
        if (rng_below(&random, 10) == 0)
            CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Ship), &order));
        for (uint32_t i = 0; i <= made; i++)
            CHECK_EQ(id_of(world, weaks[i]), afloat[i] ? i + 1 : 0);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void across_a_save(void)
{
    cadre_world *const world = make_sea();
    const ShipWeak sunk = launch(world, 1);
    const ShipWeak afloat = launch(world, 2);
    sink(world, sunk);
    CHECK_OK(cadre_save(world, "refs_weak.save"));
    cadre_world_destroy(world);

    cadre_world *const loaded = make_sea();
    ShipRef root = CADRE_CREATE(loaded, Ship, .id = 7);
    CHECK_OK(CADRE_ROOT_ADD(loaded, ShipRef, &root));
    CHECK_OK(cadre_load(loaded, "refs_weak.save"));
    CHECK_EQ(remove("refs_weak.save"), 0);
    CHECK_EQ(root.slot, 0);
    CHECK_EQ(CADRE_CREATE(loaded, Ship, .id = 3).slot, 1);
    CHECK_EQ(id_of(loaded, sunk), 0);
    CHECK_EQ(id_of(loaded, afloat), 2);
    CHECK_OK(cadre_flush(loaded));
    cadre_world_destroy(loaded);
}

int main(void)
{
    RUN(null_from_the_deletion_on);
    RUN(inside_systems);
    RUN(generations_wrap);
    RUN(a_wrap_survives_a_lack_of_memory);
    RUN(across_deaths_and_rearrangements);
    RUN(across_a_save);
    return 0;
}
