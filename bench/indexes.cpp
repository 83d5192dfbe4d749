/* Finding by value, beside a std::unordered_map that is kept up by hand. */
#include "worlds.hpp"

#include <string_view>
#include <unordered_map>

CADRE_REFS(Item, Person);

CADRE_ARCHETYPE(Item,
    CADRE_REQUIRED(uint32_t, code),
    CADRE_REQUIRED(uint32_t, wanted));

CADRE_ARCHETYPE(Person,
    CADRE_REQUIRED(cadre_string, name));

CADRE_STRUCT(Total, CADRE_FIELD(uint64_t, sum));

CADRE_EACH(seek, Item, CADRE_READ(wanted), CADRE_FINDS(Item, code, items),
    CADRE_SUM_GLOBAL(Total, total, .afresh = true))
{
    const ItemList found = CADRE_FIND(items, Item, code, *wanted);
    total->sum += found.count ? found.refs[0].slot : 0;
}

template <typename List> static uint32_t first_of(List list)
{
    return list.count ? list.refs[0].slot : 0;
}

template <typename Map, typename Key> static uint32_t first_of(const Map &map, const Key &key)
{
    const auto found = map.find(key);
    return found != map.end() ? found->second : 0;
}

/* One to one. */
static uint32_t scatter(uint32_t number)
{
    number *= 0x2C1B3C6DU;
    return (number ^ number >> 15) * 0x297A2D39U;
}

/* Too many for the branch predictor to learn. */
static std::vector<uint32_t> draws(const bench::workload &work, uint32_t bound)
{
    bench::rng random;
    std::vector<uint32_t> numbers(work.size(200'000));
    for (uint32_t &number : numbers)
        number = random.below(bound);
    return numbers;
}

static World items(bool seeks)
{
    return world_of([=](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Item);
        CADRE_ADD_INDEX(schema, Item, code);
        CADRE_ADD_GLOBAL(schema, Total);
        if (seeks)
            CADRE_ADD_SYSTEM(schema, seek);
    });
}

using NumberMap = std::unordered_map<uint32_t, uint32_t>;

/* One in nine finds nothing. Counts are the map's best case, as its hash of one is the number. */
static void integers(bench::workload &work, uint32_t nominal, bool counts)
{
    const uint32_t count = work.size(nominal);
    const World world = items(false);
    NumberMap map;
    map.reserve(count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t code = counts ? i : scatter(i);
        map[code] = CADRE_CREATE(world.get(), Item, .code = code).slot;
    }
    std::vector<uint32_t> codes = draws(work, count + count / 8);
    for (uint32_t &code : codes)
        code = counts ? code : scatter(code);
    work.items(codes.size());
    bench::add_summer(work, "cadre", codes, [host = world.get()](uint32_t code) {
        return first_of(CADRE_FIND(host, Item, code, code));
    });
    bench::add_summer(work, "unordered_map", codes,
        [&](uint32_t code) { return first_of(map, code); });
    work.target("cadre", "unordered_map", 1);
    work.measure();
}

static void in_a_system(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    const World world = items(true);
    NumberMap map;
    map.reserve(count);
    std::vector<uint32_t> codes = draws(work, count + count / 8);
    codes.resize(count);
    for (uint32_t i = 0; i < count; i++) {
        codes[i] = scatter(codes[i]);
        map[scatter(i)] =
            CADRE_CREATE(world.get(), Item, .code = scatter(i), .wanted = codes[i]).slot;
    }
    work.items(count);
    work.add("cadre", [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return CADRE_GET_GLOBAL(world.get(), Total)->sum;
    });
    bench::add_summer(work, "unordered_map", codes,
        [&](uint32_t code) { return first_of(map, code); });
    work.target("cadre", "unordered_map", 1);
    work.measure();
}

/* Before each `finds` finds, one entity gets a value that none has had. */
static void integer_churn(bench::workload &work, uint32_t nominal, uint32_t finds)
{
    const uint32_t count = work.size(nominal);
    const World world = items(false);
    NumberMap map;
    map.reserve(count);
    std::vector<uint32_t> own(count), theirs(count);
    for (uint32_t i = 0; i < count; i++) {
        own[i] = theirs[i] = scatter(i);
        map[own[i]] = CADRE_CREATE(world.get(), Item, .code = own[i]).slot;
    }
    const std::vector<uint32_t> order = draws(work, count);
    work.items(order.size());
    work.repeats(5);
    uint32_t fresh[2] = {count, count}, due[2] = {1, 1}, last[2] = {0, 0};
    bench::add_summer(work, "cadre", order, [&, host = world.get()](uint32_t i) {
        if (--due[0] == 0) {
            due[0] = finds;
            CADRE_SET(host, Item, code, ItemRef{last[0] + 1}, own[last[0]] = scatter(fresh[0]++));
        }
        return first_of(CADRE_FIND(host, Item, code, own[last[0] = i]));
    });
    bench::add_summer(work, "unordered_map", order, [&](uint32_t i) {
        if (--due[1] == 0) {
            due[1] = finds;
            auto node = map.extract(theirs[last[1]]);
            node.key() = theirs[last[1]] = scatter(fresh[1]++);
            map.insert(std::move(node));
        }
        return first_of(map, theirs[last[1] = i]);
    });
    work.target("cadre", "unordered_map", 1);
    work.measure();
}

struct TextHash {
    using is_transparent = void;

    size_t operator()(std::string_view text) const
    {
        return std::hash<std::string_view>()(text);
    }
};

using TextMap = std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>>;

/* Short enough to lie inside the map's nodes. With `finds`, one entity in that many finds is
 * renamed: each has two names. */
static void strings(bench::workload &work, uint32_t nominal, uint32_t finds)
{
    const uint32_t count = work.size(nominal);
    const World world = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Person);
        CADRE_ADD_INDEX(schema, Person, name);
    });
    std::vector<std::string> names;
    for (uint32_t i = 0; i < 2 * count; i++)
        names.push_back("user" + std::to_string(scatter(i)));
    TextMap map;
    map.reserve(count);
    for (uint32_t i = 0; i < count; i++) {
        cadre_string name = {};
        succeed(world, cadre_string_set(&name, names[i].c_str()));
        map[names[i]] = CADRE_CREATE(world.get(), Person, .name = name).slot;
    }
    const std::vector<uint32_t> order = draws(work, count);
    work.items(order.size());
    work.repeats(5);
    std::vector<bool> own(count), theirs(count);
    uint32_t due[2] = {1, 1};
    bench::add_summer(work, "cadre", order, [&, host = world.get()](uint32_t i) {
        if (finds != 0 && --due[0] == 0) {
            due[0] = finds;
            own[i].flip();
            cadre_string_set(CADRE_EDIT(host, Person, name, PersonRef{i + 1}),
                names[i + own[i] * count].c_str());
        }
        return first_of(CADRE_FIND_TEXT(host, Person, name, names[i + own[i] * count].c_str()));
    });
    std::vector<std::string> column(names.begin(), names.begin() + count);
    bench::add_summer(work, "unordered_map", order, [&](uint32_t i) {
        if (finds != 0 && --due[1] == 0) {
            due[1] = finds;
            theirs[i].flip();
            auto node = map.extract(column[i]);
            node.key() = column[i] = names[i + theirs[i] * count].c_str();
            map.insert(std::move(node));
        }
        return first_of(map, std::string_view(names[i + theirs[i] * count].c_str()));
    });
    work.target("cadre", "unordered_map", 1);
    work.measure();
}

static void creating(bench::workload &work)
{
    const uint32_t count = work.size(200'000);
    World world = items(false);
    NumberMap map;
    std::vector<uint32_t> column;
    const std::vector<uint32_t> order = draws(work, count);
    uint64_t sums[2] = {0, 0};
    work.items(order.size());
    work.repeats(5);
    work.add("cadre",
            [&] {
                for (const uint32_t i : order) {
                    const uint32_t slot = first_of(CADRE_FIND(world.get(), Item, code, scatter(i)));
                    sums[0] +=
                        slot ? slot : CADRE_CREATE(world.get(), Item, .code = scatter(i)).slot;
                }
            })
        .setup([&] { world = items(false); })
        .checksum([&] { return sums[0]; });
    work.add("unordered_map",
            [&] {
                for (const uint32_t i : order) {
                    const auto [place, added] = map.try_emplace(scatter(i), column.size() + 1);
                    if (added)
                        column.push_back(scatter(i));
                    sums[1] += place->second;
                }
            })
        .setup([&] {
            map = NumberMap();
            column = {};
        })
        .checksum([&] { return sums[1]; });
    work.target("cadre", "unordered_map", 1);
    work.measure();
}

/* There is no peer: a map of vectors would not keep them in order. */
static void one_value(bench::workload &work)
{
    const uint32_t count = work.size(1'000'000);
    const World world = items(false);
    cadre_world *const host = world.get();
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(host, Item, .code = 0);
    bench::rng random;
    uint32_t fresh = 2;
    const auto add = [&](const char *name, auto step) {
        work.add(name,
                [step] {
                    for (uint32_t i = 0; i < 100; i++)
                        step();
                })
            .setup([&] { bench::keep(CADRE_FIND(host, Item, code, 0)); });
    };
    work.items(100);
    add("the first leaves, and they are found",
        [&] { CADRE_SET(host, Item, code, CADRE_FIND(host, Item, code, 0).refs[0], 1); });
    add("one is created, and they are found", [&] {
        CADRE_CREATE(host, Item, .code = 0);
        bench::keep(CADRE_FIND(host, Item, code, 0));
    });
    add("any leaves, and is found", [&] {
        CADRE_SET(host, Item, code, ItemRef{1 + random.below(count)}, ++fresh);
        bench::keep(CADRE_FIND(host, Item, code, fresh));
    });
    add("any leaves, and they are found", [&] {
        CADRE_SET(host, Item, code, ItemRef{1 + random.below(count)}, ++fresh);
        bench::keep(CADRE_FIND(host, Item, code, 0));
    });
    work.measure();
}

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    for (const uint32_t count : {1'000U, 1'000'000U}) {
        const std::string size = count == 1'000 ? ", 1,000" : ", 1M";
        suite.run("integers" + size, [&](auto &work) { integers(work, count, false); });
        suite.run("integers from 0 up" + size, [&](auto &work) { integers(work, count, true); });
        suite.run("strings" + size, [&](auto &work) { strings(work, count, 0); });
        for (const uint32_t finds : {10U, 1U}) {
            const std::string churn = finds == 1 ? "each find" : "each 10 finds";
            suite.run("integers, a change for " + churn + size,
                [&](auto &work) { integer_churn(work, count, finds); });
            suite.run("strings, a change for " + churn + size,
                [&](auto &work) { strings(work, count, finds); });
        }
    }
    suite.run("integers in a system, 100,000", in_a_system);
    suite.run("find or create, 200,000", creating);
    suite.run("one value shared by 1M", one_value);
    return suite.finish();
}
