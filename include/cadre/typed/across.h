/** @file
 * A system's query over every archetype that has components of given names and types. */
#ifndef CADRE_TYPED_ACROSS_H
#define CADRE_TYPED_ACROSS_H

#include "../journal.h"
#include "terms.h"

/** `CADRE_MATCH_ACROSS(var, terms...)` is a term. Its own terms are CADRE_READ_AS, CADRE_WRITE_AS,
 * and filters, which go by name. It gives `{const cadre_table *tables; uint32_t count;}`, with a
 * table for each archetype that fits. A name that no archetype has fails cadre_world_create. */
#define CADRE_MATCH_ACROSS(var, ...)                                               \
    (CADRE_IMPL_HELD, CADRE_IMPL_ACROSS, var,                                      \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_TERM, (~), ~, __VA_ARGS__)),            \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_MEMBER, (~), ~, __VA_ARGS__)),          \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_VALUE, (~), ~, __VA_ARGS__)),           \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_LEAD, (~), ~, __VA_ARGS__) UINT32_MAX), \
        (CADRE_IMPL_WALK(CADRE_IMPL_TABLES_NEED, (~), ~, __VA_ARGS__)))

/** In CADRE_MATCH_ACROSS: the entity has a component `c` of this type, which the system reads. */
#define CADRE_READ_AS(type, c)                                  \
    (CADRE_IMPL_AS, CADRE_TERM_READ, c, type, CADRE_IMPL_READS, \
        CADRE_IMPL_IF_TYPE(type, CADRE_IMPL_OF(reading, type)), 0)

/** In CADRE_MATCH_ACROSS: the entity has a component `c` of this type, which the system writes. */
#define CADRE_WRITE_AS(type, c)                                   \
    (CADRE_IMPL_AS, CADRE_TERM_WRITE, c, type, CADRE_IMPL_WRITES, \
        CADRE_IMPL_IF_TYPE(type, CADRE_IMPL_OF(writing, type)),   \
        (int)CADRE_IMPL_IF_TYPE(type, CADRE_IMPL_OF(guarded, type)))

/** An lvalue: the `c` of match number `index` in `var.tables[table]`. `index` is below that
 * table's `matches.count`. `var` is evaluated more than once. */
#define CADRE_TABLE_AT(var, c, table, index)                                                   \
    (*(var).columns.c.typed(cadre_impl_table_at((var).chunk, &(var).tables[table], (var).lead, \
        (var).columns.c.term, (var).columns.c.guarded, sizeof *(var).columns.c.values, index,  \
        CADRE_IMPL_SITE)))

/** A number of matches of `var.tables[table]`, from number `index` on, that have consecutive slots
 * and lie side by side in each column of `var`; at least 1. The address of CADRE_TABLE_AT at
 * `index` is then that of an array of so many. It is always 1 in a table where one of those columns
 * is sparse, or is written and holds references or owns memory. `index` and `var` are as for
 * CADRE_TABLE_AT. */
#define CADRE_TABLE_RUN(var, table, index) \
    cadre_impl_table_run(&(var).tables[table], (var).lead, index)

/** @cond */

/* Most of a run this long starts on a cache line, if the rows before a multiple of 16 go first. */
#define CADRE_IMPL_LONG_TABLE 512U

CADRE_IMPL_FAST const cadre_impl_journal *cadre_impl_table_view(const cadre_table *table,
    uint32_t term)
{
    return (const cadre_impl_journal *)(const void *)table->views[term];
}

CADRE_IMPL_FUNCTION void *cadre_impl_table_edit(const cadre_chunk *chunk, const cadre_view *view,
    size_t size, uint32_t slot, const char *site)
{
    void *value = cadre_view_edit(chunk, view, 0, slot, site);
    if (value)
        return value;
    /* A write that the library could not record has failed the tick. Row 0 takes it, if any. */
    const cadre_impl_view opened = cadre_impl_open(chunk, view, 0);
    return opened.readable ? cadre_impl_element(opened.values, cadre_impl_stray(&opened), size)
                           : cadre_impl_unqualified(cadre_view_get(view, 0, slot));
}

/* The library has stamped every match before the run. So unless the write is `guarded`, no way has
 * a side effect, and a loop loads all this once. Every access decides by the `lead` column, so that
 * the compiler needs only one copy of the loop for each way. */
CADRE_IMPL_FAST void *cadre_impl_table_at(const cadre_chunk *chunk, const cadre_table *table,
    uint32_t lead, uint32_t term, bool guarded, size_t size, uint32_t index, const char *site)
{
    const cadre_impl_journal *const own = cadre_impl_table_view(table, term);
    void *const first = own->first, *const values = own->values;
    const uint32_t *const rows = table->matches.items;
    const bool direct = cadre_impl_table_view(table, lead)->values != NULL;
    if (cadre_impl_table_view(table, lead)->first)
        return cadre_impl_element(first, index, size);
    if (CADRE_IMPL_LIKELY(direct))
        return cadre_impl_element(values, rows[index], size);
    return guarded ? cadre_impl_table_edit(chunk, &own->view, size, rows[index], site)
                   : cadre_impl_unqualified(cadre_view_get(&own->view, 0, rows[index]));
}

/* Slots ascend, so the one `n` places on is `n` greater only if no slot between is missing. */
CADRE_IMPL_FAST uint32_t cadre_impl_table_run(const cadre_table *table, uint32_t lead,
    uint32_t index)
{
    if (lead != UINT32_MAX && !cadre_impl_table_view(table, lead)->values)
        return 1;
    const uint32_t *const rows = table->matches.items + index;
    const uint32_t first = rows[0], left = table->matches.count - index;
    if (rows[left - 1] - first == left - 1)
        return left >= CADRE_IMPL_LONG_TABLE && first % 16 != 0 ? 16 - first % 16 : left;
    /* The last match lies outside this run, so the finest steps stop at it. */
    size_t last = 0;
    while (left - last > 32 && rows[last + 32] - first == last + 32)
        last += 32;
    while (left - last > 4 && rows[last + 4] - first == last + 4)
        last += 4;
    while (rows[last + 1] - first == last + 1)
        last++;
    return (uint32_t)last + 1;
}

#define CADRE_IMPL_ACROSS_MENTIONS(...)
#define CADRE_IMPL_ACROSS_PRELUDE(Id, nested, members, values, first, needs) \
    CADRE_IMPL_NEEDS_BEGIN CADRE_IMPL_UNPACK needs CADRE_IMPL_NEEDS_END      \
    CADRE_IMPL_NESTED_TABLE(Id, nested) typedef struct Id {                  \
        const cadre_table *tables;                                           \
        uint32_t count;                                                      \
        const cadre_chunk *chunk;                                            \
        uint32_t lead; /* the first term that is no filter, or UINT32_MAX */ \
        struct {                                                             \
            CADRE_IMPL_UNPACK members char cadre_impl_last;                  \
        } columns;                                                           \
    } Id;
#define CADRE_IMPL_ACROSS_TERM(Id, ...) .kind = CADRE_TERM_MATCH_ACROSS, CADRE_IMPL_NESTED_TERMS(Id)
#define CADRE_IMPL_ACROSS_VALUE(S, i, nested, members, values, lead, needs)                        \
    {                                                                                              \
        CADRE_IMPL_GIVEN_AS(cadre_tables, i)->tables, CADRE_IMPL_GIVEN_AS(cadre_tables, i)->count, \
            cadre_impl_chunk, lead,                                                                \
        {                                                                                          \
            CADRE_IMPL_UNPACK values 0                                                             \
        }                                                                                          \
    }

/* The phases over its own terms. They run while its tuple is being made. */
#define CADRE_IMPL_TABLES_NEED(none, i, shape, ...) shape##_ACROSS_NEED(__VA_ARGS__)
#define CADRE_IMPL_TABLES_TERM(none, i, shape, ...) {shape##_ACROSS_TERM(__VA_ARGS__)},
#define CADRE_IMPL_TABLES_MEMBER(none, i, shape, ...) shape##_ACROSS_MEMBER(__VA_ARGS__)
#define CADRE_IMPL_TABLES_VALUE(none, i, shape, ...) shape##_ACROSS_VALUE(i, __VA_ARGS__)
#define CADRE_IMPL_TABLES_LEAD(none, i, shape, ...) shape##_ACROSS_LEAD(i)

#define CADRE_IMPL_FILTER_ACROSS_TERM(term_kind, c, term_key, keyed) \
    .kind = (term_kind), .component = #c, .key = (term_key)
#define CADRE_IMPL_FILTER_ACROSS_NEED(...)
#define CADRE_IMPL_FILTER_ACROSS_MEMBER(...)
#define CADRE_IMPL_FILTER_ACROSS_VALUE(...)
#define CADRE_IMPL_FILTER_ACROSS_LEAD(i)

#define CADRE_IMPL_AS_ACROSS_TERM(term_kind, c, T, ...) \
    .kind = (term_kind), .component = #c, .type = CADRE_TYPE(T)
#define CADRE_IMPL_AS_ACROSS_NEED(term_kind, c, T, ...) CADRE_IMPL_NEED_TYPE(~, T)
#define CADRE_IMPL_AS_ACROSS_MEMBER(term_kind, c, T, access, ...)  \
    struct {                                                       \
        access##_CONST CADRE_IMPL_DESCRIBED(T) * (*typed)(void *); \
        const CADRE_IMPL_DESCRIBED(T) * values;                    \
        uint32_t term;                                             \
        bool guarded;                                              \
    } c;
#define CADRE_IMPL_AS_ACROSS_VALUE(i, term_kind, c, T, access, cast, guarded) \
    {cast, NULL, i, (guarded) != 0},
#define CADRE_IMPL_AS_ACROSS_LEAD(i) 1 ? (i):

/** @endcond */

#endif
