/* Types, schemas, entities and reflection, through functions alone. */
#include "check.h"
#include <cadre/cadre.h>

typedef struct Label {
    cadre_string text;
    int32_t shades[2];
} Label;

static const cadre_enumerator shades[] = {
    {.name = "DARK", .value = 0}, {.name = "PALE", .value = 1}};
static const cadre_type shade_type = {.name = "Shade",
    .kind = CADRE_TYPE_ENUM,
    .size = 4,
    .alignment = 4,
    .enumerators = shades,
    .enumerator_count = 2};

static void owned_values(void)
{
    const cadre_field fields[] = {{.name = "text", .type = cadre_builtin_type("cadre_string")},
        {.name = "shades",
            .type = &shade_type,
            .offset = offsetof(Label, shades),
            .count = 2,
            .on_delete = CADRE_INHERIT,
            .alias = "tints"}};
    const cadre_type label_type = {.name = "Label",
        .kind = CADRE_TYPE_STRUCT,
        .size = sizeof(Label),
        .alignment = sizeof(void *),
        .fields = fields,
        .field_count = 2,
        .alias = "Sign"};
    const cadre_type list_type = {.name = "Labels",
        .kind = CADRE_TYPE_LIST,
        .size = sizeof(cadre_list),
        .alignment = sizeof(void *),
        .element = &label_type};
    CHECK(cadre_builtin_type("Label") == NULL);

    Label label = {{.text = NULL}, {0, 1}}, copy;
    CHECK_OK(cadre_string_reserve(&label.text, 20, NULL));
    CHECK_OK(cadre_string_set(&label.text, "north"));
    CHECK_OK(cadre_string_append(&label.text, " gate"));
    CHECK(label.text.length == 10 && label.text.capacity >= 20);
    CHECK_OK(cadre_value_copy(&label_type, &copy, &label));
    cadre_string_drop(&label.text);
    CHECK(strcmp(cadre_string_text(&label.text), "") == 0);

    cadre_list list = {.items = NULL};
    CHECK_OK(cadre_list_reserve(&list_type, &list, 5, NULL));
    CHECK_OK(cadre_list_push(&list_type, &list, &label));
    CHECK_OK(cadre_list_push(&list_type, &list, &copy));
    CHECK_OK(cadre_list_erase(&list_type, &list, 0));
    CHECK(list.count == 1 && list.capacity >= 5);
    CHECK(strcmp(((Label *)list.items)->text.text, "north gate") == 0);
    cadre_value_drop(&list_type, &list);
    CHECK(list.items == NULL);

    CHECK_OK(cadre_string_set(&label.text, "south"));
    cadre_value_discard(&label_type, &label, 1);
    CHECK_EQ(label.text.length, 5);
}

static void multiply_age(void *context, void *const *values)
{
    *(int32_t *)values[0] = *(const int32_t *)values[1] * *(const int32_t *)context;
}

static cadre_schema *declare_trees(int32_t *growth)
{
    const cadre_type *const number = cadre_builtin_type("int32_t");
    const cadre_component_desc age = {.name = "age", .type = number, .alias = "years"};
    const cadre_component_desc height = {
        .name = "height", .type = number, .kind = CADRE_COMPONENT_COMPUTED, .tracked = true};
    const cadre_component_desc nests = {
        .name = "nests", .type = number, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true};
    const cadre_component_desc fruit = {
        .name = "fruit", .type = number, .kind = CADRE_COMPONENT_ISOTOPE};
    const cadre_component_desc marked = {.name = "marked", .kind = CADRE_COMPONENT_TAG};
    const cadre_component_desc *const components[] = {&age, &height, &nests, &fruit, &marked};
    const cadre_archetype_desc tree = {
        .name = "Tree", .components = components, .component_count = 4};
    const cadre_archetype_desc marks = {
        .name = "Tree", .components = components + 4, .component_count = 1};
    const cadre_archetype_options options = {.max_slots = 200, .append_only = true, .alias = "Oak"};
    const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE, .component = "height"},
        {.kind = CADRE_TERM_READ, .component = "age"}};
    const cadre_initializer_desc grow = {.name = "grow",
        .archetype = "Tree",
        .terms = terms,
        .term_count = 2,
        .run = multiply_age,
        .context = growth};
    const int32_t pale = 1;
    const cadre_global_options light = {
        .initial = {.type = &shade_type, .data = &pale}, .pinned = true, .transient = true};

    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &tree, &options));
    CHECK_OK(cadre_schema_add_extension(schema, &marks));
    CHECK_OK(cadre_schema_add_initializer(schema, &grow));
    CHECK_OK(cadre_schema_add_global(schema, &shade_type, &light));
    return schema;
}

static void check_keys(cadre_world *world, cadre_component fruit, uint32_t slot)
{
    uint32_t key = 0, keys[4];
    CHECK_EQ(cadre_keys(world, fruit, slot, keys, 4), 2);
    CHECK(keys[0] == 0 && keys[1] == 7);
    CHECK_OK(cadre_key_set_name(world, fruit, 7, "plum"));
    CHECK(cadre_key_find(world, fruit, "plum", &key) && key == 7);
    CHECK_OK(cadre_key_intern(world, fruit, "pear", &key));
    CHECK(key == 1 && strcmp(cadre_key_name(world, fruit, 1), "pear") == 0);
}

static void entities(void)
{
    int32_t growth = 2, faster = 3;
    cadre_world *world = make_world(declare_trees(&growth), 1, NULL);
    const cadre_component_desc declared = {.name = "age", .type = cadre_builtin_type("int32_t")};
    const cadre_archetype tree = cadre_resolve_archetype(world, "Tree", "here:1");
    const cadre_component age = cadre_resolve_component(world, "Tree", &declared, "here:2");
    const cadre_component height = cadre_component_find(world, tree, "height");
    const cadre_component nests = cadre_component_find(world, tree, "nests");
    const cadre_component fruit = cadre_component_find(world, tree, "fruit");
    CHECK(strcmp(tree.site, "here:1") == 0 && strcmp(age.site, "here:2") == 0);

    const int32_t numbers[] = {10, 20};
    const uint32_t keys[] = {7, 0};
    const cadre_isotope_values crop = {.keys = keys, .values = numbers, .count = 2};
    const void *const values[] = {numbers, &crop};
    const cadre_component given[] = {age, fruit};
    const cadre_row row = {.values = values, .count = 2, .components = given};
    CHECK_OK(cadre_reserve(world, tree, 100));
    const uint32_t first = cadre_create(world, tree, &row);
    CHECK_EQ(*(const int32_t *)cadre_get(world, height, 0, first), 20);
    CHECK_EQ(*(const int32_t *)cadre_get(world, fruit, 7, first), 10);
    check_keys(world, fruit, first);

    cadre_schema *reloaded = declare_trees(&faster);
    CHECK_OK(cadre_rebind(world, reloaded));
    cadre_schema_destroy(reloaded);
    const cadre_row columns = {.values = values, .count = 1};
    uint32_t slots[2];
    CHECK_OK(cadre_create_many(world, tree, 2, &columns, slots));
    CHECK_EQ(*(const int32_t *)cadre_get(world, height, 0, slots[1]), 60);

    CHECK_OK(cadre_add(world, nests, 0, first));
    CHECK_OK(cadre_set(world, nests, 0, first, numbers));
    *(int32_t *)cadre_edit(world, nests, 0, first) += 1;
    const uint32_t twin = cadre_clone(world, tree, first);
    CHECK_OK(cadre_remove(world, nests, 0, first));
    CHECK(!cadre_has(world, nests, 0, first));
    CHECK_EQ(*(const int32_t *)cadre_get(world, nests, 0, twin), 11);

    const cadre_weak weak = cadre_make_weak(world, tree, first);
    CHECK(weak.id != 0 || weak.generation != 0);
    CHECK_EQ(cadre_upgrade(world, tree, weak), first);
    CHECK_OK(cadre_delete(world, tree, first));
    CHECK(!cadre_alive(world, tree, first) && cadre_upgrade(world, tree, weak) == 0);
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_create(world, tree, NULL), 5);
    CHECK_OK(cadre_delete_all(world, tree));
    CHECK_EQ(cadre_count(world, tree), 0);
    CHECK_OK(cadre_validate(world));
    cadre_world_destroy(world);
}

static void reflection(void)
{
    int32_t growth = 2;
    cadre_world *world = make_world(declare_trees(&growth), 1, NULL);
    const cadre_archetype tree = cadre_archetype_find(world, "Tree");
    CHECK(cadre_archetype_count(world) == 1 && cadre_archetype_at(world, 0).id == tree.id);
    CHECK_OK(cadre_create_many(world, tree, 3, NULL, NULL));
    CHECK_OK(cadre_delete(world, tree, 2));

    const cadre_archetype_info info = cadre_archetype_describe(world, tree);
    CHECK(strcmp(info.name, "Tree") == 0 && info.component_count == 5);
    CHECK(info.count == 2 && info.deleting == 1 && info.capacity >= 3);
    CHECK(info.value_bytes >= 24 &&
          info.bookkeeping_bytes + info.query_bytes + info.index_bytes > 0);

    const cadre_component marked = cadre_component_at(world, tree, 4);
    CHECK_EQ(cadre_component_describe(world, marked)->kind, CADRE_COMPONENT_TAG);
    CHECK_EQ(cadre_component_archetype(world, marked).id, tree.id);
    CHECK_EQ(*(int32_t *)cadre_get_global(world, cadre_global_at(world, 0), NULL), 1);

    char text[200];
    const size_t length = cadre_print_entity(world, tree, 3, text, sizeof text);
    CHECK_EQ(length, strlen(text));
    CHECK_CONTAINS(text, "Tree 3 {age: 0");

    CHECK_EQ(cadre_resolve_archetype(world, "Bush", NULL).id, 0);
    CHECK_EQ(cadre_last_error(world)->status, CADRE_ERROR_UNKNOWN);
    CHECK_CONTAINS(cadre_last_error(world)->message, "Bush");
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(owned_values);
    RUN(entities);
    RUN(reflection);
    return 0;
}
