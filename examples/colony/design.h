/* The scene file, and the last content from it that was good.
 *
 * The scene has a small world of its own. The game is derived from that and only copies it, so a
 * rewind, a load and a new game all take the latest content, even while the file has a mistake. */
#ifndef COLONY_DESIGN_H
#define COLONY_DESIGN_H

#include "model.h"

#include <cadre/scene.h>

/* It stays in place while it is open. */
typedef struct Design {
    Content content;
    char mistake[400]; /* the first one in the file as it was last read; or empty */
    cadre_world *world;
    cadre_scene *scene;
} Design;

/* A NULL `path` is the colony.yaml beside the sources. Mistakes go to stderr, here and below.
 * design_close follows in any case. */
bool design_open(Design *design, const char *path);

/* Call once a frame. True if the file was saved, and `content` has taken it. */
bool design_poll(Design *design);

/* `content` stays good. */
void design_close(Design *design);

#endif
