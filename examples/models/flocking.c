/* Flocking. Birds on a torus fly towards their neighbours and along with them, but keep apart.
 *
 * They act IN TURN, in a new order each tick: each sees the moves of those before it.
 * The rules and numbers are those of JuliaDynamics/ABMFrameworksComparison. */
#include "model.h"

#include <math.h>

#define SPEED 1.0
#define SIGHT 15.0
#define SEPARATION 1.0
#define COHERE 0.03
#define SEPARATE 0.015
#define MATCH 0.05

/* A space has the positions as of the system's start, and a bird may since have flown closer. */
#define REACH (SIGHT + 1.001 * SPEED)

CADRE_REFS(Bird);

CADRE_STRUCT(Vec2, CADRE_FIELD(double, x), CADRE_FIELD(double, y));
CADRE_STRUCT(Sky, CADRE_FIELD(double, side));

CADRE_ARCHETYPE(Bird,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, heading));

static Vec2 plus(Vec2 a, double factor, Vec2 b)
{
    return (Vec2){a.x + factor * b.x, a.y + factor * b.y};
}

static double squared(Vec2 v)
{
    return v.x * v.x + v.y * v.y;
}

static Vec2 unit(Vec2 v)
{
    return plus((Vec2){0, 0}, 1 / sqrt(squared(v)), v);
}

/* Brings each coordinate to within a side above `least`. */
static Vec2 wrap(Vec2 v, double least, double side)
{
    const double most = least + side;
    return (Vec2){v.x < least   ? v.x + side
                  : v.x >= most ? v.x - side
                                : v.x,
        v.y < least   ? v.y + side
        : v.y >= most ? v.y - side
                      : v.y};
}

CADRE_EACH(fly, Bird, CADRE_WRITE(position), CADRE_WRITE(heading), CADRE_READ_GLOBAL(Sky, sky),
    CADRE_NEAR(Bird, position, flock), CADRE_LOOKUP(Bird, position, positions),
    CADRE_LOOKUP(Bird, heading, headings))
{
    const Vec2 here = *position;
    Vec2 steer = {0, 0};
    uint32_t seen = 0;
    CADRE_FOR_NEAR(other, Bird, position, flock, here, REACH) {
        const Vec2 way =
            wrap(plus(CADRE_AT(positions, other.ref), -1, here), -sky->side / 2, sky->side);
        if (squared(way) > SIGHT * SIGHT || CADRE_SAME(Bird, other.ref, self))
            continue;
        const bool crowds = squared(way) < SEPARATION * SEPARATION;
        const Vec2 match = plus((Vec2){0, 0}, MATCH, CADRE_AT(headings, other.ref));
        steer = plus(steer, 1, plus(match, COHERE - SEPARATE * crowds, way));
        seen++;
    }
    *heading = unit(plus(*heading, 1.0 / (seen ? seen : 1), steer));
    *position = wrap(plus(here, SPEED, *heading), 0, sky->side);
}

/* 150 for 400 birds. */
static double side_for(const model_settings *settings)
{
    return 7.5 * sqrt(settings->size);
}

static void declare(cadre_schema *schema, const model_settings *settings)
{
    const double side = side_for(settings);
    CADRE_ADD_ARCHETYPE(schema, Bird);
    CADRE_ADD_GLOBAL(schema, Sky);
    CADRE_ADD_SPACE(schema, Bird, position, .cell = REACH, .period = {side, side});
    CADRE_ADD_SYSTEM(schema, fly, .shuffled = true);
}

static bool populate(cadre_world *world, const model_settings *settings, cadre_random *dice)
{
    const double side = CADRE_GET_GLOBAL(world, Sky)->side = side_for(settings);
    for (uint32_t i = 0; i < settings->size; i++) {
        const double x = cadre_random_uniform(dice, 0, side);
        const double y = cadre_random_uniform(dice, 0, side);
        const double angle = cadre_random_uniform(dice, 0, 6.283185307179586);
        if (!CADRE_CREATE(world, Bird, .position = {x, y},
                .heading = {cadre_cos(angle), cadre_sin(angle)})
                 .slot)
            return false;
    }
    return true;
}

/* The length of the mean heading: near 0 in disorder, and 1 when all fly one way. */
static void measure(cadre_world *world, double figures[MODEL_FIGURES])
{
    const BirdList birds = CADRE_QUERY(world, Bird, CADRE_WITH(id));
    Vec2 mean = {0, 0};
    for (uint32_t i = 0; i < birds.count; i++)
        mean = plus(mean, 1.0 / birds.count, *CADRE_GET(world, Bird, heading, birds.refs[i]));
    figures[0] = sqrt(squared(mean));
}

static void draw(cadre_world *world, picture *canvas)
{
    picture_begin(canvas, CADRE_GET_GLOBAL(world, Sky)->side, 0xEAF2F8);
    const BirdList birds = CADRE_QUERY(world, Bird, CADRE_WITH(id));
    for (uint32_t i = 0; i < birds.count; i++) {
        const Vec2 head = *CADRE_GET(world, Bird, position, birds.refs[i]);
        const Vec2 tail = plus(head, -3, *CADRE_GET(world, Bird, heading, birds.refs[i]));
        picture_line(canvas, tail.x, tail.y, head.x, head.y, 0x7F94A8);
        picture_square(canvas, head.x, head.y, 0.7, 0x16283A);
    }
}

const model flocking = {"flocking", 400, 100, {"alignment"}, declare, populate, measure, draw};
