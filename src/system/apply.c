/* Applying the lanes' logs in chunk order, which is the order of a serial run.
 *
 * A provisional reference is always issued before it is used, so one pass can rewrite each value
 * as it leaves the log. Every value is moved into the world or dropped, whatever fails.
 *
 * A row written in place may hold the reference of any creation in the log, though. Before an
 * initializer reads such a row, the remaining creations are made and the rows are rewritten. */
#include "system/commands.h"

#include "store/component.h"
#include "store/create.h"
#include "system/log.h"
#include "types/value.h"

/* In place of the number, which no message may show. */
#define APPLY_NOT_CREATED "an entity that was not created"

typedef struct apply_pass {
    cdr_store *store;
    cdr_commands *commands;
    const cdr_writes *writes;
    const cdr_log_span *span, *end; /* the one being applied, and past the last */
    cdr_failure *failure, *checked;
    bool created; /* every creation has been made */
} apply_pass;

/* The slot that a command is about, or 0 with a failure. */
CDR_INLINE uint32_t apply_slot(const apply_pass *pass, const cdr_table *table,
    const cdr_command *command)
{
    if (CDR_LIKELY(!cdr_is_provisional(command->slot)))
        return command->slot;
    const cdr_births births = cdr_provisional_births(&pass->commands->provisional);
    const uint32_t slot = cdr_births_resolve(&births, table->model->index, command->slot);
    if (slot == 0)
        (void)CDR_FAILURE(pass->failure, command->site, CADRE_ERROR_REFERENCE,
            "a command for %s names " APPLY_NOT_CREATED, table->model->name);
    return slot;
}

static bool apply_settle(const apply_pass *pass, const cdr_component *component, void *value,
    const char *site)
{
    if (cdr_provisional_settle(&pass->commands->provisional, &component->model->links, value))
        return true;
    (void)CDR_FAILURE(pass->failure, site, CADRE_ERROR_REFERENCE,
        "a value for %s.%s refers to " APPLY_NOT_CREATED, component->table->model->name,
        component->model->desc.name);
    return false;
}

/* The size of what a row's entry holds at its offset. */
static size_t apply_entry_size(const cdr_component_model *model)
{
    if (model->isotope)
        return sizeof(cdr_logged_isotope);
    return model->type ? model->type->desc.size : sizeof(bool);
}

/* Readies the entry for the creation, and returns its size. */
static size_t apply_row_value(const apply_pass *pass, const cdr_component *component,
    unsigned char *log, size_t offset, const char *site)
{
    const cdr_component_model *const model = component->model;
    if (CDR_LIKELY(!model->isotope)) {
        if (model->links.count != 0)
            apply_settle(pass, component, log + offset, site);
        return apply_entry_size(model);
    }
    cdr_logged_isotope *const logged = (cdr_logged_isotope *)(void *)(log + offset);
    logged->given.keys = logged->keys ? (const uint32_t *)(void *)(log + logged->keys) : NULL;
    logged->given.values = logged->values ? log + logged->values : NULL;
    for (size_t i = 0; model->links.count != 0 && logged->values && i < logged->given.count; i++)
        apply_settle(pass, component, log + logged->values + i * model->type->desc.size, site);
    return sizeof *logged;
}

/* Gives a creation's row its count and components. Returns the offset after them. */
CDR_INLINE size_t apply_row_head(cadre_row *row, const cdr_command *command,
    const unsigned char *log, size_t at)
{
    row->count = command->count;
    at += row->count * sizeof(size_t);
    if (command->key == 0)
        return at;
    row->components = (const cadre_component *)(const void *)(log + at);
    return at + row->count * sizeof *row->components;
}

/* This and the three below take the offset after the command, and return that after its values. */
static size_t apply_skip(const cdr_store *store, const cdr_command *command,
    const unsigned char *log, size_t at)
{
    if (command->kind == CDR_COMMAND_SET || command->kind == CDR_COMMAND_EMIT) {
        const cdr_type *const type = command->kind == CDR_COMMAND_SET
                                         ? store->components[command->target].model->type
                                         : store->cells[command->target].model->type;
        return cdr_round_up(at, type->desc.alignment) + (size_t)command->count * type->desc.size;
    }
    if (command->kind != CDR_COMMAND_CREATE)
        return at;
    const cdr_table *const table = &store->tables[command->target];
    const size_t *const offsets = (const size_t *)(const void *)(log + at);
    cadre_row row = {0};
    at = apply_row_head(&row, command, log, at);
    for (uint32_t i = 0; i < row.count; i++) {
        if (offsets[i] != 0)
            at = offsets[i] + apply_entry_size(cdr_row_component(table, &row, i)->model);
    }
    return at;
}

static size_t apply_create(const apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_table *const table = &pass->store->tables[command->target];
    const size_t *const offsets = (const size_t *)(void *)(log + at);
    cadre_row row = {.values = pass->commands->row_values};
    at = apply_row_head(&row, command, log, at);
    for (uint32_t i = 0; i < row.count; i++) {
        pass->commands->row_values[i] = offsets[i] != 0 ? log + offsets[i] : NULL;
        if (offsets[i] != 0)
            at = offsets[i] + apply_row_value(pass, cdr_row_component(table, &row, i), log,
                                  offsets[i], command->site);
    }

    const uint32_t number = command->slot - CADRE_MAX_SLOTS - 1;
    cdr_provisional *const provisional = &pass->commands->provisional;
    if (CDR_UNLIKELY(number >= provisional->births.count)) { /* there was no memory for them */
        cdr_row_discard(table, &row, 1);
        return at;
    }
    const uint32_t slot = cdr_table_create(table, &row, cdr_failure_sink(pass->failure));
    provisional->births.items[number] = (struct cdr_birth){command->target, slot};
    if (slot == 0)
        cdr_failure_note(pass->failure, pass->failure->error.status, command->site);
    return at;
}

static size_t apply_set(const apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_component *const component = &pass->store->components[command->target];
    const cdr_type *const type = component->model->type;
    at = cdr_round_up(at, type->desc.alignment);
    void *const value = log + at;
    const uint32_t slot = apply_slot(pass, component->table, command);
    if (slot == 0 || (component->model->links.count != 0 &&
                         !apply_settle(pass, component, value, command->site))) {
        cdr_value_drop(type, value, 1);
    } else {
        cdr_failure_note(pass->failure,
            cdr_component_set(component, command->key, slot, value,
                cdr_failure_sink(pass->failure)),
            command->site);
    }
    return at + type->desc.size;
}

static size_t apply_emit(const apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    cdr_cell *const queue = &pass->store->cells[command->target];
    const cdr_cell_model *const model = queue->model;
    const size_t size = model->type->desc.size;
    at = cdr_round_up(at, model->type->desc.alignment);
    const size_t end = at + command->count * size;
    if (model->links.count == 0 &&
        cdr_cell_reserve(queue, &pass->store->allocator, (uint64_t)queue->count + command->count)) {
        memcpy(cdr_cell_at(queue, queue->count), log + at, end - at);
        queue->count += command->count;
        return end;
    }
    for (; at < end; at += size) {
        if (!cdr_provisional_settle(&pass->commands->provisional, &model->links, log + at))
            (void)CDR_FAILURE(pass->failure, command->site, CADRE_ERROR_REFERENCE,
                "event %s refers to " APPLY_NOT_CREATED, model->name);
        cdr_failure_note(pass->failure,
            cdr_cell_emit(pass->store, queue, log + at, cdr_failure_sink(pass->failure)),
            command->site);
    }
    return end;
}

static void apply_delete(const apply_pass *pass, const cdr_command *command)
{
    cdr_table *const table = &pass->store->tables[command->target];
    const uint32_t slot = apply_slot(pass, table, command);
    if (slot != 0)
        cdr_table_delete(table, slot);
}

/* Whether adding the component would show its initializer a row that is not yet checked. */
static bool apply_reads_open_row(const cdr_component *component, uint32_t key, uint32_t slot)
{
    const cdr_initializer *const initializer = component->model->initializer;
    for (uint32_t i = 1; i < initializer->desc->term_count; i++) {
        const cdr_column *const read =
            component->table->store->components[initializer->components[i]].column;
        if (read->before && cdr_column_has(read->before, slot) && cdr_column_has(read, slot))
            return !cdr_component_get(component, key, slot);
    }
    return false;
}

/* Makes the creations from offset `from` of the present span on, and checks the written rows. */
CDR_NOINLINE static void apply_create_ahead(apply_pass *pass, size_t from)
{
    for (const cdr_log_span *span = pass->span; span < pass->end; span++) {
        unsigned char *const log = span->lane->log.bytes;
        for (size_t at = span == pass->span ? from : span->begin; at < span->end;) {
            const cdr_command *const command = cdr_log_read(log, &at);
            at = command->kind == CDR_COMMAND_CREATE ? apply_create(pass, command, log, at)
                                                     : apply_skip(pass->store, command, log, at);
        }
    }
    pass->created = true;
    cdr_writes_check_rows(pass->writes, cdr_provisional_births(&pass->commands->provisional),
        pass->checked);
}

static void apply_presence(apply_pass *pass, const cdr_command *command, size_t at)
{
    cdr_component *const component = &pass->store->components[command->target];
    const uint32_t slot = apply_slot(pass, component->table, command);
    if (slot == 0)
        return;
    if (CDR_UNLIKELY(component->model->initializer) && command->kind == CDR_COMMAND_ADD &&
        !pass->created && apply_reads_open_row(component, command->key, slot))
        apply_create_ahead(pass, at);
    cadre_error *const sink = cdr_failure_sink(pass->failure);
    const cadre_status status = command->kind == CDR_COMMAND_ADD
                                    ? cdr_component_add(component, command->key, slot, sink)
                                    : cdr_component_remove(component, command->key, slot, sink);
    cdr_failure_note(pass->failure, status, command->site);
}

static void apply_span(apply_pass *pass)
{
    const cdr_log_span span = *pass->span;
    unsigned char *const log = span.lane->log.bytes;
    for (size_t at = span.begin; at < span.end;) {
        const cdr_command *const command = cdr_log_read(log, &at);
        switch ((cdr_command_kind)command->kind) {
        case CDR_COMMAND_CREATE:
            at = CDR_UNLIKELY(pass->created) ? apply_skip(pass->store, command, log, at)
                                             : apply_create(pass, command, log, at);
            break;
        case CDR_COMMAND_DELETE:
            apply_delete(pass, command);
            break;
        case CDR_COMMAND_SET:
            at = apply_set(pass, command, log, at);
            break;
        case CDR_COMMAND_ADD:
        case CDR_COMMAND_REMOVE:
            apply_presence(pass, command, at);
            break;
        case CDR_COMMAND_EMIT:
            at = apply_emit(pass, command, log, at);
            break;
        }
    }
}

void cdr_commands_apply(cdr_commands *commands, const cdr_lanes *lanes, uint32_t chunks,
    const cdr_writes *writes, cdr_failure *failure, cdr_failure *checked)
{
    /* A lane gets its chunks ascending, so where only one has a log, that is in order. */
    uint32_t used_lanes = 0;
    cdr_log_span only = {0};
    for (uint32_t i = 0; i < lanes->count; i++) {
        const cdr_lane *const lane = lanes->items[i];
        if (lane->log.used != 0) {
            used_lanes++;
            only = (cdr_log_span){lane, 0, lane->log.used};
        }
    }
    if (!cdr_provisional_close(&commands->provisional, &writes->store->allocator))
        (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_MEMORY,
            "out of memory while creating entities");
    const cdr_log_span *const spans = used_lanes == 1 ? &only : commands->spans.items;
    apply_pass pass = {writes->store, commands, writes, spans,
        spans + (used_lanes == 1 ? 1 : chunks), failure, checked, false};
    for (; pass.span < pass.end; pass.span++)
        apply_span(&pass);
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        lane->log.used = 0;
        lane->open_batch = CDR_NO_BATCH;
        lane->next_number = lane->end_number = 0;
    }
}
