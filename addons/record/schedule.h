/* A world's schedule as the bytes of a recording, and back. */
#ifndef CADRE_RECORD_SCHEDULE_H
#define CADRE_RECORD_SCHEDULE_H

#include "common/bytes.h"
#include "record/reader.h"

/* A lack of memory shows in `to`. */
void rec_schedule_write(cadre_world *world, byte_buffer *to);

/* Set the allocator of each buffer. */
typedef struct rec_schedule {
    cadre_unstable_recorded_schedule view;
    byte_buffer bytes; /* the texts point into these */
    byte_buffer systems, terms, edges;
} rec_schedule;

/* Makes the view from the bytes. */
cadre_status rec_schedule_parse(rec_schedule *schedule, cadre_error *error);

void rec_schedule_free(rec_schedule *schedule);

#endif
