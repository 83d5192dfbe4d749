/* The body of a save, in the order of docs/save-format.md. Lengths come before what they measure
 * and a writer cannot seek, so everything is written twice: first into nothing, to learn them. */
#include "save/save.h"

#include "save/encode.h"

typedef struct save_job {
    const cdr_store *store;
    /* What the measuring pass learnt, for the writing pass to take in the same order. */
    CDR_ARRAY(uint64_t) measures;
    uint32_t next_measure;
    cdr_encoder encoder;
    cdr_output output;
} save_job;

static void save_remember(save_job *job, uint64_t measure)
{
    if (!CDR_PUSH(&job->store->allocator, &job->measures, measure) &&
        job->output.status == CADRE_OK)
        job->output.status = CDR_NO_MEMORY(job->output.error, "saving");
}

/* Writes the length of the values that follow, and returns where they start. */
static uint64_t save_begin_values(save_job *job)
{
    const bool known = !cdr_output_measures(&job->output);
    cdr_output_number(&job->output, known ? job->measures.items[job->next_measure++] : 0, 8);
    return cdr_output_size(&job->output);
}

static void save_end_values(save_job *job, uint64_t start)
{
    const uint64_t length = cdr_output_size(&job->output) - start;
    if (cdr_output_measures(&job->output))
        save_remember(job, length);
    else if (length != job->measures.items[job->next_measure - 1])
        cdr_output_refuse_size(&job->output);
}

static uint32_t save_count_rows(const cdr_column *column, const cdr_table *table)
{
    if (column->shape.required)
        return table->live_count;
    uint32_t count = 0;
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;) {
        const uint32_t block = slot >> CDR_BLOCK_SHIFT;
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const words = cdr_column_block(column, block, scratch);
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            count += cdr_count_bits(words[i]);
        const uint32_t next = (block + 1) << CDR_BLOCK_SHIFT;
        slot = next < table->end ? cdr_column_next(column, next) : CDR_NONE;
    }
    return count;
}

static uint32_t save_row_after(const cdr_column *column, uint32_t slot, uint32_t end)
{
    return slot + 1 < end ? cdr_column_next(column, slot + 1) : CDR_NONE;
}

static void save_bitmap(cdr_output *output, const cdr_column *column, uint32_t end)
{
    const size_t words = cdr_word_count(end);
    if (!column->sparse)
        cdr_output_put(output, column->head.present, words * 8);
    for (size_t word = 0; column->sparse && word < words; word += CDR_BLOCK_WORDS) {
        uint64_t block[CDR_BLOCK_WORDS];
        cdr_output_put(output, cdr_column_block(column, (uint32_t)(word / CDR_BLOCK_WORDS), block),
            CDR_MIN(words - word, CDR_BLOCK_WORDS) * 8);
    }
}

static void save_pages(cdr_output *output, const cdr_column *column, uint32_t end)
{
    uint32_t slot = cdr_column_next(column, 0);
    for (uint32_t page = 0; page < cdr_save_pages(end); page++) {
        const uint32_t stop = (page + 1) << CDR_SAVE_PAGE_SHIFT;
        uint32_t count = 0;
        for (uint32_t ahead = slot; ahead < stop; ahead = save_row_after(column, ahead, end))
            count++;
        cdr_output_number(output, count, 2);
        for (; slot < stop; slot = save_row_after(column, slot, end))
            cdr_output_number(output, slot % CDR_SAVE_PAGE_SLOTS, 2);
    }
}

/* A key of a dense isotope costs memory for every slot, so it always pays a bit for each: that is
 * what lets a loader bound its memory by the size of the save. */
static cdr_set_form save_choose_form(const cdr_component *component, const cdr_column *column,
    uint32_t count)
{
    if (column->sparse && !component->model->saved_dense)
        return CDR_SET_PAGED;
    if (component->model->isotope)
        return CDR_SET_BITMAP;
    if (component->model->required)
        return CDR_SET_LIVE;
    return cdr_save_lists_dense(count, component->table->end) ? CDR_SET_PAGED : CDR_SET_BITMAP;
}

static void save_column_values(save_job *job, const cdr_type *type, const cdr_column *column,
    uint32_t end)
{
    if (column->sparse) {
        for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
             slot = save_row_after(column, slot, end))
            cdr_encode(&job->encoder, type, cdr_column_at(column, slot), 1);
        return;
    }
    const cdr_slot_set rows = {.bytes = (const unsigned char *)column->head.present, .end = end};
    cdr_encode_rows(&job->encoder, type, column->head.values, &rows);
}

static void save_column(save_job *job, const cdr_component *component, const cdr_column *column)
{
    cdr_output *const output = &job->output;
    const uint32_t end = component->table->end;
    const uint32_t count = save_count_rows(column, component->table);
    const cdr_set_form form = save_choose_form(component, column, count);
    cdr_output_number(output, column->key, 4);
    cdr_output_number(output, (uint64_t)form, 1);
    if (form == CDR_SET_BITMAP)
        save_bitmap(output, column, end);
    else if (form == CDR_SET_PAGED)
        save_pages(output, column, end);

    const cdr_type *const type = component->model->type;
    const uint64_t start = save_begin_values(job);
    if (type && type->saved_size != 0 && cdr_output_measures(output))
        output->flushed += (uint64_t)count * type->saved_size;
    else if (type && count != 0)
        save_column_values(job, type, column, end);
    save_end_values(job, start);
}

static bool save_wants_column(const cdr_component *component, const cdr_column *column)
{
    return !component->model->isotope || cdr_key_is_state(component, column);
}

static void save_component(save_job *job, const cdr_component *component)
{
    cdr_output *const output = &job->output;
    cdr_output_text(output, component->model->desc.name);
    cdr_output_number(output, (uint64_t)component->model->desc.kind, 1);
    cdr_output_number(output, component->model->never_null ? CDR_SAVE_NEVER_NULL : 0, 1);
    cdr_encode_index(&job->encoder, component->model->type);

    cdr_output_number(output, component->names.count, 4);
    for (uint32_t i = 0; i < component->names.count; i++) {
        cdr_output_text(output, component->names.items[i].name);
        cdr_output_number(output, component->names.items[i].key, 4);
    }

    uint32_t wanted = 0;
    for (uint32_t i = 0; i < component->columns.count; i++)
        wanted += save_wants_column(component, component->columns.items[i]);
    cdr_output_number(output, wanted, 4);
    for (uint32_t i = 0; i < component->columns.count; i++) {
        if (save_wants_column(component, component->columns.items[i]))
            save_column(job, component, component->columns.items[i]);
    }
}

/* How far the arrays reach depends on the table's past, so their trailing zeroes are left out. */
static void save_identities(cdr_output *output, const cdr_identities *identities, uint32_t end)
{
    cdr_output_number(output, identities->id_base, 4);
    cdr_output_number(output, identities->floor, 4);
    cdr_output_number(output, identities->top, 4);
    cdr_output_number(output, identities->span, 4);

    uint32_t count = CDR_MIN(identities->generation_count, end);
    while (count != 0 && identities->generations[count - 1] == 0)
        count--;
    cdr_output_number(output, count, 4);
    if (count != 0)
        cdr_output_put(output, identities->generations, count * sizeof(uint32_t));

    count = CDR_MIN(identities->kept_count, end);
    while (count != 0 && identities->kept[count - 1].id == 0)
        count--;
    cdr_output_number(output, count, 4);
    if (count != 0)
        cdr_output_put(output, identities->kept, count * sizeof(cadre_weak));
}

static void save_table(save_job *job, const cdr_table *table)
{
    cdr_output *const output = &job->output;
    cdr_output_text(output, table->model->name);
    cdr_output_number(output, table->end, 4);
    cdr_output_put(output, table->live->head.present, cdr_word_count(table->end) * 8);
    save_identities(output, &table->identities, table->end);
    cdr_output_number(output, table->model->state_count, 4);
    for (uint32_t i = 0; i < table->model->state_count; i++)
        save_component(job, &table->components[i]);
}

static void save_cells(save_job *job)
{
    cdr_output *const output = &job->output;
    const cdr_model *const model = job->store->model;
    uint32_t lasting = 0;
    for (uint32_t i = 0; i < model->cell_count; i++)
        lasting += !model->cells[i].transient;
    cdr_output_number(output, lasting, 4);
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell *const cell = &job->store->cells[i];
        if (cell->model->transient)
            continue;
        cdr_output_text(output, cell->model->name);
        cdr_output_number(output, (uint64_t)cell->model->kind, 1);
        cdr_encode_index(&job->encoder, cell->model->type);
        cdr_output_number(output, cell->count, 4);
        const uint64_t start = save_begin_values(job);
        cdr_encode(&job->encoder, cell->model->type, cell->values, cell->count);
        save_end_values(job, start);
    }
}

static cadre_status save_pass(save_job *job, const cadre_writer *writer, void *memory,
    uint64_t size, cadre_error *error)
{
    cdr_output *const output = &job->output;
    cdr_output_start(output, writer, memory, size, error);
    cdr_output_put(output, CDR_SAVE_MAGIC, CDR_SAVE_MAGIC_SIZE);
    cdr_output_number(output, size, 8);
    cdr_output_number(output, CADRE_SAVE_VERSION, 4);
    cdr_output_number(output, cdr_checksum_of(output->buffer, CDR_SAVE_CHECK_AT), 4);

    cdr_encode_types(&job->encoder);
    cdr_output_number(output, job->store->model->archetype_count, 4);
    for (uint32_t i = 0; i < job->store->model->archetype_count; i++) {
        save_table(job, &job->store->tables[i]);
        CDR_TRY(output->status);
    }
    save_cells(job);
    return cdr_output_finish(output);
}

static cadre_status save_gather_types(save_job *job, cadre_error *error)
{
    const cdr_model *const model = job->store->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_component_model *const component = &model->components[i];
        if (!component->type ||
            component->position >= model->archetypes[component->archetype].state_count)
            continue;
        const cadre_status status = cdr_encoder_add(&job->encoder, component->type, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error,
                "cannot save %s.%s: ", model->archetypes[component->archetype].name,
                component->desc.name);
            return status;
        }
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (cell->transient)
            continue;
        const cadre_status status = cdr_encoder_add(&job->encoder, cell->type, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error, "cannot save %s %s: ", cdr_cell_kind_name(cell->kind),
                cell->name);
            return status;
        }
    }
    return CADRE_OK;
}

/* `*size` is set as soon as it is known. */
static cadre_status save_store(const cdr_store *store, const cdr_kernels *kernels,
    const cadre_writer *writer, void *memory, uint64_t capacity, uint64_t *size, cadre_error *error)
{
    const cadre_allocator *const allocator = &store->allocator;
    save_job *const job = CDR_NEW(allocator, save_job, 1);
    if (!job)
        return CDR_NO_MEMORY(error, "saving");
    job->store = store;
    job->encoder.output = &job->output;
    job->encoder.allocator = allocator;
    job->encoder.kernels = kernels;

    cadre_status status = save_gather_types(job, error);
    if (status == CADRE_OK)
        status = save_pass(job, NULL, NULL, 0, error);
    if (status == CADRE_OK) {
        *size = cdr_output_size(&job->output);
        if (*size > capacity)
            status = CDR_FAIL(error, CADRE_ERROR_LIMIT,
                "the save takes %llu bytes, but there is room for %llu", (unsigned long long)*size,
                (unsigned long long)capacity);
        else if (writer || memory)
            status = save_pass(job, writer, memory, *size, error);
    }

    cdr_encoder_free(&job->encoder);
    CDR_ARRAY_FREE(allocator, &job->measures);
    CDR_DELETE(allocator, job, 1);
    return status;
}

cadre_status cdr_save_to(const cdr_store *store, const cdr_kernels *kernels,
    const cadre_writer *writer, cadre_error *error)
{
    uint64_t size = 0;
    return save_store(store, kernels, writer, NULL, UINT64_MAX, &size, error);
}

cadre_status cdr_save_memory(const cdr_store *store, const cdr_kernels *kernels, void *buffer,
    size_t capacity, size_t *size, cadre_error *error)
{
    uint64_t measured = 0;
    const cadre_status status =
        save_store(store, kernels, NULL, buffer, buffer ? capacity : SIZE_MAX, &measured, error);
    *size = (size_t)CDR_MIN(measured, (uint64_t)SIZE_MAX);
    return status;
}
