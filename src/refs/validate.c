/* What cadre_validate asks of references: that each is sound, and that the reverse indexes agree
 * with the columns. */
#include "refs/internal.h"
#include "store/references.h"

/* Begins the message if the value has a reference to a free slot. */
static bool audit_value(const cdr_store *store, const cdr_links *links, const void *value,
    cadre_error *error)
{
    const cdr_bad_reference bad = cdr_references_first_bad(store, links, value);
    if (bad.link)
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
    uint32_t holder;
    bool missing;
} audit_copy;

static void audit_copied_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    audit_copy *const copy = context;
    copy->missing |= *slot != 0 && (copy->holder >= cdr_index_rows(copy->index) ||
                                       !cdr_index_has(copy->index, copy->holder, *slot));
}

/* Whether the copy has exactly the holder's references. */
static bool audit_holder(const cdr_index *index, uint32_t holder)
{
    const cdr_component *const component = index->component;
    const uint32_t keys = cdr_table_alive(component->table, holder) ? component->columns.count : 0;
    audit_copy copy = {index, holder, false};
    for (uint32_t key = 0; key < keys; key++) {
        void *const value = cdr_column_find(component->columns.items[key], holder);
        if (value)
            (void)cdr_link_each(index->link, value, audit_copied_slot, &copy);
    }
    const cadre_slots targets =
        holder < cdr_index_rows(index) ? cdr_index_copied(index, holder) : (cadre_slots){NULL, 0};
    for (uint32_t i = 0; i < targets.count; i++) {
        bool held = false;
        for (uint32_t key = 0; key < keys && !held; key++) {
            void *const value = cdr_column_find(component->columns.items[key], holder);
            held = value && cdr_link_count(index->link, value, targets.items[i]) != 0;
        }
        copy.missing |= !held;
    }
    return !copy.missing;
}

/* Whether the lists have each pair of the copy, and the tidy ones nothing else. `last` is zeroed
 * scratch with an entry for each holder. */
static bool audit_lists(const cdr_index *index, uint32_t *last)
{
    uint64_t copied = 0;
    for (uint32_t holder = 0; holder < cdr_index_rows(index); holder++)
        copied += cdr_index_copied(index, holder).count;
    uint64_t listed = 0;
    for (uint32_t target = 1; target < index->lists.count; target++) {
        const cadre_slots holders = cdr_index_holders(index, target);
        for (uint32_t i = 0; i < holders.count; i++) {
            const uint32_t holder = holders.items[i];
            const bool held = cdr_index_has(index, holder, target);
            if (!index->lists.items[target].untidy &&
                (!held || (i != 0 && holders.items[i - 1] >= holder)))
                return false;
            listed += held && last[holder] != target;
            last[holder] = target;
        }
    }
    return listed == copied && copied == index->entries;
}

static cadre_status audit_index(const cdr_index *index, cadre_error *error)
{
    const cdr_table *const table = index->component->table;
    const cadre_allocator *const allocator = &table->store->allocator;
    const uint32_t rows = cdr_index_rows(index);
    uint32_t *const last = CDR_NEW(allocator, uint32_t, rows);
    if (!last)
        return CDR_NO_MEMORY(error, "validating an index");
    bool good = audit_lists(index, last);
    CDR_DELETE(allocator, last, rows);
    for (uint32_t holder = 1; good && holder < CDR_MAX(rows, table->end); holder++)
        good = audit_holder(index, holder);
    if (!good)
        return CDR_FAIL(error, CADRE_ERROR_INVALID, "the reverse index of %s.%s is wrong",
            table->model->name, index->component->model->desc.name);
    return CADRE_OK;
}

cadre_status cdr_refs_validate(const cdr_refs *refs, cadre_error *error)
{
    for (uint32_t i = 0; i < refs->link_count; i++) {
        if (cdr_index_current(&refs->links[i].index))
            CDR_TRY(audit_index(&refs->links[i].index, error));
    }
    return CADRE_OK;
}
