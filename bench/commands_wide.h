/* The wide row that commands.cpp creates from C++, and commands_wide.c from C, which builds a row
 * in its own way. Each declares Position and Velocity first. */
#ifndef BENCH_COMMANDS_WIDE_H
#define BENCH_COMMANDS_WIDE_H

CADRE_REFS(Actor);
CADRE_STRUCT(Gear, CADRE_ARRAY(float, stats, 4));
CADRE_ARCHETYPE(Actor,
    CADRE_REQUIRED(Position, position),
    CADRE_REQUIRED(Velocity, velocity),
    CADRE_OPTIONAL(Gear, helmet),
    CADRE_OPTIONAL(Gear, armour),
    CADRE_OPTIONAL(Gear, boots),
    CADRE_OPTIONAL(Gear, shield),
    CADRE_OPTIONAL(Gear, sword),
    CADRE_OPTIONAL(Gear, bow),
    CADRE_OPTIONAL(Gear, ring));

#ifdef __cplusplus
extern "C"
#endif
    void
    create_actors_in_c(cadre_world *world, uint32_t count);

#endif
