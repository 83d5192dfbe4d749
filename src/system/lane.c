#include "system/lane.h"

#define LANE_AGREES(member) (offsetof(cdr_lane, member) == offsetof(cadre_impl_lane, member))
_Static_assert(LANE_AGREES(chunk) && LANE_AGREES(directory) && LANE_AGREES(log) &&
                   LANE_AGREES(issuer),
    "inlined code finds these by their offsets");

bool cdr_lanes_create(cdr_lanes *lanes, uint32_t count, const cdr_lane *model, uint32_t arg_count,
    cdr_arena *arena)
{
    /* A lane's arguments lie just before its chunk, and lanes share no cache line. */
    const size_t arg_bytes = cdr_round_up(arg_count * sizeof(void *), CDR_ALIGNMENT);
    lanes->bytes = cdr_round_up(arg_bytes + sizeof(cdr_lane), CDR_CACHE_LINE);
    lanes->items = CDR_ARENA_NEW(arena, cdr_lane *, count);
    while (lanes->items && lanes->count < count) {
        unsigned char *const block = cdr_allocate(arena->allocator, lanes->bytes, CDR_CACHE_LINE);
        if (!block)
            break;
        cdr_lane *const lane = (cdr_lane *)(void *)(block + arg_bytes);
        *lane = *model;
        lane->chunk.args = lane->args = memcpy(block, model->args, arg_count * sizeof(void *));
        lane->chunk.directory = &lane->directory;
        lane->directory = lane->store->directory;
        lane->issuer.batch_term = CDR_NONE;
        lanes->items[lanes->count++] = lane;
    }
    return lanes->count == count;
}

void cdr_lanes_free(cdr_lanes *lanes, const cadre_allocator *allocator)
{
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_buffer_free(&lanes->items[i]->log, allocator);
        cdr_author_free(&lanes->items[i]->author, allocator);
        cdr_gathered_destroy(lanes->items[i]->gathered);
        cdr_release(allocator, lanes->items[i]->args, lanes->bytes, CDR_CACHE_LINE);
    }
}
