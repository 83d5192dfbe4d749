/* What rebinding takes and what it refuses, with both versions of the code in one program. */
#include "check.h"

enum {
    DROP,
    COPY,
    TRACE,
    SAVE,
    LOAD,
    START,
    MERGE,
    CONDITION,
    SYSTEM,
    INITIALIZER,
    FUNCTIONS
};

/* By version and function. */
static uint32_t calls[2][FUNCTIONS];

/* Every description of one version of a library, so that a test can alter any of them. */
typedef struct library {
    cadre_type word, real, ref, token, mood, list, record;
    cadre_enumerator moods[2];
    cadre_field fields[7];
    cadre_component_desc components[4];
    const cadre_component_desc *listed[4];
    cadre_archetype_desc archetype;
    const cadre_type *global, *event;
    cadre_term terms[2], asked, initialized;
    cadre_system_desc system, condition, other;
    cadre_system_options options, other_options;
    cadre_initializer_desc initializer;
} library;

typedef struct record {
    cadre_list list;
    uint32_t x, y, mood, pal, pair[2];
} record;

/* A token is one reference to a Unit. The condition of version 1 holds on every second call. */
#define VERSION(n)                                                      \
    static void drop_##n(void *value)                                   \
    {                                                                   \
        (void)value;                                                    \
        calls[n][DROP]++;                                               \
    }                                                                   \
    static bool copy_##n(void *to, const void *from)                    \
    {                                                                   \
        calls[n][COPY]++;                                               \
        memcpy(to, from, 4);                                            \
        return true;                                                    \
    }                                                                   \
    static void trace_##n(void *value, cadre_tracer *tracer)            \
    {                                                                   \
        calls[n][TRACE]++;                                              \
        cadre_trace(tracer, "Unit", value, 1);                          \
    }                                                                   \
    static bool save_##n(const void *value, const cadre_writer *writer) \
    {                                                                   \
        calls[n][SAVE]++;                                               \
        return writer->write(writer->context, value, 4);                \
    }                                                                   \
    static bool load_##n(void *value, const cadre_reader *reader)       \
    {                                                                   \
        calls[n][LOAD]++;                                               \
        return reader->read(reader->context, value, 4) == 4;            \
    }                                                                   \
    static void start_##n(void *part)                                   \
    {                                                                   \
        (void)part;                                                     \
        calls[n][START]++;                                              \
    }                                                                   \
    static void merge_##n(void *total, const void *part)                \
    {                                                                   \
        calls[n][MERGE]++;                                              \
        *(uint32_t *)total += *(const uint32_t *)part;                  \
    }                                                                   \
    static void condition_##n(const cadre_chunk *chunk)                 \
    {                                                                   \
        *chunk->verdict = ++calls[n][CONDITION] % ((n) + 1) == 0;       \
    }                                                                   \
    static void system_##n(const cadre_chunk *chunk)                    \
    {                                                                   \
        calls[n][SYSTEM]++;                                             \
        *(uint32_t *)chunk->args[1] += chunk->count;                    \
    }                                                                   \
    static void initializer_##n(void *context, void *const *values)     \
    {                                                                   \
        (void)context;                                                  \
        (void)values;                                                   \
        calls[n][INITIALIZER]++;                                        \
    }

VERSION(0)
VERSION(1)

#define OF_VERSION(function) (version == 0 ? function##_0 : function##_1)

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void describe_types(library *lib, int version)
{
    lib->word = (cadre_type){"Word", CADRE_TYPE_UINT, .size = 4, .alignment = 4};
    lib->real = (cadre_type){"Real", CADRE_TYPE_FLOAT, .size = 4, .alignment = 4};
    lib->ref = (cadre_type){"Pal", CADRE_TYPE_REFERENCE, 4, 4, .target = "Unit"};
    lib->token = (cadre_type){"Token", CADRE_TYPE_OPAQUE, 4, 4, .target = "Unit",
        .drop = OF_VERSION(drop), .copy = OF_VERSION(copy), .trace = OF_VERSION(trace),
        .save = OF_VERSION(save), .load = OF_VERSION(load)};
    lib->moods[0] = (cadre_enumerator){"CALM", 0};
    lib->moods[1] = (cadre_enumerator){"ANGRY", 1};
    lib->mood = (cadre_type){
        "Mood", CADRE_TYPE_ENUM, 4, 4, .enumerators = lib->moods, .enumerator_count = 2};
    lib->list = (cadre_type){
        "Words", CADRE_TYPE_LIST, sizeof(cadre_list), _Alignof(cadre_list), .element = &lib->word};
    const cadre_field fields[LENGTH(lib->fields)] = {{"list", .type = &lib->list},
        {"x", &lib->word, .offset = offsetof(record, x)},
        {"y", &lib->word, .offset = offsetof(record, y)},
        {"mood", &lib->mood, .offset = offsetof(record, mood)},
        {"pal", &lib->ref, offsetof(record, pal), .on_delete = CADRE_CLEAR},
        {"pair", &lib->word, offsetof(record, pair), .count = 2},
        {"spare", &lib->word, offsetof(record, pair) + 4, .count = 0}};
    memcpy(lib->fields, fields, sizeof fields);
    lib->record = (cadre_type){"Record", CADRE_TYPE_STRUCT, sizeof(record), _Alignof(record),
        lib->fields, .field_count = 6};
}

static void describe(library *lib, int version)
{
    describe_types(lib, version);
    lib->components[0] = (cadre_component_desc){"record", .type = &lib->record};
    lib->components[1] = (cadre_component_desc){"token", &lib->token, .on_delete = CADRE_CLEAR};
    lib->components[2] =
        (cadre_component_desc){"rank", &lib->word, .kind = CADRE_COMPONENT_COMPUTED};
    lib->components[3] =
        (cadre_component_desc){"bonus", &lib->word, .kind = CADRE_COMPONENT_OPTIONAL};
    for (uint32_t i = 0; i < LENGTH(lib->listed); i++)
        lib->listed[i] = &lib->components[i];
    lib->archetype = (cadre_archetype_desc){"Unit", lib->listed, LENGTH(lib->listed)};
    lib->global = lib->event = &lib->word;
    lib->terms[0] = (cadre_term){CADRE_TERM_READ, .component = "rank"};
    lib->terms[1] = (cadre_term){CADRE_TERM_REDUCE, .type = &lib->word, .start = OF_VERSION(start),
        .merge = OF_VERSION(merge)};
    lib->system = (cadre_system_desc){"tally", "Unit", lib->terms, 2, OF_VERSION(system), NULL};
    lib->asked = (cadre_term){CADRE_TERM_READ_GLOBAL, .type = &lib->word};
    lib->condition =
        (cadre_system_desc){"ready", NULL, &lib->asked, 1, OF_VERSION(condition), NULL};
    lib->options = (cadre_system_options){.condition = &lib->condition};
    lib->other = (cadre_system_desc){"other", .run = run_nothing};
    lib->other_options = (cadre_system_options){0};
    lib->initialized = (cadre_term){CADRE_TERM_WRITE, .component = "rank"};
    lib->initializer = (cadre_initializer_desc){
        "first_rank", "Unit", &lib->initialized, 1, OF_VERSION(initializer), NULL};
}

/* Each call must succeed: what is refused later is the change, not the description. */
static cadre_schema *schema_of(const library *lib)
{
    cadre_schema *const schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &lib->archetype, NULL));
    CHECK_OK(cadre_schema_add_global(schema, lib->global, NULL));
    CHECK_OK(cadre_schema_add_event(schema, lib->event));
    CHECK_OK(cadre_schema_add_system(schema, &lib->system, &lib->options));
    CHECK_OK(cadre_schema_add_system(schema, &lib->other, &lib->other_options));
    CHECK_OK(cadre_schema_add_initializer(schema, &lib->initializer));
    return schema;
}

static cadre_status rebind(cadre_world *world, const library *lib)
{
    cadre_schema *const schema = schema_of(lib);
    const cadre_status status = cadre_rebind(world, schema);
    cadre_schema_destroy(schema);
    return status;
}

/* Makes the world use every function, and checks that each is of this version. */
static void check_runs_version(cadre_world *world, int version)
{
    static unsigned char saved[1 << 14];
    size_t size = 0;
    memset(calls, 0, sizeof calls);
    const cadre_archetype unit = cadre_archetype_find(world, "Unit");
    const uint32_t slot = cadre_create(world, unit, NULL);
    CHECK_OK(cadre_set(world, cadre_component_find(world, unit, "token"), 0, slot, &slot));
    for (int tick = 0; tick < 4; tick++)
        CHECK_OK(cadre_tick(world));
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK(snapshot);
    cadre_snapshot_destroy(snapshot);
    CHECK_OK(cadre_save_memory(world, saved, sizeof saved, &size));
    CHECK_OK(cadre_load_memory(world, saved, size, NULL));
    CHECK_OK(cadre_delete(world, unit, slot));
    CHECK_OK(cadre_flush(world));
    CHECK_VALID(world);
    for (int function = 0; function < FUNCTIONS; function++) {
        if (calls[version][function] == 0 || calls[!version][function] != 0)
            check_failed(__FILE__, __LINE__, "function %d is not of version %d", function, version);
    }
    CHECK_EQ(calls[version][CONDITION], 4);
    CHECK_EQ(calls[version][SYSTEM], version == 0 ? 4 : 2);
}

static cadre_world *first_version(void)
{
    library lib;
    describe(&lib, 0);
    cadre_world *const world = make_world(schema_of(&lib), 1, NULL);
    CHECK_EQ(cadre_create(world, cadre_archetype_find(world, "Unit"), NULL), 1);
    check_runs_version(world, 0);
    return world;
}

static void every_function_is_rebound(void)
{
    cadre_world *const world = first_version();
    for (int round = 1; round <= 3; round++) {
        library lib;
        describe(&lib, round % 2);
        const uint64_t before = cadre_hash(world);
        CHECK_OK(rebind(world, &lib));
        CHECK(cadre_hash(world) == before);
        check_runs_version(world, round % 2);
    }
    cadre_world_destroy(world);
}

/* Version 1, after the expressions that follow `part` have changed `lib`, is refused whole. */
#define REFUSE(status, part, ...)                                                           \
    (describe(&lib, 1), (__VA_ARGS__), CHECK_EQ(rebind(world, &lib), CADRE_ERROR_##status), \
        CHECK_ERROR(world, CADRE_ERROR_##status, part), check_runs_version(world, 0))

static void changed_types_are_refused(void)
{
    cadre_world *const world = first_version();
    library lib;
    cadre_field *const x = &lib.fields[1];
    cadre_field *const y = &lib.fields[2];
    cadre_field *const pal = &lib.fields[4];
    cadre_field *const pair = &lib.fields[5];
    REFUSE(LAYOUT,
        "cannot rebind: type 'Record' has another layout here: field 'y' in place of 'x'",
        x->name = "y", y->name = "x");
    REFUSE(LAYOUT, "field 'x' has another offset or length", x->offset += 4, y->offset -= 4);
    REFUSE(LAYOUT, "field 'z' in place of 'y'", y->name = "z");
    REFUSE(LAYOUT, "7 fields, not 6", pair->count = 0, lib.record.field_count = 7);
    REFUSE(LAYOUT, "5 fields, not 6", pal->count = 3, lib.record.field_count = 5);
    REFUSE(LAYOUT, "field 'pair' has another offset or length", pair->count = 4,
        lib.record.size += 8);
    REFUSE(LAYOUT, "field 'pal' has another rule", pal->on_delete = CADRE_CASCADE);
    REFUSE(LAYOUT, "type 'Real' stands in place of 'Word', in Record.y", y->type = &lib.real);
    REFUSE(LAYOUT, "type 'Real' stands in place of 'Word'", lib.list.element = &lib.real);
    REFUSE(LAYOUT, "type 'Temper' stands in place of 'Mood'", lib.mood.name = "Temper");
    REFUSE(LAYOUT, "Unit.record: type 'Entry' stands in place of 'Record'",
        lib.record.name = "Entry");
    REFUSE(LAYOUT, "it is another kind of type", lib.word.kind = CADRE_TYPE_INT);
    REFUSE(LAYOUT, "it refers to another archetype than Unit", lib.ref.target = "Tower");
    REFUSE(LAYOUT, "it refers to another archetype than Unit", lib.token.target = "Unit,Tower");
    REFUSE(LAYOUT, "size 8 and alignment 4, not 4 and 4", lib.token.size = 8);
    REFUSE(LAYOUT, "size 4 and alignment 2, not 4 and 4", lib.token.alignment = 2);
    REFUSE(LAYOUT, "it has other hooks", lib.token.drop = NULL);
    REFUSE(LAYOUT, "it has other hooks", lib.token.copy = NULL);
    REFUSE(LAYOUT, "it has other hooks", lib.token.trace = NULL,
        lib.components[1].on_delete = CADRE_INHERIT);
    REFUSE(LAYOUT, "it has other hooks", lib.token.save = NULL, lib.token.load = NULL);
    REFUSE(LAYOUT, "it has other enumerators", lib.mood.enumerator_count = 1);
    REFUSE(LAYOUT, "it has other enumerators", lib.moods[1].value = 2);
    REFUSE(LAYOUT, "it has other enumerators", lib.moods[1].name = "CROSS");
    cadre_world_destroy(world);
}

static void changed_state_is_refused(void)
{
    cadre_world *const world = first_version();
    library lib;
    cadre_component_desc *const bonus = &lib.components[3];
    REFUSE(UNKNOWN, "no archetype 'Tower'", lib.archetype.name = "Tower");
    REFUSE(LAYOUT, "archetype 'Unit' has 4 components, not 3", lib.archetype.component_count = 3);
    REFUSE(LAYOUT, "Unit has no component 'malus'", bonus->name = "malus");
    REFUSE(LAYOUT, "Unit.bonus is of the kind 'optional', not 'required'",
        bonus->kind = CADRE_COMPONENT_REQUIRED);
    REFUSE(LAYOUT, "Unit.bonus: type 'Real' stands in place of 'Word'", bonus->type = &lib.real);
    REFUSE(LAYOUT, "Unit.bonus is declared twice with other options", bonus->sparse = true);
    REFUSE(LAYOUT, "Unit.bonus is declared twice with other options", bonus->tracked = true);
    REFUSE(LAYOUT, "Unit.token is declared twice with other options",
        lib.components[1].on_delete = CADRE_CASCADE);
    REFUSE(UNKNOWN, "no global 'Real'", lib.global = &lib.real);
    REFUSE(UNKNOWN, "no event 'Real'", lib.event = &lib.real);
    cadre_world_destroy(world);
}

static void changed_systems_are_refused(void)
{
    cadre_world *const world = first_version();
    library lib;
    REFUSE(UNKNOWN, "'another'", lib.other.name = "another");
    REFUSE(LAYOUT, "system 'other' had no condition", lib.other_options.condition = &lib.condition);
    REFUSE(LAYOUT, "system 'tally' had the condition 'ready', and now has none",
        lib.options.condition = NULL);
    REFUSE(UNKNOWN, "no system 'count'", lib.options.name = "count");
    REFUSE(LAYOUT, "system 'other' declares other terms", lib.other.archetype = "Unit");
    REFUSE(LAYOUT, "system 'tally' declares other terms", lib.system.term_count = 1);
    REFUSE(LAYOUT, "system 'tally' declares other terms", lib.terms[0].kind = CADRE_TERM_WRITE);
    REFUSE(LAYOUT, "system 'tally' declares other terms", lib.terms[0].component = "bonus");
    REFUSE(LAYOUT, "system 'tally' declares other terms", lib.terms[1].start = NULL);
    REFUSE(LAYOUT, "system 'ready' declares other terms", lib.asked.type = &lib.real);
    REFUSE(LAYOUT, "initializer 'next_rank' is new", lib.initializer.name = "next_rank");
    REFUSE(LAYOUT, "or declares other terms", lib.initialized.component = "bonus");
    cadre_world_destroy(world);
}

static void a_missing_or_failed_schema_is_refused(void)
{
    cadre_world *const world = first_version();
    CHECK_EQ(cadre_rebind(world, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "cannot rebind: the schema is null");
    library lib;
    describe(&lib, 1);
    cadre_schema *const schema = schema_of(&lib);
    (void)cadre_schema_add_bundle(schema, &(cadre_bundle){0});
    CHECK_EQ(cadre_rebind(world, schema), CADRE_ERROR_SCHEMA);
    CHECK_ERROR(world, CADRE_ERROR_SCHEMA, "cannot rebind: a bundle has no name");
    cadre_schema_destroy(schema);
    check_runs_version(world, 0);
    cadre_world_destroy(world);
}

static char unbound[512];

/* Refuses the kind that the context points to, if any. */
static bool note_unbound(void *context, const cadre_unbound *function)
{
    const size_t length = strlen(unbound);
    CHECK_CONTAINS(function->message, function->name);
    CHECK_CONTAINS(function->message, function->place);
    (void)snprintf(unbound + length, sizeof unbound - length, "%c:%s:%s ", "?SCIH"[function->kind],
        function -> name, function -> place);
    return !context || function->kind != *(cadre_unbound_kind *)context;
}

static cadre_status rebind_noting(cadre_world *world, cadre_schema *schema,
    cadre_unbound_kind refused)
{
    unbound[0] = '\0';
    const cadre_status status = cadre_rebind_with(world, schema,
        &(cadre_rebind_options){note_unbound, refused ? &refused : NULL});
    cadre_schema_destroy(schema);
    return status;
}

static void what_is_not_rebound_is_reported(void)
{
    cadre_world *const world = first_version();
    library lib;
    describe(&lib, 1);
    CHECK_OK(rebind_noting(world, cadre_schema_create(), 0));
    CHECK(strcmp(unbound,
              "H:Token:Unit.token I:first_rank:Unit.rank S:tally: C:ready:tally S:other: ") == 0);
    for (cadre_unbound_kind kind = CADRE_UNBOUND_SYSTEM; kind <= CADRE_UNBOUND_HOOKS; kind++) {
        CHECK_EQ(rebind_noting(world, cadre_schema_create(), kind), CADRE_ERROR_INCOMPATIBLE);
        CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "callback refused it: nothing replaces ");
    }

    cadre_schema *const schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &lib.archetype, NULL));
    CHECK_OK(cadre_schema_add_system(schema, &lib.system, &lib.options));
    CHECK_EQ(rebind_noting(world, schema, CADRE_UNBOUND_SYSTEM), CADRE_ERROR_INCOMPATIBLE);
    CHECK(strcmp(unbound, "I:first_rank:Unit.rank S:other: ") == 0);
    check_runs_version(world, 0);

    CHECK_OK(rebind_noting(world, schema_of(&lib), 0));
    CHECK_EQ(strlen(unbound), 0);
    check_runs_version(world, 1);
    cadre_world_destroy(world);
}

static void a_rebind_without_memory_changes_nothing(void)
{
    test_heap heap = {0};
    library lib;
    describe(&lib, 0);
    cadre_world *const world = make_world(schema_of(&lib), 1, &heap);
    CHECK_EQ(cadre_create(world, cadre_archetype_find(world, "Unit"), NULL), 1);
    describe(&lib, 1);
    for (size_t call = 1;; call++) {
        heap.fail_at = heap.calls + call;
        const cadre_status status = rebind(world, &lib);
        heap.fail_at = 0;
        check_runs_version(world, status == CADRE_OK);
        if (status == CADRE_OK)
            break;
        CHECK_EQ(status, CADRE_ERROR_MEMORY);
    }
    CHECK(heap.failures >= 4);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

int main(void)
{
    RUN(every_function_is_rebound);
    RUN(changed_types_are_refused);
    RUN(changed_state_is_refused);
    RUN(changed_systems_are_refused);
    RUN(a_missing_or_failed_schema_is_refused);
    RUN(what_is_not_rebound_is_reported);
    RUN(a_rebind_without_memory_changes_nothing);
    return 0;
}
