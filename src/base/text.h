/* Text that may be any bytes, such as a name from a save. */
#ifndef CDR_TEXT_H
#define CDR_TEXT_H

#include "base/compiler.h"

/* The length of the UTF-8 character that starts `size` bytes, at least 1; 0 if none does. */
size_t cdr_utf8_length(const unsigned char *bytes, size_t size);

/* Replaces control characters, and bytes that are not UTF-8, by '?'. */
void cdr_make_printable(char *text);

#endif
