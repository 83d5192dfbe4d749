/** @file
 * Qualified type names, such as `glm::vec3`, wherever a macro takes a type. `std::int8_t` to
 * `std::uint64_t` and `std::size_t` need nothing more. */
#ifndef CADRE_CXX_QUALIFIED_HPP
#define CADRE_CXX_QUALIFIED_HPP

#include "../cadre.h"

#include <cstddef>
#include <cstdint>
#include <utility>

/** `CADRE_QUALIFIED(scope, T, description)` gives a table to `scope::T`, outside any namespace.
 * `scope` is a namespace or a class, and may be nested. `description` is a CADRE_DESCRIBE,
 * CADRE_ENUM or CADRE_OPAQUE of the bare name `T`, which is also its name in a world and in saves.
 * So a second type of that name does not compile. */
#define CADRE_QUALIFIED(scope, T, ...)                         \
    namespace cadre_impl_inside_of_##scope                     \
    {                                                          \
        using T = ::scope::T;                                  \
        __VA_ARGS__;                                           \
    }                                                          \
    CADRE_IMPL_DATA char CADRE_IMPL_OF(type, T) = 0;           \
    CADRE_IMPL_QUALIFY(scope, T, cadre_impl_inside_of_##scope) \
    CADRE_IMPL_END

/** @cond */

/* The typed layer pastes a type's name last, so `glm::vec3` gives `cadre_impl_type_of_glm::vec3`.
 * This declares each such name, as what was made for `T` in the namespace `from`. */
// clang-format off
#define CADRE_IMPL_QUALIFY(scope, T, from)                                                         \
    CADRE_IMPL_QUALIFY_VALUE(type, scope, T, from)                                                 \
    CADRE_IMPL_QUALIFY_VALUE(layout, scope, T, from)                                               \
    CADRE_IMPL_QUALIFY_VALUE(reading, scope, T, from)                                              \
    CADRE_IMPL_QUALIFY_VALUE(writing, scope, T, from)                                              \
    CADRE_IMPL_QUALIFY_CALL(target_of_cadre_impl_emitter, scope, T, from)                          \
    namespace cadre_impl_description_of_##scope { CADRE_IMPL_KNOW(T) }                             \
    namespace cadre_impl_guarded_of_##scope { enum { T = from::cadre_impl_guarded_of_##T }; }      \
    namespace cadre_impl_logged_of_##scope { enum { T = from::cadre_impl_logged_of_##T }; }        \
    namespace cadre_impl_reference_of_##scope { using T = from::cadre_impl_reference_of_##T; }     \
    namespace cadre_impl_emitter_of_##scope { using T = from::cadre_impl_emitter_of_##T; }

#define CADRE_IMPL_QUALIFY_VALUE(what, scope, T, from)                                             \
    namespace cadre_impl_##what##_of_##scope {                                                     \
    CADRE_IMPL_UNUSED static constexpr const auto &T = from::cadre_impl_##what##_of_##T;           \
    }

#define CADRE_IMPL_QUALIFY_CALL(what, scope, T, from)                                              \
    namespace cadre_impl_##what##_of_##scope {                                                     \
    template <class... Arguments> CADRE_IMPL_FAST auto T(Arguments &&...cadre_impl_arguments)      \
    {                                                                                              \
        return from::cadre_impl_##what##_of_##T(std::forward<Arguments>(cadre_impl_arguments)...); \
    }                                                                                              \
    }

CADRE_IMPL_QUALIFY(std, int8_t, )
CADRE_IMPL_QUALIFY(std, int16_t, )
CADRE_IMPL_QUALIFY(std, int32_t, )
CADRE_IMPL_QUALIFY(std, int64_t, )
CADRE_IMPL_QUALIFY(std, uint8_t, )
CADRE_IMPL_QUALIFY(std, uint16_t, )
CADRE_IMPL_QUALIFY(std, uint32_t, )
CADRE_IMPL_QUALIFY(std, uint64_t, )
CADRE_IMPL_QUALIFY(std, size_t, )
// clang-format on

/** @endcond */

#endif
