#include "record/packer.h"

#include "record/error.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    LEVEL = 1,
    /* A stream of this size ends a block of zstd's, and so gets a code table of its own. */
    OWN_TABLE_BYTES = 256,
    TICK_OVERHEAD = 128, /* more than its headers take */
    /* What a job's buffers may keep for the next, beyond twice what they just held. */
    SPARE_BYTES = 1 << 20
};

static cadre_status compress(rec_packer *packer, const byte_buffer *bytes, ZSTD_EndDirective ending)
{
    byte_buffer *const block = &packer->block;
    ZSTD_inBuffer in = {bytes->data, bytes->size, 0};
    size_t left;
    do {
        if (!buffer_reserve(block, 1024 + (in.size - in.pos) / 2))
            return REC_NO_MEMORY(&packer->error, "recording");
        ZSTD_outBuffer out = {block->data, block->capacity, block->size};
        left = ZSTD_compressStream2(packer->compressor, &out, &in, ending);
        block->size = out.pos;
        if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation)
            return REC_NO_MEMORY(&packer->error, "recording");
        if (ZSTD_isError(left))
            return REC_FAIL(&packer->error, CADRE_ERROR_IO, "zstd failed: %s",
                ZSTD_getErrorName(left));
    } while (in.pos < in.size || (ending != ZSTD_e_continue && left != 0));
    return CADRE_OK;
}

static cadre_status too_large(rec_packer *packer)
{
    return REC_FAIL(&packer->error, CADRE_ERROR_LIMIT, "a tick or a keyframe takes 4 GiB or more");
}

/* Adds a block of the parts, in turn. A tick's leaves zstd's frame open for those that follow. */
static cadre_status add_block(rec_packer *packer, rec_block header, const byte_buffer *parts,
    size_t count)
{
    const size_t start = packer->block.size;
    if (!buffer_extend(&packer->block, REC_BLOCK_HEADER))
        return REC_NO_MEMORY(&packer->error, "recording");
    uint64_t unpacked = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        unpacked += parts[i].size;
        REC_TRY(compress(packer, &parts[i],
            parts[i].size >= OWN_TABLE_BYTES ? ZSTD_e_flush : ZSTD_e_continue));
    }
    unpacked += parts[count - 1].size;
    REC_TRY(compress(packer, &parts[count - 1],
        header.kind == REC_TICK ? ZSTD_e_flush : ZSTD_e_end));
    const uint64_t packed = packer->block.size - start - REC_BLOCK_HEADER;
    if (unpacked > UINT32_MAX || packed > UINT32_MAX)
        return too_large(packer);
    header.packed = (uint32_t)packed;
    header.unpacked = (uint32_t)unpacked;
    rec_block_seal(packer->block.data + start, header);
    return CADRE_OK;
}

static cadre_status pack_tick(rec_packer *packer, const rec_job *job)
{
    if ((uint64_t)job->tick.changes.size > UINT32_MAX)
        return too_large(packer);
    if (rec_tick_encode(&job->tick, &packer->predictor, packer->streams) != CADRE_OK)
        return REC_NO_MEMORY(&packer->error, "recording");
    const uint64_t microseconds = (job->tick.nanoseconds + 500) / 1000;
    const rec_block header = {.kind = REC_TICK,
        .microseconds = microseconds < INT32_MAX ? (uint32_t)microseconds : INT32_MAX,
        .needs_keyframe = job->needs_keyframe};
    buffer_clear(&packer->block);
    REC_TRY(add_block(packer, header, packer->streams, REC_STREAMS));
    return rec_archive_add_tick(&packer->archive, packer->block.data, packer->block.size,
        &packer->error);
}

static cadre_status pack_keyframe(rec_packer *packer, const rec_job *job)
{
    rec_predictor_reset(&packer->predictor);
    (void)ZSTD_CCtx_reset(packer->compressor, ZSTD_reset_session_only);
    buffer_clear(&packer->block);
    buffer_clear(&packer->planes);
    if (!buffer_extend(&packer->block, REC_SPAN_HEADER) ||
        !buffer_extend(&packer->planes, job->save.size))
        return REC_NO_MEMORY(&packer->error, "recording");
    rec_split_planes(packer->planes.data, job->save.data, job->save.size, REC_KEYFRAME_PLANES);
    REC_TRY(add_block(packer, (rec_block){.kind = REC_SCHEDULE}, &job->schedule, 1));
    REC_TRY(add_block(packer, (rec_block){.kind = REC_KEYFRAME}, &packer->planes, 1));
    packer->keyframe_bytes = packer->block.size;
    return rec_archive_add_span(&packer->archive, job->number, job->restarts, packer->block.data,
        packer->block.size, &packer->error);
}

static void work(void *context)
{
    rec_packer *const packer = context;
    rec_job *const job = &packer->jobs[packer->next];
    if (packer->worker)
        packer->next = (packer->next + 1) % REC_JOBS;
    job->failed = packer->error.status != CADRE_OK ||
                  (job->has_tick && pack_tick(packer, job) != CADRE_OK) ||
                  (job->has_keyframe && pack_keyframe(packer, job) != CADRE_OK);
    if (job->failed)
        return;
    job->span_bytes = rec_last_span(&packer->archive)->size - packer->keyframe_bytes;
}

cadre_status rec_packer_start(rec_packer *packer, bool threaded, cadre_error *error)
{
    const cadre_allocator *const allocator = packer->archive.allocator;
    const byte_buffer empty = {.allocator = allocator};
    for (int i = 0; i < REC_JOBS; i++) {
        rec_tick_init(&packer->jobs[i].tick, allocator);
        packer->jobs[i].schedule = packer->jobs[i].save = empty;
    }
    for (int i = 0; i < REC_STREAMS; i++)
        packer->streams[i] = empty;
    packer->planes = packer->block = empty;
    packer->predictor = (rec_predictor){.tracks = empty, .limit = SIZE_MAX};
    packer->process = cadre_unstable_process();
    packer->compressor = ZSTD_createCCtx();
    if (!packer->compressor)
        return REC_NO_MEMORY(error, "starting a recorder");
    (void)ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel, LEVEL);
    if (!threaded)
        return CADRE_OK;
    return rec_worker_create(allocator, work, packer, &packer->worker, error);
}

/* A child shares its parent's file, and lacks its thread. */
static bool is_forked(rec_packer *packer)
{
    if ((packer->worker || packer->archive.file.open) &&
        packer->process != cadre_unstable_process())
        packer->forked = true;
    return packer->forked;
}

static void take_answers(rec_packer *packer, const rec_job *job)
{
    packer->failed |= job->failed;
    packer->span_bytes = job->span_bytes;
}

static rec_job *job_before(rec_packer *packer, uint32_t back)
{
    return &packer->jobs[(packer->open + REC_JOBS - back) % REC_JOBS];
}

/* Waits until at most `most` jobs are the worker's. */
static void collect(rec_packer *packer, uint32_t most)
{
    const uint32_t left = rec_worker_wait(packer->worker, most);
    for (; packer->waiting > left; packer->waiting--)
        take_answers(packer, job_before(packer, packer->waiting));
}

bool rec_packer_span_reaches(rec_packer *packer, uint64_t bytes)
{
    if (packer->waiting != 0 && !is_forked(packer)) {
        uint64_t most = packer->span_bytes;
        for (uint32_t back = packer->waiting; back > 0; back--) {
            const rec_job *const job = job_before(packer, back);
            most = job->has_keyframe ? 0
                                     : most + job->tick.changes.size + job->tick.steps.size +
                                           job->tick.partitions.size + TICK_OVERHEAD;
        }
        if (most < bytes)
            return false;
        collect(packer, 0);
    }
    return packer->span_bytes >= bytes;
}

static void relax(byte_buffer *buffer)
{
    if (buffer->capacity > SPARE_BYTES && (buffer->capacity - SPARE_BYTES) / 2 > buffer->size)
        buffer_free(buffer);
    buffer_clear(buffer);
}

void rec_packer_discard(rec_packer *packer)
{
    rec_job *const job = rec_packer_job(packer);
    relax(&job->save);
    buffer_clear(&job->schedule);
    rec_tick_clear(&job->tick);
    job->has_tick = job->has_keyframe = job->needs_keyframe = job->restarts = false;
}

/* The open job takes the buffers of the one that was done last. So those of only as many jobs grow
 * as ever wait at once, and they are still in the cache. */
static void reuse_buffers(rec_packer *packer)
{
    rec_job *const open = rec_packer_job(packer), *const done =
                                                      job_before(packer, packer->waiting + 1);
    if (open == done)
        return;
    const rec_job idle = *open;
    *open = *done;
    *done = idle;
}

void rec_packer_post(rec_packer *packer)
{
    if (!is_forked(packer) && packer->worker) {
        packer->open = (packer->open + 1) % REC_JOBS;
        packer->waiting++;
        rec_worker_post(packer->worker);
        collect(packer, REC_JOBS - 1);
        reuse_buffers(packer);
    } else if (!packer->forked) {
        work(packer);
        take_answers(packer, rec_packer_job(packer));
    }
    rec_packer_discard(packer);
}

static cadre_status refuse_child(cadre_error *error)
{
    return REC_FAIL(error, CADRE_ERROR_THREAD, "the recording belongs to the process that forked");
}

cadre_status rec_packer_settle(rec_packer *packer, cadre_error *error)
{
    if (is_forked(packer))
        return refuse_child(error);
    if (packer->waiting != 0)
        collect(packer, 0);
    return CADRE_OK;
}

cadre_status rec_packer_status(const rec_packer *packer, cadre_error *error)
{
    if (!packer->failed)
        return packer->forked ? refuse_child(error) : CADRE_OK;
    *error = packer->error;
    return error->status;
}

cadre_status rec_packer_close(rec_packer *packer, cadre_error *error)
{
    /* A fork may have caught the worker between any two steps, so the child frees none of its. */
    const bool torn = is_forked(packer) && packer->waiting != 0;
    rec_worker_destroy(packer->worker, packer->forked);
    for (int i = 0; i < REC_JOBS; i++) {
        rec_tick_free(&packer->jobs[i].tick);
        buffer_free(&packer->jobs[i].schedule);
        buffer_free(&packer->jobs[i].save);
    }
    if (torn)
        return rec_file_close(&packer->archive.file, error);
    for (int i = 0; i < REC_STREAMS; i++)
        buffer_free(&packer->streams[i]);
    buffer_free(&packer->planes);
    buffer_free(&packer->block);
    rec_predictor_reset(&packer->predictor);
    ZSTD_freeCCtx(packer->compressor);
    return rec_archive_close(&packer->archive, error);
}
