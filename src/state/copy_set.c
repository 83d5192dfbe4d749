#include "state/copy_set.h"

#include "refs/holders.h"
#include "schema/dependents.h"
#include "store/table.h"

#include <stdlib.h>

static uint32_t *copy_set_place(const cdr_copy_set *set, uint32_t archetype, uint32_t slot)
{
    const uint32_t mask = set->places.count - 1;
    for (uint32_t at = (uint32_t)cadre_impl_mix((uint64_t)archetype << 32, slot);; at++) {
        uint32_t *const place = &set->places.items[at & mask];
        if (*place == 0 || (set->members.items[*place - 1].archetype == archetype &&
                               set->members.items[*place - 1].slot == slot))
            return place;
    }
}

static void copy_set_index(cdr_copy_set *set)
{
    memset(set->places.items, 0, set->places.count * sizeof *set->places.items);
    for (uint32_t i = 0; i < set->members.count; i++)
        *copy_set_place(set, set->members.items[i].archetype, set->members.items[i].slot) = i + 1;
}

static cadre_status copy_set_add(cdr_copy_set *set, uint32_t archetype, uint32_t slot,
    cadre_error *error)
{
    if (set->members.count >= set->places.count / 2) {
        const uint64_t size = CDR_MAX((uint64_t)set->places.count * 2, 16);
        if (!CDR_RESERVE(set->allocator, &set->places, size) ||
            !CDR_RESERVE(set->allocator, &set->members, size / 2))
            return CDR_NO_MEMORY(error, "listing the entities to copy");
        set->places.count = (uint32_t)size;
        copy_set_index(set);
    }
    uint32_t *const place = copy_set_place(set, archetype, slot);
    if (*place == 0) {
        set->members.items[set->members.count++] = (cdr_copied){archetype, slot, 0};
        *place = set->members.count;
    }
    return CADRE_OK;
}

static cadre_status copy_set_add_dependents(cdr_copy_set *set, const cdr_model *model,
    cdr_refs *refs, cdr_copied target, cadre_error *error)
{
    const cdr_archetype_model *const archetype = &model->archetypes[target.archetype];
    for (uint32_t i = 0; i < archetype->inbound_count; i++) {
        const cdr_link_place place = archetype->inbound[i];
        const cdr_component_model *const holder = &model->components[place.component];
        if (!cdr_link_makes_dependent(&holder->links.items[place.link]))
            continue;
        cadre_slots holders;
        CDR_TRY(cdr_holders_through(refs, place, target.slot, &holders, error));
        for (uint32_t j = 0; j < holders.count; j++)
            CDR_TRY(copy_set_add(set, holder->archetype, holders.items[j], error));
    }
    return CADRE_OK;
}

typedef struct copy_set_owning {
    cdr_copy_set *set;
    const cdr_store *source;
    cadre_status status;
    cadre_error *error;
} copy_set_owning;

static void copy_set_add_target(void *context, const cdr_link *link, uint32_t *slot)
{
    copy_set_owning *const owning = context;
    if (link->owns && owning->status == CADRE_OK &&
        cdr_table_alive(&owning->source->tables[link->target], *slot))
        owning->status = copy_set_add(owning->set, link->target, *slot, owning->error);
}

static cadre_status copy_set_add_owned(cdr_copy_set *set, const cdr_store *source, cdr_copied owner,
    cadre_error *error)
{
    const cdr_table *const table = &source->tables[owner.archetype];
    copy_set_owning owning = {set, source, CADRE_OK, error};
    for (uint32_t i = 0; table->model->owns && i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; component->model->links.owns && j < component->columns.count; j++) {
            void *const value = cdr_column_find(component->columns.items[j], owner.slot);
            if (value)
                (void)cdr_links_each(&component->model->links, value, copy_set_add_target, &owning);
        }
    }
    return owning.status;
}

static int copy_set_order(const void *first, const void *second)
{
    const cdr_copied *const a = first;
    const cdr_copied *const b = second;
    if (a->archetype != b->archetype)
        return a->archetype < b->archetype ? -1 : 1;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

cadre_status cdr_copy_set_gather(cdr_copy_set *set, const cdr_store *source, cdr_refs *refs,
    const cadre_entity *entities, uint32_t count, cadre_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t archetype = cdr_archetype_index(source->model, entities[i].archetype.id);
        if (archetype == CDR_NONE)
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
                "entity %u of those to copy is of no archetype of the source", i);
        if (!cdr_table_live(&source->tables[archetype], entities[i].slot)) {
            cdr_table_refuse(&source->tables[archetype], entities[i].slot, "copy", error);
            return CADRE_ERROR_REFERENCE;
        }
        CDR_TRY(copy_set_add(set, archetype, entities[i].slot, error));
    }
    for (uint32_t i = 0; i < set->members.count; i++) {
        const cdr_copied member = set->members.items[i];
        CDR_TRY(copy_set_add_owned(set, source, member, error));
        if (refs)
            CDR_TRY(copy_set_add_dependents(set, source->model, refs, member, error));
    }
    if (count > 0) {
        qsort(set->members.items, set->members.count, sizeof *set->members.items, copy_set_order);
        copy_set_index(set);
    }
    return CADRE_OK;
}

uint32_t cdr_copy_set_find(const cdr_copy_set *set, uint32_t archetype, uint32_t slot)
{
    const uint32_t place = *copy_set_place(set, archetype, slot);
    return place ? set->members.items[place - 1].copy : 0;
}

void cdr_copy_set_free(cdr_copy_set *set)
{
    CDR_ARRAY_FREE(set->allocator, &set->members);
    CDR_ARRAY_FREE(set->allocator, &set->places);
}
