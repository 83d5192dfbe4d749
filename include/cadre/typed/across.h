/** @file
 * A system's query over every archetype that has components of given names and types. */
#ifndef CADRE_TYPED_ACROSS_H
#define CADRE_TYPED_ACROSS_H

#include "terms.h"

/** `CADRE_MATCH_ACROSS(var, terms...)` is a term. Its own terms are CADRE_READ_AS, CADRE_WRITE_AS,
 * and filters, which go by name. It gives `{const cadre_table *tables; uint32_t count;}`, with a
 * table for each archetype that fits. A name that no archetype has fails cadre_world_create. */
#define CADRE_MATCH_ACROSS(var, ...)                                      \
    (CADRE_IMPL_HELD, CADRE_IMPL_ACROSS, var,                             \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_TERM, (~), ~, __VA_ARGS__)),   \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_MEMBER, (~), ~, __VA_ARGS__)), \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_VALUE, (~), ~, __VA_ARGS__)))

/** In CADRE_MATCH_ACROSS: the entity has a component `c` of this type, which the system reads. */
#define CADRE_READ_AS(type, c) \
    (CADRE_IMPL_AS, CADRE_TERM_READ, c, type, CADRE_IMPL_READS, CADRE_IMPL_OF(reading, type), 0)

/** In CADRE_MATCH_ACROSS: the entity has a component `c` of this type, which the system writes. */
#define CADRE_WRITE_AS(type, c)                                                                 \
    (CADRE_IMPL_AS, CADRE_TERM_WRITE, c, type, CADRE_IMPL_WRITES, CADRE_IMPL_OF(writing, type), \
        CADRE_IMPL_WRITABLE)

/** An lvalue: the `c` of match number `index` in `var.tables[table]`. `index` is below that
 * table's `matches.count`. `var` is evaluated more than once. */
#define CADRE_TABLE_AT(var, c, table, index)                                                 \
    (*(var).columns.c.typed(cadre_impl_table_at((var).chunk, &(var).tables[table],           \
        (var).columns.c.term, (var).columns.c.traits, sizeof *(var).columns.c.values, index, \
        CADRE_IMPL_SITE)))

/** @cond */

CADRE_IMPL_FAST void *cadre_impl_table_at(const cadre_chunk *chunk, const cadre_table *table,
    uint32_t term, unsigned traits, size_t size, uint32_t index, const char *site)
{
    const cadre_impl_view view = cadre_impl_open(chunk, table->views[term]);
    const uint32_t slot = table->matches.items[index];
    const bool writes = traits & CADRE_IMPL_WRITABLE;
    if (CADRE_IMPL_LIKELY(slot < (writes ? view.writable : view.readable)))
        return cadre_impl_element(view.values, slot, size);
    void *value = writes ? cadre_view_edit(chunk, view.view, 0, slot, site) : NULL;
    if (value)
        return value;
    /* A write that the library could not record has failed the tick. Row 0 takes it, if any. */
    return writes && view.readable ? view.values
                                   : cadre_impl_unqualified(cadre_view_get(view.view, 0, slot));
}

#define CADRE_IMPL_ACROSS_PRELUDE(Id, nested, members, values) \
    CADRE_IMPL_NESTED_TABLE(Id, nested)                        \
    typedef struct Id {                                        \
        const cadre_table *tables;                             \
        uint32_t count;                                        \
        const cadre_chunk *chunk;                              \
        struct {                                               \
            CADRE_IMPL_UNPACK members char cadre_impl_last;    \
        } columns;                                             \
    } Id;
#define CADRE_IMPL_ACROSS_TERM(Id, ...) .kind = CADRE_TERM_MATCH_ACROSS, CADRE_IMPL_NESTED_TERMS(Id)
#define CADRE_IMPL_ACROSS_VALUE(i, nested, members, values)                                        \
    {                                                                                              \
        CADRE_IMPL_GIVEN_AS(cadre_tables, i)->tables, CADRE_IMPL_GIVEN_AS(cadre_tables, i)->count, \
            cadre_impl_chunk,                                                                      \
        {                                                                                          \
            CADRE_IMPL_UNPACK values 0                                                             \
        }                                                                                          \
    }

/* The phases over its own terms. They run while its tuple is being made. */
#define CADRE_IMPL_TABLES_TERM(none, i, shape, ...) {shape##_ACROSS_TERM(__VA_ARGS__)},
#define CADRE_IMPL_TABLES_MEMBER(none, i, shape, ...) shape##_ACROSS_MEMBER(__VA_ARGS__)
#define CADRE_IMPL_TABLES_VALUE(none, i, shape, ...) shape##_ACROSS_VALUE(i, __VA_ARGS__)

#define CADRE_IMPL_FILTER_ACROSS_TERM(term_kind, c, term_key, keyed) \
    .kind = (term_kind), .component = #c, .key = (term_key)
#define CADRE_IMPL_FILTER_ACROSS_MEMBER(...)
#define CADRE_IMPL_FILTER_ACROSS_VALUE(...)

#define CADRE_IMPL_AS_ACROSS_TERM(term_kind, c, T, ...) \
    .kind = (term_kind), .component = #c, .type = CADRE_TYPE(T)
#define CADRE_IMPL_AS_ACROSS_MEMBER(term_kind, c, T, access, ...) \
    struct {                                                      \
        access##_CONST T *(*typed)(void *);                       \
        const T *values;                                          \
        uint32_t term;                                            \
        unsigned traits;                                          \
    } c;
#define CADRE_IMPL_AS_ACROSS_VALUE(i, term_kind, c, T, access, cast, traits) \
    {cast, NULL, i, traits},

/** @endcond */

#endif
