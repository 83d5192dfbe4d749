/* Towers shoot at creeps: own rows, views, a query, commands, parameters and a run condition. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Creep, Tower, Coin);

CADRE_STRUCT(Score, CADRE_FIELD(int32_t, kills), CADRE_FIELD(CoinRef, newest));

CADRE_ARCHETYPE(Creep,
    CADRE_REQUIRED(float, position),
    CADRE_REQUIRED(float, speed),
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(float, slowed),
    CADRE_TAG(hidden));

CADRE_ARCHETYPE(Tower,
    CADRE_REQUIRED(float, position),
    CADRE_OPTIONAL(CreepRef, target, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Coin, CADRE_REQUIRED(float, position));

CADRE_EACH(walk, Creep, CADRE_WRITE(position), CADRE_READ(speed), CADRE_MAYBE_READ(slowed))
{
    *position += *speed * (slowed ? *slowed : 1.0F);
}

CADRE_EACH(aim, Tower, CADRE_READ(position), CADRE_WITHOUT(target),
    CADRE_MATCH(Creep, visible, CADRE_WITHOUT(hidden)), CADRE_LOOKUP(Creep, position, places),
    CADRE_COMMANDS(Tower, towers))
{
    for (uint32_t i = 0; i < visible.count; i++) {
        if (CADRE_AT(places, visible.refs[i]) >= *position) {
            CADRE_SET(towers, Tower, target, self, visible.refs[i]);
            return;
        }
    }
}

CADRE_EACH(shoot, Tower, CADRE_READ(target), CADRE_UPDATE(Creep, health, healths),
    CADRE_UPDATE(Creep, slowed, slows), CADRE_PARAMS(int32_t, damage))
{
    CADRE_AT(healths, *target) -= *damage;
    if (!CADRE_CONTAINS(slows, *target))
        CADRE_PUT(slows, *target, 0.5F);
}

CADRE_CONDITION(reloaded, CADRE_LOCAL(uint32_t, ticks))
{
    return ++*ticks % 2 == 0;
}

CADRE_EACH(die, Creep, CADRE_READ(health), CADRE_READ(position), CADRE_COMMANDS(Creep, creeps),
    CADRE_COMMANDS(Coin, coins), CADRE_WRITE_GLOBAL(Score, score))
{
    if (*health > 0)
        return;
    CADRE_DELETE(creeps, Creep, self);
    score->kills++;
    score->newest = CADRE_CREATE(coins, Coin, .position = *position);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Creep);
    CADRE_ADD_ARCHETYPE(schema, Tower);
    CADRE_ADD_ARCHETYPE(schema, Coin);
    CADRE_ADD_GLOBAL(schema, Score);
    CADRE_ADD_SYSTEM(schema, walk);
    CADRE_ADD_SYSTEM(schema, aim);
    CADRE_ADD_SYSTEM(schema, shoot, .condition = CADRE_IF(reloaded),
        .params = CADRE_VALUE(int32_t, 5));
    CADRE_ADD_SYSTEM(schema, die);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    /* Both towers hit the first creep in one tick, and it still dies once. */
    CADRE_CREATE(world, Tower, .position = 2);
    CADRE_CREATE(world, Tower, .position = 2);
    CADRE_CREATE(world, Creep, .speed = 1, .health = 5);
    CADRE_CREATE(world, Creep, .speed = 1, .health = 20);
    CADRE_CREATE(world, Creep, .speed = 1, .health = 5, .hidden = true);
    bool right = true;
    for (int i = 0; i < 10; i++)
        right = right && cadre_tick(world) == CADRE_OK;

    const Score *score = CADRE_GET_GLOBAL(world, Score);
    const float *dropped = CADRE_GET(world, Coin, position, score->newest);
    right = right && dropped && *dropped == 5 && score->kills == 2;
    right = right && CADRE_COUNT(world, Coin) == 2 && CADRE_COUNT(world, Creep) == 1;
    printf("%d kills\n", (int)score->kills);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
