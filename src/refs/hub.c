#include "refs/hub.h"

#include "base/atomic.h"
#include "base/sorted.h"

/* What a leaf begins with, and the most that two are joined to make. The room that is left keeps
 * one holder that comes and goes from splitting and joining them each time. */
#define HUB_FILL (CDR_POOL_MOST / 4 * 3)

cdr_hub *cdr_hub_create(cdr_pool *pool, uint32_t count)
{
    cdr_hub *const hub = CDR_NEW(pool->allocator, cdr_hub, 1);
    if (!hub)
        return NULL;
    const uint32_t leaves = (count + HUB_FILL - 1) / HUB_FILL;
    hub->count = hub->flat_count = count;
    hub->capacity = cdr_hub_room(count);
    hub->flat = cdr_pool_take(pool, hub->capacity);
    bool made = hub->flat && CDR_RESERVE(pool->allocator, &hub->leaves, leaves) &&
                cdr_mutex_create(&hub->reading, NULL) == CADRE_OK;
    while (made && hub->leaves.count < leaves) {
        uint32_t *const items = cdr_pool_take(pool, CDR_POOL_MOST);
        made = items != NULL;
        if (made)
            hub->leaves.items[hub->leaves.count++] = (cdr_hub_leaf){items, 0, 0};
    }
    if (made)
        return hub;
    cdr_hub_destroy(hub, pool);
    return NULL;
}

void cdr_hub_distribute(cdr_hub *hub)
{
    for (uint32_t i = 0; i < hub->leaves.count; i++) {
        cdr_hub_leaf *const leaf = &hub->leaves.items[i];
        const uint32_t first = i * HUB_FILL;
        leaf->count = CDR_MIN(HUB_FILL, hub->count - first);
        leaf->floor = i == 0 ? 0 : hub->flat[first];
        memcpy(leaf->items, hub->flat + first, leaf->count * sizeof *leaf->items);
    }
}

void cdr_hub_destroy(cdr_hub *hub, cdr_pool *pool)
{
    for (uint32_t i = 0; i < hub->leaves.count; i++)
        cdr_pool_give(pool, hub->leaves.items[i].items, CDR_POOL_MOST);
    if (hub->flat)
        cdr_pool_give(pool, hub->flat, hub->capacity);
    CDR_ARRAY_FREE(pool->allocator, &hub->leaves);
    cdr_mutex_destroy(&hub->reading);
    CDR_DELETE(pool->allocator, hub, 1);
}

static void hub_note_change(cdr_hub *hub, uint32_t holder)
{
    hub->low = hub->stale ? CDR_MIN(hub->low, holder) : holder;
    hub->high = hub->stale ? CDR_MAX(hub->high, holder) : holder;
    hub->stale = 1;
}

void cdr_hub_rehouse(cdr_hub *hub, uint32_t *flat, uint32_t capacity)
{
    hub->flat = flat;
    hub->capacity = capacity;
    hub->start = hub->flat_count = 0;
    hub_note_change(hub, 0);
}

static uint64_t hub_floor_at(const void *leaves, uint32_t index)
{
    return ((const cdr_hub_leaf *)leaves)[index].floor;
}

/* The leaf where a holder is or belongs. */
static uint32_t hub_leaf_of(const cdr_hub *hub, uint32_t holder)
{
    return cdr_search(hub->leaves.items, hub->leaves.count, (uint64_t)holder + 1, hub_floor_at) - 1;
}

bool cdr_hub_has(const cdr_hub *hub, uint32_t holder)
{
    const cdr_hub_leaf *const leaf = &hub->leaves.items[hub_leaf_of(hub, holder)];
    return cdr_sorted_contain(leaf->items, leaf->count, holder);
}

static bool hub_split(cdr_hub *hub, cdr_pool *pool, uint32_t at)
{
    if (!CDR_RESERVE(pool->allocator, &hub->leaves, hub->leaves.count + 1))
        return false;
    uint32_t *const items = cdr_pool_take(pool, CDR_POOL_MOST);
    if (!items)
        return false;
    cdr_hub_leaf *const leaf = &hub->leaves.items[at];
    memmove(leaf + 1, leaf, (hub->leaves.count++ - at) * sizeof *leaf);
    leaf->count = CDR_POOL_MOST / 2;
    memcpy(items, leaf->items + leaf->count, leaf->count * sizeof *items);
    leaf[1] = (cdr_hub_leaf){items, leaf->count, items[0]};
    return true;
}

bool cdr_hub_add(cdr_hub *hub, cdr_pool *pool, uint32_t holder)
{
    uint32_t number = hub_leaf_of(hub, holder);
    if (hub->leaves.items[number].count == CDR_POOL_MOST) {
        if (!hub_split(hub, pool, number))
            return false;
        number += holder >= hub->leaves.items[number + 1].floor;
    }
    cdr_hub_leaf *const leaf = &hub->leaves.items[number];
    const uint32_t at = cdr_sorted_seek(leaf->items, leaf->count, holder);
    if (at < leaf->count && leaf->items[at] == holder)
        return true;
    memmove(leaf->items + at + 1, leaf->items + at, (leaf->count++ - at) * sizeof holder);
    leaf->items[at] = holder;
    hub->count++;
    hub_note_change(hub, holder);
    return true;
}

/* Joins a leaf and the next, if they are small or one is empty. */
static void hub_join(cdr_hub *hub, cdr_pool *pool, uint32_t at)
{
    cdr_hub_leaf *const leaf = &hub->leaves.items[at];
    if (leaf->count + leaf[1].count > HUB_FILL && leaf->count != 0 && leaf[1].count != 0)
        return;
    memcpy(leaf->items + leaf->count, leaf[1].items, leaf[1].count * sizeof *leaf->items);
    leaf->count += leaf[1].count;
    cdr_pool_give(pool, leaf[1].items, CDR_POOL_MOST);
    memmove(leaf + 1, leaf + 2, (--hub->leaves.count - at - 1) * sizeof *leaf);
}

void cdr_hub_remove(cdr_hub *hub, cdr_pool *pool, uint32_t holder)
{
    const uint32_t number = hub_leaf_of(hub, holder);
    cdr_hub_leaf *const leaf = &hub->leaves.items[number];
    const uint32_t at = cdr_sorted_seek(leaf->items, leaf->count, holder);
    if (at == leaf->count || leaf->items[at] != holder)
        return;
    memmove(leaf->items + at, leaf->items + at + 1, (--leaf->count - at) * sizeof holder);
    hub->count--;
    hub_note_change(hub, holder);
    if (hub->leaves.count > 1)
        hub_join(hub, pool, number - (number != 0));
}

/* Stores the first `count` holders that are at least `low`. */
static void hub_copy_from(const cdr_hub *hub, uint32_t low, uint32_t count, uint32_t *holders)
{
    const cdr_hub_leaf *leaf = &hub->leaves.items[hub_leaf_of(hub, low)];
    for (uint32_t at = cdr_sorted_seek(leaf->items, leaf->count, low); count != 0; leaf++, at = 0) {
        const uint32_t taken = CDR_MIN(count, leaf->count - at);
        memcpy(holders, leaf->items + at, taken * sizeof *holders);
        holders += taken;
        count -= taken;
    }
}

void cdr_hub_copy(const cdr_hub *hub, uint32_t *holders)
{
    hub_copy_from(hub, 0, hub->count, holders);
}

/* The array's holders below `low` and above `high` stand. The fewer of the two give way, so taking
 * holders from either end moves nothing. */
static void hub_flatten(cdr_hub *hub)
{
    const uint32_t *const former = hub->flat + hub->start;
    const uint32_t end = hub->start + hub->flat_count;
    uint32_t head = cdr_sorted_seek(former, hub->flat_count, hub->low);
    uint32_t tail = hub->flat_count - cdr_sorted_seek(former, hub->flat_count, hub->high + 1);
    if (head <= tail && end >= hub->count) {
        hub->start = end - hub->count;
        memmove(hub->flat + hub->start, former, head * sizeof *former);
    } else if (hub->capacity - hub->start >= hub->count) {
        memmove(hub->flat + hub->start + hub->count - tail, hub->flat + end - tail,
            tail * sizeof *former);
    } else {
        hub->start = hub->low = head = tail = 0;
    }
    hub_copy_from(hub, hub->low, hub->count - head - tail, hub->flat + hub->start + head);
    hub->flat_count = hub->count;
}

const uint32_t *cdr_hub_read(cdr_hub *hub)
{
    if (cdr_atomic_load32(&hub->stale) != 0) {
        cdr_mutex_lock(&hub->reading);
        if (cdr_atomic_load32(&hub->stale) != 0) {
            hub_flatten(hub);
            (void)cdr_atomic_add32(&hub->stale, UINT32_MAX);
        }
        cdr_mutex_unlock(&hub->reading);
    }
    return hub->flat + hub->start;
}
