#include "index/value_keys.h"

/* Whether equal values have the same bytes, given that there is no padding. */
static bool keys_are_literal(const cadre_type *type)
{
    for (uint32_t i = 0; type->kind == CADRE_TYPE_STRUCT && i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        if ((field->type->kind == CADRE_TYPE_CHAR && field->count > 1) ||
            !keys_are_literal(field->type))
            return false;
    }
    return type->kind != CADRE_TYPE_FLOAT;
}

static cdr_key_form keys_form_of(const cdr_type *type)
{
    const uint32_t size = type->desc.size;
    if (type->desc.kind == CADRE_TYPE_FLOAT)
        return size == 4 ? CDR_KEY_FLOAT : CDR_KEY_DOUBLE;
    if (type->desc.kind == CADRE_TYPE_STRING)
        return CDR_KEY_STRING;
    if (!type->canonical || !keys_are_literal(&type->desc))
        return CDR_KEY_PARTS;
    return size == 4   ? CDR_KEY_32
           : size == 8 ? CDR_KEY_64
           : size < 8  ? CDR_KEY_SHORT
                       : CDR_KEY_BYTES;
}

cdr_value_keys cdr_value_keys_for(const cdr_type *type)
{
    return (cdr_value_keys){.form = keys_form_of(type), .type = &type->desc};
}

void cdr_value_keys_clear(cdr_value_keys *keys, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &keys->records);
    memset(keys->spare, 0, sizeof keys->spare);
}

/* A value of parts is spelt out piece by piece, to be hashed, compared or written. That takes no
 * memory, so any thread may find. */
typedef struct keys_spelling {
    uint64_t length; /* so far */
    uint64_t hash;
    const unsigned char *record; /* to compare with, if any */
    uint32_t record_length;
    unsigned char *to; /* to write to, if any */
} keys_spelling;

static bool keys_spell(keys_spelling *spelling, const void *bytes, size_t size)
{
    const uint64_t at = spelling->length;
    spelling->length += size;
    if (spelling->record)
        return spelling->length <= spelling->record_length &&
               cdr_key_same_bytes(spelling->record + at, bytes, size);
    if (!spelling->to)
        spelling->hash = cdr_key_hash_bytes(spelling->hash, bytes, size);
    else if (size != 0)
        memcpy(spelling->to + at, bytes, size);
    return true;
}

static bool keys_spell_text(keys_spelling *spelling, const void *text, uint32_t length)
{
    return keys_spell(spelling, &length, sizeof length) && keys_spell(spelling, text, length);
}

static bool keys_spell_one(void *spelling, const cadre_type *type, void *value, void *twin);

static bool keys_spell_run(void *spelling, cdr_part run)
{
    if (run.type->kind != CADRE_TYPE_CHAR || !run.field)
        return cdr_walk_each(run, keys_spell_one, spelling);
    const unsigned char *const end = memchr(run.value, 0, run.count);
    return keys_spell_text(spelling, run.value,
        (uint32_t)(end ? (size_t)(end - run.value) : run.count));
}

static bool keys_spell_one(void *spelling, const cadre_type *type, void *value, void *twin)
{
    if (type->kind == CADRE_TYPE_FLOAT) {
        const uint64_t key =
            cdr_word_key(type->size == 4 ? CDR_KEY_FLOAT : CDR_KEY_DOUBLE, 0, value);
        return keys_spell(spelling, &key, sizeof key);
    }
    if (type->kind == CADRE_TYPE_STRING)
        return keys_spell_text(spelling, cdr_list_head(value).items, cdr_list_head(value).count);
    if (type->kind == CADRE_TYPE_LIST) {
        const uint32_t count = cdr_list_head(value).count;
        if (!keys_spell(spelling, &count, sizeof count))
            return false;
    } else if (type->kind != CADRE_TYPE_STRUCT) {
        return keys_spell(spelling, value, type->size);
    }
    return cdr_walk_inside(type, value, twin, keys_spell_run, spelling);
}

static bool keys_spell_value(const cdr_value_keys *keys, keys_spelling *spelling, const void *value)
{
    if (keys->form == CDR_KEY_PARTS)
        return keys_spell_one(spelling, keys->type, (void *)value, (void *)value);
    const cadre_list bytes = cdr_key_bytes(keys, value);
    return keys_spell(spelling, bytes.items, bytes.count);
}

uint64_t cdr_key_hash_parts(const cdr_value_keys *keys, const void *value)
{
    keys_spelling spelling = {0};
    (void)keys_spell_value(keys, &spelling, value);
    return spelling.hash;
}

bool cdr_key_same_parts(const cdr_value_keys *keys, const unsigned char *bytes, uint32_t length,
    const void *value)
{
    keys_spelling spelling = {.record = bytes, .record_length = length};
    return keys_spell_value(keys, &spelling, value) && spelling.length == length;
}

/* The class of a record with `length` bytes, and the words that it takes. */
static uint32_t keys_class(uint32_t length, uint32_t *words)
{
    const uint32_t needed = (uint32_t)(((uint64_t)length + sizeof length + 7) / 8);
    uint32_t size_class = CDR_MIN(needed, 16U);
    for (*words = size_class; *words < needed; *words *= 2)
        size_class++;
    return size_class;
}

bool cdr_key_record(cdr_value_keys *keys, const cadre_allocator *allocator, const void *value,
    uint64_t *key)
{
    keys_spelling measured = {0};
    if (keys->form == CDR_KEY_PARTS)
        (void)keys_spell_value(keys, &measured, value);
    else
        measured.length = cdr_key_bytes(keys, value).count;
    if (measured.length > UINT32_MAX)
        return false;
    const uint32_t length = (uint32_t)measured.length;
    uint32_t words, position;
    uint32_t *const spare = &keys->spare[keys_class(length, &words)];
    if (*spare != 0) {
        position = *spare - 1;
        *spare = (uint32_t)keys->records.items[position];
    } else {
        position = keys->records.count;
        if (!CDR_RESERVE(allocator, &keys->records, (uint64_t)position + words))
            return false;
        keys->records.count += words;
    }
    unsigned char *const record = (unsigned char *)&keys->records.items[position];
    memcpy(record, &length, sizeof length);
    (void)keys_spell_value(keys, &(keys_spelling){.to = record + sizeof length}, value);
    *key |= position;
    return true;
}

void cdr_key_drop_record(cdr_value_keys *keys, uint64_t key)
{
    const uint32_t position = (uint32_t)key;
    uint32_t length, words;
    memcpy(&length, &keys->records.items[position], sizeof length);
    uint32_t *const spare = &keys->spare[keys_class(length, &words)];
    keys->records.items[position] = *spare;
    *spare = position + 1;
}
