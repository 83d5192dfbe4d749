/* The digest is a sum, modulo 2^64, of a constant, a term for each global and a term for each
 * living entity, so the parts of a world that is spread out can be added up. An entity's term is in
 * turn a mixed sum over its rows, which lets the work go column by column.
 *
 * What an entity owns, if that has no id, is one more item of that inner sum. Walking the owner
 * only tells each such part where to report. Terms are then finished from the leaves up, so a chain
 * of any length needs no stack. */
#include "state/digest.h"

#include "store/ids.h"
#include "types/value.h"

/* Of an entity that may own or be owned. */
typedef struct digest_node {
    uint64_t place;       /* stands for where its owner holds it */
    uint32_t table, slot; /* its owner; slot 0 if none waits for it */
    uint32_t waiting;     /* how many of its parts have yet to report; CDR_NONE once it has */
} digest_node;

typedef struct digest_table {
    uint64_t name;
    uint64_t *sums;     /* by slot */
    digest_node *nodes; /* by slot; NULL unless it owns or can be owned */
} digest_table;

typedef struct digest_walk {
    const cdr_store *store;
    digest_table *tables;
    uint32_t table, slot; /* the entity whose value this is; slot 0 for a global */
    uint64_t state;
    bool blanked; /* the value's traced references have been made null */
} digest_walk;

static void digest_add(digest_walk *walk, uint64_t word)
{
    walk->state = cdr_derive(walk->state ^ word, 0);
}

static void digest_add_bytes(digest_walk *walk, const unsigned char *bytes, size_t size)
{
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        digest_add(walk, word);
    }
    if (size == 0)
        return;
    word = 0;
    cdr_move(&word, bytes, size);
    digest_add(walk, word);
}

static uint64_t digest_name(const char *name)
{
    digest_walk walk = {0};
    digest_add_bytes(&walk, (const unsigned char *)name, strlen(name) + 1);
    return walk.state;
}

/* Any slot may be given: the host may have written one that has yet to be refused. */
static void digest_add_target(digest_walk *walk, uint32_t target, uint32_t slot)
{
    const cdr_table *const table = &walk->store->tables[target];
    const cadre_id *const id = table->ids ? cdr_column_find(table->ids, slot) : NULL;
    digest_add(walk, slot != 0 ? walk->tables[target].name : 0);
    if (slot != 0 && id)
        digest_add(walk, *id);
}

static void digest_add_weak(digest_walk *walk, const cdr_type *type, const void *value)
{
    const cadre_family_weak weak = cdr_reference_read(cdr_kind_of(&type->desc), value);
    uint32_t target = CDR_NONE, slot = 0;
    if (weak.id != 0 && (!type->members || weak.member < type->member_count))
        target = cdr_model_find_archetype(walk->store->model,
            type->members ? type->members[weak.member].name : type->desc.target, NULL);
    if (target != CDR_NONE)
        slot =
            cdr_table_upgrade(&walk->store->tables[target], (cadre_weak){weak.id, weak.generation});
    if (slot != 0)
        digest_add_target(walk, target, slot);
    else
        digest_add(walk, 0);
}

static bool digest_one(void *context, const cadre_type *type, void *value, void *twin);

/* Everything but strong references, which go by their links: those know the target and who owns. */
static bool digest_run(void *context, cdr_part run)
{
    const cdr_type *const type = cdr_type_of(run.type);
    if (!type->canonical || type->references || type->weaks)
        return cdr_walk_each(run, digest_one, context);
    digest_add_bytes(context, run.value, run.count * run.type->size);
    return true;
}

static bool digest_one(void *context, const cadre_type *type, void *value, void *twin)
{
    digest_walk *const walk = context;
    const cdr_type_kind *const kind = cdr_kind_of(type);
    if (kind->weak) {
        digest_add_weak(walk, cdr_type_of(type), value);
    } else if (kind->opaque && (!type->trace || (walk->blanked && type->save))) {
        cdr_hasher hasher = {0};
        cdr_value_hash(cdr_type_of(type), value, 1, &hasher);
        digest_add(walk, cdr_hasher_result(&hasher));
    } else if (kind->heap) {
        const cadre_list head = cdr_list_head(value);
        digest_add(walk, head.count);
        if (type->kind == CADRE_TYPE_STRING)
            digest_add_bytes(walk, head.items, head.count);
    }
    return cdr_walk_inside(type, value, twin, digest_run, context);
}

static void digest_reference(void *context, const cdr_link *link, uint32_t *place)
{
    digest_walk *const walk = context;
    const uint32_t slot = *place;
    const cdr_table *const table = &walk->store->tables[link->target];
    digest_add_target(walk, link->target, slot);
    if (!link->owns || table->ids || !cdr_table_alive(table, slot))
        return;
    digest_node *const part = &walk->tables[link->target].nodes[slot];
    if (part->slot != 0) /* a second owner, which the next check will refuse */
        return;
    *part = (digest_node){walk->state, walk->table, walk->slot, part->waiting};
    walk->tables[walk->table].nodes[walk->slot].waiting++;
}

static void digest_pair(void *context, const cdr_link *lead, uint32_t *place)
{
    if (place[0] != 0 && place[1] < lead->members)
        digest_reference(context, lead + place[1], place);
    else
        digest_add(context, 0);
}

static bool digest_is_traced(const cdr_link *link)
{
    return link->step_count != 0 && link->steps[link->step_count - 1].kind == CDR_STEP_TRACE;
}

static void digest_blank(void *context, const cdr_link *link, uint32_t *place)
{
    (void)context;
    if (digest_is_traced(link))
        *place = 0;
}

/* A save hook writes slots. So it is given a copy in which they are null. */
static CDR_NOINLINE cadre_status digest_blanked(digest_walk *walk, const cdr_type *type,
    const cdr_links *links, const void *value, cadre_error *error)
{
    const cadre_allocator *const allocator = &walk->store->allocator;
    void *const copy = cdr_allocate(allocator, type->desc.size, type->desc.alignment);
    if (!copy)
        return CDR_NO_MEMORY(error, "making a digest");
    const cadre_status status = cdr_value_copy(type, copy, value, allocator, error);
    if (status == CADRE_OK) {
        (void)cdr_links_each(links, copy, digest_blank, NULL);
        walk->blanked = true;
        (void)digest_run(walk, cdr_part_of(&type->desc, copy, 1));
        walk->blanked = false;
        cdr_value_drop(type, copy, 1);
    }
    cdr_release(allocator, copy, type->desc.size, type->desc.alignment);
    return status;
}

static cadre_status digest_value(digest_walk *walk, const cdr_type *type, const cdr_links *links,
    void *value, cadre_error *error)
{
    bool traced = false;
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const lead = &links->items[i];
        if (lead->members != 0)
            cdr_lead_each_pair(lead, value, digest_pair, walk);
        else
            (void)cdr_lead_each(lead, value, digest_reference, walk);
        traced |= digest_is_traced(lead);
    }
    if (traced && type->copyable)
        return digest_blanked(walk, type, links, value, error);
    (void)digest_run(walk, cdr_part_of(&type->desc, value, 1));
    return CADRE_OK;
}

static cadre_status digest_column(digest_walk *walk, const cdr_component *component,
    const cdr_column *column, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    const uint64_t start = cdr_derive(digest_name(model->desc.name), column->key);
    uint64_t *const sums = walk->tables[walk->table].sums;
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
         slot = cdr_column_next(column, slot + 1)) {
        if (!cdr_table_alive(component->table, slot))
            continue;
        walk->slot = slot;
        walk->state = start;
        if (model->type)
            CDR_TRY(digest_value(walk, model->type, &model->links, cdr_column_at(column, slot),
                error));
        sums[slot] += walk->state;
    }
    return CADRE_OK;
}

/* The terms of an entity whose parts have all reported, and of the owners that waited only for it.
 */
static uint64_t digest_finish(const digest_table *tables, const digest_table *table, uint32_t slot)
{
    for (uint64_t total = 0;;) {
        const uint64_t term = cdr_derive(table->name + table->sums[slot], 0);
        total += term;
        if (!table->nodes)
            return total;
        digest_node *const node = &table->nodes[slot];
        node->waiting = CDR_NONE;
        if (node->slot == 0)
            return total;
        table = &tables[node->table];
        slot = node->slot;
        table->sums[slot] += cdr_derive(node->place ^ term, 1);
        if (--table->nodes[slot].waiting != 0)
            return total;
    }
}

static cadre_status digest_sum(digest_walk *walk, uint64_t *total, cadre_error *error)
{
    const cdr_store *const store = walk->store;
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell_model *const cell = &store->model->cells[i];
        if (cell->kind != CDR_CELL_GLOBAL || cell->transient || store->cells[i].count == 0)
            continue;
        walk->state = cdr_derive(digest_name(cell->name), 0);
        CDR_TRY(digest_value(walk, cell->type, &cell->links, store->cells[i].values, error));
        *total += walk->state;
    }
    for (walk->table = 0; walk->table < store->model->archetype_count; walk->table++) {
        const cdr_table *const table = &store->tables[walk->table];
        for (uint32_t i = 0; i < table->model->user_count; i++) {
            const cdr_component *const component = &table->components[i];
            for (uint32_t j = 0; j < component->columns.count; j++)
                CDR_TRY(digest_column(walk, component, component->columns.items[j], error));
        }
    }
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const digest_table *const table = &walk->tables[i];
        for (uint32_t slot = 1; slot < store->tables[i].end; slot++) {
            if (cdr_table_alive(&store->tables[i], slot) &&
                (!table->nodes || table->nodes[slot].waiting == 0))
                *total += digest_finish(walk->tables, table, slot);
        }
    }
    return CADRE_OK;
}

static bool digest_make_tables(const cdr_store *store, digest_table *tables)
{
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        tables[i].name = digest_name(table->model->name);
        tables[i].sums = CDR_NEW(&store->allocator, uint64_t, table->end);
        if (!tables[i].sums)
            return false;
        if (!table->model->owns && !table->model->ownable)
            continue;
        tables[i].nodes = CDR_NEW(&store->allocator, digest_node, table->end);
        if (!tables[i].nodes)
            return false;
    }
    return true;
}

cadre_status cdr_store_digest(const cdr_store *store, uint64_t *digest, cadre_error *error)
{
    const uint32_t count = store->model->archetype_count;
    digest_walk walk = {store, .tables = CDR_NEW(&store->allocator, digest_table, count)};
    *digest = UINT64_C(0xB7E151628AED2A6B);
    cadre_status status;
    if (walk.tables && digest_make_tables(store, walk.tables))
        status = digest_sum(&walk, digest, error);
    else
        status = CDR_NO_MEMORY(error, "making a digest");
    for (uint32_t i = 0; walk.tables && i < count; i++) {
        CDR_DELETE(&store->allocator, walk.tables[i].sums, store->tables[i].end);
        CDR_DELETE(&store->allocator, walk.tables[i].nodes, store->tables[i].end);
    }
    CDR_DELETE(&store->allocator, walk.tables, count);
    return status;
}
