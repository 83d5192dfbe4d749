/* Tables of malformed descriptions, each with the status and the message that refuse it. */
#include "check.h"

#define LIST(T, ...) \
    (const T[])      \
    {                \
        __VA_ARGS__  \
    }
#define COUNT(T, ...) ((uint32_t)(sizeof(LIST(T, __VA_ARGS__)) / sizeof(T)))
#define FIELDS(...) \
    .fields = LIST(cadre_field, __VA_ARGS__), .field_count = COUNT(cadre_field, __VA_ARGS__)
#define ENUMERATORS(...)                                \
    .enumerators = LIST(cadre_enumerator, __VA_ARGS__), \
    .enumerator_count = COUNT(cadre_enumerator, __VA_ARGS__)
#define TERMS(...) \
    .terms = LIST(cadre_term, __VA_ARGS__), .term_count = COUNT(cadre_term, __VA_ARGS__)
#define SHAPE(what, bytes, aligned) \
    .name = "T", .kind = CADRE_TYPE_##what, .size = (bytes), .alignment = (aligned)

/* clang-format off */
#define OWN(what, name) {.kind = CADRE_TERM_##what, .component = #name}
#define TYPED(what, name) {.kind = CADRE_TERM_##what, .type = &name##_type}
/* clang-format on */

/* One byte longer than CADRE_MAX_NAME. */
#define LONG_NAME "a123456789b123456789c123456789d123456789e123456789f123456789g123"

static const cadre_type word_type = {"Word", CADRE_TYPE_UINT, .size = 4, .alignment = 4};
static const cadre_type real_type = {"Real", CADRE_TYPE_FLOAT, .size = 4, .alignment = 4};
static const cadre_type odd_type = {"Odd", CADRE_TYPE_INT, .size = 3, .alignment = 1};
static const cadre_type ref_type = {
    "UnitRef", CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "Unit"};

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void initialize_nothing(void *context, void *const *values)
{
    (void)context;
    (void)values;
}

static void drop_nothing(void *value)
{
    (void)value;
}

static bool copy_nothing(void *to, const void *from)
{
    (void)to;
    (void)from;
    return true;
}

static void trace_nothing(void *value, cadre_tracer *tracer)
{
    (void)value;
    (void)tracer;
}

static bool save_nothing(const void *value, const cadre_writer *writer)
{
    (void)value;
    (void)writer;
    return true;
}

static bool load_nothing(void *value, const cadre_reader *reader)
{
    (void)value;
    (void)reader;
    return true;
}

static void merge_nothing(void *total, const void *part)
{
    (void)total;
    (void)part;
}

static const cadre_type handle_type = {
    "Handle", CADRE_TYPE_OPAQUE, .size = 4, .alignment = 4, .drop = drop_nothing};

static cadre_status add_archetype(cadre_schema *schema, const char *name,
    const cadre_component_desc *descs, uint32_t count, const cadre_archetype_options *options)
{
    const cadre_component_desc *components[16] = {0};
    CHECK(count <= LENGTH(components));
    for (uint32_t i = 0; i < count; i++)
        components[i] = &descs[i];
    return cadre_schema_add_archetype(schema, &(cadre_archetype_desc){name, components, count},
        options);
}

/* What each row adds its one mistake to. */
static cadre_schema *sound_schema(void)
{
    const cadre_component_desc unit[] = {{"n", .type = &word_type},
        {"a", &word_type, .kind = CADRE_COMPONENT_OPTIONAL},
        {"b", &word_type, .kind = CADRE_COMPONENT_OPTIONAL},
        {"c", &word_type, .kind = CADRE_COMPONENT_OPTIONAL}, {"mark", .kind = CADRE_COMPONENT_TAG},
        {"ties", &ref_type, .kind = CADRE_COMPONENT_ISOTOPE},
        {"stats", &word_type, .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE},
        {"pals", &ref_type, .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE},
        {"notes", cadre_builtin_type("cadre_string"), .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE}};
    cadre_schema *const schema = cadre_schema_create();
    CHECK_OK(add_archetype(schema, "Unit", unit, LENGTH(unit), NULL));
    CHECK_OK(add_archetype(schema, "Item", unit, 2, &(cadre_archetype_options){.max_slots = 9}));
    CHECK_OK(cadre_schema_add_global(schema, &word_type, NULL));
    CHECK_OK(cadre_schema_add_event(schema, &word_type));
    return schema;
}

static void the_common_schema_is_accepted(void)
{
    cadre_world_destroy(make_world(sound_schema(), 1, NULL));
}

static void malformed_types(void)
{
    const cadre_field a = {"a", .type = &word_type};
    const struct {
        const char *message;
        cadre_type type;
    } rows[] = {
        {"the name of type '' is not an identifier",
            {.kind = CADRE_TYPE_INT, .size = 4, .alignment = 4}},
        {"the name of type '2d' is not an identifier",
            {"2d", CADRE_TYPE_INT, .size = 4, .alignment = 4}},
        {"is not an identifier of at most 63 bytes",
            {LONG_NAME, CADRE_TYPE_INT, .size = 4, .alignment = 4}},
        {"type 'T' has alignment 0, which is no power of two", {SHAPE(OPAQUE, 4, 0)}},
        {"has alignment 3, which is no power of two", {SHAPE(OPAQUE, 6, 3)}},
        {"has alignment 8192, which is no power of two up to 4096", {SHAPE(OPAQUE, 8192, 8192)}},
        {"has size 0 and alignment 1, which do not suit its kind", {SHAPE(OPAQUE, 0, 1)}},
        {"has size 6 and alignment 4", {SHAPE(OPAQUE, 6, 4)}},
        {"has size 2 and alignment 1", {SHAPE(BOOL, 2, 1)}},
        {"has size 2 and alignment 2", {SHAPE(CHAR, 2, 2)}},
        {"has size 3 and alignment 1", {SHAPE(INT, 3, 1)}},
        {"has size 16 and alignment 8", {SHAPE(UINT, 16, 8)}},
        {"has size 6 and alignment 2", {SHAPE(ENUM, 6, 2)}},
        {"has size 2 and alignment 2", {SHAPE(FLOAT, 2, 2)}},
        {"has size 8 and alignment 4", {SHAPE(REFERENCE, 8, 4), .target = "Unit"}},
        {"has size 4 and alignment 2", {SHAPE(REFERENCE, 4, 2), .target = "Unit"}},
        {"has size 4 and alignment 4", {SHAPE(WEAK, 4, 4), .target = "Unit"}},
        {"and alignment 1, which", {SHAPE(WEAK, sizeof(cadre_weak), 1), .target = "Unit"}},
        {"has size 8 and alignment 8", {SHAPE(STRING, 8, 8)}},
        {"and alignment 1, which", {SHAPE(LIST, sizeof(cadre_list), 1), .element = &word_type}},
        {"do not suit its kind", {"T", (cadre_type_kind)12, .size = 4, .alignment = 4}},

        {"has a drop or copy hook, but is no struct", {SHAPE(INT, 4, 4), .drop = drop_nothing}},
        {"has a drop or copy hook, but is no struct", {SHAPE(INT, 4, 4), .copy = copy_nothing}},
        {"hook, but is not opaque", {SHAPE(STRUCT, 4, 4), FIELDS(a), .trace = trace_nothing}},
        {"hook, but is not opaque", {SHAPE(STRUCT, 4, 4), FIELDS(a), .save = save_nothing}},
        {"hook, but is not opaque", {SHAPE(STRUCT, 4, 4), FIELDS(a), .load = load_nothing}},
        {"has only one of the hooks save and load", {SHAPE(OPAQUE, 4, 4), .save = save_nothing}},
        {"has only one of the hooks save and load", {SHAPE(OPAQUE, 4, 4), .load = load_nothing}},
        {"has a trace hook, but names no target", {SHAPE(OPAQUE, 4, 4), .trace = trace_nothing}},

        {"is a struct with no fields", {SHAPE(STRUCT, 4, 4), .field_count = 1}},
        {"is a struct with no fields", {SHAPE(STRUCT, 4, 4), .fields = &a}},
        {"has a field whose name, '', is not", {SHAPE(STRUCT, 4, 4), FIELDS({.type = &word_type})}},
        {"has a field whose name, 'a.b', is not",
            {SHAPE(STRUCT, 4, 4), FIELDS({"a.b", .type = &word_type})}},
        {"has two fields named 'a'",
            {SHAPE(STRUCT, 8, 4), FIELDS(a, {"a", &word_type, .offset = 4})}},
        {"has no type for its field 'a'", {SHAPE(STRUCT, 4, 4), FIELDS({.name = "a"})}},
        {"type 'Odd' has size 3", {SHAPE(STRUCT, 3, 1), FIELDS({"a", .type = &odd_type})}},
        {"has an unknown rule on its field 'a'",
            {SHAPE(STRUCT, 4, 4), FIELDS({"a", &ref_type, .on_delete = (cadre_rule)4})}},
        {"ends before its field 'a' does",
            {SHAPE(STRUCT, 4, 4), FIELDS({"a", &word_type, .count = 2})}},
        {"ends before its field 'a' does",
            {SHAPE(STRUCT, 4, 4), FIELDS({"a", &word_type, .count = 0x40000001})}},
        {"has fields 'b' and 'a' that overlap",
            {SHAPE(STRUCT, 4, 4), FIELDS(a, {"b", .type = &word_type})}},
        {"leaves out a field: 4 bytes before 'b' have none",
            {SHAPE(STRUCT, 12, 4), FIELDS(a, {"b", &word_type, .offset = 8})}},
        {"leaves out a field: its last 4 bytes have none", {SHAPE(STRUCT, 8, 4), FIELDS(a)}},

        {"counts enumerators but has none", {SHAPE(ENUM, 4, 4), .enumerator_count = 1}},
        {"has an enumerator with no name", {SHAPE(ENUM, 4, 4), ENUMERATORS({NULL, 0})}},
        {"has an enumerator with no name", {SHAPE(ENUM, 4, 4), ENUMERATORS({"", 0})}},
        {"has two enumerators named 'A'", {SHAPE(ENUM, 4, 4), ENUMERATORS({"A", 0}, {"A", 1})}},
        {"is a list with no element type", {SHAPE(LIST, sizeof(cadre_list), _Alignof(cadre_list))}},
        {"type 'Odd' has size 3",
            {SHAPE(LIST, sizeof(cadre_list), _Alignof(cadre_list)), .element = &odd_type}},
        {"is a reference, but names no target", {SHAPE(REFERENCE, 4, 4)}},
        {"is a reference, but names no target",
            {SHAPE(WEAK, sizeof(cadre_weak), _Alignof(cadre_weak)), .target = "A,B"}},
    };
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        cadre_schema *const schema = sound_schema();
        const cadre_status status = cadre_schema_add_global(schema, &rows[i].type, NULL);
        check_refused(schema, CADRE_ERROR_SCHEMA, rows[i].message);
        CHECK_EQ(status, CADRE_ERROR_SCHEMA);
    }
}

static void types_nest_up_to_the_limit(void)
{
    char names[CADRE_MAX_DEPTH][16];
    cadre_field fields[CADRE_MAX_DEPTH];
    cadre_type types[CADRE_MAX_DEPTH]; /* types[i] has i + 2 levels */
    for (int i = 0; i < CADRE_MAX_DEPTH; i++) {
        (void)snprintf(names[i], sizeof names[i], "T%d", i);
        fields[i] = (cadre_field){"inner", .type = i == 0 ? &word_type : &types[i - 1]};
        types[i] = (cadre_type){names[i], CADRE_TYPE_STRUCT, 4, 4, &fields[i], .field_count = 1};
    }
    cadre_schema *const schema = sound_schema();
    CHECK_OK(cadre_schema_add_global(schema, &types[CADRE_MAX_DEPTH - 2], NULL));
    CHECK_EQ(cadre_schema_add_global(schema, &types[CADRE_MAX_DEPTH - 1], NULL), CADRE_ERROR_LIMIT);
    check_refused(schema, CADRE_ERROR_LIMIT, "is nested more than 32 levels deep");
}

static void malformed_components(void)
{
    const struct {
        const char *message;
        cadre_component_desc desc;
    } rows[] = {
        {"archetype 'Tower': the name of component '' is not", {.type = &word_type}},
        {"is not an identifier of at most 63 bytes", {LONG_NAME, .type = &word_type}},
        {"component 'x': type 'Odd' has size 3", {"x", .type = &odd_type}},
        {"'x' is of an unknown kind", {"x", &word_type, .kind = (cadre_component_kind)99}},
        {"'x' is a tag, but has a type", {"x", &word_type, .kind = CADRE_COMPONENT_TAG}},
        {"'x' has an unknown on_delete rule", {"x", &ref_type, .on_delete = (cadre_rule)4}},
        {"'x' has an on_delete rule, but holds no reference",
            {"x", NULL, CADRE_COMPONENT_TAG, .on_delete = CADRE_CLEAR}},
        {"'x' is sparse, which only", {"x", NULL, CADRE_COMPONENT_TAG, .sparse = true}},
        {"'x' is sparse, which only",
            {"x", &word_type, CADRE_COMPONENT_DEFAULT_ISOTOPE, .sparse = true}},
        {"'x' is tracked, so its type needs a copy hook", {"x", &handle_type, .tracked = true}},
        {"it already has a component 'n'", {"n", .type = &word_type}},
    };
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        const cadre_component_desc both[] = {{"n", .type = &word_type}, rows[i].desc};
        cadre_schema *const schema = sound_schema();
        const cadre_status status = add_archetype(schema, "Tower", both, 2, NULL);
        check_refused(schema, CADRE_ERROR_SCHEMA, rows[i].message);
        CHECK_EQ(status, CADRE_ERROR_SCHEMA);
    }
}

static void malformed_and_conflicting_archetypes(void)
{
    const cadre_component_desc n = {"n", .type = &word_type};
    const cadre_component_desc a = {"a", &word_type, .kind = CADRE_COMPONENT_OPTIONAL};
    const struct {
        cadre_status status;
        const char *message, *name;
        cadre_component_desc second;
        uint32_t max_slots;
    } rows[] = {
        {CADRE_ERROR_SCHEMA, "the name of archetype '' is not", NULL, a, 0},
        {CADRE_ERROR_SCHEMA, "the name of archetype 'a b' is not", "a b", a, 0},
        {CADRE_ERROR_LIMIT, "'Tower' asks for 2147483649 slots", "Tower", a, CADRE_MAX_SLOTS + 1},
        {CADRE_ERROR_SCHEMA, "'Item' is given two slot limits", "Item", a, 10},
        {CADRE_ERROR_LAYOUT, "'Unit' is declared with 9 components and with 2", "Unit", a, 0},
        {CADRE_ERROR_LAYOUT, "'Item' is declared both with and without 'z'", "Item",
            {"z", .type = &word_type}, 0},
        {CADRE_ERROR_LAYOUT, "Item.a is of the kind 'optional', not 'required'", "Item",
            {"a", .type = &word_type}, 0},
        {CADRE_ERROR_LAYOUT, "Item.a is declared twice with other options", "Item",
            {"a", &word_type, CADRE_COMPONENT_OPTIONAL, .tracked = true}, 0},
        {CADRE_ERROR_LAYOUT, "Item.a is declared twice with other options", "Item",
            {"a", &word_type, CADRE_COMPONENT_OPTIONAL, .sparse = true}, 0},
    };
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        const cadre_component_desc both[] = {n, rows[i].second};
        cadre_schema *const schema = sound_schema();
        const cadre_status status = add_archetype(schema, rows[i].name, both, 2,
            &(cadre_archetype_options){.max_slots = rows[i].max_slots});
        check_refused(schema, rows[i].status, rows[i].message);
        CHECK_EQ(status, rows[i].status);
    }
}

#define REFUSE(add, status, message, ...)                              \
    do {                                                               \
        cadre_schema *const schema = sound_schema();                   \
        CHECK_EQ(cadre_schema_add_##add(schema, __VA_ARGS__), status); \
        check_refused(schema, status, message);                        \
    } while (0)

static void missing_descriptions_and_names(void)
{
    REFUSE(archetype, CADRE_ERROR_ARGUMENT, "a null archetype was added", NULL, NULL);
    REFUSE(extension, CADRE_ERROR_ARGUMENT, "a null extension was added", NULL);
    REFUSE(global, CADRE_ERROR_ARGUMENT, "a null global was added", NULL, NULL);
    REFUSE(event, CADRE_ERROR_ARGUMENT, "a null event was added", NULL);
    REFUSE(system, CADRE_ERROR_ARGUMENT, "a null system was added", NULL, NULL);
    REFUSE(initializer, CADRE_ERROR_ARGUMENT, "a null initializer was added", NULL);
    REFUSE(partition, CADRE_ERROR_ARGUMENT, "a null partition was added", NULL);
    REFUSE(bundle, CADRE_ERROR_ARGUMENT, "a null bundle was added", NULL);

    const cadre_component_desc *const none = NULL;
    REFUSE(archetype, CADRE_ERROR_ARGUMENT, "archetype 'Tower': component 0 is null",
        &(cadre_archetype_desc){"Tower", NULL, 1}, NULL);
    REFUSE(extension, CADRE_ERROR_ARGUMENT, "archetype 'Unit': component 0 is null",
        &(cadre_archetype_desc){"Unit", &none, 1});
    REFUSE(system, CADRE_ERROR_SCHEMA, "a system has no name",
        &(cadre_system_desc){.run = run_nothing}, NULL);
    REFUSE(system, CADRE_ERROR_SCHEMA, "system 's': it has no function to run",
        &(cadre_system_desc){.name = "s"}, NULL);
    REFUSE(partition, CADRE_ERROR_SCHEMA, "partition '' is empty", &(cadre_partition_desc){0});
    REFUSE(bundle, CADRE_ERROR_SCHEMA, "a bundle has no name", &(cadre_bundle){.name = ""});

    const cadre_initializer_desc lacking[] = {{NULL, "Unit", .run = initialize_nothing},
        {"i", NULL, .run = initialize_nothing}, {"i", .archetype = "Unit"}};
    for (uint32_t i = 0; i < LENGTH(lacking); i++)
        REFUSE(initializer, CADRE_ERROR_SCHEMA, "lacks its name, its archetype or its function",
            &lacking[i]);
}

static void a_global_has_one_initial_value_of_its_type(void)
{
    const uint32_t numbers[] = {1, 2};
    REFUSE(global, CADRE_ERROR_LAYOUT, "global 'Word': type 'Real' stands in place of 'Word'",
        &word_type, &(cadre_global_options){.initial = {&real_type, numbers}});
    cadre_schema *const schema = sound_schema();
    for (uint32_t i = 0; i < 2; i++)
        (void)cadre_schema_add_global(schema, &word_type,
            &(cadre_global_options){.initial = {&word_type, &numbers[i]}});
    check_refused(schema, CADRE_ERROR_SCHEMA, "global 'Word': it has two different initial values");
}

static void malformed_terms(void)
{
    const cadre_component_desc optional_n = {"n", &word_type, .kind = CADRE_COMPONENT_OPTIONAL};
    const cadre_term reads = OWN(READ, n);
    const cadre_term nested = {CADRE_TERM_WITH, .component = "a", .terms = &reads, .term_count = 1};
    const struct {
        cadre_status status;
        const char *message;
        cadre_term terms[2];
    } rows[] = {
        {CADRE_ERROR_SCHEMA, "system 's': term 1 is of no known kind",
            {reads, {.kind = (cadre_term_kind)200}}},
        {CADRE_ERROR_ARGUMENT, "its terms are null", {{CADRE_TERM_MATCH, .term_count = 1}}},
        {CADRE_ERROR_SCHEMA, "terms nest only one level deep", {{CADRE_TERM_MATCH, TERMS(nested)}}},
        {CADRE_ERROR_LAYOUT, "Unit.n is of the kind 'required', not 'optional'",
            {{CADRE_TERM_READ, .declared = &optional_n}}},
        {CADRE_ERROR_UNKNOWN, "no archetype 'Tower'",
            {{CADRE_TERM_COMMANDS, .archetype = "Tower"}}},
        {CADRE_ERROR_SCHEMA, "an own-row term on Item, which it does not visit",
            {{CADRE_TERM_READ, "Item", .component = "n"}}},
        {CADRE_ERROR_SCHEMA, "the tag 'mark' has no value", {OWN(READ, mark)}},
        {CADRE_ERROR_SCHEMA, "the tag 'mark' has no value", {OWN(WRITE, mark)}},
        {CADRE_ERROR_SCHEMA, "the tag 'mark' has no value", {OWN(MAYBE_WRITE, mark)}},
        {CADRE_ERROR_SCHEMA, "only deleting an entity changes its tag", {OWN(UPDATE, deleting)}},
        {CADRE_ERROR_SCHEMA, "changed in Unit.a, which needs '.tracked = true'", {OWN(ADDED, a)}},
        {CADRE_ERROR_SCHEMA, "changed in Unit.a, which needs '.tracked = true'", {OWN(CHANGES, a)}},
        {CADRE_ERROR_SCHEMA, "listed through the isotope 'ties'", {OWN(HOLDERS, ties)}},
        {CADRE_ERROR_SCHEMA, "'stats' uses the key at position 1, but it was added with 1 keys",
            {{CADRE_TERM_READ, .component = "stats", .key = 1}}},
        {CADRE_ERROR_SCHEMA, "'stats' uses the key at position 2",
            {{CADRE_TERM_MATCH_ACROSS, TERMS({CADRE_TERM_READ, .component = "stats", .key = 2})}}},
        {CADRE_ERROR_SCHEMA, "a query takes only with, without and any terms",
            {{CADRE_TERM_MATCH, TERMS(reads)}}},
        {CADRE_ERROR_SCHEMA, "only reads, writes and filters named components",
            {{CADRE_TERM_MATCH_ACROSS, TERMS(OWN(LOOKUP, n))}}},
        {CADRE_ERROR_SCHEMA, "only reads, writes and filters named components",
            {{CADRE_TERM_MATCH_ACROSS, TERMS(TYPED(READ, word))}}},
        {CADRE_ERROR_SCHEMA, "or its own state has no type", {{.kind = CADRE_TERM_LOCAL}}},
        {CADRE_ERROR_SCHEMA, "its parameters hold a reference", {TYPED(PARAMS, ref)}},
        {CADRE_ERROR_SCHEMA, "into 'Word' has no merge function", {TYPED(REDUCE, word)}},
        {CADRE_ERROR_UNKNOWN, "no event 'Real'", {TYPED(EMITS, real)}},
        {CADRE_ERROR_SCHEMA, "'a' repeats or overlaps", {OWN(MAYBE_WRITE, a), OWN(MAYBE_READ, a)}},
        {CADRE_ERROR_SCHEMA, "'Word' repeats or overlaps",
            {TYPED(READ_GLOBAL, word), TYPED(WRITE_GLOBAL, word)}},
        {CADRE_ERROR_SCHEMA, "'Real' repeats or overlaps",
            {TYPED(LOCAL, word), TYPED(LOCAL, real)}},
        {CADRE_ERROR_SCHEMA, "'Word' repeats or overlaps",
            {TYPED(RECEIVES, word), TYPED(RECEIVES, word)}},
    };
    const uint32_t key = 7;
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        const cadre_system_desc desc = {
            "s", "Unit", rows[i].terms, rows[i].terms[1].kind ? 2 : 1, run_nothing, NULL};
        cadre_schema *const schema = sound_schema();
        (void)cadre_schema_add_system(schema, &desc,
            &(cadre_system_options){.keys = &key, .key_count = 1});
        check_refused(schema, rows[i].status, rows[i].message);
    }
}

static void malformed_system_options(void)
{
    const float one = 1;
    const cadre_system_desc idle = {.name = "idle"};
    const cadre_system_desc visiting = {"visiting", "Unit", .run = run_nothing};
    const struct {
        cadre_status status;
        const char *message;
        cadre_system_options options;
    } rows[] = {
        {CADRE_ERROR_SCHEMA, "system 'first': another system has that name", {.name = "first"}},
        {CADRE_ERROR_SCHEMA, "a system has no name", {.name = ""}},
        {CADRE_ERROR_SCHEMA, "partition 'a,b' is empty or holds a comma", {.partition = "a,b"}},
        {CADRE_ERROR_ARGUMENT, "system 's': its keys are null", {.key_count = 1}},
        {CADRE_ERROR_ARGUMENT, "a value lacks its type or its data",
            {.params = {&word_type, NULL}}},
        {CADRE_ERROR_ARGUMENT, "a value lacks its type or its data", {.local = {NULL, &one}}},
        {CADRE_ERROR_LAYOUT, "'Real' stands in place of 'Word'", {.params = {&real_type, &one}}},
        {CADRE_ERROR_LAYOUT, "'Real' stands in place of 'Word'", {.local = {&real_type, &one}}},
        {CADRE_ERROR_SCHEMA, "it has no function to run", {.condition = &idle}},
        {CADRE_ERROR_SCHEMA, "a condition cannot visit an archetype", {.condition = &visiting}},
    };
    const cadre_system_desc first = {"first", .run = run_nothing};
    const cadre_system_desc desc = {
        "s", TERMS(TYPED(PARAMS, word), TYPED(LOCAL, word)), .run = run_nothing};
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        cadre_schema *const schema = sound_schema();
        CHECK_OK(cadre_schema_add_system(schema, &first, NULL));
        (void)cadre_schema_add_system(schema, &desc, &rows[i].options);
        check_refused(schema, rows[i].status, rows[i].message);
    }
}

static void conditions_that_write(void)
{
    const cadre_term terms[] = {{CADRE_TERM_UPDATE, "Unit", .component = "n"},
        {CADRE_TERM_COMMANDS, .archetype = "Unit"}, TYPED(WRITE_GLOBAL, word), TYPED(EMITS, word),
        {CADRE_TERM_REDUCE, .type = &word_type, .merge = merge_nothing},
        {CADRE_TERM_MATCH_ACROSS, TERMS(OWN(WRITE, n))}};
    for (uint32_t i = 0; i < LENGTH(terms); i++) {
        const cadre_system_desc condition = {"ready", NULL, &terms[i], 1, run_nothing, NULL};
        cadre_schema *const schema = sound_schema();
        (void)cadre_schema_add_system(schema, &(cadre_system_desc){"s", .run = run_nothing},
            &(cadre_system_options){.condition = &condition});
        check_refused(schema, CADRE_ERROR_SCHEMA, "a condition may write only its local state");
    }
}

static void add_initializer(cadre_schema *schema, const char *name, const cadre_term *terms,
    uint32_t count)
{
    (void)cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){name, "Unit", terms, count, initialize_nothing, NULL});
}

static void malformed_initializers(void)
{
    const cadre_term writes = OWN(WRITE, a);
    const struct {
        const char *message;
        cadre_term terms[2];
    } rows[] = {
        {"initializer 'i': Unit.a must be written by the first term", {OWN(READ, a)}},
        {"Unit.c already has an initializer", {OWN(WRITE, c)}},
        {"Unit.n cannot have an initializer; declare it as computed", {OWN(WRITE, n)}},
        {"Unit.mark cannot have an initializer", {OWN(WRITE, mark)}},
        {"Unit.n can only be read", {writes, OWN(WRITE, n)}},
        {"Unit.stats cannot be read by an initializer", {writes, OWN(READ, stats)}},
        {"Unit.deleting cannot be read by an initializer", {writes, OWN(MAYBE_READ, deleting)}},
        {"Unit.b may be absent, so it needs a maybe-present term", {writes, OWN(READ, b)}},
        {"every entity shares the default of Unit.stats", {OWN(WRITE, stats), OWN(READ, n)}},
        {"every entity shares the default of Unit.pals", {OWN(WRITE, pals)}},
        {"every entity shares the default of Unit.notes", {OWN(WRITE, notes)}},
        {"initializer 'i': terms nest only one level deep", {{CADRE_TERM_MATCH, TERMS(writes)}}},
    };
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        cadre_schema *const schema = sound_schema();
        add_initializer(schema, "first", LIST(cadre_term, OWN(WRITE, c)), 1);
        add_initializer(schema, "i", rows[i].terms, rows[i].terms[1].kind ? 2 : 1);
        check_refused(schema, CADRE_ERROR_SCHEMA, rows[i].message);
    }
}

static void initializers_of_unknown_things(void)
{
    cadre_schema *schema = sound_schema();
    add_initializer(schema, "i", LIST(cadre_term, OWN(WRITE, z)), 1);
    check_refused(schema, CADRE_ERROR_UNKNOWN, "initializer 'i': Unit has no component 'z'");
    schema = sound_schema();
    (void)cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"i", "Tower", TERMS(OWN(WRITE, a)), .run = initialize_nothing});
    check_refused(schema, CADRE_ERROR_UNKNOWN, "no archetype 'Tower'");
}

static void an_initializer_has_1_to_64_terms(void)
{
    cadre_term terms[65] = {OWN(WRITE, a)};
    for (uint32_t i = 1; i < LENGTH(terms); i++)
        terms[i] = (cadre_term)OWN(READ, n);
    cadre_schema *schema = sound_schema();
    add_initializer(schema, "i", terms, 0);
    check_refused(schema, CADRE_ERROR_LIMIT, "it has 0 terms, not 1 to 64");
    schema = sound_schema();
    add_initializer(schema, "i", terms, 65);
    check_refused(schema, CADRE_ERROR_LIMIT, "it has 65 terms, not 1 to 64");
    schema = sound_schema();
    add_initializer(schema, "i", terms, 64);
    cadre_world_destroy(make_world(schema, 1, NULL));
}

/* `a` leads into the cycle, but is no part of it. */
static void a_cycle_of_initializers_is_spelled_out(void)
{
    cadre_schema *const schema = sound_schema();
    add_initializer(schema, "i", LIST(cadre_term, OWN(WRITE, a), OWN(MAYBE_READ, b)), 2);
    add_initializer(schema, "j", LIST(cadre_term, OWN(WRITE, b), OWN(MAYBE_READ, c)), 2);
    add_initializer(schema, "k", LIST(cadre_term, OWN(WRITE, c), OWN(MAYBE_READ, b)), 2);
    check_refused(schema, CADRE_ERROR_CYCLE, "of Unit need each other: b -> c -> b");
}

int main(void)
{
    RUN(the_common_schema_is_accepted);
    RUN(malformed_types);
    RUN(types_nest_up_to_the_limit);
    RUN(malformed_components);
    RUN(malformed_and_conflicting_archetypes);
    RUN(missing_descriptions_and_names);
    RUN(a_global_has_one_initial_value_of_its_type);
    RUN(malformed_terms);
    RUN(malformed_system_options);
    RUN(conditions_that_write);
    RUN(malformed_initializers);
    RUN(initializers_of_unknown_things);
    RUN(an_initializer_has_1_to_64_terms);
    RUN(a_cycle_of_initializers_is_spelled_out);
    return 0;
}
