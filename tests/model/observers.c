/* A seed's second run has observers, and must still give the first run's hashes. Each keeps a copy
 * of a column by weak identity from the changes alone, as a renderer would, through every restore,
 * load and rearrangement. */
#include "trial.h"

enum {
    OBSERVERS = 3
};

typedef struct mirror {
    uint32_t column, count, runs;
    struct {
        cadre_weak weak;
        uint32_t value;
    } rows[SLOTS];
} mirror;

static mirror mirrors[OBSERVERS];

void reset_observers(void)
{
    for (uint32_t i = 0; i < OBSERVERS; i++)
        mirrors[i].count = 0;
}

/* `count` if it has no such row. */
static uint32_t find_row(const mirror *own, cadre_weak weak)
{
    uint32_t at = 0;
    while (at < own->count &&
           (own->rows[at].weak.id != weak.id || own->rows[at].weak.generation != weak.generation))
        at++;
    return at;
}

/* A rearrangement rewrites references, and that is no change. So only null counts. */
static uint32_t summarise(uint32_t c, const void *value)
{
    if (columns[c].shape == TAG)
        return 0;
    cell decoded = decode(c, value);
    for (uint32_t i = 0; holds_refs(c) && i < decoded.count; i++)
        decoded.words[i] = decoded.words[i] != 0;
    return hash_cell(c, &decoded);
}

static void observe(const cadre_chunk *chunk)
{
    mirror *const own = chunk->context;
    const uint32_t c = own->column;
    const cadre_changes *const changes = chunk->args[0];
    const cadre_view *const view = chunk->args[1];
    const cadre_slots *const present = chunk->args[2];
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        const uint32_t at = find_row(own, changes->removed_weak[i]);
        CHECK(at < own->count);
        own->rows[at] = own->rows[--own->count];
    }
    for (uint32_t i = 0; i < changes->added.count + changes->changed.count; i++) {
        const bool added = i < changes->added.count;
        const uint32_t slot =
            added ? changes->added.items[i] : changes->changed.items[i - changes->added.count];
        const uint32_t at = find_row(own, cadre_view_weak(view, slot));
        CHECK_EQ(at == own->count, added);
        own->count += added;
        own->rows[at].weak = cadre_view_weak(view, slot);
        own->rows[at].value = summarise(c, cadre_view_get(view, key_of(c), slot));
    }
    CHECK_EQ(own->count, present->count);
    for (uint32_t i = 0; i < own->count; i++) {
        const uint32_t slot = cadre_view_upgrade(view, own->rows[i].weak);
        CHECK(slot != 0);
        CHECK_EQ(own->rows[i].value, summarise(c, cadre_view_get(view, key_of(c), slot)));
    }
}

static void now_and_then(const cadre_chunk *chunk)
{
    mirror *const own = chunk->context;
    *chunk->verdict = ++own->runs % (uint32_t)(own - mirrors + 1) == 0;
}

void add_observers(cadre_schema *schema, uint32_t seed)
{
    static const char *const names[OBSERVERS] = {"often", "sometimes", "seldom"};
    rng random = {seed};
    for (uint32_t i = 0; i < OBSERVERS; i++) {
        uint32_t c = rng_below(&random, COLUMNS);
        while (!columns[c].tracked || columns[c].kind == CADRE_COMPONENT_DEFAULT_ISOTOPE)
            c = rng_below(&random, COLUMNS);
        mirrors[i].column = c;
        mirrors[i].runs = seed % 5; /* so that one seed replays alone */
        const char *const archetype = archetype_names[columns[c].archetype];
        const cadre_term with = {
            CADRE_TERM_WITH, .component = columns[c].name, .key = columns[c].position};
        const cadre_term terms[] = {
            {CADRE_TERM_CHANGES, archetype, columns[c].name, .key = columns[c].position},
            {CADRE_TERM_LOOKUP, archetype, .component = columns[c].name},
            {CADRE_TERM_MATCH, archetype, .terms = &with, .term_count = 1},
            {CADRE_TERM_RECEIVES, .type = &ping_type}};
        const cadre_system_desc condition = {"due", NULL, NULL, 0, now_and_then, &mirrors[i]};
        cadre_schema_add_system(schema,
            &(cadre_system_desc){names[i], NULL, terms, LENGTH(terms), observe, &mirrors[i]},
            &(cadre_system_options){.condition = &condition,
                .keys = is_isotope(c) ? keys : NULL,
                .key_count = is_isotope(c) ? KEYS : 0,
                .observer = true});
    }
}
