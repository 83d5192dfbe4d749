/* A server runs a meadow, and a client that runs nothing follows it over a channel that loses,
 * delays, reorders and damages packets. Each packet is a delta from the last state that the client
 * has acknowledged, so none is ever sent twice. */
#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TICKS = 600,
    RING = 16,       /* how many recent states each side keeps */
    MOST_DELAY = 4,  /* in ticks */
    OUTAGE_AT = 300, /* from here nothing arrives, for longer than the ring lasts */
    OUTAGE = 40,
    SHEEP = 2000
};

CADRE_REFS(Sheep);
CADRE_STRUCT(Place, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_ARCHETYPE(Sheep,
    CADRE_REQUIRED(Place, place),
    CADRE_REQUIRED(uint32_t, whim),
    CADRE_OPTIONAL(SheepRef, mother, .on_delete = CADRE_CLEAR));

static uint32_t roll(uint32_t *seed, uint32_t sides)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) % sides;
}

CADRE_STRUCT(Clock, CADRE_FIELD(uint32_t, tick));

/* Most sheep stand still. The system visits them all, but only those that move are sent. */
CADRE_EACH(wander, Sheep, CADRE_WRITE(place), CADRE_READ(whim), CADRE_READ_GLOBAL(Clock, clock),
    CADRE_COMMANDS(Sheep, flock))
{
    uint32_t seed = *whim + clock->tick * 2654435761U;
    if (roll(&seed, 100) == 0) {
        place->x += (int32_t)roll(&seed, 3) - 1;
        place->y += (int32_t)roll(&seed, 3) - 1;
    }
    const uint32_t fate = roll(&seed, 4000);
    if (fate == 0)
        CADRE_CREATE(flock, Sheep, .place = *place, .whim = seed, .mother = CADRE_SOME(self));
    else if (fate == 1)
        CADRE_DELETE(flock, Sheep, self);
}

static void require(bool success)
{
    if (!success)
        exit(EXIT_FAILURE);
}

typedef struct Packet {
    uint32_t tick, base; /* an acknowledgement has only the first */
    unsigned char *bytes;
    size_t size;
} Packet;

/* One direction: the packets in flight, and when each is due. */
typedef struct Channel {
    Packet packets[4 * MOST_DELAY];
    uint32_t due[4 * MOST_DELAY];
    uint32_t count, seed;
} Channel;

static void post(Channel *channel, uint32_t now, Packet packet)
{
    if (roll(&channel->seed, 4) == 0 || now - OUTAGE_AT < OUTAGE) {
        free(packet.bytes);
        return;
    }
    if (packet.size != 0 && roll(&channel->seed, 20) == 0)
        packet.bytes[roll(&channel->seed, (uint32_t)packet.size)] ^= 4;
    channel->due[channel->count] = now + 1 + roll(&channel->seed, MOST_DELAY);
    channel->packets[channel->count++] = packet;
}

static bool collect(Channel *channel, uint32_t now, Packet *packet)
{
    for (uint32_t i = 0; i < channel->count; i++) {
        if (channel->due[i] > now)
            continue;
        *packet = channel->packets[i];
        channel->packets[i] = channel->packets[--channel->count];
        channel->due[i] = channel->due[channel->count];
        return true;
    }
    return false;
}

/* A world and its recent states. Tick 0 is the empty world, which both sides keep for good. */
typedef struct Side {
    cadre_world *world;
    cadre_snapshot *empty, *ring[RING];
    uint32_t ticks[RING];
    uint32_t tick; /* of the world */
    uint32_t refused;
} Side;

static cadre_snapshot *recall(const Side *side, uint32_t tick)
{
    return tick == 0                          ? side->empty
           : side->ticks[tick % RING] == tick ? side->ring[tick % RING]
                                              : NULL;
}

static void remember(Side *side, uint32_t tick)
{
    require(cadre_snapshot_take(side->world, side->ring[tick % RING]) == CADRE_OK);
    side->tick = side->ticks[tick % RING] = tick;
}

static Packet write_packet(const Side *server, uint32_t acknowledged)
{
    Packet packet = {server->tick, recall(server, acknowledged) ? acknowledged : 0, NULL, 0};
    cadre_snapshot *const base = recall(server, packet.base);
    require(cadre_delta_write(server->world, base, NULL, 0, &packet.size) == CADRE_OK);
    packet.bytes = malloc(packet.size);
    require(packet.bytes && cadre_delta_write(server->world, base, packet.bytes, packet.size,
                                &packet.size) == CADRE_OK);
    return packet;
}

/* Whether the client has moved on to the packet's tick. */
static bool read_packet(Side *client, Packet packet)
{
    cadre_snapshot *const base = recall(client, packet.base);
    if (packet.tick <= client->tick || !base)
        return false;
    require(cadre_snapshot_restore(client->world, base) == CADRE_OK);
    if (cadre_delta_apply(client->world, packet.bytes, packet.size) != CADRE_OK) {
        require(cadre_snapshot_restore(client->world, recall(client, client->tick)) == CADRE_OK);
        client->refused++;
        return false;
    }
    remember(client, packet.tick);
    return true;
}

/* Damaged packets are expected here. */
static void log_error(void *context, const cadre_error *error)
{
    (void)context;
    if (error->status != CADRE_ERROR_CORRUPT)
        (void)fprintf(stderr, "%s\n", error->message);
}

static Side open_side(bool serves)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Sheep);
    CADRE_ADD_GLOBAL(schema, Clock);
    if (serves)
        CADRE_ADD_SYSTEM(schema, wander);
    const cadre_world_desc desc = {.threads = 1, .log = log_error};
    Side side = {.world = cadre_world_create(schema, &desc, NULL)};
    cadre_schema_destroy(schema);
    side.empty = cadre_snapshot_create(side.world);
    for (int i = 0; i < RING; i++)
        side.ring[i] = cadre_snapshot_create(side.world);
    return side;
}

static void close_side(Side *side)
{
    for (int i = 0; i < RING; i++)
        cadre_snapshot_destroy(side->ring[i]);
    cadre_snapshot_destroy(side->empty);
    cadre_world_destroy(side->world);
}

int main(void)
{
    static uint64_t hashes[TICKS + 1]; /* only to check the client by */
    uint32_t applied = 0, acknowledged = 0, whole = 0, seed = 1;
    size_t sent = 0, save = 0;
    Side server = open_side(true), client = open_side(false);
    Channel down = {.seed = 2}, up = {.seed = 3};
    for (int i = 0; i < SHEEP; i++) {
        const Place place = {(int32_t)roll(&seed, 500), (int32_t)roll(&seed, 500)};
        CADRE_CREATE(server.world, Sheep, .place = place, .whim = seed);
    }

    Packet packet;
    for (uint32_t now = 1; now <= TICKS; now++) {
        CADRE_GET_GLOBAL(server.world, Clock)->tick = now;
        require(cadre_tick(server.world) == CADRE_OK);
        remember(&server, now);
        hashes[now] = cadre_hash(server.world);
        while (collect(&up, now, &packet))
            acknowledged = packet.tick > acknowledged ? packet.tick : acknowledged;
        packet = write_packet(&server, acknowledged);
        whole += packet.base == 0;
        sent += packet.base != 0 ? packet.size : 0;
        post(&down, now, packet);

        for (; collect(&down, now, &packet); free(packet.bytes)) {
            applied += read_packet(&client, packet);
            require(client.tick == 0 || cadre_hash(client.world) == hashes[client.tick]);
        }
        post(&up, now, (Packet){.tick = client.tick});
    }
    while (collect(&down, UINT32_MAX, &packet))
        free(packet.bytes);

    require(cadre_save_memory(server.world, NULL, 0, &save) == CADRE_OK);
    printf("The client is at tick %u of %d. It applied %u packets, and refused %u as damaged.\n",
        client.tick, TICKS, applied, client.refused);
    printf("A delta took %u bytes on average, and a save takes %u. %u began from the empty "
           "world.\n",
        (unsigned)(sent / (TICKS - whole)), (unsigned)save, whole);
    const bool in_step = client.tick + RING > TICKS && client.refused != 0 && whole > OUTAGE - RING;
    close_side(&client);
    close_side(&server);
    return in_step ? EXIT_SUCCESS : EXIT_FAILURE;
}
