/* Systems, views, commands and events, through functions alone. */
#include "check.h"
#include <cadre/cadre.h>

static const cadre_type number = {
    .name = "int32_t", .kind = CADRE_TYPE_INT, .size = 4, .alignment = 4};
static const cadre_type cow_ref = {
    .name = "CowRef", .kind = CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "Cow"};

static const cadre_component_desc milk = {.name = "milk", .type = &number};
static const cadre_component_desc mother = {
    .name = "mother", .type = &cow_ref, .on_delete = CADRE_CLEAR};
static const cadre_component_desc bell = {
    .name = "bell", .type = &number, .kind = CADRE_COMPONENT_OPTIONAL, .tracked = true};
static const cadre_component_desc feed = {
    .name = "feed", .type = &number, .kind = CADRE_COMPONENT_ISOTOPE};

/* Cows 1 to 3 give 10, 20 and 30. The first has bell 5, and is the mother of the others. */
static cadre_world *make_herd(const cadre_system_desc *system, const cadre_system_options *options)
{
    const cadre_component_desc *const components[] = {&milk, &mother, &bell, &feed};
    const cadre_archetype_desc desc = {
        .name = "Cow", .components = components, .component_count = 4};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &desc, NULL));
    CHECK_OK(cadre_schema_add_global(schema, &number, NULL));
    CHECK_OK(cadre_schema_add_event(schema, &cow_ref));
    CHECK_OK(cadre_schema_add_system(schema, system, options));
    cadre_world *world = make_world(schema, 1, NULL);
    for (int32_t i = 1; i <= 3; i++) {
        const int32_t litres = 10 * i, tone = 5;
        const uint32_t first = i == 1 ? 0 : 1;
        const void *const values[] = {&litres, &first, i == 1 ? &tone : NULL};
        const cadre_row row = {.values = values, .count = 3};
        CHECK_EQ(cadre_create(world, cadre_archetype_find(world, "Cow"), &row), i);
    }
    return world;
}

static const int32_t *value_of(cadre_world *world, const cadre_component_desc *desc, uint32_t slot)
{
    return (const int32_t *)cadre_get(world, cadre_resolve_component(world, "Cow", desc, NULL), 0,
        slot);
}

static void start_at_zero(void *part)
{
    *(int32_t *)part = 0;
}

static void add_part(void *total, const void *part)
{
    *(int32_t *)total += *(const int32_t *)part;
}

static void run_rows(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t row = chunk->rows ? chunk->rows[i] : i;
        int32_t *litres = (int32_t *)chunk->args[0] + row;
        if (cadre_view_get((const cadre_view *)chunk->args[1], 0, chunk->first + row))
            *litres += *(const int32_t *)chunk->args[2];
        *(int32_t *)chunk->args[3] += *litres;
    }
}

static void ask_context(const cadre_chunk *chunk)
{
    *chunk->verdict = *(const bool *)chunk->context;
}

static void rows(void)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE, .component = "milk", .declared = &milk},
        {.kind = CADRE_TERM_MAYBE_READ, .component = "bell"},
        {.kind = CADRE_TERM_PARAMS, .type = &number},
        {.kind = CADRE_TERM_REDUCE, .type = &number, .start = start_at_zero, .merge = add_part}};
    bool morning = false;
    const int32_t bonus = 100;
    const cadre_system_desc system = {
        .name = "yield", .archetype = "Cow", .terms = terms, .term_count = 4, .run = run_rows};
    const cadre_system_desc condition = {
        .name = "morning", .run = ask_context, .context = &morning};
    const cadre_system_options options = {
        .condition = &condition, .params = {&number, &bonus}, .grain = 2};
    cadre_world *world = make_herd(&system, &options);
    CHECK_OK(cadre_tick(world));
    morning = true;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*(int32_t *)cadre_get_global(world, &number, NULL), 160);
    cadre_world_destroy(world);
}

static void run_views(const cadre_chunk *chunk)
{
    const cadre_view *bells = (const cadre_view *)chunk->args[0];
    const cadre_view *feeds = (const cadre_view *)chunk->args[1];
    const cadre_view *cows = (const cadre_view *)chunk->args[2];
    const int32_t tone = 8;
    CHECK_OK(cadre_view_set(chunk, bells, 0, 2, &tone, NULL));
    *(int32_t *)cadre_view_edit(chunk, bells, 0, 2, NULL) += 1;
    CHECK_OK(cadre_view_remove(chunk, bells, 0, 1, NULL));

    uint32_t key = 0;
    CHECK_OK(cadre_view_set(chunk, feeds, 4, 3, NULL, NULL));
    CHECK(cadre_view_keys(feeds, 3, &key, 1) == 1 && key == 4);
    CHECK(cadre_view_count(cows) == 3 && cadre_view_alive(cows, 3) && !cadre_view_alive(cows, 4));
    CHECK_EQ(cadre_view_upgrade(cows, cadre_view_weak(cows, 2)), 2);
    const cadre_slots calves = cadre_view_holders((const cadre_view *)chunk->args[3], 1);
    CHECK(calves.count == 2 && calves.items[0] == 2 && calves.items[1] == 3);
    CHECK_EQ(((const cadre_slots *)chunk->args[4])->count, 1);
    cadre_view_report(chunk, bells, 9, "barn.c:7");
}

static void views(void)
{
    const cadre_term belled = {.kind = CADRE_TERM_WITH, .component = "bell"};
    const cadre_term terms[] = {
        {.kind = CADRE_TERM_UPDATE, .archetype = "Cow", .component = "bell"},
        {.kind = CADRE_TERM_UPDATE, .archetype = "Cow", .component = "feed", .key = 0},
        {.kind = CADRE_TERM_ENTITIES, .archetype = "Cow"},
        {.kind = CADRE_TERM_HOLDERS, .archetype = "Cow", .component = "mother", .field = NULL},
        {.kind = CADRE_TERM_MATCH, .archetype = "Cow", .terms = &belled, .term_count = 1}};
    const cadre_system_desc system = {
        .name = "views", .terms = terms, .term_count = 5, .run = run_views};
    cadre_world *world = make_herd(&system, NULL);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_CONTAINS(cadre_last_error(world)->message, "barn.c:7");
    CHECK(!value_of(world, &bell, 1) && *value_of(world, &bell, 2) == 9);
    cadre_world_destroy(world);
}

static void run_commands(const cadre_chunk *chunk)
{
    const cadre_archetype cow = cadre_chunk_resolve_archetype(chunk, "Cow", NULL);
    const cadre_component bells = cadre_chunk_resolve_component(chunk, "Cow", &bell, NULL);
    const cadre_events *events = (const cadre_events *)chunk->args[2];
    const cadre_changes *changes = (const cadre_changes *)chunk->args[3];
    const uint32_t *heard = (const uint32_t *)events->items;
    if ((*(int32_t *)chunk->args[4])++ == 40) {
        const uint32_t calf = cadre_defer_create(chunk, cow, NULL);
        const int32_t tone = 6;
        CHECK(events->count == 1 && heard[0] == 2 && changes->added.count == 1);
        CHECK_OK(cadre_defer_set(chunk, bells, 0, calf, &tone));
        CHECK_OK(cadre_defer_add(chunk, bells, 0, 2));
        CHECK_OK(cadre_defer_remove(chunk, bells, 0, 1));
        CHECK_OK(cadre_defer_delete(chunk, cow, 3));
        CHECK_OK(cadre_defer_emit(chunk, 1, &calf, NULL));
        return;
    }
    CHECK(events->count == 1 && heard[0] == 4);
    CHECK(changes->added.count == 2 && changes->changed.count == 0 && changes->removed.count == 1);
    CHECK_EQ(*(const int32_t *)changes->removed_values, 5);
    *(cadre_weak *)chunk->context = changes->removed_weak[0];
}

static void commands(void)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_COMMANDS, .archetype = "Cow"},
        {.kind = CADRE_TERM_EMITS, .type = &cow_ref},
        {.kind = CADRE_TERM_RECEIVES, .type = &cow_ref},
        {.kind = CADRE_TERM_CHANGES, .archetype = "Cow", .component = "bell"},
        {.kind = CADRE_TERM_LOCAL, .type = &number}};
    cadre_weak silenced = {0, 0};
    const int32_t day = 40;
    const uint32_t second = 2;
    const cadre_system_desc system = {.name = "commands",
        .terms = terms,
        .term_count = 5,
        .run = run_commands,
        .context = &silenced};
    const cadre_system_options options = {.local = {&number, &day}, .transient = true};
    cadre_world *world = make_herd(&system, &options);
    const cadre_archetype cow = cadre_archetype_find(world, "Cow");
    CHECK_OK(cadre_emit(world, &cow_ref, &second, NULL));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK(*value_of(world, &bell, 4) == 6 && *value_of(world, &bell, 2) == 0);
    CHECK(!cadre_alive(world, cow, 3) && cadre_upgrade(world, cow, silenced) == 1);
    cadre_world_destroy(world);
}

static void run_across(const cadre_chunk *chunk)
{
    const cadre_tables *all = (const cadre_tables *)chunk->args[0];
    const cadre_table *table = &all->tables[0];
    CHECK(all->count == 1 && table->archetype.id != 0);
    for (uint32_t i = 0; i < table->matches.count; i++)
        add_part(chunk->args[1], cadre_view_get(table->views[0], 0, table->matches.items[i]));
}

static void across(void)
{
    const cadre_term litres = {.kind = CADRE_TERM_READ, .component = "milk", .type = &number};
    const cadre_term terms[] = {
        {.kind = CADRE_TERM_MATCH_ACROSS, .terms = &litres, .term_count = 1},
        {.kind = CADRE_TERM_WRITE_GLOBAL, .type = &number}};
    const cadre_system_desc system = {
        .name = "across", .terms = terms, .term_count = 2, .run = run_across};
    cadre_world *world = make_herd(&system, NULL);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*(int32_t *)cadre_get_global(world, &number, NULL), 60);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(rows);
    RUN(views);
    RUN(commands);
    RUN(across);
    return 0;
}
