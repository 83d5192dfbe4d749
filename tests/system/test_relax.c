/* The buffers of systems return the room of a burst, and keep what recurring work needs. */
#include "check.h"

CADRE_REFS(Spark, Lamp);
CADRE_ARCHETYPE(Spark, CADRE_REQUIRED(int32_t, heat, .tracked = true));
CADRE_ARCHETYPE(Lamp, CADRE_REQUIRED(int32_t, glow));
CADRE_STRUCT(Flash, CADRE_FIELD(int32_t, heat));
CADRE_STRUCT(Order, CADRE_FIELD(int32_t, sparks));
CADRE_STRUCT(Tally, CADRE_FIELD(int32_t, flashes), CADRE_FIELD(int32_t, added));
CADRE_STRUCT(Heat, CADRE_FIELD(int32_t, sum), CADRE_ARRAY(int32_t, ballast, 500));

CADRE_EACH(fade, Spark, CADRE_COMMANDS(Spark, sparks))
{
    CADRE_DELETE(sparks, Spark, self);
}

CADRE_SYSTEM(strike, CADRE_READ_GLOBAL(Order, order), CADRE_COMMANDS(Spark, sparks),
    CADRE_EMITS(Flash, flashes))
{
    for (int32_t i = 0; i < order->sparks; i++) {
        CADRE_CREATE(sparks, Spark, .heat = 2);
        CADRE_EMIT(flashes, Flash, (Flash){1});
    }
}

CADRE_SYSTEM(watch, CADRE_RECEIVES(Flash, flashes), CADRE_CHANGES(Spark, heat, changes),
    CADRE_WRITE_GLOBAL(Tally, tally))
{
    *tally = (Tally){(int32_t)flashes.count, (int32_t)changes.added.count};
}

static void add_heat(Heat *total, const Heat *part)
{
    total->sum += part->sum;
}

CADRE_EACH(weigh, Spark, CADRE_READ(heat), CADRE_REDUCE(Heat, total, add_heat))
{
    total->sum += *heat;
}

/* Its table never changes, so it takes the short way past prepare while its log is freed. */
CADRE_EACH(flicker, Lamp, CADRE_READ_GLOBAL(Order, order), CADRE_COMMANDS(Lamp, lamps))
{
    for (int32_t i = 1; i <= order->sparks; i++)
        CADRE_SET(lamps, Lamp, glow, self, i);
}

enum {
    CALM = 3,
    BURST = 20000,
    LONG = 400
};

static cadre_world *smithy(uint32_t threads, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Spark);
    CADRE_ADD_ARCHETYPE(schema, Lamp);
    CADRE_ADD_EVENT(schema, Flash);
    CADRE_ADD_GLOBAL(schema, Order);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_GLOBAL(schema, Heat);
    CADRE_ADD_SYSTEM(schema, fade);
    CADRE_ADD_SYSTEM(schema, strike);
    CADRE_ADD_SYSTEM(schema, watch);
    CADRE_ADD_SYSTEM(schema, weigh);
    CADRE_ADD_SYSTEM(schema, flicker);
    cadre_world *const world = make_world(schema, threads, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Lamp, 1, NULL));
    return world;
}

static void pass(cadre_world *world, int32_t sparks, uint32_t ticks)
{
    while (ticks-- > 0) {
        CADRE_GET_GLOBAL(world, Order)->sparks = sparks;
        CADRE_GET_GLOBAL(world, Heat)->sum = 0;
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_COUNT(world, Spark), sparks);
        CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->flashes, sparks);
        CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->added, sparks);
        CHECK_EQ(CADRE_GET_GLOBAL(world, Heat)->sum, 2 * sparks);
        CHECK_EQ(*CADRE_GET(world, Lamp, glow, (LampRef){1}), sparks);
    }
}

static size_t bytes_after(uint32_t threads, int32_t burst)
{
    test_heap heap = {0};
    cadre_world *const world = smithy(threads, &heap);
    pass(world, burst, 2);
    pass(world, CALM, LONG);
    CHECK_OK(CADRE_COMPACT(world, Spark));
    pass(world, CALM, 2);
    const size_t bytes = heap.bytes;
    pass(world, BURST, 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    return bytes;
}

/* Any buffer that kept a byte for each spark would show. */
static void a_burst_is_returned(void)
{
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        const size_t calm = bytes_after(threads, CALM);
        CHECK_EQ(bytes_after(threads, BURST) / (calm + BURST), 0);
    }
}

static void a_burst_that_recurs_soon_keeps_its_room(void)
{
    test_heap heap = {0};
    cadre_world *const world = smithy(1, &heap);
    size_t calls = 0;
    for (uint32_t round = 0; round < 16; round++) {
        calls = round <= 10 ? heap.calls : calls;
        pass(world, 2000, 1);
        pass(world, CALM, 100);
    }
    CHECK_EQ(heap.calls, calls);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_burst_is_returned);
    RUN(a_burst_that_recurs_soon_keeps_its_room);
    return 0;
}
