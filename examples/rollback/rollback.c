/* Two peers play one duel, and each hears the other's input 8 ticks late. A peer guesses that the
 * input has not changed; when it was wrong, it restores a snapshot and replays. */
#include <cadre/cadre.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DELAY = 8,
    RING = DELAY + 1,
    TICKS = 600,
    ARENA = 64
};
enum {
    LEFT = 1,
    RIGHT = 2,
    FIRE = 4
};

CADRE_REFS(Ship, Shot);
CADRE_STRUCT(Input, CADRE_ARRAY(uint8_t, buttons, 2));
CADRE_ARCHETYPE(Ship,
    CADRE_REQUIRED(uint8_t, player),
    CADRE_REQUIRED(int32_t, x),
    CADRE_REQUIRED(ShipRef, enemy, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(int32_t, hits));
CADRE_ARCHETYPE(Shot,
    CADRE_REQUIRED(ShipRef, target, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(int32_t, x),
    CADRE_REQUIRED(int32_t, distance));

CADRE_EACH(steer, Ship, CADRE_READ(player), CADRE_READ(enemy), CADRE_WRITE(x),
    CADRE_READ_GLOBAL(Input, input), CADRE_COMMANDS(Shot, shots))
{
    const uint8_t buttons = input->buttons[*player];
    *x = (*x + ARENA + ((buttons & RIGHT) != 0) - ((buttons & LEFT) != 0)) % ARENA;
    if (buttons & FIRE)
        CADRE_CREATE(shots, Shot, .target = *enemy, .x = *x, .distance = 12);
}

CADRE_EACH(fly, Shot, CADRE_READ(target), CADRE_READ(x), CADRE_WRITE(distance),
    CADRE_LOOKUP(Ship, x, ship_x), CADRE_UPDATE(Ship, hits, hits), CADRE_COMMANDS(Shot, shots))
{
    if (--*distance > 0)
        return;
    CADRE_AT(hits, *target) += abs(CADRE_AT(ship_x, *target) - *x) < 8;
    CADRE_DELETE(shots, Shot, self);
}

typedef struct Peer {
    cadre_world *world;
    cadre_snapshot *ring[RING]; /* the state before each recent tick */
    Input used[TICKS];          /* what each tick ran with, guesses included */
    int player, ticks, rollbacks;
} Peer;

static void require(bool success)
{
    if (!success)
        exit(EXIT_FAILURE); /* the world has logged the cause */
}

/* What a player presses: something new every few ticks. */
static uint8_t pressed(int player, int tick)
{
    return (uint8_t)(((uint32_t)(tick / (5 + player) * 2 + player) * UINT32_C(2654435761)) >> 29);
}

static void join(Peer *peer, const cadre_schema *schema, int player)
{
    const cadre_world_desc desc = {.threads = 1 + (uint32_t)player};
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    require(world);
    const ShipRef first = CADRE_CREATE(world, Ship, .player = 0, .x = 30);
    const ShipRef second = CADRE_CREATE(world, Ship, .player = 1, .x = 34, .enemy = first);
    require(CADRE_SET(world, Ship, enemy, first, second) == CADRE_OK);
    peer->world = world;
    peer->player = player;
    for (int i = 0; i < RING; i++) {
        peer->ring[i] = cadre_snapshot_create(world);
        require(peer->ring[i]);
    }
}

static void run_tick(Peer *peer, int tick, uint8_t remote)
{
    peer->used[tick].buttons[peer->player] = pressed(peer->player, tick);
    peer->used[tick].buttons[!peer->player] = remote;
    require(cadre_snapshot_take(peer->world, peer->ring[tick % RING]) == CADRE_OK);
    *CADRE_GET_GLOBAL(peer->world, Input) = peer->used[tick];
    require(cadre_tick(peer->world) == CADRE_OK);
}

/* The other peer's input for a past tick has arrived. */
static void receive(Peer *peer, int tick, uint8_t remote)
{
    if (peer->used[tick].buttons[!peer->player] == remote)
        return;
    peer->rollbacks++;
    require(cadre_snapshot_restore(peer->world, peer->ring[tick % RING]) == CADRE_OK);
    for (int replayed = tick; replayed < peer->ticks; replayed++)
        run_tick(peer, replayed, remote);
}

static void play_frame(Peer *peer, int frame)
{
    const int arrived = frame - DELAY;
    const uint8_t latest = arrived >= 0 ? pressed(!peer->player, arrived) : 0;
    if (arrived >= 0)
        receive(peer, arrived, latest);
    if (frame < TICKS)
        run_tick(peer, peer->ticks++, latest);
}

int main(void)
{
    static Peer peers[2];
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_ARCHETYPE(schema, Shot);
    CADRE_ADD_GLOBAL(schema, Input);
    CADRE_ADD_SYSTEM(schema, steer);
    CADRE_ADD_SYSTEM(schema, fly);
    join(&peers[0], schema, 0);
    join(&peers[1], schema, 1);
    cadre_schema_destroy(schema);

    for (int frame = 0; frame < TICKS + DELAY; frame++) {
        play_frame(&peers[0], frame);
        play_frame(&peers[1], frame);
    }

    for (int i = 0; i < 2; i++)
        printf("peer %d: %d rollbacks, %" PRId32 " hits on the first ship, hash %016" PRIx64 "\n",
            i, peers[i].rollbacks, *CADRE_GET(peers[i].world, Ship, hits, (ShipRef){1}),
            cadre_hash(peers[i].world));
    const bool agree = cadre_hash(peers[0].world) == cadre_hash(peers[1].world);
    cadre_desync desync;
    if (!agree && cadre_compare(peers[0].world, peers[1].world, &desync) == CADRE_OK)
        printf("desync: %s\n", desync.message);

    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < RING; j++)
            cadre_snapshot_destroy(peers[i].ring[j]);
        cadre_world_destroy(peers[i].world);
    }
    return agree && peers[0].rollbacks > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
