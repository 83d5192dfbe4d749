/* A loop over one key of an isotope, and the memory of sparse storage. */
#include "worlds.hpp"

#include <unordered_map>

CADRE_REFS(Unit);
CADRE_STRUCT(Record, CADRE_ARRAY(uint32_t, words, 64));
CADRE_ARCHETYPE(Unit);
CADRE_EXTENSION(Ordinary, Unit, CADRE_REQUIRED(float, health));
CADRE_EXTENSION(Keyed, Unit, CADRE_ISOTOPE(float, attribute));
CADRE_EXTENSION(Goods, Unit, CADRE_ISOTOPE(float, stock, .sparse = true));
CADRE_EXTENSION(Records, Unit, CADRE_OPTIONAL(Record, record, .sparse = true));

CADRE_EACH(heal, Unit, CADRE_WRITE(health))
{
    *health += 1;
}

CADRE_EACH(heal_key, Unit, CADRE_WRITE_ISOTOPE(attribute, 0, health))
{
    *health += 1;
}

namespace
{

constexpr uint32_t health_key = 1234;

void succeed(cadre_status status)
{
    bench::require(status == CADRE_OK, cadre_status_text(status));
}

World units(uint32_t count, void (*declare)(cadre_schema *))
{
    World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Unit);
        declare(schema);
    });
    succeed(CADRE_CREATE_MANY(world.get(), Unit, count, nullptr));
    return world;
}

double bytes(const World &world)
{
    const cadre_archetype_info info =
        cadre_archetype_describe(world.get(), CADRE_ARCHETYPE_OF(world.get(), Unit));
    return static_cast<double>(info.value_bytes + info.bookkeeping_bytes);
}

template <typename Read> uint64_t total(uint32_t count, Read read)
{
    uint64_t sum = 0;
    for (uint32_t slot = 1; slot <= count; slot++)
        sum += static_cast<uint64_t>(read(UnitRef{slot})) * slot;
    return sum;
}

void one_key(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const World ordinary = units(count, [](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Ordinary);
        CADRE_ADD_SYSTEM(schema, heal);
    });
    const World keyed = units(count, [](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Keyed);
        CADRE_ADD_SYSTEM(schema, heal_key, .keys = &health_key, .key_count = 1);
    });
    std::vector<std::unordered_map<uint32_t, float>> maps(count);
    for (uint32_t i = 0; i < count; i++) {
        const auto value = static_cast<float>(i % 100);
        succeed(CADRE_SET(ordinary.get(), Unit, health, UnitRef{i + 1}, value));
        for (const uint32_t key : {7U, health_key, 90'000U}) {
            succeed(CADRE_SET_ISOTOPE(keyed.get(), Unit, attribute, key, UnitRef{i + 1}, value));
            maps[i][key] = value;
        }
    }
    work.items(count);
    work.calls(10);
    work.add("one key", [&] { succeed(cadre_tick(keyed.get())); }).checksum([&] {
        return total(count, [&](UnitRef unit) {
            return *CADRE_GET_ISOTOPE(keyed.get(), Unit, attribute, health_key, unit);
        });
    });
    work.add("ordinary component", [&] { succeed(cadre_tick(ordinary.get())); }).checksum([&] {
        return total(count,
            [&](UnitRef unit) { return *CADRE_GET(ordinary.get(), Unit, health, unit); });
    });
    work.add("a hash map per entity",
            [&] {
                for (auto &map : maps)
                    map.find(health_key)->second += 1;
            })
        .checksum([&] {
            return total(count, [&](UnitRef unit) { return maps[unit.slot - 1][health_key]; });
        });
    work.target("one key", "ordinary component", 1.1);
    work.target("one key", "a hash map per entity", 0.1);
    work.measure();
}

void many_keys(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const World world =
        units(count, [](cadre_schema *schema) { CADRE_ADD_EXTENSION(schema, Goods); });
    bench::rng random;
    for (uint32_t key = 0; key < 1000; key++) {
        for (uint32_t i = 0; i < std::max(count / 10'000, 1U); i++)
            succeed(CADRE_SET_ISOTOPE(world.get(), Unit, stock, key,
                UnitRef{1 + random.below(count)}, 1.0F));
    }
    work.report("MB for each 1M entities", bytes(world) / count, 16);
}

void large_values(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const World bare = units(count, [](cadre_schema *) {});
    const World world =
        units(count, [](cadre_schema *schema) { CADRE_ADD_EXTENSION(schema, Records); });
    bench::rng random;
    for (uint32_t i = 0; i < count / 100 + 1; i++)
        succeed(CADRE_ADD(world.get(), Unit, record, UnitRef{1 + random.below(count)}));
    const double values =
        double{sizeof(Record)} * CADRE_QUERY_COUNT(world.get(), Unit, CADRE_WITH(record));
    work.report("its memory / its values", (bytes(world) - bytes(bare)) / values, 1.5);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("a loop over one key of three, 1M", one_key);
    suite.run("1,000 sparse keys, each on 100 of 1M", many_keys);
    suite.run("a sparse 256-byte component on 1% of 1M", large_values);
    return suite.finish();
}
