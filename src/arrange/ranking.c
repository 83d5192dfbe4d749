/* Keys that order numbers as unsigned integers, and the comparison of two entities. */
#include "arrange/ranking.h"

cdr_ranking cdr_ranking_of(const cdr_order *order, const cdr_store *store)
{
    cdr_ranking ranking = {.order = order, .column = cdr_order_column(order, store, 0)};
    if (order->source_count != 0)
        ranking.fallback = cdr_order_component(order, store, 0)->model->fallback;
    if (order->desc.kind == CADRE_ORDER_REF || cdr_order_is_hierarchy(order))
        ranking.link = cdr_order_link(order, store->model);
    return ranking;
}

/* Orders floats by their bits, which no processor's mode can affect. False for NaN. */
static bool ranking_float_key(const void *number, uint32_t size, uint64_t *key)
{
    uint64_t bits;
    uint64_t sign = UINT64_C(1) << 63;
    uint64_t infinity = UINT64_C(0x7FF) << 52;
    if (size == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, number, sizeof narrow);
        bits = narrow;
        sign = UINT64_C(1) << 31;
        infinity = UINT64_C(0xFF) << 23;
    } else {
        memcpy(&bits, number, sizeof bits);
    }
    const uint64_t magnitude = bits & ~sign;
    *key = bits & sign ? sign - magnitude : sign + magnitude;
    return magnitude <= infinity;
}

static bool ranking_number_key(const cdr_order_number *number, const void *bytes, uint64_t *key)
{
    if (number->form == CDR_NUMBER_FLOAT)
        return ranking_float_key(bytes, number->size, key);
    *key = (uint64_t)cdr_value_integer(number->type, bytes);
    if (number->form == CDR_NUMBER_SIGNED)
        *key ^= UINT64_C(1) << 63;
    return true;
}

bool cdr_ranking_key(const cdr_ranking *ranking, uint32_t slot, uint64_t *key)
{
    const cadre_order *const desc = &ranking->order->desc;
    const cdr_order_number *const number = &ranking->order->numbers[0];
    const unsigned char *const value = cdr_ranking_value(ranking, slot);
    if (desc->kind == CADRE_ORDER_REF) { /* member after member, as a system visits a family */
        const cadre_family_ref target =
            value ? cdr_lead_first(ranking->link, value) : (cadre_family_ref){0, 0};
        *key = (uint64_t)target.member << 32 | target.slot;
        return target.slot != 0;
    }
    if (desc->kind == CADRE_ORDER_RANK)
        *key = desc->rank(desc->context, slot, value);
    else if (!value || !ranking_number_key(number, value + number->offset, key))
        return false;
    if (desc->descending)
        *key = ~*key;
    return true;
}

bool cdr_ranking_precedes(const void *context, uint32_t a, uint32_t b)
{
    const cdr_ranking *const ranking = context;
    const cadre_order *const desc = &ranking->order->desc;
    if (desc->kind == CADRE_ORDER_COMPARISON)
        return desc->compare(desc->context, a, cdr_ranking_value(ranking, a), b,
                   cdr_ranking_value(ranking, b)) < 0;
    if (desc->kind == CADRE_ORDER_DEPTH)
        return cdr_ranking_target(ranking, a) < cdr_ranking_target(ranking, b);
    if (!cdr_ranking_is_keyed(ranking)) /* null wraps round to last */
        return cdr_ranking_target(ranking, a) - 1 < cdr_ranking_target(ranking, b) - 1;
    uint64_t a_key;
    uint64_t b_key;
    return cdr_ranking_key(ranking, a, &a_key) &&
           (!cdr_ranking_key(ranking, b, &b_key) || a_key < b_key);
}
