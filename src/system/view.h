/* What lies behind a cadre_view. */
#ifndef CDR_VIEW_H
#define CDR_VIEW_H

#include "refs/refs.h"

#include <cadre/journal.h>

typedef struct cdr_view {
    union {
        cadre_view base;
        cadre_impl_journal journal; /* which begins with the same */
    };
    cdr_column *column;       /* NULL if it reaches several keys of an isotope, and for HOLDERS */
    cdr_component *component; /* NULL for ENTITIES, and in a member that lacks it */
    cdr_table *table;         /* NULL for a view of a family, which leads to those of its members */
    const cadre_component_desc *lacked; /* the family's component, in a member that lacks it */
    /* The keys that it reaches, ascending, and their columns. NULL: every key. */
    const uint32_t *keys;
    cdr_column *const *columns;
    uint32_t key_count;
    bool edits, inserts;
    uint32_t link;          /* HOLDERS; else CDR_NONE */
    uint32_t target_member; /* HOLDERS: whose slots cadre_view_holders takes */
    const cdr_index *index; /* HOLDERS */
} cdr_view;

/* Sends inlined code to the functions of chunk.h. */
extern const cadre_impl_column cdr_unreadable_column;

#endif
