/* Drawing is a partition of systems that only read the game. They share the canvas through a
 * transient global, which keeps them in order and out of hashes, saves and snapshots. */
#include "view.h"

#include <math.h>

typedef struct Screen {
    Canvas *canvas;
} Screen;
CADRE_OPAQUE(Screen);

uint32_t weapon_colour(Weapon weapon)
{
    return weapon == LASER ? 0xFF4F8B : weapon == MORTAR ? 0xFFB03A : 0x5AD1FF;
}

/* Light adds up, so a crowd is brighter than a straggler. */
CADRE_EACH(draw_swarm, Creep, CADRE_READ(position), CADRE_MAYBE_READ(brood),
    CADRE_MAYBE_READ_ISOTOPE(ailment, BURNING, burning),
    CADRE_MAYBE_READ_ISOTOPE(ailment, CHILLED, chilled), CADRE_WRITE_GLOBAL(Screen, screen))
{
    if (!on_field(*position))
        return;
    const uint32_t colour = burning ? 0x90380C : chilled ? 0x18489A : 0x165A2A;
    uint32_t *pixel = &screen->canvas->pixels[(int)position->y][(int)position->x];
    *pixel = add_light(*pixel, colour);
    if (brood)
        light_glow(screen->canvas, *position, 2.6F, 0xB0C880);
}

CADRE_EACH(draw_spark, Spark, CADRE_READ(position), CADRE_READ(age),
    CADRE_WRITE_GLOBAL(Screen, screen))
{
    light_glow(screen->canvas, *position, 1.8F, dim(0xFFD070, 1 - (float)*age / SPARK_TICKS));
}

CADRE_EACH(draw_shell, Shell, CADRE_READ(origin), CADRE_READ(blast), CADRE_READ(age),
    CADRE_WRITE_GLOBAL(Screen, screen))
{
    if (*age >= SHELL_FLIGHT) {
        const float t = (float)(*age - SHELL_FLIGHT) / SHELL_AFTERGLOW;
        light_glow(screen->canvas, blast->centre, blast->radius * 1.6F, dim(0xFF9030, 1 - t));
        light_ring(screen->canvas, blast->centre, blast->radius * (0.5F + 0.7F * t), 3,
            dim(0xFFD890, 1 - t));
        return;
    }
    for (int trail = 0; trail < 8 && trail <= *age; trail++) {
        const float t = (float)(*age - trail) / SHELL_FLIGHT;
        const Vec2 point = {origin->x + (blast->centre.x - origin->x) * t,
            origin->y + (blast->centre.y - origin->y) * t - 150 * t * (1 - t)};
        light_glow(screen->canvas, point, 6 - (float)trail / 2,
            dim(0xFFB03A, 1 - (float)trail / 8));
    }
}

/* CADRE_ANY takes in the deleted towers, which are still being dismantled. */
CADRE_EACH(draw_tower, Tower, CADRE_ANY(standing), CADRE_ANY(deleting), CADRE_READ(standing),
    CADRE_READ(position), CADRE_READ(weapon), CADRE_READ(level), CADRE_READ(reload),
    CADRE_MAYBE_READ(target), CADRE_LOOKUP(Creep, position, places),
    CADRE_READ_GLOBAL(Arsenal, arsenal), CADRE_WRITE_GLOBAL(Screen, screen))
{
    Canvas *canvas = screen->canvas;
    const WeaponSpec *spec = weapon_spec(arsenal, *weapon);
    const float size = (float)*standing / DISMANTLE_TICKS;
    const uint32_t colour = weapon_colour(*weapon);
    light_glow(canvas, *position, 26 * size, dim(colour, 0.4F));
    fill_disc(canvas, *position, 11 * size, colour);
    fill_disc(canvas, *position, 9.5F * size, 0x0C111C);
    for (int pip = 0; pip < *level; pip++) {
        const float turn = 6.283F * (float)pip / (float)*level, arm = *level > 1 ? 4 * size : 0;
        fill_disc(canvas, (Vec2){position->x + arm * sinf(turn), position->y - arm * cosf(turn)},
            (*level > 1 ? 2.8F : 4) * size, colour);
    }
    if (*standing < DISMANTLE_TICKS)
        return;
    if (*weapon == LASER && target) {
        light_beam(canvas, *position, CADRE_AT(places, *target), colour);
        light_glow(canvas, CADRE_AT(places, *target), spec->radius * 1.4F, colour);
    } else if (*weapon == FROST && *reload > 0) {
        const float left = fminf((float)*reload / (float)spec->reload, 1);
        light_ring(canvas, *position, spec->radius * (1 - left * left), 4, dim(colour, left));
    }
}

CADRE_SYSTEM(draw_dome, CADRE_READ_GLOBAL(Colony, colony), CADRE_READ_GLOBAL(Base, base),
    CADRE_WRITE_GLOBAL(Screen, screen))
{
    const Vec2 centre = base->position;
    const float whole = (float)colony->walls / (float)at_least_one(base->walls);
    const uint32_t colour = add_light(dim(0x5AD1FF, whole), dim(0xFF4030, 1 - whole));
    fill_disc(screen->canvas, centre, 46, 0x0A1424);
    light_glow(screen->canvas, centre, 56, dim(colour, 0.55F));
    light_ring(screen->canvas, centre, 46, 3, colour);
    for (int hut = 0; hut < 7; hut++) {
        const float turn = 6.283F * (float)hut / 6, arm = hut < 6 ? 27 : 0;
        const Vec2 place = {centre.x + arm * cosf(turn), centre.y + arm * sinf(turn)};
        fill_disc(screen->canvas, place, hut < 6 ? 8 : 13, 0x0A1424);
        light_ring(screen->canvas, place, hut < 6 ? 8 : 13, 1.5F, colour);
        if (whole * 7 > (float)(6 - hut))
            light_glow(screen->canvas, place, hut < 6 ? 7 : 12, 0xFFE9B0);
    }
}

static void declare_scene(void *context, cadre_schema *schema)
{
    (void)context;
    static const uint32_t keys[AILMENTS] = {BURNING, CHILLED};
    CADRE_ADD_GLOBAL(schema, Screen, .transient = true);
    CADRE_ADD_SYSTEM(schema, draw_swarm, .partition = "draw", .keys = keys, .key_count = AILMENTS);
    CADRE_ADD_SYSTEM(schema, draw_spark, .partition = "draw");
    CADRE_ADD_SYSTEM(schema, draw_dome, .partition = "draw");
    CADRE_ADD_SYSTEM(schema, draw_tower, .partition = "draw");
    CADRE_ADD_SYSTEM(schema, draw_shell, .partition = "draw");
}

const cadre_bundle scene_bundle = {.name = "scene", .declare = declare_scene};

bool scene_draw(Canvas *canvas, cadre_world *world)
{
    CADRE_GET_GLOBAL(world, Screen)->canvas = canvas;
    return cadre_tick_partition(world, "draw") == CADRE_OK;
}
