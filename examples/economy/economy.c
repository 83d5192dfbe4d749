/* Towns make and trade goods that the program learns from a text file. Each good is a key of two
 * isotopes, and has its own copy of the systems, which run beside those of other goods. */
#include "goods.h"

#include <cadre/cadre.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOWNS = 5000,
    DAYS = 100
};

CADRE_REFS(Town, Road);
CADRE_ARCHETYPE(Town,
    CADRE_DEFAULT_ISOTOPE(int32_t, stock),
    CADRE_ISOTOPE(int32_t, output, .sparse = true));
CADRE_ARCHETYPE(Road,
    CADRE_REQUIRED(TownRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(TownRef, to, .on_delete = CADRE_CASCADE));
CADRE_STRUCT(Cargo, CADRE_FIELD(uint32_t, good));

CADRE_EACH(gather, Town, CADRE_READ_ISOTOPE(output, 0, rate), CADRE_WRITE_ISOTOPE(stock, 0, made))
{
    *made += *rate;
}

CADRE_EACH(craft, Town, CADRE_READ_ISOTOPE(output, 0, rate), CADRE_WRITE_ISOTOPE(stock, 0, made),
    CADRE_WRITE_ISOTOPE(stock, 1, input))
{
    const int32_t amount = *input < *rate ? *input : *rate;
    *input -= amount;
    *made += amount;
}

CADRE_EACH(carry, Road, CADRE_READ(from), CADRE_READ(to), CADRE_UPDATE(Town, stock, stocks),
    CADRE_PARAMS(Cargo, cargo))
{
    int32_t *const here = CADRE_TRY_ISOTOPE(stocks, cargo->good, *from);
    int32_t *const there = CADRE_TRY_ISOTOPE(stocks, cargo->good, *to);
    const int32_t amount = (*here - *there) / 4;
    *here -= amount;
    *there += amount;
}

/* A good's key is its position in the file. */
static uint32_t key_of(const Goods *goods, const char *name)
{
    uint32_t key = 0;
    while (key < goods->count && strcmp(goods->items[key].name, name) != 0)
        key++;
    return key;
}

static cadre_world *make_world(const Goods *goods)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Road);
    for (uint32_t key = 0; key < goods->count; key++) {
        const uint32_t keys[] = {key, key_of(goods, goods->items[key].input)};
        if (goods->items[key].input[0])
            CADRE_ADD_SYSTEM(schema, craft, .keys = keys, .key_count = 2);
        else
            CADRE_ADD_SYSTEM(schema, gather, .keys = keys, .key_count = 1);
        CADRE_ADD_SYSTEM(schema, carry, .params = CADRE_VALUE(Cargo, key), .keys = keys,
            .key_count = 1);
    }
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    return world;
}

/* With names, a save still loads rightly after the file gains or reorders goods. */
static void name_keys(cadre_world *world, const Goods *goods)
{
    const cadre_component stock = CADRE_COMPONENT_OF(world, Town, stock);
    const cadre_component output = CADRE_COMPONENT_OF(world, Town, output);
    for (uint32_t key = 0; key < goods->count; key++) {
        cadre_key_set_name(world, stock, key, goods->items[key].name);
        cadre_key_set_name(world, output, key, goods->items[key].name);
    }
}

/* Towns along one road, each making one good. */
static void settle(cadre_world *world, const Goods *goods)
{
    TownRef previous = {0};
    for (uint32_t i = 0; i < TOWNS; i++) {
        const uint32_t key = i % goods->count;
        const int32_t rate = goods->items[key].input[0] ? 3 : 8;
        const TownRef town = CADRE_CREATE(world, Town, .output = {&key, &rate, 1});
        if (previous.slot)
            CADRE_CREATE(world, Road, .from = previous, .to = town);
        previous = town;
    }
}

static void report(cadre_world *world, const Goods *goods)
{
    const TownList towns = CADRE_QUERY(world, Town);
    int64_t units = 0;
    for (uint32_t key = 0; key < goods->count; key++) {
        int64_t total = 0;
        for (uint32_t i = 0; i < towns.count; i++)
            total += *CADRE_GET_ISOTOPE(world, Town, stock, key, towns.refs[i]);
        printf("%s: %" PRId64 " in stock, worth %" PRId64 "\n", goods->items[key].name, total,
            total * goods->items[key].price);
        units += total;
    }
    printf("%" PRId64 " units after %d days\n", units, DAYS);
}

int main(int argc, char **argv)
{
    static Goods goods;
    if (argc != 2) {
        (void)fprintf(stderr, "usage: economy FILE, such as examples/economy/goods.txt\n");
        return EXIT_FAILURE;
    }
    cadre_world *const world = goods_read(argv[1], &goods) ? make_world(&goods) : NULL;
    if (!world)
        return EXIT_FAILURE;
    name_keys(world, &goods);
    settle(world, &goods);
    for (int day = 0; day < DAYS; day++)
        cadre_tick(world);
    const bool failed = cadre_last_error(world)->status != CADRE_OK; /* and was logged */
    if (!failed)
        report(world, &goods);
    cadre_world_destroy(world);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
