/* quest.yaml is the opening of quest.c. The program runs as it is, and is watched: it lends its
 * schema to a second world, which loads the scene and must keep pace with it. */
#include "check.h"

#include <cadre/scene.h>

static cadre_world *twin;
static cadre_scene *scene;
static int ticks;

static cadre_world *create_both(const cadre_schema *schema)
{
    twin = cadre_world_create(schema, NULL, NULL);
    scene = cadre_scene_load(twin, CADRE_SOURCE_DIR "/examples/quest/quest.yaml");
    CHECK(scene);
    return cadre_world_create(schema, NULL, NULL);
}

static cadre_status tick_both(cadre_world *world)
{
    CHECK_EQ(cadre_hash(twin), cadre_hash(world));
    CHECK_VALID(twin);
    CHECK_OK(cadre_tick(twin));
    ticks++;
    return cadre_tick(world);
}

#define cadre_world_create(schema, desc, error) create_both(schema)
#define cadre_tick tick_both
#define main quest
int quest(void);
#include "../../examples/quest/quest.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

int main(void)
{
    CHECK_EQ(quest(), 0);
    CHECK_EQ(ticks, 5);
    CHECK_EQ(*CADRE_GET(twin, Hero, health, CADRE_SCENE_FIND(scene, Hero, "hero")), 90);
    CHECK_EQ(*CADRE_GET(twin, Target, health, CADRE_SCENE_FIND(scene, Target, "third")), 6);
    CHECK_EQ(CADRE_SCENE_FIND(scene, Crate, "chest").slot, 0);
    CHECK_EQ(CADRE_SCENE_FIND(scene, Brain, "second/brain").slot, 0);
    CHECK_OK(cadre_last_error(twin)->status);

    const WolfRef alpha = CADRE_SPAWN(twin, Wolf, cadre_prefab_named("alpha"));
    CHECK_EQ(*CADRE_GET(twin, Wolf, health, alpha), 6);
    CHECK_EQ(*CADRE_GET(twin, Brain, rage, *CADRE_GET(twin, Wolf, brain, alpha)), 5);
    cadre_scene_destroy(scene);
    cadre_world_destroy(twin);
    return 0;
}
