/** @file
 * The types that have tables already: bool, char, int8_t to uint64_t, short, int, unsigned, long,
 * size_t, float, double and cadre_string. An integer type is known to a world by its width, so
 * long and size_t are not the same type on every platform. */
#ifndef CADRE_TYPED_SCALARS_H
#define CADRE_TYPED_SCALARS_H

#include "../owned.h"
#include "access.h"
#include "large_row.h"

/** The description of the type `T`, as a `const cadre_type *`. */
#define CADRE_TYPE(T) (CADRE_IMPL_IF_TYPE(T, &CADRE_IMPL_OF(type, T)))

/** A cadre_value of type `T`, from the initialisers that follow: `CADRE_VALUE(Clock, .dt = 1)`.
 * It is good to the end of the full expression, so write it in the call that takes it. */
#define CADRE_VALUE(T, ...) \
    CADRE_IMPL_WITH_TYPE(T, \
        CADRE_IMPL_LITERAL(cadre_value, CADRE_TYPE(T), CADRE_IMPL_TEMPORARY(T, __VA_ARGS__)))

/** @cond */

/* Stands for the target of a type that is neither a reference nor a list of them. */
typedef struct cadre_impl_no_reference {
    uint32_t slot;
} cadre_impl_no_reference;

/* Where CADRE_PUT stores a value. */
typedef struct cadre_impl_place {
    const cadre_chunk *chunk;
    const cadre_view *view;
    uint32_t key, slot;
    const char *site;
} cadre_impl_place;

CADRE_IMPL_FAST cadre_status cadre_impl_put(cadre_impl_place place, const void *value)
{
    return cadre_view_set(place.chunk, place.view, place.key, place.slot, value, place.site);
}

/* What every type has beside its description and fingerprint. A guarded type may own memory or
 * hold references, so the library must hear of writes; `guarded` is 0 or the traits that follow.
 * Tables carry the two casts, since C11 cannot name the type of an expression. */
#define CADRE_IMPL_TYPE_HELPERS(T, is_guarded, Reference)                                 \
    CADRE_IMPL_CHECK_MOVABLE(T)                                                           \
    CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_TYPE(T))                                             \
    enum {                                                                                \
        CADRE_IMPL_OF(guarded, T) =                                                       \
            (bool)(is_guarded) *                                                          \
            (CADRE_IMPL_GUARDED |                                                         \
                (CADRE_IMPL_ALIGNMENT(T) > CADRE_IMPL_LOG_UNIT) * CADRE_IMPL_UNLOGGABLE), \
        CADRE_IMPL_OF(logged, T) = CADRE_IMPL_LOGGED_SIZE(T, CADRE_IMPL_OF(guarded, T))   \
    };                                                                                    \
    typedef Reference CADRE_IMPL_OF(reference, T);                                        \
    CADRE_IMPL_FUNCTION const T *CADRE_IMPL_OF(reading, T)(void *cadre_impl_value)        \
    {                                                                                     \
        return (const T *)cadre_impl_value;                                               \
    }                                                                                     \
    CADRE_IMPL_FUNCTION T *CADRE_IMPL_OF(writing, T)(void *cadre_impl_value)              \
    {                                                                                     \
        return (T *)cadre_impl_value;                                                     \
    }                                                                                     \
    CADRE_IMPL_ROOM_TYPE(T)                                                               \
    CADRE_IMPL_HANDLE(CADRE_IMPL_OF(emitter, T))                                          \
    CADRE_IMPL_STORERS(T)

/* The functions that store a T. C has a set for each type, and CADRE_IMPL_STORER names one. */
#ifdef __cplusplus
// clang-format off
extern "C++" {
template <class T> CADRE_IMPL_LOGGER(cadre_impl_typed_logger, T)
template <class T> CADRE_IMPL_SETTER(cadre_impl_typed_set, T)
template <class T> CADRE_IMPL_EMITTER(cadre_impl_typed_emit, T)
}
// clang-format on
#define CADRE_IMPL_STORERS(T)
#define CADRE_IMPL_STORER(what, T) cadre_impl_typed_##what<T>
#else
#define CADRE_IMPL_STORERS(T)                      \
    CADRE_IMPL_LOGGER(CADRE_IMPL_OF(logger, T), T) \
    CADRE_IMPL_SETTER(CADRE_IMPL_OF(set, T), T)    \
    CADRE_IMPL_EMITTER(CADRE_IMPL_OF(emit, T), T)
#define CADRE_IMPL_STORER(what, T) CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_OF(what, T))
#endif

/* The designators that every description begins with. */
#define CADRE_IMPL_TYPE_HEAD(T, text, type_kind) \
    .name = (text), .kind = (type_kind), .size = sizeof(T), .alignment = CADRE_IMPL_ALIGNMENT(T)

/* The fingerprint of a type without fields or elements. */
#define CADRE_IMPL_LEAF_PRINT(T, name_print, type_kind) \
    CADRE_IMPL_PRINT(CADRE_IMPL_OF(layout, T),          \
        CADRE_IMPL_HASH_TYPE(name_print, type_kind, sizeof(T)))

#define CADRE_IMPL_SCALAR(T, text, type_kind)                                             \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                                 \
        CADRE_IMPL_TYPE_HEAD(T, text, type_kind)};                                        \
    CADRE_IMPL_LEAF_PRINT(T, UINT64_C(0), type_kind)                                      \
    CADRE_IMPL_TYPE_HELPERS(T, (type_kind) == CADRE_TYPE_STRING, cadre_impl_no_reference) \
    CADRE_IMPL_END

CADRE_IMPL_SCALAR(bool, "bool", CADRE_TYPE_BOOL);
CADRE_IMPL_SCALAR(char, "char", CADRE_TYPE_CHAR);
CADRE_IMPL_SCALAR(int8_t, "int8_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(int16_t, "int16_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(int32_t, "int32_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(int64_t, "int64_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(uint8_t, "uint8_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(uint16_t, "uint16_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(uint32_t, "uint32_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(uint64_t, "uint64_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(short, "int16_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(int, "int32_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(unsigned, "uint32_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(long, sizeof(long) == 8 ? "int64_t" : "int32_t", CADRE_TYPE_INT);
CADRE_IMPL_SCALAR(size_t, sizeof(size_t) == 8 ? "uint64_t" : "uint32_t", CADRE_TYPE_UINT);
CADRE_IMPL_SCALAR(float, "float", CADRE_TYPE_FLOAT);
CADRE_IMPL_SCALAR(double, "double", CADRE_TYPE_FLOAT);
CADRE_IMPL_SCALAR(cadre_string, "cadre_string", CADRE_TYPE_STRING);

/* Stands for the type of a tag, which has no description. */
typedef struct cadre_impl_tag {
    char no_value;
} cadre_impl_tag;

CADRE_IMPL_PRINT(CADRE_IMPL_OF(layout, cadre_impl_tag), 0)
CADRE_IMPL_TYPE_HELPERS(cadre_impl_tag, 0, cadre_impl_no_reference)

/** @endcond */

#endif
