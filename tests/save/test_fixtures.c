/* The committed saves of version 2: what is written on every platform, and what must always load.
 */
#include "guild.h"
#include "worn_realm.h"

static bool refuse_difference(void *context, const cadre_difference *difference)
{
    (void)context, (void)difference;
    return false;
}

/* Returns the loaded world, and destroys `built`. */
static cadre_world *check_fixture(const char *path, cadre_world *built, cadre_schema *schema)
{
    const saved fixture = read_fixture(path);
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_world *const opened = cadre_world_open(path, NULL, NULL);
    CHECK_OK(cadre_load_with(world, path, &(cadre_load_options){.report = refuse_difference}));
    CHECK(opened && cadre_save_describe(opened)->version == 2);
    cadre_world *const all[] = {built, world, opened};
    for (uint32_t i = 0; i < LENGTH(all); i++) {
        CHECK_VALID(all[i]);
        CHECK(cadre_hash(all[i]) == cadre_hash(built));
        check_saves_as(all[i], fixture.bytes, fixture.size);
    }
    free(fixture.bytes);
    cadre_world_destroy(opened);
    cadre_world_destroy(built);
    return world;
}

static void the_kinds_of_version_1(void)
{
    cadre_world_destroy(check_fixture(CADRE_SOURCE_DIR "/tests/fixtures/version2_worn.cadre",
        worn_realm_create(), realm_schema()));
}

static void the_kinds_of_version_2(void)
{
    cadre_world *const world = check_fixture(CADRE_SOURCE_DIR "/tests/fixtures/version2.cadre",
        guild_create(), guild_schema());
    const SmithRef smith = {1};
    CHECK_EQ(CADRE_NARROW(Ware, Ore, *CADRE_GET(world, Smith, order, smith)).slot, 9);
    CHECK_EQ(CADRE_GET(world, Smith, hammer, smith)->slot, 10);
    CHECK_EQ(CADRE_UPGRADE(world, Tool, ((ToolWeak){12, 0})).slot, 10);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Smith, skill, smith), 5 + 3 + 3);
    CHECK_OK(CADRE_DELETE(world, Smith, smith));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Tool), 9);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_kinds_of_version_1);
    RUN(the_kinds_of_version_2);
    return 0;
}
