/* Finding the source of each archetype, component and cell of the model in a save.
 *
 * What users do not name themselves has a name made of theirs, and so must follow a renaming. The
 * functions that start with `former_` give the name under which the save would have such a thing:
 * "" if it has none, or NULL without memory. What the name is made of must have its source by then.
 */
#include "load/load.h"

/* The system that a condition belongs to, or the system itself. */
static const cdr_system_model *former_owner(const cdr_model *model, uint32_t system)
{
    if (system < model->system_count)
        return &model->systems[system];
    const char *const owner = model->systems[system].options->name;
    return &model->systems[model->cells[cdr_model_find_cell(model, CDR_CELL_DISABLED, owner, NULL)]
                               .system];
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

static const char *former_hidden_name(cdr_loader *loader, const cdr_component_model *component)
{
    const char *const shadow =
        former_shadow(loader, &loader->mapper.model->trackers[component->tracker]);
    if (!shadow || component->role == CDR_ROLE_SHADOW)
        return shadow;
    return cdr_arena_format(&loader->arena, "stale:%s", shadow);
}

/* The tracker that a queue of removed entities belongs to. */
static const cdr_tracker_model *map_tracker_of(const cdr_model *model, uint32_t cell)
{
    return &model->trackers[model->cells[cell].tracker];
}

static const char *former_removed_queue(cdr_loader *loader, uint32_t cell)
{
    const cdr_model *const model = loader->mapper.model;
    const cdr_tracker_model *const tracker = map_tracker_of(model, cell);
    const cdr_image_table *const table =
        cdr_load_table_source(loader, model->components[tracker->component].archetype);
    const char *const shadow = former_shadow(loader, tracker);
    if (!table || !shadow)
        return shadow ? "" : NULL;
    return cdr_arena_format(&loader->arena, "%s%s.%s", tracker->removed_weak == cell ? "weak:" : "",
        table->name, shadow);
}

static cdr_pair former_cell_names(cdr_loader *loader, uint32_t index)
{
    const cdr_model *const model = loader->mapper.model;
    const cdr_cell_model *const cell = &model->cells[index];
    const uint32_t system = cell->system;
    switch (cell->kind) {
    case CDR_CELL_DISABLED:
        return (cdr_pair){.name = cell->name, .alias = model->systems[system].options->alias};
    case CDR_CELL_LOCAL:
    case CDR_CELL_PARAMS:
    case CDR_CELL_RUNS:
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

/* Only values, and the absence of values, have a meaning that carries over. */
static bool map_kind_may_change(const cdr_image_component *saved, const cdr_component_model *model)
{
    return saved->type && model->type && saved->isotope == model->isotope;
}

/* What a creation must give is no part of the state. */
static cadre_component_kind map_stored_kind(cadre_component_kind kind)
{
    return kind == CADRE_COMPONENT_GIVEN ? CADRE_COMPONENT_REQUIRED : kind;
}

static cadre_status map_component(cdr_loader *loader, const cdr_component_model *model)
{
    cdr_mapper *const mapper = &loader->mapper;
    cdr_component_source *const source = &loader->components[model->index];
    const cdr_image_component *const saved = source->saved;
    if (saved && map_stored_kind(saved->kind) != map_stored_kind(model->desc.kind)) {
        const char *const before = cdr_component_kind_name(saved->kind);
        const char *const now = cdr_component_kind_name(model->desc.kind);
        if (!map_kind_may_change(saved, model))
            return CDR_MAPPER_REFUSE(mapper, "was saved with the kind '%s', and cannot become '%s'",
                before, now);
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_KIND, "changed kind from '%s' to '%s'",
            before, now));
    }
    if (saved && model->type)
        CDR_TRY(cdr_fit_create(mapper, saved->type, model->type, &source->fit));
    return model->isotope ? cdr_load_map_keys(loader, model->index) : CADRE_OK;
}

/* What a tracker keeps has the tracked component's path, so that the same conversions apply. */
static const cdr_component_model *map_named_after(const cdr_model *model,
    const cdr_component_model *component)
{
    const bool hidden = component->role > CDR_ROLE_DELETING;
    return hidden ? &model->components[model->trackers[component->tracker].component] : component;
}

/* Pairs the user's components, or the hidden ones. */
static cadre_status map_pair_components(cdr_loader *loader, const cdr_archetype_model *archetype,
    const cdr_image_table *table, bool hidden)
{
    cdr_mapper *const mapper = &loader->mapper;
    const cdr_component_model *const models =
        &mapper->model->components[archetype->first_component];
    cdr_pairing pairing;
    CDR_TRY(cdr_pairing_create(mapper, archetype->component_count, table->component_count,
        &pairing));
    for (uint32_t i = 0; i < pairing.wanted_count; i++) {
        cdr_pair *const pair = &pairing.wanted[i];
        if (!hidden && i < archetype->user_count)
            *pair = (cdr_pair){.name = models[i].desc.name, .alias = models[i].desc.alias};
        if (hidden && i > archetype->user_count && i < archetype->state_count) {
            pair->name = former_hidden_name(loader, &models[i]);
            if (!pair->name)
                return CDR_NO_MEMORY(loader->error, "loading");
        }
    }
    for (uint32_t i = 0; i < pairing.saved_count; i++) {
        const cdr_image_component *const saved = &table->components[i];
        if (saved != table->deleting && cdr_image_is_hidden(saved) == hidden)
            pairing.saved[i].name = saved->name;
    }
    cdr_pairing_solve(&pairing);
    for (uint32_t i = 0; i < pairing.wanted_count; i++) {
        if (pairing.wanted[i].partner != CDR_NONE)
            loader->components[models[i].index].saved =
                &table->components[pairing.wanted[i].partner];
    }
    if (hidden)
        return CADRE_OK;
    CDR_TRY(cdr_pairing_report(mapper, &pairing, "component"));
    if (!cdr_pairing_is_reordered(&pairing))
        return CADRE_OK;
    return cdr_mapper_report(mapper, CADRE_DIFFERENCE_REORDERED,
        "has its components in another order");
}

static cadre_status map_archetype(cdr_loader *loader, const cdr_archetype_model *archetype)
{
    cdr_mapper *const mapper = &loader->mapper;
    const cdr_image_table *const table = cdr_load_table_source(loader, archetype->index);
    const size_t root = cdr_path_enter(mapper, archetype->name);
    if (table) {
        if (table->live.end - 1 > archetype->options.max_slots)
            return CDR_MAPPER_REFUSE(mapper, "was saved with %u slots, but is limited to %u",
                table->live.end - 1, archetype->options.max_slots);
        CDR_TRY(map_pair_components(loader, archetype, table, false));
        CDR_TRY(map_pair_components(loader, archetype, table, true));
        loader->components[archetype->first_component + archetype->user_count].saved =
            table->deleting;
    }
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        const cdr_component_model *const model =
            &mapper->model->components[archetype->first_component + i];
        const size_t outer =
            cdr_path_enter(mapper, map_named_after(mapper->model, model)->desc.name);
        mapper->silent = model->role != CDR_ROLE_USER;
        CDR_TRY(map_component(loader, model));
        mapper->silent = false;
        cdr_path_leave(mapper, outer);
    }
    cdr_path_leave(mapper, root);
    return CADRE_OK;
}

static cadre_status map_archetypes(cdr_loader *loader)
{
    cdr_mapper *const mapper = &loader->mapper;
    const cdr_model *const model = mapper->model;
    cdr_pairing *const pairing = &mapper->archetypes;
    CDR_TRY(cdr_pairing_create(mapper, model->archetype_count, loader->image->table_count,
        pairing));
    for (uint32_t i = 0; i < pairing->wanted_count; i++)
        pairing->wanted[i] = (cdr_pair){
            .name = model->archetypes[i].name, .alias = model->archetypes[i].options.alias};
    for (uint32_t i = 0; i < pairing->saved_count; i++)
        pairing->saved[i].name = loader->image->tables[i].name;
    cdr_pairing_solve(pairing);
    CDR_TRY(cdr_pairing_report(mapper, pairing, "archetype"));
    for (uint32_t i = 0; i < model->archetype_count; i++)
        CDR_TRY(map_archetype(loader, &model->archetypes[i]));
    return CADRE_OK;
}

/* What a report calls a cell; NULL for one that users do not declare. Each system has a flag. */
static const char *map_cell_noun(cdr_cell_kind kind)
{
    switch (kind) {
    case CDR_CELL_GLOBAL:
        return "global";
    case CDR_CELL_LOCAL:
        return "local state";
    case CDR_CELL_DISABLED:
        return "system";
    case CDR_CELL_EVENTS:
        return "event";
    case CDR_CELL_PARAMS:
        return "set of parameters";
    default:
        return NULL;
    }
}

static bool map_holds_user_values(const cdr_model *model, uint32_t cell)
{
    const cdr_cell_kind kind = model->cells[cell].kind;
    if (kind == CDR_CELL_REMOVED)
        return map_tracker_of(model, cell)->removed_values == cell;
    return kind != CDR_CELL_DISABLED && kind != CDR_CELL_CURSOR && kind != CDR_CELL_SIMULATION &&
           kind != CDR_CELL_RUNS;
}

static void map_enter_cell(cdr_mapper *mapper, uint32_t cell)
{
    const cdr_model *const model = mapper->model;
    if (model->cells[cell].kind != CDR_CELL_REMOVED) {
        cdr_path_enter(mapper, model->cells[cell].name);
        return;
    }
    const cdr_component_model *const tracked =
        &model->components[map_tracker_of(model, cell)->component];
    cdr_path_enter(mapper, model->archetypes[tracked->archetype].name);
    cdr_path_enter(mapper, tracked->desc.name);
}

static cadre_status map_cells(cdr_loader *loader, cdr_cell_kind kind)
{
    cdr_mapper *const mapper = &loader->mapper;
    const cdr_model *const model = mapper->model;
    const cdr_image *const image = loader->image;
    cdr_pairing pairing;
    CDR_TRY(cdr_pairing_create(mapper, model->cell_count, image->cell_count, &pairing));
    for (uint32_t i = 0; i < pairing.wanted_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (cell->kind != kind || cell->transient)
            continue;
        pairing.wanted[i] = former_cell_names(loader, i);
        if (!pairing.wanted[i].name)
            return CDR_NO_MEMORY(loader->error, "loading");
    }
    for (uint32_t i = 0; i < pairing.saved_count; i++)
        pairing.saved[i].name = image->cells[i].kind == kind ? image->cells[i].name : NULL;
    cdr_pairing_solve(&pairing);
    if (kind == CDR_CELL_DISABLED)
        CDR_TRY(cdr_load_map_namesakes(loader, &pairing));
    for (uint32_t i = 0; i < pairing.wanted_count; i++) {
        cdr_pair *const wanted = &pairing.wanted[i];
        if (!wanted->name)
            continue;
        wanted->name = model->cells[i].name; /* as the report has it */
        loader->cells[i].displaced = wanted->displaced && wanted->partner == CDR_NONE;
        if (kind == CDR_CELL_PARAMS && wanted->partner == CDR_NONE)
            wanted->name = NULL; /* they are saved only where they were changed */
    }

    const char *const noun = map_cell_noun(kind);
    if (noun)
        CDR_TRY(cdr_pairing_report(mapper, &pairing, noun));
    for (uint32_t i = 0; i < pairing.wanted_count; i++) {
        if (pairing.wanted[i].partner == CDR_NONE)
            continue;
        cdr_cell_source *const source = &loader->cells[i];
        source->saved = &image->cells[pairing.wanted[i].partner];
        map_enter_cell(mapper, i);
        mapper->silent = !noun;
        mapper->unconverted = !map_holds_user_values(model, i);
        CDR_TRY(cdr_fit_create(mapper, source->saved->type, model->cells[i].type, &source->fit));
        mapper->silent = mapper->unconverted = false;
        cdr_path_leave(mapper, 0);
    }
    return CADRE_OK;
}

cadre_status cdr_load_map(cdr_loader *loader)
{
    const cdr_model *const model = loader->mapper.model;
    loader->components =
        CDR_ARENA_NEW(&loader->arena, cdr_component_source, model->component_count);
    loader->cells = CDR_ARENA_NEW(&loader->arena, cdr_cell_source, model->cell_count);
    if (!loader->components || !loader->cells)
        return CDR_NO_MEMORY(loader->error, "loading");
    CDR_TRY(cdr_fit_prepare(&loader->mapper));
    /* What a system keeps is found through its flag, and a cursor also through its queue. */
    CDR_TRY(map_cells(loader, CDR_CELL_DISABLED));
    CDR_TRY(map_archetypes(loader));
    static const cdr_cell_kind kinds[] = {CDR_CELL_GLOBAL, CDR_CELL_EVENTS, CDR_CELL_LOCAL,
        CDR_CELL_CURSOR, CDR_CELL_REMOVED, CDR_CELL_PARAMS, CDR_CELL_SIMULATION, CDR_CELL_RUNS};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        CDR_TRY(map_cells(loader, kinds[i]));
    return CADRE_OK;
}
