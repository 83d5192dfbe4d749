/* A recorded duel becomes a regression test, and then answers who hurt the knight. */
#include <cadre/cadre.h>
#include <cadre/record.h>
#include <inttypes.h>
#include <stdio.h>

CADRE_REFS(Knight);
CADRE_ARCHETYPE(Knight, CADRE_REQUIRED(int32_t, health), CADRE_TAG(poisoned));

static int32_t venom = 2; /* stands for the code, which will be changed */

CADRE_EACH(poison, Knight, CADRE_WRITE(health), CADRE_WITH(poisoned))
{
    *health -= venom;
}

CADRE_EACH(bury, Knight, CADRE_READ(health), CADRE_COMMANDS(Knight, knights))
{
    if (*health <= 0)
        CADRE_DELETE(knights, Knight, self);
}

static bool record_duel(cadre_world *world, KnightRef knight)
{
    cadre_recorder *recorder = cadre_recorder_start(world, "duel.recording", NULL);
    for (int tick = 1; tick <= 10; tick++) {
        if (tick == 3)
            CADRE_SET(world, Knight, health, knight, 6);
        if (tick == 5)
            CADRE_ADD(world, Knight, poisoned, knight);
        cadre_tick(world);
    }
    return recorder && cadre_recorder_stop(recorder) == CADRE_OK;
}

static bool plays_as_recorded(cadre_recording *recording, cadre_world *world)
{
    cadre_divergence divergence;
    if (cadre_recording_rerun(recording, world, NULL, &divergence) != CADRE_OK)
        return false;
    if (divergence.found)
        puts(divergence.message);
    return !divergence.found;
}

static int tell_wounds(cadre_recording *recording, cadre_weak knight)
{
    int wounds = 0;
    cadre_place place = {.archetype = "Knight", .entity = knight, .component = "health"};
    cadre_history *history = cadre_history_create(recording, &place, 0);
    const cadre_history_entry *entry;
    while (cadre_history_next(history, UINT64_MAX, &entry) == CADRE_OK && entry) {
        const char *who = entry->system                  ? entry->system
                          : entry->by == CADRE_STEP_HOST ? "the host"
                                                         : "a deletion rule";
        if (entry->kind == CADRE_HISTORY_CHANGED)
            printf("tick %" PRIu64 ": %s to %s, by %s\n", entry->tick, entry->before, entry->after,
                who);
        if (entry->kind == CADRE_HISTORY_DELETED)
            printf("tick %" PRIu64 ": deleted by %s\n", entry->tick, who);
        wounds += entry->kind == CADRE_HISTORY_CHANGED;
    }
    cadre_history_destroy(history);
    return wounds;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Knight);
    CADRE_ADD_SYSTEM(schema, poison);
    CADRE_ADD_SYSTEM(schema, bury);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;
    const KnightRef knight = CADRE_CREATE(world, Knight, .health = 10);
    const cadre_weak identity =
        cadre_make_weak(world, CADRE_ARCHETYPE_OF(world, Knight), knight.slot);

    bool right = record_duel(world, knight);
    cadre_recording *recording = cadre_recording_open("duel.recording", NULL, NULL);
    right = right && plays_as_recorded(recording, world);
    venom = 3;
    right = right && !plays_as_recorded(recording, world) && tell_wounds(recording, identity) == 4;
    cadre_recording_close(recording);
    cadre_world_destroy(world);
    remove("duel.recording");
    return right ? 0 : 1;
}
