/* Making a model from a schema, step by step. */
#include "schema/build.h"

#include "schema/estates.h"
#include "schema/handles.h"
#include "schema/indexes.h"
#include "schema/namesakes.h"
#include "schema/spaces.h"

#define MODEL_DEFAULT_WAITING (UINT32_C(1) << 20)

cadre_status cdr_model_make_room(cdr_model_builder *builder, uint32_t archetypes, size_t components)
{
    cdr_model *const model = builder->model;
    model->archetypes = CDR_ARENA_NEW(builder->arena, cdr_archetype_model, archetypes);
    model->components = CDR_ARENA_NEW(builder->arena, cdr_component_model, components);
    model->trackers = CDR_ARENA_NEW(builder->arena, cdr_tracker_model, builder->wishes.count);
    builder->names = CDR_ARENA_NEW(builder->arena, const char *, archetypes);
    model->layout_names = (cdr_name_index){0};
    if (!model->archetypes || !model->components || !model->trackers || !builder->names ||
        !cdr_name_index_reserve(&model->layout_names, builder->arena, archetypes + components))
        return CDR_MODEL_NO_MEMORY(builder);
    model->archetype_count = archetypes;
    model->component_count = 0;
    return CADRE_OK;
}

/* Room has been made. Of two with one name, the first is found. */
static void layout_index(cdr_model *model, uint32_t space, const char *name, uint32_t index)
{
    (void)cdr_name_index_add(&model->layout_names, &model->schema->arena, space, cdr_name_of(name),
        index);
}

cdr_archetype_model *cdr_model_begin_archetype(cdr_model_builder *builder, uint32_t index,
    const char *name, cadre_archetype_options options)
{
    cdr_archetype_model *const archetype = &builder->model->archetypes[index];
    builder->names[index] = archetype->name = name;
    archetype->options = options;
    if (options.max_slots == 0)
        archetype->options.max_slots = CADRE_MAX_SLOTS;
    archetype->index = index;
    archetype->id_component = CDR_NONE;
    layout_index(builder->model, CDR_NONE, name, index);
    archetype->first_component = builder->model->component_count;
    archetype->row_fingerprint = archetype->fingerprint = cdr_name_fingerprint(name);
    return archetype;
}

void cdr_model_place(cdr_model *model, cdr_archetype_model *archetype,
    const cadre_component_desc *desc, cdr_role role)
{
    const cdr_type *const type = cdr_type_of(desc->type);
    const cadre_component_kind kind = desc->kind;
    const bool plain = cdr_kind_is_plain(kind);
    model->components[model->component_count] = (cdr_component_model){.desc = *desc,
        .type = type,
        .index = model->component_count,
        .archetype = archetype->index,
        .position = archetype->component_count++,
        .role = role,
        .tracker = CDR_NONE,
        .required = plain || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE,
        .isotope = kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE,
        .never_null = plain && cdr_kind_of(&type->desc)->strong && desc->on_delete != CADRE_CLEAR,
        .fingerprint = cadre_impl_hash_component(archetype->fingerprint,
            cdr_name_fingerprint(desc->name), (uint32_t)kind, type ? type->fingerprint : 0)};
    if (kind == CADRE_COMPONENT_ID && archetype->id_component == CDR_NONE)
        archetype->id_component = model->component_count;
    layout_index(model, archetype->index, desc->name, model->component_count++);
    archetype->state_count = archetype->component_count;
}

static cadre_status layout_extend(cdr_model_builder *builder, cdr_archetype_model *archetype,
    const cadre_archetype_desc *desc)
{
    cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const added = desc->components[i];
        const uint32_t known =
            cdr_name_index_find(&model->layout_names, archetype->index, cdr_name_of(added->name));
        if (known != CDR_NONE)
            CDR_TRY(cdr_component_compare(archetype->name, &model->components[known].desc, added,
                true, builder->error));
        else if (archetype->component_count == CADRE_MAX_COMPONENTS)
            return CDR_FAIL(builder->error, CADRE_ERROR_LIMIT,
                "extensions give archetype '%s' more than the limit of %d components",
                archetype->name, CADRE_MAX_COMPONENTS);
        else
            cdr_model_place(model, archetype, added, CDR_ROLE_USER);
    }
    return CADRE_OK;
}

/* The extensions and the wishes of each archetype, as ascending chains that end in CDR_NONE. */
typedef struct layout_chains {
    uint32_t *first_extension, *first_wish; /* by archetype */
    uint32_t *next_extension;
} layout_chains;

static cadre_status layout_chain(cdr_model_builder *builder, layout_chains *chains)
{
    const cadre_schema *const schema = builder->schema;
    const size_t count = schema->archetypes.count;
    uint32_t *const all =
        CDR_ARENA_NEW(builder->arena, uint32_t, 2 * count + schema->extensions.count);
    if (!all)
        return CDR_MODEL_NO_MEMORY(builder);
    memset(all, 0xFF, 2 * count * sizeof *all);
    *chains = (layout_chains){all, all + count, all + 2 * count};
    for (uint32_t i = schema->extensions.count; i-- > 0;) {
        const uint32_t owner = cdr_schema_find_archetype(schema, schema->extensions.items[i].name);
        if (owner == CDR_NONE)
            continue;
        chains->next_extension[i] = chains->first_extension[owner];
        chains->first_extension[owner] = i;
    }
    for (uint32_t i = builder->wishes.count; i-- > 0;) {
        cdr_tracker_wish *const wish = &builder->wishes.items[i];
        wish->next = chains->first_wish[wish->archetype];
        chains->first_wish[wish->archetype] = i;
    }
    return CADRE_OK;
}

static cadre_status layout_archetype(cdr_model_builder *builder, const layout_chains *chains,
    cdr_archetype_model *archetype)
{
    static const cadre_component_desc deleting = {.name = "deleting", .kind = CADRE_COMPONENT_TAG};
    cdr_model *const model = builder->model;
    const cadre_schema *const schema = builder->schema;
    const cadre_archetype_desc *const desc = &schema->archetypes.items[archetype->index].desc;
    for (uint32_t i = 0; i < desc->component_count; i++) {
        cdr_model_place(model, archetype, desc->components[i], CDR_ROLE_USER);
        const uint64_t print = model->components[model->component_count - 1].fingerprint;
        archetype->row_fingerprint += CADRE_IMPL_HASH_IN_ROW(i, print);
    }
    archetype->declared_count = archetype->component_count;
    for (uint32_t i = chains->first_extension[archetype->index]; i != CDR_NONE;
         i = chains->next_extension[i])
        CDR_TRY(layout_extend(builder, archetype, &schema->extensions.items[i]));
    archetype->user_count = archetype->component_count;
    CDR_TRY(cdr_model_check_id(builder, archetype));
    cdr_model_place(model, archetype, &deleting, CDR_ROLE_DELETING);
    for (uint32_t i = chains->first_wish[archetype->index]; i != CDR_NONE;
         i = builder->wishes.items[i].next) {
        model->trackers[i].shadow = model->component_count;
        cdr_model_place(model, archetype, &deleting, CDR_ROLE_SHADOW);
        model->trackers[i].stale = model->component_count;
        cdr_model_place(model, archetype, &deleting, CDR_ROLE_STALE);
    }
    return cdr_model_resolve_packing(builder, archetype);
}

/* Lays out archetypes and components, with room for the hidden ones that are wished for. */
static cadre_status layout_model(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    const cadre_schema *const schema = builder->schema;
    const uint32_t count = schema->archetypes.count;
    size_t components = count + (size_t)builder->wishes.count * 2;
    for (uint32_t i = 0; i < count; i++)
        components += schema->archetypes.items[i].desc.component_count;
    for (uint32_t i = 0; i < schema->extensions.count; i++)
        components += schema->extensions.items[i].component_count;
    CDR_TRY(cdr_model_make_room(builder, count, components));
    layout_chains chains = {0};
    CDR_TRY(layout_chain(builder, &chains));
    for (uint32_t i = 0; i < count; i++) {
        const cdr_archetype_entry *const entry = &schema->archetypes.items[i];
        CDR_TRY(layout_archetype(builder, &chains,
            cdr_model_begin_archetype(builder, i, entry->desc.name, entry->options)));
    }
    CDR_TRY(cdr_model_add_families(builder));
    for (uint32_t i = 0; i < schema->extensions.count; i++) {
        const char *const name = schema->extensions.items[i].name;
        if (cdr_model_find_archetype(model, name, builder->error) == CDR_NONE) {
            cdr_error_prefix(builder->error, "an extension: ");
            return CADRE_ERROR_UNKNOWN;
        }
    }
    return CADRE_OK;
}

/* Each archetype's inbound links have been counted. They are counted again as they are listed. */
static cadre_status layout_inbound(cdr_model_builder *builder)
{
    const cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        cdr_archetype_model *const target = &model->archetypes[i];
        target->inbound = CDR_ARENA_NEW(builder->arena, cdr_link_place, target->inbound_count);
        if (!target->inbound)
            return CDR_MODEL_NO_MEMORY(builder);
        target->inbound_count = 0;
    }
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        for (uint32_t link = 0; link < links->count; link++) {
            cdr_archetype_model *const target = &model->archetypes[links->items[link].target];
            ((cdr_link_place *)target->inbound)[target->inbound_count++] =
                (cdr_link_place){i, link};
        }
    }
    return CADRE_OK;
}

cadre_status cdr_model_link(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        cdr_component_model *const component = &model->components[i];
        const cadre_component_desc *const desc = &component->desc;
        /* An owner cannot do without a part that it requires. */
        const bool vital = desc->owns && component->never_null && desc->on_delete == CADRE_INHERIT;
        const cadre_status status = cdr_links_build(&component->links, builder->arena,
            component->type, vital ? CADRE_CASCADE : desc->on_delete, desc->owns,
            component->role == CDR_ROLE_SHADOW, builder->names, model->archetype_count,
            builder->error);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "%s.%s: ", builder->names[component->archetype],
                component->desc.name);
            return status;
        }
        for (uint32_t k = 0; k < component->links.count; k++) {
            const cdr_link *const link = &component->links.items[k];
            model->archetypes[link->target].inbound_count++;
            model->archetypes[link->target].ownable |= link->owns;
        }
        model->archetypes[component->archetype].owns |= component->links.owns;
        model->owns |= component->links.owns;
    }
    cdr_model_find_estates(model);
    return layout_inbound(builder);
}

cadre_status cdr_model_builtin(cdr_model_builder *builder, const char *name, const cdr_type **type)
{
    /* A user's type may have the same name. */
    return cdr_type_intern_alone(builder->arena, cadre_builtin_type(name), type, builder->error);
}

static void model_note_reference(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    *(bool *)context |= *slot != 0;
}

static cadre_status model_link_cell(cdr_model_builder *builder, cdr_cell_model *cell)
{
    const bool removed = cell->kind == CDR_CELL_REMOVED;
    CDR_TRY(cdr_links_build(&cell->links, builder->arena, cell->type,
        removed ? CADRE_CLEAR : CADRE_INHERIT, false, removed, builder->names,
        builder->model->archetype_count, builder->error));
    CDR_TRY(cdr_links_refuse_owning(&cell->links, builder->error));
    bool refers = false;
    if (cell->initial)
        (void)cdr_links_each(&cell->links, (void *)cell->initial, model_note_reference, &refers);
    if (refers)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "its first value holds a reference, and a new world has no entities");
    /* A backlog is no part of the state, so it keeps nothing alive. */
    for (uint32_t i = 0; cell->transient && i < cell->links.count; i++) {
        if (cell->links.items[i].rule == CADRE_RESTRICT)
            ((cdr_link *)cell->links.items)[i].rule = CADRE_CLEAR;
    }
    if (cell->transient && cell->links.count > 0 && !cdr_cell_is_queue(cell))
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "it is transient, so a load could make its references dangle; use weak ones");
    return CADRE_OK;
}

cadre_status cdr_model_add_cell(cdr_model_builder *builder, cdr_cell_model cell, uint32_t *index)
{
    if (!cell.name)
        return CDR_MODEL_NO_MEMORY(builder);
    if (cell.kind != CDR_CELL_CURSOR)
        cell.queue = CDR_NONE;
    cell.next_cursor = CDR_NONE;
    const cadre_status status = model_link_cell(builder, &cell);
    if (status != CADRE_OK) {
        cdr_error_prefix(builder->error, "%s '%s': ", cdr_cell_kind_name(cell.kind), cell.name);
        return status;
    }
    if (!cdr_name_index_add(&builder->model->cell_names, builder->arena, (uint32_t)cell.kind,
            cdr_name_of(cell.name), builder->cells.count) ||
        !CDR_PUSH(builder->arena->allocator, &builder->cells, cell))
        return CDR_MODEL_NO_MEMORY(builder);
    builder->model->cells = builder->cells.items;
    *index = builder->model->cell_count++;
    return CADRE_OK;
}

static cadre_status model_add_user_cells(cdr_model_builder *builder)
{
    const cadre_schema *const schema = builder->schema;
    uint32_t index;
    for (uint32_t i = 0; i < schema->globals.count; i++) {
        const cdr_global_entry *const entry = &schema->globals.items[i];
        const cdr_cell_model cell = {.kind = CDR_CELL_GLOBAL,
            .name = entry->type->desc.name,
            .type = entry->type,
            .initial = entry->options.initial.data,
            .pinned = entry->options.pinned,
            .transient = entry->options.transient};
        CDR_TRY(cdr_model_add_cell(builder, cell, &index));
    }
    builder->model->global_count = schema->globals.count;
    for (uint32_t i = 0; i < schema->events.count; i++) {
        const cdr_type *const type = schema->events.items[i].type;
        const cadre_event_options options = schema->events.items[i].options;
        cdr_cell_model cell = {.kind = CDR_CELL_EVENTS, .name = type->desc.name, .type = type};
        if (options.for_host)
            cell.max_waiting = options.max_waiting ? options.max_waiting : MODEL_DEFAULT_WAITING;
        CDR_TRY(cdr_model_add_cell(builder, cell, &index));
        if (options.for_host)
            CDR_TRY(cdr_model_check_host_event(builder, &builder->model->cells[index]));
    }
    return CADRE_OK;
}

/* A condition's name identifies its state in saves, as a system's does. */
static cadre_status model_check_condition_names(const cdr_model_builder *builder)
{
    const cdr_model *const model = builder->model;
    cdr_name_index conditions = {0};
    for (uint32_t i = model->system_count; i < model->system_count + model->condition_count; i++) {
        const char *const name = model->systems[i].name;
        const uint32_t *const first =
            cdr_name_index_add(&conditions, builder->arena, 0, cdr_name_of(name), i);
        if (!first)
            return CDR_MODEL_NO_MEMORY(builder);
        if (*first != i || cdr_model_find_cell(model, CDR_CELL_DISABLED, name, NULL) != CDR_NONE)
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
                "the condition of system '%s' goes by '%s', a name that is taken",
                model->systems[i].options->name, name);
    }
    return CADRE_OK;
}

static cadre_status model_list_systems(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    const cdr_type *flag;
    CDR_TRY(cdr_model_builtin(builder, "bool", &flag));
    model->system_count = builder->schema->systems.count;
    model->systems =
        CDR_ARENA_NEW(builder->arena, cdr_system_model, (size_t)model->system_count * 2);
    if (!model->systems)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < model->system_count; i++) {
        cdr_system_entry *const entry = &builder->schema->systems.items[i];
        cdr_system_model *const system = &model->systems[i];
        *system = (cdr_system_model){.name = entry->options.name,
            .numbered = entry->numbered,
            .desc = &entry->desc,
            .options = &entry->options,
            .archetype = CDR_NONE,
            .condition = CDR_NONE,
            .disabled = CDR_NONE};
        model->observed |= entry->options.observer;
        if (entry->condition) {
            cdr_system_model *const condition =
                &model->systems[model->system_count + model->condition_count];
            *condition = *system;
            condition->desc = entry->condition;
            condition->name =
                cdr_arena_format(builder->arena, "%s@%s", entry->condition->name, system->name);
            if (!condition->name)
                return CDR_MODEL_NO_MEMORY(builder);
            system->condition = model->system_count + model->condition_count++;
        }
        const cdr_cell_model cell = {.kind = CDR_CELL_DISABLED,
            .name = system->name,
            .type = flag,
            .initial = &entry->options.disabled,
            .transient = entry->options.observer,
            .system = i};
        CDR_TRY(cdr_model_add_cell(builder, cell, &system->disabled));
    }
    return CADRE_OK;
}

static cadre_status model_gather_wishes(cdr_model_builder *builder, bool observers)
{
    const cdr_model *const model = builder->model;
    for (uint32_t i = 0; i < model->system_count + model->condition_count; i++) {
        if (model->systems[i].options->observer == observers)
            CDR_TRY(cdr_model_gather_wishes(builder, i));
    }
    return CADRE_OK;
}

static cadre_status model_build(cdr_model_builder *builder, const void *schema)
{
    cdr_model *const model = builder->model;
    if (cdr_schema_copy(model->schema, schema) != CADRE_OK)
        return CDR_FAIL(builder->error, model->schema->error.status, "%s",
            model->schema->error.message);
    CDR_TRY(layout_model(builder));
    CDR_TRY(model_add_user_cells(builder));
    CDR_TRY(model_list_systems(builder));
    CDR_TRY(model_check_condition_names(builder));
    const uint32_t runnable = model->system_count + model->condition_count;
    /* Those of observers last, so that all else lies as it would without them. */
    CDR_TRY(model_gather_wishes(builder, false));
    CDR_TRY(model_gather_wishes(builder, true));
    CDR_TRY(cdr_model_gather_watches(builder));
    if (builder->wishes.count > 0)
        CDR_TRY(layout_model(builder));
    CDR_TRY(cdr_model_add_spaces(builder));
    CDR_TRY(cdr_model_add_indexes(builder));
    CDR_TRY(cdr_model_add_trackers(builder));
    CDR_TRY(cdr_model_link(builder));
    CDR_TRY(cdr_model_add_initializers(builder));
    for (uint32_t i = 0; i < runnable; i++) {
        const cadre_status status = cdr_model_resolve_terms(builder, i);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "system '%s': ", model->systems[i].name);
            return status;
        }
    }
    model->partitions = builder->schema->partitions.items;
    model->partition_count = builder->schema->partitions.count;
    CDR_TRY(cdr_model_add_params(builder));
    return cdr_model_add_simulation(builder);
}

static cadre_status model_keep_cells(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    model->cells = CDR_ARENA_NEW(builder->arena, cdr_cell_model, model->cell_count);
    if (!model->cells)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < builder->cells.count; i++)
        model->cells[i] = builder->cells.items[i];
    for (uint32_t i = model->cell_count; i-- > 0;) {
        cdr_cell_model *const cursor = &model->cells[i];
        if (cursor->queue == CDR_NONE)
            continue;
        cursor->next_cursor = model->cells[cursor->queue].next_cursor;
        model->cells[cursor->queue].next_cursor = i;
    }
    return CADRE_OK;
}

static cadre_status model_fill(cdr_model *model, cdr_model_steps *steps, const void *context,
    cadre_error *error)
{
    model->schema = cadre_schema_create_with(&model->allocator);
    if (!model->schema)
        return CDR_NO_MEMORY(error, "copying a schema");
    cdr_model_builder builder = {
        .model = model, .schema = model->schema, .arena = &model->schema->arena, .error = error};
    cadre_status status = steps(&builder, context);
    if (status == CADRE_OK)
        status = model_keep_cells(&builder);
    if (status == CADRE_OK)
        status = cdr_model_add_defaults(&builder);
    if (status == CADRE_OK)
        cdr_model_number_handles(model);
    CDR_ARRAY_FREE(&model->allocator, &builder.wishes);
    CDR_ARRAY_FREE(&model->allocator, &builder.cells);
    return status;
}

cadre_status cdr_model_assemble(const cadre_allocator *allocator, cdr_model_steps *steps,
    const void *context, cdr_model **model, cadre_error *error)
{
    *model = NULL;
    cdr_model *const fresh = CDR_NEW(allocator, cdr_model, 1);
    if (!fresh)
        return CDR_NO_MEMORY(error, "copying a schema");
    if (allocator)
        fresh->allocator = *allocator;
    fresh->users = 1;
    fresh->seed = fresh->step = fresh->made_ids = CDR_NONE;
    const cadre_status status = model_fill(fresh, steps, context, error);
    if (status != CADRE_OK) {
        cdr_model_release(fresh);
        return status;
    }
    *model = fresh;
    return CADRE_OK;
}

/* Whether namesakes clash shows only in a whole model, and their state is named after them. So if
 * any is renamed, the model is made again. */
static cadre_status model_settle_names(const cadre_allocator *allocator, cdr_model **model,
    cadre_error *error)
{
    bool renamed;
    CDR_TRY(cdr_namesakes_settle(*model, &renamed, error));
    if (!renamed)
        return CADRE_OK;
    cdr_model *const draft = *model;
    const cadre_status status =
        cdr_model_assemble(allocator, model_build, draft->schema, model, error);
    cdr_model_release(draft);
    CDR_TRY(status);
    return cdr_namesakes_settle(*model, NULL, error);
}

cadre_status cdr_model_create(const cadre_schema *schema, const cadre_allocator *allocator,
    cdr_model **model, cadre_error *error)
{
    *model = NULL;
    if (!schema)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the schema is null; cadre_schema_create gives null without memory");
    if (schema->error.status != CADRE_OK)
        return CDR_FAIL(error, schema->error.status, "%s", schema->error.message);
    CDR_TRY(cdr_model_assemble(allocator, model_build, schema, model, error));
    const cadre_status status = model_settle_names(allocator, model, error);
    if (status != CADRE_OK) {
        cdr_model_release(*model);
        *model = NULL;
    }
    return status;
}
