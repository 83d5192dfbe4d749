/* A save that succeeds can be loaded, and saving disturbs neither the world nor a guarded file. */
#define _XOPEN_SOURCE 700

#include "check.h"

#ifdef __linux__
#include <sys/stat.h>
#endif

static cadre_status save_and_load(cadre_world *world)
{
    static unsigned char bytes[1 << 18];
    size_t size;
    const cadre_status status = cadre_save_memory(world, bytes, sizeof bytes, &size);
    if (status == CADRE_OK)
        CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    return status;
}

CADRE_REFS(Lamp);
CADRE_OWNED_LIST(Switches, bool);
CADRE_STRUCT(Tight, CADRE_FIELD(uint8_t, level), CADRE_ARRAY(bool, lit, 3));
CADRE_STRUCT(Padded, CADRE_FIELD(bool, lit), CADRE_FIELD(uint32_t, level),
    CADRE_ARRAY(Tight, pair, 2));
CADRE_STRUCT(Panel, CADRE_FIELD(Switches, switches), CADRE_FIELD(Tight, tight));
CADRE_ARCHETYPE(Lamp,
    CADRE_REQUIRED(bool, lit),
    CADRE_REQUIRED(Tight, tight),
    CADRE_OPTIONAL(Padded, padded),
    CADRE_OPTIONAL(Tight, thin, .sparse = true));

static int byte_at(const void *value, size_t offset)
{
    return ((const unsigned char *)value)[offset];
}

/* A binding, or memory that was never cleared, can put any byte in a bool. */
static void any_bool_is_saved_as_one_or_zero(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Lamp);
    CADRE_ADD_GLOBAL(schema, Panel);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (int i = 1; i < 256; i++) {
        const LampRef lamp = CADRE_CREATE(world, Lamp, .lit = false);
        CHECK_OK(CADRE_ADD(world, Lamp, padded, lamp));
        CHECK_OK(CADRE_ADD(world, Lamp, thin, lamp));
        memset(CADRE_EDIT(world, Lamp, lit, lamp), i - 1, 1);
        memset(CADRE_EDIT(world, Lamp, tight, lamp), i - 1, sizeof(Tight));
        memset(CADRE_EDIT(world, Lamp, padded, lamp), i - 1, sizeof(Padded));
        memset(CADRE_EDIT(world, Lamp, thin, lamp), i - 1, sizeof(Tight));
    }
    Panel *const panel = CADRE_GET_GLOBAL(world, Panel);
    CHECK_OK(CADRE_PUSH(Switches, &panel->switches, true));
    memset(panel->switches.items, 0xCD, 1);
    memset(&panel->tight, 0xCD, sizeof(Tight));

    CHECK_OK(save_and_load(world));
    for (int i = 1; i < 256; i++) {
        const LampRef lamp = {(uint32_t)i};
        const Padded *const padded = CADRE_GET(world, Lamp, padded, lamp);
        const Tight *const tights[] = {CADRE_GET(world, Lamp, tight, lamp),
            CADRE_GET(world, Lamp, thin, lamp), &padded->pair[0], &padded->pair[1]};
        for (size_t j = 0; j < 4; j++) {
            CHECK_EQ(tights[j]->level, i - 1);
            for (size_t k = 0; k < 3; k++)
                CHECK_EQ(byte_at(tights[j]->lit, k), i != 1);
        }
        CHECK_EQ(byte_at(CADRE_GET(world, Lamp, lit, lamp), 0), i != 1);
        CHECK_EQ(byte_at(&padded->lit, 0), i != 1);
        CHECK_EQ(padded->level, (uint32_t)(i - 1) * 0x01010101U);
    }
    CHECK(byte_at(panel->switches.items, 0) == 1 && byte_at(panel->tight.lit, 2) == 1);
    cadre_world_destroy(world);
}

typedef struct Seesaw {
    uint8_t unused;
} Seesaw;

static size_t seesaw_calls;

/* For two values: 1 and 2 bytes when measured, then 2 and 1. */
static bool seesaw_save(const void *value, const cadre_writer *writer)
{
    (void)value;
    static const size_t sizes[] = {1, 2, 2, 1};
    return writer->write(writer->context, "ab", sizes[seesaw_calls++ % 4]);
}

static bool seesaw_load(void *value, const cadre_reader *reader)
{
    (void)value;
    return reader->read(reader->context, (char[2]){0}, 2) != 0;
}

CADRE_REFS(Plank);
CADRE_OPAQUE(Seesaw, .save = seesaw_save, .load = seesaw_load);
CADRE_ARCHETYPE(Plank, CADRE_REQUIRED(Seesaw, left), CADRE_REQUIRED(Seesaw, right));

static void hooks_whose_errors_cancel(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Plank);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK(CADRE_CREATE(world, Plank, .left = {0}).slot == 1);
    CHECK_EQ(save_and_load(world), CADRE_ERROR_HOOK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "a save hook wrote different bytes");
    cadre_world_destroy(world);
}

/* Is saved as its number twice. Its load hook treats the number 3 as `ticket_fault` says. */
typedef struct Ticket {
    uint8_t number;
} Ticket;

static enum {
    NO_FAULT,
    REFUSES,
    READS_HALF
} ticket_fault;

static int tickets_alive;

static bool ticket_save(const void *value, const cadre_writer *writer)
{
    const uint8_t number = ((const Ticket *)value)->number;
    return writer->write(writer->context, (uint8_t[]){number, number}, 2);
}

static bool ticket_load(void *value, const cadre_reader *reader)
{
    uint8_t number = 0;
    CHECK_EQ(reader->read(reader->context, &number, 1), 1);
    if (number == 3 && ticket_fault == REFUSES)
        return false;
    if (number != 3 || ticket_fault != READS_HALF)
        CHECK_EQ(reader->read(reader->context, &number, 1), 1);
    ((Ticket *)value)->number = number;
    tickets_alive++;
    return true;
}

static void ticket_drop(void *value)
{
    (void)value;
    tickets_alive--;
}

CADRE_REFS(Guest);
CADRE_OPAQUE(Ticket, .drop = ticket_drop, .save = ticket_save, .load = ticket_load);
CADRE_ARCHETYPE(Guest, CADRE_REQUIRED(Ticket, ticket));

static void a_failing_load_hook_changes_nothing(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Guest);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint8_t number = 1; number <= 4; number++, tickets_alive++)
        CHECK_EQ(CADRE_CREATE(world, Guest, .ticket = {number}).slot, number);
    unsigned char bytes[1024];
    size_t size;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    CADRE_EDIT(world, Guest, ticket, (GuestRef){1})->number = 9;
    const uint64_t before = cadre_hash(world);

    for (int i = 0; i < 2; i++) {
        ticket_fault = i == 0 ? REFUSES : READS_HALF;
        CHECK_EQ(cadre_load_memory(world, bytes, size, NULL), CADRE_ERROR_HOOK);
        CHECK_ERROR(world, CADRE_ERROR_HOOK,
            i == 0 ? "the load hook of Ticket refused Guest.ticket"
                   : "left 1 of the 2 bytes of Guest.ticket unread");
        CHECK_EQ(tickets_alive, 4);
        CHECK(cadre_hash(world) == before);
        CHECK_VALID(world);
    }
    ticket_fault = NO_FAULT;
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    CHECK_EQ(CADRE_GET(world, Guest, ticket, (GuestRef){1})->number, 1);
    cadre_world_destroy(world);
    CHECK_EQ(tickets_alive, 0);
}

CADRE_REFS(Hound);
CADRE_STRUCT(Leader, CADRE_FIELD(HoundRef, hound, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Hound,
    CADRE_REQUIRED(HoundRef, prey, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(HoundRef, mate, .on_delete = CADRE_CLEAR, .sparse = true));

static void look_by_saving(cadre_world *world)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
}

static void look_by_measuring(cadre_world *world)
{
    double scatter;
    CHECK_OK(CADRE_MEASURE_SCATTER(world, Hound, CADRE_BY_REF(prey), &scatter));
}

static void look_by_sorting_in_vain(cadre_world *world)
{
    CHECK_OK(CADRE_SORT(world, Hound, CADRE_BY_PRESENCE(prey)));
}

static void look_by_failing_to_sort(cadre_world *world)
{
    CHECK_EQ(CADRE_SORT(world, Hound, CADRE_BY_PARENT(prey)), CADRE_ERROR_CYCLE);
}

/* None of these ends the life of a pointer, so what is written afterwards is checked as usual. */
static void edits_outlast(void (*look)(cadre_world *))
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hound);
    CADRE_ADD_GLOBAL(schema, Leader);
    cadre_world *const world = make_world(schema, 1, NULL);
    const HoundRef first = CADRE_CREATE(world, Hound, .prey = {0});
    const HoundRef second = CADRE_CREATE(world, Hound, .prey = first, .mate = CADRE_SOME(first));
    CADRE_GET_GLOBAL(world, Leader)->hound = first;
    CHECK_OK(cadre_flush(world));

    HoundRef *const places[] = {CADRE_EDIT(world, Hound, prey, second),
        CADRE_EDIT(world, Hound, mate, second), &CADRE_GET_GLOBAL(world, Leader)->hound};
    for (size_t i = 0; i < 3; i++)
        *places[i] = second;
    look(world);
    for (size_t i = 0; i < 3; i++)
        places[i]->slot = 77;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_GET(world, Hound, prey, second)->slot, first.slot);
    CHECK_EQ(CADRE_GET(world, Hound, mate, second)->slot, first.slot);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Leader)->hound.slot, first.slot);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void edits_outlast_a_look(void)
{
    edits_outlast(look_by_saving);
    edits_outlast(look_by_measuring);
    edits_outlast(look_by_sorting_in_vain);
    edits_outlast(look_by_failing_to_sort);
}

#ifdef __linux__
static void read_only_file_is_not_replaced(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hound);
    cadre_world *const world = make_world(schema, 1, NULL);
    (void)remove("guarded.cadre");
    CHECK_OK(cadre_save(world, "guarded.cadre"));
    CHECK(chmod("guarded.cadre", 0444) == 0);
    CHECK(CADRE_CREATE(world, Hound, .prey = {0}).slot == 1);
    CHECK_EQ(cadre_save(world, "guarded.cadre"), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, "cannot write 'guarded.cadre'");
    CHECK_OK(cadre_load(world, "guarded.cadre"));
    CHECK_EQ(CADRE_COUNT(world, Hound), 0);
    CHECK(remove("guarded.cadre") == 0);
    cadre_world_destroy(world);
}
#endif

int main(void)
{
    RUN(any_bool_is_saved_as_one_or_zero);
    RUN(hooks_whose_errors_cancel);
    RUN(a_failing_load_hook_changes_nothing);
    RUN(edits_outlast_a_look);
#ifdef __linux__
    RUN(read_only_file_is_not_replaced);
#endif
    return 0;
}
