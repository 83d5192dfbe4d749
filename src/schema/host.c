/* What the host hears and steers: its events, its watches on changes, and systems' parameters. */
#include "schema/build.h"
#include "schema/families.h"

cadre_status cdr_model_check_host_event(const cdr_model_builder *builder,
    const cdr_cell_model *queue)
{
    if (queue->links.count != 0) {
        const char *const path = queue->links.items[0].path;
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "event '%s' is for the host, but %s%s%s is a reference, which could dangle while it "
            "waits; use a weak one",
            queue->name, queue->name, path[0] ? "." : "", path);
    }
    if (!queue->type->copyable)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "event '%s' is for the host, so its type needs a copy hook", queue->name);
    return CADRE_OK;
}

static cadre_status hosting_wish_for(cdr_model_builder *builder, const cdr_watch_entry *entry,
    uint32_t index)
{
    const cdr_component_model *const component = &builder->model->components[index];
    const char *const archetype = builder->names[component->archetype];
    if (!component->desc.tracked)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "%s.%s needs '.tracked = true'",
            archetype, component->desc.name);
    if (!component->isotope && entry->key != 0)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "%s.%s is no isotope, and has no key %u", archetype, component->desc.name, entry->key);
    const cdr_tracker_wish wish = {.system = CDR_NONE,
        .archetype = component->archetype,
        .position = component->position,
        .key = entry->key,
        .key_position = entry->key,
        .watch = entry->name};
    return CDR_PUSH(builder->arena->allocator, &builder->wishes, wish)
               ? CADRE_OK
               : CDR_MODEL_NO_MEMORY(builder);
}

static cadre_status hosting_wish(cdr_model_builder *builder, const cdr_watch_entry *entry,
    cdr_watch_model *watch)
{
    const cdr_model *const model = builder->model;
    const uint32_t family = cdr_model_find_family(model, entry->archetype, NULL);
    if (family == CDR_NONE) {
        const uint32_t archetype =
            cdr_model_find_archetype(model, entry->archetype, builder->error);
        const uint32_t found = archetype == CDR_NONE ? CDR_NONE
                                                     : cdr_model_find_component(model, archetype,
                                                           entry->component, builder->error);
        return found == CDR_NONE ? CADRE_ERROR_UNKNOWN : hosting_wish_for(builder, entry, found);
    }
    watch->shared = cdr_model_find_shared(model, family, entry->component, builder->error);
    if (watch->shared == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    for (uint32_t i = 0; i < model->families[family].member_count; i++) {
        const uint32_t found = model->shared[watch->shared].components[i];
        if (found != CDR_NONE)
            CDR_TRY(hosting_wish_for(builder, entry, found));
    }
    return CADRE_OK;
}

cadre_status cdr_model_gather_watches(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    model->watch_count = builder->schema->watches.count;
    if (model->watch_count == 0)
        return CADRE_OK;
    model->observed = true;
    model->watches = CDR_ARENA_NEW(builder->arena, cdr_watch_model, model->watch_count);
    if (!model->watches)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < model->watch_count; i++) {
        const cdr_watch_entry *const entry = &builder->schema->watches.items[i];
        cdr_watch_model *const watch = &model->watches[i];
        *watch = (cdr_watch_model){CDR_NONE, entry->key, builder->wishes.count, 0};
        const cadre_status status = hosting_wish(builder, entry, watch);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "the host's changes of %s.%s: ", entry->archetype,
                entry->component);
            return status;
        }
        watch->tracker_count = builder->wishes.count - watch->first_tracker;
    }
    return CADRE_OK;
}

cadre_status cdr_model_add_params(cdr_model_builder *builder)
{
    const cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < model->system_count; i++) {
        cdr_system_model *const system = &model->systems[i];
        const cadre_system_options *const options = system->options;
        const cdr_cell_model cell = {.kind = CDR_CELL_PARAMS,
            .name = system->name,
            .type = cdr_type_of(options->params.type),
            .initial = options->params.data,
            .system = i,
            .transient = options->observer};
        system->params = CDR_NONE;
        if (cdr_system_term_type(system->desc, CADRE_TERM_PARAMS) ||
            cdr_system_term_type(options->condition, CADRE_TERM_PARAMS))
            CDR_TRY(cdr_model_add_cell(builder, cell, &system->params));
        if (system->condition != CDR_NONE)
            model->systems[system->condition].params = system->params;
    }
    return CADRE_OK;
}
