/* The reverse index's copy, which follows the columns and tells the lists what changed.
 *
 * A stamp says only that something in a block changed. The copy is what turns that into pairs
 * gained and lost, so that no write has to tell the index, and writes in place need no hook. */
#include "refs/index.h"

#include "store/references.h"

/* Below this many changes, starting over never pays. */
#define INDEX_SLACK 1024U

/* Changed blocks whose cache misses are started together. */
#define INDEX_BATCH 16U

/* The work of comparing a block, of one pair gained or lost, and of zeroing a new record. */
#define INDEX_WORK_PER_BLOCK 256U
#define INDEX_WORK_PER_CHANGE 32U
#define INDEX_WORK_PER_RECORD 16U

/* What an index is taken to need, for each slot of the two tables and for each reference. A quarter
 * of its size is above the first whatever the tables' growth has left unused. */
#define INDEX_BYTES_PER_SLOT 10U
#define INDEX_BYTES_PER_REFERENCE 16U

/* A block's state. */
enum {
    INDEX_QUEUED = 1,  /* it is in the queue, though it may have been read since */
    INDEX_PENDING = 2, /* it is to be read */
    INDEX_WRITTEN = 4  /* any of its values may have changed */
};

static const cadre_allocator *index_allocator(const cdr_index *index)
{
    return &index->target->store->allocator;
}

void cdr_index_init(cdr_index *index, cdr_component *component, const cdr_link *link, bool deleting)
{
    const cdr_store *const store = component->table->store;
    *index = (cdr_index){
        .component = component,
        .link = link,
        .target = &store->tables[link->target],
        .single = cdr_link_is_single(link) && !component->model->isotope,
        .deleting = deleting,
        .pool.allocator = &store->allocator,
        .lists.pool.allocator = &store->allocator,
    };
}

/* Empties the copy, and keeps its arrays. */
static void index_forget(cdr_index *index)
{
    for (const cdr_index_span *span = index->spans.items; index->pool.large != 0; span++) {
        if (span->capacity > CDR_POOL_MOST)
            cdr_pool_give(&index->pool, span->in.piece, span->capacity);
    }
    cdr_pool_free(&index->pool);
    if (index->component->column)
        cdr_notes_free(&index->notes, index->component->column);
    index->queue.count = index->states.count = index->included.count = 0;
    index->seen.count = index->spans.count = index->filled.count = index->written.count = 0;
    index->marks.count = index->chains.count = index->pairs.count = 0;
    cdr_numbering_free(&index->numbering, index_allocator(index));
    index->blind_first = index->blind_end = 0;
    index->copied = 0;
    index->built = false;
}

void cdr_index_release(cdr_index *index)
{
    const cadre_allocator *const allocator = index_allocator(index);
    index_forget(index);
    cdr_holder_lists_free(&index->lists);
    CDR_ARRAY_FREE(allocator, &index->queue);
    CDR_ARRAY_FREE(allocator, &index->states);
    CDR_ARRAY_FREE(allocator, &index->included);
    CDR_ARRAY_FREE(allocator, &index->seen);
    CDR_ARRAY_FREE(allocator, &index->pairs);
    CDR_ARRAY_FREE(allocator, &index->spans);
    CDR_ARRAY_FREE(allocator, &index->filled);
    CDR_ARRAY_FREE(allocator, &index->written);
    CDR_ARRAY_FREE(allocator, &index->row);
    CDR_ARRAY_FREE(allocator, &index->marks);
    CDR_ARRAY_FREE(allocator, &index->chains);
    CDR_ARRAY_FREE(allocator, &index->values);
}

size_t cdr_index_bytes(const cdr_index *index)
{
    const size_t slots = (size_t)index->queue.capacity + index->seen.capacity +
                         index->row.capacity + index->chains.capacity;
    const size_t blocks =
        (size_t)index->included.capacity + index->filled.capacity + index->written.capacity;
    return slots * sizeof(uint32_t) + blocks * sizeof(cdr_index_bits) + index->states.capacity +
           index->spans.capacity * sizeof(cdr_index_span) +
           index->marks.capacity * sizeof(uint64_t) +
           index->pairs.capacity * sizeof(cadre_family_ref) +
           cdr_numbering_bytes(&index->numbering) +
           index->values.capacity * sizeof(cdr_index_value) + index->notes.slots / 8 +
           cdr_pool_bytes(&index->pool) + cdr_holder_lists_bytes(&index->lists);
}

static const cdr_table *index_table_of(const cdr_index *index, uint32_t member)
{
    return &index->target->store->tables[index->link[member].target];
}

uint64_t cdr_index_target_slots(const cdr_index *index)
{
    uint64_t slots = 0;
    for (uint32_t i = 0; i < cdr_link_span(index->link); i++)
        slots += index_table_of(index, i)->end;
    return slots;
}

/* A family's records double as they grow, and its copy may have the pairs too. */
static uint64_t index_needed_slots(const cdr_index *index)
{
    const uint64_t holders = index->component->table->capacity;
    if (index->link->members == 0)
        return holders + index->target->capacity;
    return 2 * (holders + cdr_index_target_slots(index) +
                   (uint64_t)index->link->members * CDR_NUMBERING_PAGE);
}

void cdr_index_relax(cdr_index *index)
{
    uint64_t needed = 0;
    if (index->used || !index->deleting)
        needed = INDEX_BYTES_PER_SLOT * index_needed_slots(index);
    if (needed != 0 && (index->used || cdr_index_current(index)))
        needed += INDEX_BYTES_PER_REFERENCE *
                  (index->single ? index->lists.pairs : cdr_index_references(index));
    index->used = false;
    cdr_slack_note(&index->slack, (size_t)CDR_MIN(needed, SIZE_MAX));
    if (cdr_slack_is_due(&index->slack, cdr_index_bytes(index)))
        cdr_index_release(index);
}

cadre_slots cdr_index_holders(const cdr_index *index, uint32_t member, uint32_t slot)
{
    if (CDR_UNLIKELY(index->link->members != 0))
        slot = cdr_numbering_find(&index->numbering, (cadre_family_ref){slot, member});
    else if (member != 0)
        slot = 0;
    return cdr_holder_lists_read(&index->lists, slot);
}

void cdr_index_includes(const cdr_index *index, uint32_t block, uint64_t words[CDR_BLOCK_WORDS])
{
    const cdr_table *const table = index->component->table;
    if (index->deleting)
        memcpy(words, cdr_table_deleting_words(table, block), CDR_BLOCK_WORDS * sizeof *words);
    else
        cdr_table_alive_words(table, block, words);
}

static bool index_entities_changed(const cdr_component *component, uint64_t since)
{
    const cdr_table *const table = component->table;
    return table->deleting->presence.latest > since || table->live->presence.latest > since;
}

static bool index_values_changed(const cdr_component *component, uint64_t since)
{
    for (uint32_t i = 0; i < component->columns.count; i++) {
        if (component->columns.items[i]->writes.latest > since)
            return true;
    }
    return component->lost_writes > since;
}

bool cdr_holders_changed(const cdr_component *component, uint64_t since)
{
    return index_entities_changed(component, since) || index_values_changed(component, since);
}

/* A family's numbers hold whatever becomes of its tables. */
bool cdr_index_stands(const cdr_index *index)
{
    return index->built && index->holder_replacements == index->component->table->replacements &&
           (index->target_replacements == index->target->replacements || index->link->members != 0);
}

bool cdr_index_has_heard(const cdr_index *index)
{
    return cdr_index_stands(index) && !index_values_changed(index->component, index->notes.since);
}

bool cdr_index_current(const cdr_index *index)
{
    return index->queue.count == 0 && index->blind_end == 0 &&
           !index_entities_changed(index->component, index->since) && cdr_index_has_heard(index);
}

/* The queue has room for every block. */
static void index_queue(cdr_index *index, uint32_t block, uint8_t why)
{
    uint8_t *const state = &index->states.items[block];
    if (!(*state & INDEX_QUEUED))
        index->queue.items[index->queue.count++] = block;
    *state |= INDEX_QUEUED | INDEX_PENDING | why;
}

bool cdr_index_queue_row(cdr_index *index, uint32_t holder)
{
    uint64_t *const written = index->written.items[holder >> CDR_BLOCK_SHIFT].words;
    if (cdr_bits_test(written, holder % CDR_BLOCK_SLOTS))
        return false;
    cdr_bits_set(written, holder % CDR_BLOCK_SLOTS);
    index_queue(index, holder >> CDR_BLOCK_SHIFT, 0);
    return true;
}

void cdr_index_excuse(cdr_index *index)
{
    index->notes.since = cdr_clock_observe(&index->target->store->clock);
}

static void index_queue_entities(cdr_index *index, const cdr_stamps *stamps)
{
    for (uint32_t block = cdr_stamps_next(stamps, index->since, 0); block < index->states.count;
         block = cdr_stamps_next(stamps, index->since, block + 1))
        index_queue(index, block, 0);
}

static void index_queue_values(cdr_index *index, const cdr_stamps *writes)
{
    cdr_notes *const notes = &index->notes;
    for (uint32_t block = cdr_stamps_next(writes, notes->since, 0); block < index->states.count;
         block = cdr_stamps_next(writes, notes->since, block + 1)) {
        const bool noted = block < notes->slots >> CDR_BLOCK_SHIFT &&
                           !cdr_stamp_is_coarse(cdr_stamps_at(writes, block), notes->since);
        for (uint32_t word = 0; noted && word < CDR_BLOCK_WORDS; word++)
            index->written.items[block].words[word] |= notes->rows[block * CDR_BLOCK_WORDS + word];
        if (notes->slots != 0)
            cdr_notes_forget_block(notes, block);
        index_queue(index, block, noted ? 0 : INDEX_WRITTEN);
    }
}

/* All that has happened so far is in the copy or in the queue. */
static bool index_observe(cdr_index *index)
{
    index->since = index->notes.since = cdr_clock_observe(&index->target->store->clock);
    if (!cdr_index_takes_notes(index))
        return true;
    cdr_column *const column = index->component->column;
    if (!cdr_notes_cover(&index->notes, column, index->component->table->capacity))
        return false;
    cdr_notes_restart(&index->notes, column, index->since);
    return true;
}

static void index_note_blind(cdr_index *index, uint32_t first, uint32_t end)
{
    index->blind_first = index->blind_end == 0 ? first : CDR_MIN(index->blind_first, first);
    index->blind_end = CDR_MAX(index->blind_end, end);
}

static bool index_queue_changes(cdr_index *index)
{
    const cdr_component *const component = index->component;
    /* A key that is gone has no stamps to say where it was emptied. */
    if (component->lost_writes > index->notes.since)
        index_note_blind(index, 0, CDR_NONE);
    for (uint32_t block = CDR_MIN(index->blind_end, index->states.count);
         block-- > index->blind_first;)
        index_queue(index, block, INDEX_WRITTEN);
    index->blind_first = index->blind_end = 0;
    index_queue_entities(index, &component->table->deleting->presence);
    index_queue_entities(index, &component->table->live->presence);
    for (uint32_t i = 0; i < component->columns.count; i++) {
        if (component->columns.items[i]->writes.latest > index->notes.since)
            index_queue_values(index, &component->columns.items[i]->writes);
    }
    return index_observe(index);
}

/* Lengthens one of its arrays with zeroes. It reserves as much as the table has, so that it moves
 * only when the table's own columns do. */
#define INDEX_COVER(index, array, wanted, room)                        \
    ((wanted) <= (index)->array.count ||                               \
        (CDR_RESERVE(index_allocator(index), &(index)->array, room) && \
            CDR_EXTEND(index_allocator(index), &(index)->array, wanted)))

static uint32_t index_step(uint32_t have, uint32_t wanted, uint64_t most)
{
    return wanted <= have || wanted - have <= most ? wanted : have + (uint32_t)most;
}

static uint32_t index_target_end(const cdr_index *index)
{
    return index->link->members != 0 ? cdr_numbering_end(&index->numbering) : index->target->end;
}

/* Adds up to `most` empty records for targets. A family's come a page at a time. */
static bool index_cover_targets(cdr_index *index, uint64_t most)
{
    const bool family = index->link->members != 0;
    const uint32_t end = index_target_end(index);
    const uint32_t targets = family ? end : index_step(index->lists.targets.count, end, most);
    return INDEX_COVER(index, lists.targets, targets, family ? end : index->target->rows) &&
           (index->single || INDEX_COVER(index, marks, (uint32_t)cdr_word_count(targets),
                                 (family ? end : index->target->capacity) / 64));
}

static bool index_keeps_pairs(const cdr_index *index)
{
    const cdr_column *const column = index->component->column;
    return index->single && !column->sparse &&
           cdr_links_are_bare_pair(&index->component->model->links, column->shape.size);
}

/* The same, and as many for holders. */
static bool index_cover(cdr_index *index, uint64_t most)
{
    const cdr_table *const table = index->component->table;
    if (!index_cover_targets(index, most))
        return false;
    const uint32_t blocks =
        index_step(index->states.count, cdr_table_blocks(table), most >> CDR_BLOCK_SHIFT);
    if (blocks <= index->states.count)
        return true;
    const uint32_t rows = blocks << CDR_BLOCK_SHIFT, room = table->capacity >> CDR_BLOCK_SHIFT;
    const bool covered = index->single ? INDEX_COVER(index, seen, rows, table->capacity)
                                       : INDEX_COVER(index, spans, rows, table->capacity) &&
                                             INDEX_COVER(index, written, blocks, room);
    return covered &&
           (!index_keeps_pairs(index) || INDEX_COVER(index, pairs, rows, table->capacity)) &&
           CDR_RESERVE(index_allocator(index), &index->queue, room) &&
           INDEX_COVER(index, included, blocks, room) && INDEX_COVER(index, filled, blocks, room) &&
           INDEX_COVER(index, states, blocks, room);
}

static bool index_is_covered(const cdr_index *index)
{
    return index->lists.targets.count >= index_target_end(index) &&
           index->states.count >= cdr_table_blocks(index->component->table);
}

/* An open row may hold anything. Its target may yet be created, which stamps nothing here. */
static bool index_out_of_range(cdr_index *index, uint32_t holder, const cdr_table *table,
    uint32_t slot)
{
    if (CDR_LIKELY(slot < table->end))
        return false;
    index_note_blind(index, holder >> CDR_BLOCK_SHIFT, (holder >> CDR_BLOCK_SHIFT) + 1);
    return true;
}

/* The number of a holder's family reference; 0 if it is null or out of range. False without memory.
 */
static inline bool index_number_pair(cdr_index *index, uint32_t holder, cadre_family_ref pair,
    uint32_t *number)
{
    *number = 0;
    if (pair.slot == 0 || pair.member >= index->link->members ||
        index_out_of_range(index, holder, index_table_of(index, pair.member), pair.slot))
        return true;
    *number = cdr_numbering_find(&index->numbering, pair);
    if (CDR_LIKELY(*number >= CDR_NUMBERING_PAGE))
        return true;
    *number = cdr_numbering_end(&index->numbering) + pair.slot % CDR_NUMBERING_PAGE;
    index->work += (uint64_t)CDR_NUMBERING_PAGE * INDEX_WORK_PER_RECORD;
    return cdr_numbering_add(&index->numbering, index_allocator(index), pair) &&
           index_cover_targets(index, UINT64_MAX);
}

static bool index_gain(cdr_index *index, uint32_t holder, uint32_t target)
{
    index->changes++;
    return cdr_holder_lists_add(&index->lists, target, holder);
}

static bool index_lose(cdr_index *index, uint32_t holder, uint32_t target)
{
    index->changes++;
    return cdr_holder_lists_remove(&index->lists, target, holder);
}

/* Takes a block as read. `included` receives the rows that belong in the index, and `suspects`
 * those that may differ from the copy. */
static void index_take_block(cdr_index *index, uint32_t block, uint64_t *included,
    uint64_t *suspects)
{
    const uint64_t all = index->states.items[block] & INDEX_WRITTEN ? UINT64_MAX : 0;
    index->states.items[block] &= INDEX_QUEUED;
    index->work += INDEX_WORK_PER_BLOCK;
    uint64_t *const before = index->included.items[block].words;
    cdr_index_includes(index, block, included);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        suspects[word] = all | (included[word] ^ before[word]);
        before[word] = included[word];
    }
    for (uint32_t word = 0; !index->single && word < CDR_BLOCK_WORDS; word++) {
        suspects[word] |= index->written.items[block].words[word];
        index->written.items[block].words[word] = 0;
    }
}

CDR_INLINE bool index_set_number(cdr_index *index, uint32_t holder, uint32_t target)
{
    const uint32_t seen = index->seen.items[holder];
    index->seen.items[holder] = target;
    return !index->built || ((seen == 0 || index_lose(index, holder, seen)) &&
                                (target == 0 || index_gain(index, holder, target)));
}

CDR_INLINE bool index_set_single(cdr_index *index, uint32_t holder, uint32_t target)
{
    return target == index->seen.items[holder] ||
           index_set_number(index, holder,
               index_out_of_range(index, holder, index->target, target) ? 0 : target);
}

/* Brings the `rows` of one word up to date, and empties those that are `gone`. It stops at a
 * failure, which may have left a number without its record. */
static bool index_set_pairs(cdr_index *index, uint32_t first, uint64_t rows, uint64_t gone)
{
    const cdr_column *const column = index->component->column;
    cadre_family_ref *const pairs = index->pairs.count != 0 ? index->pairs.items + first : NULL;
    if (pairs && (rows & (rows - 1)) != 0)
        rows &= cdr_pairs_differ(cdr_column_at(column, first), pairs);
    for (rows |= gone; rows; rows &= rows - 1) {
        const uint32_t holder = first + cdr_lowest_bit(rows);
        cadre_family_ref pair = {0, 0};
        if (!(gone & cdr_bit(holder)))
            pair = cdr_link_read_pair(index->link, cdr_column_at(column, holder));
        uint32_t number;
        if (!index_number_pair(index, holder, pair, &number) ||
            (number != index->seen.items[holder] && !index_set_number(index, holder, number)))
            return false;
        if (pairs)
            pairs[holder - first] = number != 0 ? pair : (cadre_family_ref){0, 0};
    }
    return true;
}

static bool index_refresh_single(cdr_index *index, uint32_t block)
{
    const cdr_column *const column = index->component->column;
    uint64_t included[CDR_BLOCK_WORDS], suspects[CDR_BLOCK_WORDS], scratch[CDR_BLOCK_WORDS];
    index_take_block(index, block, included, suspects);
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    const bool bare =
        !column->sparse && cdr_links_are_bare(&index->component->model->links, column->shape.size);
    uint64_t *const filled = index->filled.items[block].words;
    bool done = true;
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        if (suspects[word] == 0)
            continue;
        const uint32_t first = (block << CDR_BLOCK_SHIFT) + word * 64;
        const uint64_t held = included[word] & present[word];
        uint64_t gone = filled[word] & ~held, rows = suspects[word] & held;
        filled[word] = held;
        if (index->link->members != 0) {
            done = done && index_set_pairs(index, first, rows, gone);
            continue;
        }
        for (; gone; gone &= gone - 1)
            done &= index_set_single(index, first + cdr_lowest_bit(gone), 0);
        if (bare && (rows & (rows - 1)) != 0)
            rows &= cdr_references_differ(cdr_column_at(column, first), index->seen.items + first);
        for (; rows; rows &= rows - 1) {
            const uint32_t holder = first + cdr_lowest_bit(rows);
            done &= index_set_single(index, holder,
                cdr_link_read(index->link, cdr_column_at(column, holder)));
        }
    }
    return done;
}

typedef struct index_gathering {
    cdr_index *index;
    uint32_t holder, key;
    bool keyed, failed;
} index_gathering;

static inline void index_gather_number(index_gathering *gathering, uint32_t number)
{
    cdr_index *const index = gathering->index;
    if (!CDR_PUSH(index_allocator(index), &index->row, number) ||
        (gathering->keyed && !CDR_PUSH(index_allocator(index), &index->row, gathering->key)))
        gathering->failed = true;
}

static void index_gather_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    index_gathering *const gathering = context;
    cdr_index *const index = gathering->index;
    if (*slot != 0 && !index_out_of_range(index, gathering->holder, index->target, *slot))
        index_gather_number(gathering, *slot);
}

static void index_gather_pair(void *context, const cdr_link *lead, uint32_t *halves)
{
    (void)lead;
    index_gathering *const gathering = context;
    uint32_t number;
    if (!index_number_pair(gathering->index, gathering->holder,
            (cadre_family_ref){halves[0], halves[1]}, &number))
        gathering->failed = true;
    else if (number != 0)
        index_gather_number(gathering, number);
}

/* Appends one of a holder's values to `row`. */
static bool index_gather(cdr_index *index, uint32_t holder, uint32_t key, void *value)
{
    index_gathering gathering = {index, holder, key, index->component->model->isotope, false};
    if (index->link->members != 0)
        cdr_lead_each_pair(index->link, value, index_gather_pair, &gathering);
    else
        (void)cdr_link_each(index->link, value, index_gather_slot, &gathering);
    return !gathering.failed;
}

/* Tells the lists of each target in `some`, from position `first` on, that `others` lacks. */
static bool index_tell_difference(cdr_index *index, uint32_t holder, cadre_slots some,
    uint32_t first, cadre_slots others, bool gained)
{
    const uint32_t width = cdr_index_width(index);
    uint64_t *const marks = index->marks.items;
    if (first == some.count)
        return true;
    for (uint32_t i = 0; i < others.count; i += width)
        cdr_bits_set(marks, others.items[i]);
    bool done = true;
    for (uint32_t i = first; done && i < some.count; i += width) {
        const uint32_t target = some.items[i];
        if (!cdr_bits_test(marks, target))
            done = gained ? index_gain(index, holder, target) : index_lose(index, holder, target);
    }
    for (uint32_t i = 0; i < others.count; i += width)
        marks[others.items[i] / 64] = 0;
    return done;
}

/* Gives a span room for `count` numbers, and not far more. Its contents are lost. */
static bool index_fit_span(cdr_index *index, cdr_index_span *span, uint32_t count)
{
    if (count <= CDR_MAX(span->capacity, 2) && count >= span->capacity / 4)
        return true;
    if (span->capacity != 0)
        cdr_pool_give(&index->pool, span->in.piece, span->capacity);
    span->capacity = 0;
    if (count <= 2)
        return true;
    const uint32_t capacity = count <= CDR_POOL_MOST
                                  ? 1U << cdr_pool_shift(count)
                                  : count + CDR_MIN(count / 4, UINT32_MAX - count);
    span->in.piece = cdr_pool_take(&index->pool, capacity);
    span->capacity = span->in.piece ? capacity : 0;
    return span->in.piece != NULL;
}

/* Makes `row` the holder's copy. The copy is not sorted, so a row that has not changed costs only
 * the walk through it. */
static bool index_set_row(cdr_index *index, uint32_t holder)
{
    const cadre_slots before = cdr_index_copied(index, holder);
    const cadre_slots now = {index->row.items, index->row.count};
    index->work += (uint64_t)now.count * CDR_WORK_PER_REFERENCE;

    uint32_t same = 0;
    while (same < CDR_MIN(before.count, now.count) && before.items[same] == now.items[same])
        same++;
    if (same == before.count && same == now.count)
        return true;
    same -= same % cdr_index_width(index);
    if (index->built && !(index_tell_difference(index, holder, before, same, now, false) &&
                            index_tell_difference(index, holder, now, same, before, true)))
        return false;

    cdr_index_span *const span = &index->spans.items[holder];
    if (!index_fit_span(index, span, now.count))
        return false;
    index->copied = index->copied - span->count + now.count;
    span->count = now.count;
    uint64_t *const filled = index->filled.items[holder >> CDR_BLOCK_SHIFT].words;
    cdr_bits_clear(filled, holder % CDR_BLOCK_SLOTS);
    if (now.count != 0) {
        memcpy(span->capacity ? span->in.piece : span->in.few, now.items,
            now.count * sizeof *now.items);
        cdr_bits_set(filled, holder % CDR_BLOCK_SLOTS);
    }
    return true;
}

static bool index_refresh_many(cdr_index *index, uint32_t block)
{
    const cdr_column *const column = index->component->column;
    uint64_t included[CDR_BLOCK_WORDS], suspects[CDR_BLOCK_WORDS], scratch[CDR_BLOCK_WORDS];
    index_take_block(index, block, included, suspects);
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint64_t held = included[word] & present[word];
        uint64_t bits = suspects[word] & (held | index->filled.items[block].words[word]);
        for (; bits; bits &= bits - 1) {
            const uint32_t holder = cdr_block_slot(block, word, bits);
            index->row.count = 0;
            if (((held & cdr_bit(holder)) &&
                    !index_gather(index, holder, 0, cdr_column_at(column, holder))) ||
                !index_set_row(index, holder))
                return false;
        }
    }
    return true;
}

/* The blocks of an isotope that are read together. It is read key by key, since asking each key
 * about each holder would cost their product. */
typedef struct index_stretch {
    uint32_t first, count;
    uint32_t wanted_first, wanted_end;          /* the blocks that have any `wanted` */
    uint64_t wanted[CDR_FAN][CDR_BLOCK_WORDS];  /* the rows whose values are needed */
    uint64_t changed[CDR_FAN][CDR_BLOCK_WORDS]; /* those that have any, or had */
} index_stretch;

static uint32_t *index_chain_of(const cdr_index *index, const index_stretch *stretch,
    uint32_t holder)
{
    return &index->chains.items[holder - (stretch->first << CDR_BLOCK_SHIFT)];
}

/* Puts each wanted value of a column at the front of its holder's chain. */
static bool index_chain_values(cdr_index *index, index_stretch *stretch, const cdr_column *column)
{
    if (column->sparse && cdr_stamps_at(&column->presence, stretch->first) == 0)
        return true;
    for (uint32_t block = stretch->wanted_first; block < stretch->wanted_end; block++) {
        if (column->sparse)
            block = cdr_sparse_next(column->sparse, block << CDR_BLOCK_SHIFT) >> CDR_BLOCK_SHIFT;
        if (block >= stretch->wanted_end)
            break;
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const present = cdr_column_block(column, block, scratch);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            uint64_t bits = present[word] & stretch->wanted[block - stretch->first][word];
            stretch->changed[block - stretch->first][word] |= bits;
            for (; bits; bits &= bits - 1) {
                const uint32_t holder = cdr_block_slot(block, word, bits);
                uint32_t *const chain = index_chain_of(index, stretch, holder);
                const cdr_index_value value = {cdr_column_at(column, holder), column->key, *chain};
                if (!CDR_PUSH(index_allocator(index), &index->values, value))
                    return false;
                *chain = index->values.count;
            }
        }
    }
    return true;
}

static void index_take_stretch(cdr_index *index, index_stretch *stretch)
{
    stretch->wanted_first = stretch->wanted_end = 0;
    for (uint32_t i = 0; i < stretch->count; i++) {
        const uint32_t block = stretch->first + i;
        uint64_t included[CDR_BLOCK_WORDS] = {0}, suspects[CDR_BLOCK_WORDS] = {0};
        if (index->states.items[block] & INDEX_PENDING)
            index_take_block(index, block, included, suspects);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            stretch->wanted[i][word] = suspects[word] & included[word];
            stretch->changed[i][word] = suspects[word] & index->filled.items[block].words[word];
        }
        if (!cdr_block_any(stretch->wanted[i]))
            continue;
        if (stretch->wanted_end == 0)
            stretch->wanted_first = block;
        stretch->wanted_end = block + 1;
    }
}

static bool index_set_chained_row(cdr_index *index, uint32_t holder, uint32_t *chain)
{
    index->row.count = 0;
    while (*chain != 0) {
        const cdr_index_value *const value = &index->values.items[*chain - 1];
        if (!index_gather(index, holder, value->key, value->value))
            return false;
        *chain = value->next;
    }
    return index_set_row(index, holder);
}

/* A sparse column has one stamp and one array for CDR_FAN blocks, so those go together. */
static bool index_refresh_isotope(cdr_index *index, uint32_t block)
{
    const cdr_component *const component = index->component;
    const uint32_t length = component->model->desc.sparse ? CDR_FAN : 1;
    index_stretch stretch;
    stretch.first = block - block % length;
    stretch.count = CDR_MIN(length, index->states.count - stretch.first);
    if (!CDR_EXTEND(index_allocator(index), &index->chains, stretch.count << CDR_BLOCK_SHIFT))
        return false;
    index_take_stretch(index, &stretch);
    index->values.count = 0;
    for (uint32_t i = stretch.wanted_end != 0 ? component->columns.count : 0; i-- > 0;) {
        index->work += CDR_WORK_PER_REFERENCE;
        if (!index_chain_values(index, &stretch, component->columns.items[i]))
            return false;
    }

    for (uint32_t i = 0; i < stretch.count; i++) {
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = stretch.changed[i][word]; bits; bits &= bits - 1) {
                const uint32_t holder = cdr_block_slot(stretch.first + i, word, bits);
                if (!index_set_chained_row(index, holder, index_chain_of(index, &stretch, holder)))
                    return false;
            }
        }
    }
    return true;
}

/* Brings a block of the copy up to date and, once the index is built, the lists with it. */
static bool index_refresh(cdr_index *index, uint32_t block)
{
    if (!(index->states.items[block] & INDEX_PENDING))
        return true;
    if (index->single)
        return index_refresh_single(index, block);
    return index->component->model->isotope ? index_refresh_isotope(index, block)
                                            : index_refresh_many(index, block);
}

/* Counts each pair of the copy in its list, or appends it. A row may name a target twice. */
CDR_INLINE void index_each_pair(cdr_index *index, bool append)
{
    cdr_holder_list *const lists = index->lists.targets.items;
    uint64_t *const marks = index->marks.items;
    const uint32_t rows = cdr_index_rows(index), width = cdr_index_width(index);
    for (uint32_t holder = 1; holder < rows; holder++) {
        const cadre_slots row = cdr_index_copied(index, holder);
        const bool several = row.count > width;
        for (uint32_t i = 0; i < row.count; i += width) {
            const uint32_t target = row.items[i];
            if (several && cdr_bits_test(marks, target))
                continue;
            if (several)
                cdr_bits_set(marks, target);
            if (append)
                cdr_holder_list_append(&lists[target], holder);
            else
                lists[target].count++;
        }
        for (uint32_t i = 0; several && i < row.count; i += width)
            marks[row.items[i] / 64] = 0;
    }
}

static bool index_restart(cdr_index *index)
{
    /* From now on, systems stamp what they write. */
    index->component->watched = true;
    index->holder_replacements = index->component->table->replacements;
    index->target_replacements = index->target->replacements;
    index_forget(index);
    return cdr_holder_lists_restart(&index->lists) && index_observe(index);
}

/* Makes the whole copy, and then the lists by a counting sort. */
static bool index_build(cdr_index *index)
{
    if (!index_restart(index) || !index_cover(index, UINT64_MAX))
        return false;
    memset(index->states.items, INDEX_PENDING | INDEX_WRITTEN, index->states.count);
    for (uint32_t block = 0; block < index->states.count; block++) {
        if (!index_refresh(index, block))
            return false;
    }
    index_each_pair(index, false);
    if (!cdr_holder_lists_lay_out(&index->lists))
        return false;
    index_each_pair(index, true);
    cdr_holder_lists_finish(&index->lists);
    index->built = true;
    return true;
}

/* The first holder in a block that was deleted or made since the copy last saw it, or 0. */
static uint32_t index_first_turned(const cdr_index *index, uint32_t block)
{
    uint64_t included[CDR_BLOCK_WORDS];
    cdr_index_includes(index, block, included);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint64_t turned = included[word] ^ index->included.items[block].words[word];
        if (turned != 0)
            return cdr_block_slot(block, word, turned);
    }
    return 0;
}

/* In a large world a deletion is several cache misses, one after the other. Those of a batch of
 * blocks can overlap. */
CDR_INLINE void index_prefetch(const cdr_index *index, const uint32_t *blocks, uint32_t count)
{
    const cdr_holder_list *const lists = index->lists.targets.items;
    uint32_t holders[INDEX_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        holders[i] = index_first_turned(index, blocks[i]);
        CDR_PREFETCH(&index->seen.items[holders[i]]);
    }
    for (uint32_t i = 0; i < count; i++)
        CDR_PREFETCH(&lists[index->seen.items[holders[i]]]);
}

/* Reads queued blocks until none is left, or this update has done so much. */
static bool index_drain(cdr_index *index, uint64_t most_work, uint64_t most_changes)
{
    cdr_slot_array *const queue = &index->queue;
    for (uint32_t batch = 0; queue->count != 0 && index->changes <= most_changes &&
                             index->work + index->changes * INDEX_WORK_PER_CHANGE <= most_work;
         batch--) {
        if (batch == 0) {
            batch = CDR_MIN(queue->count, INDEX_BATCH);
            if (index->single && batch > 1)
                index_prefetch(index, queue->items + queue->count - batch, batch);
        }
        const uint32_t block = queue->items[--queue->count];
        index->states.items[block] &= INDEX_PENDING | INDEX_WRITTEN;
        if (!index_refresh(index, block))
            return false;
    }
    return true;
}

/* Once one update has changed about a quarter of the pairs, a counting sort of all costs less than
 * going on. But lists that are lent would have to be kept whole. */
static bool index_catch_up(cdr_index *index)
{
    if (!index_cover(index, UINT64_MAX) || !index_queue_changes(index))
        return false;
    const uint64_t size = (uint64_t)cdr_index_rows(index) + index->lists.targets.count;
    const uint64_t worth = index->lists.pairs / 4 + size / 16 + INDEX_SLACK;
    return index_drain(index, UINT64_MAX, index->lists.lent ? UINT64_MAX : worth) &&
           (index->queue.count == 0 || index_build(index));
}

void cdr_index_listen(cdr_index *index)
{
    /* One that is still to be covered will read every block anyway. */
    if (cdr_index_stands(index) && index->blind_end != CDR_NONE && index_cover(index, UINT64_MAX))
        index->built = index_queue_changes(index);
}

static cadre_status index_fail(cdr_index *index, cadre_error *error)
{
    index->built = false;
    return CDR_NO_MEMORY(error, "indexing references");
}

cadre_status cdr_index_update(cdr_index *index, cadre_error *error)
{
    index->used = true;
    if (cdr_index_current(index))
        return CADRE_OK;
    index->changes = index->work = 0;
    const bool done = cdr_index_stands(index) ? index_catch_up(index) : index_build(index);
    return done ? CADRE_OK : index_fail(index, error);
}

cadre_status cdr_index_advance(cdr_index *index, uint64_t budget, bool *done, cadre_error *error)
{
    index->used = true;
    *done = cdr_index_current(index);
    if (*done)
        return CADRE_OK;
    index->changes = index->work = 0;
    if (!cdr_index_stands(index)) {
        if (!index_restart(index))
            return index_fail(index, error);
        /* Empty lists have the pairs of an empty copy. */
        index->built = true;
        index_note_blind(index, 0, CDR_NONE);
    }
    if (!index_cover(index, budget / INDEX_WORK_PER_RECORD))
        return index_fail(index, error);
    if (!index_is_covered(index))
        return CADRE_OK;
    if (!index_queue_changes(index) || !index_drain(index, budget, UINT64_MAX))
        return index_fail(index, error);
    *done = index->queue.count == 0;
    return CADRE_OK;
}
