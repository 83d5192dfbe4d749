/* Orders: a user's description, checked and resolved against a model. */
#ifndef CDR_ORDERS_H
#define CDR_ORDERS_H

#include "schema/succession.h"
#include "store/component.h"

#include <cadre/arrange.h>

#define CDR_MAX_AXES 3

/* A number inside a value. */
typedef struct cdr_order_number {
    const cadre_type *type;
    uint32_t offset;
    uint32_t size; /* this and the next follow from the type, and are here for the sorting loops */
    cdr_number_form form;
} cdr_order_number;

/* A component of the model, and the key of its column. */
typedef struct cdr_order_source {
    uint32_t component, key;
} cdr_order_source;

/* It holds good for every store of its model. Only a list and the callbacks point to the user's
 * memory. */
typedef struct cdr_order {
    cadre_order desc;
    uint32_t archetype;
    cdr_order_source sources[CADRE_MAX_ORDER_COMPONENTS];
    uint32_t source_count;
    cdr_order_number numbers[CDR_MAX_AXES]; /* VALUE has one, SPACE two or three */
    uint32_t number_count;
    uint32_t link; /* REF, PARENT and DEPTH: among the links of the one source */
} cdr_order;

/* A NULL `desc` is compaction. */
cadre_status cdr_order_resolve(cdr_order *order, const cdr_model *model, uint32_t archetype,
    const cadre_order *desc, cadre_error *error);

/* The same order in the new model of a migration, which has its archetype. It has no list or
 * callback. */
cadre_status cdr_order_successor(cdr_order *order, const cdr_order *former,
    const cdr_succession *succession, cadre_error *error);

/* Whether its link names each entity's parent. */
static inline bool cdr_order_is_hierarchy(const cdr_order *order)
{
    return order->desc.kind == CADRE_ORDER_PARENT || order->desc.kind == CADRE_ORDER_DEPTH;
}

static inline cdr_component *cdr_order_component(const cdr_order *order, const cdr_store *store,
    uint32_t source)
{
    return &store->components[order->sources[source].component];
}

/* NULL if the order has no such source, or it is an isotope's unused key. */
static inline cdr_column *cdr_order_column(const cdr_order *order, const cdr_store *store,
    uint32_t source)
{
    if (source >= order->source_count)
        return NULL;
    return cdr_component_column(cdr_order_component(order, store, source),
        order->sources[source].key);
}

static inline const cdr_link *cdr_order_link(const cdr_order *order, const cdr_model *model)
{
    return &model->components[order->sources[0].component].links.items[order->link];
}

#endif
