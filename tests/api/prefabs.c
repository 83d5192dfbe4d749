/* Prefabs: as values, from the host and from systems, typed and through the function API. */
#include "check.h"

CADRE_REFS(Cart, Horse, Wheel, Yard);
CADRE_STRUCT(Order, CADRE_FIELD(cadre_prefab, what), CADRE_FIELD(int32_t, load));
CADRE_ARCHETYPE(Horse, CADRE_REQUIRED(int32_t, speed));
CADRE_ARCHETYPE(Wheel, CADRE_REQUIRED(CartRef, cart, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Cart, CADRE_REQUIRED(int32_t, load), CADRE_OPTIONAL(HorseRef, horse, .owns = true));
CADRE_ARCHETYPE(Yard, CADRE_REQUIRED(Order, order), CADRE_REQUIRED(cadre_prefab, spare));

CADRE_EACH(build, Yard, CADRE_READ(order), CADRE_SPAWNS(Cart, carts))
{
    const CartRef cart = CADRE_SPAWN(carts, Cart, order->what);
    CADRE_SET(carts, Cart, load, cart, order->load);
}

static void build_plainly(const cadre_chunk *chunk)
{
    const cadre_prefab cart = cadre_prefab_named("cart");
    const cadre_archetype carts = cadre_chunk_resolve_archetype(chunk, "Cart", NULL);
    CHECK(cadre_defer_spawn(chunk, carts, &cart).slot > CADRE_MAX_SLOTS);
}

int main(void)
{
    static const cadre_term spawns = {.kind = CADRE_TERM_SPAWNS, .archetype = "Cart"};
    const cadre_system_desc plain = {
        .name = "build_plainly", .terms = &spawns, .term_count = 1, .run = build_plainly};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cart);
    CADRE_ADD_ARCHETYPE(schema, Horse);
    CADRE_ADD_ARCHETYPE(schema, Wheel);
    CADRE_ADD_ARCHETYPE(schema, Yard);
    CADRE_ADD_SYSTEM(schema, build);
    cadre_schema_add_system(schema, &plain, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);

    const HorseRef horse = CADRE_CREATE(world, Horse, .speed = 3);
    const CartRef original = CADRE_CREATE(world, Cart, .load = 1, .horse = CADRE_SOME(horse));
    CADRE_CREATE(world, Wheel, .cart = original);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Cart, original, "cart"));
    CHECK_OK(cadre_prefab_make(world, CADRE_ARCHETYPE_OF(world, Horse), horse.slot, "horse"));

    static const cadre_prefab cart = {"cart"};
    const cadre_prefab second = cadre_prefab_at(world, 1);
    cadre_prefab (*const named)(const char *) = cadre_prefab_named;
    const cadre_prefab again = named("horse");
    CHECK(sizeof second == 64 && memcmp(&second, &again, sizeof second) == 0);
    const cadre_prefab_info info = cadre_prefab_describe(world, &cart);
    CHECK(info.archetype.id == CADRE_ARCHETYPE_OF(world, Cart).id && info.count == 3);
    CHECK(CADRE_TERM_SPAWNS == 28 && CADRE_TYPE_PREFAB == 14);
    CHECK_EQ(CADRE_TYPE(cadre_prefab)->kind, cadre_builtin_type("cadre_prefab")->kind);

    CHECK_EQ(CADRE_SPAWN(world, Cart, cadre_prefab_named("cart")).slot, 2);
    CHECK_EQ(cadre_spawn(world, CADRE_ARCHETYPE_OF(world, Horse), &second).slot, 3);
    const Order order = {cart, 9};
    CADRE_CREATE(world, Yard, .order = order, .spare = cadre_prefab_named("wheel"));
    CHECK_OK(cadre_tick(world));
    const CartRef built = {3};
    CHECK_EQ(*CADRE_GET(world, Cart, load, built), 9);
    CHECK(CADRE_COUNT(world, Cart) == 4 && CADRE_COUNT(world, Wheel) == 4);
    CHECK_EQ(CADRE_COUNT(world, Horse), 5);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    return 0;
}
