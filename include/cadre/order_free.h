/** @file
 * The check for order-free models: those in which nothing can observe the order of slots. Such a
 * model gives one cadre_digest however its entities are arranged. */
#ifndef CADRE_ORDER_FREE_H
#define CADRE_ORDER_FREE_H

#include "base.h"

/** How the order of slots can show. */
typedef enum cadre_hazard_kind {
    CADRE_HAZARD_SHARED = 1,   /**< One entity's body can see what an earlier one wrote. */
    CADRE_HAZARD_LIST = 2,     /**< A list comes by slot. */
    CADRE_HAZARD_NO_ID = 3,    /**< What would go by id goes by slot, as there is no id. */
    CADRE_HAZARD_ROUNDING = 4, /**< A sum of floats is rounded in the order of the visits. */
    CADRE_HAZARD_MERGE = 5     /**< A merge is not declared `order_free`. */
} cadre_hazard_kind;

/** The `term` of a hazard that is the option `shuffled`. */
#define CADRE_NO_TERM UINT32_MAX

/** One thing in a system that is not order-free. */
typedef struct cadre_hazard {
    cadre_hazard_kind kind;
    uint32_t term;      /**< Its position among the system's terms, or CADRE_NO_TERM. */
    const char *system; /**< Or a condition, as "CONDITION@SYSTEM". Good for the world's life. */
    char message[512];  /**< All of this, and what to use in its place, for people. */
} cadre_hazard;

/** Lists the terms of the world's systems that are not order-free: by system in order of addition,
 * and then those of conditions. It stores at most `capacity`, and sets `*count` to how many there
 * are, so 0 says that the model is order-free. Disabled systems count, and observers do not.
 *
 * It goes by declarations alone. It cannot see a body that computes with the number of a slot or of
 * a weak reference, or that keeps state outside the world. */
CADRE_API cadre_status cadre_check_order_free(cadre_world *world, cadre_hazard *hazards,
    uint32_t capacity, uint32_t *count);

#endif
