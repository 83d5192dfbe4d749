/* What ids cost, against the same without them; and shuffled visits, against arrays. */
#include "worlds.hpp"

#include <numeric>

CADRE_REFS(Plain, Named);
CADRE_ARCHETYPE(Plain, CADRE_REQUIRED(uint32_t, state));
CADRE_ARCHETYPE(Named, CADRE_ID(id), CADRE_REQUIRED(uint32_t, state));
CADRE_STRUCT(Odds, CADRE_FIELD(uint32_t, below));
CADRE_STRUCT(Ping, CADRE_FIELD(uint32_t, state));
CADRE_STRUCT(Total, CADRE_FIELD(uint64_t, sum));
CADRE_STRUCT(Board, CADRE_ARRAY(uint32_t, cells, 16384));

namespace
{

using bench::workload;

inline uint32_t advance(uint32_t *state)
{
    return *state = *state * 747796405U + 2891336453U;
}

/* An agent on a grid: it looks at a few cells, and marks one. No order changes the board. */
inline void act(uint32_t *state, Board *board)
{
    const uint32_t at = advance(state) >> 18;
    uint32_t around = 0;
    for (const uint32_t step : {2U, 128U, 16256U, 16382U})
        around += board->cells[((at | 1) + step) % 16384];
    board->cells[at & ~1U] += around + 1;
}

#define SYSTEMS(A)                                                               \
    CADRE_EACH(ping_##A, A, CADRE_WRITE(state), CADRE_READ_GLOBAL(Odds, odds),   \
        CADRE_EMITS(Ping, pings))                                                \
    {                                                                            \
        if (advance(state) <= odds->below)                                       \
            CADRE_EMIT(pings, Ping, Ping{*state});                               \
    }                                                                            \
    CADRE_EACH(renew_##A, A, CADRE_WRITE(state), CADRE_READ_GLOBAL(Odds, odds),  \
        CADRE_COMMANDS(A, all))                                                  \
    {                                                                            \
        if (advance(state) <= odds->below) {                                     \
            CADRE_CREATE(all, A, .state = *state);                               \
            CADRE_DELETE(all, A, self);                                          \
        }                                                                        \
    }                                                                            \
    CADRE_EACH(act_##A, A, CADRE_WRITE(state), CADRE_WRITE_GLOBAL(Board, board)) \
    {                                                                            \
        act(state, board);                                                       \
    }

SYSTEMS(Plain)
SYSTEMS(Named)

CADRE_SYSTEM(hear, CADRE_RECEIVES(Ping, pings), CADRE_WRITE_GLOBAL(Total, total))
{
    for (uint32_t i = 0; i < pings.count; i++)
        total->sum += pings.items[i].state;
}

enum class ids {
    none,
    ascending,
    scrambled
};

const std::pair<const char *, ids> ways[] = {
    {"no ids", ids::none}, {"ids", ids::ascending}, {"scrambled ids", ids::scrambled}};

uint32_t first_state(uint32_t index)
{
    return static_cast<uint32_t>(digest(index) >> 20);
}

void populate(const World &world, ids way, uint32_t count)
{
    for (uint32_t i = 0; way == ids::none && i < count; i++)
        CADRE_CREATE(world.get(), Plain, .state = first_state(i));
    for (uint32_t i = 0; way != ids::none && i < count; i++)
        CADRE_CREATE(world.get(), Named,
            .id = way == ids::scrambled ? (i + 1) * 0x9E3779B97F4A7C15U : 0,
            .state = first_state(i));
}

template <typename Systems> World colony(ids way, uint32_t count, double share, Systems systems)
{
    World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Plain);
        CADRE_ADD_ARCHETYPE(schema, Named);
        CADRE_ADD_GLOBAL(schema, Odds);
        CADRE_ADD_GLOBAL(schema, Total);
        CADRE_ADD_GLOBAL(schema, Board);
        CADRE_ADD_EVENT(schema, Ping);
        systems(schema, way != ids::none);
    });
    CADRE_GET_GLOBAL(world.get(), Odds)->below = static_cast<uint32_t>(share * UINT32_MAX);
    populate(world, way, count);
    return world;
}

void add_ticks(workload &work, const char *name, const World &world)
{
    work.add(name, [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return values_sum<uint32_t>(world, "state") + CADRE_GET_GLOBAL(world.get(), Total)->sum +
               digest(*CADRE_GET_GLOBAL(world.get(), Board));
    });
}

template <typename Systems>
void compare_ticks(workload &work, uint32_t size, double share, Systems systems)
{
    const uint32_t count = work.size(size);
    std::deque<World> worlds;
    for (const auto &[name, way] : ways)
        add_ticks(work, name, worlds.emplace_back(colony(way, count, share, systems)));
    work.items(count);
    work.calls(size < 10'000 ? 100 : 2);
    work.compare("ids", "no ids");
    work.compare("scrambled ids", "no ids");
    work.measure();
}

void add_pings(cadre_schema *schema, bool named)
{
    named ? CADRE_ADD_SYSTEM(schema, ping_Named) : CADRE_ADD_SYSTEM(schema, ping_Plain);
    CADRE_ADD_SYSTEM(schema, hear);
}

void add_renewal(cadre_schema *schema, bool named)
{
    named ? CADRE_ADD_SYSTEM(schema, renew_Named) : CADRE_ADD_SYSTEM(schema, renew_Plain);
}

void creating(workload &work)
{
    const uint32_t count = work.size(100'000);
    bench::keep_freed_memory();
    std::deque<World> worlds;
    for (const auto &[name, way] : {ways[0], ways[1]}) {
        World &world = worlds.emplace_back(nullptr, cadre_world_destroy);
        work.add(name, [&world, way = way, count] { populate(world, way, count); })
            .setup([&world] { world = colony(ids::none, 0, 0, [](cadre_schema *, bool) {}); })
            .checksum([&world] { return values_sum<uint32_t>(world, "state"); });
    }
    work.items(count);
    work.compare("ids", "no ids");
    work.measure();
}

/* Fisher and Yates in their best form: two draws from each word, and no care for bias. */
void shuffle_by_hand(std::vector<uint32_t> &order, uint64_t &seed)
{
    for (size_t left = order.size(); left > 2; left -= 2) {
        uint64_t bits = seed += 0x9E3779B97F4A7C15U;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
        bits ^= bits >> 31;
        std::swap(order[left - 1], order[(bits >> 32) * left >> 32]);
        std::swap(order[left - 2], order[(bits & UINT32_MAX) * (left - 1) >> 32]);
    }
}

/* With `share`, so many of the agents die in each tick, and as many are born. */
void shuffling(workload &work, uint32_t size, double share)
{
    const uint32_t count = work.size(size);
    std::deque<World> worlds;
    for (const auto &[name, way] : {ways[0], ways[2]}) {
        add_ticks(work, name,
            worlds.emplace_back(colony(way, count, share, [&](cadre_schema *schema, bool named) {
                named ? CADRE_ADD_SYSTEM(schema, act_Named, .shuffled = true)
                      : CADRE_ADD_SYSTEM(schema, act_Plain, .shuffled = true);
                if (share != 0)
                    add_renewal(schema, named);
            })));
    }
    std::vector<uint32_t> states(count), order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::transform(order.begin(), order.end(), states.begin(), first_state);
    const auto board = std::make_unique<Board>();
    uint64_t seed = 0;
    if (share == 0) {
        work.add("arrays",
                [&] {
                    shuffle_by_hand(order, seed);
                    for (const uint32_t index : order)
                        act(&states[index], board.get());
                })
            .checksum([&] { return values_sum(states) + digest(*board); });
        work.target("no ids", "arrays", 1.25);
        work.target("scrambled ids", "arrays", 1.25);
    }
    work.compare("scrambled ids", "no ids");
    work.items(count);
    work.calls(size < 10'000 ? 100 : 1);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("host creates 100k", creating);
    suite.run("100k, none emits",
        [](workload &work) { compare_ticks(work, 100'000, 0, add_pings); });
    suite.run("100k, 5% emit",
        [](workload &work) { compare_ticks(work, 100'000, 0.05, add_pings); });
    suite.run("100k, all emit", [](workload &work) { compare_ticks(work, 100'000, 1, add_pings); });
    suite.run("100k, 5% replaced",
        [](workload &work) { compare_ticks(work, 100'000, 0.05, add_renewal); });
    suite.run("1.5k, 5% replaced",
        [](workload &work) { compare_ticks(work, 1'500, 0.05, add_renewal); });
    suite.run("shuffled, 8k", [](workload &work) { shuffling(work, 8'000, 0); });
    suite.run("shuffled, 1M", [](workload &work) { shuffling(work, 1'000'000, 0); });
    suite.run("shuffled, 1.5k, 5% replaced", [](workload &work) { shuffling(work, 1'500, 0.05); });
    return suite.finish();
}
