/* How far a table is from an order. Each measure lies from 0 to 1, and is a function of the
 * store's state alone. */
#ifndef CDR_SCATTER_H
#define CDR_SCATTER_H

#include "arrange/orders.h"

/* The share of free slots among those that the order would pack. */
double cdr_scatter_holes(const cdr_order *order, const cdr_store *store);

/* How far the entities are out of order, which is not a list. Applying the order makes it 0, but
 * for NEIGHBOURS, and for a REF into the sorted table. */
double cdr_scatter_disorder(const cdr_order *order, const cdr_store *store);

/* The disorder that NEIGHBOURS would have after the moves in `new_slots`; with NULL, that it has.
 */
double cdr_scatter_edges(const cdr_order *order, const cdr_store *store, const uint32_t *new_slots);

#endif
