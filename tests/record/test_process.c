/* A recording program that is killed, runs out of disk, or forks. */
#define _XOPEN_SOURCE 700 /* NOLINT(*reserved*,cert-dcl*) */

#if defined(_WIN32) || defined(__EMSCRIPTEN__)

int main(void)
{
    return 77;
}

#else

#include "child.h"
#include "fleet.h"
#include "reading.h"

#include <signal.h>
#include <sys/resource.h>

/* ThreadSanitizer ends a forked child that starts a thread, if its parent had any. */
#if !defined(CADRE_NO_THREADS) && !defined(__SANITIZE_THREAD__)
#define FORKS_WITH_THREADS
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#undef FORKS_WITH_THREADS
#endif
#endif
#endif

enum {
    BOATS = 200,
    TICKS = 60,
    HALFWAY = 30,
    MOST_BEHIND = 8
};

static uint64_t expected[TICKS + 1];

/* Halfway, the child tells its parent and plays on until the signal lands. */
static void kill_while_recording(uint32_t threads, bool synchronous)
{
    int ends[2];
    char byte = 0;
    CHECK(pipe(ends) == 0);
    const pid_t child = start_child();
    if (child == 0) {
        uint64_t hashes[TICKS + 1];
        cadre_world *const world = fleet_create(BOATS, threads, NULL);
        (void)start_recorder(world, "killed.recording",
            (cadre_recorder_options){.keyframe_ticks = 7, .synchronous = synchronous});
        fleet_run(world, 0, HALFWAY, hashes);
        CHECK(write(ends[1], &byte, 1) == 1);
        fleet_run(world, HALFWAY, TICKS, hashes);
        (void)raise(SIGKILL);
    }
    CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 1 && close(ends[0]) == 0);
    cadre_recording *const recording = open_recording("killed.recording");
    const uint64_t seen = check_states(recording, expected);
    CHECK(seen >= (threads == 1 || synchronous ? HALFWAY : HALFWAY - MOST_BEHIND));
    int status = 0;
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK(check_states(recording, expected) >= seen);
    CHECK(!cadre_recording_describe(recording).finished);
    cadre_recording_close(recording);
}

static void a_killed_program_leaves_its_ticks(void)
{
    kill_while_recording(1, false);
    kill_while_recording(2, true);
    kill_while_recording(2, false);
}

/* A limit on the size of files makes a write stop short and then fail, as a full disk does. */
static void fill_disk(uint32_t threads)
{
    const pid_t child = start_child();
    if (child == 0) {
        uint64_t hashes[TICKS + 1];
        CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, 30000}) == 0);
        cadre_world *const world = fleet_create(BOATS, threads, NULL);
        cadre_recorder *const recorder =
            start_recorder(world, "full.recording", (cadre_recorder_options){0});
        fleet_run(world, 0, TICKS, hashes);
        CHECK(memcmp(hashes, expected, sizeof hashes) == 0);
        CHECK_OK(cadre_last_error(world)->status);
        CHECK_CONTAINS(cadre_recorder_error(recorder)->message, "cannot write 'full.recording'");
        CHECK(check_states(cadre_recorder_recording(recorder), expected) < TICKS);
        CHECK_EQ(cadre_recorder_stop(recorder), CADRE_ERROR_IO);
        CHECK_ERROR(world, CADRE_ERROR_IO, "the recording has stopped");
        _exit(0);
    }
    check_child(child);
    cadre_recording *const recording = open_recording("full.recording");
    const uint64_t last = check_states(recording, expected);
    CHECK(last > 0 && last < TICKS && !cadre_recording_describe(recording).finished);
    cadre_recording_close(recording);
}

static void a_full_disk_stops_only_the_recording(void)
{
    fill_disk(1);
    fill_disk(2);
}

#ifdef FORKS_WITH_THREADS
static void a_forked_child_leaves_the_file_alone(void)
{
    uint64_t hashes[TICKS + 1];
    cadre_world *const world = fleet_create(BOATS, 2, NULL);
    cadre_recorder *const recorder =
        start_recorder(world, "forked.recording", (cadre_recorder_options){0});
    fleet_run(world, 0, HALFWAY, hashes);
    CHECK_OK(cadre_recorder_error(recorder)->status);
    const pid_t child = start_child();
    if (child == 0) {
        fleet_run(world, HALFWAY, TICKS, hashes);
        CHECK(hashes[TICKS] == expected[TICKS]);
        CHECK_EQ(cadre_recorder_stop(recorder), CADRE_ERROR_THREAD);
        _exit(0);
    }
    check_child(child);
    fleet_run(world, HALFWAY, HALFWAY + 2, hashes);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(world);
    cadre_recording *const recording = open_recording("forked.recording");
    CHECK_EQ(check_states(recording, expected), HALFWAY + 2);
    cadre_recording_close(recording);
}
#endif

int main(void)
{
    cadre_world *const world = fleet_create(BOATS, 1, NULL);
    fleet_run(world, 0, TICKS, expected);
    cadre_world_destroy(world);
    RUN(a_killed_program_leaves_its_ticks);
    RUN(a_full_disk_stops_only_the_recording);
#ifdef FORKS_WITH_THREADS
    RUN(a_forked_child_leaves_the_file_alone);
#endif
    return 0;
}

#endif
