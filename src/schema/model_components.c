/* Laying out a model's archetypes and components, the hidden ones too. */
#include "schema/model_build.h"

static void layout_place(cdr_model *model, cdr_archetype_model *archetype,
    const cadre_component_desc *desc, cdr_role role)
{
    const cdr_type *const type = cdr_type_of(desc->type);
    const cadre_component_kind kind = desc->kind;
    const bool plain = kind == CADRE_COMPONENT_REQUIRED || kind == CADRE_COMPONENT_COMPUTED;
    model->components[model->component_count] = (cdr_component_model){.desc = *desc,
        .type = type,
        .index = model->component_count,
        .archetype = archetype->index,
        .position = archetype->component_count++,
        .role = role,
        .tracker = CDR_NONE,
        .required = plain || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE,
        .isotope = kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE,
        .never_null =
            plain && type->desc.kind == CADRE_TYPE_REFERENCE && desc->on_delete != CADRE_CLEAR,
        .fingerprint = cadre_impl_hash_component(archetype->fingerprint,
            cdr_name_fingerprint(desc->name), (uint32_t)kind, type ? type->fingerprint : 0)};
    model->component_count++;
}

static cadre_status layout_extend(cdr_model_builder *builder, cdr_archetype_model *archetype,
    const cadre_archetype_desc *desc)
{
    cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const added = desc->components[i];
        uint32_t known = archetype->first_component;
        while (known < model->component_count &&
               strcmp(model->components[known].desc.name, added->name) != 0)
            known++;
        if (known < model->component_count)
            CDR_TRY(cdr_component_compare(archetype->name, &model->components[known].desc, added,
                true, builder->error));
        else if (archetype->component_count == CADRE_MAX_COMPONENTS)
            return CDR_FAIL(builder->error, CADRE_ERROR_LIMIT,
                "extensions give archetype '%s' more than the limit of %d components",
                archetype->name, CADRE_MAX_COMPONENTS);
        else
            layout_place(model, archetype, added, CDR_ROLE_USER);
    }
    return CADRE_OK;
}

static cadre_status layout_archetype(cdr_model_builder *builder, cdr_archetype_model *archetype)
{
    static const cadre_component_desc deleting = {.name = "deleting", .kind = CADRE_COMPONENT_TAG};
    cdr_model *const model = builder->model;
    const cadre_schema *const schema = builder->schema;
    const cadre_archetype_desc *const desc = &schema->archetypes.items[archetype->index].desc;
    archetype->first_component = model->component_count;
    archetype->row_fingerprint = archetype->fingerprint;
    for (uint32_t i = 0; i < desc->component_count; i++) {
        layout_place(model, archetype, desc->components[i], CDR_ROLE_USER);
        archetype->row_fingerprint = cadre_impl_mix(archetype->row_fingerprint,
            model->components[model->component_count - 1].fingerprint);
    }
    archetype->declared_count = archetype->component_count;
    for (uint32_t i = 0; i < schema->extensions.count; i++) {
        if (strcmp(schema->extensions.items[i].name, archetype->name) == 0)
            CDR_TRY(layout_extend(builder, archetype, &schema->extensions.items[i]));
    }
    archetype->user_count = archetype->component_count;
    layout_place(model, archetype, &deleting, CDR_ROLE_DELETING);
    for (uint32_t i = 0; i < builder->wishes.count; i++) {
        if (builder->wishes.items[i].archetype != archetype->index)
            continue;
        model->trackers[i].shadow = model->component_count;
        layout_place(model, archetype, &deleting, CDR_ROLE_SHADOW);
        model->trackers[i].stale = model->component_count;
        layout_place(model, archetype, &deleting, CDR_ROLE_STALE);
    }
    return CADRE_OK;
}

cadre_status cdr_model_lay_out(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    const cadre_schema *const schema = builder->schema;
    const uint32_t count = schema->archetypes.count;
    size_t components = count + (size_t)builder->wishes.count * 2;
    for (uint32_t i = 0; i < count; i++)
        components += schema->archetypes.items[i].desc.component_count;
    for (uint32_t i = 0; i < schema->extensions.count; i++)
        components += schema->extensions.items[i].component_count;
    model->archetypes = CDR_ARENA_NEW(builder->arena, cdr_archetype_model, count);
    model->components = CDR_ARENA_NEW(builder->arena, cdr_component_model, components);
    model->trackers = CDR_ARENA_NEW(builder->arena, cdr_tracker_model, builder->wishes.count);
    builder->names = CDR_ARENA_NEW(builder->arena, const char *, count);
    if (!model->archetypes || !model->components || !model->trackers || !builder->names)
        return CDR_MODEL_NO_MEMORY(builder);
    model->archetype_count = count;
    model->component_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cdr_archetype_entry *const entry = &schema->archetypes.items[i];
        cdr_archetype_model *const archetype = &model->archetypes[i];
        builder->names[i] = archetype->name = entry->desc.name;
        archetype->options = entry->options;
        if (archetype->options.max_slots == 0)
            archetype->options.max_slots = CADRE_MAX_SLOTS;
        archetype->index = i;
        archetype->fingerprint = cdr_name_fingerprint(archetype->name);
        CDR_TRY(layout_archetype(builder, archetype));
    }
    for (uint32_t i = 0; i < schema->extensions.count; i++) {
        const char *const name = schema->extensions.items[i].name;
        if (cdr_model_find_archetype(model, name, builder->error) == CDR_NONE) {
            cdr_error_prefix(builder->error, "an extension: ");
            return CADRE_ERROR_UNKNOWN;
        }
    }
    return CADRE_OK;
}

static cadre_status layout_removed_cells(cdr_model_builder *builder, cdr_tracker_model *tracker)
{
    const cdr_component_model *const shadow = &builder->model->components[tracker->shadow];
    const char *const archetype = builder->names[shadow->archetype];
    const cadre_type weak = {.name = "cadre_weak",
        .kind = CADRE_TYPE_WEAK,
        .size = sizeof(cadre_weak),
        .alignment = _Alignof(cadre_weak),
        .target = archetype};
    cdr_cell_model cell = {.kind = CDR_CELL_REMOVED};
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
        const char *const system = model->systems[wish->system].name;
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
        shadow->type = source->type;
        shadow->tracker = stale->tracker = i;
        shadow->fingerprint = stale->fingerprint = 0;
        CDR_TRY(layout_removed_cells(builder, tracker));
    }
    return CADRE_OK;
}

static cadre_status layout_inbound(cdr_model_builder *builder, cdr_archetype_model *archetype)
{
    const cdr_model *const model = builder->model;
    cdr_link_place *const places =
        CDR_ARENA_NEW(builder->arena, cdr_link_place, archetype->inbound_count);
    if (!places)
        return CDR_MODEL_NO_MEMORY(builder);
    uint32_t count = 0;
    for (uint32_t i = 0; count < archetype->inbound_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        for (uint32_t link = 0; link < links->count; link++) {
            if (links->items[link].target == archetype->index)
                places[count++] = (cdr_link_place){i, link};
        }
    }
    archetype->inbound = places;
    return CADRE_OK;
}

cadre_status cdr_model_link(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        cdr_component_model *const component = &model->components[i];
        const cadre_status status = cdr_links_build(&component->links, builder->arena,
            component->type, component->desc.on_delete, component->role == CDR_ROLE_SHADOW,
            builder->names, model->archetype_count, builder->error);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "%s.%s: ", builder->names[component->archetype],
                component->desc.name);
            return status;
        }
        for (uint32_t link = 0; link < component->links.count; link++)
            model->archetypes[component->links.items[link].target].inbound_count++;
    }
    for (uint32_t i = 0; i < model->archetype_count; i++)
        CDR_TRY(layout_inbound(builder, &model->archetypes[i]));
    return CADRE_OK;
}
