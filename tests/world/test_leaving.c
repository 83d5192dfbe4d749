/* A system that is left by longjmp, and one that a debugger stops in. */
#include "check.h"

#include <setjmp.h>

CADRE_STRUCT(Total, CADRE_FIELD(int32_t, sum));
CADRE_STRUCT(Note, CADRE_FIELD(cadre_string, text));
CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, age, .tracked = true),
    CADRE_REQUIRED(int32_t, rest),
    CADRE_REQUIRED(UnitRef, child, .on_delete = CADRE_CLEAR));
CADRE_REFS(Rock);
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(int32_t, moss));

enum {
    UNITS = 100,
    ROCKS = 5000
};

static jmp_buf landing;
static uint32_t leave_at; /* a slot; 0 to stay */

static void add_up(Total *total, const Total *part)
{
    total->sum += part->sum;
}

CADRE_EACH(breed, Unit, CADRE_WRITE(child), CADRE_COMMANDS(Unit, units), CADRE_EMITS(Note, notes),
    CADRE_REDUCE(Total, total, add_up))
{
    *child = CADRE_CREATE(units, Unit, .age = 7);
    Note note = {{0}};
    CHECK_OK(cadre_string_set(&note.text, "born"));
    CADRE_EMIT(notes, Note, note);
    total->sum++;
    if (self.slot == leave_at)
        longjmp(landing, 1);
}

CADRE_EACH(grow, Unit, CADRE_WRITE(age))
{
    ++*age;
}

CADRE_EACH(gather_moss, Rock, CADRE_WRITE(moss))
{
    ++*moss;
}

static int open_spans;

static void begin_span(void *context, const cadre_span *span)
{
    (void)context;
    if (span->thread == 0)
        open_spans++;
}

static void end_span(void *context, const cadre_span *span)
{
    (void)context;
    if (span->thread == 0)
        open_spans--;
}

static cadre_schema *base_schema(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Rock);
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_EVENT(schema, Note);
    return schema;
}

static cadre_world *peopled(cadre_schema *schema, uint32_t threads, test_heap *heap)
{
    cadre_world *world = make_world(schema, threads, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, UNITS, NULL));
    CHECK_OK(CADRE_CREATE_MANY(world, Rock, ROCKS, NULL));
    return world;
}

static cadre_world *breeders(uint32_t threads, test_heap *heap)
{
    cadre_schema *schema = base_schema();
    CADRE_ADD_SYSTEM(schema, gather_moss);
    CADRE_ADD_SYSTEM(schema, breed, .pinned = true, .grain = 10);
    CADRE_ADD_SYSTEM(schema, grow);
    return peopled(schema, threads, heap);
}

/* Returns whether the tick was left. */
static bool try_tick(cadre_world *world, uint32_t slot)
{
    leave_at = slot;
    if (setjmp(landing))
        return true;
    CHECK_OK(cadre_tick(world));
    return false;
}

static void recover_midway(uint32_t threads, bool profiled)
{
    static test_heap heap;
    cadre_world *world = breeders(threads, &heap);
    if (profiled)
        CHECK_OK(cadre_set_profiler(world,
            &(cadre_profiler){.begin = begin_span, .end = end_span}));
    CHECK(try_tick(world, 25));
    CHECK_EQ(cadre_validate(world), CADRE_ERROR_BUSY);
    CHECK_ERROR(world, CADRE_ERROR_BUSY, "call cadre_recover");
    CHECK_OK(cadre_recover(world));
    CHECK_VALID(world);
    CHECK_EQ(open_spans, 0);
    CHECK_EQ(CADRE_COUNT(world, Unit), UNITS + 25);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Total)->sum, 25);
    CHECK_EQ(CADRE_GET(world, Unit, child, (UnitRef){25})->slot, UNITS + 25);
    CHECK_EQ(CADRE_GET(world, Unit, child, (UnitRef){26})->slot, 0);
    CHECK_EQ(*CADRE_GET(world, Unit, age, (UnitRef){1}), 0);

    CHECK_OK(cadre_recover(world));
    CHECK(!try_tick(world, 0));
    CHECK_EQ(CADRE_COUNT(world, Unit), 2 * (UNITS + 25));
    CHECK_EQ(*CADRE_GET(world, Unit, age, (UnitRef){1}), 1);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static void a_system_keeps_what_it_had_done(void)
{
    recover_midway(1, false);
    recover_midway(1, true);
    recover_midway(3, false);
    recover_midway(3, true);
}

static void the_next_tick_or_the_end_recovers_by_itself(void)
{
    static test_heap heap;
    static cadre_world *world;
    world = breeders(2, &heap);
    leave_at = 3;
    if (!setjmp(landing))
        (void)cadre_tick(world);
    leave_at = 0;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Unit), 2 * (UNITS + 3));
    leave_at = 3;
    if (!setjmp(landing))
        (void)cadre_advance(world, &(cadre_stepper){.rate = 1}, 1);
    if (!setjmp(landing))
        (void)cadre_tick(world);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

CADRE_SYSTEM(script, CADRE_EMITS(Note, notes))
{
    Note note = {{0}};
    CHECK_OK(cadre_string_set(&note.text, "ran"));
    CADRE_EMIT(notes, Note, note);
    if (leave_at == 1)
        longjmp(landing, 1);
}

CADRE_CONDITION(scripted)
{
    if (leave_at == 2)
        longjmp(landing, 1);
    return true;
}

CADRE_SYSTEM(listen, CADRE_RECEIVES(Note, notes), CADRE_WRITE_GLOBAL(Total, total))
{
    total->sum += (int32_t)notes.count;
    if (leave_at == 3)
        longjmp(landing, 1);
}

static void small_systems_conditions_and_readers_may_leave_too(void)
{
    cadre_schema *schema = base_schema();
    CADRE_ADD_SYSTEM(schema, script);
    CADRE_ADD_SYSTEM(schema, listen, .condition = CADRE_IF(scripted));
    cadre_world *world = peopled(schema, 1, NULL);
    for (uint32_t tick = 0; tick < 12; tick++) {
        CHECK_EQ(try_tick(world, tick % 4), tick % 4 != 0);
        CHECK_OK(cadre_recover(world));
        CHECK_VALID(world);
    }
    CHECK_EQ(CADRE_GET_GLOBAL(world, Total)->sum, 12);
    cadre_world_destroy(world);
}

CADRE_EXTENSION(Naming, Rock, CADRE_OPTIONAL(int32_t, name));

CADRE_INITIALIZER(christen, Rock, CADRE_WRITE(name))
{
    longjmp(landing, 1);
}

CADRE_SYSTEM(quarry, CADRE_COMMANDS(Rock, rocks))
{
    CADRE_ADD(rocks, Rock, name, CADRE_CREATE(rocks, Rock));
}

/* Such a world cannot be freed, so it takes its memory from here. */
static void *take_for_good(void *context, size_t size, size_t alignment)
{
    static unsigned char memory[1 << 20];
    static size_t used;
    (void)context;
    unsigned char *const block = memory + used + (0 - (uintptr_t)(memory + used)) % alignment;
    used = (size_t)(block - memory) + size;
    CHECK(used <= sizeof memory);
    return block;
}

static void keep(void *context, void *block, size_t size, size_t alignment)
{
    (void)context, (void)block, (void)size, (void)alignment;
}

static void commands_that_were_left_are_not_applied_again(void)
{
    cadre_schema *schema = base_schema();
    CADRE_ADD_EXTENSION(schema, Naming);
    CADRE_ADD_INITIALIZER(schema, christen);
    CADRE_ADD_SYSTEM(schema, quarry);
    const cadre_world_desc desc = {
        .threads = 1, .allocator = {.allocate = take_for_good, .release = keep}, .log = quiet_log};
    static cadre_world *world;
    world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(try_tick(world, 0));
    CHECK_EQ(cadre_recover(world), CADRE_ERROR_BUSY);
    CHECK_ERROR(world, CADRE_ERROR_BUSY, "an initializer did not return");
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_BUSY);
    CHECK_EQ(CADRE_COUNT(world, Rock), 1);
}

static cadre_world *stopped;

CADRE_EACH(breakpoint, Unit, CADRE_WRITE(age))
{
    char text[80];
    const cadre_archetype units = cadre_archetype_find(stopped, "Unit");
    *age = 9;
    if (self.slot != 4)
        return;
    const size_t length = cadre_print_entity(stopped, units, self.slot, text, sizeof text);
    CHECK(strcmp(text, "Unit 4 {age: 9, rest: 0, child: null}") == 0 && length == strlen(text));
    CHECK_EQ(cadre_print_entity(stopped, units, UNITS + 1, text, sizeof text), 0);
    CHECK_CONTAINS(text, "Unit 101: there is no such entity");
    CHECK_EQ(cadre_print_entity(stopped, cadre_archetype_find(stopped, "Elf"), 1, text, 80), 0);
    CHECK_CONTAINS(text, "not of this world");
    leave_at++;
}

static void printing_inside_a_system_does_not_fail_the_tick(void)
{
    cadre_schema *schema = base_schema();
    CADRE_ADD_SYSTEM(schema, breakpoint);
    stopped = peopled(schema, 1, NULL);
    leave_at = 0;
    CHECK_OK(cadre_tick(stopped));
    CHECK_EQ(leave_at, 1);
    CHECK_OK(cadre_last_error(stopped)->status);
    cadre_world_destroy(stopped);
}

CADRE_SYSTEM(meddle)
{
    CHECK_EQ(cadre_tick(stopped), CADRE_ERROR_BUSY);
    cadre_world_destroy(stopped);
}

static void a_system_that_is_running_is_not_taken_for_left(void)
{
    cadre_schema *schema = base_schema();
    CADRE_ADD_SYSTEM(schema, meddle);
    stopped = peopled(schema, 1, NULL);
    CHECK_EQ(cadre_tick(stopped), CADRE_ERROR_BUSY);
    CHECK_VALID(stopped);
    cadre_world_destroy(stopped);
}

int main(void)
{
    RUN(a_system_keeps_what_it_had_done);
    RUN(the_next_tick_or_the_end_recovers_by_itself);
    RUN(small_systems_conditions_and_readers_may_leave_too);
    RUN(commands_that_were_left_are_not_applied_again);
    RUN(printing_inside_a_system_does_not_fail_the_tick);
    RUN(a_system_that_is_running_is_not_taken_for_left);
    return 0;
}
