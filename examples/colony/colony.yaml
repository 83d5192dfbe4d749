# The colony's map and numbers. Save this file while `make demo` runs, and the game changes.
# Distances are in pixels, on a field of 960 by 672. Times are in ticks, at 60 a second.

globals:
  Base:
    position: [888, 336]
    blight: 264             # nothing can be built left of this
    walls: 40000
    credits: 500            # in a new game

  Arsenal:                  # harm is that of the first level, and doubles with each
    laser:  {price: 50, range: 110, radius: 15, harm: 5}
    mortar: {price: 80, range: 160, radius: 34, harm: 30, reload: 80, burns: true}
    frost:  {price: 40, range: 84, radius: 84, harm: 2, reload: 45, chills: true}

  Swarm:
    health: 50              # in the first wave
    pace: 0.42
    chilled_pace: 0.45      # as a share of that
    ailment_ticks: 90
    creeps_per_queen: 100
    queen_health: 3         # times a creep's
    brood: 4                # the creeps that burst from a queen
    kills_per_credit: 300

  Waves:
    ticks: 900
    growth: 1.3             # of the creeps' health, with each wave

# A road starts at its burrows, curves past its bends, and ends in the base.
entities:
  north:
    $is: Road
    burrows: 8
    bends: [[44, 110], [140, 50], [240, 90], [290, 200], [400, 190],
            [440, 70], [570, 50], [650, 160], [770, 70], [900, 150]]
  middle:
    $is: Road
    burrows: 8
    bends: [[44, 336], [120, 240], [200, 320], [270, 420], [380, 370],
            [480, 290], [580, 290], [610, 410], [720, 420], [760, 300]]
  south:
    $is: Road
    burrows: 8
    bends: [[44, 560], [120, 460], [190, 560], [280, 640], [390, 590],
            [470, 480], [560, 580], [670, 640], [780, 570], [900, 530]]
