/* The choice between running alone and sharing, on machines that are a pair of numbers. */
#include "check.h"
#include "schedule/pace.h"

#define US UINT64_C(1000)
#define TICKS 20000U

typedef struct machine {
    cdr_pace pace;
    uint32_t untimed;
    rng random;
    uint32_t alone_ticks;
} machine;

/* The mean time of a tick. With `noisy`, one in fifty is held up, which the mean leaves out. */
static uint64_t play(machine *self, uint32_t ticks, uint64_t alone, uint64_t shared, bool noisy)
{
    uint64_t total = 0;
    self->alone_ticks = 0;
    for (uint32_t i = 0; i < ticks; i++) {
        const bool lone = self->pace.alone;
        const uint64_t own = lone ? alone : shared;
        const uint64_t elapsed = own + (noisy && rng_below(&self->random, 50) == 0 ? own * 3 : 0);
        total += own;
        self->alone_ticks += lone;
        if (self->untimed != 0) {
            CHECK(lone);
            self->untimed--;
        } else {
            /* Two threads are busy throughout a shared tick. */
            self->untimed =
                cdr_pace_note(&self->pace, elapsed, lone ? elapsed : CDR_MAX(2 * elapsed, alone));
        }
    }
    return total / ticks;
}

static machine fresh(void)
{
    return (machine){.pace = cdr_pace_start(4), .random = {7}};
}

static void the_faster_way_wins_and_trials_cost_little(void)
{
    static const uint64_t percents[] = {20, 55, 80, 100, 120, 200, 400};
    for (uint64_t alone = 10 * US; alone <= 400 * US; alone += 30 * US) {
        for (size_t i = 0; i < sizeof percents / sizeof *percents; i++) {
            for (int noisy = 0; noisy < 2; noisy++) {
                machine self = fresh();
                const uint64_t shared = alone * percents[i] / 100;
                const uint64_t best = alone < CDR_HELPER_WORTH ? alone : CDR_MIN(alone, shared);
                const uint64_t mean = play(&self, TICKS, alone, shared, noisy);
                CHECK(mean * 100 <= alone * (noisy ? 104 : 102));
                CHECK(noisy || mean * 100 <= best * 103);
            }
        }
    }
}

static void a_large_tick_is_never_tried_alone(void)
{
    machine self = fresh();
    CHECK_EQ(play(&self, TICKS, 8000 * US, 1000 * US, false), 1000 * US);
    for (uint32_t round = 0; round < 100; round++) {
        (void)play(&self, 9, 100 * US, 150 * US, false);
        (void)play(&self, 1, 8000 * US, 1000 * US, false);
        CHECK_EQ(self.alone_ticks, 0);
    }
}

static void sharing_cannot_hide_that_a_tick_is_small(void)
{
    for (int noisy = 0; noisy < 2; noisy++) {
        machine self = fresh();
        (void)play(&self, 500, 1400 * US, 800 * US, false);
        (void)play(&self, 4200, 1400 * US, 2900 * US, false);
        /* A tick that is held up for milliseconds looks like a large one. */
        CHECK(play(&self, TICKS, 1400 * US, 2900 * US, noisy) < (noisy ? 1800 : 1420) * US);
    }
}

static void a_doubtful_tick_is_tried_ever_more_rarely(void)
{
    machine self = fresh();
    (void)play(&self, TICKS, 5000 * US, 2600 * US, false);
    CHECK(self.alone_ticks >= 1 && self.alone_ticks <= 4);
}

static void it_follows_the_work_and_the_machine(void)
{
    machine self = fresh();
    (void)play(&self, 500, 40 * US, 120 * US, false);
    (void)play(&self, 50, 900 * US, 500 * US, false);
    CHECK(play(&self, 300, 900 * US, 500 * US, false) < 520 * US);
    /* The other core is taken, and later free again. */
    (void)play(&self, 4200, 900 * US, 950 * US, false);
    CHECK(play(&self, 1000, 900 * US, 950 * US, false) < 910 * US);
    (void)play(&self, 4200, 900 * US, 500 * US, false);
    CHECK(play(&self, 1000, 900 * US, 500 * US, false) < 520 * US);
}

int main(void)
{
    RUN(the_faster_way_wins_and_trials_cost_little);
    RUN(a_large_tick_is_never_tried_alone);
    RUN(sharing_cannot_hide_that_a_tick_is_small);
    RUN(a_doubtful_tick_is_tried_ever_more_rarely);
    RUN(it_follows_the_work_and_the_machine);
    return 0;
}
