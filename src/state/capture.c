/* The rows of the parts are visited twice: to measure the prefab's block, and to fill it. */
#include "state/capture.h"

#include "state/copy.h"
#include "store/owners.h"
#include "store/references.h"
#include "types/value.h"

typedef struct capture_job {
    const cdr_store *store;
    cdr_copy_set set; /* a part's `copy` is its number plus 1 */
    cdr_prefab_extent extent;
    cdr_prefab *prefab;
    size_t used; /* of its values */
    cadre_error *error;
} capture_job;

/* One part's row in one column. */
typedef struct capture_source {
    const cdr_component_model *model;
    const cdr_column *column;
    uint32_t part;
    const void *value;
} capture_source;

typedef cadre_status capture_visitor(capture_job *job, const capture_source *source);

#define CAPTURE_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "copying its entities")

/* The rows of one column come together, so that a spawn works on one array at a time. */
static cadre_status capture_each_row(capture_job *job, capture_visitor *visit)
{
    const cdr_copied *const parts = job->set.members.items;
    for (uint32_t first = 0, end = 0; first < job->set.members.count; first = end) {
        while (end < job->set.members.count && parts[end].archetype == parts[first].archetype)
            end++;
        const cdr_table *const table = &job->store->tables[parts[first].archetype];
        for (uint32_t i = 0; i < table->model->user_count; i++) {
            const cdr_component *const component = &table->components[i];
            for (uint32_t j = 0; j < component->columns.count &&
                                 component->model->index != table->model->id_component;
                 j++) {
                capture_source source = {
                    component->model, component->columns.items[j], first, NULL};
                for (; source.part < end; source.part++) {
                    source.value = cdr_column_find(source.column, parts[source.part].slot);
                    if (source.value)
                        CDR_TRY(visit(job, &source));
                }
            }
        }
    }
    return CADRE_OK;
}

static cadre_status capture_measure(capture_job *job, const capture_source *source)
{
    cdr_prefab_extent *const extent = &job->extent;
    const cdr_column_shape *const shape = &source->column->shape;
    const uint64_t patches = (uint64_t)extent->patches + source->model->links.fixed;
    const uint64_t bytes =
        (uint64_t)cdr_round_up(extent->value_bytes, shape->alignment) + shape->size;
    if (extent->rows == UINT32_MAX || patches > UINT32_MAX || bytes > SIZE_MAX / 2)
        return CAPTURE_NO_MEMORY(job);
    extent->rows++;
    extent->patches = (uint32_t)patches;
    extent->value_bytes = (size_t)bytes;
    extent->alignment = CDR_MAX(extent->alignment, shape->alignment);
    return CADRE_OK;
}

/* The references of one kept value, as they become numbers of parts. */
typedef struct capture_renumbering {
    const capture_job *job;
    cdr_prefab_row *row;
    const cdr_link *refused; /* leads out of the prefab, to `outside`, and cannot be cleared */
    uint32_t outside;
} capture_renumbering;

static void capture_reference(void *context, const cdr_link *link, uint32_t *slot)
{
    capture_renumbering *const renumbering = context;
    cdr_prefab *const prefab = renumbering->job->prefab;
    const uint32_t original = *slot;
    if (original == 0)
        return;
    *slot = cdr_copy_set_find(&renumbering->job->set, link->target, original);
    if (*slot == 0) {
        *slot = cdr_link_gone(link);
        if (link->rule != CADRE_CLEAR && !renumbering->refused) {
            renumbering->refused = link;
            renumbering->outside = original;
        }
    } else if (link->fixed != 0) {
        const unsigned char *const value = prefab->values + renumbering->row->offset;
        prefab->patches[prefab->patch_count++] =
            (cdr_prefab_patch){(uint32_t)((const unsigned char *)slot - value), *slot - 1,
                link->owns ? link->target : CDR_NONE};
        renumbering->row->patch_count++;
    }
}

static cadre_weak capture_weak(void *context, const char *archetype, cadre_weak weak)
{
    const capture_renumbering *const renumbering = context;
    const capture_job *const job = renumbering->job;
    const uint32_t index = cdr_model_find_archetype(job->store->model, archetype, NULL);
    const uint32_t slot =
        index != CDR_NONE ? cdr_table_upgrade(&job->store->tables[index], weak) : 0;
    const uint32_t number = slot != 0 ? cdr_copy_set_find(&job->set, index, slot) : 0;
    renumbering->row->weaks |= number != 0;
    return (cadre_weak){number, 0};
}

static cadre_status capture_renumber(const capture_job *job, const capture_source *source,
    cdr_prefab_row *row)
{
    const cdr_component_model *const model = source->model;
    void *const value = job->prefab->values + row->offset;
    if (model->never_null && *(const uint32_t *)value == 0)
        return CDR_FAIL(job->error, CADRE_ERROR_REFERENCE,
            "%s of %s %u is null, which a required reference may be only under CADRE_CLEAR",
            model->desc.name, job->store->model->archetypes[model->archetype].name,
            job->set.members.items[source->part].slot);
    capture_renumbering renumbering = {job, row, NULL, 0};
    (void)cdr_links_each(&model->links, value, capture_reference, &renumbering);
    const cdr_link *const link = renumbering.refused;
    if (link)
        return CDR_FAIL(job->error, CADRE_ERROR_REFERENCE,
            "%s%s%s of %s %u refers to %s %u, which is no part of it, and the reference's rule is "
            "not CADRE_CLEAR",
            model->desc.name, link->path[0] ? "." : "", link->path,
            job->store->model->archetypes[model->archetype].name,
            job->set.members.items[source->part].slot, link->target_name, renumbering.outside);
    cdr_links_close_gaps(&model->links, value);
    cdr_value_map_weaks(model->type, value, (cdr_weak_map){capture_weak, &renumbering});
    return CADRE_OK;
}

static cdr_prefab_move capture_move(const cdr_prefab_row *row, const capture_source *source)
{
    const cdr_component_model *const model = source->model;
    const cdr_column_shape *const shape = &source->column->shape;
    if (model->isotope || shape->sparse || shape->deep || (model->type && model->type->owned))
        return CDR_MOVE_EARLY;
    if (row->patch_count != 0)
        return row->size == sizeof(uint32_t) ? CDR_MOVE_REFERENCE : CDR_MOVE_ANY;
    if (!shape->required || row->weaks || row->size % 4 != 0 || row->size > 16)
        return CDR_MOVE_ANY;
    return (cdr_prefab_move)(CDR_MOVE_4 + row->size / 4 - 1);
}

static cadre_status capture_keep(capture_job *job, const capture_source *source)
{
    cdr_prefab *const prefab = job->prefab;
    const cdr_type *const type = source->model->type;
    const cdr_column_shape *const shape = &source->column->shape;
    cdr_prefab_row *const row = &prefab->rows[prefab->row_count];
    *row = (cdr_prefab_row){.component = source->model->index,
        .key = source->column->key,
        .part = source->part,
        .size = shape->size,
        .offset = cdr_round_up(job->used, shape->alignment)};
    job->used = row->offset + row->size;
    void *const value = prefab->values + row->offset;
    if (type)
        CDR_TRY(cdr_value_copy(type, value, source->value, &job->store->allocator, job->error));
    prefab->row_count++; /* from here on it is the prefab's to drop */
    if (type) {
        CDR_TRY(capture_renumber(job, source, row));
        if (cdr_copy_loses_row(source->model, source->value, value)) {
            prefab->row_count--;
            return CADRE_OK;
        }
    }
    row->move = (uint8_t)capture_move(row, source);
    if (row->move == CDR_MOVE_EARLY) {
        prefab->traits.early = true;
        prefab->traits.owns_early |= source->model->links.owns;
        prefab->traits.keyed |= source->model->isotope;
    }
    return CADRE_OK;
}

static void capture_group(const capture_job *job)
{
    cdr_prefab *const prefab = job->prefab;
    const cdr_copied *const parts = job->set.members.items;
    for (uint32_t i = 0; i < prefab->part_count; i++) {
        if (i == 0 || parts[i].archetype != parts[i - 1].archetype)
            prefab->groups[prefab->group_count++].archetype = parts[i].archetype;
        prefab->groups[prefab->group_count - 1].count++;
    }
    /* A default isotope may gain keys later, and a spawn must fill those too. */
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        const cdr_table *const table = &job->store->tables[prefab->groups[i].archetype];
        prefab->traits.ids |= table->ids != NULL;
        for (uint32_t j = 0; j < table->model->user_count; j++)
            prefab->traits.keyed |= table->components[j].model->fallback != NULL;
    }
}

static cadre_status capture_compile(capture_job *job, cadre_entity root, const cadre_prefab *name)
{
    cdr_copied *const parts = job->set.members.items;
    for (uint32_t i = 0; i < job->set.members.count; i++) {
        parts[i].copy = i + 1;
        job->extent.groups += i == 0 || parts[i].archetype != parts[i - 1].archetype;
    }
    CDR_TRY(capture_each_row(job, capture_measure));
    cdr_prefab *const prefab = job->prefab = cdr_prefab_create(job->store, job->extent);
    if (!prefab)
        return CAPTURE_NO_MEMORY(job);
    prefab->name = *name;
    prefab->archetype = cdr_archetype_index(job->store->model, root.archetype.id);
    prefab->root = cdr_copy_set_find(&job->set, prefab->archetype, root.slot) - 1;
    prefab->part_count = job->set.members.count;
    capture_group(job);
    return capture_each_row(job, capture_keep);
}

cadre_status cdr_capture(cdr_store *store, cdr_refs *refs, cadre_entity root,
    const cadre_prefab *name, cadre_error *error)
{
    capture_job job = {.store = store, .set = {.allocator = &store->allocator}, .error = error};
    cadre_status status = cdr_copy_set_gather(&job.set, store, refs, &root, 1, error);
    if (status == CADRE_OK)
        status = capture_compile(&job, root, name);
    cdr_copy_set_free(&job.set);
    if (status == CADRE_OK)
        status = cdr_prefabs_put(store, job.prefab, error);
    else if (job.prefab)
        cdr_prefab_release(store, job.prefab);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot make the prefab '%s': ", name->name);
    return status;
}
