/* What an inspector costs a program that nobody looks at, and what its requests cost on a million
 * entities. */
#include "harness.hpp"
#include "inspector/viewer.h"
#include "record_colony.h"

#include <cadre/cadre.h>
#include <cadre/inspector.h>
#include <cadre/scene.h> /* which the colony links */

CADRE_REFS(Mote);
CADRE_STRUCT(Place, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Mote, CADRE_REQUIRED(Place, position), CADRE_REQUIRED(Place, velocity),
    CADRE_REQUIRED(float, heat));

CADRE_EACH(drift, Mote, CADRE_WRITE(position), CADRE_READ(velocity))
{
    position->x += velocity->x;
    position->y += velocity->y;
}

namespace
{

using world_pointer = std::unique_ptr<cadre_world, decltype(&cadre_world_destroy)>;

world_pointer make_motes(uint32_t count)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Mote);
    CADRE_ADD_SYSTEM(schema, drift);
    const cadre_world_desc desc = {.threads = 1};
    world_pointer world(cadre_world_create(schema, &desc, nullptr), cadre_world_destroy);
    cadre_schema_destroy(schema);
    bench::require(world != nullptr, "making a world");
    bench::rng random;
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(world.get(), Mote, .position = {random.unit(), random.unit()},
            .velocity = {0.5F, 0.25F}, .heat = random.unit());
    return world;
}

cadre_inspector *attach(cadre_world *world)
{
    const cadre_inspector_options options = {.no_history = true, .quiet = true};
    cadre_inspector *const inspector = cadre_inspector_start(world, &options);
    bench::require(inspector != nullptr, "starting an inspector");
    return inspector;
}

/* Both contenders run the same ticks of one world, so that its place in memory favours neither. */
template <typename Tick> void idle(bench::workload &work, cadre_world *world, int ticks, Tick tick)
{
    cadre_snapshot *const start = cadre_snapshot_create(world);
    cadre_inspector *inspector = nullptr;
    const auto rewind = [&] {
        bench::require(cadre_snapshot_restore(world, start) == CADRE_OK, "restoring");
        tick();
    };
    const auto hash = [&] { return cadre_hash(world); };
    work.calls(ticks);
    work.items(1);
    work.add("attached",
            [&] {
                cadre_inspector_poll(inspector);
                tick();
            })
        .setup([&] {
            inspector = attach(world);
            rewind();
        })
        .checksum(hash)
        .teardown([&] { cadre_inspector_stop(inspector); });
    work.add("alone", tick).setup(rewind).checksum(hash);
    work.target("attached", "alone", 1.01);
    work.measure();
    cadre_snapshot_destroy(start);
}

void requests(bench::workload &work)
{
    const world_pointer world = make_motes(work.size(1'000'000));
    cadre_inspector *const inspector = attach(world.get());
    const auto add = [&](const char *name, const std::string &request) {
        work.add(name, [=] {
            std::string reply;
            const cadre_writer writer = {
                [](void *to, const void *bytes, size_t size) {
                    static_cast<std::string *>(to)->append(static_cast<const char *>(bytes), size);
                    return true;
                },
                &reply};
            cadre_unstable_inspector_ask(inspector, request.data(), request.size(), &writer,
                nullptr);
            bench::require(reply.find("\"total\"") != std::string::npos, reply.substr(0, 200));
        });
    };
    const std::string rows = R"({"request": "rows", "query": "Mote", "offset": 1500, "limit": 100)";
    add("100 rows", rows + "}");
    add("100 rows of a kept order", rows + R"(, "sort": "heat"})");
    add("100 rows of a new order", rows + R"(, "sort": "heat", "fresh": true})");
    add("a map of 256 by 256", R"({"request": "points", "query": "Mote", "x": "position.x",
        "y": "position.y", "color": "heat", "bounds": [0, 0, 1, 1]})");
    work.repeats(3);
    work.measure();
    cadre_inspector_stop(inspector);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("idle inspector, the colony", [](bench::workload &work) {
        const world_pointer world(colony_create(work.size(100'000), 1), cadre_world_destroy);
        bench::require(world && colony_play(world.get(), work.smoke() ? 2 : 300, false),
            "the colony");
        work.repeats(41);
        idle(work, world.get(), 10, [&] { colony_play(world.get(), 1, false); });
    });
    suite.run("idle inspector, one system on 1,000", [](bench::workload &work) {
        const world_pointer world = make_motes(1000);
        work.repeats(101);
        idle(work, world.get(), 5000, [&] { cadre_tick(world.get()); });
    });
    suite.run("requests, 1M", requests);
    return suite.finish();
}
