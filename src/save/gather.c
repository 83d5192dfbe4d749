#include "save/gather.h"

#include "save/shuffle.h"

/* A word with fewer rows is faster done row by row, and so is a column with fewer words. */
#define GATHER_FEWEST_ROWS 12U
#define GATHER_FEWEST_WORDS 8U

void cdr_gather_rows(cdr_output *output, const cdr_kernels *kernels, const cdr_type *type,
    const cdr_pieces *pieces, const void *values, const cdr_slot_set *rows)
{
    const size_t word_bytes = (size_t)pieces->value_size * 64, size = pieces->saved_size;
    const size_t words = cdr_word_count(rows->end);
    const bool verbatim = cdr_pieces_are_whole(pieces) && !type->bools;
    cdr_shuffle shuffle;
    const bool shuffles =
        words >= GATHER_FEWEST_WORDS && cdr_shuffle_plan(&shuffle, kernels, type, pieces);
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = cdr_set_word(rows, i);
        const unsigned char *const from = (const unsigned char *)values + i * word_bytes;
        if (word == UINT64_MAX && verbatim) {
            const size_t full = cdr_set_full_words(rows, i);
            cdr_output_put(output, from, full * word_bytes);
            i += full - 1;
        } else if (word != 0) {
            const size_t count = cdr_count_bits(word);
            unsigned char *const to = cdr_output_claim(output, count * size);
            /* A shuffle reads a little past its word, which a whole word more covers. */
            const bool by_shuffle = shuffles && count >= GATHER_FEWEST_ROWS && i + 2 < words;
            if (by_shuffle)
                shuffle.run(&shuffle, from, word, to, output);
            else
                cdr_pieces_gather(pieces, from, word, to);
            if (type->bools && !(by_shuffle && shuffle.settles))
                (void)cdr_saved_bools(type, to, count, size, true);
        }
    }
}
