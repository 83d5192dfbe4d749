/* Growable bytes with an alignment, kept from one run to the next. */
#ifndef CDR_BUFFER_H
#define CDR_BUFFER_H

#include "base/memory.h"

#include <cadre/chunk.h>

/* Zeroed but for its alignment, it is empty. */
typedef cadre_impl_buffer cdr_buffer;

/* Makes room for `size` bytes after the first `used`, which may lie past the capacity. */
bool cdr_buffer_grow(cdr_buffer *buffer, const cadre_allocator *allocator, size_t used,
    size_t size);
void cdr_buffer_free(cdr_buffer *buffer, const cadre_allocator *allocator);

/* Appends `size` (not 0) undefined bytes at a multiple of `alignment`, which is at most the
 * buffer's. Returns them, or NULL. Earlier bytes may move, but keep their offsets. */
CDR_INLINE void *cdr_buffer_take(cdr_buffer *buffer, const cadre_allocator *allocator, size_t size,
    size_t alignment)
{
    const size_t at = cdr_round_up(buffer->used, alignment);
    if (CDR_UNLIKELY(at > buffer->capacity || size > buffer->capacity - at) &&
        !cdr_buffer_grow(buffer, allocator, at, size))
        return NULL;
    buffer->used = at + size;
    return buffer->bytes + at;
}

#endif
