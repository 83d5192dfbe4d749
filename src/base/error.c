/* Writing an error's message within its fixed buffer. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writes from `at` on, and drops a last character that did not fit whole. */
static CDR_PRINTF(3, 0) void error_write(cadre_error *error, size_t at, const char *format,
    va_list arguments)
{
    char *const message = error->message;
    const size_t room = sizeof error->message - at;
    const int length = vsnprintf(message + at, room, format, arguments);
    if (length < 0) {
        message[at] = '\0';
    } else if ((size_t)length >= room) {
        size_t last = sizeof error->message - 2;
        while (last > at && ((unsigned char)message[last] & 0xC0) == 0x80)
            last--;
        if (last >= at && (unsigned char)message[last] >= 0xC0)
            message[last] = '\0';
    }
}

void cdr_error_set(cadre_error *error, cadre_status status, const char *format, ...)
{
    if (!error)
        return;
    cadre_error fresh; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    error_write(&fresh, 0, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void cdr_error_append(cadre_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_write(error, strlen(error->message), format, arguments);
    va_end(arguments);
}

void cdr_error_prefix(cadre_error *error, const char *format, ...)
{
    if (!error)
        return;
    cadre_error start;
    va_list arguments;
    va_start(arguments, format);
    error_write(&start, 0, format, arguments);
    va_end(arguments);
    cdr_error_set(error, error->status, "%s%s", start.message, error->message);
}

void cdr_error_locate(cadre_error *error, const char *site)
{
    if (site)
        cdr_error_append(error, " (at %s)", site);
}

const char *cadre_status_text(cadre_status status)
{
    switch (status) {
#define ERROR_CASE(name, number, text) \
    case name:                         \
        return text;
        CADRE_STATUS_LIST(ERROR_CASE)
#undef ERROR_CASE
    }
    return "unknown status";
}
