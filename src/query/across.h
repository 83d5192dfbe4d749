/* The names in a query across archetypes. */
#ifndef CDR_ACROSS_H
#define CDR_ACROSS_H

#include "schema/model.h"

#include <cadre/query.h>

/* The archetype's component that a filter names, or CDR_NONE. */
uint32_t cdr_across_find(const cdr_model *model, uint32_t archetype,
    const cadre_named_filter *filter);

/* Refuses a malformed filter, and one that names what no archetype has. */
cadre_status cdr_across_check(const cdr_model *model, const cadre_named_filter *filter,
    cadre_error *error);

#endif
