/* Each model does what it is known for, and has one history at any thread count. */
#include "check.h"
#include "model.h"

#define MOST_TICKS 400

typedef struct history {
    double figures[MOST_TICKS + 1][MODEL_FIGURES];
    uint64_t digest;
} history;

/* It lasts until the next call. */
static const history *run(const model *chosen, model_settings settings, uint32_t ticks)
{
    static history past;
    cadre_world *world = model_start(chosen, &settings);
    CHECK(world != NULL);
    for (uint32_t tick = 0; tick <= ticks; tick++) {
        if (tick != 0)
            CHECK_OK(cadre_tick(world));
        chosen->measure(world, past.figures[tick]);
    }
    CHECK_VALID(world);
    past.digest = cadre_digest(world);
    cadre_world_destroy(world);
    return &past;
}

static void the_flock_aligns(void)
{
    const history *past = run(&flocking, (model_settings){100, 1, 1, NULL}, 400);
    CHECK(past->figures[0][0] < 0.25 && past->figures[400][0] > 0.9);
}

static void the_town_segregates(void)
{
    const history *past = run(&schelling, (model_settings){8000, 1, 1, NULL}, 20);
    CHECK(past->figures[0][0] < 0.52 && past->figures[20][0] > 0.6);
    CHECK(past->figures[0][1] == 8000 && past->figures[20][1] < 80);
}

/* If households acted in the order of their addresses, some 400 more would end in the south. */
static void the_town_has_no_emptier_end(void)
{
    cadre_world *world = model_start(&schelling, &(model_settings){8000, 1, 1, NULL});
    for (uint32_t tick = 0; tick < 20; tick++)
        CHECK_OK(cadre_tick(world));
    const cadre_column plots = cadre_column_get(world,
        cadre_component_find(world, cadre_archetype_find(world, "Plot"), "group"), 0);
    const uint8_t *const groups = plots.values;
    int32_t surplus = 0;
    for (uint32_t slot = 1; slot <= plots.end / 2; slot++)
        surplus += (groups[slot] != 0) - (groups[plots.end - slot] != 0);
    CHECK(surplus > -150 && surplus < 150);
    cadre_world_destroy(world);
}

/* How often a figure has risen or fallen by a tenth since it last did the other. */
static uint32_t swings(const history *past, uint32_t figure, uint32_t ticks)
{
    uint32_t count = 0;
    double extreme = past->figures[0][figure];
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        const double now = past->figures[tick][figure];
        const double gain = count % 2 == 0 ? now - extreme : extreme - now;
        count += gain < -0.1 * extreme;
        if (gain > 0 || gain < -0.1 * extreme)
            extreme = now;
    }
    return count;
}

static void the_populations_oscillate(void)
{
    const history *past = run(&wolf_sheep, (model_settings){1000, 1, 1, NULL}, 200);
    CHECK(swings(past, 0, 200) >= 4 && swings(past, 1, 200) >= 4);
    CHECK(past->figures[200][0] > 100 && past->figures[200][1] > 100);
}

static void the_epidemic_rises_and_falls(void)
{
    const history *past = run(&epidemic, (model_settings){4000, 1, 1, NULL}, 200);
    double peak = 0, beds = 0;
    for (uint32_t tick = 1; tick <= 200; tick++) {
        const double *now = past->figures[tick];
        CHECK(now[0] + now[1] + now[2] == 4000 && now[0] <= past->figures[tick - 1][0]);
        CHECK(now[3] <= now[1]);
        peak = now[1] > peak ? now[1] : peak;
        beds += now[3];
    }
    CHECK(past->figures[0][1] == 2 && peak > 200 && beds > 0);
    CHECK(past->figures[200][1] == 0 && past->figures[200][2] > 2000);
}

static void threads_change_nothing_and_the_seed_does(void)
{
    const model *const models[] = {&flocking, &schelling, &wolf_sheep, &epidemic};
    for (uint32_t i = 0; i < LENGTH(models); i++) {
        const uint32_t size = models[i]->usual_size;
        const uint64_t digest = run(models[i], (model_settings){size, 7, 1, NULL}, 12)->digest;
        CHECK(run(models[i], (model_settings){size, 7, 2, NULL}, 12)->digest == digest);
        CHECK(run(models[i], (model_settings){size, 7, 8, NULL}, 12)->digest == digest);
        CHECK(run(models[i], (model_settings){size, 8, 1, NULL}, 12)->digest != digest);
    }
}

static void the_epidemic_is_order_free(void)
{
    cadre_world *world = model_start(&epidemic, &(model_settings){100, 1, 1, NULL});
    uint32_t hazards = 1;
    CHECK_OK(cadre_check_order_free(world, NULL, 0, &hazards));
    CHECK_EQ(hazards, 0);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_flock_aligns);
    RUN(the_town_segregates);
    RUN(the_town_has_no_emptier_end);
    RUN(the_populations_oscillate);
    RUN(the_epidemic_rises_and_falls);
    RUN(the_epidemic_is_order_free);
    RUN(threads_change_nothing_and_the_seed_does);
    return 0;
}
