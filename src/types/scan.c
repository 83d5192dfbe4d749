/* Reading tokens. <ctype.h> and the decimal point follow the locale, so neither is used. */
#include "types/scan.h"

#include "base/text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCAN_SPACE " \t\n\r\f\v"
#define SCAN_DIGITS "0123456789"

/* How much of a token a message quotes. */
#define SCAN_QUOTED 40

void cdr_scan_locate(const cdr_scanner *scanner)
{
    unsigned long long line = 1, column = 1;
    for (const char *at = scanner->start; at < scanner->token; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80); /* in UTF-8 characters */
    }
    if (line > 1)
        cdr_error_prefix(scanner->error, "line %llu, column %llu: ", line, column);
    else
        cdr_error_prefix(scanner->error, "column %llu: ", column);
    if (scanner->error)
        cdr_make_printable(scanner->error->message);
}

/* How many bytes of the last token to quote. */
static int scan_quoted_length(const cdr_scanner *scanner)
{
    const size_t length = strcspn(scanner->token, SCAN_SPACE ",:[]{}()<>");
    return length == 0 ? 1 : (int)CDR_MIN(length, SCAN_QUOTED);
}

void cdr_scan_refuse(const cdr_scanner *scanner, const char *wanted)
{
    if (*scanner->token == '\0')
        (void)CDR_SCAN_FAIL(scanner, CADRE_ERROR_SYNTAX, "expected %s, but found the end", wanted);
    else
        (void)CDR_SCAN_FAIL(scanner, CADRE_ERROR_SYNTAX, "expected %s, but found '%.*s'", wanted,
            scan_quoted_length(scanner), scanner->token);
}

void cdr_scan_suggest(const cdr_scanner *scanner, const char *owner, const char *noun,
    const cdr_nearest *nearest)
{
    cdr_error_set(scanner->error, CADRE_ERROR_UNKNOWN, "%s has no %s '%.*s'", owner, noun,
        (int)CDR_MIN(nearest->wanted.length, CADRE_MAX_NAME), nearest->wanted.text);
    cdr_nearest_suggest(nearest, scanner->error);
    cdr_scan_locate(scanner);
}

char cdr_scan_peek(cdr_scanner *scanner)
{
    scanner->token = scanner->at += strspn(scanner->at, SCAN_SPACE);
    return *scanner->at;
}

bool cdr_scan_mark(cdr_scanner *scanner, char mark)
{
    const bool found = cdr_scan_peek(scanner) == mark;
    scanner->at += found;
    return found;
}

static bool scan_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c >= 0x80;
}

size_t cdr_word_length(const char *text)
{
    size_t length = 0;
    while (scan_is_letter(text[length]) || (length > 0 && cdr_digit_value(text[length]) < 10))
        length++;
    return length;
}

cdr_name cdr_scan_word(cdr_scanner *scanner)
{
    (void)cdr_scan_peek(scanner);
    const cdr_name word = {scanner->at, cdr_word_length(scanner->at)};
    scanner->at += word.length;
    return word;
}

bool cdr_scan_keyword(cdr_scanner *scanner, const char *word)
{
    if (cdr_name_is(cdr_scan_word(scanner), word))
        return true;
    scanner->at = scanner->token;
    return false;
}

unsigned cdr_digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    const int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

/* Passes a sign, if there is one, and gives whether it was a minus. */
static bool scan_sign(const char **at)
{
    const bool negative = **at == '-';
    *at += negative || **at == '+';
    return negative;
}

/* So that `1.5` or `12px` is refused whole, and not after its first digits. */
static bool scan_ends_number(const char *at)
{
    return *at != '.' && !scan_is_letter(*at);
}

cadre_status cdr_scan_integer(cdr_scanner *scanner, uint64_t below, uint64_t above, uint64_t *bits)
{
    (void)cdr_scan_peek(scanner);
    const char *at = scanner->at;
    const bool negative = scan_sign(&at);
    const unsigned base = at[0] == '0' && (at[1] == 'x' || at[1] == 'X') ? 16 : 10;
    const char *const digits = at += base == 16 ? 2 : 0;
    uint64_t magnitude = 0;
    bool fits = true;
    for (; cdr_digit_value(*at) < base; at++) {
        fits &= magnitude <= (UINT64_MAX - cdr_digit_value(*at)) / base;
        magnitude = magnitude * base + cdr_digit_value(*at);
    }
    if (at == digits || !scan_ends_number(at))
        return CDR_SCAN_EXPECTED(scanner, "an integer");
    if (!fits || magnitude > (negative ? below : above))
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_LIMIT,
            "%.*s does not fit: expected an integer from %s%llu to %llu",
            scan_quoted_length(scanner), scanner->token, below != 0 ? "-" : "",
            (unsigned long long)below, (unsigned long long)above);
    *bits = negative ? 0 - magnitude : magnitude;
    scanner->at = at;
    return CADRE_OK;
}

/* A number halfway between two doubles has at most 768 digits. Of those after them, it only matters
 * whether any is not zero. */
#define SCAN_MAX_DIGITS 800

/* An exponent at which any such digits overflow or vanish. */
#define SCAN_MAX_EXPONENT 9999

/* A number as an integer times a power of ten. With no point in it, strtod reads it alike in every
 * locale. */
typedef struct scan_decimal {
    char digits[SCAN_MAX_DIGITS + 16];
    size_t count; /* without leading zeroes */
    int64_t exponent;
} scan_decimal;

/* Passes a run of digits, and gives how many they were. */
static size_t scan_digits(const char **at, scan_decimal *decimal)
{
    const size_t count = strspn(*at, SCAN_DIGITS);
    for (size_t i = 0; i < count; i++) {
        const char digit = *(*at)++;
        if (decimal->count == SCAN_MAX_DIGITS) {
            decimal->exponent++;
            if (digit != '0')
                decimal->digits[SCAN_MAX_DIGITS - 1] = digit;
        } else if (decimal->count != 0 || digit != '0') {
            decimal->digits[decimal->count++] = digit;
        }
    }
    return count;
}

/* Passes what follows an `e`. False if it has no digits. */
static bool scan_exponent(const char **at, scan_decimal *decimal)
{
    const bool negative = scan_sign(at);
    const char *const digits = *at;
    int64_t exponent = 0;
    for (; cdr_digit_value(**at) < 10; ++*at)
        exponent = CDR_MIN(exponent * 10 + cdr_digit_value(**at), INT64_MAX / 16);
    decimal->exponent += negative ? -exponent : exponent;
    return *at != digits;
}

cadre_status cdr_scan_decimal(cdr_scanner *scanner, uint32_t size, uint64_t *bits)
{
    (void)cdr_scan_peek(scanner);
    const char *at = scanner->at;
    const bool negative = scan_sign(&at);
    scan_decimal decimal = {.count = 0};
    bool whole = scan_digits(&at, &decimal) != 0;
    if (*at == '.') {
        at++;
        const size_t places = scan_digits(&at, &decimal);
        decimal.exponent -= (int64_t)places;
        whole |= places != 0;
    }
    if (whole && (*at == 'e' || *at == 'E')) {
        at++;
        whole = scan_exponent(&at, &decimal);
    }
    if (!whole || !scan_ends_number(at))
        return CDR_SCAN_EXPECTED(scanner, "a number");

    *bits = 0;
    if (decimal.count != 0) {
        const int64_t exponent =
            CDR_MAX(CDR_MIN(decimal.exponent, SCAN_MAX_EXPONENT), -SCAN_MAX_EXPONENT);
        (void)snprintf(decimal.digits + decimal.count, sizeof decimal.digits - decimal.count, "e%d",
            (int)exponent);
        /* Rounding to a double first, and then to a float, could be one bit off. */
        const float narrow = size == sizeof narrow ? strtof(decimal.digits, NULL) : 0;
        const double wide = size == sizeof wide ? strtod(decimal.digits, NULL) : 0;
        memcpy(bits, size == sizeof wide ? (const void *)&wide : (const void *)&narrow, size);
        if (*bits == 0 || narrow > FLT_MAX || wide > DBL_MAX)
            return CDR_SCAN_FAIL(scanner, CADRE_ERROR_LIMIT,
                "%.*s does not fit: it is too %s for a %s", scan_quoted_length(scanner),
                scanner->token, *bits == 0 ? "near zero" : "large",
                size == sizeof wide ? "double" : "float");
    }
    *bits |= (uint64_t)negative << (size * 8 - 1);
    scanner->at = at;
    return CADRE_OK;
}

/* Takes what follows a backslash. */
static cadre_status scan_escape(cdr_scanner *scanner, char *byte)
{
    static const char letters[] = "\"\\nrt", meanings[] = "\"\\\n\r\t";
    const char *const at = scanner->at;
    const char *const letter = at[0] != '\0' ? strchr(letters, at[0]) : NULL;
    if (letter) {
        *byte = meanings[letter - letters];
        scanner->at++;
    } else if (at[0] == 'x' && cdr_digit_value(at[1]) < 16 && cdr_digit_value(at[2]) < 16) {
        *byte = (char)(cdr_digit_value(at[1]) << 4 | cdr_digit_value(at[2]));
        scanner->at += 3;
    } else {
        scanner->token = at - 1;
        return CDR_SCAN_EXPECTED(scanner, "one of \\\" \\\\ \\n \\r \\t \\xHH");
    }
    return CADRE_OK;
}

cadre_status cdr_scan_quoted(cdr_scanner *scanner, char *bytes, size_t room, size_t *length)
{
    if (!cdr_scan_mark(scanner, '"'))
        return CDR_SCAN_EXPECTED(scanner, "a text in double quotes");
    for (*length = 0; *scanner->at != '"'; ++*length) {
        if (*scanner->at == '\0')
            return CDR_SCAN_FAIL(scanner, CADRE_ERROR_SYNTAX, "this text has no closing quote");
        char byte = *scanner->at++;
        if (byte == '\\')
            CDR_TRY(scan_escape(scanner, &byte));
        if (*length == room)
            return CDR_SCAN_FAIL(scanner, CADRE_ERROR_LIMIT,
                "this text does not fit: expected at most %llu byte%s", (unsigned long long)room,
                room == 1 ? "" : "s");
        if (bytes)
            bytes[*length] = byte;
    }
    scanner->at++;
    return CADRE_OK;
}
