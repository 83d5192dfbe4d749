/* Balls fall at a fixed 60 Hz while frames are drawn at 30 Hz. Writes plan.dot and timeline.json.
 */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Ball);
CADRE_STRUCT(Weather, CADRE_FIELD(float, wind));
CADRE_STRUCT(Screen, CADRE_FIELD(uint32_t, sprites));
CADRE_ARCHETYPE(Ball, CADRE_REQUIRED(float, x), CADRE_REQUIRED(float, y));

CADRE_EACH(fall, Ball, CADRE_WRITE(y))
{
    *y -= 0.5f;
}

CADRE_CONDITION(windy, CADRE_READ_GLOBAL(Weather, weather))
{
    return weather->wind != 0;
}

CADRE_EACH(drift, Ball, CADRE_WRITE(x), CADRE_READ_GLOBAL(Weather, weather))
{
    *x += weather->wind;
}

CADRE_EACH(draw, Ball, CADRE_READ(x), CADRE_READ(y), CADRE_WRITE_GLOBAL(Screen, screen))
{
    if (*x >= 0 && *y >= 0)
        screen->sprites++;
}

static void declare_physics(void *context, cadre_schema *schema)
{
    (void)context;
    CADRE_ADD_ARCHETYPE(schema, Ball);
    CADRE_ADD_GLOBAL(schema, Weather);
    CADRE_ADD_SYSTEM(schema, fall, .partition = "physics");
    CADRE_ADD_SYSTEM(schema, drift, .partition = "physics", .condition = CADRE_IF(windy));
}

static cadre_status populate_physics(void *context, cadre_world *world)
{
    (void)context;
    for (int i = 0; i < 1000; i++) {
        if (!CADRE_CREATE(world, Ball, .y = 100).slot)
            return cadre_last_error(world)->status;
    }
    return CADRE_OK;
}

static const cadre_bundle physics = {"physics", declare_physics, populate_physics, NULL};

static cadre_status play_one_second(cadre_world *world)
{
    cadre_status status = CADRE_OK;
    cadre_stepper stepper = {.rate = 60, .partitions = "physics"};
    for (int frame = 0; frame < 30 && status == CADRE_OK; frame++) {
        status = cadre_advance(world, &stepper, 1.0 / 30);
        if (status == CADRE_OK)
            status = cadre_tick_partition(world, "render");
    }
    return status;
}

static void print_timings(cadre_world *world)
{
    for (uint32_t i = 0; i < cadre_system_count(world); i++) {
        const cadre_system_info info = cadre_system_describe(world, i);
        printf("%-6s %3u runs, %8.1f us\n", info.name, (unsigned)info.runs,
            (double)info.total_nanoseconds / 1000);
    }
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Screen, .pinned = true);
    CADRE_ADD_SYSTEM(schema, draw, .partition = "render", .after = "physics");
    cadre_schema_add_bundle(schema, &physics);
    cadre_world *world = cadre_world_create(schema, &(cadre_world_desc){.threads = 2}, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    cadre_set_profiler(world, &(cadre_profiler){.timings = true});
    cadre_timeline_start(world, 0);
    play_one_second(world);
    print_timings(world);
    cadre_timeline_save(world, "timeline.json");
    cadre_plan_save(world, "plan.dot");

    CADRE_GET_GLOBAL(world, Weather)->wind = 1;
    cadre_enable_system(world, "fall", false);
    play_one_second(world);

    /* Sixty ticks of falling, then sixty of drifting. Errors have gone to stderr. */
    const BallRef first = {1};
    const bool right = cadre_last_error(world)->status == CADRE_OK &&
                       *CADRE_GET(world, Ball, y, first) == 70 &&
                       *CADRE_GET(world, Ball, x, first) == 60 &&
                       CADRE_GET_GLOBAL(world, Screen)->sprites == 60 * 1000;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
