#include "store/members.h"

size_t cdr_member_entry_count(const cdr_model *model)
{
    if (model->family_count == 0)
        return 0;
    const cdr_family_model *const last = &model->families[model->family_count - 1];
    return last->first_entry + cdr_family_entry_count(last);
}

static cadre_impl_entry members_entry(const cdr_store *store, const cdr_table *table,
    uint32_t index)
{
    if (index == CDR_NONE)
        return (cadre_impl_entry){.column = &table->live->head};
    const cdr_component *const component = &store->components[index];
    return (cadre_impl_entry){
        .column = cdr_component_head(component), .id = component->model->id, .index = index};
}

void cdr_member_entries_fill(const cdr_store *store, cadre_impl_entry *rows)
{
    const cdr_model *const model = store->model;
    for (uint32_t i = 0; i < model->family_count; i++) {
        const cdr_family_model *const family = &model->families[i];
        for (uint32_t member = 0; member < family->member_count; member++) {
            const cdr_table *const table = &store->tables[family->members[member]];
            cadre_impl_entry *entry = rows + family->first_entry + member;
            *entry = (cadre_impl_entry){
                .column = &table->live->head, .id = table->model->id, .index = table->model->index};
            for (uint32_t j = 0; j <= family->declared_count; j++) {
                entry += family->member_count;
                *entry = members_entry(store, table,
                    model->shared[family->first_shared + j].components[member]);
            }
        }
    }
}

cadre_impl_entry cdr_family_entry_in(const cdr_family_model *family, const cadre_impl_entry *rows)
{
    return (cadre_impl_entry){.fingerprint = family->fingerprint,
        .column = (const void *)(rows + family->first_entry),
        .id = family->id,
        .index = family->member_count};
}

cadre_impl_entry cdr_shared_entry_in(const cdr_model *model, uint32_t shared,
    const cadre_impl_entry *rows)
{
    const cdr_shared_model *const own = &model->shared[shared];
    const cdr_family_model *const family = &model->families[own->family];
    const size_t row = (size_t)shared - family->first_shared + 1;
    cadre_impl_entry entry = cdr_family_entry_in(family, rows + row * family->member_count);
    entry.fingerprint = own->fingerprint;
    entry.id = own->id;
    return entry;
}
