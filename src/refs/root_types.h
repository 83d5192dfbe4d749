/* The types of roots in a migration. A root is the host's memory, so it keeps its layout. Only what
 * its references name, and the numbers of family members, follow the new schema. */
#ifndef CDR_ROOT_TYPES_H
#define CDR_ROOT_TYPES_H

#include "base/error.h"
#include "schema/succession.h"

/* The successor of a root's type, in `arena`. A reference that has no archetype left to name
 * becomes opaque bytes. */
cadre_status cdr_root_type_successor(const cdr_type *former, const cdr_succession *succession,
    cdr_arena *arena, const cdr_type **type, cadre_error *error);

/* Whether the new trace hooks read `count` adjacent values as the old ones did. */
bool cdr_root_traces_agree(const cdr_type *former, const cdr_type *type, void *values,
    size_t count);

/* Turns `count` adjacent values of the one type into values of the other, in place. References to
 * archetypes that were removed become null. */
void cdr_root_values_follow(const cdr_type *former, const cdr_type *type,
    const cdr_succession *succession, void *values, size_t count);

#endif
