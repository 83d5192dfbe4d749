/* Writing what a save holds for slots, in use or not: sets of them, and their weak identities.
 *
 * Each has several forms, of which the smallest follows from a survey. The survey is made once, in
 * the pass that measures. */
#ifndef CDR_SAVE_SLOTS_H
#define CDR_SAVE_SLOTS_H

#include "save/output.h"
#include "store/column.h"
#include "store/identity.h"

typedef struct cdr_survey {
    uint32_t count; /* the slots of a set, or the length of an array without its trailing zeroes */
    uint32_t parts; /* the runs or entries of its short form; CDR_NONE if that is not worth it */
} cdr_survey;

/* `end` is the table's, here and below. */
cdr_survey cdr_survey_set(const cdr_column *column, uint32_t end);
cdr_survey cdr_survey_generations(const cdr_identities *identities, uint32_t end);
cdr_survey cdr_survey_kept(const cdr_identities *identities, uint32_t end);

/* These write what was surveyed. Version 1 has no runs and no list of kept identities. */
void cdr_write_set(cdr_output *output, const cdr_column *column, uint32_t end, cdr_set_form form,
    cdr_survey survey);
void cdr_write_generations(cdr_output *output, const cdr_identities *identities, uint32_t version,
    cdr_survey survey);
void cdr_write_kept(cdr_output *output, const cdr_identities *identities, uint32_t version,
    cdr_survey survey);

#endif
