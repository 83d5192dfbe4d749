/* Views: a running system's access to other entities. */
#include "system/view.h"

#include "base/sorted.h"
#include "store/component.h"
#include "system/lane.h"
#include "types/value.h"

const cadre_impl_column cdr_unreadable_column = {0};

/* What a number that is no member's leads to. */
static const cdr_view view_of_nobody = {.base = {&cdr_unreadable_column}, .link = CDR_NONE};

static const cdr_view *view_of(const cadre_view *view)
{
    return (const cdr_view *)view;
}

/* The column of one of the system's keys, or NULL. */
static cdr_column *view_claimed_column(const cdr_view *view, uint32_t key)
{
    const uint32_t at = cdr_sorted_seek(view->keys, view->key_count, key);
    return at < view->key_count && view->keys[at] == key ? view->columns[at] : NULL;
}

/* The column for `key` that was bound with the system; NULL if the view reaches every key. */
static cdr_column *view_column(const cdr_view *view, uint32_t key)
{
    return CDR_LIKELY(view->column) ? view->column : view_claimed_column(view, key);
}

static bool view_reaches_every_key(const cdr_view *view)
{
    return view->component && !view->column && !view->keys && view->link == CDR_NONE;
}

const cadre_view *cadre_view_member(const cadre_view *view, uint32_t member)
{
    if (view_of(view)->table)
        return member == 0 ? view : &view_of_nobody.base;
    const cadre_impl_member *const members = view->column->values;
    return member < view->column->readable ? members[member].view : &view_of_nobody.base;
}

const void *cadre_view_get(const cadre_view *view, uint32_t key, uint32_t slot)
{
    const cdr_view *const self = view_of(view);
    const cdr_column *const column = view_column(self, key);
    if (CDR_LIKELY(column))
        return cdr_column_find(column, slot);
    return view_reaches_every_key(self) ? cdr_component_get(self->component, key, slot) : NULL;
}

CDR_COLD static cadre_status view_refuse(cdr_lane *lane, const cdr_view *view, const char *action,
    const char *site)
{
    if (!view->table)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT, "cannot %s through %s",
            action,
            view == &view_of_nobody ? "the view of a member that its family does not have"
                                    : "the view of a whole family; take cadre_view_member's");
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
        "cannot %s through its view of %s%s%s; declare an update", action, view->table->model->name,
        view->component ? "." : "", view->component ? view->component->model->desc.name : "");
}

void *cadre_view_edit(const cadre_chunk *chunk, const cadre_view *view, uint32_t key, uint32_t slot,
    const char *site)
{
    const cdr_view *const self = view_of(view);
    cdr_lane *const lane = cdr_lane_of(chunk);
    if (CDR_UNLIKELY(!self->edits)) {
        view_refuse(lane, self, "write", site);
        return NULL;
    }
    cdr_column *const column = view_column(self, key);
    void *value = NULL;
    if (column && self->component->model->links.count == 0) {
        value = cdr_column_find(column, slot);
        if (value)
            cdr_column_stamp_row(column, slot);
        return value;
    }
    if ((!column && !view_reaches_every_key(self)) || !cdr_table_live(self->table, slot))
        return NULL;
    const cadre_status status = cdr_component_edit(self->component, column ? column->key : key,
        slot, &value, cdr_failure_sink(&lane->failure));
    return cdr_failure_note(&lane->failure, status, site) == CADRE_OK ? value : NULL;
}

CDR_COLD static cadre_status view_refuse_slot(cdr_lane *lane, const cdr_view *view, uint32_t slot,
    const char *action, const char *site)
{
    if (!view->table)
        return view_refuse(lane, view, action, site);
    if (cdr_is_provisional(slot))
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_REFERENCE,
            "cannot %s a provisional %s, which exists only once the system returns", action,
            view->table->model->name);
    cdr_table_refuse(view->table, slot, action, cdr_failure_sink(&lane->failure));
    return cdr_failure_note(&lane->failure, CADRE_ERROR_REFERENCE, site);
}

/* Whether the view may insert and remove under this key, on this entity. */
static cadre_status view_check_change(cdr_lane *lane, const cdr_view *view, uint32_t key,
    uint32_t slot, const char *site)
{
    if (!view->inserts)
        return view_refuse(lane, view, "insert or remove", site);
    if (!view_column(view, key) && !view_reaches_every_key(view) && !view->lacked)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "key %lu of %s.%s is not among its keys", (unsigned long)key, view->table->model->name,
            view->component->model->desc.name);
    if (!cdr_table_live(view->table, slot))
        return view_refuse_slot(lane, view, slot, "change", site);
    return CADRE_OK;
}

/* Adds a value that holds references. Its row is left open, as a later turn of the loop may write
 * it in place, and an initializer may copy a provisional reference into it. */
static cadre_status view_add_open(cdr_lane *lane, cdr_component *component, uint32_t key,
    uint32_t slot, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    if (cdr_component_get(component, key, slot))
        return CADRE_OK;
    const size_t used = lane->log.used; /* the end of the log lends the room */
    void *const value = cdr_buffer_take(&lane->log, &lane->store->allocator, model->type->desc.size,
        model->type->desc.alignment);
    if (!value)
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while writing %s.%s",
            component->table->model->name, model->desc.name);
    lane->log.used = used;
    memset(value, 0, model->type->desc.size);
    if (model->initializer)
        cdr_component_initialize(component, slot, value);
    return cdr_component_set_open(component, key, slot, value, error);
}

cadre_status cadre_view_set(const cadre_chunk *chunk, const cadre_view *view, uint32_t key,
    uint32_t slot, const void *value, const char *site)
{
    const cdr_view *const self = view_of(view);
    cdr_lane *const lane = cdr_lane_of(chunk);
    cdr_component *const component = self->component;
    cadre_status status = view_check_change(lane, self, key, slot, site);
    if (status == CADRE_OK && self->lacked)
        status = CDR_FAILURE(&lane->failure, site, CADRE_ERROR_UNKNOWN,
            "%s has no component '%s' to set", self->table->model->name, self->lacked->name);
    if (status != CADRE_OK) {
        const cadre_component_desc *const desc = component ? &component->model->desc : self->lacked;
        if (value && desc && desc->type)
            cdr_value_discard(cdr_type_of(desc->type), value, 1);
        return status;
    }
    cadre_error *const sink = cdr_failure_sink(&lane->failure);
    if (value)
        status = cdr_component_set_open(component, key, slot, value, sink);
    else if (component->model->links.count != 0 && !component->model->required)
        status = view_add_open(lane, component, key, slot, sink);
    else
        status = cdr_component_add(component, key, slot, sink);
    return cdr_failure_note(&lane->failure, status, site);
}

cadre_status cadre_view_remove(const cadre_chunk *chunk, const cadre_view *view, uint32_t key,
    uint32_t slot, const char *site)
{
    const cdr_view *const self = view_of(view);
    cdr_lane *const lane = cdr_lane_of(chunk);
    CDR_TRY(view_check_change(lane, self, key, slot, site));
    if (self->lacked)
        return CADRE_OK;
    const cadre_status status =
        cdr_component_remove(self->component, key, slot, cdr_failure_sink(&lane->failure));
    return cdr_failure_note(&lane->failure, status, site);
}

static bool view_is_keyed(const cdr_view *view)
{
    return view->component && view->component->model->isotope && view->link == CDR_NONE;
}

static uint64_t view_key_at(const void *columns, uint32_t index)
{
    return ((cdr_column *const *)columns)[index]->key;
}

/* The lowest key from `from` on that the view reaches and any entity holds, or UINT64_MAX. */
static uint64_t view_next_key(const cdr_view *view, uint64_t from)
{
    if (!view_is_keyed(view))
        return UINT64_MAX;
    cdr_column *const *const columns = view->keys ? view->columns : view->component->columns.items;
    const uint32_t count = view->keys ? view->key_count : view->component->columns.count;
    for (uint32_t i = cdr_search(columns, count, from, view_key_at); i < count; i++) {
        if (cdr_key_is_state(view->component, columns[i]))
            return columns[i]->key;
    }
    return UINT64_MAX;
}

/* The keys that any entity of any member holds. */
static uint32_t view_family_keys(const cadre_view *view, uint32_t *keys, uint32_t capacity)
{
    uint32_t count = 0;
    for (uint64_t from = 0;; count++) {
        uint64_t lowest = UINT64_MAX;
        for (uint32_t i = 0; i < view->column->readable; i++) {
            const uint64_t key = view_next_key(view_of(cadre_view_member(view, i)), from);
            lowest = CDR_MIN(lowest, key);
        }
        if (lowest == UINT64_MAX)
            return count;
        if (count < capacity)
            keys[count] = (uint32_t)lowest;
        from = lowest + 1;
    }
}

uint32_t cadre_view_keys(const cadre_view *view, uint32_t slot, uint32_t *keys, uint32_t capacity)
{
    const cdr_view *const self = view_of(view);
    if (!self->table && slot == 0)
        return view_family_keys(view, keys, keys ? capacity : 0);
    if (!view_is_keyed(self))
        return 0;
    if (slot != 0 && !cdr_table_live(self->table, slot))
        return 0;
    return cdr_isotope_keys(self->component, slot, self->keys, self->key_count, keys,
        keys ? capacity : 0);
}

bool cadre_view_alive(const cadre_view *view, uint32_t slot)
{
    const cdr_table *const table = view_of(view)->table;
    return table && cdr_table_alive(table, slot);
}

uint32_t cadre_view_count(const cadre_view *view)
{
    const cdr_table *const table = view_of(view)->table;
    if (CDR_LIKELY(table))
        return table->live_count - table->deleting_count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < view->column->readable; i++)
        count += cadre_view_count(cadre_view_member(view, i));
    return count;
}

cadre_weak cadre_view_weak(const cadre_view *view, uint32_t slot)
{
    const cdr_table *const table = view_of(view)->table;
    return table ? cdr_table_weak(table, slot) : (cadre_weak){0};
}

uint32_t cadre_view_upgrade(const cadre_view *view, cadre_weak weak)
{
    const cdr_table *const table = view_of(view)->table;
    return table ? cdr_table_upgrade(table, weak) : 0;
}

cadre_slots cadre_view_holders(const cadre_view *view, uint32_t target)
{
    return cadre_view_family_holders(view,
        (cadre_family_ref){target, view_of(view)->target_member});
}

cadre_slots cadre_view_family_holders(const cadre_view *view, cadre_family_ref target)
{
    const cdr_index *const index = view_of(view)->index;
    return index ? cdr_index_holders(index, target.member, target.slot) : (cadre_slots){0};
}

void cadre_view_report(const cadre_chunk *chunk, const cadre_view *view, uint32_t slot,
    const char *site)
{
    view_refuse_slot(cdr_lane_of(chunk), view_of(view), slot, "look up", site);
}
