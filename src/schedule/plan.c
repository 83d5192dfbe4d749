/* Making the plan. A system is compared only with those that claimed the same things just before
 * it: whoever else conflicts with it is an ancestor of one of them. */
#include "schedule/plan.h"

#include "base/bits.h"
#include "base/sorted.h"

/* What is known of a system only while planning. */
typedef struct plan_draft {
    cdr_access access;
    /* A bit for each earlier position that it waits for, directly or not. NULL if there is none. */
    uint64_t *ancestors;
} plan_draft;

/* Which earlier claims on the same thing a claim leads back to. The last three stop at a writer. */
enum {
    PLAN_WRITER,
    PLAN_ANY,
    PLAN_READER,
    PLAN_SOME_WRITER,
    PLAN_TRAILS
};

typedef struct plan_trail {
    uint32_t position;          /* of the claim's system */
    uint32_t back[PLAN_TRAILS]; /* the latest such claim before it, or CDR_NONE */
} plan_trail;

typedef struct plan_job {
    cdr_plan *plan;
    cdr_arena scratch;
    plan_draft *drafts;
    cdr_claim_array claims;
    plan_trail *trails;    /* one for each claim */
    cdr_name_index latest; /* the latest claim on each thing */
    cdr_slot_array rivals; /* positions that the present system may have to wait for */
} plan_job;

static bool plan_lay_trail(plan_job *job, uint32_t index, uint32_t position)
{
    const cdr_claim *const claim = &job->claims.items[index];
    const cdr_name key = {(const char *)&claim->key, claim->keyed ? sizeof claim->key : 0};
    uint32_t *const latest = cdr_name_index_add(&job->latest, &job->scratch,
        claim->index * (CDR_RESOURCE_CALLER + 1U) + (uint32_t)claim->resource, key, CDR_NONE);
    if (!latest)
        return false;
    const uint32_t before = *latest;
    *latest = index;
    plan_trail *const trail = &job->trails[index];
    if (before == CDR_NONE || (job->claims.items[before].modes & CDR_CLAIM_WRITE)) {
        *trail = (plan_trail){position, {before, CDR_NONE, CDR_NONE, CDR_NONE}};
        return true;
    }
    const uint8_t modes = job->claims.items[before].modes;
    const uint32_t *const back = job->trails[before].back;
    *trail = (plan_trail){
        position, {back[PLAN_WRITER], before, modes & CDR_CLAIM_READ ? before : back[PLAN_READER],
                      modes & CDR_CLAIM_WRITE_SOME ? before : back[PLAN_SOME_WRITER]}};
    return true;
}

/* Adds the systems along one of a claim's trails to the rivals. Of writers, the latest is enough.
 */
static bool plan_follow_trail(plan_job *job, uint32_t claim, int trail)
{
    for (uint32_t i = job->trails[claim].back[trail]; i != CDR_NONE;
         i = trail == PLAN_WRITER ? CDR_NONE : job->trails[i].back[trail]) {
        if (!CDR_PUSH(job->scratch.allocator, &job->rivals, job->trails[i].position))
            return false;
    }
    return true;
}

static bool plan_find_rivals(plan_job *job, uint32_t position)
{
    const cdr_access *const access = &job->drafts[position].access;
    job->rivals.count = 0;
    for (uint32_t i = access->first; i < access->first + access->count; i++) {
        const uint8_t modes = job->claims.items[i].modes;
        if (!plan_lay_trail(job, i, position) || !plan_follow_trail(job, i, PLAN_WRITER) ||
            ((modes & CDR_CLAIM_WRITE) && !plan_follow_trail(job, i, PLAN_ANY)) ||
            ((modes & CDR_CLAIM_WRITE_SOME) && !plan_follow_trail(job, i, PLAN_READER)) ||
            ((modes & CDR_CLAIM_READ) && !plan_follow_trail(job, i, PLAN_SOME_WRITER)))
            return false;
    }
    cdr_sort_numbers(job->rivals.items, job->rivals.count);
    return true;
}

/* Going backwards, a system that is already an ancestor needs no edge of its own. */
static bool plan_connect(plan_job *job, uint32_t to)
{
    cdr_plan *const plan = job->plan;
    plan_draft *const drafts = job->drafts;
    if (job->rivals.count == 0)
        return true;
    uint64_t *const ancestors = CDR_ARENA_NEW(&job->scratch, uint64_t, cdr_word_count(to));
    if (!ancestors)
        return false;
    drafts[to].ancestors = ancestors;
    for (uint32_t left = job->rivals.count; left-- > 0;) {
        const uint32_t from = job->rivals.items[left];
        cdr_edge edge;
        if (cdr_bits_test(ancestors, from) ||
            !cdr_access_conflict(job->claims.items, &drafts[from].access, &drafts[to].access,
                edge.reason))
            continue;
        edge.from = from;
        edge.to = to;
        edge.next = plan->steps[from].first_edge;
        if (!CDR_PUSH(plan->arena.allocator, &plan->edges, edge))
            return false;
        plan->steps[from].first_edge = plan->edges.count - 1;
        plan->steps[to].waits++;
        cdr_bits_set(ancestors, from);
        for (size_t i = 0; drafts[from].ancestors && i < cdr_word_count(from); i++)
            ancestors[i] |= drafts[from].ancestors[i];
    }
    return true;
}

static bool plan_fill(plan_job *job)
{
    cdr_plan *const plan = job->plan;
    job->drafts = CDR_ARENA_NEW(&job->scratch, plan_draft, plan->count);
    plan->steps = CDR_ARENA_NEW(&plan->arena, cdr_step, plan->count);
    if (!job->drafts || !plan->steps)
        return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        const uint32_t system = plan->order.systems[i];
        cdr_access *const access = &job->drafts[i].access;
        if (!cdr_access_gather(access, &job->claims, job->scratch.allocator, plan->model, system))
            return false;
        plan->steps[i] = (cdr_step){.system = &plan->model->systems[system],
            .partition = plan->order.partitions[system],
            .first_edge = CDR_NONE,
            .pinned = access->pinned};
    }
    job->trails = CDR_ARENA_NEW(&job->scratch, plan_trail, job->claims.count);
    if (!job->trails)
        return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        if (!plan_find_rivals(job, i) || !plan_connect(job, i))
            return false;
    }
    return true;
}

/* Present names go in first, and so win over those that systems had. */
static bool plan_index_names(cdr_plan *plan)
{
    if (!cdr_name_index_reserve(&plan->positions, &plan->arena, plan->count))
        return false;
    for (int former = 0; former < 2; former++) {
        for (uint32_t i = 0; i < plan->count; i++) {
            const cdr_system_model *const system = plan->steps[i].system;
            const char *const name = former ? system->numbered : system->name;
            if (name &&
                !cdr_name_index_add(&plan->positions, &plan->arena, 0, cdr_name_of(name), i))
                return false;
        }
    }
    return true;
}

cadre_status cdr_plan_build(cdr_plan *plan, const cdr_model *model,
    const cadre_allocator *allocator, cadre_error *error)
{
    *plan =
        (cdr_plan){.model = model, .count = model->system_count, .arena = {.allocator = allocator}};
    CDR_TRY(cdr_order_systems(&plan->order, model, &plan->arena, error));
    plan_job job = {.plan = plan, .scratch = {.allocator = allocator}};
    const bool filled = plan_fill(&job) && plan_index_names(plan);
    CDR_ARRAY_FREE(allocator, &job.claims);
    CDR_ARRAY_FREE(allocator, &job.rivals);
    cdr_arena_free(&job.scratch);
    return filled ? CADRE_OK : CDR_NO_MEMORY(error, "planning the schedule");
}

void cdr_plan_free(cdr_plan *plan)
{
    CDR_ARRAY_FREE(plan->arena.allocator, &plan->edges);
    cdr_arena_free(&plan->arena);
}

uint32_t cdr_plan_find(const cdr_plan *plan, const char *name, cadre_error *error)
{
    const uint32_t found = cdr_name_index_find(&plan->positions, 0, cdr_name_of(name));
    if (found == CDR_NONE && error) {
        cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
        for (uint32_t i = 0; i < plan->count; i++)
            cdr_nearest_offer(&nearest, plan->steps[i].system->name);
        cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no system '%s'", name);
        cdr_nearest_suggest(&nearest, error);
    }
    return found;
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
