/* The components under test, and their values in the model's form and in the world's. */
#ifndef MODEL_COLUMNS_H
#define MODEL_COLUMNS_H

#include "check.h"

enum {
    UNIT,
    ITEM,
    SPARK, /* plain values alone, which take shorter paths */
    ARCHETYPES
};

enum {
    KEYS = 3,
    MAX_ITEMS = 3,
    DEFAULT_STAT = 5
};

/* A column is a component, or one key of an isotope. An isotope's columns are adjacent. */
enum {
    LEVEL,
    HEALTH,
    ARMOR,
    ASLEEP,
    RARE,
    WARD,
    GOODS,
    STATS = GOODS + KEYS,
    NAME = STATS + KEYS,
    PAL,
    PARENT,
    BOSS,
    TOOL,
    TIES,
    BAG = TIES + KEYS,
    RIVAL,
    WEIGHT,
    OWNER,
    LABEL,
    SHINY,
    ANCHOR,
    LINKS,
    KEEPER,
    HEAT,
    FUEL,
    LIT,
    COLUMNS,
    DELETING = COLUMNS /* only in filters */
};

typedef enum shape {
    TAG,
    NUMBER,
    TEXT,
    REF,
    LIST,
    WEAK
} shape;

typedef struct column {
    const char *name;
    uint32_t archetype;
    shape shape;
    cadre_component_kind kind;
    uint32_t target; /* the archetype that a REF or a LIST refers to */
    cadre_rule rule;
    uint32_t position; /* in `keys` */
    bool tracked, sparse;
} column;

/* A value of any shape; what is not in use is zero. A TEXT is a number, and a WEAK is its entity's
 * serial number followed by the weak reference itself. */
typedef struct cell {
    bool present;
    bool stale;     /* of what a tracker saw: a target has been freed since */
    uint32_t count; /* of references in `words` */
    uint32_t words[MAX_ITEMS];
} cell;

typedef union native {
    uint32_t number;
    cadre_string text;
    cadre_list list;
    cadre_weak weak;
} native;

/* For each archetype, the slots that a new reference may name. */
typedef struct pools {
    cadre_slots of[ARCHETYPES];
} pools;

extern const char *const archetype_names[ARCHETYPES];
extern const uint32_t first_column[ARCHETYPES + 1];
extern const uint32_t keys[KEYS];
extern const column columns[COLUMNS];
extern const cadre_type number_type, ref_types[ARCHETYPES];

const cadre_type *type_of(uint32_t c);
uint32_t key_of(uint32_t c);
bool is_isotope(uint32_t c);
bool is_removable(uint32_t c);
bool holds_refs(uint32_t c);

cell zero_cell(uint32_t c);

bool same_cell(const cell *a, const cell *b);
uint32_t mix(uint32_t hash, uint32_t word);
uint32_t hash_cell(uint32_t c, const cell *value);

/* Writes a value that the caller owns over `to`, which owns nothing. */
void encode(uint32_t c, const cell *value, void *to);
/* NULL is absent. A WEAK comes back as null. */
cell decode(uint32_t c, const void *value);

/* 0 if the pool is empty. */
uint32_t pick(rng *random, cadre_slots pool);
uint32_t random_column(rng *random, uint32_t archetype);
cell random_cell(rng *random, uint32_t c, const pools *targets);
/* Fills what a new entity is given. An Item needs a Unit in the pools. */
void random_row(rng *random, uint32_t archetype, const pools *targets, cell row[COLUMNS]);

#endif
