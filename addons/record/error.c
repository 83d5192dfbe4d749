#include "record/error.h"

#include <stdio.h>

void rec_error_set_list(cadre_error *error, cadre_status status, const char *format,
    va_list arguments)
{
    /* A copy, since an argument may be the old message. */
    cadre_error made = {.status = status};
    char *const text = made.message;
    const int length =
        vsnprintf(text, sizeof made.message, format, arguments); /* NOLINT(*valist*) */
    /* One that was cut loses its last character, which may not be whole. */
    if (length >= (int)sizeof made.message) {
        size_t last = sizeof made.message - 2;
        while (last > 0 && ((unsigned char)text[last] & 0xC0) == 0x80)
            last--;
        text[last] = 0;
    }
    *error = made;
}

void rec_error_set(cadre_error *error, cadre_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rec_error_set_list(error, status, format, arguments);
    va_end(arguments);
}

cadre_status rec_error_from(cadre_error *error, const cadre_world *world, cadre_status status)
{
    if (status != CADRE_OK)
        rec_error_set(error, status, "%s", cadre_last_error(world)->message);
    return status;
}
