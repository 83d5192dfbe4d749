#include "system/shuffled.h"

/* Whether each slot that has stayed in use has the id that it had when the roll was right. */
static bool shuffled_ids_stand(const cdr_shuffled *shuffled, const cdr_shuffled_member *member)
{
    const cdr_table *const table = member->chunks->table;
    return table->replacements == member->replacements &&
           table->live->presence.latest <= shuffled->since &&
           (!table->ids || table->ids->writes.latest <= shuffled->since);
}

/* Enrols the member's matches, and marks those that were not enrolled as `fresh`. Returns whether
 * the roll is right for this member as it is. */
static bool shuffled_mark(const cdr_shuffled *shuffled, cdr_shuffled_member *member)
{
    const cdr_matches *const matches = &member->chunks->matches;
    const cdr_table *const table = member->chunks->table;
    uint64_t *const enrolled = member->enrolled.items, *const fresh = member->fresh.items;
    const uint32_t words = (uint32_t)cdr_word_count(table->end);
    memset(fresh, 0, words * sizeof *fresh);
    for (uint32_t i = 0; matches->runs && i < matches->run_count; i++)
        cdr_bits_fill(fresh, matches->runs[i].first,
            matches->runs[i].first + matches->runs[i].count);
    for (uint32_t i = 0; !matches->runs && i < matches->count; i++)
        cdr_bits_set(fresh, matches->slots[i]);
    bool stands = member->enrolled.count == words && shuffled_ids_stand(shuffled, member);
    for (uint32_t i = 0, known = member->enrolled.count; i < words; i++) {
        const uint64_t before = i < known ? enrolled[i] : 0;
        stands &= before == fresh[i];
        enrolled[i] = fresh[i];
        fresh[i] &= ~before;
    }
    member->enrolled.count = words;
    member->replacements = table->replacements;
    member->end = table->end;
    member->ids = cdr_table_ids(table);
    return stands;
}

/* Keeps those who still match in the same slot. A slot that has another entity now is fresh too. */
CDR_INLINE uint32_t shuffled_strike_off(const cdr_shuffled *shuffled, bool several)
{
    const cdr_shuffled_member only = shuffled->members[0]; /* a copy, to be held in registers */
    cdr_keyed *const roll = shuffled->roll.items;
    uint32_t kept = 0;
    for (uint32_t done = 0, count = shuffled->roll.count, batch; done < count; done += batch) {
        /* Who has gone cannot be predicted, so it is gathered in words and not branched on. */
        const cdr_keyed *const entries = roll + done;
        uint64_t enrolled = 0, same = 0;
        batch = CDR_MIN(count - done, 64);
        for (uint32_t i = batch; i-- > 0;) {
            const cdr_keyed *const entry = &entries[i];
            const cdr_shuffled_member *const member =
                several ? &shuffled->members[entry->group] : &only;
            enrolled *= 2;
            same *= 2;
            if (entry->index >= member->end)
                continue;
            enrolled += cdr_bits_test(member->enrolled.items, entry->index);
            same += !member->ids || member->ids[entry->index] == entry->key;
        }
        for (uint64_t bits = enrolled & ~same; bits != 0; bits &= bits - 1) {
            const cdr_keyed *const entry = &entries[cdr_lowest_bit(bits)];
            cdr_bits_set(shuffled->members[entry->group].fresh.items, entry->index);
        }
        for (uint64_t bits = enrolled & same; bits != 0; bits &= bits - 1)
            roll[kept++] = entries[cdr_lowest_bit(bits)];
    }
    return kept;
}

static void shuffled_list_newcomers(const cdr_shuffled *shuffled)
{
    cdr_keyed *next = shuffled->newcomers.items;
    for (uint32_t place = 0; place < shuffled->member_count; place++) {
        const cdr_shuffled_member *const member = &shuffled->members[place];
        for (uint32_t word = 0; word < member->enrolled.count; word++) {
            for (uint64_t bits = member->fresh.items[word]; bits != 0; bits &= bits - 1) {
                const uint32_t slot = word * 64 + cdr_lowest_bit(bits);
                *next++ = (cdr_keyed){member->ids ? member->ids[slot] : 0, place, slot};
            }
        }
    }
}

/* Equal ids go by member and slot, and never by who was on the roll first: that is no state. */
static bool shuffled_precedes(const cdr_keyed *a, const cdr_keyed *b)
{
    if (CDR_LIKELY(a->key != b->key))
        return a->key < b->key;
    return a->group != b->group ? a->group < b->group : a->index < b->index;
}

static void shuffled_call_roll(cdr_shuffled *shuffled, uint32_t count)
{
    bool stands = true;
    for (uint32_t i = 0; i < shuffled->member_count; i++)
        stands &= shuffled_mark(shuffled, &shuffled->members[i]);
    shuffled->since = cdr_clock_observe(&shuffled->store->clock);
    if (stands)
        return;
    cdr_keyed *const roll = shuffled->roll.items, *const newcomers = shuffled->newcomers.items;
    uint32_t kept = shuffled->member_count > 1 ? shuffled_strike_off(shuffled, true)
                                               : shuffled_strike_off(shuffled, false);
    uint32_t left = count - kept;
    shuffled_list_newcomers(shuffled);
    cdr_sort_keyed(newcomers, roll + kept, left);
    /* Where many have come, a branch on whose turn it is would mispredict at each. */
    const bool many = left > kept / 8;
    for (uint32_t to = count; many && left != 0 && kept != 0;) {
        const cdr_keyed *const newcomer = &newcomers[left - 1], *const old = &roll[kept - 1];
        const uint32_t stayer = shuffled_precedes(newcomer, old);
        const cdr_keyed *const last[] = {newcomer, old};
        roll[--to] = *last[stayer];
        kept -= stayer;
        left -= 1 - stayer;
    }
    for (; left != 0; left--) {
        const cdr_keyed newcomer = newcomers[left - 1];
        for (; kept != 0 && shuffled_precedes(&newcomer, &roll[kept - 1]); kept--)
            roll[kept - 1 + left] = roll[kept - 1];
        roll[kept + left - 1] = newcomer;
    }
    shuffled->roll.count = count;
}

static void shuffled_list_by_id(const cdr_shuffled *shuffled, uint32_t count)
{
    const cdr_keyed *const roll = shuffled->roll.items;
    uint32_t *const slots = shuffled->slots.items, *const places = shuffled->places.items;
    for (uint32_t i = 0; i < count; i++)
        slots[i] = roll[i].index;
    for (uint32_t i = 0; places && i < count; i++)
        places[i] = roll[i].group;
}

static void shuffled_list_by_slot(const cdr_shuffled *shuffled)
{
    uint32_t *slots = shuffled->slots.items, *places = shuffled->places.items;
    for (uint32_t place = 0; place < shuffled->member_count; place++) {
        const cdr_matches matches = shuffled->members[place].chunks->matches;
        for (uint32_t i = 0; matches.runs && i < matches.run_count; i++) {
            const cdr_run run = matches.runs[i];
            for (uint32_t j = 0; j < run.count; j++)
                *slots++ = run.first + j;
        }
        for (uint32_t i = 0; !matches.runs && i < matches.count; i++)
            *slots++ = matches.slots[i];
        for (uint32_t i = 0; places && i < matches.count; i++)
            *places++ = place;
    }
}

/* Where a product's low half is so small that keeping it could favour some results. */
CDR_COLD static uint64_t shuffled_redraw(uint64_t product, uint32_t bound, uint64_t key)
{
    for (key = cdr_derive(~key, bound); (uint32_t)product < (0U - bound) % bound;
         key = cdr_derive(key, 0))
        product = (key >> 32) * bound;
    return product;
}

CDR_INLINE void shuffled_swap(uint32_t *items, uint32_t a, uint32_t b)
{
    const uint32_t item = items[a];
    items[a] = items[b];
    items[b] = item;
}

/* Swaps item `at` with any up to it, as 32 random bits choose. */
CDR_INLINE void shuffled_draw(uint32_t *slots, uint32_t *places, uint32_t at, uint32_t bits,
    uint64_t key)
{
    uint64_t product = (uint64_t)bits * (at + 1);
    if (CDR_UNLIKELY((uint32_t)product <= at))
        product = shuffled_redraw(product, at + 1, key);
    shuffled_swap(slots, at, (uint32_t)(product >> 32));
    if (places)
        shuffled_swap(places, at, (uint32_t)(product >> 32));
}

CDR_INLINE void shuffled_mix(uint32_t *slots, uint32_t *places, uint32_t count, uint64_t key)
{
    uint32_t at = 1;
    for (uint64_t number = 0; at + 1 < count; at += 2, number++) {
        const uint64_t bits = cdr_derive(key, number);
        shuffled_draw(slots, places, at, (uint32_t)bits, key);
        shuffled_draw(slots, places, at + 1, (uint32_t)(bits >> 32), key);
    }
    if (at < count)
        shuffled_draw(slots, places, at, (uint32_t)cdr_derive(key, at / 2), key);
}

static bool shuffled_reserve(cdr_shuffled *shuffled, uint32_t count)
{
    const cadre_allocator *const allocator = &shuffled->store->allocator;
    if (!CDR_RESERVE(allocator, &shuffled->slots, count) ||
        (shuffled->member_count > 1 && !CDR_RESERVE(allocator, &shuffled->places, count)))
        return false;
    if (!shuffled->by_id)
        return true;
    for (uint32_t i = 0; i < shuffled->member_count; i++) {
        cdr_shuffled_member *const member = &shuffled->members[i];
        const size_t words = cdr_word_count(member->chunks->table->end);
        if (!CDR_RESERVE(allocator, &member->enrolled, words) ||
            !CDR_RESERVE(allocator, &member->fresh, words))
            return false;
    }
    return CDR_RESERVE(allocator, &shuffled->roll, count) &&
           CDR_RESERVE(allocator, &shuffled->newcomers, count);
}

cadre_status cdr_shuffled_update(cdr_shuffled *shuffled, uint32_t count, cadre_error *error)
{
    if (!shuffled_reserve(shuffled, count))
        return CDR_NO_MEMORY(error, "shuffling entities");
    if (shuffled->by_id) {
        shuffled_call_roll(shuffled, count);
        shuffled_list_by_id(shuffled, count);
    } else {
        shuffled_list_by_slot(shuffled);
    }
    const uint64_t key = cdr_timing_key(shuffled->timing, CDR_KEY_OF_SHUFFLE);
    if (shuffled->places.items)
        shuffled_mix(shuffled->slots.items, shuffled->places.items, count, key);
    else
        shuffled_mix(shuffled->slots.items, NULL, count, key);
    shuffled->slots.count = count;
    cdr_slack_note(&shuffled->slack, count * sizeof(uint32_t));
    return CADRE_OK;
}

bool cdr_shuffled_is_sound(const cdr_shuffled *shuffled)
{
    for (uint32_t i = 0; i < shuffled->roll.count; i++) {
        const cdr_keyed *const entry = &shuffled->roll.items[i];
        const cdr_shuffled_member *const member = &shuffled->members[entry->group];
        const cdr_table *const table = member->chunks->table;
        if (i != 0 && !shuffled_precedes(entry - 1, entry))
            return false;
        if (table->ids && shuffled_ids_stand(shuffled, member) &&
            (!cdr_table_live(table, entry->index) ||
                cdr_table_ids(table)[entry->index] != entry->key))
            return false;
    }
    return true;
}

void cdr_shuffled_relax(cdr_shuffled *shuffled)
{
    if (cdr_slack_is_due(&shuffled->slack, shuffled->slots.capacity * sizeof(uint32_t)))
        cdr_shuffled_free(shuffled);
}

void cdr_shuffled_free(cdr_shuffled *shuffled)
{
    const cadre_allocator *const allocator = &shuffled->store->allocator;
    for (uint32_t i = 0; i < shuffled->member_count; i++) {
        CDR_ARRAY_FREE(allocator, &shuffled->members[i].enrolled);
        CDR_ARRAY_FREE(allocator, &shuffled->members[i].fresh);
    }
    CDR_ARRAY_FREE(allocator, &shuffled->roll);
    CDR_ARRAY_FREE(allocator, &shuffled->newcomers);
    CDR_ARRAY_FREE(allocator, &shuffled->slots);
    CDR_ARRAY_FREE(allocator, &shuffled->places);
}
