/* A column: a value and a presence bit for each slot, dense or sparse, with stamps.
 *
 * The bytes of an absent row mean nothing, except that row 0 of a dense column is readable. These
 * functions move bytes and keep stamps; they run no hook and check no reference. */
#ifndef CDR_COLUMN_H
#define CDR_COLUMN_H

#include "base/bits.h"
#include "store/notes.h"
#include "store/sparse.h"
#include "store/stamps.h"
#include "types/type.h"

#include <cadre/journal.h>

/* What is fixed when a column is made. */
typedef struct cdr_column_shape {
    const cadre_allocator *allocator;
    const uint64_t *clock;
    uint32_t size, alignment; /* of a value; size 0 for presence alone */
    bool required;            /* has no presence of its own: `head.present` is the live set */
    bool sparse;
    bool plain; /* inlined code may write it: there is nothing to drop, check or initialize */
    bool deep;  /* reading a row may cost anything: it is indexed, or has references on the heap */
} cdr_column_shape;

typedef struct cdr_column {
    cadre_impl_column head;
    cdr_column_shape shape;
    uint32_t rows;     /* slots that may hold a value */
    uint32_t capacity; /* slots with bits and stamps: `rows`, rounded up to whole blocks */
    uint32_t key;      /* of an isotope; else 0 */
    bool quiet;        /* shedding waits to hear of its next change of presence */
    /* There are two trees because values change far more often than presence, and queries depend on
     * presence alone: writing a value must not send them to repair.
     *
     * A presence bit changed. A block that was never stamped is empty. Unused if required. */
    cdr_stamps presence;
    /* A value or a presence bit changed. A required column is not stamped when a slot is freed.
     * Systems skip these stamps until the component is `watched`. */
    cdr_stamps writes;
    cdr_notes *notes;    /* a list: those of each tracker that asks which rows were written */
    uint32_t notes_left; /* how many more writes are worth noting before one of them reads */
    cdr_sparse *sparse;  /* NULL if dense */
    /* Its open rows (store/references.h), with the fixed references that they held. NULL until the
     * first is opened. */
    struct cdr_column *before;
    uint64_t checked; /* `before` has no row in blocks stamped up to here */
    /* Its isotope's `lost_at` when it was made: the key may have had rows up to then, of which its
     * stamps say nothing. */
    uint64_t blind_until;
    /* For shedding (store/shedding.h), and zero unless it is a key of an optional isotope. */
    struct cdr_component *isotope;
    struct cdr_column *next_restless;
    struct cdr_column **restless_link; /* what points to it in that list; NULL if it is not in it */
    uint32_t position;                 /* among its isotope's columns, while it is being shed */
    /* While an operation has claimed it (store/component.h): its isotope, the next column claimed,
     * and whether the claim made it. */
    struct cdr_component *claimed_in;
    struct cdr_column *next_claimed;
    bool made_by_claim;
    uint32_t pins;      /* systems that point to an isotope's column */
    bool reserved;      /* one of them is no observer, so a load gives its key to no other name */
    size_t value_bytes; /* allocated for `head.values` */
    size_t bit_bytes;   /* allocated for `head.present` */
} cdr_column;

/* A dense column's values are allocated in multiples of this many: a block of them, unless they are
 * so large that a few entities would reserve far more than they use. A power of two. */
uint32_t cdr_column_step(const cdr_column_shape *shape);

/* An empty column, or NULL. Its address never changes. */
cdr_column *cdr_column_create(const cdr_column_shape *shape, uint32_t rows);

/* Drops no value. NULL is accepted. */
void cdr_column_destroy(cdr_column *column);

/* Grows the column and its `before`. On failure it keeps its contents and capacity, though its
 * arrays may have moved. Inside a table, cdr_table_refresh must follow. */
bool cdr_column_grow(cdr_column *column, uint32_t rows);

/* Exchanges the contents (values, presence, stamps, capacity, `before`) of two columns of one
 * shape, clock aside. Inside a table, cdr_table_replaced must follow. */
void cdr_column_swap(cdr_column *a, cdr_column *b);

/* Any slot may be asked about. */
static inline bool cdr_column_has(const cdr_column *column, uint32_t slot)
{
    if (CDR_LIKELY(slot < column->head.readable))
        return cdr_bits_test(column->head.present, slot);
    return column->sparse && cdr_sparse_find(column->sparse, slot) != NULL;
}

/* The value of a present row; in a dense column, the place of any row. Never NULL for those. */
static inline void *cdr_column_at(const cdr_column *column, uint32_t slot)
{
    if (CDR_UNLIKELY(column->sparse))
        return cdr_sparse_find(column->sparse, slot);
    return (unsigned char *)column->head.values + (size_t)slot * column->shape.size;
}

/* The value, or NULL if absent. Any slot may be asked about. */
static inline void *cdr_column_find(const cdr_column *column, uint32_t slot)
{
    if (CDR_LIKELY(slot < column->head.readable))
        return cdr_bits_test(column->head.present, slot) ? cdr_column_at(column, slot) : NULL;
    return column->sparse ? cdr_sparse_find(column->sparse, slot) : NULL;
}

/* The CDR_BLOCK_WORDS presence words of a block: in place, or for a sparse column in `scratch`. */
static inline const uint64_t *cdr_column_block(const cdr_column *column, uint32_t block,
    uint64_t scratch[CDR_BLOCK_WORDS])
{
    if (CDR_LIKELY(!column->sparse))
        return column->head.present + (size_t)block * CDR_BLOCK_WORDS;
    cdr_sparse_block(column->sparse, block, scratch);
    return scratch;
}

static inline bool cdr_block_any(const uint64_t words[CDR_BLOCK_WORDS])
{
    uint64_t any = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        any |= words[i];
    return any != 0;
}

/* The slot of the lowest bit of `bits`, which is word `word` of a block. */
static inline uint32_t cdr_block_slot(uint32_t block, uint32_t word, uint64_t bits)
{
    return (block << CDR_BLOCK_SHIFT) + word * 64 + cdr_lowest_bit(bits);
}

/* Lists the slots that `words` selects in a block, ascending, and gives their count. It may write
 * one entry more. The first two of each word take no branch, which suits a thin scatter. */
static inline uint32_t cdr_block_list(const uint64_t words[CDR_BLOCK_WORDS], uint32_t block,
    uint32_t slots[CDR_BLOCK_SLOTS + 1])
{
    uint32_t count = 0;
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        uint64_t bits = words[word];
        for (uint32_t i = 0; i < 2; i++, bits &= bits - 1) {
            slots[count] = cdr_block_slot(block, word, bits | UINT64_C(1) << 63);
            count += bits != 0;
        }
        for (; bits != 0; bits &= bits - 1)
            slots[count++] = cdr_block_slot(block, word, bits);
    }
    return count;
}

/* The first present slot at or after `slot`, or CDR_NONE. Empty regions are skipped. */
uint32_t cdr_column_next(const cdr_column *column, uint32_t slot);

/* Stamps the slot's block, any row of which may then be written. */
static inline void cdr_column_stamp_write(cdr_column *column, uint32_t slot)
{
    cdr_stamps_mark(&column->writes, slot >> CDR_BLOCK_SHIFT, cdr_clock_now(column->shape.clock));
}

/* cdr_column_stamp_row for a column that has notes. */
void cdr_column_note_row(cdr_column *column, uint32_t slot);

/* Stamps a write to the value of this one row, so that trackers need compare no other. */
static inline void cdr_column_stamp_row(cdr_column *column, uint32_t slot)
{
    if (column->notes)
        cdr_column_note_row(column, slot);
    else
        cdr_column_stamp_write(column, slot);
}

/* The same for each entry of a journal. */
void cdr_column_stamp_rows(cdr_column *column, const cadre_impl_note *slots, uint32_t count);

/* These put a column of an optional isotope in the list of restless ones, and take any out. */
CDR_COLD void cdr_column_stir(cdr_column *column);
void cdr_column_unlist(cdr_column *column);

/* For a column that is not required. */
static inline void cdr_column_stamp_presence(cdr_column *column, uint32_t slot)
{
    if (CDR_UNLIKELY(column->quiet))
        cdr_column_stir(column);
    const uint64_t now = cdr_clock_now(column->shape.clock);
    cdr_stamps_mark(&column->presence, slot >> CDR_BLOCK_SHIFT, now);
    cdr_stamps_mark(&column->writes, slot >> CDR_BLOCK_SHIFT, now);
}

/* Whether the rows that come and go are noted too, and not only those that are written. */
static inline bool cdr_column_notes_all(const cdr_column *column)
{
    return CDR_UNLIKELY(column->notes) && column->shape.deep;
}

/* For such a column: stamps that the rows from `first` up to `end` were given, or one was taken. */
void cdr_column_note_rows(cdr_column *column, uint32_t first, uint32_t end);

/* cdr_column_stamp_presence where just this row came or went. */
static inline void cdr_column_stamp_row_presence(cdr_column *column, uint32_t slot)
{
    if (cdr_column_notes_all(column))
        cdr_column_note_rows(column, slot, slot + 1);
    else
        cdr_column_stamp_presence(column, slot);
}

/* Makes the row present and stamps it. Returns the place of its value, for the caller to fill;
 * NULL only if a sparse column lacks memory. No other value moves. */
static inline void *cdr_column_insert(cdr_column *column, uint32_t slot)
{
    void *value;
    if (CDR_UNLIKELY(column->sparse)) {
        value = cdr_sparse_insert(column->sparse, slot);
        if (value)
            cdr_column_stamp_presence(column, slot);
        return value;
    }
    if (column->shape.required) {
        cdr_column_stamp_write(column, slot);
    } else {
        cdr_bits_set(column->head.present, slot);
        cdr_column_stamp_row_presence(column, slot);
    }
    return (unsigned char *)column->head.values + (size_t)slot * column->shape.size;
}

/* Makes a present row of a column that is not required absent, and stamps it. */
static inline void cdr_column_erase(cdr_column *column, uint32_t slot)
{
    if (CDR_UNLIKELY(column->sparse))
        cdr_sparse_erase(column->sparse, slot);
    else
        cdr_bits_clear(column->head.present, slot);
    cdr_column_stamp_row_presence(column, slot);
}

/* Drops every present value, if the type (NULL for a tag) owns anything. Rows stay present. */
void cdr_column_drop_values(cdr_column *column, const cdr_type *type);

/* Adds the bytes that the column has allocated to the two sums. */
void cdr_column_bytes(const cdr_column *column, size_t *values, size_t *bookkeeping);

#endif
