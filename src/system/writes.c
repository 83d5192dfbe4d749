#include "system/writes.h"

#include "base/sorted.h"
#include "refs/ownership.h"
#include "store/component.h"
#include "types/value.h"

static bool writes_open_rows(const cdr_written *written, const cdr_matches *matches)
{
    if (matches->runs) {
        for (uint32_t i = 0; i < matches->run_count; i++) {
            const cdr_run *const run = &matches->runs[i];
            if (!cdr_component_open(written->component, written->column, run->first,
                    run->first + run->count))
                return false;
        }
        return true;
    }
    for (uint32_t i = 0; i < matches->count;) {
        const uint32_t first = matches->slots[i];
        uint32_t end = first;
        for (; i < matches->count && matches->slots[i] == end; i++)
            end++;
        if (!cdr_component_open(written->component, written->column, first, end))
            return false;
    }
    return true;
}

cadre_status cdr_writes_open(const cdr_writes *writes, cadre_error *error)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        const cdr_component *const component = written->component;
        if (written->own_rows && component->model->links.count != 0 &&
            !writes_open_rows(written, written->own_rows))
            return CDR_FAIL(error, CADRE_ERROR_MEMORY,
                "out of memory while keeping the references of %s.%s",
                component->table->model->name, component->model->desc.name);
    }
    return CADRE_OK;
}

/* The index of the first slot past the block of `slots[index]`. */
static uint32_t writes_skip_block(const cdr_matches *matches, uint32_t index)
{
    const uint32_t *const slots = matches->slots + index;
    const uint32_t end = (slots[0] | (CDR_BLOCK_SLOTS - 1)) + 1;
    return index + cdr_sorted_seek(slots, CDR_MIN(matches->count - index, end - slots[0]), end);
}

static void writes_note_rows(cdr_column *column, const cdr_matches *matches)
{
    for (uint32_t i = 0; !matches->runs && i < matches->count; i++)
        cdr_column_stamp_row(column, matches->slots[i]);
    for (uint32_t i = 0; matches->runs && i < matches->run_count; i++) {
        for (uint32_t row = 0; row < matches->runs[i].count; row++)
            cdr_column_stamp_row(column, matches->runs[i].first + row);
    }
}

static void writes_stamp_rows(cdr_column *column, const cdr_matches *matches, uint64_t now)
{
    cdr_stamps *const stamps = &column->writes;
    if (column->notes && matches->count <= column->notes_left) {
        writes_note_rows(column, matches);
        return;
    }
    if (!matches->runs) {
        for (uint32_t i = 0; i < matches->count; i = writes_skip_block(matches, i))
            cdr_stamps_mark(stamps, matches->slots[i] >> CDR_BLOCK_SHIFT, now);
        return;
    }
    for (uint32_t i = 0; i < matches->run_count; i++) {
        const cdr_run *const run = &matches->runs[i];
        const uint32_t last = run->first + run->count - 1;
        cdr_stamps_mark_range(stamps, run->first >> CDR_BLOCK_SHIFT, (last >> CDR_BLOCK_SHIFT) + 1,
            now);
    }
}

/* Matches that fill much of their range are not worth a search for each block. */
static void writes_stamp_list(cdr_column *column, cadre_slots list, uint64_t now)
{
    if (list.count == 0)
        return;
    const uint32_t first = list.items[0], last = list.items[list.count - 1];
    if (list.count > CDR_BLOCK_SLOTS && list.count > (last - first) / 2)
        cdr_stamps_mark_range(&column->writes, first >> CDR_BLOCK_SHIFT,
            (last >> CDR_BLOCK_SHIFT) + 1, now);
    else
        writes_stamp_rows(column, &(cdr_matches){.count = list.count, .slots = list.items}, now);
}

void cdr_writes_stamp(const cdr_writes *writes)
{
    for (uint32_t i = 0; i < writes->cells.count; i++)
        cdr_cell_touch(writes->cells.items[i]);
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        const cdr_component *const component = written->component;
        cdr_column *const column = written->column;
        /* Stamps cost only where someone reads them, as reaping may for any reference. */
        if (!component->watched && component->model->links.count == 0)
            continue;
        const uint64_t now = cdr_clock_now(&writes->store->clock);
        if (written->own_rows)
            writes_stamp_rows(column, written->own_rows, now);
        else if (written->matches && !cdr_writes_are_guarded(component))
            writes_stamp_list(column, *written->matches, now);
        else if (!written->journal || column->head.writable == 0)
            continue; /* the library sees each write */
        else if (!cdr_journal_start(written->journal))
            cdr_stamps_mark_range(&column->writes, 0, cdr_table_blocks(component->table), now);
    }
}

static void writes_clear_stray(const cdr_type *type, cdr_column *column)
{
    unsigned char *const row = column->head.values;
    unsigned char written = 0;
    for (size_t i = 0; i < column->shape.size; i++)
        written |= row[i];
    column->head.strayed = false;
    if (written == 0)
        return;
    if (type->owned)
        cdr_value_drop(type, row, 1);
    memset(row, 0, column->shape.size);
}

void cdr_writes_clear_strays(const cdr_writes *writes)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        cdr_column *const column = written->column;
        if (written->journal && cdr_journal_runs(written->journal))
            cdr_journal_end(written->journal);
        /* A nested query's matches are never null, so a write to its row 0 is always flagged. */
        if (written->direct && !column->sparse &&
            (column->head.strayed ||
                (!written->matches && column->shape.size <= CADRE_IMPL_SMALL_ROW)))
            writes_clear_stray(written->component->model->type, column);
    }
}

static void writes_check_column(const cdr_writes *writes, const cdr_component *component,
    cdr_column *column, const cdr_births *births, cdr_failure *failure)
{
    cdr_failure_note(failure,
        cdr_check_column(component, column, births, writes->system, cdr_failure_sink(failure)),
        NULL);
}

void cdr_writes_check_rows(const cdr_writes *writes, cdr_births births, cdr_failure *failure)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        const cdr_component *const component = written->component;
        if (component->model->links.count == 0)
            continue;
        if (written->column) {
            writes_check_column(writes, component, written->column, &births, failure);
            continue;
        }
        for (uint32_t key = 0; key < component->columns.count; key++)
            writes_check_column(writes, component, component->columns.items[key], &births, failure);
    }
}

void cdr_writes_check_cells(const cdr_writes *writes, cdr_births births, cdr_failure *failure)
{
    for (uint32_t i = 0; i < writes->cells.count; i++) {
        cdr_failure_note(failure,
            cdr_check_cell(writes->store, writes->cells.items[i], &births, writes->system,
                cdr_failure_sink(failure)),
            NULL);
    }
}

void cdr_writes_defer_owners(const cdr_writes *writes)
{
    for (uint32_t i = 0; i < writes->estates.count; i++)
        writes->estates.items[i]->deferring = true;
}

void cdr_writes_check_owners(const cdr_writes *writes, const bool *commands, cdr_failure *failure)
{
    const cdr_writer writer = {writes->system, commands, false};
    for (uint32_t i = 0; i < writes->estates.count; i++) {
        cdr_estate *const estate = writes->estates.items[i];
        estate->deferring = false;
        cdr_failure_note(failure,
            cdr_ownership_check(writes->store, estate, &writer, cdr_failure_sink(failure)), NULL);
    }
}
