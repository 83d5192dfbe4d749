/* Checking the references in a value before it enters the store, and opening rows for writes that
 * are checked afterwards. */
#include "store/component.h"

typedef struct reference_search {
    const cdr_table *target;
    uint32_t bad;
} reference_search;

static void reference_consider(void *context, uint32_t *slot) /* NOLINT(*non-const-parameter) */
{
    reference_search *const search = context;
    if (*slot != 0 && search->bad == 0 && !cdr_table_live(search->target, *slot))
        search->bad = *slot;
}

cadre_status cdr_check_references(const cdr_store *store, const cdr_links *links, const void *value,
    const char *owner, const char *member, cadre_error *error)
{
    for (uint32_t i = 0; i < links->count; i++) {
        const cdr_link *const link = &links->items[i];
        reference_search search = {&store->tables[link->target], 0};
        if (CDR_LIKELY(link->step_count == 0)) {
            uint32_t slot = cdr_link_read(link, value);
            reference_consider(&search, &slot);
        } else if (!cdr_link_visit(link, (void *)value, reference_consider, &search)) {
            return CDR_FAIL(error, CADRE_ERROR_HOOK,
                "%s: a trace hook reported an archetype that its type's target does not name",
                member ? member : owner);
        }
        if (CDR_UNLIKELY(search.bad != 0)) {
            cdr_table_refuse(search.target, search.bad, "refer to", error);
            cdr_error_prefix(error, "%s%s%s%s%s: ", owner, member ? "." : "", member ? member : "",
                link->path[0] ? "." : "", link->path);
            return CADRE_ERROR_REFERENCE;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_component_check(const cdr_component *component, const void *value,
    cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    const cdr_table *const table = component->table;
    if (model->never_null) {
        uint32_t slot = 0;
        if (value)
            memcpy(&slot, value, sizeof slot);
        if (slot == 0)
            return CDR_FAIL(error, CADRE_ERROR_REFERENCE,
                "%s.%s cannot be null: a required reference may be only under CADRE_CLEAR",
                table->model->name, model->desc.name);
    }
    if (model->links.count == 0 || !value)
        return CADRE_OK;
    return cdr_check_references(table->store, &model->links, value, table->model->name,
        model->desc.name, error);
}

bool cdr_component_prepare_open(const cdr_component *component, cdr_column *column)
{
    if (!column->before) {
        cdr_column_shape shape = column->shape;
        shape.size = component->model->links.fixed * (uint32_t)sizeof(uint32_t);
        shape.alignment = _Alignof(uint32_t);
        shape.required = shape.plain = false;
        column->before = cdr_column_create(&shape, column->capacity);
    }
    return column->before != NULL;
}

/* Opens the rows of one word of a dense column. */
static void reference_open_word(const cdr_links *links, cdr_column *column, uint32_t word,
    uint64_t rows)
{
    cdr_column *const before = column->before;
    const uint32_t first = word * 64;
    before->head.present[word] |= rows;
    cdr_column_stamp_presence(before, first);
    if (rows == UINT64_MAX && column->shape.size == sizeof(uint32_t) && links->fixed == 1) {
        memcpy(cdr_column_at(before, first), cdr_column_at(column, first), 64 * sizeof(uint32_t));
        return;
    }
    for (; links->fixed > 0 && rows != 0; rows &= rows - 1) {
        const uint32_t slot = first + cdr_lowest_bit(rows);
        cdr_links_gather(links, cdr_column_at(column, slot), cdr_column_at(before, slot));
    }
}

bool cdr_component_open(const cdr_component *component, cdr_column *column, uint32_t first,
    uint32_t end)
{
    const cdr_links *const links = &component->model->links;
    end = CDR_MIN(end, component->table->end);
    if (first >= end)
        return true;
    if (!cdr_component_prepare_open(component, column))
        return false;
    cdr_column *const before = column->before;
    if (!column->sparse) {
        for (uint32_t word = first / 64; word <= (end - 1) / 64; word++) {
            const uint64_t rows = column->head.present[word] & ~before->head.present[word] &
                                  cdr_bits_range(word, first, end);
            if (rows != 0)
                reference_open_word(links, column, word, rows);
        }
        return true;
    }
    for (uint32_t slot = cdr_column_next(column, first); slot < end;
         slot = cdr_column_next(column, slot + 1)) {
        if (cdr_column_has(before, slot))
            continue;
        uint32_t *const kept = cdr_column_insert(before, slot);
        if (!kept)
            return false;
        cdr_links_gather(links, cdr_column_at(column, slot), kept);
    }
    return true;
}
