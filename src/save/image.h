/* An image is a save, parsed and checked without any schema. It points into the save's bytes.
 *
 * Once an image is open, its counts, sets and values are known to lie within those bytes, so that
 * they can be walked without checks. Whether references name live slots is not known. */
#ifndef CDR_IMAGE_H
#define CDR_IMAGE_H

#include "base/error.h"
#include "save/slot_set.h"

/* Each struct with a name has it first, which cdr_parse_check_unique relies on. */

typedef struct cdr_image_field {
    const char *name;
    const struct cdr_image_type *type;
    uint32_t count;  /* 0 for one value */
    uint32_t length; /* how many values that makes */
} cdr_image_field;

typedef struct cdr_image_type {
    const char *name;
    cadre_type_kind kind;
    uint32_t fixed; /* bytes that each value takes; 0 if that varies */
    uint32_t depth;
    bool bools;     /* holds any */
    bool is_signed; /* an INT, or an enum with a negative enumerator */
    const cdr_image_field *fields;
    uint32_t field_count;
    const cadre_enumerator *enumerators;
    uint32_t enumerator_count;
    const struct cdr_image_type *element;
    const char *target;
} cdr_image_type;

typedef struct cdr_image_values {
    const unsigned char *bytes;
    size_t size;
} cdr_image_values;

typedef struct cdr_image_column {
    uint32_t key;
    cdr_slot_set rows;
    cdr_image_values values; /* one for each row */
} cdr_image_column;

typedef struct cdr_image_key {
    const char *name;
    uint32_t key;
} cdr_image_key;

typedef struct cdr_image_component {
    const char *name;
    cadre_component_kind kind;
    bool required, isotope, never_null;
    const cdr_image_type *type; /* NULL for a tag */
    const cdr_image_key *keys;  /* the named ones, ascending */
    uint32_t key_count;
    const cdr_image_column *columns; /* ascending by key; exactly one unless it is an isotope */
    uint32_t column_count;
} cdr_image_component;

typedef struct cdr_image_table {
    const char *name;
    cdr_slot_set live; /* a bitmap */
    uint32_t id_base, floor, top, span;
    const unsigned char *generations, *kept;
    uint32_t generation_count, kept_count;
    const cdr_image_component *components;
    uint32_t component_count;
    const cdr_image_component *deleting; /* one of the components */
} cdr_image_table;

typedef struct cdr_image_cell {
    const char *name;
    cdr_cell_kind kind;
    const cdr_image_type *type;
    uint32_t count;
    cdr_image_values values;
} cdr_image_cell;

typedef struct cdr_image {
    cdr_arena arena;
    unsigned char *block; /* the save's bytes, if the image owns them */
    size_t block_size;
    size_t size;
    uint32_t version;
    uint64_t checksum;
    const cdr_image_type *types;
    const cdr_image_table *tables;
    const cdr_image_cell *cells;
    uint32_t type_count, table_count, cell_count;
} cdr_image;

/* These open an image. `allocator` outlives it, and cdr_image_close follows even a failure. */
cadre_status cdr_image_open(cdr_image *image, const cadre_allocator *allocator, const void *bytes,
    size_t size, cadre_error *error);
cadre_status cdr_image_read(cdr_image *image, const cadre_allocator *allocator,
    const cadre_reader *reader, cadre_error *error);
cadre_status cdr_image_read_file(cdr_image *image, const cadre_allocator *allocator,
    const char *path, cadre_error *error);
void cdr_image_close(cdr_image *image);

/* Where the `count` values that start at `bytes` end. */
const unsigned char *cdr_image_skip(const cdr_image_type *type, const unsigned char *bytes,
    size_t count);

/* Whether a component is one that change tracking keeps for itself. */
static inline bool cdr_image_is_hidden(const cdr_image_component *component)
{
    return strchr(component->name, '@') != NULL;
}

#endif
