/* The ids that the host gives and makes, and all that may not change them. */
#include "check.h"

#define MADE(count) (UINT64_C(1) << 63 | (count))

CADRE_REFS(Person, Pet, House);
CADRE_FAMILY_REFS(Being, Person, Pet);
CADRE_ARCHETYPE(Pet, CADRE_REQUIRED(uint32_t, age), CADRE_ID(id));
CADRE_ARCHETYPE(Person, CADRE_ID(id), CADRE_OPTIONAL(PetRef, pet, .owns = true));
CADRE_FAMILY(Being, CADRE_ID(id));
CADRE_ARCHETYPE(House, CADRE_REQUIRED(uint32_t, rooms));
CADRE_EXTENSION(Register, House, CADRE_ID(id), CADRE_COMPUTED(cadre_id, plate));

CADRE_INITIALIZER(engrave, House, CADRE_WRITE(plate), CADRE_READ(id))
{
    *plate = *id;
}

#define ID_OF(world, A, ref) (*CADRE_GET(world, A, id, ref))

static cadre_schema *town(bool registered)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Person);
    CADRE_ADD_ARCHETYPE(schema, Pet);
    CADRE_ADD_ARCHETYPE(schema, House);
    CADRE_ADD_FAMILY(schema, Being);
    if (registered) {
        CADRE_ADD_EXTENSION(schema, Register);
        CADRE_ADD_INITIALIZER(schema, engrave);
    }
    return schema;
}

static void the_host_counts_however_it_creates(void)
{
    cadre_world *const world = make_world(town(true), 1, NULL);
    uint64_t count = 0;
    for (uint32_t i = 1; i <= 1500; i++) { /* inlined, growing, and then into holes */
        const PetRef pet = CADRE_CREATE(world, Pet, .id = i % 3 == 0 ? i : 0);
        CHECK(ID_OF(world, Pet, pet) == (i % 3 == 0 ? i : MADE(++count)));
        if (i > 1200 && i % 2 == 0) {
            CADRE_DELETE(world, Pet, (PetRef){i - 1000});
            CHECK_OK(cadre_flush(world));
        }
    }
    PetRef pets[3];
    const cadre_id given[] = {0, 77, 0};
    CHECK_OK(CADRE_CREATE_MANY(world, Pet, 3, pets, .id = given));
    for (int i = 0; i < 3; i++)
        CHECK(ID_OF(world, Pet, pets[i]) == (given[i] ? given[i] : MADE(++count)));
    CHECK(ID_OF(world, Pet, CADRE_CLONE(world, Pet, pets[1])) == MADE(++count));

    CHECK(*CADRE_GET(world, House, plate, CADRE_CREATE(world, House)) == MADE(++count));
    CHECK(ID_OF(world, House, CADRE_CREATE(world, House, CADRE_EXTEND(Register, .id = 5))) == 5);

    const PersonRef owner = CADRE_CREATE(world, Person, .id = 9, .pet = CADRE_SOME(pets[1]));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Person, owner, "owner"));
    for (int i = 0; i < 2; i++) {
        const PersonRef twin = i ? CADRE_CLONE(world, Person, owner)
                                 : CADRE_SPAWN(world, Person, cadre_prefab_named("owner"));
        CHECK(ID_OF(world, Being, ((BeingRef){twin.slot, 0})) == MADE(++count));
        CHECK(ID_OF(world, Pet, *CADRE_GET(world, Person, pet, twin)) == MADE(++count));
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_failed_creation_uses_no_id(void)
{
    cadre_world *const world = make_world(town(true), 1, NULL);
    const PetRef pet = CADRE_CREATE(world, Pet), both[] = {pet, pet};
    const uint64_t hash = cadre_hash(world);
    CHECK(CADRE_CREATE_MANY(world, Person, 2, NULL, .pet = both) != CADRE_OK);
    CHECK(cadre_hash(world) == hash);
    CHECK(ID_OF(world, Person, CADRE_CREATE(world, Person, .pet = CADRE_SOME(pet))) == MADE(2));
    CHECK_EQ(CADRE_CREATE(world, Person, .pet = CADRE_SOME(pet)).slot, 0);
    CHECK(ID_OF(world, Person, CADRE_CREATE(world, Person)) == MADE(3));
    cadre_world_destroy(world);
}

static void copies_keep_ids_only_if_asked(void)
{
    cadre_world *const from = make_world(town(true), 1, NULL);
    cadre_world *const to = make_world(town(true), 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(from, Pet, 10, NULL));
    const cadre_entity owner = {CADRE_ARCHETYPE_OF(from, Person),
        CADRE_CREATE(from, Person, .id = 9, .pet = CADRE_SOME((PetRef){7})).slot};
    const cadre_copy_options keep = {.keep_ids = true};
    PersonRef copy;
    CHECK_OK(cadre_copy_entities(to, from, &owner, 1, &copy.slot, NULL));
    CHECK(ID_OF(to, Person, copy) == MADE(1));
    CHECK_OK(cadre_copy_entities(to, from, &owner, 1, &copy.slot, &keep));
    CHECK(ID_OF(to, Person, copy) == 9 &&
          ID_OF(to, Pet, *CADRE_GET(to, Person, pet, copy)) == MADE(7));
    CHECK(ID_OF(to, Pet, CADRE_CREATE(to, Pet)) == MADE(8));
    CHECK(cadre_copy_entities(from, from, &owner, 1, NULL, &keep) != CADRE_OK);
    CHECK_ERROR(from, CADRE_ERROR_ARGUMENT, "cannot keep their ids");

    cadre_world *const older = make_world(town(false), 1, NULL);
    const cadre_entity house = {CADRE_ARCHETYPE_OF(older, House), CADRE_CREATE(older, House).slot};
    CHECK(cadre_copy_entities(to, older, &house, 1, NULL, &keep) != CADRE_OK);
    CHECK_ERROR(to, CADRE_ERROR_INCOMPATIBLE, "House.id is required");
    CHECK_VALID(to);
    cadre_world_destroy(older);
    cadre_world_destroy(from);
    cadre_world_destroy(to);
}

/* Adds a component "id" to the houses of a town that lacks them. */
static cadre_schema *town_with(cadre_component_kind kind, const cadre_type *type, bool registered)
{
    const cadre_component_desc desc = {
        .name = registered ? "other" : "id", .type = type, .kind = kind};
    const cadre_component_desc *const components[] = {&desc};
    cadre_schema *const schema = town(registered);
    cadre_schema_add_extension(schema, &(cadre_archetype_desc){"House", components, 1});
    return schema;
}

static void a_load_makes_the_ids_that_a_save_lacks(void)
{
    static unsigned char bytes[8192];
    size_t size;
    cadre_world *const world = make_world(town(true), 1, NULL);
    for (int numbered = 0; numbered < 2; numbered++) {
        cadre_world *const older =
            make_world(numbered ? town_with(CADRE_COMPONENT_REQUIRED, CADRE_TYPE(uint64_t), false)
                                : town(false),
                1, NULL);
        CADRE_CREATE(older, Pet);
        CHECK_OK(CADRE_CREATE_MANY(older, House, 3, NULL));
        if (numbered)
            CHECK_OK(cadre_set(older,
                cadre_component_find(older, CADRE_ARCHETYPE_OF(older, House), "id"), 0, 2,
                &(uint64_t){42}));
        CHECK_OK(cadre_save_memory(older, bytes, sizeof bytes, &size));
        cadre_world_destroy(older);
        CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
        uint64_t count = 1;
        for (HouseRef house = {1}; house.slot <= 3; house.slot++)
            CHECK(*CADRE_GET(world, House, plate, house) ==
                  (numbered && house.slot == 2 ? 42 : MADE(++count)));
        CHECK(ID_OF(world, Pet, CADRE_CREATE(world, Pet)) == MADE(++count));
        CHECK_VALID(world);
    }
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    cadre_world *const opened = cadre_world_open_memory(bytes, size, NULL, NULL);
    CHECK(opened && ID_OF(opened, House, (HouseRef){2}) == 42);
    CHECK(cadre_hash(opened) == cadre_hash(world));
    CHECK_VALID(opened);
    check_saves_as(opened, bytes, size);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

static void renumber(const cadre_chunk *chunk)
{
    (void)cadre_defer_set(chunk, *(const cadre_component *)chunk->context, 0, 1, &(cadre_id){3});
}

static void nothing_writes_an_id(void)
{
    cadre_component id;
    const cadre_term commands = {.kind = CADRE_TERM_COMMANDS, .archetype = "Pet"};
    cadre_schema *schema = town(true);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"renumber", NULL, &commands, 1, renumber, &id}, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    const PetRef pet = CADRE_CREATE(world, Pet, .id = 1);
    const cadre_id other = 2;
    id = CADRE_COMPONENT_OF(world, Pet, id);
    CHECK_EQ(cadre_set(world, id, 0, pet.slot, &other), CADRE_ERROR_ARGUMENT);
    CHECK(!cadre_edit(world, id, 0, pet.slot) && !cadre_column_edit(world, id, 0));
    CHECK_EQ(cadre_column_set(world, id, 0, &pet.slot, &other, 1), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_remove(world, id, 0, pet.slot), CADRE_ERROR_ARGUMENT);
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Pet.id is an id, which never changes");
    CHECK(ID_OF(world, Pet, pet) == 1);
    cadre_world_destroy(world);

    const cadre_term write = {.kind = CADRE_TERM_WRITE, .archetype = "Pet", .component = "id"};
    const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE, .component = "id"},
        {.kind = CADRE_TERM_MAYBE_WRITE, .component = "id"},
        {.kind = CADRE_TERM_UPDATE, .archetype = "Being", .component = "id"},
        {.kind = CADRE_TERM_MATCH_ACROSS, .terms = terms, .term_count = 1},
        {.kind = CADRE_TERM_WRITE_VIA, .component = "pet", .terms = &write, .term_count = 1}};
    for (uint32_t i = 0; i < LENGTH(terms); i++) {
        schema = town(true);
        cadre_schema_add_system(schema,
            &(cadre_system_desc){"renumber", "Person", &terms[i], 1, renumber, NULL}, NULL);
        check_refused(schema, CADRE_ERROR_SCHEMA, ".id is an id, which never changes");
    }
}

CADRE_INITIALIZER(no_plate, House, CADRE_WRITE(id))
{
}

static void bad_declarations_are_refused(void)
{
    check_refused(town_with(CADRE_COMPONENT_ID, CADRE_TYPE(uint64_t), true), CADRE_ERROR_SCHEMA,
        "House has two ids, 'id' and 'other'");
    check_refused(town_with(CADRE_COMPONENT_ID, CADRE_TYPE(int64_t), false), CADRE_ERROR_SCHEMA,
        "its type must be uint64_t");
    cadre_schema *schema = town(true);
    CADRE_ADD_INITIALIZER(schema, no_plate);
    check_refused(schema, CADRE_ERROR_SCHEMA, "House.id is an id");

    const cadre_component_desc plain = {.name = "id", .type = CADRE_TYPE(uint64_t)};
    const cadre_component_desc *const shared[] = {&plain};
    schema = town(true);
    cadre_schema_add_family(schema, &(cadre_family_desc){"Loose", "Person,Pet", shared, 1});
    check_refused(schema, CADRE_ERROR_LAYOUT, "is of the kind 'id', not 'required'");
}

int main(void)
{
    RUN(the_host_counts_however_it_creates);
    RUN(a_failed_creation_uses_no_id);
    RUN(copies_keep_ids_only_if_asked);
    RUN(a_load_makes_the_ids_that_a_save_lacks);
    RUN(nothing_writes_an_id);
    RUN(bad_declarations_are_refused);
    return 0;
}
