#include "game.h"
#include "map.h"
#include "orders.h"
#include "view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LEFT = FIELD_WIDTH + 16,
    WIDTH = CANVAS_WIDTH - 16 - LEFT,
    LETTER = 2 * GLYPH_WIDTH,
    BUTTONS_TOP = 168,
    BUTTON_WIDTH = WIDTH / WEAPONS,
    BUTTON_HEIGHT = 50,

    BACKGROUND = 0x0B101B,
    EDGE = 0x26344E,
    FAINT = 0x7A8AA8,
    BRIGHT = 0xE4ECFA,
    GOLD = 0xFFD070,
    GREEN = 0x58E08C,
    RED = 0xFF5A4A,
};

static int text_width(const char *text, int scale)
{
    return (int)strlen(text) * GLYPH_WIDTH * scale;
}

static void draw_figure(Canvas *canvas, int y, const char *label, uint32_t colour, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    draw_text(canvas, LEFT, y, 2, FAINT, label);
    draw_text(canvas, LEFT + WIDTH - text_width(text, 2), y, 2, colour, text);
}

static void draw_meter(Canvas *canvas, int y, float share, uint32_t colour)
{
    const int left = LEFT + 6 * LETTER, width = 12 * LETTER;
    fill_box(canvas, left, y + 3, width, 8, EDGE);
    fill_box(canvas, left, y + 3, (int)((float)width * (share < 1 ? share : 1)), 8, colour);
}

static void draw_status(Canvas *canvas, cadre_world *world)
{
    const Colony *colony = CADRE_GET_GLOBAL(world, Colony);
    const float walls =
        (float)colony->walls / (float)at_least_one(CADRE_GET_GLOBAL(world, Base)->walls);
    const uint32_t wave = at_least_one(CADRE_GET_GLOBAL(world, Waves)->ticks);
    draw_text(canvas, LEFT, 16, 4, BRIGHT, "Colony");
    draw_figure(canvas, 58, "Walls", BRIGHT, colony->walls);
    draw_meter(canvas, 58, walls, walls > 0.3F ? GREEN : RED);
    draw_figure(canvas, 79, "Wave", BRIGHT, game_wave(world));
    draw_meter(canvas, 79, (float)(game_tick(world) % wave) / (float)wave, 0xB070E0);
    draw_figure(canvas, 100, "Credits", GOLD, colony->credits);
    draw_figure(canvas, 121, "Kills", BRIGHT, colony->kills);
    draw_figure(canvas, 142, "Entities", GREEN, game_entities(world));
}

Weapon panel_button_at(Vec2 point)
{
    if (point.x < LEFT || point.x >= LEFT + WIDTH || point.y < BUTTONS_TOP ||
        point.y >= BUTTONS_TOP + BUTTON_HEIGHT)
        return WEAPONS;
    return (Weapon)(((int)point.x - LEFT) / BUTTON_WIDTH);
}

static void draw_buttons(Canvas *canvas, cadre_world *world, Weapon chosen)
{
    static const char *const names[WEAPONS] = {"Laser", "Mortar", "Frost"};
    const uint32_t credits = CADRE_GET_GLOBAL(world, Colony)->credits;
    for (int i = 0; i < WEAPONS; i++) {
        const WeaponSpec *spec = weapon_spec(CADRE_GET_GLOBAL(world, Arsenal), (Weapon)i);
        const uint32_t colour = weapon_colour((Weapon)i);
        const int x = LEFT + i * BUTTON_WIDTH, width = BUTTON_WIDTH - 4;
        const bool lit = (Weapon)i == chosen;
        char price[16];
        snprintf(price, sizeof price, "$%" PRIu32, spec->price);
        fill_box(canvas, x, BUTTONS_TOP, width, BUTTON_HEIGHT, dim(colour, lit ? 0.28F : 0.08F));
        outline_box(canvas, x, BUTTONS_TOP, width, BUTTON_HEIGHT, lit ? colour : EDGE);
        draw_text(canvas, x + 10, BUTTONS_TOP + 8, 2, colour, names[i]);
        draw_text(canvas, x + 10, BUTTONS_TOP + 28, 2, credits >= spec->price ? GOLD : FAINT,
            price);
    }
}

static void draw_timings(Canvas *canvas, cadre_world *world, Interface *ui)
{
    char text[48];
    draw_text(canvas, LEFT, 234, 2, BRIGHT, "System        Rows    ms");
    fill_box(canvas, LEFT, 253, WIDTH, 1, EDGE);
    for (uint32_t i = 0; i < cadre_system_count(world) && i < MAX_TIMINGS; i++) {
        const cadre_system_info info = cadre_system_describe(world, i);
        float *time = &ui->microseconds[i];
        *time += ((float)info.last_nanoseconds / 1000 - *time) / 16;

        const int y = 262 + (int)i * 20;
        const float share = *time / (*time + 700);
        fill_box(canvas, LEFT, y - 2, (int)(share * WIDTH), 18, info.splits ? 0x14452F : 0x24345A);
        snprintf(text, sizeof text, "%-10s%8" PRIu32 "%6.2f", info.name, info.rows, *time / 1000.0);
        draw_text(canvas, LEFT, y, 2, info.splits ? 0xA8EEC4 : 0xA4B4D4, text);
    }
    const uint32_t threads = cadre_thread_count(world);
    snprintf(text, sizeof text, "%.0f fps, %" PRIu32 " thread%s", (double)ui->frame_rate, threads,
        threads == 1 ? "" : "s");
    fill_box(canvas, LEFT, FIELD_HEIGHT, WIDTH, 1, EDGE);
    draw_text(canvas, LEFT, FIELD_HEIGHT + 8, 2, BRIGHT, text);
    draw_text(canvas, LEFT, FIELD_HEIGHT + 28, 2, 0xA8EEC4, "Green systems can split");
}

static void draw_keys(Canvas *canvas)
{
    static const char *const lines[2][13] = {
        {"Click", "build or upgrade", "Right click", "sell", "1 2 3", "choose a tower", NULL},
        {"R", "rewind", "Space", "pause", "S", "save", "L", "load", "N", "new game", "Esc", "quit",
            NULL},
    };
    for (int line = 0; line < 2; line++) {
        const int y = FIELD_HEIGHT + 8 + line * 20;
        int x = 16;
        for (const char *const *words = lines[line]; *words; words += 2) {
            x = draw_text(canvas, x, y, 2, GOLD, words[0]) + LETTER;
            x = draw_text(canvas, x, y, 2, FAINT, words[1]) + 3 * LETTER;
        }
    }
}

static void draw_label(Canvas *canvas, int middle, int y, int scale, uint32_t colour,
    const char *text)
{
    const int width = text_width(text, scale), most = FIELD_WIDTH - width - 8;
    const int x = middle - width / 2 < most ? middle - width / 2 : most;
    darken_box(canvas, x - 3 * scale, y - 3 * scale, width + 5 * scale, 13 * scale);
    draw_text(canvas, x, y, scale, colour, text);
}

/* Shows what a click would do, and the range that the tower has or would have. */
static void draw_cursor(Canvas *canvas, cadre_world *world, const Interface *ui)
{
    const uint32_t plot = plot_at(ui->pointer);
    if (plot == PLOT_COUNT)
        return;
    const Plots *plots = CADRE_GET_GLOBAL(world, Plots);
    const TowerRef tower = plots->towers[plot];
    const bool built = CADRE_ALIVE(world, Tower, tower);
    const Weapon weapon = built ? *CADRE_GET(world, Tower, weapon, tower) : ui->weapon;
    const uint32_t level = built ? *CADRE_GET(world, Tower, level, tower) : 0;
    const WeaponSpec *spec = weapon_spec(CADRE_GET_GLOBAL(world, Arsenal), weapon);
    const uint32_t price = level_price(spec, level + 1);
    const bool allowed =
        plots->open[plot] && level < TOP_LEVEL && CADRE_GET_GLOBAL(world, Colony)->credits >= price;

    const Vec2 centre = plot_centre(plot);
    const int x = (int)centre.x, y = (int)centre.y;
    outline_box(canvas, x - PLOT_SIZE / 2, y - PLOT_SIZE / 2, PLOT_SIZE, PLOT_SIZE,
        allowed ? GREEN : RED);
    if (plots->open[plot])
        light_ring(canvas, centre, spec->range, 1.2F, dim(weapon_colour(weapon), 0.6F));
    if (!built)
        return;
    char text[48];
    if (level < TOP_LEVEL)
        snprintf(text, sizeof text, "Upgrade $%" PRIu32 ", sell $%" PRIu32, price,
            sale_price(spec, level));
    else
        snprintf(text, sizeof text, "Sell $%" PRIu32, sale_price(spec, level));
    draw_label(canvas, x, y > 2 * PLOT_SIZE ? y - 38 : y + 24, 2, BRIGHT, text);
}

/* It stays until the file is mended. */
static void draw_mistake(Canvas *canvas, const char *text)
{
    char line[FIELD_WIDTH / LETTER - 3];
    for (int y = 48; *text; y += 26, text += strlen(line)) {
        const size_t length = strlen(text) < sizeof line ? strlen(text) : sizeof line - 1;
        memcpy(line, text, length);
        line[length] = '\0';
        char *space = strrchr(line, ' ');
        if (text[length] && space)
            space[1] = '\0';
        draw_label(canvas, FIELD_WIDTH / 2, y, 2, RED, line);
    }
}

void panel_draw(Canvas *canvas, cadre_world *world, Interface *ui)
{
    if (game_lost(world)) {
        draw_label(canvas, FIELD_WIDTH / 2, 280, 5, RED, "The colony has fallen");
        draw_label(canvas, FIELD_WIDTH / 2, 336, 2, BRIGHT, "R rewinds, N starts a new game");
    } else {
        draw_cursor(canvas, world, ui);
    }
    if (ui->notice || ui->paused)
        draw_label(canvas, FIELD_WIDTH / 2, 18, 2, GOLD, ui->notice ? ui->notice : "Paused");
    if (ui->mistake)
        draw_mistake(canvas, ui->mistake);

    fill_box(canvas, FIELD_WIDTH, 0, CANVAS_WIDTH - FIELD_WIDTH, CANVAS_HEIGHT, BACKGROUND);
    fill_box(canvas, 0, FIELD_HEIGHT, FIELD_WIDTH, CANVAS_HEIGHT - FIELD_HEIGHT, BACKGROUND);
    fill_box(canvas, FIELD_WIDTH, 0, 1, CANVAS_HEIGHT, EDGE);
    fill_box(canvas, 0, FIELD_HEIGHT, FIELD_WIDTH, 1, EDGE);
    draw_status(canvas, world);
    draw_buttons(canvas, world, ui->weapon);
    draw_timings(canvas, world, ui);
    draw_keys(canvas);
}
