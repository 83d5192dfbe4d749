/* Reading the body of a save, none of which is trusted. */
#ifndef CDR_PARSE_H
#define CDR_PARSE_H

#include "save/image.h"

typedef struct cdr_parser {
    cdr_image *image;
    const unsigned char *start; /* of the save */
    const unsigned char *at, *end;
    cadre_error *error;
} cdr_parser;

/* Writes and gives a CADRE_ERROR_CORRUPT that says how far the parser had come. */
#define CDR_PARSE_FAIL(parser, ...)                                                              \
    (cdr_error_set((parser)->error, CADRE_ERROR_CORRUPT, __VA_ARGS__), cdr_parse_locate(parser), \
        CADRE_ERROR_CORRUPT)
void cdr_parse_locate(const cdr_parser *parser);

/* These take what comes next. `what` names it in an error. */
cadre_status cdr_parse_bytes(cdr_parser *parser, uint64_t size, const char *what,
    const unsigned char **bytes);
cadre_status cdr_parse_number(cdr_parser *parser, size_t size, const char *what, uint32_t *number);
cadre_status cdr_parse_text(cdr_parser *parser, const char *what, const char **text);

/* Takes a count of entries of at least `least` bytes each. Gives a zeroed array for them, or NULL
 * with `*status` set. The array is made only if that many bytes remain. */
void *cdr_parse_array(cdr_parser *parser, size_t least, size_t item_size, const char *what,
    uint32_t *count, cadre_status *status);

/* Checks that no two of `count` structs, each starting with its name, have the same one. */
cadre_status cdr_parse_check_unique(cdr_parser *parser, const void *items, uint32_t count,
    size_t item_size, const char *what);

/* Takes the table of types. */
cadre_status cdr_parse_types(cdr_parser *parser);

/* The type at an index, among those parsed so far. */
cadre_status cdr_parse_find_type(cdr_parser *parser, uint32_t index, const cdr_image_type **type);

/* Takes a length, and exactly `count` values in that many bytes. `type` is NULL for a tag. */
cadre_status cdr_parse_values(cdr_parser *parser, const cdr_image_type *type, uint32_t count,
    cdr_image_values *values);

/* Takes the archetypes and the cells, which must be all that is left. */
cadre_status cdr_parse_state(cdr_parser *parser);

#endif
