/* Runs the harbour under the inspector, for the tests of the server and the page. It prints the
 * address as its first line, ticks 60 times a second, and ends when its input does. Its
 * timeouts run out only when it reads a line, which it answers with a line. */
#include "common/threads.h"

#include "harbour.h"
#include "inspector/viewer.h"

#include <cadre/record.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] =
    "usage: inspected_world [--changes] [--million] [--paused] [--no-history] [--wait] [--deaf]\n"
    "                       [--drops N] [--port N] [--ticks N] [--save FILE] [--record FILE] "
    "[--once]\n"
    "--ticks runs that many at once, before the address is printed. --save and --record write the\n"
    "file after those, and exit. With --wait a paused poll blocks; with --deaf there is no poll.\n"
    "With --once it ends after one poll.\n";

static atomic_bool ended;

static void obey_input(void *inspector)
{
    for (int letter; (letter = getchar()) != EOF;) {
        if (letter != '\n')
            continue;
        cadre_unstable_inspector_expire(inspector);
        puts("expired");
        (void)fflush(stdout);
    }
    atomic_store(&ended, true);
}

static void rest(void)
{
#ifdef _WIN32
    Sleep(16);
#else
    (void)nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
#endif
}

typedef struct choices {
    cadre_inspector_options options;
    uint32_t drops;
    unsigned long ticks;
    const char *save, *record;
    bool deaf, once;
} choices;

static bool read_choices(char **words, choices *chosen)
{
    for (const char *word; (word = *words++) != NULL;) {
        if (strcmp(word, "--changes") == 0)
            chosen->options.allow_changes = true;
        else if (strcmp(word, "--million") == 0)
            chosen->drops = 1000000;
        else if (strcmp(word, "--paused") == 0)
            chosen->options.paused = true;
        else if (strcmp(word, "--no-history") == 0)
            chosen->options.no_history = true;
        else if (strcmp(word, "--wait") == 0)
            chosen->options.no_wait = false;
        else if (strcmp(word, "--deaf") == 0)
            chosen->deaf = true;
        else if (strcmp(word, "--once") == 0)
            chosen->once = true;
        else if (*words && strcmp(word, "--drops") == 0)
            chosen->drops = (uint32_t)strtoul(*words++, NULL, 10);
        else if (*words && strcmp(word, "--port") == 0)
            chosen->options.port = (uint16_t)strtoul(*words++, NULL, 10);
        else if (*words && strcmp(word, "--ticks") == 0)
            chosen->ticks = strtoul(*words++, NULL, 10);
        else if (*words && strcmp(word, "--save") == 0)
            chosen->save = *words++;
        else if (*words && strcmp(word, "--record") == 0)
            chosen->record = *words++;
        else
            return false;
    }
    return true;
}

static bool run_ticks(cadre_world *world, unsigned long count)
{
    while (count != 0 && cadre_tick(world) == CADRE_OK)
        count--;
    return count == 0;
}

static bool write_files(cadre_world *world, const choices *chosen)
{
    cadre_recorder *const recorder =
        chosen->record ? cadre_recorder_start(world, chosen->record, NULL) : NULL;
    const bool ran = (recorder || !chosen->record) && run_ticks(world, chosen->ticks);
    return cadre_recorder_stop(recorder) == CADRE_OK && ran &&
           (!chosen->save || cadre_save(world, chosen->save) == CADRE_OK);
}

static bool serve(cadre_world *world, const choices *chosen)
{
    cadre_inspector *const inspector =
        cadre_unstable_inspector_start_patient(world, &chosen->options);
    worker_thread reader = {0};
    const bool good = inspector && run_ticks(world, chosen->ticks) &&
                      (chosen->once || worker_start(&reader, obey_input, inspector));
    if (good) {
        puts(cadre_inspector_address(inspector));
        (void)fflush(stdout);
    }
    while (good && !atomic_load(&ended)) {
        if (chosen->deaf || cadre_inspector_poll(inspector))
            (void)cadre_tick(world);
        if (chosen->once)
            break;
        rest();
    }
    worker_join(&reader);
    cadre_inspector_stop(inspector);
    return good;
}

int main(int argc, char **argv)
{
    choices chosen = {.options = {.no_wait = true, .quiet = true}, .drops = 300};
    if (argc == 0 || !read_choices(argv + 1, &chosen)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    cadre_schema *const schema = harbour_schema();
    cadre_world *const world = cadre_world_create(schema, &(cadre_world_desc){.threads = 1}, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;
    harbour_populate(world, chosen.drops);
    const bool good =
        chosen.save || chosen.record ? write_files(world, &chosen) : serve(world, &chosen);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
