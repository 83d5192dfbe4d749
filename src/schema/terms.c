/* Resolving and checking the terms of a system, each by its row in term_kinds.h. */
#include "schema/across.h"
#include "schema/build.h"
#include "schema/contention.h"
#include "schema/dependents.h"
#include "schema/member_fit.h"
#include "schema/via.h"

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
    return (cdr_term_model){.kind = cdr_term_kind_of(desc->kind),
        .desc = desc,
        .archetype = archetype,
        .component = CDR_NONE,
        .family = CDR_NONE,
        .shared = CDR_NONE,
        .link = CDR_NONE,
        .cell = CDR_NONE,
        .cursor = CDR_NONE,
        .tracker = CDR_NONE};
}

static cadre_status terms_key(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_system_options *const options = scope->system->options;
    const cdr_component_model *const component = &scope->model->components[term->component];
    if (!component->isotope || term->kind->all_keys || cdr_contention_action(term->kind))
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
    for (term->tracker = scope->system->first_tracker; term->tracker < scope->model->tracker_count;
         term->tracker++) {
        const cdr_tracker_model *const tracker = &scope->model->trackers[term->tracker];
        if (tracker->system == scope->index && tracker->component == term->component &&
            tracker->key == term->key)
            return CADRE_OK;
    }
    return TERMS_REFUSE(scope, "it asks what changed in %s.%s, which needs '.tracked = true'",
        scope->model->archetypes[term->archetype].name, term->desc->component);
}

static bool terms_names_target(const cadre_term *term)
{
    return term->kind == CADRE_TERM_HOLDERS && term->field && term->type;
}

/* A member's number means nothing in another family, so the references by which a system asks for
 * holders must be the field's own, or those of one of its members. */
static cadre_status terms_asked_with(const terms_scope *scope, cdr_term_model *term)
{
    if (!terms_names_target(term->desc))
        return CADRE_OK;
    const cdr_component_model *const holder = &scope->model->components[term->component];
    const cdr_link *const lead = &holder->links.items[term->link];
    const cdr_type *const asked = cdr_type_of(term->desc->type);
    bool fits = asked->member_count == lead->members;
    for (uint32_t i = 0; fits && i < lead->members; i++)
        fits = strcmp(asked->members[i].name, lead[i].target_name) == 0;
    for (uint32_t i = 0; !fits && asked->desc.kind == CADRE_TYPE_REFERENCE && i < lead->members;
         i++) {
        fits = strcmp(asked->desc.target, lead[i].target_name) == 0;
        term->target_member = i;
    }
    return fits ? CADRE_OK
                : TERMS_REFUSE(scope, "the holders through %s.%s.%s cannot be asked for by a %s",
                      scope->model->archetypes[term->archetype].name, holder->desc.name, lead->path,
                      asked->desc.name);
}

/* Which member of which family a term is being resolved in. */
typedef struct terms_member {
    uint32_t family; /* CDR_NONE for a term on an archetype */
    uint32_t position;
} terms_member;

static cadre_status terms_shared(const terms_scope *scope, uint32_t family, cdr_term_model *term)
{
    return cdr_model_resolve_shared(scope->model, family, term->desc->component,
        term->desc->declared, &term->shared, scope->error);
}

static cadre_status terms_spare_id(const terms_scope *scope, const cdr_term_model *term)
{
    const cdr_component_model *const component = &scope->model->components[term->component];
    if (!term->kind->writes || component->desc.kind != CADRE_COMPONENT_ID)
        return CADRE_OK;
    return TERMS_REFUSE(scope, "%s.%s is an id, which never changes",
        scope->model->archetypes[component->archetype].name, component->desc.name);
}

static cadre_status terms_component(const terms_scope *scope, terms_member member,
    cdr_term_model *term)
{
    const cdr_model *const model = scope->model;
    if (member.family == CDR_NONE) {
        CDR_TRY(cdr_model_term_component(model, term->archetype, term->desc, &term->component,
            scope->error));
    } else {
        CDR_TRY(terms_shared(scope, member.family, term));
        if (term->archetype != CDR_NONE)
            term->component = model->shared[term->shared].components[member.position];
        if (term->component == CDR_NONE)
            return CADRE_OK;
    }
    CDR_TRY(terms_key(scope, term));
    const cdr_component_model *const component = &model->components[term->component];
    if (term->kind->valued && !component->type)
        return TERMS_REFUSE(scope, "the tag '%s' has no value", component->desc.name);
    if (term->kind->writes && component->role != CDR_ROLE_USER)
        return TERMS_REFUSE(scope, "only deleting an entity changes its tag 'deleting'");
    CDR_TRY(terms_spare_id(scope, term));
    if (term->kind->sees)
        CDR_TRY(terms_tracker(scope, term));
    if (term->kind->binding != CDR_BIND_HOLDERS)
        return CADRE_OK;
    if (component->isotope)
        return TERMS_REFUSE(scope, "holders cannot be listed through the isotope '%s'",
            component->desc.name);
    term->link = cdr_model_find_link(model, term->component, term->desc->field, scope->error);
    return term->link == CDR_NONE ? scope->error->status : terms_asked_with(scope, term);
}

static cadre_status terms_match(const terms_scope *scope, terms_member member, cdr_term_model *term)
{
    const uint32_t count = term->desc->term_count;
    cdr_term_model *const filters = CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, count);
    if (!filters)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    for (uint32_t i = 0; i < count; i++) {
        filters[i] = terms_blank(&term->desc->terms[i], term->archetype);
        if (!(filters[i].kind->nests & CDR_IN_MATCH))
            return TERMS_REFUSE(scope, "a query takes only with, without and any terms");
        CDR_TRY(terms_component(scope, member, &filters[i]));
    }
    term->terms = filters;
    term->term_count = count;
    return CADRE_OK;
}

/* Fills `table` with a MATCH on the archetype. It has no terms if the archetype does not fit. */
static cadre_status terms_table(const terms_scope *scope, const cadre_term *across,
    uint32_t archetype, cdr_term_model *table)
{
    static const cadre_term match = {.kind = CADRE_TERM_MATCH};
    cdr_across_tally tally = {0};
    *table = terms_blank(&match, archetype);
    for (uint32_t i = 0; i < across->term_count; i++)
        (void)cdr_across_match(scope->model, archetype, &across->terms[i], &tally);
    if (!cdr_across_fits(&tally))
        return CADRE_OK;
    cdr_term_model *const nested =
        CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, across->term_count);
    if (!nested)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    for (uint32_t i = 0; i < across->term_count; i++) {
        nested[i] = terms_blank(&across->terms[i], archetype);
        nested[i].component = cdr_across_match(scope->model, archetype, &across->terms[i], &tally);
        if (nested[i].component == CDR_NONE)
            continue;
        CDR_TRY(terms_key(scope, &nested[i]));
        CDR_TRY(terms_spare_id(scope, &nested[i]));
    }
    table->terms = nested;
    table->term_count = across->term_count;
    return CADRE_OK;
}

static cadre_status terms_across(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_term *const nested = term->desc->terms;
    for (uint32_t i = 0; i < term->desc->term_count; i++) {
        if (!nested[i].component || !(cdr_term_kind_of(nested[i].kind)->nests & CDR_IN_ACROSS))
            return TERMS_REFUSE(scope,
                "a query across archetypes only reads, writes and filters named components");
    }
    cdr_term_model *const tables =
        CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, scope->model->archetype_count);
    if (!tables)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    term->terms = tables;
    for (uint32_t archetype = 0; archetype < scope->model->archetype_count; archetype++) {
        CDR_TRY(terms_table(scope, term->desc, archetype, &tables[term->term_count]));
        term->term_count += tables[term->term_count].terms != NULL;
    }
    for (uint32_t i = 0; i < term->desc->term_count; i++)
        CDR_TRY(cdr_across_check(scope->model, &nested[i], scope->error));
    return CADRE_OK;
}

static cadre_status terms_local(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_system_options *const options = scope->system->options;
    cdr_cell_model cell = {.kind = CDR_CELL_LOCAL,
        .name = scope->system->name,
        .type = cdr_type_of(term->desc->type),
        .system = scope->index,
        .transient = options->transient || options->observer};
    /* A condition shares its system's options, but not its first state. */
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

static cadre_status terms_cursor(const terms_scope *scope, uint32_t queue, uint32_t *index)
{
    cdr_cell_model cursor = {.kind = CDR_CELL_CURSOR,
        .name = cdr_arena_format(scope->builder->arena, "%s@%s", scope->model->cells[queue].name,
            scope->system->name),
        .queue = queue,
        .system = scope->index,
        .transient = scope->system->options->observer};
    CDR_TRY(cdr_model_builtin(scope->builder, "uint32_t", &cursor.type));
    return cdr_model_add_cell(scope->builder, cursor, index);
}

/* Adding a cell moves the others, so each is looked up afresh. */
static cadre_status terms_backlog(const terms_scope *scope, const cdr_term_model *term)
{
    const cdr_model *const model = scope->model;
    uint32_t index;
    if (model->cells[term->cell].backlog == 0) {
        const cdr_cell_model backlog = {.kind = CDR_CELL_EVENTS,
            .name = cdr_arena_format(scope->builder->arena, "backlog:%s", term->desc->type->name),
            .type = model->cells[term->cell].type,
            .transient = true};
        CDR_TRY(cdr_model_add_cell(scope->builder, backlog, &index));
        model->cells[term->cell].backlog = index;
    }
    CDR_TRY(terms_cursor(scope, model->cells[term->cell].backlog, &index));
    model->cells[term->cursor].backlog = index;
    return CADRE_OK;
}

static cadre_status terms_cell(const terms_scope *scope, cdr_term_model *term, cdr_cell_kind kind)
{
    const char *const name = term->desc->type->name;
    term->cell = cdr_model_find_cell(scope->model, kind, name, scope->error);
    if (term->cell == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (term->kind->binding != CDR_BIND_EVENTS)
        return CADRE_OK;
    CDR_TRY(terms_cursor(scope, term->cell, &term->cursor));
    return scope->system->options->observer ? terms_backlog(scope, term) : CADRE_OK;
}

static cadre_status terms_typed(const terms_scope *scope, const cdr_term_model *term)
{
    if (!term->desc->type)
        return TERMS_REFUSE(scope, "a term on a global, an event or its own state has no type");
    return CADRE_OK;
}

/* Finds the archetype or the family of a name. */
static cadre_status terms_find(const terms_scope *scope, const char *name, uint32_t *archetype,
    uint32_t *family)
{
    *family = cdr_model_find_family(scope->model, name, NULL);
    if (*family != CDR_NONE)
        return CADRE_OK;
    *archetype = cdr_model_find_archetype(scope->model, name, scope->error);
    return *archetype == CDR_NONE ? CADRE_ERROR_UNKNOWN : CADRE_OK;
}

static cadre_status terms_archetype(const terms_scope *scope, cdr_term_model *term)
{
    const char *const own = scope->system->desc->archetype;
    const char *const name = term->desc->archetype ? term->desc->archetype : own;
    if (!name)
        return TERMS_REFUSE(scope, "it visits no archetype, so each term must name one");
    CDR_TRY(terms_find(scope, name, &term->archetype, &term->family));
    if (term->kind->subject == CDR_ON_OWN_ROW &&
        (term->archetype != scope->system->archetype || term->family != scope->system->family))
        return TERMS_REFUSE(scope, "it has an own-row term on %s, which it does not visit", name);
    return CADRE_OK;
}

static cadre_status terms_dependents(const terms_scope *scope, cdr_term_model *term)
{
    static const cadre_term commands = {.kind = CADRE_TERM_COMMANDS};
    const cdr_model *const model = scope->model;
    uint32_t *const archetypes = CDR_NEW(&model->allocator, uint32_t, model->archetype_count);
    if (!archetypes)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    const uint32_t count = cdr_model_list_dependents(model, term->archetype, archetypes) - 1;
    cdr_term_model *const nested = CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, count);
    for (; nested && term->term_count < count; term->term_count++)
        nested[term->term_count] = terms_blank(&commands, archetypes[1 + term->term_count]);
    term->terms = nested;
    CDR_DELETE(&model->allocator, archetypes, model->archetype_count);
    return nested ? CADRE_OK : CDR_MODEL_NO_MEMORY(scope->builder);
}

/* The rest of a term whose archetype is known. */
static cadre_status terms_within(const terms_scope *scope, terms_member member,
    cdr_term_model *term)
{
    if (term->kind->subject == CDR_ON_ARCHETYPE)
        return term->kind->dependents ? terms_dependents(scope, term) : CADRE_OK;
    return term->kind->subject == CDR_ON_MATCHES ? terms_match(scope, member, term)
                                                 : terms_component(scope, member, term);
}

/* The archetype in which a term on a family reaches a member; CDR_NONE if nothing can match. */
static uint32_t terms_reach(const terms_scope *scope, const cdr_term_model *term, uint32_t member)
{
    if (term->kind->subject == CDR_ON_OWN_ROW)
        return scope->system->visited[member];
    if (term->kind->subject == CDR_ON_MATCHES &&
        !cdr_member_fits(scope->model, term->family, member, term->desc->terms,
            term->desc->term_count))
        return CDR_NONE;
    return scope->model->families[term->family].members[member];
}

/* With `everywhere` it reaches the members that the system does not visit too. */
static cadre_status terms_family(const terms_scope *scope, cdr_term_model *term, bool everywhere)
{
    const cdr_family_model *const family = &scope->model->families[term->family];
    const cadre_type *const reference = term->desc->type;
    if (reference && reference->kind == CADRE_TYPE_FAMILY_REFERENCE &&
        !terms_names_target(term->desc))
        CDR_TRY(cdr_members_compare(family->name, family->roster, reference->target, scope->error));
    cdr_term_model *const members =
        CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, family->member_count);
    if (!members)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    for (uint32_t i = 0; i < family->member_count; i++) {
        members[i] =
            terms_blank(term->desc, everywhere ? family->members[i] : terms_reach(scope, term, i));
        CDR_TRY(terms_within(scope, (terms_member){term->family, i}, &members[i]));
        term->shared = members[i].shared;
        if (members[i].component != CDR_NONE)
            term->key = members[i].key;
    }
    term->terms = members;
    term->term_count = family->member_count;
    return CADRE_OK;
}

/* For a term on a component whose archetype or family is known. */
static cadre_status terms_in_each(const terms_scope *scope, cdr_term_model *term, bool everywhere)
{
    return term->family != CDR_NONE ? terms_family(scope, term, everywhere)
                                    : terms_component(scope, (terms_member){CDR_NONE, 0}, term);
}

/* A term that follows a reference. The members of a family share its one nested term. Depths count
 * ancestors that are not visited, so a parent's reference is read in every member. */
static cadre_status terms_via(const terms_scope *scope, cdr_term_model *term)
{
    const cadre_term *const nested = term->desc->terms;
    CDR_TRY(terms_archetype(scope, term));
    if (term->desc->term_count != 1 || nested->kind != term->kind->reaches)
        return TERMS_REFUSE(scope, "a term %s must nest one term %s, on what it reaches",
            term->kind->name, cdr_term_kind_of(term->kind->reaches)->name);
    cdr_term_model *const reached = CDR_ARENA_NEW(scope->builder->arena, cdr_term_model, 1);
    if (!reached)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    *reached = terms_blank(nested, CDR_NONE);
    CDR_TRY(terms_find(scope,
        nested->archetype ? nested->archetype : scope->system->desc->archetype, &reached->archetype,
        &reached->family));
    CDR_TRY(terms_in_each(scope, reached, true));
    CDR_TRY(terms_in_each(scope, term, term->kind->descends));
    uint32_t count;
    cdr_term_model *const own = (cdr_term_model *)cdr_term_members(term, &count); /* just made */
    for (uint32_t i = 0; i < count; i++) {
        own[i].terms = reached;
        own[i].term_count = 1;
        if (own[i].component != CDR_NONE)
            CDR_TRY(cdr_via_resolve(scope->model, &own[i], scope->error));
    }
    return CADRE_OK;
}

static cadre_status terms_resolve(const terms_scope *scope, cdr_term_model *term)
{
    if (term->kind->binding == CDR_BIND_VIA)
        return terms_via(scope, term);
    switch (term->kind->subject) {
    case CDR_ON_OWN_ROW:
    case CDR_ON_COMPONENT:
    case CDR_ON_ARCHETYPE:
    case CDR_ON_MATCHES:
        CDR_TRY(terms_archetype(scope, term));
        return term->family != CDR_NONE ? terms_family(scope, term, false)
                                        : terms_within(scope, (terms_member){CDR_NONE, 0}, term);
    case CDR_ON_MATCHES_ACROSS:
        return terms_across(scope, term);
    case CDR_ON_GLOBAL:
        CDR_TRY(terms_typed(scope, term));
        return terms_cell(scope, term, CDR_CELL_GLOBAL);
    case CDR_ON_EVENTS:
        CDR_TRY(terms_typed(scope, term));
        return terms_cell(scope, term, CDR_CELL_EVENTS);
    case CDR_ON_LOCAL:
        CDR_TRY(terms_typed(scope, term));
        return terms_local(scope, term);
    case CDR_ON_PARAMS:
        CDR_TRY(terms_typed(scope, term));
        return terms_params(scope, cdr_type_of(term->desc->type));
    case CDR_ON_RUN:
        break;
    }
    return CADRE_OK;
}

/* Whether two terms would hand the body one object twice, once to have alone. A system has one
 * local state, though each such term has just been given a cell. */
static bool terms_clash(const cdr_term_model *a, const cdr_term_model *b)
{
    const cdr_hold weaker = CDR_MIN(a->kind->hold, b->kind->hold);
    const cdr_hold stronger = CDR_MAX(a->kind->hold, b->kind->hold);
    return weaker != CDR_HOLD_NONE && stronger == CDR_HOLD_EXCLUSIVE &&
           a->kind->subject == b->kind->subject && a->component == b->component &&
           a->shared == b->shared && a->key == b->key &&
           (a->cell == b->cell || a->kind->subject == CDR_ON_LOCAL);
}

/* For a condition's term. One on the own row is refused later, as a condition has no row. */
static bool terms_writes_world(const cadre_term *term)
{
    for (uint32_t i = 0; i < term->term_count; i++) {
        const cdr_term_kind *const nested = cdr_term_kind_of(term->terms[i].kind);
        if (nested->writes && nested->nests)
            return true;
    }
    const cdr_term_kind *const kind = cdr_term_kind_of(term->kind);
    return kind->writes && kind->subject != CDR_ON_LOCAL && kind->subject != CDR_ON_OWN_ROW;
}

/* For an observer's term. */
static cadre_status terms_check_traceless(const terms_scope *scope, const cdr_term_model *term)
{
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(terms_check_traceless(scope, &term->terms[i]));
    const cdr_model *const model = scope->model;
    if (!term->kind->writes || (term->cell != CDR_NONE && model->cells[term->cell].transient))
        return CADRE_OK;
    return TERMS_REFUSE(scope,
        "an observer may write only its local state and transient globals, not '%s'",
        term->cell != CDR_NONE  ? model->cells[term->cell].name
        : term->desc->component ? term->desc->component
                                : model->archetypes[term->archetype].name);
}

static cadre_status terms_visit(const terms_scope *scope, cdr_system_model *system)
{
    const cadre_system_desc *const desc = system->desc;
    system->family = CDR_NONE;
    if (desc->archetype)
        CDR_TRY(terms_find(scope, desc->archetype, &system->archetype, &system->family));
    if (system->family == CDR_NONE)
        return CADRE_OK;
    const cdr_family_model *const family = &scope->model->families[system->family];
    uint32_t *const visited = CDR_ARENA_NEW(scope->builder->arena, uint32_t, family->member_count);
    if (!visited)
        return CDR_MODEL_NO_MEMORY(scope->builder);
    for (uint32_t i = 0; i < family->member_count; i++) {
        const bool fits =
            cdr_member_fits(scope->model, system->family, i, desc->terms, desc->term_count);
        visited[i] = fits ? family->members[i] : CDR_NONE;
    }
    system->visited = visited;
    return CADRE_OK;
}

cadre_status cdr_model_resolve_terms(cdr_model_builder *builder, uint32_t system)
{
    cdr_system_model *const model = &builder->model->systems[system];
    const cadre_system_desc *const desc = model->desc;
    const terms_scope scope = {builder, builder->model, system, model, builder->error};
    const bool condition = system >= builder->model->system_count;
    if (desc->archetype && condition)
        return TERMS_REFUSE(&scope, "a condition cannot visit an archetype");
    CDR_TRY(terms_visit(&scope, model));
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
        CDR_TRY(cdr_contention_check(scope.model, model, &terms[i], scope.error));
        if (model->options->observer)
            CDR_TRY(terms_check_traceless(&scope, &terms[i]));
        for (uint32_t j = 0; j < i; j++) {
            if (terms_clash(&terms[i], &terms[j]))
                return TERMS_REFUSE(&scope, "'%s' repeats or overlaps an earlier term",
                    term->component ? term->component : term->type->name);
        }
    }
    return cdr_via_check_parents(model, scope.error);
}
