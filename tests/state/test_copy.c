/* Copying sets of entities within a world and between worlds. */
#include "town.h"

/* Two houses. People 1 and 2 live in the first and know each other; 3 lives in the second. */
static cadre_world *village(void)
{
    cadre_world *world = town_create(1);
    CHECK_OK(town_build(world, 1));
    CHECK_OK(town_build(world, 2));
    const HouseRef homes[] = {{1}, {1}, {2}};
    PersonRef people[3];
    CHECK_OK(CADRE_CREATE_MANY(world, Person, 3, people, .home = homes));
    CHECK_OK(CADRE_SET(world, Person, partner, people[0], people[1]));
    CHECK_OK(CADRE_SET(world, Person, partner, people[1], people[2]));
    CHECK_OK(CADRE_SET(world, Person, rival, people[0], CADRE_WEAK(world, Person, people[2])));
    CHECK_OK(CADRE_SET(world, Person, rival, people[1], CADRE_WEAK(world, Person, people[0])));
    CADRE_EDIT(world, House, ledger, homes[0])->keeper = people[1];
    Route route = {0};
    CHECK_OK(CADRE_PUSH(Route, &route, homes[2]));
    CHECK_OK(CADRE_PUSH(Route, &route, homes[0]));
    CHECK_OK(CADRE_SET(world, Person, route, people[0], route));
    return world;
}

static uint32_t rival_of(cadre_world *world, uint32_t slot)
{
    return CADRE_UPGRADE(world, Person, *CADRE_GET(world, Person, rival, (PersonRef){slot})).slot;
}

static void count_copies(void *context, cadre_entity original, cadre_entity copy)
{
    CHECK(original.archetype.id == copy.archetype.id && copy.slot > original.slot);
    ++*(int *)context;
}

static void within_a_world_outside_references_are_kept(void)
{
    cadre_world *world = village();
    const cadre_entity house = {CADRE_ARCHETYPE_OF(world, House), 1};
    int copies = 0;
    const cadre_copy_options options = {.copied = count_copies, .context = &copies};
    HouseRef copy;
    CHECK_OK(cadre_copy_entities(world, world, &house, 1, &copy.slot, &options));
    CHECK_EQ(copies, 3);
    CHECK_EQ(copy.slot, 3);
    CHECK_EQ(CADRE_GET(world, House, ledger, copy)->keeper.slot, 5);
    CHECK_CONTAINS(CADRE_GET(world, House, name, copy)->text, "number 1");
    CHECK_EQ(CADRE_GET(world, Person, home, (PersonRef){4})->slot, 3);
    CHECK_EQ(CADRE_GET(world, Person, partner, (PersonRef){4})->slot, 5);
    CHECK_EQ(CADRE_GET(world, Person, partner, (PersonRef){5})->slot, 3);
    CHECK(rival_of(world, 4) == 3 && rival_of(world, 5) == 4);
    const Route *route = CADRE_GET(world, Person, route, (PersonRef){4});
    CHECK(route->items[0].slot == 2 && route->items[1].slot == 3);

    const cadre_copy_options alone = {.alone = true};
    CHECK_OK(cadre_copy_entities(world, world, &house, 1, NULL, &alone));
    CHECK(CADRE_COUNT(world, House) == 4 && CADRE_COUNT(world, Person) == 5);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void into_another_world_they_are_cleared(void)
{
    cadre_world *source = village();
    cadre_world *world = town_create(1);
    const cadre_component stock = CADRE_COMPONENT_OF(world, House, stock);
    CHECK_OK(cadre_key_set_name(source, stock, 3, "wood"));
    CHECK_OK(cadre_key_set_name(world, stock, 40, "wood"));
    town_populate(world, 1, 1);
    const uint64_t before = cadre_hash(source);
    const cadre_entity house = {CADRE_ARCHETYPE_OF(source, House), 1};
    CHECK_OK(cadre_copy_entities(world, source, &house, 1, NULL, NULL));
    CHECK(cadre_hash(source) == before);
    cadre_world_destroy(source);

    CHECK_EQ(*CADRE_GET_ISOTOPE(world, House, stock, 40, (HouseRef){2}), 4);
    CHECK(!CADRE_HAS_ISOTOPE(world, House, stock, 3, (HouseRef){2}));
    CHECK_EQ(CADRE_GET(world, Person, partner, (PersonRef){2})->slot, 3);
    CHECK(!CADRE_HAS(world, Person, partner, (PersonRef){3}));
    CHECK(rival_of(world, 2) == 0 && rival_of(world, 3) == 2);
    const Route *route = CADRE_GET(world, Person, route, (PersonRef){2});
    CHECK(route->items[0].slot == 0 && route->items[1].slot == 2);
    CHECK_VALID(world);
    CHECK_OK(cadre_tick(world));
    cadre_world_destroy(world);
}

static uint32_t answer(void *context, cadre_entity target)
{
    (void)target;
    return *(const uint32_t *)context;
}

static void a_reference_that_cannot_be_cleared_needs_a_counterpart(void)
{
    cadre_world *source = village();
    cadre_world *world = town_create(1);
    town_populate(world, 2, 0);
    const uint64_t before = cadre_hash(world);
    cadre_entity person = {CADRE_ARCHETYPE_OF(source, Person), 3};
    CHECK_EQ(cadre_copy_entities(world, source, &person, 1, NULL, NULL), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "Person 3: home refers to House 2, which is not copied");
    uint32_t home = 0;
    const cadre_copy_options options = {.outside = answer, .context = &home};
    CHECK_EQ(cadre_copy_entities(world, source, &person, 1, NULL, &options), CADRE_ERROR_REFERENCE);
    home = 9;
    CHECK_EQ(cadre_copy_entities(world, source, &person, 1, NULL, &options), CADRE_ERROR_REFERENCE);
    CHECK(cadre_hash(world) == before);
    home = 1;
    CHECK_OK(cadre_copy_entities(world, source, &person, 1, NULL, &options));
    CHECK_EQ(CADRE_GET(world, Person, home, (PersonRef){1})->slot, 1);

    person.slot = 4;
    CHECK_EQ(cadre_copy_entities(world, source, &person, 1, NULL, NULL), CADRE_ERROR_REFERENCE);
    CHECK_EQ(cadre_copy_entities(world, NULL, &person, 1, NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_OK(cadre_copy_entities(world, source, NULL, 0, NULL, NULL));
    CHECK_VALID(world);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

/* Every house becomes house 1, and person 3 whom the context says. */
static uint32_t answer_for_people(void *context, cadre_entity target)
{
    const cadre_entity *person = context;
    if (target.archetype.id != person->archetype.id)
        return 1;
    CHECK_EQ(target.slot, 3);
    return person->slot;
}

static void a_weak_reference_can_have_a_counterpart(void)
{
    cadre_world *source = village();
    CHECK_OK(CADRE_REMOVE(source, Person, partner, (PersonRef){1}));
    cadre_world *world = town_create(1);
    town_populate(world, 1, 2);
    const cadre_entity person = {CADRE_ARCHETYPE_OF(source, Person), 1};
    cadre_entity counterpart = {person.archetype, 2};
    const cadre_copy_options options = {.outside = answer_for_people, .context = &counterpart};
    uint32_t copy;
    CHECK_OK(cadre_copy_entities(world, source, &person, 1, &copy, &options));
    CHECK_EQ(rival_of(world, copy), 2);
    CHECK_OK(cadre_copy_entities(source, source, &person, 1, &copy, &options));
    CHECK_EQ(rival_of(source, copy), 2);

    const uint32_t nobody[] = {0, 99};
    for (int i = 0; i < 2; i++) {
        counterpart.slot = nobody[i];
        CHECK_OK(cadre_copy_entities(world, source, &person, 1, &copy, &options));
        CHECK_EQ(rival_of(world, copy), 0);
    }
    CHECK_VALID(world);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

CADRE_EXTENSION(Ageing, Person, CADRE_REQUIRED(int32_t, age));

static void another_schema_is_matched_by_name(void)
{
    cadre_world *source = village();
    cadre_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Person);
        town_declare(schema);
        if (i == 1)
            CADRE_ADD_EXTENSION(schema, Ageing);
        worlds[i] = make_world(schema, 1, NULL);
    }
    const cadre_entity house = {CADRE_ARCHETYPE_OF(source, House), 1};
    CHECK_OK(cadre_copy_entities(worlds[0], source, &house, 1, NULL, NULL));
    CHECK_EQ(CADRE_GET(worlds[0], Person, partner, (PersonRef){1})->slot, 2);
    CHECK_EQ(cadre_copy_entities(worlds[1], source, &house, 1, NULL, NULL),
        CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(worlds[1], CADRE_ERROR_INCOMPATIBLE, "Person.age");
    CHECK_EQ(CADRE_COUNT(worlds[1], House), 0);
    for (int i = 0; i < 2; i++) {
        CHECK_VALID(worlds[i]);
        cadre_world_destroy(worlds[i]);
    }
    cadre_world_destroy(source);
}

int main(void)
{
    RUN(within_a_world_outside_references_are_kept);
    RUN(into_another_world_they_are_cleared);
    RUN(a_reference_that_cannot_be_cleared_needs_a_counterpart);
    RUN(a_weak_reference_can_have_a_counterpart);
    RUN(another_schema_is_matched_by_name);
    return 0;
}
