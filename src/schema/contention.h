/* The rules for terms that read a component as of the start, send into it or claim through it, and
 * for reductions. */
#ifndef CDR_SCHEMA_CONTENTION_H
#define CDR_SCHEMA_CONTENTION_H

#include "schema/model.h"

/* What messages say that a term of this kind does to a component; NULL unless it is one of the
 * three, none of which takes an isotope. */
static inline const char *cdr_contention_action(const cdr_term_kind *kind)
{
    return kind->binding == CDR_BIND_SENDS    ? "send into"
           : kind->binding == CDR_BIND_CLAIMS ? "claim through"
           : kind->at_start                   ? "keep the start of"
                                              : NULL;
}

/* Checks a resolved term of a system, unless it is of another kind. */
cadre_status cdr_contention_check(const cdr_model *model, const cdr_system_model *system,
    const cdr_term_model *term, cadre_error *error);

/* The position of an archetype among the targets of a component that is one reference; CDR_NONE if
 * that cannot name it. */
static inline uint32_t cdr_claimant_place(const cdr_component_model *component, uint32_t archetype)
{
    for (uint32_t i = 0; i < component->links.count; i++) {
        if (component->links.items[i].target == archetype)
            return i;
    }
    return CDR_NONE;
}

#endif
