/* The bytes of a delta, which docs/delta-format.md describes: numbers, sets of rows, the directory,
 * and patches. Nothing here knows a world. */
#ifndef CDR_DELTA_FORMAT_H
#define CDR_DELTA_FORMAT_H

#include "state/delta_kernels.h"
#include "store/column.h"

#include <cadre/delta.h>
#include <cadre/unstable.h>

#define CDR_DELTA_MAGIC "\211CD"
#define CDR_DELTA_MAGIC_SIZE 3U
#define CDR_DELTA_HEADER_SIZE 4U   /* the magic and the version */
#define CDR_DELTA_TRAILER_SIZE 24U /* the sums of the schema, of the base, and of all before */
#define CDR_DELTA_CHUNK 8192U      /* that last is taken in these, while they are in the cache */

/* Values that are larger, or vary in size, are written as patches. */
#define CDR_DELTA_WHOLE_VALUE 64U

/* What becomes of a slot. */
typedef enum cdr_slot_fate {
    CDR_SLOT_FREE,
    CDR_SLOT_STAYS,
    CDR_SLOT_BORN,  /* with the identity that its slot gives */
    CDR_SLOT_MOVED, /* here from another slot */
    CDR_SLOT_NAMED  /* born, and moved since: its identity is spelt out */
} cdr_slot_fate;

#define CDR_SLOT_FATE_BITS 3

/* Bytes being written. Once `failed`, they are only counted. */
typedef struct cdr_sink {
    cadre_unstable_buffer buffer;
    bool fixed; /* it may not grow */
    bool failed;
} cdr_sink;

unsigned char *cdr_sink_grow(cdr_sink *sink, size_t size);
void cdr_sink_free(cdr_sink *sink);

/* The place of the next `size` bytes, or NULL if they need not be written. */
static inline unsigned char *cdr_sink_claim(cdr_sink *sink, size_t size)
{
    cadre_unstable_buffer *const buffer = &sink->buffer;
    if (CDR_UNLIKELY(sink->failed || !buffer->data || size > buffer->capacity - buffer->size))
        return cdr_sink_grow(sink, size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void cdr_sink_put(cdr_sink *sink, const void *bytes, size_t size)
{
    unsigned char *const place = size != 0 ? cdr_sink_claim(sink, size) : NULL;
    if (place)
        memcpy(place, bytes, size);
}

static inline size_t cdr_varint_size(uint64_t number)
{
    size_t size = 1;
    for (; number >= 0x80; number >>= 7)
        size++;
    return size;
}

static inline void cdr_sink_varint(cdr_sink *sink, uint64_t number)
{
    unsigned char *place = cdr_sink_claim(sink, cdr_varint_size(number));
    for (; place && number >= 0x80; number >>= 7)
        *place++ = (unsigned char)(number | 0x80);
    if (place)
        *place = (unsigned char)number;
}

static inline void cdr_sink_clear(cdr_sink *sink)
{
    sink->buffer.size = 0;
    sink->failed = false;
}

typedef struct cdr_span {
    const unsigned char *bytes; /* may be NULL if there are none */
    size_t size;
} cdr_span;

/* Bytes being read, which may be anything. Once `failed`, it gives zeroes and NULL. */
typedef struct cdr_input {
    const unsigned char *at, *end;
    bool failed;
} cdr_input;

static inline cdr_input cdr_input_of(cdr_span span)
{
    const unsigned char *const bytes = span.bytes ? span.bytes : (const unsigned char *)"";
    return (cdr_input){bytes, bytes + span.size, false};
}

static inline const unsigned char *cdr_input_take(cdr_input *source, uint64_t size)
{
    source->failed |= size > (size_t)(source->end - source->at);
    if (source->failed)
        return NULL;
    source->at += size;
    return source->at - size;
}

/* An unsigned integer of at most 8 bytes. */
static inline uint64_t cdr_input_fixed(cdr_input *source, size_t size)
{
    uint64_t number = 0;
    const unsigned char *const bytes = cdr_input_take(source, size);
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

static inline uint64_t cdr_input_varint(cdr_input *source, uint64_t most)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; !source->failed && shift < 63 && source->at < source->end;
         shift += 7) {
        number |= (uint64_t)(*source->at & 0x7F) << shift;
        if (*source->at++ < 0x80) {
            source->failed = number > most;
            return source->failed ? 0 : number;
        }
    }
    source->failed = true;
    return 0;
}

static inline bool cdr_input_is_spent(const cdr_input *source)
{
    return !source->failed && source->at == source->end;
}

static inline uint32_t cdr_block_count(const uint64_t words[CDR_BLOCK_WORDS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        if (words[i] != 0)
            count += words[i] == UINT64_MAX ? 64 : cdr_count_bits(words[i]);
    }
    return count;
}

/* Adds a block to a section's list, unless it has no rows. `*next` follows the last one added. */
void cdr_delta_put_block(cdr_sink *list, uint32_t *next, uint32_t block, const uint64_t *written,
    const uint64_t *removed);

/* Adds a section to a directory, and empties its list. */
void cdr_delta_put_section(cdr_sink *directory, cadre_unstable_section_kind kind, uint32_t number,
    uint32_t key, size_t value_bytes, cdr_sink *list);

/* Ends a step. False if the directory could not be made. */
bool cdr_delta_put_directory(cdr_sink *sink, const cdr_sink *directory);

/* Writes the shorter of the new bytes and their differences from the old. */
void cdr_delta_put_patch(cdr_sink *sink, const cdr_delta_kernels *kernels, cdr_span old,
    cdr_span now, cdr_sink *scratch);

/* The bytes that the next patch makes of the old, in the source or in `scratch`. Either may fail.
 */
cdr_span cdr_delta_take_patch(cdr_input *source, cdr_span old, cdr_sink *scratch);

/* The checksum of a delta's bytes, as far as they have been taken. Zeroed, it has seen none. */
typedef struct cdr_seal {
    uint64_t sum;
    size_t size;
} cdr_seal;

/* Takes what it lacks of the first `size` bytes: only whole chunks, unless these are the `last`. */
void cdr_seal_advance(cdr_seal *seal, const cdr_delta_kernels *kernels, const unsigned char *bytes,
    size_t size, bool last);

#endif
