/* Allocation through a cadre_allocator, growable arrays, and arenas. */
#ifndef CDR_MEMORY_H
#define CDR_MEMORY_H

#include "base/compiler.h"

#include <string.h>

/* Enough for every scalar, and what arrays and arenas give. */
#define CDR_ALIGNMENT 16
#define CDR_CACHE_LINE 64

/* count * size, or SIZE_MAX on overflow: a size that no allocation grants. */
static inline size_t cdr_bytes(size_t count, size_t size)
{
    return size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

static inline size_t cdr_round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Whether a user's allocator, which may be NULL, has both of its needed functions or is zeroed. */
static inline bool cdr_allocator_is_whole(const cadre_allocator *allocator)
{
    return !allocator || (allocator->allocate ? allocator->release != NULL
                                              : !allocator->release && !allocator->resize);
}

#define CDR_HALF_ALLOCATOR "an allocator needs both 'allocate' and 'release'"

/* NULL only on failure: a size of 0 is taken as 1. A NULL or zeroed allocator is the C heap. */
void *cdr_allocate(const cadre_allocator *allocator, size_t size, size_t alignment);
void *cdr_allocate_zeroed(const cadre_allocator *allocator, size_t size, size_t alignment);

/* `block` may be NULL. On failure returns NULL, and the block stands. */
void *cdr_resize(const cadre_allocator *allocator, void *block, size_t old_size, size_t new_size,
    size_t alignment);

/* `block` may be NULL. */
void cdr_release(const cadre_allocator *allocator, void *block, size_t size, size_t alignment);

/* `count` zeroed values of type T, and their release. */
#define CDR_NEW(allocator, T, count) \
    ((T *)cdr_allocate_zeroed(allocator, cdr_bytes(count, sizeof(T)), CDR_ALIGNMENT))
#define CDR_DELETE(allocator, values, count) \
    cdr_release(allocator, values, (size_t)(count) * sizeof *(values), CDR_ALIGNMENT)

/* A growable array; zeroed, it is empty. The macros take a pointer to one, evaluate it more than
 * once, and give false without memory. */
#define CDR_ARRAY(T)                                       \
    struct {                                               \
        T *items; /* NOLINT(bugprone-macro-parentheses) */ \
        uint32_t count, capacity;                          \
    }
#define CDR_RESERVE(allocator, array, wanted)                                  \
    ((uint64_t)(wanted) <= (array)->capacity ||                                \
        cdr_array_grow(allocator, &(array)->items, &(array)->capacity, wanted, \
            sizeof *(array)->items))
#define CDR_PUSH(allocator, array, value)                           \
    (CDR_RESERVE(allocator, array, (uint64_t)(array)->count + 1) && \
        ((array)->items[(array)->count] = (value), ++(array)->count != 0))
/* Lengthens it with zeroed items, unless it has `wanted` already. */
#define CDR_EXTEND(allocator, array, wanted)                                                       \
    ((wanted) <= (array)->count || (CDR_RESERVE(allocator, array, wanted) &&                       \
                                       (memset((array)->items + (array)->count, 0,                 \
                                            ((wanted) - (array)->count) * sizeof *(array)->items), \
                                           (array)->count = (wanted), true)))
#define CDR_ARRAY_FREE(allocator, array)                                              \
    (CDR_DELETE(allocator, (array)->items, (array)->capacity), (array)->items = NULL, \
        (array)->count = (array)->capacity = 0)

/* `items` is the address of the array's pointer. */
bool cdr_array_grow(const cadre_allocator *allocator, void *items, uint32_t *capacity,
    uint64_t wanted, size_t item_size);

typedef CDR_ARRAY(uint32_t) cdr_slot_array;

/* Many small allocations that never move and are freed together. Zeroed but for its allocator,
 * it is empty. */
typedef struct cdr_arena {
    const cadre_allocator *allocator;
    struct cdr_arena_page *page;
    size_t used;
} cdr_arena;

/* Zeroed memory, or NULL. */
void *cdr_arena_allocate(cdr_arena *arena, size_t size, size_t alignment);
char *cdr_arena_text(cdr_arena *arena, const char *text);
char *cdr_arena_format(cdr_arena *arena, const char *format, ...) CDR_PRINTF(2, 3);
void cdr_arena_free(cdr_arena *arena);

/* Replaces a text, unless it is NULL, by the arena's copy. False without memory. */
static inline bool cdr_arena_keep(cdr_arena *arena, const char **text)
{
    return !*text || (*text = cdr_arena_text(arena, *text)) != NULL;
}

#define CDR_ARENA_NEW(arena, T, count) \
    ((T *)cdr_arena_allocate(arena, cdr_bytes(count, sizeof(T)), CDR_ALIGNMENT))

/* Exchanges the bytes of two places that do not overlap. */
static inline void cdr_exchange(void *left, void *right, size_t size)
{
    unsigned char *const a = (unsigned char *)left, *const b = (unsigned char *)right;
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

/* memcpy of one value, without a call for the usual sizes. */
CDR_INLINE void cdr_move(void *to, const void *from, size_t size)
{
    unsigned char *const target = (unsigned char *)to;
    const unsigned char *const source = (const unsigned char *)from;
    if (size == 4) {
        memcpy(target, source, 4);
    } else if (size == 12) {
        memcpy(target, source, 8);
        memcpy(target + 8, source + 8, 4);
    } else if (size == 8) {
        memcpy(target, source, 8);
    } else if (size == 16) {
        memcpy(target, source, 16);
    } else {
        memcpy(target, source, size);
    }
}

#endif
