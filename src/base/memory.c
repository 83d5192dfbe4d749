/* The C heap with alignment, the user's allocator, the growth of arrays, and arenas. */
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* What malloc guarantees on every supported platform. */
#define HEAP_ALIGNMENT (2 * sizeof(void *))
/* Larger sizes are refused, so that adding an alignment or a header cannot overflow. */
#define HEAP_LARGEST (SIZE_MAX / 2)

/* A more aligned block lies inside a larger one, with its distance from the start just before it.
 * Unlike the platforms' aligned allocators, that lets realloc remap a column without copying it. */
static size_t heap_distance(const void *block)
{
    size_t distance;
    memcpy(&distance, (const unsigned char *)block - sizeof distance, sizeof distance);
    return distance;
}

static void *heap_resize(void *block, size_t old_size, size_t new_size, size_t alignment)
{
    if (alignment <= HEAP_ALIGNMENT)
        return realloc(block, new_size);
    const size_t old_distance = block ? heap_distance(block) : 0;
    unsigned char *const start =
        realloc(block ? (unsigned char *)block - old_distance : NULL, new_size + alignment);
    if (!start)
        return NULL;
    const size_t distance = alignment - (uintptr_t)start % alignment;
    if (old_distance != 0 && distance != old_distance)
        memmove(start + distance, start + old_distance, CDR_MIN(old_size, new_size));
    memcpy(start + distance - sizeof distance, &distance, sizeof distance);
    return start + distance;
}

static bool heap_is_default(const cadre_allocator *allocator)
{
    return !allocator || !allocator->allocate;
}

void *cdr_allocate(const cadre_allocator *allocator, size_t size, size_t alignment)
{
    if (size > HEAP_LARGEST)
        return NULL;
    size = CDR_MAX(size, 1);
    if (heap_is_default(allocator))
        return heap_resize(NULL, 0, size, alignment);
    return allocator->allocate(allocator->context, size, alignment);
}

void *cdr_allocate_zeroed(const cadre_allocator *allocator, size_t size, size_t alignment)
{
    void *const block = cdr_allocate(allocator, size, alignment);
    return block ? memset(block, 0, size) : NULL;
}

void *cdr_resize(const cadre_allocator *allocator, void *block, size_t old_size, size_t new_size,
    size_t alignment)
{
    if (!block)
        return cdr_allocate(allocator, new_size, alignment);
    if (new_size > HEAP_LARGEST)
        return NULL;
    const size_t old_bytes = CDR_MAX(old_size, 1);
    const size_t new_bytes = CDR_MAX(new_size, 1);
    if (heap_is_default(allocator))
        return heap_resize(block, old_bytes, new_bytes, alignment);
    if (allocator->resize)
        return allocator->resize(allocator->context, block, old_bytes, new_bytes, alignment);
    void *const moved = allocator->allocate(allocator->context, new_bytes, alignment);
    if (moved) {
        memcpy(moved, block, CDR_MIN(old_bytes, new_bytes));
        cdr_release(allocator, block, old_bytes, alignment);
    }
    return moved;
}

void cdr_release(const cadre_allocator *allocator, void *block, size_t size, size_t alignment)
{
    if (!block)
        return;
    if (!heap_is_default(allocator)) {
        if (allocator->release)
            allocator->release(allocator->context, block, CDR_MAX(size, 1), alignment);
    } else if (alignment <= HEAP_ALIGNMENT) {
        free(block);
    } else {
        free((unsigned char *)block - heap_distance(block));
    }
}

bool cdr_array_grow(const cadre_allocator *allocator, void *items, uint32_t *capacity,
    uint64_t wanted, size_t item_size)
{
    if (wanted > UINT32_MAX)
        return false;
    const uint64_t doubled = CDR_MIN(CDR_MAX((uint64_t)*capacity * 2, 4), UINT32_MAX);
    const uint32_t grown = (uint32_t)CDR_MAX(wanted, doubled);
    void *block;
    memcpy(&block, items, sizeof block);
    block = cdr_resize(allocator, block, *capacity * item_size, cdr_bytes(grown, item_size),
        CDR_ALIGNMENT);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}

/* The least that an arena takes at once. A larger block gets a page of its own size. */
#define ARENA_PAGE_BYTES 4096

struct cdr_arena_page {
    struct cdr_arena_page *previous;
    size_t size; /* this header included */
};

/* Where a block would begin in the current page, or 0 if it does not fit. */
static size_t arena_fit(const cdr_arena *arena, size_t size, size_t alignment)
{
    if (!arena->page)
        return 0;
    const uintptr_t next = (uintptr_t)arena->page + arena->used;
    const size_t start = arena->used + (size_t)((alignment - next % alignment) % alignment);
    return start <= arena->page->size && size <= arena->page->size - start ? start : 0;
}

void *cdr_arena_allocate(cdr_arena *arena, size_t size, size_t alignment)
{
    if (size > HEAP_LARGEST)
        return NULL;
    size_t start = arena_fit(arena, size, alignment);
    if (start == 0) {
        const size_t needed = sizeof(struct cdr_arena_page) + alignment + size;
        const size_t bytes = CDR_MAX(needed, ARENA_PAGE_BYTES);
        struct cdr_arena_page *const page = cdr_allocate(arena->allocator, bytes, CDR_ALIGNMENT);
        if (!page)
            return NULL;
        *page = (struct cdr_arena_page){arena->page, bytes};
        arena->page = page;
        arena->used = sizeof *page;
        start = arena_fit(arena, size, alignment);
    }
    arena->used = start + size;
    return memset((unsigned char *)arena->page + start, 0, size);
}

char *cdr_arena_text(cdr_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *const copy = cdr_arena_allocate(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char *cdr_arena_format(cdr_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *const text = length < 0 ? NULL : cdr_arena_allocate(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        (void)vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void cdr_arena_free(cdr_arena *arena)
{
    while (arena->page) {
        struct cdr_arena_page *const page = arena->page;
        arena->page = page->previous;
        cdr_release(arena->allocator, page, page->size, CDR_ALIGNMENT);
    }
    arena->used = 0;
}
