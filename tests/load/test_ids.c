/* A save whose ids were altered, behind sound checksums. */
#include "check.h"
#include "seal.h"

CADRE_REFS(Pet);
CADRE_ARCHETYPE(Pet, CADRE_ID(id));

static void an_id_of_zero_is_refused(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Pet);
    cadre_world *const world = make_world(schema, 1, NULL);
    const cadre_id id = UINT64_C(0x1122334455667788);
    CADRE_CREATE(world, Pet);
    CADRE_CREATE(world, Pet, .id = id);
    const uint64_t before = cadre_hash(world);

    unsigned char bytes[1024];
    size_t size = 0, at = 0;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    while (at + sizeof id <= size && memcmp(bytes + at, &id, sizeof id) != 0)
        at++;
    CHECK(at + sizeof id <= size);
    memset(bytes + at, 0, sizeof id);
    seal(bytes, size);

    CHECK_EQ(cadre_load_memory(world, bytes, size, NULL), CADRE_ERROR_CORRUPT);
    CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "Pet 2 has the id 0");
    CHECK(cadre_hash(world) == before);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(an_id_of_zero_is_refused);
    return 0;
}
