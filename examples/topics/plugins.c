/* A module extends an archetype that it did not declare, and has its code replaced. */
#include <cadre/cadre.h>
#include <string.h>

/* The game's header. */
CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(float, health));

/* The module, which could be a shared library. */
CADRE_EXTENSION(Poisoning, Unit, CADRE_OPTIONAL(float, poison));

CADRE_EACH(sicken, Unit, CADRE_READ(poison), CADRE_WRITE(health))
{
    *health -= *poison;
}

static void declare_poison(cadre_schema *schema)
{
    CADRE_ADD_EXTENSION(schema, Poisoning);
    CADRE_ADD_SYSTEM(schema, sicken);
}

static cadre_status reload(cadre_world *world, void (*declare)(cadre_schema *))
{
    cadre_schema *const schema = cadre_schema_create();
    declare(schema);
    const cadre_status status = cadre_rebind(world, schema);
    cadre_schema_destroy(schema);
    return status;
}

static bool is_the_hosts(void *context, const cadre_unbound *unbound)
{
    (void)context;
    return strncmp(unbound->name, "host_", 5) == 0; /* false refuses the rebind */
}

/* A build of the module that has lost its system would leave the old one running. */
static bool empty_build_is_refused(cadre_world *world)
{
    cadre_schema *const schema = cadre_schema_create();
    const cadre_rebind_options options = {.report = is_the_hosts};
    const cadre_status status = cadre_rebind_with(world, schema, &options);
    cadre_schema_destroy(schema);
    return status == CADRE_ERROR_INCOMPATIBLE;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    declare_poison(schema);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const UnitRef unit = CADRE_CREATE(world, Unit, .health = 10);
    CADRE_SET(world, Unit, poison, unit, 2.0f);
    cadre_tick(world);
    const bool right = reload(world, declare_poison) == CADRE_OK && cadre_tick(world) == CADRE_OK &&
                       *CADRE_GET(world, Unit, health, unit) == 6 && empty_build_is_refused(world);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
