#include "system/log.h"

#include "store/create.h"
#include "store/prefab.h"

static size_t log_skip_create(const cdr_table *table, const unsigned char *log, size_t at)
{
    const size_t *offsets;
    cadre_row row = {0};
    at = cdr_log_row_head(&row, &offsets, log, at);
    for (uint32_t i = 0; i < row.count; i++) {
        if (offsets[i] != 0)
            at = offsets[i] + cdr_log_entry_size(cdr_row_component(table, &row, i)->model);
    }
    return at;
}

size_t cdr_log_skip(const cdr_store *store, const cdr_command *command, unsigned char *log,
    size_t at)
{
    const uint32_t target = cdr_command_target(command);
    const cadre_type *type;
    switch (cdr_command_kind_of(command)) {
    case CDR_COMMAND_DELETE:
    case CDR_COMMAND_ADD:
    case CDR_COMMAND_REMOVE:
        break;
    case CDR_COMMAND_PUT:
        return at + store->components[target].column->shape.size;
    case CDR_COMMAND_ROW:
        for (uint64_t given = cdr_log_read_given(log, &at); given != 0; given &= given - 1)
            at += CADRE_IMPL_LOG_ROUND(store->tables[target]
                                           .components[cdr_lowest_bit(given)]
                                           .column->shape.size);
        break;
    case CDR_COMMAND_CREATE:
        return log_skip_create(&store->tables[target], log, at);
    case CDR_COMMAND_ADD_KEY:
    case CDR_COMMAND_REMOVE_KEY:
        return at + CDR_LOGGED_KEY_BYTES;
    case CDR_COMMAND_SET:
        type = &store->components[target].model->type->desc;
        return cdr_round_up(at + CDR_LOGGED_KEY_BYTES, type->alignment) + type->size;
    case CDR_COMMAND_SPAWN:
        return at + sizeof(const cdr_prefab *);
    case CDR_COMMAND_EMIT:
        return *cdr_log_size_at(log, at);
    }
    return at;
}

static const unsigned char *log_find_id(const cdr_table *table, const cdr_command *command,
    const unsigned char *log, size_t at)
{
    if (cdr_command_kind_of(command) == CDR_COMMAND_ROW) {
        for (uint64_t given = cdr_log_read_given(log, &at); given != 0; given &= given - 1) {
            const cdr_column *const column = table->components[cdr_lowest_bit(given)].column;
            if (column == table->ids)
                return log + at;
            at += CADRE_IMPL_LOG_ROUND(column->shape.size);
        }
    } else if (cdr_command_kind_of(command) == CDR_COMMAND_CREATE) {
        const size_t *offsets;
        cadre_row row = {0};
        (void)cdr_log_row_head(&row, &offsets, log, at);
        for (uint32_t i = 0; i < row.count; i++) {
            if (offsets[i] != 0 && cdr_row_component(table, &row, i)->column == table->ids)
                return log + offsets[i];
        }
    }
    return NULL;
}

cadre_id cdr_log_given_id(const cdr_table *table, const cdr_command *command,
    const unsigned char *log, size_t at)
{
    const unsigned char *const place = log_find_id(table, command, log, at);
    cadre_id id = 0;
    if (place)
        memcpy(&id, place, sizeof id);
    return id;
}
