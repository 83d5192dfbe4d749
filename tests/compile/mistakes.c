/* Mistakes that must not compile, each beside its correction. run.cmake builds the corrections,
 * then each mistake alone; the comment on its #ifdef is a pattern that the error must match. */
#include <cadre/cadre.h>

CADRE_REFS(Unit, Squad);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Link, CADRE_FIELD(UnitRef, next, .on_delete = CADRE_CLEAR));
CADRE_OWNED_LIST(Friends, UnitRef);

CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(SquadRef, squad),
    CADRE_REQUIRED(Link, link), CADRE_COMPUTED(float, health), CADRE_OPTIONAL(float, armor),
    CADRE_OPTIONAL(Vec2, goal), CADRE_OPTIONAL(int, ammo), CADRE_TAG(asleep),
    CADRE_ISOTOPE(int, goods));
CADRE_ARCHETYPE(Squad, CADRE_REQUIRED(float, morale));
CADRE_EXTENSION(Magic, Unit, CADRE_REQUIRED(float, mana));

typedef struct Existing {
    int32_t count;
} Existing;

#ifdef MISTAKE_describe_with_another_type /* has another type */
CADRE_DESCRIBE(Existing, CADRE_FIELD(float, count));
#else
CADRE_DESCRIBE(Existing, CADRE_FIELD(int32_t, count));
#endif

#ifdef MISTAKE_type_without_a_table /* of_Bare|Bare is no type */
typedef int Bare;
CADRE_STRUCT(Outer, CADRE_FIELD(Bare, inner));
#else
CADRE_STRUCT(Outer, CADRE_FIELD(Existing, inner));
#endif

#ifdef MISTAKE_unknown_component_in_a_term /* Unit(_dot_| has no component )morale */
CADRE_EACH(known, Unit, CADRE_WITHOUT(morale))
#else
CADRE_EACH(known, Unit, CADRE_WITHOUT(deleting))
#endif
{
}

CADRE_EACH(look_around, Unit, CADRE_READ(position), CADRE_NEAR(Unit, position, crowd))
{
#ifdef MISTAKE_search_through_another_space /* Unit_dot_position|on another component */
    CADRE_FOR_NEAR(hit, Unit, goal, crowd, *position, 1)
#else
    CADRE_FOR_NEAR(hit, Unit, position, crowd, *position, 1)
#endif
    {
        (void)hit;
    }
}

CADRE_EACH(count_alike, Unit, CADRE_READ(position), CADRE_FINDS(Unit, position, alike))
{
#ifdef MISTAKE_find_through_another_index /* Unit_dot_position|on another component */
    (void)CADRE_FIND(alike, Unit, goal, *position);
#else
    (void)CADRE_FIND(alike, Unit, position, *position);
#endif
}

#ifdef MISTAKE_via_another_archetype /* Unit.squad is no reference to a Unit */
CADRE_EACH(rally, Unit, CADRE_READ_VIA(squad, Unit, health, morale))
#else
CADRE_EACH(rally, Unit, CADRE_READ_VIA(squad, Squad, morale))
#endif
{
#ifdef MISTAKE_write_through_read_via /* read-only|const */
    *morale = 1;
#endif
}

#ifdef MISTAKE_tag_of_a_parent /* Unit.asleep is a tag or an isotope */
CADRE_EACH(inherit, Unit, CADRE_FROM_PARENT(link, asleep, above))
#else
CADRE_EACH(inherit, Unit, CADRE_FROM_PARENT(link, armor, above))
#endif
{
}

#ifdef MISTAKE_own_row_without_an_archetype /* only_CADRE_EACH_has_a_row */
CADRE_SYSTEM(rowless, CADRE_READ(armor))
#else
CADRE_SYSTEM(rowless, CADRE_LOOKUP(Unit, armor, armors))
#endif
{
}

#ifdef MISTAKE_isotope_term_without_a_key /* isotopes take a key */
CADRE_EACH(keyed, Unit, CADRE_READ(goods))
#else
CADRE_EACH(keyed, Unit, CADRE_READ_ISOTOPE(goods, 0, wood))
#endif
{
}

#ifdef MISTAKE_holders_of_another_target /* holds no such reference */
CADRE_SYSTEM(held, CADRE_HOLDERS_BY(Unit, link, next, Squad, behind))
#else
CADRE_SYSTEM(held, CADRE_HOLDERS_BY(Unit, link, next, Unit, behind))
#endif
{
}

CADRE_EACH(inside, Unit, CADRE_READ(position), CADRE_WRITE(goal), CADRE_READ(squad),
    CADRE_MAYBE_READ(ammo), CADRE_LOOKUP(Squad, morale, morales), CADRE_UPDATE(Unit, mana, manas),
    CADRE_LOOKUP(Unit, asleep, sleepers), CADRE_UPDATE(Unit, armor, armors),
    CADRE_READ_GLOBAL(Vec2, wind), CADRE_COMMANDS(Unit, units), CADRE_COMMANDS(Squad, squads))
{
#ifdef MISTAKE_write_through_read /* read-only|const */
    position->x = 1;
#else
    goal->x = position->x;
#endif
#ifdef MISTAKE_write_through_maybe_read /* read-only|const */
    *ammo = 1;
#else
    goal->x = ammo ? 1.0f : 0.0f;
#endif
#ifdef MISTAKE_write_through_lookup /* read-only|const */
    CADRE_AT(morales, *squad) = 1;
#else
    CADRE_AT(manas, self) = CADRE_AT(morales, *squad);
#endif
#ifdef MISTAKE_write_through_read_global /* read-only|const */
    wind->x = 1;
#else
    goal->x = wind->x;
#endif
#ifdef MISTAKE_mark_through_lookup /* only a CADRE_UPDATE view */
    CADRE_MARK(sleepers, self);
#else
    CADRE_MARK(armors, self);
#endif
#ifdef MISTAKE_at_with_another_reference /* mismatch|different types|incompatible operand */
    goal->x = CADRE_AT(morales, self);
#else
    goal->x = CADRE_AT(morales, *squad);
#endif
#ifdef MISTAKE_at_on_an_optional /* needs a required component */
    goal->x = CADRE_AT(armors, self);
#else
    goal->x = *CADRE_TRY(armors, self);
#endif
#ifdef MISTAKE_unset_a_required /* cannot be changed that way */
    CADRE_UNSET(manas, self);
#else
    CADRE_UNSET(armors, self);
#endif
#ifdef MISTAKE_another_archetypes_commands /* SquadCommands */
    CADRE_DELETE(squads, Unit, self);
#else
    CADRE_DELETE(units, Unit, self);
#endif
}

void outside(cadre_world *world, UnitRef unit, SquadRef squad, Friends *friends)
{
#ifdef MISTAKE_write_through_get /* read-only|const */
    CADRE_GET(world, Unit, position, unit)->x = 1;
#else
    CADRE_EDIT(world, Unit, position, unit)->x = 1;
#endif
    const CADRE_VIEW_TYPE(Unit, armor) armors = CADRE_VIEW(world, Unit, armor);
#ifdef MISTAKE_view_of_a_tag /* has no view */
    (void)CADRE_VIEW(world, Unit, asleep);
#else
    (void)CADRE_VIEW(world, Unit, goal);
#endif
#ifdef MISTAKE_view_of_another_component /* component_of_Unit_dot_armor */
    (void)CADRE_VIEW_GET(armors, Unit, health, unit);
#else
    (void)CADRE_VIEW_GET(armors, Unit, armor, unit);
#endif
#ifdef MISTAKE_view_at_on_an_optional /* needs a required component */
    (void)CADRE_VIEW_AT(armors, Unit, armor, unit);
#else
    (void)CADRE_VIEW_AT(CADRE_VIEW(world, Unit, health), Unit, health, unit);
#endif
#ifdef MISTAKE_another_archetypes_reference /* SquadRef */
    CADRE_DELETE(world, Unit, squad);
#else
    CADRE_DELETE(world, Unit, unit);
#endif
#ifdef MISTAKE_set_to_another_reference /* UnitRef */
    CADRE_SET(world, Unit, squad, unit, unit);
#else
    CADRE_SET(world, Unit, squad, unit, squad);
#endif
#ifdef MISTAKE_create_with_another_reference /* UnitRef */
    CADRE_CREATE(world, Unit, .squad = unit);
#else
    CADRE_CREATE(world, Unit, .squad = squad);
#endif
#ifdef MISTAKE_create_many_with_another_array /* UnitRef */
    CADRE_CREATE_MANY(world, Unit, 1, NULL, .squad = &unit);
#else
    CADRE_CREATE_MANY(world, Unit, 1, NULL, .squad = &squad);
#endif
#ifdef MISTAKE_push_another_reference /* SquadRef */
    CADRE_PUSH(Friends, friends, squad);
#else
    CADRE_PUSH(Friends, friends, unit);
#endif
#ifdef MISTAKE_set_a_struct_to_a_scalar /* float */
    CADRE_SET(world, Unit, position, unit, 1.0f);
#else
    CADRE_SET(world, Unit, armor, unit, 1.0f);
#endif
#ifdef MISTAKE_unknown_component /* Unit_dot_morale */
    (void)CADRE_GET(world, Unit, morale, unit);
#else
    (void)CADRE_GET(world, Squad, morale, squad);
#endif
#ifdef MISTAKE_unknown_component_in_create /* morale */
    CADRE_CREATE(world, Unit, .morale = 1);
#else
    CADRE_CREATE(world, Squad, .morale = 1);
#endif
#ifdef MISTAKE_add_a_required /* cannot be added or removed */
    CADRE_ADD(world, Unit, position, unit);
#else
    CADRE_ADD(world, Unit, asleep, unit);
#endif
#ifdef MISTAKE_remove_a_required /* cannot be added or removed */
    CADRE_REMOVE(world, Unit, position, unit);
#else
    CADRE_REMOVE(world, Unit, armor, unit);
#endif
#ifdef MISTAKE_remove_a_required_extension /* cannot be added or removed */
    CADRE_REMOVE(world, Unit, mana, unit);
#else
    CADRE_SET(world, Unit, mana, unit, 0);
#endif
#ifdef MISTAKE_add_deleting /* cannot be added or removed */
    CADRE_ADD(world, Unit, deleting, unit);
#else
    (void)CADRE_HAS(world, Unit, deleting, unit);
#endif
#ifdef MISTAKE_get_a_tag /* is a tag */
    (void)CADRE_GET(world, Unit, asleep, unit);
#else
    (void)CADRE_HAS(world, Unit, asleep, unit);
#endif
#ifdef MISTAKE_isotope_without_a_key /* isotopes take a key */
    CADRE_SET(world, Unit, goods, unit, 1);
#else
    CADRE_SET_ISOTOPE(world, Unit, goods, 0, unit, 1);
#endif
#ifdef MISTAKE_forgotten_some /* given */
    CADRE_CREATE(world, Unit, .armor = 1.0f);
#else
    CADRE_CREATE(world, Unit, .armor = CADRE_SOME(1.0f));
#endif
#ifdef MISTAKE_forgotten_some_of_an_integer /* given */
    CADRE_CREATE(world, Unit, .ammo = 5);
#else
    CADRE_CREATE(world, Unit, .ammo = CADRE_SOME(5));
#endif
#ifdef MISTAKE_forgotten_some_of_a_struct /* given */
    CADRE_CREATE(world, Unit, .goal = {1, 2});
#else
    CADRE_CREATE(world, Unit, .goal = CADRE_SOME({1, 2}));
#endif
#ifdef MISTAKE_forgotten_some_of_a_computed /* given */
    CADRE_CREATE(world, Unit, .health = 0.0f);
#else
    CADRE_CREATE(world, Unit, .health = CADRE_SOME(0.0f));
#endif
}

CADRE_REFS(Rock);
CADRE_FAMILY_REFS(Force, Unit, Squad);
CADRE_FAMILY(Force, CADRE_TAG(asleep));

void muster(cadre_world *world, ForceRef force, UnitRef unit)
{
#ifdef MISTAKE_create_a_family /* Force */
    CADRE_CREATE(world, Force);
#else
    CADRE_CLONE(world, Force, force);
#endif
#ifdef MISTAKE_reserve_a_family /* Force is a family */
    CADRE_RESERVE(world, Force, 5);
#else
    CADRE_RESERVE(world, Unit, 5);
#endif
#ifdef MISTAKE_sort_a_family /* Force is a family */
    CADRE_COMPACT(world, Force);
#else
    CADRE_COMPACT(world, Unit);
#endif
#ifdef MISTAKE_runs_of_a_family /* Force is a family */
    CADRE_QUERY_RUNS(world, Force, CADRE_WITH(asleep));
#else
    CADRE_QUERY(world, Force, CADRE_WITH(asleep));
#endif
#ifdef MISTAKE_narrow_to_a_stranger /* Rock */
    (void)CADRE_NARROW(Force, Rock, force);
#else
    (void)CADRE_NARROW(Force, Squad, force);
#endif
#ifdef MISTAKE_forgotten_widening /* UnitRef */
    CADRE_DELETE(world, Force, unit);
#else
    CADRE_DELETE(world, Force, CADRE_WIDEN(Force, Unit, unit));
#endif
#ifdef MISTAKE_component_that_is_not_shared /* armor */
    (void)CADRE_HAS(world, Force, armor, force);
#else
    (void)CADRE_HAS(world, Force, asleep, force);
#endif
}

void enchant(cadre_world *world)
{
#ifdef MISTAKE_extension_of_another_archetype /* an_extension_of_Squad */
    CADRE_CREATE(world, Squad, CADRE_EXTEND(Magic, .mana = 1));
#else
    CADRE_CREATE(world, Unit, CADRE_EXTEND(Magic, .mana = 1));
#endif
}

CADRE_REFS(Citizen);
CADRE_ARCHETYPE(Citizen, CADRE_ID(number), CADRE_REQUIRED(cadre_id, mother),
    CADRE_OPTIONAL(CitizenRef, ward, .owns = true));

#ifdef MISTAKE_write_an_id /* Citizen.number is an id */
CADRE_EACH(renumber, Citizen, CADRE_WRITE(number))
#endif
#ifdef MISTAKE_maybe_write_an_id /* Citizen.number is an id */
CADRE_EACH(renumber, Citizen, CADRE_MAYBE_WRITE(number))
#endif
#ifdef MISTAKE_update_an_id /* Citizen.number is an id */
CADRE_EACH(renumber, Citizen, CADRE_UPDATE(Citizen, number, numbers))
#endif
#ifdef MISTAKE_write_an_id_via /* Citizen.number is an id */
CADRE_EACH(renumber, Citizen, CADRE_WRITE_VIA(ward, Citizen, number))
#endif
#if !defined(MISTAKE_write_an_id) && !defined(MISTAKE_maybe_write_an_id) && \
    !defined(MISTAKE_update_an_id) && !defined(MISTAKE_write_an_id_via)
CADRE_EACH(renumber, Citizen, CADRE_READ(number), CADRE_WRITE(mother))
#endif
{
}

void forge_papers(cadre_world *world, CitizenRef citizen)
{
#ifdef MISTAKE_set_an_id /* Citizen.number is an id */
    CADRE_SET(world, Citizen, number, citizen, 1);
#endif
#ifdef MISTAKE_edit_an_id /* Citizen.number is an id */
    *CADRE_EDIT(world, Citizen, number, citizen) = 1;
#endif
    CADRE_SET(world, Citizen, mother, citizen, 1);
}

#ifdef __cplusplus
struct Path {
    int *steps;
#ifdef MISTAKE_cxx_destructor /* Path is not trivially copyable */
    ~Path();
#endif
#ifdef MISTAKE_cxx_copy_constructor /* Path is not trivially copyable */
    Path(const Path &other);
#endif
#ifdef MISTAKE_cxx_move_only /* Path is not trivially copyable */
    Path(Path &&other) noexcept;
#endif
#ifdef MISTAKE_cxx_virtual_function /* Path is not trivially copyable */
    virtual int length();
#endif
};

CADRE_OPAQUE(Path);
CADRE_REFS(Walker);
CADRE_ARCHETYPE(Walker, CADRE_REQUIRED(Path, path), CADRE_OPTIONAL(Path, detour));

void wander(cadre_world *world, Path (*find)())
{
    const WalkerRef walker = CADRE_CREATE(world, Walker, .detour = CADRE_SOME(find()));
    CADRE_SET(world, Walker, path, walker, find());
}
#endif
