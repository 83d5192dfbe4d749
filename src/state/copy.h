/* Copying a gathered set of entities into a store, which may be their own. */
#ifndef CDR_COPY_H
#define CDR_COPY_H

#include "state/copy_set.h"

/* All or none. It fills in each member's `copy`. */
cadre_status cdr_copy_entities(cdr_store *to, const cdr_store *from, cdr_copy_set *set,
    const cadre_copy_options *options, cadre_error *error);

#endif
