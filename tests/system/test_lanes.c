/* A runner gives one result however its chunks fall to lanes. Real threads seldom show the odd
 * cases, so this test deals the chunks itself. */
#include "system_fixture.h"

#include "schedule/schedule.h"
#include "system/runner.h"
#include "world/world.h"

#define LANES 5U
#define MOST_CHUNKS 200U

static void do_everything(const cadre_chunk *chunk)
{
    total *const own = chunk->args[3];
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t self = slot_at(chunk, i);
        own->sum += 1.0F / (float)self;
        if (self % 64 > 40) /* whole chunks issue nothing */
            continue;
        const box value = make_box(self);
        const void *const values[] = {[N] = &self, [PAL] = &own->last, [BOX] = &value};
        own->last = cadre_defer_create(chunk, unit, &(cadre_row){values, LENGTH(values), NULL});
        *number_at(chunk, 0, i) = own->last;
        CHECK_OK(cadre_defer_set(chunk, part[GOODS], self % 3, 1, &self));
        CHECK_OK(cadre_defer_add(chunk, part[MARK], 0, own->last));
        CHECK_OK(cadre_defer_emit(chunk, 2, &(ping){self, own->last}, NULL));
        if (self % 50 == 20)
            CHECK_EQ(cadre_defer_delete(chunk, unit, 9000 + self), CADRE_ERROR_REFERENCE);
    }
}

static void merge_total(void *into, const void *from)
{
    total *const all = into;
    const total *const some = from;
    all->sum += some->sum;
    all->last = some->last != 0 ? some->last : all->last;
}

static void run_dealt(cdr_runner *runner, rng *random, uint32_t lanes)
{
    const uint32_t chunks = cdr_runner_prepare(runner);
    CHECK(chunks > LANES && chunks <= MOST_CHUNKS);
    uint32_t dealt[MOST_CHUNKS];
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        dealt[chunk] = LANES - 1 - rng_below(random, lanes);

    uint32_t next[LANES] = {0};
    for (uint32_t left = chunks; left > 0;) {
        const uint32_t lane = rng_below(random, LANES);
        while (next[lane] < chunks && dealt[next[lane]] != lane)
            next[lane]++;
        if (next[lane] < chunks) {
            cdr_runner_chunk(runner, next[lane]++, lane);
            left--;
        }
    }
    CHECK_EQ(cdr_runner_finish(runner), CADRE_ERROR_REFERENCE);
}

/* The hash after two runs: plain ones if `lanes` is 0, else dealt to that many lanes. */
static uint64_t outcome(uint32_t lanes, uint64_t seed)
{
    cadre_schema *const schema = limited_schema(750); /* the second run reaches the limit */
    ADD_WITH(schema, OPTIONS(.grain = 8), do_everything, "Unit", OWN(WRITE, pal),
        ALL_OF(COMMANDS, Unit), TYPED(EMITS, ping),
        {CADRE_TERM_REDUCE, .type = &total_type, .merge = merge_total});
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 300);

    cdr_runner *runner = NULL;
    CHECK_OK(cdr_runner_create(&world->schedule->parts, 0, LANES, &runner, NULL));
    CHECK(cdr_runner_splits(runner));
    rng random = {seed};
    for (uint32_t run = 0; run < 2; run++) {
        if (lanes == 0)
            CHECK_EQ(cdr_runner_run(runner), CADRE_ERROR_REFERENCE);
        else
            run_dealt(runner, &random, lanes);
        CHECK_CONTAINS(cdr_runner_error(runner)->message, "9020");
    }
    cdr_runner_destroy(runner);

    CHECK_EQ(cadre_count(world, unit), 750);
    const uint64_t hash = cadre_hash(world);
    close_world(world);
    return hash;
}

static void any_deal_gives_the_serial_result(void)
{
    const uint64_t serial = outcome(0, 0);
    for (uint32_t seed = 0; seed < 20; seed++)
        CHECK(outcome(1 + seed % LANES, seed) == serial);
}

int main(void)
{
    RUN(any_deal_gives_the_serial_result);
    return 0;
}
