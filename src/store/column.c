/* A column's memory, and the part of it that inlined code sees. */
#include "store/column.h"

#include "base/pages.h"
#include "types/value.h"

/* The most that one step of values takes, unless it is a single value. */
#define COLUMN_STEP_BYTES (256U << 10)

uint32_t cdr_column_step(const cdr_column_shape *shape)
{
    uint32_t step = CDR_BLOCK_SLOTS;
    while (!shape->sparse && step > 1 && shape->size > COLUMN_STEP_BYTES / step)
        step /= 2;
    return step;
}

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
    head->readable = column->sparse ? 0 : column->rows;
    head->writable = column->shape.plain ? head->readable : 0;
}

/* Resizing may copy every byte, and so give memory to the rows of an optional that nobody has. */
static void *column_resize_values(const cdr_column *column, size_t bytes)
{
    const cadre_allocator *const allocator = column->shape.allocator;
    const size_t alignment = column_alignment(column);
    const uint32_t words = (uint32_t)(column->bit_bytes / sizeof(uint64_t));
    uint32_t empty = 0;
    while (empty < words && column->head.present[empty] == 0)
        empty++;
    if (column->value_bytes != 0 && (column->shape.required || empty < words))
        return cdr_resize(allocator, column->head.values, column->value_bytes, bytes, alignment);
    void *const values = cdr_allocate(allocator, bytes, alignment);
    if (!values)
        return NULL;
    if (column->value_bytes != 0)
        cdr_release(allocator, column->head.values, column->value_bytes, alignment);
    return memset(values, 0, column->shape.size); /* row 0 is what a null reference reads */
}

static bool column_grow_values(cdr_column *column, uint32_t rows)
{
    const size_t bytes =
        cdr_bytes(cdr_round_up(rows, cdr_column_step(&column->shape)), column->shape.size);
    if (bytes <= column->value_bytes)
        return true;
    void *const values = column_resize_values(column, bytes);
    if (!values)
        return false;
    /* An optional column may stay mostly untouched, and huge pages would make it take memory. */
    if (column->shape.required)
        cdr_prefer_huge_pages(column->shape.allocator, values, bytes);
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

bool cdr_column_grow(cdr_column *column, uint32_t rows)
{
    const cdr_column_shape *const shape = &column->shape;
    const uint32_t capacity = (uint32_t)cdr_round_up(rows, CDR_BLOCK_SLOTS);
    const uint32_t blocks = capacity >> CDR_BLOCK_SHIFT;
    const bool grown =
        (shape->sparse || column_grow_values(column, rows)) &&
        (shape->sparse || shape->required || column_grow_bits(column, capacity)) &&
        (shape->required || cdr_stamps_grow(&column->presence, shape->allocator, blocks)) &&
        cdr_stamps_grow(&column->writes, shape->allocator, blocks) &&
        (!column->before || cdr_column_grow(column->before, rows));
    if (grown) {
        column->rows = CDR_MAX(column->rows, rows);
        column->capacity = CDR_MAX(column->capacity, capacity);
    }
    column_point(column);
    return grown;
}

cdr_column *cdr_column_create(const cdr_column_shape *shape, uint32_t rows)
{
    cdr_column *const column = CDR_NEW(shape->allocator, cdr_column, 1);
    if (!column)
        return NULL;
    column->shape = *shape;
    if (shape->sparse) {
        column->presence.shift = column->writes.shift = CDR_FAN_SHIFT;
        column->sparse = cdr_sparse_create(shape->allocator, shape->size, shape->alignment);
    }
    if ((shape->sparse && !column->sparse) || !cdr_column_grow(column, rows)) {
        cdr_column_destroy(column);
        return NULL;
    }
    return column;
}

void cdr_column_unlist(cdr_column *column)
{
    if (!column->restless_link)
        return;
    *column->restless_link = column->next_restless;
    if (column->next_restless)
        column->next_restless->restless_link = column->restless_link;
    column->restless_link = NULL;
}

void cdr_column_destroy(cdr_column *column)
{
    if (!column)
        return;
    cdr_column_unlist(column);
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

/* A column keeps its address, shape, key, pins, notes and place in lists, since the directory,
 * queries and systems point to it. */
static void column_take_contents(cdr_column *column, const cdr_column *from)
{
    const cdr_column own = *column;
    *column = *from;
    column->shape = own.shape;
    column->key = own.key;
    column->pins = own.pins;
    column->notes = own.notes;
    column->quiet = own.quiet;
    column->isotope = own.isotope;
    column->next_restless = own.next_restless;
    column->restless_link = own.restless_link;
    column->reserved = own.reserved;
    column->blind_until = own.blind_until;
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
