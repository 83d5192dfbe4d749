/* What can be done to a value, given its type. */
#ifndef CDR_VALUE_H
#define CDR_VALUE_H

#include "base/hasher.h"
#include "types/walk.h"

/* Releases what `count` adjacent values own. Their bytes are then meaningless. */
void cdr_value_drop(const cdr_type *type, void *values, size_t count);

/* Drops values that a caller moved in, without writing to the caller's memory. */
void cdr_value_discard(const cdr_type *type, const void *values, size_t count);

/* The same two for one value, which spare each string or list whose block `kept` has in the same
 * field: one value was a bitwise copy of the other. `kept` is another value; for the second it may
 * also be NULL or the same. */
void cdr_value_drop_except(const cdr_type *type, void *value, const void *kept);
void cdr_value_discard_except(const cdr_type *type, const void *value, const void *kept);

/* Fills `to`, which owns nothing, with a deep copy. On failure `to` is zero. */
cadre_status cdr_value_copy(const cdr_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error);

/* Dropping and copying for a user's description, which is no cdr_type. */
void cdr_part_drop(cdr_part run);
cadre_status cdr_value_copy_loose(const cadre_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error);

/* Feeds `count` adjacent values to a hasher in a form that is the same on every platform and has no
 * padding. For a canonical type that is its bytes. A family reference gives the name of its member,
 * and not the number. An opaque type that is not saveable gives nothing. */
void cdr_value_hash(const cdr_type *type, const void *values, size_t count, cdr_hasher *hasher);

/* Equal bit for bit, apart from padding, the addresses of heap blocks and the members of nulls. */
bool cdr_value_equal(const cdr_type *type, const void *a, const void *b);

/* Moves from two unequal values, a part and its twin, to the first part in which they differ, and
 * adds the way there to `path`, as "route.stops[2]". Lists of two lengths differ as wholes. */
void cdr_value_narrow(cdr_part *pair, cdr_text *path);

/* Replaces each weak reference in a value by what `map` gives for it and its archetype. */
typedef struct cdr_weak_map {
    cadre_weak (*map)(void *context, const char *archetype, cadre_weak weak);
    void *context;
} cdr_weak_map;

void cdr_value_map_weaks(const cdr_type *type, void *value, cdr_weak_map map);

/* Frees the block of a list or a string, whose items own nothing any more. NULL is accepted. */
void cdr_owned_release(void *items);

/* Prints a value for a message, which need not be exact. */
void cdr_value_print(const cdr_type *type, const void *value, cdr_text *text);

#endif
