/* Systems on families, through the function API. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Hero, Wolf);
CADRE_FAMILY_REFS(Target, Hero, Wolf);
CADRE_ARCHETYPE(Hero, CADRE_REQUIRED(int32_t, health, .tracked = true));
CADRE_ARCHETYPE(Wolf,
    CADRE_REQUIRED(int32_t, health, .tracked = true),
    CADRE_OPTIONAL(TargetRef, prey, .on_delete = CADRE_CLEAR));
CADRE_FAMILY(Target, CADRE_REQUIRED(int32_t, health));

/* Each loses a point for each wolf that hunts it. */
static void suffer(const cadre_chunk *chunk)
{
    const cadre_view *healths =
        cadre_view_member((const cadre_view *)chunk->args[0], chunk->member);
    const cadre_family_refs *all = (const cadre_family_refs *)chunk->args[2];
    const cadre_family_changes *changes = (const cadre_family_changes *)chunk->args[3];
    CHECK(all->count == 2 && all->items[1].member == 1);
    CHECK_EQ(changes->added.count, 2);
    CHECK_EQ(changes->changed.count + changes->removed.count, 0);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const cadre_family_ref self = {
            chunk->first + (chunk->rows ? chunk->rows[i] : i), chunk->member};
        const cadre_slots wolves =
            cadre_view_family_holders((const cadre_view *)chunk->args[1], self);
        *(int32_t *)cadre_view_edit(chunk, healths, 0, self.slot, NULL) -= (int32_t)wolves.count;
    }
}

int main(void)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_UPDATE, .component = "health"},
        {.kind = CADRE_TERM_HOLDERS, .archetype = "Wolf", .component = "prey"},
        {.kind = CADRE_TERM_MATCH, .archetype = "Target"},
        {.kind = CADRE_TERM_CHANGES, .archetype = "Target", .component = "health"}};
    const cadre_system_desc system = {
        .name = "suffer", .archetype = "Target", .terms = terms, .term_count = 4, .run = suffer};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_FAMILY(schema, Target);
    CHECK_OK(cadre_schema_add_system(schema, &system, NULL));
    cadre_world *world = make_world(schema, 1, NULL);

    const HeroRef hero = CADRE_CREATE(world, Hero, .health = 9);
    const WolfRef wolf =
        CADRE_CREATE(world, Wolf, .health = 5, .prey = CADRE_SOME(CADRE_WIDEN(Target, Hero, hero)));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Hero, health, hero), 8);
    CHECK_EQ(*CADRE_GET(world, Wolf, health, wolf), 5);
    cadre_world_destroy(world);
    return 0;
}
