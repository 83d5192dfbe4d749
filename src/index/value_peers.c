#include "index/value_peers.h"

/* Moving this many costs about as much as putting the change off. */
#define PEERS_NEAR 256U

/* Up to this many changes are made one by one, each of which moves only the shorter side. */
#define PEERS_FEW 3U

/* Until it is sorted, an entry's key is the member and the slot, and the rest is the id. */
typedef struct cdr_peers_backlog {
    cdr_keyed_array joined, left;
} cdr_peers_backlog;

/* `capacity` is even, so they are aligned. */
static cadre_id *peers_ids(const cdr_peers *peers, const cdr_peers_shape *shape)
{
    return (cadre_id *)(void *)(peers->items + (size_t)peers->capacity * shape->width);
}

static size_t peers_bytes(const cdr_peers_shape *shape, uint32_t capacity)
{
    return cdr_bytes(capacity,
        shape->width * sizeof(uint32_t) + (shape->ids ? sizeof(cadre_id) : 0));
}

static inline cdr_peer peers_get(const cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at)
{
    const size_t place = (size_t)peers->first + at;
    const uint32_t *const item = peers->items + place * shape->width;
    return (cdr_peer){
        shape->ids ? peers_ids(peers, shape)[place] : 0, item[0], shape->width == 2 ? item[1] : 0};
}

cdr_peer cdr_peers_at(const cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at)
{
    return peers_get(peers, shape, at);
}

static void peers_put(cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at, cdr_peer peer)
{
    const size_t place = (size_t)peers->first + at;
    peers->items[place * shape->width] = peer.slot;
    if (shape->width == 2)
        peers->items[place * 2 + 1] = peer.member;
    if (shape->ids)
        peers_ids(peers, shape)[place] = peer.id;
}

/* Both places count from the start of a block. */
static inline void peers_copy(const cdr_peers_shape *shape, const cdr_peers *to, size_t to_place,
    const cdr_peers *from, size_t from_place, size_t count)
{
    if (count == 0)
        return;
    memmove(to->items + to_place * shape->width, from->items + from_place * shape->width,
        count * shape->width * sizeof(uint32_t));
    if (shape->ids)
        memmove(peers_ids(to, shape) + to_place, peers_ids(from, shape) + from_place,
            count * sizeof(cadre_id));
}

static inline void peers_move(cdr_peers *peers, const cdr_peers_shape *shape, size_t to,
    size_t from, size_t count)
{
    peers_copy(shape, peers, peers->first + to, peers, peers->first + from, count);
}

/* The first from `low` up to `high` that does not precede `peer`; else `high`. */
static uint32_t peers_seek(const cdr_peers *peers, const cdr_peers_shape *shape, uint32_t low,
    uint32_t high, cdr_peer peer)
{
    if (low == high || cdr_peer_precedes(peers_get(peers, shape, high - 1), peer))
        return high;
    for (uint32_t count = high - low; count > 1; count -= count / 2) {
        const bool later = cdr_peer_precedes(peers_get(peers, shape, low + count / 2 - 1), peer);
        low += later ? count / 2 : 0;
    }
    return low;
}

/* Moves to a block with room for `more` at the back, and a share of the count at each end. */
static bool peers_relocate(cdr_peers *peers, const cdr_peers_shape *shape, uint32_t more)
{
    const uint64_t needed = (uint64_t)peers->count + more;
    const uint64_t capacity = (needed + needed / 2 + 4) & ~UINT64_C(1);
    if (capacity > UINT32_MAX)
        return false;
    cdr_peers moved = *peers;
    moved.capacity = (uint32_t)capacity;
    moved.first = 1 + (uint32_t)(needed / 8);
    moved.items = cdr_allocate(shape->allocator, peers_bytes(shape, moved.capacity), CDR_ALIGNMENT);
    if (!moved.items)
        return false;
    peers_copy(shape, &moved, moved.first, peers, peers->first, peers->count);
    cdr_release(shape->allocator, peers->items, peers_bytes(shape, peers->capacity), CDR_ALIGNMENT);
    *peers = moved;
    return true;
}

static bool peers_trim(cdr_peers *peers, const cdr_peers_shape *shape)
{
    return peers->count >= peers->capacity / 16 || peers_relocate(peers, shape, 0);
}

static bool peers_insert(cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at, cdr_peer peer)
{
    const bool in_front = at < peers->count - at;
    if ((in_front ? peers->first == 0 : peers->first + peers->count == peers->capacity) &&
        !peers_relocate(peers, shape, 1))
        return false;
    if (in_front) {
        peers->first--;
        peers_move(peers, shape, 0, 1, at);
    } else {
        peers_move(peers, shape, at + 1, at, peers->count - at);
    }
    peers->count++;
    peers_put(peers, shape, at, peer);
    return true;
}

static void peers_erase(cdr_peers *peers, const cdr_peers_shape *shape, uint32_t at)
{
    peers->count--;
    if (at < peers->count - at) {
        peers_move(peers, shape, 1, 0, at);
        peers->first++;
    } else {
        peers_move(peers, shape, at, at + 1, peers->count - at);
    }
}

static cdr_keyed peers_swap_key(cdr_keyed entry)
{
    return (cdr_keyed){(uint64_t)entry.group << 32 | entry.index, (uint32_t)(entry.key >> 32),
        (uint32_t)entry.key};
}

/* Of an entry that has been sorted. */
static cdr_peer peers_of_entry(cdr_keyed entry)
{
    return (cdr_peer){entry.key, entry.index, entry.group};
}

static bool peers_sort(cdr_keyed_array *changes, const cdr_peers_shape *shape)
{
    const uint32_t count = changes->count;
    if (!CDR_RESERVE(shape->allocator, changes, (uint64_t)count * 2))
        return false;
    if (count > 1)
        cdr_sort_keyed(changes->items, changes->items + count, count);
    for (uint32_t i = 0; i < count; i++)
        changes->items[i] = peers_swap_key(changes->items[i]);
    if (count > 1 && shape->ids)
        cdr_sort_keyed(changes->items, changes->items + count, count);
    return true;
}

static bool peers_admit(cdr_peers *peers, const cdr_peers_shape *shape, const cdr_keyed *entries,
    uint32_t count)
{
    for (; count != 0 && count <= PEERS_FEW; count--) {
        const cdr_peer peer = peers_of_entry(entries[count - 1]);
        if (!peers_insert(peers, shape, peers_seek(peers, shape, 0, peers->count, peer), peer))
            return false;
    }
    if (count > peers->capacity - peers->first - peers->count &&
        !peers_relocate(peers, shape, count))
        return false;
    uint32_t end = peers->count;
    for (peers->count += count; count != 0; count--) {
        const cdr_peer peer = peers_of_entry(entries[count - 1]);
        const uint32_t at = peers_seek(peers, shape, 0, end, peer);
        peers_move(peers, shape, at + count, at, end - at);
        peers_put(peers, shape, at + count - 1, peer);
        end = at;
    }
    return true;
}

static void peers_dismiss(cdr_peers *peers, const cdr_peers_shape *shape, const cdr_keyed *entries,
    uint32_t count)
{
    for (; count != 0 && count <= PEERS_FEW; count--)
        peers_erase(peers, shape,
            peers_seek(peers, shape, 0, peers->count, peers_of_entry(entries[count - 1])));
    if (count == 0)
        return;
    uint32_t at = peers_seek(peers, shape, 0, peers->count, peers_of_entry(entries[0]));
    for (uint32_t gone = 1; gone <= count; gone++) {
        const uint32_t next = gone == count ? peers->count
                                            : peers_seek(peers, shape, at + 1, peers->count,
                                                  peers_of_entry(entries[gone]));
        peers_move(peers, shape, at + 1 - gone, at + 1, next - at - 1);
        at = next;
    }
    peers->count -= count;
}

static void peers_free_backlog(cdr_peers *peers, const cdr_peers_shape *shape)
{
    if (!peers->backlog)
        return;
    CDR_ARRAY_FREE(shape->allocator, &peers->backlog->joined);
    CDR_ARRAY_FREE(shape->allocator, &peers->backlog->left);
    CDR_DELETE(shape->allocator, peers->backlog, 1);
    peers->backlog = NULL;
}

/* All join before any leaves, so whoever leaves is there. */
bool cdr_peers_settle(cdr_peers *peers, const cdr_peers_shape *shape)
{
    cdr_peers_backlog *const backlog = peers->backlog;
    if (!backlog)
        return true;
    if (!peers_sort(&backlog->joined, shape) || !peers_sort(&backlog->left, shape) ||
        !peers_admit(peers, shape, backlog->joined.items, backlog->joined.count))
        return false;
    peers_dismiss(peers, shape, backlog->left.items, backlog->left.count);
    peers_free_backlog(peers, shape);
    return peers_trim(peers, shape);
}

/* A backlog as long as the array has paid for a pass, and grows no further. */
static bool peers_put_off(cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer, bool joins)
{
    if (!peers->backlog)
        peers->backlog = CDR_NEW(shape->allocator, cdr_peers_backlog, 1);
    if (!peers->backlog)
        return false;
    cdr_keyed_array *const changes = joins ? &peers->backlog->joined : &peers->backlog->left;
    const cdr_keyed entry = peers_swap_key((cdr_keyed){peer.id, peer.member, peer.slot});
    return CDR_PUSH(shape->allocator, changes, entry) &&
           (changes->count < peers->count || cdr_peers_settle(peers, shape));
}

/* Where a peer is or belongs, if that is near an end and nothing waits; else CDR_NONE. */
static uint32_t peers_seek_near(const cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer)
{
    const uint32_t count = peers->count;
    if (peers->backlog)
        return CDR_NONE;
    if (count <= 2 * PEERS_NEAR)
        return peers_seek(peers, shape, 0, count, peer);
    if (cdr_peer_precedes(peers_get(peers, shape, count - PEERS_NEAR), peer))
        return peers_seek(peers, shape, count - PEERS_NEAR, count, peer);
    if (cdr_peer_precedes(peer, peers_get(peers, shape, PEERS_NEAR)))
        return peers_seek(peers, shape, 0, PEERS_NEAR, peer);
    return CDR_NONE;
}

bool cdr_peers_join(cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer)
{
    const uint32_t at = peers_seek_near(peers, shape, peer);
    peers->size++;
    return at == CDR_NONE ? peers_put_off(peers, shape, peer, true)
                          : peers_insert(peers, shape, at, peer);
}

bool cdr_peers_leave(cdr_peers *peers, const cdr_peers_shape *shape, cdr_peer peer)
{
    const uint32_t at = peers_seek_near(peers, shape, peer);
    peers->size--;
    if (at == CDR_NONE)
        return peers_put_off(peers, shape, peer, false);
    peers_erase(peers, shape, at);
    return peers_trim(peers, shape);
}

void cdr_peers_free(cdr_peers *peers, const cdr_peers_shape *shape)
{
    peers_free_backlog(peers, shape);
    cdr_release(shape->allocator, peers->items, peers_bytes(shape, peers->capacity), CDR_ALIGNMENT);
    *peers = (cdr_peers){0};
}

size_t cdr_peers_bytes(const cdr_peers *peers, const cdr_peers_shape *shape)
{
    const cdr_peers_backlog *const backlog = peers->backlog;
    return peers_bytes(shape, peers->capacity) +
           (backlog
                   ? ((size_t)backlog->joined.capacity + backlog->left.capacity) * sizeof(cdr_keyed)
                   : 0);
}
