/* Owned values: each is dropped exactly once, whichever way it leaves a world. */
#include "check.h"

#define MAX_TICKETS 4096

/* Stands for a resource. Number 0 is the empty value. */
typedef struct Ticket {
    uint32_t number;
} Ticket;

static struct {
    uint32_t issued, outstanding;
    bool dropped[MAX_TICKETS];
    uint32_t copies_left; /* before one fails */
    uint32_t last_dropped;
    cadre_world *meddled; /* hooks try to change it */
    bool only_reading;
    uint32_t refusals;
} office;

static void meddle(void);

static Ticket issue(void)
{
    CHECK(office.issued + 1 < MAX_TICKETS);
    office.outstanding++;
    return (Ticket){++office.issued};
}

static void ticket_drop(void *value)
{
    const uint32_t number = ((const Ticket *)value)->number;
    if (number == 0)
        return;
    CHECK(number <= office.issued && !office.dropped[number]);
    office.dropped[number] = true;
    office.last_dropped = number;
    office.outstanding--;
    meddle();
}

static bool ticket_copy(void *to, const void *from)
{
    if (((const Ticket *)from)->number == 0)
        return true;
    meddle();
    if (office.copies_left-- == 0)
        return false;
    *(Ticket *)to = issue();
    return true;
}

CADRE_REFS(Guest, Stranger);
CADRE_OPAQUE(Ticket, .drop = ticket_drop, .copy = ticket_copy);
CADRE_OWNED_LIST(Tickets, Ticket);
CADRE_STRUCT(Wallet, CADRE_FIELD(cadre_string, owner), CADRE_ARRAY(Ticket, pair, 2),
    CADRE_FIELD(Tickets, more));
CADRE_STRUCT(Invitation, CADRE_FIELD(Ticket, ticket),
    CADRE_FIELD(GuestRef, guest, .on_delete = CADRE_CASCADE));

CADRE_ARCHETYPE(Guest,
    CADRE_REQUIRED(Ticket, ticket),
    CADRE_OPTIONAL(Wallet, wallet),
    CADRE_OPTIONAL(Ticket, rare, .sparse = true),
    CADRE_ISOTOPE(Ticket, keyed),
    CADRE_OPTIONAL(GuestRef, host, .on_delete = CADRE_CASCADE),
    CADRE_COMPUTED(int32_t, seat));

CADRE_ARCHETYPE(Stranger, CADRE_REQUIRED(Ticket, ticket));

CADRE_INITIALIZER(find_seat, Guest, CADRE_WRITE(seat))
{
    *seat = 1;
    meddle();
}

static void meddle(void)
{
    cadre_world *const world = office.meddled;
    if (!world)
        return;
    if (!office.only_reading) {
        CHECK_EQ(CADRE_CREATE(world, Guest, .seat = CADRE_SOME(2)).slot, 0);
        CHECK_EQ(CADRE_SET(world, Guest, seat, (GuestRef){1}, 5), CADRE_ERROR_BUSY);
        CHECK_EQ(CADRE_DELETE(world, Guest, (GuestRef){1}), CADRE_ERROR_BUSY);
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_BUSY);
        CHECK_ERROR(world, CADRE_ERROR_BUSY, "cadre_flush");
    }
    CHECK(!CADRE_GET(world, Guest, seat, (GuestRef){77}));
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Guest 77");
    CHECK_EQ(cadre_resolve_archetype(world, "Ghost", NULL).id, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Ghost");
    office.refusals++;
}

static cadre_schema *party_schema(uint32_t max_slots)
{
    memset(&office, 0, sizeof office);
    office.copies_left = UINT32_MAX;
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Ticket);
    CADRE_ADD_ARCHETYPE(schema, Guest, .max_slots = max_slots);
    CADRE_ADD_INITIALIZER(schema, find_seat);
    CADRE_ADD_EVENT(schema, Invitation);
    return schema;
}

static Wallet new_wallet(void)
{
    Wallet wallet = {.pair = {issue(), issue()}};
    CHECK_OK(cadre_string_set(&wallet.owner, "Ada"));
    CHECK_OK(CADRE_PUSH(Tickets, &wallet.more, issue()));
    return wallet;
}

#define TICKETS_PER_GUEST 7

static GuestRef new_guest(cadre_world *world, GuestRef host)
{
    static const uint32_t keys[] = {3, 8};
    const Ticket keyed[] = {issue(), issue()};
    if (host.slot == 0)
        return CADRE_CREATE(world, Guest, .ticket = issue(), .wallet = CADRE_SOME(new_wallet()),
            .rare = CADRE_SOME(issue()), .keyed = {keys, keyed, 2});
    return CADRE_CREATE(world, Guest, .ticket = issue(), .wallet = CADRE_SOME(new_wallet()),
        .rare = CADRE_SOME(issue()), .keyed = {keys, keyed, 2}, .host = CADRE_SOME(host));
}

static void finish(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(office.outstanding, 0);
}

static void setting_removing_and_freeing(void)
{
    cadre_world *const world = make_world(party_schema(0), 1, NULL);
    const GuestRef host = new_guest(world, (GuestRef){0});
    const GuestRef guest = new_guest(world, host);
    CHECK_OK(CADRE_SET(world, Guest, wallet, guest, new_wallet()));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Guest, keyed, 3, guest, issue()));
    CHECK_EQ(office.outstanding, 2 * TICKETS_PER_GUEST);
    for (int twice = 0; twice < 2; twice++) {
        CHECK_OK(CADRE_REMOVE(world, Guest, rare, guest));
        CHECK_OK(CADRE_REMOVE(world, Guest, wallet, guest));
        CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Guest, keyed, 8, guest));
        CHECK_EQ(office.outstanding, TICKETS_PER_GUEST + 2);
    }

    CHECK_OK(CADRE_EMIT(world, Invitation, (Invitation){issue(), guest}));
    CHECK_OK(CADRE_DELETE(world, Guest, host));
    CHECK_EQ(office.outstanding, TICKETS_PER_GUEST + 3);
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(office.outstanding, 0);

    const GuestRef next = CADRE_CREATE(world, Guest, .ticket = {0});
    CHECK_OK(CADRE_ADD(world, Guest, wallet, next));
    CHECK_EQ(CADRE_GET(world, Guest, wallet, next)->pair[0].number, 0);
    finish(world);
}

static void failed_calls_drop_what_they_were_given(void)
{
    cadre_world *const world = make_world(party_schema(1), 1, NULL);
    CHECK_EQ(new_guest(world, (GuestRef){9}).slot, 0);
    CHECK_EQ(CADRE_SET(world, Guest, wallet, (GuestRef){1}, new_wallet()), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_EMIT(world, Invitation, (Invitation){issue(), {9}}), CADRE_ERROR_REFERENCE);
    const Ticket tickets[] = {issue(), issue()};
    CHECK_EQ(CADRE_CREATE_MANY(world, Guest, 2, NULL, .ticket = tickets), CADRE_ERROR_LIMIT);
    CHECK_EQ(office.outstanding, 0);
    CHECK_EQ(new_guest(world, (GuestRef){0}).slot, 1);
    CHECK_EQ(new_guest(world, (GuestRef){0}).slot, 0);
    CHECK_EQ(office.outstanding, TICKETS_PER_GUEST);
    finish(world);
}

static void clones_are_deep_or_not_at_all(void)
{
    cadre_world *const world = make_world(party_schema(0), 1, NULL);
    const GuestRef guest = new_guest(world, (GuestRef){0});
    for (uint32_t copies = 0; copies < TICKETS_PER_GUEST; copies++) {
        office.copies_left = copies;
        CHECK_EQ(CADRE_CLONE(world, Guest, guest).slot, 0);
        CHECK_EQ(cadre_last_error(world)->status, CADRE_ERROR_HOOK);
        CHECK_EQ(office.outstanding, TICKETS_PER_GUEST);
    }
    const GuestRef twin = CADRE_CLONE(world, Guest, guest);
    CHECK_EQ(office.outstanding, 2 * TICKETS_PER_GUEST);
    CHECK_OK(cadre_string_append(&CADRE_EDIT(world, Guest, wallet, twin)->owner, " II"));
    CHECK(strcmp(cadre_string_text(&CADRE_GET(world, Guest, wallet, guest)->owner), "Ada") == 0);

    CHECK_OK(CADRE_DELETE(world, Guest, guest));
    CHECK_OK(cadre_flush(world));
    const uint32_t issued = office.issued;
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Guest), NULL));
    CHECK(office.issued == issued && office.outstanding == TICKETS_PER_GUEST);
    finish(world);
}

/* Deletes and sets, in either order, and leaves a new guest and an event behind. */
CADRE_EACH(replace, Guest, CADRE_COMMANDS(Guest, guests), CADRE_EMITS(Invitation, invitations),
    CADRE_UPDATE(Guest, rare, rares))
{
    if (self.slot % 2 == 0)
        CADRE_DELETE(guests, Guest, self);
    CADRE_SET(guests, Guest, wallet, self, new_wallet());
    CADRE_DELETE(guests, Guest, self);
    CADRE_PUT(rares, self, issue());
    const GuestRef heir = CADRE_CREATE(guests, Guest, .ticket = issue());
    CADRE_SET(guests, Guest, ticket, heir, issue());
    CADRE_EMIT(invitations, Invitation, (Invitation){issue(), heir});
}

static bool run_party(uint32_t max_slots, size_t fail_at, bool stay_failed)
{
    test_heap heap = {0};
    cadre_schema *const schema = party_schema(max_slots);
    CADRE_ADD_SYSTEM(schema, replace);
    cadre_world *const world = make_world(schema, 1, &heap);
    heap.fail_at = heap.calls + fail_at;
    heap.stay_failed = stay_failed;
    new_guest(world, new_guest(world, (GuestRef){0}));
    CADRE_CLONE(world, Guest, (GuestRef){1});
    const cadre_status first = cadre_tick(world);
    if (heap.failures == 0) {
        CHECK_EQ(first, max_slots != 0 ? CADRE_ERROR_LIMIT : CADRE_OK);
        CHECK_EQ(office.outstanding, CADRE_COUNT(world, Guest));
    }
    cadre_tick(world);
    heap.fail_at = 0;
    heap.stay_failed = false;
    finish(world);
    CHECK_EQ(heap.bytes, 0);
    return heap.failures != 0;
}

static void commands_and_failing_allocations(void)
{
    CHECK(!run_party(4, 100000, false));
    for (size_t call = 1; run_party(0, call, false); call++)
        run_party(0, call, true);
}

static void hooks_cannot_change_the_world(void)
{
    cadre_world *const world = make_world(party_schema(0), 1, NULL);
    const GuestRef first = CADRE_CREATE(world, Guest, .ticket = issue());
    office.meddled = world;
    const GuestRef second = CADRE_CREATE(world, Guest, .ticket = issue());
    CHECK_OK(CADRE_SET(world, Guest, ticket, second, issue()));
    CHECK_EQ(CADRE_CLONE(world, Guest, second).slot, 3);
    CHECK_OK(CADRE_DELETE(world, Guest, second));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(office.refusals, 4);
    CHECK(CADRE_COUNT(world, Guest) == 2 && *CADRE_GET(world, Guest, seat, first) == 1);
    finish(world);
    CHECK_EQ(office.refusals, 6);
}

static void a_hook_that_fails_leaves_the_error_of_the_call(void)
{
    cadre_world *const world = make_world(party_schema(1), 1, NULL);
    office.meddled = world;
    CHECK_EQ(new_guest(world, (GuestRef){9}).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Guest.host");
    const Ticket tickets[] = {issue(), issue()};
    CHECK_EQ(CADRE_CREATE_MANY(world, Guest, 2, NULL, .ticket = tickets), CADRE_ERROR_LIMIT);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "limited to 1");
    CHECK_EQ(office.refusals, TICKETS_PER_GUEST + 2);

    office.only_reading = true;
    CHECK_EQ(CADRE_CREATE(world, Stranger, .ticket = issue()).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Stranger");
    const Ticket spare = issue();
    CHECK_EQ(CADRE_CREATE_MANY(world, Stranger, 1, NULL, .ticket = &spare), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Stranger");
    CHECK_EQ(CADRE_SET(world, Stranger, ticket, (StrangerRef){1}, issue()), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Stranger");
    finish(world);
}

static bool give_tickets(void *context, const void *bytes, size_t size)
{
    (void)bytes, (void)size;
    cadre_world *const world = context;
    CHECK_EQ(CADRE_SET(world, Guest, ticket, (GuestRef){1}, issue()), CADRE_ERROR_BUSY);
    CHECK_EQ(CADRE_EMIT(world, Invitation, (Invitation){issue(), {1}}), CADRE_ERROR_BUSY);
    CHECK_EQ(CADRE_CREATE(world, Guest, .ticket = issue()).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_BUSY, "cadre_create");
    return true;
}

static void a_refusal_outlasts_the_drop_hooks(void)
{
    cadre_world *const world = make_world(party_schema(0), 1, NULL);
    office.meddled = world;
    CHECK_OK(cadre_plan_save_to(world, &(cadre_writer){.write = give_tickets, .context = world}));
    CHECK(office.refusals >= 3);
    finish(world);
}

static void globals_are_dropped_last(void)
{
    cadre_world *const world = make_world(party_schema(0), 1, NULL);
    const Ticket global = *CADRE_GET_GLOBAL(world, Ticket) = issue();
    const GuestRef guest = new_guest(world, (GuestRef){0});
    CHECK_OK(CADRE_EMIT(world, Invitation, (Invitation){issue(), guest}));
    CHECK_OK(CADRE_DELETE(world, Guest, new_guest(world, guest)));
    finish(world);
    CHECK_EQ(office.last_dropped, global.number);
}

static void strings_and_lists(void)
{
    cadre_schema_destroy(party_schema(0));
    cadre_string text = {0};
    CHECK(strcmp(cadre_string_text(&text), "") == 0);
    CHECK_OK(cadre_string_set(&text, "abc"));
    for (int i = 0; i < 8; i++)
        CHECK_OK(cadre_string_append(&text, text.text));
    CHECK_EQ(text.length, 3 << 8);
    CHECK_OK(cadre_string_set(&text, text.text + text.length - 4));
    CHECK(strcmp(text.text, "cabc") == 0);
    cadre_string_drop(&text);

    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    Tickets list = {0};
    CHECK_OK(cadre_list_reserve(CADRE_TYPE(Tickets), &list, 3, &allocator));
    while (list.count < list.capacity)
        CHECK_OK(CADRE_PUSH(Tickets, &list, issue()));
    heap.fail_at = heap.calls + 1;
    CHECK_EQ(CADRE_PUSH(Tickets, &list, issue()), CADRE_ERROR_MEMORY);
    CHECK_OK(CADRE_ERASE(Tickets, &list, 1));
    CHECK_EQ(CADRE_ERASE(Tickets, &list, list.count), CADRE_ERROR_ARGUMENT);
    CHECK(list.items[1].number == 3 && office.outstanding == list.count);
    cadre_value_drop(CADRE_TYPE(Tickets), &list);
    CHECK(list.items == NULL && office.outstanding == 0 && heap.bytes == 0);
}

int main(void)
{
    RUN(setting_removing_and_freeing);
    RUN(failed_calls_drop_what_they_were_given);
    RUN(clones_are_deep_or_not_at_all);
    RUN(commands_and_failing_allocations);
    RUN(hooks_cannot_change_the_world);
    RUN(a_hook_that_fails_leaves_the_error_of_the_call);
    RUN(a_refusal_outlasts_the_drop_hooks);
    RUN(globals_are_dropped_last);
    RUN(strings_and_lists);
    return 0;
}
