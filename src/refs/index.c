/* The half of a reverse index that follows the columns. */
#include "refs/index.h"

#include "refs/rows.h"

/* Below this many changes or unused entries, starting over never pays. */
#define INDEX_SLACK 1024U

#define INDEX_BATCH 16U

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
        .single = link->step_count == 0 && !component->model->isotope,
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

/* Extends the copy, with empty rows, over every block that can hold a live slot. */
static bool index_cover_rows(cdr_index *index)
{
    const uint32_t have = cdr_index_rows(index);
    const uint32_t rows = cdr_table_blocks(index->component->table) << CDR_BLOCK_SHIFT;
    if (rows <= have)
        return true;
    if (!CDR_RESERVE(index_allocator(index), &index->alive, rows / 64))
        return false;
    memset(index->alive.items + have / 64, 0, (rows - have) / 8);
    if (index->single) {
        if (!CDR_RESERVE(index_allocator(index), &index->seen, rows))
            return false;
        memset(index->seen.items + have, 0, (rows - have) * sizeof *index->seen.items);
        index->seen.count = rows;
    } else {
        if (!CDR_RESERVE(index_allocator(index), &index->spans, rows))
            return false;
        memset(index->spans.items + have, 0, (rows - have) * sizeof *index->spans.items);
        index->spans.count = rows;
    }
    return true;
}

/* Reads 64 rows of a single link; those outside `rows` count as null. */
static void index_read_word(const cdr_index *index, uint32_t first, uint64_t rows, uint32_t *read)
{
    const cdr_column *const column = index->component->column;
    if (!column->sparse && column->shape.size == sizeof *read) {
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
    if (CDR_UNLIKELY(target >= index->target->end && target != 0)) {
        index->incomplete = true;
        target = 0;
    }
    index->seen.items[holder] = target;
    if (index->built && seen != 0)
        cdr_index_remove(index, seen);
    return !index->built || target == 0 || cdr_index_add(index, holder, target);
}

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

static void index_gather_slot(void *context, uint32_t *slot) /* NOLINT(*non-const*) */
{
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
            cdr_link_visit(index->link, value, index_gather_slot, &gathering);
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
            cdr_index_remove(index, before.items[at]);
        if (at < before.count && before.items[at] == target)
            at++;
        else if (!cdr_index_add(index, holder, target))
            return false;
    }
    for (; at < before.count; at++)
        cdr_index_remove(index, before.items[at]);
    return true;
}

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
            const uint32_t holder = cdr_rows_slot(block, word, bits);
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
    cdr_rows_alive(component->table, block, alive);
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
    index->component->watched = true;
    index->holder_replacements = table->replacements;
    index->target_replacements = index->target->replacements;
    index->built = false;
    index->since = 0;
    index->seen.count = index->spans.count = index->targets.count = 0;
    if (!index_cover_rows(index))
        return false;
    for (uint32_t block = 0; block < cdr_table_blocks(table); block++) {
        if (!index_refresh(index, block))
            return false;
    }
    index->built = cdr_index_fill(index);
    return index->built;
}

/* Whether building costs less than going on, or is paid for by the memory that it wins back. */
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
    cdr_rows_alive(index->component->table, block, alive);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint64_t turned =
            alive[word] ^ index->alive.items[(size_t)block * CDR_BLOCK_WORDS + word];
        if (turned != 0)
            return cdr_rows_slot(block, word, turned);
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
    for (uint32_t next = cdr_rows_next_changed(index->component, index->since, 0); next < end;) {
        uint32_t blocks[INDEX_BATCH];
        uint32_t count = 0;
        for (; count < INDEX_BATCH && next < end;
             next = cdr_rows_next_changed(index->component, index->since, next + 1)) {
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

static bool index_stands(const cdr_index *index)
{
    return index->built && index->holder_replacements == index->component->table->replacements &&
           index->target_replacements == index->target->replacements;
}

bool cdr_index_current(const cdr_index *index)
{
    return index_stands(index) && !cdr_rows_changed(index->component, index->since);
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
    if (!index->incomplete)
        index->since = cdr_clock_observe(&index->target->store->clock);
    return CADRE_OK;
}
