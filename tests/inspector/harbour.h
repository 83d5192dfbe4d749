/* A world with a little of everything, for the inspector to show. It follows from its arguments
 * alone, so tests may count on its values. */
#ifndef HARBOUR_H
#define HARBOUR_H

#include <cadre/cadre.h>
#include <math.h>

#define HARBOUR_MARKUP "<img src=x onerror=\"document.title='broken'\"> & <b>bold</b>"

typedef enum Mood {
    CALM,
    HURRIED,
    LOST
} Mood;

CADRE_ENUM(Mood, CALM, HURRIED, LOST);
CADRE_REFS(Port, Ship, Crate, Sailor, Drop);
CADRE_FAMILY_REFS(Thing, Port, Ship, Crate);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_OWNED_LIST(Ports, PortRef);
CADRE_STRUCT(Route, CADRE_FIELD(Ports, stops, .on_delete = CADRE_CLEAR),
    CADRE_ARRAY(int16_t, depths, 3), CADRE_ARRAY(char, code, 4));
CADRE_STRUCT(Weather, CADRE_FIELD(Vec2, wind), CADRE_FIELD(uint32_t, hour),
    CADRE_FIELD(cadre_string, forecast), CADRE_FIELD(PortRef, eye, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Ledger, CADRE_FIELD(uint64_t, coins), CADRE_FIELD(uint32_t, signals_seen));
CADRE_STRUCT(Hail, CADRE_FIELD(ShipWeak, ship), CADRE_FIELD(uint32_t, hour));

CADRE_ARCHETYPE(Port, CADRE_REQUIRED(cadre_string, name), CADRE_REQUIRED(Vec2, position),
    CADRE_ISOTOPE(int32_t, stock), CADRE_REQUIRED(double, tide));

CADRE_ARCHETYPE(Ship, CADRE_ID(id), CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(Vec2, velocity), CADRE_REQUIRED(int32_t, health),
    CADRE_REQUIRED(Mood, mood), CADRE_OPTIONAL(ThingRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(SailorRef, captain, .owns = true), CADRE_OPTIONAL(ShipWeak, rival),
    CADRE_OPTIONAL(Route, route), CADRE_TAG(leaking));

CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(Vec2, position),
    CADRE_OPTIONAL(ThingRef, parent, .on_delete = CADRE_CASCADE), CADRE_REQUIRED(uint8_t, weight),
    CADRE_OPTIONAL(int64_t, debt, .sparse = true));

CADRE_ARCHETYPE(Sailor, CADRE_GIVEN(cadre_string, name), CADRE_REQUIRED(int32_t, skill));

CADRE_ARCHETYPE(Drop, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(float, heat),
    CADRE_TAG(salty));

CADRE_FAMILY(Thing, CADRE_REQUIRED(Vec2, position), CADRE_OPTIONAL(ThingRef, parent));

CADRE_SYSTEM(pass_time, CADRE_WRITE_GLOBAL(Weather, weather))
{
    weather->hour++;
}

CADRE_EACH(sail, Ship, CADRE_WRITE(position), CADRE_READ(velocity),
    CADRE_READ_GLOBAL(Weather, weather))
{
    position->x += velocity->x + weather->wind.x;
    position->y += velocity->y + weather->wind.y;
}

/* A leaking ship loses 1 of its health in every tenth tick. */
CADRE_EACH(leak, Ship, CADRE_WRITE(health), CADRE_WITH(leaking), CADRE_ENTITIES(Ship, ships),
    CADRE_READ_GLOBAL(Weather, weather), CADRE_EMITS(Hail, hails))
{
    if (weather->hour % 10 != 0)
        return;
    --*health;
    CADRE_EMIT(hails, Hail, (Hail){CADRE_WEAK(ships, Ship, self), weather->hour});
}

CADRE_EACH(sink, Ship, CADRE_READ(health), CADRE_COMMANDS(Ship, ships))
{
    if (*health <= 0)
        CADRE_DELETE(ships, Ship, self);
}

/* It comes first, so the events of a tick are still queued when that ends. */
CADRE_SYSTEM(keep_books, CADRE_RECEIVES(Hail, hails), CADRE_WRITE_GLOBAL(Ledger, ledger))
{
    ledger->signals_seen += hails.count;
}

CADRE_SYSTEM(rain, CADRE_READ_GLOBAL(Weather, weather), CADRE_COMMANDS(Drop, drops))
{
    if (weather->hour % 25 == 0)
        CADRE_CREATE(drops, Drop, .position = {(float)(weather->hour % 100), 0}, .heat = 1);
}

static inline cadre_schema *harbour_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Port);
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    CADRE_ADD_ARCHETYPE(schema, Sailor);
    CADRE_ADD_ARCHETYPE(schema, Drop);
    CADRE_ADD_FAMILY(schema, Thing);
    CADRE_ADD_GLOBAL(schema, Weather);
    CADRE_ADD_GLOBAL(schema, Ledger);
    CADRE_ADD_EVENT(schema, Hail);
    CADRE_ADD_SYSTEM(schema, keep_books, .name = "<i>books</i>");
    CADRE_ADD_SYSTEM(schema, pass_time);
    CADRE_ADD_SYSTEM(schema, sail, .partition = "sea");
    CADRE_ADD_SYSTEM(schema, leak, .partition = "sea");
    CADRE_ADD_SYSTEM(schema, sink, .partition = "sea");
    CADRE_ADD_SYSTEM(schema, rain);
    return schema;
}

static inline cadre_string harbour_string(const char *text)
{
    cadre_string string = {0};
    (void)cadre_string_set(&string, text);
    return string;
}

static inline void harbour_add_ports(cadre_world *world, PortRef ports[3])
{
    static const char *const names[] = {"Aden", HARBOUR_MARKUP, "Not \xFF UTF-8"};
    static const double tides[] = {0.1, (double)NAN, -HUGE_VAL};
    const cadre_component stock = CADRE_COMPONENT_OF(world, Port, stock);
    (void)cadre_key_set_name(world, stock, 0, "iron");
    (void)cadre_key_set_name(world, stock, 1, "<u>tea</u>");
    for (int i = 0; i < 3; i++) {
        const uint32_t keys[] = {0, 1, 7};
        const int32_t amounts[] = {30 - 10 * i, 5, -7};
        ports[i] = CADRE_CREATE(world, Port, .name = harbour_string(names[i]),
            .position = {40.0F * (float)i, 100}, .stock = {keys, amounts, 3 - (uint32_t)i},
            .tide = tides[i]);
    }
}

/* Twelve ships, four under each port. The first two leak, and the second sinks in tick 30. */
static inline void harbour_add_ships(cadre_world *world, const PortRef ports[3])
{
    static const char *const names[] = {"Argo", "Beagle", "Calypso", "Discovery", "Endeavour",
        "Fram", "Golden Hind", "Halve Maen", "Intrepid", "Jóhanna", "Kon-Tiki", "Lusitania"};
    ShipRef former = {0};
    for (int i = 0; i < 12; i++) {
        const SailorRef captain =
            CADRE_CREATE(world, Sailor, .name = CADRE_SOME(harbour_string("Captain")), .skill = i);
        const ShipRef ship = CADRE_CREATE(world, Ship, .id = UINT64_MAX - (uint64_t)i,
            .name = harbour_string(names[i]), .position = {8.0F * (float)i, (float)(i * 37 % 90)},
            .velocity = {0.25F * (float)(i % 3), 0.125F}, .health = i == 1 ? 3 : 1000 - 7 * i,
            .mood = (Mood)(i % 3), .parent = CADRE_SOME(CADRE_WIDEN(Thing, Port, ports[i % 3])),
            .captain = CADRE_SOME(captain), .leaking = i < 2);
        if (i != 0)
            CADRE_SET(world, Ship, rival, ship, CADRE_WEAK(world, Ship, former));
        Route route = {.depths = {5, -6, (int16_t)i}, .code = "NW"};
        if (i % 4 == 0 && CADRE_PUSH(Ports, &route.stops, ports[0]) == CADRE_OK &&
            CADRE_PUSH(Ports, &route.stops, ports[1 + i / 8]) == CADRE_OK)
            CADRE_SET(world, Ship, route, ship, route);
        for (int j = 0; j < i % 4; j++) {
            const CrateRef crate = CADRE_CREATE(world, Crate,
                .position = {8.0F * (float)i, (float)j},
                .parent = CADRE_SOME(CADRE_WIDEN(Thing, Ship, ship)), .weight = (uint8_t)(i + j));
            if (j == 2)
                CADRE_SET(world, Crate, debt, crate, INT64_MIN + i);
        }
        former = ship;
    }
}

static inline void harbour_add_drops(cadre_world *world, uint32_t count)
{
    const cadre_archetype archetype = cadre_archetype_find(world, "Drop");
    if (count == 0 || cadre_create_many(world, archetype, count, NULL, NULL) != CADRE_OK)
        return;
    Vec2 *const positions = cadre_column_edit(world, CADRE_COMPONENT_OF(world, Drop, position), 0);
    float *const heats = cadre_column_edit(world, CADRE_COMPONENT_OF(world, Drop, heat), 0);
    const cadre_component salty = CADRE_COMPONENT_OF(world, Drop, salty);
    for (uint32_t slot = 1; slot <= count; slot++) {
        const float radius = 50 * sqrtf((float)slot / (float)count), angle = (float)slot * 2.39996F;
        positions[slot] = (Vec2){50 + radius * cosf(angle), 50 + radius * sinf(angle)};
        heats[slot] = (float)((uint64_t)slot * 7919 % 1000003);
        if (slot % 10 == 0)
            (void)cadre_add(world, salty, 0, slot);
    }
}

static inline void harbour_populate(cadre_world *world, uint32_t drops)
{
    PortRef ports[3];
    harbour_add_ports(world, ports);
    harbour_add_ships(world, ports);
    harbour_add_drops(world, drops);
    *CADRE_GET_GLOBAL(world, Weather) =
        (Weather){.forecast = harbour_string("fair <script>alert(1)</script>"), .eye = ports[0]};
    CADRE_GET_GLOBAL(world, Ledger)->coins = (UINT64_C(1) << 53) + 1;
    const CrateRef model = CADRE_CREATE(world, Crate, .weight = 99);
    CADRE_MAKE_PREFAB(world, Crate, model, "heavy crate");
    CADRE_DELETE(world, Crate, model);
    (void)cadre_flush(world);
}

#endif
