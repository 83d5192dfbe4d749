/* The digest: what it sees, what it is blind to, and that it is a sum. */
#include "check.h"

CADRE_REFS(Lord, Page, Ring);
CADRE_FAMILY_REFS(Anyone, Lord, Page, Ring);

/* Its saved form has a slot in it. */
typedef struct Vow {
    LordRef to;
    uint32_t years;
} Vow;

static void trace_vow(void *value, cadre_tracer *tracer)
{
    CADRE_TRACE(tracer, Lord, &((Vow *)value)->to, 1);
}

static bool save_vow(const void *value, const cadre_writer *writer)
{
    return writer->write(writer->context, value, sizeof(Vow));
}

static bool load_vow(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, sizeof(Vow)) == sizeof(Vow);
}

CADRE_OPAQUE(Vow, .target = "Lord", .trace = trace_vow, .save = save_vow, .load = load_vow);
CADRE_OWNED_LIST(Guests, AnyoneRef);
CADRE_OWNED_LIST(Rings, RingRef);
CADRE_STRUCT(Throne, CADRE_FIELD(uint8_t, legs),
    CADRE_FIELD(LordRef, king, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Scratch, CADRE_FIELD(int32_t, number));

CADRE_ARCHETYPE(Lord,
    CADRE_ID(id),
    CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(Guests, guests, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Rings, rings, .owns = true),
    CADRE_OPTIONAL(PageRef, page, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(LordWeak, rival, .sparse = true),
    CADRE_OPTIONAL(AnyoneWeak, seen),
    CADRE_OPTIONAL(Vow, vow, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(LordRef, debts, .on_delete = CADRE_CLEAR),
    CADRE_TAG(bold));

CADRE_ARCHETYPE(Page,
    CADRE_REQUIRED(int32_t, age));

CADRE_ARCHETYPE(Ring,
    CADRE_REQUIRED(int32_t, carats),
    CADRE_OPTIONAL(RingRef, inner, .owns = true));

CADRE_FAMILY(Anyone);

static cadre_world *make(bool backwards, test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    for (int i = 0; i < 2; i++) {
        if (backwards == (i == 0)) {
            CADRE_ADD_ARCHETYPE(schema, Ring);
            CADRE_ADD_GLOBAL(schema, Scratch, .transient = true);
        } else {
            CADRE_ADD_ARCHETYPE(schema, Lord);
            CADRE_ADD_ARCHETYPE(schema, Page);
            CADRE_ADD_GLOBAL(schema, Throne);
        }
    }
    CADRE_ADD_FAMILY(schema, Anyone);
    return make_world(schema, 1, heap);
}

/* The ways in which one court differs from the usual. Those before SEEN must not show. */
enum {
    USUAL,
    OTHER_PAGE, /* who has no id, and is not owned */
    TRANSIENT,
    DELETED_EXTRA,
    STALE_WEAK,
    SEEN,
    NAME = SEEN,
    GUEST,
    GUEST_ORDER,
    GUEST_MEMBER,
    RING_ORDER,
    RING_OWNER,
    INNER_RINGS,
    NO_PAGE,
    RIVAL,
    SEEN_WEAK,
    VOW_TO,
    VOW_YEARS,
    DEBT_TO,
    DEBT_KEY,
    BOLD,
    KING,
    AGE,
    VARIANTS
};

static void fill(cadre_world *world, int variant)
{
    LordRef lords[3];
    RingRef rings[4];
    for (uint32_t i = 0; i < LENGTH(lords); i++)
        lords[i] = CADRE_CREATE(world, Lord, .id = 10 + i);
    for (uint32_t i = 0; i < LENGTH(rings); i++)
        rings[i] = CADRE_CREATE(world, Ring, .carats = (int32_t)i);
    const PageRef pages[] = {CADRE_CREATE(world, Page, .age = 9),
        CADRE_CREATE(world, Page, .age = variant == AGE ? 11 : 10)};
    const LordRef lord = lords[0];

    CHECK_OK(cadre_string_set(CADRE_EDIT(world, Lord, name, lord), variant == NAME ? "Al" : "Ed"));
    const AnyoneRef guests[] = {CADRE_WIDEN(Anyone, Lord, lords[1 + (variant == GUEST)]), {0, 0},
        variant == GUEST_MEMBER ? CADRE_WIDEN(Anyone, Ring, rings[0])
                                : CADRE_WIDEN(Anyone, Page, pages[0])};
    for (uint32_t i = 0; i < LENGTH(guests); i++)
        CADRE_PUSH(Guests, CADRE_EDIT(world, Lord, guests, lord),
            guests[i < 2 ? i ^ (variant == GUEST_ORDER) : i]);
    for (uint32_t i = 0; i < 2; i++) {
        CADRE_PUSH(Rings, CADRE_EDIT(world, Lord, rings, lords[variant == RING_OWNER]),
            rings[i ^ (variant == RING_ORDER)]);
        CADRE_SET(world, Ring, inner, rings[i], rings[2 + (i ^ (variant == INNER_RINGS))]);
    }
    CADRE_SET(world, Lord, page, lord,
        variant == NO_PAGE ? (PageRef){0} : pages[variant == OTHER_PAGE]);
    CADRE_SET(world, Lord, rival, lord, CADRE_WEAK(world, Lord, lords[1 + (variant == RIVAL)]));
    CADRE_SET(world, Lord, rival, lords[1], (LordWeak){0});
    CADRE_SET(world, Lord, seen, lord,
        CADRE_WEAK(world, Anyone, CADRE_WIDEN(Anyone, Lord, lords[variant == SEEN_WEAK])));
    CADRE_SET(world, Lord, vow, lord, (Vow){lords[1 + (variant == VOW_TO)], variant == VOW_YEARS});
    CADRE_SET_ISOTOPE(world, Lord, debts, variant == DEBT_KEY ? 6 : 5, lord,
        lords[variant == DEBT_TO]);
    CADRE_ADD(world, Lord, bold, lords[variant == BOLD]);
    CADRE_GET_GLOBAL(world, Throne)->king = lords[variant == KING];
    CADRE_GET_GLOBAL(world, Scratch)->number = variant == TRANSIENT;
    if (variant == DELETED_EXTRA || variant == STALE_WEAK) {
        const LordRef extra = CADRE_CREATE(world, Lord, .id = 99, .bold = true);
        if (variant == STALE_WEAK)
            CADRE_SET(world, Lord, rival, lords[1], CADRE_WEAK(world, Lord, extra));
        CADRE_DELETE(world, Lord, extra);
    }
    CHECK_EQ(cadre_last_error(world)->status, CADRE_OK);
}

static uint64_t backwards(void *context, uint32_t slot, const void *value)
{
    (void)context;
    (void)value;
    return UINT32_MAX - slot;
}

static void reverse(cadre_world *world)
{
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++)
        CHECK_OK(cadre_sort(world, cadre_archetype_at(world, i),
            &(cadre_order){CADRE_ORDER_RANK, .rank = backwards}));
}

static void test_variants(void)
{
    uint64_t digests[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        cadre_world *world = make(variant % 2, NULL);
        fill(world, variant);
        const uint64_t hash = cadre_hash(world);
        digests[variant] = cadre_digest(world);
        CHECK(cadre_hash(world) == hash);
        for (int earlier = 0; earlier < variant; earlier++)
            CHECK_EQ(digests[variant] == digests[earlier], variant < SEEN);
        reverse(world);
        CHECK_OK(cadre_flush(world));
        CHECK(cadre_hash(world) != hash && cadre_digest(world) == digests[variant]);
        cadre_world_destroy(world);
    }
    CHECK(digests[USUAL] == UINT64_C(0x3DF5DA176331688E)); /* on every platform */
}

static void test_sum_of_parts(void)
{
    cadre_world *worlds[4]; /* by which of two halves they have */
    for (uint32_t i = 0; i < LENGTH(worlds); i++) {
        worlds[i] = make(false, NULL);
        for (uint32_t n = 1; n <= 100; n++) {
            if (!(i >> n % 2 & 1))
                continue;
            const RingRef inner = CADRE_CREATE(worlds[i], Ring, .carats = (int32_t)n / 4);
            CADRE_CREATE(worlds[i], Ring, .inner = CADRE_SOME(inner));
            CADRE_CREATE(worlds[i], Lord, .id = n);
        }
    }
    CHECK(cadre_digest(worlds[3]) != cadre_digest(worlds[1]));
    CHECK(cadre_digest(worlds[3]) + cadre_digest(worlds[0]) ==
          cadre_digest(worlds[1]) + cadre_digest(worlds[2]));
    for (uint32_t i = 0; i < LENGTH(worlds); i++)
        cadre_world_destroy(worlds[i]);
}

static void test_long_chain(void)
{
    cadre_world *world = make(false, NULL);
    RingRef ring = CADRE_CREATE(world, Ring, .carats = 1);
    for (uint32_t i = 0; i < 200000; i++)
        ring = CADRE_CREATE(world, Ring, .inner = CADRE_SOME(ring));
    const uint64_t digest = cadre_digest(world);
    reverse(world);
    CHECK(digest != 0 && cadre_digest(world) == digest);
    cadre_world_destroy(world);
}

/* References that the host wrote in place, and that the next flush will refuse. */
static void test_unchecked(void)
{
    cadre_world *world = make(false, NULL);
    fill(world, USUAL);
    const uint64_t digest = cadre_digest(world);
    *CADRE_EDIT(world, Ring, inner, (RingRef){1}) = (RingRef){1};
    *CADRE_EDIT(world, Ring, inner, (RingRef){2}) = (RingRef){70000};
    CADRE_EDIT(world, Lord, guests, (LordRef){1})->items[0] = (AnyoneRef){70000, 0};
    CADRE_EDIT(world, Lord, guests, (LordRef){1})->items[1] = (AnyoneRef){1, 9};
    CHECK(cadre_digest(world) != 0 && cadre_digest(world) != digest);
    cadre_world_destroy(world);
    CHECK_EQ(cadre_digest(NULL), 0);
}

static void test_opened_save(void)
{
    cadre_world *world = make(false, NULL);
    fill(world, USUAL);
    CADRE_REMOVE(world, Lord, vow, (LordRef){1}); /* an opened save has no hooks */
    unsigned char bytes[8192];
    size_t size;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    cadre_world *opened = cadre_world_open_memory(bytes, size, NULL, NULL);
    CHECK(cadre_digest(opened) == cadre_digest(world));
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

static void test_without_memory(void)
{
    test_heap heap = {0};
    cadre_world *world = make(false, &heap);
    fill(world, USUAL);
    const uint64_t digest = cadre_digest(world);
    const size_t bytes = heap.bytes;
    for (size_t call = 1;; call++) {
        heap.fail_at = heap.calls + call;
        const uint64_t got = cadre_digest(world);
        CHECK_EQ(heap.bytes, bytes);
        if (heap.failures < call) {
            CHECK(got == digest && call > 5);
            break;
        }
        CHECK_EQ(got, 0);
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "digest");
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_sum_of_parts);
    RUN(test_long_chain);
    RUN(test_unchecked);
    RUN(test_opened_save);
    RUN(test_without_memory);
    RUN(test_variants);
    return 0;
}
