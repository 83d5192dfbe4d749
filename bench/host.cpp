/* What the host pays to reach a world from outside systems, with and without an optimiser. */
#include "host.h"

#include "peer.hpp"
#include "worlds.hpp"

CADRE_STRUCT(Input, CADRE_FIELD(Vec3, aim), CADRE_FIELD(uint32_t, buttons));
CADRE_STRUCT(Order, CADRE_FIELD(Vec3, place), CADRE_FIELD(uint32_t, number));

namespace
{

World make_world(uint32_t count)
{
    World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_GLOBAL(schema, Input);
        CADRE_ADD_EVENT(schema, Order);
    });
    unoptimised_create_by_function(world.get(), count);
    return world;
}

/* Every `gap`-th slot is free, unless that is 0. */
void get_in_order(bench::workload &work, uint32_t gap)
{
    const uint32_t count = work.size(100'000);
    const World owner = make_world(count);
    cadre_world *const world = owner.get();
    std::vector<uint32_t> order;
    for (uint32_t slot = 1; slot <= count; slot++) {
        if (gap != 0 && slot % gap == 0)
            CADRE_DELETE(world, Unit, UnitRef{slot});
        else
            order.push_back(slot);
    }
    bench::require(cadre_flush(world) == CADRE_OK, "the flush failed");
    work.items(order.size());
    work.calls(10);
    work.repeats(25);
    const auto view = CADRE_VIEW(world, Unit, vitals);
    bench::add_summer(work, "CADRE_VIEW_AT", order,
        [view](uint32_t slot) { return CADRE_VIEW_AT(view, Unit, vitals, UnitRef{slot}).health; });
    bench::add_summer(work, "CADRE_VIEW_GET", order, [view](uint32_t slot) {
        return CADRE_VIEW_GET(view, Unit, vitals, UnitRef{slot})->health;
    });
    bench::add_summer(work, "CADRE_GET", order,
        [world](uint32_t slot) { return CADRE_GET(world, Unit, vitals, UnitRef{slot})->health; });
    std::vector<Vitals> array(count + 1);
    for (const uint32_t slot : order)
        array[slot] = {static_cast<int32_t>(slot - 1), 6};
    bench::add_summer(work, "array", order,
        [at = array.data()](uint32_t slot) { return at[slot].health; });
#if BENCH_ENTT
    entt::storage<Vitals> storage;
    for (const uint32_t slot : order)
        storage.emplace(entt::entity{slot}, array[slot]);
    bench::add_summer(work, "EnTT cached storage", order,
        [&storage](uint32_t slot) { return storage.get(entt::entity{slot}).health; });
#endif
    work.target("CADRE_VIEW_AT", "EnTT cached storage", 0.4);
    work.compare("CADRE_VIEW_GET", "EnTT cached storage");
    work.compare("CADRE_GET", "EnTT cached storage");
    work.compare("CADRE_VIEW_AT", "array");
    work.measure();
}

void globals_and_events(bench::workload &work)
{
    const uint32_t count = work.size(2000);
    const World owner = make_world(1);
    cadre_world *const volatile world = owner.get(); /* so that no lookup leaves its loop */
    work.items(count);
    work.repeats(200);
    work.add("CADRE_GET", [&] {
        for (uint32_t i = 0; i < count; i++)
            bench::keep(CADRE_GET(world, Unit, vitals, UnitRef{1})->health);
    });
    work.add("CADRE_GET_GLOBAL", [&] {
        for (uint32_t i = 0; i < count; i++)
            bench::keep(CADRE_GET_GLOBAL(world, Input)->buttons);
    });
    work.add("CADRE_EMIT",
            [&] {
                for (uint32_t i = 0; i < count; i++)
                    CADRE_EMIT(world, Order, Order{{}, i});
            })
        .teardown([&] { bench::require(cadre_tick(world) == CADRE_OK, "the tick failed"); });
    work.target("CADRE_GET_GLOBAL", "CADRE_GET", 15);
    work.target("CADRE_EMIT", "CADRE_GET", 15);
    work.measure();
}

/* `macro` and `function` each change a world that has `filled` of its `count` units. */
void unoptimised_change(bench::workload &work, bool filled, void (*macro)(cadre_world *, uint32_t),
    void (*function)(cadre_world *, uint32_t))
{
    const uint32_t count = work.size(100'000);
    World world = make_world(0);
    work.items(count);
    for (const auto change : {macro, function}) {
        work.add(change == macro ? "macro" : "function API",
                [&, change] { change(world.get(), count); })
            .setup([&] {
                /* The rows are in memory by then, so that neither pays for page faults. */
                world = make_world(count);
                if (!filled) {
                    CADRE_DELETE_ALL(world.get(), Unit);
                    cadre_flush(world.get());
                }
            })
            .checksum([&] { return cadre_hash(world.get()); });
    }
    work.target("macro", "function API", 3);
    work.measure();
}

void unoptimised_get(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    const World world = make_world(count);
    uint64_t sum = 0;
    work.items(count);
    for (const auto get : {unoptimised_get_by_macro, unoptimised_get_by_function}) {
        work.add(get == unoptimised_get_by_macro ? "macro" : "function API",
                [&, get] { sum = get(world.get(), count); })
            .checksum([&] { return sum; });
    }
    work.target("macro", "function API", 3);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("get in order, 100,000", [](auto &work) { get_in_order(work, 0); });
    suite.run("get in order, 1% of 100,000 free", [](auto &work) { get_in_order(work, 100); });
    suite.run("the host's globals and events", globals_and_events);
    suite.run("CADRE_CREATE without optimisation", [](auto &work) {
        unoptimised_change(work, false, unoptimised_create_by_macro,
            unoptimised_create_by_function);
    });
    suite.run("CADRE_GET without optimisation", unoptimised_get);
    suite.run("CADRE_SET without optimisation", [](auto &work) {
        unoptimised_change(work, true, unoptimised_set_by_macro, unoptimised_set_by_function);
    });
    return suite.finish();
}
