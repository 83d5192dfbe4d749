/* Whether a step concerns one value, from its directory alone. */
#include "state/delta.h"
#include "state/delta_layout.h"

cadre_status cdr_delta_focus(cdr_store *store, const cadre_unstable_subject *subject,
    cadre_weak entity, cadre_unstable_focus *focus, cadre_error *error)
{
    const cdr_model *const model = store->model;
    cdr_delta_layout *layout;
    CDR_TRY(cdr_delta_layout_of(store, &layout, error));
    *focus = (cadre_unstable_focus){CDR_NONE, CDR_NONE, CDR_NONE, CDR_NONE, 0, 0, entity, false};
    for (uint32_t i = 0; subject->cell_name && i < layout->numbered_cells; i++) {
        const cdr_cell_model *const cell = layout->cells.items[i].cell->model;
        if ((int)cell->kind == (int)subject->cell_kind &&
            strcmp(cell->name, subject->cell_name) == 0) {
            focus->cell = i;
            focus->refers = cell->links.count != 0;
        }
    }
    const uint32_t archetype = cdr_archetype_index(model, subject->archetype.id);
    if (archetype == CDR_NONE)
        return CADRE_OK;
    const cdr_table *const table = &store->tables[archetype];
    const uint32_t slot = cdr_identity_find(&table->identities, entity);
    focus->slot = cdr_table_live(table, slot) ? slot : 0;
    for (uint32_t i = 0; i < layout->components.count; i++) {
        const cdr_delta_component *const entry = &layout->components.items[i];
        const cdr_component *const component = entry->component;
        if (component->column == table->deleting) {
            focus->deleting = i;
            focus->table = (uint32_t)(entry->table - layout->tables);
        }
        if (component->model->index == cdr_component_index(model, subject->component.id)) {
            focus->column = i;
            focus->refers = component->model->links.count != 0;
            focus->key = component->model->isotope ? subject->key : 0;
        }
    }
    return CADRE_OK;
}

static bool focus_is_written(cadre_unstable_section *section, uint32_t slot)
{
    while (cadre_unstable_next_block(section) && section->block <= slot >> CDR_BLOCK_SHIFT) {
        if (section->block == slot >> CDR_BLOCK_SHIFT)
            return cdr_bits_test(section->written, slot % CDR_BLOCK_SLOTS) ||
                   cdr_bits_test(section->removed, slot % CDR_BLOCK_SLOTS);
    }
    return false;
}

/* Follows the entity through a section of slots. False if it is born or freed or, when
 * `wary`, if any entity moves. */
static bool focus_follow(cadre_unstable_section *section, cadre_unstable_focus *focus, bool wary)
{
    cdr_input list = {section->list, section->list_end, false};
    uint64_t epoch[5]; /* end, id_base, floor, top, span */
    for (size_t i = 0; i < 5; i++)
        epoch[i] = cdr_input_varint(&list, UINT32_MAX);
    bool left = false;
    uint32_t origin = 0;
    for (section->list = list.at; !list.failed && cadre_unstable_next_block(section);
         section->list = list.at) {
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        const uint32_t count = cdr_block_list(section->written, section->block, slots);
        list.at = section->list;
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t head = cdr_input_varint(&list, UINT64_MAX);
            const uint64_t fate = head % (1U << CDR_SLOT_FATE_BITS);
            uint64_t id = epoch[1] + slots[i], generation = epoch[2] + (head >> CDR_SLOT_FATE_BITS);
            left |= slots[i] == focus->slot && fate != CDR_SLOT_STAYS;
            if (fate == CDR_SLOT_MOVED && wary)
                return false;
            if (fate == CDR_SLOT_MOVED) {
                const uint32_t step = (uint32_t)cdr_input_varint(&list, UINT32_MAX);
                origin += step >> 1 ^ (0U - (step & 1));
                if (origin == focus->slot) {
                    focus->slot = slots[i];
                    return true;
                }
            } else if (fate == CDR_SLOT_NAMED) {
                id = cdr_input_varint(&list, UINT32_MAX);
                generation = cdr_input_varint(&list, UINT32_MAX);
            }
            if ((fate == CDR_SLOT_BORN || fate == CDR_SLOT_NAMED) && id == focus->entity.id &&
                generation == focus->entity.generation)
                return false;
        }
    }
    section->damaged |= list.failed;
    return !left;
}

bool cadre_unstable_step_concerns(const void *bytes, size_t size, bool by_host,
    cadre_unstable_focus *focus)
{
    const bool wary = by_host && focus->refers;
    cadre_unstable_focus nobody = {0};
    cadre_unstable_focus after = *focus;
    cadre_unstable_section section = {0};
    while (cadre_unstable_next_section(bytes, size, &section)) {
        bool concerns = false;
        if (section.kind == CADRE_UNSTABLE_SLOTS)
            concerns = section.number == after.table
                           ? !focus_follow(&section, &after, wary)
                           : wary && !focus_follow(&section, &nobody, wary);
        else if (section.kind >= CADRE_UNSTABLE_CELL_PART)
            concerns = section.kind == CADRE_UNSTABLE_CELL_PART && section.number == after.cell;
        else if (after.slot != 0 &&
                 (section.number == after.deleting ||
                     (section.number == after.column && section.key == after.key)))
            concerns =
                section.kind == CADRE_UNSTABLE_LOST_KEY || focus_is_written(&section, after.slot);
        if (concerns)
            return true;
    }
    if (!section.damaged)
        *focus = after;
    return section.damaged;
}
