/* Random streams in systems, and as state. */
#include "check.h"

CADRE_REFS(Die);

CADRE_STRUCT(Table, CADRE_FIELD(cadre_random, dice), CADRE_FIELD(uint32_t, rounds));

CADRE_ARCHETYPE(Die,
    CADRE_REQUIRED(uint32_t, face),
    CADRE_REQUIRED(cadre_random, own));

CADRE_EACH(roll, Die, CADRE_WRITE(face), CADRE_RANDOM(dice))
{
    *face = 1 + cadre_random_below(dice, 6);
}

CADRE_CONDITION(sometimes, CADRE_RANDOM(dice))
{
    return cadre_random_float(dice) < 0.5F;
}

CADRE_SYSTEM(play, CADRE_RANDOM(dice), CADRE_WRITE_GLOBAL(Table, table))
{
    table->dice = *dice;
    table->rounds++;
}

static void keep(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t row = chunk->rows ? chunk->rows[i] : i;
        ((cadre_random *)chunk->args[0])[row] = cadre_chunk_random(chunk, 1, chunk->first + row);
    }
}

int main(void)
{
    CHECK(CADRE_TERM_RANDOM == 30);
    const cadre_term terms[] = {
        {.kind = CADRE_TERM_WRITE, .component = "own"}, {.kind = CADRE_TERM_RANDOM}};
    const cadre_system_desc desc = {
        .name = "keep", .archetype = "Die", .terms = terms, .term_count = 2, .run = keep};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Die);
    CADRE_ADD_GLOBAL(schema, Table);
    CADRE_ADD_SYSTEM(schema, roll);
    CADRE_ADD_SYSTEM(schema, play, .condition = CADRE_IF(sometimes));
    CHECK_OK(cadre_schema_add_system(schema, &desc, NULL));
    cadre_world *world = make_world(schema, 1, NULL);
    const DieRef die = CADRE_CREATE(world, Die, .face = 0);
    for (int i = 0; i < 100; i++)
        CHECK_OK(cadre_tick(world));
    CHECK(*CADRE_GET(world, Die, face, die) >= 1 && *CADRE_GET(world, Die, face, die) <= 6);
    CHECK_EQ(CADRE_GET(world, Die, own, die)->stream, die.slot);
    const Table *table = CADRE_GET_GLOBAL(world, Table);
    CHECK(table->rounds > 25 && table->rounds < 75 && table->dice.key != 0);
    cadre_world_destroy(world);
    return 0;
}
