/* The picture of a game. None of it needs SDL, or changes the game's state. */
#ifndef COLONY_VIEW_H
#define COLONY_VIEW_H

#include "canvas.h"

enum {
    MAX_TIMINGS = 20
};

/* What the player sees that is not in the world. */
typedef struct Interface {
    Weapon weapon;
    Vec2 pointer;
    bool paused;
    const char *notice;  /* or NULL */
    const char *mistake; /* in the scene file; NULL or empty for none */
    float frame_rate;
    float microseconds[MAX_TIMINGS]; /* smoothed, for each system */
} Interface;

/* terrain.c: the part of the field that changes only with the content. */
void terrain_draw(Canvas *canvas, const Content *content);

/* scene.c: the systems that draw entities, and a run of them over the terrain. */
extern const cadre_bundle scene_bundle;
bool scene_draw(Canvas *canvas, cadre_world *world);
uint32_t weapon_colour(Weapon weapon);

/* panel.c: the cursor, figures, timings and keys. */
void panel_draw(Canvas *canvas, cadre_world *world, Interface *ui);

/* The weapon whose button is at the point, or WEAPONS. */
Weapon panel_button_at(Vec2 point);

#endif
