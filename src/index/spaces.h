/* A world's spaces, as the rest of the library sees them. They are derived from the store. */
#ifndef CDR_SPACES_H
#define CDR_SPACES_H

#include "index/crew.h"
#include "store/store.h"

#include <cadre/space.h>

typedef struct cdr_spaces cdr_spaces;

/* For a model that has some. cdr_spaces_destroy follows, even after a failure, and accepts NULL. */
cadre_status cdr_spaces_create(cdr_store *store, cdr_spaces **result, cadre_error *error);
void cdr_spaces_destroy(cdr_spaces *spaces);

/* By the model's index. Its address never changes. */
cadre_space *cdr_spaces_at(cdr_spaces *spaces, uint32_t index);

/* Lends them the crew for rebuilding; a zeroed one takes it back. */
void cdr_spaces_lend(cdr_spaces *spaces, cdr_crew crew);

/* Brings one up to date. It observes the clock, but writes nothing if no stamp is newer, so other
 * readers of the same columns may be searching. After a failure the space is empty, and the next
 * call starts over. */
cadre_status cdr_space_refresh(cadre_space *space, cadre_error *error);

cadre_status cdr_spaces_validate(cdr_spaces *spaces, cadre_error *error);

#endif
