/** @file
 * Declaring and describing types, at file scope. A type's name is one identifier.
 *
 * Options are designated initialisers, which C++ wants in the order of their struct. */
#ifndef CADRE_TYPED_TYPES_H
#define CADRE_TYPED_TYPES_H

#include "scalars.h"

/** `CADRE_STRUCT(T, members...)` declares the struct `T` and its table. The members are
 * CADRE_FIELD and CADRE_ARRAY, and at most one CADRE_OPTIONS. */
#define CADRE_STRUCT(T, ...)                                          \
    CADRE_IMPL_FIELD_NEEDS(T, __VA_ARGS__)                            \
    typedef struct T {                                                \
        CADRE_IMPL_WALK(CADRE_IMPL_FIELD_MEMBER, (T), ~, __VA_ARGS__) \
    } T;                                                              \
    CADRE_IMPL_STRUCT_TABLE(T, __VA_ARGS__)

/** `CADRE_DESCRIBE(T, members...)` gives a table to a struct that is declared already. It lists the
 * members in order, as CADRE_STRUCT does; one with the wrong type does not compile. */
#define CADRE_DESCRIBE(T, ...)                                   \
    CADRE_IMPL_FIELD_NEEDS(T, __VA_ARGS__)                       \
    CADRE_IMPL_WALK(CADRE_IMPL_FIELD_CHECK, (T), ~, __VA_ARGS__) \
    CADRE_IMPL_STRUCT_TABLE(T, __VA_ARGS__)

/** `CADRE_FIELD(type, name, options...)`: a member. Options: `.on_delete`, `.alias`, `.owns`. */
#define CADRE_FIELD(type, ...) (CADRE_IMPL_SINGLE, type, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_ARRAY(type, name, n, options...)`: the member `type name[n]`. Options as CADRE_FIELD. */
#define CADRE_ARRAY(type, name, ...) (CADRE_IMPL_SEVERAL, type, name, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_OPTIONS(options...)`: for a struct `.drop`, `.copy` and `.alias`; for an enum `.alias`.
 * CADRE_REDUCE takes it too. */
#define CADRE_OPTIONS(...) (CADRE_IMPL_SETTINGS, __VA_ARGS__)

/** `CADRE_ENUM(T, enumerators...)` describes an enum, or a typedef of an integer, that is declared
 * already. A CADRE_OPTIONS may be among the enumerators. */
#define CADRE_ENUM(T, ...)                                                                   \
    CADRE_IMPL_DATA cadre_enumerator CADRE_IMPL_OF(enumerators, T)[] = {                     \
        CADRE_IMPL_FOR(CADRE_IMPL_ENUM_ITEM, CADRE_IMPL_ENUMERATOR_, ~, ~, __VA_ARGS__)};    \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                                    \
        CADRE_IMPL_TYPE_HEAD(T, CADRE_IMPL_QUOTE(T), CADRE_TYPE_ENUM),                       \
        .enumerators = CADRE_IMPL_OF(enumerators, T),                                        \
        .enumerator_count = sizeof CADRE_IMPL_OF(enumerators, T) / sizeof(cadre_enumerator), \
        CADRE_IMPL_FOR(CADRE_IMPL_ENUM_ITEM, CADRE_IMPL_ENUM_OPTIONS_, ~, ~, __VA_ARGS__)};  \
    CADRE_IMPL_NAMED_PRINT(T, CADRE_TYPE_ENUM)                                               \
    CADRE_IMPL_TYPE_HELPERS(T, 0, cadre_impl_no_reference)                                   \
    CADRE_IMPL_END

/** `CADRE_OPAQUE(T, options...)` describes a type that is declared already and that only its hooks
 * understand. Options: `.target`, `.drop`, `.copy`, `.trace`, `.save`, `.load`, `.alias`. */
#define CADRE_OPAQUE(...) CADRE_IMPL_OPAQUE(CADRE_IMPL_PAD(__VA_ARGS__))

/** In a trace hook: reports `count` adjacent references, at the `ARef *` `refs`. For a family, the
 * type's `.target` lists its members. */
#define CADRE_TRACE(tracer, A, refs, count)                       \
    cadre_impl_trace(tracer, CADRE_TYPE(CADRE_IMPL_JOIN(A, Ref)), \
        (void *)CADRE_IMPL_POINTER(CADRE_IMPL_JOIN(A, Ref), refs), count)

/** Declares `Name`, an owned list `{type *items; uint32_t count, capacity;}`, and its table. A
 * zeroed one is empty. References in it follow the rule of the field or component that holds it. */
#define CADRE_OWNED_LIST(Name, type)                                                           \
    CADRE_IMPL_NEEDS_BEGIN CADRE_IMPL_NEED_TYPE(~, type)                                       \
    CADRE_IMPL_NEEDS_END                                                                       \
    typedef struct Name {                                                                      \
        type *items;                                                                           \
        uint32_t count;                                                                        \
        uint32_t capacity;                                                                     \
        CADRE_IMPL_RANGE(type, items, )                                                        \
        CADRE_IMPL_RANGE(type const, items, const)                                             \
    } Name;                                                                                    \
    typedef CADRE_IMPL_DESCRIBED(type) CADRE_IMPL_OF(item, Name);                              \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_JOIN(cadre_impl_type_of_, Name) = {                  \
        CADRE_IMPL_TYPE_HEAD(Name, CADRE_IMPL_QUOTE(Name), CADRE_TYPE_LIST),                   \
        .element = CADRE_TYPE(type)};                                                          \
    CADRE_IMPL_LABEL(CADRE_IMPL_OF(title, Name), Name)                                         \
    CADRE_IMPL_PRINT_IF(CADRE_IMPL_KNOWN_TYPE(type), CADRE_IMPL_OF(layout, Name),              \
        CADRE_IMPL_MIX(CADRE_IMPL_HEAD_PRINT(Name, CADRE_TYPE_LIST), CADRE_IMPL_LAYOUT(type))) \
    CADRE_IMPL_TYPE_HELPERS(Name, 1,                                                           \
        CADRE_IMPL_TYPE_IF(CADRE_IMPL_KNOWN_TYPE(type), CADRE_IMPL_OF(reference, type)))       \
    CADRE_IMPL_END

/** `CADRE_PUSH(Name, list, value)` moves a value to the end of the list that `list` points to.
 * Returns a cadre_status; on failure the value is dropped. */
#define CADRE_PUSH(Name, list, ...)                                                              \
    CADRE_IMPL_WITH_TYPE(Name, cadre_list_push(CADRE_TYPE(Name), CADRE_IMPL_POINTER(Name, list), \
                                   CADRE_IMPL_HOLD(CADRE_IMPL_OF(item, Name), __VA_ARGS__)))

/** Drops an item of the list that `list` points to, keeping the order. Returns a cadre_status. */
#define CADRE_ERASE(Name, list, index) \
    CADRE_IMPL_WITH_TYPE(Name,         \
        cadre_list_erase(CADRE_TYPE(Name), CADRE_IMPL_POINTER(Name, list), index))

/** @cond */

CADRE_IMPL_FAST void cadre_impl_trace(cadre_tracer *tracer, const cadre_type *type, void *refs,
    size_t count)
{
    if (type->kind == CADRE_TYPE_FAMILY_REFERENCE)
        cadre_trace_family(tracer, type->target, (cadre_family_ref *)refs, count);
    else
        cadre_trace(tracer, type->target, (uint32_t *)refs, count);
}

/* What the fingerprint of a type that is known by its name starts from, and all of it for a leaf.
 */
#define CADRE_IMPL_HEAD_PRINT(T, type_kind) \
    CADRE_IMPL_HASH_TYPE(CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(title, T)), type_kind, sizeof(T))
#define CADRE_IMPL_NAMED_PRINT(T, type_kind)     \
    CADRE_IMPL_LABEL(CADRE_IMPL_OF(title, T), T) \
    CADRE_IMPL_PRINT(CADRE_IMPL_OF(layout, T), CADRE_IMPL_HEAD_PRINT(T, type_kind))

#define CADRE_IMPL_STRUCT_TABLE(T, ...)                                                          \
    CADRE_IMPL_DATA cadre_field CADRE_IMPL_OF(fields, T)[] = {                                   \
        CADRE_IMPL_WALK(CADRE_IMPL_FIELD_ENTRY, (T), ~, __VA_ARGS__)};                           \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                                        \
        CADRE_IMPL_TYPE_HEAD(T, CADRE_IMPL_QUOTE(T), CADRE_TYPE_STRUCT),                         \
        .fields = CADRE_IMPL_OF(fields, T),                                                      \
        .field_count = sizeof CADRE_IMPL_OF(fields, T) / sizeof(cadre_field),                    \
        CADRE_IMPL_WALK(CADRE_IMPL_FIELD_OPTIONS, (T), ~, __VA_ARGS__)};                         \
    enum {                                                                                       \
        CADRE_IMPL_WALK(CADRE_IMPL_FIELD_INDEX, (T), ~, __VA_ARGS__) CADRE_IMPL_OF(last, T)      \
    };                                                                                           \
    CADRE_IMPL_LABEL(CADRE_IMPL_OF(title, T), T)                                                 \
    CADRE_IMPL_WALK(CADRE_IMPL_FIELD_LABEL, (T), ~, __VA_ARGS__)                                 \
    CADRE_IMPL_PRINT_IF(0 CADRE_IMPL_WALK(CADRE_IMPL_FIELD_GUARDED, (T), ~, __VA_ARGS__),        \
        CADRE_IMPL_OF(layout, T),                                                                \
        CADRE_IMPL_HEAD_PRINT(T, CADRE_TYPE_STRUCT)                                              \
            CADRE_IMPL_WALK(CADRE_IMPL_FIELD_PRINT, (T), ~, __VA_ARGS__))                        \
    CADRE_IMPL_TYPE_HELPERS(T, 0 CADRE_IMPL_WALK(CADRE_IMPL_FIELD_GUARDED, (T), ~, __VA_ARGS__), \
        cadre_impl_no_reference)                                                                 \
    CADRE_IMPL_END

#define CADRE_IMPL_FIELD_NEEDS(T, ...)                                                 \
    CADRE_IMPL_NEEDS_BEGIN CADRE_IMPL_WALK(CADRE_IMPL_FIELD_NEED, (T), ~, __VA_ARGS__) \
        CADRE_IMPL_NEEDS_END

/* The phases over a struct's members. */
#define CADRE_IMPL_FIELD_NEED(T, i, shape, ...) shape##_NEED(T, i, __VA_ARGS__)
#define CADRE_IMPL_FIELD_MEMBER(T, i, shape, ...) shape##_MEMBER(__VA_ARGS__)
#define CADRE_IMPL_FIELD_CHECK(T, i, shape, ...) shape##_CHECK(T, __VA_ARGS__)
#define CADRE_IMPL_FIELD_ENTRY(T, i, shape, ...) shape##_ENTRY(T, __VA_ARGS__)
#define CADRE_IMPL_FIELD_OPTIONS(T, i, shape, ...) shape##_OPTIONS(__VA_ARGS__)
#define CADRE_IMPL_FIELD_INDEX(T, i, shape, ...) shape##_INDEX(T, __VA_ARGS__)
#define CADRE_IMPL_FIELD_LABEL(T, i, shape, ...) shape##_LABEL(T, __VA_ARGS__)
#define CADRE_IMPL_FIELD_PRINT(T, i, shape, ...) shape##_PRINT(T, __VA_ARGS__)
#define CADRE_IMPL_FIELD_GUARDED(T, i, shape, ...) shape##_GUARDED(__VA_ARGS__)

#define CADRE_IMPL_SEVERAL_NEED(T, i, F, f, ...) CADRE_IMPL_NEED_NEW(field_of_##T##_dot_##f, i, F)
#define CADRE_IMPL_SEVERAL_MEMBER(F, f, n, ...) F f[n];
#define CADRE_IMPL_SEVERAL_CHECK(T, F, f, n, ...)           \
    CADRE_IMPL_ASSERT(CADRE_IMPL_IS(F(*)[n], &((T *)0)->f), \
        "the member " #f " of " #T " has another type or length");
#define CADRE_IMPL_SEVERAL_ENTRY(T, F, f, n, ...) \
    {.name = #f, .type = CADRE_TYPE(F), .offset = offsetof(T, f), .count = (n), __VA_ARGS__},
#define CADRE_IMPL_SEVERAL_OPTIONS(...)
#define CADRE_IMPL_SEVERAL_INDEX(T, F, f, ...) CADRE_IMPL_IN(index, T, f),
#define CADRE_IMPL_SEVERAL_LABEL(T, F, f, ...) CADRE_IMPL_LABEL(CADRE_IMPL_IN(member, T, f), f)
#define CADRE_IMPL_SEVERAL_PRINT(T, F, f, n, ...)      \
    +CADRE_IMPL_HASH_FIELD(CADRE_IMPL_IN(index, T, f), \
        CADRE_IMPL_PRINT_OF(CADRE_IMPL_IN(member, T, f)), CADRE_IMPL_LAYOUT(F), offsetof(T, f), n)
#define CADRE_IMPL_SEVERAL_GUARDED(F, ...) | (int)CADRE_IMPL_IF_TYPE(F, CADRE_IMPL_OF(guarded, F))

#define CADRE_IMPL_SINGLE_NEED CADRE_IMPL_SEVERAL_NEED
#define CADRE_IMPL_SINGLE_MEMBER(F, f, ...) F f;
#define CADRE_IMPL_SINGLE_CHECK(T, F, f, ...)           \
    CADRE_IMPL_ASSERT(CADRE_IMPL_IS(F *, &((T *)0)->f), \
        "the member " #f " of " #T " has another type");
#define CADRE_IMPL_SINGLE_ENTRY(T, F, f, ...) CADRE_IMPL_SEVERAL_ENTRY(T, F, f, 0, __VA_ARGS__)
#define CADRE_IMPL_SINGLE_OPTIONS(...)
#define CADRE_IMPL_SINGLE_INDEX CADRE_IMPL_SEVERAL_INDEX
#define CADRE_IMPL_SINGLE_LABEL CADRE_IMPL_SEVERAL_LABEL
#define CADRE_IMPL_SINGLE_PRINT(T, F, f, ...) CADRE_IMPL_SEVERAL_PRINT(T, F, f, 0, ~)
#define CADRE_IMPL_SINGLE_GUARDED CADRE_IMPL_SEVERAL_GUARDED

#define CADRE_IMPL_SETTINGS_NEED(...)
#define CADRE_IMPL_SETTINGS_MEMBER(...)
#define CADRE_IMPL_SETTINGS_CHECK(...)
#define CADRE_IMPL_SETTINGS_ENTRY(...)
#define CADRE_IMPL_SETTINGS_OPTIONS(...) __VA_ARGS__
#define CADRE_IMPL_SETTINGS_INDEX(...)
#define CADRE_IMPL_SETTINGS_LABEL(...)
#define CADRE_IMPL_SETTINGS_PRINT(...)
#define CADRE_IMPL_SETTINGS_GUARDED(...) | 1 /* there may be a drop hook */

/* An item of an enum is a bare name (0) or the tuple of CADRE_OPTIONS (1). */
#define CADRE_IMPL_ENUM_ITEM(phase, c, i, item) \
    CADRE_IMPL_JOIN(phase, CADRE_IMPL_HAS_TAIL(CADRE_IMPL_UNPACK item))(item)
#define CADRE_IMPL_ENUMERATOR_0(item) {#item, (int64_t)(item)},
#define CADRE_IMPL_ENUMERATOR_1(item)
#define CADRE_IMPL_ENUM_OPTIONS_0(item)
#define CADRE_IMPL_ENUM_OPTIONS_1(item) CADRE_IMPL_ENUM_SETTINGS item
#define CADRE_IMPL_ENUM_SETTINGS(shape, ...) __VA_ARGS__

/* The preprocessor cannot see hooks among the options, so it assumes them. */
#define CADRE_IMPL_OPAQUE(...) CADRE_IMPL_OPAQUE_NOW(__VA_ARGS__)
#define CADRE_IMPL_OPAQUE_NOW(T, ...)                                                  \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                              \
        CADRE_IMPL_TYPE_HEAD(T, CADRE_IMPL_QUOTE(T), CADRE_TYPE_OPAQUE), __VA_ARGS__}; \
    CADRE_IMPL_NAMED_PRINT(T, CADRE_TYPE_OPAQUE)                                       \
    CADRE_IMPL_TYPE_HELPERS(T, 1, cadre_impl_no_reference)                             \
    CADRE_IMPL_END

/** @endcond */

#endif
