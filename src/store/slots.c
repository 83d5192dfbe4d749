/* The life of a slot: taken by a new entity, tagged as deleting, and freed.
 *
 * Creation takes the lowest free slot. That follows from the live set alone, so there is no free
 * list to hash, save or restore, and tables stay dense. `holes` only speeds up the search. The
 * exceptions are an append-only table, and quarantine.h. */
#include "store/owners.h"
#include "store/table.h"
#include "types/value.h"

void cdr_table_refuse(const cdr_table *table, uint32_t slot, const char *action, cadre_error *error)
{
    const char *const name = table->model->name;
    if (slot == 0)
        cdr_error_set(error, CADRE_ERROR_REFERENCE, "cannot %s a null %s", action, name);
    else if (cdr_is_provisional(slot))
        cdr_error_set(error, CADRE_ERROR_REFERENCE,
            "cannot %s a %s through a provisional or out-of-range reference", action, name);
    else
        cdr_error_set(error, CADRE_ERROR_REFERENCE, "cannot %s %s %u: %s", action, name, slot,
            slot < table->end ? "it has been freed" : "there is no such entity");
}

cadre_weak cdr_table_weak(const cdr_table *table, uint32_t slot)
{
    return cdr_table_alive(table, slot) ? cdr_identity_of(&table->identities, slot)
                                        : (cadre_weak){0, 0};
}

uint32_t cdr_table_upgrade(const cdr_table *table, cadre_weak weak)
{
    const uint32_t slot = cdr_identity_find(&table->identities, weak);
    return cdr_table_alive(table, slot) ? slot : 0;
}

uint32_t cdr_table_next_free(cdr_table *table, uint32_t from)
{
    const uint32_t end = table->end;
    if (from >= end || table->live_count + 1 == end || table->model->options.append_only)
        return CDR_MAX(from, end);
    if (CDR_UNLIKELY(table->quarantine.rounds != 0))
        return cdr_quarantine_next(table, from);
    const uint64_t *const live = table->live->head.present;
    const uint32_t words = (uint32_t)cdr_word_count(end);
    while (table->holes[table->first_hole] == 0)
        table->first_hole++; /* there is a hole, so this ends */
    uint32_t word = CDR_MAX(from / 64, table->first_hole * 64);
    for (;; word++) {
        word = cdr_bits_find(table->holes, word, words, true);
        if (word == words)
            return end;
        const uint64_t vacant = ~(live[word] | (word == 0));
        const uint64_t wanted = word == from / 64 ? vacant & (UINT64_MAX << from % 64) : vacant;
        if (wanted != 0)
            return word * 64 + cdr_lowest_bit(wanted);
        /* Taking a slot leaves `holes` alone, so a full word is struck off here. */
        if (vacant == 0)
            cdr_bits_clear(table->holes, word);
    }
}

cadre_status cdr_table_make_room(cdr_table *table, uint32_t count, cadre_error *error)
{
    const cadre_archetype_options *const options = &table->model->options;
    const uint64_t highest =
        (uint64_t)(options->append_only ? table->end - 1 : table->live_count) + count;
    if (highest <= options->max_slots) {
        const bool waits = table->quarantine.rounds != 0 && count != 0;
        return cdr_table_grow(table, (waits ? cdr_quarantine_plan(table, count) : highest) + 1,
            error);
    }
    cdr_error_set(error, CADRE_ERROR_LIMIT,
        "cannot create %u more of %s: it is limited to %u slots", count, table->model->name,
        options->max_slots);
    if (table->deleting_count > 0)
        cdr_error_append(error, ", and %u wait for a flush", table->deleting_count);
    if (options->append_only && table->live_count + 1 < table->end)
        cdr_error_append(error, ", and it reuses none until it is compacted");
    return CADRE_ERROR_LIMIT;
}

void cdr_table_stamp_births(cdr_table *table, uint32_t first, uint32_t end)
{
    const uint64_t now = cdr_clock_now(&table->store->clock);
    const uint32_t from = first >> CDR_BLOCK_SHIFT;
    const uint32_t to = ((end - 1) >> CDR_BLOCK_SHIFT) + 1;
    for (uint32_t block = from; block < to; block++)
        cdr_column_stamp_presence(table->live, block << CDR_BLOCK_SHIFT);
    bool noted = false;
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; component->model->required && j < component->columns.count; j++) {
            cdr_column *const column = component->columns.items[j];
            if (cdr_column_notes_all(column)) {
                cdr_column_note_rows(column, first, end);
                noted = true;
                continue;
            }
            for (uint32_t block = from; block < to; block++)
                cdr_stamps_mark(&column->writes, block, now);
        }
    }
    /* Until the clock moves, more entities in the last block need no stamp, and may be added by
     * inlined code; unless each must be noted. */
    table->tail.born_at = noted ? 0 : now;
    table->tail.born_block = to - 1;
}

void cdr_table_occupy_run(cdr_table *table, uint32_t first, uint32_t end)
{
    cdr_bits_fill(table->live->head.present, first, end);
    cdr_table_count_births(table, end - first, end - 1);
    cdr_table_stamp_births(table, first, end);
}

void cdr_table_occupy_many(cdr_table *table, uint32_t count, uint32_t *slots)
{
    uint64_t *const live = table->live->head.present;
    for (uint32_t taken = 0; taken < count;) {
        const uint32_t first = cdr_table_first_free(table), before = taken;
        if (first == table->end || table->tail.highest != 0) { /* no gap is left */
            for (; taken < count; taken++)
                slots[taken] = first + (taken - before);
            cdr_table_occupy_run(table, first, first + (count - before));
            return;
        }
        uint32_t word = first / 64;
        uint64_t vacant = ~live[word] & UINT64_MAX << first % 64;
        /* Through the block, while each word has a free slot. */
        do {
            const uint32_t found = cdr_bits_list(vacant, word * 64, slots + taken);
            if (found >= count - taken) {
                taken = count;
                live[word] |= vacant & (cdr_bit(slots[count - 1]) - 1);
                break;
            }
            taken += found;
            live[word++] |= vacant;
        } while (word % CDR_BLOCK_WORDS != 0 && (vacant = ~live[word]) != 0);
        cdr_bits_set(live, slots[taken - 1]);
        table->live_count += taken - before;
        table->end = CDR_MAX(table->end, slots[taken - 1] + 1);
        cdr_table_stamp_births(table, first, slots[taken - 1] + 1);
    }
}

void cdr_table_delete_all(cdr_table *table)
{
    const uint64_t *const live = table->live->head.present;
    uint64_t *const deleting = table->deleting->head.present;
    const uint32_t words = (uint32_t)cdr_word_count(table->end);
    for (uint32_t word = 0; word < words; word++) {
        if (deleting[word] != live[word]) {
            deleting[word] = live[word];
            cdr_column_stamp_presence(table->deleting, word * 64);
        }
    }
    table->deleting_count = table->live_count;
}

/* Starts an epoch in which every entity stays where it is. */
static cadre_status free_renew_identities(cdr_table *table, cadre_error *error)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    const uint32_t end = table->end;
    uint32_t *const slots = CDR_NEW(allocator, uint32_t, end);
    if (!slots)
        return CDR_NO_MEMORY(error, "keeping weak references");
    for (uint32_t slot = 1; slot < end; slot++)
        slots[slot] = cdr_table_live(table, slot) ? slot : 0;
    cdr_identities next;
    const cadre_status status =
        cdr_identities_advance(&table->identities, &next, allocator, slots, end, end, error);
    CDR_DELETE(allocator, slots, end);
    CDR_TRY(status);
    cdr_identities_free(&table->identities, allocator);
    table->identities = next;
    table->epochs++;
    table->quarantine.generation = 0;
    return CADRE_OK;
}

static bool free_reserve_removed(cdr_store *store, uint32_t cell, uint32_t count)
{
    return cell == CDR_NONE || cdr_cell_reserve(&store->cells[cell], &store->allocator,
                                   (uint64_t)store->cells[cell].count + count);
}

bool cdr_shadow_reserve_removed(cdr_store *store, const cdr_tracker_model *tracker, uint32_t count)
{
    return free_reserve_removed(store, tracker->removed_weak, count) &&
           free_reserve_removed(store, tracker->removed_values, count);
}

/* Makes sure that the generation of each slot can move on once. */
static cadre_status free_prepare_generations(cdr_table *table, cadre_error *error)
{
    cdr_identities *const identities = &table->identities;
    if (identities->floor + identities->top == UINT32_MAX)
        CDR_TRY(free_renew_identities(table, error));
    /* Some slack, so that a table that keeps growing is not resized at every tick. */
    const uint32_t slack = identities->generation_count / 8;
    if (identities->generation_count < table->end &&
        !cdr_identities_cover(identities, &table->store->allocator,
            CDR_MIN(table->end + slack, table->capacity)))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while freeing entities of %s",
            table->model->name);
    return CADRE_OK;
}

cadre_status cdr_table_prepare_moves(cdr_table *table, cadre_error *error)
{
    CDR_TRY(free_prepare_generations(table, error));
    if (table->identities.kept_count > table->live_count)
        return CADRE_OK;
    const uint32_t wanted = table->live_count + 1;
    if (!cdr_identities_cover_kept(&table->identities, &table->store->allocator,
            wanted +
                CDR_MIN(table->identities.kept_count / 2 + wanted / 16, table->capacity - wanted)))
        return CDR_NO_MEMORY(error, "keeping weak references");
    table->epochs++; /* a snapshot's array now has another length */
    return CADRE_OK;
}

cadre_status cdr_table_prepare_free(cdr_table *table, uint32_t count, cadre_error *error)
{
    if (count == 0)
        return CADRE_OK;
    cdr_store *const store = table->store;
    CDR_TRY(free_prepare_generations(table, error));
    if (table->quarantine.generation == 0)
        table->quarantine.generation = table->identities.top + 1;
    bool ready = true;
    for (uint32_t i = table->model->user_count + 1; i < table->model->component_count; i++) {
        const cdr_component_model *const hidden = table->components[i].model;
        ready = ready &&
                cdr_shadow_reserve_removed(store, &store->model->trackers[hidden->tracker], count);
    }
    if (!ready)
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while freeing entities of %s",
            table->model->name);
    return CADRE_OK;
}

void cdr_shadow_hand_over(const cdr_component *shadow, uint32_t slot)
{
    cdr_store *const store = shadow->table->store;
    const cdr_tracker_model *const tracker = &store->model->trackers[shadow->model->tracker];
    const cadre_weak weak = cdr_identity_of(&shadow->table->identities, slot);
    cdr_cell *cell = &store->cells[tracker->removed_weak];
    memcpy(cdr_cell_at(cell, cell->count++), &weak, sizeof weak);
    if (tracker->removed_values == CDR_NONE)
        return;
    cell = &store->cells[tracker->removed_values];
    memcpy(cdr_cell_at(cell, cell->count++), cdr_column_at(shadow->column, slot),
        cell->model->type->desc.size);
}

static void free_rows(const cdr_component *component, cdr_column *column, uint32_t first,
    uint64_t rows)
{
    for (; rows != 0; rows &= rows - 1) {
        const uint32_t slot = first + cdr_lowest_bit(rows);
        if (component->model->role == CDR_ROLE_SHADOW)
            cdr_shadow_hand_over(component, slot);
        else
            cdr_value_drop(component->model->type, cdr_column_at(column, slot), 1);
        if (column->sparse)
            cdr_sparse_erase(column->sparse, slot);
        else if (!column->shape.required && cdr_column_notes_all(column))
            cdr_column_note_rows(column, slot, slot + 1);
    }
}

/* A required column has no presence to clear or stamp: the live set's stands for it. */
static void free_column(const cdr_component *component, cdr_column *column, uint32_t block,
    const uint64_t *words)
{
    const cdr_component_model *const model = component->model;
    const bool visit = column->sparse || column->shape.deep || model->role == CDR_ROLE_SHADOW ||
                       (model->type && model->type->owned);
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    if (column->shape.required) {
        for (uint32_t i = 0; visit && i < CDR_BLOCK_WORDS; i++)
            free_rows(component, column, first + i * 64, words[i]);
        return;
    }
    if (cdr_stamps_at(&column->presence, block) == 0)
        return;
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    uint64_t any = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        const uint64_t rows = present[i] & words[i];
        any |= rows;
        if (!column->sparse)
            column->head.present[first / 64 + i] &= ~rows;
        if (visit)
            free_rows(component, column, first + i * 64, rows);
    }
    if (any != 0 && !cdr_column_notes_all(column))
        cdr_column_stamp_presence(column, first);
}

/* A slot's generation moves on, whichever epoch its entity came from. */
static void free_retire(cdr_table *table, const uint32_t *slots, uint32_t count)
{
    cdr_identities *const identities = &table->identities;
    uint32_t *const generations = identities->generations;
    uint32_t top = identities->top;
    for (uint32_t i = 0; CDR_UNLIKELY(table->quarantine.rounds != 0) && i < count; i++)
        generations[slots[i]] = table->quarantine.generation - 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t generation = ++generations[slots[i]];
        top = CDR_MAX(top, generation);
    }
    identities->top = top;
    for (uint32_t i = 0; i < count && slots[i] < identities->kept_count; i++) {
        if (cdr_identity_is_kept(identities, slots[i]))
            cdr_identity_drop(identities, slots[i]);
    }
}

/* The same for most of a block, without listing its slots. False if that is not all there is to do.
 */
static bool free_retire_many(cdr_table *table, uint32_t first, const uint64_t *words)
{
    cdr_identities *const identities = &table->identities;
    if (table->quarantine.rounds != 0 || first < identities->kept_count ||
        first + CDR_BLOCK_SLOTS > identities->generation_count)
        return false;
    uint32_t *generations = identities->generations + first;
    uint32_t top = identities->top;
    for (uint32_t half = 0; half < 2 * CDR_BLOCK_WORDS; half++, generations += 32) {
        const uint32_t bits = (uint32_t)(words[half / 2] >> half % 2 * 32);
        for (uint32_t i = 0; i < 32; i++) {
            generations[i] += bits >> i & 1;
            top = CDR_MAX(top, generations[i]);
        }
    }
    identities->top = top;
    return true;
}

void cdr_table_free_block(cdr_table *table, uint32_t block, const uint64_t words[CDR_BLOCK_WORDS])
{
    uint64_t chosen[CDR_BLOCK_WORDS]; /* `words` may be a column's own */
    memcpy(chosen, words, sizeof chosen);
    const uint32_t first_word = block * CDR_BLOCK_WORDS;
    uint32_t count = 0;
    uint64_t holes = 0;
    if (CDR_UNLIKELY(table->estate))
        cdr_owners_free_block(table, block, chosen);
    /* The slots go first, so that a drop hook never finds a half-freed entity. */
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        table->live->head.present[first_word + i] &= ~chosen[i];
        holes |= (uint64_t)(chosen[i] != 0) << i;
        count += cdr_count_bits(chosen[i]);
    }
    if (count == 0)
        return;
    table->holes[first_word / 64] |= holes << first_word % 64;
    table->first_hole = CDR_MIN(table->first_hole, first_word / 64);
    table->quarantine.first_ripe = table->tail.highest = 0;
    table->live_count -= count;
    table->deleting_count -= count;
    cdr_column_stamp_presence(table->live, block << CDR_BLOCK_SHIFT);
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            free_column(component, component->columns.items[j], block, chosen);
    }
    if (count > CDR_BLOCK_SLOTS / 4 * 3 && free_retire_many(table, first_word * 64, chosen))
        return;
    uint32_t slots[CDR_BLOCK_SLOTS + 1];
    free_retire(table, slots, cdr_block_list(chosen, block, slots));
}
