/* A snapshot as the world's functions see it. */
#ifndef CDR_WORLD_SNAPSHOT_H
#define CDR_WORLD_SNAPSHOT_H

#include "state/snapshot.h"

#include <cadre/snapshot.h>

/* A store of its own, and what is known of how it differs from one world's. */
struct cadre_snapshot {
    cdr_store *store;
    uint32_t serial; /* of that world's store, which has the same model; 0 if nothing is known */
    uint64_t since;
    uint64_t origin; /* see cadre_unstable_lease */
    cdr_snapshot_mark *marks;
};

/* What the world knows of a snapshot, which it refuses if that is NULL or of another schema. Like
 * the next, it writes a failure to `scratch`. */
cadre_status cdr_world_recall(cadre_world *world, const cadre_snapshot *snapshot,
    cdr_snapshot_history *history);

/* Copies between the two, and notes that they are now equal. The world's rows have been checked. */
cadre_status cdr_world_exchange(cadre_world *world, cadre_snapshot *snapshot,
    const cdr_snapshot_history *history, bool restore);

#endif
