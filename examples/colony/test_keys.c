/* Presses the keys that save, load and rewind, and edits the scene file, in a window of SDL's dummy
 * driver. */
#include "check.h"
#include "window.c" /* NOLINT(bugprone-suspicious-include): its functions are static */

static void press(App *app, SDL_Keycode key)
{
    SDL_Event event = {.key = {.type = SDL_KEYDOWN, .keysym = {.sym = key}}};
    CHECK_EQ(SDL_PushEvent(&event), 1);
    CHECK(handle_events(app));
}

static void run_ticks(App *app, uint32_t count)
{
    for (const uint32_t end = app->ticks_run + count; app->ticks_run < end;)
        CHECK(let_time_pass(app, 1.0 / TICK_RATE));
}

static void write_scene(const char *before, const char *after)
{
    static char text[8192];
    FILE *file = fopen(COLONY_SCENE, "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    const char *found = strstr(text, before);
    file = fopen("edited.yaml", "wb");
    CHECK(found && file);
    CHECK(fprintf(file, "%.*s%s%s", (int)(found - text), text, after, found + strlen(before)) > 0);
    CHECK(fclose(file) == 0);
}

/* Saves the usual scene with one change, and lets a few frames look at it. */
static void edit(App *app, const char *before, const char *after)
{
    write_scene(before, after);
    for (int frame = 0; frame < 3; frame++)
        CHECK(follow_design(app));
    CHECK_VALID(app->world);
}

static void save_rewind_and_load(App *app)
{
    const uint64_t start = cadre_hash(app->world);
    run_ticks(app, 5);
    const uint64_t saved = cadre_hash(app->world);
    CHECK(saved != start);

    (void)remove(save_path);
    press(app, SDLK_s);
    press(app, SDLK_r);
    CHECK(cadre_hash(app->world) == start);
    press(app, SDLK_l);
    CHECK(cadre_hash(app->world) == saved);
}

static void change_numbers(App *app)
{
    const uint32_t plot = plot_at((Vec2){330, 300});
    edit(app, "price: 50", "price: 7");
    CHECK(game_order(app->world, (Order){plot, LASER, false}));
    CHECK_EQ(CADRE_GET_GLOBAL(app->world, Colony)->credits, 493);
    edit(app, "health: 50", "health: 80");
    CHECK(CADRE_GET_GLOBAL(app->world, Clock)->creep_health == 80);
    CHECK_EQ(CADRE_COUNT(app->world, Tower), 1);
}

static void make_mistakes(App *app)
{
    static const char *const cases[][3] = {
        {"price: 50", "prize: 60", "edited.yaml:12:"},
        {"[44, 110]", "[44, 110", "edited.yaml:"},
        {"ticks: 900", "ticks: 0", "Waves.ticks must be from 60"},
        {"[140, 50]", "[1400, 50]", "a bend's x must be from 0 to 959, not 1400"},
    };
    const uint64_t hash = cadre_hash(app->world);
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        edit(app, cases[i][0], cases[i][1]);
        CHECK_CONTAINS(app->ui.mistake, cases[i][2]);
        CHECK(cadre_hash(app->world) == hash);
    }
    CHECK(show_frame(app));
    edit(app, "health: 50", "health: 80");
    CHECK(app->ui.mistake[0] == '\0' && cadre_hash(app->world) == hash);
}

/* The new road lasts through a rewind, a load and a new game, though the file is broken by then. */
static void add_a_road(App *app)
{
    run_ticks(app, 2);
    edit(app, "  south:", "  short: {$is: Road, burrows: 2, bends: [[700, 660]]}\n  south:");
    edit(app, "globals:", "gobals:");
    static const SDL_Keycode keys[] = {SDLK_1, SDLK_r, SDLK_l, SDLK_n};
    for (uint32_t i = 0; i < LENGTH(keys); i++) {
        press(app, keys[i]);
        CHECK_EQ(CADRE_COUNT(app->world, Burrow), 26);
        CHECK_EQ(CADRE_COUNT(app->world, Waypoint), 3 * 81 + 9);
        CHECK(!CADRE_GET_GLOBAL(app->world, Plots)->open[plot_at((Vec2){700, 660})]);
        /* A creep that had lost its way would count as having arrived. */
        run_ticks(app, 2);
        CHECK_EQ(CADRE_GET_GLOBAL(app->world, Colony)->walls, 40000);
        CHECK_VALID(app->world);
    }
}

/* Release 1.0 saved this at tick 1000, and went on to these figures. It had no scene. */
static void play_an_old_save(App *app)
{
    edit(app, "", "");
    CHECK_OK(cadre_load(app->world, CADRE_SOURCE_DIR "/tests/fixtures/version1_colony.cadre"));
    CHECK_OK(cadre_save(app->world, save_path));
    press(app, SDLK_l);
    CHECK_EQ(game_entities(app->world), 317);
    while (game_tick(app->world) < 1600)
        CHECK(game_step(app->world));
    CHECK_EQ(game_entities(app->world), 318);
    CHECK_EQ(CADRE_GET_GLOBAL(app->world, Colony)->walls, 30000);
    CHECK_EQ(CADRE_GET_GLOBAL(app->world, Colony)->credits, 58);
}

int main(void)
{
    static const Options options = {.threads = 2, .creeps = 500, .scene = "edited.yaml"};
    static App app = {.options = &options};
    write_scene("", "");
    CHECK(open_design(&app) && open_window(&app) && start_game(&app));
    save_rewind_and_load(&app);
    change_numbers(&app);
    make_mistakes(&app);
    add_a_road(&app);
    play_an_old_save(&app);
    close_app(&app);
    return 0;
}
