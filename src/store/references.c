/* Checking references where they enter the store, and opening rows. */
#include "store/references.h"

#include "store/owners.h"

static uint64_t reference_field_suspects(const cdr_store *store, const cdr_link *lead,
    const unsigned char *values, size_t size, uint64_t rows, bool never_null)
{
    const cdr_table *const tables = store->tables;
    const uint32_t members = lead->members;
    const bool null_is_good = !never_null;
    uint64_t suspects = 0;
    for (; rows; rows &= rows - 1) {
        const uint32_t row = cdr_lowest_bit(rows);
        const cadre_family_ref pair = cdr_link_read_pair(lead, values + row * size);
        const bool live =
            pair.member < members && cdr_table_live(&tables[lead[pair.member].target], pair.slot);
        if (CDR_UNLIKELY(!(live | ((pair.slot == 0) & null_is_good))))
            suspects |= cdr_bit(row);
    }
    return suspects;
}

uint64_t cdr_pairs_suspects(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, uint64_t rows, bool never_null)
{
    uint64_t suspects = 0;
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const lead = &links->items[i];
        suspects |= cdr_link_is_direct(lead)
                        ? cdr_direct_suspects(store, &(cdr_links){.items = lead, .count = 1},
                              values, size, rows, never_null)
                        : reference_field_suspects(store, lead, values, size, rows, never_null);
    }
    return suspects;
}

bool cdr_pairs_are_sound(const cdr_store *store, const cdr_links *links,
    const unsigned char *values, size_t size, size_t count)
{
    for (size_t first = 0; first < count; first += 64) {
        const uint64_t rows = UINT64_MAX >> (64 - CDR_MIN(count - first, 64));
        if (cdr_pairs_suspects(store, links, values + first * size, size, rows, false) != 0)
            return false;
    }
    return true;
}

/* A bit for each two adjacent bits, of which either is set. */
static uint64_t reference_fold_halves(uint64_t bits)
{
    bits = (bits | bits >> 1) & UINT64_C(0x5555555555555555);
    bits = (bits | bits >> 1) & UINT64_C(0x3333333333333333);
    bits = (bits | bits >> 2) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits >> 4) & UINT64_C(0x00FF00FF00FF00FF);
    bits = (bits | bits >> 8) & UINT64_C(0x0000FFFF0000FFFF);
    return (bits | bits >> 16) & UINT32_MAX;
}

uint64_t cdr_pairs_differ(const void *some, const void *others)
{
    const uint32_t *const left = some, *const right = others;
    return reference_fold_halves(cdr_references_differ(left, right)) |
           reference_fold_halves(cdr_references_differ(left + 64, right + 64)) << 32;
}

uint32_t cdr_references_next_suspect(const cdr_component *component, const cdr_column *column,
    uint32_t slot)
{
    const cdr_links *const links = &component->model->links;
    if (links->count == 0)
        return CDR_NONE;
    if (column->sparse)
        return cdr_column_next(column, slot);
    for (; slot < component->table->end; slot = (slot | 63) + 1) {
        const uint32_t first = slot & ~63U;
        const uint64_t rows = column->head.present[slot / 64] & (UINT64_MAX << slot % 64);
        const uint64_t suspects = cdr_references_suspects(component->table->store, links,
            cdr_column_at(column, first), column->shape.size, rows, false);
        if (suspects != 0)
            return first + cdr_lowest_bit(suspects);
    }
    return CDR_NONE;
}

typedef struct reference_search {
    const cdr_store *store;
    cdr_bad_reference bad;
} reference_search;

static void reference_consider(void *context, const cdr_link *link, uint32_t *place)
{
    reference_search *const search = context;
    uint32_t slot;
    memcpy(&slot, (const void *)place, sizeof slot);
    if (!cdr_reference_is_sound(&search->store->tables[link->target], slot) && !search->bad.link)
        search->bad = (cdr_bad_reference){link, slot, false};
}

cdr_bad_reference cdr_references_first_bad(const cdr_store *store, const cdr_links *links,
    const void *value)
{
    reference_search search = {.store = store};
    const bool declared = cdr_links_each(links, (void *)value, reference_consider, &search);
    search.bad.stray = !declared;
    return search.bad;
}

static CDR_NOINLINE cadre_status reference_check_closely(const cdr_store *store,
    const cdr_links *links, const void *value, const char *owner, const char *member,
    cadre_error *error)
{
    if (links->pairs && cdr_pairs_suspects(store, links, value, 0, 1, false) == 0)
        return CADRE_OK;
    const cdr_bad_reference bad = cdr_references_first_bad(store, links, value);
    if (CDR_UNLIKELY(bad.stray))
        return CDR_FAIL(error, CADRE_ERROR_HOOK,
            "%s: a trace hook reported an archetype that its type's target does not name",
            member ? member : owner);
    if (CDR_LIKELY(!bad.link))
        return CADRE_OK;
    if (bad.slot == CDR_STRANGER)
        cdr_error_set(error, CADRE_ERROR_REFERENCE, "the reference is bad: " CDR_STRANGER_TEXT);
    else
        cdr_table_refuse(&store->tables[bad.link->target], bad.slot, "refer to", error);
    cdr_error_prefix(error, "%s%s%s%s%s: ", owner, member ? "." : "", member ? member : "",
        bad.link->path[0] ? "." : "", bad.link->path);
    return CADRE_ERROR_REFERENCE;
}

cadre_status cdr_check_references(const cdr_store *store, const cdr_links *links, const void *value,
    const char *owner, const char *member, cadre_error *error)
{
    if (CDR_LIKELY(cdr_direct_suspects(store, links, value, 0, 1, false) == 0))
        return CADRE_OK;
    return reference_check_closely(store, links, value, owner, member, error);
}

cadre_status cdr_component_check(const cdr_component *component, const void *value,
    cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    const cdr_table *const table = component->table;
    if (model->never_null && (!value || cdr_link_read(model->links.items, value) == 0))
        return CDR_FAIL(error, CADRE_ERROR_REFERENCE,
            "%s.%s cannot be null: a required reference may be only under CADRE_CLEAR",
            table->model->name, model->desc.name);
    if (model->links.count == 0 || !value)
        return CADRE_OK;
    return cdr_check_references(table->store, &model->links, value, table->model->name,
        model->desc.name, error);
}

static void reference_null_unsound(void *context, const cdr_link *link, uint32_t *slot)
{
    const cdr_store *const store = context;
    if (!cdr_reference_is_sound(&store->tables[link->target], *slot))
        *slot = 0;
}

void cdr_cell_null_unsound(const cdr_store *store, cdr_cell *cell)
{
    for (uint32_t i = 0; i < cell->count; i++)
        (void)cdr_links_each(&cell->model->links, cdr_cell_at(cell, i), reference_null_unsound,
            (void *)store);
    cdr_cell_accept(cell);
}

/* `before` is a column itself, dense or sparse like its owner. Its presence bits are the open rows,
 * and its stamps lead the check to them without a pass over the table. */
static bool reference_prepare_open(const cdr_component *component, cdr_column *column)
{
    if (CDR_UNLIKELY(component->model->links.owns))
        component->table->estate->opened = true;
    if (!column->before) {
        cdr_column_shape shape = column->shape;
        shape.size = component->model->links.fixed * (uint32_t)sizeof(uint32_t);
        shape.alignment = _Alignof(uint32_t);
        shape.required = shape.plain = false;
        column->before = cdr_column_create(&shape, column->rows);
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
    if (rows == UINT64_MAX && cdr_links_are_bare(links, column->shape.size)) {
        memcpy(cdr_column_at(before, first), cdr_column_at(column, first), 64 * sizeof(uint32_t));
        return;
    }
    if (cdr_links_are_bare_pair(links, column->shape.size)) {
        const cadre_family_ref *const now = cdr_column_at(column, first);
        cadre_family_ref *const kept = cdr_column_at(before, first);
        if (rows == UINT64_MAX) {
            memcpy(kept, now, 64 * sizeof *now);
            return;
        }
        for (; rows != 0; rows &= rows - 1)
            kept[cdr_lowest_bit(rows)] = now[cdr_lowest_bit(rows)];
    }
    for (; links->fixed > 0 && rows != 0; rows &= rows - 1) {
        const uint32_t slot = first + cdr_lowest_bit(rows);
        cdr_links_gather(links, cdr_column_at(column, slot), cdr_column_at(before, slot));
    }
}

/* Only a deep column has owning references that are not set aside. */
static CDR_NOINLINE void reference_doubt_word(const cdr_component *component,
    const cdr_column *column, uint32_t word, uint64_t rows)
{
    for (; rows != 0; rows &= rows - 1)
        cdr_owners_doubt(component, column, word * 64 + cdr_lowest_bit(rows));
}

bool cdr_component_open(const cdr_component *component, cdr_column *column, uint32_t first,
    uint32_t end)
{
    const cdr_links *const links = &component->model->links;
    end = CDR_MIN(end, component->table->end);
    if (first >= end)
        return true;
    if (!reference_prepare_open(component, column))
        return false;
    cdr_column *const before = column->before;
    const bool doubts = links->owns && column->shape.deep;
    if (!column->sparse) {
        for (uint32_t word = first / 64; word <= (end - 1) / 64; word++) {
            const uint64_t rows = column->head.present[word] & ~before->head.present[word] &
                                  cdr_bits_range(word, first, end);
            if (rows != 0)
                reference_open_word(links, column, word, rows);
            if (CDR_UNLIKELY(doubts))
                reference_doubt_word(component, column, word, rows);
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
        if (doubts)
            cdr_owners_doubt(component, column, slot);
    }
    return true;
}

bool cdr_component_open_new(const cdr_component *component, cdr_column *column, uint32_t slot)
{
    void *const kept =
        reference_prepare_open(component, column) ? cdr_column_insert(column->before, slot) : NULL;
    if (kept)
        memset(kept, 0, column->before->shape.size);
    return kept != NULL;
}

bool cdr_component_open_whole(const cdr_component *component, cdr_column *column)
{
    const cdr_table *const table = component->table;
    if (!cdr_component_open(component, column, 0, table->end))
        return false;
    /* Whatever adds a row that is open sets its references aside then. */
    for (uint32_t first = 0; first < table->end; first += 64) {
        const uint64_t absent =
            table->live->head.present[first / 64] & ~column->head.present[first / 64];
        if (absent == 0)
            continue;
        column->before->head.present[first / 64] |= absent;
        cdr_column_stamp_presence(column->before, first);
    }
    return true;
}
