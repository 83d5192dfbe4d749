/* Prefabs: the flat plan that each one is compiled into, and a store's set of them by name.
 *
 * A prefab's entities are its *parts*, numbered from 0 in order of archetype and of their
 * originals' slots. Where a kept value refers to one, a reference's slot or a weak reference's id
 * is that number plus 1. It refers to nothing else, so no change to the world's state concerns it.
 *
 * A finished prefab never changes, and so needs no lock. Each store has a set of its own, and
 * clones share what is in it. */
#ifndef CDR_PREFAB_H
#define CDR_PREFAB_H

#include "schema/families.h"
#include "store/store.h"

#include <cadre/prefab.h>

/* The parts of one archetype, which are adjacent. */
typedef struct cdr_prefab_group {
    uint32_t archetype, count;
} cdr_prefab_group;

/* What a spawn must do for a row. */
typedef enum cdr_prefab_move {
    /* It is sparse, under a key, or leads to the heap. Only such a row can fail, so it is placed
     * before any slot is taken. The others are bytes in a dense column, and their patches are all
     * of their references. */
    CDR_MOVE_EARLY,
    CDR_MOVE_ANY,
    CDR_MOVE_REFERENCE, /* the value is one plain reference, and has a patch */
    CDR_MOVE_4,         /* a required value of so many bytes, which refers to no part */
    CDR_MOVE_8,
    CDR_MOVE_12,
    CDR_MOVE_16
} cdr_prefab_move;

/* One part's value or tag in one column. */
typedef struct cdr_prefab_row {
    uint32_t component, key, part;
    uint32_t size;        /* 0 for a tag */
    uint32_t patch_count; /* its share of the prefab's patches, which are in the order of rows */
    uint8_t move;         /* a cdr_prefab_move */
    bool weaks;           /* it holds a weak reference that is not null */
    size_t offset;        /* in the prefab's values */
} cdr_prefab_row;

/* A reference that lies in a row's own bytes, and the part that it names. */
typedef struct cdr_prefab_patch {
    uint32_t offset, target;
    uint32_t owned; /* the archetype of that part if the reference owns it; else CDR_NONE */
} cdr_prefab_patch;

/* The room in a prefab's one block. */
typedef struct cdr_prefab_extent {
    uint32_t groups, rows, patches;
    size_t value_bytes, alignment;
} cdr_prefab_extent;

typedef struct cdr_prefab {
    cadre_prefab name;
    uint32_t archetype, root; /* the root's, and its number */
    uint32_t part_count, group_count, row_count, patch_count;
    struct {
        bool early, owns_early; /* it has an early row; one with an owning link */
        bool keyed;             /* it has a row under a key, or a default isotope to fill */
        bool ids;               /* a part needs one, for which it has no row */
    } traits;
    cdr_prefab_group *groups;
    cdr_prefab_row *rows;
    cdr_prefab_patch *patches;
    unsigned char *values;
    cdr_prefab_extent extent;
    uint32_t users; /* the sets that hold it; atomic */
} cdr_prefab;

typedef struct cdr_prefabs {
    CDR_ARRAY(cdr_prefab *) all; /* in the order in which their names were first used */
    cdr_slot_array places;       /* open-addressed: one more than a position in `all` */
} cdr_prefabs;

/* An empty prefab with that much room and one user, or NULL. */
cdr_prefab *cdr_prefab_create(const cdr_store *store, cdr_prefab_extent extent);

/* The last user drops its values. The store has the model and the allocator that it was made with.
 */
void cdr_prefab_release(const cdr_store *store, cdr_prefab *prefab);

/* The archetype of a part; CDR_NONE past the last. */
uint32_t cdr_prefab_archetype_of(const cdr_prefab *prefab, uint32_t part);

/* Whether a value, which may be NULL, is a name that a prefab can have. */
cadre_status cdr_prefab_check_name(const cadre_prefab *name, cadre_error *error);

/* Where the name is in a set that has places, or else the vacant place where it would go. */
static inline uint32_t *cdr_prefabs_place(const cdr_prefabs *prefabs, const cadre_prefab *name)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < sizeof name->name && name->name[at] != '\0'; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, name->name + at, sizeof word);
        hash = cadre_impl_mix(hash, word);
    }
    for (uint32_t at = (uint32_t)(cadre_impl_mix(hash, 0) >> 32);; at++) {
        uint32_t *const place = &prefabs->places.items[at & (prefabs->places.count - 1)];
        if (*place == 0 || memcmp(&prefabs->all.items[*place - 1]->name, name, sizeof *name) == 0)
            return place;
    }
}

/* The store's prefab of that name, or NULL. Any thread may ask while systems run. */
static inline const cdr_prefab *cdr_prefabs_find(const cdr_store *store, const cadre_prefab *name)
{
    const cdr_prefabs *const prefabs = store->prefabs;
    const uint32_t place = prefabs && name ? *cdr_prefabs_place(prefabs, name) : 0;
    return place != 0 ? prefabs->all.items[place - 1] : NULL;
}

/* The position of a prefab's root in the family of a handle, or 0 if that is the root's archetype.
 * CDR_NONE if it is neither, or the prefab is NULL. */
static inline uint32_t cdr_prefab_member_in(const cdr_model *model, const cdr_prefab *prefab,
    cadre_archetype handle)
{
    if (!prefab)
        return CDR_NONE;
    if (CDR_LIKELY(model->archetypes[prefab->archetype].id == handle.id))
        return 0;
    const uint32_t family = cdr_family_index(model, handle.id);
    return family != CDR_NONE ? cdr_family_member_of(&model->families[family], prefab->archetype)
                              : CDR_NONE;
}

/* Says why the name is not that of a prefab of `wanted`, which is an archetype's or a family's. */
CDR_COLD cadre_status cdr_prefabs_refuse(const cdr_store *store, const cadre_prefab *name,
    const char *wanted, cadre_error *error);

/* Puts a prefab in the store's set, in place of one with its name. It takes over the caller's use
 * of it, even when it fails. */
cadre_status cdr_prefabs_put(cdr_store *store, cdr_prefab *prefab, cadre_error *error);

/* After this, putting `count` prefabs cannot fail. */
cadre_status cdr_prefabs_reserve(cdr_store *store, uint32_t count, cadre_error *error);

/* Lets go of the prefabs at these different positions. The rest keep their order. */
void cdr_prefabs_remove(cdr_store *store, const uint32_t *positions, uint32_t count);

/* Gives a store the prefabs of another with its model, as a clone gets those of its original. */
cadre_status cdr_prefabs_share(cdr_store *clone, const cdr_store *original, cadre_error *error);

/* Lets go of all the store's prefabs. */
void cdr_prefabs_free(cdr_store *store);

/* Checks that each prefab is found by its name, and that its plan stays within its parts. */
cadre_status cdr_prefabs_validate(const cdr_store *store, cadre_error *error);

#endif
