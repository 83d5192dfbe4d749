/* Reading a delta: its frame, and its sections in their one order. */
#include "state/delta.h"
#include "state/delta_edits.h"
#include "types/value.h"

typedef struct reading_job {
    cdr_edits *edits;
    cdr_span step;
    cadre_unstable_section section;
    bool more; /* that section is yet to be taken */
} reading_job;

#define READING_NO_MEMORY(edits) CDR_NO_MEMORY((edits)->error, "reading a delta")
#define READING_CORRUPT(edits, what) CDR_FAIL((edits)->error, CADRE_ERROR_CORRUPT, "%s", what)

cadre_status cdr_delta_sums(cdr_store *store, uint64_t *schema, uint64_t *state, cadre_error *error)
{
    cdr_delta_layout *layout;
    CDR_TRY(cdr_delta_layout_of(store, &layout, error));
    if (schema)
        *schema = layout->schema;
    if (!state)
        return CADRE_OK;
    CDR_TRY(cdr_sums_begin(layout, error));
    const cadre_status status = cdr_sums_end(layout, state, error);
    cdr_delta_layout_relax(layout);
    return status;
}

cadre_status cdr_delta_unframe(cdr_store *store, cdr_span delta, cdr_span *step, uint64_t *base,
    cadre_error *error)
{
    if (delta.size < CDR_DELTA_HEADER_SIZE + CDR_DELTA_TRAILER_SIZE ||
        memcmp(delta.bytes, CDR_DELTA_MAGIC, CDR_DELTA_MAGIC_SIZE) != 0)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "these %llu bytes are not a whole delta",
            (unsigned long long)delta.size);
    cdr_delta_layout *layout;
    CDR_TRY(cdr_delta_layout_of(store, &layout, error));
    uint64_t sums[3];
    memcpy(sums, delta.bytes + delta.size - sizeof sums, sizeof sums);
    cdr_seal seal = {0};
    cdr_seal_advance(&seal, &layout->kernels, delta.bytes, delta.size - sizeof *sums, true);
    if (seal.sum != sums[2])
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the delta is damaged or cut short: its checksum is wrong");
    if (delta.bytes[CDR_DELTA_MAGIC_SIZE] != CADRE_DELTA_VERSION)
        return CDR_FAIL(error, CADRE_ERROR_VERSION,
            "the delta has the format version %u, and this library knows %u",
            delta.bytes[CDR_DELTA_MAGIC_SIZE], CADRE_DELTA_VERSION);
    if (sums[0] != layout->schema)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "the delta is from a world with another schema; use a save instead");
    *base = sums[1];
    *step = (cdr_span){delta.bytes + CDR_DELTA_HEADER_SIZE,
        delta.size - CDR_DELTA_HEADER_SIZE - CDR_DELTA_TRAILER_SIZE};
    return CADRE_OK;
}

static void reading_advance(reading_job *job)
{
    job->more = cadre_unstable_next_section(job->step.bytes, job->step.size, &job->section);
}

static cdr_input reading_values(const reading_job *job)
{
    return cdr_input_of((cdr_span){job->step.bytes + job->section.offset, job->section.size});
}

static bool reading_is_column(const reading_job *job, uint32_t number)
{
    return job->more && job->section.kind >= CADRE_UNSTABLE_ROWS &&
           job->section.kind <= CADRE_UNSTABLE_LOST_KEY && job->section.number == number;
}

static void *reading_allocate(cdr_edits *edits, const cdr_form *form, size_t count)
{
    return cdr_arena_allocate(&edits->arena, cdr_bytes(count, form->size),
        form->type->desc.alignment);
}

static cadre_status reading_make(cdr_edits *edits, const cdr_form *form, cdr_span bytes,
    void *values, size_t count)
{
    return cdr_form_read(form, bytes, values, count, &edits->layout->store->allocator,
        edits->error);
}

/* Takes the bytes of `count` values: whole, or as a patch to `old_count` old ones. */
static cadre_status reading_take(cdr_edits *edits, const cdr_form *form, cdr_input *source,
    bool whole, cdr_span old_values, size_t count, cdr_span *bytes)
{
    cdr_sink *const scratch = edits->layout->scratch;
    if (whole) {
        bytes->size = count * form->saved_size;
        bytes->bytes = cdr_input_take(source, bytes->size);
    } else {
        cdr_span old;
        CDR_TRY(cdr_form_view(form, old_values.bytes, old_values.size, &scratch[0], &old,
            edits->error));
        *bytes = cdr_delta_take_patch(source, old, &scratch[1]);
        if (scratch[1].failed)
            return READING_NO_MEMORY(edits);
    }
    if (source->failed || !cdr_form_fits(form, *bytes, count))
        return READING_CORRUPT(edits, "the delta holds bytes that are no value of its type");
    return CADRE_OK;
}

bool cdr_edits_retarget(const cdr_edits *edits, const cdr_links *links)
{
    bool reuses = false;
    for (uint32_t i = 0; i < links->count; i++)
        reuses |= edits->turnovers[links->items[i].target].reuses;
    return reuses;
}

/* One column, while its blocks are read. */
typedef struct reading_column {
    cdr_column_edit edit;
    const cdr_turnover *turnover;
    cdr_input values;
    bool retargets;                    /* it is listed, and cdr_edits_retarget holds */
    uint32_t row_count;                /* written so far */
    const uint64_t *given;             /* the block's rows that the step has values for */
    const uint64_t *moved;             /* NULL if its slots stand */
    uint64_t carried[CDR_BLOCK_WORDS]; /* see delta_turnover.h */
    uint32_t origins[CDR_BLOCK_SLOTS];
} reading_column;

/* The value that the turnover carries into a slot of the block in hand, or NULL. */
static void *reading_old_value(const reading_column *column, uint32_t slot)
{
    const uint32_t row = slot % CDR_BLOCK_SLOTS;
    if (!cdr_bits_test(column->carried, row))
        return NULL;
    const bool moved = column->moved && cdr_bits_test(column->moved, row);
    return cdr_column_at(column->edit.column, moved ? column->origins[row] : slot);
}

typedef struct reading_targets {
    const cdr_turnover *turnovers;
    bool left; /* one is no longer in its slot */
} reading_targets;

/* NOLINTNEXTLINE(readability-non-const-parameter): a cdr_link_visitor */
static void reading_note_target(void *context, const cdr_link *link, uint32_t *slot)
{
    reading_targets *const targets = context;
    targets->left |= cdr_turnover_destination(&targets->turnovers[link->target], *slot) != *slot;
}

/* Those of a word's carried `rows` that refer to an entity which leaves its slot. */
static uint64_t reading_retargeted(const cdr_edits *edits, const reading_column *column,
    uint32_t block, uint32_t word, uint64_t rows)
{
    uint64_t found = 0;
    for (; rows != 0; rows &= rows - 1) {
        const uint32_t slot = cdr_block_slot(block, word, rows);
        reading_targets targets = {edits->turnovers, false};
        (void)cdr_links_each(&column->edit.entry->component->model->links,
            reading_old_value(column, slot), reading_note_target, &targets);
        found |= targets.left ? cdr_bit(slot) : 0;
    }
    return found;
}

static cadre_status reading_row(cdr_edits *edits, reading_column *column, uint32_t slot,
    void *value)
{
    const cdr_form *const form = &column->edit.entry->form;
    const uint32_t row = slot % CDR_BLOCK_SLOTS;
    const void *const old = reading_old_value(column, slot);
    cdr_span bytes;
    if (!old || cdr_bits_test(column->given, row)) {
        CDR_TRY(reading_take(edits, form, &column->values, form->whole,
            (cdr_span){old, old != NULL}, 1, &bytes));
    } else if (form->type->owned) { /* by way of its bytes, since it may have no copy hook */
        CDR_TRY(cdr_form_view(form, old, 1, &edits->layout->scratch[0], &bytes, edits->error));
    } else {
        cdr_move(value, old, form->size);
        return CADRE_OK;
    }
    return reading_make(edits, form, bytes, value, 1);
}

static cadre_status reading_block_values(cdr_edits *edits, reading_column *column,
    cdr_block_edit *block, uint32_t count)
{
    const cdr_form *const form = &column->edit.entry->form;
    const bool together =
        form->whole && memcmp(block->written, column->given, sizeof block->written) == 0;
    cdr_span bytes = {NULL, 0};
    if (together)
        CDR_TRY(reading_take(edits, form, &column->values, true, bytes, count, &bytes));
    block->values = bytes.bytes;
    if (together && form->plain && !form->type->references && !edits->listing)
        return CADRE_OK;

    /* A value with no old one to patch comes whole, so a few bytes cannot ask for a huge block. */
    uint64_t novel = 0;
    for (uint32_t i = 0; !together && i < CDR_BLOCK_WORDS; i++)
        novel += cdr_count_bits(column->given[i] & ~column->carried[i]);
    if (novel * form->saved_size > (size_t)(column->values.end - column->values.at))
        return READING_CORRUPT(edits, "the delta has more new rows than values");
    unsigned char *const values = reading_allocate(edits, form, count);
    if (!values)
        return READING_NO_MEMORY(edits);
    block->values = values;
    if (together) {
        CDR_TRY(reading_make(edits, form, bytes, values, count));
        block->made = count;
        return CADRE_OK;
    }
    uint32_t slots[CDR_BLOCK_SLOTS + 1];
    (void)cdr_block_list(block->written, block->block, slots);
    for (; block->made < count; block->made++)
        CDR_TRY(reading_row(edits, column, slots[block->made],
            values + (size_t)block->made * form->size));
    return CADRE_OK;
}

/* Either of the last two may be NULL. */
static cadre_status reading_block(cdr_edits *edits, reading_column *column, uint32_t block,
    const cdr_turnover_block *turnover, const cadre_unstable_section *section)
{
    static const uint64_t none[CDR_BLOCK_WORDS] = {0};
    const cdr_component *const component = column->edit.entry->component;
    const cdr_table *const table = component->table;
    uint64_t scratch[2][CDR_BLOCK_WORDS];
    const uint64_t *const had = cdr_table_rows(table, column->edit.column, block, scratch[0]);
    const uint64_t *const live =
        turnover ? turnover->live : cdr_table_rows(table, table->live, block, scratch[1]);
    const uint64_t *const removed = section ? section->removed : none;
    column->given = section ? section->written : none;
    column->moved = turnover ? turnover->moved : NULL;
    if (turnover)
        cdr_turnover_carry(column->turnover, turnover, column->edit.column, had, column->carried,
            column->origins);
    else
        memcpy(column->carried, had, sizeof column->carried);

    cdr_block_edit edit = {.block = block};
    uint64_t wrong = 0, any = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        const uint64_t kept = column->edit.lost ? 0 : column->carried[i] & ~removed[i];
        const uint64_t has = kept | column->given[i];
        wrong |= component->model->required && !column->edit.lost ? has ^ live[i] : has & ~live[i];
        edit.written[i] =
            column->given[i] | (turnover && !edits->listing ? kept & turnover->moved[i] : 0);
        if (column->retargets)
            edit.written[i] |= reading_retargeted(edits, column, block, i, kept & ~edit.written[i]);
        edit.fresh[i] = edit.written[i] & ~had[i];
        edit.gone[i] = had[i] & ~has;
        edit.removed[i] = column->carried[i] & ~has;
        any |= edit.written[i] | edit.gone[i] | edit.removed[i];
    }
    if (wrong != 0)
        return READING_CORRUPT(edits, "the delta gives it to a free slot, or leaves an entity "
                                      "without it where it is required");
    if (any == 0)
        return CADRE_OK;
    if (!CDR_PUSH(&table->store->allocator, &edits->blocks, edit))
        return READING_NO_MEMORY(edits);
    const uint32_t count = cdr_block_count(edit.written);
    column->row_count += count;
    if (count == 0 || !component->model->type)
        return CADRE_OK;
    return reading_block_values(edits, column, &edits->blocks.items[edits->blocks.count - 1],
        count);
}

/* Reads each block that the section, which may be NULL, or the turnover names. */
static cadre_status reading_blocks(cdr_edits *edits, reading_column *column,
    cadre_unstable_section *section)
{
    const cdr_component *const component = column->edit.entry->component;
    const cdr_type *const type = component->model->type;
    const cdr_column *const own = column->edit.column;
    const cdr_turnover_block *const turned = column->turnover->blocks.items;
    const uint32_t count = column->turnover->blocks.count;
    /* The rows of freed entities then go by themselves. */
    const bool inert = own && own->shape.required && !type->owned && !type->references;
    const uint32_t all =
        column->edit.lost || column->retargets ? cdr_table_blocks(component->table) : 0;
    bool listed = section && cadre_unstable_next_block(section);
    for (uint32_t i = 0, least = 0;;) {
        const uint32_t next =
            CDR_MIN(listed ? section->block : CDR_NONE, least < all ? least : CDR_NONE);
        while (inert && i < count && turned[i].block < next && !turned[i].arrivals)
            i++;
        const cdr_turnover_block *const turnover =
            i < count && turned[i].block <= next ? &turned[i++] : NULL;
        const uint32_t block = turnover ? turnover->block : next;
        if (block == CDR_NONE)
            return CADRE_OK;
        const bool given = listed && block == section->block;
        CDR_TRY(reading_block(edits, column, block, turnover, given ? section : NULL));
        if (given)
            listed = cadre_unstable_next_block(section);
        least = block + 1;
    }
}

static cadre_status reading_key(reading_job *job, cdr_column_edit edit,
    cadre_unstable_section *section)
{
    cdr_edits *const edits = job->edits;
    const cdr_component_model *const model = edit.entry->component->model;
    if (edits->only && (edits->only->component != edit.entry || edits->only->key != edit.key))
        return CADRE_OK;
    edit.lost = section && section->kind == CADRE_UNSTABLE_LOST_KEY;
    edit.first_block = edits->blocks.count;
    if (section &&
        ((!model->isotope && (edit.key != 0 || edit.lost)) ||
            (edit.lost ? !model->required || !edit.column || section->list != section->list_end
                       : edit.entry->form.whole != (section->kind == CADRE_UNSTABLE_ROWS))))
        return READING_CORRUPT(edits, "the delta has a section that does not suit it");
    if (!CDR_RESERVE(edits->arena.allocator, &edits->columns, (uint64_t)edits->columns.count + 1))
        return READING_NO_MEMORY(edits);

    reading_column column;
    column.edit = edit;
    column.turnover = &edits->turnovers[model->archetype];
    column.values = section ? reading_values(job) : cdr_input_of((cdr_span){NULL, 0});
    column.retargets = edits->listing && cdr_edits_retarget(edits, &model->links);
    column.row_count = 0;
    const cadre_status status = reading_blocks(edits, &column, section);
    const bool gained = model->required && !edit.column;
    edit.end_block = edits->blocks.count;
    if (edit.end_block != edit.first_block || gained || edit.lost)
        edits->columns.items[edits->columns.count++] = edit;
    CDR_TRY(status);
    const uint32_t live_count = column.turnover->changed ? column.turnover->live_count
                                                         : edit.entry->component->table->live_count;
    if ((section && section->damaged) || !cdr_input_is_spent(&column.values) ||
        (gained && column.row_count != live_count))
        return READING_CORRUPT(edits, "the delta's rows and values do not agree");
    return CADRE_OK;
}

/* Goes through the keys that have sections and, if the turnover concerns them, all the others. */
static cadre_status reading_component(reading_job *job, uint32_t number)
{
    const cdr_delta_component *const entry = &job->edits->layout->components.items[number];
    const cdr_component *const component = entry->component;
    const bool turned =
        job->edits->turnovers[component->model->archetype].blocks.count != 0 ||
        (job->edits->listing && cdr_edits_retarget(job->edits, &component->model->links));
    uint32_t position = turned ? 0 : component->columns.count;
    for (uint64_t least = 0;;) {
        const uint64_t given = reading_is_column(job, number) ? job->section.key : UINT64_MAX;
        const uint64_t own = position < component->columns.count
                                 ? component->columns.items[position]->key
                                 : UINT64_MAX;
        const uint64_t key = CDR_MIN(given, own);
        if (key == UINT64_MAX)
            return CADRE_OK;
        if (key < least)
            return READING_CORRUPT(job->edits, "the delta has its keys out of order");
        const cdr_column_edit edit = {.entry = entry,
            .number = number,
            .key = (uint32_t)key,
            .column = cdr_component_column(component, (uint32_t)key)};
        CDR_TRY(reading_key(job, edit, key == given ? &job->section : NULL));
        position += key == own;
        if (key == given)
            reading_advance(job);
        least = key + 1;
    }
}

const cdr_delta_cell *cdr_edits_cell_of(const cdr_delta_layout *layout,
    cadre_unstable_section *section)
{
    if (section->kind == CADRE_UNSTABLE_CELL_PART && section->number < layout->numbered_cells)
        return &layout->cells.items[section->number];
    cdr_input list = {section->list, section->list_end, false};
    const uint64_t tag = cdr_input_fixed(&list, sizeof tag);
    section->list = list.at;
    section->damaged |= list.failed || section->kind != CADRE_UNSTABLE_NAMED_CELL;
    return section->damaged ? NULL : cdr_delta_named_cell(layout, tag);
}

static cadre_status reading_cell(reading_job *job, const cdr_delta_cell *entry)
{
    cdr_edits *const edits = job->edits;
    const cdr_cell *const cell = entry->cell;
    const bool queue = cdr_cell_is_queue(cell->model);
    cdr_input list = {job->section.list, job->section.list_end, false};
    cdr_input values = reading_values(job);
    cdr_cell_edit edit = {entry, NULL, (uint32_t)cdr_input_varint(&list, queue ? UINT32_MAX : 1)};
    cdr_span bytes;
    CDR_TRY(reading_take(edits, &entry->form, &values, false, (cdr_span){cell->values, cell->count},
        edit.count, &bytes));
    if (!cdr_input_is_spent(&list) || !cdr_input_is_spent(&values) ||
        (edit.count == 0 && !queue && cell->model->kind != CDR_CELL_PARAMS))
        return READING_CORRUPT(edits, "the delta's count and values do not agree");
    edit.values = reading_allocate(edits, &entry->form, CDR_MAX(edit.count, 1U));
    if (!edit.values ||
        !CDR_RESERVE(edits->arena.allocator, &edits->cells, (uint64_t)edits->cells.count + 1))
        return READING_NO_MEMORY(edits);
    CDR_TRY(reading_make(edits, &entry->form, bytes, edit.values, edit.count));
    edits->cells.items[edits->cells.count++] = edit;
    return CADRE_OK;
}

static cadre_status reading_cells(reading_job *job)
{
    cdr_edits *const edits = job->edits;
    for (const cdr_delta_cell *last = NULL; job->more; reading_advance(job)) {
        const cdr_delta_cell *const entry = cdr_edits_cell_of(edits->layout, &job->section);
        job->section.damaged |= entry && last && entry <= last;
        if (job->section.damaged)
            break;
        /* An opened save lacks the parameters that had not been changed. */
        if (!entry && !edits->layout->store->model->save)
            return CDR_FAIL(edits->error, CADRE_ERROR_INCOMPATIBLE,
                "the delta changes the state of a system that this world lacks");
        if (!entry || (edits->only && edits->only->cell != entry))
            continue;
        last = entry;
        const cadre_status status = reading_cell(job, entry);
        if (status != CADRE_OK) {
            cdr_error_prefix(edits->error, "%s %s: ", cdr_cell_kind_name(entry->cell->model->kind),
                entry->cell->model->name);
            return status;
        }
    }
    return job->section.damaged ? READING_CORRUPT(edits, "the delta's directory is damaged")
                                : CADRE_OK;
}

cadre_status cdr_edits_read(cdr_edits *edits, cdr_span step)
{
    const cdr_delta_layout *const layout = edits->layout;
    const uint32_t table_count = layout->store->model->archetype_count;
    edits->arena.allocator = &layout->store->allocator;
    edits->turnovers = CDR_NEW(edits->arena.allocator, cdr_turnover, table_count);
    if (!edits->turnovers)
        return READING_NO_MEMORY(edits);
    /* A section that is out of order is left over, and then taken for a damaged cell. */
    reading_job job = {.edits = edits, .step = step};
    reading_advance(&job);
    for (uint32_t i = 0; i < table_count; i++) {
        const cdr_table *const table = layout->tables[i].table;
        if (!job.more || job.section.kind != CADRE_UNSTABLE_SLOTS || job.section.number != i)
            continue;
        CDR_TRY(cdr_turnover_read(&edits->turnovers[table->model->index], table, &job.section,
            edits->error));
        reading_advance(&job);
    }
    for (uint32_t i = 0; i < layout->components.count; i++) {
        const cdr_component *const component = layout->components.items[i].component;
        const cadre_status status = reading_component(&job, i);
        if (status != CADRE_OK) {
            cdr_error_prefix(edits->error, "%s.%s: ", component->table->model->name,
                component->model->desc.name);
            return status;
        }
    }
    return reading_cells(&job);
}

void cdr_edits_free(cdr_edits *edits)
{
    const cadre_allocator *const allocator = &edits->layout->store->allocator;
    for (uint32_t i = 0; !edits->taken && i < edits->columns.count; i++) {
        const cdr_column_edit *const column = &edits->columns.items[i];
        for (uint32_t j = column->first_block; j < column->end_block; j++)
            cdr_value_drop(column->entry->form.type, (void *)edits->blocks.items[j].values,
                edits->blocks.items[j].made);
    }
    for (uint32_t i = 0; !edits->taken && i < edits->cells.count; i++) {
        const cdr_cell_edit *const cell = &edits->cells.items[i];
        cdr_value_drop(cell->entry->form.type, cell->values, cell->count);
    }
    const uint32_t table_count = edits->layout->store->model->archetype_count;
    for (uint32_t i = 0; edits->turnovers && i < table_count; i++)
        cdr_turnover_free(&edits->turnovers[i], allocator);
    CDR_DELETE(allocator, edits->turnovers, table_count);
    CDR_ARRAY_FREE(allocator, &edits->columns);
    CDR_ARRAY_FREE(allocator, &edits->blocks);
    CDR_ARRAY_FREE(allocator, &edits->cells);
    cdr_arena_free(&edits->arena);
    cdr_delta_layout_relax(edits->layout);
}
