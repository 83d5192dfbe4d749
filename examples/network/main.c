/* A flood and a flow on a road network. Run it with --help. */
#include "options.h"
#include "platform.h"
#include "simulation.h"

#include <inttypes.h>
#include <stdio.h>

#define TICKS_BEFORE_ARRANGING 20
#define SECONDS_BETWEEN_REPORTS 0.25

typedef struct run {
    cadre_world *world;
    uint32_t done, wanted; /* ticks */
    double seconds;        /* spent in them */
    bool on_terminal;
} run;

static bool tick_until(run *state, uint32_t goal)
{
    double reported = platform_seconds();
    int width = 0;
    for (; state->done < goal; state->done++) {
        const double start = platform_seconds();
        if (cadre_tick(state->world) != CADRE_OK)
            return false;
        const double now = platform_seconds();
        state->seconds += now - start;
        if (state->on_terminal && now - reported >= SECONDS_BETWEEN_REPORTS) {
            const census so_far = simulation_census(state->world);
            width = fprintf(stderr, "\rtick %u of %u: the flood covers %u of %u nodes",
                state->done + 1, state->wanted, so_far.reached, so_far.nodes);
            reported = now;
        }
    }
    if (width > 0)
        fprintf(stderr, "\r%*s\r", width, "");
    return true;
}

static void print_tick_time(const char *when, double seconds, uint32_t ticks)
{
    if (ticks != 0)
        printf("tick %s arranging: %.3f ms\n", when, seconds * 1e3 / ticks);
}

/* Arranges in mid-run, which the results must not show. */
static bool tick_and_arrange(run *state)
{
    const uint32_t half = state->wanted / 2;
    if (!tick_until(state, half < TICKS_BEFORE_ARRANGING ? half : TICKS_BEFORE_ARRANGING))
        return false;
    const run before = *state;
    print_tick_time("before", before.seconds, before.done);

    const double start = platform_seconds();
    if (simulation_arrange(state->world) != CADRE_OK)
        return false;
    printf("arranging: %.1f ms\n", (platform_seconds() - start) * 1e3);

    if (!tick_until(state, state->wanted))
        return false;
    print_tick_time("after", state->seconds - before.seconds, state->done - before.done);
    return true;
}

static bool simulate(cadre_world *world, const options *chosen)
{
    if (chosen->delete_every != 0 &&
        simulation_delete_every(world, chosen->delete_every) != CADRE_OK)
        return false;
    const census start = simulation_census(world);
    printf("nodes %u\nedges %u\n", start.nodes, start.edges);

    run state = {
        .world = world, .wanted = chosen->ticks, .on_terminal = platform_stderr_is_terminal()};
    if (!(chosen->arrange ? tick_and_arrange(&state) : tick_until(&state, state.wanted)))
        return false;

    const census end = simulation_census(world);
    printf("ticks %u\nreached %u\nfarthest %u\n", state.done, end.reached, end.farthest);
    printf("litres %" PRIu64 "\nchecksum %016" PRIx64 "\n", end.litres, end.checksum);
    if (state.seconds > 0)
        printf("%.1f ticks per second\n", state.done / state.seconds);
    if (end.litres != start.litres)
        fprintf(stderr, "the network began with %" PRIu64 " litres\n", start.litres);
    return end.litres == start.litres;
}

static cadre_world *build_world(const options *chosen)
{
    graph map;
    const bool made = chosen->graph_path ? graph_read(&map, chosen->graph_path)
                                         : graph_generate(&map, chosen->side);
    if (!made && !chosen->graph_path)
        fputs("out of memory while generating the map\n", stderr);
    cadre_world *const world =
        made ? simulation_create(&map, chosen->threads, chosen->shuffle) : NULL;
    graph_free(&map);
    return world;
}

int main(int argc, char **argv)
{
    options chosen;
    if (!options_parse(&chosen, argc, argv))
        return 2;
    if (chosen.help) {
        options_print_help();
        return 0;
    }
    cadre_world *const world = build_world(&chosen);
    const bool succeeded = world && simulate(world, &chosen);
    cadre_world_destroy(world);
    return succeeded ? 0 : 1;
}
