#include "system/sends.h"

#include "schema/via.h"
#include "store/table.h"
#include "system/commands.h"
#include "types/numbers.h"

/* The send to a block that gives it a page, which costs about what this many others do. */
#define SENDS_FOR_A_PAGE 4U

/* No larger value has pages. A column of such values is allocated in whole blocks. */
#define SENDS_LARGEST_PAGED 256U

/* Where one chunk's records start in a log. */
typedef struct sends_stretch {
    size_t start;
    uint32_t chunk;
} sends_stretch;

/* What one lane has sent to one column. Lanes share no cache line. */
typedef struct sends_outbox {
    _Alignas(CDR_CACHE_LINE) cdr_buffer log;
    cdr_component *component; /* NULL in a member that lacks it */
    bool alone;               /* no other term of the system reaches its values */
    bool in_place;
    bool lends;     /* its pages are the column's own blocks */
    uint32_t chunk; /* the latest that it began */
    uint32_t paged; /* slots below this may have a page */
    /* By block, and zero between runs but for `touched`, which lists those that have a count. */
    CDR_ARRAY(void *) pages;
    CDR_ARRAY(uint8_t) counts;
    cdr_slot_array touched;
    CDR_ARRAY(void *) pool; /* its private pages; the first `taken` are in use */
    uint32_t taken;
    CDR_ARRAY(sends_stretch) stretches; /* one in all, unless the order counts */
    uint32_t replayed;                  /* of those */
    cdr_slack slack;
} sends_outbox;

struct cdr_sender {
    const cadre_allocator *allocator;
    const cdr_type *type;
    const cadre_type *number; /* NULL unless the type is uniform */
    cadre_term_kind how;
    bool ordered; /* a sum of floats */
    uint32_t members, lanes;
    struct sends_lane **by_lane;
};

/* A term's argument is `ports`. */
typedef struct sends_lane {
    const cdr_sender *sender;
    sends_outbox *outboxes;
    cadre_impl_port ports[];
} sends_lane;

/* How many of the terms reach a component's values. An initializer may read any. */
static uint32_t sends_count_reaching(const cdr_model *model, const cdr_term_model *terms,
    uint32_t count, uint32_t component)
{
    uint32_t found = 0;
    for (const cdr_term_model *term = terms; term < terms + count; term++) {
        found += sends_count_reaching(model, term->terms, term->term_count, component);
        if (term->component == CDR_NONE || !((term->kind->reads | term->kind->writes) & CDR_VALUES))
            continue;
        found += term->component == component ||
                 (term->kind->serial && model->components[term->component].initializer);
    }
    return found;
}

cdr_sender *cdr_sender_create(const cdr_system_model *system, uint32_t position,
    const cdr_lanes *lanes, cdr_arena *arena)
{
    cdr_store *const store = lanes->items[0]->store;
    cdr_sender *const sender = CDR_ARENA_NEW(arena, cdr_sender, 1);
    sends_lane **const by_lane = CDR_ARENA_NEW(arena, sends_lane *, lanes->count);
    if (!sender || !by_lane)
        return NULL;
    const cdr_term_model *const term = &system->terms[position];
    const cdr_model *const model = store->model;
    const uint32_t sample =
        term->family != CDR_NONE ? model->shared[term->shared].sample : term->component;
    *sender = (cdr_sender){&store->allocator, model->components[sample].type,
        .how = term->desc->kind, .lanes = lanes->count, .by_lane = by_lane};
    sender->number = cdr_numbers_uniform(sender->type);
    sender->ordered = sender->how == CADRE_TERM_SUM_INTO && cdr_type_has_floats(sender->type);
    const cdr_term_model *const members = cdr_term_members(term, &sender->members);
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        const size_t size = sizeof(sends_lane) + sender->members * sizeof(cadre_impl_port);
        sends_lane *const own = by_lane[lane] =
            cdr_arena_allocate(arena, cdr_round_up(size, CDR_CACHE_LINE), CDR_CACHE_LINE);
        sends_outbox *const outboxes =
            cdr_arena_allocate(arena, sender->members * sizeof *outboxes, CDR_CACHE_LINE);
        if (!own || !outboxes)
            return NULL;
        own->sender = sender;
        own->outboxes = outboxes;
        lanes->items[lane]->args[position] = own->ports;
        for (uint32_t i = 0; i < sender->members; i++) {
            const uint32_t component = members[i].component;
            outboxes[i].log.alignment = CDR_CACHE_LINE;
            if (component == CDR_NONE)
                continue;
            outboxes[i].component = &store->components[component];
            outboxes[i].alone = lane != 0 ? by_lane[0]->outboxes[i].alone
                                          : sends_count_reaching(model, system->terms,
                                                system->desc->term_count, component) == 1;
        }
    }
    return sender;
}

static size_t sends_page_bytes(const cdr_sender *sender)
{
    return (size_t)sender->type->desc.size * CDR_BLOCK_SLOTS;
}

/* Pages only save time, so a run does without where memory is short. */
static bool sends_cover(const cdr_sender *sender, sends_outbox *outbox)
{
    const uint32_t blocks = outbox->component->column->capacity >> CDR_BLOCK_SHIFT;
    return sender->type->desc.size <= SENDS_LARGEST_PAGED &&
           CDR_EXTEND(sender->allocator, &outbox->pages, blocks) &&
           CDR_EXTEND(sender->allocator, &outbox->counts, blocks) &&
           CDR_RESERVE(sender->allocator, &outbox->touched, blocks);
}

/* Chooses the ways for one chunk. */
static cadre_impl_port sends_open(const cdr_sender *sender, sends_outbox *outbox, uint32_t chunk)
{
    const cdr_column *const column = outbox->component->column;
    const uint32_t rows = column->head.readable;
    if (chunk == 0)
        outbox->in_place = outbox->lends = outbox->alone && rows != 0;
    else if (sender->ordered && chunk != outbox->chunk + 1)
        outbox->in_place = false;
    outbox->chunk = chunk;
    cadre_impl_port port = {column->head.values, column->head.present, .log = &outbox->log};
    /* Another term may remove an optional value, which a send must then bring back. */
    const bool may_page =
        outbox->in_place || (!sender->ordered && (outbox->alone || column->shape.required));
    if (outbox->in_place && !outbox->component->watched)
        port.direct = rows;
    else if (may_page && rows != 0 && sends_cover(sender, outbox))
        port.paged = rows;
    port.pages = outbox->pages.items;
    return port;
}

/* Makes sure that the log's next record lies in a stretch. False without memory. */
static bool sends_mark(const cdr_sender *sender, sends_outbox *outbox)
{
    const uint32_t count = outbox->stretches.count;
    if (count != 0 &&
        (!sender->ordered || outbox->stretches.items[count - 1].chunk == outbox->chunk))
        return true;
    return CDR_PUSH(sender->allocator, &outbox->stretches,
        ((sends_stretch){outbox->log.used, outbox->chunk}));
}

static sends_lane *sends_lane_at(void *ports)
{
    return (sends_lane *)(void *)((char *)ports - offsetof(sends_lane, ports));
}

void cdr_sender_start(const cdr_sender *sender, uint32_t chunk, uint32_t lane)
{
    sends_lane *const own = sender->by_lane[lane];
    for (uint32_t i = 0; i < sender->members; i++) {
        sends_outbox *const outbox = &own->outboxes[i];
        if (!outbox->component)
            continue;
        cadre_impl_port *const port = &own->ports[i];
        *port = sends_open(sender, outbox, chunk);
        outbox->paged = port->paged;
        /* Without room for its stretch, the library hears of each send and tries again. */
        if (!outbox->in_place && port->paged == 0 && sends_mark(sender, outbox))
            port->logged = outbox->component->table->rows;
        if (!sender->number)
            port->direct = port->paged = 0;
    }
}

cadre_status cdr_contention_aim(cdr_lane *lane, uint32_t term, cdr_binding binding,
    cadre_family_ref target, const char *site, cdr_component **component)
{
    const cdr_system_model *const system = lane->commands->system;
    const char *const action = binding == CDR_BIND_SENDS ? "send to" : "claim";
    *component = NULL;
    if (term >= system->desc->term_count || system->terms[term].kind->binding != binding)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "term %lu does not declare what to %s", (unsigned long)term, action);
    if (target.slot == 0)
        return CADRE_OK;
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(&system->terms[term], &count);
    if (target.member >= count)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_REFERENCE,
            "cannot %s member %lu of a term that has %lu", action, (unsigned long)target.member,
            (unsigned long)count);
    const cdr_term_model *const own = &members[target.member];
    const cdr_table *const table = &lane->store->tables[own->archetype];
    if (cdr_is_provisional(target.slot))
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_REFERENCE,
            "cannot %s a provisional %s, which exists only once the system returns", action,
            table->model->name);
    if (!cdr_table_live(table, target.slot))
        return CADRE_OK;
    if (own->component == CDR_NONE)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_UNKNOWN,
            "cannot %s a %s, which has no component '%s'", action, table->model->name,
            own->desc->component);
    *component = &lane->store->components[own->component];
    return CADRE_OK;
}

/* The rows for a block that has earned a page, or NULL without memory. */
static void *sends_new_page(const cdr_sender *sender, sends_outbox *outbox, uint32_t block)
{
    cdr_column *const column = outbox->component->column;
    if (outbox->lends) {
        cdr_column_stamp_write(column, block << CDR_BLOCK_SHIFT);
        return cdr_column_at(column, block << CDR_BLOCK_SHIFT);
    }
    if (outbox->taken == outbox->pool.count) {
        if (!CDR_RESERVE(sender->allocator, &outbox->pool, outbox->taken + 1))
            return NULL;
        void *const fresh =
            cdr_allocate(sender->allocator, sends_page_bytes(sender), CDR_CACHE_LINE);
        if (!fresh)
            return NULL;
        outbox->pool.items[outbox->pool.count++] = fresh;
    }
    void *const page = outbox->pool.items[outbox->taken++];
    cdr_numbers_start(sender->type, sender->how, CDR_FROM_NAN, page, CDR_BLOCK_SLOTS);
    return page;
}

/* The row to combine a send into at once, or NULL if it must wait in the log. */
static void *sends_row(const cdr_sender *sender, sends_outbox *outbox, uint32_t slot)
{
    cdr_column *const column = outbox->component->column;
    if ((!outbox->in_place && slot >= outbox->paged) || !cdr_column_has(column, slot))
        return NULL;
    if (slot < outbox->paged) {
        const uint32_t block = slot >> CDR_BLOCK_SHIFT;
        void **const page = &outbox->pages.items[block];
        uint8_t *const count = &outbox->counts.items[block];
        if (*count == 0)
            outbox->touched.items[outbox->touched.count++] = block;
        if (*count < SENDS_FOR_A_PAGE && ++*count == SENDS_FOR_A_PAGE)
            *page = sends_new_page(sender, outbox, block);
        if (*page)
            return (char *)*page + (size_t)(slot % CDR_BLOCK_SLOTS) * column->shape.size;
    }
    if (!outbox->in_place)
        return NULL;
    if (outbox->component->watched)
        cdr_column_stamp_row(column, slot);
    return cdr_column_at(column, slot);
}

cadre_status cadre_defer_send(const cadre_chunk *chunk, uint32_t term, cadre_family_ref target,
    const void *value, const char *site)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    cdr_component *component;
    CDR_TRY(cdr_contention_aim(lane, term, CDR_BIND_SENDS, target, site, &component));
    if (!value)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "cannot send without a value");
    if (!component)
        return CADRE_OK;
    const sends_lane *const own = sends_lane_at(lane->args[term]);
    const cdr_sender *const sender = own->sender;
    sends_outbox *const outbox = &own->outboxes[target.member];
    void *const row = sends_row(sender, outbox, target.slot);
    if (row) {
        cdr_numbers_combine(sender->type, sender->how, row, value, 1);
        return CADRE_OK;
    }
    const size_t size = sender->type->desc.size;
    unsigned char *const record =
        sends_mark(sender, outbox)
            ? cdr_buffer_take(&outbox->log, sender->allocator, sizeof target.slot + size, 1)
            : NULL;
    if (!record)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_MEMORY,
            "out of memory while sending to %s.%s", component->table->model->name,
            component->model->desc.name);
    memcpy(record, &target.slot, sizeof target.slot);
    cdr_move(record + sizeof target.slot, value, size);
    return CADRE_OK;
}

static void sends_merge_pages(const cdr_sender *sender, sends_outbox *outbox)
{
    cdr_column *const column = outbox->component->column;
    for (uint32_t i = 0; i < outbox->touched.count; i++) {
        const uint32_t block = outbox->touched.items[i], first = block << CDR_BLOCK_SHIFT;
        if (outbox->pages.items[block] && !outbox->lends) {
            cdr_numbers_combine(sender->type, sender->how, cdr_column_at(column, first),
                outbox->pages.items[block], CDR_BLOCK_SLOTS);
            cdr_column_stamp_write(column, first);
        }
        outbox->pages.items[block] = NULL;
        outbox->counts.items[block] = 0;
    }
}

/* Gives an entity the optional that it was sent. NULL if the slot is free, or without memory. */
static void *sends_insert(const cdr_sender *sender, const cdr_component *component, uint32_t slot,
    cdr_failure *failure)
{
    if (!cdr_table_live(component->table, slot))
        return NULL;
    void *const row = cdr_column_insert(component->column, slot);
    if (row)
        cdr_numbers_start(sender->type, sender->how, CDR_FROM_NAN, row, 1);
    else
        (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_MEMORY, "out of memory while sending to %s.%s",
            component->table->model->name, component->model->desc.name);
    return row;
}

/* Applies the records from offset `start` up to `end`. */
static void sends_replay_any(const cdr_sender *sender, const sends_outbox *outbox, size_t start,
    size_t end, cdr_failure *failure)
{
    const cdr_component *const component = outbox->component;
    for (size_t at = start; at < end; at += sizeof(uint32_t) + sender->type->desc.size) {
        uint32_t slot;
        memcpy(&slot, outbox->log.bytes + at, sizeof slot);
        void *row = cdr_column_find(component->column, slot);
        row = row ? row : sends_insert(sender, component, slot, failure);
        if (!row)
            continue;
        if (component->watched)
            cdr_column_stamp_row(component->column, slot);
        cdr_numbers_combine(sender->type, sender->how, row, outbox->log.bytes + at + sizeof slot,
            1);
    }
}

/* The same for sums of floats into a required column, whose logs get long. The row of a free slot
 * means nothing, so it may take one too. */
CDR_INLINE void sends_replay_floats(const sends_outbox *outbox, size_t start, size_t end,
    uint32_t width, size_t size)
{
    cdr_column *const column = outbox->component->column;
    unsigned char *const rows = column->head.values;
    const unsigned char *const bytes = outbox->log.bytes;
    uint32_t slot;
    for (size_t at = start; at < end; at += sizeof slot + size) {
        memcpy(&slot, bytes + at, sizeof slot);
        for (size_t i = 0; i < size; i += width)
            cadre_impl_add_float(width, rows + slot * size + i, bytes + at + sizeof slot + i);
    }
    for (size_t at = start; outbox->component->watched && at < end; at += sizeof slot + size) {
        memcpy(&slot, bytes + at, sizeof slot);
        cdr_column_stamp_row(column, slot);
    }
}

static void sends_replay(const cdr_sender *sender, const sends_outbox *outbox, size_t start,
    size_t end, cdr_failure *failure)
{
    const uint32_t size = sender->type->desc.size;
    if (!sender->ordered || !sender->number || !outbox->component->column->shape.required)
        sends_replay_any(sender, outbox, start, end, failure);
    else if (size == sizeof(float))
        sends_replay_floats(outbox, start, end, sizeof(float), sizeof(float));
    else if (sender->number->size == sizeof(float))
        sends_replay_floats(outbox, start, end, sizeof(float), size);
    else
        sends_replay_floats(outbox, start, end, sizeof(double), size);
}

/* Replays the earliest stretch that is left among the lanes. False if there is none. */
static bool sends_replay_next(const cdr_sender *sender, uint32_t member, cdr_failure *failure)
{
    sends_outbox *next = NULL;
    uint32_t earliest = CDR_NONE;
    for (uint32_t lane = 0; lane < sender->lanes; lane++) {
        sends_outbox *const outbox = &sender->by_lane[lane]->outboxes[member];
        if (outbox->replayed < outbox->stretches.count &&
            outbox->stretches.items[outbox->replayed].chunk < earliest) {
            next = outbox;
            earliest = outbox->stretches.items[outbox->replayed].chunk;
        }
    }
    if (!next)
        return false;
    const sends_stretch *const stretch = &next->stretches.items[next->replayed++];
    const size_t end = next->replayed < next->stretches.count ? stretch[1].start : next->log.used;
    sends_replay(sender, next, stretch->start, end, failure);
    return true;
}

static void sends_finish_member(const cdr_sender *sender, uint32_t member, cdr_failure *failure)
{
    /* Pages first: they hold nothing for the absent rows that the logs fill. */
    for (uint32_t lane = 0; lane < sender->lanes; lane++)
        sends_merge_pages(sender, &sender->by_lane[lane]->outboxes[member]);
    while (sends_replay_next(sender, member, failure)) {
    }
    for (uint32_t lane = 0; lane < sender->lanes; lane++) {
        sends_outbox *const outbox = &sender->by_lane[lane]->outboxes[member];
        cdr_slack_note(&outbox->slack, outbox->log.used + outbox->taken * sends_page_bytes(sender));
        outbox->log.used = 0;
        outbox->touched.count = outbox->taken = outbox->stretches.count = outbox->replayed = 0;
        outbox->in_place = outbox->lends = false;
    }
    /* Inlined code spares itself the test for null. */
    const cdr_column *const column = sender->by_lane[0]->outboxes[member].component->column;
    if (column->head.readable != 0)
        memset(column->head.values, 0, column->shape.size);
}

void cdr_sender_finish(const cdr_sender *sender, cdr_failure *failure)
{
    for (uint32_t i = 0; i < sender->members; i++) {
        if (sender->by_lane[0]->outboxes[i].component)
            sends_finish_member(sender, i, failure);
    }
}

static void sends_release(const cdr_sender *sender, sends_outbox *outbox)
{
    const cadre_allocator *const allocator = sender->allocator;
    for (uint32_t i = 0; i < outbox->pool.count; i++)
        cdr_release(allocator, outbox->pool.items[i], sends_page_bytes(sender), CDR_CACHE_LINE);
    cdr_buffer_free(&outbox->log, allocator);
    CDR_ARRAY_FREE(allocator, &outbox->pool);
    CDR_ARRAY_FREE(allocator, &outbox->pages);
    CDR_ARRAY_FREE(allocator, &outbox->counts);
    CDR_ARRAY_FREE(allocator, &outbox->touched);
    CDR_ARRAY_FREE(allocator, &outbox->stretches);
}

void cdr_sender_release(const cdr_sender *sender, bool for_good)
{
    for (uint32_t lane = 0; lane < sender->lanes; lane++) {
        for (uint32_t i = 0; i < sender->members; i++) {
            sends_outbox *const outbox = &sender->by_lane[lane]->outboxes[i];
            const size_t held =
                outbox->log.capacity + outbox->pool.count * sends_page_bytes(sender);
            if (for_good || cdr_slack_is_due(&outbox->slack, held))
                sends_release(sender, outbox);
        }
    }
}
