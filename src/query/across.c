#include "query/across.h"

#include "base/names.h"
#include "query/terms.h"

uint32_t cdr_across_find(const cdr_model *model, uint32_t archetype,
    const cadre_named_filter *filter)
{
    const uint32_t index = cdr_model_find_component(model, archetype, filter->name, NULL);
    if (index == CDR_NONE || !filter->type)
        return index;
    const cdr_type *const type = model->components[index].type;
    return type && strcmp(type->desc.name, filter->type->name) == 0 ? index : CDR_NONE;
}

static cadre_status across_unknown(const cdr_model *model, const cadre_named_filter *filter,
    cadre_error *error)
{
    cdr_nearest nearest = cdr_nearest_to(filter->name, strlen(filter->name));
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_component_model *const component = &model->components[i];
        if (component->role > CDR_ROLE_DELETING)
            continue;
        if (filter->type && strcmp(component->desc.name, filter->name) == 0)
            return CDR_FAIL(error, CADRE_ERROR_UNKNOWN,
                "no archetype has a component '%s' of type %s; that of %s is %s", filter->name,
                filter->type->name, model->archetypes[component->archetype].name,
                component->type ? component->type->desc.name : "a tag");
        cdr_nearest_offer(&nearest, component->desc.name);
    }
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "no archetype has a component '%s'", filter->name);
    cdr_nearest_suggest(&nearest, error);
    return CADRE_ERROR_UNKNOWN;
}

cadre_status cdr_across_check(const cdr_model *model, const cadre_named_filter *filter,
    cadre_error *error)
{
    if (!filter->name || (filter->type && !filter->type->name))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "a filter of a query across archetypes, or its type, has no name");
    if (!cdr_is_filter_kind(filter->kind))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the filter on '%s' has kind %d, but a query takes only WITH, WITHOUT and ANY",
            filter->name, (int)filter->kind);
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const uint32_t found = cdr_across_find(model, i, filter);
        if (found != CDR_NONE)
            return filter->type ? cdr_type_check(model->components[found].type, filter->type, error)
                                : CADRE_OK;
    }
    return across_unknown(model, filter, error);
}
