/* The public functions of save.h. */
#include "save/save.h"

#include "base/file.h"
#include "base/text.h"
#include "load/load.h"
#include "query/cache.h"
#include "refs/refs.h"
#include "world/world.h"

/* Messages may quote a save, which is any bytes. */
static cadre_status saving_leave(cadre_world *world, cadre_status status)
{
    if (status != CADRE_OK)
        cdr_make_printable(world->scratch.message);
    return cdr_world_leave(world, status, NULL);
}

/* Tells the tenant of a save that has been written. */
static cadre_status saving_tell(cadre_world *world, uint64_t checksum)
{
    world->lease.copies++;
    if (world->lease.tenant)
        world->lease.tenant->saved(world->lease.tenant, checksum);
    return CADRE_OK;
}

static cadre_status saving_to_file(cadre_world *world, const char *path, cadre_error *error)
{
    CDR_TRY(cdr_refs_preview_host(world->refs, error));
    cdr_file *file;
    CDR_TRY(cdr_file_create(&world->store->allocator, path, &file, error));
    const cadre_writer writer = cdr_file_writer(file);
    uint64_t checksum = 0;
    CDR_TRY(cdr_file_finish(file,
        cdr_save_to(world->store, &world->queries->kernels, &writer, &checksum, error), error));
    return saving_tell(world, checksum);
}

cadre_status cadre_save(cadre_world *world, const char *path)
{
    if (!cdr_world_enter_to_read(world, "cadre_save", NULL))
        return cdr_world_refusal(world);
    return saving_leave(world, saving_to_file(world, path, &world->scratch));
}

static cadre_status saving_to(cadre_world *world, const cadre_writer *writer, cadre_error *error)
{
    if (!writer || !writer->write)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "cadre_save_to was given no writer");
    CDR_TRY(cdr_refs_preview_host(world->refs, error));
    uint64_t checksum = 0;
    CDR_TRY(cdr_save_to(world->store, &world->queries->kernels, writer, &checksum, error));
    return saving_tell(world, checksum);
}

cadre_status cadre_save_to(cadre_world *world, const cadre_writer *writer)
{
    if (!cdr_world_enter_to_read(world, "cadre_save_to", NULL))
        return cdr_world_refusal(world);
    return saving_leave(world, saving_to(world, writer, &world->scratch));
}

static cadre_status saving_to_memory(cadre_world *world, void *buffer, size_t capacity,
    size_t *size, cadre_error *error)
{
    if (!size)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "cadre_save_memory has nowhere to put the size");
    CDR_TRY(cdr_refs_preview_host(world->refs, error));
    uint64_t checksum = 0;
    CDR_TRY(cdr_save_memory(world->store, &world->queries->kernels, buffer, capacity, size,
        &checksum, error));
    return buffer ? saving_tell(world, checksum) : CADRE_OK;
}

cadre_status cadre_save_memory(cadre_world *world, void *buffer, size_t capacity, size_t *size)
{
    if (size)
        *size = 0;
    if (!cdr_world_enter_to_read(world, "cadre_save_memory", NULL))
        return cdr_world_refusal(world);
    return saving_leave(world, saving_to_memory(world, buffer, capacity, size, &world->scratch));
}

/* Loads an image unless opening it gave a bad `status`, closes it, and leaves the world. */
static cadre_status loading_finish(cadre_world *world, cadre_status status, cdr_image *image,
    const cadre_load_options *options)
{
    if (status == CADRE_OK)
        status = cdr_load(world->store, image, options, &world->scratch);
    if (status == CADRE_OK)
        cdr_world_state_replaced(world, image->checksum);
    cdr_image_close(image);
    return saving_leave(world, status);
}

static cadre_status loading_from_file(cadre_world *world, const char *call, const char *path,
    const cadre_load_options *options)
{
    if (!cdr_world_enter(world, call, NULL))
        return cdr_world_refusal(world);
    cdr_image image;
    const cadre_status status =
        cdr_image_read_file(&image, &world->store->allocator, path, &world->scratch);
    return loading_finish(world, status, &image, options);
}

cadre_status cadre_load(cadre_world *world, const char *path)
{
    return loading_from_file(world, "cadre_load", path, NULL);
}

cadre_status cadre_load_with(cadre_world *world, const char *path,
    const cadre_load_options *options)
{
    return loading_from_file(world, "cadre_load_with", path, options);
}

cadre_status cadre_load_from(cadre_world *world, const cadre_reader *reader,
    const cadre_load_options *options)
{
    if (!cdr_world_enter(world, "cadre_load_from", NULL))
        return cdr_world_refusal(world);
    cdr_image image = {0};
    cadre_status status;
    if (reader && reader->read)
        status = cdr_image_read(&image, &world->store->allocator, reader, &world->scratch);
    else
        status =
            CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "cadre_load_from was given no reader");
    return loading_finish(world, status, &image, options);
}

cadre_status cadre_load_memory(cadre_world *world, const void *bytes, size_t size,
    const cadre_load_options *options)
{
    if (!cdr_world_enter(world, "cadre_load_memory", NULL))
        return cdr_world_refusal(world);
    cdr_image image = {0};
    cadre_status status;
    if (bytes)
        status = cdr_image_open(&image, &world->store->allocator, bytes, size, &world->scratch);
    else
        status =
            CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "cadre_load_memory was given no bytes");
    return loading_finish(world, status, &image, options);
}
