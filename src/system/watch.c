#include "system/watch.h"

#include "schema/families.h"
#include "store/component.h"
#include "system/family_inputs.h"

/* The lists are looked at once in this many takes, as a system's are in so many ticks. */
#define WATCH_RELAX_TAKES 128U

typedef struct watch_part {
    cdr_tracker tracker;
    /* The queues of removed entities, as the host was shown them. They have left the store, so that
     * the host may flush or tick while it reads them. */
    cdr_cell shown_weak, shown_values;
} watch_part;

struct cdr_watch {
    const cdr_watch_model *model;
    cdr_store *store;
    watch_part *parts;
    uint32_t count; /* of the parts that have been made */
    uint32_t takes;
    cdr_merged merged, *only_merged; /* for a family */
    cdr_family_inputs family;
};

/* An isotope's column is made and pinned. */
static cadre_status watch_column(cdr_component *component, uint32_t key, cdr_column **column,
    cadre_error *error)
{
    *column = component->column;
    if (*column)
        return CADRE_OK;
    if (component->model->required && !cdr_isotope_find(component, key))
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "the host's changes would add key %u of %s.%s to the state; give that key to a system "
            "too",
            key, component->table->model->name, component->model->desc.name);
    CDR_TRY(cdr_isotope_ensure(component, key, column, error));
    (*column)->pins++;
    return CADRE_OK;
}

static void watch_merge_members(cdr_watch *watch)
{
    const cdr_model *const model = watch->store->model;
    const cdr_shared_model *const shared = &model->shared[watch->model->shared];
    const cadre_type *const type = shared->desc.type;
    cdr_merged *const merged = watch->only_merged = &watch->merged;
    for (; merged->count < watch->count; merged->count++) {
        cdr_tracker *const tracker = &watch->parts[merged->count].tracker;
        merged->sources[merged->count] =
            (cdr_merged_source){cdr_family_member_of(&model->families[shared->family],
                                    tracker->component->model->archetype),
                .tracker = tracker};
    }
    merged->value_size = type ? type->size : 0;
    merged->bytes.alignment = CDR_MAX(type ? type->alignment : 1, CDR_ALIGNMENT);
    watch->family.changes.items = &watch->only_merged;
    watch->family.changes.count = 1;
}

cadre_status cdr_watch_create(cdr_store *store, uint32_t index, cdr_watch **watch,
    cadre_error *error)
{
    const cdr_watch_model *const model = &store->model->watches[index];
    cdr_watch *const made = *watch = CDR_NEW(&store->allocator, cdr_watch, 1);
    if (!made)
        return CDR_NO_MEMORY(error, "watching changes");
    *made = (cdr_watch){model, store, CDR_NEW(&store->allocator, watch_part, model->tracker_count),
        .merged.sources = CDR_NEW(&store->allocator, cdr_merged_source, model->tracker_count),
        .family.allocator = &store->allocator};
    if (!made->parts || !made->merged.sources)
        return CDR_NO_MEMORY(error, "watching changes");
    for (; made->count < model->tracker_count; made->count++) {
        const uint32_t tracker = model->first_tracker + made->count;
        watch_part *const part = &made->parts[made->count];
        cdr_column *column;
        CDR_TRY(watch_column(&store->components[store->model->trackers[tracker].component],
            model->key, &column, error));
        cdr_tracker_init(&part->tracker, store, tracker, column);
        part->shown_weak.model = part->tracker.removed_weak->model;
        if (part->tracker.removed_values)
            part->shown_values.model = part->tracker.removed_values->model;
    }
    if (model->shared != CDR_NONE)
        watch_merge_members(made);
    return CADRE_OK;
}

static void watch_empty(cdr_watch *watch, bool for_good)
{
    for (watch_part *part = watch->parts; part != watch->parts + watch->count; part++) {
        cdr_cell_empty(&part->shown_weak, &watch->store->allocator, for_good);
        if (part->shown_values.model)
            cdr_cell_empty(&part->shown_values, &watch->store->allocator, for_good);
        /* The tracker's queues hold later removals by now. */
        part->tracker.changes = (cadre_changes){0};
        cdr_tracker_release(&part->tracker);
    }
}

void cdr_watch_release(cdr_watch *watch)
{
    if (watch && watch->count != 0)
        watch_empty(watch, true);
}

void cdr_watch_destroy(cdr_watch *watch)
{
    if (!watch)
        return;
    const cadre_allocator *const allocator = &watch->store->allocator;
    cdr_watch_release(watch);
    for (uint32_t i = 0; i < watch->count; i++)
        cdr_tracker_free(&watch->parts[i].tracker);
    cdr_family_inputs_free(&watch->family);
    CDR_DELETE(allocator, watch->parts, watch->model->tracker_count);
    CDR_DELETE(allocator, watch->merged.sources, watch->model->tracker_count);
    CDR_DELETE(allocator, watch, 1);
}

static cadre_status watch_collect(cdr_watch *watch, cdr_refs *refs, cadre_error *error)
{
    /* A shadow must not copy a reference that the host wrote in place, until that is checked. */
    if (watch->count != 0 && watch->parts[0].tracker.component->model->links.count != 0)
        CDR_TRY(cdr_refs_preview_host(refs, error));
    for (uint32_t i = 0; i < watch->count; i++)
        CDR_TRY(cdr_tracker_collect(&watch->parts[i].tracker, error));
    return cdr_family_inputs_refresh(&watch->family, error);
}

static void watch_exchange(cdr_cell *queue, cdr_cell *shown)
{
    if (!queue || queue->count == 0)
        return;
    const cdr_cell full = *queue;
    *queue = *shown;
    *shown = full;
}

cadre_status cdr_watch_take(cdr_watch *watch, cdr_refs *refs, void *changes, cadre_error *error)
{
    watch_empty(watch, false);
    if (++watch->takes % WATCH_RELAX_TAKES == 0) {
        for (uint32_t i = 0; i < watch->count; i++)
            cdr_tracker_relax(&watch->parts[i].tracker);
        cdr_family_inputs_relax(&watch->family);
    }
    const cadre_status status = watch_collect(watch, refs, error);
    for (uint32_t i = 0; status != CADRE_OK && i < watch->count; i++)
        cdr_tracker_cancel(&watch->parts[i].tracker);
    CDR_TRY(status);

    for (watch_part *part = watch->parts; part != watch->parts + watch->count; part++) {
        cdr_tracker_commit(&part->tracker);
        watch_exchange(part->tracker.removed_weak, &part->shown_weak);
        watch_exchange(part->tracker.removed_values, &part->shown_values);
    }
    cdr_family_inputs_show(&watch->family);
    if (watch->only_merged)
        *(cadre_family_changes *)changes = watch->merged.shown.changes;
    else
        *(cadre_changes *)changes = watch->parts[0].tracker.changes;
    return CADRE_OK;
}
