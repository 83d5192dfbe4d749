#include "schema/hazards.h"

#include "base/text.h"
#include "schema/indexes.h"
#include "schema/via.h"
#include "types/numbers.h"

typedef struct hazards_scope {
    const cdr_model *model;
    const cdr_system_model *system;
    const char *nameless; /* an archetype that it visits, and that has no id; or NULL */
    bool by_slot;         /* it visits entities, in an order that follows from their slots */
    cadre_hazard *hazards;
    uint32_t capacity, count;
} hazards_scope;

/* What is wrong with one term; zeroed if nothing is. */
typedef struct hazards_verdict {
    cadre_hazard_kind kind;
    const char *nameless; /* the archetype that lacks an id, if that is the cause */
    const char *why;      /* NULL for the words of the term's row */
} hazards_verdict;

static const char *hazards_nameless(const cdr_model *model, uint32_t archetype)
{
    return archetype != CDR_NONE && model->archetypes[archetype].id_component == CDR_NONE
               ? model->archetypes[archetype].name
               : NULL;
}

static const char *hazards_nameless_visited(const cdr_model *model, const cdr_system_model *system)
{
    const char *name = hazards_nameless(model, system->archetype);
    for (uint32_t i = 0;
         system->visited && !name && i < model->families[system->family].member_count; i++)
        name = hazards_nameless(model, system->visited[i]);
    return name;
}

/* Among those that have the term's component. A unique index gives no two to put in order. */
static const char *hazards_nameless_found(const cdr_model *model, const cdr_term_model *term)
{
    const bool on_family = term->family != CDR_NONE;
    if (term->kind->binding == CDR_BIND_INDEX &&
        model
            ->indexes[cdr_model_find_index(model, on_family,
                on_family ? term->shared : term->component, NULL)]
            .options.unique)
        return NULL;
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].component != CDR_NONE && hazards_nameless(model, members[i].archetype))
            return hazards_nameless(model, members[i].archetype);
    }
    return NULL;
}

/* The values that a body reaches in place through one term. */
typedef struct hazards_reach {
    const cdr_term_model *term; /* NULL if it reaches none, or sees only those of the start */
    bool own_row, parent;
    bool owned; /* through a reference that owns, so no other body reaches it that way */
} hazards_reach;

static hazards_reach hazards_reach_of(const cdr_model *model, const cdr_term_model *term)
{
    const cdr_term_kind *const kind = term->kind;
    if (kind->binding != CDR_BIND_VIA) {
        const bool in_place = kind->hold != CDR_HOLD_NONE ? kind->subject == CDR_ON_OWN_ROW
                                                          : kind->hazard == CDR_HAZARD_OVERLAP;
        return (hazards_reach){in_place ? term : NULL, .own_row = kind->subject == CDR_ON_OWN_ROW};
    }
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    hazards_reach reach = {members->terms, .parent = kind->descends, .owned = !kind->descends};
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].component != CDR_NONE)
            reach.owned &=
                model->components[members[i].component].links.items[members[i].link].owns;
    }
    return reach;
}

static bool hazards_share_column(const cdr_term_model *a, const cdr_term_model *b)
{
    uint32_t a_count, b_count;
    const cdr_term_model *const a_members = cdr_term_members(a, &a_count);
    const cdr_term_model *const b_members = cdr_term_members(b, &b_count);
    for (uint32_t i = 0; i < a_count; i++) {
        for (uint32_t j = 0; a_members[i].component != CDR_NONE && j < b_count; j++) {
            if (a_members[i].component == b_members[j].component)
                return a->kind->all_keys || b->kind->all_keys ||
                       a_members[i].key == b_members[j].key;
        }
    }
    return false;
}

/* Whether a term that reaches other entities can meet what another body writes, or reads. Of a
 * reader and a writer that both reach afar, only the reader is named. */
static bool hazards_overlaps(const hazards_scope *scope, const cdr_term_model *term)
{
    const hazards_reach reach = hazards_reach_of(scope->model, term);
    for (uint32_t i = 0; i < scope->system->desc->term_count; i++) {
        const hazards_reach other = hazards_reach_of(scope->model, &scope->system->terms[i]);
        if (!other.term || other.term == reach.term || (reach.owned && other.owned) ||
            (reach.parent && other.own_row))
            continue;
        if ((reach.term->kind->writes ? other.own_row : other.term->kind->writes != 0) &&
            hazards_share_column(reach.term, other.term))
            return true;
    }
    return false;
}

static const cdr_type *hazards_type(const cdr_model *model, const cdr_term_model *term)
{
    if (term->cell != CDR_NONE)
        return model->cells[term->cell].type;
    return model
        ->components[term->family != CDR_NONE ? model->shared[term->shared].sample
                                              : term->component]
        .type;
}

static hazards_verdict hazards_judge_combining(const hazards_scope *scope,
    const cdr_term_model *term)
{
    const cadre_term *const desc = term->desc;
    if (!scope->by_slot || desc->order_free)
        return (hazards_verdict){0};
    if (desc->merge)
        return (hazards_verdict){CADRE_HAZARD_MERGE,
            .why =
                "may merge in a way that depends on the order; use CADRE_SUM_GLOBAL or its like, "
                "or declare it '.order_free = true'"};
    const bool rounds = (desc->combine ? desc->combine : desc->kind) == CADRE_TERM_SUM_INTO &&
                        cdr_type_has_floats(hazards_type(scope->model, term));
    return (hazards_verdict){.kind = rounds ? CADRE_HAZARD_ROUNDING : (cadre_hazard_kind)0};
}

static hazards_verdict hazards_judge(const hazards_scope *scope, const cdr_term_model *term)
{
    const char *nameless = NULL;
    switch (term->kind->hazard) {
    case CDR_HAZARD_NONE:
        break;
    case CDR_HAZARD_LIST:
        return (hazards_verdict){.kind = CADRE_HAZARD_LIST};
    case CDR_HAZARD_SHARED:
    case CDR_HAZARD_OVERLAP:
        if (scope->by_slot &&
            (term->kind->hazard == CDR_HAZARD_SHARED || hazards_overlaps(scope, term)))
            return (hazards_verdict){.kind = CADRE_HAZARD_SHARED};
        break;
    case CDR_HAZARD_COMBINING:
        return hazards_judge_combining(scope, term);
    case CDR_HAZARD_VISITED_IDS:
        nameless = scope->nameless;
        break;
    case CDR_HAZARD_FOUND_IDS:
        nameless = hazards_nameless_found(scope->model, term);
        break;
    }
    return (hazards_verdict){nameless ? CADRE_HAZARD_NO_ID : (cadre_hazard_kind)0, nameless, NULL};
}

static void hazards_name_term(const cdr_model *model, const cdr_term_model *term, cdr_text *text)
{
    cdr_text_add(text, "its term %s", term->kind->name);
    if (term->cell != CDR_NONE)
        cdr_text_add(text, " on %s", term->desc->type->name);
    else if (term->family != CDR_NONE || term->archetype != CDR_NONE)
        cdr_text_add(text, " on %s%s%s",
            term->family != CDR_NONE ? model->families[term->family].name
                                     : model->archetypes[term->archetype].name,
            term->desc->component ? "." : "", term->desc->component ? term->desc->component : "");
}

static void hazards_add(hazards_scope *scope, uint32_t position, hazards_verdict verdict)
{
    if (verdict.kind == 0 || scope->count++ >= scope->capacity)
        return;
    cadre_hazard *const hazard = &scope->hazards[scope->count - 1];
    *hazard = (cadre_hazard){verdict.kind, position, scope->system->name, ""};
    cdr_text text = {hazard->message, sizeof hazard->message, 0};
    /* A system's name is any text, and must leave room for the advice. */
    cdr_text_add(&text, "system '%.127s': ", scope->system->name);
    if (position != CADRE_NO_TERM) {
        hazards_name_term(scope->model, &scope->system->terms[position], &text);
        cdr_text_add(&text, " %s",
            verdict.why ? verdict.why : scope->system->terms[position].kind->peril);
    } else {
        cdr_text_add(&text, "its shuffle starts from the order of slots");
    }
    if (verdict.nameless)
        cdr_text_add(&text, "; give %s a CADRE_ID", verdict.nameless);
    cdr_make_printable(hazard->message);
}

uint32_t cdr_model_list_hazards(const cdr_model *model, cadre_hazard *hazards, uint32_t capacity)
{
    hazards_scope scope = {model, .hazards = hazards, .capacity = capacity};
    for (uint32_t i = 0; i < model->system_count + model->condition_count; i++) {
        const cdr_system_model *const system = scope.system = &model->systems[i];
        if (system->options->observer)
            continue;
        const bool visits = system->desc->archetype != NULL;
        const bool shuffled = visits && system->options->shuffled;
        scope.nameless = hazards_nameless_visited(model, system);
        scope.by_slot = visits && (!shuffled || scope.nameless);
        if (shuffled && scope.nameless)
            hazards_add(&scope, CADRE_NO_TERM,
                (hazards_verdict){CADRE_HAZARD_NO_ID, scope.nameless, NULL});
        for (uint32_t term = 0; term < system->desc->term_count; term++)
            hazards_add(&scope, term, hazards_judge(&scope, &system->terms[term]));
    }
    return scope.count;
}
