#include "schema/across.h"

#include "base/names.h"
#include "schema/build.h"

/* Types compare as they do everywhere else: a scalar by what it is, whatever it is called. */
static bool across_has_type(const cdr_component_model *component, const cadre_type *type)
{
    return !type || (component->type && cdr_type_check(component->type, type, NULL) == CADRE_OK);
}

uint32_t cdr_across_match(const cdr_model *model, uint32_t archetype, const cadre_term *term,
    cdr_across_tally *tally)
{
    const cdr_term_kind *const kind = cdr_term_kind_of(term->kind);
    uint32_t index;
    const bool found = cdr_model_term_component(model, archetype, term, &index, NULL) == CADRE_OK &&
                       across_has_type(&model->components[index], term->type) &&
                       (model->components[index].type || !kind->valued);
    cdr_across_count(tally, kind, found);
    return found ? index : CDR_NONE;
}

cadre_status cdr_across_check(const cdr_model *model, const cadre_term *term, cadre_error *error)
{
    const cdr_component_model *other = NULL; /* the first of that name and another type */
    bool found = false;
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const uint32_t index = cdr_model_find_component(model, i, term->component, NULL);
        if (index == CDR_NONE)
            continue;
        const cdr_component_model *const component = &model->components[index];
        if (!term->type)
            return CADRE_OK;
        /* Two layouts under one name are a mistake, not two types. */
        if (component->type && strcmp(component->type->desc.name, term->type->name) == 0)
            return cdr_type_check(component->type, term->type, error);
        found |= across_has_type(component, term->type);
        other = other ? other : component;
    }
    if (found)
        return CADRE_OK;
    if (other)
        return CDR_FAIL(error, CADRE_ERROR_UNKNOWN,
            "no archetype has a component '%s' of type %s; that of %s is %s", term->component,
            term->type->name, model->archetypes[other->archetype].name,
            other->type ? other->type->desc.name : "a tag");
    cdr_nearest nearest = cdr_nearest_to(term->component, strlen(term->component));
    for (uint32_t i = 0; i < model->component_count; i++) {
        if (model->components[i].role <= CDR_ROLE_DELETING)
            cdr_nearest_offer(&nearest, model->components[i].desc.name);
    }
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "no archetype has a component '%s'", term->component);
    cdr_nearest_suggest(&nearest, error);
    return CADRE_ERROR_UNKNOWN;
}
