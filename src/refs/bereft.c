#include "refs/bereft.h"

#include "store/owners.h"

static void bereft_look(cdr_refs *refs, const cdr_table_state *state, cadre_slots parts,
    cdr_survivors survivors)
{
    for (uint32_t i = 0; i < parts.count; i++) {
        const cdr_owner *const owner = cdr_owner_of((cdr_resident){state->table, parts.items[i]});
        if (!owner || (survivors == CDR_SURVIVORS_KEPT && cdr_is_kept(state, parts.items[i])))
            continue;
        const cdr_table *const table = cdr_owner_entity(refs->store, owner).table;
        if (survivors == CDR_SURVIVORS_ANY || !cdr_is_deleting(table, owner->holder) ||
            cdr_is_kept(&refs->tables[table->model->index], owner->holder))
            refs->bereft.items[owner->component] = refs->survey;
    }
}

void cdr_bereft_survey(cdr_refs *refs, cdr_survivors survivors)
{
    refs->survey++;
    for (uint32_t i = 0; refs->bereft.count != 0 && i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        for (uint32_t at = 0; state->table->owners && at < state->blocks.count; at++) {
            const uint32_t block = state->blocks.items[at];
            uint32_t slots[CDR_BLOCK_SLOTS + 1];
            const uint32_t count =
                cdr_block_list(cdr_table_deleting_words(state->table, block), block, slots);
            bereft_look(refs, state, (cadre_slots){slots, count}, survivors);
        }
    }
}

void cdr_bereft_survey_wave(cdr_refs *refs, const cdr_table_state *state, cadre_slots wave)
{
    refs->survey++;
    bereft_look(refs, state, wave, CDR_SURVIVORS_ALIVE);
}
