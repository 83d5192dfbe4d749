/* The journal of an UPDATE view: the rows that one run wrote, which are stamped when it ends.
 *
 * An entry costs about as much as the write. So after runs that write all over the column, the view
 * does without for a while, and the whole column is stamped instead. */
#ifndef CDR_JOURNAL_H
#define CDR_JOURNAL_H

#include "system/view.h"

/* Zeroed but for its view, it is ready. */
typedef struct cdr_journal {
    cdr_view *view;
    cadre_impl_column shown; /* what the view shows of its column while the journal runs */
    uint32_t blocks;         /* that the view's arrays were allocated for */
    uint32_t rest;           /* runs still to go without */
    uint32_t next_rest;      /* after one more crowded run */
} cdr_journal;

/* For a run on a column that inlined code may write. False if this run keeps no journal. */
bool cdr_journal_start(cdr_journal *journal);

static inline bool cdr_journal_runs(const cdr_journal *journal)
{
    return journal->view->journal.rows != 0;
}

/* Stamps what was entered, and empties it. */
void cdr_journal_end(cdr_journal *journal);

/* NULL is accepted. */
void cdr_journal_free(cdr_journal *journal);

#endif
