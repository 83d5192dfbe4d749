/* A lane is what one thread needs to run a system's chunks. All that a chunk produces stays in its
 * lane until the run finishes, so chunks share nothing that they write and need no lock. */
#ifndef CDR_LANE_H
#define CDR_LANE_H

#include "base/slack.h"
#include "store/store.h"
#include "system/buffer.h"
#include "system/failure.h"
#include "system/gathered.h"

#include <cadre/chunk.h>

/* A body that wrote to the log. It begins where the lane's one before it ends. */
typedef struct cdr_body {
    uint64_t key;      /* its entity's id */
    size_t end, batch; /* as in a cdr_log_span */
} cdr_body;

typedef struct cdr_made_id {
    cadre_id id;
    uint32_t number; /* of the creation's provisional reference */
} cdr_made_id;

/* What a lane keeps for bodies.h. */
typedef struct cdr_author {
    CDR_ARRAY(cdr_body) bodies;
    CDR_ARRAY(cdr_made_id) made;
    bool lost;         /* there was no memory for one of those */
    uint32_t gathered; /* how many of the bodies have been put in line */
    uint32_t number;   /* the first provisional number that has no id yet */
    /* The rest is about the body that runs. */
    uint32_t position;  /* in its call */
    uint32_t creations; /* that have ids */
    uint64_t archetype; /* the hash of the name of its entity's */
    size_t batch;
    size_t searched,
        latest; /* for its latest creation: how far, and the offset after that's head */
} cdr_author;

static inline void cdr_author_free(cdr_author *author, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &author->bodies);
    CDR_ARRAY_FREE(allocator, &author->made);
}

/* It begins as a cadre_impl_lane does. */
typedef struct cdr_lane {
    cadre_chunk chunk;
    cadre_impl_directory directory;
    cdr_buffer log; /* commands and events, as log.h lays them out */
    cadre_impl_issuer issuer;
    struct cdr_commands *commands; /* what the system may issue */
    cdr_store *store;
    size_t batch_head; /* the offset at which the latest record of events is to say where it ends */
    cdr_failure failure;
    uint32_t failed_chunk;
    uint32_t latest_chunk; /* the one that it began last */
    void **args;
    cdr_slack slack;        /* of the log */
    cdr_gathered *gathered; /* NULL until it has asked for a family's holders */
    cdr_author author;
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

/* Completes the latest record of events, and has the next event begin one of its own. */
static inline void cdr_lane_end_batch(cdr_lane *lane)
{
    cadre_impl_issuer *const issuer = &lane->issuer;
    if (issuer->batch_term != CDR_NONE)
        memcpy(lane->log.bytes + lane->batch_head, &issuer->batch_end, sizeof issuer->batch_end);
    issuer->batch_term = CDR_NONE;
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
