/* Issuing commands and events: each is checked as far as it can be, then written to its lane's
 * log. typed/defer.h does the usual ones in line. */
#include "system/commands.h"

#include "store/create.h"
#include "store/prefab.h"
#include "store/table.h"
#include "system/log.h"
#include "types/value.h"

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
    const cdr_store *const store = lane->store;
    const uint32_t index = cdr_archetype_index(store->model, archetype.id);
    if (CDR_LIKELY(index != CDR_NONE))
        return &store->tables[index];
    commands_refuse_handle(lane, "archetype", archetype.id, archetype.site);
    return NULL;
}

CDR_INLINE cdr_component *commands_component(cdr_lane *lane, cadre_component component)
{
    const cdr_store *const store = lane->store;
    const uint32_t index = cdr_visible_component_index(store->model, component.id);
    if (CDR_LIKELY(index != CDR_NONE))
        return &store->components[index];
    commands_refuse_handle(lane, "component", component.id, component.site);
    return NULL;
}

CDR_INLINE cadre_status commands_check_declared(cdr_lane *lane, const cdr_table *table,
    const char *site)
{
    const bool *const declared = lane->commands->declared;
    if (CDR_LIKELY(declared && declared[table->model->index]))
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

cadre_status cadre_defer_delete(const cadre_chunk *chunk, cadre_archetype archetype, uint32_t slot)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_table *const table = commands_table(lane, archetype);
    if (!table)
        return CADRE_ERROR_ARGUMENT;
    CDR_TRY(commands_check_entity(lane, table, slot, "delete", archetype.site));
    return cdr_log_command(lane, CDR_COMMAND_DELETE, table->model->index, slot, archetype.site, 0)
               ? CADRE_OK
               : commands_no_memory(lane, lane->log.used, archetype.site);
}

CDR_INLINE bool commands_log_keyed(cdr_lane *lane, cdr_command_kind kind,
    const cdr_component *target, uint32_t key, uint32_t slot, const char *site)
{
    uint32_t *const place =
        cdr_log_command(lane, kind, target->model->index, slot, site, CDR_LOGGED_KEY_BYTES);
    if (place)
        *place = key;
    return place != NULL;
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
    const cdr_command_kind keyed =
        kind == CDR_COMMAND_ADD ? CDR_COMMAND_ADD_KEY : CDR_COMMAND_REMOVE_KEY;
    const bool logged =
        target->column
            ? cdr_log_command(lane, kind, target->model->index, slot, component.site, 0) != NULL
            : commands_log_keyed(lane, keyed, target, key, slot, component.site);
    return logged ? CADRE_OK : commands_no_memory(lane, lane->log.used, component.site);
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

CDR_INLINE bool commands_log_set(cdr_lane *lane, const cdr_component *target, uint32_t key,
    uint32_t slot, const void *value, const char *site)
{
    const cdr_type *const type = target->model->type;
    if (!target->column || type->desc.alignment > CADRE_IMPL_LOG_UNIT)
        return commands_log_keyed(lane, CDR_COMMAND_SET, target, key, slot, site) &&
               cdr_log_value(lane, type, value);
    void *const place =
        cdr_log_command(lane, CDR_COMMAND_PUT, target->model->index, slot, site, type->desc.size);
    if (place)
        cdr_move(place, value, type->desc.size);
    return place != NULL;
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
    cadre_status status =
        commands_check_entity(lane, target->table, slot, "change", component.site);
    if (status == CADRE_OK && !commands_log_set(lane, target, key, slot, value, component.site))
        status = commands_no_memory(lane, start, component.site);
    if (status != CADRE_OK)
        cdr_value_discard(type, value, 1);
    return status;
}

/* Returns the offset of the bytes, or 0. */
CDR_INLINE size_t commands_log_bytes(cdr_lane *lane, const void *bytes, size_t size,
    size_t alignment)
{
    void *const place = cdr_buffer_take(&lane->log, &lane->store->allocator, size, alignment);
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
    return commands_log_bytes(lane, &logged, sizeof logged, CADRE_IMPL_LOG_UNIT);
}

static bool commands_log_row(cdr_lane *lane, const cdr_table *table, const cadre_row *row,
    const char *site)
{
    cdr_buffer *const log = &lane->log;
    cdr_logged_row *const logged = cdr_log_command(lane, CDR_COMMAND_CREATE, table->model->index,
        lane->issuer.next_number, site, sizeof *logged + row->count * sizeof(size_t));
    if (!logged)
        return false;
    *logged = (cdr_logged_row){row->count, row->components != NULL};
    if (row->count == 0)
        return true;
    const size_t offsets = log->used - row->count * sizeof(size_t);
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

static cadre_status commands_create(cdr_lane *lane, const cdr_table *table, const cadre_row *row,
    const char *site)
{
    CDR_TRY(commands_check_declared(lane, table, site));
    if (lane->issuer.next_number == lane->issuer.end_number)
        CDR_TRY(cdr_provisional_take(&lane->commands->provisional, lane, site));
    const size_t start = lane->log.used;
    return commands_log_row(lane, table, row, site) ? CADRE_OK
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
    return CADRE_MAX_SLOTS + 1 + lane->issuer.next_number++;
}

CDR_COLD static void commands_refuse_prefab(cdr_lane *lane, cadre_archetype archetype,
    const cadre_prefab *name)
{
    const char *const wanted = cdr_handle_name(lane->store->model, archetype);
    if (!wanted) {
        commands_refuse_handle(lane, "archetype", archetype.id, archetype.site);
        return;
    }
    const cadre_status status =
        cdr_prefabs_refuse(lane->store, name, wanted, cdr_failure_sink(&lane->failure));
    cdr_failure_note(&lane->failure, status, archetype.site);
}

static inline cadre_status commands_spawn(cdr_lane *lane, const cdr_prefab *prefab,
    const char *site)
{
    const bool *const declared = lane->commands->declared;
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        const uint32_t archetype = prefab->groups[i].archetype;
        if (CDR_UNLIKELY(!declared || !declared[archetype]))
            return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
                "it declares no commands for %s, which the prefab '%s' has; declare CADRE_SPAWNS",
                lane->store->model->archetypes[archetype].name, prefab->name.name);
    }
    if (lane->issuer.next_number == lane->issuer.end_number)
        CDR_TRY(cdr_provisional_take(&lane->commands->provisional, lane, site));
    const cdr_prefab **const place = cdr_log_command(lane, CDR_COMMAND_SPAWN, prefab->archetype,
        lane->issuer.next_number, site, sizeof(const cdr_prefab *));
    if (!place)
        return commands_no_memory(lane, lane->log.used, site);
    *place = prefab;
    return CADRE_OK;
}

cadre_family_ref cadre_defer_spawn(const cadre_chunk *chunk, cadre_archetype archetype,
    const cadre_prefab *prefab)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_prefab *const found = cdr_prefabs_find(lane->store, prefab);
    const uint32_t member = cdr_prefab_member_in(lane->store->model, found, archetype);
    if (CDR_UNLIKELY(member == CDR_NONE))
        commands_refuse_prefab(lane, archetype, prefab);
    else if (CDR_LIKELY(commands_spawn(lane, found, archetype.site) == CADRE_OK))
        return (cadre_family_ref){CADRE_MAX_SLOTS + 1 + lane->issuer.next_number++, member};
    return (cadre_family_ref){0, 0};
}

static bool commands_log_event(cdr_lane *lane, uint32_t term, uint32_t queue, const cdr_type *type,
    const void *event, const char *site)
{
    cdr_buffer *const log = &lane->log;
    cadre_impl_issuer *const issuer = &lane->issuer;
    const size_t start = log->used;
    const bool joins =
        issuer->batch_term == term && issuer->batch_site == site && issuer->batch_end == start;
    if (!joins) {
        cdr_lane_end_batch(lane);
        if (!cdr_log_command(lane, CDR_COMMAND_EMIT, queue, 0, site, sizeof(size_t)))
            return false;
        lane->batch_head = log->used - sizeof(size_t);
    }
    if (!cdr_log_value(lane, type, event)) {
        log->used = start;
        return false;
    }
    issuer->batch_term = term;
    issuer->batch_site = site;
    issuer->batch_end = log->used;
    return true;
}

cadre_status cadre_defer_emit(const cadre_chunk *chunk, uint32_t term, const void *event,
    const char *site)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_system_model *const system = lane->commands->system;
    if (term >= system->desc->term_count || system->terms[term].kind->binding != CDR_BIND_EMITTER)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "term %lu does not declare an event to emit", (unsigned long)term);
    const uint32_t queue = system->terms[term].cell;
    const cdr_cell_model *const model = lane->store->cells[queue].model;
    if (!event)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "cannot emit %s without a value", model->name);
    if (CDR_LIKELY(commands_log_event(lane, term, queue, model->type, event, site)))
        return CADRE_OK;
    cdr_value_discard(model->type, event, 1);
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_MEMORY,
        "out of memory while queueing event %s", model->name);
}
