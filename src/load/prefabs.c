/* Converting prefabs. They are spawned into a store of the old model, transferred to one of the
 * new, and captured there. So their parts meet every rule and check that entities do, and what
 * counts as a part follows the new schema.
 *
 * A transfer costs as much as the schema is large, so one takes a *batch* of prefabs. */
#include "load/transfer.h"
#include "state/capture.h"
#include "store/owners.h"
#include "store/spawn.h"

typedef struct recast_job {
    cdr_transfer *whole;
    cdr_prefab *const *prefabs;
    uint32_t *roots; /* by prefab: its slot in the batch, or 0 if it was left out */
    uint32_t first, end;
    cdr_store *from, *to;
    cadre_error *error;
} recast_job;

/* Whether there is room for the parts under both models. */
static bool recast_has_room(const recast_job *job, const cdr_prefab *prefab)
{
    const cdr_succession *const succession = &job->whole->succession;
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        const cdr_table *const table = &job->from->tables[prefab->groups[i].archetype];
        const uint32_t next = succession->archetypes[prefab->groups[i].archetype];
        const uint64_t count = (uint64_t)table->live_count + prefab->groups[i].count;
        if (count > table->model->options.max_slots ||
            (next != CDR_NONE && count > succession->model->archetypes[next].options.max_slots))
            return false;
    }
    return true;
}

/* Spawns the prefabs from `first` on, up to `limit`. One with keys goes alone, since the keys of a
 * default isotope are every entity's. */
static cadre_status recast_spawn(recast_job *job, uint32_t limit)
{
    const cdr_succession *const succession = &job->whole->succession;
    for (job->end = job->first; job->end < limit; job->end++) {
        const cdr_prefab *const prefab = job->prefabs[job->end];
        if (job->end != job->first &&
            (prefab->traits.keyed || job->prefabs[job->first]->traits.keyed ||
                !recast_has_room(job, prefab)))
            break;
        if (succession->archetypes[prefab->archetype] == CDR_NONE)
            continue;
        job->roots[job->end] = cdr_spawn(job->from, prefab, 0, job->error);
        if (job->roots[job->end] == 0)
            return job->error->status;
    }
    return CADRE_OK;
}

static cadre_status recast_capture(const recast_job *job)
{
    cdr_refs *refs;
    CDR_TRY(cdr_refs_create(job->to, &refs, job->error));
    /* A prefab belongs to a model and an allocator, so any store that has those can make it. */
    job->to->prefabs = job->whole->to->prefabs;
    cadre_status status = CADRE_OK;
    for (uint32_t i = job->first; status == CADRE_OK && i < job->end; i++) {
        const cdr_prefab *const prefab = job->prefabs[i];
        const cadre_entity root = {cdr_archetype_handle(job->to->model,
                                       job->whole->succession.archetypes[prefab->archetype], NULL),
            job->roots[i]};
        if (root.slot != 0)
            status = cdr_capture(job->to, refs, root, &prefab->name, job->error);
    }
    job->whole->to->prefabs = job->to->prefabs;
    job->to->prefabs = NULL;
    cdr_refs_destroy(refs);
    return status;
}

static cadre_status recast_convert(recast_job *job, uint32_t limit)
{
    const cdr_transfer *const whole = job->whole;
    CDR_TRY(cdr_store_create(whole->from->model, &whole->from->allocator, &job->from, job->error));
    CDR_TRY(cdr_store_create(whole->to->model, &whole->to->allocator, &job->to, job->error));
    CDR_TRY(cdr_owners_create(job->from, job->error));
    CDR_TRY(cdr_owners_create(job->to, job->error));
    CDR_TRY(recast_spawn(job, limit));

    /* The caller has heard of the differences already. */
    const cadre_load_options options = {.conversions = whole->loader.mapper.options->conversions,
        .conversion_count = whole->loader.mapper.options->conversion_count};
    cdr_transfer transfer;
    const cadre_status status =
        cdr_transfer_begin(&transfer, job->from, job->to, false, &options, job->error);
    cdr_transfer_end(&transfer, status == CADRE_OK);
    CDR_TRY(status);
    return recast_capture(job);
}

static cadre_status recast_run(recast_job *job, uint32_t limit)
{
    job->from = job->to = NULL;
    const cadre_status status = recast_convert(job, limit);
    cdr_store_destroy(job->from);
    cdr_store_destroy(job->to);
    return status;
}

/* The error of a batch speaks of slots that the user never saw, so its prefabs are tried alone
 * until the one at fault is found. */
static cadre_status recast_blame(recast_job *job)
{
    const cadre_error cause = *job->error;
    for (const uint32_t end = job->end; cause.status != CADRE_ERROR_MEMORY && job->first < end;
         job->first++) {
        if (recast_run(job, job->first + 1) == CADRE_OK)
            continue;
        cdr_error_prefix(job->error,
            "cannot convert the prefab '%s': ", job->prefabs[job->first]->name.name);
        return job->error->status;
    }
    *job->error = cause;
    return cause.status;
}

cadre_status cdr_transfer_prefabs(cdr_transfer *transfer)
{
    const cdr_prefabs *const prefabs = transfer->from->prefabs;
    if (!prefabs)
        return CADRE_OK;
    const uint32_t count = prefabs->all.count;
    recast_job job = {.whole = transfer,
        .prefabs = prefabs->all.items,
        .roots = CDR_ARENA_NEW(&transfer->loader.arena, uint32_t, count),
        .error = transfer->loader.error};
    if (!job.roots)
        return CDR_NO_MEMORY(job.error, "converting prefabs");
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t archetype = job.prefabs[i]->archetype;
        if (transfer->succession.archetypes[archetype] != CDR_NONE)
            continue;
        cdr_error_set(job.error, CADRE_ERROR_UNKNOWN, "the schema lacks %s",
            transfer->from->model->archetypes[archetype].name);
        CDR_TRY(cdr_transfer_report_loss(transfer, job.prefabs[i]->name.name,
            "is a prefab that is left out"));
    }
    for (; job.first < count; job.first = job.end) {
        if (recast_run(&job, count) != CADRE_OK)
            return recast_blame(&job);
    }
    return CADRE_OK;
}
