/* The *turnover* of a table: what becomes of its slots between two states. Both the writer and the
 * reader of a delta know it first. A column then says only how it differs from what the turnover
 * *carries*: each value stays with its entity, a freed one has none, and a new one has none yet. */
#ifndef CDR_DELTA_TURNOVER_H
#define CDR_DELTA_TURNOVER_H

#include "state/delta_layout.h"

typedef struct cdr_slot_edit {
    uint32_t slot, generation;
    uint32_t origin;      /* the old slot of its new entity; 0 if that is new, or there is none */
    uint32_t destination; /* the new slot of its old entity, likewise. Only a reader knows it. */
    cadre_weak identity;  /* of its new entity; null if it is free */
} cdr_slot_edit;

typedef struct cdr_turnover_block {
    uint32_t block, first_edit;
    bool arrivals; /* a slot has a new entity, or one that moved */
    uint64_t edited[CDR_BLOCK_WORDS];
    uint64_t live[CDR_BLOCK_WORDS];  /* in the new state */
    uint64_t stays[CDR_BLOCK_WORDS]; /* those with the same entity in both */
    uint64_t moved[CDR_BLOCK_WORDS]; /* those whose entity came from another slot */
} cdr_turnover_block;

/* Zeroed, nothing changes. */
typedef struct cdr_turnover {
    bool changed;
    bool reuses; /* a slot has one entity before, and another after */
    uint32_t end, live_count;
    cdr_identities epoch; /* its four numbers alone */
    CDR_ARRAY(cdr_turnover_block) blocks;
    CDR_ARRAY(cdr_slot_edit) edits;
} cdr_turnover;

/* Finds it between two tables, which differ only in the blocks stamped after `since`, unless
 * `stamps` is NULL. Unless nothing changed, it writes the list of its section. False without
 * memory.
 */
bool cdr_turnover_write(cdr_turnover *turnover, const cdr_table *old, const cdr_table *now,
    const cdr_stamps *stamps, uint64_t since, const cdr_delta_kernels *kernels, cdr_sink *list);

/* Reads it from a section, and refuses one that would leave the table's slots impossible. */
cadre_status cdr_turnover_read(cdr_turnover *turnover, const cdr_table *table,
    cadre_unstable_section *section, cadre_error *error);

/* Makes the room for the next function, which gives the table its new slots and cannot fail. */
cadre_status cdr_turnover_prepare(const cdr_turnover *turnover, cdr_table *table,
    cadre_error *error);
void cdr_turnover_commit(const cdr_turnover *turnover, cdr_table *table);

void cdr_turnover_free(cdr_turnover *turnover, const cadre_allocator *allocator);

/* The edit of a slot, or NULL. The first needs the slot's block. */
cdr_slot_edit *cdr_turnover_edit_in(const cdr_turnover *turnover, const cdr_turnover_block *block,
    uint32_t slot);
cdr_slot_edit *cdr_turnover_edit(const cdr_turnover *turnover, uint32_t slot);

/* Where the entity of an old slot is afterwards, or 0. */
static inline uint32_t cdr_turnover_destination(const cdr_turnover *turnover, uint32_t slot)
{
    const cdr_slot_edit *const edit = cdr_turnover_edit(turnover, slot);
    return edit ? edit->destination : slot;
}

/* Fills `origins`, by row, for a block's moved entities, and gives the rows that the turnover
 * carries into the block. `had` is those that the old column, which may be NULL, has there. */
void cdr_turnover_carry(const cdr_turnover *turnover, const cdr_turnover_block *block,
    const cdr_column *old, const uint64_t *had, uint64_t *carried,
    uint32_t origins[CDR_BLOCK_SLOTS]);

#endif
