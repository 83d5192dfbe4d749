/* The holders of a target that has too many for one short array.
 *
 * They lie in order in *leaves*, so a change moves part of one leaf however many there are. Readers
 * want one array. That is a copy, which is brought up to date only when someone asks for it, and
 * only between the lowest and the highest holder that changed. */
#ifndef CDR_HUB_H
#define CDR_HUB_H

#include "base/thread.h"
#include "refs/pool.h"

typedef struct cdr_hub_leaf {
    uint32_t *items; /* a piece of CDR_POOL_MOST */
    uint32_t count;
    uint32_t floor; /* holders below it belong to earlier leaves */
} cdr_hub_leaf;

typedef struct cdr_hub {
    CDR_ARRAY(cdr_hub_leaf) leaves; /* at least one */
    uint32_t count;

    /* The array, of `flat_count` from `start`. Its owner keeps `capacity` at `count` or more, so
     * that reading needs no memory. */
    uint32_t *flat;
    uint32_t capacity, start, flat_count;
    uint32_t stale;     /* 1 if holders from `low` to `high` have changed since; else 0 */
    uint32_t low, high; /* inclusive */
    cdr_mutex reading;
} cdr_hub;

/* The capacity that an array for `count` holders is given. It is above CDR_POOL_MOST. */
static inline uint32_t cdr_hub_room(uint32_t count)
{
    return count + count / 4 + 2 * CDR_POOL_MOST;
}

/* A hub for `count` holders, or NULL. Store them ascending in `flat`, and then call
 * cdr_hub_distribute. */
cdr_hub *cdr_hub_create(cdr_pool *pool, uint32_t count);
void cdr_hub_distribute(cdr_hub *hub);

/* It gives back `flat` too, unless that is NULL. */
void cdr_hub_destroy(cdr_hub *hub, cdr_pool *pool);

/* Takes a new piece for the array. The caller has dealt with the former one. */
void cdr_hub_rehouse(cdr_hub *hub, uint32_t *flat, uint32_t capacity);

/* Neither does anything if it is so already. The first is false without memory. */
bool cdr_hub_add(cdr_hub *hub, cdr_pool *pool, uint32_t holder);
void cdr_hub_remove(cdr_hub *hub, cdr_pool *pool, uint32_t holder);

/* These two leave the array alone. The second stores all the holders, ascending. */
bool cdr_hub_has(const cdr_hub *hub, uint32_t holder);
void cdr_hub_copy(const cdr_hub *hub, uint32_t *holders);

/* The `count` holders, ascending. Several threads may ask at once. */
const uint32_t *cdr_hub_read(cdr_hub *hub);

#endif
