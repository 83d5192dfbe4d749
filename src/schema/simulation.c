/* The hidden cells of a simulation. Each exists only where something uses it, so that other worlds
 * hash and save as they would without this file. */
#include "base/hasher.h"
#include "schema/build.h"

cadre_status cdr_model_check_id(const cdr_model_builder *builder,
    const cdr_archetype_model *archetype)
{
    const cdr_component_model *const components = builder->model->components;
    for (uint32_t i = 0; i < archetype->user_count; i++) {
        const cdr_component_model *const own = &components[archetype->first_component + i];
        if (own->desc.kind != CADRE_COMPONENT_ID)
            continue;
        if (own->index != archetype->id_component)
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "%s has two ids, '%s' and '%s'",
                archetype->name, components[archetype->id_component].desc.name, own->desc.name);
        if (!cdr_is_uint64(own->desc.type))
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
                "%s.%s is an id, so its type must be uint64_t", archetype->name, own->desc.name);
    }
    return CADRE_OK;
}

/* What some terms depend on. */
typedef struct simulation_needs {
    bool seed, step, ids, descends;
} simulation_needs;

static void simulation_gather(const cdr_model *model, const cdr_term_model *terms, uint32_t count,
    simulation_needs *needs)
{
    for (const cdr_term_model *term = terms; count != 0; term++, count--) {
        needs->seed |= term->kind->seeded;
        needs->descends |= term->kind->descends;
        needs->step |= term->kind->binding == CDR_BIND_TIME;
        needs->ids |= term->kind->binding == CDR_BIND_COMMANDS && term->archetype != CDR_NONE &&
                      model->archetypes[term->archetype].id_component != CDR_NONE;
        simulation_gather(model, term->terms, term->term_count, needs);
    }
}

static cadre_status simulation_add_cell(cdr_model_builder *builder, cdr_cell_model cell,
    const char *type, uint32_t *index)
{
    CDR_TRY(cdr_model_builtin(builder, type, &cell.type));
    return cdr_model_add_cell(builder, cell, index);
}

static cadre_status simulation_count_runs(cdr_model_builder *builder, uint32_t index,
    simulation_needs *all)
{
    cdr_system_model *const system = &builder->model->systems[index];
    simulation_needs own = {0};
    simulation_gather(builder->model, system->terms, system->desc->term_count, &own);
    /* A condition shares its system's options. */
    const bool shuffled = system->options->shuffled && index < builder->model->system_count;
    if (shuffled && (!system->desc->archetype || own.descends))
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "system '%s' is shuffled, but %s",
            system->name, own.descends ? "visits parents first" : "visits no entities");
    own.seed |= own.ids || shuffled;
    system->makes_ids = own.ids;
    system->runs = CDR_NONE;
    if (!own.seed && !own.step)
        return CADRE_OK;
    all->seed |= own.seed;
    all->step |= own.step;
    system->name_hash = cdr_hash_text(system->name);
    const cdr_cell_model cell = {.kind = CDR_CELL_RUNS,
        .name = system->name,
        .system = index,
        .transient = system->options->observer};
    return simulation_add_cell(builder, cell, "uint64_t", &system->runs);
}

cadre_status cdr_model_add_simulation(cdr_model_builder *builder)
{
    static const double first_step = 1;
    cdr_model *const model = builder->model;
    /* What only observers use is no state. */
    simulation_needs state = {0}, observers = {0};
    for (uint32_t i = 0; i < model->system_count + model->condition_count; i++)
        CDR_TRY(simulation_count_runs(builder, i,
            model->systems[i].options->observer ? &observers : &state));
    for (uint32_t i = 0; i < model->archetype_count; i++)
        state.ids |= model->archetypes[i].id_component != CDR_NONE;

    const cdr_cell_model ids = {.kind = CDR_CELL_SIMULATION, .name = "ids"};
    const cdr_cell_model seed = {
        .kind = CDR_CELL_SIMULATION, .name = "seed", .transient = !state.seed};
    const cdr_cell_model step = {.kind = CDR_CELL_SIMULATION,
        .name = "step",
        .initial = &first_step,
        .transient = !state.step};
    if (state.ids)
        CDR_TRY(simulation_add_cell(builder, ids, "uint64_t", &model->made_ids));
    if (state.seed || observers.seed)
        CDR_TRY(simulation_add_cell(builder, seed, "uint64_t", &model->seed));
    if (state.step || observers.step)
        CDR_TRY(simulation_add_cell(builder, step, "double", &model->step));
    return CADRE_OK;
}
