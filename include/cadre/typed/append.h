/** @file
 * The inlined way of CADRE_CREATE: plain values, after the last entity of a table with no gap. */
#ifndef CADRE_TYPED_APPEND_H
#define CADRE_TYPED_APPEND_H

#include "component.h"

/** @cond */

/* The slot that a new entity can take without the library hearing of it, or 0. */
CADRE_IMPL_FAST uint32_t cadre_impl_next_slot(cadre_impl_target target,
    const cadre_impl_entry *entry)
{
    if (target.inside || !entry || !entry->tail)
        return 0;
    const cadre_impl_tail *tail = entry->tail;
    const uint32_t slot = *tail->count + 1;
    if (slot > tail->highest || slot >= entry->column->readable)
        return 0;
    const bool stamped = slot >> CADRE_IMPL_BLOCK_SHIFT == tail->born_block &&
                         tail->born_at == *entry->column->clock;
    return stamped ? slot : 0;
}

CADRE_IMPL_FAST void cadre_impl_occupy(const cadre_impl_entry *entry, uint32_t slot)
{
    if (slot == *entry->tail->end)
        *entry->tail->end = slot + 1;
    *entry->tail->count = slot;
    cadre_impl_mark(entry->column, slot);
}

/* The function that gives a row the slot from cadre_impl_next_slot, or changes nothing. */
#define CADRE_IMPL_APPENDER(A, ...)                                                       \
    CADRE_IMPL_OVER_ROW(A)                                                                \
    CADRE_IMPL_FAST bool CADRE_IMPL_OF(append, A)(const cadre_impl_entry *cadre_impl_hit, \
        uint32_t cadre_impl_slot, const CADRE_IMPL_ROW(A) * cadre_impl_row)               \
    {                                                                                     \
        const cadre_impl_column *const *cadre_impl_at = cadre_impl_hit->tail->columns;    \
        if (!(true CADRE_IMPL_PASS(CADRE_IMPL_APPEND_CHECK, __VA_ARGS__)))                \
            return false;                                                                 \
        CADRE_IMPL_PASS(CADRE_IMPL_APPEND_PLACE, __VA_ARGS__)                             \
        cadre_impl_occupy(cadre_impl_hit, cadre_impl_slot);                               \
        (void)cadre_impl_at;                                                              \
        (void)cadre_impl_row;                                                             \
        return true;                                                                      \
    }

/* Its phases. */
#define CADRE_IMPL_APPEND_CHECK(shape, i, c, id, T, V) shape##_FITS(i, id, cadre_impl_row->c)
#define CADRE_IMPL_APPEND_PLACE(shape, i, c, id, T, V) shape##_PLACE(i, V, cadre_impl_row->c)

#define CADRE_IMPL_BARE_FITS(i, id, member)
#define CADRE_IMPL_BARE_PLACE(i, V, member) \
    CADRE_IMPL_STORE(V, (V *)cadre_impl_at[i]->values + cadre_impl_slot, member);

/* It is for the library to refuse an entity that lacks what it must be given. */
#define CADRE_IMPL_WRAPPED_FITS(i, id, member)                              \
    &&(member.given ? cadre_impl_is_open(cadre_impl_at[i], cadre_impl_slot) \
                    : !(CADRE_IMPL_TRAITS_BY(id) & CADRE_IMPL_ALWAYS))
#define CADRE_IMPL_WRAPPED_PLACE(i, V, member)               \
    if (member.given) {                                      \
        CADRE_IMPL_BARE_PLACE(i, V, member.cadre_impl_value) \
        cadre_impl_mark(cadre_impl_at[i], cadre_impl_slot);  \
    }

#define CADRE_IMPL_FLAG_FITS(i, id, member) \
    &&(!member || cadre_impl_is_open(cadre_impl_at[i], cadre_impl_slot))
#define CADRE_IMPL_FLAG_PLACE(i, V, member)                 \
    if (member) {                                           \
        cadre_impl_mark(cadre_impl_at[i], cadre_impl_slot); \
    }

#define CADRE_IMPL_PAIRS_FITS(i, id, member) &&member.count == 0
#define CADRE_IMPL_PAIRS_PLACE(i, V, member)

/** @endcond */

#endif
