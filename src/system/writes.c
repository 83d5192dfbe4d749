#include "system/writes.h"

#include "base/sorted.h"
#include "store/component.h"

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

cadre_status cdr_writes_open(const cdr_writes *writes, const cdr_matches *visited,
    cadre_error *error)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        const cdr_component *const component = written->component;
        if (written->own_rows && component->model->links.count != 0 &&
            !writes_open_rows(written, visited))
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

static void writes_stamp_rows(cdr_stamps *stamps, const cdr_matches *matches, uint64_t now)
{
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

void cdr_writes_stamp(const cdr_writes *writes, const cdr_matches *visited)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        const cdr_component *const component = written->component;
        cdr_column *const column = written->column;
        /* Stamps cost only where someone reads them, as reaping may for any reference. */
        if (!component->watched && component->model->links.count == 0)
            continue;
        const uint64_t now = cdr_clock_now(&writes->store->clock);
        if (written->own_rows) {
            writes_stamp_rows(&column->writes, visited, now);
        } else if (written->direct && column->head.writable != 0) {
            cdr_stamps_mark_range(&column->writes, 0, cdr_table_blocks(component->table), now);
        }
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
