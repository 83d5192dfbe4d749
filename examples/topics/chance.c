/* Spores that drift at random, to the same places on any number of threads and on any platform. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Spore);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Spore,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, position));

CADRE_EACH(drift, Spore, CADRE_WRITE(position), CADRE_RANDOM(dice))
{
    const float angle = cadre_random_uniformf(dice, 0, 6.2831853F);
    const float distance = (float)cadre_random_exponential(dice, 0.5);
    position->x += distance * cadre_cosf(angle);
    position->y += distance * cadre_sinf(angle);
}

CADRE_CONDITION(windy, CADRE_RANDOM(dice))
{
    return cadre_random_float(dice) < 0.7F;
}

static void scatter(cadre_world *world, uint64_t seed)
{
    cadre_set_seed(world, seed);
    cadre_random dice = cadre_random_make(seed);
    for (uint64_t left = cadre_random_poisson(&dice, 2000); left != 0; left--) {
        const float x = (float)cadre_random_normal(&dice, 0, 10);
        const float y = (float)cadre_random_normal(&dice, 0, 10);
        CADRE_CREATE(world, Spore, .position = {x, y});
    }
}

/* The hash of the world after ten ticks, or 0 on failure. */
static uint64_t run(const cadre_schema *schema, uint32_t threads, uint64_t seed)
{
    cadre_world *world = cadre_world_create(schema, &(cadre_world_desc){.threads = threads}, NULL);
    bool good = world != NULL;
    if (good)
        scatter(world, seed);
    for (int i = 0; i < 10 && good; i++)
        good = cadre_tick(world) == CADRE_OK;
    const uint64_t hash = good ? cadre_hash(world) : 0;
    cadre_world_destroy(world);
    return hash;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Spore);
    CADRE_ADD_SYSTEM(schema, drift, .condition = CADRE_IF(windy));
    const uint64_t hash = run(schema, 1, 7);
    printf("hash %016llx\n", (unsigned long long)hash);
    const bool good = hash != 0 && run(schema, 4, 7) == hash && run(schema, 1, 8) != hash;
    cadre_schema_destroy(schema);
    return good ? 0 : 1;
}
