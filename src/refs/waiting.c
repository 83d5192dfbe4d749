#include "refs/waiting.h"

/* Asking so many keys about an entity costs no more than keeping a copy of its references. */
#define WAITING_FEW_KEYS 8U

cadre_status cdr_waiting_prepare(const cdr_refs *refs, cdr_link_state *link, cadre_error *error)
{
    cdr_waiting *const waiting = &link->waiting;
    const cdr_component *const component = link->index.component;
    if (waiting->call != refs->calls) {
        waiting->call = refs->calls;
        waiting->work = 0;
    }
    waiting->work += (uint64_t)component->table->deleting_count * component->columns.count;
    waiting->indexed = cdr_index_stands(&waiting->index) ||
                       waiting->work > component->table->end + cdr_index_target_slots(&link->index);
    return waiting->indexed ? cdr_index_update(&waiting->index, error) : CADRE_OK;
}

cadre_status cdr_waiting_prepare_held(const cdr_refs *refs, cadre_error *error)
{
    for (cdr_link_state *link = refs->links; link < refs->links + refs->link_count; link++) {
        const cdr_component *const component = link->index.component;
        link->waiting.indexed = false;
        if (component->columns.count > WAITING_FEW_KEYS && component->table->deleting_count != 0 &&
            cdr_link_keeps(component->model, link->index.link))
            CDR_TRY(cdr_waiting_prepare(refs, link, error));
    }
    return CADRE_OK;
}

static void waiting_each(const cdr_link_state *link, uint32_t holder, cdr_link_visitor *visit,
    void *context)
{
    const cdr_index *const index = &link->waiting.index;
    if (link->waiting.indexed) {
        const cadre_slots row = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < row.count; i += cdr_index_width(index)) {
            uint32_t target;
            const cdr_link *const member = cdr_index_target(index, row.items[i], &target);
            visit(context, member, &target);
        }
        return;
    }
    for (uint32_t i = 0; i < index->component->columns.count; i++) {
        void *const value = cdr_column_find(index->component->columns.items[i], holder);
        if (value)
            (void)cdr_lead_each(index->link, value, visit, context);
    }
}

void cdr_waiting_each_held(const cdr_refs *refs, cdr_entity holder, cdr_link_visitor *visit,
    void *context)
{
    const cdr_slot_array *const keepers = &refs->tables[holder.archetype].keepers;
    for (uint32_t i = 0; i < keepers->count; i++) {
        const cdr_link_state *const link = &refs->links[keepers->items[i]];
        const cdr_link *const lead = link->index.link;
        if (lead->members != 0 || cdr_doomed_count(&refs->tables[lead->target]) != 0)
            waiting_each(link, holder.slot, visit, context);
    }
}
