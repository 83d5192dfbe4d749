/* A tick in memory, and as the streams that are compressed into its block. */
#ifndef CADRE_RECORD_TICK_H
#define CADRE_RECORD_TICK_H

#include "record/predictor.h"
#include "record/reader.h"

typedef struct rec_tick {
    byte_buffer steps;      /* of cadre_recorded_step, whose pointers only a reader sets */
    byte_buffer changes;    /* those of each step in turn */
    byte_buffer partitions; /* a text, which is empty for every system */
    uint64_t nanoseconds, hash;
} rec_tick;

void rec_tick_init(rec_tick *tick, const cadre_allocator *allocator);
void rec_tick_clear(rec_tick *tick);
void rec_tick_free(rec_tick *tick);

static inline cadre_recorded_step *rec_tick_steps(const rec_tick *tick)
{
    return (void *)tick->steps.data;
}

static inline uint32_t rec_tick_step_count(const rec_tick *tick)
{
    return (uint32_t)(tick->steps.size / sizeof(cadre_recorded_step));
}

/* These two have no messages. The ticks of a span go through one predictor, in order. */

/* Replaces the streams. The last ends with the sizes of the others. */
cadre_status rec_tick_encode(const rec_tick *tick, rec_predictor *predictor,
    byte_buffer streams[REC_STREAMS]);

/* From the streams, one after another. Its changes and steps take at most `limit` bytes each. */
cadre_status rec_tick_decode(rec_tick *tick, rec_predictor *predictor, const unsigned char *bytes,
    size_t size, size_t limit);

#endif
