/* What makes a staged state impossible, beyond what an image can tell without the schema. */
#include "load/load.h"
#include "store/handover.h"
#include "store/ids.h"
#include "store/references.h"

static cadre_status vet_queues(const cdr_store *staged, cadre_error *error)
{
    const cdr_model *const model = staged->model;
    for (uint32_t i = 0; i < model->cell_count; i++) {
        if (model->cells[i].kind != CDR_CELL_CURSOR)
            continue;
        const uint32_t seen = *(const uint32_t *)staged->cells[i].values;
        const uint32_t count = staged->cells[model->cells[i].queue].count;
        if (seen > count)
            return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the reader %s has seen %u of %u events",
                model->cells[i].name, seen, count);
    }
    for (uint32_t i = 0; i < model->tracker_count; i++) {
        const cdr_tracker_model *const tracker = &model->trackers[i];
        if (tracker->removed_values != CDR_NONE && staged->cells[tracker->removed_values].count !=
                                                       staged->cells[tracker->removed_weak].count)
            return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the queues of %s differ in length",
                model->cells[tracker->removed_weak].name);
    }
    return CADRE_OK;
}

static cadre_status vet_value(const cdr_store *staged, const cdr_links *links, const void *value,
    const char *owner, const char *member, cadre_error *error)
{
    if (cdr_check_references(staged, links, value, owner, member, error) == CADRE_OK)
        return CADRE_OK;
    cdr_error_prefix(error, "in the save, ");
    if (error->status == CADRE_ERROR_REFERENCE)
        error->status = CADRE_ERROR_CORRUPT;
    return error->status;
}

static cadre_status vet_column(const cdr_component *component, const cdr_column *column,
    cadre_error *error)
{
    const cdr_table *const table = component->table;
    for (uint32_t slot = 0;
         (slot = cdr_references_next_suspect(component, column, slot + 1)) != CDR_NONE;) {
        const cadre_status status = vet_value(table->store, &component->model->links,
            cdr_column_at(column, slot), table->model->name, component->model->desc.name, error);
        if (status != CADRE_OK) {
            cdr_error_append(error, " (held by %s %u)", table->model->name, slot);
            return status;
        }
    }
    return CADRE_OK;
}

/* A failed creation can leave null in a reference that may not be set to null, so a save that
 * had the same rule is taken as it is. */
static cadre_status vet_nulls(const cdr_loader *loader, const cdr_component *component)
{
    const cdr_component_source *const source = &loader->components[component->model->index];
    if (!component->model->never_null || component->model->isotope ||
        (source->saved && source->saved->never_null && !source->fit->conversion))
        return CADRE_OK;
    const cdr_table *const table = component->table;
    const cdr_link *const link = component->model->links.items;
    for (uint32_t slot = 1; slot < table->end; slot++) {
        if (cdr_table_live(table, slot) &&
            cdr_link_read(link, cdr_column_at(component->column, slot)) == 0)
            return CDR_FAIL(loader->error, CADRE_ERROR_INCOMPATIBLE,
                "%s.%s may not be null, but the save has no reference for %s %u",
                table->model->name, component->model->desc.name, table->model->name, slot);
    }
    return CADRE_OK;
}

/* Its declaration says that zero will not do, and it has no initializer. */
static cadre_status vet_given(const cdr_loader *loader, const cdr_component *component)
{
    if (component->model->desc.kind != CADRE_COMPONENT_GIVEN)
        return CADRE_OK;
    const cdr_image_component *const saved = loader->components[component->model->index].saved;
    const cdr_table *const table = component->table;
    const uint32_t lacking = table->live_count - (saved ? saved->columns->rows.count : 0);
    if (lacking == 0)
        return CADRE_OK;
    return CDR_FAIL(loader->error, CADRE_ERROR_INCOMPATIBLE,
        "%s.%s must be given, but the save lacks it for %u of %u entities; declare it as computed "
        "to load such a save",
        table->model->name, component->model->desc.name, lacking, table->live_count);
}

/* The save's own schema need not have said that anything owns. */
static cadre_status vet_owners(cdr_store *staged, cadre_error *error)
{
    const cadre_status status = cdr_handover_all(staged, error);
    if (status == CADRE_OK || status == CADRE_ERROR_MEMORY)
        return status;
    cdr_error_prefix(error, "in the save, ");
    error->status = CADRE_ERROR_INCOMPATIBLE;
    return error->status;
}

cadre_status cdr_load_check(const cdr_loader *loader)
{
    const cdr_store *const staged = loader->staged;
    CDR_TRY(vet_queues(staged, loader->error));
    for (uint32_t i = 0; i < staged->model->archetype_count; i++) {
        const uint32_t slot = cdr_table_lacks_id(&staged->tables[i]);
        if (slot != CDR_NONE)
            return CDR_FAIL(loader->error, CADRE_ERROR_CORRUPT, "in the save, %s %u has the id 0",
                staged->tables[i].model->name, slot);
    }
    for (uint32_t i = 0; i < staged->model->component_count; i++) {
        const cdr_component *const component = &staged->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            CDR_TRY(vet_column(component, component->columns.items[j], loader->error));
        CDR_TRY(vet_given(loader, component));
        CDR_TRY(vet_nulls(loader, component));
    }
    for (uint32_t i = 0; i < staged->model->cell_count; i++) {
        const cdr_cell *const cell = &staged->cells[i];
        const cdr_cell_model *const model = cell->model;
        for (uint32_t j = 0; model->links.count != 0 && j < cell->count; j++)
            CDR_TRY(vet_value(staged, &model->links, cdr_cell_at(cell, j), model->name, NULL,
                loader->error));
    }
    return vet_owners(loader->staged, loader->error);
}
