/* Revisions: the store's stamps, as users may read them. */
#include "query/cache.h"
#include "store/component.h"
#include "world/world.h"

uint64_t cadre_archetype_revision(cadre_world *world, cadre_archetype archetype)
{
    const cdr_table *const table = cdr_world_table_to_write(world, __func__, archetype);
    if (!table)
        return 0;
    return cdr_queries_revision(world->queries, table,
        CDR_MAX(table->live->presence.latest, table->deleting->presence.latest));
}

static uint64_t revision_of_component(cadre_world *world, cadre_component handle, uint32_t key,
    bool values, const char *call)
{
    cdr_component *const component =
        cdr_world_writable(world, call, handle.site) ? cdr_world_component(world, handle) : NULL;
    if (!component)
        return 0;
    const cdr_column *const column = cdr_component_column(component, key);
    const cdr_column *const presence = component->model->required ? component->table->live : column;
    uint64_t latest = presence ? presence->presence.latest : 0;
    if (values) {
        component->watched = true;
        if (column)
            latest = CDR_MAX(latest, column->writes.latest);
    }
    return cdr_queries_revision(world->queries, component->table, latest);
}

uint64_t cadre_presence_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, false, __func__);
}

uint64_t cadre_value_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, true, __func__);
}
