/* Presses the keys that save, load and rewind, in a window of SDL's dummy driver. */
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

int main(void)
{
    static const Options options = {.threads = 2, .creeps = 500};
    static App app = {.options = &options};
    CHECK(open_window(&app) && start_game(&app));
    const uint64_t start = cadre_hash(app.world);
    run_ticks(&app, 5);
    const uint64_t saved = cadre_hash(app.world);
    CHECK(saved != start);

    (void)remove(save_path);
    press(&app, SDLK_s);
    press(&app, SDLK_r);
    CHECK(cadre_hash(app.world) == start);
    press(&app, SDLK_l);
    CHECK(cadre_hash(app.world) == saved);

    history_clear(&app.history);
    cadre_world_destroy(app.world);
    SDL_DestroyRenderer(app.renderer);
    SDL_DestroyWindow(app.window);
    SDL_Quit();
    return 0;
}
