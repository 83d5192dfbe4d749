/* Every kind of term, as a tool sees it. */
#include "check.h"

CADRE_REFS(Ship);
CADRE_REFS(Rock);

typedef struct Route {
    ShipRef leader;
} Route;
CADRE_DESCRIBE(Route, CADRE_FIELD(ShipRef, leader));

CADRE_ARCHETYPE(Ship,
    CADRE_REQUIRED(float, x, .tracked = true),
    CADRE_OPTIONAL(Route, route),
    CADRE_ISOTOPE(int32_t, cargo),
    CADRE_TAG(sunk));
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(float, x));

static void nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void no_merge(void *total, const void *part)
{
    (void)total, (void)part;
}

/* One line for each term. */
static void list_terms(cadre_world *world, uint32_t position, char *text, size_t size)
{
    cadre_term_info terms[40];
    const uint32_t count = cadre_system_terms(world, position, terms, LENGTH(terms));
    CHECK(count <= LENGTH(terms));
    for (const cadre_term_info *term = terms; term < terms + count; term++) {
        const cadre_component_desc *const component =
            cadre_component_describe(world, term->component);
        char key[16] = "";
        if (term->keyed)
            (void)snprintf(key, sizeof key, "[%u]", (unsigned)term->key);
        const int length = snprintf(text, size, "%*s%s%s%s %s.%s%s%s%s %s\n", (int)term->depth, "",
            term->in_condition ? "if " : "", term->kind_name, term->writes ? "!" : "",
            term->archetype.id ? cadre_archetype_describe(world, term->archetype).name : "",
            component ? component->name : "", key, term->field ? "/" : "",
            term->field ? term->field : "", term->type ? term->type->name : "-");
        CHECK(length > 0 && (size_t)length < size);
        text += length;
        size -= (size_t)length;
    }
}

static cadre_world *world_of_every_term(void)
{
    const cadre_type *const real = cadre_builtin_type("float");
    const cadre_type *const small = cadre_builtin_type("uint8_t");
    const cadre_term across[] = {
        {CADRE_TERM_WRITE, .component = "x"}, {CADRE_TERM_WITHOUT, .component = "sunk"}};
    const cadre_term terms[] = {{CADRE_TERM_READ, .component = "cargo", .key = 1},
        {CADRE_TERM_WRITE, .component = "x"}, {CADRE_TERM_MAYBE_READ, .component = "sunk"},
        {CADRE_TERM_MAYBE_WRITE, .component = "route"}, {CADRE_TERM_WITH, .component = "route"},
        {CADRE_TERM_WITHOUT, .component = "deleting"}, {CADRE_TERM_ANY, .component = "cargo"},
        {CADRE_TERM_ADDED, .component = "x"}, {CADRE_TERM_CHANGED, .component = "x"},
        {CADRE_TERM_LOOKUP, .archetype = "Rock", .component = "x"},
        {CADRE_TERM_UPDATE, .component = "cargo"},
        {CADRE_TERM_MATCH, .terms = &across[1], .term_count = 1},
        {CADRE_TERM_MATCH_ACROSS, .terms = across, .term_count = 2},
        {CADRE_TERM_ENTITIES, .archetype = "Rock"}, {CADRE_TERM_HOLDERS, .component = "route"},
        {CADRE_TERM_CHANGES, .component = "x"}, {CADRE_TERM_COMMANDS, .archetype = "Rock"},
        {CADRE_TERM_WRITE_GLOBAL, .type = real},
        {CADRE_TERM_REDUCE, .type = small, .merge = no_merge}, {CADRE_TERM_LOCAL, .type = small},
        {CADRE_TERM_PARAMS, .type = real}, {CADRE_TERM_EMITS, .type = small},
        {CADRE_TERM_RECEIVES, .type = small}};
    const cadre_term asked = {CADRE_TERM_READ_GLOBAL, .type = real};
    const cadre_system_desc condition = {"calm", .terms = &asked, .term_count = 1, .run = nothing};
    const uint32_t keys[] = {40, 50};

    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_ARCHETYPE(schema, Rock);
    cadre_schema_add_global(schema, real, NULL);
    cadre_schema_add_global(schema, small, NULL);
    cadre_schema_add_event(schema, small);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"all", "Ship", terms, LENGTH(terms), .run = nothing},
        &(cadre_system_options){.condition = &condition, .keys = keys, .key_count = 2});
    cadre_schema_add_system(schema, &(cadre_system_desc){"none", .run = nothing}, NULL);
    return make_world(schema, 1, NULL);
}

static void each_term_says_what_it_reaches(void)
{
    cadre_world *const world = world_of_every_term();
    char text[2048] = "";
    list_terms(world, 0, text, sizeof text);
    CHECK_CONTAINS(text, "read Ship.cargo[50] int32_t\n"
                         "write! Ship.x float\n"
                         "maybe_read Ship.sunk -\n"
                         "maybe_write! Ship.route Route\n"
                         "with Ship.route Route\n"
                         "without Ship.deleting -\n"
                         "any Ship.cargo[40] int32_t\n"
                         "added Ship.x float\n"
                         "changed Ship.x float\n"
                         "lookup Rock.x float\n"
                         "update! Ship.cargo int32_t\n"
                         "match Ship. -\n"
                         " without Ship.sunk -\n"
                         "match_across . -\n"
                         " match Ship. -\n"
                         "  write! Ship.x float\n"
                         "  without Ship.sunk -\n"
                         " match Rock. -\n"
                         "  write! Rock.x float\n"
                         "entities Rock. -\n"
                         "holders Ship.route/leader Route\n"
                         "changes Ship.x float\n"
                         "commands! Rock. -\n"
                         "write_global! . float\n"
                         "reduce! . uint8_t\n"
                         "local! . uint8_t\n"
                         "params . float\n"
                         "emits! . uint8_t\n"
                         "receives . uint8_t\n"
                         "if read_global . float\n");
    cadre_world_destroy(world);
}

static void a_short_array_gets_the_first_terms(void)
{
    cadre_world *const world = world_of_every_term();
    cadre_term_info terms[2] = {{.depth = 9}, {.depth = 9}};
    CHECK_EQ(cadre_system_terms(world, 0, NULL, 5), 30);
    CHECK_EQ(cadre_system_terms(world, 0, terms, 1), 30);
    CHECK(terms[0].kind == CADRE_TERM_READ && terms[0].depth == 0 && terms[1].depth == 9);

    CHECK_EQ(cadre_system_terms(world, 1, terms, 2), 0);
    CHECK_EQ(cadre_system_describe(world, 1).archetype.id, 0);
    CHECK_OK(cadre_last_error(world)->status);
    CHECK_EQ(cadre_system_terms(world, 2, terms, 2), 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "no system at position 2 of 2");
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(each_term_says_what_it_reaches);
    RUN(a_short_array_gets_the_first_terms);
    return 0;
}
