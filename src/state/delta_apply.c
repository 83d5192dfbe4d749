/* Applying a step that has been read. Room is made and references are checked, in what changes and
 * to what is freed; then the values move into place, which cannot fail. */
#include "base/sorted.h"
#include "state/delta.h"
#include "state/delta_edits.h"
#include "store/handover.h"
#include "store/observers.h"

#define APPLYING_NO_MEMORY(edits) CDR_NO_MEMORY((edits)->error, "applying a delta")

/* Makes a check's error that of a state which cannot be. */
static cadre_status applying_refuse(cadre_error *error)
{
    if (error->status == CADRE_ERROR_MEMORY)
        return error->status;
    cdr_error_prefix(error, "in the delta, ");
    return error->status = CADRE_ERROR_CORRUPT;
}

/* Whether a key will be state. */
static bool applying_keeps_key(const cdr_edits *edits, const cdr_column_edit *edit)
{
    if (edit->entry->component->model->required)
        return !edit->lost;
    uint32_t slot = cdr_column_next(edit->column, 0);
    for (uint32_t i = edit->first_block; i < edit->end_block; i++) {
        const cdr_block_edit *const block = &edits->blocks.items[i];
        if (cdr_block_any(block->written))
            return true;
        while (slot >> CDR_BLOCK_SHIFT == block->block &&
               cdr_bits_test(block->gone, slot % CDR_BLOCK_SLOTS))
            slot = cdr_column_next(edit->column, slot + 1);
    }
    return slot != CDR_NONE;
}

static cadre_status applying_check_keys(const cdr_edits *edits, const cdr_component *component)
{
    uint32_t keys = 0;
    for (uint32_t i = 0; i < component->columns.count; i++)
        keys += cdr_key_is_state(component, component->columns.items[i]);
    for (uint32_t i = 0; i < edits->columns.count; i++) {
        const cdr_column_edit *const edit = &edits->columns.items[i];
        if (edit->entry->component == component)
            keys =
                keys + applying_keeps_key(edits, edit) - cdr_key_is_state(component, edit->column);
    }
    if (keys <= component->key_limit)
        return CADRE_OK;
    return CDR_FAIL(edits->error, CADRE_ERROR_LIMIT, "the isotope %s.%s is limited to %u keys",
        component->table->model->name, component->model->desc.name, component->key_limit);
}

static cadre_status applying_make_room(cdr_edits *edits, cdr_claims *claims)
{
    cdr_store *const store = edits->layout->store;
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        CDR_TRY(cdr_turnover_prepare(&edits->turnovers[i], &store->tables[i], edits->error));
    for (uint32_t i = 0; i < edits->columns.count; i++) {
        cdr_column_edit *const edit = &edits->columns.items[i];
        cdr_component *const component = edit->entry->component;
        CDR_TRY(cdr_claims_add(claims, component, edit->key, &edit->column, edits->error));
        const bool last = i + 1 == edits->columns.count || edit[1].entry != edit->entry;
        if (last && component->columns.count > component->key_limit)
            CDR_TRY(applying_check_keys(edits, component));
    }
    for (uint32_t i = 0; i < edits->cells.count; i++) {
        const cdr_cell_edit *const edit = &edits->cells.items[i];
        if (!cdr_cell_reserve(edit->entry->cell, &store->allocator, edit->count))
            return APPLYING_NO_MEMORY(edits);
    }
    return CADRE_OK;
}

static uint64_t applying_column_at(const void *columns, uint32_t index)
{
    const cdr_column_edit *const edit = &((const cdr_column_edit *)columns)[index];
    return (uint64_t)edit->number << 32 | edit->key;
}

static uint64_t applying_block_at(const void *blocks, uint32_t index)
{
    return ((const cdr_block_edit *)blocks)[index].block;
}

/* Whether a present row will lose its value. */
static bool applying_replaces(const cdr_edits *edits, uint32_t component, uint32_t key,
    uint32_t slot)
{
    const uint64_t wanted = (uint64_t)edits->layout->numbers[component] << 32 | key;
    const cdr_column_edit *const columns = edits->columns.items;
    const uint32_t at = cdr_search(columns, edits->columns.count, wanted, applying_column_at);
    if (at == edits->columns.count || applying_column_at(columns, at) != wanted ||
        columns[at].end_block == columns[at].first_block)
        return false;
    const cdr_block_edit *const blocks = edits->blocks.items + columns[at].first_block;
    const uint32_t count = columns[at].end_block - columns[at].first_block;
    const uint32_t found = cdr_search(blocks, count, slot >> CDR_BLOCK_SHIFT, applying_block_at);
    const uint32_t row = slot % CDR_BLOCK_SLOTS;
    return found < count && blocks[found].block == slot >> CDR_BLOCK_SHIFT &&
           (cdr_bits_test(blocks[found].written, row) || cdr_bits_test(blocks[found].gone, row));
}

static cadre_status applying_check_holder(void *context, const cdr_component *component,
    const cdr_column *column, uint32_t holder)
{
    const cdr_edits *const edits = context;
    const cdr_component_model *const model = component->model;
    /* Observers' shadows are fitted to the new state later. */
    if (model->position >= component->table->model->state_count ||
        applying_replaces(edits, model->index, column->key, holder))
        return CADRE_OK;
    return CDR_FAIL(edits->error, CADRE_ERROR_CORRUPT,
        "the delta frees an entity that %s %u's %s still refers to", component->table->model->name,
        holder, model->desc.name);
}

/* Whoever refers to a slot that becomes free must get another value. */
static cadre_status applying_check_freed(cdr_edits *edits, const cdr_table *table)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    const cdr_turnover *const turnover = &edits->turnovers[table->model->index];
    cdr_slot_array freed = {0};
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; table->model->inbound_count != 0 && i < turnover->edits.count; i++) {
        const cdr_slot_edit *const edit = &turnover->edits.items[i];
        if (edit->identity.id == 0 && cdr_table_live(table, edit->slot) &&
            !CDR_PUSH(allocator, &freed, edit->slot))
            status = APPLYING_NO_MEMORY(edits);
    }
    if (status == CADRE_OK && freed.count != 0)
        status = cdr_relocation_each_holder(&edits->layout->holders, table,
            (cadre_slots){freed.items, freed.count}, applying_check_holder, edits, edits->error);
    CDR_ARRAY_FREE(allocator, &freed);
    return status;
}

/* Exchanges the live sets of the two states, so that the store's own checks can judge new values.
 * Gives whether any differ. */
static bool applying_swap_live(const cdr_edits *edits)
{
    const cdr_store *const store = edits->layout->store;
    bool any = false;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        for (uint32_t j = 0; j < edits->turnovers[i].blocks.count; j++, any = true) {
            cdr_turnover_block *const block = &edits->turnovers[i].blocks.items[j];
            uint64_t *const own =
                store->tables[i].live->head.present + (size_t)block->block * CDR_BLOCK_WORDS;
            uint64_t former[CDR_BLOCK_WORDS];
            memcpy(former, own, sizeof former);
            memcpy(own, block->live, sizeof former);
            memcpy(block->live, former, sizeof former);
        }
    }
    return any;
}

static cadre_status applying_check_values(const cdr_edits *edits, const cdr_links *links,
    const unsigned char *values, size_t size, size_t count, const char *owner, const char *member)
{
    const cdr_store *const store = edits->layout->store;
    for (size_t first = 0; links->count != 0 && first < count; first += 64) {
        const unsigned char *const some = values + first * size;
        const uint64_t rows = UINT64_MAX >> (64 - CDR_MIN(count - first, 64));
        for (uint64_t suspects = cdr_references_suspects(store, links, some, size, rows, false);
             suspects != 0; suspects &= suspects - 1) {
            if (cdr_check_references(store, links, some + cdr_lowest_bit(suspects) * size, owner,
                    member, edits->error) != CADRE_OK)
                return applying_refuse(edits->error);
        }
    }
    return CADRE_OK;
}

static cadre_status applying_check_column(const cdr_edits *edits, const cdr_column_edit *edit)
{
    const cdr_component_model *const model = edit->entry->component->model;
    const char *const owner = edit->entry->component->table->model->name;
    const bool ids = model->desc.kind == CADRE_COMPONENT_ID;
    for (uint32_t i = edit->first_block; (ids || model->links.count != 0) && i < edit->end_block;
         i++) {
        const cdr_block_edit *const block = &edits->blocks.items[i];
        const size_t count = cdr_block_count(block->written);
        CDR_TRY(applying_check_values(edits, &model->links, block->values, edit->entry->form.size,
            count, owner, model->desc.name));
        for (size_t j = 0; ids && j < count; j++) {
            if (memcmp(block->values + j * sizeof(cadre_id), &(cadre_id){0}, sizeof(cadre_id)) == 0)
                return CDR_FAIL(edits->error, CADRE_ERROR_CORRUPT, "the delta gives a %s the id 0",
                    owner);
        }
    }
    return CADRE_OK;
}

/* A cell's values and their count, as they will be. */
static cdr_span applying_next_cell(const cdr_edits *edits, uint32_t index)
{
    const cdr_cell *const cell = &edits->layout->store->cells[index];
    for (uint32_t i = 0; i < edits->cells.count; i++) {
        if (edits->cells.items[i].entry->cell == cell)
            return (cdr_span){edits->cells.items[i].values, edits->cells.items[i].count};
    }
    return (cdr_span){cell->values, cell->count};
}

/* A queue's readers may not be past its end, and a tracker's two queues have one length. */
static bool applying_queues_agree(const cdr_edits *edits)
{
    const cdr_model *const model = edits->layout->store->model;
    for (uint32_t i = 0; i < model->cell_count; i++) {
        if (model->cells[i].kind != CDR_CELL_CURSOR || model->cells[i].transient)
            continue;
        uint32_t seen;
        memcpy(&seen, applying_next_cell(edits, i).bytes, sizeof seen);
        if (seen != 0 && seen > applying_next_cell(edits, model->cells[i].queue).size)
            return false;
    }
    for (uint32_t i = 0; i < model->tracker_count; i++) {
        const cdr_tracker_model *const tracker = &model->trackers[i];
        if (tracker->removed_values != CDR_NONE &&
            applying_next_cell(edits, tracker->removed_values).size !=
                applying_next_cell(edits, tracker->removed_weak).size)
            return false;
    }
    return true;
}

/* The live sets are the new ones. Unless they have `turned`, an unchanged cell is sound. */
static cadre_status applying_check_new(const cdr_edits *edits, bool turned)
{
    const cdr_delta_layout *const layout = edits->layout;
    for (uint32_t i = 0; i < edits->columns.count; i++)
        CDR_TRY(applying_check_column(edits, &edits->columns.items[i]));
    for (uint32_t i = 0, next = 0; i < layout->cells.count; i++) {
        const cdr_delta_cell *const entry = &layout->cells.items[i];
        const cdr_cell_edit *const edit =
            next < edits->cells.count && edits->cells.items[next].entry == entry
                ? &edits->cells.items[next++]
                : NULL;
        const cdr_cell *const cell = entry->cell;
        if (edit || turned)
            CDR_TRY(applying_check_values(edits, &cell->model->links,
                edit ? edit->values : cell->values, entry->form.size,
                edit ? edit->count : cell->count, cell->model->name, NULL));
    }
    if (edits->cells.count != 0 && !applying_queues_agree(edits))
        return CDR_FAIL(edits->error, CADRE_ERROR_CORRUPT,
            "the delta leaves a queue at odds with its readers");
    return CADRE_OK;
}

/* The rows of a block whose old values go. */
static uint32_t applying_list_replaced(const cdr_block_edit *block,
    uint32_t slots[CDR_BLOCK_SLOTS + 1])
{
    uint64_t words[CDR_BLOCK_WORDS];
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        words[i] = block->gone[i] | (block->written[i] & ~block->fresh[i]);
    return cdr_block_list(words, block->block, slots);
}

/* Has the owning rows let go of their old values, or else claim what their new ones hold. */
static void applying_hand_over(const cdr_edits *edits, cdr_handover *handover, bool claim)
{
    for (uint32_t i = 0; i < edits->columns.count; i++) {
        const cdr_column_edit *const edit = &edits->columns.items[i];
        const cdr_component *const component = edit->entry->component;
        for (uint32_t j = edit->first_block; component->model->links.owns && j < edit->end_block;
             j++) {
            const cdr_block_edit *const block = &edits->blocks.items[j];
            uint32_t slots[CDR_BLOCK_SLOTS + 1];
            const uint32_t count = claim ? cdr_block_list(block->written, block->block, slots)
                                         : applying_list_replaced(block, slots);
            for (size_t k = 0; k < count; k++) {
                if (claim)
                    cdr_handover_claim(handover, component, edit->key, slots[k],
                        block->values + k * edit->entry->form.size);
                else
                    cdr_handover_let_go(handover, component, edit->column, slots[k]);
            }
        }
    }
}

/* Gives sparse columns their new rows, zeroed; or with `undo`, takes away those that they got. */
static bool applying_place_sparse(const cdr_edits *edits, bool undo)
{
    for (uint32_t i = 0; i < edits->columns.count; i++) {
        const cdr_column_edit *const edit = &edits->columns.items[i];
        cdr_sparse *const sparse = edit->column->sparse;
        for (uint32_t j = edit->first_block; sparse && j < edit->end_block; j++) {
            uint32_t slots[CDR_BLOCK_SLOTS + 1];
            const cdr_block_edit *const block = &edits->blocks.items[j];
            for (uint32_t k = 0, count = cdr_block_list(block->fresh, block->block, slots);
                 k < count; k++) {
                void *const place =
                    undo ? cdr_sparse_find(sparse, slots[k]) : cdr_sparse_insert(sparse, slots[k]);
                if (!place)
                    return false;
                if (undo)
                    cdr_sparse_erase(sparse, slots[k]);
                else
                    memset(place, 0, edit->column->shape.size);
            }
        }
    }
    return true;
}

static void applying_commit_block(const cdr_column_edit *edit, const cdr_block_edit *block)
{
    cdr_column *const column = edit->column;
    const cdr_type *const type = edit->entry->form.type;
    const size_t size = column->shape.size;
    const uint32_t first = block->block << CDR_BLOCK_SHIFT;
    const unsigned char *value = block->values;
    uint32_t slots[CDR_BLOCK_SLOTS + 1];
    for (uint32_t i = 0, count = type && type->owned ? applying_list_replaced(block, slots) : 0;
         i < count; i++) {
        cdr_value_drop(type, cdr_column_at(column, slots[i]), 1);
        memset(cdr_column_at(column, slots[i]), 0, size); /* a later hook may look at it */
    }
    if (column->sparse) {
        for (uint32_t i = 0, count = cdr_block_list(block->gone, block->block, slots); i < count;
             i++)
            cdr_sparse_erase(column->sparse, slots[i]);
        const size_t count = size != 0 ? cdr_block_list(block->written, block->block, slots) : 0;
        for (size_t i = 0; i < count; i++)
            cdr_move(cdr_column_at(column, slots[i]), value + i * size, size);
    }
    for (uint32_t i = 0; !column->sparse && i < CDR_BLOCK_WORDS; i++) {
        uint64_t *const present = &column->head.present[first / 64 + i];
        if (!column->shape.required)
            *present = (*present & ~block->gone[i]) | block->fresh[i];
        if (size == 0 || block->written[i] == 0)
            continue;
        cdr_rows_scatter(cdr_column_at(column, first + 64 * i), size, value, size, size,
            block->written[i]);
        value += cdr_count_bits(block->written[i]) * size;
    }
    if (!column->shape.required && (cdr_block_any(block->gone) || cdr_block_any(block->fresh)))
        cdr_column_stamp_presence(column, first);
    else
        cdr_column_stamp_write(column, first);
}

/* The table's live set must still be its old one. */
static void applying_commit_column(const cdr_edits *edits, const cdr_column_edit *edit)
{
    cdr_component *const component = edit->entry->component;
    cdr_table *const table = component->table;
    cdr_column *const column = edit->column;
    if (edit->lost && column->pins == 0) {
        cdr_isotope_forget(component, column);
    } else if (edit->lost) { /* a system points to it, so it is only reset, as by a restore */
        const uint32_t end = CDR_MAX(table->end, edits->turnovers[table->model->index].end);
        cdr_column_drop_values(column, component->model->type);
        cdr_component_fill(component, column, 0, end);
        cdr_stamps_mark_range(&column->writes, 0, ((end - 1) >> CDR_BLOCK_SHIFT) + 1,
            cdr_clock_now(column->shape.clock));
    }
    for (uint32_t i = edit->first_block; !edit->lost && i < edit->end_block; i++) {
        const cdr_block_edit *const block = &edits->blocks.items[i];
        applying_commit_block(edit, block);
        if (column == table->deleting)
            table->deleting_count += cdr_block_count(block->fresh) - cdr_block_count(block->gone);
    }
}

static void applying_commit(cdr_edits *edits)
{
    cdr_store *const store = edits->layout->store;
    for (uint32_t i = 0; i < edits->columns.count; i++)
        applying_commit_column(edits, &edits->columns.items[i]);
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        cdr_turnover_commit(&edits->turnovers[i], &store->tables[i]);
    for (uint32_t i = 0; i < edits->columns.count; i++) {
        cdr_component *const component = edits->columns.items[i].entry->component;
        if (component->columns.count > component->key_limit)
            cdr_isotope_shed(component);
    }
    for (uint32_t i = 0; i < edits->cells.count; i++) {
        const cdr_cell_edit *const edit = &edits->cells.items[i];
        cdr_cell *const cell = edit->entry->cell;
        cdr_value_drop(cell->model->type, cell->values, cell->count);
        cell->count = edit->count;
        if (edit->count != 0)
            memcpy(cell->values, edit->values, (size_t)edit->count * edit->entry->form.size);
        cdr_cell_accept(cell);
    }
    edits->taken = true;
}

static uint32_t applying_next_slot(const void *edits, uint32_t archetype, uint32_t slot)
{
    return cdr_turnover_destination(&((const cdr_edits *)edits)->turnovers[archetype], slot);
}

/* Observers look for entities that leave where the live sets were stamped, so those are stamped
 * ahead of their change. */
static cdr_replacement applying_replacement(const cdr_edits *edits)
{
    cdr_store *const store = edits->layout->store;
    const uint64_t since = cdr_clock_observe(&store->clock);
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_turnover *const turnover = &edits->turnovers[i];
        for (uint32_t j = 0; j < turnover->blocks.count; j++)
            cdr_column_stamp_presence(store->tables[i].live,
                turnover->blocks.items[j].block << CDR_BLOCK_SHIFT);
    }
    return (cdr_replacement){
        .store = store, .since = since, .next_slot = applying_next_slot, .context = edits};
}

/* The last steps that can fail, which undo themselves if one does. */
static cadre_status applying_approve(cdr_edits *edits, const cdr_replacement *replacement)
{
    cdr_store *const store = edits->layout->store;
    cdr_handover handover = cdr_handover_begin(store, true, edits->error);
    cadre_status status = CADRE_OK;
    if (store->ownership) {
        applying_hand_over(edits, &handover, false);
        applying_hand_over(edits, &handover, true);
        if (cdr_handover_verdict(&handover) != CADRE_OK)
            status = applying_refuse(edits->error);
    }
    if (status == CADRE_OK && replacement->store && !cdr_observers_prepare(replacement))
        status = APPLYING_NO_MEMORY(edits);
    if (status == CADRE_OK && !applying_place_sparse(edits, false)) {
        (void)applying_place_sparse(edits, true);
        status = APPLYING_NO_MEMORY(edits);
    }
    if (store->ownership)
        cdr_handover_end(&handover, status == CADRE_OK);
    return status;
}

static cadre_status applying_prepare(cdr_edits *edits, cdr_claims *claims,
    cdr_replacement *replacement)
{
    const cdr_store *const store = edits->layout->store;
    CDR_TRY(applying_make_room(edits, claims));
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        CDR_TRY(applying_check_freed(edits, &store->tables[i]));
    const cadre_status status = applying_check_new(edits, applying_swap_live(edits));
    (void)applying_swap_live(edits);
    CDR_TRY(status);
    if (store->model->observed)
        *replacement = applying_replacement(edits);
    return applying_approve(edits, replacement);
}

cadre_status cdr_delta_apply(cdr_store *store, cdr_refs *refs, cdr_span step, cadre_error *error)
{
    cdr_edits edits = {.error = error};
    CDR_TRY(cdr_delta_layout_of(store, &edits.layout, error));
    edits.layout->holders.refs = refs;
    cdr_claims claims = {.unlimited = true};
    cdr_replacement replacement = {0};
    cadre_status status = cdr_edits_read(&edits, step);
    if (status == CADRE_OK)
        status = applying_prepare(&edits, &claims, &replacement);
    cdr_claims_end(&claims, status != CADRE_OK);
    if (status == CADRE_OK) {
        if (replacement.store)
            cdr_observers_let_go(&replacement);
        applying_commit(&edits);
        if (replacement.store)
            cdr_observers_skip_events(store);
    }
    cdr_edits_free(&edits);
    return status;
}
