/* Saving to memory and loading from it, beside EnTT's snapshot API and a bare memcpy.
 *
 * EnTT gets the fastest archive there can be: memcpy into a buffer that is large enough, with no
 * checksum and no checks. cadre loads over the state of an earlier load. EnTT needs an empty
 * registry: emptying it is not timed, and keeps its memory. */
#include "peer.hpp"
#include "worlds.hpp"

#include <cstring>

CADRE_REFS(Body);
CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Health, CADRE_FIELD(int32_t, points));
CADRE_STRUCT(Mind, CADRE_FIELD(float, fear), CADRE_FIELD(bool, awake));
CADRE_ARCHETYPE(Body,
    CADRE_REQUIRED(Position, position),
    CADRE_REQUIRED(Velocity, velocity),
    CADRE_REQUIRED(Health, health),
    CADRE_OPTIONAL(Mind, mind),
    CADRE_OPTIONAL(BodyRef, target, .on_delete = CADRE_CLEAR));

namespace
{

struct row {
    Position position;
    Velocity velocity;
    Health health;
    bool thinks; /* has a Mind, whose type has padding, and a target */
    bool dies;
};

/* A mixed world has optionals on half of its entities, and a tenth of its slots free. */
std::vector<row> make_rows(uint32_t count, bool mixed)
{
    bench::rng random;
    std::vector<row> rows(count);
    for (row &one : rows) {
        one.position = {random.unit(), random.unit(), random.unit()};
        one.velocity = {random.unit(), random.unit(), random.unit()};
        one.health = {static_cast<int32_t>(random.next() % 100)};
        one.thinks = mixed && random.unit() < 0.5F;
        one.dies = mixed && random.unit() < 0.1F;
    }
    return rows;
}

uint64_t digest(const Position &position, const Velocity &velocity, Health health, const Mind *mind)
{
    return bench::hash(&position, sizeof position, bench::hash(&velocity, sizeof velocity)) +
           static_cast<uint64_t>(health.points) + (mind && mind->awake ? 1000 : 0);
}

World make_world(const std::vector<row> &rows)
{
    World owner = world_of([&](cadre_schema *schema) { CADRE_ADD_ARCHETYPE(schema, Body); });
    cadre_world *world = owner.get();
    for (const row &one : rows) {
        const BodyRef body = CADRE_CREATE(world, Body, .position = one.position,
            .velocity = one.velocity, .health = one.health);
        if (one.thinks) {
            CADRE_SET(world, Body, mind, body, Mind{one.position.x, true});
            CADRE_SET(world, Body, target, body, body);
        }
        if (one.dies)
            CADRE_DELETE(world, Body, body);
    }
    bench::require(cadre_flush(world) == CADRE_OK, "flushing");
    return owner;
}

uint64_t digest(cadre_world *world)
{
    uint64_t sum = 0;
    const BodyList bodies = CADRE_QUERY(world, Body, CADRE_WITH(position));
    for (uint32_t i = 0; i < bodies.count; i++) {
        const BodyRef body = bodies.refs[i];
        sum +=
            digest(*CADRE_GET(world, Body, position, body), *CADRE_GET(world, Body, velocity, body),
                *CADRE_GET(world, Body, health, body), CADRE_GET(world, Body, mind, body));
    }
    return sum;
}

#if BENCH_ENTT
struct Target {
    entt::entity entity;
};

template <typename Snapshot, typename Archive> void transfer(Snapshot &&snapshot, Archive archive)
{
    snapshot.template get<entt::entity>(archive)
        .template get<Position>(archive)
        .template get<Velocity>(archive)
        .template get<Health>(archive)
        .template get<Mind>(archive)
        .template get<Target>(archive);
}

void fill(entt::registry &registry, const std::vector<row> &rows)
{
    std::vector<entt::entity> doomed;
    for (const row &one : rows) {
        const entt::entity entity = registry.create();
        registry.emplace<Position>(entity, one.position);
        registry.emplace<Velocity>(entity, one.velocity);
        registry.emplace<Health>(entity, one.health);
        if (one.thinks) {
            registry.emplace<Mind>(entity, one.position.x, true);
            registry.emplace<Target>(entity, entity);
        }
        if (one.dies)
            doomed.push_back(entity);
    }
    registry.destroy(doomed.begin(), doomed.end());
}

uint64_t digest(const entt::registry &registry)
{
    uint64_t sum = 0;
    for (auto [entity, position, velocity, health] :
        registry.view<Position, Velocity, Health>().each())
        sum += digest(position, velocity, health, registry.try_get<Mind>(entity));
    return sum;
}
#endif

enum class phase {
    save,
    load,
    both
};

void measure(bench::workload &work, uint32_t nominal, bool mixed, phase timed)
{
    const std::vector<row> rows = make_rows(work.size(nominal), mixed);
    work.items(rows.size());

    /* The untimed half runs around the timed one, so that each checksum covers both. */
    const auto add = [&](const char *name, std::function<void()> save, std::function<void()> load,
                         std::function<void()> empty, std::function<uint64_t()> checksum) {
        save();
        load();
        work.add(name,
                [=] {
                    if (timed != phase::load)
                        save();
                    if (timed != phase::save)
                        load();
                })
            .setup(empty)
            .checksum([=] {
                empty();
                load();
                return checksum();
            });
    };

    const World source = make_world(rows), copy = make_world({});
    size_t size = 0;
    cadre_save_memory(source.get(), nullptr, 0, &size);
    std::vector<unsigned char> bytes(size);
    add(
        "cadre",
        [&] {
            bench::require(cadre_save_memory(source.get(), bytes.data(), size, &size) == CADRE_OK,
                "saving");
        },
        [&] {
            bench::require(cadre_load_memory(copy.get(), bytes.data(), size, nullptr) == CADRE_OK,
                "loading");
        },
        [] {}, [&] { return digest(copy.get()); });

#if BENCH_ENTT
    entt::registry registry, restored;
    fill(registry, rows);
    std::vector<unsigned char> archive(rows.size() * 80 + 100);
    add(
        "EnTT snapshot",
        [&] { transfer(entt::snapshot{registry}, output_archive{archive.data()}); },
        [&] { transfer(entt::snapshot_loader{restored}, input_archive{archive.data()}); },
        [&] {
            restored.clear();
            restored.storage<entt::entity>().clear();
        },
        [&] { return digest(restored); });
    work.target("cadre", "EnTT snapshot", mixed && timed == phase::save ? 0.7 : 0.2);
#endif

    std::vector<unsigned char> from(size, 1), to(size, 2);
    work.add("memcpy of the save", [&] {
        std::memcpy(to.data(), from.data(), size);
        if (timed == phase::both)
            std::memcpy(from.data(), to.data(), size);
        bench::keep(to[size / 2]);
    });
    work.compare("cadre", "memcpy of the save");
    work.measure();
}

/* The same 1,000 entities, with and without two million freed ones after them. The free slots cost
 * the save nothing, but the world still has a generation for each, which is read or written. */
void measure_shrunk(bench::workload &work, phase timed)
{
    const uint32_t left = 1000;
    work.items(left);
    std::vector<World> worlds;
    std::deque<std::vector<unsigned char>> saves;
    for (const bool shrunk : {true, false}) {
        std::vector<row> rows = make_rows(left + (shrunk ? work.size(2'000'000) : 0), false);
        for (size_t i = left; i < rows.size(); i++)
            rows[i].dies = true;
        cadre_world *world = worlds.emplace_back(make_world(rows)).get();
        size_t size = 0;
        cadre_save_memory(world, nullptr, 0, &size);
        unsigned char *bytes = saves.emplace_back(size).data();
        const auto run = [=](phase step) {
            size_t saved = 0;
            bench::require((step == phase::save
                                   ? cadre_save_memory(world, bytes, size, &saved)
                                   : cadre_load_memory(world, bytes, size, nullptr)) == CADRE_OK,
                "saving or loading");
        };
        run(phase::save);
        work.add(shrunk ? "cadre, once 2M" : "cadre", [=] { run(timed); }).checksum([=] {
            return digest(world);
        });
    }
    work.compare("cadre, once 2M", "cadre");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    const std::pair<const char *, phase> phases[] = {
        {"save", phase::save}, {"load", phase::load}, {"save and load", phase::both}};
    for (const bool mixed : {false, true}) {
        for (const uint32_t count : {100'000U, 1'000'000U}) {
            for (const auto &timed : phases) {
                const std::string name = std::string(timed.first) +
                                         (mixed ? ", mixed, " : ", packed, ") +
                                         (count == 100'000 ? "100k" : "1M");
                suite.run(name,
                    [&](bench::workload &work) { measure(work, count, mixed, timed.second); });
            }
        }
    }
    suite.run("save, shrunk, 1k", [](bench::workload &work) { measure_shrunk(work, phase::save); });
    suite.run("load, shrunk, 1k", [](bench::workload &work) { measure_shrunk(work, phase::load); });
    return suite.finish();
}
