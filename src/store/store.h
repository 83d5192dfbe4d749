/* A store holds the state that a model describes: a table for each archetype, and cells. */
#ifndef CDR_STORE_H
#define CDR_STORE_H

#include "base/error.h"
#include "schema/handles.h"
#include "store/column.h"
#include "store/identity.h"
#include "store/quarantine.h"

/* Provisional references are the slots above CADRE_MAX_SLOTS. */
static inline bool cdr_is_provisional(uint32_t slot)
{
    return slot > CADRE_MAX_SLOTS;
}

typedef struct cdr_store cdr_store;

typedef struct cdr_key_name {
    uint32_t key;
    char *name;
} cdr_key_name;

typedef struct cdr_component {
    const cdr_component_model *model;
    cdr_table *table;
    cdr_column *column; /* NULL for an isotope */
    /* All its columns: the one above or, for an isotope, one for each key, ascending. The key of
     * an empty optional column is not state; the keys of a default isotope are. */
    CDR_ARRAY(cdr_column *) columns;
    /* When it last lost a column, and with it the stamps of that key; else 0. Whoever points to a
     * column that is not pinned, or goes by the stamps of all keys, compares this first. */
    uint64_t lost_at;
    /* The latest stamp that went with a lost column. A reader that has seen it missed no change. */
    uint64_t lost_writes;
    cdr_column *restless;            /* a list of the keys that may have become empty */
    uint32_t key_limit;              /* CADRE_MAX_KEYS, unless a test has lowered it */
    CDR_ARRAY(cdr_key_name) names;   /* ascending by key */
    CDR_ARRAY(cdr_key_name) by_name; /* the same, open-addressed; at most half full */
    bool watched;                    /* someone reads `writes`, so systems must stamp it */
    uint16_t owning_number;          /* among the store's components that own, if it does */
} cdr_component;

struct cdr_table {
    const cdr_archetype_model *model;
    cdr_store *store;
    cdr_component *components; /* by position */
    cdr_column *live;          /* presence alone; deleting entities are included, slot 0 is not */
    cdr_column *deleting;      /* the built-in tag's column */
    cdr_column *ids;           /* NULL unless it has an id; see store/ids.h */
    uint32_t rows, capacity;   /* of every column; the second is at least one block */
    uint32_t step; /* the least cdr_column_step of its columns, and a factor of `rows` */
    uint32_t end;  /* one past the highest slot used since it was last packed; state */
    uint32_t live_count, deleting_count;
    /* Counts the times that its arrays moved. Pointers into them are good while it stands. */
    uint32_t moves;
    /* Counts the times that its contents were replaced (rearranged or loaded), which may shrink
     * it. What was derived from stamps must then start over. */
    uint32_t replacements;
    uint64_t *holes;     /* a bit for each word of `live` that may have a free slot below `end` */
    uint32_t first_hole; /* no word of `holes` before this one has a bit */
    cdr_quarantine quarantine;
    bool simple;      /* creation only moves bytes: no hook, initializer, isotope or sparse */
    bool checks_rows; /* a component of the user's holds references, must be given, or is an id */
    uint32_t epochs;  /* counts changes of epoch without a replacement, for snapshots */
    cadre_impl_column blank; /* what inlined code sees of an isotope: nothing */
    cadre_impl_tail tail;    /* it has no `columns` if inlined code cannot add entities */
    cdr_identities identities;
    /* For store/owners.h, and zero unless an owning link starts or ends here. */
    struct cdr_estate *estate;
    cdr_column *owners;     /* a record for each entity that is owned; NULL if none can be */
    cdr_component **owning; /* those of its components that own */
    uint32_t owning_count;
};

/* Whether the key of an isotope's column is state. Whether an optional one has an empty column
 * depends on history. */
static inline bool cdr_key_is_state(const cdr_component *component, const cdr_column *column)
{
    return component->model->required || cdr_column_next(column, 0) != CDR_NONE;
}

/* What inlined code sees of a component. */
static inline const cadre_impl_column *cdr_component_head(const cdr_component *component)
{
    return component->column ? &component->column->head : &component->table->blank;
}

/* A global, a system's state, or a queue. A root is a cell too, outside the store: its values are
 * the host's memory, and there may be several. Its references count as always open. */
typedef struct cdr_cell {
    const cdr_cell_model *model;
    void *values;             /* unless it is a queue, one value that never moves */
    uint32_t count, capacity; /* in values */
    uint32_t *before; /* its fixed references when last checked; NULL for a queue or if none */
    /* Of a queue: the most values that it has needed room for since it was last relaxed. */
    uint32_t peak;
    /* Of a stamped cell. A writer only clears `settled`, so that it needs no clock, and a system
     * that finds it clear has nothing to do. The next snapshot turns that into a stamp. */
    bool settled;
    bool lent;    /* the host has its address, and may write through that at any time */
    bool awaited; /* the copy that is under way will replace its value */
    uint64_t written_at;
} cdr_cell;

/* A plain value of up to this many bytes is copied in about the time that a stamp would take. */
#define CDR_SMALL_CELL 256

/* Whether snapshots skip the cell while it is unchanged, so that its writers must touch it. */
static inline bool cdr_cell_is_stamped(const cdr_cell_model *model)
{
    return (model->kind == CDR_CELL_GLOBAL || model->kind == CDR_CELL_LOCAL) &&
           (model->type->owned || model->type->desc.size > CDR_SMALL_CELL);
}

/* Notes that the cell's value may change. */
static inline void cdr_cell_touch(cdr_cell *cell)
{
    cell->settled = false;
}

struct cdr_store {
    _Alignas(8) uint64_t clock; /* starts at 1, since stamp 0 means never */
    cadre_allocator allocator;
    cdr_model *model;
    uint32_t serial;   /* tells it from every other store of its model; never 0 */
    cdr_table *tables; /* by the model's indexes, as are the next two */
    cdr_component *components;
    cdr_cell *cells;
    cadre_impl_directory directory;
    struct cdr_ownership *ownership; /* NULL unless it is a world's, and a link owns */
    struct cdr_prefabs *prefabs;     /* NULL until one is made; no part of the state */
    struct cdr_delta_layout *deltas; /* NULL until they are used; derived */
    void (*destroy_deltas)(cdr_store *store);
    uint32_t relaxing; /* the first of the cells that cdr_store_relax visits next */
    uint32_t unshed;   /* ticks since emptied keys were last looked for */
    bool dropped;      /* its values have been dropped */
};

/* An empty store, which retains the model. Cells have their initial values. */
cadre_status cdr_store_create(cdr_model *model, const cadre_allocator *allocator, cdr_store **store,
    cadre_error *error);

/* Drops every value: prefabs, components, then cells from last to first. Only destruction may
 * follow. */
void cdr_store_drop_values(cdr_store *store);

/* Drops the values too, unless that was done. NULL is accepted. */
void cdr_store_destroy(cdr_store *store);

/* Checks the store's invariants; references are not its concern. */
cadre_status cdr_store_validate(const cdr_store *store, cadre_error *error);

/* Makes and frees the directory that inlined code searches. */
bool cdr_directory_create(cdr_store *store);
void cdr_directory_destroy(cdr_store *store);

/* Gives a zeroed cell its first value, and frees it without dropping any. */
cadre_status cdr_cell_create(cdr_cell *cell, const cdr_cell_model *model,
    const cadre_allocator *allocator, cadre_error *error);
void cdr_cell_destroy(cdr_cell *cell, const cadre_allocator *allocator);

/* Makes room for `count` values in a queue. */
bool cdr_cell_reserve(cdr_cell *cell, const cadre_allocator *allocator, uint64_t count);

/* Drops the values of a queue that lies outside the store. Its room goes too, if that is `for_good`
 * or was mostly unused. */
void cdr_cell_empty(cdr_cell *cell, const cadre_allocator *allocator, bool for_good);

/* Gives a cell of parameters a copy of `value`, which may share memory with its own. */
cadre_status cdr_cell_set_params(cdr_cell *cell, const cadre_allocator *allocator,
    const void *value, cadre_error *error);

/* Once a tick: has queues return the room that they have long not needed. Their values may move. */
void cdr_store_relax(cdr_store *store);

/* Drops `count` values of a queue from `first` and closes the gap. Cursors follow. */
void cdr_cell_erase(cdr_store *store, cdr_cell *cell, uint32_t first, uint32_t count);

/* The same for values that have been moved out. */
void cdr_cell_vacate(cdr_store *store, cdr_cell *cell, uint32_t first, uint32_t count);

/* Checks an event's references and moves it into its queue. On failure it is dropped. */
cadre_status cdr_cell_emit(cdr_store *store, cdr_cell *cell, const void *event, cadre_error *error);

/* Takes the cell's references as checked, and touches it: call it after rewriting or replacing its
 * value. */
void cdr_cell_accept(cdr_cell *cell);

/* Calls `visit` for each reference of the link in each of the cell's values. */
void cdr_cell_each(const cdr_cell *cell, const cdr_link *link, cdr_link_visitor *visit,
    void *context);

static inline void *cdr_cell_at(const cdr_cell *cell, uint32_t index)
{
    return (unsigned char *)cell->values + (size_t)index * cell->model->type->desc.size;
}

#endif
