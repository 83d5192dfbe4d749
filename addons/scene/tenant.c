/* What the scenes of one world share: news of that world, and a count for each prefab of the scenes
 * that have it. A scene that is destroyed goes on counting, since its content stays. */
#include "handle.h"

/* A prefab's entry has this for each scene, and 1 while it is being looked for. */
#define HOLD 2U

typedef struct scene_tenant {
    cadre_unstable_tenant base;
    cadre_allocator allocator;
    cadre_scene *scenes;
    scene_arena names;
    scene_table holds;
} scene_tenant;

static void replaced(cadre_unstable_tenant *base)
{
    for (cadre_scene *scene = ((scene_tenant *)base)->scenes; scene; scene = scene->next)
        scene_state_replaced(scene);
}

static void evicted(cadre_unstable_tenant *base)
{
    scene_tenant *const tenant = (scene_tenant *)base;
    const cadre_allocator allocator = tenant->allocator;
    for (cadre_scene *scene = tenant->scenes; scene; scene = scene->next) {
        scene->world = NULL;
        scene->tenant = NULL;
    }
    scene_arena_free(&tenant->names);
    scene_table_free(&tenant->holds);
    cadre_unstable_release(&allocator, tenant, sizeof *tenant);
}

bool scene_join(cadre_scene *scene)
{
    if (scene->tenant)
        return true;
    cadre_unstable_tenant **const tenancy = cadre_unstable_tenancy(scene->world);
    scene_tenant *tenant = (scene_tenant *)*tenancy;
    if (!tenant) {
        tenant = cadre_unstable_resize(&scene->allocator, NULL, 0, sizeof *tenant);
        if (!tenant)
            return false;
        *tenant = (scene_tenant){{replaced, evicted}, scene->allocator,
            .names = {.allocator = &tenant->allocator}, .holds = {.allocator = &tenant->allocator}};
        *tenancy = &tenant->base;
    }
    scene->tenant = tenant;
    scene->next = tenant->scenes;
    scene->linked_from = &tenant->scenes;
    if (scene->next)
        scene->next->linked_from = &scene->next;
    tenant->scenes = scene;
    return true;
}

void scene_leave(cadre_scene *scene)
{
    if (!scene->tenant)
        return;
    *scene->linked_from = scene->next;
    if (scene->next)
        scene->next->linked_from = scene->linked_from;
    scene->tenant = NULL;
}

static const char *prefab_name(const scene_memory *memory, uint32_t index)
{
    return SCENE_ITEMS(const char *, memory->prefabs)[index];
}

/* Each of the names has an entry. */
static void add_to_holds(scene_tenant *tenant, const scene_memory *memory, uint32_t amount)
{
    for (uint32_t i = 0; i < SCENE_COUNT(const char *, memory->prefabs); i++) {
        const char *const name = prefab_name(memory, i);
        scene_table_put(&tenant->holds, 0, name, strlen(name))->value += amount;
    }
}

void scene_exchange_prefabs(cadre_scene *scene, const scene_memory *from, const scene_memory *to)
{
    add_to_holds(scene->tenant, to, HOLD);
    add_to_holds(scene->tenant, from, 0U - HOLD);
}

static bool enter_names(scene_tenant *tenant, const scene_memory *memory)
{
    for (uint32_t i = 0; i < SCENE_COUNT(const char *, memory->prefabs); i++) {
        const char *const name = prefab_name(memory, i);
        const size_t length = strlen(name);
        if (scene_table_get(&tenant->holds, 0, name, length) != SCENE_NONE)
            continue;
        const char *const copy = scene_arena_text(&tenant->names, name, length);
        scene_entry *const entry = copy ? scene_table_put(&tenant->holds, 0, copy, length) : NULL;
        if (!entry)
            return false;
        entry->value = 0;
    }
    return true;
}

bool scene_list_orphans(cadre_scene *scene, const scene_memory *next, byte_buffer *indexes)
{
    scene_tenant *const tenant = scene->tenant;
    if (!enter_names(tenant, next))
        return false;
    scene_exchange_prefabs(scene, &scene->memory, next);
    add_to_holds(tenant, &scene->memory, 1);
    for (uint32_t i = 0; scene->memory.prefabs.size != 0; i++) {
        const cadre_prefab prefab = cadre_prefab_at(scene->world, i);
        if (prefab.name[0] == '\0')
            break;
        if (scene_table_get(&tenant->holds, 0, prefab.name, strlen(prefab.name)) == 1)
            buffer_put(indexes, &i, sizeof i);
    }
    add_to_holds(tenant, &scene->memory, UINT32_MAX);
    scene_exchange_prefabs(scene, next, &scene->memory);
    return !indexes->failed;
}
