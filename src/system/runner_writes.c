/* Writes in place cost a loop nothing: their blocks are stamped and their references set aside
 * before it starts, on one thread, and the references are checked when it ends. */
#include "base/sorted.h"
#include "system/runner_state.h"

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

cadre_status cdr_runner_open_writes(cdr_runner *runner, cadre_error *error)
{
    for (uint32_t i = 0; i < runner->written.count; i++) {
        const cdr_written *const written = &runner->written.items[i];
        const cdr_component *const component = written->component;
        if (written->own_rows && component->model->links.count != 0 &&
            !writes_open_rows(written, &runner->matches))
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

void cdr_runner_stamp_writes(cdr_runner *runner)
{
    for (uint32_t i = 0; i < runner->written.count; i++) {
        const cdr_written *const written = &runner->written.items[i];
        const cdr_component *const component = written->component;
        cdr_column *const column = written->column;
        if (!component->watched && component->model->links.count == 0)
            continue;
        const uint64_t now = cdr_clock_now(&runner->parts.store->clock);
        if (written->own_rows) {
            writes_stamp_rows(&column->writes, &runner->matches, now);
        } else if (written->direct && column->head.writable != 0) {
            cdr_stamps_mark_range(&column->writes, 0, cdr_table_blocks(component->table), now);
        }
    }
}

static void writes_check_column(const cdr_runner *runner, const cdr_component *component,
    cdr_column *column, cdr_failure *failure)
{
    const cdr_births births = cdr_runner_births(runner);
    cdr_failure_note(failure,
        cdr_check_column(component, column, &births, runner->model->name,
            cdr_failure_sink(failure)),
        NULL);
}

void cdr_runner_check_rows(const cdr_runner *runner, cdr_failure *failure)
{
    for (uint32_t i = 0; i < runner->written.count; i++) {
        const cdr_written *const written = &runner->written.items[i];
        const cdr_component *const component = written->component;
        if (component->model->links.count == 0)
            continue;
        if (written->column) {
            writes_check_column(runner, component, written->column, failure);
            continue;
        }
        for (uint32_t key = 0; key < component->columns.count; key++)
            writes_check_column(runner, component, component->columns.items[key], failure);
    }
}

void cdr_runner_check_cells(const cdr_runner *runner, cdr_failure *failure)
{
    const cdr_births births = cdr_runner_births(runner);
    for (uint32_t i = 0; i < runner->written_cells.count; i++) {
        cdr_failure_note(failure,
            cdr_check_cell(runner->parts.store, runner->written_cells.items[i], &births,
                runner->model->name, cdr_failure_sink(failure)),
            NULL);
    }
}

typedef struct writes_settling {
    cdr_births births;
    uint32_t target;
    bool complete;
} writes_settling;

static void writes_settle_slot(void *context, uint32_t *slot)
{
    writes_settling *const settling = context;
    if (!cdr_is_provisional(*slot))
        return;
    *slot = cdr_births_resolve(&settling->births, settling->target, *slot);
    if (*slot == 0)
        settling->complete = false;
}

bool cdr_runner_settle(const cdr_runner *runner, const cdr_links *links, void *value)
{
    writes_settling settling = {cdr_runner_births(runner), 0, true};
    for (uint32_t i = 0; i < links->count; i++) {
        const cdr_link *const link = &links->items[i];
        settling.target = link->target;
        if (link->step_count == 0)
            writes_settle_slot(&settling, (uint32_t *)(void *)((char *)value + link->offset));
        else /* A trace hook that misreports fails the check that follows. */
            (void)cdr_link_visit(link, value, writes_settle_slot, &settling);
    }
    return settling.complete;
}
