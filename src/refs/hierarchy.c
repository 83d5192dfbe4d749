/* A depth-first walk over child and sibling links, which needs no stack however deep the tree. */
#include "refs/hierarchy.h"

#include "schema/families.h"
#include "store/table.h"

/* The most entities of a cycle that a message names. */
#define HIERARCHY_PATH_SHOWN 8

/* Node 0 is the parent of the roots. */
typedef struct hierarchy_node {
    uint32_t parent, child, sibling;
    uint16_t member;
    bool placed;
} hierarchy_node;

/* The nodes of one archetype: that of a slot is `base` plus the slot. */
typedef struct hierarchy_member {
    const cdr_table *table;
    const cdr_column *column; /* NULL if it lacks the component */
    uint32_t base;
} hierarchy_member;

typedef struct hierarchy_job {
    const char *owner, *component; /* names */
    const cdr_link *lead;
    hierarchy_member *members;
    uint32_t member_count;
    bool family, deleting;
    uint32_t homes[CADRE_MAX_MEMBERS]; /* for each link of the field, the member it leads into */
    hierarchy_node *nodes;
} hierarchy_job;

static bool hierarchy_includes(const cdr_table *table, uint32_t slot, bool deleting)
{
    return deleting ? cdr_table_live(table, slot) : cdr_table_alive(table, slot);
}

static uint32_t hierarchy_parent(const hierarchy_job *job, const void *value)
{
    uint32_t slot;
    const uint32_t home = job->homes[cdr_lead_resolve(job->lead, value, &slot) - job->lead];
    if (home == CDR_NONE || !hierarchy_includes(job->members[home].table, slot, job->deleting))
        return 0;
    return job->members[home].base + slot;
}

/* Backwards, since each goes to the front of its parent's children. */
static void hierarchy_connect(const hierarchy_job *job)
{
    hierarchy_node *const nodes = job->nodes;
    for (uint32_t i = job->member_count; i-- > 0;) {
        const hierarchy_member member = job->members[i];
        for (uint32_t slot = member.table->end; slot-- > 1;) {
            if (!hierarchy_includes(member.table, slot, job->deleting))
                continue;
            const void *const value = member.column ? cdr_column_find(member.column, slot) : NULL;
            const uint32_t parent = value ? hierarchy_parent(job, value) : 0;
            const uint32_t node = member.base + slot;
            nodes[node].member = (uint16_t)i;
            nodes[node].parent = parent;
            nodes[node].sibling = nodes[parent].child;
            nodes[parent].child = node;
        }
    }
}

static uint32_t hierarchy_walk(hierarchy_node *nodes, uint32_t *order)
{
    uint32_t count = 0;
    for (uint32_t node = nodes[0].child; node != 0;) {
        order[count++] = node;
        nodes[node].placed = true;
        if (nodes[node].child != 0) {
            node = nodes[node].child;
            continue;
        }
        while (node != 0 && nodes[node].sibling == 0)
            node = nodes[node].parent;
        node = nodes[node].sibling;
    }
    return count;
}

static cadre_family_ref hierarchy_entity(const hierarchy_job *job, uint32_t node)
{
    const uint32_t member = job->nodes[node].member;
    return (cadre_family_ref){node - job->members[member].base, member};
}

static void hierarchy_name(const hierarchy_job *job, const char *before, uint32_t node,
    cadre_error *error)
{
    const cadre_family_ref entity = hierarchy_entity(job, node);
    cdr_error_append(error, "%s", before);
    if (job->family)
        cdr_error_append(error, "%s ", job->members[entity.member].table->model->name);
    cdr_error_append(error, "%u", entity.slot);
}

/* An entity that no root reaches lies on a cycle, or below one. */
static cadre_status hierarchy_refuse_cycle(const hierarchy_job *job, cadre_error *error)
{
    hierarchy_node *const nodes = job->nodes;
    uint32_t start = 1;
    while (nodes[start].placed || nodes[start].parent == 0)
        start++;
    for (; !nodes[start].placed; start = nodes[start].parent)
        nodes[start].placed = true;

    cdr_error_set(error, CADRE_ERROR_CYCLE, "%s.%s has no parents-first order, for the cycle",
        job->owner, job->component);
    hierarchy_name(job, " ", start, error);
    uint32_t length = 1;
    for (uint32_t node = nodes[start].parent; node != start; node = nodes[node].parent) {
        if (++length <= HIERARCHY_PATH_SHOWN)
            hierarchy_name(job, " -> ", node, error);
    }
    if (length > HIERARCHY_PATH_SHOWN)
        cdr_error_append(error, " -> (%u more)", length - HIERARCHY_PATH_SHOWN);
    hierarchy_name(job, " -> ", start, error);
    return CADRE_ERROR_CYCLE;
}

static cadre_status hierarchy_refuse_link(const hierarchy_job *job, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
        "%s.%s%s%s cannot name a parent, since it is not a single reference to a %s", job->owner,
        job->component, job->lead->path[0] ? "." : "", job->lead->path, job->owner);
}

/* `order` receives slots or, for a family, references. */
static cadre_status hierarchy_run(hierarchy_job *job, void *order, cadre_error *error)
{
    const cadre_allocator *const allocator = &job->members[0].table->store->allocator;
    uint64_t node_count = 0;
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < job->member_count; i++) {
        const cdr_table *const table = job->members[i].table;
        job->members[i].base = (uint32_t)node_count;
        node_count += CDR_MAX(table->end, 1);
        wanted += table->live_count - (job->deleting ? 0 : table->deleting_count);
    }
    job->nodes =
        node_count <= UINT32_MAX ? CDR_NEW(allocator, hierarchy_node, (size_t)node_count) : NULL;
    if (!job->nodes)
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    hierarchy_connect(job);
    const cadre_status status =
        hierarchy_walk(job->nodes, order) == wanted ? CADRE_OK : hierarchy_refuse_cycle(job, error);
    /* Backwards, since a reference takes the room of two nodes. */
    for (uint32_t i = wanted; status == CADRE_OK && job->family && i-- > 0;)
        ((cadre_family_ref *)order)[i] = hierarchy_entity(job, ((const uint32_t *)order)[i]);
    CDR_DELETE(allocator, job->nodes, node_count);
    return status;
}

cadre_status cdr_hierarchy_order(const cdr_component *component, uint32_t link, bool deleting,
    uint32_t *order, cadre_error *error)
{
    const cdr_link *const parent =
        &component->model->links.items[cdr_link_to_own(component->model, link)];
    hierarchy_member member = {component->table, component->column, 0};
    hierarchy_job job = {.owner = component->table->model->name,
        .component = component->model->desc.name,
        .lead = cdr_link_lead(parent),
        .members = &member,
        .member_count = 1,
        .deleting = deleting};
    if (!cdr_link_names_parent(component->model, parent))
        return hierarchy_refuse_link(&job, error);
    for (uint32_t i = 0; i < cdr_link_span(parent); i++)
        job.homes[i] = i == parent->member ? 0 : CDR_NONE;
    return hierarchy_run(&job, order, error);
}

cadre_status cdr_hierarchy_order_family(const cdr_store *store, const cdr_shared_model *shared,
    uint32_t lead, cadre_family_ref *order, cadre_error *error)
{
    const cdr_family_model *const family = &store->model->families[shared->family];
    const cdr_component_model *const sample = &store->model->components[shared->sample];
    hierarchy_job job = {.owner = family->name,
        .component = shared->desc.name,
        .lead = &sample->links.items[lead],
        .member_count = family->member_count,
        .family = true};
    bool leads_back = false;
    for (uint32_t i = 0; i < cdr_link_span(job.lead); i++) {
        job.homes[i] = cdr_family_member_of(family, job.lead[i].target);
        leads_back |= job.homes[i] != CDR_NONE;
    }
    if (!leads_back || sample->isotope || !cdr_link_is_single(job.lead))
        return hierarchy_refuse_link(&job, error);
    job.members = CDR_NEW(&store->allocator, hierarchy_member, job.member_count);
    if (!job.members)
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    for (uint32_t i = 0; i < job.member_count; i++) {
        const uint32_t own = shared->components[i];
        job.members[i].table = &store->tables[family->members[i]];
        job.members[i].column = own == CDR_NONE ? NULL : store->components[own].column;
    }
    const cadre_status status = hierarchy_run(&job, order, error);
    CDR_DELETE(&store->allocator, job.members, job.member_count);
    return status;
}
