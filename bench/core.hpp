/* What the core workloads share: one population, held by cadre, by arrays and by EnTT. */
#ifndef BENCH_CORE_HPP
#define BENCH_CORE_HPP

#include "peer.hpp"
#include "worlds.hpp"

#include <numeric>

CADRE_REFS(Body);
CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Boost, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_ARCHETYPE(Body, CADRE_REQUIRED(Position, position), CADRE_REQUIRED(Velocity, velocity));

/* Only the workloads that use these add them. */
CADRE_EXTENSION(Boosting, Body, CADRE_OPTIONAL(Boost, boost));
CADRE_EXTENSION(Chasing, Body, CADRE_REQUIRED(BodyRef, target, .on_delete = CADRE_CLEAR));

/* Entity i has slot i + 1 in cadre, and identifier i in EnTT. */
struct Arrays {
    bench::aligned_array<Position> positions;
    bench::aligned_array<Velocity> velocities;

    explicit Arrays(uint32_t count) : positions(count), velocities(count)
    {
        bench::rng random;
        for (uint32_t i = 0; i < count; i++) {
            positions[i] = {random.unit(), random.unit(), random.unit()};
            velocities[i] = {random.unit(), random.unit(), random.unit()};
        }
    }

    uint32_t count() const
    {
        return static_cast<uint32_t>(positions.size());
    }
};

/* `declare` adds to the schema what the workload needs beside Body. */
inline World empty_world(void (*declare)(cadre_schema *) = nullptr,
    cadre_world_desc desc = {.threads = 1})
{
    return world_of(
        [=](cadre_schema *schema) {
            CADRE_ADD_ARCHETYPE(schema, Body);
            if (declare)
                declare(schema);
        },
        desc);
}

inline void fill(const World &world, const Arrays &arrays)
{
    succeed(world, CADRE_CREATE_MANY(world.get(), Body, arrays.count(), nullptr,
                       .position = arrays.positions.data(), .velocity = arrays.velocities.data()));
}

inline std::vector<uint32_t> shuffled(uint32_t count)
{
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0U);
    bench::rng{7}.shuffle(order);
    return order;
}

inline uint64_t checksum(const Arrays &arrays)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < arrays.count(); i++)
        sum += digest(arrays.positions[i]) * digest(arrays.velocities[i]);
    return sum;
}

inline uint64_t checksum(const World &world)
{
    uint64_t sum = 0;
    const BodyList all = CADRE_QUERY(world.get(), Body);
    for (uint32_t i = 0; i < all.count; i++) {
        sum += digest(*CADRE_GET(world.get(), Body, position, all.refs[i])) *
               digest(*CADRE_GET(world.get(), Body, velocity, all.refs[i]));
    }
    return sum;
}

#if BENCH_ENTT

template <typename Allocator>
void fill(entt::basic_registry<entt::entity, Allocator> &registry, const Arrays &arrays)
{
    std::vector<entt::entity> entities(arrays.count());
    registry.create(entities.begin(), entities.end());
    registry.template insert<Position>(entities.begin(), entities.end(), arrays.positions.begin());
    registry.template insert<Velocity>(entities.begin(), entities.end(), arrays.velocities.begin());
}

template <typename Allocator>
uint64_t checksum(entt::basic_registry<entt::entity, Allocator> &registry)
{
    uint64_t sum = 0;
    for (const auto [entity, position, velocity] :
        registry.template view<Position, Velocity>().each())
        sum += digest(position) * digest(velocity);
    return sum;
}

#endif

#endif
