/* A table's slots: which are free, taking them, and the weak identities of their entities. */
#include "store/create.h"
#include "store/table.h"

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
        if (vacant == 0)
            cdr_bits_clear(table->holes, word);
    }
}

cadre_status cdr_table_make_room(cdr_table *table, uint32_t count, cadre_error *error)
{
    const cadre_archetype_options *const options = &table->model->options;
    const uint64_t highest =
        (uint64_t)(options->append_only ? table->end - 1 : table->live_count) + count;
    if (highest <= options->max_slots)
        return cdr_table_grow(table, highest + 1, error);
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
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; component->model->required && j < component->columns.count; j++) {
            for (uint32_t block = from; block < to; block++)
                cdr_stamps_mark(&component->columns.items[j]->writes, block, now);
        }
    }
    table->tail.born_at = now;
    table->tail.born_block = to - 1;
}

void cdr_table_occupy_run(cdr_table *table, uint32_t first, uint32_t end)
{
    cdr_bits_fill(table->live->head.present, first, end);
    table->live_count += end - first;
    table->end = CDR_MAX(table->end, end);
    cdr_table_stamp_births(table, first, end);
}
