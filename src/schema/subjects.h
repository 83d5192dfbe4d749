/* What a space or a value index is on: a component of an archetype, or one that a family shares. */
#ifndef CDR_SUBJECTS_H
#define CDR_SUBJECTS_H

#include "base/error.h"
#include "schema/families.h"
#include "schema/handles.h"

/* These two give its index among the components or, if `*on_family`, the shared ones; or CDR_NONE.
 */
static inline uint32_t cdr_subject_named(const cdr_model *model, const char *archetype,
    const char *component, bool *on_family, cadre_error *error)
{
    const uint32_t family = cdr_model_find_family(model, archetype, NULL);
    *on_family = family != CDR_NONE;
    if (*on_family)
        return cdr_model_find_shared(model, family, component, error);
    const uint32_t own = cdr_model_find_archetype(model, archetype, error);
    return own != CDR_NONE ? cdr_model_find_component(model, own, component, error) : CDR_NONE;
}

static inline uint32_t cdr_subject_of_handle(const cdr_model *model, cadre_component handle,
    bool *on_family)
{
    const uint32_t own = cdr_visible_component_index(model, handle.id);
    *on_family = own == CDR_NONE;
    return *on_family ? cdr_shared_index(model, handle.id) : own;
}

/* Writes the CADRE_ERROR_UNKNOWN that it has no `thing`, which `macro` would add. */
static inline void cdr_subject_lacks(const cdr_model *model, bool on_family, uint32_t subject,
    const char *thing, const char *macro, cadre_error *error)
{
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "%s.%s has no %s; add one with %s",
        on_family ? model->families[model->shared[subject].family].name
                  : model->archetypes[model->components[subject].archetype].name,
        on_family ? model->shared[subject].desc.name : model->components[subject].desc.name, thing,
        macro);
}

#endif
