/* Holders and _VIA terms, where the holder, the reference and the target are each of an archetype
 * or of one of two families that overlap and list their members in different orders. */
#include "check.h"

CADRE_REFS(Elk, Fox, Owl);
CADRE_FAMILY_REFS(All, Elk, Fox, Owl);
CADRE_FAMILY_REFS(Hunter, Owl, Fox);
CADRE_STRUCT(Ties, CADRE_FIELD(AllRef, any), CADRE_FIELD(HunterRef, hunter),
    CADRE_FIELD(FoxRef, fox));

#define SHARED                                                                               \
    CADRE_REQUIRED(uint32_t, name), CADRE_OPTIONAL(Ties, ties), CADRE_OPTIONAL(AllRef, any), \
        CADRE_OPTIONAL(HunterRef, hunter), CADRE_OPTIONAL(FoxRef, fox)

CADRE_ARCHETYPE(Elk, SHARED);
CADRE_ARCHETYPE(Fox, SHARED);
CADRE_ARCHETYPE(Owl, SHARED);
CADRE_FAMILY(All, SHARED);
CADRE_FAMILY(Hunter, SHARED);

/* Entity n is in slot n / 3 + 1 of member n % 3 of All, and has the name n. */
enum {
    COUNT = 30,
    ELKS = 1,
    FOXES = 2,
    OWLS = 4,
    HUNTERS = FOXES | OWLS,
    EVERY = ELKS | HUNTERS
};
enum {
    ANY,
    HUNTER,
    FOX,
    FIELDS
};

static uint32_t targets[COUNT][FIELDS];
static uint32_t visits;

static bool is_among(uint32_t n, uint32_t kinds)
{
    return kinds >> n % 3 & 1;
}

static AllRef as_All(uint32_t n)
{
    return (AllRef){n / 3 + 1, n % 3};
}

static HunterRef as_Hunter(uint32_t n)
{
    return (HunterRef){n / 3 + 1, 2 - n % 3};
}

static FoxRef as_Fox(uint32_t n)
{
    return (FoxRef){n / 3 + 1};
}

static uint32_t holders(uint32_t kinds, uint32_t field, uint32_t target)
{
    uint32_t count = 0;
    for (uint32_t n = 0; n < COUNT; n++)
        count += is_among(n, kinds) && targets[n][field] == target;
    return count;
}

/* The holder, the field and the target, each with what the model calls it. */
#define EACH_PAIR(X)                                  \
    X(a, All, EVERY, any, ANY, Fox, FOXES)            \
    X(b, All, EVERY, any, ANY, All, EVERY)            \
    X(c, Hunter, HUNTERS, any, ANY, All, EVERY)       \
    X(d, All, EVERY, hunter, HUNTER, Hunter, HUNTERS) \
    X(e, Hunter, HUNTERS, hunter, HUNTER, Fox, FOXES) \
    X(f, Owl, OWLS, any, ANY, Fox, FOXES)             \
    X(g, Hunter, HUNTERS, fox, FOX, Fox, FOXES)

/* A system may not ask for holders by these. */
#define EACH_OTHER_PAIR(X)                            \
    X(h, All, EVERY, any, ANY, Hunter, HUNTERS)       \
    X(i, Hunter, HUNTERS, hunter, HUNTER, All, EVERY) \
    X(j, All, EVERY, fox, FOX, Hunter, HUNTERS)

#define DECLARE_ASKING(id, A, kinds, field, index, B, reached)                                \
    CADRE_SYSTEM(ask_##id, CADRE_HOLDERS_BY(A, ties, field, B, found))                        \
    {                                                                                         \
        for (uint32_t n = 0; n < COUNT; n++) {                                                \
            if (is_among(n, reached))                                                         \
                CHECK_EQ(CADRE_HOLDERS_OF(found, as_##B(n)).count, holders(kinds, index, n)); \
        }                                                                                     \
    }

#define DECLARE_FOLLOWING(id, A, kinds, field, index, B, reached)                       \
    CADRE_EACH(follow_##id, A, CADRE_READ(name), CADRE_READ_VIA(field, B, name, other)) \
    {                                                                                   \
        CHECK_EQ(*other, targets[*name][index]);                                        \
        visits++;                                                                       \
    }

EACH_PAIR(DECLARE_ASKING)
EACH_PAIR(DECLARE_FOLLOWING)
EACH_OTHER_PAIR(DECLARE_FOLLOWING)

#define ADD_ASKING(id, ...) CADRE_ADD_SYSTEM(schema, ask_##id);
#define ADD_FOLLOWING(id, ...) CADRE_ADD_SYSTEM(schema, follow_##id);

#define ASK_AS_HOST(id, A, kinds, field, index, B, reached)                       \
    for (uint32_t n = 0; n < COUNT; n++) {                                        \
        if (!is_among(n, reached))                                                \
            continue;                                                             \
        CHECK_EQ(CADRE_GET_HOLDERS_BY(world, A, ties, field, B, as_##B(n)).count, \
            holders(kinds, index, n));                                            \
        expected += holders(kinds, index, n);                                     \
    }

static void tie(cadre_world *world, uint32_t n, uint32_t round)
{
    uint32_t *const own = targets[n];
    own[ANY] = (n * n + round) % COUNT;
    own[HUNTER] = (n * n / 7 + round) % 10 * 3 + 1 + n / 3 % 2;
    own[FOX] = (n / 4 + round) % 10 * 3 + 1;
    const Ties ties = {as_All(own[ANY]), as_Hunter(own[HUNTER]), as_Fox(own[FOX])};
    CHECK_OK(CADRE_SET(world, All, ties, as_All(n), ties));
    CHECK_OK(CADRE_SET(world, All, any, as_All(n), ties.any));
    CHECK_OK(CADRE_SET(world, All, hunter, as_All(n), ties.hunter));
    CHECK_OK(CADRE_SET(world, All, fox, as_All(n), ties.fox));
}

static void each_pair_finds_what_the_model_does(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Fox);
    CADRE_ADD_ARCHETYPE(schema, Owl);
    CADRE_ADD_ARCHETYPE(schema, Elk);
    CADRE_ADD_FAMILY(schema, All);
    CADRE_ADD_FAMILY(schema, Hunter);
    EACH_PAIR(ADD_ASKING)
    EACH_PAIR(ADD_FOLLOWING)
    EACH_OTHER_PAIR(ADD_FOLLOWING)
    cadre_world *world = make_world(schema, 1, NULL);
    for (uint32_t n = 0; n < COUNT; n += 3) {
        CADRE_CREATE(world, Elk, .name = n);
        CADRE_CREATE(world, Fox, .name = n + 1);
        CADRE_CREATE(world, Owl, .name = n + 2);
    }
    for (uint32_t round = 0; round < 4; round++) {
        for (uint32_t n = 0; n < COUNT; n++)
            tie(world, n, round);
        uint32_t expected = visits = 0;
        EACH_PAIR(ASK_AS_HOST)
        EACH_OTHER_PAIR(ASK_AS_HOST)
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(visits, expected);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(each_pair_finds_what_the_model_does);
    return 0;
}
