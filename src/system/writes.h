/* Writes in place cost a loop nothing: their blocks are stamped and their references set aside
 * before it starts, on one thread, and the references are checked when it ends. Where an UPDATE
 * view writes is not known beforehand, so it keeps a journal. */
#ifndef CDR_WRITES_H
#define CDR_WRITES_H

#include "query/cache.h"
#include "refs/check.h"
#include "system/failure.h"
#include "system/journal.h"

/* A column that the system writes in place. */
typedef struct cdr_written {
    cdr_component *component;
    cdr_column *column;          /* NULL: every key of the isotope */
    const cdr_matches *own_rows; /* the visited ones; NULL if it writes through a view */
    bool direct; /* the view shows the column to inlined code, which does not stamp */
    /* A direct view has one of these: it writes any row, or those that a nested query matches. */
    cdr_journal *journal;
    const cadre_slots *matches;
} cdr_written;

typedef struct cdr_writes {
    cdr_store *store;
    const char *system; /* for messages */
    CDR_ARRAY(cdr_written) columns;
    CDR_ARRAY(cdr_cell *) cells;            /* only those that hold references or are stamped */
    CDR_ARRAY(struct cdr_estate *) estates; /* in which it may change owners, by commands too */
} cdr_writes;

/* Whether inlined code must ask the library for each row that it writes through a view. */
static inline bool cdr_writes_are_guarded(const cdr_component *component)
{
    return component->model->links.count != 0 || component->model->type->owned;
}

/* Opens the visited rows that hold references. A view opens its rows one by one. */
cadre_status cdr_writes_open(const cdr_writes *writes, cadre_error *error);

/* Stamps all that the run may write, or starts a journal of it. */
void cdr_writes_stamp(const cdr_writes *writes);

/* Once no chunk runs: stamps what the journals hold. It also drops what went to row 0 through a bad
 * reference, and zeroes that row. No hash or save holds it, so a later run must not find it. */
void cdr_writes_clear_strays(const cdr_writes *writes);

/* Once the run's entities are created, these rewrite and check the references that it wrote, and
 * note a bad one in `failure`. */
void cdr_writes_check_rows(const cdr_writes *writes, cdr_births births, cdr_failure *failure);
void cdr_writes_check_cells(const cdr_writes *writes, cdr_births births, cdr_failure *failure);

/* These enclose the run's commands and the checks above, so that who owns what is judged only once
 * all is done. `commands` is by archetype, or NULL. */
void cdr_writes_defer_owners(const cdr_writes *writes);
void cdr_writes_check_owners(const cdr_writes *writes, const bool *commands, cdr_failure *failure);

#endif
