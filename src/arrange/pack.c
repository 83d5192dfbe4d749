/* Which entities of a packed table move, and where to.
 *
 * The sizes of the groups give each its range of slots. Those of a group that lie outside its range
 * take, in ascending order, the slots inside that none of the group holds. That is the fewest
 * moves, and follows from the state alone. The bounds of the last time only say where to look: at
 * the blocks stamped since, and at those that a bound has crossed. */
#include "arrange/pack.h"

#include "arrange/groups.h"
#include "arrange/shift.h"
#include "refs/relocate.h"

/* The arrays of a packing with more moves than this are not kept for the next. */
#define PACK_BURST 16384U

typedef struct pack_table {
    cdr_table *table;
    uint64_t since;
    uint32_t replacements;
    /* At `since`, group g filled the slots from bounds[g] up to bounds[g + 1]. */
    uint32_t bounds[CDR_MOST_GROUPS + 1];
} pack_table;

struct cdr_packer {
    cdr_store *store;
    CDR_ARRAY(pack_table) tables;
    /* The rest is for the table in hand. */
    CDR_ARRAY(uint64_t) blocks; /* a bit for each block to look at */
    cdr_slot_array from, to;
    cdr_shifter shifter;
    cdr_relocation relocation;
};

static void pack_forget(pack_table *state)
{
    state->since = 0;
    state->replacements = state->table->replacements;
    for (uint32_t group = 0; group <= CDR_MOST_GROUPS; group++)
        state->bounds[group] = 1;
}

cadre_status cdr_packer_create(cdr_store *store, cdr_refs *refs, cdr_packer **result,
    cadre_error *error)
{
    cdr_packer *const packer = *result = CDR_NEW(&store->allocator, cdr_packer, 1);
    if (!packer)
        return CDR_NO_MEMORY(error, "creating a world");
    packer->store = store;
    packer->relocation.refs = refs;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        pack_table state = {.table = &store->tables[i]};
        pack_forget(&state);
        if (state.table->model->options.packed &&
            !CDR_PUSH(&store->allocator, &packer->tables, state))
            return CDR_NO_MEMORY(error, "creating a world");
    }
    return CADRE_OK;
}

static void pack_release(cdr_packer *packer)
{
    const cadre_allocator *const allocator = &packer->store->allocator;
    CDR_ARRAY_FREE(allocator, &packer->blocks);
    CDR_ARRAY_FREE(allocator, &packer->from);
    CDR_ARRAY_FREE(allocator, &packer->to);
    cdr_shifter_release(&packer->shifter, allocator);
    cdr_relocation_release(&packer->relocation, allocator);
}

void cdr_packer_destroy(cdr_packer *packer)
{
    if (!packer)
        return;
    pack_release(packer);
    CDR_ARRAY_FREE(&packer->store->allocator, &packer->tables);
    CDR_DELETE(&packer->store->allocator, packer, 1);
}

/* Source 0 is the live set, and the others are the names of `group_by`. */
static const cdr_stamps *pack_stamps(const cdr_table *table, uint32_t source)
{
    return source == 0 ? &table->live->presence : &cdr_group_column(table, source - 1)->presence;
}

static bool pack_stands(const pack_table *state)
{
    for (uint32_t source = 0; source <= state->table->model->group_count; source++) {
        if (pack_stamps(state->table, source)->latest > state->since)
            return false;
    }
    return true;
}

/* A restore may have lowered `end`, so this goes by the capacity. */
static uint32_t pack_block_count(const cdr_table *table)
{
    return table->capacity >> CDR_BLOCK_SHIFT;
}

static void pack_mark_stamped(cdr_packer *packer, const pack_table *state)
{
    const uint32_t count = pack_block_count(state->table);
    for (uint32_t source = 0; source <= state->table->model->group_count; source++) {
        const cdr_stamps *const stamps = pack_stamps(state->table, source);
        for (uint32_t group = 0; stamps->latest > state->since && group * CDR_FAN < count;
             group++) {
            uint64_t newer = 0;
            for (uint32_t i = 0; stamps->groups[group] > state->since && i < CDR_FAN; i++)
                newer |= (uint64_t)(stamps->leaves[group * CDR_FAN + i] > state->since) << i;
            packer->blocks.items[group / 2] |= newer << (group % 2 * CDR_FAN);
        }
    }
}

/* How many slots of a block lie from `first` up to `end`. */
static uint32_t pack_overlap(uint32_t block, uint32_t first, uint32_t end)
{
    first = CDR_MAX(first, block << CDR_BLOCK_SHIFT);
    end = CDR_MIN(end, (block + 1) << CDR_BLOCK_SHIFT);
    return first < end ? end - first : 0;
}

/* The size of a group that filled the slots from `first` up to `end`, but for the marked blocks. */
static uint32_t pack_count(const cdr_packer *packer, cdr_group group, uint32_t first, uint32_t end)
{
    uint32_t size = end - first;
    for (uint32_t i = 0; i < packer->blocks.count; i++) {
        for (uint64_t marked = packer->blocks.items[i]; marked != 0; marked &= marked - 1) {
            const uint32_t block = i * 64 + cdr_lowest_bit(marked);
            size -= pack_overlap(block, first, end);
            for (size_t word = 0; word < CDR_BLOCK_WORDS; word++)
                size += cdr_count_bits(cdr_group_members(&group,
                    (size_t)block * CDR_BLOCK_WORDS + word));
        }
    }
    return size;
}

static void pack_find_bounds(const cdr_packer *packer, const pack_table *state, uint32_t *bounds)
{
    const uint32_t groups = cdr_group_count(state->table);
    bounds[0] = 1;
    for (uint32_t i = 0; i + 1 < groups; i++)
        bounds[i + 1] = bounds[i] + pack_count(packer, cdr_group_at(state->table, i),
                                        state->bounds[i], state->bounds[i + 1]);
    bounds[groups] = state->table->live_count + 1;
}

static void pack_mark_crossed(cdr_packer *packer, const pack_table *state, const uint32_t *bounds)
{
    for (uint32_t i = 1; i <= cdr_group_count(state->table); i++) {
        const uint32_t low = CDR_MIN(bounds[i], state->bounds[i]);
        const uint32_t high = CDR_MAX(bounds[i], state->bounds[i]);
        if (low < high)
            cdr_bits_fill(packer->blocks.items, low >> CDR_BLOCK_SHIFT,
                ((high - 1) >> CDR_BLOCK_SHIFT) + 1);
    }
}

/* Adds a group's entities that lie outside its range to `from`, and the slots that it lacks inside
 * to `to`. Both have room for a block. */
static void pack_list_block(cdr_packer *packer, const cdr_group *group, uint32_t first,
    uint32_t end, uint32_t block)
{
    const uint32_t inside = pack_overlap(block, first, end);
    const size_t base = (size_t)block * CDR_BLOCK_WORDS;
    uint64_t wrong[CDR_BLOCK_WORDS];
    for (size_t i = 0; i < CDR_BLOCK_WORDS; i++)
        wrong[i] =
            cdr_group_members(group, base + i) ^ (inside == CDR_BLOCK_SLOTS ? UINT64_MAX : 0);
    if (inside % CDR_BLOCK_SLOTS != 0) {
        const size_t last = CDR_MIN(end / 64, base + CDR_BLOCK_WORDS - 1);
        for (size_t word = CDR_MAX(first / 64, base); word <= last; word++)
            wrong[word - base] ^= cdr_bits_range((uint32_t)word, first, end);
    }
    uint32_t words = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        words |= (uint32_t)(wrong[i] != 0) << i;
    /* One loop over all the bits, so that only its end is mispredicted. */
    while (words != 0) {
        const uint32_t i = cdr_lowest_bit(words);
        const uint32_t slot = cdr_block_slot(block, i, wrong[i]);
        cdr_slot_array *const list = slot - first < end - first ? &packer->to : &packer->from;
        list->items[list->count++] = slot;
        wrong[i] &= wrong[i] - 1;
        words ^= (uint32_t)(wrong[i] == 0) << i;
    }
}

static bool pack_list(cdr_packer *packer, cdr_group group, uint32_t first, uint32_t end)
{
    const cadre_allocator *const allocator = &packer->store->allocator;
    for (uint32_t i = 0; i < packer->blocks.count; i++) {
        for (uint64_t marked = packer->blocks.items[i]; marked != 0; marked &= marked - 1) {
            if (!CDR_RESERVE(allocator, &packer->from, packer->from.count + CDR_BLOCK_SLOTS) ||
                !CDR_RESERVE(allocator, &packer->to, packer->to.count + CDR_BLOCK_SLOTS))
                return false;
            pack_list_block(packer, &group, first, end, i * 64 + cdr_lowest_bit(marked));
        }
    }
    CDR_ASSERT(packer->from.count == packer->to.count);
    return true;
}

static bool pack_plan(cdr_packer *packer, const pack_table *state, uint32_t *bounds)
{
    const cdr_table *const table = state->table;
    const uint32_t words = (uint32_t)cdr_word_count(pack_block_count(table));
    packer->from.count = packer->to.count = packer->blocks.count = 0;
    if (!CDR_EXTEND(&packer->store->allocator, &packer->blocks, words))
        return false;
    pack_mark_stamped(packer, state);
    pack_find_bounds(packer, state, bounds);
    pack_mark_crossed(packer, state, bounds);
    for (uint32_t i = 0; i < cdr_group_count(table); i++) {
        if (!pack_list(packer, cdr_group_at(table, i), bounds[i], bounds[i + 1]))
            return false;
    }
    return true;
}

/* A listener is given every slot, so it alone makes packing cost what the table holds. */
static void pack_tell(const cdr_upkeep *upkeep, const cdr_table *table, cdr_moves moves,
    uint32_t *new_slots)
{
    for (uint32_t slot = 1; slot <= table->live_count; slot++)
        new_slots[slot] = slot;
    for (uint32_t i = 0; i < moves.count; i++)
        new_slots[moves.to[i]] = 0;
    for (uint32_t i = 0; i < moves.count; i++)
        new_slots[moves.from[i]] = moves.to[i];
    cdr_upkeep_tell(upkeep, table->model->index, new_slots, table->end);
}

static cadre_status pack_move(cdr_packer *packer, const cdr_upkeep *upkeep, cdr_table *table,
    cadre_error *error)
{
    const cadre_allocator *const allocator = &packer->store->allocator;
    const cdr_moves moves = {packer->from.items, packer->to.items, packer->from.count};
    CDR_TRY(cdr_shift_prepare(&packer->shifter, table, moves, error));
    CDR_TRY(cdr_relocation_prepare(&packer->relocation, table, moves, error));
    uint32_t *new_slots = NULL;
    if (cdr_upkeep_listens(upkeep, table->model->index)) {
        new_slots = CDR_NEW(allocator, uint32_t, table->end);
        if (!new_slots)
            return CDR_NO_MEMORY(error, "listing moves");
    }
    cdr_relocation_commit(&packer->relocation, table, moves);
    cdr_shift_commit(&packer->shifter, table, moves);
    if (new_slots) {
        pack_tell(upkeep, table, moves, new_slots);
        CDR_DELETE(allocator, new_slots, table->end);
    }
    return CADRE_OK;
}

static cadre_status pack_one(cdr_packer *packer, const cdr_upkeep *upkeep, pack_table *state,
    cadre_error *error)
{
    uint32_t bounds[CDR_MOST_GROUPS + 1] = {0};
    if (!pack_plan(packer, state, bounds))
        return CDR_NO_MEMORY(error, "listing moves");
    if (packer->from.count != 0)
        CDR_TRY(pack_move(packer, upkeep, state->table, error));
    memcpy(state->bounds, bounds, sizeof bounds);
    state->since = cdr_clock_observe(&packer->store->clock);
    return CADRE_OK;
}

cadre_status cdr_packer_run(cdr_packer *packer, const cdr_upkeep *upkeep, cadre_error *error)
{
    cadre_status first = CADRE_OK;
    for (uint32_t i = 0; i < packer->tables.count; i++) {
        pack_table *const state = &packer->tables.items[i];
        if (CDR_UNLIKELY(state->replacements != state->table->replacements)) {
            pack_forget(state);
            pack_release(packer); /* the table may have shrunk */
        }
        if (pack_stands(state))
            continue;
        cadre_error cause;
        if (pack_one(packer, upkeep, state, &cause) != CADRE_OK && first == CADRE_OK)
            first = CDR_FAIL(error, cause.status, "cannot pack %s: %s", state->table->model->name,
                cause.message);
        if (packer->from.count > PACK_BURST)
            pack_release(packer);
    }
    return first;
}
