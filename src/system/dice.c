#include "system/dice.h"

#include "base/hasher.h"
#include "system/commands.h"
#include "system/lane.h"

/* Slots and given ids repeat among a family's members, so each member has its own key. It goes by
 * name, as in a save. Terms are told apart by their number among those of their kind, so that
 * adding another kind changes no stream. */
cadre_impl_dice *cdr_dice_create(const cdr_model *model, const cdr_system_model *system,
    uint32_t position, const cdr_timing *timing, cdr_arena *arena)
{
    const cdr_family_model *const family =
        system->family != CDR_NONE ? &model->families[system->family] : NULL;
    const uint32_t count = family ? family->member_count : 1;
    cadre_impl_dice *const dice = CDR_ARENA_NEW(arena, cadre_impl_dice, 1);
    uint64_t *const salts = CDR_ARENA_NEW(arena, uint64_t, count);
    if (!dice || !salts)
        return NULL;

    uint32_t earlier = 0;
    for (uint32_t i = 0; i < position; i++)
        earlier += system->terms[i].kind->binding == CDR_BIND_RANDOM;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t archetype = family ? family->members[i] : system->archetype;
        cdr_hasher hasher = {0};
        cdr_hasher_add_text(&hasher,
            archetype != CDR_NONE ? model->archetypes[archetype].name : "");
        salts[i] = cdr_derive(cdr_hasher_result(&hasher), earlier);
    }
    *dice = (cadre_impl_dice){&timing->random_key, salts};
    return dice;
}

cadre_random cadre_chunk_random(const cadre_chunk *chunk, uint32_t term, uint32_t slot)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_system_model *const system = lane->commands->system;
    if (term >= system->desc->term_count || system->terms[term].kind->binding != CDR_BIND_RANDOM) {
        (void)CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_ARGUMENT,
            "term %lu does not declare a random stream", (unsigned long)term);
        return cadre_random_make(0);
    }
    const uint64_t key = cadre_impl_dice_key(chunk, term);
    const uint32_t archetype =
        system->family != CDR_NONE ? system->visited[chunk->member] : system->archetype;
    if (archetype == CDR_NONE)
        return cadre_random_make(key);
    const cdr_table *const table = &lane->store->tables[archetype];
    if (!cdr_column_has(table->live, slot)) {
        (void)CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_REFERENCE,
            "%s has no entity in slot %lu, so there is no random stream for it", table->model->name,
            (unsigned long)slot);
        return cadre_random_make(0);
    }
    return cadre_impl_random_make(key, chunk->ids ? chunk->ids[slot] : slot);
}
