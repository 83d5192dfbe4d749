/* A depth-first walk over child and sibling links, which needs no stack however deep the tree. */
#include "refs/hierarchy.h"

#include "store/table.h"

/* The most entities of a cycle that a message names. */
#define HIERARCHY_PATH_SHOWN 8

/* Slot 0 is the parent of the roots. */
typedef struct hierarchy_node {
    uint32_t parent, child, sibling;
    bool placed;
} hierarchy_node;

static bool hierarchy_includes(const cdr_table *table, uint32_t slot, bool deleting)
{
    return deleting ? cdr_table_live(table, slot) : cdr_table_alive(table, slot);
}

static void hierarchy_connect(const cdr_component *component, const cdr_link *link, bool deleting,
    hierarchy_node *nodes)
{
    const cdr_table *const table = component->table;
    /* Backwards, since each goes to the front of its parent's children. */
    for (uint32_t slot = table->end; slot-- > 1;) {
        if (!hierarchy_includes(table, slot, deleting))
            continue;
        const unsigned char *const value = cdr_column_find(component->column, slot);
        uint32_t parent = value ? cdr_link_slot(link, value) : 0;
        if (!hierarchy_includes(table, parent, deleting))
            parent = 0;
        nodes[slot].parent = parent;
        nodes[slot].sibling = nodes[parent].child;
        nodes[parent].child = slot;
    }
}

static uint32_t hierarchy_walk(hierarchy_node *nodes, uint32_t *order)
{
    uint32_t count = 0;
    for (uint32_t slot = nodes[0].child; slot != 0;) {
        order[count++] = slot;
        nodes[slot].placed = true;
        if (nodes[slot].child != 0) {
            slot = nodes[slot].child;
            continue;
        }
        while (slot != 0 && nodes[slot].sibling == 0)
            slot = nodes[slot].parent;
        slot = nodes[slot].sibling;
    }
    return count;
}

/* An entity that no root reaches lies on a cycle, or below one. */
static cadre_status hierarchy_refuse_cycle(const cdr_component *component, hierarchy_node *nodes,
    cadre_error *error)
{
    uint32_t start = 1;
    while (nodes[start].placed || nodes[start].parent == 0)
        start++;
    for (; !nodes[start].placed; start = nodes[start].parent)
        nodes[start].placed = true;

    cdr_error_set(error, CADRE_ERROR_CYCLE, "%s.%s has no parents-first order, for the cycle %u",
        component->table->model->name, component->model->desc.name, start);
    uint32_t length = 1;
    for (uint32_t slot = nodes[start].parent; slot != start; slot = nodes[slot].parent) {
        if (++length <= HIERARCHY_PATH_SHOWN)
            cdr_error_append(error, " -> %u", slot);
    }
    if (length > HIERARCHY_PATH_SHOWN)
        cdr_error_append(error, " -> (%u more)", length - HIERARCHY_PATH_SHOWN);
    cdr_error_append(error, " -> %u", start);
    return CADRE_ERROR_CYCLE;
}

cadre_status cdr_hierarchy_order(const cdr_component *component, uint32_t link, bool deleting,
    uint32_t *order, cadre_error *error)
{
    const cdr_table *const table = component->table;
    const cdr_link *const parent =
        &component->model->links.items[cdr_link_to_own(component->model, link)];
    if (!cdr_link_names_parent(component->model, parent))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "%s.%s%s%s cannot name a parent, since it is not a single reference to a %s",
            table->model->name, component->model->desc.name, parent->path[0] ? "." : "",
            parent->path, table->model->name);

    const cadre_allocator *const allocator = &table->store->allocator;
    const uint32_t node_count = CDR_MAX(table->end, 1);
    hierarchy_node *const nodes = CDR_NEW(allocator, hierarchy_node, node_count);
    if (!nodes)
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    hierarchy_connect(component, parent, deleting, nodes);
    const uint32_t wanted = table->live_count - (deleting ? 0 : table->deleting_count);
    const cadre_status status = hierarchy_walk(nodes, order) == wanted
                                    ? CADRE_OK
                                    : hierarchy_refuse_cycle(component, nodes, error);
    CDR_DELETE(allocator, nodes, node_count);
    return status;
}
