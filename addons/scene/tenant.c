/* What the scenes of one world share: news of that world, and a count for each prefab of the scenes
 * that have it. A scene that is destroyed goes on counting, since its content stays. */
#include "handle.h"

/* A prefab's entry has this for each scene, and 1 while it is being looked for. */
#define HOLD 2U

static void evicted(cadre_unstable_tenant *base)
{
    scene_tenant *const tenant = (scene_tenant *)base;
    const cadre_allocator allocator = tenant->allocator;
    for (cadre_scene *scene = tenant->scenes; scene; scene = scene->next) {
        scene->world = NULL;
        scene->tenant = NULL;
    }
    scene_arena_free(&tenant->arena);
    scene_table_free(&tenant->holds);
    buffer_free(&tenant->lineage.revisions);
    cadre_unstable_release(&allocator, tenant, sizeof *tenant);
}

bool scene_join(cadre_scene *scene)
{
    if (scene->tenant)
        return true;
    cadre_unstable_lease *const lease = cadre_unstable_tenancy(scene->world);
    scene_tenant *tenant = (scene_tenant *)lease->tenant;
    if (!tenant) {
        tenant = cadre_unstable_resize(&scene->allocator, NULL, 0, sizeof *tenant);
        if (!tenant)
            return false;
        /* Snapshots pass between worlds, whose origins must therefore differ. */
        const uint64_t first = scene_hash(cadre_unstable_nanoseconds(), &tenant, sizeof(void *));
        *tenant = (scene_tenant){{scene_state_replaced, scene_state_saved, evicted},
            scene->allocator, .arena = {.allocator = &tenant->allocator},
            .holds = {.allocator = &tenant->allocator}, .origin = lease->origin,
            .lineage = {lease, first, .revisions = {.allocator = &tenant->allocator}}};
        lease->tenant = &tenant->base;
    }
    scene->tenant = tenant;
    scene->serial = tenant->serials++;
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

/* Each of the names has an entry. */
static void add_to_holds(scene_tenant *tenant, const byte_buffer *names, uint32_t amount)
{
    for (uint32_t i = 0; i < SCENE_COUNT(const char *, *names); i++) {
        const char *const name = SCENE_ITEMS(const char *, *names)[i];
        scene_table_put(&tenant->holds, 0, name, strlen(name))->value += amount;
    }
}

void scene_exchange_prefabs(cadre_scene *scene, byte_buffer *next)
{
    const byte_buffer former = scene->prefabs;
    add_to_holds(scene->tenant, next, HOLD);
    add_to_holds(scene->tenant, &former, 0U - HOLD);
    scene->prefabs = *next;
    *next = former;
}

static bool enter_names(scene_tenant *tenant, byte_buffer *names)
{
    for (uint32_t i = 0; i < SCENE_COUNT(const char *, *names); i++) {
        const char **const name = &SCENE_ITEMS(const char *, *names)[i];
        const size_t length = strlen(*name);
        const bool known = scene_table_get(&tenant->holds, 0, *name, length) != SCENE_NONE;
        const char *const text = known ? *name : scene_arena_text(&tenant->arena, *name, length);
        scene_entry *const entry = text ? scene_table_put(&tenant->holds, 0, text, length) : NULL;
        if (!entry)
            return false;
        entry->value = known ? entry->value : 0;
        *name = entry->text;
    }
    return true;
}

bool scene_list_orphans(cadre_scene *scene, byte_buffer *next, byte_buffer *indexes)
{
    scene_tenant *const tenant = scene->tenant;
    if (!enter_names(tenant, next))
        return false;
    scene_exchange_prefabs(scene, next);
    const byte_buffer *const former = next;
    add_to_holds(tenant, former, 1);
    for (uint32_t i = 0; former->size != 0; i++) {
        const cadre_prefab prefab = cadre_prefab_at(scene->world, i);
        if (prefab.name[0] == '\0')
            break;
        if (scene_table_get(&tenant->holds, 0, prefab.name, strlen(prefab.name)) == 1)
            buffer_put(indexes, &i, sizeof i);
    }
    add_to_holds(tenant, former, UINT32_MAX);
    scene_exchange_prefabs(scene, next);
    return !indexes->failed;
}
