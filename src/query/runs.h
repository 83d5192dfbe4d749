/* A query's matches as runs of consecutive slots. */
#ifndef CDR_RUNS_H
#define CDR_RUNS_H

#include "query/result.h"

typedef CDR_ARRAY(cdr_run) cdr_run_array;

/* Makes the runs equal to the result; `items` is then not NULL. Without memory it returns false,
 * and they are untouched. A full block costs one step. */
bool cdr_runs_update(cdr_run_array *runs, const cdr_result *result,
    const cadre_allocator *allocator);

#endif
