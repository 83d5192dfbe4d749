#include "swarm.h"

#include <math.h>

enum {
    BURROWS = 8 * ROADS,
    CREEPS_PER_QUEEN = 100,
    BROOD = 4,
    AILMENT_TICKS = 90,
    BOUNTY_PER_CREDIT = 300,
};

CADRE_STRUCT(Ailment, CADRE_FIELD(uint32_t, key), CADRE_FIELD(float, harm));

typedef struct Hatchling {
    Vec2 offset;
    float pace;
    bool queen;
} Hatchling;

/* Like a sine with a period of 1, but the same in every C library. */
static float sway(float turns)
{
    const float t = 2 * (turns - floorf(turns)) - 1;
    return 4 * t * (1 - fabsf(t));
}

/* Each burrow's offset circles slowly, which braids its creeps into a strand. */
static Hatchling hatchling(uint32_t burrow, float tick, uint32_t seed)
{
    const float turns = jitter(burrow, 1) + tick * (0.0022F + 0.0009F * jitter(burrow, 2));
    const float stray = jitter(seed, 1), spread = 3 + 13 * stray * stray * stray * stray;
    const float radius = ROAD_RADIUS * (0.58F + 0.14F * jitter(burrow, 3));
    return (Hatchling){
        .offset = {radius * sway(turns) + spread * jitter(seed, 2),
            radius * sway(turns + 0.25F) + spread * jitter(seed, 3)},
        .pace = 0.42F + 0.04F * jitter(burrow, 4) + 0.004F * jitter(seed, 4),
        .queen = scramble(seed, 5) % CREEPS_PER_QUEEN == 0,
    };
}

CADRE_EACH(march, Creep, CADRE_WRITE(position), CADRE_READ(goal), CADRE_READ(offset),
    CADRE_READ(pace), CADRE_MAYBE_READ_ISOTOPE(ailment, CHILLED, chilled),
    CADRE_LOOKUP(Waypoint, position, places), CADRE_LOOKUP(Waypoint, next, nexts),
    CADRE_COMMANDS(Creep, creeps))
{
    if (goal->slot == 0)
        return;
    const Vec2 place = CADRE_AT(places, *goal);
    const Vec2 way = {place.x + offset->x - position->x, place.y + offset->y - position->y};
    const float length = sqrtf(way.x * way.x + way.y * way.y);
    if (length < 4) {
        /* Few creeps turn in one tick, so a command is cheaper than CADRE_WRITE(goal). */
        CADRE_SET(creeps, Creep, goal, self, CADRE_AT(nexts, *goal));
        return;
    }
    const float share = *pace * (chilled ? 0.45F : 1) / length;
    position->x += way.x * share;
    position->y += way.y * share;
}

CADRE_EACH(suffer, Creep, CADRE_READ(position), CADRE_WRITE(health),
    CADRE_MAYBE_READ_ISOTOPE(ailment, BURNING, burning),
    CADRE_MAYBE_READ_ISOTOPE(ailment, CHILLED, chilled), CADRE_READ_GLOBAL(Hazards, hazards),
    CADRE_COMMANDS(Creep, creeps))
{
    if (!on_field(*position))
        return;
    const int cell = (int)position->y / CELL_SIZE * CELL_COLUMNS + (int)position->x / CELL_SIZE;
    *health -= (float)hazards->harm[cell];
    if (!burning && hazards->ailments[cell] & 1 << BURNING)
        CADRE_SET_ISOTOPE(creeps, Creep, ailment, BURNING, self, AILMENT_TICKS);
    if (!chilled && hazards->ailments[cell] & 1 << CHILLED)
        CADRE_SET_ISOTOPE(creeps, Creep, ailment, CHILLED, self, AILMENT_TICKS);
}

/* Added once for each ailment. It visits only the creeps that have that key. */
CADRE_EACH(ail, Creep, CADRE_WRITE_ISOTOPE(ailment, 0, left), CADRE_WRITE(health),
    CADRE_PARAMS(Ailment, ailment), CADRE_COMMANDS(Creep, creeps))
{
    *health -= ailment->harm;
    if (--*left == 0)
        CADRE_REMOVE_ISOTOPE(creeps, Creep, ailment, ailment->key, self);
}

CADRE_EACH(die, Creep, CADRE_READ(health), CADRE_READ(goal), CADRE_READ(position),
    CADRE_READ(offset), CADRE_READ(pace), CADRE_MAYBE_READ(brood), CADRE_READ_GLOBAL(Clock, clock),
    CADRE_COMMANDS(Creep, creeps), CADRE_COMMANDS(Spark, sparks), CADRE_EMITS(Casualty, casualties))
{
    const bool arrived = goal->slot == 0;
    if (*health > 0 && !arrived)
        return;
    CADRE_DELETE(creeps, Creep, self);
    CADRE_EMIT(casualties, Casualty, (Casualty){arrived});

    const uint32_t seed = scramble(self.slot, clock->tick);
    CADRE_CREATE(sparks, Spark, .position = *position, .drift = {jitter(seed, 0), jitter(seed, 1)});
    for (uint32_t i = 0; brood && !arrived && i < *brood; i++) {
        CADRE_CREATE(creeps, Creep, .position = *position, .goal = *goal, .pace = *pace * 1.5F,
            .offset = {offset->x + 8 * jitter(seed + i, 2), offset->y + 8 * jitter(seed + i, 3)},
            .health = clock->creep_health / 2);
    }
}

/* A creep of a smaller swarm counts for more, so that prices and walls suit any size. */
CADRE_SYSTEM(tally, CADRE_RECEIVES(Casualty, casualties), CADRE_READ_GLOBAL(Clock, clock),
    CADRE_WRITE_GLOBAL(Colony, colony))
{
    const uint32_t weight = FULL_SWARM / (clock->population ? clock->population : 1);
    const uint32_t worth = weight ? weight : 1;
    for (uint32_t i = 0; i < casualties.count; i++) {
        if (casualties.items[i].reached_colony) {
            colony->walls -= colony->walls < worth ? colony->walls : worth;
        } else {
            colony->kills++;
            colony->bounty += worth;
        }
    }
    colony->credits += colony->bounty / BOUNTY_PER_CREDIT;
    colony->bounty %= BOUNTY_PER_CREDIT;
}

/* The burrows share out the replacements for the dead, so the swarm never shrinks. */
CADRE_EACH(hatch, Burrow, CADRE_READ(road), CADRE_READ(number), CADRE_READ_GLOBAL(Clock, clock),
    CADRE_LOOKUP(Waypoint, position, places), CADRE_ENTITIES(Creep, swarm),
    CADRE_COMMANDS(Creep, creeps))
{
    const uint32_t alive = CADRE_COUNT(swarm, Creep);
    const uint32_t missing = alive < clock->population ? clock->population - alive : 0;
    const uint32_t share = (missing + (*number + clock->tick) % BURROWS) / BURROWS;
    const Vec2 mouth = CADRE_AT(places, *road);
    for (uint32_t i = 0; i < share && i < FULL_SWARM / BURROWS; i++) {
        const Hatchling young =
            hatchling(*number, (float)clock->tick, scramble(clock->tick, i * BURROWS + *number));
        CADRE_CREATE(creeps, Creep,
            .position = {mouth.x + young.offset.x, mouth.y + young.offset.y},
            .offset = young.offset, .goal = *road, .pace = young.pace,
            .health = clock->creep_health * (young.queen ? 3.0F : 1.0F),
            .brood = CADRE_SOME_IF(young.queen, BROOD));
    }
}

CADRE_EACH(fade, Spark, CADRE_WRITE(position), CADRE_READ(drift), CADRE_WRITE(age),
    CADRE_COMMANDS(Spark, sparks))
{
    position->x += drift->x;
    position->y += drift->y;
    if (++*age >= SPARK_TICKS)
        CADRE_DELETE(sparks, Spark, self);
}

void swarm_add_systems(cadre_schema *schema)
{
    /* With all keys in order, a key's position in the list is the key. */
    static const uint32_t keys[AILMENTS] = {BURNING, CHILLED};
    CADRE_ADD_SYSTEM(schema, march, .partition = "play", .keys = keys, .key_count = AILMENTS);
    CADRE_ADD_SYSTEM(schema, suffer, .partition = "play", .keys = keys, .key_count = AILMENTS);
    CADRE_ADD_SYSTEM(schema, ail, .name = "burn", .partition = "play", .keys = &keys[BURNING],
        .key_count = 1, .params = CADRE_VALUE(Ailment, BURNING, 0.5F));
    CADRE_ADD_SYSTEM(schema, ail, .name = "chill", .partition = "play", .keys = &keys[CHILLED],
        .key_count = 1, .params = CADRE_VALUE(Ailment, CHILLED, 0.1F));
    CADRE_ADD_SYSTEM(schema, die, .partition = "play");
    CADRE_ADD_SYSTEM(schema, tally, .partition = "play");
    CADRE_ADD_SYSTEM(schema, hatch, .partition = "play", .grain = 4);
    CADRE_ADD_SYSTEM(schema, fade, .partition = "play");
}

bool swarm_populate(cadre_world *world, WaypointRef roads[ROADS][ROAD_STEPS])
{
    for (uint32_t i = 0; i < BURROWS; i++) {
        if (CADRE_CREATE(world, Burrow, .road = roads[i % ROADS][0], .number = i).slot == 0)
            return false;
    }
    const Clock clock = *CADRE_GET_GLOBAL(world, Clock);
    for (uint32_t i = 0; i < clock.population; i++) {
        const uint32_t burrow = i % BURROWS, road = burrow % ROADS;
        const float steps = (jitter(i, 9) + 1) * ROAD_STEPS / 4;
        const uint32_t step = (uint32_t)steps;
        const Vec2 from = road_point(road, step), to = road_point(road, step + 1);
        const float t = steps - (float)step;
        const Hatchling young = hatchling(burrow, steps * -30, i);
        const Vec2 position = {from.x + (to.x - from.x) * t + young.offset.x,
            from.y + (to.y - from.y) * t + young.offset.y};
        const CreepRef creep = CADRE_CREATE(world, Creep, .position = position,
            .offset = young.offset, .goal = roads[road][step + 1], .pace = young.pace,
            .health = clock.creep_health * (young.queen ? 3.0F : 1.0F),
            .brood = CADRE_SOME_IF(young.queen, BROOD));
        if (creep.slot == 0)
            return false;
    }
    return true;
}
