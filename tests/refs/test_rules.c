/* The three rules in every place that can hold a reference, and references written in place. */
#include "check.h"

CADRE_REFS(Post, Owner, Stranger);
CADRE_OWNED_LIST(Posts, PostRef);

typedef struct Bag {
    PostRef *refs;
    const char *archetype;
} Bag;

static void bag_trace(void *value, cadre_tracer *tracer)
{
    const Bag *const bag = value;
    cadre_trace(tracer, bag->archetype, bag->refs ? &bag->refs->slot : NULL, bag->refs != NULL);
}

CADRE_OPAQUE(Bag, .target = "Post", .trace = bag_trace);
CADRE_STRUCT(Inner, CADRE_FIELD(float, weight), CADRE_FIELD(PostRef, post));
CADRE_STRUCT(Outer, CADRE_FIELD(Inner, inner), CADRE_ARRAY(PostRef, row, 3));
CADRE_STRUCT(Pins, CADRE_FIELD(PostRef, firm),
    CADRE_FIELD(PostRef, loose, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(PostRef, bound, .on_delete = CADRE_CASCADE));

CADRE_ARCHETYPE(Post,
    CADRE_REQUIRED(int32_t, id),
    CADRE_FINALIZER(int32_t, first),
    CADRE_FINALIZER(int32_t, second, .sparse = true));
CADRE_ARCHETYPE(Owner,
    CADRE_REQUIRED(PostRef, post),
    CADRE_OPTIONAL(Pins, pins, .tracked = true),
    CADRE_OPTIONAL(Posts, posts),
    CADRE_OPTIONAL(Bag, bag),
    CADRE_ISOTOPE(PostRef, keyed, .sparse = true));

static cadre_schema *base_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Post);
    CADRE_ADD_ARCHETYPE(schema, Owner);
    CADRE_ADD_GLOBAL(schema, Pins);
    return schema;
}

static PostRef new_post(cadre_world *world)
{
    return CADRE_CREATE(world, Post, .id = 1);
}

static uint32_t waiting(cadre_world *world)
{
    return cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Post)).deleting;
}

/* One holder whose component `held` has `value`, in which the reference to Post 1 is at `path`. */
static void check_place(cadre_component_desc held, const void *value, const char *path)
{
    const cadre_component_desc *const components[] = {&held};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Post);
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Holder", components, 1}, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    const cadre_archetype holders = cadre_archetype_find(world, "Holder");
    const cadre_component component = cadre_component_at(world, holders, 0);
    const PostRef post = new_post(world);
    const uint32_t holder = cadre_create(world, holders, NULL);
    CHECK_OK(cadre_set(world, component, 7, holder, value));

    CHECK_OK(CADRE_DELETE(world, Post, post));
    const bool restricts = held.on_delete == CADRE_RESTRICT;
    CHECK_EQ(cadre_flush(world), restricts ? CADRE_ERROR_DANGLING : CADRE_OK);
    CHECK_EQ(waiting(world), restricts);
    CHECK_EQ(cadre_count(world, holders), held.on_delete != CADRE_CASCADE);
    if (restricts)
        CHECK_ERROR(world, CADRE_ERROR_DANGLING, path);
    if (held.on_delete == CADRE_CLEAR)
        CHECK_EQ(cadre_has(world, component, 7, holder), held.type != CADRE_TYPE(PostRef));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void rules_in_components(void)
{
    for (cadre_rule rule = CADRE_RESTRICT; rule <= CADRE_CASCADE; rule++) {
        cadre_component_desc held = {
            "held", CADRE_TYPE(PostRef), CADRE_COMPONENT_OPTIONAL, rule, false, false, NULL, false};
        PostRef post = {1};
        check_place(held, &post, "Post 1 is deleted but still held by Holder 1's held");
        held.kind = CADRE_COMPONENT_ISOTOPE;
        check_place(held, &post, "Holder 1's held[7]");
        held.kind = CADRE_COMPONENT_REQUIRED;
        held.type = CADRE_TYPE(Outer);
        check_place(held, &(Outer){.inner.post = post}, "Holder 1's held.inner.post");
        check_place(held, &(Outer){.row[2] = post}, "Holder 1's held.row");
        held.type = CADRE_TYPE(Posts);
        Posts posts = {0};
        CHECK_OK(CADRE_PUSH(Posts, &posts, post));
        check_place(held, &posts, "Holder 1's held");
        held.type = CADRE_TYPE(Bag);
        check_place(held, &(Bag){&post, "Post"}, "Holder 1's held");
        CHECK_EQ(post.slot, rule != CADRE_CLEAR);
    }
}

static void check_outside(cadre_world *world, Pins *pins, const char *holder)
{
    *pins = (Pins){new_post(world), new_post(world), new_post(world)};
    CHECK_OK(CADRE_DELETE_ALL(world, Post));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_ERROR(world, CADRE_ERROR_DANGLING, holder);
    CHECK(pins->firm.slot == 1 && pins->loose.slot == 0 && pins->bound.slot == 0);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_DANGLING);
    pins->firm.slot = 0;
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(waiting(world), 0);

    pins->loose = new_post(world);
    CHECK_OK(cadre_flush(world));
    pins->loose.slot = 77;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "loose: Post 77 does not exist; it is back at Post 1");
    CHECK_EQ(pins->loose.slot, 1);
    CHECK_OK(CADRE_DELETE_ALL(world, Post));
    CHECK_OK(cadre_flush(world));
    CHECK_VALID(world);
}

static void rules_in_globals_and_roots(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    check_outside(world, CADRE_GET_GLOBAL(world, Pins), "global Pins.firm");
    Pins pins[2] = {0};
    CHECK_OK(CADRE_ROOT_ADD(world, Pins, pins, .count = 2, .name = "editor"));
    check_outside(world, &pins[1], "root editor[1].firm");
    cadre_world_destroy(world);
}

CADRE_SYSTEM(remember, CADRE_MATCH(Post, posts), CADRE_LOCAL(Pins, pins),
    CADRE_WRITE_GLOBAL(uint32_t, seen))
{
    if (posts.count == 3) {
        *pins = (Pins){posts.refs[0], posts.refs[1], posts.refs[2]};
        return;
    }
    *seen = pins->firm.slot + pins->loose.slot + pins->bound.slot;
    pins->firm.slot = 0;
}

static void rules_in_local_state(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_GLOBAL(schema, uint32_t);
    CADRE_ADD_SYSTEM(schema, remember);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Post, 3, NULL, .id = NULL));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_DELETE_ALL(world, Post));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_ERROR(world, CADRE_ERROR_DANGLING, "system remember.firm");
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET_GLOBAL(world, uint32_t), 1);
    CHECK_EQ(waiting(world), 0);
    cadre_world_destroy(world);
}

/* Writes the slots of each event's references as three digits. */
CADRE_SYSTEM(listen, CADRE_RECEIVES(Pins, events), CADRE_WRITE_GLOBAL(uint64_t, heard))
{
    for (const Pins *pins = events.items; pins != events.items + events.count; pins++)
        *heard = *heard * 1000 + (pins->firm.slot * 100 + pins->loose.slot * 10 + pins->bound.slot);
}

static void rules_in_events(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_EVENT(schema, Pins);
    CADRE_ADD_GLOBAL(schema, uint64_t);
    CADRE_ADD_SYSTEM(schema, listen, .name = "early", .partition = "early");
    CADRE_ADD_SYSTEM(schema, listen, .name = "late", .partition = "late");
    cadre_world *const world = make_world(schema, 1, NULL);
    uint64_t *const heard = CADRE_GET_GLOBAL(world, uint64_t);
    const PostRef firm = new_post(world);
    const PostRef other = new_post(world);
    const PostRef lasting = new_post(world);
    CHECK_OK(CADRE_EMIT(world, Pins, (Pins){.bound = other}));
    CHECK_OK(cadre_tick_partition(world, "early"));
    CHECK_EQ(*heard, 2);
    CHECK_OK(CADRE_EMIT(world, Pins, (Pins){firm, other, lasting}));
    CHECK_OK(CADRE_EMIT(world, Pins, (Pins){lasting, lasting, other}));

    CHECK_OK(CADRE_DELETE(world, Post, firm));
    CHECK_OK(CADRE_DELETE(world, Post, other));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(waiting(world), 1);
    CHECK_VALID(world);
    *heard = 0;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*heard, 103103);
    CHECK_EQ(waiting(world), 0);
    cadre_world_destroy(world);
}

/* Counts changed values in the units, removed ones in the tens, and their references above. */
CADRE_SYSTEM(watch, CADRE_CHANGES(Owner, pins, changes), CADRE_WRITE_GLOBAL(uint32_t, seen))
{
    *seen = changes.changed.count + 10 * changes.removed.count;
    for (uint32_t i = 0; i < changes.removed.count; i++)
        *seen += 100 * (changes.removed_values[i].firm.slot + changes.removed_values[i].bound.slot);
}

static void trackers_hold_nothing(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_GLOBAL(schema, uint32_t);
    CADRE_ADD_SYSTEM(schema, watch);
    cadre_world *const world = make_world(schema, 1, NULL);
    const PostRef home = new_post(world);
    const PostRef post = new_post(world);
    CADRE_CREATE(world, Owner, .post = home, .pins = CADRE_SOME({.loose = post}));
    CADRE_CREATE(world, Owner, .post = home, .pins = CADRE_SOME({.firm = home, .bound = post}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_DELETE(world, Post, post));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(waiting(world), 0);
    CHECK_VALID(world);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET_GLOBAL(world, uint32_t), 111);
    cadre_world_destroy(world);
}

static void report_names_several_then_counts(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const PostRef post = new_post(world);
    for (int i = 0; i < 20; i++)
        CADRE_CREATE(world, Owner, .post = post);
    CADRE_CREATE(world, Owner, .post = new_post(world));
    CHECK_OK(CADRE_DELETE(world, Owner, (OwnerRef){1}));
    CHECK_OK(CADRE_DELETE_ALL(world, Post));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_ERROR(world, CADRE_ERROR_DANGLING, "by Owner 2's post, Owner 3's post");
    CHECK_ERROR(world, CADRE_ERROR_DANGLING, "Owner 9's post and 11 more; 1 more deleted entity");
    CHECK_OK(CADRE_DELETE_ALL(world, Owner));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(waiting(world), 0);
    cadre_world_destroy(world);
}

static void finalizers_postpone_everything_but_cascades(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const PostRef home = new_post(world);
    const PostRef post =
        CADRE_CREATE(world, Post, .id = 9, .first = CADRE_SOME(0), .second = CADRE_SOME(0));
    const OwnerRef loose =
        CADRE_CREATE(world, Owner, .post = home, .pins = CADRE_SOME({.loose = post}));
    const OwnerRef bound =
        CADRE_CREATE(world, Owner, .post = home, .pins = CADRE_SOME({.bound = post}));
    const OwnerRef firm = CADRE_CREATE(world, Owner, .post = post);
    CHECK_OK(CADRE_DELETE(world, Post, post));
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_ALIVE(world, Owner, bound));
    CHECK_OK(CADRE_REMOVE(world, Post, first, post));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Post, id, CADRE_GET(world, Owner, pins, loose)->loose), 9);

    /* A reference made after the deletion follows its rule too. */
    CADRE_CREATE(world, Owner, .post = home, .pins = CADRE_SOME({.bound = post}));
    CHECK_OK(CADRE_REMOVE(world, Post, second, post));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_EQ(CADRE_COUNT(world, Owner), 2);
    CHECK_EQ(CADRE_GET(world, Owner, pins, loose)->loose.slot, post.slot);
    CHECK_OK(CADRE_SET(world, Owner, post, firm, home));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_GET(world, Owner, pins, loose)->loose.slot, 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void bad_references_are_refused(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    CHECK_EQ(CADRE_CREATE(world, Owner, .post = {0}).slot, 0);
    CHECK_EQ(CADRE_CREATE(world, Owner, .post = {5}).slot, 0);
    const OwnerRef owner = CADRE_CREATE(world, Owner, .post = new_post(world));
    CHECK_EQ(CADRE_SET(world, Owner, post, owner, (PostRef){0}), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_SET(world, Owner, pins, owner, (Pins){.loose = {5}}), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_GET(world, Owner, post, owner)->slot, 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void host_writes_are_checked(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    PostRef post = new_post(world);
    const OwnerRef owner = CADRE_CREATE(world, Owner, .post = post, .posts = CADRE_SOME({0}));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Owner, keyed, 4, owner, post));
    static const uint32_t bad[] = {0, 2, 600, CADRE_MAX_SLOTS, UINT32_MAX};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CADRE_EDIT(world, Owner, post, owner)->slot = bad[i];
        CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, post).count, 0);
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Owner 1's post");
        CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, post).count, 1);
        CHECK_OK(cadre_flush(world));
    }

    /* A reference that is bad when written may be good by the time of its check. */
    CADRE_EDIT(world, Owner, post, owner)->slot = 2;
    CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, post).count, 0);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, new_post(world)).count, 1);
    CHECK_OK(cadre_flush(world));

    PostRef *const held = CADRE_EDIT(world, Owner, post, owner);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, post).count, 0);
    *held = post;
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Owner, post, post).count, 1);

    CADRE_EDIT_ISOTOPE(world, Owner, keyed, 4, owner)->slot = 9;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "keyed[4]: Post 9 does not exist");
    CHECK_EQ(CADRE_GET_ISOTOPE(world, Owner, keyed, 4, owner)->slot, post.slot);

    CHECK_OK(CADRE_PUSH(Posts, CADRE_EDIT(world, Owner, posts, owner), (PostRef){8}));
    CHECK_OK(CADRE_PUSH(Posts, CADRE_EDIT(world, Owner, posts, owner), (PostRef){9}));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "it is now null (and 1 more)");

    CHECK_OK(CADRE_SET(world, Owner, bag, owner, (Bag){&post, "Post"}));
    CADRE_EDIT(world, Owner, bag, owner)->archetype = "Stranger";
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_HOOK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "trace hook of Owner 1's bag");
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_EACH(scribble, Owner, CADRE_WRITE(post))
{
    post->slot = self.slot % 1000 == 0 ? 3 : 2;
}

CADRE_EACH(add_up, Owner, CADRE_READ(post), CADRE_WRITE_GLOBAL(uint32_t, sum))
{
    *sum += post->slot;
}

static void system_writes_are_checked_before_the_next_system(void)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_schema *const schema = base_schema();
        CADRE_ADD_GLOBAL(schema, uint32_t);
        CADRE_ADD_SYSTEM(schema, scribble, .grain = 256);
        CADRE_ADD_SYSTEM(schema, add_up);
        cadre_world *const world = make_world(schema, threads, NULL);
        const PostRef post = new_post(world);
        new_post(world);
        for (int i = 0; i < 3000; i++)
            CADRE_CREATE(world, Owner, .post = post);
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
            "system scribble wrote a bad reference to Owner 1000's post");
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "back at Post 1 (and 2 more)");
        CHECK_EQ(*CADRE_GET_GLOBAL(world, uint32_t), 2 * 3000 - 3);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void roots_are_checked_and_follow_their_entities(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    PostRef refs[2] = {{4}, {0}};
    int32_t plain = 0;
    StrangerRef stranger = {0};
    CHECK_EQ(CADRE_ROOT_ADD(world, PostRef, refs), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_ROOT_ADD(world, int32_t, &plain), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(CADRE_ROOT_ADD(world, StrangerRef, &stranger), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(CADRE_ROOT_ADD(world, Pins, CADRE_GET_GLOBAL(world, Pins)), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_root_add(world, NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(CADRE_ROOT_REMOVE(world, refs), CADRE_ERROR_ARGUMENT);

    const PostRef first = new_post(world);
    refs[0] = refs[1] = new_post(world);
    Posts list = {0};
    CHECK_OK(CADRE_PUSH(Posts, &list, refs[0]));
    CHECK_OK(CADRE_ROOT_ADD(world, PostRef, refs, .count = 2));
    CHECK_OK(CADRE_ROOT_ADD(world, Posts, &list, .on_delete = CADRE_CLEAR));
    CHECK_EQ(CADRE_ROOT_ADD(world, PostRef, &refs[1]), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "overlaps root PostRef");

    CHECK_OK(CADRE_DELETE(world, Post, first));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Post), NULL));
    CHECK(refs[0].slot == 1 && refs[1].slot == 1 && list.items[0].slot == 1);

    CHECK_OK(CADRE_ROOT_REMOVE(world, refs));
    CHECK_OK(CADRE_DELETE_ALL(world, Post));
    CHECK_OK(cadre_flush(world));
    CHECK(refs[0].slot == 1 && list.items[0].slot == 0);
    cadre_world_destroy(world);
    cadre_value_drop(CADRE_TYPE(Posts), &list);
}

int main(void)
{
    RUN(rules_in_components);
    RUN(rules_in_globals_and_roots);
    RUN(rules_in_local_state);
    RUN(rules_in_events);
    RUN(trackers_hold_nothing);
    RUN(report_names_several_then_counts);
    RUN(finalizers_postpone_everything_but_cascades);
    RUN(bad_references_are_refused);
    RUN(host_writes_are_checked);
    RUN(system_writes_are_checked_before_the_next_system);
    RUN(roots_are_checked_and_follow_their_entities);
    return 0;
}
