#include "system/buffer.h"

#define BUFFER_FIRST_BYTES 256U

/* Leaves room to double, and to round up, without overflow. */
#define BUFFER_MAX_BYTES (SIZE_MAX / 4)

bool cdr_buffer_grow(cdr_buffer *buffer, const cadre_allocator *allocator, size_t used, size_t size)
{
    if (used > BUFFER_MAX_BYTES || size > BUFFER_MAX_BYTES - used)
        return false;
    const size_t doubled = CDR_MAX(buffer->capacity * 2, BUFFER_FIRST_BYTES);
    const size_t capacity = cdr_round_up(CDR_MAX(doubled, used + size), buffer->alignment);
    unsigned char *const bytes =
        cdr_resize(allocator, buffer->bytes, buffer->capacity, capacity, buffer->alignment);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void cdr_buffer_free(cdr_buffer *buffer, const cadre_allocator *allocator)
{
    cdr_release(allocator, buffer->bytes, buffer->capacity, buffer->alignment);
    *buffer = (cdr_buffer){.alignment = buffer->alignment};
}
