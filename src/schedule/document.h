/* Writing DOT and JSON, in which a name stays text whatever bytes it holds. */
#ifndef CDR_DOCUMENT_H
#define CDR_DOCUMENT_H

#include "base/compiler.h"

#include <cadre/type.h>

/* Buffers what goes to a writer, and stops at its first failure. Set `writer`; zero the rest. */
typedef struct cdr_document {
    const cadre_writer *writer;
    size_t used;
    bool failed;
    char buffer[1024];
} cdr_document;

/* For the document's own syntax: at most 255 bytes a call. */
void cdr_document_format(cdr_document *document, const char *format, ...) CDR_PRINTF(2, 3);

/* The inside of a quoted string. A byte that is not UTF-8 becomes U+FFFD. */
void cdr_document_json(cdr_document *document, const char *text);
void cdr_document_dot(cdr_document *document, const char *text);

/* Whether the writer took everything. */
bool cdr_document_finish(cdr_document *document);

#endif
