/* Spawning a prefab of five entities, against creating the five by hand. */
#include "worlds.hpp"

CADRE_REFS(Goblin, Sword, Shield, Brain, Purse, Tank, Wheel, Spawner);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));

/* A goblin owns four plain parts. By hand those come first, and are inlined. */
CADRE_ARCHETYPE(Sword, CADRE_REQUIRED(int32_t, damage), CADRE_REQUIRED(float, reach));
CADRE_ARCHETYPE(Shield, CADRE_REQUIRED(int32_t, armor), CADRE_REQUIRED(float, weight));
CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(Vec3, goal), CADRE_REQUIRED(int32_t, rage));
CADRE_ARCHETYPE(Purse, CADRE_REQUIRED(uint64_t, coins));
CADRE_ARCHETYPE(Goblin,
    CADRE_REQUIRED(Vec3, position),
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(SwordRef, sword, .owns = true),
    CADRE_OPTIONAL(ShieldRef, shield, .owns = true),
    CADRE_OPTIONAL(BrainRef, brain, .owns = true),
    CADRE_OPTIONAL(PurseRef, purse, .owns = true));

/* Four wheels cascade from a tank, which is plain unless it has a name. */
CADRE_ARCHETYPE(Tank, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(cadre_string, name));
CADRE_ARCHETYPE(Wheel,
    CADRE_REQUIRED(TankRef, tank, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(Vec3, offset),
    CADRE_REQUIRED(float, radius));

CADRE_ARCHETYPE(Spawner, CADRE_REQUIRED(Vec3, position));

namespace
{

using bench::workload;

template <typename Goblins, typename Swords, typename Shields, typename Brains, typename Purses>
inline GoblinRef create_goblin(Goblins goblins, Swords swords, Shields shields, Brains brains,
    Purses purses, Vec3 at)
{
    const SwordRef sword = CADRE_CREATE(swords, Sword, .damage = 4, .reach = 1.5F);
    const ShieldRef shield = CADRE_CREATE(shields, Shield, .armor = 2, .weight = 3);
    const BrainRef brain = CADRE_CREATE(brains, Brain, .goal = {1, 2, 3}, .rage = 1);
    const PurseRef purse = CADRE_CREATE(purses, Purse, .coins = 12);
    return CADRE_CREATE(goblins, Goblin, .position = at, .health = 20, .sword = CADRE_SOME(sword),
        .shield = CADRE_SOME(shield), .brain = CADRE_SOME(brain), .purse = CADRE_SOME(purse));
}

template <typename Tanks, typename Wheels>
inline TankRef create_tank(Tanks tanks, Wheels wheels, Vec3 at)
{
    const TankRef tank = CADRE_CREATE(tanks, Tank, .position = at, .health = 90);
    for (int i = 0; i < 4; i++)
        CADRE_CREATE(wheels, Wheel, .tank = tank,
            .offset = {static_cast<float>(i % 2), 0, static_cast<float>(i & 2)}, .radius = 0.5F);
    return tank;
}

CADRE_EACH(goblins_by_hand, Spawner, CADRE_READ(position), CADRE_COMMANDS(Goblin, goblins),
    CADRE_COMMANDS(Sword, swords), CADRE_COMMANDS(Shield, shields), CADRE_COMMANDS(Brain, brains),
    CADRE_COMMANDS(Purse, purses))
{
    create_goblin(goblins, swords, shields, brains, purses, *position);
}

CADRE_EACH(tanks_by_hand, Spawner, CADRE_READ(position), CADRE_COMMANDS(Tank, tanks),
    CADRE_COMMANDS(Wheel, wheels))
{
    create_tank(tanks, wheels, *position);
}

/* A spawn must be given its position afterwards, and that is counted. */
template <typename To> inline void spawn_goblin(To to, Vec3 at)
{
    CADRE_SET(to, Goblin, position, CADRE_SPAWN(to, Goblin, cadre_prefab_named("goblin")), at);
}

template <typename To> inline void spawn_tank(To to, Vec3 at)
{
    CADRE_SET(to, Tank, position, CADRE_SPAWN(to, Tank, cadre_prefab_named("tank")), at);
}

CADRE_EACH(goblins_spawned, Spawner, CADRE_READ(position), CADRE_SPAWNS(Goblin, goblins))
{
    spawn_goblin(goblins, *position);
}

CADRE_EACH(tanks_spawned, Spawner, CADRE_READ(position), CADRE_SPAWNS(Tank, tanks))
{
    spawn_tank(tanks, *position);
}

void declare(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Goblin);
    CADRE_ADD_ARCHETYPE(schema, Sword);
    CADRE_ADD_ARCHETYPE(schema, Shield);
    CADRE_ADD_ARCHETYPE(schema, Brain);
    CADRE_ADD_ARCHETYPE(schema, Purse);
    CADRE_ADD_ARCHETYPE(schema, Tank);
    CADRE_ADD_ARCHETYPE(schema, Wheel);
    CADRE_ADD_ARCHETYPE(schema, Spawner);
    CADRE_ADD_SYSTEM(schema, goblins_by_hand, .partition = "goblins_by_hand");
    CADRE_ADD_SYSTEM(schema, goblins_spawned, .partition = "goblins_spawned");
    CADRE_ADD_SYSTEM(schema, tanks_by_hand, .partition = "tanks_by_hand");
    CADRE_ADD_SYSTEM(schema, tanks_spawned, .partition = "tanks_spawned");
}

struct setting {
    bool tanks, in_system, worn;
    uint32_t count;
    bool named = false; /* only tanks, from the host */
};

Vec3 place(uint32_t index)
{
    return {static_cast<float>(index), 1, 2};
}

void add_by_hand(cadre_world *world, const setting &with, uint32_t count)
{
    for (uint32_t i = 0; with.tanks && i < count; i++) {
        const TankRef tank = create_tank(world, world, place(i));
        cadre_string name{};
        if (with.named && cadre_string_set(&name, "light tank") == CADRE_OK)
            CADRE_SET(world, Tank, name, tank, name);
    }
    for (uint32_t i = 0; !with.tanks && i < count; i++)
        create_goblin(world, world, world, world, world, place(i));
}

void add_spawned(cadre_world *world, const setting &with, uint32_t count)
{
    for (uint32_t i = 0; with.tanks && i < count; i++)
        spawn_tank(world, place(i));
    for (uint32_t i = 0; !with.tanks && i < count; i++)
        spawn_goblin(world, place(i));
}

/* A fresh world has room and no entity. In a worn one, a random half of twice as many has died. */
World prepared(const setting &with)
{
    World owner = world_of(declare);
    cadre_world *const world = owner.get();
    const uint32_t made = with.worn ? 2 * with.count : with.count;
    add_by_hand(world, with, made);
    succeed(owner, with.tanks ? CADRE_MAKE_PREFAB(world, Tank, TankRef{1}, "tank")
                              : CADRE_MAKE_PREFAB(world, Goblin, GoblinRef{1}, "goblin"));
    bench::rng dice;
    for (uint32_t slot = 1; slot <= made; slot++) {
        if (!with.worn || dice.below(2) == 0)
            succeed(owner, with.tanks ? CADRE_DELETE(world, Tank, TankRef{slot})
                                      : CADRE_DELETE(world, Goblin, GoblinRef{slot}));
    }
    succeed(owner, cadre_flush(world));
    for (uint32_t i = 0; with.in_system && i < with.count; i++)
        CADRE_CREATE(world, Spawner, .position = place(i));
    return owner;
}

/* Each sample starts from a snapshot, so the tables and the logs have their memory already. */
void spawning(workload &work, setting with)
{
    with.count = work.size(with.count);
    const World worlds[] = {prepared(with), prepared(with)};
    const std::unique_ptr<cadre_snapshot, decltype(&cadre_snapshot_destroy)>
        start(cadre_snapshot_create(worlds[0].get()), cadre_snapshot_destroy);
    for (const bool spawns : {true, false}) {
        const World &world = worlds[spawns];
        const std::string partition =
            std::string(with.tanks ? "tanks" : "goblins") + (spawns ? "_spawned" : "_by_hand");
        const auto add = [&world, with, spawns, partition] {
            if (with.in_system)
                succeed(world, cadre_tick_partition(world.get(), partition.c_str()));
            else
                (spawns ? add_spawned : add_by_hand)(world.get(), with, with.count);
        };
        work.add(spawns ? "spawned" : "by hand", add)
            .setup([&] {
                succeed(world, cadre_snapshot_restore(world.get(), start.get()));
                succeed(world, cadre_flush(world.get()));
            })
            .checksum([&] {
                succeed(world, cadre_last_error(world.get())->status);
                return cadre_hash(world.get());
            });
    }
    work.items(with.count);
    work.repeats(with.count < 1000 ? 201 : 11);
    work.target("spawned", "by hand", 1.2);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    for (const bool tanks : {false, true}) {
        for (const bool in_system : {false, true}) {
            const std::string name = std::string(tanks ? "4 parts that cascade" : "4 owned parts") +
                                     (in_system ? ", from a system" : ", from the host");
            suite.run(name + ", 20k, fresh", [&](workload &work) {
                spawning(work, {tanks, in_system, false, 20'000});
            });
            suite.run(name + ", 20k, worn", [&](workload &work) {
                spawning(work, {tanks, in_system, true, 20'000});
            });
            suite.run(name + ", 100, worn", [&](workload &work) {
                spawning(work, {tanks, in_system, true, 100});
            });
        }
    }
    for (const bool worn : {false, true})
        suite.run(std::string("4 parts and a string, from the host, 20k, ") +
                      (worn ? "worn" : "fresh"),
            [&](workload &work) {
                spawning(work, {true, false, worn, 20'000, true});
            });
    return suite.finish();
}
