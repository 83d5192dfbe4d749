/* The copies' slots are chosen first, so that references among them can be rewritten while their
 * values are staged. No slot is occupied until nothing more can fail. */
#include "state/copy.h"

#include "schema/schema.h"
#include "state/staging.h"
#include "store/component.h"
#include "store/handover.h"
#include "store/ids.h"
#include "store/references.h"
#include "types/value.h"

/* Where the next staged value, or a tag, goes. */
typedef struct copy_row {
    cdr_column *column; /* NULL for an optional reference that was cleared */
    uint32_t slot;
    bool staged;
} copy_row;

/* A key that the copy named, and that its failure must leave unnamed. */
typedef struct copy_name {
    cdr_component *component;
    uint32_t key;
} copy_name;

typedef struct copy_job {
    cdr_store *to;
    const cdr_store *from;
    cdr_copy_set *set;
    const cadre_copy_options *options;
    cdr_staging staging;
    CDR_ARRAY(copy_row) rows;
    CDR_ARRAY(copy_name) names;
    cdr_claims claims;
    cdr_handover handover; /* what the destination calls owning, the source may not have */
    cadre_error *error;
} copy_job;

/* The members of one archetype. */
typedef struct copy_group {
    uint32_t first, end;
    const cdr_table *from;
    cdr_table *to; /* NULL, with an error, if the destination lacks it */
} copy_group;

#define COPY_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "copying entities")

/* Steps a zeroed group through the set. */
static bool copy_next(const copy_job *job, copy_group *group)
{
    const cdr_copied *const members = job->set->members.items;
    group->first = group->end;
    if (group->first == job->set->members.count)
        return false;
    while (group->end < job->set->members.count &&
           members[group->end].archetype == members[group->first].archetype)
        group->end++;
    group->from = &job->from->tables[members[group->first].archetype];
    const uint32_t index =
        cdr_model_find_archetype(job->to->model, group->from->model->name, job->error);
    group->to = index == CDR_NONE ? NULL : &job->to->tables[index];
    return true;
}

/* The source must have a value for each of the destination's required components. */
static cadre_status copy_check_required(const copy_job *job, const copy_group *group,
    const cdr_component_model *model)
{
    const char *const archetype = group->to->model->name;
    const uint32_t index = cdr_model_find_component(job->from->model, group->from->model->index,
        model->desc.name, NULL);
    if (index == CDR_NONE)
        return CDR_FAIL(job->error, CADRE_ERROR_INCOMPATIBLE,
            "%s.%s is required, but the source lacks it", archetype, model->desc.name);
    return cdr_component_compare(archetype, &model->desc, &job->from->model->components[index].desc,
        false, job->error);
}

static cadre_status copy_plan(copy_job *job, const copy_group *group)
{
    if (!group->to)
        return CADRE_ERROR_UNKNOWN;
    for (uint32_t i = 0; i < group->to->model->user_count; i++) {
        const cdr_component_model *const model = group->to->components[i].model;
        const bool made = model->desc.kind == CADRE_COMPONENT_ID && !job->options->keep_ids;
        if (model->required && !model->isotope && !made)
            CDR_TRY(copy_check_required(job, group, model));
    }
    CDR_TRY(cdr_table_make_room(group->to, group->end - group->first, job->error));
    uint32_t slot = 0;
    for (uint32_t i = group->first; i < group->end; i++)
        job->set->members.items[i].copy = slot = cdr_table_next_free(group->to, slot + 1);
    return CADRE_OK;
}

/* One value on its way to the destination. */
typedef struct copy_remapping {
    const copy_job *job;
    const cdr_link *link; /* of the first reference that has no counterpart; or NULL */
    uint32_t refused;     /* its slot in the source */
} copy_remapping;

static void copy_remap_reference(void *context, const cdr_link *link, uint32_t *slot)
{
    copy_remapping *const remapping = context;
    const copy_job *const job = remapping->job;
    const uint32_t original = *slot;
    if (original == 0)
        return;
    const uint32_t source =
        job->to->model == job->from->model
            ? link->target
            : cdr_model_find_archetype(job->from->model, link->target_name, NULL);
    bool refused = false;
    *slot = cdr_copy_set_find(job->set, source, original);
    if (*slot != 0)
        return;
    /* A part that was not copied is deleting, and cannot be given a second owner. */
    if (!link->owns && job->options->outside) {
        const cadre_entity target = {
            cdr_archetype_handle(job->from->model, source, NULL), original};
        *slot = job->options->outside(job->options->context, target);
    } else if (!link->owns && job->to == job->from) {
        *slot = original;
    } else {
        refused = link->rule != CADRE_CLEAR;
    }
    refused |= !cdr_reference_is_sound(&job->to->tables[link->target], *slot);
    if (link->owns)
        *slot = cdr_link_gone(link);
    if (refused && !remapping->link)
        *remapping = (copy_remapping){job, link, original};
}

static cadre_weak copy_remap_weak(void *context, const char *archetype, cadre_weak weak)
{
    const copy_job *const job = context;
    const uint32_t from = cdr_model_find_archetype(job->from->model, archetype, NULL);
    const uint32_t to = cdr_model_find_archetype(job->to->model, archetype, NULL);
    const cadre_weak unmapped = job->to == job->from ? weak : (cadre_weak){0, 0};
    const uint32_t original =
        from != CDR_NONE && to != CDR_NONE ? cdr_table_upgrade(&job->from->tables[from], weak) : 0;
    if (original == 0)
        return unmapped;
    const uint32_t copy = cdr_copy_set_find(job->set, from, original);
    if (copy != 0)
        return cdr_identity_of(&job->to->tables[to].identities, copy);
    if (!job->options->outside)
        return unmapped;
    const cadre_entity target = {cdr_archetype_handle(job->from->model, from, NULL), original};
    return cdr_table_weak(&job->to->tables[to],
        job->options->outside(job->options->context, target));
}

static cadre_status copy_remap(copy_job *job, const cdr_component *component, uint32_t holder,
    void *value)
{
    const cdr_component_model *const model = component->model;
    const char *const archetype = component->table->model->name;
    copy_remapping remapping = {.job = job};
    (void)cdr_links_each(&model->links, value, copy_remap_reference, &remapping);
    const cdr_link *const link = remapping.link;
    if (link)
        return CDR_FAIL(job->error, CADRE_ERROR_REFERENCE,
            "cannot copy %s %u: %s%s%s refers to %s %u, which is not copied and has no counterpart",
            archetype, holder, model->desc.name, link->path[0] ? "." : "", link->path,
            link->target_name, remapping.refused);
    cdr_links_close_gaps(&model->links, value);
    if (model->never_null && *(const uint32_t *)value == 0) {
        const cadre_status status = cdr_component_check(component, value, job->error);
        cdr_error_prefix(job->error, "cannot copy %s %u: ", archetype, holder);
        return status;
    }
    cdr_value_map_weaks(model->type, value, (cdr_weak_map){copy_remap_weak, job});
    return CADRE_OK;
}

/* The source's unnamed keys keep their numbers, so a new name takes none of those. */
static cadre_status copy_name_key(copy_job *job, const cdr_component *source,
    cdr_component *component, const char *name, uint32_t *key)
{
    *key = cdr_key_unused(component, 0);
    while (!cdr_key_name_of(source, *key) && cdr_key_has_values(source, *key))
        *key = cdr_key_unused(component, *key + 1);
    if (!CDR_RESERVE(&job->to->allocator, &job->names, (uint64_t)job->names.count + 1))
        return COPY_NO_MEMORY(job);
    CDR_TRY(cdr_key_set_name(component, *key, name, job->error));
    job->names.items[job->names.count++] = (copy_name){component, *key};
    return CADRE_OK;
}

/* The destination's column for one of the source's. */
static cadre_status copy_column(copy_job *job, const cdr_table *table, const cdr_component *source,
    uint32_t key, cdr_component **component, cdr_column **column)
{
    uint32_t index;
    CDR_TRY(cdr_model_resolve_component(job->to->model, table->model->name, &source->model->desc,
        &index, job->error));
    *component = &job->to->components[index];
    const char *const name = cdr_key_name_of(source, key);
    if (name && !cdr_key_find(*component, name, &key)) {
        CDR_TRY(copy_name_key(job, source, *component, name, &key));
    } else if (!name && cdr_key_name_of(*component, key)) {
        return CDR_FAIL(job->error, CADRE_ERROR_INCOMPATIBLE,
            "key %u of %s.%s has no name in the source, but is '%s' in the destination", key,
            table->model->name, source->model->desc.name, cdr_key_name_of(*component, key));
    }
    return cdr_claims_add(&job->claims, *component, key, column, job->error);
}

static cadre_status copy_stage_column(copy_job *job, const copy_group *group,
    const cdr_component *source, const cdr_column *from)
{
    cdr_component *component = NULL;
    cdr_column *column = NULL;
    for (uint32_t i = group->first; i < group->end; i++) {
        const cdr_copied *const member = &job->set->members.items[i];
        const void *const value = cdr_column_find(from, member->slot);
        if (!value)
            continue;
        if (!column)
            CDR_TRY(copy_column(job, group->to, source, from->key, &component, &column));
        const cdr_type *const type = component->model->type;
        copy_row row = {column, member->copy, type != NULL};
        if (type) {
            void *copy;
            CDR_TRY(cdr_staging_add(&job->staging, type, value, &copy, job->error));
            CDR_TRY(copy_remap(job, component, member->slot, copy));
            if (component->model->links.owns)
                cdr_handover_claim(&job->handover, component, column->key, member->copy, copy);
            if (cdr_copy_loses_row(component->model, value, copy))
                row.column = NULL;
        }
        if (!CDR_PUSH(&job->to->allocator, &job->rows, row))
            return COPY_NO_MEMORY(job);
    }
    return CADRE_OK;
}

static cadre_status copy_prepare(copy_job *job)
{
    for (copy_group group = {0}; copy_next(job, &group);)
        CDR_TRY(copy_plan(job, &group));
    for (copy_group group = {0}; copy_next(job, &group);) {
        for (uint32_t i = 0; i < group.from->model->user_count; i++) {
            const cdr_component *const source = &group.from->components[i];
            if (source->model->desc.kind == CADRE_COMPONENT_ID && !job->options->keep_ids &&
                group.to->ids)
                continue;
            for (uint32_t j = 0; j < source->columns.count; j++)
                CDR_TRY(copy_stage_column(job, &group, source, source->columns.items[j]));
        }
    }
    if (job->to->ownership)
        CDR_TRY(cdr_handover_verdict(&job->handover));
    /* A sparse row takes memory, so it is inserted now, while a failure can be undone. */
    for (uint32_t i = 0; i < job->rows.count; i++) {
        const copy_row *row = &job->rows.items[i];
        if (!row->column || !row->column->sparse || cdr_column_insert(row->column, row->slot))
            continue;
        while (row != job->rows.items) {
            row--;
            if (row->column && row->column->sparse)
                cdr_column_erase(row->column, row->slot);
        }
        return COPY_NO_MEMORY(job);
    }
    return CADRE_OK;
}

static void copy_occupy(const copy_job *job, const copy_group *group)
{
    for (uint32_t i = group->first; i < group->end; i++) {
        const uint32_t slot = job->set->members.items[i].copy;
        cdr_table_fill_defaults(group->to, slot);
        cdr_table_occupy(group->to, slot);
    }
}

/* Once the values are in place. */
static void copy_settle_ids(const copy_job *job, const copy_group *group)
{
    cadre_id *const ids = cdr_table_ids(group->to);
    for (uint32_t i = group->first; ids && i < group->end; i++) {
        const uint32_t slot = job->set->members.items[i].copy;
        if (job->options->keep_ids)
            cdr_pass_id(group->to, ids[slot]);
        else
            ids[slot] = cdr_next_id(group->to);
    }
}

cadre_status cdr_copy_entities(cdr_store *to, const cdr_store *from, cdr_copy_set *set,
    const cadre_copy_options *options, cadre_error *error)
{
    copy_job job = {.to = to,
        .from = from,
        .set = set,
        .options = options,
        .staging = {.arena = {.allocator = &to->allocator}},
        .handover = cdr_handover_begin(to, true, error),
        .error = error};
    const cadre_status status = copy_prepare(&job);
    if (to->ownership)
        cdr_handover_end(&job.handover, status == CADRE_OK);
    for (copy_group group = {0}; status == CADRE_OK && copy_next(&job, &group);)
        copy_occupy(&job, &group);
    for (uint32_t i = 0; status == CADRE_OK && i < job.rows.count; i++) {
        const copy_row *const row = &job.rows.items[i];
        void *const place = row->column ? cdr_column_insert(row->column, row->slot) : NULL;
        if (row->staged)
            cdr_staging_take(&job.staging, place);
    }
    for (copy_group group = {0};
         status == CADRE_OK && to->model->made_ids != CDR_NONE && copy_next(&job, &group);)
        copy_settle_ids(&job, &group);
    for (uint32_t i = job.names.count; status != CADRE_OK && i-- > 0;)
        cdr_key_forget_name(job.names.items[i].component, job.names.items[i].key);
    CDR_ARRAY_FREE(&to->allocator, &job.names);
    cdr_claims_end(&job.claims, status != CADRE_OK);
    CDR_ARRAY_FREE(&to->allocator, &job.rows);
    cdr_staging_free(&job.staging);
    return status;
}

uint32_t cdr_copy_clone(cdr_store *store, cadre_entity entity, cadre_error *error)
{
    static const cadre_copy_options alone = {.alone = true};
    cdr_copy_set set = {.allocator = &store->allocator};
    uint32_t slot = 0;
    if (cdr_copy_set_gather(&set, store, NULL, &entity, 1, error) == CADRE_OK &&
        cdr_copy_entities(store, store, &set, &alone, error) == CADRE_OK)
        slot = cdr_copy_set_find(&set, cdr_archetype_index(store->model, entity.archetype.id),
            entity.slot);
    cdr_copy_set_free(&set);
    return slot;
}
