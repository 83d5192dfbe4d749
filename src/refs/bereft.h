/* Most parts go together with their owners, and then no rule has a holder to apply to. The records
 * of owners say so at the cost of the parts alone. So reaping sweeps an owning link, and gives it a
 * reverse index, only where an owner is *bereft*: it outlives something that it owns. */
#ifndef CDR_BEREFT_H
#define CDR_BEREFT_H

#include "refs/internal.h"

/* Which owners outlive a deleting part. */
typedef enum cdr_survivors {
    CDR_SURVIVORS_ALIVE, /* those that are not deleting */
    CDR_SURVIVORS_KEPT,  /* also those that are kept, if the part is not */
    CDR_SURVIVORS_ANY
} cdr_survivors;

/* Each of these forgets the last survey. The first looks at every deleting entity, and needs each
 * table's `blocks` up to date. The second looks at some of a table that can be owned. */
void cdr_bereft_survey(cdr_refs *refs, cdr_survivors survivors);
void cdr_bereft_survey_wave(cdr_refs *refs, const cdr_table_state *state, cadre_slots wave);

/* Whether the last survey leaves the link anything to be swept for. */
static inline bool cdr_bereft_needs_sweep(const cdr_refs *refs, const cdr_link_state *link)
{
    return !link->index.link->owns ||
           refs->bereft.items[link->index.component->owning_number] == refs->survey;
}

#endif
