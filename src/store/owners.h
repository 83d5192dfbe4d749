/* Who owns each entity: a record for each slot of a table that owning links point into.
 *
 * The records are derived from the columns, and only a world's store has them. They say what was
 * last *approved*, and so always form a forest. For a row that is closed (store/references.h) that
 * is just what it holds. For an open one it is the fixed references in `before`, and those on the
 * heap that it held when it was opened. Those are not set aside: their records are put *in doubt*,
 * and lapse by themselves unless the row still holds them at its check.
 *
 * store/handover.h approves a value at once, and refs/ownership.h the rows that were open. */
#ifndef CDR_OWNERS_H
#define CDR_OWNERS_H

#include "store/table.h"
#include "types/value.h"

/* The row that owns an entity. Where an isotope may be that, the record is followed by a key.
 * Touching fresh memory is most of what a new part costs, so it is kept small. */
typedef struct cdr_owner {
    uint32_t holder;
    /* An odd one holds. An even one is the estate's epoch when it was put in doubt, and holds only
     * for as long as that lasts. */
    unsigned mark : 16;
    unsigned component : 14; /* its `owning_number` */
    unsigned walk : 2;       /* 0, except in a search for circles */
} cdr_owner;

#define CDR_MOST_OWNING 0x4000U
#define CDR_MOST_OWNER_BYTES (sizeof(cdr_owner) + sizeof(uint32_t))

#define CDR_OWNER_FIRM 1U
#define CDR_OWNER_PROMISED 3U /* by a handover that is under way */
#define CDR_FIRST_EPOCH 4U

/* An entity of a store. */
typedef struct cdr_resident {
    const cdr_table *table;
    uint32_t slot;
} cdr_resident;

/* What one estate (schema/estates.h) has of its own. One system at a time may change it. */
typedef struct cdr_estate {
    cdr_component **components; /* those that own, in the model's order */
    uint32_t component_count;
    uint16_t epoch;
    bool deep;      /* an owning reference lies on the heap */
    bool opened;    /* an owning row may be open */
    bool deferring; /* a system's commands are being applied, and are checked after the last */
    CDR_ARRAY(cdr_resident) below; /* scratch */
} cdr_estate;

/* A row that owns, or is about to. */
typedef struct cdr_owning_row {
    cdr_store *store;
    cdr_owner as_owner;
    uint32_t key;
} cdr_owning_row;

/* A record as it was before a handover. */
typedef struct cdr_former_owner {
    cdr_resident part;
    cdr_owning_row row; /* its holder is 0 if there was none */
} cdr_former_owner;

/* What a creation needs to know of an owning component, in one place. */
typedef struct cdr_owning_shortcut {
    const cdr_column *column; /* NULL unless it has just one, which is dense */
    const cdr_column *owners; /* if that is an array of slots, whose records have no keys: those */
    cdr_owner record;         /* but for its holder */
} cdr_owning_shortcut;

typedef struct cdr_ownership {
    CDR_ARRAY(cdr_owning_shortcut) shortcuts; /* for each of `components` */
    cdr_estate *estates;
    CDR_ARRAY(cdr_component *) components; /* of one estate after another */
    CDR_ARRAY(cdr_former_owner) former;    /* of the handover under way */
} cdr_ownership;

/* Gives a store blank records, if its model has an owning link. */
cadre_status cdr_owners_create(cdr_store *store, cadre_error *error);
void cdr_owners_destroy(cdr_store *store);

static inline cdr_owner *cdr_owner_at(cdr_resident part)
{
    const cdr_column *const owners = part.table->owners;
    return (cdr_owner *)(void *)((unsigned char *)owners->head.values +
                                 (size_t)part.slot * owners->shape.size);
}

static inline bool cdr_owners_have_keys(const cdr_table *table)
{
    return table->owners->shape.size > sizeof(cdr_owner);
}

/* The record of an entity, or NULL if nothing owns it. Any slot may be asked about. */
static inline cdr_owner *cdr_owner_of(cdr_resident part)
{
    const cdr_table *const table = part.table;
    if (!table->owners || part.slot >= table->rows ||
        !cdr_bits_test(table->owners->head.present, part.slot))
        return NULL;
    cdr_owner *const owner = cdr_owner_at(part);
    return (owner->mark & 1) || owner->mark == table->estate->epoch ? owner : NULL;
}

static inline void cdr_owner_set(cdr_resident part, const cdr_owning_row *row)
{
    cdr_bits_set(part.table->owners->head.present, part.slot);
    cdr_owner *const owner = cdr_owner_at(part);
    *owner = row->as_owner;
    if (cdr_owners_have_keys(part.table))
        memcpy(owner + 1, &row->key, sizeof row->key);
}

static inline void cdr_owner_clear(cdr_resident part)
{
    cdr_bits_clear(part.table->owners->head.present, part.slot);
}

static inline cdr_owning_row cdr_owning_row_of(const cdr_component *component, uint32_t key,
    uint32_t slot)
{
    return (cdr_owning_row){component->table->store,
        {slot, CDR_OWNER_FIRM, component->owning_number % CDR_MOST_OWNING, 0},
        component->column ? 0 : key};
}

/* The row that an entity's record names. */
static inline cdr_owning_row cdr_recorded_row(cdr_resident part)
{
    const cdr_owner *const owner = cdr_owner_at(part);
    cdr_owning_row row = {part.table->store, *owner, 0};
    if (cdr_owners_have_keys(part.table))
        memcpy(&row.key, owner + 1, sizeof row.key);
    return row;
}

static inline const cdr_component *cdr_owner_component(const cdr_store *store,
    const cdr_owner *owner)
{
    return store->ownership->components.items[owner->component];
}

static inline cdr_resident cdr_target_of(const cdr_store *store, const cdr_link *link,
    uint32_t slot)
{
    return (cdr_resident){&store->tables[link->target], slot};
}

static inline cdr_resident cdr_owner_entity(const cdr_store *store, const cdr_owner *owner)
{
    return (cdr_resident){cdr_owner_component(store, owner)->table, owner->holder};
}

/* The entity's record if it names this row; else NULL. */
static inline cdr_owner *cdr_owner_if(const cdr_owning_row *row, cdr_resident part)
{
    cdr_owner *const owner = cdr_owner_of(part);
    return owner && owner->holder == row->as_owner.holder &&
                   owner->component == row->as_owner.component &&
                   cdr_recorded_row(part).key == row->key
               ? owner
               : NULL;
}

static inline bool cdr_row_is_open(const cdr_column *column, uint32_t slot)
{
    return column->before && cdr_column_has(column->before, slot);
}

/* Like cdr_column_find, but also for an entity that is not live yet, or no longer. */
static inline void *cdr_owning_value(const cdr_column *column, uint32_t slot)
{
    return column->shape.required ? cdr_column_at(column, slot) : cdr_column_find(column, slot);
}

/* How many numbers a field has in `before`. */
static inline uint32_t cdr_lead_numbers(const cdr_link *lead)
{
    return lead->members != 0 ? 2 * lead->fixed : lead->fixed;
}

/* cdr_lead_each, with the usual list inlined too. */
CDR_INLINE void cdr_owning_each_in(const cdr_link *lead, const void *value, cdr_link_visitor *visit,
    void *context)
{
    if (lead->step_count != 1 || lead->steps->kind != CDR_STEP_LIST || lead->members != 0) {
        (void)cdr_lead_each(lead, (void *)value, visit, context);
        return;
    }
    const cadre_list list = cdr_list_head((const unsigned char *)value + lead->steps->offset);
    const size_t size = lead->steps->type->desc.size;
    for (size_t i = 0; i < list.count; i++)
        visit(context, lead,
            (uint32_t *)(void *)((unsigned char *)list.items + i * size + lead->offset));
}

/* Visits the owning references of a value. */
CDR_INLINE void cdr_owning_each(const cdr_links *links, const void *value, cdr_link_visitor *visit,
    void *context)
{
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        if (links->items[i].owns)
            cdr_owning_each_in(&links->items[i], value, visit, context);
    }
}

/* The same for all that an entity holds. The visitor only reads. */
CDR_INLINE void cdr_owning_each_of(cdr_resident entity, cdr_link_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < entity.table->owning_count; i++) {
        const cdr_component *const component = entity.table->owning[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            const void *const value = cdr_column_find(component->columns.items[key], entity.slot);
            if (value)
                cdr_owning_each(&component->model->links, value, visit, context);
        }
    }
}

/* Visits the references of a present row that may have been approved: if it is open, the fixed ones
 * are those of `before`, and the rest may be anything. */
void cdr_owning_each_approved(const cdr_component *component, const cdr_column *column,
    uint32_t slot, cdr_link_visitor *visit, void *context);

typedef void cdr_owning_step(const cdr_component *component, const cdr_column *column,
    uint32_t slot);

/* Takes a step for each present row of a block: only for those of `words`, unless that is NULL. */
CDR_INLINE void cdr_owning_each_in_block(const cdr_component *component, const cdr_column *column,
    uint32_t block, const uint64_t *words, cdr_owning_step *step)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        for (uint64_t rows = present[word] & (words ? words[word] : UINT64_MAX); rows != 0;
             rows &= rows - 1)
            step(component, column, cdr_block_slot(block, word, rows));
    }
}

/* Records what a present row holds, for a caller that knows it to be in order. */
void cdr_owners_adopt(const cdr_component *component, const cdr_column *column, uint32_t slot);

/* The same for each row of an entity. */
void cdr_owners_adopt_entity(const cdr_table *table, uint32_t slot);

/* The same for each row that is in a table or may own something there: for one that has been
 * rearranged, and given blank records. */
void cdr_owners_follow_table(const cdr_table *table);

/* Forgets what a row owns, before it loses its value. */
void cdr_owners_release(const cdr_component *component, const cdr_column *column, uint32_t slot);

/* The same for each row of an entity that is not going to be created. None of them stays open. */
void cdr_owners_release_entity(const cdr_table *table, uint32_t slot);

/* Forgets what these entities of a block own, and who owns them, before they are freed. */
void cdr_owners_free_block(const cdr_table *table, uint32_t block,
    const uint64_t words[CDR_BLOCK_WORDS]);

/* For a row that is open, and whose value has been approved until now. */
void cdr_owners_doubt(const cdr_component *component, const cdr_column *column, uint32_t slot);

/* Lets all doubts lapse. */
static inline void cdr_estate_next_epoch(cdr_estate *estate)
{
    if (estate->deep)
        estate->epoch = (uint16_t)(estate->epoch + 2);
}

/* Starts the epochs again if they are about to run out. No record may be in doubt. */
void cdr_estate_tend(const cdr_store *store, cdr_estate *estate);

/* Whether a link is to the items of a list of nothing but references. Where such a list owns, it
 * loses an item where any other value would get a null. */
static inline bool cdr_link_is_listed(const cdr_link *link)
{
    const cdr_link_step *const last = link->step_count ? &link->steps[link->step_count - 1] : NULL;
    return last && last->kind == CDR_STEP_LIST && cdr_kind_of(&last->type->desc)->strong;
}

/* What a visitor writes over an owning reference that must go. Then comes the next function. */
#define CDR_GAP UINT32_MAX

static inline uint32_t cdr_link_gone(const cdr_link *link)
{
    return link->owns && cdr_link_is_listed(link) ? CDR_GAP : 0;
}

/* Takes those out of the link's lists. The rest keep their order, and nulls follow the new end, so
 * that a walk which is under way may go on. */
void cdr_link_close_gaps(const cdr_link *link, void *value);

static inline void cdr_links_close_gaps(const cdr_links *links, void *value)
{
    for (uint32_t i = 0; links->owns && i < links->count; i += cdr_link_span(&links->items[i]))
        cdr_link_close_gaps(&links->items[i], value);
}

#endif
