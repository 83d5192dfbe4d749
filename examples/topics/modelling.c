/* Variety without subtyping: some animals fly, and both animals and rocks have a height. */
#include <cadre/cadre.h>

CADRE_REFS(Animal, Flight, Rock);

CADRE_ARCHETYPE(Animal, CADRE_REQUIRED(float, height), CADRE_OPTIONAL(float, venom));
CADRE_ARCHETYPE(Flight,
    CADRE_REQUIRED(AnimalRef, animal, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(float, lift));
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(float, height));

CADRE_EACH(soar, Flight, CADRE_READ(animal), CADRE_READ(lift),
    CADRE_UPDATE(Animal, height, heights))
{
    CADRE_AT(heights, *animal) += *lift;
}

CADRE_SYSTEM(fall, CADRE_MATCH_ACROSS(things, CADRE_WRITE_AS(float, height)))
{
    for (uint32_t table = 0; table < things.count; table++) {
        for (uint32_t i = 0; i < things.tables[table].matches.count; i++)
            CADRE_TABLE_AT(things, height, table, i) -= 1;
    }
}

CADRE_SYSTEM(bounce, CADRE_MATCH_ACROSS(things, CADRE_WRITE_AS(float, height)))
{
    for (uint32_t table = 0; table < things.count; table++) {
        for (uint32_t i = 0, run = 0; i < things.tables[table].matches.count; i += run) {
            run = CADRE_TABLE_RUN(things, table, i);
            float *heights = &CADRE_TABLE_AT(things, height, table, i);
            for (uint32_t j = 0; j < run; j++)
                heights[j] = heights[j] < 0 ? -heights[j] : heights[j];
        }
    }
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Animal);
    CADRE_ADD_ARCHETYPE(schema, Flight);
    CADRE_ADD_ARCHETYPE(schema, Rock);
    CADRE_ADD_SYSTEM(schema, soar);
    CADRE_ADD_SYSTEM(schema, fall);
    CADRE_ADD_SYSTEM(schema, bounce);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);

    const AnimalRef bird = CADRE_CREATE(world, Animal, .height = 10);
    const RockRef rock = CADRE_CREATE(world, Rock, .height = -4);
    CADRE_CREATE(world, Flight, .animal = bird, .lift = 3);
    const bool right = cadre_tick(world) == CADRE_OK &&
                       *CADRE_GET(world, Animal, height, bird) == 12 &&
                       *CADRE_GET(world, Rock, height, rock) == 5;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
