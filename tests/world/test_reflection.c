/* Listing cells, and what a tool needs to know of keys, identities and change tracking. */
#include "realm.h"

static cadre_cell_info find_cell(cadre_world *world, cadre_cell_kind kind, const char *name)
{
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        if (cell.kind == kind && strcmp(cell.name, name) == 0)
            return cell;
    }
    check_failed(__FILE__, __LINE__, "there is no cell '%s' of kind %d", name, (int)kind);
}

static void every_kind_of_cell_is_listed(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    /* 3 globals, 1 queue, 7 flags, 1 local state, 2 cursors and a tracker's 2 queues */
    CHECK_EQ(cadre_cell_count(world), 16);
    for (uint32_t i = 0; i < 3; i++)
        CHECK(cadre_cell_describe(world, i).type == cadre_global_at(world, i));
    const cadre_cell_info calendar = find_cell(world, CADRE_CELL_GLOBAL, "Calendar");
    CHECK(calendar.values == CADRE_GET_GLOBAL(world, Calendar) && calendar.count == 1);
    CHECK(!calendar.transient && find_cell(world, CADRE_CELL_GLOBAL, "Camera").transient);
    const cadre_cell_info dice = find_cell(world, CADRE_CELL_LOCAL, "recruit");
    CHECK(strcmp(dice.type->name, "Dice") == 0 && ((const Dice *)dice.values)->state != 0);
    CHECK(*(const bool *)find_cell(world, CADRE_CELL_DISABLED, "plague").values);
    CHECK(!*(const bool *)find_cell(world, CADRE_CELL_DISABLED, "bury").values);

    const cadre_cell_info deaths = find_cell(world, CADRE_CELL_EVENTS, "Death");
    CHECK(deaths.count > 0);
    CHECK(strcmp(cadre_string_text(&((const Death *)deaths.values)->words), "farewell") == 0);
    CHECK_EQ(*(const uint32_t *)find_cell(world, CADRE_CELL_CURSOR, "Death@mourn").values, 0);
    CHECK_EQ(*(const uint32_t *)find_cell(world, CADRE_CELL_CURSOR, "Death@recruit").values,
        deaths.count);
    CHECK_OK(cadre_emit(world, deaths.type, &(Death){.slot = 77}, NULL));
    const cadre_cell_info more = find_cell(world, CADRE_CELL_EVENTS, "Death");
    CHECK(more.count == deaths.count + 1 && ((const Death *)more.values)[deaths.count].slot == 77);
    const cadre_cell_info removed = find_cell(world, CADRE_CELL_REMOVED, "Unit.stats@audit");
    CHECK(removed.count > 0 && strcmp(removed.type->name, "Stats") == 0);

    CHECK(!cadre_cell_describe(world, 16).name);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "there is no cell 16 of 16");
    CHECK(cadre_cell_count(NULL) == 0 && !cadre_cell_describe(NULL, 0).name);
    cadre_world_destroy(world);
}

static void an_emptied_queue_has_no_values(void)
{
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    CHECK_OK(cadre_emit(world, CADRE_TYPE(Death), &(Death){0}, NULL));
    CHECK_OK(cadre_tick(world));
    const cadre_cell_info deaths = find_cell(world, CADRE_CELL_EVENTS, "Death");
    CHECK(deaths.count == 0 && !deaths.values);
    cadre_world_destroy(world);
}

static void named_keys_need_no_values(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const cadre_component price = CADRE_COMPONENT_OF(world, Town, price);
    CHECK_EQ(cadre_named_keys(world, price, NULL, 0), 0);
    CHECK_OK(cadre_key_set_name(world, price, 90, "tea"));
    CHECK_OK(cadre_key_set_name(world, price, 8, "salt"));
    uint32_t keys[2] = {0, 0};
    CHECK_EQ(cadre_named_keys(world, price, keys, 1), 2);
    CHECK(keys[0] == 8 && keys[1] == 0);
    CHECK(cadre_named_keys(world, price, keys, 2) == 2 && keys[1] == 90);
    CHECK_EQ(cadre_named_keys(world, CADRE_COMPONENT_OF(world, Town, name), keys, 2), 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Town.name is no isotope");
    cadre_world_destroy(world);
}

static void an_identity_lasts_until_the_entity_is_freed(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const cadre_archetype town = CADRE_ARCHETYPE_OF(world, Town);
    /* Troy was made third, then deleted and moved to slot 1. */
    CHECK(cadre_make_weak(world, town, 1).id == 0 && cadre_identity(world, town, 1).id == 3);
    CHECK_EQ(cadre_upgrade(world, town, cadre_identity(world, town, 1)), 0);
    CHECK_EQ(cadre_upgrade(world, town, cadre_identity(world, town, 3)), 3);
    CHECK(cadre_identity(world, town, 0).id == 0 && cadre_last_error(world)->status == CADRE_OK);
    CHECK_EQ(cadre_identity(world, town, 4).id, 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Town 4");
    cadre_world_destroy(world);
}

static void hidden_components_can_only_be_read(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const cadre_archetype unit = CADRE_ARCHETYPE_OF(world, Unit);
    const cadre_component shadow = cadre_hidden_component_at(world, unit, 0);
    const cadre_component stale = cadre_hidden_component_at(world, unit, 1);
    CHECK(strcmp(cadre_component_describe(world, shadow)->name, "stats@audit") == 0);
    CHECK(strcmp(cadre_component_describe(world, stale)->name, "stale:stats@audit") == 0);
    CHECK_EQ(cadre_component_archetype(world, stale).id, unit.id);
    CHECK_EQ(cadre_hidden_component_at(world, unit, 2).id, 0);
    CHECK_EQ(cadre_hidden_component_at(world, CADRE_ARCHETYPE_OF(world, Town), 0).id, 0);
    CHECK_EQ(cadre_hidden_component_at(world, (cadre_archetype){0}, 0).id, 0);
    CHECK_EQ(((const Stats *)cadre_column_get(world, shadow, 0).values)[1].hp, 40);

    const uint32_t slot = 1;
    CHECK(!cadre_column_edit(world, shadow, 0));
    CHECK_EQ(cadre_column_set(world, stale, 0, &slot, NULL, 1), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_remove(world, shadow, 0, slot), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(every_kind_of_cell_is_listed);
    RUN(an_emptied_queue_has_no_values);
    RUN(named_keys_need_no_values);
    RUN(an_identity_lasts_until_the_entity_is_freed);
    RUN(hidden_components_can_only_be_read);
    return 0;
}
