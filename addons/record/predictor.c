#include "record/predictor.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

/* How a section's values are stored. */
typedef enum value_form {
    FORM_VERBATIM,  /* and left out of the history */
    FORM_PREDICTED, /* as gaps and misses */
    FORM_PLANES,
    FORM_PLANES_AT_REST /* the same, and they are expected to stay as they are */
} value_form;

enum {
    BLOCK_ROWS = 512,
    MOST_WIDTH = 64,
    /* A column's history may grow by this many slots for each row of a section. So it is never out
     * of proportion to the values, however sparse they are. */
    SLOTS_PER_ROW = 64,
    /* Words that are worked on at a time, so that their misses stay in the nearest cache. */
    BATCH_WORDS = 64 * MOST_WIDTH / 4,
    MOST_VARINT = 5
};

/* In place of a writer, for the track of a column's latest values. */
#define LATEST UINT32_MAX

typedef struct track_name {
    uint32_t number, key, width, writer;
} track_name;

/* Words by slot: a column's latest values, or how one writer last changed them. */
typedef struct track {
    track_name name;
    bool predicted; /* a writer's last section was, or it has had none */
    byte_buffer words;
} track;

/* A section with its history. */
typedef struct column {
    const cadre_unstable_section *section;
    size_t rows, width, words; /* the last two are those of one value */
    uint64_t end;              /* past its last slot */
    uint32_t *latest, *change;
    bool *predicted;
} column;

static unsigned lowest_bit(uint64_t word)
{
#ifdef _MSC_VER
    unsigned long index;
    if (_BitScanForward(&index, (unsigned long)word))
        return index;
    _BitScanForward(&index, (unsigned long)(word >> 32));
    return index + 32;
#else
    return (unsigned)__builtin_ctzll(word);
#endif
}

static size_t count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (size_t)(word * UINT64_C(0x0101010101010101) >> 56);
}

static uint32_t little(uint32_t word)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap32(word);
#else
    return word;
#endif
}

/* ---- Planes ---- */

static inline void transpose(unsigned char *restrict to, const unsigned char *restrict from,
    size_t count, size_t width, bool joining)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t plane = 0; plane < width; plane++) {
            const size_t joined = i * width + plane, split = plane * count + i;
            to[joining ? joined : split] = from[joining ? split : joined];
        }
    }
}

/* Constants let the compiler use vectors. */
static inline void move_planes(unsigned char *restrict to, const unsigned char *restrict from,
    size_t size, size_t width, bool joining)
{
    const size_t count = size / width;
    if (width == 4 && joining)
        transpose(to, from, count, 4, true);
    else if (width == 4)
        transpose(to, from, count, 4, false);
    else if (width == 8 && joining)
        transpose(to, from, count, 8, true);
    else if (width == 8)
        transpose(to, from, count, 8, false);
    else
        transpose(to, from, count, width, joining);
    memcpy(to + count * width, from + count * width, size % width);
}

void rec_split_planes(unsigned char *restrict to, const unsigned char *restrict from, size_t size,
    size_t width)
{
    move_planes(to, from, size, width, false);
}

void rec_join_planes(unsigned char *restrict to, const unsigned char *restrict from, size_t size,
    size_t width)
{
    move_planes(to, from, size, width, true);
}

/* ---- History ---- */

void rec_predictor_reset(rec_predictor *predictor)
{
    track *const tracks = (void *)predictor->tracks.data;
    for (size_t i = 0; i < predictor->tracks.size / sizeof *tracks; i++)
        buffer_free(&tracks[i].words);
    buffer_free(&predictor->tracks);
    predictor->bytes = 0;
}

/* The track of that name, which is made if it is new; or NULL. It moves when another is made. */
static track *find_track(rec_predictor *predictor, track_name name)
{
    track *tracks = (void *)predictor->tracks.data;
    const size_t count = predictor->tracks.size / sizeof *tracks;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = memcmp(&tracks[middle].name, &name, sizeof name);
        if (order == 0)
            return &tracks[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (!buffer_extend(&predictor->tracks, sizeof *tracks))
        return NULL;
    tracks = (void *)predictor->tracks.data;
    memmove(&tracks[low + 1], &tracks[low], (count - low) * sizeof *tracks);
    tracks[low] = (track){name, true, {.allocator = predictor->tracks.allocator}};
    return &tracks[low];
}

static cadre_status grow_track(rec_predictor *predictor, track *grown, uint64_t size)
{
    if (size <= grown->words.size)
        return CADRE_OK;
    const uint64_t more = size - grown->words.size;
    if (more > predictor->limit - predictor->bytes)
        return CADRE_ERROR_LIMIT;
    void *const added = buffer_extend(&grown->words, (size_t)more);
    if (!added)
        return CADRE_ERROR_MEMORY;
    memset(added, 0, (size_t)more);
    predictor->bytes += (size_t)more;
    return CADRE_OK;
}

/* False unless the section is of rows that can be predicted. */
static bool measure(column *self, const cadre_unstable_section *section)
{
    *self = (column){.section = section};
    if (section->kind != CADRE_UNSTABLE_ROWS)
        return false;
    cadre_unstable_section walk = *section;
    while (self->rows <= section->size && cadre_unstable_next_block(&walk)) {
        for (unsigned i = 0; i < BLOCK_ROWS / 64; i++) {
            const uint64_t end = (uint64_t)walk.block * BLOCK_ROWS + 64 * (uint64_t)(i + 1);
            self->rows += count_bits(walk.written[i]);
            if (walk.written[i] != 0 && end > self->end)
                self->end = end;
        }
    }
    self->width = self->rows != 0 ? section->size / self->rows : 0;
    self->words = (self->width + 3) / 4;
    return !walk.damaged && self->width != 0 && self->width <= MOST_WIDTH &&
           self->width * self->rows == section->size;
}

/* Finds the column's history. It leaves `latest` NULL if the rows are too sparse to have one. */
static cadre_status bind(rec_predictor *predictor, uint32_t writer, column *self)
{
    track_name name = {self->section->number, self->section->key, (uint32_t)self->width, LATEST};
    const uint64_t row_size = 4 * (uint64_t)self->words;
    track *found = find_track(predictor, name);
    if (!found)
        return CADRE_ERROR_MEMORY;
    if (self->end > found->words.size / row_size + (uint64_t)self->rows * SLOTS_PER_ROW)
        return CADRE_OK;
    cadre_status status = grow_track(predictor, found, self->end * row_size);
    if (status != CADRE_OK)
        return status;
    uint32_t *const latest = (void *)found->words.data;

    name.writer = writer;
    found = find_track(predictor, name);
    status = found ? grow_track(predictor, found, self->end * row_size) : CADRE_ERROR_MEMORY;
    if (status != CADRE_OK)
        return status;
    self->latest = latest;
    self->change = (void *)found->words.data;
    self->predicted = &found->predicted;
    return CADRE_OK;
}

/* ---- A batch: the written rows among 64 slots ---- */

/* Takes the lowest run of set bits out of `*mask`. Gives its length, and stores its first bit. */
static unsigned take_run(uint64_t *mask, unsigned *first)
{
    *first = lowest_bit(*mask);
    const uint64_t carried = *mask + (UINT64_C(1) << *first);
    *mask &= carried;
    return (carried != 0 ? lowest_bit(carried) : 64) - *first;
}

static void observe_words(uint32_t *restrict misses, uint32_t *restrict latest,
    uint32_t *restrict change, const unsigned char *restrict values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, values + 4 * i, 4);
        const uint32_t difference = little(word) - latest[i];
        misses[i] = difference - change[i];
        change[i] = difference;
        latest[i] = little(word);
    }
}

static void restore_words(const uint32_t *restrict misses, uint32_t *restrict latest,
    uint32_t *restrict change, unsigned char *restrict values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        change[i] += misses[i];
        latest[i] += change[i];
        const uint32_t word = little(latest[i]);
        memcpy(values + 4 * i, &word, 4);
    }
}

/* Adds the rows' values to the history, and stores by how much it missed each word. */
static void observe_batch(const column *self, size_t slot, uint64_t mask,
    const unsigned char *values, uint32_t *misses)
{
    unsigned char padded[4 * BATCH_WORDS];
    if (self->width % 4 != 0) {
        const size_t rows = count_bits(mask);
        memset(padded, 0, rows * 4 * self->words);
        for (size_t byte = 0; byte < self->width; byte++) {
            for (size_t row = 0; row < rows; row++)
                padded[row * 4 * self->words + byte] = values[row * self->width + byte];
        }
        values = padded;
    }
    for (size_t done = 0; mask != 0;) {
        unsigned first;
        const size_t count = take_run(&mask, &first) * self->words;
        const size_t at = (slot + first) * self->words;
        observe_words(misses + done, self->latest + at, self->change + at, values + 4 * done,
            count);
        done += count;
    }
}

static void restore_batch(const column *self, size_t slot, uint64_t mask, unsigned char *values,
    const uint32_t *misses)
{
    unsigned char padded[4 * BATCH_WORDS];
    unsigned char *const words = self->width % 4 != 0 ? padded : values;
    const size_t rows = count_bits(mask);
    for (size_t done = 0; mask != 0;) {
        unsigned first;
        const size_t count = take_run(&mask, &first) * self->words;
        const size_t at = (slot + first) * self->words;
        restore_words(misses + done, self->latest + at, self->change + at, words + 4 * done, count);
        done += count;
    }
    for (size_t byte = 0; words == padded && byte < self->width; byte++) {
        for (size_t row = 0; row < rows; row++) /* NOLINTNEXTLINE(*Assign): the runs are the rows */
            values[row * self->width + byte] = padded[row * 4 * self->words + byte];
    }
}

/* ---- Gaps and misses ---- */

static unsigned char *put_varint(unsigned char *to, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        *to++ = (unsigned char)(number | 0x80);
    *to++ = (unsigned char)number;
    return to;
}

/* `*gap` counts the words that were predicted since the last miss. */
static void put_misses(const uint32_t *misses, size_t count, uint32_t *gap, byte_buffer *streams)
{
    byte_buffer *const gaps = &streams[REC_GAPS], *const sizes = &streams[REC_MISSES];
    if (!buffer_reserve(gaps, count + MOST_VARINT + BATCH_WORDS / 128) ||
        !buffer_reserve(sizes, count * MOST_VARINT))
        return;
    unsigned char *next_gap = gaps->data + gaps->size, *next_size = sizes->data + sizes->size;
    uint32_t after_last = 0 - *gap;
    for (size_t base = 0; base < count; base += 32) {
        /* A mask spares a branch for each word, which would be taken at random. */
        const size_t part = count - base < 32 ? count - base : 32;
        uint32_t missed = 0;
        for (uint32_t i = 0; i < part; i++)
            missed |= (uint32_t)(misses[base + i] != 0) << i;
        for (; missed != 0; missed &= missed - 1) {
            const uint32_t at = (uint32_t)base + lowest_bit(missed);
            next_gap = put_varint(next_gap, at - after_last);
            next_size = put_varint(next_size, misses[at] << 1 ^ (0 - (misses[at] >> 31)));
            after_last = at + 1;
        }
    }
    *gap = (uint32_t)count - after_last;
    gaps->size = (size_t)(next_gap - gaps->data);
    sizes->size = (size_t)(next_size - sizes->data);
}

static uint32_t take_varint(byte_cursor *from)
{
    if (from->left == 0 || *from->next >= 0x80)
        return (uint32_t)cursor_varint(from, UINT32_MAX);
    from->left--;
    return *from->next++;
}

/* `*next` is the number of the next word that was missed, counted from this batch's first. */
static void take_misses(uint32_t *misses, size_t count, uint64_t *next, byte_cursor *streams)
{
    byte_cursor gaps = streams[REC_GAPS], sizes = streams[REC_MISSES];
    memset(misses, 0, count * sizeof *misses);
    uint64_t at = *next;
    for (; at < count; at += 1 + (uint64_t)take_varint(&gaps)) {
        const uint32_t folded = take_varint(&sizes);
        misses[at] = folded >> 1 ^ (0 - (folded & 1));
    }
    *next = at - count;
    streams[REC_GAPS] = gaps;
    streams[REC_MISSES] = sizes;
}

/* ---- Sections ---- */

/* Adds the values to the history and, unless `streams` is NULL, their misses to those. */
static void observe(const column *self, const unsigned char *values, byte_buffer *streams)
{
    uint32_t misses[BATCH_WORDS], gap = 0;
    cadre_unstable_section walk = *self->section;
    while (cadre_unstable_next_block(&walk)) {
        for (size_t i = 0; i < BLOCK_ROWS / 64; i++) {
            const size_t rows = count_bits(walk.written[i]);
            if (rows == 0)
                continue;
            observe_batch(self, (size_t)walk.block * BLOCK_ROWS + 64 * i, walk.written[i], values,
                misses);
            if (streams)
                put_misses(misses, rows * self->words, &gap, streams);
            values += rows * self->width;
        }
    }
    if (streams)
        buffer_put_varint(&streams[REC_GAPS], gap);
}

static bool restore(const column *self, unsigned char *values, byte_cursor *streams)
{
    uint32_t misses[BATCH_WORDS];
    uint64_t next = take_varint(&streams[REC_GAPS]);
    cadre_unstable_section walk = *self->section;
    while (cadre_unstable_next_block(&walk)) {
        for (size_t i = 0; i < BLOCK_ROWS / 64; i++) {
            const size_t rows = count_bits(walk.written[i]);
            if (rows == 0)
                continue;
            take_misses(misses, rows * self->words, &next, streams);
            restore_batch(self, (size_t)walk.block * BLOCK_ROWS + 64 * i, walk.written[i], values,
                misses);
            values += rows * self->width;
        }
    }
    return next == 0;
}

static value_form encode_column(const column *self, const unsigned char *values,
    byte_buffer *streams)
{
    const size_t size = self->section->size;
    const size_t gaps = streams[REC_GAPS].size, misses = streams[REC_MISSES].size;
    const bool was_predicted = *self->predicted;
    observe(self, values, streams);
    *self->predicted = streams[REC_MISSES].size - misses <= size - size / 4;
    if (*self->predicted)
        return FORM_PREDICTED;

    streams[REC_GAPS].size = gaps;
    streams[REC_MISSES].size = misses;
    unsigned char *const planes = buffer_extend(&streams[REC_LITERALS], size);
    if (planes)
        rec_split_planes(planes, values, size, self->width);
    if (!was_predicted)
        return FORM_PLANES;
    /* A sudden jump, as at a span's start or after a sort, says nothing of the next change. Seeing
     * the same values again leaves that at zero. */
    observe(self, values, NULL);
    return FORM_PLANES_AT_REST;
}

cadre_status rec_predictor_encode(rec_predictor *predictor, uint32_t writer,
    const cadre_unstable_section *section, const unsigned char *values,
    byte_buffer streams[REC_STREAMS])
{
    column self;
    const cadre_status status = measure(&self, section) ? bind(predictor, writer, &self) : CADRE_OK;
    if (status != CADRE_OK)
        return status;
    if (!self.latest)
        buffer_put(&streams[REC_LITERALS], values, section->size);
    buffer_put_varint(&streams[REC_OUTLINE],
        self.latest ? encode_column(&self, values, streams) : FORM_VERBATIM);
    return CADRE_OK;
}

cadre_status rec_predictor_decode(rec_predictor *predictor, uint32_t writer,
    const cadre_unstable_section *section, unsigned char *values, byte_cursor streams[REC_STREAMS])
{
    const uint64_t form = cursor_varint(&streams[REC_OUTLINE], FORM_PLANES_AT_REST);
    if (predictor->skims)
        return CADRE_OK;
    column self = {0};
    if (form != FORM_VERBATIM) {
        const cadre_status status =
            measure(&self, section) ? bind(predictor, writer, &self) : CADRE_OK;
        if (!self.latest)
            return status != CADRE_OK ? status : CADRE_ERROR_CORRUPT;
    }
    if (form == FORM_PREDICTED)
        return restore(&self, values, streams) ? CADRE_OK : CADRE_ERROR_CORRUPT;

    const unsigned char *const literals = cursor_take(&streams[REC_LITERALS], section->size);
    if (!literals)
        return CADRE_ERROR_CORRUPT;
    if (form == FORM_VERBATIM) {
        memcpy(values, literals, section->size);
        return CADRE_OK;
    }
    rec_join_planes(values, literals, section->size, self.width);
    observe(&self, values, NULL);
    if (form == FORM_PLANES_AT_REST)
        observe(&self, values, NULL);
    return CADRE_OK;
}
