#include "load/transfer.h"

#include "save/encode.h"
#include "save/save.h"
#include "store/references.h"

#define TRANSFER_NO_MEMORY(transfer) CDR_NO_MEMORY((transfer)->loader.error, "migrating")

static cadre_status transfer_note(cdr_transfer *transfer, cdr_bequest bequest)
{
    if (!bequest.fit || !bequest.fit->to->hooked ||
        CDR_PUSH(&transfer->to->allocator, &transfer->bequests, bequest))
        return CADRE_OK;
    return TRANSFER_NO_MEMORY(transfer);
}

const cdr_cell *cdr_transfer_source(const cdr_transfer *transfer, uint32_t cell)
{
    const cdr_image_cell *const saved = transfer->loader.cells[cell].saved;
    const cdr_store *const from = transfer->from;
    return saved ? &from->cells[cdr_model_find_cell(from->model, saved->kind, saved->name, NULL)]
                 : NULL;
}

/* A save has the old model's archetypes, and their components, in that model's order. */
static cadre_status transfer_trace(cdr_transfer *transfer)
{
    cdr_loader *const loader = &transfer->loader;
    const cdr_model *const former = transfer->from->model, *const model = transfer->to->model;
    uint32_t *const archetypes = CDR_ARENA_NEW(&loader->arena, uint32_t, former->archetype_count);
    uint32_t *const components = CDR_ARENA_NEW(&loader->arena, uint32_t, former->component_count);
    if (!archetypes || !components)
        return TRANSFER_NO_MEMORY(transfer);
    transfer->succession = (cdr_succession){former, model, archetypes, components};
    for (uint32_t i = 0; i < former->archetype_count; i++)
        archetypes[i] = loader->mapper.archetypes.saved[i].partner;
    for (uint32_t i = 0; i < former->component_count; i++)
        components[i] = CDR_NONE;

    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_component_source *const source = &loader->components[i];
        if (!source->saved)
            continue;
        const uint32_t table =
            loader->mapper.archetypes.wanted[model->components[i].archetype].partner;
        const cdr_component *const old =
            &transfer->from->tables[table]
                 .components[source->saved - transfer->image.tables[table].components];
        components[old->model->index] = i;
        for (uint32_t j = 0; j < old->columns.count; j++)
            CDR_TRY(transfer_note(transfer,
                (cdr_bequest){source->fit, old->model->type, old->columns.items[j], NULL}));
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell *const old = cdr_transfer_source(transfer, i);
        if (old)
            CDR_TRY(transfer_note(transfer,
                (cdr_bequest){loader->cells[i].fit, old->model->type, NULL, old}));
    }
    return CADRE_OK;
}

cadre_status cdr_transfer_begin(cdr_transfer *transfer, cdr_store *from, cdr_store *to, bool cells,
    const cadre_load_options *options, cadre_error *error)
{
    *transfer = (cdr_transfer){.from = from, .to = to};
    cdr_loader *const loader = &transfer->loader;
    cdr_loader_start(loader, to, &transfer->image, options, error);
    loader->mapper.former = from->model;
    loader->mapper.loans = &transfer->loans;
    CDR_TRY(cdr_save_for_transfer(from, cells, &transfer->bytes, &transfer->size, error));
    CDR_TRY(cdr_image_open(&transfer->image, &to->allocator, transfer->bytes, transfer->size,
        error));
    CDR_TRY(cdr_loader_run(loader));
    return transfer_trace(transfer);
}

static void transfer_bequeath(const cdr_bequest *bequest)
{
    if (bequest->cell)
        cdr_fit_bequeath(bequest->fit, bequest->type, bequest->cell->values, bequest->cell->count);
    for (uint32_t slot = 0;
         bequest->column && (slot = cdr_column_next(bequest->column, slot + 1)) != CDR_NONE;)
        cdr_fit_bequeath(bequest->fit, bequest->type, cdr_column_at(bequest->column, slot), 1);
}

void cdr_transfer_end(cdr_transfer *transfer, bool stands)
{
    const cadre_allocator *const allocator = &transfer->to->allocator;
    for (uint32_t i = 0; stands && i < transfer->bequests.count; i++)
        transfer_bequeath(&transfer->bequests.items[i]);
    if (!stands)
        cdr_loans_recall(&transfer->loans, 0);
    CDR_ARRAY_FREE(allocator, &transfer->bequests);
    CDR_ARRAY_FREE(allocator, &transfer->loans);
    cdr_arena_free(&transfer->loader.arena);
    cdr_image_close(&transfer->image);
    cdr_release(&transfer->from->allocator, transfer->bytes, transfer->size, CDR_ALIGNMENT);
}

static cadre_status transfer_write(cdr_encoder *encoder, const cdr_bequest *source, void *memory,
    uint64_t size, cadre_error *error)
{
    cdr_output_start(encoder->output, NULL, memory, size, error);
    if (source->cell)
        cdr_encode(encoder, source->type, source->cell->values, source->cell->count);
    for (uint32_t slot = 0;
         source->column && (slot = cdr_column_next(source->column, slot + 1)) != CDR_NONE;)
        cdr_encode(encoder, source->type, cdr_column_at(source->column, slot), 1);
    return cdr_output_finish(encoder->output);
}

/* Gives values that are no part of the save as one would hold them, which is what a fit reads. */
static cadre_status transfer_encode(cdr_transfer *transfer, cdr_bequest source,
    cdr_image_values *values)
{
    cdr_loader *const loader = &transfer->loader;
    const cadre_allocator *const allocator = &transfer->to->allocator;
    CDR_TRY(transfer_note(transfer, source));
    cdr_encoder encoder = {.output = CDR_NEW(allocator, cdr_output, 1), .allocator = allocator};
    if (!encoder.output)
        return TRANSFER_NO_MEMORY(transfer);
    cadre_status status = transfer_write(&encoder, &source, NULL, 0, loader->error);
    if (status == CADRE_OK) {
        const uint64_t size = cdr_output_size(encoder.output);
        void *const bytes = cdr_arena_allocate(&loader->arena, (size_t)CDR_MIN(size, SIZE_MAX), 1);
        *values = (cdr_image_values){bytes, (size_t)size - CDR_SAVE_TRAILER_SIZE};
        if (bytes)
            status = transfer_write(&encoder, &source, bytes, size, loader->error);
        else
            status = TRANSFER_NO_MEMORY(transfer);
    }
    CDR_DELETE(allocator, encoder.output, 1);
    cdr_encoder_free(&encoder);
    return status;
}

cadre_status cdr_transfer_cell(cdr_transfer *transfer, const cdr_fit *fit, const cdr_cell *from,
    cdr_cell *to)
{
    cdr_image_cell saved = {.count = from->count};
    if (saved.count == 0)
        return CADRE_OK;
    CDR_TRY(transfer_encode(transfer, (cdr_bequest){fit, from->model->type, NULL, from},
        &saved.values));
    return cdr_load_fill_cell(&transfer->loader, to, &(cdr_cell_source){&saved, fit, false});
}

cadre_status cdr_transfer_column(cdr_transfer *transfer, const cdr_fit *fit,
    const cdr_component *from, const cdr_component *to)
{
    cadre_error *const error = transfer->loader.error;
    cdr_decoder decoder = {0};
    if (fit) {
        cdr_image_values values;
        CDR_TRY(transfer_encode(transfer, (cdr_bequest){fit, from->model->type, from->column, NULL},
            &values));
        decoder = cdr_decoder_start(values, &transfer->to->allocator, error);
    }
    decoder.error = error;
    for (uint32_t slot = 0; (slot = cdr_column_next(from->column, slot + 1)) != CDR_NONE;) {
        CDR_TRY(cdr_load_fill_row(&decoder, fit, to->column, slot));
        if (fit)
            CDR_TRY(cdr_check_references(transfer->to, &to->model->links,
                cdr_column_at(to->column, slot), to->table->model->name, to->model->desc.name,
                error));
    }
    return CADRE_OK;
}

cadre_status cdr_transfer_report_loss(cdr_transfer *transfer, const char *name, const char *fate)
{
    cdr_mapper *const mapper = &transfer->loader.mapper;
    const cadre_error cause = *mapper->error;
    *mapper->error = (cadre_error){0};
    cdr_path_leave(mapper, 0);
    cdr_path_enter(mapper, name);
    const cadre_status status =
        cdr_mapper_report(mapper, CADRE_DIFFERENCE_REMOVED, "%s: %s", fate, cause.message);
    cdr_path_leave(mapper, 0);
    return status;
}
