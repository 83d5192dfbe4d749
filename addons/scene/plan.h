/* A *plan* is a scene's documents, read against a schema: entities, and a row for each of their
 * values. Making one only reads the world. Applying it is apply.h's job.
 *
 * The roots of prefabs come first among the entities, and then those that stand in `entities`.
 * Their numbers follow from the files alone, so they are the same under any schema.
 *
 * A value is read from *layers*: what the prefabs say of it, base first, and then what the entity
 * does. References are left null, with a *patch* each, until the entities have slots. */
#ifndef SCENE_PLAN_H
#define SCENE_PLAN_H

#include "document.h"

#define SCENE_MAX_LAYERS 64U
#define SCENE_RECENT 256U

/* A byte_buffer as an array. */
#define SCENE_ITEMS(T, buffer) ((T *)(void *)(buffer).data)
#define SCENE_COUNT(T, buffer) ((uint32_t)((buffer).size / sizeof(T)))

/* In a plan's `names`, an entity's number is the space of its parts. These are the others. */
#define SCENE_SPACE_ENTITIES (UINT32_MAX - 1)
#define SCENE_SPACE_PREFABS (UINT32_MAX - 2)
#define SCENE_SPACE_EXTERNAL (UINT32_MAX - 3)

typedef struct scene_layer {
    scene_node *node;
    uint32_t scope; /* the entity that `$root` means in it */
    bool local;     /* it was written in a prefab */
} scene_layer;

typedef struct scene_component {
    const cadre_component_desc *desc;
    cadre_component handle;
    uint32_t visitor, last_pick; /* while an entity is read: that one plus 1, and its last layer */
} scene_component;

typedef struct scene_archetype {
    const char *name;
    cadre_archetype handle;
    scene_component *components;
    uint32_t *demanded; /* the components for which leaving them out is not the end of it */
    uint32_t component_count, demanded_count;
} scene_archetype;

typedef struct scene_entity {
    scene_node *node;          /* where it is written; for errors */
    const scene_layer *layers; /* NULL if that node is all, besides its prefab */
    const scene_node *is;      /* its `$is`, once it has been read */
    const char *key;        /* its name under its parent or, without one, in the scene; or NULL */
    const char *name;       /* in the scene; or NULL */
    uint32_t parent, owner; /* SCENE_NONE if it has none */
    uint32_t prefab;        /* that it is a part of, or SCENE_NONE */
    uint32_t first_row, row_count;
    uint8_t layer_count, depth;
    bool named, has_named; /* it is found without its parent's name; one of its parts is */
    bool tied;             /* it is owned, or cascades from something */
} scene_entity;

typedef enum scene_progress {
    SCENE_UNSEEN,
    SCENE_OPEN,
    SCENE_DONE
} scene_progress;

/* Its root has the same number among the entities. */
typedef struct scene_prefab {
    const char *name;
    uint32_t base;      /* the prefab that it is a variant of, or SCENE_NONE */
    uint32_t archetype; /* SCENE_NONE after an error */
    uint32_t length;    /* of its chain of bases */
    uint32_t first_part, part_count;
    uint64_t cost;
    scene_progress progress;
    bool abstract;
} scene_prefab;

/* What the fields around a value say of its references. */
typedef struct scene_rules {
    cadre_rule on_delete;
    bool owns;
    bool bare; /* the value is the whole of its row */
} scene_rules;

typedef struct scene_patch {
    void *place; /* NULL in an opaque value */
    const cadre_type *type;
    scene_node *node;
    uint32_t row, scope;
    uint32_t target; /* SCENE_NONE until it is linked, unless it is in place */
    uint16_t member; /* the target's place in the type's list of archetypes */
    bool owns, cascades, bare;
} scene_patch;

/* A value that is not whole until the references in it are known. Inner ones come first. */
typedef struct scene_finish {
    const cadre_type *type;
    void *place;
    void *draft;          /* of a struct with hooks; NULL once that is dropped, and for an opaque */
    uint32_t first_patch; /* of an opaque value */
    uint32_t row;
    scene_node *node;
} scene_finish;

/* A name of an isotope's key that the world lacks. */
typedef struct scene_key {
    cadre_component isotope;
    scene_node *node;
    const char *name;
    uint32_t number;
    bool pinned; /* `keys` gave the number; else it is chosen when the plan is applied */
    bool named;  /* the world has been given the name */
} scene_key;

/* A row whose `key` is still a number among those. */
typedef uint32_t scene_keyed_row;

/* A step from a component towards the value in hand: a field, an isotope's key, or an index. */
typedef struct scene_step {
    const char *name;
    uint32_t index;
    bool bracketed;
} scene_step;

typedef struct scene_plan {
    cadre_world *world;
    const cadre_allocator *allocator;
    scene_errors *errors;
    const scene_files *files;
    const scene_table *former; /* the names of the scene that this replaces; or NULL */
    bool opened;               /* the world is a save, which lacks rules and hooks */

    scene_arena arena;
    /* Components by the nodes that named them, since a prefab's come again for each copy. */
    struct {
        const scene_node *name;
        uint32_t archetype, position;
    } recent[SCENE_RECENT];
    scene_table schema; /* archetypes and globals, and each archetype's components */
    scene_archetype *archetypes;
    uint32_t archetype_count, global_count;

    scene_arena name_arena; /* these two go on to the scene */
    scene_table names;

    byte_buffer entities, states; /* scene_entity and cadre_unstable_entity, side by side */
    byte_buffer prefabs, rows, patches, finishes, keys, keyed_rows;
    scene_table key_names;
    uint32_t root_count;  /* prefabs, and entities that have no parent */
    uint32_t prefab_rows; /* the first so many rows are the prefabs' */
    /* For each global, NULL or a byte for each of its own: whether the files give that. */
    unsigned char **given;
    uint64_t cost;

    /* The value in hand. */
    uint32_t entity;
    const char *subject; /* its archetype, or NULL for a global */
    scene_step path[2 * CADRE_MAX_DEPTH + 8];
    uint32_t path_length;
    const unsigned char *global;
    size_t global_size;
    unsigned char *global_given;
    byte_buffer picks, touched, keyed, text; /* room to work in */
} scene_plan;

/* ---- plan.c ---- */

scene_plan scene_plan_make(cadre_world *world, const cadre_allocator *allocator,
    const scene_files *files, scene_errors *errors);

/* Reads the documents, which outlast the plan. With quiet errors it is for comparing only: it makes
 * what it can of them, knows former names, and leaves the prefabs unexpanded. */
void scene_plan_read(scene_plan *plan, const scene_documents *documents);

/* Drops the values that its rows still hold. */
void scene_plan_free(scene_plan *plan);

/* Zeroed bytes from the plan's arena, or NULL with an error. */
static inline void *scene_zeroed(scene_plan *plan, size_t size, size_t alignment)
{
    void *const bytes = scene_arena_take(&plan->arena, size, alignment);
    if (!bytes)
        scene_starve(plan->errors);
    return bytes ? memset(bytes, 0, size) : NULL;
}

/* Room for one more item, or NULL with an error. */
static inline void *scene_append(scene_plan *plan, byte_buffer *array, size_t size)
{
    void *const item = buffer_extend(array, size);
    if (!item)
        scene_starve(plan->errors);
    return item;
}

/* False once reading must stop. */
bool scene_check_limits(scene_plan *plan, scene_node *where);

/* The same after counting some work. */
static inline bool scene_spend(scene_plan *plan, scene_node *where, uint64_t cost)
{
    plan->cost += cost;
    return plan->cost <= SCENE_MAX_COST / SCENE_PREFABS_SHARE ? !plan->errors->stopped
                                                              : scene_check_limits(plan, where);
}

/* Each copy of a prefab looks its names up again, so a long one counts as work. */
static inline void scene_count_name(scene_plan *plan, const scene_node *name)
{
    if (name->count > CADRE_MAX_NAME && name->kind == SCENE_SCALAR)
        plan->cost += name->count;
}

static inline scene_entity *scene_entity_at(const scene_plan *plan, uint32_t index)
{
    return SCENE_ITEMS(scene_entity, plan->entities) + index;
}

static inline cadre_unstable_entity *scene_state_at(const scene_plan *plan, uint32_t index)
{
    return SCENE_ITEMS(cadre_unstable_entity, plan->states) + index;
}

static inline scene_prefab *scene_prefab_at(const scene_plan *plan, uint32_t index)
{
    return SCENE_ITEMS(scene_prefab, plan->prefabs) + index;
}

static inline cadre_unstable_row *scene_row_at(const scene_plan *plan, uint32_t index)
{
    return SCENE_ITEMS(cadre_unstable_row, plan->rows) + index;
}

static inline uint32_t scene_entity_count(const scene_plan *plan)
{
    return SCENE_COUNT(scene_entity, plan->entities);
}

static inline uint32_t scene_prefab_count(const scene_plan *plan)
{
    return SCENE_COUNT(scene_prefab, plan->prefabs);
}

static inline uint32_t scene_row_count(const scene_plan *plan)
{
    return SCENE_COUNT(cadre_unstable_row, plan->rows);
}

/* ---- layout.c: the schema, by name ---- */

bool scene_layout_read(scene_plan *plan);

/* These give an index or SCENE_NONE. The second and third report an unknown name. */
uint32_t scene_find_archetype(const scene_plan *plan, const char *name, size_t length);
uint32_t scene_find_component(const scene_plan *plan, uint32_t archetype, scene_node *name);
uint32_t scene_find_global(const scene_plan *plan, scene_node *name);

/* Steps through a comma-separated list, which may be NULL. */
bool scene_next_name(const char **list, const char **name, size_t *length);

/* The place of a name in such a list, or SCENE_NONE. */
uint32_t scene_position(const char *list, const char *name);

/* NULL for a global. */
const scene_component *scene_row_component(const scene_plan *plan, const cadre_unstable_row *row);
const cadre_type *scene_row_type(const scene_plan *plan, const cadre_unstable_row *row);

static inline bool scene_is_strong(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_REFERENCE || type->kind == CADRE_TYPE_FAMILY_REFERENCE;
}

static inline bool scene_is_isotope(const cadre_component_desc *desc)
{
    return desc->kind == CADRE_COMPONENT_ISOTOPE || desc->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
}

static inline bool scene_is_optional(const cadre_component_desc *desc)
{
    return desc->kind == CADRE_COMPONENT_OPTIONAL || desc->kind == CADRE_COMPONENT_TAG ||
           desc->kind == CADRE_COMPONENT_FINALIZER || desc->kind == CADRE_COMPONENT_ISOTOPE;
}

static inline bool scene_is_never_null(const cadre_component_desc *desc)
{
    return !scene_is_optional(desc) && !scene_is_isotope(desc) && scene_is_strong(desc->type) &&
           desc->on_delete != CADRE_CLEAR;
}

/* ---- entity.c ---- */

/* The keys of the format that an entity may have, and then NULL. */
extern const char *const scene_entity_keys[];

/* Adds an entity that is yet to be read, and gives its number; or SCENE_NONE. */
uint32_t scene_add_entity(scene_plan *plan, scene_node *node, uint32_t parent);

/* Gives an entity a name in a space, and returns the kept copy; NULL after an error. */
const char *scene_name_entity(scene_plan *plan, uint32_t entity, uint32_t space, scene_node *name);

/* Adds the entity in place that the layers describe, as a part of the one in hand. */
uint32_t scene_add_in_place(scene_plan *plan, const cadre_type *reference,
    const scene_layer *layers, uint32_t count);

/* Finds a prefab's base and archetype. */
void scene_resolve_prefab(scene_plan *plan, uint32_t index);

/* The prefab that a written entity starts from, or SCENE_NONE. It reports nothing. */
uint32_t scene_prefab_of(const scene_plan *plan, scene_node *node);

/* Reads an entity into rows, and adds its parts. */
void scene_read_entity(scene_plan *plan, uint32_t index);

/* ---- row.c ---- */

/* Adds the rows of one component of the entity in hand. */
void scene_read_component(scene_plan *plan, uint32_t position, const scene_layer *layers,
    uint32_t count);

/* Adds a row with a zeroed value of the type, which may be NULL, for the entity in hand. */
cadre_unstable_row *scene_add_row(scene_plan *plan, uint32_t component, const cadre_type *type,
    scene_node *origin);

/* ---- keys.c ---- */

/* Reads the section `keys`. */
void scene_read_keys(scene_plan *plan, scene_node *section);

/* A key's number; or, with SCENE_KEY_UNNUMBERED, its place in the plan's `keys`. */
#define SCENE_KEY_UNNUMBERED (UINT64_C(1) << 32)
bool scene_read_key(scene_plan *plan, cadre_component isotope, scene_node *node, uint64_t *key);

/* Gives the world the new names, and the rows their numbers. The second undoes the first. */
bool scene_name_keys(scene_plan *plan);
void scene_forget_keys(scene_plan *plan);

/* ---- value.c ---- */

/* Fills zeroed memory for the last row, and leaves a valid value there whatever happens. */
void scene_read_value(scene_plan *plan, const cadre_type *type, void *value,
    const scene_layer *layers, uint32_t count, scene_rules rules);

/* Drops the fields of the draft, if it has one. */
void scene_drop_draft(scene_finish *finish);

bool scene_is_text(const cadre_type *type);

/* Leaves the path in the plan's `text`, as "items[2].hilt". */
const char *scene_spell_path(scene_plan *plan);

/* As scene_fail and scene_expected, after the name of the value in hand. */
bool scene_refuse(scene_plan *plan, scene_node *where, cadre_status status, const char *format, ...)
    CADRE_IMPL_PRINTF(4, 5);
bool scene_wanted(scene_plan *plan, scene_node *found, const char *wanted);

/* ---- scalar.c ---- */

bool scene_read_bool(scene_plan *plan, scene_node *node, bool *value);
void scene_read_number(scene_plan *plan, const cadre_type *type, scene_node *node, void *value);
void scene_read_enum(scene_plan *plan, const cadre_type *type, scene_node *node, void *value);

/* `length` is that of an array of chars, or 0. */
void scene_read_text(scene_plan *plan, const cadre_type *type, uint32_t length, scene_node *node,
    void *value);
void scene_read_opaque(scene_plan *plan, const cadre_type *type, scene_layer layer, void *value,
    scene_rules rules);

/* ---- link.c ---- */

/* Adds a patch to the last row. */
scene_patch *scene_add_patch(scene_plan *plan, const cadre_type *type, void *place,
    scene_layer layer, scene_rules rules);

/* Finds each patch's target, and checks who owns what. */
void scene_link(scene_plan *plan);

/* The entity at a path such as "tank/turret", from a space of `names`; or SCENE_NONE. */
uint32_t scene_follow(const scene_table *names, uint32_t space, const char *path);

/* Offers the names of a space. */
void scene_offer_space(scene_nearest *nearest, const scene_table *names, uint32_t space);

/* Once the targets have slots: writes the references of the rows from `first` up to `end`, and
 * finishes their values. A reference to an entity without a slot is as if reaping had cleared it.
 */
bool scene_write_references(scene_plan *plan, uint32_t first, uint32_t end);

/* ---- unique.c ---- */

/* Refuses two entities of the plan with one id, or one value under a unique index. */
void scene_check_unique(scene_plan *plan);

/* The same between the rows that are about to be set and the world's other entities. */
void scene_check_unique_in_world(scene_plan *plan);

#endif
