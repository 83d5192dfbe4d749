#include "system/journal.h"

#include "store/table.h"

/* Rests double up to this many runs. So a system that always writes much has a journal in few of
 * its runs, and one that calms down stamps too much for no longer than it was busy. */
#define JOURNAL_LONGEST_REST 64U

#define JOURNAL_LEAST_ROOM 32U

/* Only trackers gain from knowing rows. Else the slots serve to spare a pass over all blocks. */
static uint32_t journal_room(const cdr_column *column, uint32_t blocks)
{
    return column->notes ? cdr_notes_worth(blocks << CDR_BLOCK_SHIFT)
                         : JOURNAL_LEAST_ROOM + blocks / 8;
}

void cdr_journal_free(cdr_journal *journal)
{
    if (!journal)
        return;
    cadre_impl_journal *const entries = &journal->view->journal;
    CDR_DELETE(&journal->view->table->store->allocator, entries->notes,
        (size_t)entries->room + journal->blocks);
    entries->notes = entries->blocks = NULL;
    entries->room = journal->blocks = 0;
}

/* Follows the table's capacity, down as well as up. */
static bool journal_fit(cdr_journal *journal)
{
    cdr_view *const view = journal->view;
    const uint32_t blocks = view->table->capacity >> CDR_BLOCK_SHIFT;
    const uint32_t room = journal_room(view->column, blocks);
    if (blocks == journal->blocks && room == view->journal.room)
        return true;
    cdr_journal_free(journal);
    view->journal.notes =
        CDR_NEW(&view->table->store->allocator, cadre_impl_note, (size_t)room + blocks);
    if (!view->journal.notes)
        return false;
    view->journal.blocks = view->journal.notes + room;
    view->journal.room = room;
    journal->blocks = blocks;
    return true;
}

bool cdr_journal_start(cdr_journal *journal)
{
    cdr_view *const view = journal->view;
    if (journal->rest != 0) {
        journal->rest--;
        return false;
    }
    /* A single block is stamped sooner than a journal is read. */
    if (cdr_table_blocks(view->table) == 1 || !journal_fit(journal))
        return false;
    journal->shown = view->column->head;
    journal->shown.writable = 0;
    view->journal.view.column = &journal->shown;
    view->journal.rows = view->column->head.writable;
    return true;
}

/* Stamps the blocks of the writes that found no room, and returns how many there are. */
static uint32_t journal_stamp_blocks(const cdr_journal *journal)
{
    cdr_column *const column = journal->view->column;
    cadre_impl_note *const blocks = journal->view->journal.blocks;
    uint32_t count = 0;
    for (uint32_t block = 0; block < journal->blocks; block++) {
        if (blocks[block].number == 0)
            continue;
        blocks[block].number = 0;
        cdr_column_stamp_write(column, block << CDR_BLOCK_SHIFT);
        count++;
    }
    return count;
}

void cdr_journal_end(cdr_journal *journal)
{
    cadre_impl_journal *const entries = &journal->view->journal;
    cdr_column *const column = journal->view->column;
    const cdr_table *const table = journal->view->table;
    const bool full = entries->count > entries->room;
    const uint32_t stamped = full ? journal_stamp_blocks(journal) : 0;
    const uint32_t listed = full ? entries->room : (uint32_t)entries->count;
    cdr_column_stamp_rows(column, entries->notes, listed);

    if (stamped > cdr_table_blocks(table) / 2 || entries->count > table->end / 2) {
        journal->rest = journal->next_rest;
        journal->next_rest = CDR_MIN(2 * journal->next_rest + 1, JOURNAL_LONGEST_REST);
    } else {
        journal->next_rest = 0;
    }
    column->head.strayed |= journal->shown.strayed;
    entries->view.column = &column->head;
    entries->rows = 0;
    entries->count = 0;
}
