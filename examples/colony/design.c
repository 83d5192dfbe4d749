#include "design.h"

#include <stdio.h>
#include <string.h>

CADRE_REFS(Road);
CADRE_OWNED_LIST(Bends, Vec2);
CADRE_ARCHETYPE(Road, CADRE_GIVEN(uint8_t, burrows), CADRE_GIVEN(Bends, bends));

/* The window has little room, so it gets the first mistake, without the file's folder. */
static void hear_mistake(void *context, const cadre_scene_error *error)
{
    Design *design = context;
    fprintf(stderr, "%s\n", error->message);
    const char *slash = strrchr(error->file, '/');
    if (!design->mistake[0])
        snprintf(design->mistake, sizeof design->mistake, "%.399s",
            error->message + (slash ? slash + 1 - error->file : 0));
}

/* The scene's reader knows the types. These are the limits of the game. */
static bool within(Design *design, const char *what, float value, float least, float most)
{
    if (value >= least && value <= most)
        return true;
    const char *file = cadre_scene_file_at(design->scene, 0);
    char message[1024];
    snprintf(message, sizeof message, "%s: %s must be from %.7g to %.10g, not %.7g", file, what,
        (double)least, (double)most, (double)value);
    hear_mistake(design, &(cadre_scene_error){.file = file, .message = message});
    return false;
}

static bool placed(Design *design, const char *x, const char *y, Vec2 point)
{
    return within(design, x, point.x, 0, FIELD_WIDTH - 1) &&
           within(design, y, point.y, 0, FIELD_HEIGHT - 1);
}

static bool check_numbers(Design *design, const Content *content)
{
    for (int i = 0; i < WEAPONS; i++) {
        const WeaponSpec *spec = weapon_spec(&content->arsenal, (Weapon)i);
        if (!within(design, "a tower's price", (float)spec->price, 0, 1e6F) ||
            !within(design, "a tower's range", spec->range, 1, FIELD_HEIGHT) ||
            !within(design, "a tower's radius", spec->radius, 1, FIELD_HEIGHT) ||
            !within(design, "a tower's harm", spec->harm, 0, UINT16_MAX >> (TOP_LEVEL - 1)))
            return false;
    }
    const Swarm *swarm = &content->swarm;
    return placed(design, "the base's x", "the base's y", content->base.position) &&
           within(design, "Base.blight", content->base.blight, 0, FIELD_WIDTH) &&
           within(design, "Base.walls", (float)content->base.walls, 1, 1e9F) &&
           within(design, "Swarm.health", swarm->health, 1, 1e6F) &&
           within(design, "Swarm.pace", swarm->pace, 0.05F, 4) && /* or they miss their turns */
           within(design, "Swarm.chilled_pace", swarm->chilled_pace, 0, 1) &&
           within(design, "Swarm.ailment_ticks", swarm->ailment_ticks, 1, UINT8_MAX) &&
           within(design, "Swarm.creeps_per_queen", (float)swarm->creeps_per_queen, 1, 1e9F) &&
           within(design, "Swarm.queen_health", swarm->queen_health, 0.01F, 1e6F) &&
           within(design, "Swarm.kills_per_credit", (float)swarm->kills_per_credit, 1, 1e9F) &&
           within(design, "Waves.ticks", (float)content->waves.ticks, TICK_RATE, 1e9F) &&
           within(design, "Waves.growth", content->waves.growth, 1, 100);
}

static bool read_roads(Design *design, Content *content)
{
    const RoadList roads = CADRE_QUERY(design->world, Road, CADRE_WITH(bends));
    if (!within(design, "the number of roads", (float)roads.count, 1, MAX_ROADS))
        return false;
    content->map.count = roads.count;
    for (uint32_t i = 0; i < roads.count; i++) {
        const Bends *bends = CADRE_GET(design->world, Road, bends, roads.refs[i]);
        Course *course = &content->map.roads[i];
        course->burrows = *CADRE_GET(design->world, Road, burrows, roads.refs[i]);
        if (!within(design, "a road's burrows", (float)course->burrows, 1, UINT8_MAX) ||
            !within(design, "a road's number of bends", (float)bends->count, 1, MAX_BENDS - 1))
            return false;
        for (; course->count < bends->count; course->count++) {
            course->bends[course->count] = bends->items[course->count];
            if (!placed(design, "a bend's x", "a bend's y", bends->items[course->count]))
                return false;
        }
        course->bends[course->count++] = content->base.position;
    }
    return true;
}

static bool take_content(Design *design)
{
    cadre_world *world = design->world;
    Content content = {.base = *CADRE_GET_GLOBAL(world, Base),
        .arsenal = *CADRE_GET_GLOBAL(world, Arsenal),
        .swarm = *CADRE_GET_GLOBAL(world, Swarm),
        .waves = *CADRE_GET_GLOBAL(world, Waves)};
    if (cadre_flush(world) != CADRE_OK || !check_numbers(design, &content) ||
        !read_roads(design, &content))
        return false;
    design->content = content;
    return true;
}

bool design_open(Design *design, const char *path)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Road);
    CADRE_ADD_GLOBAL(schema, Base);
    CADRE_ADD_GLOBAL(schema, Arsenal);
    CADRE_ADD_GLOBAL(schema, Swarm);
    CADRE_ADD_GLOBAL(schema, Waves);
    *design =
        (Design){.world = cadre_world_create(schema, &(cadre_world_desc){.threads = 1}, NULL)};
    cadre_schema_destroy(schema);
    if (design->world)
        design->scene = cadre_scene_load_with(design->world, path ? path : COLONY_SCENE,
            &(cadre_scene_options){.report = hear_mistake, .context = design});
    return design->scene && take_content(design);
}

bool design_poll(Design *design)
{
    if (!cadre_scene_changed(design->scene))
        return false;
    design->mistake[0] = '\0';
    return cadre_scene_reload(design->scene) == CADRE_OK && take_content(design);
}

void design_close(Design *design)
{
    cadre_scene_destroy(design->scene);
    cadre_world_destroy(design->world);
}
