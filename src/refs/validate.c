/* What cadre_validate asks of references: that each is sound, and that the reverse indexes agree
 * with the columns. */
#include "refs/internal.h"
#include "store/references.h"

/* Begins the message if the value has a reference to a free slot. */
static bool audit_value(const cdr_store *store, const cdr_links *links, const void *value,
    cadre_error *error)
{
    const cdr_bad_reference bad = cdr_references_first_bad(store, links, value);
    if (bad.slot == CDR_STRANGER)
        cdr_error_set(error, CADRE_ERROR_INVALID, "%s%s is bad: " CDR_STRANGER_TEXT,
            bad.link->path[0] != '\0' ? "." : "", bad.link->path);
    else if (bad.link)
        cdr_error_set(error, CADRE_ERROR_INVALID, "%s%s refers to %s %u, which does not exist",
            bad.link->path[0] != '\0' ? "." : "", bad.link->path, bad.link->target_name, bad.slot);
    return !bad.link;
}

static cadre_status audit_column(const cdr_component *component, const cdr_column *column,
    cadre_error *error)
{
    const cdr_table *const table = component->table;
    /* Row by row, and not by the kernel that the checks use, so that it can catch that one out. */
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
         slot = cdr_column_next(column, slot + 1)) {
        if (column->before && cdr_column_has(column->before, slot))
            continue;
        if (!audit_value(table->store, &component->model->links, cdr_column_at(column, slot),
                error)) {
            cdr_error_prefix(error, "%s %u's %s", table->model->name, slot,
                component->model->desc.name);
            return CADRE_ERROR_INVALID;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_validate_references(const cdr_store *store, bool cells, cadre_error *error)
{
    for (uint32_t i = 0; i < store->model->component_count; i++) {
        const cdr_component *const component = &store->components[i];
        for (uint32_t key = 0; component->model->links.count != 0 && key < component->columns.count;
             key++)
            CDR_TRY(audit_column(component, component->columns.items[key], error));
    }
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell *const cell = &store->cells[i];
        if (cell->model->links.count == 0 || (!cells && !cdr_cell_is_queue(cell->model)))
            continue;
        for (uint32_t at = 0; at < cell->count; at++) {
            if (!audit_value(store, &cell->model->links, cdr_cell_at(cell, at), error)) {
                cdr_error_prefix(error, "%s %s", cdr_cell_kind_name(cell->model->kind),
                    cell->model->name);
                return CADRE_ERROR_INVALID;
            }
        }
    }
    return CADRE_OK;
}

typedef struct audit_copy {
    const cdr_index *index;
    cadre_slots rest; /* of the holder's copy */
    uint32_t key;
    bool wrong;
} audit_copy;

static void audit_copied_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    audit_copy *const copy = context;
    const uint32_t width = cdr_index_width(copy->index);
    if (*slot == 0 || *slot == CDR_STRANGER || copy->wrong)
        return;
    copy->wrong = copy->rest.count < width ||
                  copy->rest.items[0] != cdr_index_number(copy->index, link, *slot) ||
                  (width == 2 && copy->rest.items[1] != copy->key);
    if (!copy->wrong)
        copy->rest = (cadre_slots){copy->rest.items + width, copy->rest.count - width};
}

/* Whether the copy has exactly the holder's references. */
static bool audit_holder(const cdr_index *index, uint32_t holder)
{
    const cdr_component *const component = index->component;
    const bool included = cdr_table_live(component->table, holder) &&
                          cdr_is_deleting(component->table, holder) == index->deleting;
    audit_copy copy = {.index = index};
    if (holder < cdr_index_rows(index))
        copy.rest = cdr_index_copied(index, holder);
    for (uint32_t i = 0; included && i < component->columns.count; i++) {
        void *const value = cdr_column_find(component->columns.items[i], holder);
        copy.key = component->columns.items[i]->key;
        if (value)
            (void)cdr_lead_each(index->link, value, audit_copied_slot, &copy);
    }
    return !copy.wrong && copy.rest.count == 0;
}

/* Whether the lists have each pair of the copy, and nothing else. `last` is zeroed scratch with an
 * entry for each target. */
static bool audit_lists(const cdr_index *index, uint32_t *last)
{
    const cdr_holder_list *const lists = index->lists.targets.items;
    uint64_t copied = 0, listed = 0;
    for (uint32_t holder = 1; holder < cdr_index_rows(index); holder++) {
        const cadre_slots row = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < row.count; i += cdr_index_width(index)) {
            const uint32_t target = row.items[i];
            if (target >= index->lists.targets.count ||
                !cdr_holder_list_has(&lists[target], holder))
                return false;
            copied += last[target] != holder;
            last[target] = holder;
        }
    }
    for (uint32_t target = 0; target < index->lists.targets.count; target++)
        listed += lists[target].count;
    return listed == copied && copied == index->lists.pairs;
}

static cadre_status audit_index(const cdr_index *index, cadre_error *error)
{
    if (!cdr_index_current(index))
        return CADRE_OK;
    const cdr_table *const table = index->component->table;
    const cadre_allocator *const allocator = &table->store->allocator;
    uint32_t *const last = CDR_NEW(allocator, uint32_t, index->lists.targets.count);
    if (!last)
        return CDR_NO_MEMORY(error, "validating an index");
    bool good = audit_lists(index, last);
    CDR_DELETE(allocator, last, index->lists.targets.count);
    for (uint32_t holder = 1; good && holder < CDR_MAX(cdr_index_rows(index), table->end); holder++)
        good = audit_holder(index, holder);
    if (!good)
        return CDR_FAIL(error, CADRE_ERROR_INVALID, "the reverse index of %s.%s is wrong",
            table->model->name, index->component->model->desc.name);
    return CADRE_OK;
}

cadre_status cdr_refs_validate(const cdr_refs *refs, cadre_error *error)
{
    for (uint32_t i = 0; i < refs->link_count; i++) {
        CDR_TRY(audit_index(&refs->links[i].index, error));
        CDR_TRY(audit_index(&refs->links[i].waiting.index, error));
    }
    return CADRE_OK;
}
