/* Cells feed in turn, grow and divide. Sorting them changes neither their ids nor their history. */
#include <cadre/cadre.h>
#include <inttypes.h>
#include <stdio.h>

CADRE_REFS(Cell);
CADRE_STRUCT(Dish, CADRE_FIELD(double, food));
CADRE_STRUCT(Birth, CADRE_FIELD(cadre_id, mother), CADRE_FIELD(cadre_id, child));

CADRE_ARCHETYPE(Cell, CADRE_ID(id), CADRE_REQUIRED(double, mass));

CADRE_SYSTEM(refill, CADRE_TIME(time), CADRE_WRITE_GLOBAL(Dish, dish))
{
    if (time->run % 2 == 0)
        dish->food += 40 * time->step;
}

CADRE_EACH(feed, Cell, CADRE_WRITE(mass), CADRE_WRITE_GLOBAL(Dish, dish))
{
    const double bite = dish->food < 1 ? dish->food : 1;
    dish->food -= bite;
    *mass += bite;
}

CADRE_EACH(divide, Cell, CADRE_READ(id), CADRE_WRITE(mass), CADRE_COMMANDS(Cell, cells),
    CADRE_EMITS(Birth, births))
{
    if (*mass < 2)
        return;
    *mass /= 2;
    CADRE_CREATE(cells, Cell, .mass = *mass);
    CADRE_EMIT(births, Birth, (Birth){*id, CADRE_CREATED_ID(cells)});
}

/* Returns a hash of all the births, in their order; 0 after an error. */
static uint64_t culture(const cadre_schema *schema, uint64_t seed, bool sorted)
{
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_set_seed(world, seed);
    cadre_set_time_step(world, 0.5);

    CADRE_CREATE(world, Cell, .id = 1, .mass = 1);
    CADRE_CREATE(world, Cell, .mass = 1);

    uint64_t history = 1;
    for (int i = 0; i < 30 && history != 0; i++) {
        if (sorted)
            CADRE_SORT(world, Cell, CADRE_BY_VALUE(mass));
        history *= cadre_tick(world) == CADRE_OK;
        uint32_t count;
        const Birth *const births = CADRE_TAKE_EVENTS(world, Birth, &count);
        for (uint32_t j = 0; j < count; j++)
            history = history * 31 + births[j].mother * 7 + births[j].child;
    }
    printf("%" PRIu32 " cells, history %016" PRIx64 "\n", CADRE_COUNT(world, Cell), history);
    cadre_world_destroy(world);
    return history;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cell);
    CADRE_ADD_GLOBAL(schema, Dish);
    CADRE_ADD_EVENT(schema, Birth, .for_host = true);
    CADRE_ADD_SYSTEM(schema, refill);
    CADRE_ADD_SYSTEM(schema, feed, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, divide);

    const uint64_t history = culture(schema, 7, false);
    const bool right =
        history != 0 && culture(schema, 7, true) == history && culture(schema, 8, false) != history;
    cadre_schema_destroy(schema);
    return right ? 0 : 1;
}
