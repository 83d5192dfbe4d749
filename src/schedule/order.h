/* The order of systems: that of registration, adjusted by constraints on partitions and systems. */
#ifndef CDR_SYSTEM_ORDER_H
#define CDR_SYSTEM_ORDER_H

#include "base/error.h"
#include "base/names.h"
#include "schema/model.h"

typedef struct cdr_system_order {
    uint32_t *systems;    /* the model's index of the system at each position */
    uint32_t *partitions; /* the partition of each of the model's systems, or CDR_NONE */
    const char **partition_names;
    cdr_name_index partition_index;
    uint32_t partition_count;
} cdr_system_order;

/* At each position comes the earliest registered system whose constraints are met. The result
 * lives in `arena`. */
cadre_status cdr_order_systems(cdr_system_order *order, const cdr_model *model, cdr_arena *arena,
    cadre_error *error);

/* The partition of that name, or CDR_NONE and (unless `error` is NULL) the nearest name. */
uint32_t cdr_find_partition(const cdr_system_order *order, cdr_name name, cadre_error *error);

#endif
