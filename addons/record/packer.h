/* Compresses ticks and keyframes into an archive, on the caller's thread or on one of its own.
 *
 * The caller fills the *open* job and posts it. From then until it is collected, a job belongs to
 * the worker, as do the archive and the compressor while any job does. */
#ifndef CADRE_RECORD_PACKER_H
#define CADRE_RECORD_PACKER_H

#include "record/archive.h"
#include "record/tick.h"
#include "record/worker.h"

enum {
    REC_JOBS = 9, /* with a worker: one is open, and the rest may wait */
    REC_KEYFRAME_PLANES = 4
};

/* A tick, a keyframe, or a tick and then a keyframe. */
typedef struct rec_job {
    bool has_tick, has_keyframe;
    bool needs_keyframe, restarts;
    uint64_t number; /* of the tick that it ends at */
    rec_tick tick;
    byte_buffer schedule, save;

    /* The worker's answers. */
    bool failed;
    uint64_t span_bytes; /* of the last span's ticks */
} rec_job;

typedef struct rec_packer {
    rec_archive archive;
    rec_worker *worker; /* or NULL */
    uint64_t process;
    rec_job jobs[REC_JOBS];

    /* The caller's. */
    uint32_t open, waiting;
    bool failed, forked;
    uint64_t span_bytes; /* from the latest job that was collected */

    /* The worker's. `error` never changes once it is set. */
    uint32_t next;
    uint64_t keyframe_bytes;
    struct ZSTD_CCtx_s *compressor;
    rec_predictor predictor;
    byte_buffer streams[REC_STREAMS], planes, block;
    cadre_error error;
} rec_packer;

/* The archive has been created. rec_packer_close follows, even after a failure. */
cadre_status rec_packer_start(rec_packer *packer, bool threaded, cadre_error *error);

static inline rec_job *rec_packer_job(rec_packer *packer)
{
    return &packer->jobs[packer->open];
}

/* Posts the open job, and opens an empty one. It waits if all are in use. */
void rec_packer_post(rec_packer *packer);

void rec_packer_discard(rec_packer *packer);

/* Whether the ticks posted since the last keyframe take that many bytes. It waits for the worker
 * only if they might. */
bool rec_packer_span_reaches(rec_packer *packer, uint64_t bytes);

/* Waits for all jobs, after which the caller may use the archive. Fails only in a child process,
 * which must leave it alone. */
cadre_status rec_packer_settle(rec_packer *packer, cadre_error *error);

/* The first failure of the jobs that were collected. Later jobs do nothing. */
cadre_status rec_packer_status(const rec_packer *packer, cadre_error *error);

/* Frees all, the archive too. */
cadre_status rec_packer_close(rec_packer *packer, cadre_error *error);

#endif
