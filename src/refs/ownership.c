#include "refs/ownership.h"

#include "store/circles.h"
#include "store/component.h"

/* One reference of an open row. */
typedef struct owned_site {
    const cdr_component *component;
    cdr_column *column;
    cdr_owning_row row;
    const cdr_link *lead;
    uint32_t *now, *before; /* a family's have two numbers; one on the heap has no `before` */
} owned_site;

typedef struct owned_pass {
    cdr_store *store;
    cdr_estate *estate;
    const cdr_writer *writer;
    uint16_t kept; /* the mark of a record that was in doubt, and that its row still holds */
    uint64_t faults;
    cadre_status status;
    cadre_error *error;

    /* The row in hand. */
    owned_site site;
    bool claims, gaps;
    cdr_resident sought;
    owned_site found;
} owned_pass;

/* The entity that the numbers of a fixed reference name. */
static inline cdr_resident owned_read(const owned_site *site, const uint32_t *numbers)
{
    const bool pair = site->lead->members != 0 && numbers[0] != 0;
    return cdr_target_of(site->row.store, pair ? site->lead + numbers[1] : site->lead, numbers[0]);
}

static inline size_t owned_bytes(const owned_site *site)
{
    return site->lead->members != 0 ? sizeof(cadre_family_ref) : sizeof(uint32_t);
}

static inline bool owned_is_changed(const owned_site *site)
{
    return site->now[0] != site->before[0] ||
           (site->lead->members != 0 && site->now[0] != 0 && site->now[1] != site->before[1]);
}

/* Called by a visitor of fixed references, which come in the order in which they were set aside. */
static inline owned_site owned_next_site(owned_pass *pass, uint32_t *now)
{
    owned_site site = pass->site;
    site.now = now;
    pass->site.before += owned_bytes(&site) / sizeof *site.before;
    return site;
}

/* Makes a row the one in hand, and visits its owning references: the fixed ones as they lie. */
CDR_INLINE void owned_walk(owned_pass *pass, const cdr_component *component, cdr_column *column,
    uint32_t slot, cdr_link_visitor *fixed, cdr_link_visitor *on_heap)
{
    const cdr_links *const links = &component->model->links;
    unsigned char *const value = cdr_column_at(column, slot);
    uint32_t *const before = links->fixed != 0 ? cdr_column_at(column->before, slot) : NULL;
    pass->site = (owned_site){
        component, column, cdr_owning_row_of(component, column->key, slot), NULL, NULL, NULL};
    for (uint32_t i = 0, at = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const lead = pass->site.lead = &links->items[i];
        pass->site.before = before && lead->fixed != 0 ? before + at : NULL;
        at += cdr_lead_numbers(lead);
        if (!lead->owns)
            continue;
        if (cdr_link_is_single(lead)) {
            fixed(pass, lead, (uint32_t *)(void *)(value + lead->offset));
        } else if (lead->fixed != 0) {
            cdr_lead_each_pair(lead, value, fixed, pass);
        } else {
            pass->gaps = false;
            cdr_owning_each_in(lead, value, on_heap, pass);
            if (CDR_UNLIKELY(pass->gaps)) {
                cdr_link_close_gaps(lead, value);
                cdr_column_stamp_write(column, slot);
            }
        }
    }
}

static inline void owned_let_go_fixed(void *context, const cdr_link *lead, uint32_t *now)
{
    (void)lead;
    owned_pass *const pass = context;
    const owned_site site = owned_next_site(pass, now);
    if (!owned_is_changed(&site))
        return;
    pass->claims |= now[0] != 0;
    if (site.before[0] != 0)
        cdr_owner_clear(owned_read(&site, site.before));
}

static inline void owned_keep_on_heap(void *context, const cdr_link *link, uint32_t *slot)
{
    owned_pass *const pass = context;
    cdr_owner *const owner = cdr_owner_if(&pass->site.row, cdr_target_of(pass->store, link, *slot));
    if (owner && !(owner->mark & 1))
        owner->mark = pass->kept;
    else
        pass->claims |= *slot != 0;
}

static void owned_find_fixed(void *context, const cdr_link *lead, uint32_t *now)
{
    (void)lead;
    owned_pass *const pass = context;
    const owned_site site = owned_next_site(pass, now);
    const cdr_resident part = owned_read(&site, now);
    if (!pass->claims && part.table == pass->sought.table && part.slot == pass->sought.slot) {
        pass->found = site;
        pass->claims = true;
    }
}

static void owned_drop_on_heap(void *context, const cdr_link *link, uint32_t *slot)
{
    owned_pass *const pass = context;
    if (!pass->claims && *slot == pass->sought.slot &&
        link->target == pass->sought.table->model->index) {
        *slot = cdr_link_gone(link);
        pass->claims = pass->gaps = true;
    }
}

/* Takes an entity from the row that has just claimed it, by its first reference to it. A fixed one
 * is returned, to go back; one on the heap is dropped. */
static owned_site owned_evict(cdr_resident part)
{
    const cdr_owning_row row = cdr_recorded_row(part);
    owned_pass pass = {.store = row.store, .sought = part};
    const cdr_component *const component = cdr_owner_component(row.store, &row.as_owner);
    owned_walk(&pass, component, cdr_component_column(component, row.key), row.as_owner.holder,
        owned_find_fixed, owned_drop_on_heap);
    return pass.found;
}

/* A command that adds nothing but a reference is undone by removing it again. */
static void owned_leave_null(const owned_pass *pass, const owned_site *site)
{
    const cdr_component_model *const model = site->component->model;
    const bool *const commands = pass->writer->commands;
    memset(site->before, 0, owned_bytes(site));
    if (commands && commands[model->archetype] && !model->required &&
        cdr_kind_of(&model->type->desc)->strong)
        cdr_column_erase(site->column, site->row.as_owner.holder);
}

/* Each turn leaves one more reference as it was, where none takes from it, so this ends. Gives what
 * the first went back to. */
static CDR_COLD cdr_resident owned_go_back(const owned_pass *pass, owned_site site)
{
    cdr_resident first = {NULL, 0};
    for (bool is_first = true; site.now; is_first = false) {
        const cdr_resident holder = cdr_owner_entity(pass->store, &site.row.as_owner);
        const cdr_resident part = owned_read(&site, site.before);
        cdr_column_stamp_write(site.column, holder.slot);
        memset(site.now, 0, owned_bytes(&site));
        if (part.slot == 0 || cdr_circle_would_close(holder, part, true)) {
            owned_leave_null(pass, &site);
            break;
        }
        const owned_site next = cdr_owner_of(part) ? owned_evict(part) : (owned_site){0};
        memcpy(site.now, site.before, owned_bytes(&site));
        cdr_owner_set(part, &site.row);
        if (is_first)
            first = part;
        site = next;
    }
    return first;
}

static CDR_COLD void owned_note_fault(owned_pass *pass, cdr_resident part, bool taken)
{
    if (pass->faults++ == 0)
        pass->status = cdr_owner_refuse(&pass->site.row, pass->site.lead, part, taken, pass->error);
}

static inline bool owned_claim(owned_pass *pass, cdr_resident part)
{
    const bool taken = cdr_owner_of(part) != NULL;
    const cdr_owner *const own = &pass->site.row.as_owner;
    if (CDR_UNLIKELY(taken) ||
        cdr_circle_would_close((cdr_resident){pass->site.component->table, own->holder}, part,
            true)) {
        owned_note_fault(pass, part, taken);
        return false;
    }
    cdr_owner_set(part, &pass->site.row);
    return true;
}

static inline void owned_claim_fixed(void *context, const cdr_link *lead, uint32_t *now)
{
    (void)lead;
    owned_pass *const pass = context;
    const owned_site site = owned_next_site(pass, now);
    if (now[0] == 0 || !owned_is_changed(&site) || owned_claim(pass, owned_read(&site, now)))
        return;
    const cdr_resident restored = owned_go_back(pass, site);
    if (pass->faults == 1 && restored.table)
        cdr_error_append(pass->error, "; it is back at %s %u", restored.table->model->name,
            restored.slot);
    else if (pass->faults == 1)
        cdr_error_append(pass->error, "; it now has none");
}

static void owned_claim_on_heap(void *context, const cdr_link *link, uint32_t *slot)
{
    owned_pass *const pass = context;
    const cdr_resident part = cdr_target_of(pass->store, link, *slot);
    cdr_owner *const owner = cdr_owner_if(&pass->site.row, part);
    if (owner && owner->mark == pass->kept) {
        owner->mark = CDR_OWNER_FIRM; /* so that it cannot be held twice */
    } else if (*slot != 0 && !owned_claim(pass, part)) {
        *slot = cdr_link_gone(link);
        pass->gaps = true;
        if (pass->faults == 1)
            cdr_error_append(pass->error, "; it is left out");
    }
}

static void owned_accept_fixed(void *context, const cdr_link *lead, uint32_t *now)
{
    (void)lead;
    const owned_site site = owned_next_site(context, now);
    memcpy(site.before, now, owned_bytes(&site));
}

static void owned_skip(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)context, (void)link, (void)slot;
}

/* Some open rows: those of one word, from `first` on. */
typedef struct owned_rows {
    const cdr_component *component;
    cdr_column *column;
    uint32_t first;
    uint64_t open, present;
} owned_rows;

static void owned_close(const owned_rows *rows, uint64_t which)
{
    cdr_column *const before = rows->column->before;
    if (!before->sparse)
        before->head.present[rows->first / 64] &= ~which;
    for (; before->sparse && which != 0; which &= which - 1)
        cdr_sparse_erase(before->sparse, rows->first + cdr_lowest_bit(which));
}

/* Most rows claim nothing, and are closed here. */
static void owned_let_go(owned_pass *pass, const owned_rows *rows)
{
    const cdr_links *const links = &rows->component->model->links;
    cdr_column *const column = rows->column;
    uint64_t left = rows->present;
    if (!column->sparse && cdr_links_are_bare(links, column->shape.size))
        left &= cdr_references_differ(cdr_column_at(column, rows->first),
            cdr_column_at(column->before, rows->first));
    else if (!column->sparse && cdr_links_are_bare_pair(links, column->shape.size))
        left &= cdr_pairs_differ(cdr_column_at(column, rows->first),
            cdr_column_at(column->before, rows->first));
    uint64_t claiming = 0;
    for (; left != 0; left &= left - 1) {
        pass->claims = false;
        owned_walk(pass, rows->component, column, rows->first + cdr_lowest_bit(left),
            owned_let_go_fixed, owned_keep_on_heap);
        claiming |= (uint64_t)pass->claims << cdr_lowest_bit(left);
    }
    if (!pass->writer->preview)
        owned_close(rows, rows->open & ~claiming);
}

static void owned_take(owned_pass *pass, const owned_rows *rows)
{
    for (uint64_t left = rows->present; left != 0; left &= left - 1)
        owned_walk(pass, rows->component, rows->column, rows->first + cdr_lowest_bit(left),
            owned_claim_fixed, owned_claim_on_heap);
}

/* Rows that stay open start again from what has been approved. */
static void owned_conclude(owned_pass *pass, const owned_rows *rows)
{
    if (!pass->writer->preview) {
        owned_close(rows, rows->open);
        return;
    }
    for (uint64_t left = rows->present; left != 0; left &= left - 1) {
        const uint32_t slot = rows->first + cdr_lowest_bit(left);
        owned_walk(pass, rows->component, rows->column, slot, owned_accept_fixed, owned_skip);
        cdr_owners_doubt(rows->component, rows->column, slot);
    }
}

typedef void owned_step(owned_pass *pass, const owned_rows *rows);

static void owned_each_in_column(owned_pass *pass, const cdr_component *component,
    cdr_column *column, owned_step *step)
{
    const cdr_stamps *const opened = &column->before->presence;
    const uint32_t blocks = column->capacity >> CDR_BLOCK_SHIFT;
    for (uint32_t block = cdr_stamps_next(opened, column->checked, 0); block < blocks;
         block = cdr_stamps_next(opened, column->checked, block + 1)) {
        uint64_t scratch[2][CDR_BLOCK_WORDS];
        const uint64_t *const open = cdr_column_block(column->before, block, scratch[0]);
        if (!cdr_block_any(open))
            continue;
        const uint64_t *const present = cdr_column_block(column, block, scratch[1]);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            if (open[word] != 0)
                step(pass, &(owned_rows){component, column, (block << CDR_BLOCK_SHIFT) + word * 64,
                               open[word], open[word] & present[word]});
        }
    }
}

static void owned_each(owned_pass *pass, owned_step *step)
{
    for (uint32_t i = 0; i < pass->estate->component_count; i++) {
        const cdr_component *const component = pass->estate->components[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            cdr_column *const column = component->columns.items[key];
            if (!cdr_column_has_open_rows(column))
                continue;
            owned_each_in_column(pass, component, column, step);
            if (step == owned_conclude && !pass->writer->preview)
                cdr_column_note_checked(column);
        }
    }
}

cadre_status cdr_ownership_check(cdr_store *store, cdr_estate *estate, const cdr_writer *writer,
    cadre_error *error)
{
    if (!estate->opened)
        return CADRE_OK;
    owned_pass pass = {.store = store,
        .estate = estate,
        .writer = writer,
        .kept = (uint16_t)(estate->epoch + 1),
        .error = error};
    owned_each(&pass, owned_let_go);
    cdr_estate_next_epoch(estate);
    owned_each(&pass, owned_take);
    cdr_estate_tend(store, estate);
    owned_each(&pass, owned_conclude);
    estate->opened = writer->preview;
    if (pass.faults > 1)
        cdr_error_append(error, " (and %llu more)", (unsigned long long)(pass.faults - 1));
    if (pass.faults != 0 && writer->system)
        cdr_error_prefix(error, "system %s: ", writer->system);
    return pass.status;
}

typedef struct owned_audit {
    cdr_owning_row row;
    uint64_t references;
    cdr_resident unrecorded;
} owned_audit;

static void owned_audit_part(void *context, const cdr_link *link, uint32_t *slot)
{
    owned_audit *const audit = context;
    const cdr_resident part = cdr_target_of(audit->row.store, link, *slot);
    const cdr_owner *const owner = cdr_owner_if(&audit->row, part);
    audit->references += *slot != 0;
    if (*slot != 0 && !(owner && (owner->mark & 1)))
        audit->unrecorded = part;
}

static cadre_status owned_audit_column(owned_audit *audit, const cdr_component *component,
    const cdr_column *column, cadre_error *error)
{
    for (uint32_t slot = 0; (slot = cdr_column_next(column, slot + 1)) != CDR_NONE;) {
        if (cdr_row_is_open(column, slot))
            continue;
        audit->row = cdr_owning_row_of(component, column->key, slot);
        cdr_owning_each(&component->model->links, cdr_column_at(column, slot), owned_audit_part,
            audit);
        if (audit->unrecorded.table)
            return CDR_FAIL(error, CADRE_ERROR_INVALID,
                "%s %u's %s holds %s %u, but is not known as its owner",
                component->table->model->name, slot, component->model->desc.name,
                audit->unrecorded.table->model->name, audit->unrecorded.slot);
    }
    return CADRE_OK;
}

/* How many entities of a table a closed row is said to own. */
static uint64_t owned_count_records(const cdr_table *table)
{
    uint64_t count = 0;
    for (uint32_t slot = 0; table->owners && slot < table->rows; slot++) {
        const cdr_owner *const owner = cdr_owner_of((cdr_resident){table, slot});
        if (!owner || !(owner->mark & 1))
            continue;
        const cdr_column *const column =
            cdr_component_column(cdr_owner_component(table->store, owner),
                cdr_recorded_row((cdr_resident){table, slot}).key);
        count += !column || !cdr_row_is_open(column, owner->holder);
    }
    return count;
}

cadre_status cdr_ownership_validate(const cdr_store *store, cadre_error *error)
{
    if (!store->ownership)
        return CADRE_OK;
    owned_audit audit = {0};
    for (uint32_t i = 0; i < store->ownership->components.count; i++) {
        const cdr_component *const component = store->ownership->components.items[i];
        for (uint32_t key = 0; key < component->columns.count; key++)
            CDR_TRY(owned_audit_column(&audit, component, component->columns.items[key], error));
    }
    uint64_t records = 0;
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        records += owned_count_records(&store->tables[i]);
    if (records != audit.references)
        return CDR_FAIL(error, CADRE_ERROR_INVALID,
            "there are %llu owning references, but %llu entities have an owner",
            (unsigned long long)audit.references, (unsigned long long)records);
    return cdr_circles_refuse_any(store, CADRE_ERROR_INVALID, error);
}
