/* The graph that a NEIGHBOURS order names. */
#ifndef CDR_GRAPH_H
#define CDR_GRAPH_H

#include "arrange/orders.h"

/* Its ends are different live slots. */
typedef struct cdr_graph_edge {
    uint32_t a, b;
} cdr_graph_edge;

/* Takes edges in batches, so that the cache misses of its loop overlap. */
typedef void cdr_graph_visitor(void *context, const cdr_graph_edge *edges, uint32_t count);

/* Gives `visit` each edge once. */
void cdr_graph_visit(const cdr_order *order, const cdr_store *store, cdr_graph_visitor *visit,
    void *context);

/* Stores every live slot, breadth first from the lowest of each connected part. Neighbours come in
 * slot order, so the order of the edges does not matter, and sorting twice moves nothing more.
 * False without memory. */
bool cdr_graph_sort(const cdr_order *order, const cdr_store *store, uint32_t *slots);

#endif
