#include "system/brood.h"

#include "store/ids.h"
#include "store/references.h"

/* Where a record's first value lies. */
#define BROOD_VALUES (CADRE_IMPL_LOG_HEAD + sizeof(uint64_t))

static inline const unsigned char *brood_value(const cdr_brood *brood, uint32_t row, size_t offset)
{
    return (const unsigned char *)brood->records[row] + offset;
}

static bool brood_has_room(const cdr_brood *brood, const cdr_table *table)
{
    CDR_ASSERT(cdr_brood_may_wait(table));
    return table->quarantine.rounds == 0 &&
           cdr_brood_used_slots(table) + brood->count < table->rows;
}

/* Whether nothing is missing, and each reference is live, or null where it may be. It says no to
 * some that are. */
static bool brood_is_sound(const cdr_brood *brood, const cdr_table *table)
{
    size_t offset = BROOD_VALUES;
    for (uint64_t given = brood->given; given != 0; given &= given - 1) {
        const cdr_component *const component = &table->components[cdr_lowest_bit(given)];
        const cdr_component_model *const model = component->model;
        if (model->links.owns)
            return false;
        for (uint32_t i = 0; model->links.count != 0 && i < brood->count; i++) {
            if (cdr_references_suspects(table->store, &model->links, brood_value(brood, i, offset),
                    0, 1, model->never_null))
                return false;
        }
        offset += CADRE_IMPL_LOG_ROUND(component->column->shape.size);
    }
    /* A row gives nothing to an extension. */
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_component_model *const model = table->components[i].model;
        const bool given = i < table->model->declared_count && (brood->given & cdr_bit(i));
        if (!given && (model->never_null || model->desc.kind == CADRE_COMPONENT_GIVEN))
            return false;
    }
    return true;
}

CDR_INLINE void brood_move(const cdr_brood *brood, size_t offset, unsigned char *values,
    const uint32_t *slots, size_t size)
{
    for (uint32_t i = 0, count = brood->count; i < count; i++)
        memcpy(values + slots[i] * size, brood_value(brood, i, offset), size);
}

static void brood_place(const cdr_brood *brood, size_t offset, cdr_column *column,
    const uint32_t *slots)
{
    for (uint32_t i = 0; !column->shape.required && i < brood->count; i++)
        (void)cdr_column_insert(column, slots[i]);
    unsigned char *const values = column->head.values;
    const size_t size = column->shape.size;
    if (size == 4)
        brood_move(brood, offset, values, slots, 4);
    else if (size == 12)
        brood_move(brood, offset, values, slots, 12);
    else if (size == 8)
        brood_move(brood, offset, values, slots, 8);
    else if (size == 16)
        brood_move(brood, offset, values, slots, 16);
    else if (size != 0)
        brood_move(brood, offset, values, slots, size);
}

static inline void brood_blank_extensions(const cdr_table *table, const uint32_t *slots,
    uint32_t count)
{
    for (uint32_t i = table->model->declared_count; i < table->model->user_count; i++) {
        const cdr_column *const column = table->components[i].column;
        for (uint32_t j = 0; column->shape.required && j < count; j++)
            memset(cdr_column_at(column, slots[j]), 0, column->shape.size);
    }
}

/* Last, since a row may give its id, leave it zero, or have it in an extension. */
static void brood_give_ids(const cdr_brood *brood, const cdr_table *table,
    const cdr_provisional *provisional)
{
    cadre_id *const ids = cdr_table_ids(table);
    for (uint32_t i = 0; i < brood->count; i++) {
        const uint32_t number = brood->records[i]->slot;
        cadre_id *const id = &ids[provisional->births.items[number].slot];
        *id = *id != 0 ? *id : provisional->ids[number];
    }
}

/* Rows of different shapes often take turns, and then no loop over a brood pays. */
static void brood_create_one(const cdr_brood *brood, cdr_table *table, struct cdr_birth *births)
{
    const uint32_t slot = cdr_table_first_free(table);
    cdr_table_occupy(table, slot);
    births[brood->records[0]->slot] = (struct cdr_birth){table->model->index, slot};
    const unsigned char *value = brood_value(brood, 0, BROOD_VALUES);
    for (uint64_t given = brood->given; given != 0; given &= given - 1) {
        cdr_column *const column = table->components[cdr_lowest_bit(given)].column;
        const size_t size = column->shape.size;
        if (!column->shape.required)
            (void)cdr_column_insert(column, slot);
        cdr_move((unsigned char *)column->head.values + slot * size, value, size);
        value += CADRE_IMPL_LOG_ROUND(size);
    }
    brood_blank_extensions(table, &slot, 1);
}

bool cdr_brood_create(const cdr_brood *brood, cdr_table *table, cdr_provisional *provisional)
{
    if (!table->simple || provisional->births.count == 0 || !brood_has_room(brood, table) ||
        (table->checks_rows && !brood_is_sound(brood, table)))
        return false;
    struct cdr_birth *const births = provisional->births.items;
    if (brood->count == 1) {
        brood_create_one(brood, table, births);
        if (CDR_UNLIKELY(table->ids))
            brood_give_ids(brood, table, provisional);
        return true;
    }
    uint32_t slots[CDR_BROOD_ROWS + 64];
    cdr_table_occupy_many(table, brood->count, slots);
    for (uint32_t i = 0, count = brood->count, archetype = table->model->index; i < count; i++)
        births[brood->records[i]->slot] = (struct cdr_birth){archetype, slots[i]};
    size_t offset = BROOD_VALUES;
    for (uint64_t given = brood->given; given != 0; given &= given - 1) {
        cdr_column *const column = table->components[cdr_lowest_bit(given)].column;
        brood_place(brood, offset, column, slots);
        offset += CADRE_IMPL_LOG_ROUND(column->shape.size);
    }
    brood_blank_extensions(table, slots, brood->count);
    if (CDR_UNLIKELY(table->ids))
        brood_give_ids(brood, table, provisional);
    return true;
}
