/* What a host gives a world (memory, jobs and a log), and how it steers and watches the schedule.
 */
#include "check.h"
#include <cadre/cadre.h>

CADRE_STRUCT(Diary, CADRE_FIELD(int32_t, digits));

CADRE_SYSTEM(note, CADRE_WRITE_GLOBAL(Diary, diary), CADRE_PARAMS(int32_t, digit))
{
    diary->digits = diary->digits * 10 + *digit;
}

static void declare_day(void *context, cadre_schema *schema)
{
    const cadre_partition_desc noon = {.name = "noon", .before = "night", .after = "dawn"};
    (void)context;
    CADRE_ADD_GLOBAL(schema, Diary);
    CADRE_ADD_SYSTEM(schema, note, .name = "sleep", .partition = "night",
        .params = CADRE_VALUE(int32_t, 3), .pinned = true);
    CADRE_ADD_SYSTEM(schema, note, .name = "eat", .partition = "noon",
        .params = CADRE_VALUE(int32_t, 2), .alias = "dine");
    CADRE_ADD_SYSTEM(schema, note, .name = "wake", .partition = "dawn",
        .params = CADRE_VALUE(int32_t, 1));
    CADRE_ADD_SYSTEM(schema, note, .name = "dream", .before = "dawn", .after = NULL,
        .params = CADRE_VALUE(int32_t, 9), .disabled = true, .skips_events = true);
    CHECK_OK(cadre_schema_add_partition(schema, &noon));
}

static cadre_status populate_day(void *context, cadre_world *world)
{
    CADRE_GET_GLOBAL(world, Diary)->digits = *(const int32_t *)context;
    return CADRE_OK;
}

static cadre_world *make_day(cadre_schema *schema, const cadre_world_desc *desc)
{
    int32_t first_digit = 7;
    const cadre_bundle day = {
        .name = "day", .declare = declare_day, .populate = populate_day, .context = &first_digit};
    cadre_error error;
    CHECK_OK(cadre_schema_add_bundle(schema, &day));
    cadre_world *world = cadre_world_create(schema, desc, &error);
    cadre_schema_destroy(schema);
    CHECK(world && error.status == CADRE_OK && error.message[0] == '\0');
    return world;
}

/* What the systems have noted since the last reading. */
static int32_t read_diary(cadre_world *world)
{
    Diary *diary = CADRE_GET_GLOBAL(world, Diary);
    const int32_t digits = diary->digits;
    diary->digits = 0;
    return digits;
}

/* Each block follows the pointer that malloc gave. The context counts bytes. */
static void *allocate(void *context, size_t size, size_t alignment)
{
    char *raw = (char *)malloc(sizeof raw + alignment + size);
    if (!raw)
        return NULL;
    char *block = raw + sizeof raw;
    block += alignment - (uintptr_t)block % alignment;
    memcpy(block - sizeof raw, &raw, sizeof raw);
    *(size_t *)context += size;
    return block;
}

static void release(void *context, void *block, size_t size, size_t alignment)
{
    char *raw;
    CHECK((uintptr_t)block % alignment == 0);
    memcpy(&raw, (char *)block - sizeof raw, sizeof raw);
    free(raw);
    *(size_t *)context -= size;
}

static void *resize(void *context, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    void *moved = allocate(context, new_size, alignment);
    if (moved) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        release(context, block, old_size, alignment);
    }
    return moved;
}

static void *enqueue(void *context, void (*job)(void *argument), void *argument)
{
    ++*(int *)context;
    job(argument);
    return context;
}

static void finish(void *context, void *ticket)
{
    CHECK(ticket == context);
    --*(int *)context;
}

static void keep_status(void *context, const cadre_error *error)
{
    *(cadre_status *)context = error->status;
}

static void services(void)
{
    size_t bytes = 0;
    int unfinished = 0;
    cadre_status heard = CADRE_OK;
    const cadre_allocator allocator = {
        .allocate = allocate, .release = release, .context = &bytes, .resize = resize};
    const cadre_jobs jobs = {.enqueue = enqueue, .finish = finish, .context = &unfinished};
    const cadre_world_desc desc = {.threads = 2,
        .always_parallel = true,
        .allocator = allocator,
        .jobs = jobs,
        .log = keep_status,
        .log_context = &heard};
    cadre_world *world = make_day(cadre_schema_create_with(&allocator), &desc);
    CHECK_OK(cadre_tick(world));
    CHECK(read_diary(world) == 7123 && bytes > 0 && unfinished == 0);
    CHECK_EQ(cadre_enable_system(world, "fly", true), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(heard, CADRE_ERROR_UNKNOWN);
    cadre_world_destroy(world);
    CHECK_EQ(bytes, 0);
}

static void steering(void)
{
    cadre_world *world = make_day(cadre_schema_create(), NULL);
    CHECK(cadre_thread_count(world) >= 1);
    CHECK_OK(cadre_tick_partition(world, "night,dawn"));
    CHECK_EQ(read_diary(world), 713);
    CHECK_OK(cadre_enable_system(world, "dream", true));
    CHECK_OK(cadre_enable_partition(world, "noon", false));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(read_diary(world), 913);

    cadre_stepper stepper = {.rate = 4, .max_ticks = 5, .partitions = "dawn"};
    CHECK_OK(cadre_advance(world, &stepper, 0.625));
    CHECK(read_diary(world) == 11 && stepper.ticks == 2);
    CHECK(stepper.fraction > 0.49 && stepper.fraction < 0.51);
    cadre_world_destroy(world);
}

static void count_span(void *context, const cadre_span *span)
{
    CHECK(span->name[0] != '\0' && span->thread == 0);
    ((int *)context)[span->position]++;
}

static bool count_bytes(void *context, const void *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)context += size;
    return true;
}

static void watching(void)
{
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *world = make_day(cadre_schema_create(), &desc);
    int calls[4] = {0};
    const cadre_profiler profiler = {
        .timings = true, .begin = count_span, .end = count_span, .context = calls};
    CHECK_OK(cadre_set_profiler(world, &profiler));
    CHECK_OK(cadre_timeline_start(world, 100));
    CHECK_OK(cadre_tick(world));

    uint32_t position = 0;
    CHECK_EQ(cadre_thread_count(world), 1);
    CHECK(cadre_system_count(world) == 4 && cadre_system_find(world, "sleep", &position));
    const cadre_system_info info = cadre_system_describe(world, position);
    CHECK(position == 3 && calls[position] == 2);
    CHECK(strcmp(info.name, "sleep") == 0 && strcmp(info.partition, "night") == 0);
    CHECK(info.enabled && info.pinned && !info.splits && info.rows == 1 && info.runs == 1);
    CHECK(info.last_nanoseconds == info.total_nanoseconds);
    CHECK(info.longest_nanoseconds == info.total_nanoseconds);

    size_t timeline = 0, plan = 0;
    const cadre_writer to_timeline = {count_bytes, &timeline}, to_plan = {count_bytes, &plan};
    CHECK_OK(cadre_timeline_save_to(world, &to_timeline));
    CHECK_OK(cadre_plan_save_to(world, &to_plan));
    CHECK(timeline > 0 && plan > 0);
    CHECK_OK(cadre_timeline_save(world, "timeline.json"));
    CHECK_OK(cadre_plan_save(world, "plan.dot"));
    CHECK(remove("timeline.json") == 0 && remove("plan.dot") == 0);
    CHECK_OK(cadre_timeline_stop(world));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(services);
    RUN(steering);
    RUN(watching);
    return 0;
}
