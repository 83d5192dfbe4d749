/* Writes in place cost a loop nothing: their blocks are stamped and their references set aside
 * before it starts, on one thread, and the references are checked when it ends. */
#ifndef CDR_WRITES_H
#define CDR_WRITES_H

#include "query/cache.h"
#include "refs/check.h"
#include "system/failure.h"

/* A column that the system writes in place. */
typedef struct cdr_written {
    cdr_component *component;
    cdr_column *column; /* NULL: every key of the isotope */
    bool own_rows;      /* else through a view */
    bool direct;        /* the view shows the column to inlined code, which does not stamp */
} cdr_written;

typedef struct cdr_writes {
    cdr_store *store;
    const char *system; /* for messages */
    CDR_ARRAY(cdr_written) columns;
    CDR_ARRAY(cdr_cell *) cells; /* only those that hold references */
} cdr_writes;

/* Opens the visited rows that hold references. A view opens its rows one by one. */
cadre_status cdr_writes_open(const cdr_writes *writes, const cdr_matches *visited,
    cadre_error *error);

/* Stamps all that the run may write. */
void cdr_writes_stamp(const cdr_writes *writes, const cdr_matches *visited);

/* Once the run's entities are created, these rewrite and check the references that it wrote, and
 * note a bad one in `failure`. */
void cdr_writes_check_rows(const cdr_writes *writes, cdr_births births, cdr_failure *failure);
void cdr_writes_check_cells(const cdr_writes *writes, cdr_births births, cdr_failure *failure);

#endif
