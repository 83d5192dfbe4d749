# The level that a new game starts in.
include: bestiary.yaml

prefabs:
  hero:
    $is: Hero
    $abstract: true         # so it may refer to the gate
    parent: gate
    health: 30
    weapon: {offset: [1, 0], damage: 3, parent: $root}

entities:
  gate: {$is: Room}
  warren: {$is: Room, offset: [12, 4], lair: {breed: goblin, left: 8}}
  cave: {$is: Room, offset: [30, -10], lair: {breed: ogre, left: 2, delay: 15}}

  ada: {$is: hero, name: Ada, offset: [0, -2]}
  bram: {$is: hero, name: Bram}
  cleo: {$is: hero, name: Cleo, offset: [0, 2]}
