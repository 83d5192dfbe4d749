/* The only file that uses SDL: it turns input into orders, and shows the canvas. */
#include "design.h"
#include "game.h"
#include "history.h"
#include "inspect.h"
#include "map.h"
#include "modes.h"
#include "view.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TICKS_PER_FRAME = 4,
    NOTICE_SECONDS = 2
};

static const char save_path[] = "colony.cadre";

typedef struct App {
    const Options *options;
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    Design design;
    cadre_world *world;
    cadre_inspector *inspector; /* NULL unless it was asked for */
    History history;
    Interface ui;
    double due;         /* ticks not yet run */
    double notice_left; /* seconds */
    uint32_t ticks_run;
    bool quit;
    Canvas terrain, canvas;
} App;

static void notify(App *app, const char *notice)
{
    app->ui.notice = notice;
    app->notice_left = NOTICE_SECONDS;
}

static bool start_game(App *app)
{
    const cadre_world_desc desc = {.threads = app->options->threads};
    history_clear(&app->history);
    inspect_stop(app->inspector);
    app->inspector = NULL;
    cadre_world_destroy(app->world);
    app->world = game_create(&app->design.content, app->options->creeps, &desc, &scene_bundle);
    app->ui.paused = false;
    notify(app, "Build towers beside the roads, before the swarm reaches the colony");
    app->notice_left *= 3;
    return app->world && inspect_start(&app->inspector, app->world, app->options) &&
           cadre_set_profiler(app->world, &(cadre_profiler){.timings = true}) == CADRE_OK;
}

static bool load_game(App *app)
{
    const bool loaded = cadre_load(app->world, save_path) == CADRE_OK;
    if (loaded)
        history_clear(&app->history);
    notify(app, loaded ? "Loaded colony.cadre" : "Could not load colony.cadre");
    return game_retune(app->world, &app->design.content);
}

static bool press_key(App *app, const SDL_KeyboardEvent *event)
{
    const SDL_Keycode key = event->keysym.sym;
    const SDL_Scancode place = event->keysym.scancode; /* some layouts shift their digits */
    if (key == SDLK_r) {
        notify(app, "Rewinding: hold R to go further");
        return history_rewind(&app->history, app->world) &&
               game_retune(app->world, &app->design.content);
    }
    if (event->repeat)
        return true;
    if (key == SDLK_n)
        return start_game(app);
    if (key == SDLK_l)
        return load_game(app);
    if (place >= SDL_SCANCODE_1 && place <= SDL_SCANCODE_3)
        app->ui.weapon = (Weapon)(place - SDL_SCANCODE_1);
    else if (key == SDLK_SPACE)
        app->ui.paused = !app->ui.paused;
    else if (key == SDLK_s)
        notify(app, cadre_save(app->world, save_path) == CADRE_OK ? "Saved colony.cadre"
                                                                  : "Could not save colony.cadre");
    else if (key == SDLK_ESCAPE)
        app->quit = true;
    return true;
}

static bool click(App *app, const SDL_MouseButtonEvent *event)
{
    const Vec2 point = {(float)event->x, (float)event->y};
    const bool sell = event->button == SDL_BUTTON_RIGHT;
    if (panel_button_at(point) != WEAPONS)
        app->ui.weapon = panel_button_at(point);
    else if (sell || event->button == SDL_BUTTON_LEFT)
        return game_order(app->world, (Order){plot_at(point), app->ui.weapon, sell});
    return true;
}

static bool handle_events(App *app)
{
    bool good = true;
    for (SDL_Event event; good && SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT)
            app->quit = true;
        else if (event.type == SDL_KEYDOWN)
            good = press_key(app, &event.key);
        else if (event.type == SDL_MOUSEBUTTONDOWN)
            good = click(app, &event.button);
        else if (event.type == SDL_MOUSEMOTION)
            app->ui.pointer = (Vec2){(float)event.motion.x, (float)event.motion.y};
    }
    return good;
}

static bool open_design(App *app)
{
    if (!design_open(&app->design, app->options->scene))
        return false;
    app->ui.mistake = app->design.mistake;
    terrain_draw(&app->terrain, &app->design.content);
    return true;
}

static bool follow_design(App *app)
{
    if (!design_poll(&app->design))
        return true;
    notify(app, "Reloaded the scene");
    terrain_draw(&app->terrain, &app->design.content);
    return game_retune(app->world, &app->design.content);
}

/* cadre_advance would do, but for the snapshot and the sort that come between ticks. */
static bool let_time_pass(App *app, double seconds)
{
    app->notice_left -= seconds;
    if (app->notice_left <= 0)
        app->ui.notice = NULL;
    if (inspect_poll(app->inspector) && !app->ui.paused)
        app->due = SDL_min(app->due + seconds * TICK_RATE, MAX_TICKS_PER_FRAME);
    while (app->due >= 1 && !app->quit && inspect_poll(app->inspector)) {
        if (!history_record(&app->history, app->world) || !game_step(app->world))
            return false;
        app->due--;
        app->quit = ++app->ticks_run == app->options->ticks;
    }
    return true;
}

static bool sdl_failed(void)
{
    fprintf(stderr, "colony: SDL: %s\n", SDL_GetError());
    return false;
}

static bool show_frame(App *app)
{
    app->canvas = app->terrain;
    if (!scene_draw(&app->canvas, app->world))
        return false;
    panel_draw(&app->canvas, app->world, &app->ui);
    if (SDL_UpdateTexture(app->texture, NULL, app->canvas.pixels, sizeof app->canvas.pixels[0]) <
            0 ||
        SDL_RenderClear(app->renderer) < 0 ||
        SDL_RenderCopy(app->renderer, app->texture, NULL, NULL) < 0)
        return sdl_failed();
    SDL_RenderPresent(app->renderer);
    return true;
}

static bool open_window(App *app)
{
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) < 0 || SDL_CreateWindowAndRenderer(CANVAS_WIDTH, CANVAS_HEIGHT,
                                            SDL_WINDOW_RESIZABLE, &app->window, &app->renderer) < 0)
        return sdl_failed();
    SDL_SetWindowTitle(app->window, "Colony");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    SDL_RenderSetLogicalSize(app->renderer, CANVAS_WIDTH, CANVAS_HEIGHT);
    app->texture = SDL_CreateTexture(app->renderer, SDL_PIXELFORMAT_RGB888,
        SDL_TEXTUREACCESS_STREAMING, CANVAS_WIDTH, CANVAS_HEIGHT);
    return app->texture || sdl_failed();
}

static double now(void)
{
    return (double)SDL_GetPerformanceCounter() / (double)SDL_GetPerformanceFrequency();
}

static bool play(App *app)
{
    double frame = 1.0 / TICK_RATE, average = frame;
    while (!app->quit) {
        const double start = now();
        if (!handle_events(app) || !follow_design(app) || !let_time_pass(app, frame) ||
            !show_frame(app))
            return false;
        const double spare = 1.0 / TICK_RATE - (now() - start);
        if (spare > 0)
            SDL_Delay((Uint32)(spare * 1000 + 0.5));
        frame = now() - start;
        average += (frame - average) / 16;
        app->ui.frame_rate = (float)(1 / average);
    }
    return true;
}

static void close_app(App *app)
{
    history_clear(&app->history);
    inspect_stop(app->inspector);
    cadre_world_destroy(app->world);
    design_close(&app->design);
    if (app->renderer)
        SDL_DestroyRenderer(app->renderer); /* and its texture */
    if (app->window)
        SDL_DestroyWindow(app->window);
    SDL_Quit();
}

bool run_window(const Options *options)
{
    App *app = calloc(1, sizeof *app);
    if (!app) {
        fputs("colony: out of memory\n", stderr);
        return false;
    }
    app->options = options;
    app->ui.pointer.x = -1;
    const bool good = open_design(app) && open_window(app) && start_game(app) && play(app);
    close_app(app);
    free(app);
    return good;
}
