/* Peers: the entities that share one value, as the sorted array that a find gives.
 *
 * The array has room at both ends, so one that joins or leaves near either costs little however
 * many there are. Any other change waits until the array is *settled*, and all that waited then
 * cost one pass. */
#ifndef CDR_VALUE_PEERS_H
#define CDR_VALUE_PEERS_H

#include "base/keyed_sort.h"

/* An entity, by what it is sorted by. */
typedef struct cdr_peer {
    cadre_id id; /* 0 if it has none */
    uint32_t slot, member;
} cdr_peer;

static inline bool cdr_peer_precedes(cdr_peer a, cdr_peer b)
{
    if (a.id != b.id)
        return a.id < b.id;
    return a.member != b.member ? a.member < b.member : a.slot < b.slot;
}

/* What all the arrays of one index have in common. */
typedef struct cdr_peers_shape {
    const cadre_allocator *allocator;
    uint32_t width; /* of an item: 1 for a slot, 2 for a cadre_family_ref */
    bool ids;
} cdr_peers_shape;

/* Zeroed, there are none. */
typedef struct cdr_peers {
    uint32_t *items; /* a block of `capacity` items, and then as many ids if the shape has them */
    uint32_t first, count, capacity;
    uint32_t size; /* what `count` will be once it is settled */
    /* What waits; NULL if nothing does. One entity may be in each any number of times. */
    struct cdr_peers_backlog *backlog;
} cdr_peers;

/* These three give false without memory. Only cdr_peers_free may then follow. */
bool cdr_peers_join(cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer);
bool cdr_peers_leave(cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer);
bool cdr_peers_settle(cdr_peers *peers, const cdr_peers_shape *shape);

/* Leaves them zeroed. */
void cdr_peers_free(cdr_peers *peers, const cdr_peers_shape *shape);

size_t cdr_peers_bytes(const cdr_peers *peers, const cdr_peers_shape *shape);

/* Number `at` of the `count`. */
cdr_peer cdr_peers_at(const cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at);

#endif
