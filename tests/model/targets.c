/* The same changes, made to a model, to a world, and through a system's commands. */
#include "trial.h"

/* The storage behind a row, or behind the arrays of cadre_create_many. */
typedef struct rows {
    void *values[COLUMNS];
    cadre_component components[COLUMNS];
    uint32_t count;
    struct keyed {
        uint32_t keys[KEYS], values[KEYS];
    } * keyed[COLUMNS];
} rows;

static void encode_isotope(uint32_t c, const cell *row, struct keyed *storage,
    cadre_isotope_values *to)
{
    *to = (cadre_isotope_values){storage->keys, storage->values, 0};
    for (uint32_t k = KEYS; k-- > 0;) {
        if (row[c + k].present) {
            storage->keys[to->count] = keys[k];
            storage->values[to->count++] = row[c + k].words[0];
        }
    }
}

/* Apart from tags and isotopes, all rows give the columns that the first gives. */
static cadre_row encode_rows(uint32_t archetype, uint32_t count, const cell *cells, rows *to)
{
    memset(to, 0, sizeof *to);
    for (uint32_t c = first_column[archetype]; c < first_column[archetype + 1]; c++) {
        const bool is_tag = columns[c].shape == TAG;
        if (is_isotope(c) ? columns[c].position > 0 : !is_tag && !cells[c].present)
            continue;
        const size_t value_size = is_tag ? sizeof(bool) : type_of(c)->size;
        const size_t size = is_isotope(c) ? sizeof(cadre_isotope_values) : value_size;
        char *const values = malloc(count * size);
        struct keyed *const keyed = is_isotope(c) ? malloc(count * sizeof *keyed) : NULL;
        CHECK(values && (keyed || !is_isotope(c)));
        for (size_t i = 0; i < count; i++) {
            if (keyed)
                encode_isotope(c, &cells[i * COLUMNS], &keyed[i], (void *)&values[i * size]);
            else
                encode(c, &cells[i * COLUMNS + c], &values[i * size]);
        }
        to->components[to->count] = components[c];
        to->keyed[to->count] = keyed;
        to->values[to->count++] = values;
    }
    return (cadre_row){(const void *const *)to->values, to->count, to->components};
}

static void free_rows(rows *storage)
{
    for (uint32_t i = 0; i < storage->count; i++) {
        free(storage->values[i]);
        free(storage->keyed[i]);
    }
}

uint32_t do_create(target to, uint32_t archetype, const cell row[COLUMNS])
{
    const uint32_t wanted = to.model ? model_create(to.model, archetype, row) : 0;
    if (!to.world && !to.chunk)
        return wanted;
    if (to.world && archetype == SPARK && wanted % 4) {
        CHECK_EQ(typed_create(to.world, row), wanted);
        return wanted;
    }
    rows storage;
    const cadre_row given = encode_rows(archetype, 1, row, &storage);
    const uint32_t slot = to.world ? cadre_create(to.world, archetypes[archetype], &given)
                                   : cadre_defer_create(to.chunk, archetypes[archetype], &given);
    free_rows(&storage);
    CHECK(slot != 0);
    if (to.model)
        CHECK_EQ(slot, wanted);
    return slot;
}

void do_create_many(target to, uint32_t archetype, uint32_t count, const cell *cells)
{
    uint32_t slots[SLOTS];
    rows storage;
    const cadre_row given = encode_rows(archetype, count, cells, &storage);
    CHECK_OK(cadre_create_many(to.world, archetypes[archetype], count, &given, slots));
    free_rows(&storage);
    for (size_t i = 0; i < count; i++)
        CHECK_EQ(slots[i], model_create(to.model, archetype, &cells[i * COLUMNS]));
}

void do_delete(target to, uint32_t archetype, uint32_t slot)
{
    if (to.model)
        to.model->tables[archetype].at[slot].deleting = true;
    if (to.world)
        CHECK_OK(cadre_delete(to.world, archetypes[archetype], slot));
    if (to.chunk)
        CHECK_OK(cadre_defer_delete(to.chunk, archetypes[archetype], slot));
}

static void do_add(target to, uint32_t c, uint32_t slot)
{
    if (to.model)
        model_add(to.model, c, slot);
    if (to.world && c == LIT && slot % 4)
        CHECK_OK(typed_set(to.world, c, slot, zero_cell(c)));
    else if (to.world)
        CHECK_OK(cadre_add(to.world, components[c], key_of(c), slot));
    if (to.chunk)
        CHECK_OK(cadre_defer_add(to.chunk, components[c], key_of(c), slot));
}

void do_set(target to, uint32_t c, uint32_t slot, cell value)
{
    if (to.model)
        *model_cell(to.model, c, slot) = value;
    if (!to.world && !to.chunk)
        return;
    if (to.world && columns[c].archetype == SPARK && slot % 4) {
        CHECK_OK(typed_set(to.world, c, slot, value));
        return;
    }
    if (!value.present) {
        CHECK_OK(to.world ? cadre_remove(to.world, components[c], key_of(c), slot)
                          : cadre_defer_remove(to.chunk, components[c], key_of(c), slot));
        return;
    }
    native given;
    encode(c, &value, &given);
    CHECK_OK(to.world ? cadre_set(to.world, components[c], key_of(c), slot, &given)
                      : cadre_defer_set(to.chunk, components[c], key_of(c), slot, &given));
}

void do_random_change(target to, rng *random, uint32_t archetype, uint32_t slot,
    const pools *targets)
{
    const uint32_t c = random_column(random, archetype), choice = rng_below(random, 5);
    if (is_removable(c) && choice < 2)
        do_set(to, c, slot, (cell){0});
    else if (is_removable(c) && (choice == 2 || columns[c].shape == TAG))
        do_add(to, c, slot);
    else if (c != OWNER || targets->of[UNIT].count)
        do_set(to, c, slot, random_cell(random, c, targets));
}
