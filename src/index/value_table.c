#include "index/value_table.h"

#include "store/ids.h"

#define BUCKETS_LEAST 16U

/* A table that fits the caches is kept emptier, since there a second probe is most of a find. */
#define BUCKETS_CACHED 16384U

static const cdr_bucket buckets_of_none[2] = {{0, {0, 0}}, {0, {0, 0}}};

void cdr_value_table_init(cdr_value_table *table, const cdr_type *type, cdr_peers_shape shape)
{
    const cdr_value_keys keys = cdr_value_keys_for(type);
    *table = (cdr_value_table){{(cdr_bucket *)buckets_of_none, 1, UINT64_C(0x9E3779B97F4A7C15), 63,
                                   keys.form <= CDR_KEY_64 ? type->desc.size : 0, 0,
                                   {table->head.latest[0], table->head.latest[1]}},
        keys, .shape = shape};
}

void cdr_value_table_clear(cdr_value_table *table)
{
    const cadre_allocator *const allocator = table->shape.allocator;
    for (uint32_t i = 0; i < table->groups.count; i++)
        cdr_peers_free(&table->groups.items[i].peers, &table->shape);
    CDR_ARRAY_FREE(allocator, &table->groups);
    CDR_ARRAY_FREE(allocator, &table->unsettled);
    cdr_value_keys_clear(&table->keys, allocator);
    if (table->capacity != 0)
        CDR_DELETE(allocator, table->head.buckets, table->capacity);
    cdr_value_table_init(table, cdr_type_of(table->keys.type), table->shape);
}

static size_t buckets_home_of(const cdr_value_table *table, uint64_t key)
{
    return cadre_impl_bucket_home(&table->head,
        cdr_keys_have_records(&table->keys) ? key & CDR_KEY_HASH : key);
}

static bool buckets_spread(cdr_value_table *table, size_t capacity)
{
    cdr_bucket *const old = table->head.buckets;
    cdr_bucket *const buckets = CDR_NEW(table->shape.allocator, cdr_bucket, capacity);
    if (!buckets)
        return false;
    table->head.buckets = buckets;
    table->head.mask = capacity - 1;
    table->head.shift = 64 - cdr_lowest_bit(capacity);
    table->strain = 0;
    for (size_t i = 0; i < table->capacity; i++) {
        if (!cdr_bucket_is_empty(&old[i]))
            *cdr_bucket_in_use(table, old[i].key) = old[i];
    }
    if (table->capacity != 0)
        CDR_DELETE(table->shape.allocator, old, table->capacity);
    table->capacity = capacity;
    return true;
}

/* `*key` gets the value's key or, if that needs a record, its hash. */
CDR_INLINE cdr_bucket *buckets_seek(const cdr_value_table *table, const void *value, uint64_t *key)
{
    if (cdr_keys_have_records(&table->keys)) {
        *key = cdr_key_hash(&table->keys, value);
        return cdr_bucket_of_record(table, *key, value);
    }
    *key = cdr_word_key(table->keys.form, table->keys.type->size, value);
    return cdr_bucket_of_key(table, *key, *key);
}

cdr_bucket *cdr_value_table_seek(const cdr_value_table *table, const void *value)
{
    uint64_t key;
    return buckets_seek(table, value, &key);
}

static inline bool buckets_make_room(cdr_value_table *table)
{
    if (table->used >= table->capacity / (table->capacity <= BUCKETS_CACHED ? 4 : 2))
        return table->capacity <= SIZE_MAX / 2 &&
               buckets_spread(table, CDR_MAX(table->capacity * 2, BUCKETS_LEAST));
    /* By then the probes have cost what spreading anew does. */
    if (table->strain <= table->capacity / 4 + 256)
        return true;
    table->head.factor = cdr_scramble(table->head.factor) | 1;
    return buckets_spread(table, table->capacity);
}

cdr_bucket *cdr_value_table_claim(cdr_value_table *table, const void *value)
{
    if (!buckets_make_room(table))
        return NULL;
    uint64_t key;
    cdr_bucket *const bucket = buckets_seek(table, value, &key);
    if (!cdr_bucket_is_empty(bucket))
        return bucket;
    table->strain +=
        ((size_t)(bucket - table->head.buckets) - cadre_impl_bucket_home(&table->head, key)) &
        table->head.mask;
    table->strain -= CDR_MIN(table->strain, (size_t)3);
    if (cdr_keys_have_records(&table->keys) &&
        !cdr_key_record(&table->keys, table->shape.allocator, value, &key))
        return NULL;
    bucket->key = key;
    table->used++;
    return bucket;
}

static bool buckets_note_backlog(cdr_value_table *table, cdr_value_group *group)
{
    if (!group->peers.backlog || group->listed)
        return true;
    group->listed = true;
    return CDR_PUSH(table->shape.allocator, &table->unsettled,
        (uint32_t)(group - table->groups.items));
}

/* Puts the entity that was alone in a bucket in a new group. */
static bool buckets_found_group(cdr_value_table *table, cdr_bucket *bucket, cadre_id id)
{
    const cdr_peer first = {id, bucket->who.slot, bucket->who.member};
    if (table->spare_group == 0) {
        if (!CDR_PUSH(table->shape.allocator, &table->groups, (cdr_value_group){0}))
            return false;
        table->spare_group = table->groups.count;
    }
    cdr_value_group *const group = &table->groups.items[table->spare_group - 1];
    bucket->who = (cadre_family_ref){0, table->spare_group};
    table->spare_group = group->next_spare;
    table->shared++;
    return cdr_peers_join(&group->peers, &table->shape, first);
}

bool cdr_value_table_join(cdr_value_table *table, cdr_bucket *bucket, cadre_id first, cdr_peer peer)
{
    if (cdr_bucket_is_empty(bucket)) {
        bucket->who = (cadre_family_ref){peer.slot, peer.member};
        return true;
    }
    if (bucket->who.slot != 0 && !buckets_found_group(table, bucket, first))
        return false;
    cdr_value_group *const group = &table->groups.items[bucket->who.member - 1];
    return cdr_peers_join(&group->peers, &table->shape, peer) && buckets_note_backlog(table, group);
}

/* Later buckets move up into the gap where their homes allow, so nothing marks the place. */
static bool buckets_vacate(cdr_value_table *table, cdr_bucket *bucket)
{
    if (cdr_keys_have_records(&table->keys))
        cdr_key_drop_record(&table->keys, bucket->key);
    cdr_bucket *const buckets = table->head.buckets;
    const size_t mask = table->head.mask;
    size_t gap = (size_t)(bucket - buckets);
    for (size_t at = (gap + 1) & mask; !cdr_bucket_is_empty(&buckets[at]); at = (at + 1) & mask) {
        if (((at - buckets_home_of(table, buckets[at].key)) & mask) >= ((at - gap) & mask)) {
            buckets[gap] = buckets[at];
            gap = at;
        }
    }
    buckets[gap] = (cdr_bucket){0};
    return --table->used >= table->capacity / 64 || buckets_spread(table, table->capacity / 4);
}

bool cdr_value_table_leave(cdr_value_table *table, uint64_t key, cdr_peer peer)
{
    cdr_bucket *const bucket = cdr_bucket_in_use(table, key);
    cdr_value_group *const group = cdr_bucket_group(table, bucket);
    if (!group)
        return buckets_vacate(table, bucket);
    if (!cdr_peers_leave(&group->peers, &table->shape, peer))
        return false;
    if (group->peers.size > 1)
        return buckets_note_backlog(table, group);
    if (!cdr_peers_settle(&group->peers, &table->shape))
        return false;
    const cdr_peer last = cdr_peers_at(&group->peers, &table->shape, 0);
    cdr_peers_free(&group->peers, &table->shape);
    group->next_spare = table->spare_group;
    table->spare_group = bucket->who.member;
    table->shared--;
    bucket->who = (cadre_family_ref){last.slot, last.member};
    return true;
}

bool cdr_value_table_settle(cdr_value_table *table)
{
    while (table->unsettled.count != 0) {
        cdr_value_group *const group =
            &table->groups.items[table->unsettled.items[--table->unsettled.count]];
        group->listed = false;
        if (!cdr_peers_settle(&group->peers, &table->shape))
            return false;
    }
    return true;
}

size_t cdr_value_table_bytes(const cdr_value_table *table)
{
    size_t bytes = table->capacity * sizeof(cdr_bucket) +
                   table->keys.records.capacity * sizeof(uint64_t) +
                   table->groups.capacity * sizeof(cdr_value_group) +
                   table->unsettled.capacity * sizeof(uint32_t);
    for (uint32_t i = 0; i < table->groups.count; i++)
        bytes += cdr_peers_bytes(&table->groups.items[i].peers, &table->shape);
    return bytes;
}
