/* Tables: their columns (table.c) and their slots (slots.c). */
#ifndef CDR_TABLE_H
#define CDR_TABLE_H

#include "store/store.h"

/* In use, perhaps deleting. Any slot may be asked about, here and below. */
static inline bool cdr_table_live(const cdr_table *table, uint32_t slot)
{
    return slot < table->capacity && cdr_bits_test(table->live->head.present, slot);
}

/* In use and not deleting. */
static inline bool cdr_table_alive(const cdr_table *table, uint32_t slot)
{
    return cdr_table_live(table, slot) && !cdr_bits_test(table->deleting->head.present, slot);
}

/* How many blocks can hold a live slot. */
static inline uint32_t cdr_table_blocks(const cdr_table *table)
{
    return (table->end + CDR_BLOCK_SLOTS - 1) >> CDR_BLOCK_SHIFT;
}

/* The slots of a block that are deleting. */
static inline const uint64_t *cdr_table_deleting_words(const cdr_table *table, uint32_t block)
{
    return table->deleting->head.present + (size_t)block * CDR_BLOCK_WORDS;
}

/* The slots of a block that are alive. */
static inline void cdr_table_alive_words(const cdr_table *table, uint32_t block,
    uint64_t words[CDR_BLOCK_WORDS])
{
    const size_t first = (size_t)block * CDR_BLOCK_WORDS;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        words[i] = table->live->head.present[first + i] & ~table->deleting->head.present[first + i];
}

/* Writes the CADRE_ERROR_REFERENCE for a slot that is not live. `action` is a verb, as "delete". */
CDR_COLD void cdr_table_refuse(const cdr_table *table, uint32_t slot, const char *action,
    cadre_error *error);

/* Tags a live slot as deleting. Returns false if it was already. */
static inline bool cdr_table_delete(cdr_table *table, uint32_t slot)
{
    if (cdr_bits_test(table->deleting->head.present, slot))
        return false;
    cdr_bits_set(table->deleting->head.present, slot);
    cdr_column_stamp_presence(table->deleting, slot);
    table->deleting_count++;
    return true;
}

void cdr_table_delete_all(cdr_table *table);

/* Null unless the slot is alive. */
cadre_weak cdr_table_weak(const cdr_table *table, uint32_t slot);

/* 0 unless the entity is alive. */
uint32_t cdr_table_upgrade(const cdr_table *table, cadre_weak weak);

/* Fills a zeroed table of the store, and frees it without dropping its values. */
cadre_status cdr_table_init(cdr_table *table, cdr_store *store, uint32_t index, cadre_error *error);
void cdr_table_destroy(cdr_table *table);

/* Points one column's head at the table's present arrays. */
void cdr_table_adopt(const cdr_table *table, cdr_column *column);

/* The first slot at or after `from` that creation would take. It may lie past `rows`.
 * Call cdr_table_make_room first. */
uint32_t cdr_table_next_free(cdr_table *table, uint32_t from);

/* The slot that one new entity would take. It may lie past `rows`, or past the limit. */
static inline uint32_t cdr_table_first_free(cdr_table *table)
{
    if (table->live_count + 1 == table->end)
        return table->end;
    if (CDR_UNLIKELY(table->quarantine.rounds != 0))
        return (uint32_t)cdr_quarantine_plan(table, 1);
    if (CDR_UNLIKELY(table->model->options.append_only))
        return table->end;
    for (;;) { /* there is a hole, so this ends */
        uint64_t *const holes = &table->holes[table->first_hole];
        if (CDR_UNLIKELY(*holes == 0)) {
            table->first_hole++;
            continue;
        }
        const uint32_t word = table->first_hole * 64 + cdr_lowest_bit(*holes);
        const uint64_t vacant = ~(table->live->head.present[word] | (word == 0));
        if (CDR_LIKELY(vacant != 0))
            return word * 64 + cdr_lowest_bit(vacant);
        *holes &= *holes - 1;
    }
}

/* Makes `rows` at least `slots`, slot 0 included. On failure the contents stand. */
cadre_status cdr_table_grow(cdr_table *table, uint64_t slots, cadre_error *error);

/* Makes sure that `count` more entities fit. */
cadre_status cdr_table_make_room(cdr_table *table, uint32_t count, cadre_error *error);

/* Stamps the blocks of new entities, in the live set and in each required column. */
void cdr_table_stamp_births(cdr_table *table, uint32_t first, uint32_t end);

/* For entities that took the next `count` free slots, up to `last`. Those are the lowest, so if the
 * last is as high as there are entities, no gap is left and inlined code may go on from there. A
 * quarantine passes slots over, and so allows that only at the end. */
static inline void cdr_table_count_births(cdr_table *table, uint32_t count, uint32_t last)
{
    table->live_count += count;
    table->end = CDR_MAX(table->end, last + 1);
    const bool solid =
        last == table->live_count && (table->quarantine.rounds == 0 || table->end == last + 1);
    table->tail.highest = solid ? table->model->options.max_slots : 0;
}

/* Makes the next free slot live. Its required values must have been written. */
static inline void cdr_table_occupy(cdr_table *table, uint32_t slot)
{
    cdr_bits_set(table->live->head.present, slot);
    cdr_table_count_births(table, 1, slot);
    if (table->tail.born_block != slot >> CDR_BLOCK_SHIFT ||
        table->tail.born_at != cdr_clock_now(&table->store->clock))
        cdr_table_stamp_births(table, slot, slot + 1);
}

/* Makes the free slots from `first` up to `end` live, like cdr_table_occupy. */
void cdr_table_occupy_run(cdr_table *table, uint32_t first, uint32_t end);

/* Makes the next `count` free slots live, and lists them in `slots`, which has room for 64 more.
 * The table has room, and no quarantine. Their required values must be written before anything
 * reads them. */
void cdr_table_occupy_many(cdr_table *table, uint32_t count, uint32_t *slots);

/* Makes the allocations that freeing up to `count` entities needs. Call it once for each round of
 * frees, with no creation until the round ends. It changes nothing that can be observed. */
cadre_status cdr_table_prepare_free(cdr_table *table, uint32_t count, cadre_error *error);

/* The same for moving entities once, to slots up to the count of live ones. */
cadre_status cdr_table_prepare_moves(cdr_table *table, cadre_error *error);

/* Frees the deleting slots that `words` selects in a block: drops their values, hands trackers
 * what they last saw, and retires their identities. It knows nothing of references. */
void cdr_table_free_block(cdr_table *table, uint32_t block, const uint64_t words[CDR_BLOCK_WORDS]);

/* Makes room for `count` more entities in a tracker's queues of removed ones. */
bool cdr_shadow_reserve_removed(cdr_store *store, const cdr_tracker_model *tracker, uint32_t count);

/* Moves what a tracker last saw of an entity to those queues. The caller erases the row. */
void cdr_shadow_hand_over(const cdr_component *shadow, uint32_t slot);

/* Points each column's head at the table's present arrays, and counts a move. */
void cdr_table_refresh(cdr_table *table);

/* Recomputes the counts and `holes` after `live`, `deleting` or `end` were written directly. */
void cdr_table_recount(cdr_table *table);

/* Call after every column was swapped for one of the same new capacity, and `end` and
 * `identities` were set. `holes` is a block from cdr_table_new_holes for that capacity, and is
 * taken over. It stamps every block that has rows, recounts, and counts a replacement. */
void cdr_table_replaced(cdr_table *table, uint64_t *holes);
uint64_t *cdr_table_new_holes(const cadre_allocator *allocator, uint32_t capacity);
void cdr_table_free_holes(const cadre_allocator *allocator, uint64_t *holes, uint32_t capacity);

#endif
