#include "hints.h"

/* Both causes look like a space in an editor, and libyaml may notice them only a line later. */
static const char *hint_from_blanks(const yaml_parser_t *parser, const byte_buffer *bytes)
{
    const size_t last = parser->problem_mark.line;
    bool indenting = true;
    /* Between brackets, as in JSON, tabs do no harm. */
    const bool in_brackets =
        parser->flow_level != 0 || (parser->context && strstr(parser->context, "flow"));
    for (size_t i = 0, line = 0; i < bytes->size && line <= last; i++) {
        const unsigned char byte = bytes->data[i];
        if (line == last && indenting && byte == '\t' && !in_brackets)
            return "; indent with spaces, not tabs";
        if (line + 1 >= last && byte == 0xA0 && i != 0 && bytes->data[i - 1] == 0xC2)
            return line == last ? "; this line has a no-break space (U+00A0)"
                                : "; the line before has a no-break space (U+00A0)";
        line += byte == '\n';
        indenting = byte == '\n' || (indenting && byte == ' ');
    }
    return NULL;
}

const char *scene_syntax_hint(const yaml_parser_t *parser, const byte_buffer *bytes)
{
    static const char *const hints[][2] = {
        {"mapping values are not allowed", "; check the indentation, and quote text that has ': '"},
        {"could not find expected ':'", "; a key needs a colon and then a space"},
        {"did not find expected key", "; check the indentation"},
        {"cannot start any token", "; text that begins with `, @ or % needs quotes"},
        {"did not find expected ','", "; close the bracket, and quote text that has one or a '#'"},
    };
    if (strstr(parser->problem, "invalid Unicode character escape"))
        return "; libyaml reads no surrogate pair, such as \\ud83d\\ude00, so write the character "
               "itself: give Python's json.dump ensure_ascii=False";
    if (strstr(parser->problem, "unknown escape") || strstr(parser->problem, "expected hex"))
        return "; between double quotes, a backslash is written \\\\";
    if (parser->error == YAML_READER_ERROR)
        return "; expected UTF-8, or UTF-16 with a byte-order mark";
    const char *const hint =
        parser->encoding == YAML_UTF8_ENCODING ? hint_from_blanks(parser, bytes) : NULL;
    for (size_t i = 0; !hint && i < sizeof hints / sizeof *hints; i++) {
        if (strstr(parser->problem, hints[i][0]))
            return hints[i][1];
    }
    return hint ? hint : "";
}
