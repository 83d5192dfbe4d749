#include "schedule/quote.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define QUOTE_REPLACEMENT "\xEF\xBF\xBD"

/* Graphviz cannot scan a long unbroken string, nor lay out a very wide node. */
#define QUOTE_DOT_LINE 100

bool cdr_document_finish(cdr_document *document)
{
    const cadre_writer *const writer = document->writer;
    if (!document->failed && document->used > 0)
        document->failed = !writer->write(writer->context, document->buffer, document->used);
    document->used = 0;
    return !document->failed;
}

static void quote_put(cdr_document *document, const char *bytes, size_t size)
{
    if (size > sizeof document->buffer - document->used)
        cdr_document_finish(document);
    memcpy(document->buffer + document->used, bytes, size);
    document->used += size;
}

void cdr_document_format(cdr_document *document, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments); /* NOLINT(*valist*) */
    va_end(arguments);
    CDR_ASSERT(length >= 0 && (size_t)length < sizeof text);
    quote_put(document, text, CDR_MIN((size_t)length, sizeof text - 1));
}

/* The bytes of the character at `text`; 0 if it is cut short, overlong, a surrogate or too high. */
static size_t quote_character_size(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xC0 || text[0] >= 0xF8)
        return 0;
    const size_t size = 2U + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code < least[size] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : size;
}

/* Writes one character, and returns the next. Both languages escape `"` and `\` alike. */
static const char *quote_character(cdr_document *document, const char *text)
{
    const size_t size = quote_character_size((const unsigned char *)text);
    if (size == 0) {
        quote_put(document, QUOTE_REPLACEMENT, sizeof QUOTE_REPLACEMENT - 1);
        return text + 1;
    }
    if (*text == '"' || *text == '\\')
        quote_put(document, "\\", 1);
    quote_put(document, text, size);
    return text + size;
}

void cdr_document_json(cdr_document *document, const char *text)
{
    while (*text) {
        if ((unsigned char)*text < ' ')
            cdr_document_format(document, "\\u%04x", (unsigned)*text++);
        else
            text = quote_character(document, text);
    }
}

void cdr_document_dot(cdr_document *document, const char *text)
{
    for (size_t count = 0; *text; count++) {
        if (count > 0 && count % QUOTE_DOT_LINE == 0)
            cdr_document_format(document, "\\n");
        if ((unsigned char)*text < ' ' || *text == 0x7F) {
            cdr_document_format(document, "\\\\x%02x", (unsigned)*text++);
        } else if (*text == '&') {
            cdr_document_format(document, "&amp;"); /* labels decode entities */
            text++;
        } else {
            text = quote_character(document, text);
        }
    }
}
