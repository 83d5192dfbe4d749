/* The check for order-free models, on each kind of term and each option that bears on it. */
#include "check.h"

CADRE_REFS(Cow, Fly);
CADRE_FAMILY_REFS(Beast, Cow, Fly);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Count, CADRE_FIELD(int32_t, n));

CADRE_ARCHETYPE(Cow,
    CADRE_ID(id),
    CADRE_REQUIRED(Vec2, at),
    CADRE_REQUIRED(int32_t, age, .tracked = true),
    CADRE_REQUIRED(int32_t, tag),
    CADRE_OPTIONAL(int32_t, milk),
    CADRE_OPTIONAL(CowRef, mother, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(CowRef, calf, .owns = true),
    CADRE_OPTIONAL(BeastRef, biter, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(int32_t, feed));

CADRE_ARCHETYPE(Fly,
    CADRE_REQUIRED(Vec2, at),
    CADRE_REQUIRED(int32_t, age, .tracked = true),
    CADRE_REQUIRED(int32_t, tag));

CADRE_FAMILY(Beast, CADRE_REQUIRED(Vec2, at), CADRE_REQUIRED(int32_t, age),
    CADRE_OPTIONAL(int32_t, milk));

static void run(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void merge(void *total, const void *part)
{
    (void)total;
    (void)part;
}

#define TERM(which, ...) ((cadre_term){.kind = CADRE_TERM_##which, __VA_ARGS__})
#define OWN(which, name) TERM(which, .component = (name))
#define ON(which, owner, name) TERM(which, .archetype = (owner), .component = (name))
#define OF(which, T) TERM(which, .type = CADRE_TYPE(T))
#define VIA(which, name, nested) TERM(which, .component = (name), .terms = &nested, .term_count = 1)
#define NONE ((cadre_term){0})

static cadre_world *make(const char *visited, cadre_system_options options, const cadre_term *terms,
    uint32_t count)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_ARCHETYPE(schema, Fly);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_GLOBAL(schema, Vec2);
    CADRE_ADD_GLOBAL(schema, Count);
    CADRE_ADD_EVENT(schema, Count);
    CADRE_ADD_SPACE(schema, Cow, at, .cell = 1);
    CADRE_ADD_SPACE(schema, Beast, at, .cell = 1);
    CADRE_ADD_INDEX(schema, Cow, age);
    CADRE_ADD_INDEX(schema, Fly, age);
    CADRE_ADD_INDEX(schema, Fly, tag, .unique = true);
    CADRE_ADD_INDEX(schema, Beast, milk);
    const cadre_system_desc desc = {"graze", visited, terms, count, run, NULL};
    cadre_schema_add_system(schema, &desc, &options);
    return make_world(schema, 1, NULL);
}

/* The first term is the one hazard, and its message has `part`; or, for kind 0, there is none. */
static void expect_with(const char *visited, cadre_system_options options, cadre_term first,
    cadre_term second, int kind, const char *part)
{
    const cadre_term terms[] = {first, second};
    cadre_world *world = make(visited, options, terms, second.kind ? 2 : 1);
    cadre_hazard hazard = {0};
    uint32_t count;
    CHECK_OK(cadre_check_order_free(world, &hazard, 1, &count));
    if (count != (kind != 0) || (int)hazard.kind != kind || hazard.term != 0)
        check_failed(__FILE__, __LINE__, "term %d in %s: %u hazards, of kind %d: %s",
            (int)first.kind, visited ? visited : "none", (unsigned)count, (int)hazard.kind,
            hazard.message);
    CHECK_CONTAINS(hazard.message, part);
    cadre_world_destroy(world);
}

static void expect(const char *visited, cadre_term first, cadre_term second, int kind,
    const char *part)
{
    expect_with(visited, (cadre_system_options){0}, first, second, kind, part);
}

static void test_harmless(void)
{
    const cadre_term terms[] = {OWN(READ, "at"), OWN(WRITE, "at"), OWN(MAYBE_READ, "at"),
        OWN(MAYBE_WRITE, "at"), OWN(WITH, "at"), OWN(WITHOUT, "at"), OWN(ANY, "at"),
        OWN(ADDED, "age"), OWN(CHANGED, "age"), ON(LOOKUP, "Fly", "age"), ON(ENTITIES, "Fly", NULL),
        OF(READ_GLOBAL, Vec2), OF(PARAMS, Vec2), OF(RECEIVES, Count), ON(TIME, NULL, NULL),
        ON(AT_START, "Fly", "at"), ON(SUM_INTO, "Beast", "age"), ON(MIN_INTO, "Fly", "at"),
        ON(MAX_INTO, "Fly", "at"), ON(NEAR, "Cow", "at"), ON(FIND, "Cow", "age"),
        ON(FIND, "Fly", "tag"), ON(FIND, "Beast", "milk"),
        TERM(REDUCE, .type = CADRE_TYPE(Count), .combine = CADRE_TERM_SUM_INTO),
        TERM(REDUCE, .type = CADRE_TYPE(Vec2), .combine = CADRE_TERM_MAX_INTO),
        TERM(REDUCE, .type = CADRE_TYPE(Vec2), .merge = merge, .order_free = true)};
    for (uint32_t i = 0; i < LENGTH(terms); i++)
        expect("Fly", terms[i], NONE, 0, "");
}

/* These matter only where entities are visited by slot. */
static void test_visits(void)
{
    const struct {
        cadre_term term;
        int kind;
        const char *part;
    } cases[] = {
        {ON(UPDATE, "Beast", "age"), CADRE_HAZARD_SHARED,
            "system 'graze': its term update on Beast.age shows each entity what earlier ones "
            "wrote; use CADRE_SUM_INTO"},
        {OF(WRITE_GLOBAL, Count), CADRE_HAZARD_SHARED, "write_global on Count"},
        {OF(LOCAL, Count), CADRE_HAZARD_SHARED, "local on Count"},
        {ON(SUM_INTO, "Beast", "at"), CADRE_HAZARD_ROUNDING, "cadre_sum"},
        {TERM(REDUCE, .type = CADRE_TYPE(Vec2), .combine = CADRE_TERM_SUM_INTO),
            CADRE_HAZARD_ROUNDING, "cadre_sum"},
        {TERM(REDUCE, .type = CADRE_TYPE(Count), .merge = merge), CADRE_HAZARD_MERGE,
            ".order_free"},
    };
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        expect("Cow", cases[i].term, NONE, cases[i].kind, cases[i].part);
        expect(NULL, cases[i].term, NONE, 0, "");
        expect_with("Cow", (cadre_system_options){.shuffled = true}, cases[i].term, NONE, 0, "");
    }
    expect_with("Cow", (cadre_system_options){.observer = true}, OF(LOCAL, Count), NONE, 0, "");
}

static void test_lists(void)
{
    const cadre_term terms[] = {ON(MATCH, "Cow", NULL), ON(HOLDERS, "Cow", "mother"),
        ON(CHANGES, "Cow", "age"), TERM(MATCH_ACROSS, .terms = &OWN(WITH, "at"), .term_count = 1)};
    for (uint32_t i = 0; i < LENGTH(terms); i++) {
        expect("Cow", terms[i], NONE, CADRE_HAZARD_LIST, "lists by slot; ");
        expect_with(NULL, (cadre_system_options){.disabled = true}, terms[i], NONE,
            CADRE_HAZARD_LIST, "lists by slot; ");
    }
}

static void test_ids(void)
{
    const cadre_term terms[] = {ON(CLAIMS, "Cow", "biter"), ON(COMMANDS, "Fly", NULL),
        ON(SPAWNS, "Cow", NULL), OF(EMITS, Count), ON(RANDOM, NULL, NULL)};
    for (uint32_t i = 0; i < LENGTH(terms); i++) {
        expect("Fly", terms[i], NONE, CADRE_HAZARD_NO_ID, "give Fly a CADRE_ID");
        expect("Beast", terms[i], NONE, CADRE_HAZARD_NO_ID, "give Fly a CADRE_ID");
        expect("Beast", terms[i], OWN(WITH, "milk"), 0, ""); /* which no fly has */
        expect(i % 2 ? NULL : "Cow", terms[i], NONE, 0, "");
    }
    expect("Cow", ON(NEAR, "Beast", "at"), NONE, CADRE_HAZARD_NO_ID, "give Fly a CADRE_ID");
    expect(NULL, ON(FIND, "Fly", "age"), NONE, CADRE_HAZARD_NO_ID, "give Fly a CADRE_ID");
}

static void test_overlaps(void)
{
    const cadre_term reads = ON(READ, "Cow", "age"), writes = ON(WRITE, "Cow", "age");
    const int shared = CADRE_HAZARD_SHARED;
    expect("Cow", ON(LOOKUP, "Beast", "age"), OWN(WRITE, "age"), shared, "use CADRE_AT_START");
    expect("Beast", ON(LOOKUP, "Fly", "age"), OWN(MAYBE_WRITE, "age"), shared, "lookup on Fly.age");
    expect("Cow", ON(LOOKUP, "Fly", "age"), OWN(WRITE, "age"), 0, "");
    expect("Cow", ON(LOOKUP, "Cow", "age"), OWN(READ, "age"), 0, "");
    expect("Cow", ON(LOOKUP, "Cow", "age"), ON(SUM_INTO, "Cow", "age"), 0, "");
    expect("Cow", ON(AT_START, "Cow", "age"), OWN(WRITE, "age"), 0, "");
    expect("Cow", ON(LOOKUP, "Cow", "age"), VIA(WRITE_VIA, "calf", writes), shared, "lookup");
    expect("Cow", VIA(READ_VIA, "mother", reads), OWN(WRITE, "age"), shared, "read_via");
    expect("Cow", VIA(READ_VIA, "mother", reads), OWN(WRITE, "tag"), 0, "");
    expect("Cow", VIA(READ_VIA, "mother", reads), VIA(WRITE_VIA, "calf", writes), shared,
        "read_via");
    expect("Cow", VIA(WRITE_VIA, "calf", writes), OWN(READ, "age"), shared, "write_via");
    expect("Cow", VIA(WRITE_VIA, "calf", writes), OWN(WRITE, "tag"), 0, "");
    expect("Cow", VIA(FROM_PARENT, "mother", reads), OWN(WRITE, "age"), 0, "");
    const uint32_t key = 4;
    expect_with("Cow", (cadre_system_options){.keys = &key, .key_count = 1},
        ON(LOOKUP, "Cow", "feed"), OWN(WRITE, "feed"), shared, "Cow.feed");
}

static void test_listing(void)
{
    const cadre_term terms[] = {OWN(READ, "at"), OF(LOCAL, Count)};
    const cadre_system_desc condition = {"any", NULL, &ON(MATCH, "Cow", NULL), 1, run, NULL};
    cadre_world *world =
        make("Fly", (cadre_system_options){.condition = &condition, .shuffled = true}, terms, 2);
    cadre_hazard hazards[4];
    uint32_t count;
    CHECK_OK(cadre_check_order_free(world, NULL, 0, &count));
    CHECK_EQ(count, 3);
    CHECK_OK(cadre_check_order_free(world, hazards, LENGTH(hazards), &count));
    CHECK(hazards[0].term == CADRE_NO_TERM && hazards[1].term == 1 && hazards[2].term == 0);
    CHECK_CONTAINS(hazards[0].message, "its shuffle starts from the order of slots; give Fly");
    CHECK_CONTAINS(hazards[2].system, "any@graze");
    CHECK_EQ(cadre_check_order_free(world, NULL, 1, &count), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_check_order_free(world, hazards, 1, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_check_order_free(NULL, hazards, 1, &count), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_harmless);
    RUN(test_visits);
    RUN(test_lists);
    RUN(test_ids);
    RUN(test_overlaps);
    RUN(test_listing);
    return 0;
}
