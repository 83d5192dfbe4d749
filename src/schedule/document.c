#include "schedule/document.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DOCUMENT_REPLACEMENT "\xEF\xBF\xBD"

/* Graphviz cannot scan a long unbroken string, nor lay out a very wide node. */
#define DOCUMENT_DOT_LINE 100

bool cdr_document_finish(cdr_document *document)
{
    const cadre_writer *const writer = document->writer;
    if (!document->failed && document->used > 0)
        document->failed = !writer->write(writer->context, document->buffer, document->used);
    document->used = 0;
    return !document->failed;
}

static void document_put(cdr_document *document, const char *bytes, size_t size)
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
    document_put(document, text, CDR_MIN((size_t)length, sizeof text - 1));
}

/* Writes one character, and returns the next. Both languages escape `"` and `\` alike. */
static const char *document_character(cdr_document *document, const char *text)
{
    /* The terminator ends a character that is cut short, so no more than that is read. */
    const size_t size = cdr_utf8_length((const unsigned char *)text, SIZE_MAX);
    if (size == 0) {
        document_put(document, DOCUMENT_REPLACEMENT, sizeof DOCUMENT_REPLACEMENT - 1);
        return text + 1;
    }
    if (*text == '"' || *text == '\\')
        document_put(document, "\\", 1);
    document_put(document, text, size);
    return text + size;
}

void cdr_document_json(cdr_document *document, const char *text)
{
    while (*text) {
        if ((unsigned char)*text < ' ')
            cdr_document_format(document, "\\u%04x", (unsigned)*text++);
        else
            text = document_character(document, text);
    }
}

void cdr_document_dot(cdr_document *document, const char *text)
{
    for (size_t count = 0; *text; count++) {
        if (count > 0 && count % DOCUMENT_DOT_LINE == 0)
            cdr_document_format(document, "\\n");
        if ((unsigned char)*text < ' ' || *text == 0x7F) {
            cdr_document_format(document, "\\\\x%02x", (unsigned)*text++);
        } else if (*text == '&') {
            cdr_document_format(document, "&amp;"); /* labels decode entities */
            text++;
        } else {
            text = document_character(document, text);
        }
    }
}
