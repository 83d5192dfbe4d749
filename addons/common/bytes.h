/* Bytes that grow, and a cursor over bytes that may be anything. Both remember their first failure,
 * so a caller checks once, at the end. Fixed-width numbers are little-endian; a varint is LEB128.
 */
#ifndef CADRE_COMMON_BYTES_H
#define CADRE_COMMON_BYTES_H

#include <cadre/unstable.h>

#include <string.h>

/* Set `allocator`, which outlives it, and zero the rest. `data` is aligned to 16, so this also
 * serves as an array of any type. */
typedef struct byte_buffer {
    const cadre_allocator *allocator;
    unsigned char *data;
    size_t size, capacity;
    bool failed;
} byte_buffer;

static inline void buffer_clear(byte_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

/* It stays usable. */
static inline void buffer_free(byte_buffer *buffer)
{
    cadre_unstable_release(buffer->allocator, buffer->data, buffer->capacity);
    *buffer = (byte_buffer){.allocator = buffer->allocator};
}

/* Makes room for `more` bytes after `size`. */
static inline bool buffer_reserve(byte_buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 2 - buffer->size) {
        buffer->failed = true;
    } else if (!buffer->data || more > buffer->capacity - buffer->size) {
        const size_t wanted = buffer->size + more, grown = buffer->size + buffer->size / 2 + 64;
        const size_t capacity = wanted > grown ? wanted : grown;
        void *const data =
            cadre_unstable_resize(buffer->allocator, buffer->data, buffer->capacity, capacity);
        buffer->failed = !data;
        if (!data)
            return false;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return !buffer->failed;
}

/* Adds `more` bytes that are not set, and gives the first; or NULL. */
static inline void *buffer_extend(byte_buffer *buffer, size_t more)
{
    if (!buffer_reserve(buffer, more))
        return NULL;
    buffer->size += more;
    return buffer->data + buffer->size - more;
}

static inline bool buffer_put(byte_buffer *buffer, const void *bytes, size_t size)
{
    void *const place = buffer_extend(buffer, size);
    if (place && size != 0)
        memcpy(place, bytes, size);
    return place != NULL;
}

static inline void buffer_put_varint(byte_buffer *buffer, uint64_t number)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (unsigned char)(number | 0x80);
    bytes[size++] = (unsigned char)number;
    buffer_put(buffer, bytes, size);
}

/* With its terminator. NULL is written as an empty text. */
static inline void buffer_put_text(byte_buffer *buffer, const char *text)
{
    buffer_put(buffer, text ? text : "", text ? strlen(text) + 1 : 1);
}

static inline bool buffer_write(void *buffer, const void *bytes, size_t size)
{
    return buffer_put(buffer, bytes, size);
}

static inline cadre_writer buffer_writer(byte_buffer *buffer)
{
    return (cadre_writer){buffer_write, buffer};
}

static inline void store_little(unsigned char *to, uint64_t number, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        to[i] = (unsigned char)(number >> (8 * i));
}

static inline uint64_t load_little(const unsigned char *from, unsigned size)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number |= (uint64_t)from[i] << (8 * i);
    return number;
}

/* After a failure it has nothing left, and gives zeroes and empty texts. */
typedef struct byte_cursor {
    const unsigned char *next;
    size_t left;
    bool failed;
} byte_cursor;

static inline void cursor_fail(byte_cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

/* The next `size` bytes, or NULL. */
static inline const unsigned char *cursor_take(byte_cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor->left) {
        cursor_fail(cursor);
        return NULL;
    }
    const unsigned char *const bytes = cursor->next;
    if (size != 0)
        cursor->next += size;
    cursor->left -= (size_t)size;
    return bytes;
}

static inline uint64_t cursor_little(byte_cursor *cursor, unsigned size)
{
    const unsigned char *const bytes = cursor_take(cursor, size);
    return bytes ? load_little(bytes, size) : 0;
}

/* Fails on a number above `most`. */
static inline uint64_t cursor_varint(byte_cursor *cursor, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->left != 0; shift += 7) {
        const unsigned char byte = *cursor->next++;
        cursor->left--;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80 && number <= most)
            return number;
        if (byte < 0x80)
            break;
    }
    cursor_fail(cursor);
    return 0;
}

static inline const char *cursor_text(byte_cursor *cursor)
{
    const unsigned char *const end = cursor->left ? memchr(cursor->next, 0, cursor->left) : NULL;
    if (end)
        return (const char *)cursor_take(cursor, (size_t)(end - cursor->next) + 1);
    cursor_fail(cursor);
    return "";
}

#endif
