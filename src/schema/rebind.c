/* Taking a reloaded library's functions. One walk runs twice: to check, and then to apply. */
#include "schema/build.h"

typedef struct rebind_walk {
    cdr_model *model;
    const cadre_schema *fresh;
    bool apply;
    cadre_error *error;
} rebind_walk;

static cadre_status rebind_types(const rebind_walk *walk)
{
    for (uint32_t i = 0; i < walk->fresh->types.count; i++) {
        const cadre_type *const fresh = &walk->fresh->types.items[i]->desc;
        cdr_type *const known = cdr_type_find(&walk->model->schema->types, fresh->name);
        if (!known)
            continue;
        CDR_TRY(cdr_type_check_declaration(known, fresh, walk->error));
        if (walk->apply) {
            known->desc.drop = fresh->drop;
            known->desc.copy = fresh->copy;
            known->desc.trace = fresh->trace;
            known->desc.save = fresh->save;
            known->desc.load = fresh->load;
        }
    }
    return CADRE_OK;
}

static cadre_status rebind_components(const rebind_walk *walk, const cadre_archetype_desc *desc,
    bool whole)
{
    const cdr_model *const model = walk->model;
    const uint32_t archetype = cdr_model_find_archetype(model, desc->name, walk->error);
    if (archetype == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (whole && desc->component_count != model->archetypes[archetype].declared_count)
        return CDR_FAIL(walk->error, CADRE_ERROR_LAYOUT, "archetype '%s' has %u components, not %u",
            desc->name, model->archetypes[archetype].declared_count, desc->component_count);
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const fresh = desc->components[i];
        const uint32_t known = cdr_model_find_component(model, archetype, fresh->name, NULL);
        if (known == CDR_NONE)
            return CDR_FAIL(walk->error, CADRE_ERROR_LAYOUT, "%s has no component '%s'", desc->name,
                fresh->name);
        CDR_TRY(cdr_component_compare(desc->name, &model->components[known].desc, fresh, true,
            walk->error));
    }
    return CADRE_OK;
}

static cadre_status rebind_state(const rebind_walk *walk)
{
    const cadre_schema *const fresh = walk->fresh;
    for (uint32_t i = 0; i < fresh->archetypes.count; i++)
        CDR_TRY(rebind_components(walk, &fresh->archetypes.items[i].desc, true));
    for (uint32_t i = 0; i < fresh->extensions.count; i++)
        CDR_TRY(rebind_components(walk, &fresh->extensions.items[i], false));
    for (uint32_t i = 0; i < fresh->globals.count; i++) {
        const char *const name = fresh->globals.items[i].type->desc.name;
        if (cdr_model_find_cell(walk->model, CDR_CELL_GLOBAL, name, walk->error) == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
    }
    for (uint32_t i = 0; i < fresh->events.count; i++) {
        const char *const name = fresh->events.items[i]->desc.name;
        if (cdr_model_find_cell(walk->model, CDR_CELL_EVENTS, name, walk->error) == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
    }
    return CADRE_OK;
}

static cadre_status rebind_system(const rebind_walk *walk, cadre_system_desc *known,
    const cadre_system_desc *fresh)
{
    if (strcmp(known->archetype ? known->archetype : "",
            fresh->archetype ? fresh->archetype : "") != 0 ||
        !cdr_terms_equal(known->terms, known->term_count, fresh->terms, fresh->term_count))
        return CDR_FAIL(walk->error, CADRE_ERROR_LAYOUT,
            "system '%s' declares other terms than it did", known->name);
    if (!walk->apply)
        return CADRE_OK;
    known->run = fresh->run;
    known->context = fresh->context;
    for (uint32_t i = 0; i < known->term_count; i++) {
        cadre_term *const term = (cadre_term *)&known->terms[i]; /* the model's own copy */
        term->start = fresh->terms[i].start;
        term->merge = fresh->terms[i].merge;
    }
    return CADRE_OK;
}

/* The entry that was added under the same name or, failing that, from the same system. */
static const cdr_system_entry *rebind_counterpart(const cadre_schema *schema,
    const cdr_system_entry *entry)
{
    const cdr_system_entry *found = NULL;
    for (uint32_t i = 0; i < schema->systems.count; i++) {
        const cdr_system_entry *const other = &schema->systems.items[i];
        if (strcmp(other->options.name, entry->options.name) == 0)
            return other;
        if (!found && strcmp(other->desc.name, entry->desc.name) == 0)
            found = other;
    }
    return found;
}

/* A condition may serve other libraries' systems too, so it is found by its own name. */
static const cadre_system_desc *rebind_find_condition(const cadre_schema *schema,
    const cdr_system_entry *counterpart, const char *name)
{
    if (counterpart && counterpart->condition)
        return counterpart->condition;
    for (uint32_t i = 0; i < schema->systems.count; i++) {
        const cadre_system_desc *const condition = schema->systems.items[i].condition;
        if (condition && strcmp(condition->name, name) == 0)
            return condition;
    }
    return NULL;
}

static cadre_status rebind_systems(const rebind_walk *walk)
{
    const cadre_schema *const own = walk->model->schema;
    for (uint32_t i = 0; i < walk->fresh->systems.count; i++) {
        const cdr_system_entry *const fresh = &walk->fresh->systems.items[i];
        const cdr_system_entry *const known = rebind_counterpart(own, fresh);
        if (!known) {
            (void)cdr_model_find_cell(walk->model, CDR_CELL_DISABLED, fresh->options.name,
                walk->error);
            return CADRE_ERROR_UNKNOWN;
        }
        if (fresh->condition && !known->condition)
            return CDR_FAIL(walk->error, CADRE_ERROR_LAYOUT, "system '%s' had no condition",
                known->options.name);
    }
    for (uint32_t i = 0; i < own->systems.count; i++) {
        cdr_system_entry *const known = &own->systems.items[i];
        const cdr_system_entry *const fresh = rebind_counterpart(walk->fresh, known);
        if (fresh)
            CDR_TRY(rebind_system(walk, &known->desc, &fresh->desc));
        const cadre_system_desc *const condition =
            known->condition ? rebind_find_condition(walk->fresh, fresh, known->condition->name)
                             : NULL;
        if (condition)
            CDR_TRY(rebind_system(walk, known->condition, condition));
    }
    return CADRE_OK;
}

static cadre_status rebind_initializer(const rebind_walk *walk, const cadre_initializer_desc *fresh)
{
    cadre_initializer_desc *const known = cdr_schema_find_initializer(walk->model->schema, fresh);
    if (!known)
        return CDR_FAIL(walk->error, CADRE_ERROR_LAYOUT,
            "initializer '%s' is new, or declares other terms than it did", fresh->name);
    if (walk->apply) {
        known->run = fresh->run;
        known->context = fresh->context;
    }
    return CADRE_OK;
}

static cadre_status rebind_all(const rebind_walk *walk)
{
    CDR_TRY(rebind_types(walk));
    CDR_TRY(rebind_state(walk));
    CDR_TRY(rebind_systems(walk));
    for (uint32_t i = 0; i < walk->fresh->initializers.count; i++)
        CDR_TRY(rebind_initializer(walk, &walk->fresh->initializers.items[i]));
    return CADRE_OK;
}

cadre_status cdr_model_rebind(cdr_model *model, const cadre_schema *schema, cadre_error *error)
{
    if (!schema)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "cannot rebind: the schema is null");
    if (schema->error.status != CADRE_OK)
        return CDR_FAIL(error, schema->error.status, "cannot rebind: %s", schema->error.message);
    rebind_walk walk = {model, schema, false, error};
    const cadre_status status = rebind_all(&walk);
    if (status != CADRE_OK) {
        cdr_error_prefix(error, "cannot rebind: ");
        return status;
    }
    walk.apply = true;
    model->rebinds++;
    return rebind_all(&walk);
}
