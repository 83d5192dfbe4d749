/* Which entities a run visits, how they are cut into chunks, and how those reach the callback. The
 * cut follows from the matches alone, never from the threads, since results are merged by chunk. */
#ifndef CDR_CHUNKS_H
#define CDR_CHUNKS_H

#include "query/cache.h"
#include "system/lane.h"
#include "system/tracking.h"
#include "system/via.h"

/* A column whose visited row is an argument. */
typedef struct cdr_own_row {
    cdr_column *column;
    uint32_t term, size;
} cdr_own_row;

/* What a term asks of a visited entity: a change that a tracker sees, or else a presence. */
typedef struct cdr_row_test {
    const cdr_term_kind *kind;
    const cdr_tracker *tracker;
    const cdr_column *column;
} cdr_row_test;

/* How rows are handed to the callback, from the fastest way to the safest. */
typedef enum cdr_delivery {
    CDR_DELIVER_DENSE,  /* runs without a list of rows */
    CDR_DELIVER_LISTED, /* always with one, since another argument may overlap the rows */
    CDR_DELIVER_SINGLE  /* one at a time: a column is sparse, or a view may remove a later row */
} cdr_delivery;

/* How many rows of a run one call gets under CDR_DELIVER_LISTED. */
#define CDR_LISTED_ROWS 512U

typedef struct cdr_chunks {
    const cadre_system_desc *desc; /* its function may be rebound */
    cdr_table *table;              /* NULL if the system runs once, or visits a family */
    uint32_t grain;
    cdr_delivery delivery;
    bool scalar;        /* its body issues commands or events, so no compiler makes vectors of it */
    uint32_t *counting; /* 0, 1, 2, ...: the list of rows for a run */
    CDR_ARRAY(cdr_own_row) own_rows;
    CDR_ARRAY(cdr_row_test) tests; /* those on changes first */
    cdr_query *query;              /* stands for the tests, unless one is on changes */
    struct cdr_members *members;   /* of a family, whose counts below are then the sums */

    cdr_vias *vias;                /* NULL unless a term follows a reference */
    struct cdr_descent *descent;   /* if parents come first: it then has the chunks of the whole */
    struct cdr_shuffled *shuffled; /* if the order is random: the whole is then one chunk */
    uint64_t name_hash; /* of the table's archetype, if the system tells its bodies apart */

    /* The prepared run. */
    cdr_slot_array tested;
    cdr_matches matches;
    uint32_t count, rows_each;
} cdr_chunks;

/* How many of `count` entities go in a chunk. */
uint32_t cdr_chunk_rows(uint32_t grain, uint32_t count);

/* Finds the matches and cuts them. The trackers have collected. */
cadre_status cdr_chunks_cut(cdr_chunks *chunks, cadre_error *error);

static inline bool cdr_chunks_takes_runs(const cdr_chunks *chunks)
{
    return chunks->desc->context == CADRE_IMPL_TAKES_RUNS;
}

/* The part of cdr_chunks_join for a family, which keeps a chunk for each member. */
uint32_t cdr_members_join(cdr_chunks *whole);

/* Makes one chunk of a typed system's, for a run on one thread with no reduction: nothing can then
 * observe where a chunk ends. Returns how many chunks there are. */
static inline uint32_t cdr_chunks_join(cdr_chunks *chunks)
{
    if (chunks->count > 1 && cdr_chunks_takes_runs(chunks) && !chunks->descent) {
        if (chunks->members)
            return cdr_members_join(chunks);
        chunks->count = 1;
        chunks->rows_each = chunks->matches.count;
    }
    return chunks->count;
}

/* Calls the system for one chunk, as many times as its rows need. */
void cdr_chunks_run(const cdr_chunks *chunks, uint32_t chunk, cdr_lane *lane);

/* As cdr_writes_open and cdr_writes_stamp, for what is written through references. */
cadre_status cdr_chunks_open_targets(const cdr_chunks *chunks, cadre_error *error);
void cdr_chunks_stamp_targets(const cdr_chunks *chunks);

/* Whether what it keeps of references between runs agrees with the store. */
bool cdr_chunks_are_sound(const cdr_chunks *chunks);

/* For a typed system whose lane still holds the one call of its last run, over arrays that have not
 * moved: points that call at the present matches. False if that takes a whole prepare. */
bool cdr_chunks_follow(cdr_chunks *chunks, cdr_lane *lane);

/* For a prepared run that is exactly one call on a table: describes it in `call`, and stores its
 * rows among `args`. */
void cdr_chunks_aim(const cdr_chunks *chunks, cadre_chunk *call, void **args);

/* Whether the prepared run is at most one call. It never says so of a family's. */
static inline bool cdr_chunks_are_one_call(const cdr_chunks *chunks)
{
    if (!chunks->table)
        return !chunks->members;
    if (chunks->count == 0)
        return true;
    return chunks->count == 1 && chunks->delivery == CDR_DELIVER_DENSE &&
           (chunks->matches.slots || chunks->matches.run_count == 1 ||
               cdr_chunks_takes_runs(chunks));
}

#endif
