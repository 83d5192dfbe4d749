/* Errors that have no world to go to. */
#ifndef CADRE_RECORD_ERROR_H
#define CADRE_RECORD_ERROR_H

#include <cadre/unstable.h>

#include <stdarg.h>

void rec_error_set(cadre_error *error, cadre_status status, const char *format, ...)
    CADRE_IMPL_PRINTF(3, 4);
void rec_error_set_list(cadre_error *error, cadre_status status, const char *format,
    va_list arguments) CADRE_IMPL_PRINTF(3, 0);

/* Writes and gives an error. A macro, so that analysers see the status. */
#define REC_FAIL(error, status, ...) (rec_error_set(error, status, __VA_ARGS__), (status))
#define REC_NO_MEMORY(error, doing) \
    REC_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while " doing)

#define REC_TRY(call)                          \
    do {                                       \
        const cadre_status rec_tried = (call); \
        if (rec_tried != CADRE_OK)             \
            return rec_tried;                  \
    } while (0)

/* Gives `status`, of a call on `world`, and copies the message of a failure. */
cadre_status rec_error_from(cadre_error *error, const cadre_world *world, cadre_status status);

#endif
