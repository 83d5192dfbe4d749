#include "system/sends.h"

#include "schema/via.h"
#include "store/table.h"
#include "system/commands.h"
#include "types/numbers.h"

/* A lane gets a mirror once it has logged a send for each so many rows in one run. */
#define SENDS_ROWS_FOR_A_MIRROR 64U

/* No larger value has open blocks. A column of such values is allocated in whole blocks. */
#define SENDS_LARGEST_GATED 256U

/* The fewest runs that a window lasts. Nothing shows that one has become too wide, so each is found
 * anew now and then, in turns. */
#define SENDS_WINDOW_RUNS 24U

typedef struct sends_window {
    uint32_t first, end; /* blocks */
    uint32_t runs;       /* that it has left */
} sends_window;

/* By chunk, for one column. Only the lane that has a chunk uses its window. */
typedef CDR_ARRAY(sends_window) sends_windows;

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
    bool busy;                 /* it has earned a mirror */
    uint32_t chunk;            /* the latest that it began */
    uint32_t gated;            /* slots below this count towards opening their block */
    CDR_ARRAY(uint8_t) counts; /* by block; zero between runs */
    cdr_slot_array touched;    /* the blocks that have a count */
    uint32_t known;            /* how many of those had one when the chunk began */
    sends_windows *windows;
    cdr_buffer mirror; /* only its open blocks mean anything, or need take memory */
    bool mirrored;     /* this run has opened one of those */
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
    sends_windows *const windows = CDR_ARENA_NEW(arena, sends_windows, sender->members);
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        const size_t size = sizeof(sends_lane) + sender->members * sizeof(cadre_impl_port);
        sends_lane *const own = by_lane[lane] =
            cdr_arena_allocate(arena, cdr_round_up(size, CDR_CACHE_LINE), CDR_CACHE_LINE);
        sends_outbox *const outboxes =
            cdr_arena_allocate(arena, sender->members * sizeof *outboxes, CDR_CACHE_LINE);
        if (!windows || !own || !outboxes)
            return NULL;
        own->sender = sender;
        own->outboxes = outboxes;
        lanes->items[lane]->args[position] = own->ports;
        for (uint32_t i = 0; i < sender->members; i++) {
            const uint32_t component = members[i].component;
            outboxes[i].log.alignment = outboxes[i].mirror.alignment = CDR_CACHE_LINE;
            outboxes[i].windows = &windows[i];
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

/* Open blocks only save time, so a run does without where memory is short. */
static bool sends_cover(const cdr_sender *sender, sends_outbox *outbox)
{
    const uint32_t blocks = outbox->component->column->capacity >> CDR_BLOCK_SHIFT;
    return sender->type->desc.size <= SENDS_LARGEST_GATED &&
           CDR_EXTEND(sender->allocator, &outbox->counts, blocks) &&
           CDR_RESERVE(sender->allocator, &outbox->touched, blocks);
}

static void sends_note_log(const cdr_sender *sender, sends_outbox *outbox)
{
    const size_t records = outbox->log.used / (sizeof(uint32_t) + sender->type->desc.size);
    outbox->busy |= records > outbox->component->table->rows / SENDS_ROWS_FOR_A_MIRROR;
}

/* Whether the lane has a mirror for this chunk. A table keeps its size during a run, so one that is
 * too small has no open block. */
static bool sends_reflect(const cdr_sender *sender, sends_outbox *outbox)
{
    const cdr_column *const column = outbox->component->column;
    /* Another term may remove an optional value, which a send must then bring back. */
    if (sender->ordered || column->head.readable == 0 || !(outbox->alone || column->shape.required))
        return false;
    sends_note_log(sender, outbox);
    if (!outbox->busy || !sends_cover(sender, outbox))
        return false;
    const size_t size = cdr_bytes(column->capacity, column->shape.size);
    if (size <= outbox->mirror.capacity)
        return true;
    cdr_buffer_free(&outbox->mirror, sender->allocator);
    return cdr_buffer_grow(&outbox->mirror, sender->allocator, 0, size);
}

void cdr_sender_prepare(const cdr_sender *sender, uint32_t chunks)
{
    for (uint32_t i = 0; i < sender->members; i++)
        (void)CDR_EXTEND(sender->allocator, sender->by_lane[0]->outboxes[i].windows, chunks);
}

static void *sends_mirrored_row(const sends_outbox *outbox, uint32_t slot)
{
    return outbox->mirror.bytes + (size_t)slot * outbox->component->column->shape.size;
}

static bool sends_is_open(const sends_outbox *outbox, uint32_t block)
{
    return outbox->counts.items[block] == CADRE_IMPL_OPEN_BLOCK;
}

/* It may be open already. */
static void sends_open_block(const cdr_sender *sender, sends_outbox *outbox, uint32_t block)
{
    if (sends_is_open(outbox, block))
        return;
    if (outbox->counts.items[block] == 0)
        outbox->touched.items[outbox->touched.count++] = block;
    outbox->counts.items[block] = CADRE_IMPL_OPEN_BLOCK;
    if (outbox->in_place) {
        cdr_column_stamp_write(outbox->component->column, block << CDR_BLOCK_SHIFT);
        return;
    }
    cdr_numbers_start(sender->type, sender->how, CDR_FROM_NAN,
        sends_mirrored_row(outbox, block << CDR_BLOCK_SHIFT), CDR_BLOCK_SLOTS);
    outbox->mirrored = true;
}

/* After a chunk: if it opened more blocks than its window has, those around the middle one become
 * the window. A few far sends then do not widen it. */
static void sends_learn(sends_outbox *outbox)
{
    const uint32_t from = outbox->known, fresh = outbox->touched.count - from;
    outbox->known = outbox->touched.count;
    if (fresh == 0 || outbox->chunk >= outbox->windows->count)
        return;
    uint32_t opened = 0, middle = 0;
    for (uint32_t i = 0; i < fresh; i++)
        opened += sends_is_open(outbox, outbox->touched.items[from + i]);
    sends_window *const window = &outbox->windows->items[outbox->chunk];
    if (opened <= window->end - window->first)
        return;
    for (uint32_t i = 0, seen = 0; seen <= opened / 2; i++) {
        middle = outbox->touched.items[from + i];
        seen += sends_is_open(outbox, middle);
    }
    const uint32_t reach = opened / 2 + 2;
    uint32_t first = middle, end = middle + 1;
    while (first != 0 && middle - first < reach && sends_is_open(outbox, first - 1))
        first--;
    while (end < outbox->counts.count && end - middle <= reach && sends_is_open(outbox, end))
        end++;
    *window = (sends_window){first, end, SENDS_WINDOW_RUNS + outbox->chunk % SENDS_WINDOW_RUNS};
}

/* Opens the chunk's window, or all of a column whose every block the lane has sent to. */
static void sends_open_window(const cdr_sender *sender, sends_outbox *outbox, cadre_impl_port *port)
{
    const uint32_t blocks = cdr_table_blocks(outbox->component->table);
    sends_window window = {0};
    if (outbox->chunk < outbox->windows->count) {
        sends_window *const kept = &outbox->windows->items[outbox->chunk];
        if (kept->runs != 0 && --kept->runs == 0)
            *kept = window;
        window = *kept;
    }
    if (outbox->touched.count >= blocks)
        window = (sends_window){.end = blocks};
    window.end = CDR_MIN(window.end, blocks);
    if (window.first >= window.end)
        return;
    for (uint32_t block = window.first; block < window.end; block++)
        sends_open_block(sender, outbox, block);
    outbox->known = outbox->touched.count;
    port->first = window.first << CDR_BLOCK_SHIFT;
    port->direct = CDR_MIN(window.end << CDR_BLOCK_SHIFT, port->gated) - port->first;
}

/* Chooses the ways for one chunk, but for the log. */
static cadre_impl_port sends_open(const cdr_sender *sender, sends_outbox *outbox, uint32_t chunk)
{
    const cdr_column *const column = outbox->component->column;
    const uint32_t rows = column->head.readable;
    sends_learn(outbox);
    if (chunk == 0)
        outbox->in_place = outbox->alone && rows != 0;
    else if (sender->ordered && chunk != outbox->chunk + 1)
        outbox->in_place = false;
    outbox->chunk = chunk;
    cadre_impl_port port = {column->head.values, column->head.present, .log = &outbox->log};
    if (outbox->in_place && !outbox->component->watched) {
        port.direct = rows;
    } else if (outbox->in_place) {
        port.gated = sends_cover(sender, outbox) ? rows : 0;
    } else if (sends_reflect(sender, outbox)) {
        port.values = outbox->mirror.bytes;
        port.gated = rows;
    }
    if (port.gated != 0)
        sends_open_window(sender, outbox, &port);
    port.counts = outbox->counts.items;
    outbox->gated = port.gated;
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
        /* Without room for its stretch, the library hears of each send and tries again. */
        if (!outbox->in_place && port->gated == 0 && sends_mark(sender, outbox))
            port->logged = outbox->component->table->rows;
        if (!sender->number)
            port->direct = port->gated = 0;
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

/* Counts a send to a block, and gives whether that is open. */
static bool sends_knock(const cdr_sender *sender, sends_outbox *outbox, uint32_t block)
{
    uint8_t *const count = &outbox->counts.items[block];
    if (*count + 1U >= CADRE_IMPL_OPEN_BLOCK) {
        sends_open_block(sender, outbox, block);
        return true;
    }
    if ((*count)++ == 0)
        outbox->touched.items[outbox->touched.count++] = block;
    return false;
}

/* The row to combine a send into at once, or NULL if it must wait in the log. */
static void *sends_row(const cdr_sender *sender, sends_outbox *outbox, uint32_t slot)
{
    cdr_column *const column = outbox->component->column;
    if ((!outbox->in_place && slot >= outbox->gated) || !cdr_column_has(column, slot))
        return NULL;
    const bool open = slot < outbox->gated && sends_knock(sender, outbox, slot >> CDR_BLOCK_SHIFT);
    if (!outbox->in_place)
        return open ? sends_mirrored_row(outbox, slot) : NULL;
    if (!open && outbox->component->watched)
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

/* Combines the mirror's open blocks into the column, and shuts every block. */
static void sends_merge_mirror(const cdr_sender *sender, sends_outbox *outbox)
{
    cdr_column *const column = outbox->component->column;
    sends_learn(outbox);
    for (uint32_t i = 0; i < outbox->touched.count; i++) {
        const uint32_t block = outbox->touched.items[i], first = block << CDR_BLOCK_SHIFT;
        if (outbox->mirrored && sends_is_open(outbox, block)) {
            cdr_numbers_combine(sender->type, sender->how, cdr_column_at(column, first),
                sends_mirrored_row(outbox, first), CDR_BLOCK_SLOTS);
            cdr_column_stamp_write(column, first);
        }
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
    /* Mirrors first: they hold nothing for the absent rows that the logs fill. */
    for (uint32_t lane = 0; lane < sender->lanes; lane++)
        sends_merge_mirror(sender, &sender->by_lane[lane]->outboxes[member]);
    while (sends_replay_next(sender, member, failure)) {
    }
    for (uint32_t lane = 0; lane < sender->lanes; lane++) {
        sends_outbox *const outbox = &sender->by_lane[lane]->outboxes[member];
        sends_note_log(sender, outbox);
        cdr_slack_note(&outbox->slack,
            outbox->log.used + (outbox->mirrored ? outbox->mirror.capacity : 0));
        outbox->log.used = 0;
        outbox->touched.count = outbox->known = outbox->stretches.count = outbox->replayed = 0;
        outbox->in_place = outbox->mirrored = false;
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
    outbox->busy = false;
    cdr_buffer_free(&outbox->log, allocator);
    cdr_buffer_free(&outbox->mirror, allocator);
    CDR_ARRAY_FREE(allocator, outbox->windows);
    CDR_ARRAY_FREE(allocator, &outbox->counts);
    CDR_ARRAY_FREE(allocator, &outbox->touched);
    CDR_ARRAY_FREE(allocator, &outbox->stretches);
}

void cdr_sender_release(const cdr_sender *sender, bool for_good)
{
    for (uint32_t lane = 0; lane < sender->lanes; lane++) {
        for (uint32_t i = 0; i < sender->members; i++) {
            sends_outbox *const outbox = &sender->by_lane[lane]->outboxes[i];
            const size_t held = outbox->log.capacity + outbox->mirror.capacity;
            if (for_good || cdr_slack_is_due(&outbox->slack, held))
                sends_release(sender, outbox);
        }
    }
}
