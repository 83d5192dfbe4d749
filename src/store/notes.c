#include "store/notes.h"

#include "store/column.h"

static size_t notes_length(uint32_t slots)
{
    return slots / 64 + cdr_word_count(slots / 64);
}

/* The bits of a block in its entry of `words`. */
static uint64_t notes_block_words(uint32_t block)
{
    return UINT64_C(0xFF) << block % CDR_NOTES_PAGE_BLOCKS * CDR_BLOCK_WORDS;
}

void cdr_notes_free(cdr_notes *notes, cdr_column *column)
{
    if (!notes->rows)
        return;
    cdr_notes **link = &column->notes;
    while (*link != notes)
        link = &(*link)->next;
    *link = notes->next;
    CDR_DELETE(column->shape.allocator, notes->rows, notes_length(notes->slots));
    *notes = (cdr_notes){.since = notes->since};
}

bool cdr_notes_cover(cdr_notes *notes, cdr_column *column, uint32_t slots)
{
    if (slots == notes->slots)
        return true;
    uint64_t *const rows = CDR_NEW(column->shape.allocator, uint64_t, notes_length(slots));
    if (!rows)
        return false;
    cdr_notes_free(notes, column);
    *notes = (cdr_notes){rows, rows + slots / 64, notes->since, column->notes, slots};
    column->notes = notes;
    return true;
}

void cdr_notes_restart(cdr_notes *notes, cdr_column *column, uint64_t since)
{
    notes->since = since;
    /* Up to where noting would spare a reader of deep values little. */
    column->notes_left = column->shape.deep ? notes->slots / 4 : cdr_notes_worth(notes->slots);
}

void cdr_notes_forget_block(cdr_notes *notes, uint32_t block)
{
    if (block >= notes->slots >> CDR_BLOCK_SHIFT)
        return;
    uint64_t *const words = &notes->words[block / CDR_NOTES_PAGE_BLOCKS];
    if (*words & notes_block_words(block))
        memset(notes->rows + (size_t)block * CDR_BLOCK_WORDS, 0, CDR_BLOCK_SLOTS / 8);
    *words &= ~notes_block_words(block);
}

/* The fine stamp is about to hide one that stood for every row. */
static void notes_fill_block(cdr_notes *notes, uint32_t block)
{
    memset(notes->rows + (size_t)block * CDR_BLOCK_WORDS, 0xFF, CDR_BLOCK_SLOTS / 8);
    notes->words[block / CDR_NOTES_PAGE_BLOCKS] |= notes_block_words(block);
}

/* Whether a word has more than three rows: its block is likely being written throughout, which
 * inlined code does faster once the block bears the present stamp. */
static inline bool notes_are_crowded(uint64_t rows)
{
    rows &= rows - 1;
    rows &= rows - 1;
    return (rows & (rows - 1)) != 0;
}

/* For notes that are several, used up, crowded, too short, or have yet to see the block's stamp. A
 * tracker that lags must not cost the others their precision, so only one that does not can refuse.
 */
static CDR_NOINLINE void notes_add_with_care(cdr_column *column, uint32_t slot, uint64_t now)
{
    const uint32_t block = slot >> CDR_BLOCK_SHIFT;
    const uint64_t stamp = column->writes.leaves[block];
    if (stamp == now || column->notes_left == 0) {
        cdr_stamps_mark(&column->writes, block, now);
        return;
    }
    column->notes_left--;
    bool wanted = false;
    for (const cdr_notes *notes = column->notes; notes; notes = notes->next) {
        if (slot >= notes->slots) {
            wanted = false;
            break;
        }
        wanted |= !cdr_stamp_is_coarse(stamp, notes->since) &&
                  (column->shape.deep || !notes_are_crowded(notes->rows[slot / 64]));
    }
    if (!wanted) {
        cdr_stamps_mark(&column->writes, block, now);
        return;
    }
    for (cdr_notes *notes = column->notes; notes; notes = notes->next) {
        if (cdr_stamp_is_coarse(stamp, notes->since))
            notes_fill_block(notes, block);
        cdr_bits_set(notes->rows, slot);
        cdr_bits_set(notes->words, slot / 64);
    }
    cdr_stamps_mark_fine(&column->writes, block, now);
}

/* Notes a row for a tracker that is alone. False, with nothing done, if that needs care. */
CDR_INLINE bool notes_add(const cdr_notes *notes, cdr_stamps *writes, uint32_t slot, uint64_t now)
{
    const uint32_t block = slot >> CDR_BLOCK_SHIFT;
    const uint64_t stamp = writes->leaves[block];
    /* Whether the stamp is new is a matter of chance, so it is not tested by itself. */
    const uint64_t coarse = stamp & (0 - (stamp & 1));
    if (CDR_UNLIKELY(slot >= notes->slots || coarse > notes->since ||
                     notes_are_crowded(notes->rows[slot / 64])))
        return false;
    cdr_bits_set(notes->rows, slot);
    cdr_bits_set(notes->words, slot / 64);
    cdr_stamps_mark_fine(writes, block, now);
    return true;
}

void cdr_column_note_row(cdr_column *column, uint32_t slot)
{
    const uint64_t now = cdr_clock_now(column->shape.clock);
    if (CDR_LIKELY(column->notes_left != 0 && !column->notes->next &&
                   notes_add(column->notes, &column->writes, slot, now)))
        column->notes_left--;
    else
        notes_add_with_care(column, slot, now);
}

void cdr_column_stamp_rows(cdr_column *column, const cadre_impl_note *slots, uint32_t count)
{
    uint32_t done = 0;
    if (column->notes && !column->notes->next && count <= column->notes_left) {
        /* Copies, which no store of the loop can alias. */
        const cdr_notes notes = *column->notes;
        cdr_stamps writes = column->writes;
        const uint64_t now = cdr_clock_now(column->shape.clock);
        while (done < count && notes_add(&notes, &writes, slots[done].number, now))
            done++;
        column->writes.latest = writes.latest;
        column->notes_left -= done;
    }
    for (; done < count; done++)
        cdr_column_stamp_row(column, slots[done].number);
}

void cdr_column_note_rows(cdr_column *column, uint32_t first, uint32_t end)
{
    const uint64_t now = cdr_clock_now(column->shape.clock);
    const uint32_t first_block = first >> CDR_BLOCK_SHIFT;
    const uint32_t end_block = ((end - 1) >> CDR_BLOCK_SHIFT) + 1;
    if (!column->shape.required)
        cdr_stamps_mark_range(&column->presence, first_block, end_block, now);
    if (end - first > column->notes_left) {
        cdr_stamps_mark_range(&column->writes, first_block, end_block, now);
        return;
    }
    for (uint32_t slot = first; slot < end; slot++)
        cdr_column_note_row(column, slot);
}
