/* Notes: which rows of a dense column were written since one tracker last read it.
 *
 * A stamp stands for 512 rows, and comparing them all costs far more than one write. So a write of
 * a single row sets a bit in the notes of each tracker, and gives its block the fine stamp
 * (store/stamps.h). A block whose stamp is fine differs only in its noted rows. Any other write
 * stamps as usual and needs to know nothing of this. */
#ifndef CDR_NOTES_H
#define CDR_NOTES_H

#include "base/memory.h"

/* A page is what one entry of `words` covers. */
#define CDR_NOTES_PAGE_BLOCKS 8U

struct cdr_column;

/* Zeroed, they cover no slot, and their column does not know of them. */
typedef struct cdr_notes {
    uint64_t *rows;  /* a bit for each slot */
    uint64_t *words; /* a bit for each word of `rows` that is not 0 */
    uint64_t since;  /* when their tracker last observed the clock */
    struct cdr_notes *next;
    uint32_t slots; /* that they cover, in whole blocks */
} cdr_notes;

/* How many writes to a column of this many slots can be noted for less than comparing it takes. */
static inline uint32_t cdr_notes_worth(uint32_t slots)
{
    return 16 + slots / 64;
}

/* Makes empty notes cover just `slots` of the column. On failure they stand as they were. */
bool cdr_notes_cover(cdr_notes *notes, struct cdr_column *column, uint32_t slots);

/* After this they cover no slot. */
void cdr_notes_free(cdr_notes *notes, struct cdr_column *column);

/* Their tracker has taken every note, and seen all writes up to `since`. */
void cdr_notes_restart(cdr_notes *notes, struct cdr_column *column, uint64_t since);

/* Any block may be given. */
void cdr_notes_forget_block(cdr_notes *notes, uint32_t block);

#endif
