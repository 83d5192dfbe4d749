/* The reverse index: first the lists, which are looked up by target, and then the copy, which
 * follows the columns and tells the lists what changed.
 *
 * A stamp says only that something in a block changed. The copy is what turns that into pairs
 * gained and lost, so that no write has to tell the index, and writes in place need no hook. */
#include "refs/index.h"

#include "base/sorted.h"
#include "store/table.h"

/* Below this many changes or unused entries, starting over never pays. */
#define INDEX_SLACK 1024U

/* Changed blocks whose cache misses are started together. */
#define INDEX_BATCH 16U

/* What cdr_index_list::capacity can hold. */
#define INDEX_MAX_POOL 0x7FFFFFFFU

static const cadre_allocator *index_allocator(const cdr_index *index)
{
    return &index->target->store->allocator;
}

void cdr_index_init(cdr_index *index, cdr_component *component, const cdr_link *link)
{
    *index = (cdr_index){
        .component = component,
        .link = link,
        .target = &component->table->store->tables[link->target],
        .single = cdr_link_is_direct(link) && !component->model->isotope,
        .touched = CDR_NONE,
    };
}

void cdr_index_release(cdr_index *index)
{
    const cadre_allocator *const allocator = index_allocator(index);
    cdr_index_recall(index);
    CDR_ARRAY_FREE(allocator, &index->seen);
    CDR_ARRAY_FREE(allocator, &index->spans);
    CDR_ARRAY_FREE(allocator, &index->targets);
    CDR_ARRAY_FREE(allocator, &index->alive);
    CDR_ARRAY_FREE(allocator, &index->lists);
    CDR_ARRAY_FREE(allocator, &index->pool);
    CDR_ARRAY_FREE(allocator, &index->scratch);
    index->built = false;
}

size_t cdr_index_bytes(const cdr_index *index)
{
    size_t slots = (size_t)index->seen.capacity + index->targets.capacity + index->pool.capacity +
                   index->scratch.capacity;
    for (uint32_t i = 0; i < index->retired.count; i++)
        slots += index->retired.items[i].capacity;
    return slots * sizeof(uint32_t) + index->spans.capacity * sizeof(cdr_index_span) +
           index->alive.capacity * sizeof(uint64_t) +
           index->lists.capacity * sizeof(cdr_index_list) +
           index->retired.capacity * sizeof(cdr_slot_array);
}

/* Makes room for `wanted` entries. A pool that is lent is copied, and stays where it is. */
static bool index_reserve_pool(cdr_index *index, uint64_t wanted)
{
    const cadre_allocator *const allocator = index_allocator(index);
    if (wanted > INDEX_MAX_POOL)
        return false;
    if (!index->lent || wanted <= index->pool.capacity)
        return CDR_RESERVE(allocator, &index->pool, wanted);
    cdr_slot_array larger = {NULL, index->pool.count, 0};
    if (!CDR_RESERVE(allocator, &larger, wanted + wanted / 2))
        return false;
    if (!CDR_PUSH(allocator, &index->retired, index->pool)) {
        CDR_ARRAY_FREE(allocator, &larger);
        return false;
    }
    CDR_ASSERT(larger.items);
    if (larger.count != 0)
        memcpy(larger.items, index->pool.items, larger.count * sizeof *larger.items);
    index->pool = larger;
    index->lent = false;
    return true;
}

/* Marks a list as untidy, and chains it so that cdr_index_tidy_all need not look at every list. */
static void index_touch(cdr_index *index, uint32_t target)
{
    cdr_index_list *const list = &index->lists.items[target];
    list->untidy = 1;
    if (list->next == 0) {
        list->next = index->touched;
        index->touched = target;
    }
}

/* False without memory. A full list moves to the end of the pool with room to grow; only building
 * the index again wins back the place that it leaves. */
static CDR_NOINLINE bool index_add(cdr_index *index, uint32_t holder, uint32_t target)
{
    if (!CDR_EXTEND(index_allocator(index), &index->lists, target + 1))
        return false;
    cdr_index_list *const list = &index->lists.items[target];
    if (list->count == list->capacity) {
        const uint32_t capacity = list->count + list->count / 2 + 2;
        if (!index_reserve_pool(index, (uint64_t)index->pool.count + capacity))
            return false;
        memcpy(index->pool.items + index->pool.count, index->pool.items + list->first,
            list->count * sizeof *index->pool.items);
        list->first = index->pool.count;
        list->capacity = capacity & INDEX_MAX_POOL;
        index->pool.count += capacity;
    }
    uint32_t *const end = index->pool.items + list->first + list->count;
    if (list->count != 0 && end[-1] >= holder)
        index_touch(index, target);
    *end = holder;
    list->count++;
    index->entries++;
    index->changes++;
    return true;
}

/* The holder is not searched for: the copy no longer has the pair, and that drops it when the list
 * is next read. */
static void index_remove(cdr_index *index, uint32_t target)
{
    index_touch(index, target);
    index->entries--;
    index->changes++;
}

/* A counting sort of the copy, which leaves each list ascending. */
static bool index_fill(cdr_index *index)
{
    if (index->lent) {
        if (!CDR_PUSH(index_allocator(index), &index->retired, index->pool))
            return false;
        index->pool = (cdr_slot_array){0};
        index->lent = false;
    }
    index->lists.count = 0;
    index->touched = CDR_NONE;
    if (!CDR_EXTEND(index_allocator(index), &index->lists, index->target->end))
        return false;

    cdr_index_list *const lists = index->lists.items;
    const uint32_t rows = cdr_index_rows(index);
    index->entries = 0;
    for (uint32_t holder = 1; holder < rows; holder++) {
        const cadre_slots targets = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < targets.count; i++)
            lists[targets.items[i]].count++;
        index->entries += targets.count;
    }
    if (!index_reserve_pool(index, index->entries + 1))
        return false;

    index->pool.count = 0;
    for (uint32_t target = 1; target < index->lists.count; target++) {
        index->pool.count += lists[target].count;
        lists[target].first = index->pool.count;
        lists[target].capacity = lists[target].count & INDEX_MAX_POOL;
    }
    uint32_t *const pool = index->pool.items;
    for (uint32_t holder = rows; holder-- > 1;) {
        const cadre_slots targets = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < targets.count; i++)
            pool[--lists[targets.items[i]].first] = holder;
    }
    return true;
}

bool cdr_index_has(const cdr_index *index, uint32_t holder, uint32_t target)
{
    if (index->single)
        return index->seen.items[holder] == target;
    const cadre_slots targets = cdr_index_copied(index, holder);
    return cdr_sorted_contain(targets.items, targets.count, target);
}

cadre_slots cdr_index_holders(const cdr_index *index, uint32_t target)
{
    if (target >= index->lists.count)
        return (cadre_slots){index->pool.items, 0};
    const cdr_index_list *const list = &index->lists.items[target];
    return (cadre_slots){index->pool.items + list->first, list->count};
}

static void index_drop_former(cdr_index *index, uint32_t target)
{
    cdr_index_list *const list = &index->lists.items[target];
    uint32_t *const holders = index->pool.items + list->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        holders[kept] = holders[i];
        kept += cdr_index_has(index, holders[i], target);
    }
    list->count = kept;
    list->untidy = kept > 1;
}

cadre_slots cdr_index_unordered(cdr_index *index, uint32_t target)
{
    if (target < index->lists.count && index->lists.items[target].untidy)
        index_drop_former(index, target);
    return cdr_index_holders(index, target);
}

/* Sorts what was appended since the list was last in order, and merges it in. */
static bool index_merge_tail(cdr_index *index, uint32_t *holders, uint32_t sorted, uint32_t count)
{
    uint32_t left = count - sorted;
    if (!CDR_RESERVE(index_allocator(index), &index->scratch, left))
        return false;
    uint32_t *const tail = index->scratch.items;
    memcpy(tail, holders + sorted, left * sizeof *tail);
    cdr_sort_numbers(tail, left);
    while (left != 0) {
        const bool from_head = sorted != 0 && holders[sorted - 1] > tail[left - 1];
        holders[--count] = from_head ? holders[--sorted] : tail[--left];
    }
    return true;
}

cadre_status cdr_index_tidy(cdr_index *index, uint32_t target, cadre_error *error)
{
    if (target >= index->lists.count || !index->lists.items[target].untidy)
        return CADRE_OK;
    index_drop_former(index, target);
    cdr_index_list *const list = &index->lists.items[target];
    uint32_t *const holders = index->pool.items + list->first;
    uint32_t sorted = 1;
    while (sorted < list->count && holders[sorted - 1] < holders[sorted])
        sorted++;
    if (sorted < list->count) {
        if (!index_merge_tail(index, holders, sorted, list->count))
            return CDR_NO_MEMORY(error, "listing holders");
        list->count = cdr_sorted_unique(holders, list->count);
    }
    list->untidy = 0;
    return CADRE_OK;
}

cadre_status cdr_index_tidy_all(cdr_index *index, cadre_error *error)
{
    while (index->touched != CDR_NONE) {
        CDR_TRY(cdr_index_tidy(index, index->touched, error));
        cdr_index_list *const list = &index->lists.items[index->touched];
        index->touched = list->next;
        list->next = 0;
    }
    return CADRE_OK;
}

void cdr_index_recall(cdr_index *index)
{
    const cadre_allocator *const allocator = index_allocator(index);
    for (uint32_t i = 0; i < index->retired.count; i++)
        CDR_ARRAY_FREE(allocator, &index->retired.items[i]);
    CDR_ARRAY_FREE(allocator, &index->retired);
    index->lent = false;
}

static uint32_t index_earlier(uint32_t found, const cdr_stamps *stamps, uint64_t since,
    uint32_t block)
{
    if (found == block || stamps->latest <= since)
        return found;
    const uint32_t next = cdr_stamps_next(stamps, since, block);
    return CDR_MIN(found, next);
}

/* The first block at or after `block` in which cdr_holders_changed holds, or CDR_NONE. */
static uint32_t index_next_changed(const cdr_component *component, uint64_t since, uint32_t block)
{
    const cdr_table *const table = component->table;
    uint32_t found = index_earlier(CDR_NONE, &table->deleting->presence, since, block);
    found = index_earlier(found, &table->live->presence, since, block);
    for (uint32_t i = 0; i < component->columns.count && found != block; i++)
        found = index_earlier(found, &component->columns.items[i]->writes, since, block);
    return found < table->capacity >> CDR_BLOCK_SHIFT ? found : CDR_NONE;
}

bool cdr_holders_changed(const cdr_component *component, uint64_t since)
{
    const cdr_table *const table = component->table;
    bool changed = table->deleting->presence.latest > since || table->live->presence.latest > since;
    for (uint32_t i = 0; i < component->columns.count && !changed; i++)
        changed = component->columns.items[i]->writes.latest > since;
    return changed;
}

/* Extends the copy, with empty rows, over every block that can hold a live slot. */
static bool index_cover_rows(cdr_index *index)
{
    const cadre_allocator *const allocator = index_allocator(index);
    const uint32_t rows = cdr_table_blocks(index->component->table) << CDR_BLOCK_SHIFT;
    return rows <= cdr_index_rows(index) ||
           (CDR_EXTEND(allocator, &index->alive, rows / 64) &&
               (index->single ? CDR_EXTEND(allocator, &index->seen, rows)
                              : CDR_EXTEND(allocator, &index->spans, rows)));
}

/* Reads 64 rows of a single link; those outside `rows` count as null. */
static void index_read_word(const cdr_index *index, uint32_t first, uint64_t rows, uint32_t *read)
{
    const cdr_column *const column = index->component->column;
    if (!column->sparse &&
        cdr_links_are_bare(&index->component->model->links, column->shape.size)) {
        memcpy(read, cdr_column_at(column, first), 64 * sizeof *read);
        for (uint64_t absent = ~rows; absent; absent &= absent - 1)
            read[cdr_lowest_bit(absent)] = 0;
        return;
    }
    memset(read, 0, 64 * sizeof *read);
    for (; rows; rows &= rows - 1) {
        const uint32_t row = cdr_lowest_bit(rows);
        read[row] = cdr_link_read(index->link, cdr_column_at(column, first + row));
    }
}

CDR_INLINE bool index_set_single(cdr_index *index, uint32_t holder, uint32_t target)
{
    const uint32_t seen = index->seen.items[holder];
    if (target == seen)
        return true;
    /* An open row may hold anything, and lists must not be grown to such a slot. */
    if (CDR_UNLIKELY(target >= index->target->end && target != 0)) {
        index->incomplete = true;
        target = 0;
    }
    index->seen.items[holder] = target;
    if (index->built && seen != 0)
        index_remove(index, seen);
    return !index->built || target == 0 || index_add(index, holder, target);
}

/* `suspects` are the rows that may differ from the copy, here and below. */
static bool index_refresh_single(cdr_index *index, uint32_t block, const uint64_t *alive,
    const uint64_t *suspects)
{
    const cdr_column *const column = index->component->column;
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    bool done = true;
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint32_t first = (block << CDR_BLOCK_SHIFT) + word * 64;
        const uint64_t held = alive[word] & present[word];
        if (suspects[word] == UINT64_MAX) {
            uint32_t read[64];
            index_read_word(index, first, held, read);
            if (memcmp(read, index->seen.items + first, sizeof read) == 0)
                continue;
            for (uint32_t row = 0; row < 64; row++)
                done &= index_set_single(index, first + row, read[row]);
            continue;
        }
        for (uint64_t bits = suspects[word]; bits; bits &= bits - 1) {
            const uint32_t holder = first + cdr_lowest_bit(bits);
            done &= index_set_single(index, holder,
                held & cdr_bit(holder) ? cdr_link_read(index->link, cdr_column_at(column, holder))
                                       : 0);
        }
    }
    return done;
}

typedef struct index_gathering {
    cdr_index *index;
    bool failed;
} index_gathering;

static void index_gather_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    index_gathering *const gathering = context;
    cdr_index *const index = gathering->index;
    if (*slot == 0)
        return;
    if (*slot >= index->target->end)
        index->incomplete = true;
    else if (!CDR_PUSH(index_allocator(index), &index->scratch, *slot))
        gathering->failed = true;
}

/* Fills `scratch` with a holder's targets under every key, ascending and each once. */
static bool index_gather_row(cdr_index *index, uint32_t holder)
{
    const cdr_component *const component = index->component;
    index_gathering gathering = {index, false};
    for (uint32_t i = 0; i < component->columns.count; i++) {
        void *const value = cdr_column_find(component->columns.items[i], holder);
        if (value)
            (void)cdr_link_each(index->link, value, index_gather_slot, &gathering);
    }
    cdr_sort_numbers(index->scratch.items, index->scratch.count);
    index->scratch.count = cdr_sorted_unique(index->scratch.items, index->scratch.count);
    return !gathering.failed;
}

/* Tells the lists how `scratch` differs from the holder's copy. */
static bool index_compare_row(cdr_index *index, uint32_t holder)
{
    const cadre_slots before = cdr_index_copied(index, holder);
    uint32_t at = 0;
    for (uint32_t i = 0; i < index->scratch.count; i++) {
        const uint32_t target = index->scratch.items[i];
        for (; at < before.count && before.items[at] < target; at++)
            index_remove(index, before.items[at]);
        if (at < before.count && before.items[at] == target)
            at++;
        else if (!index_add(index, holder, target))
            return false;
    }
    for (; at < before.count; at++)
        index_remove(index, before.items[at]);
    return true;
}

/* A span that grows moves to the end of `targets`, as a list does in the pool. */
static bool index_store_row(cdr_index *index, uint32_t holder)
{
    cdr_index_span *const span = &index->spans.items[holder];
    const uint32_t count = index->scratch.count;
    if (count > span->count) {
        if (!CDR_RESERVE(index_allocator(index), &index->targets,
                (uint64_t)index->targets.count + count))
            return false;
        span->first = index->targets.count;
        index->targets.count += count;
    }
    span->count = count;
    if (count != 0)
        memcpy(index->targets.items + span->first, index->scratch.items, count * sizeof(uint32_t));
    return true;
}

static bool index_refresh_many(cdr_index *index, uint32_t block, const uint64_t *alive,
    const uint64_t *suspects)
{
    const cdr_component *const component = index->component;
    uint64_t held[CDR_BLOCK_WORDS] = {0};
    for (uint32_t i = 0; i < component->columns.count; i++) {
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const present =
            cdr_column_block(component->columns.items[i], block, scratch);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++)
            held[word] |= present[word] & alive[word];
    }
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        for (uint64_t bits = suspects[word]; bits; bits &= bits - 1) {
            const uint32_t holder = cdr_block_slot(block, word, bits);
            index->scratch.count = 0;
            if ((held[word] & cdr_bit(holder)) && !index_gather_row(index, holder))
                return false;
            if ((index->built && !index_compare_row(index, holder)) ||
                !index_store_row(index, holder))
                return false;
        }
    }
    return true;
}

/* Brings a block of the copy up to date and, once the index is built, the lists with it. */
static bool index_refresh(cdr_index *index, uint32_t block)
{
    const cdr_component *const component = index->component;
    bool written = !index->built;
    for (uint32_t i = 0; i < component->columns.count && !written; i++)
        written = cdr_stamps_at(&component->columns.items[i]->writes, block) > index->since;

    uint64_t *const was_alive = index->alive.items + (size_t)block * CDR_BLOCK_WORDS;
    uint64_t alive[CDR_BLOCK_WORDS];
    uint64_t suspects[CDR_BLOCK_WORDS];
    cdr_table_alive_words(component->table, block, alive);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        suspects[word] = written ? UINT64_MAX : alive[word] ^ was_alive[word];
        was_alive[word] = alive[word];
    }
    return index->single ? index_refresh_single(index, block, alive, suspects)
                         : index_refresh_many(index, block, alive, suspects);
}

static bool index_build(cdr_index *index)
{
    const cdr_table *const table = index->component->table;
    /* From now on, systems stamp what they write. */
    index->component->watched = true;
    index->holder_replacements = table->replacements;
    index->target_replacements = index->target->replacements;
    index->built = false;
    index->since = 0;
    index->seen.count = index->spans.count = index->targets.count = index->alive.count = 0;
    if (!index_cover_rows(index))
        return false;
    for (uint32_t block = 0; block < cdr_table_blocks(table); block++) {
        if (!index_refresh(index, block))
            return false;
    }
    index->built = index_fill(index);
    return index->built;
}

/* Whether to build it again: if this update has changed about a quarter of the pairs, since a
 * counting sort of all then costs less than going on; or if moved lists and spans have left several
 * times the memory that the pairs need. */
static bool index_worn(const cdr_index *index)
{
    const uint64_t size = (uint64_t)cdr_index_rows(index) + index->lists.count;
    const uint64_t room = 4 * index->entries + size / 2 + INDEX_SLACK;
    return index->changes > index->entries / 4 + size / 16 + INDEX_SLACK ||
           index->pool.count > room || index->targets.count > room;
}

/* The first holder in a block that was deleted or made since the copy last saw it, or 0. */
static uint32_t index_first_turned(const cdr_index *index, uint32_t block)
{
    uint64_t alive[CDR_BLOCK_WORDS];
    cdr_table_alive_words(index->component->table, block, alive);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint64_t turned =
            alive[word] ^ index->alive.items[(size_t)block * CDR_BLOCK_WORDS + word];
        if (turned != 0)
            return cdr_block_slot(block, word, turned);
    }
    return 0;
}

/* In a large world a deletion is two cache misses, one after the other. Those of a batch of blocks
 * can overlap. */
static void index_prefetch(const cdr_index *index, const uint32_t *blocks, uint32_t count)
{
    uint32_t holders[INDEX_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        holders[i] = index_first_turned(index, blocks[i]);
        CDR_PREFETCH(&index->seen.items[holders[i]]);
    }
    for (uint32_t i = 0; i < count; i++)
        CDR_PREFETCH(&index->lists.items[index->seen.items[holders[i]]]);
}

static bool index_catch_up(cdr_index *index)
{
    if (!index_cover_rows(index))
        return false;
    const uint32_t end = cdr_index_rows(index) >> CDR_BLOCK_SHIFT;
    index->changes = 0;
    for (uint32_t next = index_next_changed(index->component, index->since, 0); next < end;) {
        uint32_t blocks[INDEX_BATCH];
        uint32_t count = 0;
        for (; count < INDEX_BATCH && next < end;
             next = index_next_changed(index->component, index->since, next + 1)) {
            blocks[count++] = next;
            CDR_PREFETCH(&index->alive.items[(size_t)next * CDR_BLOCK_WORDS]);
        }
        if (index->single && count > 1)
            index_prefetch(index, blocks, count);
        for (uint32_t i = 0; i < count; i++) {
            if (!index_refresh(index, blocks[i]))
                return false;
        }
        if (index_worn(index))
            return index_build(index);
    }
    return true;
}

/* Whether it can catch up. After a replacement of either table, slots mean something else. */
static bool index_stands(const cdr_index *index)
{
    return index->built && index->holder_replacements == index->component->table->replacements &&
           index->target_replacements == index->target->replacements;
}

bool cdr_index_current(const cdr_index *index)
{
    return index_stands(index) && !cdr_holders_changed(index->component, index->since);
}

cadre_status cdr_index_update(cdr_index *index, cadre_error *error)
{
    if (cdr_index_current(index))
        return CADRE_OK;
    index->incomplete = false;
    if (!(index_stands(index) ? index_catch_up(index) : index_build(index))) {
        index->built = false;
        return CDR_NO_MEMORY(error, "indexing references");
    }
    /* Leaving `since` behind makes the next update read the same blocks again. */
    if (!index->incomplete)
        index->since = cdr_clock_observe(&index->target->store->clock);
    return CADRE_OK;
}
