/* Resolving and checking the terms of a system. */
#include "schema/model_build.h"

typedef struct terms_scope {
    cdr_model_builder *builder;
    const cdr_model *model;
    uint32_t index;
    const cdr_system_model *system;
    cadre_error *error;
} terms_scope;

#define TERMS_REFUSE(scope, ...) CDR_FAIL((scope)->error, CADRE_ERROR_SCHEMA, __VA_ARGS__)

static cdr_term_model terms_blank(const cadre_term *desc, uint32_t archetype)
{
    return (cdr_term_model){.kind = desc->kind,
        .desc = desc,
        .archetype = archetype,
        .component = CDR_NONE,
        .link = CDR_NONE,
        .cell = CDR_NONE,
        .cursor = CDR_NONE,
        .tracker = CDR_NONE};
}

static cadre_status terms_key(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_system_options *const options = scope->system->options;
    const cdr_component_model *const component = &scope->model->components[term->component];
    if (!component->isotope || term->kind == CADRE_TERM_LOOKUP || term->kind == CADRE_TERM_UPDATE)
        return CADRE_OK;
    if (term->desc->key >= options->key_count)
        return TERMS_REFUSE(scope,
            "a term on the isotope '%s' uses the key at position %u, but it was added with %u keys",
            component->desc.name, term->desc->key, options->key_count);
    term->key = options->keys[term->desc->key];
    return CADRE_OK;
}

static cadre_status terms_tracker(const terms_scope *scope, cdr_term_model *term)
{
    for (term->tracker = 0; term->tracker < scope->model->tracker_count; term->tracker++) {
        const cdr_tracker_model *const tracker = &scope->model->trackers[term->tracker];
        if (tracker->system == scope->index && tracker->component == term->component &&
            tracker->key == term->key)
            return CADRE_OK;
    }
    return TERMS_REFUSE(scope, "it asks what changed in %s.%s, which needs '.tracked = true'",
        scope->model->archetypes[term->archetype].name, term->desc->component);
}

static cadre_status terms_component(const terms_scope *scope, cdr_term_model *term)
{
    const cdr_model *const model = scope->model;
    CDR_TRY(cdr_model_term_component(model, term->archetype, term->desc, &term->component,
        scope->error));
    CDR_TRY(terms_key(scope, term));
    const cdr_component_model *const component = &model->components[term->component];
    switch (term->kind) {
    case CADRE_TERM_READ:
    case CADRE_TERM_WRITE:
    case CADRE_TERM_MAYBE_WRITE:
        if (!component->type)
            return TERMS_REFUSE(scope, "the tag '%s' has no value", component->desc.name);
        return CADRE_OK;
    case CADRE_TERM_UPDATE:
        if (component->role != CDR_ROLE_USER)
            return TERMS_REFUSE(scope, "only deleting an entity changes its tag 'deleting'");
        return CADRE_OK;
    case CADRE_TERM_ADDED:
    case CADRE_TERM_CHANGED:
    case CADRE_TERM_CHANGES:
        return terms_tracker(scope, term);
    case CADRE_TERM_HOLDERS:
        if (component->isotope)
            return TERMS_REFUSE(scope, "holders cannot be listed through the isotope '%s'",
                component->desc.name);
        term->link = cdr_model_find_link(model, term->component, term->desc->field, scope->error);
        return term->link == CDR_NONE ? scope->error->status : CADRE_OK;
    default:
        return CADRE_OK;
    }
}

static cadre_status terms_match(const terms_scope *scope, cdr_term_model *term)
{
    const uint32_t count = term->desc->term_count;
    cdr_term_model *const filters = CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, count);
    if (!filters)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    for (uint32_t i = 0; i < count; i++) {
        filters[i] = terms_blank(&term->desc->terms[i], term->archetype);
        if (!cdr_is_filter_kind(filters[i].kind))
            return TERMS_REFUSE(scope, "a query takes only with, without and any terms");
        CDR_TRY(terms_component(scope, &filters[i]));
    }
    term->terms = filters;
    term->term_count = count;
    return CADRE_OK;
}

/* The component that a nested term of MATCH_ACROSS means in an archetype, or CDR_NONE. */
static uint32_t terms_find_across(const cdr_model *model, uint32_t archetype,
    const cadre_term *desc)
{
    uint32_t found;
    if (cdr_model_term_component(model, archetype, desc, &found, NULL) != CADRE_OK)
        return CDR_NONE;
    const cdr_type *const type = model->components[found].type;
    if (desc->type && (!type || cdr_type_check(type, desc->type, NULL) != CADRE_OK))
        return CDR_NONE;
    return type || cdr_is_filter_kind(desc->kind) ? found : CDR_NONE;
}

static bool terms_fit(const cdr_model *model, uint32_t archetype, const cadre_term *across)
{
    bool any_named = false;
    bool any_found = false;
    for (uint32_t i = 0; i < across->term_count; i++) {
        const cadre_term *const desc = &across->terms[i];
        const bool found = terms_find_across(model, archetype, desc) != CDR_NONE;
        any_named |= desc->kind == CADRE_TERM_ANY;
        any_found |= desc->kind == CADRE_TERM_ANY && found;
        if (!found && desc->kind != CADRE_TERM_ANY && desc->kind != CADRE_TERM_WITHOUT)
            return false;
    }
    return any_found || !any_named;
}

static cadre_status terms_across(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_term *const desc = term->desc;
    cdr_arena *const arena = scope->builder->arena;
    for (uint32_t i = 0; i < desc->term_count; i++) {
        const cadre_term_kind kind = desc->terms[i].kind;
        if (!desc->terms[i].component ||
            (!cdr_is_filter_kind(kind) && kind != CADRE_TERM_READ && kind != CADRE_TERM_WRITE))
            return TERMS_REFUSE(scope,
                "a query across archetypes only reads, writes and filters named components");
    }
    cdr_term_model *const tables =
        CDR_ARENA_NEW(arena, cdr_term_model, scope->model->archetype_count);
    if (!tables)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    term->terms = tables;
    for (uint32_t archetype = 0; archetype < scope->model->archetype_count; archetype++) {
        if (!terms_fit(scope->model, archetype, desc))
            continue;
        cdr_term_model *const nested = CDR_ARENA_NEW(arena, cdr_term_model, desc->term_count);
        if (!nested)
            return CDR_MODEL_NO_MEMORY(scope->builder);
        for (uint32_t i = 0; i < desc->term_count; i++) {
            nested[i] = terms_blank(&desc->terms[i], archetype);
            nested[i].component = terms_find_across(scope->model, archetype, &desc->terms[i]);
            if (nested[i].component != CDR_NONE)
                CDR_TRY(terms_key(scope, &nested[i]));
        }
        cdr_term_model *const table = &tables[term->term_count++];
        *table = terms_blank(desc, archetype);
        table->kind = CADRE_TERM_MATCH;
        table->terms = nested;
        table->term_count = desc->term_count;
    }
    return CADRE_OK;
}

static cadre_status terms_local(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_system_options *const options = scope->system->options;
    cdr_cell_model cell = {.kind = CDR_CELL_LOCAL,
        .name = scope->system->name,
        .type = cdr_type_of(term->desc->type),
        .transient = options->transient};
    if (options->local.type && scope->index < scope->model->system_count) {
        CDR_TRY(cdr_type_check(cell.type, options->local.type, scope->error));
        cell.initial = options->local.data;
    }
    return cdr_model_add_cell(scope->builder, cell, &term->cell);
}

static cadre_status terms_params(const terms_scope *scope, const cdr_type *type)
{
    cadre_value *const params = (cadre_value *)&scope->system->options->params; /* the model's */
    if (type->references)
        return TERMS_REFUSE(scope, "its parameters hold a reference; keep that in local state");
    if (params->type)
        return cdr_type_check(type, params->type, scope->error);
    params->data = cdr_arena_allocate(scope->builder->arena, type->desc.size, type->desc.alignment);
    params->type = &type->desc;
    return params->data ? CADRE_OK : CDR_MODEL_NO_MEMORY(scope->builder);
}

static cadre_status terms_cell(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_type *const type = term->desc->type;
    if (!type)
        return TERMS_REFUSE(scope, "a term on a global, an event or its own state has no type");
    if (term->kind == CADRE_TERM_LOCAL)
        return terms_local(scope, term);
    if (term->kind == CADRE_TERM_PARAMS)
        return terms_params(scope, cdr_type_of(type));
    const cdr_cell_kind kind = term->kind >= CADRE_TERM_EMITS ? CDR_CELL_EVENTS : CDR_CELL_GLOBAL;
    term->cell = cdr_model_find_cell(scope->model, kind, type->name, scope->error);
    if (term->cell == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (term->kind == CADRE_TERM_REDUCE && !term->desc->merge)
        return TERMS_REFUSE(scope, "its reduction into '%s' has no merge function", type->name);
    if (term->kind != CADRE_TERM_RECEIVES)
        return CADRE_OK;
    cdr_cell_model cursor = {.kind = CDR_CELL_CURSOR,
        .name = cdr_arena_format(scope->builder->arena, "%s@%s", type->name, scope->system->name),
        .queue = term->cell};
    CDR_TRY(cdr_model_builtin(scope->builder, "uint32_t", &cursor.type));
    return cdr_model_add_cell(scope->builder, cursor, &term->cursor);
}

static cadre_status terms_resolve(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_term *const desc = term->desc;
    if (term->kind >= CADRE_TERM_READ_GLOBAL)
        return terms_cell(scope, term);
    if (term->kind == CADRE_TERM_MATCH_ACROSS)
        return terms_across(scope, term);
    const char *const name = desc->archetype ? desc->archetype : scope->system->desc->archetype;
    if (!name)
        return TERMS_REFUSE(scope, "it visits no archetype, so each term must name one");
    term->archetype = cdr_model_find_archetype(scope->model, name, scope->error);
    if (term->archetype == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (term->kind <= CADRE_TERM_CHANGED && term->archetype != scope->system->archetype)
        return TERMS_REFUSE(scope, "it has an own-row term on %s, which it does not visit", name);
    if (term->kind == CADRE_TERM_MATCH)
        return terms_match(scope, term);
    if (term->kind == CADRE_TERM_ENTITIES || term->kind == CADRE_TERM_COMMANDS)
        return CADRE_OK;
    return terms_component(scope, term);
}

/* Whether two terms would hand the body one object twice, once writable. */
static bool terms_clash(const cdr_term_model *writer, const cdr_term_model *other)
{
    switch (writer->kind) {
    case CADRE_TERM_WRITE:
    case CADRE_TERM_MAYBE_WRITE:
        return other->kind <= CADRE_TERM_MAYBE_WRITE && other->component == writer->component &&
               other->key == writer->key;
    case CADRE_TERM_WRITE_GLOBAL:
        return other->cell == writer->cell && other->kind != CADRE_TERM_REDUCE;
    case CADRE_TERM_LOCAL:
        return other->kind == CADRE_TERM_LOCAL;
    case CADRE_TERM_RECEIVES:
        return other->kind == CADRE_TERM_RECEIVES && other->cell == writer->cell;
    default:
        return false;
    }
}

static bool terms_writes_world(const cadre_term *term)
{
    for (uint32_t i = 0; i < term->term_count; i++) {
        if (term->terms[i].kind == CADRE_TERM_WRITE)
            return true;
    }
    return term->kind == CADRE_TERM_UPDATE || term->kind == CADRE_TERM_COMMANDS ||
           term->kind == CADRE_TERM_WRITE_GLOBAL || term->kind == CADRE_TERM_REDUCE ||
           term->kind == CADRE_TERM_EMITS;
}

cadre_status cdr_model_resolve_terms(cdr_model_builder *builder, uint32_t system)
{
    cdr_system_model *const model = &builder->model->systems[system];
    const cadre_system_desc *const desc = model->desc;
    const terms_scope scope = {builder, builder->model, system, model, builder->error};
    const bool condition = system >= builder->model->system_count;
    if (desc->archetype && condition)
        return TERMS_REFUSE(&scope, "a condition cannot visit an archetype");
    if (desc->archetype) {
        model->archetype = cdr_model_find_archetype(scope.model, desc->archetype, scope.error);
        if (model->archetype == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
    }
    cdr_term_model *const terms = CDR_ARENA_NEW(builder->arena, cdr_term_model, desc->term_count);
    if (!terms)
        return CDR_MODEL_NO_MEMORY(builder);
    model->terms = terms;
    for (uint32_t i = 0; i < desc->term_count; i++) {
        const cadre_term *const term = &desc->terms[i];
        terms[i] = terms_blank(term, CDR_NONE);
        if (condition && terms_writes_world(term))
            return TERMS_REFUSE(&scope, "a condition may write only its local state");
        CDR_TRY(terms_resolve(&scope, &terms[i]));
        for (uint32_t j = 0; j < i; j++) {
            if (terms_clash(&terms[i], &terms[j]) || terms_clash(&terms[j], &terms[i]))
                return TERMS_REFUSE(&scope, "'%s' repeats or overlaps an earlier term",
                    term->component ? term->component : term->type->name);
        }
    }
    return CADRE_OK;
}
