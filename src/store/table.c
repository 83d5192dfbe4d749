/* A table's columns: making, growing and replacing them.
 *
 * Inlined code reads a column's head and the table's tail without asking, so this file keeps them
 * true: whatever moves an array ends in cdr_table_refresh. */
#include "store/table.h"

#include "store/component.h"

static size_t table_hole_words(uint32_t capacity)
{
    return cdr_word_count(capacity / 64);
}

uint64_t *cdr_table_new_holes(const cadre_allocator *allocator, uint32_t capacity)
{
    return CDR_NEW(allocator, uint64_t, table_hole_words(capacity));
}

void cdr_table_free_holes(const cadre_allocator *allocator, uint64_t *holes, uint32_t capacity)
{
    CDR_DELETE(allocator, holes, table_hole_words(capacity));
}

cdr_column_shape cdr_component_shape(const cdr_component *component)
{
    const cdr_component_model *const model = component->model;
    const cdr_type *const type = model->type;
    cdr_store *const store = component->table->store;
    /* An index wants to hear of each row that comes or goes. The gate of an optional column would
     * then open to writes that are not noted, so those go through the library. */
    const bool followed = model->indexed && !model->desc.sparse;
    bool deep = followed;
    for (uint32_t i = 0; i < model->links.count; i++)
        deep |= model->links.items[i].fixed == 0;
    return (cdr_column_shape){.allocator = &store->allocator,
        .clock = &store->clock,
        .size = type ? type->desc.size : 0,
        .alignment = type ? type->desc.alignment : 1,
        /* Only an opened save can hold a required component sparse. */
        .required = model->required && !model->desc.sparse,
        .sparse = model->desc.sparse,
        .plain = model->role == CDR_ROLE_USER && !(type && (type->owned || type->references)) &&
                 (model->required || !(model->initializer || followed)) &&
                 model->desc.kind != CADRE_COMPONENT_ID,
        .deep = deep};
}

static bool table_init_component(cdr_table *table, cdr_component *component)
{
    const cdr_component_model *const model = component->model;
    const cdr_column_shape shape = cdr_component_shape(component);
    if (model->role == CDR_ROLE_USER) {
        table->simple &=
            !model->isotope && !model->desc.sparse && model->desc.kind != CADRE_COMPONENT_COMPUTED;
        table->checks_rows |= model->links.count > 0 || model->desc.kind == CADRE_COMPONENT_GIVEN ||
                              model->desc.kind == CADRE_COMPONENT_ID;
    }
    if (model->isotope)
        return true;
    if (!CDR_RESERVE(shape.allocator, &component->columns, 1))
        return false;
    component->column = cdr_column_create(&shape, table->rows);
    if (component->column)
        component->columns.items[component->columns.count++] = component->column;
    if (model->index == table->model->id_component)
        table->ids = component->column;
    return component->column != NULL;
}

/* Inlined code can add an entity if all that the entity must have is given, as plain bytes. */
static bool table_init_tail(cdr_table *table)
{
    const cdr_archetype_model *const model = table->model;
    cadre_impl_tail *const tail = &table->tail;
    *tail = (cadre_impl_tail){.end = &table->end, .count = &table->live_count};
    for (uint32_t i = 0; i < model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        if (component->model->required &&
            (i >= model->declared_count || component->model->isotope ||
                component->model->initializer ||
                (!component->column->shape.plain && component->column != table->ids)))
            return true;
    }
    tail->columns =
        CDR_NEW(&table->store->allocator, const cadre_impl_column *, model->declared_count + 1);
    if (!tail->columns)
        return false;
    for (uint32_t i = 0; i < model->declared_count; i++)
        tail->columns[i] = cdr_component_head(&table->components[i]);
    return true;
}

cadre_status cdr_table_init(cdr_table *table, cdr_store *store, uint32_t index, cadre_error *error)
{
    const cdr_archetype_model *const model = &store->model->archetypes[index];
    const cdr_column_shape presence = {
        .allocator = &store->allocator, .clock = &store->clock, .alignment = 1};
    *table = (cdr_table){.model = model,
        .store = store,
        .components = &store->components[model->first_component],
        .step = CDR_BLOCK_SLOTS,
        .capacity = CDR_BLOCK_SLOTS,
        .end = 1,
        .holes = cdr_table_new_holes(&store->allocator, CDR_BLOCK_SLOTS),
        .simple = true,
        .blank = {.values = table, .gate = &store->clock, .clock = &store->clock}};
    for (uint32_t i = 0; i < model->component_count; i++) {
        cdr_component *const component = &table->components[i];
        component->model = &store->model->components[model->first_component + i];
        component->table = table;
        component->key_limit = CADRE_MAX_KEYS;
        const cdr_column_shape shape = cdr_component_shape(component);
        table->step = CDR_MIN(table->step, cdr_column_step(&shape));
    }
    table->rows = table->step;
    table->live = cdr_column_create(&presence, table->rows);
    bool made = table->live && table->holes;
    for (uint32_t i = 0; made && i < model->component_count; i++)
        made = table_init_component(table, &table->components[i]);
    if (!made || !table_init_tail(table))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while making archetype %s",
            model->name);
    table->deleting = table->components[model->user_count].column;
    cdr_table_refresh(table);
    return CADRE_OK;
}

void cdr_table_destroy(cdr_table *table)
{
    if (!table->model)
        return;
    const cadre_allocator *const allocator = &table->store->allocator;
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            cdr_column_destroy(component->columns.items[j]);
        CDR_ARRAY_FREE(allocator, &component->columns);
        cdr_key_names_free(component);
    }
    CDR_DELETE(allocator, table->tail.columns, table->model->declared_count + 1);
    cdr_column_destroy(table->live);
    cdr_table_free_holes(allocator, table->holes, table->capacity);
    cdr_identities_free(&table->identities, allocator);
}

void cdr_table_adopt(const cdr_table *table, cdr_column *column)
{
    cadre_impl_column *const head = &column->head;
    head->live = table->live->head.present;
    if (column->shape.required)
        head->present = table->live->head.present;
    /* The table's rows and not the column's, which a failed growth may have left more than those
     * of the live set. */
    head->readable = column->sparse ? 0 : table->rows;
    head->writable = column->shape.plain ? head->readable : 0;
}

void cdr_table_refresh(cdr_table *table)
{
    cdr_table_adopt(table, table->live);
    table->blank.live = table->blank.present = table->live->head.present;
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            cdr_table_adopt(table, component->columns.items[j]);
    }
    table->moves++;
}

static bool table_grow_columns(cdr_table *table, uint32_t rows)
{
    const uint32_t capacity = (uint32_t)cdr_round_up(rows, CDR_BLOCK_SLOTS);
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++) {
            if (!cdr_column_grow(component->columns.items[j], rows))
                return false;
        }
    }
    if (table->owners && !cdr_column_grow(table->owners, rows))
        return false;
    const cadre_allocator *const allocator = &table->store->allocator;
    uint64_t *const holes =
        cdr_column_grow(table->live, rows) ? cdr_table_new_holes(allocator, capacity) : NULL;
    if (!holes)
        return false;
    memcpy(holes, table->holes, table_hole_words(table->capacity) * sizeof *holes);
    cdr_table_free_holes(allocator, table->holes, table->capacity);
    table->holes = holes;
    table->rows = rows;
    table->capacity = capacity;
    return true;
}

cadre_status cdr_table_grow(cdr_table *table, uint64_t slots, cadre_error *error)
{
    if (slots <= table->rows)
        return CADRE_OK;
    const uint64_t most = (uint64_t)table->model->options.max_slots + 1;
    if (slots > most)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "archetype %s is limited to %u slots",
            table->model->name, table->model->options.max_slots);
    const uint64_t doubled = CDR_MIN((uint64_t)table->rows * 2, most);
    const bool grown = table_grow_columns(table,
        (uint32_t)cdr_round_up((size_t)CDR_MAX(slots, doubled), table->step));
    /* Even a failure may have moved some arrays. */
    cdr_table_refresh(table);
    if (!grown)
        return CDR_FAIL(error, CADRE_ERROR_MEMORY,
            "out of memory while making room for %u entities of %s", (unsigned)(slots - 1),
            table->model->name);
    return CADRE_OK;
}

void cdr_table_recount(cdr_table *table)
{
    const uint64_t *const live = table->live->head.present;
    const uint64_t *const deleting = table->deleting->head.present;
    const uint32_t words = (uint32_t)cdr_word_count(table->end);
    memset(table->holes, 0, table_hole_words(table->capacity) * sizeof *table->holes);
    table->live_count = table->deleting_count = table->first_hole = 0;
    table->quarantine.first_ripe = table->tail.highest = 0;
    for (uint32_t word = 0; word < words; word++) {
        table->live_count += cdr_count_bits(live[word]);
        table->deleting_count += cdr_count_bits(deleting[word]);
        if (live[word] != UINT64_MAX)
            cdr_bits_set(table->holes, word);
    }
}

/* Forgets a column's stamps, which may be another clock's, and stamps the blocks with rows. */
static void table_restamp(const cdr_table *table, cdr_column *column, uint64_t now)
{
    cdr_stamps_reset(&column->presence, now);
    cdr_stamps_reset(&column->writes, now);
    if (column->shape.required) {
        cdr_stamps_mark_range(&column->writes, 0, cdr_table_blocks(table), now);
        return;
    }
    for (uint32_t slot = 0; slot < table->end; slot = (slot | (CDR_BLOCK_SLOTS - 1)) + 1) {
        slot = column->sparse ? cdr_sparse_next(column->sparse, slot)
                              : cdr_bits_find(column->head.present, slot, table->end, true);
        if (slot >= table->end)
            break;
        cdr_column_stamp_presence(column, slot);
    }
}

void cdr_table_replaced(cdr_table *table, uint64_t *holes)
{
    const uint64_t now = cdr_clock_now(&table->store->clock);
    cdr_table_free_holes(&table->store->allocator, table->holes, table->capacity);
    table->holes = holes;
    table->rows = table->live->rows;
    table->capacity = table->live->capacity;
    cdr_table_refresh(table);
    table_restamp(table, table->live, now);
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            table_restamp(table, component->columns.items[j], now);
    }
    cdr_table_recount(table);
    /* The stamps that it vouched for are gone. */
    table->tail.born_at = 0;
    table->replacements++;
}
