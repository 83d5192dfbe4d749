/* The depth of each node of a forest, kept as nodes change their parents.
 *
 * A new parent as deep as the old one costs a few writes. Any other costs the subtree, whose depths
 * all change, and each node once however many of its ancestors moved. Nothing recurses. */
#ifndef CDR_FOREST_H
#define CDR_FOREST_H

#include "base/memory.h"

/* The depth of a node that lies on a circle, or below one. */
#define CDR_FOREST_CIRCLED (UINT32_MAX - 2)

/* Node 0 stands for none. Roots are in no list of siblings. */
typedef struct cdr_forest_node {
    uint32_t parent, child, next, previous;
} cdr_forest_node;

typedef struct cdr_forest_move {
    uint32_t node, old_depth;
} cdr_forest_move;

/* Zeroed, it has no nodes. */
typedef struct cdr_forest {
    cdr_forest_node *nodes;
    uint32_t *depths; /* a root's is 0 */
    uint32_t count;
    /* These two only grow: no node is deeper, and a node may be circled. */
    uint32_t deepest;
    bool circled;
    CDR_ARRAY(cdr_forest_move) moved; /* whose depths the last settling worked out anew */
} cdr_forest;

/* Gives an empty forest `count` roots. False without memory; freeing follows either way. */
bool cdr_forest_start(cdr_forest *forest, const cadre_allocator *allocator, uint32_t count);
void cdr_forest_free(cdr_forest *forest, const cadre_allocator *allocator);

/* Depths are out of date until the node has been settled. */
void cdr_forest_set_parent(cdr_forest *forest, uint32_t node, uint32_t parent);

/* Nodes that change lie anywhere, so these start the cache misses of cdr_forest_set_parent and of
 * settling: the first well ahead, and the second once that has brought the neighbours' numbers. */
static inline void cdr_forest_expect(const cdr_forest *forest, uint32_t node, uint32_t parent)
{
    CDR_PREFETCH(&forest->nodes[node]);
    CDR_PREFETCH(&forest->nodes[parent]);
    CDR_PREFETCH(&forest->depths[node]);
    CDR_PREFETCH(&forest->depths[parent]);
}

static inline void cdr_forest_expect_neighbours(const cdr_forest *forest, uint32_t node,
    uint32_t parent)
{
    const cdr_forest_node *const nodes = forest->nodes;
    CDR_PREFETCH(&nodes[nodes[node].previous != 0 ? nodes[node].previous : nodes[node].parent]);
    CDR_PREFETCH(&nodes[nodes[node].next]);
    CDR_PREFETCH(&nodes[nodes[parent].child]);
}

/* `changed` has every node whose parent was set. Without memory the forest can only be freed. */
bool cdr_forest_settle(cdr_forest *forest, const cadre_allocator *allocator,
    const cdr_slot_array *changed);

/* The lowest node of the circle that a circled node lies on or below. */
uint32_t cdr_forest_circle(const cdr_forest *forest, uint32_t node);

/* Whether each depth follows from the parent's. */
bool cdr_forest_is_sound(const cdr_forest *forest);

#endif
