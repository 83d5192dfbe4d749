/* Two modules each have a type named Handle. Whose hooks run on whose values? */
#include "check.h"

enum {
    TEXTURE,
    SOUND,
    NEXT_TEXTURE,
    NEXT_SOUND,
    MODULES
};

/* A value is one bit. These are the values that each module's hooks have met. */
static uint32_t met[MODULES];

#define HOOKS(module)                                                             \
    static void drop_##module(void *value)                                        \
    {                                                                             \
        met[module] |= *(uint32_t *)value;                                        \
    }                                                                             \
    static bool copy_##module(void *to, const void *from)                         \
    {                                                                             \
        met[module] |= *(uint32_t *)to = *(const uint32_t *)from;                 \
        return true;                                                              \
    }                                                                             \
    static bool save_##module(const void *value, const cadre_writer *writer)      \
    {                                                                             \
        met[module] |= *(const uint32_t *)value;                                  \
        return writer->write(writer->context, value, 4);                          \
    }                                                                             \
    static bool load_##module(void *value, const cadre_reader *reader)            \
    {                                                                             \
        const bool whole = reader->read(reader->context, value, 4) == 4;          \
        met[module] |= *(uint32_t *)value;                                        \
        return whole;                                                             \
    }                                                                             \
    static const cadre_type handle_##module = {"Handle", CADRE_TYPE_OPAQUE, 4, 4, \
        .drop = drop_##module, .copy = copy_##module, .save = save_##module,      \
        .load = load_##module}

HOOKS(TEXTURE);
HOOKS(SOUND);
HOOKS(NEXT_TEXTURE);
HOOKS(NEXT_SOUND);

/* The values, by where they are. */
enum {
    SPRITE = 1,
    SPEAKER = 2,
    LISTED = 4,
    GLOBAL = 8,
    LOCAL = 16,
    PARAMS = 32,
    OF_SOUND = SPEAKER | LISTED | GLOBAL | LOCAL | PARAMS
};

static void run_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void add_archetype(cadre_schema *schema, const char *name, const cadre_type *type)
{
    const cadre_component_desc handle = {"handle", .type = type, .tracked = true};
    const cadre_component_desc *const components[] = {&handle};
    (void)cadre_schema_add_archetype(schema, &(cadre_archetype_desc){name, components, 1}, NULL);
}

static cadre_type list_of(const cadre_type *handle)
{
    return (cadre_type){
        "Handles", CADRE_TYPE_LIST, sizeof(cadre_list), _Alignof(cadre_list), .element = handle};
}

static cadre_schema *add_textures(cadre_schema *schema, const cadre_type *handle)
{
    const cadre_type list = list_of(handle);
    add_archetype(schema, "Sprite", handle);
    add_archetype(schema, "Atlas", &list);
    return schema;
}

static cadre_schema *add_sounds(cadre_schema *schema, const cadre_type *handle)
{
    const cadre_type list = list_of(handle);
    const cadre_field field = {"handle", .type = handle};
    const cadre_type mixer = {"Mixer", CADRE_TYPE_STRUCT, 4, 4, &field, .field_count = 1};
    const cadre_term any_handle = {CADRE_TERM_READ, .component = "handle", .type = handle};
    const cadre_term terms[] = {{CADRE_TERM_LOCAL, .type = handle},
        {CADRE_TERM_MATCH_ACROSS, .terms = &any_handle, .term_count = 1},
        {CADRE_TERM_PARAMS, .type = handle},
        {CADRE_TERM_CHANGES, "Speaker", .component = "handle"}};
    add_archetype(schema, "Speaker", handle);
    add_archetype(schema, "Playlist", &list);
    (void)cadre_schema_add_global(schema, &mixer,
        &(cadre_global_options){.initial = {&mixer, &(uint32_t){GLOBAL}}});
    (void)cadre_schema_add_event(schema, handle);
    (void)cadre_schema_add_system(schema,
        &(cadre_system_desc){"mix", NULL, terms, LENGTH(terms), run_nothing, NULL},
        &(cadre_system_options){
            .params = {handle, &(uint32_t){PARAMS}}, .local = {handle, &(uint32_t){LOCAL}}});
    return schema;
}

static void create(cadre_world *world, const char *archetype, const void *value)
{
    CHECK(cadre_create(world, cadre_archetype_find(world, archetype),
        &(cadre_row){.values = &value, .count = 1}));
}

static cadre_world *both_modules(const cadre_type *texture, const cadre_type *sound)
{
    cadre_world *const world =
        make_world(add_sounds(add_textures(cadre_schema_create(), texture), sound), 1, NULL);
    const cadre_type type = list_of(sound);
    cadre_list list = {0};
    CHECK_OK(cadre_list_push(&type, &list, &(uint32_t){LISTED}));
    create(world, "Sprite", &(uint32_t){SPRITE});
    create(world, "Speaker", &(uint32_t){SPEAKER});
    create(world, "Playlist", &list);
    return world;
}

static unsigned char saved[4096];
static size_t saved_size;

/* Has every hook run on every value, and destroys the world. */
static void check_hooks(cadre_world *world, int texture, int sound)
{
    memset(met, 0, sizeof met);
    CHECK_OK(cadre_tick(world));
    cadre_world *const clone = cadre_world_clone(world, NULL);
    CHECK_OK(cadre_save_memory(world, saved, sizeof saved, &saved_size));
    CHECK_OK(cadre_load_memory(clone, saved, saved_size, NULL));
    CHECK(cadre_hash(clone) == cadre_hash(world));
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
    for (int i = 0; i < MODULES; i++)
        CHECK_EQ(met[i], (i == texture ? SPRITE : 0) | (i == sound ? OF_SOUND : 0));
}

static uint32_t left;

static bool count_left(void *context, const cadre_unbound *unbound)
{
    (void)context;
    left += unbound->kind == CADRE_UNBOUND_HOOKS;
    return true;
}

static cadre_world *rebound(cadre_world *world, cadre_schema *schema)
{
    left = 0;
    CHECK_OK(cadre_rebind_with(world, schema, &(cadre_rebind_options){.report = count_left}));
    cadre_schema_destroy(schema);
    return world;
}

static void each_value_has_the_hooks_of_its_module(void)
{
    check_hooks(both_modules(&handle_TEXTURE, &handle_SOUND), TEXTURE, SOUND);

    /* Addresses differ from build to build, so they must not show in a save. */
    cadre_world *const world = both_modules(&handle_SOUND, &handle_SOUND);
    CHECK_OK(cadre_tick(world));
    check_saves_as(world, saved, saved_size);
    cadre_world_destroy(world);
}

static void a_rebind_takes_only_the_hooks_of_its_module(void)
{
    cadre_world *world = both_modules(&handle_TEXTURE, &handle_SOUND);
    check_hooks(rebound(world, add_sounds(cadre_schema_create(), &handle_NEXT_SOUND)), TEXTURE,
        NEXT_SOUND);
    CHECK_EQ(left, 2);
    world = both_modules(&handle_TEXTURE, &handle_SOUND);
    check_hooks(rebound(world, add_textures(cadre_schema_create(), &handle_NEXT_TEXTURE)),
        NEXT_TEXTURE, SOUND);
    CHECK_EQ(left, 6);
}

static void an_observer_of_an_event_adds_no_place_for_its_hooks(void)
{
    static const cadre_term receives = {.kind = CADRE_TERM_RECEIVES, .type = &handle_SOUND};
    const cadre_system_desc listen = {
        .name = "listen", .terms = &receives, .term_count = 1, .run = run_nothing};
    cadre_schema *const schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_event(schema, &handle_SOUND));
    CHECK_OK(cadre_schema_add_system(schema, &listen, &(cadre_system_options){.observer = true}));
    cadre_world_destroy(rebound(make_world(schema, 1, NULL), cadre_schema_create()));
    CHECK_EQ(left, 1);
}

static void hooks_that_were_shared_follow_or_part(void)
{
    cadre_world *world = both_modules(&handle_SOUND, &handle_SOUND);
    check_hooks(rebound(world, add_textures(cadre_schema_create(), &handle_NEXT_SOUND)), NEXT_SOUND,
        NEXT_SOUND);
    CHECK_EQ(left, 0);
    world = both_modules(&handle_SOUND, &handle_SOUND);
    cadre_schema *const schema = add_sounds(cadre_schema_create(), &handle_NEXT_SOUND);
    check_hooks(rebound(world, add_textures(schema, &handle_NEXT_TEXTURE)), NEXT_TEXTURE,
        NEXT_SOUND);
}

static void initialize_nothing(void *context, void *const *values)
{
    (void)context;
    (void)values;
}

/* Declares no state, and names a component in a system's term or an initializer's. */
static cadre_schema *add_user(cadre_schema *schema, const cadre_type *handle, bool initializer)
{
    const cadre_component_desc declared = {"handle", handle, .kind = CADRE_COMPONENT_OPTIONAL};
    const cadre_term term = {CADRE_TERM_WRITE, .declared = &declared};
    if (initializer)
        (void)cadre_schema_add_initializer(schema,
            &(cadre_initializer_desc){"first", "Sprite", &term, 1, initialize_nothing, NULL});
    else
        (void)cadre_schema_add_system(schema,
            &(cadre_system_desc){"draw", "Sprite", &term, 1, run_nothing, NULL}, NULL);
    return schema;
}

/* A header's static hooks have another address in each file of one library. */
static void a_term_is_enough_to_rebind_a_component(void)
{
    const cadre_component_desc handle = {
        "handle", &handle_TEXTURE, .kind = CADRE_COMPONENT_OPTIONAL};
    const cadre_component_desc *const components[] = {&handle};
    for (int initializer = 0; initializer < 2; initializer++) {
        cadre_schema *const schema = add_user(cadre_schema_create(), &handle_SOUND, initializer);
        CHECK_OK(cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){"Sprite", components, 1}, NULL));
        cadre_world *const world = make_world(schema, 1, NULL);
        create(world, "Sprite", &(uint32_t){SPRITE});
        rebound(world, add_user(cadre_schema_create(), &handle_NEXT_SOUND, initializer));
        memset(met, 0, sizeof met);
        cadre_world_destroy(world);
        CHECK(met[NEXT_SOUND] == SPRITE && met[TEXTURE] == 0);
    }
}

static void one_header_may_declare_the_same_state_twice(void)
{
    cadre_schema *const schema = add_textures(cadre_schema_create(), &handle_TEXTURE);
    add_textures(schema, &handle_SOUND);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(cadre_schema_add_global(schema, i ? &handle_SOUND : &handle_TEXTURE, NULL));
        CHECK_OK(cadre_schema_add_event(schema, i ? &handle_SOUND : &handle_TEXTURE));
    }
    cadre_world *const world = make_world(schema, 1, NULL);
    rebound(world, cadre_schema_create());
    CHECK_EQ(left, 4);
    cadre_world_destroy(world);
}

static void trace_first(void *value, cadre_tracer *tracer)
{
    cadre_trace(tracer, "Sprite", value, 1);
}

static void trace_second(void *value, cadre_tracer *tracer)
{
    cadre_trace(tracer, "Sprite", (uint32_t *)value + 1, 1);
}

static void each_root_has_its_own_hooks(void)
{
    test_heap heap = {0};
    cadre_world *const world =
        make_world(add_textures(cadre_schema_create(), &handle_TEXTURE), 1, &heap);
    create(world, "Sprite", NULL);
    uint32_t pairs[2][2] = {{1, 1}, {1, 1}};
    cadre_type type = {"Pair", CADRE_TYPE_OPAQUE, 8, 4, .target = "Sprite"};
    cadre_root_desc root = {&type, .on_delete = CADRE_CLEAR};
    for (int i = 0; i < 2; i++) {
        type.trace = i ? trace_second : trace_first;
        root.values = pairs[i];
        CHECK_OK(cadre_root_add(world, &root, NULL));
    }
    const size_t bytes = heap.bytes;
    for (int i = 0; i < 1000; i++) {
        CHECK_OK(cadre_root_remove(world, pairs[1], NULL));
        CHECK_OK(cadre_root_add(world, &root, NULL));
    }
    CHECK_EQ(heap.bytes, bytes);
    CHECK_OK(cadre_delete(world, cadre_archetype_find(world, "Sprite"), 1));
    CHECK_OK(cadre_flush(world));
    CHECK(pairs[0][0] == 0 && pairs[0][1] == 1 && pairs[1][0] == 1 && pairs[1][1] == 0);
    cadre_world_destroy(world);
}

static void following_survives_a_lack_of_memory(void)
{
    test_heap heap = {0};
    cadre_world *const world =
        make_world(add_sounds(add_textures(cadre_schema_create(), &handle_SOUND), &handle_SOUND), 1,
            &heap);
    cadre_schema *const schema = add_textures(cadre_schema_create(), &handle_NEXT_SOUND);
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t call = 1; status != CADRE_OK; call++) {
        heap.fail_at = heap.calls + call;
        status = cadre_rebind(world, schema);
        CHECK_EQ(status, heap.failures == call ? CADRE_ERROR_MEMORY : CADRE_OK);
        memset(met, 0, sizeof met);
        (void)cadre_hash(world);
        CHECK_EQ(met[status == CADRE_OK ? NEXT_SOUND : SOUND], GLOBAL | LOCAL);
    }
    cadre_schema_destroy(schema);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

/* A schema's arena allocates by the page, so a name of each length moves the point of failure. */
static void twins_survive_a_lack_of_memory(void)
{
    static char padding[4096];
    for (size_t length = 1; length < sizeof padding; length += 32) {
        memset(padding, 'x', length);
        cadre_status status = CADRE_ERROR_MEMORY;
        for (size_t call = 2; status != CADRE_OK; call++) {
            test_heap heap = {.fail_at = call};
            const cadre_allocator allocator = test_allocator(&heap);
            cadre_schema *const schema = cadre_schema_create_with(&allocator);
            (void)cadre_schema_add_partition(schema, &(cadre_partition_desc){.name = padding});
            add_sounds(add_textures(schema, &handle_TEXTURE), &handle_SOUND);
            status = cadre_schema_add_event(schema, &handle_SOUND);
            CHECK_EQ(status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
            cadre_schema_destroy(schema);
            CHECK_EQ(heap.blocks, 0);
        }
    }
}

int main(void)
{
    RUN(each_value_has_the_hooks_of_its_module);
    RUN(a_rebind_takes_only_the_hooks_of_its_module);
    RUN(an_observer_of_an_event_adds_no_place_for_its_hooks);
    RUN(hooks_that_were_shared_follow_or_part);
    RUN(a_term_is_enough_to_rebind_a_component);
    RUN(one_header_may_declare_the_same_state_twice);
    RUN(each_root_has_its_own_hooks);
    RUN(following_survives_a_lack_of_memory);
    RUN(twins_survive_a_lack_of_memory);
    return 0;
}
