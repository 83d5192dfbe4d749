/* References of every shape go on naming their entities while packing moves both ends, whether the
 * holders are found by an index or by a scan. */
#include "check.h"

#define SERIALS 4000
#define WIDTH 3
#define KEYS 12

CADRE_REFS(Unit);
CADRE_OWNED_LIST(Units, UnitRef);
CADRE_STRUCT(Pair, CADRE_ARRAY(UnitRef, ends, 2), CADRE_FIELD(UnitRef, other));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(uint32_t, serial),
    CADRE_REQUIRED(UnitRef, leader, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Units, friends, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Units, foes, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Pair, pair, .on_delete = CADRE_CLEAR, .sparse = true),
    CADRE_ISOTOPE(Pair, keyed, .on_delete = CADRE_CLEAR, .sparse = true),
    CADRE_FINALIZER(char, closing));

enum {
    LEADER,
    FRIENDS,
    FOES,
    PAIR,
    KEYED,
    OTHER_KEY,
    SHAPES
};

typedef struct army {
    cadre_world *world;
    rng random;
    uint32_t serials;
    uint32_t slots[SERIALS]; /* by serial; 0 once it is freed */
    bool waits[SERIALS];
    bool has[SERIALS][SHAPES];
    uint32_t wanted[SERIALS][SHAPES][WIDTH]; /* serials */
} army;

static cadre_component component_of(const army *a, uint32_t shape)
{
    return cadre_component_at(a->world, CADRE_ARCHETYPE_OF(a->world, Unit),
        1 + shape - (shape == OTHER_KEY));
}

static uint32_t key_of(uint32_t serial, uint32_t shape)
{
    return shape < KEYED ? 0 : (serial + shape) % KEYS;
}

static uint32_t anyone(army *a)
{
    for (;;) {
        const uint32_t serial = 1 + rng_below(&a->random, a->serials);
        if (a->slots[serial] != 0)
            return serial;
    }
}

static void recruit(army *a)
{
    const uint32_t serial = ++a->serials;
    CHECK(serial < SERIALS);
    a->slots[serial] = CADRE_CREATE(a->world, Unit, .serial = serial).slot;
}

/* The newest are the likeliest to move, so half of the references name one. */
static void point(army *a, uint32_t serial, uint32_t shape)
{
    uint32_t slots[WIDTH];
    Units list = {0};
    const bool is_list = shape == FRIENDS || shape == FOES;
    for (uint32_t i = 0; i < WIDTH; i++) {
        const uint32_t target =
            rng_below(&a->random, 2) ? anyone(a) : a->serials - rng_below(&a->random, 40);
        a->wanted[serial][shape][i] = target;
        slots[i] = a->slots[target];
        if (is_list)
            CHECK_OK(CADRE_PUSH(Units, &list, (UnitRef){slots[i]}));
    }
    CHECK_OK(cadre_set(a->world, component_of(a, shape), key_of(serial, shape), a->slots[serial],
        is_list ? (const void *)&list : slots));
    a->has[serial][shape] = true;
}

static void compare(army *a)
{
    memset(a->slots, 0, sizeof a->slots);
    const cadre_archetype_info info =
        cadre_archetype_describe(a->world, CADRE_ARCHETYPE_OF(a->world, Unit));
    for (uint32_t slot = 1; slot <= info.count + info.deleting; slot++)
        a->slots[*CADRE_GET(a->world, Unit, serial, (UnitRef){slot})] = slot;
    for (uint32_t shape = 0; shape < SHAPES; shape++) {
        const cadre_component component = component_of(a, shape);
        for (uint32_t serial = 1; serial <= a->serials; serial++) {
            if (a->slots[serial] == 0 || !a->has[serial][shape])
                continue;
            const void *value =
                cadre_get(a->world, component, key_of(serial, shape), a->slots[serial]);
            if (shape == FRIENDS || shape == FOES)
                value = ((const Units *)value)->items;
            for (uint32_t i = 0; i < (shape == LEADER ? 1 : WIDTH); i++)
                CHECK_EQ(((const uint32_t *)value)[i], a->slots[a->wanted[serial][shape][i]]);
        }
    }
    /* Validation checks only the indexes that are up to date. */
    for (uint32_t shape = LEADER; shape <= FOES && rng_below(&a->random, 2); shape++)
        CHECK(cadre_get_holders(a->world, component_of(a, shape), NULL, 1).items);
    CHECK_VALID(a->world);
}

static void dismiss(army *a)
{
    const uint32_t serial = anyone(a);
    const UnitRef unit = {a->slots[serial]};
    if (a->waits[serial])
        CHECK_OK(CADRE_REMOVE(a->world, Unit, closing, unit));
    else if (serial % 4 == 0)
        CHECK_OK(CADRE_SET(a->world, Unit, closing, unit, 1));
    a->waits[serial] = !a->waits[serial] && serial % 4 == 0;
    CHECK_OK(CADRE_DELETE(a->world, Unit, unit));
}

static void run_seed(uint32_t seed)
{
    static army storage;
    army *const a = memset(&storage, 0, sizeof storage);
    test_heap heap = {0};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .packed = true);
    a->world = make_world(schema, 1, &heap);
    a->random.state = seed;
    while (a->serials < 2500)
        recruit(a);
    for (uint32_t i = 0; i < 5000; i++)
        point(a, anyone(a), i % SHAPES);
    for (uint32_t step = 0; step < 40; step++) {
        if (step % 3 == 0)
            recruit(a);
        for (uint32_t i = rng_below(&a->random, 8); i != 0; i--)
            point(a, anyone(a), rng_below(&a->random, SHAPES));
        for (uint32_t i = step % 8 == 7 ? 80 : 1 + step % 3; i != 0; i--)
            dismiss(a);
        heap.fail_at = step % 2 ? heap.calls + 1 + rng_below(&a->random, 4) : 0;
        const cadre_status status = cadre_flush(a->world);
        heap.fail_at = 0;
        CHECK_OK(status == CADRE_ERROR_MEMORY ? cadre_flush(a->world) : status);
        compare(a);
    }
    cadre_world_destroy(a->world);
    CHECK_EQ(heap.bytes, 0);
}

/* An argument is the number of seeds. */
int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 2;
    for (uint32_t seed = 0; seed < seeds; seed++)
        run_seed(seed);
    return 0;
}
