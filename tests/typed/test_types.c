/* The tables that the declaring macros make, and the fingerprints that find them in a world.
 * Also built as C++20. */
#include "check.h"

#include <stdalign.h>

CADRE_REFS(Thing, Other, Empty, Wide);

typedef enum Mood {
    CALM,
    ANGRY = 7,
    SULKING = -2
} Mood;
CADRE_ENUM(Mood, CALM, ANGRY, SULKING, CADRE_OPTIONS(.alias = "Temper"));

typedef struct Existing {
    uint8_t flags;
    double weight;
    ThingRef parts[2];
} Existing;
CADRE_DESCRIBE(Existing, CADRE_FIELD(uint8_t, flags), CADRE_FIELD(double, weight, .alias = "mass"),
    CADRE_ARRAY(ThingRef, parts, 2, .on_delete = CADRE_CLEAR));

typedef struct Aligned {
    alignas(128) float lanes[32];
} Aligned;
CADRE_DESCRIBE(Aligned, CADRE_ARRAY(float, lanes, 32));

CADRE_STRUCT(Scalars, CADRE_FIELD(bool, a), CADRE_FIELD(char, b), CADRE_FIELD(int8_t, c),
    CADRE_FIELD(int16_t, d), CADRE_FIELD(int32_t, e), CADRE_FIELD(int64_t, f),
    CADRE_FIELD(uint8_t, g), CADRE_FIELD(uint16_t, h), CADRE_FIELD(uint32_t, i),
    CADRE_FIELD(uint64_t, j), CADRE_FIELD(short, k), CADRE_FIELD(int, l), CADRE_FIELD(unsigned, m),
    CADRE_FIELD(long, n), CADRE_FIELD(size_t, o), CADRE_FIELD(float, p), CADRE_FIELD(double, q));

CADRE_OWNED_LIST(Others, OtherRef);
CADRE_OWNED_LIST(Words, cadre_string);

static int drops;

static void count_drop(void *value)
{
    drops += *(const int *)value;
}

CADRE_STRUCT(Counted, CADRE_FIELD(int, weight), CADRE_OPTIONS(.drop = count_drop));
CADRE_STRUCT(Nested, CADRE_FIELD(Existing, inner), CADRE_ARRAY(Mood, moods, 3),
    CADRE_FIELD(OtherWeak, seen), CADRE_FIELD(Others, others, .on_delete = CADRE_CLEAR));

typedef struct Pair {
    OtherRef refs[2];
} Pair;

static void trace_pair(void *value, cadre_tracer *tracer)
{
    CADRE_TRACE(tracer, Other, ((Pair *)value)->refs, 2);
}

CADRE_OPAQUE(Pair, .target = "Other", .trace = trace_pair);

typedef uint64_t Token;
CADRE_OPAQUE(Token);

#define LONGEST_NAME a_name_of_sixty_three_bytes_which_is_as_long_as_a_name_may_ever

CADRE_ARCHETYPE(Thing, CADRE_REQUIRED(bool, flag), CADRE_REQUIRED(Scalars, scalars),
    CADRE_REQUIRED(Mood, mood), CADRE_REQUIRED(Nested, nested), CADRE_REQUIRED(Aligned, aligned),
    CADRE_REQUIRED(cadre_string, title), CADRE_REQUIRED(Words, words),
    CADRE_REQUIRED(Pair, pair, .on_delete = CADRE_CLEAR), CADRE_REQUIRED(Token, token),
    CADRE_REQUIRED(OtherWeak, weak), CADRE_COMPUTED(int, computed),
    CADRE_OPTIONAL(OtherRef, optional, .on_delete = CADRE_CASCADE, .tracked = true),
    CADRE_OPTIONAL(Counted, rare, .sparse = true, .alias = "scarce"), CADRE_FINALIZER(int, final),
    CADRE_TAG(exactly_8, .tracked = true), CADRE_TAG(exactly_16_bytes), CADRE_TAG(a_name_of_24_bytes_is_it), CADRE_TAG(a_name_of_24_bytes_is_it2), CADRE_TAG(LONGEST_NAME),
    CADRE_ISOTOPE(float, isotope), CADRE_DEFAULT_ISOTOPE(long, defaulted));
CADRE_ARCHETYPE(Other, CADRE_REQUIRED(float, x));
CADRE_ARCHETYPE(Empty);
CADRE_EXTENSION(Extra, Other, CADRE_OPTIONAL(Mood, extra));

CADRE_INITIALIZER(compute, Thing, CADRE_WRITE(computed))
{
    *computed = 1;
}

#define TAGS_8(x)                                                                        \
    CADRE_TAG(x##0), CADRE_TAG(x##1), CADRE_TAG(x##2), CADRE_TAG(x##3), CADRE_TAG(x##4), \
        CADRE_TAG(x##5), CADRE_TAG(x##6), CADRE_TAG(x##7)
CADRE_ARCHETYPE(Wide,
    TAGS_8(a),
    TAGS_8(b),
    TAGS_8(c),
    TAGS_8(d),
    TAGS_8(e),
    TAGS_8(f),
    TAGS_8(g),
    TAGS_8(h));

static cadre_world *make(void)
{
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(CADRE_ADD_ARCHETYPE(schema, Thing));
    CHECK_OK(CADRE_ADD_EXTENSION(schema, Extra));
    CHECK_OK(CADRE_ADD_ARCHETYPE(schema, Other));
    CHECK_OK(CADRE_ADD_ARCHETYPE(schema, Empty));
    CHECK_OK(CADRE_ADD_ARCHETYPE(schema, Wide));
    CHECK_OK(CADRE_ADD_INITIALIZER(schema, compute));
    return make_world(schema, 1, NULL);
}

static void tables_describe_their_types(void)
{
    const cadre_type *existing = CADRE_TYPE(Existing);
    CHECK(strcmp(existing->name, "Existing") == 0);
    CHECK_EQ(existing->size, sizeof(Existing));
    CHECK_EQ(existing->field_count, 3);
    CHECK(existing->fields[1].type == CADRE_TYPE(double));
    CHECK(strcmp(existing->fields[1].alias, "mass") == 0);
    CHECK_EQ(existing->fields[1].count, 0);
    CHECK_EQ(existing->fields[2].offset, offsetof(Existing, parts));
    CHECK_EQ(existing->fields[2].count, 2);
    CHECK_EQ(existing->fields[2].on_delete, CADRE_CLEAR);
    CHECK(strcmp(existing->fields[2].type->target, "Thing") == 0);

    const cadre_type *mood = CADRE_TYPE(Mood);
    CHECK_EQ(mood->enumerator_count, 3);
    CHECK(strcmp(mood->enumerators[2].name, "SULKING") == 0);
    CHECK_EQ(mood->enumerators[2].value, -2);
    CHECK(strcmp(mood->alias, "Temper") == 0);

    CHECK_EQ(CADRE_TYPE(Aligned)->alignment, 128);
    CHECK_EQ(CADRE_TYPE(Counted)->field_count, 1);
    CHECK(CADRE_TYPE(Others)->element == CADRE_TYPE(OtherRef));
    CHECK(strcmp(CADRE_TYPE(bool)->name, "bool") == 0);

    for (uint32_t i = 0; i < CADRE_TYPE(Scalars)->field_count; i++) {
        const cadre_type *scalar = CADRE_TYPE(Scalars)->fields[i].type;
        const cadre_type *builtin = cadre_builtin_type(scalar->name);
        CHECK(builtin);
        CHECK_EQ(scalar->kind, builtin->kind);
        CHECK_EQ(scalar->size, builtin->size);
    }
}

/* A miss would still work, by name, so only this test notices one. */
static uint32_t directory_id(cadre_world *world, uint64_t print)
{
    const cadre_impl_entry *entry = cadre_impl_search(cadre_impl_outside(world), print);
    CHECK(entry);
    return entry->id;
}

#define CHECK_FOUND(world, A, c)                                   \
    CHECK(directory_id(world, CADRE_IMPL_COMPONENT_PRINT(A, c)) == \
          cadre_component_find(world, CADRE_ARCHETYPE_OF(world, A), CADRE_IMPL_QUOTE(c)).id)

static void fingerprints_are_in_the_directory(void)
{
    cadre_world *world = make();
    CHECK_FOUND(world, Thing, flag);
    CHECK_FOUND(world, Thing, scalars);
    CHECK_FOUND(world, Thing, mood);
    CHECK_FOUND(world, Thing, nested);
    CHECK_FOUND(world, Thing, aligned);
    CHECK_FOUND(world, Thing, title);
    CHECK_FOUND(world, Thing, words);
    CHECK_FOUND(world, Thing, pair);
    CHECK_FOUND(world, Thing, token);
    CHECK_FOUND(world, Thing, weak);
    CHECK_FOUND(world, Thing, computed);
    CHECK_FOUND(world, Thing, optional);
    CHECK_FOUND(world, Thing, rare);
    CHECK_FOUND(world, Thing, final);
    CHECK_FOUND(world, Thing, exactly_8);
    CHECK_FOUND(world, Thing, exactly_16_bytes);
    CHECK_FOUND(world, Thing, a_name_of_24_bytes_is_it);
    CHECK_FOUND(world, Thing, a_name_of_24_bytes_is_it2);
    CHECK_FOUND(world, Thing, LONGEST_NAME);
    CHECK_FOUND(world, Thing, isotope);
    CHECK_FOUND(world, Thing, defaulted);
    CHECK_FOUND(world, Thing, deleting);
    CHECK_FOUND(world, Other, extra);
    CHECK_FOUND(world, Wide, h7);
    CHECK_EQ(sizeof CADRE_IMPL_QUOTE(LONGEST_NAME) - 1, CADRE_MAX_NAME);

    const uint32_t thing = cadre_archetype_find(world, "Thing").id;
    CHECK_EQ(directory_id(world, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, Thing))), thing);
    CHECK_EQ(directory_id(world, CADRE_IMPL_OF(row_print, Thing)()), thing);
    CHECK_EQ(directory_id(world, CADRE_IMPL_OF(row_print, Other)()),
        cadre_archetype_find(world, "Other").id);
    CHECK_EQ(directory_id(world, CADRE_IMPL_OF(row_print, Empty)()),
        cadre_archetype_find(world, "Empty").id);
    CHECK_EQ(directory_id(world, CADRE_IMPL_OF(row_print, Wide)()),
        cadre_archetype_find(world, "Wide").id);
    cadre_world_destroy(world);
}

static void a_macro_takes_from_0_to_64_components(void)
{
    cadre_world *world = make();
    CHECK_EQ(CADRE_CREATE(world, Empty).slot, 1);
    const WideRef wide = CADRE_CREATE(world, Wide, .h7 = true);
    CHECK(CADRE_HAS(world, Wide, h7, wide));
    CHECK(!CADRE_HAS(world, Wide, d7, wide));
    CHECK(!CADRE_HAS(world, Wide, a0, wide));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void hooks_and_rules_reach_the_world(void)
{
    cadre_world *world = make();
    const OtherRef gone = CADRE_CREATE(world, Other), kept = CADRE_CREATE(world, Other);
    const ThingRef thing =
        CADRE_CREATE(world, Thing, .pair = {{gone, kept}}, .rare = CADRE_SOME({5}));
    CHECK_EQ((uintptr_t)CADRE_GET(world, Thing, aligned, thing) % 128, 0);

    Others *others = &CADRE_EDIT(world, Thing, nested, thing)->others;
    CHECK_OK(CADRE_PUSH(Others, others, gone));
    CHECK_OK(CADRE_PUSH(Others, others, kept));
    CHECK_OK(CADRE_PUSH(Others, others, kept));
    CHECK_OK(CADRE_ERASE(Others, others, 0));
    CHECK_EQ(others->count, 2);
    CHECK_EQ(others->items[0].slot, kept.slot);

    CHECK_OK(CADRE_DELETE(world, Other, gone));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_GET(world, Thing, pair, thing)->refs[0].slot, 0);
    CHECK_EQ(CADRE_GET(world, Thing, pair, thing)->refs[1].slot, kept.slot);
    CHECK_VALID(world);

    const Pair both = {{kept, kept}};
    CHECK_OK(CADRE_SET(world, Thing, pair, thing, both));
    const Aligned aligned = {{1, 2}};
    CHECK_OK(CADRE_SET(world, Thing, aligned, thing, aligned));
    CHECK(CADRE_GET(world, Thing, aligned, thing)->lanes[1] == 2);

    drops = 0;
    const Counted next = {70};
    CHECK_OK(CADRE_SET(world, Thing, rare, thing, next));
    CHECK_EQ(drops, 5);
    cadre_world_destroy(world);
    CHECK_EQ(drops, 75);
}

int main(void)
{
    RUN(tables_describe_their_types);
    RUN(fingerprints_are_in_the_directory);
    RUN(a_macro_takes_from_0_to_64_components);
    RUN(hooks_and_rules_reach_the_world);
    return 0;
}
