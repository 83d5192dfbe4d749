/* Changing one component of one entity. The slot and the value are checked before anything is
 * touched. */
#include "store/component.h"

#include "store/handover.h"
#include "types/value.h"

static CDR_COLD cadre_status component_no_memory(const cdr_component *component, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while writing %s.%s",
        component->table->model->name, component->model->desc.name);
}

static CDR_COLD void component_refuse(const cdr_component *component, uint32_t slot,
    const char *verb, cadre_error *error)
{
    cdr_table_refuse(component->table, slot, verb, error);
    cdr_error_append(error, " (component '%s')", component->model->desc.name);
}

/* Whether the user may change the component of this slot; with `presence`, add or remove it. */
static inline cadre_status component_admit(const cdr_component *component, uint32_t slot,
    bool presence, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    if (CDR_UNLIKELY(!cdr_table_live(component->table, slot))) {
        component_refuse(component, slot, "change", error);
        return CADRE_ERROR_REFERENCE;
    }
    if (CDR_UNLIKELY(model->role == CDR_ROLE_DELETING))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "only deleting a %s changes its tag 'deleting'", component->table->model->name);
    if (CDR_UNLIKELY(presence && model->required))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "%s.%s is always present, so it cannot be added or removed",
            component->table->model->name, model->desc.name);
    return cdr_component_spare_id(component, error);
}

static inline cadre_status component_column(cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error)
{
    *column = component->column;
    return CDR_LIKELY(*column) ? CADRE_OK : cdr_isotope_ensure(component, key, column, error);
}

const void *cdr_component_get(const cdr_component *component, uint32_t key, uint32_t slot)
{
    const cdr_column *const column = cdr_component_column(component, key);
    if (CDR_LIKELY(column))
        return cdr_column_find(column, slot);
    return cdr_table_live(component->table, slot) ? component->model->fallback : NULL;
}

void cdr_component_initialize(const cdr_component *component, uint32_t slot, void *value)
{
    const cdr_initializer *const initializer = component->model->initializer;
    void *values[CDR_MAX_INITIALIZER_TERMS];
    values[0] = value;
    for (uint32_t i = 1; i < initializer->desc->term_count; i++) {
        const cdr_column *const column =
            component->table->store->components[initializer->components[i]].column;
        values[i] =
            column->shape.required ? cdr_column_at(column, slot) : cdr_column_find(column, slot);
    }
    initializer->desc->run(initializer->desc->context, values);
}

cadre_status cdr_component_edit(cdr_component *component, uint32_t key, uint32_t slot, void **value,
    cadre_error *error)
{
    *value = NULL;
    CDR_TRY(component_admit(component, slot, false, error));
    cdr_column *column = cdr_component_column(component, key);
    const bool new_key = !column && component->model->required;
    if (new_key)
        CDR_TRY(cdr_isotope_ensure(component, key, &column, error));
    if (!column || !cdr_column_has(column, slot))
        return CADRE_OK;
    if (component->model->links.count > 0 &&
        !cdr_component_open(component, column, slot, slot + 1)) {
        if (new_key)
            cdr_isotope_forget(component, column);
        return component_no_memory(component, error);
    }
    cdr_column_stamp_row(column, slot);
    *value = cdr_column_at(column, slot);
    return CADRE_OK;
}

/* Moves a value into a row, and drops the one that was there. False without memory. */
static inline bool component_store(const cdr_component *component, cdr_column *column,
    uint32_t slot, const void *value)
{
    void *place = cdr_column_find(column, slot);
    if (!place) {
        place = cdr_column_insert(column, slot);
        if (!place)
            return false;
    } else {
        cdr_column_stamp_row(column, slot);
        if (place == value)
            return true;
        if (component->model->type->owned)
            cdr_value_drop_except(component->model->type, place, value);
    }
    cdr_move(place, value, column->shape.size);
    return true;
}

/* A row that is open stays so when it is given a checked value, as the writer may still hold its
 * pointer. A bad reference then goes back to that value's. */
static inline void component_accept(const cdr_component *component, const cdr_column *column,
    uint32_t slot, const void *value)
{
    if (!cdr_row_is_open(column, slot))
        return;
    cdr_links_gather(&component->model->links, value, cdr_column_at(column->before, slot));
    if (component->model->links.owns)
        cdr_owners_doubt(component, column, slot);
}

/* False without memory. */
static bool component_store_open(const cdr_component *component, cdr_column *column, uint32_t slot,
    const void *value)
{
    if (cdr_column_has(column, slot) ? !cdr_component_open(component, column, slot, slot + 1)
                                     : !cdr_component_open_new(component, column, slot))
        return false;
    if (component_store(component, column, slot, value))
        return true;
    cdr_column_erase(column->before, slot);
    return false;
}

static cadre_status component_set_open(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error)
{
    cdr_column *column = cdr_component_column(component, key);
    const bool new_key = !column;
    CDR_TRY(component_admit(component, slot, false, error));
    if (new_key)
        CDR_TRY(cdr_isotope_ensure(component, key, &column, error));
    if (component_store_open(component, column, slot, value))
        return CADRE_OK;
    if (new_key)
        cdr_isotope_forget(component, column);
    return component_no_memory(component, error);
}

static CDR_NOINLINE cadre_status component_set_owning(cdr_component *component, uint32_t key,
    uint32_t slot, const void *value, cadre_error *error)
{
    if (component->table->estate->deferring)
        return component_set_open(component, key, slot, value, error);
    cdr_column *column = cdr_component_column(component, key);
    cdr_handover handover = cdr_handover_begin(component->table->store, false, error);
    cdr_handover_let_go(&handover, component, column, slot);
    cdr_handover_claim(&handover, component, key, slot, value);
    cadre_status status = cdr_handover_verdict(&handover);
    if (status == CADRE_OK)
        status = component_column(component, key, &column, error);
    if (status == CADRE_OK && !component_store(component, column, slot, value))
        status = component_no_memory(component, error);
    cdr_handover_end(&handover, status == CADRE_OK);
    if (status == CADRE_OK)
        component_accept(component, column, slot, value);
    return status;
}

static cadre_status component_set(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error)
{
    cdr_column *column;
    CDR_TRY(component_admit(component, slot, false, error));
    if (component->model->links.count > 0) {
        CDR_TRY(cdr_component_check(component, value, error));
        if (CDR_UNLIKELY(component->model->links.owns))
            return component_set_owning(component, key, slot, value, error);
    }
    CDR_TRY(component_column(component, key, &column, error));
    if (!component_store(component, column, slot, value))
        return component_no_memory(component, error);
    component_accept(component, column, slot, value);
    return CADRE_OK;
}

void cdr_component_set_approved(const cdr_component *component, cdr_column *column, uint32_t slot,
    const void *value)
{
    (void)component_store(component, column, slot, value);
    component_accept(component, column, slot, value);
}

static inline cadre_status component_put(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, bool open, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    if (!model->type)
        return !value || *(const bool *)value ? cdr_component_add(component, key, slot, error)
                                              : cdr_component_remove(component, key, slot, error);
    if (CDR_UNLIKELY(!value))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the value for %s.%s is null",
            component->table->model->name, model->desc.name);
    const cadre_status status = open && model->links.count > 0
                                    ? component_set_open(component, key, slot, value, error)
                                    : component_set(component, key, slot, value, error);
    if (CDR_UNLIKELY(status != CADRE_OK))
        cdr_value_discard_except(model->type, value, cdr_component_get(component, key, slot));
    return status;
}

cadre_status cdr_component_set(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error)
{
    return component_put(component, key, slot, value, false, error);
}

cadre_status cdr_component_set_open(cdr_component *component, uint32_t key, uint32_t slot,
    const void *value, cadre_error *error)
{
    return component_put(component, key, slot, value, true, error);
}

static void component_erase(const cdr_component *component, cdr_column *column, uint32_t slot)
{
    const cdr_type *const type = component->model->type;
    if (type && type->owned)
        cdr_value_drop(type, cdr_column_at(column, slot), 1);
    cdr_column_erase(column, slot);
    /* A dense row stays open: it may be added again under a pointer to the whole column. */
    if (column->sparse && column->before && cdr_column_has(column->before, slot))
        cdr_column_erase(column->before, slot);
}

/* For a row that has just been added, whose initializer may have given it something to own. */
static CDR_NOINLINE cadre_status component_own_added(const cdr_component *component,
    cdr_column *column, uint32_t slot, cadre_error *error)
{
    const void *const value = cdr_column_at(column, slot);
    if (component->table->estate->deferring)
        return cdr_component_open_new(component, column, slot)
                   ? CADRE_OK
                   : component_no_memory(component, error);
    cdr_handover handover = cdr_handover_begin(component->table->store, false, error);
    cdr_handover_claim(&handover, component, column->key, slot, value);
    const cadre_status status = cdr_handover_verdict(&handover);
    cdr_handover_end(&handover, status == CADRE_OK);
    if (status == CADRE_OK)
        component_accept(component, column, slot, value);
    return status;
}

cadre_status cdr_component_add(cdr_component *component, uint32_t key, uint32_t slot,
    cadre_error *error)
{
    cdr_column *column;
    CDR_TRY(component_admit(component, slot, true, error));
    CDR_TRY(component_column(component, key, &column, error));
    if (cdr_column_has(column, slot))
        return CADRE_OK;
    void *const value = cdr_column_insert(column, slot);
    if (!value)
        return component_no_memory(component, error);
    if (column->shape.size > 0)
        memset(value, 0, column->shape.size);
    cadre_status status = CADRE_OK;
    if (component->model->initializer) {
        cdr_component_initialize(component, slot, value);
        status = cdr_component_check(component, value, error);
    }
    if (status == CADRE_OK && CDR_UNLIKELY(component->model->links.owns))
        status = component_own_added(component, column, slot, error);
    else if (status == CADRE_OK)
        component_accept(component, column, slot, value);
    if (status != CADRE_OK)
        component_erase(component, column, slot);
    return status;
}

cadre_status cdr_component_remove(cdr_component *component, uint32_t key, uint32_t slot,
    cadre_error *error)
{
    CDR_TRY(component_admit(component, slot, true, error));
    cdr_column *const column = cdr_component_column(component, key);
    if (!column || !cdr_column_has(column, slot))
        return CADRE_OK;
    if (CDR_UNLIKELY(component->model->links.owns))
        cdr_owners_release(component, column, slot);
    component_erase(component, column, slot);
    return CADRE_OK;
}
