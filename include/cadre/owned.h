/** @file
 * An owned string and an owned list, ready for use as fields and components. A zeroed one is
 * empty. Each remembers the allocator of its block; copies that a world makes use the world's.
 * Systems may call these functions on values that they can write. */
#ifndef CADRE_OWNED_H
#define CADRE_OWNED_H

#include "type.h"

/** Owned, terminated text. Change it through the functions below. */
typedef struct cadre_string {
    char *text CADRE_IMPL_ZERO; /**< NULL while nothing was stored; see cadre_string_text. */
    uint32_t length CADRE_IMPL_ZERO;
    uint32_t capacity CADRE_IMPL_ZERO;
} cadre_string;

/** The layout of every owned list. The functions below take a pointer to any struct with it. */
typedef struct cadre_list {
    void *items CADRE_IMPL_ZERO;
    uint32_t count CADRE_IMPL_ZERO;
    uint32_t capacity CADRE_IMPL_ZERO;
} cadre_list;

/** Makes room for `length` bytes. `allocator` serves a string that has no block yet; NULL is
 * the C heap. On failure, here and below, the value is unchanged. */
CADRE_API cadre_status cadre_string_reserve(cadre_string *string, uint32_t length,
    const cadre_allocator *allocator);

/** Replaces the text with a copy of `text`, which may lie inside it. */
CADRE_API cadre_status cadre_string_set(cadre_string *string, const char *text);

/** Appends a copy of `text`, which may lie inside the string. */
CADRE_API cadre_status cadre_string_append(cadre_string *string, const char *text);

/** The text, never NULL, good until the string changes. */
CADRE_API const char *cadre_string_text(const cadre_string *string);

/** Frees the text and leaves the string empty. */
CADRE_API void cadre_string_drop(cadre_string *string);

/** Makes room for `capacity` items in a list of the list type `type`. `allocator` serves a list
 * that has no block yet; NULL is the C heap. */
CADRE_API cadre_status cadre_list_reserve(const cadre_type *type, void *list, uint32_t capacity,
    const cadre_allocator *allocator);

/** Moves `item` to the end of the list. On failure the item is dropped. */
CADRE_API cadre_status cadre_list_push(const cadre_type *type, void *list, const void *item);

/** Drops the item at `index` and closes the gap, keeping the order. */
CADRE_API cadre_status cadre_list_erase(const cadre_type *type, void *list, uint32_t index);

#endif
