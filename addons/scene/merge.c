/* The three-way merge of what the files said, what they say now, and what the world has. Where the
 * files agree the world's value stands; anywhere else the new files win.
 *
 * The result is built in the new value. What it keeps of the world's is not copied, which might be
 * impossible, but taken bit for bit as a *loan*. In the end the value that is dropped forgets it.
 */
#include "handle.h"

#include <stdlib.h>

typedef struct loan {
    void *in_new, *in_replaced;
    size_t size;
} loan;

/* One part of a value in each of its versions. */
typedef struct versions {
    const unsigned char *old;
    unsigned char *fresh, *live;
    bool on_heap;
    /* Only in a global's own bytes. Any may be NULL, for all zeroes. */
    bool masked;
    const unsigned char *old_given, *fresh_given, *initial;
} versions;

static versions part_at(versions whole, size_t offset)
{
    whole.old += offset;
    whole.fresh += offset;
    whole.live += offset;
    whole.old_given = whole.old_given ? whole.old_given + offset : NULL;
    whole.fresh_given = whole.fresh_given ? whole.fresh_given + offset : NULL;
    whole.initial = whole.initial ? whole.initial + offset : NULL;
    return whole;
}

static bool is_reference(const cadre_type *type)
{
    return scene_is_strong(type) || type->kind == CADRE_TYPE_WEAK ||
           type->kind == CADRE_TYPE_FAMILY_WEAK;
}

static bool holds_strong(const cadre_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (holds_strong(type->fields[i].type))
            return true;
    }
    return scene_is_strong(type) || type->trace || (type->element && holds_strong(type->element));
}

static void keep_live(scene_merge *merge, const cadre_type *type, size_t size, versions at)
{
    if (type->kind == CADRE_TYPE_STRUCT || type->kind == CADRE_TYPE_STRING ||
        type->kind == CADRE_TYPE_LIST || type->kind == CADRE_TYPE_OPAQUE) {
        /* The commit swaps the two values' own bytes. */
        const loan taken = {at.fresh, at.on_heap ? at.live : at.fresh, size};
        if (!buffer_put(&merge->loans, &taken, sizeof taken)) {
            scene_starve(merge->next->errors);
            return;
        }
        cadre_value_discard(type, at.fresh, 1);
    }
    memcpy(at.fresh, at.live, size);
}

enum {
    IN_OLD = 1,
    IN_FRESH = 2,
    IN_LIVE = 4
};

/* Notes in a table which versions of a list have each reference. */
static bool note_items(scene_table *holders, const cadre_list *list, size_t size, uint32_t version)
{
    for (size_t i = 0; i < list->count; i++) {
        scene_entry *const entry =
            scene_table_put(holders, 0, (const char *)list->items + i * size, size);
        if (!entry)
            return false;
        entry->value = (entry->value != SCENE_NONE ? entry->value : 0) | version;
    }
    return true;
}

/* The world's list loses what the files have cut, and gains what they have added. */
static void merge_references(scene_merge *merge, const cadre_type *type, const cadre_list *old,
    cadre_list *fresh, const cadre_list *live)
{
    const size_t size = type->element->size;
    scene_table holders = {.allocator = merge->next->allocator};
    cadre_list merged = {0};
    if (!note_items(&holders, old, size, IN_OLD) || !note_items(&holders, fresh, size, IN_FRESH) ||
        !note_items(&holders, live, size, IN_LIVE) ||
        cadre_list_reserve(type, &merged, live->count + fresh->count + 1, merge->next->allocator) !=
            CADRE_OK) {
        scene_table_free(&holders);
        scene_starve(merge->next->errors);
        return;
    }
    for (size_t i = 0; i < (size_t)live->count + fresh->count; i++) {
        const bool stays = i < live->count;
        const char *const item = stays ? (const char *)live->items + i * size
                                       : (const char *)fresh->items + (i - live->count) * size;
        const uint32_t in = scene_table_get(&holders, 0, item, size);
        if (stays ? in != (IN_OLD | IN_LIVE) : in == IN_FRESH)
            memcpy((unsigned char *)merged.items + merged.count++ * size, item, size);
    }
    scene_table_free(&holders);
    cadre_value_drop(type, fresh);
    *fresh = merged;
}

static void merge_value(scene_merge *merge, const cadre_type *type, versions at);

static void merge_list(scene_merge *merge, const cadre_type *type, versions at)
{
    const cadre_list *const old = (const void *)at.old, *const live = (void *)at.live;
    cadre_list *const fresh = (void *)at.fresh;
    if (scene_is_text(type) || cadre_unstable_equal(type, old, live))
        return;
    if (is_reference(type->element)) {
        merge_references(merge, type, old, fresh, live);
    } else if (old->count == fresh->count && old->count == live->count) {
        const versions items = {old->items, fresh->items, live->items, .on_heap = true};
        for (size_t i = 0; i < old->count; i++)
            merge_value(merge, type->element, part_at(items, i * type->element->size));
    }
}

/* The files no longer give this part of a global, whose new value is so far zero. */
static void merge_cut(scene_merge *merge, const cadre_type *type, size_t size, versions at)
{
    if (!merge->unloading) {
        cadre_status status = CADRE_OK;
        if (at.initial && size == type->size)
            status = cadre_value_copy(type, at.fresh, at.initial);
        else if (at.initial)
            memcpy(at.fresh, at.initial, size);
        if (status != CADRE_OK)
            scene_fail(merge->next->errors, NULL, status,
                "the first value of a %s cannot be copied", type->name);
    } else if (type->kind == CADRE_TYPE_LIST && scene_is_strong(type->element)) {
        merge_list(merge, type, at);
    } else if (!holds_strong(type) || !cadre_unstable_equal(type, at.old, at.live)) {
        keep_live(merge, type, size, at);
    }
}

/* `size` is the type's, or that of an array of chars. */
static void merge_whole(scene_merge *merge, const cadre_type *type, size_t size, versions at)
{
    const bool was_given = !at.masked || (at.old_given && *at.old_given);
    const bool is_given = !at.masked || (at.fresh_given && *at.fresh_given);
    if (was_given && !is_given)
        merge_cut(merge, type, size, at);
    else if (!is_given ||
             (was_given && (size == type->size ? cadre_unstable_equal(type, at.old, at.fresh)
                                               : memcmp(at.old, at.fresh, size) == 0)))
        keep_live(merge, type, size, at);
    else if (was_given && type->kind == CADRE_TYPE_LIST)
        merge_list(merge, type, at);
}

static void merge_value(scene_merge *merge, const cadre_type *type, versions at)
{
    if (type->kind != CADRE_TYPE_STRUCT || type->drop || type->copy) {
        merge_whole(merge, type, type->size, at);
        return;
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        const size_t count = field->count != 0 ? field->count : 1;
        if (field->type->kind == CADRE_TYPE_CHAR)
            merge_whole(merge, field->type, count, part_at(at, field->offset));
        else
            for (size_t j = 0; j < count; j++)
                merge_value(merge, field->type, part_at(at, field->offset + j * field->type->size));
    }
}

/* What a component that is always present has when the files leave it out. */
static void *make_default(const scene_merge *merge, const scene_component *component, uint32_t slot)
{
    scene_plan *const plan = merge->next;
    const cadre_type *const type = component->desc->type;
    void *const value = scene_zeroed(plan, type->size, type->alignment);
    if (value && component->desc->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE)
        memcpy(value,
            cadre_get(plan->world, component->handle,
                cadre_unstable_unused_key(plan->world, component->handle, 0), slot),
            type->size);
    return value;
}

/* Merges a row that the new files have. `old` is NULL if the old ones did not. */
static void merge_row(scene_merge *merge, const cadre_unstable_row *old, cadre_unstable_row *row)
{
    const scene_component *const component = scene_row_component(merge->next, row);
    const cadre_component_desc *const desc = component->desc;
    const uint32_t slot = scene_state_at(merge->next, row->entity)->slot;
    if (!old && (scene_is_optional(desc) || desc->kind == CADRE_COMPONENT_COMPUTED))
        return;
    const void *const before = old ? old->value : make_default(merge, component, slot);
    if (!before || desc->kind == CADRE_COMPONENT_ID ||
        cadre_unstable_equal(desc->type, before, row->value) ||
        (scene_is_never_null(desc) && load_little(row->value, 4) == 0)) {
        row->action = CADRE_UNSTABLE_SKIP;
        return;
    }
    /* It is only read, but for the loans that it forgets once it has left the world. */
    void *const live = (void *)cadre_get(merge->next->world, component->handle, row->key, slot);
    if (live)
        merge_value(merge, desc->type, (versions){before, row->value, live, .on_heap = false});
}

/* Adds the row that undoes one which only the old files had. */
static void merge_cut_row(scene_merge *merge, const cadre_unstable_row *old, uint32_t entity)
{
    scene_plan *const plan = merge->next;
    cadre_unstable_row cut = {entity, old->component, old->key, CADRE_UNSTABLE_REMOVE,
        .origin = scene_entity_at(plan, entity)->node};
    const scene_component *const component = scene_row_component(plan, &cut);
    if (component->desc->kind == CADRE_COMPONENT_COMPUTED)
        return;
    if (!scene_is_optional(component->desc)) {
        cut.action = CADRE_UNSTABLE_SET;
        cut.value = make_default(merge, component, scene_state_at(plan, entity)->slot);
    }
    cadre_unstable_row *const row = scene_append(plan, &plan->rows, sizeof *row);
    if (row)
        *row = cut;
    if (row && cut.value)
        merge_row(merge, old, row);
}

static int by_place(const void *first, const void *second)
{
    const cadre_unstable_row *const a = first, *const b = second;
    if (a->component != b->component)
        return a->component < b->component ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void merge_entity(scene_merge *merge, uint32_t twin, uint32_t entity)
{
    const scene_entity *const was = scene_entity_at(merge->last, twin);
    const scene_entity *const is = scene_entity_at(merge->next, entity);
    bool aligned = was->row_count == is->row_count;
    for (uint32_t i = 0; aligned && i < is->row_count; i++)
        aligned = by_place(scene_row_at(merge->last, was->first_row + i),
                      scene_row_at(merge->next, is->first_row + i)) == 0;
    if (!aligned && was->row_count > 1)
        qsort(scene_row_at(merge->last, was->first_row), was->row_count, sizeof(cadre_unstable_row),
            by_place);
    if (!aligned && is->row_count > 1)
        qsort(scene_row_at(merge->next, is->first_row), is->row_count, sizeof(cadre_unstable_row),
            by_place);
    for (uint32_t i = 0, j = 0; i < was->row_count || j < is->row_count;) {
        const cadre_unstable_row *old =
            i < was->row_count ? scene_row_at(merge->last, was->first_row + i) : NULL;
        cadre_unstable_row *row =
            j < is->row_count ? scene_row_at(merge->next, is->first_row + j) : NULL;
        const int order = old && row ? by_place(old, row) : old ? -1 : 1;
        i += order <= 0;
        j += order >= 0;
        old = order <= 0 && old->action == CADRE_UNSTABLE_SET ? old : NULL;
        row = order >= 0 ? row : NULL;
        if (row && row->action == CADRE_UNSTABLE_COMPUTE)
            row->action = CADRE_UNSTABLE_SKIP;
        if (row && row->action == CADRE_UNSTABLE_SET)
            merge_row(merge, old, row);
        else if (old)
            merge_cut_row(merge, old, entity);
    }
}

/* The rows of globals come last in a plan that has just been read. */
static cadre_unstable_row *find_global_row(const scene_plan *plan, uint32_t index)
{
    for (uint32_t i = scene_row_count(plan); plan->given && plan->given[index] && i-- > 0;) {
        cadre_unstable_row *const row = scene_row_at(plan, i);
        if (row->entity == CADRE_UNSTABLE_GLOBAL && row->component == index)
            return row;
    }
    return NULL;
}

static void merge_global(scene_merge *merge, uint32_t index)
{
    scene_plan *const plan = merge->next;
    const cadre_unstable_row *const old = find_global_row(merge->last, index);
    const cadre_unstable_row *row = find_global_row(plan, index);
    if (!old && !row)
        return;
    const cadre_cell_info cell = cadre_cell_describe(plan->world, index);
    if (!row) {
        void *const value = scene_zeroed(plan, cell.type->size, cell.type->alignment);
        const cadre_unstable_row cut = {
            CADRE_UNSTABLE_GLOBAL, index, 0, CADRE_UNSTABLE_SET, .value = value};
        if (!value || !buffer_put(&plan->rows, &cut, sizeof cut)) {
            scene_starve(plan->errors);
            return;
        }
        row = scene_row_at(plan, scene_row_count(plan) - 1);
    }
    merge_value(merge, cell.type,
        (versions){old ? old->value : row->value, row->value, (void *)cell.values, false, true,
            old ? merge->last->given[index] : NULL, plan->given[index],
            cadre_unstable_initial(plan->world, index)});
}

void scene_merge_plans(scene_merge *merge, const uint32_t *twins)
{
    const scene_plan *const plan = merge->next;
    for (uint32_t i = 0; i < plan->global_count && !plan->errors->stopped; i++)
        merge_global(merge, i);
    for (uint32_t i = 0; i < scene_entity_count(plan) && !plan->errors->stopped; i++) {
        if (scene_state_at(plan, i)->fate == CADRE_UNSTABLE_KEPT)
            merge_entity(merge, twins[i], i);
    }
}

void scene_merge_end(scene_merge *merge, bool committed)
{
    const loan *const loans = SCENE_ITEMS(loan, merge->loans);
    for (uint32_t i = 0; i < SCENE_COUNT(loan, merge->loans); i++)
        memset(committed ? loans[i].in_replaced : loans[i].in_new, 0, loans[i].size);
    buffer_free(&merge->loans);
}
