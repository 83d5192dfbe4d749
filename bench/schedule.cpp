/* What the scheduler costs, and what threads gain. */
#include "harness.hpp"

#include <cadre/cadre.h>
#include <ctime>
#include <memory>
#include <thread>

CADRE_REFS(Cell);
CADRE_STRUCT(Churn, CADRE_FIELD(uint64_t, state));
CADRE_STRUCT(Rounds, CADRE_FIELD(uint32_t, count));

CADRE_ARCHETYPE(Cell, CADRE_REQUIRED(uint64_t, value));

static inline uint64_t churn(uint64_t state, uint32_t rounds)
{
    for (uint32_t i = 0; i < rounds; i++)
        state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15ULL + 1;
    return state;
}

CADRE_EACH(count_up, Cell, CADRE_WRITE(value))
{
    ++*value;
}

CADRE_SYSTEM(grind, CADRE_LOCAL(Churn, own), CADRE_PARAMS(Rounds, rounds))
{
    own->state = churn(own->state, rounds->count);
}

CADRE_EACH(stir, Cell, CADRE_WRITE(value))
{
    *value = churn(*value, 8);
}

namespace
{

using world_ptr = std::shared_ptr<cadre_world>;

world_ptr make_world(uint32_t threads, const std::function<void(cadre_schema *)> &declare)
{
    cadre_schema *schema = cadre_schema_create();
    declare(schema);
    cadre_error error;
    const cadre_world_desc desc = {.threads = threads};
    cadre_world *world = cadre_world_create(schema, &desc, &error);
    cadre_schema_destroy(schema);
    bench::require(world != nullptr, world ? "" : error.message);
    return {world, cadre_world_destroy};
}

void tick(cadre_world *world)
{
    if (cadre_tick(world) != CADRE_OK)
        bench::require(false, cadre_last_error(world)->message);
}

std::string on(uint32_t threads)
{
    return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

/* A world of `cells` entities whose systems are `declare` called `systems` times. */
world_ptr cell_world(uint32_t threads, uint32_t cells, int systems,
    const std::function<void(cadre_schema *)> &declare)
{
    world_ptr world = make_world(threads, [&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Cell);
        for (int i = 0; i < systems; i++)
            declare(schema);
    });
    for (uint32_t i = 0; i < cells; i++)
        CADRE_CREATE(world.get(), Cell, .value = i);
    return world;
}

void increment(uint64_t *value)
{
    ++*value;
}

void trivial_systems(bench::workload &work)
{
    constexpr int systems = 100;
    work.items(systems);
    work.calls(2000);
    work.repeats(25);
    uint64_t total = 0;
    std::vector<void (*)(uint64_t *)> functions(systems, increment);
    work.add("function pointers",
            [&] {
                bench::keep(functions.data());
                for (const auto function : functions)
                    function(&total);
            })
        .checksum([&] { return total; });
    for (const uint32_t threads : {1U, 2U}) {
        const world_ptr world = cell_world(threads, 1, systems,
            [](cadre_schema *schema) { CADRE_ADD_SYSTEM(schema, count_up); });
        work.add(on(threads), [=] { tick(world.get()); }).checksum([=] {
            return *CADRE_GET(world.get(), Cell, value, CellRef{1});
        });
        work.target(on(threads), "function pointers", 6);
    }
    work.measure();
}

void add_thread_counts(bench::workload &work, uint32_t cells, int systems,
    const std::function<void(cadre_schema *)> &declare)
{
    for (const uint32_t threads : {1U, 2U, 8U}) {
        const world_ptr world = cell_world(threads, cells, systems, declare);
        work.add(on(threads), [=] { tick(world.get()); }).checksum([=] {
            return cadre_hash(world.get());
        });
    }
    work.calls(10);
    work.repeats(15);
    work.target(on(8), on(2), 1.2);
}

void independent_systems(bench::workload &work)
{
    const Rounds rounds = {work.size(200'000)};
    add_thread_counts(work, 0, 8, [&](cadre_schema *schema) {
        CADRE_ADD_SYSTEM(schema, grind, .params = {CADRE_TYPE(Rounds), &rounds});
    });
    work.target(on(2), on(1), 1 / 1.8);
    work.measure();
}

void split_chain(bench::workload &work)
{
    add_thread_counts(work, work.size(20'000), 20,
        [](cadre_schema *schema) { CADRE_ADD_SYSTEM(schema, stir); });
    work.compare(on(2), on(1));
    work.measure();
}

/* The process's processor time while the thread that ticks is asleep. The first pause lets the
 * system account for the tick. */
void idle_pool(bench::workload &work)
{
    const world_ptr world =
        cell_world(8, 100'000, 4, [](cadre_schema *schema) { CADRE_ADD_SYSTEM(schema, stir); });
    const std::chrono::duration<double> pause(work.smoke() ? 0.01 : 0.5);
    tick(world.get());
    std::this_thread::sleep_for(pause / 50);
    const std::clock_t start = std::clock();
    std::this_thread::sleep_for(pause);
    const double used = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    work.report("percent of one core", 100 * used / pause.count(), 0.1);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("100 trivial systems", trivial_systems);
    suite.run("8 independent compute-bound systems", independent_systems);
    suite.run("a chain of 20 split systems, 20k", split_chain);
    suite.run("an idle pool of 8 threads", idle_pool);
    return suite.finish();
}
