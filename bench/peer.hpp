/* EnTT, where CMake found it. Its four-byte entity normally stops at 2^20; with other masks and the
 * same instructions, it holds the 30M entities of the largest workload at ten times its size. */
#ifndef BENCH_PEER_HPP
#define BENCH_PEER_HPP

#include "harness.hpp"

#if BENCH_ENTT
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
#endif

#endif
