/* Dropping, copying, hashing and comparing values, each as a pair of visitors for walk.h. */
#include "types/value.h"

#include "base/error.h"

/* cdr_type.owned, for a description that no schema has kept. It does not look into lists, so it
 * also ends for a type that holds a list of itself. */
static bool value_type_owns(const cadre_type *type)
{
    const cdr_type_kind *const kind = cdr_kind_find((uint32_t)type->kind);
    if (!kind) /* a call that refuses such a description still drops its value */
        return type->drop != NULL;
    if (type->drop || type->copy || kind->heap)
        return true;
    for (uint32_t i = 0; kind->has_fields && i < type->field_count; i++) {
        if (value_type_owns(type->fields[i].type))
            return true;
    }
    return false;
}

CDR_INLINE bool value_owns(const cadre_type *type, bool loose)
{
    return loose ? value_type_owns(type) : cdr_type_of(type)->owned;
}

/* Dropping. Each part is zeroed as it goes, so that a hook which reads the world finds nothing
 * freed. A twin is a value that lives on, and so does any block that it has in the same place. */
typedef struct value_dropping {
    bool loose; /* the descriptions are a user's, and no cdr_types */
    bool aside; /* the values are the caller's, and are not written to */
} value_dropping;

#define VALUE_STACK_BYTES 512
#define VALUE_STACK_ALIGNMENT 64

/* A drop hook may write to its value, so it gets a copy of one that is the caller's. */
static CDR_NOINLINE void value_drop_aside(const cadre_type *type, unsigned char *value)
{
    _Alignas(VALUE_STACK_ALIGNMENT) unsigned char room[VALUE_STACK_BYTES];
    if (type->size <= sizeof room && type->alignment <= VALUE_STACK_ALIGNMENT) {
        type->drop(memcpy(room, value, type->size));
        return;
    }
    void *const copy = cdr_allocate(NULL, type->size, type->alignment);
    type->drop(copy ? memcpy(copy, value, type->size) : value);
    cdr_release(NULL, copy, type->size, type->alignment);
}

static bool value_drop_one(void *context, const cadre_type *type, void *value, void *twin);

static inline bool value_drop_run(void *context, cdr_part run)
{
    const value_dropping *const dropping = context;
    return !value_owns(run.type, dropping->loose) || cdr_walk_each(run, value_drop_one, context);
}

static bool value_drop_block(const value_dropping *dropping, const cadre_type *type, void *value,
    void *twin)
{
    void *const block = cdr_list_head(value).items;
    if (!block || (twin != value && cdr_list_head(twin).items == block))
        return true;
    const cdr_part items = cdr_part_items(type, value, value);
    if (!dropping->aside)
        memset(value, 0, sizeof(cadre_list));
    /* The block was moved in with the value, so its items are never the caller's. */
    if (type->kind == CADRE_TYPE_LIST)
        value_drop_run(&(value_dropping){.loose = dropping->loose}, items);
    cdr_owned_release(block);
    return true;
}

static bool value_drop_one(void *context, const cadre_type *type, void *value, void *twin)
{
    const value_dropping *const dropping = context;
    if (!type->drop)
        return cdr_kind_of(type)->heap
                   ? value_drop_block(dropping, type, value, twin)
                   : cdr_walk_inside(type, value, twin, value_drop_run, context);
    if (dropping->aside) {
        value_drop_aside(type, value);
    } else {
        type->drop(value);
        memset(value, 0, type->size);
    }
    return true;
}

void cdr_value_drop(const cdr_type *type, void *values, size_t count)
{
    if (type && type->owned)
        value_drop_run(&(value_dropping){0}, cdr_part_of(&type->desc, values, count));
}

void cdr_value_discard(const cdr_type *type, const void *values, size_t count)
{
    if (type && type->owned && values)
        value_drop_run(&(value_dropping){.aside = true}, cdr_part_of(&type->desc, values, count));
}

void cdr_value_drop_except(const cdr_type *type, void *value, const void *kept)
{
    value_drop_run(&(value_dropping){0}, cdr_part_pair(&type->desc, value, kept, 1));
}

void cdr_value_discard_except(const cdr_type *type, const void *value, const void *kept)
{
    const cdr_part pair = cdr_part_pair(&type->desc, value, kept ? kept : value, 1);
    if (value != kept)
        value_drop_run(&(value_dropping){.aside = true}, pair);
}

void cadre_value_discard(const cadre_type *type, const void *values, size_t count)
{
    value_dropping dropping = {.loose = true, .aside = true};
    if (type && values)
        value_drop_run(&dropping, cdr_part_of(type, values, count));
}

void cdr_part_drop(cdr_part run)
{
    value_drop_run(&(value_dropping){.loose = true}, run);
}

void cadre_value_drop(const cadre_type *type, void *value)
{
    if (!type || !value)
        return;
    cdr_part_drop(cdr_part_of(type, value, 1));
    memset(value, 0, type->size);
}

/* Copying fills a zeroed value from its twin. After a failure each level of the walk drops what it
 * had made, so no drop hook sees a value that never was. */
typedef struct value_copying {
    const cadre_allocator *allocator;
    cadre_error *error;
    cadre_status status;
    value_dropping undoing;
    cdr_part failed; /* at the level that has just been left: its `value`, and its run's `field` */
} value_copying;

static bool value_copy_one(void *context, const cadre_type *type, void *value, void *twin);

static inline bool value_copy_run(void *context, cdr_part run)
{
    value_copying *const copying = context;
    if (!value_owns(run.type, copying->undoing.loose)) {
        if (run.count != 0)
            cdr_move(run.value, run.twin, run.count * run.type->size);
        return true;
    }
    if (cdr_walk_each(run, value_copy_one, context))
        return true;
    const size_t made = (size_t)(copying->failed.value - run.value) / run.type->size;
    value_drop_run(&copying->undoing, cdr_part_of(run.type, run.value, made));
    copying->failed.field = run.field;
    return false;
}

static cadre_status value_copy_string(const value_copying *copying, cadre_string *to,
    const cadre_string *from)
{
    if (from->length == 0)
        return CADRE_OK;
    if (cadre_string_reserve(to, from->length, copying->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(copying->error, "copying a string");
    memcpy(to->text, from->text, (size_t)from->length + 1);
    to->length = from->length;
    return CADRE_OK;
}

/* Copies all but what lies inside a value. A list gets its items, zeroed. */
static cadre_status value_copy_outside(const value_copying *copying, const cadre_type *type,
    void *to, const void *from)
{
    if (type->copy && !type->copy(to, from))
        return CDR_FAIL(copying->error, CADRE_ERROR_HOOK, "the copy hook of type '%s' failed",
            type->name);
    if (type->drop && !type->copy)
        return CDR_FAIL(copying->error, CADRE_ERROR_HOOK,
            "type '%s' cannot be copied: it has a drop hook but no copy hook", type->name);
    if (type->kind == CADRE_TYPE_STRING)
        return value_copy_string(copying, to, from);
    if (type->kind != CADRE_TYPE_LIST || cdr_list_head(from).count == 0)
        return CADRE_OK;
    cadre_list list = {.count = cdr_list_head(from).count};
    if (cadre_list_reserve(type, &list, list.count, copying->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(copying->error, "copying a list");
    memset(list.items, 0, (size_t)list.count * type->element->size);
    memcpy(to, &list, sizeof list);
    return CADRE_OK;
}

/* Of a value that failed inside: drops the fields before that one, last first, or a list's block.
 */
CDR_COLD static void value_copy_undo(value_copying *copying, const cadre_type *type, void *value)
{
    if (!copying->failed.field)
        cdr_owned_release(cdr_list_head(value).items);
    for (const cadre_field *field = copying->failed.field; field && field != type->fields;)
        value_drop_run(&copying->undoing, cdr_part_field(--field, value, value));
}

static bool value_copy_one(void *context, const cadre_type *type, void *value, void *twin)
{
    value_copying *const copying = context;
    copying->status = value_copy_outside(copying, type, value, twin);
    if (copying->status == CADRE_OK) {
        if (type->copy || cdr_walk_inside(type, value, twin, value_copy_run, context))
            return true;
        value_copy_undo(copying, type, value);
    }
    copying->failed.value = value;
    return false;
}

static cadre_status value_copy(value_copying copying, const cadre_type *type, void *to,
    const void *from)
{
    if (value_copy_run(&copying, cdr_part_pair(type, memset(to, 0, type->size), from, 1)))
        return CADRE_OK;
    memset(to, 0, type->size);
    return copying.status;
}

cadre_status cdr_value_copy(const cdr_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error)
{
    if (!type->owned) {
        cdr_move(to, from, type->desc.size);
        return CADRE_OK;
    }
    return value_copy((value_copying){.allocator = allocator, .error = error}, &type->desc, to,
        from);
}

cadre_status cdr_value_copy_loose(const cadre_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error)
{
    return value_copy((value_copying){allocator, error, .undoing.loose = true}, type, to, from);
}

cadre_status cadre_value_copy(const cadre_type *type, void *to, const void *from)
{
    if (!type || !to || !from || to == from)
        return CADRE_ERROR_ARGUMENT;
    return cdr_value_copy_loose(type, to, from, NULL, NULL);
}

static bool value_hash_one(void *hasher, const cadre_type *type, void *value, void *twin);

#define VALUE_HASH_BATCH 128U

/* Family references, weak or not. A member's number gives way to the hash of its name. */
static CDR_NOINLINE bool value_hash_family(cdr_hasher *hasher, cdr_part run)
{
    const cdr_type *const type = cdr_type_of(run.type);
    const cdr_type_kind kind = *cdr_kind_of(run.type);
    uint64_t words[VALUE_HASH_BATCH];
    size_t used = 0;
    for (; run.count != 0; run.count--, run.value += kind.size) {
        const cadre_family_weak read = cdr_reference_read(&kind, run.value);
        const uint64_t member = read.member < type->member_count ? type->members[read.member].hash
                                                                 : (uint64_t)read.member << 32;
        words[used++] = read.id != 0 ? member + read.id : 0;
        if (kind.weak)
            words[used++] = read.generation;
        if (used == VALUE_HASH_BATCH || run.count == 1) {
            cdr_hasher_add(hasher, words, used * sizeof *words);
            used = 0;
        }
    }
    return true;
}

static inline bool value_hash_run(void *hasher, cdr_part run)
{
    if (!cdr_type_of(run.type)->canonical)
        return cdr_type_of(run.type)->members ? value_hash_family(hasher, run)
                                              : cdr_walk_each(run, value_hash_one, hasher);
    cdr_hasher_add(hasher, run.value, run.count * run.type->size);
    return true;
}

static bool value_hash_one(void *hasher, const cadre_type *type, void *value, void *twin)
{
    if (type->save) {
        const cadre_writer writer = cdr_hasher_writer(hasher);
        return type->save(value, &writer);
    }
    if (cdr_kind_of(type)->heap)
        cdr_hasher_add(hasher, (char *)value + offsetof(cadre_list, count), sizeof(uint32_t));
    if (type->kind == CADRE_TYPE_STRING)
        cdr_hasher_add(hasher, cdr_list_head(value).items, cdr_list_head(value).count);
    return cdr_walk_inside(type, value, twin, value_hash_run, hasher);
}

/* A save hook that fails ends the hashing of its own value, and not of those after it. */
static bool value_hash_regardless(void *hasher, const cadre_type *type, void *value, void *twin)
{
    (void)value_hash_one(hasher, type, value, twin);
    return true;
}

void cdr_value_hash(const cdr_type *type, const void *values, size_t count, cdr_hasher *hasher)
{
    if (type->canonical)
        cdr_hasher_add(hasher, values, count * type->desc.size);
    else if (type->members)
        (void)value_hash_family(hasher, cdr_part_of(&type->desc, values, count));
    else
        (void)cdr_walk_each(cdr_part_of(&type->desc, values, count), value_hash_regardless, hasher);
}

/* Comparing hashes of the saved form needs no memory, and so cannot fail. */
static CDR_NOINLINE uint64_t value_saved_hash(const cadre_type *type, const void *value)
{
    cdr_hasher hasher = {0};
    const cadre_writer writer = cdr_hasher_writer(&hasher);
    cdr_hasher_add_number(&hasher, type->save(value, &writer));
    return cdr_hasher_result(&hasher);
}

static bool value_equal_one(void *context, const cadre_type *type, void *value, void *twin);

static inline bool value_equal_run(void *context, cdr_part run)
{
    if (!cdr_type_of(run.type)->canonical)
        return cdr_walk_each(run, value_equal_one, context);
    return run.count == 0 || memcmp(run.value, run.twin, run.count * run.type->size) == 0;
}

static inline bool value_lengths_differ(const cadre_type *type, const void *value, const void *twin)
{
    return cdr_kind_of(type)->heap && cdr_list_head(value).count != cdr_list_head(twin).count;
}

static bool value_equal_one(void *context, const cadre_type *type, void *value, void *twin)
{
    if (type->save)
        return value_saved_hash(type, value) == value_saved_hash(type, twin);
    if (cdr_type_of(type)->members) {
        const cadre_family_weak own = cdr_reference_read(cdr_kind_of(type), value);
        const cadre_family_weak other = cdr_reference_read(cdr_kind_of(type), twin);
        return memcmp(&own, &other, sizeof own) == 0;
    }
    if (value_lengths_differ(type, value, twin))
        return false;
    if (type->kind != CADRE_TYPE_STRING)
        return cdr_walk_inside(type, value, twin, value_equal_run, context);
    const cadre_list text = cdr_list_head(value);
    return text.count == 0 || memcmp(text.items, cdr_list_head(twin).items, text.count) == 0;
}

bool cdr_value_equal(const cdr_type *type, const void *a, const void *b)
{
    return value_equal_run(NULL, cdr_part_pair(&type->desc, a, b, 1));
}

/* Narrowing goes down one level at a time: these two stop at the first unequal value there. */
typedef struct value_narrowing {
    cdr_part *found;
    cdr_text *path;
} value_narrowing;

static bool value_narrow_one(void *found, const cadre_type *type, void *value, void *twin)
{
    *(cdr_part *)found = cdr_part_pair(type, value, twin, 1);
    return cdr_value_equal(cdr_type_of(type), value, twin);
}

static bool value_narrow_run(void *context, cdr_part run)
{
    const value_narrowing *const narrowing = context;
    cdr_text *const path = narrowing->path;
    cdr_part found;
    if (cdr_walk_each(run, value_narrow_one, &found))
        return true;
    if (run.field)
        cdr_text_add(path, "%s%s", path->length ? "." : "", run.field->name);
    if (!run.field || run.field->count != 0)
        cdr_text_add(path, "[%u]", (unsigned)((size_t)(found.value - run.value) / run.type->size));
    *narrowing->found = found;
    return false;
}

void cdr_value_narrow(cdr_part *pair, cdr_text *path)
{
    bool deeper = true;
    while (deeper && !value_lengths_differ(pair->type, pair->value, pair->twin))
        deeper = !cdr_walk_inside(pair->type, pair->value, pair->twin, value_narrow_run,
            &(value_narrowing){pair, path});
}

static bool value_map_one(void *context, const cadre_type *type, void *value, void *twin);

static bool value_map_run(void *context, cdr_part run)
{
    return !cdr_type_of(run.type)->weaks || cdr_walk_each(run, value_map_one, context);
}

static bool value_map_one(void *context, const cadre_type *type, void *value, void *twin)
{
    const cdr_weak_map *const map = context;
    if (!cdr_kind_of(type)->weak)
        return cdr_walk_inside(type, value, twin, value_map_run, context);
    const cdr_type *const kept = cdr_type_of(type);
    const cadre_family_weak read = cdr_reference_read(cdr_kind_of(type), value);
    cadre_weak weak = {0, 0};
    if (!kept->members || read.member < kept->member_count)
        weak =
            map->map(map->context, kept->members ? kept->members[read.member].name : type->target,
                (cadre_weak){read.id, read.generation});
    cdr_reference_write(cdr_kind_of(type), value,
        (cadre_family_weak){weak.id, weak.generation, read.member});
    return true;
}

void cdr_value_map_weaks(const cdr_type *type, void *value, cdr_weak_map map)
{
    (void)value_map_run(&map, cdr_part_of(&type->desc, value, 1));
}
