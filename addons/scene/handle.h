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
} scene_record;

typedef struct scene_memory {
    scene_files files;
    scene_arena arena;
    scene_table names;
    byte_buffer records;
    const char **archetypes;
    uint64_t migrations; /* while the world's count is this, those are in its order */
    bool gave_globals_references;
    uint32_t version; /* counts the scene's loads, reloads and unloads; 0 before the first */
    uint64_t copies;  /* the lease's count when it was applied */
} scene_memory;

/* So many earlier memories are kept for the snapshots and saves that may bring their states back.
 */
#define SCENE_PAST 16U

struct cadre_scene {
    cadre_world *world; /* NULL once that is destroyed */
    cadre_allocator allocator;
    cadre_scene_options options;
    char *path;
    bool on_disk;
    scene_memory memory;         /* of the version that the state has */
    byte_buffer past;            /* other memories, the one that was longest out of use first */
    byte_buffer prefabs;         /* the tenant's names of those last applied, which are no state */
    uint32_t serial, newest;     /* its number in the tenant; its highest version */
    uint64_t first_root;         /* where the state came from into which it was first loaded */
    bool estranged;              /* the state is of unknown origin; the memory is the newest */
    const bool *absent;          /* NULL, or for each record whether an adopted state lacked it */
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

/* ---- tenant.c: what the scenes of one world share ---- */

/* Makes the scene known to its world, unless it is. The second undoes that. */
bool scene_join(cadre_scene *scene);
void scene_leave(cadre_scene *scene);

/* Lists the indexes of the world's prefabs that no scene would have if this one had the names in
 * `next`, which it replaces with lasting copies. */
bool scene_list_orphans(cadre_scene *scene, byte_buffer *next, byte_buffer *indexes);

/* After that, this cannot fail. It swaps the scene's list with `next`. */
void scene_exchange_prefabs(cadre_scene *scene, byte_buffer *next);

/* ---- lineage.c: which version of each scene the state has ---- */

/* A change of one scene's version, and so a new origin for the state. */
typedef struct scene_revision {
    uint64_t parent; /* the origin before it */
    uint32_t serial, version;
    const bool *absent;
} scene_revision;

#define SCENE_KNOWN_SAVES 256U

typedef struct scene_lineage {
    cadre_unstable_lease *lease;
    uint64_t first; /* the origin of the first revision; those of the others follow it */
    byte_buffer revisions;
    uint64_t saves[SCENE_KNOWN_SAVES][2]; /* the origin that a load brings, and the true one */
    uint32_t save_count;
} scene_lineage;

typedef struct scene_tenant {
    cadre_unstable_tenant base;
    cadre_allocator allocator;
    cadre_scene *scenes;
    uint32_t serials;
    scene_arena arena;
    scene_table holds;
    uint64_t origin; /* for which the scenes' versions were chosen */
    scene_lineage lineage;
} scene_tenant;

/* The tenant's callbacks. */
void scene_state_replaced(cadre_unstable_tenant *base);
void scene_state_saved(cadre_unstable_tenant *base, uint64_t origin);

/* Makes room for the second, which gives the scene a new memory and takes that over. */
bool scene_reserve_version(cadre_scene *scene);
void scene_add_version(cadre_scene *scene, scene_memory memory);

/* Whether the state may have other entities under the identities of the scene's. */
bool scene_is_adrift(const cadre_scene *scene);

/* See cadre_scene_adopt. False without memory. */
bool scene_adopt(cadre_scene *scene);

void scene_free_past(cadre_scene *scene);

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
