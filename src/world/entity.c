/* The public functions on entities as wholes. */
#include "state/copy.h"
#include "store/create.h"
#include "world/family.h"

#include <cadre/entity.h>
#include <cadre/reflect.h>

static const cadre_row entity_empty_row = {0};

/* Drops what a refused call was given. It reads only what never changes, so any thread may. */
static CDR_COLD void entity_discard(const cadre_world *world, cadre_archetype archetype,
    const cadre_row *row, uint32_t count)
{
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    if (!model)
        return;
    const cdr_table *const table = &world->store->tables[model->index];
    if (cdr_row_check(table, row, NULL) == CADRE_OK)
        cdr_row_discard(table, row, count);
}

/* A row with a null handle from a macro has had its error reported. */
static CDR_NOINLINE bool entity_row_passes(cadre_world *world, const cdr_table *table,
    const cadre_row *row, const char *site)
{
    if (cdr_row_check(table, row, &world->scratch) == CADRE_OK)
        return true;
    for (uint32_t i = 0; row->components && i < row->count; i++) {
        if (row->components[i].id == 0 && row->components[i].site) {
            cdr_world_refuse_handle(world, "component", 0, row->components[i].site);
            return false;
        }
    }
    (void)cdr_world_report(world, site);
    return false;
}

/* The table that may take the row, with the world entered; or NULL. */
CDR_INLINE cdr_table *entity_begin(cadre_world *world, const char *call, cadre_archetype archetype,
    const cadre_row *row, uint32_t count)
{
    if (!cdr_world_idle(world))
        entity_discard(world, archetype, row, count);
    if (!cdr_world_enter(world, call, archetype.site))
        return NULL;
    cdr_table *const table = cdr_world_table(world, archetype);
    if (table &&
        (CDR_LIKELY(!row->components && row->values && row->count <= table->model->user_count) ||
            entity_row_passes(world, table, row, archetype.site)))
        return table;
    (void)cdr_world_leave(world, CADRE_OK, NULL);
    return NULL;
}

uint32_t cadre_create(cadre_world *world, cadre_archetype archetype, const cadre_row *row)
{
    row = row ? row : &entity_empty_row;
    cdr_table *const table = entity_begin(world, __func__, archetype, row, 1);
    if (!table)
        return 0;
    const uint32_t slot = cdr_table_create(table, row, &world->scratch);
    (void)cdr_world_leave(world, slot ? CADRE_OK : world->scratch.status, archetype.site);
    return slot;
}

cadre_status cadre_create_many(cadre_world *world, cadre_archetype archetype, uint32_t count,
    const cadre_row *columns, uint32_t *created)
{
    columns = columns ? columns : &entity_empty_row;
    cdr_table *const table = entity_begin(world, __func__, archetype, columns, count);
    if (!table)
        return cdr_world_refusal(world);
    return cdr_world_leave(world,
        cdr_table_create_many(table, count, columns, created, &world->scratch), archetype.site);
}

uint32_t cadre_clone(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    cdr_table *const table = entity_begin(world, __func__, archetype, &entity_empty_row, 0);
    if (!table)
        return 0;
    uint32_t copy = 0;
    if (!table->model->owns || !cdr_table_live(table, slot))
        copy = cdr_table_clone(table, slot, &world->scratch);
    else if (cdr_refs_check_host(world->refs, &world->scratch) == CADRE_OK)
        copy = cdr_copy_clone(world->store, (cadre_entity){archetype, slot}, &world->scratch);
    (void)cdr_world_leave(world, copy ? CADRE_OK : world->scratch.status, archetype.site);
    return copy;
}

cadre_status cadre_delete(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    cdr_table *const table = cdr_world_table_to_write(world, __func__, archetype);
    if (!table)
        return cdr_world_refusal(world);
    if (CDR_UNLIKELY(!cdr_table_live(table, slot))) {
        cdr_table_refuse(table, slot, "delete", &world->scratch);
        return cdr_world_report(world, archetype.site);
    }
    (void)cdr_table_delete(table, slot);
    return CADRE_OK;
}

cadre_status cadre_delete_all(cadre_world *world, cadre_archetype archetype)
{
    if (!cdr_world_writable(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    const cadre_slots all = cdr_world_archetypes(world, archetype);
    for (uint32_t i = 0; i < all.count; i++)
        cdr_table_delete_all(&world->store->tables[all.items[i]]);
    return all.count ? CADRE_OK : cdr_world_refusal(world);
}

cadre_status cadre_reserve(cadre_world *world, cadre_archetype archetype, uint32_t count)
{
    cdr_table *const table = cdr_world_table_to_write(world, __func__, archetype);
    if (!table)
        return cdr_world_refusal(world);
    if (count <= table->live_count ||
        cdr_table_make_room(table, count - table->live_count, &world->scratch) == CADRE_OK)
        return CADRE_OK;
    return cdr_world_report(world, archetype.site);
}

uint32_t cadre_count(cadre_world *world, cadre_archetype archetype)
{
    if (!cdr_world_readable(world, __func__, archetype.site))
        return 0;
    const cadre_slots all = cdr_world_archetypes(world, archetype);
    uint64_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const cdr_table *const table = &world->store->tables[all.items[i]];
        count += table->live_count - table->deleting_count;
    }
    return (uint32_t)CDR_MIN(count, UINT32_MAX);
}

bool cadre_alive(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    const cdr_table *const table = cdr_world_table_to_read(world, __func__, archetype);
    return table && cdr_table_alive(table, slot);
}

cadre_weak cadre_make_weak(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    const cdr_table *const table = cdr_world_table_to_read(world, __func__, archetype);
    if (table && slot != 0 && !cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, "take a weak reference to", &world->scratch);
        (void)cdr_world_report(world, archetype.site);
    }
    return table ? cdr_table_weak(table, slot) : (cadre_weak){0, 0};
}

cadre_weak cadre_identity(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    const cdr_table *const table = cdr_world_table_to_read(world, __func__, archetype);
    if (table && cdr_table_live(table, slot))
        return cdr_identity_of(&table->identities, slot);
    return table ? cadre_make_weak(world, archetype, slot) : (cadre_weak){0, 0};
}

uint32_t cadre_upgrade(cadre_world *world, cadre_archetype archetype, cadre_weak weak)
{
    const cdr_table *const table = cdr_world_table_to_read(world, __func__, archetype);
    return table ? cdr_table_upgrade(table, weak) : 0;
}

void cadre_impl_fail_create(cadre_world *world, const char *text, const char *site)
{
    if (cdr_world_writable(world, "cadre_create", site))
        (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_MEMORY, "%s", text);
}
