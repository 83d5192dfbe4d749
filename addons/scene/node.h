/* A parsed document. An alias is a copy of its anchor's node, and shares what is below that. Merge
 * keys have been applied, and a mapping's keys are scalars that differ. */
#ifndef SCENE_NODE_H
#define SCENE_NODE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The limits that docs/scenes.md states. */
#define SCENE_MAX_BYTES ((size_t)256 << 20)
#define SCENE_MAX_FILES 4096U
#define SCENE_MAX_INCLUDES 32U /* within each other */
#define SCENE_MAX_NESTING 128U
#define SCENE_MAX_ALIASED (UINT32_C(1) << 24) /* nodes, where 16 bytes of text count as one */
#define SCENE_MAX_VARIANTS 32U
#define SCENE_MAX_PARTS 64U /* within each other */
#define SCENE_MAX_ENTITIES (UINT32_C(1) << 22)
#define SCENE_MAX_COST (UINT64_C(1) << 30) /* bytes of values, and 16 for each node read */
#define SCENE_PREFABS_SHARE 16U            /* prefabs may have one in so many of the last two */
#define SCENE_MAX_ERRORS 10000U

typedef enum scene_node_kind {
    SCENE_SCALAR,
    SCENE_LIST,
    SCENE_MAPPING
} scene_node_kind;

enum {
    SCENE_PLAIN = 1,   /* it had no quotes */
    SCENE_HAS_NUL = 2, /* so it is no name */
    SCENE_BLAMED = 4   /* an error about it has been reported, which each use would repeat */
};

typedef struct scene_node {
    union {
        const char *text;         /* terminated */
        struct scene_node *items; /* a mapping has a key and a value in turns */
    };
    uint32_t count; /* bytes, items or pairs */
    uint32_t line, column;
    uint16_t file;
    uint8_t kind, flags;
} scene_node;

static inline bool scene_is(const scene_node *node, const char *word)
{
    return node->kind == SCENE_SCALAR && node->text[0] == word[0] &&
           strcmp(node->text, word) == 0 && !(node->flags & SCENE_HAS_NUL);
}

/* Nothing was written where the value would be. */
static inline bool scene_is_blank(const scene_node *node)
{
    return node->kind == SCENE_SCALAR && node->count == 0 && node->flags & SCENE_PLAIN;
}

static inline bool scene_is_null(const scene_node *node)
{
    return node->flags & SCENE_PLAIN && node->count <= 4 &&
           (scene_is(node, "null") || scene_is(node, "~") || scene_is(node, "Null") ||
               scene_is(node, "NULL"));
}

/* A reference to no entity. */
static inline bool scene_is_nobody(const scene_node *node)
{
    return scene_is_null(node) || scene_is(node, "$null");
}

static inline scene_node *scene_key_at(const scene_node *mapping, uint32_t index)
{
    return &mapping->items[2 * (size_t)index];
}

static inline scene_node *scene_value_at(const scene_node *mapping, uint32_t index)
{
    return scene_key_at(mapping, index) + 1;
}

/* The value under a key; NULL if there is none, or the node is no mapping. */
static inline scene_node *scene_member(const scene_node *node, const char *key)
{
    for (uint32_t i = 0; node->kind == SCENE_MAPPING && i < node->count; i++) {
        if (scene_is(scene_key_at(node, i), key))
            return scene_value_at(node, i);
    }
    return NULL;
}

/* Where a list of scalars is expected, one alone stands for a list of one. */
static inline uint32_t scene_item_count(const scene_node *node)
{
    if (!node || scene_is_blank(node) || scene_is_null(node))
        return 0;
    return node->kind == SCENE_LIST ? node->count : 1;
}

static inline scene_node *scene_item_at(scene_node *node, uint32_t index)
{
    return node->kind == SCENE_LIST ? &node->items[index] : node;
}

#endif
