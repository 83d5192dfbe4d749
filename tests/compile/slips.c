/* Common slips, each of which must draw few errors. This file compiles. For each comment of the
 * form `right => wrong`, count.cmake replaces the last `right` before it. The first error must then
 * contain `wrong`, or else match the pattern after a `@`. */
#include <cadre/cadre.h>

// clang-format off
CADRE_REFS(Unit, Squad, Crate, Brain);
CADRE_REFS(Tower); /* Tower => Keep @ Tower */
CADRE_FAMILY_REFS(Target, Unit, Crate); /* Crate => Carte */

typedef struct Bare { int32_t count; } Bare;

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Clock, CADRE_FIELD(float, dt)); /* float => flaot */
CADRE_STRUCT(Hit, CADRE_FIELD(Vec2, at)); /* Vec2 => Bare */
CADRE_STRUCT(Link, CADRE_FIELD(UnitRef, next, .on_delete = CADRE_CLEAR)); /* on_delete => ondelete */
CADRE_OWNED_LIST(Path, Vec2); /* Vec2 => Bare */

CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(Vec2, velocity),
    CADRE_REQUIRED(int32_t, health, .tracked = true), /* tracked => traced */
    CADRE_REQUIRED(SquadRef, squad), CADRE_OPTIONAL(float, armor), CADRE_TAG(asleep),
    CADRE_OPTIONAL(BrainRef, brain, .owns = true), CADRE_ISOTOPE(int, goods),
    CADRE_OPTIONAL(UnitRef, parent, .on_delete = CADRE_CLEAR), CADRE_OPTIONAL(Link, link),
    CADRE_OPTIONAL(Hit, wound), /* Hit => Bare */
    CADRE_OPTIONAL(Path, route), /* Path => Paht */
    CADRE_OPTIONAL(float, rage)); /* rage => armor @ armor, except in C with gcc */
CADRE_ARCHETYPE(Squad, CADRE_COMPUTED(float, morale), CADRE_REQUIRED(float, size));
CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(int32_t, health));
CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(int32_t, fear));
CADRE_ARCHETYPE(Tower, CADRE_REQUIRED(float, height), CADRE_TAG(manned), CADRE_OPTIONAL(int, guns));
CADRE_EXTENSION(Magic, Unit, CADRE_REQUIRED(float, mana), CADRE_TAG(cursed));
CADRE_EXTENSION(Faith, Unit, CADRE_REQUIRED(float, piety), CADRE_TAG(blessed)); /* Unit => Unti */
CADRE_FAMILY(Target, CADRE_REQUIRED(int32_t, health));

#ifndef WITHOUT_SYSTEMS
CADRE_EACH(move, Unit, /* Unit => Unti */
    CADRE_WRITE(position), /* position => positon */
    CADRE_READ(velocity), /* CADRE_READ(velocity) => CADRE_READ(velocity), CADRE_READ(velocity) @ velocity */
    CADRE_MAYBE_READ(armor), /* armor => armour */
    CADRE_READ_ISOTOPE(goods, 0, wood), /* goods => godos */
    CADRE_WITHOUT(asleep), /* asleep => aslep */
    CADRE_CHANGED(health), /* health => helth */
    CADRE_READ(rage), /* rage => asleep */
    CADRE_READ_GLOBAL(Clock, clock)) /* Clock => Clok */
{
    position->x += velocity->x * clock->dt;
    position->y += velocity->y * clock->dt; /* position => velocity @ read-only|const */
    position->x += armor ? *armor * (float)*wood : position->y;
}

static void add(Vec2 *total, const Vec2 *part)
{
    total->x += part->x;
}

CADRE_EACH(fight, Unit, CADRE_READ(squad),
    CADRE_LOOKUP(Squad, morale, morales), /* morale, => moral, @ moral */
    CADRE_LOOKUP(Unit, asleep, sleepers), /* Unit => Unti */
    CADRE_UPDATE(Target, health, healths), /* health, => helth, @ helth */
    CADRE_COMMANDS(Unit, units), /* Unit => Unti */
    CADRE_SPAWNS(Crate, crates), /* Crate => Carte */
    CADRE_NEAR(Unit, position, crowd), /* position => positon */
    CADRE_FINDS(Unit, health, peers), /* health => helth */
    CADRE_ENTITIES(Squad, squads), /* Squad => Sqaud */
    CADRE_READ_VIA(brain, Brain, fear), /* fear => feer */
    CADRE_READ_VIA(squad, Squad, size), /* squad => sqaud */
    CADRE_READ_VIA(squad, Squad, morale, spirit), /* Squad => Sqaud */
    CADRE_WRITE_VIA(brain, Brain, fear, dread), /* brain => squad */
    CADRE_FROM_PARENT(parent, position, above), /* parent => parnet */
    CADRE_FROM_PARENT(parent, velocity, drift), /* velocity => velocty */
    CADRE_REDUCE(Vec2, sum, add), /* Vec2 => Vce2 */
    CADRE_EMITS(Hit, hits)) /* Hit => Hti */
{
    sum->x += CADRE_AT(morales, *squad) * *size; /* *squad => self @ UnitRef|SquadRef|type mismatch */
    sum->y += CADRE_AT(morales, *squad) * (float)*fear;
    CADRE_AT(healths, CADRE_WIDEN(Target, Unit, self)) -= 1;
    *dread = 1; /* dread => fear @ fear|read-only */
    if (CADRE_CONTAINS(sleepers, self) && CADRE_ALIVE(squads, Squad, *squad))
        CADRE_DELETE(units, Unit, self); /* units => crates @ Commands */
    CADRE_SPAWN(crates, Crate, cadre_prefab_named("crate")); /* Crate => Carte */
    const Hit hit = {{above ? above->x : 0, drift ? drift->y : *spirit}};
    CADRE_EMIT(hits, Hit, hit); /* Hit => Hti */
}

CADRE_EACH(contend, Unit, CADRE_READ(squad),
    CADRE_SUM_INTO(Squad, size, sizes), /* size, => sise, @ sise */
    CADRE_MAX_INTO(Target, health, healths), /* Target => Targte */
    CADRE_CLAIMS(Unit, parent, children), /* parent => parnet */
    CADRE_SUM_GLOBAL(Vec2, sum, .afresh = true)) /* Vec2 => Vce2 */
{
    CADRE_SEND(sizes, *squad, sum->x); /* *squad => self @ UnitRef|SquadRef|type mismatch */
    CADRE_SEND(healths, CADRE_WIDEN(Target, Unit, self), 1);
    CADRE_CLAIM(children, self, 1);
}

CADRE_SYSTEM(watch,
    CADRE_LOOKUP(Unit, armor, armors), /* CADRE_LOOKUP(Unit, armor, armors) => CADRE_READ(armor) @ only_CADRE_EACH_has_a_row.*armor */
    CADRE_MATCH(Unit, sleepers, CADRE_WITH(asleep)), /* asleep => aslep */
    CADRE_MATCH(Unit, armed, CADRE_WITH(armor)), /* Unit => Unti */
    CADRE_MATCH_ACROSS(bodies, CADRE_READ_AS(Vec2, position)), /* Vec2 => Vce2 */
    CADRE_HOLDERS(Unit, squad, members), /* squad => sqaud */
    CADRE_HOLDERS_BY(Unit, link, next, Unit, behind), /* Unit => Unti */
    CADRE_CHANGES(Unit, health, hurt), /* health => helth */
    CADRE_RECEIVES(Hit, hits), /* Hit => Hti */
    CADRE_LOCAL(Vec2, last)) /* Vec2 => Bare */
{
    for (uint32_t i = 0; i < hits.count; i++)
        last->x += hits.items[i].at.x + (float)(sleepers.count + armed.count + hurt.added.count);
}

CADRE_CONDITION(running, CADRE_READ_GLOBAL(Clock, clock)) /* Clock => Clok */
{
    return clock->dt > 0 && clock->dt < 1;
}

CADRE_INITIALIZER(cheer, Squad, CADRE_WRITE(morale), CADRE_READ(size)) /* size => szie */
{
    *morale = *size;
}

void declare(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Unit); /* Unit => Unti */
    CADRE_ADD_ARCHETYPE(schema, Squad, .max_slots = 9); /* max_slots => maxslots */
    CADRE_ADD_FAMILY(schema, Target); /* Target => Traget */
    CADRE_ADD_GLOBAL(schema, Clock); /* Clock => Clok */
    CADRE_ADD_EVENT(schema, Hit); /* Hit => Hti */
    CADRE_ADD_SYSTEM(schema, move); /* move => mvoe */
    CADRE_ADD_SYSTEM(schema, fight, .condition = CADRE_IF(running)); /* running => runing */
    CADRE_ADD_SYSTEM(schema, watch, .after = "fight"); /* after => afetr */
    CADRE_ADD_SPACE(schema, Unit, position, .cell = 1); /* position => positon */
    CADRE_ADD_INDEX(schema, Unit, health, .unique = true); /* health => helth */
    CADRE_ADD_CHANGES(schema, Unit, health); /* health => helth */
}
#endif

#ifndef WITHOUT_HOST
float host(cadre_world *world, UnitRef unit, SquadRef squad, TargetRef target, Path *path)
{
    const Vec2 here = *CADRE_GET(world, Unit, position, unit); /* position => positon */
    float sum = CADRE_GET(world, Unit, velocity, unit)->x; /* Unit => Unti */
    sum += *CADRE_GET(world, Unit, armor, unit); /* armor => asleep */
    sum += *CADRE_GET(world, Squad, size, squad); /* squad => unit @ SquadRef|UnitRef|who_of_Squad */
    CADRE_EDIT(world, Unit, position, unit)->x = 1; /* position => positon */
    CADRE_EDIT(world, Unit, velocity, unit)->x = 1; /* CADRE_EDIT => CADRE_GET @ read-only|const */
    CADRE_SET(world, Unit, position, unit, here); /* position => positon */
    CADRE_SET(world, Unit, squad, unit, squad); /* squad) => unit) @ UnitRef */
    CADRE_SET(world, Target, health, target, 1); /* health => armor */
    CADRE_SET_ISOTOPE(world, Unit, goods, 0, unit, 1); /* goods => godos */
    if (CADRE_HAS(world, Unit, asleep, unit)) /* asleep => aslep */
        CADRE_REMOVE(world, Unit, asleep, unit); /* asleep => aslep */
    sum += CADRE_VIEW_AT(CADRE_VIEW(world, Squad, size), Squad, size, squad); /* size => szie */
    (void)CADRE_VIEW(world, Unit, armor); /* armor => armour */
    (void)CADRE_COMPONENT_OF(world, Unit, armor); /* armor => armour */
    CADRE_DELETE(world, Unit, unit); /* Unit => Unti */
    (void)CADRE_UPGRADE(world, Squad, CADRE_WEAK(world, Squad, squad)); /* Squad => Sqaud */

    unit = CADRE_CREATE(world, Unit, .position = here, .squad = squad); /* Unit => Unti */
    CADRE_CREATE(world, Unit, .position = here); /* position => positon */
    CADRE_CREATE(world, Unit, .squad = squad); /* = squad => = unit @ UnitRef */
    CADRE_CREATE(world, Unit, .armor = CADRE_SOME(1.0f)); /* CADRE_SOME(1.0f) => 1.0f @ CADRE_SOME|armor */
    CADRE_CREATE(world, Crate, .health = 1); /* Crate => Target */
    CADRE_CREATE(world, Unit, CADRE_EXTEND(Magic, .mana = 1)); /* Magic => Magik */
    CADRE_CREATE(world, Unit, CADRE_EXTEND(Magic, .cursed = true)); /* cursed => curst */
    CADRE_CREATE_MANY(world, Unit, 1, NULL, .position = &here); /* position => positon */
    CADRE_MAKE_PREFAB(world, Unit, unit, "unit"); /* Unit => Unti */
    CADRE_MAKE_PREFAB(world, Squad, squad, "band"); /* squad => unit @ SquadRef|UnitRef|who_of_Squad */

    (void)CADRE_QUERY(world, Unit, CADRE_WITH(armor), CADRE_WITHOUT(asleep)); /* asleep => aslep */
    (void)CADRE_QUERY_COUNT(world, Unit, CADRE_WITH(armor), CADRE_WITHOUT(asleep)); /* Unit => Unti */
    cadre_mask mask;
    CADRE_MASK_BUILD(world, Unit, &mask, armor, asleep); /* asleep => aslep */
    (void)CADRE_GET_HOLDERS(world, Unit, squad, squad); /* Unit, squad => Unit, sqaud @ sqaud */
    CADRE_FOR_NEAR(hit, Unit, position, world, here, 1) sum += hit.offset.x; /* position => positon */
    (void)CADRE_GET_NEAREST(world, Unit, position, here, 1, unit); /* Unit => Unti */
    (void)CADRE_FIND(world, Unit, health, 1); /* health => helth */
    (void)CADRE_PARENTS_FIRST(world, Unit, parent); /* parent => parnet */
    CADRE_SORT(world, Unit, CADRE_BY_VALUE(health)); /* health => helth */
    CADRE_SORT(world, Unit, CADRE_BY_VALUE(armor, .descending = true)); /* descending => decending */
    CADRE_SORT(world, Unit, CADRE_BY_PRESENCE(armor, asleep)); /* asleep => aslep */
    CADRE_SORT(world, Crate, CADRE_BY_VALUE(health)); /* Crate => Target */
    target = CADRE_WIDEN(Target, Unit, unit); /* Unit, unit => Squad, squad @ Target_dot_Squad */
    (void)CADRE_NARROW(Target, Unit, target); /* Target => Traget */

    uint32_t count;
    sum += CADRE_GET_GLOBAL(world, Clock)->dt; /* Clock => Clok */
    sum += CADRE_TAKE_EVENTS(world, Hit, &count)->at.x; /* Hit => Hti */
    CADRE_PUSH(Path, path, here); /* Path => Paht */
    CADRE_ROOT_ADD(world, UnitRef, &unit, .count = 1); /* UnitRef => UntiRef */
    return sum;
}
#endif
// clang-format on
