/* Sorted orders of a query's matches, which are kept between requests.
 *
 * The keys are gathered a turn at a time, and a large copy is sorted on another thread. An order
 * names its entities by identity, so it stays usable, if stale, while the world goes on. */
#ifndef CDR_INSPECTOR_ORDER_H
#define CDR_INSPECTOR_ORDER_H

#include "session.h"

typedef struct cdr_ranked {
    uint64_t key; /* ordered as the field is; of text, its first eight bytes */
    cadre_weak weak;
    uint32_t rest; /* where the rest of a text lies in the order's; 0 if it has none */
    uint16_t member;
    bool missing;
} cdr_ranked;

typedef struct cdr_ranking {
    const cdr_ranked *items;
    size_t count;
    bool stale;
} cdr_ranking;

/* Gives the order for this turn. Otherwise it has refused the request, or set `again`. It uses the
 * request's job. */
bool cdr_rank(cdr_request *request, const char *query, const char *field, bool descending,
    bool fresh, cdr_ranking *ranking);

/* No request may be waiting for one. */
void cdr_orders_free(cadre_inspector *inspector);

#endif
