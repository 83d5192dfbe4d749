/* Finding the successors of hooks. A type's name may be that of two modules' types, so hooks go by
 * what the type is used for: a component, a global, an event or a system's own state. */
#include "schema/rebind.h"

#include "schema/families.h"
#include "schema/via.h"

static cdr_type_successor *hooks_find(const cdr_rebind *rebind, const cdr_type *known)
{
    const uint32_t position =
        cdr_name_index_find(&rebind->type_positions, 0, cdr_name_of_address(known));
    return position == CDR_NONE ? NULL : &rebind->types.items[position];
}

const cadre_type *cdr_rebind_hooks_for(const cdr_rebind *rebind, const cdr_type *known)
{
    const cdr_type_successor *const successor = hooks_find(rebind, known);
    return successor ? successor->fresh : NULL;
}

static cadre_status hooks_add(cdr_rebind *rebind, cdr_type *known, const cadre_type *fresh)
{
    const cdr_type_successor successor = {known, fresh, false};
    if (!cdr_name_index_add(&rebind->type_positions, &rebind->scratch, 0,
            cdr_name_of_address(known), rebind->types.count) ||
        !CDR_PUSH(&rebind->model->allocator, &rebind->types, successor))
        return CDR_REBIND_NO_MEMORY(rebind);
    return CADRE_OK;
}

/* Either may be NULL. Types of one name are known to be the same declaration. The first successor
 * that a type is given stands. */
static cadre_status hooks_match(cdr_rebind *rebind, const cdr_type *known, const cadre_type *fresh)
{
    if (!known || !fresh || !known->hooked || strcmp(known->desc.name, fresh->name) != 0 ||
        cdr_rebind_hooks_for(rebind, known))
        return CADRE_OK;
    CDR_TRY(hooks_add(rebind, (cdr_type *)known, fresh)); /* the model's own copy */
    for (uint32_t i = 0; i < cdr_type_part_count(fresh); i++)
        CDR_TRY(hooks_match(rebind, cdr_type_of(cdr_type_part(&known->desc, i)),
            cdr_type_part(fresh, i)));
    return CADRE_OK;
}

static cadre_status hooks_match_components(cdr_rebind *rebind, const cadre_archetype_desc *desc)
{
    const cdr_model *const model = rebind->model;
    const uint32_t archetype = cdr_model_find_archetype(model, desc->name, NULL);
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const fresh = desc->components[i];
        const uint32_t known = cdr_model_find_component(model, archetype, fresh->name, NULL);
        CDR_TRY(hooks_match(rebind, model->components[known].type, fresh->type));
    }
    return CADRE_OK;
}

static cadre_status hooks_match_cell(cdr_rebind *rebind, cdr_cell_kind kind, const cdr_type *fresh)
{
    const uint32_t known = cdr_model_find_cell(rebind->model, kind, fresh->desc.name, NULL);
    return hooks_match(rebind, rebind->model->cells[known].type, &fresh->desc);
}

/* A term describes what it names, which is enough where the declaration is left out. `component`
 * and `cell` may be CDR_NONE. */
static cadre_status hooks_match_term(cdr_rebind *rebind, const cadre_term *known,
    const cadre_term *fresh, uint32_t component, uint32_t cell)
{
    const cdr_model *const model = rebind->model;
    if (component != CDR_NONE && fresh->declared)
        CDR_TRY(hooks_match(rebind, model->components[component].type, fresh->declared->type));
    if (cell != CDR_NONE)
        CDR_TRY(hooks_match(rebind, model->cells[cell].type, fresh->type));
    if (known->declared && fresh->declared)
        CDR_TRY(hooks_match(rebind, cdr_type_of(known->declared->type), fresh->declared->type));
    /* A query across archetypes may name the components of several modules, so these only follow.
     */
    for (uint32_t i = 0; i < known->term_count; i++)
        CDR_TRY(hooks_match_term(rebind, &known->terms[i], &fresh->terms[i], CDR_NONE, CDR_NONE));
    return hooks_match(rebind, cdr_type_of(known->type), fresh->type);
}

/* A term in each archetype that it is on, and what it reaches through a reference. */
static cadre_status hooks_match_members(cdr_rebind *rebind, const cdr_term_model *term,
    const cadre_term *fresh)
{
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    for (uint32_t i = 0; i < count; i++)
        CDR_TRY(hooks_match_term(rebind, term->desc, fresh, members[i].component, term->cell));
    return term->kind->binding == CDR_BIND_VIA
               ? hooks_match_members(rebind, members->terms, fresh->terms)
               : CADRE_OK;
}

/* `fresh` may be NULL. */
static cadre_status hooks_match_terms(cdr_rebind *rebind, uint32_t system,
    const cadre_system_desc *fresh)
{
    for (uint32_t i = 0; fresh && i < fresh->term_count; i++)
        CDR_TRY(hooks_match_members(rebind, &rebind->model->systems[system].terms[i],
            &fresh->terms[i]));
    return CADRE_OK;
}

/* Reflection shows a shared component's type, so its hooks must not outlive their library either.
 */
static cadre_status hooks_match_shared(cdr_rebind *rebind, const cadre_archetype_desc *desc)
{
    const cdr_model *const model = rebind->model;
    const uint32_t family = cdr_model_find_family(model, desc->name, NULL);
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const fresh = desc->components[i];
        const uint32_t known = cdr_model_find_shared(model, family, fresh->name, NULL);
        CDR_TRY(hooks_match(rebind, cdr_type_of(model->shared[known].desc.type), fresh->type));
    }
    return CADRE_OK;
}

static cadre_status hooks_match_system(cdr_rebind *rebind, uint32_t index)
{
    const cdr_system_model *const known = &rebind->model->systems[index];
    const cdr_system_entry *const fresh = rebind->systems[index].system;
    CDR_TRY(hooks_match_terms(rebind, known->condition, rebind->systems[index].condition));
    if (!fresh)
        return CADRE_OK;
    CDR_TRY(hooks_match_terms(rebind, index, &fresh->desc));
    CDR_TRY(hooks_match(rebind, cdr_type_of(known->options->params.type),
        fresh->options.params.type));
    return hooks_match(rebind, cdr_type_of(known->options->local.type), fresh->options.local.type);
}

static cadre_status hooks_match_initializer(cdr_rebind *rebind, const cdr_initializer *known)
{
    const cadre_initializer_desc *const fresh = cdr_rebind_initializer_for(rebind, known);
    for (uint32_t i = 0; fresh && i < fresh->term_count; i++)
        CDR_TRY(hooks_match_term(rebind, &known->desc->terms[i], &fresh->terms[i],
            known->components[i], CDR_NONE));
    return CADRE_OK;
}

/* Each twin follows the first that had its hooks. A struct without any of its own only leads to its
 * parts, which follow by themselves. */
static cadre_status hooks_follow(cdr_rebind *rebind)
{
    const uint32_t named = rebind->types.count;
    for (uint32_t i = 0; i < named; i++) {
        const cdr_type_successor lead = rebind->types.items[i];
        cdr_type *twin = cdr_type_find(&rebind->model->schema->types, lead.known->desc.name);
        for (; twin && !lead.followed; twin = twin->next_twin) {
            if (!cdr_type_shares_hooks(&twin->desc, &lead.known->desc))
                continue;
            cdr_type_successor *const own = hooks_find(rebind, twin);
            if (own)
                own->followed = true;
            else
                CDR_TRY(hooks_add(rebind, twin, lead.fresh));
        }
    }
    return CADRE_OK;
}

cadre_status cdr_rebind_match_hooks(cdr_rebind *rebind)
{
    const cadre_schema *const fresh = rebind->fresh;
    const cdr_model *const model = rebind->model;
    for (uint32_t i = 0; i < fresh->archetypes.count; i++)
        CDR_TRY(hooks_match_components(rebind, &fresh->archetypes.items[i].desc));
    for (uint32_t i = 0; i < fresh->extensions.count; i++)
        CDR_TRY(hooks_match_components(rebind, &fresh->extensions.items[i]));
    for (uint32_t i = 0; i < fresh->globals.count; i++)
        CDR_TRY(hooks_match_cell(rebind, CDR_CELL_GLOBAL, fresh->globals.items[i].type));
    for (uint32_t i = 0; i < fresh->events.count; i++)
        CDR_TRY(hooks_match_cell(rebind, CDR_CELL_EVENTS, fresh->events.items[i].type));
    for (uint32_t i = 0; i < model->system_count; i++)
        CDR_TRY(hooks_match_system(rebind, i));
    for (uint32_t i = 0; i < model->component_count; i++) {
        if (model->components[i].initializer)
            CDR_TRY(hooks_match_initializer(rebind, model->components[i].initializer));
    }
    for (uint32_t i = 0; i < fresh->families.count; i++)
        CDR_TRY(hooks_match_shared(rebind, &fresh->families.items[i].shared));
    return hooks_follow(rebind);
}
