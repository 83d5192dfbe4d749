/* Deltas. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Boat);
CADRE_ARCHETYPE(Boat, CADRE_REQUIRED(int32_t, speed), CADRE_OPTIONAL(BoatRef, tows));

static cadre_world *make_sea(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Boat);
    return make_world(schema, 1, NULL);
}

int main(void)
{
    cadre_world *server = make_sea(), *client = make_sea();
    cadre_snapshot *base = cadre_snapshot_create(server);
    const BoatRef barge = CADRE_CREATE(server, Boat, .speed = 0);
    const BoatRef tug = CADRE_CREATE(server, Boat, .speed = 7, .tows = CADRE_SOME(barge));

    unsigned char bytes[256];
    size_t needed, size;
    CHECK_OK(cadre_delta_write(server, base, NULL, 0, &needed));
    CHECK_EQ(cadre_delta_write(server, base, bytes, needed - 1, &size), CADRE_ERROR_LIMIT);
    CHECK_EQ(size, needed);
    CHECK_OK(cadre_delta_write(server, base, bytes, sizeof bytes, &size));
    CHECK(size == needed && bytes[3] == CADRE_DELTA_VERSION);

    CHECK_EQ(cadre_delta_apply(client, bytes, size - 1), CADRE_ERROR_CORRUPT);
    CHECK_OK(cadre_delta_apply(client, bytes, size));
    CHECK(cadre_hash(client) == cadre_hash(server));
    CHECK_EQ(CADRE_GET(client, Boat, tows, tug)->slot, barge.slot);
    CHECK_EQ(cadre_delta_apply(client, bytes, size), CADRE_ERROR_INCOMPATIBLE);

    cadre_snapshot_destroy(base);
    cadre_world_destroy(client);
    cadre_world_destroy(server);
    return 0;
}
