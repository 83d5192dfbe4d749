/* Declaring families: what is refused, what reflection shows, and what a rebind accepts. */
#include "bestiary.h"

static cadre_schema *with_family(const char *name, const char *members,
    const cadre_component_desc *shared)
{
    cadre_schema *schema = bestiary_schema();
    const cadre_family_desc desc = {name, members, &shared, shared ? 1 : 0};
    cadre_schema_add_family(schema, &desc);
    return schema;
}

static void bad_names_and_members(void)
{
    check_refused(with_family("a b", "Hero", NULL), CADRE_ERROR_SCHEMA,
        "the name of family 'a b' is not an identifier");
    check_refused(with_family(NULL, "Hero", NULL), CADRE_ERROR_SCHEMA, "the name of family ''");
    check_refused(with_family("Wolf", "Hero", NULL), CADRE_ERROR_SCHEMA,
        "family 'Wolf': an archetype has that name");
    check_refused(with_family("F", NULL, NULL), CADRE_ERROR_SCHEMA, "family 'F': it has no member");
    check_refused(with_family("F", "Hero,Wolff", NULL), CADRE_ERROR_UNKNOWN,
        "family 'F': there is no archetype 'Wolff'; did you mean 'Wolf'?");
    check_refused(with_family("F", "Hero, Wolf, Hero", NULL), CADRE_ERROR_SCHEMA,
        "family 'F': it lists 'Hero' twice");
    check_refused(with_family("F", "Hero,Prey", NULL), CADRE_ERROR_UNKNOWN, "'Prey' is a family");
    check_refused(with_family("Prey", "Trap,Hero,Wolf", NULL), CADRE_ERROR_LAYOUT,
        "family 'Prey' has the members 'Trap,Wolf,Hero', not 'Trap,Hero,Wolf'");
    cadre_world_destroy(make_world(with_family("Prey", " Trap, Wolf ,Hero", NULL), 1, NULL));

    cadre_schema *schema = bestiary_schema();
    CHECK_EQ(cadre_schema_add_family(schema, NULL), CADRE_ERROR_ARGUMENT);
    check_refused(schema, CADRE_ERROR_ARGUMENT, "a null family");
    schema = bestiary_schema();
    cadre_schema_add_extension(schema, &(cadre_archetype_desc){.name = "Prey"});
    check_refused(schema, CADRE_ERROR_UNKNOWN, "an extension: 'Prey' is a family");
}

static cadre_schema *sharing(const char *name, const cadre_type *type, cadre_component_kind kind)
{
    return with_family("F", "Hero,Crate",
        &(cadre_component_desc){.name = name, .type = type, .kind = kind});
}

static void bad_shared_components(void)
{
    const cadre_type *const number = CADRE_TYPE(int32_t);
    check_refused(sharing("health", CADRE_TYPE(float), CADRE_COMPONENT_REQUIRED),
        CADRE_ERROR_LAYOUT, "family 'F': Hero.health: ");
    check_refused(sharing("health", number, CADRE_COMPONENT_OPTIONAL), CADRE_ERROR_LAYOUT,
        "Hero.health is of the kind 'given', not 'optional'");
    check_refused(sharing("armor", number, CADRE_COMPONENT_REQUIRED), CADRE_ERROR_LAYOUT,
        "Hero.armor is of the kind 'optional', not 'required'");
    check_refused(sharing("helth", number, CADRE_COMPONENT_REQUIRED), CADRE_ERROR_UNKNOWN,
        "Hero has no component 'helth'; did you mean 'health'?");
    check_refused(sharing("mana", number, CADRE_COMPONENT_OPTIONAL), CADRE_ERROR_UNKNOWN,
        "family 'F': no member has a component 'mana'");
    check_refused(sharing("deleting", NULL, CADRE_COMPONENT_TAG), CADRE_ERROR_SCHEMA,
        "family 'F': it already has a component 'deleting'");
    const cadre_component_desc health = {.name = "health", .type = number};
    check_refused(with_family("F", "Hero,Trap", &health), CADRE_ERROR_UNKNOWN,
        "Trap has no component 'health'");
    check_refused(with_family("Prey", "Trap,Wolf,Hero", &health), CADRE_ERROR_LAYOUT,
        "family 'Prey' is declared both with and without 'health'");

    /* An extension's component counts, whenever it is added. */
    cadre_schema *schema = with_family("F", "Hero,Trap", &health);
    cadre_schema_add_extension(schema,
        &(cadre_archetype_desc){"Trap", &(const cadre_component_desc *){&health}, 1});
    check_making_survives(schema, 1);
}

static cadre_schema *of_members(uint32_t count)
{
    char members[(CADRE_MAX_MEMBERS + 1) * 6] = "";
    cadre_schema *schema = cadre_schema_create();
    for (uint32_t i = 0, used = 0; i < count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "M%u", (unsigned)i);
        cadre_schema_add_archetype(schema, &(cadre_archetype_desc){.name = name}, NULL);
        used +=
            (uint32_t)snprintf(members + used, sizeof members - used, "%s%s", i ? "," : "", name);
    }
    cadre_schema_add_family(schema, &(cadre_family_desc){.name = "F", .members = members});
    return schema;
}

static void the_limit_of_members(void)
{
    check_refused(of_members(CADRE_MAX_MEMBERS + 1), CADRE_ERROR_LIMIT,
        "family 'F': it has 257 members; the limit is 256");
    cadre_world *world = make_world(of_members(CADRE_MAX_MEMBERS), 1, NULL);
    const cadre_archetype family = cadre_family_at(world, 0);
    CHECK_EQ(cadre_create(world, cadre_member_at(world, family, CADRE_MAX_MEMBERS - 1), NULL), 1);
    const cadre_family_refs all =
        cadre_query_list_refs(world, family, cadre_query_parse(world, "F", NULL));
    CHECK(all.count == 1 && all.items[0].member == CADRE_MAX_MEMBERS - 1);
    cadre_world_destroy(world);
}

static void reflection_shows_families(void)
{
    cadre_world *world = make_world(bestiary_schema(), 1, NULL);
    for (uint32_t i = 0; i < 6; i++)
        make_thing(world, i % 3, 1);
    CHECK_OK(CADRE_DELETE_ALL(world, Crate));
    const cadre_archetype thing = cadre_family_at(world, 0),
                          wolf = cadre_member_at(world, thing, 2);
    CHECK(cadre_archetype_count(world) == 4 && cadre_family_at(world, 1).id != 0 &&
          cadre_family_at(world, 2).id == 0);
    CHECK(thing.id == cadre_archetype_find(world, "Thing").id &&
          thing.id == CADRE_ARCHETYPE_OF(world, Thing).id);
    CHECK_EQ(cadre_resolve_archetype(world, "Thing", NULL).id, thing.id);
    CHECK(wolf.id == CADRE_ARCHETYPE_OF(world, Wolf).id && !cadre_member_at(world, thing, 3).id &&
          !cadre_member_at(world, wolf, 0).id);
    CHECK(!cadre_family_at(NULL, 0).id && !cadre_member_at(NULL, thing, 0).id);
    const cadre_archetype_info info = cadre_archetype_describe(world, thing);
    CHECK(strcmp(info.name, "Thing") == 0 && info.component_count == 7 && info.count == 4 &&
          info.deleting == 2);

    const cadre_component armor = cadre_component_at(world, thing, 1);
    const cadre_component_desc *const desc = cadre_component_describe(world, armor);
    CHECK(strcmp(desc->name, "armor") == 0 && desc->kind == CADRE_COMPONENT_OPTIONAL &&
          desc->type->size == 4);
    CHECK(armor.id == cadre_component_find(world, thing, "armor").id &&
          armor.id == CADRE_COMPONENT_OF(world, Thing, armor).id);
    CHECK(armor.id == cadre_resolve_component(world, "Thing", desc, NULL).id &&
          cadre_component_archetype(world, armor).id == thing.id);
    CHECK(!cadre_component_at(world, thing, 7).id &&
          !cadre_component_find(world, thing, "victim").id);
    CHECK_OK(cadre_last_error(world)->status);

    CHECK(!cadre_get(world, armor, 0, 1));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT,
        "the component handle is of the family 'Thing', but this takes a member's");
    CHECK_EQ(cadre_create(world, thing, NULL), 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the archetype handle is of the family 'Thing'");
    CHECK(!cadre_parents_first_refs(world, CADRE_COMPONENT_OF(world, Wolf, parent), NULL).items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT,
        "Wolf.parent is an archetype's component, but this takes a family's");
    CHECK(!cadre_parents_first_refs(world, armor, NULL).items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "armor holds no reference");
    cadre_world_destroy(world);
}

static void a_family_is_not_state(void)
{
    cadre_world *plain = make_world(bestiary_schema(), 1, NULL);
    cadre_world *wider = make_world(with_family("F", "Wolf,Trap", NULL), 1, NULL);
    make_thing(plain, 2, 5);
    make_thing(wider, 2, 5);
    CHECK(cadre_hash(plain) == cadre_hash(wider));
    unsigned char bytes[4096];
    size_t size;
    CHECK_OK(cadre_save_memory(plain, bytes, sizeof bytes, &size));
    check_saves_as(wider, bytes, size);
    CHECK_EQ(cadre_count(plain, cadre_archetype_find(wider, "F")), 0);
    CHECK_ERROR(plain, CADRE_ERROR_ARGUMENT, "not of this world's schema");
    cadre_world_destroy(plain);
    cadre_world_destroy(wider);
}

static cadre_status rebind_with(cadre_world *world, const cadre_family_desc desc)
{
    cadre_schema *schema = cadre_schema_create();
    cadre_schema_add_family(schema, &desc);
    const cadre_status status = cadre_rebind(world, schema);
    cadre_schema_destroy(schema);
    return status;
}

static void rebinding_checks_families(void)
{
    cadre_world *world = make_world(bestiary_schema(), 1, NULL);
    const ThingRef wolf = make_thing(world, 2, 5);
    cadre_schema *same = bestiary_schema();
    CHECK_OK(cadre_rebind(world, same));
    cadre_schema_destroy(same);
    const cadre_component_desc *const health =
        &(cadre_component_desc){.name = "health", .type = CADRE_TYPE(float)};
    CHECK_EQ(rebind_with(world, (cadre_family_desc){"Thing", "Hero,Wolf,Crate", NULL, 0}),
        CADRE_ERROR_LAYOUT);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "cannot rebind: family 'Thing' has the members");
    CHECK_EQ(rebind_with(world, (cadre_family_desc){"Thing", "Hero,Crate,Wolf", &health, 1}),
        CADRE_ERROR_LAYOUT);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "Thing.health");
    CHECK_EQ(rebind_with(world, (cadre_family_desc){"Prey", "Trap,Wolf,Hero", &health, 1}),
        CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "family Prey shares no component 'health'");
    CHECK_EQ(rebind_with(world, (cadre_family_desc){"Beast", "Wolf", NULL, 0}),
        CADRE_ERROR_UNKNOWN);
    CHECK_EQ(*CADRE_GET(world, Thing, health, wolf), 5);
    cadre_world_destroy(world);
}

static void drop_first(void *value)
{
    *(int32_t *)value = 1;
}

static void drop_second(void *value)
{
    *(int32_t *)value = 2;
}

static void drop_third(void *value)
{
    *(int32_t *)value = 3;
}

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

typedef enum mention {
    BY_FAMILY,
    BY_FAMILY_TERM,
    BY_VIA_TERM,
    BY_VIA_FAMILY_TERM,
    MENTIONS
} mention;

/* Names the `mark` of heroes, which the caller describes, without declaring them. */
static void mention_mark(cadre_schema *schema, mention how, const cadre_component_desc *mark)
{
    const cadre_term reached = {.kind = CADRE_TERM_READ,
        .archetype = how == BY_VIA_TERM ? "Hero" : "Marked",
        .component = "mark",
        .declared = mark};
    const cadre_term via = {
        .kind = CADRE_TERM_READ_VIA, .component = "victim", .terms = &reached, .term_count = 1};
    const bool direct = how == BY_FAMILY_TERM;
    const cadre_system_desc system = {
        "look", direct ? "Marked" : "Trap", direct ? &reached : &via, 1, run_nothing, NULL};
    if (how == BY_FAMILY)
        CHECK_OK(cadre_schema_add_family(schema,
            &(cadre_family_desc){"Marked", "Wolf,Hero", &mark, 1}));
    else
        CHECK_OK(cadre_schema_add_system(schema, &system, NULL));
}

/* Each of three libraries has its own hook for one type. */
static void rebinding_replaces_hooks_through_a_family_or_a_reference(void)
{
    void (*const drops[])(void *) = {drop_first, drop_second, drop_third};
    cadre_type types[3];
    cadre_component_desc marks[3];
    for (uint32_t i = 0; i < 3; i++) {
        types[i] = (cadre_type){"Mark", CADRE_TYPE_OPAQUE, 4, 4, .drop = drops[i]};
        marks[i] = (cadre_component_desc){
            .name = "mark", .type = &types[i], .kind = CADRE_COMPONENT_OPTIONAL};
    }
    const cadre_component_desc *const first = &marks[0];
    for (uint32_t how = 0; how < MENTIONS; how++) {
        cadre_schema *schema = bestiary_schema();
        cadre_schema_add_extension(schema, &(cadre_archetype_desc){"Hero", &first, 1});
        mention_mark(schema, BY_FAMILY, first);
        if (how != BY_FAMILY)
            mention_mark(schema, (mention)how, &marks[1]);
        cadre_world *world = make_world(schema, 1, NULL);
        schema = cadre_schema_create();
        mention_mark(schema, (mention)how, &marks[2]);
        CHECK_OK(cadre_rebind(world, schema));
        cadre_schema_destroy(schema);
        const char *const owners[] = {"Hero", "Marked"};
        for (uint32_t i = 0; i < LENGTH(owners); i++) {
            const cadre_component mark =
                cadre_component_find(world, cadre_archetype_find(world, owners[i]), "mark");
            CHECK(cadre_component_describe(world, mark)->type->drop == drop_third);
        }
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(bad_names_and_members);
    RUN(bad_shared_components);
    RUN(the_limit_of_members);
    RUN(reflection_shows_families);
    RUN(a_family_is_not_state);
    RUN(rebinding_checks_families);
    RUN(rebinding_replaces_hooks_through_a_family_or_a_reference);
    return 0;
}
