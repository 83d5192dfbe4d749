/* A world's value indexes. They are derived from the store.
 *
 * An index has a *mirror* of each column: the key and the id under which each entity is in the
 * table. A repair compares it with the rows that the stamps and the notes name. */
#ifndef CDR_VALUE_INDEX_H
#define CDR_VALUE_INDEX_H

#include "index/value_table.h"
#include "schema/indexes.h"
#include "store/table.h"

/* The mirror of one block. */
typedef struct cdr_value_page {
    uint64_t present[CDR_BLOCK_WORDS];
    uint64_t keys[CDR_BLOCK_SLOTS];
    cadre_id ids[]; /* as many, if the table has them */
} cdr_value_page;

typedef struct cdr_value_member {
    const cdr_table *table; /* NULL if the member lacks the component */
    cdr_column *column;
    uint32_t number;
    uint32_t replacements;
    CDR_ARRAY(cdr_value_page *) pages; /* by block; NULL where it has no entity */
    cdr_notes notes;                   /* unless the column is sparse */
} cdr_value_member;

struct cadre_index {
    /* Its `since` is 0 if it is empty, and starts over. On a family, inlined code never finds that
     * it stands. */
    cdr_value_table table;
    const cdr_index_model *model;
    cdr_store *store;
    cdr_value_member *members;
};

typedef struct cdr_value_indexes {
    cadre_index *items; /* as in the model; they never move */
    uint32_t count;
    cdr_store *store;
} cdr_value_indexes;

/* For a model that has some. Destroying follows even a failure, and accepts NULL. */
cadre_status cdr_value_indexes_create(cdr_store *store, cdr_value_indexes **result,
    cadre_error *error);
void cdr_value_indexes_destroy(cdr_value_indexes *indexes);

/* What they have allocated for one table. A family's entities count for its first member that has
 * the component. */
size_t cdr_value_indexes_bytes(const cdr_value_indexes *indexes, const cdr_table *table);

/* Brings one up to date, and gives the entities of one value. On a family the items are
 * cadre_family_refs. After a failure, here and below, the index is empty and starts over. */
cadre_status cdr_value_index_find(cadre_index *index, const void *value, cadre_slots *found,
    cadre_error *error);

/* Readies one for cadre_index_find. It writes nothing if it was ready and no stamp is newer, so
 * other systems may be finding in it. */
cadre_status cdr_value_index_prepare(cadre_index *index, cadre_error *error);

/* Fails with CADRE_ERROR_DUPLICATE if two entities of a unique index have one value. It names the
 * first, in the order of finds, that shares its value, and the next with that value. */
cadre_status cdr_value_index_check(cadre_index *index, cadre_error *error);

/* Changes nothing, so the lists that the host has stay good. */
cadre_status cdr_value_indexes_validate(const cdr_value_indexes *indexes, cadre_error *error);

/* What the mirror should have of a block. */
static inline void cdr_value_member_rows(const cdr_value_member *member, uint32_t block,
    uint64_t rows[CDR_BLOCK_WORDS])
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(member->column, block, scratch);
    const uint64_t *const deleting = cdr_table_deleting_words(member->table, block);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        rows[i] = present[i] & ~deleting[i];
}

static inline cdr_value_page *cdr_value_page_of(const cdr_value_member *member, uint32_t slot)
{
    const uint32_t block = slot >> CDR_BLOCK_SHIFT;
    return block < member->pages.count ? member->pages.items[block] : NULL;
}

/* The id that the mirror has for an entity; 0 if it has none. */
static inline cadre_id cdr_value_member_id(const cdr_value_member *member, uint32_t slot)
{
    return member->table->ids ? cdr_value_page_of(member, slot)->ids[slot % CDR_BLOCK_SLOTS] : 0;
}

#endif
