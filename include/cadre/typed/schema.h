/** @file
 * Filling a schema. Each macro returns a cadre_status, which may be ignored: the first error comes
 * out of cadre_world_create. Options are designated initialisers of the struct named. */
#ifndef CADRE_TYPED_SCHEMA_H
#define CADRE_TYPED_SCHEMA_H

#include "../schema.h"
#include "scalars.h"

/** `CADRE_ADD_ARCHETYPE(schema, A, options...)`, with cadre_archetype_options. */
#define CADRE_ADD_ARCHETYPE(schema, ...)                                                        \
    cadre_schema_add_archetype(schema, &CADRE_IMPL_OF(archetype, CADRE_IMPL_HEAD(__VA_ARGS__)), \
        CADRE_IMPL_OPTIONS(cadre_archetype_options, __VA_ARGS__))

/** `CADRE_ADD_GLOBAL(schema, T, options...)`, with cadre_global_options. */
#define CADRE_ADD_GLOBAL(schema, ...)                                         \
    cadre_schema_add_global(schema, CADRE_TYPE(CADRE_IMPL_HEAD(__VA_ARGS__)), \
        CADRE_IMPL_OPTIONS(cadre_global_options, __VA_ARGS__))

/** `CADRE_ADD_SYSTEM(schema, name, options...)`, with cadre_system_options. */
#define CADRE_ADD_SYSTEM(schema, ...)                                                          \
    cadre_schema_add_system_from(schema, &CADRE_IMPL_OF(system, CADRE_IMPL_HEAD(__VA_ARGS__)), \
        CADRE_IMPL_OPTIONS(cadre_system_options, __VA_ARGS__),                                 \
        CADRE_IMPL_OF(origin, CADRE_IMPL_HEAD(__VA_ARGS__)))

/** Adds the components of a CADRE_EXTENSION to their archetype. */
#define CADRE_ADD_EXTENSION(schema, Name) \
    cadre_schema_add_extension(schema, &CADRE_IMPL_OF(extension, Name))

/** Adds a CADRE_INITIALIZER. */
#define CADRE_ADD_INITIALIZER(schema, name) \
    cadre_schema_add_initializer(schema, &CADRE_IMPL_OF(initializer, name))

/** `CADRE_ADD_EVENT(schema, T, options...)` adds a queue of `T`, with cadre_event_options. */
#define CADRE_ADD_EVENT(schema, ...)                                              \
    cadre_schema_add_event_with(schema, CADRE_TYPE(CADRE_IMPL_HEAD(__VA_ARGS__)), \
        CADRE_IMPL_OPTIONS(cadre_event_options, __VA_ARGS__))

/** A CADRE_CONDITION, as a system's option: `.condition = CADRE_IF(name)`. */
#define CADRE_IF(name) (&CADRE_IMPL_OF(condition, name))

/** @cond */

/* The options that follow a name, or NULL without any: C11 has no empty initialiser. */
#define CADRE_IMPL_OPTIONS(T, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_OPTIONS_, CADRE_IMPL_HAS_TAIL(__VA_ARGS__))(T, __VA_ARGS__)
#define CADRE_IMPL_OPTIONS_0(T, name) NULL
#if defined(__GNUC__) && !defined(__cplusplus)
/* What follows the name may be only a last comma. */
#define CADRE_IMPL_OPTIONS_1(T, name, ...) (__extension__ CADRE_IMPL_TEMPORARY(T, __VA_ARGS__))
#else
#define CADRE_IMPL_OPTIONS_1(T, name, ...) CADRE_IMPL_TEMPORARY(T, __VA_ARGS__)
#endif

/** @endcond */

#endif
