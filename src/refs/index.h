/* The reverse index of one field: for each target, the entities that hold it and are not deleting.
 *
 * It keeps a copy of the references, and compares the blocks stamped since its last update with
 * that copy. The blocks wait in a queue, so an update may stop part way and go on another time.
 *
 * The copy and the lists know a target by a *number*: its slot, or in a family that of numbering.h.
 */
#ifndef CDR_INDEX_H
#define CDR_INDEX_H

#include "base/slack.h"
#include "refs/holder_lists.h"
#include "refs/numbering.h"
#include "refs/refs.h"

/* Work is counted in rows of a scan of single references. This many go to one reference that is
 * reached through a list, an array, a hook or a key. */
#define CDR_WORK_PER_REFERENCE 4U

/* One holder's references that are not null, in the order in which its values give them. In an
 * isotope each is followed by its key. */
typedef struct cdr_index_span {
    union {
        uint32_t few[2];
        uint32_t *piece;
    } in;
    uint32_t count, capacity; /* of the piece; 0 if there is none */
} cdr_index_span;

typedef struct cdr_index_bits {
    uint64_t words[CDR_BLOCK_WORDS];
} cdr_index_bits;

/* One of an isotope's values, in the chain of its holder. */
typedef struct cdr_index_value {
    void *value;
    uint32_t key;
    uint32_t next; /* one past its position; or 0 */
} cdr_index_value;

struct cdr_index {
    cdr_component *component;
    const cdr_link *link;    /* a lead */
    const cdr_table *target; /* of that; a family has others too */
    bool single;             /* an entity has at most one reference */
    bool deleting;           /* it has the holders that are deleting, instead of the others */
    bool built;              /* the lists have the pairs of the copy */
    uint32_t holder_replacements, target_replacements;
    uint64_t since; /* for the set of holders; `notes.since` is for their values */
    cdr_notes notes;
    uint64_t changes, work; /* in the update under way */

    /* The blocks that may differ from the copy. */
    cdr_slot_array queue;
    CDR_ARRAY(uint8_t) states;
    uint32_t blind_first, blind_end; /* those that must be read, though no stamp says so */

    /* The copy, by holder: `seen` if single, and else what follows that. */
    CDR_ARRAY(cdr_index_bits) included; /* as last seen, so that a deletion reads no value */
    CDR_ARRAY(cdr_index_bits) filled;   /* the others have no reference in the copy */
    cdr_slot_array seen;
    CDR_ARRAY(cadre_family_ref) pairs; /* what `seen` was made from, if that is all of a value */
    CDR_ARRAY(cdr_index_span) spans;
    CDR_ARRAY(cdr_index_bits) written; /* the rows that are queued by themselves */
    cdr_pool pool;
    uint64_t copied; /* the sum of the spans' counts */

    cdr_holder_lists lists;
    cdr_numbering numbering;

    /* For reading rows that are not single. */
    cdr_slot_array row;
    CDR_ARRAY(uint64_t) marks; /* by target; all zero between uses, as is the next */
    cdr_slot_array chains;     /* by holder, from the first of the blocks being read */
    CDR_ARRAY(cdr_index_value) values;

    bool used; /* since the last cdr_index_relax */
    cdr_slack slack;
};

/* An index that has allocated nothing. */
void cdr_index_init(cdr_index *index, cdr_component *component, const cdr_link *link,
    bool deleting);

/* Frees all that it has allocated. The next update builds it again. */
void cdr_index_release(cdr_index *index);

/* Frees the index if it is far larger than its references need, or if it is large and has fallen
 * behind with no use. No list may be lent. */
void cdr_index_relax(cdr_index *index);

/* Builds it, or catches up with its columns. It leaves the lists of the host in place. */
cadre_status cdr_index_update(cdr_index *index, cadre_error *error);

/* The same, but it stops after about `budget` work. `*done` says whether it is up to date. */
cadre_status cdr_index_advance(cdr_index *index, uint64_t budget, bool *done, cadre_error *error);

/* Queues what has changed, and reads none of it. That keeps the rows that are written from blurring
 * into blocks, and lets an isotope shed an emptied key and its stamps. An index that missed those
 * reads every block. */
void cdr_index_listen(cdr_index *index);

/* Whether it is built, and no table has been replaced since. */
bool cdr_index_stands(const cdr_index *index);

/* Whether an update would do nothing. */
bool cdr_index_current(const cdr_index *index);

size_t cdr_index_bytes(const cdr_index *index);

/* A stamp sends an update through every list of a block. So reaping and relocation, which know the
 * rows that they write, say which they are. These three are for an index that is not single.
 *
 * If the index has heard of every write so far, the writer queues each row in which it changes this
 * link, and then excuses the stamps that it made. Queueing is false if the row is there already. */
bool cdr_index_has_heard(const cdr_index *index);
bool cdr_index_queue_row(cdr_index *index, uint32_t holder);
void cdr_index_excuse(cdr_index *index);

/* Whether the index learns which rows were written, where the writer knows. */
static inline bool cdr_index_takes_notes(const cdr_index *index)
{
    return !index->single && index->component->column && !index->component->column->sparse;
}

/* The number of a slot in the target of one of the field's links. Any slot may be asked about. */
static inline uint32_t cdr_index_number(const cdr_index *index, const cdr_link *link, uint32_t slot)
{
    return link->members == 0
               ? slot
               : cdr_numbering_find(&index->numbering, (cadre_family_ref){slot, link->member});
}

/* The link and the slot that a number of the copy stands for. */
static inline const cdr_link *cdr_index_target(const cdr_index *index, uint32_t number,
    uint32_t *slot)
{
    const cadre_family_ref entity = index->link->members == 0
                                        ? (cadre_family_ref){number, 0}
                                        : cdr_numbering_entity(&index->numbering, number);
    *slot = entity.slot;
    return index->link + entity.member;
}

/* How many slots the field's targets have used, in all. */
uint64_t cdr_index_target_slots(const cdr_index *index);

/* How many numbers of the copy go to one reference. */
static inline uint32_t cdr_index_width(const cdr_index *index)
{
    return index->component->model->isotope ? 2 : 1;
}

/* What the copy has for a holder. */
static inline cadre_slots cdr_index_copied(const cdr_index *index, uint32_t holder)
{
    if (index->single)
        return (cadre_slots){&index->seen.items[holder], index->seen.items[holder] != 0};
    const cdr_index_span *const span = &index->spans.items[holder];
    return (cadre_slots){span->capacity ? span->in.piece : span->in.few, span->count};
}

/* How many references the copy has, unless it is single. */
static inline uint64_t cdr_index_references(const cdr_index *index)
{
    return index->copied / cdr_index_width(index);
}

/* How many holders the copy covers. */
static inline uint32_t cdr_index_rows(const cdr_index *index)
{
    return index->single ? index->seen.count : index->spans.count;
}

/* The rows of a block that it is to include. */
void cdr_index_includes(const cdr_index *index, uint32_t block, uint64_t words[CDR_BLOCK_WORDS]);

/* Whether a value of the component, or the set of entities that are alive, may have changed. */
bool cdr_holders_changed(const cdr_component *component, uint64_t since);

#endif
