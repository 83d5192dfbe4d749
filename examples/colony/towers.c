#include "towers.h"

#include <string.h>

/* A tower keeps its target until that leaves its range, or dies, which clears the reference. */
CADRE_EACH(aim, Tower, CADRE_READ(position), CADRE_READ(weapon), CADRE_MAYBE_READ(target),
    CADRE_MATCH(Creep, queens, CADRE_WITH(brood)), CADRE_LOOKUP(Creep, position, places),
    CADRE_READ_GLOBAL(Arsenal, arsenal), CADRE_COMMANDS(Tower, towers))
{
    const float range = weapon_spec(arsenal, *weapon)->range, reach = range * range;
    if (target && distance_squared(*position, CADRE_AT(places, *target)) <= reach)
        return;

    CreepRef foremost = {0};
    float furthest = 0;
    for (uint32_t i = 0; i < queens.count; i++) {
        const Vec2 place = CADRE_AT(places, queens.refs[i]);
        if (place.x > furthest && distance_squared(*position, place) <= reach) {
            foremost = queens.refs[i];
            furthest = place.x;
        }
    }
    if (foremost.slot != 0)
        CADRE_SET(towers, Tower, target, self, foremost);
    else if (target)
        CADRE_REMOVE(towers, Tower, target, self);
}

CADRE_EACH(fire, Tower, CADRE_READ(position), CADRE_READ(weapon), CADRE_READ(level),
    CADRE_WRITE(reload), CADRE_MAYBE_READ(target), CADRE_LOOKUP(Creep, position, places),
    CADRE_READ_GLOBAL(Arsenal, arsenal), CADRE_COMMANDS(Shell, shells), CADRE_EMITS(Blast, blasts))
{
    if (*reload > 0)
        --*reload;
    if (*reload > 0 || !target)
        return;
    const WeaponSpec *spec = weapon_spec(arsenal, *weapon);
    const Blast blast = {.centre = *weapon == FROST ? *position : CADRE_AT(places, *target),
        .radius = spec->radius,
        .harm = (uint16_t)(spec->harm << (*level - 1U) % TOP_LEVEL),
        .ailments = (uint8_t)(spec->burns << BURNING | spec->chills << CHILLED)};
    if (*weapon == MORTAR)
        CADRE_CREATE(shells, Shell, .origin = *position, .blast = blast);
    else
        CADRE_EMIT(blasts, Blast, blast);
    *reload = spec->reload;
}

CADRE_EACH(fly, Shell, CADRE_READ(blast), CADRE_WRITE(age), CADRE_COMMANDS(Shell, shells),
    CADRE_EMITS(Blast, blasts))
{
    if (++*age == SHELL_FLIGHT)
        CADRE_EMIT(blasts, Blast, *blast);
    if (*age >= SHELL_FLIGHT + SHELL_AFTERGLOW)
        CADRE_DELETE(shells, Shell, self);
}

static void mark_cells(Hazards *hazards, const Blast *blast)
{
    if (!on_field(blast->centre) || !(blast->radius > 0 && blast->radius < FIELD_WIDTH))
        return;
    const int reach = (int)blast->radius / CELL_SIZE + 1;
    const int column = (int)blast->centre.x / CELL_SIZE, row = (int)blast->centre.y / CELL_SIZE;
    for (int y = row - reach; y <= row + reach; y++) {
        for (int x = column - reach; x <= column + reach; x++) {
            const Vec2 middle = {((float)x + 0.5F) * CELL_SIZE, ((float)y + 0.5F) * CELL_SIZE};
            if (!on_field(middle) ||
                distance_squared(middle, blast->centre) > blast->radius * blast->radius)
                continue;
            hazards->harm[y * CELL_COLUMNS + x] += blast->harm;
            hazards->ailments[y * CELL_COLUMNS + x] |= blast->ailments;
        }
    }
}

CADRE_SYSTEM(scorch, CADRE_RECEIVES(Blast, blasts), CADRE_WRITE_GLOBAL(Hazards, hazards))
{
    memset(hazards, 0, sizeof *hazards);
    for (uint32_t i = 0; i < blasts.count; i++)
        mark_cells(hazards, &blasts.items[i]);
}

void towers_add_systems(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, aim, .partition = "play", .grain = 8);
    CADRE_ADD_SYSTEM(schema, fire, .partition = "play");
    CADRE_ADD_SYSTEM(schema, fly, .partition = "play");
    CADRE_ADD_SYSTEM(schema, scorch, .partition = "play");
}
