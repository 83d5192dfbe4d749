/* The rows that users give to new entities: checking and discarding them. */
#include "store/component.h"
#include "store/create.h"
#include "types/value.h"

cadre_status cdr_row_check(const cdr_table *table, const cadre_row *row, cadre_error *error)
{
    const cdr_archetype_model *const model = table->model;
    if (row->count > 0 && !row->values)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the values for a new %s are null",
            model->name);
    if (row->count > model->user_count)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s has %u components, but is given %u",
            model->name, model->user_count, row->count);
    if (!row->components)
        return CADRE_OK;
    uint64_t seen[CADRE_MAX_COMPONENTS / 64];
    memset(seen, 0, cdr_word_count(model->user_count) * sizeof *seen);
    for (uint32_t i = 0; i < row->count; i++) {
        const uint32_t position = row->components[i].id - 1 - model->first_component;
        if (row->components[i].id == 0 || position >= model->user_count)
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
                "value %u for a new %s is for no component that it can be given", i, model->name);
        if (cdr_bits_test(seen, position))
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "a new %s is given '%s' twice",
                model->name, table->components[position].model->desc.name);
        cdr_bits_set(seen, position);
    }
    return CADRE_OK;
}

const void *cdr_row_find(const cadre_row *row, const cdr_component *component)
{
    const cdr_component_model *const model = component->model;
    if (!row->components)
        return model->position < row->count ? row->values[model->position] : NULL;
    for (uint32_t i = 0; i < row->count; i++) {
        if (row->components[i].id == model->index + 1)
            return row->values[i];
    }
    return NULL;
}

void cdr_row_discard(const cdr_table *table, const cadre_row *row, uint32_t count)
{
    for (uint32_t i = 0; i < row->count; i++) {
        const cdr_component_model *const model = cdr_row_component(table, row, i)->model;
        if (!row->values[i] || !model->type || !model->type->owned)
            continue;
        const cadre_isotope_values *const keyed = row->values[i];
        for (uint32_t entity = 0; model->isotope && entity < count; entity++)
            cdr_value_discard(model->type, keyed[entity].values, keyed[entity].count);
        if (!model->isotope)
            cdr_value_discard(model->type, row->values[i], count);
    }
}

static cadre_status row_check_array(const cdr_component *component, const void *values,
    uint32_t count, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    if (model->links.count == 0)
        return CADRE_OK;
    const size_t size = model->type->desc.size;
    uint32_t i = 0;
    if (model->type->desc.kind == CADRE_TYPE_REFERENCE) {
        const cdr_table *const target =
            &component->table->store->tables[model->links.items->target];
        while (i < count && cdr_table_live(target, ((const uint32_t *)values)[i]))
            i++;
    }
    for (; i < count; i++)
        CDR_TRY(cdr_component_check(component, (const unsigned char *)values + i * size, error));
    return CADRE_OK;
}

static cadre_status row_check_keyed(const cdr_component *component,
    const cadre_isotope_values *keyed, cadre_error *error)
{
    const char *const archetype = component->table->model->name;
    const char *const name = component->model->desc.name;
    if (keyed->count > 0 && (!keyed->keys || !keyed->values))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the keys or values for %s.%s are null",
            archetype, name);
    uint32_t greatest = 0;
    for (uint32_t i = 0; i < keyed->count; i++) {
        for (uint32_t j = 0; keyed->keys[i] <= greatest && j < i; j++) {
            if (keyed->keys[j] == keyed->keys[i])
                return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s.%s is given key %u twice",
                    archetype, name, keyed->keys[i]);
        }
        greatest = CDR_MAX(greatest, keyed->keys[i]);
    }
    return row_check_array(component, keyed->values, keyed->count, error);
}

cadre_status cdr_row_check_values(const cdr_table *table, const cadre_row *row, uint32_t count,
    cadre_error *error)
{
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        const cdr_component_model *const model = component->model;
        if (model->links.count == 0 && !model->isotope)
            continue;
        const void *const values = cdr_row_find(row, component);
        if (!values) {
            if (!model->initializer)
                CDR_TRY(cdr_component_check(component, NULL, error));
        } else if (!model->isotope) {
            CDR_TRY(row_check_array(component, values, count, error));
        } else {
            for (uint32_t entity = 0; entity < count; entity++)
                CDR_TRY(row_check_keyed(component, (const cadre_isotope_values *)values + entity,
                    error));
        }
    }
    return CADRE_OK;
}
