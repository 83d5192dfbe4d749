/* The host and a system find the same entities across archetypes, whatever a type is called. */
#include "check.h"

static const cadre_type f32 = {.name = "f32", .kind = CADRE_TYPE_FLOAT, .size = 4, .alignment = 4};

static void count_matches(const cadre_chunk *chunk)
{
    const cadre_tables *const all = chunk->args[0];
    for (uint32_t i = 0; i < all->count; i++)
        *(uint32_t *)chunk->context += all->tables[i].matches.count;
}

/* Archetype i has 2^i entities, so a count says which archetypes took part. */
static cadre_schema *masses(const cadre_term *filter, uint32_t *counted)
{
    static const char *const names[] = {"Ship", "Rock", "Star", "Ghost"};
    const cadre_type *const types[] = {
        cadre_builtin_type("float"), &f32, cadre_builtin_type("double"), NULL};
    cadre_schema *const schema = cadre_schema_create();
    for (uint32_t i = 0; i < LENGTH(names); i++) {
        const cadre_component_desc mass = {
            "mass", types[i], .kind = types[i] ? CADRE_COMPONENT_REQUIRED : CADRE_COMPONENT_TAG};
        const cadre_component_desc *const components[] = {&mass};
        cadre_schema_add_archetype(schema, &(cadre_archetype_desc){names[i], components, 1}, NULL);
    }
    const cadre_term across = {CADRE_TERM_MATCH_ACROSS, .terms = filter, .term_count = 1};
    const cadre_system_desc weigh = {"weigh", NULL, &across, 1, count_matches, counted};
    cadre_schema_add_system(schema, &weigh, NULL);
    return schema;
}

static void check_both_find(cadre_term_kind kind, const cadre_type *type, uint32_t wanted)
{
    uint32_t in_system = 0;
    const cadre_term term = {kind, .component = "mass", .type = type};
    cadre_world *const world = make_world(masses(&term, &in_system), 1, NULL);
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++)
        CHECK_OK(cadre_create_many(world, cadre_archetype_at(world, i), 1U << i, NULL, NULL));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(in_system, wanted);

    cadre_matches found[4];
    uint32_t count, in_host = 0;
    const cadre_named_filter filter = {kind, "mass", type, 0};
    CHECK_OK(cadre_query_across(world, &filter, 1, found, LENGTH(found), &count));
    for (uint32_t i = 0; i < count; i++)
        in_host += found[i].list.count;
    CHECK_EQ(in_host, wanted);
    cadre_world_destroy(world);
}

static void a_scalar_is_known_by_what_it_is(void)
{
    cadre_type unheard_of = f32;
    unheard_of.name = "real";
    const cadre_type *const spellings[] = {cadre_builtin_type("float"), &f32, &unheard_of};
    for (uint32_t i = 0; i < LENGTH(spellings); i++) {
        check_both_find(CADRE_TERM_WITH, spellings[i], 1 + 2);
        check_both_find(CADRE_TERM_ANY, spellings[i], 1 + 2);
        check_both_find(CADRE_TERM_WITHOUT, spellings[i], 4 + 8);
    }
    check_both_find(CADRE_TERM_WITH, cadre_builtin_type("double"), 4);
    check_both_find(CADRE_TERM_WITH, NULL, 1 + 2 + 4);
}

static void both_refuse_a_type_that_none_has(void)
{
    const char *const message = "no archetype has a component 'mass' of type int32_t";
    const cadre_type *const integer = cadre_builtin_type("int32_t");
    cadre_term term = {CADRE_TERM_WITH, .component = "mass", .type = integer};
    check_refused(masses(&term, NULL), CADRE_ERROR_UNKNOWN, message);

    term.type = NULL;
    cadre_world *const world = make_world(masses(&term, NULL), 1, NULL);
    uint32_t count;
    cadre_query_across(world, &(cadre_named_filter){term.kind, "mass", integer, 0}, 1, NULL, 0,
        &count);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, message);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_scalar_is_known_by_what_it_is);
    RUN(both_refuse_a_type_that_none_has);
    return 0;
}
