/* Finding a scene's entities in the world as it is now. */
#include "handle.h"

scene_memory scene_memory_make(cadre_scene *scene)
{
    const cadre_allocator *const allocator = &scene->allocator;
    return (scene_memory){.files = scene_files_make(allocator, &scene->options, scene->on_disk),
        .arena = {.allocator = allocator},
        .names = {.allocator = allocator},
        .records = {.allocator = allocator}};
}

void scene_memory_free(scene_memory *memory)
{
    scene_files_free(&memory->files);
    scene_arena_free(&memory->arena);
    scene_table_free(&memory->names);
    buffer_free(&memory->records);
}

static uint32_t archetype_now(const cadre_scene *scene, uint32_t then)
{
    cadre_world *const world = scene->world;
    if (then == SCENE_NONE || scene->memory.migrations == cadre_unstable_migrations(world))
        return then;
    const char *const name = scene->memory.archetypes[then];
    const cadre_archetype same = cadre_archetype_find(world, name);
    for (uint32_t i = 0, count = cadre_archetype_count(world); i < count; i++) {
        if (same.id != 0 ? cadre_archetype_at(world, i).id == same.id
                         : scene_position(cadre_unstable_alias(world, i), name) != SCENE_NONE)
            return i;
    }
    return SCENE_NONE;
}

cadre_unstable_entity scene_locate(const cadre_scene *scene, uint32_t record)
{
    const scene_record *const kept = scene_record_at(&scene->memory, record);
    cadre_unstable_entity entity = {.archetype = archetype_now(scene, kept->archetype)};
    if (entity.archetype == SCENE_NONE || (scene->absent && scene->absent[record]))
        return entity;
    entity.weak = kept->weak;
    entity.slot =
        cadre_upgrade(scene->world, cadre_archetype_at(scene->world, entity.archetype), kept->weak);
    entity.fate = entity.slot != 0 ? CADRE_UNSTABLE_KEPT : CADRE_UNSTABLE_IGNORED;
    return entity;
}

static void refuse_unknown(const cadre_scene *scene, const char *name)
{
    const scene_table *const names = &scene->memory.names;
    uint32_t space = SCENE_SPACE_ENTITIES;
    const char *rest = name;
    for (size_t length; rest[length = strcspn(rest, "/")] != '\0'; rest += length + 1) {
        const uint32_t inner = scene_table_get(names, space, rest, length);
        if (inner == SCENE_NONE)
            break;
        space = inner;
    }
    scene_errors budget = {0};
    const scene_node wanted = {.text = rest, .count = (uint32_t)strlen(rest)};
    scene_nearest nearest = scene_nearest_to(&budget, &wanted);
    scene_offer_space(&nearest, names, space);
    (void)cadre_unstable_fail(scene->world, CADRE_ERROR_UNKNOWN, "%s has no entity '%s'%s",
        scene->path, name, scene_suggest(&nearest).text);
}

cadre_family_ref cadre_scene_find(const cadre_scene *scene, const char *archetype, const char *name)
{
    const cadre_family_ref none = {0, 0};
    if (!scene || cadre_unstable_admit(scene->world, __func__, false) != CADRE_OK)
        return none;
    cadre_world *const world = scene->world;
    if (!archetype || !name) {
        (void)cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT, "the archetype or the name is null");
        return none;
    }
    const uint32_t record = scene_follow(&scene->memory.names, SCENE_SPACE_ENTITIES, name);
    if (record == SCENE_NONE) {
        if (scene_file_count(&scene->memory.files) != 0) /* else it has been unloaded */
            refuse_unknown(scene, name);
        return none;
    }
    const cadre_unstable_entity entity = scene_locate(scene, record);
    if (entity.slot == 0)
        return none;
    const cadre_archetype own = cadre_archetype_at(world, entity.archetype);
    const cadre_archetype wanted = cadre_archetype_find(world, archetype);
    if (own.id == wanted.id)
        return (cadre_family_ref){entity.slot, 0};
    for (uint32_t member = 0; cadre_member_at(world, wanted, member).id != 0; member++) {
        if (cadre_member_at(world, wanted, member).id == own.id)
            return (cadre_family_ref){entity.slot, member};
    }
    (void)cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT, "'%s' of %s is a %s, not a %s", name,
        scene->path, cadre_archetype_describe(world, own).name, archetype);
    return none;
}
