/* What an order sees in an entity: the keys that are sorted, and the comparison that they obey. */
#ifndef CDR_RANKING_H
#define CDR_RANKING_H

#include "arrange/orders.h"

/* An order applied to one store. Good until the store changes. */
typedef struct cdr_ranking {
    const cdr_order *order;
    const cdr_column *column; /* of the first source, or NULL */
    const void *fallback;     /* what every entity has where there is no column, or NULL */
    const cdr_link *link;     /* for REF, PARENT and DEPTH */
} cdr_ranking;

cdr_ranking cdr_ranking_of(const cdr_order *order, const cdr_store *store);

/* A live entity's value of the order's component, or NULL. */
static inline const void *cdr_ranking_value(const cdr_ranking *ranking, uint32_t slot)
{
    if (CDR_UNLIKELY(!ranking->column))
        return ranking->fallback;
    return cdr_column_find(ranking->column, slot);
}

/* For VALUE, RANK and a family's REF: the entity's key. False for one that comes last. */
bool cdr_ranking_key(const cdr_ranking *ranking, uint32_t slot, uint64_t *key);

/* Whether that is the order's key. */
static inline bool cdr_ranking_is_keyed(const cdr_ranking *ranking)
{
    const cadre_order_kind kind = ranking->order->desc.kind;
    return kind == CADRE_ORDER_VALUE || kind == CADRE_ORDER_RANK ||
           (kind == CADRE_ORDER_REF && ranking->link->members != 0);
}

/* For PARENT, DEPTH and a plain REF: the slot that the entity refers to, or 0. */
static inline uint32_t cdr_ranking_target(const cdr_ranking *ranking, uint32_t slot)
{
    const unsigned char *const value = cdr_ranking_value(ranking, slot);
    if (!value)
        return 0;
    if (CDR_UNLIKELY(!cdr_link_is_single(ranking->link)))
        return cdr_lead_first(ranking->link, value).slot;
    return cdr_link_slot(ranking->link, value);
}

/* A cdr_precedes, whose context is a ranking, for VALUE, RANK, COMPARISON and REF. For DEPTH it
 * compares the parents' slots, which never fall along a table that is breadth first. */
bool cdr_ranking_precedes(const void *context, uint32_t a, uint32_t b);

#endif
