/* Stamps: the one mechanism for change.
 *
 * A store has one clock. A write stamps its block with the clock's value. An observer remembers
 * what cdr_clock_observe returned, and later visits the blocks whose stamp is greater. A block with
 * stamp 0 was never written. Writers know nothing of observers, so there may be any number.
 *
 * It is observing that advances the clock, and not writing. A later write must be told from those
 * that the observer has seen, and nothing finer is ever asked. So between two observations a block
 * is stamped once, and each further write only compares. Inlined code makes that comparison itself,
 * at a column's `gate`, and goes to the library if it fails.
 *
 * The clock moves in steps of two and is always odd. The even number below it is a *fine* stamp:
 * just as new to every observer, but it opens no gate, and it says that the rows which were written
 * are known (store/notes.h). Only a leaf of a column's `writes` is ever fine.
 *
 * Stamps form a tree of maxima, so that a visit costs what changed. They say where rows changed,
 * but not that a slot now means another entity, or that a column is gone. For that a table counts
 * its `replacements`, which an observer compares first. */
#ifndef CDR_STAMPS_H
#define CDR_STAMPS_H

#include "base/atomic.h"

#include <cadre/direct.h>

#define CDR_BLOCK_SHIFT CADRE_IMPL_BLOCK_SHIFT
#define CDR_BLOCK_SLOTS 512U /* one cache line of presence bits */
#define CDR_BLOCK_WORDS 8U
#define CDR_FAN_SHIFT 5
#define CDR_FAN 32U /* so that a uint32_t has a bit for each child of a node */

/* The stamp for a write made now. Systems may read it while another thread observes. */
static inline uint64_t cdr_clock_now(const uint64_t *clock)
{
    return cdr_atomic_load64(clock);
}

/* Every write so far has a stamp of at most the result, and every later one a greater stamp.
 * Observers take turns: during a tick they hold the schedule's lock. */
static inline uint64_t cdr_clock_observe(uint64_t *clock)
{
    const uint64_t now = cdr_atomic_load64(clock);
    cdr_atomic_store64(clock, now + 2);
    return now;
}

typedef struct cdr_stamps {
    uint64_t latest;   /* the greatest stamp */
    uint64_t coarse;   /* the greatest that is not fine */
    uint64_t *leaves;  /* each level is padded with zeroes to a multiple of CDR_FAN */
    uint64_t *groups;  /* the maximum of CDR_FAN leaves */
    uint64_t *regions; /* the maximum of CDR_FAN groups */
    uint32_t blocks;   /* how many blocks are covered */
    uint32_t shift;    /* log2 of the blocks in a leaf: 0, or CDR_FAN_SHIFT in a sparse column */
} cdr_stamps;

/* No stamp exceeds `now`, so storing it keeps each level a maximum. A leaf that has it already has
 * it in all above. */
static inline void cdr_stamps_mark(cdr_stamps *stamps, uint32_t block, uint64_t now)
{
    const uint32_t leaf = block >> stamps->shift;
    if (stamps->leaves[leaf] != now) {
        stamps->leaves[leaf] = now;
        stamps->groups[leaf >> CDR_FAN_SHIFT] = now;
        stamps->regions[leaf >> (2 * CDR_FAN_SHIFT)] = now;
        stamps->latest = stamps->coarse = now;
    }
}

/* Whether a leaf says that any row of its block may have been written after `since`. */
static inline bool cdr_stamp_is_coarse(uint64_t stamp, uint64_t since)
{
    return (stamp & 1) && stamp > since;
}

/* Gives the fine stamp to a block of a dense column that does not bear `now`. */
static inline void cdr_stamps_mark_fine(cdr_stamps *stamps, uint32_t block, uint64_t now)
{
    stamps->leaves[block] = now - 1;
    stamps->groups[block >> CDR_FAN_SHIFT] = now;
    stamps->regions[block >> (2 * CDR_FAN_SHIFT)] = now;
    stamps->latest = now;
}

static inline uint64_t cdr_stamps_at(const cdr_stamps *stamps, uint32_t block)
{
    return stamps->leaves[block >> stamps->shift];
}

/* Marks the blocks from `first` up to `end`. */
void cdr_stamps_mark_range(cdr_stamps *stamps, uint32_t first, uint32_t end, uint64_t now);

/* Makes every block unwritten, though `latest` is then `now`. */
void cdr_stamps_reset(cdr_stamps *stamps, uint64_t now);

/* The first block at or after `block` whose stamp is greater than `since`, or CDR_NONE. */
uint32_t cdr_stamps_next(const cdr_stamps *stamps, uint64_t since, uint32_t block);

/* Covers at least `blocks` blocks, keeping the stamps. On failure nothing changes. */
bool cdr_stamps_grow(cdr_stamps *stamps, const cadre_allocator *allocator, uint32_t blocks);
void cdr_stamps_free(cdr_stamps *stamps, const cadre_allocator *allocator);
size_t cdr_stamps_bytes(const cdr_stamps *stamps);

#endif
