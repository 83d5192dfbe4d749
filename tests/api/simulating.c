/* Ids, the seed and time. */
#include "check.h"

#include <cadre/cadre.h>

CADRE_REFS(Cell);
CADRE_ARCHETYPE(Cell, CADRE_ID(id), CADRE_REQUIRED(double, age), CADRE_REQUIRED(uint64_t, run));

CADRE_EACH(grow, Cell, CADRE_WRITE(age), CADRE_WRITE(run), CADRE_TIME(time))
{
    *age += time->step;
    *run = time->run;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cell);
    CADRE_ADD_SYSTEM(schema, grow);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    CHECK(cadre_set_seed(world, 7) == CADRE_OK);
    CHECK(cadre_set_time_step(world, 0.25) == CADRE_OK);
    const CellRef given = CADRE_CREATE(world, Cell, .id = 12);
    const CellRef made = CADRE_CREATE(world, Cell, .age = 1);
    const cadre_id id = *CADRE_GET(world, Cell, id, made);
    CHECK(*CADRE_GET(world, Cell, id, given) == 12 && id >> 63 == 1);
    CHECK(cadre_tick(world) == CADRE_OK && cadre_tick(world) == CADRE_OK);
    CHECK(*CADRE_GET(world, Cell, age, made) == 1.5 && *CADRE_GET(world, Cell, run, made) == 1);
    CHECK(CADRE_COMPONENT_ID == 8 && CADRE_TERM_TIME == 29);
    CHECK(CADRE_CELL_SIMULATION == 7 && CADRE_CELL_RUNS == 8);
    cadre_world_destroy(world);
    return 0;
}
