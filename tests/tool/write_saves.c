/* Writes the saves that test_tool.py looks at, into the current directory. */
#include "hunt.h"
#include "realm.h"

#include <math.h>

CADRE_OWNED_LIST(Letters, char);
CADRE_STRUCT(Odd, CADRE_ARRAY(float, floats, 6), CADRE_ARRAY(double, doubles, 4),
    CADRE_ARRAY(int64_t, integers, 3), CADRE_ARRAY(cadre_string, texts, 4),
    CADRE_ARRAY(char, full, 3), CADRE_FIELD(char, letter), CADRE_FIELD(Mood, unnamed),
    CADRE_FIELD(Letters, letters));

static void write_odd_values(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Odd);
    CADRE_ADD_ARCHETYPE(schema, Town);
    cadre_world *const world = make_world(schema, 1, NULL);
    Odd *const odd = CADRE_GET_GLOBAL(world, Odd);
    *odd = (Odd){.floats = {0.1f, NAN, INFINITY, -INFINITY, -0.0f, 3.4028235e38f},
        .doubles = {0.1 + 0.2, 5e-324, 2, 1.0 / 3},
        .integers = {9007199254740991, 9007199254740993, -9007199254740993},
        .texts = {realm_text("123"), realm_text("NaN"),
            realm_text("\"\\\n\033\360\237\230\200\177\302\233\302\243"),
            realm_text("\355\240\200")},
        .full = {'a', 0, 'c'},
        .letter = 'q',
        .unnamed = (Mood)-1};
    CHECK_OK(CADRE_PUSH(Letters, &odd->letters, 'h'));
    const TownRef town = CADRE_CREATE(world, Town, .position = {0, 0});
    const char *const names[] = {"#1", "bad \377", "7"};
    for (uint32_t key = 0; key < 3; key++) {
        CHECK_OK(cadre_key_set_name(world, CADRE_COMPONENT_OF(world, Town, price), key,
            names[key]));
        CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, key, town, (float)key));
    }
    CHECK_OK(cadre_save(world, "odd.cadre"));
    odd->floats[4] = 0;
    CHECK_OK(cadre_save(world, "zero.cadre"));
    cadre_world_destroy(world);
}

static void write_families(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(cadre_save(world, "hunt.cadre"));
    CHECK_OK(CADRE_SET(world, Hunter, aim, (HunterRef){1}, FOX(2)));
    CADRE_EDIT(world, Hunter, plan, (HunterRef){1})->seen.member = 7;
    CADRE_GET_GLOBAL(world, Bounty)->wanted.slot = 0;
    CHECK_OK(cadre_save(world, "aimed.cadre"));
    cadre_world_destroy(world);
}

int main(void)
{
    cadre_world *world = realm_create(1, NULL, 0);
    CHECK_OK(cadre_save(world, "realm.cadre"));
    CADRE_EDIT(world, Unit, stats, (UnitRef){1})->hp = 39;
    CHECK_OK(CADRE_REMOVE(world, Unit, veteran, (UnitRef){1}));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, stock, IRON, (TownRef){2}, 6));
    CHECK(CADRE_CREATE(world, Town, .name = realm_text("Ur")).slot == 4);
    CADRE_GET_GLOBAL(world, Calendar)->day = 9;
    CHECK_OK(cadre_save(world, "edited.cadre"));
    cadre_world_destroy(world);

    world = realm_create(1, NULL, 700);
    CHECK_OK(cadre_save(world, "large.cadre"));
    cadre_world_destroy(world);
    write_odd_values();
    write_families();
    return 0;
}
