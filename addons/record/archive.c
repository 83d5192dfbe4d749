#include "record/archive.h"

#include "common/recording.h"
#include "record/error.h"
#include "record/reader.h"

#include <cadre/record.h>

#include <inttypes.h>

enum {
    FLAG_INPUTS_ONLY = 1, /* of a file */
    FLAG_RESTARTS = 1,    /* of a span */
    /* A span's header ends with its *extent*, which is zero until the span is complete. With it, a
     * reader goes from span to span without looking at each tick. */
    EXTENT_OFFSET = 20,
    COPY_BYTES = 1 << 18,
    SPARE_PARTS = 32 /* of a ring's budget, one of which its last span may hold unused */
};

/* ---- Headers. Each ends with the low bytes of the checksum of what precedes them. ---- */

static void seal(unsigned char *header, size_t size, unsigned check)
{
    store_little(header + size - check, cadre_unstable_checksum(header, size - check), check);
}

static bool is_sealed(const unsigned char *header, size_t size, unsigned check)
{
    const uint64_t sum = cadre_unstable_checksum(header, size - check);
    return load_little(header + size - check, check) == (sum & (UINT64_MAX >> (64 - 8 * check)));
}

static void write_file_header(unsigned char *header, const rec_archive *archive)
{
    memcpy(header, recording_magic, sizeof recording_magic);
    store_little(header + 8, archive->version, 4);
    store_little(header + 12, archive->inputs_only ? FLAG_INPUTS_ONLY : 0, 4);
    seal(header, REC_FILE_HEADER, 4);
}

static void write_span_header(unsigned char *header, const rec_span *span, bool complete)
{
    memset(header, 0, REC_SPAN_HEADER);
    header[0] = REC_SPAN;
    header[1] = span->restarts ? FLAG_RESTARTS : 0;
    store_little(header + 4, span->mark, 4);
    store_little(header + 8, span->tick, 8);
    seal(header, EXTENT_OFFSET, 4);
    if (!complete)
        return;
    store_little(header + EXTENT_OFFSET, span->size, 8);
    store_little(header + EXTENT_OFFSET + 8, span->ticks, 4);
    seal(header, REC_SPAN_HEADER, 4);
}

void rec_block_seal(unsigned char *header, rec_block block)
{
    header[0] = (unsigned char)block.kind;
    store_little(header + 1, block.packed, 4);
    store_little(header + 5, block.unpacked, 4);
    store_little(header + 9, block.microseconds | (uint32_t)block.needs_keyframe << 31, 4);
    store_little(header + 13, cadre_unstable_checksum(header + REC_BLOCK_HEADER, block.packed), 4);
    seal(header, REC_BLOCK_HEADER, 3);
}

static bool parse_block(const unsigned char *header, rec_kind kind, rec_block *block)
{
    *block = (rec_block){kind, (uint32_t)load_little(header + 1, 4),
        (uint32_t)load_little(header + 5, 4), (uint32_t)load_little(header + 9, 4) & INT32_MAX,
        header[12] >> 7, (uint32_t)load_little(header + 13, 4)};
    return header[0] == kind && is_sealed(header, REC_BLOCK_HEADER, 3);
}

/* ---- Spans ---- */

/* How many spans have their keyframe at or before `tick`. */
static size_t count_spans_until(const rec_archive *archive, uint64_t tick)
{
    size_t low = 0, high = rec_span_count(archive);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (rec_span_at(archive, middle)->tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const rec_span *rec_span_of_steps(const rec_archive *archive, uint64_t tick)
{
    return rec_span_at(archive, count_spans_until(archive, tick - 1) - 1);
}

const rec_span *rec_span_of_state(const rec_archive *archive, uint64_t tick)
{
    const rec_span *span = rec_span_at(archive, count_spans_until(archive, tick) - 1);
    while (span != rec_span_at(archive, 0) && span->tick == tick && span->restarts)
        span--;
    return span;
}

static uint64_t end_of_spans(const rec_archive *archive)
{
    if (rec_span_count(archive) == 0)
        return REC_FILE_HEADER;
    return rec_last_span(archive)->offset + rec_last_span(archive)->size;
}

uint64_t rec_archive_bytes(const rec_archive *archive)
{
    return REC_FILE_HEADER + end_of_spans(archive) - rec_span_at(archive, 0)->offset +
           (archive->finished ? REC_BLOCK_HEADER : 0);
}

static void keep_spans(rec_archive *archive, size_t count)
{
    for (size_t i = count; i < rec_span_count(archive); i++)
        buffer_free(&rec_span_at(archive, i)->bytes);
    archive->spans.size = (archive->dropped + count) * sizeof(rec_span);
}

cadre_status rec_archive_close(rec_archive *archive, cadre_error *error)
{
    keep_spans(archive, 0);
    buffer_free(&archive->spans);
    return rec_file_close(&archive->file, error);
}

/* ---- Reading ---- */

/* Points `*bytes` at `size` bytes from `at` in the span. Those of a file are read into `room`. */
static cadre_status fetch(const rec_archive *archive, const rec_span *span, uint64_t at,
    size_t size, unsigned char *room, const unsigned char **bytes, cadre_error *error)
{
    if (archive->file.open) {
        *bytes = room;
        return rec_file_read(&archive->file, span->offset + at, room, size, error);
    }
    *bytes = (archive->memory ? archive->memory + span->offset : span->bytes.data) + at;
    return CADRE_OK;
}

static cadre_status damaged(const rec_span *span, uint64_t at, cadre_error *error)
{
    return REC_FAIL(error, CADRE_ERROR_CORRUPT,
        "the recording is damaged in the block at byte %" PRIu64 ", after tick %" PRIu64,
        span->offset + at, span->tick);
}

cadre_status rec_archive_pass(const rec_archive *archive, const rec_span *span, uint64_t *at,
    rec_kind kind, rec_block *block, cadre_error *error)
{
    if (*at > span->size || span->size - *at < REC_BLOCK_HEADER)
        return damaged(span, *at, error);
    unsigned char room[REC_BLOCK_HEADER];
    const unsigned char *header;
    REC_TRY(fetch(archive, span, *at, sizeof room, room, &header, error));
    if (!parse_block(header, kind, block) || block->packed > span->size - *at - REC_BLOCK_HEADER)
        return damaged(span, *at, error);
    *at += REC_BLOCK_HEADER + (uint64_t)block->packed;
    return CADRE_OK;
}

cadre_status rec_archive_contents(const rec_archive *archive, const rec_span *span, uint64_t end,
    const rec_block *block, byte_buffer *scratch, const unsigned char **contents,
    cadre_error *error)
{
    const uint64_t at = end - block->packed;
    buffer_clear(scratch);
    if (archive->file.open && !buffer_reserve(scratch, block->packed))
        return REC_NO_MEMORY(error, "reading a recording");
    REC_TRY(fetch(archive, span, at, block->packed, scratch->data, contents, error));
    if ((uint32_t)cadre_unstable_checksum(*contents, block->packed) != block->checksum)
        return damaged(span, at - REC_BLOCK_HEADER, error);
    return CADRE_OK;
}

cadre_status rec_archive_locate(const rec_archive *archive, const rec_span *span, uint64_t ticks,
    uint64_t *at, cadre_error *error)
{
    rec_block block;
    *at = REC_SPAN_HEADER;
    REC_TRY(rec_archive_pass(archive, span, at, REC_SCHEDULE, &block, error));
    REC_TRY(rec_archive_pass(archive, span, at, REC_KEYFRAME, &block, error));
    for (uint64_t i = 0; i < ticks; i++)
        REC_TRY(rec_archive_pass(archive, span, at, REC_TICK, &block, error));
    return CADRE_OK;
}

static cadre_status copy_span(const rec_archive *archive, const rec_span *span, unsigned char *room,
    const cadre_writer *writer, cadre_error *error)
{
    write_span_header(room, span, true);
    (void)writer->write(writer->context, room, REC_SPAN_HEADER);
    for (uint64_t at = REC_SPAN_HEADER; at < span->size; at += COPY_BYTES) {
        const size_t size = span->size - at < COPY_BYTES ? (size_t)(span->size - at) : COPY_BYTES;
        const unsigned char *bytes;
        REC_TRY(fetch(archive, span, at, size, room, &bytes, error));
        if (!writer->write(writer->context, bytes, size))
            return REC_FAIL(error, CADRE_ERROR_IO, "cannot write the recording");
    }
    return CADRE_OK;
}

cadre_status rec_archive_copy(const rec_archive *archive, const cadre_writer *writer,
    cadre_error *error)
{
    byte_buffer room = {.allocator = archive->allocator};
    if (!buffer_reserve(&room, COPY_BYTES))
        return REC_NO_MEMORY(error, "saving a recording");
    write_file_header(room.data, archive);
    (void)writer->write(writer->context, room.data, REC_FILE_HEADER);
    cadre_status status = CADRE_OK;
    for (size_t i = 0; status == CADRE_OK && i < rec_span_count(archive); i++)
        status = copy_span(archive, rec_span_at(archive, i), room.data, writer, error);
    rec_block_seal(room.data, (rec_block){.kind = REC_END});
    (void)writer->write(writer->context, room.data, REC_BLOCK_HEADER);
    buffer_free(&room);
    return status;
}

/* ---- Finding the spans. All that is not whole gives CADRE_ERROR_CORRUPT, and ends the search. */

/* Reads the header of a span that may be at `offset`, and its extent if that is known and fits. */
static cadre_status scan_header(const rec_archive *archive, uint64_t offset, rec_span *span,
    bool *complete, cadre_error *error)
{
    *span = (rec_span){.offset = offset};
    if (offset > archive->size || archive->size - offset < REC_SPAN_HEADER)
        return CADRE_ERROR_CORRUPT;
    unsigned char room[REC_SPAN_HEADER];
    const unsigned char *header;
    REC_TRY(fetch(archive, span, 0, sizeof room, room, &header, error));
    span->restarts = header[1] & FLAG_RESTARTS;
    span->mark = (uint32_t)load_little(header + 4, 4);
    span->tick = load_little(header + 8, 8);
    if (header[0] != REC_SPAN || !is_sealed(header, EXTENT_OFFSET, 4) || span->tick >> 63)
        return CADRE_ERROR_CORRUPT;
    span->size = load_little(header + EXTENT_OFFSET, 8);
    span->ticks = (uint32_t)load_little(header + EXTENT_OFFSET + 8, 4);
    *complete = is_sealed(header, REC_SPAN_HEADER, 4) && span->size <= archive->size - offset &&
                span->size >= REC_SPAN_HEADER + (span->ticks + UINT64_C(2)) * REC_BLOCK_HEADER;
    return CADRE_OK;
}

static cadre_status scan_span(const rec_archive *archive, uint64_t offset, rec_span *span,
    cadre_error *error)
{
    bool complete;
    REC_TRY(scan_header(archive, offset, span, &complete, error));
    if (complete)
        return CADRE_OK;
    span->size = archive->size - offset;
    uint64_t at;
    REC_TRY(rec_archive_locate(archive, span, 0, &at, error));
    cadre_status status = CADRE_OK;
    for (span->ticks = 0; span->ticks < UINT32_MAX; span->ticks++) {
        rec_block block;
        status = rec_archive_pass(archive, span, &at, REC_TICK, &block, error);
        if (status != CADRE_OK)
            break;
    }
    span->size = at;
    return status == CADRE_ERROR_CORRUPT ? CADRE_OK : status;
}

/* No keyframe follows the last span, so a tick at its end that needs one is not whole. */
static void drop_unfinished_tick(const rec_archive *archive, rec_span *last)
{
    uint64_t start;
    cadre_error ignored;
    if (last->ticks == 0 ||
        rec_archive_locate(archive, last, last->ticks - 1, &start, &ignored) != CADRE_OK)
        return;
    uint64_t end = start;
    rec_block block;
    if (rec_archive_pass(archive, last, &end, REC_TICK, &block, &ignored) == CADRE_OK &&
        block.needs_keyframe) {
        last->ticks--;
        last->size = start;
    }
}

/* Adds to `found` the spans from `offset` on, and says whether an end follows them. */
static cadre_status scan_spans(const rec_archive *archive, uint64_t offset, byte_buffer *found,
    bool *finished, cadre_error *error)
{
    rec_span span;
    cadre_status status;
    for (uint64_t tick = 0; (status = scan_span(archive, offset, &span, error)) == CADRE_OK;) {
        if (found->size != 0 && span.tick != tick)
            break;
        if (!buffer_put(found, &span, sizeof span))
            return REC_NO_MEMORY(error, "opening a recording");
        offset += span.size;
        tick = span.tick + span.ticks;
    }
    if (status != CADRE_OK && status != CADRE_ERROR_CORRUPT)
        return status;
    if (found->size == 0)
        return REC_FAIL(error, CADRE_ERROR_CORRUPT,
            "the recording has no whole keyframe: it is damaged, or was cut short at its start");
    const rec_span rest = {.offset = offset, .size = archive->size - offset};
    uint64_t at = 0;
    rec_block end;
    *finished = rec_archive_pass(archive, &rest, &at, REC_END, &end, error) == CADRE_OK;
    if (!*finished)
        drop_unfinished_tick(archive, (rec_span *)(void *)(found->data + found->size) - 1);
    return CADRE_OK;
}

static cadre_status scan_file_header(const rec_archive *archive, uint32_t *version, uint32_t *flags,
    cadre_error *error)
{
    unsigned char room[REC_FILE_HEADER];
    const size_t size = archive->size < sizeof room ? (size_t)archive->size : sizeof room;
    const unsigned char *header;
    REC_TRY(fetch(archive, &(rec_span){0}, 0, size, room, &header, error));
    if (size < sizeof recording_magic ||
        memcmp(header, recording_magic, sizeof recording_magic) != 0)
        return REC_FAIL(error, CADRE_ERROR_CORRUPT, "this is not a cadre recording");
    if (size < sizeof room || !is_sealed(header, sizeof room, 4) || load_little(header + 8, 4) == 0)
        return REC_FAIL(error, CADRE_ERROR_CORRUPT, "the recording's header is damaged");
    *version = (uint32_t)load_little(header + 8, 4);
    *flags = (uint32_t)load_little(header + 12, 4);
    if (*version > CADRE_RECORDING_VERSION || *flags > FLAG_INPUTS_ONLY)
        return REC_FAIL(error, CADRE_ERROR_VERSION,
            "the recording has format version %" PRIu32 " and flags %" PRIu32
            ", and needs a later release of cadre",
            *version, *flags);
    return CADRE_OK;
}

/* The last known span whose header still stands. It may have grown or been cut, and those before it
 * have not. */
static size_t find_last_standing(const rec_archive *archive)
{
    size_t index = rec_span_count(archive);
    while (index > 0) {
        const rec_span *const known = rec_span_at(archive, --index);
        rec_span span;
        bool complete;
        cadre_error ignored;
        if (scan_header(archive, known->offset, &span, &complete, &ignored) == CADRE_OK &&
            span.mark == known->mark && span.tick == known->tick)
            break;
    }
    return index;
}

cadre_status rec_archive_refresh(rec_archive *archive, cadre_error *error)
{
    if (archive->file.open)
        REC_TRY(rec_file_size(&archive->file, &archive->size, error));
    uint32_t version, flags;
    REC_TRY(scan_file_header(archive, &version, &flags, error));
    const size_t kept = find_last_standing(archive);
    byte_buffer found = {.allocator = archive->allocator};
    bool finished = false;
    cadre_error cause;
    cadre_status status =
        scan_spans(archive, kept != 0 ? rec_span_at(archive, kept)->offset : REC_FILE_HEADER,
            &found, &finished, &cause);
    archive->spans.failed = false;
    if (status == CADRE_OK && !buffer_reserve(&archive->spans, found.size))
        status = REC_NO_MEMORY(&cause, "opening a recording");
    if (status == CADRE_OK) {
        keep_spans(archive, kept);
        buffer_put(&archive->spans, found.data, found.size);
        archive->version = version;
        archive->inputs_only = flags & FLAG_INPUTS_ONLY;
        archive->finished = finished;
    } else {
        *error = cause;
    }
    buffer_free(&found);
    return status;
}

static void start(rec_archive *archive, const cadre_allocator *allocator)
{
    *archive = (rec_archive){.allocator = allocator, .spans = {.allocator = allocator}};
}

cadre_status rec_archive_open(rec_archive *archive, const cadre_allocator *allocator,
    const char *path, cadre_error *error)
{
    start(archive, allocator);
    REC_TRY(rec_file_open(&archive->file, allocator, path, error));
    return rec_archive_refresh(archive, error);
}

cadre_status rec_archive_open_memory(rec_archive *archive, const cadre_allocator *allocator,
    const void *bytes, size_t size, cadre_error *error)
{
    start(archive, allocator);
    if (!bytes)
        return REC_FAIL(error, CADRE_ERROR_ARGUMENT, "the recording's bytes are NULL");
    archive->memory = bytes;
    archive->size = size;
    return rec_archive_refresh(archive, error);
}

/* ---- Writing ---- */

void rec_archive_create(rec_archive *archive, const cadre_allocator *allocator, size_t budget,
    bool inputs_only)
{
    start(archive, allocator);
    archive->version = CADRE_RECORDING_VERSION;
    archive->inputs_only = inputs_only;
    archive->budget = budget;
}

static cadre_status write_beginning(void *context, const cadre_writer *writer, cadre_error *error)
{
    (void)error; /* the writer keeps its own */
    const rec_archive *const archive = context;
    const byte_buffer *const span = &rec_last_span(archive)->bytes;
    unsigned char header[REC_FILE_HEADER];
    write_file_header(header, archive);
    (void)writer->write(writer->context, header, sizeof header);
    (void)writer->write(writer->context, span->data, span->size);
    return CADRE_OK;
}

cadre_status rec_archive_move(rec_archive *archive, const char *path, cadre_error *error)
{
    REC_TRY(rec_file_create(&archive->file, archive->allocator, path, write_beginning, archive,
        error));
    buffer_free(&rec_last_span(archive)->bytes);
    return CADRE_OK;
}

static bool resize_span(rec_span *span, size_t capacity)
{
    byte_buffer *const bytes = &span->bytes;
    void *const data =
        cadre_unstable_resize(bytes->allocator, bytes->data, bytes->capacity, capacity);
    if (data) {
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return data != NULL;
}

/* Spare room counts against the budget, so a span with a large keyframe must not grow by half. */
static bool append_to_ring(const rec_archive *archive, rec_span *span, const unsigned char *bytes,
    size_t size)
{
    const size_t needed = span->bytes.size + size, most = archive->budget / SPARE_PARTS;
    return (needed <= span->bytes.capacity ||
               resize_span(span, needed + (needed / 2 < most ? needed / 2 : most))) &&
           buffer_put(&span->bytes, bytes, size);
}

static cadre_status append(rec_archive *archive, rec_span *span, const unsigned char *bytes,
    size_t size, cadre_error *error)
{
    if (archive->file.open)
        REC_TRY(rec_file_write(&archive->file, span->offset + span->size, bytes, size, error));
    else if (!append_to_ring(archive, span, bytes, size))
        return REC_NO_MEMORY(error, "recording");
    span->size += size;
    return CADRE_OK;
}

/* The last span will grow no more: a file notes its extent, and a ring gives back its room. */
static cadre_status complete_last_span(rec_archive *archive, cadre_error *error)
{
    rec_span *const span = rec_last_span(archive);
    if (archive->file.open) {
        unsigned char header[REC_SPAN_HEADER];
        write_span_header(header, span, true);
        return rec_file_write(&archive->file, span->offset, header, sizeof header, error);
    }
    (void)resize_span(span, span->bytes.size);
    return CADRE_OK;
}

/* Drops a ring's oldest spans while it is over its budget, in which the last one's room and their
 * table count. The table is closed up only now and then, as it may be long. */
static void make_room(rec_archive *archive)
{
    if (archive->file.open)
        return;
    const rec_span *const last = rec_last_span(archive);
    const uint64_t end = last->offset + last->bytes.capacity + archive->spans.capacity;
    rec_span *first = rec_span_at(archive, 0);
    for (; first != last && end - first->offset > archive->budget; archive->dropped++)
        buffer_free(&first++->bytes);
    const size_t count = rec_span_count(archive);
    if (archive->dropped <= count / 8)
        return;
    archive->dropped = 0;
    archive->spans.size = count * sizeof *first;
    memmove(archive->spans.data, first, archive->spans.size);
}

cadre_status rec_archive_add_span(rec_archive *archive, uint64_t tick, bool restarts,
    unsigned char *bytes, size_t size, cadre_error *error)
{
    if (!buffer_reserve(&archive->spans, sizeof(rec_span)))
        return REC_NO_MEMORY(error, "recording");
    if (rec_span_count(archive) != 0)
        REC_TRY(complete_last_span(archive, error));
    rec_span span = {.tick = tick,
        .mark = (uint32_t)cadre_unstable_nanoseconds(),
        .restarts = restarts,
        .offset = end_of_spans(archive),
        .bytes = {.allocator = archive->allocator}};
    write_span_header(bytes, &span, false);
    REC_TRY(append(archive, &span, bytes, size, error));
    buffer_put(&archive->spans, &span, sizeof span);
    make_room(archive);
    return CADRE_OK;
}

cadre_status rec_archive_add_tick(rec_archive *archive, const unsigned char *block, size_t size,
    cadre_error *error)
{
    REC_TRY(append(archive, rec_last_span(archive), block, size, error));
    rec_last_span(archive)->ticks++;
    make_room(archive);
    return CADRE_OK;
}

cadre_status rec_archive_cut(rec_archive *archive, uint64_t tick, cadre_error *error)
{
    size_t index = (size_t)(rec_span_of_state(archive, tick) - rec_span_at(archive, 0));
    /* The keyframe that follows makes one at the same tick needless. */
    while (index > 0 && rec_span_at(archive, index)->tick == tick)
        index--;
    rec_span *const span = rec_span_at(archive, index);
    uint64_t size;
    REC_TRY(rec_archive_locate(archive, span, tick - span->tick, &size, error));
    if (archive->file.open)
        REC_TRY(rec_file_truncate(&archive->file, span->offset + size, error));
    else
        span->bytes.size = (size_t)size;
    span->size = size;
    span->ticks = (uint32_t)(tick - span->tick);
    keep_spans(archive, index + 1);
    return CADRE_OK;
}

cadre_status rec_archive_finish(rec_archive *archive, cadre_error *error)
{
    if (!archive->file.open)
        return CADRE_OK;
    unsigned char end[REC_BLOCK_HEADER];
    rec_block_seal(end, (rec_block){.kind = REC_END});
    REC_TRY(complete_last_span(archive, error));
    return rec_file_write(&archive->file, end_of_spans(archive), end, sizeof end, error);
}
