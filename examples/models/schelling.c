/* Schelling's segregation. A household with too few of its own group nearby moves to a random
 * empty plot. Once it has enough, it stays for good.
 *
 * They act IN TURN, in a fixed order: each sees the moves of those before it.
 * The rules and numbers are those of JuliaDynamics/ABMFrameworksComparison. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

#define RADIUS 2
#define ENOUGH 8

CADRE_REFS(Household, Plot, Vacancy);

/* `width` includes a rim of RADIUS plots that stay empty, so that no household looks off the map.
 */
CADRE_STRUCT(Town, CADRE_FIELD(uint32_t, width), CADRE_FIELD(uint32_t, vacancies),
    CADRE_FIELD(uint32_t, enough), CADRE_FIELD(cadre_random, dice));

/* A space would not show a move until the next tick. So the plots are entities, which lie row by
 * row in their slots, and are never sorted: an address is a slot. A group is 1 or 2, and 0 on an
 * empty plot. */
CADRE_ARCHETYPE(Plot, CADRE_REQUIRED(uint8_t, group));

CADRE_ARCHETYPE(Vacancy, CADRE_REQUIRED(uint32_t, address));

CADRE_ARCHETYPE(Household,
    CADRE_ID(id),
    CADRE_REQUIRED(uint8_t, group),
    CADRE_REQUIRED(uint32_t, home),
    CADRE_REQUIRED(bool, happy));

/* Soon few households move, so one stream for the town costs less than CADRE_RANDOM would. */
CADRE_EACH(settle, Household, CADRE_WRITE(happy), CADRE_READ(group), CADRE_WRITE(home),
    CADRE_WRITE_GLOBAL(Town, town), CADRE_LOOKUP(Plot, group, seen),
    CADRE_UPDATE(Plot, group, plots), CADRE_UPDATE(Vacancy, address, vacancies))
{
    if (*happy)
        return;
    const uint32_t corner = *home - RADIUS * town->width - RADIUS;
    uint32_t alike = 0; /* with itself */
    for (uint32_t y = 0; y <= 2 * RADIUS; y++) {
        for (uint32_t x = 0; x <= 2 * RADIUS; x++)
            alike += CADRE_AT(seen, (PlotRef){corner + y * town->width + x}) == *group;
    }
    *happy = alike > town->enough;
    if (*happy)
        return;
    uint32_t *const vacant =
        &CADRE_AT(vacancies, (VacancyRef){1 + cadre_random_below(&town->dice, town->vacancies)});
    const uint32_t left = *home;
    *home = *vacant;
    *vacant = left;
    CADRE_AT(plots, (PlotRef){left}) = 0;
    CADRE_AT(plots, (PlotRef){*home}) = *group;
}

static void declare(cadre_schema *schema, const model_settings *settings)
{
    (void)settings;
    CADRE_ADD_ARCHETYPE(schema, Plot);
    CADRE_ADD_ARCHETYPE(schema, Vacancy);
    CADRE_ADD_ARCHETYPE(schema, Household);
    CADRE_ADD_GLOBAL(schema, Town);
    CADRE_ADD_SYSTEM(schema, settle);
}

/* A fifth of the plots are empty: 8,000 households have 100 by 100. They move in at random, since
 * they act in that order, and a sweep across the town would leave one end emptier. */
static bool populate(cadre_world *world, const model_settings *settings, cadre_random *dice)
{
    const uint32_t side = (uint32_t)ceil(sqrt(settings->size * 1.25)), width = side + 2 * RADIUS;
    const uint32_t count = settings->size;
    uint32_t *const addresses = malloc((size_t)side * side * sizeof *addresses);
    uint8_t *const groups = malloc(count), *const plots = calloc(width, width);
    bool made = addresses && groups && plots;
    if (made) {
        for (uint32_t y = 0; y < side; y++) {
            for (uint32_t x = 0; x < side; x++)
                addresses[y * side + x] = 1 + (RADIUS + y) * width + RADIUS + x;
        }
        cadre_random_shuffle(dice, addresses, side * side, sizeof *addresses);
        for (uint32_t i = 0; i < count; i++)
            plots[addresses[i] - 1] = groups[i] = (uint8_t)(1 + i % 2);
        made = CADRE_CREATE_MANY(world, Plot, width * width, NULL, .group = plots) == CADRE_OK &&
               CADRE_CREATE_MANY(world, Household, count, NULL, .group = groups,
                   .home = addresses) == CADRE_OK &&
               CADRE_CREATE_MANY(world, Vacancy, side * side - count, NULL,
                   .address = addresses + count) == CADRE_OK;
    }
    free(addresses);
    free(groups);
    free(plots);
    *CADRE_GET_GLOBAL(world, Town) = (Town){width, side * side - count, ENOUGH, *dice};
    return made;
}

/* Of the pairs of households that are side by side, the part that are of one group. */
static void measure(cadre_world *world, double figures[MODEL_FIGURES])
{
    const HouseholdList all = CADRE_QUERY(world, Household, CADRE_WITH(id));
    const uint32_t steps[] = {1, CADRE_GET_GLOBAL(world, Town)->width};
    uint32_t pairs = 0, alike = 0, restless = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const PlotRef home = {*CADRE_GET(world, Household, home, all.refs[i])};
        restless += !*CADRE_GET(world, Household, happy, all.refs[i]);
        for (uint32_t k = 0; k < 2; k++) {
            const uint8_t next = *CADRE_GET(world, Plot, group, (PlotRef){home.slot + steps[k]});
            pairs += next != 0;
            alike += next == *CADRE_GET(world, Plot, group, home);
        }
    }
    figures[0] = pairs ? (double)alike / pairs : 0;
    figures[1] = restless;
}

static void draw(cadre_world *world, picture *canvas)
{
    const uint32_t width = CADRE_GET_GLOBAL(world, Town)->width;
    const uint32_t colours[] = {0xF7F4EE, 0x2F6DB0, 0xE8912D};
    picture_begin(canvas, width, colours[0]);
    for (uint32_t y = 0; y < width; y++) {
        for (uint32_t x = 0; x < width; x++)
            picture_square(canvas, x + 0.5, y + 0.5, 1,
                colours[*CADRE_GET(world, Plot, group, (PlotRef){1 + y * width + x})]);
    }
}

const model schelling = {
    "schelling", 8000, 20, {"alike", "restless"}, declare, populate, measure, draw};
