/* Numbers by name. One table serves many sets of names, each in a numbered *space*. */
#ifndef SCENE_TABLE_H
#define SCENE_TABLE_H

#include <cadre/unstable.h>

#define SCENE_NONE UINT32_MAX

typedef struct scene_entry {
    const char *text;
    uint32_t length, space, hash, value;
} scene_entry;

/* Set `allocator`, which outlives it, and zero the rest. It does not copy the names. */
typedef struct scene_table {
    const cadre_allocator *allocator;
    scene_entry *entries; /* in the order of adding */
    /* Open-addressed, and small enough to stay in a cache. The bits below `capacity` are an entry's
     * number plus 1, and the rest are those of its hash. */
    uint32_t *places;
    uint32_t capacity, count; /* there is room for half as many entries as places */
} scene_table;

uint64_t scene_hash(uint64_t seed, const void *bytes, size_t size);

/* Makes room for `more` names. */
bool scene_table_reserve(scene_table *table, size_t more);

/* SCENE_NONE if the name is not there. */
uint32_t scene_table_get(const scene_table *table, uint32_t space, const char *text, size_t length);

/* The name's entry, whose value is SCENE_NONE if it is new; NULL without memory. It is good until
 * the next new name. Finding one that is there never fails. */
scene_entry *scene_table_put(scene_table *table, uint32_t space, const char *text, size_t length);

/* A large table lies outside the caches. A loop hides that by announcing each name this many turns
 * before it needs it. */
#define SCENE_AHEAD 8U
void scene_table_expect(const scene_table *table, uint32_t space, const char *text, size_t length);

/* It stays usable. */
void scene_table_free(scene_table *table);

#endif
