#include "schema/contention.h"

#include "base/error.h"
#include "schema/via.h"
#include "types/numbers.h"

static cadre_status contention_check_claim(const cdr_model *model, const cdr_system_model *system,
    const cdr_component_model *component, cadre_error *error)
{
    const cadre_type_kind kind = component->type->desc.kind;
    if (!system->desc->archetype)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "it visits no entity that could be a claimant");
    if (component->desc.kind != CADRE_COMPONENT_OPTIONAL ||
        (kind != CADRE_TYPE_REFERENCE && kind != CADRE_TYPE_FAMILY_REFERENCE))
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "it is not an optional reference");
    const uint32_t count = system->visited ? model->families[system->family].member_count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t visited = system->visited ? system->visited[i] : system->archetype;
        if (visited != CDR_NONE && cdr_claimant_place(component, visited) == CDR_NONE)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "a %s cannot name a %s",
                component->type->desc.name, model->archetypes[visited].name);
    }
    return CADRE_OK;
}

static cadre_status contention_check_component(const cdr_model *model,
    const cdr_system_model *system, const cdr_term_model *term, cadre_error *error)
{
    const cdr_component_model *const component = &model->components[term->component];
    if (component->isotope)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "it is an isotope");
    if (term->kind->binding == CDR_BIND_SENDS)
        return cdr_numbers_check(component->type, term->desc->kind, error);
    if (term->kind->binding == CDR_BIND_CLAIMS)
        return contention_check_claim(model, system, component, error);
    return CADRE_OK;
}

static cadre_status contention_check_reduction(const cdr_model *model, const cdr_term_model *term,
    cadre_error *error)
{
    const cadre_term *const desc = term->desc;
    const cdr_cell_model *const global = &model->cells[term->cell];
    const cdr_term_kind *const ready = cdr_term_kind_of(desc->combine);
    if (desc->combine == 0)
        return desc->merge ? CADRE_OK
                           : CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                                 "its reduction into '%s' has no merge function", global->name);
    if (!ready || ready->binding != CDR_BIND_SENDS || desc->merge || desc->start)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "its reduction into '%s' must have either functions, or a 'combine' that is a sum, a "
            "minimum or a maximum",
            global->name);
    if (cdr_numbers_check(global->type, desc->combine, error) == CADRE_OK)
        return CADRE_OK;
    cdr_error_prefix(error, "it cannot reduce into '%s' without a merge function: ", global->name);
    return CADRE_ERROR_SCHEMA;
}

cadre_status cdr_contention_check(const cdr_model *model, const cdr_system_model *system,
    const cdr_term_model *term, cadre_error *error)
{
    if (term->kind->binding == CDR_BIND_PART)
        return contention_check_reduction(model, term, error);
    const char *const action = cdr_contention_action(term->kind);
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    for (const cdr_term_model *own = members; action && own < members + count; own++) {
        if (own->component == CDR_NONE ||
            contention_check_component(model, system, own, error) == CADRE_OK)
            continue;
        cdr_error_prefix(error, "it cannot %s %s.%s: ", action,
            model->archetypes[own->archetype].name, model->components[own->component].desc.name);
        return CADRE_ERROR_SCHEMA;
    }
    return CADRE_OK;
}
