/* The recorder: a tap that writes down each step, and decides when a keyframe is due. All else is
 * the packer's, which may run on another thread. */
#include "record/error.h"
#include "record/recording.h"

#include <cadre/reflect.h>
#include <cadre/schedule.h>
#include <cadre/snapshot.h>

#include <inttypes.h>

enum {
    RING_BYTES = 64 << 20,
    /* A ring drops a span at a time, so the ticks of one may take only this part of it. */
    SPANS_IN_RING = 8,

    /* The work of seeking is counted in bytes of changes. This many take about 75 ms. */
    SPAN_WORK = 60 << 20,
    STEP_WORK = 6144,
    IDLE_STEP_WORK = 32,
    TICK_WORK = 4096,
    /* In a world too large for that, keyframes are still only a small part of the recording. */
    SPAN_WORK_PER_KEYFRAME_BYTE = 16,
    INPUTS_ONLY_TICKS = 3600,

    /* What may gather from flushes alone, before a keyframe takes its place. */
    MOST_BYTES_BETWEEN_TICKS = 64 << 20
};

struct cadre_recorder {
    cadre_allocator allocator;
    cadre_recorder_options options;
    cadre_world *world; /* NULL once it is destroyed */
    cadre_unstable_tap tap;
    cadre_snapshot *shadow; /* the state after the latest step */
    uint64_t tick;          /* the latest that ended */
    uint64_t resumed;       /* when the latest callback returned */
    uint32_t migrations;    /* the world's, at the start */

    /* Of the latest keyframe, and the ticks since. */
    uint64_t keyframe_tick, keyframe_size, work;
    byte_buffer isotopes; /* of cadre_component */
    uint64_t key_names;

    cadre_error error; /* once it is set, nothing more is recorded */
    rec_packer packer;
    cadre_recording recording;
};

static cadre_status world_status(cadre_recorder *recorder, cadre_status status)
{
    return rec_error_from(&recorder->error, recorder->world, status);
}

static void drop_shadow(cadre_recorder *recorder)
{
    cadre_snapshot_destroy(recorder->shadow);
    recorder->shadow = NULL;
}

/* ---- Keyframes ---- */

static void find_isotopes(cadre_recorder *recorder)
{
    const cadre_world *const world = recorder->world;
    buffer_clear(&recorder->isotopes);
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        const cadre_archetype archetype = cadre_archetype_at(world, i);
        cadre_component component;
        for (uint32_t j = 0; (component = cadre_component_at(world, archetype, j)).id != 0; j++) {
            const cadre_component_kind kind = cadre_component_describe(world, component)->kind;
            if (kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE)
                buffer_put(&recorder->isotopes, &component, sizeof component);
        }
    }
}

/* The names of keys are in saves and not in steps, and a load goes by them. */
static uint64_t count_key_names(const cadre_recorder *recorder)
{
    const cadre_component *const isotopes = (const void *)recorder->isotopes.data;
    uint64_t count = 0;
    for (size_t i = 0; i < recorder->isotopes.size / sizeof *isotopes; i++)
        count += cadre_named_keys(recorder->world, isotopes[i], NULL, 0);
    return count;
}

static cadre_status add_keyframe(cadre_recorder *recorder, rec_job *job)
{
    rec_schedule_write(recorder->world, &job->schedule);
    find_isotopes(recorder);
    size_t size = 0;
    REC_TRY(world_status(recorder, cadre_save_memory(recorder->world, NULL, 0, &size)));
    void *const save = buffer_extend(&job->save, size);
    if (!save || job->schedule.failed || recorder->isotopes.failed)
        return REC_NO_MEMORY(&recorder->error, "recording");
    REC_TRY(world_status(recorder, cadre_save_memory(recorder->world, save, size, &size)));
    job->has_keyframe = true;
    job->number = recorder->keyframe_tick = recorder->tick;
    recorder->keyframe_size = size;
    recorder->key_names = count_key_names(recorder);
    recorder->work = 0;
    return CADRE_OK;
}

static cadre_status post(cadre_recorder *recorder)
{
    rec_packer_post(&recorder->packer);
    return rec_packer_status(&recorder->packer, &recorder->error);
}

/* Goes on from the world's present state, and forgets the steps since the last tick. */
static cadre_status begin_anew(cadre_recorder *recorder, bool restarts)
{
    rec_packer_discard(&recorder->packer);
    drop_shadow(recorder);
    recorder->shadow = cadre_snapshot_create(recorder->world);
    if (!recorder->shadow)
        return world_status(recorder, cadre_last_error(recorder->world)->status);
    rec_job *const job = rec_packer_job(&recorder->packer);
    job->restarts = restarts;
    REC_TRY(add_keyframe(recorder, job));
    return post(recorder);
}

static bool keyframe_is_due(cadre_recorder *recorder)
{
    const uint64_t ticks = recorder->tick - recorder->keyframe_tick;
    if (recorder->options.ring_bytes != 0 &&
        rec_packer_span_reaches(&recorder->packer, recorder->options.ring_bytes / SPANS_IN_RING))
        return true;
    if (recorder->options.keyframe_ticks != 0)
        return ticks >= recorder->options.keyframe_ticks;
    if (recorder->options.inputs_only)
        return ticks >= INPUTS_ONLY_TICKS;
    return recorder->work >= SPAN_WORK &&
           recorder->work / SPAN_WORK_PER_KEYFRAME_BYTE >= recorder->keyframe_size;
}

/* ---- The tap ---- */

static cadre_status add_step(cadre_recorder *recorder, cadre_step_kind kind,
    const cadre_unstable_step *told)
{
    rec_job *const job = rec_packer_job(&recorder->packer);
    byte_buffer *const changes = &job->tick.changes;
    cadre_unstable_buffer to = {
        changes->allocator, changes->data, changes->size, changes->capacity};
    bool new_cell = false;
    const cadre_status status =
        cadre_unstable_step_write(recorder->world, recorder->shadow, &to, &new_cell);
    cadre_recorded_step step = {.kind = kind,
        .flush = told->flush,
        .replaced = kind == CADRE_STEP_HOST && told->replaced,
        .size = to.size - changes->size};
    *changes = (byte_buffer){to.allocator, to.data, to.size, to.capacity, false};
    REC_TRY(world_status(recorder, status));
    if (kind == CADRE_STEP_SYSTEM) {
        step.position = told->position;
        step.ran = told->ran;
        step.failed = told->failed;
        step.rows = told->rows;
        step.nanoseconds = told->nanoseconds;
    }
    job->needs_keyframe |= new_cell && !recorder->options.inputs_only;
    recorder->work += step.size != 0 ? step.size + STEP_WORK : IDLE_STEP_WORK;
    if (kind == CADRE_STEP_HOST && !told->flush)
        buffer_put_text(&job->tick.partitions, told->partitions);
    if (!buffer_put(&job->tick.steps, &step, sizeof step) || job->tick.partitions.failed)
        return REC_NO_MEMORY(&recorder->error, "recording");
    return CADRE_OK;
}

static cadre_status end_tick(cadre_recorder *recorder, rec_job *job)
{
    if (recorder->options.inputs_only)
        REC_TRY(world_status(recorder,
            cadre_unstable_sums(recorder->world, NULL, &job->tick.hash)));
    job->has_tick = true;
    job->needs_keyframe |= count_key_names(recorder) != recorder->key_names;
    recorder->tick++;
    recorder->work += TICK_WORK;
    if (job->needs_keyframe || keyframe_is_due(recorder))
        REC_TRY(add_keyframe(recorder, job));
    return post(recorder);
}

static cadre_status end(cadre_recorder *recorder, bool flush)
{
    rec_job *const job = rec_packer_job(&recorder->packer);
    if (flush && job->tick.changes.size + job->tick.steps.size > MOST_BYTES_BETWEEN_TICKS)
        return begin_anew(recorder, true);
    if (recorder->options.inputs_only)
        REC_TRY(world_status(recorder, cadre_snapshot_take(recorder->world, recorder->shadow)));
    return flush ? CADRE_OK : end_tick(recorder, job);
}

cadre_step_kind rec_step_kind_of(cadre_unstable_moment moment)
{
    static const cadre_step_kind kinds[] = {[CADRE_UNSTABLE_BEGAN] = CADRE_STEP_HOST,
        [CADRE_UNSTABLE_REAPED] = CADRE_STEP_DELETION,
        [CADRE_UNSTABLE_PACKED] = CADRE_STEP_PACKING,
        [CADRE_UNSTABLE_SYSTEM] = CADRE_STEP_SYSTEM,
        [CADRE_UNSTABLE_TRIMMED] = CADRE_STEP_EXPIRY,
        [CADRE_UNSTABLE_SORTED] = CADRE_STEP_UPKEEP};
    return kinds[moment];
}

static cadre_status follow(cadre_recorder *recorder, const cadre_unstable_step *told)
{
    if (!told->flush && told->moment > CADRE_UNSTABLE_BEGAN && told->moment <= CADRE_UNSTABLE_ENDED)
        rec_packer_job(&recorder->packer)->tick.nanoseconds +=
            cadre_unstable_nanoseconds() - recorder->resumed;
    if (told->moment < CADRE_UNSTABLE_ENDED)
        return add_step(recorder, rec_step_kind_of(told->moment), told);
    switch (told->moment) {
    case CADRE_UNSTABLE_ENDED:
        return end(recorder, told->flush);
    case CADRE_UNSTABLE_MIGRATED:
        return begin_anew(recorder, true);
    default:
        return CADRE_OK;
    }
}

/* After the first failure. The tap stays, to hear of the world's end. */
static void give_up(cadre_recorder *recorder)
{
    rec_error_set(&recorder->error, recorder->error.status, "the recording has stopped: %s",
        recorder->error.message);
    recorder->tap.steps = false;
    drop_shadow(recorder);
    if (recorder->world)
        (void)cadre_unstable_fail(recorder->world, recorder->error.status, "%s",
            recorder->error.message);
}

static void tap_call(void *context, cadre_world *world, const cadre_unstable_step *told)
{
    (void)world;
    cadre_recorder *const recorder = context;
    if (told->moment == CADRE_UNSTABLE_DESTROYING) {
        drop_shadow(recorder);
        recorder->world = NULL;
    } else if (recorder->error.status == CADRE_OK) {
        if (follow(recorder, told) != CADRE_OK)
            give_up(recorder);
        recorder->resumed = cadre_unstable_nanoseconds();
    }
}

/* ---- The public functions ---- */

/* Waits for the packer, and takes on its failure. */
static cadre_status settle(cadre_recorder *recorder)
{
    cadre_error ignored; /* the status has it too */
    (void)rec_packer_settle(&recorder->packer, &ignored);
    if (recorder->error.status == CADRE_OK &&
        rec_packer_status(&recorder->packer, &recorder->error) != CADRE_OK)
        give_up(recorder);
    return recorder->error.status;
}

/* Makes a failure the last error of the world, if that lives. */
static cadre_status report(cadre_world *world, const cadre_error *error)
{
    if (world && error->status != CADRE_OK)
        (void)cadre_unstable_fail(world, error->status, "%s", error->message);
    return error->status;
}

/* Gives the recorder's failure, or else that of closing its file. */
static cadre_error destroy(cadre_recorder *recorder)
{
    cadre_error closing = {0};
    drop_shadow(recorder);
    buffer_free(&recorder->isotopes);
    rec_recording_free(&recorder->recording);
    (void)rec_packer_close(&recorder->packer, &closing);
    const cadre_error error = recorder->error.status != CADRE_OK ? recorder->error : closing;
    const cadre_allocator allocator = recorder->allocator;
    cadre_unstable_release(&allocator, recorder, sizeof *recorder);
    return error;
}

static cadre_status start(cadre_recorder *recorder, const char *path)
{
    const cadre_recorder_options *const options = &recorder->options;
    rec_packer *const packer = &recorder->packer;
    cadre_error *const error = &recorder->error;
    rec_archive_create(&packer->archive, &recorder->allocator, options->ring_bytes,
        options->inputs_only);
    /* Only a world with threads promises an allocator that they can share. */
    REC_TRY(rec_packer_start(packer,
        !options->synchronous && cadre_thread_count(recorder->world) > 1, error));
    REC_TRY(begin_anew(recorder, false));
    REC_TRY(rec_packer_settle(packer, error));
    REC_TRY(rec_packer_status(packer, error));
    /* Only now that nothing else can fail is an old file given up. */
    if (path)
        return rec_archive_move(&packer->archive, path, error);
    const uint64_t bytes = rec_archive_bytes(&packer->archive);
    if (bytes > options->ring_bytes)
        return REC_FAIL(error, CADRE_ERROR_LIMIT,
            "one keyframe of this world takes %" PRIu64 " bytes, and ring_bytes is %" PRIu64, bytes,
            (uint64_t)options->ring_bytes);
    return CADRE_OK;
}

static const char *find_mistake(const cadre_world *world, const char *path,
    const cadre_recorder_options *options)
{
    if (cadre_save_describe(world))
        return "a read-only world has no ticks to record";
    return path && options->ring_bytes != 0
               ? "ring_bytes is for a recording in memory, whose path is NULL"
               : NULL;
}

cadre_recorder *cadre_recorder_start(cadre_world *world, const char *path,
    const cadre_recorder_options *options)
{
    const cadre_recorder_options chosen = options ? *options : (cadre_recorder_options){0};
    const char *const mistake = world ? find_mistake(world, path, &chosen) : "the world is NULL";
    const cadre_allocator allocator = *cadre_unstable_allocator(world);
    cadre_recorder *const recorder =
        mistake ? NULL : cadre_unstable_resize(&allocator, NULL, 0, sizeof *recorder);
    if (!recorder) {
        (void)cadre_unstable_fail(world, mistake ? CADRE_ERROR_ARGUMENT : CADRE_ERROR_MEMORY, "%s",
            mistake ? mistake : "out of memory while starting a recorder");
        return NULL;
    }
    *recorder = (cadre_recorder){.allocator = allocator,
        .options = chosen,
        .world = world,
        .tap = {.call = tap_call, .context = recorder, .steps = !chosen.inputs_only},
        .migrations = cadre_unstable_migrations(world),
        .isotopes = {.allocator = &recorder->allocator}};
    if (!path && chosen.ring_bytes == 0)
        recorder->options.ring_bytes = RING_BYTES;
    rec_recording_init(&recorder->recording, allocator, SIZE_MAX, &recorder->packer);
    if (cadre_unstable_tap_add(world, &recorder->tap) != CADRE_OK) {
        (void)destroy(recorder);
        return NULL;
    }
    if (start(recorder, path) == CADRE_OK)
        return recorder;
    (void)cadre_unstable_tap_remove(world, &recorder->tap);
    const cadre_error error = destroy(recorder);
    (void)report(world, &error);
    return NULL;
}

void cadre_unstable_recorder_hide(cadre_recorder *recorder, const char *partitions)
{
    recorder->tap.ignores = partitions;
    recorder->tap.hushed = true;
}

cadre_status cadre_recorder_stop(cadre_recorder *recorder)
{
    if (!recorder)
        return CADRE_OK;
    cadre_world *const world = recorder->world;
    if (world)
        REC_TRY(cadre_unstable_tap_remove(world, &recorder->tap));
    if (settle(recorder) == CADRE_OK)
        (void)rec_archive_finish(&recorder->packer.archive, &recorder->error);
    const cadre_error error = destroy(recorder);
    return report(world, &error);
}

const cadre_error *cadre_recorder_error(cadre_recorder *recorder)
{
    static const cadre_error missing = {CADRE_ERROR_ARGUMENT, "the recorder is NULL"};
    if (!recorder)
        return &missing;
    (void)settle(recorder);
    return &recorder->error;
}

cadre_recording *cadre_recorder_recording(cadre_recorder *recorder)
{
    return recorder ? &recorder->recording : NULL;
}

static cadre_status copy_archive(void *archive, const cadre_writer *writer, cadre_error *error)
{
    return rec_archive_copy(archive, writer, error);
}

cadre_status cadre_recorder_save(cadre_recorder *recorder, const char *path)
{
    if (!recorder)
        return CADRE_ERROR_ARGUMENT;
    rec_archive *const archive = &recorder->packer.archive;
    cadre_error error = {0};
    if (path && rec_file_is_at(&archive->file, path))
        rec_error_set(&error, CADRE_ERROR_ARGUMENT, "'%.700s' is the file being recorded to", path);
    else if (rec_packer_settle(&recorder->packer, &error) == CADRE_OK)
        (void)cadre_unstable_replace_file(&recorder->allocator, path, copy_archive, archive,
            &error);
    return report(recorder->world, &error);
}

cadre_status cadre_recorder_rewind(cadre_recorder *recorder, uint64_t tick)
{
    if (!recorder || !recorder->world)
        return CADRE_ERROR_ARGUMENT;
    if (settle(recorder) != CADRE_OK)
        return report(recorder->world, &recorder->error);
    REC_TRY(cadre_recording_seek(&recorder->recording, recorder->world, tick, NULL));
    recorder->tick = tick;
    /* After a migration, the world may have another schema than it had at that tick. */
    const bool restarts = cadre_unstable_migrations(recorder->world) != recorder->migrations;
    if (rec_archive_cut(&recorder->packer.archive, tick, &recorder->error) != CADRE_OK ||
        begin_anew(recorder, restarts) != CADRE_OK)
        give_up(recorder);
    return settle(recorder);
}
