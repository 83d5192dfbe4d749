/* Values that own memory: each block is freed once, whatever a call does with it. */
#include "check.h"

static int drops;
static cadre_world *watched; /* the world that the drop hook reads, if any */

typedef struct Token {
    int32_t number;
} Token;

static void drop_token(void *value)
{
    drops += ((Token *)value)->number != 0;
    if (watched)
        CHECK(cadre_hash(watched) != 0);
}

CADRE_REFS(Hero);
CADRE_OPAQUE(Token, .drop = drop_token);
CADRE_OWNED_LIST(Titles, cadre_string);
CADRE_STRUCT(Sheet, CADRE_FIELD(int32_t, level), CADRE_ARRAY(cadre_string, names, 2),
    CADRE_FIELD(Titles, titles), CADRE_FIELD(HeroRef, friend_of, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Pass, CADRE_FIELD(Titles, titles), CADRE_FIELD(cadre_string, holder),
    CADRE_FIELD(Token, token));
CADRE_ARCHETYPE(Hero,
    CADRE_REQUIRED(Sheet, sheet),
    CADRE_OPTIONAL(Pass, pass),
    CADRE_DEFAULT_ISOTOPE(HeroRef, mentor, .on_delete = CADRE_CLEAR));

CADRE_EACH(train, Hero, CADRE_READ(sheet), CADRE_COMMANDS(Hero, heroes))
{
    Sheet next = *sheet;
    next.level++;
    CADRE_SET(heroes, Hero, sheet, self, next);
}

static const HeroRef hero = {1};
static test_heap blocks;

static cadre_string text(const char *bytes)
{
    const cadre_allocator allocator = test_allocator(&blocks);
    cadre_string string = {0};
    CHECK_OK(cadre_string_reserve(&string, 32, &allocator));
    CHECK_OK(cadre_string_set(&string, bytes));
    return string;
}

static cadre_world *guild(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_SYSTEM(schema, train);
    cadre_world *world = make_world(schema, 1, heap);
    Sheet sheet = {.names = {text("Ada"), text("Byron")}};
    CHECK_OK(CADRE_PUSH(Titles, &sheet.titles, text("Countess")));
    CHECK_EQ(CADRE_CREATE(world, Hero, .sheet = sheet).slot, 1);
    return world;
}

static void check_printed(cadre_world *world, const char *part)
{
    char line[256];
    CHECK(cadre_print_entity(world, CADRE_ARCHETYPE_OF(world, Hero), 1, line, sizeof line));
    CHECK_CONTAINS(line, part);
}

static void a_value_that_is_read_and_set_again_keeps_its_blocks(void)
{
    cadre_world *world = guild(NULL);
    Sheet sheet = *CADRE_GET(world, Hero, sheet, hero);
    sheet.level = 4;
    sheet.names[1] = text("Lovelace");
    CHECK_OK(CADRE_SET(world, Hero, sheet, hero, sheet));
    CHECK_OK(cadre_tick(world));
    check_printed(world, "{level: 5, names: [\"Ada\", \"Lovelace\"], titles: [\"Countess\"]");
    CHECK_EQ(blocks.blocks, 3);

    sheet.names[0] = text("Augusta");
    sheet.friend_of.slot = 9;
    CHECK_EQ(CADRE_SET(world, Hero, sheet, hero, sheet), CADRE_ERROR_REFERENCE);
    check_printed(world, "{level: 5, names: [\"Ada\", \"Lovelace\"], titles: [\"Countess\"]");
    CHECK_EQ(blocks.blocks, 3);
    cadre_world_destroy(world);
    CHECK_EQ(blocks.blocks, 0);
}

static void a_drop_hook_finds_no_freed_block_in_the_world(void)
{
    watched = guild(NULL);
    drops = 0;
    for (int32_t i = 1; i <= 2; i++) {
        Pass pass = {.holder = text("Ada"), .token = {i}};
        CHECK_OK(CADRE_PUSH(Titles, &pass.titles, text("Guest")));
        CHECK_OK(CADRE_SET(watched, Hero, pass, hero, pass));
    }
    CHECK_OK(CADRE_REMOVE(watched, Hero, pass, hero));
    CHECK_EQ(drops, 2);
    cadre_world_destroy(watched);
    watched = NULL;
    CHECK_EQ(blocks.blocks, 0);
}

static void a_failed_edit_makes_no_key(void)
{
    test_heap heap = {0};
    cadre_world *world = guild(&heap);
    const uint64_t hash = cadre_hash(world);
    for (size_t allowed = 0;; allowed++) {
        heap.fail_at = heap.calls + allowed + 1;
        if (CADRE_EDIT_ISOTOPE(world, Hero, mentor, 4, hero))
            break;
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "Hero.mentor");
        CHECK(cadre_hash(world) == hash);
    }
    heap.fail_at = 0;
    CHECK(heap.failures > 2);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

CADRE_REFS(Ghost);
CADRE_ARCHETYPE(Ghost, CADRE_REQUIRED(Token, token), CADRE_ISOTOPE(Token, tokens), CADRE_TAG(seen));

static void a_macro_drops_what_the_world_has_no_place_for(void)
{
    static const Token tokens[] = {{1}, {2}};
    static const uint32_t keys[] = {5, 6};
    const cadre_isotope_values keyed[] = {{keys, tokens, 2}, {keys, tokens, 1}};
    cadre_world *worlds[] = {guild(NULL), NULL};
    for (int i = 0; i < 2; i++) {
        drops = 0;
        CHECK(CADRE_SET(worlds[i], Ghost, token, (GhostRef){1}, tokens[0]) != CADRE_OK);
        CHECK_EQ(drops, 1);
        CHECK(!CADRE_CREATE(worlds[i], Ghost, .token = {1}, .tokens = {keys, tokens, 2},
            .seen = true)
                   .slot);
        CHECK_EQ(drops, 4);
        CHECK(CADRE_CREATE_MANY(worlds[i], Ghost, 2, NULL, .token = tokens, .tokens = keyed) !=
              CADRE_OK);
        CHECK_EQ(drops, 9);
    }
    cadre_world_destroy(worlds[0]);
}

static void half_an_allocator_is_refused_everywhere(void)
{
    cadre_allocator halves[2] = {test_allocator(&blocks), test_allocator(&blocks)};
    halves[0].release = NULL;
    halves[1].allocate = NULL;
    for (int i = 0; i < 2; i++) {
        cadre_string string = {0};
        Titles titles = {0};
        CHECK_EQ(cadre_string_reserve(&string, 1, &halves[i]), CADRE_ERROR_ARGUMENT);
        CHECK_EQ(cadre_list_reserve(CADRE_TYPE(Titles), &titles, 1, &halves[i]),
            CADRE_ERROR_ARGUMENT);
        check_refused(cadre_schema_create_with(&halves[i]), CADRE_ERROR_ARGUMENT, "'release'");
        CHECK_EQ(blocks.blocks, 0);
    }
}

int main(void)
{
    RUN(a_value_that_is_read_and_set_again_keeps_its_blocks);
    RUN(a_drop_hook_finds_no_freed_block_in_the_world);
    RUN(a_failed_edit_makes_no_key);
    RUN(a_macro_drops_what_the_world_has_no_place_for);
    RUN(half_an_allocator_is_refused_everywhere);
    return 0;
}
