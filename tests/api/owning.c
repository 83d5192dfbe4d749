/* Owning references, components that must be given, and creation with extensions. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Knight, Horse, Sword);
CADRE_OWNED_LIST(Swords, SwordRef);
CADRE_STRUCT(Belt, CADRE_FIELD(Swords, swords, .owns = true));
CADRE_ARCHETYPE(Horse, CADRE_GIVEN(int32_t, speed));
CADRE_ARCHETYPE(Sword, CADRE_REQUIRED(int32_t, edge));
CADRE_ARCHETYPE(Knight, CADRE_GIVEN(int32_t, health), CADRE_REQUIRED(Belt, belt));
CADRE_EXTENSION(Riding, Knight, CADRE_REQUIRED(HorseRef, horse, .owns = true));
CADRE_EXTENSION(Faith, Knight, CADRE_GIVEN(float, zeal), CADRE_TAG(sworn));

CADRE_SYSTEM(dub, CADRE_COMMANDS(Knight, knights), CADRE_COMMANDS(Horse, horses))
{
    const HorseRef horse = CADRE_CREATE(horses, Horse, .speed = CADRE_SOME(7));
    CADRE_CREATE(knights, Knight, .health = CADRE_SOME(20),
        CADRE_EXTEND(Faith, .zeal = CADRE_SOME(0.5F), .sworn = true,
            CADRE_EXTEND(Riding, .horse = horse)));
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Knight);
    CADRE_ADD_ARCHETYPE(schema, Horse);
    CADRE_ADD_ARCHETYPE(schema, Sword);
    CADRE_ADD_EXTENSION(schema, Riding);
    CADRE_ADD_EXTENSION(schema, Faith);
    CADRE_ADD_SYSTEM(schema, dub);
    cadre_world *world = make_world(schema, 1, NULL);

    const int32_t numbers[] = {3, 4};
    const float zeals[] = {1, 2};
    HorseRef horses[2];
    KnightRef knights[2];
    CHECK_OK(CADRE_CREATE_MANY(world, Horse, 2, horses, .speed = numbers));
    CHECK_OK(CADRE_CREATE_MANY(world, Knight, 2, knights, .health = numbers,
        CADRE_EXTEND_MANY(Riding, .horse = horses, CADRE_EXTEND_MANY(Faith, .zeal = zeals))));
    CHECK(*CADRE_GET(world, Knight, zeal, knights[1]) == 2);

    Belt belt = {{NULL, 0, 0}};
    CHECK_OK(CADRE_PUSH(Swords, &belt.swords, CADRE_CREATE(world, Sword, .edge = 1)));
    const HorseRef spare = CADRE_CREATE(world, Horse, .speed = CADRE_SOME(5));
    const KnightRef third = CADRE_CREATE(world, Knight, .health = CADRE_SOME(9), .belt = belt,
        CADRE_EXTEND(Riding, .horse = spare, CADRE_EXTEND(Faith, .zeal = CADRE_SOME(3.0F))));
    CHECK_EQ(third.slot, 3);
    CHECK_EQ(CADRE_SET(world, Knight, horse, knights[0], spare), CADRE_ERROR_REFERENCE);

    cadre_holder holder;
    uint32_t count;
    CHECK_OK(CADRE_LIST_HOLDERS(world, Horse, spare, &holder, 1, &count));
    CHECK(count == 1 && holder.owns && holder.slot == third.slot);
    const cadre_component_desc *health =
        cadre_component_describe(world, CADRE_COMPONENT_OF(world, Knight, health));
    CHECK(health->kind == CADRE_COMPONENT_GIVEN && !health->owns);

    CHECK_OK(CADRE_DELETE(world, Knight, third));
    CHECK_OK(cadre_tick(world));
    CHECK(CADRE_COUNT(world, Knight) == 3 && CADRE_COUNT(world, Horse) == 3);
    CHECK_EQ(CADRE_COUNT(world, Sword), 0);
    CHECK(CADRE_HAS(world, Knight, sworn, third));
    cadre_world_destroy(world);
    return 0;
}
