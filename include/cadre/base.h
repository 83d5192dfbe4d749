/** @file
 * Version, status codes, errors, allocators and handles: what every other header builds on. */
#ifndef CADRE_BASE_H
#define CADRE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CADRE_VERSION_MAJOR 1
#define CADRE_VERSION_MINOR 0
#define CADRE_VERSION_PATCH 0

/** @cond */
#if defined(_WIN32) && defined(CADRE_BUILD_SHARED)
#define CADRE_IMPL_EXPORT __declspec(dllexport)
#elif defined(__GNUC__) && defined(CADRE_BUILD_SHARED)
#define CADRE_IMPL_EXPORT __attribute__((visibility("default")))
#else
#define CADRE_IMPL_EXPORT
#endif

#ifdef __cplusplus
#define CADRE_API extern "C" CADRE_IMPL_EXPORT
#define CADRE_IMPL_ZERO = {} /* lets C++ omit a designator without a warning */
/* In a struct with `count`: makes it a range of what the member `first` points to. */
#define CADRE_IMPL_RANGE(T, first, qualifier) \
    T *begin() qualifier                      \
    {                                         \
        return first;                         \
    }                                         \
    T *end() qualifier                        \
    {                                         \
        return first + count;                 \
    }
#else
#define CADRE_API CADRE_IMPL_EXPORT
#define CADRE_IMPL_ZERO
#define CADRE_IMPL_RANGE(T, first, qualifier)
#endif

#if defined(__GNUC__) || defined(__clang__)
#define CADRE_IMPL_UNUSED __attribute__((unused))
#define CADRE_IMPL_INLINE static inline __attribute__((always_inline, unused))
#define CADRE_IMPL_PURE __attribute__((pure))
#define CADRE_IMPL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define CADRE_IMPL_UNUSED
#define CADRE_IMPL_INLINE static __forceinline
#define CADRE_IMPL_PURE
#define CADRE_IMPL_LIKELY(condition) (condition)
#endif
/** @endcond */

/** Every status as X(name, number, text). The numbers never change. */
#define CADRE_STATUS_LIST(X)                                             \
    X(CADRE_OK, 0, "success")                                            \
    X(CADRE_ERROR_MEMORY, 1, "out of memory")                            \
    X(CADRE_ERROR_ARGUMENT, 2, "bad argument")                           \
    X(CADRE_ERROR_REFERENCE, 3, "null, dead or out-of-range reference")  \
    X(CADRE_ERROR_LIMIT, 4, "a limit was reached")                       \
    X(CADRE_ERROR_SCHEMA, 5, "invalid schema")                           \
    X(CADRE_ERROR_LAYOUT, 6, "two layouts under one name")               \
    X(CADRE_ERROR_UNKNOWN, 7, "unknown name")                            \
    X(CADRE_ERROR_BUSY, 8, "the world is running a system or a hook")    \
    X(CADRE_ERROR_DANGLING, 9, "a deleted entity is still referred to")  \
    X(CADRE_ERROR_CYCLE, 10, "a cycle")                                  \
    X(CADRE_ERROR_THREAD, 11, "a thread could not be started")           \
    X(CADRE_ERROR_SYNTAX, 12, "bad syntax")                              \
    X(CADRE_ERROR_IO, 13, "reading or writing failed")                   \
    X(CADRE_ERROR_CORRUPT, 14, "damaged save")                           \
    X(CADRE_ERROR_VERSION, 15, "save from a newer format version")       \
    X(CADRE_ERROR_INCOMPATIBLE, 16, "data does not fit this schema")     \
    X(CADRE_ERROR_HOOK, 17, "a hook failed or is missing")               \
    X(CADRE_ERROR_INVALID, 18, "the world breaks one of its invariants") \
    X(CADRE_ERROR_READ_ONLY, 19, "the world is read-only")               \
    X(CADRE_ERROR_DUPLICATE, 20, "two entities have a value that must be unique")

/** What a call that can fail returns. */
typedef enum cadre_status {
#define CADRE_IMPL_STATUS(name, number, text) name = (number),
    CADRE_STATUS_LIST(CADRE_IMPL_STATUS)
#undef CADRE_IMPL_STATUS
} cadre_status;

/** Limits. Going past one is refused with CADRE_ERROR_LIMIT. */
#define CADRE_MAX_SLOTS UINT32_C(0x80000000) /**< Entities in one archetype. */
#define CADRE_MAX_COMPONENTS 4096            /**< Components in one archetype. */
#define CADRE_MAX_MEMBERS 256                /**< Archetypes in one family. */
#define CADRE_MAX_KEYS 1048576               /**< Keys in use in one isotope. */
#define CADRE_MAX_NAME 63                    /**< Bytes in a type, field or component name. */
#define CADRE_MAX_DEPTH 32                   /**< Levels of nesting in a type. */
#define CADRE_MAX_THREADS 256                /**< Threads of one world. */

/** A failure and its cause. */
typedef struct cadre_error {
    cadre_status status;
    char message[1020]; /**< UTF-8, terminated; empty with CADRE_OK. */
} cadre_error;

/** Where memory comes from. A zeroed one is the C heap. With more than one thread the callbacks
 * are called concurrently. Sizes are never zero, and alignments are powers of two. */
typedef struct cadre_allocator {
    /** Returns NULL on failure. */
    void *(*allocate)(void *context, size_t size, size_t alignment)CADRE_IMPL_ZERO;
    /** Receives the size and alignment that the block was given. */
    void (*release)(void *context, void *block, size_t size, size_t alignment) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
    /** Optional. Like realloc: on failure it returns NULL and the block stands. */
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size,
        size_t alignment)CADRE_IMPL_ZERO;
} cadre_allocator;

/** A list of declarations, from which any number of worlds are made. */
typedef struct cadre_schema cadre_schema;

/** Entities, globals and the systems that run on them. One thread uses a world at a time. */
typedef struct cadre_world cadre_world;

/** Names an archetype in every world made from one schema. A world in which it would mean something
 * else refuses it. */
typedef struct cadre_archetype {
    uint32_t id;      /**< 0 is null. Not an index. */
    const char *site; /**< NULL, or the caller's "file:line" for messages. */
} cadre_archetype;

/** Names a component of one archetype in every world made from one schema. A world in which it
 * would mean something else refuses it. */
typedef struct cadre_component {
    uint32_t id;      /**< 0 is null. Not an index. */
    const char *site; /**< NULL, or the caller's "file:line" for messages. */
} cadre_component;

/** A reference that turns null when its entity is deleted. Zero is null. Two of one archetype
 * name the same entity if both members are equal; neither is a slot. */
typedef struct cadre_weak {
    uint32_t id;
    uint32_t generation;
} cadre_weak;

/** The value of a CADRE_COMPONENT_ID: a name for an entity that no rearrangement changes. No entity
 * has the id 0, and one that the library made has its top bit set. */
typedef uint64_t cadre_id;

/** Slots of one archetype. The call that gave the list says who owns it. */
typedef struct cadre_slots {
    const uint32_t *items;
    uint32_t count;
    CADRE_IMPL_RANGE(const uint32_t, items, const)
} cadre_slots;

/** A reference to an entity of any member of a family. It is null if `slot` is 0, and a null one
 * that the library gives is all zero. */
typedef struct cadre_family_ref {
    uint32_t slot;
    uint32_t member; /**< The position of its archetype in the family's list, from 0. */
} cadre_family_ref;

/** A cadre_weak of any member of a family. It is null if that one is. */
typedef struct cadre_family_weak {
    uint32_t id;
    uint32_t generation;
    uint32_t member;
} cadre_family_weak;

/** References into one family. The call that gave the list says who owns it. */
typedef struct cadre_family_refs {
    const cadre_family_ref *items;
    uint32_t count;
    CADRE_IMPL_RANGE(const cadre_family_ref, items, const)
} cadre_family_refs;

/** The library's version as "major.minor.patch". */
CADRE_API const char *cadre_version(void);

/** A few words that describe a status. The text is static. */
CADRE_API const char *cadre_status_text(cadre_status status);

#endif
