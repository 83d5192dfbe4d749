/* Snapshots and the hash, beside memcpy of the same data: ten components of 12 bytes. */
#include "harness.hpp"

#include <array>
#include <cadre/cadre.h>
#include <cstring>

CADRE_REFS(Particle);
CADRE_STRUCT(Triple, CADRE_FIELD(uint32_t, x), CADRE_FIELD(uint32_t, y), CADRE_FIELD(uint32_t, z));
CADRE_ARCHETYPE(Particle,
    CADRE_REQUIRED(Triple, c0),
    CADRE_REQUIRED(Triple, c1),
    CADRE_REQUIRED(Triple, c2),
    CADRE_REQUIRED(Triple, c3),
    CADRE_REQUIRED(Triple, c4),
    CADRE_REQUIRED(Triple, c5),
    CADRE_REQUIRED(Triple, c6),
    CADRE_REQUIRED(Triple, c7),
    CADRE_REQUIRED(Triple, c8),
    CADRE_REQUIRED(Triple, c9));

CADRE_EACH(write_first, Particle, CADRE_WRITE(c0))
{
    c0->x++;
}

CADRE_EACH(write_rest, Particle, CADRE_WRITE(c1), CADRE_WRITE(c2), CADRE_WRITE(c3), CADRE_WRITE(c4),
    CADRE_WRITE(c5), CADRE_WRITE(c6), CADRE_WRITE(c7), CADRE_WRITE(c8), CADRE_WRITE(c9))
{
    for (Triple *value : {c1, c2, c3, c4, c5, c6, c7, c8, c9})
        value->x++;
}

namespace
{

constexpr uint32_t column_count = 10;
using Columns = std::array<std::vector<Triple>, column_count>;

/* The state and its copy, as arrays. */
struct Arrays {
    Columns state, copy;

    explicit Arrays(uint32_t count)
    {
        bench::rng random;
        for (auto &column : state) {
            column.resize(count);
            for (Triple &value : column)
                value = {random.next(), random.next(), random.next()};
        }
        copy = state;
    }

    void write(uint32_t columns)
    {
        for (uint32_t i = 0; i < columns; i++) {
            for (Triple &value : state[i])
                value.x++;
        }
    }

    void transfer(bool restore)
    {
        for (uint32_t i = 0; i < column_count; i++)
            std::memcpy((restore ? state : copy)[i].data(), (restore ? copy : state)[i].data(),
                state[i].size() * sizeof(Triple));
    }

    uint64_t checksum(uint32_t columns) const
    {
        uint64_t sum = 0;
        for (uint32_t i = 0; i < columns; i++)
            sum += bench::hash(copy[i].data(), copy[i].size() * sizeof(Triple));
        return sum;
    }
};

/* The same as a world and its snapshot. */
struct Saved {
    cadre_world *world;
    cadre_snapshot *snapshot;

    Saved(const Arrays &arrays, bool write_all)
    {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Particle);
        CADRE_ADD_SYSTEM(schema, write_first);
        CADRE_ADD_SYSTEM(schema, write_rest, .disabled = !write_all);
        const cadre_world_desc desc = {.threads = 1};
        world = cadre_world_create(schema, &desc, nullptr);
        cadre_schema_destroy(schema);
        std::array<const void *, column_count> values{};
        for (uint32_t i = 0; i < column_count; i++)
            values[i] = arrays.state[i].data();
        const cadre_row row = {values.data(), column_count};
        succeed(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Particle),
            static_cast<uint32_t>(arrays.state[0].size()), &row, nullptr));
        snapshot = cadre_snapshot_create(world);
    }

    Saved(const Saved &) = delete;
    Saved &operator=(const Saved &) = delete;

    ~Saved()
    {
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
    }

    void succeed(cadre_status status) const
    {
        if (status != CADRE_OK)
            bench::require(false, cadre_last_error(world)->message);
    }

    void transfer(bool restore) const
    {
        succeed(restore ? cadre_snapshot_restore(world, snapshot)
                        : cadre_snapshot_take(world, snapshot));
    }

    /* Of what the snapshot holds. */
    uint64_t checksum(uint32_t columns) const
    {
        succeed(cadre_tick(world));
        transfer(true);
        const cadre_archetype particles = CADRE_ARCHETYPE_OF(world, Particle);
        uint64_t sum = 0;
        for (uint32_t i = 0; i < columns; i++)
            sum += bench::hash(cadre_get(world, cadre_component_at(world, particles, i), 0, 1),
                cadre_count(world, particles) * sizeof(Triple));
        return sum;
    }
};

void transfers(bench::workload &work, uint32_t nominal, bool restore)
{
    Arrays arrays(work.size(nominal));
    const Saved all(arrays, true);
    const Saved tenth(arrays, false);
    work.items(work.size(nominal));
    work.add("cadre, all written", [&] { all.transfer(restore); })
        .setup([&] { all.succeed(cadre_tick(all.world)); })
        .checksum([&] { return all.checksum(1); });
    work.add("cadre, a tenth written", [&] { tenth.transfer(restore); })
        .setup([&] { tenth.succeed(cadre_tick(tenth.world)); })
        .checksum([&] { return tenth.checksum(1); });
    work.add("memcpy", [&] { arrays.transfer(restore); })
        .setup([&] { arrays.write(column_count); })
        .checksum([&] { return arrays.checksum(1); });
    work.target("cadre, all written", "memcpy", 1.3);
    work.target("cadre, a tenth written", "cadre, all written", 0.25);
    work.measure();
    if (work.seconds("cadre, all written") > 0 && work.seconds("memcpy") > 0)
        bench::require(all.checksum(column_count) == arrays.checksum(column_count),
            "the copies differ");
}

void hashing(bench::workload &work, uint32_t nominal)
{
    Arrays arrays(work.size(nominal));
    const Saved saved(arrays, false);
    work.items(work.size(nominal));
    work.add("cadre_hash", [&] { bench::keep(cadre_hash(saved.world)); });
    work.add("memcpy", [&] { arrays.transfer(false); });
    work.target("cadre_hash", "memcpy", 4);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    for (const uint32_t count : {100'000U, 1'000'000U}) {
        const std::string size = count == 100'000 ? ", 100k" : ", 1M";
        suite.run("take a snapshot" + size,
            [&](bench::workload &work) { transfers(work, count, false); });
        suite.run("restore a snapshot" + size,
            [&](bench::workload &work) { transfers(work, count, true); });
        suite.run("hash" + size, [&](bench::workload &work) { hashing(work, count); });
    }
    return suite.finish();
}
