/* Packed structs, whose plain members may lie at any address. */
#include "check.h"

CADRE_REFS(Probe);
CADRE_STRUCT(Reading, CADRE_FIELD(uint8_t, channel), CADRE_FIELD(double, value));

#pragma pack(push, 1)
typedef struct Packet {
    uint8_t kind;
    Reading readings[2];
    ProbeWeak sender;
} Packet;

typedef struct Addressed {
    uint8_t kind;
    ProbeRef receiver;
} Addressed;
#pragma pack(pop)

CADRE_DESCRIBE(Packet, CADRE_FIELD(uint8_t, kind), CADRE_ARRAY(Reading, readings, 2),
    CADRE_FIELD(ProbeWeak, sender));
CADRE_DESCRIBE(Addressed, CADRE_FIELD(uint8_t, kind), CADRE_FIELD(ProbeRef, receiver));
CADRE_ARCHETYPE(Probe, CADRE_REQUIRED(Packet, packet));

static cadre_world *station(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Probe);
    return make_world(schema, 1, NULL);
}

static cadre_world *station_with_probe(int padding)
{
    cadre_world *world = station();
    const ProbeRef probe = CADRE_CREATE(world, Probe);
    Packet *packet = CADRE_EDIT(world, Probe, packet, probe);
    memset(packet, padding, sizeof *packet);
    packet->kind = 1;
    packet->sender = CADRE_WEAK(world, Probe, probe);
    for (int i = 0; i < 2; i++) {
        packet->readings[i].channel = 2;
        packet->readings[i].value = 0.5;
    }
    return world;
}

static void padded_structs_and_weak_references_may_be_misaligned(void)
{
    cadre_world *world = station_with_probe(0);
    cadre_world *twin = station_with_probe(0xAB);
    cadre_world *loaded = station();
    CHECK(cadre_hash(world) == cadre_hash(twin));
    CHECK_OK(cadre_save(twin, "packed.cadre"));
    CHECK_OK(cadre_load(loaded, "packed.cadre"));
    CHECK_EQ(remove("packed.cadre"), 0);
    CHECK(cadre_hash(world) == cadre_hash(loaded));

    const cadre_entity probe = {CADRE_ARCHETYPE_OF(world, Probe), 1};
    ProbeRef copy = {0};
    CHECK_OK(cadre_copy_entities(loaded, world, &probe, 1, &copy.slot, NULL));
    CHECK_EQ(CADRE_UPGRADE(loaded, Probe, CADRE_GET(loaded, Probe, packet, copy)->sender).slot, 2);

    cadre_desync desync;
    CADRE_EDIT(twin, Probe, packet, (ProbeRef){1})->readings[1].value = 3;
    CHECK_OK(cadre_compare(world, twin, &desync));
    CHECK_CONTAINS(desync.message, "packet.readings[1].value is 0.5 in the first world and 3");
    cadre_world_destroy(world);
    cadre_world_destroy(twin);
    cadre_world_destroy(loaded);
}

static void a_reference_may_not(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Probe);
    CADRE_ADD_GLOBAL(schema, Addressed);
    check_refused(schema, CADRE_ERROR_SCHEMA, "Addressed.receiver is misaligned");
}

int main(void)
{
    RUN(padded_structs_and_weak_references_may_be_misaligned);
    RUN(a_reference_may_not);
    return 0;
}
