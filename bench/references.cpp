/* Deleting, and following references backwards.
 *
 * If the environment variable CADRE_BENCH_GRAPH names an uncompressed road network in the PACE .gr
 * format, every tenth node of it is deleted too. */
#include "peer.hpp"
#include "worlds.hpp"

#include <fstream>
#include <numeric>
#include <sstream>

CADRE_REFS(Particle, Node, Edge, Link, Unit, Bag, Claimant, Lease);
CADRE_OWNED_LIST(Nodes, NodeRef);

CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Particle, CADRE_REQUIRED(Position, position), CADRE_REQUIRED(Velocity, velocity));
CADRE_ARCHETYPE(Node, CADRE_REQUIRED(float, level));
CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Link, CADRE_OPTIONAL(LinkRef, parent, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(UnitRef, target, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Bag, CADRE_REQUIRED(Nodes, contents, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Claimant, CADRE_ISOTOPE(NodeRef, claims, .sparse = true));
CADRE_ARCHETYPE(Lease, CADRE_FINALIZER(LeaseRef, waits_for, .on_delete = CADRE_CLEAR));

/* A unit that lost its target takes another, which follows from its own slot. */
CADRE_EACH(retarget, Unit, CADRE_WRITE(target), CADRE_READ_GLOBAL(uint32_t, units))
{
    if (target->slot == 0)
        target->slot = 1 + self.slot * 7919U % *units;
}

namespace
{

using edge_list = std::vector<std::pair<uint32_t, uint32_t>>;

World make_world(bool with_system = false)
{
    return world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Particle);
        CADRE_ADD_ARCHETYPE(schema, Node);
        CADRE_ADD_ARCHETYPE(schema, Edge);
        CADRE_ADD_ARCHETYPE(schema, Link);
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_GLOBAL(schema, uint32_t);
        if (with_system)
            CADRE_ADD_SYSTEM(schema, retarget);
    });
}

void flush(const World &world)
{
    succeed(world, cadre_flush(world.get()));
}

/* 1 to `count`, in random order. */
std::vector<uint32_t> shuffled_slots(uint32_t count)
{
    std::vector<uint32_t> slots(count);
    std::iota(slots.begin(), slots.end(), 1U);
    bench::rng().shuffle(slots);
    return slots;
}

void delete_unreferenced(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const std::vector<uint32_t> order = shuffled_slots(count);
    const World world = make_world();
    work.items(count);
    work.repeats(5);
    work.add("cadre",
            [&] {
                for (const uint32_t slot : order)
                    CADRE_DELETE(world.get(), Particle, ParticleRef{slot});
                flush(world);
            })
        .setup([&] {
            for (uint32_t i = 0; i < count; i++)
                CADRE_CREATE(world.get(), Particle, .position = {1, 2}, .velocity = {3, 4});
        })
        .checksum([&] { return CADRE_COUNT(world.get(), Particle); });
#if BENCH_ENTT
    entt::registry registry;
    std::vector<entt::entity> victims(count);
    work.add("EnTT", [&] { registry.destroy(victims.begin(), victims.end()); })
        .setup([&] {
            registry = {};
            std::vector<entt::entity> made(count);
            registry.create(made.begin(), made.end());
            registry.insert<Position>(made.begin(), made.end(), {1, 2});
            registry.insert<Velocity>(made.begin(), made.end(), {3, 4});
            for (uint32_t i = 0; i < count; i++)
                victims[i] = made[order[i] - 1];
        })
        .checksum([&] { return registry.storage<Position>().size(); });
#endif
    work.target("cadre", "EnTT", 0.1);
    work.measure();
}

void fill_graph(const World &world, uint32_t nodes, const edge_list &edges)
{
    for (uint32_t i = 0; i < nodes; i++)
        CADRE_CREATE(world.get(), Node, .level = 0);
    for (const auto &[from, to] : edges)
        CADRE_CREATE(world.get(), Edge, .from = {from}, .to = {to});
}

/* Random edges, two to a node, and nodes that are deleted in random order. */
struct random_graph {
    World world = make_world();
    std::vector<uint32_t> victims;

    explicit random_graph(uint32_t nodes) : victims(shuffled_slots(nodes))
    {
        bench::rng random{2};
        edge_list edges(2 * size_t{nodes});
        for (auto &edge : edges)
            edge = {1 + random.below(nodes), 1 + random.below(nodes)};
        fill_graph(world, nodes, edges);
    }

    size_t index_bytes() const
    {
        cadre_world *const plain = world.get();
        return cadre_archetype_describe(plain, CADRE_ARCHETYPE_OF(plain, Edge)).index_bytes;
    }

    void delete_one()
    {
        if (!victims.empty()) {
            CADRE_DELETE(world.get(), Node, NodeRef{victims.back()});
            victims.pop_back();
        }
        flush(world);
    }
};

void delete_one_node(bench::workload &work)
{
    const uint32_t nodes = work.size(1'000'000);
    random_graph small(work.size(10'000));
    random_graph large(nodes);
    flush(large.world);
    bench::require(large.index_bytes() == 0, "an index exists before any deletion");
    small.delete_one();
    large.delete_one();
    work.items(1);
    work.calls(100);
    work.median();
    work.add("1M nodes", [&] { large.delete_one(); });
    work.add("10k nodes", [&] { small.delete_one(); });
    work.target("1M nodes", "10k nodes", 3);
    work.measure();
    work.report("index bytes for each reference",
        static_cast<double>(large.index_bytes()) / (4.0 * nodes));
}

void idle_flush(bench::workload &work)
{
    random_graph graph(work.size(100'000));
    graph.delete_one();
    work.items(1);
    work.calls(100'000);
    work.add("cadre", [&] { flush(graph.world); });
    work.measure();
}

/* Each link's parent is the one before it in `order`. */
void fill_chain(World &world, const std::vector<uint32_t> &order)
{
    world = make_world();
    for (size_t i = 0; i < order.size(); i++)
        CADRE_CREATE(world.get(), Link, .parent = {});
    for (size_t i = 1; i < order.size(); i++)
        CADRE_SET(world.get(), Link, parent, LinkRef{order[i]}, LinkRef{order[i - 1]});
}

void cascade_chain(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const std::vector<uint32_t> order = shuffled_slots(count);
    World world = make_world();
    work.items(count);
    work.repeats(3);
    work.add("cadre",
            [&] {
                CADRE_DELETE(world.get(), Link, LinkRef{order[0]});
                flush(world);
            })
        .setup([&] { fill_chain(world, order); })
        .checksum([&] { return CADRE_COUNT(world.get(), Link); });

    std::vector<uint32_t> parents(count + 1);
    for (uint32_t i = 1; i < count; i++)
        parents[order[i]] = order[i - 1];
    uint32_t left = 0;
    work.add("arrays, one child to a parent",
            [&] {
                std::vector<uint32_t> children(count + 1);
                for (uint32_t slot = 1; slot <= count; slot++)
                    children[parents[slot]] = slot;
                left = count;
                for (uint32_t slot = order[0]; slot != 0; slot = children[slot])
                    left--;
            })
        .checksum([&] { return left; });
    work.compare("cadre", "arrays, one child to a parent");
    work.measure();
}

/* Each tick 1% of the units die and are replaced, and those that followed them take another. */
void follow_targets(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    const std::vector<uint32_t> order = shuffled_slots(count);
    const uint32_t deaths = std::max(count / 100, 1U);
    const auto victim = [&](uint32_t &next) { return order[next++ % count]; };
    work.items(count);
    work.calls(20);

    const World world = make_world(true);
    *CADRE_GET_GLOBAL(world.get(), uint32_t) = count;
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(world.get(), Unit, .target = {});
    for (uint32_t slot = 1; slot <= count; slot++)
        CADRE_SET(world.get(), Unit, target, UnitRef{slot}, UnitRef{order[slot - 1]});
    uint32_t cadre_next = 0;
    work.add("cadre",
            [&] {
                for (uint32_t i = 0; i < deaths; i++)
                    CADRE_DELETE(world.get(), Unit, UnitRef{victim(cadre_next)});
                flush(world);
                for (uint32_t i = 0; i < deaths; i++)
                    CADRE_CREATE(world.get(), Unit, .target = {});
                cadre_tick(world.get());
            })
        .checksum([&] {
            uint64_t sum = 0;
            for (uint32_t slot = 1; slot <= count; slot++)
                sum += uint64_t{slot} * CADRE_GET(world.get(), Unit, target, UnitRef{slot})->slot;
            return sum;
        });

    std::vector<uint32_t> targets(1);
    targets.insert(targets.end(), order.begin(), order.end());
    std::vector<uint8_t> dead(count + 1);
    uint32_t arrays_next = 0;
    work.add("arrays",
            [&] {
                for (uint32_t i = 0; i < deaths; i++)
                    dead[victim(arrays_next)] = 1;
                for (uint32_t slot = 1; slot <= count; slot++) {
                    if (dead[slot] | dead[targets[slot]])
                        targets[slot] = 1 + slot * 7919U % count;
                }
                std::fill(dead.begin(), dead.end(), 0);
            })
        .checksum([&] {
            uint64_t sum = 0;
            for (uint32_t slot = 1; slot <= count; slot++)
                sum += uint64_t{slot} * targets[slot];
            return sum;
        });
#if BENCH_ENTT
    struct follower {
        entt::entity target;
        uint32_t slot;
    };
    entt::registry registry;
    std::vector<entt::entity> units(count + 1);
    registry.create(units.begin() + 1, units.end());
    for (uint32_t slot = 1; slot <= count; slot++)
        registry.emplace<follower>(units[slot], units[order[slot - 1]], slot);
    uint32_t entt_next = 0;
    work.add("EnTT",
            [&] {
                for (uint32_t i = 0; i < deaths; i++) {
                    const uint32_t slot = victim(entt_next);
                    registry.destroy(units[slot]);
                    units[slot] = registry.create();
                    registry.emplace<follower>(units[slot], entt::null, slot);
                }
                for (follower &unit : registry.storage<follower>()) {
                    if (!registry.valid(unit.target))
                        unit.target = units[1 + unit.slot * 7919U % count];
                }
            })
        .checksum([&] {
            uint64_t sum = 0;
            for (const follower &unit : registry.storage<follower>())
                sum += uint64_t{unit.slot} * registry.get<follower>(unit.target).slot;
            return sum;
        });
#endif
    work.compare("cadre", "arrays");
    work.compare("cadre", "EnTT");
    work.measure();
}

/* One child of a single parent goes in each flush. */
void leave_a_crowd(bench::workload &work)
{
    struct crowd {
        World world = make_world();
        uint32_t next = 2;

        explicit crowd(uint32_t count)
        {
            const LinkRef root = CADRE_CREATE(world.get(), Link, .parent = {});
            for (uint32_t i = 0; i < count; i++)
                CADRE_CREATE(world.get(), Link, .parent = CADRE_SOME(root));
            leave();
        }

        void leave()
        {
            CADRE_DELETE(world.get(), Link, LinkRef{next++});
            flush(world);
        }
    };
    crowd small(work.size(10'000));
    crowd large(work.size(1'000'000));
    work.items(1);
    work.calls(100);
    work.add("1M siblings", [&] { large.leave(); });
    work.add("10k siblings", [&] { small.leave(); });
    work.target("1M siblings", "10k siblings", 3);
    work.measure();
}

World world_of_nodes(uint32_t count)
{
    World world = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Node);
        CADRE_ADD_ARCHETYPE(schema, Bag);
        CADRE_ADD_ARCHETYPE(schema, Claimant);
        CADRE_ADD_ARCHETYPE(schema, Lease);
    });
    fill_graph(world, count, {});
    return world;
}

/* 200 bags, which each list the first `length` nodes. One more node is in a bag of its own. */
struct bags {
    World world;
    NodeRef rare;

    explicit bags(uint32_t length) : world(world_of_nodes(length + 1)), rare{length + 1}
    {
        for (uint32_t i = 0; i < 200; i++)
            add_bag(1, length);
        add_bag(rare.slot, 1);
        for (uint32_t i = 0; i < 100; i++)
            come_and_go();
    }

    BagRef add_bag(uint32_t first, uint32_t count)
    {
        Nodes contents = {};
        for (uint32_t slot = first; slot < first + count; slot++)
            succeed(world, CADRE_PUSH(Nodes, &contents, NodeRef{slot}));
        return CADRE_CREATE(world.get(), Bag, .contents = contents);
    }

    void come_and_go()
    {
        const NodeRef node = CADRE_CREATE(world.get(), Node, .level = 0);
        const BagRef bag = add_bag(node.slot, 1);
        CADRE_DELETE(world.get(), Node, node);
        flush(world);
        bench::require(CADRE_GET(world.get(), Bag, contents, bag)->items[0].slot == 0, "not null");
        CADRE_DELETE(world.get(), Bag, bag);
        flush(world);
    }

    void list_holders()
    {
        cadre_holder holders[4];
        uint32_t count = 0;
        CADRE_LIST_HOLDERS(world.get(), Node, rare, holders, 4, &count);
        bench::require(count == 1, "wrong holders");
    }
};

/* What `step` does has nothing to do with the 200 lists, so their length should not matter. */
void beside_lists(bench::workload &work, void (bags::*step)())
{
    bags full(work.size(5'000));
    bags light(work.size(20));
    work.items(1);
    work.calls(100);
    work.add("lists of 5,000", [&] { (full.*step)(); });
    work.add("lists of 20", [&] { (light.*step)(); });
    work.target("lists of 5,000", "lists of 20", 2);
    work.measure();
}

/* Each claimant holds one node, under one of the keys. The first question builds the index. */
void index_isotope(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    World world = world_of_nodes(0);
    uint32_t holders = 0;
    const auto enter = [&](const char *name, uint32_t keys) {
        work.add(name,
                [&] {
                    holders = CADRE_GET_HOLDERS(world.get(), Claimant, claims, NodeRef{1}).count;
                })
            .setup([&, keys] {
                world = world_of_nodes(count);
                cadre_world *const plain = world.get();
                const cadre_component claims = CADRE_COMPONENT_OF(plain, Claimant, claims);
                cadre_create_many(plain, CADRE_ARCHETYPE_OF(plain, Claimant), count, nullptr,
                    nullptr);
                for (uint32_t slot = 1; slot <= count; slot++)
                    succeed(world, cadre_set(plain, claims, slot % keys, slot, &slot));
            })
            .checksum([&] { return holders; });
    };
    enter("1,000 keys", 1'000);
    enter("10 keys", 10);
    work.items(count);
    work.repeats(3);
    work.target("1,000 keys", "10 keys", 3);
    work.measure();
}

/* Each lease's finalizer waits for the one before it, but for the first of each chain. */
void release_chains(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    World world = world_of_nodes(0);
    const auto enter = [&](const char *name, uint32_t length) {
        work.add(name, [&] { flush(world); })
            .setup([&, length] {
                world = world_of_nodes(0);
                for (uint32_t slot = 1; slot <= count; slot++) {
                    CADRE_CREATE(world.get(), Lease, .waits_for = {});
                    if ((slot - 1) % length != 0)
                        CADRE_SET(world.get(), Lease, waits_for, LeaseRef{slot},
                            LeaseRef{slot - 1});
                }
                CADRE_DELETE_ALL(world.get(), Lease);
            })
            .checksum([&] { return CADRE_QUERY(world.get(), Lease, CADRE_WITH(deleting)).count; });
    };
    enter("one chain", count);
    enter("chains of 20", 20);
    work.items(count);
    work.repeats(3);
    work.target("one chain", "chains of 20", 2);
    work.measure();
}

/* Units that each follow another, chosen at random. */
struct followers {
    World world;
    uint32_t count;
    bench::rng random;

    followers(uint32_t units, bool packed)
        : world(world_of([&](cadre_schema *schema) {
              CADRE_ADD_ARCHETYPE(schema, Unit, .packed = packed);
          })),
          count(units)
    {
        for (uint32_t i = 0; i < count; i++)
            CADRE_CREATE(world.get(), Unit, .target = {});
        for (uint32_t slot = 1; slot <= count; slot++)
            aim(slot);
        replace_one();
    }

    UnitRef anyone()
    {
        return {1 + random.below(count)};
    }

    void replace_one()
    {
        CADRE_DELETE(world.get(), Unit, anyone());
        flush(world);
        aim(CADRE_CREATE(world.get(), Unit, .target = {}).slot);
    }

    void aim(uint32_t slot)
    {
        succeed(world, CADRE_SET(world.get(), Unit, target, UnitRef{slot}, anyone()));
    }
};

/* The last unit moves into the dead one's slot, and its followers are told. */
void pack_followers(bench::workload &work)
{
    followers small(std::max(work.size(10'000), 2U), true);
    followers large(std::max(work.size(1'000'000), 2U), true);
    work.items(1);
    work.calls(100);
    work.median();
    work.add("1M units", [&] { large.replace_one(); });
    work.add("10k units", [&] { small.replace_one(); });
    work.target("1M units", "10k units", 3);
    work.measure();
}

/* Each tick 256 units take a new target, and one is replaced. The run is repeated and each tick
 * counts with its least time, so that what stands out is the library's doing. */
void hitches(bench::workload &work)
{
    using clock = std::chrono::steady_clock;
    std::vector<clock::duration> ticks(work.size(4'000), clock::duration::max());
    for (uint32_t run = 0; run < 4; run++) {
        followers units(std::max(work.size(250'000), 2U), false);
        uint32_t next = 0;
        for (clock::duration &least : ticks) {
            const clock::time_point start = clock::now();
            for (uint32_t i = 0; i < 256; i++)
                units.aim(1 + next++ % units.count);
            units.replace_one();
            least = std::min(least, clock::now() - start);
        }
    }
    std::sort(ticks.begin(), ticks.end());
    work.report("the worst tick to the median",
        static_cast<double>(ticks.back().count()) /
            static_cast<double>(ticks[ticks.size() / 2].count()),
        3);
}

edge_list read_roads(const char *path, uint32_t &nodes)
{
    std::ifstream file(path);
    edge_list edges;
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string skipped;
        if (line.starts_with("p"))
            words >> skipped >> skipped >> nodes;
        else if (uint32_t from = 0, to = 0; words >> from >> to)
            edges.emplace_back(from, to);
    }
    bench::require(!edges.empty(), std::string("no edges in ") + path);
    return edges;
}

void delete_roads(bench::workload &work, const char *path)
{
    uint32_t nodes = 0;
    const edge_list edges = read_roads(path, nodes);
    World world = make_world();
    work.items(edges.size());
    work.repeats(3);
    work.add("cadre",
            [&] {
                for (uint32_t slot = 10; slot <= nodes; slot += 10)
                    CADRE_DELETE(world.get(), Node, NodeRef{slot});
                flush(world);
            })
        .setup([&] {
            world = make_world();
            fill_graph(world, nodes, edges);
        })
        .checksum([&] { return CADRE_COUNT(world.get(), Edge); });
    edge_list left;
    work.add("arrays",
            [&] {
                std::vector<bool> dead(nodes + 1);
                for (uint32_t slot = 10; slot <= nodes; slot += 10)
                    dead[slot] = true;
                std::erase_if(left,
                    [&](const auto &edge) { return dead[edge.first] || dead[edge.second]; });
            })
        .setup([&] { left = edges; })
        .checksum([&] { return left.size(); });
    work.compare("cadre", "arrays");
    work.measure();
    work.report("edges left", CADRE_COUNT(world.get(), Edge));
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("delete in random order and flush, 1M", delete_unreferenced);
    suite.run("delete one node, with its edges", delete_one_node);
    suite.run("delete one of many siblings", leave_a_crowd);
    suite.run("flush with nothing deleted", idle_flush);
    suite.run("cascade down a chain in random order, 1M", cascade_chain);
    suite.run("100k units follow targets, 1% die each tick", follow_targets);
    suite.run("250k units keep changing targets", hitches);
    suite.run("replace one of packed units that follow targets", pack_followers);
    suite.run("a bag and its node come and go, beside long lists",
        [](bench::workload &work) { beside_lists(work, &bags::come_and_go); });
    suite.run("list the holders of a node, beside long lists",
        [](bench::workload &work) { beside_lists(work, &bags::list_holders); });
    suite.run("index a sparse isotope of 100k references", index_isotope);
    suite.run("free 100k entities whose finalizers form chains", release_chains);
    if (const char *path = std::getenv("CADRE_BENCH_GRAPH"); path && *path)
        suite.run("delete every tenth node of a road network",
            [&](bench::workload &work) { delete_roads(work, path); });
    return suite.finish();
}
