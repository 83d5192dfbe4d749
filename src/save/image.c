/* The frame of a save: its header and checksum, and getting its bytes into memory. */
#include "save/image.h"

#include "base/file.h"
#include "save/checksum.h"
#include "save/parse.h"

#define IMAGE_FIRST_BLOCK 4096U

static cadre_status image_refuse_short(uint64_t size, uint64_t claimed, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the save is truncated: it has %llu of %llu bytes",
        (unsigned long long)size, (unsigned long long)claimed);
}

/* `size` is how many bytes there are, which may be fewer than a header's. */
static cadre_status image_check_header(const unsigned char *bytes, size_t size, uint64_t *claimed,
    cadre_error *error)
{
    if (size != 0 && memcmp(bytes, CDR_SAVE_MAGIC, CDR_MIN(size, CDR_SAVE_MAGIC_SIZE)) != 0)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "it does not start as a cadre save does");
    if (size < CDR_SAVE_HEADER_SIZE)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the save is truncated: it ends inside its header, after %u bytes", (unsigned)size);
    if (cdr_low_bytes(cdr_checksum_of(bytes, CDR_SAVE_CHECK_AT), 4) !=
        cdr_read_unsigned(bytes + CDR_SAVE_CHECK_AT, 4))
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the checksum of the save's header is wrong");

    const uint32_t version = (uint32_t)cdr_read_unsigned(bytes + CDR_SAVE_VERSION_AT, 4);
    if (version > CADRE_SAVE_VERSION)
        return CDR_FAIL(error, CADRE_ERROR_VERSION,
            "the save has the newer format version %u, and this library reads up to version %d",
            version, CADRE_SAVE_VERSION);
    *claimed = cdr_read_unsigned(bytes + CDR_SAVE_SIZE_AT, 8);
    if (version == 0 || *claimed < CDR_SAVE_HEADER_SIZE + CDR_SAVE_TRAILER_SIZE)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the save's header has an impossible version or size");
    return CADRE_OK;
}

static cadre_status image_refuse_long(uint64_t claimed, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "more bytes follow the %llu of the save",
        (unsigned long long)claimed);
}

static cadre_status image_parse(cdr_image *image, const unsigned char *bytes, size_t size,
    cadre_error *error)
{
    const size_t covered = size - CDR_SAVE_TRAILER_SIZE;
    image->size = size;
    image->version = (uint32_t)cdr_read_unsigned(bytes + CDR_SAVE_VERSION_AT, 4);
    image->checksum = cdr_read_unsigned(bytes + covered, CDR_SAVE_TRAILER_SIZE);
    if (cdr_checksum_of(bytes, covered) != image->checksum)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the checksum of the save is wrong");
    cdr_parser parser = {image, bytes, bytes + CDR_SAVE_HEADER_SIZE, bytes + covered, error};
    CDR_TRY(cdr_parse_types(&parser));
    return cdr_parse_state(&parser);
}

cadre_status cdr_image_open(cdr_image *image, const cadre_allocator *allocator, const void *bytes,
    size_t size, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    uint64_t claimed;
    CDR_TRY(image_check_header(bytes, size, &claimed, error));
    if (size < claimed)
        return image_refuse_short(size, claimed, error);
    if (size > claimed)
        return image_refuse_long(claimed, error);
    return image_parse(image, bytes, size, error);
}

/* Fills the image's block with one save. The block grows with the bytes that have arrived, or at
 * once to `expected`, which is known and not claimed. */
static cadre_status image_receive(cdr_image *image, const cadre_reader *reader, uint64_t expected,
    cadre_error *error)
{
    unsigned char header[CDR_SAVE_HEADER_SIZE];
    size_t size = reader->read(reader->context, header, sizeof header);
    if (size > sizeof header)
        return CDR_FAIL(error, CADRE_ERROR_IO, "the reader gave more bytes than it was asked for");
    uint64_t claimed;
    CDR_TRY(image_check_header(header, size, &claimed, error));

    while (size < claimed) {
        const uint64_t doubled = CDR_MAX((uint64_t)size * 2, IMAGE_FIRST_BLOCK);
        const uint64_t wanted = CDR_MIN(expected > size ? expected : doubled, claimed);
        unsigned char *const block = wanted > SIZE_MAX / 2
                                         ? NULL
                                         : cdr_resize(image->arena.allocator, image->block,
                                               image->block_size, (size_t)wanted, CDR_ALIGNMENT);
        if (!block)
            return CDR_NO_MEMORY(error, "reading a save");
        if (!image->block)
            memcpy(block, header, sizeof header);
        image->block = block;
        image->block_size = (size_t)wanted;

        const size_t asked = image->block_size - size;
        const size_t given = reader->read(reader->context, block + size, asked);
        if (given > asked)
            return CDR_FAIL(error, CADRE_ERROR_IO,
                "the reader gave more bytes than it was asked for");
        size += given;
        if (given < asked)
            return image_refuse_short(size, claimed, error);
    }
    return CADRE_OK;
}

cadre_status cdr_image_read(cdr_image *image, const cadre_allocator *allocator,
    const cadre_reader *reader, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    CDR_TRY(image_receive(image, reader, 0, error));
    return image_parse(image, image->block, image->block_size, error);
}

cadre_status cdr_image_read_file(cdr_image *image, const cadre_allocator *allocator,
    const char *path, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    cdr_file *file;
    CDR_TRY(cdr_file_open(allocator, path, &file, error));
    const cadre_reader reader = cdr_file_reader(file);
    /* One byte more, so that a truncated file shows itself before the block doubles. */
    cadre_status status = image_receive(image, &reader, cdr_file_size(file) + 1, error);
    unsigned char extra;
    if (status == CADRE_OK && cdr_file_read(file, &extra, 1) != 0)
        status = image_refuse_long(image->block_size, error);
    const cadre_status failure = cdr_file_status(file, error);
    cdr_file_close(file);
    CDR_TRY(failure);

    if (status == CADRE_OK)
        status = image_parse(image, image->block, image->block_size, error);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot read '%.300s': ", path);
    return status;
}

void cdr_image_close(cdr_image *image)
{
    cdr_release(image->arena.allocator, image->block, image->block_size, CDR_ALIGNMENT);
    cdr_arena_free(&image->arena);
}
