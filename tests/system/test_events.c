/* Events and reductions: the two ways in which a split system speaks to the rest. */
#include "system_fixture.h"

static void emit_pings(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        uint32_t *const number = number_at(chunk, 0, i);
        CHECK_OK(cadre_defer_emit(chunk, 1, &(ping){*number, slot_at(chunk, i)}, NULL));
        *number += 2000;
    }
}

/* How many pings each reader has had. They must count up from 1. */
static uint32_t heard[3];

static void hear_pings(const cadre_chunk *chunk)
{
    const cadre_events *const events = chunk->args[0];
    uint32_t *const count = &heard[*(const uint32_t *)chunk->args[1]];
    for (uint32_t i = 0; i < events->count; i++) {
        const ping *const event = (const ping *)events->items + i;
        CHECK_EQ(event->who, *count % 2000 + 1);
        CHECK_EQ(event->number, ++*count);
    }
}

static void add_reader(cadre_schema *schema, uint32_t reader, const cadre_system_desc *condition)
{
    heard[reader] = 0;
    ADD_WITH(schema, OPTIONS(.params = {&number_type, &reader}, .condition = condition), hear_pings,
        NULL, TYPED(RECEIVES, ping), TYPED(PARAMS, number));
}

static void each_reader_sees_each_event_once_in_order(uint32_t threads)
{
    const cadre_term counter[] = {TYPED(LOCAL, number)};
    const cadre_system_desc seldom = {"seldom", NULL, counter, 1, every_third_tick, NULL};
    cadre_schema *const schema = unit_schema();
    add_reader(schema, 0, NULL);
    add_reader(schema, 1, &seldom);
    ADD_WITH(schema, OPTIONS(.grain = 50), emit_pings, "Unit", OWN(WRITE, n), TYPED(EMITS, ping));
    add_reader(schema, 2, NULL);
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 2000);
    for (uint32_t ticks = 1; ticks <= 7; ticks++) {
        tick(world);
        CHECK_EQ(heard[0], (ticks - 1) * 2000);
        CHECK_EQ(heard[1], ticks < 3 ? 0 : (ticks / 3 * 3 - 1) * 2000);
        CHECK_EQ(heard[2], ticks * 2000);
    }
    close_world(world);
}

static void pass_boxes_on(const cadre_chunk *chunk)
{
    const cadre_events *const events = chunk->args[0];
    for (uint32_t i = 0; i < events->count; i++) {
        const uint32_t number = *((const box *)events->items)[i].number;
        ((total *)chunk->args[2])->count += number;
        if (number > 1) {
            const box next = make_box(number - 1);
            CHECK_OK(cadre_defer_emit(chunk, 1, &next, NULL));
        }
    }
}

static void a_system_hears_its_own_events_on_its_next_run(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, pass_boxes_on, NULL, TYPED(RECEIVES, box), TYPED(EMITS, box),
        TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, 1, NULL);
    const box first = make_box(5);
    CHECK_OK(cadre_emit(world, &box_type, &first, NULL));
    const uint32_t sums[] = {5, 9, 12};
    for (uint32_t i = 0; i < LENGTH(sums); i++) {
        tick(world);
        CHECK_EQ(total_of(world)->count, sums[i]);
        CHECK_EQ(box_heap.blocks, 1);
    }
    close_world(world);
}

static void count_boxes(const cadre_chunk *chunk)
{
    ((total *)chunk->args[1])->count += ((const cadre_events *)chunk->args[0])->count;
}

static void any_boxes(const cadre_chunk *chunk)
{
    *chunk->verdict = ((const cadre_events *)chunk->args[0])->count != 0;
}

static void check_disabled_reader(bool skips)
{
    const cadre_term boxes[] = {TYPED(RECEIVES, box)};
    const cadre_system_desc condition = {"any_boxes", NULL, boxes, 1, any_boxes, NULL};
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.condition = &condition, .disabled = true, .skips_events = skips),
        count_boxes, NULL, TYPED(RECEIVES, box), TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, 1, NULL);
    for (uint32_t ticks = 1; ticks <= 4; ticks++) {
        const box event = make_box(ticks);
        CHECK_OK(cadre_emit(world, &box_type, &event, NULL));
        CHECK_OK(cadre_enable_system(world, "count_boxes", ticks == 4));
        tick(world);
        CHECK_EQ(box_heap.blocks, skips || ticks == 4 ? 0 : ticks);
    }
    CHECK_EQ(total_of(world)->count, skips ? 1 : 4);
    close_world(world);
}

static void events_wait_for_a_disabled_reader_unless_it_skips_them(void)
{
    check_disabled_reader(false);
    check_disabled_reader(true);
}

static void emit_three_kinds(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t self = slot_at(chunk, i);
        const box unheard = make_box(self);
        const ping born = {self, cadre_defer_create(chunk, unit, NULL)};
        CHECK_OK(cadre_defer_emit(chunk, 0, &born, NULL));
        CHECK_OK(cadre_defer_emit(chunk, 1, &(wide){2 * self}, NULL));
        CHECK_OK(cadre_defer_emit(chunk, 1, &(wide){2 * self + 1}, NULL));
        CHECK_OK(cadre_defer_emit(chunk, 2, &unheard, NULL));
    }
}

static void hear_two_kinds(const cadre_chunk *chunk)
{
    const cadre_events *const pings = chunk->args[0];
    const cadre_events *const wides = chunk->args[1];
    CHECK(pings->count == 1500 && wides->count == 3000);
    CHECK_EQ((uintptr_t)wides->items % 128, 0);
    for (uint32_t i = 0; i < pings->count; i++)
        CHECK_EQ(((const ping *)pings->items)[i].who, 1501 + i);
    for (uint32_t i = 0; i < wides->count; i++)
        CHECK_EQ(((const wide *)wides->items)[i].number, 2 + i);
    ((total *)chunk->args[2])->count++;
}

static void events_carry_new_entities_and_wide_values(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 20), emit_three_kinds, "Unit", TYPED(EMITS, ping),
        TYPED(EMITS, wide), TYPED(EMITS, box), ALL_OF(COMMANDS, Unit));
    ADD(schema, hear_two_kinds, NULL, TYPED(RECEIVES, ping), TYPED(RECEIVES, wide),
        TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 1500);
    tick(world);
    CHECK_EQ(total_of(world)->count, 1);
    CHECK_EQ(box_heap.blocks, 0);
    close_world(world);
}

static uint32_t mistake;

static void emit_badly(const cadre_chunk *chunk)
{
    if (mistake == 0)
        CHECK_EQ(cadre_defer_emit(chunk, 1, &(ping){0}, NULL), CADRE_ERROR_ARGUMENT);
    else if (mistake == 1)
        CHECK_EQ(cadre_defer_emit(chunk, 0, NULL, NULL), CADRE_ERROR_ARGUMENT);
    else
        CHECK_OK(cadre_defer_emit(chunk, 0, &(ping){1, 44}, "game.c:3"));
}

static void bad_events_are_refused(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, emit_badly, NULL, TYPED(EMITS, ping));
    add_reader(schema, 0, NULL);
    cadre_world *const world = open_world(schema, 1, NULL);
    const char *const texts[] = {"term 1", "Ping", "game.c:3"};
    for (mistake = 0; mistake < 3; mistake++) {
        const cadre_status wanted = mistake < 2 ? CADRE_ERROR_ARGUMENT : CADRE_ERROR_REFERENCE;
        CHECK_EQ(cadre_tick(world), wanted);
        CHECK_ERROR(world, wanted, texts[mistake]);
    }
    CHECK_EQ(heard[0], 0);
    close_world(world);
}

static void start_total(void *value)
{
    ((total *)value)->count = 1;
}

static void merge_total(void *into, const void *from)
{
    total *const all = into;
    const total *const some = from;
    all->count += some->count;
    all->sum += some->sum;
    all->last = some->last > all->last ? some->last : all->last;
}

static void sum_fractions(const cadre_chunk *chunk)
{
    total *const own = chunk->args[0];
    for (uint32_t i = 0; i < chunk->count; i++)
        own->sum += 1.0F / (float)slot_at(chunk, i);
    own->last = cadre_defer_create(chunk, unit, NULL);
}

static void reductions_merge_in_chunk_order(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 100), sum_fractions, "Unit",
        {CADRE_TERM_REDUCE, .type = &total_type, .start = start_total, .merge = merge_total},
        ALL_OF(COMMANDS, Unit));
    cadre_world *const world = open_world(schema, threads, NULL);
    tick(world);
    CHECK_EQ(total_of(world)->count, 0);

    create_units(world, 5000);
    tick(world);
    total wanted = {0};
    for (uint32_t first = 1; first <= 5000; first += 100) {
        total some = {0};
        for (uint32_t slot = first; slot < first + 100; slot++)
            some.sum += 1.0F / (float)slot;
        merge_total(&wanted, &some);
    }
    CHECK(total_of(world)->sum == wanted.sum);
    CHECK_EQ(total_of(world)->count, 50);
    CHECK_EQ(total_of(world)->last, 5050);
    close_world(world);
}

static void merge_box(void *into, const void *from)
{
    box *const all = into;
    if (!all->number)
        *all = make_box(0);
    *all->number += *((const box *)from)->number;
}

static void merge_wide(void *into, const void *from)
{
    CHECK_EQ(((uintptr_t)into | (uintptr_t)from) % 128, 0);
    ((wide *)into)->number += ((const wide *)from)->number;
}

static void count_rows_and_events(const cadre_chunk *chunk)
{
    *(box *)chunk->args[0] = make_box(chunk->count);
    ((wide *)chunk->args[1])->number = ((const cadre_events *)chunk->args[2])->count;
}

/* A run that cannot start uses up no event. */
static void owned_and_wide_parts_survive_failures(uint32_t threads)
{
    for (size_t step = 1;; step++) {
        test_heap heap = {0};
        cadre_schema *const schema = unit_schema();
        ADD_WITH(schema, OPTIONS(.grain = 10), count_rows_and_events, "Unit",
            {CADRE_TERM_REDUCE, .type = &box_type, .merge = merge_box},
            {CADRE_TERM_REDUCE, .type = &wide_type, .merge = merge_wide}, TYPED(RECEIVES, ping));
        cadre_world *const world = open_world(schema, threads, &heap);
        create_units(world, 300);
        CHECK_OK(cadre_emit(world, &ping_type, &(ping){0}, NULL));
        heap.fail_at = heap.calls + step;
        const cadre_status status = cadre_tick(world);
        heap.fail_at = 0;
        const box *const rows = cadre_get_global(world, &box_type, NULL);
        if (!rows->number) {
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            tick(world);
        }
        CHECK(rows->number && *rows->number == 300);
        CHECK_EQ(((const wide *)cadre_get_global(world, &wide_type, NULL))->number, 30);
        close_world(world);
        if (heap.failures == 0)
            return;
    }
}

int main(void)
{
    RUN_THREADED(each_reader_sees_each_event_once_in_order);
    RUN(a_system_hears_its_own_events_on_its_next_run);
    RUN_THREADED(events_carry_new_entities_and_wide_values);
    RUN(events_wait_for_a_disabled_reader_unless_it_skips_them);
    RUN(bad_events_are_refused);
    RUN_THREADED(reductions_merge_in_chunk_order);
    RUN_THREADED(owned_and_wide_parts_survive_failures);
    return 0;
}
