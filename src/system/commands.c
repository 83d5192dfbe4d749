/* Issuing commands: each is checked as far as it can be, then written to its lane's log. */
#include "system/commands.h"

#include "store/create.h"
#include "types/value.h"

/* Lanes take provisional references this many at a time, so that they rarely meet. */
#define COMMANDS_NUMBER_BATCH 64U

/* Leaves room for every lane to overshoot by one batch. */
#define COMMANDS_MAX_NUMBERS (CADRE_MAX_SLOTS - 2 * CADRE_MAX_THREADS * COMMANDS_NUMBER_BATCH)

CDR_COLD static cadre_status commands_refuse_handle(cdr_lane *lane, const char *what, uint32_t id,
    const char *site)
{
    if (id == 0)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT, "a null %s handle", what);
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
        "%s handle %lu is not of this world", what, (unsigned long)id);
}

CDR_COLD static cadre_status commands_no_memory(cdr_lane *lane, size_t start, const char *site)
{
    lane->log.used = start;
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_MEMORY,
        "out of memory while queueing a command");
}

CDR_INLINE cdr_table *commands_table(cdr_lane *lane, cadre_archetype archetype)
{
    const cdr_store *const store = lane->runner->parts.store;
    if (CDR_LIKELY(archetype.id - 1 < store->model->archetype_count))
        return &store->tables[archetype.id - 1];
    commands_refuse_handle(lane, "archetype", archetype.id, archetype.site);
    return NULL;
}

CDR_INLINE cdr_component *commands_component(cdr_lane *lane, cadre_component component)
{
    const cdr_store *const store = lane->runner->parts.store;
    if (CDR_LIKELY(component.id - 1 < store->model->component_count &&
                   store->model->components[component.id - 1].role <= CDR_ROLE_DELETING))
        return &store->components[component.id - 1];
    commands_refuse_handle(lane, "component", component.id, component.site);
    return NULL;
}

CDR_INLINE cadre_status commands_check_declared(cdr_lane *lane, const cdr_table *table,
    const char *site)
{
    const bool *const commanded = lane->runner->commanded;
    if (CDR_LIKELY(commanded && commanded[table->model->index]))
        return CADRE_OK;
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT, "it declares no commands for %s",
        table->model->name);
}

/* A slot that is free now is refused now: later, one of the system's creations could have it. */
CDR_INLINE cadre_status commands_check_entity(cdr_lane *lane, const cdr_table *table, uint32_t slot,
    const char *action, const char *site)
{
    CDR_TRY(commands_check_declared(lane, table, site));
    if (CDR_LIKELY(cdr_table_live(table, slot)) || cdr_is_provisional(slot))
        return CADRE_OK;
    cdr_table_refuse(table, slot, action, cdr_failure_sink(&lane->failure));
    return cdr_failure_note(&lane->failure, CADRE_ERROR_REFERENCE, site);
}

CDR_INLINE cadre_status commands_log_plain(cdr_lane *lane, cdr_command command)
{
    return cdr_log_command(lane, command) ? CADRE_OK
                                          : commands_no_memory(lane, lane->log.used, command.site);
}

cadre_status cadre_defer_delete(const cadre_chunk *chunk, cadre_archetype archetype, uint32_t slot)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_table *const table = commands_table(lane, archetype);
    if (!table)
        return CADRE_ERROR_ARGUMENT;
    CDR_TRY(commands_check_entity(lane, table, slot, "delete", archetype.site));
    return commands_log_plain(lane,
        (cdr_command){archetype.site, archetype.id - 1, slot, 0, CDR_COMMAND_DELETE, 0});
}

/* `kind` is CDR_COMMAND_ADD or CDR_COMMAND_REMOVE. */
CDR_INLINE cadre_status commands_toggle(const cadre_chunk *chunk, cadre_component component,
    uint32_t key, uint32_t slot, cdr_command_kind kind)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_component *const target = commands_component(lane, component);
    if (!target)
        return CADRE_ERROR_ARGUMENT;
    CDR_TRY(commands_check_entity(lane, target->table, slot, "change", component.site));
    if (CDR_UNLIKELY(target->model->required || target->model->role != CDR_ROLE_USER))
        return CDR_FAILURE(&lane->failure, component.site, CADRE_ERROR_ARGUMENT,
            "%s.%s cannot be added or removed", target->table->model->name,
            target->model->desc.name);
    return commands_log_plain(lane,
        (cdr_command){component.site, component.id - 1, slot, key, (uint16_t)kind, 0});
}

cadre_status cadre_defer_add(const cadre_chunk *chunk, cadre_component component, uint32_t key,
    uint32_t slot)
{
    return commands_toggle(chunk, component, key, slot, CDR_COMMAND_ADD);
}

cadre_status cadre_defer_remove(const cadre_chunk *chunk, cadre_component component, uint32_t key,
    uint32_t slot)
{
    return commands_toggle(chunk, component, key, slot, CDR_COMMAND_REMOVE);
}

cadre_status cadre_defer_set(const cadre_chunk *chunk, cadre_component component, uint32_t key,
    uint32_t slot, const void *value)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_component *const target = commands_component(lane, component);
    if (!target)
        return CADRE_ERROR_ARGUMENT;
    const cdr_type *const type = target->model->type;
    if (!type)
        return commands_toggle(chunk, component, key, slot,
            !value || *(const bool *)value ? CDR_COMMAND_ADD : CDR_COMMAND_REMOVE);
    if (!value)
        return CDR_FAILURE(&lane->failure, component.site, CADRE_ERROR_ARGUMENT,
            "cannot set %s.%s without a value", target->table->model->name,
            target->model->desc.name);

    const size_t start = lane->log.used;
    const cdr_command command = {component.site, component.id - 1, slot, key, CDR_COMMAND_SET, 1};
    cadre_status status =
        commands_check_entity(lane, target->table, slot, "change", component.site);
    if (status == CADRE_OK &&
        (!cdr_log_command(lane, command) || !cdr_log_value(lane, type, value)))
        status = commands_no_memory(lane, start, component.site);
    if (status != CADRE_OK)
        cdr_value_discard(type, value, 1);
    return status;
}

/* Returns the offset of the bytes, or 0. */
CDR_INLINE size_t commands_log_bytes(cdr_lane *lane, const void *bytes, size_t size,
    size_t alignment)
{
    void *const place = cdr_buffer_take(&lane->log, lane->runner->allocator, size, alignment);
    if (!place)
        return 0;
    memcpy(place, bytes, size);
    return lane->log.used - size;
}

static size_t commands_log_isotope(cdr_lane *lane, const cdr_type *type,
    const cadre_isotope_values *given)
{
    cdr_logged_isotope logged = {.given = {.count = given->count}};
    /* A missing array stays missing, for the creation to refuse. */
    if (given->count != 0 && given->keys) {
        logged.keys = commands_log_bytes(lane, given->keys,
            cdr_bytes(given->count, sizeof(uint32_t)), sizeof(uint32_t));
        if (logged.keys == 0)
            return 0;
    }
    if (given->count != 0 && given->values) {
        logged.values = commands_log_bytes(lane, given->values,
            cdr_bytes(given->count, type->desc.size), type->desc.alignment);
        if (logged.values == 0)
            return 0;
    }
    return commands_log_bytes(lane, &logged, sizeof logged, CDR_COMMAND_ALIGNMENT);
}

static bool commands_log_row(cdr_lane *lane, const cdr_table *table, const cadre_row *row,
    cdr_command command)
{
    cdr_buffer *const log = &lane->log;
    if (!cdr_log_command(lane, command))
        return false;
    if (row->count == 0)
        return true;
    const size_t offsets = log->used;
    if (!cdr_buffer_take(log, lane->runner->allocator, row->count * sizeof(size_t), 1))
        return false;
    if (row->components &&
        !commands_log_bytes(lane, row->components, row->count * sizeof *row->components, 1))
        return false;

    for (uint32_t i = 0; i < row->count; i++) {
        const void *const value = row->values[i];
        size_t offset = 0;
        if (value) {
            const cdr_component_model *const model = cdr_row_component(table, row, i)->model;
            if (CDR_UNLIKELY(model->isotope))
                offset = commands_log_isotope(lane, model->type, value);
            else if (model->type)
                offset = cdr_log_value(lane, model->type, value);
            else
                offset = commands_log_bytes(lane, value, sizeof(bool), 1);
            if (offset == 0)
                return false;
        }
        memcpy(log->bytes + offsets + i * sizeof offset, &offset, sizeof offset);
    }
    return true;
}

static cadre_status commands_take_numbers(cdr_lane *lane, const char *site)
{
    uint32_t *const taken = &lane->runner->numbers_taken;
    if (cdr_atomic_load32(taken) >= COMMANDS_MAX_NUMBERS)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_LIMIT,
            "too many creations in one run of a system");
    lane->next_number = cdr_atomic_add32(taken, COMMANDS_NUMBER_BATCH);
    lane->end_number = lane->next_number + COMMANDS_NUMBER_BATCH;
    return CADRE_OK;
}

static cadre_status commands_create(cdr_lane *lane, const cdr_table *table, const cadre_row *row,
    const char *site)
{
    CDR_TRY(commands_check_declared(lane, table, site));
    if (lane->next_number == lane->end_number)
        CDR_TRY(commands_take_numbers(lane, site));
    const size_t start = lane->log.used;
    const cdr_command command = {site, table->model->index, CADRE_MAX_SLOTS + 1 + lane->next_number,
        row->components != NULL, CDR_COMMAND_CREATE, (uint16_t)row->count};
    return commands_log_row(lane, table, row, command) ? CADRE_OK
                                                       : commands_no_memory(lane, start, site);
}

uint32_t cadre_defer_create(const cadre_chunk *chunk, cadre_archetype archetype,
    const cadre_row *row)
{
    static const cadre_row empty = {0};
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_table *const table = commands_table(lane, archetype);
    if (!table)
        return 0;
    if (!row)
        row = &empty;
    const cadre_status checked = cdr_row_check(table, row, cdr_failure_sink(&lane->failure));
    if (cdr_failure_note(&lane->failure, checked, archetype.site) != CADRE_OK)
        return 0;
    if (commands_create(lane, table, row, archetype.site) != CADRE_OK) {
        cdr_row_discard(table, row, 1);
        return 0;
    }
    return CADRE_MAX_SLOTS + 1 + lane->next_number++;
}
