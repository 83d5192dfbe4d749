/* Attaching initializers to their components, ordering them, and the defaults that they give. */
#include "schema/build.h"

/* What is wrong with one term of an initializer, or NULL. */
static const char *initializer_fault(const cadre_term *term, uint32_t position,
    const cdr_component_model *component)
{
    if (position == 0 && term->kind != CADRE_TERM_WRITE)
        return "must be written by the first term";
    if (position == 0 && component->desc.kind == CADRE_COMPONENT_ID)
        return "is an id, which cannot have an initializer";
    if (position == 0 && component->initializer)
        return "already has an initializer";
    if (position == 0 && (!component->type || component->desc.kind == CADRE_COMPONENT_REQUIRED ||
                             component->desc.kind == CADRE_COMPONENT_GIVEN))
        return "cannot have an initializer; declare it as computed";
    if (position == 0)
        return NULL;
    if (term->kind != CADRE_TERM_READ && term->kind != CADRE_TERM_MAYBE_READ)
        return "can only be read";
    if (component->isotope || component->role != CDR_ROLE_USER)
        return "cannot be read by an initializer";
    if (term->kind == CADRE_TERM_READ && !component->required)
        return "may be absent, so it needs a maybe-present term";
    return NULL;
}

static cadre_status initializer_attach(cdr_model_builder *builder, cadre_initializer_desc *desc)
{
    cdr_model *const model = builder->model;
    const uint32_t archetype = cdr_model_find_archetype(model, desc->archetype, builder->error);
    if (archetype == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (desc->term_count == 0 || desc->term_count > CDR_MAX_INITIALIZER_TERMS)
        return CDR_FAIL(builder->error, CADRE_ERROR_LIMIT, "it has %u terms, not 1 to %d",
            desc->term_count, CDR_MAX_INITIALIZER_TERMS);
    cdr_initializer *const initializer = CDR_ARENA_NEW(builder->arena, cdr_initializer, 1);
    uint32_t *const components = CDR_ARENA_NEW(builder->arena, uint32_t, desc->term_count);
    if (!initializer || !components)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < desc->term_count; i++) {
        const cadre_term *const term = &desc->terms[i];
        CDR_TRY(cdr_model_term_component(model, archetype, term, &components[i], builder->error));
        const char *const fault = initializer_fault(term, i, &model->components[components[i]]);
        if (fault)
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "%s.%s %s", desc->archetype,
                term->component, fault);
    }
    cdr_component_model *const target = &model->components[components[0]];
    if (target->isotope && target->required &&
        (desc->term_count > 1 || target->type->owned || target->type->references))
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "every entity shares the default of %s.%s, so it cannot depend on components, own "
            "memory or hold references",
            desc->archetype, target->desc.name);
    *initializer = (cdr_initializer){desc, components};
    target->initializer = initializer;
    return CADRE_OK;
}

/* A depth-first walk over one archetype's components, by position. */
typedef struct initializer_walk {
    cdr_archetype_model *archetype;
    const cdr_component_model *components;
    uint32_t *order, *path;
    uint32_t *next_term; /* 0 until it is reached; CDR_NONE once it is ordered */
} initializer_walk;

static cadre_status initializer_report_cycle(const initializer_walk *walk, uint32_t depth,
    uint32_t again, cadre_error *error)
{
    uint32_t start = 0;
    while (walk->path[start] != again)
        start++;
    cdr_error_set(error, CADRE_ERROR_CYCLE,
        "the initializers of %s need each other: ", walk->archetype->name);
    for (uint32_t i = start; i < depth; i++)
        cdr_error_append(error, "%s -> ", walk->components[walk->path[i]].desc.name);
    cdr_error_append(error, "%s", walk->components[again].desc.name);
    return CADRE_ERROR_CYCLE;
}

static cadre_status initializer_visit(const initializer_walk *walk, uint32_t root,
    cadre_error *error)
{
    uint32_t depth = 1;
    walk->path[0] = root;
    walk->next_term[root] = 1;
    while (depth > 0) {
        const uint32_t at = walk->path[depth - 1];
        const cdr_initializer *const initializer = walk->components[at].initializer;
        if (walk->next_term[at] == initializer->desc->term_count) {
            walk->next_term[at] = CDR_NONE;
            walk->order[walk->archetype->initialized_count++] = at;
            depth--;
            continue;
        }
        const uint32_t needed =
            initializer->components[walk->next_term[at]++] - walk->archetype->first_component;
        if (!walk->components[needed].initializer || walk->next_term[needed] == CDR_NONE)
            continue;
        if (walk->next_term[needed] != 0)
            return initializer_report_cycle(walk, depth, needed, error);
        walk->next_term[needed] = 1;
        walk->path[depth++] = needed;
    }
    return CADRE_OK;
}

static cadre_status initializer_order(cdr_model_builder *builder, cdr_archetype_model *archetype)
{
    const size_t count = archetype->user_count;
    uint32_t *const room = CDR_ARENA_NEW(builder->arena, uint32_t, count * 3);
    if (!room)
        return CDR_MODEL_NO_MEMORY(builder);
    const initializer_walk walk = {archetype,
        &builder->model->components[archetype->first_component], room, room + count,
        room + 2 * count};
    archetype->initialized = walk.order;
    for (uint32_t i = 0; i < count; i++) {
        const cdr_component_model *const component = &walk.components[i];
        if (component->desc.kind == CADRE_COMPONENT_COMPUTED && !component->initializer)
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
                "%s.%s is computed, but no initializer for it was added", archetype->name,
                component->desc.name);
        if (component->initializer && walk.next_term[i] == 0)
            CDR_TRY(initializer_visit(&walk, i, builder->error));
    }
    return CADRE_OK;
}

cadre_status cdr_model_add_initializers(cdr_model_builder *builder)
{
    for (uint32_t i = 0; i < builder->schema->initializers.count; i++) {
        cadre_initializer_desc *const desc = &builder->schema->initializers.items[i];
        const cadre_status status = initializer_attach(builder, desc);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "initializer '%s': ", desc->name);
            return status;
        }
    }
    for (uint32_t i = 0; i < builder->model->archetype_count; i++)
        CDR_TRY(initializer_order(builder, &builder->model->archetypes[i]));
    return CADRE_OK;
}

void cdr_model_compute_default(const cdr_component_model *component)
{
    if (!component->fallback || !component->initializer)
        return;
    const cadre_initializer_desc *const desc = component->initializer->desc;
    void *const values[] = {memset(component->fallback, 0, component->type->desc.size)};
    desc->run(desc->context, values);
}

cadre_status cdr_model_add_defaults(cdr_model_builder *builder)
{
    for (uint32_t i = 0; i < builder->model->component_count; i++) {
        cdr_component_model *const component = &builder->model->components[i];
        if (!component->isotope || !component->required)
            continue;
        const cadre_type *const type = &component->type->desc;
        component->fallback = cdr_arena_allocate(builder->arena, type->size, type->alignment);
        if (!component->fallback)
            return CDR_MODEL_NO_MEMORY(builder);
        cdr_model_compute_default(component);
    }
    return CADRE_OK;
}
