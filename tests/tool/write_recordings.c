/* Writes the recordings that test_recordings.py reads: runs of one game that part in known ways. */
#include "check.h"

#include <cadre/record.h>

CADRE_REFS(Boat, Buoy);
CADRE_STRUCT(Vec, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Tide, CADRE_FIELD(uint32_t, hour));
CADRE_STRUCT(Horn, CADRE_FIELD(uint32_t, blasts));
CADRE_ARCHETYPE(Boat, CADRE_REQUIRED(Vec, position), CADRE_REQUIRED(int32_t, cargo));
CADRE_ARCHETYPE(Buoy, CADRE_REQUIRED(Vec, position));
CADRE_EXTENSION(Painted, Boat, CADRE_OPTIONAL(uint8_t, paint));

/* A tick of 0 is never. */
typedef struct run {
    const char *path;
    uint32_t ticks;
    uint32_t drifts_at, spills_at, loads_at, sinks_at, tunes_at, migrates_at, saves_at;
    bool painted, watched, pirates, harks;
    cadre_recorder_options options;
} run;

static const run *running;

CADRE_SYSTEM(turn, CADRE_WRITE_GLOBAL(Tide, tide))
{
    tide->hour++;
}

CADRE_EACH(sail, Boat, CADRE_WRITE(position), CADRE_WRITE(cargo), CADRE_READ_GLOBAL(Tide, tide),
    CADRE_PARAMS(float, wind))
{
    position->x += *wind;
    if (self.slot == 2 && tide->hour == running->drifts_at)
        position->y = 0.5f;
    if (self.slot == 1 && tide->hour == running->spills_at)
        *cargo = 500;
}

CADRE_EACH(stow, Boat, CADRE_WRITE(cargo))
{
    *cargo = *cargo == 500 ? 10 : *cargo;
}

CADRE_EACH(watch, Boat, CADRE_READ(position))
{
    (void)position;
}

/* Its cursor changes the layout of steps, but no state while no horn sounds. */
CADRE_SYSTEM(hark, CADRE_RECEIVES(Horn, horns))
{
    (void)horns;
}

CADRE_EACH(plunder, Boat, CADRE_WRITE(cargo), CADRE_READ_GLOBAL(Tide, tide))
{
    *cargo -= tide->hour == 4;
}

static cadre_schema *declare(bool painted)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Boat);
    CADRE_ADD_ARCHETYPE(schema, Buoy);
    if (painted)
        CADRE_ADD_EXTENSION(schema, Painted);
    CADRE_ADD_GLOBAL(schema, Tide);
    CADRE_ADD_EVENT(schema, Horn);
    CADRE_ADD_SYSTEM(schema, turn);
    if (running->watched)
        CADRE_ADD_SYSTEM(schema, watch, .name = "watch\033[2J");
    if (running->harks)
        CADRE_ADD_SYSTEM(schema, hark);
    if (running->pirates)
        CADRE_ADD_SYSTEM(schema, plunder);
    CADRE_ADD_SYSTEM(schema, sail, .params = CADRE_VALUE(float, 1));
    CADRE_ADD_SYSTEM(schema, stow);
    return schema;
}

static void steer(cadre_world *world, uint32_t tick)
{
    if (tick == running->migrates_at) {
        cadre_schema *const schema = declare(true);
        CHECK_OK(cadre_migrate(world, schema, NULL));
        cadre_schema_destroy(schema);
    }
    if (tick == running->loads_at)
        CHECK_OK(CADRE_SET(world, Boat, cargo, (BoatRef){3}, 99));
    if (tick == running->sinks_at)
        CHECK_OK(CADRE_DELETE(world, Boat, (BoatRef){3}));
    if (tick == running->tunes_at)
        CHECK_OK(CADRE_SET_PARAMS(world, "sail", float, 2));
    if (tick == 3)
        CHECK_OK(cadre_flush(world));
}

static void play(const run *plan)
{
    running = plan;
    cadre_world *const world = make_world(declare(plan->painted), 1, NULL);
    for (int i = 0; i < 3; i++)
        CADRE_CREATE(world, Boat, .cargo = 10);
    const bool ring = plan->options.ring_bytes != 0;
    cadre_recorder *const recorder =
        cadre_recorder_start(world, ring ? NULL : plan->path, &plan->options);
    CHECK(recorder);
    for (uint32_t tick = 1; tick <= (plan->ticks ? plan->ticks : 20); tick++) {
        steer(world, tick);
        CHECK_OK(cadre_tick(world));
        if (tick == plan->saves_at) {
            char name[32];
            (void)snprintf(name, sizeof name, "tick%u.cadre", tick);
            CHECK_OK(cadre_save(world, name));
        }
    }
    if (ring)
        CHECK_OK(cadre_recorder_save(recorder, plan->path));
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
}

int main(void)
{
    const cadre_recorder_options often = {.keyframe_ticks = 4};
    const cadre_recorder_options inputs = {.keyframe_ticks = 8, .inputs_only = true};
    const cadre_recorder_options ring = {.ring_bytes = 1000, .keyframe_ticks = 6};
    const run runs[] = {{"plain.rec", .saves_at = 20}, {"keyframes.rec", .options = often},
        {"short.rec", 5, .saves_at = 5}, {"ring.rec", .options = ring},
        {"drift.rec", .drifts_at = 7, .saves_at = 9, .options = often},
        {"spill.rec", .spills_at = 6}, {"load.rec", .loads_at = 3}, {"sink.rec", .sinks_at = 11},
        {"tune.rec", .tunes_at = 9}, {"painted.rec", .painted = true},
        {"watched.rec", .watched = true}, {"pirates.rec", .pirates = true},
        {"harking.rec", .harks = true}, {"migrated.rec", .migrates_at = 10},
        {"migrated_drift.rec", .migrates_at = 10, .drifts_at = 12},
        {"inputs.rec", .options = inputs}, {"inputs_drift.rec", .drifts_at = 7, .options = inputs},
        {"inputs_load.rec", .loads_at = 3, .options = inputs},
        {"inputs_migrated.rec", .migrates_at = 19, .options = inputs},
        {"ring_drift.rec", .drifts_at = 7, .options = ring}, {"long.rec", 3000, .options = often},
        {"long_drift.rec", 3000, .drifts_at = 2999}};
    for (uint32_t i = 0; i < LENGTH(runs); i++)
        play(&runs[i]);
    return 0;
}
