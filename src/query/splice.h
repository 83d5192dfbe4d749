/* Copying an ascending list of slots with some put in and some left out. */
#ifndef CDR_SPLICE_H
#define CDR_SPLICE_H

#include "base/kernels.h"

#define CDR_SPLICE_STRIDE 64U /* entries that are copied at a time */

typedef struct cdr_list_edit {
    uint32_t slot;
    uint32_t added;    /* 1, or 0 if it went */
    uint32_t position; /* while patching: how many of the list's slots are lower */
} cdr_list_edit;

/* Copies `count` slots, with ascending edits. It reads and writes up to a stride past the ends.
 * The two may overlap if `to` is lower by more than a stride and what the edits add. */
void cdr_splice(const cdr_kernels *kernels, uint32_t *to, const uint32_t *from, uint32_t count,
    const cdr_list_edit *edits, uint32_t edit_count);

#endif
