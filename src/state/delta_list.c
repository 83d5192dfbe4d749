/* Listing a step's changes by entity, so that a move is no change of a value. */
#include "state/delta.h"
#include "state/delta_edits.h"
#include "types/value.h"

typedef struct listing_job {
    cdr_edits edits;
    const cdr_table *table; /* NULL unless the list is about one */
    bool (*visit)(void *context, const cadre_unstable_change *change);
    void *context;
    bool ended;
    bool lost;  /* of the value in hand: a target was freed */
    void *copy; /* room for one value of the column or cell in hand; NULL until needed */
} listing_job;

static void listing_tell(listing_job *job, const cadre_unstable_change *change)
{
    job->ended = job->ended || !job->visit(job->context, change);
}

static void listing_slots(listing_job *job, const cdr_table *table)
{
    const cdr_turnover *const turnover = &job->edits.turnovers[table->model->index];
    for (uint32_t i = 0; i < turnover->edits.count; i++) {
        const cdr_slot_edit *const edit = &turnover->edits.items[i];
        const cadre_archetype archetype = {table->model->id, NULL};
        if (edit->destination == 0 && cdr_table_live(table, edit->slot))
            listing_tell(job, &(cadre_unstable_change){.kind = CADRE_UNSTABLE_FREED,
                                  .archetype = archetype,
                                  .entity = cdr_identity_of(&table->identities, edit->slot),
                                  .old_slot = edit->slot});
        if (edit->identity.id != 0 && edit->origin != edit->slot)
            listing_tell(job,
                &(cadre_unstable_change){
                    .kind = edit->origin != 0 ? CADRE_UNSTABLE_MOVED : CADRE_UNSTABLE_BORN,
                    .archetype = archetype,
                    .entity = edit->identity,
                    .old_slot = edit->origin,
                    .slot = edit->slot});
    }
}

static void listing_follow(void *context, const cdr_link *link, uint32_t *slot)
{
    listing_job *const job = context;
    if (*slot == 0)
        return;
    *slot = cdr_turnover_destination(&job->edits.turnovers[link->target], *slot);
    job->lost |= *slot == 0;
}

/* Whether a new value is the old one, once its references have followed their targets. */
static cadre_status listing_same(listing_job *job, const cdr_type *type, const cdr_links *links,
    const void *before, const void *after, bool *same)
{
    bool turned = false;
    for (uint32_t i = 0; type->copyable && i < links->count; i++)
        turned |= job->edits.turnovers[links->items[i].target].edits.count != 0;
    if (!turned) {
        *same = cdr_value_equal(type, before, after);
        return CADRE_OK;
    }
    if (!job->copy)
        job->copy = cdr_arena_allocate(&job->edits.arena, type->desc.size, type->desc.alignment);
    if (!job->copy)
        return CDR_NO_MEMORY(job->edits.error, "listing changes");
    CDR_TRY(cdr_value_copy(type, job->copy, before, job->edits.arena.allocator, job->edits.error));
    job->lost = false;
    (void)cdr_links_each(links, job->copy, listing_follow, job);
    *same = !job->lost && cdr_value_equal(type, job->copy, after);
    cdr_value_drop(type, job->copy, 1);
    return CADRE_OK;
}

/* `change` has its slot, and what it will hold. */
static cadre_status listing_row(listing_job *job, const cdr_column_edit *edit,
    cadre_unstable_change *change)
{
    const cdr_component *const component = edit->entry->component;
    const cdr_component_model *const model = component->model;
    const cdr_slot_edit *const turned =
        cdr_turnover_edit(&job->edits.turnovers[model->archetype], change->slot);
    change->entity =
        turned ? turned->identity : cdr_identity_of(&component->table->identities, change->slot);
    change->old_slot = turned ? turned->origin : change->slot;
    change->before_count = edit->column && cdr_column_has(edit->column, change->old_slot);
    change->before =
        change->before_count && model->type ? cdr_column_at(edit->column, change->old_slot) : NULL;
    bool same = change->before_count == change->after_count;
    if (change->before && change->after)
        CDR_TRY(listing_same(job, model->type, &model->links, change->before, change->after,
            &same));
    if (!same)
        listing_tell(job, change);
    return CADRE_OK;
}

static cadre_status listing_column(listing_job *job, const cdr_column_edit *edit)
{
    const cdr_component_model *const model = edit->entry->component->model;
    cadre_unstable_change change = {.kind = CADRE_UNSTABLE_VALUE,
        .archetype = {edit->entry->component->table->model->id, NULL},
        .component = {model->role <= CDR_ROLE_DELETING ? model->id : 0, NULL},
        .key = edit->key,
        .name = model->desc.name,
        .type = model->type ? &model->type->desc : NULL};
    job->copy = NULL;
    for (uint32_t i = edit->first_block; !job->ended && i < edit->end_block; i++) {
        const cdr_block_edit *const block = &job->edits.blocks.items[i];
        size_t taken = 0;
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t rows = block->written[word] | block->removed[word]; rows != 0;
                 rows &= rows - 1) {
                change.slot = cdr_block_slot(block->block, word, rows);
                change.after_count = (block->written[word] & cdr_bit(change.slot)) != 0;
                change.after = change.after_count && model->type
                                   ? block->values + taken++ * edit->entry->form.size
                                   : NULL;
                CDR_TRY(listing_row(job, edit, &change));
            }
        }
    }
    return CADRE_OK;
}

static cadre_status listing_cell(listing_job *job, const cdr_cell_edit *edit)
{
    const cdr_cell *const cell = edit->entry->cell;
    const cdr_cell_model *const model = cell->model;
    cadre_unstable_change change = {.kind = CADRE_UNSTABLE_CELL,
        .cell_kind = (cadre_cell_kind)model->kind,
        .name = model->name,
        .type = &model->type->desc,
        .before = cell->count != 0 ? cell->values : NULL,
        .after = edit->count != 0 ? edit->values : NULL,
        .before_count = cell->count,
        .after_count = edit->count};
    job->copy = NULL;
    for (bool same = true; same && change.same_count < CDR_MIN(cell->count, edit->count);
         change.same_count += same)
        CDR_TRY(listing_same(job, model->type, &model->links, cdr_cell_at(cell, change.same_count),
            (const unsigned char *)edit->values +
                (size_t)change.same_count * model->type->desc.size,
            &same));
    if (change.same_count != CDR_MAX(cell->count, edit->count))
        listing_tell(job, &change);
    return CADRE_OK;
}

static cadre_status listing_resolve(listing_job *job, const cadre_unstable_subject *subject,
    struct cdr_edits_filter *filter)
{
    const cdr_delta_layout *const layout = job->edits.layout;
    const cdr_model *const model = layout->store->model;
    for (uint32_t i = 0; subject->cell_name && i < layout->cells.count; i++) {
        const cdr_cell_model *const cell = layout->cells.items[i].cell->model;
        if ((cadre_cell_kind)cell->kind == subject->cell_kind &&
            strcmp(cell->name, subject->cell_name) == 0)
            filter->cell = &layout->cells.items[i];
    }
    if (subject->cell_name)
        return CADRE_OK;
    const uint32_t archetype = cdr_archetype_index(model, subject->archetype.id);
    const uint32_t component = cdr_visible_component_index(model, subject->component.id);
    if (archetype == CDR_NONE ||
        (subject->component.id != 0 &&
            (component == CDR_NONE || model->components[component].archetype != archetype)))
        return CDR_FAIL(job->edits.error, CADRE_ERROR_ARGUMENT,
            "the subject is no archetype of this world, or no component of that archetype");
    job->table = &layout->store->tables[archetype];
    filter->key = subject->key;
    if (component != CDR_NONE)
        filter->component = &layout->components.items[layout->numbers[component]];
    return CADRE_OK;
}

/* Whether a table's slots are the subject's own, or those that it refers to. */
static bool listing_follows(const listing_job *job, const cdr_table *table)
{
    const struct cdr_edits_filter *const only = job->edits.only;
    const cdr_links *const links = only->component ? &only->component->component->model->links
                                   : only->cell    ? &only->cell->cell->model->links
                                                   : NULL;
    bool follows = table == job->table;
    for (uint32_t i = 0; links && i < links->count; i++)
        follows |= links->items[i].target == table->model->index;
    return follows;
}

/* Whether the step has a section for the subject, or is damaged. */
static bool listing_concerns(const listing_job *job, cdr_span step)
{
    const cdr_delta_layout *const layout = job->edits.layout;
    const struct cdr_edits_filter *const only = job->edits.only;
    cadre_unstable_section section = {0};
    bool found = false;
    while (!found && cadre_unstable_next_section(step.bytes, step.size, &section)) {
        if (section.kind == CADRE_UNSTABLE_SLOTS)
            found = section.number < layout->store->model->archetype_count &&
                    listing_follows(job, layout->tables[section.number].table);
        else if (section.kind <= CADRE_UNSTABLE_LOST_KEY)
            found = only->component && section.key == only->key &&
                    section.number == (uint32_t)(only->component - layout->components.items);
        else
            found = only->cell && cdr_edits_cell_of(layout, &section) == only->cell;
    }
    return found || section.damaged;
}

static cadre_status listing_all(listing_job *job, cdr_span step)
{
    cdr_edits *const edits = &job->edits;
    CDR_TRY(cdr_edits_read(edits, step));
    for (uint32_t i = 0; i < edits->layout->store->model->archetype_count; i++) {
        const cdr_table *const table = edits->layout->tables[i].table;
        if (!edits->only || table == job->table)
            listing_slots(job, table);
    }
    for (uint32_t i = 0; i < edits->columns.count; i++)
        CDR_TRY(listing_column(job, &edits->columns.items[i]));
    for (uint32_t i = 0, next = 0; i < edits->layout->cells.count; i++) {
        const cdr_delta_cell *const entry = &edits->layout->cells.items[i];
        const cdr_cell *const cell = entry->cell;
        if (next < edits->cells.count && edits->cells.items[next].entry == entry)
            CDR_TRY(listing_cell(job, &edits->cells.items[next++]));
        else if ((!edits->only || edits->only->cell == entry) &&
                 cdr_edits_retarget(edits, &cell->model->links))
            CDR_TRY(listing_cell(job, &(cdr_cell_edit){entry, cell->values, cell->count}));
    }
    return CADRE_OK;
}

cadre_status cdr_delta_list(cdr_store *store, cdr_span step, const cadre_unstable_subject *subject,
    bool (*visit)(void *context, const cadre_unstable_change *change), void *context,
    cadre_error *error)
{
    struct cdr_edits_filter filter = {0};
    listing_job job = {.edits = {.error = error, .listing = true, .only = subject ? &filter : NULL},
        .visit = visit,
        .context = context};
    CDR_TRY(cdr_delta_layout_of(store, &job.edits.layout, error));
    if (subject) {
        CDR_TRY(listing_resolve(&job, subject, &filter));
        if (!listing_concerns(&job, step))
            return CADRE_OK;
    }
    const cadre_status status = listing_all(&job, step);
    cdr_edits_free(&job.edits);
    return status;
}
