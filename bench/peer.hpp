/* EnTT, where CMake found it. Its four-byte entity normally stops at 2^20; with other masks and the
 * same instructions, it holds the 30M entities of the largest workload at ten times its size. */
#ifndef BENCH_PEER_HPP
#define BENCH_PEER_HPP

#include "harness.hpp"

#if BENCH_ENTT
#include <cstring>
#include <entt/entity/entity.hpp>

struct entity_layout {
    using value_type = entt::entity;
    using entity_type = uint32_t;
    using version_type = uint8_t;
    static constexpr entity_type entity_mask = 0x1FFFFFF;
    static constexpr entity_type version_mask = 0x7F;
};

template <> struct entt::entt_traits<entt::entity> : entt::basic_entt_traits<entity_layout> {
    static constexpr std::size_t page_size = ENTT_SPARSE_PAGE;
};

#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>

/* For loops in the cache, where the alignment of its pages shows. */
using aligned_registry = entt::basic_registry<entt::entity, bench::line_allocator<entt::entity>>;

template <typename Body, typename... T>
inline void each_row(size_t count, Body &body, T *__restrict... columns)
{
    for (size_t i = 0; i < count; i++)
        body(columns[i]...);
}

/* EnTT's fastest loop: the first `count` values of storages that lie in one order, as those of an
 * owning group do, walked page by page. It vectorises, where the group's own iterator does not. */
template <typename Body, typename... Storage>
void each_paged(size_t count, Body body, Storage &...storages)
{
    constexpr size_t page = ENTT_PACKED_PAGE;
    for (size_t first = 0; first < count; first += page)
        each_row(std::min(page, count - first), body, storages.raw()[first / page]...);
}

/* The fastest archives there can be: no checks, and a buffer that is large enough. */
struct output_archive {
    unsigned char *at;

    template <typename T> void operator()(const T &value)
    {
        std::memcpy(at, &value, sizeof value);
        at += sizeof value;
    }
};

struct input_archive {
    const unsigned char *at;

    template <typename T> void operator()(T &value)
    {
        std::memcpy(&value, at, sizeof value);
        at += sizeof value;
    }
};
#endif

#endif
