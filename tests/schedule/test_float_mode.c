/* Every thread of a tick computes in the floating-point mode of the one that ticks. */
#include "support.h"

#include <fenv.h>
#include <float.h>

#if defined(CDR_THREADS_NONE) || !defined(FE_UPWARD)

int main(void)
{
    return 77;
}

#else

#if defined(__SSE2_MATH__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

#define THREADS 3

/* Returns whether this processor has such a mode. */
static bool flush_to_zero(bool on)
{
#if defined(__SSE2_MATH__) || defined(_M_X64)
    _MM_SET_FLUSH_ZERO_MODE(on ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    return true;
#elif defined(__aarch64__)
    uint64_t word = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(word));
    word = (word & ~(UINT64_C(1) << 24)) | (uint64_t)on << 24;
    __asm__ volatile("msr fpcr, %0" : : "r"(word));
    return true;
#else
    (void)on;
    return false;
#endif
}

enum {
    ROUNDS_UP = 1,
    LONG_ROUNDS_UP = 2,
    FLUSHES = 4
};

/* What arithmetic shows of the calling thread's mode. */
static uint32_t probe(void)
{
    const volatile float least = FLT_MIN;
    const volatile float sum = 1.0f + least;
    const volatile long double long_sum = 1.0L + least;
    const volatile float tiny = least / 4;
    return (sum > 1 ? ROUNDS_UP : 0) | (long_sum > 1 ? LONG_ROUNDS_UP : 0) |
           (tiny == 0 ? FLUSHES : 0);
}

static meeting place;
static uint32_t wanted;

/* The meeting gives each thread one entity. */
static void compute(const cadre_chunk *chunk)
{
    CHECK_EQ(chunk->count, 1);
    CHECK_EQ(probe(), wanted);
    meet(&place, THREADS);
}

static cadre_world *computing_world(cadre_jobs jobs)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "x"};
    cadre_schema *const schema = sample_schema();
    cadre_schema_add_system(schema, &(cadre_system_desc){"compute", "A", &term, 1, compute, NULL},
        &(cadre_system_options){.grain = 1});
    cadre_world *const world = world_with(schema,
        (cadre_world_desc){.threads = THREADS, .always_parallel = true, .jobs = jobs});
    CHECK_OK(cadre_create_many(world, archetype_of(world, "A"), THREADS, &(cadre_row){0}, NULL));
    return world;
}

static void tick_in_mode(cadre_world *world, int rounding, bool flushing)
{
    CHECK_EQ(fesetround(rounding), 0);
    const bool flushes = flush_to_zero(flushing) && flushing;
    wanted = probe();
    CHECK_EQ(wanted & ~(uint32_t)LONG_ROUNDS_UP,
        (rounding == FE_UPWARD ? ROUNDS_UP : 0) | (flushes ? FLUSHES : 0));
    meeting_open(&place);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(place.arrivals, THREADS);
    meeting_close(&place);
    CHECK_EQ(probe(), wanted);
}

static void tick_in_each_mode(cadre_world *world)
{
    tick_in_mode(world, FE_TONEAREST, true);
    tick_in_mode(world, FE_UPWARD, false);
    tick_in_mode(world, FE_UPWARD, true);
    tick_in_mode(world, FE_TONEAREST, false);
    cadre_world_destroy(world);
}

static void the_worlds_threads_follow_each_change(void)
{
    flush_to_zero(true);
    tick_in_each_mode(computing_world((cadre_jobs){0}));
}

typedef struct moody_job {
    cdr_thread thread;
    void (*run)(void *argument);
    void *argument;
} moody_job;

static void moody_run(void *argument)
{
    const moody_job *const job = argument;
    CHECK_EQ(fesetround(FE_UPWARD), 0);
    flush_to_zero(false);
    const uint32_t own = probe();
    job->run(job->argument);
    CHECK_EQ(probe(), own);
}

/* A job system whose threads have a mode of their own. */
static void *moody_enqueue(void *context, void (*run)(void *), void *argument)
{
    (void)context;
    moody_job *const job = malloc(sizeof *job);
    CHECK(job != NULL);
    *job = (moody_job){{.run = moody_run, .argument = job}, run, argument};
    CHECK_EQ(cdr_thread_start(&job->thread), 0);
    return job;
}

static void moody_finish(void *context, void *ticket)
{
    (void)context;
    moody_job *const job = ticket;
    cdr_thread_join(&job->thread);
    free(job);
}

static void a_hosts_threads_follow_and_get_their_own_mode_back(void)
{
    tick_in_each_mode(computing_world((cadre_jobs){moody_enqueue, moody_finish, NULL}));
}

int main(void)
{
    RUN(the_worlds_threads_follow_each_change);
    RUN(a_hosts_threads_follow_and_get_their_own_mode_back);
    return 0;
}

#endif
