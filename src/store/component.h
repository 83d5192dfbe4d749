/* Components of live entities: setting, editing and removing values, with hooks and checks.
 *
 * `key` matters only for an isotope. Values are moved in, and dropped if the call fails. */
#ifndef CDR_COMPONENT_H
#define CDR_COMPONENT_H

#include "store/references.h"
#include "store/shedding.h"

/* The shape of the component's columns. */
cdr_column_shape cdr_component_shape(const cdr_component *component);

/* The isotope's column for a key, or NULL. */
cdr_column *cdr_isotope_find(const cdr_component *component, uint32_t key);

/* The same, made if it is new. A default isotope's is filled for every live slot. At the limit of
 * keys, it first forgets the columns that are empty and neither pinned nor claimed. */
cadre_status cdr_isotope_ensure(cdr_component *component, uint32_t key, cdr_column **column,
    cadre_error *error);

/* The position of the first column whose key is at least `key`. */
uint32_t cdr_isotope_seek(const cdr_component *component, uint32_t key);

/* The columns of isotopes that one operation is about to fill. They stay though they are empty, and
 * its failure takes away those that it made. Zeroed, it has none. */
typedef struct cdr_claims {
    cdr_column *first;
    bool unlimited; /* the operation ends by removing as many keys as it must */
} cdr_claims;

/* Like cdr_isotope_ensure, and claims the column. */
cadre_status cdr_claims_add(cdr_claims *claims, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error);

/* Ends the claims. With `undo` it forgets the columns that they made. */
void cdr_claims_end(cdr_claims *claims, bool undo);

/* Drops the values of a column that has no pins, and destroys it. */
void cdr_isotope_forget(cdr_component *component, cdr_column *column);

/* The last step of that, for a caller that takes the column out of the array itself. */
void cdr_isotope_destroy_column(cdr_component *component, cdr_column *column);

/* Gives the rows from `first` up to `end` of a required column the component's default. */
void cdr_component_fill(const cdr_component *component, cdr_column *column, uint32_t first,
    uint32_t end);

/* Gives a slot that is about to be taken the default under each key of each default isotope. */
void cdr_table_fill_defaults(const cdr_table *table, uint32_t slot);

/* Runs the component's initializer on the zeroed `value` of a slot whose other rows are in place.
 */
void cdr_component_initialize(const cdr_component *component, uint32_t slot, void *value);

/* The keys that cadre_keys gives; only those in `allowed`, unless that is NULL. */
uint32_t cdr_isotope_keys(const cdr_component *component, uint32_t slot, const uint32_t *allowed,
    uint32_t allowed_count, uint32_t *keys, uint32_t capacity);

/* The names of keys. Setting fails if the key or the name is otherwise taken. */
const char *cdr_key_name_of(const cdr_component *component, uint32_t key);
bool cdr_key_find(const cdr_component *component, const char *name, uint32_t *key);
cadre_status cdr_key_set_name(cdr_component *component, uint32_t key, const char *name,
    cadre_error *error);
void cdr_key_forget_name(cdr_component *component, uint32_t key);
void cdr_key_names_free(cdr_component *component);

/* Whether an entity has the key, or it is one of a default isotope's. */
bool cdr_key_has_values(const cdr_component *component, uint32_t key);

/* The lowest key from `from` on that has no name and no values. */
uint32_t cdr_key_unused(const cdr_component *component, uint32_t from);

/* The column that holds the component's values under `key`; NULL for an unused key. */
static inline cdr_column *cdr_component_column(const cdr_component *component, uint32_t key)
{
    return CDR_LIKELY(component->column) ? component->column : cdr_isotope_find(component, key);
}

/* Refuses a write to an id. */
static inline cadre_status cdr_component_spare_id(const cdr_component *component,
    cadre_error *error)
{
    if (CDR_LIKELY(component->model->desc.kind != CADRE_COMPONENT_ID))
        return CADRE_OK;
    return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s.%s is an id, which never changes",
        component->table->model->name, component->model->desc.name);
}

/* The value, or NULL. Any slot may be asked about. */
const void *cdr_component_get(const cdr_component *component, uint32_t key, uint32_t slot);

/* Stamps a live slot's value and opens its row for a write in place. `*value` is NULL if absent. */
cadre_status cdr_component_edit(cdr_component *component, uint32_t key, uint32_t slot, void **value,
    cadre_error *error);

/* As the public functions do, with the slot and the value's references checked. */
cadre_status cdr_component_set(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error);
cadre_status cdr_component_add(cdr_component *component, uint32_t key, uint32_t slot,
    cadre_error *error);
cadre_status cdr_component_remove(cdr_component *component, uint32_t key, uint32_t slot,
    cadre_error *error);

/* The last step of cdr_component_set, for a caller that has made the checks and the room, and has
 * ended the value's handover. */
void cdr_component_set_approved(const cdr_component *component, cdr_column *column, uint32_t slot,
    const void *value);

/* Like cdr_component_set, but the row is opened in place of a check, so that the value may hold
 * provisional references. A row that was absent held null references before. */
cadre_status cdr_component_set_open(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error);

#endif
