/* Loops, lookups, creation, deletion and memory, beside hand-written arrays and EnTT. */
#include "core.hpp"

#include <bit>
#include <cmath>
#include <new>
#include <thread>

namespace
{

constexpr uint32_t million = 1'000'000;
constexpr float step = 0.01F;

template <typename T> inline void advance(Position &position, const T &by, float dt)
{
    position.x += by.x * dt;
    position.y += by.y * dt;
    position.z += by.z * dt;
}

CADRE_EACH(move, Body, CADRE_WRITE(position), CADRE_READ(velocity), CADRE_PARAMS(float, dt))
{
    advance(*position, *velocity, *dt);
}

[[gnu::noinline]] void move_arrays(Position *__restrict positions,
    const Velocity *__restrict velocities, size_t count, float dt)
{
    for (size_t i = 0; i < count; i++)
        advance(positions[i], velocities[i], dt);
}

/* With `gap`, cadre's archetype has a free slot after every `gap` entities. */
void dense_loop(bench::workload &work, uint32_t nominal, uint32_t gap)
{
    Arrays arrays(work.size(nominal));
    const World world = empty_world([](cadre_schema *schema) {
        CADRE_ADD_SYSTEM(schema, move, .params = CADRE_VALUE(float, step));
    });
    for (uint32_t i = 0; gap && i < arrays.count(); i++) {
        CADRE_CREATE(world.get(), Body, .position = arrays.positions[i],
            .velocity = arrays.velocities[i]);
        if (i % gap == gap - 1)
            CADRE_DELETE(world.get(), Body, CADRE_CREATE(world.get(), Body));
    }
    if (!gap)
        fill(world, arrays);
    work.items(arrays.count());
    work.calls(static_cast<int>(4 * million / nominal));
    work.repeats(25);
    work.add("cadre", [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return checksum(world);
    });
    work.add("arrays",
            [&] {
                move_arrays(arrays.positions.data(), arrays.velocities.data(), arrays.count(),
                    step);
            })
        .checksum([&] { return checksum(arrays); });
#if BENCH_ENTT
    aligned_registry registry;
    fill(registry, arrays);
    work.add("EnTT pages",
            [&] {
                constexpr size_t page = entt::component_traits<Position>::page_size;
                Position *const *positions = registry.storage<Position>().raw();
                const Velocity *const *velocities = registry.storage<Velocity>().raw();
                for (size_t first = 0; first < arrays.count(); first += page)
                    move_arrays(positions[first / page], velocities[first / page],
                        std::min(page, arrays.count() - first), step);
            })
        .checksum([&] { return checksum(registry); });
#endif
    if (gap)
        work.compare("cadre", "arrays");
    else
        work.target("cadre", "arrays", 1.05);
    work.compare("cadre", "EnTT pages");
    work.measure();
}

CADRE_EACH(hurry, Body, CADRE_WRITE(position), CADRE_READ(boost))
{
    advance(*position, *boost, step);
}

void optional_loop(bench::workload &work, uint32_t percent)
{
    Arrays arrays(work.size(million));
    const World world = empty_world([](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Boosting);
        CADRE_ADD_SYSTEM(schema, hurry);
    });
    fill(world, arrays);
    std::vector<Boost> boosts(arrays.count());
    std::vector<uint32_t> boosted;
    bench::rng random{3};
    for (uint32_t i = 0; i < arrays.count(); i++) {
        if (random.below(100) >= percent)
            continue;
        boosted.push_back(i);
        boosts[i] = {random.unit(), 1, 2};
        succeed(world, CADRE_SET(world.get(), Body, boost, BodyRef{i + 1}, boosts[i]));
    }
    work.items(boosted.size());
    work.calls(percent < 10 ? 40 : 4);
    work.repeats(21);
    work.add("cadre", [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return checksum(world);
    });
    work.add("index list",
            [&] {
                for (const uint32_t i : boosted)
                    advance(arrays.positions[i], boosts[i], step);
            })
        .checksum([&] { return checksum(arrays); });
#if BENCH_ENTT
    /* A view follows the order in which entities gained the component. Ascending is its best. */
    entt::registry viewed, churned, grouped;
    for (entt::registry *registry : {&viewed, &churned, &grouped}) {
        std::vector<uint32_t> order = boosted;
        if (registry == &churned)
            random.shuffle(order);
        fill(*registry, arrays);
        for (const uint32_t i : order)
            registry->emplace<Boost>(entt::entity{i}, boosts[i]);
    }
    const auto visit = [](Position &position, const Boost &boost) {
        advance(position, boost, step);
    };
    const auto group = grouped.group<Position, Boost>();
    work.add("EnTT view", [&] { viewed.view<Position, const Boost>().each(visit); }).checksum([&] {
        return checksum(viewed);
    });
    work.add("EnTT view, shuffled", [&] { churned.view<Position, const Boost>().each(visit); })
        .checksum([&] { return checksum(churned); });
    work.add("EnTT owning group", [&] { group.each(visit); }).checksum([&] {
        return checksum(grouped);
    });
#endif
    work.target("cadre", "index list", 1.05);
    work.target("cadre", "EnTT view", 0.25);
    work.target("cadre", "EnTT view, shuffled", 0.25);
    work.compare("cadre", "EnTT owning group");
    work.measure();
}

inline void aim(Velocity &velocity, const Position &at)
{
    velocity = {at.x * 0.5F, at.y * 0.5F, at.z * 0.5F};
}

CADRE_EACH(chase, Body, CADRE_WRITE(velocity), CADRE_READ(target),
    CADRE_LOOKUP(Body, position, positions))
{
    aim(*velocity, CADRE_AT(positions, *target));
}

/* A system that can create may hold provisional references, so it checks each slot. */
CADRE_EACH(chase_checked, Body, CADRE_WRITE(velocity), CADRE_READ(target),
    CADRE_LOOKUP(Body, position, positions), CADRE_COMMANDS(Body, bodies))
{
    aim(*velocity, CADRE_AT(positions, *target));
}

[[gnu::noinline]] void chase_arrays(Velocity *__restrict velocities, const Position *positions,
    const std::vector<uint32_t> &targets)
{
    for (size_t i = 0; i < targets.size(); i++)
        aim(velocities[i], positions[targets[i]]);
}

void lookups(bench::workload &work)
{
    Arrays arrays(work.size(million));
    const std::vector<uint32_t> targets = shuffled(arrays.count());
    const World world = empty_world([](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Chasing);
        CADRE_ADD_SYSTEM(schema, chase, .partition = "bare");
        CADRE_ADD_SYSTEM(schema, chase_checked, .partition = "checked");
    });
    fill(world, arrays);
    for (uint32_t i = 0; i < arrays.count(); i++)
        succeed(world,
            CADRE_SET(world.get(), Body, target, BodyRef{i + 1}, BodyRef{targets[i] + 1}));
    work.items(arrays.count());
    work.calls(2);
    work.repeats(13);
    work.add("cadre", [&] { succeed(world, cadre_tick_partition(world.get(), "bare")); })
        .checksum([&] { return checksum(world); });
    work.add("cadre, checked",
            [&] { succeed(world, cadre_tick_partition(world.get(), "checked")); })
        .checksum([&] { return checksum(world); });
    work.add("arrays",
            [&] {
                for (size_t i = 0; i < targets.size(); i++)
                    aim(arrays.velocities[i], arrays.positions[targets[i]]);
            })
        .checksum([&] { return checksum(arrays); });
#if BENCH_ENTT
    struct Target {
        entt::entity entity;
    };
    entt::registry registry;
    fill(registry, arrays);
    for (uint32_t i = 0; i < arrays.count(); i++)
        registry.emplace<Target>(entt::entity{i}, entt::entity{targets[i]});
    const auto group = registry.group<Velocity, Target>();
    work.add("EnTT storage.get",
            [&] {
                const auto &positions = registry.storage<Position>();
                group.each([&](Velocity &velocity, const Target &target) {
                    aim(velocity, positions.get(target.entity));
                });
            })
        .checksum([&] { return checksum(registry); });
#endif
    /* With restrict, as in a system, the compiler may vectorise the lookups. */
    Arrays twin = arrays;
    work.add("arrays, restrict",
            [&] { chase_arrays(twin.velocities.data(), twin.positions.data(), targets); })
        .checksum([&] { return checksum(twin); });
    work.target("cadre", "arrays", 1.05);
    work.target("cadre", "arrays, restrict", 1.05);
    work.target("cadre", "EnTT storage.get", 0.4);
    work.target("cadre, checked", "cadre", 1.05);
    work.measure();
}

/* Every contender starts empty, without reserving. */
void create(bench::workload &work, bool bulk)
{
    const Arrays source(work.size(million));
    World world = empty_world();
    Arrays arrays(0);
    work.items(source.count());
    work.add("cadre",
            [&] {
                if (bulk)
                    return fill(world, source);
                cadre_world *const to = world.get();
                for (uint32_t i = 0; i < source.count(); i++)
                    CADRE_CREATE(to, Body, .position = source.positions[i],
                        .velocity = source.velocities[i]);
            })
        .checksum([&] { return checksum(world); })
        .teardown([&] { world = empty_world(); });
    work.add("arrays",
            [&] {
                if (bulk)
                    arrays = source;
                for (uint32_t i = arrays.count(); i < source.count(); i++) {
                    arrays.positions.push_back(source.positions[i]);
                    arrays.velocities.push_back(source.velocities[i]);
                }
            })
        .checksum([&] { return checksum(arrays); })
        .teardown([&] { arrays = Arrays(0); });
#if BENCH_ENTT
    entt::registry registry;
    work.add("EnTT",
            [&] {
                if (bulk)
                    return fill(registry, source);
                auto &positions = registry.storage<Position>();
                auto &velocities = registry.storage<Velocity>();
                for (uint32_t i = 0; i < source.count(); i++) {
                    const entt::entity entity = registry.create();
                    positions.emplace(entity, source.positions[i]);
                    velocities.emplace(entity, source.velocities[i]);
                }
            })
        .checksum([&] { return checksum(registry); })
        .teardown([&] { registry = entt::registry(); });
#endif
    work.target("cadre", "arrays", bulk ? 1.3 : 0);
    work.target("cadre", "EnTT", bulk ? 0 : 0.4);
    work.measure();
}

/* Each entity gains a boost; then all but one in a thousand lose it. */
void toggle(bench::workload &work)
{
    const Arrays arrays(work.size(million));
    const uint32_t count = arrays.count(), kept = count / 1000;
    const World world =
        empty_world([](cadre_schema *schema) { CADRE_ADD_EXTENSION(schema, Boosting); });
    fill(world, arrays);
    work.items(count);
    cadre_world *const to = world.get();
    const auto remove_from = [=](uint32_t first) {
        for (uint32_t i = first; i < count; i++)
            CADRE_REMOVE(to, Body, boost, BodyRef{i + 1});
    };
    work.add("cadre",
            [=] {
                for (uint32_t i = 0; i < count; i++)
                    CADRE_SET(to, Body, boost, BodyRef{i + 1}, Boost{static_cast<float>(i), 1, 2});
                remove_from(kept);
            })
        .checksum([&] {
            uint64_t sum = 0;
            const BodyList list = CADRE_QUERY(to, Body, CADRE_WITH(boost));
            for (uint32_t i = 0; i < list.count; i++)
                sum += digest(*CADRE_GET(to, Body, boost, list.refs[i]));
            return sum;
        })
        .teardown([&] {
            remove_from(0);
            CADRE_QUERY(to, Body,
                CADRE_WITH(boost)); /* so that each sample stamps its blocks anew */
        });
#if BENCH_ENTT
    entt::registry registry;
    fill(registry, arrays);
    auto &boosts = registry.storage<Boost>();
    work.add("EnTT",
            [&] {
                for (uint32_t i = 0; i < count; i++)
                    boosts.emplace(entt::entity{i}, Boost{static_cast<float>(i), 1, 2});
                for (uint32_t i = kept; i < count; i++)
                    boosts.erase(entt::entity{i});
            })
        .checksum([&] {
            uint64_t sum = 0;
            for (const Boost &boost : boosts)
                sum += digest(boost);
            return sum;
        })
        .teardown([&] { boosts.clear(); });
#endif
    work.target("cadre", "EnTT", 0.25);
    work.measure();
}

template <typename Get>
void add_reader(bench::workload &work, const char *name, const std::vector<uint32_t> &order,
    Get get)
{
    bench::add_summer(work, name, order,
        [get](uint32_t i) { return std::bit_cast<uint32_t>(get(i).x); });
}

void random_get(bench::workload &work)
{
    const Arrays arrays(work.size(million));
    const std::vector<uint32_t> order = shuffled(arrays.count());
    const World world = empty_world();
    fill(world, arrays);
    work.items(arrays.count());
    work.repeats(15);
    add_reader(work, "cadre", order, [from = world.get()](uint32_t i) {
        return *CADRE_GET(from, Body, position, BodyRef{i + 1});
    });
    add_reader(work, "arrays", order, [&](uint32_t i) { return arrays.positions[i]; });
#if BENCH_ENTT
    entt::registry registry;
    fill(registry, arrays);
    add_reader(work, "EnTT registry.get", order,
        [&](uint32_t i) { return registry.get<Position>(entt::entity{i}); });
#endif
    work.target("cadre", "EnTT registry.get", 0.4);
    work.compare("cadre", "arrays");
    work.measure();
}

/* One entity in a thousand survives, for the checksum. */
void random_delete(bench::workload &work)
{
    const Arrays arrays(work.size(million));
    std::vector<uint32_t> order = shuffled(arrays.count());
    order.resize(order.size() - order.size() / 1000);
    World world = empty_world();
    work.items(order.size());
    work.repeats(3);
    work.add("cadre",
            [&] {
                cadre_world *const to = world.get();
                for (const uint32_t i : order)
                    CADRE_DELETE(to, Body, BodyRef{i + 1});
                succeed(world, cadre_flush(to));
            })
        .setup([&] { fill(world = empty_world(), arrays); })
        .checksum([&] { return checksum(world); });
#if BENCH_ENTT
    entt::registry registry;
    work.add("EnTT",
            [&] {
                for (const uint32_t i : order)
                    registry.destroy(entt::entity{i});
            })
        .setup([&] { fill(registry = entt::registry(), arrays); })
        .checksum([&] { return checksum(registry); });
#endif
    work.target("cadre", "EnTT", 0.1);
    work.measure();
}

inline void swirl(Position &position, const Velocity &velocity)
{
    for (int i = 0; i < 4; i++) {
        const float turn = std::sin(position.x + position.y);
        position = {position.y + velocity.x * turn, turn, position.x};
    }
}

CADRE_EACH(orbit, Body, CADRE_WRITE(position), CADRE_READ(velocity))
{
    swirl(*position, *velocity);
}

void orbit_arrays(Arrays &arrays, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        swirl(arrays.positions[i], arrays.velocities[i]);
}

/* The arrays show how much a second thread can gain on this machine. */
void threads(bench::workload &work)
{
    const Arrays arrays(work.size(million));
    const auto declare = [](cadre_schema *schema) { CADRE_ADD_SYSTEM(schema, orbit); };
    const World worlds[] = {empty_world(declare), empty_world(declare, {.threads = 2})};
    work.items(arrays.count());
    work.calls(3); /* ticks follow one another, so the pool is rarely woken from a long sleep */
    for (const World &world : worlds) {
        fill(world, arrays);
        work.add(&world == worlds ? "1 thread" : "2 threads",
                [&world] { succeed(world, cadre_tick(world.get())); })
            .checksum([&world] { return checksum(world); });
    }
    Arrays whole = arrays, halved = arrays;
    const uint32_t count = arrays.count();
    work.add("arrays, 1 thread", [&] { orbit_arrays(whole, 0, count); }).checksum([&] {
        return checksum(whole);
    });
    work.add("arrays, 2 threads",
            [&] {
                std::thread other(orbit_arrays, std::ref(halved), count / 2, count);
                orbit_arrays(halved, 0, count / 2);
                other.join();
            })
        .checksum([&] { return checksum(halved); });
    work.target("2 threads", "1 thread", 0.56);
    work.compare("arrays, 2 threads", "arrays, 1 thread");
    work.measure();
}

size_t allocated;

void *count_allocate(void *, size_t size, size_t alignment)
{
    allocated += size;
    return ::operator new (size, std::align_val_t{alignment}, std::nothrow);
}

void count_release(void *, void *block, size_t size, size_t alignment)
{
    allocated -= size;
    ::operator delete (block, std::align_val_t{alignment});
}

template <typename T> struct counting_allocator {
    using value_type = T;

    counting_allocator() = default;
    template <typename U> counting_allocator(const counting_allocator<U> &)
    {
    }
    bool operator==(const counting_allocator &) const = default;

    T *allocate(size_t count)
    {
        return static_cast<T *>(count_allocate(nullptr, count * sizeof(T), alignof(T)));
    }

    void deallocate(T *block, size_t count)
    {
        count_release(nullptr, block, count * sizeof(T), alignof(T));
    }
};

/* All that is allocated after a bulk creation and a tick, less the components. */
void memory(bench::workload &work)
{
    const Arrays arrays(work.size(million));
    const auto overhead = [&] {
        return static_cast<double>(allocated) / arrays.count() -
               double{sizeof(Position) + sizeof(Velocity)};
    };
    World world = empty_world(
        [](cadre_schema *schema) {
            CADRE_ADD_SYSTEM(schema, move, .params = CADRE_VALUE(float, step));
        },
        {.threads = 1, .allocator = {.allocate = count_allocate, .release = count_release}});
    fill(world, arrays);
    succeed(world, cadre_tick(world.get()));
    work.report("cadre, extra bytes an entity", overhead(), 5);
    world.reset();
#if BENCH_ENTT
    entt::basic_registry<entt::entity, counting_allocator<entt::entity>> registry;
    fill(registry, arrays);
    work.report("EnTT, extra bytes an entity", overhead());
#endif
}

} // namespace

int main(int argc, char **argv)
{
    using bench::workload;
    bench::suite suite(argc, argv);
    suite.run("dense loop, 20k", [](workload &work) { dense_loop(work, 20'000, 0); });
    suite.run("dense loop, 1M", [](workload &work) { dense_loop(work, million, 0); });
    suite.run("dense loop, 20k with a hole in 1,000",
        [](workload &work) { dense_loop(work, 20'000, 1000); });
    for (const uint32_t percent : {50U, 10U, 1U})
        suite.run("optional on " + std::to_string(percent) + "%",
            [=](workload &work) { optional_loop(work, percent); });
    suite.run("lookups through references", lookups);
    suite.run("create one by one", [](workload &work) { create(work, false); });
    suite.run("create in bulk", [](workload &work) { create(work, true); });
    suite.run("add then remove an optional", toggle);
    suite.run("get in random order", random_get);
    suite.run("delete in random order, with the flush", random_delete);
    suite.run("a compute-bound system", threads);
    suite.run("memory", memory);
    return suite.finish();
}
