/* Reading the start, sending, claiming and ready reductions, in both layers. */
#include "check.h"

CADRE_REFS(Ant, Bee, Crumb);
CADRE_FAMILY_REFS(Insect, Ant, Bee);

CADRE_STRUCT(Pull, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Census, CADRE_FIELD(uint32_t, count), CADRE_FIELD(cadre_sum, weight));
CADRE_STRUCT(Weakest, CADRE_FIELD(int32_t, strength));
CADRE_STRUCT(Strongest, CADRE_FIELD(int32_t, strength));
CADRE_STRUCT(Seen, CADRE_FIELD(uint32_t, bits));
CADRE_STRUCT(Common, CADRE_FIELD(uint32_t, bits));

CADRE_ARCHETYPE(Ant, CADRE_REQUIRED(int32_t, strength), CADRE_REQUIRED(CrumbRef, goal),
    CADRE_REQUIRED(InsectRef, rival, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Bee, CADRE_REQUIRED(int32_t, strength), CADRE_REQUIRED(CrumbRef, goal),
    CADRE_REQUIRED(InsectRef, rival, .on_delete = CADRE_CLEAR));
CADRE_FAMILY(Insect, CADRE_REQUIRED(int32_t, strength), CADRE_REQUIRED(CrumbRef, goal),
    CADRE_REQUIRED(InsectRef, rival));
CADRE_ARCHETYPE(Crumb, CADRE_REQUIRED(Pull, pull), CADRE_OPTIONAL(int32_t, least),
    CADRE_REQUIRED(int32_t, most), CADRE_OPTIONAL(InsectRef, holder, .on_delete = CADRE_CLEAR));

CADRE_EACH(mimic, Insect, CADRE_READ(rival), CADRE_WRITE(strength),
    CADRE_AT_START(Insect, strength, before))
{
    *strength = CADRE_AT(before, *rival);
}

CADRE_EACH(tug, Insect, CADRE_READ(goal), CADRE_READ(strength), CADRE_SUM_INTO(Crumb, pull, pulls),
    CADRE_MIN_INTO(Crumb, least, lows), CADRE_MAX_INTO(Crumb, most, highs),
    CADRE_CLAIMS(Crumb, holder, crumbs))
{
    const Pull pull = {(float)*strength, 1};
    CHECK_OK(CADRE_SEND(pulls, *goal, pull));
    CADRE_SEND(lows, *goal, *strength);
    CADRE_SEND(highs, *goal, *strength);
    CHECK_OK(CADRE_CLAIM(crumbs, *goal, -*strength));
}

CADRE_EACH(cheer, Insect, CADRE_READ(rival), CADRE_SUM_INTO(Insect, strength, strengths))
{
    CADRE_SEND(strengths, *rival, 10);
}

static void unite(Seen *total, const Seen *part)
{
    total->bits |= part->bits;
}

static void intersect(Common *total, const Common *part)
{
    total->bits &= part->bits;
}

static void fill(Common *part)
{
    part->bits = UINT32_MAX;
}

CADRE_EACH(survey, Insect, CADRE_READ(strength), CADRE_SUM_GLOBAL(Census, census),
    CADRE_MIN_GLOBAL(Weakest, weakest, .afresh = true),
    CADRE_MAX_GLOBAL(Strongest, strongest, .afresh = true),
    CADRE_REDUCE(Seen, seen, unite, CADRE_OPTIONS(.order_free = true)),
    CADRE_REDUCE(Common, common, intersect, fill,
        CADRE_OPTIONS(.afresh = true, .order_free = true)))
{
    census->count++;
    cadre_sum_add(&census->weight, *strength * 0.5);
    weakest->strength = *strength < weakest->strength ? *strength : weakest->strength;
    strongest->strength = *strength > strongest->strength ? *strength : strongest->strength;
    seen->bits |= (uint32_t)*strength;
    common->bits &= (uint32_t)*strength;
}

static cadre_schema *declare(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Crumb);
    CADRE_ADD_FAMILY(schema, Insect);
    return schema;
}

static void typed(void)
{
    cadre_schema *schema = declare();
    CADRE_ADD_GLOBAL(schema, Census);
    CADRE_ADD_GLOBAL(schema, Weakest);
    CADRE_ADD_GLOBAL(schema, Strongest);
    CADRE_ADD_GLOBAL(schema, Seen);
    CADRE_ADD_GLOBAL(schema, Common);
    CADRE_ADD_SYSTEM(schema, mimic);
    CADRE_ADD_SYSTEM(schema, tug);
    CADRE_ADD_SYSTEM(schema, cheer);
    CADRE_ADD_SYSTEM(schema, survey);
    cadre_world *world = make_world(schema, 1, NULL);
    const CrumbRef crumb = CADRE_CREATE(world, Crumb, .most = 0);
    const AntRef ant = CADRE_CREATE(world, Ant, .strength = 5, .goal = crumb);
    const BeeRef bee = CADRE_CREATE(world, Bee, .strength = 2, .goal = crumb,
        .rival = CADRE_WIDEN(Insect, Ant, ant));
    CHECK_OK(CADRE_SET(world, Ant, rival, ant, CADRE_WIDEN(Insect, Bee, bee)));
    CHECK_OK(cadre_tick(world));

    CHECK_EQ(*CADRE_GET(world, Ant, strength, ant), 12);
    CHECK_EQ(*CADRE_GET(world, Bee, strength, bee), 15);
    CHECK_EQ(CADRE_GET(world, Crumb, pull, crumb)->x, 7);
    CHECK_EQ(CADRE_GET(world, Crumb, pull, crumb)->y, 2);
    CHECK_EQ(*CADRE_GET(world, Crumb, least, crumb), 2);
    CHECK_EQ(*CADRE_GET(world, Crumb, most, crumb), 5);
    CHECK_EQ(CADRE_NARROW(Insect, Bee, *CADRE_GET(world, Crumb, holder, crumb)).slot, bee.slot);

    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Census)->count, 4);
    CHECK_EQ(cadre_sum_value(&CADRE_GET_GLOBAL(world, Census)->weight), 37);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Weakest)->strength, 22);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Strongest)->strength, 25);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Seen)->bits, 12 | 15 | 22 | 25);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Common)->bits, 22 & 25);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void run_plainly(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t slot = chunk->first + (chunk->rows ? chunk->rows[i] : i);
        const void *strength = cadre_view_get((const cadre_view *)chunk->args[0], 0, slot);
        const cadre_family_ref first = {1, 0};
        CHECK_OK(cadre_defer_send(chunk, 1, first, strength, NULL));
        CHECK_OK(cadre_defer_claim(chunk, 2, slot, first, *(const int32_t *)strength, NULL));
        ((Census *)chunk->args[3])->count++;
    }
}

static void plain(void)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_AT_START, .component = "strength"},
        {.kind = CADRE_TERM_SUM_INTO, .archetype = "Crumb", .component = "most"},
        {.kind = CADRE_TERM_CLAIMS, .archetype = "Crumb", .component = "holder"},
        {.kind = CADRE_TERM_REDUCE,
            .type = CADRE_TYPE(Census),
            .combine = CADRE_TERM_SUM_INTO,
            .afresh = true}};
    const cadre_system_desc desc = {"plainly", "Ant", terms, LENGTH(terms), run_plainly, NULL};
    cadre_schema *schema = declare();
    CADRE_ADD_GLOBAL(schema, Census);
    CHECK_OK(cadre_schema_add_system(schema, &desc, NULL));
    cadre_world *world = make_world(schema, 1, NULL);
    const CrumbRef crumb = CADRE_CREATE(world, Crumb, .most = 1);
    CADRE_CREATE(world, Ant, .strength = 5, .goal = crumb);
    const AntRef weak = CADRE_CREATE(world, Ant, .strength = 3, .goal = crumb);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Crumb, most, crumb), 17);
    CHECK_EQ(CADRE_GET(world, Crumb, holder, crumb)->slot, weak.slot);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Census)->count, 2);
    cadre_world_destroy(world);
}

static void exact(void)
{
    static cadre_sum sum, part;
    cadre_sum_add(&sum, 1e100);
    cadre_sum_add(&part, 1);
    cadre_sum_add(&part, -1e100);
    cadre_sum_merge(&sum, &part);
    CHECK_EQ(cadre_sum_value(&sum), 1);
    CHECK_EQ(cadre_builtin_type("cadre_sum")->size, sizeof sum);
    CHECK_EQ(CADRE_TERM_MIN_INTO, 35);
    CHECK_EQ(CADRE_TERM_MAX_INTO, 36);
}

int main(void)
{
    RUN(typed);
    RUN(plain);
    RUN(exact);
    return 0;
}
