/* Heroes own their brains and their items, and hand them over. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Hero, Brain, Item);

CADRE_OWNED_LIST(Items, ItemRef);
CADRE_ARCHETYPE(Hero,
    CADRE_REQUIRED(BrainRef, brain, .owns = true),
    CADRE_OPTIONAL(ItemRef, hand, .owns = true),
    CADRE_REQUIRED(Items, bag, .owns = true));

CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(int32_t, rage));
CADRE_ARCHETYPE(Item, CADRE_GIVEN(int32_t, worth));
CADRE_EXTENSION(Magic, Item, CADRE_GIVEN(int32_t, charges), CADRE_TAG(cursed));

CADRE_EACH(draw, Hero, CADRE_WRITE(hand), CADRE_WRITE(bag))
{
    if (bag->count == 0)
        return;
    const ItemRef held = *hand;
    *hand = bag->items[0];
    bag->items[0] = held;
}

static ItemRef forge(cadre_world *world, int32_t worth)
{
    return CADRE_CREATE(world, Item, .worth = CADRE_SOME(worth),
        CADRE_EXTEND(Magic, .charges = CADRE_SOME(3)));
}

static bool hand_over(cadre_world *world, HeroRef giver, HeroRef taker, ItemRef sword)
{
    if (CADRE_SET(world, Hero, hand, taker, sword) == CADRE_OK)
        return false;
    printf("%s\n", cadre_last_error(world)->message);

    CADRE_REMOVE(world, Hero, hand, giver);
    CADRE_SET(world, Hero, hand, taker, sword);

    BrainRef *first = CADRE_EDIT(world, Hero, brain, giver);
    BrainRef *second = CADRE_EDIT(world, Hero, brain, taker);
    const BrainRef between = *first;
    *first = *second;
    *second = between;

    const HeroList wielders = CADRE_GET_HOLDERS(world, Hero, hand, sword);
    return wielders.count == 1 && wielders.refs[0].slot == taker.slot &&
           cadre_flush(world) == CADRE_OK;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Brain);
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_EXTENSION(schema, Magic);
    CADRE_ADD_SYSTEM(schema, draw);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const ItemRef sword = forge(world, 50);
    Items bag = {0};
    CADRE_PUSH(Items, &bag, sword);
    const HeroRef ada = CADRE_CREATE(world, Hero, .brain = CADRE_CREATE(world, Brain),
        .hand = CADRE_SOME(forge(world, 2)), .bag = bag);
    const HeroRef bo = CADRE_CREATE(world, Hero, .brain = CADRE_CREATE(world, Brain));
    bool right = cadre_tick(world) == CADRE_OK && hand_over(world, ada, bo, sword);

    /* The twin gets a brain and a sword of its own, and Ada takes what is left in her bag. */
    const HeroRef twin = CADRE_CLONE(world, Hero, bo);
    CADRE_DELETE(world, Hero, ada);
    right = right && twin.slot && cadre_flush(world) == CADRE_OK &&
            CADRE_COUNT(world, Brain) == 2 && CADRE_COUNT(world, Item) == 2;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
