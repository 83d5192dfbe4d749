/* What the writer needs of a loaded scene. */
#ifndef SCENE_NAMES_H
#define SCENE_NAMES_H

#include <cadre/scene.h>

/* NULL once it is destroyed. */
cadre_world *scene_world(const cadre_scene *scene);

/* The scene's own names, in the order of its files; false past the last. The slot is 0 once the
 * entity is deleted. The text is good until the next reload. */
bool scene_name_at(const cadre_scene *scene, uint32_t index, const char **name,
    cadre_entity *entity);

#endif
