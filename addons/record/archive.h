/* Where a recording's bytes lie, and their framing: see docs/recording-format.md.
 *
 * A recording is a row of *spans*, each of which can be read alone: the schedule, a keyframe and
 * the ticks that follow it, one *block* each. A file, a ring and a caller's memory hold the same
 * bytes. Nothing here knows what is in a block. */
#ifndef CADRE_RECORD_ARCHIVE_H
#define CADRE_RECORD_ARCHIVE_H

#include "record/file.h"

enum {
    REC_FILE_HEADER = 20,
    REC_SPAN_HEADER = 36,
    REC_BLOCK_HEADER = 20
};

typedef enum rec_kind {
    REC_SPAN = 1,
    REC_SCHEDULE = 2,
    REC_KEYFRAME = 3,
    REC_TICK = 4,
    REC_END = 5
} rec_kind;

typedef struct rec_block {
    rec_kind kind;
    uint32_t packed, unpacked; /* the sizes of its contents */
    uint32_t microseconds;     /* below 2^31 */
    /* A tick whose steps do not give all of the state after it: only the next keyframe does. */
    bool needs_keyframe;
    uint32_t checksum;
} rec_block;

typedef struct rec_span {
    uint64_t tick; /* of its keyframe */
    uint32_t ticks;
    /* Tells it from any span that lay at its offset before a rewind, or in an earlier file. */
    uint32_t mark;
    bool restarts;
    uint64_t offset, size; /* a ring's offsets are those of a file that lost nothing */
    byte_buffer bytes;     /* in a ring */
} rec_span;

typedef struct rec_archive {
    const cadre_allocator *allocator;
    rec_file file;
    const unsigned char *memory;
    size_t budget; /* 0 unless it is a ring */
    uint64_t size; /* of the file or the memory, when it was last scanned */
    byte_buffer spans;
    size_t dropped; /* entries at the front of `spans` that a ring no longer has */
    uint32_t version;
    bool inputs_only, finished;
} rec_archive;

static inline size_t rec_span_count(const rec_archive *archive)
{
    return archive->spans.size / sizeof(rec_span) - archive->dropped;
}

static inline rec_span *rec_span_at(const rec_archive *archive, size_t index)
{
    return (rec_span *)(void *)archive->spans.data + archive->dropped + index;
}

/* An archive that was opened or begun has a span, and never loses its last. */
static inline rec_span *rec_last_span(const rec_archive *archive)
{
    return rec_span_at(archive, rec_span_count(archive) - 1);
}

static inline uint64_t rec_last_tick(const rec_archive *archive)
{
    return rec_last_span(archive)->tick + rec_last_span(archive)->ticks;
}

/* The span with the steps of `tick`, and the one with the state at it. It must be in range. */
const rec_span *rec_span_of_steps(const rec_archive *archive, uint64_t tick);
const rec_span *rec_span_of_state(const rec_archive *archive, uint64_t tick);

/* What a file of it takes. */
uint64_t rec_archive_bytes(const rec_archive *archive);

/* Follows any of the three that begin an archive, even after a failure. */
cadre_status rec_archive_close(rec_archive *archive, cadre_error *error);

/* ---- Reading ---- */

cadre_status rec_archive_open(rec_archive *archive, const cadre_allocator *allocator,
    const char *path, cadre_error *error);
cadre_status rec_archive_open_memory(rec_archive *archive, const cadre_allocator *allocator,
    const void *bytes, size_t size, cadre_error *error);

/* Takes in what another has written to the file. A failure leaves the spans as they were. */
cadre_status rec_archive_refresh(rec_archive *archive, cadre_error *error);

/* Reads the header at `*at` in the span, which must be of `kind`, and moves past the block. */
cadre_status rec_archive_pass(const rec_archive *archive, const rec_span *span, uint64_t *at,
    rec_kind kind, rec_block *block, cadre_error *error);

/* The checked contents of the block that ends at `end`. They are in `scratch`, or in place. */
cadre_status rec_archive_contents(const rec_archive *archive, const rec_span *span, uint64_t end,
    const rec_block *block, byte_buffer *scratch, const unsigned char **contents,
    cadre_error *error);

/* Where the block after the span's keyframe and its first `ticks` ticks lies. */
cadre_status rec_archive_locate(const rec_archive *archive, const rec_span *span, uint64_t ticks,
    uint64_t *at, cadre_error *error);

/* Writes it as a finished file. */
cadre_status rec_archive_copy(const rec_archive *archive, const cadre_writer *writer,
    cadre_error *error);

/* ---- Writing. A failure leaves the spans as they were. ---- */

/* In memory: a ring, or the beginning of a file. */
void rec_archive_create(rec_archive *archive, const cadre_allocator *allocator, size_t budget,
    bool inputs_only);

/* Makes an archive of one span the file at `path`, which it replaces whole or not at all. */
cadre_status rec_archive_move(rec_archive *archive, const char *path, cadre_error *error);

/* Fills in a block's header, for the `packed` bytes that follow it. */
void rec_block_seal(unsigned char *header, rec_block block);

/* `bytes` has room for the span's header, and then its first two blocks. */
cadre_status rec_archive_add_span(rec_archive *archive, uint64_t tick, bool restarts,
    unsigned char *bytes, size_t size, cadre_error *error);

cadre_status rec_archive_add_tick(rec_archive *archive, const unsigned char *block, size_t size,
    cadre_error *error);

/* Forgets all that follows the state at `tick`. Only a new span may be added then. */
cadre_status rec_archive_cut(rec_archive *archive, uint64_t tick, cadre_error *error);

/* Marks a file as finished. */
cadre_status rec_archive_finish(rec_archive *archive, cadre_error *error);

#endif
