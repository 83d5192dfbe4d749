/* What a scene remembers between calls. None of it points into the schema or names a slot, so it
 * outlasts sorting, restoring and migrating. What the files said is kept as their bytes, and is
 * read again under the schema of the day. */
#ifndef SCENE_HANDLE_H
#define SCENE_HANDLE_H

#include "plan.h"

/* One of the entities of the plan that was applied last, under the same number. */
typedef struct scene_record {
    cadre_weak weak;    /* null for a prefab's, and one that was never made */
    uint32_t archetype; /* among the memory's `archetypes` */
    bool newest;        /* no later call made an entity */
    bool absent;        /* the state that was restored last did not have it */
} scene_record;

typedef struct scene_memory {
    scene_files files;
    scene_arena arena;
    scene_table names;
    byte_buffer records, prefabs; /* the last are names; abstract ones are left out */
    const char **archetypes;
    uint64_t migrations; /* while the world's count is this, those are in its order */
    bool gave_globals_references;
    /* The state may be from before the scene. Later entities may then get the identities that its
     * own had, so those that were absent stay so. */
    bool rewound;
    uint32_t witness; /* the record that last showed otherwise */
} scene_memory;

struct cadre_scene {
    cadre_world *world; /* NULL once that is destroyed */
    cadre_allocator allocator;
    cadre_scene_options options;
    char *path;
    bool on_disk;
    scene_memory memory;
    scene_files refused;         /* those of the last call, if it failed; without their bytes */
    struct scene_tenant *tenant; /* NULL until it is applied, and with the world */
    cadre_scene *next, **linked_from; /* in the tenant's list */
};

/* ---- handle.c ---- */

scene_memory scene_memory_make(cadre_scene *scene);
void scene_memory_free(scene_memory *memory);

static inline scene_record *scene_record_at(const scene_memory *memory, uint32_t index)
{
    return SCENE_ITEMS(scene_record, memory->records) + index;
}

static inline uint32_t scene_record_count(const scene_memory *memory)
{
    return SCENE_COUNT(scene_record, memory->records);
}

/* A record's entity as it is now. The fate is KEPT if that is alive; else the slot is 0, and the
 * archetype may be SCENE_NONE. */
cadre_unstable_entity scene_locate(const cadre_scene *scene, uint32_t record);

/* Looks at the state that a restore or a load has brought. */
void scene_state_replaced(cadre_scene *scene);

/* ---- tenant.c: what the scenes of one world share ---- */

/* Makes the scene known to its world, unless it is. The second undoes that. */
bool scene_join(cadre_scene *scene);
void scene_leave(cadre_scene *scene);

/* Lists the indexes of the world's prefabs that no scene would have if this one had `next`. */
bool scene_list_orphans(cadre_scene *scene, const scene_memory *next, byte_buffer *indexes);

/* After that, this cannot fail. */
void scene_exchange_prefabs(cadre_scene *scene, const scene_memory *from, const scene_memory *to);

/* ---- match.c ---- */

/* Which entities of the last plan and the next are the same. SCENE_NONE stands for none. */
typedef struct scene_match {
    uint32_t *records; /* for each entity of the last plan */
    uint32_t *twins;   /* for each of the next, one of the last */
} scene_match;

/* Also gives the last plan's entities their slots. */
bool scene_match_plans(const cadre_scene *scene, scene_plan *last, scene_plan *next,
    scene_match *match);

/* ---- unnamed.c ---- */

/* Fills in the twins of the entities that have neither a name nor a parent. */
bool scene_match_unnamed(const scene_plan *last, scene_plan *next, uint32_t *twins);

/* The id that an entity is given, or 0. */
cadre_id scene_given_id(const scene_plan *plan, uint32_t entity, cadre_component *component);

/* ---- merge.c ---- */

typedef struct scene_merge {
    scene_plan *last, *next;
    bool unloading;
    byte_buffer loans;
} scene_merge;

/* Turns the next plan's rows, of globals and of entities that are kept, into what must change.
 * They then share memory with the world's values, until scene_merge_end. */
void scene_merge_plans(scene_merge *merge, const uint32_t *twins);
void scene_merge_end(scene_merge *merge, bool committed);

/* ---- apply.c ---- */

/* Takes the world and the scene from what the scene remembers to `files`, which it then keeps; to
 * nothing if there are none. On failure they stay the caller's. */
bool scene_apply(cadre_scene *scene, scene_files *files, scene_errors *errors);

#endif
