/* All that is public in <cadre/inspector.h>. */
#include "check.h"

#include <cadre/inspector.h>

int main(void)
{
    cadre_world *const world = make_world(cadre_schema_create(), 1, NULL);
    const cadre_inspector_options options = {.port = 0,
        .allow_changes = true,
        .history_bytes = 1 << 20,
        .no_history = false,
        .no_wait = true,
        .paused = true,
        .quiet = true,
        .unseen_partitions = "draw"};
    cadre_inspector *const paused = cadre_inspector_start(world, &options);
    cadre_inspector *const running = cadre_inspector_start(world, NULL);
    CHECK(paused && running);
    CHECK_CONTAINS(cadre_inspector_address(paused), "http://127.0.0.1:");
    CHECK(strcmp(cadre_inspector_address(paused), cadre_inspector_address(running)) != 0);
    CHECK(!cadre_inspector_poll(paused) && cadre_inspector_poll(running));
    CHECK_OK(cadre_tick(world));
    cadre_inspector_stop(running);
    cadre_world_destroy(world);
    cadre_inspector_stop(paused);

    CHECK(cadre_inspector_poll(NULL));
    cadre_inspector_stop(NULL);
    return 0;
}
