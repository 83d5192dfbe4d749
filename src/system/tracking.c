#include "system/tracking.h"

#include "store/table.h"
#include "types/value.h"

/* How many trees of stamps say where to look. */
#define TRACKER_TREES 6U

/* How many noted words are found before their rows are listed. */
#define TRACKER_BATCH 192U

void cdr_tracker_init(cdr_tracker *tracker, cdr_store *store, uint32_t index, cdr_column *source)
{
    const cdr_tracker_model *const model = &store->model->trackers[index];
    cdr_component *const component = &store->components[model->component];
    const cdr_type *const type = component->model->type;
    component->watched = true;
    *tracker = (cdr_tracker){
        .model = model,
        .store = store,
        .component = component,
        .source = source,
        .shadow = store->components[model->shadow].column,
        .stale = model->stale != CDR_NONE ? store->components[model->stale].column : NULL,
        .removed_weak = &store->cells[model->removed_weak],
        .removed_values = type ? &store->cells[model->removed_values] : NULL,
        .copies = {.alignment = type ? CDR_MAX(type->desc.alignment, CDR_ALIGNMENT) : 1},
    };
}

static void tracker_free_lists(cdr_tracker *tracker)
{
    const cadre_allocator *const allocator = &tracker->store->allocator;
    CDR_ARRAY_FREE(allocator, &tracker->added);
    CDR_ARRAY_FREE(allocator, &tracker->changed);
    CDR_ARRAY_FREE(allocator, &tracker->removed);
    cdr_buffer_free(&tracker->copies, allocator);
}

void cdr_tracker_free(cdr_tracker *tracker)
{
    cdr_notes_free(&tracker->notes, tracker->source);
    tracker_free_lists(tracker);
}

static cadre_status tracker_no_memory(const cdr_tracker *tracker, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while tracking %s.%s",
        tracker->component->table->model->name, tracker->component->model->desc.name);
}

/* A constant `size` turns each comparison into one or two instructions. */
CDR_INLINE uint64_t tracker_compare_bytes(const unsigned char *now, const unsigned char *then,
    uint64_t rows, size_t size)
{
    uint64_t differing = 0;
    for (; rows != 0; rows &= rows - 1) {
        const uint32_t row = cdr_lowest_bit(rows);
        differing |= (uint64_t)(memcmp(now + row * size, then + row * size, size) != 0) << row;
    }
    return differing;
}

/* Which of `rows`, a word of slots from `first` that both columns hold, have different values. */
static uint64_t tracker_compare(const cdr_tracker *tracker, uint32_t first, uint64_t rows)
{
    const cdr_type *const type = tracker->component->model->type;
    if (!type || rows == 0)
        return 0;
    if (type->packed && !tracker->source->sparse && !tracker->shadow->sparse) {
        const unsigned char *const now = cdr_column_at(tracker->source, first);
        const unsigned char *const then = cdr_column_at(tracker->shadow, first);
        const size_t size = type->desc.size;
        if (rows == UINT64_MAX && memcmp(now, then, 64 * size) == 0)
            return 0;
        switch (type->canonical ? size : 0) {
        case 0: /* two nulls of a family may differ in their bytes, so these get a closer look */
            rows = size == 8 ? tracker_compare_bytes(now, then, rows, 8)
                             : tracker_compare_bytes(now, then, rows, size);
            break;
        case 4:
            return tracker_compare_bytes(now, then, rows, 4);
        case 8:
            return tracker_compare_bytes(now, then, rows, 8);
        case 12:
            return tracker_compare_bytes(now, then, rows, 12);
        default:
            return tracker_compare_bytes(now, then, rows, size);
        }
    }
    uint64_t differing = 0;
    for (; rows != 0; rows &= rows - 1) {
        const uint32_t slot = first + cdr_lowest_bit(rows);
        if (!cdr_value_equal(type, cdr_column_at(tracker->source, slot),
                cdr_column_at(tracker->shadow, slot)))
            differing |= cdr_bit(slot);
    }
    return differing;
}

static bool tracker_list(cdr_tracker *tracker, cdr_slot_array *list, uint32_t first, uint64_t rows)
{
    if (rows == 0)
        return true;
    if (!CDR_RESERVE(&tracker->store->allocator, list, (uint64_t)list->count + 64))
        return false;
    for (; rows != 0; rows &= rows - 1)
        list->items[list->count++] = first + cdr_lowest_bit(rows);
    return true;
}

/* Gives added rows their place in the shadow, which in a sparse one takes memory. */
static bool tracker_list_added(cdr_tracker *tracker, uint32_t first, uint64_t rows)
{
    cdr_slot_array *const added = &tracker->added;
    const uint32_t known = added->count;
    if (!tracker_list(tracker, added, first, rows))
        return false;
    for (uint32_t i = known; i < added->count; i++) {
        if (!cdr_column_insert(tracker->shadow, added->items[i]) && tracker->shadow->sparse) {
            added->count = i;
            return false;
        }
    }
    return true;
}

static cadre_status tracker_copy_owned(cdr_tracker *tracker, uint32_t first, uint64_t rows,
    cadre_error *error)
{
    const cdr_type *const type = tracker->component->model->type;
    const cadre_allocator *const allocator = &tracker->store->allocator;
    for (; rows != 0; rows &= rows - 1) {
        void *const copy = cdr_buffer_take(&tracker->copies, allocator, type->desc.size, 1);
        if (!copy)
            return tracker_no_memory(tracker, error);
        const void *const value = cdr_column_at(tracker->source, first + cdr_lowest_bit(rows));
        const cadre_status status = cdr_value_copy(type, copy, value, allocator, error);
        if (status != CADRE_OK) {
            tracker->copies.used -= type->desc.size;
            return status;
        }
    }
    return CADRE_OK;
}

static cadre_status tracker_collect_block(cdr_tracker *tracker, uint32_t block, cadre_error *error)
{
    const cdr_type *const type = tracker->component->model->type;
    uint64_t scratch[4][CDR_BLOCK_WORDS] = {{0}};
    const uint64_t *const source = cdr_column_block(tracker->source, block, scratch[0]);
    const uint64_t *const shadow = cdr_column_block(tracker->shadow, block, scratch[1]);
    const uint64_t *const deleting =
        cdr_column_block(tracker->component->table->deleting, block, scratch[2]);
    const uint64_t *const stale =
        tracker->stale ? cdr_column_block(tracker->stale, block, scratch[3]) : scratch[3];

    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint32_t first = block * CDR_BLOCK_SLOTS + word * 64;
        const uint64_t now = source[word] & ~deleting[word];
        const uint64_t then = shadow[word];
        const uint64_t kept = now & then;
        const uint64_t changed =
            (kept & stale[word]) | tracker_compare(tracker, first, kept & ~stale[word]);
        if (!tracker_list(tracker, &tracker->changed, first, changed) ||
            !tracker_list(tracker, &tracker->removed, first, then & ~now) ||
            !tracker_list_added(tracker, first, now & ~then))
            return tracker_no_memory(tracker, error);
        if (type && type->owned)
            CDR_TRY(tracker_copy_owned(tracker, first, changed | (now & ~then), error));
    }
    return CADRE_OK;
}

/* Moves the noted rows of these words to the list of changed ones. No row of their blocks has come
 * or gone, so the shadow says which are present. */
static bool tracker_list_words(cdr_tracker *tracker, const uint32_t *numbers, uint32_t words)
{
    cdr_slot_array *const list = &tracker->changed;
    const uint64_t *const present = tracker->shadow->head.present;
    const unsigned char *const then = tracker->shadow->head.values;
    const size_t size = tracker->shadow->shape.size;
    uint64_t *const noted = tracker->notes.rows;
    size_t count = list->count;
    for (uint32_t i = 0; i < words; i++) {
        if (CDR_UNLIKELY(!CDR_RESERVE(&tracker->store->allocator, list, (uint64_t)count + 64)))
            return false;
        const uint32_t word = numbers[i];
        for (uint64_t rows = noted[word] & present[word]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = word * 64 + cdr_lowest_bit(rows);
            CDR_PREFETCH(then + slot * size);
            list->items[count++] = slot;
        }
        noted[word] = 0;
    }
    list->count = (uint32_t)count;
    return true;
}

/* It does not branch on a value, so the cache misses of many rows overlap. */
CDR_INLINE void tracker_sift_bytes(cdr_tracker *tracker, uint32_t kept, size_t size)
{
    const unsigned char *const now = tracker->source->head.values;
    const unsigned char *const then = tracker->shadow->head.values;
    uint32_t *const slots = tracker->changed.items;
    const uint32_t count = tracker->changed.count;
    for (uint32_t i = kept; i < count; i++) {
        const uint32_t slot = slots[kept] = slots[i];
        kept += memcmp(now + slot * size, then + slot * size, size) != 0;
    }
    tracker->changed.count = kept;
}

/* Of the rows in the list of changed ones past the first `kept`, leaves those that are. */
static cadre_status tracker_sift(cdr_tracker *tracker, uint32_t kept, cadre_error *error)
{
    const cdr_type *const type = tracker->component->model->type;
    cdr_slot_array *const list = &tracker->changed;
    switch (type->canonical && !type->owned ? type->desc.size : 0) {
    case 4:
        tracker_sift_bytes(tracker, kept, 4);
        return CADRE_OK;
    case 8:
        tracker_sift_bytes(tracker, kept, 8);
        return CADRE_OK;
    case 12:
        tracker_sift_bytes(tracker, kept, 12);
        return CADRE_OK;
    default:
        break;
    }
    for (uint32_t i = kept; i < list->count; i++) {
        const uint32_t slot = list->items[i];
        if (cdr_value_equal(type, cdr_column_at(tracker->source, slot),
                cdr_column_at(tracker->shadow, slot)))
            continue;
        list->items[kept++] = slot;
        if (type->owned)
            CDR_TRY(tracker_copy_owned(tracker, slot, 1, error));
    }
    list->count = kept;
    return CADRE_OK;
}

/* Takes the noted rows of the blocks from `first` up to `end`. No earlier block has any left. */
static cadre_status tracker_collect_noted(cdr_tracker *tracker, uint32_t first, uint32_t end,
    cadre_error *error)
{
    const uint32_t region_pages = CDR_FAN * CDR_FAN / CDR_NOTES_PAGE_BLOCKS;
    cdr_notes *const notes = &tracker->notes;
    const cdr_stamps *const writes = &tracker->source->writes;
    const uint32_t end_word = CDR_MIN(end, notes->slots >> CDR_BLOCK_SHIFT) * CDR_BLOCK_WORDS;
    const uint32_t known = tracker->changed.count;
    if (first >= end || writes->latest <= notes->since)
        return CADRE_OK;
    uint32_t numbers[TRACKER_BATCH + 64], count = 0;
    for (uint32_t page = first / CDR_NOTES_PAGE_BLOCKS; page * 64 < end_word; page++) {
        if (writes->regions[page / region_pages] <= notes->since) {
            page |= region_pages - 1;
            continue;
        }
        const uint64_t words = notes->words[page] & cdr_bits_range(page, 0, end_word);
        notes->words[page] ^= words;
        count += cdr_bits_list(words, page * 64, numbers + count);
        if (count < TRACKER_BATCH)
            continue;
        if (!tracker_list_words(tracker, numbers, count))
            return tracker_no_memory(tracker, error);
        count = 0;
    }
    if (!tracker_list_words(tracker, numbers, count))
        return tracker_no_memory(tracker, error);
    return tracker->changed.count != known ? tracker_sift(tracker, known, error) : CADRE_OK;
}

static uint32_t tracker_next_coarse(const cdr_stamps *stamps, uint64_t since, uint32_t block)
{
    block = cdr_stamps_next(stamps, since, block);
    while (block != CDR_NONE && !cdr_stamp_is_coarse(cdr_stamps_at(stamps, block), since))
        block = cdr_stamps_next(stamps, since, block + 1);
    return block;
}

/* The first block at or after `block` in which the shadow may differ in rows that are not noted.
 * Presence counts, since a fine stamp may have hidden that a row came or went. So do the shadow's
 * own stamps, since a restore can change it and leave the column alone. */
static uint32_t tracker_next_block(const cdr_tracker *tracker, uint32_t block,
    uint32_t next[TRACKER_TREES])
{
    const cdr_table *const table = tracker->component->table;
    const cdr_stamps *const stamps[TRACKER_TREES] = {&tracker->source->writes,
        &tracker->source->presence, &tracker->shadow->writes, &table->live->presence,
        &table->deleting->presence, tracker->stale ? &tracker->stale->presence : NULL};
    const uint64_t since = tracker->notes.since;
    if (since == 0)
        return block;
    uint32_t first = CDR_NONE;
    for (uint32_t i = 0; i < TRACKER_TREES; i++) {
        if (!stamps[i] || stamps[i]->coarse <= since)
            continue;
        if (block == 0 || next[i] < block)
            next[i] = tracker_next_coarse(stamps[i], since, block);
        first = CDR_MIN(first, next[i]);
    }
    return first;
}

/* Goes through whole blocks and the noted rows between them, in slot order. */
static cadre_status tracker_collect_all(cdr_tracker *tracker, cadre_error *error)
{
    const uint32_t blocks = cdr_table_blocks(tracker->component->table);
    uint32_t next[TRACKER_TREES] = {0};
    uint32_t done = 0;
    for (uint32_t block; (block = tracker_next_block(tracker, done, next)) < blocks;
         done = block + 1) {
        CDR_TRY(tracker_collect_noted(tracker, done, block, error));
        cdr_notes_forget_block(&tracker->notes, block);
        CDR_TRY(tracker_collect_block(tracker, block, error));
    }
    return tracker_collect_noted(tracker, done, CDR_NONE, error);
}

/* Takes back the rows of entities that a restore or a load has moved or revived, which only an
 * observer can have in its queues (store/observers.h). False without memory. */
static bool tracker_take_back(const cdr_tracker *tracker)
{
    cdr_cell *const weak = tracker->removed_weak, *const values = tracker->removed_values;
    cadre_weak *const identities = weak->values;
    const size_t size = tracker->shadow->shape.size;
    bool enough = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < weak->count; i++) {
        const uint32_t slot = cdr_table_upgrade(tracker->component->table, identities[i]);
        void *place = slot != 0 && enough ? cdr_column_insert(tracker->shadow, slot) : NULL;
        enough &= slot == 0 || place;
        /* Whether one of its references was cleared meanwhile is not known. */
        if (place && tracker->component->model->links.count != 0)
            (void)cdr_column_insert(tracker->stale, slot);
        if (!place) {
            place = values ? cdr_cell_at(values, kept) : NULL;
            identities[kept++] = identities[i];
        }
        if (values)
            memmove(place, cdr_cell_at(values, i), size);
    }
    weak->count = kept;
    if (values)
        values->count = kept;
    return enough;
}

cadre_status cdr_tracker_collect(cdr_tracker *tracker, cadre_error *error)
{
    const cdr_table *const table = tracker->component->table;
    const cadre_allocator *const allocator = &tracker->store->allocator;
    if (tracker->replacements != table->replacements) {
        tracker->replacements = table->replacements;
        tracker->notes.since = 0;
    }

    if (tracker->removed_weak->model->transient && !tracker_take_back(tracker))
        return tracker_no_memory(tracker, error);
    const uint32_t freed = tracker->removed_weak->count;
    if (!CDR_RESERVE(allocator, &tracker->removed, freed))
        return tracker_no_memory(tracker, error);
    while (tracker->removed.count < freed)
        tracker->removed.items[tracker->removed.count++] = 0;

    if (tracker->notes.since == 0)
        cdr_notes_free(&tracker->notes, tracker->source);
    CDR_TRY(tracker_collect_all(tracker, error));
    if (tracker->component->model->type && !tracker->source->sparse &&
        !cdr_notes_cover(&tracker->notes, tracker->source, table->capacity))
        return tracker_no_memory(tracker, error);

    const uint32_t removed = tracker->removed.count;
    if (removed > freed && (!cdr_cell_reserve(tracker->removed_weak, allocator, removed) ||
                               (tracker->removed_values &&
                                   !cdr_cell_reserve(tracker->removed_values, allocator, removed))))
        return tracker_no_memory(tracker, error);
    return CADRE_OK;
}

static void tracker_forget_lists(cdr_tracker *tracker)
{
    tracker->added.count = 0;
    tracker->changed.count = 0;
    tracker->removed.count = 0;
    tracker->copies.used = 0;
    tracker->changes = (cadre_changes){0};
}

void cdr_tracker_cancel(cdr_tracker *tracker)
{
    const cdr_type *const type = tracker->component->model->type;
    for (uint32_t i = 0; i < tracker->added.count; i++)
        cdr_column_erase(tracker->shadow, tracker->added.items[i]);
    if (tracker->copies.used != 0)
        cdr_value_drop(type, tracker->copies.bytes, tracker->copies.used / type->desc.size);
    tracker_forget_lists(tracker);
    tracker->notes.since = 0; /* collecting has used the notes up */
}

static void tracker_clear_stale(cdr_tracker *tracker, uint32_t slot)
{
    if (tracker->stale && cdr_column_has(tracker->stale, slot))
        cdr_column_erase(tracker->stale, slot);
}

/* Moves what the shadow has of removed rows to the queues, after those of freed entities. */
static void tracker_commit_removed(cdr_tracker *tracker)
{
    const cdr_identities *const identities = &tracker->component->table->identities;
    cdr_cell *const weak = tracker->removed_weak;
    cdr_cell *const values = tracker->removed_values;
    while (weak->count < tracker->removed.count) {
        const uint32_t slot = tracker->removed.items[weak->count];
        *(cadre_weak *)cdr_cell_at(weak, weak->count++) = cdr_identity_of(identities, slot);
        if (values)
            cdr_move(cdr_cell_at(values, values->count++), cdr_column_at(tracker->shadow, slot),
                tracker->shadow->shape.size);
        cdr_column_erase(tracker->shadow, slot);
        tracker_clear_stale(tracker, slot);
    }
}

/* Walks the added and changed rows together, in the order that their copies were made. */
static void tracker_commit_values(cdr_tracker *tracker, const cdr_type *type)
{
    const cdr_slot_array *const added = &tracker->added;
    const cdr_slot_array *const changed = &tracker->changed;
    const size_t size = type->desc.size;
    uint32_t a = 0;
    uint32_t c = 0;
    while (a < added->count || c < changed->count) {
        const size_t index = (size_t)a + c;
        const bool is_new =
            c == changed->count || (a < added->count && added->items[a] < changed->items[c]);
        const uint32_t slot = is_new ? added->items[a++] : changed->items[c++];
        void *const place = cdr_column_at(tracker->shadow, slot);
        if (!is_new) {
            if (type->owned)
                cdr_value_drop(type, place, 1);
            cdr_column_stamp_write(tracker->shadow, slot);
            tracker_clear_stale(tracker, slot);
        }
        const void *const value = type->owned ? tracker->copies.bytes + index * size
                                              : cdr_column_at(tracker->source, slot);
        cdr_move(place, value, size);
    }
}

/* The usual case of that: rows of a dense column changed, and their bytes are all there is. */
CDR_INLINE void tracker_commit_bytes(const cdr_tracker *tracker, size_t size)
{
    const unsigned char *const now = tracker->source->head.values;
    unsigned char *const then = tracker->shadow->head.values;
    const uint32_t *const slots = tracker->changed.items, count = tracker->changed.count;
    const uint64_t stamp = cdr_clock_now(&tracker->store->clock);
    cdr_stamps *const writes = &tracker->shadow->writes;
    uint64_t *const leaves = writes->leaves;
    uint32_t group_end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t block = slots[i] >> CDR_BLOCK_SHIFT;
        cdr_move(then + slots[i] * size, now + slots[i] * size, size);
        /* Whether a block is new to the list cannot be predicted, but whether its group is can. */
        if (block >= group_end) {
            cdr_stamps_mark(writes, block, stamp);
            group_end = (block | (CDR_FAN - 1)) + 1;
        }
        leaves[block] = stamp;
    }
}

static bool tracker_only_bytes_changed(const cdr_tracker *tracker, const cdr_type *type)
{
    return tracker->added.count == 0 && !type->owned && !tracker->source->sparse &&
           !tracker->shadow->sparse &&
           (!tracker->stale || tracker->stale->presence.latest <= tracker->notes.since);
}

void cdr_tracker_commit(cdr_tracker *tracker)
{
    const cdr_type *const type = tracker->component->model->type;
    tracker_commit_removed(tracker);
    if (type && !tracker_only_bytes_changed(tracker, type))
        tracker_commit_values(tracker, type);
    else if (type && type->desc.size == 4)
        tracker_commit_bytes(tracker, 4);
    else if (type)
        tracker_commit_bytes(tracker, type->desc.size);
    const size_t listed =
        (size_t)tracker->added.count + tracker->changed.count + tracker->removed.count;
    cdr_slack_note(&tracker->slack, listed * sizeof(uint32_t) + tracker->copies.used);
    tracker->copies.used = 0;
    cdr_notes_restart(&tracker->notes, tracker->source, cdr_clock_observe(&tracker->store->clock));
    tracker->changes = (cadre_changes){
        .added = {tracker->added.items, tracker->added.count},
        .changed = {tracker->changed.items, tracker->changed.count},
        .removed = {tracker->removed.items, tracker->removed.count},
        .removed_weak = tracker->removed_weak->values,
        .removed_values = type ? tracker->removed_values->values : NULL,
    };
}

void cdr_tracker_relax(cdr_tracker *tracker)
{
    const size_t room =
        (size_t)tracker->added.capacity + tracker->changed.capacity + tracker->removed.capacity;
    if (cdr_slack_is_due(&tracker->slack, room * sizeof(uint32_t) + tracker->copies.capacity))
        tracker_free_lists(tracker);
}

void cdr_tracker_release(cdr_tracker *tracker)
{
    const uint32_t removed = tracker->changes.removed.count;
    if (removed != 0) {
        /* No cursor reads these queues, so emptying them touches nothing that is shared. */
        if (tracker->removed_values) {
            cdr_value_drop(tracker->component->model->type, tracker->removed_values->values,
                removed);
            tracker->removed_values->count = 0;
        }
        tracker->removed_weak->count = 0;
    }
    tracker_forget_lists(tracker);
}
