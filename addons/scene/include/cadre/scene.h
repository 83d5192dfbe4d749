/** @file
 * The add-on cadre::scene: prefabs, entities and globals from YAML or JSON files, and changes to
 * those files applied to a running world. docs/scenes.md has the format.
 *
 * A scene is used like its world: by one thread at a time, between ticks. A call that fails changes
 * nothing, and leaves its first error in cadre_last_error. Paths are UTF-8. */
#ifndef CADRE_SCENE_H
#define CADRE_SCENE_H

#include <cadre/cadre.h>

/* ---- Loading ---- */

/** What one file, with those that it includes, has added to one world. */
typedef struct cadre_scene cadre_scene;

/** One mistake in a scene. Its texts are good during the callback. */
typedef struct cadre_scene_error {
    cadre_status status;
    const char *file;
    uint32_t line, column; /**< From 1, in characters; 0 if it concerns the whole file. */
    const char *message;   /**< All of this, as `file:line:column: what is wrong`. */
} cadre_scene_error;

/** How to read a scene. The scene keeps a copy, and uses it again to reload. */
typedef struct cadre_scene_options {
    /** Stands in for the file system: gives the bytes of the file at `path` to `to`, in any number
     * of pieces. It returns false if there is no such file, or `to` did. */
    bool (*read)(void *context, const char *path, const cadre_writer *to) CADRE_IMPL_ZERO;
    /** Hears of each error, in order of file and line. Without it they go to the world's log. */
    void (*report)(void *context, const cadre_scene_error *error) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_scene_options;

/** Adds a file's prefabs, entities and globals to the world, whole or not at all. The caller
 * destroys the result, which is NULL on failure. */
CADRE_API cadre_scene *cadre_scene_load(cadre_world *world, const char *path);

/** The same with options, which may be NULL, here and below. */
CADRE_API cadre_scene *cadre_scene_load_with(cadre_world *world, const char *path,
    const cadre_scene_options *options);

/** The same for a file's bytes, which need not outlast the call. `name` stands for its path. It
 * never touches the file system, so includes need the option `read`. */
CADRE_API cadre_scene *cadre_scene_load_memory(cadre_world *world, const char *name,
    const void *bytes, size_t size, const cadre_scene_options *options);

/** Reports the errors of a file against the world's schema, and changes nothing. The world may be
 * one that cadre_world_open gave. */
CADRE_API cadre_status cadre_scene_check(cadre_world *world, const char *path,
    const cadre_scene_options *options);

/** Frees the handle, before or after the world is destroyed. What the scene added stays in the
 * world. NULL is accepted. Once the world is gone, the other calls fail or find nothing. */
CADRE_API void cadre_scene_destroy(cadre_scene *scene);

/** The entity of that name, such as "hero" or "tank/turret"; null once it is deleted. It is also
 * null, with an error, if the scene has no such name or the entity is not of `archetype`. That
 * names an archetype, for which the result's `member` is 0, or a family. */
CADRE_API cadre_family_ref cadre_scene_find(const cadre_scene *scene, const char *archetype,
    const char *name);

/** cadre_scene_find for an archetype or a family `A`. Gives an `ARef`. */
#define CADRE_SCENE_FIND(scene, A, name) \
    CADRE_IMPL_WITH_REFS(A,              \
        CADRE_IMPL_REF_TO(A, cadre_scene_find(scene, CADRE_IMPL_QUOTE(A), name)))

/* ---- Reloading ---- */

/** Reads the scene's files again, and applies what has changed in them since they were last
 * applied: to its entities and globals, field by field, and to its prefabs. */
CADRE_API cadre_status cadre_scene_reload(cadre_scene *scene);

/** The same with new bytes for the scene's own file, as a scene from memory needs. */
CADRE_API cadre_status cadre_scene_reload_memory(cadre_scene *scene, const void *bytes,
    size_t size);

/** Whether to reload: a file differs from what the last load or reload read, even one that failed.
 * Ask once a frame. Since an editor may be in the middle of saving, two calls in a row must see the
 * same contents, and a file that is missing or empty is no change. */
CADRE_API bool cadre_scene_changed(cadre_scene *scene);

/** The path of a file that the last load or reload read or tried to, the scene's own first; NULL
 * past the end. It is good until the scene or the world's whole state is next changed. */
CADRE_API const char *cadre_scene_file_at(const cadre_scene *scene, uint32_t index);

/** Deletes the scene's entities, and removes the prefabs that no other scene has. Globals keep
 * their values, but for the references that the scene gave them. A reload brings it all back. */
CADRE_API cadre_status cadre_scene_unload(cadre_scene *scene);

/** Vouches that the state which a load or a delta has brought comes from a run that loaded the same
 * files in the same way. Any other state may have other entities under the same weak references,
 * so until then a scene that has entities refuses to reload or unload, with
 * CADRE_ERROR_INCOMPATIBLE. It does nothing if the scene knows the state, as from its own world's
 * snapshots and recent saves. */
CADRE_API cadre_status cadre_scene_adopt(cadre_scene *scene);

/* ---- Writing ---- */

/** What to write. */
typedef struct cadre_scene_write_options {
    /** Unless it is NULL: only these entities and what they own, and no globals. A reference that
     * leaves them is cleared if it is weak or under CADRE_CLEAR, and otherwise refused. */
    const cadre_entity *entities CADRE_IMPL_ZERO;
    uint32_t entity_count CADRE_IMPL_ZERO;
    /** A scene of this world. The entities that it has named keep their names and their order. */
    const cadre_scene *names CADRE_IMPL_ZERO;
    /** A file for the scene to include, such as that of its prefabs; or NULL. */
    const char *include CADRE_IMPL_ZERO;
} cadre_scene_write_options;

/** Writes the world's living entities and its globals as a scene, which gives an empty world the
 * same cadre_digest. Prefabs are not written. The file is replaced whole or not at all, and the
 * world may be one that cadre_world_open gave. `options` may be NULL. */
CADRE_API cadre_status cadre_scene_write(cadre_world *world, const char *path,
    const cadre_scene_write_options *options);

/** The same through `writer`, which is not called unless all of it can be written. */
CADRE_API cadre_status cadre_scene_write_to(cadre_world *world, const cadre_writer *writer,
    const cadre_scene_write_options *options);

/** Writes a JSON Schema of this world's scenes, with which editors complete and check them. The
 * file is replaced whole or not at all. */
CADRE_API cadre_status cadre_scene_write_schema(cadre_world *world, const char *path);

/** The same through `writer`. */
CADRE_API cadre_status cadre_scene_write_schema_to(cadre_world *world, const cadre_writer *writer);

#endif
