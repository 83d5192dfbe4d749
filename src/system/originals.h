/* Originals: the copy of a column that an AT_START view shows while its system writes the column.
 * It is derived, and follows the stamps, so a run copies only the blocks that changed. */
#ifndef CDR_ORIGINALS_H
#define CDR_ORIGINALS_H

#include "store/store.h"

typedef struct cdr_original {
    const cdr_component *component;
    /* It has presence of its own even if the component is required, so that it knows which values
     * it owns. Its address never changes. */
    cdr_column *copy;
    uint64_t since;
    uint32_t replacements;
} cdr_original;

/* Starts an empty one, and has the component watched. */
cadre_status cdr_original_init(cdr_original *original, cdr_component *component,
    cadre_error *error);

/* Under the schedule's lock. After a failure the next call does what is left. */
cadre_status cdr_original_refresh(cdr_original *original, cadre_error *error);

/* Whether the blocks that it would not copy again agree with the column. */
bool cdr_original_is_sound(const cdr_original *original);

/* A zeroed one is accepted. */
void cdr_original_free(cdr_original *original);

#endif
