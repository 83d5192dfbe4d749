/* The names under which a save has what users do not name themselves. They are made of the users'
 * names, so they follow a renaming. */
#include "load/load.h"

/* The system that a condition belongs to, or the system itself. */
static const cdr_system_model *former_owner(const cdr_model *model, uint32_t system)
{
    if (system < model->system_count)
        return &model->systems[system];
    const cdr_system_model *owner = model->systems;
    while (owner->condition != system)
        owner++;
    return owner;
}

/* `name` is `replaced` bytes, then perhaps more, then the name of the system's owner. Gives it with
 * `start` in place of those bytes, and the owner's saved name. */
static const char *former_join(cdr_loader *loader, const char *start, const char *name,
    size_t replaced, uint32_t system)
{
    const cdr_system_model *const owner = former_owner(loader->mapper.model, system);
    const cdr_cell_source *const flag = &loader->cells[owner->disabled];
    if (flag->displaced)
        return "";
    const size_t middle = strlen(name) - replaced - strlen(owner->name);
    return cdr_arena_format(&loader->arena, "%s%.*s%s", start, (int)middle, name + replaced,
        flag->saved ? flag->saved->name : owner->name);
}

static const char *former_shadow(cdr_loader *loader, const cdr_tracker_model *tracker)
{
    const cdr_component_model *const models = loader->mapper.model->components;
    const cdr_image_component *const saved = loader->components[tracker->component].saved;
    if (!saved)
        return "";
    return former_join(loader, saved->name, models[tracker->shadow].desc.name,
        strlen(models[tracker->component].desc.name), tracker->system);
}

const char *cdr_load_hidden_name(cdr_loader *loader, const cdr_component_model *component)
{
    const char *const shadow =
        former_shadow(loader, &loader->mapper.model->trackers[component->tracker]);
    if (!shadow || component->role == CDR_ROLE_SHADOW)
        return shadow;
    return cdr_arena_format(&loader->arena, "stale:%s", shadow);
}

const cdr_tracker_model *cdr_load_tracker_of(const cdr_model *model, uint32_t cell)
{
    const cdr_tracker_model *tracker = model->trackers;
    while (tracker->removed_weak != cell && tracker->removed_values != cell)
        tracker++;
    return tracker;
}

static const char *former_removed_queue(cdr_loader *loader, uint32_t cell)
{
    const cdr_model *const model = loader->mapper.model;
    const cdr_tracker_model *const tracker = cdr_load_tracker_of(model, cell);
    const cdr_image_table *const table =
        cdr_load_table_source(loader, model->components[tracker->component].archetype);
    const char *const shadow = former_shadow(loader, tracker);
    if (!table || !shadow)
        return shadow ? "" : NULL;
    return cdr_arena_format(&loader->arena, "%s%s.%s", tracker->removed_weak == cell ? "weak:" : "",
        table->name, shadow);
}

void cdr_load_find_owners(cdr_loader *loader)
{
    const cdr_model *const model = loader->mapper.model;
    for (uint32_t i = 0; i < model->system_count + model->condition_count; i++) {
        const cdr_system_model *const system = &model->systems[i];
        if (system->disabled != CDR_NONE)
            loader->cells[system->disabled].system = i;
        for (uint32_t j = 0; j < system->desc->term_count; j++) {
            const cdr_term_model *const term = &system->terms[j];
            if (term->kind == CADRE_TERM_LOCAL)
                loader->cells[term->cell].system = i;
            else if (term->kind == CADRE_TERM_RECEIVES)
                loader->cells[term->cursor].system = i;
        }
    }
}

cdr_pair cdr_load_cell_names(cdr_loader *loader, uint32_t index)
{
    const cdr_model *const model = loader->mapper.model;
    const cdr_cell_model *const cell = &model->cells[index];
    const uint32_t system = loader->cells[index].system;
    switch (cell->kind) {
    case CDR_CELL_DISABLED:
        return (cdr_pair){.name = cell->name, .alias = model->systems[system].options->alias};
    case CDR_CELL_LOCAL:
        return (cdr_pair){.name = former_join(loader, "", cell->name, 0, system)};
    case CDR_CELL_CURSOR: {
        const cdr_image_cell *const queue = loader->cells[cell->queue].saved;
        const size_t replaced = strlen(model->cells[cell->queue].name);
        return (cdr_pair){
            .name = queue ? former_join(loader, queue->name, cell->name, replaced, system) : ""};
    }
    case CDR_CELL_REMOVED:
        return (cdr_pair){.name = former_removed_queue(loader, index)};
    default:
        return (cdr_pair){.name = cell->name, .alias = cell->type->desc.alias};
    }
}
