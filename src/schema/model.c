/* A finished model: sharing it, and looking things up in it by name. */
#include "base/atomic.h"
#include "base/names.h"
#include "schema/build.h"
#include "schema/families.h"

cdr_model *cdr_model_retain(cdr_model *model)
{
    (void)cdr_atomic_add32(&model->users, 1);
    return model;
}

void cdr_model_release(cdr_model *model)
{
    if (!model || cdr_atomic_add32(&model->users, UINT32_MAX) != 1)
        return;
    const cadre_allocator allocator = model->allocator;
    cadre_schema_destroy(model->schema);
    CDR_DELETE(&allocator, model, 1);
}

const char *cdr_component_kind_name(cadre_component_kind kind)
{
    static const char names[][16] = {"required", "computed", "optional", "tag", "finalizer",
        "isotope", "default isotope", "given", "id"};
    return (size_t)kind < sizeof names / sizeof *names ? names[kind] : "unknown";
}

const char *cdr_cell_kind_name(cdr_cell_kind kind)
{
    static const char names[][24] = {"global", "local state of system", "switch of system",
        "event cursor", "event", "removed values", "parameters of system", "the simulation's",
        "run count of system"};
    return names[kind];
}

uint32_t cdr_model_find_archetype(const cdr_model *model, const char *name, cadre_error *error)
{
    name = name ? name : "";
    const uint32_t found = cdr_name_index_find(&model->layout_names, CDR_NONE, cdr_name_of(name));
    if (found != CDR_NONE)
        return found;
    if (cdr_model_find_family(model, name, NULL) != CDR_NONE) {
        cdr_error_set(error, CADRE_ERROR_UNKNOWN, "'%s' is a family, but this takes an archetype",
            name);
        return CDR_NONE;
    }
    cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
    for (uint32_t i = 0; error && i < model->archetype_count; i++)
        cdr_nearest_offer(&nearest, model->archetypes[i].name);
    for (uint32_t i = 0; error && i < model->family_count; i++)
        cdr_nearest_offer(&nearest, model->families[i].name);
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no archetype '%s'", name);
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

uint32_t cdr_model_find_component(const cdr_model *model, uint32_t archetype, const char *name,
    cadre_error *error)
{
    const cdr_archetype_model *const owner = &model->archetypes[archetype];
    const cdr_component_model *const components = &model->components[owner->first_component];
    name = name ? name : "";
    const uint32_t found = cdr_name_index_find(&model->layout_names, archetype, cdr_name_of(name));
    if (found != CDR_NONE && model->components[found].position <= owner->user_count)
        return found;
    cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
    for (uint32_t i = 0; error && i <= owner->user_count; i++)
        cdr_nearest_offer(&nearest, components[i].desc.name);
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "%s has no component '%s'", owner->name, name);
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

uint32_t cdr_model_find_cell(const cdr_model *model, cdr_cell_kind kind, const char *name,
    cadre_error *error)
{
    name = name ? name : "";
    const uint32_t found =
        cdr_name_index_find(&model->cell_names, (uint32_t)kind, cdr_name_of(name));
    if (found != CDR_NONE)
        return found;
    cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
    for (uint32_t i = 0; error && i < model->cell_count; i++) {
        if (model->cells[i].kind == kind)
            cdr_nearest_offer(&nearest, model->cells[i].name);
    }
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no %s '%s'",
        kind == CDR_CELL_DISABLED ? "system" : cdr_cell_kind_name(kind), name);
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

uint32_t cdr_model_find_link(const cdr_model *model, uint32_t component, const char *field,
    cadre_error *error)
{
    const cdr_component_model *const holder = &model->components[component];
    const char *const archetype = model->archetypes[holder->archetype].name;
    const cdr_links *const links = &holder->links;
    const char *const path = field ? field : "";
    uint32_t found = CDR_NONE;
    uint32_t matches = 0;
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        if (!path[0] || strcmp(links->items[i].path, path) == 0) {
            found = i;
            matches++;
        }
    }
    if (matches == 1)
        return found;
    if (links->count == 0)
        cdr_error_set(error, CADRE_ERROR_ARGUMENT, "%s.%s holds no reference", archetype,
            holder->desc.name);
    else if (matches > 1)
        cdr_error_set(error, CADRE_ERROR_ARGUMENT,
            "%s.%s holds several kinds of reference; name a field that holds one, such as '%s'",
            archetype, holder->desc.name, links->items[0].path);
    else
        cdr_error_set(error, CADRE_ERROR_UNKNOWN, "%s.%s has no reference field '%s'", archetype,
            holder->desc.name, path);
    if (matches != 0)
        return CDR_NONE;
    cdr_nearest nearest = cdr_nearest_to(path, strlen(path));
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->items[i].path[0])
            cdr_nearest_offer(&nearest, links->items[i].path);
    }
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

cadre_status cdr_model_term_component(const cdr_model *model, uint32_t archetype,
    const cadre_term *term, uint32_t *component, cadre_error *error)
{
    *component = cdr_model_find_component(model, archetype, term->component, error);
    if (*component == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (!term->declared)
        return CADRE_OK;
    return cdr_component_compare(model->archetypes[archetype].name,
        &model->components[*component].desc, term->declared, false, error);
}

cadre_status cdr_model_resolve_component(const cdr_model *model, const char *archetype,
    const cadre_component_desc *declared, uint32_t *component, cadre_error *error)
{
    if (!declared)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the component's description is null");
    const uint32_t owner = cdr_model_find_archetype(model, archetype, error);
    if (owner == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    const cadre_term term = {.component = declared->name, .declared = declared};
    return cdr_model_term_component(model, owner, &term, component, error);
}
