/* The systems, in the order in which they run. */
#include "model.h"

#include <stdlib.h>

static int32_t distance(Point a, Point b)
{
    return abs(a.x - b.x) + abs(a.y - b.y);
}

static int32_t sign(int32_t value)
{
    return (value > 0) - (value < 0);
}

/* Its parameter is the ticks between two monsters. */
CADRE_EACH(breed, Room, CADRE_WRITE(lair), CADRE_PARAMS(int32_t, pause),
    CADRE_SPAWNS(Monster, monsters))
{
    if (lair->left == 0 || lair->delay-- > 0)
        return;
    lair->left--;
    lair->delay = *pause;
    const MonsterRef monster = CADRE_SPAWN(monsters, Monster, lair->breed);
    CADRE_SET(monsters, Monster, parent, monster, CADRE_WIDEN(Node, Room, self));
}

CADRE_EACH(place, Node, CADRE_READ(offset), CADRE_WRITE(position),
    CADRE_FROM_PARENT(parent, position, base))
{
    *position = base ? (Point){base->x + offset->x, base->y + offset->y} : *offset;
}

/* A foe that dies is cleared, which brings its attackers back here. */
CADRE_EACH(choose_foe, Actor, CADRE_WITHOUT(foe), CADRE_READ(position), CADRE_MATCH(Actor, actors),
    CADRE_LOOKUP(Actor, position, positions), CADRE_COMMANDS(Actor, commands))
{
    ActorRef nearest = {0};
    int32_t least = INT32_MAX;
    for (uint32_t i = 0; i < actors.count; i++) {
        const ActorRef other = actors.refs[i];
        const int32_t away = distance(*position, CADRE_AT(positions, other));
        if (other.member != self.member && away < least) {
            nearest = other;
            least = away;
        }
    }
    if (nearest.slot)
        CADRE_SET(commands, Actor, foe, self, nearest);
}

CADRE_EACH(approach, Actor, CADRE_WRITE(offset), CADRE_READ(position),
    CADRE_READ_VIA(foe, Actor, position, goal))
{
    if (distance(*position, *goal) <= 2)
        return;
    offset->x += sign(goal->x - position->x);
    offset->y += sign(goal->y - position->y);
}

CADRE_EACH(strike, Actor, CADRE_READ(foe), CADRE_READ(position),
    CADRE_READ_VIA(foe, Actor, position, goal), CADRE_READ_VIA(weapon, Weapon, damage),
    CADRE_UPDATE(Actor, health, healths))
{
    if (distance(*position, *goal) <= 2)
        CADRE_AT(healths, *foe) -= *damage;
}

/* What it owns goes with it: a monster's weapon, or all that a hero carries. */
CADRE_EACH(die, Actor, CADRE_READ(health), CADRE_READ(position), CADRE_MAYBE_READ(loot),
    CADRE_COMMANDS(Actor, actors), CADRE_SPAWNS(Item, items), CADRE_EMITS(Slain, slain))
{
    if (*health > 0)
        return;
    if (loot) {
        const ItemRef item = CADRE_SPAWN(items, Item, *loot);
        CADRE_SET(items, Item, offset, item, *position);
        CADRE_ADD(items, Item, loose, item);
    }
    CADRE_EMIT(slain, Slain, (Slain){self.member == CADRE_MEMBER(Actor, Hero), *position});
    CADRE_DELETE(actors, Actor, self);
}

/* An update takes effect at once, so the next hero finds the item gone. */
CADRE_EACH(pick_up, Hero, CADRE_READ(position), CADRE_WRITE(pack),
    CADRE_MATCH(Item, floor, CADRE_WITH(loose)), CADRE_LOOKUP(Item, position, positions),
    CADRE_UPDATE(Item, loose, loose), CADRE_COMMANDS(Item, commands), CADRE_ENTITIES(Hero, heroes),
    CADRE_ENTITIES(Item, items), CADRE_EMITS(Found, found))
{
    for (uint32_t i = 0; i < floor.count; i++) {
        const ItemRef item = floor.refs[i];
        if (!CADRE_CONTAINS(loose, item) || distance(*position, CADRE_AT(positions, item)) > 2 ||
            CADRE_PUSH(Pack, pack, item) != CADRE_OK)
            continue;
        CADRE_UNSET(loose, item);
        CADRE_SET(commands, Item, parent, item, CADRE_WIDEN(Node, Hero, self));
        CADRE_SET(commands, Item, offset, item, (Point){0, 1});
        CADRE_EMIT(found, Found,
            (Found){CADRE_WEAK(heroes, Hero, self), CADRE_WEAK(items, Item, item)});
    }
}

/* Owners are checked when the system returns, so the two weapons may simply change places. */
CADRE_EACH(equip, Hero, CADRE_WRITE(weapon), CADRE_WRITE(pack),
    CADRE_LOOKUP(Weapon, damage, damages))
{
    for (uint32_t i = 0; i < pack->count; i++) {
        const WeaponRef spare = CADRE_NARROW(Item, Weapon, pack->items[i]);
        if (spare.slot && CADRE_AT(damages, spare) > CADRE_AT(damages, *weapon)) {
            pack->items[i] = CADRE_WIDEN(Item, Weapon, *weapon);
            *weapon = spare;
        }
    }
}

CADRE_EACH(drink, Hero, CADRE_WRITE(health), CADRE_WRITE(pack),
    CADRE_LOOKUP(Potion, strength, strengths), CADRE_COMMANDS(Potion, potions))
{
    for (uint32_t i = 0; i < pack->count && *health < 20; i++) {
        const PotionRef potion = CADRE_NARROW(Item, Potion, pack->items[i]);
        if (potion.slot) {
            *health += CADRE_AT(strengths, potion);
            CADRE_DELETE(potions, Potion, potion);
            CADRE_ERASE(Pack, pack, i);
            return;
        }
    }
}

void add_rules(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Room);
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Monster);
    CADRE_ADD_ARCHETYPE(schema, Weapon);
    CADRE_ADD_ARCHETYPE(schema, Potion);
    CADRE_ADD_FAMILY(schema, Node);
    CADRE_ADD_FAMILY(schema, Actor);
    CADRE_ADD_FAMILY(schema, Item);
    CADRE_ADD_EVENT(schema, Slain, .for_host = true);
    CADRE_ADD_EVENT(schema, Found, .for_host = true);

    CADRE_ADD_SYSTEM(schema, breed, .params = CADRE_VALUE(int32_t, 8));
    CADRE_ADD_SYSTEM(schema, place);
    CADRE_ADD_SYSTEM(schema, choose_foe);
    CADRE_ADD_SYSTEM(schema, approach);
    CADRE_ADD_SYSTEM(schema, strike);
    CADRE_ADD_SYSTEM(schema, die);
    CADRE_ADD_SYSTEM(schema, pick_up);
    CADRE_ADD_SYSTEM(schema, equip);
    CADRE_ADD_SYSTEM(schema, drink);
}
