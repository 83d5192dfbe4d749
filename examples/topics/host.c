/* A host that hears of deaths, keeps its own sprites in step with the world, and turns up the
 * difficulty. It adds no system for any of that. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Knight);
CADRE_STRUCT(Fallen, CADRE_FIELD(KnightWeak, knight), CADRE_FIELD(int32_t, overkill));
CADRE_ARCHETYPE(Knight, CADRE_REQUIRED(int32_t, health, .tracked = true));

CADRE_EACH(bleed, Knight, CADRE_WRITE(health), CADRE_PARAMS(int32_t, damage))
{
    *health -= *damage;
}

CADRE_EACH(bury, Knight, CADRE_READ(health), CADRE_ENTITIES(Knight, knights),
    CADRE_COMMANDS(Knight, commands), CADRE_EMITS(Fallen, fallen))
{
    if (*health > 0)
        return;
    CADRE_EMIT(fallen, Fallen, (Fallen){CADRE_WEAK(knights, Knight, self), -*health});
    CADRE_DELETE(commands, Knight, self);
}

/* Stands for a renderer. */
typedef struct Stage {
    uint32_t sprites, redraws, dirges;
} Stage;

static void play_dirges(cadre_world *world, Stage *stage)
{
    uint32_t count;
    const Fallen *fallen = CADRE_TAKE_EVENTS(world, Fallen, &count);
    for (uint32_t i = 0; i < count; i++)
        printf("a knight fell, with %d to spare\n", (int)fallen[i].overkill);
    stage->dirges += count;
}

static void update_sprites(cadre_world *world, Stage *stage)
{
    CADRE_CHANGES_TYPE(Knight, health) changes;
    CADRE_TAKE_CHANGES(world, Knight, health, &changes);
    stage->sprites += changes.added.count - changes.removed.count;
    for (uint32_t i = 0; i < changes.changed.count; i++)
        printf("a bar shows %d\n", (int)*CADRE_GET(world, Knight, health, changes.changed.refs[i]));
    stage->redraws += changes.changed.count;
}

static void make_harder(cadre_world *world)
{
    const int32_t damage = *CADRE_GET_PARAMS(world, "bleed", int32_t);
    CADRE_SET_PARAMS(world, "bleed", int32_t, damage * 2);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Knight);
    CADRE_ADD_EVENT(schema, Fallen, .for_host = true);
    CADRE_ADD_CHANGES(schema, Knight, health);
    CADRE_ADD_SYSTEM(schema, bury, .after = "bleed");
    CADRE_ADD_SYSTEM(schema, bleed, .params = CADRE_VALUE(int32_t, 1));
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    CADRE_CREATE(world, Knight, .health = 2);
    CADRE_CREATE(world, Knight, .health = 20);
    Stage stage = {0};
    for (int round = 0; round < 3; round++) {
        cadre_tick(world);
        play_dirges(world, &stage);
        update_sprites(world, &stage);
        make_harder(world);
    }

    /* Errors have gone to stderr. */
    const bool right = cadre_last_error(world)->status == CADRE_OK && stage.sprites == 1 &&
                       stage.redraws == 2 && stage.dirges == 1 &&
                       *CADRE_GET(world, Knight, health, (KnightRef){2}) == 20 - 1 - 2 - 4;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
