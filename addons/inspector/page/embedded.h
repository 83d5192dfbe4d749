/* The inspector's page. bundle.mjs generates the definitions. */
#ifndef CDR_INSPECTOR_PAGE_EMBEDDED_H
#define CDR_INSPECTOR_PAGE_EMBEDDED_H

#include <stddef.h>

/* One HTML document in UTF-8, with its script and styles inside. It is not terminated. */
extern const unsigned char cdr_page_html[];
extern const size_t cdr_page_html_size;

/* The Content-Security-Policy to serve it with: only that script and those styles, by their hashes,
 * and connections to the server itself. */
extern const char cdr_page_policy[];

#endif
