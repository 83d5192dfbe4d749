/* Hooks for cadre's own add-ons and tool. UNSTABLE: this header is not installed, and any release
 * may change it. An add-on runs only with the library of its own release. */
#ifndef CADRE_UNSTABLE_H
#define CADRE_UNSTABLE_H

#include "world.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define CADRE_IMPL_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CADRE_IMPL_PRINTF(text, first)
#endif

/* ---- Migration ---- */

/* How often cadre_migrate has given the world a new schema. When it has changed, so may every
 * handle, index, name, type and pointer that the world gave. Slots and weak identities stand. */
CADRE_API uint32_t cadre_unstable_migrations(const cadre_world *world);

/* ---- Errors and memory ---- */

/* Makes this the world's last error, logs it, and returns `status`. In a tick it is refused like
 * any other call. */
CADRE_API cadre_status cadre_unstable_fail(cadre_world *world, cadre_status status,
    const char *format, ...) CADRE_IMPL_PRINTF(3, 4);

/* A copy of the world's allocator, which may outlive it. */
CADRE_API cadre_allocator cadre_unstable_allocator(const cadre_world *world);

/* Like realloc, with an alignment of 16. `block` may be NULL, and so may `allocator`. */
CADRE_API void *cadre_unstable_resize(const cadre_allocator *allocator, void *block,
    size_t old_size, size_t new_size);

/* Frees what cadre_unstable_resize gave. NULL is accepted. */
CADRE_API void cadre_unstable_release(const cadre_allocator *allocator, void *block, size_t size);

/* ---- Scenes ---- */

/* ---- Changes, step by step ---- */

/* ---- Watching a tick ---- */

#endif
