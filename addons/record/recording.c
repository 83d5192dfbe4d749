/* Opening a recording, and decoding its schedules, keyframes and ticks. */
#include "record/recording.h"

#include "record/error.h"

#include <inttypes.h>
#include <zstd.h>
#include <zstd_errors.h>

/* The predictor keeps a column's values once, and again for each of its writers. */
#define HISTORY_PER_LIMIT 16

void rec_recording_init(cadre_recording *recording, cadre_allocator allocator, size_t limit,
    rec_packer *live)
{
    const byte_buffer empty = {.allocator = &recording->allocator};
    *recording = (cadre_recording){.allocator = allocator,
        .limit = limit,
        .archive = live ? &live->archive : &recording->own,
        .live = live,
        .embedded = live != NULL,
        .packed = empty,
        .unpacked = empty,
        .schedule = {.bytes = empty, .systems = empty, .terms = empty, .edges = empty},
        .predictor = {.tracks = empty,
            .limit = limit < SIZE_MAX / HISTORY_PER_LIMIT ? limit * HISTORY_PER_LIMIT : SIZE_MAX}};
    rec_tick_init(&recording->tick, &recording->allocator);
}

void rec_recording_init_twin(cadre_recording *twin, const cadre_recording *recording)
{
    rec_recording_init(twin, recording->allocator, recording->limit, recording->live);
    twin->archive = recording->archive;
}

void rec_recording_free(cadre_recording *recording)
{
    cadre_world_destroy(recording->world);
    rec_tick_free(&recording->tick);
    rec_predictor_reset(&recording->predictor);
    rec_schedule_free(&recording->schedule);
    buffer_free(&recording->packed);
    buffer_free(&recording->unpacked);
    ZSTD_freeDCtx(recording->decompressor);
    (void)rec_archive_close(&recording->own, &recording->error);
}

static cadre_recording *create(const cadre_recording_options *options, cadre_error *error)
{
    const cadre_recording_options chosen = options ? *options : (cadre_recording_options){0};
    if (!chosen.allocator.allocate != !chosen.allocator.release) {
        rec_error_set(error, CADRE_ERROR_ARGUMENT, "an allocator needs both allocate and release");
        return NULL;
    }
    cadre_recording *const recording =
        cadre_unstable_resize(&chosen.allocator, NULL, 0, sizeof *recording);
    if (recording)
        rec_recording_init(recording, chosen.allocator,
            chosen.max_bytes ? chosen.max_bytes : SIZE_MAX, NULL);
    else
        (void)REC_NO_MEMORY(error, "opening a recording");
    return recording;
}

static cadre_recording *deliver(cadre_recording *recording, cadre_status status, cadre_error *error)
{
    if (status == CADRE_OK) {
        *error = (cadre_error){0};
        return recording;
    }
    cadre_recording_close(recording);
    return NULL;
}

cadre_recording *cadre_recording_open(const char *path, const cadre_recording_options *options,
    cadre_error *error)
{
    cadre_error unheard;
    error = error ? error : &unheard;
    cadre_recording *const recording = create(options, error);
    if (!recording)
        return NULL;
    return deliver(recording, rec_archive_open(&recording->own, &recording->allocator, path, error),
        error);
}

cadre_recording *cadre_recording_open_memory(const void *bytes, size_t size,
    const cadre_recording_options *options, cadre_error *error)
{
    cadre_error unheard;
    error = error ? error : &unheard;
    cadre_recording *const recording = create(options, error);
    if (!recording)
        return NULL;
    return deliver(recording,
        rec_archive_open_memory(&recording->own, &recording->allocator, bytes, size, error), error);
}

cadre_recording *cadre_unstable_recording_twin(cadre_recording *recording)
{
    if (!recording)
        return NULL;
    const cadre_recording_options options = {recording->allocator, recording->limit};
    cadre_recording *const twin = create(&options, &recording->error);
    if (twin)
        rec_recording_init_twin(twin, recording);
    return twin;
}

void cadre_recording_close(cadre_recording *recording)
{
    if (!recording || recording->embedded)
        return;
    rec_recording_free(recording);
    const cadre_allocator allocator = recording->allocator;
    cadre_unstable_release(&allocator, recording, sizeof *recording);
}

const cadre_error *cadre_recording_error(const cadre_recording *recording)
{
    static const cadre_error missing = {CADRE_ERROR_ARGUMENT, "the recording is NULL"};
    return recording ? &recording->error : &missing;
}

cadre_status cadre_unstable_recording_fail(cadre_recording *recording, cadre_status status,
    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (recording)
        rec_error_set_list(&recording->error, status, format, arguments);
    va_end(arguments);
    return status;
}

/* ---- Ranges ---- */

bool rec_enter(cadre_recording *recording)
{
    return recording &&
           (!recording->live || rec_packer_settle(recording->live, &recording->error) == CADRE_OK);
}

cadre_recording_info cadre_recording_describe(cadre_recording *recording)
{
    if (!rec_enter(recording))
        return (cadre_recording_info){0};
    rec_archive *const archive = recording->archive;
    if (!recording->live && archive->file.open)
        (void)rec_archive_refresh(archive, &recording->error);
    return (cadre_recording_info){.version = archive->version,
        .first_tick = rec_span_at(archive, 0)->tick,
        .last_tick = rec_last_tick(archive),
        .keyframes = rec_span_count(archive),
        .bytes = rec_archive_bytes(archive),
        .inputs_only = archive->inputs_only,
        .finished = archive->finished};
}

const rec_span *rec_enter_state(cadre_recording *recording, uint64_t tick)
{
    if (!rec_enter(recording))
        return NULL;
    const uint64_t first = rec_span_at(recording->archive, 0)->tick;
    const uint64_t last = rec_last_tick(recording->archive);
    if (tick >= first && tick <= last)
        return rec_span_of_state(recording->archive, tick);
    rec_error_set(&recording->error, CADRE_ERROR_ARGUMENT,
        "tick %" PRIu64 " is not in the recording, which goes from %" PRIu64 " to %" PRIu64, tick,
        first, last);
    return NULL;
}

const rec_span *rec_enter_steps(cadre_recording *recording, uint64_t tick)
{
    if (!rec_enter_state(recording, tick))
        return NULL;
    if (tick > rec_span_at(recording->archive, 0)->tick)
        return rec_span_of_steps(recording->archive, tick);
    rec_error_set(&recording->error, CADRE_ERROR_ARGUMENT,
        "the recording begins with the state at tick %" PRIu64 ", and lacks that tick's steps",
        tick);
    return NULL;
}

uint64_t cadre_unstable_recording_keyframe(cadre_recording *recording, uint64_t tick)
{
    const rec_span *const span = rec_enter_state(recording, tick);
    return span ? span->tick : 0;
}

cadre_status cadre_unstable_recording_summarise(cadre_recording *recording, uint64_t first,
    size_t count, cadre_unstable_tick_summary *summaries)
{
    if (count != 0 && !rec_enter_steps(recording, first + count - 1))
        return cadre_recording_error(recording)->status;
    for (size_t done = 0; done < count;) {
        const rec_span *const span = rec_enter_steps(recording, first + done);
        if (!span)
            return recording->error.status;
        uint64_t at, passed = first + done - 1 - span->tick;
        REC_TRY(rec_archive_locate(recording->archive, span, passed, &at, &recording->error));
        for (; passed < span->ticks && done < count; passed++) {
            rec_block block;
            REC_TRY(rec_archive_pass(recording->archive, span, &at, REC_TICK, &block,
                &recording->error));
            summaries[done++] =
                (cadre_unstable_tick_summary){block.microseconds, REC_BLOCK_HEADER + block.packed};
        }
    }
    return CADRE_OK;
}

/* ---- Decoding ---- */

/* Gives the status of decoding what lies at `tick` a message. */
static cadre_status explain(cadre_recording *recording, cadre_status status, uint64_t tick)
{
    if (status == CADRE_ERROR_MEMORY)
        return REC_NO_MEMORY(&recording->error, "reading a recording");
    if (status == CADRE_ERROR_LIMIT)
        return REC_FAIL(&recording->error, status,
            "tick %" PRIu64 " of the recording takes more than max_bytes, which is %" PRIu64, tick,
            (uint64_t)recording->limit);
    if (status != CADRE_OK)
        rec_error_set(&recording->error, status, "the recording is damaged at tick %" PRIu64, tick);
    return status;
}

static cadre_status decompress(ZSTD_DCtx *context, const rec_block *block,
    const unsigned char *packed, byte_buffer *to)
{
    /* A byte to spare shows a block that holds more than it says. */
    buffer_clear(to);
    if (!context || !buffer_reserve(to, block->unpacked) ||
        !buffer_reserve(to, block->unpacked + (size_t)1))
        return CADRE_ERROR_MEMORY;
    ZSTD_inBuffer in = {packed, block->packed, 0};
    ZSTD_outBuffer out = {to->data, block->unpacked + (size_t)1, 0};
    while (in.pos < in.size && out.pos < out.size) {
        const size_t result = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return CADRE_ERROR_MEMORY;
        if (ZSTD_isError(result))
            return CADRE_ERROR_CORRUPT;
    }
    to->size = out.pos;
    return out.pos == block->unpacked ? CADRE_OK : CADRE_ERROR_CORRUPT;
}

/* Unpacks the block at `*at`, which belongs to `tick`, and moves past it. */
static cadre_status unpack(cadre_recording *recording, ZSTD_DCtx *context, const rec_span *span,
    uint64_t *at, rec_kind kind, uint64_t tick, byte_buffer *to)
{
    rec_block block;
    const unsigned char *packed;
    REC_TRY(rec_archive_pass(recording->archive, span, at, kind, &block, &recording->error));
    if (block.unpacked > recording->limit)
        return explain(recording, CADRE_ERROR_LIMIT, tick);
    REC_TRY(rec_archive_contents(recording->archive, span, *at, &block, &recording->packed, &packed,
        &recording->error));
    return explain(recording, decompress(context, &block, packed, to), tick);
}

cadre_status rec_read_keyframe(cadre_recording *recording, const rec_span *span, byte_buffer *save)
{
    uint64_t at = REC_SPAN_HEADER;
    rec_block schedule;
    byte_buffer *const planes = &recording->unpacked;
    REC_TRY(rec_archive_pass(recording->archive, span, &at, REC_SCHEDULE, &schedule,
        &recording->error));
    /* The recording's own context may be in the midst of a span. */
    ZSTD_DCtx *const context = ZSTD_createDCtx();
    const cadre_status status =
        unpack(recording, context, span, &at, REC_KEYFRAME, span->tick, planes);
    ZSTD_freeDCtx(context);
    REC_TRY(status);
    if (!buffer_extend(save, planes->size))
        return explain(recording, CADRE_ERROR_MEMORY, span->tick);
    rec_join_planes(save->data, planes->data, planes->size, REC_KEYFRAME_PLANES);
    return CADRE_OK;
}

static cadre_status reset_decompressor(cadre_recording *recording)
{
    if (!recording->decompressor)
        recording->decompressor = ZSTD_createDCtx();
    if (!recording->decompressor)
        return explain(recording, CADRE_ERROR_MEMORY, 0);
    (void)ZSTD_DCtx_reset(recording->decompressor, ZSTD_reset_session_only);
    return CADRE_OK;
}

static cadre_status begin_span(cadre_recording *recording, const rec_span *span)
{
    uint64_t at = REC_SPAN_HEADER;
    REC_TRY(reset_decompressor(recording));
    REC_TRY(unpack(recording, recording->decompressor, span, &at, REC_SCHEDULE, span->tick,
        &recording->schedule.bytes));
    REC_TRY(rec_schedule_parse(&recording->schedule, &recording->error));
    REC_TRY(reset_decompressor(recording));
    rec_predictor_reset(&recording->predictor);
    recording->view = (cadre_recorded_tick){.number = span->tick};
    return rec_archive_locate(recording->archive, span, 0, &recording->next_block,
        &recording->error);
}

static cadre_status decode_next(cadre_recording *recording, const rec_span *span)
{
    rec_tick *const tick = &recording->tick;
    const uint64_t number = recording->view.number + 1;
    REC_TRY(unpack(recording, recording->decompressor, span, &recording->next_block, REC_TICK,
        number, &recording->unpacked));
    REC_TRY(explain(recording,
        rec_tick_decode(tick, &recording->predictor, recording->unpacked.data,
            recording->unpacked.size, recording->limit),
        number));

    const cadre_unstable_recorded_schedule *const schedule = &recording->schedule.view;
    cadre_recorded_step *const steps = rec_tick_steps(tick);
    size_t offset = 0;
    for (uint32_t i = 0; i < rec_tick_step_count(tick); offset += steps[i++].size) {
        steps[i].changes = tick->changes.data + offset;
        if (steps[i].kind != CADRE_STEP_SYSTEM)
            continue;
        if (steps[i].position >= schedule->system_count)
            return explain(recording, CADRE_ERROR_CORRUPT, number);
        steps[i].system = schedule->systems[steps[i].position].name;
    }
    const char *const partitions = (const char *)tick->partitions.data;
    recording->view = (cadre_recorded_tick){.number = number,
        .partitions = *partitions ? partitions : NULL,
        .nanoseconds = tick->nanoseconds,
        .hash = tick->hash,
        .steps = steps,
        .step_count = rec_tick_step_count(tick),
        .restarts = span->restarts && number == span->tick + 1};
    return CADRE_OK;
}

cadre_status rec_decode(cadre_recording *recording, const rec_span *span, uint64_t tick)
{
    const bool goes_on = rec_span_is(span, recording->decoding) && recording->view.number <= tick;
    recording->decoding = (rec_span_name){0}; /* until all has gone well */
    if (!goes_on)
        REC_TRY(begin_span(recording, span));
    while (recording->view.number < tick)
        REC_TRY(decode_next(recording, span));
    recording->decoding = (rec_span_name){span->offset, span->mark};
    return CADRE_OK;
}

const cadre_recorded_tick *cadre_recording_tick(cadre_recording *recording, uint64_t tick)
{
    const rec_span *const span = rec_enter_steps(recording, tick);
    return span && rec_decode(recording, span, tick) == CADRE_OK ? &recording->view : NULL;
}

const cadre_unstable_recorded_schedule *
cadre_unstable_recording_schedule(cadre_recording *recording, uint64_t tick)
{
    const rec_span *span = rec_enter_state(recording, tick);
    if (!span)
        return NULL;
    if (tick > rec_span_at(recording->archive, 0)->tick)
        span = rec_span_of_steps(recording->archive, tick);
    if (!rec_span_is(span, recording->decoding) &&
        rec_decode(recording, span, span->tick) != CADRE_OK)
        return NULL;
    return &recording->schedule.view;
}
