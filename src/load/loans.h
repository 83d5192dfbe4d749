/* Values whose bytes a migration has copied, though a drop hook says that they own something.
 *
 * Such a value, as a texture's handle, has no save hook by which it could be made anew, and may
 * have no copy hook. So it is *lent*: for a while both stores hold it, and in the end just one may
 * drop it. A failure recalls the loans before anything new is dropped. A success empties the
 * originals instead, with cdr_fit_bequeath. */
#ifndef CDR_LOANS_H
#define CDR_LOANS_H

#include "load/fit.h"

typedef struct cdr_loan_place {
    const cdr_type *type;
    unsigned char *value;
} cdr_loan_place;

/* Zeroed, it is empty. A value comes after those inside it. */
typedef struct cdr_loans {
    cdr_loan_place *items;
    uint32_t count, capacity;
} cdr_loans;

/* Empties a value without running its own drop hook. A struct's fields are dropped. */
void cdr_value_disown(const cdr_type *type, void *value);

/* Disowns and forgets the values that were lent after the first `kept`. `loans` may be NULL. */
void cdr_loans_recall(cdr_loans *loans, uint32_t kept);

/* Follows the loans after the first `settled` that lay in `size` bytes which have moved. */
void cdr_loans_follow(cdr_loans *loans, uint32_t settled, const void *from, void *to, size_t size);

/* Disowns all that a fit has lent of `count` adjacent originals, whose own type is `type`. */
void cdr_fit_bequeath(const cdr_fit *fit, const cdr_type *type, void *values, size_t count);

#endif
