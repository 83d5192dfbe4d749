/** @file
 * A box lets a C++ object that cannot move by memcpy be a component, a field or a global. */
#ifndef CADRE_CXX_BOX_HPP
#define CADRE_CXX_BOX_HPP

#include "contents.hpp"

#include <cassert>
#include <utility>

/** `CADRE_BOX(Name, T)` declares `Name`, a cadre::box of `T`, and its table.
 *
 * A `std::string`, and a `std::vector` of numbers, enums, references, strings or such vectors, is
 * copied, hashed and saved, and its references are kept like any others. Any other `T` is copied
 * if it can be, is not hashed, cannot be saved, and must hold no reference. */
#define CADRE_BOX(Name, ...) CADRE_IMPL_BOX(Name, nullptr, __VA_ARGS__)

/** A CADRE_BOX of a `std::vector<Item>`, where `Item` is a struct with a table that owns nothing
 * and holds no strong reference. A save loads only while `Item` has the same fields. */
#define CADRE_VECTOR_BOX(Name, Item)                                                \
    static_assert(!CADRE_IMPL_OF(guarded, Item),                                    \
        #Item " may own memory or hold references: keep it in a CADRE_OWNED_LIST"); \
    CADRE_IMPL_BOX(Name, CADRE_TYPE(Item), std::vector<Item>)

namespace cadre
{

/** A pointer to a `T` on the C++ heap. Zeroed, it stands for `T()`; if there is no `T()`, it must
 * be given a value before it is used.
 *
 * Like a cadre_string it has no destructor: the world that it is given to drops it, and copying a
 * box gives its `T` no second owner. So make one where it is given, as `.name = Name("Ann")`.
 * Boxes cannot be assigned to one another; assign what they hold. */
template <class T> class box
{
  public:
    box() = default;
    box(const box &) = default;
    box &operator=(const box &) = delete;

    /** Boxes a `T` that is made from these arguments. */
    template <class First, class... Rest>
    requires std::is_constructible_v<T, First, Rest...> &&
        (!std::is_base_of_v<box, std::remove_cvref_t<First>>)explicit box(First &&first,
            Rest &&...rest)
        : pointer_(new T(std::forward<First>(first), std::forward<Rest>(rest)...))
    {
    }

    /** Boxes a container of these items. */
    template <class Container = T>
    explicit box(std::initializer_list<typename Container::value_type> items)
        : pointer_(new T(items))
    {
    }

    /** What it holds. */
    const T &operator*() const
    {
        if constexpr (std::is_default_constructible_v<T>) {
            static const T blank = T();
            return pointer_ ? *pointer_ : blank;
        } else {
            return given();
        }
    }

    /** What it holds, for writing. The first use allocates it. */
    T &operator*()
    {
        if constexpr (std::is_default_constructible_v<T>)
            return *(pointer_ ? pointer_ : pointer_ = new T());
        else
            return given();
    }

    const T *operator->() const
    {
        return &**this;
    }

    T *operator->()
    {
        return &**this;
    }

  private:
    template <class, const cadre_type *> friend struct impl::box_hooks;

    T &given() const
    {
        assert(pointer_ && "this box was given no value, and its type has no default");
        return *pointer_;
    }

    T *pointer_;
};

} // namespace cadre

/** @cond */

namespace cadre::impl
{

/* The library is C, so no exception may leave a hook. */
template <class Work> bool attempt(Work work) noexcept
{
#ifdef __cpp_exceptions
    try {
        return work();
    } catch (...) {
        return false;
    }
#else
    return work();
#endif
}

template <class T, const cadre_type *item> struct box_hooks {
    using held = contents<T, item>;

    static T *&pointer(void *value)
    {
        return static_cast<box<T> *>(value)->pointer_;
    }

    static void drop(void *value)
    {
        delete std::exchange(pointer(value), nullptr);
    }

    static bool copy(void *to, const void *from)
    {
        const T *const original = static_cast<const box<T> *>(from)->pointer_;
        if constexpr (!anywhere_in<uncopyable, T>())
            return !original ||
                   attempt([&] { return (pointer(to) = new T(*original)) != nullptr; });
        return !original;
    }

    static void trace(void *value, cadre_tracer *tracer)
    {
        if constexpr (held::target() != nullptr) {
            if (pointer(value))
                held::trace(*pointer(value), tracer);
        }
    }

    /* The signature keeps a load from taking the bytes of one type for another's. */
    static bool save(const void *value, const cadre_writer *writer)
    {
        if constexpr (held::portable)
            return put(writer, signature()) &&
                   held::save(**static_cast<const box<T> *>(value), writer);
        return false;
    }

    static bool load(void *value, const cadre_reader *reader)
    {
        if constexpr (held::portable) {
            uint32_t saved = 0;
            if (get(reader, saved) && saved == signature() &&
                attempt([&] { return held::load(**static_cast<box<T> *>(value), reader); }))
                return true;
        }
        drop(value);
        return false;
    }

    static uint32_t signature()
    {
        static const uint32_t once = held::sign(0);
        return once;
    }
};

} // namespace cadre::impl

/* A type of its own, since a world knows a global or an event by the name of its type. */
#define CADRE_IMPL_BOX(Name, item, ...)                                             \
    struct Name : ::cadre::box<__VA_ARGS__> {                                       \
        using box::box;                                                             \
    };                                                                              \
    using CADRE_IMPL_OF(hooks, Name) = ::cadre::impl::box_hooks<__VA_ARGS__, item>; \
    CADRE_IMPL_BOX_TABLE(Name, CADRE_IMPL_OF(hooks, Name))

#define CADRE_IMPL_BOX_TABLE(Name, Hooks)                                                         \
    CADRE_OPAQUE(Name, .target = Hooks::held::target(), .drop = Hooks::drop, .copy = Hooks::copy, \
        .trace = Hooks::held::target() ? Hooks::trace : nullptr,                                  \
        .save = Hooks::held::portable ? Hooks::save : nullptr,                                    \
        .load = Hooks::held::portable ? Hooks::load : nullptr)

/** @endcond */

#endif
