# What any level may spawn.
prefabs:
  # The monster owns its weapon, so each spawn has one that hangs from it.
  monster:
    $is: Monster
    $abstract: true
    weapon: {offset: [1, 0], parent: $root}
  goblin: {$is: monster, health: 8, weapon: {damage: 2}, loot: tonic}
  ogre: {$is: monster, health: 30, weapon: {damage: 5}, loot: great axe}

  great axe: {$is: Weapon, offset: [1, 0], damage: 9}
  tonic: {$is: Potion, strength: 12}
