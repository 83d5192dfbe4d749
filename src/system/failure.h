/* The first failure of a series of steps that all run, whatever fails. */
#ifndef CDR_FAILURE_H
#define CDR_FAILURE_H

#include "base/error.h"

typedef struct cdr_failure {
    cadre_status status;
    cadre_error error; /* unset while `status` is CADRE_OK */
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

#endif
