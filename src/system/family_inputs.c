#include "system/family_inputs.h"

/* Makes room for `size` bytes, with those that are there. No list is NULL, even if empty. */
static cadre_status merged_reserve(cdr_merged *merged, uint64_t references, uint64_t size,
    const cadre_allocator *allocator, cadre_error *error)
{
    cdr_buffer *const bytes = &merged->bytes;
    if (references > UINT32_MAX)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "a list of a family's entities is too long");
    const size_t wanted = (size_t)CDR_MIN(CDR_MAX(size, 1), SIZE_MAX);
    cdr_slack_note(&merged->slack, wanted);
    if (wanted > bytes->capacity && !cdr_buffer_grow(bytes, allocator, 0, wanted))
        return CDR_NO_MEMORY(error, "listing the entities of a family");
    return CADRE_OK;
}

/* Copies from the first member whose matches differ, so a calm family costs nothing. */
static cadre_status merged_refresh_matches(cdr_merged *merged, const cadre_allocator *allocator,
    cadre_error *error)
{
    uint64_t total = 0, kept = 0;
    if (merged->bytes.capacity == 0)
        merged->current = 0;
    for (uint32_t i = 0; i < merged->count; i++) {
        const cdr_merged_source *const source = &merged->sources[i];
        if (source->revision != source->query->revision)
            merged->current = CDR_MIN(merged->current, i);
        total += source->list->count;
        kept = i < merged->current ? total : kept;
    }
    CDR_TRY(merged_reserve(merged, total, total * sizeof(cadre_family_ref), allocator, error));
    cadre_family_ref *const refs = (cadre_family_ref *)(void *)merged->bytes.bytes;
    for (cadre_family_ref *next = refs + kept; merged->current < merged->count; merged->current++) {
        cdr_merged_source *const source = &merged->sources[merged->current];
        next = cdr_widen_slots(next, *source->list, source->member);
        source->revision = source->query->revision;
    }
    merged->shown.matches = (cadre_family_refs){refs, (uint32_t)total};
    return CADRE_OK;
}

/* The bytes hold the removed values, the three lists, and the weak references. This counts the
 * lists, and merged_fill_changes places them. */
static cadre_status merged_reserve_changes(cdr_merged *merged, const cadre_allocator *allocator,
    cadre_error *error)
{
    uint64_t added = 0, changed = 0, removed = 0;
    for (uint32_t i = 0; i < merged->count; i++) {
        const cdr_tracker *const tracker = merged->sources[i].tracker;
        added += tracker->added.count;
        changed += tracker->changed.count;
        removed += tracker->removed.count;
    }
    const uint64_t all = added + changed + removed;
    merged->shown.changes = (cadre_family_changes){.added.count = (uint32_t)added,
        .changed.count = (uint32_t)changed,
        .removed.count = (uint32_t)removed};
    return merged_reserve(merged, all,
        removed * (merged->value_size + sizeof(cadre_family_weak)) + CDR_ALIGNMENT +
            all * sizeof(cadre_family_ref),
        allocator, error);
}

/* The trackers go on owning the removed values. */
static void merged_fill_changes(cdr_merged *merged)
{
    cadre_family_changes *const shown = &merged->shown.changes;
    const size_t size = merged->value_size;
    unsigned char *values = merged->bytes.bytes;
    cadre_family_ref *added =
        (cadre_family_ref *)(void *)(values +
                                     cdr_round_up(shown->removed.count * size, CDR_ALIGNMENT));
    cadre_family_ref *changed = added + shown->added.count;
    cadre_family_ref *removed = changed + shown->changed.count;
    cadre_family_weak *weak = (cadre_family_weak *)(void *)(removed + shown->removed.count);
    shown->added.items = added;
    shown->changed.items = changed;
    shown->removed.items = removed;
    shown->removed_weak = weak;
    shown->removed_values = size != 0 ? values : NULL;
    for (uint32_t i = 0; i < merged->count; i++) {
        const cadre_changes *const own = &merged->sources[i].tracker->changes;
        const uint32_t member = merged->sources[i].member;
        added = cdr_widen_slots(added, own->added, member);
        changed = cdr_widen_slots(changed, own->changed, member);
        removed = cdr_widen_slots(removed, own->removed, member);
        for (uint32_t j = 0; j < own->removed.count; j++) {
            const cadre_weak had = own->removed_weak[j];
            *weak++ = (cadre_family_weak){had.id, had.generation, had.id != 0 ? member : 0};
        }
        if (size != 0 && own->removed.count != 0)
            memcpy(values, own->removed_values, own->removed.count * size);
        values += own->removed.count * size;
    }
}

cadre_status cdr_family_inputs_refresh(const cdr_family_inputs *inputs, cadre_error *error)
{
    for (uint32_t i = 0; i < inputs->matches.count; i++)
        CDR_TRY(merged_refresh_matches(inputs->matches.items[i], inputs->allocator, error));
    for (uint32_t i = 0; i < inputs->changes.count; i++)
        CDR_TRY(merged_reserve_changes(inputs->changes.items[i], inputs->allocator, error));
    return CADRE_OK;
}

void cdr_family_inputs_show(const cdr_family_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->views.count; i++) {
        const cdr_member_views views = inputs->views.items[i];
        for (cadre_impl_member *own = views.members; own < views.members + views.count; own++) {
            const cadre_impl_column *const column = own->view->column;
            *own = (cadre_impl_member){
                column->values, column->present, column->readable, column->writable, own->view};
        }
    }
    for (uint32_t i = 0; i < inputs->changes.count; i++)
        merged_fill_changes(inputs->changes.items[i]);
}

static void merged_free(const cdr_family_inputs *inputs, bool only_due)
{
    for (uint32_t i = 0; i < inputs->matches.count + inputs->changes.count; i++) {
        cdr_merged *const merged = i < inputs->matches.count
                                       ? inputs->matches.items[i]
                                       : inputs->changes.items[i - inputs->matches.count];
        if (!only_due || cdr_slack_is_due(&merged->slack, merged->bytes.capacity))
            cdr_buffer_free(&merged->bytes, inputs->allocator);
    }
}

void cdr_family_inputs_relax(const cdr_family_inputs *inputs)
{
    merged_free(inputs, true);
}

void cdr_family_inputs_free(const cdr_family_inputs *inputs)
{
    merged_free(inputs, false);
}
