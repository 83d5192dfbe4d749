/* An order-free model of foxes and hares reaches one committed digest on every platform, at any
 * thread count, sorted, packed or neither, and through a save. */
#include "check.h"

/* It changes only with the model or with what ticks compute. */
#define COMMITTED_DIGEST UINT64_C(0xEDE754F0FC3BC1EB)

#define SIDE 90.0F
#define SIGHT 2.5F
#define TICKS 24

CADRE_REFS(Hare, Fox);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Toll, CADRE_FIELD(uint32_t, hares));

CADRE_ARCHETYPE(Hare,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, heading),
    CADRE_OPTIONAL(FoxRef, catcher, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Fox,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(int32_t, strength));

/* One call for each statement, since C leaves the order of initialisers open. */
static Vec2 within(cadre_random *dice, float low, float high)
{
    const float x = low + cadre_random_float(dice) * (high - low);
    return (Vec2){x, low + cadre_random_float(dice) * (high - low)};
}

/* Float sums, whose bits depend on the order of the hits. */
CADRE_EACH(huddle, Hare, CADRE_READ(position), CADRE_WRITE(heading),
    CADRE_NEAR(Hare, position, hares), CADRE_NEAR(Fox, position, foxes),
    CADRE_AT_START(Hare, heading, headings))
{
    Vec2 sum = {0, 0};
    float weight = 0;
    CADRE_FOR_NEAR(hare, Hare, position, hares, *position, SIGHT) {
        sum.x += CADRE_AT(headings, hare.ref).x + hare.offset.x / 50;
        sum.y += CADRE_AT(headings, hare.ref).y + hare.offset.y / 50;
        weight += 1 + (float)hare.distance_squared / 40;
    }
    CADRE_FOR_NEAREST(fox, Fox, position, foxes, *position, 2 * SIGHT, 2, (FoxRef){0}) {
        sum.x -= fox.offset.x / 10;
        sum.y -= fox.offset.y / 10;
    }
    *heading = (Vec2){sum.x / weight, sum.y / weight};
}

CADRE_EACH(hop, Hare, CADRE_WRITE(position), CADRE_READ(heading), CADRE_RANDOM(dice),
    CADRE_COMMANDS(Hare, litter))
{
    const Vec2 stumble = within(dice, -0.5F, 0.5F);
    *position = (Vec2){position->x + heading->x + stumble.x, position->y + heading->y + stumble.y};
    if (cadre_random_below(dice, 50) == 0)
        CADRE_CREATE(litter, Hare, .position = *position, .heading = stumble);
}

CADRE_EACH(pounce, Fox, CADRE_READ(position), CADRE_NEAR(Hare, position, hares),
    CADRE_CLAIMS(Hare, catcher, catches), CADRE_RANDOM(dice))
{
    const HareRef nearest = CADRE_NEAREST(hares, *position, 0.8, (HareRef){0});
    if (nearest.slot)
        CADRE_CLAIM(catches, nearest, cadre_random_below(dice, 2));
}

CADRE_EACH(succumb, Hare, CADRE_READ(catcher), CADRE_SUM_INTO(Fox, strength, meals),
    CADRE_SUM_GLOBAL(Toll, toll), CADRE_COMMANDS(Hare, hares))
{
    CADRE_SEND(meals, *catcher, 2);
    toll->hares++;
    CADRE_DELETE(hares, Hare, self);
}

CADRE_EACH(prowl, Fox, CADRE_WRITE(position), CADRE_WRITE(strength), CADRE_RANDOM(dice),
    CADRE_COMMANDS(Fox, foxes))
{
    const Vec2 step = within(dice, -1, 1);
    *position = (Vec2){position->x + step.x, position->y + step.y};
    if (--*strength == 0)
        CADRE_DELETE(foxes, Fox, self);
}

typedef enum arrangement {
    AS_BORN,
    SORTED,
    PACKED
} arrangement;

static cadre_world *meadow_create(uint32_t threads, arrangement how)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hare, .packed = how == PACKED);
    CADRE_ADD_ARCHETYPE(schema, Fox, .packed = how == PACKED);
    CADRE_ADD_SPACE(schema, Hare, position, .cell = SIGHT, .period = {SIDE, SIDE});
    CADRE_ADD_SPACE(schema, Fox, position, .cell = 2 * SIGHT, .period = {SIDE, SIDE});
    CADRE_ADD_GLOBAL(schema, Toll);
    CADRE_ADD_SYSTEM(schema, huddle, .grain = 256);
    CADRE_ADD_SYSTEM(schema, hop, .grain = 256);
    CADRE_ADD_SYSTEM(schema, pounce, .grain = 32);
    CADRE_ADD_SYSTEM(schema, succumb, .grain = 32);
    CADRE_ADD_SYSTEM(schema, prowl, .grain = 32);
    const cadre_world_desc desc = {.threads = threads, .always_parallel = threads > 1};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    if (how == SORTED)
        CHECK_OK(CADRE_UPKEEP_START(world, Hare, CADRE_BY_SPACE(position), 0.1));
    return world;
}

static cadre_world *reloaded(cadre_world *world, uint32_t threads, arrangement how)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    cadre_world_destroy(world);
    world = meadow_create(threads, how);
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    free(bytes);
    return world;
}

/* With `then_threads`, it goes on from a save halfway. */
static void run_meadow(uint32_t threads, arrangement how, uint32_t then_threads)
{
    cadre_world *world = meadow_create(threads, how);
    cadre_random dice = cadre_random_make(11);
    cadre_set_seed(world, 1859);
    for (int i = 0; i < 2500; i++)
        CADRE_CREATE(world, Hare, .position = within(&dice, 0, SIDE));
    for (int i = 0; i < 300; i++)
        CADRE_CREATE(world, Fox, .position = within(&dice, -SIDE, SIDE), .strength = 16);
    for (int tick = 0; tick < TICKS; tick++) {
        CHECK_OK(cadre_tick(world));
        if (how == SORTED && tick == 3)
            CHECK_OK(CADRE_SORT_SPATIAL(world, Fox, position));
        if (then_threads && tick == TICKS / 2)
            world = reloaded(world, then_threads, how);
    }
    CHECK_VALID(world);
    CHECK(CADRE_GET_GLOBAL(world, Toll)->hares > 500 && CADRE_COUNT(world, Hare) > 500);
    CHECK(CADRE_COUNT(world, Fox) > 10 && CADRE_COUNT(world, Fox) < 300);
    if (cadre_digest(world) != COMMITTED_DIGEST)
        check_failed(__FILE__, __LINE__, "%u threads and arrangement %d reach %016llX",
            (unsigned)threads, (int)how, (unsigned long long)cadre_digest(world));
    cadre_world_destroy(world);
}

static void every_thread_count_and_order_reaches_the_committed_digest(void)
{
    static const uint32_t threads[] = {1, 2, 8};
    for (uint32_t i = 0; i < LENGTH(threads); i++) {
        run_meadow(threads[i], AS_BORN, 0);
        run_meadow(threads[i], SORTED, 0);
    }
}

static void so_does_a_packed_run_that_goes_on_from_a_save(void)
{
    run_meadow(2, PACKED, 3);
}

int main(void)
{
    RUN(every_thread_count_and_order_reaches_the_committed_digest);
    RUN(so_does_a_packed_run_that_goes_on_from_a_save);
    return 0;
}
