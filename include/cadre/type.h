/** @file
 * Types that describe themselves. One description drives deletion rules, rearrangement, hashing
 * and saving. Schemas copy descriptions, so they need only outlive the call that takes them. */
#ifndef CADRE_TYPE_H
#define CADRE_TYPE_H

#include "base.h"

/** What a type is made of. */
typedef enum cadre_type_kind {
    CADRE_TYPE_STRUCT = 0,    /**< Has `fields`. */
    CADRE_TYPE_BOOL = 1,      /**< One byte, 0 or 1. */
    CADRE_TYPE_CHAR = 2,      /**< One byte of text. */
    CADRE_TYPE_INT = 3,       /**< Signed; 1, 2, 4 or 8 bytes. */
    CADRE_TYPE_UINT = 4,      /**< Unsigned; 1, 2, 4 or 8 bytes. */
    CADRE_TYPE_FLOAT = 5,     /**< IEEE 754; 4 or 8 bytes. */
    CADRE_TYPE_ENUM = 6,      /**< An integer of 1, 2, 4 or 8 bytes, with `enumerators`. */
    CADRE_TYPE_REFERENCE = 7, /**< A uint32_t slot of the archetype `target`. */
    CADRE_TYPE_WEAK = 8,      /**< A cadre_weak into the archetype `target`. */
    CADRE_TYPE_STRING = 9,    /**< A cadre_string. */
    CADRE_TYPE_LIST = 10,     /**< A cadre_list of `element`. */
    CADRE_TYPE_OPAQUE = 11,   /**< Bytes that only its hooks understand. */
    /** A cadre_family_ref. `target` is the members, in order and comma-separated. */
    CADRE_TYPE_FAMILY_REFERENCE = 12,
    CADRE_TYPE_FAMILY_WEAK = 13, /**< A cadre_family_weak, with such a `target`. */
    CADRE_TYPE_PREFAB = 14       /**< A cadre_prefab. */
} cadre_type_kind;

/** What deleting an entity does to the references that point at it. */
typedef enum cadre_rule {
    CADRE_INHERIT = 0,  /**< The rule of the enclosing field or component, else CADRE_RESTRICT. */
    CADRE_RESTRICT = 1, /**< Freeing waits, and ticks report the holder. */
    CADRE_CLEAR = 2,    /**< The reference becomes null when the entity is freed. */
    CADRE_CASCADE = 3   /**< The holder is deleted too. */
} cadre_rule;

typedef struct cadre_type cadre_type;

/** A member of a struct. */
typedef struct cadre_field {
    const char *name CADRE_IMPL_ZERO;
    const cadre_type *type CADRE_IMPL_ZERO;
    uint32_t offset CADRE_IMPL_ZERO;
    uint32_t count CADRE_IMPL_ZERO; /**< The length of a fixed array; 0 for one value. */
    cadre_rule on_delete CADRE_IMPL_ZERO;
    const char *alias CADRE_IMPL_ZERO; /**< Former names, comma-separated, for loading saves. */
    bool owns CADRE_IMPL_ZERO; /**< As in cadre_component_desc. Only components may hold it. */
} cadre_field;

/** One named value of an enum. */
typedef struct cadre_enumerator {
    const char *name;
    int64_t value;
} cadre_enumerator;

/** What a trace hook reports its references to. */
typedef struct cadre_tracer cadre_tracer;

/** A sink of bytes. `write` takes all `size` bytes, or returns false. */
typedef struct cadre_writer {
    bool (*write)(void *context, const void *bytes, size_t size) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_writer;

/** A source of bytes. `read` returns how many it gave: fewer than `size` only at the end. */
typedef struct cadre_reader {
    size_t (*read)(void *context, void *bytes, size_t size) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_reader;

/** A type. Its values move by memcpy, and all-zero bytes must be a valid, empty value.
 *
 * A struct or an opaque type may have `drop` and `copy`; they then stand for the whole value,
 * fields included. Only an opaque type has the other hooks. Hooks may run on any of the world's
 * threads, and during a tick they touch only their own value. Each component, global, event and
 * local state has the hooks of the description that first declared it. */
struct cadre_type {
    const char *name CADRE_IMPL_ZERO;
    cadre_type_kind kind CADRE_IMPL_ZERO;
    uint32_t size CADRE_IMPL_ZERO;
    uint32_t alignment CADRE_IMPL_ZERO;
    const cadre_field *fields CADRE_IMPL_ZERO;
    uint32_t field_count CADRE_IMPL_ZERO;
    const cadre_enumerator *enumerators CADRE_IMPL_ZERO;
    uint32_t enumerator_count CADRE_IMPL_ZERO;
    const cadre_type *element CADRE_IMPL_ZERO;
    /** The archetype referred to. With `trace`: all that it may report, comma-separated. */
    const char *target CADRE_IMPL_ZERO;
    /** Releases what a value owns. Runs once for each value that enters a world. */
    void (*drop)(void *value) CADRE_IMPL_ZERO;
    /** Fills the zeroed `to` with a copy of `from`. On false, `to` must own nothing. */
    bool (*copy)(void *to, const void *from) CADRE_IMPL_ZERO;
    /** Calls cadre_trace for every reference in the value, in a repeatable order. */
    void (*trace)(void *value, cadre_tracer *tracer) CADRE_IMPL_ZERO;
    /** Writes the value in a portable form, which is also what is hashed and compared. */
    bool (*save)(const void *value, const cadre_writer *writer) CADRE_IMPL_ZERO;
    /** Fills the zeroed `value` from what `save` wrote. On false, it must own nothing. */
    bool (*load)(void *value, const cadre_reader *reader) CADRE_IMPL_ZERO;
    const char *alias CADRE_IMPL_ZERO; /**< Former names, comma-separated, for loading saves. */
};

/** A value with its type, so that the receiver can check it. */
typedef struct cadre_value {
    const cadre_type *type CADRE_IMPL_ZERO;
    const void *data CADRE_IMPL_ZERO;
} cadre_value;

/** The static description of "bool", "char", "int8_t" to "uint64_t", "float", "double",
 * "cadre_string", "cadre_prefab" or "cadre_sum"; NULL for any other name. */
CADRE_API const cadre_type *cadre_builtin_type(const char *name);

/** From a trace hook: reports `count` adjacent references into `archetype`. They may be
 * rewritten before the call returns. */
CADRE_API void cadre_trace(cadre_tracer *tracer, const char *archetype, uint32_t *references,
    size_t count);

/** The same for family references. `members` is the `target` of their type, and each must be in
 * that of the traced one. A save hook that writes their member numbers depends on that order. */
CADRE_API void cadre_trace_family(cadre_tracer *tracer, const char *members,
    cadre_family_ref *references, size_t count);

/** Releases what a value outside any world owns, and zeroes it. */
CADRE_API void cadre_value_drop(const cadre_type *type, void *value);

/** Releases what `count` adjacent values own without writing to them, as a call that fails does
 * with the values that it was given. */
CADRE_API void cadre_value_discard(const cadre_type *type, const void *values, size_t count);

/** Makes `to` a deep copy of `from`, owned by the caller. On failure `to` is zero. */
CADRE_API cadre_status cadre_value_copy(const cadre_type *type, void *to, const void *from);

#endif
