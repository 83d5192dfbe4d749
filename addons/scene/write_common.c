#include "write_common.h"

bool scene_is_utf8(const void *bytes, size_t size)
{
    static const uint32_t least[] = {1, 0x80, 0x800, 0x10000};
    const unsigned char *const text = bytes;
    for (size_t at = 0; at < size;) {
        const unsigned lead = text[at++];
        const unsigned more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
        if ((lead & 0xC0) == 0x80 || lead >= 0xF8 || more > size - at)
            return false;
        uint32_t point = more ? lead & (0x3FU >> more) : lead;
        for (const size_t end = at + more; at < end; at++) {
            if ((text[at] & 0xC0) != 0x80)
                return false;
            point = point << 6 | (text[at] & 0x3FU);
        }
        if (point < least[more] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
            return false;
    }
    return true;
}

bool scene_is_guessed(const char *text, size_t length)
{
    static const char *const words[] = {"null", "true", "false", "yes", "no", "on", "off"};
    char lower[8] = {0};
    for (size_t i = 0; i < length && i < sizeof lower - 1; i++)
        lower[i] = (char)(text[i] | 0x20);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcmp(lower, words[i]) == 0)
            return true;
    }
    return false;
}

static cadre_status fill_file(void *context, const cadre_writer *writer, cadre_error *error)
{
    const byte_buffer *const text = context;
    (void)error;
    (void)writer->write(writer->context, text->data, text->size);
    return CADRE_OK;
}

static cadre_status write_file(cadre_world *world, const char *path, byte_buffer *text)
{
    cadre_error error;
    const cadre_status status =
        cadre_unstable_replace_file(text->allocator, path, fill_file, text, &error);
    return status == CADRE_OK ? status : cadre_unstable_fail(world, status, "%s", error.message);
}

cadre_status scene_deliver(cadre_world *world, const char *call, scene_composer *compose,
    const void *options, const char *path, const cadre_writer *writer)
{
    cadre_status status = cadre_unstable_admit(world, call, false);
    if (status != CADRE_OK)
        return status;
    if (writer ? !writer->write : !path)
        return cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT, "%s was given nowhere to write",
            call);
    const cadre_allocator allocator = *cadre_unstable_allocator(world);
    byte_buffer text = {.allocator = &allocator};
    status = compose(world, options, &text);
    if (status == CADRE_OK && text.failed)
        status = fail_for_memory(world);
    if (status == CADRE_OK && !writer)
        status = write_file(world, path, &text);
    else if (status == CADRE_OK && !writer->write(writer->context, text.data, text.size))
        status = cadre_unstable_fail(world, CADRE_ERROR_IO, "the writer of %s failed", call);
    buffer_free(&text);
    return status;
}
