/* Making or opening a world, cloning an entity and loading carve small blocks out of pages, so a
 * block can fail only if it is the one that needs a new page. Padding of a growing size moves the
 * end of the page past each of those blocks, and for each size every page fails in turn. The call
 * says so, changes nothing, leaks nothing, and at last gives what an undisturbed one does. */
#include "check.h"

enum {
    PAGE = 4096, /* the least that an arena asks for */
    STRIDE = 16  /* the alignment of most of its blocks */
};

/* A heap whose `countdown`-th block of a page or more fails. */
typedef struct page_heap {
    test_heap heap;
    uint32_t countdown;
} page_heap;

static void *allocate(void *context, size_t size, size_t alignment)
{
    page_heap *pages = context;
    if (size >= PAGE && pages->countdown > 0 && --pages->countdown == 0)
        return NULL;
    return test_allocator(&pages->heap).allocate(&pages->heap, size, alignment);
}

static void release(void *context, void *block, size_t size, size_t alignment)
{
    page_heap *pages = context;
    test_allocator(&pages->heap).release(&pages->heap, block, size, alignment);
}

CADRE_REFS(Crate);
CADRE_STRUCT(Knock, CADRE_FIELD(int32_t, force));
CADRE_EXTENSION(Contents, Crate, CADRE_OPTIONAL(cadre_string, label),
    CADRE_ISOTOPE(cadre_string, goods), CADRE_REQUIRED(int32_t, weight, .tracked = true),
    CADRE_REQUIRED(CrateRef, below, .on_delete = CADRE_CLEAR));

static void do_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

CADRE_INITIALIZER(first_label, Crate, CADRE_WRITE(label))
{
    (void)label;
}

/* The padding is the first component, the first parameters, the system's keys and its name. */
static void declare(cadre_schema *schema, uint32_t padding)
{
    static const uint32_t keys[PAGE / 8] = {0};
    static char name[PAGE + 1];
    memset(name, 'n', padding);
    name[padding] = '\0';

    const cadre_field bytes = {.name = "bytes", .type = CADRE_TYPE(uint8_t), .count = padding};
    const cadre_type type = {
        .name = "Padding", .size = padding, .alignment = 1, .fields = &bytes, .field_count = 1};
    const cadre_component_desc straw = {
        .name = "straw", .type = &type, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true};
    const cadre_component_desc *const components[] = {&straw};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Crate", components, 1}, NULL);
    CADRE_ADD_EXTENSION(schema, Contents);
    CADRE_ADD_EVENT(schema, Knock);
    CADRE_ADD_INITIALIZER(schema, first_label);

    const cadre_term labelled = {.kind = CADRE_TERM_WITH, .component = "label"};
    const cadre_term weight = {.kind = CADRE_TERM_READ, .component = "weight"};
    const cadre_term terms[] = {
        {.kind = CADRE_TERM_PARAMS, .type = &type},
        {.kind = CADRE_TERM_LOOKUP, .component = "goods"},
        {.kind = CADRE_TERM_MATCH, .terms = &labelled, .term_count = 1},
        {.kind = CADRE_TERM_MATCH_ACROSS, .terms = &weight, .term_count = 1},
        {.kind = CADRE_TERM_CHANGES, .component = "weight"},
        {.kind = CADRE_TERM_HOLDERS, .component = "below"},
        {.kind = CADRE_TERM_COMMANDS},
        {.kind = CADRE_TERM_RECEIVES, .type = CADRE_TYPE(Knock)},
        {.kind = CADRE_TERM_LOCAL, .type = CADRE_TYPE(Knock)},
    };
    const cadre_system_desc system = {
        name, "Crate", terms, sizeof terms / sizeof *terms, do_nothing, NULL};
    cadre_schema_add_system(schema, &system,
        &(cadre_system_options){.keys = keys, .key_count = padding / 8});
}

static unsigned char save[16 * PAGE];
static size_t save_size;

/* Without a schema, it opens the save. */
static cadre_world *create_despite_failures(page_heap *pages, const cadre_schema *schema)
{
    const cadre_world_desc desc = {.threads = 1,
        .allocator = {.allocate = allocate, .release = release, .context = pages},
        .log = quiet_log};
    for (uint32_t page = 1;; page++) {
        cadre_error error;
        pages->countdown = page;
        cadre_world *world = schema ? cadre_world_create(schema, &desc, &error)
                                    : cadre_world_open_memory(save, save_size, &desc, &error);
        CHECK_EQ(world != NULL, pages->countdown > 0);
        pages->countdown = 0;
        if (world) {
            CHECK(page > 1);
            return world;
        }
        CHECK_EQ(error.status, CADRE_ERROR_MEMORY); /* a long name crowds out the message */
        CHECK_EQ(pages->heap.bytes, 0);
    }
}

static void call_despite_failures(page_heap *pages, cadre_world *world,
    cadre_status (*call)(cadre_world *world))
{
    const uint64_t hash = cadre_hash(world);
    for (uint32_t page = 1;; page++) {
        pages->countdown = page;
        const cadre_status status = call(world);
        CHECK_EQ(status, pages->countdown > 0 ? CADRE_OK : CADRE_ERROR_MEMORY);
        pages->countdown = 0;
        CHECK_VALID(world);
        if (status == CADRE_OK) {
            CHECK(page > 1);
            return;
        }
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
        CHECK(cadre_hash(world) == hash);
    }
}

static void add_crate(cadre_world *world)
{
    static const uint8_t straw[PAGE] = {1};
    const void *const values[] = {straw};
    const CrateRef crate = {cadre_create(world, cadre_archetype_find(world, "Crate"),
        &(cadre_row){.values = values, .count = 1})};
    cadre_string label = {0}, goods = {0};
    CHECK_OK(cadre_string_set(&label, "this way up"));
    CHECK_OK(cadre_string_set(&goods, "glass"));
    CHECK_OK(CADRE_SET(world, Crate, label, crate, label));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Crate, goods, 0, crate, goods));
}

static cadre_status clone_crate(cadre_world *world)
{
    const uint32_t slot = cadre_clone(world, cadre_archetype_find(world, "Crate"), 1);
    return slot ? CADRE_OK : cadre_last_error(world)->status;
}

static cadre_status load(cadre_world *world)
{
    return cadre_load_memory(world, save, save_size, NULL);
}

static void fail_each_page(uint32_t padding)
{
    page_heap pages = {0};
    cadre_schema *schema = cadre_schema_create();
    declare(schema, padding);
    cadre_world *world = create_despite_failures(&pages, schema);
    cadre_world *undisturbed = make_world(schema, 1, NULL);

    add_crate(world);
    add_crate(undisturbed);
    call_despite_failures(&pages, world, clone_crate);
    CHECK_OK(clone_crate(undisturbed));
    CHECK(cadre_hash(world) == cadre_hash(undisturbed));

    CHECK_OK(cadre_tick(undisturbed));
    CHECK_OK(cadre_save_memory(undisturbed, save, sizeof save, &save_size));
    call_despite_failures(&pages, world, load);
    CHECK(cadre_hash(world) == cadre_hash(undisturbed));

    cadre_world_destroy(world);
    world = create_despite_failures(&pages, NULL);
    CHECK(cadre_hash(world) == cadre_hash(undisturbed));
    cadre_world_destroy(undisturbed);
    cadre_world_destroy(world);
    CHECK_EQ(pages.heap.bytes, 0);
}

static void each_page_fails_wherever_it_begins(void)
{
    for (uint32_t padding = STRIDE; padding <= PAGE; padding += STRIDE)
        fail_each_page(padding);
}

int main(void)
{
    RUN(each_page_fails_wherever_it_begins);
    return 0;
}
