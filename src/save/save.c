/* The body of a save, in the order of docs/save-format.md. Lengths come before what they measure
 * and a writer cannot seek, so everything is written twice: first into nothing, to learn them. */
#include "save/save.h"

#include "save/encode.h"
#include "save/slots.h"

typedef struct save_job {
    const cdr_store *store;
    bool transfer, without_cells; /* see cdr_save_for_transfer */
    /* What the measuring pass learnt, for the writing pass to take in the same order. */
    CDR_ARRAY(uint64_t) measures;
    uint32_t next_measure;
    uint64_t claimed; /* see cdr_save_claim_limit */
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

/* The measuring pass makes a survey with `expression`, and the writing pass recalls it. */
#define SAVE_SURVEY(job, expression)                                         \
    (cdr_output_measures(&(job)->output) ? save_note_survey(job, expression) \
                                         : save_recall_survey(job))

static cdr_survey save_note_survey(save_job *job, cdr_survey survey)
{
    save_remember(job, (uint64_t)survey.parts << 32 | survey.count);
    return survey;
}

static cdr_survey save_recall_survey(save_job *job)
{
    const uint64_t measure = job->measures.items[job->next_measure++];
    return (cdr_survey){(uint32_t)measure, (uint32_t)(measure >> 32)};
}

/* Whether a short form may claim so many slots. It goes by the bytes so far, which both passes
 * know. */
static bool save_claim(save_job *job, uint64_t slots)
{
    if (job->encoder.version == 1 ||
        job->claimed + slots > cdr_save_claim_limit(cdr_output_size(&job->output)))
        return false;
    job->claimed += slots;
    return true;
}

static bool save_runs_beat(cdr_set_form form, uint32_t end, cdr_survey set)
{
    return cdr_set_bytes(CDR_SET_RUNS, end, set.count, set.parts) <
           cdr_set_bytes(form, end, set.count, set.parts);
}

/* A world that was opened from the save must choose as its program did, though it may hold a dense
 * column sparse or a sparse one dense. So runs must beat both other forms. But pages are what marks
 * an isotope as sparse. */
static cdr_set_form save_choose_form(save_job *job, const cdr_component *component,
    const cdr_column *column, cdr_survey set)
{
    const cdr_component_model *const model = component->model;
    const uint32_t end = component->table->end;
    const bool sparse = column->sparse && !model->saved_dense;
    if (model->isotope ? sparse : model->required)
        return model->isotope ? CDR_SET_PAGED : CDR_SET_LIVE;
    if (save_runs_beat(CDR_SET_BITMAP, end, set) &&
        (model->isotope || save_runs_beat(CDR_SET_PAGED, end, set)) &&
        save_claim(job, cdr_save_column_claim(end, set.count, model->isotope, !model->type)))
        return CDR_SET_RUNS;
    return sparse || (!model->isotope && cdr_save_lists_dense(set.count, end)) ? CDR_SET_PAGED
                                                                               : CDR_SET_BITMAP;
}

static void save_column_values(save_job *job, const cdr_type *type, const cdr_column *column,
    uint32_t end)
{
    if (column->sparse) {
        for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
             slot = slot + 1 < end ? cdr_column_next(column, slot + 1) : CDR_NONE)
            cdr_encode(&job->encoder, type, cdr_column_at(column, slot), 1);
        return;
    }
    const cdr_slot_set rows = {.bytes = (const unsigned char *)column->head.present, .end = end};
    cdr_encode_rows(&job->encoder, type, column->head.values, &rows);
}

/* `live` is the survey of the table's live set. */
static void save_column(save_job *job, const cdr_component *component, const cdr_column *column,
    cdr_survey live)
{
    cdr_output *const output = &job->output;
    const uint32_t end = component->table->end;
    const cdr_survey set =
        component->model->required ? live : SAVE_SURVEY(job, cdr_survey_set(column, end));
    const uint32_t count = set.count;
    const cdr_set_form form = save_choose_form(job, component, column, set);
    cdr_output_number(output, column->key, 4);
    cdr_output_number(output, (uint64_t)form, 1);
    cdr_write_set(output, column, end, form, set);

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

static void save_component(save_job *job, const cdr_component *component, cdr_survey live)
{
    cdr_output *const output = &job->output;
    cdr_output_text(output, component->model->desc.name);
    cdr_output_number(output, (uint64_t)component->model->desc.kind, 1);
    cdr_output_number(output, cdr_saved_component_flags(component->model), 1);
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
            save_column(job, component, component->columns.items[i], live);
    }
}

static void save_live(save_job *job, const cdr_table *table, cdr_survey live)
{
    const uint32_t end = table->end;
    cdr_set_form form = cdr_save_lists_dense(live.count, end) ? CDR_SET_PAGED : CDR_SET_BITMAP;
    if (save_runs_beat(form, end, live))
        form = CDR_SET_RUNS;
    if (form != CDR_SET_BITMAP && !save_claim(job, end))
        form = CDR_SET_BITMAP;
    if (job->encoder.version != 1)
        cdr_output_number(&job->output, (uint64_t)form, 1);
    cdr_write_set(&job->output, table->live, end, form, live);
}

static void save_identities(save_job *job, const cdr_identities *identities, uint32_t end)
{
    cdr_output *const output = &job->output;
    cdr_output_number(output, identities->id_base, 4);
    cdr_output_number(output, identities->floor, 4);
    cdr_output_number(output, identities->top, 4);
    cdr_output_number(output, identities->span, 4);
    cdr_write_generations(output, identities, job->encoder.version,
        SAVE_SURVEY(job, cdr_survey_generations(identities, end)));
    cdr_survey kept = SAVE_SURVEY(job, cdr_survey_kept(identities, end));
    if (kept.parts != CDR_NONE && !save_claim(job, cdr_save_kept_claim(kept.count)))
        kept.parts = CDR_NONE;
    cdr_write_kept(output, identities, job->encoder.version, kept);
}

static void save_table(save_job *job, const cdr_table *table)
{
    cdr_output *const output = &job->output;
    cdr_output_text(output, table->model->name);
    cdr_output_number(output, table->end, 4);
    const cdr_survey live = SAVE_SURVEY(job, cdr_survey_set(table->live, table->end));
    save_live(job, table, live);
    save_identities(job, &table->identities, table->end);
    cdr_output_number(output, table->model->state_count, 4);
    for (uint32_t i = 0; i < table->model->state_count; i++)
        save_component(job, &table->components[i], live);
}

static bool save_wants_cell(const save_job *job, const cdr_cell *cell)
{
    return !job->without_cells && !cell->model->transient &&
           (cell->model->kind != CDR_CELL_PARAMS || cell->count != 0);
}

static void save_cells(save_job *job)
{
    cdr_output *const output = &job->output;
    const cdr_model *const model = job->store->model;
    uint32_t lasting = 0;
    for (uint32_t i = 0; i < model->cell_count; i++)
        lasting += save_wants_cell(job, &job->store->cells[i]);
    cdr_output_number(output, lasting, 4);
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell *const cell = &job->store->cells[i];
        if (!save_wants_cell(job, cell))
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
    job->claimed = 0;
    cdr_output_put(output, CDR_SAVE_MAGIC, CDR_SAVE_MAGIC_SIZE);
    cdr_output_number(output, size, 8);
    cdr_output_number(output, job->encoder.version, 4);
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

static cadre_status save_add_type(save_job *job, const cdr_type *type, cadre_error *error)
{
    if (!job->transfer)
        return cdr_encoder_add(&job->encoder, type, error);
    if (cdr_type_gather(&job->encoder.types, job->encoder.allocator, type))
        return CADRE_OK;
    return CDR_NO_MEMORY(error, "saving");
}

static cadre_status save_gather_types(save_job *job, cadre_error *error)
{
    const cdr_model *const model = job->store->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_component_model *const component = &model->components[i];
        if (!component->type ||
            component->position >= model->archetypes[component->archetype].state_count)
            continue;
        const cadre_status status = save_add_type(job, component->type, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error,
                "cannot save %s.%s: ", model->archetypes[component->archetype].name,
                component->desc.name);
            return status;
        }
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (!save_wants_cell(job, &job->store->cells[i]))
            continue;
        const cadre_status status = save_add_type(job, cell->type, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error, "cannot save %s %s: ", cdr_cell_kind_name(cell->kind),
                cell->name);
            return status;
        }
    }
    return CADRE_OK;
}

/* NULL without memory. */
static save_job *save_job_create(const cdr_store *store, const cdr_kernels *kernels)
{
    save_job *const job = CDR_NEW(&store->allocator, save_job, 1);
    if (!job)
        return NULL;
    job->store = store;
    job->encoder.output = &job->output;
    job->encoder.allocator = &store->allocator;
    job->encoder.kernels = kernels;
    /* A world that was opened from a save gives the same bytes again. */
    job->encoder.version = store->model->save ? store->model->save->version : CADRE_SAVE_VERSION;
    return job;
}

static void save_job_destroy(save_job *job)
{
    const cadre_allocator *const allocator = &job->store->allocator;
    cdr_encoder_free(&job->encoder);
    CDR_ARRAY_FREE(allocator, &job->measures);
    CDR_DELETE(allocator, job, 1);
}

/* `*size` is set as soon as it is known. */
static cadre_status save_measure(save_job *job, uint64_t capacity, uint64_t *size,
    cadre_error *error)
{
    CDR_TRY(save_gather_types(job, error));
    CDR_TRY(save_pass(job, NULL, NULL, 0, error));
    *size = cdr_output_size(&job->output);
    if (*size > capacity)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT,
            "the save takes %llu bytes, but there is room for %llu", (unsigned long long)*size,
            (unsigned long long)capacity);
    return CADRE_OK;
}

static cadre_status save_store(const cdr_store *store, const cdr_kernels *kernels,
    const cadre_writer *writer, void *memory, uint64_t capacity, uint64_t *size, uint64_t *checksum,
    cadre_error *error)
{
    save_job *const job = save_job_create(store, kernels);
    if (!job)
        return CDR_NO_MEMORY(error, "saving");
    cadre_status status = save_measure(job, capacity, size, error);
    if (status == CADRE_OK && (writer || memory)) {
        status = save_pass(job, writer, memory, *size, error);
        *checksum = job->output.trailer;
    }
    save_job_destroy(job);
    return status;
}

cadre_status cdr_save_for_transfer(const cdr_store *store, bool cells, void **bytes, size_t *size,
    cadre_error *error)
{
    const cdr_kernels kernels = cdr_kernels_best();
    save_job *const job = save_job_create(store, &kernels);
    if (!job)
        return CDR_NO_MEMORY(error, "saving");
    job->transfer = true;
    job->without_cells = !cells;
    uint64_t measured = 0;
    cadre_status status = save_measure(job, SIZE_MAX, &measured, error);
    if (status == CADRE_OK) {
        *size = (size_t)measured;
        *bytes = cdr_allocate(&store->allocator, *size, CDR_ALIGNMENT);
        if (*bytes)
            status = save_pass(job, NULL, *bytes, measured, error);
        else
            status = CDR_NO_MEMORY(error, "saving");
    }
    save_job_destroy(job);
    return status;
}

cadre_status cdr_save_to(const cdr_store *store, const cdr_kernels *kernels,
    const cadre_writer *writer, uint64_t *checksum, cadre_error *error)
{
    uint64_t size = 0;
    return save_store(store, kernels, writer, NULL, UINT64_MAX, &size, checksum, error);
}

cadre_status cdr_save_memory(const cdr_store *store, const cdr_kernels *kernels, void *buffer,
    size_t capacity, size_t *size, uint64_t *checksum, cadre_error *error)
{
    uint64_t measured = 0;
    const cadre_status status = save_store(store, kernels, NULL, buffer,
        buffer ? capacity : SIZE_MAX, &measured, checksum, error);
    *size = (size_t)CDR_MIN(measured, (uint64_t)SIZE_MAX);
    return status;
}
