/* The type that stands in for an opaque one whose hooks are not at hand, as in a save that is
 * opened without its program. A value holds what the save hook wrote, as a cadre_string does, and
 * writes it again; so it hashes, compares and saves as the original did. */
#ifndef CDR_SAVED_BYTES_H
#define CDR_SAVED_BYTES_H

#include <cadre/type.h>

/* The stand-in for the type of that name. */
cadre_type cdr_saved_bytes_type(const char *name);

/* The original has its name and may have its size, but neither's hooks can take the other's values.
 * So whatever compares layouts must ask this too. */
bool cdr_is_saved_bytes(const cadre_type *type);

#endif
