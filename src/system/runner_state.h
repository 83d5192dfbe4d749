/* What a runner is made of, for the files that implement it. */
#ifndef CDR_RUNNER_STATE_H
#define CDR_RUNNER_STATE_H

#include "refs/check.h"
#include "store/component.h"
#include "system/runner.h"
#include "system/tracking.h"

#include <cadre/chunk.h>

/* The first failure of a series. */
typedef struct cdr_failure {
    cadre_status status;
    cadre_error error;
} cdr_failure;

/* Where the next step writes its error: nowhere, once one is kept. */
static inline cadre_error *cdr_failure_sink(cdr_failure *failure)
{
    return failure->status == CADRE_OK ? &failure->error : NULL;
}

/* Takes the status of a step that wrote to the sink, and returns it. */
static inline cadre_status cdr_failure_note(cdr_failure *failure, cadre_status status,
    const char *site)
{
    if (CDR_UNLIKELY(status != CADRE_OK) && failure->status == CADRE_OK) {
        failure->status = status;
        cdr_error_locate(&failure->error, site);
    }
    return status;
}

/* Writes, notes and gives an error. */
#define CDR_FAILURE(failure, site, status, ...)                     \
    (cdr_error_set(cdr_failure_sink(failure), status, __VA_ARGS__), \
        cdr_failure_note(failure, status, site), (status))

/* What one thread needs to run chunks. Lanes share no cache line. */
typedef struct cdr_lane {
    cadre_chunk chunk;
    cadre_impl_directory directory; /* a copy, whose address leads from a chunk to its lane */
    cdr_runner *runner;
    cdr_buffer log; /* commands and events, as commands.h lays them out */
    cdr_failure failure;
    size_t open_batch; /* where the log's last record begins, if more events may join it */
    uint32_t next_number, end_number; /* provisional references that it may still issue */
    uint32_t failed_chunk;
    void **args;
} cdr_lane;

#define CDR_NO_BATCH SIZE_MAX

static inline cdr_lane *cdr_lane_of(const cadre_chunk *chunk)
{
    return (cdr_lane *)(void *)((char *)chunk->directory - offsetof(cdr_lane, directory));
}

typedef struct cdr_view {
    cadre_view base;
    cdr_column *column;       /* NULL if it reaches several keys of an isotope, and for HOLDERS */
    cdr_component *component; /* NULL for ENTITIES */
    cdr_table *table;
    /* The keys that it reaches, ascending, and their columns. NULL: every key. */
    const uint32_t *keys;
    cdr_column *const *columns;
    uint32_t key_count;
    bool edits, inserts;
    uint32_t link;          /* HOLDERS; else CDR_NONE */
    const cdr_index *index; /* HOLDERS */
} cdr_view;

/* A READ or WRITE of the visited row. */
typedef struct cdr_own_row {
    cdr_column *column;
    uint32_t term, size;
} cdr_own_row;

/* A column that the system writes in place. */
typedef struct cdr_written {
    cdr_component *component;
    cdr_column *column; /* NULL: every key of the isotope */
    bool own_rows;      /* else through a view */
    bool direct;        /* the view shows the column to inlined code, which does not stamp */
} cdr_written;

/* A MATCH, and the list that the system reads. */
typedef struct cdr_match_term {
    cdr_query *query;
    cadre_slots *list;
} cdr_match_term;

typedef struct cdr_event_reader {
    cdr_cell *queue;
    uint32_t *cursor;
    cadre_events *events;
} cdr_event_reader;

typedef struct cdr_reduction {
    const cdr_term_model *term;
    uint32_t position;
    cdr_cell *global;
    size_t stride;
    cdr_buffer parts; /* one for each chunk */
} cdr_reduction;

/* A filter of a system whose rows come from a tracker instead of a query. */
typedef struct cdr_row_test {
    cadre_term_kind kind;
    const cdr_column *column;
    const cdr_tracker *tracker; /* ADDED and CHANGED */
} cdr_row_test;

/* One chunk's share of a lane's log. */
typedef struct cdr_log_span {
    const cdr_lane *lane;
    size_t begin, end;
} cdr_log_span;

/* How rows are handed to the callback. */
typedef enum cdr_delivery {
    CDR_DELIVER_DENSE,  /* runs without a list of rows */
    CDR_DELIVER_LISTED, /* always with one, since another argument may overlap the rows */
    CDR_DELIVER_SINGLE  /* one at a time: a column is sparse, or a view may remove a later row */
} cdr_delivery;

/* How many rows of a run one call gets under CDR_DELIVER_LISTED. */
#define CDR_LISTED_ROWS 512U

/* A system with more written columns or filters than these always takes every step. */
#define CDR_STEADY_FLAGS 6U
#define CDR_STEADY_STAMPS 6U

/* What lets a run skip prepare. With many small systems the cost of a run is the cache lines that
 * it touches, so the simplest find all of this in their runner's first. */
typedef struct cdr_steady {
    /* The next run is one call with the chunk that the first lane still holds, or none if `idle`,
     * unless `version` is outdated, a stamp has passed `since`, or a flag is set. */
    bool ready, idle;
    uint8_t flag_count, stamp_count;
    uint32_t version;
    uint64_t since;
    void (*run)(const cadre_chunk *chunk);
    const uint32_t *rebinds;
    const bool *flags[CDR_STEADY_FLAGS];       /* whether each written component is watched */
    const uint64_t *stamps[CDR_STEADY_STAMPS]; /* the latest of each filter's column */
} cdr_steady;

struct cdr_runner {
    cdr_lane *first_lane;
    cdr_table *table; /* NULL if it runs once */
    cdr_steady steady;
    const cadre_system_desc *desc;
    bool plain; /* prepare and finish have nothing to do but match, stamp and apply the log */
    bool splits, verdict;

    cdr_parts parts;
    const cadre_allocator *allocator;
    const cdr_system_model *model;
    cdr_runner *condition;
    cdr_arena arena;
    cdr_lane **lanes;
    uint32_t lane_count;

    /* The rows of the prepared run. */
    cdr_query *query; /* NULL if there are `tests` */
    CDR_ARRAY(cdr_row_test) tests;
    cdr_slot_array tested;
    cdr_matches matches;
    uint32_t chunk_rows, chunk_count;
    cdr_delivery delivery;
    uint32_t *counting; /* 0, 1, 2, ... */

    void **args; /* what each lane's arguments start as */
    CDR_ARRAY(cdr_own_row) own_rows;
    CDR_ARRAY(cdr_written) written;
    CDR_ARRAY(cdr_view *) views;
    CDR_ARRAY(cdr_view *) holders;
    CDR_ARRAY(cdr_match_term) match_terms;
    CDR_ARRAY(cdr_event_reader) readers;
    CDR_ARRAY(cdr_tracker *) trackers;
    CDR_ARRAY(cdr_reduction) reductions;
    CDR_ARRAY(cdr_cell *) written_cells; /* only those that hold references */
    CDR_ARRAY(cdr_column *) pins;

    /* Commands and events. */
    bool *commanded; /* by archetype; NULL without COMMANDS */
    bool logs;
    uint32_t log_alignment;
    CDR_ARRAY(cdr_log_span) spans; /* by chunk; only with several lanes */
    uint32_t numbers_taken;        /* atomic while chunks run */
    CDR_ARRAY(struct cdr_birth) births;
    const void **row_values; /* scratch for the longest row */

    cdr_failure failure;
};

static inline cdr_births cdr_runner_births(const cdr_runner *runner)
{
    return (cdr_births){runner->births.items, runner->births.count};
}

/* runner_bind.c: resolves the system's terms to columns, cells, queries and views. */
cadre_status cdr_runner_bind(cdr_runner *runner, cadre_error *error);

/* runner_rows.c: finds the rows to visit, and calls the system for `count` of them from `from`. */
cadre_status cdr_runner_match(cdr_runner *runner, cadre_error *error);
void cdr_runner_visit(const cdr_runner *runner, cdr_lane *lane, uint32_t from, uint32_t count);

/* runner_writes.c: opens and stamps what the run may write in place. Once its entities are
 * created, the last two rewrite and check the references there, and note a bad one in `failure`. */
cadre_status cdr_runner_open_writes(cdr_runner *runner, cadre_error *error);
void cdr_runner_stamp_writes(cdr_runner *runner);
void cdr_runner_check_rows(const cdr_runner *runner, cdr_failure *failure);
void cdr_runner_check_cells(const cdr_runner *runner, cdr_failure *failure);

/* Replaces the provisional references in a value by the slots that they became, or by null.
 * Returns false if any became null. */
bool cdr_runner_settle(const cdr_runner *runner, const cdr_links *links, void *value);

/* runner_reduce.c: makes room for each chunk's part, starts one, and merges them all. */
cadre_status cdr_runner_reserve_parts(cdr_runner *runner, cadre_error *error);
void cdr_runner_start_parts(const cdr_runner *runner, cdr_lane *lane, uint32_t chunk);
void cdr_runner_merge_parts(cdr_runner *runner);

/* commands_apply.c: applies and empties the lanes' logs. If an initializer makes it check the
 * written rows, a bad reference goes to `checked`. */
void cdr_runner_apply(cdr_runner *runner, cdr_failure *checked);

/* events.c: gives each reader its unseen events, and marks them as seen. */
void cdr_runner_receive(cdr_runner *runner);

/* Moves `count` adjacent events into their queue, or drops them with a failure. */
void cdr_runner_emit(cdr_runner *runner, cdr_cell *queue, unsigned char *events, uint32_t count,
    const char *site);

#endif
