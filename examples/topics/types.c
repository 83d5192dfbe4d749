/* Every way to give a type its table: declared, described, owned and opaque. */
#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>

CADRE_REFS(Town, Courier);

CADRE_STRUCT(Route, CADRE_FIELD(float, length, .alias = "distance"),
    CADRE_ARRAY(TownRef, stops, 3, .on_delete = CADRE_CLEAR));

/* As if from another library's header. */
typedef struct Color {
    uint8_t r, g, b;
} Color;

typedef enum Pace {
    WALK,
    RIDE
} Pace;

CADRE_DESCRIBE(Color, CADRE_FIELD(uint8_t, r), CADRE_FIELD(uint8_t, g), CADRE_FIELD(uint8_t, b));
CADRE_ENUM(Pace, WALK, RIDE);

CADRE_OWNED_LIST(Towns, TownRef);

/* A heap array of the towns that a courier avoids. */
typedef struct Detours {
    TownRef *towns;
    size_t count;
} Detours;

static void drop_detours(void *value)
{
    free(((Detours *)value)->towns);
}

static void trace_detours(void *value, cadre_tracer *tracer)
{
    Detours *detours = value;
    CADRE_TRACE(tracer, Town, detours->towns, detours->count);
}

CADRE_OPAQUE(Detours, .target = "Town", .drop = drop_detours, .trace = trace_detours);

CADRE_ARCHETYPE(Town, CADRE_REQUIRED(cadre_string, name), CADRE_REQUIRED(Color, flag));

CADRE_ARCHETYPE(Courier,
    CADRE_REQUIRED(Route, route),
    CADRE_REQUIRED(Pace, pace),
    CADRE_REQUIRED(Towns, visited, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Detours, detours, .on_delete = CADRE_CLEAR));

/* Deletes a town that a courier refers to in three ways. Returns whether all three forgot it. */
static bool run(cadre_world *world)
{
    cadre_string name = {0};
    if (cadre_string_set(&name, "Ys") != CADRE_OK)
        return false;
    TownRef town = CADRE_CREATE(world, Town, .name = name, .flag = {0, 80, 160});
    CourierRef courier = CADRE_CREATE(world, Courier, .route = {12, {town}}, .pace = RIDE);
    if (!town.slot || !courier.slot)
        return false;

    Towns *visited = CADRE_EDIT(world, Courier, visited, courier);
    if (CADRE_PUSH(Towns, visited, town) != CADRE_OK)
        return false;

    Detours detours = {malloc(sizeof(TownRef)), 1};
    if (!detours.towns)
        return false;
    detours.towns[0] = town;
    if (CADRE_SET(world, Courier, detours, courier, detours) != CADRE_OK)
        return false;

    printf("%s sinks\n", cadre_string_text(CADRE_GET(world, Town, name, town)));
    CADRE_DELETE(world, Town, town);
    if (cadre_flush(world) != CADRE_OK)
        return false;

    const Towns *left = CADRE_GET(world, Courier, visited, courier);
    return CADRE_GET(world, Courier, route, courier)->stops[0].slot == 0 && left->count == 1 &&
           left->items[0].slot == 0 &&
           CADRE_GET(world, Courier, detours, courier)->towns[0].slot == 0;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Courier);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);

    const bool right = world && run(world);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
