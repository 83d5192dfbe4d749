/* The public functions that open a save as a read-only world. */
#include "load/open.h"

#include "base/text.h"
#include "refs/refs.h"
#include "world/world.h"

static cadre_status opening_fill(cdr_image *image, const cadre_world_desc *desc,
    cadre_world **world, cdr_model **model, cadre_error *error)
{
    CDR_TRY(cdr_model_of_image(image, model, error));
    CDR_TRY(cdr_world_create(*model, desc, world, error));
    CDR_TRY(cdr_load_opened((*world)->store, image, error));
    cdr_refs_state_replaced((*world)->refs);
    return CADRE_OK;
}

/* Opens the file at `path` if `file` is set, and else the bytes. */
static cadre_world *opening_run(bool file, const char *path, const void *bytes, size_t size,
    const cadre_world_desc *desc, cadre_error *error)
{
    cadre_world_desc settings = desc ? *desc : (cadre_world_desc){0};
    settings.threads = 1; /* it never ticks or sorts */
    cadre_error cause = {0};
    cadre_world *world = NULL;
    cdr_model *model = NULL;
    cdr_image image = {0};

    cadre_status status = cdr_world_check_desc(&settings, &cause);
    if (status == CADRE_OK && file)
        status = cdr_image_read_file(&image, &settings.allocator, path, &cause);
    else if (status == CADRE_OK && bytes)
        status = cdr_image_open(&image, &settings.allocator, bytes, size, &cause);
    else if (status == CADRE_OK)
        status =
            CDR_FAIL(&cause, CADRE_ERROR_ARGUMENT, "cadre_world_open_memory was given no bytes");
    if (status == CADRE_OK) {
        status = opening_fill(&image, &settings, &world, &model, &cause);
        if (status != CADRE_OK && file)
            cdr_error_prefix(&cause, "cannot read '%.300s': ", path);
    }
    cdr_image_close(&image);
    cdr_model_release(model);
    cdr_make_printable(cause.message); /* which may quote the save */
    return cdr_world_deliver(world, &settings, status, &cause, error);
}

cadre_world *cadre_world_open(const char *path, const cadre_world_desc *desc, cadre_error *error)
{
    return opening_run(true, path, NULL, 0, desc, error);
}

cadre_world *cadre_world_open_memory(const void *bytes, size_t size, const cadre_world_desc *desc,
    cadre_error *error)
{
    return opening_run(false, NULL, bytes, size, desc, error);
}

const cadre_save_info *cadre_save_describe(const cadre_world *world)
{
    return world ? world->store->model->save : NULL;
}

size_t cadre_save_component_bytes(const cadre_world *world, cadre_component component)
{
    const cdr_component_model *const model = cdr_world_component_model(world, component);
    return model ? model->saved_bytes : 0;
}
