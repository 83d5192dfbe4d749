/* Everything that a game of Colony consists of. Distances are in pixels and times in ticks. */
#ifndef COLONY_MODEL_H
#define COLONY_MODEL_H

#include <cadre/cadre.h>

enum {
    TICK_RATE = 60,

    FIELD_WIDTH = 960,
    FIELD_HEIGHT = 672,
    PLOT_SIZE = 24, /* a plot is the square that one tower stands on */
    PLOT_COLUMNS = FIELD_WIDTH / PLOT_SIZE,
    PLOT_COUNT = PLOT_COLUMNS * (FIELD_HEIGHT / PLOT_SIZE),
    CELL_SIZE = 4, /* blasts are resolved to cells */
    CELL_COLUMNS = FIELD_WIDTH / CELL_SIZE,
    CELL_COUNT = CELL_COLUMNS * (FIELD_HEIGHT / CELL_SIZE),

    FULL_SWARM = 100000,
    MAX_ROADS = 8,
    MAX_BENDS = 33, /* of one road, with its end */
    TOP_LEVEL = 3,
    DISMANTLE_TICKS = 45,
    SHELL_FLIGHT = 36,
    SHELL_AFTERGLOW = 20,
    SPARK_TICKS = 30,
};

/* The keys of the isotope Creep.ailment. */
enum {
    BURNING,
    CHILLED,
    AILMENTS
};

typedef enum Weapon {
    LASER,
    MORTAR,
    FROST,
    WEAPONS
} Weapon;
CADRE_ENUM(Weapon, LASER, MORTAR, FROST);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_REFS(Waypoint, Burrow, Creep, Tower, Shell, Spark);

/* A road is a chain of waypoints. The last has a null `next`, and lies in the colony. */
CADRE_ARCHETYPE(Waypoint,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(WaypointRef, next, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Burrow,
    CADRE_REQUIRED(WaypointRef, road),
    CADRE_REQUIRED(uint32_t, number));

/* A creep walks to its goal plus its offset. Towers aim only at queens, which have a `brood`. */
CADRE_ARCHETYPE(Creep,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, offset),
    CADRE_REQUIRED(WaypointRef, goal, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(float, pace),
    CADRE_REQUIRED(float, health),
    CADRE_OPTIONAL(uint8_t, brood),
    CADRE_ISOTOPE(uint8_t, ailment)); /* the ticks that it has left */

/* A sold tower is deleted at once, but `standing` keeps its plot taken until it has counted down.
 */
CADRE_ARCHETYPE(Tower,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Weapon, weapon),
    CADRE_REQUIRED(uint8_t, level),
    CADRE_REQUIRED(uint8_t, reload),
    CADRE_OPTIONAL(CreepRef, target, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(uint8_t, standing));

CADRE_STRUCT(Blast, CADRE_FIELD(Vec2, centre), CADRE_FIELD(float, radius),
    CADRE_FIELD(uint16_t, harm), CADRE_FIELD(uint8_t, ailments)); /* a bit for each key */

CADRE_ARCHETYPE(Shell,
    CADRE_REQUIRED(Vec2, origin),
    CADRE_REQUIRED(Blast, blast),
    CADRE_REQUIRED(uint8_t, age));

CADRE_ARCHETYPE(Spark,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, drift),
    CADRE_REQUIRED(uint8_t, age));

/* Events, besides Blast. To build on a tower upgrades it. */
CADRE_STRUCT(Order, CADRE_FIELD(uint32_t, plot), CADRE_FIELD(Weapon, weapon),
    CADRE_FIELD(bool, sell));
CADRE_STRUCT(Casualty, CADRE_FIELD(bool, reached_colony));

/* Globals that hold the content of colony.yaml, which says what their fields mean. */
CADRE_STRUCT(Base, CADRE_FIELD(Vec2, position), CADRE_FIELD(float, blight),
    CADRE_FIELD(uint32_t, walls), CADRE_FIELD(uint32_t, credits));
CADRE_STRUCT(WeaponSpec, CADRE_FIELD(uint32_t, price), CADRE_FIELD(float, range),
    CADRE_FIELD(float, radius), CADRE_FIELD(uint16_t, harm), CADRE_FIELD(uint8_t, reload),
    CADRE_FIELD(bool, burns), CADRE_FIELD(bool, chills));
CADRE_STRUCT(Arsenal, CADRE_FIELD(WeaponSpec, laser), CADRE_FIELD(WeaponSpec, mortar),
    CADRE_FIELD(WeaponSpec, frost));
CADRE_STRUCT(Swarm, CADRE_FIELD(float, health), CADRE_FIELD(float, pace),
    CADRE_FIELD(float, chilled_pace), CADRE_FIELD(uint8_t, ailment_ticks),
    CADRE_FIELD(uint32_t, creeps_per_queen), CADRE_FIELD(float, queen_health),
    CADRE_FIELD(uint8_t, brood), CADRE_FIELD(uint32_t, kills_per_credit));
CADRE_STRUCT(Waves, CADRE_FIELD(uint32_t, ticks), CADRE_FIELD(float, growth));
CADRE_STRUCT(Course, CADRE_FIELD(uint32_t, burrows), CADRE_FIELD(uint32_t, count),
    CADRE_ARRAY(Vec2, bends, MAX_BENDS));
/* In a game: what the waypoints and burrows were made from. */
CADRE_STRUCT(Map, CADRE_FIELD(uint32_t, count), CADRE_ARRAY(Course, roads, MAX_ROADS));

typedef struct Content {
    Base base;
    Arsenal arsenal;
    Swarm swarm;
    Waves waves;
    Map map;
} Content;

/* The other globals. */
CADRE_STRUCT(Clock, CADRE_FIELD(uint32_t, tick), CADRE_FIELD(uint32_t, population),
    CADRE_FIELD(float, creep_health));
CADRE_STRUCT(Colony, CADRE_FIELD(uint32_t, walls), CADRE_FIELD(uint32_t, credits),
    CADRE_FIELD(uint32_t, bounty), CADRE_FIELD(uint64_t, kills), CADRE_FIELD(uint32_t, sold));
CADRE_STRUCT(Plots, CADRE_ARRAY(bool, open, PLOT_COUNT),
    CADRE_ARRAY(TowerRef, towers, PLOT_COUNT, .on_delete = CADRE_CLEAR));

/* This tick's blasts by cell, so that a creep makes one look-up however many there are. */
CADRE_STRUCT(Hazards, CADRE_ARRAY(uint16_t, harm, CELL_COUNT),
    CADRE_ARRAY(uint8_t, ailments, CELL_COUNT));

/* Accepts any number, since a loaded one may be no enumerator. */
static inline const WeaponSpec *weapon_spec(const Arsenal *arsenal, Weapon weapon)
{
    return weapon == LASER    ? &arsenal->laser
           : weapon == MORTAR ? &arsenal->mortar
                              : &arsenal->frost;
}

/* For a divisor: an inspector may set a number to anything. */
static inline uint32_t at_least_one(uint32_t number)
{
    return number ? number : 1;
}

static inline float distance_squared(Vec2 a, Vec2 b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* False for NaN too: a loaded position may be anything. */
static inline bool on_field(Vec2 point)
{
    return point.x >= 0 && point.x < FIELD_WIDTH && point.y >= 0 && point.y < FIELD_HEIGHT;
}

/* Chance comes from hashing the state, so split systems share no generator and replays repeat. */
static inline uint32_t scramble(uint32_t a, uint32_t b)
{
    uint32_t bits = a * 0x9E3779B1U + b;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return bits ^ bits >> 16;
}

/* From -1 to 1. */
static inline float jitter(uint32_t a, uint32_t b)
{
    return (float)(scramble(a, b) >> 16) / 32768 - 1;
}

#endif
