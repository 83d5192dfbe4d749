/* Values that are only numbers, and combining them number by number. `how` is CADRE_TERM_SUM_INTO,
 * MIN_INTO or MAX_INTO. Values may lie at any address. */
#ifndef CDR_NUMBERS_H
#define CDR_NUMBERS_H

#include "types/type.h"

#include <cadre/contention.h>

/* Fails unless the type is an integer, a float, or structs and arrays of them, without hooks. The
 * message starts with the type's name. */
cadre_status cdr_numbers_check(const cdr_type *type, cadre_term_kind how, cadre_error *error);

/* Whether a float lies in a value's own bytes, so that sums of it depend on their order. */
bool cdr_type_has_floats(const cdr_type *type);

/* The type of which the value is just an array, as cadre_impl_first_number finds it; or NULL. */
const cadre_type *cdr_numbers_uniform(const cdr_type *type);

/* Combines each of `count` adjacent values into its place in `to`, which they do not overlap. */
void cdr_numbers_combine(const cdr_type *type, cadre_term_kind how, void *to, const void *from,
    size_t count);

/* What a float starts from in a minimum or a maximum. */
typedef enum cdr_float_start {
    CDR_FROM_INFINITY, /* for a program to compare with */
    CDR_FROM_NAN       /* which leaves even a NaN as it is */
} cdr_float_start;

/* Fills `count` adjacent values, at least one, with what combining starts from. */
void cdr_numbers_start(const cdr_type *type, cadre_term_kind how, cdr_float_start floats,
    void *values, size_t count);

#endif
