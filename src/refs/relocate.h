/* Rewriting the references to a few entities that are about to move, at the cost of their holders.
 */
#ifndef CDR_RELOCATE_H
#define CDR_RELOCATE_H

#include "refs/refs.h"

/* The entity in slot from[i] goes to slot to[i]. Neither list repeats a slot. */
typedef struct cdr_moves {
    const uint32_t *from, *to;
    uint32_t count;
} cdr_moves;

/* Zeroed but for `refs`, it is empty. Its arrays by slot are all zero between calls. */
typedef struct cdr_relocation {
    cdr_refs *refs;
    bool wanted;                /* something can refer to the table */
    CDR_ARRAY(uint64_t) moving; /* by slot */
    CDR_ARRAY(uint64_t) listed; /* by holder, of one link */
    cdr_slot_array new_slots;   /* by slot; 0 for one that stays */
} cdr_relocation;

/* Finds the holders, and changes nothing that can be observed. No row is open. */
cadre_status cdr_relocation_prepare(cdr_relocation *relocation, const cdr_table *table,
    cdr_moves moves, cadre_error *error);

/* Rewrites the references in columns, cells and roots. The entities must then move. */
void cdr_relocation_commit(cdr_relocation *relocation, const cdr_table *table, cdr_moves moves);

typedef cadre_status cdr_holder_visitor(void *context, const cdr_component *component,
    const cdr_column *column, uint32_t holder);

/* Only finds the rows that refer to any of the targets, and visits them until one visit fails. */
cadre_status cdr_relocation_each_holder(cdr_relocation *relocation, const cdr_table *table,
    cadre_slots targets, cdr_holder_visitor *visit, void *context, cadre_error *error);

void cdr_relocation_release(cdr_relocation *relocation, const cadre_allocator *allocator);

#endif
