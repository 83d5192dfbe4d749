/* The host's watch on one tracked column, or on that of each member of a family.
 *
 * It is an observer's tracker (store/observers.h) that runs when the host asks. Only entities that
 * the host has been told of can reach its queues of removed ones, so a host that stops asking
 * leaves at most one copy of what it last saw. */
#ifndef CDR_WATCH_H
#define CDR_WATCH_H

#include "refs/refs.h"

#include <cadre/chunk.h>

typedef struct cdr_watch cdr_watch;

/* For one of the model's watches, once the systems are bound. cdr_watch_destroy follows, even after
 * a failure, and accepts NULL. */
cadre_status cdr_watch_create(cdr_store *store, uint32_t index, cdr_watch **watch,
    cadre_error *error);
void cdr_watch_destroy(cdr_watch *watch);

/* Drops the removed values that the host was last shown. */
void cdr_watch_release(cdr_watch *watch);

/* As cadre_take_changes. `changes` is a cadre_family_changes for a family, and is written only on
 * success. */
cadre_status cdr_watch_take(cdr_watch *watch, cdr_refs *refs, void *changes, cadre_error *error);

#endif
