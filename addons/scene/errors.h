/* The errors of one call. They are gathered, and told at its end in the order of the files. */
#ifndef SCENE_ERRORS_H
#define SCENE_ERRORS_H

#include "arena.h"
#include "common/bytes.h"
#include "node.h"

#include <cadre/scene.h>

typedef struct scene_errors {
    scene_arena arena;
    byte_buffer list;
    uint32_t count;
    uint64_t compared; /* the work of suggestions so far */
    bool quiet;        /* it keeps none: the files were accepted once, under some schema */
    bool stopped;      /* reading on is pointless */
    bool starved;      /* an allocation failed */
} scene_errors;

scene_errors scene_errors_make(const cadre_allocator *allocator);
void scene_errors_free(scene_errors *errors);

static inline bool scene_failed(const scene_errors *errors)
{
    return errors->count != 0 || errors->stopped;
}

/* Each of these returns false. `where` is NULL for the scene as a whole. */
bool scene_fail(scene_errors *errors, scene_node *where, cadre_status status, const char *format,
    ...) CADRE_IMPL_PRINTF(4, 5);
bool scene_expected(scene_errors *errors, scene_node *found, const char *wanted);
bool scene_starve(scene_errors *errors);

/* A failure of the library's. */
bool scene_pass_on(scene_errors *errors, scene_node *where, const cadre_error *error);

/* A piece of a message, which lasts to the end of the expression that makes it. */
typedef struct scene_words {
    char text[128];
} scene_words;

/* A scalar in quotes, cut if it is long; or what else the node is. */
scene_words scene_show(const scene_node *node);

/* Finds the known name that is nearest to an unknown one. */
typedef struct scene_nearest {
    scene_errors *errors;
    const scene_node *wanted;
    const char *best;
    size_t distance;
} scene_nearest;

scene_nearest scene_nearest_to(scene_errors *errors, const scene_node *wanted);

/* Each is false once more offers are of no use. */
bool scene_may_offer(scene_nearest *nearest);
bool scene_offer(scene_nearest *nearest, const char *name);

/* "; did you mean 'x'?", or nothing. */
scene_words scene_suggest(const scene_nearest *nearest);

/* Refuses a key that is none of `known`, which ends with NULL. */
bool scene_unknown_key(scene_errors *errors, scene_node *key, const char *const *known);

struct scene_files;

/* Hands the errors to the callback or the log, and the first to cadre_last_error. Returns its
 * status. `path` is the scene's own. */
cadre_status scene_tell(scene_errors *errors, cadre_world *world, const struct scene_files *files,
    const char *path, const cadre_scene_options *options);

#endif
