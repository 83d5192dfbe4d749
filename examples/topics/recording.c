/* A ball bounces while two recorders watch. Its past is then read without the program, and the
 * program goes back to it. */
#include <cadre/cadre.h>
#include <cadre/record.h>
#include <inttypes.h>
#include <stdio.h>

CADRE_REFS(Ball);
CADRE_ARCHETYPE(Ball, CADRE_REQUIRED(float, height), CADRE_REQUIRED(float, speed));
CADRE_STRUCT(Bounce, CADRE_FIELD(float, speed));

CADRE_EACH(fall, Ball, CADRE_WRITE(height), CADRE_WRITE(speed), CADRE_EMITS(Bounce, bounces))
{
    *speed -= 0.25f;
    *height += *speed;
    if (*height < 0 && *speed < 0) {
        *speed *= -0.75f;
        CADRE_EMIT(bounces, Bounce, (Bounce){*speed});
    }
}

static bool record(cadre_world *world)
{
    cadre_recorder *recorder = cadre_recorder_start(world, "ball.recording", NULL);
    if (!recorder)
        return false;
    for (int i = 0; i < 100; i++)
        cadre_tick(world);
    return cadre_recorder_stop(recorder) == CADRE_OK;
}

static void print_events(void *context, const cadre_recorded_step *step, const cadre_type *type,
    cadre_events events)
{
    printf("%s emitted %" PRIu32 " %s\n", step->system ? step->system : "the host", events.count,
        type->name);
    *(uint32_t *)context += events.count;
}

static bool look(cadre_recording *recording)
{
    cadre_world *past = cadre_recording_world(recording, 8);
    if (!past)
        return false;
    char text[256];
    cadre_print_entity(past, cadre_archetype_find(past, "Ball"), 1, text, sizeof text);
    puts(text);

    uint32_t bounces = 0;
    return cadre_recording_events(recording, 9, print_events, &bounces) == CADRE_OK && bounces == 1;
}

static bool play_again(cadre_world *world)
{
    const uint64_t ending = cadre_hash(world);
    cadre_error error;
    cadre_recording *recording = cadre_recording_open("ball.recording", NULL, &error);
    if (!recording) {
        puts(error.message);
        return false;
    }
    bool right = cadre_recording_seek(recording, world, 60, NULL) == CADRE_OK;
    for (int tick = 61; tick <= 100; tick++)
        cadre_tick(world);
    right = right && cadre_hash(world) == ending && look(recording);
    cadre_recording_close(recording);
    return right;
}

static bool keep_the_last_moments(cadre_world *world)
{
    cadre_recorder_options options = {.ring_bytes = 1 << 20};
    cadre_recorder *ring = cadre_recorder_start(world, NULL, &options);
    for (int i = 0; i < 100; i++)
        cadre_tick(world);
    bool right = cadre_recorder_save(ring, "ball.recording") == CADRE_OK;
    right = right && cadre_recorder_rewind(ring, 90) == CADRE_OK; /* the next tick is 91 */
    right = right && cadre_recording_describe(cadre_recorder_recording(ring)).last_tick == 90;
    return cadre_recorder_stop(ring) == CADRE_OK && right;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ball);
    CADRE_ADD_EVENT(schema, Bounce);
    CADRE_ADD_SYSTEM(schema, fall);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;
    CADRE_CREATE(world, Ball, .height = 10);
    const bool right = record(world) && play_again(world) && keep_the_last_moments(world);
    cadre_world_destroy(world);
    remove("ball.recording");
    return right ? 0 : 1;
}
