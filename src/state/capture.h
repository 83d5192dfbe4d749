/* Making a prefab of entities: compiling their rows into the plan of store/prefab.h. */
#ifndef CDR_CAPTURE_H
#define CDR_CAPTURE_H

#include "state/copy_set.h"
#include "store/prefab.h"

/* Keeps an entity and its dependents as the store's prefab of that name. On failure the store keeps
 * the one that it had. The entities' references have been checked. */
cadre_status cdr_capture(cdr_store *store, cdr_refs *refs, cadre_entity root,
    const cadre_prefab *name, cadre_error *error);

#endif
