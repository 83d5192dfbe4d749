/* The text form of a query.
 *
 *     query  = name [":" [term {"," term} [","]]]
 *     term   = "!" filter | filter {"|" filter}
 *     filter = name ["[" (number | name | quoted name) "]"]
 */
#ifndef CDR_PARSE_H
#define CDR_PARSE_H

#include "query/filters.h"

/* Fills `filters`, which were started for any archetype. On failure, `*position` is the offset of
 * the byte at which the trouble begins. */
cadre_status cdr_query_parse(const char *text, cdr_filters *filters, size_t *position,
    cadre_error *error);

#endif
