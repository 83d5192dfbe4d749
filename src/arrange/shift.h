/* Moving a few entities of a table in place. References to them must have been rewritten. */
#ifndef CDR_SHIFT_H
#define CDR_SHIFT_H

#include "refs/relocate.h"
#include "store/table.h"

/* Where rows wait between their slots. Zeroed, it is empty. */
typedef struct cdr_shifter {
    cdr_slot_array holding; /* the moves whose entity has the column in hand */
    unsigned char *bytes;
    size_t capacity;
} cdr_shifter;

/* Makes every allocation that the moves need, and changes nothing that can be observed. */
cadre_status cdr_shift_prepare(cdr_shifter *shifter, cdr_table *table, cdr_moves moves,
    cadre_error *error);

/* Moves each row of every column, and each weak identity. No slot of `to` lies past the count of
 * live entities, and afterwards they fill the slots up to there. */
void cdr_shift_commit(cdr_shifter *shifter, cdr_table *table, cdr_moves moves);

void cdr_shifter_release(cdr_shifter *shifter, const cadre_allocator *allocator);

#endif
