/* A scene that uses every kind of component, holder and system. All its randomness is a function
 * of its arguments, so it runs the same everywhere. */
#ifndef TOWN_H
#define TOWN_H

#include "check.h"

CADRE_REFS(House, Person);

CADRE_STRUCT(Point, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Ledger, CADRE_FIELD(uint8_t, grade), CADRE_ARRAY(int64_t, totals, 3),
    CADRE_FIELD(PersonRef, keeper, .on_delete = CADRE_CLEAR));
CADRE_OWNED_LIST(Route, HouseRef);

CADRE_ARCHETYPE(House,
    CADRE_REQUIRED(Point, position),
    CADRE_COMPUTED(int32_t, rent),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(Ledger, ledger, .sparse = true),
    CADRE_FINALIZER(int32_t, closing),
    CADRE_ISOTOPE(int32_t, stock, .tracked = true),
    CADRE_DEFAULT_ISOTOPE(int32_t, price));

CADRE_ARCHETYPE(Person,
    CADRE_REQUIRED(HouseRef, home, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(int32_t, health, .tracked = true),
    CADRE_REQUIRED(PersonWeak, rival),
    CADRE_OPTIONAL(PersonRef, partner, .on_delete = CADRE_CLEAR, .tracked = true),
    CADRE_OPTIONAL(Route, route, .on_delete = CADRE_CLEAR),
    CADRE_TAG(asleep),
    CADRE_ISOTOPE(cadre_string, notes, .sparse = true));

CADRE_STRUCT(Calendar, CADRE_FIELD(uint32_t, day), CADRE_FIELD(uint32_t, digest),
    CADRE_FIELD(PersonRef, mayor, .on_delete = CADRE_CLEAR), CADRE_FIELD(cadre_string, motto));
CADRE_STRUCT(Census, CADRE_FIELD(float, wealth));
CADRE_STRUCT(Memory, CADRE_FIELD(uint32_t, seen),
    CADRE_FIELD(HouseRef, last, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Visit, CADRE_FIELD(HouseRef, house, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(int32_t, gift));

static inline uint32_t town_roll(uint32_t a, uint32_t b, uint32_t bound)
{
    uint64_t mixed = ((uint64_t)a << 32 | b) * UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 31) * UINT64_C(0xB7E151628AED2A6B);
    return (uint32_t)(mixed >> 32) % bound;
}

CADRE_INITIALIZER(set_rent, House, CADRE_WRITE(rent), CADRE_READ(position))
{
    *rent = (int32_t)(position->x + position->y);
}

CADRE_INITIALIZER(set_price, House, CADRE_WRITE(price))
{
    *price = 10;
}

CADRE_SYSTEM(dawn, CADRE_WRITE_GLOBAL(Calendar, calendar),
    CADRE_MATCH(Person, awake, CADRE_WITHOUT(asleep)))
{
    calendar->day++;
    if (awake.count > 0)
        calendar->mayor = awake.refs[town_roll(calendar->day, 1, awake.count)];
}

CADRE_EACH(live, Person, CADRE_READ(home), CADRE_WRITE(health), CADRE_WRITE(rival),
    CADRE_MAYBE_READ(partner), CADRE_ENTITIES(Person, people), CADRE_COMMANDS(Person, commands),
    CADRE_EMITS(Visit, visits), CADRE_READ_GLOBAL(Calendar, calendar))
{
    switch (town_roll(calendar->day, self.slot, 24)) {
    case 0:
        CADRE_SET(commands, Person, partner, self,
            CADRE_CREATE(commands, Person, .home = *home, .health = 9));
        break;
    case 1:
        CADRE_DELETE(commands, Person, self);
        break;
    case 2:
        CADRE_ADD(commands, Person, asleep, self);
        break;
    case 3:
        CADRE_REMOVE(commands, Person, asleep, self);
        break;
    case 4:
        CADRE_EMIT(visits, Visit, (Visit){*home, *health % 7});
        break;
    case 5:
        *rival = CADRE_WEAK(people, Person, partner ? *partner : calendar->mayor);
        break;
    case 6:
        *health += CADRE_UPGRADE(people, Person, *rival).slot ? -1 : 2;
        break;
    default:
        break;
    }
}

static inline void town_sum(Census *total, const Census *part)
{
    total->wealth = total->wealth * 0.5f + part->wealth;
}

CADRE_EACH(trade, House, CADRE_WRITE_ISOTOPE(stock, 0, stock), CADRE_WRITE_ISOTOPE(price, 0, price),
    CADRE_READ(rent), CADRE_HOLDERS(Person, home, tenants), CADRE_REDUCE(Census, census, town_sum))
{
    *stock = (*stock + (int32_t)CADRE_HOLDERS_OF(tenants, self).count) % 100;
    *price += *stock > 50 ? -1 : 1;
    census->wealth += (float)*price * 0.37f + (float)*rent;
}

CADRE_CONDITION(every_third_day, CADRE_READ_GLOBAL(Calendar, calendar))
{
    return calendar->day % 3 == 0;
}

/* Makes keys during a tick, and leaves events pending between its runs. */
CADRE_SYSTEM(host_visits, CADRE_RECEIVES(Visit, visits), CADRE_UPDATE(House, stock, stocks),
    CADRE_LOCAL(Memory, memory))
{
    for (uint32_t i = 0; i < visits.count; i++) {
        const Visit *visit = &visits.items[i];
        memory->seen++;
        memory->last = visit->house;
        if (visit->house.slot)
            CADRE_PUT_ISOTOPE(stocks, (uint32_t)visit->gift % 5, visit->house, visit->gift);
    }
}

CADRE_SYSTEM(gossip, CADRE_CHANGES(Person, health, health),
    CADRE_CHANGES(Person, partner, partners), CADRE_CHANGES_ISOTOPE(House, stock, 0, stock),
    CADRE_WRITE_GLOBAL(Calendar, calendar))
{
    uint32_t digest = calendar->digest * 31 + health.added.count + partners.changed.count * 3 +
                      partners.removed.count * 5 + stock.changed.count * 7 +
                      stock.removed.count * 11;
    for (uint32_t i = 0; i < health.changed.count; i++)
        digest = digest * 31 + health.changed.refs[i].slot;
    for (uint32_t i = 0; i < health.removed.count; i++)
        digest =
            digest * 31 + (uint32_t)health.removed_values[i] + health.removed_weak[i].generation;
    calendar->digest = digest;
}

CADRE_EACH(close_down, House, CADRE_WITH(deleting), CADRE_WRITE(closing),
    CADRE_COMMANDS(House, houses))
{
    if (--*closing <= 0)
        CADRE_REMOVE(houses, House, closing, self);
}

static inline void town_declare(cadre_schema *schema)
{
    static const uint32_t keys[] = {1};
    CADRE_ADD_ARCHETYPE(schema, House);
    CADRE_ADD_ARCHETYPE(schema, Person);
    CADRE_ADD_GLOBAL(schema, Calendar);
    CADRE_ADD_GLOBAL(schema, Census);
    CADRE_ADD_EVENT(schema, Visit);
    CADRE_ADD_INITIALIZER(schema, set_rent);
    CADRE_ADD_INITIALIZER(schema, set_price);
    CADRE_ADD_SYSTEM(schema, dawn);
    CADRE_ADD_SYSTEM(schema, live, .grain = 64);
    CADRE_ADD_SYSTEM(schema, trade, .keys = keys, .key_count = 1, .grain = 16);
    CADRE_ADD_SYSTEM(schema, host_visits, .condition = CADRE_IF(every_third_day));
    CADRE_ADD_SYSTEM(schema, gossip, .condition = CADRE_IF(every_third_day), .keys = keys,
        .key_count = 1);
    CADRE_ADD_SYSTEM(schema, close_down);
}

static inline cadre_world *town_create(uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    town_declare(schema);
    return make_world(schema, threads, NULL);
}

static inline cadre_string town_text(uint32_t number)
{
    char text[32];
    cadre_string string = {0};
    (void)snprintf(text, sizeof text, "number %u", (unsigned)number);
    CHECK_OK(cadre_string_set(&string, text));
    return string;
}

static inline cadre_status town_made(cadre_world *world, uint32_t slot)
{
    return slot ? CADRE_OK : cadre_last_error(world)->status;
}

static inline cadre_status town_build(cadre_world *world, uint32_t seed)
{
    const uint32_t keys[] = {1, 2 + seed % 3};
    const int32_t amounts[] = {(int32_t)(seed % 50), 4};
    const Point position = {(float)town_roll(seed, 2, 100), (float)town_roll(seed, 3, 100)};
    if (seed % 3 == 0)
        return town_made(world, CADRE_CREATE(world, House, .position = position).slot);
    return town_made(world,
        CADRE_CREATE(world, House, .position = position, .name = CADRE_SOME(town_text(seed)),
            .ledger = CADRE_SOME({1, {seed, 2, 3}, {0}}), .closing = CADRE_SOME(2),
            .stock = {keys, amounts, 2}, .price = {keys, amounts, seed % 3})
            .slot);
}

#define TOWN_ACTIONS 19

/* One call of the host's, on a house and a person that exist. */
static inline cadre_status town_act_on(cadre_world *world, uint32_t action, uint32_t seed,
    HouseRef house, PersonRef person)
{
    const uint32_t key = town_roll(seed, 6, 9);
    Route route = {0};
    switch (action) {
    case 0:
        return town_build(world, seed);
    case 1:
        return town_made(world,
            CADRE_CREATE(world, Person, .home = house, .partner = CADRE_SOME(person)).slot);
    case 2:
        return CADRE_SET(world, House, name, house, town_text(seed));
    case 3:
        return CADRE_SET(world, House, ledger, house, (Ledger){2, {1, seed, 3}, person});
    case 4:
        return CADRE_SET_ISOTOPE(world, House, price, key, house, (int32_t)(seed % 99));
    case 5:
        return CADRE_SET_ISOTOPE(world, Person, notes, key, person, town_text(seed));
    case 6:
        CHECK_OK(CADRE_PUSH(Route, &route, house));
        CHECK_OK(CADRE_PUSH(Route, &route, *CADRE_GET(world, Person, home, person)));
        return CADRE_SET(world, Person, route, person, route);
    case 7:
        return CADRE_SET(world, Person, health, person, (int32_t)(seed % 50));
    case 8: {
        HouseRef *home = CADRE_EDIT(world, Person, home, person);
        if (home)
            *home = house;
        return town_made(world, home != NULL);
    }
    case 9:
        return town_made(world, CADRE_CLONE(world, Person, person).slot);
    case 10: {
        const cadre_entity entity = {CADRE_ARCHETYPE_OF(world, House), house.slot};
        return cadre_copy_entities(world, world, &entity, 1, NULL, NULL);
    }
    case 11:
        return CADRE_EMIT(world, Visit, (Visit){house, 3});
    case 12:
        return CADRE_REMOVE_ISOTOPE(world, Person, notes, key, person);
    case 13:
        return CADRE_REMOVE(world, House, ledger, house);
    case 14:
        return cadre_string_set(&CADRE_GET_GLOBAL(world, Calendar)->motto,
            seed % 2 ? "odd" : "even");
    case 15:
        return CADRE_DELETE(world, Person, person);
    case 16:
        return CADRE_DELETE(world, House, house);
    case 17:
        return seed % 4 ? CADRE_OK : CADRE_SORT_SPATIAL(world, House, position);
    default:
        return seed % 4 ? CADRE_OK : CADRE_SORT_BY_REF(world, Person, home);
    }
}

/* The same on entities that the seed picks. If it fails, it has changed nothing. */
static inline cadre_status town_act(cadre_world *world, uint32_t action, uint32_t seed)
{
    const HouseList houses = CADRE_QUERY(world, House);
    const PersonList people = CADRE_QUERY(world, Person);
    if (!houses.refs || !people.refs)
        return cadre_last_error(world)->status;
    if (houses.count == 0)
        return town_build(world, seed);
    const HouseRef house = houses.refs[town_roll(seed, 4, houses.count)];
    if (people.count == 0)
        return town_made(world, CADRE_CREATE(world, Person, .home = house).slot);
    return town_act_on(world, action, seed, house, people.refs[town_roll(seed, 5, people.count)]);
}

static inline void town_populate(cadre_world *world, uint32_t houses, uint32_t people)
{
    for (uint32_t i = 0; i < houses; i++)
        CHECK_OK(town_build(world, i));
    for (uint32_t i = 0; i < people; i++)
        CHECK(CADRE_CREATE(world, Person, .home = {1 + town_roll(i, 7, houses)}, .health = 20)
                  .slot);
}

/* A few calls of the host's, and a tick. */
static inline void town_day(cadre_world *world, uint32_t seed)
{
    for (uint32_t i = 0; i < 4; i++)
        CHECK_OK(town_act(world, town_roll(seed, 100 + i, TOWN_ACTIONS),
            town_roll(seed, 200 + i, 1000000)));
    CHECK_OK(cadre_tick(world));
}

#endif
