/* Loading: an image is mapped onto the model by name, built into a staging store and checked.
 * Only then does it replace the state, in steps that cannot fail. */
#ifndef CDR_LOAD_H
#define CDR_LOAD_H

#include "load/decode.h"
#include "load/loans.h"
#include "store/store.h"

/* Replaces all of the store's state, or none. `options` may be NULL. After a success,
 * cdr_refs_state_replaced must follow. */
cadre_status cdr_load(cdr_store *store, const cdr_image *image, const cadre_load_options *options,
    cadre_error *error);

/* The rest is shared by the files that load. */

/* A saved column of an isotope, and the key that it has in the world. */
typedef struct cdr_keyed_column {
    uint32_t key;
    const cdr_image_column *saved; /* NULL for a key that only the world pins */
} cdr_keyed_column;

/* Where one of the model's components comes from. */
typedef struct cdr_component_source {
    const cdr_image_component *saved; /* NULL if it is new */
    const cdr_fit *fit;               /* NULL also for a tag */
    cdr_keyed_column *columns;        /* of an isotope: ascending by key */
    uint32_t column_count;
} cdr_component_source;

typedef struct cdr_cell_source {
    const cdr_image_cell *saved; /* NULL if it is new or transient */
    const cdr_fit *fit;
    bool displaced; /* it is new, though the save has its name: that is another's former one */
} cdr_cell_source;

/* A name that the load gave to one of the world's keys, and takes back if it fails. */
typedef struct cdr_given_name {
    cdr_component *component;
    uint32_t key;
} cdr_given_name;

typedef struct cdr_loader {
    cdr_store *store, *staged;
    const cdr_image *image;
    cadre_error *error;
    cdr_arena arena;
    cdr_mapper mapper;
    cdr_component_source *components; /* by the model's indexes, as are the cells */
    cdr_cell_source *cells;
    CDR_ARRAY(cdr_given_name) given;
    uint64_t unpaid_slots; /* in columns of dense isotopes for which the save has no bitmap */
} cdr_loader;

/* The two halves of cdr_load, for a caller that goes on to use the sources. It frees `arena`. */
void cdr_loader_start(cdr_loader *loader, cdr_store *store, const cdr_image *image,
    const cadre_load_options *options, cadre_error *error);
cadre_status cdr_loader_run(cdr_loader *loader);

/* The saved table of one of the model's archetypes, or NULL. */
static inline const cdr_image_table *cdr_load_table_source(const cdr_loader *loader,
    uint32_t archetype)
{
    const uint32_t partner = loader->mapper.archetypes.wanted[archetype].partner;
    return partner != CDR_NONE ? &loader->image->tables[partner] : NULL;
}

/* Fills in the sources, and reports the differences. */
cadre_status cdr_load_map(cdr_loader *loader);

/* The part of that which corrects a solved pairing of the systems' flags, where a default name may
 * have been another system's in the save. */
cadre_status cdr_load_map_namesakes(cdr_loader *loader, cdr_pairing *flags);

/* The part of that which finds the columns of an isotope, and names its keys. */
cadre_status cdr_load_map_keys(cdr_loader *loader, uint32_t index);

/* Fills the tables and cells of the staging store. */
cadre_status cdr_load_fill(cdr_loader *loader);

/* The parts of that for one cell, and for one absent row. `fit` is NULL for a tag. */
cadre_status cdr_load_fill_cell(cdr_loader *loader, cdr_cell *cell, const cdr_cell_source *source);
cadre_status cdr_load_fill_row(cdr_decoder *decoder, const cdr_fit *fit, cdr_column *column,
    uint32_t slot);

/* Checks the staging store once it is full. */
cadre_status cdr_load_check(const cdr_loader *loader);

#endif
