/* Traders copy their neighbours' prices, pay their towns, and compete for stalls. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Trader, Town, Stall);

CADRE_STRUCT(Market, CADRE_FIELD(uint32_t, traders), CADRE_FIELD(cadre_sum, prices));

CADRE_ARCHETYPE(Trader,
    CADRE_ID(id),
    CADRE_REQUIRED(float, price),
    CADRE_REQUIRED(TraderRef, neighbour, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(TownRef, town),
    CADRE_REQUIRED(StallRef, wanted));

CADRE_ARCHETYPE(Town, CADRE_REQUIRED(int32_t, treasury), CADRE_OPTIONAL(float, cheapest));

CADRE_ARCHETYPE(Stall, CADRE_OPTIONAL(TraderRef, tenant, .on_delete = CADRE_CLEAR));

CADRE_EACH(imitate, Trader, CADRE_READ(neighbour), CADRE_WRITE(price),
    CADRE_AT_START(Trader, price, prices))
{
    if (neighbour->slot)
        *price = (*price + CADRE_AT(prices, *neighbour)) / 2;
}

CADRE_EACH(trade, Trader, CADRE_READ(town), CADRE_READ(price),
    CADRE_SUM_INTO(Town, treasury, treasuries), CADRE_MIN_INTO(Town, cheapest, offers))
{
    CADRE_SEND(treasuries, *town, 5);
    CADRE_SEND(offers, *town, *price);
}

CADRE_EACH(apply, Trader, CADRE_READ(wanted), CADRE_READ(price),
    CADRE_CLAIMS(Stall, tenant, stalls))
{
    CADRE_CLAIM(stalls, *wanted, *price);
}

CADRE_EACH(survey, Trader, CADRE_READ(price), CADRE_SUM_GLOBAL(Market, market, .afresh = true))
{
    market->traders++;
    cadre_sum_add(&market->prices, *price);
}

static bool hold_market(cadre_world *world)
{
    const TownRef town = CADRE_CREATE(world, Town, .treasury = 0);
    const StallRef stall = CADRE_CREATE(world, Stall, .tenant = {0});
    const float prices[] = {8, 2, 4};
    TraderRef traders[3];
    for (int i = 0; i < 3; i++)
        traders[i] = CADRE_CREATE(world, Trader, .price = prices[i], .town = town, .wanted = stall);
    for (int i = 0; i < 3; i++)
        CADRE_SET(world, Trader, neighbour, traders[i], traders[(i + 1) % 3]);
    if (cadre_tick(world) != CADRE_OK)
        return false;

    const Market *market = CADRE_GET_GLOBAL(world, Market);
    const double total = cadre_sum_value(&market->prices);
    const float cheapest = *CADRE_GET(world, Town, cheapest, town);
    printf("%u traders ask %g in all, and %g at least\n", (unsigned)market->traders, total,
        (double)cheapest);
    return total == 14 && cheapest == 3 && *CADRE_GET(world, Town, treasury, town) == 15 &&
           CADRE_SAME(Trader, *CADRE_GET(world, Stall, tenant, stall), traders[1]);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Trader);
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Stall);
    CADRE_ADD_GLOBAL(schema, Market);
    CADRE_ADD_SYSTEM(schema, imitate);
    CADRE_ADD_SYSTEM(schema, trade);
    CADRE_ADD_SYSTEM(schema, apply);
    CADRE_ADD_SYSTEM(schema, survey);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool held = world && hold_market(world);
    cadre_world_destroy(world);
    return held ? 0 : 1;
}
