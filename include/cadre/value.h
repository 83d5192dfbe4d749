/** @file
 * The parts of a value by path, and values as text. These need a valid description and no world.
 * Any thread may call them on a value that it may read or, to parse, write.
 *
 * A path is as in `cadre_desync.field`: `route.stops[2]`, `[3].x`, or "" or NULL for the whole
 * value. `error` may be NULL, and is written only on failure. */
#ifndef CADRE_VALUE_H
#define CADRE_VALUE_H

#include "type.h"

/** One value, or a fixed array of them, inside another. */
typedef struct cadre_part {
    const cadre_type *type CADRE_IMPL_ZERO;
    void *data CADRE_IMPL_ZERO;     /**< In a packed struct, it may be misaligned. */
    uint32_t count CADRE_IMPL_ZERO; /**< The length of a fixed array; 0 for one value. */
} cadre_part;

/** The static name of a kind, as "struct", "uint" or "reference"; NULL for any other number. */
CADRE_API const char *cadre_type_kind_name(cadre_type_kind kind);

/** Finds the part at a path. It may be written if `value` may, and is good until `value`, or a list
 * on the path, moves or is dropped. On failure `part` is zero. */
CADRE_API cadre_status cadre_value_find(const cadre_type *type, const void *value, const char *path,
    cadre_part *part, cadre_error *error);

/** Prints the part at a path, as `{x: 1, y: 0.1}`, so that cadre_value_parse gives back the same
 * bits in any locale. Like snprintf, it stores at most `size` bytes and returns the full length.
 * On an error it returns 0, and the text is empty. */
CADRE_API size_t cadre_value_print(const cadre_type *type, const void *value, const char *path,
    char *text, size_t size, cadre_error *error);

/** Replaces the part at a path by what `text` says, and drops what it owned; or changes nothing.
 * Fields and array items that the text leaves out become zero. `allocator` serves the new strings
 * and lists, and the call itself; NULL is the C heap. References are not checked.
 *
 * A struct with `drop` or `copy` is made by its `copy` hook from the fields that were read, also
 * when the path ends inside it. With `drop` alone it is refused. */
CADRE_API cadre_status cadre_value_parse(const cadre_type *type, void *value, const char *path,
    const char *text, const cadre_allocator *allocator, cadre_error *error);

#endif
