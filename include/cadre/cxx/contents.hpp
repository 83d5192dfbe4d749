/** @file
 * What a box knows of the type that it holds: its references, and its portable form. */
#ifndef CADRE_CXX_CONTENTS_HPP
#define CADRE_CXX_CONTENTS_HPP

#include "references.hpp"

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/** @cond */

namespace cadre::impl
{

template <class T, const cadre_type *item> struct box_hooks;

template <class T> bool put(const cadre_writer *writer, const T &value)
{
    return writer->write(writer->context, &value, sizeof value);
}

inline bool get_bytes(const cadre_reader *reader, void *bytes, size_t size)
{
    return reader->read(reader->context, bytes, size) == size;
}

template <class T> bool get(const cadre_reader *reader, T &value)
{
    return get_bytes(reader, &value, sizeof value);
}

constexpr uint32_t sign_with(uint32_t signature, size_t word)
{
    return (signature ^ static_cast<uint32_t>(word)) * 0x01000193U + 1;
}

/* A pair, a tuple or a variant, told without the last two's headers. */
template <class T>
concept holds_its_arguments = requires
{
    std::tuple_size<T>::value;
}
|| requires(const T &value)
{
    value.valueless_by_exception();
};

template <class Test, class T> constexpr bool anywhere_in();

template <class Test, class T> inline constexpr bool in_an_argument = false;
template <class Test, template <class...> class Holder, class... Held>
inline constexpr bool in_an_argument<Test, Holder<Held...>> = (anywhere_in<Test, Held>() || ...);

/* Whether the test is true of `T`, or of what it holds as the standard library's types do. */
template <class Test, class T> constexpr bool anywhere_in()
{
    if constexpr (Test::template of<std::remove_const_t<T>>)
        return true;
    else if constexpr (requires { requires !std::is_same_v<typename T::value_type, T>; })
        return anywhere_in<Test, typename T::value_type>();
    else if constexpr (holds_its_arguments<T>)
        return in_an_argument<Test, std::remove_const_t<T>>;
    else
        return false;
}

struct refers {
    template <class T> static constexpr bool of = strong_reference<T>;
};

/* A container claims that it can be copied, even if its items cannot. */
struct uncopyable {
    template <class T> static constexpr bool of = !std::is_copy_constructible_v<T>;
};

/* A type that cadre knows nothing of. The others have `save`, `load` and `sign` too, and `trace`
 * if they have a `target`. `verbatim` says that any bytes are a value, and are its portable form.
 * `item` is NULL, or the table of the innermost struct. */
template <class T, const cadre_type *item> struct contents {
    static_assert(!anywhere_in<refers, T>(), "a box keeps references only in a std::vector");
    static constexpr bool portable = false, verbatim = false;
    static constexpr const char *target()
    {
        return nullptr;
    }
};

struct unreferring {
    static constexpr bool portable = true, verbatim = false;
    static constexpr const char *target()
    {
        return nullptr;
    }
};

template <class T, const cadre_type *item>
requires(std::is_arithmetic_v<T> || std::is_enum_v<T>) &&
    (sizeof(T) <= 8) struct contents<T, item> : unreferring {
    static constexpr bool verbatim = !std::is_same_v<T, bool>;

    static bool save(const T &value, const cadre_writer *writer)
    {
        return put(writer, value);
    }

    static bool load(T &value, const cadre_reader *reader)
    {
        std::conditional_t<verbatim, T, unsigned char> saved{};
        const bool whole = get(reader, saved);
        value = static_cast<T>(saved);
        if constexpr (!verbatim)
            return whole && saved <= 1;
        return whole;
    }

    static uint32_t sign(uint32_t signature)
    {
        return sign_with(signature, sizeof(T) << 1 | std::is_floating_point_v<T>);
    }
};

/* A struct with a table goes field by field, which leaves out its padding. */
template <class T, const cadre_type *item>
requires std::is_class_v<T> && std::is_trivially_copyable_v<T> &&
    (!strong_reference<T>)&&(!std::is_same_v<contents<void, item>,
                             contents<void, nullptr>>)struct contents<T, item> : unreferring {
    template <class Visit> static bool each_leaf(const cadre_type *type, size_t at, Visit visit)
    {
        for (const cadre_field *field = type->fields; field != type->fields + type->field_count;
             field++) {
            for (size_t i = 0; i == 0 || i < field->count; i++) {
                if (!each_leaf(field->type, at + field->offset + i * field->type->size, visit))
                    return false;
            }
        }
        return type->field_count != 0 || visit(type, at);
    }

    static bool save(const T &value, const cadre_writer *writer)
    {
        const auto *const bytes = reinterpret_cast<const unsigned char *>(&value);
        return each_leaf(item, 0, [&](const cadre_type *leaf, size_t at) {
            return writer->write(writer->context, bytes + at, leaf->size);
        });
    }

    static bool load(T &value, const cadre_reader *reader)
    {
        auto *const bytes = reinterpret_cast<unsigned char *>(&value);
        return each_leaf(item, 0, [&](const cadre_type *leaf, size_t at) {
            return get_bytes(reader, bytes + at, leaf->size) &&
                   (leaf->kind != CADRE_TYPE_BOOL || bytes[at] <= 1);
        });
    }

    static uint32_t sign(uint32_t signature, const cadre_type *type = item)
    {
        for (uint32_t i = 0; i < type->field_count; i++) {
            for (const char letter : std::string_view(type->fields[i].name))
                signature = sign_with(signature, static_cast<unsigned char>(letter));
            signature = sign(sign_with(signature, type->fields[i].count), type->fields[i].type);
        }
        return sign_with(signature, type->field_count ? 0 : type->size << 8 | type->kind);
    }
};

template <class T, const cadre_type *item> struct sequence {
    using Item = typename T::value_type;
    using each = contents<Item, item>;
    static_assert(each::portable || !std::is_class_v<Item> || !std::is_trivially_copyable_v<Item>,
        "cadre cannot see into the items of this vector: use CADRE_VECTOR_BOX or CADRE_OWNED_LIST");

    static constexpr bool portable = each::portable, verbatim = false;
    static constexpr const char *target()
    {
        return each::target();
    }

    static void trace(T &value, cadre_tracer *tracer)
    {
        for (Item &one : value)
            each::trace(one, tracer);
    }

    static bool save(const T &value, const cadre_writer *writer)
    {
        if (!put(writer, uint64_t{value.size()}))
            return false;
        if constexpr (each::verbatim) {
            return value.empty() ||
                   writer->write(writer->context, value.data(), value.size() * sizeof(Item));
        } else {
            for (const auto &one : value) {
                if (!each::save(one, writer))
                    return false;
            }
            return true;
        }
    }

    /* It grows as bytes arrive, since a damaged count may be any number. */
    static bool load(T &value, const cadre_reader *reader)
    {
        uint64_t count = 0;
        bool good = get(reader, count);
        for (size_t done = 0; good && done < count; done = value.size()) {
            if constexpr (each::verbatim) {
                const size_t more = static_cast<size_t>(count - done < 4096 ? count - done : 4096);
                value.resize(done + more);
                good = get_bytes(reader, value.data() + done, more * sizeof(Item));
            } else {
                Item one{};
                good = each::load(one, reader);
                value.push_back(std::move(one));
            }
        }
        return good;
    }

    static uint32_t sign(uint32_t signature)
    {
        return each::sign(sign_with(signature, '['));
    }
};

template <class Item, class Allocator, const cadre_type *item>
struct contents<std::vector<Item, Allocator>, item> : sequence<std::vector<Item, Allocator>, item> {
};

template <class Char, class Traits, class Allocator, const cadre_type *item>
struct contents<std::basic_string<Char, Traits, Allocator>, item>
    : sequence<std::basic_string<Char, Traits, Allocator>, item> {
};

/* The name at a position of a comma-separated list; empty past its end. */
constexpr std::string_view name_at(std::string_view names, uint32_t position)
{
    for (; position != 0 && !names.empty(); position--)
        names.remove_prefix(names.find(',') < names.size() ? names.find(',') + 1 : names.size());
    return names.substr(0, names.find(','));
}

/* A reference goes with the name of its archetype, so a family may change between saves. */
template <strong_reference T, const cadre_type *item> struct contents<T, item> {
    static constexpr bool portable = true, verbatim = false;
    static constexpr bool familial = requires(T value)
    {
        value.member;
    };
    static constexpr const char *target()
    {
        return T::cadre_impl_target();
    }

    static void trace(T &value, cadre_tracer *tracer)
    {
        if constexpr (familial)
            cadre_trace_family(tracer, target(), reinterpret_cast<cadre_family_ref *>(&value), 1);
        else
            cadre_trace(tracer, target(), &value.slot, 1);
    }

    static bool save(const T &value, const cadre_writer *writer)
    {
        const std::string_view name = name_at(target(), key_of(value).member);
        return put(writer, value.slot) &&
               (value.slot == 0 ||
                   (!name.empty() && put(writer, static_cast<uint8_t>(name.size())) &&
                       writer->write(writer->context, name.data(), name.size())));
    }

    static bool load(T &value, const cadre_reader *reader)
    {
        char name[UINT8_MAX];
        uint8_t length = 0;
        if (!get(reader, value.slot))
            return false;
        if (value.slot == 0)
            return true;
        if (!get(reader, length) || length == 0 || !get_bytes(reader, name, length))
            return false;
        for (uint32_t member = 0; !name_at(target(), member).empty(); member++) {
            if constexpr (familial)
                value.member = member;
            if (name_at(target(), member) == std::string_view(name, length))
                return true;
        }
        return false;
    }

    static uint32_t sign(uint32_t signature)
    {
        return sign_with(signature, '&');
    }
};

} // namespace cadre::impl

/** @endcond */

#endif
