#include "store/shedding.h"

#include "store/component.h"

void cdr_shedding_watch(cdr_component *component, cdr_column *column)
{
    if (component->model->required)
        return;
    column->isotope = component;
    cdr_column_stir(column);
}

/* Only systems with keys write one isotope at the same time, and their columns are pinned. So the
 * list needs no lock. */
void cdr_column_stir(cdr_column *column)
{
    column->quiet = false;
    if (column->restless_link || column->pins != 0)
        return;
    cdr_column **const first = &column->isotope->restless;
    column->next_restless = *first;
    if (*first)
        (*first)->restless_link = &column->next_restless;
    column->restless_link = first;
    *first = column;
}

static bool shedding_may_go(const cdr_component *component, const cdr_column *column)
{
    return column->pins == 0 && !column->claimed_in && !cdr_key_is_state(component, column);
}

void cdr_isotope_shed(cdr_component *component)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        cdr_column *const column = component->columns.items[i];
        if (shedding_may_go(component, column))
            cdr_isotope_destroy_column(component, column);
        else
            component->columns.items[kept++] = column;
    }
    component->columns.count = kept;
}

/* Shortens the array of columns once it is mostly unused. Without memory the long one serves. */
static void shedding_trim(cdr_component *component)
{
    const uint32_t capacity = component->columns.capacity;
    const uint32_t wanted = CDR_MAX(2 * component->columns.count, 64);
    if (capacity / 2 < wanted)
        return;
    cdr_column **const items =
        cdr_resize(&component->table->store->allocator, component->columns.items,
            capacity * sizeof(cdr_column *), wanted * sizeof(cdr_column *), CDR_ALIGNMENT);
    if (!items)
        return;
    component->columns.items = items;
    component->columns.capacity = wanted;
}

void cdr_table_shed(cdr_table *table)
{
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        cdr_component *const component = &table->components[i];
        if (!component->model->isotope)
            continue;
        cdr_isotope_shed(component);
        shedding_trim(component);
    }
}

/* Takes a list of columns out of the isotope's array in one pass, which reads no other column. */
static void shedding_remove(cdr_component *component, cdr_column *doomed)
{
    cdr_column **const items = component->columns.items;
    uint32_t kept = component->columns.count;
    /* A search needs the array whole, so all are found before any goes. */
    for (cdr_column *column = doomed; column; column = column->next_restless)
        column->position = cdr_isotope_seek(component, column->key);
    while (doomed) {
        cdr_column *const column = doomed;
        doomed = column->next_restless;
        kept = CDR_MIN(kept, column->position);
        items[column->position] = NULL;
        cdr_isotope_destroy_column(component, column);
    }
    for (uint32_t i = kept; i < component->columns.count; i++) {
        if (items[i])
            items[kept++] = items[i];
    }
    component->columns.count = kept;
    shedding_trim(component);
}

static void shedding_look(cdr_component *component)
{
    cdr_column *doomed = NULL;
    for (cdr_column *column = component->restless, *next; column; column = next) {
        next = column->next_restless;
        if (!column->quiet) {
            column->quiet = true;
            continue;
        }
        cdr_column_unlist(column);
        if (shedding_may_go(component, column)) {
            column->next_restless = doomed;
            doomed = column;
        }
    }
    if (doomed)
        shedding_remove(component, doomed);
}

void cdr_store_shed_quiet(cdr_store *store)
{
    store->unshed = 0;
    for (uint32_t i = 0; i < store->model->component_count; i++) {
        if (store->components[i].restless)
            shedding_look(&store->components[i]);
    }
}
