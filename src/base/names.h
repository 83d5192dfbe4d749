/* Names: comma-separated lists of them, and suggestions for misspelt ones. */
#ifndef CDR_NAMES_H
#define CDR_NAMES_H

#include "base/compiler.h"

/* A name inside a longer text. */
typedef struct cdr_name {
    const char *text;
    size_t length;
} cdr_name;

/* Takes the next name of a comma-separated list, without the spaces around it. `*list` may be
 * NULL. Returns false at the end. */
bool cdr_names_next(const char **list, cdr_name *name);
bool cdr_names_contain(const char *list, const char *name);
bool cdr_name_is(cdr_name name, const char *text);

/* A name's position in such a list, or CDR_NONE; and the name at a position, or an empty one. */
uint32_t cdr_names_position(const char *list, cdr_name name);
cdr_name cdr_names_at(const char *list, uint32_t position);

/* Whether it is a C identifier of at most CADRE_MAX_NAME bytes. */
bool cdr_is_identifier(const char *name);

/* Finds the candidate with the least edit distance from `wanted`. */
typedef struct cdr_nearest {
    cdr_name wanted;
    const char *best; /* NULL until one is offered */
    size_t distance;
} cdr_nearest;

cdr_nearest cdr_nearest_to(const char *text, size_t length);
void cdr_nearest_offer(cdr_nearest *nearest, const char *candidate);

/* Appends "; did you mean 'x'?" if there was a candidate. */
void cdr_nearest_suggest(const cdr_nearest *nearest, cadre_error *error);

#endif
