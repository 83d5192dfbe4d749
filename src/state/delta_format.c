#include "state/delta_format.h"

/* The first byte of a set of rows. Any other is the length of a list. */
#define SET_OF_ALL 0U
#define SET_AS_BITMAP 32U

#define SECTION_KIND_MASK 7U
#define SECTION_KEYED 8U
#define SECTION_NUMBER_SHIFT 4

#define PATCH_GRAIN 4U /* bytes that are compared as one */

CDR_NOINLINE unsigned char *cdr_sink_grow(cdr_sink *sink, size_t size)
{
    cadre_unstable_buffer *const buffer = &sink->buffer;
    const size_t first = buffer->size;
    buffer->size = size <= SIZE_MAX - first ? first + size : SIZE_MAX;
    sink->failed |= sink->fixed || buffer->size > SIZE_MAX / 2;
    if (sink->failed)
        return NULL;
    const size_t capacity = buffer->size + buffer->size / 2 + 256;
    unsigned char *const data =
        cdr_resize(buffer->allocator, buffer->data, buffer->capacity, capacity, CDR_ALIGNMENT);
    sink->failed = !data;
    if (!data)
        return NULL;
    buffer->data = data;
    buffer->capacity = capacity;
    return data + first;
}

void cdr_sink_free(cdr_sink *sink)
{
    const cadre_allocator *const allocator = sink->buffer.allocator;
    cdr_release(allocator, sink->buffer.data, sink->buffer.capacity, CDR_ALIGNMENT);
    *sink = (cdr_sink){.buffer.allocator = allocator};
}

static void format_put_set(cdr_sink *list, const uint64_t *words)
{
    const uint32_t count = cdr_block_count(words);
    const uint32_t form = count == CDR_BLOCK_SLOTS ? SET_OF_ALL : CDR_MIN(count, SET_AS_BITMAP);
    unsigned char *place = cdr_sink_claim(list, 1 + 2 * (size_t)form);
    if (!place)
        return;
    *place++ = (unsigned char)form;
    if (form == SET_AS_BITMAP)
        memcpy(place, words, CDR_BLOCK_SLOTS / 8);
    if (count >= SET_AS_BITMAP)
        return;
    uint32_t rows[CDR_BLOCK_SLOTS + 1];
    (void)cdr_block_list(words, 0, rows);
    for (size_t i = 0; i < count; i++)
        memcpy(place + 2 * i, &(uint16_t){(uint16_t)rows[i]}, 2);
}

static void format_take_set(cdr_input *list, bool given, uint64_t *words)
{
    const uint64_t form = given ? cdr_input_fixed(list, 1) : 0;
    memset(words, given && form == SET_OF_ALL ? 0xFF : 0, CDR_BLOCK_SLOTS / 8);
    list->failed |= form > SET_AS_BITMAP;
    const unsigned char *const bytes = cdr_input_take(list, 2 * form);
    if (bytes && form == SET_AS_BITMAP)
        memcpy(words, bytes, CDR_BLOCK_SLOTS / 8);
    for (size_t i = 0; bytes && form < SET_AS_BITMAP && i < form; i++) {
        const uint32_t row = bytes[2 * i] | (uint32_t)bytes[2 * i + 1] << 8;
        list->failed |= row >= CDR_BLOCK_SLOTS;
        cdr_bits_set(words, row % CDR_BLOCK_SLOTS);
    }
}

void cdr_delta_put_block(cdr_sink *list, uint32_t *next, uint32_t block, const uint64_t *written,
    const uint64_t *removed)
{
    const bool writes = cdr_block_any(written), removes = removed && cdr_block_any(removed);
    if (!writes && !removes)
        return;
    cdr_sink_varint(list, (uint64_t)(block - *next) << 2 | (removes ? 2U : 0) | (writes ? 1U : 0));
    *next = block + 1;
    if (writes)
        format_put_set(list, written);
    if (removes)
        format_put_set(list, removed);
}

bool cadre_unstable_next_block(cadre_unstable_section *section)
{
    if (section->damaged || section->list == section->list_end)
        return false;
    cdr_input list = {section->list, section->list_end, false};
    const uint64_t head = cdr_input_varint(&list, UINT32_MAX);
    section->block = section->next_block + (uint32_t)(head >> 2);
    section->next_block = section->block + 1;
    format_take_set(&list, head & 1, section->written);
    format_take_set(&list, head & 2, section->removed);
    section->list = list.at;
    section->damaged = list.failed || section->block > CADRE_MAX_SLOTS >> CDR_BLOCK_SHIFT;
    return !section->damaged;
}

void cdr_delta_put_section(cdr_sink *directory, cadre_unstable_section_kind kind, uint32_t number,
    uint32_t key, size_t value_bytes, cdr_sink *list)
{
    cdr_sink_varint(directory,
        (uint64_t)number << SECTION_NUMBER_SHIFT | (key != 0 ? SECTION_KEYED : 0) | (uint64_t)kind);
    if (key != 0)
        cdr_sink_varint(directory, key);
    cdr_sink_varint(directory, value_bytes);
    cdr_sink_varint(directory, list->buffer.size);
    directory->failed |= list->failed;
    cdr_sink_put(directory, list->buffer.data, list->buffer.size);
    cdr_sink_clear(list);
}

bool cdr_delta_put_directory(cdr_sink *sink, const cdr_sink *directory)
{
    const uint32_t length = (uint32_t)directory->buffer.size;
    if (directory->failed || length != directory->buffer.size)
        return false;
    cdr_sink_put(sink, directory->buffer.data, length);
    cdr_sink_put(sink, &length, length != 0 ? sizeof length : 0);
    return true;
}

bool cadre_unstable_next_section(const void *bytes, size_t size, cadre_unstable_section *section)
{
    if (size == 0 || section->damaged)
        return false;
    uint32_t length = 0;
    if (size >= sizeof length)
        memcpy(&length, (const unsigned char *)bytes + size - sizeof length, sizeof length);
    section->damaged = size < sizeof length || length > size - sizeof length;
    if (section->damaged)
        return false;

    const unsigned char *const first = bytes;
    const size_t values = size - sizeof length - length, offset = section->offset + section->size;
    cdr_input directory = {
        section->list_end ? section->list_end : first + values, first + values + length, false};
    if (directory.at == directory.end) {
        section->damaged = offset != values;
        return false;
    }
    const uint64_t head = cdr_input_varint(&directory, (uint64_t)INT32_MAX << SECTION_NUMBER_SHIFT);
    section->number = (uint32_t)(head >> SECTION_NUMBER_SHIFT);
    section->key = head & SECTION_KEYED ? (uint32_t)cdr_input_varint(&directory, UINT32_MAX) : 0;
    section->offset = offset;
    section->size = (size_t)cdr_input_varint(&directory, values - offset);
    section->list = cdr_input_take(&directory, cdr_input_varint(&directory, length));
    section->list_end = directory.at;
    section->next_block = 0;
    section->damaged = directory.failed || (head & SECTION_KIND_MASK) > CADRE_UNSTABLE_NAMED_CELL;
    if (!section->damaged)
        section->kind = (cadre_unstable_section_kind)(head & SECTION_KIND_MASK);
    return !section->damaged;
}

typedef struct patch_run {
    size_t first, end;
} patch_run;

/* The runs that differ, and what a patch of them takes. The last is still growing. */
typedef struct patch_runs {
    cdr_sink *list;
    patch_run last;
    size_t listed_end, bytes;
} patch_runs;

static void patch_list_last(patch_runs *runs)
{
    const size_t length = runs->last.end - runs->last.first;
    if (length == 0)
        return;
    cdr_sink_put(runs->list, &runs->last, sizeof runs->last);
    runs->bytes +=
        cdr_varint_size(length) + cdr_varint_size(runs->last.first - runs->listed_end) + length;
    runs->listed_end = runs->last.end;
}

static void patch_add(patch_runs *runs, size_t first, size_t end)
{
    if (first != runs->last.end) {
        patch_list_last(runs);
        runs->last.first = first;
    }
    runs->last.end = end;
}

static void patch_find_runs(patch_runs *runs, const cdr_delta_kernels *kernels, cdr_span old,
    cdr_span now)
{
    const size_t shared = CDR_MIN(old.size, now.size), stretch = (size_t)64 * PATCH_GRAIN;
    size_t at = 0;
    for (; shared - at >= stretch; at += stretch) {
        /* Most of a large value is unchanged, and the C library finds that out fastest. */
        if (at % (8 * stretch) == 0 && shared - at >= 8 * stretch &&
            memcmp(old.bytes + at, now.bytes + at, 8 * stretch) == 0) {
            at += 7 * stretch;
            continue;
        }
        uint64_t grains = cdr_rows_differ(kernels, old.bytes + at, now.bytes + at, PATCH_GRAIN,
            kernels->every_byte);
        while (grains != 0) {
            const uint64_t carried = grains + (grains & (0 - grains)); /* past the lowest run */
            const size_t first = cdr_lowest_bit(grains);
            const size_t end = carried != 0 ? cdr_lowest_bit(carried) : 64;
            patch_add(runs, at + first * PATCH_GRAIN, at + end * PATCH_GRAIN);
            grains &= carried;
        }
    }
    for (; at < shared; at += PATCH_GRAIN) {
        const size_t length = CDR_MIN(shared - at, PATCH_GRAIN);
        if (memcmp(old.bytes + at, now.bytes + at, length) != 0)
            patch_add(runs, at, at + length);
    }
    if (now.size > shared)
        patch_add(runs, shared, now.size);
    patch_list_last(runs);
}

void cdr_delta_put_patch(cdr_sink *sink, const cdr_delta_kernels *kernels, cdr_span old,
    cdr_span now, cdr_sink *scratch)
{
    cdr_sink_clear(scratch);
    patch_runs runs = {.list = scratch, .bytes = 1};
    patch_find_runs(&runs, kernels, old, now);
    const bool partial = runs.bytes < now.size && !scratch->failed;
    cdr_sink_varint(sink, (uint64_t)now.size << 1 | partial);
    if (!partial) {
        cdr_sink_put(sink, now.bytes, now.size);
        return;
    }
    const patch_run *const list = (const patch_run *)(const void *)scratch->buffer.data;
    for (size_t i = 0; i < scratch->buffer.size / sizeof *list; i++) {
        cdr_sink_varint(sink, list[i].end - list[i].first);
        cdr_sink_varint(sink, list[i].first - (i != 0 ? list[i - 1].end : 0));
        cdr_sink_put(sink, now.bytes + list[i].first, list[i].end - list[i].first);
    }
    cdr_sink_varint(sink, 0);
}

/* Adds the old bytes that lie where the new ones have come to. */
static void patch_keep(cdr_input *source, cdr_span old, uint64_t size, cdr_sink *made)
{
    const size_t at = made->buffer.size;
    source->failed |= size != 0 && (at > old.size || size > old.size - at);
    if (size != 0 && !source->failed)
        cdr_sink_put(made, old.bytes + at, (size_t)size);
}

cdr_span cdr_delta_take_patch(cdr_input *source, cdr_span old, cdr_sink *scratch)
{
    cdr_sink_clear(scratch);
    const uint64_t head = cdr_input_varint(source, SIZE_MAX), size = head >> 1;
    if (!(head & 1))
        return (cdr_span){cdr_input_take(source, size), (size_t)size};
    for (uint64_t length; (length = cdr_input_varint(source, size)) != 0;) {
        patch_keep(source, old, cdr_input_varint(source, size), scratch);
        const unsigned char *const bytes = cdr_input_take(source, length);
        if (bytes)
            cdr_sink_put(scratch, bytes, (size_t)length);
    }
    /* Bytes beyond the size make this wrap, and so fail. */
    patch_keep(source, old, size - scratch->buffer.size, scratch);
    return (cdr_span){scratch->buffer.data, scratch->buffer.size};
}

void cdr_seal_advance(cdr_seal *seal, const cdr_delta_kernels *kernels, const unsigned char *bytes,
    size_t size, bool last)
{
    while (size - seal->size >= (last ? 1 : CDR_DELTA_CHUNK)) {
        const size_t taken = CDR_MIN(size - seal->size, CDR_DELTA_CHUNK);
        seal->sum = cdr_fold_ahead(kernels, seal->sum, bytes + seal->size, taken,
            (cdr_ahead){last ? bytes + seal->size + taken : bytes + size, NULL});
        seal->size += taken;
    }
}
