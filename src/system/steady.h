/* The short way round a run's steps. If a system's last run was one call, and nothing that decided
 * that call has changed, its lane still holds the right chunk and the run is that call again.
 *
 * With many small systems the cost of a run is the cache lines that it touches. So this holds its
 * own copy of all that the test needs, and comes first in the runner. */
#ifndef CDR_STEADY_H
#define CDR_STEADY_H

#include "system/bind.h"

/* A system with more written columns or filters than these always takes every step. */
#define CDR_STEADY_FLAGS 6U
#define CDR_STEADY_STAMPS 6U

typedef struct cdr_steady {
    cdr_lane *lane;
    const cdr_table *table; /* NULL if the system runs once */
    bool ready;             /* the last run was at most one call, which the next four describe */
    bool idle;              /* it was none */
    bool strays;            /* a view may write row 0, which finish then clears */
    uint8_t flag_count, stamp_count;
    uint32_t version;
    uint64_t since;
    void (*run)(const cadre_chunk *chunk);
    const uint32_t *rebinds;
    const bool *flags[CDR_STEADY_FLAGS];       /* whether what it writes needs a stamp */
    const uint64_t *stamps[CDR_STEADY_STAMPS]; /* the latest of each filter's column */
} cdr_steady;

/* Finds what to watch for the system's own `chunks`, or for those of one member of its family.
 * False if a run has more to do than match, stamp and apply its log. */
static inline bool cdr_steady_watch(cdr_steady *steady, const cdr_bound *bound,
    const cdr_chunks *chunks)
{
    const cdr_writes *const writes = &bound->writes;
    const bool whole = chunks == &bound->chunks;
    steady->table = chunks->table;
    steady->rebinds = &writes->store->model->rebinds;
    for (uint32_t i = 0; i < writes->columns.count; i++)
        steady->strays |= writes->columns.items[i].direct;
    if (cdr_inputs_any(&bound->inputs) || bound->reductions.count != 0 || bound->follows ||
        bound->contention || bound->timing.runs || bound->commands.bodies)
        return false;
    /* A cell must be touched again only once a snapshot has settled it. */
    for (uint32_t i = 0; whole && i < writes->cells.count; i++) {
        const cdr_cell *const cell = writes->cells.items[i];
        if (cell->model->links.count != 0 || steady->flag_count == CDR_STEADY_FLAGS)
            return false;
        steady->flags[steady->flag_count++] = &cell->settled;
    }
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        const cdr_written *const written = &writes->columns.items[i];
        if (written->own_rows ? written->own_rows != &chunks->matches : !whole)
            continue;
        if (written->component->model->links.count != 0 || steady->flag_count == CDR_STEADY_FLAGS)
            return false;
        steady->flags[steady->flag_count++] = &written->component->watched;
    }
    for (uint32_t i = 0; i < chunks->tests.count; i++) {
        const cdr_column *const column = chunks->tests.items[i].column;
        if (column->shape.required)
            continue;
        if (steady->stamp_count == CDR_STEADY_STAMPS)
            return false;
        steady->stamps[steady->stamp_count++] = &column->presence.latest;
    }
    return true;
}

/* Whether anything that it writes needs a stamp. */
static inline bool cdr_steady_is_watched(const cdr_steady *steady)
{
    for (uint32_t i = 0; i < steady->flag_count; i++) {
        if (CDR_UNLIKELY(*steady->flags[i]))
            return true;
    }
    return false;
}

/* Changes whenever the callback is replaced, or the table's arrays move or are replaced. Each of
 * the three only counts up, so their sum does. */
static inline uint32_t cdr_steady_version(const cdr_steady *steady)
{
    const cdr_table *const table = steady->table;
    return *steady->rebinds + (table ? table->moves + table->replacements : 0);
}

/* Notes a prepared run of at most one call. */
static inline void cdr_steady_begin(cdr_steady *steady, const cdr_chunks *chunks, uint64_t *clock)
{
    steady->ready = true;
    steady->idle = chunks->count == 0;
    steady->version = cdr_steady_version(steady);
    steady->since = cdr_clock_observe(clock);
    steady->run = chunks->desc->run;
}

/* Whether the next run is the same as that one. */
static inline bool cdr_steady_holds(const cdr_steady *steady)
{
    const cdr_table *const table = steady->table;
    if (CDR_UNLIKELY(!steady->ready || cdr_steady_version(steady) != steady->version))
        return false;
    if (table && CDR_UNLIKELY(table->live->presence.latest > steady->since ||
                              table->deleting->presence.latest > steady->since))
        return false;
    for (uint32_t i = 0; i < steady->stamp_count; i++) {
        if (CDR_UNLIKELY(*steady->stamps[i] > steady->since))
            return false;
    }
    /* A watched column must be stamped before each call that writes it. */
    return !cdr_steady_is_watched(steady) || steady->idle;
}

#endif
