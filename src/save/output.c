#include "save/output.h"

/* A writer gets long runs in pieces that the checksum has just brought into the cache. */
#define OUTPUT_PIECE 262144U

_Static_assert(OUTPUT_PIECE >= CDR_OUTPUT_BUFFER, "what is summed lies in the first piece");

void cdr_output_start(cdr_output *output, const cadre_writer *writer, void *memory, uint64_t limit,
    cadre_error *error)
{
    output->writer = writer;
    output->memory = memory;
    output->limit = limit;
    output->flushed = 0;
    output->buffered = output->summed = 0;
    output->status = CADRE_OK;
    output->error = error;
    cdr_checksum_start(&output->sum);
}

void cdr_output_refuse_size(cdr_output *output)
{
    if (output->status != CADRE_OK)
        return;
    output->status = CDR_FAIL(output->error, CADRE_ERROR_HOOK,
        "a save hook wrote different bytes for one value, or the state changed while it was saved");
}

/* The first `summed` of the bytes need only go to a writer. */
static void output_pass_on(cdr_output *output, const unsigned char *bytes, size_t size,
    size_t summed)
{
    const uint64_t offset = output->flushed;
    output->flushed += size;
    if (output->status != CADRE_OK || cdr_output_measures(output))
        return;
    if (output->flushed > output->limit) {
        cdr_output_refuse_size(output);
        return;
    }
    if (output->memory) {
        cdr_checksum_copy(&output->sum, output->memory + (size_t)offset + summed, bytes + summed,
            size - summed);
        return;
    }
    for (size_t done = 0; done < size;) {
        const size_t piece = CDR_MIN(size - done, OUTPUT_PIECE);
        cdr_checksum_add(&output->sum, bytes + done + summed, piece - summed);
        summed = 0;
        if (!output->writer->write(output->writer->context, bytes + done, piece)) {
            output->status = CDR_FAIL(output->error, CADRE_ERROR_IO,
                "the writer failed after %llu of the save's %llu bytes",
                (unsigned long long)(offset + done), (unsigned long long)output->limit);
            return;
        }
        done += piece;
    }
}

static void output_flush(cdr_output *output)
{
    output_pass_on(output, output->buffer, output->buffered, output->summed);
    output->buffered = output->summed = 0;
}

void cdr_output_spill(cdr_output *output, const void *bytes, size_t size)
{
    output_flush(output);
    if (size >= CDR_OUTPUT_BUFFER / 2) {
        output_pass_on(output, bytes, size, 0);
    } else {
        memcpy(output->buffer, bytes, size);
        output->buffered = size;
    }
}

void *cdr_output_claim(cdr_output *output, size_t size)
{
    if (size > CDR_OUTPUT_BUFFER - output->buffered)
        output_flush(output);
    output->buffered += size;
    return output->buffer + output->buffered - size;
}

void cdr_output_sum_to_stripe(cdr_output *output)
{
    const size_t at = output->summed;
    const size_t size = (size_t)((0 - output->sum.length) % CDR_CHECKSUM_STRIPE);
    if (output->memory)
        memcpy(output->memory + (size_t)output->flushed + at, output->buffer + at, size);
    cdr_checksum_add(&output->sum, output->buffer + at, size);
    output->summed += size;
}

void cdr_output_text(cdr_output *output, const char *text)
{
    const size_t length = strlen(text);
    cdr_output_number(output, length, 4);
    cdr_output_put(output, text, length);
}

cadre_status cdr_output_finish(cdr_output *output)
{
    output_flush(output);
    if (!cdr_output_measures(output) && output->flushed + CDR_SAVE_TRAILER_SIZE != output->limit)
        cdr_output_refuse_size(output);
    output->trailer = cdr_checksum_result(&output->sum);
    cdr_output_number(output, output->trailer, CDR_SAVE_TRAILER_SIZE);
    output_flush(output);
    return output->status;
}
