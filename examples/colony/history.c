#include "history.h"

#include "game.h"

bool history_record(History *history, cadre_world *world)
{
    const uint32_t tick = game_tick(world);
    if (history->count > 0 && tick - history->ticks[history->newest] < TICK_RATE)
        return true;

    const uint32_t next = (history->newest + 1) % HISTORY_LENGTH;
    if (!history->snapshots[next])
        history->snapshots[next] = cadre_snapshot_create(world);
    else if (cadre_snapshot_take(world, history->snapshots[next]) != CADRE_OK)
        return false;
    if (!history->snapshots[next])
        return false;

    history->ticks[next] = tick;
    history->newest = next;
    if (history->count < HISTORY_LENGTH)
        history->count++;
    return true;
}

bool history_rewind(History *history, cadre_world *world)
{
    if (history->count > 1 && game_tick(world) - history->ticks[history->newest] < TICK_RATE / 2) {
        history->newest = (history->newest + HISTORY_LENGTH - 1) % HISTORY_LENGTH;
        history->count--;
    }
    return history->count == 0 ||
           cadre_snapshot_restore(world, history->snapshots[history->newest]) == CADRE_OK;
}

void history_clear(History *history)
{
    for (uint32_t i = 0; i < HISTORY_LENGTH; i++)
        cadre_snapshot_destroy(history->snapshots[i]);
    *history = (History){0};
}
