/* The graph that a NEIGHBOURS order names. */
#ifndef CDR_GRAPH_H
#define CDR_GRAPH_H

#include "arrange/order.h"

/* Calls `visit` with the two ends of each edge, which are different live slots. */
void cdr_graph_visit(const cdr_order *order, const cdr_store *store,
    void (*visit)(void *context, uint32_t a, uint32_t b), void *context);

/* Stores every live slot, breadth first from the lowest of each connected part. Neighbours come in
 * slot order, so the order of the edges does not matter, and sorting twice moves nothing more.
 * False without memory. */
bool cdr_graph_sort(const cdr_order *order, const cdr_store *store, uint32_t *slots);

#endif
