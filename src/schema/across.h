/* Which archetypes a query across archetypes covers, for the host and for systems alike. */
#ifndef CDR_ACROSS_H
#define CDR_ACROSS_H

#include "schema/model.h"

/* What one archetype has of the terms so far. Zeroed, it has met none. */
typedef struct cdr_across_tally {
    bool lacks_needed, wants_any, has_any;
} cdr_across_tally;

/* Counts a term whose component the archetype has, or lacks. */
static inline void cdr_across_count(cdr_across_tally *tally, const cdr_term_kind *kind, bool found)
{
    tally->lacks_needed |= (kind->filter == CADRE_TERM_WITH || kind->sees) && !found;
    tally->wants_any |= kind->filter == CADRE_TERM_ANY;
    tally->has_any |= kind->filter == CADRE_TERM_ANY && found;
}

/* The archetype's component of the term's name and, if it gives one, of its type; or CDR_NONE. */
uint32_t cdr_across_match(const cdr_model *model, uint32_t archetype, const cadre_term *term,
    cdr_across_tally *tally);

static inline bool cdr_across_fits(const cdr_across_tally *tally)
{
    return !tally->lacks_needed && (tally->has_any || !tally->wants_any);
}

/* Refuses a term that names what no archetype has. A misspelt name would otherwise match nothing,
 * or exclude nothing, without a word. */
cadre_status cdr_across_check(const cdr_model *model, const cadre_term *term, cadre_error *error);

#endif
