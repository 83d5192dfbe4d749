/* The plan: the systems in order, and which must wait for which. It follows from the model. */
#ifndef CDR_PLAN_H
#define CDR_PLAN_H

#include "schedule/access.h"
#include "schedule/order.h"

/* `to` waits for `from`. Both are positions. No edge is implied by others. */
typedef struct cdr_edge {
    uint32_t from, to;
    uint32_t next;       /* the next edge from the same system, or CDR_NONE */
    cdr_claim reason[2]; /* what each of the two claims */
} cdr_edge;

typedef struct cdr_step {
    const cdr_system_model *system;
    uint32_t partition;  /* CDR_NONE if it has none */
    uint32_t first_edge; /* from it, or CDR_NONE */
    uint32_t waits;      /* edges to it */
    bool pinned;
} cdr_step;

typedef struct cdr_plan {
    const cdr_model *model;
    cdr_system_order order;
    cdr_step *steps; /* by position */
    uint32_t count;
    cdr_name_index positions; /* by each name that a system answers to */
    CDR_ARRAY(cdr_edge) edges;
    cdr_arena arena;
} cdr_plan;

/* cdr_plan_free follows, even after a failure. */
cadre_status cdr_plan_build(cdr_plan *plan, const cdr_model *model,
    const cadre_allocator *allocator, cadre_error *error);
void cdr_plan_free(cdr_plan *plan);

/* The position of the system of that name, or CDR_NONE and (unless `error` is NULL) the nearest. */
uint32_t cdr_plan_find(const cdr_plan *plan, const char *name, cadre_error *error);

/* Sets `chosen[position]` to whether that system is in one of the comma-separated partitions. */
cadre_status cdr_plan_choose(const cdr_plan *plan, const char *partitions, bool *chosen,
    cadre_error *error);

/* Writes it for Graphviz. False if the writer failed. */
bool cdr_plan_draw(const cdr_plan *plan, const cadre_writer *writer);

#endif
