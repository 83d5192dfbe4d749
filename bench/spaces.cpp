/* Spaces: a neighbour pass over moving points, index included, against a cell list and a k-d tree.
 *
 * Each point sums the offsets of about ten neighbours, and then moves. The checksum is the count of
 * pairs, since the contenders add floats in different orders. */
#include "harness.hpp"

#include <cadre/cadre.h>
#include <cmath>

#if __has_include(<nanoflann.hpp>)
#include <nanoflann.hpp>
#define BENCH_NANOFLANN 1
#else
#define BENCH_NANOFLANN 0
#endif

CADRE_REFS(Dot, Bird);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Sight, CADRE_FIELD(Vec2, pull), CADRE_FIELD(uint32_t, count));
CADRE_ARCHETYPE(Dot,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, velocity),
    CADRE_REQUIRED(Sight, sight));
CADRE_ARCHETYPE(Bird,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, velocity),
    CADRE_REQUIRED(Sight, sight));

namespace
{

constexpr float radius = 1, density = 3;

/* In sixty-fourths, so that no contender's rounding decides a pair. */
float coarse(float x)
{
    return std::floor(x * 64) / 64;
}

struct points {
    float side;
    std::vector<Vec2> positions, velocities;
    std::vector<Sight> sights;

    explicit points(uint32_t count) : side(std::ceil(std::sqrt(count / density))), sights(count)
    {
        bench::rng random;
        for (uint32_t i = 0; i < count; i++) {
            positions.push_back({coarse(random.unit() * side), coarse(random.unit() * side)});
            velocities.push_back({coarse(random.unit() / 4) - 0.125F,
                coarse(random.unit() / 4) - 0.125F});
        }
    }

    /* Row by row, as a program that cares for its caches would keep them. */
    void arrange()
    {
        std::vector<std::pair<Vec2, Vec2>> both;
        for (size_t i = 0; i < positions.size(); i++)
            both.emplace_back(positions[i], velocities[i]);
        std::sort(both.begin(), both.end(), [](const auto &a, const auto &b) {
            return std::pair(std::floor(a.first.y), a.first.x) <
                   std::pair(std::floor(b.first.y), b.first.x);
        });
        for (size_t i = 0; i < both.size(); i++)
            std::tie(positions[i], velocities[i]) = both[i];
    }

    void move()
    {
        for (size_t i = 0; i < positions.size(); i++)
            positions[i] = {positions[i].x + velocities[i].x, positions[i].y + velocities[i].y};
    }

    uint64_t pairs() const
    {
        uint64_t sum = 0;
        for (const Sight &sight : sights)
            sum += sight.count;
        return sum;
    }
};

/* It knows the bounds, visits the points in the order of their cells, and tests without a branch.
 */
struct cell_list : points {
    static constexpr float margin = 64;
    struct entry {
        Vec2 at;
        uint32_t index;
    };
    uint32_t width = static_cast<uint32_t>(side + 2 * margin);
    std::vector<uint32_t> starts = std::vector<uint32_t>(size_t{width} * width + 1);
    std::vector<uint32_t> cells = std::vector<uint32_t>(positions.size());
    std::vector<entry> entries = std::vector<entry>(positions.size());

    bool by_index; /* it visits them as they lie instead, as a system does */

    explicit cell_list(const points &from, bool as_they_lie = false)
        : points(from), by_index(as_they_lie)
    {
    }

    uint32_t cell_of(Vec2 at) const
    {
        return static_cast<uint32_t>(at.y + margin) * width + static_cast<uint32_t>(at.x + margin);
    }

    void tick()
    {
        std::fill(starts.begin(), starts.end(), 0);
        for (size_t i = 0; i < cells.size(); i++)
            starts[cells[i] = cell_of(positions[i])]++;
        for (size_t i = 1; i < starts.size(); i++)
            starts[i] += starts[i - 1];
        for (auto i = static_cast<uint32_t>(cells.size()); i-- > 0;)
            entries[--starts[cells[i]]] = {positions[i], i};
        if (by_index)
            look([&](uint32_t i) { return entry{positions[i], i}; });
        else
            look([&](uint32_t i) { return entries[i]; });
        move();
    }

    template <typename Pick> void look(Pick pick)
    {
        for (uint32_t turn = 0; turn < entries.size(); turn++) {
            const entry own = pick(turn);
            Sight sight = {};
            const uint32_t cell = cell_of(own.at);
            for (uint32_t row = cell - width; row <= cell + width; row += width) {
                for (uint32_t i = starts[row - 1], end = starts[row + 2]; i < end; i++) {
                    const float x = entries[i].at.x - own.at.x, y = entries[i].at.y - own.at.y;
                    const uint32_t hit = x * x + y * y <= radius * radius;
                    sight.pull.x += x * static_cast<float>(hit);
                    sight.pull.y += y * static_cast<float>(hit);
                    sight.count += hit;
                }
            }
            sights[own.index] = sight;
        }
    }
};

#if BENCH_NANOFLANN
/* With a result set that only adds up, and so neither stores nor sorts. */
struct kd_tree : points {
    using metric = nanoflann::L2_Simple_Adaptor<float, kd_tree>;

    struct adder {
        const kd_tree &all;
        Vec2 centre;
        Sight sight;

        static bool full()
        {
            return true;
        }

        static float worstDist()
        {
            return radius * radius + 0x1p-14F; /* it takes only what is nearer than this */
        }

        bool addPoint(float, uint32_t other)
        {
            sight.pull.x += all.positions[other].x - centre.x;
            sight.pull.y += all.positions[other].y - centre.y;
            sight.count++;
            return true;
        }
    };

    explicit kd_tree(const points &from) : points(from)
    {
    }

    size_t kdtree_get_point_count() const
    {
        return positions.size();
    }

    float kdtree_get_pt(size_t i, size_t axis) const
    {
        return axis == 0 ? positions[i].x : positions[i].y;
    }

    template <typename Box> bool kdtree_get_bbox(Box &) const
    {
        return false;
    }

    void tick()
    {
        const nanoflann::KDTreeSingleIndexAdaptor<metric, kd_tree, 2> tree(2, *this, {24});
        for (size_t i = 0; i < positions.size(); i++) {
            const float centre[2] = {positions[i].x, positions[i].y};
            adder sum = {*this, positions[i], {}};
            tree.findNeighbors(sum, centre, {});
            sights[i] = sum.sight;
        }
        move();
    }
};
#endif

#define SYSTEMS(A)                                                          \
    CADRE_EACH(look_##A, A, CADRE_READ(position), CADRE_WRITE(sight),       \
        CADRE_NEAR(A, position, others))                                    \
    {                                                                       \
        Sight seen = {};                                                    \
        CADRE_FOR_NEAR(other, A, position, others, *position, radius) {     \
            seen.pull.x += other.offset.x;                                  \
            seen.pull.y += other.offset.y;                                  \
            seen.count++;                                                   \
        }                                                                   \
        *sight = seen;                                                      \
    }                                                                       \
    CADRE_EACH(move_##A, A, CADRE_WRITE(position), CADRE_READ(velocity))    \
    {                                                                       \
        *position = {position->x + velocity->x, position->y + velocity->y}; \
    }

SYSTEMS(Dot)
SYSTEMS(Bird)

struct flock {
    cadre_world *world;
    uint32_t count;
    bool ids;

    flock(const points &from, bool with_ids, uint32_t threads, bool upkeep = true)
        : count(static_cast<uint32_t>(from.positions.size())), ids(with_ids)
    {
        cadre_schema *const schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Dot);
        CADRE_ADD_ARCHETYPE(schema, Bird);
        CADRE_ADD_SPACE(schema, Dot, position, .cell = radius);
        CADRE_ADD_SPACE(schema, Bird, position, .cell = radius);
        CADRE_ADD_SYSTEM(schema, look_Dot);
        CADRE_ADD_SYSTEM(schema, move_Dot);
        CADRE_ADD_SYSTEM(schema, look_Bird);
        CADRE_ADD_SYSTEM(schema, move_Bird);
        const cadre_world_desc desc = {.threads = threads};
        world = cadre_world_create(schema, &desc, nullptr);
        cadre_schema_destroy(schema);
        bench::require(world != nullptr, "making a world");
        bench::rng random;
        for (uint32_t i = 0; i < count; i++) {
            if (ids)
                CADRE_CREATE(world, Bird, .id = uint64_t{random.next()} << 32 | (i + 1),
                    .position = from.positions[i], .velocity = from.velocities[i]);
            else
                CADRE_CREATE(world, Dot, .position = from.positions[i],
                    .velocity = from.velocities[i]);
        }
        if (!upkeep)
            return;
        CADRE_SORT_SPATIAL(world, Dot, position);
        CADRE_SORT_SPATIAL(world, Bird, position);
        CADRE_UPKEEP_START(world, Dot, CADRE_BY_SPACE(position), 0.1);
        CADRE_UPKEEP_START(world, Bird, CADRE_BY_SPACE(position), 0.1);
    }

    flock(const flock &) = delete;

    ~flock()
    {
        cadre_world_destroy(world);
    }

    void tick() const
    {
        bench::require(cadre_tick(world) == CADRE_OK, "a tick");
    }

    uint64_t pairs() const
    {
        uint64_t sum = 0;
        for (uint32_t slot = 1; slot <= count; slot++)
            sum += ids ? CADRE_GET(world, Bird, sight, BirdRef{slot})->count
                       : CADRE_GET(world, Dot, sight, DotRef{slot})->count;
        return sum;
    }
};

template <typename Way> void enter(bench::workload &work, const char *name, Way &way)
{
    work.add(name, [&] { way.tick(); }).checksum([&] { return way.pairs(); });
}

void neighbour_pass(bench::workload &work, bool arranged)
{
    points start(work.size(1'000'000));
    flock plain(start, false, 1, arranged), named(start, true, 1, arranged);
    flock shared(start, true, 2, arranged);
    if (arranged)
        start.arrange();
    cell_list list(start), plodding(start, true);
    work.items(plain.count);
    work.repeats(5);
    enter(work, "cadre", plain);
    enter(work, "cadre, shuffled ids", named);
    enter(work, "cadre, shuffled ids, 2 threads", shared);
    enter(work, "cell list", list);
    enter(work, "cell list, visited by index", plodding);
    work.compare("cadre", "cell list, visited by index");
#if BENCH_NANOFLANN
    kd_tree tree(start);
    if (arranged) {
        enter(work, "nanoflann", tree);
        work.target("cadre", "nanoflann", 0.33);
    }
#endif
    work.target("cadre", "cell list", arranged ? 1.15 : 0);
    work.target("cadre, shuffled ids", "cell list", arranged ? 1.4 : 0);
    work.target("cadre, shuffled ids, 2 threads", "cadre, shuffled ids", 0.6);
    work.measure();
}

/* Each sample has enough ticks for upkeep to sort in it. */
void growth(bench::workload &work)
{
    const flock small(points(work.size(100'000)), true, 1);
    const flock large(points(work.size(1'000'000)), true, 1);
    work.repeats(1);
    work.calls(16);
    work.add("100,000", [&] { small.tick(); });
    work.add("1M", [&] { large.tick(); });
    work.measure();
    if (work.seconds("100,000") > 0)
        work.report("for each bird, 1M against 100,000",
            work.seconds("1M") / large.count / (work.seconds("100,000") / small.count), 1.5);
}

/* The same pass where the extent is far larger than the crowd. */
void far_apart(bench::workload &work)
{
    const points start(work.size(200'000));
    points outlier = start, islands = start;
    outlier.positions[0] = {1e30F, -1e30F};
    outlier.positions[1] = {NAN, INFINITY};
    for (size_t i = 0; i < islands.positions.size(); i++) {
        if (islands.positions[i].x > start.side / 2)
            islands.positions[i] = {islands.positions[i].x + 1e5F, islands.positions[i].y + 1e5F};
    }
    const flock together(start, false, 1), one(outlier, false, 1), two(islands, false, 1);
    work.items(together.count);
    work.repeats(5);
    work.add("together", [&] { together.tick(); });
    work.add("an outlier and a NaN", [&] { one.tick(); });
    work.add("two islands", [&] { two.tick(); });
    work.compare("an outlier and a NaN", "together");
    work.compare("two islands", "together");
    work.measure();
}

/* Bringing the index up to date, without searching it. */
void changes(bench::workload &work)
{
    const flock birds(points(work.size(1'000'000)), true, 1);
    const cadre_component position = CADRE_COMPONENT_OF(birds.world, Bird, position);
    bench::rng random;
    const auto nudge = [&](uint32_t count) {
        for (uint32_t i = 0; i < count; i++) {
            const BirdRef bird = {1 + (count == birds.count ? i : random.below(birds.count))};
            CADRE_EDIT(birds.world, Bird, position, bird)->x += 0.5F;
        }
    };
    const auto refresh = [&] { bench::keep(cadre_get_space(birds.world, position)); };
    work.add("all moved", refresh).setup([&] { nudge(birds.count); });
    work.add("100 moved", refresh).setup([&] { nudge(100); });
    work.add("one moved", refresh).setup([&] { nudge(1); });
    work.add("none moved", refresh);
    work.compare("100 moved", "all moved");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("neighbour pass, arranged, 1M", [](auto &work) { neighbour_pass(work, true); });
    suite.run("neighbour pass, unsorted, 1M", [](auto &work) { neighbour_pass(work, false); });
    suite.run("growth, with upkeep", growth);
    suite.run("far apart, 200,000", far_apart);
    suite.run("changes, 1M", changes);
    return suite.finish();
}
