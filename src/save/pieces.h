/* The fast way between a dense column and a save, for values that are only a few stretches of
 * bytes. It goes by words of the presence bitmap, so scattered rows cost no mispredicted branches.
 */
#ifndef CDR_PIECES_H
#define CDR_PIECES_H

#include "save/slot_set.h"

#define CDR_MAX_PIECES 12

typedef struct cdr_piece {
    uint32_t in_value, in_save; /* offsets */
    uint32_t size;
} cdr_piece;

typedef struct cdr_pieces {
    uint32_t value_size, saved_size;
    uint32_t count;
    cdr_piece items[CDR_MAX_PIECES];
} cdr_pieces;

/* Adds a piece, or lengthens the last. False if there are too many. */
bool cdr_pieces_add(cdr_pieces *pieces, cdr_piece piece);

/* Whether values are the same bytes in memory and in the save. */
static inline bool cdr_pieces_are_whole(const cdr_pieces *pieces)
{
    return pieces->count == 1 && pieces->items[0].size == pieces->value_size &&
           pieces->saved_size == pieces->value_size;
}

/* Of 64 adjacent values, writes those that `word` selects to `saved`, one after another. */
void cdr_pieces_gather(const cdr_pieces *pieces, const void *values, uint64_t word, void *saved);

/* Fills the rows of a bitmap from adjacent saved values. Bytes outside the pieces become zero, as
 * may other rows but row 0. `values` has a whole number of 64 rows. */
void cdr_pieces_scatter(const cdr_pieces *pieces, void *values, const cdr_slot_set *rows,
    const void *saved);

/* How many words of a bitmap, from `word` on, are full. */
static inline size_t cdr_set_full_words(const cdr_slot_set *rows, size_t word)
{
    size_t end = word;
    while (end < cdr_word_count(rows->end) && cdr_set_word(rows, end) == UINT64_MAX)
        end++;
    return end - word;
}

#endif
