/* Holding freed slots back, observing, and going on after a system was left. */
#include "check.h"
#include <cadre/cadre.h>
#include <setjmp.h>

CADRE_REFS(Imp);
CADRE_ARCHETYPE(Imp, CADRE_REQUIRED(int32_t, mischief));

static jmp_buf on_error;

CADRE_SYSTEM(script, CADRE_COMMANDS(Imp, imps))
{
    const ImpRef first = {1};
    CADRE_DELETE(imps, Imp, first);
    longjmp(on_error, 1);
}

CADRE_SYSTEM(overlay)
{
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Imp);
    CADRE_ADD_SYSTEM(schema, script, .pinned = true);
    CADRE_ADD_SYSTEM(schema, overlay, .condition_skips_events = true, .observer = true);
    const cadre_world_desc desc = {.threads = 1, .log = quiet_log, .quarantine = 1000};
    static cadre_world *world;
    world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK_EQ(CADRE_CREATE(world, Imp).slot, 1);

    if (!setjmp(on_error))
        (void)cadre_tick(world);
    CHECK_OK(cadre_recover(world));
    CHECK_EQ(CADRE_COUNT(world, Imp), 0);
    CHECK_EQ(CADRE_CREATE(world, Imp).slot, 2);
    cadre_world_destroy(world);
    return 0;
}
