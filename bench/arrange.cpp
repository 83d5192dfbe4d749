/* What rearranging gains and costs: a pass over the edges of a network that was created in random
 * order, and a loop over an optional component after grouping. CADRE_BENCH_GRAPH may name a road
 * network as an unpacked PACE .gr file. */
#include "peer.hpp"
#include "roads.hpp"

#include <bit>
#include <cadre/cadre.h>
#include <cmath>
#include <memory>
#include <numeric>

CADRE_REFS(Node, Edge, Body);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Wide, CADRE_FIELD(float, level), CADRE_ARRAY(float, rest, 15));

CADRE_ARCHETYPE(Node, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(float, level));
CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(float, flow));
CADRE_EXTENSION(WideNode, Node, CADRE_REQUIRED(Wide, wide));
CADRE_ARCHETYPE(Body, CADRE_REQUIRED(Vec3, position), CADRE_OPTIONAL(Vec3, velocity));

CADRE_EACH(measure, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(flow),
    CADRE_LOOKUP(Node, level, levels))
{
    *flow = CADRE_AT(levels, *from) - CADRE_AT(levels, *to);
}

CADRE_EACH(measure_wide, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(flow),
    CADRE_LOOKUP(Node, wide, nodes))
{
    *flow = CADRE_AT(nodes, *from).level - CADRE_AT(nodes, *to).level;
}

CADRE_EACH(drift, Body, CADRE_WRITE(position), CADRE_READ(velocity))
{
    position->x += velocity->x;
    position->y += velocity->y;
    position->z += velocity->z;
}

namespace
{

using world_pointer = std::unique_ptr<cadre_world, decltype(&cadre_world_destroy)>;

/* Nodes are numbered from 0. */
struct network {
    std::vector<Vec2> positions;
    std::vector<float> levels;
    std::vector<std::pair<uint32_t, uint32_t>> edges;

    void add_node(Vec2 position)
    {
        positions.push_back(position);
        levels.push_back(static_cast<float>(levels.size() * 7919 % 1009));
    }

    /* The same network with node `order[i]` as node i. */
    network renumbered(const std::vector<uint32_t> &order) const
    {
        network result;
        std::vector<uint32_t> numbers(order.size());
        for (uint32_t i = 0; i < order.size(); i++) {
            numbers[order[i]] = i;
            result.positions.push_back(positions[order[i]]);
            result.levels.push_back(levels[order[i]]);
        }
        for (const auto &[from, to] : edges)
            result.edges.emplace_back(numbers[from], numbers[to]);
        return result;
    }

    std::vector<uint32_t> numbers() const
    {
        std::vector<uint32_t> all(levels.size());
        std::iota(all.begin(), all.end(), 0U);
        return all;
    }
};

network shuffled(const network &source)
{
    bench::rng random;
    std::vector<uint32_t> order = source.numbers();
    random.shuffle(order);
    network result = source.renumbered(order);
    random.shuffle(result.edges);
    return result;
}

network shuffled_grid(uint32_t nodes)
{
    const auto side = static_cast<uint32_t>(std::sqrt(nodes));
    network grid;
    for (uint32_t node = 0; node < side * side; node++) {
        const uint32_t row = node / side;
        grid.add_node({static_cast<float>(node % side), static_cast<float>(row)});
        if (node % side + 1 < side)
            grid.edges.emplace_back(node, node + 1);
        if (row + 1 < side)
            grid.edges.emplace_back(node, node + side);
    }
    return shuffled(grid);
}

network sorted_by_hand(const network &source)
{
    std::vector<uint32_t> codes;
    for (const Vec2 &position : source.positions) {
        uint32_t code = 0;
        for (uint32_t bit = 0; bit < 16; bit++)
            code |= (static_cast<uint32_t>(position.x) >> bit & 1) << 2 * bit |
                    (static_cast<uint32_t>(position.y) >> bit & 1) << (2 * bit + 1);
        codes.push_back(code);
    }
    std::vector<uint32_t> order = source.numbers();
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return codes[a] < codes[b]; });
    network result = source.renumbered(order);
    std::sort(result.edges.begin(), result.edges.end());
    return result;
}

network read_roads()
{
    road_map map = read_road_map();
    network roads;
    while (roads.levels.size() < map.node_count)
        roads.add_node({});
    roads.edges = std::move(map.edges);
    return roads;
}

void require_ok(cadre_status status)
{
    bench::require(status == CADRE_OK, cadre_status_text(status));
}

world_pointer make_world(cadre_schema *schema)
{
    const cadre_world_desc desc = {.threads = 1};
    world_pointer world(cadre_world_create(schema, &desc, nullptr), cadre_world_destroy);
    cadre_schema_destroy(schema);
    bench::require(world != nullptr, "no world");
    return world;
}

world_pointer make_network(const network &source, bool wide = false)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_ARCHETYPE(schema, Edge);
    if (wide) {
        CADRE_ADD_EXTENSION(schema, WideNode);
        CADRE_ADD_SYSTEM(schema, measure_wide);
    } else {
        CADRE_ADD_SYSTEM(schema, measure);
    }
    world_pointer owner = make_world(schema);
    cadre_world *world = owner.get();
    for (size_t i = 0; i < source.levels.size(); i++) {
        const NodeRef node =
            CADRE_CREATE(world, Node, .position = source.positions[i], .level = source.levels[i]);
        if (wide)
            CADRE_EDIT(world, Node, wide, node)->level = source.levels[i];
    }
    for (const auto &edge : source.edges) {
        const NodeRef from = {edge.first + 1}, to = {edge.second + 1};
        CADRE_CREATE(world, Edge, .from = from, .to = to);
    }
    return owner;
}

void sort_by_place(cadre_world *world)
{
    require_ok(CADRE_SORT_SPATIAL(world, Node, position));
    require_ok(CADRE_SORT_BY_REF(world, Edge, from));
}

uint64_t hash_of(float value)
{
    return bench::hash(&value, sizeof value);
}

uint64_t sum_flows(cadre_world *world)
{
    uint64_t sum = 0;
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Edge); slot++)
        sum += hash_of(*CADRE_GET(world, Edge, flow, EdgeRef{slot}));
    return sum;
}

void add_pass(bench::workload &work, const char *name, cadre_world *world)
{
    work.add(name, [=] { require_ok(cadre_tick(world)); }).checksum([=] {
        return sum_flows(world);
    });
}

void add_arrays(bench::workload &work, const char *name, const network &source)
{
    struct arrays {
        std::vector<float> levels, flows;
        std::vector<uint32_t> from, to;
    };
    const auto data = std::make_shared<arrays>();
    data->levels = source.levels;
    data->flows.resize(source.edges.size());
    for (const auto &[from, to] : source.edges) {
        data->from.push_back(from);
        data->to.push_back(to);
    }
    const auto pass = [=] {
        const float *__restrict levels = data->levels.data();
        const uint32_t *__restrict from = data->from.data(), *__restrict to = data->to.data();
        float *__restrict flows = data->flows.data();
        for (size_t i = 0, count = data->flows.size(); i < count; i++)
            flows[i] = levels[from[i]] - levels[to[i]];
    };
    work.add(name, pass).checksum([=] {
        uint64_t sum = 0;
        for (const float flow : data->flows)
            sum += hash_of(flow);
        return sum;
    });
}

/* An owning group over the edges, and the nodes' storage for the lookups. */
void add_entt([[maybe_unused]] bench::workload &work, [[maybe_unused]] const network &source)
{
#if BENCH_ENTT
    struct level {
        float value;
    };
    struct ends {
        entt::entity from, to;
    };
    struct flow {
        float value;
    };
    const auto registry = std::make_shared<entt::registry>();
    const auto edges = registry->group<ends, flow>();
    std::vector<entt::entity> nodes(source.levels.size());
    registry->create(nodes.begin(), nodes.end());
    for (size_t i = 0; i < nodes.size(); i++)
        registry->emplace<level>(nodes[i], source.levels[i]);
    for (const auto &[from, to] : source.edges) {
        const entt::entity edge = registry->create();
        registry->emplace<ends>(edge, nodes[from], nodes[to]);
        registry->emplace<flow>(edge);
    }
    const auto pass = [=] {
        const auto &levels = registry->storage<level>();
        edges.each([&](const ends &edge, flow &result) {
            result.value = levels.get(edge.from).value - levels.get(edge.to).value;
        });
    };
    work.add("EnTT shuffled", pass).checksum([=] {
        uint64_t sum = 0;
        for (const flow &each : registry->storage<flow>())
            sum += hash_of(each.value);
        return sum;
    });
#endif
}

void edge_pass(bench::workload &work)
{
    const network grid = shuffled_grid(work.size(1'000'000));
    const world_pointer unsorted = make_network(grid), sorted = make_network(grid);
    sort_by_place(sorted.get());
    add_pass(work, "unsorted", unsorted.get());
    add_pass(work, "sorted", sorted.get());
    add_arrays(work, "shuffled arrays", grid);
    add_arrays(work, "hand-sorted arrays", sorted_by_hand(grid));
    add_entt(work, grid);
    work.items(grid.edges.size());
    work.calls(4);
    work.target("unsorted", "EnTT shuffled", 0.4);
    work.target("sorted", "EnTT shuffled", 0.15);
    work.target("sorted", "hand-sorted arrays", 1.05);
    work.compare("unsorted", "shuffled arrays");
    work.measure();
}

void wide_edge_pass(bench::workload &work)
{
    const network grid = shuffled_grid(work.size(1'000'000));
    const world_pointer unsorted = make_network(grid, true), sorted = make_network(grid, true);
    sort_by_place(sorted.get());
    add_pass(work, "unsorted", unsorted.get());
    add_pass(work, "sorted", sorted.get());
    work.items(grid.edges.size());
    work.calls(4);
    work.target("sorted", "unsorted", 0.33);
    work.measure();
}

void sorting(bench::workload &work)
{
    const network grid = shuffled_grid(work.size(1'000'000));
    world_pointer world(nullptr, cadre_world_destroy);
    work.add("sorting both", [&] { sort_by_place(world.get()); })
        .setup([&] { world = make_network(grid); })
        .teardown([&] { world.reset(); })
        .checksum([&] {
            require_ok(cadre_tick(world.get()));
            return sum_flows(world.get());
        });
    add_entt(work, grid);
    work.items(grid.levels.size() + grid.edges.size());
    work.target("sorting both", "EnTT shuffled", 8);
    work.measure();
}

void road_pass(bench::workload &work)
{
    const network roads = read_roads();
    if (roads.edges.empty())
        return;
    const network mixed = shuffled(roads);
    const world_pointer filed = make_network(roads), unsorted = make_network(mixed),
                        sorted = make_network(mixed);
    require_ok(CADRE_SORT(sorted.get(), Node, CADRE_BY_NEIGHBOURS(Edge, from, to)));
    require_ok(CADRE_SORT_BY_REF(sorted.get(), Edge, from));
    add_pass(work, "the file's order", filed.get());
    add_pass(work, "shuffled", unsorted.get());
    add_pass(work, "by neighbourhood", sorted.get());
    work.items(roads.edges.size());
    work.calls(8);
    work.target("by neighbourhood", "the file's order", 1.1);
    work.compare("by neighbourhood", "shuffled");
    work.measure();
}

uint64_t hash_of(const Vec3 &position)
{
    return bench::hash(&position, sizeof position);
}

void drift_packed(Vec3 *__restrict positions, const Vec3 *__restrict velocities, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        positions[i].x += velocities[i].x;
        positions[i].y += velocities[i].y;
        positions[i].z += velocities[i].z;
    }
}

void add_drift(bench::workload &work, const char *name, cadre_world *world)
{
    work.add(name, [=] { require_ok(cadre_tick(world)); }).checksum([=] {
        const BodyList moving = CADRE_QUERY(world, Body, CADRE_WITH(velocity));
        uint64_t sum = 0;
        for (uint32_t i = 0; i < moving.count; i++)
            sum += hash_of(*CADRE_GET(world, Body, position, moving.refs[i]));
        return sum;
    });
}

world_pointer make_bodies()
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Body);
    CADRE_ADD_SYSTEM(schema, drift);
    return make_world(schema);
}

void optional_pass(bench::workload &work, uint32_t percent)
{
    const world_pointer scattered = make_bodies(), grouped = make_bodies();
    std::vector<Vec3> positions, velocities;
    bench::rng random;
    for (uint32_t left = work.size(1'000'000); left > 0; left--) {
        const Vec3 position = {random.unit(), random.unit(), 0};
        const Vec3 velocity = {random.unit(), 1, random.unit()};
        const bool moving = random.below(100) < percent;
        for (cadre_world *world : {scattered.get(), grouped.get()}) {
            const BodyRef body = CADRE_CREATE(world, Body, .position = position);
            if (moving)
                require_ok(CADRE_SET(world, Body, velocity, body, velocity));
        }
        if (moving) {
            positions.push_back(position);
            velocities.push_back(velocity);
        }
    }
    require_ok(CADRE_SORT(grouped.get(), Body, CADRE_BY_PRESENCE(velocity)));

    add_drift(work, "scattered", scattered.get());
    add_drift(work, "grouped", grouped.get());
    const auto pass = [&] { drift_packed(positions.data(), velocities.data(), positions.size()); };
    work.add("packed arrays", pass).checksum([&] {
        uint64_t sum = 0;
        for (const Vec3 &position : positions)
            sum += hash_of(position);
        return sum;
    });
    work.items(positions.size());
    work.calls(static_cast<int>(500 / percent));
    work.target("grouped", "packed arrays", 1.1);
    work.compare("grouped", "scattered");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("edge pass, 1M nodes and 2M edges", edge_pass);
    suite.run("edge pass, 64-byte nodes", wide_edge_pass);
    suite.run("sorting 1M nodes and 2M edges", sorting);
    suite.run("edge pass, road network", road_pass);
    for (const uint32_t percent : {50U, 10U, 1U})
        suite.run("optional on " + std::to_string(percent) + "%, grouped",
            [=](bench::workload &work) { optional_pass(work, percent); });
    return suite.finish();
}
