/* Commands: their order, provisional references, and what becomes of their values. */
#include "system_fixture.h"

static uint32_t defer_unit(const cadre_chunk *chunk, uint32_t number, uint32_t pal)
{
    const box value = make_box(number);
    const void *const values[] = {[N] = &number, [PAL] = &pal, [BOX] = &value};
    return cadre_defer_create(chunk, unit, &(cadre_row){values, LENGTH(values), NULL});
}

static cadre_status defer_box(const cadre_chunk *chunk, uint32_t slot, uint32_t number)
{
    const box value = make_box(number);
    return cadre_defer_set(chunk, part[BOX], 0, slot, &value);
}

static void mix_commands(const cadre_chunk *chunk)
{
    CHECK_OK(cadre_defer_delete(chunk, unit, 1));
    CHECK_OK(defer_box(chunk, 1, 1));
    CHECK_OK(defer_box(chunk, 2, 2));
    CHECK_OK(cadre_defer_delete(chunk, unit, 2));
    CHECK_OK(cadre_defer_delete(chunk, unit, 2));
    CHECK_OK(cadre_defer_remove(chunk, part[OPT], 0, 3));
    CHECK_OK(cadre_defer_set(chunk, part[OPT], 0, 3, &(uint32_t){7}));
    CHECK_OK(defer_box(chunk, 3, 3));
    CHECK_OK(defer_box(chunk, 3, 4));
    CHECK_OK(cadre_defer_add(chunk, part[MARK], 0, 3));
    CHECK_OK(cadre_defer_add(chunk, part[GOODS], 40, 3));
    CHECK_EQ(*(const uint32_t *)cadre_view_get(chunk->args[1], 0, 3), 1);
}

static void tally(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        ((total *)chunk->args[1])->count += *number_at(chunk, 0, i);
}

static void commands_apply_in_order_when_the_system_returns(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, mix_commands, NULL, ALL_OF(COMMANDS, Unit), OF(LOOKUP, Unit, opt));
    ADD(schema, tally, "Unit", OWN(READ, opt), TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 3);
    set_number(world, OPT, 0, 2, 100);
    set_number(world, OPT, 0, 3, 1);
    tick(world);
    CHECK_EQ(total_of(world)->count, 7);
    CHECK_EQ(cadre_count(world, unit), 1);
    CHECK_EQ(get_number(world, BOX, 0, 3), 4);
    CHECK_EQ(get_number(world, GOODS, 40, 3), 0);
    CHECK(cadre_has(world, part[MARK], 0, 3));
    CHECK_EQ(box_heap.blocks, 1);
    close_world(world);
}

/* Each unit gets a child, which has a child and an item, and a tie to itself. */
static void breed(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t self = slot_at(chunk, i);
        const uint32_t child = defer_unit(chunk, self, self);
        const uint32_t grandchild = defer_unit(chunk, self, child);
        const void *const values[] = {&child, &self};
        const cadre_component components[] = {item_owner, item_n};
        CHECK(child != 0 && grandchild != 0 && child != grandchild);
        CHECK(cadre_defer_create(chunk, item, &(cadre_row){values, 2, components}));
        CHECK_OK(cadre_defer_set(chunk, part[TIES], self % 5, child, &child));
        CHECK_OK(cadre_defer_set(chunk, part[OPT], 0, 1, &self));
        *number_at(chunk, 0, i) = grandchild;
    }
}

static void split_systems_create_as_a_serial_run_would(uint32_t threads)
{
    const uint32_t count = 3000;
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 37), breed, "Unit", OWN(WRITE, pal), ALL_OF(COMMANDS, Unit),
        ALL_OF(COMMANDS, Item));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, count);
    tick(world);
    CHECK_EQ(get_number(world, OPT, 0, 1), count);
    for (uint32_t self = 1; self <= count; self++) {
        const uint32_t child = count + 2 * self - 1;
        CHECK_EQ(get_number(world, PAL, 0, self), child + 1);
        CHECK_EQ(get_number(world, PAL, 0, child + 1), child);
        CHECK_EQ(get_number(world, PAL, 0, child), self);
        CHECK_EQ(get_number(world, BOX, 0, child), self);
        CHECK_EQ(get_number(world, TIES, self % 5, child), child);
        CHECK_EQ(*(const uint32_t *)cadre_get(world, item_owner, 0, self), child);
    }
    close_world(world);
}

static void store_everywhere(const cadre_chunk *chunk)
{
    total *const local = chunk->args[2];
    ((total *)chunk->args[1])->count = local->last;
    const uint32_t made = cadre_defer_create(chunk, unit, NULL);
    CHECK(!cadre_view_get(chunk->args[3], 0, made));
    ((total *)chunk->args[1])->last = made;
    local->last = made;
    *(uint32_t *)cadre_view_edit(chunk, chunk->args[3], 0, 1, NULL) = made;
    CHECK_OK(cadre_view_set(chunk, chunk->args[4], local->count++, 1, &made, NULL));

    const uint32_t keys[] = {8, 3};
    const uint32_t pals[] = {made, 1};
    const cadre_isotope_values ties = {keys, pals, 2};
    const void *const values[] = {[MARK] = &(bool){true}, [TIES] = &ties};
    CHECK(cadre_defer_create(chunk, unit, &(cadre_row){values, LENGTH(values), NULL}));
}

static void provisional_references_are_rewritten_everywhere(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, store_everywhere, NULL, ALL_OF(COMMANDS, Unit), TYPED(WRITE_GLOBAL, total),
        TYPED(LOCAL, total), OF(UPDATE, Unit, pal), OF(UPDATE, Unit, ties));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 1);
    for (uint32_t round = 0; round < 3; round++) {
        const uint32_t made = 2 + 2 * round;
        tick(world);
        CHECK_EQ(total_of(world)->last, made);
        CHECK_EQ(total_of(world)->count, made - 2);
        CHECK_EQ(get_number(world, PAL, 0, 1), made);
        CHECK_EQ(get_number(world, TIES, round, 1), made);
        CHECK_EQ(get_number(world, TIES, 8, made + 1), made);
        CHECK_EQ(get_number(world, TIES, 3, made + 1), 1);
        CHECK(cadre_has(world, part[MARK], 0, made + 1));
    }
    close_world(world);
}

static void publish(const cadre_chunk *chunk)
{
    ((total *)chunk->args[1])->last = defer_unit(chunk, 1, 0);
}

static void delete_published(const cadre_chunk *chunk)
{
    CHECK_OK(cadre_defer_delete(chunk, unit, ((const total *)chunk->args[1])->last));
}

static void a_published_reference_is_deleted_by_the_next_system(uint32_t threads)
{
    test_heap heap = {0};
    cadre_schema *const schema = unit_schema();
    ADD(schema, publish, NULL, ALL_OF(COMMANDS, Unit), TYPED(WRITE_GLOBAL, total));
    ADD(schema, delete_published, NULL, ALL_OF(COMMANDS, Unit), TYPED(READ_GLOBAL, total));
    cadre_world *const world = open_world(schema, threads, &heap);
    for (uint32_t i = 0; i < 10; i++)
        tick(world);
    const size_t calls = heap.calls;
    for (uint32_t i = 0; i < (threads == 1 ? 10000U : 300U); i++)
        CHECK_OK(cadre_tick(world));
    CHECK_EQ(heap.calls, calls);
    CHECK_EQ(cadre_count(world, unit), 0);
    close_world(world);
}

static void create_while_holding(const cadre_chunk *chunk)
{
    const uint32_t *const held = number_at(chunk, 0, 0);
    for (uint32_t i = 0; i < 100000; i++)
        CHECK(cadre_defer_create(chunk, item, &(cadre_row){(const void *[]){&i, held}, 2, NULL}));
    CHECK_EQ(*held, 50);
}

static void nothing_moves_while_a_system_runs(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, create_while_holding, "Item", OWN(READ, n), ALL_OF(COMMANDS, Item));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 50);
    const uint32_t fifty = 50;
    CHECK(cadre_create(world, item, &(cadre_row){(const void *[]){&fifty, &fifty}, 2, NULL}));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_count(world, item), 100001);
    close_world(world);
}

static void issue_wide_values(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t self = slot_at(chunk, i);
        const wide value = {self};
        const cadre_isotope_values wides = {&(uint32_t){2}, &value, 1};
        const void *const values[] = {[MARK] = &(bool){false}, [WIDE] = &value, [WIDES] = &wides};
        CHECK_OK(cadre_defer_set(chunk, part[OPT], 0, self, &self));
        CHECK_OK(cadre_defer_set(chunk, part[WIDE], 0, self, &value));
        CHECK(cadre_defer_create(chunk, unit, &(cadre_row){values, LENGTH(values), NULL}));
    }
}

static void values_keep_their_alignment(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, issue_wide_values, "Unit", ALL_OF(COMMANDS, Unit));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 5000);
    tick(world);
    for (uint32_t slot = 1; slot <= 5000; slot++) {
        CHECK_EQ((uintptr_t)cadre_get(world, part[WIDES], 2, slot + 5000) % 128, 0);
        CHECK_EQ(get_number(world, WIDE, 0, slot), slot);
        CHECK_EQ(get_number(world, WIDE, 0, slot + 5000), slot);
        CHECK_EQ(get_number(world, WIDES, 2, slot + 5000), slot);
    }
    close_world(world);
}

static void create_past_the_limit(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t made = defer_unit(chunk, 0, 0);
        CHECK_OK(defer_box(chunk, made, slot_at(chunk, i)));
        CHECK_OK(cadre_defer_set(chunk, part[TIES], 0, slot_at(chunk, i), &made));
        *number_at(chunk, 0, i) = made;
    }
}

static void a_failed_creation_is_a_bad_reference(uint32_t threads)
{
    cadre_schema *const schema = limited_schema(8);
    ADD_WITH(schema, OPTIONS(.grain = 1), create_past_the_limit, "Unit", OWN(WRITE, pal),
        ALL_OF(COMMANDS, Unit));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 6);
    set_number(world, PAL, 0, 3, 1);
    set_number(world, TIES, 0, 3, 2);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "create_past_the_limit");
    CHECK_EQ(cadre_count(world, unit), 8);
    const uint32_t pals[] = {7, 8, 1, 0};
    const uint32_t ties[] = {7, 8, 2, ABSENT};
    for (uint32_t slot = 1; slot <= 4; slot++) {
        CHECK_EQ(get_number(world, PAL, 0, slot), pals[slot - 1]);
        CHECK_EQ(get_number(world, TIES, 0, slot), ties[slot - 1]);
    }
    CHECK_EQ(box_heap.blocks, 2);
    close_world(world);
}

static uint32_t mistake;

static void issue_a_bad_command(const cadre_chunk *chunk)
{
    const uint32_t dead = 9;
    switch (mistake) {
    case 0:
        CHECK_EQ(defer_box(chunk, dead, 1), CADRE_ERROR_REFERENCE);
        break;
    case 1:
        CHECK_EQ(cadre_defer_delete(chunk, unit, 0), CADRE_ERROR_REFERENCE);
        break;
    case 2: {
        const box value = make_box(1);
        const void *const values[] = {NULL, &(uint32_t){1}, &value};
        CHECK_EQ(cadre_defer_create(chunk, item, &(cadre_row){values, 3, NULL}), 0);
        break;
    }
    case 3:
        CHECK_EQ(cadre_defer_add(chunk, (cadre_component){9999, NULL}, 0, 1), CADRE_ERROR_ARGUMENT);
        break;
    case 4:
        CHECK_EQ(cadre_defer_set(chunk, part[OPT], 0, 1, NULL), CADRE_ERROR_ARGUMENT);
        break;
    case 5:
        CHECK_EQ(cadre_defer_remove(chunk, part[N], 0, 1), CADRE_ERROR_ARGUMENT);
        break;
    case 6:
        CHECK(defer_unit(chunk, 1, dead));
        break;
    default:
        CHECK_OK(defer_box(chunk, CADRE_MAX_SLOTS + 12345, 1));
    }
}

static void bad_commands_change_nothing(void)
{
    const struct {
        cadre_status status;
        const char *text;
    } wanted[] = {{CADRE_ERROR_REFERENCE, "Unit"}, {CADRE_ERROR_REFERENCE, "delete"},
        {CADRE_ERROR_ARGUMENT, "no commands for Item"}, {CADRE_ERROR_ARGUMENT, "9999"},
        {CADRE_ERROR_ARGUMENT, "Unit.opt"}, {CADRE_ERROR_ARGUMENT, "Unit.n"},
        {CADRE_ERROR_REFERENCE, "pal"}, {CADRE_ERROR_REFERENCE, "not created"}};
    cadre_schema *const schema = unit_schema();
    ADD(schema, issue_a_bad_command, NULL, ALL_OF(COMMANDS, Unit));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 1);
    const uint64_t hash = cadre_hash(world);
    for (mistake = 0; mistake < LENGTH(wanted); mistake++) {
        CHECK_EQ(cadre_tick(world), wanted[mistake].status);
        CHECK_ERROR(world, wanted[mistake].status, wanted[mistake].text);
        CHECK(cadre_hash(world) == hash);
        CHECK_EQ(box_heap.blocks, 0);
    }
    close_world(world);
}

static void issue_all_kinds(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t self = slot_at(chunk, i);
        const uint32_t made = defer_unit(chunk, self, self);
        const box event = make_box(self);
        defer_box(chunk, made, self);
        if (self % 50 == 0)
            cadre_defer_set(chunk, part[RARE], 0, made, &self);
        cadre_defer_set(chunk, part[TIES], self % 2, self, &made);
        cadre_defer_emit(chunk, 2, &event, NULL);
        cadre_defer_emit(chunk, 3, &(ping){self, made}, NULL);
        if (self % 9 == 0)
            cadre_defer_delete(chunk, unit, self);
        *number_at(chunk, 0, i) = made;
    }
}

static void each_failed_allocation_drops_values_once(uint32_t threads)
{
    for (size_t step = 2;; step++) {
        test_heap heap = {0};
        cadre_schema *const schema = unit_schema();
        ADD_WITH(schema, OPTIONS(.grain = 64), issue_all_kinds, "Unit", OWN(WRITE, pal),
            ALL_OF(COMMANDS, Unit), TYPED(EMITS, box), TYPED(EMITS, ping));
        cadre_world *const world = open_world(schema, threads, &heap);
        create_units(world, 270);
        heap.fail_at = heap.calls + step / 2;
        heap.stay_failed = step % 2 != 0;
        const cadre_status status = cadre_tick(world);
        heap.fail_at = 0;
        heap.stay_failed = false;
        CHECK(status == CADRE_OK || (status == CADRE_ERROR_MEMORY && heap.failures != 0));
        if (status == CADRE_OK)
            CHECK_EQ(cadre_count(world, unit), 510);
        CHECK_OK(cadre_flush(world));
        close_world(world);
        CHECK_EQ(heap.blocks, 0);
        if (heap.failures == 0)
            return;
    }
}

int main(void)
{
    RUN_THREADED(commands_apply_in_order_when_the_system_returns);
    RUN_THREADED(split_systems_create_as_a_serial_run_would);
    RUN(provisional_references_are_rewritten_everywhere);
    RUN_THREADED(a_published_reference_is_deleted_by_the_next_system);
    RUN(nothing_moves_while_a_system_runs);
    RUN_THREADED(values_keep_their_alignment);
    RUN_THREADED(a_failed_creation_is_a_bad_reference);
    RUN(bad_commands_change_nothing);
    RUN_THREADED(each_failed_allocation_drops_values_once);
    return 0;
}
