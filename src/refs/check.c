/* The check of open rows and cells. store/references.h says how rows come to be open. */
#include "refs/check.h"

#include "refs/internal.h"
#include "refs/ownership.h"
#include "store/references.h"

/* A bad reference, and where it was. */
typedef struct check_fault {
    const cdr_link *link, *restored_link; /* those of one field */
    uint32_t row, written, restored;
    bool stray; /* instead, a trace hook reported an archetype that its type does not declare */
} check_fault;

typedef struct check_pass {
    const cdr_store *store;
    const cdr_links *links;
    const cdr_births *births;
    bool never_null;
    bool by_host;
    bool last;    /* the writer's pointers expire with it */
    bool preview; /* rows stay open, and previous values stand */
    uint64_t faults;
    check_fault first;

    /* The value being checked. */
    uint32_t row;
    uint32_t *before; /* the next fixed reference's previous value */
    bool rewritten;
} check_pass;

static void check_note(check_pass *pass, check_fault fault)
{
    if (pass->faults++ == 0)
        pass->first = fault;
}

/* For a reference that failed the test: gives what takes its place. A provisional one whose entity
 * was created is no fault. A plain reference is taken as one of member 0. */
static CDR_NOINLINE cadre_family_ref check_repair(check_pass *pass, const cdr_link *link,
    uint32_t written, cadre_family_ref previous)
{
    pass->rewritten = true;
    const uint32_t born =
        cdr_is_provisional(written) ? cdr_births_resolve(pass->births, link->target, written) : 0;
    if (born != 0)
        return (cadre_family_ref){born, link->member};
    const cdr_link *const lead = cdr_link_lead(link);
    if (previous.member >= cdr_link_span(lead) ||
        !cdr_table_live(&pass->store->tables[lead[previous.member].target], previous.slot))
        previous = (cadre_family_ref){0, 0};
    check_note(pass,
        (check_fault){link, lead + previous.member, pass->row, written, previous.slot, false});
    return previous;
}

/* A failed creation can leave null where it may not be written. That is reported only once. */
static inline bool check_is_good(const check_pass *pass, const cdr_link *link, uint32_t slot,
    uint32_t previous)
{
    return slot == 0 ? !pass->never_null || previous == 0
                     : cdr_reference_is_sound(&pass->store->tables[link->target], slot);
}

/* Links visit fixed references in the order in which cdr_links_gather set them aside, so `before`
 * is read in step. */
static inline void check_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    check_pass *const pass = context;
    uint32_t *const before = link->fixed != 0 ? pass->before++ : NULL;
    const uint32_t previous = before ? *before : 0;
    if (CDR_UNLIKELY(!check_is_good(pass, link, *slot, previous)))
        *slot = check_repair(pass, link, *slot, (cadre_family_ref){previous, 0}).slot;
    if (before && !pass->preview)
        *before = *slot;
}

/* The same for a fixed family reference, which may have to go back to another member. */
static void check_pair(void *context, const cdr_link *lead, uint32_t *halves)
{
    check_pass *const pass = context;
    uint32_t *const before = pass->before;
    pass->before += 2;
    const bool known = halves[1] < lead->members;
    const cdr_link *const link = known ? lead + halves[1] : lead;
    const uint32_t slot = known || halves[0] == 0 ? halves[0] : CDR_STRANGER;
    if (CDR_UNLIKELY(!check_is_good(pass, link, slot, before[0]))) {
        const cadre_family_ref repaired =
            check_repair(pass, link, slot, (cadre_family_ref){before[0], before[1]});
        memcpy(halves, &repaired, sizeof repaired);
    }
    if (!pass->preview)
        memcpy(before, halves, sizeof(cadre_family_ref));
}

static void check_value(check_pass *pass, uint32_t row, void *value, uint32_t *before)
{
    pass->row = row;
    pass->before = before;
    for (uint32_t i = 0; i < pass->links->count; i += cdr_link_span(&pass->links->items[i])) {
        const cdr_link *const lead = &pass->links->items[i];
        if (lead->members != 0 && lead->fixed != 0)
            cdr_lead_each_pair(lead, value, check_pair, pass);
        else if (!cdr_lead_each(lead, value, check_slot, pass))
            check_note(pass, (check_fault){.link = lead, .row = row, .stray = true});
    }
}

/* Completes a message that so far names the place of the first fault. */
static CDR_COLD cadre_status check_report(const check_pass *pass, const char *system,
    cadre_error *error)
{
    const check_fault *const fault = &pass->first;
    const char *const target = fault->link->target_name;
    if (fault->link->path[0] != '\0')
        cdr_error_append(error, ".%s", fault->link->path);
    if (fault->stray) {
        cdr_error_prefix(error, "the trace hook of ");
        cdr_error_append(error, " reported an archetype that its type does not declare");
        if (error)
            error->status = CADRE_ERROR_HOOK;
        return CADRE_ERROR_HOOK;
    }
    if (system)
        cdr_error_prefix(error, "system %s wrote a bad reference to ", system);
    else
        cdr_error_prefix(error, "a bad reference was written to ");
    if (fault->written == 0)
        cdr_error_append(error, ": it may be null only under CADRE_CLEAR");
    else if (fault->written == CDR_STRANGER)
        cdr_error_append(error, ": " CDR_STRANGER_TEXT);
    else if (cdr_is_provisional(fault->written))
        cdr_error_append(error, ": it is provisional, and no %s was created for it", target);
    else
        cdr_error_append(error, ": %s %u does not exist", target, fault->written);
    if (fault->restored != 0)
        cdr_error_append(error, "; it is back at %s %u", fault->restored_link->target_name,
            fault->restored);
    else
        cdr_error_append(error, "; it is now null");
    if (pass->faults > 1)
        cdr_error_append(error, " (and %llu more)", (unsigned long long)(pass->faults - 1));
    return CADRE_ERROR_REFERENCE;
}

/* Leaves in `rows` those of a dense block that need a closer look. Most rows end here. A bare
 * reference that is as it was had been found sound, and comparing it spares a random read of the
 * live set. */
static void check_find_suspects(const check_pass *pass, const cdr_column *column, uint32_t block,
    uint64_t rows[CDR_BLOCK_WORDS])
{
    const size_t size = column->shape.size;
    const bool bare = cdr_links_are_bare(pass->links, size);
    const bool pairs = cdr_links_are_bare_pair(pass->links, size);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        if (rows[word] == 0)
            continue;
        const uint32_t first = (block << CDR_BLOCK_SHIFT) + word * 64;
        const void *const values = cdr_column_at(column, first);
        if (bare) {
            rows[word] &= cdr_references_differ(values, cdr_column_at(column->before, first));
            continue;
        }
        if (pairs)
            rows[word] &= cdr_pairs_differ(values, cdr_column_at(column->before, first));
        rows[word] = cdr_references_suspects(pass->store, pass->links, values, size, rows[word],
            pass->never_null);
    }
    if (!bare || !cdr_block_any(rows))
        return;

    /* Null and live references mix at random, so it does not branch between them. */
    const cdr_table *const target = &pass->store->tables[pass->links->items->target];
    const uint32_t *const slots = column->head.values;
    const bool null_is_good = !pass->never_null;
    uint32_t changed[CDR_BLOCK_SLOTS + 1];
    const uint32_t count = cdr_block_list(rows, block, changed);
    memset(rows, 0, CDR_BLOCK_WORDS * sizeof *rows);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = slots[changed[i]];
        if (CDR_UNLIKELY(!(cdr_table_live(target, slot) | ((slot == 0) & null_is_good))))
            cdr_bits_set(rows, changed[i] % CDR_BLOCK_SLOTS);
    }
}

/* Row by row, for as long as that spares a reader the rest of the block. */
static void check_stamp_rows(cdr_column *column, uint32_t block, const uint64_t *rows)
{
    const uint64_t now = cdr_clock_now(column->shape.clock);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        for (uint64_t bits = rows[word]; bits && cdr_stamps_at(&column->writes, block) != now;
             bits &= bits - 1)
            cdr_column_stamp_row(column, cdr_block_slot(block, word, bits));
    }
}

/* Checks the open rows of a block and, unless it is a preview, closes them. */
static void check_block(check_pass *pass, cdr_column *column, uint32_t block)
{
    cdr_column *const before = column->before;
    uint64_t open_scratch[CDR_BLOCK_WORDS];
    uint64_t present_scratch[CDR_BLOCK_WORDS];
    const uint64_t *const open = cdr_column_block(before, block, open_scratch);
    const uint64_t *const present = cdr_column_block(column, block, present_scratch);
    /* A system's check may have closed them all, under a stamp that was still the present one. */
    if (!cdr_block_any(open))
        return;
    /* The host may have written after an index read the block, and a missed holder would dangle. */
    if (pass->by_host && pass->last)
        check_stamp_rows(column, block, open);
    pass->rewritten = false;
    uint64_t suspects[CDR_BLOCK_WORDS];
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++)
        suspects[word] = open[word] & present[word];
    if (!column->sparse)
        check_find_suspects(pass, column, block, suspects);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint32_t first = (block << CDR_BLOCK_SHIFT) + word * 64;
        uint64_t rows = suspects[word];
        for (; rows; rows &= rows - 1) {
            const uint32_t row = first + cdr_lowest_bit(rows);
            check_value(pass, row, cdr_column_at(column, row),
                pass->links->fixed != 0 ? cdr_column_at(before, row) : NULL);
        }
        if (pass->preview)
            continue;
        if (!before->sparse)
            before->head.present[first / 64] = 0;
        for (rows = before->sparse ? open[word] : 0; rows; rows &= rows - 1)
            cdr_sparse_erase(before->sparse, first + cdr_lowest_bit(rows));
    }
    if (pass->rewritten)
        cdr_column_stamp_write(column, block << CDR_BLOCK_SHIFT);
}

static cadre_status check_open_rows(const cdr_component *component, cdr_column *column,
    const cdr_births *births, const char *system, bool preview, cadre_error *error)
{
    check_pass pass = {.store = component->table->store,
        .links = &component->model->links,
        .births = births,
        .never_null = component->model->never_null,
        .by_host = !system,
        .last = !preview,
        .preview = preview || component->model->links.owns};
    const cdr_stamps *const opened = &column->before->presence;
    const uint32_t blocks = column->capacity >> CDR_BLOCK_SHIFT;
    for (uint32_t block = cdr_stamps_next(opened, column->checked, 0); block < blocks;
         block = cdr_stamps_next(opened, column->checked, block + 1))
        check_block(&pass, column, block);
    if (!pass.preview)
        cdr_column_note_checked(column);
    if (pass.faults == 0)
        return CADRE_OK;

    cdr_error_set(error, CADRE_ERROR_REFERENCE, "%s %u's %s", component->table->model->name,
        pass.first.row, component->model->desc.name);
    if (component->model->isotope)
        cdr_error_append(error, "[%u]", column->key);
    return check_report(&pass, system, error);
}

cadre_status cdr_check_column(const cdr_component *component, cdr_column *column,
    const cdr_births *births, const char *system, cadre_error *error)
{
    return cdr_column_has_open_rows(column)
               ? check_open_rows(component, column, births, system, false, error)
               : CADRE_OK;
}

static cadre_status check_labelled_cell(const cdr_store *store, cdr_cell *cell, const char *label,
    const cdr_births *births, const char *system, bool preview, cadre_error *error)
{
    check_pass pass = {
        .store = store, .links = &cell->model->links, .births = births, .preview = preview};
    for (uint32_t i = 0; i < cell->count; i++)
        check_value(&pass, i, cdr_cell_at(cell, i),
            cell->before ? cell->before + (size_t)i * pass.links->fixed : NULL);
    if (CDR_LIKELY(pass.faults == 0))
        return CADRE_OK;
    cdr_error_set(error, CADRE_ERROR_REFERENCE, "%s %s",
        label ? label : cdr_cell_kind_name(cell->model->kind), cell->model->name);
    if (cell->count > 1)
        cdr_error_append(error, "[%u]", pass.first.row);
    return check_report(&pass, system, error);
}

cadre_status cdr_check_cell(const cdr_store *store, cdr_cell *cell, const cdr_births *births,
    const char *system, cadre_error *error)
{
    return check_labelled_cell(store, cell, NULL, births, system, false, error);
}

/* Keeps the first failure, and stops later ones from overwriting its message. */
static void check_keep_first(cadre_status status, cadre_status *first, cadre_error **error)
{
    if (status != CADRE_OK && *first == CADRE_OK) {
        *first = status;
        *error = NULL;
    }
}

/* Local state and queues are left out, since the host has no pointer to write them through. */
static cadre_status check_host(cdr_refs *refs, bool preview, cadre_error *error)
{
    cdr_store *const store = refs->store;
    cadre_status first = CADRE_OK;
    for (uint32_t i = 0; i < refs->holding.count; i++) {
        const cdr_component *const component = &store->components[refs->holding.items[i]];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            cdr_column *const column = component->columns.items[key];
            if (!cdr_column_has_open_rows(column))
                continue;
            /* With the clock moved on, this check is the last that these blocks need. */
            (void)cdr_clock_observe(&store->clock);
            check_keep_first(check_open_rows(component, column, NULL, NULL, preview, error), &first,
                &error);
        }
    }
    for (uint32_t i = 0; store->ownership && i < store->model->estate_count; i++)
        check_keep_first(cdr_ownership_check(store, &store->ownership->estates[i],
                             &(cdr_writer){.preview = preview}, error),
            &first, &error);
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        cdr_cell *const cell = refs->cells.items[i];
        if (cell->model->kind == CDR_CELL_GLOBAL)
            check_keep_first(check_labelled_cell(store, cell, i < refs->store_cells ? NULL : "root",
                                 NULL, NULL, preview, error),
                &first, &error);
    }
    return first;
}

cadre_status cdr_refs_check_host(cdr_refs *refs, cadre_error *error)
{
    return check_host(refs, false, error);
}

cadre_status cdr_refs_preview_host(cdr_refs *refs, cadre_error *error)
{
    return check_host(refs, true, error);
}
