#include "state/delta_turnover.h"

#include "base/keyed_sort.h"
#include "base/sorted.h"

static bool turnover_same(cadre_weak a, cadre_weak b)
{
    return a.id == b.id && a.generation == b.generation;
}

static bool turnover_same_epoch(const cdr_identities *a, const cdr_identities *b)
{
    return a->id_base == b->id_base && a->floor == b->floor && a->span == b->span;
}

/* The identity that an entity would be born with in a slot. */
static cadre_weak turnover_natural(const cdr_turnover *turnover, const cdr_slot_edit *edit)
{
    return (cadre_weak){
        turnover->epoch.id_base + edit->slot, turnover->epoch.floor + edit->generation};
}

static bool turnover_keeps(const cdr_turnover *turnover, const cdr_slot_edit *edit)
{
    return edit->identity.id != 0 &&
           !turnover_same(edit->identity, turnover_natural(turnover, edit));
}

/* The live slot that has an identity, or 0. */
static uint32_t turnover_find(const cdr_table *table, cadre_weak identity)
{
    const uint32_t slot = cdr_identity_find(&table->identities, identity);
    return cdr_table_live(table, slot) ? slot : 0;
}

/* Adds a block in which nothing has changed yet, with room for `count` edits; else gives NULL. */
static cdr_turnover_block *turnover_open(cdr_turnover *turnover, const cdr_table *old,
    uint32_t block, uint32_t count)
{
    const cadre_allocator *const allocator = &old->store->allocator;
    if (!CDR_RESERVE(allocator, &turnover->blocks, (uint64_t)turnover->blocks.count + 1) ||
        !CDR_RESERVE(allocator, &turnover->edits, (uint64_t)turnover->edits.count + count))
        return NULL;
    cdr_turnover_block *const opened = &turnover->blocks.items[turnover->blocks.count++];
    *opened = (cdr_turnover_block){.block = block, .first_edit = turnover->edits.count};
    uint64_t scratch[CDR_BLOCK_WORDS];
    memcpy(opened->live, cdr_table_rows(old, old->live, block, scratch), sizeof scratch);
    memcpy(opened->stays, opened->live, sizeof scratch);
    return opened;
}

static void turnover_add(cdr_turnover *turnover, cdr_turnover_block *block, cdr_slot_edit edit)
{
    const uint32_t row = edit.slot % CDR_BLOCK_SLOTS;
    turnover->edits.items[turnover->edits.count++] = edit;
    cdr_bits_set(block->edited, row);
    if (edit.origin == edit.slot)
        return;
    turnover->reuses |= cdr_bits_test(block->live, row) && edit.identity.id != 0;
    turnover->live_count -= cdr_bits_test(block->live, row);
    cdr_bits_clear(block->stays, row);
    cdr_bits_clear(block->live, row);
    if (edit.identity.id == 0)
        return;
    turnover->live_count++;
    block->arrivals = true;
    cdr_bits_set(block->live, row);
    if (edit.origin != 0)
        cdr_bits_set(block->moved, row);
}

/* The slots of a block that differ, or are new to the table. */
static void turnover_compare(const cdr_table *old, const cdr_table *now, uint32_t block,
    const cdr_delta_kernels *kernels, uint64_t *edited)
{
    const cdr_identities *const a = &old->identities, *const b = &now->identities;
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    uint64_t scratch[2][CDR_BLOCK_WORDS];
    const uint64_t *const had = cdr_table_rows(old, old->live, block, scratch[0]);
    const uint64_t *const has = cdr_table_rows(now, now->live, block, scratch[1]);
    const bool renamed = a->id_base != b->id_base || a->floor != b->floor;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        const uint32_t word = first / 64 + i;
        edited[i] = renamed ? had[i] | has[i] : had[i] ^ has[i];
        if (old->end < now->end && word >= old->end / 64 && word <= now->end / 64)
            edited[i] |= cdr_bits_range(word, old->end, now->end);
    }
    if (first < CDR_MAX(a->generation_count, b->generation_count)) {
        uint32_t spare[2][CDR_BLOCK_SLOTS];
        const uint32_t *const before = cdr_block_generations(a, block, spare[0]);
        const uint32_t *const after = cdr_block_generations(b, block, spare[1]);
        for (size_t i = 0; i < CDR_BLOCK_WORDS; i++)
            edited[i] |= cdr_rows_differ(kernels, before + 64 * i, after + 64 * i, sizeof *after,
                kernels->every_byte);
    }
    if (first < CDR_MAX(a->kept_count, b->kept_count)) {
        cadre_weak spare[2][CDR_BLOCK_SLOTS];
        const cadre_weak *const before = cdr_block_kept(a, block, spare[0]);
        const cadre_weak *const after = cdr_block_kept(b, block, spare[1]);
        for (size_t i = 0; i < CDR_BLOCK_WORDS; i++)
            edited[i] |= has[i] & cdr_rows_differ(kernels, before + 64 * i, after + 64 * i,
                                      sizeof *after, kernels->every_byte);
    }
}

typedef struct turnover_writing {
    cdr_turnover *turnover;
    const cdr_table *old, *now;
    cdr_sink *list;
    uint32_t next_block, last_origin;
} turnover_writing;

static void turnover_write_slot(turnover_writing *writing, cdr_turnover_block *block, uint32_t slot,
    uint32_t match)
{
    const cdr_identities *const identities = &writing->now->identities;
    cdr_slot_edit edit = {.slot = slot, .generation = cdr_identity_age(identities, slot)};
    cdr_slot_fate fate = CDR_SLOT_FREE;
    if (cdr_table_live(writing->now, slot)) {
        edit.identity = cdr_identity_of(identities, slot);
        edit.origin = match != 0 ? match : turnover_find(writing->old, edit.identity);
        fate = edit.origin == slot                      ? CDR_SLOT_STAYS
               : edit.origin != 0                       ? CDR_SLOT_MOVED
               : cdr_identity_is_kept(identities, slot) ? CDR_SLOT_NAMED
                                                        : CDR_SLOT_BORN;
    }
    turnover_add(writing->turnover, block, edit);
    cdr_sink_varint(writing->list, (uint64_t)edit.generation << CDR_SLOT_FATE_BITS | fate);
    if (fate == CDR_SLOT_MOVED) {
        const uint32_t step = edit.origin - writing->last_origin;
        cdr_sink_varint(writing->list, step << 1 ^ (0U - (step >> 31)));
        writing->last_origin = edit.origin;
    } else if (fate == CDR_SLOT_NAMED) {
        cdr_sink_varint(writing->list, edit.identity.id);
        cdr_sink_varint(writing->list, edit.identity.generation);
    }
}

/* Gives each slot the old one that keeps the same identity, or 0. Each step along a chain goes
 * anywhere, so all of a block take theirs together, and without a branch. */
static void turnover_match_kept(const turnover_writing *writing, const uint32_t *slots,
    uint32_t count, uint32_t *matches)
{
    const cdr_identities *const old = &writing->old->identities;
    const cdr_identities *const now = &writing->now->identities;
    uint32_t searching[CDR_BLOCK_SLOTS], left = 0;
    memset(matches, 0, count * sizeof *matches);
    for (uint32_t i = 0; old->kept_count != 0 && i < count; i++) {
        if (cdr_identity_is_kept(now, slots[i])) {
            matches[i] = *cdr_identity_chain(old, now->kept[slots[i]]);
            searching[left++] = i;
        }
    }
    while (left != 0) {
        const uint32_t round = left;
        left = 0;
        for (uint32_t j = 0; j < round; j++) {
            const uint32_t i = searching[j], at = matches[i];
            const cadre_weak wanted = now->kept[slots[i]], met = old->kept[at];
            const uint32_t goes_on =
                (uint32_t)(at != 0) &
                (((wanted.id ^ met.id) | (wanted.generation ^ met.generation)) != 0);
            matches[i] ^= (at ^ old->lookup[at]) & (0U - goes_on);
            searching[left] = i;
            left += goes_on;
        }
    }
}

static bool turnover_write_block(turnover_writing *writing, uint32_t block, const uint64_t *edited)
{
    uint32_t slots[CDR_BLOCK_SLOTS + 1];
    const uint32_t count = cdr_block_list(edited, block, slots);
    cdr_turnover_block *const opened = turnover_open(writing->turnover, writing->old, block, count);
    if (!opened)
        return false;
    cdr_delta_put_block(writing->list, &writing->next_block, block, edited, NULL);
    uint32_t matches[CDR_BLOCK_SLOTS];
    turnover_match_kept(writing, slots, count, matches);
    for (uint32_t i = 0; i < count; i++)
        turnover_write_slot(writing, opened, slots[i], matches[i]);
    return true;
}

bool cdr_turnover_write(cdr_turnover *turnover, const cdr_table *old, const cdr_table *now,
    const cdr_stamps *stamps, uint64_t since, const cdr_delta_kernels *kernels, cdr_sink *list)
{
    const cdr_identities *const epoch = &now->identities;
    turnover->changed = old->end != now->end || old->identities.top != epoch->top ||
                        !turnover_same_epoch(&old->identities, epoch);
    if (!turnover->changed && stamps && stamps->latest <= since)
        return true;
    const uint32_t numbers[] = {now->end, epoch->id_base, epoch->floor, epoch->top, epoch->span};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        cdr_sink_varint(list, numbers[i]);

    turnover_writing writing = {turnover, old, now, list, 0, 0};
    const uint32_t blocks = CDR_MAX(cdr_table_blocks(old), cdr_table_blocks(now));
    const uint32_t first_new = old->end < now->end ? old->end >> CDR_BLOCK_SHIFT : CDR_NONE;
    for (uint32_t block = 0;; block++) {
        if (stamps && block < first_new) {
            const uint32_t stamped = cdr_stamps_next(stamps, since, block);
            block = CDR_MIN(stamped, first_new);
        }
        if (block >= blocks)
            break;
        uint64_t edited[CDR_BLOCK_WORDS];
        turnover_compare(old, now, block, kernels, edited);
        if (block == 0)
            cdr_bits_clear(edited, 0);
        if (cdr_block_any(edited) && !turnover_write_block(&writing, block, edited))
            return false;
    }
    turnover->changed |= turnover->edits.count != 0;
    if (!turnover->changed)
        cdr_sink_clear(list);
    return true;
}

cdr_slot_edit *cdr_turnover_edit_in(const cdr_turnover *turnover, const cdr_turnover_block *block,
    uint32_t slot)
{
    const uint32_t row = slot % CDR_BLOCK_SLOTS;
    if (!cdr_bits_test(block->edited, row))
        return NULL;
    uint32_t rank = cdr_count_bits(block->edited[row / 64] & (cdr_bit(row) - 1));
    for (uint32_t i = 0; i < row / 64; i++)
        rank += block->edited[i] == UINT64_MAX ? 64 : cdr_count_bits(block->edited[i]);
    return &turnover->edits.items[block->first_edit + rank];
}

static uint64_t turnover_block_at(const void *blocks, uint32_t index)
{
    return ((const cdr_turnover_block *)blocks)[index].block;
}

cdr_slot_edit *cdr_turnover_edit(const cdr_turnover *turnover, uint32_t slot)
{
    /* After a sort, every slot has one. */
    if (slot - 1 < turnover->edits.count && turnover->edits.items[slot - 1].slot == slot)
        return &turnover->edits.items[slot - 1];
    const cdr_turnover_block *const blocks = turnover->blocks.items;
    const uint32_t block = slot >> CDR_BLOCK_SHIFT;
    const uint32_t at = cdr_search(blocks, turnover->blocks.count, block, turnover_block_at);
    if (at == turnover->blocks.count || blocks[at].block != block)
        return NULL;
    return cdr_turnover_edit_in(turnover, &blocks[at], slot);
}

void cdr_turnover_carry(const cdr_turnover *turnover, const cdr_turnover_block *block,
    const cdr_column *old, const uint64_t *had, uint64_t *carried,
    uint32_t origins[CDR_BLOCK_SLOTS])
{
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        carried[i] =
            (had[i] & block->stays[i]) | (old && old->shape.required ? block->moved[i] : 0);
    if (!old || !cdr_block_any(block->moved))
        return;
    const cdr_slot_edit *edit = &turnover->edits.items[block->first_edit];
    for (uint32_t count = cdr_block_count(block->edited); count != 0; count--, edit++) {
        const uint32_t row = edit->slot % CDR_BLOCK_SLOTS;
        origins[row] = edit->origin;
        if (!old->shape.required)
            carried[row / 64] |= (uint64_t)cdr_column_has(old, edit->origin) << row % 64;
    }
}

typedef struct turnover_reading {
    cdr_turnover *turnover;
    const cdr_table *table;
    cdr_input list;
    uint32_t last_origin;
    bool younger; /* a generation fell, which may make another slot's identity impossible */
    cdr_keyed_array named; /* the identities that were spelt out */
} turnover_reading;

/* False without memory. */
static bool turnover_read_slot(turnover_reading *reading, cdr_turnover_block *block, uint32_t slot)
{
    const cdr_table *const table = reading->table;
    cdr_turnover *const turnover = reading->turnover;
    cdr_input *const list = &reading->list;
    const uint64_t head = cdr_input_varint(list, UINT64_MAX);
    const uint64_t fate = head % (1U << CDR_SLOT_FATE_BITS), age = head >> CDR_SLOT_FATE_BITS;
    cdr_slot_edit edit = {.slot = slot, .generation = (uint32_t)age};
    if (fate == CDR_SLOT_STAYS) {
        edit.origin = edit.destination = slot;
    } else if (fate == CDR_SLOT_MOVED) {
        const uint32_t step = (uint32_t)cdr_input_varint(list, UINT32_MAX);
        edit.origin = reading->last_origin += step >> 1 ^ (0U - (step & 1));
        list->failed |= edit.origin == slot;
    } else if (fate == CDR_SLOT_BORN) {
        edit.identity = turnover_natural(turnover, &edit);
    } else if (fate == CDR_SLOT_NAMED) {
        edit.identity.id = (uint32_t)cdr_input_varint(list, UINT32_MAX);
        edit.identity.generation = (uint32_t)cdr_input_varint(list, UINT32_MAX);
        list->failed |= turnover_find(table, edit.identity) != 0;
        const cdr_keyed key = {(uint64_t)edit.identity.id << 32 | edit.identity.generation, 0, 0};
        if (!CDR_PUSH(&table->store->allocator, &reading->named, key))
            return false;
    }
    if (edit.origin != 0 && cdr_table_live(table, edit.origin))
        edit.identity = cdr_identity_of(&table->identities, edit.origin);
    list->failed |= slot == 0 || age > turnover->epoch.top ||
                    (fate != CDR_SLOT_FREE && edit.identity.id == 0) ||
                    (slot >= turnover->end && (slot >= table->end || head != CDR_SLOT_FREE));
    reading->younger |= age < cdr_identity_age(&table->identities, slot);
    turnover_add(turnover, block, edit);
    return true;
}

static bool turnover_read_blocks(turnover_reading *reading, cadre_unstable_section *section)
{
    for (section->list = reading->list.at;
         !reading->list.failed && cadre_unstable_next_block(section);
         section->list = reading->list.at) {
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        const uint32_t count = cdr_block_list(section->written, section->block, slots);
        cdr_turnover_block *const block =
            turnover_open(reading->turnover, reading->table, section->block, count);
        if (!block)
            return false;
        reading->list.at = section->list;
        reading->list.failed = count == 0 || cdr_block_any(section->removed);
        for (uint32_t i = 0; i < count && !reading->list.failed; i++) {
            if (!turnover_read_slot(reading, block, slots[i]))
                return false;
        }
    }
    reading->list.failed |= section->damaged;
    return CDR_RESERVE(&reading->table->store->allocator, &reading->named,
        2 * (uint64_t)reading->named.count);
}

static bool turnover_is_past(const cdr_turnover *turnover, const cdr_table *table, cadre_weak weak)
{
    const uint32_t slot = weak.id - turnover->epoch.id_base;
    const cdr_slot_edit *const edit =
        weak.generation >= turnover->epoch.floor ? cdr_turnover_edit(turnover, slot) : NULL;
    return cdr_identity_is_past(&turnover->epoch, weak,
        edit ? edit->generation : cdr_identity_age(&table->identities, slot));
}

/* Whether the slots without an edit are still possible. Only going back in time needs this pass. */
static bool turnover_rest_is_sound(const cdr_turnover *turnover, const cdr_table *table)
{
    const cdr_identities *const identities = &table->identities;
    for (uint32_t slot = 0, next = 0; slot < table->end; slot++) {
        if (next < turnover->edits.count && turnover->edits.items[next].slot == slot) {
            next++;
            continue;
        }
        const uint32_t age = cdr_identity_age(identities, slot);
        if (age > turnover->epoch.top ||
            (slot >= turnover->end && (age != 0 || cdr_table_live(table, slot))) ||
            (cdr_identity_is_kept(identities, slot) &&
                !turnover_is_past(turnover, table, identities->kept[slot])))
            return false;
    }
    return true;
}

/* No two entities may get one identity, and none a later entity's. It fills in the destinations. */
static bool turnover_is_sound(const turnover_reading *reading)
{
    const cdr_turnover *const turnover = reading->turnover;
    const cdr_table *const table = reading->table;
    for (uint32_t i = 0; i < turnover->edits.count; i++) {
        const cdr_slot_edit *const edit = &turnover->edits.items[i];
        if (turnover_keeps(turnover, edit) && !turnover_is_past(turnover, table, edit->identity))
            return false;
        if (edit->origin == 0 || edit->origin == edit->slot)
            continue;
        cdr_slot_edit *const left = cdr_turnover_edit(turnover, edit->origin);
        if (!left || left->destination != 0)
            return false;
        left->destination = edit->slot;
    }
    cdr_keyed *const named = reading->named.items;
    if (reading->named.count != 0)
        cdr_sort_keyed(named, named + reading->named.count, reading->named.count);
    for (uint32_t i = 1; i < reading->named.count; i++) {
        if (named[i].key == named[i - 1].key)
            return false;
    }
    /* Each new slot has an edit, so a few bytes cannot ask for a huge table. */
    if (turnover->end > table->end && turnover->end - table->end > turnover->edits.count)
        return false;
    return (!reading->younger && turnover->end >= table->end &&
               turnover->epoch.top >= table->identities.top &&
               turnover_same_epoch(&turnover->epoch, &table->identities)) ||
           turnover_rest_is_sound(turnover, table);
}

cadre_status cdr_turnover_read(cdr_turnover *turnover, const cdr_table *table,
    cadre_unstable_section *section, cadre_error *error)
{
    turnover_reading reading = {
        .turnover = turnover, .table = table, .list = {section->list, section->list_end, false}};
    cdr_input *const list = &reading.list;
    cdr_identities *const epoch = &turnover->epoch;
    turnover->changed = true;
    turnover->live_count = table->live_count;
    turnover->end = (uint32_t)cdr_input_varint(list, CADRE_MAX_SLOTS + 1);
    epoch->id_base = (uint32_t)cdr_input_varint(list, CADRE_MAX_SLOTS - 1);
    epoch->floor = (uint32_t)cdr_input_varint(list, UINT32_MAX);
    epoch->top = (uint32_t)cdr_input_varint(list, UINT32_MAX - epoch->floor);
    epoch->span = (uint32_t)cdr_input_varint(list, CADRE_MAX_SLOTS + 1);
    list->failed |= turnover->end == 0 || section->size != 0 || section->key != 0;

    const bool enough = turnover_read_blocks(&reading, section);
    const bool sound = enough && !list->failed && turnover_is_sound(&reading);
    CDR_ARRAY_FREE(&table->store->allocator, &reading.named);
    if (!enough)
        return CDR_NO_MEMORY(error, "reading a delta");
    if (!sound)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the delta gives %s slots or weak identities that are impossible", table->model->name);
    if (turnover->end - 1 > table->model->options.max_slots)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "archetype %s is limited to %u slots",
            table->model->name, table->model->options.max_slots);
    return CADRE_OK;
}

cadre_status cdr_turnover_prepare(const cdr_turnover *turnover, cdr_table *table,
    cadre_error *error)
{
    CDR_TRY(cdr_table_grow(table, turnover->end, error));
    const cadre_allocator *const allocator = &table->store->allocator;
    cdr_identities *const identities = &table->identities;
    uint32_t aged = 0, kept = 0;
    for (uint32_t i = 0; i < turnover->edits.count; i++) {
        const cdr_slot_edit *const edit = &turnover->edits.items[i];
        aged = edit->generation != 0 ? edit->slot + 1 : aged;
        kept = turnover_keeps(turnover, edit) ? edit->slot + 1 : kept;
    }
    if (aged > identities->generation_count &&
        !cdr_identities_cover(identities, allocator, table->rows))
        return CDR_NO_MEMORY(error, "keeping weak references");
    if (kept <= identities->kept_count)
        return CADRE_OK;
    /* With some to spare, since each growth builds the lookup again. */
    if (!cdr_identities_cover_kept(identities, allocator, CDR_MIN(kept + kept / 4, table->rows)))
        return CDR_NO_MEMORY(error, "keeping weak references");
    table->epochs++;
    return CADRE_OK;
}

static void turnover_commit_identities(const cdr_turnover *turnover, cdr_table *table)
{
    cdr_identities *const identities = &table->identities;
    const cdr_slot_edit *const edits = turnover->edits.items;
    for (uint32_t i = 0; i < turnover->edits.count; i++) {
        if (cdr_identity_is_kept(identities, edits[i].slot))
            cdr_identity_drop(identities, edits[i].slot);
        if (edits[i].slot < identities->generation_count)
            identities->generations[edits[i].slot] = edits[i].generation;
    }
    for (uint32_t i = 0; i < turnover->edits.count; i++) {
        if (turnover_keeps(turnover, &edits[i]))
            cdr_identity_keep(identities, edits[i].slot, edits[i].identity);
    }
    table->epochs += !turnover_same_epoch(identities, &turnover->epoch);
    identities->id_base = turnover->epoch.id_base;
    identities->floor = turnover->epoch.floor;
    identities->top = turnover->epoch.top;
    identities->span = turnover->epoch.span;
}

void cdr_turnover_commit(const cdr_turnover *turnover, cdr_table *table)
{
    if (!turnover->changed)
        return;
    turnover_commit_identities(turnover, table);
    for (uint32_t i = 0; i < turnover->blocks.count; i++) {
        const cdr_turnover_block *const block = &turnover->blocks.items[i];
        const uint32_t first = block->block * CDR_BLOCK_WORDS;
        memcpy(table->live->head.present + first, block->live, sizeof block->live);
        cdr_column_stamp_presence(table->live, block->block << CDR_BLOCK_SHIFT);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            if (block->edited[word] & ~block->live[word])
                cdr_bits_set(table->holes, first + word);
        }
    }
    if (turnover->end > table->end)
        cdr_bits_fill(table->holes, table->end / 64, (uint32_t)cdr_word_count(turnover->end));
    table->end = turnover->end;
    table->live_count = turnover->live_count;
    table->first_hole = table->quarantine.first_ripe = table->tail.highest = 0;
}

void cdr_turnover_free(cdr_turnover *turnover, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &turnover->blocks);
    CDR_ARRAY_FREE(allocator, &turnover->edits);
}
