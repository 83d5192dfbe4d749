/* The public functions on whole columns. */
#include "store/component.h"
#include "store/handover.h"
#include "store/references.h"
#include "types/value.h"
#include "world/world.h"

#include <cadre/column.h>

/* A guard and then the component, which may be one of change tracking's: NULL if either refuses. */
static const cdr_component *bulk_to_read(cadre_world *world, const char *call,
    cadre_component handle)
{
    if (!cdr_world_readable(world, call, handle.site))
        return NULL;
    const uint32_t index = cdr_component_index(world->store->model, handle.id);
    if (index != CDR_NONE)
        return &world->store->components[index];
    cdr_world_refuse_handle(world, "component", handle.id, handle.site);
    return NULL;
}

cadre_column cadre_column_get(cadre_world *world, cadre_component component, uint32_t key)
{
    const cdr_component *const own = bulk_to_read(world, __func__, component);
    if (!own)
        return (cadre_column){0};
    cadre_column view = {.live = own->table->live->head.present, .end = own->table->end};
    const cdr_column *const column = cdr_component_column(own, key);
    if (column && !column->sparse) {
        view.values = own->model->type ? column->head.values : NULL;
        view.present = column->head.present;
    }
    return view;
}

uint32_t cadre_column_copy(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t *rows, void *values, uint32_t capacity)
{
    const cdr_component *const own = bulk_to_read(world, __func__, component);
    if (!own)
        return 0;
    const cdr_column *const column = cdr_component_column(own, key);
    if (!column && !own->model->fallback)
        return 0;
    /* Under a key that was never written, every entity has the default. */
    const cdr_column *const present = column ? column : own->table->live;
    const size_t size = values && own->model->type ? own->model->type->desc.size : 0;
    uint32_t count = 0;
    for (uint32_t slot = 0; (slot = cdr_column_next(present, slot + 1)) != CDR_NONE; count++) {
        if (count < capacity && rows)
            rows[count] = slot;
        if (count < capacity && size != 0)
            cdr_move((unsigned char *)values + count * size,
                column ? cdr_column_at(column, slot) : own->model->fallback, size);
    }
    return count;
}

static cadre_status bulk_no_memory(const cdr_component *component, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while writing %s.%s",
        component->table->model->name, component->model->desc.name);
}

static cadre_status bulk_edit(cdr_component *component, uint32_t key, void **values,
    cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    const cdr_table *const table = component->table;
    if (!model->type || model->desc.sparse)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "%s.%s is %s, so it has no array of values to edit; use cadre_column_set",
            table->model->name, model->desc.name, model->type ? "sparse" : "a tag");
    CDR_TRY(cdr_component_spare_id(component, error));
    const bool new_key = !cdr_component_column(component, key);
    cdr_column *column;
    CDR_TRY(cdr_isotope_ensure(component, key, &column, error));
    if (model->links.count > 0 && !cdr_component_open_whole(component, column)) {
        if (new_key && model->required) /* such a key is state */
            cdr_isotope_forget(component, column);
        return bulk_no_memory(component, error);
    }
    cdr_stamps_mark_range(&column->writes, 0, cdr_table_blocks(table),
        cdr_clock_now(column->shape.clock));
    *values = column->head.values;
    return CADRE_OK;
}

void *cadre_column_edit(cadre_world *world, cadre_component component, uint32_t key)
{
    cdr_component *const own = cdr_world_enter_component(world, __func__, component);
    void *values = NULL;
    if (own)
        (void)cdr_world_leave(world, bulk_edit(own, key, &values, &world->scratch), component.site);
    return values;
}

/* What cadre_column_set was given. `size` is that of one of the values. */
typedef struct bulk_rows {
    uint32_t key, count;
    const uint32_t *slots;
    const unsigned char *values;
    size_t size;
} bulk_rows;

static const void *bulk_value(const bulk_rows *rows, uint32_t index)
{
    return rows->values ? rows->values + index * rows->size : NULL;
}

/* Inserts the absent slots and erases them again. A sparse column keeps the memory of what it
 * erases, so inserting them once more cannot fail. */
static bool bulk_make_room(const cdr_column *column, const bulk_rows *rows)
{
    cdr_slot_array fresh = {0};
    bool room = true;
    for (uint32_t i = 0; room && i < rows->count; i++) {
        if (cdr_column_has(column, rows->slots[i]))
            continue;
        room = CDR_RESERVE(column->shape.allocator, &fresh, (uint64_t)fresh.count + 1) &&
               cdr_sparse_insert(column->sparse, rows->slots[i]);
        if (room)
            fresh.items[fresh.count++] = rows->slots[i];
    }
    while (fresh.count > 0)
        cdr_sparse_erase(column->sparse, fresh.items[--fresh.count]);
    CDR_ARRAY_FREE(column->shape.allocator, &fresh);
    return room;
}

/* Of a slot that is listed twice, the last value counts. */
static cadre_status bulk_claim(cdr_handover *handover, const cdr_component *component,
    const bulk_rows *rows)
{
    uint32_t ascending = 1;
    while (ascending < rows->count && rows->slots[ascending - 1] < rows->slots[ascending])
        ascending++;
    const cadre_allocator *const allocator = &component->table->store->allocator;
    const size_t words = cdr_word_count(component->table->end);
    uint64_t *const seen = ascending < rows->count ? CDR_NEW(allocator, uint64_t, words) : NULL;
    if (ascending < rows->count && !seen)
        return bulk_no_memory(component, handover->error);
    const cdr_column *const column = cdr_component_column(component, rows->key);
    for (uint32_t i = 0; i < rows->count; i++)
        cdr_handover_let_go(handover, component, column, rows->slots[i]);
    for (uint32_t done = 0; done < rows->count; done++) {
        const uint32_t i = seen ? rows->count - 1 - done : done;
        if (!seen || !cdr_bits_test(seen, rows->slots[i]))
            cdr_handover_claim(handover, component, rows->key, rows->slots[i], bulk_value(rows, i));
        if (seen)
            cdr_bits_set(seen, rows->slots[i]);
    }
    CDR_DELETE(allocator, seen, words);
    return cdr_handover_verdict(handover);
}

static cadre_status bulk_make_column(cdr_component *component, const bulk_rows *rows,
    cadre_error *error)
{
    cdr_column *column;
    CDR_TRY(cdr_isotope_ensure(component, rows->key, &column, error));
    return !column->sparse || bulk_make_room(column, rows) ? CADRE_OK
                                                           : bulk_no_memory(component, error);
}

/* Does all that can fail in setting the rows, and changes no state unless it succeeds. */
static cadre_status bulk_prepare(cdr_component *component, const bulk_rows *rows,
    cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    const cdr_table *const table = component->table;
    if (!rows->slots || (model->type && !rows->values))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the slots or the values for %s.%s are null",
            table->model->name, model->desc.name);
    for (uint32_t i = 0; i < rows->count; i++) {
        if (!cdr_table_live(table, rows->slots[i])) {
            cdr_table_refuse(table, rows->slots[i], "change", error);
            cdr_error_append(error, " (component '%s')", model->desc.name);
            return CADRE_ERROR_REFERENCE;
        }
        const cadre_status status = model->links.count > 0
                                        ? cdr_component_check(component, bulk_value(rows, i), error)
                                        : CADRE_OK;
        if (status != CADRE_OK) {
            cdr_error_append(error, " (the value for %s %u)", table->model->name, rows->slots[i]);
            return status;
        }
    }
    if (!model->links.owns)
        return bulk_make_column(component, rows, error);
    /* The rows are judged together, so they may exchange what they own. */
    cdr_handover handover = cdr_handover_begin(table->store, rows->count > 1, error);
    cadre_status status = bulk_claim(&handover, component, rows);
    if (status == CADRE_OK)
        status = bulk_make_column(component, rows, error);
    cdr_handover_end(&handover, status == CADRE_OK);
    return status;
}

static cadre_status bulk_set(cdr_component *component, const bulk_rows *rows, cadre_error *error)
{
    const cdr_type *const type = component->model->type;
    cadre_status status = rows->count > 0 ? bulk_prepare(component, rows, error) : CADRE_OK;
    for (uint32_t i = 0; i < rows->count; i++) {
        const void *const value = bulk_value(rows, i);
        if (status == CADRE_OK && component->model->links.owns)
            cdr_component_set_approved(component, cdr_component_column(component, rows->key),
                rows->slots[i], value);
        else if (status == CADRE_OK)
            status = cdr_component_set(component, rows->key, rows->slots[i], value, error);
        else if (type && value)
            cdr_value_discard_except(type, value,
                rows->slots ? cdr_component_get(component, rows->key, rows->slots[i]) : NULL);
    }
    return status;
}

cadre_status cadre_column_set(cadre_world *world, cadre_component component, uint32_t key,
    const uint32_t *rows, const void *values, uint32_t count)
{
    if (!cdr_world_idle(world))
        cdr_world_discard(world, component, key, rows, values, count);
    cdr_component *const own = cdr_world_enter_component(world, __func__, component);
    if (!own)
        return cdr_world_refusal(world);
    const cdr_type *const type = own->model->type;
    const bulk_rows given = {key, count, rows, values, type ? type->desc.size : sizeof(bool)};
    return cdr_world_leave(world, bulk_set(own, &given, &world->scratch), component.site);
}
