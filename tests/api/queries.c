/* Queries from outside systems, masks and revisions: as functions, and as macros. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Card);

CADRE_ARCHETYPE(Card,
    CADRE_REQUIRED(int32_t, rank),
    CADRE_OPTIONAL(int32_t, bonus),
    CADRE_TAG(red),
    CADRE_TAG(played),
    CADRE_ISOTOPE(int32_t, tokens));

static const CardRef ace = {1}, five = {5};

/* Of six cards all but the third are red, and the last has been played. */
static cadre_world *deal(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Card);
    cadre_world *world = make_world(schema, 1, NULL);
    for (int32_t i = 1; i <= 6; i++)
        CADRE_CREATE(world, Card, .rank = i, .red = i != 3, .played = i == 6);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Card, tokens, 4, five, 1));
    return world;
}

static void functions(void)
{
    cadre_world *world = deal();
    const cadre_archetype card = CADRE_ARCHETYPE_OF(world, Card);
    const cadre_filter filters[] = {
        {.kind = CADRE_TERM_WITH, .component = CADRE_COMPONENT_OF(world, Card, red)},
        {.kind = CADRE_TERM_WITHOUT,
            .component = CADRE_COMPONENT_OF(world, Card, tokens),
            .key = 4}};
    const cadre_query_desc desc = {.archetype = card, .filters = filters, .filter_count = 2};
    const cadre_query shared = cadre_query_lookup(world, &desc);
    const cadre_query own = cadre_query_prepare(world, &desc);
    const cadre_query parsed = cadre_query_parse(world, "Card: !tokens[4], red", NULL);
    CHECK(parsed.id == shared.id && parsed.generation == shared.generation && parsed.site == NULL);
    CHECK_EQ(cadre_query_archetype(world, own).id, card.id);

    const cadre_slots list = cadre_query_list(world, shared);
    CHECK(list.count == 4 && list.items[2] == 4 &&
          cadre_query_list_in(world, card, own).count == 4);
    const cadre_runs runs = cadre_query_runs(world, own);
    const cadre_run last = runs.runs[runs.count - 1];
    CHECK(runs.count == 3 && last.first == 6 && last.count == 1 && last.before == 3);

    uint32_t slots[2];
    CHECK(cadre_query_copy(world, own, slots, 1) == 4 && slots[0] == 1);
    CHECK(cadre_query_scan(world, &desc, slots, 2) == 4 && slots[1] == 2);
    CHECK(cadre_query_test(world, own, 4) && !cadre_query_test(world, own, 5));

    const uint64_t revision = cadre_query_revision(world, own);
    CADRE_REMOVE(world, Card, red, ace);
    CHECK(cadre_query_count(world, own) == 3 && cadre_query_revision(world, own) > revision);
    const cadre_query_stats stats = cadre_query_describe(world, own);
    CHECK(stats.hits > 0 && stats.misses == 2 && stats.rebuilds == 1 && stats.repairs == 1);
    CHECK(stats.blocks > 0 && stats.bytes > 0 && cadre_get_query_stats(world).queries == 1);
    CHECK_OK(cadre_query_release(world, own));

    size_t position = 0;
    CHECK(cadre_query_parse(world, "Card: blue", &position).id == 0 && position == 6);
    cadre_world_destroy(world);
}

static void macros(void)
{
    cadre_world *world = deal();
    const CardList hand = CADRE_QUERY(world, Card, CADRE_WITH(red), CADRE_WITHOUT(played));
    CHECK(hand.count == 4 && hand.refs[3].slot == five.slot);
    CHECK_EQ(CADRE_QUERY_COUNT(world, Card), 6);
    CHECK_EQ(CADRE_QUERY_RUNS(world, Card, CADRE_WITH(red)).count, 2);

    CardRef refs[2];
    uint32_t key = 4;
    CHECK_EQ(CADRE_QUERY_COPY(world, Card, refs, 2, CADRE_ANY(played),
                 CADRE_ANY_ISOTOPE(tokens, key++)),
        2);
    CHECK(refs[0].slot == five.slot && key == 5);
    CHECK(CADRE_QUERY_SCAN(world, Card, refs, 2, CADRE_WITHOUT(red)) == 1 && refs[0].slot == 3);
    CHECK(CADRE_QUERY_TEST(world, Card, five, CADRE_WITH_ISOTOPE(tokens, 4)));

    const cadre_query own = CADRE_QUERY_PREPARE(world, Card, CADRE_WITH(played));
    CHECK_EQ(CADRE_QUERY_LIST(world, Card, own).refs[0].slot, 6);
    CHECK_EQ(cadre_query_count(world, CADRE_QUERY_LOOKUP(world, Card, CADRE_WITH(red))), 5);
    cadre_world_destroy(world);
}

static void across(void)
{
    cadre_world *world = deal();
    const cadre_named_filter filter = {
        .kind = CADRE_TERM_WITH, .name = "tokens", .type = CADRE_TYPE(int32_t), .key = 4};
    cadre_matches found[2];
    uint32_t count = 0;
    CHECK_OK(cadre_query_across(world, &filter, 1, found, 2, &count));
    CHECK(count == 1 && found[0].list.items[0] == five.slot);
    CHECK_EQ(cadre_query_archetype(world, found[0].query).id, found[0].archetype.id);
    CHECK_OK(CADRE_QUERY_ACROSS(world, found, 2, &count, CADRE_READ_AS(int32_t, rank),
        CADRE_WITHOUT(played)));
    CHECK(count == 1 && found[0].list.count == 5);
    cadre_world_destroy(world);
}

static void masks(void)
{
    cadre_world *world = deal();
    const cadre_archetype card = CADRE_ARCHETYPE_OF(world, Card);
    const cadre_component red = CADRE_COMPONENT_OF(world, Card, red);
    cadre_mask reds, spent, has;
    CHECK_OK(cadre_mask_build(world, &red, 1, &reds));
    CHECK(reds.archetype == card.id && reds.word_count >= 1 && reds.words[0] == 4);
    CHECK_OK(CADRE_MASK_BUILD(world, Card, &spent, bonus, played));

    CHECK_OK(CADRE_MASK_SET(world, Card, ace, &spent));
    CHECK_OK(cadre_mask_get(world, card, ace.slot, &has));
    CHECK(cadre_mask_matches(&has, &spent, &reds));
    CHECK_OK(cadre_mask_set(world, card, ace.slot, &reds));
    CHECK_OK(CADRE_MASK_GET(world, Card, ace, &has));
    CHECK(cadre_mask_matches(&has, &reds, NULL) && !cadre_mask_matches(&has, &spent, NULL));
    cadre_world_destroy(world);
}

static void revisions(void)
{
    cadre_world *world = deal();
    const cadre_archetype card = CADRE_ARCHETYPE_OF(world, Card);
    const cadre_component bonus = CADRE_COMPONENT_OF(world, Card, bonus);
    const uint64_t cards = cadre_archetype_revision(world, card);
    const uint64_t presence = cadre_presence_revision(world, bonus, 0);
    CADRE_SET(world, Card, bonus, ace, 1);
    const uint64_t value = cadre_value_revision(world, bonus, 0);
    CADRE_SET(world, Card, bonus, ace, 2);
    CHECK(cadre_value_revision(world, bonus, 0) > value);
    CHECK(cadre_presence_revision(world, bonus, 0) > presence);
    CADRE_DELETE(world, Card, ace);
    CHECK(cadre_archetype_revision(world, card) > cards);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(functions);
    RUN(macros);
    RUN(across);
    RUN(masks);
    RUN(revisions);
    return 0;
}
