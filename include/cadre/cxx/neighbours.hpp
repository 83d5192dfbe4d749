/** @file
 * The searches of a space as ranges. They take what the loops of typed/space.h do. */
#ifndef CADRE_CXX_NEIGHBOURS_HPP
#define CADRE_CXX_NEIGHBOURS_HPP

#include "../cadre.h"

#include <cstddef>
#include <iterator>

/** The cadre::hits of CADRE_FOR_NEAR. */
#define CADRE_HITS_NEAR(A, c, from, centre, radius) \
    CADRE_IMPL_HITS(A, c, cadre_search_near, from, centre, radius)

/** `CADRE_HITS_IN_BOX(A, c, from, centre, reach)`: the cadre::hits of CADRE_FOR_BOX. */
#define CADRE_HITS_IN_BOX(A, c, from, centre, ...)        \
    CADRE_IMPL_HITS(A, c, cadre_search_box, from, centre, \
        CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), __VA_ARGS__))

/** The cadre::hits of CADRE_FOR_NEAREST. */
#define CADRE_HITS_NEAREST(A, c, from, centre, radius, k, except) \
    CADRE_IMPL_HITS(A, c, cadre_search_nearest, from, centre, radius, k, CADRE_IMPL_WHO(A, except))

namespace cadre
{

/** One entity that a search found. */
template <class Ref, class Point> struct hit {
    Ref ref;
    Point offset; /**< From the centre, the short way round. */
    double distance_squared;
};

/** An input range of cadre::hit, which can be gone through once. */
template <class Ref, class Point> class hits
{
  public:
    /** @cond */
    template <class Start> hits(std::nullptr_t, Start start)
    {
        start(&search_);
    }

    class iterator
    {
      public:
        using value_type = hit<Ref, Point>;
        using difference_type = std::ptrdiff_t;

        explicit iterator(cadre_search *search) : search_(search)
        {
            ++*this;
        }

        value_type operator*() const
        {
            return hit_;
        }

        iterator &operator++()
        {
            if (!CADRE_IMPL_LIKELY(at_ < search_->count) && cadre_impl_next_batch(search_))
                at_ = 0;
            found_ = cadre_impl_take_hit(search_, &at_, &hit_.ref, sizeof hit_.ref, &hit_.offset,
                sizeof hit_.offset, &hit_.distance_squared);
            return *this;
        }

        void operator++(int)
        {
            ++*this;
        }

        bool operator==(std::default_sentinel_t) const
        {
            return !found_;
        }

      private:
        cadre_search *search_;
        size_t at_ = 0;
        value_type hit_ = {{}, cadre_impl_zero<Point>(), 0};
        bool found_ = false;
    };

    iterator begin()
    {
        return iterator(&search_);
    }

    std::default_sentinel_t end() const
    {
        return {};
    }

  private:
    cadre_search search_;
    /** @endcond */
};

} // namespace cadre

/** @cond */

#define CADRE_IMPL_HITS(A, c, start, from, centre, ...)                            \
    ::cadre::hits<CADRE_IMPL_JOIN(A, Ref), CADRE_IMPL_IN(value, A, c)>(nullptr,    \
        [&](cadre_search *cadre_impl_into) {                                       \
            start(cadre_impl_into, CADRE_IMPL_SPACE(A, c, from),                   \
                CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), centre), __VA_ARGS__); \
        })

/** @endcond */

#endif
