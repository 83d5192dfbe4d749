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
    bool paged;
} cdr_slot_set;

typedef struct cdr_set_walk {
    uint32_t first, count; /* the present run */
    const unsigned char *next;
    uint32_t started, total; /* words or pages */
    uint64_t left;           /* the bits of this word, or how many slots of this page */
    bool paged;
} cdr_set_walk;

static inline cdr_set_walk cdr_set_start(const cdr_slot_set *rows)
{
    return (cdr_set_walk){.next = rows->bytes,
        .total = rows->paged ? cdr_save_pages(rows->end) : (uint32_t)cdr_word_count(rows->end),
        .paged = rows->paged};
}

/* Starts the next word or page. False at the end. */
CDR_INLINE bool cdr_set_fetch(cdr_set_walk *walk)
{
    if (walk->started == walk->total)
        return false;
    walk->left = walk->paged ? cdr_read_unsigned(walk->next, 2) : cdr_read_unsigned(walk->next, 8);
    walk->next += walk->paged ? 2 : 8;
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
    if (walk->paged) {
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
