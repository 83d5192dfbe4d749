/* Loops over worlds that have lived a while: free slots, and an optional on a few. */
#include "core.hpp"

namespace
{

template <typename T> inline void add(Position &position, const T &by)
{
    position.x += by.x;
    position.y += by.y;
    position.z += by.z;
}

CADRE_EACH(move, Body, CADRE_WRITE(position), CADRE_READ(velocity))
{
    add(*position, *velocity);
}

CADRE_EACH(hurry, Body, CADRE_WRITE(position), CADRE_READ(boost))
{
    add(*position, *boost);
}

template <typename T>
[[gnu::noinline]] void add_arrays(Position *__restrict positions, const T *__restrict by,
    size_t count)
{
    for (size_t i = 0; i < count; i++)
        add(positions[i], by[i]);
}

uint64_t sum_of(const Position *positions, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += digest(positions[i]);
    return sum;
}

uint64_t sum_of(const World &world, BodyList list)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < list.count; i++)
        sum += digest(*CADRE_GET(world.get(), Body, position, list.refs[i]));
    return sum;
}

void declare_move(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, move);
}

void declare_packed(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Body, .packed = true);
    declare_move(schema);
}

/* The free slots lie at random. */
World worn_world(void (*declare)(cadre_schema *), const Arrays &start, uint32_t percent)
{
    World world = empty_world(declare);
    bench::rng random{11};
    for (uint32_t i = 0; i < start.count();) {
        const BodyRef body = CADRE_CREATE(world.get(), Body, .position = start.positions[i],
            .velocity = start.velocities[i]);
        if (random.below(100) < percent)
            succeed(world, CADRE_DELETE(world.get(), Body, body));
        else
            i++;
    }
    succeed(world, cadre_flush(world.get()));
    return world;
}

void free_slots(bench::workload &work, uint32_t percent, double target)
{
    const Arrays start(work.size(10'000));
    Arrays arrays = start;
    const World plain = worn_world(declare_move, start, percent);
    const World packed = worn_world(declare_packed, start, percent);
    const auto enter = [&](const char *name, const World &world) {
        work.add(name, [&world] { succeed(world, cadre_tick(world.get())); }).checksum([&world] {
            return sum_of(world, CADRE_QUERY(world.get(), Body));
        });
    };
    enter("cadre", plain);
    enter("cadre, packed", packed);
    work.add("packed arrays",
            [&] { add_arrays(arrays.positions.data(), arrays.velocities.data(), start.count()); })
        .checksum([&] { return sum_of(arrays.positions.data(), start.count()); });
    work.items(start.count());
    work.calls(400);
    work.repeats(25);
    work.target("cadre", "packed arrays", target);
    work.target("cadre, packed", "packed arrays", 1.1);
    work.measure();
}

/* A tenth of the entities have a boost. The holders are the first of `order`. */
struct population {
    Arrays start;
    std::vector<uint32_t> order;
    uint32_t holders;

    explicit population(uint32_t count) : start(count), order(shuffled(count)), holders(count / 10)
    {
    }
};

constexpr Boost boost_value = {0.5F, 1, 2};

/* Also gives a weak reference to each entity, as they are about to move. */
World boosted_world(const population &people, bool grouped, std::vector<BodyWeak> &handles)
{
    World world = empty_world(grouped ? +[](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Body, .packed = true, .group_by = "boost");
        CADRE_ADD_EXTENSION(schema, Boosting);
        CADRE_ADD_SYSTEM(schema, hurry);
    } : +[](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Boosting);
        CADRE_ADD_SYSTEM(schema, hurry);
    });
    fill(world, people.start);
    for (uint32_t i = 0; i < people.holders; i++)
        succeed(world,
            CADRE_SET(world.get(), Body, boost, BodyRef{people.order[i] + 1}, boost_value));
    handles.clear();
    for (uint32_t i = 0; i < people.start.count(); i++)
        handles.push_back(CADRE_WEAK(world.get(), Body, BodyRef{i + 1}));
    succeed(world, cadre_flush(world.get()));
    return world;
}

void static_optional(bench::workload &work)
{
    const population people(work.size(1'000'000));
    bench::aligned_array<Position> positions(people.holders);
    bench::aligned_array<Boost> boosts(people.holders);
    for (uint32_t i = 0; i < people.holders; i++) {
        positions[i] = people.start.positions[people.order[i]];
        boosts[i] = boost_value;
    }
    std::vector<BodyWeak> handles;
    const World scattered = boosted_world(people, false, handles);
    const World grouped = boosted_world(people, true, handles);
    const auto enter = [&](const char *name, const World &world) {
        work.add(name, [&world] { succeed(world, cadre_tick(world.get())); }).checksum([&world] {
            return sum_of(world, CADRE_QUERY(world.get(), Body, CADRE_WITH(boost)));
        });
    };
    enter("cadre, scattered", scattered);
    enter("cadre, group_by", grouped);
    work.add("packed arrays", [&] { add_arrays(positions.data(), boosts.data(), people.holders); })
        .checksum([&] { return sum_of(positions.data(), people.holders); });
    work.items(people.holders);
    work.calls(20);
    work.repeats(21);
    work.compare("cadre, scattered", "packed arrays");
    work.target("cadre, group_by", "packed arrays", 1.1);
    work.measure();
}

/* Each tick 1% of the holders lose the boost, and as many others gain it. Going round `order`, the
 * holders are a window of it. */
class turnover
{
  public:
    explicit turnover(const population &people) : people_(people)
    {
    }

    /* Draws the next changes. Finding who changes is the game's work, so callers do it untimed. */
    template <typename Handle, typename Find>
    void draw(std::vector<Handle> &losers, std::vector<Handle> &gainers, Find find)
    {
        const size_t count = people_.order.size();
        losers.clear();
        gainers.clear();
        for (uint32_t i = 0; i < people_.holders / 100; i++, first_++) {
            losers.push_back(find(people_.order[first_ % count]));
            gainers.push_back(find(people_.order[(first_ + people_.holders) % count]));
        }
    }

  private:
    const population &people_;
    size_t first_ = 0;
};

struct changing_world {
    std::vector<BodyWeak> handles;
    World world;
    turnover changes;
    std::vector<BodyRef> losers, gainers;

    changing_world(const population &people, bool grouped)
        : world(boosted_world(people, grouped, handles)), changes(people)
    {
    }

    void draw()
    {
        changes.draw(losers, gainers,
            [&](uint32_t i) { return CADRE_UPGRADE(world.get(), Body, handles[i]); });
    }

    void tick()
    {
        for (const BodyRef body : losers)
            CADRE_REMOVE(world.get(), Body, boost, body);
        for (const BodyRef body : gainers)
            CADRE_SET(world.get(), Body, boost, body, boost_value);
        succeed(world, cadre_tick(world.get()));
    }
};

void changing_optional(bench::workload &work)
{
    const population people(work.size(1'000'000));
    changing_world scattered(people, false), grouped(people, true);
    const auto enter = [&](const char *name, changing_world &one) {
        work.add(name, [&one] { one.tick(); }).setup([&one] { one.draw(); }).checksum([&one] {
            return checksum(one.world);
        });
    };
    enter("cadre, scattered", scattered);
    enter("cadre, group_by", grouped);
#if BENCH_ENTT
    entt::registry registry;
    registry.group<Position, Boost>();
    fill(registry, people.start);
    auto &positions = registry.storage<Position>();
    auto &boosts = registry.storage<Boost>();
    for (uint32_t i = 0; i < people.holders; i++)
        boosts.emplace(entt::entity{people.order[i]}, boost_value);
    turnover changes(people);
    std::vector<entt::entity> losers, gainers;
    work.add("EnTT owning group",
            [&] {
                for (const entt::entity body : losers)
                    boosts.erase(body);
                for (const entt::entity body : gainers)
                    boosts.emplace(body, boost_value);
                /* The group's entities lead both storages, so their pages are walked side by side.
                 */
                constexpr size_t page = entt::component_traits<Position>::page_size;
                for (size_t first = 0; first < boosts.size(); first += page)
                    add_arrays(positions.raw()[first / page], boosts.raw()[first / page],
                        std::min(page, boosts.size() - first));
            })
        .setup([&] {
            /* A game would have looked them up too, which brings them into the cache. */
            changes.draw(losers, gainers, [&](uint32_t i) {
                bench::keep(positions.index(entt::entity{i}));
                return entt::entity{i};
            });
        })
        .checksum([&] { return checksum(registry); });
#endif
    work.items(people.holders);
    work.repeats(301);
    work.median();
    work.compare("cadre, scattered", "EnTT owning group");
    work.target("cadre, group_by", "EnTT owning group", 0.5);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("no free slot, 10k", [](bench::workload &work) { free_slots(work, 0, 1.05); });
    suite.run("1% of slots free, 10k", [](bench::workload &work) { free_slots(work, 1, 1.5); });
    suite.run("10% of slots free, 10k", [](bench::workload &work) { free_slots(work, 10, 2.5); });
    suite.run("a static optional on 10% of 1M", static_optional);
    suite.run("the same, with 1% of holders changing", changing_optional);
    return suite.finish();
}
