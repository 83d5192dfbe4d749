/* Any recording is refused, or gives valid worlds, whichever way it is read.
 *
 * Random bytes would never pass the checksums and zstd. So an input is a list of *pieces*, which
 * hold what blocks unpack to, and the recorder's own framing makes a recording of them. A piece is
 * a kind, a byte of flags, a size of two bytes, and that many bytes. */
#include "realm.h"
#include "record/packer.h"
#include "seal.h"

#include <zstd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    PIECE_SCHEDULE, /* for the keyframes that follow */
    PIECE_KEYFRAME, /* a save, which is sealed */
    PIECE_TICK,
    PIECE_DAMAGE, /* triples: a header, a place in it, and the byte to put there */
    PIECE_KINDS
};

enum {
    PIECE_HEADER = 4,
    FLAG_MARKED = 1, /* a keyframe restarts; a tick needs a keyframe; damage is left unsealed */
    FLAG_PACKED = 2, /* the bytes stand for zstd's; damage cuts the end off instead */
    /* It stands for the first schedule or keyframe of the seeds. Those are most of a recording, and
     * would draw most mutations away from its ticks. */
    FLAG_STOCK = 4,
    MOST_TICKS = 24,
    MOST_HEADERS = 64,
    MOST_BYTES = 1 << 20
};

typedef struct piece {
    unsigned kind, flags;
    const unsigned char *bytes;
    size_t size;
} piece;

static byte_buffer stock[PIECE_KEYFRAME + 1];

static bool next_piece(byte_cursor *rest, piece *next)
{
    next->kind = (unsigned)cursor_little(rest, 1) % PIECE_KINDS;
    next->flags = (unsigned)cursor_little(rest, 1);
    next->size = (size_t)cursor_little(rest, 2);
    next->bytes = cursor_take(rest, next->size);
    if (next->kind <= PIECE_KEYFRAME && (next->flags & FLAG_STOCK)) {
        next->bytes = stock[next->kind].data;
        next->size = stock[next->kind].size;
    }
    return !rest->failed;
}

/* ---- From pieces to a recording ---- */

static void put_block(byte_buffer *to, rec_kind kind, piece from)
{
    static ZSTD_CCtx *context;
    context = context ? context : ZSTD_createCCtx();
    const size_t start = to->size, room = ZSTD_compressBound(from.size);
    CHECK(buffer_extend(to, REC_BLOCK_HEADER) && buffer_reserve(to, room));
    if (from.flags & FLAG_PACKED)
        buffer_put(to, from.bytes, from.size);
    else
        to->size +=
            ZSTD_compressCCtx(context, to->data + to->size, room, from.bytes, from.size, -9);
    rec_block_seal(to->data + start,
        (rec_block){.kind = kind,
            .packed = (uint32_t)(to->size - start - REC_BLOCK_HEADER),
            .unpacked = (uint32_t)from.size,
            .needs_keyframe = kind == REC_TICK && (from.flags & FLAG_MARKED)});
}

static void add_span(rec_archive *archive, piece schedule, piece keyframe)
{
    unsigned char *const save = malloc(2 * keyframe.size + 1), *const planes = save + keyframe.size;
    memcpy(save, keyframe.bytes, keyframe.size);
    if (keyframe.size >= CDR_SAVE_HEADER_SIZE + CDR_SAVE_TRAILER_SIZE)
        seal(save, keyframe.size);
    rec_split_planes(planes, save, keyframe.size, REC_KEYFRAME_PLANES);
    keyframe.bytes = planes;

    byte_buffer span = {0};
    cadre_error error;
    CHECK(buffer_extend(&span, REC_SPAN_HEADER));
    put_block(&span, REC_SCHEDULE, schedule);
    put_block(&span, REC_KEYFRAME, keyframe);
    CHECK_OK(rec_archive_add_span(archive, rec_span_count(archive) ? rec_last_tick(archive) : 0,
        keyframe.flags & FLAG_MARKED, span.data, span.size, &error));
    buffer_free(&span);
    free(save);
}

/* Leaves `file` empty if the pieces have no keyframe. */
static void assemble(byte_cursor rest, bool inputs_only, byte_buffer *file)
{
    rec_archive archive = {0};
    cadre_error error;
    byte_buffer block = {0};
    rec_archive_create(&archive, NULL, SIZE_MAX / 2, inputs_only);
    for (piece next, schedule = {.bytes = (const unsigned char *)""}; next_piece(&rest, &next);) {
        if (next.kind == PIECE_SCHEDULE) {
            schedule = next;
        } else if (next.kind == PIECE_KEYFRAME && rec_span_count(&archive) < MOST_TICKS) {
            add_span(&archive, schedule, next);
        } else if (next.kind == PIECE_TICK && rec_span_count(&archive) != 0 &&
                   rec_last_tick(&archive) < MOST_TICKS) {
            buffer_clear(&block);
            put_block(&block, REC_TICK, next);
            CHECK_OK(rec_archive_add_tick(&archive, block.data, block.size, &error));
        }
    }
    const cadre_writer writer = buffer_writer(file);
    if (rec_span_count(&archive) != 0)
        CHECK_OK(rec_archive_copy(&archive, &writer, &error));
    CHECK_OK(rec_archive_close(&archive, &error));
    buffer_free(&block);
}

/* Part of a header that ends with a checksum of itself: see docs/recording-format.md. */
typedef struct sealed {
    size_t at, size;
    unsigned check;
} sealed;

static uint32_t list_headers(const byte_buffer *file, sealed headers[MOST_HEADERS])
{
    uint32_t count = 0;
    headers[count++] = (sealed){0, REC_FILE_HEADER, 4};
    for (size_t at = REC_FILE_HEADER; at < file->size && count + 2 <= MOST_HEADERS;) {
        if (file->data[at] == REC_SPAN) {
            headers[count++] = (sealed){at, REC_SPAN_HEADER - 16, 4};
            headers[count++] = (sealed){at, REC_SPAN_HEADER, 4};
            at += REC_SPAN_HEADER;
        } else {
            headers[count++] = (sealed){at, REC_BLOCK_HEADER, 3};
            at += REC_BLOCK_HEADER + (size_t)load_little(file->data + at + 1, 4);
        }
    }
    return count;
}

static void damage(byte_cursor rest, byte_buffer *file)
{
    sealed headers[MOST_HEADERS];
    const uint32_t count = list_headers(file, headers);
    size_t cut = 0;
    for (piece next; next_piece(&rest, &next);) {
        for (size_t i = 0; next.kind == PIECE_DAMAGE && i + 3 <= next.size; i += 3) {
            if (next.flags & FLAG_PACKED) {
                cut = (size_t)load_little(next.bytes + i, 2) % file->size;
                continue;
            }
            const sealed header = headers[next.bytes[i] % count];
            unsigned char *const bytes = file->data + header.at;
            const size_t covered = header.size - header.check;
            bytes[next.bytes[i + 1] % covered] = next.bytes[i + 2];
            if (!(next.flags & FLAG_MARKED))
                store_little(bytes + covered, cadre_unstable_checksum(bytes, covered),
                    header.check);
        }
    }
    file->size -= cut;
}

/* ---- Reading it in every way ---- */

static void hear(void *context, const cadre_recorded_step *step, const cadre_type *type,
    cadre_events events)
{
    char text[64];
    *(size_t *)context += step->system ? strlen(step->system) : 0;
    for (uint32_t i = 0; i < events.count && i < 4; i++)
        (void)cadre_value_print(type, (const char *)events.items + (size_t)i * type->size, NULL,
            text, sizeof text, NULL);
}

/* Touches every text, for the sanitizer to see. */
static size_t read_schedule(const cadre_unstable_recorded_schedule *schedule)
{
    size_t letters = 0;
    for (uint32_t i = 0; schedule && i < schedule->system_count; i++) {
        const cadre_unstable_recorded_system *const system = &schedule->systems[i];
        letters += strlen(system->name) + strlen(system->partition) + strlen(system->archetype) +
                   strlen(system->condition);
        for (uint32_t j = 0; j < system->term_count; j++)
            letters += strlen(system->terms[j].kind) + strlen(system->terms[j].cell);
    }
    for (uint32_t i = 0; schedule && i < schedule->edge_count; i++) {
        const cadre_unstable_recorded_edge *const edge = &schedule->edges[i];
        CHECK(edge->from < schedule->system_count && edge->to < schedule->system_count);
        letters += strlen(edge->thing) + strlen(edge->from_use) + strlen(edge->to_use);
    }
    return letters;
}

static bool read_change(void *context, const cadre_unstable_change *change)
{
    char text[64];
    (void)context;
    if (change->before)
        (void)cadre_value_print(change->type, change->before, NULL, text, sizeof text, NULL);
    if (change->after)
        (void)cadre_value_print(change->type, change->after, NULL, text, sizeof text, NULL);
    return true;
}

static void read_tick(cadre_recording *recording, uint64_t number)
{
    size_t letters = read_schedule(cadre_unstable_recording_schedule(recording, number));
    const cadre_recorded_tick *const tick = cadre_recording_tick(recording, number);
    for (uint32_t i = 0; tick && i < tick->step_count; i++) {
        const cadre_recorded_step *const step = &tick->steps[i];
        CHECK(step->kind <= CADRE_STEP_UPKEEP &&
              !step->system == (step->kind != CADRE_STEP_SYSTEM));
        cadre_world *const world = cadre_unstable_recording_step(recording, number, i);
        if (!world)
            break;
        if (step->size != 0)
            (void)cadre_unstable_step_list(world, step->changes, step->size, NULL, read_change,
                NULL);
    }
    /* Hearing events starts the span again, so it is done for few ticks. */
    if (number % 4 == 1)
        (void)cadre_recording_events(recording, number, hear, &letters);
}

static void read_history(cadre_recording *recording, const cadre_place *place, uint64_t from)
{
    cadre_history *const history = cadre_history_create(recording, place, from);
    const cadre_history_entry *entry = NULL;
    for (uint64_t tick = from;
         history && cadre_history_next(history, UINT64_MAX, &entry) == CADRE_OK && entry;
         tick = entry->tick)
        CHECK(entry->tick >= tick);
    cadre_history_destroy(history);
}

static void seek(cadre_recording *recording, uint64_t tick)
{
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    const uint64_t hash = cadre_hash(world);
    const cadre_load_options options = {.max_table_bytes = 16 << 20};
    if (cadre_recording_seek(recording, world, tick, &options) != CADRE_OK)
        CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void read_all(cadre_recording *recording)
{
    const cadre_recording_info info = cadre_recording_describe(recording);
    const uint64_t first = info.first_tick, span = info.last_tick - first;
    const uint64_t last = first + (span < MOST_TICKS ? span : MOST_TICKS);
    CHECK(first <= info.last_tick && info.keyframes != 0);
    cadre_unstable_tick_summary summaries[MOST_TICKS];
    (void)cadre_unstable_recording_summarise(recording, first + 1, (size_t)(last - first),
        summaries);
    for (uint64_t tick = first + 1; tick <= last; tick++)
        read_tick(recording, tick);
    const uint64_t stops[] = {last, first + (last - first) / 2};
    for (uint32_t i = 0; i < LENGTH(stops); i++) {
        cadre_world *const world = cadre_recording_world(recording, stops[i]);
        if (world)
            CHECK_VALID(world);
    }
    read_history(recording,
        &(cadre_place){.archetype = "Unit", .entity = {3, 0}, .component = "stats", .path = "hp"},
        first);
    read_history(recording, &(cadre_place){.global = "Calendar"}, first);
    /* With only inputs a seek runs the systems, whose arithmetic any values could overflow. */
    if (cadre_recording_error(recording)->status == CADRE_OK || info.bytes % 8 == 0)
        seek(recording, info.inputs_only ? first : last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const byte_cursor pieces = {data + 1, size - 1, false};
    byte_buffer file = {0};
    assemble(pieces, data[0] & 1, &file);
    if (file.size == 0)
        buffer_put(&file, data, size);
    else
        damage(pieces, &file);

    /* In a block of just its size, so that reading past its end shows. */
    void *const bytes = memcpy(malloc(file.size), file.data, file.size);
    test_heap heap = {0};
    const cadre_recording_options options = {test_allocator(&heap), MOST_BYTES};
    cadre_error error;
    cadre_recording *const recording =
        cadre_recording_open_memory(bytes, file.size, &options, &error);
    CHECK(!recording == (error.status != CADRE_OK));
    if (recording)
        read_all(recording);
    cadre_recording_close(recording);
    CHECK(heap.blocks == 0 && realm_oaths == 0);
    free(bytes);
    buffer_free(&file);
    return 0;
}

/* ---- Seeds: real recordings, taken apart ---- */

static void put_piece(byte_buffer *seed, piece it)
{
    CHECK(it.size <= UINT16_MAX);
    const unsigned char header[PIECE_HEADER] = {(unsigned char)it.kind, (unsigned char)it.flags,
        (unsigned char)it.size, (unsigned char)(it.size >> 8)};
    CHECK(buffer_put(seed, header, sizeof header) && buffer_put(seed, it.bytes, it.size));
}

static void take_apart(const rec_archive *archive, const rec_span *span, bool stocked,
    byte_buffer *seed)
{
    static unsigned char unpacked[UINT16_MAX], save[UINT16_MAX];
    ZSTD_DCtx *const context = ZSTD_createDCtx();
    byte_buffer scratch = {0};
    uint64_t at = REC_SPAN_HEADER;
    for (uint32_t i = 0; i < span->ticks + 2; i++) {
        const rec_kind kind = i == 0 ? REC_SCHEDULE : i == 1 ? REC_KEYFRAME : REC_TICK;
        rec_block block;
        const unsigned char *packed;
        cadre_error error;
        CHECK_OK(rec_archive_pass(archive, span, &at, kind, &block, &error));
        CHECK_OK(rec_archive_contents(archive, span, at, &block, &scratch, &packed, &error));
        ZSTD_inBuffer in = {packed, block.packed, 0};
        ZSTD_outBuffer out = {unpacked, sizeof unpacked, 0};
        while (in.pos < in.size)
            CHECK(!ZSTD_isError(ZSTD_decompressStream(context, &out, &in)));
        piece it = {i == 0 ? PIECE_SCHEDULE : PIECE_TICK, block.needs_keyframe, unpacked, out.pos};
        if (kind == REC_KEYFRAME) {
            rec_join_planes(save, unpacked, out.pos, REC_KEYFRAME_PLANES);
            it = (piece){PIECE_KEYFRAME, span->restarts, save, out.pos};
        }
        if (stocked && kind != REC_TICK) {
            if (stock[it.kind].size == 0)
                CHECK(buffer_put(&stock[it.kind], it.bytes, it.size));
            it.flags |= FLAG_STOCK;
            it.size = 0;
        }
        put_piece(seed, it);
    }
    buffer_free(&scratch);
    ZSTD_freeDCtx(context);
}

/* Gives the hash at the last tick. */
static uint64_t record_realm(const char *path, uint32_t ticks, cadre_recorder_options options)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    cadre_recorder *const recorder = cadre_recorder_start(world, path, &options);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, tick, (TownRef){2}, 0.5f));
        CHECK_OK(CADRE_PUSH(Notes, &CADRE_GET_GLOBAL(world, Calendar)->notes, realm_text("day")));
        if (tick == 2)
            CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Unit), NULL));
        if (tick == 4) {
            cadre_schema *const schema = realm_schema();
            CHECK_OK(cadre_migrate(world, schema, NULL));
            cadre_schema_destroy(schema);
        }
        CHECK_OK(cadre_tick(world));
    }
    CHECK_OK(cadre_recorder_stop(recorder));
    const uint64_t hash = cadre_hash(world);
    cadre_world_destroy(world);
    return hash;
}

/* A seed that did not come together again would leave the parser unfuzzed, and nothing would say.
 */
static void check_seed(const byte_buffer *seed, uint32_t ticks, uint64_t hash)
{
    byte_buffer file = {0};
    assemble((byte_cursor){seed->data + 1, seed->size - 1, false}, seed->data[0], &file);
    cadre_recording *const recording =
        cadre_recording_open_memory(file.data, file.size, NULL, NULL);
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    CHECK_OK(cadre_recording_seek(recording, world, ticks, NULL));
    CHECK(cadre_hash(world) == hash);
    cadre_world_destroy(world);
    cadre_recording_close(recording);
    buffer_free(&file);
}

static void write_seed(const char *path, uint32_t ticks, cadre_recorder_options options)
{
    const uint64_t hash = record_realm(path, ticks, options);
    rec_archive archive = {0};
    cadre_error error;
    byte_buffer seed = {0};
    CHECK_OK(rec_archive_open(&archive, NULL, path, &error));
    buffer_put(&seed, &(unsigned char){options.inputs_only}, 1);
    for (size_t i = 0; i < rec_span_count(&archive); i++)
        take_apart(&archive, rec_span_at(&archive, i), i == 0, &seed);
    CHECK_OK(rec_archive_close(&archive, &error));
    check_seed(&seed, ticks, hash);

    /* It gives the file's flags the value that they have, for the fuzzer to vary. */
    put_piece(&seed, (piece){PIECE_DAMAGE, 0, (const unsigned char[]){0, 15, 0, 0, 14, 0}, 6});
    FILE *const file = fopen(path, "wb");
    CHECK(file && fwrite(seed.data, 1, seed.size, file) == seed.size && fclose(file) == 0);
    buffer_free(&seed);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    write_seed(SEED_STEM "1", 3, (cadre_recorder_options){.keyframe_ticks = 8});
    write_seed(SEED_STEM "2", 4, (cadre_recorder_options){.keyframe_ticks = 8});
    write_seed(SEED_STEM "3", 3,
        (cadre_recorder_options){.keyframe_ticks = 8, .inputs_only = true});
    return 0;
}
