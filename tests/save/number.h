/* A save of one number, for tests of what becomes of the file. */
#ifndef NUMBER_H
#define NUMBER_H

#include "check.h"

static inline cadre_world *number_world(uint32_t number)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, uint32_t);
    cadre_world *const world = make_world(schema, 1, NULL);
    *CADRE_GET_GLOBAL(world, uint32_t) = number;
    return world;
}

static inline void save_number(const char *path, uint32_t number)
{
    cadre_world *const world = number_world(number);
    CHECK_OK(cadre_save(world, path));
    cadre_world_destroy(world);
}

static inline uint32_t load_number(const char *path)
{
    cadre_world *const world = number_world(0);
    CHECK_OK(cadre_load(world, path));
    const uint32_t number = *CADRE_GET_GLOBAL(world, uint32_t);
    cadre_world_destroy(world);
    return number;
}

static inline void check_save_is_refused(const char *path, const char *cause)
{
    cadre_world *const world = number_world(0);
    CHECK_EQ(cadre_save(world, path), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, cause);
    cadre_world_destroy(world);
}

#endif
