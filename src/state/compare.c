/* Two stores are matched by name, as the hash goes by name: they need not share a model. */
#include "state/compare.h"

#include "state/hash.h"
#include "store/component.h"
#include "types/value.h"

#define COMPARE_VALUE_BYTES 256

/* Two values of one type; NULL where absent. */
typedef struct compare_values {
    const cdr_type *type;
    const unsigned char *a, *b;
} compare_values;

/* A value that is too long ends in "...", and is never cut inside a UTF-8 character. */
static void compare_print(const cdr_type *type, const void *value, char text[COMPARE_VALUE_BYTES])
{
    cdr_text out = {text, COMPARE_VALUE_BYTES - 3, 0};
    if (value && type)
        cdr_value_print(type, value, &out);
    else
        cdr_text_add(&out, "%s", value ? "present" : "absent");
    if (out.length < out.size)
        return;
    size_t end = out.size - 1;
    while (end > 0 && (unsigned char)text[end - 1] >= 0x80)
        end--;
    memcpy(text + end, "...", 4);
}

/* Ends a message that has named the value. */
static void compare_finish(compare_values values, cadre_desync *desync, cdr_text *message)
{
    char texts[2][COMPARE_VALUE_BYTES];
    cdr_text path = {desync->field, sizeof desync->field, 0};
    if (values.type && values.a && values.b) {
        cdr_part pair = cdr_part_pair(&values.type->desc, values.a, values.b, 1);
        cdr_value_narrow(&pair, &path);
        values = (compare_values){cdr_type_of(pair.type), pair.value, pair.twin};
    }
    compare_print(values.type, values.a, texts[0]);
    compare_print(values.type, values.b, texts[1]);
    cdr_text_add(message, "%s%s is %s in the first world and %s in the second",
        desync->field[0] && desync->field[0] != '[' ? "." : "", desync->field, texts[0], texts[1]);
    if (strcmp(texts[0], texts[1]) == 0)
        cdr_text_add(message, ", with other bits");
}

static cdr_text compare_begin(cadre_desync *desync, const char *archetype, const char *name)
{
    *desync = (cadre_desync){.found = true, .archetype = archetype, .name = name};
    return (cdr_text){desync->message, sizeof desync->message, 0};
}

/* The first slot below `limit` in which two columns differ, or `limit`. `b` may be NULL. */
static uint32_t compare_columns(const cdr_type *type, const cdr_column *a, const cdr_column *b,
    uint32_t limit)
{
    for (uint32_t from = 0;;) {
        const uint32_t slot = cdr_column_next(a, from);
        const uint32_t other = b ? cdr_column_next(b, from) : CDR_NONE;
        const uint32_t first = CDR_MIN(slot, other);
        if (first >= limit || slot != other ||
            (type && !cdr_value_equal(type, cdr_column_at(a, slot), cdr_column_at(b, slot))))
            return CDR_MIN(first, limit);
        from = slot + 1;
    }
}

/* Either type may be NULL, for a tag. Those of an opened save come from a file, which could have
 * been made so that two layouts have one fingerprint. */
static bool compare_same_layout(const cdr_store *own, const cdr_type *a, const cdr_store *other,
    const cdr_type *b)
{
    if (!a || !b)
        return a == b;
    const bool trusted = !own->model->save && !other->model->save;
    return a->fingerprint == b->fingerprint &&
           (trusted || cdr_type_check(a, &b->desc, NULL) == CADRE_OK);
}

static const cdr_component *compare_counterpart(const cdr_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->model->state_count; i++) {
        if (strcmp(table->components[i].model->desc.name, name) == 0)
            return &table->components[i];
    }
    return NULL;
}

/* Either column may be NULL. */
static void compare_report_row(const cdr_component *component, const cdr_column *a,
    const cdr_column *b, uint32_t key, uint32_t slot, cadre_desync *desync)
{
    const cdr_component_model *const model = component->model;
    cdr_text message = compare_begin(desync, component->table->model->name, model->desc.name);
    desync->slot = slot;
    desync->key = key;
    cdr_text_add(&message, "%s %u: %s", desync->archetype, slot, desync->name);
    if (model->isotope)
        cdr_text_add(&message, "[%u]", desync->key);
    const compare_values values = {
        model->type, a ? cdr_column_find(a, slot) : NULL, b ? cdr_column_find(b, slot) : NULL};
    compare_finish(values, desync, &message);
}

/* A key of a default isotope is state even while there is no entity to hold it. */
static void compare_report_key(const cdr_component *component, uint32_t key, bool second,
    cadre_desync *desync)
{
    cdr_text message =
        compare_begin(desync, component->table->model->name, component->model->desc.name);
    desync->key = key;
    cdr_text_add(&message, "key %u of %s.%s exists only in the %s world", key, desync->archetype,
        desync->name, second ? "second" : "first");
}

/* Reports each difference that lies below `*limit`, and lowers it. With `swapped`, `own` is the
 * second world's table, and only the columns that the first lacks are looked at. */
static cadre_status compare_components(const cdr_table *own, const cdr_table *other, bool swapped,
    uint32_t *limit, cadre_desync *desync, cadre_error *error)
{
    for (uint32_t i = 0; i < own->model->state_count; i++) {
        const cdr_component *const component = &own->components[i];
        const cdr_component_model *const model = component->model;
        const cdr_component *const match = compare_counterpart(other, model->desc.name);
        const bool user = model->role == CDR_ROLE_USER;
        if (match ? (user && match->model->fingerprint != model->fingerprint) ||
                        !compare_same_layout(own->store, model->type, other->store,
                            match->model->type)
                  : user)
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
                "cannot compare: one world lacks %s.%s, or has it with another layout",
                own->model->name, model->desc.name);
        for (uint32_t j = 0; j < component->columns.count; j++) {
            const cdr_column *const column = component->columns.items[j];
            const cdr_column *const twin = match ? cdr_component_column(match, column->key) : NULL;
            const uint32_t slot =
                swapped && twin ? *limit : compare_columns(model->type, column, twin, *limit);
            if (slot < *limit)
                compare_report_row(component, swapped ? NULL : column, swapped ? column : twin,
                    column->key, slot, desync);
            else if (!twin && model->required && !desync->found)
                compare_report_key(component, column->key, swapped, desync);
            *limit = slot;
        }
    }
    return CADRE_OK;
}

static cadre_status compare_tables(const cdr_table *a, const cdr_table *b, cadre_desync *desync,
    cadre_error *error)
{
    uint32_t limit = compare_columns(NULL, a->live, b->live, CDR_NONE);
    if (limit != CDR_NONE) {
        cdr_text message = compare_begin(desync, a->model->name, NULL);
        desync->slot = limit;
        cdr_text_add(&message, "%s %u exists only in the %s world", a->model->name, limit,
            cdr_table_live(a, limit) ? "first" : "second");
    }
    CDR_TRY(compare_components(a, b, false, &limit, desync, error));
    CDR_TRY(compare_components(b, a, true, &limit, desync, error));
    for (uint32_t slot = cdr_column_next(a->live, 0); slot < limit;
         slot = cdr_column_next(a->live, slot + 1)) {
        const cadre_weak own = cdr_identity_of(&a->identities, slot);
        const cadre_weak other = cdr_identity_of(&b->identities, slot);
        if (own.id == other.id && own.generation == other.generation)
            continue;
        cdr_text message = compare_begin(desync, a->model->name, NULL);
        desync->slot = limit = slot;
        cdr_text_add(&message,
            "%s %u has the weak identity %u:%u in the first world and %u:%u in the second",
            a->model->name, slot, own.id, own.generation, other.id, other.generation);
    }
    return CADRE_OK;
}

/* For two tables with the same entities: what decides the slots and identities of later ones. */
static void compare_unborn(const cdr_table *a, const cdr_table *b, cadre_desync *desync)
{
    const char *const name = a->model->name;
    const cdr_identities *const own = &a->identities, *const other = &b->identities;
    if (a->end != b->end) {
        cdr_text message = compare_begin(desync, name, NULL);
        desync->slot = CDR_MIN(a->end, b->end);
        cdr_text_add(&message, "%s %u is free, but has been used only in the %s world", name,
            desync->slot, a->end > b->end ? "first" : "second");
        return;
    }
    uint32_t slot = 0;
    while (slot < a->end && cdr_identity_age(own, slot) == cdr_identity_age(other, slot))
        slot++;
    if (own->id_base != other->id_base || own->floor != other->floor || own->span != other->span ||
        (slot == a->end && own->top != other->top)) {
        cdr_text message = compare_begin(desync, name, NULL);
        cdr_text_add(&message,
            "a later %s would get another weak identity in each world, as they were rearranged at "
            "different times",
            name);
    } else if (slot < a->end) {
        cdr_text message = compare_begin(desync, name, NULL);
        desync->slot = slot;
        cdr_text_add(&message,
            "the next %s in slot %u would have generation %u in the first world and %u in the "
            "second",
            name, slot, own->floor + cdr_identity_age(own, slot),
            other->floor + cdr_identity_age(other, slot));
    }
}

/* Either cell may be NULL, which stands for a silent one. */
static void compare_cells(const cdr_cell *a, const cdr_cell *b, cadre_desync *desync)
{
    const cdr_cell_model *const model = (a ? a : b)->model;
    const uint32_t counts[2] = {a ? a->count : 0, b ? b->count : 0};
    for (uint32_t i = 0; i < CDR_MAX(counts[0], counts[1]); i++) {
        const compare_values values = {model->type, i < counts[0] ? cdr_cell_at(a, i) : NULL,
            i < counts[1] ? cdr_cell_at(b, i) : NULL};
        if (values.a && values.b && cdr_value_equal(model->type, values.a, values.b))
            continue;
        cdr_text message = compare_begin(desync, NULL, model->name);
        cdr_text_add(&message, "%s %s", cdr_cell_kind_name(model->kind), model->name);
        if (cdr_cell_is_queue(model))
            cdr_text_add(&message, "[%u]", i);
        compare_finish(values, desync, &message);
        return;
    }
}

static cadre_status compare_all_cells(const cdr_store *own, const cdr_store *other, bool swapped,
    cadre_desync *desync, cadre_error *error)
{
    for (uint32_t i = 0; !desync->found && i < own->model->cell_count; i++) {
        const cdr_cell *const cell = &own->cells[i];
        const cdr_cell_model *const model = cell->model;
        if (cdr_cell_is_silent(cell))
            continue;
        const uint32_t index = cdr_model_find_cell(other->model, model->kind, model->name, NULL);
        const cdr_cell *const match =
            index == CDR_NONE || other->cells[index].model->transient ? NULL : &other->cells[index];
        if (match && !compare_same_layout(own, model->type, other, match->model->type))
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
                "cannot compare: the %s '%s' has two layouts", cdr_cell_kind_name(model->kind),
                model->name);
        compare_cells(swapped ? match : cell, swapped ? cell : match, desync);
    }
    return CADRE_OK;
}

cadre_status cdr_compare(const cdr_store *a, const cdr_store *b, cadre_desync *desync,
    cadre_error *error)
{
    if (a->model->archetype_count != b->model->archetype_count)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "cannot compare a world of %u archetypes with one of %u", a->model->archetype_count,
            b->model->archetype_count);
    for (uint32_t i = 0; !desync->found && i < a->model->archetype_count; i++) {
        const char *const name = a->model->archetypes[i].name;
        const uint32_t match = cdr_model_find_archetype(b->model, name, NULL);
        if (match == CDR_NONE)
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
                "cannot compare: the second world has no archetype '%s'", name);
        CDR_TRY(compare_tables(&a->tables[i], &b->tables[match], desync, error));
    }
    CDR_TRY(compare_all_cells(a, b, false, desync, error));
    CDR_TRY(compare_all_cells(b, a, true, desync, error));
    /* Last, since any other difference says more about the cause. */
    for (uint32_t i = 0; !desync->found && i < a->model->archetype_count; i++) {
        const uint32_t match =
            cdr_model_find_archetype(b->model, a->model->archetypes[i].name, NULL);
        compare_unborn(&a->tables[i], &b->tables[match], desync);
    }
    return CADRE_OK;
}
