/* What a system can ask about other entities: views, matches, holders and isotope keys. */
#include "system_fixture.h"

static uint32_t create_item(cadre_world *world, uint32_t number, uint32_t owner)
{
    const void *const values[] = {&number, &owner};
    const uint32_t slot = cadre_create(world, item, &(cadre_row){values, 2, NULL});
    CHECK(slot != 0);
    return slot;
}

static void change_through_view(const cadre_chunk *chunk)
{
    const cadre_view *const view = chunk->args[0];
    const uint32_t seven = 7;
    CHECK(!cadre_view_get(view, 0, 1) && !cadre_view_edit(chunk, view, 0, 1, NULL));
    CHECK_OK(cadre_view_set(chunk, view, 0, 1, &seven, NULL));
    *(uint32_t *)cadre_view_edit(chunk, view, 0, 1, NULL) += 1;
    CHECK_EQ(*(const uint32_t *)cadre_view_get(view, 0, 1), 8);
    CHECK_OK(cadre_view_remove(chunk, view, 0, 2, NULL));
    CHECK_OK(cadre_view_remove(chunk, view, 0, 2, NULL));
    CHECK_OK(cadre_view_set(chunk, view, 0, 2, NULL, NULL));
    CHECK_OK(cadre_view_remove(chunk, view, 0, 3, NULL));
    const uint32_t nobody[] = {0, 4, 100000, CADRE_MAX_SLOTS + 1, UINT32_MAX};
    for (uint32_t i = 0; i < LENGTH(nobody); i++)
        CHECK(!cadre_view_get(view, 0, nobody[i]) &&
              !cadre_view_edit(chunk, view, 0, nobody[i], NULL));
}

static void an_update_takes_effect_at_once(void)
{
    const uint32_t components[] = {OPT, RARE, GOODS};
    for (uint32_t i = 0; i < LENGTH(components); i++) {
        cadre_schema *const schema = unit_schema();
        ADD(schema, change_through_view, NULL,
            {CADRE_TERM_UPDATE, "Unit", .component = unit_components[components[i]].name});
        cadre_world *const world = open_world(schema, 1, NULL);
        create_units(world, 3);
        set_number(world, components[i], 0, 2, 99);
        set_number(world, components[i], 0, 3, 99);
        tick(world);
        CHECK_EQ(get_number(world, components[i], 0, 1), 8);
        CHECK_EQ(get_number(world, components[i], 0, 2), 0);
        CHECK_EQ(get_number(world, components[i], 0, 3), ABSENT);
        close_world(world);
    }
}

static uint32_t mistake;

static void make_a_mistake(const cadre_chunk *chunk)
{
    const char *const site = "game.c:12";
    if (mistake <= 2) {
        const uint32_t slots[] = {1, 9, CADRE_MAX_SLOTS + 1};
        const box value = make_box(1);
        CHECK(cadre_view_set(chunk, chunk->args[mistake != 0], 0, slots[mistake], &value, site));
    } else if (mistake == 3) {
        CHECK(!cadre_view_edit(chunk, chunk->args[0], 0, 1, site));
    } else if (mistake == 4) {
        CHECK(cadre_view_set(chunk, chunk->args[2], 6, 1, &mistake, site));
    } else if (mistake == 5) {
        cadre_view_report(chunk, chunk->args[0], 9, site);
    } else if (mistake == 6) {
        CHECK_EQ(cadre_chunk_resolve_archetype(chunk, "Unti", site).id, 0);
    } else {
        const cadre_component_desc other = {"n", &float_type, .kind = CADRE_COMPONENT_REQUIRED};
        CHECK_EQ(cadre_chunk_resolve_component(chunk, "Unit", &other, site).id, 0);
    }
    CHECK_EQ(cadre_chunk_resolve_archetype(chunk, "Item", site).id, item.id);
    CHECK_EQ(cadre_chunk_resolve_component(chunk, "Unit", &unit_components[PAL], site).id,
        part[PAL].id);
}

static void mistakes_are_reported_with_their_site(void)
{
    const struct {
        cadre_status status;
        const char *text;
    } wanted[] = {{CADRE_ERROR_ARGUMENT, "Unit.box"}, {CADRE_ERROR_REFERENCE, "Unit"},
        {CADRE_ERROR_REFERENCE, "provisional"}, {CADRE_ERROR_ARGUMENT, "Unit.box"},
        {CADRE_ERROR_ARGUMENT, "key 6"}, {CADRE_ERROR_REFERENCE, "look up"},
        {CADRE_ERROR_UNKNOWN, "Unti"}, {CADRE_ERROR_LAYOUT, "Unit"}};
    const uint32_t key = 5;
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.keys = &key, .key_count = 1), make_a_mistake, NULL,
        OF(LOOKUP, Unit, box), OF(UPDATE, Unit, box), OF(UPDATE, Unit, goods));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 1);
    const uint64_t hash = cadre_hash(world);
    for (mistake = 0; mistake < LENGTH(wanted); mistake++) {
        CHECK_EQ(cadre_tick(world), wanted[mistake].status);
        CHECK_ERROR(world, wanted[mistake].status, wanted[mistake].text);
        CHECK_CONTAINS(cadre_last_error(world)->message, "make_a_mistake");
        CHECK_CONTAINS(cadre_last_error(world)->message, "game.c:12");
        CHECK(cadre_hash(world) == hash);
    }
    close_world(world);
}

static void report_some(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (slot_at(chunk, i) % 700 == 0)
            cadre_view_report(chunk, chunk->args[0], 50000 + slot_at(chunk, i), NULL);
    }
}

static void the_first_failure_in_serial_order_wins(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 10), report_some, "Unit", OF(LOOKUP, Unit, n));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 9000);
    for (uint32_t i = 0; i < 20; i++) {
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "50700");
    }
    close_world(world);
}

static void write_bad_references(const cadre_chunk *chunk)
{
    const uint32_t bad = 77;
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) = slot_at(chunk, i) == 1 ? bad : 1;
    CHECK_OK(cadre_view_set(chunk, chunk->args[1], 5, 1, &bad, NULL));
    *(uint32_t *)cadre_view_edit(chunk, chunk->args[1], 6, 1, NULL) = bad;
    ((total *)chunk->args[2])->last = bad;
}

static void bad_references_go_back(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, write_bad_references, "Unit", OWN(WRITE, pal), OF(UPDATE, Unit, ties),
        TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 3);
    set_number(world, PAL, 0, 1, 2);
    set_number(world, TIES, 6, 1, 3);
    total_of(world)->last = 2;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "write_bad_references");
    CHECK_EQ(get_number(world, PAL, 0, 1), 2);
    CHECK_EQ(get_number(world, PAL, 0, 2), 1);
    CHECK(get_number(world, TIES, 5, 1) == 0 || get_number(world, TIES, 5, 1) == ABSENT);
    CHECK_EQ(get_number(world, TIES, 6, 1), 3);
    CHECK_EQ(total_of(world)->last, 2);
    close_world(world);
}

static void sum_items(const cadre_chunk *chunk)
{
    const cadre_slots *const marked = chunk->args[3];
    for (uint32_t i = 0; i < chunk->count; i++) {
        const cadre_slots held = cadre_view_holders(chunk->args[1], slot_at(chunk, i));
        uint32_t sum = marked->count * 1000;
        for (uint32_t h = 0; h < held.count; h++)
            sum += *(const uint32_t *)cadre_view_get(chunk->args[2], 0, held.items[h]);
        *number_at(chunk, 0, i) = sum;
    }
}

static void holders_and_matches_are_current(uint32_t threads)
{
    const cadre_term marked[] = {OWN(WITH, mark)};
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 1), sum_items, "Unit", OWN(WRITE, n),
        OF(HOLDERS, Item, owner), OF(LOOKUP, Item, n),
        {CADRE_TERM_MATCH, "Unit", .terms = marked, .term_count = 1});
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 3);
    create_item(world, 1, 1);
    const uint32_t moved = create_item(world, 10, 1);
    tick(world);
    CHECK_EQ(get_number(world, N, 0, 1), 11);
    CHECK_OK(cadre_set(world, item_owner, 0, moved, &(uint32_t){3}));
    CHECK_OK(cadre_add(world, part[MARK], 0, 2));
    tick(world);
    CHECK_EQ(get_number(world, N, 0, 1), 1001);
    CHECK_EQ(get_number(world, N, 0, 2), 1000);
    CHECK_EQ(get_number(world, N, 0, 3), 1010);
    close_world(world);
}

static void double_everywhere(const cadre_chunk *chunk)
{
    const cadre_tables *const all = chunk->args[0];
    CHECK_EQ(all->count, 2);
    CHECK(all->tables[0].archetype.id == unit.id && all->tables[1].archetype.id == item.id);
    for (const cadre_table *table = all->tables; table < all->tables + 2; table++) {
        CHECK(!table->views[0]);
        for (uint32_t i = 0; i < table->matches.count; i++)
            *(uint32_t *)cadre_view_edit(chunk, table->views[1], 0, table->matches.items[i],
                NULL) *= 2;
    }
}

static void a_match_spans_archetypes(void)
{
    const cadre_term terms[] = {
        OWN(WITHOUT, mark), {CADRE_TERM_WRITE, .component = "n", .type = &number_type}};
    cadre_schema *const schema = unit_schema();
    ADD(schema, double_everywhere, NULL,
        {CADRE_TERM_MATCH_ACROSS, .terms = terms, .term_count = 2});
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 2);
    CHECK_OK(cadre_add(world, part[MARK], 0, 1));
    const uint32_t thing = create_item(world, 21, 1);
    tick(world);
    CHECK_EQ(get_number(world, N, 0, 1), 1);
    CHECK_EQ(get_number(world, N, 0, 2), 4);
    CHECK_EQ(*(const uint32_t *)cadre_get(world, item_n, 0, thing), 42);
    close_world(world);
}

static void check_match_refused(cadre_term term, const char *message)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, double_everywhere, NULL,
        {CADRE_TERM_MATCH_ACROSS, .terms = &term, .term_count = 1});
    check_refused(schema, CADRE_ERROR_UNKNOWN, message);
}

static void a_match_refuses_what_no_archetype_has(void)
{
    check_match_refused((cadre_term)OWN(WITHOUT, makr),
        "'double_everywhere': no archetype has a component 'makr'; did you mean 'mark'?");
    check_match_refused((cadre_term){CADRE_TERM_READ, .component = "n", .type = &float_type},
        "'n' of type float; that of Unit is uint32_t");
}

static cadre_weak weak_to[3];

static void delete_the_second(const cadre_chunk *chunk)
{
    CHECK_OK(cadre_defer_delete(chunk, unit, 2));
    CHECK(cadre_view_alive(chunk->args[1], 2));
}

static void ask_about_entities(const cadre_chunk *chunk)
{
    const cadre_view *const units = chunk->args[0];
    CHECK_EQ(cadre_view_count(units), 1);
    CHECK(cadre_view_alive(units, 1) && !cadre_view_alive(units, 2) && !cadre_view_alive(units, 3));
    CHECK(cadre_view_get(units, 0, 2) && !cadre_view_get(units, 0, 3));
    CHECK_EQ(cadre_view_weak(units, 1).id, weak_to[1].id);
    CHECK_EQ(cadre_view_weak(units, 2).id, 0);
    CHECK_EQ(cadre_view_upgrade(units, weak_to[1]), 1);
    CHECK_EQ(cadre_view_upgrade(units, weak_to[2]), 0);
    ((total *)chunk->args[2])->count = *(const uint32_t *)cadre_view_get(chunk->args[1], 0, 2);
}

static void a_deleting_entity_is_readable_but_not_alive(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, delete_the_second, NULL, ALL_OF(COMMANDS, Unit), ALL_OF(ENTITIES, Unit));
    ADD(schema, ask_about_entities, NULL, ALL_OF(ENTITIES, Unit), OF(LOOKUP, Unit, n),
        TYPED(WRITE_GLOBAL, total));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 2);
    for (uint32_t slot = 1; slot <= 2; slot++)
        weak_to[slot] = cadre_make_weak(world, unit, slot);
    tick(world);
    CHECK_EQ(total_of(world)->count, 2);
    close_world(world);
}

static void use_claimed_keys(const cadre_chunk *chunk)
{
    const cadre_view *const goods = chunk->args[0];
    uint32_t keys[4] = {0};
    CHECK(!cadre_view_get(goods, 5, 1) && !cadre_view_edit(chunk, goods, 5, 1, NULL));
    CHECK_OK(cadre_view_set(chunk, goods, 2, 1, cadre_view_get(goods, 9, 1), NULL));
    CHECK_EQ(cadre_view_keys(goods, 1, keys, 1), 2);
    CHECK(keys[0] == 2 && keys[1] == 0);
    CHECK_EQ(cadre_view_keys(goods, 2, keys, 4), 0);
}

static void use_every_key(const cadre_chunk *chunk)
{
    const cadre_view *const goods = chunk->args[0];
    const cadre_view *const stats = chunk->args[1];
    uint32_t keys[4] = {0};
    CHECK_OK(cadre_view_set(chunk, goods, UINT32_MAX, 2, &(uint32_t){3}, NULL));
    CHECK_EQ(cadre_view_keys(goods, 0, keys, 4), 4);
    CHECK(keys[0] == 2 && keys[1] == 5 && keys[2] == 9 && keys[3] == UINT32_MAX);
    CHECK_EQ(*(const uint32_t *)cadre_view_get(stats, 123, 1), 50);
    CHECK(!cadre_view_get(stats, 123, 3));
    *(uint32_t *)cadre_view_edit(chunk, stats, 123, 1, NULL) += 1;
}

static void start_at_fifty(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = 50;
}

static void isotopes_by_some_keys_and_by_all(uint32_t threads)
{
    const uint32_t keys[] = {9, 2, 9};
    const cadre_term computed[] = {OWN(WRITE, stats)};
    cadre_schema *const schema = unit_schema();
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"fifty", "Unit", computed, 1, start_at_fifty, NULL});
    ADD_WITH(schema, OPTIONS(.keys = keys, .key_count = 3), use_claimed_keys, NULL,
        OF(UPDATE, Unit, goods));
    ADD(schema, use_every_key, NULL, OF(UPDATE, Unit, goods), OF(UPDATE, Unit, stats));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 2);
    set_number(world, GOODS, 5, 1, 55);
    set_number(world, GOODS, 9, 1, 99);
    tick(world);
    CHECK_EQ(get_number(world, GOODS, 2, 1), 99);
    CHECK_EQ(get_number(world, GOODS, UINT32_MAX, 2), 3);
    CHECK_EQ(get_number(world, STATS, 123, 1), 51);
    CHECK_EQ(get_number(world, STATS, 123, 2), 50);
    close_world(world);
}

int main(void)
{
    RUN(an_update_takes_effect_at_once);
    RUN(mistakes_are_reported_with_their_site);
    RUN_THREADED(the_first_failure_in_serial_order_wins);
    RUN(bad_references_go_back);
    RUN_THREADED(holders_and_matches_are_current);
    RUN(a_match_spans_archetypes);
    RUN(a_match_refuses_what_no_archetype_has);
    RUN(a_deleting_entity_is_readable_but_not_alive);
    RUN_THREADED(isotopes_by_some_keys_and_by_all);
    return 0;
}
