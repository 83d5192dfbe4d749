/* Which entities a written scene has, what they are called, and in what order they come. None of
 * that follows from slots, so a sort changes no line, and a new entity only its own. */
#ifndef SCENE_WRITE_ROSTER_H
#define SCENE_WRITE_ROSTER_H

#include "arena.h"
#include "common/bytes.h"

#include <cadre/scene.h>

typedef struct roster_table {
    const char *name;
    cadre_archetype archetype;
    cadre_component id; /* or null */
    uint32_t component_count, end;
    struct roster_entry **entries; /* by slot; NULL while none of its entities is written */
} roster_table;

typedef struct roster_entry {
    const roster_table *table;
    uint32_t slot;
    uint32_t rank;    /* its place among the names of the loaded scene, or UINT32_MAX */
    uint64_t number;  /* its id, or the two halves of its weak identity */
    const char *name; /* the whole path of a part; NULL if it is written in place */
    const char *leaf; /* NULL unless it is a part */

    struct roster_entry *owner;
    const char *owned_by; /* the component of that one */
    bool mentioned;       /* by a reference other than its owner's */
    struct roster_entry *first_part, *next_part;
} roster_entry;

typedef struct scene_roster {
    cadre_world *world;
    bool whole; /* no selection was given */
    cadre_allocator allocator;
    scene_arena arena;
    roster_table *tables; /* by name */
    uint32_t table_count;
    byte_buffer entries; /* of roster_entry *, in the order of the file */
    byte_buffer prefabs; /* of cadre_prefab: those that values name, sorted, each once */
    byte_buffer keys;    /* of uint32_t: what scene_roster_keys gave last */
    bool no_memory;
} scene_roster;

/* Where a reference of any kind leads. */
typedef struct roster_target {
    roster_table *table; /* NULL if the reference is damaged */
    uint32_t slot;       /* 0 if it is null, or weak and its entity is gone */
    roster_entry *entry; /* NULL if that is not written */
} roster_target;

/* Reports a failure to the world. scene_roster_free follows in any case. */
cadre_status scene_roster_make(scene_roster *roster, cadre_world *world,
    const cadre_scene_write_options *options);

void scene_roster_free(scene_roster *roster);

roster_target scene_roster_follow(const scene_roster *roster, const cadre_type *type,
    const void *value);

/* The same for what a trace hook reports. */
roster_target scene_roster_find(const scene_roster *roster, const char *archetype, uint32_t slot);

/* An entity's keys of an isotope or, for slot 0, the named ones. They are good until the next call.
 * Without memory there are none, and `keys.failed` is set. */
const uint32_t *scene_roster_keys(scene_roster *roster, cadre_component isotope, uint32_t slot,
    uint32_t *count);

static inline size_t roster_count(const scene_roster *roster)
{
    return roster->entries.size / sizeof(roster_entry *);
}

static inline roster_entry *roster_at(const scene_roster *roster, size_t index)
{
    return ((roster_entry **)(void *)roster->entries.data)[index];
}

#endif
