/* Memory that is freed all at once, and whose pieces never move. */
#ifndef SCENE_ARENA_H
#define SCENE_ARENA_H

#include <cadre/unstable.h>

/* Set `allocator`, which outlives it, and zero the rest. */
typedef struct scene_arena {
    const cadre_allocator *allocator;
    struct scene_block *blocks;
    unsigned char *next;
    size_t left, total;
} scene_arena;

/* Starts a block with room for `size` bytes. */
bool scene_arena_grow(scene_arena *arena, size_t size);

/* Bytes that are not set, or NULL. `alignment` is a power of two. */
static inline void *scene_arena_take(scene_arena *arena, size_t size, size_t alignment)
{
    if (size > SIZE_MAX / 4 ||
        (size + alignment > arena->left && !scene_arena_grow(arena, size + alignment)))
        return NULL;
    const size_t gap = (size_t)(0 - (uintptr_t)arena->next) & (alignment - 1);
    unsigned char *const piece = arena->next + gap;
    arena->next = piece + size;
    arena->left -= gap + size;
    return piece;
}

/* A terminated copy, or NULL. */
char *scene_arena_text(scene_arena *arena, const char *text, size_t length);

/* It stays usable. */
void scene_arena_free(scene_arena *arena);

#endif
