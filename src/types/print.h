/* Values as text. */
#ifndef CDR_PRINT_H
#define CDR_PRINT_H

#include "base/compiler.h"

#include <cadre/type.h>

/* Text that keeps counting once its buffer is full, as snprintf does. */
typedef struct cdr_text {
    char *buffer;
    size_t size, length;
} cdr_text;

void cdr_text_add(cdr_text *text, const char *format, ...) CDR_PRINTF(2, 3);
void cdr_text_add_quoted(cdr_text *text, const char *bytes, size_t length);

typedef struct cdr_printer {
    cdr_text *text;
    /* The text must parse back to the same bits. Otherwise it is for a message, and leaves out what
     * would only distract; printing then cannot fail. */
    bool exact;
    cadre_status status; /* a failure ends the printing */
    cadre_error *error;
} cdr_printer;

#endif
