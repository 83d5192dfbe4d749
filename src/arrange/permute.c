#include "arrange/permute.h"

#include "arrange/gather.h"
#include "arrange/sort.h"

/* A table's next contents, made beside the present ones. */
typedef struct permute_stage {
    CDR_ARRAY(cdr_column *) columns; /* the live set, then those of each component in turn */
    uint64_t *holes;
    cdr_identities identities;
    uint32_t capacity;
    bool new_epoch; /* `identities` replace the table's */
} permute_stage;

/* One link of one column, to be rewritten. */
typedef struct permute_link {
    cdr_column *column;
    const cdr_link *link;
    const uint32_t *new_slots;
    uint32_t end;
} permute_link;

static bool permute_stage_columns(permute_stage *stage, const cdr_table *table,
    const cdr_permutation *permutation, cdr_workers *workers)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < table->model->component_count; i++)
        count += table->components[i].columns.count;
    if (!CDR_RESERVE(&table->store->allocator, &stage->columns, count))
        return false;
    CDR_ASSERT(stage->columns.items);

    cdr_column *const live = cdr_column_create(&table->live->shape, stage->capacity);
    if (!live)
        return false;
    stage->columns.items[stage->columns.count++] = live;
    cdr_bits_fill(live->head.present, 1, permutation->new_end);

    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            cdr_column *const column = cdr_column_gather(component->columns.items[key], permutation,
                stage->capacity, workers);
            if (!column)
                return false;
            stage->columns.items[stage->columns.count++] = column;
        }
    }
    return true;
}

static cadre_status permute_prepare(permute_stage *stage, const cdr_table *table,
    const cdr_permutation *permutation, cdr_workers *workers, cadre_error *error)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    stage->holes = cdr_table_new_holes(allocator, stage->capacity);
    if (!stage->holes || !permute_stage_columns(stage, table, permutation, workers))
        return CDR_NO_MEMORY(error, "copying its columns");
    if (!stage->new_epoch)
        return CADRE_OK;
    cdr_identities next;
    CDR_TRY(cdr_identities_advance(&table->identities, &next, allocator, permutation->old_slots,
        permutation->new_end, table->end, error));
    stage->identities = next;
    return CADRE_OK;
}

/* Leaves the table's former contents in the stage. */
static void permute_commit(permute_stage *stage, cdr_table *table, uint32_t end)
{
    cdr_column **next = stage->columns.items;
    cdr_column_swap(table->live, *next++);
    for (uint32_t i = 0; i < table->model->component_count; i++)
        for (uint32_t key = 0; key < table->components[i].columns.count; key++)
            cdr_column_swap(table->components[i].columns.items[key], *next++);
    if (stage->new_epoch) {
        const cdr_identities former = table->identities;
        table->identities = stage->identities;
        stage->identities = former;
    }
    table->end = end;
    cdr_table_replaced(table, stage->holes);
    stage->holes = NULL;
}

static void permute_free_stage(permute_stage *stage, const cadre_allocator *allocator)
{
    for (uint32_t i = 0; i < stage->columns.count; i++)
        cdr_column_destroy(stage->columns.items[i]);
    CDR_ARRAY_FREE(allocator, &stage->columns);
    cdr_table_free_holes(allocator, stage->holes, stage->capacity);
    cdr_identities_free(&stage->identities, allocator);
}

static void permute_rewrite_one(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    *slot = ((const permute_link *)context)->new_slots[*slot];
}

/* For a direct link in a dense column. */
static void permute_rewrite_piece(void *context, uint32_t piece)
{
    const permute_link job = *(const permute_link *)context;
    const size_t size = job.column->shape.size;
    const uint32_t first = piece * CDR_SORT_GRAIN;
    const uint32_t end = cdr_grain_end(first, job.end);
    for (uint32_t base = first; base < end; base += 64) {
        unsigned char *const row =
            (unsigned char *)cdr_column_at(job.column, base) + job.link->offset;
        for (uint64_t bits = job.column->head.present[base / 64]; bits != 0; bits &= bits - 1) {
            unsigned char *const place = row + cdr_lowest_bit(bits) * size;
            uint32_t slot;
            memcpy(&slot, place, sizeof slot);
            memcpy(place, &job.new_slots[slot], sizeof slot);
        }
    }
}

static void permute_rewrite_link(permute_link *job, cdr_workers *workers)
{
    cdr_column *const column = job->column;
    if (cdr_link_is_direct(job->link) && !column->sparse) {
        cdr_workers_for(workers, cdr_grain_count(job->end), permute_rewrite_piece, job);
    } else {
        for (uint32_t slot = 0; (slot = cdr_column_next(column, slot + 1)) != CDR_NONE;)
            (void)cdr_link_each(job->link, cdr_column_at(column, slot), permute_rewrite_one, job);
    }
    for (uint32_t slot = cdr_column_next(column, 1); slot != CDR_NONE;
         slot = cdr_column_next(column, (slot | (CDR_BLOCK_SLOTS - 1)) + 1))
        cdr_column_stamp_write(column, slot);
}

/* Trackers' shadows are among the inbound links, so they go on matching what they shadow. */
static void permute_rewrite_inbound(const cdr_table *table, const uint32_t *new_slots,
    cdr_workers *workers)
{
    for (uint32_t i = 0; i < table->model->inbound_count; i++) {
        const cdr_link_place place = table->model->inbound[i];
        const cdr_component *const holder = &table->store->components[place.component];
        for (uint32_t key = 0; key < holder->columns.count; key++) {
            permute_link job = {holder->columns.items[key], &holder->model->links.items[place.link],
                new_slots, holder->table->end};
            permute_rewrite_link(&job, workers);
        }
    }
}

/* Freeing entities makes room for all of them in each tracker's queues. */
static void permute_release_queues(cdr_store *store)
{
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        cdr_cell *const cell = &store->cells[i];
        if (cell->model->kind == CDR_CELL_REMOVED && cell->count == 0) {
            cdr_cell_destroy(cell, &store->allocator);
            *cell = (cdr_cell){.model = cell->model};
        }
    }
}

cadre_status cdr_permutation_apply(const cdr_permutation *permutation, const cdr_order *order,
    cdr_store *store, cdr_refs *refs, cdr_workers *workers, cadre_error *error)
{
    cdr_table *const table = &store->tables[order->archetype];
    permute_stage stage = {.capacity = table->capacity, .new_epoch = permutation->moves};
    if (order->desc.kind == CADRE_ORDER_SLOT) {
        stage.capacity = (uint32_t)cdr_round_up(permutation->new_end, CDR_BLOCK_SLOTS);
        stage.new_epoch = permutation->new_end != permutation->old_end;
    }
    if (!stage.new_epoch && stage.capacity == table->capacity)
        return CADRE_OK;

    cadre_status status = permute_prepare(&stage, table, permutation, workers, error);
    /* Only now do the host's pointers expire. No row may stay open across the move. */
    if (status == CADRE_OK)
        status = cdr_refs_check_host(refs, error);
    if (status == CADRE_OK) {
        permute_commit(&stage, table, permutation->new_end);
        if (permutation->moves)
            permute_rewrite_inbound(table, permutation->new_slots, workers);
        cdr_refs_remap_outside(refs, order->archetype, permutation->new_slots);
        if (order->desc.kind == CADRE_ORDER_SLOT)
            permute_release_queues(store);
    }
    permute_free_stage(&stage, &store->allocator);
    return status;
}
