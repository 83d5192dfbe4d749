#include "system/forest.h"

/* Node 0 has this depth, so that a root's is one more, like any child's. */
#define FOREST_ABOVE_ROOTS UINT32_MAX

/* While settling. The children of such a node are unknown too. */
#define FOREST_UNKNOWN (UINT32_MAX - 1)

/* How far down its queue the search fetches children. */
#define FOREST_AHEAD 8U

bool cdr_forest_start(cdr_forest *forest, const cadre_allocator *allocator, uint32_t count)
{
    forest->count = count;
    forest->nodes = CDR_NEW(allocator, cdr_forest_node, count);
    forest->depths = CDR_NEW(allocator, uint32_t, count);
    if (!forest->nodes || !forest->depths)
        return false;
    forest->depths[0] = FOREST_ABOVE_ROOTS;
    return true;
}

void cdr_forest_free(cdr_forest *forest, const cadre_allocator *allocator)
{
    CDR_DELETE(allocator, forest->nodes, forest->count);
    CDR_DELETE(allocator, forest->depths, forest->count);
    CDR_ARRAY_FREE(allocator, &forest->moved);
    *forest = (cdr_forest){0};
}

/* Whether a node has siblings cannot be predicted, so node 0 takes the writes that have no use. */
void cdr_forest_set_parent(cdr_forest *forest, uint32_t node, uint32_t parent)
{
    cdr_forest_node *const nodes = forest->nodes;
    const cdr_forest_node old = nodes[node];
    *(old.previous != 0 ? &nodes[old.previous].next : &nodes[old.parent].child) = old.next;
    nodes[old.next].previous = old.previous;

    const uint32_t next = parent != 0 ? nodes[parent].child : 0;
    nodes[next].previous = node;
    nodes[parent].child = node;
    nodes[node].parent = parent;
    nodes[node].next = next;
    nodes[node].previous = 0;
}

static inline bool forest_forget(cdr_forest *forest, const cadre_allocator *allocator,
    uint32_t node)
{
    if (!CDR_PUSH(allocator, &forest->moved, ((cdr_forest_move){node, forest->depths[node]})))
        return false;
    forest->depths[node] = FOREST_UNKNOWN;
    return true;
}

/* Forgets the depths below the moved nodes, which are also the queue of this search. */
static bool forest_forget_subtrees(cdr_forest *forest, const cadre_allocator *allocator)
{
    const cdr_forest_node *const nodes = forest->nodes;
    for (uint32_t i = 0; i < forest->moved.count; i++) {
        if (i + FOREST_AHEAD < forest->moved.count) {
            const uint32_t later = nodes[forest->moved.items[i + FOREST_AHEAD].node].child;
            CDR_PREFETCH(&nodes[later]);
            CDR_PREFETCH(&forest->depths[later]);
        }
        for (uint32_t child = nodes[forest->moved.items[i].node].child; child != 0;
             child = nodes[child].next) {
            if (forest->depths[child] != FOREST_UNKNOWN && !forest_forget(forest, allocator, child))
                return false;
        }
    }
    return true;
}

/* Climbs to a node whose depth is known, and then gives depths to the way there. The way is marked
 * as circled meanwhile, so a climb that meets itself ends, and leaves the right answer. */
static void forest_climb(cdr_forest *forest, uint32_t node)
{
    uint32_t *const depths = forest->depths;
    uint32_t steps = 0, top = node;
    for (; depths[top] == FOREST_UNKNOWN; top = forest->nodes[top].parent, steps++)
        depths[top] = CDR_FOREST_CIRCLED;
    const uint32_t base = depths[top];
    if (base == CDR_FOREST_CIRCLED) {
        forest->circled = true;
        return;
    }
    forest->deepest = CDR_MAX(forest->deepest, base + steps);
    for (; steps != 0; node = forest->nodes[node].parent, steps--)
        depths[node] = base + steps;
}

bool cdr_forest_settle(cdr_forest *forest, const cadre_allocator *allocator,
    const cdr_slot_array *changed)
{
    const uint32_t *const depths = forest->depths;
    forest->moved.count = 0;
    /* Depths cannot rise all the way round a circle, so a new one has such a node too. */
    for (uint32_t i = 0; i < changed->count; i++) {
        const uint32_t node = changed->items[i];
        if (depths[node] != depths[forest->nodes[node].parent] + 1 &&
            !forest_forget(forest, allocator, node))
            return false;
    }
    if (!forest_forget_subtrees(forest, allocator))
        return false;
    for (uint32_t i = 0; i < forest->moved.count; i++)
        forest_climb(forest, forest->moved.items[i].node);
    return true;
}

uint32_t cdr_forest_circle(const cdr_forest *forest, uint32_t node)
{
    const cdr_forest_node *const nodes = forest->nodes;
    /* One that climbs twice as fast meets the other on the circle. */
    for (uint32_t fast = nodes[node].parent; fast != node; fast = nodes[nodes[fast].parent].parent)
        node = nodes[node].parent;
    uint32_t lowest = node;
    for (uint32_t other = nodes[node].parent; other != node; other = nodes[other].parent)
        lowest = CDR_MIN(lowest, other);
    return lowest;
}

bool cdr_forest_is_sound(const cdr_forest *forest)
{
    for (uint32_t node = 1; node < forest->count; node++) {
        const uint32_t above = forest->depths[forest->nodes[node].parent];
        if (forest->depths[node] != (above == CDR_FOREST_CIRCLED ? above : above + 1))
            return false;
    }
    return true;
}
