/* Wolves, sheep and grass. Animals wander, eat what is on their patch, breed and starve.
 *
 * They act IN TURN, in a new order each tick: all the sheep, and then all the wolves.
 * The rules and numbers are those of JuliaDynamics/ABMFrameworksComparison. */
#include "model.h"

#include <math.h>

#define GRASS_ENERGY 5
#define SHEEP_ENERGY 13
#define REGROWTH 10
#define SHEEP_BREED 0.4F
#define WOLVES_BREED 0.2F

CADRE_REFS(Sheep, Wolf, Patch);

CADRE_STRUCT(Cell, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_STRUCT(Field, CADRE_FIELD(int32_t, side));

CADRE_ARCHETYPE(Sheep,
    CADRE_ID(id),
    CADRE_REQUIRED(Cell, cell),
    CADRE_REQUIRED(double, energy));

CADRE_ARCHETYPE(Wolf,
    CADRE_ID(id),
    CADRE_REQUIRED(Cell, cell),
    CADRE_REQUIRED(double, energy));

/* They lie row by row in their slots, and are never sorted. The grass is grown at 0. */
CADRE_ARCHETYPE(Patch, CADRE_REQUIRED(uint8_t, countdown));

static PatchRef patch_at(const Field *field, Cell cell)
{
    return (PatchRef){(uint32_t)(1 + cell.y * field->side + cell.x)};
}

static int32_t fence(const Field *field, int32_t at)
{
    return at < 0 ? 0 : at < field->side ? at : field->side - 1;
}

static inline void wander(const Field *field, Cell *cell, double *energy, cadre_random *dice)
{
    static const Cell ways[] = {
        {-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
    const Cell way = ways[cadre_random_below(dice, 8)];
    *cell = (Cell){fence(field, cell->x + way.x), fence(field, cell->y + way.y)};
    *energy -= 1;
}

CADRE_EACH(graze, Sheep, CADRE_WRITE(cell), CADRE_WRITE(energy), CADRE_READ_GLOBAL(Field, field),
    CADRE_UPDATE(Patch, countdown, grass), CADRE_RANDOM(dice), CADRE_COMMANDS(Sheep, flock))
{
    wander(field, cell, energy, dice);
    uint8_t *const countdown = &CADRE_AT(grass, patch_at(field, *cell));
    const int grown = *countdown == 0; /* a branch on it would often be mispredicted */
    *countdown += (uint8_t)(grown * REGROWTH);
    *energy += grown * GRASS_ENERGY;
    if (*energy < 0) {
        CADRE_DELETE(flock, Sheep, self);
    } else if (cadre_random_float(dice) < SHEEP_BREED) {
        *energy /= 2;
        CADRE_CREATE(flock, Sheep, .cell = *cell, .energy = *energy);
    }
}

/* A sheep goes only when the system returns. Until then its energy tells later wolves that it has
 * been eaten. */
CADRE_EACH(hunt, Wolf, CADRE_WRITE(cell), CADRE_WRITE(energy), CADRE_READ_GLOBAL(Field, field),
    CADRE_NEAR(Sheep, cell, prey), CADRE_UPDATE(Sheep, energy, flesh), CADRE_RANDOM(dice),
    CADRE_COMMANDS(Sheep, flock), CADRE_COMMANDS(Wolf, pack))
{
    wander(field, cell, energy, dice);
    const bool breeds = cadre_random_float(dice) < WOLVES_BREED;
    SheepRef meal = {0};
    uint32_t seen = 0;
    CADRE_FOR_BOX(sheep, Sheep, cell, prey, *cell, (Cell){0, 0}) {
        if (CADRE_AT(flesh, sheep.ref) >= 0 && cadre_random_below(dice, ++seen) == 0)
            meal = sheep.ref;
    }
    if (meal.slot) {
        CADRE_AT(flesh, meal) = -1;
        CADRE_DELETE(flock, Sheep, meal);
        *energy += SHEEP_ENERGY;
    }
    if (*energy < 0) {
        CADRE_DELETE(pack, Wolf, self);
    } else if (breeds) {
        *energy /= 2;
        CADRE_CREATE(pack, Wolf, .cell = *cell, .energy = *energy);
    }
}

CADRE_EACH(grow, Patch, CADRE_WRITE(countdown))
{
    *countdown -= *countdown != 0;
}

static void declare(cadre_schema *schema, const model_settings *settings)
{
    (void)settings;
    CADRE_ADD_ARCHETYPE(schema, Sheep);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_ARCHETYPE(schema, Patch);
    CADRE_ADD_GLOBAL(schema, Field);
    CADRE_ADD_SPACE(schema, Sheep, cell, .cell = 1);
    CADRE_ADD_SYSTEM(schema, graze, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, hunt, .shuffled = true);
    CADRE_ADD_SYSTEM(schema, grow);
}

/* 1,000 sheep and 500 wolves have 100 by 100 patches. */
static bool populate(cadre_world *world, const model_settings *settings, cadre_random *dice)
{
    const uint32_t side = (uint32_t)ceil(sqrt(settings->size * 10.0));
    CADRE_GET_GLOBAL(world, Field)->side = (int32_t)side;
    bool made = true;
    for (uint32_t i = 0; made && i < side * side; i++) {
        const uint32_t drawn = 1 + cadre_random_below(dice, 2 * REGROWTH);
        made = CADRE_CREATE(world, Patch, .countdown = drawn <= REGROWTH ? (uint8_t)drawn : 0).slot;
    }
    for (uint32_t i = 0; made && i < settings->size + settings->size / 2; i++) {
        const bool sheep = i < settings->size;
        const uint32_t at = cadre_random_below(dice, side * side);
        const Cell cell = {(int32_t)(at % side), (int32_t)(at / side)};
        const double energy =
            1 + cadre_random_below(dice, 2 * (sheep ? GRASS_ENERGY : SHEEP_ENERGY));
        made = sheep ? CADRE_CREATE(world, Sheep, .cell = cell, .energy = energy).slot
                     : CADRE_CREATE(world, Wolf, .cell = cell, .energy = energy).slot;
    }
    return made;
}

static void measure(cadre_world *world, double figures[MODEL_FIGURES])
{
    figures[0] = CADRE_COUNT(world, Sheep);
    figures[1] = CADRE_COUNT(world, Wolf);
}

static void draw(cadre_world *world, picture *canvas)
{
    const Field field = *CADRE_GET_GLOBAL(world, Field);
    picture_begin(canvas, field.side, 0xB8A278);
    for (Cell cell = {0, 0}; cell.y < field.side; cell.y++) {
        for (cell.x = 0; cell.x < field.side; cell.x++) {
            if (*CADRE_GET(world, Patch, countdown, patch_at(&field, cell)) == 0)
                picture_square(canvas, cell.x + 0.5, cell.y + 0.5, 1, 0x5E9C4C);
        }
    }
    const SheepList flock = CADRE_QUERY(world, Sheep, CADRE_WITH(id));
    for (uint32_t i = 0; i < flock.count; i++) {
        const Cell cell = *CADRE_GET(world, Sheep, cell, flock.refs[i]);
        picture_square(canvas, cell.x + 0.5, cell.y + 0.5, 0.75, 0xFFFFFF);
    }
    const WolfList pack = CADRE_QUERY(world, Wolf, CADRE_WITH(id));
    for (uint32_t i = 0; i < pack.count; i++) {
        const Cell cell = *CADRE_GET(world, Wolf, cell, pack.refs[i]);
        picture_square(canvas, cell.x + 0.5, cell.y + 0.5, 0.5, 0x1E1E24);
    }
}

const model wolf_sheep = {
    "wolf-sheep", 1000, 100, {"sheep", "wolves"}, declare, populate, measure, draw};
