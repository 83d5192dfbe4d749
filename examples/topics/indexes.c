/* Value indexes, the digest, and the check for order-free models. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Player);

CADRE_ARCHETYPE(Player,
    CADRE_ID(id),
    CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(uint32_t, team),
    CADRE_REQUIRED(int32_t, skill));

/* A player who is alone in a team moves on to the next. */
CADRE_EACH(regroup, Player, CADRE_WRITE(team), CADRE_FINDS(Player, team, teams))
{
    if (CADRE_FIND(teams, Player, team, *team).count == 1)
        ++*team;
}

static cadre_world *make(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Player);
    CADRE_ADD_INDEX(schema, Player, team);
    CADRE_ADD_INDEX(schema, Player, name, .unique = true);
    CADRE_ADD_SYSTEM(schema, regroup);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    return world;
}

static PlayerRef join(cadre_world *world, const char *text, uint32_t team, int32_t skill)
{
    cadre_string name = {0};
    if (cadre_string_set(&name, text) != CADRE_OK)
        return (PlayerRef){0};
    return CADRE_CREATE(world, Player, .name = name, .team = team, .skill = skill);
}

static bool finds(cadre_world *world)
{
    int32_t strength = 0;
    const PlayerList team = CADRE_FIND(world, Player, team, 2);
    for (uint32_t i = 0; i < team.count; i++)
        strength += *CADRE_GET(world, Player, skill, team.refs[i]);
    const PlayerList named = CADRE_FIND_TEXT(world, Player, name, "Ada");
    return strength == 16 && named.count == 1;
}

static bool is_order_free(cadre_world *world)
{
    cadre_hazard hazards[8];
    uint32_t count = 0;
    const cadre_status status = cadre_check_order_free(world, hazards, 8, &count);
    for (uint32_t i = 0; i < count && i < 8; i++)
        puts(hazards[i].message);
    return status == CADRE_OK && count == 0;
}

static bool sorting_changes_nothing(cadre_world *world)
{
    cadre_world *twin = cadre_world_clone(world, NULL);
    CADRE_SORT(twin, Player, CADRE_BY_VALUE(skill));
    cadre_tick(world);
    cadre_tick(twin);
    const bool same = cadre_digest(world) == cadre_digest(twin); /* though the hashes differ */
    cadre_world_destroy(twin);
    return same;
}

int main(void)
{
    cadre_world *world = make();
    if (!world)
        return 1;
    join(world, "Ada", 1, 9);
    join(world, "Ben", 2, 4);
    join(world, "Cleo", 2, 3);
    bool good = is_order_free(world) && sorting_changes_nothing(world) && finds(world);

    join(world, "Ben", 3, 1);
    good = good && cadre_flush(world) == CADRE_ERROR_DUPLICATE;
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
