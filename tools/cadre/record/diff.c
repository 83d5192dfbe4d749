/* `cadre diff` on recordings.
 *
 * Under one schema, two steps from equal states agree exactly if their bytes do. So ticks are
 * compared as bytes, and a world is brought up only to name the first difference. That name is
 * cadre_compare's, as it is where a program runs again against a recording. Each reader only ever
 * goes forwards, which keeps the time linear. */
#include "record/recordings.h"

#include <stdlib.h>

/* Like each function here that gives an exit status, a job goes on while that is EXIT_SUCCESS. */
typedef struct pair {
    recorded sides[2];
    bool inputs_only; /* one of them is */
    bool alike;       /* they have one schema at present */
    uint64_t tick, last;
} pair;

static const char *const ordinals[] = {"first", "second"};

static void print_line(const char *before, const char *text)
{
    print_name(before, text, 0);
    printf("\n");
}

static void print_writer(const cadre_recorded_step *step)
{
    print_name(step_author(step->kind), step->system ? step->system : "", 0);
    if (step->flush && step->kind != CADRE_STEP_HOST)
        printf(" of a flush before it");
}

/* Either world may be NULL, after a failure. A difference of schemas is written to `desync` too. */
static int compare_worlds(const pair *job, cadre_world *const worlds[2], cadre_desync *desync)
{
    for (int side = 0; side < 2; side++) {
        if (!worlds[side])
            return report_damage(&job->sides[side]);
    }
    const cadre_status status = cadre_compare(worlds[0], worlds[1], desync);
    if (status == CADRE_ERROR_MEMORY)
        run_out_of_memory();
    if (status != CADRE_OK)
        (void)snprintf(desync->message, sizeof desync->message, "the schemas differ; %.900s",
            cadre_last_error(worlds[0])->message);
    return status != CADRE_OK || desync->found ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

static void states_at(const pair *job, uint64_t tick, cadre_world *worlds[2])
{
    for (int side = 0; side < 2; side++)
        worlds[side] = cadre_recording_world(job->sides[side].recording, tick);
}

static void states_within(const pair *job, const uint32_t steps[2], cadre_world *worlds[2])
{
    for (int side = 0; side < 2; side++)
        worlds[side] =
            cadre_unstable_recording_step(job->sides[side].recording, job->tick, steps[side]);
}

/* Compares whole states from which the recordings go on, and learns whether their steps compare. */
static int compare_starts(pair *job, cadre_world *const worlds[2], const char *when)
{
    cadre_desync desync;
    const int status = compare_worlds(job, worlds, &desync);
    if (status == EXIT_DIFFERENT) {
        printf("tick %" PRIu64 ", %s", job->tick, when);
        print_line(": ", desync.message);
    }
    uint64_t sums[2] = {0, 1};
    for (int side = 0; status == EXIT_SUCCESS && side < 2; side++)
        (void)cadre_unstable_sums(worlds[side], &sums[side], NULL);
    job->alike = sums[0] == sums[1];
    return status;
}

/* ---- Ticks with all their steps ---- */

static bool same_writer(const cadre_recorded_step *a, const cadre_recorded_step *b)
{
    return a->kind == b->kind && a->flush == b->flush &&
           (!a->system || strcmp(a->system, b->system) == 0);
}

static bool same_changes(const cadre_recorded_step *a, const cadre_recorded_step *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->changes, b->changes, a->size) == 0);
}

static bool comes_later(const cadre_recorded_step *step, const cadre_recorded_tick *tick,
    uint32_t from)
{
    while (from < tick->step_count && !same_writer(step, &tick->steps[from]))
        from++;
    return from < tick->step_count;
}

/* Takes the next step of each side if they have one writer. Otherwise it takes that of the side
 * whose writer the other lacks, and leaves the other NULL. */
static void take_steps(const cadre_recorded_tick *const ticks[2], uint32_t taken[2],
    const cadre_recorded_step *steps[2])
{
    for (int side = 0; side < 2; side++)
        steps[side] =
            taken[side] < ticks[side]->step_count ? &ticks[side]->steps[taken[side]] : NULL;
    if (steps[0] && steps[1] && !same_writer(steps[0], steps[1])) {
        const bool first_waits =
            comes_later(steps[0], ticks[1], taken[1]) &&
            (steps[1]->size == 0 || !comes_later(steps[1], ticks[0], taken[0]));
        steps[first_waits ? 0 : 1] = NULL;
    }
    for (int side = 0; side < 2; side++)
        taken[side] += steps[side] != NULL;
}

/* A world that was opened from a keyframe has no place for parameters that are changed after it.
 * The keyframe that then ends the tick does. */
static int print_parameters(const pair *job)
{
    cadre_world *worlds[2];
    states_at(job, job->tick, worlds);
    printf(": the parameters of a system differ\n");
    for (int side = 0; side < 2; side++) {
        if (!worlds[side])
            return report_damage(&job->sides[side]);
        json_t *const cells = cells_json(worlds[side]);
        const json_t *const set = json_object_get(cells, "params");
        printf("set in the %s: ", ordinals[side]);
        if (set)
            print_json(set);
        printf("%s\n", set ? "" : "{}");
        json_decref(cells);
    }
    return EXIT_DIFFERENT;
}

static int print_aftermath(const pair *job)
{
    cadre_world *worlds[2];
    cadre_desync desync;
    states_at(job, job->tick, worlds);
    if (worlds[0] && worlds[1] && compare_worlds(job, worlds, &desync) == EXIT_SUCCESS)
        printf("by the end of that tick they agree again\n");
    return EXIT_DIFFERENT;
}

/* For steps whose bytes do not show that they agree. */
static int compare_effects(const pair *job, const cadre_recorded_step *const steps[2],
    const uint32_t taken[2])
{
    cadre_world *worlds[2];
    cadre_desync desync;
    states_within(job, taken, worlds);
    const int status = compare_worlds(job, worlds, &desync);
    if (status == EXIT_TROUBLE || (status == EXIT_SUCCESS && !job->alike))
        return status;
    printf("tick %" PRIu64 ", ", job->tick);
    print_writer(steps[0] ? steps[0] : steps[1]);
    if (!steps[0] || !steps[1])
        printf(" (here only in the %s)", ordinals[!steps[0]]);
    if (status == EXIT_SUCCESS)
        return print_parameters(job);
    print_line(": ", desync.message);
    return print_aftermath(job);
}

static int compare_steps(pair *job, const cadre_recorded_tick *const ticks[2])
{
    uint32_t taken[2] = {0, 0};
    int status = EXIT_SUCCESS;
    if (ticks[0]->restarts || ticks[1]->restarts) {
        cadre_world *worlds[2];
        states_within(job, taken, worlds);
        status = compare_starts(job, worlds, "at a restart");
    }
    while (status == EXIT_SUCCESS &&
           (taken[0] < ticks[0]->step_count || taken[1] < ticks[1]->step_count)) {
        const cadre_recorded_step *steps[2];
        take_steps(ticks, taken, steps);
        const bool idle = (!steps[0] || steps[0]->size == 0) && (!steps[1] || steps[1]->size == 0);
        if (!idle && !(job->alike && steps[0] && steps[1] && same_changes(steps[0], steps[1])))
            status = compare_effects(job, steps, taken);
    }
    return status;
}

/* ---- Ticks of which one side has only the inputs and the hash ---- */

static const cadre_recorded_step *next_input(const cadre_recorded_tick *tick, uint32_t *at)
{
    while (*at < tick->step_count) {
        const cadre_recorded_step *const step = &tick->steps[(*at)++];
        if (step->kind == CADRE_STEP_HOST && step->size != 0)
            return step;
    }
    return NULL;
}

static bool same_inputs(const cadre_recorded_tick *const ticks[2])
{
    for (uint32_t at[2] = {0, 0};;) {
        const cadre_recorded_step *const a = next_input(ticks[0], &at[0]);
        const cadre_recorded_step *const b = next_input(ticks[1], &at[1]);
        if (!a || !b || !same_changes(a, b))
            return !a && !b;
    }
}

/* Names the difference at the next tick whose state both have. */
static int print_nearest(const pair *job)
{
    for (uint64_t tick = job->tick; tick <= job->last; tick++) {
        if (!has_state(&job->sides[0], tick) || !has_state(&job->sides[1], tick))
            continue;
        cadre_world *worlds[2];
        cadre_desync desync;
        states_at(job, tick, worlds);
        const int status = compare_worlds(job, worlds, &desync);
        if (status == EXIT_TROUBLE)
            return status;
        printf("at tick %" PRIu64, tick);
        print_line(": ", status == EXIT_SUCCESS ? "they agree again" : desync.message);
        break;
    }
    return EXIT_DIFFERENT;
}

static int compare_hashes(pair *job, const cadre_recorded_tick *const ticks[2])
{
    job->alike &= !ticks[0]->restarts && !ticks[1]->restarts;
    const bool by_host = job->alike && !same_inputs(ticks);
    uint64_t hashes[2];
    for (int side = 0; side < 2; side++) {
        if (!hash_at(&job->sides[side], job->tick, &hashes[side]))
            return report_damage(&job->sides[side]);
    }
    if (!by_host && hashes[0] == hashes[1])
        return EXIT_SUCCESS;
    printf("tick %" PRIu64 "%s\n", job->tick,
        by_host ? ", the host: its changes differ"
                : ": the hashes differ; a recording of inputs only does not say by which system");
    return print_nearest(job);
}

/* ---- Whole recordings ---- */

static int compare_first_states(pair *job)
{
    const char *const when = "where both begin";
    if (has_state(&job->sides[0], job->tick) && has_state(&job->sides[1], job->tick)) {
        cadre_world *worlds[2];
        states_at(job, job->tick, worlds);
        return compare_starts(job, worlds, when);
    }
    uint64_t hashes[2];
    for (int side = 0; side < 2; side++) {
        if (!hash_at(&job->sides[side], job->tick, &hashes[side]))
            return report_damage(&job->sides[side]);
    }
    if (hashes[0] == hashes[1])
        return EXIT_SUCCESS;
    printf("tick %" PRIu64 ", %s: the hashes differ\n", job->tick, when);
    return print_nearest(job);
}

static int compare_ticks(pair *job)
{
    int status = compare_first_states(job);
    while (status == EXIT_SUCCESS && job->tick < job->last) {
        const cadre_recorded_tick *ticks[2];
        job->tick++;
        for (int side = 0; side < 2; side++) {
            ticks[side] = cadre_recording_tick(job->sides[side].recording, job->tick);
            if (!ticks[side])
                return report_damage(&job->sides[side]);
        }
        status = job->inputs_only ? compare_hashes(job, ticks) : compare_steps(job, ticks);
    }
    return status;
}

static int compare_recordings(pair *job)
{
    const cadre_recording_info *const a = &job->sides[0].info, *const b = &job->sides[1].info;
    const uint64_t first = a->first_tick > b->first_tick ? a->first_tick : b->first_tick;
    job->tick = first;
    job->last = a->last_tick < b->last_tick ? a->last_tick : b->last_tick;
    job->inputs_only = a->inputs_only || b->inputs_only;
    const int status = first <= job->last ? compare_ticks(job) : EXIT_SUCCESS;
    if (status == EXIT_TROUBLE || (a->first_tick == b->first_tick && a->last_tick == b->last_tick))
        return status;
    if (first > job->last)
        printf("they have no tick in common\n");
    else if (status == EXIT_SUCCESS)
        printf("they agree from tick %" PRIu64 " to %" PRIu64 "\n", first, job->last);
    printf("the first goes from tick %" PRIu64 " to %" PRIu64 ", and the second from %" PRIu64
           " to %" PRIu64 "\n",
        a->first_tick, a->last_tick, b->first_tick, b->last_tick);
    return EXIT_DIFFERENT;
}

/* ---- A save and a recording ---- */

/* Stores the last tick whose state is the save's, or UINT64_MAX. */
static bool find_state(const recorded *file, cadre_world *save, uint64_t *found)
{
    uint64_t wanted = 0;
    if (cadre_unstable_sums(save, NULL, &wanted) != CADRE_OK)
        run_out_of_memory();
    *found = UINT64_MAX;
    for (uint64_t tick = file->info.first_tick; tick <= file->info.last_tick; tick++) {
        uint64_t sum;
        if (!hash_at(file, tick, &sum))
            return false;
        *found = sum == wanted ? tick : *found;
    }
    return true;
}

/* A save is equal to a recording that ends in its state. */
static int compare_with_save(const recorded *file, cadre_world *save, bool save_is_first)
{
    uint64_t found, tick;
    if (!find_state(file, save, &found))
        return report_damage(file);
    if (found == file->info.last_tick)
        return EXIT_SUCCESS;
    if (found != UINT64_MAX) {
        printf("the save is the state at tick %" PRIu64 ", and the recording goes on to %" PRIu64
               "\n",
            found, file->info.last_tick);
        return EXIT_DIFFERENT;
    }
    cadre_world *const last = open_last_state(file, &tick);
    if (!last)
        return EXIT_TROUBLE;
    printf("the save is the state at no tick; compared with tick %" PRIu64 ":\n", tick);
    (void)(save_is_first ? run_diff(save, last) : run_diff(last, save));
    cadre_world_destroy(last);
    return EXIT_DIFFERENT;
}

int run_recording_diff(char *const paths[2], cadre_world *const saves[2])
{
    pair job = {0};
    int status = EXIT_TROUBLE;
    if ((saves[0] || open_recorded(&job.sides[0], paths[0])) &&
        (saves[1] || open_recorded(&job.sides[1], paths[1]))) {
        if (saves[0] || saves[1])
            status = compare_with_save(&job.sides[saves[0] ? 1 : 0], saves[saves[0] ? 0 : 1],
                saves[0] != NULL);
        else
            status = compare_recordings(&job);
    }
    for (int side = 0; side < 2; side++)
        cadre_recording_close(job.sides[side].recording);
    return status;
}
