/* Telling the caller which functions a rebind would leave as they are. */
#include "schema/rebind.h"

#include <stdio.h>

typedef struct unbound_job {
    const cdr_rebind *rebind;
    const cadre_rebind_options *options;
} unbound_job;

static cadre_status unbound_tell(const unbound_job *job, cadre_unbound_kind kind, const char *name,
    const char *place)
{
    static const char nouns[][20] = {"", "system", "condition", "initializer", "the hooks of type"};
    cadre_error text; /* for its way of cutting a long message */
    cdr_error_set(&text, CADRE_ERROR_INCOMPATIBLE, "nothing replaces %s '%s'%s%s", nouns[kind],
        name, place[0] ? ", used by " : "", place);
    const cadre_unbound unbound = {kind, name, place, text.message};
    if (job->options->report(job->options->report_context, &unbound))
        return CADRE_OK;
    return CDR_FAIL(job->rebind->error, CADRE_ERROR_INCOMPATIBLE,
        "the report callback refused it: %s", text.message);
}

/* `type` may be NULL. */
static cadre_status unbound_hooks(const unbound_job *job, const cdr_type *type, const char *place)
{
    static const cadre_type hookless = {0};
    if (!type || !type->hooked)
        return CADRE_OK;
    if (!cdr_type_shares_hooks(&type->desc, &hookless) && !cdr_rebind_hooks_for(job->rebind, type))
        CDR_TRY(unbound_tell(job, CADRE_UNBOUND_HOOKS, type->desc.name, place));
    for (uint32_t i = 0; i < cdr_type_part_count(&type->desc); i++)
        CDR_TRY(unbound_hooks(job, cdr_type_of(cdr_type_part(&type->desc, i)), place));
    return CADRE_OK;
}

static cadre_status unbound_component(const unbound_job *job, const cdr_component_model *component)
{
    const cdr_model *const model = job->rebind->model;
    char place[2 * (CADRE_MAX_NAME + 1)];
    (void)snprintf(place, sizeof place, "%s.%s", model->archetypes[component->archetype].name,
        component->desc.name);
    const cdr_initializer *const initializer = component->initializer;
    if (initializer && !cdr_rebind_initializer_for(job->rebind, initializer))
        CDR_TRY(unbound_tell(job, CADRE_UNBOUND_INITIALIZER, initializer->desc->name, place));
    return unbound_hooks(job, component->type, place);
}

static cadre_status unbound_system(const unbound_job *job, uint32_t index)
{
    const cdr_system_entry *const known = &job->rebind->model->schema->systems.items[index];
    const cdr_system_successor *const successor = &job->rebind->systems[index];
    const char *const name = known->options.name;
    if (!successor->system || successor->keeps_context)
        CDR_TRY(unbound_tell(job, CADRE_UNBOUND_SYSTEM, name, ""));
    if (known->condition && !successor->condition)
        CDR_TRY(unbound_tell(job, CADRE_UNBOUND_CONDITION, known->condition->name, name));
    const cadre_type *const local = cdr_system_term_type(&known->desc, CADRE_TERM_LOCAL);
    const cadre_type *const held[] = {known->options.params.type,
        local ? local : known->options.local.type,
        cdr_system_term_type(known->condition, CADRE_TERM_LOCAL)};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        CDR_TRY(unbound_hooks(job, cdr_type_of(held[i]), name));
    return CADRE_OK;
}

cadre_status cdr_rebind_report(const cdr_rebind *rebind, const cadre_rebind_options *options)
{
    const unbound_job job = {rebind, options};
    const cdr_model *const model = rebind->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        if (model->components[i].role == CDR_ROLE_USER)
            CDR_TRY(unbound_component(&job, &model->components[i]));
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        /* A transient queue is the backlog of another, and has its hooks. */
        if (cell->kind == CDR_CELL_GLOBAL || (cell->kind == CDR_CELL_EVENTS && !cell->transient))
            CDR_TRY(unbound_hooks(&job, cell->type, cell->name));
    }
    for (uint32_t i = 0; i < model->system_count; i++)
        CDR_TRY(unbound_system(&job, i));
    return CADRE_OK;
}
