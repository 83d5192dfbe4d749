/* Sends, claims, views of the start and ready reductions: odd targets, refusals, stamps, costs and
 * failed allocations. */
#include "check.h"

#include <math.h>

static uint32_t copies;

CADRE_STRUCT(Counted, CADRE_FIELD(int32_t, n));

static bool copy_counted(void *to, const void *from)
{
    copies++;
    memcpy(to, from, sizeof(int32_t));
    return true;
}

static void drop_nothing(void *value)
{
    (void)value;
}

CADRE_REFS(Dog, Cat, Bone);
CADRE_FAMILY_REFS(Pet, Dog, Cat);

CADRE_STRUCT(Hooked, CADRE_FIELD(int32_t, n),
    CADRE_OPTIONS(.drop = drop_nothing, .copy = copy_counted));
CADRE_STRUCT(Unique, CADRE_FIELD(int32_t, n), CADRE_OPTIONS(.drop = drop_nothing));
CADRE_STRUCT(Flagged, CADRE_FIELD(int32_t, n), CADRE_FIELD(bool, on));
CADRE_STRUCT(Span, CADRE_FIELD(float, f), CADRE_FIELD(int8_t, i), CADRE_FIELD(uint64_t, u));

CADRE_ARCHETYPE(Dog, CADRE_ID(id), CADRE_REQUIRED(BoneRef, goal, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(double, rank), CADRE_OPTIONAL(int32_t, fleas));
CADRE_ARCHETYPE(Cat, CADRE_REQUIRED(double, rank));
CADRE_FAMILY(Pet, CADRE_REQUIRED(double, rank), CADRE_OPTIONAL(int32_t, fleas));
CADRE_ARCHETYPE(Bone, CADRE_REQUIRED(int32_t, bites, .tracked = true), CADRE_REQUIRED(float, wear),
    CADRE_OPTIONAL(DogRef, holder, .on_delete = CADRE_CLEAR, .sparse = true),
    CADRE_OPTIONAL(DogRef, captive, .owns = true), CADRE_OPTIONAL(int32_t, marks, .sparse = true),
    CADRE_OPTIONAL(cadre_sum, exact), CADRE_OPTIONAL(Hooked, hooked), CADRE_OPTIONAL(Unique, unique),
    CADRE_OPTIONAL(Flagged, flagged), CADRE_OPTIONAL(cadre_string, name), CADRE_TAG(fresh),
    CADRE_ISOTOPE(int32_t, scents), CADRE_FINALIZER(int32_t, buried));

static cadre_schema *declare(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dog);
    CADRE_ADD_ARCHETYPE(schema, Cat);
    CADRE_ADD_ARCHETYPE(schema, Bone);
    CADRE_ADD_FAMILY(schema, Pet);
    CADRE_ADD_GLOBAL(schema, Counted);
    CADRE_ADD_GLOBAL(schema, Span);
    CADRE_ADD_GLOBAL(schema, Flagged);
    return schema;
}

#define WORLD_WITH(world, system)                   \
    cadre_schema *const world##_schema = declare(); \
    CADRE_ADD_SYSTEM(world##_schema, system);       \
    cadre_world *const world = make_world(world##_schema, 1, NULL)

static void finish(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void check_terms_refused(const char *visited, cadre_term term, cadre_term other,
    const char *part)
{
    const cadre_term terms[] = {term, other};
    const cadre_system_desc desc = {"odd", visited, terms, other.kind ? 2 : 1, run_nothing, NULL};
    cadre_schema *const schema = declare();
    CHECK_OK(cadre_schema_add_system(schema, &desc, NULL));
    check_refused(schema, CADRE_ERROR_SCHEMA, part);
}

#define ON(what, A, c) ((cadre_term){CADRE_TERM_##what, .archetype = #A, .component = #c})
#define REFUSED(visited, term, part) check_terms_refused(visited, term, (cadre_term){0}, part)
#define READY(T, how) ((cadre_term){CADRE_TERM_REDUCE, .type = CADRE_TYPE(T), .combine = (how)})

static void what_does_not_fit_is_refused(void)
{
    REFUSED("Dog", ON(SUM_INTO, Bone, name), "send into Bone.name: cadre_string is not a number");
    REFUSED("Dog", ON(MIN_INTO, Bone, flagged), "bool is not a number, in Flagged.on");
    REFUSED("Dog", ON(MAX_INTO, Bone, holder), "DogRef is not a number");
    REFUSED("Dog", ON(SUM_INTO, Bone, hooked), "Hooked has hooks");
    REFUSED("Dog", ON(MAX_INTO, Bone, exact), "cadre_sum can only be added");
    REFUSED("Dog", ON(SUM_INTO, Bone, fresh), "the tag 'fresh' has no value");
    REFUSED("Dog", ON(SUM_INTO, Dog, id), "Dog.id is an id");
    REFUSED("Dog", ON(CLAIMS, Bone, marks), "Bone.marks: it is not an optional reference");
    REFUSED("Dog", ON(CLAIMS, Dog, goal), "Dog.goal: it is not an optional reference");
    REFUSED("Pet", ON(CLAIMS, Bone, holder), "a DogRef cannot name a Cat");
    REFUSED(NULL, ON(CLAIMS, Bone, holder), "visits no entity");
    REFUSED("Dog", ON(AT_START, Bone, scents), "Bone.scents: it is an isotope");
    REFUSED("Dog", ON(SUM_INTO, Bone, scents), "Bone.scents: it is an isotope");
    REFUSED("Dog", READY(Flagged, CADRE_TERM_SUM_INTO), "into 'Flagged' without a merge function");
    REFUSED("Dog", READY(Counted, CADRE_TERM_READ), "a sum, a minimum or a maximum");
    check_terms_refused("Bone", ON(AT_START, Bone, unique), ON(WRITE, Bone, unique),
        "Unique has a drop hook and no copy hook");
}

CADRE_EACH(chew, Dog, CADRE_READ(goal), CADRE_READ(rank), CADRE_SUM_INTO(Bone, bites, bites),
    CADRE_SUM_INTO(Bone, wear, wears), CADRE_MAX_INTO(Bone, marks, marks),
    CADRE_SUM_INTO(Bone, exact, sums), CADRE_CLAIMS(Bone, holder, bones))
{
    cadre_sum sum = {{0}};
    cadre_sum_add(&sum, *rank);
    CADRE_SEND(bites, *goal, 1);
    CADRE_SEND(wears, *goal, (float)*rank);
    CADRE_SEND(marks, *goal, -5);
    CADRE_SEND(sums, *goal, sum);
    CADRE_CLAIM(bones, *goal, *rank);
}

static void the_lowest_priority_wins_and_then_the_lowest_id(void)
{
    WORLD_WITH(world, chew);
    const double ranks[][2] = {{2, 1}, {NAN, INFINITY}, {NAN, -NAN}, {-0.0, 0.0}, {-1, -INFINITY}};
    for (uint32_t i = 0; i < LENGTH(ranks); i++) {
        const BoneRef bone = CADRE_CREATE(world, Bone, .bites = INT32_MAX);
        const cadre_id loser = i == 2 || i == 3 ? 100 + i : 1 + i;
        CADRE_CREATE(world, Dog, .id = loser, .goal = bone, .rank = ranks[i][0]);
        const DogRef winner =
            CADRE_CREATE(world, Dog, .id = 50 + i, .goal = bone, .rank = ranks[i][1]);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET(world, Bone, holder, bone)->slot, winner.slot);
        CHECK_EQ(*CADRE_GET(world, Bone, bites, bone), INT32_MIN + 1);
        CHECK_EQ(*CADRE_GET(world, Bone, marks, bone), -5);
        CADRE_CREATE(world, Dog, .goal = bone, .rank = -INFINITY);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET(world, Bone, holder, bone)->slot, winner.slot);
    }
    finish(world);
}

static void a_deleting_target_gets_sends_but_no_claims(void)
{
    WORLD_WITH(world, chew);
    const BoneRef bone = CADRE_CREATE(world, Bone, .buried = CADRE_SOME(1));
    const double ranks[] = {1e30, 1, -1e30};
    for (uint32_t i = 0; i < LENGTH(ranks); i++)
        CADRE_CREATE(world, Dog, .goal = bone, .rank = ranks[i]);
    CHECK_OK(CADRE_DELETE(world, Bone, bone));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Bone, bites, bone), 3);
    CHECK_EQ(*CADRE_GET(world, Bone, wear, bone), 0);
    CHECK_EQ(cadre_sum_value(CADRE_GET(world, Bone, exact, bone)), 1);
    CHECK(!CADRE_GET(world, Bone, holder, bone));
    finish(world);
}

static uint32_t mistake;

CADRE_EACH(blunder, Dog, CADRE_SUM_INTO(Bone, bites, bites), CADRE_SUM_INTO(Pet, fleas, fleas),
    CADRE_CLAIMS(Bone, holder, claims), CADRE_COMMANDS(Bone, bones))
{
    const BoneRef nobody[] = {{0}, {2}, {100000}};
    const cadre_family_ref first = {1, 0};
    for (uint32_t i = 0; i < LENGTH(nobody); i++) {
        CHECK_OK(CADRE_SEND(bites, nobody[i], 7));
        CHECK_OK(CADRE_CLAIM(claims, nobody[i], 0));
    }
    const BoneRef bone = CADRE_CREATE(bones, Bone, .bites = 0);
    const cadre_chunk *const chunk = claims.chunk;
    const cadre_status status = mistake == 0   ? CADRE_SEND(bites, bone, 1)
                                : mistake == 1 ? CADRE_CLAIM(claims, bone, 1)
                                : mistake == 2 ? CADRE_SEND(fleas, ((PetRef){1, 1}), 1)
                                : mistake == 3 ? CADRE_SEND(fleas, ((PetRef){1, 2}), 1)
                                : mistake == 4 ? cadre_defer_send(chunk, 2, first, &mistake, NULL)
                                : mistake == 5 ? cadre_defer_send(chunk, 0, first, NULL, NULL)
                                               : cadre_defer_claim(chunk, 2, 9, first, 0, NULL);
    CHECK(status != CADRE_OK);
    CADRE_SEND(bites, (BoneRef){1}, 1);
}

static void odd_targets_are_ignored_or_fail_the_tick(void)
{
    const char *const messages[] = {"cannot send to a provisional Bone",
        "cannot claim a provisional Bone", "a Cat, which has no component 'fleas'", "member 2",
        "term 2 does not declare", "without a value", "the claimant is no Dog"};
    for (mistake = 0; mistake < LENGTH(messages); mistake++) {
        WORLD_WITH(world, blunder);
        const BoneRef bone = CADRE_CREATE(world, Bone, .bites = 0);
        CADRE_CREATE(world, Dog, .rank = 0);
        CADRE_CREATE(world, Cat, .rank = 0);
        CHECK(cadre_tick(world) != CADRE_OK);
        CHECK_CONTAINS(cadre_last_error(world)->message, messages[mistake]);
        CHECK_EQ(*CADRE_GET(world, Bone, bites, bone), 1);
        CHECK_EQ(*CADRE_GET(world, Bone, bites, (BoneRef){2}), 0);
        CHECK(!CADRE_GET(world, Bone, holder, (BoneRef){2}));
        finish(world);
    }
}

CADRE_EACH(overrule, Bone, CADRE_WRITE(bites), CADRE_WRITE(wear), CADRE_SUM_INTO(Bone, bites, sums),
    CADRE_SUM_INTO(Bone, wear, wears), CADRE_COMMANDS(Bone, bones))
{
    CADRE_SET(bones, Bone, wear, self, 7);
    CADRE_SEND(wears, self, 1);
    CADRE_SEND(sums, self, 1);
    *bites = 10;
}

static void sends_follow_writes_and_precede_commands(void)
{
    WORLD_WITH(world, overrule);
    const BoneRef bone = CADRE_CREATE(world, Bone, .bites = 0);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Bone, bites, bone), 11);
    CHECK_EQ(*CADRE_GET(world, Bone, wear, bone), 7);
    finish(world);
}

CADRE_EACH(surrender, Dog, CADRE_READ(rank), CADRE_MATCH(Bone, bones, CADRE_WITH(bites)),
    CADRE_CLAIMS(Bone, captive, claims))
{
    for (uint32_t i = 0; i < bones.count; i++)
        CADRE_CLAIM(claims, bones.refs[i], *rank);
}

static void a_claim_that_owns_is_checked(void)
{
    WORLD_WITH(world, surrender);
    const BoneRef first = CADRE_CREATE(world, Bone, .bites = 0);
    const DogRef meek = CADRE_CREATE(world, Dog, .rank = 1);
    const DogRef proud = CADRE_CREATE(world, Dog, .rank = 2);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET(world, Bone, captive, first)->slot, meek.slot);
    const BoneRef second = CADRE_CREATE(world, Bone, .bites = 0);
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_CONTAINS(cadre_last_error(world)->message, "own");
    CHECK(!CADRE_GET(world, Bone, captive, second));
    CHECK_VALID(world);
    CHECK_OK(CADRE_DELETE(world, Bone, first));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Dog), 1);
    CHECK_EQ(CADRE_GET(world, Bone, captive, second)->slot, proud.slot);
    finish(world);
}

CADRE_EACH(notice, Bone, CADRE_CHANGED(bites), CADRE_SUM_GLOBAL(Counted, seen, .afresh = true))
{
    seen->n++;
}

CADRE_EACH(bite, Dog, CADRE_READ(goal), CADRE_SUM_INTO(Bone, bites, bites))
{
    CADRE_SEND(bites, *goal, 1);
}

static cadre_world *open_parallel(cadre_schema *schema, uint32_t threads, test_heap *heap)
{
    const cadre_world_desc desc = {.threads = threads,
        .allocator = test_allocator(heap),
        .log = quiet_log,
        .always_parallel = true};
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    return world;
}

static void sends_are_tracked_and_few_take_little_memory(void)
{
    for (uint32_t threads = 1; threads <= 8; threads *= 8) {
        test_heap heap = {0};
        cadre_schema *const schema = declare();
        CADRE_ADD_SYSTEM(schema, bite, .grain = 8);
        CADRE_ADD_SYSTEM(schema, notice);
        cadre_world *const world = open_parallel(schema, threads, &heap);
        for (uint32_t i = 0; i < 40000; i++)
            CADRE_CREATE(world, Bone, .bites = 0);
        CHECK_OK(cadre_tick(world));
        for (uint32_t i = 1; i <= 100; i++)
            CADRE_CREATE(world, Dog, .goal = {i <= 50 ? i : i * 400});
        CHECK_OK(cadre_flush(world));
        const size_t before = heap.bytes;
        for (uint32_t tick = 0; tick < 3; tick++) {
            CHECK_OK(cadre_tick(world));
            CHECK_EQ(CADRE_GET_GLOBAL(world, Counted)->n, 100);
        }
        CHECK(heap.bytes < before + 40000 * sizeof(int32_t) / 2);
        CHECK_OK(cadre_enable_system(world, "bite", false));
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET_GLOBAL(world, Counted)->n, 0);
        finish(world);
    }
}

CADRE_EACH(peek, Bone, CADRE_WITH(fresh), CADRE_AT_START(Bone, hooked, before))
{
    CHECK_EQ(CADRE_TRY(before, self)->n, 1);
}

CADRE_EACH(poke, Bone, CADRE_WITH(fresh), CADRE_UPDATE(Bone, hooked, now),
    CADRE_AT_START(Bone, hooked, before), CADRE_AT_START(Bone, fresh, tags),
    CADRE_UPDATE(Bone, fresh, tagging))
{
    CHECK_OK(CADRE_UNSET(now, self));
    CHECK_OK(CADRE_UNSET(tagging, self));
    CHECK_EQ(CADRE_TRY(before, self)->n, 1);
    CHECK(CADRE_CONTAINS(tags, self) && !CADRE_TRY(before, (BoneRef){0}));
}

static void a_view_of_the_start_copies_what_changed(void)
{
    cadre_schema *const schema = declare();
    CADRE_ADD_SYSTEM(schema, peek);
    CADRE_ADD_SYSTEM(schema, poke, .disabled = true);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < 5000; i++)
        CADRE_CREATE(world, Bone, .hooked = CADRE_SOME((Hooked){1}), .fresh = i == 700);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(copies, 0);
    CHECK_OK(cadre_enable_system(world, "poke", true));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(copies, 5000);
    CHECK_OK(CADRE_ADD(world, Bone, fresh, (BoneRef){4000}));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(copies, 5000 + 511);
    finish(world);
}

CADRE_EACH(least, Cat, CADRE_READ(rank), CADRE_MIN_GLOBAL(Span, span, .afresh = true))
{
    span->f = (float)*rank < span->f ? (float)*rank : span->f;
    span->i = (int8_t)(*rank < span->i ? *rank : span->i);
}

CADRE_EACH(most, Dog, CADRE_MAX_GLOBAL(Span, span))
{
    CHECK(span->f == -INFINITY && span->i == INT8_MIN && span->u == 0);
}

static void minima_start_from_the_far_end(void)
{
    cadre_schema *const schema = declare();
    CADRE_ADD_SYSTEM(schema, least, .grain = 2);
    CADRE_ADD_SYSTEM(schema, most);
    cadre_world *const world = make_world(schema, 2, NULL);
    CADRE_CREATE(world, Dog, .rank = 0);
    CHECK_OK(cadre_tick(world));
    const Span *const span = CADRE_GET_GLOBAL(world, Span);
    CHECK(span->f == INFINITY && span->i == INT8_MAX && span->u == UINT64_MAX);
    for (int32_t i = 0; i < 9; i++)
        CADRE_CREATE(world, Cat, .rank = (i - 4) * (i - 4) + 3);
    CHECK_OK(cadre_tick(world));
    CHECK(span->f == 3 && span->i == 3);
    finish(world);
}

CADRE_EACH(relabel, Bone, CADRE_WRITE(name), CADRE_WRITE(bites), CADRE_MAYBE_WRITE(marks),
    CADRE_AT_START(Bone, name, names), CADRE_AT_START(Bone, bites, before),
    CADRE_AT_START(Bone, marks, marked), CADRE_SUM_GLOBAL(Counted, seen, .afresh = true))
{
    CHECK(strcmp(cadre_string_text(CADRE_TRY(names, self)), "bone") == 0);
    CHECK_EQ(CADRE_AT(before, self), *bites);
    CHECK_EQ(CADRE_CONTAINS(marked, self), marks != NULL);
    seen->n++;
}

static cadre_schema *declare_everything(void)
{
    cadre_schema *const schema = declare();
    CADRE_ADD_SYSTEM(schema, chew, .grain = 4);
    CADRE_ADD_SYSTEM(schema, relabel);
    return schema;
}

/* A tick either says that memory ran out or gives the right result, and the next one works. */
static void each_failed_allocation_is_survived(void)
{
    check_making_survives(declare_everything(), 2);
    for (uint32_t threads = 1; threads <= 2; threads++) {
        uint64_t right = 0;
        for (size_t failing = 0, failures = 1; failures != 0 || failing == 1; failing++) {
            test_heap heap = {0};
            cadre_world *const world = open_parallel(declare_everything(), threads, &heap);
            for (uint32_t i = 0; i < 24; i++) {
                cadre_string name = {0};
                CHECK_OK(cadre_string_set(&name, "bone"));
                CADRE_CREATE(world, Bone, .name = CADRE_SOME(name));
                CADRE_CREATE(world, Dog, .goal = {1 + i / 3}, .rank = i % 5);
            }
            CHECK_OK(cadre_flush(world));
            heap.fail_at = failing != 0 ? heap.calls + failing : 0;
            const cadre_status status = cadre_tick(world);
            heap.fail_at = 0;
            failures = heap.failures;
            right = failing == 0 ? cadre_hash(world) : right;
            CHECK(status == CADRE_OK ? cadre_hash(world) == right : status == CADRE_ERROR_MEMORY);
            CHECK_VALID(world);
            CHECK_OK(cadre_tick(world));
            CHECK_EQ(CADRE_GET_GLOBAL(world, Counted)->n, 24);
            finish(world);
            CHECK_EQ(heap.bytes, 0);
        }
    }
}

int main(void)
{
    RUN(what_does_not_fit_is_refused);
    RUN(the_lowest_priority_wins_and_then_the_lowest_id);
    RUN(a_deleting_target_gets_sends_but_no_claims);
    RUN(odd_targets_are_ignored_or_fail_the_tick);
    RUN(sends_follow_writes_and_precede_commands);
    RUN(a_claim_that_owns_is_checked);
    RUN(sends_are_tracked_and_few_take_little_memory);
    RUN(a_view_of_the_start_copies_what_changed);
    RUN(minima_start_from_the_far_end);
    RUN(each_failed_allocation_is_survived);
    return 0;
}
