/* The wide row of commands.cpp, created from C. */
#include <cadre/cadre.h>

CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));

#include "commands_wide.h"

void create_actors_in_c(cadre_world *world, uint32_t count)
{
    const Velocity velocity = {3, 4, 5};
    for (uint32_t i = 0; i < count; i++)
        CADRE_CREATE(world, Actor, .position = {(float)i, 1, 2}, .velocity = velocity);
}
