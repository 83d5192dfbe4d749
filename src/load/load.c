/* The steps of a load, and what undoes them. */
#include "load/load.h"

#include "load/swap_state.h"
#include "store/component.h"
#include "store/owners.h"

/* About what one of the model's tables will take. A double holds any sum closely enough. */
static double load_weigh_table(const cdr_loader *loader, const cdr_archetype_model *archetype,
    const cdr_image_table *saved)
{
    double for_each_slot = 1.0 / 8, rest = 4.0 * saved->generation_count + 20.0 * saved->kept_count;
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        const uint32_t index = archetype->first_component + i;
        const cdr_component_model *const model = &loader->store->model->components[index];
        const cdr_component_source *const source = &loader->components[index];
        const double size = model->type ? model->type->desc.size : 0;
        const double columns = model->isotope ? source->column_count : 1;
        for_each_slot += columns * (model->desc.sparse ? 1.0 / 512 : size + 1.0 / 8);
        for (uint32_t j = 0; model->desc.sparse && source->saved && j < source->saved->column_count;
             j++)
            rest += (size + 8) * source->saved->columns[j].rows.count;
    }
    if (archetype->ownable)
        for_each_slot += CDR_MOST_OWNER_BYTES + 1.0 / 8;
    return for_each_slot * saved->live.end + rest;
}

static cadre_status load_check_weight(const cdr_loader *loader, uint64_t limit)
{
    const cdr_model *const model = loader->store->model;
    double bytes = 0;
    for (uint32_t i = 0; limit != 0 && i < model->archetype_count; i++) {
        const cdr_image_table *const saved = cdr_load_table_source(loader, i);
        if (!saved)
            continue;
        bytes += load_weigh_table(loader, &model->archetypes[i], saved);
        if (bytes > (double)limit)
            return CDR_FAIL(loader->error, CADRE_ERROR_LIMIT,
                "with the %u slots of %s, the save's tables would take %.0f bytes, and "
                "max_table_bytes is %llu",
                saved->live.end - 1, model->archetypes[i].name, bytes, (unsigned long long)limit);
    }
    return CADRE_OK;
}

static cadre_status load_stage(cdr_loader *loader)
{
    cdr_store *const store = loader->store;
    CDR_TRY(cdr_load_map(loader));
    CDR_TRY(load_check_weight(loader, loader->mapper.options->max_table_bytes));
    CDR_TRY(cdr_store_create(store->model, &store->allocator, &loader->staged, loader->error));
    CDR_TRY(cdr_load_fill(loader));
    return cdr_load_check(loader);
}

/* The swap leaves columns and queues where they are, but moves the bytes of other cells. */
static void load_follow_loans(const cdr_loader *loader)
{
    const cdr_model *const model = loader->store->model;
    for (uint32_t i = 0; loader->mapper.loans && i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (cell->type->hooked && !cdr_cell_is_queue(cell))
            cdr_loans_follow(loader->mapper.loans, 0, loader->staged->cells[i].values,
                loader->store->cells[i].values, cell->type->desc.size);
    }
}

void cdr_loader_start(cdr_loader *loader, cdr_store *store, const cdr_image *image,
    const cadre_load_options *options, cadre_error *error)
{
    static const cadre_load_options plain = {0};
    *loader = (cdr_loader){.store = store, .image = image, .error = error};
    loader->arena.allocator = &store->allocator;
    loader->mapper = (cdr_mapper){.arena = &loader->arena,
        .options = options ? options : &plain,
        .error = error,
        .model = store->model};
}

cadre_status cdr_loader_run(cdr_loader *loader)
{
    cadre_status status = load_stage(loader);
    if (status == CADRE_OK)
        status = cdr_store_swap_state(loader->store, loader->staged, loader->error);
    if (status == CADRE_OK)
        load_follow_loans(loader);
    else
        cdr_loans_recall(loader->mapper.loans, 0);
    for (uint32_t i = loader->given.count; status != CADRE_OK && i > 0; i--)
        cdr_key_forget_name(loader->given.items[i - 1].component, loader->given.items[i - 1].key);

    cdr_store_destroy(loader->staged);
    CDR_ARRAY_FREE(&loader->store->allocator, &loader->given);
    return status;
}

cadre_status cdr_load(cdr_store *store, const cdr_image *image, const cadre_load_options *options,
    cadre_error *error)
{
    cdr_loader loader;
    cdr_loader_start(&loader, store, image, options, error);
    const cadre_status status = cdr_loader_run(&loader);
    cdr_arena_free(&loader.arena);
    return status;
}
