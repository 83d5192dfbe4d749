/* An epidemic on a road network. People walk from crossing to crossing, and catch the illness from
 * those whom they meet. Some crossings have a clinic, whose one bed keeps a patient from the rest.
 *
 * They act TOGETHER: within a system, nobody sees what another does. So every system is split
 * across threads, and the result does not depend on how the entities are arranged. */
#include "model.h"

#include <math.h>

#define CONTAGION 0.12 /* a rate, for each ill person at the crossing */
#define MEAN_DAYS 8
#define PEOPLE_TO_A_CROSSING 4
#define PEOPLE_TO_A_FIRST_CASE 2000
#define CROSSINGS_TO_A_CLINIC 25

CADRE_REFS(Crossing, Person);

typedef uint8_t Health;
enum {
    SUSCEPTIBLE,
    ILL,
    RECOVERED
};
CADRE_ENUM(Health, SUSCEPTIBLE, ILL, RECOVERED);

CADRE_OWNED_LIST(Roads, CrossingRef);
CADRE_STRUCT(Census, CADRE_ARRAY(uint32_t, people, 3));
CADRE_STRUCT(Layout, CADRE_FIELD(uint32_t, side), CADRE_FIELD(bool, is_true));

CADRE_ARCHETYPE(Crossing,
    CADRE_ID(number),
    CADRE_REQUIRED(Roads, roads),
    CADRE_REQUIRED(uint32_t, coughs),
    CADRE_TAG(clinic),
    CADRE_OPTIONAL(PersonRef, patient, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Person,
    CADRE_ID(id),
    CADRE_REQUIRED(CrossingRef, place),
    CADRE_REQUIRED(Health, health),
    CADRE_REQUIRED(uint32_t, days_left));

CADRE_EACH(air, Crossing, CADRE_WRITE(coughs))
{
    *coughs = 0;
}

/* Of the ill who reach a free bed together, it goes to the one with most days to go. */
CADRE_EACH(walk, Person, CADRE_WRITE(place), CADRE_READ(health), CADRE_READ(days_left),
    CADRE_LOOKUP(Crossing, roads, map), CADRE_LOOKUP(Crossing, clinic, clinics),
    CADRE_AT_START(Crossing, patient, patients), CADRE_SUM_INTO(Crossing, coughs, coughs),
    CADRE_CLAIMS(Crossing, patient, beds), CADRE_RANDOM(dice))
{
    const PersonRef *const patient = CADRE_TRY(patients, *place);
    if (patient && CADRE_SAME(Person, *patient, self))
        return;
    const Roads roads = CADRE_AT(map, *place);
    const uint32_t way = cadre_random_below(dice, roads.count + 1); /* the last is to stay */
    if (way < roads.count)
        *place = roads.items[way];
    if (*health != ILL)
        return;
    CADRE_SEND(coughs, *place, 1);
    if (CADRE_CONTAINS(clinics, *place))
        CADRE_CLAIM(beds, *place, -(double)*days_left);
}

CADRE_EACH(ail, Person, CADRE_READ(place), CADRE_WRITE(health), CADRE_WRITE(days_left),
    CADRE_LOOKUP(Crossing, coughs, coughs), CADRE_RANDOM(dice),
    CADRE_SUM_GLOBAL(Census, census, .afresh = true))
{
    const uint32_t exposure = *health == SUSCEPTIBLE ? CADRE_AT(coughs, *place) : 0;
    if (exposure != 0 && cadre_random_exponential(dice, CONTAGION * exposure) < 1) {
        *health = ILL;
        *days_left = 1 + (uint32_t)cadre_random_poisson(dice, MEAN_DAYS - 1);
    } else if (*health == ILL && --*days_left == 0) {
        *health = RECOVERED;
    }
    census->people[*health]++;
}

CADRE_EACH(discharge, Crossing, CADRE_READ_VIA(patient, Person, health),
    CADRE_COMMANDS(Crossing, crossings))
{
    if (*health != ILL)
        CADRE_REMOVE(crossings, Crossing, patient, self);
}

static void declare(cadre_schema *schema, const model_settings *settings)
{
    (void)settings;
    CADRE_ADD_ARCHETYPE(schema, Crossing);
    CADRE_ADD_ARCHETYPE(schema, Person);
    CADRE_ADD_GLOBAL(schema, Census);
    CADRE_ADD_GLOBAL(schema, Layout);
    CADRE_ADD_SYSTEM(schema, air);
    CADRE_ADD_SYSTEM(schema, walk);
    CADRE_ADD_SYSTEM(schema, ail);
    CADRE_ADD_SYSTEM(schema, discharge);
}

static bool pave(cadre_world *world, uint32_t from, uint32_t to)
{
    Roads *const roads = CADRE_EDIT(world, Crossing, roads, (CrossingRef){from});
    return roads && CADRE_PUSH(Roads, roads, (CrossingRef){to}) == CADRE_OK;
}

/* In a new world, each crossing gets the slot of its number. */
static bool build(cadre_world *world, const graph *map, uint32_t people, cadre_random *dice)
{
    *CADRE_GET_GLOBAL(world, Layout) =
        (Layout){(uint32_t)ceil(sqrt(map->node_count)), map->side != 0};
    bool made = true;
    for (uint32_t i = 1; made && i <= map->node_count; i++)
        made = CADRE_CREATE(world, Crossing, .number = i,
            .clinic = cadre_random_below(dice, CROSSINGS_TO_A_CLINIC) == 0)
                   .slot;
    for (uint32_t i = 0; made && i < map->edge_count; i++)
        made = pave(world, map->edges[i].from, map->edges[i].to) &&
               pave(world, map->edges[i].to, map->edges[i].from);
    for (uint32_t i = 0; made && i < people; i++) {
        const Health health = i % PEOPLE_TO_A_FIRST_CASE == 0 ? ILL : SUSCEPTIBLE;
        made = CADRE_CREATE(world, Person, .place = {1 + cadre_random_below(dice, map->node_count)},
            .health = health, .days_left = health == ILL ? MEAN_DAYS : 0)
                   .slot;
        CADRE_GET_GLOBAL(world, Census)->people[health]++;
    }
    return made;
}

static bool populate(cadre_world *world, const model_settings *settings, cadre_random *dice)
{
    graph town = {0};
    const uint32_t side = (uint32_t)ceil(sqrt((double)settings->size / PEOPLE_TO_A_CROSSING));
    const bool made = (settings->roads || graph_generate(&town, side)) &&
                      build(world, settings->roads ? settings->roads : &town, settings->size, dice);
    graph_free(&town);
    return made;
}

static void measure(cadre_world *world, double figures[MODEL_FIGURES])
{
    for (uint32_t health = SUSCEPTIBLE; health <= RECOVERED; health++)
        figures[health] = CADRE_GET_GLOBAL(world, Census)->people[health];
    figures[3] = CADRE_QUERY(world, Crossing, CADRE_WITH(patient)).count;
}

/* A file has no coordinates, so its crossings too are drawn row by row, but without their roads. */
static void locate(cadre_world *world, CrossingRef crossing, double *x, double *y)
{
    const uint32_t side = CADRE_GET_GLOBAL(world, Layout)->side;
    const cadre_id at = *CADRE_GET(world, Crossing, number, crossing) - 1, row = at / side;
    *x = (double)(at % side) + 0.5;
    *y = (double)row + 0.5;
}

static void draw(cadre_world *world, picture *canvas)
{
    const Layout layout = *CADRE_GET_GLOBAL(world, Layout);
    double x, y, to_x, to_y;
    picture_begin(canvas, layout.side, 0xFBFAF7);
    const CrossingList crossings = CADRE_QUERY(world, Crossing, CADRE_WITH(number));
    for (uint32_t i = 0; layout.is_true && i < crossings.count; i++) {
        const Roads roads = *CADRE_GET(world, Crossing, roads, crossings.refs[i]);
        locate(world, crossings.refs[i], &x, &y);
        for (uint32_t k = 0; k < roads.count; k++) {
            locate(world, roads.items[k], &to_x, &to_y);
            picture_line(canvas, x, y, to_x, to_y, 0xC9C6BE);
        }
    }
    const uint32_t colours[] = {[SUSCEPTIBLE] = 0x9CC3E4, [ILL] = 0xD1342B, [RECOVERED] = 0x4A4F57};
    const PersonList people = CADRE_QUERY(world, Person, CADRE_WITH(id));
    for (uint32_t i = 0; i < people.count; i++) {
        const Health health = *CADRE_GET(world, Person, health, people.refs[i]);
        locate(world, *CADRE_GET(world, Person, place, people.refs[i]), &x, &y);
        /* Each kind has its own corner, so that none hides another. */
        picture_square(canvas, x + (health == RECOVERED ? 0.2 : -0.2),
            y + (health == ILL ? 0.2 : -0.2), 0.4, colours[health]);
    }
}

const model epidemic = {"epidemic", 20000, 200, {"susceptible", "ill", "recovered", "in_bed"},
    declare, populate, measure, draw};
