/* The one mechanism that moves entities: every order ends here.
 *
 * It gathers each column into a new one, and only then swaps them all in. That needs the table's
 * memory twice, but a failure changes nothing, writes are sequential, and pieces of a column can go
 * to different threads. */
#include "arrange/permutation.h"
#include "arrange/sort.h"
#include "store/owners.h"

/* Rows between the prefetch of a large value and its copy. */
#define GATHER_AHEAD 16U

typedef struct gather_job {
    const cdr_column *from;
    cdr_column *to;
    const cdr_permutation *permutation;
} gather_job;

/* Inlined, so that each usual `size` has a loop of its own. */
CDR_INLINE void gather_rows(const gather_job *job, uint32_t first, uint32_t end, size_t size)
{
    const uint32_t *const old_slots = job->permutation->old_slots;
    const unsigned char *const from = job->from->head.values;
    unsigned char *const to = job->to->head.values;
    for (uint32_t slot = first; slot < end; slot++) {
        if (size > 16 && slot + GATHER_AHEAD < end)
            CDR_PREFETCH(from + old_slots[slot + GATHER_AHEAD] * size);
        memcpy(to + slot * size, from + old_slots[slot] * size, size);
    }
}

static void gather_required(const gather_job *job, uint32_t first, uint32_t end)
{
    switch (job->from->shape.size) {
    case 1:
        gather_rows(job, first, end, 1);
        break;
    case 2:
        gather_rows(job, first, end, 2);
        break;
    case 4:
        gather_rows(job, first, end, 4);
        break;
    case 8:
        gather_rows(job, first, end, 8);
        break;
    case 12:
        gather_rows(job, first, end, 12);
        break;
    case 16:
        gather_rows(job, first, end, 16);
        break;
    default:
        gather_rows(job, first, end, job->from->shape.size);
    }
}

/* Touches only the values that are present. `first` is a multiple of 64. */
static void gather_optional(const gather_job *job, uint32_t first, uint32_t end)
{
    const uint32_t *const old_slots = job->permutation->old_slots;
    const uint64_t *const present = job->from->head.present;
    const size_t size = job->from->shape.size;
    for (uint32_t base = first; base < end; base += 64) {
        const uint32_t count = CDR_MIN(end - base, 64U);
        uint64_t word = 0;
        for (uint32_t i = 0; i < count; i++)
            word |= (uint64_t)cdr_bits_test(present, old_slots[base + i]) << i;
        job->to->head.present[base / 64] = word;
        for (; size != 0 && word != 0; word &= word - 1) {
            const uint32_t slot = base + cdr_lowest_bit(word);
            cdr_move(cdr_column_at(job->to, slot), cdr_column_at(job->from, old_slots[slot]), size);
        }
    }
}

static void gather_piece(void *context, uint32_t piece)
{
    const gather_job *const job = context;
    const uint32_t first = piece * CDR_SORT_GRAIN;
    const uint32_t end = cdr_grain_end(first, job->permutation->new_end);
    if (job->from->shape.required)
        gather_required(job, first, end);
    else
        gather_optional(job, first, end);
}

/* Takes time for the values present alone, and inserts them in order, so that the new pool is
 * sorted too. */
static bool gather_sparse(const gather_job *job, cdr_workers *workers)
{
    const cdr_column *const from = job->from;
    uint32_t count = 0;
    for (uint32_t old = 0; (old = cdr_column_next(from, old + 1)) != CDR_NONE;)
        count++;
    cdr_sorter sorter;
    if (!cdr_sorter_init(&sorter, from->shape.allocator, workers, count))
        return false;
    for (uint32_t i = 0, old = 0; i < count; i++) {
        old = cdr_column_next(from, old + 1);
        sorter.items[i] = cdr_sort_item(job->permutation->new_slots[old], old);
    }
    cdr_sorter_run(&sorter, 0, count);

    uint32_t done = 0;
    for (; done < count; done++) {
        void *const value = cdr_column_insert(job->to, (uint32_t)(sorter.items[done] >> 32));
        if (!value)
            break;
        cdr_move(value, cdr_column_at(from, (uint32_t)sorter.items[done]), from->shape.size);
    }
    cdr_sorter_free(&sorter);
    return done == count;
}

/* A new column of `rows` slots with the bytes of each row of `column` in its new slot, or NULL.
 * The two then share what the values own, so only one of them may drop it. Stamps are left to
 * cdr_table_replaced. */
static cdr_column *gather_column(const cdr_column *column, const cdr_permutation *permutation,
    uint32_t rows, cdr_workers *workers)
{
    gather_job job = {column, cdr_column_create(&column->shape, rows), permutation};
    if (!job.to || (!column->shape.required && cdr_column_next(column, 1) == CDR_NONE))
        return job.to;
    if (!column->sparse) {
        cdr_workers_for(workers, cdr_grain_count(permutation->new_end), gather_piece, &job);
    } else if (!gather_sparse(&job, workers)) {
        cdr_column_destroy(job.to);
        return NULL;
    }
    return job.to;
}

/* A table's next contents, made beside the present ones. */
typedef struct move_stage {
    CDR_ARRAY(cdr_column *) columns; /* the live set, then those of each component in turn */
    cdr_column *owners;              /* blank, as the host's last writes may yet change them */
    uint64_t *holes;
    cdr_identities identities;
    uint32_t rows, capacity;
    bool new_epoch; /* `identities` replace the table's */
} move_stage;

/* One link of one column, to be rewritten. */
typedef struct move_link {
    cdr_column *column;
    const cdr_link *link;
    const uint32_t *new_slots;
    uint32_t end;
} move_link;

static bool move_stage_columns(move_stage *stage, const cdr_table *table,
    const cdr_permutation *permutation, cdr_workers *workers)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < table->model->component_count; i++)
        count += table->components[i].columns.count;
    if (!CDR_RESERVE(&table->store->allocator, &stage->columns, count))
        return false;
    CDR_ASSERT(stage->columns.items);

    cdr_column *const live = cdr_column_create(&table->live->shape, stage->rows);
    if (!live)
        return false;
    stage->columns.items[stage->columns.count++] = live;
    cdr_bits_fill(live->head.present, 1, permutation->new_end);

    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            cdr_column *const column =
                gather_column(component->columns.items[key], permutation, stage->rows, workers);
            if (!column)
                return false;
            stage->columns.items[stage->columns.count++] = column;
        }
    }
    return true;
}

static cadre_status move_prepare(move_stage *stage, const cdr_table *table,
    const cdr_permutation *permutation, cdr_workers *workers, cadre_error *error)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    stage->holes = cdr_table_new_holes(allocator, stage->capacity);
    if (table->owners)
        stage->owners = cdr_column_create(&table->owners->shape, stage->rows);
    if (!stage->holes || (table->owners && !stage->owners) ||
        !move_stage_columns(stage, table, permutation, workers))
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
static void move_commit(move_stage *stage, cdr_table *table, uint32_t end)
{
    cdr_column **next = stage->columns.items;
    cdr_column_swap(table->live, *next++);
    for (uint32_t i = 0; i < table->model->component_count; i++)
        for (uint32_t key = 0; key < table->components[i].columns.count; key++)
            cdr_column_swap(table->components[i].columns.items[key], *next++);
    if (stage->owners)
        cdr_column_swap(table->owners, stage->owners);
    if (stage->new_epoch) {
        const cdr_identities former = table->identities;
        table->identities = stage->identities;
        stage->identities = former;
    }
    table->end = end;
    cdr_table_replaced(table, stage->holes);
    stage->holes = NULL;
}

static void move_free_stage(move_stage *stage, const cadre_allocator *allocator)
{
    cdr_column_destroy(stage->owners);
    for (uint32_t i = 0; i < stage->columns.count; i++)
        cdr_column_destroy(stage->columns.items[i]);
    CDR_ARRAY_FREE(allocator, &stage->columns);
    cdr_table_free_holes(allocator, stage->holes, stage->capacity);
    cdr_identities_free(&stage->identities, allocator);
}

static void move_rewrite_one(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    *slot = ((const move_link *)context)->new_slots[*slot];
}

/* For a direct link in a dense column. */
static void move_rewrite_piece(void *context, uint32_t piece)
{
    const move_link job = *(const move_link *)context;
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

/* The same for a pair. Other members' references look up slot 0, which stays null. */
static void move_rewrite_pairs(void *context, uint32_t piece)
{
    const move_link job = *(const move_link *)context;
    const size_t size = job.column->shape.size;
    const uint32_t member = job.link->member, first = piece * CDR_SORT_GRAIN;
    const uint32_t end = cdr_grain_end(first, job.end);
    for (uint32_t base = first; base < end; base += 64) {
        unsigned char *const row =
            (unsigned char *)cdr_column_at(job.column, base) + job.link->offset;
        for (uint64_t bits = job.column->head.present[base / 64]; bits != 0; bits &= bits - 1) {
            uint32_t *const halves = (uint32_t *)(void *)(row + cdr_lowest_bit(bits) * size);
            const uint32_t own = halves[0] & (0U - (halves[1] == member));
            halves[0] ^= own ^ job.new_slots[own];
        }
    }
}

/* Only single links go to other threads, since following any other may call a trace hook. */
static void move_rewrite_link(move_link *job, cdr_workers *workers)
{
    cdr_column *const column = job->column;
    if (cdr_link_is_single(job->link) && !column->sparse) {
        cdr_workers_for(workers, cdr_grain_count(job->end),
            cdr_link_is_direct(job->link) ? move_rewrite_piece : move_rewrite_pairs, job);
    } else {
        for (uint32_t slot = 0; (slot = cdr_column_next(column, slot + 1)) != CDR_NONE;)
            (void)cdr_link_each(job->link, cdr_column_at(column, slot), move_rewrite_one, job);
    }
    for (uint32_t slot = cdr_column_next(column, 1); slot != CDR_NONE;
         slot = cdr_column_next(column, (slot | (CDR_BLOCK_SLOTS - 1)) + 1))
        cdr_column_stamp_write(column, slot);
}

/* Trackers' shadows are among the inbound links, so they go on matching what they shadow. */
static void move_rewrite_inbound(const cdr_table *table, const uint32_t *new_slots,
    cdr_workers *workers)
{
    for (uint32_t i = 0; i < table->model->inbound_count; i++) {
        const cdr_link_place place = table->model->inbound[i];
        const cdr_component *const holder = &table->store->components[place.component];
        for (uint32_t key = 0; key < holder->columns.count; key++) {
            move_link job = {holder->columns.items[key], &holder->model->links.items[place.link],
                new_slots, holder->table->end};
            move_rewrite_link(&job, workers);
        }
    }
}

/* Freeing entities makes room for all of them in each tracker's queues. */
static void move_release_queues(cdr_store *store)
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
    move_stage stage = {.rows = table->rows, .new_epoch = permutation->moves};
    /* Only compaction gives memory back. Even if nobody moves, the generations past its new end are
     * lost, which takes a new epoch. */
    if (order->desc.kind == CADRE_ORDER_SLOT) {
        stage.rows = (uint32_t)cdr_round_up(permutation->new_end, table->step);
        stage.new_epoch |= permutation->new_end != permutation->old_end;
    }
    if (!stage.new_epoch && stage.rows == table->rows)
        return CADRE_OK;
    stage.capacity = (uint32_t)cdr_round_up(stage.rows, CDR_BLOCK_SLOTS);

    cadre_status status = move_prepare(&stage, table, permutation, workers, error);
    /* Only now do the host's pointers expire. No row may stay open across the move. */
    if (status == CADRE_OK)
        status = cdr_refs_check_host(refs, error);
    if (status == CADRE_OK) {
        move_commit(&stage, table, permutation->new_end);
        if (permutation->moves)
            move_rewrite_inbound(table, permutation->new_slots, workers);
        if (table->estate)
            cdr_owners_follow_table(table);
        cdr_refs_remap_outside(refs, order->archetype, permutation->new_slots);
        if (order->desc.kind == CADRE_ORDER_SLOT)
            move_release_queues(store);
    }
    move_free_stage(&stage, &store->allocator);
    return status;
}
