/* Cached queries while the world changes, beside EnTT's groups and scans of a mask per entity.
 *
 * Each of 8 component types is on half the entities. Query q wants types q and q + 1 and not q + 2.
 * A round toggles some components and then sums the slots of each query's matches. */
#include "peer.hpp"

#include <array>
#include <cadre/cadre.h>
#include <cinttypes>
#include <cstring>
#include <memory>

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit,
    CADRE_OPTIONAL(float, c0),
    CADRE_OPTIONAL(float, c1),
    CADRE_OPTIONAL(float, c2),
    CADRE_OPTIONAL(float, c3),
    CADRE_OPTIONAL(float, c4),
    CADRE_OPTIONAL(float, c5),
    CADRE_OPTIONAL(float, c6),
    CADRE_OPTIONAL(float, c7));

namespace
{

constexpr uint32_t types = 8;
constexpr uint32_t rounds = 200;

/* X(q, its two "all" types, its "none" type) */
#define EACH_QUERY(X) \
    X(0, c0, c1, c2)  \
    X(1, c1, c2, c3)  \
    X(2, c2, c3, c4)  \
    X(3, c3, c4, c5) X(4, c4, c5, c6) X(5, c5, c6, c7) X(6, c6, c7, c0) X(7, c7, c0, c1)

/* One copy for every contender, since a loop this short runs faster or slower by its address. */
[[gnu::noinline]] uint32_t sum_slots(const void *slots, size_t count)
{
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot;
        std::memcpy(&slot, static_cast<const char *>(slots) + i * sizeof slot, sizeof slot);
        total += slot;
    }
    return total;
}

struct change {
    uint32_t slot, type;
    bool add;
};

/* What every contender is given: a mask for each slot from 1, and changes that each flip a bit. */
struct script {
    std::vector<uint64_t> masks;
    std::vector<change> changes;
    bench::rng random;

    explicit script(uint32_t count) : masks(count + 1)
    {
        for (uint32_t slot = 1; slot <= count; slot++)
            masks[slot] = random.below(1U << types);
    }

    uint32_t count() const
    {
        return static_cast<uint32_t>(masks.size() - 1);
    }

    /* Fresh changes for each sample, which a branch predictor cannot have learnt. */
    void deal(uint32_t change_count)
    {
        changes.resize(change_count);
        for (change &one : changes) {
            one = {1 + random.below(count()), random.below(types), false};
            masks[one.slot] ^= uint64_t{1} << one.type;
            one.add = masks[one.slot] >> one.type & 1;
        }
    }
};

class cadre_units
{
  public:
    explicit cadre_units(const script &plan)
    {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Unit);
        const cadre_world_desc desc = {.threads = 1};
        world_.reset(cadre_world_create(schema, &desc, nullptr));
        cadre_schema_destroy(schema);
        const cadre_row empty = {};
        bench::require(cadre_create_many(world(), CADRE_ARCHETYPE_OF(world(), Unit), plan.count(),
                           &empty, nullptr) == CADRE_OK,
            "creating units");
        for (uint32_t type = 0; type < types; type++) {
            parts_[type] = cadre_component_at(world(), CADRE_ARCHETYPE_OF(world(), Unit), type);
            for (uint32_t slot = 1; slot <= plan.count(); slot++) {
                if (plan.masks[slot] >> type & 1)
                    apply({slot, type, true});
            }
        }
#define PREPARE(q, a, b, c) \
    queries_[q] =           \
        CADRE_QUERY_PREPARE(world(), Unit, CADRE_WITH(a), CADRE_WITH(b), CADRE_WITHOUT(c));
        EACH_QUERY(PREPARE)
    }

    void apply(change one)
    {
        const float value = 1;
        if (one.add)
            cadre_set(world(), parts_[one.type], 0, one.slot, &value);
        else
            cadre_remove(world(), parts_[one.type], 0, one.slot);
    }

    uint32_t sum_lists()
    {
        uint32_t total = 0;
        for (const cadre_query query : queries_)
            total += sum(CADRE_QUERY_LIST(world(), Unit, query));
        return total;
    }

    uint32_t sum_lists_by_terms()
    {
        uint32_t total = 0;
#define SUM(q, a, b, c) \
    total += sum(CADRE_QUERY(world(), Unit, CADRE_WITH(a), CADRE_WITH(b), CADRE_WITHOUT(c)));
        EACH_QUERY(SUM)
        return total;
    }

    uint32_t sum_counts()
    {
        uint32_t total = 0;
        for (const cadre_query query : queries_)
            total += cadre_query_count(world(), query);
        return total;
    }

    cadre_query_stats print_stats() const
    {
        const cadre_query_stats stats = cadre_get_query_stats(world());
        std::printf("  %" PRIu64 " hits, %" PRIu64 " misses: %" PRIu64 " repairs and %" PRIu64
                    " rebuilds; %" PRIu64 " blocks looked at; %zu bytes\n",
            stats.hits, stats.misses, stats.repairs, stats.rebuilds, stats.blocks, stats.bytes);
        return stats;
    }

  private:
    cadre_world *world() const
    {
        return world_.get();
    }

    static uint32_t sum(UnitList list)
    {
        return sum_slots(list.refs, list.count);
    }

    std::unique_ptr<cadre_world, void (*)(cadre_world *)> world_{nullptr, cadre_world_destroy};
    std::array<cadre_component, types> parts_{};
    std::array<cadre_query, types> queries_{};
};

/* The textbook store: a 64-bit mask for each entity, and no cache. */
class mask_units
{
  public:
    explicit mask_units(const script &plan) : masks_(plan.masks), list_(plan.masks.size())
    {
    }

    void apply(change one)
    {
        masks_[one.slot] ^= uint64_t{1} << one.type;
    }

    uint32_t sum_lists()
    {
        uint32_t total = 0;
        for (uint32_t query = 0; query < types; query++) {
            size_t count = 0;
            for (size_t slot = 1, end = masks_.size(); slot < end; slot++) {
                list_[count] = static_cast<uint32_t>(slot);
                count += matches(masks_[slot], query);
            }
            total += sum_slots(list_.data(), count);
        }
        return total;
    }

    uint32_t sum_counts()
    {
        uint64_t total = 0;
        for (uint32_t query = 0; query < types; query++) {
            for (const uint64_t mask : masks_)
                total += matches(mask, query);
            bench::keep(total);
        }
        return static_cast<uint32_t>(total);
    }

    /* As a loop that calls a test for each entity runs: the compiler may not vectorise it. */
    uint32_t sum_counts_one_by_one()
    {
        uint32_t total = 0;
        for (uint32_t query = 0; query < types; query++) {
            for (const uint64_t mask : masks_) {
                total += matches(mask, query);
                bench::keep(+total);
            }
        }
        return total;
    }

  private:
    static bool matches(uint64_t mask, uint32_t query)
    {
        const uint64_t all = 1U << query | 1U << (query + 1) % types;
        const uint64_t none = 1U << (query + 2) % types;
        return (mask & (all | none)) == all;
    }

    std::vector<uint64_t> masks_;
    std::vector<uint32_t> list_;
};

#if BENCH_ENTT
/* The queries overlap, so their groups cannot own storage. Storage and groups are looked up once,
 * and each group's array of entities is summed directly. */
class entt_units
{
  public:
    explicit entt_units(const script &plan)
    {
        for (uint32_t slot = 0; slot <= plan.count(); slot++)
            bench::require(entt::to_integral(registry_.create()) == slot, "EnTT's numbering");
        add_groups(std::make_integer_sequence<uint32_t, types>());
        for (uint32_t slot = 1; slot <= plan.count(); slot++) {
            for (uint32_t type = 0; type < types; type++) {
                if (plan.masks[slot] >> type & 1)
                    apply({slot, type, true});
            }
        }
    }

    void apply(change one)
    {
        const entt::entity entity{one.slot};
        if (one.add)
            pools_[one.type]->push(entity);
        else
            pools_[one.type]->erase(entity);
    }

    uint32_t sum_lists()
    {
        uint32_t total = 0;
        for (const entt::sparse_set *group : groups_)
            total += sum_slots(group->data(), group->size());
        return total;
    }

  private:
    template <uint32_t N> struct part {
        float value = 1;
    };

    template <uint32_t... Q> void add_groups(std::integer_sequence<uint32_t, Q...> /*queries*/)
    {
        pools_ = {&registry_.storage<part<Q>>()...};
        groups_ = {&registry_
                        .group<>(entt::get<part<Q>, part<(Q + 1) % types>>,
                            entt::exclude<part<(Q + 2) % types>>)
                        .handle()...};
    }

    entt::registry registry_;
    std::array<entt::sparse_set *, types> pools_{};
    std::array<const entt::sparse_set *, types> groups_{};
};
#endif

/* One contender's store, with its own copy of the script. */
template <typename Units> struct player {
    script plan;
    Units units;
    uint64_t total = 0;

    explicit player(uint32_t count) : plan(count), units(plan)
    {
    }

    template <uint32_t (Units::*ask)()>
    bench::contender &enter(bench::workload &work, const char *name, uint32_t per_round)
    {
        const auto play = [this, per_round] {
            const change *next = plan.changes.data();
            for (uint32_t round = 0; round < rounds; round++) {
                for (uint32_t i = 0; i < per_round; i++)
                    units.apply(*next++);
                total += (units.*ask)();
                bench::keep(total);
            }
        };
        return work.add(name, play).setup([this, per_round] {
            plan.deal(rounds * per_round);
            total += (units.*ask)(); /* the last contender has taken over the processor's caches */
        });
    }

    std::function<uint64_t()> checksum()
    {
        return [this] { return total; };
    }
};

void lists(bench::workload &work, uint32_t changes, double groups_limit, double rescan_limit)
{
    const uint32_t count = work.size(20'000);
    player<cadre_units> prepared(count), by_terms(count);
    player<mask_units> rescan(count);
    prepared.enter<&cadre_units::sum_lists>(work, "cadre", changes).checksum(prepared.checksum());
    by_terms.enter<&cadre_units::sum_lists_by_terms>(work, "CADRE_QUERY", changes)
        .checksum(by_terms.checksum());
    rescan.enter<&mask_units::sum_lists>(work, "branch-free rescan", changes)
        .checksum(rescan.checksum());
#if BENCH_ENTT
    player<entt_units> groups(count);
    groups.enter<&entt_units::sum_lists>(work, "EnTT groups", changes).checksum(groups.checksum());
#endif
    work.items(rounds);
    work.repeats(41);
    work.median();
    work.target("cadre", "EnTT groups", groups_limit);
    work.compare("CADRE_QUERY", "EnTT groups");
    work.target("cadre", "branch-free rescan", rescan_limit);
    work.measure();
    work.report("rebuilds of each query",
        static_cast<double>(prepared.units.print_stats().rebuilds) / types, 1);
}

void counts(bench::workload &work)
{
    const uint32_t count = work.size(20'000);
    player<cadre_units> cached(count);
    player<mask_units> masks(count), vectors(count);
    cached.enter<&cadre_units::sum_counts>(work, "cadre", 0).checksum(cached.checksum());
    masks.enter<&mask_units::sum_counts_one_by_one>(work, "testing each mask", 0)
        .checksum(masks.checksum());
    vectors.enter<&mask_units::sum_counts>(work, "the same, vectorised", 0)
        .checksum(vectors.checksum());
    work.items(rounds);
    work.repeats(41);
    work.target("cadre", "testing each mask", 0.001);
    work.target("cadre", "the same, vectorised", 0.001);
    work.measure();
    cached.units.print_stats();
}

void scaling(bench::workload &work)
{
    player<cadre_units> small(work.size(1'000'000)), large(work.size(10'000'000));
    small.enter<&cadre_units::sum_counts>(work, "1M", 1);
    large.enter<&cadre_units::sum_counts>(work, "10M", 1);
    work.items(rounds);
    work.repeats(201);
    work.median();
    work.target("10M", "1M", 3);
    work.measure();
    for (player<cadre_units> *one : {&small, &large}) {
        if (one->total != 0) /* unless --only left it out */
            bench::require(one->units.sum_counts() == mask_units(one->plan).sum_counts(),
                "the counts agree");
    }
    large.units.print_stats();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("8 lists, no change", [](bench::workload &work) { lists(work, 0, 1.1, 0); });
    suite.run("8 lists, 1 change a round", [](auto &work) { lists(work, 1, 1.1, 0.025); });
    suite.run("8 lists, 200 changes a round", [](auto &work) { lists(work, 200, 0.5, 0); });
    suite.run("8 counts, no change", counts);
    suite.run("8 counts, 1 change a round among 1M and 10M", scaling);
    return suite.finish();
}
