/* Keys: what a value index knows of a value. A key is one word, and equal values have one key.
 *
 * A value that fits in a word is its own key. Any other is kept once, as a *record* in a form that
 * equal values share, and its key is its hash above the record's position. So an index never reads
 * a column to answer, and a system may write the column that it finds by. */
#ifndef CDR_VALUE_KEYS_H
#define CDR_VALUE_KEYS_H

#include "types/walk.h"

typedef enum cdr_key_form {
    CDR_KEY_32, /* these three are bytes that are equal only if they are the same */
    CDR_KEY_64,
    CDR_KEY_SHORT,
    CDR_KEY_FLOAT,
    CDR_KEY_DOUBLE,
    CDR_KEY_STRING, /* from here on they have records */
    CDR_KEY_BYTES,
    CDR_KEY_PARTS
} cdr_key_form;

#define CDR_KEY_HASH UINT64_C(0xFFFFFFFF00000000)

/* Sizes of record: each up to 16 words, and then each power of two. */
#define CDR_KEY_CLASSES 44

typedef struct cdr_value_keys {
    cdr_key_form form;
    const cadre_type *type;
    CDR_ARRAY(uint64_t) records;     /* each is a uint32_t of length, and that many bytes */
    uint32_t spare[CDR_KEY_CLASSES]; /* lists of dropped records, by their positions plus 1 */
} cdr_value_keys;

cdr_value_keys cdr_value_keys_for(const cdr_type *type);

/* Drops every record. */
void cdr_value_keys_clear(cdr_value_keys *keys, const cadre_allocator *allocator);

static inline bool cdr_keys_have_records(const cdr_value_keys *keys)
{
    return keys->form >= CDR_KEY_STRING;
}

/* The bits of a float, whose sign is `sign` and whose infinity is `infinite`. */
static inline uint64_t cdr_float_key(uint64_t bits, uint64_t sign, uint64_t infinite)
{
    const uint64_t magnitude = bits & (sign - 1);
    return magnitude > infinite ? sign - 1 : magnitude == 0 ? 0 : bits;
}

/* The key of a value that has no record. */
CDR_INLINE uint64_t cdr_word_key(cdr_key_form form, size_t size, const void *value)
{
    uint32_t half;
    uint64_t word = 0;
    if (form == CDR_KEY_32 || form == CDR_KEY_FLOAT) {
        memcpy(&half, value, sizeof half);
        return form == CDR_KEY_32 ? half : cdr_float_key(half, 0x80000000U, 0x7F800000U);
    }
    if (form == CDR_KEY_SHORT) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | ((const unsigned char *)value)[i];
        return word;
    }
    memcpy(&word, value, sizeof word);
    return form == CDR_KEY_64 ? word
                              : cdr_float_key(word, UINT64_C(1) << 63, UINT64_C(0x7FF) << 52);
}

CDR_INLINE uint64_t cdr_key_load(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* A word that differs for any two runs of one size, from 1 to 8 bytes. */
CDR_INLINE uint64_t cdr_key_load_short(const unsigned char *bytes, size_t size)
{
    if (size >= 4)
        return cdr_key_load(bytes, 4) << 32 | cdr_key_load(bytes + size - 4, 4);
    return (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
}

CDR_INLINE uint64_t cdr_key_stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32) * UINT64_C(0xB7E151628AED2A6B);
}

/* Its high half is the good one. No result depends on it. */
CDR_INLINE uint64_t cdr_key_hash_bytes(uint64_t hash, const unsigned char *bytes, size_t size)
{
    hash += size * UINT64_C(0xBF58476D1CE4E5B9);
    if (size <= 8)
        return cdr_key_stir(hash, size != 0 ? cdr_key_load_short(bytes, size) : 0);
    for (size_t at = 0; at + 8 < size; at += 8)
        hash = cdr_key_stir(hash, cdr_key_load(bytes + at, 8));
    return cdr_key_stir(hash, cdr_key_load(bytes + size - 8, 8));
}

CDR_INLINE bool cdr_key_same_bytes(const unsigned char *a, const unsigned char *b, size_t size)
{
    if (size <= 8)
        return size == 0 || cdr_key_load_short(a, size) == cdr_key_load_short(b, size);
    if (size > 16)
        return memcmp(a, b, size) == 0;
    return ((cdr_key_load(a, 8) ^ cdr_key_load(b, 8)) |
               (cdr_key_load(a + size - 8, 8) ^ cdr_key_load(b + size - 8, 8))) == 0;
}

/* What the record of a string or of plain bytes holds. */
CDR_INLINE cadre_list cdr_key_bytes(const cdr_value_keys *keys, const void *value)
{
    return keys->form == CDR_KEY_STRING ? cdr_list_head(value)
                                        : (cadre_list){(void *)value, keys->type->size, 0};
}

uint64_t cdr_key_hash_parts(const cdr_value_keys *keys, const void *value);
bool cdr_key_same_parts(const cdr_value_keys *keys, const unsigned char *bytes, uint32_t length,
    const void *value);

/* The high half of the key of a value that has a record. */
CDR_INLINE uint64_t cdr_key_hash(const cdr_value_keys *keys, const void *value)
{
    if (keys->form == CDR_KEY_PARTS)
        return cdr_key_hash_parts(keys, value) & CDR_KEY_HASH;
    const cadre_list bytes = cdr_key_bytes(keys, value);
    return cdr_key_hash_bytes(0, bytes.items, bytes.count) & CDR_KEY_HASH;
}

CDR_INLINE bool cdr_key_record_is(const cdr_value_keys *keys, uint64_t key, const void *value)
{
    const unsigned char *const record = (const unsigned char *)&keys->records.items[(uint32_t)key];
    uint32_t length;
    memcpy(&length, record, sizeof length);
    if (keys->form == CDR_KEY_PARTS)
        return cdr_key_same_parts(keys, record + sizeof length, length, value);
    const cadre_list bytes = cdr_key_bytes(keys, value);
    return bytes.count == length && cdr_key_same_bytes(record + sizeof length, bytes.items, length);
}

/* Whether a key that is in use is that of the value. */
CDR_INLINE bool cdr_key_stands_for(const cdr_value_keys *keys, uint64_t key, const void *value)
{
    return cdr_keys_have_records(keys) ? cdr_key_record_is(keys, key, value)
                                       : key == cdr_word_key(keys->form, keys->type->size, value);
}

/* Makes a record, and completes `*key`, which has the hash. False without memory. */
bool cdr_key_record(cdr_value_keys *keys, const cadre_allocator *allocator, const void *value,
    uint64_t *key);
void cdr_key_drop_record(cdr_value_keys *keys, uint64_t key);

#endif
