#include "schema/member_fit.h"

#include "schema/across.h"

bool cdr_member_fits(const cdr_model *model, uint32_t family, uint32_t member,
    const cadre_term *terms, uint32_t count)
{
    cdr_across_tally tally = {0};
    for (const cadre_term *term = terms; term < terms + count; term++) {
        const cdr_term_kind *const kind = cdr_term_kind_of(term->kind);
        if (kind->subject != CDR_ON_OWN_ROW)
            continue;
        const uint32_t shared = cdr_model_find_shared(model, family, term->component, NULL);
        cdr_across_count(&tally, kind,
            shared == CDR_NONE || model->shared[shared].components[member] != CDR_NONE);
    }
    return cdr_across_fits(&tally);
}
