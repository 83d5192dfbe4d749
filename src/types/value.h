/* What can be done to a value, given its type. */
#ifndef CDR_VALUE_H
#define CDR_VALUE_H

#include "types/type.h"

#include <cadre/owned.h>

/* A typed list has its own struct, so its bytes are copied rather than cast. */
static inline cadre_list cdr_list_head(const void *list)
{
    cadre_list head;
    memcpy(&head, list, sizeof head);
    return head;
}

/* Releases what `count` adjacent values own. Their bytes are then meaningless. */
void cdr_value_drop(const cdr_type *type, void *values, size_t count);

/* Drops values that a caller moved in, without writing to the caller's memory. */
void cdr_value_discard(const cdr_type *type, const void *values, size_t count);

/* The same two for one value, which spare each string or list whose block `kept` has in the same
 * field: one value was a bitwise copy of the other. `kept` may be NULL. */
void cdr_value_drop_except(const cdr_type *type, void *value, const void *kept);
void cdr_value_discard_except(const cdr_type *type, const void *value, const void *kept);

/* Fills `to`, which owns nothing, with a deep copy. On failure `to` is zero. */
cadre_status cdr_value_copy(const cdr_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error);

/* Feeds a value to `writer` in a form that is the same on every platform and has no padding. For
 * a packed type that is its bytes. An opaque type that is not saveable gives nothing. */
bool cdr_value_flatten(const cdr_type *type, const void *value, const cadre_writer *writer);

/* Equal bit for bit, apart from padding and the addresses of heap blocks. */
bool cdr_value_equal(const cdr_type *type, const void *a, const void *b);

/* Frees the block of a list or a string, whose items own nothing any more. NULL is accepted. */
void cdr_owned_release(void *items);

/* Reads an integer, an enum, a bool or a char, sign-extended where it is signed. */
int64_t cdr_value_integer(const cadre_type *type, const void *value);

/* Text that keeps counting once its buffer is full, as snprintf does. */
typedef struct cdr_text {
    char *buffer;
    size_t size, length;
} cdr_text;

void cdr_text_add(cdr_text *text, const char *format, ...) CDR_PRINTF(2, 3);
void cdr_text_add_quoted(cdr_text *text, const char *bytes, size_t length);
void cdr_value_print(const cdr_type *type, const void *value, cdr_text *text);

#endif
