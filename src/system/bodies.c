#include "system/bodies.h"

#include "system/commands.h"

/* Members of a family may have equal slots and equal given ids, so the archetype counts too. */
static uint64_t bodies_creator(const cdr_lane *lane)
{
    const cadre_id *const ids = lane->chunk.ids;
    return cdr_derive(cdr_derive(lane->commands->bodies->key, lane->author.archetype),
        ids ? ids[lane->issuer.visited] : lane->issuer.visited);
}

void cdr_body_make_ids(cdr_lane *lane)
{
    cdr_author *const author = &lane->author;
    const uint32_t end = lane->issuer.next_number;
    if (author->number == end || !lane->commands->bodies->timing)
        return;
    const uint64_t creator = bodies_creator(lane);
    for (; author->number != end; author->number++) {
        const cdr_made_id made = {cdr_hashed_id(creator, author->creations++), author->number};
        author->lost |= !CDR_PUSH(&lane->store->allocator, &author->made, made);
    }
}

void cadre_impl_end_body(const cadre_chunk *chunk)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    cdr_author *const author = &lane->author;
    cadre_impl_issuer *const issuer = &lane->issuer;
    if (author->number != issuer->next_number)
        cdr_body_make_ids(lane);
    const size_t end = lane->log.used;
    if (lane->commands->bodies->ordered) {
        /* The members of a family that have no ids come last. */
        const cadre_id *const ids = lane->chunk.ids;
        const cdr_body body = {ids ? ids[issuer->visited] : UINT64_MAX, end, author->batch};
        author->lost |= !CDR_PUSH(&lane->store->allocator, &author->bodies, body);
    }
    issuer->body_begin = end;
    author->batch =
        issuer->batch_term != CDR_NONE && issuer->batch_end == end ? lane->batch_head : 0;
    author->creations = 0;
    author->latest = 0;
}

static void bodies_begin(cdr_lane *lane, uint32_t position)
{
    const cadre_chunk *const chunk = &lane->chunk;
    lane->author.position = position;
    lane->issuer.visited = chunk->first + (chunk->rows ? chunk->rows[position] : position);
}

void cdr_bodies_call(cdr_lane *lane, const cadre_system_desc *desc, uint64_t archetype)
{
    cadre_chunk *const chunk = &lane->chunk;
    uint32_t calls = 1;
    if (desc->context != CADRE_IMPL_TAKES_RUNS && !lane->commands->system->options->names_visits &&
        chunk->rows) {
        calls = chunk->count;
        chunk->count = 1;
    }
    lane->author.archetype = archetype;
    for (;; chunk->rows++) {
        bodies_begin(lane, 0);
        desc->run(chunk);
        cdr_body_end(lane);
        if (--calls == 0)
            return;
    }
}

cadre_status cadre_chunk_visit(const cadre_chunk *chunk, uint32_t position)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    if (position >= chunk->count)
        return CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_ARGUMENT,
            "it visits position %lu of a call with %lu rows", (unsigned long)position,
            (unsigned long)chunk->count);
    if (!lane->issuer.by_body || position == lane->author.position)
        return CADRE_OK;
    /* Its creations would be numbered from 0 again, and get the same ids. */
    if (position < lane->author.position)
        return CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_ARGUMENT,
            "it visits position %lu after position %lu", (unsigned long)position,
            (unsigned long)lane->author.position);
    cdr_body_end(lane);
    bodies_begin(lane, position);
    return CADRE_OK;
}

/* Goes on from where it last stopped, so that asking after each of many creations is linear. */
static void bodies_find_latest(cdr_lane *lane)
{
    cdr_author *const author = &lane->author;
    cdr_lane_end_batch(lane); /* so that each record says where it ends */
    const cdr_log_span body = {lane, lane->issuer.body_begin, lane->log.used, author->batch};
    size_t at = CDR_MAX(cdr_span_first_record(&body), author->searched);
    while (at < body.end) {
        const cdr_command *const command = cdr_log_read(lane->log.bytes, &at);
        if (cdr_command_creates(command))
            author->latest = at;
        at = cdr_log_skip(lane->store, command, lane->log.bytes, at);
    }
    author->searched = at;
}

cadre_id cadre_defer_created_id(const cadre_chunk *chunk)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    if (!lane->commands->system->makes_ids)
        return 0;
    bodies_find_latest(lane);
    if (lane->author.latest == 0)
        return 0;
    size_t at = lane->author.latest - CADRE_IMPL_LOG_HEAD;
    const cdr_command *const command = cdr_log_read(lane->log.bytes, &at);
    const cdr_table *const table = &lane->store->tables[cdr_command_target(command)];
    if (!table->ids)
        return 0;
    const cadre_id given = cdr_log_given_id(table, command, lane->log.bytes, at);
    cdr_body_make_ids(lane);
    return given != 0 ? given : cdr_hashed_id(bodies_creator(lane), lane->author.creations - 1);
}

static const cadre_allocator *bodies_allocator(const cdr_lanes *lanes)
{
    return &lanes->items[0]->store->allocator;
}

static bool bodies_are_whole(const cdr_lanes *lanes)
{
    for (uint32_t i = 0; i < lanes->count; i++) {
        if (lanes->items[i]->author.lost)
            return false;
    }
    return true;
}

bool cdr_bodies_hand_ids(cdr_bodies *bodies, const cdr_lanes *lanes, cdr_provisional *provisional)
{
    if (!bodies->timing || provisional->births.count == 0)
        return true;
    if (!bodies_are_whole(lanes) ||
        !CDR_RESERVE(bodies_allocator(lanes), &bodies->ids, provisional->births.count)) {
        provisional->births.count = 0;
        return false;
    }
    for (uint32_t i = 0; i < lanes->count; i++) {
        const cdr_author *const author = &lanes->items[i]->author;
        for (uint32_t j = 0; j < author->made.count; j++)
            bodies->ids.items[author->made.items[j].number] = author->made.items[j].id;
    }
    provisional->ids = bodies->ids.items;
    return true;
}

/* Lists the bodies in the order of a serial run. Returns whether their ids never fall. */
static bool bodies_line_up(cdr_keyed *line, const cdr_log_span *chunks, uint32_t count)
{
    uint64_t last = 0;
    bool ascending = true;
    for (uint32_t chunk = 0; chunk < count; chunk++) {
        cdr_author *const author = &chunks[chunk].lane->author;
        const cdr_body *const own = author->bodies.items;
        const size_t end = chunks[chunk].end;
        uint32_t i = author->gathered;
        for (const uint32_t total = author->bodies.count; i < total && own[i].end <= end; i++) {
            *line++ = (cdr_keyed){own[i].key, chunk, i};
            ascending &= own[i].key >= last;
            last = own[i].key;
        }
        author->gathered = i;
    }
    return ascending;
}

bool cdr_bodies_order(cdr_bodies *bodies, const cdr_lanes *lanes, const cdr_log_span *chunks,
    uint32_t count)
{
    const cadre_allocator *const allocator = bodies_allocator(lanes);
    uint32_t total = 0; /* no more than there are matches */
    for (uint32_t i = 0; i < lanes->count; i++)
        total += lanes->items[i]->author.bodies.count;
    if (!bodies_are_whole(lanes) || !CDR_RESERVE(allocator, &bodies->line, total))
        return false;
    if (total < 2 || bodies_line_up(bodies->line.items, chunks, count))
        return true;
    if (!CDR_RESERVE(allocator, &bodies->spare, total) ||
        !CDR_RESERVE(allocator, &bodies->spans, total))
        return false;
    cdr_sort_keyed(bodies->line.items, bodies->spare.items, total);
    for (uint32_t i = 0; i < total; i++) {
        const cdr_keyed next = bodies->line.items[i];
        cdr_lane *const lane = chunks[next.group].lane;
        const cdr_body *const body = &lane->author.bodies.items[next.index];
        bodies->spans.items[i] =
            (cdr_log_span){lane, next.index != 0 ? body[-1].end : 0, body->end, body->batch};
    }
    bodies->spans.count = total;
    return true;
}

/* Each array has an item for each body or creation, so a span's size stands for all. */
#define BODIES_BYTES(count) cdr_bytes(count, sizeof(cdr_log_span))

void cdr_bodies_reset(cdr_bodies *bodies, const cdr_lanes *lanes)
{
    size_t needed = 0;
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        cdr_author *const author = &lane->author;
        needed += (size_t)author->bodies.count + author->made.count;
        *author = (cdr_author){.bodies = {author->bodies.items, 0, author->bodies.capacity},
            .made = {author->made.items, 0, author->made.capacity}};
        lane->issuer.body_begin = 0;
    }
    bodies->spans.count = 0;
    cdr_slack_note(&bodies->slack, BODIES_BYTES(needed));
}

void cdr_bodies_relax(cdr_bodies *bodies, const cdr_lanes *lanes)
{
    const size_t capacity = (size_t)bodies->line.capacity + bodies->ids.capacity;
    if (!cdr_slack_is_due(&bodies->slack, BODIES_BYTES(capacity)))
        return;
    cdr_bodies_free(bodies, bodies_allocator(lanes));
    for (uint32_t i = 0; i < lanes->count; i++)
        cdr_author_free(&lanes->items[i]->author, bodies_allocator(lanes));
}

void cdr_bodies_free(cdr_bodies *bodies, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &bodies->ids);
    CDR_ARRAY_FREE(allocator, &bodies->line);
    CDR_ARRAY_FREE(allocator, &bodies->spare);
    CDR_ARRAY_FREE(allocator, &bodies->spans);
}
