/* Taps: the callbacks through which add-ons follow a world, tick by tick and step by step. */
#ifndef CDR_TAPS_H
#define CDR_TAPS_H

#include <cadre/unstable.h>

/* The taps are their owners' memory, so nothing here allocates or fails. */
typedef struct cdr_taps {
    cadre_unstable_tap *first;
    cadre_unstable_tap *waiting; /* the next to be called, which a callback may remove */
    cadre_unstable_step step;    /* of the present tick or flush */
    bool awake;                  /* some tap is not asleep, and the world is not muted */
    bool open;                   /* that has begun, and has not ended */
    bool stepping;               /* some tap hears its steps */
    bool muted;
    bool calling;
    bool halted;
    bool replaced; /* the state was, since the last one began */
} cdr_taps;

/* These four are for a tick or a flush that began with a tap. */
void cdr_taps_begin(cadre_world *world, const char *partitions, bool flush);
void cdr_taps_tell_step(cadre_world *world, cadre_unstable_moment moment);

/* Of the system at `step.position`, which has had its turn. */
void cdr_taps_tell_system(cadre_world *world);

/* False if a callback has asked for a halt. */
bool cdr_taps_end(cadre_world *world, cadre_status status);

/* Tells every tap of a migration. The world may have been entered; `scratch` does not last. */
void cdr_taps_tell(cadre_world *world, cadre_unstable_moment moment);

/* Removes each tap, and tells it that the world is about to be destroyed. */
void cdr_taps_dismiss(cadre_world *world);

#endif
