/* What a sound reference is, and the two ways in which the store keeps its references sound.
 *
 * A value that a call moves in is checked first, and refused if bad. A value that is written in
 * place, through a pointer, cannot be. Its row is *opened* instead: the fixed references that it
 * holds are set aside in the column's `before`, and refs/check.h later checks the row, puts back
 * what is bad, and closes it. Until then its references may be anything, so whatever reads an open
 * row must not index with them. No slot is freed or rearranged while a row is open, so what was set
 * aside stays sound. References on the heap are not set aside, since their number may change; a bad
 * one becomes null. */
#ifndef CDR_REFERENCES_H
#define CDR_REFERENCES_H

#include "store/table.h"

/* The one test of a reference. A deleting entity is a sound target: reaping applies the rules to
 * its holders before it frees the slot. A provisional reference is never sound. */
static inline bool cdr_reference_is_sound(const cdr_table *target, uint32_t slot)
{
    return slot == 0 || cdr_table_live(target, slot);
}

/* The same test for up to 64 values that lie `size` bytes apart. It gives those of `rows` that need
 * a closer look: the unsound ones, with `never_null` the null ones too, and all of them if a link
 * is not direct. Null and live references mix at random, so it does not branch between them. */
CDR_INLINE uint64_t cdr_direct_suspects(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, uint64_t rows, bool never_null)
{
    uint64_t suspects = 0;
    for (uint32_t i = 0; i < links->count; i++) {
        const cdr_link *const link = &links->items[i];
        if (!cdr_link_is_direct(link))
            return rows;
        const cdr_table *const target = &store->tables[link->target];
        const uint64_t *const live = target->live->head.present;
        const uint32_t capacity = target->capacity;
        const uint32_t null_is_good = !never_null;
        for (uint64_t bits = rows; bits; bits &= bits - 1) {
            const uint32_t row = cdr_lowest_bit(bits);
            const uint32_t slot = cdr_link_read(link, values + row * size);
            if (CDR_UNLIKELY(slot >= capacity ||
                             !(cdr_bits_test(live, slot) | ((slot == 0) & null_is_good))))
                suspects |= cdr_bit(row);
        }
    }
    return suspects;
}

/* The same where `links->pairs` holds. */
uint64_t cdr_pairs_suspects(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, uint64_t rows, bool never_null);

/* Whichever of the two suits the links. */
CDR_INLINE uint64_t cdr_references_suspects(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, uint64_t rows, bool never_null)
{
    return CDR_UNLIKELY(links->pairs)
               ? cdr_pairs_suspects(store, links, values, size, rows, never_null)
               : cdr_direct_suspects(store, links, values, size, rows, never_null);
}

/* Whether cdr_pairs_suspects finds none in `count` adjacent values, where null is good. */
bool cdr_pairs_are_sound(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, size_t count);

#define CDR_FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)

/* A bit for each of 64 references that differs. The table lets a compiler use vectors that have no
 * shift by lane. */
static inline uint64_t cdr_references_differ(const uint32_t *some, const uint32_t *others)
{
    static const uint32_t bits[32] = {CDR_FOUR_BITS(0), CDR_FOUR_BITS(4), CDR_FOUR_BITS(8),
        CDR_FOUR_BITS(12), CDR_FOUR_BITS(16), CDR_FOUR_BITS(20), CDR_FOUR_BITS(24),
        CDR_FOUR_BITS(28)};
    uint32_t low = 0, high = 0;
    for (uint32_t i = 0; i < 32; i++) {
        low |= bits[i] & (0U - (some[i] != others[i]));
        high |= bits[i] & (0U - (some[i + 32] != others[i + 32]));
    }
    return (uint64_t)high << 32 | low;
}

/* The same for 64 family references. */
uint64_t cdr_pairs_differ(const void *some, const void *others);

/* The first present row at or after `slot` that needs that closer look, or CDR_NONE. */
uint32_t cdr_references_next_suspect(const cdr_component *component, const cdr_column *column,
    uint32_t slot);

typedef struct cdr_bad_reference {
    const cdr_link *link; /* NULL if every reference is sound */
    uint32_t slot;        /* CDR_STRANGER for a member number that is out of range */
    bool stray; /* on the way, a trace hook reported an archetype that its type does not declare */
} cdr_bad_reference;

/* What messages say of a stranger. */
#define CDR_STRANGER_TEXT "its member number is not one of its family's"

/* The first reference in a value that is not sound. */
cdr_bad_reference cdr_references_first_bad(const cdr_store *store, const cdr_links *links,
    const void *value);

/* The same as an error, in which `owner` and `member` name the value. */
cadre_status cdr_check_references(const cdr_store *store, const cdr_links *links, const void *value,
    const char *owner, const char *member, cadre_error *error);

/* The same for a component's value, which also refuses null where it must. */
cadre_status cdr_component_check(const cdr_component *component, const void *value,
    cadre_error *error);

/* Nulls each reference in the cell that is not sound, and accepts the rest. */
void cdr_cell_null_unsound(const cdr_store *store, cdr_cell *cell);

/* Opens the present rows from `first` up to `end` of a column whose type holds references. A row
 * that is open already keeps its `before`. False without memory. */
bool cdr_component_open(const cdr_component *component, cdr_column *column, uint32_t first,
    uint32_t end);

/* Opens every live row of such a column, which is dense. The absent ones are included, since the
 * writer's pointer reaches them once they are added. False without memory. */
bool cdr_component_open_whole(const cdr_component *component, cdr_column *column);

/* Opens a row that is being added, as one that held null references. False without memory. */
bool cdr_component_open_new(const cdr_component *component, cdr_column *column, uint32_t slot);

static inline bool cdr_column_has_open_rows(const cdr_column *column)
{
    return column->before && column->before->presence.latest > column->checked;
}

/* For when they have all been closed. Rows may yet be opened under the present stamp. */
static inline void cdr_column_note_checked(cdr_column *column)
{
    column->checked = cdr_clock_now(column->shape.clock) - 1;
}

#endif
