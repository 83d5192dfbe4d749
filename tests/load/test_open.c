/* Saves opened without their program: what they read as, what they refuse, and what they cost. */
#include "forge.h"
#include "realm.h"
#include "seal.h"

static cadre_error cause;

/* NULL leaves its reason in `cause`. `heap` may be NULL. */
static cadre_world *open_bytes(const void *bytes, size_t size, test_heap *heap)
{
    cadre_world_desc desc = {.log = quiet_log};
    if (heap)
        desc.allocator = test_allocator(heap);
    return cadre_world_open_memory(bytes, size, &desc, &cause);
}

/* The world's save, opened and checked against it. */
static cadre_world *open_twin(cadre_world *world, test_heap *heap)
{
    const saved save = save_of(world);
    cadre_world *const opened = open_bytes(save.bytes, save.size, heap);
    CHECK_OK(cause.status);
    CHECK_VALID(opened);
    CHECK(cadre_hash(opened) == cadre_hash(world));
    check_saves_as(opened, save.bytes, save.size);
    free(save.bytes);
    return opened;
}

static void check_same_entities(cadre_world *world, cadre_world *opened, cadre_archetype archetype)
{
    const cadre_column slots =
        cadre_column_get(world, cadre_component_find(world, archetype, "deleting"), 0);
    for (uint32_t slot = 1; slot < slots.end; slot++) {
        if (!(slots.live[slot / 64] >> slot % 64 & 1))
            continue;
        char texts[2][600];
        CHECK_EQ(cadre_print_entity(opened, archetype, slot, texts[0], sizeof texts[0]),
            cadre_print_entity(world, archetype, slot, texts[1], sizeof texts[1]));
        CHECK(strcmp(texts[0], texts[1]) == 0);
        CHECK_EQ(cadre_upgrade(opened, archetype, cadre_identity(world, archetype, slot)),
            cadre_alive(world, archetype, slot) ? slot : 0);
    }
}

static void it_reads_as_the_saved_world(void)
{
    cadre_world *const world = realm_create(1, NULL, 700);
    cadre_world *const opened = open_twin(world, NULL);
    const cadre_archetype town = cadre_archetype_find(opened, "Town");
    const cadre_archetype unit = cadre_archetype_find(opened, "Unit");
    check_same_entities(world, opened, town);
    check_same_entities(world, opened, unit);
    CHECK_EQ(CADRE_GET(opened, Unit, stats, (UnitRef){1})->mood, AFRAID);
    CHECK(CADRE_HAS(opened, Unit, veteran, (UnitRef){1}));
    CHECK_EQ(CADRE_GET_GLOBAL(opened, Calendar)->day, 3);
    CHECK(cadre_cell_count(opened) == cadre_cell_count(world) - 1 && !cadre_global_at(opened, 2));
    CHECK_EQ(cadre_system_count(opened), 0);
    const cadre_cell_info calendar = cadre_cell_describe(opened, 0);
    char note[20];
    CHECK(cadre_value_print(calendar.type, calendar.values, "notes[0]", note, sizeof note, NULL));
    CHECK(strcmp(note, "\"first\"") == 0);

    uint32_t key = 0;
    const cadre_component stock = cadre_component_find(opened, town, "stock");
    CHECK(cadre_key_find(opened, stock, "iron", &key) && key == IRON);
    CHECK_EQ(*(const int32_t *)cadre_get(opened, stock, IRON, 2), -4);
    CHECK_EQ(*(const int32_t *)cadre_get(opened, stock, 77, 2), 0); /* the default is not saved */

    const cadre_query query = cadre_query_parse(opened, "Unit: !veteran, !skill[9]", NULL);
    CHECK_EQ(cadre_query_list(opened, query).count, CADRE_COUNT(world, Unit) - 1);
    CHECK(cadre_query_revision(opened, query) && cadre_archetype_revision(opened, unit));
    CHECK(cadre_value_revision(opened, stock, IRON));
    CHECK_OK(cadre_query_release(opened, query));
    uint32_t count = 0;
    const cadre_named_filter filter = {.kind = CADRE_TERM_WITH, .name = "ruins"};
    CHECK_OK(cadre_query_across(opened, &filter, 1, NULL, 0, &count));
    CHECK_EQ(count, 1);
    const uint32_t residents = CADRE_GET_HOLDERS(world, Unit, home, (TownRef){2}).count;
    CHECK(residents > 100 &&
          CADRE_GET_HOLDERS(opened, Unit, home, (TownRef){2}).count == residents);
    CHECK_EQ(CADRE_PARENTS_FIRST(opened, Unit, rival).count, CADRE_COUNT(world, Unit));
    CHECK_OK(cadre_list_holders(opened, town, 2, NULL, 0, &count));
    CHECK_EQ(count, residents + 1); /* the hero's route; his oath hides its reference */
    double scatter = 0;
    CHECK_OK(cadre_measure_scatter(opened, unit, NULL, &scatter));
    CHECK(scatter > 0);
    CHECK_OK(cadre_last_error(opened)->status);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

static void the_fixture_opens(void)
{
    const char *const path = CADRE_SOURCE_DIR "/tests/fixtures/version1.cadre";
    cadre_world *const world = realm_create(1, NULL, 0);
    cadre_world *const opened = cadre_world_open(path, NULL, &cause);
    CHECK(opened && cadre_hash(opened) == cadre_hash(world));
    const saved save = save_of(opened);
    const cadre_save_info *const info = cadre_save_describe(opened);
    CHECK(info->version == 1 && info->size == save.size);
    CHECK(memcmp(&info->checksum, save.bytes + save.size - 8, 8) == 0);
    CHECK_EQ(cadre_save_component_bytes(opened, CADRE_COMPONENT_OF(opened, Town, stock)),
        2 * 3 * 4);
    CHECK(strcmp(info->types[0]->name, "cadre_string") == 0 && info->type_bytes[0] == 0);
    CHECK(strcmp(info->types[2]->name, "Vec2") == 0 && info->type_bytes[2] == 8);
    CHECK_EQ(info->cell_bytes[1], sizeof(Ledger));
    free(save.bytes);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);

    CHECK(!cadre_world_open("missing.cadre", NULL, &cause) && cause.status == CADRE_ERROR_IO);
    CHECK(!cadre_world_open(NULL, NULL, &cause) && cause.status != CADRE_OK);
    int logged = 0;
    const cadre_world_desc desc = {.log = quiet_log, .log_context = &logged};
    CHECK(!cadre_world_open_memory(NULL, 0, &desc, NULL) && logged == 1);
}

static bool take_terms(void *context, const void *bytes, size_t size)
{
    CHECK_EQ(size, sizeof(struct oath_terms));
    memcpy(context, bytes, size);
    return true;
}

static void a_hooked_value_is_its_saved_bytes(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    cadre_world *const opened = open_twin(world, NULL);
    const cadre_component oath =
        cadre_component_find(opened, cadre_archetype_find(opened, "Unit"), "oath");
    const cadre_type *const type = cadre_component_describe(opened, oath)->type;
    struct oath_terms terms = {{0}, 0};
    CHECK(type->save(cadre_get(opened, oath, 0, 1), &(cadre_writer){take_terms, &terms}));
    CHECK(terms.sworn_to.slot == 2 && terms.days == 365);

    char text[20];
    CHECK(cadre_value_print(type, cadre_get(opened, oath, 0, 1), NULL, text, sizeof text, NULL) !=
          0);

    /* Not even a type of its size and alignment may be taken for it. */
    cadre_type lookalike = *CADRE_TYPE(Oath);
    lookalike.size = type->size;
    lookalike.alignment = type->alignment;
    cadre_component_desc desc = *cadre_component_describe(opened, oath);
    desc.type = &lookalike;
    CHECK_EQ(cadre_resolve_component(opened, "Unit", &desc, NULL).id, 0);
    CHECK_ERROR(opened, CADRE_ERROR_LAYOUT, "only the bytes that its hook wrote");
    cadre_desync desync;
    CHECK_EQ(cadre_compare(world, opened, &desync), CADRE_ERROR_INCOMPATIBLE);

    /* The type serves in a schema too, which then loads such values. */
    desc.type = type;
    cadre_schema *const schema = cadre_schema_create();
    const cadre_component_desc *const components[] = {&desc};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Unit", components, 1}, NULL);
    cadre_world *const reader = make_world(schema, 1, NULL);
    const saved save = save_of(opened);
    CHECK_OK(cadre_load_memory(reader, save.bytes, save.size, NULL));
    terms.days = 0;
    CHECK(type->save(cadre_get(reader, cadre_resolve_component(reader, "Unit", &desc, NULL), 0, 1),
        &(cadre_writer){take_terms, &terms}));
    CHECK_EQ(terms.days, 365);
    free(save.bytes);
    cadre_world_destroy(reader);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

static void it_can_be_compared_cloned_and_copied_from(void)
{
    test_heap heap = {0};
    cadre_world *const world = realm_create(1, NULL, 0);
    cadre_world *const opened = open_twin(world, &heap);
    cadre_world *const clone = cadre_world_clone(opened, NULL);
    cadre_snapshot *const snapshot = cadre_snapshot_create(opened);
    CHECK(clone && snapshot);
    CHECK_OK(cadre_snapshot_take(opened, snapshot));
    CHECK_EQ(cadre_snapshot_restore(opened, snapshot), CADRE_ERROR_READ_ONLY);
    CHECK_EQ(cadre_snapshot_restore(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    cadre_snapshot_destroy(snapshot);
    cadre_desync desync;
    CHECK(cadre_compare(opened, clone, &desync) == CADRE_OK && !desync.found);
    cadre_world_destroy(opened);
    CHECK_EQ(cadre_flush(clone), CADRE_ERROR_READ_ONLY);

    CHECK_OK(CADRE_SET(world, Unit, oath, (UnitRef){1}, oath_make((TownRef){2}, 364)));
    cadre_world *const later = open_twin(world, NULL);
    CHECK(cadre_compare(clone, later, &desync) == CADRE_OK && desync.found);
    CHECK(desync.slot == 1 && strcmp(desync.name, "oath") == 0);

    const cadre_entity ys = {cadre_archetype_find(clone, "Town"), 2};
    TownRef copy = {0};
    CHECK_OK(cadre_copy_entities(world, clone, &ys, 1, &copy.slot,
        &(cadre_copy_options){.alone = true}));
    CHECK(strcmp(cadre_string_text(CADRE_GET(world, Town, name, copy)), "Ys") == 0);
    CHECK_EQ(cadre_flush(clone), CADRE_ERROR_READ_ONLY);
    cadre_world_destroy(later);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

/* Leaves another error first, so that the refusal is known to be this call's. */
#define CHECK_REFUSED(call, name)                                \
    ((void)cadre_cell_describe(world, UINT32_MAX), (void)(call), \
        CHECK_ERROR(world, CADRE_ERROR_READ_ONLY, name " cannot change"))

static void every_change_is_refused(void)
{
    cadre_world *const source = realm_create(1, NULL, 0);
    cadre_world *const world = open_twin(source, NULL);
    const saved save = save_of(world);
    const UnitRef hero = {1};
    const TownRef ys = {2};
    const cadre_archetype town = CADRE_ARCHETYPE_OF(world, Town);
    const cadre_component stock = CADRE_COMPONENT_OF(world, Town, stock);
    const cadre_component name = CADRE_COMPONENT_OF(world, Town, name);
    const cadre_string text = realm_text("dropped");
    uint32_t key = 0;
    CHECK_REFUSED(CADRE_SET(world, Unit, power, hero, 1), "cadre_set");
    CHECK_REFUSED(CADRE_SET(world, Town, name, ys, realm_text("dropped")), "cadre_set");
    CHECK_REFUSED(CADRE_EDIT(world, Unit, stats, hero), "cadre_edit");
    CHECK_REFUSED(CADRE_ADD(world, Unit, veteran, (UnitRef){6}), "cadre_add");
    CHECK_REFUSED(CADRE_REMOVE(world, Unit, veteran, hero), "cadre_remove");
    CHECK_REFUSED(CADRE_CREATE(world, Town, .name = realm_text("dropped")), "cadre_create");
    CHECK_REFUSED(cadre_create_many(world, town, 2, NULL, NULL), "cadre_create_many");
    CHECK_REFUSED(CADRE_CLONE(world, Town, ys), "cadre_clone");
    CHECK_REFUSED(CADRE_DELETE(world, Town, ys), "cadre_delete");
    CHECK_REFUSED(cadre_delete_all(world, town), "cadre_delete_all");
    CHECK_REFUSED(cadre_reserve(world, town, 5000), "cadre_reserve");
    CHECK_REFUSED(CADRE_EMIT(world, Death, (Death){1, realm_text("dropped")}), "cadre_emit");
    CHECK_REFUSED(cadre_column_edit(world, stock, IRON), "cadre_column_edit");
    CHECK_REFUSED(cadre_column_set(world, name, 0, &ys.slot, &text, 1), "cadre_column_set");
    /* A refusal drops what it was given, but not what the world still owns. */
    const cadre_string shared = *CADRE_GET(world, Town, name, ys);
    CHECK_REFUSED(cadre_column_set(world, name, 0, &ys.slot, &shared, 1), "cadre_column_set");
    CHECK_REFUSED(CADRE_SET(world, Town, name, ys, shared), "cadre_set");
    CHECK_REFUSED(cadre_key_set_name(world, stock, 5, "tin"), "cadre_key_set_name");
    CHECK_REFUSED(cadre_key_intern(world, stock, "tin", &key), "cadre_key_intern");
    CHECK_REFUSED(cadre_mask_set(world, town, 2, &(cadre_mask){0}), "cadre_mask_set");
    CHECK_REFUSED(cadre_tick(world), "cadre_tick");
    CHECK_REFUSED(cadre_flush(world), "cadre_flush");
    CHECK_REFUSED(cadre_enable_system(world, "plague", true), "cadre_enable_system");
    CHECK_REFUSED(cadre_sort(world, town, NULL), "cadre_sort");
    CHECK_REFUSED(cadre_load_memory(world, save.bytes, save.size, NULL), "cadre_load_memory");
    CHECK_REFUSED(cadre_rebind(world, NULL), "cadre_rebind");
    CHECK_REFUSED(cadre_copy_entities(world, source, &(cadre_entity){town, 2}, 1, NULL, NULL),
        "cadre_copy_entities");
    CHECK(cadre_hash(world) == cadre_hash(source));
    check_saves_as(world, save.bytes, save.size);
    CHECK_REFUSED(CADRE_SET(world, Unit, power, hero, 1), "cadre_set");
    free(save.bytes);
    cadre_world_destroy(world);
    cadre_world_destroy(source);
}

static void each_failed_allocation_is_survived(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    CHECK_OK(cadre_save(world, "realm.cadre"));
    for (size_t call = 1;; call++) {
        test_heap heap = {.fail_at = call};
        const cadre_world_desc desc = {.allocator = test_allocator(&heap)};
        cadre_world *const opened = cadre_world_open("realm.cadre", &desc, &cause);
        CHECK_EQ(cause.status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        CHECK(heap.failures ? !opened : cadre_hash(opened) == cadre_hash(world));
        cadre_world_destroy(opened);
        CHECK_EQ(heap.blocks, 0);
        if (opened) {
            CHECK(call > 100);
            break;
        }
    }
    cadre_world_destroy(world);
}

static void damage_is_refused_as_a_load_refuses_it(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const saved save = save_of(world);
    uint32_t alike = 0, opens = 0;
    for (size_t at = 0; at < save.size; at++) {
        CHECK(!open_bytes(save.bytes, at, NULL));
        CHECK_EQ(cadre_load_memory(world, save.bytes, at, NULL), cause.status);
        CHECK(strcmp(cause.message, cadre_last_error(world)->message) == 0);
    }
    for (size_t at = CDR_SAVE_HEADER_SIZE; at < save.size - CDR_SAVE_TRAILER_SIZE; at++) {
        const unsigned char original = save.bytes[at];
        save.bytes[at] = at % 3 == 0 ? (unsigned char)(original + 1) : (unsigned char)~original;
        seal(save.bytes, save.size);
        cadre_world *const opened = open_bytes(save.bytes, save.size, NULL);
        if (opened) {
            CHECK_VALID(opened);
            opens++;
        } else if (strstr(cause.message, "near byte")) {
            CHECK_EQ(cadre_load_memory(world, save.bytes, save.size, NULL), CADRE_ERROR_CORRUPT);
            CHECK(strcmp(cause.message, cadre_last_error(world)->message) == 0);
            alike++;
        } else {
            CHECK(cause.status == CADRE_ERROR_CORRUPT || cause.status == CADRE_ERROR_LIMIT ||
                  cause.status == CADRE_ERROR_VERSION);
        }
        cadre_world_destroy(opened);
        save.bytes[at] = original;
    }
    CHECK(alike > 1000 && opens > 1000);
    free(save.bytes);
    cadre_world_destroy(world);
}

static void sparse_keys_stay_sparse(void)
{
    cadre_schema *const schema = cadre_schema_create();
    const cadre_component_desc desc = {.name = "goods",
        .type = CADRE_TYPE(uint64_t),
        .kind = CADRE_COMPONENT_ISOTOPE,
        .sparse = true};
    const cadre_component_desc *const components[] = {&desc};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Shop", components, 1}, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    const cadre_component goods = cadre_resolve_component(world, "Shop", &desc, NULL);
    CHECK_OK(cadre_create_many(world, cadre_archetype_at(world, 0), 20000, NULL, NULL));
    for (uint32_t key = 0; key < 1000; key++)
        CHECK_OK(cadre_set(world, goods, key * 7, 1 + key * 19, &(uint64_t){key}));
    test_heap heap = {0};
    cadre_world *const opened = open_twin(world, &heap);
    CHECK(heap.peak < 8000000); /* dense, they would take 160 MB */
    cadre_desync desync;
    CHECK(cadre_compare(world, opened, &desync) == CADRE_OK && !desync.found);

    /* Even with the same declarations, only a load brings a save's state into a program's world. */
    cadre_snapshot *const snapshot = cadre_snapshot_create(opened);
    CHECK_EQ(cadre_snapshot_restore(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(opened);
    cadre_world_destroy(world);
}

CADRE_REFS(Region);
CADRE_STRUCT(Tiles, CADRE_ARRAY(uint8_t, kinds, 40000),
    CADRE_FIELD(RegionRef, north, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Region,
    CADRE_REQUIRED(Tiles, ground),
    CADRE_OPTIONAL(Tiles, roof),
    CADRE_DEFAULT_ISOTOPE(Tiles, floors),
    CADRE_ISOTOPE(Tiles, cellars));

/* Each column would take 20 MB as an array, whatever it holds. */
static void large_values_of_few_entities_are_held_sparse(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Region);
    cadre_world *const world = make_world(schema, 1, NULL);
    const RegionRef first = {1}, third = {3};
    CHECK_OK(CADRE_CREATE_MANY(world, Region, 3, NULL));
    CHECK_OK(CADRE_DELETE(world, Region, (RegionRef){2}));
    CHECK_OK(CADRE_ADD(world, Region, roof, third));
    CHECK_OK(CADRE_ADD_ISOTOPE(world, Region, cellars, 4, first));
    CADRE_EDIT_ISOTOPE(world, Region, floors, 2, third)->kinds[39999] = 5;
    CADRE_EDIT(world, Region, ground, third)->north = first;
    for (uint32_t left = 2;; left = 0) {
        CHECK_OK(cadre_flush(world));
        test_heap heap = {0};
        cadre_world *const opened = open_twin(world, &heap);
        CHECK(heap.peak < 2000000);
        const cadre_component ground = CADRE_COMPONENT_OF(opened, Region, ground);
        const cadre_component floors = CADRE_COMPONENT_OF(opened, Region, floors);
        CHECK(!cadre_column_get(opened, ground, 0).present);
        CHECK_EQ(cadre_column_copy(opened, ground, 0, NULL, NULL, 0), left);
        CHECK_EQ(cadre_keys(opened, floors, 0, NULL, 0), 1);
        CHECK_EQ(cadre_query_count(opened, cadre_query_parse(opened, "Region: ground, roof", NULL)),
            left / 2);
        CHECK(!left || cadre_get_holders(opened, ground, NULL, 1).items[0] == 3);
        cadre_world *const clone = cadre_world_clone(opened, NULL);
        cadre_desync desync;
        CHECK(cadre_compare(world, clone, &desync) == CADRE_OK && !desync.found);
        CHECK(cadre_hash(clone) == cadre_hash(world));
        cadre_world_destroy(clone);
        cadre_world_destroy(opened);
        if (left == 0)
            break;
        CHECK_OK(CADRE_DELETE_ALL(world, Region));
    }
    cadre_world_destroy(world);
}

/* An archetype with no entity, up to its components. */
static void put_empty_archetype(uint32_t components)
{
    put(1, 4);
    put_text("A");
    put(1, 4);
    for (int i = 0; i < 4; i++)
        put(0, 8);
    put(components, 4);
}

static void put_empty_component(const char *name, cadre_component_kind kind, uint32_t type)
{
    put_component(name, kind, type, 1);
    put_column(0, 0, 0);
}

static cadre_status open_forged(void)
{
    put(0, 8);
    seal(forged, forged_size);
    test_heap heap = {0};
    cadre_world_destroy(open_bytes(forged, forged_size, &heap));
    CHECK(heap.peak < 1000000 && heap.blocks == 0);
    return cause.status;
}

/* A component whose type is `levels` structs deep, each with two of the one before. */
static cadre_status open_doubling(cadre_type_kind leaf, const char *target, uint32_t levels,
    cadre_component_kind kind)
{
    put_header(1);
    put(levels + 1, 4);
    put_type("Leaf", leaf);
    if (target)
        put_text(target);
    for (uint32_t i = 0; i < levels; i++) {
        put_type("Pair", CADRE_TYPE_STRUCT);
        put(2, 4);
        put_text("left");
        put(i, 8);
        put_text("right");
        put(i, 8);
    }
    put_empty_archetype(2);
    put_empty_component("c", kind, levels);
    put_empty_component("deleting", CADRE_COMPONENT_TAG, UINT32_MAX);
    put(0, 4);
    return open_forged();
}

static void declarations_cannot_outgrow_the_save(void)
{
    CHECK_OK(open_doubling(CADRE_TYPE_BOOL, NULL, 31, CADRE_COMPONENT_REQUIRED));
    CHECK_OK(open_doubling(CADRE_TYPE_STRING, NULL, 27, CADRE_COMPONENT_OPTIONAL));
    CHECK_EQ(open_doubling(CADRE_TYPE_STRING, NULL, 31, CADRE_COMPONENT_OPTIONAL),
        CADRE_ERROR_LIMIT);
    CHECK_CONTAINS(cause.message, "4 GiB");
    CHECK_EQ(open_doubling(CADRE_TYPE_BOOL, NULL, 31, CADRE_COMPONENT_DEFAULT_ISOTOPE),
        CADRE_ERROR_LIMIT);
    CHECK_OK(open_doubling(CADRE_TYPE_REFERENCE, "A", 5, CADRE_COMPONENT_REQUIRED));
    CHECK_EQ(open_doubling(CADRE_TYPE_REFERENCE, "A", 29, CADRE_COMPONENT_REQUIRED),
        CADRE_ERROR_LIMIT);
    CHECK_CONTAINS(cause.message, "out of all proportion");
    CHECK_EQ(open_doubling(CADRE_TYPE_REFERENCE, "B", 1, CADRE_COMPONENT_REQUIRED),
        CADRE_ERROR_CORRUPT);
    CHECK_CONTAINS(cause.message, "archetype 'B'");
}

/* A save with one more component beside `deleting`, and a queue "E" before one more cell. The
 * types are a char and a 4-byte uint. */
static cadre_status open_with(const char *component, bool first, const char *cell,
    cadre_cell_kind kind, uint32_t type, uint32_t value)
{
    put_header(1);
    put(2, 4);
    put_type("char", CADRE_TYPE_CHAR);
    put_type("uint32_t", CADRE_TYPE_UINT);
    put(4, 4);
    put_empty_archetype(2);
    put_empty_component(first ? component : "deleting", CADRE_COMPONENT_TAG, UINT32_MAX);
    put_empty_component(first ? "deleting" : component, CADRE_COMPONENT_TAG, UINT32_MAX);
    put(2, 4);
    put_text("E");
    put(CADRE_CELL_EVENTS, 1);
    put(0, 8);
    put(0, 8);
    put_text(cell);
    put(kind, 1);
    put(type, 4);
    put(1, 4);
    put(type ? 4 : 1, 8);
    put(value, type ? 4 : 1);
    return open_forged();
}

static void what_no_world_could_hold_is_refused(void)
{
    CHECK_OK(open_with("c", true, "E@s", CADRE_CELL_CURSOR, 1, 0));
    CHECK_OK(open_with("c@s", false, "s", CADRE_CELL_LOCAL, 0, 0));
    CHECK_EQ(open_with("c", false, "s", CADRE_CELL_LOCAL, 0, 0), CADRE_ERROR_CORRUPT);
    CHECK_EQ(open_with("c@s", true, "s", CADRE_CELL_LOCAL, 0, 0), CADRE_ERROR_CORRUPT);
    CHECK_CONTAINS(cause.message, "A.c@s is out of place");
    CHECK_EQ(open_with("c", true, "E@s", CADRE_CELL_CURSOR, 0, 0), CADRE_ERROR_CORRUPT);
    CHECK_EQ(open_with("c", true, "Ex@s", CADRE_CELL_CURSOR, 1, 0), CADRE_ERROR_CORRUPT);
    CHECK_EQ(open_with("c", true, "s", CADRE_CELL_DISABLED, 1, 0), CADRE_ERROR_CORRUPT);
    CHECK_EQ(open_with("c", true, "char", CADRE_CELL_GLOBAL, 0, 0), CADRE_ERROR_CORRUPT);
    CHECK_EQ(open_with("c", true, "E@s", CADRE_CELL_CURSOR, 1, 1), CADRE_ERROR_CORRUPT);
    CHECK_CONTAINS(cause.message, "has seen 1 of 0 events");
}

int main(void)
{
    RUN(it_reads_as_the_saved_world);
    RUN(the_fixture_opens);
    RUN(a_hooked_value_is_its_saved_bytes);
    RUN(it_can_be_compared_cloned_and_copied_from);
    RUN(every_change_is_refused);
    RUN(each_failed_allocation_is_survived);
    RUN(damage_is_refused_as_a_load_refuses_it);
    RUN(sparse_keys_stay_sparse);
    RUN(large_values_of_few_entities_are_held_sparse);
    RUN(declarations_cannot_outgrow_the_save);
    RUN(what_no_world_could_hold_is_refused);
    return 0;
}
