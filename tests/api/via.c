/* Terms that follow a reference, with and without macros. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Limb, Muscle);
CADRE_ARCHETYPE(Muscle, CADRE_REQUIRED(int32_t, reach));
CADRE_ARCHETYPE(Limb,
    CADRE_REQUIRED(int32_t, reach),
    CADRE_OPTIONAL(LimbRef, parent),
    CADRE_OPTIONAL(MuscleRef, muscle, .owns = true));

CADRE_EACH(extend, Limb, CADRE_WRITE(reach), CADRE_FROM_PARENT(parent, reach, above))
{
    *reach = above ? *above + 10 : 10;
}

CADRE_EACH(train, Limb, CADRE_WRITE_VIA(muscle, Muscle, reach))
{
    ++*reach;
}

CADRE_EACH(strain, Limb, CADRE_WRITE(reach), CADRE_READ_VIA(muscle, Muscle, reach, extra))
{
    *reach += *extra;
}

static void add_up(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t slot = chunk->first + (chunk->rows ? chunk->rows[i] : i);
        const int32_t *above =
            (const int32_t *)cadre_via_get((const cadre_via *)chunk->args[0], slot);
        int32_t *muscle = (int32_t *)cadre_via_get((const cadre_via *)chunk->args[1], slot);
        *muscle += above ? *above : 0;
    }
}

int main(void)
{
    const cadre_term of_limb = {.kind = CADRE_TERM_READ, .component = "reach"};
    const cadre_term of_muscle = {
        .kind = CADRE_TERM_WRITE, .archetype = "Muscle", .component = "reach"};
    const cadre_term terms[] = {
        {.kind = CADRE_TERM_FROM_PARENT, .component = "parent", .terms = &of_limb, .term_count = 1},
        {.kind = CADRE_TERM_WRITE_VIA,
            .component = "muscle",
            .terms = &of_muscle,
            .term_count = 1}};
    const cadre_system_desc plain = {
        .name = "add_up", .archetype = "Limb", .terms = terms, .term_count = 2, .run = add_up};
    CHECK(CADRE_TERM_READ_VIA == 25 && CADRE_TERM_WRITE_VIA == 26 && CADRE_TERM_FROM_PARENT == 27);
    CHECK_EQ(CADRE_ORDER_DEPTH, 10);

    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Limb);
    CADRE_ADD_ARCHETYPE(schema, Muscle);
    CADRE_ADD_SYSTEM(schema, extend);
    CADRE_ADD_SYSTEM(schema, train);
    CADRE_ADD_SYSTEM(schema, strain);
    cadre_schema_add_system(schema, &plain, NULL);
    cadre_world *world = make_world(schema, 1, NULL);
    const MuscleRef muscle = CADRE_CREATE(world, Muscle, .reach = 1);
    const LimbRef hand = CADRE_CREATE(world, Limb, .muscle = CADRE_SOME(muscle));
    const LimbRef arm = CADRE_CREATE(world, Limb, .reach = 0);
    CHECK_OK(CADRE_SET(world, Limb, parent, hand, arm));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Limb, reach, hand), 22);
    CHECK_EQ(*CADRE_GET(world, Muscle, reach, muscle), 12);
    CHECK_OK(CADRE_SORT(world, Limb, CADRE_BY_DEPTH(parent)));
    CHECK_EQ(*CADRE_GET(world, Limb, reach, hand), 10);
    cadre_world_destroy(world);
    return 0;
}
