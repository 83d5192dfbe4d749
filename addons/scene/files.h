/* The files of a scene: their paths, their bytes, and noticing that those have changed. */
#ifndef SCENE_FILES_H
#define SCENE_FILES_H

#include "errors.h"
#include "table.h"

typedef struct scene_file {
    const char *path;
    byte_buffer bytes;
    bool given; /* by the caller, so it cannot be read again */
    bool unreadable;
    uint64_t read, seen; /* hashes of its bytes then and at the last look; 0 if there were none */
    uint64_t stamp;      /* of what the file system said at that look; 0 if that proves nothing */
} scene_file;

typedef struct scene_files {
    scene_arena paths;
    byte_buffer list;
    scene_table by_path;
    size_t size;
    const cadre_scene_options *options;
    bool on_disk; /* without the option `read`, the file system may be used */
} scene_files;

scene_files scene_files_make(const cadre_allocator *allocator, const cadre_scene_options *options,
    bool on_disk);
void scene_files_free(scene_files *files);

/* Frees the bytes, and keeps what scene_files_changed needs. */
void scene_files_shed(scene_files *files);

static inline uint32_t scene_file_count(const scene_files *files)
{
    return (uint32_t)(files->list.size / sizeof(scene_file));
}

static inline scene_file *scene_file_at(const scene_files *files, uint32_t index)
{
    return (scene_file *)(void *)files->list.data + index;
}

/* Adds the scene's own file: these bytes or, if they are NULL, those at the path. */
bool scene_files_begin(scene_files *files, const char *path, const void *bytes, size_t size,
    scene_errors *errors);

/* The index of the file that a scalar names, which is read if it is new; or SCENE_NONE. */
uint32_t scene_files_include(scene_files *files, scene_node *name, scene_errors *errors);

/* See cadre_scene_changed. */
bool scene_files_changed(scene_files *files);

#endif
