/* The lives of prefabs, and finding them by name. */
#include "store/prefab.h"

#include "base/text.h"
#include "types/value.h"

#define PREFAB_NO_MEMORY(error) CDR_NO_MEMORY(error, "keeping a prefab")

/* In parentheses, since a macro of this name inlines it. */
cadre_prefab(cadre_prefab_named)(const char *name)
{
    return cadre_impl_prefab_named(name);
}

/* Where the arrays of a prefab's block begin. The rows come first, right after its head. */
typedef struct prefab_layout {
    uint64_t groups, patches, values, size;
} prefab_layout;

static prefab_layout prefab_lay_out(cdr_prefab_extent extent)
{
    prefab_layout layout;
    layout.groups = sizeof(cdr_prefab) + (uint64_t)extent.rows * sizeof(cdr_prefab_row);
    layout.patches = layout.groups + (uint64_t)extent.groups * sizeof(cdr_prefab_group);
    const uint64_t end = layout.patches + (uint64_t)extent.patches * sizeof(cdr_prefab_patch);
    layout.values = (end + extent.alignment - 1) & ~(uint64_t)(extent.alignment - 1);
    layout.size = layout.values + extent.value_bytes;
    return layout;
}

cdr_prefab *cdr_prefab_create(const cdr_store *store, cdr_prefab_extent extent)
{
    extent.alignment = CDR_MAX(extent.alignment, CDR_ALIGNMENT);
    const prefab_layout layout = prefab_lay_out(extent);
    if (layout.size > SIZE_MAX / 2)
        return NULL;
    unsigned char *const block =
        cdr_allocate_zeroed(&store->allocator, (size_t)layout.size, extent.alignment);
    if (!block)
        return NULL;
    cdr_prefab *const prefab = (cdr_prefab *)(void *)block;
    prefab->rows = (cdr_prefab_row *)(void *)(block + sizeof *prefab);
    prefab->groups = (cdr_prefab_group *)(void *)(block + layout.groups);
    prefab->patches = (cdr_prefab_patch *)(void *)(block + layout.patches);
    prefab->values = block + layout.values;
    prefab->extent = extent;
    prefab->users = 1;
    return prefab;
}

void cdr_prefab_release(const cdr_store *store, cdr_prefab *prefab)
{
    if (cdr_atomic_add32(&prefab->users, UINT32_MAX) != 1)
        return;
    for (const cdr_prefab_row *row = prefab->rows; row < prefab->rows + prefab->row_count; row++)
        cdr_value_drop(store->model->components[row->component].type, prefab->values + row->offset,
            1);
    cdr_release(&store->allocator, prefab, (size_t)prefab_lay_out(prefab->extent).size,
        prefab->extent.alignment);
}

/* For a message. The value may come from a save, and so hold any bytes. */
static cadre_prefab prefab_shown(const cadre_prefab *name)
{
    cadre_prefab shown = *name;
    shown.name[CADRE_MAX_NAME] = '\0';
    cdr_make_printable(shown.name);
    return shown;
}

cadre_status cdr_prefab_check_name(const cadre_prefab *name, cadre_error *error)
{
    if (!name || name->name[0] == '\0')
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the name of the prefab is empty");
    if (!memchr(name->name, '\0', sizeof name->name))
        return CDR_FAIL(error, CADRE_ERROR_LIMIT,
            "the name of the prefab '%s...' is longer than %d bytes", prefab_shown(name).name,
            CADRE_MAX_NAME);
    const cadre_prefab proper = cadre_prefab_named(name->name);
    if (memcmp(&proper, name, sizeof proper) != 0)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the prefab value '%s' has other bytes after its name; make it with cadre_prefab_named",
            prefab_shown(name).name);
    return CADRE_OK;
}

cadre_status cdr_prefabs_refuse(const cdr_store *store, const cadre_prefab *name,
    const char *wanted, cadre_error *error)
{
    CDR_TRY(cdr_prefab_check_name(name, error));
    const cdr_prefab *const found = cdr_prefabs_find(store, name);
    if (found)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the prefab '%s' is of %s, not of %s",
            prefab_shown(name).name, store->model->archetypes[found->archetype].name, wanted);
    cdr_nearest nearest = cdr_nearest_to(name->name, strlen(name->name));
    for (uint32_t i = 0; error && store->prefabs && i < store->prefabs->all.count; i++)
        cdr_nearest_offer(&nearest, store->prefabs->all.items[i]->name.name);
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no prefab '%s'", prefab_shown(name).name);
    cdr_nearest_suggest(&nearest, error);
    return CADRE_ERROR_UNKNOWN;
}

static void prefabs_index(cdr_prefabs *prefabs)
{
    memset(prefabs->places.items, 0, prefabs->places.count * sizeof *prefabs->places.items);
    for (uint32_t i = 0; i < prefabs->all.count; i++)
        *cdr_prefabs_place(prefabs, &prefabs->all.items[i]->name) = i + 1;
}

/* Makes room for more names, with at most half of the places taken. */
static bool prefabs_grow(cdr_prefabs *prefabs, const cadre_allocator *allocator, uint32_t count)
{
    uint64_t size = CDR_MAX(prefabs->places.count, 16U);
    while (size / 2 < (uint64_t)prefabs->all.count + count)
        size *= 2;
    if (size == prefabs->places.count)
        return true;
    if (!CDR_RESERVE(allocator, &prefabs->all, size / 2) ||
        !CDR_RESERVE(allocator, &prefabs->places, size))
        return false;
    prefabs->places.count = (uint32_t)size;
    prefabs_index(prefabs);
    return true;
}

cadre_status cdr_prefabs_reserve(cdr_store *store, uint32_t count, cadre_error *error)
{
    if (!store->prefabs)
        store->prefabs = CDR_NEW(&store->allocator, cdr_prefabs, 1);
    if (store->prefabs && prefabs_grow(store->prefabs, &store->allocator, count))
        return CADRE_OK;
    if (store->prefabs && store->prefabs->all.count == 0)
        cdr_prefabs_free(store); /* a set without places cannot be searched */
    return PREFAB_NO_MEMORY(error);
}

void cdr_prefabs_remove(cdr_store *store, const uint32_t *positions, uint32_t count)
{
    cdr_prefabs *const prefabs = store->prefabs;
    if (count == 0)
        return;
    store->prefabs = NULL; /* a drop hook may ask for them */
    for (uint32_t i = 0; i < count; i++) {
        cdr_prefab_release(store, prefabs->all.items[positions[i]]);
        prefabs->all.items[positions[i]] = NULL;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < prefabs->all.count; i++) {
        if (prefabs->all.items[i])
            prefabs->all.items[kept++] = prefabs->all.items[i];
    }
    prefabs->all.count = kept;
    prefabs_index(prefabs);
    store->prefabs = prefabs;
}

cadre_status cdr_prefabs_put(cdr_store *store, cdr_prefab *prefab, cadre_error *error)
{
    if (cdr_prefabs_reserve(store, 1, error) != CADRE_OK) {
        cdr_prefab_release(store, prefab);
        return CADRE_ERROR_MEMORY;
    }
    cdr_prefabs *const prefabs = store->prefabs;
    uint32_t *const place = cdr_prefabs_place(prefabs, &prefab->name);
    cdr_prefab *const replaced = *place != 0 ? prefabs->all.items[*place - 1] : NULL;
    if (!replaced)
        *place = ++prefabs->all.count;
    prefabs->all.items[*place - 1] = prefab;
    if (replaced)
        cdr_prefab_release(store, replaced);
    return CADRE_OK;
}

static cadre_status prefab_duplicate(cdr_store *store, const cdr_prefab *original,
    cadre_error *error)
{
    cdr_prefab *const copy = cdr_prefab_create(store, original->extent);
    if (!copy)
        return PREFAB_NO_MEMORY(error);
    copy->name = original->name;
    copy->archetype = original->archetype;
    copy->root = original->root;
    copy->part_count = original->part_count;
    copy->group_count = original->group_count;
    copy->patch_count = original->patch_count;
    copy->traits = original->traits;
    memcpy(copy->groups, original->groups, original->group_count * sizeof *copy->groups);
    memcpy(copy->patches, original->patches, original->patch_count * sizeof *copy->patches);
    for (; copy->row_count < original->row_count; copy->row_count++) {
        const cdr_prefab_row row = copy->rows[copy->row_count] = original->rows[copy->row_count];
        const cdr_type *const type = store->model->components[row.component].type;
        const cadre_status status =
            type ? cdr_value_copy(type, copy->values + row.offset, original->values + row.offset,
                       &store->allocator, error)
                 : CADRE_OK;
        if (status != CADRE_OK) {
            cdr_prefab_release(store, copy);
            return status;
        }
    }
    return cdr_prefabs_put(store, copy, error);
}

/* Whichever world lets go last frees a shared prefab, at any time and on its own thread. So only
 * worlds with one allocator can share, and another gets copies. */
cadre_status cdr_prefabs_share(cdr_store *clone, const cdr_store *original, cadre_error *error)
{
    const cadre_allocator *const a = &clone->allocator, *const b = &original->allocator;
    const bool shares = a->allocate == b->allocate && a->release == b->release &&
                        a->resize == b->resize && a->context == b->context;
    for (uint32_t i = 0; original->prefabs && i < original->prefabs->all.count; i++) {
        cdr_prefab *const prefab = original->prefabs->all.items[i];
        if (shares)
            (void)cdr_atomic_add32(&prefab->users, 1);
        CDR_TRY(shares ? cdr_prefabs_put(clone, prefab, error)
                       : prefab_duplicate(clone, prefab, error));
    }
    return CADRE_OK;
}

void cdr_prefabs_free(cdr_store *store)
{
    cdr_prefabs *const prefabs = store->prefabs;
    if (!prefabs)
        return;
    store->prefabs = NULL; /* a drop hook may ask for them */
    for (uint32_t i = 0; i < prefabs->all.count; i++)
        cdr_prefab_release(store, prefabs->all.items[i]);
    CDR_ARRAY_FREE(&store->allocator, &prefabs->all);
    CDR_ARRAY_FREE(&store->allocator, &prefabs->places);
    CDR_DELETE(&store->allocator, prefabs, 1);
}

uint32_t cdr_prefab_archetype_of(const cdr_prefab *prefab, uint32_t part)
{
    for (uint32_t i = 0; i < prefab->group_count; part -= prefab->groups[i++].count) {
        if (part < prefab->groups[i].count)
            return prefab->groups[i].archetype;
    }
    return CDR_NONE;
}

typedef struct prefab_audit {
    const cdr_prefab *prefab;
    bool sound;
} prefab_audit;

static void prefab_audit_reference(void *context, const cdr_link *link, uint32_t *slot)
{
    prefab_audit *const audit = context;
    audit->sound &= *slot == 0 || cdr_prefab_archetype_of(audit->prefab, *slot - 1) == link->target;
}

static bool prefab_is_sound(const cdr_store *store, const cdr_prefab *prefab)
{
    prefab_audit audit = {
        prefab, cdr_prefabs_find(store, &prefab->name) == prefab &&
                    cdr_prefab_archetype_of(prefab, prefab->root) == prefab->archetype};
    for (const cdr_prefab_row *row = prefab->rows; row < prefab->rows + prefab->row_count; row++) {
        const cdr_component_model *const model = &store->model->components[row->component];
        audit.sound &= cdr_prefab_archetype_of(prefab, row->part) == model->archetype;
        /* A trace hook may write, and another thread may be reading the value. */
        for (uint32_t i = 0; i < model->links.count; i++) {
            const cdr_link *const link = &model->links.items[i];
            if (link->step_count == 0 || link->steps[link->step_count - 1].kind != CDR_STEP_TRACE)
                (void)cdr_link_each(link, prefab->values + row->offset, prefab_audit_reference,
                    &audit);
        }
    }
    return audit.sound;
}

cadre_status cdr_prefabs_validate(const cdr_store *store, cadre_error *error)
{
    for (uint32_t i = 0; store->prefabs && i < store->prefabs->all.count; i++) {
        const cdr_prefab *const prefab = store->prefabs->all.items[i];
        if (!prefab_is_sound(store, prefab))
            return CDR_FAIL(error, CADRE_ERROR_INVALID,
                "the prefab '%s' is lost, or refers to something outside itself",
                prefab->name.name);
    }
    return CADRE_OK;
}
