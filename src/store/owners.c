#include "store/owners.h"

/* Each estate's components are adjacent, and within those each table's. */
static bool owners_list_components(cdr_store *store, cdr_ownership *ownership)
{
    const cdr_model *const model = store->model;
    uint32_t total = 0;
    for (uint32_t i = 0; i < model->component_count; i++) {
        if (model->components[i].links.owns) {
            store->components[i].table->estate->component_count++;
            total++;
        }
    }
    if (!CDR_EXTEND(&store->allocator, &ownership->components, total))
        return false;
    cdr_component **next = ownership->components.items;
    for (uint32_t i = 0; i < model->estate_count; i++) {
        cdr_estate *const estate = &ownership->estates[i];
        estate->components = next;
        next += estate->component_count;
        estate->component_count = 0;
        estate->epoch = CDR_FIRST_EPOCH;
    }
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        if (!links->owns)
            continue;
        cdr_table *const table = store->components[i].table;
        cdr_estate *const estate = table->estate;
        if (table->owning_count++ == 0)
            table->owning = &estate->components[estate->component_count];
        store->components[i].owning_number =
            (uint16_t)(estate->components + estate->component_count - ownership->components.items);
        estate->components[estate->component_count++] = &store->components[i];
        for (uint32_t k = 0; k < links->count; k++)
            estate->deep |= links->items[k].owns && links->items[k].fixed == 0;
    }
    return true;
}

static bool owners_list_shortcuts(const cdr_store *store, cdr_ownership *ownership)
{
    if (!CDR_EXTEND(&store->allocator, &ownership->shortcuts, ownership->components.count))
        return false;
    for (uint32_t i = 0; i < ownership->components.count; i++) {
        const cdr_component *const component = ownership->components.items[i];
        const cdr_links *const links = &component->model->links;
        const cdr_column *const column = component->column;
        if (!column || column->sparse)
            continue;
        const cdr_table *const target = &store->tables[links->items->target];
        const bool bare =
            cdr_links_are_bare(links, column->shape.size) && !cdr_owners_have_keys(target);
        ownership->shortcuts.items[i] = (cdr_owning_shortcut){
            column, bare ? target->owners : NULL, cdr_owning_row_of(component, 0, 0).as_owner};
    }
    return true;
}

static cdr_column *owners_create_records(const cdr_table *table)
{
    cdr_store *const store = table->store;
    cdr_column_shape shape = {.allocator = &store->allocator,
        .clock = &store->clock,
        .size = sizeof(cdr_owner),
        .alignment = _Alignof(cdr_owner)};
    for (uint32_t i = 0; i < table->model->inbound_count; i++) {
        const cdr_link_place place = table->model->inbound[i];
        const cdr_component_model *const holder = &store->model->components[place.component];
        if (holder->isotope && holder->links.items[place.link].owns)
            shape.size = CDR_MOST_OWNER_BYTES;
    }
    return cdr_column_create(&shape, table->rows);
}

static bool owners_fill(cdr_store *store, cdr_ownership *ownership)
{
    ownership->estates = CDR_NEW(&store->allocator, cdr_estate, store->model->estate_count);
    if (!ownership->estates)
        return false;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        cdr_table *const table = &store->tables[i];
        if (table->model->estate != CDR_NONE)
            table->estate = &ownership->estates[table->model->estate];
        if (!table->model->ownable)
            continue;
        table->owners = owners_create_records(table);
        if (!table->owners)
            return false;
    }
    return owners_list_components(store, ownership) && owners_list_shortcuts(store, ownership);
}

cadre_status cdr_owners_create(cdr_store *store, cadre_error *error)
{
    /* An opened save never changes, and nothing has checked it. */
    if (!store->model->owns || store->model->save)
        return CADRE_OK;
    store->ownership = CDR_NEW(&store->allocator, cdr_ownership, 1);
    if (!store->ownership || !owners_fill(store, store->ownership))
        return CDR_NO_MEMORY(error, "making a world's storage");
    if (store->ownership->components.count > CDR_MOST_OWNING)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "%u components have .owns; the limit is %u",
            store->ownership->components.count, CDR_MOST_OWNING);
    return CADRE_OK;
}

void cdr_owners_destroy(cdr_store *store)
{
    cdr_ownership *const ownership = store->ownership;
    if (!ownership)
        return;
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        cdr_column_destroy(store->tables[i].owners);
    for (uint32_t i = 0; ownership->estates && i < store->model->estate_count; i++)
        CDR_ARRAY_FREE(&store->allocator, &ownership->estates[i].below);
    CDR_DELETE(&store->allocator, ownership->estates, store->model->estate_count);
    CDR_ARRAY_FREE(&store->allocator, &ownership->components);
    CDR_ARRAY_FREE(&store->allocator, &ownership->shortcuts);
    CDR_ARRAY_FREE(&store->allocator, &ownership->former);
    CDR_DELETE(&store->allocator, ownership, 1);
}

static void owners_each_before(const cdr_link *lead, uint32_t *numbers, cdr_link_visitor *visit,
    void *context)
{
    const uint32_t width = lead->members != 0 ? 2 : 1;
    for (uint32_t i = 0; i < lead->fixed; i++, numbers += width) {
        if (numbers[0] != 0)
            visit(context, width == 2 ? lead + numbers[1] : lead, numbers);
    }
}

void cdr_owning_each_approved(const cdr_component *component, const cdr_column *column,
    uint32_t slot, cdr_link_visitor *visit, void *context)
{
    const cdr_links *const links = &component->model->links;
    uint32_t *const before = links->fixed != 0 && cdr_row_is_open(column, slot)
                                 ? cdr_column_at(column->before, slot)
                                 : NULL;
    for (uint32_t i = 0, at = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const lead = &links->items[i];
        if (lead->owns && before && lead->fixed != 0)
            owners_each_before(lead, before + at, visit, context);
        else if (lead->owns)
            (void)cdr_lead_each(lead, cdr_column_at(column, slot), visit, context);
        at += cdr_lead_numbers(lead);
    }
}

static inline void owners_adopt_part(void *context, const cdr_link *link, uint32_t *slot)
{
    const cdr_owning_row *const row = context;
    if (*slot != 0)
        cdr_owner_set(cdr_target_of(row->store, link, *slot), row);
}

void cdr_owners_adopt(const cdr_component *component, const cdr_column *column, uint32_t slot)
{
    cdr_owning_row row = cdr_owning_row_of(component, column->key, slot);
    cdr_owning_each(&component->model->links, cdr_column_at(column, slot), owners_adopt_part, &row);
}

CDR_INLINE void owners_each_row(const cdr_table *table, uint32_t slot, cdr_owning_step *step)
{
    for (uint32_t i = 0; i < table->owning_count; i++) {
        const cdr_component *const component = table->owning[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            if (cdr_owning_value(component->columns.items[key], slot))
                step(component, component->columns.items[key], slot);
        }
    }
}

void cdr_owners_adopt_entity(const cdr_table *table, uint32_t slot)
{
    owners_each_row(table, slot, cdr_owners_adopt);
}

static bool owners_concern(const cdr_component *component, const cdr_table *table)
{
    const cdr_links *const links = &component->model->links;
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->items[i].owns && links->items[i].target == table->model->index)
            return true;
    }
    return component->table == table;
}

void cdr_owners_follow_table(const cdr_table *table)
{
    for (uint32_t i = 0; i < table->estate->component_count; i++) {
        const cdr_component *const component = table->estate->components[i];
        if (!owners_concern(component, table))
            continue;
        for (uint32_t key = 0; key < component->columns.count; key++) {
            const cdr_column *const column = component->columns.items[key];
            for (uint32_t slot = 0; (slot = cdr_column_next(column, slot + 1)) != CDR_NONE;)
                cdr_owners_adopt(component, column, slot);
        }
    }
}

static inline void owners_release_part(void *context, const cdr_link *link, uint32_t *slot)
{
    const cdr_owning_row *const row = context;
    const cdr_resident part = cdr_target_of(row->store, link, *slot);
    if (cdr_owner_if(row, part))
        cdr_owner_clear(part);
}

static inline void owners_release_closed(const cdr_component *component, const cdr_column *column,
    uint32_t slot)
{
    cdr_owning_row row = cdr_owning_row_of(component, column->key, slot);
    cdr_owning_each(&component->model->links, cdr_column_at(column, slot), owners_release_part,
        &row);
}

void cdr_owners_release(const cdr_component *component, const cdr_column *column, uint32_t slot)
{
    cdr_owning_row row = cdr_owning_row_of(component, column->key, slot);
    cdr_owning_each_approved(component, column, slot, owners_release_part, &row);
}

static void owners_abandon_row(const cdr_component *component, const cdr_column *column,
    uint32_t slot)
{
    owners_release_closed(component, column, slot);
    if (cdr_row_is_open(column, slot))
        cdr_column_erase(column->before, slot);
}

void cdr_owners_release_entity(const cdr_table *table, uint32_t slot)
{
    owners_each_row(table, slot, owners_abandon_row);
}

void cdr_owners_free_block(const cdr_table *table, uint32_t block,
    const uint64_t words[CDR_BLOCK_WORDS])
{
    for (uint32_t word = 0; table->owners && word < CDR_BLOCK_WORDS; word++)
        table->owners->head.present[(size_t)block * CDR_BLOCK_WORDS + word] &= ~words[word];
    for (uint32_t i = 0; i < table->owning_count; i++) {
        const cdr_component *const component = table->owning[i];
        for (uint32_t key = 0; key < component->columns.count; key++)
            cdr_owning_each_in_block(component, component->columns.items[key], block, words,
                owners_release_closed);
    }
}

static inline void owners_doubt_part(void *context, const cdr_link *link, uint32_t *slot)
{
    const cdr_owning_row *const row = context;
    const cdr_resident part = cdr_target_of(row->store, link, *slot);
    cdr_owner *const owner = cdr_owner_if(row, part);
    if (owner)
        owner->mark = part.table->estate->epoch;
}

void cdr_owners_doubt(const cdr_component *component, const cdr_column *column, uint32_t slot)
{
    const cdr_links *const links = &component->model->links;
    cdr_owning_row row = cdr_owning_row_of(component, column->key, slot);
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const lead = &links->items[i];
        if (lead->owns && lead->fixed == 0)
            cdr_owning_each_in(lead, cdr_column_at(column, slot), owners_doubt_part, &row);
    }
}

void cdr_estate_tend(const cdr_store *store, cdr_estate *estate)
{
    if (CDR_LIKELY(estate->epoch < UINT16_MAX - 1))
        return;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        /* A restore may have left a lapsed record past the table's end. */
        for (uint32_t slot = 1; table->estate == estate && table->owners && slot < table->rows;
             slot++) {
            cdr_owner *const owner = cdr_owner_of((cdr_resident){table, slot});
            if (owner)
                owner->mark = CDR_OWNER_FIRM;
            else
                cdr_owner_clear((cdr_resident){table, slot});
        }
    }
    estate->epoch = CDR_FIRST_EPOCH;
}

static void owners_close_list(void *step, const cdr_link *link, uint32_t *place)
{
    (void)link;
    const size_t size = ((const cdr_link_step *)step)->type->desc.size;
    const cadre_list list = cdr_list_head(place);
    unsigned char *const items = list.items;
    uint32_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (*(const uint32_t *)(const void *)(items + i * size) != CDR_GAP)
            memmove(items + kept++ * size, items + i * size, size);
    }
    if (kept == list.count)
        return;
    memset(items + kept * size, 0, (list.count - kept) * size);
    memcpy((unsigned char *)place + offsetof(cadre_list, count), &kept, sizeof kept);
}

void cdr_link_close_gaps(const cdr_link *link, void *value)
{
    if (cdr_link_gone(link) != CDR_GAP)
        return;
    /* Without its last step, the link leads to the lists themselves. */
    const cdr_link_step *const last = &link->steps[link->step_count - 1];
    const cdr_link lists = {
        .steps = link->steps, .step_count = link->step_count - 1, .offset = last->offset};
    (void)cdr_link_follow(&lists, value, owners_close_list, (void *)last);
}
