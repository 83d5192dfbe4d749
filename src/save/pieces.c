#include "save/pieces.h"

bool cdr_pieces_add(cdr_pieces *pieces, cdr_piece piece)
{
    cdr_piece *const last = pieces->count != 0 ? &pieces->items[pieces->count - 1] : NULL;
    if (last && last->in_value + last->size == piece.in_value &&
        last->in_save + last->size == piece.in_save) {
        last->size += piece.size;
        return true;
    }
    if (pieces->count == CDR_MAX_PIECES)
        return false;
    pieces->items[pieces->count++] = piece;
    return true;
}

/* One piece of each row of a word. */
typedef struct pieces_move {
    unsigned char *to;
    const unsigned char *from;
    size_t value_size, saved_size, size;
    uint64_t word;
} pieces_move;

/* Copies the first and the last `width` bytes of each, which overlap to cover it; all if 0. */
CDR_INLINE void pieces_move_rows(pieces_move move, size_t width, bool saving)
{
    size_t in_save = 0;
    for (uint64_t word = move.word; word != 0; word &= word - 1, in_save += move.saved_size) {
        const size_t in_value = cdr_lowest_bit(word) * move.value_size;
        unsigned char *const to = move.to + (saving ? in_save : in_value);
        const unsigned char *const from = move.from + (saving ? in_value : in_save);
        memcpy(to, from, width != 0 ? width : move.size);
        if (width != 0 && width != move.size)
            memcpy(to + move.size - width, from + move.size - width, width);
    }
}

CDR_INLINE void pieces_move_word(pieces_move move, bool saving)
{
    if (move.size > 32)
        pieces_move_rows(move, 0, saving);
    else if (move.size >= 16)
        pieces_move_rows(move, 16, saving);
    else if (move.size >= 8)
        pieces_move_rows(move, 8, saving);
    else if (move.size >= 4)
        pieces_move_rows(move, 4, saving);
    else if (move.size >= 2)
        pieces_move_rows(move, 2, saving);
    else
        pieces_move_rows(move, 1, saving);
}

void cdr_pieces_gather(const cdr_pieces *pieces, const void *values, uint64_t word, void *saved)
{
    for (const cdr_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        pieces_move_word((pieces_move){(unsigned char *)saved + piece->in_save,
                             (const unsigned char *)values + piece->in_value, pieces->value_size,
                             pieces->saved_size, piece->size, word},
            true);
}

void cdr_pieces_scatter(const cdr_pieces *pieces, void *values, const cdr_slot_set *rows,
    const void *saved)
{
    const size_t word_bytes = (size_t)pieces->value_size * 64;
    const bool whole = cdr_pieces_are_whole(pieces);
    const unsigned char *from = saved;
    for (size_t i = 0; i < cdr_word_count(rows->end); i++) {
        const uint64_t word = cdr_set_word(rows, i);
        unsigned char *const to = (unsigned char *)values + i * word_bytes;
        if (word == 0)
            continue;
        if (whole && word == UINT64_MAX) {
            const size_t words = cdr_set_full_words(rows, i);
            memcpy(to, from, words * word_bytes);
            from += words * word_bytes;
            i += words - 1;
            continue;
        }
        const size_t spared = i == 0 ? pieces->value_size : 0;
        if (!whole)
            memset(to + spared, 0, word_bytes - spared);
        for (const cdr_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
            pieces_move_word((pieces_move){to + piece->in_value, from + piece->in_save,
                                 pieces->value_size, pieces->saved_size, piece->size, word},
                false);
        from += (size_t)cdr_count_bits(word) * pieces->saved_size;
    }
}
