/* What a schema accepts and refuses, through the function API. */
#include "check.h"

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static cadre_status add_one(cadre_schema *schema, const char *archetype, cadre_component_desc desc)
{
    const cadre_component_desc *const components[] = {&desc};
    const cadre_archetype_desc one = {archetype, components, 1};
    return cadre_schema_add_archetype(schema, &one, NULL);
}

static cadre_schema *with_unit(void)
{
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(add_one(schema, "Unit",
        (cadre_component_desc){.name = "health", .type = cadre_builtin_type("float")}));
    return schema;
}

static void refuse_component(cadre_component_desc desc, cadre_status status, const char *part)
{
    cadre_schema *schema = with_unit();
    (void)add_one(schema, "Tower", desc);
    check_refused(schema, status, part);
}

static void bad_components_are_refused(void)
{
    const cadre_type *number = cadre_builtin_type("int32_t");
    const cadre_type lost = {.name = "UnitsRef",
        .kind = CADRE_TYPE_REFERENCE,
        .size = 4,
        .alignment = 4,
        .target = "Units"};
    cadre_type endless = {.name = "Endless",
        .kind = CADRE_TYPE_LIST,
        .size = sizeof(cadre_list),
        .alignment = _Alignof(cadre_list)};
    endless.element = &endless;
    refuse_component((cadre_component_desc){.name = "a b", .type = number}, CADRE_ERROR_SCHEMA,
        "'a b' is not an identifier");
    refuse_component((cadre_component_desc){.name = "deleting", .type = number}, CADRE_ERROR_SCHEMA,
        "already has");
    refuse_component((cadre_component_desc){.name = "a"}, CADRE_ERROR_SCHEMA,
        "archetype 'Tower': component 'a' has no type");
    refuse_component((cadre_component_desc){.name = "a", .type = number, .sparse = true},
        CADRE_ERROR_SCHEMA, "sparse");
    refuse_component((cadre_component_desc){.name = "a", .type = number, .on_delete = CADRE_CLEAR},
        CADRE_ERROR_SCHEMA, "holds no reference");
    refuse_component((cadre_component_desc){.name = "a",
                         .type = number,
                         .kind = CADRE_COMPONENT_COMPUTED},
        CADRE_ERROR_SCHEMA, "no initializer");
    refuse_component((cadre_component_desc){.name = "a", .type = &lost}, CADRE_ERROR_UNKNOWN,
        "did you mean 'Unit'?");
    refuse_component((cadre_component_desc){.name = "a", .type = &endless}, CADRE_ERROR_LIMIT,
        "contains itself");
}

static void one_name_has_one_layout(void)
{
    cadre_schema *schema = with_unit();
    cadre_component_desc health = {.name = "health", .type = cadre_builtin_type("float")};
    CHECK_OK(add_one(schema, "Unit", health));
    cadre_world *worlds[] = {
        cadre_world_create(schema, NULL, NULL), cadre_world_create(schema, NULL, NULL)};
    health.type = cadre_builtin_type("double");
    CHECK_EQ(add_one(schema, "Unit", health), CADRE_ERROR_LAYOUT);
    CHECK_EQ(add_one(schema, "Other", health), CADRE_ERROR_LAYOUT); /* the first error stands */
    check_refused(schema, CADRE_ERROR_LAYOUT,
        "Unit.health: type 'double' stands in place of 'float'");
    CHECK_EQ(cadre_create(worlds[0], cadre_archetype_find(worlds[0], "Unit"), NULL), 1);
    cadre_world_destroy(worlds[0]);
    CHECK_EQ(cadre_archetype_count(worlds[1]), 1);
    CHECK_EQ(cadre_count(worlds[1], cadre_archetype_at(worlds[1], 0)), 0);
    cadre_world_destroy(worlds[1]);
    check_refused(NULL, CADRE_ERROR_ARGUMENT, "the schema is null");
}

static void refuse_terms(const char *archetype, cadre_term first, cadre_term second,
    cadre_status status, const char *part)
{
    cadre_schema *schema = with_unit();
    const cadre_term terms[] = {first, second};
    const cadre_system_desc desc = {
        "heal", archetype, terms, second.kind ? 2 : 1, run_nothing, NULL};
    (void)cadre_schema_add_system(schema, &desc, NULL);
    check_refused(schema, status, part);
}

static void bad_terms_are_refused(void)
{
    const cadre_term none = {0};
    const cadre_term reads = {.kind = CADRE_TERM_READ, .component = "health"};
    const cadre_term writes = {.kind = CADRE_TERM_WRITE, .component = "health"};
    const cadre_term misspelt = {.kind = CADRE_TERM_READ, .component = "helth"};
    const cadre_term changed = {.kind = CADRE_TERM_CHANGED, .component = "health"};
    const cadre_term holders = {.kind = CADRE_TERM_HOLDERS, .component = "health"};
    const cadre_term global = {.kind = CADRE_TERM_READ_GLOBAL, .type = cadre_builtin_type("bool")};
    refuse_terms("Unit", misspelt, none, CADRE_ERROR_UNKNOWN,
        "system 'heal': Unit has no component 'helth'; did you mean 'health'?");
    refuse_terms("Units", reads, none, CADRE_ERROR_UNKNOWN, "no archetype 'Units'");
    refuse_terms(NULL, reads, none, CADRE_ERROR_SCHEMA, "visits no archetype");
    refuse_terms("Unit", reads, writes, CADRE_ERROR_SCHEMA, "'health' repeats or overlaps");
    refuse_terms("Unit", changed, none, CADRE_ERROR_SCHEMA, ".tracked = true");
    refuse_terms("Unit", holders, none, CADRE_ERROR_ARGUMENT, "holds no reference");
    refuse_terms("Unit", global, none, CADRE_ERROR_UNKNOWN, "no global 'bool'");
    refuse_terms("Unit", none, none, CADRE_ERROR_SCHEMA, "no known kind");
}

#define MANY 1024

static void an_archetype_takes_1024_components(void)
{
    static char names[MANY][8];
    static cadre_component_desc descs[MANY];
    static const cadre_component_desc *components[MANY];
    for (int i = 0; i < MANY; i++) {
        (void)snprintf(names[i], sizeof names[i], "c%d", i);
        descs[i] = (cadre_component_desc){.name = names[i],
            .type = cadre_builtin_type("uint8_t"),
            .kind = CADRE_COMPONENT_OPTIONAL};
        components[i] = &descs[i];
    }
    cadre_schema *schema = cadre_schema_create();
    cadre_archetype_desc desc = {"Wide", components, MANY};
    CHECK_OK(cadre_schema_add_archetype(schema, &desc, NULL));
    memset(names, 0, sizeof names); /* the schema has its own copies */
    cadre_world *world = make_world(schema, 1, NULL);
    const cadre_archetype wide = cadre_archetype_find(world, "Wide");
    const uint32_t slot = cadre_create(world, wide, NULL);
    CHECK_OK(cadre_add(world, cadre_component_find(world, wide, "c64"), 0, slot));
    for (uint32_t i = 0; i < MANY; i++)
        CHECK_EQ(cadre_has(world, cadre_component_at(world, wide, i), 0, slot), i == 64);
    CHECK_VALID(world);
    cadre_world_destroy(world);

    schema = cadre_schema_create();
    desc.component_count = CADRE_MAX_COMPONENTS + 1;
    CHECK_EQ(cadre_schema_add_archetype(schema, &desc, NULL), CADRE_ERROR_LIMIT);
    cadre_schema_destroy(schema);
}

static void a_long_message_is_cut_between_characters(void)
{
    for (size_t shift = 0; shift < 3; shift++) {
        char name[1600] = "aa";
        for (size_t at = shift; at + 4 < sizeof name; at += 3)
            memcpy(name + at, "\xE2\x82\xAC", 4);
        cadre_world *world = make_world(with_unit(), 1, NULL);
        CHECK_EQ(cadre_resolve_archetype(world, name, NULL).id, 0);
        const char *euros = strchr(cadre_last_error(world)->message, '\xE2');
        size_t length = 0;
        while ((unsigned char)euros[length] >= 0x80)
            length++;
        CHECK(length > 900 && length % 3 == 0);
        cadre_world_destroy(world);
    }
}

static void each_status_has_its_number_and_text(void)
{
#define CHECK_STATUS(name, number, text) \
    CHECK(strcmp(cadre_status_text((cadre_status)(number)), text) == 0);
    CADRE_STATUS_LIST(CHECK_STATUS)
    CHECK_EQ(CADRE_ERROR_DANGLING, 9);
    CHECK_CONTAINS(cadre_status_text((cadre_status)999), "unknown");
    CHECK_EQ(strtol(cadre_version(), NULL, 10), CADRE_VERSION_MAJOR);
}

static void a_system_cannot_take_the_name_of_a_condition(void)
{
    const cadre_system_desc ready = {.name = "ready", .run = run_nothing};
    const cadre_system_desc work = {.name = "work", .run = run_nothing};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_system(schema, &work, &(cadre_system_options){.condition = &ready}));
    CHECK_OK(cadre_schema_add_system(schema, &work, &(cadre_system_options){.name = "ready@work"}));
    check_refused(schema, CADRE_ERROR_SCHEMA, "system 'work' goes by 'ready@work'");
}

/* Each of these leaves the world owning a string, and counts its call in the context. */
static cadre_status populate_well(void *context, cadre_world *world)
{
    ++*(int *)context;
    const cadre_archetype sign = cadre_archetype_find(world, "Sign");
    cadre_string *text = cadre_edit(world, cadre_component_find(world, sign, "text"), 0,
        cadre_create(world, sign, NULL));
    CHECK_OK(cadre_string_set(text, "welcome"));
    return CADRE_OK;
}

static cadre_status populate_and_give_up(void *context, cadre_world *world)
{
    CHECK_OK(populate_well(context, world));
    return CADRE_ERROR_LIMIT;
}

static cadre_status populate_and_pass_on_an_error(void *context, cadre_world *world)
{
    CHECK_OK(populate_well(context, world));
    CHECK_EQ(cadre_resolve_archetype(world, "Tower", NULL).id, 0);
    return cadre_last_error(world)->status;
}

static void refuse_populating(cadre_status (*populate)(void *, cadre_world *), cadre_status status,
    const char *cause)
{
    int calls[3] = {0};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(add_one(schema, "Sign",
        (cadre_component_desc){.name = "text", .type = cadre_builtin_type("cadre_string")}));
    CHECK_OK(cadre_schema_add_bundle(schema,
        &(cadre_bundle){"roads", NULL, populate_well, &calls[0]}));
    CHECK_OK(cadre_schema_add_bundle(schema, &(cadre_bundle){"towns", NULL, populate, &calls[1]}));
    CHECK_OK(cadre_schema_add_bundle(schema,
        &(cadre_bundle){"trade", NULL, populate_well, &calls[2]}));
    test_heap heap = {0};
    const cadre_world_desc desc = {
        .threads = 2, .allocator = test_allocator(&heap), .log = quiet_log};
    cadre_error error;
    CHECK(cadre_world_create(schema, &desc, &error) == NULL);
    cadre_schema_destroy(schema);
    CHECK_EQ(error.status, status);
    CHECK_CONTAINS(error.message, "bundle 'towns' could not populate the world: ");
    CHECK_CONTAINS(error.message, cause);
    CHECK(calls[0] == 1 && calls[1] == 1 && calls[2] == 0);
    CHECK(heap.calls > 0);
    CHECK_EQ(heap.blocks, 0);
}

static void a_bundle_that_fails_to_populate_leaves_no_world(void)
{
    refuse_populating(populate_and_give_up, CADRE_ERROR_LIMIT,
        cadre_status_text(CADRE_ERROR_LIMIT));
    refuse_populating(populate_and_pass_on_an_error, CADRE_ERROR_UNKNOWN, "no archetype 'Tower'");
}

int main(void)
{
    RUN(bad_components_are_refused);
    RUN(one_name_has_one_layout);
    RUN(bad_terms_are_refused);
    RUN(a_system_cannot_take_the_name_of_a_condition);
    RUN(a_bundle_that_fails_to_populate_leaves_no_world);
    RUN(an_archetype_takes_1024_components);
    RUN(a_long_message_is_cut_between_characters);
    RUN(each_status_has_its_number_and_text);
    return 0;
}
