/* The tokens of paths and of values as text. None depends on the locale. Each function first passes
 * any white space, and a failure says where the token began. */
#ifndef CDR_SCAN_H
#define CDR_SCAN_H

#include "base/error.h"
#include "base/names.h"

typedef struct cdr_scanner {
    const char *start, *at;
    const char *token; /* the start of the last one that was looked at */
    const cadre_allocator *allocator;
    cadre_error *error;
} cdr_scanner;

/* Writes an error about the last token, and gives `status`. This and the next two are macros, so
 * that analysers see the result. */
#define CDR_SCAN_FAIL(scanner, status, ...) \
    (cdr_error_set((scanner)->error, status, __VA_ARGS__), cdr_scan_locate(scanner), (status))
void cdr_scan_locate(const cdr_scanner *scanner);

/* Refuses the last token. `wanted` completes "expected ...". */
#define CDR_SCAN_EXPECTED(scanner, wanted) (cdr_scan_refuse(scanner, wanted), CADRE_ERROR_SYNTAX)
void cdr_scan_refuse(const cdr_scanner *scanner, const char *wanted);

/* Refuses the last token, which is none of the names that `nearest` was offered. */
#define CDR_SCAN_UNKNOWN(scanner, owner, noun, nearest) \
    (cdr_scan_suggest(scanner, owner, noun, nearest), CADRE_ERROR_UNKNOWN)
void cdr_scan_suggest(const cdr_scanner *scanner, const char *owner, const char *noun,
    const cdr_nearest *nearest);

/* The next character, which is not taken; zero at the end. */
char cdr_scan_peek(cdr_scanner *scanner);

/* These take the next character or word if it is the given one. */
bool cdr_scan_mark(cdr_scanner *scanner, char mark);
bool cdr_scan_keyword(cdr_scanner *scanner, const char *word);

/* The length of the word that starts a text: an identifier of any length, or nothing. */
size_t cdr_word_length(const char *text);

/* Takes a word, which is empty if none comes next. */
cdr_name cdr_scan_word(cdr_scanner *scanner);

/* The value of a hexadecimal digit, or 16 for any other character. */
unsigned cdr_digit_value(char digit);

/* Takes a decimal or hexadecimal integer from -`below` to `above`, as two's complement. */
cadre_status cdr_scan_integer(cdr_scanner *scanner, uint64_t below, uint64_t above, uint64_t *bits);

/* Takes a decimal number, and gives the bits of the nearest float of 4 or 8 bytes. One that would
 * round to infinity, or from something to zero, does not fit. */
cadre_status cdr_scan_decimal(cdr_scanner *scanner, uint32_t size, uint64_t *bits);

/* Takes a quoted text of at most `room` bytes. With `bytes` NULL, it only measures. */
cadre_status cdr_scan_quoted(cdr_scanner *scanner, char *bytes, size_t room, size_t *length);

#endif
