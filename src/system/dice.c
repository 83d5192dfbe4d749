#include "system/dice.h"

#include "base/hasher.h"
#include "base/philox.h"
#include "system/commands.h"
#include "system/lane.h"

#include <cadre/query.h>

typedef struct dice_term {
    cadre_impl_dice shown;
    bool avx2;
} dice_term;

/* Slots and given ids repeat among a family's members, so each member has its own key. It goes by
 * name, as in a save. Terms are told apart by their number among those of their kind, so that
 * adding another kind changes no stream. */
cadre_impl_dice *cdr_dice_create(const cdr_model *model, const cdr_system_model *system,
    uint32_t position, const cdr_timing *timing, bool avx2, cdr_arena *arena)
{
    const cdr_family_model *const family =
        system->family != CDR_NONE ? &model->families[system->family] : NULL;
    const uint32_t count = family ? family->member_count : 1;
    dice_term *const dice = CDR_ARENA_NEW(arena, dice_term, 1);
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
    *dice = (dice_term){{&timing->random_key, salts}, avx2};
    return &dice->shown;
}

/* The streams of the batch's next `count` rows, for a chunk that is runs of slots. */
static void dice_list_runs(const cadre_chunk *chunk, cadre_impl_batch *batch, uint32_t count)
{
    if (batch->done == 0) {
        batch->run = chunk->impl_runs;
        batch->skipped = chunk->impl_skipped;
    }
    for (uint64_t *next = batch->streams; count != 0;) {
        const uint64_t first = batch->run->first + batch->skipped;
        const uint32_t taken = CDR_MIN(batch->run->count - batch->skipped, count);
        if (chunk->ids) {
            memcpy(next, chunk->ids + first, taken * sizeof *next);
        } else {
            for (uint64_t i = 0; i < taken; i++)
                next[i] = first + i;
        }
        next += taken;
        count -= taken;
        batch->skipped += taken;
        if (batch->skipped == batch->run->count) {
            batch->run++;
            batch->skipped = 0;
        }
    }
}

void cadre_impl_batch_fill(const cadre_chunk *chunk, uint32_t term, cadre_impl_batch *batch)
{
    const uint32_t count = CDR_MIN(chunk->count - batch->done, CADRE_IMPL_BATCH);
    if (!chunk->rows)
        dice_list_runs(chunk, batch, count);
    for (uint32_t i = 0; chunk->rows && i < count; i++) {
        const uint32_t slot = chunk->first + chunk->rows[batch->done + i];
        batch->streams[i] = chunk->ids ? chunk->ids[slot] : slot;
    }
    batch->done += count;
    const dice_term *const dice = chunk->args[term];
    cdr_philox_batch(batch, count, cadre_impl_dice_key(chunk, term), dice->avx2);
}

/* With its first words worked out, as a typed loop's are: a stream may be kept, and so hashed. */
static cadre_random dice_stream(uint64_t key, uint64_t stream)
{
    const cadre_impl_words words = cadre_impl_random_words(key, 0, stream);
    return (cadre_random){key, stream, 0, 4, {words.a, words.b, words.c, words.d}};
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
        return dice_stream(key, 0);
    const cdr_table *const table = &lane->store->tables[archetype];
    if (!cdr_column_has(table->live, slot)) {
        (void)CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_REFERENCE,
            "%s has no entity in slot %lu, so there is no random stream for it", table->model->name,
            (unsigned long)slot);
        return cadre_random_make(0);
    }
    return dice_stream(key, chunk->ids ? chunk->ids[slot] : slot);
}
