/** @file
 * Creating entities. `to` is a world (at once) or a system's `ACommands` (when it returns). */
#ifndef CADRE_TYPED_CREATE_H
#define CADRE_TYPED_CREATE_H

#include "../entity.h"
#include "append.h"
#include "defer.h"
#include "large_row.h"

/** `CADRE_CREATE(to, A, .c = v, ...)` creates an entity and returns its `ARef`, null on failure.
 * Through commands the reference is provisional. C++ wants components in order of declaration.
 *
 * | Component | Given as |
 * |---|---|
 * | required | `.c = v` |
 * | given, computed, optional, finalizer | `.c = CADRE_SOME(v)`; `.c = {0}` is not given |
 * | tag | `.c = true` |
 * | isotope | `.c = {keys, values, count}`, from two arrays |
 *
 * CADRE_EXTEND gives those of an extension.
 *
 * Where the components add up to more than 512 KiB, they are gathered on the C heap. If that fails,
 * no value is evaluated, so each stays the caller's. */
#define CADRE_CREATE(to, ...) CADRE_IMPL_CREATE(to, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_SOME(v)` gives CADRE_CREATE a value that could have been left out. */
#define CADRE_SOME(...)               \
    {                                 \
        &cadre_impl_some, __VA_ARGS__ \
    }

/** `CADRE_SOME_IF(condition, v)` is CADRE_SOME where the condition holds, and otherwise gives
 * nothing. `v` is evaluated either way, and stays the caller's if it is not given. */
#define CADRE_SOME_IF(condition, ...)                      \
    {                                                      \
        (condition) ? &cadre_impl_some : NULL, __VA_ARGS__ \
    }

/** `CADRE_CREATE_MANY(world, A, count, refs, .c = array, ...)` creates `count` entities, or none,
 * and returns a cadre_status. Each array has `count` elements: values, bools for a tag, or
 * cadre_isotope_values. `refs` is NULL or an `ARef *` that receives the new references. */
#define CADRE_CREATE_MANY(world, A, count, ...) \
    CADRE_IMPL_CREATE_MANY(world, A, count, CADRE_IMPL_PAD(__VA_ARGS__))

/** Creates a deep copy of an entity. Returns its `ARef`, null on failure. `A` may be a family. */
#define CADRE_CLONE(world, A, ref) \
    CADRE_IMPL_WITH_REFS(A,        \
        CADRE_IMPL_REF_TO(A, cadre_impl_clone(world, CADRE_IMPL_ENTITY(A, ref))))

/** Makes room for `count` entities in all. Returns a cadre_status. */
#define CADRE_RESERVE(world, A, count) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_reserve(world, CADRE_IMPL_ONLY_ARCHETYPE(A), count))

/** @cond */

/* What CADRE_SOME makes begins with a pointer to this, which no bare value but 0 can initialise. */
typedef struct cadre_impl_given_by_CADRE_SOME {
    char given;
} cadre_impl_given_by_CADRE_SOME;

CADRE_IMPL_DATA cadre_impl_given_by_CADRE_SOME cadre_impl_some = {1};
CADRE_IMPL_DATA bool cadre_impl_yes = true;

#define CADRE_IMPL_CREATE(...) CADRE_IMPL_CREATE_NOW(__VA_ARGS__)
#define CADRE_IMPL_CREATE_NOW(to, A, ...)                                      \
    CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_ROW(A),                                   \
        CADRE_IMPL_CREATE_FROM(A, CADRE_IMPL_OF(row, A), CADRE_IMPL_TO(A, to), \
            .cadre_impl_site = CADRE_IMPL_SITE, __VA_ARGS__))
#define CADRE_IMPL_CREATE_FROM(A, Row, target, ...)                                    \
    CADRE_IMPL_BY_SIZE(A, Row, target,                                                 \
        (CADRE_IMPL_OF(create, A))(target,                                             \
            (const Row *)CADRE_IMPL_STRICT(CADRE_IMPL_OF(usual_row, A), __VA_ARGS__)), \
        __VA_ARGS__)

#define CADRE_IMPL_CREATE_MANY(...) CADRE_IMPL_CREATE_MANY_NOW(__VA_ARGS__)
#define CADRE_IMPL_CREATE_MANY_NOW(world, A, count, refs, ...)                               \
    CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_ROW(A),                                                 \
        (CADRE_IMPL_OF(create_many, A))(world, count,                                        \
            CADRE_IMPL_POINTER(CADRE_IMPL_JOIN(A, Ref), refs),                               \
            CADRE_IMPL_STRICT(CADRE_IMPL_OF(columns, A), .cadre_impl_site = CADRE_IMPL_SITE, \
                __VA_ARGS__)))

/* The most components in one macro call: one may take the place of a last comma's blank. */
#define CADRE_IMPL_MAX_ITEMS 65

/* Drops the values for `count` entities, whose types the world cannot know. */
CADRE_IMPL_FUNCTION void cadre_impl_discard_row(const cadre_archetype_desc *desc,
    const void *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *component = desc->components[i];
        if (component->kind != CADRE_COMPONENT_ISOTOPE &&
            component->kind != CADRE_COMPONENT_DEFAULT_ISOTOPE) {
            cadre_value_discard(component->type, values[i], count);
            continue;
        }
        const cadre_isotope_values *keyed = (const cadre_isotope_values *)values[i];
        for (uint32_t j = 0; keyed && j < count; j++)
            cadre_value_discard(component->type, keyed[j].values, keyed[j].count);
    }
}

/* For a world that declares the archetype in another order, or not at all. Null on failure. */
CADRE_IMPL_FUNCTION cadre_archetype cadre_impl_resolve_row(cadre_impl_target target,
    const cadre_archetype_desc *desc, const char *site, cadre_component *components)
{
    cadre_archetype archetype = target.inside
                                    ? cadre_chunk_resolve_archetype(target.chunk, desc->name, site)
                                    : cadre_resolve_archetype(target.world, desc->name, site);
    for (uint32_t i = 0; archetype.id && i < desc->component_count; i++) {
        const cadre_impl_named named = {0, desc->name, desc->components[i], site};
        components[i] = cadre_impl_found(target, NULL, named);
        if (!components[i].id)
            archetype.id = 0;
    }
    return archetype;
}

/* The same for `count` entities, whose values it drops on failure. The hooks may leave errors of
 * their own in the world, so the row is then refused again. */
CADRE_IMPL_FUNCTION cadre_archetype cadre_impl_take_row(cadre_impl_target target,
    const cadre_archetype_desc *desc, const char *site, cadre_component *components,
    const void *const *values, uint32_t count)
{
    const cadre_archetype archetype = cadre_impl_resolve_row(target, desc, site, components);
    if (archetype.id)
        return archetype;
    cadre_impl_discard_row(desc, values, count);
    return target.inside ? archetype : cadre_impl_resolve_row(target, desc, site, components);
}

CADRE_IMPL_FAST uint32_t cadre_impl_create_row(cadre_impl_target target, cadre_archetype archetype,
    const cadre_row *row)
{
    return target.inside ? cadre_defer_create(target.chunk, archetype, row)
                         : cadre_create(target.world, archetype, row);
}

CADRE_IMPL_APART uint32_t cadre_impl_create_by_name(cadre_world *world, const cadre_chunk *chunk,
    const cadre_archetype_desc *desc, const char *site, const void *const *values)
{
    const cadre_impl_target target =
        chunk ? cadre_impl_inside(chunk, 0) : cadre_impl_outside(world);
    cadre_component components[CADRE_IMPL_MAX_ITEMS];
    const cadre_archetype archetype =
        cadre_impl_take_row(target, desc, site, components, values, 1);
    const cadre_row row = {values, desc->component_count, components};
    return cadre_impl_create_row(target, archetype, &row);
}

/* `entry` is what the search for the row's fingerprint gave. */
CADRE_IMPL_FAST uint32_t cadre_impl_hand_row(cadre_impl_target target,
    const cadre_impl_entry *entry, const cadre_archetype_desc *desc, const char *site,
    const void *const *values)
{
    if (CADRE_IMPL_LIKELY(entry)) {
        const cadre_archetype archetype = {entry->id, site};
        /* With an initialiser, g++ zeroes the padding and the pointer with misaligned stores, and
         * the library's read of the pointer stalls on them. */
        cadre_row row;
        row.values = values;
        row.count = desc->component_count;
        row.components = NULL;
        return cadre_impl_create_row(target, archetype, &row);
    }
    return cadre_impl_create_by_name(target.world, target.chunk, desc, site, values);
}

/* Apart, as a system seldom comes here, and each CADRE_CREATE would compile it. */
CADRE_IMPL_APART uint32_t cadre_impl_defer_row(const cadre_chunk *chunk,
    const cadre_impl_entry *entry, const cadre_archetype_desc *desc, const char *site,
    const void *const *values)
{
    return cadre_impl_hand_row(cadre_impl_inside(chunk, 0), entry, desc, site, values);
}

/* A creation that is also given extensions (extend.h). */
typedef struct cadre_impl_creation {
    cadre_impl_target target;
    uint64_t print; /* of the archetype's own row */
    const char *site;
    uint32_t *created;
    uint32_t count;
    bool many;
} cadre_impl_creation;

/* The values for an archetype's own components, or for those of one extension. */
typedef struct cadre_impl_share {
    const struct cadre_impl_share *before;
    const cadre_archetype_desc *desc;
    const void *const *values;
    const uint64_t *prints; /* of an extension's components; else NULL */
} cadre_impl_share;

/* What an extension is given begins with one of these, which adds its share and goes on. */
typedef uint32_t cadre_impl_spreader(const void *given, const cadre_impl_creation *creation,
    const cadre_impl_share *before);

CADRE_IMPL_FUNCTION uint32_t cadre_impl_go_on(const void *more, const cadre_impl_creation *creation,
    const cadre_impl_share *before)
{
    return (*(cadre_impl_spreader *const *)more)(more, creation, before);
}

/* The last member of a row, and of a struct of arrays. Its type admits only extensions of `A`. */
#define CADRE_IMPL_MORE(A) \
    const struct CADRE_IMPL_OF(an_extension, A) * cadre_impl_more CADRE_IMPL_ZERO;
#define CADRE_IMPL_MORE_COLUMNS(A) \
    const struct CADRE_IMPL_OF(an_extensions_arrays, A) * cadre_impl_more CADRE_IMPL_ZERO;

CADRE_IMPL_FAST uint32_t cadre_impl_create(cadre_impl_target target, const cadre_impl_entry *entry,
    uint64_t print, const cadre_archetype_desc *desc, const char *site, const void *const *values,
    const void *more)
{
    if (more) {
        const cadre_impl_creation creation = {target, print, site, NULL, 1, false};
        const cadre_impl_share own = {NULL, desc, values, NULL};
        return cadre_impl_go_on(more, &creation, &own);
    }
    return target.inside ? cadre_impl_defer_row(target.chunk, entry, desc, site, values)
                         : cadre_impl_hand_row(target, entry, desc, site, values);
}

/* `given` is a struct of pointers: to the site, to each component's array, and to more. */
CADRE_IMPL_FUNCTION cadre_status cadre_impl_create_many(cadre_world *world, uint64_t print,
    const cadre_archetype_desc *desc, const void *given, uint32_t count, uint32_t *created)
{
    const void *pointers[1 + CADRE_IMPL_MAX_ITEMS + 1];
    memcpy((void *)pointers, given, (2 + (size_t)desc->component_count) * sizeof *pointers);
    const char *const site = (const char *)pointers[0];
    const void *const *const columns = pointers + 1;
    const cadre_impl_target target = cadre_impl_outside(world);
    if (columns[desc->component_count]) {
        const cadre_impl_creation creation = {target, print, site, created, count, true};
        const cadre_impl_share own = {NULL, desc, columns, NULL};
        const uint32_t status = cadre_impl_go_on(columns[desc->component_count], &creation, &own);
        return (cadre_status)status;
    }
    const cadre_impl_entry *entry = cadre_impl_search(target, print);
    cadre_component components[CADRE_IMPL_MAX_ITEMS];
    const cadre_row row = {columns, desc->component_count, entry ? NULL : components};
    const cadre_archetype archetype =
        entry ? CADRE_IMPL_LITERAL(cadre_archetype, entry->id, site)
              : cadre_impl_take_row(target, desc, site, components, columns, count);
    return cadre_create_many(world, archetype, count, &row, created);
}

CADRE_IMPL_FAST cadre_family_ref cadre_impl_clone(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who)
{
    const cadre_archetype archetype =
        cadre_impl_home(cadre_impl_outside(world), print, name, site, members, who);
    return cadre_impl_whom(cadre_clone(world, archetype, who.slot), who.member);
}

CADRE_IMPL_FAST cadre_status cadre_impl_reserve(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t count)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_archetype(target, print, name, site);
    return cadre_reserve(world, archetype, count);
}

/* The structs that the designators fill, and the functions that turn them into a cadre_row. */
// clang-format off
#define CADRE_IMPL_CREATORS(A, ...)                               \
    typedef struct CADRE_IMPL_OF(row, A) {                        \
        const char *cadre_impl_site CADRE_IMPL_ZERO;              \
        CADRE_IMPL_PASS(CADRE_IMPL_ROW_MEMBER, __VA_ARGS__)       \
        CADRE_IMPL_MORE(A)                                        \
    } CADRE_IMPL_OF(row, A);                                      \
    CADRE_IMPL_USUAL_ROW(A, CADRE_IMPL_OF(row, A), __VA_ARGS__)   \
    typedef struct CADRE_IMPL_OF(columns, A) {                    \
        const char *cadre_impl_site CADRE_IMPL_ZERO;              \
        CADRE_IMPL_PASS(CADRE_IMPL_COLUMN_MEMBER, __VA_ARGS__)    \
        CADRE_IMPL_MORE_COLUMNS(A)                                \
    } CADRE_IMPL_OF(columns, A);                                  \
    CADRE_IMPL_TEMPLATES_BEGIN                                    \
    CADRE_IMPL_APPENDER(A, __VA_ARGS__)                           \
    CADRE_IMPL_ROW_LOGGER(A, __VA_ARGS__)                         \
    CADRE_IMPL_ROW_CREATOR(A, __VA_ARGS__)                        \
    CADRE_IMPL_LARGE_CREATOR(A)                                   \
    CADRE_IMPL_COLUMNS_CREATOR(A)                                 \
    CADRE_IMPL_TEMPLATES_END
// clang-format on

#define CADRE_IMPL_ROW_CREATOR(A, ...)                                                            \
    CADRE_IMPL_OVER_ROW(A)                                                                        \
    CADRE_IMPL_FAST CADRE_IMPL_OF(own_ref, A) CADRE_IMPL_OF(create,                               \
        A)(cadre_impl_target cadre_impl_to, const CADRE_IMPL_ROW(A) * cadre_impl_row)             \
    {                                                                                             \
        const cadre_impl_entry *cadre_impl_hit =                                                  \
            cadre_impl_row->cadre_impl_more                                                       \
                ? NULL                                                                            \
                : cadre_impl_search_to(cadre_impl_to, CADRE_IMPL_OF(row_print, A)());             \
        const uint32_t cadre_impl_slot = cadre_impl_next_slot(cadre_impl_to, cadre_impl_hit);     \
        if (CADRE_IMPL_LIKELY(cadre_impl_slot && CADRE_IMPL_OF(append, A)(cadre_impl_hit,         \
                                                     cadre_impl_slot, cadre_impl_row)))           \
            return CADRE_IMPL_REF(A, cadre_impl_slot);                                            \
        const uint32_t cadre_impl_logged =                                                        \
            cadre_impl_to.inside                                                                  \
                ? CADRE_IMPL_OF(log, A)(cadre_impl_to.chunk, cadre_impl_hit, cadre_impl_row)      \
                : 0;                                                                              \
        if (CADRE_IMPL_LIKELY(cadre_impl_logged))                                                 \
            return CADRE_IMPL_REF(A, cadre_impl_logged);                                          \
        CADRE_IMPL_PASS(CADRE_IMPL_ROW_LOCAL, __VA_ARGS__)                                        \
        const void *const cadre_impl_values[] = {                                                 \
            CADRE_IMPL_PASS(CADRE_IMPL_ROW_VALUE, __VA_ARGS__) NULL};                             \
        return CADRE_IMPL_REF(A,                                                                  \
            cadre_impl_create(cadre_impl_to, cadre_impl_hit, CADRE_IMPL_OF(row_print, A)(),       \
                &CADRE_IMPL_OF(archetype, A), cadre_impl_row->cadre_impl_site, cadre_impl_values, \
                cadre_impl_row->cadre_impl_more));                                                \
    }

#define CADRE_IMPL_COLUMNS_CREATOR(A)                                                              \
    CADRE_IMPL_OVER_ROW(A)                                                                         \
    CADRE_IMPL_FUNCTION cadre_status CADRE_IMPL_OF(create_many, A)(cadre_world * cadre_impl_world, \
        uint32_t cadre_impl_length, CADRE_IMPL_OF(own_ref, A) * cadre_impl_refs,                   \
        const CADRE_IMPL_OF(columns, A) * cadre_impl_row)                                          \
    {                                                                                              \
        return cadre_impl_create_many(cadre_impl_world, CADRE_IMPL_OF(row_print, A)(),             \
            &CADRE_IMPL_OF(archetype, A), cadre_impl_row, cadre_impl_length,                       \
            (uint32_t *)cadre_impl_refs);                                                          \
    }

/* The phases over an archetype's parts. */
#define CADRE_IMPL_ROW_MEMBER(shape, i, c, id, T, V) shape##_GIVEN(V) c shape##_DEFAULT(V);
#define CADRE_IMPL_ROW_LOCAL(shape, i, c, id, T, V) shape##_LOCAL(V, c)
#define CADRE_IMPL_ROW_VALUE(shape, i, c, id, T, V) shape##_VALUE(V, c),
#define CADRE_IMPL_COLUMN_MEMBER(shape, i, c, id, T, V) \
    const shape##_ELEMENT(V) * c CADRE_IMPL_ZERO;

/* The library gets copies of small values. Were it given an address in the row, all of that would
 * have to be built in memory first, zeroes included, and even where inlined code does the work. */
#ifdef __OPTIMIZE__
#ifdef __cplusplus
#define CADRE_IMPL_ALIGNED alignas
#else
#define CADRE_IMPL_ALIGNED _Alignas
#endif
#define CADRE_IMPL_IS_SMALL(T) (sizeof(T) <= 256)
#define CADRE_IMPL_ASIDE(T, c)                  \
    CADRE_IMPL_ALIGNED(CADRE_IMPL_ALIGNMENT(T)) \
    unsigned char CADRE_IMPL_OF(aside, c)[CADRE_IMPL_IS_SMALL(T) ? sizeof(T) : 1];
#define CADRE_IMPL_HANDED(T, c, value)                                                       \
    (CADRE_IMPL_IS_SMALL(T) ? memcpy(CADRE_IMPL_OF(aside, c), CADRE_IMPL_BYTES_OF(T, value), \
                                  sizeof CADRE_IMPL_OF(aside, c))                            \
                            : (const void *)CADRE_IMPL_BYTES_OF(T, value))
#else
#define CADRE_IMPL_ASIDE(T, c)
#define CADRE_IMPL_HANDED(T, c, value) CADRE_IMPL_BYTES_OF(T, value)
#endif

#define CADRE_IMPL_BARE_GIVEN(T) T
#define CADRE_IMPL_BARE_DEFAULT CADRE_IMPL_OR_ZERO
#define CADRE_IMPL_BARE_LOCAL CADRE_IMPL_ASIDE
#define CADRE_IMPL_BARE_VALUE(T, c) CADRE_IMPL_HANDED(T, c, cadre_impl_row->c)
#define CADRE_IMPL_BARE_ELEMENT(T) T

#define CADRE_IMPL_WRAPPED_GIVEN(T)                                  \
    struct {                                                         \
        const cadre_impl_given_by_CADRE_SOME *given CADRE_IMPL_ZERO; \
        T cadre_impl_value CADRE_IMPL_OR_ZERO(T);                    \
    }
#define CADRE_IMPL_WRAPPED_DEFAULT(T) CADRE_IMPL_ZERO
#define CADRE_IMPL_WRAPPED_LOCAL CADRE_IMPL_ASIDE
#define CADRE_IMPL_WRAPPED_VALUE(T, c) \
    (cadre_impl_row->c.given ? CADRE_IMPL_HANDED(T, c, cadre_impl_row->c.cadre_impl_value) : NULL)
#define CADRE_IMPL_WRAPPED_ELEMENT(T) T

#define CADRE_IMPL_FLAG_GIVEN(T) bool
#define CADRE_IMPL_FLAG_DEFAULT(T) CADRE_IMPL_ZERO
#define CADRE_IMPL_FLAG_LOCAL(T, c)
#define CADRE_IMPL_FLAG_VALUE(T, c) (cadre_impl_row->c ? &cadre_impl_yes : NULL)
#define CADRE_IMPL_FLAG_ELEMENT(T) bool

#define CADRE_IMPL_PAIRS_GIVEN(T)             \
    struct {                                  \
        const uint32_t *keys CADRE_IMPL_ZERO; \
        const T *values CADRE_IMPL_ZERO;      \
        uint32_t count CADRE_IMPL_ZERO;       \
    }
#define CADRE_IMPL_PAIRS_DEFAULT(T) CADRE_IMPL_ZERO
#define CADRE_IMPL_PAIRS_LOCAL(T, c)                       \
    const cadre_isotope_values CADRE_IMPL_OF(pairs, c) = { \
        cadre_impl_row->c.keys, cadre_impl_row->c.values, cadre_impl_row->c.count};
#define CADRE_IMPL_PAIRS_VALUE(T, c) (cadre_impl_row->c.count ? &CADRE_IMPL_OF(pairs, c) : NULL)
#define CADRE_IMPL_PAIRS_ELEMENT(T) cadre_isotope_values

/** @endcond */

#endif
