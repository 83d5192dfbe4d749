/* The public face of prefabs. */
#include "state/capture.h"
#include "store/spawn.h"
#include "world/world.h"

static cadre_status prefab_make(cadre_world *world, const cdr_table *table, cadre_entity root,
    const char *name)
{
    cadre_error *const error = &world->scratch;
    const cadre_prefab value = cadre_prefab_named(name);
    CDR_TRY(cdr_prefab_check_name(&value, error));
    if (!cdr_table_live(table, root.slot)) {
        cdr_table_refuse(table, root.slot, "make a prefab of", error);
        return CADRE_ERROR_REFERENCE;
    }
    CDR_TRY(cdr_refs_check_host(world->refs, error));
    return cdr_capture(world->store, world->refs, root, &value, error);
}

cadre_status cadre_prefab_make(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    const char *name)
{
    const cdr_table *const table = cdr_world_table_to_write(world, __func__, archetype);
    if (!table || !cdr_world_enter(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, prefab_make(world, table, (cadre_entity){archetype, slot}, name),
        archetype.site);
}

cadre_family_ref cadre_spawn(cadre_world *world, cadre_archetype archetype,
    const cadre_prefab *prefab)
{
    cadre_family_ref root = {0, 0};
    if (!cdr_world_enter(world, __func__, archetype.site))
        return root;
    const cdr_prefab *const found = cdr_prefabs_find(world->store, prefab);
    const uint32_t member = cdr_prefab_member_in(world->store->model, found, archetype);
    cadre_status status = CADRE_OK;
    if (CDR_LIKELY(member != CDR_NONE)) {
        root.slot = cdr_spawn(world->store, found, 0, &world->scratch);
        root.member = root.slot != 0 ? member : 0;
        status = root.slot != 0 ? CADRE_OK : world->scratch.status;
    } else {
        const char *const wanted = cdr_handle_name(world->store->model, archetype);
        if (wanted)
            status = cdr_prefabs_refuse(world->store, prefab, wanted, &world->scratch);
        else
            cdr_world_refuse_handle(world, "archetype", archetype.id, archetype.site);
    }
    (void)cdr_world_leave(world, status, archetype.site);
    return root;
}

cadre_prefab cadre_prefab_at(const cadre_world *world, uint32_t index)
{
    const cdr_prefabs *const prefabs = world ? world->store->prefabs : NULL;
    return prefabs && index < prefabs->all.count ? prefabs->all.items[index]->name
                                                 : (cadre_prefab){{0}};
}

cadre_prefab_info cadre_prefab_describe(const cadre_world *world, const cadre_prefab *prefab)
{
    const cdr_prefab *const found = world ? cdr_prefabs_find(world->store, prefab) : NULL;
    if (!found)
        return (cadre_prefab_info){{0, NULL}, 0};
    return (cadre_prefab_info){
        cdr_archetype_handle(world->store->model, found->archetype, NULL), found->part_count};
}
