/* A family of eight: one system against one for each member, and lookups through its references. */
#include "peer.hpp"
#include "worlds.hpp"

#include <array>

#define EACH_MEMBER(f) f(M0) f(M1) f(M2) f(M3) f(M4) f(M5) f(M6) f(M7)

CADRE_REFS(M0, M1, M2, M3, M4, M5, M6, M7, Seeker);
CADRE_FAMILY_REFS(Body, M0, M1, M2, M3, M4, M5, M6, M7);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));

static inline void advance(Vec3 &position, const Vec3 &velocity)
{
    position.x += velocity.x;
    position.y += velocity.y;
    position.z += velocity.z;
}

#define PARTS CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity)
#define MOVE(A)                                                          \
    CADRE_EACH(move_##A, A, CADRE_WRITE(position), CADRE_READ(velocity)) \
    {                                                                    \
        advance(*position, *velocity);                                   \
    }
#define DECLARE(A) CADRE_ARCHETYPE(A, PARTS);
EACH_MEMBER(DECLARE)
EACH_MEMBER(MOVE)
CADRE_FAMILY(Body, PARTS);
MOVE(Body)

CADRE_ARCHETYPE(Seeker, CADRE_REQUIRED(Vec3, aim), CADRE_REQUIRED(BodyRef, target));

CADRE_EACH(seek, Seeker, CADRE_WRITE(aim), CADRE_READ(target), CADRE_LOOKUP(Body, position, places))
{
    advance(*aim, CADRE_AT(places, *target));
}

CADRE_EACH(shove, Seeker, CADRE_READ(aim), CADRE_READ(target), CADRE_UPDATE(Body, position, places))
{
    advance(CADRE_AT(places, *target), *aim);
}

namespace
{

constexpr uint32_t members = 8;

cadre_archetype member_of(const World &world, uint32_t member)
{
    return cadre_archetype_at(world.get(), member);
}

std::vector<Vec3> random_vectors(uint32_t count, bench::rng &random)
{
    std::vector<Vec3> vectors(count);
    for (Vec3 &vector : vectors)
        vector = {random.unit(), random.unit(), random.unit()};
    return vectors;
}

/* Each member has an entity for each of `vectors`, as its position and its velocity. */
template <typename Add> World make_world(const std::vector<Vec3> &vectors, Add add_systems)
{
    World world = world_of([&](cadre_schema *schema) {
#define ADD(A) CADRE_ADD_ARCHETYPE(schema, A);
        EACH_MEMBER(ADD)
        CADRE_ADD_ARCHETYPE(schema, Seeker);
        CADRE_ADD_FAMILY(schema, Body);
        add_systems(schema);
    });
    const std::array<const void *, 2> columns = {vectors.data(), vectors.data()};
    const cadre_row row = {columns.data(), 2};
    for (uint32_t member = 0; member < members; member++)
        succeed(world, cadre_create_many(world.get(), member_of(world, member),
                           static_cast<uint32_t>(vectors.size()), &row, nullptr));
    return world;
}

enum class Wear {
    none,
    holes,   /* a tenth of the slots are free */
    churning /* in each tick one member loses an entity, or regains it */
};

void add_movers(cadre_schema *schema, bool family)
{
#define ADD_MOVE(A) CADRE_ADD_SYSTEM(schema, move_##A);
    if (family) {
        ADD_MOVE(Body)
    } else {
        EACH_MEMBER(ADD_MOVE)
    }
}

void churn(const World &world, uint32_t tick)
{
    const cadre_archetype member = member_of(world, tick / 2 % members);
    if (tick % 2 == 0)
        succeed(world, cadre_delete(world.get(), member, 2));
    else
        bench::require(cadre_create(world.get(), member, nullptr) == 2, "no entity");
}

World make_movers(const std::vector<Vec3> &vectors, Wear wear, bool family)
{
    World world = make_world(vectors, [&](cadre_schema *schema) { add_movers(schema, family); });
    bench::rng random;
    for (uint32_t i = 0; wear == Wear::holes && i < vectors.size() * members; i++) {
        if (random.below(10) == 0)
            cadre_delete(world.get(), member_of(world, i % members), 1 + i / members);
    }
    succeed(world, cadre_tick(world.get()));
    return world;
}

/* Each sample has a world of its own. Of two that stand side by side, the one that was made first
 * is a tenth slower once they outgrow the cache, whichever systems it has. */
void movers(bench::workload &work, uint32_t total, Wear wear)
{
    const uint32_t each = std::max(work.size(total) / members, 4U);
    bench::rng random;
    const std::vector<Vec3> vectors = random_vectors(each, random);
    World world(nullptr, cadre_world_destroy);
    uint32_t tick = 0;
    for (const bool family : {true, false}) {
        work.add(family ? "one system" : "eight systems",
                [&] {
                    if (wear == Wear::churning)
                        churn(world, tick++);
                    succeed(world, cadre_tick(world.get()));
                })
            .setup([&, family] {
                world = make_movers(vectors, wear, family);
                tick = 0;
            })
            .checksum([&] { return values_sum<Vec3>(world, "position"); })
            .teardown([&] { world.reset(); });
    }
    work.items(uint64_t{each} * members);
    work.calls(static_cast<int>(2'000'000 / (total + 200) + 1));
    work.repeats(15);
    work.target("one system", "eight systems", 1.05);
    work.measure();
}

using Columns = std::array<Vec3 *, members>;

void seek_by_hand(Vec3 *__restrict aims, const BodyRef *targets, size_t count,
    const Columns &columns)
{
    for (size_t i = 0; i < count; i++)
        advance(aims[i], columns[targets[i].member][targets[i].slot]);
}

void shove_by_hand(const Vec3 *aims, const BodyRef *targets, size_t count, const Columns &columns)
{
    for (size_t i = 0; i < count; i++)
        advance(columns[targets[i].member][targets[i].slot], aims[i]);
}

/* As many seekers as bodies, each with a random target. */
struct Scene {
    std::vector<Vec3> vectors, aims;
    std::vector<BodyRef> targets;

    explicit Scene(uint32_t each)
    {
        bench::rng random;
        vectors = random_vectors(each, random);
        aims = random_vectors(each * members, random);
        for (size_t i = 0; i < aims.size(); i++)
            targets.push_back({1 + random.below(each), random.below(members)});
    }
};

#if BENCH_ENTT
struct Aim : Vec3 {
};
struct Place : Vec3 {
};
struct Target {
    entt::entity entity;
};

/* EnTT needs no family: one storage holds every position. */
void add_entt(bench::workload &work, entt::registry &registry, const Scene &scene, bool writes)
{
    const auto each = static_cast<uint32_t>(scene.vectors.size());
    for (uint32_t i = 0; i < each * members; i++)
        registry.emplace<Place>(registry.create(), scene.vectors[i % each]);
    for (size_t i = 0; i < scene.aims.size(); i++) {
        const entt::entity seeker = registry.create();
        const BodyRef target = scene.targets[i];
        registry.emplace<Aim>(seeker, scene.aims[i]);
        registry.emplace<Target>(seeker, entt::entity{target.member * each + target.slot - 1});
    }
    auto &places = registry.storage<Place>();
    auto &aims = registry.storage<Aim>();
    auto &targets = registry.storage<Target>();
    work.add("EnTT storage.get",
            [&, writes] {
                const auto seek = [&](Aim &aim, Target to) { advance(aim, places.get(to.entity)); };
                const auto shove = [&](Aim &aim, Target to) {
                    advance(places.get(to.entity), aim);
                };
                if (writes)
                    each_paged(aims.size(), shove, aims, targets);
                else
                    each_paged(aims.size(), seek, aims, targets);
            })
        .checksum([&] { return values_sum(places) + values_sum(aims); });
}
#endif

void lookups(bench::workload &work, uint32_t total, bool writes)
{
    const uint32_t each = work.size(total) / members + 1, count = each * members;
    const Scene scene(each);
    const World world = make_world(scene.vectors, [&](cadre_schema *schema) {
        if (writes)
            CADRE_ADD_SYSTEM(schema, shove);
        else
            CADRE_ADD_SYSTEM(schema, seek);
    });
    succeed(world, CADRE_CREATE_MANY(world.get(), Seeker, count, nullptr, .aim = scene.aims.data(),
                       .target = scene.targets.data()));
    work.add("cadre", [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return values_sum<Vec3>(world, "position") + values_sum<Vec3>(world, "aim");
    });

    bench::aligned_array<Vec3> aims(scene.aims.begin(), scene.aims.end());
    std::array<bench::aligned_array<Vec3>, members> places;
    Columns columns;
    for (uint32_t member = 0; member < members; member++) {
        places[member].resize(each + 1);
        std::ranges::copy(scene.vectors, places[member].begin() + 1);
        columns[member] = places[member].data();
    }
    work.add("column pointers",
            [&] {
                if (writes)
                    shove_by_hand(aims.data(), scene.targets.data(), count, columns);
                else
                    seek_by_hand(aims.data(), scene.targets.data(), count, columns);
            })
        .checksum([&] {
            uint64_t sum = values_sum(aims);
            for (const auto &column : places)
                sum += values_sum(column) - digest(column[0]);
            return sum;
        });
#if BENCH_ENTT
    entt::registry registry;
    add_entt(work, registry, scene, writes);
#endif
    work.items(count);
    work.calls(static_cast<int>(1'000'000 / total));
    work.repeats(13);
    work.target("cadre", "column pointers", 1.2);
    work.target("cadre", "EnTT storage.get", 0.5);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    bench::keep_freed_memory();
    suite.run("family of 8, 1M", [](auto &work) { movers(work, 1'000'000, Wear::none); });
    suite.run("family of 8, 10,000", [](auto &work) { movers(work, 10'000, Wear::none); });
    suite.run("family of 8, 64", [](auto &work) { movers(work, 64, Wear::none); });
    suite.run("family of 8, 10% of 1M free",
        [](auto &work) { movers(work, 1'000'000, Wear::holes); });
    suite.run("family of 8, 10% of 10,000 free",
        [](auto &work) { movers(work, 10'000, Wear::holes); });
    suite.run("family of 8, 10% of 100,000 free",
        [](auto &work) { movers(work, 100'000, Wear::holes); });
    suite.run("family of 8, 64 that come and go",
        [](auto &work) { movers(work, 64, Wear::churning); });
    suite.run("family lookup, 1M", [](auto &work) { lookups(work, 1'000'000, false); });
    suite.run("family lookup, 10,000", [](auto &work) { lookups(work, 10'000, false); });
    suite.run("family update, 1M", [](auto &work) { lookups(work, 1'000'000, true); });
    suite.run("family update, 10,000", [](auto &work) { lookups(work, 10'000, true); });
    return suite.finish();
}
