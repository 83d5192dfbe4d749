/* A world whose values a recorder can predict, some steadily and some not at all, in rows of many
 * widths. The committed recordings are of it, so nothing here may change. */
#ifndef FLEET_H
#define FLEET_H

#include "check.h"

#include <cadre/record.h>

CADRE_REFS(Boat);
CADRE_STRUCT(Place, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Trim, CADRE_FIELD(uint32_t, ropes), CADRE_FIELD(uint8_t, sails));
CADRE_ARCHETYPE(Boat,
    CADRE_REQUIRED(Place, place),
    CADRE_REQUIRED(Place, course),
    CADRE_REQUIRED(double, log),
    CADRE_REQUIRED(uint8_t, stores),
    CADRE_REQUIRED(Trim, trim),
    CADRE_REQUIRED(uint32_t, luck),
    CADRE_OPTIONAL(BoatRef, escort, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(uint16_t, cargo, .sparse = true));

CADRE_STRUCT(Wind, CADRE_FIELD(float, force));
CADRE_STRUCT(Harbour, CADRE_FIELD(uint32_t, lost), CADRE_FIELD(uint32_t, hailed));
CADRE_STRUCT(Spyglass, CADRE_FIELD(uint32_t, looks));
CADRE_STRUCT(Wreck, CADRE_FIELD(uint32_t, luck));
CADRE_STRUCT(Flare, CADRE_FIELD(uint32_t, lost));
CADRE_STRUCT(Hail, CADRE_FIELD(uint32_t, number));

CADRE_EACH(sail, Boat, CADRE_WRITE(place), CADRE_READ(course), CADRE_WRITE(log), CADRE_WRITE(trim),
    CADRE_WRITE(luck), CADRE_PARAMS(Wind, wind))
{
    *luck = (*luck ^ *luck >> 15) * 0x85EBCA6BU + 1;
    if (*luck % 16 == 0)
        return;
    place->x += course->x * wind->force;
    place->y += course->y * wind->force;
    *log += 0.125;
    trim->ropes += 3;
    trim->sails++;
}

CADRE_EACH(eat, Boat, CADRE_WRITE(stores), CADRE_READ(luck), CADRE_COMMANDS(Boat, boats),
    CADRE_EMITS(Wreck, wrecks))
{
    if (--*stores != 0)
        return;
    CADRE_DELETE(boats, Boat, self);
    CADRE_EMIT(wrecks, Wreck, (Wreck){*luck});
}

CADRE_SYSTEM(salvage, CADRE_RECEIVES(Wreck, wrecks), CADRE_RECEIVES(Hail, hails),
    CADRE_WRITE_GLOBAL(Harbour, harbour), CADRE_WRITE_GLOBAL(Spyglass, spyglass),
    CADRE_COMMANDS(Boat, boats), CADRE_EMITS(Flare, flares))
{
    spyglass->looks++;
    for (uint32_t i = 0; i < hails.count; i++)
        harbour->hailed += hails.items[i].number;
    for (uint32_t i = 0; i < wrecks.count; i++) {
        const uint32_t luck = wrecks.items[i].luck;
        CADRE_CREATE(boats, Boat, .course = {(float)(luck % 8), 0.25F},
            .stores = (uint8_t)(5 + luck % 30), .luck = luck);
        CADRE_EMIT(flares, Flare, (Flare){++harbour->lost});
    }
}

static inline cadre_schema *fleet_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Boat, .packed = true);
    CADRE_ADD_GLOBAL(schema, Harbour);
    CADRE_ADD_GLOBAL(schema, Spyglass, .transient = true);
    CADRE_ADD_EVENT(schema, Wreck);
    CADRE_ADD_EVENT(schema, Hail);
    CADRE_ADD_EVENT(schema, Flare, .for_host = true);
    CADRE_ADD_SYSTEM(schema, sail, .partition = "sea", .params = CADRE_VALUE(Wind, 1));
    CADRE_ADD_SYSTEM(schema, eat, .partition = "sea");
    CADRE_ADD_SYSTEM(schema, salvage, .partition = "shore");
    return schema;
}

/* `heap` may be NULL. */
static inline cadre_world *fleet_create(uint32_t boats, uint32_t threads, test_heap *heap)
{
    cadre_world *const world = make_world(fleet_schema(), threads, heap);
    for (uint32_t i = 0; i < boats; i++) {
        CHECK(CADRE_CREATE(world, Boat, .place = {(float)i, 100}, .course = {0.5F, -0.25F},
            .stores = (uint8_t)(2 + i * 7 % 40), .luck = i)
                  .slot);
    }
    return world;
}

/* What the host does before the tick of that number. It needs a boat. */
static inline void fleet_steer(cadre_world *world, uint32_t tick)
{
    const BoatRef first = {1};
    if (tick % 3 == 0)
        CHECK_OK(CADRE_EMIT(world, Hail, (Hail){tick}));
    if (tick % 4 == 0)
        CHECK(CADRE_CREATE(world, Boat, .stores = 9, .escort = CADRE_SOME(first)).slot);
    if (tick % 8 == 0) {
        CHECK_OK(CADRE_DELETE(world, Boat, first));
        CHECK_OK(cadre_flush(world));
    }
    if (tick % 5 == 0)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Boat, cargo, tick % 3, first, (uint16_t)tick));
    if (tick == 9)
        CHECK_OK(CADRE_SET_PARAMS(world, "sail", Wind, (Wind){2}));
    if (tick % 11 == 0)
        CHECK_OK(CADRE_SORT_SPATIAL(world, Boat, place));
}

static inline void fleet_tick(cadre_world *world, uint32_t tick)
{
    CHECK_OK(tick % 7 == 0 ? cadre_tick_partition(world, "sea") : cadre_tick(world));
}

/* Runs the ticks after `from` up to `to`, and stores each one's hash at its number. */
static inline void fleet_run(cadre_world *world, uint32_t from, uint32_t to, uint64_t *hashes)
{
    hashes[from] = cadre_hash(world);
    for (uint32_t tick = from + 1; tick <= to; tick++) {
        fleet_steer(world, tick);
        fleet_tick(world, tick);
        hashes[tick] = cadre_hash(world);
    }
}

#endif
