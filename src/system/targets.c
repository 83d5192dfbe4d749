#include "system/targets.h"

#include "store/references.h"

static const cadre_allocator *targets_allocator(const cdr_targets *targets)
{
    return &targets->table->store->allocator;
}

static uint32_t targets_replacements(const cdr_targets *targets)
{
    const cdr_table *const table = targets->table;
    uint32_t sum = table->replacements;
    for (uint32_t i = 0; targets->holder && i < cdr_link_span(targets->link); i++)
        sum += table->store->tables[targets->link[i].target].replacements;
    return sum;
}

bool cdr_targets_are_void(const cdr_targets *targets)
{
    return targets->capacity != targets->table->capacity ||
           targets->replacements != targets_replacements(targets);
}

void cdr_targets_free(cdr_targets *targets)
{
    const cadre_allocator *const allocator = targets_allocator(targets);
    CDR_DELETE(allocator, targets->slots, targets->capacity);
    CDR_DELETE(allocator, targets->members, targets->capacity);
    CDR_DELETE(allocator, targets->named, cdr_word_count(targets->capacity));
    targets->slots = targets->members = NULL;
    targets->named = NULL;
    targets->capacity = 0;
}

static bool targets_start(cdr_targets *targets)
{
    const cadre_allocator *const allocator = targets_allocator(targets);
    cdr_targets_free(targets);
    targets->capacity = targets->table->capacity;
    targets->replacements = targets_replacements(targets);
    targets->since = 0;
    targets->revision++;
    targets->slots = CDR_NEW(allocator, uint32_t, targets->capacity);
    targets->members = targets->many ? CDR_NEW(allocator, uint32_t, targets->capacity) : NULL;
    targets->named = CDR_NEW(allocator, uint64_t, cdr_word_count(targets->capacity));
    return targets->slots && targets->named && (targets->members || !targets->many);
}

/* What the copy should hold for a slot. */
static cadre_family_ref targets_read(const cdr_targets *targets, uint32_t slot)
{
    const cadre_family_ref null = {0, 0};
    const unsigned char *const value = cdr_column_find(targets->holder->column, slot);
    if (!value)
        return null;
    cadre_family_ref ref = null;
    if (cdr_link_is_direct(targets->link))
        ref.slot = cdr_link_read(targets->link, value);
    else
        ref = cdr_link_read_pair(targets->link, value);
    if (ref.slot == 0 || ref.member >= cdr_link_span(targets->link))
        return null;
    ref.member = targets->places[ref.member];
    return ref.member != CDR_NONE ? ref : null;
}

static bool targets_hold(const cdr_targets *targets, uint32_t slot, cadre_family_ref ref)
{
    return targets->slots[slot] == ref.slot && cdr_targets_member(targets, slot) == ref.member;
}

/* Those of 64 rows that may differ if they are present. A column of bare references is compared in
 * vectors, since a few scattered writes stamp every block. */
static uint64_t targets_suspects(const cdr_targets *targets, uint32_t first)
{
    const cdr_column *const column = targets->holder->column;
    if (column->sparse || first + 64 > column->rows)
        return UINT64_MAX;
    if (column->shape.size == sizeof(uint32_t))
        return cdr_references_differ(cdr_column_at(column, first), targets->slots + first);
    if (column->shape.size != sizeof(cadre_family_ref) || !targets->in_place)
        return UINT64_MAX;
    const cadre_family_ref *const refs = cdr_column_at(column, first);
    uint32_t slots[64], members[64];
    for (uint32_t i = 0; i < 64; i++) {
        slots[i] = refs[i].slot;
        members[i] = refs[i].member;
    }
    return cdr_references_differ(slots, targets->slots + first) |
           cdr_references_differ(members, targets->members + first);
}

/* `changed` has room for a block. Returns how many it lists. */
static uint32_t targets_follow_block(cdr_targets *targets, uint32_t block, uint32_t *changed)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(targets->holder->column, block, scratch);
    const uint64_t *const named = targets->named + (size_t)block * CDR_BLOCK_WORDS;
    uint64_t suspects[CDR_BLOCK_WORDS];
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        suspects[i] = named[i] & ~present[i];
        if (present[i] != 0)
            suspects[i] |= present[i] & targets_suspects(targets, cdr_block_slot(block, i, 1));
    }
    uint32_t slots[CDR_BLOCK_SLOTS + 1];
    const uint32_t suspect_count = cdr_block_list(suspects, block, slots);
    uint32_t count = 0;
    for (uint32_t i = 0; i < suspect_count; i++) {
        const uint32_t slot = slots[i];
        const cadre_family_ref ref = targets_read(targets, slot);
        if (targets_hold(targets, slot, ref))
            continue;
        targets->slots[slot] = ref.slot;
        if (targets->many)
            targets->members[slot] = ref.member;
        (ref.slot != 0 ? cdr_bits_set : cdr_bits_clear)(targets->named, slot);
        changed[count++] = slot;
    }
    return count;
}

/* The first block from `block` on in which a reference may have come, gone or changed, or CDR_NONE.
 * Freeing a slot does not stamp a required column. */
static uint32_t targets_next_block(const cdr_targets *targets, uint32_t block)
{
    const cdr_column *const column = targets->holder->column;
    uint32_t next = cdr_stamps_next(&column->writes, targets->since, block);
    if (column->shape.required) {
        const cdr_stamps *const live = &targets->table->live->presence;
        const uint32_t freed = cdr_stamps_next(live, targets->since, block);
        next = CDR_MIN(next, freed);
    }
    return next < targets->capacity >> CDR_BLOCK_SHIFT ? next : CDR_NONE;
}

static bool targets_follow(cdr_targets *targets, cdr_slot_array *changed)
{
    uint32_t block = targets_next_block(targets, 0);
    if (block == CDR_NONE)
        return true;
    const uint64_t now = cdr_clock_observe(&targets->table->store->clock);
    bool differs = false;
    for (; block != CDR_NONE; block = targets_next_block(targets, block + 1)) {
        uint32_t slots[CDR_BLOCK_SLOTS];
        const uint32_t count = targets_follow_block(targets, block, slots);
        differs |= count != 0;
        if (!changed || count == 0)
            continue;
        if (!CDR_RESERVE(targets_allocator(targets), changed, (uint64_t)changed->count + count))
            return false;
        memcpy(changed->items + changed->count, slots, count * sizeof *slots);
        changed->count += count;
    }
    targets->since = now;
    targets->revision += differs;
    return true;
}

bool cdr_targets_refresh(cdr_targets *targets, cdr_slot_array *changed)
{
    if ((!cdr_targets_are_void(targets) || targets_start(targets)) &&
        (!targets->holder || targets_follow(targets, changed)))
        return true;
    cdr_targets_free(targets);
    return false;
}

bool cdr_targets_are_sound(const cdr_targets *targets)
{
    if (!targets->holder || cdr_targets_are_void(targets))
        return true;
    for (uint32_t block = 0; block < targets->capacity >> CDR_BLOCK_SHIFT; block++) {
        if (targets_next_block(targets, block) == block)
            continue;
        for (uint32_t i = 0; i < CDR_BLOCK_SLOTS; i++) {
            const uint32_t slot = (block << CDR_BLOCK_SHIFT) + i;
            const cadre_family_ref ref = targets_read(targets, slot);
            if (!targets_hold(targets, slot, ref) ||
                cdr_bits_test(targets->named, slot) != (ref.slot != 0))
                return false;
        }
    }
    return true;
}
