/* Finding families and their shared components in a model. */
#ifndef CDR_FAMILIES_H
#define CDR_FAMILIES_H

#include "schema/model.h"

/* These give an index in `families` or `shared`, or CDR_NONE and (unless `error` is NULL)
 * CADRE_ERROR_UNKNOWN with the nearest name. */
uint32_t cdr_model_find_family(const cdr_model *model, const char *name, cadre_error *error);
uint32_t cdr_model_find_shared(const cdr_model *model, uint32_t family, const char *name,
    cadre_error *error);

/* Finds a shared component and, unless `declared` is NULL, checks it against that description. */
cadre_status cdr_model_resolve_shared(const cdr_model *model, uint32_t family, const char *name,
    const cadre_component_desc *declared, uint32_t *shared, cadre_error *error);

/* The position of an archetype among the members, or CDR_NONE. */
uint32_t cdr_family_member_of(const cdr_family_model *family, uint32_t archetype);

/* Whether two comma-separated lists of a family's members are the same; if not, says so. */
cadre_status cdr_members_compare(const char *family, const char *known, const char *given,
    cadre_error *error);

#endif
