#include "refs/pool.h"

#include "base/bits.h"

/* The end of a page may be too short for a piece, so a page holds many of the largest. */
#define POOL_PAGE_SLOTS (8 * CDR_POOL_MOST)

static uint32_t *pool_allocate(const cdr_pool *pool, uint32_t slots)
{
    return cdr_allocate(pool->allocator, cdr_bytes(slots, sizeof(uint32_t)), CDR_ALIGNMENT);
}

static bool pool_add_page(cdr_pool *pool)
{
    if (!CDR_RESERVE(pool->allocator, &pool->pages, (uint64_t)pool->pages.count + 1))
        return false;
    uint32_t *const page = pool_allocate(pool, POOL_PAGE_SLOTS);
    if (!page)
        return false;
    pool->next = pool->pages.items[pool->pages.count++] = page;
    pool->left = POOL_PAGE_SLOTS;
    return true;
}

uint32_t *cdr_pool_take(cdr_pool *pool, uint32_t capacity)
{
    if (capacity > CDR_POOL_MOST) {
        uint32_t *const large = pool_allocate(pool, capacity);
        pool->large += large ? capacity : 0;
        return large;
    }
    uint32_t **const vacant = &pool->vacant[cdr_lowest_bit(capacity)];
    uint32_t *piece = *vacant;
    if (piece) {
        memcpy((void *)vacant, piece, sizeof *vacant);
        return piece;
    }
    if (pool->left < capacity && !pool_add_page(pool))
        return NULL;
    piece = pool->next;
    pool->next += capacity;
    pool->left -= capacity;
    return piece;
}

void cdr_pool_give(cdr_pool *pool, uint32_t *piece, uint32_t capacity)
{
    if (capacity > CDR_POOL_MOST) {
        CDR_DELETE(pool->allocator, piece, capacity);
        pool->large -= capacity;
        return;
    }
    uint32_t **const vacant = &pool->vacant[cdr_lowest_bit(capacity)];
    memcpy(piece, (const void *)vacant, sizeof *vacant);
    *vacant = piece;
}

bool cdr_pool_restart(cdr_pool *pool, uint64_t slots)
{
    CDR_ASSERT(pool->large == 0);
    for (uint32_t i = 0; i < pool->pages.count; i++)
        CDR_DELETE(pool->allocator, pool->pages.items[i], POOL_PAGE_SLOTS);
    CDR_ARRAY_FREE(pool->allocator, &pool->pages);
    slots = CDR_MIN(slots, UINT32_MAX);
    if (slots > pool->base.capacity || slots <= pool->base.capacity / 4)
        CDR_ARRAY_FREE(pool->allocator, &pool->base);
    const bool reserved = CDR_RESERVE(pool->allocator, &pool->base, slots);
    *pool = (cdr_pool){.allocator = pool->allocator,
        .base = pool->base,
        .next = pool->base.items,
        .left = pool->base.capacity};
    return reserved;
}

void cdr_pool_free(cdr_pool *pool)
{
    (void)cdr_pool_restart(pool, 0);
}

size_t cdr_pool_bytes(const cdr_pool *pool)
{
    const size_t slots =
        pool->base.capacity + (size_t)pool->pages.count * POOL_PAGE_SLOTS + pool->large;
    return slots * sizeof(uint32_t) + pool->pages.capacity * sizeof *pool->pages.items;
}
