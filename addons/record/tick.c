#include "record/tick.h"

#include "record/error.h"

enum {
    STEP_FLUSH = 1,
    STEP_REPLACED = 2,
    STEP_RAN = 4,
    STEP_FAILED = 8,
    SIZES_BYTES = 4 * (REC_STREAMS - 1)
};

void rec_tick_init(rec_tick *tick, const cadre_allocator *allocator)
{
    const byte_buffer empty = {.allocator = allocator};
    *tick = (rec_tick){.steps = empty, .changes = empty, .partitions = empty};
}

void rec_tick_clear(rec_tick *tick)
{
    buffer_clear(&tick->steps);
    buffer_clear(&tick->changes);
    buffer_clear(&tick->partitions);
    tick->nanoseconds = tick->hash = 0;
}

void rec_tick_free(rec_tick *tick)
{
    buffer_free(&tick->steps);
    buffer_free(&tick->changes);
    buffer_free(&tick->partitions);
}

static uint32_t writer_of(const cadre_recorded_step *step)
{
    return step->kind == CADRE_STEP_SYSTEM ? 8 + step->position : (uint32_t)step->kind;
}

/* The directory goes first, since it says where the values belong. */
static cadre_status encode_changes(const cadre_recorded_step *step, const unsigned char *changes,
    rec_predictor *predictor, byte_buffer *streams)
{
    const size_t directory = 4 + (size_t)load_little(changes + step->size - 4, 4);
    buffer_put_varint(&streams[REC_OUTLINE], directory);
    buffer_put(&streams[REC_OUTLINE], changes + step->size - directory, directory);
    cadre_unstable_section section = {0};
    while (cadre_unstable_next_section(changes, step->size, &section)) {
        if (section.size != 0)
            REC_TRY(rec_predictor_encode(predictor, writer_of(step), &section,
                changes + section.offset, streams));
    }
    return CADRE_OK;
}

static void encode_step(const cadre_recorded_step *step, byte_buffer *outline)
{
    buffer_put_varint(outline, (uint64_t)step->kind);
    buffer_put_varint(outline, (step->flush ? STEP_FLUSH : 0U) |
                                   (step->replaced ? STEP_REPLACED : 0U) |
                                   (step->ran ? STEP_RAN : 0U) | (step->failed ? STEP_FAILED : 0U));
    if (step->kind == CADRE_STEP_SYSTEM) {
        buffer_put_varint(outline, step->position);
        buffer_put_varint(outline, step->rows);
        buffer_put_varint(outline, step->nanoseconds);
    }
    buffer_put_varint(outline, step->size);
}

cadre_status rec_tick_encode(const rec_tick *tick, rec_predictor *predictor,
    byte_buffer streams[REC_STREAMS])
{
    for (int i = 0; i < REC_STREAMS; i++)
        buffer_clear(&streams[i]);
    byte_buffer *const outline = &streams[REC_OUTLINE];
    buffer_put_varint(outline, tick->nanoseconds);
    buffer_put_varint(outline, tick->hash);
    buffer_put(outline, tick->partitions.data, tick->partitions.size);
    buffer_put_varint(outline, rec_tick_step_count(tick));
    size_t offset = 0;
    for (uint32_t i = 0; i < rec_tick_step_count(tick); i++) {
        const cadre_recorded_step *const step = &rec_tick_steps(tick)[i];
        encode_step(step, outline);
        if (step->size != 0)
            REC_TRY(encode_changes(step, tick->changes.data + offset, predictor, streams));
        offset += step->size;
    }

    unsigned char sizes[SIZES_BYTES];
    for (size_t i = 0; i + 1 < REC_STREAMS; i++)
        store_little(sizes + 4 * i, streams[i].size, 4);
    buffer_put(&streams[REC_STREAMS - 1], sizes, sizeof sizes);
    for (int i = 0; i < REC_STREAMS; i++) {
        if (streams[i].failed)
            return CADRE_ERROR_MEMORY;
    }
    return CADRE_OK;
}

static cadre_status decode_changes(const cadre_recorded_step *step, unsigned char *changes,
    rec_predictor *predictor, byte_cursor *streams)
{
    const size_t size = (size_t)cursor_varint(&streams[REC_OUTLINE], step->size);
    const unsigned char *const directory = cursor_take(&streams[REC_OUTLINE], size);
    if (!directory || size < 4 || load_little(directory + size - 4, 4) != size - 4)
        return CADRE_ERROR_CORRUPT;
    const size_t values = step->size - size;
    memcpy(changes + values, directory, size);
    size_t filled = 0;
    cadre_unstable_section section = {0};
    while (cadre_unstable_next_section(changes, step->size, &section)) {
        if (section.size == 0)
            continue;
        if (section.offset != filled || section.size > values - filled)
            return CADRE_ERROR_CORRUPT;
        REC_TRY(rec_predictor_decode(predictor, writer_of(step), &section, changes + filled,
            streams));
        filled += section.size;
    }
    return section.damaged || filled != values ? CADRE_ERROR_CORRUPT : CADRE_OK;
}

static cadre_status decode_step(rec_tick *tick, rec_predictor *predictor, byte_cursor *streams,
    size_t limit)
{
    byte_cursor *const outline = &streams[REC_OUTLINE];
    cadre_recorded_step step = {.kind = (cadre_step_kind)cursor_varint(outline, CADRE_STEP_UPKEEP)};
    const uint64_t flags = cursor_varint(outline, 2 * STEP_FAILED - 1);
    step.flush = flags & STEP_FLUSH;
    step.replaced = flags & STEP_REPLACED;
    step.ran = flags & STEP_RAN;
    step.failed = flags & STEP_FAILED;
    if (step.kind == CADRE_STEP_SYSTEM) {
        step.position = (uint32_t)cursor_varint(outline, INT32_MAX);
        step.rows = (uint32_t)cursor_varint(outline, UINT32_MAX);
        step.nanoseconds = cursor_varint(outline, UINT64_MAX);
    }
    step.size = (size_t)cursor_varint(outline, UINT32_MAX);
    if (outline->failed)
        return CADRE_ERROR_CORRUPT;
    if (step.size > limit - tick->changes.size || sizeof step > limit - tick->steps.size)
        return CADRE_ERROR_LIMIT;
    unsigned char *const changes = buffer_extend(&tick->changes, step.size);
    if (!changes || !buffer_put(&tick->steps, &step, sizeof step))
        return CADRE_ERROR_MEMORY;
    return step.size != 0 ? decode_changes(&step, changes, predictor, streams) : CADRE_OK;
}

cadre_status rec_tick_decode(rec_tick *tick, rec_predictor *predictor, const unsigned char *bytes,
    size_t size, size_t limit)
{
    rec_tick_clear(tick);
    if (size < SIZES_BYTES)
        return CADRE_ERROR_CORRUPT;
    byte_cursor streams[REC_STREAMS], rest = {bytes, size - SIZES_BYTES, false};
    for (size_t i = 0; i + 1 < REC_STREAMS; i++) {
        const size_t part = (size_t)load_little(bytes + size - SIZES_BYTES + 4 * i, 4);
        streams[i] = (byte_cursor){cursor_take(&rest, part), part, false};
    }
    if (rest.failed)
        return CADRE_ERROR_CORRUPT;
    streams[REC_STREAMS - 1] = rest;

    byte_cursor *const outline = &streams[REC_OUTLINE];
    tick->nanoseconds = cursor_varint(outline, UINT64_MAX);
    tick->hash = cursor_varint(outline, UINT64_MAX);
    buffer_put_text(&tick->partitions, cursor_text(outline));
    if (tick->partitions.failed)
        return CADRE_ERROR_MEMORY;
    for (uint64_t left = cursor_varint(outline, UINT32_MAX); left > 0; left--)
        REC_TRY(decode_step(tick, predictor, streams, limit));
    for (int i = 0; i < (predictor->skims ? REC_OUTLINE + 1 : REC_STREAMS); i++) {
        if (streams[i].failed || streams[i].left != 0)
            return CADRE_ERROR_CORRUPT;
    }
    return CADRE_OK;
}
