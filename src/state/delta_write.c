/* Writing a delta. Each block that the stamps name is compared, copied and summed while it is in
 * the cache. Values go straight to their place, and the directory follows them. */
#include "state/delta.h"
#include "state/delta_turnover.h"
#include "types/value.h"

typedef struct writing_job {
    cdr_delta_request *request;
    cdr_delta_layout *layout, *base;
    cdr_turnover *turnovers; /* by the tables' numbers */
    cdr_sink *sink;
    cdr_sink directory, list;
    cdr_seal seal;
    cadre_error *error;
} writing_job;

#define WRITING_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "writing a delta")

/* One key of one component, in both stores. */
typedef struct writing_column {
    uint32_t number, key;
    const cdr_delta_component *entry, *old_entry;
    const cdr_column *now, *old; /* NULL where the key is missing */
    uint32_t old_position;
    const cdr_turnover *turnover;
    const cdr_stamps *stamps;  /* NULL if they may differ anywhere */
    const unsigned char *mask; /* NULL unless whole words of rows are compared at once */
    uint32_t next;             /* the block to look at after the one in hand, the turnover aside */
    uint32_t next_listed;
} writing_column;

/* What is known of one block. */
typedef struct writing_rows {
    uint32_t first;
    const uint64_t *moved;
    uint64_t carried[CDR_BLOCK_WORDS];
    uint32_t origins[CDR_BLOCK_SLOTS];
} writing_rows;

/* The value that the turnover carries into a row, or NULL. */
static const void *writing_old_value(const writing_column *column, const writing_rows *rows,
    uint32_t row)
{
    if (!cdr_bits_test(rows->carried, row))
        return NULL;
    const bool moved = rows->moved && cdr_bits_test(rows->moved, row);
    return cdr_column_at(column->old, moved ? rows->origins[row] : rows->first + row);
}

static uint64_t writing_differ_each(const writing_column *column, const writing_rows *rows,
    uint32_t word, uint64_t chosen)
{
    uint64_t differing = 0;
    for (; chosen != 0; chosen &= chosen - 1) {
        const uint32_t row = word * 64 + cdr_lowest_bit(chosen);
        if (!cdr_value_equal(column->entry->form.type,
                cdr_column_at(column->now, rows->first + row),
                writing_old_value(column, rows, row)))
            differing |= cdr_bit(row);
    }
    return differing;
}

/* The old values of entities that moved are first brought side by side. */
static CDR_NOINLINE uint64_t writing_differ_moved(const writing_job *job,
    const writing_column *column, const writing_rows *rows, uint32_t word, uint64_t chosen)
{
    unsigned char gathered[64 * CDR_MASK_BYTES];
    const uint32_t size = column->entry->form.size;
    const unsigned char *const old = column->old->head.values;
    const uint32_t *const origins = rows->origins + (size_t)word * 64;
    if (chosen != UINT64_MAX)
        memset(gathered, 0, (size_t)64 * size);
    for (uint64_t rest = chosen; rest != 0; rest &= rest - 1) {
        const size_t row = cdr_lowest_bit(rest);
        cdr_move(gathered + row * size, old + (size_t)origins[row] * size, size);
    }
    return chosen & cdr_rows_differ(&job->layout->kernels,
                        cdr_column_at(column->now, rows->first + word * 64), gathered, size,
                        column->mask);
}

/* Those of a word's `chosen` rows, which both sides have, whose values differ. */
static uint64_t writing_differ(const writing_job *job, const writing_column *column,
    const writing_rows *rows, uint32_t word, uint64_t chosen)
{
    if (!column->mask)
        return writing_differ_each(column, rows, word, chosen);
    const cdr_form *const form = &column->entry->form;
    const uint32_t slot = rows->first + word * 64;
    const void *const values = cdr_column_at(column->now, slot);
    const uint64_t moved = rows->moved ? rows->moved[word] & chosen : 0;
    uint64_t differing = moved != 0 ? writing_differ_moved(job, column, rows, word, moved) : 0;
    if (chosen != moved)
        differing |= chosen & ~moved &
                     cdr_rows_differ(&job->layout->kernels, values,
                         cdr_column_at(column->old, slot), form->size, column->mask);
    if (!form->type->families)
        return differing;
    const uint64_t doubtful = cdr_form_null_members(form, values, differing);
    return (differing & ~doubtful) | writing_differ_each(column, rows, word, doubtful);
}

static cadre_status writing_put_patch(writing_job *job, cdr_span old, cdr_span now)
{
    cdr_sink *const runs = &job->layout->scratch[2];
    cdr_delta_put_patch(job->sink, &job->layout->kernels, old, now, runs);
    return runs->failed ? WRITING_NO_MEMORY(job) : CADRE_OK;
}

static cadre_status writing_patches(writing_job *job, const writing_column *column,
    const writing_rows *rows, const uint64_t *written)
{
    cdr_sink *const scratch = job->layout->scratch;
    uint32_t listed[CDR_BLOCK_SLOTS + 1];
    for (uint32_t i = 0, count = cdr_block_list(written, 0, listed); i < count; i++) {
        const void *const value = writing_old_value(column, rows, listed[i]);
        cdr_span old, now;
        CDR_TRY(cdr_form_view(&column->old_entry->form, value, value != NULL, &scratch[0], &old,
            job->error));
        CDR_TRY(cdr_form_view(&column->entry->form,
            cdr_column_at(column->now, rows->first + listed[i]), 1, &scratch[1], &now, job->error));
        CDR_TRY(writing_put_patch(job, old, now));
    }
    return CADRE_OK;
}

static void writing_seal(writing_job *job, bool last)
{
    if (job->request->framed && !job->sink->failed)
        cdr_seal_advance(&job->seal, &job->layout->kernels, job->sink->buffer.data,
            job->sink->buffer.size, last);
}

/* The values of the block that comes next. */
static cdr_ahead writing_ahead(const writing_column *column)
{
    const uint64_t slot = (uint64_t)column->next << CDR_BLOCK_SHIFT;
    if (!column->mask || slot >= CDR_MIN(column->now->rows, column->old->rows))
        return (cdr_ahead){NULL, NULL};
    return (cdr_ahead){
        cdr_column_at(column->now, (uint32_t)slot), cdr_column_at(column->old, (uint32_t)slot)};
}

/* `turnover` is NULL if the block's slots stand. */
static cadre_status writing_block(writing_job *job, writing_column *column, uint32_t block,
    const cdr_turnover_block *turnover)
{
    const cdr_form *const form = &column->entry->form;
    uint64_t scratch[2][CDR_BLOCK_WORDS], written[CDR_BLOCK_WORDS], removed[CDR_BLOCK_WORDS];
    const uint64_t *const has =
        cdr_table_rows(column->entry->component->table, column->now, block, scratch[0]);
    const uint64_t *const had =
        cdr_table_rows(column->old_entry->component->table, column->old, block, scratch[1]);
    writing_rows rows;
    rows.first = block << CDR_BLOCK_SHIFT;
    rows.moved = turnover ? turnover->moved : NULL;
    if (turnover)
        cdr_turnover_carry(column->turnover, turnover, column->old, had, rows.carried,
            rows.origins);
    else
        memcpy(rows.carried, had, sizeof rows.carried);

    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        const uint64_t both = has[i] & rows.carried[i];
        removed[i] = rows.carried[i] & ~both;
        written[i] = has[i] & ~both;
        if (both != 0 && form->type)
            written[i] |= writing_differ(job, column, &rows, i, both);
    }
    if (job->request->framed && column->old)
        CDR_TRY(cdr_sums_refresh(job->base, column->old_entry, column->old_position, block,
            writing_ahead(column), job->error));
    cdr_delta_put_block(&job->list, &column->next_listed, block, written, removed);
    if (!form->type || !cdr_block_any(written))
        return CADRE_OK;
    CDR_TRY(form->whole
                ? cdr_form_write_rows(form, column->now, block, written, job->sink, job->error)
                : writing_patches(job, column, &rows, written));
    writing_seal(job, false);
    return CADRE_OK;
}

/* The first block from `block` on in which the column may differ, the turnover aside. */
static uint32_t writing_next_block(const writing_job *job, const writing_column *column,
    uint32_t block)
{
    if (column->stamps)
        return cdr_stamps_next(column->stamps, job->request->history.since, block);
    const uint32_t slot = block << CDR_BLOCK_SHIFT;
    const uint32_t now = column->now ? cdr_column_next(column->now, slot) : CDR_NONE;
    const uint32_t old = column->old ? cdr_column_next(column->old, slot) : CDR_NONE;
    return CDR_MIN(now, old) >> CDR_BLOCK_SHIFT;
}

static cadre_status writing_blocks(writing_job *job, writing_column *column)
{
    const uint32_t blocks = cdr_table_blocks(column->entry->component->table);
    const cdr_turnover_block *const turned = column->turnover->blocks.items;
    const uint32_t count = column->turnover->blocks.count;
    column->next = writing_next_block(job, column, 0);
    for (uint32_t i = 0;;) {
        const uint32_t next = column->next;
        /* A block that only lost entities says nothing by itself. */
        while (i < count && turned[i].block < next && !turned[i].arrivals)
            i++;
        const cdr_turnover_block *const turnover =
            i < count && turned[i].block <= next ? &turned[i++] : NULL;
        const uint32_t block = turnover ? turnover->block : next;
        if (block >= blocks)
            return CADRE_OK;
        if (block == next)
            column->next = writing_next_block(job, column, block + 1);
        CDR_TRY(writing_block(job, column, block, turnover));
    }
}

static cadre_status writing_key(writing_job *job, writing_column *column)
{
    const cdr_form *const form = &column->entry->form;
    const bool required = column->entry->component->model->required;
    if (required && !column->now) {
        cdr_delta_put_section(&job->directory, CADRE_UNSTABLE_LOST_KEY, column->number, column->key,
            0, &job->list);
        return CADRE_OK;
    }
    if (column->stamps && column->stamps->latest <= job->request->history.since &&
        column->turnover->blocks.count == 0)
        return CADRE_OK;
    unsigned char mask[CDR_MASK_BYTES];
    if (form->flat && form->size <= CDR_MASK_BYTES && column->now && column->old &&
        !column->now->sparse && !column->old->sparse) {
        if (!form->plain)
            cdr_form_mask(form, mask);
        column->mask = form->plain ? job->layout->kernels.every_byte : mask;
    }
    const size_t first = job->sink->buffer.size;
    const cadre_status status = writing_blocks(job, column);
    column->mask = NULL;
    if (job->list.buffer.size != 0 || (required && !column->old))
        cdr_delta_put_section(&job->directory,
            form->whole ? CADRE_UNSTABLE_ROWS : CADRE_UNSTABLE_PATCHES, column->number, column->key,
            job->sink->buffer.size - first, &job->list);
    return status;
}

static cadre_status writing_component(writing_job *job, uint32_t number)
{
    const cdr_delta_component *const entry = &job->layout->components.items[number];
    const cdr_delta_component *const old_entry = &job->base->components.items[number];
    const cdr_component *const now = entry->component, *const old = old_entry->component;
    const cdr_snapshot_history *const history = &job->request->history;
    const bool known = cdr_snapshot_knows(history, now->model->archetype);
    for (uint32_t i = 0, j = 0; i < now->columns.count || j < old->columns.count;) {
        const uint64_t key = i < now->columns.count ? now->columns.items[i]->key : UINT64_MAX;
        const uint64_t old_key = j < old->columns.count ? old->columns.items[j]->key : UINT64_MAX;
        writing_column column = {.number = number,
            .key = (uint32_t)CDR_MIN(key, old_key),
            .entry = entry,
            .old_entry = old_entry,
            .old_position = j,
            .turnover = &job->turnovers[entry->table - job->layout->tables]};
        column.now = key <= old_key ? now->columns.items[i++] : NULL;
        column.old = old_key <= key ? old->columns.items[j++] : NULL;
        if (known && column.now && column.old && column.now->blind_until <= history->since)
            column.stamps = &column.now->writes;
        const cadre_status status = writing_key(job, &column);
        if (status != CADRE_OK) {
            cdr_error_prefix(job->error, "%s.%s: ", now->table->model->name, now->model->desc.name);
            return status;
        }
    }
    return CADRE_OK;
}

static cadre_status writing_table(writing_job *job, uint32_t number)
{
    const cdr_table *const table = job->layout->tables[number].table;
    const cdr_snapshot_history *const history = &job->request->history;
    cdr_turnover *const turnover = &job->turnovers[number];
    if (!cdr_turnover_write(turnover, job->base->tables[number].table, table,
            cdr_snapshot_knows(history, table->model->index) ? &table->live->presence : NULL,
            history->since, &job->layout->kernels, &job->list))
        return WRITING_NO_MEMORY(job);
    if (turnover->changed)
        cdr_delta_put_section(&job->directory, CADRE_UNSTABLE_SLOTS, number, 0, 0, &job->list);
    return CADRE_OK;
}

static cadre_status writing_cell(writing_job *job, uint32_t number)
{
    const cdr_delta_cell *const entry = &job->layout->cells.items[number];
    const cdr_snapshot_history *const history = &job->request->history;
    cdr_cell *const cell = entry->cell;
    if (!cdr_cell_written_since(job->layout->store, cell, history->since) && history->marks)
        return CADRE_OK;
    const bool named = number >= job->layout->numbered_cells;
    const cdr_delta_cell *const old_entry =
        named && job->base->store->model != job->layout->store->model
            ? cdr_delta_named_cell(job->base, entry->tag)
            : &job->base->cells.items[number];
    cdr_sink *const scratch = job->layout->scratch;
    cdr_span old = {NULL, 0}, now;
    if (old_entry)
        CDR_TRY(cdr_form_view(&old_entry->form, old_entry->cell->values, old_entry->cell->count,
            &scratch[0], &old, job->error));
    CDR_TRY(cdr_form_view(&entry->form, cell->values, cell->count, &scratch[1], &now, job->error));
    if (old.size == now.size && (now.size == 0 || memcmp(old.bytes, now.bytes, now.size) == 0))
        return CADRE_OK;

    job->request->new_cell |= cell->model->kind == CDR_CELL_PARAMS && old.size == 0;
    const size_t first = job->sink->buffer.size;
    CDR_TRY(writing_put_patch(job, old, now));
    if (named)
        cdr_sink_put(&job->list, &entry->tag, sizeof entry->tag);
    cdr_sink_varint(&job->list, cell->count);
    cdr_delta_put_section(&job->directory,
        named ? CADRE_UNSTABLE_NAMED_CELL : CADRE_UNSTABLE_CELL_PART, named ? 0 : number, 0,
        job->sink->buffer.size - first, &job->list);
    return CADRE_OK;
}

static cadre_status writing_step(writing_job *job)
{
    for (uint32_t i = 0; i < job->layout->store->model->archetype_count; i++)
        CDR_TRY(writing_table(job, i));
    for (uint32_t i = 0; i < job->layout->components.count; i++)
        CDR_TRY(writing_component(job, i));
    for (uint32_t i = 0; i < job->layout->cells.count; i++) {
        const cdr_cell_model *const model = job->layout->cells.items[i].cell->model;
        const cadre_status status = writing_cell(job, i);
        if (status != CADRE_OK) {
            cdr_error_prefix(job->error, "%s %s: ", cdr_cell_kind_name(model->kind), model->name);
            return status;
        }
    }
    return cdr_delta_put_directory(job->sink, &job->directory) ? CADRE_OK : WRITING_NO_MEMORY(job);
}

static cadre_status writing_delta(writing_job *job)
{
    cdr_sink_put(job->sink, CDR_DELTA_MAGIC, CDR_DELTA_MAGIC_SIZE);
    cdr_sink_put(job->sink, &(uint8_t){CADRE_DELTA_VERSION}, 1);
    CDR_TRY(cdr_sums_begin(job->base, job->error));
    CDR_TRY(writing_step(job));
    uint64_t sums[] = {job->layout->schema, 0};
    CDR_TRY(cdr_sums_end(job->base, &sums[1], job->error));
    cdr_sink_put(job->sink, sums, sizeof sums);
    writing_seal(job, true);
    cdr_sink_put(job->sink, &job->seal.sum, sizeof job->seal.sum);
    return CADRE_OK;
}

cadre_status cdr_delta_write(cdr_delta_request *request, cdr_sink *sink, cadre_error *error)
{
    const cadre_allocator *const allocator = &request->world->allocator;
    const uint32_t table_count = request->world->model->archetype_count;
    writing_job job = {.request = request,
        .sink = sink,
        .directory.buffer.allocator = allocator,
        .list.buffer.allocator = allocator,
        .error = error};
    CDR_TRY(cdr_snapshot_check_params(request->world, request->base, error));
    CDR_TRY(cdr_delta_layout_of(request->world, &job.layout, error));
    CDR_TRY(cdr_delta_layout_of(request->base, &job.base, error));
    if (job.layout->schema != job.base->schema)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "the snapshot's schema differs from the world's; use a save instead");
    job.turnovers = CDR_NEW(allocator, cdr_turnover, table_count);
    if (!job.turnovers)
        return WRITING_NO_MEMORY(&job);

    const cadre_status status = request->framed ? writing_delta(&job) : writing_step(&job);
    for (uint32_t i = 0; i < table_count; i++)
        cdr_turnover_free(&job.turnovers[i], allocator);
    CDR_DELETE(allocator, job.turnovers, table_count);
    cdr_sink_free(&job.directory);
    cdr_sink_free(&job.list);
    cdr_delta_layout_relax(job.layout);
    cdr_delta_layout_relax(job.base);
    return status;
}
