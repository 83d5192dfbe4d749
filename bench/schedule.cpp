/* What the scheduler costs, and what threads gain. */
#include "harness.hpp"

#include <cadre/cadre.h>
#include <ctime>
#include <memory>
#include <thread>

CADRE_REFS(Cell, Mote);
CADRE_STRUCT(Churn, CADRE_FIELD(uint64_t, state));
CADRE_STRUCT(Rounds, CADRE_FIELD(uint32_t, count));

CADRE_ARCHETYPE(Cell, CADRE_REQUIRED(uint64_t, value));
CADRE_ARCHETYPE(Mote, CADRE_REQUIRED(uint32_t, a), CADRE_REQUIRED(uint32_t, b), CADRE_REQUIRED(uint32_t, c), CADRE_REQUIRED(uint32_t, d));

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

CADRE_EACH(a_takes_b, Mote, CADRE_WRITE(a), CADRE_READ(b))
{
    *a += *b;
}

CADRE_EACH(c_takes_d, Mote, CADRE_WRITE(c), CADRE_READ(d))
{
    *c += *d;
}

CADRE_EACH(b_takes_c, Mote, CADRE_WRITE(b), CADRE_READ(c))
{
    *b ^= *c;
}

CADRE_EACH(d_takes_a, Mote, CADRE_WRITE(d), CADRE_READ(a))
{
    *d ^= *a;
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

/* Light systems, which can run two at a time, and each of which reads what the last pair wrote. */
world_ptr mote_world(uint32_t threads, uint32_t motes, uint32_t systems)
{
    world_ptr world = make_world(threads, [&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Mote);
        for (uint32_t i = 0; i < systems; i += 4) {
            CADRE_ADD_SYSTEM(schema, a_takes_b);
            CADRE_ADD_SYSTEM(schema, c_takes_d);
            CADRE_ADD_SYSTEM(schema, b_takes_c);
            CADRE_ADD_SYSTEM(schema, d_takes_a);
        }
    });
    for (uint32_t i = 0; i < motes; i++)
        CADRE_CREATE(world.get(), Mote, .a = i, .b = 1, .c = 2, .d = 3 * i);
    return world;
}

struct frame_shape {
    const char *name;
    uint32_t rows_in_a_microsecond; /* of one thread, while the rows fit its caches */
    world_ptr (*make)(uint32_t threads, uint32_t rows);
    bool pauses; /* the host waits between frames, so that the helper falls asleep */
};

/* A second thread must never cost much. The median may hide the ticks in which the world tries the
 * slower way, so the total is compared too. */
void small_frame(bench::workload &work, const frame_shape &shape, uint32_t microseconds)
{
    double totals[2] = {};
    for (const uint32_t threads : {1U, 2U}) {
        const world_ptr world =
            shape.make(threads, work.size(microseconds * shape.rows_in_a_microsecond));
        for (int i = 0; i < (work.smoke() ? 0 : 120); i++)
            tick(world.get());
        const auto frame = [world, total = &totals[threads - 1]] {
            const auto start = std::chrono::steady_clock::now();
            tick(world.get());
            *total +=
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        };
        bench::contender &one = work.add(on(threads), frame);
        one.checksum([=] { return cadre_hash(world.get()); });
        if (shape.pauses)
            one.setup([] { std::this_thread::sleep_for(std::chrono::microseconds(100)); });
    }
    const int ticks = static_cast<int>(std::max(100'000 / microseconds, 600U));
    work.calls(shape.pauses ? 1 : ticks / 10);
    work.repeats(shape.pauses ? std::min(ticks, 1000) : 15);
    work.median();
    work.target(on(2), on(1), 1.05);
    work.measure();
    if (totals[0] > 0)
        work.report("the same, over all ticks", totals[1] / totals[0], 1.05);
}

const frame_shape frame_shapes[] = {
    {"4 light systems", 2800,
        [](uint32_t threads, uint32_t rows) { return mote_world(threads, rows, 4); }, false},
    {"32 light systems", 450,
        [](uint32_t threads, uint32_t rows) { return mote_world(threads, rows, 32); }, false},
    {"8 light systems, with pauses", 1400,
        [](uint32_t threads, uint32_t rows) { return mote_world(threads, rows, 8); }, true},
    {"2 heavy systems", 150,
        [](uint32_t threads, uint32_t rows) {
            return cell_world(threads, rows, 2,
                [](cadre_schema *schema) { CADRE_ADD_SYSTEM(schema, stir); });
        },
        false}};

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
    for (const frame_shape &shape : frame_shapes) {
        for (const uint32_t microseconds : {10U, 30U, 70U, 200U, 1000U})
            suite.run("a frame sized for " + std::to_string(microseconds) + " us, " + shape.name,
                [&](bench::workload &work) { small_frame(work, shape, microseconds); });
    }
    suite.run("an idle pool of 8 threads", idle_pool);
    return suite.finish();
}
