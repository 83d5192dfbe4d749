/* Commands and events from systems, as whole ticks on one thread, and creating a wide row. */
#include "core.hpp"

/* After the types that it needs. */
#include "commands_wide.h"

CADRE_REFS(Spark);
CADRE_STRUCT(Noise, CADRE_FIELD(uint32_t, source), CADRE_FIELD(float, loudness));
CADRE_STRUCT(Hit, CADRE_FIELD(BodyRef, victim), CADRE_FIELD(float, damage));
CADRE_STRUCT(Dying, CADRE_FIELD(uint32_t, cohort));
CADRE_STRUCT(Heard, CADRE_FIELD(uint64_t, sum));
CADRE_ARCHETYPE(Spark,
    CADRE_REQUIRED(Position, position),
    CADRE_REQUIRED(Velocity, velocity),
    CADRE_REQUIRED(uint32_t, cohort));

namespace
{

using bench::workload;

void tick(const World &world)
{
    succeed(world, cadre_tick(world.get()));
}

/* Events: every body emits one, and a reader adds them up. */

CADRE_EACH(make_noise, Body, CADRE_READ(position), CADRE_EMITS(Noise, noises))
{
    CADRE_EMIT(noises, Noise, Noise{self.slot, position->x});
}

CADRE_SYSTEM(hear_noise, CADRE_RECEIVES(Noise, noises), CADRE_WRITE_GLOBAL(Heard, heard))
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < noises.count; i++)
        sum += noises.items[i].source + (noises.items[i].loudness > 0.5F);
    heard->sum += sum;
}

CADRE_EACH(take_hit, Body, CADRE_READ(position), CADRE_EMITS(Hit, hits))
{
    CADRE_EMIT(hits, Hit, Hit{self, position->x});
}

CADRE_SYSTEM(hear_hit, CADRE_RECEIVES(Hit, hits), CADRE_WRITE_GLOBAL(Heard, heard))
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < hits.count; i++)
        sum += hits.items[i].victim.slot + (hits.items[i].damage > 0.5F);
    heard->sum += sum;
}

void declare_noises(cadre_schema *schema)
{
    CADRE_ADD_GLOBAL(schema, Heard);
    CADRE_ADD_EVENT(schema, Noise);
    CADRE_ADD_SYSTEM(schema, make_noise);
    CADRE_ADD_SYSTEM(schema, hear_noise);
}

void declare_hits(cadre_schema *schema)
{
    CADRE_ADD_GLOBAL(schema, Heard);
    CADRE_ADD_EVENT(schema, Hit);
    CADRE_ADD_SYSTEM(schema, take_hit);
    CADRE_ADD_SYSTEM(schema, hear_hit);
}

void events(workload &work, bool referring)
{
    const Arrays arrays(work.size(100'000));
    const World world = empty_world(referring ? declare_hits : declare_noises);
    fill(world, arrays);
    work.add("cadre", [&] { tick(world); }).checksum([&] {
        return CADRE_GET_GLOBAL(world.get(), Heard)->sum;
    });

    std::vector<Noise> queue;
    uint64_t heard = 0;
    const auto append = [&] {
        const Position *const positions = arrays.positions.data();
        for (uint32_t i = 0, count = arrays.count(); i < count; i++)
            queue.push_back({i + 1, positions[i].x});
        uint64_t sum = 0;
        for (const Noise &noise : queue)
            sum += noise.source + (noise.loudness > 0.5F);
        heard += sum;
        queue.clear();
    };
    work.add("an array", append).checksum([&] { return heard; });
    work.items(arrays.count());
    work.calls(10);
    work.target("cadre", "an array", referring ? 4 : 2.5);
    work.measure();
}

/* Respawning: each tick one of ten cohorts, scattered at random, dies and is replaced. */

constexpr uint32_t cohorts = 10;

inline Position rebirth(const Position &position, const Velocity &velocity)
{
    return {position.x + velocity.x, position.y + velocity.y, position.z + velocity.z};
}

uint64_t spark_sum(const Position &position, const Velocity &velocity, uint32_t cohort)
{
    return digest(position) * digest(velocity) + cohort;
}

std::vector<uint32_t> draw_cohorts(uint32_t count)
{
    std::vector<uint32_t> drawn = shuffled(count);
    for (uint32_t &cohort : drawn)
        cohort %= cohorts;
    return drawn;
}

CADRE_EACH(respawn, Spark, CADRE_READ(cohort), CADRE_READ(position), CADRE_READ(velocity),
    CADRE_READ_GLOBAL(Dying, dying), CADRE_COMMANDS(Spark, sparks))
{
    if (*cohort != dying->cohort)
        return;
    CADRE_DELETE(sparks, Spark, self);
    CADRE_CREATE(sparks, Spark, .position = rebirth(*position, *velocity), .velocity = *velocity,
        .cohort = *cohort);
}

/* Rows stay where they are, with a generation for handles and a list of the free ones. As in cadre,
 * the newborn wait until the loop ends, and the rows of the dead are reused a tick later. */
class spark_arrays
{
  public:
    spark_arrays(const Arrays &arrays, std::vector<uint32_t> drawn)
        : position_(arrays.positions), velocity_(arrays.velocities), cohort_(std::move(drawn)),
          generation_(cohort_.size())
    {
    }

    void tick(uint32_t cohort)
    {
        const uint32_t *const rows = cohort_.data();
        for (uint32_t i = 0, count = static_cast<uint32_t>(cohort_.size()); i < count; i++) {
            if (rows[i] != cohort)
                continue;
            dead_.push_back(i);
            born_.push_back({rebirth(position_[i], velocity_[i]), velocity_[i], cohort});
        }
        for (const spark &one : born_) {
            if (free_.empty())
                grow();
            const uint32_t row = free_.back();
            free_.pop_back();
            position_[row] = one.position;
            velocity_[row] = one.velocity;
            cohort_[row] = one.cohort;
        }
        for (const uint32_t row : dead_) {
            cohort_[row] = vacant;
            generation_[row]++;
            free_.push_back(row);
        }
        born_.clear();
        dead_.clear();
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (size_t i = 0; i < cohort_.size(); i++)
            total += cohort_[i] == vacant ? 0 : spark_sum(position_[i], velocity_[i], cohort_[i]);
        return total;
    }

  private:
    struct spark {
        Position position;
        Velocity velocity;
        uint32_t cohort;
    };

    void grow()
    {
        free_.push_back(static_cast<uint32_t>(cohort_.size()));
        position_.emplace_back();
        velocity_.emplace_back();
        cohort_.push_back(vacant);
        generation_.push_back(0);
    }

    static constexpr uint32_t vacant = UINT32_MAX;
    bench::aligned_array<Position> position_;
    bench::aligned_array<Velocity> velocity_;
    std::vector<uint32_t> cohort_, generation_, free_, dead_;
    std::vector<spark> born_;
};

void respawning(workload &work)
{
    const Arrays start(work.size(100'000));
    const std::vector<uint32_t> drawn = draw_cohorts(start.count());
    const World world = empty_world([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Spark);
        CADRE_ADD_GLOBAL(schema, Dying);
        CADRE_ADD_SYSTEM(schema, respawn);
    });
    succeed(world, CADRE_CREATE_MANY(world.get(), Spark, start.count(), nullptr,
                       .position = start.positions.data(), .velocity = start.velocities.data(),
                       .cohort = drawn.data()));
    uint32_t ticks = 0, array_ticks = 0;
    const auto ours = [&] {
        CADRE_GET_GLOBAL(world.get(), Dying)->cohort = ticks++ % cohorts;
        tick(world);
    };
    work.add("cadre", ours).checksum([&] {
        cadre_world *const from = world.get();
        const SparkList all = CADRE_QUERY(from, Spark);
        uint64_t total = 0;
        for (uint32_t i = 0; i < all.count; i++) {
            total += spark_sum(*CADRE_GET(from, Spark, position, all.refs[i]),
                *CADRE_GET(from, Spark, velocity, all.refs[i]),
                *CADRE_GET(from, Spark, cohort, all.refs[i]));
        }
        return total;
    });
    spark_arrays arrays(start, drawn);
    work.add("arrays", [&] { arrays.tick(array_ticks++ % cohorts); }).checksum([&] {
        return arrays.sum();
    });
    work.items(start.count() / cohorts);
    work.calls(cohorts);
    work.repeats(15);
    work.target("cadre", "arrays", 2);
    work.measure();
}

/* Setting and removing: one system gives every body a boost, and the next takes it away. */

CADRE_EACH(boost_all, Body, CADRE_READ(velocity), CADRE_COMMANDS(Body, bodies))
{
    CADRE_SET(bodies, Body, boost, self, Boost{velocity->x, velocity->y, velocity->z});
}

CADRE_EACH(calm_all, Body, CADRE_WITH(boost), CADRE_COMMANDS(Body, bodies))
{
    CADRE_REMOVE(bodies, Body, boost, self);
}

void set_and_remove(workload &work)
{
    const Arrays arrays(work.size(100'000));
    const World world = empty_world([](cadre_schema *schema) {
        CADRE_ADD_EXTENSION(schema, Boosting);
        CADRE_ADD_SYSTEM(schema, boost_all, .partition = "boost");
        CADRE_ADD_SYSTEM(schema, calm_all);
    });
    fill(world, arrays);
    work.add("cadre", [&] { tick(world); }).checksum([&] {
        uint64_t sum = CADRE_QUERY(world.get(), Body, CADRE_WITH(boost)).count;
        succeed(world, cadre_tick_partition(world.get(), "boost"));
        for (uint32_t slot = 1; slot <= arrays.count(); slot++)
            sum += digest(*CADRE_GET(world.get(), Body, boost, BodyRef{slot}));
        return sum;
    });
#if BENCH_ENTT
    /* It needs no buffer: a loop over one storage may change another, or remove its own entity. */
    entt::registry registry;
    fill(registry, arrays);
    auto &velocities = registry.storage<Velocity>();
    auto &boosts = registry.storage<Boost>();
    const auto boost = [&] {
        for (const auto [entity, velocity] : velocities.each())
            boosts.emplace(entity, velocity.x, velocity.y, velocity.z);
    };
    const auto both = [&] {
        boost();
        for (const entt::entity entity : static_cast<const entt::sparse_set &>(boosts))
            boosts.erase(entity);
    };
    work.add("EnTT storage", both).checksum([&] {
        uint64_t sum = boosts.size();
        boost();
        for (const Boost &value : boosts)
            sum += digest(value);
        return sum;
    });
#endif
    work.items(arrays.count());
    work.calls(5);
    work.target("cadre", "EnTT storage", 0.6);
    work.measure();
}

/* A wide row: each actor gets the two required components, and none of the seven optionals. */

inline Position actor_position(uint32_t i)
{
    return {static_cast<float>(i), 1, 2};
}

constexpr Velocity actor_velocity = {3, 4, 5};

void wide_row(workload &work)
{
    const uint32_t count = work.size(100'000);
    World world(nullptr, cadre_world_destroy);
    const auto fresh = [&] {
        world = empty_world([](cadre_schema *schema) { CADRE_ADD_ARCHETYPE(schema, Actor); });
    };
    const auto emptied = [&] {
        fresh();
        create_actors_in_c(world.get(), count);
        succeed(world, CADRE_DELETE_ALL(world.get(), Actor));
        succeed(world, cadre_flush(world.get()));
    };
    const auto sum = [&] {
        const ActorList all = CADRE_QUERY(world.get(), Actor);
        uint64_t total = 0;
        for (uint32_t i = 0; i < all.count; i++) {
            total += digest(*CADRE_GET(world.get(), Actor, position, all.refs[i])) *
                     digest(*CADRE_GET(world.get(), Actor, velocity, all.refs[i]));
        }
        return total;
    };
    const auto create = [&] {
        cadre_world *const to = world.get();
        for (uint32_t i = 0; i < count; i++)
            CADRE_CREATE(to, Actor, .position = actor_position(i), .velocity = actor_velocity);
    };
    work.add("cadre", create).setup(fresh).checksum(sum);
    work.add("cadre from C", [&] { create_actors_in_c(world.get(), count); })
        .setup(fresh)
        .checksum(sum);
    work.add("cadre, in freed slots", create).setup(emptied).checksum(sum);
#if BENCH_ENTT
    std::unique_ptr<entt::registry> registry;
    const auto theirs = [&] {
        auto &positions = registry->storage<Position>();
        auto &velocities = registry->storage<Velocity>();
        for (uint32_t i = 0; i < count; i++) {
            const entt::entity entity = registry->create();
            positions.emplace(entity, actor_position(i));
            velocities.emplace(entity, actor_velocity);
        }
    };
    const auto their_sum = [&] { return checksum(*registry); };
    const auto their_fresh = [&] { registry = std::make_unique<entt::registry>(); };
    work.add("EnTT storage", theirs).setup(their_fresh).checksum(their_sum);
    work.add("EnTT, in freed slots", theirs).checksum(their_sum).setup([&] {
        their_fresh();
        theirs();
        registry->clear();
    });
#endif
    work.items(count);
    work.repeats(15);
    work.target("cadre", "EnTT storage", 0.5);
    work.target("cadre from C", "EnTT storage", 0.5);
    work.compare("cadre, in freed slots", "EnTT, in freed slots");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    bench::keep_freed_memory();
    suite.run("emit 100k events", [](workload &work) { events(work, false); });
    suite.run("emit 100k events with a reference", [](workload &work) { events(work, true); });
    suite.run("respawn 10% of 100k through commands", respawning);
    suite.run("set and remove through commands, 100k", set_and_remove);
    suite.run("create with 7 optionals, 100k", wide_row);
    return suite.finish();
}
