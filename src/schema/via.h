/* The rules for terms that follow a reference of the visited entity. */
#ifndef CDR_SCHEMA_VIA_H
#define CDR_SCHEMA_VIA_H

#include "schema/model.h"

/* A term as it is in each of the archetypes that it is on: itself, or one for each member. */
static inline const cdr_term_model *cdr_term_members(const cdr_term_model *term, uint32_t *count)
{
    *count = term->family != CDR_NONE ? term->term_count : 1;
    return term->family != CDR_NONE ? term->terms : term;
}

/* The position of an archetype among those that a term is on, or CDR_NONE. */
uint32_t cdr_term_place(const cdr_term_model *term, uint32_t archetype);

/* For such a term on one archetype, whose component and nested term are resolved: finds its link,
 * and checks where that leads. */
cadre_status cdr_via_resolve(const cdr_model *model, cdr_term_model *term, cadre_error *error);

/* Checks that a system's terms on the parent agree with it, and with one another. */
cadre_status cdr_via_check_parents(const cdr_system_model *system, cadre_error *error);

#endif
