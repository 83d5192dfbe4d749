#include "load/load.h"

#include "load/decode.h"
#include "load/replace.h"
#include "store/component.h"
#include "types/value.h"

static cadre_status load_cell(cdr_loader *loader, cdr_cell *cell, const cdr_cell_source *source)
{
    const cadre_allocator *const allocator = &loader->store->allocator;
    const cdr_type *const type = cell->model->type;
    const uint32_t count = source->saved->count;
    cdr_decoder decoder = {source->saved->values.bytes, allocator, loader->error};
    if (cdr_cell_is_queue(cell->model)) {
        if (count == 0)
            return CADRE_OK;
        if (!cdr_cell_reserve(cell, allocator, count))
            return CDR_NO_MEMORY(loader->error, "loading");
        CDR_TRY(cdr_decode(&decoder, source->fit, cell->values, count, NULL));
        cell->count = count;
        return CADRE_OK;
    }
    void *const value = cdr_arena_allocate(&loader->arena, type->desc.size, type->desc.alignment);
    if (!value)
        return CDR_NO_MEMORY(loader->error, "loading");
    CDR_TRY(cdr_decode(&decoder, source->fit, value, 1, cell->model->initial));
    cdr_value_drop(type, cell->values, 1);
    memcpy(cell->values, value, type->desc.size);
    return CADRE_OK;
}

static cadre_status load_stage(cdr_loader *loader)
{
    cdr_store *const store = loader->store;
    CDR_TRY(cdr_load_map(loader));
    CDR_TRY(cdr_store_create(store->model, &store->allocator, &loader->staged, loader->error));
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        CDR_TRY(cdr_load_table(loader, i));
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        if (loader->cells[i].saved)
            CDR_TRY(load_cell(loader, &loader->staged->cells[i], &loader->cells[i]));
    }
    return cdr_load_check(loader);
}

cadre_status cdr_load(cdr_store *store, const cdr_image *image, const cadre_load_options *options,
    cadre_error *error)
{
    static const cadre_load_options plain = {0};
    cdr_loader loader = {.store = store, .image = image, .error = error};
    loader.arena.allocator = &store->allocator;
    loader.mapper = (cdr_mapper){.arena = &loader.arena,
        .options = options ? options : &plain,
        .error = error,
        .model = store->model};

    cadre_status status = load_stage(&loader);
    if (status == CADRE_OK)
        status = cdr_store_exchange(store, loader.staged, error);
    for (uint32_t i = loader.given.count; status != CADRE_OK && i > 0; i--)
        cdr_key_forget_name(loader.given.items[i - 1].component, loader.given.items[i - 1].key);

    cdr_store_destroy(loader.staged);
    CDR_ARRAY_FREE(&store->allocator, &loader.given);
    cdr_arena_free(&loader.arena);
    return status;
}
