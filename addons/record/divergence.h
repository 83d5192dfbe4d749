/* Whether a tick or a flush that ran again did what was recorded, and if not, who first did not. */
#ifndef CADRE_RECORD_DIVERGENCE_H
#define CADRE_RECORD_DIVERGENCE_H

#include "record/recording.h"

/* A step that changed something. */
typedef struct rec_deed {
    cadre_step_kind kind;
    const char *system;
    bool closing; /* it is the expiry of events, or follows that */
    bool paired;  /* the other side has one that did the same */
    size_t offset, size;
} rec_deed;

/* One side's steps, after the host's. Set the allocator of each buffer. */
typedef struct rec_deeds {
    byte_buffer items, bytes;
} rec_deeds;

/* Adds the step whose bytes lie from `deed.offset` to the end, unless there are none. */
cadre_status rec_deeds_add(rec_deeds *deeds, rec_deed deed, cadre_error *error);
void rec_deeds_clear(rec_deeds *deeds);
void rec_deeds_free(rec_deeds *deeds);

typedef struct rec_trial {
    cadre_world *world;       /* the program's */
    cadre_recording follower; /* whose world has the recording's schema */
    bool same_schema;         /* the two number their sections alike */
    uint64_t tick;
    uint32_t start; /* how many of the tick's steps came before those of `recorded` */
    bool flush;
    rec_deeds recorded, now;
    rec_deeds
        common[2]; /* the two, in the recording's schema and with only what both schemas have */
    byte_buffer scratch;
    cadre_divergence *divergence;
    cadre_error *error;
} rec_trial;

/* Fills in the divergence if the two sides end differently. */
cadre_status rec_trial_judge(rec_trial *trial);

/* Appends a step of one world's schema to `to`, in another's. */
cadre_status rec_translate(cadre_world *from, cadre_world *into, const void *bytes, size_t size,
    byte_buffer *to, cadre_error *error);

#endif
