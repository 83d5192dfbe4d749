/* Fish that school on a torus, a shark that looks for the nearest, and reefs on a grid. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Fish, Shark, Reef);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Tile, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));

CADRE_ARCHETYPE(Fish, CADRE_ID(id), CADRE_REQUIRED(Vec2, position));
CADRE_ARCHETYPE(Shark,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(FishRef, prey, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Reef, CADRE_REQUIRED(Tile, tile));

CADRE_EACH(school, Fish, CADRE_WRITE(position), CADRE_NEAR(Fish, position, shoal))
{
    Vec2 pull = {0, 0};
    CADRE_FOR_NEAR(other, Fish, position, shoal, *position, 5) {
        pull.x += other.offset.x;
        pull.y += other.offset.y;
    }
    position->x += pull.x / 4;
    position->y += pull.y / 4;
}

CADRE_EACH(stalk, Shark, CADRE_READ(position), CADRE_WRITE(prey), CADRE_NEAR(Fish, position, shoal))
{
    *prey = CADRE_NEAREST(shoal, *position, 30, (FishRef){0});
}

static int count_reefs_around(cadre_world *world, ReefRef reef, Tile tile)
{
    int count = 0;
    CADRE_FOR_BOX(other, Reef, tile, world, tile, (Tile){1, 1}) {
        count += other.ref.slot != reef.slot;
    }
    return count;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Fish);
    CADRE_ADD_ARCHETYPE(schema, Shark);
    CADRE_ADD_ARCHETYPE(schema, Reef);
    CADRE_ADD_SPACE(schema, Fish, position, .cell = 5, .period = {100, 100});
    CADRE_ADD_SPACE(schema, Reef, tile, .cell = 1);
    CADRE_ADD_SYSTEM(schema, school);
    CADRE_ADD_SYSTEM(schema, stalk);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const FishRef west = CADRE_CREATE(world, Fish, .position = {2, 50});
    CADRE_CREATE(world, Fish, .position = {98, 50});
    CADRE_CREATE(world, Fish, .position = {50, 50});
    const SharkRef shark = CADRE_CREATE(world, Shark, .position = {10, 50});
    const ReefRef reef = CADRE_CREATE(world, Reef, .tile = {0, 0});
    CADRE_CREATE(world, Reef, .tile = {-1, 1});
    CADRE_CREATE(world, Reef, .tile = {2, 0});
    bool right = cadre_tick(world) == CADRE_OK;

    const Vec2 boat = {0, 50};
    CADRE_FOR_NEAREST(fish, Fish, position, world, boat, 60, 2, (FishRef){0}) {
        printf("a fish at %g, %g from the boat\n", fish.offset.x, fish.offset.y);
        right = right && fish.distance_squared == 1;
    }
    right = right && CADRE_GET(world, Shark, prey, shark)->slot == west.slot &&
            count_reefs_around(world, reef, (Tile){0, 0}) == 1;
    cadre_world_destroy(world);
    return !right;
}
