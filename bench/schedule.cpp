/* What the scheduler costs, what threads gain, and a whole game frame. */
#include "harness.hpp"

#include <bit>
#include <cadre/cadre.h>
#include <ctime>
#include <memory>
#include <thread>
#if BENCH_ENTT
#include <entt/entity/registry.hpp>
#endif

CADRE_REFS(Cell, Unit);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Churn, CADRE_FIELD(uint64_t, state));
CADRE_STRUCT(Rounds, CADRE_FIELD(uint32_t, count));

CADRE_ARCHETYPE(Cell, CADRE_REQUIRED(uint64_t, value));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(uint32_t, seat),
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, velocity),
    CADRE_OPTIONAL(UnitRef, target, .on_delete = CADRE_CLEAR),
    CADRE_TAG(stunned));

static inline uint64_t churn(uint64_t state, uint32_t rounds)
{
    for (uint32_t i = 0; i < rounds; i++)
        state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15ULL + 1;
    return state;
}

static inline Vec2 toward(Vec2 from, Vec2 to)
{
    return {(to.x - from.x) * 0.25F, (to.y - from.y) * 0.25F};
}

static inline Vec2 moved(Vec2 position, Vec2 velocity)
{
    return {position.x + velocity.x * 0.015625F, position.y + velocity.y * 0.015625F};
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

CADRE_EACH(follow, Unit, CADRE_READ(position), CADRE_READ(target), CADRE_WRITE(velocity),
    CADRE_WITHOUT(stunned), CADRE_LOOKUP(Unit, position, positions))
{
    *velocity = toward(*position, CADRE_AT(positions, *target));
}

CADRE_EACH(travel, Unit, CADRE_WRITE(position), CADRE_READ(velocity))
{
    *position = moved(*position, *velocity);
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

/* Each unit has a seat, so that every contender makes the same choices. In a frame, 1% of the seats
 * lose their unit and get a new one, and 2% toggle its status. A unit that is not stunned steers
 * toward its target, and picks another if that one is gone. Then all units move. */
struct script {
    uint32_t seats;
    uint32_t frame = 0;
    bench::rng random = {};

    template <typename Game> void play(Game &game)
    {
        frame++;
        for (uint32_t i = 0; i < seats / 100; i++) {
            const uint32_t seat = random.below(seats);
            game.kill(seat);
            game.spawn(seat, place());
        }
        for (uint32_t i = 0; i < seats / 50; i++)
            game.toggle(random.below(seats));
        game.step(*this);
    }

    Vec2 place()
    {
        return {random.unit() * 1000, random.unit() * 1000};
    }

    uint32_t target_for(uint32_t seat) const
    {
        return bench::rng{churn(uint64_t{frame} << 32 | seat, 1)}.below(seats);
    }
};

struct cadre_game {
    world_ptr owner = make_world(1, [](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_SYSTEM(schema, follow);
        CADRE_ADD_SYSTEM(schema, travel);
    });
    cadre_world *world = owner.get();
    std::vector<UnitRef> units;

    explicit cadre_game(uint32_t seats) : units(seats)
    {
    }

    void kill(uint32_t seat)
    {
        CADRE_DELETE(world, Unit, units[seat]);
    }

    void spawn(uint32_t seat, Vec2 place)
    {
        units[seat] = CADRE_CREATE(world, Unit, .seat = seat, .position = place);
    }

    void toggle(uint32_t seat)
    {
        if (CADRE_HAS(world, Unit, stunned, units[seat]))
            CADRE_REMOVE(world, Unit, stunned, units[seat]);
        else
            CADRE_ADD(world, Unit, stunned, units[seat]);
    }

    void step(const script &choices)
    {
        cadre_flush(world);
        const UnitList lost =
            CADRE_QUERY(world, Unit, CADRE_WITHOUT(target), CADRE_WITHOUT(stunned));
        for (uint32_t i = 0; i < lost.count; i++) {
            const uint32_t seat = *CADRE_GET(world, Unit, seat, lost.refs[i]);
            CADRE_SET(world, Unit, target, lost.refs[i], units[choices.target_for(seat)]);
        }
        tick(world);
    }

    Vec2 position(uint32_t seat) const
    {
        return *CADRE_GET(world, Unit, position, units[seat]);
    }
};

/* Arrays by seat, with a generation to tell that a target is gone. */
struct array_game {
    struct link {
        uint32_t seat, generation;
    };
    std::vector<Vec2> positions, velocities;
    std::vector<link> targets;
    std::vector<uint32_t> generations;
    std::vector<uint64_t> active;

    explicit array_game(uint32_t seats)
        : positions(seats), velocities(seats), targets(seats), generations(seats, 1),
          active((seats + 63) / 64)
    {
    }

    void kill(uint32_t seat)
    {
        generations[seat]++;
    }

    void spawn(uint32_t seat, Vec2 place)
    {
        positions[seat] = place;
        velocities[seat] = {};
        targets[seat] = {};
        active[seat / 64] |= uint64_t{1} << seat % 64;
    }

    void toggle(uint32_t seat)
    {
        active[seat / 64] ^= uint64_t{1} << seat % 64;
    }

    void step(const script &choices)
    {
        for (uint32_t word = 0; word < active.size(); word++) {
            for (uint64_t bits = active[word]; bits != 0; bits &= bits - 1) {
                const uint32_t seat = word * 64 + static_cast<uint32_t>(std::countr_zero(bits));
                link &target = targets[seat];
                if (generations[target.seat] != target.generation) {
                    target.seat = choices.target_for(seat);
                    target.generation = generations[target.seat];
                }
                velocities[seat] = toward(positions[seat], positions[target.seat]);
            }
        }
        for (size_t seat = 0; seat < positions.size(); seat++)
            positions[seat] = moved(positions[seat], velocities[seat]);
    }

    Vec2 position(uint32_t seat) const
    {
        return positions[seat];
    }
};

#if BENCH_ENTT
enum class form {
    views,
    group,
    excluding_group
};

template <form Form> struct entt_game {
    struct place_of {
        Vec2 value;
    };
    struct velocity_of {
        Vec2 value;
    };
    struct target_of {
        entt::entity value;
    };
    struct seat_of {
        uint32_t value;
    };
    struct stunned {
    };

    entt::registry registry;
    entt::storage_for_t<place_of> &places = registry.storage<place_of>();
    entt::storage_for_t<velocity_of> &velocities = registry.storage<velocity_of>();
    entt::storage_for_t<target_of> &targets = registry.storage<target_of>();
    entt::storage_for_t<seat_of> &seats = registry.storage<seat_of>();
    entt::storage_for_t<stunned> &stuns = registry.storage<stunned>();
    std::vector<entt::entity> units;

    explicit entt_game(uint32_t count) : units(count)
    {
    }

    void kill(uint32_t seat)
    {
        registry.destroy(units[seat]);
    }

    void spawn(uint32_t seat, Vec2 place)
    {
        const entt::entity unit = units[seat] = registry.create();
        seats.emplace(unit, seat);
        places.emplace(unit, place);
        velocities.emplace(unit);
        targets.emplace(unit, entt::entity{entt::null});
    }

    void toggle(uint32_t seat)
    {
        if (!stuns.remove(units[seat]))
            stuns.emplace(units[seat]);
    }

    void step(const script &choices)
    {
        const auto steer = [&](entt::entity unit, const place_of &place, velocity_of &velocity,
                               target_of &target) {
            if (!places.contains(target.value))
                target.value = units[choices.target_for(seats.get(unit).value)];
            velocity.value = toward(place.value, places.get(target.value).value);
        };
        const auto go = [](place_of &place, const velocity_of &velocity) {
            place.value = moved(place.value, velocity.value);
        };
        if constexpr (Form == form::views) {
            registry.view<place_of, velocity_of, target_of>(entt::exclude<stunned>).each(steer);
            registry.view<place_of, velocity_of>().each(go);
        } else if constexpr (Form == form::excluding_group) {
            registry.group<place_of, velocity_of, target_of>(entt::get<>, entt::exclude<stunned>)
                .each(steer);
            registry.view<place_of, velocity_of>().each(go);
        } else {
            const auto all = registry.group<place_of, velocity_of, target_of>();
            all.each([&](entt::entity unit, auto &place, auto &velocity, auto &target) {
                if (!stuns.contains(unit))
                    steer(unit, place, velocity, target);
            });
            all.each([&](auto &place, auto &velocity, auto &) { go(place, velocity); });
        }
    }

    Vec2 position(uint32_t seat) const
    {
        return places.get(units[seat]).value;
    }
};
#endif

template <typename Game> void add_game(bench::workload &work, const char *name, uint32_t seats)
{
    const auto game = std::make_shared<Game>(seats);
    const auto choices = std::make_shared<script>(script{seats});
    for (uint32_t seat = 0; seat < seats; seat++)
        game->spawn(seat, choices->place());
    /* Until the share of stunned units has settled. */
    for (int frame = 0; frame < (work.smoke() ? 2 : 100); frame++)
        choices->play(*game);
    work.add(name, [=] { choices->play(*game); }).checksum([=] {
        uint64_t sum = 0;
        for (uint32_t seat = 0; seat < seats; seat++) {
            const Vec2 position = game->position(seat);
            sum = bench::hash(&position, sizeof position, sum);
        }
        return sum;
    });
}

void game_frame(bench::workload &work)
{
    const uint32_t seats = work.size(100'000);
    work.items(seats);
    work.calls(20);
    add_game<cadre_game>(work, "cadre", seats);
    add_game<array_game>(work, "arrays", seats);
#if BENCH_ENTT
    add_game<entt_game<form::views>>(work, "EnTT views", seats);
    add_game<entt_game<form::group>>(work, "EnTT group", seats);
    add_game<entt_game<form::excluding_group>>(work, "EnTT excluding group", seats);
#endif
    work.compare("cadre", "arrays");
    work.measure();
    const double best = std::min({work.seconds("EnTT views"), work.seconds("EnTT group"),
        work.seconds("EnTT excluding group")});
    if (best > 0)
        work.report("cadre / the best of EnTT", work.seconds("cadre") / best, 0.33);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("100 trivial systems", trivial_systems);
    suite.run("8 independent compute-bound systems", independent_systems);
    suite.run("a chain of 20 split systems, 20k", split_chain);
    suite.run("an idle pool of 8 threads", idle_pool);
    suite.run("game frame, 100k", game_frame);
    return suite.finish();
}
