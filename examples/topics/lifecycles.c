/* Owned values, a type with hooks of its own, and initializers. */
#include <cadre/cadre.h>
#include <stdlib.h>
#include <string.h>

CADRE_REFS(Stop, Bus);

CADRE_OWNED_LIST(Stops, StopRef);

/* The last few stops, on the heap. */
typedef struct History {
    StopRef *stops;
    size_t count;
} History;

static void history_drop(void *value)
{
    free(((History *)value)->stops);
}

static bool history_copy(void *to, const void *from)
{
    const History *source = from;
    if (source->count == 0)
        return true;
    StopRef *stops = malloc(source->count * sizeof *stops);
    if (stops)
        *(History *)to =
            (History){memcpy(stops, source->stops, source->count * sizeof *stops), source->count};
    return stops != NULL;
}

static void history_trace(void *value, cadre_tracer *tracer)
{
    History *history = value;
    CADRE_TRACE(tracer, Stop, history->stops, history->count);
}

CADRE_OPAQUE(History, .target = "Stop", .drop = history_drop, .copy = history_copy,
    .trace = history_trace);

CADRE_ARCHETYPE(Stop, CADRE_REQUIRED(cadre_string, name));

CADRE_ARCHETYPE(Bus,
    CADRE_REQUIRED(Stops, route, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(History, history, .on_delete = CADRE_CLEAR),
    CADRE_COMPUTED(uint32_t, fuel));

CADRE_INITIALIZER(fill_up, Bus, CADRE_WRITE(fuel), CADRE_READ(route))
{
    *fuel = 10 * route->count;
}

static bool run_buses(cadre_world *world)
{
    cadre_string name = {0};
    cadre_string_set(&name, "Harbour");
    const StopRef harbour = CADRE_CREATE(world, Stop, .name = name);

    Stops route = {0};
    CADRE_PUSH(Stops, &route, harbour);
    const BusRef bus = CADRE_CREATE(world, Bus, .route = route);

    StopRef *visited = malloc(sizeof *visited);
    if (!visited)
        return false;
    *visited = harbour;
    CADRE_SET(world, Bus, history, bus, ((History){visited, 1}));
    const BusRef twin = CADRE_CLONE(world, Bus, bus);
    const BusRef spare = CADRE_CREATE(world, Bus, .fuel = CADRE_SOME(7));

    CADRE_DELETE(world, Stop, harbour);
    return twin.slot != 0 && spare.slot != 0 && cadre_flush(world) == CADRE_OK &&
           *CADRE_GET(world, Bus, fuel, bus) == 10 && *CADRE_GET(world, Bus, fuel, spare) == 7 &&
           CADRE_GET(world, Bus, route, twin)->items[0].slot == 0 &&
           CADRE_GET(world, Bus, history, twin)->stops[0].slot == 0;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Stop);
    CADRE_ADD_ARCHETYPE(schema, Bus);
    CADRE_ADD_INITIALIZER(schema, fill_up);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool good = world && run_buses(world);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
