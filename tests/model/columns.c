#include "columns.h"

const char *const archetype_names[ARCHETYPES] = {"Unit", "Item", "Spark"};
const uint32_t first_column[ARCHETYPES + 1] = {LEVEL, WEIGHT, HEAT, COLUMNS};
const uint32_t keys[KEYS] = {0, 7, 70000};

/* clang-format off */
#define COLUMN(owner, text, form, presence, ...) {.name = text, .archetype = owner, \
    .shape = form, .kind = CADRE_COMPONENT_##presence, __VA_ARGS__}
#define KEYED(...) COLUMN(__VA_ARGS__, .position = 0), COLUMN(__VA_ARGS__, .position = 1), \
    COLUMN(__VA_ARGS__, .position = 2)
/* clang-format on */

const column columns[COLUMNS] = {
    COLUMN(UNIT, "level", NUMBER, REQUIRED, .tracked = true),
    COLUMN(UNIT, "health", NUMBER, COMPUTED, .tracked = false),
    COLUMN(UNIT, "armor", NUMBER, OPTIONAL, .tracked = true),
    COLUMN(UNIT, "asleep", TAG, TAG, .tracked = true),
    COLUMN(UNIT, "rare", NUMBER, OPTIONAL, .tracked = true, .sparse = true),
    COLUMN(UNIT, "ward", NUMBER, FINALIZER, .tracked = true),
    KEYED(UNIT, "goods", NUMBER, ISOTOPE, .tracked = true),
    KEYED(UNIT, "stats", NUMBER, DEFAULT_ISOTOPE, .tracked = true),
    COLUMN(UNIT, "name", TEXT, OPTIONAL, .tracked = true),
    COLUMN(UNIT, "pal", REF, REQUIRED, .tracked = true, .target = UNIT, .rule = CADRE_CLEAR),
    COLUMN(UNIT, "parent", REF, OPTIONAL, .tracked = true, .target = UNIT, .rule = CADRE_CASCADE),
    COLUMN(UNIT, "boss", REF, OPTIONAL, .target = UNIT, .rule = CADRE_RESTRICT),
    COLUMN(UNIT, "tool", REF, OPTIONAL, .tracked = true, .target = ITEM, .rule = CADRE_CLEAR,
        .sparse = true),
    KEYED(UNIT, "ties", REF, ISOTOPE, .tracked = true, .target = UNIT, .rule = CADRE_CLEAR,
        .sparse = true),
    COLUMN(UNIT, "bag", LIST, REQUIRED, .tracked = true, .target = ITEM, .rule = CADRE_CLEAR),
    COLUMN(UNIT, "rival", WEAK, OPTIONAL, .target = UNIT),
    COLUMN(ITEM, "weight", NUMBER, REQUIRED, .tracked = true),
    COLUMN(ITEM, "owner", REF, REQUIRED, .target = UNIT, .rule = CADRE_CASCADE),
    COLUMN(ITEM, "label", TEXT, OPTIONAL, .tracked = true, .sparse = true),
    COLUMN(ITEM, "shiny", TAG, TAG, .tracked = false),
    COLUMN(ITEM, "anchor", REF, FINALIZER, .target = UNIT, .rule = CADRE_CLEAR, .sparse = true),
    COLUMN(ITEM, "links", LIST, OPTIONAL, .target = ITEM, .rule = CADRE_CASCADE),
    COLUMN(ITEM, "keeper", REF, OPTIONAL, .tracked = true, .target = ITEM, .rule = CADRE_RESTRICT),
    COLUMN(SPARK, "heat", NUMBER, REQUIRED, .tracked = true),
    COLUMN(SPARK, "fuel", NUMBER, OPTIONAL, .tracked = true),
    COLUMN(SPARK, "lit", TAG, TAG, .tracked = true),
};

const cadre_type number_type = {"uint32_t", CADRE_TYPE_UINT, .size = 4, .alignment = 4};
const cadre_type ref_types[ARCHETYPES] = {
    {"UnitRef", CADRE_TYPE_REFERENCE, 4, 4, .target = "Unit"},
    {"ItemRef", CADRE_TYPE_REFERENCE, 4, 4, .target = "Item"},
};
static const cadre_type weak_type = {"UnitWeak", CADRE_TYPE_WEAK, 8, 4, .target = "Unit"};
static const cadre_type list_type = {"Items", CADRE_TYPE_LIST, sizeof(cadre_list),
    _Alignof(cadre_list), .element = &ref_types[ITEM]};

const cadre_type *type_of(uint32_t c)
{
    switch (columns[c].shape) {
    case NUMBER:
        return &number_type;
    case TEXT:
        return cadre_builtin_type("cadre_string");
    case REF:
        return &ref_types[columns[c].target];
    case LIST:
        return &list_type;
    case WEAK:
        return &weak_type;
    default:
        return NULL;
    }
}

uint32_t key_of(uint32_t c)
{
    return c == DELETING ? 0 : keys[columns[c].position];
}

bool is_isotope(uint32_t c)
{
    return c != DELETING && (columns[c].kind == CADRE_COMPONENT_ISOTOPE ||
                                columns[c].kind == CADRE_COMPONENT_DEFAULT_ISOTOPE);
}

bool is_removable(uint32_t c)
{
    const cadre_component_kind kind = columns[c].kind;
    return kind != CADRE_COMPONENT_REQUIRED && kind != CADRE_COMPONENT_COMPUTED &&
           kind != CADRE_COMPONENT_DEFAULT_ISOTOPE;
}

bool holds_refs(uint32_t c)
{
    return columns[c].shape == REF || columns[c].shape == LIST;
}

cell zero_cell(uint32_t c)
{
    return (cell){.present = true, .count = columns[c].shape == REF};
}

bool same_cell(const cell *a, const cell *b)
{
    return a->present == b->present && a->stale == b->stale && a->count == b->count &&
           a->words[0] == b->words[0] && a->words[1] == b->words[1] && a->words[2] == b->words[2];
}

uint32_t mix(uint32_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9E3779B1U + 1;
    return hash ^ (hash >> 15);
}

uint32_t hash_cell(uint32_t c, const cell *value)
{
    uint32_t hash = mix(value->present, value->count << 1);
    for (uint32_t i = 0; i < MAX_ITEMS && columns[c].shape != WEAK; i++)
        hash = mix(hash, value->words[i]);
    return hash;
}

void encode(uint32_t c, const cell *value, void *to)
{
    native made;
    memset(&made, 0, sizeof made);
    if (columns[c].shape == TAG) {
        *(bool *)to = value->present;
        return;
    }
    if (columns[c].shape == TEXT) {
        for (uint32_t i = 0; i < value->words[0]; i++)
            CHECK_OK(cadre_string_append(&made.text, "x"));
    } else if (columns[c].shape == LIST) {
        for (uint32_t i = 0; i < value->count; i++)
            CHECK_OK(cadre_list_push(&list_type, &made.list, &value->words[i]));
    } else if (columns[c].shape == WEAK) {
        made.weak = (cadre_weak){value->words[1], value->words[2]};
    } else {
        made.number = value->words[0];
    }
    memcpy(to, &made, type_of(c)->size);
}

cell decode(uint32_t c, const void *value)
{
    if (!value)
        return (cell){0};
    cell found = zero_cell(c);
    if (columns[c].shape == TEXT) {
        found.words[0] = (uint32_t)strspn(cadre_string_text(value), "x");
    } else if (columns[c].shape == LIST) {
        const cadre_list *const list = value;
        CHECK(list->count <= MAX_ITEMS);
        for (; found.count < list->count; found.count++)
            found.words[found.count] = ((const uint32_t *)list->items)[found.count];
    } else if (columns[c].shape == NUMBER || columns[c].shape == REF) {
        found.words[0] = *(const uint32_t *)value;
    }
    return found;
}

uint32_t pick(rng *random, cadre_slots pool)
{
    if (pool.count == 0)
        return 0;
    /* Favouring a few entities makes steps meet each other in a large world. */
    const uint32_t few = pool.count < 4 ? pool.count : 4;
    switch (rng_below(random, 8)) {
    case 0:
        return pool.items[rng_below(random, few)];
    case 1:
        return pool.items[pool.count - 1 - rng_below(random, few)];
    default:
        return pool.items[rng_below(random, pool.count)];
    }
}

uint32_t random_column(rng *random, uint32_t archetype)
{
    const uint32_t first = first_column[archetype];
    return first + rng_below(random, first_column[archetype + 1] - first);
}

cell random_cell(rng *random, uint32_t c, const pools *targets)
{
    cell value = zero_cell(c);
    if (columns[c].shape == NUMBER || columns[c].shape == TEXT)
        value.words[0] = rng_below(random, 8); /* few, so that a write often changes nothing */
    if (columns[c].shape == LIST)
        value.count = rng_below(random, MAX_ITEMS + 1);
    for (uint32_t i = 0; i < value.count; i++) {
        if (c == OWNER || rng_below(random, 8))
            value.words[i] = pick(random, targets->of[columns[c].target]);
    }
    return value;
}

void random_row(rng *random, uint32_t archetype, const pools *targets, cell row[COLUMNS])
{
    memset(row, 0, COLUMNS * sizeof *row);
    for (uint32_t c = first_column[archetype]; c < first_column[archetype + 1]; c++) {
        const bool holds_back =
            columns[c].rule == CADRE_RESTRICT || columns[c].kind == CADRE_COMPONENT_FINALIZER;
        if (c == OWNER || rng_below(random, holds_back ? 12 : 3) == 0)
            row[c] = random_cell(random, c, targets);
    }
}
