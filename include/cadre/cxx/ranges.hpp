/** @file
 * The host's events as a range. An `AList`, an owned list, the events of a CADRE_RECEIVES,
 * cadre_slots and cadre_runs are ranges in any C++ program. */
#ifndef CADRE_CXX_RANGES_HPP
#define CADRE_CXX_RANGES_HPP

#include "../cadre.h"

#include <span>

/** CADRE_TAKE_EVENTS, as a `std::span<const T>`. */
#define CADRE_TAKE_EVENT_SPAN(world, T)                                 \
    ::cadre::impl::span_from<T>([&](uint32_t *cadre_impl_taken_count) { \
        return CADRE_TAKE_EVENTS(world, T, cadre_impl_taken_count);     \
    })

/** @cond */

namespace cadre::impl
{

template <class T, class Take> std::span<const T> span_from(Take take)
{
    uint32_t count = 0;
    const T *const items = take(&count);
    return {items, count};
}

} // namespace cadre::impl

/** @endcond */

#endif
