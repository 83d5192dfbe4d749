/* Descriptions of types that exist already, and initializers. */
#include "check.h"

CADRE_REFS(Crate, Beast);

typedef enum Mood {
    CALM,
    ANGRY = 7
} Mood;
CADRE_ENUM(Mood, CALM, ANGRY);

typedef struct Label {
    char code;
    double weight;
    Mood mood;
    CrateRef next[2];
} Label;
CADRE_DESCRIBE(Label, CADRE_FIELD(char, code), CADRE_FIELD(double, weight), CADRE_FIELD(Mood, mood),
    CADRE_ARRAY(CrateRef, next, 2, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(Label, label));

static void a_described_struct_follows_its_rules(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Crate);
    cadre_world *const world = make_world(schema, 1, NULL);
    const CrateRef first = CADRE_CREATE(world, Crate, .label.code = 'a');
    const CrateRef second = CADRE_CREATE(world, Crate, .label = {'b', 2, ANGRY, {{0}, first}});
    CHECK_OK(CADRE_DELETE(world, Crate, first));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_GET(world, Crate, label, second)->next[1].slot, 0);
    char text[200];
    cadre_print_entity(world, CADRE_ARCHETYPE_OF(world, Crate), second.slot, text, sizeof text);
    CHECK_CONTAINS(text, "ANGRY");
    cadre_world_destroy(world);
}

static void a_description_that_leaves_out_a_field_is_refused(void)
{
    typedef struct triple {
        int32_t a, b, c;
    } triple;
    const cadre_type *const word = cadre_builtin_type("int32_t");
    const cadre_field all[] = {{.name = "a", .type = word, .offset = offsetof(triple, a)},
        {.name = "b", .type = word, .offset = offsetof(triple, b)},
        {.name = "c", .type = word, .offset = offsetof(triple, c)}};
    static const char *const causes[] = {"before 'b'", "before 'c'", "last 4 bytes"};
    for (uint32_t missing = 0; missing < 3; missing++) {
        const cadre_field fields[] = {all[missing == 0], all[missing == 2 ? 1 : 2]};
        const cadre_type type = {.name = "triple",
            .size = sizeof(triple),
            .alignment = _Alignof(triple),
            .fields = fields,
            .field_count = 2};
        cadre_schema *const schema = cadre_schema_create();
        cadre_schema_add_global(schema, &type, NULL);
        check_refused(schema, CADRE_ERROR_SCHEMA, causes[missing]);
    }
}

/* Declared against the order in which they must be computed. */
CADRE_ARCHETYPE(Beast,
    CADRE_COMPUTED(int32_t, health),
    CADRE_COMPUTED(int32_t, size),
    CADRE_REQUIRED(int32_t, age),
    CADRE_OPTIONAL(int32_t, bonus),
    CADRE_OPTIONAL(int32_t, rage));

CADRE_INITIALIZER(health_from_size, Beast, CADRE_WRITE(health), CADRE_READ(size),
    CADRE_MAYBE_READ(bonus))
{
    CHECK_EQ(*health, 0);
    *health = 10 * *size + (bonus ? *bonus : 0);
}

CADRE_INITIALIZER(size_from_age, Beast, CADRE_WRITE(size), CADRE_READ(age))
{
    *size = *age + 1;
}

CADRE_INITIALIZER(rage_from_health, Beast, CADRE_WRITE(rage), CADRE_READ(health))
{
    *rage = -*health;
}

CADRE_INITIALIZER(size_from_health, Beast, CADRE_WRITE(size), CADRE_READ(health))
{
    *size = *health;
}

CADRE_SYSTEM(breed, CADRE_COMMANDS(Beast, beasts))
{
    CADRE_ADD(beasts, Beast, rage, CADRE_CREATE(beasts, Beast, .age = 8));
}

static cadre_schema *beast_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_INITIALIZER(schema, health_from_size);
    CADRE_ADD_INITIALIZER(schema, rage_from_health);
    CADRE_ADD_ARCHETYPE(schema, Beast);
    CADRE_ADD_SYSTEM(schema, breed);
    return schema;
}

static int32_t health_of(cadre_world *world, BeastRef beast)
{
    return *CADRE_GET(world, Beast, health, beast);
}

static void initializers_run_in_dependency_order(void)
{
    cadre_schema *const schema = beast_schema();
    CADRE_ADD_INITIALIZER(schema, size_from_age);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Beast, rage, (BeastRef){1}), -90);
    CHECK_OK(CADRE_DELETE_ALL(world, Beast));
    CHECK_OK(cadre_flush(world));

    const BeastRef beast = CADRE_CREATE(world, Beast, .age = 2);
    CHECK(health_of(world, beast) == 30 && !CADRE_HAS(world, Beast, rage, beast));
    CHECK_OK(CADRE_ADD(world, Beast, rage, beast));
    CHECK_EQ(*CADRE_GET(world, Beast, rage, beast), -30);
    CHECK_EQ(health_of(world, CADRE_CREATE(world, Beast, .age = 2, .bonus = CADRE_SOME(4))), 34);
    CHECK_EQ(health_of(world, CADRE_CREATE(world, Beast, .size = CADRE_SOME(0), .age = 2)), 0);
    CHECK_EQ(health_of(world, CADRE_CREATE(world, Beast, .health = CADRE_SOME(5))), 5);

    const int32_t ages[] = {4, 5};
    BeastRef litter[2];
    CHECK_OK(CADRE_CREATE_MANY(world, Beast, 2, litter, .age = ages));
    CHECK(health_of(world, litter[0]) == 50 && health_of(world, litter[1]) == 60);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void bad_initializers_are_refused(void)
{
    cadre_schema *schema = beast_schema();
    CADRE_ADD_INITIALIZER(schema, size_from_health);
    check_refused(schema, CADRE_ERROR_CYCLE, "health -> size -> health");

    schema = beast_schema();
    CADRE_ADD_INITIALIZER(schema, size_from_age);
    CADRE_ADD_INITIALIZER(schema, size_from_health);
    check_refused(schema, CADRE_ERROR_SCHEMA, "size");
}

int main(void)
{
    RUN(a_described_struct_follows_its_rules);
    RUN(a_description_that_leaves_out_a_field_is_refused);
    RUN(initializers_run_in_dependency_order);
    RUN(bad_initializers_are_refused);
    return 0;
}
