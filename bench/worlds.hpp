/* Making worlds, and stopping a benchmark at cadre's first error. */
#ifndef BENCH_WORLDS_HPP
#define BENCH_WORLDS_HPP

#include "harness.hpp"

#include <cadre/cadre.h>
#include <memory>

using World = std::unique_ptr<cadre_world, decltype(&cadre_world_destroy)>;

inline void succeed(const World &world, cadre_status status)
{
    if (status != CADRE_OK)
        bench::require(false, cadre_last_error(world.get())->message);
}

/* `declare` is called with the world's schema. */
template <typename Declare> World world_of(Declare declare, cadre_world_desc desc = {.threads = 1})
{
    cadre_schema *schema = cadre_schema_create();
    declare(schema);
    World world(cadre_world_create(schema, &desc, nullptr), cadre_world_destroy);
    cadre_schema_destroy(schema);
    bench::require(world != nullptr, "no world");
    return world;
}

template <typename T> uint64_t digest(const T &value)
{
    return bench::hash(&value, sizeof value);
}

/* A checksum of a vector, or of one of EnTT's storages, whatever the order of its values. */
template <typename Values> uint64_t values_sum(const Values &values)
{
    uint64_t sum = 0;
    for (const auto &value : values)
        sum += digest(value);
    return sum;
}

/* The same of the component `name`, in every archetype that has one. */
template <typename T> uint64_t values_sum(const World &owner, const char *name)
{
    cadre_world *const world = owner.get();
    uint64_t sum = 0;
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        const cadre_component column =
            cadre_component_find(world, cadre_archetype_at(world, i), name);
        if (!cadre_component_describe(world, column))
            continue;
        const uint32_t count = cadre_column_copy(world, column, 0, nullptr, nullptr, 0);
        std::vector<T> values(count);
        cadre_column_copy(world, column, 0, nullptr, values.data(), count);
        sum += values_sum(values);
    }
    return sum;
}

#endif
