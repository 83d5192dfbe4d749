/* A world's threads leave the host's signals to the host. */
#define _XOPEN_SOURCE 700

#include "base/workers.h"
#include "support.h"

#include <signal.h>
#include <unistd.h>

#define THREADS 3

static bool is_blocked(int number)
{
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number) == 1;
}

static pthread_t host_thread;

static void check_mask(void *place, uint32_t index)
{
    (void)index;
    const int sent[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGALRM, SIGUSR1};
    const int caused[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    for (uint32_t i = 0; i < LENGTH(sent); i++)
        CHECK_EQ(is_blocked(sent[i]), !pthread_equal(pthread_self(), host_thread));
    for (uint32_t i = 0; i < LENGTH(caused); i++)
        CHECK(!is_blocked(caused[i]));
    meet(place, THREADS);
}

static void helpers_block_what_is_sent_but_not_what_they_cause(void)
{
    host_thread = pthread_self();
    cdr_workers *workers = NULL;
    CHECK_OK(cdr_workers_create(NULL, &(cadre_world_desc){.threads = THREADS}, &workers, NULL));
    meeting place;
    meeting_open(&place);
    cdr_workers_for(workers, THREADS, check_mask, &place);
    meeting_close(&place);
    cdr_workers_destroy(workers);
}

/* If a helper took the signal, the process would die. */
static void the_host_can_wait_for_a_signal_that_it_blocks_later(void)
{
    cadre_world *const world = make_world(sample_schema(), THREADS, NULL);
    sigset_t wanted;
    CHECK(sigemptyset(&wanted) == 0 && sigaddset(&wanted, SIGTERM) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, &wanted, NULL) == 0);
    CHECK(kill(getpid(), SIGTERM) == 0);
    cadre_world_destroy(world); /* so each helper has run since */
    int number = 0;
    CHECK(sigwait(&wanted, &number) == 0);
    CHECK_EQ(number, SIGTERM);
}

int main(void)
{
    sigset_t none;
    CHECK(sigemptyset(&none) == 0 && pthread_sigmask(SIG_SETMASK, &none, NULL) == 0);
    RUN(helpers_block_what_is_sent_but_not_what_they_cause);
    RUN(the_host_can_wait_for_a_signal_that_it_blocks_later);
    return 0;
}
