/* The host's events and changes, order by system, and parameters. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Lamp);
CADRE_FAMILY_REFS(Light, Lamp);
CADRE_STRUCT(Lit, CADRE_FIELD(int32_t, level));
CADRE_ARCHETYPE(Lamp, CADRE_REQUIRED(int32_t, level, .tracked = true),
    CADRE_ISOTOPE(float, tint, .tracked = true), CADRE_TAG(on, .tracked = true));
CADRE_FAMILY(Light, CADRE_REQUIRED(int32_t, level));

CADRE_EACH(announce, Lamp, CADRE_READ(level), CADRE_EMITS(Lit, lit))
{
    const Lit event = {*level};
    CADRE_EMIT(lit, Lit, event);
}

CADRE_EACH(brighten, Lamp, CADRE_WRITE(level), CADRE_PARAMS(int32_t, step))
{
    *level += *step;
}

static cadre_world *lamp_world(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Lamp);
    CADRE_ADD_FAMILY(schema, Light);
    CADRE_ADD_EVENT(schema, Lit, .for_host = true, .max_waiting = 100);
    const cadre_event_options options = {.for_host = true};
    CHECK_OK(cadre_schema_add_event_with(schema, CADRE_TYPE(Lit), &options));
    CADRE_ADD_CHANGES(schema, Light, level);
    CADRE_ADD_CHANGES(schema, Lamp, on);
    CADRE_ADD_CHANGES_ISOTOPE(schema, Lamp, tint, 2);
    CHECK_OK(cadre_schema_add_changes(schema, "Lamp", "level", 0));
    CADRE_ADD_SYSTEM(schema, announce, .after = "brighten");
    CADRE_ADD_SYSTEM(schema, brighten);
    return make_world(schema, 1, NULL);
}

static void take_typed(cadre_world *world, LampRef lamp)
{
    CHECK_OK(CADRE_SET_PARAMS(world, "brighten", int32_t, 3));
    CHECK_EQ(*CADRE_GET_PARAMS(world, "brighten", int32_t), 3);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Lamp, tint, 2, lamp, 0.5F));
    CHECK_OK(cadre_tick(world));
    uint32_t count = 0;
    const Lit *events = CADRE_TAKE_EVENTS(world, Lit, &count);
    CHECK(count == 1 && events[0].level == 4);

    CADRE_CHANGES_TYPE(Light, level) levels;
    CADRE_CHANGES_TYPE(Lamp, on) switches;
    CADRE_CHANGES_TYPE(Lamp, tint) tints;
    CHECK_OK(CADRE_TAKE_CHANGES(world, Light, level, &levels));
    CHECK_OK(CADRE_TAKE_CHANGES(world, Lamp, on, &switches));
    CHECK_OK(CADRE_TAKE_CHANGES_ISOTOPE(world, Lamp, tint, 2, &tints));
    CHECK(levels.added.count == 1 && levels.added.refs[0].slot == lamp.slot);
    CHECK(switches.added.count == 0 && tints.added.count == 1);
}

static void take_plain(cadre_world *world)
{
    const int32_t step = 10;
    CHECK_OK(cadre_set_params(world, "brighten", CADRE_TYPE(int32_t), &step, NULL));
    CHECK_EQ(*(const int32_t *)cadre_get_params(world, "brighten", CADRE_TYPE(int32_t), NULL), 10);
    uint32_t changed = 0;
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        changed += cell.kind == CADRE_CELL_PARAMS ? cell.count : 0;
    }
    CHECK_EQ(changed, 1);
    CHECK_OK(cadre_tick(world));
    cadre_events events;
    cadre_changes own;
    cadre_family_changes shared;
    CHECK_OK(cadre_take_events(world, CADRE_TYPE(Lit), &events, NULL));
    CHECK_OK(cadre_take_changes(world, CADRE_COMPONENT_OF(world, Lamp, level), 0, &own));
    CHECK_OK(cadre_take_family_changes(world, CADRE_COMPONENT_OF(world, Light, level), 0, &shared));
    CHECK(events.count == 1 && own.added.count == 1 && shared.changed.count == 1);

    unsigned char bytes[2048];
    size_t size = 0;
    const cadre_load_options options = {.max_table_bytes = 1 << 20};
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    CHECK_OK(cadre_load_memory(world, bytes, size, &options));
}

int main(void)
{
    cadre_world *world = lamp_world();
    take_typed(world, CADRE_CREATE(world, Lamp, .level = 1));
    take_plain(world);
    cadre_world_destroy(world);
    return 0;
}
