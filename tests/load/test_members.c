/* Family references in saves follow the names of their members. */
#include "hunt.h"
#include "seal.h"

static const HunterRef hunter = {1};

typedef struct bytes {
    unsigned char at[4096];
    size_t size;
} bytes;

static bytes bytes_of(cadre_world *world)
{
    bytes save;
    CHECK_OK(cadre_save_memory(world, save.at, sizeof save.at, &save.size));
    return save;
}

static char reports[4096];

static bool hear(void *context, const cadre_difference *difference)
{
    (void)context;
    const size_t length = strlen(reports);
    (void)snprintf(reports + length, sizeof reports - length, "%d %s\n", (int)difference->kind,
        difference->message);
    return true;
}

static cadre_status pour(cadre_world *to, cadre_world *from)
{
    const bytes save = bytes_of(from);
    reports[0] = '\0';
    return cadre_load_memory(to, save.at, save.size, &(cadre_load_options){.report = hear});
}

/* A component of Hunter 1, as text. */
static const char *text_of(cadre_world *world, const char *name)
{
    static char text[256];
    const cadre_component component =
        cadre_component_find(world, cadre_archetype_find(world, "Hunter"), name);
    cadre_value_print(cadre_component_describe(world, component)->type,
        cadre_get(world, component, 0, 1), "", text, sizeof text, NULL);
    return text;
}

static void members_are_added_reordered_and_renamed(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const later =
        hunt_later((hunt_change){"Boar, Fox, Rabbit, Deer", .renamed = "Rabbit"}, NULL);
    CHECK_OK(pour(later, world));
    CHECK_CONTAINS(reports, "4 Hunter.aim has its members in another order");
    CHECK_CONTAINS(reports, "5 Hunter.aim may refer to more archetypes as GameRef");
    CHECK_CONTAINS(reports,
        "5 Hunter.plan.bait may refer to more archetypes as GameRef than it could as HareRef");
    CHECK_CONTAINS(text_of(later, "aim"), "Rabbit 2");
    CHECK_CONTAINS(text_of(later, "bag"), "[Deer 2, Rabbit 2]");
    CHECK_CONTAINS(text_of(later, "plan"), "{seen: weak Rabbit 2:0, bait: Rabbit 1}");
    CHECK_VALID(later);

    cadre_world *const same = make_world(hunt_schema(), 1, NULL);
    CHECK_OK(pour(same, world));
    CHECK(reports[0] == '\0' && cadre_hash(same) == cadre_hash(world));
    cadre_world_destroy(same);
    cadre_world_destroy(later);
    cadre_world_destroy(world);
}

static void the_hash_goes_by_name(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const one = hunt_later((hunt_change){.members = "Deer,Hare,Fox"}, NULL);
    cadre_world *const other = hunt_later((hunt_change){.members = "Hare,Boar,Fox,Deer"}, NULL);
    CHECK_OK(pour(one, world));
    CHECK_OK(pour(other, world));
    const uint64_t hash = cadre_hash(one);
    CHECK(hash == cadre_hash(other));
    CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, FOX(2)));
    CHECK_OK(pour(one, world));
    CHECK(cadre_hash(one) != hash);
    cadre_world_destroy(other);
    cadre_world_destroy(one);
    cadre_world_destroy(world);
}

static void plain_and_family_references_load_as_each_other(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const plain = hunt_later((hunt_change){"Hare", .plain = true}, NULL);
    const uint64_t empty = cadre_hash(plain);
    CHECK_EQ(pour(plain, world), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(plain, CADRE_ERROR_INCOMPATIBLE,
        "Hunter.bag refers to Deer 2, which a GameRef cannot");
    CHECK(cadre_hash(plain) == empty);

    CADRE_EDIT(world, Hunter, bag, hunter)->items[0] = (PreyRef){0, CADRE_MEMBER(Prey, Fox)};
    CHECK_OK(pour(plain, world));
    CHECK_CONTAINS(reports, "2 Hunter.aim can no longer refer to a Deer");
    CHECK_CONTAINS(text_of(plain, "bag"), "[null, Hare 2]");
    CHECK_CONTAINS(text_of(plain, "plan"), "weak Hare 2:0");

    cadre_world *const family = hunt_later((hunt_change){.members = "Fox,Hare"}, NULL);
    CHECK_OK(pour(family, plain));
    CHECK_CONTAINS(text_of(family, "bag"), "[null, Hare 2]");
    CHECK_CONTAINS(text_of(family, "plan"), "{seen: weak Hare 2:0, bait: Hare 1}");
    const cadre_list *const bag = cadre_get(family,
        cadre_component_find(family, cadre_archetype_find(family, "Hunter"), "bag"), 0, 1);
    CHECK_EQ(((const cadre_family_ref *)bag->items)[0].member, 0);

    cadre_world *const apart = hunt_later((hunt_change){.members = "Fox,Boar"}, NULL);
    CHECK_EQ(pour(apart, plain), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(apart, CADRE_ERROR_INCOMPATIBLE,
        "Hunter.aim referred to Hare, and a GameRef can refer to no such archetype");
    cadre_world_destroy(apart);
    cadre_world_destroy(family);
    cadre_world_destroy(plain);
    cadre_world_destroy(world);
}

static bool forget_hares(void *context, void *to, const void *from)
{
    (void)context;
    const PreyRef prey = *(const PreyRef *)from;
    if (prey.member != CADRE_MEMBER(Prey, Hare))
        *(cadre_family_ref *)to = (cadre_family_ref){prey.slot, prey.member != 0};
    return true;
}

static void a_lost_member_is_refused_unless_weak_or_converted(void)
{
    const hunt_change change = {"Deer,Fox", .without_hares = true};
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const later = hunt_later(change, NULL);
    CHECK_EQ(pour(later, world), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(later, CADRE_ERROR_INCOMPATIBLE, "Hunter.aim refers to Hare 2");

    const bytes save = bytes_of(world);
    const cadre_type strong = hunt_type(change, false);
    const cadre_conversion conversion = {
        .from = CADRE_TYPE(PreyRef), .to = &strong, .convert = forget_hares};
    CHECK_OK(cadre_load_memory(later, save.at, save.size,
        &(cadre_load_options){.conversions = &conversion, .conversion_count = 1}));
    CHECK_CONTAINS(text_of(later, "bag"), "[Deer 2, null]");

    CHECK_OK(CADRE_SET(world, Hunter, aim, hunter, FOX(1)));
    CADRE_EDIT(world, Hunter, bag, hunter)->count = 1;
    CHECK_OK(pour(later, world));
    CHECK_CONTAINS(reports,
        "Hunter.plan.seen can no longer refer to a Hare, and is null where it did");
    CHECK_CONTAINS(text_of(later, "plan"), "{seen: null}");
    CHECK_CONTAINS(text_of(later, "aim"), "Fox 1");
    cadre_world_destroy(later);
    cadre_world_destroy(world);
}

static cadre_world *open_bytes(const bytes *save, cadre_error *error)
{
    return cadre_world_open_memory(save->at, save->size, &(cadre_world_desc){.log = quiet_log},
        error);
}

static void a_save_opens_without_its_schema(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    CHECK_OK(CADRE_REMOVE(world, Hunter, scent, hunter));
    const bytes save = bytes_of(world);
    cadre_world *const opened = open_bytes(&save, NULL);
    CHECK(opened && cadre_hash(opened) == cadre_hash(world));
    CHECK_CONTAINS(text_of(opened, "plan"), "marks: [Hare 2, Fox 2], seen: weak Hare 2:0");
    uint32_t count;
    CHECK_OK(cadre_list_holders(opened, cadre_archetype_find(opened, "Hare"), 2, NULL, 0, &count));
    CHECK_EQ(count, 5);
    CHECK_VALID(opened);
    check_saves_as(opened, save.at, save.size);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

/* The save with the last such bytes replaced. */
static bytes altered(bytes save, const void *old, const void *fresh, size_t size)
{
    size_t at = save.size - size;
    while (memcmp(save.at + at, old, size) != 0)
        CHECK(at-- != 0);
    memcpy(save.at + at, fresh, size);
    seal(save.at, save.size);
    return save;
}

static void damaged_members_are_refused(void)
{
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const later = hunt_later((hunt_change){.members = "Deer,Hare,Fox,Boar"}, NULL);
    CHECK_OK(CADRE_PUSH(Preys, CADRE_EDIT(world, Hunter, bag, hunter), FOX(1)));
    const bytes save = bytes_of(world);
    const uint32_t items[] = {2, 0, 2, 1, 1, 2}, strangers[] = {2, 0, 2, 1, 1, 3};
    const bytes damaged[] = {altered(save, items, strangers, sizeof items),
        altered(save, "Deer,Hare,Fox", "Deer,Deer,Fox", 13),
        altered(save, "Deer,Hare,Fox", ",,,,,, ,,,,,,", 13)};
    for (uint32_t i = 0; i < LENGTH(damaged); i++) {
        const char *const why = i == 0 ? "member number" : "impossible list of members";
        cadre_error error;
        CHECK(!open_bytes(&damaged[i], &error) && error.status == CADRE_ERROR_CORRUPT);
        CHECK_CONTAINS(error.message, why);
        for (uint32_t j = 0; j < 2; j++) {
            CHECK(cadre_load_memory(j ? later : world, damaged[i].at, damaged[i].size, NULL) !=
                  CADRE_OK);
            CHECK_ERROR(j ? later : world, CADRE_ERROR_CORRUPT, why);
        }
    }
    check_saves_as(world, save.at, save.size);
    cadre_world_destroy(later);
    cadre_world_destroy(world);
}

static void any_altered_byte_is_refused_or_valid(void)
{
    cadre_world *const worlds[] = {hunt_create(hunt_schema(), 1, NULL),
        hunt_later((hunt_change){.members = "Boar,Fox,Hare,Deer"}, NULL)};
    const bytes save = bytes_of(worlds[0]);
    for (size_t at = CDR_SAVE_HEADER_SIZE; at < save.size - CDR_SAVE_TRAILER_SIZE; at++) {
        bytes damaged = save;
        damaged.at[at] ^= (unsigned char)(at % 2 ? 0x02 : 0x41);
        seal(damaged.at, damaged.size);
        for (uint32_t i = 0; i < LENGTH(worlds); i++) {
            (void)cadre_load_memory(worlds[i], damaged.at, damaged.size, NULL);
            CHECK_VALID(worlds[i]);
            CHECK(cadre_hash(worlds[i]) != 0);
        }
        cadre_world *const opened = open_bytes(&damaged, NULL);
        if (opened)
            CHECK_VALID(opened);
        cadre_world_destroy(opened);
    }
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
}

static void each_allocation_may_fail(void)
{
    check_making_survives(hunt_schema(), 1);
    test_heap heap = {0};
    cadre_world *const world = hunt_create(hunt_schema(), 1, NULL);
    cadre_world *const later = hunt_later((hunt_change){.members = "Fox,Hare,Deer"}, &heap);
    const uint64_t empty = cadre_hash(later);
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t call = 1; status != CADRE_OK; call++) {
        CHECK(status == CADRE_ERROR_MEMORY && cadre_hash(later) == empty);
        heap.fail_at = heap.calls + call;
        status = pour(later, world);
        heap.fail_at = 0;
    }
    CHECK_CONTAINS(text_of(later, "bag"), "[Deer 2, Hare 2]");
    cadre_world_destroy(later);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

int main(void)
{
    RUN(members_are_added_reordered_and_renamed);
    RUN(the_hash_goes_by_name);
    RUN(plain_and_family_references_load_as_each_other);
    RUN(a_lost_member_is_refused_unless_weak_or_converted);
    RUN(a_save_opens_without_its_schema);
    RUN(damaged_members_are_refused);
    RUN(any_altered_byte_is_refused_or_valid);
    RUN(each_allocation_may_fail);
    return 0;
}
