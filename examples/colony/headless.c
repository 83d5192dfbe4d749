/* Plays one scripted game in four ways, which must all end on the same hash; or once, for the
 * inspector to show. */
#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L /* NOLINT(*reserved*,cert-dcl*) */
#endif

#include "design.h"
#include "game.h"
#include "history.h"
#include "inspect.h"
#include "map.h"
#include "modes.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#ifdef _WIN32
__declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds);
#endif

enum {
    MOVE_TICKS = 10,
    SITES = 18,
    SITES_IN_A_ROW = 3,
    SALE_TICK = 105
};

static const char save_path[] = "colony-headless.cadre";

/* The open plot nearest to a point of a road. */
static uint32_t site_plot(cadre_world *world, uint32_t site)
{
    const Plots *plots = CADRE_GET_GLOBAL(world, Plots);
    const Map *map = CADRE_GET_GLOBAL(world, Map);
    const Course *road = &map->roads[site % map->count];
    const Vec2 point = road_point(road, (34 + site / SITES_IN_A_ROW * 4) * road_steps(road) / 81);
    uint32_t best = PLOT_COUNT;
    float least = FIELD_WIDTH * FIELD_WIDTH;
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++) {
        if (plots->open[plot] && distance_squared(plot_centre(plot), point) < least) {
            least = distance_squared(plot_centre(plot), point);
            best = plot;
        }
    }
    return best;
}

/* The script goes round its sites, building or upgrading what it can afford, and sells once. */
static bool make_move(cadre_world *world)
{
    const uint32_t tick = game_tick(world), site = tick / MOVE_TICKS % SITES;
    if (tick == SALE_TICK)
        return game_order(world, (Order){.plot = site_plot(world, 0), .sell = true});
    return tick % MOVE_TICKS != 0 ||
           game_order(world,
               (Order){site_plot(world, site), (Weapon)(site / SITES_IN_A_ROW % WEAPONS), false});
}

static bool play_until(cadre_world *world, History *history, uint32_t tick)
{
    while (game_tick(world) < tick && !game_lost(world)) {
        if ((history && !history_record(history, world)) || !make_move(world) || !game_step(world))
            return false;
    }
    return cadre_validate(world) == CADRE_OK;
}

static bool agrees(const char *way, cadre_world *world, cadre_world *expected)
{
    const uint64_t hash = cadre_hash(world);
    printf("%-12s %016" PRIx64 "\n", way, hash);
    if (hash != 0 && hash == cadre_hash(expected))
        return true;
    cadre_desync desync;
    if (cadre_compare(world, expected, &desync) == CADRE_OK)
        fprintf(stderr, "colony: the games differ: %s\n", desync.message);
    return false;
}

static void print_outcome(cadre_world *world)
{
    const Colony *colony = CADRE_GET_GLOBAL(world, Colony);
    printf("tick %" PRIu32 ", wave %" PRIu32 ": the colony %s\n", game_tick(world),
        game_wave(world), game_lost(world) ? "has fallen" : "stands");
    printf("%" PRIu32 " entities, %" PRIu32 " towers, %" PRIu32 " sold, %" PRIu64 " kills, %" PRIu32
           " credits\n",
        game_entities(world), CADRE_COUNT(world, Tower), colony->sold, colony->kills,
        colony->credits);
    printf("%-12s %016" PRIx64 "\n", "one thread", cadre_hash(world));
}

static bool rewind_to(cadre_world *world, History *history, uint32_t tick)
{
    const uint32_t start = game_tick(world);
    for (uint32_t i = 0; i < HISTORY_LENGTH && game_tick(world) > tick; i++) {
        if (!history_rewind(history, world))
            return false;
    }
    if (game_tick(world) == start)
        fputs("colony: rewinding did not go back\n", stderr);
    return game_tick(world) < start;
}

static bool load_back(cadre_world *world, uint64_t saved)
{
    if (cadre_load(world, save_path) == CADRE_OK && cadre_hash(world) == saved)
        return true;
    fputs("colony: loading did not give the saved game\n", stderr);
    return false;
}

static bool check(cadre_world *serial, cadre_world *world, History *history, uint32_t ticks)
{
    if (!play_until(serial, NULL, ticks))
        return false;
    print_outcome(serial);

    const uint32_t half = game_tick(serial) / 2;
    if (!play_until(world, history, half) || cadre_save(world, save_path) != CADRE_OK)
        return false;
    const uint64_t saved = cadre_hash(world);
    if (!play_until(world, history, ticks) || !agrees("threads", world, serial))
        return false;
    if (!rewind_to(world, history, half) || !play_until(world, history, ticks) ||
        !agrees("rewound", world, serial))
        return false;
    return load_back(world, saved) && play_until(world, NULL, ticks) &&
           agrees("loaded", world, serial);
}

static bool read_design(Design *design, const Options *options)
{
    const bool opened = design_open(design, options->scene);
    design_close(design);
    return opened;
}

bool run_headless(const Options *options)
{
    const cadre_world_desc one = {.threads = 1};
    const cadre_world_desc many = {.threads = options->threads, .always_parallel = true};
    Design design;
    if (!read_design(&design, options))
        return false;
    cadre_world *serial = game_create(&design.content, options->creeps, &one, NULL);
    cadre_world *world = game_create(&design.content, options->creeps, &many, NULL);
    History history = {0};
    const bool good =
        serial && world && check(serial, world, &history, options->ticks ? options->ticks : 1200);
    remove(save_path);
    history_clear(&history);
    cadre_world_destroy(world);
    cadre_world_destroy(serial);
    return good;
}

static double seconds_now(void)
{
#ifdef _WIN32
    return (double)clock() / CLOCKS_PER_SEC; /* which is the wall's time there */
#else
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
#endif
}

static void finish_frame(double start)
{
    const double spare = 1.0 / TICK_RATE - (seconds_now() - start);
    if (spare <= 0)
        return;
#ifdef _WIN32
    Sleep((unsigned long)(spare * 1e3));
#else
    nanosleep(&(struct timespec){.tv_nsec = (long)(spare * 1e9)}, NULL);
#endif
}

/* A lost game stays open, so that one can go back and try again. A move is a tick of its own. */
bool run_inspected(const Options *options)
{
    Design design;
    if (!read_design(&design, options))
        return false;
    const cadre_world_desc desc = {.threads = options->threads};
    cadre_world *world = game_create(&design.content, options->creeps, &desc, NULL);
    cadre_inspector *inspector = NULL;
    bool good = world && inspect_start(&inspector, world, options);
    for (uint32_t frame = 0; good && (options->ticks == 0 || frame < options->ticks); frame++) {
        const double start = seconds_now();
        good = inspect_poll(inspector) && game_step(world) && inspect_poll(inspector) &&
               make_move(world);
        finish_frame(start);
    }
    inspect_stop(inspector);
    cadre_world_destroy(world);
    return good;
}
