/* The public functions on one component of one entity. */
#include "store/component.h"

#include "store/members.h"
#include "types/value.h"
#include "world/world.h"

#include <cadre/entity.h>

static const void *access_find(cadre_world *world, const char *call, cadre_component handle,
    uint32_t key, uint32_t slot)
{
    const cdr_component *const component =
        cdr_world_readable(world, call, handle.site) ? cdr_world_component(world, handle) : NULL;
    if (!component || slot == 0)
        return NULL;
    if (CDR_LIKELY(cdr_table_live(component->table, slot)))
        return cdr_component_get(component, key, slot);
    cdr_table_refuse(component->table, slot, "read", &world->scratch);
    cdr_error_append(&world->scratch, " (component '%s')", component->model->desc.name);
    (void)cdr_world_report(world, handle.site);
    return NULL;
}

bool cadre_has(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot)
{
    return access_find(world, __func__, component, key, slot) != NULL;
}

const void *cadre_get(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot)
{
    return access_find(world, __func__, component, key, slot);
}

/* What a view shows after an error. */
static const cdr_column access_no_column = {0};

const cadre_impl_column *cadre_impl_show_column(cadre_world *world, cadre_component component)
{
    const cdr_store *const store = world ? world->store : NULL;
    const uint32_t shared = store ? cdr_shared_index(store->model, component.id) : CDR_NONE;
    if (shared != CDR_NONE) {
        const cadre_impl_entry *const rows = store->directory.entries + store->directory.mask + 1;
        return cdr_world_readable(world, "cadre_get", component.site)
                   ? cdr_shared_entry_in(store->model, shared, rows).column
                   : NULL;
    }
    const cdr_component *const own = cdr_world_readable(world, "cadre_get", component.site)
                                         ? cdr_world_component(world, component)
                                         : NULL;
    return own && own->column ? &own->column->head : &access_no_column.head;
}

const void *cadre_impl_find_value(const cadre_impl_column *column, uint32_t slot)
{
    return cdr_column_find((const cdr_column *)(const void *)column, slot);
}

void *cadre_edit(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot)
{
    cdr_component *const own = cdr_world_enter_component(world, __func__, component);
    void *value = NULL;
    if (own)
        (void)cdr_world_leave(world,
            slot ? cdr_component_edit(own, key, slot, &value, &world->scratch) : CADRE_OK,
            component.site);
    return value;
}

/* The dense column in which a live row can change with no hook, check or allocation; or NULL. */
CDR_INLINE cdr_column *access_plain(const cadre_world *world, cadre_component handle, uint32_t slot)
{
    if (!cdr_world_idle(world))
        return NULL;
    const uint32_t index = cdr_component_index(world->store->model, handle.id);
    if (index == CDR_NONE)
        return NULL;
    const cdr_component *const component = &world->store->components[index];
    cdr_column *const column = component->column;
    return column && slot < column->head.writable && component->model->role == CDR_ROLE_USER &&
                   cdr_bits_test(column->head.live, slot)
               ? column
               : NULL;
}

void cdr_world_discard(const cadre_world *world, cadre_component handle, uint32_t key,
    const uint32_t *slots, const void *values, uint32_t count)
{
    const cdr_component_model *const model = cdr_world_component_model(world, handle);
    if (!model || model->role != CDR_ROLE_USER || !model->type || !values)
        return;
    const cdr_component *const component =
        slots && world->activity != CDR_IN_TICK ? &world->store->components[model->index] : NULL;
    for (uint32_t i = 0; i < count; i++)
        cdr_value_discard_except(model->type,
            (const unsigned char *)values + (size_t)i * model->type->desc.size,
            component ? cdr_component_get(component, key, slots[i]) : NULL);
}

CDR_NOINLINE static cadre_status access_set(cadre_world *world, cadre_component component,
    uint32_t key, uint32_t slot, const void *value)
{
    if (!cdr_world_idle(world))
        cdr_world_discard(world, component, key, &slot, value, 1);
    cdr_component *const own = cdr_world_enter_component(world, "cadre_set", component);
    if (!own)
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_component_set(own, key, slot, value, &world->scratch),
        component.site);
}

void cadre_impl_stamp_row(const cadre_impl_column *column, uint32_t slot)
{
    cdr_column *const own = (cdr_column *)column; /* constant only to inlined code */
    if (own->shape.required || cdr_bits_test(column->present, slot))
        cdr_column_stamp_row(own, slot);
    else
        cdr_column_stamp_presence(own, slot);
}

cadre_status cadre_set(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot,
    const void *value)
{
    cdr_column *const column = access_plain(world, component, slot);
    if (!column || !value || column->shape.size == 0)
        return access_set(world, component, key, slot, value);
    void *const place = (unsigned char *)column->head.values + (size_t)slot * column->shape.size;
    if (cdr_bits_test(column->head.present, slot)) {
        cdr_column_stamp_row(column, slot);
    } else {
        cdr_bits_set(column->head.present, slot);
        cdr_column_stamp_presence(column, slot);
    }
    if (place != value)
        cdr_move(place, value, column->shape.size);
    return CADRE_OK;
}

cadre_status cadre_add(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot)
{
    cdr_component *const own = cdr_world_enter_component(world, __func__, component);
    if (!own)
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_component_add(own, key, slot, &world->scratch),
        component.site);
}

CDR_NOINLINE static cadre_status access_remove(cadre_world *world, cadre_component component,
    uint32_t key, uint32_t slot)
{
    cdr_component *const own = cdr_world_enter_component(world, "cadre_remove", component);
    if (!own)
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_component_remove(own, key, slot, &world->scratch),
        component.site);
}

cadre_status cadre_remove(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot)
{
    cdr_column *const column = access_plain(world, component, slot);
    if (!column || column->shape.required)
        return access_remove(world, component, key, slot);
    if (cdr_bits_test(column->head.present, slot)) {
        cdr_bits_clear(column->head.present, slot);
        cdr_column_stamp_presence(column, slot);
    }
    return CADRE_OK;
}
