/* Returning the memory of the keys of optional isotopes that no entity holds any more.
 *
 * An empty column is no part of the state, so it may go whenever nothing points into it. Looking
 * for such columns costs what changed: an isotope lists its *restless* ones, whose presence has
 * changed of late. Each look calls them `quiet`, and the next examines those that still are. So a
 * key that keeps emptying and refilling is neither examined nor shed. */
#ifndef CDR_SHEDDING_H
#define CDR_SHEDDING_H

#include "store/store.h"

/* Ticks between looks. A key goes once it has been empty for between one and two such spans. */
#define CDR_SHED_TICKS 16U

/* Has a new column of the isotope looked after. */
void cdr_shedding_watch(cdr_component *component, cdr_column *column);

/* Forgets at once all columns of an isotope that are empty and neither pinned nor claimed. It
 * allocates nothing. */
void cdr_isotope_shed(cdr_component *component);

/* The same for each of a table's isotopes. No system may be running. */
void cdr_table_shed(cdr_table *table);

/* One look at each isotope that has restless columns. */
void cdr_store_shed_quiet(cdr_store *store);

/* Once in each tick or flush, outside its systems: sheds keys that have been empty for a while. */
static inline void cdr_store_shed(cdr_store *store)
{
    if (CDR_UNLIKELY(++store->unshed >= CDR_SHED_TICKS))
        cdr_store_shed_quiet(store);
}

#endif
