/* A runner takes one system through one run: prepare, its chunks, finish. It knows nothing of
 * threads or of other systems, and gives one result however its chunks are spread. */
#ifndef CDR_RUNNER_H
#define CDR_RUNNER_H

#include "query/cache.h"
#include "refs/refs.h"

typedef struct cdr_runner cdr_runner;

/* What systems work with. All of it outlives them. */
typedef struct cdr_parts {
    cdr_store *store;
    cdr_queries *queries;
    cdr_refs *refs;
    struct cdr_spaces *spaces;         /* NULL if the model has none */
    struct cdr_value_indexes *indexes; /* likewise */
} cdr_parts;

/* For one of the model's systems, with its condition. `lanes` is how many threads may run its
 * chunks at once; 0 if the plan pins it to one. It makes and pins the isotope columns of the
 * system's keys. */
cadre_status cdr_runner_create(const cdr_parts *parts, uint32_t system, uint32_t lanes,
    cdr_runner **runner, cadre_error *error);

/* NULL is accepted. */
void cdr_runner_destroy(cdr_runner *runner);

/* Whether its chunks may run at the same time. */
bool cdr_runner_splits(const cdr_runner *runner);

/* The runner of its condition, or NULL. After that one's run, cdr_runner_verdict answers. */
cdr_runner *cdr_runner_condition(const cdr_runner *runner);
bool cdr_runner_verdict(const cdr_runner *condition);

/* Repairs its queries, indexes and trackers, and stamps what it will write. The only step that
 * observes the clock or shares anything with other readers, so the caller holds the schedule's
 * lock. Returns how many chunks there are: 0 if nothing matches or the step failed. */
uint32_t cdr_runner_prepare(cdr_runner *runner);

/* How many entities the prepared run visits; 1 for a system that runs once. */
uint32_t cdr_runner_rows(const cdr_runner *runner);

/* Chunks that may run at the same time, once all before them have returned. A run is one stage,
 * unless it visits parents first. */
typedef struct cdr_stage {
    uint32_t end;  /* the chunk after its last */
    uint32_t rows; /* how many entities it visits */
} cdr_stage;

/* The stage of one of the prepared chunks. */
cdr_stage cdr_runner_stage(const cdr_runner *runner, uint32_t chunk);

/* Runs one chunk. No two threads use a lane at once, and a lane gets its chunks ascending. */
void cdr_runner_chunk(cdr_runner *runner, uint32_t chunk, uint32_t lane);

/* Applies commands, events and reductions in chunk order, and checks references. It needs no lock.
 * Returns the run's first failure in serial order, whose message is then cdr_runner_error. */
cadre_status cdr_runner_finish(cdr_runner *runner);

/* All of the above on the calling thread, its condition first, when nothing else runs. */
cadre_status cdr_runner_run(cdr_runner *runner);

/* Whether a hook or an initializer never came back to prepare or finish, which nothing can mend. */
bool cdr_runner_is_torn(const cdr_runner *runner);

/* If lane 0 never came back from a chunk of this runner or of its condition, finishes the run with
 * the chunks that were begun: that one, those before it, and the first `taken`. No other lane may
 * be running. */
cadre_status cdr_runner_cut_short(cdr_runner *runner, uint32_t taken);

/* Checks what it keeps between runs against the store. */
cadre_status cdr_runner_validate(const cdr_runner *runner, cadre_error *error);

const cadre_error *cdr_runner_error(const cdr_runner *runner);

/* Counts the waiting events as seen by the runner and by its condition. */
void cdr_runner_skip_events(cdr_runner *runner);

/* Between ticks, now and then: returns the memory that its runs have long not needed. */
void cdr_runner_relax(cdr_runner *runner);

#endif
