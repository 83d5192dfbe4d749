#include "swarm.h"

#include <math.h>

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
static Hatchling hatchling(const Swarm *kind, uint32_t burrow, float tick, uint32_t seed)
{
    const float turns = jitter(burrow, 1) + tick * (0.0022F + 0.0009F * jitter(burrow, 2));
    const float stray = jitter(seed, 1), spread = 3 + 13 * stray * stray * stray * stray;
    const float radius = ROAD_RADIUS * (0.58F + 0.14F * jitter(burrow, 3));
    return (Hatchling){
        .offset = {radius * sway(turns) + spread * jitter(seed, 2),
            radius * sway(turns + 0.25F) + spread * jitter(seed, 3)},
        .pace = kind->pace + 0.04F * jitter(burrow, 4) + 0.004F * jitter(seed, 4),
        .queen = scramble(seed, 5) % at_least_one(kind->creeps_per_queen) == 0,
    };
}

CADRE_EACH(march, Creep, CADRE_WRITE(position), CADRE_READ(goal), CADRE_READ(offset),
    CADRE_READ(pace), CADRE_MAYBE_READ_ISOTOPE(ailment, CHILLED, chilled),
    CADRE_LOOKUP(Waypoint, position, places), CADRE_LOOKUP(Waypoint, next, nexts),
    CADRE_READ_GLOBAL(Swarm, kind), CADRE_COMMANDS(Creep, creeps))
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
    const float share = *pace * (chilled ? kind->chilled_pace : 1) / length;
    position->x += way.x * share;
    position->y += way.y * share;
}

CADRE_EACH(suffer, Creep, CADRE_READ(position), CADRE_WRITE(health),
    CADRE_MAYBE_READ_ISOTOPE(ailment, BURNING, burning),
    CADRE_MAYBE_READ_ISOTOPE(ailment, CHILLED, chilled), CADRE_READ_GLOBAL(Hazards, hazards),
    CADRE_READ_GLOBAL(Swarm, kind), CADRE_COMMANDS(Creep, creeps))
{
    if (!on_field(*position))
        return;
    const int cell = (int)position->y / CELL_SIZE * CELL_COLUMNS + (int)position->x / CELL_SIZE;
    *health -= (float)hazards->harm[cell];
    if (!burning && hazards->ailments[cell] & 1 << BURNING)
        CADRE_SET_ISOTOPE(creeps, Creep, ailment, BURNING, self, kind->ailment_ticks);
    if (!chilled && hazards->ailments[cell] & 1 << CHILLED)
        CADRE_SET_ISOTOPE(creeps, Creep, ailment, CHILLED, self, kind->ailment_ticks);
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
    CADRE_READ_GLOBAL(Swarm, kind), CADRE_WRITE_GLOBAL(Colony, colony))
{
    const uint32_t worth = at_least_one(FULL_SWARM / at_least_one(clock->population));
    for (uint32_t i = 0; i < casualties.count; i++) {
        if (casualties.items[i].reached_colony) {
            colony->walls -= colony->walls < worth ? colony->walls : worth;
        } else {
            colony->kills++;
            colony->bounty += worth;
        }
    }
    colony->credits += colony->bounty / at_least_one(kind->kills_per_credit);
    colony->bounty %= at_least_one(kind->kills_per_credit);
}

/* The burrows share out the replacements for the dead, so the swarm never shrinks. */
CADRE_EACH(hatch, Burrow, CADRE_READ(road), CADRE_READ(number), CADRE_READ_GLOBAL(Clock, clock),
    CADRE_LOOKUP(Waypoint, position, places), CADRE_ENTITIES(Creep, swarm),
    CADRE_ENTITIES(Burrow, all), CADRE_READ_GLOBAL(Swarm, kind), CADRE_COMMANDS(Creep, creeps))
{
    const uint32_t alive = CADRE_COUNT(swarm, Creep), burrows = CADRE_COUNT(all, Burrow);
    const uint32_t missing = alive < clock->population ? clock->population - alive : 0;
    const uint32_t share = (missing + (*number + clock->tick) % burrows) / burrows;
    const Vec2 mouth = CADRE_AT(places, *road);
    for (uint32_t i = 0; i < share && i < FULL_SWARM / burrows; i++) {
        const Hatchling young = hatchling(kind, *number, (float)clock->tick,
            scramble(clock->tick, i * burrows + *number));
        CADRE_CREATE(creeps, Creep,
            .position = {mouth.x + young.offset.x, mouth.y + young.offset.y},
            .offset = young.offset, .goal = *road, .pace = young.pace,
            .health = clock->creep_health * (young.queen ? kind->queen_health : 1.0F),
            .brood = CADRE_SOME_IF(young.queen, kind->brood));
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

bool swarm_populate(cadre_world *world, const Layout *layout)
{
    const Clock clock = *CADRE_GET_GLOBAL(world, Clock);
    const Swarm *kind = CADRE_GET_GLOBAL(world, Swarm);
    const Map *map = CADRE_GET_GLOBAL(world, Map);
    for (uint32_t i = 0; i < clock.population; i++) {
        const uint32_t burrow = i % layout->burrows, road = layout->road_of[burrow];
        const Course *course = &map->roads[road];
        const float steps = (jitter(i, 9) + 1) * (float)road_steps(course) / 4;
        const uint32_t step = (uint32_t)steps;
        const Vec2 from = road_point(course, step), to = road_point(course, step + 1);
        const float t = steps - (float)step;
        const Hatchling young = hatchling(kind, burrow, steps * -30, i);
        const Vec2 position = {from.x + (to.x - from.x) * t + young.offset.x,
            from.y + (to.y - from.y) * t + young.offset.y};
        const CreepRef creep = CADRE_CREATE(world, Creep, .position = position,
            .offset = young.offset, .goal = layout->waypoints[road][step + 1], .pace = young.pace,
            .health = clock.creep_health * (young.queen ? kind->queen_health : 1.0F),
            .brood = CADRE_SOME_IF(young.queen, kind->brood));
        if (creep.slot == 0)
            return false;
    }
    return true;
}
