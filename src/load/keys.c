/* Which key of the world's each saved key of an isotope becomes.
 *
 * A named key goes to the world's key of that name. A name that the world lacks is given to the
 * saved number if that is free, and else to the lowest free one. An unnamed key keeps its number.
 */
#include "base/sorted.h"
#include "load/load.h"
#include "store/component.h"

#include <stdlib.h>

/* Room for a sparse isotope to have become dense, beyond what the size of the save justifies. */
#define KEYS_FREE_SLOTS (UINT64_C(1) << 22)

typedef struct keys_job {
    cdr_loader *loader;
    cdr_component *component; /* the world's */
    const cdr_image_component *saved;
} keys_job;

static uint64_t keys_named_at(const void *keys, uint32_t index)
{
    return ((const cdr_image_key *)keys)[index].key;
}

static uint64_t keys_saved_at(const void *columns, uint32_t index)
{
    return ((const cdr_image_column *)columns)[index].key;
}

static uint64_t keys_keyed_at(const void *columns, uint32_t index)
{
    return ((const cdr_keyed_column *)columns)[index].key;
}

/* The position of the item with a key, or CDR_NONE. */
static uint32_t keys_find(const void *items, uint32_t count, uint32_t key,
    uint64_t (*key_at)(const void *items, uint32_t index))
{
    const uint32_t at = cdr_search(items, count, key, key_at);
    return at < count && key_at(items, at) == key ? at : CDR_NONE;
}

static int keys_compare_keyed(const void *a, const void *b)
{
    return (keys_keyed_at(a, 0) > keys_keyed_at(b, 0)) -
           (keys_keyed_at(a, 0) < keys_keyed_at(b, 0));
}

static bool keys_is_free(const keys_job *job, uint32_t key)
{
    const cdr_image_component *const saved = job->saved;
    const cdr_column *const column = cdr_isotope_find(job->component, key);
    return !cdr_key_name_of(job->component, key) && !(column && column->reserved) &&
           keys_find(saved->columns, saved->column_count, key, keys_saved_at) == CDR_NONE;
}

static cadre_status keys_give_name(const keys_job *job, uint32_t key, const char *name)
{
    cdr_loader *const loader = job->loader;
    if (!CDR_RESERVE(&loader->store->allocator, &loader->given, (uint64_t)loader->given.count + 1))
        return CDR_NO_MEMORY(loader->error, "loading");
    CDR_TRY(cdr_key_set_name(job->component, key, name, loader->error));
    loader->given.items[loader->given.count++] = (cdr_given_name){job->component, key};
    return CADRE_OK;
}

/* Makes the world know every saved name. Those that can keep their numbers go first. */
static cadre_status keys_adopt_names(const keys_job *job)
{
    const cdr_image_key *const named = job->saved->keys;
    uint32_t key;
    for (uint32_t i = 0; i < job->saved->key_count; i++) {
        if (!cdr_key_find(job->component, named[i].name, &key) &&
            !cdr_key_name_of(job->component, named[i].key))
            CDR_TRY(keys_give_name(job, named[i].key, named[i].name));
    }
    uint32_t lowest = 0;
    for (uint32_t i = 0; i < job->saved->key_count; i++) {
        if (!cdr_key_find(job->component, named[i].name, &key)) {
            while (!keys_is_free(job, lowest))
                lowest++;
            key = lowest;
            CDR_TRY(keys_give_name(job, key, named[i].name));
        }
        if (key != named[i].key)
            CDR_TRY(cdr_mapper_report(&job->loader->mapper, CADRE_DIFFERENCE_RENUMBERED,
                "has '%s' under key %u, which was saved under key %u", named[i].name, key,
                named[i].key));
    }
    return CADRE_OK;
}

static cadre_status keys_place_saved(const keys_job *job, cdr_component_source *source)
{
    const cdr_image_component *const saved = job->saved;
    cdr_loader *const loader = job->loader;
    CDR_TRY(keys_adopt_names(job));
    for (uint32_t i = 0; i < saved->column_count; i++) {
        const cdr_image_column *const column = &saved->columns[i];
        const uint32_t named = keys_find(saved->keys, saved->key_count, column->key, keys_named_at);
        source->columns[i] = (cdr_keyed_column){column->key, column};
        if (named != CDR_NONE)
            cdr_key_find(job->component, saved->keys[named].name, &source->columns[i].key);
        if (column->rows.form == CDR_SET_PAGED && !job->component->model->desc.sparse)
            loader->unpaid_slots += column->rows.end;
    }
    if (loader->unpaid_slots > KEYS_FREE_SLOTS + (uint64_t)loader->image->size * 8)
        return CDR_MAPPER_REFUSE(&loader->mapper,
            "was saved as a sparse isotope, and its %u keys would take memory out of all "
            "proportion to the save unless it is declared sparse",
            saved->column_count);

    source->column_count = saved->column_count;
    qsort(source->columns, source->column_count, sizeof *source->columns, keys_compare_keyed);
    for (uint32_t i = 1; i < source->column_count; i++) {
        const uint32_t key = source->columns[i].key;
        if (key == source->columns[i - 1].key)
            return CDR_MAPPER_REFUSE(&loader->mapper,
                "has saved values both for '%.200s' and for the unnamed key %u, which are now one",
                cdr_key_name_of(job->component, key), key);
    }
    return CADRE_OK;
}

cadre_status cdr_load_map_keys(cdr_loader *loader, uint32_t index)
{
    cdr_component *const component = &loader->store->components[index];
    cdr_component_source *const source = &loader->components[index];
    const size_t room =
        (size_t)component->columns.count + (source->saved ? source->saved->column_count : 0);
    source->columns = CDR_ARENA_NEW(&loader->arena, cdr_keyed_column, room);
    if (!source->columns)
        return CDR_NO_MEMORY(loader->error, "loading");
    if (source->saved)
        CDR_TRY(keys_place_saved(&(keys_job){loader, component, source->saved}, source));

    /* A pinned column must outlive the load, so it needs a staged one to swap with. */
    const uint32_t saved_count = source->column_count;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        const cdr_column *const column = component->columns.items[i];
        if (column->pins != 0 &&
            keys_find(source->columns, saved_count, column->key, keys_keyed_at) == CDR_NONE)
            source->columns[source->column_count++] = (cdr_keyed_column){column->key, NULL};
    }
    qsort(source->columns, source->column_count, sizeof *source->columns, keys_compare_keyed);
    return CADRE_OK;
}
