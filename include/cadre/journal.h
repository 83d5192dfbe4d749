/** @file
 * How inlined code tells the library where it wrote through a view. None of it is for programs. */
#ifndef CADRE_JOURNAL_H
#define CADRE_JOURNAL_H

#include "chunk.h"

/** @cond */

/* A type of its own, so that a compiler sees that storing one changes none of the body's data. */
typedef struct cadre_impl_note {
    uint32_t number;
} cadre_impl_note;

/* Every cadre_view is the start of one of these. While a view keeps a journal, its column shows no
 * row as writable. So a loop that needs none pays only the comparison that keeps it in bounds. */
typedef struct cadre_impl_journal {
    cadre_view view;
    uint32_t rows;           /* slots below this may be written once entered; 0 without a journal */
    uint32_t room;           /* in `notes` */
    uint64_t count;          /* of writes */
    cadre_impl_note *notes;  /* of the first writes */
    cadre_impl_note *blocks; /* for each block, whether one of the others went there */
    /* Under MATCH_ACROSS, each is set in all of a table's views or in none. */
    void *values; /* row 0, if every column is dense and the library need not hear of writes */
    void *first;  /* the first match's value, if the matches also have consecutive slots */
} cadre_impl_journal;

/** @endcond */

#endif
