/* A column: a value and a presence bit for each slot, dense or sparse, with stamps.
 *
 * The bytes of an absent row mean nothing, except that row 0 of a dense column is readable. These
 * functions move bytes and keep stamps; they run no hook and check no reference. */
#ifndef CDR_COLUMN_H
#define CDR_COLUMN_H

#include "base/bits.h"
#include "store/sparse.h"
#include "store/stamps.h"
#include "types/type.h"

/* What is fixed when a column is made. */
typedef struct cdr_column_shape {
    const cadre_allocator *allocator;
    const uint64_t *clock;
    uint32_t size, alignment; /* of a value; size 0 for presence alone */
    bool required;            /* has no presence of its own: `head.present` is the live set */
    bool sparse;
    bool plain; /* inlined code may write it: there is nothing to drop, check or initialize */
} cdr_column_shape;

typedef struct cdr_column {
    cadre_impl_column head;
    cdr_column_shape shape;
    uint32_t capacity; /* slots, a multiple of CDR_BLOCK_SLOTS */
    uint32_t key;      /* of an isotope; else 0 */
    /* There are two trees because values change far more often than presence, and queries depend on
     * presence alone: writing a value must not send them to repair.
     *
     * A presence bit changed. A block that was never stamped is empty. Unused if required. */
    cdr_stamps presence;
    /* A value or a presence bit changed. A required column is not stamped when a slot is freed.
     * Systems skip these stamps until the component is `watched`. */
    cdr_stamps writes;
    cdr_sparse *sparse; /* NULL if dense */
    /* Its open rows (store/references.h), with the fixed references that they held. NULL until the
     * first is opened. */
    struct cdr_column *before;
    uint64_t checked;   /* `before` has no row in blocks stamped up to here */
    uint32_t pins;      /* systems that point to an isotope's column */
    size_t value_bytes; /* allocated for `head.values` */
    size_t bit_bytes;   /* allocated for `head.present` */
} cdr_column;

/* An empty column, or NULL. Its address never changes. */
cdr_column *cdr_column_create(const cdr_column_shape *shape, uint32_t capacity);

/* Drops no value. NULL is accepted. */
void cdr_column_destroy(cdr_column *column);

/* Grows the column and its `before`. On failure it keeps its contents and capacity, though its
 * arrays may have moved. Inside a table, cdr_table_refresh must follow. */
bool cdr_column_grow(cdr_column *column, uint32_t capacity);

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

/* The first present slot at or after `slot`, or CDR_NONE. Empty regions are skipped. */
uint32_t cdr_column_next(const cdr_column *column, uint32_t slot);

static inline void cdr_column_stamp_write(cdr_column *column, uint32_t slot)
{
    cdr_stamps_mark(&column->writes, slot >> CDR_BLOCK_SHIFT, cdr_clock_now(column->shape.clock));
}

/* For a column that is not required. */
static inline void cdr_column_stamp_presence(cdr_column *column, uint32_t slot)
{
    const uint64_t now = cdr_clock_now(column->shape.clock);
    cdr_stamps_mark(&column->presence, slot >> CDR_BLOCK_SHIFT, now);
    cdr_stamps_mark(&column->writes, slot >> CDR_BLOCK_SHIFT, now);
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
        cdr_column_stamp_presence(column, slot);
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
    cdr_column_stamp_presence(column, slot);
}

/* Drops every present value, if the type (NULL for a tag) owns anything. Rows stay present. */
void cdr_column_drop_values(cdr_column *column, const cdr_type *type);

/* Adds the bytes that the column has allocated to the two sums. */
void cdr_column_bytes(const cdr_column *column, size_t *values, size_t *bookkeeping);

#endif
