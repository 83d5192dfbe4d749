/* The last step of a load. Systems hold the addresses of the world's columns and
 * globals, so the contents change places and the stores do not. */
#include "load/swap_state.h"

#include "store/component.h"
#include "store/observers.h"

/* All that the swap needs to allocate. */
typedef struct swap_room {
    cdr_store *store, *other;
    uint64_t **holes;                  /* two for each table: for `store`, then for `other` */
    CDR_ARRAY(cdr_column *) strangers; /* an empty column for each key that only `other` has */
    uint32_t next_stranger;
} swap_room;

static bool swap_prepare_isotope(swap_room *room, cdr_component *component, cdr_component *other)
{
    const cadre_allocator *const allocator = &room->store->allocator;
    const uint64_t both = (uint64_t)component->columns.count + other->columns.count;
    if (!CDR_RESERVE(allocator, &component->columns, other->columns.count) ||
        !CDR_RESERVE(allocator, &other->columns, both))
        return false;
    const cdr_column_shape shape = cdr_component_shape(component);
    for (uint32_t i = 0; i < other->columns.count; i++) {
        const uint32_t key = other->columns.items[i]->key;
        if (cdr_isotope_find(component, key))
            continue;
        cdr_column *const column = cdr_column_create(&shape, 1);
        if (!column)
            return false;
        column->key = key;
        cdr_shedding_watch(component, column);
        if (!CDR_PUSH(allocator, &room->strangers, column)) {
            cdr_column_destroy(column);
            return false;
        }
    }
    return true;
}

static bool swap_prepare(swap_room *room)
{
    const cdr_store *const store = room->store, *const other = room->other;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        room->holes[2 * i] = cdr_table_new_holes(&store->allocator, other->tables[i].capacity);
        room->holes[2 * i + 1] = cdr_table_new_holes(&store->allocator, store->tables[i].capacity);
        if (!room->holes[2 * i] || !room->holes[2 * i + 1])
            return false;
    }
    for (uint32_t i = 0; i < store->model->component_count; i++) {
        if (store->components[i].model->isotope &&
            !swap_prepare_isotope(room, &store->components[i], &other->components[i]))
            return false;
    }
    return true;
}

static void swap_abandon(const swap_room *room)
{
    const cdr_store *const store = room->store, *const other = room->other;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        cdr_table_free_holes(&store->allocator, room->holes[2 * i], other->tables[i].capacity);
        cdr_table_free_holes(&store->allocator, room->holes[2 * i + 1], store->tables[i].capacity);
    }
    for (uint32_t i = 0; i < room->strangers.count; i++)
        cdr_column_destroy(room->strangers.items[i]);
}

/* The columns of `other` end up in no order. */
static void swap_isotope(swap_room *room, cdr_component *component, cdr_component *other)
{
    /* The present columns wait behind the new ones. Those that are not taken back stay there. */
    const uint32_t fresh_count = other->columns.count;
    const uint32_t total = fresh_count + component->columns.count;
    cdr_column **const pool = other->columns.items;
    for (uint32_t i = fresh_count; i < total; i++)
        pool[i] = component->columns.items[i - fresh_count];

    uint32_t present = fresh_count;
    for (uint32_t i = 0; i < fresh_count; i++) {
        while (present < total && pool[present]->key < pool[i]->key)
            present++;
        const bool known = present < total && pool[present]->key == pool[i]->key;
        CDR_ASSERT(known || room->strangers.items);
        cdr_column *const kept =
            known ? pool[present] : room->strangers.items[room->next_stranger++];
        cdr_column_swap(kept, pool[i]);
        component->columns.items[i] = kept;
        if (known) {
            pool[present++] = NULL;
        } else {
            cdr_column_destroy(pool[i]);
            pool[i] = NULL;
        }
    }
    component->columns.count = fresh_count;

    other->columns.count = 0;
    for (uint32_t i = 0; i < total; i++) {
        if (pool[i])
            pool[other->columns.count++] = pool[i];
    }
}

static void swap_table(swap_room *room, uint32_t index)
{
    cdr_table *const table = &room->store->tables[index];
    cdr_table *const other = &room->other->tables[index];
    cdr_column_swap(table->live, other->live);
    if (table->owners)
        cdr_column_swap(table->owners, other->owners);
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        if (table->components[i].model->isotope)
            swap_isotope(room, &table->components[i], &other->components[i]);
        else
            cdr_column_swap(table->components[i].column, other->components[i].column);
    }
    cdr_exchange(&table->end, &other->end, sizeof table->end);
    cdr_exchange(&table->identities, &other->identities, sizeof table->identities);
    cdr_table_replaced(table, room->holes[2 * index]);
    cdr_table_replaced(other, room->holes[2 * index + 1]);
}

static void swap_cell(cdr_cell *cell, cdr_cell *other)
{
    if (cdr_cell_is_queue(cell->model)) {
        cdr_exchange(cell, other, sizeof *cell);
    } else {
        cdr_exchange(cell->values, other->values, cell->model->type->desc.size);
        cdr_exchange(&cell->count, &other->count, sizeof cell->count);
    }
    cdr_cell_accept(cell);
}

cadre_status cdr_store_swap_state(cdr_store *store, cdr_store *other, cadre_error *error)
{
    const cdr_model *const model = store->model;
    const size_t hole_count = 2 * (size_t)model->archetype_count;
    swap_room room = {.store = store, .other = other};
    room.holes = CDR_NEW(&store->allocator, uint64_t *, hole_count);
    const cdr_replacement replacement = {.store = store, .next = other, .whole = true};
    const bool ready = room.holes && swap_prepare(&room) && cdr_observers_prepare(&replacement);
    if (ready) {
        cdr_observers_let_go(&replacement);
        for (uint32_t i = 0; i < model->archetype_count; i++)
            swap_table(&room, i);
        for (uint32_t i = 0; i < model->cell_count; i++) {
            if (!model->cells[i].transient)
                swap_cell(&store->cells[i], &other->cells[i]);
        }
        cdr_observers_skip_events(store);
    } else if (room.holes) {
        swap_abandon(&room);
    }
    CDR_ARRAY_FREE(&store->allocator, &room.strangers);
    CDR_DELETE(&store->allocator, room.holes, hole_count);
    return ready ? CADRE_OK : CDR_NO_MEMORY(error, "loading");
}
