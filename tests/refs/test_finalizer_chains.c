/* Finalizers that wait for each other, against reaping them one round at a time. */
#include "check.h"

#define LINKS 60
#define KEYS 12

/* Its drop hook tells the order of freeing, and what had been cleared by then. */
typedef struct Witness {
    uint32_t owner, seen;
} Witness;

typedef struct testimony {
    Witness dropped[LINKS];
    uint32_t count;
} testimony;

static testimony heard;
static uint32_t traces;

static void witness_trace(void *value, cadre_tracer *tracer)
{
    traces++;
    cadre_trace(tracer, "Link", &((Witness *)value)->seen, 1);
}

static void witness_drop(void *value)
{
    if (heard.count < LINKS)
        heard.dropped[heard.count++] = *(Witness *)value;
}

static bool witness_copy(void *to, const void *from)
{
    *(Witness *)to = *(const Witness *)from;
    return true;
}

CADRE_REFS(Link);
CADRE_OPAQUE(Witness, .target = "Link", .trace = witness_trace, .drop = witness_drop,
    .copy = witness_copy);
CADRE_ARCHETYPE(Link,
    CADRE_REQUIRED(Witness, witness, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(LinkRef, first, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(LinkRef, second, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(char, closing),
    CADRE_ISOTOPE(LinkRef, holds, .sparse = true));

typedef struct ring {
    bool live, deleting, closing, stays;
    uint32_t first, second, holds, seen;
} ring;

/* Entry 0 is never live. */
typedef struct scene {
    ring links[LINKS + 1];
    testimony wanted;
    uint32_t rounds;
    bool dangling;
} scene;

static void find_who_stays(scene *s)
{
    ring *const links = s->links;
    for (ring *l = links; l <= links + LINKS; l++)
        l->stays = l->live && (!l->deleting || l->closing || l->first || l->second);
    s->dangling = false;
    for (const ring *l = links; l <= links + LINKS; l++)
        s->dangling |= l->live && !l->deleting && l->holds && !links[l->holds].stays;
    for (bool more = true; more;) {
        more = false;
        for (const ring *l = links; l <= links + LINKS; l++) {
            if (l->stays && l->holds && !links[l->holds].stays)
                more = links[l->holds].stays = true;
        }
    }
}

static bool clear_if_gone(const scene *s, uint32_t *reference)
{
    const bool gone = *reference != 0 && !s->links[*reference].stays;
    *reference = gone ? 0 : *reference;
    return gone;
}

static void reap_by_rounds(scene *s)
{
    for (bool again = true; again; s->rounds++) {
        again = false;
        find_who_stays(s);
        for (uint32_t slot = 1; slot <= LINKS; slot++) {
            ring *const l = &s->links[slot];
            if (l->stays) {
                again |= clear_if_gone(s, &l->first) && l->deleting;
                again |= clear_if_gone(s, &l->second) && l->deleting;
                clear_if_gone(s, &l->seen);
            } else if (l->live) {
                l->live = false;
                s->wanted.dropped[s->wanted.count++] = (Witness){slot, l->seen};
            }
        }
    }
}

static cadre_world *make_links(uint32_t count, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Link);
    cadre_world *const world = make_world(schema, 1, heap);
    for (uint32_t slot = 1; slot <= count; slot++)
        CHECK_EQ(CADRE_CREATE(world, Link, .witness = {slot, 0}).slot, slot);
    return world;
}

static uint32_t rarely(rng *random, uint32_t odds, uint32_t value)
{
    return rng_below(random, odds) == 0 ? value : 0;
}

/* Most wait for one that comes shortly before them in a random order. */
static void invent(scene *s, rng *random)
{
    uint32_t order[LINKS] = {0};
    for (uint32_t i = 0; i < LINKS; i++) {
        const uint32_t other = rng_below(random, i + 1);
        order[i] = order[other];
        order[other] = i + 1;
    }
    for (uint32_t i = 0; i < LINKS; i++) {
        ring *const l = &s->links[order[i]];
        l->live = true;
        l->deleting = !rarely(random, 60, 1);
        l->closing = rarely(random, 100, 1);
        l->first = i < 3 || rarely(random, 12, 1) ? 0 : order[i - 1 - rng_below(random, 3)];
        l->second = rarely(random, 12, order[rng_below(random, i + 3) % LINKS]);
        l->holds = rarely(random, 5, order[(i + LINKS - 1 + rng_below(random, 12)) % LINKS]);
        l->seen = 1 + rng_below(random, LINKS);
    }
}

static void stage(cadre_world *world, const scene *s)
{
    for (uint32_t slot = 1; slot <= LINKS; slot++) {
        const ring *const l = &s->links[slot];
        const LinkRef self = {slot};
        CADRE_EDIT(world, Link, witness, self)->seen = l->seen;
        if (l->first)
            CHECK_OK(CADRE_SET(world, Link, first, self, (LinkRef){l->first}));
        if (l->second)
            CHECK_OK(CADRE_SET(world, Link, second, self, (LinkRef){l->second}));
        if (l->closing)
            CHECK_OK(CADRE_SET(world, Link, closing, self, 1));
        if (l->holds)
            CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Link, holds), slot % KEYS, slot,
                &l->holds));
    }
    for (uint32_t slot = 1; slot <= LINKS; slot++) {
        if (s->links[slot].deleting)
            CHECK_OK(CADRE_DELETE(world, Link, (LinkRef){slot}));
    }
}

static uint32_t slot_or_null(const LinkRef *reference)
{
    return reference ? reference->slot : 0;
}

static void compare(cadre_world *world, const scene *s)
{
    CHECK_EQ(heard.count, s->wanted.count);
    CHECK(memcmp(heard.dropped, s->wanted.dropped, heard.count * sizeof(Witness)) == 0);
    for (uint32_t slot = 1; slot <= LINKS; slot++) {
        const ring *const l = &s->links[slot];
        if (!l->live)
            continue;
        CHECK_EQ(CADRE_GET(world, Link, witness, (LinkRef){slot})->seen, l->seen);
        CHECK_EQ(slot_or_null(CADRE_GET(world, Link, first, (LinkRef){slot})), l->first);
        CHECK_EQ(slot_or_null(CADRE_GET(world, Link, second, (LinkRef){slot})), l->second);
    }
    CHECK_VALID(world);
}

static void the_result_is_that_of_single_rounds(void)
{
    uint32_t long_ones = 0, danglings = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        rng random = {seed};
        scene s = {0};
        test_heap heap = {0};
        invent(&s, &random);
        cadre_world *const world = make_links(LINKS, &heap);
        stage(world, &s);
        reap_by_rounds(&s);
        heard.count = 0;
        /* A flush that runs out of memory is completed by the next. */
        heap.fail_at = seed % 2 ? heap.calls + 1 + seed / 2 % 40 : 0;
        cadre_status status = cadre_flush(world);
        heap.fail_at = 0;
        if (status == CADRE_ERROR_MEMORY)
            status = cadre_flush(world);
        CHECK_EQ(status, s.dangling ? CADRE_ERROR_DANGLING : CADRE_OK);
        compare(world, &s);
        long_ones += s.rounds > 6;
        danglings += s.rounds > 6 && s.dangling;
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
    }
    CHECK(long_ones > 100 && danglings > 0);
}

static void a_chain_costs_its_length(void)
{
    enum {
        CHAIN = 3000
    };
    cadre_world *const world = make_links(CHAIN, NULL);
    for (uint32_t slot = 2; slot <= CHAIN; slot++)
        CHECK_OK(CADRE_SET(world, Link, first, (LinkRef){slot}, (LinkRef){slot - 1}));
    CHECK_OK(CADRE_DELETE_ALL(world, Link));
    traces = 0;
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Link)).deleting, 0);
    CHECK(traces <= 8 * CHAIN);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_result_is_that_of_single_rounds);
    RUN(a_chain_costs_its_length);
    return 0;
}
