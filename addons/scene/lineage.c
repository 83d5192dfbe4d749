/* A restore or a load may bring a state from before a reload, from before the scene, or from
 * another game, whose entities have the same weak identities. So each load, reload and unload gives
 * the state a new *origin*, which snapshots carry. The revisions form a tree, and the way from an
 * origin to its root tells which version of each scene that state has. */
#include "handle.h"

/* NULL for a root. */
static const scene_revision *revision_of(const scene_lineage *lineage, uint64_t origin)
{
    const uint64_t index = origin - lineage->first;
    return index < SCENE_COUNT(scene_revision, lineage->revisions)
               ? &SCENE_ITEMS(scene_revision, lineage->revisions)[index]
               : NULL;
}

/* The scene's last revision on the way to `*origin`; or NULL, and `*origin` becomes the root. */
static const scene_revision *last_revision(const cadre_scene *scene, uint64_t *origin)
{
    const scene_revision *revision;
    while ((revision = revision_of(&scene->tenant->lineage, *origin)) &&
           revision->serial != scene->serial)
        *origin = revision->parent;
    return revision;
}

static bool reserve(byte_buffer *array, size_t size)
{
    const bool grown = buffer_reserve(array, size);
    array->failed = false; /* it outlasts the call */
    return grown;
}

/* There is room for it. */
static void add_revision(cadre_scene *scene, const bool *absent)
{
    scene_lineage *const lineage = &scene->tenant->lineage;
    const scene_revision revision = {
        lineage->lease->origin, scene->serial, scene->memory.version, absent};
    scene->tenant->origin = lineage->lease->origin =
        lineage->first + SCENE_COUNT(scene_revision, lineage->revisions);
    buffer_put(&lineage->revisions, &revision, sizeof revision);
    scene->absent = absent;
    scene->estranged = false;
}

static scene_memory take_from_past(cadre_scene *scene, uint32_t index)
{
    scene_memory *const place = SCENE_ITEMS(scene_memory, scene->past) + index;
    const scene_memory memory = *place;
    scene->past.size -= sizeof memory;
    memmove(place, place + 1, scene->past.size - index * sizeof memory);
    return memory;
}

/* Version 0, which is empty, is made when it is needed. There is room for any other. */
static void switch_to(cadre_scene *scene, scene_memory memory)
{
    if (scene->memory.version != 0)
        buffer_put(&scene->past, &scene->memory, sizeof memory);
    scene->memory = memory;
    scene_files_free(&scene->refused); /* they may do for this version */
}

/* False if that version is no longer kept. */
static bool recall(cadre_scene *scene, uint32_t version)
{
    if (version == 0 && scene->memory.version != 0)
        switch_to(scene, scene_memory_make(scene));
    for (uint32_t i = 0;
         scene->memory.version != version && i < SCENE_COUNT(scene_memory, scene->past); i++) {
        if (SCENE_ITEMS(scene_memory, scene->past)[i].version == version)
            switch_to(scene, take_from_past(scene, i));
    }
    return scene->memory.version == version;
}

static void follow_state(cadre_scene *scene, uint64_t origin)
{
    const scene_revision *const revision = last_revision(scene, &origin);
    const bool known = revision || origin == 0 || origin == scene->first_root;
    const bool was_estranged = scene->estranged;
    scene->estranged = !known || !recall(scene, revision ? revision->version : 0);
    scene->absent = revision && !scene->estranged ? revision->absent : NULL;
    if (scene->estranged)
        recall(scene, scene->newest);
    else if (was_estranged)
        scene_files_free(&scene->refused);
}

void scene_state_replaced(cadre_unstable_tenant *base)
{
    scene_tenant *const tenant = (scene_tenant *)base;
    const scene_lineage *const lineage = &tenant->lineage;
    uint64_t *const origin = &lineage->lease->origin;
    /* A game that rolls back every frame ends here. */
    if (*origin == tenant->origin)
        return;
    for (uint32_t i = 1; i <= SCENE_KNOWN_SAVES && i <= lineage->save_count; i++) {
        const uint64_t *const save = lineage->saves[(lineage->save_count - i) % SCENE_KNOWN_SAVES];
        if (save[0] == *origin) {
            *origin = save[1];
            break;
        }
    }
    tenant->origin = *origin;
    for (cadre_scene *scene = tenant->scenes; scene; scene = scene->next)
        follow_state(scene, *origin);
}

void scene_state_saved(cadre_unstable_tenant *base, uint64_t origin)
{
    scene_lineage *const lineage = &((scene_tenant *)base)->lineage;
    uint64_t *const save = lineage->saves[lineage->save_count++ % SCENE_KNOWN_SAVES];
    save[0] = origin;
    save[1] = lineage->lease->origin;
}

/* The past must also have room for the new memory, which a restore may move there. */
bool scene_reserve_version(cadre_scene *scene)
{
    return reserve(&scene->tenant->lineage.revisions, sizeof(scene_revision)) &&
           reserve(&scene->past, 2 * sizeof(scene_memory));
}

void scene_add_version(cadre_scene *scene, scene_memory memory)
{
    const cadre_unstable_lease *const lease = scene->tenant->lineage.lease;
    if (scene->newest == 0) {
        scene->first_root = lease->origin;
        last_revision(scene, &scene->first_root);
    }
    memory.version = ++scene->newest;
    memory.copies = lease->copies;
    switch_to(scene, memory);
    add_revision(scene, NULL);
    /* A state that was never copied cannot come back. */
    for (uint32_t i = SCENE_COUNT(scene_memory, scene->past), kept = 0; i-- > 0;) {
        if (SCENE_ITEMS(scene_memory, scene->past)[i].copies == lease->copies ||
            ++kept > SCENE_PAST) {
            memory = take_from_past(scene, i);
            scene_memory_free(&memory);
        }
    }
}

bool scene_is_adrift(const cadre_scene *scene)
{
    for (uint32_t i = 0; scene->estranged && i < scene_record_count(&scene->memory); i++) {
        if (scene_record_at(&scene->memory, i)->weak.id != 0)
            return true;
    }
    return false;
}

/* Later entities may get the identities that the state has never given, so what it lacks now must
 * stay absent. */
bool scene_adopt(cadre_scene *scene)
{
    if (!scene_is_adrift(scene))
        return true;
    const uint32_t count = scene_record_count(&scene->memory);
    bool *const absent = scene_arena_take(&scene->tenant->arena, count * sizeof *absent, 1);
    if (!absent || !scene_reserve_version(scene))
        return false;
    for (uint32_t i = 0; i < count; i++)
        absent[i] = scene_locate(scene, i).slot == 0;
    add_revision(scene, absent);
    scene_files_free(&scene->refused);
    return true;
}

void scene_free_past(cadre_scene *scene)
{
    for (uint32_t i = 0; i < SCENE_COUNT(scene_memory, scene->past); i++)
        scene_memory_free(&SCENE_ITEMS(scene_memory, scene->past)[i]);
    buffer_free(&scene->past);
}
