/* A store's life. */
#include "store/owners.h"
#include "store/prefab.h"
#include "store/table.h"
#include "types/value.h"

static cadre_status store_fill(cdr_store *store, cadre_error *error)
{
    const cdr_model *const model = store->model;
    store->tables = CDR_NEW(&store->allocator, cdr_table, model->archetype_count);
    store->components = CDR_NEW(&store->allocator, cdr_component, model->component_count);
    store->cells = CDR_NEW(&store->allocator, cdr_cell, model->cell_count);
    if (!store->tables || !store->components || !store->cells)
        return CDR_NO_MEMORY(error, "making a world's storage");
    for (uint32_t i = 0; i < model->archetype_count; i++)
        CDR_TRY(cdr_table_init(&store->tables[i], store, i, error));
    for (uint32_t i = 0; i < model->cell_count; i++)
        CDR_TRY(cdr_cell_create(&store->cells[i], &model->cells[i], &store->allocator, error));
    for (uint32_t i = 0; model->made_ids != CDR_NONE && i < model->archetype_count; i++) {
        if (store->tables[i].ids)
            store->tables[i].tail.made_ids = store->cells[model->made_ids].values;
    }
    return cdr_directory_create(store) ? CADRE_OK
                                       : CDR_NO_MEMORY(error, "making a world's storage");
}

cadre_status cdr_store_create(cdr_model *model, const cadre_allocator *allocator, cdr_store **store,
    cadre_error *error)
{
    *store = NULL;
    cdr_store *const fresh = CDR_NEW(allocator, cdr_store, 1);
    if (!fresh)
        return CDR_NO_MEMORY(error, "making a world's storage");
    fresh->clock = 1;
    if (allocator)
        fresh->allocator = *allocator;
    fresh->model = cdr_model_retain(model);
    fresh->serial = cdr_atomic_add32(&model->stores, 1) + 1;
    const cadre_status status = store_fill(fresh, error);
    if (status == CADRE_OK)
        *store = fresh;
    else
        cdr_store_destroy(fresh);
    return status;
}

void cdr_store_drop_values(cdr_store *store)
{
    if (store->dropped)
        return;
    store->dropped = true;
    cdr_prefabs_free(store);
    for (uint32_t i = 0; store->tables && i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        for (uint32_t j = 0; table->deleting && j < table->model->component_count; j++) {
            const cdr_component *const component = &table->components[j];
            for (uint32_t k = 0; k < component->columns.count; k++)
                cdr_column_drop_values(component->columns.items[k], component->model->type);
        }
    }
    for (uint32_t i = store->cells ? store->model->cell_count : 0; i-- > 0;) {
        const cdr_cell *const cell = &store->cells[i];
        if (cell->count == 0 || !cell->model->type->owned)
            continue;
        cdr_value_drop(cell->model->type, cell->values, cell->count);
        /* A later hook may look at it. */
        memset(cell->values, 0, (size_t)cell->count * cell->model->type->desc.size);
    }
}

void cdr_store_destroy(cdr_store *store)
{
    if (!store)
        return;
    const cadre_allocator allocator = store->allocator;
    cdr_model *const model = store->model;
    cdr_store_drop_values(store);
    if (store->deltas)
        store->destroy_deltas(store);
    cdr_directory_destroy(store);
    cdr_owners_destroy(store);
    for (uint32_t i = 0; store->tables && i < model->archetype_count; i++)
        cdr_table_destroy(&store->tables[i]);
    for (uint32_t i = 0; store->cells && i < model->cell_count; i++)
        cdr_cell_destroy(&store->cells[i], &allocator);
    CDR_DELETE(&allocator, store->tables, model->archetype_count);
    CDR_DELETE(&allocator, store->components, model->component_count);
    CDR_DELETE(&allocator, store->cells, model->cell_count);
    CDR_DELETE(&allocator, store, 1);
    cdr_model_release(model);
}
