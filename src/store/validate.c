/* A store's invariants. */
#include "store/ids.h"

/* Each function gives the invariant that is broken, or NULL. */
static const char *validate_stamps(const cdr_stamps *stamps, uint32_t block, uint64_t clock)
{
    const uint32_t leaf = block >> stamps->shift;
    const uint64_t group = stamps->groups[leaf >> CDR_FAN_SHIFT];
    const uint64_t region = stamps->regions[leaf >> (2 * CDR_FAN_SHIFT)];
    if (stamps->leaves[leaf] > group || group > region || region > stamps->latest ||
        stamps->latest > clock)
        return "its stamps are no tree of maxima";
    return NULL;
}

static const char *validate_block(const cdr_table *table, const cdr_column *column, uint32_t block)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    const uint64_t *const live = table->live->head.present + (size_t)block * CDR_BLOCK_WORDS;
    uint64_t any = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        if (present[i] & ~live[i])
            return "a free slot has it";
        any |= present[i];
    }
    const cdr_stamps *const own = column->shape.required ? &column->writes : &column->presence;
    if (any != 0 && cdr_stamps_at(own, block) == 0)
        return "a block with rows was never stamped";
    const char *const fault = validate_stamps(own, block, table->store->clock);
    return fault ? fault : validate_stamps(&column->writes, block, table->store->clock);
}

static const char *validate_column(const cdr_table *table, const cdr_column *column)
{
    const cadre_impl_column *const head = &column->head;
    if (column->rows < table->rows || column->capacity < table->capacity ||
        head->live != table->live->head.present ||
        head->readable != (column->sparse ? 0 : table->rows))
        return "its column does not follow the table";
    if (column->value_bytes > 0 && ((uintptr_t)head->values % CDR_CACHE_LINE != 0 ||
                                       (uintptr_t)head->values % column->shape.alignment != 0))
        return "its column is misaligned";
    if (column->sparse && cdr_column_next(column, table->capacity) != CDR_NONE)
        return "a slot past the capacity has it";
    const char *fault = NULL;
    for (uint32_t block = 0; !fault && block < table->capacity >> CDR_BLOCK_SHIFT; block++)
        fault = validate_block(table, column, block);
    return fault;
}

static const char *validate_slots(const cdr_table *table)
{
    const uint64_t *const live = table->live->head.present;
    if (table->end == 0 || table->end > table->rows ||
        table->end - 1 > table->model->options.max_slots || cdr_bits_test(live, 0) ||
        cdr_bits_find(live, table->end, table->capacity, true) != table->capacity)
        return "a slot in use is out of range";
    uint32_t live_count = 0;
    uint32_t deleting_count = 0;
    for (uint32_t word = 0; word < cdr_word_count(table->end); word++) {
        live_count += cdr_count_bits(live[word]);
        deleting_count += cdr_count_bits(table->deleting->head.present[word]);
        if ((~live[word] & cdr_bits_range(word, 1, table->end)) != 0 &&
            (word / 64 < table->first_hole || !cdr_bits_test(table->holes, word)))
            return "a free slot is not listed";
    }
    if (live_count != table->live_count || deleting_count != table->deleting_count)
        return "its counts are wrong";
    if (!cdr_identities_valid(&table->identities, live, table->end))
        return "its weak identities are impossible";
    for (uint32_t slot = 1; slot < table->identities.kept_count; slot++) {
        const cadre_weak weak = table->identities.kept[slot];
        if (weak.id != 0 && cdr_identity_find(&table->identities, weak) != slot)
            return "a weak identity does not lead to its entity";
    }
    if (cdr_table_lacks_id(table) != CDR_NONE)
        return "an entity has no id";
    return validate_column(table, table->live);
}

static const char *validate_component(const cdr_component *component)
{
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < component->columns.count; i++) {
        const cdr_column *const column = component->columns.items[i];
        fault = i > 0 && component->columns.items[i - 1]->key >= column->key
                    ? "its keys are out of order"
                    : validate_column(component->table, column);
    }
    return fault;
}

static cadre_status validate_cells(const cdr_store *store, cadre_error *error)
{
    const cdr_model *const model = store->model;
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell *const cell = &store->cells[i];
        if (cell->model->kind == CDR_CELL_CURSOR &&
            *(const uint32_t *)cell->values > store->cells[cell->model->queue].count)
            return CDR_FAIL(error, CADRE_ERROR_INVALID,
                "the event cursor '%s' is past the end of its queue", cell->model->name);
    }
    for (uint32_t i = 0; i < model->tracker_count; i++) {
        const cdr_tracker_model *const tracker = &model->trackers[i];
        const cdr_cell *const weak = &store->cells[tracker->removed_weak];
        if (tracker->removed_values != CDR_NONE &&
            store->cells[tracker->removed_values].count != weak->count)
            return CDR_FAIL(error, CADRE_ERROR_INVALID,
                "'%s' has more or fewer values than entities", weak->model->name);
    }
    return CADRE_OK;
}

cadre_status cdr_store_validate(const cdr_store *store, cadre_error *error)
{
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        const char *fault = validate_slots(table);
        if (fault)
            return CDR_FAIL(error, CADRE_ERROR_INVALID, "archetype %s: %s", table->model->name,
                fault);
        for (uint32_t j = 0; j < table->model->component_count; j++) {
            fault = validate_component(&table->components[j]);
            if (fault)
                return CDR_FAIL(error, CADRE_ERROR_INVALID, "%s.%s: %s", table->model->name,
                    table->components[j].model->desc.name, fault);
        }
    }
    return validate_cells(store, error);
}
