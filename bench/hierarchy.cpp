/* World transforms through a hierarchy, and loops that follow a reference. */
#include "peer.hpp"
#include "worlds.hpp"

#include <numeric>

CADRE_REFS(Node, Group, Mesh, Wolf, Brain);
CADRE_FAMILY_REFS(Part, Group, Mesh);

/* (cosine, sine) is the direction of the x axis. */
CADRE_STRUCT(Transform, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, cosine),
    CADRE_FIELD(float, sine));

#define PLACED_BELOW(Ref)                                                                      \
    CADRE_OPTIONAL(Ref, parent, .on_delete = CADRE_CASCADE), CADRE_REQUIRED(Transform, local), \
        CADRE_REQUIRED(Transform, placed)

CADRE_ARCHETYPE(Node, PLACED_BELOW(NodeRef));
CADRE_ARCHETYPE(Group, PLACED_BELOW(PartRef));
CADRE_ARCHETYPE(Mesh, PLACED_BELOW(PartRef));
CADRE_FAMILY(Part, PLACED_BELOW(PartRef));

CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(uint32_t, rage));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(uint32_t, power), CADRE_OPTIONAL(BrainRef, brain, .owns = true));

static inline Transform compose(const Transform &outer, const Transform &inner)
{
    return {outer.x + outer.cosine * inner.x - outer.sine * inner.y,
        outer.y + outer.sine * inner.x + outer.cosine * inner.y,
        outer.cosine * inner.cosine - outer.sine * inner.sine,
        outer.sine * inner.cosine + outer.cosine * inner.sine};
}

CADRE_EACH(place, Node, CADRE_READ(local), CADRE_WRITE(placed),
    CADRE_FROM_PARENT(parent, placed, outer))
{
    *placed = outer ? compose(*outer, *local) : *local;
}

CADRE_EACH(place_parts, Part, CADRE_READ(local), CADRE_WRITE(placed),
    CADRE_FROM_PARENT(parent, placed, outer))
{
    *placed = outer ? compose(*outer, *local) : *local;
}

/* Stands for work that is worth a second thread, such as skinning. */
CADRE_EACH(place_slowly, Node, CADRE_READ(local), CADRE_WRITE(placed),
    CADRE_FROM_PARENT(parent, placed, outer))
{
    Transform result = outer ? *outer : *local;
    for (int i = 0; i < 16; i++)
        result = compose(result, *local);
    *placed = result;
}

CADRE_EACH(draw_power, Wolf, CADRE_WRITE(power), CADRE_READ_VIA(brain, Brain, rage))
{
    *power += *rage;
}

CADRE_EACH(seethe, Wolf, CADRE_READ(power), CADRE_WRITE_VIA(brain, Brain, rage))
{
    *rage += *power;
}

namespace
{

constexpr uint32_t none = UINT32_MAX;

/* Nodes in the order of their creation, in which a parent comes before its children. */
struct tree {
    std::vector<uint32_t> parents, depths;
    std::vector<Transform> locals;
    std::vector<std::vector<uint32_t>> levels;

    uint32_t size() const
    {
        return static_cast<uint32_t>(parents.size());
    }

    /* Quarter turns and whole steps, so that every contender rounds alike: not at all. */
    uint32_t add(uint32_t parent, bench::rng &random)
    {
        static const float turns[] = {1, 0, -1, 0, 1};
        const uint32_t turn = random.below(4), depth = parent == none ? 0 : depths[parent] + 1;
        levels.resize(std::max<size_t>(levels.size(), depth + 1));
        levels[depth].push_back(size());
        parents.push_back(parent);
        depths.push_back(depth);
        locals.push_back({static_cast<float>(random.below(5)), static_cast<float>(random.below(5)),
            turns[turn + 1], turns[turn]});
        return size() - 1;
    }
};

/* Levels of equal width. Each new node takes any depth, and any parent one above: the worst case
 * for a table as created, since neither a level nor a subtree lies together. */
tree grown_at_random(uint32_t count, uint32_t depth)
{
    tree made;
    bench::rng random;
    while (made.size() < count) {
        const uint32_t level = made.size() < depth ? made.size() : random.below(depth);
        const auto *above = level == 0 ? nullptr : &made.levels[level - 1];
        made.add(above ? (*above)[random.below(static_cast<uint32_t>(above->size()))] : none,
            random);
    }
    return made;
}

/* The same shape, created object by object: each node, and then all that is below it. */
tree built_by_object(uint32_t count, uint32_t depth)
{
    const tree shape = grown_at_random(count, depth);
    std::vector<std::vector<uint32_t>> children(count);
    std::vector<std::pair<uint32_t, uint32_t>> waiting; /* a node of `shape`, and its new parent */
    for (uint32_t i = 0; i < count; i++) {
        if (shape.parents[i] == none)
            waiting.emplace_back(i, none);
        else
            children[shape.parents[i]].push_back(i);
    }
    tree made;
    bench::rng random;
    while (!waiting.empty()) {
        const auto [node, parent] = waiting.back();
        waiting.pop_back();
        const uint32_t added = made.add(parent, random);
        for (const uint32_t child : children[node])
            waiting.emplace_back(child, added);
    }
    return made;
}

/* Adding zero gives -0 and 0 one form. */
uint64_t digest_of(Transform value)
{
    return digest(Transform{value.x + 0, value.y + 0, value.cosine + 0, value.sine + 0});
}

template <typename Values> uint64_t sum_of(const Values &values)
{
    uint64_t sum = 0;
    for (const Transform &value : values)
        sum += digest_of(value);
    return sum;
}

/* Breadth first, with each level in the order of its parents, and no test for a root. */
struct sorted_arrays {
    bench::aligned_array<uint32_t> parents;
    bench::aligned_array<Transform> locals, placed;
    size_t roots;

    explicit sorted_arrays(const tree &from) : placed(from.size()), roots(from.levels[0].size())
    {
        std::vector<uint32_t> places(from.size());
        for (std::vector<uint32_t> level : from.levels) {
            const auto above = [&](uint32_t node) {
                return from.parents[node] == none ? 0 : places[from.parents[node]];
            };
            std::ranges::stable_sort(level, {}, above);
            for (const uint32_t node : level) {
                places[node] = static_cast<uint32_t>(parents.size());
                parents.push_back(above(node));
                locals.push_back(from.locals[node]);
            }
        }
    }

    void place()
    {
        const uint32_t *const above = parents.data();
        const Transform *const inner = locals.data();
        Transform *const result = placed.data();
        std::copy_n(inner, roots, result);
        for (size_t i = roots, count = placed.size(); i < count; i++)
            result[i] = compose(result[above[i]], inner[i]);
    }
};

struct scene {
    World world;
    std::vector<NodeRef> refs; /* by the tree's numbers */

    explicit scene(const tree &from, uint32_t threads = 1, bool slowly = false)
        : world(world_of(
              [&](cadre_schema *schema) {
                  CADRE_ADD_ARCHETYPE(schema, Node);
                  slowly ? CADRE_ADD_SYSTEM(schema, place_slowly) : CADRE_ADD_SYSTEM(schema, place);
              },
              {.threads = threads}))
    {
        for (uint32_t i = 0; i < from.size(); i++) {
            refs.push_back(CADRE_CREATE(world.get(), Node, .local = from.locals[i]));
            if (from.parents[i] != none)
                adopt(i, from.parents[i]);
        }
        tick();
    }

    void adopt(uint32_t node, uint32_t parent)
    {
        CADRE_SET(world.get(), Node, parent, refs[node], refs[parent]);
    }

    void tick()
    {
        succeed(world, cadre_tick(world.get()));
    }

    scene &arrange()
    {
        std::vector<NodeWeak> weaks;
        for (const NodeRef ref : refs)
            weaks.push_back(CADRE_WEAK(world.get(), Node, ref));
        succeed(world, CADRE_SORT(world.get(), Node, CADRE_BY_DEPTH(parent)));
        for (size_t i = 0; i < refs.size(); i++)
            refs[i] = CADRE_UPGRADE(world.get(), Node, weaks[i]);
        tick();
        return *this;
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (const NodeRef ref : refs)
            total += digest_of(*CADRE_GET(world.get(), Node, placed, ref));
        return total;
    }

    void enter(bench::workload &work, const char *name)
    {
        work.add(name, [this] { tick(); }).checksum([this] { return sum(); });
    }
};

/* Nodes without children are meshes, and the others groups. */
struct mixed_scene {
    World world = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Group);
        CADRE_ADD_ARCHETYPE(schema, Mesh);
        CADRE_ADD_FAMILY(schema, Part);
        CADRE_ADD_SYSTEM(schema, place_parts);
    });
    std::vector<PartRef> refs;

    explicit mixed_scene(const tree &from)
    {
        cadre_world *const raw = world.get();
        std::vector<bool> inner(from.size());
        for (const uint32_t parent : from.parents) {
            if (parent != none)
                inner[parent] = true;
        }
        for (uint32_t i = 0; i < from.size(); i++) {
            const PartRef above = from.parents[i] == none ? PartRef{} : refs[from.parents[i]];
            const Transform local = from.locals[i];
            refs.push_back(inner[i] ? CADRE_WIDEN(Part, Group,
                                          CADRE_CREATE(raw, Group, .parent = CADRE_SOME(above),
                                              .local = local))
                                    : CADRE_WIDEN(Part, Mesh,
                                          CADRE_CREATE(raw, Mesh, .parent = CADRE_SOME(above),
                                              .local = local)));
        }
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (const PartRef ref : refs)
            total += digest_of(ref.member == CADRE_MEMBER(Part, Group)
                                   ? *CADRE_GET(world.get(), Group, placed, GroupRef{ref.slot})
                                   : *CADRE_GET(world.get(), Mesh, placed, MeshRef{ref.slot}));
        return total;
    }
};

void still(bench::workload &work, const tree &shape)
{
    sorted_arrays arrays(shape);
    scene created(shape), arranged(shape);
    mixed_scene mixed(shape);
    work.items(shape.size());
    work.calls(static_cast<int>(std::min(1'000'000 / shape.size(), 200U)) + 1);
    work.repeats(25);
    created.enter(work, "as created");
    arranged.arrange().enter(work, "arranged");
    work.add("a family of two, as created",
            [&] { succeed(mixed.world, cadre_tick(mixed.world.get())); })
        .checksum([&] { return mixed.sum(); });
    work.add("arrays", [&] { arrays.place(); }).checksum([&] { return sum_of(arrays.placed); });
    work.target("as created", "arrays", 3);
    work.target("arranged", "arrays", 1.2);
    work.compare("a family of two, as created", "arrays");
    work.measure();
}

void threads(bench::workload &work, uint32_t depth, bool slowly)
{
    const tree shape = grown_at_random(work.size(100'000), depth);
    scene one(shape, 1, slowly), two(shape, 2, slowly);
    work.items(shape.size());
    work.calls(slowly ? 5 : 50);
    one.arrange().enter(work, "1 thread");
    two.arrange().enter(work, "2 threads");
    work.compare("2 threads", "1 thread");
    work.measure();
}

/* The same moves for each contender. A new parent was first less deep than the node, which rules
 * out circles. It is as deep as the old one, or up to two levels higher. */
struct mover {
    const tree &shape;
    bool keeps_depth;
    bench::rng random{7};
    std::vector<std::pair<uint32_t, uint32_t>> moves = {};
    size_t next = 0;

    /* Drawn beforehand, so that the time is the contender's own. */
    void draw(int ticks)
    {
        moves.clear();
        next = 0;
        while (moves.size() < static_cast<size_t>(ticks) * (shape.size() / 100)) {
            const uint32_t node = random.below(shape.size()), depth = shape.depths[node];
            if (depth == 0)
                continue;
            const auto &level =
                shape.levels[depth - 1 - (keeps_depth ? 0 : random.below(std::min(depth, 3U)))];
            moves.emplace_back(node, level[random.below(static_cast<uint32_t>(level.size()))]);
        }
    }

    template <typename Scene> void tick(Scene &scene)
    {
        for (const size_t end = next + shape.size() / 100; next < end; next++)
            scene.adopt(moves[next].first, moves[next].second);
        scene.tick();
    }
};

#if BENCH_ENTT
/* Three storages in one order, walked page by page. It sorts only if a depth changed, and then by
 * radix, with depths from one pass: each parent is climbed to once. */
struct peer_scene {
    struct kin {
        entt::entity parent;
        uint32_t depth;
    };

    struct local_part : Transform {
    };

    entt::storage<kin> kins;
    entt::storage<local_part> locals;
    entt::storage<Transform> placed;
    bool unsorted = true;

    explicit peer_scene(const tree &from)
    {
        for (uint32_t i = 0; i < from.size(); i++) {
            kins.emplace(entt::entity{i},
                from.parents[i] == none ? entt::entity{entt::null} : entt::entity{from.parents[i]},
                0U);
            locals.emplace(entt::entity{i}, from.locals[i]);
            placed.emplace(entt::entity{i});
        }
        tick();
    }

    void adopt(uint32_t node, uint32_t parent)
    {
        kin &own = kins.get(entt::entity{node});
        own.parent = entt::entity{parent};
        unsorted |= kins.get(own.parent).depth + 1 != own.depth;
    }

    uint32_t depth_of(kin &node)
    {
        if (node.depth == none)
            node.depth = node.parent == entt::null ? 0 : depth_of(kins.get(node.parent)) + 1;
        return node.depth;
    }

    /* EnTT iterates backwards, so the deepest are sorted first to lie last. */
    void sort()
    {
        each_paged(
            kins.size(), [](kin &node) { node.depth = none; }, kins);
        for (auto node = kins.rbegin(); node != kins.rend(); ++node)
            depth_of(*node);
        kins.sort([this](entt::entity node) { return 255 - kins.get(node).depth; },
            entt::radix_sort<8, 8>{});
        const entt::sparse_set &order = kins;
        locals.sort_as(order.begin(), order.end());
        placed.sort_as(order.begin(), order.end());
    }

    void tick()
    {
        if (std::exchange(unsorted, false))
            sort();
        constexpr size_t page = ENTT_PACKED_PAGE;
        for (size_t first = 0; first < kins.size(); first += page) {
            const kin *const above = kins.raw()[first / page];
            const local_part *const inner = locals.raw()[first / page];
            Transform *const result = placed.raw()[first / page];
            for (size_t i = 0, count = std::min(page, kins.size() - first); i < count; i++)
                result[i] = above[i].parent == entt::null
                                ? Transform(inner[i])
                                : compose(placed.get(above[i].parent), inner[i]);
        }
    }

    uint64_t sum() const
    {
        return sum_of(placed);
    }
};
#endif

void moving(bench::workload &work, uint32_t depth, bool keeps_depth)
{
    constexpr int ticks = 8;
    const tree shape = grown_at_random(work.size(100'000), depth);
    std::deque<mover> movers;
    const auto enter = [&](const char *name, auto &contender) {
        mover &own = movers.emplace_back(mover{shape, keeps_depth});
        work.add(name, [&own, &contender] { own.tick(contender); })
            .setup([&own] { own.draw(ticks); })
            .checksum([&contender] { return contender.sum(); });
    };
    scene created(shape), arranged(shape);
    work.items(shape.size());
    work.calls(ticks);
    work.median();
    enter("as created", created);
    enter("arranged at first", arranged.arrange());
#if BENCH_ENTT
    peer_scene peer(shape);
    enter("EnTT sorted by depth", peer);
#endif
    work.target("as created", "EnTT sorted by depth", 1);
    work.target("arranged at first", "EnTT sorted by depth", 1);
    work.measure();
}

/* One leaf goes up and down, which is all that the upkeep should cost. */
void one_move(bench::workload &work, uint32_t depth)
{
    const uint32_t count = work.size(100'000);
    const tree shape = grown_at_random(count, std::min(depth, count));
    const uint32_t leaf = shape.levels.back().back();
    scene resting(shape), stirred(shape);
    uint32_t ticks = 0;
    work.items(count);
    work.calls(10);
    resting.enter(work, "nothing moves");
    work.add("one leaf moves",
            [&] {
                stirred.adopt(leaf, ++ticks % 2 ? shape.levels[0][0] : shape.parents[leaf]);
                stirred.tick();
            })
        .checksum([&] { return stirred.sum(); });
    work.compare("one leaf moves", "nothing moves");
    work.measure();
}

void draw_power_by_hand(uint32_t *__restrict powers, uint32_t *__restrict rages,
    const uint32_t *__restrict brains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        powers[i] += rages[brains[i]];
}

void seethe_by_hand(uint32_t *__restrict powers, uint32_t *__restrict rages,
    const uint32_t *__restrict brains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rages[brains[i]] += powers[i];
}

/* With `watched`, a snapshot has been taken, so writes are stamped. */
void following(bench::workload &work, uint32_t nominal, bool writes, bool shuffled, bool watched)
{
    const uint32_t count = work.size(nominal);
    std::vector<uint32_t> brains(count);
    std::iota(brains.begin(), brains.end(), 1U);
    if (shuffled)
        bench::rng().shuffle(brains);
    const World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Wolf);
        CADRE_ADD_ARCHETYPE(schema, Brain);
        writes ? CADRE_ADD_SYSTEM(schema, seethe) : CADRE_ADD_SYSTEM(schema, draw_power);
    });
    bench::aligned_array<uint32_t> powers(count), rages(count + 1);
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(world.get(), Brain, .rage = rages[i + 1] = i % 7);
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(world.get(), Wolf, .power = powers[i] = i % 5,
            .brain = CADRE_SOME(BrainRef{brains[i]}));
    if (watched) {
        cadre_snapshot *const snapshot = cadre_snapshot_create(world.get());
        succeed(world, cadre_snapshot_take(world.get(), snapshot));
        cadre_snapshot_destroy(snapshot);
    }
    work.items(count);
    work.calls(static_cast<int>(2'000'000 / nominal));
    work.add("cadre", [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        return values_sum<uint32_t>(world, "power") + values_sum<uint32_t>(world, "rage") +
               digest(0U);
    });
    const auto by_hand = writes ? seethe_by_hand : draw_power_by_hand;
    work.add("by hand", [&] { by_hand(powers.data(), rages.data(), brains.data(), count); })
        .checksum([&] { return values_sum(powers) + values_sum(rages); });
    work.target("cadre", "by hand", watched || nominal < 100'000 ? 0 : 1.1);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    using bench::workload;
    bench::suite suite(argc, argv);
    for (const uint32_t depth : {8U, 100U}) {
        const std::string name = "100k nodes, " + std::to_string(depth) + " deep, ";
        suite.run(name + "built object by object",
            [=](workload &work) { still(work, built_by_object(work.size(100'000), depth)); });
        suite.run(name + "grown at random",
            [=](workload &work) { still(work, grown_at_random(work.size(100'000), depth)); });
        suite.run(name + "1% reparented to any depth",
            [=](workload &work) { moving(work, depth, false); });
        suite.run(name + "1% reparented at their depth",
            [=](workload &work) { moving(work, depth, true); });
        suite.run(name + "one move", [=](workload &work) { one_move(work, depth); });
        suite.run(name + "threads", [=](workload &work) { threads(work, depth, false); });
        suite.run(name + "threads, 16 times the work",
            [=](workload &work) { threads(work, depth, true); });
    }
    suite.run("100k nodes, flat",
        [](workload &work) { still(work, grown_at_random(work.size(100'000), 1)); });
    suite.run("100k nodes, a chain", [](workload &work) {
        still(work, grown_at_random(work.size(100'000), work.size(100'000)));
    });
    suite.run("100k nodes, a chain, one move", [](workload &work) { one_move(work, 100'000); });
    suite.run("1k nodes, 8 deep", [](workload &work) { still(work, built_by_object(1000, 8)); });
    for (const bool writes : {false, true}) {
        const std::string name = writes ? "write via, " : "read via, ";
        suite.run(name + "100k in order",
            [=](workload &work) { following(work, 100'000, writes, false, false); });
        suite.run(name + "100k shuffled",
            [=](workload &work) { following(work, 100'000, writes, true, false); });
        suite.run(name + "1k shuffled",
            [=](workload &work) { following(work, 1000, writes, true, false); });
    }
    suite.run("write via, 100k shuffled and stamped",
        [](workload &work) { following(work, 100'000, true, true, true); });
    return suite.finish();
}
