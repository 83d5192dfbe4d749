/* A lane is what one thread needs to run a system's chunks. All that a chunk produces stays in its
 * lane until the run finishes, so chunks share nothing that they write and need no lock. */
#ifndef CDR_LANE_H
#define CDR_LANE_H

#include "store/store.h"
#include "system/buffer.h"
#include "system/failure.h"

#include <cadre/chunk.h>

#define CDR_NO_BATCH SIZE_MAX

typedef struct cdr_lane {
    cadre_chunk chunk;
    cadre_impl_directory directory; /* a copy, whose address leads from a chunk to its lane */
    struct cdr_commands *commands;  /* what the system may issue */
    cdr_buffer log;                 /* commands and events, as log.h lays them out */
    cdr_failure failure;
    cdr_store *store;
    size_t open_batch; /* where the log's last record begins, if more events may join it */
    uint32_t next_number, end_number; /* provisional references that it may still issue */
    uint32_t failed_chunk;
    void **args;
} cdr_lane;

typedef struct cdr_lanes {
    cdr_lane **items;
    uint32_t count;
    size_t bytes; /* of each one's block */
} cdr_lanes;

/* By way of the directory, so that it also works on a copy of the chunk. */
static inline cdr_lane *cdr_lane_of(const cadre_chunk *chunk)
{
    return (cdr_lane *)(void *)((char *)chunk->directory - offsetof(cdr_lane, directory));
}

/* Makes `count` lanes like `model`, each with its own copy of the `arg_count` arguments. False
 * without memory. */
bool cdr_lanes_create(cdr_lanes *lanes, uint32_t count, const cdr_lane *model, uint32_t arg_count,
    cdr_arena *arena);

/* Frees what is not the arena's. */
void cdr_lanes_free(cdr_lanes *lanes, const cadre_allocator *allocator);

/* Moves the failure of the earliest chunk to `failure`, and forgets the others. Returns whether any
 * lane has a log to apply. */
static inline bool cdr_lanes_drain(const cdr_lanes *lanes, cdr_failure *failure)
{
    uint32_t earliest = CDR_NONE;
    bool logged = false;
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        logged = logged || lane->log.used != 0;
        if (CDR_LIKELY(lane->failure.status == CADRE_OK))
            continue;
        if (lane->failed_chunk < earliest) {
            earliest = lane->failed_chunk;
            *failure = lane->failure;
        }
        lane->failure.status = CADRE_OK;
    }
    return logged;
}

#endif
