#include "schema/via.h"

#include "base/error.h"

uint32_t cdr_term_place(const cdr_term_model *term, uint32_t archetype)
{
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].archetype == archetype)
            return i;
    }
    return CDR_NONE;
}

/* Ends a message that the caller has begun with what it says of the reference. */
static cadre_status via_refuse(const cdr_model *model, const cdr_term_model *term,
    cadre_error *error)
{
    const cdr_component_model *const holder = &model->components[term->component];
    const char *const path = holder->links.items[term->link].path;
    cdr_error_prefix(error, "%s.%s%s%s ", model->archetypes[term->archetype].name,
        holder->desc.name, path[0] ? "." : "", path);
    return CADRE_ERROR_SCHEMA;
}

#define VIA_REFUSE(...) \
    (cdr_error_set(error, CADRE_ERROR_SCHEMA, __VA_ARGS__), via_refuse(model, term, error))

cadre_status cdr_via_resolve(const cdr_model *model, cdr_term_model *term, cadre_error *error)
{
    const cdr_component_model *const holder = &model->components[term->component];
    const cdr_term_model *const reached = term->terms;
    const char *const name = reached->family != CDR_NONE
                                 ? model->families[reached->family].name
                                 : model->archetypes[reached->archetype].name;
    term->link = cdr_model_find_link(model, term->component, term->desc->field, error);
    if (term->link == CDR_NONE)
        return error->status;
    const cdr_link *const lead = &holder->links.items[term->link];
    if (holder->isotope || !cdr_link_is_single(lead))
        return VIA_REFUSE("is not a single reference, so the term %s cannot follow it",
            term->kind->name);
    uint32_t inside = 0;
    for (const cdr_link *link = lead; link < lead + cdr_link_span(lead); link++) {
        if (cdr_term_place(reached, link->target) != CDR_NONE)
            inside++;
        else if (term->kind->descends)
            return VIA_REFUSE("may name a %s as the parent, so the system must visit a family that "
                              "has it, and not %s",
                model->archetypes[link->target].name, name);
    }
    if (inside == 0)
        return VIA_REFUSE("cannot refer to a %s", name);
    if (reached->kind->writes && !lead->owns)
        return VIA_REFUSE("needs '.owns = true' for %s.%s to be written through it, since several "
                          "entities could share a target; else use an update view",
            name, reached->desc->component);
    return CADRE_OK;
}

static bool via_same_reference(const cadre_term *a, const cadre_term *b)
{
    return strcmp(a->component, b->component) == 0 &&
           strcmp(a->field ? a->field : "", b->field ? b->field : "") == 0;
}

cadre_status cdr_via_check_parents(const cdr_system_model *system, cadre_error *error)
{
    const cadre_term *first = NULL;
    for (uint32_t i = 0; i < system->desc->term_count; i++) {
        const cadre_term *const term = &system->desc->terms[i];
        if (!system->terms[i].kind->descends)
            continue;
        const char *const reached = term->terms->archetype;
        if (reached && strcmp(reached, system->desc->archetype) != 0)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "a parent is a %s, like the entities that it visits, and not a %s",
                system->desc->archetype, reached);
        first = first ? first : term;
        if (!via_same_reference(first, term))
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "it names parents by both '%s' and '%s', and can visit in only one order",
                first->field ? first->field : first->component,
                term->field ? term->field : term->component);
    }
    return CADRE_OK;
}
