#include "orders.h"

#include "map.h"

uint32_t level_price(const WeaponSpec *spec, uint32_t level)
{
    return spec->price * level;
}

uint32_t sale_price(const WeaponSpec *spec, uint32_t level)
{
    return spec->price * level * (level + 1) / 4;
}

static bool spend(Colony *colony, uint32_t price)
{
    if (colony->credits < price)
        return false;
    colony->credits -= price;
    return true;
}

/* An order that the rules do not allow is ignored. A tower that a new road has closed in can only
 * be sold. */
CADRE_SYSTEM(obey, CADRE_RECEIVES(Order, orders), CADRE_WRITE_GLOBAL(Colony, colony),
    CADRE_WRITE_GLOBAL(Plots, plots), CADRE_ENTITIES(Tower, built),
    CADRE_LOOKUP(Tower, weapon, weapons), CADRE_UPDATE(Tower, level, levels),
    CADRE_READ_GLOBAL(Arsenal, arsenal), CADRE_COMMANDS(Tower, towers))
{
    for (uint32_t i = 0; i < orders.count; i++) {
        const Order order = orders.items[i];
        if (order.plot >= PLOT_COUNT || (!plots->open[order.plot] && !order.sell))
            continue;
        const TowerRef tower = plots->towers[order.plot];
        if (tower.slot == 0 && !order.sell &&
            spend(colony, level_price(weapon_spec(arsenal, order.weapon), 1))) {
            plots->towers[order.plot] =
                CADRE_CREATE(towers, Tower, .position = plot_centre(order.plot),
                    .weapon = order.weapon, .level = 1, .standing = CADRE_SOME(DISMANTLE_TICKS));
        }
        if (!CADRE_ALIVE(built, Tower, tower))
            continue;
        const uint32_t level = CADRE_AT(levels, tower);
        if (order.sell)
            CADRE_DELETE(towers, Tower, tower);
        else if (level < TOP_LEVEL &&
                 spend(colony,
                     level_price(weapon_spec(arsenal, CADRE_AT(weapons, tower)), level + 1)))
            CADRE_AT(levels, tower)++;
    }
}

/* Once the finalizer is off, the tower is freed, and that clears its plot. */
CADRE_EACH(dismantle, Tower, CADRE_WITH(deleting), CADRE_WRITE(standing), CADRE_READ(weapon),
    CADRE_READ(level), CADRE_READ_GLOBAL(Arsenal, arsenal), CADRE_WRITE_GLOBAL(Colony, colony),
    CADRE_COMMANDS(Tower, towers))
{
    if (--*standing > 0)
        return;
    colony->credits += sale_price(weapon_spec(arsenal, *weapon), *level);
    colony->sold++;
    CADRE_REMOVE(towers, Tower, standing, self);
}

void orders_add_systems(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, obey, .partition = "orders");
    CADRE_ADD_SYSTEM(schema, dismantle, .partition = "play");
}
