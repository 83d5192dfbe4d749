/* The scenarios that the README of the Rust ecs_bench_suite describes, beside EnTT. Its text
 * serialisation is left out, since neither library has one. */
#include "peer.hpp"
#include "worlds.hpp"

#include <span>
#include <thread>

CADRE_REFS(Mover);
CADRE_STRUCT(Transform, CADRE_ARRAY(float, cells, 16));
#define VECTOR(Name) \
    CADRE_STRUCT(Name, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z))
VECTOR(Position);
VECTOR(Rotation);
VECTOR(Velocity);
CADRE_ARCHETYPE(Mover,
    CADRE_REQUIRED(Transform, transform),
    CADRE_REQUIRED(Position, position),
    CADRE_REQUIRED(Rotation, rotation),
    CADRE_REQUIRED(Velocity, velocity));

/* EnTT tells components apart by their types. */
#define SCALAR(Name) CADRE_STRUCT(Name, CADRE_FIELD(float, value))
SCALAR(A);
SCALAR(B);
SCALAR(C);
SCALAR(D);
SCALAR(E);
SCALAR(Data);

CADRE_REFS(AB, ABC, ABCD, ABCE, Toggled);
#define A_AND_B CADRE_REQUIRED(A, a), CADRE_REQUIRED(B, b)
CADRE_ARCHETYPE(AB, A_AND_B);
CADRE_ARCHETYPE(ABC, A_AND_B, CADRE_REQUIRED(C, c));
CADRE_ARCHETYPE(ABCD, A_AND_B, CADRE_REQUIRED(C, c), CADRE_REQUIRED(D, d));
CADRE_ARCHETYPE(ABCE, A_AND_B, CADRE_REQUIRED(C, c), CADRE_REQUIRED(E, e));
CADRE_ARCHETYPE(Toggled, CADRE_REQUIRED(A, a), CADRE_OPTIONAL(B, b));

// clang-format off
#define EACH_LETTER(f)                                                                   \
    f(a) f(b) f(c) f(d) f(e) f(ff) f(g) f(h) f(i) f(j) f(k) f(l) f(m) f(n) f(o) f(p) f(q) \
    f(r) f(s) f(t) f(u) f(v) f(w) f(x) f(y) f(z)
// clang-format on

/* The fragmented entities, as 26 archetypes and as one with 26 optionals. */
#define DECLARE_FRAGMENT(letter)   \
    CADRE_REFS(Fragment_##letter); \
    CADRE_ARCHETYPE(Fragment_##letter, CADRE_REQUIRED(Data, data), CADRE_REQUIRED(float, letter));
EACH_LETTER(DECLARE_FRAGMENT)
#define OPTIONAL_LETTER(letter) CADRE_OPTIONAL(float, letter),
CADRE_REFS(Lettered);
CADRE_ARCHETYPE(Lettered, EACH_LETTER(OPTIONAL_LETTER) CADRE_REQUIRED(Data, data));

namespace
{

/* What the movers are made from. No two are alike. */
struct movers {
    std::vector<Transform> transforms;
    std::vector<Position> positions;
    std::vector<Rotation> rotations;
    std::vector<Velocity> velocities;

    explicit movers(uint32_t count)
        : transforms(count), positions(count), rotations(count), velocities(count)
    {
        bench::rng random;
        for (uint32_t i = 0; i < count; i++) {
            /* A heavy diagonal keeps each matrix far from singular. */
            for (uint32_t cell = 0; cell < 16; cell++)
                transforms[i].cells[cell] = random.unit() + (cell % 5 == 0 ? 4.0F : 0.0F);
            positions[i] = {random.unit(), 0, 1};
            rotations[i] = {0, random.unit(), 1};
            velocities[i] = {1, 0, random.unit()};
        }
    }

    uint32_t count() const
    {
        return static_cast<uint32_t>(positions.size());
    }
};

void declare_movers(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Mover);
}

void fill(const World &world, const movers &from)
{
    succeed(world, CADRE_CREATE_MANY(world.get(), Mover, from.count(), nullptr,
                       .transform = from.transforms.data(), .position = from.positions.data(),
                       .rotation = from.rotations.data(), .velocity = from.velocities.data()));
}

uint64_t movers_sum(const World &world)
{
    return values_sum<Transform>(world, "transform") + values_sum<Position>(world, "position") +
           values_sum<Rotation>(world, "rotation") + values_sum<Velocity>(world, "velocity");
}

#if BENCH_ENTT
void fill(aligned_registry &registry, const movers &from)
{
    std::vector<entt::entity> made(from.count());
    registry.create(made.begin(), made.end());
    registry.insert<Transform>(made.begin(), made.end(), from.transforms.begin());
    registry.insert<Position>(made.begin(), made.end(), from.positions.begin());
    registry.insert<Rotation>(made.begin(), made.end(), from.rotations.begin());
    registry.insert<Velocity>(made.begin(), made.end(), from.velocities.begin());
}

template <typename... T> uint64_t storages_sum(aligned_registry &registry)
{
    return (values_sum(registry.storage<T>()) + ...);
}

uint64_t movers_sum(aligned_registry &registry)
{
    return storages_sum<Transform, Position, Rotation, Velocity>(registry);
}
#endif

bench::contender &add_tick(bench::workload &work, const char *name, const World &world)
{
    return work.add(name, [&world] { succeed(world, cadre_tick(world.get())); });
}

/* As in the suite, making the world is timed too. */
void simple_insert(bench::workload &work)
{
    const movers source(work.size(10'000));
    World world(nullptr, cadre_world_destroy);
    work.items(source.count());
    work.repeats(101);
    work.add("cadre", [&] { fill(world = world_of(declare_movers), source); })
        .checksum([&] { return movers_sum(world); })
        .teardown([&] { world.reset(); });
#if BENCH_ENTT
    std::unique_ptr<aligned_registry> registry;
    work.add("EnTT", [&] { fill(*(registry = std::make_unique<aligned_registry>()), source); })
        .checksum([&] { return movers_sum(*registry); })
        .teardown([&] { registry.reset(); });
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

inline void advance(Position &position, const Velocity &velocity)
{
    position.x += velocity.x;
    position.y += velocity.y;
    position.z += velocity.z;
}

CADRE_EACH(move, Mover, CADRE_WRITE(position), CADRE_READ(velocity))
{
    advance(*position, *velocity);
}

void simple_iteration(bench::workload &work)
{
    const movers source(work.size(10'000));
    const World world = world_of([](cadre_schema *schema) {
        declare_movers(schema);
        CADRE_ADD_SYSTEM(schema, move);
    });
    fill(world, source);
    work.items(source.count());
    work.calls(200);
    work.repeats(25);
    add_tick(work, "cadre", world).checksum([&] { return movers_sum(world); });
#if BENCH_ENTT
    aligned_registry registry;
    fill(registry, source);
    const auto group = registry.group<Position, Velocity>();
    work.add("EnTT",
            [&] {
                each_paged(
                    group.size(), [](Position &at, const Velocity &by) { advance(at, by); },
                    *group.storage<Position>(), *group.storage<Velocity>());
            })
        .checksum([&] { return movers_sum(registry); });
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

/* The suite doubles each value. This costs the same and stays finite, so the checksum can fail. */
inline void grow(Data &data)
{
    data.value += 1;
}

CADRE_SYSTEM(grow_across, CADRE_MATCH_ACROSS(all, CADRE_WRITE_AS(Data, data)))
{
    for (uint32_t t = 0; t < all.count; t++) {
        for (uint32_t i = 0; i < all.tables[t].matches.count; i++)
            grow(CADRE_TABLE_AT(all, data, t, i));
    }
}

CADRE_EACH(grow_lettered, Lettered, CADRE_WRITE(data))
{
    grow(*data);
}

void fragmented_iteration(bench::workload &work)
{
    constexpr uint32_t letters = 26, each = 20;
    const World split = world_of([](cadre_schema *schema) {
#define ADD_FRAGMENT(letter) CADRE_ADD_ARCHETYPE(schema, Fragment_##letter);
        EACH_LETTER(ADD_FRAGMENT)
        CADRE_ADD_SYSTEM(schema, grow_across);
    });
    const World joined = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Lettered);
        CADRE_ADD_SYSTEM(schema, grow_lettered);
    });
    for (uint32_t i = 0; i < each; i++) {
        const Data data = {static_cast<float>(i)};
#define CREATE_FRAGMENT(letter)                                 \
    CADRE_CREATE(split.get(), Fragment_##letter, .data = data); \
    CADRE_CREATE(joined.get(), Lettered, .letter = CADRE_SOME(0.0F), .data = data);
        EACH_LETTER(CREATE_FRAGMENT)
    }
    work.items(uint64_t{letters} * each);
    work.calls(2000);
    work.repeats(25);
    add_tick(work, "cadre, one archetype", joined).checksum([&] {
        return values_sum<Data>(joined, "data");
    });
    add_tick(work, "cadre, 26 archetypes", split).checksum([&] {
        return values_sum<Data>(split, "data");
    });
#if BENCH_ENTT
    aligned_registry registry;
    for (uint32_t i = 0; i < letters * each; i++) {
        const entt::entity entity = registry.create();
        registry.emplace<Data>(entity, static_cast<float>(i % each));
        registry.storage<float>(i / each).emplace(entity);
    }
    auto &data = registry.storage<Data>();
    work.add("EnTT",
            [&] {
                each_paged(
                    data.size(), [](Data &one) { grow(one); }, data);
            })
        .checksum([&] { return values_sum(data); });
#endif
    work.compare("cadre, one archetype", "EnTT");
    work.compare("cadre, 26 archetypes", "EnTT");
    work.measure();
}

constexpr auto exchange = [](auto &left, auto &right) { std::swap(left.value, right.value); };

#define EACH_SWAP(f) \
    f(AB, a, b) f(ABC, a, b) f(ABCD, a, b) f(ABCE, a, b) f(ABCD, c, d) f(ABCE, c, e)
#define DEFINE_SWAP(Kind, left, right)                                             \
    CADRE_EACH(swap_##right##_##Kind, Kind, CADRE_WRITE(left), CADRE_WRITE(right)) \
    {                                                                              \
        exchange(*left, *right);                                                   \
    }
EACH_SWAP(DEFINE_SWAP)

World swapping_world(uint32_t each, uint32_t threads)
{
    World world = world_of(
        [](cadre_schema *schema) {
            CADRE_ADD_ARCHETYPE(schema, AB);
            CADRE_ADD_ARCHETYPE(schema, ABC);
            CADRE_ADD_ARCHETYPE(schema, ABCD);
            CADRE_ADD_ARCHETYPE(schema, ABCE);
#define ADD_SWAP(Kind, left, right) CADRE_ADD_SYSTEM(schema, swap_##right##_##Kind);
            EACH_SWAP(ADD_SWAP)
        },
        {.threads = threads});
    for (uint32_t i = 0; i < each; i++) {
        CADRE_CREATE(world.get(), AB, .a = {1}, .b = {2});
        CADRE_CREATE(world.get(), ABC, .a = {1}, .b = {2}, .c = {3});
        CADRE_CREATE(world.get(), ABCD, .a = {1}, .b = {2}, .c = {3}, .d = {4});
        CADRE_CREATE(world.get(), ABCE, .a = {1}, .b = {2}, .c = {3}, .e = {5});
    }
    return world;
}

/* Only one of EnTT's groups can own C, so the other looks it up. EnTT runs no threads. */
void scheduling(bench::workload &work)
{
    const uint32_t each = work.size(10'000);
    const World one = swapping_world(each, 1), two = swapping_world(each, 2);
    const auto sum = [](const World &world) {
        return values_sum<A>(world, "a") + values_sum<C>(world, "c");
    };
    work.items(uint64_t{each} * 4);
    /* Both are odd, so that every value ends up swapped. */
    work.calls(101);
    work.repeats(25);
    add_tick(work, "cadre", one).checksum([&] { return sum(one); });
    add_tick(work, "cadre, 2 threads", two).checksum([&] { return sum(two); });
#if BENCH_ENTT
    aligned_registry registry;
    for (uint32_t i = 0; i < each * 4; i++) {
        const entt::entity entity = registry.create();
        registry.emplace<A>(entity, 1.0F);
        registry.emplace<B>(entity, 2.0F);
        if (i >= each)
            registry.emplace<C>(entity, 3.0F);
        if (i / each == 2)
            registry.emplace<D>(entity, 4.0F);
        if (i / each == 3)
            registry.emplace<E>(entity, 5.0F);
    }
    const auto ab = registry.group<A, B>();
    const auto cd = registry.group<C, D>();
    const auto ce = registry.group<E>(entt::get<C>);
    work.add("EnTT",
            [&] {
                each_paged(ab.size(), exchange, *ab.storage<A>(), *ab.storage<B>());
                each_paged(cd.size(), exchange, *cd.storage<C>(), *cd.storage<D>());
                ce.each([](E &e, C &c) { exchange(c, e); });
            })
        .checksum([&] { return storages_sum<A, C>(registry); });
#endif
    work.compare("cadre", "EnTT");
    work.compare("cadre, 2 threads", "EnTT");
    work.measure();
}

/* Gauss-Jordan elimination in place. One copy serves both contenders, so that they round alike. */
[[gnu::noinline]] void invert_often(Transform &transform)
{
    float *const m = transform.cells;
    for (uint32_t step = 0; step < 100 * 4; step++) {
        const size_t pivot = step % 4;
        const float scale = 1 / m[pivot * 5];
        m[pivot * 5] = 1;
        for (size_t column = 0; column < 4; column++)
            m[pivot * 4 + column] *= scale;
        for (size_t row = (pivot + 1) % 4; row != pivot; row = (row + 1) % 4) {
            const float factor = std::exchange(m[row * 4 + pivot], 0.0F);
            for (size_t column = 0; column < 4; column++)
                m[row * 4 + column] -= factor * m[pivot * 4 + column];
        }
    }
}

CADRE_EACH(invert, Mover, CADRE_WRITE(transform))
{
    invert_often(*transform);
}

/* EnTT's storage is split by hand between two threads. */
void heavy_compute(bench::workload &work)
{
    const movers source(work.size(1000));
    const World world = world_of(
        [](cadre_schema *schema) {
            declare_movers(schema);
            CADRE_ADD_SYSTEM(schema, invert);
        },
        {.threads = 2});
    fill(world, source);
    work.items(source.count());
    work.calls(3);
    add_tick(work, "cadre", world).checksum([&] { return movers_sum(world); });
#if BENCH_ENTT
    aligned_registry registry;
    fill(registry, source);
    auto &transforms = registry.storage<Transform>();
    const auto middle = transforms.begin() + source.count() / 2;
    work.add("EnTT",
            [&] {
                const std::jthread other([&] {
                    std::for_each(transforms.begin(), middle, invert_often);
                });
                std::for_each(middle, transforms.end(), invert_often);
            })
        .checksum([&] { return movers_sum(registry); });
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

/* The last entity keeps its B, for the checksum. */
void add_and_remove(bench::workload &work)
{
    const uint32_t count = work.size(10'000);
    const World world =
        world_of([](cadre_schema *schema) { CADRE_ADD_ARCHETYPE(schema, Toggled); });
    cadre_world *const to = world.get();
    std::vector<ToggledRef> refs(count);
    succeed(world, CADRE_CREATE_MANY(to, Toggled, count, refs.data(), .a = nullptr));
    work.items(count);
    work.repeats(201);
    work.add("cadre",
            [&] {
                for (const ToggledRef ref : refs)
                    CADRE_SET(to, Toggled, b, ref, B{2});
                for (const ToggledRef ref : std::span(refs).first(count - 1))
                    CADRE_REMOVE(to, Toggled, b, ref);
            })
        .checksum([&] { return values_sum<B>(world, "b"); })
        .teardown([&] { CADRE_REMOVE(to, Toggled, b, refs.back()); });
#if BENCH_ENTT
    aligned_registry registry;
    std::vector<entt::entity> made(count);
    registry.create(made.begin(), made.end());
    registry.insert<A>(made.begin(), made.end());
    auto &values = registry.storage<B>();
    work.add("EnTT",
            [&] {
                values.insert(made.begin(), made.end(), B{2});
                values.erase(made.begin(), made.end() - 1);
            })
        .checksum([&] { return values_sum(values); })
        .teardown([&] { values.clear(); });
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

/* Saves to memory, and loads that into another world. */
void serialise(bench::workload &work)
{
    const movers source(work.size(1000));
    const World world = world_of(declare_movers), copy = world_of(declare_movers);
    fill(world, source);
    std::vector<unsigned char> bytes(size_t{source.count()} * 200 + 4096);
    work.items(source.count());
    work.calls(20);
    work.repeats(25);
    work.add("cadre",
            [&] {
                size_t size = 0;
                succeed(world, cadre_save_memory(world.get(), bytes.data(), bytes.size(), &size));
                succeed(copy, cadre_load_memory(copy.get(), bytes.data(), size, nullptr));
            })
        .checksum([&] { return movers_sum(copy); });
#if BENCH_ENTT
    aligned_registry registry, restored;
    fill(registry, source);
    const auto transfer = [](auto &&snapshot, auto archive) {
        snapshot.template get<entt::entity>(archive)
            .template get<Transform>(archive)
            .template get<Position>(archive)
            .template get<Rotation>(archive)
            .template get<Velocity>(archive);
    };
    work.add("EnTT",
            [&] {
                transfer(entt::basic_snapshot{registry}, output_archive{bytes.data()});
                restored.clear();
                restored.storage<entt::entity>().clear();
                transfer(entt::basic_snapshot_loader{restored}, input_archive{bytes.data()});
            })
        .checksum([&] { return movers_sum(restored); });
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    bench::keep_freed_memory();
    suite.run("simple insert, 10k", simple_insert);
    suite.run("simple iteration, 10k", simple_iteration);
    suite.run("fragmented iteration, 26 kinds of 20", fragmented_iteration);
    suite.run("scheduling, 4 kinds of 10k", scheduling);
    suite.run("heavy compute on 2 threads, 1k", heavy_compute);
    suite.run("add and remove, 10k", add_and_remove);
    suite.run("serialise, 1k", serialise);
    return suite.finish();
}
