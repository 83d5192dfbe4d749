/* A recording's reader. Ticks can be decoded only in order from the start of their span, so it
 * remembers how far it has decoded, and how far its world has come. */
#ifndef CADRE_RECORD_RECORDING_H
#define CADRE_RECORD_RECORDING_H

#include "record/packer.h"
#include "record/schedule.h"

/* Names a span while others come and go. A zeroed one names none. */
typedef struct rec_span_name {
    uint64_t offset;
    uint32_t mark;
} rec_span_name;

struct cadre_recording {
    cadre_allocator allocator;
    size_t limit;
    rec_archive *archive; /* `own`, or that of `live` or of a twin */
    rec_archive own;
    rec_packer *live;
    bool embedded; /* in a recorder */
    cadre_error error;

    struct ZSTD_DCtx_s *decompressor;
    byte_buffer packed, unpacked;
    rec_span_name decoding;
    uint64_t next_block; /* in that span */
    rec_schedule schedule;
    rec_predictor predictor;
    rec_tick tick;
    cadre_recorded_tick view; /* `number` is the span's own tick until one has been decoded */

    cadre_world *world;
    uint64_t epoch;
    rec_span_name world_span;
    uint64_t world_tick;  /* it has had all steps up to this tick's last, */
    uint32_t world_steps; /* and this many of the next */
};

/* `allocator` and `limit` are the recording's. With `live` it reads that packer's archive. */
void rec_recording_init(cadre_recording *recording, cadre_allocator allocator, size_t limit,
    rec_packer *live);
void rec_recording_init_twin(cadre_recording *twin, const cadre_recording *recording);
void rec_recording_free(cadre_recording *recording);

/* Each public call begins with one of these, which wait for a live recorder, check the tick, and
 * find the span of the state at it or of its steps. Otherwise they give NULL, with an error. */
const rec_span *rec_enter_state(cadre_recording *recording, uint64_t tick);
const rec_span *rec_enter_steps(cadre_recording *recording, uint64_t tick);

/* The first of that alone. */
bool rec_enter(cadre_recording *recording);

/* Makes `view` show `tick`, which is among the span's. At its keyframe's, reads only the schedule.
 */
cadre_status rec_decode(cadre_recording *recording, const rec_span *span, uint64_t tick);

/* Puts the span's keyframe, which is a save, in `save`. */
cadre_status rec_read_keyframe(cadre_recording *recording, const rec_span *span, byte_buffer *save);

/* Brings `world` to the state at `tick` of the span, and through `steps` of the tick after it. */
cadre_status rec_advance(cadre_recording *recording, const rec_span *span, uint64_t tick,
    uint32_t steps);

/* Does one keyframe's or one tick's worth of that, without steps. */
cadre_status rec_approach(cadre_recording *recording, const rec_span *span, uint64_t tick);

/* Gives `status`, and makes a failure the last error of the program's world too. */
cadre_status rec_tell_world(const cadre_recording *recording, cadre_world *world,
    cadre_status status);

/* Of a moment from BEGAN to SORTED. */
cadre_step_kind rec_step_kind_of(cadre_unstable_moment moment);

static inline bool rec_span_is(const rec_span *span, rec_span_name name)
{
    return span->offset == name.offset && span->mark == name.mark;
}

/* Whether its world has had all steps up to that tick's last, and not all of the next. */
static inline bool rec_world_is_at(const cadre_recording *recording, const rec_span *span,
    uint64_t tick)
{
    return recording->world && rec_span_is(span, recording->world_span) &&
           recording->world_tick == tick;
}

#endif
