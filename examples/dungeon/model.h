/* What the dungeon is made of. */
#ifndef DUNGEON_MODEL_H
#define DUNGEON_MODEL_H

#include <cadre/cadre.h>

CADRE_REFS(Room, Hero, Monster, Weapon, Potion);
CADRE_FAMILY_REFS(Actor, Hero, Monster);
CADRE_FAMILY_REFS(Item, Weapon, Potion);
CADRE_FAMILY_REFS(Node, Room, Hero, Monster, Weapon, Potion);

CADRE_STRUCT(Point, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_STRUCT(Lair, CADRE_FIELD(cadre_prefab, breed), CADRE_FIELD(int32_t, left),
    CADRE_FIELD(int32_t, delay));
CADRE_OWNED_LIST(Pack, ItemRef);

/* Everything is in the scene graph: an item hangs from whoever carries it, and he from his room.
 * `offset` is from the parent, and `position` from the dungeon's entrance. */
#define NODE                                                        \
    CADRE_REQUIRED(Point, offset), CADRE_REQUIRED(Point, position), \
        CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CLEAR)

#define ACTOR                                                                      \
    CADRE_GIVEN(int32_t, health), CADRE_OPTIONAL(WeaponRef, weapon, .owns = true), \
        CADRE_OPTIONAL(ActorRef, foe, .on_delete = CADRE_CLEAR)

CADRE_ARCHETYPE(Room, NODE, CADRE_OPTIONAL(Lair, lair));
CADRE_ARCHETYPE(Hero, NODE, ACTOR, CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(Pack, pack, .owns = true));
CADRE_ARCHETYPE(Monster, NODE, ACTOR, CADRE_OPTIONAL(cadre_prefab, loot));
CADRE_ARCHETYPE(Weapon, NODE, CADRE_GIVEN(int32_t, damage), CADRE_TAG(loose));
CADRE_ARCHETYPE(Potion, NODE, CADRE_GIVEN(int32_t, strength), CADRE_TAG(loose));

CADRE_FAMILY(Node, NODE);
CADRE_FAMILY(Actor, NODE, ACTOR, CADRE_OPTIONAL(cadre_prefab, loot));
CADRE_FAMILY(Item, NODE, CADRE_TAG(loose));

/* For the host, which may read them when the entities have gone. */
CADRE_STRUCT(Slain, CADRE_FIELD(bool, hero), CADRE_FIELD(Point, position));
CADRE_STRUCT(Found, CADRE_FIELD(HeroWeak, finder), CADRE_FIELD(ItemWeak, item));

/* rules.c */
void add_rules(cadre_schema *schema);

#endif
