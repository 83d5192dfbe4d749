/* Plugins, two worlds and hot reloading, with real shared libraries: the three arguments. */
#include "check.h"
#include "plugin.h"

#ifdef _WIN32
#include <windows.h>
#define OPEN_LIBRARY(path) LoadLibraryA(path)
#define CLOSE_LIBRARY(library) CHECK(FreeLibrary(library))
#define FIND_SYMBOL(library, name) (uintptr_t) GetProcAddress(library, name)
#else
#include <dlfcn.h>
#define OPEN_LIBRARY(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define CLOSE_LIBRARY(library) CHECK(dlclose(library) == 0)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#endif

CADRE_REFS(Unit, Tower);
CADRE_STRUCT(Health, CADRE_FIELD(float, points));
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(Health, health), CADRE_TAG(elite));
CADRE_ARCHETYPE(Tower, CADRE_REQUIRED(int32_t, range));

/* The layout of the plugin's extension, which the host reaches through the function API. */
typedef struct Shield {
    float charge;
    int *dropped_by;
} Shield;

static char **paths;

static const plugin *load(int version, void **library)
{
    *library = OPEN_LIBRARY(paths[version]);
    CHECK(*library);
    const plugin *table = (const plugin *)FIND_SYMBOL(*library, "plugin_table");
    CHECK(table);
    return table;
}

static cadre_schema *host_schema(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Tower);
    return schema;
}

static void each_of_two_worlds_reads_its_own_values(void)
{
    void *library;
    const plugin *mod = load(1, &library);
    cadre_schema *schemas[] = {host_schema(), cadre_schema_create()};
    cadre_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        mod->declare(schemas[i]);
        worlds[i] = make_world(schemas[i], 1, NULL);
        CHECK_EQ(CADRE_CREATE(worlds[i], Unit, .health = {10}).slot, 1);
        CHECK_EQ(mod->spawn(worlds[i], 3), 2);
        CHECK_EQ(CADRE_CREATE(worlds[i], Tower, .range = 7).slot, 1);
    }
    CHECK(CADRE_ARCHETYPE_OF(worlds[0], Unit).id != CADRE_ARCHETYPE_OF(worlds[1], Unit).id);
    CHECK(cadre_hash(worlds[0]) == cadre_hash(worlds[1]));
    CHECK_OK(CADRE_SET(worlds[1], Unit, health, (UnitRef){1}, (Health){30}));
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(mod->strength(worlds[i], 1), i ? 40 : 20);
        CHECK_EQ(CADRE_GET(worlds[i], Unit, health, (UnitRef){2})->points, 3);
        CHECK(CADRE_HAS(worlds[i], Unit, elite, (UnitRef){2}));
        CHECK_EQ(*CADRE_GET(worlds[i], Tower, range, (TowerRef){1}), 7);
        cadre_world_destroy(worlds[i]);
    }
    CLOSE_LIBRARY(library);
}

static void another_layout_is_refused(void)
{
    void *library;
    const plugin *mod = load(3, &library);
    cadre_schema *schema = host_schema();
    mod->declare(schema);
    check_refused(schema, CADRE_ERROR_LAYOUT, "type 'Health' has another layout");

    cadre_world *world = make_world(host_schema(), 1, NULL);
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, 1);
    CHECK_EQ(mod->strength(world, 1), -1);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "Unit.health");
    CHECK_EQ(mod->spawn(world, 1), 0);
    cadre_world_destroy(world);
    CLOSE_LIBRARY(library);
}

static cadre_status rebind(cadre_world *world, const plugin *mod)
{
    cadre_schema *schema = cadre_schema_create();
    mod->declare(schema);
    const cadre_status status = cadre_rebind(world, schema);
    cadre_schema_destroy(schema);
    return status;
}

static void reloading_keeps_the_state(void)
{
    void *library;
    const plugin *mod = load(1, &library);
    cadre_schema *schema = host_schema();
    mod->declare(schema);
    cadre_world *world = make_world(schema, 2, NULL);
    const uint32_t unit = mod->spawn(world, 10);
    int dropped_by = 0;
    const cadre_component shield =
        cadre_component_find(world, CADRE_ARCHETYPE_OF(world, Unit), "shield");
    ((Shield *)cadre_edit(world, shield, 0, unit))->dropped_by = &dropped_by;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(mod->strength(world, unit), 21);

    void *changed;
    CHECK_EQ(rebind(world, load(3, &changed)), CADRE_ERROR_LAYOUT);
    CLOSE_LIBRARY(changed);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(mod->strength(world, unit), 23);

    CLOSE_LIBRARY(library);
    mod = load(2, &library);
    CHECK_OK(rebind(world, mod));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(mod->strength(world, unit), 23 + 3 * 2);
    CHECK_EQ(mod->strength(world, mod->spawn(world, 10)), 30);
    cadre_world_destroy(world);
    CHECK_EQ(dropped_by, 2);
    CLOSE_LIBRARY(library);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 4);
    paths = argv;
    RUN(each_of_two_worlds_reads_its_own_values);
    RUN(another_layout_is_refused);
    RUN(reloading_keeps_the_state);
    return 0;
}
