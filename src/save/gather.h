/* Writing the scattered rows of a dense column whose values are a few pieces. */
#ifndef CDR_GATHER_H
#define CDR_GATHER_H

#include "base/kernels.h"
#include "save/output.h"
#include "save/pieces.h"

/* Writes the values that a bitmap selects. The saved bytes of 64 must fit the output's buffer. */
void cdr_gather_rows(cdr_output *output, const cdr_kernels *kernels, const cdr_type *type,
    const cdr_pieces *pieces, const void *values, const cdr_slot_set *rows);

#endif
