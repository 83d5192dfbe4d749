#include "store/handover.h"

#include "store/circles.h"
#include "store/component.h"

/* The memory of a larger handover is not kept for the next. */
#define HANDOVER_BURST 4096U

static void handover_forget_previous(void *context, const cdr_link *link, uint32_t *slot)
{
    const cdr_resident *const part = context;
    if (link->fixed != 0 && *slot == part->slot && link->target == part->table->model->index)
        *slot = 0;
}

/* Whether a record still holds. If not, it is dropped, and its row can no longer go back to it. */
static CDR_NOINLINE bool handover_stands(cdr_resident part, const cdr_owner *owner)
{
    const cdr_store *const store = part.table->store;
    const cdr_component *const component = cdr_owner_component(store, owner);
    const cdr_column *const column = cdr_component_column(component, cdr_recorded_row(part).key);
    const bool open = column && cdr_row_is_open(column, owner->holder);
    if (owner->mark == CDR_OWNER_PROMISED || ((owner->mark & 1) && !open) || cdr_owner_link(part))
        return true;
    if (open && cdr_column_has(column, owner->holder))
        cdr_owning_each_approved(component, column, owner->holder, handover_forget_previous, &part);
    cdr_owner_clear(part);
    return false;
}

/* The same for each record from `from` up to its owner `top`, or round to itself. */
static bool handover_way_stands(cdr_resident from, cdr_resident top)
{
    do {
        const cdr_owner *const owner = cdr_owner_of(from);
        if (!handover_stands(from, owner))
            return false;
        from = cdr_owner_entity(top.table->store, owner);
    } while (from.table != top.table || from.slot != top.slot);
    return true;
}

static bool handover_remember(cdr_handover *handover, cdr_resident part)
{
    cdr_store *const store = handover->row.store;
    const cdr_former_owner former = {
        part, cdr_owner_of(part) ? cdr_recorded_row(part) : (cdr_owning_row){0}};
    if (CDR_PUSH(&store->allocator, &store->ownership->former, former))
        return true;
    handover->status = CDR_NO_MEMORY(handover->error, "checking who owns what");
    return false;
}

static void handover_let_go_of(void *context, const cdr_link *link, uint32_t *slot)
{
    cdr_handover *const handover = context;
    const cdr_resident part = cdr_target_of(handover->row.store, link, *slot);
    if (handover->status == CADRE_OK && cdr_owner_if(&handover->row, part) &&
        handover_remember(handover, part))
        cdr_owner_clear(part);
}

void cdr_handover_let_go(cdr_handover *handover, const cdr_component *component,
    const cdr_column *column, uint32_t slot)
{
    if (!column || !cdr_column_has(column, slot))
        return;
    handover->row = cdr_owning_row_of(component, column->key, slot);
    cdr_owning_each_approved(component, column, slot, handover_let_go_of, handover);
}

static bool handover_closes_circle(const cdr_handover *handover, cdr_resident part)
{
    const cdr_resident holder = cdr_owner_entity(handover->row.store, &handover->row.as_owner);
    if (holder.table == part.table && holder.slot == part.slot)
        return true;
    return !handover->several && cdr_circle_would_close(holder, part, false) &&
           handover_way_stands(holder, part);
}

static void handover_claim_part(void *context, const cdr_link *link, uint32_t *place)
{
    cdr_handover *const handover = context;
    const cdr_owning_row *const row = &handover->row;
    cdr_resident part = cdr_target_of(row->store, link, 0);
    memcpy(&part.slot, (const void *)place, sizeof part.slot);
    if (part.slot == 0 || handover->status != CADRE_OK)
        return;
    const cdr_owner *const rival = cdr_owner_of(part);
    /* A doubt may outlast the value that it was about. */
    const bool own_doubt = rival && !(rival->mark & 1) && cdr_owner_if(row, part);
    if (rival && !own_doubt && handover_stands(part, rival))
        handover->status = cdr_owner_refuse(row, link, part, true, handover->error);
    else if (handover_closes_circle(handover, part))
        handover->status = cdr_owner_refuse(row, link, part, false, handover->error);
    else if (handover_remember(handover, part))
        cdr_owner_set(part, row);
}

void cdr_handover_claim(cdr_handover *handover, const cdr_component *component, uint32_t key,
    uint32_t slot, const void *value)
{
    handover->row = cdr_owning_row_of(component, key, slot);
    handover->row.as_owner.mark = CDR_OWNER_PROMISED;
    cdr_owning_each(&component->model->links, value, handover_claim_part, handover);
}

/* Every circle goes through an entity that was claimed. */
static bool handover_find_circle(const cdr_ownership *ownership, cdr_resident *member)
{
    uint32_t searched = 0;
    bool found = false;
    while (!found && searched < ownership->former.count) {
        *member = ownership->former.items[searched++].part;
        found = member->table->model->owns && cdr_circle_search(member);
    }
    while (searched != 0)
        cdr_circle_forget(ownership->former.items[--searched].part);
    return found;
}

cadre_status cdr_handover_verdict(cdr_handover *handover)
{
    cdr_store *const store = handover->row.store;
    cdr_resident part;
    while (handover->status == CADRE_OK && handover->several &&
           handover_find_circle(store->ownership, &part)) {
        if (!handover_way_stands(part, part))
            continue;
        while (cdr_owner_of(part)->mark != CDR_OWNER_PROMISED)
            part = cdr_owner_entity(store, cdr_owner_of(part));
        const cdr_owning_row row = cdr_recorded_row(part);
        handover->status = cdr_owner_refuse(&row, NULL, part, false, handover->error);
    }
    return handover->status;
}

void cdr_handover_end(cdr_handover *handover, bool stored)
{
    cdr_store *const store = handover->row.store;
    cdr_ownership *const ownership = store->ownership;
    while (ownership->former.count != 0) {
        const cdr_former_owner *const former = &ownership->former.items[--ownership->former.count];
        cdr_owner *const owner = cdr_owner_of(former->part);
        if (stored && owner)
            owner->mark = CDR_OWNER_FIRM;
        else if (!stored && former->row.as_owner.holder != 0)
            cdr_owner_set(former->part, &former->row);
        else
            cdr_owner_clear(former->part);
    }
    if (ownership->former.capacity > HANDOVER_BURST)
        CDR_ARRAY_FREE(&store->allocator, &ownership->former);
}

typedef struct handover_birth {
    cdr_owning_row row;
    const cdr_link *link; /* of the first reference that is taken; or NULL */
    uint32_t taken;
} handover_birth;

static inline void handover_take_part(void *context, const cdr_link *link, uint32_t *slot)
{
    handover_birth *const birth = context;
    if (*slot == 0 || birth->link)
        return;
    const cdr_resident part = cdr_target_of(birth->row.store, link, *slot);
    const cdr_owner *const rival = cdr_owner_of(part);
    if (CDR_UNLIKELY(rival) && (part.table->estate->deferring || handover_stands(part, rival))) {
        birth->link = link;
        birth->taken = *slot;
    } else {
        cdr_owner_set(part, &birth->row);
    }
}

static cadre_status handover_to_row(const cdr_component *component, cdr_column *column,
    uint32_t slot, cadre_error *error)
{
    handover_birth birth = {cdr_owning_row_of(component, column->key, slot), NULL, 0};
    cdr_owning_each(&component->model->links, cdr_column_at(column, slot), handover_take_part,
        &birth);
    if (CDR_LIKELY(!birth.link))
        return CADRE_OK;
    const cdr_resident part = cdr_target_of(birth.row.store, birth.link, birth.taken);
    if (!component->table->estate->deferring)
        return cdr_owner_refuse(&birth.row, birth.link, part, true, error);
    cdr_owners_release(component, column, slot);
    if (!cdr_component_open_new(component, column, slot))
        return CDR_NO_MEMORY(error, "checking who owns what");
    return CADRE_OK;
}

static CDR_NOINLINE cadre_status handover_to_rows(const cdr_component *component, uint32_t slot,
    cadre_error *error)
{
    for (uint32_t key = 0; key < component->columns.count; key++) {
        if (cdr_owning_value(component->columns.items[key], slot))
            CDR_TRY(handover_to_row(component, component->columns.items[key], slot, error));
    }
    return CADRE_OK;
}

/* Most rows are absent, or just a reference to an entity without a record. False for any other. */
CDR_INLINE bool handover_take_shortcut(const cdr_owning_shortcut *shortcut, uint32_t slot)
{
    const cdr_column *const column = shortcut->column;
    if (!column)
        return false;
    if (!column->shape.required && !cdr_bits_test(column->head.present, slot))
        return true;
    if (!shortcut->owners)
        return false;
    const cadre_impl_column *const records = &shortcut->owners->head;
    const uint32_t part = ((const uint32_t *)column->head.values)[slot];
    if (CDR_UNLIKELY(part == 0 || cdr_bits_test(records->present, part)))
        return part == 0;
    cdr_bits_set(records->present, part);
    cdr_owner *const record = (cdr_owner *)records->values + part;
    *record = shortcut->record;
    record->holder = slot;
    return true;
}

cadre_status cdr_handover_to_new(const cdr_table *table, uint32_t slot, cadre_error *error)
{
    const cdr_owning_shortcut *const shortcuts =
        &table->store->ownership->shortcuts.items[table->owning[0]->owning_number];
    for (uint32_t i = 0, count = table->owning_count; i < count; i++) {
        if (!handover_take_shortcut(&shortcuts[i], slot))
            CDR_TRY(handover_to_rows(table->owning[i], slot, error));
    }
    return CADRE_OK;
}

static cadre_status handover_table(const cdr_table *table, cadre_error *error)
{
    for (uint32_t slot = 1; table->owning_count != 0 && slot < table->end; slot++) {
        if (cdr_table_live(table, slot))
            CDR_TRY(cdr_handover_to_new(table, slot, error));
    }
    return CADRE_OK;
}

cadre_status cdr_handover_all(cdr_store *store, cadre_error *error)
{
    CDR_TRY(cdr_owners_create(store, error));
    for (uint32_t i = 0; store->ownership && i < store->model->archetype_count; i++)
        CDR_TRY(handover_table(&store->tables[i], error));
    return store->ownership ? cdr_circles_refuse_any(store, CADRE_ERROR_CYCLE, error) : CADRE_OK;
}
