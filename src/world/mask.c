/* Presence as a mask: a bit for each of an archetype's components. */
#include "store/component.h"
#include "world/world.h"

#include <cadre/query.h>

#define MASK_MAX_WORDS (CADRE_MAX_COMPONENTS / 64)

static void mask_start(cadre_mask *mask, const cdr_archetype_model *archetype)
{
    mask->archetype = archetype ? archetype->id : 0;
    mask->word_count = archetype ? (uint32_t)cdr_word_count(archetype->user_count) : 0;
    memset(mask->words, 0, mask->word_count * sizeof *mask->words);
}

static uint32_t mask_word_count(const cadre_mask *mask)
{
    return mask ? CDR_MIN(mask->word_count, MASK_MAX_WORDS) : 0;
}

static bool mask_has(const cadre_mask *mask, uint32_t position)
{
    return position / 64 < mask->word_count && cdr_bits_test(mask->words, position);
}

static cadre_status mask_missing(cadre_world *world, const char *site)
{
    return CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT, "the mask is NULL");
}

static cadre_status mask_include(cadre_world *world, cadre_component handle, cadre_mask *mask)
{
    const cdr_component *const component = cdr_world_component(world, handle);
    if (!component)
        return cdr_world_refusal(world);
    const cdr_component_model *const model = component->model;
    const cdr_archetype_model *const archetype = component->table->model;
    if (model->isotope || model->role != CDR_ROLE_USER)
        return CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "a mask cannot hold %s.%s, or any isotope or `deleting`", archetype->name,
            model->desc.name);
    if (!mask->archetype)
        mask_start(mask, archetype);
    if (mask->archetype != archetype->id) {
        const uint32_t own = cdr_archetype_index(world->store->model, mask->archetype);
        return CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "a mask of %s cannot hold %s.%s", world->store->model->archetypes[own].name,
            archetype->name, model->desc.name);
    }
    cdr_bits_set(mask->words, model->position);
    return CADRE_OK;
}

cadre_status cadre_mask_build(cadre_world *world, const cadre_component *components, uint32_t count,
    cadre_mask *mask)
{
    const char *const site = components && count ? components[0].site : NULL;
    if (!cdr_world_readable(world, __func__, site))
        return cdr_world_refusal(world);
    if (!mask)
        return mask_missing(world, site);
    if (count && !components)
        return CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT, "a mask's components are NULL");
    cadre_mask built = {0};
    for (uint32_t i = 0; i < count; i++)
        CDR_TRY(mask_include(world, components[i], &built));
    *mask = built;
    return CADRE_OK;
}

static void mask_read(const cdr_table *table, uint32_t slot, cadre_mask *mask)
{
    mask_start(mask, table->model);
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_column *const column = table->components[i].column;
        mask->words[i / 64] |= (uint64_t)(column && cdr_column_has(column, slot)) << i % 64;
    }
}

/* The table of a live entity, or NULL with an error reported. */
static cdr_table *mask_table(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    const cadre_mask *mask, const char *action)
{
    cdr_table *const table = cdr_world_table(world, archetype);
    if (!table)
        return NULL;
    if (!mask) {
        mask_missing(world, archetype.site);
        return NULL;
    }
    if (!cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, action, &world->scratch);
        cdr_world_report(world, archetype.site);
        return NULL;
    }
    return table;
}

cadre_status cadre_mask_get(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    cadre_mask *mask)
{
    if (!cdr_world_readable(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    const cdr_table *const table = mask_table(world, archetype, slot, mask, "read the mask of");
    if (!table)
        return cdr_world_refusal(world);
    mask_read(table, slot, mask);
    return CADRE_OK;
}

static cadre_status mask_check(const cdr_table *table, const cadre_mask *mask, cadre_error *error)
{
    const cdr_archetype_model *const archetype = table->model;
    if (mask->word_count > MASK_MAX_WORDS || (mask->archetype && mask->archetype != archetype->id))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the mask was not made for %s",
            archetype->name);
    for (uint32_t i = 0; i < mask->word_count; i++) {
        for (uint64_t word = mask->words[i]; word; word &= word - 1) {
            const uint32_t position = i * 64 + cdr_lowest_bit(word);
            if (position >= archetype->user_count || table->components[position].model->isotope)
                return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
                    "bit %lu of the mask is no component of %s that a mask can hold",
                    (unsigned long)position, archetype->name);
        }
    }
    return CADRE_OK;
}

/* Initializers come last and in their own order, so that each sees what it depends on. */
static cadre_status mask_add(cdr_table *table, uint32_t slot, const cadre_mask *mask,
    cadre_error *error)
{
    const cdr_archetype_model *const archetype = table->model;
    for (uint32_t i = 0; i < archetype->user_count; i++) {
        cdr_component *const component = &table->components[i];
        if (mask_has(mask, i) && !component->model->required && !component->model->initializer)
            CDR_TRY(cdr_component_add(component, 0, slot, error));
    }
    for (uint32_t i = 0; i < archetype->initialized_count; i++) {
        cdr_component *const component = &table->components[archetype->initialized[i]];
        if (mask_has(mask, archetype->initialized[i]) && !component->model->required)
            CDR_TRY(cdr_component_add(component, 0, slot, error));
    }
    return CADRE_OK;
}

static void mask_remove_others(cdr_table *table, uint32_t slot, const cadre_mask *kept)
{
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        cdr_component *const component = &table->components[i];
        /* Removing an optional from a live entity cannot fail. */
        if (!mask_has(kept, i) && !component->model->required && !component->model->isotope)
            (void)cdr_component_remove(component, 0, slot, NULL);
    }
}

cadre_status cadre_mask_set(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    const cadre_mask *mask)
{
    if (!cdr_world_writable(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    cdr_table *const table = mask_table(world, archetype, slot, mask, "set the mask of");
    if (!table || !cdr_world_enter(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    cadre_status status = mask_check(table, mask, &world->scratch);
    if (status == CADRE_OK) {
        cadre_mask before;
        mask_read(table, slot, &before);
        status = mask_add(table, slot, mask, &world->scratch);
        mask_remove_others(table, slot, status == CADRE_OK ? mask : &before);
    }
    return cdr_world_leave(world, status, archetype.site);
}

/* Word `index` of `mask`, as a set of the components of the archetype of `other`. */
static uint64_t mask_word_for(const cadre_mask *mask, const cadre_mask *other, uint32_t index)
{
    return index < mask_word_count(mask) && mask->archetype == other->archetype ? mask->words[index]
                                                                                : 0;
}

bool cadre_mask_matches(const cadre_mask *mask, const cadre_mask *all, const cadre_mask *none)
{
    uint64_t wrong = 0;
    for (uint32_t i = 0; i < mask_word_count(all); i++)
        wrong |= all->words[i] & ~mask_word_for(mask, all, i);
    for (uint32_t i = 0; i < mask_word_count(none); i++)
        wrong |= none->words[i] & mask_word_for(mask, none, i);
    return wrong == 0;
}
