/* The three rules, weak references, roots, holders, and acting once for each death. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Camp, Unit);

CADRE_STRUCT(Score, CADRE_FIELD(uint32_t, deaths));

CADRE_ARCHETYPE(Camp, CADRE_REQUIRED(uint32_t, gold));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, health),
    CADRE_REQUIRED(CampRef, home),
    CADRE_OPTIONAL(UnitRef, enemy, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(UnitRef, summoner, .on_delete = CADRE_CASCADE));

CADRE_EACH(fight, Unit, CADRE_READ(enemy), CADRE_UPDATE(Unit, health, healths))
{
    CADRE_AT(healths, *enemy) -= 10;
}

CADRE_EACH(bury, Unit, CADRE_READ(health), CADRE_WRITE_GLOBAL(Score, score),
    CADRE_COMMANDS(Unit, units))
{
    if (*health > 0)
        return;
    score->deaths++;
    CADRE_DELETE(units, Unit, self);
}

static bool battle(cadre_world *world, CampRef camp)
{
    const UnitRef witch = CADRE_CREATE(world, Unit, .health = 15, .home = camp);
    CADRE_CREATE(world, Unit, .health = 99, .home = camp, .summoner = CADRE_SOME(witch));
    for (int i = 0; i < 3; i++)
        CADRE_CREATE(world, Unit, .health = 50, .home = camp, .enemy = CADRE_SOME(witch));

    const UnitList attackers = CADRE_GET_HOLDERS(world, Unit, enemy, witch);
    printf("%u units attack the witch\n", attackers.count);

    const UnitWeak remembered = CADRE_WEAK(world, Unit, witch);
    UnitRef selected = witch;
    CADRE_ROOT_ADD(world, UnitRef, &selected, .on_delete = CADRE_CLEAR, .name = "selection");

    /* Three blows kill her once. Her familiar goes too, and nobody has an enemy any more. */
    const bool ticked = cadre_tick(world) == CADRE_OK;
    CADRE_ROOT_REMOVE(world, &selected);
    return ticked && attackers.count == 3 && CADRE_GET_GLOBAL(world, Score)->deaths == 1 &&
           CADRE_COUNT(world, Unit) == 3 && selected.slot == 0 &&
           CADRE_UPGRADE(world, Unit, remembered).slot == 0 &&
           CADRE_QUERY(world, Unit, CADRE_WITH(enemy)).count == 0;
}

static bool strike_camp(cadre_world *world, CampRef camp, CampRef refuge)
{
    CADRE_DELETE(world, Camp, camp);
    if (cadre_flush(world) != CADRE_ERROR_DANGLING)
        return false;

    cadre_holder holders[8];
    uint32_t count;
    CADRE_LIST_HOLDERS(world, Camp, camp, holders, 8, &count);
    for (uint32_t i = 0; i < count && i < 8; i++)
        CADRE_SET(world, Unit, home, (UnitRef){holders[i].slot}, refuge);
    return count == 3 && cadre_flush(world) == CADRE_OK;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Camp);
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, Score);
    CADRE_ADD_SYSTEM(schema, fight);
    CADRE_ADD_SYSTEM(schema, bury);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const CampRef camp = CADRE_CREATE(world, Camp, .gold = 100);
    const CampRef refuge = CADRE_CREATE(world, Camp, .gold = 5);
    const bool good = battle(world, camp) && strike_camp(world, camp, refuge);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
