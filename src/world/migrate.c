/* Giving a world a new schema. */
#include "world/world.h"

#include <cadre/unstable.h>

uint32_t cadre_unstable_migrations(const cadre_world *world)
{
    return world ? world->migrations : 0;
}
