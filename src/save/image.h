/* An image is a save, parsed and checked without any schema. It points into the save's bytes.
 *
 * Once an image is open, its counts, sets and values are known to lie within those bytes, so that
 * they can be walked without checks. Whether references name live slots is not known. */
#ifndef CDR_IMAGE_H
#define CDR_IMAGE_H

#include "base/error.h"
#include "save/slot_set.h"

/* Each struct whose name must be unique has it first, which the check for repeated names relies on.
 */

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
    bool required, isotope, never_null, owns;
    const cdr_type *type; /* NULL for a tag */
    cdr_image_key *keys;  /* the named ones, ascending */
    uint32_t key_count;
    cdr_image_column *columns; /* ascending by key; exactly one unless it is an isotope */
    uint32_t column_count;
} cdr_image_component;

typedef struct cdr_image_table {
    const char *name;
    cdr_slot_set live; /* a bitmap */
    uint32_t id_base, floor, top, span;
    const unsigned char *generations, *kept; /* in their forms; see cdr_image_spread_identities */
    uint32_t generation_count, kept_count;
    uint32_t generation_form, kept_form;
    cdr_image_component *components;
    uint32_t component_count;
    const cdr_image_component *deleting; /* one of the components */
} cdr_image_table;

typedef struct cdr_image_cell {
    const char *name;
    cdr_cell_kind kind;
    const cdr_type *type;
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
    /* They have not been validated: their names are any text, and may repeat. A save has no
     * layouts, so each has the one that C would give it, or the size 0 if that would take 4 GiB or
     * more. An opaque type that a hook wrote is that of types/saved_bytes.h. */
    cdr_type *types;
    cdr_image_table *tables;
    cdr_image_cell *cells;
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

/* Fills arrays of a table's `generation_count` and `kept_count` entries. */
void cdr_image_spread_identities(const cdr_image_table *table, uint32_t *generations,
    cadre_weak *kept);

/* Where the `count` values that start at `bytes` end, which is at `end` or before. */
const unsigned char *cdr_image_skip(const cdr_type *type, const unsigned char *bytes,
    const unsigned char *end, uint32_t count);

/* Whether a component is one that change tracking keeps for itself. */
static inline bool cdr_image_is_hidden(const cdr_image_component *component)
{
    return strchr(component->name, '@') != NULL;
}

#endif
