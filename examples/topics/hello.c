#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Ship);
CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(float, x), CADRE_OPTIONAL(float, speed));

CADRE_EACH(sail, Ship, CADRE_WRITE(x), CADRE_READ(speed))
{
    *x += *speed;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_SYSTEM(schema, sail);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);

    ShipRef ship = CADRE_CREATE(world, Ship, .x = 1, .speed = CADRE_SOME(2));
    cadre_status status = cadre_tick(world);
    if (status == CADRE_OK)
        printf("x = %g\n", *CADRE_GET(world, Ship, x, ship));
    cadre_world_destroy(world);
    return status != CADRE_OK;
}
