/* Applying the lanes' logs in chunk order, which is the order of a serial run, or else body after
 * body in the order of their ids (bodies.h).
 *
 * A provisional reference is always issued before it is used, so one pass can rewrite each value
 * as it leaves the log. Every value is moved into the world or dropped, whatever fails.
 *
 * A row written in place may hold the reference of any creation in the log, though. Before an
 * initializer reads such a row, the remaining creations are made and the rows are rewritten.
 *
 * The usual creations wait in a brood. Plain commands about older entities may pass them, since
 * those cannot fail and neither sees the other; before any other command the brood is created. */
#include "system/commands.h"

#include "store/component.h"
#include "store/create.h"
#include "store/spawn.h"
#include "system/brood.h"
#include "types/value.h"

/* In place of the number, which no message may show. */
#define APPLY_NOT_CREATED "an entity that was not created"

/* What the latest plain command of one kind was about, for the next to find at once. */
typedef struct apply_aim {
    uint32_t what;  /* CDR_NONE if it is not to be trusted */
    uint32_t limit; /* no plain command is about a slot from here on */
    cdr_column *column;
    uint64_t *present;
    const uint64_t *gate;
    union {
        unsigned char *values;
        cdr_table *table; /* for deletions */
    } to;
    size_t size;
} apply_aim;

typedef struct apply_pass {
    cdr_store *store;
    cdr_commands *commands;
    const cdr_writes *writes;
    const cdr_log_span *span, *end; /* the one being applied, and past the last */
    cdr_failure *failure, *checked;
    bool created; /* every creation has been made */
    const uint64_t *clock;
    apply_aim *aims; /* by kind, up to CDR_COMMAND_PUT */
    cdr_brood *brood;
} apply_pass;

static void apply_forget_aims(const apply_pass *pass)
{
    for (int kind = 0; kind <= CDR_COMMAND_PUT; kind++)
        pass->aims[kind].what = CDR_NONE;
}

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

/* Readies the entry for the creation, and returns its size. */
static size_t apply_row_value(const apply_pass *pass, const cdr_component *component,
    unsigned char *log, size_t offset, const char *site)
{
    const cdr_component_model *const model = component->model;
    if (CDR_LIKELY(!model->isotope)) {
        if (model->links.count != 0)
            apply_settle(pass, component, log + offset, site);
        return cdr_log_entry_size(model);
    }
    cdr_logged_isotope *const logged = (cdr_logged_isotope *)(void *)(log + offset);
    logged->given.keys = logged->keys ? (const uint32_t *)(void *)(log + logged->keys) : NULL;
    logged->given.values = logged->values ? log + logged->values : NULL;
    for (size_t i = 0; model->links.count != 0 && logged->values && i < logged->given.count; i++)
        apply_settle(pass, component, log + logged->values + i * model->type->desc.size, site);
    return sizeof *logged;
}

/* Has a row give `*made` as its id, unless it gives one. Its values are the system's scratch. */
static void apply_give_id(const cdr_commands *commands, const cdr_table *table, cadre_row *row,
    const cadre_id *made)
{
    static const cadre_id none = 0;
    const void **const values = commands->row_values;
    const cdr_component_model *const id =
        &table->store->model->components[table->model->id_component];
    uint32_t at = row->components ? 0 : id->position;
    while (row->components && at < row->count && row->components[at].id != id->id)
        at++;
    if (row->components && at == row->count) {
        memcpy(commands->row_components, row->components, at * sizeof *row->components);
        commands->row_components[at] = (cadre_component){id->id, NULL};
        row->components = commands->row_components;
    }
    while (row->count <= at)
        values[row->count++] = NULL;
    if (!values[at] || memcmp(values[at], &none, sizeof none) == 0)
        values[at] = made;
}

/* Creates the entity of a row whose values have been settled. */
static void apply_birth(const apply_pass *pass, const cdr_command *command, cdr_table *table,
    cadre_row *row)
{
    cdr_provisional *const provisional = &pass->commands->provisional;
    if (CDR_UNLIKELY(command->slot >= provisional->births.count)) { /* there was no memory */
        cdr_row_discard(table, row, 1);
        return;
    }
    if (CDR_UNLIKELY(table->ids))
        apply_give_id(pass->commands, table, row, &provisional->ids[command->slot]);
    apply_forget_aims(pass); /* the table may grow */
    const uint32_t slot = cdr_table_create(table, row, cdr_failure_sink(pass->failure));
    provisional->births.items[command->slot] = (struct cdr_birth){table->model->index, slot};
    if (slot == 0)
        cdr_failure_note(pass->failure, pass->failure->error.status, command->site);
}

/* This, and each function below that gives a size_t, takes the offset after the command's head and
 * returns that after its values. */
CDR_NOINLINE static size_t apply_create(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    cdr_table *const table = &pass->store->tables[cdr_command_target(command)];
    const size_t *offsets;
    cadre_row row = {.values = pass->commands->row_values};
    at = cdr_log_row_head(&row, &offsets, log, at);
    for (uint32_t i = 0; i < row.count; i++) {
        pass->commands->row_values[i] = offsets[i] != 0 ? log + offsets[i] : NULL;
        if (offsets[i] != 0)
            at = offsets[i] + apply_row_value(pass, cdr_row_component(table, &row, i), log,
                                  offsets[i], command->site);
    }
    apply_birth(pass, command, table, &row);
    return at;
}

static size_t apply_row_alone(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    static const bool present = true;
    cdr_table *const table = &pass->store->tables[cdr_command_target(command)];
    const void **const values = pass->commands->row_values;
    cadre_row row = {values, table->model->declared_count, NULL};
    uint64_t given = cdr_log_read_given(log, &at);
    for (uint32_t i = 0; i < row.count; i++, given >>= 1) {
        const cdr_component *const component = &table->components[i];
        values[i] = given & 1 ? &present : NULL;
        if (!values[i] || !component->model->type)
            continue;
        values[i] = log + at;
        at += CADRE_IMPL_LOG_ROUND(apply_row_value(pass, component, log, at, command->site));
    }
    apply_birth(pass, command, table, &row);
    return at;
}

CDR_NOINLINE static size_t apply_spawn(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    const cdr_prefab *const prefab = *(const cdr_prefab *const *)(void *)(log + at);
    cdr_provisional *const provisional = &pass->commands->provisional;
    if (CDR_LIKELY(command->slot < provisional->births.count)) { /* else there was no memory */
        apply_forget_aims(pass);                                 /* the tables may grow */
        const cadre_id id = prefab->traits.ids ? provisional->ids[command->slot] : 0;
        const uint32_t slot = cdr_spawn(pass->store, prefab, id, cdr_failure_sink(pass->failure));
        provisional->births.items[command->slot] = (struct cdr_birth){prefab->archetype, slot};
        if (slot == 0)
            cdr_failure_note(pass->failure, pass->failure->error.status, command->site);
    }
    return at + sizeof(const cdr_prefab *);
}

/* Creates the rows that wait. A row holds no offset, so each may stand for a log of its own. */
CDR_NOINLINE static void apply_brood(const apply_pass *pass)
{
    cdr_brood *const brood = pass->brood;
    cdr_table *const table = &pass->store->tables[cdr_command_target(brood->records[0])];
    if (!cdr_brood_create(brood, table, &pass->commands->provisional)) {
        for (uint32_t i = 0; i < brood->count; i++)
            apply_row_alone(pass, brood->records[i], (unsigned char *)brood->records[i],
                CADRE_IMPL_LOG_HEAD);
    }
    brood->count = 0;
}

CDR_INLINE void apply_catch_up(const apply_pass *pass)
{
    if (pass->brood->count != 0)
        apply_brood(pass);
}

/* Starts a brood of rows like this one. */
CDR_NOINLINE static void apply_begin_brood(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    apply_catch_up(pass);
    pass->brood->what = command->what;
    pass->brood->size = cdr_log_skip(pass->store, command, log, at) - at;
    pass->brood->given = cdr_log_read_given(log, &at);
}

/* Makes the brood one of rows like this one, and returns whether they may wait in it. */
CDR_INLINE bool apply_joins_brood(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    size_t values = at;
    if (command->what != pass->brood->what ||
        cdr_log_read_given(log, &values) != pass->brood->given)
        apply_begin_brood(pass, command, log, at);
    return CDR_LIKELY(cdr_brood_may_wait(&pass->store->tables[cdr_command_target(command)]));
}

CDR_INLINE void apply_set_value(const apply_pass *pass, const cdr_command *command, uint32_t key,
    void *value)
{
    cdr_component *const component = &pass->store->components[cdr_command_target(command)];
    const uint32_t slot = apply_slot(pass, component->table, command);
    if (slot == 0 || (component->model->links.count != 0 &&
                         !apply_settle(pass, component, value, command->site))) {
        cdr_value_drop(component->model->type, value, 1);
    } else {
        cdr_failure_note(pass->failure,
            cdr_component_set(component, key, slot, value, cdr_failure_sink(pass->failure)),
            command->site);
    }
}

CDR_INLINE size_t apply_set(const apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    const cadre_type *const type =
        &pass->store->components[cdr_command_target(command)].model->type->desc;
    const uint32_t key = cdr_log_read_key(log, &at);
    at = cdr_round_up(at, type->alignment);
    apply_set_value(pass, command, key, log + at);
    return at + type->size;
}

/* Whether every reference of `count` events is live or null. It says no to some that are.
 * cdr_references_suspects makes the same test, but its walk over a mask of rows slows emitting. */
static bool apply_events_are_sound(const cdr_store *store, const cdr_links *links,
    const unsigned char *events, size_t size, size_t count)
{
    for (uint32_t which = 0; which < links->count; which++) {
        const cdr_link *const link = &links->items[which];
        if (!cdr_link_is_direct(link))
            return links->pairs && cdr_pairs_are_sound(store, links, events, size, count);
        const cdr_table *const target = &store->tables[link->target];
        const uint64_t *const live = target->live->head.present;
        const uint32_t end = target->end;
        for (size_t i = 0; i < count; i++) {
            const uint32_t slot = cdr_link_read(link, events + i * size);
            if (CDR_UNLIKELY(slot >= end || !(cdr_bits_test(live, slot) | (slot == 0))))
                return false;
        }
    }
    return true;
}

/* Events move a few KiB at a time: the copy then finds in the cache what the check has read, and a
 * provisional reference slows only its neighbours. */
#define APPLY_EVENT_BYTES 4096U

/* Queues the events of a record that lie from `at` up to `end`. */
CDR_NOINLINE static void apply_events(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at, size_t end)
{
    cdr_store *const store = pass->store;
    cdr_cell *const queue = &store->cells[cdr_command_target(command)];
    const cdr_cell_model *const model = queue->model;
    const size_t size = model->type->desc.size;
    at = cdr_round_up(at, model->type->desc.alignment);
    size_t left = end - at == size ? 1 : (end - at) / size;
    const size_t step = left == 1 || model->links.count == 0 ? left : APPLY_EVENT_BYTES / size + 1;
    while (left != 0) {
        /* The event that finds the queue full goes alone, and makes it grow. */
        const size_t room = queue->capacity - queue->count;
        size_t count = room == 0 ? 1 : CDR_MIN(CDR_MIN(left, step), room);
        left -= count;
        if (room != 0 && apply_events_are_sound(store, &model->links, log + at, size, count)) {
            cdr_move(cdr_cell_at(queue, queue->count), log + at, count * size);
            queue->count += (uint32_t)count;
            at += count * size;
            continue;
        }
        for (; count != 0; count--, at += size) {
            if (!cdr_provisional_settle(&pass->commands->provisional, &model->links, log + at))
                (void)CDR_FAILURE(pass->failure, command->site, CADRE_ERROR_REFERENCE,
                    "event %s refers to " APPLY_NOT_CREATED, model->name);
            cdr_failure_note(pass->failure,
                cdr_cell_emit(store, queue, log + at, cdr_failure_sink(pass->failure)),
                command->site);
        }
    }
}

/* The record may go on into other bodies' spans. */
CDR_INLINE size_t apply_emit(const apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    const size_t end = CDR_MIN(*cdr_log_size_at(log, at), pass->span->end);
    apply_events(pass, command, log, at + sizeof end, end);
    return end;
}

/* Queues the events with which a body lengthened an earlier one's record, and gives their end. */
CDR_INLINE size_t apply_joined_events(const apply_pass *pass, unsigned char *log)
{
    const cdr_log_span *const span = pass->span;
    const size_t end = CDR_MIN(cdr_span_first_record(span), span->end);
    if (end != span->begin) {
        size_t head = span->batch - CADRE_IMPL_LOG_HEAD;
        apply_catch_up(pass);
        apply_events(pass, cdr_log_read(log, &head), log, span->begin, end);
    }
    return end;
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

/* Adds one row to the brood, if it may wait. */
static size_t apply_row_ahead(const apply_pass *pass, const cdr_command *command,
    unsigned char *log, size_t at)
{
    cdr_brood *const brood = pass->brood;
    if (!apply_joins_brood(pass, command, log, at))
        return apply_row_alone(pass, command, log, at);
    brood->records[brood->count++] = command;
    if (brood->count == CDR_BROOD_ROWS)
        apply_brood(pass);
    return at + brood->size;
}

/* Makes the creations from offset `from` of the present span on, and checks the written rows.
 * Returns whether all else there is a deletion. */
CDR_NOINLINE static bool apply_create_ahead(apply_pass *pass, size_t from)
{
    bool only_deletes = true;
    for (const cdr_log_span *span = pass->span; span < pass->end; span++) {
        unsigned char *const log = span->lane->log.bytes;
        for (size_t at = span == pass->span ? from : cdr_span_first_record(span); at < span->end;) {
            const cdr_command *const command = cdr_log_read(log, &at);
            const cdr_command_kind kind = cdr_command_kind_of(command);
            if (kind == CDR_COMMAND_ROW) {
                at = apply_row_ahead(pass, command, log, at);
            } else if (cdr_command_creates(command)) {
                apply_catch_up(pass);
                at = (kind == CDR_COMMAND_SPAWN ? apply_spawn : apply_create)(pass, command, log,
                    at);
            } else if (kind != CDR_COMMAND_DELETE) {
                only_deletes = false;
                at = cdr_log_skip(pass->store, command, log, at);
            }
        }
    }
    apply_catch_up(pass);
    pass->created = true;
    cdr_writes_check_rows(pass->writes, cdr_provisional_births(&pass->commands->provisional),
        pass->checked);
    return only_deletes;
}

/* The record ends at `at`. */
CDR_NOINLINE static void apply_presence(apply_pass *pass, const cdr_command *command, uint32_t key,
    bool adds, size_t at)
{
    cdr_component *const component = &pass->store->components[cdr_command_target(command)];
    const uint32_t slot = apply_slot(pass, component->table, command);
    if (slot == 0)
        return;
    if (CDR_UNLIKELY(component->model->initializer) && adds && !pass->created &&
        apply_reads_open_row(component, key, slot))
        (void)apply_create_ahead(pass, at);
    cadre_error *const sink = cdr_failure_sink(pass->failure);
    const cadre_status status = adds ? cdr_component_add(component, key, slot, sink)
                                     : cdr_component_remove(component, key, slot, sink);
    cdr_failure_note(pass->failure, status, command->site);
}

/* Any command, by the general way. */
CDR_INLINE size_t apply_any(apply_pass *pass, const cdr_command *command, unsigned char *log,
    size_t at)
{
    apply_catch_up(pass);
    const cdr_command_kind kind = cdr_command_kind_of(command);
    const uint32_t target = cdr_command_target(command);
    switch (kind) {
    case CDR_COMMAND_DELETE: {
        cdr_table *const table = &pass->store->tables[target];
        const uint32_t slot = apply_slot(pass, table, command);
        if (slot != 0)
            cdr_table_delete(table, slot);
        return at;
    }
    case CDR_COMMAND_ADD:
    case CDR_COMMAND_REMOVE:
        apply_presence(pass, command, 0, kind == CDR_COMMAND_ADD, at);
        return at;
    case CDR_COMMAND_ADD_KEY:
    case CDR_COMMAND_REMOVE_KEY: {
        const uint32_t key = cdr_log_read_key(log, &at);
        apply_presence(pass, command, key, kind == CDR_COMMAND_ADD_KEY, at);
        return at;
    }
    case CDR_COMMAND_PUT:
        apply_set_value(pass, command, 0, log + at);
        return at + pass->store->components[target].column->shape.size;
    case CDR_COMMAND_SET:
        return apply_set(pass, command, log, at);
    case CDR_COMMAND_EMIT:
        return apply_emit(pass, command, log, at);
    case CDR_COMMAND_SPAWN:
        if (!pass->created)
            return apply_spawn(pass, command, log, at);
        break;
    case CDR_COMMAND_CREATE:
    case CDR_COMMAND_ROW:
        if (!pass->created)
            return (kind == CDR_COMMAND_ROW ? apply_row_alone : apply_create)(pass, command, log,
                at);
    }
    return cdr_log_skip(pass->store, command, log, at);
}

/* Below the limit there is no provisional reference, and nothing to drop, check or initialize. The
 * slot was live when the command was issued, and none has been freed since. */
CDR_INLINE bool apply_is_plain(const apply_pass *pass, apply_aim *aim, const cdr_command *command,
    bool deletes)
{
    if (CDR_UNLIKELY(command->what != aim->what)) {
        const uint32_t target = cdr_command_target(command);
        cdr_table *const table = deletes ? &pass->store->tables[target] : NULL;
        cdr_column *const column =
            deletes ? table->deleting : pass->store->components[target].column;
        const cadre_impl_column *const head = &column->head;
        *aim = (apply_aim){command->what, deletes ? head->readable : head->writable, column,
            head->present, head->gate, {head->values}, column->shape.size};
        if (deletes)
            aim->to.table = table;
    }
    return CDR_LIKELY(command->slot < aim->limit);
}

/* Whether the slot's block has all the stamps that a change would give it. */
CDR_INLINE bool apply_is_stamped(const apply_pass *pass, const apply_aim *aim, uint32_t slot)
{
    return aim->gate[slot >> CDR_BLOCK_SHIFT] == cdr_clock_now(pass->clock);
}

/* Returns whether that changed the row's presence. */
CDR_INLINE bool apply_flip(const apply_pass *pass, const apply_aim *aim, uint32_t slot,
    bool present)
{
    if (cdr_bits_test(aim->present, slot) == present)
        return false;
    aim->present[slot / 64] ^= cdr_bit(slot);
    if (CDR_UNLIKELY(!apply_is_stamped(pass, aim, slot)))
        cdr_column_stamp_presence(aim->column, slot);
    return true;
}

/* Takes the row whose head is at `at`, and goes on while records are like it or delete an entity of
 * the table that was last deleted from, as when entities are replaced. That keeps all it needs in
 * registers. */
CDR_INLINE size_t apply_rows(const apply_pass *pass, unsigned char *log, size_t at, size_t end)
{
    cdr_brood *const brood = pass->brood;
    const apply_aim aim = pass->aims[CDR_COMMAND_DELETE];
    const uint64_t given = brood->given, now = cdr_clock_now(pass->clock);
    const uint32_t what = brood->what;
    const size_t stride = CADRE_IMPL_LOG_HEAD + brood->size;
    uint32_t count = brood->count, deleted = 0;
    while (at < end && count < CDR_BROOD_ROWS) {
        const cdr_command *const command = (const cdr_command *)(const void *)(log + at);
        const uint32_t slot = command->slot;
        size_t values = at + CADRE_IMPL_LOG_HEAD;
        if (command->what == what && cdr_log_read_given(log, &values) == given) {
            brood->records[count++] = command;
            at += stride;
        } else if (command->what == aim.what && slot < aim.limit &&
                   aim.gate[slot >> CDR_BLOCK_SHIFT] == now) {
            deleted += !cdr_bits_test(aim.present, slot);
            cdr_bits_set(aim.present, slot);
            at += CADRE_IMPL_LOG_HEAD;
        } else {
            break;
        }
    }
    if (deleted != 0)
        aim.to.table->deleting_count += deleted;
    brood->count = count;
    if (count == CDR_BROOD_ROWS)
        apply_brood(pass);
    return at;
}

static void apply_span(apply_pass *pass)
{
    unsigned char *const log = pass->span->lane->log.bytes;
    apply_aim *const deleting = &pass->aims[CDR_COMMAND_DELETE];
    apply_aim *const adding = &pass->aims[CDR_COMMAND_ADD];
    apply_aim *const removing = &pass->aims[CDR_COMMAND_REMOVE];
    apply_aim *const putting = &pass->aims[CDR_COMMAND_PUT];
    for (size_t at = apply_joined_events(pass, log), end = pass->span->end; at < end;) {
        const cdr_command *const command = cdr_log_read(log, &at);
        const cdr_command_kind kind = cdr_command_kind_of(command);
        const uint32_t slot = command->slot;
        if (kind == CDR_COMMAND_DELETE && apply_is_plain(pass, deleting, command, true)) {
            if (apply_flip(pass, deleting, slot, true))
                deleting->to.table->deleting_count++;
        } else if (kind == CDR_COMMAND_ROW && !pass->created) {
            if (apply_joins_brood(pass, command, log, at))
                at = apply_rows(pass, log, at - CADRE_IMPL_LOG_HEAD, end);
            else
                at = apply_row_alone(pass, command, log, at);
        } else if (kind == CDR_COMMAND_PUT && apply_is_plain(pass, putting, command, false)) {
            const size_t size = putting->size;
            if (!apply_flip(pass, putting, slot, true) && !apply_is_stamped(pass, putting, slot))
                cdr_column_stamp_row(putting->column, slot);
            cdr_move(putting->to.values + slot * size, log + at, size);
            at += size;
        } else if (kind == CDR_COMMAND_REMOVE && apply_is_plain(pass, removing, command, false)) {
            apply_flip(pass, removing, slot, false);
        } else if (kind == CDR_COMMAND_ADD && apply_is_plain(pass, adding, command, false)) {
            if (apply_flip(pass, adding, slot, true) && adding->size != 0)
                memset(adding->to.values + slot * adding->size, 0, adding->size);
        } else {
            at = apply_any(pass, command, log, at);
        }
    }
}

/* How many spans ahead the log is fetched. In the order of ids, each is a jump. */
#define APPLY_AHEAD 8

/* Hands the creations their ids, and points the pass at the bodies in the order of theirs. */
CDR_NOINLINE static void apply_by_body(apply_pass *pass, const cdr_lanes *lanes)
{
    cdr_bodies *const bodies = pass->commands->bodies;
    cdr_provisional *const provisional = &pass->commands->provisional;
    if (!cdr_bodies_hand_ids(bodies, lanes, provisional))
        (void)CDR_FAILURE(pass->failure, NULL, CADRE_ERROR_MEMORY,
            "out of memory while making ids");
    if (!bodies->ordered)
        return;
    /* No order of deletions differs from another. */
    if (bodies->creates_first && provisional->births.count != 0 &&
        apply_create_ahead(pass, pass->span->begin))
        return;
    if (!cdr_bodies_order(bodies, lanes, pass->span, (uint32_t)(pass->end - pass->span)))
        (void)CDR_FAILURE(pass->failure, NULL, CADRE_ERROR_MEMORY,
            "out of memory while ordering commands and events by id");
    if (bodies->spans.count == 0)
        return;
    pass->span = bodies->spans.items;
    pass->end = pass->span + bodies->spans.count;
}

void cdr_commands_apply(cdr_commands *commands, const cdr_lanes *lanes, uint32_t chunks,
    const cdr_writes *writes, cdr_failure *failure, cdr_failure *checked)
{
    /* A lane gets its chunks ascending, so where only one has a log, that is in order. */
    uint32_t used_lanes = 0;
    cdr_log_span only = {0};
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        if (CDR_UNLIKELY(commands->bodies))
            cdr_body_end(lane); /* of a system that runs once, or was cut short */
        cdr_lane_end_batch(lane);
        if (lane->log.used != 0) {
            used_lanes++;
            only = (cdr_log_span){lane, 0, lane->log.used, 0};
        }
    }
    if (!cdr_provisional_close(&commands->provisional, lanes, &writes->store->allocator))
        (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_MEMORY,
            "out of memory while creating entities");
    const cdr_log_span *const spans = used_lanes == 1 ? &only : commands->spans.items;
    apply_aim aims[CDR_COMMAND_PUT + 1];
    aims[CDR_COMMAND_DELETE] = (apply_aim){0}; /* apply_rows copies it, trusted or not */
    cdr_brood brood;
    brood.what = CDR_NONE;
    brood.count = 0;
    brood.given = 0;
    apply_pass pass = {writes->store, commands, writes, spans,
        spans + (used_lanes == 1 ? 1 : chunks), failure, checked, false, &writes->store->clock,
        aims, &brood};
    apply_forget_aims(&pass);
    if (CDR_UNLIKELY(commands->bodies))
        apply_by_body(&pass, lanes);
    for (; pass.span < pass.end; pass.span++) {
        if (pass.end - pass.span > APPLY_AHEAD && pass.span[APPLY_AHEAD].begin != 0)
            CDR_PREFETCH(pass.span[APPLY_AHEAD].lane->log.bytes + pass.span[APPLY_AHEAD].begin);
        apply_span(&pass);
    }
    apply_catch_up(&pass);
    if (CDR_UNLIKELY(commands->bodies))
        cdr_bodies_reset(commands->bodies, lanes);
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        cdr_slack_note(&lane->slack, lane->log.used);
        lane->log.used = 0;
    }
}
