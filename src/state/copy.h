/* Copying a gathered set of entities into a store, which may be their own. */
#ifndef CDR_COPY_H
#define CDR_COPY_H

#include "state/copy_set.h"

/* All or none. It fills in each member's `copy`. */
cadre_status cdr_copy_entities(cdr_store *to, const cdr_store *from, cdr_copy_set *set,
    const cadre_copy_options *options, cadre_error *error);

/* Clones an entity and what it owns, whose references have been checked. Gives the clone's slot, or
 * 0 with an error. */
uint32_t cdr_copy_clone(cdr_store *store, cadre_entity entity, cadre_error *error);

/* Whether a value is an optional reference that its copy had cleared. The copy then goes without
 * the component, as it would if the target were deleted. */
static inline bool cdr_copy_loses_row(const cdr_component_model *model, const void *original,
    const void *copy)
{
    return cdr_kind_of(&model->type->desc)->strong && !model->required &&
           *(const uint32_t *)original != 0 && *(const uint32_t *)copy == 0;
}

#endif
