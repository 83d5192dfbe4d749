/* The host's views of a component, and a system's runs across archetypes. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Bird, Stone);
CADRE_ARCHETYPE(Bird, CADRE_REQUIRED(int32_t, height), CADRE_OPTIONAL(int32_t, song));
CADRE_ARCHETYPE(Stone, CADRE_REQUIRED(int32_t, height));

CADRE_SYSTEM(fall, CADRE_MATCH_ACROSS(things, CADRE_WRITE_AS(int32_t, height)))
{
    for (uint32_t table = 0; table < things.count; table++) {
        for (uint32_t i = 0, run = 0; i < things.tables[table].matches.count; i += run) {
            int32_t *heights = &CADRE_TABLE_AT(things, height, table, i);
            run = CADRE_TABLE_RUN(things, table, i);
            for (uint32_t j = 0; j < run; j++)
                heights[j] -= 1;
        }
    }
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Bird);
    CADRE_ADD_ARCHETYPE(schema, Stone);
    CADRE_ADD_SYSTEM(schema, fall);
    cadre_world *world = make_world(schema, 1, NULL);
    const CADRE_VIEW_TYPE(Bird, height) heights = CADRE_VIEW(world, Bird, height);
    const CADRE_VIEW_TYPE(Bird, song) songs = CADRE_VIEW(world, Bird, song);

    const BirdRef lark = CADRE_CREATE(world, Bird, .height = 10, .song = CADRE_SOME(3));
    const BirdRef swan = CADRE_CREATE(world, Bird, .height = 20);
    const StoneRef stone = CADRE_CREATE(world, Stone, .height = 5);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_VIEW_AT(heights, Bird, height, lark), 9);
    CHECK_EQ(*CADRE_VIEW_GET(heights, Bird, height, swan), 19);
    CHECK_EQ(*CADRE_VIEW_GET(songs, Bird, song, lark), 3);
    CHECK(!CADRE_VIEW_GET(songs, Bird, song, swan));
    CHECK_EQ(*CADRE_GET(world, Stone, height, stone), 4);
    cadre_world_destroy(world);
    return 0;
}
