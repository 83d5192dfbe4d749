/* Applying the lanes' logs in chunk order, which is the order of a serial run.
 *
 * A provisional reference is always issued before it is used, so one pass can rewrite each value
 * as it leaves the log. Every value is moved into the world or dropped, whatever fails. */
#include "schedule/commands.h"
#include "schema/value.h"
#include "store/create.h"

/* Numbers are never shown: they depend on how chunks fell to lanes. */
#define APPLY_NOT_CREATED "an entity that was not created"

/* The slot that a command is about, or 0 with a failure. */
CDR_INLINE uint32_t apply_slot(cdr_runner *runner, const cdr_table *table,
    const cdr_command *command)
{
    if (CDR_LIKELY(!cdr_is_provisional(command->slot)))
        return command->slot;
    const cdr_births births = cdr_runner_births(runner);
    const uint32_t slot = cdr_births_resolve(&births, table->model->index, command->slot);
    if (slot == 0)
        (void)CDR_FAILURE(&runner->failure, command->site, CADRE_ERROR_REFERENCE,
            "a command for %s names " APPLY_NOT_CREATED, table->model->name);
    return slot;
}

static bool apply_settle(cdr_runner *runner, const cdr_component *component, void *value,
    const char *site)
{
    if (cdr_runner_settle(runner, &component->model->links, value))
        return true;
    (void)CDR_FAILURE(&runner->failure, site, CADRE_ERROR_REFERENCE,
        "a value for %s.%s refers to " APPLY_NOT_CREATED, component->table->model->name,
        component->model->desc.name);
    return false;
}

/* Returns the size of what the row's entry holds at its offset. */
static size_t apply_row_value(cdr_runner *runner, const cdr_component *component,
    unsigned char *log, size_t offset, const char *site)
{
    const cdr_component_model *const model = component->model;
    if (CDR_LIKELY(!model->isotope)) {
        if (model->links.count != 0)
            apply_settle(runner, component, log + offset, site);
        return model->type ? model->type->desc.size : sizeof(bool);
    }
    cdr_logged_isotope *const logged = (cdr_logged_isotope *)(void *)(log + offset);
    logged->given.keys = logged->keys ? (const uint32_t *)(void *)(log + logged->keys) : NULL;
    logged->given.values = logged->values ? log + logged->values : NULL;
    for (size_t i = 0; model->links.count != 0 && logged->values && i < logged->given.count; i++)
        apply_settle(runner, component, log + logged->values + i * model->type->desc.size, site);
    return sizeof *logged;
}

/* This and the two below take the offset after the command, and return that after its values. */
static size_t apply_create(cdr_runner *runner, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_table *const table = &runner->parts.store->tables[command->target];
    const size_t *const offsets = (const size_t *)(void *)(log + at);
    cadre_row row = {runner->row_values, command->count, NULL};
    at += row.count * sizeof *offsets;
    if (command->key != 0) {
        row.components = (const cadre_component *)(void *)(log + at);
        at += row.count * sizeof *row.components;
    }
    for (uint32_t i = 0; i < row.count; i++) {
        runner->row_values[i] = offsets[i] != 0 ? log + offsets[i] : NULL;
        if (offsets[i] != 0)
            at = offsets[i] + apply_row_value(runner, cdr_row_component(table, &row, i), log,
                                  offsets[i], command->site);
    }

    const uint32_t number = command->slot - CADRE_MAX_SLOTS - 1;
    if (CDR_UNLIKELY(number >= runner->births.count)) { /* there was no memory for the births */
        cdr_row_discard(table, &row, 0, 1);
        return at;
    }
    const uint32_t slot = cdr_table_create(table, &row, cdr_failure_sink(&runner->failure));
    runner->births.items[number] = (struct cdr_birth){command->target, slot};
    if (slot == 0)
        cdr_failure_note(&runner->failure, runner->failure.error.status, command->site);
    return at;
}

static size_t apply_set(cdr_runner *runner, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_component *const component = &runner->parts.store->components[command->target];
    const cdr_type *const type = component->model->type;
    at = cdr_round_up(at, type->desc.alignment);
    void *const value = log + at;
    const uint32_t slot = apply_slot(runner, component->table, command);
    if (slot == 0 || (component->model->links.count != 0 &&
                         !apply_settle(runner, component, value, command->site))) {
        cdr_value_drop(type, value, 1);
    } else {
        cdr_failure_note(&runner->failure,
            cdr_component_set(component, command->key, slot, value,
                cdr_failure_sink(&runner->failure)),
            command->site);
    }
    return at + type->desc.size;
}

static size_t apply_emit(cdr_runner *runner, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_cell *const queue = &runner->parts.store->cells[command->target];
    const cadre_type *const type = &queue->model->type->desc;
    at = cdr_round_up(at, type->alignment);
    cdr_runner_emit(runner, queue, log + at, command->count, command->site);
    return at + (size_t)command->count * type->size;
}

static void apply_delete(cdr_runner *runner, const cdr_command *command)
{
    cdr_table *const table = &runner->parts.store->tables[command->target];
    const uint32_t slot = apply_slot(runner, table, command);
    if (slot != 0)
        cdr_table_delete(table, slot);
}

static void apply_presence(cdr_runner *runner, const cdr_command *command)
{
    cdr_component *const component = &runner->parts.store->components[command->target];
    const uint32_t slot = apply_slot(runner, component->table, command);
    if (slot == 0)
        return;
    cadre_error *const sink = cdr_failure_sink(&runner->failure);
    const cadre_status status = command->kind == CDR_COMMAND_ADD
                                    ? cdr_component_add(component, command->key, slot, sink)
                                    : cdr_component_remove(component, command->key, slot, sink);
    cdr_failure_note(&runner->failure, status, command->site);
}

static void apply_span(cdr_runner *runner, cdr_log_span span)
{
    unsigned char *const log = span.lane->log.bytes;
    for (size_t at = span.begin; at < span.end;) {
        at = cdr_round_up(at, CDR_COMMAND_ALIGNMENT);
        const cdr_command *const command = (const cdr_command *)(void *)(log + at);
        at += sizeof *command;
        switch ((cdr_command_kind)command->kind) {
        case CDR_COMMAND_CREATE:
            at = apply_create(runner, command, log, at);
            break;
        case CDR_COMMAND_DELETE:
            apply_delete(runner, command);
            break;
        case CDR_COMMAND_SET:
            at = apply_set(runner, command, log, at);
            break;
        case CDR_COMMAND_ADD:
        case CDR_COMMAND_REMOVE:
            apply_presence(runner, command);
            break;
        case CDR_COMMAND_EMIT:
            at = apply_emit(runner, command, log, at);
            break;
        }
    }
}

static void apply_clear_births(cdr_runner *runner)
{
    const uint32_t count = runner->numbers_taken;
    if (count == 0)
        return;
    if (!CDR_RESERVE(runner->allocator, &runner->births, count)) {
        (void)CDR_FAILURE(&runner->failure, NULL, CADRE_ERROR_MEMORY,
            "out of memory while creating entities");
        return;
    }
    memset(runner->births.items, 0, count * sizeof *runner->births.items);
    runner->births.count = count;
}

void cdr_runner_apply(cdr_runner *runner)
{
    uint32_t used_lanes = 0;
    cdr_log_span only = {0};
    for (uint32_t i = 0; i < runner->lane_count; i++) {
        const cdr_lane *const lane = runner->lanes[i];
        if (lane->log.used != 0) {
            used_lanes++;
            only = (cdr_log_span){lane, 0, lane->log.used};
        }
    }

    apply_clear_births(runner);
    if (used_lanes == 1) {
        apply_span(runner, only);
    } else {
        for (uint32_t chunk = 0; chunk < runner->chunk_count; chunk++)
            apply_span(runner, runner->spans.items[chunk]);
    }

    runner->numbers_taken = 0;
    for (uint32_t i = 0; i < runner->lane_count; i++) {
        cdr_lane *const lane = runner->lanes[i];
        lane->log.used = 0;
        lane->open_batch = CDR_NO_BATCH;
        lane->next_number = lane->end_number = 0;
    }
}
