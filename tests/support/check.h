/* What every test uses: checks, seeded random numbers, and a heap that counts and can fail. */
#ifndef CHECK_H
#define CHECK_H

#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
__attribute__((noreturn, format(printf, 3, 4)))
#endif
void check_failed(const char *file, int line, const char *format, ...);

void check_equal(const char *file, int line, const char *text, long long got, long long wanted);
void check_contains(const char *file, int line, const char *text, const char *part);
void check_valid(const char *file, int line, cadre_world *world);

/* A failed check ends the test program. Checks work in every build mode. */
#define CHECK(condition) \
    ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQ(got, wanted) \
    check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(wanted))
#define CHECK_OK(call) check_equal(__FILE__, __LINE__, #call, (long long)(call), CADRE_OK)
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, text, part)
#define CHECK_VALID(world) check_valid(__FILE__, __LINE__, world)

/* The world's last error has this status, and its message this part. */
#define CHECK_ERROR(world, wanted, part)                     \
    (CHECK_CONTAINS(cadre_last_error(world)->message, part), \
        CHECK_EQ(cadre_last_error(world)->status, wanted))

/* Runs one test function of the program. */
#define RUN(test) (printf("%s\n", #test), (void)fflush(stdout), (test)())

#define LENGTH(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* The same numbers from a seed on every platform. */
typedef struct rng {
    uint64_t state;
} rng;

uint32_t rng_next(rng *random);
uint32_t rng_below(rng *random, uint32_t bound);

/* A thread-safe heap that checks each release's size and fills blocks with junk. */
typedef struct test_heap {
    size_t bytes, peak, blocks;
    size_t calls;     /* allocations asked for */
    size_t fail_at;   /* the call that fails, from 1; 0 for none */
    bool stay_failed; /* later calls fail too */
    size_t failures;
} test_heap;

#ifndef __cplusplus /* where descriptors have initialisers, which C linkage cannot return */
cadre_allocator test_allocator(test_heap *heap);
#endif

/* A log callback that prints nothing, and counts in an int if the context points to one. */
void quiet_log(void *context, const cadre_error *error);

/* Makes a quiet world, or fails the test, and destroys the schema. `heap` may be NULL. */
cadre_world *make_world(cadre_schema *schema, uint32_t threads, test_heap *heap);

/* Makes a world once for each allocation that this takes, with that one failing. Checks that each
 * attempt says so and leaks nothing, and destroys the schema. */
void check_making_survives(cadre_schema *schema, uint32_t threads);

/* Checks that saving the world gives exactly these bytes. */
void check_saves_as(cadre_world *world, const void *bytes, size_t size);

/* Checks that the schema makes no world, for this reason, and destroys it. */
void check_refused(cadre_schema *schema, cadre_status status, const char *part);

#ifdef __cplusplus
}
#endif

#endif
