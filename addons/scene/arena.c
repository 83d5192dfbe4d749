#include "arena.h"

#include <string.h>

/* Blocks grow with the arena up to this, so that a small scene takes little. */
#define ARENA_BLOCK ((size_t)1 << 20)

typedef struct scene_block {
    struct scene_block *next;
    size_t size;
} scene_block;

bool scene_arena_grow(scene_arena *arena, size_t size)
{
    const size_t usual = arena->total / 4 < ARENA_BLOCK ? arena->total / 4 + 4096 : ARENA_BLOCK;
    const size_t room = size > usual ? size : usual;
    scene_block *const block =
        cadre_unstable_resize(arena->allocator, NULL, 0, sizeof *block + room);
    if (!block)
        return false;
    *block = (scene_block){arena->blocks, sizeof *block + room};
    arena->blocks = block;
    arena->next = (unsigned char *)(block + 1);
    arena->left = room;
    arena->total += room;
    return true;
}

char *scene_arena_text(scene_arena *arena, const char *text, size_t length)
{
    char *const copy = scene_arena_take(arena, length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

void scene_arena_free(scene_arena *arena)
{
    while (arena->blocks) {
        scene_block *const block = arena->blocks;
        arena->blocks = block->next;
        cadre_unstable_release(arena->allocator, block, block->size);
    }
    *arena = (scene_arena){.allocator = arena->allocator};
}
