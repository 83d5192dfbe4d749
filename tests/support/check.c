#include "check.h"

#include <stdarg.h>
#include <stdatomic.h>

/* Shown with a failed check, since it is usually the cause. */
static char last_logged[sizeof(cadre_error)];
static atomic_flag lock = ATOMIC_FLAG_INIT;

static void acquire(void)
{
    while (atomic_flag_test_and_set(&lock)) {
    }
}

void check_failed(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: check failed: ", file, line);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nlast error logged: %s\n", last_logged);
    fflush(NULL);
    _Exit(1);
}

void check_equal(const char *file, int line, const char *text, long long got, long long wanted)
{
    if (got != wanted)
        check_failed(file, line, "%s is %lld, not %lld", text, got, wanted);
}

void check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!strstr(text, part))
        check_failed(file, line, "\"%s\" lacks \"%s\"", text, part);
}

void check_valid(const char *file, int line, cadre_world *world)
{
    if (cadre_validate(world) != CADRE_OK)
        check_failed(file, line, "invalid world: %s", cadre_last_error(world)->message);
}

uint32_t rng_next(rng *random)
{
    random->state += 0x9E3779B97F4A7C15ULL;
    uint64_t mixed = (random->state ^ (random->state >> 31)) * 0xD6E8FEB86659FD93ULL;
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL;
    return (uint32_t)(mixed >> 32);
}

uint32_t rng_below(rng *random, uint32_t bound)
{
    return (uint32_t)(((uint64_t)rng_next(random) * bound) >> 32);
}

typedef struct block_header {
    void *start;
    size_t size, alignment;
} block_header;

static void *heap_allocate(void *context, size_t size, size_t alignment)
{
    test_heap *heap = context;
    CHECK(size > 0 && alignment > 0 && (alignment & (alignment - 1)) == 0);
    acquire();
    heap->calls++;
    bool fail = heap->fail_at != 0 && (heap->calls == heap->fail_at ||
                                          (heap->stay_failed && heap->calls > heap->fail_at));
    char *start = fail ? NULL : malloc(size + alignment + sizeof(block_header));
    if (start) {
        heap->blocks++;
        heap->bytes += size;
        if (heap->bytes > heap->peak)
            heap->peak = heap->bytes;
    } else {
        heap->failures++;
    }
    atomic_flag_clear(&lock);
    if (!start)
        return NULL;
    char *block = start + sizeof(block_header);
    block += (alignment - (uintptr_t)block % alignment) % alignment;
    block_header header = {start, size, alignment};
    memcpy(block - sizeof header, &header, sizeof header);
    memset(block, 0xA5, size);
    return block;
}

static void heap_release(void *context, void *block, size_t size, size_t alignment)
{
    test_heap *heap = context;
    block_header header;
    memcpy(&header, (char *)block - sizeof header, sizeof header);
    CHECK_EQ(size, header.size);
    CHECK_EQ(alignment, header.alignment);
    acquire();
    heap->blocks--;
    heap->bytes -= size;
    atomic_flag_clear(&lock);
    free(header.start);
}

cadre_allocator test_allocator(test_heap *heap)
{
    return (cadre_allocator){.allocate = heap_allocate, .release = heap_release, .context = heap};
}

void quiet_log(void *context, const cadre_error *error)
{
    acquire();
    snprintf(last_logged, sizeof last_logged, "%s", error->message);
    atomic_flag_clear(&lock);
    if (context)
        ++*(int *)context;
}

cadre_world *make_world(cadre_schema *schema, uint32_t threads, test_heap *heap)
{
    cadre_error error;
    cadre_world_desc desc = {.threads = threads, .always_parallel = true, .log = quiet_log};
    if (heap)
        desc.allocator = test_allocator(heap);
    cadre_world *world = cadre_world_create(schema, &desc, &error);
    cadre_schema_destroy(schema);
    if (!world)
        check_failed(__FILE__, __LINE__, "no world: %s", error.message);
    return world;
}

void check_making_survives(cadre_schema *schema, uint32_t threads)
{
    cadre_error error = {.status = CADRE_ERROR_MEMORY};
    for (size_t call = 1; error.status != CADRE_OK; call++) {
        test_heap heap = {.fail_at = call};
        const cadre_world_desc desc = {.threads = threads, .allocator = test_allocator(&heap)};
        cadre_world *const world = cadre_world_create(schema, &desc, &error);
        CHECK_EQ(error.status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        CHECK(!world == (error.status != CADRE_OK));
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
    cadre_schema_destroy(schema);
}

void check_refused(cadre_schema *schema, cadre_status status, const char *part)
{
    cadre_error error;
    cadre_world_desc desc = {.threads = 1, .log = quiet_log};
    CHECK(cadre_world_create(schema, &desc, &error) == NULL);
    cadre_schema_destroy(schema);
    CHECK_CONTAINS(error.message, part);
    CHECK_EQ(error.status, status);
}

void check_saves_as(cadre_world *world, const void *bytes, size_t size)
{
    void *const again = malloc(size);
    size_t written = 0;
    CHECK(again);
    CHECK_OK(cadre_save_memory(world, again, size, &written));
    CHECK(written == size && memcmp(again, bytes, size) == 0);
    free(again);
}
