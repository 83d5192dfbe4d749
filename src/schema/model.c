/* Making a model from a schema, step by step. */
#include "base/atomic.h"
#include "schema/model_build.h"

const char *cdr_cell_kind_name(cdr_cell_kind kind)
{
    static const char names[][24] = {"global", "local state of system", "switch of system",
        "event cursor", "event", "removed values"};
    return names[kind];
}

cadre_status cdr_model_builtin(cdr_model_builder *builder, const char *name, const cdr_type **type)
{
    /* A user's type may have the same name. */
    return cdr_type_intern_alone(builder->arena, cadre_builtin_type(name), type, builder->error);
}

static void model_note_reference(void *context, uint32_t *slot) /* NOLINT(*non-const-parameter) */
{
    *(bool *)context |= *slot != 0;
}

static cadre_status model_link_cell(cdr_model_builder *builder, cdr_cell_model *cell)
{
    const bool removed = cell->kind == CDR_CELL_REMOVED;
    CDR_TRY(cdr_links_build(&cell->links, builder->arena, cell->type,
        removed ? CADRE_CLEAR : CADRE_INHERIT, removed, builder->names,
        builder->model->archetype_count, builder->error));
    bool refers = false;
    for (uint32_t i = 0; cell->initial && i < cell->links.count; i++)
        (void)cdr_link_visit(&cell->links.items[i], (void *)cell->initial, model_note_reference,
            &refers);
    if (refers)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "its first value holds a reference, and a new world has no entities");
    if (cell->transient && cell->links.count > 0)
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
    const cadre_status status = model_link_cell(builder, &cell);
    if (status != CADRE_OK) {
        cdr_error_prefix(builder->error, "%s '%s': ", cdr_cell_kind_name(cell.kind), cell.name);
        return status;
    }
    if (!CDR_PUSH(builder->arena->allocator, &builder->cells, cell))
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
        const cdr_type *const type = schema->events.items[i];
        const cdr_cell_model cell = {
            .kind = CDR_CELL_EVENTS, .name = type->desc.name, .type = type};
        CDR_TRY(cdr_model_add_cell(builder, cell, &index));
    }
    return CADRE_OK;
}

/* A condition's name identifies its state in saves, as a system's does. */
static cadre_status model_check_condition_names(const cdr_model_builder *builder)
{
    const cdr_model *const model = builder->model;
    for (uint32_t i = model->system_count; i < model->system_count + model->condition_count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (strcmp(model->systems[i].name, model->systems[j].name) == 0)
                return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
                    "the condition of system '%s' goes by '%s', a name that is taken",
                    model->systems[i].options->name, model->systems[i].name);
        }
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
        *system = (cdr_system_model){
            entry->options.name, &entry->desc, &entry->options, CDR_NONE, NULL, CDR_NONE, CDR_NONE};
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
            .initial = &entry->options.disabled};
        CDR_TRY(cdr_model_add_cell(builder, cell, &system->disabled));
    }
    return CADRE_OK;
}

/* A term that is at fault wishes for nothing; resolving it reports why. */
static bool model_wish_of(const cdr_model *model, uint32_t index, const cadre_term *term,
    cdr_tracker_wish *wish)
{
    const cdr_system_model *const system = &model->systems[index];
    const char *const name = term->archetype ? term->archetype : system->desc->archetype;
    const uint32_t archetype = cdr_model_find_archetype(model, name, NULL);
    uint32_t found;
    if (archetype == CDR_NONE ||
        cdr_model_term_component(model, archetype, term, &found, NULL) != CADRE_OK)
        return false;
    const cdr_component_model *const component = &model->components[found];
    if (component->isotope && term->key >= system->options->key_count)
        return false;
    *wish = (cdr_tracker_wish){index, archetype, component->position,
        component->isotope ? system->options->keys[term->key] : 0, term->key};
    return component->desc.tracked;
}

static cadre_status model_gather_wishes(cdr_model_builder *builder, uint32_t system)
{
    const cadre_system_desc *const desc = builder->model->systems[system].desc;
    const uint32_t first = builder->wishes.count;
    for (uint32_t i = 0; i < desc->term_count; i++) {
        const cadre_term *const term = &desc->terms[i];
        cdr_tracker_wish wish;
        if ((term->kind != CADRE_TERM_ADDED && term->kind != CADRE_TERM_CHANGED &&
                term->kind != CADRE_TERM_CHANGES) ||
            !model_wish_of(builder->model, system, term, &wish))
            continue;
        bool known = false;
        for (uint32_t j = first; j < builder->wishes.count; j++) {
            const cdr_tracker_wish *const other = &builder->wishes.items[j];
            known |= other->archetype == wish.archetype && other->position == wish.position &&
                     other->key == wish.key;
        }
        if (!known && !CDR_PUSH(builder->arena->allocator, &builder->wishes, wish))
            return CDR_MODEL_NO_MEMORY(builder);
    }
    return CADRE_OK;
}

static cadre_status model_build(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    CDR_TRY(cdr_model_lay_out(builder));
    CDR_TRY(model_add_user_cells(builder));
    CDR_TRY(model_list_systems(builder));
    CDR_TRY(model_check_condition_names(builder));
    const uint32_t runnable = model->system_count + model->condition_count;
    for (uint32_t i = 0; i < runnable; i++)
        CDR_TRY(model_gather_wishes(builder, i));
    if (builder->wishes.count > 0)
        CDR_TRY(cdr_model_lay_out(builder));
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
    model->cells = CDR_ARENA_NEW(builder->arena, cdr_cell_model, model->cell_count);
    if (!model->cells)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < builder->cells.count; i++)
        model->cells[i] = builder->cells.items[i];
    return CADRE_OK;
}

static cadre_status model_fill(cdr_model *model, const cadre_schema *schema, cadre_error *error)
{
    model->schema = cadre_schema_create_with(&model->allocator);
    if (!model->schema)
        return CDR_NO_MEMORY(error, "copying a schema");
    if (cdr_schema_copy(model->schema, schema) != CADRE_OK)
        return CDR_FAIL(error, model->schema->error.status, "%s", model->schema->error.message);
    cdr_model_builder builder = {
        .model = model, .schema = model->schema, .arena = &model->schema->arena, .error = error};
    const cadre_status status = model_build(&builder);
    CDR_ARRAY_FREE(&model->allocator, &builder.wishes);
    CDR_ARRAY_FREE(&model->allocator, &builder.cells);
    return status;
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
    cdr_model *const fresh = CDR_NEW(allocator, cdr_model, 1);
    if (!fresh)
        return CDR_NO_MEMORY(error, "copying a schema");
    if (allocator)
        fresh->allocator = *allocator;
    fresh->users = 1;
    const cadre_status status = model_fill(fresh, schema, error);
    if (status != CADRE_OK) {
        cdr_model_release(fresh);
        return status;
    }
    *model = fresh;
    return CADRE_OK;
}

cdr_model *cdr_model_retain(cdr_model *model)
{
    (void)cdr_atomic_add32(&model->users, 1);
    return model;
}

void cdr_model_release(cdr_model *model)
{
    if (!model || cdr_atomic_add32(&model->users, UINT32_MAX) != 1)
        return;
    const cadre_allocator allocator = model->allocator;
    cadre_schema_destroy(model->schema);
    CDR_DELETE(&allocator, model, 1);
}
