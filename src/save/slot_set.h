/* Sets of slots as a save holds them, and walking one in runs of adjacent slots. A bitset in memory
 * is a set in bitmap form too. */
#ifndef CDR_SLOT_SET_H
#define CDR_SLOT_SET_H

#include "base/bits.h"
#include "save/format.h"

typedef struct cdr_slot_set {
    const unsigned char *bytes; /* at any address */
    uint32_t end;               /* the table's */
    uint32_t count;
    cdr_set_form form; /* CDR_SET_LIVE is a bitmap too */
} cdr_slot_set;

typedef struct cdr_set_walk {
    uint32_t first, count; /* the present run */
    const unsigned char *next;
    uint32_t started, total; /* words, pages or runs */
    uint64_t left;           /* the bits of this word, or how many slots of this page */
    cdr_set_form form;
} cdr_set_walk;

static inline bool cdr_set_is_bitmap(const cdr_slot_set *rows)
{
    return rows->form <= CDR_SET_BITMAP;
}

static inline cdr_set_walk cdr_set_start(const cdr_slot_set *rows)
{
    cdr_set_walk walk = {.next = rows->bytes, .form = rows->form};
    if (rows->form == CDR_SET_RUNS) {
        walk.total = (uint32_t)cdr_read_unsigned(rows->bytes, 4);
        walk.next += 4;
    } else {
        walk.total = rows->form == CDR_SET_PAGED ? cdr_save_pages(rows->end)
                                                 : (uint32_t)cdr_word_count(rows->end);
    }
    return walk;
}

/* Starts the next word, page or run. A run is a word that is not 0. False at the end. */
CDR_INLINE bool cdr_set_fetch(cdr_set_walk *walk)
{
    if (walk->started == walk->total)
        return false;
    const bool paged = walk->form == CDR_SET_PAGED;
    walk->left = paged ? cdr_read_unsigned(walk->next, 2) : cdr_read_unsigned(walk->next, 8);
    walk->next += paged ? 2 : 8;
    walk->started++;
    return true;
}

/* Moves to the next run. False at the end. */
CDR_INLINE bool cdr_set_next(cdr_set_walk *walk)
{
    while (walk->left == 0) {
        if (!cdr_set_fetch(walk))
            return false;
    }
    if (walk->form == CDR_SET_RUNS) {
        walk->first = (uint32_t)walk->left;
        walk->count = (uint32_t)(walk->left >> 32);
        walk->left = 0;
        return true;
    }
    if (walk->form == CDR_SET_PAGED) {
        walk->first = ((walk->started - 1) << CDR_SAVE_PAGE_SHIFT) +
                      (uint32_t)cdr_read_unsigned(walk->next, 2);
        walk->count = 1;
        walk->next += 2;
        walk->left--;
        return true;
    }
    walk->first = (walk->started - 1) * 64 + cdr_lowest_bit(walk->left);
    walk->left |= walk->left - 1;
    while (walk->left == UINT64_MAX) {
        if (!cdr_set_fetch(walk)) {
            walk->count = walk->started * 64 - walk->first;
            walk->left = 0;
            return true;
        }
    }
    walk->count = (walk->started - 1) * 64 + cdr_lowest_bit(~walk->left) - walk->first;
    walk->left &= walk->left + 1;
    return true;
}

/* Adds a set's slots to a bitset. */
static inline void cdr_set_spread(const cdr_slot_set *rows, uint64_t *bits)
{
    for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);)
        cdr_bits_fill(bits, walk.first, walk.first + walk.count);
}

/* These two are for a set in bitmap form. */
static inline uint64_t cdr_set_word(const cdr_slot_set *rows, size_t index)
{
    return cdr_read_unsigned(rows->bytes + index * 8, 8);
}

/* Any slot may be asked about. */
static inline bool cdr_set_contains(const cdr_slot_set *rows, uint32_t slot)
{
    return slot < rows->end && ((rows->bytes[slot >> 3] >> (slot & 7)) & 1) != 0;
}

#endif
