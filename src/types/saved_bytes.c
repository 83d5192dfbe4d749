#include "types/saved_bytes.h"

#include "base/memory.h"

#include <cadre/owned.h>

/* Hooks have no world, so a value that one makes is on the C heap. */
static bool saved_bytes_append(cadre_string *held, const void *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (size >= UINT32_MAX - held->length)
        return false;
    const uint32_t length = held->length + (uint32_t)size;
    const uint32_t doubled = held->length < UINT32_MAX / 2 ? 2 * held->length : 0;
    if (length > held->capacity &&
        cadre_string_reserve(held, CDR_MAX(length, doubled), NULL) != CADRE_OK)
        return false;
    memcpy(held->text + held->length, bytes, size);
    held->text[length] = '\0';
    held->length = length;
    return true;
}

static void saved_bytes_drop(void *value)
{
    cadre_string_drop(value);
}

static bool saved_bytes_copy(void *to, const void *from)
{
    const cadre_string *const held = from;
    return saved_bytes_append(to, held->text, held->length);
}

static bool saved_bytes_save(const void *value, const cadre_writer *writer)
{
    const cadre_string *const held = value;
    return held->length == 0 || writer->write(writer->context, held->text, held->length);
}

static bool saved_bytes_load(void *value, const cadre_reader *reader)
{
    unsigned char buffer[256];
    for (size_t size = sizeof buffer; size == sizeof buffer;) {
        size = reader->read(reader->context, buffer, sizeof buffer);
        if (!saved_bytes_append(value, buffer, size)) {
            cadre_string_drop(value);
            return false;
        }
    }
    return true;
}

cadre_type cdr_saved_bytes_type(const char *name)
{
    return (cadre_type){.name = name,
        .kind = CADRE_TYPE_OPAQUE,
        .size = sizeof(cadre_string),
        .alignment = _Alignof(cadre_string),
        .drop = saved_bytes_drop,
        .copy = saved_bytes_copy,
        .save = saved_bytes_save,
        .load = saved_bytes_load};
}

bool cdr_is_saved_bytes(const cadre_type *type)
{
    return type->save == saved_bytes_save;
}
