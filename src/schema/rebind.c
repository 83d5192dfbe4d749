/* Taking a reloaded library's functions: the steps, and the checks that its state is the world's.
 */
#include "schema/rebind.h"

#include "schema/families.h"
#include "schema/indexes.h"
#include "schema/spaces.h"

static cadre_status rebind_types(const cdr_rebind *rebind)
{
    for (uint32_t i = 0; i < rebind->fresh->types.count; i++) {
        const cadre_type *const fresh = &rebind->fresh->types.items[i]->desc;
        const cdr_type *const known = cdr_type_find(&rebind->model->schema->types, fresh->name);
        if (known)
            CDR_TRY(cdr_type_check_declaration(known, fresh, rebind->error));
    }
    return CADRE_OK;
}

static cadre_status rebind_components(const cdr_rebind *rebind, const cadre_archetype_desc *desc,
    bool whole)
{
    const cdr_model *const model = rebind->model;
    const uint32_t archetype = cdr_model_find_archetype(model, desc->name, rebind->error);
    if (archetype == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (whole && desc->component_count != model->archetypes[archetype].declared_count)
        return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT,
            "archetype '%s' has %u components, not %u", desc->name,
            model->archetypes[archetype].declared_count, desc->component_count);
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const fresh = desc->components[i];
        const uint32_t known = cdr_model_find_component(model, archetype, fresh->name, NULL);
        if (known == CDR_NONE)
            return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT, "%s has no component '%s'",
                desc->name, fresh->name);
        CDR_TRY(cdr_component_compare(desc->name, &model->components[known].desc, fresh, true,
            rebind->error));
    }
    return CADRE_OK;
}

/* A family has no functions, but the library's code counts on its members and components. */
static cadre_status rebind_family(const cdr_rebind *rebind, const cdr_family_entry *fresh)
{
    const cdr_model *const model = rebind->model;
    const uint32_t family = cdr_model_find_family(model, fresh->shared.name, rebind->error);
    if (family == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    CDR_TRY(cdr_members_compare(fresh->shared.name, model->families[family].roster, fresh->members,
        rebind->error));
    for (uint32_t i = 0; i < fresh->shared.component_count; i++) {
        const cadre_component_desc *const desc = fresh->shared.components[i];
        uint32_t shared;
        CDR_TRY(cdr_model_resolve_shared(model, family, desc->name, desc, &shared, rebind->error));
    }
    return CADRE_OK;
}

static cadre_status rebind_state(const cdr_rebind *rebind)
{
    const cadre_schema *const fresh = rebind->fresh;
    for (uint32_t i = 0; i < fresh->archetypes.count; i++)
        CDR_TRY(rebind_components(rebind, &fresh->archetypes.items[i].desc, true));
    for (uint32_t i = 0; i < fresh->extensions.count; i++)
        CDR_TRY(rebind_components(rebind, &fresh->extensions.items[i], false));
    for (uint32_t i = 0; i < fresh->families.count; i++)
        CDR_TRY(rebind_family(rebind, &fresh->families.items[i]));
    for (uint32_t i = 0; i < fresh->globals.count; i++) {
        const char *const name = fresh->globals.items[i].type->desc.name;
        if (cdr_model_find_cell(rebind->model, CDR_CELL_GLOBAL, name, rebind->error) == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
    }
    for (uint32_t i = 0; i < fresh->events.count; i++) {
        const char *const name = fresh->events.items[i].type->desc.name;
        if (cdr_model_find_cell(rebind->model, CDR_CELL_EVENTS, name, rebind->error) == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
    }
    return CADRE_OK;
}

static cadre_status rebind_initializers(const cdr_rebind *rebind)
{
    const cadre_schema *const own = rebind->model->schema;
    for (uint32_t i = 0; i < rebind->fresh->initializers.count; i++) {
        const cadre_initializer_desc *const fresh = &rebind->fresh->initializers.items[i];
        const cadre_initializer_desc *const known = cdr_schema_find_initializer(own, fresh);
        if (!known)
            return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT,
                "initializer '%s' is new, or declares other terms than it did", fresh->name);
        rebind->initializers[known - own->initializers.items] = fresh;
    }
    return CADRE_OK;
}

static cadre_status rebind_prepare(cdr_rebind *rebind, const cadre_rebind_options *options)
{
    if (!rebind->systems || !rebind->initializers)
        return CDR_REBIND_NO_MEMORY(rebind);
    CDR_TRY(rebind_types(rebind));
    CDR_TRY(rebind_state(rebind));
    CDR_TRY(cdr_model_check_spaces(rebind->model, rebind->fresh, rebind->error));
    CDR_TRY(cdr_model_check_indexes(rebind->model, rebind->fresh, rebind->error));
    CDR_TRY(cdr_rebind_match_systems(rebind));
    CDR_TRY(rebind_initializers(rebind));
    CDR_TRY(cdr_rebind_match_hooks(rebind));
    return options && options->report ? cdr_rebind_report(rebind, options) : CADRE_OK;
}

static void rebind_system(cadre_system_desc *known, const cadre_system_desc *fresh,
    bool keeps_context)
{
    known->run = fresh->run;
    if (!keeps_context || fresh->context == CADRE_IMPL_TAKES_RUNS)
        known->context = fresh->context;
    for (uint32_t i = 0; i < known->term_count; i++) {
        cadre_term *const term = (cadre_term *)&known->terms[i]; /* the model's own copy */
        term->start = fresh->terms[i].start;
        term->merge = fresh->terms[i].merge;
    }
}

static void rebind_commit(const cdr_rebind *rebind)
{
    const cadre_schema *const own = rebind->model->schema;
    for (uint32_t i = 0; i < rebind->types.count; i++)
        cdr_type_take_hooks(&rebind->types.items[i].known->desc, rebind->types.items[i].fresh);
    for (uint32_t i = 0; i < own->systems.count; i++) {
        const cdr_system_successor *const successor = &rebind->systems[i];
        cdr_system_entry *const known = &own->systems.items[i];
        if (successor->system)
            rebind_system(&known->desc, &successor->system->desc, successor->keeps_context);
        if (successor->condition)
            rebind_system(known->condition, successor->condition, false);
    }
    for (uint32_t i = 0; i < own->initializers.count; i++) {
        if (!rebind->initializers[i])
            continue;
        own->initializers.items[i].run = rebind->initializers[i]->run;
        own->initializers.items[i].context = rebind->initializers[i]->context;
    }
    rebind->model->rebinds++;
    /* Last, since an initializer may read the world and so run any hook. */
    for (uint32_t i = 0; i < rebind->model->component_count; i++) {
        const cdr_component_model *const component = &rebind->model->components[i];
        if (component->initializer && cdr_rebind_initializer_for(rebind, component->initializer))
            cdr_model_compute_default(component);
    }
}

cadre_status cdr_model_rebind(cdr_model *model, const cadre_schema *schema,
    const cadre_rebind_options *options, cadre_error *error)
{
    if (!schema)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "cannot rebind: the schema is null");
    if (schema->error.status != CADRE_OK)
        return CDR_FAIL(error, schema->error.status, "cannot rebind: %s", schema->error.message);
    const cadre_allocator *const allocator = &model->allocator;
    const uint32_t initializer_count = model->schema->initializers.count;
    cdr_rebind rebind = {
        .model = model, .fresh = schema, .error = error, .scratch = {.allocator = allocator}};
    rebind.systems = CDR_NEW(allocator, cdr_system_successor, model->system_count);
    rebind.initializers = CDR_NEW(allocator, const cadre_initializer_desc *, initializer_count);
    const cadre_status status = rebind_prepare(&rebind, options);
    if (status == CADRE_OK)
        rebind_commit(&rebind);
    else
        cdr_error_prefix(error, "cannot rebind: ");
    CDR_DELETE(allocator, rebind.systems, model->system_count);
    CDR_DELETE(allocator, rebind.initializers, initializer_count);
    CDR_ARRAY_FREE(allocator, &rebind.types);
    cdr_arena_free(&rebind.scratch);
    return status;
}
