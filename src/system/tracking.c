#include "system/tracking.h"

#include "store/table.h"
#include "types/value.h"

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

void cdr_tracker_free(cdr_tracker *tracker)
{
    const cadre_allocator *const allocator = &tracker->store->allocator;
    CDR_ARRAY_FREE(allocator, &tracker->added);
    CDR_ARRAY_FREE(allocator, &tracker->changed);
    CDR_ARRAY_FREE(allocator, &tracker->removed);
    cdr_buffer_free(&tracker->copies, allocator);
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
        switch (size) {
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

/* The first block at or after `block` in which the shadow may differ. The shadow's own stamps
 * count, since a restore can change it and leave the column alone. */
static uint32_t tracker_next_block(const cdr_tracker *tracker, uint32_t block, uint32_t next[5])
{
    const cdr_table *const table = tracker->component->table;
    const cdr_stamps *const stamps[5] = {&tracker->source->writes, &tracker->shadow->writes,
        &table->live->presence, &table->deleting->presence,
        tracker->stale ? &tracker->stale->presence : NULL};
    if (tracker->since == 0)
        return block;
    uint32_t first = CDR_NONE;
    for (uint32_t i = 0; i < 5; i++) {
        if (!stamps[i] || stamps[i]->latest <= tracker->since)
            continue;
        if (block == 0 || next[i] < block)
            next[i] = cdr_stamps_next(stamps[i], tracker->since, block);
        first = CDR_MIN(first, next[i]);
    }
    return first;
}

cadre_status cdr_tracker_collect(cdr_tracker *tracker, cadre_error *error)
{
    const cdr_table *const table = tracker->component->table;
    const cadre_allocator *const allocator = &tracker->store->allocator;
    if (tracker->replacements != table->replacements) {
        tracker->replacements = table->replacements;
        tracker->since = 0;
    }

    const uint32_t freed = tracker->removed_weak->count;
    if (!CDR_RESERVE(allocator, &tracker->removed, freed))
        return tracker_no_memory(tracker, error);
    while (tracker->removed.count < freed)
        tracker->removed.items[tracker->removed.count++] = 0;

    const uint32_t blocks = cdr_table_blocks(table);
    uint32_t next[5] = {0};
    for (uint32_t block = tracker_next_block(tracker, 0, next); block < blocks;
         block = tracker_next_block(tracker, block + 1, next))
        CDR_TRY(tracker_collect_block(tracker, block, error));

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

void cdr_tracker_commit(cdr_tracker *tracker)
{
    const cdr_type *const type = tracker->component->model->type;
    tracker_commit_removed(tracker);
    if (type)
        tracker_commit_values(tracker, type);
    tracker->copies.used = 0;
    tracker->since = cdr_clock_observe(&tracker->store->clock);
    tracker->changes = (cadre_changes){
        .added = {tracker->added.items, tracker->added.count},
        .changed = {tracker->changed.items, tracker->changed.count},
        .removed = {tracker->removed.items, tracker->removed.count},
        .removed_weak = tracker->removed_weak->values,
        .removed_values = type ? tracker->removed_values->values : NULL,
    };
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
