/* The world that the tests of queries share: one archetype with a component of every kind. */
#ifndef QUERY_WORLD_H
#define QUERY_WORLD_H

#include "check.h"

/* Positions in Unit. `ore` and `rare` are sparse, and `price` has a default. */
enum {
    POSITION,
    A,
    B,
    C,
    D,
    RARE,
    STOCK,
    ORE,
    PRICE,
    CORPSE,
    DELETING,
    PART_COUNT
};

typedef struct units {
    cadre_world *world;
    cadre_archetype unit;
    cadre_component part[PART_COUNT];
} units;

/* Also adds Prop, whose `position` and `c` are like Unit's, but whose `a` is a float. */
static inline cadre_schema *units_schema(void)
{
    const cadre_type *const number = cadre_builtin_type("uint32_t");
    const cadre_component_desc parts[] = {
        {.name = "position", .type = number},
        {.name = "a", .type = number, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "b", .type = number, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "c", .kind = CADRE_COMPONENT_TAG},
        {.name = "d", .kind = CADRE_COMPONENT_TAG},
        {.name = "rare", .type = number, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true},
        {.name = "stock", .type = number, .kind = CADRE_COMPONENT_ISOTOPE},
        {.name = "ore", .type = number, .kind = CADRE_COMPONENT_ISOTOPE, .sparse = true},
        {.name = "price", .type = number, .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE},
        {.name = "corpse", .type = number, .kind = CADRE_COMPONENT_FINALIZER},
    };
    const cadre_component_desc *unit[DELETING];
    for (int i = 0; i < DELETING; i++)
        unit[i] = &parts[i];
    const cadre_component_desc float_a = {
        .name = "a", .type = cadre_builtin_type("float"), .kind = CADRE_COMPONENT_OPTIONAL};
    const cadre_component_desc *const prop[] = {&parts[POSITION], &float_a, &parts[C]};

    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Unit", unit, DELETING}, NULL);
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Prop", prop, 3}, NULL);
    return schema;
}

static inline units units_in(cadre_world *world, uint32_t count)
{
    units u = {.world = world, .unit = cadre_archetype_find(world, "Unit")};
    for (uint32_t i = 0; i < DELETING; i++)
        u.part[i] = cadre_component_at(world, u.unit, i);
    u.part[DELETING] = cadre_component_find(world, u.unit, "deleting");
    CHECK_OK(cadre_create_many(world, u.unit, count, &(cadre_row){0}, NULL));
    return u;
}

/* Slots 1 to `count` have no optional component. `heap` may be NULL. */
static inline units make_units(uint32_t count, test_heap *heap)
{
    return units_in(make_world(units_schema(), 1, heap), count);
}

static inline void give(const units *u, int part, uint32_t slot)
{
    CHECK_OK(cadre_add(u->world, u->part[part], 0, slot));
}

static inline void take(const units *u, int part, uint32_t slot)
{
    CHECK_OK(cadre_remove(u->world, u->part[part], 0, slot));
}

static inline cadre_query query_of(const units *u, const char *text)
{
    const cadre_query query = cadre_query_parse(u->world, text, NULL);
    if (!query.id)
        check_failed(__FILE__, __LINE__, "%s", cadre_last_error(u->world)->message);
    return query;
}

static inline bool same_query(cadre_query a, cadre_query b)
{
    return a.id != 0 && a.id == b.id && a.generation == b.generation;
}

/* Whether the list is the slots of `wanted` before its 0. */
static inline bool list_is(cadre_slots list, const uint32_t *wanted)
{
    for (uint32_t i = 0; i < list.count; i++) {
        if (!wanted[i] || list.items[i] != wanted[i])
            return false;
    }
    return list.items && !wanted[list.count];
}

#define CHECK_LIST(list, ...) CHECK(list_is(list, (const uint32_t[]){__VA_ARGS__, 0}))
#define CHECK_EMPTY(list) CHECK_LIST(list, 0)

#endif
