/* cadre.hpp: boxes. */
#include "check.h"

#include <cadre/cadre.hpp>
#include <map>
#include <memory>
#include <tuple>
#include <variant>

CADRE_REFS(Town, Ship);
CADRE_FAMILY_REFS(Port, Town, Ship);
CADRE_STRUCT(Stop, CADRE_FIELD(bool, open), CADRE_ARRAY(double, at, 2));

/* Counts itself, and cannot be copied while `refusing`. */
struct Cargo {
    static inline int alive;
    static inline bool refusing;
    Cargo()
    {
        alive++;
    }
    Cargo(const Cargo &)
    {
#if defined(__cpp_exceptions) && !defined(__EMSCRIPTEN__)
        if (refusing)
            throw std::bad_alloc();
#endif
        alive++;
    }
    ~Cargo()
    {
        alive--;
    }
};

CADRE_BOX(Name, std::string);
CADRE_BOX(Log, std::vector<std::string>);
CADRE_BOX(Flags, std::vector<bool>);
CADRE_BOX(Towns, std::vector<TownRef>);
CADRE_BOX(Routes, std::vector<std::vector<PortRef>>);
CADRE_VECTOR_BOX(Stops, Stop);
CADRE_BOX(Hold, Cargo);
CADRE_BOX(Parts, std::vector<std::unique_ptr<int>>);

CADRE_STRUCT(Captain, CADRE_FIELD(Name, name), CADRE_FIELD(int32_t, age));
CADRE_ARCHETYPE(Town, CADRE_REQUIRED(Name, name, .tracked = true));
CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(Log, log), CADRE_OPTIONAL(Captain, captain),
    CADRE_REQUIRED(Towns, towns, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Routes, routes, .on_delete = CADRE_CLEAR), CADRE_REQUIRED(Stops, stops),
    CADRE_REQUIRED(Flags, flags));
CADRE_EXTENSION(Freight, Town, CADRE_OPTIONAL(Hold, hold), CADRE_OPTIONAL(Parts, parts));

CADRE_EACH(write_log, Ship, CADRE_WRITE(log), CADRE_READ(towns), CADRE_LOOKUP(Town, name, names))
{
    for (const TownRef town : **towns)
        (*log)->push_back(town.slot ? *CADRE_AT(names, town) : "lost");
}

static cadre::world make(bool freight = false)
{
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Town, .packed = true);
    CADRE_ADD_ARCHETYPE(schema, Ship);
    if (freight)
        CADRE_ADD_EXTENSION(schema, Freight);
    CADRE_ADD_SYSTEM(schema, write_log);
    return cadre::world(schema, {.threads = 2, .log = quiet_log});
}

static ShipRef populate(cadre_world *world)
{
    const TownRef ash = CADRE_CREATE(world, Town, .name = Name("Ash"));
    const TownRef elm = CADRE_CREATE(world, Town, .name = Name(5000, 'e'));
    const ShipRef ship = CADRE_CREATE(world, Ship, .captain = CADRE_SOME(Captain{Name("Ann"), 40}),
        .towns = Towns({ash, elm}), .stops = Stops({{true, {1, 2}}}),
        .flags = Flags({true, false}));
    **CADRE_EDIT(world, Ship, routes, ship) = {
        {CADRE_WIDEN(Port, Town, ash), CADRE_WIDEN(Port, Ship, ship)},
        {CADRE_WIDEN(Port, Town, elm)}};
    return ship;
}

static void references_in_a_vector_are_cleared_and_follow_their_targets()
{
    const cadre::world world = make();
    const ShipRef ship = populate(world);
    CHECK_OK(CADRE_DELETE(world, Town, TownRef{1}));
    CHECK_OK(cadre_tick(world));
    CHECK((**CADRE_GET(world, Ship, towns, ship) == std::vector<TownRef>{{0}, {1}}));
    CHECK((**CADRE_GET(world, Ship, routes, ship) ==
           std::vector<std::vector<PortRef>>{{{0, 0}, {1, 1}}, {{1, 0}}}));
    CHECK((**CADRE_GET(world, Ship, log, ship) ==
           std::vector<std::string>{"lost", std::string(5000, 'e')}));
    CHECK_VALID(world);
}

static void boxes_are_hashed_rolled_back_and_saved()
{
    const cadre::world world = make();
    const ShipRef ship = populate(world);
    const uint64_t before = cadre_hash(world);
    (*CADRE_EDIT(world, Ship, log, ship))->clear(); /* an empty one is as good as none */
    CHECK_EQ(cadre_hash(world), before);

    const cadre::snapshot start(world);
    *CADRE_EDIT(world, Ship, captain, ship)->name += "e";
    CHECK(cadre_hash(world) != before);
    CHECK_OK(cadre_snapshot_restore(world, start));
    CHECK(*CADRE_GET(world, Ship, captain, ship)->name == "Ann");
    CHECK_OK(CADRE_SET(world, Town, name, TownRef{1}, Name("Oak")));
    CHECK_OK(cadre_tick(world));

    CHECK_OK(cadre_save(world, "boxes.cadre"));
    const cadre::world loaded = make();
    CHECK_OK(cadre_load(loaded, "boxes.cadre"));
    CHECK_EQ(cadre_hash(loaded), cadre_hash(world));
    CHECK((*CADRE_GET(loaded, Ship, log, ship))->front() == "Oak");
    CHECK((*CADRE_GET(loaded, Ship, stops, ship))->at(0).at[1] == 2);
    CHECK((*CADRE_GET(loaded, Ship, routes, ship))->at(0).at(1) == CADRE_WIDEN(Port, Ship, ship));
    CHECK((**CADRE_GET(loaded, Ship, flags, ship) == std::vector<bool>{true, false}));
}

template <class Box> static std::string bytes_of(const cadre_type *type, Box box)
{
    std::string bytes;
    const cadre_writer writer = {
        [](void *to, const void *from, size_t size) {
            static_cast<std::string *>(to)->append(static_cast<const char *>(from), size);
            return true;
        },
        &bytes};
    CHECK(type->save(&box, &writer));
    cadre_value_drop(type, &box);
    return bytes;
}

template <class Box> static bool loads(const cadre_type *type, std::string_view bytes, Box &box)
{
    const cadre_reader reader = {[](void *from, void *to, size_t size) {
                                     auto &rest = *static_cast<std::string_view *>(from);
                                     size = rest.copy(static_cast<char *>(to), size);
                                     rest.remove_prefix(size);
                                     return size;
                                 },
        &bytes};
    return type->load(&box, &reader);
}

static void what_does_not_fit_is_not_loaded()
{
    std::string bytes = bytes_of(CADRE_TYPE(Log), Log({"a", "bc", "d"}));
    Log log{};
    Name name{};
    CHECK(!loads(CADRE_TYPE(Name), bytes, name));
    for (size_t size = 0; size < bytes.size(); size++)
        CHECK(!loads(CADRE_TYPE(Log), std::string_view(bytes).substr(0, size), log));
    bytes[11] = 0x7F; /* the top of the count */
    CHECK(!loads(CADRE_TYPE(Log), bytes, log));
    CHECK(std::as_const(log)->empty());

    /* The form is a promise to those who keep saves. */
    CHECK(bytes_of(CADRE_TYPE(Name), Name("hi")) ==
          std::string("\301\201\341\201\2\0\0\0\0\0\0\0hi", 14));
    CHECK_EQ(bytes_of(CADRE_TYPE(Stops), Stops({{true, {1, 2}}})).size(), 4 + 8 + 17);
}

namespace later
{
CADRE_REFS(Buoy);
CADRE_FAMILY_REFS(Port, Buoy, Ship, Town);
CADRE_BOX(Routes, std::vector<std::vector<PortRef>>);

static void a_family_may_change_between_saves()
{
    const ::Routes old(std::vector<std::vector<::PortRef>>{{{4, 0}, {5, 1}}});
    Routes routes{};
    CHECK(loads(CADRE_TYPE(Routes), bytes_of(&::cadre_impl_type_of_Routes, old), routes));
    CHECK((routes->at(0) == std::vector<PortRef>{{4, 2}, {5, 1}}));
    cadre_value_drop(CADRE_TYPE(Routes), &routes);
}
} // namespace later

static void any_other_object_is_dropped_and_copied_but_not_saved()
{
    {
        const cadre::world world = make(true);
        const TownRef town = CADRE_CREATE(world, Town);
        CHECK_OK(CADRE_SET(world, Town, hold, town, Hold(Cargo())));
        CHECK_EQ(Cargo::alive, 1);
        const cadre::snapshot kept(world);
        CHECK_EQ(Cargo::alive, 2);
#if defined(__cpp_exceptions) && !defined(__EMSCRIPTEN__)
        Cargo::refusing = true;
        CHECK(!cadre::snapshot(world));
        CHECK_ERROR(world, CADRE_ERROR_HOOK, "Hold");
        Cargo::refusing = false;
#endif
        CHECK_EQ(cadre_save(world, "cargo.cadre"), CADRE_ERROR_HOOK);

        CHECK_OK(CADRE_ADD(world, Town, parts, town));
        (*CADRE_EDIT(world, Town, parts, town))->push_back(std::make_unique<int>(1));
        CHECK(!cadre::snapshot(world));
        CHECK_ERROR(world, CADRE_ERROR_HOOK, "Parts");
    }
    CHECK_EQ(Cargo::alive, 0);
}

struct Flag {
    explicit Flag(int colour_given) : colour(colour_given)
    {
    }
    int colour;
};

CADRE_BOX(Banner, Flag);
CADRE_BOX(Decks, std::map<int, std::vector<std::unique_ptr<int>>>);

static void a_type_needs_neither_a_default_nor_a_copy()
{
    Banner banner(3);
    banner->colour++;
    CHECK_EQ(std::as_const(banner)->colour, 4);
    cadre_value_drop(CADRE_TYPE(Banner), &banner);

    Decks decks{}, copy{};
    (*decks)[1].push_back(std::make_unique<int>(1));
    CHECK(!CADRE_TYPE(Decks)->copy(&copy, &decks));
    cadre_value_drop(CADRE_TYPE(Decks), &decks);
}

/* A box refuses these, since the world would not keep the references in them. */
template <class T> constexpr bool refused = cadre::impl::anywhere_in<cadre::impl::refers, T>();
static_assert(refused<std::tuple<int, TownRef>> && refused<std::variant<int, PortRef>>);
static_assert(refused<std::map<TownRef, int>> && refused<std::vector<std::pair<int, TownRef>>>);
static_assert(!refused<std::map<TownWeak, std::tuple<int, std::string>>>);

int main()
{
    static_assert(!std::is_copy_assignable_v<Name> && sizeof(Name) == sizeof(void *));
    RUN(references_in_a_vector_are_cleared_and_follow_their_targets);
    RUN(boxes_are_hashed_rolled_back_and_saved);
    RUN(what_does_not_fit_is_not_loaded);
    RUN(later::a_family_may_change_between_saves);
    RUN(any_other_object_is_dropped_and_copied_but_not_saved);
    RUN(a_type_needs_neither_a_default_nor_a_copy);
    return 0;
}
