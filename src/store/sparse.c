/* Sparse storage. Pages bound what an insertion moves, and the pool grows by chunks so that no
 * value does. */
#include "store/sparse.h"

#include "base/bits.h"
#include "base/sorted.h"
#include "store/stamps.h"

/* A page is what one leaf of a sparse column's stamps covers. */
#define SPARSE_PAGE_SHIFT (CDR_BLOCK_SHIFT + CDR_FAN_SHIFT)
/* The most in a chunk, unless one value is larger. Small, since an isotope may have thousands of
 * columns with a few values each. */
#define SPARSE_CHUNK_BYTES 1024U

typedef struct sparse_entry {
    uint32_t slot, place; /* in the pool */
} sparse_entry;

typedef CDR_ARRAY(sparse_entry) sparse_page;

struct cdr_sparse {
    cadre_allocator allocator;
    CDR_ARRAY(sparse_page) pages;
    CDR_ARRAY(unsigned char *) chunks;
    uint32_t stride, alignment;
    uint32_t chunk_shift; /* log2 of the values in a chunk */
    uint32_t used;        /* places ever taken */
    uint32_t vacant;      /* a vacated place, which holds the next one; or CDR_NONE */
};

cdr_sparse *cdr_sparse_create(const cadre_allocator *allocator, uint32_t size, uint32_t alignment)
{
    cdr_sparse *const sparse = CDR_NEW(allocator, cdr_sparse, 1);
    if (!sparse)
        return NULL;
    if (allocator)
        sparse->allocator = *allocator;
    /* A vacant place holds the number of the next. */
    sparse->stride = CDR_MAX(size, (uint32_t)sizeof(uint32_t));
    sparse->alignment = CDR_MAX(alignment, CDR_ALIGNMENT);
    while (sparse->stride <= SPARSE_CHUNK_BYTES >> (sparse->chunk_shift + 1))
        sparse->chunk_shift++;
    sparse->vacant = CDR_NONE;
    return sparse;
}

static size_t sparse_chunk_bytes(const cdr_sparse *sparse)
{
    return (size_t)sparse->stride << sparse->chunk_shift;
}

void cdr_sparse_destroy(cdr_sparse *sparse)
{
    if (!sparse)
        return;
    const cadre_allocator allocator = sparse->allocator;
    for (uint32_t i = 0; i < sparse->pages.count; i++)
        CDR_ARRAY_FREE(&allocator, &sparse->pages.items[i]);
    for (uint32_t i = 0; i < sparse->chunks.count; i++)
        cdr_release(&allocator, sparse->chunks.items[i], sparse_chunk_bytes(sparse),
            sparse->alignment);
    CDR_ARRAY_FREE(&allocator, &sparse->pages);
    CDR_ARRAY_FREE(&allocator, &sparse->chunks);
    CDR_DELETE(&allocator, sparse, 1);
}

static unsigned char *sparse_value(const cdr_sparse *sparse, uint32_t place)
{
    const size_t within = place & ((1U << sparse->chunk_shift) - 1);
    return sparse->chunks.items[place >> sparse->chunk_shift] + within * sparse->stride;
}

static uint64_t sparse_slot_at(const void *entries, uint32_t index)
{
    return ((const sparse_entry *)entries)[index].slot;
}

/* The position of the first entry at or after `slot`. */
static uint32_t sparse_seek(const sparse_page *page, uint32_t slot)
{
    return cdr_search(page->items, page->count, slot, sparse_slot_at);
}

void *cdr_sparse_find(const cdr_sparse *sparse, uint32_t slot)
{
    if (slot >> SPARSE_PAGE_SHIFT >= sparse->pages.count)
        return NULL;
    const sparse_page *const page = &sparse->pages.items[slot >> SPARSE_PAGE_SHIFT];
    const uint32_t at = sparse_seek(page, slot);
    if (at == page->count || page->items[at].slot != slot)
        return NULL;
    return sparse_value(sparse, page->items[at].place);
}

static bool sparse_cover_places(cdr_sparse *sparse, uint32_t places)
{
    while ((uint64_t)sparse->chunks.count << sparse->chunk_shift < places) {
        if (!CDR_RESERVE(&sparse->allocator, &sparse->chunks, (uint64_t)sparse->chunks.count + 1))
            return false;
        unsigned char *const chunk =
            cdr_allocate(&sparse->allocator, sparse_chunk_bytes(sparse), sparse->alignment);
        if (!chunk)
            return false;
        sparse->chunks.items[sparse->chunks.count++] = chunk;
    }
    return true;
}

bool cdr_sparse_reserve_like(cdr_sparse *sparse, const cdr_sparse *other)
{
    if (!CDR_EXTEND(&sparse->allocator, &sparse->pages, other->pages.count))
        return false;
    uint32_t values = 0;
    for (uint32_t i = 0; i < other->pages.count; i++) {
        if (!CDR_RESERVE(&sparse->allocator, &sparse->pages.items[i], other->pages.items[i].count))
            return false;
        values += other->pages.items[i].count;
    }
    return sparse_cover_places(sparse, values);
}

static uint32_t sparse_take_place(cdr_sparse *sparse)
{
    const uint32_t vacant = sparse->vacant;
    if (vacant == CDR_NONE)
        return sparse_cover_places(sparse, sparse->used + 1) ? sparse->used++ : CDR_NONE;
    memcpy(&sparse->vacant, sparse_value(sparse, vacant), sizeof sparse->vacant);
    return vacant;
}

void *cdr_sparse_insert(cdr_sparse *sparse, uint32_t slot)
{
    const uint32_t number = slot >> SPARSE_PAGE_SHIFT;
    if (!CDR_EXTEND(&sparse->allocator, &sparse->pages, number + 1))
        return NULL;
    sparse_page *const page = &sparse->pages.items[number];
    const uint32_t at = sparse_seek(page, slot);
    if (at < page->count && page->items[at].slot == slot)
        return sparse_value(sparse, page->items[at].place);
    if (!CDR_RESERVE(&sparse->allocator, page, page->count + 1))
        return NULL;
    const uint32_t place = sparse_take_place(sparse);
    if (place == CDR_NONE)
        return NULL;
    memmove(&page->items[at + 1], &page->items[at], (page->count++ - at) * sizeof *page->items);
    page->items[at] = (sparse_entry){slot, place};
    return sparse_value(sparse, place);
}

void cdr_sparse_erase(cdr_sparse *sparse, uint32_t slot)
{
    sparse_page *const page = &sparse->pages.items[slot >> SPARSE_PAGE_SHIFT];
    const uint32_t at = sparse_seek(page, slot);
    CDR_ASSERT(at < page->count && page->items[at].slot == slot);
    const uint32_t place = page->items[at].place;
    memcpy(sparse_value(sparse, place), &sparse->vacant, sizeof sparse->vacant);
    sparse->vacant = place;
    memmove(&page->items[at], &page->items[at + 1], (--page->count - at) * sizeof *page->items);
}

uint32_t cdr_sparse_next(const cdr_sparse *sparse, uint32_t slot)
{
    for (uint32_t number = slot >> SPARSE_PAGE_SHIFT; number < sparse->pages.count; number++) {
        const sparse_page *const page = &sparse->pages.items[number];
        const uint32_t at = sparse_seek(page, slot);
        if (at < page->count)
            return page->items[at].slot;
    }
    return CDR_NONE;
}

void cdr_sparse_block(const cdr_sparse *sparse, uint32_t block, uint64_t *words)
{
    memset(words, 0, CDR_BLOCK_WORDS * sizeof *words);
    if (block >> CDR_FAN_SHIFT >= sparse->pages.count)
        return;
    const sparse_page *const page = &sparse->pages.items[block >> CDR_FAN_SHIFT];
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    for (uint32_t at = sparse_seek(page, first);
         at < page->count && page->items[at].slot - first < CDR_BLOCK_SLOTS; at++)
        cdr_bits_set(words, page->items[at].slot - first);
}

void cdr_sparse_bytes(const cdr_sparse *sparse, size_t *values, size_t *bookkeeping)
{
    *values += sparse->chunks.count * sparse_chunk_bytes(sparse);
    *bookkeeping += sizeof *sparse + sparse->chunks.capacity * sizeof *sparse->chunks.items +
                    sparse->pages.capacity * sizeof *sparse->pages.items;
    for (uint32_t i = 0; i < sparse->pages.count; i++)
        *bookkeeping += sparse->pages.items[i].capacity * sizeof(sparse_entry);
}
