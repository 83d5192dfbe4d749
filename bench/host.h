/* What the two parts of bench_host share: one is optimised, and the other is not. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include <cadre/cadre.h>

CADRE_REFS(Unit);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Vitals, CADRE_FIELD(int32_t, health), CADRE_FIELD(int32_t, armour));
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity),
    CADRE_REQUIRED(Vitals, vitals), CADRE_OPTIONAL(Vec3, goal), CADRE_TAG(selected));

#ifdef __cplusplus
extern "C" {
#endif

/* Each creates `count` units. */
void unoptimised_create_by_macro(cadre_world *world, uint32_t count);
void unoptimised_create_by_function(cadre_world *world, uint32_t count);

/* Each sums the health of the first `count`. */
uint64_t unoptimised_get_by_macro(cadre_world *world, uint32_t count);
uint64_t unoptimised_get_by_function(cadre_world *world, uint32_t count);

/* Each sets their vitals. */
void unoptimised_set_by_macro(cadre_world *world, uint32_t count);
void unoptimised_set_by_function(cadre_world *world, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
