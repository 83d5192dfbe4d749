/* Filling in errors. Inner functions take a cadre_error and write it only when they fail; the
 * world logs it. A message is one sentence with no capital and no full stop. */
#ifndef CDR_ERROR_H
#define CDR_ERROR_H

#include "base/compiler.h"

/* Writes the error, unless it is NULL. A message that does not fit is cut between characters. */
CDR_COLD void cdr_error_set(cadre_error *error, cadre_status status, const char *format, ...)
    CDR_PRINTF(3, 4);

/* Writes the error and gives `status`. A macro, so that analysers see the result. */
#define CDR_FAIL(error, status, ...) (cdr_error_set(error, status, __VA_ARGS__), (status))

/* `doing` completes "out of memory while ...". */
#define CDR_NO_MEMORY(error, doing) \
    CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while %s", doing)

/* Add to the end or the start of the message. */
CDR_COLD void cdr_error_append(cadre_error *error, const char *format, ...) CDR_PRINTF(2, 3);
CDR_COLD void cdr_error_prefix(cadre_error *error, const char *format, ...) CDR_PRINTF(2, 3);

/* Appends " (at file:line)", unless `site` is NULL. */
CDR_COLD void cdr_error_locate(cadre_error *error, const char *site);

/* Returns from the calling function if `call` fails. */
#define CDR_TRY(call)                            \
    do {                                         \
        const cadre_status cdr_tried = (call);   \
        if (CDR_UNLIKELY(cdr_tried != CADRE_OK)) \
            return cdr_tried;                    \
    } while (0)

#endif
