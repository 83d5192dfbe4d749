/* The reverse index of one link: for each target, the entities that hold it and are not deleting.
 *
 * It keeps a copy of the references, and compares the blocks stamped since its last update with
 * that copy. A new holder is appended to its target's list, and a lost one stays there until the
 * list is next read, so that a change costs the same however many holders its target has. */
#ifndef CDR_INDEX_H
#define CDR_INDEX_H

#include "refs/refs.h"

typedef struct cdr_index_list {
    uint32_t first, count; /* in `pool` */
    unsigned capacity : 31;
    unsigned untidy : 1; /* it may be out of order, repeat a holder, or name a former one */
    uint32_t next;       /* in the chain from `touched`, which CDR_NONE ends; 0 if not in it */
} cdr_index_list;

typedef struct cdr_index_span {
    uint32_t first, count; /* in `targets` */
} cdr_index_span;

struct cdr_index {
    cdr_component *component;
    const cdr_link *link;
    const cdr_table *target;
    bool single; /* an entity has at most one reference */
    bool built;
    bool incomplete; /* an unchecked reference was out of range, so its block must be read again */
    bool lent;       /* the host may point into `pool` */
    uint32_t holder_replacements, target_replacements;
    uint64_t since;
    uint64_t entries; /* pairs of a holder and a target */
    uint64_t changes; /* in the update under way */

    /* The copy, by holder: `seen` if single, else ascending spans of `targets`. */
    cdr_slot_array seen;
    CDR_ARRAY(cdr_index_span) spans;
    cdr_slot_array targets;
    CDR_ARRAY(uint64_t) alive; /* a bit for each holder that was, so a deletion reads no value */

    CDR_ARRAY(cdr_index_list) lists; /* by target */
    cdr_slot_array pool;
    uint32_t touched;                  /* the first list that changed since all were tidy */
    CDR_ARRAY(cdr_slot_array) retired; /* former pools that the host may point into */
    cdr_slot_array scratch;
};

/* An index that has allocated nothing. */
void cdr_index_init(cdr_index *index, cdr_component *component, const cdr_link *link);

/* Frees all that it has allocated. The next update builds it again. */
void cdr_index_release(cdr_index *index);

/* Takes back the lists that the host was given. */
void cdr_index_recall(cdr_index *index);

/* Builds it, or catches up with its columns. It leaves the lists of the host in place. */
cadre_status cdr_index_update(cdr_index *index, cadre_error *error);

/* Whether an update would do nothing. */
bool cdr_index_current(const cdr_index *index);

/* The holders as of the last update, in any order and perhaps repeated. */
cadre_slots cdr_index_unordered(cdr_index *index, uint32_t target);

/* Prepares one list, or all of them, for cdr_index_holders. */
cadre_status cdr_index_tidy(cdr_index *index, uint32_t target, cadre_error *error);
cadre_status cdr_index_tidy_all(cdr_index *index, cadre_error *error);

size_t cdr_index_bytes(const cdr_index *index);

/* The targets that the copy has for a holder, ascending. */
static inline cadre_slots cdr_index_copied(const cdr_index *index, uint32_t holder)
{
    if (index->single)
        return (cadre_slots){&index->seen.items[holder], index->seen.items[holder] != 0};
    const cdr_index_span span = index->spans.items[holder];
    return (cadre_slots){span.count ? index->targets.items + span.first : NULL, span.count};
}

/* How many holders the copy covers. */
static inline uint32_t cdr_index_rows(const cdr_index *index)
{
    return index->single ? index->seen.count : index->spans.count;
}

/* Whether the copy has this pair. */
bool cdr_index_has(const cdr_index *index, uint32_t holder, uint32_t target);

/* Whether a value of the component, or the set of entities that are alive, may have changed. */
bool cdr_holders_changed(const cdr_component *component, uint64_t since);

#endif
