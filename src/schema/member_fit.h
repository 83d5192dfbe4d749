/* Which members of a family a list of terms can match at all. */
#ifndef CDR_MEMBER_FIT_H
#define CDR_MEMBER_FIT_H

#include "schema/families.h"

/* False if the member lacks a component that an own-row term needs, or all that ANY terms name.
 * A term that is at fault rules out nothing; resolving it reports why. */
bool cdr_member_fits(const cdr_model *model, uint32_t family, uint32_t member,
    const cadre_term *terms, uint32_t count);

#endif
