/* The hidden state of change tracking. Each system gets its own shadow of each column whose changes
 * it asks for, so what it sees depends on no other system, and is saved and rolled back like any
 * component. The names are part of the save format.
 *
 * An archetype's components must be adjacent, but which hidden ones it needs is known only from
 * terms that name its components. So the model is laid out, wishes are gathered, and it is laid out
 * again. */
#include "schema/build.h"
#include "schema/member_fit.h"

/* A term that is at fault wishes for nothing; resolving it reports why. */
static cadre_status trackers_wish_for(cdr_model_builder *builder, uint32_t index,
    const cadre_term *term, uint32_t found)
{
    const cdr_system_model *const system = &builder->model->systems[index];
    const cdr_component_model *const component = &builder->model->components[found];
    if (!component->desc.tracked || (component->isotope && term->key >= system->options->key_count))
        return CADRE_OK;
    const cdr_tracker_wish wish = {index, component->archetype, component->position,
        component->isotope ? system->options->keys[term->key] : 0, term->key, CDR_NONE, NULL};
    for (uint32_t i = system->first_tracker; i < builder->wishes.count; i++) {
        const cdr_tracker_wish *const other = &builder->wishes.items[i];
        if (other->archetype == wish.archetype && other->position == wish.position &&
            other->key == wish.key)
            return CADRE_OK;
    }
    return CDR_PUSH(builder->arena->allocator, &builder->wishes, wish)
               ? CADRE_OK
               : CDR_MODEL_NO_MEMORY(builder);
}

/* Each member gets the tracker that a system on it alone would. No name then tells of the family,
 * so a save outlasts any change to the list of members. */
static cadre_status trackers_wish_in_family(cdr_model_builder *builder, uint32_t system,
    const cadre_term *term, uint32_t family)
{
    const cdr_model *const model = builder->model;
    const cadre_system_desc *const desc = model->systems[system].desc;
    const bool own_row = cdr_term_kind_of(term->kind)->subject == CDR_ON_OWN_ROW;
    const uint32_t shared = cdr_model_find_shared(model, family, term->component, NULL);
    for (uint32_t i = 0; shared != CDR_NONE && i < model->families[family].member_count; i++) {
        const uint32_t found = model->shared[shared].components[i];
        if (found != CDR_NONE &&
            (!own_row || cdr_member_fits(model, family, i, desc->terms, desc->term_count)))
            CDR_TRY(trackers_wish_for(builder, system, term, found));
    }
    return CADRE_OK;
}

static cadre_status trackers_wish(cdr_model_builder *builder, uint32_t system,
    const cadre_term *term)
{
    const cdr_model *const model = builder->model;
    const char *const name =
        term->archetype ? term->archetype : model->systems[system].desc->archetype;
    const uint32_t family = cdr_model_find_family(model, name, NULL);
    if (family != CDR_NONE)
        return trackers_wish_in_family(builder, system, term, family);
    const uint32_t archetype = cdr_model_find_archetype(model, name, NULL);
    uint32_t found;
    if (archetype == CDR_NONE ||
        cdr_model_term_component(model, archetype, term, &found, NULL) != CADRE_OK)
        return CADRE_OK;
    return trackers_wish_for(builder, system, term, found);
}

cadre_status cdr_model_gather_wishes(cdr_model_builder *builder, uint32_t system)
{
    const cadre_system_desc *const desc = builder->model->systems[system].desc;
    builder->model->systems[system].first_tracker = builder->wishes.count;
    for (uint32_t i = 0; i < desc->term_count; i++) {
        if (cdr_term_kind_of(desc->terms[i].kind)->sees)
            CDR_TRY(trackers_wish(builder, system, &desc->terms[i]));
    }
    return CADRE_OK;
}

static bool trackers_is_transient(const cdr_model *model, const cdr_tracker_model *tracker)
{
    return tracker->system == CDR_NONE || model->systems[tracker->system].options->observer;
}

static cadre_status trackers_add_removed_cells(cdr_model_builder *builder,
    cdr_tracker_model *tracker)
{
    const cdr_component_model *const shadow = &builder->model->components[tracker->shadow];
    const char *const archetype = builder->names[shadow->archetype];
    const cadre_type weak = {.name = "cadre_weak",
        .kind = CADRE_TYPE_WEAK,
        .size = sizeof(cadre_weak),
        .alignment = _Alignof(cadre_weak),
        .target = archetype};
    cdr_cell_model cell = {.kind = CDR_CELL_REMOVED,
        .tracker = shadow->tracker,
        .transient = trackers_is_transient(builder->model, tracker)};
    CDR_TRY(cdr_type_intern_alone(builder->arena, &weak, &cell.type, builder->error));
    cell.name = cdr_arena_format(builder->arena, "weak:%s.%s", archetype, shadow->desc.name);
    CDR_TRY(cdr_model_add_cell(builder, cell, &tracker->removed_weak));
    tracker->removed_values = CDR_NONE;
    if (!shadow->type)
        return CADRE_OK;
    cell.type = shadow->type;
    cell.name = cdr_arena_format(builder->arena, "%s.%s", archetype, shadow->desc.name);
    return cdr_model_add_cell(builder, cell, &tracker->removed_values);
}

cadre_status cdr_model_add_trackers(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    model->tracker_count = builder->wishes.count;
    for (uint32_t i = 0; i < model->tracker_count; i++) {
        const cdr_tracker_wish *const wish = &builder->wishes.items[i];
        cdr_tracker_model *const tracker = &model->trackers[i];
        tracker->system = wish->system;
        tracker->component = model->archetypes[wish->archetype].first_component + wish->position;
        tracker->key = wish->key;
        const cdr_component_model *const source = &model->components[tracker->component];
        cdr_component_model *const shadow = &model->components[tracker->shadow];
        cdr_component_model *const stale = &model->components[tracker->stale];
        const char *const system = wish->watch ? wish->watch : model->systems[wish->system].name;
        /* A key's position outlasts its number, which a mod list may change. */
        shadow->desc.name =
            source->isotope ? cdr_arena_format(builder->arena, "%s[%u]@%s", source->desc.name,
                                  wish->key_position, system)
                            : cdr_arena_format(builder->arena, "%s@%s", source->desc.name, system);
        if (!shadow->desc.name)
            return CDR_MODEL_NO_MEMORY(builder);
        stale->desc.name = cdr_arena_format(builder->arena, "stale:%s", shadow->desc.name);
        if (!stale->desc.name)
            return CDR_MODEL_NO_MEMORY(builder);
        shadow->desc.type = source->desc.type;
        shadow->desc.kind = source->type ? CADRE_COMPONENT_OPTIONAL : CADRE_COMPONENT_TAG;
        shadow->desc.sparse = source->desc.sparse;
        shadow->desc.on_delete = CADRE_CLEAR;
        shadow->desc.owns = false;
        shadow->type = source->type;
        shadow->tracker = stale->tracker = i;
        if (trackers_is_transient(model, tracker))
            model->archetypes[wish->archetype].state_count -= 2;
        shadow->fingerprint = stale->fingerprint = 0;
        CDR_TRY(trackers_add_removed_cells(builder, tracker));
    }
    return CADRE_OK;
}
