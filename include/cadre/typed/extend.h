/** @file
 * Giving a new entity the components of extensions. */
#ifndef CADRE_TYPED_EXTEND_H
#define CADRE_TYPED_EXTEND_H

#include "create.h"

/** `CADRE_EXTEND(Name, .c = v, ...)`, last in a CADRE_CREATE, gives the components of the
 * CADRE_EXTENSION `Name`, in the same forms. It may end in another CADRE_EXTEND in its turn. Its
 * values are gathered on the stack, whatever their size. */
#define CADRE_EXTEND(...) CADRE_IMPL_EXTEND(CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_EXTEND_MANY(Name, .c = array, ...)` is the same for CADRE_CREATE_MANY. */
#define CADRE_EXTEND_MANY(...) CADRE_IMPL_EXTEND_MANY(CADRE_IMPL_PAD(__VA_ARGS__))

/** @cond */

#define CADRE_IMPL_EXTEND(...) CADRE_IMPL_EXTEND_NOW(__VA_ARGS__)
#define CADRE_IMPL_EXTEND_NOW(Name, ...)                                            \
    .cadre_impl_more = CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_EXTENSION(Name),            \
        (const CADRE_IMPL_OF(extending,                                             \
            Name) *)(const void *)CADRE_IMPL_STRICT(CADRE_IMPL_OF(extra_row, Name), \
            .cadre_impl_spread = CADRE_IMPL_OF(spread, Name), __VA_ARGS__))

#define CADRE_IMPL_EXTEND_MANY(...) CADRE_IMPL_EXTEND_MANY_NOW(__VA_ARGS__)
#define CADRE_IMPL_EXTEND_MANY_NOW(Name, ...)                                           \
    .cadre_impl_more = CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_EXTENSION(Name),                \
        (const CADRE_IMPL_OF(extending_many,                                            \
            Name) *)(const void *)CADRE_IMPL_STRICT(CADRE_IMPL_OF(extra_columns, Name), \
            .cadre_impl_spread = cadre_impl_spread_columns,                             \
            .cadre_impl_desc = &CADRE_IMPL_OF(extension, Name), __VA_ARGS__))

/* An archetype with more components than this is given them by name. */
#define CADRE_IMPL_MAX_PLACED 256

/* Puts each value at the position of its component. False if one has none, or must share it. */
CADRE_IMPL_FUNCTION bool cadre_impl_place_shares(cadre_impl_target target,
    const cadre_impl_entry *extent, const cadre_impl_share *share, const void **values)
{
    for (uint32_t i = 0; i < extent->id; i++)
        values[i] = NULL;
    for (; share; share = share->before) {
        for (uint32_t i = 0; i < share->desc->component_count; i++) {
            if (!share->values[i])
                continue;
            uint32_t position = i;
            if (share->prints) {
                const cadre_impl_entry *entry = cadre_impl_search(target, share->prints[i]);
                position = entry ? entry->index - extent->index : UINT32_MAX;
            }
            if (position >= extent->id || values[position])
                return false;
            values[position] = share->values[i];
        }
    }
    return true;
}

/* Fills a row with the values that are given, and their components. Null on failure. */
CADRE_IMPL_FUNCTION cadre_archetype cadre_impl_name_shares(const cadre_impl_creation *creation,
    const cadre_impl_share *share, const void **values, cadre_component *components,
    uint32_t *count)
{
    cadre_archetype archetype = {0, creation->site};
    for (*count = 0; share; share = share->before) {
        const uint32_t first = *count;
        archetype = cadre_impl_resolve_row(creation->target, share->desc, creation->site,
            components + first);
        if (!archetype.id)
            break;
        for (uint32_t i = 0; i < share->desc->component_count; i++) {
            values[*count] = share->values[i];
            components[*count] = components[first + i];
            *count += share->values[i] != NULL;
        }
    }
    return archetype;
}

CADRE_IMPL_FUNCTION bool cadre_impl_repeats(const cadre_component *components, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (components[i].id == components[j].id)
                return true;
        }
    }
    return false;
}

/* The result is a slot or, for many, a status. */
CADRE_IMPL_FUNCTION uint32_t cadre_impl_create_named(const cadre_impl_creation *creation,
    const cadre_impl_share *last)
{
    size_t total = 0;
    for (const cadre_impl_share *share = last; share; share = share->before)
        total += share->desc->component_count;
    cadre_impl_room room =
        cadre_impl_take_room(total * (sizeof(cadre_component) + sizeof(void *)), sizeof(void *));
    cadre_component *const components = (cadre_component *)room.row;
    const void **const values = components ? (const void **)(void *)(components + total) : NULL;
    cadre_row row = {values, 0, components};
    cadre_archetype archetype = {0, creation->site};
    if (components)
        archetype = cadre_impl_name_shares(creation, last, values, components, &row.count);
    /* The library drops nothing of a row that it cannot read. The hooks may leave errors of their
     * own in the world, so the names are then refused again. */
    if (!archetype.id || cadre_impl_repeats(components, row.count)) {
        for (const cadre_impl_share *share = last; share; share = share->before)
            cadre_impl_discard_row(share->desc, share->values, creation->count);
        if (components && !archetype.id && !creation->target.inside)
            (void)cadre_impl_name_shares(creation, last, values, components, &row.count);
    }
    uint32_t result = creation->many ? CADRE_ERROR_MEMORY : 0;
    if (!components)
        (void)cadre_impl_no_room(creation->target, creation->site);
    else if (creation->many)
        result = cadre_create_many(creation->target.world, archetype, creation->count, &row,
            creation->created);
    else
        result = cadre_impl_create_row(creation->target, archetype, &row);
    cadre_string_drop(&room.block);
    return result;
}

CADRE_IMPL_FUNCTION uint32_t cadre_impl_create_shared(const cadre_impl_creation *creation,
    const cadre_impl_share *last)
{
    const cadre_impl_entry *entry = cadre_impl_search(creation->target, creation->print);
    const cadre_impl_entry *extent =
        entry ? cadre_impl_search(creation->target, CADRE_IMPL_HASH_EXTENT(creation->print)) : NULL;
    const void *values[CADRE_IMPL_MAX_PLACED];
    if (!extent || extent->id > CADRE_IMPL_MAX_PLACED ||
        !cadre_impl_place_shares(creation->target, extent, last, values))
        return cadre_impl_create_named(creation, last);
    const cadre_archetype archetype = {entry->id, creation->site};
    const cadre_row row = {values, extent->id, NULL};
    return cadre_impl_create_row(creation->target, archetype, &row);
}

/* `given` is a struct of pointers: to this function, to the extension, to each component's array,
 * and to the next such struct. */
CADRE_IMPL_FUNCTION uint32_t cadre_impl_spread_columns(const void *given,
    const cadre_impl_creation *creation, const cadre_impl_share *before)
{
    const unsigned char *const after = (const unsigned char *)given + sizeof(cadre_impl_spreader *);
    const void *pointers[1 + CADRE_IMPL_MAX_ITEMS + 1];
    memcpy((void *)pointers, after, sizeof *pointers);
    const cadre_archetype_desc *const desc = (const cadre_archetype_desc *)pointers[0];
    memcpy((void *)pointers, after, (2 + (size_t)desc->component_count) * sizeof *pointers);
    const cadre_impl_share share = {before, desc, pointers + 1, NULL};
    const void *const more = pointers[1 + desc->component_count];
    return more ? cadre_impl_go_on(more, creation, &share)
                : cadre_impl_create_named(creation, &share);
}

/* The structs that an extension's designators fill, and the function that reads a row. Only a
 * program that gives one compiles any of this. */
#define CADRE_IMPL_EXTENDERS(Name, A, ...)                                                     \
    typedef struct CADRE_IMPL_OF(an_extension, A) CADRE_IMPL_OF(extending, Name);              \
    typedef struct CADRE_IMPL_OF(an_extensions_arrays, A) CADRE_IMPL_OF(extending_many, Name); \
    typedef struct CADRE_IMPL_OF(extra_row, Name) {                                            \
        cadre_impl_spreader *cadre_impl_spread CADRE_IMPL_ZERO;                                \
        CADRE_IMPL_PASS(CADRE_IMPL_ROW_MEMBER, __VA_ARGS__)                                    \
        CADRE_IMPL_MORE(A)                                                                     \
    } CADRE_IMPL_OF(extra_row, Name);                                                          \
    typedef struct CADRE_IMPL_OF(extra_columns, Name) {                                        \
        cadre_impl_spreader *cadre_impl_spread CADRE_IMPL_ZERO;                                \
        const cadre_archetype_desc *cadre_impl_desc CADRE_IMPL_ZERO;                           \
        CADRE_IMPL_PASS(CADRE_IMPL_COLUMN_MEMBER, __VA_ARGS__)                                 \
        CADRE_IMPL_MORE_COLUMNS(A)                                                             \
    } CADRE_IMPL_OF(extra_columns, Name);                                                      \
    CADRE_IMPL_FUNCTION uint32_t CADRE_IMPL_OF(spread, Name)(const void *cadre_impl_given,     \
        const cadre_impl_creation *cadre_impl_call, const cadre_impl_share *cadre_impl_before) \
    {                                                                                          \
        const CADRE_IMPL_OF(extra_row, Name) *const cadre_impl_row =                           \
            (const CADRE_IMPL_OF(extra_row, Name) *)cadre_impl_given;                          \
        CADRE_IMPL_PASS(CADRE_IMPL_ROW_LOCAL, __VA_ARGS__)                                     \
        const void *const cadre_impl_values[] = {                                              \
            CADRE_IMPL_PASS(CADRE_IMPL_ROW_VALUE, __VA_ARGS__) NULL};                          \
        const uint64_t cadre_impl_prints[] = {                                                 \
            CADRE_IMPL_PASS(CADRE_IMPL_ROW_PRINT, __VA_ARGS__) 0};                             \
        const cadre_impl_share cadre_impl_own = {cadre_impl_before,                            \
            &CADRE_IMPL_OF(extension, Name), cadre_impl_values, cadre_impl_prints};            \
        return cadre_impl_row->cadre_impl_more                                                 \
                   ? cadre_impl_go_on(cadre_impl_row->cadre_impl_more, cadre_impl_call,        \
                         &cadre_impl_own)                                                      \
                   : cadre_impl_create_shared(cadre_impl_call, &cadre_impl_own);               \
    }

#define CADRE_IMPL_ROW_PRINT(shape, i, c, id, T, V) \
    CADRE_IMPL_PRINT_OF(cadre_impl_print_of_##id) + CADRE_IMPL_TAIL_PRINT(#c),

/** @endcond */

#endif
