/* The table of a value index: from a value to the entities that have it. It knows nothing of the
 * store. It is open-addressed, and an entity that has a value to itself lies in the bucket. */
#ifndef CDR_VALUE_TABLE_H
#define CDR_VALUE_TABLE_H

#include "index/value_keys.h"
#include "index/value_peers.h"

#include <cadre/index.h>

/* With slot 0, its `member` is the position of a group plus 1, or 0 if it is empty. */
typedef cadre_impl_bucket cdr_bucket;

/* The two or more entities of one value. */
typedef struct cdr_value_group {
    cdr_peers peers;     /* none if the group is spare */
    uint32_t next_spare; /* a position plus 1 */
    bool listed;         /* in `unsettled` */
} cdr_value_group;

typedef struct cdr_value_table {
    cadre_impl_index head; /* its buckets are constant while `capacity` is 0 */
    cdr_value_keys keys;
    cdr_peers_shape shape;
    CDR_ARRAY(cdr_value_group) groups;
    cdr_slot_array unsettled; /* every group that has a backlog, and perhaps others */
    uint32_t spare_group;     /* a position plus 1 */
    uint32_t shared;          /* groups in use */
    size_t capacity, used;    /* buckets */
    size_t strain;            /* how far recent keys went from home, beyond what chance explains */
} cdr_value_table;

/* It keeps `head.latest`. */
void cdr_value_table_init(cdr_value_table *table, const cdr_type *type, cdr_peers_shape shape);

/* Empties it, frees its memory and sets `since` to 0. It must follow any failure below. */
void cdr_value_table_clear(cdr_value_table *table);

static inline bool cdr_bucket_is_empty(const cdr_bucket *bucket)
{
    return (bucket->who.slot | bucket->who.member) == 0;
}

/* The bucket that has a key or, for one that has no record, the empty one where it would go. */
CDR_INLINE cdr_bucket *cdr_bucket_of_key(const cdr_value_table *table, uint64_t key, uint64_t bits)
{
    size_t at = cadre_impl_bucket_home(&table->head, bits);
    while (table->head.buckets[at].key != key && !cdr_bucket_is_empty(&table->head.buckets[at]))
        at = (at + 1) & table->head.mask;
    return &table->head.buckets[at];
}

CDR_INLINE cdr_bucket *cdr_bucket_of_record(const cdr_value_table *table, uint64_t hash,
    const void *value)
{
    for (size_t at = cadre_impl_bucket_home(&table->head, hash);;
         at = (at + 1) & table->head.mask) {
        cdr_bucket *const bucket = &table->head.buckets[at];
        if (cdr_bucket_is_empty(bucket) || ((bucket->key & CDR_KEY_HASH) == hash &&
                                               cdr_key_record_is(&table->keys, bucket->key, value)))
            return bucket;
    }
}

/* The group of a bucket, or NULL. */
static inline cdr_value_group *cdr_bucket_group(const cdr_value_table *table,
    const cdr_bucket *bucket)
{
    return bucket->who.slot == 0 && bucket->who.member != 0
               ? &table->groups.items[bucket->who.member - 1]
               : NULL;
}

/* The bucket of a value, which is empty if no entity has it. */
cdr_bucket *cdr_value_table_seek(const cdr_value_table *table, const void *value);

/* The same, inlined for integers. */
CDR_INLINE const cdr_bucket *cdr_bucket_of_value(const cdr_value_table *table, const void *value)
{
    return table->head.word != 0 ? cadre_impl_bucket_of(&table->head, value, table->head.word)
                                 : cdr_value_table_seek(table, value);
}

/* So that the wait for an integer's bucket overlaps other work. */
static inline void cdr_value_table_prefetch(const cdr_value_table *table, const void *value)
{
    if (table->head.word != 0)
        CDR_PREFETCH(&table->head.buckets[cadre_impl_bucket_home(&table->head,
            table->head.word == 4 ? cdr_word_key(CDR_KEY_32, 4, value)
                                  : cdr_word_key(CDR_KEY_64, 8, value))]);
}

/* The bucket of a key that is in use. */
static inline cdr_bucket *cdr_bucket_in_use(const cdr_value_table *table, uint64_t key)
{
    return cdr_bucket_of_key(table, key,
        cdr_keys_have_records(&table->keys) ? key & CDR_KEY_HASH : key);
}

/* The entities of a bucket that is settled. On a family the items are cadre_family_refs. */
static inline cadre_slots cdr_bucket_list(const cdr_value_table *table, const cdr_bucket *bucket)
{
    const cdr_value_group *const group = cdr_bucket_group(table, bucket);
    if (!group)
        return (cadre_slots){&bucket->who.slot, bucket->who.slot != 0};
    return (cadre_slots){
        group->peers.items + (size_t)group->peers.first * table->shape.width, group->peers.count};
}

/* Adding an entity takes two steps, between which the caller learns the id of one that is alone in
 * the bucket. The first gives the value's bucket with its key, or NULL; the second needs that id.
 */
cdr_bucket *cdr_value_table_claim(cdr_value_table *table, const void *value);
bool cdr_value_table_join(cdr_value_table *table, cdr_bucket *bucket, cadre_id first,
    cdr_peer peer);

/* These give false without memory too. */
bool cdr_value_table_leave(cdr_value_table *table, uint64_t key, cdr_peer peer);
bool cdr_value_table_settle(cdr_value_table *table);

size_t cdr_value_table_bytes(const cdr_value_table *table);

#endif
