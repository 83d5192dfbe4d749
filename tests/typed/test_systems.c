/* Each term, and each macro of a system's body. Also built as C++20. */
#include "check.h"

CADRE_REFS(Unit, Squad);
CADRE_STRUCT(Link, CADRE_FIELD(int, rank), CADRE_FIELD(UnitRef, next, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Log, CADRE_ARRAY(int, at, 8));
CADRE_STRUCT(Total, CADRE_FIELD(int, sum));
CADRE_STRUCT(Least, CADRE_FIELD(int, value));
CADRE_STRUCT(Shout, CADRE_FIELD(int, volume));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int, a),
    CADRE_REQUIRED(int, b),
    CADRE_REQUIRED(SquadRef, squad, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Link, link),
    CADRE_OPTIONAL(int, extra, .tracked = true),
    CADRE_OPTIONAL(int, rare, .sparse = true),
    CADRE_TAG(red),
    CADRE_TAG(blue),
    CADRE_ISOTOPE(int, goods, .tracked = true));
CADRE_ARCHETYPE(Squad, CADRE_REQUIRED(int, a), CADRE_REQUIRED(cadre_string, motto));

static cadre_schema *begin(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Squad);
    CADRE_ADD_GLOBAL(schema, Log);
    return schema;
}

static const int *tick(cadre_world *world)
{
    Log *log = CADRE_GET_GLOBAL(world, Log);
    memset(log, 0, sizeof *log);
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    return log->at;
}

CADRE_EACH(stamp, Unit, CADRE_WRITE(a), CADRE_READ(b), CADRE_WITHOUT(red))
{
    if (*b < 0)
        return;
    *a += (int)self.slot + *b;
}

/* Lengths on both sides of the dense loop's stride, whole and with holes. */
static void each_visits_every_match_once(void)
{
    const uint32_t counts[] = {0, 1, 15, 16, 17, 47, 3001}, gaps[] = {5000, 700, 3};
    for (size_t trial = 0; trial < 21; trial++) {
        const uint32_t count = counts[trial / 3], gap = gaps[trial % 3];
        cadre_schema *schema = begin();
        CADRE_ADD_SYSTEM(schema, stamp, .grain = 1000);
        cadre_world *world = make_world(schema, 2, NULL);
        for (uint32_t slot = 1; slot <= count; slot++)
            CADRE_CREATE(world, Unit, .b = slot == 2 ? -1 : 7, .red = slot % gap == 0);
        tick(world);
        for (UnitRef unit = {1}; unit.slot <= count; unit.slot++) {
            const bool skipped = unit.slot == 2 || unit.slot % gap == 0;
            CHECK_EQ(*CADRE_GET(world, Unit, a, unit), skipped ? 0 : unit.slot + 7);
        }
        cadre_world_destroy(world);
    }
}

CADRE_EACH(ripple, Unit, CADRE_WRITE(a), CADRE_LOOKUP(Unit, a, all))
{
    const UnitRef before = {self.slot - 1};
    *a = before.slot ? CADRE_AT(all, before) + 1 : 1;
}

CADRE_EACH(shove, Unit, CADRE_READ(b), CADRE_UPDATE(Unit, b, all))
{
    const UnitRef after = {self.slot + 1};
    if (CADRE_CONTAINS(all, after))
        CADRE_AT(all, after) = *b + 2;
}

static void a_view_of_the_own_column_sees_earlier_rows(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, ripple);
    CADRE_ADD_SYSTEM(schema, shove);
    cadre_world *world = make_world(schema, 2, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 200, NULL));
    tick(world);
    const UnitRef last = {200};
    CHECK_EQ(*CADRE_GET(world, Unit, a, last), 200);
    CHECK_EQ(*CADRE_GET(world, Unit, b, last), 398);
    cadre_world_destroy(world);
}

CADRE_EACH(maybe, Unit, CADRE_WRITE(a), CADRE_MAYBE_WRITE(extra), CADRE_MAYBE_READ(rare),
    CADRE_MAYBE_READ(blue), CADRE_ANY(red), CADRE_ANY(blue))
{
    *a = 1 + (rare ? *rare : 0) + (blue ? 100 : 0);
    if (extra)
        *extra += 1;
}

CADRE_SYSTEM(census, CADRE_MATCH(Unit, all),
    CADRE_MATCH(Unit, reds, CADRE_WITH(red), CADRE_WITHOUT(blue)), CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[0] = (int)all.count;
    log->at[1] = (int)reds.count;
    log->at[2] = (int)reds.refs[0].slot;
}

CADRE_SYSTEM(idle)
{
}

CADRE_EACH(glance, Unit)
{
}

static void filters_and_maybe_terms(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, maybe);
    CADRE_ADD_SYSTEM(schema, census);
    CADRE_ADD_SYSTEM(schema, idle);
    CADRE_ADD_SYSTEM(schema, glance);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef plain = CADRE_CREATE(world, Unit);
    const UnitRef red = CADRE_CREATE(world, Unit, .extra = CADRE_SOME(5), .red = true);
    const UnitRef blue = CADRE_CREATE(world, Unit, .rare = CADRE_SOME(20), .blue = true);
    const int *at = tick(world);
    CHECK(at[0] == 3 && at[1] == 1 && at[2] == (int)red.slot);
    CHECK_EQ(*CADRE_GET(world, Unit, a, plain), 0);
    CHECK_EQ(*CADRE_GET(world, Unit, a, red), 1);
    CHECK_EQ(*CADRE_GET(world, Unit, extra, red), 6);
    CHECK_EQ(*CADRE_GET(world, Unit, a, blue), 121);
    cadre_world_destroy(world);
}

static void swap_extra(CADRE_UPDATE_TYPE(Unit, extra) extras, CADRE_LOOKUP_TYPE(Unit, a) values,
    UnitRef unit)
{
    if (CADRE_TRY(extras, unit))
        CHECK_OK(CADRE_UNSET(extras, unit));
    else
        CHECK_OK(CADRE_PUT(extras, unit, CADRE_AT(values, unit)));
}

CADRE_EACH(meddle, Unit, CADRE_READ(squad), CADRE_UPDATE(Unit, extra, extras),
    CADRE_LOOKUP(Unit, a, values), CADRE_UPDATE(Unit, rare, rares), CADRE_UPDATE(Unit, red, reds),
    CADRE_UPDATE(Unit, link, links), CADRE_UPDATE(Squad, motto, mottos))
{
    swap_extra(extras, values, self);
    int *rare = CADRE_TRY(rares, self);
    if (rare)
        *rare += 1;
    CHECK_OK(CADRE_MARK(reds, self));
    CHECK(CADRE_CONTAINS(reds, self));
    CADRE_AT(links, self).next.slot = (uint32_t)CADRE_AT(values, self);
    CHECK_OK(cadre_string_append(&CADRE_AT(mottos, *squad), "ho"));
}

static void update_views_write_at_once(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, meddle);
    cadre_world *world = make_world(schema, 1, NULL);
    const SquadRef squad = CADRE_CREATE(world, Squad);
    const UnitRef one = CADRE_CREATE(world, Unit, .a = 2, .squad = squad, .extra = CADRE_SOME(0));
    const UnitRef two = CADRE_CREATE(world, Unit, .a = 1, .squad = squad, .rare = CADRE_SOME(8));
    tick(world);
    CHECK(!CADRE_HAS(world, Unit, extra, one) && CADRE_HAS(world, Unit, red, one));
    CHECK_EQ(*CADRE_GET(world, Unit, extra, two), 1);
    CHECK_EQ(*CADRE_GET(world, Unit, rare, two), 9);
    CHECK(strcmp(cadre_string_text(CADRE_GET(world, Squad, motto, squad)), "hoho") == 0);

    /* A bad reference written through CADRE_AT goes back to what it was. */
    CHECK_OK(CADRE_SET(world, Unit, a, one, 99));
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_GET(world, Unit, link, one)->next.slot, two.slot);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_EACH(follow, Unit, CADRE_WRITE(b), CADRE_READ(squad), CADRE_LOOKUP(Squad, a, values))
{
    *b = CADRE_AT(values, *squad);
}

static void at_checks_unless_ndebug(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, follow);
    cadre_world *world = make_world(schema, 1, NULL);
    const SquadRef squad = CADRE_CREATE(world, Squad, .a = 4);
    CADRE_CREATE(world, Unit);
    const UnitRef member = CADRE_CREATE(world, Unit, .b = -1, .squad = squad);
#ifdef NDEBUG
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_last_error(world)->status, CADRE_OK);
#else
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "typed/test_systems.c");
#endif
    /* Either way the loop goes on past the null reference, and a good one finds its row. */
    CHECK_EQ(*CADRE_GET(world, Unit, b, member), 4);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_EACH(enlist, Unit, CADRE_WITH(red), CADRE_COMMANDS(Unit, units),
    CADRE_COMMANDS(Squad, squads))
{
    const SquadRef squad = CADRE_CREATE(squads, Squad, .a = 11);
    const UnitRef recruit = CADRE_CREATE(units, Unit, .squad = squad, .extra = CADRE_SOME(1));
    CHECK_OK(CADRE_SET(units, Unit, a, recruit, 12));
    CHECK_OK(CADRE_ADD(units, Unit, blue, recruit));
    CHECK_OK(CADRE_REMOVE(units, Unit, extra, recruit));
    CHECK_OK(CADRE_SET_ISOTOPE(units, Unit, goods, 3, recruit, 13));
    CHECK_OK(CADRE_ADD_ISOTOPE(units, Unit, goods, 4, recruit));
    CHECK_OK(CADRE_REMOVE_ISOTOPE(units, Unit, goods, 4, recruit));
    CHECK_OK(CADRE_DELETE(units, Unit, self));
}

CADRE_EACH(muster, Squad, CADRE_HOLDERS(Unit, squad, members),
    CADRE_HOLDERS_BY(Unit, link, next, Unit, behind), CADRE_ENTITIES(Unit, units),
    CADRE_WRITE_GLOBAL(Log, log))
{
    const UnitList list = CADRE_HOLDERS_OF(members, self);
    const UnitRef first = {1};
    log->at[0] = (int)list.refs[0].slot;
    log->at[1] = (int)CADRE_HOLDERS_OF(behind, list.refs[0]).count;
    log->at[2] = (int)CADRE_COUNT(units, Unit);
    log->at[3] = CADRE_ALIVE(units, Unit, first);
    log->at[4] = (int)CADRE_UPGRADE(units, Unit, CADRE_WEAK(units, Unit, list.refs[0])).slot;
}

static void commands_holders_and_entities(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, enlist);
    CADRE_ADD_SYSTEM(schema, muster);
    cadre_world *world = make_world(schema, 2, NULL);
    CADRE_CREATE(world, Unit, .red = true);
    const int *at = tick(world);
    CHECK(at[0] == 2 && at[1] == 0 && at[2] == 1 && at[3] == 0 && at[4] == 2);
    const UnitRef recruit = {2};
    CHECK_EQ(*CADRE_GET(world, Squad, a, *CADRE_GET(world, Unit, squad, recruit)), 11);
    CHECK_EQ(*CADRE_GET(world, Unit, a, recruit), 12);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 3, recruit), 13);
    CHECK(CADRE_HAS(world, Unit, blue, recruit) && !CADRE_HAS(world, Unit, extra, recruit));
    CHECK(!CADRE_HAS_ISOTOPE(world, Unit, goods, 4, recruit));
    CADRE_CREATE(world, Unit, .link = {0, recruit});
    CHECK_EQ(tick(world)[1], 1);
    cadre_world_destroy(world);
}

CADRE_EACH(trade, Unit, CADRE_READ_ISOTOPE(goods, 0, wood), CADRE_WRITE_ISOTOPE(goods, 1, iron),
    CADRE_WITHOUT_ISOTOPE(goods, 2))
{
    *iron += *wood;
}

CADRE_EACH(tithe, Unit, CADRE_MAYBE_READ_ISOTOPE(goods, 0, wood),
    CADRE_MAYBE_WRITE_ISOTOPE(goods, 2, gold), CADRE_ANY_ISOTOPE(goods, 1),
    CADRE_MATCH(Unit, rich, CADRE_WITH_ISOTOPE(goods, 2)))
{
    if (gold)
        *gold += (wood ? *wood : 0) + (int)rich.count;
}

CADRE_EACH(shift, Unit, CADRE_UPDATE(Unit, goods, stock))
{
    uint32_t held[4];
    CHECK(CADRE_KEYS_OF(stock, self, held, 4) >= 2);
    *CADRE_TRY_ISOTOPE(stock, held[0], self) *= 2;
    CHECK_OK(CADRE_PUT_ISOTOPE(stock, 99, self, *CADRE_TRY_ISOTOPE(stock, held[0], self)));
    CHECK_OK(CADRE_UNSET_ISOTOPE(stock, held[0], self));
}

static void isotope_terms_take_positions_and_views_take_keys(void)
{
    const uint32_t keys[] = {10, 20, 30};
    const int amounts[] = {1, 2, 3};
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, trade, .keys = keys, .key_count = 3);
    CADRE_ADD_SYSTEM(schema, tithe, .keys = keys, .key_count = 3);
    CADRE_ADD_SYSTEM(schema, shift);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef poor = CADRE_CREATE(world, Unit, .goods = {keys, amounts, 2});
    const UnitRef rich = CADRE_CREATE(world, Unit, .goods = {keys, amounts, 3});
    tick(world);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 20, poor), 3);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 20, rich), 2);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 30, rich), 5);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 99, rich), 2);
    CHECK(!CADRE_HAS_ISOTOPE(world, Unit, goods, 10, rich));
    cadre_world_destroy(world);
}

CADRE_EACH(gained, Unit, CADRE_ADDED(extra), CADRE_ADDED_ISOTOPE(goods, 0),
    CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[0]++;
}

CADRE_EACH(altered, Unit, CADRE_CHANGED(extra), CADRE_CHANGED_ISOTOPE(goods, 0),
    CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[1]++;
}

CADRE_SYSTEM(audit, CADRE_CHANGES(Unit, extra, extras), CADRE_CHANGES_ISOTOPE(Unit, goods, 0, wood),
    CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[2] = (int)extras.added.count;
    log->at[3] = (int)wood.changed.count;
    if (extras.removed.count) {
        log->at[4] = extras.removed_values[0];
        log->at[5] = (int)extras.removed_weak[0].id;
    }
}

static void change_terms(void)
{
    const uint32_t key = 10;
    const int amount = 1;
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, gained, .keys = &key, .key_count = 1);
    CADRE_ADD_SYSTEM(schema, altered, .keys = &key, .key_count = 1);
    CADRE_ADD_SYSTEM(schema, audit, .keys = &key, .key_count = 1);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef one =
        CADRE_CREATE(world, Unit, .extra = CADRE_SOME(5), .goods = {&key, &amount, 1});
    const UnitRef two = CADRE_CLONE(world, Unit, one);
    const int *at = tick(world);
    CHECK(at[0] == 2 && at[1] == 2 && at[2] == 2 && at[3] == 0);
    CHECK_OK(CADRE_REMOVE(world, Unit, extra, two));
    CHECK_OK(CADRE_SET(world, Unit, extra, one, 6));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, goods, key, one, 2));
    at = tick(world);
    CHECK(at[0] == 0 && at[1] == 1 && at[2] == 0 && at[3] == 1 && at[4] == 5);
    CHECK_EQ(at[5], CADRE_WEAK(world, Unit, two).id);
    cadre_world_destroy(world);
}

static void add_total(Total *total, const Total *part)
{
    total->sum += part->sum;
}

static void start_least(Least *part)
{
    part->value = INT32_MAX;
}

static void keep_least(Least *total, const Least *part)
{
    if (part->value < total->value)
        total->value = part->value;
}

CADRE_EACH(survey, Unit, CADRE_READ(a), CADRE_REDUCE(Total, total, add_total),
    CADRE_REDUCE(Least, least, keep_least, start_least), CADRE_EMITS(Shout, shouts),
    CADRE_PARAMS(int, loud))
{
    const Shout shout = {*a};
    total->sum += *a;
    least->value = *a < least->value ? *a : least->value;
    if (*a > *loud)
        CHECK_OK(CADRE_EMIT(shouts, Shout, shout));
}

CADRE_CONDITION(every_other, CADRE_LOCAL(int, asked))
{
    return (*asked)++ % 2 == 0;
}

CADRE_SYSTEM(hear, CADRE_RECEIVES(Shout, shouts), CADRE_READ_GLOBAL(Total, total),
    CADRE_LOCAL(int, runs), CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[0] = ++*runs;
    log->at[1] = total->sum;
    for (uint32_t i = 0; i < shouts.count; i++)
        log->at[2] += shouts.items[i].volume;
}

static void state_reductions_events_and_conditions(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_GLOBAL(schema, Least, .initial = CADRE_VALUE(Least, 1000));
    CADRE_ADD_EVENT(schema, Shout);
    CADRE_ADD_SYSTEM(schema, survey, .params = CADRE_VALUE(int, 98), .grain = 20);
    CADRE_ADD_SYSTEM(schema, hear, .condition = CADRE_IF(every_other),
        .local = CADRE_VALUE(int, 40));
    cadre_world *world = make_world(schema, 2, NULL);
    for (int i = 1; i <= 100; i++)
        CADRE_CREATE(world, Unit, .a = i);
    const Shout shout = {1000};
    CHECK_OK(CADRE_EMIT(world, Shout, shout));
    const int *at = tick(world);
    CHECK(at[0] == 41 && at[1] == 5050 && at[2] == 1199);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Least)->value, 1);
    CHECK_EQ(tick(world)[0], 0);
    CHECK_EQ(tick(world)[2], 398);
    cadre_world_destroy(world);
}

CADRE_SYSTEM(doubling, CADRE_MATCH_ACROSS(all, CADRE_WITHOUT(red), CADRE_WRITE_AS(int, a)),
    CADRE_MATCH_ACROSS(rare, CADRE_READ_AS(int, rare)), CADRE_WRITE_GLOBAL(Log, log))
{
    for (uint32_t table = 0; table < all.count; table++) {
        for (uint32_t i = 0; i < all.tables[table].matches.count; i++)
            CADRE_TABLE_AT(all, a, table, i) *= 2;
    }
    log->at[0] = (int)rare.count;
    log->at[1] = CADRE_TABLE_AT(rare, rare, 0, 0);
}

static void matches_across_archetypes(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, doubling);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef red = CADRE_CREATE(world, Unit, .a = 1, .red = true);
    const UnitRef unit = CADRE_CREATE(world, Unit, .a = 2, .rare = CADRE_SOME(9));
    const SquadRef squad = CADRE_CREATE(world, Squad, .a = 3);
    const int *at = tick(world);
    CHECK(at[0] == 1 && at[1] == 9);
    CHECK_EQ(*CADRE_GET(world, Unit, a, red), 1);
    CHECK_EQ(*CADRE_GET(world, Unit, a, unit), 4);
    CHECK_EQ(*CADRE_GET(world, Squad, a, squad), 6);
    cadre_world_destroy(world);
}

static cadre_world *smuggled;

CADRE_EACH(trespass, Unit, CADRE_WRITE_GLOBAL(Log, log))
{
    log->at[0] = CADRE_GET(smuggled, Unit, a, self) == NULL;
    log->at[1] = (int)CADRE_SET(smuggled, Unit, a, self, 2);
}

static void inlined_paths_are_closed_inside_a_system(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, trespass);
    smuggled = make_world(schema, 1, NULL);
    const UnitRef unit = CADRE_CREATE(smuggled, Unit, .a = 1);
    (void)cadre_tick(smuggled);
    CHECK_EQ(CADRE_GET_GLOBAL(smuggled, Log)->at[0], 1);
    CHECK_EQ(CADRE_GET_GLOBAL(smuggled, Log)->at[1], CADRE_ERROR_BUSY);
    CHECK_EQ(*CADRE_GET(smuggled, Unit, a, unit), 1);
    cadre_world_destroy(smuggled);
}

int main(void)
{
    RUN(each_visits_every_match_once);
    RUN(a_view_of_the_own_column_sees_earlier_rows);
    RUN(filters_and_maybe_terms);
    RUN(update_views_write_at_once);
    RUN(at_checks_unless_ndebug);
    RUN(commands_holders_and_entities);
    RUN(isotope_terms_take_positions_and_views_take_keys);
    RUN(change_terms);
    RUN(state_reductions_events_and_conditions);
    RUN(matches_across_archetypes);
    RUN(inlined_paths_are_closed_inside_a_system);
    return 0;
}
