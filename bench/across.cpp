/* One system over several archetypes that share components, beside an array for each. */
#include "worlds.hpp"

#include <array>

CADRE_REFS(Ship, Rock, Shot, Mine);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity));
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity));
CADRE_ARCHETYPE(Shot, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity));
CADRE_ARCHETYPE(Mine, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity));

static void advance(Vec3 &position, const Vec3 &velocity)
{
    position.x += velocity.x;
    position.y += velocity.y;
    position.z += velocity.z;
}

CADRE_SYSTEM(move_by_match,
    CADRE_MATCH_ACROSS(movers, CADRE_WRITE_AS(Vec3, position), CADRE_READ_AS(Vec3, velocity)))
{
    for (uint32_t t = 0; t < movers.count; t++) {
        for (uint32_t i = 0; i < movers.tables[t].matches.count; i++)
            advance(CADRE_TABLE_AT(movers, position, t, i), CADRE_TABLE_AT(movers, velocity, t, i));
    }
}

static void advance_all(Vec3 *__restrict positions, const Vec3 *__restrict velocities, size_t count)
{
    for (size_t i = 0; i < count; i++)
        advance(positions[i], velocities[i]);
}

CADRE_SYSTEM(move_by_run,
    CADRE_MATCH_ACROSS(movers, CADRE_WRITE_AS(Vec3, position), CADRE_READ_AS(Vec3, velocity)))
{
    for (uint32_t t = 0; t < movers.count; t++) {
        for (uint32_t i = 0, run = 0; i < movers.tables[t].matches.count; i += run) {
            run = CADRE_TABLE_RUN(movers, t, i);
            advance_all(&CADRE_TABLE_AT(movers, position, t, i),
                &CADRE_TABLE_AT(movers, velocity, t, i), run);
        }
    }
}

namespace
{

constexpr std::array kinds = {"Ship", "Rock", "Shot", "Mine"};

struct Kind {
    std::vector<Vec3> positions, velocities;
};

/* A world whose every archetype has `all`, but for the slots in `freed`. */
World make_world(bool by_run, const Kind &all, const std::vector<uint32_t> &freed)
{
    World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Ship);
        CADRE_ADD_ARCHETYPE(schema, Rock);
        CADRE_ADD_ARCHETYPE(schema, Shot);
        CADRE_ADD_ARCHETYPE(schema, Mine);
        if (by_run)
            CADRE_ADD_SYSTEM(schema, move_by_run);
        else
            CADRE_ADD_SYSTEM(schema, move_by_match);
    });
    const std::array<const void *, 2> columns = {all.positions.data(), all.velocities.data()};
    const cadre_row row = {columns.data(), 2};
    for (const char *name : kinds) {
        const cadre_archetype kind = cadre_resolve_archetype(world.get(), name, nullptr);
        bench::require(cadre_create_many(world.get(), kind,
                           static_cast<uint32_t>(all.positions.size()), &row, nullptr) == CADRE_OK,
            "no entities");
        for (const uint32_t slot : freed)
            cadre_delete(world.get(), kind, slot);
    }
    bench::require(cadre_flush(world.get()) == CADRE_OK, "the flush failed");
    return world;
}

struct Arrays {
    bench::aligned_array<Vec3> positions, velocities;

    explicit Arrays(const Kind &kind)
        : positions(kind.positions.size()), velocities(kind.velocities.size())
    {
        std::ranges::copy(kind.positions, positions.data());
        std::ranges::copy(kind.velocities, velocities.data());
    }
};

uint64_t checksum(const Vec3 *positions, uint32_t count)
{
    return bench::hash(positions, count * sizeof(Vec3));
}

uint64_t checksum(cadre_world *world, uint32_t alive)
{
    uint64_t sum = 0;
    std::vector<Vec3> positions(alive);
    for (const cadre_component position :
        {CADRE_COMPONENT_OF(world, Ship, position), CADRE_COMPONENT_OF(world, Rock, position),
            CADRE_COMPONENT_OF(world, Shot, position), CADRE_COMPONENT_OF(world, Mine, position)}) {
        cadre_column_copy(world, position, 0, nullptr, positions.data(), alive);
        sum += checksum(positions.data(), alive);
    }
    return sum;
}

void movers(bench::workload &work, uint32_t total, uint32_t percent_free)
{
    const uint32_t each = work.size(total) / kinds.size() + 1;
    bench::rng random;
    Kind all, alive;
    std::vector<uint32_t> freed;
    for (uint32_t slot = 1; slot <= each; slot++) {
        all.positions.push_back({random.unit(), random.unit(), random.unit()});
        all.velocities.push_back({random.unit(), random.unit(), random.unit()});
        if (random.below(100) < percent_free) {
            freed.push_back(slot);
            continue;
        }
        alive.positions.push_back(all.positions.back());
        alive.velocities.push_back(all.velocities.back());
    }
    const auto count = static_cast<uint32_t>(alive.positions.size());
    const std::array worlds = {make_world(false, all, freed), make_world(true, all, freed)};
    std::vector<Arrays> arrays(kinds.size(), Arrays(alive));

    work.items(count * kinds.size());
    work.calls(static_cast<int>(2'000'000 / total));
    work.repeats(25);
    for (const World &owner : worlds) {
        cadre_world *const world = owner.get();
        work.add(&owner == worlds.data() ? "cadre, by match" : "cadre, by run",
                [world] { bench::require(cadre_tick(world) == CADRE_OK, "tick failed"); })
            .checksum([=] { return checksum(world, count); });
    }
    work.add("arrays",
            [&] {
                for (Arrays &kind : arrays)
                    advance_all(kind.positions.data(), kind.velocities.data(), count);
            })
        .checksum([&] {
            uint64_t sum = 0;
            for (Arrays &kind : arrays)
                sum += checksum(kind.positions.data(), count);
            return sum;
        });
    work.target("cadre, by match", "arrays", percent_free ? 0 : 3);
    work.target("cadre, by run", "arrays", percent_free ? 0 : 1.1);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("across 4 archetypes, 10,000", [](auto &work) { movers(work, 10'000, 0); });
    suite.run("across 4 archetypes, 100,000", [](auto &work) { movers(work, 100'000, 0); });
    suite.run("across 4 archetypes, 1% of 10,000 free",
        [](auto &work) { movers(work, 10'000, 1); });
    suite.run("across 4 archetypes, 10% of 10,000 free",
        [](auto &work) { movers(work, 10'000, 10); });
    return suite.finish();
}
