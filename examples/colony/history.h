/* The recent past, for rewinding: a ring of snapshots, one a second. */
#ifndef COLONY_HISTORY_H
#define COLONY_HISTORY_H

#include "model.h"

enum {
    HISTORY_LENGTH = 30
};

/* A zeroed one is empty. */
typedef struct History {
    cadre_snapshot *snapshots[HISTORY_LENGTH];
    uint32_t ticks[HISTORY_LENGTH];
    uint32_t newest, count;
} History;

/* Call before each tick. Takes a snapshot if one is due. */
bool history_record(History *history, cadre_world *world);

/* Goes back to the newest snapshot that is at least half a second old, or else to the oldest. */
bool history_rewind(History *history, cadre_world *world);

/* Frees the snapshots, and leaves the history empty. */
void history_clear(History *history);

#endif
