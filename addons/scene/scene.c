/* The public face of loading, checking, reloading and unloading. */
#include "handle.h"

static cadre_status refuse_null(cadre_world *world)
{
    return cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT,
        "the path or the bytes of a scene are null");
}

/* `bytes` is NULL to read the scene's own file. Without `reads` it unloads. */
static cadre_status update(cadre_scene *scene, bool reads, const void *bytes, size_t size)
{
    scene_errors errors = scene_errors_make(&scene->allocator);
    scene_files files = scene_files_make(&scene->allocator, &scene->options, scene->on_disk);
    cadre_status status = CADRE_OK;
    if ((reads && !scene_files_begin(&files, scene->path, bytes, size, &errors)) ||
        !scene_apply(scene, &files, &errors))
        status = scene_tell(&errors, scene->world, &files, scene->path, &scene->options);
    scene_errors_free(&errors);
    scene_files_free(&scene->refused);
    scene_files_shed(&files);
    scene->refused = files;
    return status;
}

static cadre_scene *load(cadre_world *world, const char *path, const void *bytes, size_t size,
    const cadre_scene_options *options)
{
    const cadre_allocator allocator = *cadre_unstable_allocator(world);
    const size_t length = strlen(path) + 1;
    cadre_scene *const scene = cadre_unstable_resize(&allocator, NULL, 0, sizeof *scene + length);
    const cadre_scene_options chosen = options ? *options : (cadre_scene_options){0};
    if (!scene) {
        (void)scene_tell(&(scene_errors){.starved = true}, world, &(scene_files){0}, path, &chosen);
        return NULL;
    }
    *scene =
        (cadre_scene){world, allocator, chosen, memcpy(scene + 1, path, length), .on_disk = !bytes};
    scene->memory = scene_memory_make(scene);
    scene->refused = scene->memory.files;
    scene->past = scene->prefabs = scene->memory.records;
    if (update(scene, true, bytes, size) == CADRE_OK)
        return scene;
    cadre_scene_destroy(scene);
    return NULL;
}

static bool may_load(cadre_world *world, const char *call, bool given)
{
    return cadre_unstable_admit(world, call, true) == CADRE_OK &&
           (given || refuse_null(world) == CADRE_OK);
}

cadre_scene *cadre_scene_load(cadre_world *world, const char *path)
{
    return may_load(world, __func__, path) ? load(world, path, NULL, 0, NULL) : NULL;
}

cadre_scene *cadre_scene_load_with(cadre_world *world, const char *path,
    const cadre_scene_options *options)
{
    return may_load(world, __func__, path) ? load(world, path, NULL, 0, options) : NULL;
}

cadre_scene *cadre_scene_load_memory(cadre_world *world, const char *name, const void *bytes,
    size_t size, const cadre_scene_options *options)
{
    if (!may_load(world, __func__, bytes || size == 0))
        return NULL;
    return load(world, name ? name : "scene", bytes ? bytes : "", size, options);
}

cadre_status cadre_scene_check(cadre_world *world, const char *path,
    const cadre_scene_options *options)
{
    cadre_status status = cadre_unstable_admit(world, __func__, false);
    if (status != CADRE_OK || !path)
        return status != CADRE_OK ? status : refuse_null(world);
    const cadre_allocator allocator = *cadre_unstable_allocator(world);
    const cadre_scene_options chosen = options ? *options : (cadre_scene_options){0};
    scene_errors errors = scene_errors_make(&allocator);
    scene_files files = scene_files_make(&allocator, &chosen, true);
    scene_documents documents = {{.allocator = &allocator}, {.allocator = &allocator}, 0};
    scene_plan plan = scene_plan_make(world, &allocator, &files, &errors);
    if (scene_files_begin(&files, path, NULL, 0, &errors) &&
        scene_documents_read(&documents, &files, &errors))
        scene_plan_read(&plan, &documents);
    scene_plan_free(&plan);
    scene_documents_free(&documents);
    if (scene_failed(&errors))
        status = scene_tell(&errors, world, &files, path, &chosen);
    scene_files_free(&files);
    scene_errors_free(&errors);
    return status;
}

void cadre_scene_destroy(cadre_scene *scene)
{
    if (!scene)
        return;
    const cadre_allocator allocator = scene->allocator;
    scene_leave(scene);
    scene_memory_free(&scene->memory);
    scene_free_past(scene);
    buffer_free(&scene->prefabs);
    scene_files_free(&scene->refused);
    cadre_unstable_release(&allocator, scene, sizeof *scene + strlen(scene->path) + 1);
}

static cadre_status admit(const cadre_scene *scene, const char *call)
{
    return cadre_unstable_admit(scene ? scene->world : NULL, call, true);
}

cadre_status cadre_scene_reload(cadre_scene *scene)
{
    const cadre_status status = admit(scene, __func__);
    return status != CADRE_OK ? status : update(scene, true, NULL, 0);
}

cadre_status cadre_scene_reload_memory(cadre_scene *scene, const void *bytes, size_t size)
{
    const cadre_status status = admit(scene, __func__);
    if (status != CADRE_OK || (!bytes && size != 0))
        return status != CADRE_OK ? status : refuse_null(scene->world);
    return update(scene, true, bytes ? bytes : "", size);
}

cadre_status cadre_scene_unload(cadre_scene *scene)
{
    const cadre_status status = admit(scene, __func__);
    return status != CADRE_OK ? status : update(scene, false, NULL, 0);
}

cadre_status cadre_scene_adopt(cadre_scene *scene)
{
    const cadre_status status = admit(scene, __func__);
    return status != CADRE_OK || scene_adopt(scene)
               ? status
               : cadre_unstable_fail(scene->world, CADRE_ERROR_MEMORY,
                     "out of memory while adopting a state");
}

bool cadre_scene_changed(cadre_scene *scene)
{
    return scene && scene->world &&
           scene_files_changed(scene_file_count(&scene->refused) != 0 ? &scene->refused
                                                                      : &scene->memory.files);
}

const char *cadre_scene_file_at(const cadre_scene *scene, uint32_t index)
{
    if (!scene)
        return NULL;
    const scene_files *const files =
        scene_file_count(&scene->refused) != 0 ? &scene->refused : &scene->memory.files;
    return index < scene_file_count(files) ? scene_file_at(files, index)->path : NULL;
}
