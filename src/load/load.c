/* The steps of a load, and what undoes them. */
#include "load/load.h"

#include "load/swap_state.h"
#include "store/component.h"

static cadre_status load_stage(cdr_loader *loader)
{
    cdr_store *const store = loader->store;
    CDR_TRY(cdr_load_map(loader));
    CDR_TRY(cdr_store_create(store->model, &store->allocator, &loader->staged, loader->error));
    CDR_TRY(cdr_load_fill(loader));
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
        status = cdr_store_swap_state(store, loader.staged, error);
    for (uint32_t i = loader.given.count; status != CADRE_OK && i > 0; i--)
        cdr_key_forget_name(loader.given.items[i - 1].component, loader.given.items[i - 1].key);

    cdr_store_destroy(loader.staged);
    CDR_ARRAY_FREE(&store->allocator, &loader.given);
    cdr_arena_free(&loader.arena);
    return status;
}
