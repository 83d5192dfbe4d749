/* Fails each thread, mutex and condition variable of a world in turn. The linker sends the
 * library's calls to the __wrap_ functions. */
#define _XOPEN_SOURCE 700

#include "base/workers.h"
#include "child.h"
#include "support.h"

#include <errno.h>

static uint32_t calls, fail_at;
static int threads_alive;

/* NOLINTBEGIN(*reserved*,cert-dcl*,readability-identifier-naming) */
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);
int __real_pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *);
int __real_pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *);
int __wrap_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_join(pthread_t, void **);
int __wrap_pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *);
int __wrap_pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
    void *argument)
{
    if (++calls == fail_at)
        return EAGAIN;
    threads_alive++;
    return __real_pthread_create(thread, attributes, run, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    threads_alive--;
    return __real_pthread_join(thread, result);
}

int __wrap_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    return ++calls == fail_at ? EAGAIN : __real_pthread_mutex_init(mutex, attributes);
}

int __wrap_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    return ++calls == fail_at ? EAGAIN : __real_pthread_cond_init(condition, attributes);
}
/* NOLINTEND(*reserved*,cert-dcl*,readability-identifier-naming) */

static void test_each_failure_is_clean(void)
{
    cadre_schema *schema = sample_schema();
    uint32_t threads_failed = 0;
    for (fail_at = 1;; fail_at++) {
        test_heap heap = {0};
        cadre_error error;
        const cadre_world_desc desc = {.threads = 6, .allocator = test_allocator(&heap)};
        calls = 0;
        cadre_world *world = cadre_world_create(schema, &desc, &error);
        CHECK_EQ(threads_alive, world ? 5 : 0);
        CHECK_EQ(world != NULL, calls < fail_at);
        cadre_world_destroy(world);
        CHECK(heap.blocks == 0 && threads_alive == 0);
        if (calls < fail_at)
            break;
        CHECK_EQ(error.status, CADRE_ERROR_THREAD);
        threads_failed += strstr(error.message, "cannot start thread") != NULL;
    }
    CHECK_EQ(threads_failed, 5);
    fail_at = 0;
    cadre_schema_destroy(schema);
}

static void test_one_thread_or_a_host_starts_none(void)
{
    host jobs;
    cadre_world *alone = make_world(sample_schema(), 1, NULL);
    cadre_world *hosted = world_with(sample_schema(),
        (cadre_world_desc){.threads = 4, .jobs = host_jobs(&jobs, HOST_LAZY)});
    CHECK_EQ(threads_alive, 0);
    cadre_world_destroy(alone);
    cadre_world_destroy(hosted);
}

static void count_index(void *context, uint32_t index)
{
    ((uint32_t *)context)[index]++;
}

/* A child has a mutex, two conditions and three threads to make. */
static void test_a_forked_child_does_without_what_it_cannot_start(void)
{
    cdr_workers *workers = NULL;
    CHECK_OK(cdr_workers_create(NULL, &(cadre_world_desc){.threads = 4}, &workers, NULL));
    for (uint32_t failing = 1; failing <= (FOREIGN_THREADS ? 4U : 6U); failing++) {
        const pid_t child = start_child();
        if (child == 0) {
            calls = 0;
            fail_at = failing;
            threads_alive = 0;
            uint32_t visits[20] = {0};
            for (int round = 0; round < 3; round++)
                cdr_workers_for(workers, LENGTH(visits), count_index, visits);
            for (uint32_t i = 0; i < LENGTH(visits); i++)
                CHECK_EQ(visits[i], 3);
            cdr_workers_destroy(workers);
            CHECK(calls == failing && threads_alive == 0);
            _exit(0);
        }
        check_child(child);
    }
    cdr_workers_destroy(workers);
}

int main(void)
{
    RUN(test_each_failure_is_clean);
    RUN(test_one_thread_or_a_host_starts_none);
    RUN(test_a_forked_child_does_without_what_it_cannot_start);
    return 0;
}
