/* A column's memory, and the part of it that inlined code sees. */
#include "store/column.h"

#include "base/pages.h"
#include "types/value.h"

static size_t column_alignment(const cdr_column *column)
{
    return CDR_MAX(column->shape.alignment, CDR_CACHE_LINE);
}

/* Sets what the head takes from the column itself. */
static void column_point(cdr_column *column)
{
    cadre_impl_column *const head = &column->head;
    if (column->value_bytes == 0)
        head->values = column; /* never read, but not null */
    /* An inlined write to an optional column may add or remove the row, so it needs both stamps.
     * The one of presence stands for both, as it is never given alone. */
    head->gate = column->shape.required ? column->writes.leaves : column->presence.leaves;
    head->clock = column->shape.clock;
    head->readable = column->sparse ? 0 : column->capacity;
    head->writable = column->shape.plain ? head->readable : 0;
}

static bool column_grow_values(cdr_column *column, uint32_t capacity)
{
    const size_t bytes = cdr_bytes(capacity, column->shape.size);
    if (bytes <= column->value_bytes)
        return true;
    void *const values =
        cdr_resize(column->shape.allocator, column->value_bytes ? column->head.values : NULL,
            column->value_bytes, bytes, column_alignment(column));
    if (!values)
        return false;
    /* An optional column may stay mostly untouched, and huge pages would make it take memory. */
    if (column->shape.required)
        cdr_prefer_huge_pages(column->shape.allocator, values, bytes);
    /* Row 0 is what a null reference reads. */
    if (column->value_bytes == 0)
        memset(values, 0, column->shape.size);
    column->head.values = values;
    column->value_bytes = bytes;
    return true;
}

static bool column_grow_bits(cdr_column *column, uint32_t capacity)
{
    const size_t bytes = capacity / 8;
    if (bytes <= column->bit_bytes)
        return true;
    void *const bits = cdr_resize(column->shape.allocator, column->head.present, column->bit_bytes,
        bytes, CDR_CACHE_LINE);
    if (!bits)
        return false;
    memset((unsigned char *)bits + column->bit_bytes, 0, bytes - column->bit_bytes);
    column->head.present = bits;
    column->bit_bytes = bytes;
    return true;
}

bool cdr_column_grow(cdr_column *column, uint32_t capacity)
{
    const cdr_column_shape *const shape = &column->shape;
    const uint32_t blocks = capacity >> CDR_BLOCK_SHIFT;
    const bool grown =
        (shape->sparse || column_grow_values(column, capacity)) &&
        (shape->sparse || shape->required || column_grow_bits(column, capacity)) &&
        (shape->required || cdr_stamps_grow(&column->presence, shape->allocator, blocks)) &&
        cdr_stamps_grow(&column->writes, shape->allocator, blocks) &&
        (!column->before || cdr_column_grow(column->before, capacity));
    if (grown)
        column->capacity = CDR_MAX(column->capacity, capacity);
    column_point(column);
    return grown;
}

cdr_column *cdr_column_create(const cdr_column_shape *shape, uint32_t capacity)
{
    cdr_column *const column = CDR_NEW(shape->allocator, cdr_column, 1);
    if (!column)
        return NULL;
    column->shape = *shape;
    if (shape->sparse) {
        column->presence.shift = column->writes.shift = CDR_FAN_SHIFT;
        column->sparse = cdr_sparse_create(shape->allocator, shape->size, shape->alignment);
    }
    if ((shape->sparse && !column->sparse) || !cdr_column_grow(column, capacity)) {
        cdr_column_destroy(column);
        return NULL;
    }
    return column;
}

void cdr_column_destroy(cdr_column *column)
{
    if (!column)
        return;
    const cadre_allocator *const allocator = column->shape.allocator;
    cdr_column_destroy(column->before);
    cdr_sparse_destroy(column->sparse);
    if (column->value_bytes)
        cdr_release(allocator, column->head.values, column->value_bytes, column_alignment(column));
    if (column->bit_bytes)
        cdr_release(allocator, column->head.present, column->bit_bytes, CDR_CACHE_LINE);
    cdr_stamps_free(&column->presence, allocator);
    cdr_stamps_free(&column->writes, allocator);
    CDR_DELETE(allocator, column, 1);
}

/* A column keeps its address, shape, key and pins, since the directory, queries and systems point
 * to it. */
static void column_take_contents(cdr_column *column, const cdr_column *from)
{
    const cdr_column own = *column;
    *column = *from;
    column->shape = own.shape;
    column->key = own.key;
    column->pins = own.pins;
    column_point(column);
    if (column->before) {
        column->before->shape.allocator = own.shape.allocator;
        column->before->shape.clock = own.shape.clock;
        column_point(column->before);
    }
}

void cdr_column_swap(cdr_column *a, cdr_column *b)
{
    const cdr_column first = *a;
    column_take_contents(a, b);
    column_take_contents(b, &first);
}

uint32_t cdr_column_next(const cdr_column *column, uint32_t slot)
{
    if (column->sparse)
        return cdr_sparse_next(column->sparse, slot);
    const uint32_t end = column->head.readable;
    while (slot < end) {
        const uint32_t block_end = (slot | (CDR_BLOCK_SLOTS - 1)) + 1;
        const uint32_t found = cdr_bits_find(column->head.present, slot, block_end, true);
        if (found < block_end)
            return found;
        uint32_t block = block_end >> CDR_BLOCK_SHIFT;
        if (!column->shape.required)
            block = cdr_stamps_next(&column->presence, 0, block);
        slot = block == CDR_NONE ? end : block << CDR_BLOCK_SHIFT;
    }
    return CDR_NONE;
}

void cdr_column_drop_values(cdr_column *column, const cdr_type *type)
{
    if (!type || !type->owned)
        return;
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
         slot = cdr_column_next(column, slot + 1)) {
        void *const value = cdr_column_at(column, slot);
        cdr_value_drop(type, value, 1);
        memset(value, 0, type->desc.size); /* a later hook may look at it */
    }
}

void cdr_column_bytes(const cdr_column *column, size_t *values, size_t *bookkeeping)
{
    *values += column->value_bytes;
    *bookkeeping += sizeof *column + column->bit_bytes + cdr_stamps_bytes(&column->presence) +
                    cdr_stamps_bytes(&column->writes);
    if (column->sparse)
        cdr_sparse_bytes(column->sparse, values, bookkeeping);
    if (column->before)
        cdr_column_bytes(column->before, bookkeeping, bookkeeping);
}
