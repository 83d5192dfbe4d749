#include "schedule/plan.h"

#include "base/bits.h"

/* What is known of a system only while planning. */
typedef struct plan_draft {
    cdr_access access;
    uint64_t *ancestors; /* a bit for each earlier position that it waits for, directly or not */
} plan_draft;

/* Going backwards, a system that is already an ancestor needs no edge of its own. */
static bool plan_connect(cdr_plan *plan, plan_draft *drafts, const cdr_claim *claims, uint32_t to)
{
    uint64_t *const ancestors = drafts[to].ancestors;
    for (uint32_t from = to; from-- > 0;) {
        cdr_edge edge;
        if (cdr_bits_test(ancestors, from) ||
            !cdr_access_conflict(claims, &drafts[from].access, &drafts[to].access, edge.reason))
            continue;
        edge.from = from;
        edge.to = to;
        edge.next = plan->steps[from].first_edge;
        if (!CDR_PUSH(plan->arena.allocator, &plan->edges, edge))
            return false;
        plan->steps[from].first_edge = plan->edges.count - 1;
        plan->steps[to].waits++;
        cdr_bits_set(ancestors, from);
        for (size_t i = 0; i < cdr_word_count(from); i++)
            ancestors[i] |= drafts[from].ancestors[i];
    }
    return true;
}

static bool plan_fill(cdr_plan *plan, cdr_arena *scratch, cdr_claim_array *claims)
{
    plan_draft *const drafts = CDR_ARENA_NEW(scratch, plan_draft, plan->count);
    plan->steps = CDR_ARENA_NEW(&plan->arena, cdr_step, plan->count);
    if (!drafts || !plan->steps)
        return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        const uint32_t system = plan->order.systems[i];
        drafts[i].ancestors = CDR_ARENA_NEW(scratch, uint64_t, cdr_word_count(i + 1));
        if (!drafts[i].ancestors ||
            !cdr_access_gather(&drafts[i].access, claims, scratch->allocator, plan->model, system))
            return false;
        plan->steps[i] = (cdr_step){.system = &plan->model->systems[system],
            .partition = plan->order.partitions[system],
            .first_edge = CDR_NONE,
            .pinned = drafts[i].access.pinned};
        if (!plan_connect(plan, drafts, claims->items, i))
            return false;
    }
    return true;
}

cadre_status cdr_plan_build(cdr_plan *plan, const cdr_model *model,
    const cadre_allocator *allocator, cadre_error *error)
{
    *plan =
        (cdr_plan){.model = model, .count = model->system_count, .arena = {.allocator = allocator}};
    CDR_TRY(cdr_order_systems(&plan->order, model, &plan->arena, error));
    cdr_arena scratch = {.allocator = allocator};
    cdr_claim_array claims = {0};
    const bool filled = plan_fill(plan, &scratch, &claims);
    CDR_ARRAY_FREE(allocator, &claims);
    cdr_arena_free(&scratch);
    return filled ? CADRE_OK : CDR_NO_MEMORY(error, "planning the schedule");
}

void cdr_plan_free(cdr_plan *plan)
{
    CDR_ARRAY_FREE(plan->arena.allocator, &plan->edges);
    cdr_arena_free(&plan->arena);
}

uint32_t cdr_plan_find(const cdr_plan *plan, const char *name, cadre_error *error)
{
    for (uint32_t i = 0; i < plan->count; i++)
        if (strcmp(plan->steps[i].system->name, name) == 0)
            return i;
    if (error) {
        cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
        for (uint32_t i = 0; i < plan->count; i++)
            cdr_nearest_offer(&nearest, plan->steps[i].system->name);
        cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no system '%s'", name);
        cdr_nearest_suggest(&nearest, error);
    }
    return CDR_NONE;
}

cadre_status cdr_plan_choose(const cdr_plan *plan, const char *partitions, bool *chosen,
    cadre_error *error)
{
    cdr_name name;
    if (!cdr_names_next(&partitions, &name))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "no partition was named");
    memset(chosen, 0, plan->count * sizeof *chosen);
    do {
        const uint32_t partition = cdr_find_partition(&plan->order, name, error);
        if (partition == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
        for (uint32_t i = 0; i < plan->count; i++)
            chosen[i] |= plan->steps[i].partition == partition;
    } while (cdr_names_next(&partitions, &name));
    return CADRE_OK;
}
