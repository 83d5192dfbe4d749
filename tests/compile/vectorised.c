/* Compiled at -O2, never run: the compiler must report that it vectorised this system's loop. */
#include <cadre/cadre.h>

CADRE_REFS(Body);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_ARCHETYPE(Body, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity));

CADRE_EACH(move, Body, CADRE_WRITE(position), CADRE_READ(velocity), CADRE_READ_GLOBAL(float, dt))
{
    position->x += velocity->x * *dt;
    position->y += velocity->y * *dt;
    position->z += velocity->z * *dt;
}

cadre_status add_move(cadre_schema *schema)
{
    return CADRE_ADD_SYSTEM(schema, move);
}
