/* Sending, claiming, reading the start, and ready reductions. */
#include "roads.hpp"
#include "worlds.hpp"

#include <cmath>

CADRE_REFS(Node, Edge);

CADRE_STRUCT(Rounded, CADRE_FIELD(double, sum));
CADRE_STRUCT(Exact, CADRE_FIELD(cadre_sum, sum));

CADRE_ARCHETYPE(Node, CADRE_REQUIRED(int32_t, level), CADRE_REQUIRED(float, heat),
    CADRE_TAG(awake), CADRE_OPTIONAL(EdgeRef, holder, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Edge, CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE), CADRE_REQUIRED(int32_t, flow));

CADRE_EACH(update_levels, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(flow),
    CADRE_UPDATE(Node, level, levels))
{
    CADRE_AT(levels, *from) -= *flow;
    CADRE_AT(levels, *to) += *flow;
}

CADRE_EACH(send_levels, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(flow),
    CADRE_SUM_INTO(Node, level, levels))
{
    CADRE_SEND(levels, *from, -*flow);
    CADRE_SEND(levels, *to, *flow);
}

/* It shares nothing, and so shows the most that a second thread can give on this machine. */
CADRE_EACH(measure, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(flow),
    CADRE_LOOKUP(Node, level, levels))
{
    *flow = CADRE_AT(levels, *from) - CADRE_AT(levels, *to);
}

CADRE_EACH(update_heat, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(flow),
    CADRE_UPDATE(Node, heat, heats))
{
    CADRE_AT(heats, *from) += -0.1F * static_cast<float>(*flow);
    CADRE_AT(heats, *to) += 0.1F * static_cast<float>(*flow);
}

CADRE_EACH(send_heat, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(flow),
    CADRE_SUM_INTO(Node, heat, heats))
{
    CADRE_SEND(heats, *from, -0.1F * static_cast<float>(*flow));
    CADRE_SEND(heats, *to, 0.1F * static_cast<float>(*flow));
}

CADRE_EACH(claim, Edge, CADRE_READ(to), CADRE_READ(flow), CADRE_CLAIMS(Node, holder, nodes))
{
    CADRE_CLAIM(nodes, *to, *flow);
}

CADRE_EACH(mirror, Node, CADRE_WITH(awake), CADRE_WRITE(level), CADRE_AT_START(Node, level, before))
{
    *level = CADRE_AT(before, NodeRef{self.slot ^ (self.slot > 1)}) + 1;
}

CADRE_EACH(add_rounded, Node, CADRE_READ(heat), CADRE_SUM_GLOBAL(Rounded, total, .afresh = true))
{
    total->sum += *heat;
}

CADRE_EACH(add_exactly, Node, CADRE_READ(heat), CADRE_SUM_GLOBAL(Exact, total, .afresh = true))
{
    cadre_sum_add(&total->sum, *heat);
}

namespace
{

using adder = cadre_status (*)(cadre_schema *);
#define ADDER(system) [](cadre_schema *schema) { return CADRE_ADD_SYSTEM(schema, system); }

World make_network(const road_map &map, adder add, uint32_t threads)
{
    World world = world_of(
        [=](cadre_schema *schema) {
            CADRE_ADD_ARCHETYPE(schema, Node);
            CADRE_ADD_ARCHETYPE(schema, Edge);
            CADRE_ADD_GLOBAL(schema, Rounded);
            CADRE_ADD_GLOBAL(schema, Exact);
            add(schema);
        },
        {.threads = threads});
    bench::rng random;
    for (uint32_t i = 0; i < map.node_count; i++)
        CADRE_CREATE(world.get(), Node, .heat = random.unit());
    for (const auto &[from, to] : map.edges)
        CADRE_CREATE(world.get(), Edge, .from = NodeRef{from + 1}, .to = NodeRef{to + 1},
            .flow = static_cast<int32_t>(random.below(100)));
    return world;
}

bench::contender &add_ticks(bench::workload &work, const char *name, const World &world)
{
    return work.add(name, [&] { succeed(world, cadre_tick(world.get())); });
}

enum class shape {
    as_given,
    arranged,
    worn /* arranged, and then every tenth node goes with its edges */
};

/* A limit of 0 only prints the ratio. */
void compare_sending(bench::workload &work, const road_map &map, shape form, bool floats,
    double on_one = 0, double on_two = 0)
{
    const adder update = floats ? +ADDER(update_heat) : +ADDER(update_levels);
    const adder send = floats ? +ADDER(send_heat) : +ADDER(send_levels);
    const World worlds[] = {make_network(map, update, 1), make_network(map, send, 1),
        make_network(map, send, 2), make_network(map, ADDER(measure), 1),
        make_network(map, ADDER(measure), 2)};
    const char *const names[] = {
        "update", "send", "send, 2 threads", "look up", "look up, 2 threads"};
    for (size_t i = 0; i < std::size(worlds); i++) {
        const World &world = worlds[i];
        if (form != shape::as_given) {
            succeed(world, CADRE_SORT(world.get(), Node, CADRE_BY_NEIGHBOURS(Edge, from, to)));
            succeed(world, CADRE_SORT_BY_REF(world.get(), Edge, from));
        }
        for (uint32_t slot = 10; form == shape::worn && slot <= map.node_count; slot += 10)
            CADRE_DELETE(world.get(), Node, NodeRef{slot});
        succeed(world, cadre_flush(world.get()));
        bench::contender &ticks = add_ticks(work, names[i], world);
        if (i >= 3)
            continue;
        ticks.checksum([&] {
            return values_sum<int32_t>(world, "level") + values_sum<float>(world, "heat");
        });
    }
    work.items(CADRE_COUNT(worlds[0].get(), Edge));
    work.calls(static_cast<int>(std::clamp<size_t>(10'000'000 / map.edges.size(), 8, 1000)));
    work.repeats(21);
    work.target("send", "update", on_one);
    work.target("send, 2 threads", "update", on_two);
    work.compare("look up, 2 threads", "look up");
    work.measure();
}

void roads(bench::workload &work)
{
    const road_map map = read_road_map();
    if (!map.edges.empty())
        compare_sending(work, map, shape::arranged, false, 1.1, 0.7);
}

road_map grid(uint32_t nodes)
{
    const auto side = static_cast<uint32_t>(std::sqrt(nodes));
    road_map map = {side * side, {}};
    for (uint32_t node = 0; node < map.node_count; node++) {
        if (node % side + 1 < side)
            map.edges.emplace_back(node, node + 1);
        if (node + side < map.node_count)
            map.edges.emplace_back(node, node + side);
    }
    return map;
}

road_map scatter(uint32_t nodes, uint32_t edges)
{
    bench::rng random;
    road_map map = {nodes, {}};
    while (map.edges.size() < edges)
        map.edges.emplace_back(random.below(nodes), random.below(nodes));
    return map;
}

/* The time should follow what is sent or written, and not the size of the table. */
void few(bench::workload &work, adder add, uint32_t threads)
{
    const World small = make_network(scatter(work.size(100'000), 1000), add, threads);
    const World large = make_network(scatter(work.size(4'000'000), 1000), add, threads);
    for (uint32_t slot = 1; slot <= 1000; slot++) {
        CADRE_ADD(small.get(), Node, awake, NodeRef{slot});
        CADRE_ADD(large.get(), Node, awake, NodeRef{slot});
    }
    add_ticks(work, "among 100,000", small);
    add_ticks(work, "among 4M", large);
    work.items(1000);
    work.calls(200);
    work.compare("among 4M", "among 100,000");
    work.measure();
}

void claims(bench::workload &work)
{
    const road_map map = grid(work.size(250'000));
    World one(nullptr, cadre_world_destroy), two(nullptr, cadre_world_destroy);
    /* Each sample starts with every node free. */
    const auto prepare = [&](World &world, uint32_t threads) {
        if (!world)
            world = make_network(map, ADDER(claim), threads);
        for (uint32_t slot = 1; slot <= map.node_count; slot++)
            CADRE_REMOVE(world.get(), Node, holder, NodeRef{slot});
    };
    add_ticks(work, "1 thread", one).setup([&] { prepare(one, 1); }).checksum([&] {
        return cadre_hash(one.get());
    });
    add_ticks(work, "2 threads", two).setup([&] { prepare(two, 2); }).checksum([&] {
        return cadre_hash(two.get());
    });
    work.items(map.edges.size());
    work.measure();
}

void sums(bench::workload &work)
{
    const road_map map = {work.size(1'000'000), {}};
    const World rounded = make_network(map, ADDER(add_rounded), 1);
    const World exact = make_network(map, ADDER(add_exactly), 1);
    /* These terms have 24 bits, so a double holds their sum too. */
    add_ticks(work, "double", rounded).checksum([&] {
        return digest(CADRE_GET_GLOBAL(rounded.get(), Rounded)->sum);
    });
    add_ticks(work, "cadre_sum", exact).checksum([&] {
        return digest(cadre_sum_value(&CADRE_GET_GLOBAL(exact.get(), Exact)->sum));
    });
    work.items(map.node_count);
    work.compare("cadre_sum", "double");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    using bench::workload;
    bench::suite suite(argc, argv);
    suite.run("sending integers, road network", roads);
    suite.run("sending integers, worn grid of 1M", [](workload &work) {
        compare_sending(work, grid(work.size(1'000'000)), shape::worn, false);
    });
    suite.run("sending integers, grid of 400",
        [](workload &work) { compare_sending(work, grid(400), shape::as_given, false); });
    suite.run("sending integers, scattered among 1M", [](workload &work) {
        compare_sending(work, scatter(work.size(1'000'000), work.size(1'000'000)), shape::as_given,
            false);
    });
    suite.run("sending floats, grid of 1M", [](workload &work) {
        compare_sending(work, grid(work.size(1'000'000)), shape::as_given, true);
    });
    suite.run("few sends, 2 threads", [](workload &work) { few(work, ADDER(send_levels), 2); });
    suite.run("few writes under a view of the start",
        [](workload &work) { few(work, ADDER(mirror), 1); });
    suite.run("claims, two for each of 250,000", claims);
    suite.run("summing 1M floats", sums);
    return suite.finish();
}
