/* Writing a few of many tracked values and reading the changes, beside EnTT's reactive storage; and
 * what it costs a loop to write through a view of a column that is watched.
 *
 * A round is the writes and the reader together. EnTT patches through a storage that it looked up
 * once, and reports every write, where cadre also leaves out those that changed nothing. */
#include "peer.hpp"
#include "worlds.hpp"

#if BENCH_ENTT
#include <entt/entity/mixin.hpp>
#endif

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, health, .tracked = true));

namespace
{

/* Each round writes other entities, from a list too long for a branch predictor to learn. */
struct script {
    std::vector<uint32_t> indexes;
    uint32_t writes = 0;
    size_t at = 0;
    int32_t round = 0;
    uint64_t sum = 0;

    script(uint32_t count, uint32_t each_round) : writes(each_round)
    {
        bench::rng random;
        indexes.resize(static_cast<size_t>(writes) * std::max(400'000 / writes, 1U));
        for (uint32_t &index : indexes)
            index = random.below(count);
    }

    template <typename Write> void play(Write write)
    {
        at = (at + writes) % indexes.size();
        const int32_t value = ++round;
        for (const uint32_t *index = &indexes[at], *end = index + writes; index != end; index++)
            write(*index, value);
    }
};

} // namespace

CADRE_STRUCT(Cue, CADRE_FIELD(uint64_t, address));

static script &script_of(const Cue *cue)
{
    return *reinterpret_cast<script *>(static_cast<uintptr_t>(cue->address)); /* NOLINT */
}

CADRE_SYSTEM(by_update, CADRE_UPDATE(Unit, health, healths), CADRE_PARAMS(Cue, cue))
{
    script_of(cue).play([=](uint32_t index, int32_t value) {
        CADRE_AT(healths, UnitRef{index + 1}) = value;
    });
}

CADRE_SYSTEM(by_commands, CADRE_COMMANDS(Unit, units), CADRE_PARAMS(Cue, cue))
{
    script_of(cue).play([=](uint32_t index, int32_t value) {
        CADRE_SET(units, Unit, health, UnitRef{index + 1}, value);
    });
}

CADRE_SYSTEM(read_changes, CADRE_CHANGES(Unit, health, changes),
    CADRE_LOOKUP(Unit, health, healths), CADRE_PARAMS(Cue, cue))
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < changes.changed.count; i++)
        sum += static_cast<uint64_t>(CADRE_AT(healths, changes.changed.refs[i]));
    script_of(cue).sum += sum;
}

namespace
{

enum class writer {
    host,
    host_alone, /* which takes the changes too */
    update,
    commands
};

World make_world(uint32_t count, script &plan, writer how, bool reader)
{
    const uint64_t address = reinterpret_cast<uintptr_t>(&plan);
    World world = world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Unit);
        if (how == writer::update)
            CADRE_ADD_SYSTEM(schema, by_update, .params = CADRE_VALUE(Cue, address));
        if (how == writer::commands)
            CADRE_ADD_SYSTEM(schema, by_commands, .params = CADRE_VALUE(Cue, address));
        if (how == writer::host_alone)
            CADRE_ADD_CHANGES(schema, Unit, health);
        else if (reader)
            CADRE_ADD_SYSTEM(schema, read_changes, .params = CADRE_VALUE(Cue, address));
    });
    bench::require(CADRE_CREATE_MANY(world.get(), Unit, count, nullptr) == CADRE_OK &&
                       cadre_tick(world.get()) == CADRE_OK,
        "making a world");
    plan.at = 0;
    plan.round = 1;
    return world;
}

void take_changes(cadre_world *world, script &plan)
{
    CADRE_CHANGES_TYPE(Unit, health) changes;
    CADRE_TAKE_CHANGES(world, Unit, health, &changes);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < changes.changed.count; i++)
        sum += static_cast<uint64_t>(*CADRE_GET(world, Unit, health, changes.changed.refs[i]));
    plan.sum += sum;
}

void track(bench::workload &work, uint32_t nominal, uint32_t writes, double target)
{
    const uint32_t count = work.size(nominal);
    work.items(writes);
    work.calls(static_cast<int>(200'000 / writes));
    work.repeats(25);

    const std::pair<const char *, writer> ways[] = {{"cadre, from the host", writer::host},
        {"cadre, from and to the host", writer::host_alone},
        {"cadre, through an update", writer::update},
        {"cadre, through commands", writer::commands}};
    std::deque<script> plans;
    std::vector<World> worlds;
    for (const auto &way : ways) {
        script &plan = plans.emplace_back(count, writes);
        cadre_world *world = worlds.emplace_back(make_world(count, plan, way.second, true)).get();
        if (way.second == writer::host_alone)
            take_changes(world, plan);
        work.add(way.first,
                [&plan, world, how = way.second] {
                    if (how == writer::host || how == writer::host_alone)
                        plan.play([=](uint32_t index, int32_t value) {
                            CADRE_SET(world, Unit, health, UnitRef{index + 1}, value);
                        });
                    if (how == writer::host_alone)
                        take_changes(world, plan);
                    else
                        cadre_tick(world);
                })
            .checksum([&plan] { return plan.sum; });
    }

#if BENCH_ENTT
    entt::registry registry;
    auto &healths = registry.storage<int32_t>();
    for (uint32_t i = 0; i < count; i++)
        healths.emplace(registry.create(), 0);
    auto &observer = registry.storage<entt::reactive>();
    observer.on_update<int32_t>();
    script &plan = plans.emplace_back(count, writes);
    plan.round = 1;
    work.add("EnTT reactive storage",
            [&] {
                plan.play([&](uint32_t index, int32_t value) {
                    healths.patch(entt::entity{index}, [=](int32_t &health) { health = value; });
                });
                uint64_t sum = 0;
                for (const entt::entity entity : observer)
                    sum += static_cast<uint64_t>(healths.get(entity));
                observer.clear();
                plan.sum += sum;
            })
        .checksum([&] { return plan.sum; });
    for (const auto &way : ways)
        work.target(way.first, "EnTT reactive storage", target);
#else
    (void)target;
#endif
    work.measure();
}

/* A snapshot makes a world watch every column, though nothing here reads the stamps. */
void scatter(bench::workload &work, uint32_t nominal)
{
    const uint32_t count = work.size(nominal);
    work.items(count);
    work.calls(130);

    std::deque<script> plans;
    std::vector<World> worlds;
    for (const bool watched : {false, true}) {
        script &plan = plans.emplace_back(count, count);
        cadre_world *world =
            worlds.emplace_back(make_world(count, plan, writer::update, false)).get();
        if (watched)
            cadre_snapshot_destroy(cadre_snapshot_create(world));
        work.add(watched ? "cadre, watched" : "cadre", [=] { cadre_tick(world); }).checksum([=] {
            const cadre_column column =
                cadre_column_get(world, CADRE_COMPONENT_OF(world, Unit, health), 0);
            return bench::hash(static_cast<const int32_t *>(column.values) + 1,
                count * sizeof(int32_t));
        });
    }

    script &plan = plans.emplace_back(count, count);
    std::vector<int32_t> values(count + 1);
    const auto round = [&] {
        plan.play([rows = values.data()](uint32_t index, int32_t value) {
            rows[index + 1] = value;
        });
    };
    round();
    plan.at = 0;
    work.add("arrays", round).checksum([&] {
        return bench::hash(values.data() + 1, count * sizeof(int32_t));
    });
    work.compare("cadre", "arrays");
    work.target("cadre, watched", "cadre", 1.1);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("tracking 100 writes among 100k",
        [](bench::workload &work) { track(work, 100'000, 100, 1); });
    suite.run("tracking 100 writes among 1M",
        [](bench::workload &work) { track(work, 1'000'000, 100, 0); });
    suite.run("tracking 10k writes among 100k",
        [](bench::workload &work) { track(work, 100'000, 10'000, 0); });
    suite.run("scattered writes through a view, 10k",
        [](bench::workload &work) { scatter(work, 10'000); });
    return suite.finish();
}
