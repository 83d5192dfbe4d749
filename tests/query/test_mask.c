/* Presence masks and revisions. */
#include "query_world.h"

static cadre_mask mask_of(const units *u, uint32_t parts)
{
    cadre_component components[PART_COUNT];
    uint32_t count = 0;
    for (int i = 0; i < PART_COUNT; i++) {
        if (parts >> i & 1)
            components[count++] = u->part[i];
    }
    cadre_mask mask;
    CHECK_OK(cadre_mask_build(u->world, components, count, &mask));
    return mask;
}

static uint64_t parts_of(const units *u, uint32_t slot)
{
    cadre_mask mask;
    CHECK_OK(cadre_mask_get(u->world, u->unit, slot, &mask));
    CHECK_EQ(mask.word_count, 1);
    return mask.words[0];
}

static uint32_t value_of(const units *u, int part, uint32_t slot)
{
    return *(const uint32_t *)cadre_get(u->world, u->part[part], 0, slot);
}

static void setting_a_mask_adds_keeps_and_removes(void)
{
    const units u = make_units(1, NULL);
    const int parts[] = {A, B, STOCK};
    for (int i = 0; i < 3; i++)
        CHECK_OK(cadre_set(u.world, u.part[parts[i]], 0, 1, &(uint32_t){7}));
    CHECK_EQ(parts_of(&u, 1), 1 << POSITION | 1 << A | 1 << B);

    cadre_mask mask = mask_of(&u, 1 << A | 1 << C | 1 << RARE);
    CHECK_OK(cadre_mask_set(u.world, u.unit, 1, &mask));
    CHECK_EQ(parts_of(&u, 1), 1 << POSITION | 1 << A | 1 << C | 1 << RARE);
    CHECK(value_of(&u, A, 1) == 7 && value_of(&u, RARE, 1) == 0 && value_of(&u, STOCK, 1) == 7);
    CHECK_LIST(cadre_query_list(u.world, query_of(&u, "Unit: a, !b, c, rare")), 1);

    mask = mask_of(&u, 1 << POSITION | 1 << B);
    CHECK_OK(cadre_mask_set(u.world, u.unit, 1, &mask));
    CHECK_EQ(value_of(&u, B, 1), 0);
    CHECK_OK(cadre_mask_set(u.world, u.unit, 1, &(cadre_mask){0}));
    CHECK_EQ(parts_of(&u, 1), 1 << POSITION);
    CHECK_VALID(u.world);
    cadre_world_destroy(u.world);
}

static void masks_match_all_and_none(void)
{
    const units u = make_units(0, NULL);
    for (uint32_t bits = 0; bits < 512; bits++) {
        const uint32_t has = bits & 7, all = bits >> 3 & 7, none = bits >> 6;
        const cadre_mask masks[] = {mask_of(&u, has), mask_of(&u, all), mask_of(&u, none)};
        CHECK_EQ(cadre_mask_matches(&masks[0], &masks[1], &masks[2]),
            (has & all) == all && !(has & none));
        CHECK_EQ(cadre_mask_matches(&masks[0], NULL, &masks[2]), !(has & none));
        CHECK_EQ(cadre_mask_matches(NULL, &masks[1], NULL), !all);
    }
    const cadre_component prop_a =
        cadre_component_find(u.world, cadre_archetype_find(u.world, "Prop"), "a");
    const cadre_mask unit_mask = mask_of(&u, 1 << A);
    cadre_mask prop_mask;
    CHECK_OK(cadre_mask_build(u.world, &prop_a, 1, &prop_mask));
    CHECK(!cadre_mask_matches(&unit_mask, &prop_mask, NULL));
    CHECK(cadre_mask_matches(&unit_mask, NULL, &prop_mask));
    cadre_world_destroy(u.world);
}

static void bad_masks_are_refused(void)
{
    const units u = make_units(1, NULL);
    const cadre_archetype prop = cadre_archetype_find(u.world, "Prop");
    const cadre_component mixed[] = {u.part[A], cadre_component_at(u.world, prop, 0)};
    cadre_mask mask = mask_of(&u, 1 << C);
    CHECK_EQ(cadre_mask_build(u.world, mixed, 2, &mask), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "a mask of Unit cannot hold Prop.position");
    CHECK_EQ(cadre_mask_build(u.world, &u.part[STOCK], 1, &mask), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_mask_build(u.world, &u.part[DELETING], 1, &mask), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(mask.words[0], 1 << C);
    CHECK_EQ(cadre_mask_get(u.world, u.unit, 2, &mask), CADRE_ERROR_REFERENCE);
    CHECK_EQ(cadre_mask_set(u.world, u.unit, 0, &mask), CADRE_ERROR_REFERENCE);
    CHECK_EQ(cadre_mask_set(u.world, u.unit, 1, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_mask_set(u.world, prop, cadre_create(u.world, prop, NULL), &mask),
        CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "not made for Prop");
    mask.words[0] |= 1 << DELETING;
    CHECK_EQ(cadre_mask_set(u.world, u.unit, 1, &mask), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "bit 10 of the mask");
    CHECK_EQ(parts_of(&u, 1), 1 << POSITION);
    cadre_world_destroy(u.world);
}

static void masks_have_no_ceiling(void)
{
    enum {
        WIDTH = 1100
    };
    static char names[WIDTH][8];
    static cadre_component_desc descs[WIDTH];
    static const cadre_component_desc *pointers[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        snprintf(names[i], sizeof names[i], "t%d", i);
        descs[i] = (cadre_component_desc){.name = names[i], .kind = CADRE_COMPONENT_TAG};
        pointers[i] = &descs[i];
    }
    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Wide", pointers, WIDTH}, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    const cadre_archetype wide = cadre_archetype_at(world, 0);
    const uint32_t slot = cadre_create(world, wide, NULL);
    const uint32_t numbers[] = {64, 0, 32, 63, 128, 1024, WIDTH - 1};
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
        const cadre_component chosen = cadre_component_at(world, wide, numbers[n]);
        cadre_mask mask, read;
        CHECK_OK(cadre_mask_build(world, &chosen, 1, &mask));
        CHECK_OK(cadre_mask_set(world, wide, slot, &mask));
        CHECK_OK(cadre_mask_get(world, wide, slot, &read));
        for (uint32_t i = 0; i < WIDTH; i++) {
            const cadre_component other = cadre_component_at(world, wide, i);
            const cadre_filter filter = {CADRE_TERM_WITH, other, 0};
            CHECK_EQ(cadre_has(world, other, 0, slot), i == numbers[n]);
            CHECK_OK(cadre_mask_build(world, &other, 1, &mask));
            CHECK_EQ(cadre_mask_matches(&read, &mask, NULL), i == numbers[n]);
            CHECK_EQ(cadre_mask_matches(&read, NULL, &mask), i != numbers[n]);
            const cadre_query query =
                cadre_query_lookup(world, &(cadre_query_desc){wide, &filter, 1});
            CHECK_EQ(cadre_query_count(world, query), i == numbers[n]);
        }
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void setting_a_mask_is_all_or_nothing(void)
{
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t failing = 1; status != CADRE_OK; failing++) {
        test_heap heap = {0};
        const units u = make_units(1, &heap);
        CHECK_OK(cadre_set(u.world, u.part[B], 0, 1, &(uint32_t){7}));
        const uint64_t hash = cadre_hash(u.world);
        const cadre_mask mask = mask_of(&u, 1 << A | 1 << C | 1 << RARE | 1 << CORPSE);
        heap.fail_at = heap.calls + failing;
        status = cadre_mask_set(u.world, u.unit, 1, &mask);
        heap.fail_at = 0;
        CHECK_EQ(status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        CHECK(status == CADRE_OK ? failing > 1 : cadre_hash(u.world) == hash);
        CHECK_VALID(u.world);
        cadre_world_destroy(u.world);
        CHECK_EQ(heap.bytes, 0);
    }
}

/* Gives 10 more than what it reads, and tries the calls that a hook may and may not make. */
static void ten_more(void *context, void *const *values)
{
    const units *const u = context;
    const cadre_query_desc all = {.archetype = u->unit};
    *(uint32_t *)values[0] = 10 + (values[1] ? *(const uint32_t *)values[1] + 1 : 0);
    CHECK_EQ(cadre_query_scan(u->world, &all, NULL, 0), 1);
    CHECK(!cadre_query_lookup(u->world, &all).id);
    CHECK_EQ(cadre_mask_set(u->world, u->unit, 1, &(cadre_mask){0}), CADRE_ERROR_BUSY);
}

static void a_mask_runs_initializers_in_their_order(void)
{
    units u;
    const cadre_term a_terms[] = {{.kind = CADRE_TERM_WRITE, .component = "a"},
        {.kind = CADRE_TERM_MAYBE_READ, .component = "b"}};
    const cadre_term b_terms[] = {{.kind = CADRE_TERM_WRITE, .component = "b"},
        {.kind = CADRE_TERM_MAYBE_READ, .component = "corpse"}};
    cadre_schema *const schema = units_schema();
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"first_a", "Unit", a_terms, 2, ten_more, &u});
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"first_b", "Unit", b_terms, 2, ten_more, &u});
    u = units_in(make_world(schema, 1, NULL), 1);
    const cadre_mask mask = mask_of(&u, 1 << A | 1 << B | 1 << CORPSE);
    CHECK_OK(cadre_mask_set(u.world, u.unit, 1, &mask));
    CHECK_EQ(value_of(&u, B, 1), 11);
    CHECK_EQ(value_of(&u, A, 1), 22);
    cadre_world_destroy(u.world);
}

enum {
    ENTITIES = 1,
    A_PRESENCE = 2,
    A_VALUE = 4,
    POSITION_VALUE = 8,
    KEY = 16,
    MATCHES = 32
};

/* Which revisions grew since `last`. None may shrink. */
static uint32_t grown(const units *u, uint64_t last[6])
{
    const uint64_t now[] = {cadre_archetype_revision(u->world, u->unit),
        cadre_presence_revision(u->world, u->part[A], 0),
        cadre_value_revision(u->world, u->part[A], 0),
        cadre_value_revision(u->world, u->part[POSITION], 0),
        cadre_value_revision(u->world, u->part[STOCK], 4),
        cadre_query_revision(u->world, query_of(u, "Unit: a"))};
    uint32_t which = 0;
    for (int i = 0; i < 6; i++) {
        CHECK(now[i] >= last[i]);
        which |= (uint32_t)(now[i] > last[i]) << i;
        last[i] = now[i];
    }
    return which;
}

static void double_a(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        ((uint32_t *)chunk->args[0])[chunk->rows ? chunk->rows[i] : i] *= 2;
}

static void revisions_grow_with_what_they_cover(void)
{
    const cadre_term write_a = {.kind = CADRE_TERM_WRITE, .component = "a"};
    cadre_schema *const schema = units_schema();
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"double_a", "Unit", &write_a, 1, double_a, NULL}, NULL);
    const units u = units_in(make_world(schema, 1, NULL), 3);
    uint64_t last[6] = {0};
    CHECK_EQ(grown(&u, last), 63);
    CHECK_EQ(grown(&u, last), 0);
    give(&u, B, 2);
    CHECK_OK(cadre_add(u.world, u.part[STOCK], 5, 2));
    CHECK_EQ(grown(&u, last), 0);
    give(&u, A, 2);
    CHECK_EQ(grown(&u, last), A_PRESENCE | A_VALUE | MATCHES);
    for (uint32_t value = 1; value <= 2; value++) {
        CHECK_OK(cadre_set(u.world, u.part[A], 0, 2, &value));
        CHECK_EQ(grown(&u, last), A_VALUE);
        CHECK_OK(cadre_tick(u.world));
        CHECK_EQ(grown(&u, last), A_VALUE);
        *(uint32_t *)cadre_edit(u.world, u.part[POSITION], 0, 2) = value;
        CHECK_EQ(grown(&u, last), POSITION_VALUE);
        CHECK_OK(cadre_set(u.world, u.part[STOCK], 4, 2, &value));
        CHECK_EQ(grown(&u, last), KEY);
    }
    CHECK(cadre_create(u.world, u.unit, NULL));
    CHECK_EQ(grown(&u, last), ENTITIES | POSITION_VALUE);
    CHECK_OK(cadre_delete(u.world, u.unit, 2));
    CHECK_EQ(grown(&u, last), ENTITIES | MATCHES);
    CHECK_OK(cadre_flush(u.world));
    CHECK_EQ(grown(&u, last), 63 & ~MATCHES);
    CHECK_OK(cadre_sort(u.world, u.unit, NULL));
    CHECK_EQ(grown(&u, last), 63);
    CHECK_EQ(grown(&u, last), 0);
    CHECK_EQ(cadre_presence_revision(u.world, (cadre_component){0}, 0), 0);
    cadre_world_destroy(u.world);
}

int main(void)
{
    RUN(setting_a_mask_adds_keeps_and_removes);
    RUN(masks_match_all_and_none);
    RUN(bad_masks_are_refused);
    RUN(masks_have_no_ceiling);
    RUN(setting_a_mask_is_all_or_nothing);
    RUN(a_mask_runs_initializers_in_their_order);
    RUN(revisions_grow_with_what_they_cover);
    return 0;
}
