/** @file
 * Comparison and `std::hash` for references and weak references, those of families too. Two of
 * different types do not compare. The order is by member and then by slot or identity. */
#ifndef CADRE_CXX_REFERENCES_HPP
#define CADRE_CXX_REFERENCES_HPP

#include "../cadre.h"

#include <compare>
#include <typeindex> /* the least header that declares std::hash */

/** @cond */

namespace cadre::impl
{

template <class T>
concept strong_reference = requires(const T &value)
{
    T::cadre_impl_target();
    value.slot;
};

template <class T>
concept reference = requires
{
    T::cadre_impl_target();
};

struct reference_key {
    uint32_t member, low, high;
    friend constexpr auto operator<=>(const reference_key &, const reference_key &) = default;
};

/* Every null has the same key, whatever its other fields say. */
template <reference T> constexpr reference_key key_of(const T &value) noexcept
{
    reference_key key = {};
    if constexpr (strong_reference<T>)
        key.low = value.slot;
    else
        key = {0, value.id, value.generation};
    if constexpr (requires { value.member; })
        key.member = value.member;
    return key.low != 0 ? key : reference_key{};
}

} // namespace cadre::impl

template <cadre::impl::reference T> constexpr bool operator==(const T &a, const T &b) noexcept
{
    return cadre::impl::key_of(a) == cadre::impl::key_of(b);
}

template <cadre::impl::reference T>
constexpr std::strong_ordering operator<=>(const T &a, const T &b) noexcept
{
    return cadre::impl::key_of(a) <=> cadre::impl::key_of(b);
}

template <cadre::impl::reference T> struct std::hash<T> {
    size_t operator()(const T &value) const noexcept
    {
        const cadre::impl::reference_key key = cadre::impl::key_of(value);
        const uint64_t rest = (uint64_t{key.member} << 32 | key.high) * 0x9E3779B97F4A7C15U;
        return static_cast<size_t>(key.low + (rest ^ rest >> 32));
    }
};

/* Lookup by argument, as in a standard container, searches only the reference's own namespace. */
#undef CADRE_IMPL_OPERATORS
#define CADRE_IMPL_OPERATORS \
    using ::operator==;      \
    using ::operator<=>;

/** @endcond */

#endif
