/* Moves may form cycles, so each reference must be rewritten just once. The values that hold one
 * are therefore listed first, each once, from the link's index or by a scan, as sweep.h chooses. */
#include "refs/relocate.h"

#include "refs/sweep.h"

typedef struct relocate_search {
    cdr_relocation *relocation;
    const cdr_link_state *link;
    bool failed;
} relocate_search;

/* The references of one value are heard of one after the other. */
static void relocate_list(void *context, cdr_column *column, uint32_t holder, const cdr_link *link,
    uint32_t target)
{
    (void)link, (void)target;
    relocate_search *const search = context;
    cdr_refs *const refs = search->relocation->refs;
    const cdr_value_place *const last = &refs->relocated.items[refs->relocated.count - 1];
    const cdr_value_place value = {column, holder};
    if (last->column != column || last->holder != holder)
        search->failed |= !CDR_PUSH(&refs->store->allocator, &refs->relocated, value);
}

/* An index names a holder for each of its targets. */
static void relocate_list_once(void *context, cdr_column *column, uint32_t holder,
    const cdr_link *link, uint32_t target)
{
    relocate_search *const search = context;
    cdr_relocation *const relocation = search->relocation;
    if (search->failed || cdr_bits_test(relocation->listed.items, holder))
        return;
    const uint32_t count = relocation->refs->relocated.count;
    if (column)
        relocate_list(search, column, holder, link, target);
    else
        cdr_sweep_keys(search->link, holder,
            &(cdr_sweep_visitor){relocation->moving.items, link, relocate_list, search});
    if (relocation->refs->relocated.count != count)
        cdr_bits_set(relocation->listed.items, holder);
}

static cadre_status relocate_find(cdr_relocation *relocation, cdr_link_place place, cdr_moves moves,
    cadre_error *error)
{
    cdr_refs *const refs = relocation->refs;
    cdr_store *const store = refs->store;
    cdr_link_state *const link = cdr_refs_link(refs, place);
    cdr_table_state *const holders = &refs->tables[link->index.component->model->archetype];
    const uint32_t head = refs->relocated.count;
    if (!CDR_PUSH(&store->allocator, &refs->relocated, (cdr_value_place){0}) ||
        !CDR_EXTEND(&store->allocator, &relocation->listed, holders->table->capacity / 64))
        return CDR_NO_MEMORY(error, "finding references");
    CDR_TRY(cdr_refs_find_deleting(holders, error));
    CDR_TRY(cdr_sweep_prepare(refs, link, moves.count, moves.count, error));
    link->looked = cdr_clock_observe(&store->clock);

    relocate_search search = {relocation, link, false};
    const bool repeats = link->indexed && !link->index.single;
    cdr_sweep_visitor visitor = {relocation->moving.items, cdr_refs_member(refs, place),
        repeats ? relocate_list_once : relocate_list, &search};
    cdr_sweep_some(link, (cadre_slots){moves.from, moves.count}, &visitor);
    for (uint32_t i = head + 1; repeats && i < refs->relocated.count; i++)
        cdr_bits_clear(relocation->listed.items, refs->relocated.items[i].holder);

    /* A sweep leaves out the holders that wait to be freed. */
    visitor.visit = relocate_list;
    for (uint32_t i = 0; i < holders->blocks.count; i++) {
        const uint32_t block = holders->blocks.items[i];
        cdr_sweep_block(link, block, cdr_table_deleting_words(holders->table, block), &visitor);
    }
    refs->relocated.items[head].holder = refs->relocated.count - head - 1;
    return search.failed ? CDR_NO_MEMORY(error, "finding references") : CADRE_OK;
}

static bool relocate_cells_refer(const cdr_refs *refs, uint32_t archetype)
{
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        const cdr_links *const links = &refs->cells.items[i]->model->links;
        for (uint32_t link = 0; link < links->count; link++) {
            if (links->items[link].target == archetype)
                return true;
        }
    }
    return false;
}

static cadre_status relocate_find_all(cdr_relocation *relocation, const cdr_table *table,
    cdr_moves moves, cadre_error *error)
{
    cdr_refs *const refs = relocation->refs;
    const cdr_archetype_model *const model = table->model;
    if (!CDR_EXTEND(&refs->store->allocator, &relocation->moving, table->capacity / 64))
        return CDR_NO_MEMORY(error, "finding references");
    for (uint32_t i = 0; i < moves.count; i++)
        cdr_bits_set(relocation->moving.items, moves.from[i]);
    refs->relocated.count = 0;
    refs->round++;
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; i < model->inbound_count && status == CADRE_OK; i++)
        status = relocate_find(relocation, model->inbound[i], moves, error);
    for (uint32_t i = 0; i < moves.count; i++)
        cdr_bits_clear(relocation->moving.items, moves.from[i]);
    cdr_slack_note(&refs->relocated_slack, refs->relocated.count * sizeof(cdr_value_place));
    return status;
}

cadre_status cdr_relocation_prepare(cdr_relocation *relocation, const cdr_table *table,
    cdr_moves moves, cadre_error *error)
{
    const cdr_refs *const refs = relocation->refs;
    const cdr_archetype_model *const model = table->model;
    relocation->wanted = model->inbound_count != 0 || relocate_cells_refer(refs, model->index);
    if (!relocation->wanted)
        return CADRE_OK;
    if (!CDR_EXTEND(&refs->store->allocator, &relocation->new_slots, table->end))
        return CDR_NO_MEMORY(error, "finding references");
    return relocate_find_all(relocation, table, moves, error);
}

cadre_status cdr_relocation_each_holder(cdr_relocation *relocation, const cdr_table *table,
    cadre_slots targets, cdr_holder_visitor *visit, void *context, cadre_error *error)
{
    CDR_TRY(relocate_find_all(relocation, table, (cdr_moves){targets.items, NULL, targets.count},
        error));
    const cdr_value_place *head = relocation->refs->relocated.items;
    for (uint32_t i = 0; i < table->model->inbound_count; i++, head += 1 + head->holder) {
        const cdr_component *const component =
            &table->store->components[table->model->inbound[i].component];
        for (uint32_t j = 1; j <= head->holder; j++)
            CDR_TRY(visit(context, component, head[j].column, head[j].holder));
    }
    return CADRE_OK;
}

typedef struct relocate_rewrite {
    const cdr_slot_array *new_slots;
    bool changed;
} relocate_rewrite;

/* Any slot may be met: a callback may have written a global or a root since its check. */
static void relocate_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    relocate_rewrite *const rewrite = context;
    if (*slot < rewrite->new_slots->count && rewrite->new_slots->items[*slot] != 0) {
        *slot = rewrite->new_slots->items[*slot];
        rewrite->changed = true;
    }
}

static void relocate_link(const cdr_relocation *relocation, cdr_link_place place,
    const cdr_value_place *values, uint32_t count)
{
    cdr_link_state *const link = cdr_refs_link(relocation->refs, place);
    const cdr_link *const member = cdr_refs_member(relocation->refs, place);
    cdr_index *const told = cdr_sweep_begin_writes(relocation->refs, link);
    relocate_rewrite rewrite = {&relocation->new_slots, false};
    for (const cdr_value_place *value = values; value < values + count; value++) {
        (void)cdr_link_each(member, cdr_column_at(value->column, value->holder), relocate_slot,
            &rewrite);
        cdr_column_stamp_write(value->column, value->holder);
        if (told)
            (void)cdr_index_queue_row(told, value->holder);
    }
    cdr_sweep_end_writes(relocation->refs, link);
}

static void relocate_cell(const cdr_relocation *relocation, cdr_cell *cell, uint32_t archetype)
{
    const cdr_links *const links = &cell->model->links;
    relocate_rewrite rewrite = {&relocation->new_slots, false};
    for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
        if (link->target == archetype)
            cdr_cell_each(cell, link, relocate_slot, &rewrite);
    }
    if (rewrite.changed)
        cdr_cell_accept(cell);
}

/* Trackers' shadows are among the inbound links, so they go on matching what they shadow. */
void cdr_relocation_commit(cdr_relocation *relocation, const cdr_table *table, cdr_moves moves)
{
    const cdr_refs *const refs = relocation->refs;
    if (!relocation->wanted)
        return;
    for (uint32_t i = 0; i < moves.count; i++)
        relocation->new_slots.items[moves.from[i]] = moves.to[i];
    const cdr_value_place *head = refs->relocated.items;
    for (uint32_t i = 0; i < table->model->inbound_count; i++, head += 1 + head->holder) {
        if (head->holder != 0)
            relocate_link(relocation, table->model->inbound[i], head + 1, head->holder);
    }
    for (uint32_t i = 0; i < refs->cells.count; i++)
        relocate_cell(relocation, refs->cells.items[i], table->model->index);
    for (uint32_t i = 0; i < moves.count; i++)
        relocation->new_slots.items[moves.from[i]] = 0;
}

void cdr_relocation_release(cdr_relocation *relocation, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &relocation->moving);
    CDR_ARRAY_FREE(allocator, &relocation->listed);
    CDR_ARRAY_FREE(allocator, &relocation->new_slots);
}
