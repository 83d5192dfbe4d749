/* A user's debug build: compiled without optimisation, and linked to the optimised library. */
#include "host.h"

void unoptimised_create_by_macro(cadre_world *world, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        CADRE_CREATE(world, Unit, .position = {(float)i, 1, 2}, .velocity = {3, 4, 5},
            .vitals = {(int32_t)i, 6});
    }
}

void unoptimised_create_by_function(cadre_world *world, uint32_t count)
{
    const cadre_archetype unit = CADRE_ARCHETYPE_OF(world, Unit);
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 position = {(float)i, 1, 2}, velocity = {3, 4, 5};
        const Vitals vitals = {(int32_t)i, 6};
        const void *const values[] = {&position, &velocity, &vitals};
        const cadre_row row = {values, 3, NULL};
        cadre_create(world, unit, &row);
    }
}

uint64_t unoptimised_get_by_macro(cadre_world *world, uint32_t count)
{
    uint64_t sum = 0;
    for (UnitRef unit = {1}; unit.slot <= count; unit.slot++)
        sum += (uint64_t)CADRE_GET(world, Unit, vitals, unit)->health;
    return sum;
}

uint64_t unoptimised_get_by_function(cadre_world *world, uint32_t count)
{
    const cadre_component vitals = CADRE_COMPONENT_OF(world, Unit, vitals);
    uint64_t sum = 0;
    for (uint32_t slot = 1; slot <= count; slot++)
        sum += (uint64_t)((const Vitals *)cadre_get(world, vitals, 0, slot))->health;
    return sum;
}

void unoptimised_set_by_macro(cadre_world *world, uint32_t count)
{
    for (UnitRef unit = {1}; unit.slot <= count; unit.slot++)
        CADRE_SET(world, Unit, vitals, unit, (Vitals){7, (int32_t)unit.slot});
}

void unoptimised_set_by_function(cadre_world *world, uint32_t count)
{
    const cadre_component vitals = CADRE_COMPONENT_OF(world, Unit, vitals);
    for (uint32_t slot = 1; slot <= count; slot++)
        cadre_set(world, vitals, 0, slot, &(Vitals){7, (int32_t)slot});
}
