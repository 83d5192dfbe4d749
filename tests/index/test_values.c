/* Value indexes: what is equal, what is refused and reported, and groups of many entities. */
#include "check.h"

#include <math.h>

CADRE_REFS(Item, Bin);
CADRE_FAMILY_REFS(Thing, Item, Bin);

CADRE_OWNED_LIST(Codes, int16_t);
CADRE_STRUCT(Label, CADRE_FIELD(uint8_t, kind), CADRE_FIELD(double, size),
    CADRE_ARRAY(char, text, 8), CADRE_FIELD(Codes, codes), CADRE_FIELD(cadre_string, note));

typedef struct Blob {
    void *data;
} Blob;

static void drop_blob(void *value)
{
    free(((Blob *)value)->data);
}

CADRE_OPAQUE(Blob, .drop = drop_blob);

CADRE_ARCHETYPE(Item,
    CADRE_ID(id),
    CADRE_REQUIRED(int32_t, code),
    CADRE_OPTIONAL(float, weight),
    CADRE_OPTIONAL(double, price),
    CADRE_OPTIONAL(Label, label),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(BinRef, bin),
    CADRE_OPTIONAL(BinWeak, seen),
    CADRE_OPTIONAL(Blob, blob),
    CADRE_ISOTOPE(int32_t, stock),
    CADRE_TAG(sold));

CADRE_ARCHETYPE(Bin,
    CADRE_REQUIRED(int32_t, code));

CADRE_FAMILY(Thing, CADRE_REQUIRED(int32_t, code));

static cadre_schema *declare(const char *archetype, const char *component, bool unique)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_ARCHETYPE(schema, Bin);
    CADRE_ADD_FAMILY(schema, Thing);
    cadre_schema_add_index(schema, archetype, component, &(cadre_index_options){unique});
    return schema;
}

static void test_floats(void)
{
    cadre_schema *schema = declare("Item", "weight", false);
    CADRE_ADD_INDEX(schema, Item, price);
    cadre_world *world = make_world(schema, 1, NULL);
    const float values[] = {0.0F, -0.0F, NAN, -NAN, INFINITY, -INFINITY, 1, -1};
    for (uint32_t i = 0; i < LENGTH(values); i++)
        CADRE_CREATE(world, Item, .weight = CADRE_SOME(values[i]),
            .price = CADRE_SOME((double)values[i]));
    for (uint32_t i = 0; i < LENGTH(values); i++) {
        const ItemList lists[] = {
            CADRE_FIND(world, Item, weight, values[i]), CADRE_FIND(world, Item, price, values[i])};
        for (uint32_t j = 0; j < LENGTH(lists); j++) {
            CHECK_EQ(lists[j].count, i < 4 ? 2 : 1);
            CHECK_EQ(lists[j].refs[0].slot, 1 + (i < 4 ? i / 2 * 2 : i));
        }
    }
    CHECK(CADRE_FIND(world, Item, weight, 2).refs && !CADRE_FIND(world, Item, weight, 2).count);
    cadre_world_destroy(world);
}

static Label make_label(int junk, double size, const char *text, int16_t code, const char *note)
{
    Label label;
    memset(&label, junk, sizeof label);
    label.kind = 1;
    label.size = size;
    memcpy(label.text, text, strlen(text) + 1);
    label.codes = (Codes){0};
    label.note = (cadre_string){0};
    if (code != 0)
        CHECK_OK(CADRE_PUSH(Codes, &label.codes, code));
    CHECK_OK(cadre_string_set(&label.note, note));
    return label;
}

static uint32_t count_labelled(cadre_world *world, Label label)
{
    const uint32_t count = CADRE_FIND(world, Item, label, label).count;
    cadre_value_drop(CADRE_TYPE(Label), &label);
    return count;
}

static void test_structs_and_text(void)
{
    cadre_schema *schema = declare("Item", "label", false);
    CADRE_ADD_INDEX(schema, Item, name);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Item, .label = CADRE_SOME(make_label(0x11, 0.0, "ab", 7, "c")));
    CHECK_EQ(count_labelled(world, make_label(0x22, -0.0, "ab", 7, "c")), 1);
    CHECK_EQ(count_labelled(world, make_label(0x11, 1.0, "ab", 7, "c")), 0);
    CHECK_EQ(count_labelled(world, make_label(0x11, 0.0, "a", 7, "bc")), 0);
    CHECK_EQ(count_labelled(world, make_label(0x11, 0.0, "ab", 8, "c")), 0);
    CHECK_EQ(count_labelled(world, make_label(0x11, 0.0, "ab", 0, "c")), 0);
    CHECK_EQ(count_labelled(world, make_label(0x11, 0.0, "ab", 7, "")), 0);

    /* Every length up to several sizes of record, and a difference at each place. */
    char text[300] = "";
    for (size_t length = 0; length < sizeof text; length++) {
        memset(text, 'x', length);
        cadre_string name = {0};
        CHECK_OK(cadre_string_set(&name, text));
        const ItemRef item = CADRE_CREATE(world, Item, .name = CADRE_SOME(name));
        const ItemList found = CADRE_FIND_TEXT(world, Item, name, text);
        CHECK(found.count == 1 && found.refs[0].slot == item.slot);
        for (size_t at = 0; at < length; at++) {
            text[at] = 'y';
            CHECK_EQ(CADRE_FIND_TEXT(world, Item, name, text).count, 0);
            text[at] = 'x';
        }
    }
    CHECK_EQ(CADRE_FIND_TEXT(world, Item, name, NULL).count, 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_SYSTEM(seeks, CADRE_FINDS(Bin, code, bins))
{
    (void)bins;
}

static void test_refusals(void)
{
    check_refused(declare("Item", "sold", false), CADRE_ERROR_SCHEMA, "Item.sold: a tag");
    check_refused(declare("Item", "stock", false), CADRE_ERROR_SCHEMA, "Item.stock: an isotope");
    check_refused(declare("Item", "bin", false), CADRE_ERROR_SCHEMA, "CADRE_HOLDERS");
    check_refused(declare("Item", "seen", false), CADRE_ERROR_SCHEMA, "holds a reference");
    check_refused(declare("Item", "blob", false), CADRE_ERROR_SCHEMA, "Blob has hooks");
    check_refused(declare("Item", "cdoe", false), CADRE_ERROR_UNKNOWN, "the index on Item.cdoe");
    check_refused(declare("Itme", "code", false), CADRE_ERROR_UNKNOWN, "the index on Itme.code");
    check_refused(declare("Item", NULL, false), CADRE_ERROR_ARGUMENT, "an index");
    cadre_schema *schema = declare("Thing", "code", false);
    CADRE_ADD_SYSTEM(schema, seeks);
    check_refused(schema, CADRE_ERROR_UNKNOWN, "system 'seeks': Bin.code has no index");

    cadre_world *world = make_world(declare("Thing", "code", false), 1, NULL);
    const cadre_component shared =
        cadre_component_find(world, cadre_archetype_find(world, "Thing"), "code");
    const int32_t code = 0;
    CHECK(!CADRE_FIND(world, Item, code, 1).refs);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Item.code has no index");
    CHECK(!cadre_find(world, shared, &code).items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "use cadre_find_refs");
    CHECK(!cadre_find_refs(world, shared, NULL).items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "needs a value");
    CHECK(!cadre_find(world, (cadre_component){0}, &code).items);
    CHECK(!CADRE_FIND((cadre_world *)NULL, Item, code, 1).refs);
    CHECK(!cadre_index_find(NULL, &code).items && !cadre_index_find_refs(NULL, &code).items);

    const struct {
        const char *archetype;
        bool unique;
        cadre_status status;
    } rebinds[] = {{"Thing", false, CADRE_OK}, {"Thing", true, CADRE_ERROR_LAYOUT},
        {"Item", false, CADRE_ERROR_UNKNOWN}};
    for (uint32_t i = 0; i < LENGTH(rebinds); i++) {
        schema = declare(rebinds[i].archetype, "code", rebinds[i].unique);
        CHECK_EQ(cadre_rebind(world, schema), rebinds[i].status);
        cadre_schema_destroy(schema);
    }
    cadre_world_destroy(world);
}

/* The report is the same whether or not the index was asked on the way. */
static void test_duplicates(void)
{
    for (int asks = 0; asks < 2; asks++) {
        cadre_schema *schema = declare("Thing", "code", false);
        CADRE_ADD_INDEX(schema, Thing, code, .unique = true);
        cadre_world *world = make_world(schema, 1, NULL);
        const int32_t codes[] = {9, 9, 4, 5};
        for (uint32_t i = 0; i < LENGTH(codes); i++) {
            CADRE_CREATE(world, Item, .code = codes[i]);
            if (asks)
                CHECK(CADRE_FIND(world, Thing, code, codes[i]).count != 0);
        }
        const BinRef bin = CADRE_CREATE(world, Bin, .code = 5);
        CHECK_EQ(cadre_last_error(world)->status, CADRE_OK);
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_DUPLICATE);
        CHECK_CONTAINS(cadre_last_error(world)->message,
            "Thing.code must be unique, but Bin 1 and Item 4 both have 5");
        CHECK_EQ(CADRE_FIND(world, Thing, code, 5).count, 2);
        CHECK_VALID(world);
        CADRE_DELETE(world, Bin, bin);
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_DUPLICATE);
        CHECK_CONTAINS(cadre_last_error(world)->message, "Item 1 and Item 2 both have 9");
        CADRE_SET(world, Item, code, (ItemRef){2}, 4);
        CADRE_SET(world, Item, code, (ItemRef){3}, 9);
        CADRE_SET(world, Item, code, (ItemRef){1}, 1);
        CHECK_OK(cadre_tick(world));
        cadre_world_destroy(world);
    }

    cadre_world *world = make_world(declare("Item", "id", false), 1, NULL);
    const ItemRef first = CADRE_CREATE(world, Item, .id = 77);
    CADRE_CREATE(world, Item, .id = 77);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_DUPLICATE);
    CHECK_CONTAINS(cadre_last_error(world)->message, "Item.id must be unique");
    CADRE_DELETE(world, Item, first);
    CHECK_OK(cadre_tick(world));
    cadre_world_destroy(world);
}

/* A slot that is reused, or rolled back, between two finds has the same value under another id. */
static void test_new_id_in_a_slot(void)
{
    cadre_world *world = make_world(declare("Item", "code", false), 1, NULL);
    const ItemRef first = CADRE_CREATE(world, Item, .id = 1);
    CADRE_CREATE(world, Item, .id = 2);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    CHECK_EQ(CADRE_FIND(world, Item, code, 0).refs[0].slot, 1);
    CADRE_DELETE(world, Item, first);
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_CREATE(world, Item, .id = 3).slot, 1);
    CHECK_EQ(CADRE_FIND(world, Item, code, 0).refs[0].slot, 2);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK_EQ(CADRE_FIND(world, Item, code, 0).refs[0].slot, 1);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

CADRE_SYSTEM(restock, CADRE_SPAWNS(Item, items))
{
    CADRE_SET(items, Item, weight, (ItemRef){2}, 5);
    CADRE_REMOVE(items, Item, weight, (ItemRef){3});
    CADRE_SPAWN(items, Item, cadre_prefab_named("item"));
    CADRE_CREATE(items, Item, .weight = CADRE_SOME(5));
    CADRE_ADD(items, Item, weight, (ItemRef){4});
}

/* Once one row of a block has been noted, no way of adding another may take the block as stamped.
 */
static void test_arrivals_in_one_block(void)
{
    cadre_schema *schema = declare("Item", "weight", false);
    CADRE_ADD_SYSTEM(schema, restock);
    cadre_world *world = make_world(schema, 1, NULL);
    const ItemRef model = CADRE_CREATE(world, Item, .weight = CADRE_SOME(5));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Item, model, "item"));
    CADRE_CREATE(world, Item, .code = 2);
    CADRE_CREATE(world, Item, .code = 3);
    CADRE_CREATE(world, Item, .code = 4);
    CHECK_EQ(CADRE_FIND(world, Item, weight, 5).count, 1);

    CADRE_SET(world, Item, weight, (ItemRef){3}, 5);
    CADRE_SPAWN(world, Item, cadre_prefab_named("item"));
    CADRE_CREATE(world, Item, .weight = CADRE_SOME(5));
    const cadre_entity original = {CADRE_ARCHETYPE_OF(world, Item), model.slot};
    CHECK_OK(cadre_copy_entities(world, world, &original, 1, NULL, NULL));
    CHECK_EQ(CADRE_FIND(world, Item, weight, 5).count, 5);

    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_FIND(world, Item, weight, 5).count, 7);
    CHECK_EQ(CADRE_FIND(world, Item, weight, 0).count, 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* Strides that one multiplier spreads badly, and a table that then empties. */
static void test_strides(void)
{
    test_heap heap = {0};
    cadre_world *world = make_world(declare("Item", "id", false), 1, &heap);
    const uint64_t strides[] = {46368, 832040, UINT64_C(1) << 40, (UINT64_C(1) << 32) + 1};
    for (uint32_t i = 0; i < LENGTH(strides); i++) {
        for (uint32_t n = 1; n <= 3000; n++)
            CADRE_CREATE(world, Item, .id = n * strides[i]);
        for (uint32_t n = 1; n <= 3000; n++)
            CHECK_EQ(CADRE_FIND(world, Item, id, n * strides[i]).refs[0].slot, n);
        CHECK_VALID(world);
        const size_t full = heap.bytes;
        CHECK(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Item)).index_bytes >
              3000 * 32);
        CADRE_DELETE_ALL(world, Item);
        CHECK_OK(cadre_flush(world));
        CHECK_EQ(CADRE_FIND(world, Item, id, strides[i]).count, 0);
        CHECK(heap.bytes + 3000 * 16 < full);
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_floats);
    RUN(test_structs_and_text);
    RUN(test_refusals);
    RUN(test_duplicates);
    RUN(test_new_id_in_a_slot);
    RUN(test_arrivals_in_one_block);
    RUN(test_strides);
    return 0;
}
