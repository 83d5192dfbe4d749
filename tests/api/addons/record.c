/* Recording a world, reading the recording, and seeking. */
#include "check.h"
#include <cadre/cadre.h>
#include <cadre/record.h>

CADRE_STRUCT(Tally, CADRE_FIELD(int32_t, count));
CADRE_STRUCT(Counted, CADRE_FIELD(int32_t, count));

CADRE_SYSTEM(count_up, CADRE_WRITE_GLOBAL(Tally, tally), CADRE_EMITS(Counted, counted))
{
    const Counted event = {++tally->count};
    CADRE_EMIT(counted, Counted, event);
}

static void hear(void *context, const cadre_recorded_step *step, const cadre_type *type,
    cadre_events events)
{
    CHECK(step->kind == CADRE_STEP_SYSTEM && strcmp(step->system, "count_up") == 0);
    CHECK(step->position == 0 && step->ran && !step->failed && step->rows == 1);
    CHECK(!step->flush && !step->replaced && step->changes && step->size > 0);
    CHECK(step->nanoseconds < UINT64_MAX && strcmp(type->name, "Counted") == 0);
    *(int32_t *)context = ((const Counted *)events.items)[0].count;
}

static void read_back(cadre_recording *recording, cadre_world *world)
{
    const cadre_recording_info info = cadre_recording_describe(recording);
    CHECK(info.version == CADRE_RECORDING_VERSION && info.first_tick == 0 && info.last_tick == 5);
    CHECK(info.keyframes == 2 && info.bytes > 0 && !info.inputs_only && info.finished);

    const cadre_recorded_tick *tick = cadre_recording_tick(recording, 2);
    CHECK(tick && tick->number == 2 && !tick->partitions && !tick->restarts && tick->hash == 0);
    CHECK(tick->nanoseconds < UINT64_MAX && tick->step_count == 5);
    CHECK(tick->steps[0].kind == CADRE_STEP_HOST && tick->steps[1].kind == CADRE_STEP_DELETION);
    CHECK(tick->steps[3].kind == CADRE_STEP_EXPIRY);
    CHECK(tick->steps[4].kind != CADRE_STEP_PACKING && tick->steps[4].kind != CADRE_STEP_UPKEEP);

    int32_t heard = 0;
    CHECK_OK(cadre_recording_events(recording, 4, hear, &heard));
    CHECK_EQ(heard, 4);
    CHECK_OK(cadre_recording_seek(recording, world, 2, NULL));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->count, 2);
    CHECK(cadre_hash(cadre_recording_world(recording, 2)) == cadre_hash(world));
    CHECK_OK(cadre_recording_error(recording)->status);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_EVENT(schema, Counted);
    CADRE_ADD_SYSTEM(schema, count_up);
    cadre_world *world = make_world(schema, 1, NULL);

    const cadre_recorder_options options = {
        .ring_bytes = 1 << 16, .keyframe_ticks = 3, .inputs_only = false, .synchronous = true};
    cadre_recorder *recorder = cadre_recorder_start(world, NULL, &options);
    for (int i = 0; i < 5; i++)
        CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_recorder_error(recorder)->status);
    CHECK_OK(cadre_recorder_save(recorder, "tally.recording"));
    CHECK_OK(cadre_recorder_rewind(recorder, 4));
    CHECK_EQ(cadre_recording_describe(cadre_recorder_recording(recorder)).last_tick, 4);
    CHECK_OK(cadre_recorder_stop(recorder));

    cadre_error error;
    cadre_recording_options reading = {.max_bytes = 1 << 20};
    reading.allocator.context = NULL;
    cadre_recording *recording = cadre_recording_open("tally.recording", &reading, &error);
    CHECK(recording);
    read_back(recording, world);
    cadre_recording_close(recording);
    CHECK(!cadre_recording_open_memory("nonsense", 8, NULL, &error));
    CHECK_EQ(error.status, CADRE_ERROR_CORRUPT);
    cadre_world_destroy(world);
    return 0;
}
