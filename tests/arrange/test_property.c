/* Seen through references, a world is the same whatever is done to its order.
 *
 * Twins get the same random changes, addressed by id. One is never sorted; the others are sorted at
 * random, each on another number of threads, and must also agree slot for slot. */
#include "check.h"

CADRE_REFS(Node, Edge);

CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Bulk, CADRE_ARRAY(uint32_t, words, 9));
CADRE_STRUCT(Tally, CADRE_FIELD(uint64_t, changes));
CADRE_OWNED_LIST(Nodes, NodeRef);

CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(uint32_t, id),
    CADRE_REQUIRED(Vec3, place),
    CADRE_REQUIRED(uint8_t, small),
    CADRE_REQUIRED(Bulk, bulk),
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CLEAR, .tracked = true),
    CADRE_OPTIONAL(int64_t, rare, .sparse = true),
    CADRE_ISOTOPE(uint16_t, stock),
    CADRE_DEFAULT_ISOTOPE(uint16_t, price),
    CADRE_OPTIONAL(Nodes, friends, .on_delete = CADRE_CLEAR),
    CADRE_TAG(lit));

CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(uint32_t, load));

CADRE_EACH(carry, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(load),
    CADRE_LOOKUP(Node, id, ids))
{
    *load = *load * 31 + CADRE_AT(ids, *from) * 7 + CADRE_AT(ids, *to);
}

CADRE_EACH(notice, Node, CADRE_CHANGED(parent), CADRE_READ(id), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->changes += *id;
}

#define TWINS 4
#define KEYS 3
#define WAYS 11

typedef struct twin {
    cadre_world *world;
    NodeWeak *weak;  /* by id */
    uint32_t *ids;   /* by slot, kept by the listener alone */
    uint32_t *spare; /* as long as those two */
    uint32_t next_id;
    rng random;
} twin;

static void follow_moves(void *context, const uint32_t *new_slots, uint32_t count)
{
    twin *const self = context;
    memcpy(self->spare, self->ids, count * sizeof *self->ids);
    for (uint32_t slot = 0; slot < count; slot++)
        self->ids[new_slots[slot]] = new_slots[slot] != 0 ? self->spare[slot] : 0;
}

static void make_twin(twin *self, uint32_t threads, uint32_t most, uint64_t seed)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_ARCHETYPE(schema, Edge);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, carry);
    CADRE_ADD_SYSTEM(schema, notice);
    *self = (twin){make_world(schema, threads, NULL), calloc(most + 1, sizeof(NodeWeak)),
        calloc(most + 1, sizeof(uint32_t)), calloc(most + 1, sizeof(uint32_t)), 1, {seed}};
    CHECK(self->weak && self->ids && self->spare);
    CHECK_OK(cadre_set_move_listener(self->world, CADRE_ARCHETYPE_OF(self->world, Node),
        follow_moves, self));
}

static void destroy_twin(twin *self)
{
    cadre_world_destroy(self->world);
    free(self->weak);
    free(self->ids);
    free(self->spare);
}

/* A node with an id below `bound`, or null. */
static NodeRef pick(twin *self, uint32_t bound)
{
    return CADRE_UPGRADE(self->world, Node, self->weak[rng_below(&self->random, bound)]);
}

static void add_node(twin *self)
{
    const uint32_t id = self->next_id++;
    const uint32_t bits = rng_next(&self->random);
    const Vec3 place = {(float)(bits & 255) - 99, (float)(bits >> 8 & 15), (float)(bits >> 12)};
    const NodeRef node = CADRE_CREATE(self->world, Node, .id = id, .place = place,
        .small = (uint8_t)bits, .bulk.words = {[8] = bits}, .lit = bits % 3 == 0);
    self->weak[id] = CADRE_WEAK(self->world, Node, node);
    self->ids[node.slot] = id;
}

static void change_something(twin *self)
{
    cadre_world *const world = self->world;
    const NodeRef node = pick(self, self->next_id);
    const uint32_t bits = rng_next(&self->random);
    if (node.slot == 0)
        return;
    const NodeRef elder = pick(self, self->ids[node.slot]); /* so that parents form no cycle */
    const uint32_t roll = rng_below(&self->random, 10);
    if (roll == 0) {
        CHECK_OK(CADRE_DELETE(world, Node, node));
    } else if (roll == 1) {
        CHECK_OK(CADRE_SET(world, Node, parent, node, elder));
    } else if (roll == 2) {
        CHECK_OK(CADRE_SET(world, Node, rare, node, (int64_t)(int32_t)bits * 99991));
    } else if (roll == 3) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Node, stock, bits % KEYS, node, (uint16_t)bits));
    } else if (roll == 4) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Node, price, bits % KEYS, node, (uint16_t)bits));
    } else if (roll == 5) {
        CHECK_OK(CADRE_ADD(world, Node, friends, node));
        CHECK_OK(CADRE_PUSH(Nodes, CADRE_EDIT(world, Node, friends, node), elder));
    } else if (elder.slot != 0) {
        CHECK(CADRE_CREATE(world, Edge, .from = node, .to = elder, .load = bits).slot != 0);
    }
}

static uint64_t rank_by_hash(void *context, uint32_t slot, const void *value)
{
    (void)context, (void)value;
    return slot * UINT64_C(0x9E3779B97F4A7C15);
}

static int compare_small(void *context, uint32_t a, const void *x, uint32_t b, const void *y)
{
    (void)context, (void)a, (void)b;
    return *(const uint8_t *)x - *(const uint8_t *)y;
}

static cadre_status sort_nodes(cadre_world *world, uint32_t way)
{
    switch (way) {
    case 0:
        return CADRE_SORT_SPATIAL(world, Node, place);
    case 1:
        return CADRE_SORT(world, Node, CADRE_BY_RANK(id, rank_by_hash));
    case 2:
        return CADRE_SORT(world, Node, CADRE_BY_VALUE(rare, .descending = true));
    case 3:
        return CADRE_SORT(world, Node, CADRE_BY_VALUE(price, .key = 1));
    case 4:
        return CADRE_SORT(world, Node, CADRE_BY_COMPARISON(small, compare_small));
    case 5:
        return CADRE_SORT(world, Node, CADRE_BY_LIST(CADRE_QUERY(world, Node, CADRE_WITH(rare))));
    case 6:
        return CADRE_SORT_BY_REF(world, Node, friends);
    case 7:
        return CADRE_SORT(world, Node, CADRE_BY_NEIGHBOURS(Edge, from, to));
    case 8:
        return CADRE_SORT(world, Node, CADRE_BY_PARENT(parent));
    case 9:
        return CADRE_SORT(world, Node, CADRE_BY_PRESENCE(lit, rare, parent, deleting));
    default:
        return CADRE_COMPACT(world, Node);
    }
}

static uint64_t fold(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0xD6E8FEB86659FD93) + 1;
    return hash ^ hash >> 32;
}

static uint64_t describe_node(const twin *self, NodeRef node)
{
    cadre_world *const world = self->world;
    const NodeRef *const parent = CADRE_GET(world, Node, parent, node);
    const int64_t *const rare = CADRE_GET(world, Node, rare, node);
    const Nodes *const friends = CADRE_GET(world, Node, friends, node);
    uint64_t hash = fold(CADRE_GET(world, Node, bulk, node)->words[8], self->ids[node.slot]);
    hash = fold(hash, (uint64_t)CADRE_GET(world, Node, place, node)->z);
    hash = fold(hash, *CADRE_GET(world, Node, small, node));
    hash = fold(hash, parent ? self->ids[parent->slot] : UINT64_MAX);
    hash = fold(hash, rare ? (uint64_t)*rare : UINT64_MAX);
    for (uint32_t key = 0; key < KEYS; key++) {
        const uint16_t *const stock = CADRE_GET_ISOTOPE(world, Node, stock, key, node);
        hash = fold(hash, stock ? *stock : UINT64_MAX);
        hash = fold(hash, *CADRE_GET_ISOTOPE(world, Node, price, key, node));
    }
    for (uint32_t i = 0; friends && i < friends->count; i++)
        hash = fold(hash, self->ids[friends->items[i].slot]);
    return fold(hash,
        cadre_get_holders(world, CADRE_COMPONENT_OF(world, Edge, to), NULL, node.slot).count);
}

/* All that can be seen of the world, without its slots. */
static uint64_t describe(const twin *self)
{
    cadre_world *const world = self->world;
    uint64_t sum = CADRE_GET_GLOBAL(world, Tally)->changes;
    for (uint32_t id = 1; id < self->next_id; id++) {
        const NodeRef node = CADRE_UPGRADE(world, Node, self->weak[id]);
        if (node.slot == 0)
            continue;
        CHECK_EQ(*CADRE_GET(world, Node, id, node), id);
        CHECK_EQ(self->ids[node.slot], id);
        sum += describe_node(self, node);
    }
    const NodeList lit = CADRE_QUERY(world, Node, CADRE_WITH(lit), CADRE_WITHOUT(rare));
    for (uint32_t i = 0; i < lit.count; i++)
        sum += fold(1, self->ids[lit.refs[i].slot]);
    const EdgeList edges = CADRE_QUERY(world, Edge, CADRE_WITH(load));
    for (uint32_t i = 0; i < edges.count; i++) {
        const uint32_t from = self->ids[CADRE_GET(world, Edge, from, edges.refs[i])->slot];
        const uint32_t to = self->ids[CADRE_GET(world, Edge, to, edges.refs[i])->slot];
        sum += fold(fold(from, to), *CADRE_GET(world, Edge, load, edges.refs[i]));
    }
    return sum;
}

static void twins_agree(uint64_t seed)
{
    const uint32_t rounds = WAYS;
    const uint32_t births = 40;
    twin twins[TWINS];
    for (uint32_t i = 0; i < TWINS; i++)
        make_twin(&twins[i], i == 0 ? 1 : i, rounds * births, seed);
    for (uint32_t round = 0; round < rounds; round++) {
        uint64_t wanted = 0;
        for (uint32_t i = 0; i < TWINS; i++) {
            twin *const self = &twins[i];
            for (uint32_t step = 0; step < 3 * births; step++)
                (step % 3 == 0 ? add_node : change_something)(self);
            if (i != 0) {
                CHECK_OK(sort_nodes(self->world, (uint32_t)((seed + round * (seed + 1)) % WAYS)));
                CHECK_OK(CADRE_SORT_BY_REF(self->world, Edge, from));
            }
            if ((round + seed) % 3 != 0)
                CHECK_OK(cadre_tick(self->world));
            CHECK_VALID(self->world);
            const uint64_t seen = describe(self);
            CHECK(i == 0 || seen == wanted);
            CHECK(i < 2 || cadre_hash(self->world) == cadre_hash(twins[1].world));
            wanted = seen;
        }
    }
    for (uint32_t i = 0; i < TWINS; i++)
        destroy_twin(&twins[i]);
}

static void no_order_can_be_seen(void)
{
    for (uint64_t seed = 0; seed < 3; seed++)
        twins_agree(seed);
}

/* Gives every order something to go by, and all nodes but the last an edge that knows their id. */
static void make_large_twin(twin *self, uint32_t threads, uint32_t count)
{
    make_twin(self, threads, count + 1, 7);
    cadre_world *const world = self->world;
    for (uint32_t step = 0; step < count + 1; step++)
        add_node(self);
    CHECK_OK(CADRE_ADD(world, Node, lit, (NodeRef){count + 1})); /* so that it does not stay last */
    for (NodeRef node = {1}; node.slot <= count; node.slot++) {
        const NodeRef from = {1 + rng_below(&self->random, count)};
        CADRE_CREATE(world, Edge, .from = from, .to = node, .load = node.slot);
        if (rng_below(&self->random, 16) != 0)
            continue;
        const NodeRef elder = {rng_below(&self->random, node.slot)};
        CHECK_OK(CADRE_SET(world, Node, parent, node, elder));
        CHECK_OK(CADRE_SET(world, Node, rare, node, (int64_t)from.slot << 20));
        CHECK_OK(CADRE_SET_ISOTOPE(world, Node, price, 1, node, (uint16_t)rng_next(&self->random)));
        CHECK_OK(CADRE_ADD(world, Node, friends, node));
        CHECK_OK(CADRE_PUSH(Nodes, CADRE_EDIT(world, Node, friends, node), from));
    }
}

/* Large enough that sorting, copying and rewriting are all divided among the threads. */
static void threads_change_nothing(void)
{
    const uint32_t count = 34000;
    const size_t id_bytes = (count + 2) * sizeof(uint32_t);
    twin twins[2];
    uint64_t hashes[2];
    for (uint32_t i = 0; i < 2; i++)
        make_large_twin(&twins[i], 1 + 3 * i, count);
    for (uint32_t way = 0; way < WAYS; way++) {
        for (uint32_t i = 0; i < 2; i++) {
            twin *const self = &twins[i];
            if (way == WAYS - 1) { /* a hole to compact */
                CHECK_OK(CADRE_DELETE(self->world, Node,
                    CADRE_UPGRADE(self->world, Node, self->weak[count + 1])));
                CHECK_OK(cadre_flush(self->world));
            }
            memcpy(self->spare, self->ids, id_bytes);
            CHECK_OK(sort_nodes(self->world, way));
            CHECK(memcmp(self->spare, self->ids, id_bytes) != 0);
        }
        CHECK(memcmp(twins[0].ids, twins[1].ids, id_bytes) == 0);
    }
    for (uint32_t i = 0; i < 2; i++) {
        twin *const self = &twins[i];
        CHECK_OK(CADRE_SORT_BY_REF(self->world, Edge, from));
        for (EdgeRef edge = {1}; edge.slot <= count; edge.slot++) {
            const NodeRef to = *CADRE_GET(self->world, Edge, to, edge);
            CHECK_EQ(*CADRE_GET(self->world, Node, id, to),
                *CADRE_GET(self->world, Edge, load, edge));
        }
        hashes[i] = cadre_hash(self->world);
        destroy_twin(self);
    }
    CHECK(hashes[0] == hashes[1]);
}

int main(void)
{
    RUN(no_order_can_be_seen);
    RUN(threads_change_nothing);
    return 0;
}
