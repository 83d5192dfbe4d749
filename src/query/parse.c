/* A recursive-descent parser for a query's text, whose errors give a line and a column. */
#include "query/parse.h"

#include "base/names.h"

/* Bytes of the user's text that a message repeats. */
#define SYNTAX_MAX_QUOTED 80

typedef struct query_parser {
    const char *text;
    const char *at; /* past any space; after a failure, the place of it */
    cdr_filters *filters;
    cadre_error *error;
    bool has_alternatives;
} query_parser;

static bool syntax_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool syntax_is_continuation(char c)
{
    return ((unsigned char)c & 0xC0) == 0x80;
}

/* Editors and web pages put in byte order marks and no-break spaces, which nobody can see. */
static size_t syntax_space_length(const char *at)
{
    if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        return 1;
    if (strncmp(at, "\xC2\xA0", 2) == 0)
        return 2;
    return strncmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static void syntax_advance(query_parser *parser, size_t length)
{
    do {
        parser->at += length;
        length = syntax_space_length(parser->at);
    } while (length);
}

static bool syntax_accept(query_parser *parser, char mark)
{
    if (*parser->at != mark)
        return false;
    syntax_advance(parser, 1);
    return true;
}

/* Letters beyond ASCII count, so that a misspelt name is reported whole. */
static cdr_name syntax_peek_word(const query_parser *parser)
{
    const char *end = parser->at;
    while (*end == '_' || syntax_is_digit(*end) || (*end >= 'a' && *end <= 'z') ||
           (*end >= 'A' && *end <= 'Z') ||
           ((unsigned char)*end >= 0x80 && !syntax_space_length(end)))
        end++;
    return (cdr_name){parser->at, (size_t)(end - parser->at)};
}

/* Adds text to the message in quotes. Bytes beyond printable ASCII are escaped, since they may not
 * be UTF-8, and may look like what was meant. */
static void syntax_quote(cadre_error *error, cdr_name name)
{
    cdr_error_append(error, "'");
    for (size_t i = 0; i < CDR_MIN(name.length, SYNTAX_MAX_QUOTED); i++) {
        const unsigned char byte = (unsigned char)name.text[i];
        if (byte >= ' ' && byte <= '~')
            cdr_error_append(error, "%c", byte);
        else
            cdr_error_append(error, "\\x%02X", (unsigned)byte);
    }
    cdr_error_append(error, "%s'", name.length > SYNTAX_MAX_QUOTED ? "..." : "");
}

static cadre_status syntax_expected(const query_parser *parser, const char *wanted)
{
    const cdr_name word = syntax_peek_word(parser);
    cdr_error_set(parser->error, CADRE_ERROR_SYNTAX, "expected %s but found ", wanted);
    if (*parser->at)
        syntax_quote(parser->error, (cdr_name){word.text, CDR_MAX(word.length, 1)});
    else
        cdr_error_append(parser->error, "the end");
    return CADRE_ERROR_SYNTAX;
}

/* Ends a message that has said what kind of name is unknown. */
static cadre_status syntax_unknown(const query_parser *parser, const cdr_nearest *nearest)
{
    syntax_quote(parser->error, nearest->wanted);
    cdr_nearest_suggest(nearest, parser->error);
    return CADRE_ERROR_UNKNOWN;
}

static cadre_status syntax_archetype(query_parser *parser)
{
    const cdr_model *const model = parser->filters->store->model;
    const cdr_name name = syntax_peek_word(parser);
    if (!name.length)
        return syntax_expected(parser, "the name of an archetype");
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        if (cdr_name_is(name, model->archetypes[i].name)) {
            parser->filters->archetype = i;
            syntax_advance(parser, name.length);
            return CADRE_OK;
        }
    }
    const uint32_t family = cdr_name_index_find(&model->family_names, CDR_NONE, name);
    if (family != CDR_NONE) {
        cdr_filters_widen(parser->filters, &model->families[family]);
        syntax_advance(parser, name.length);
        return CADRE_OK;
    }
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = 0; i < model->archetype_count; i++)
        cdr_nearest_offer(&nearest, model->archetypes[i].name);
    for (uint32_t i = 0; i < model->family_count; i++)
        cdr_nearest_offer(&nearest, model->families[i].name);
    cdr_error_set(parser->error, CADRE_ERROR_UNKNOWN, "there is no archetype ");
    return syntax_unknown(parser, &nearest);
}

static cadre_status syntax_component(query_parser *parser, uint32_t *component)
{
    const cdr_filters *const filters = parser->filters;
    const cdr_family_model *const family = filters->family;
    const cdr_archetype_model *const archetype =
        &filters->store->model->archetypes[filters->archetype];
    const uint32_t first = family ? family->first_shared : archetype->first_component;
    const uint32_t deleting = first + (family ? family->declared_count : archetype->user_count);
    const cdr_name name = syntax_peek_word(parser);
    if (!name.length)
        return syntax_expected(parser, "the name of a component");
    for (uint32_t i = first; i <= deleting; i++) {
        if (cdr_name_is(name, cdr_filters_describe(filters, i)->name)) {
            *component = i;
            syntax_advance(parser, name.length);
            return CADRE_OK;
        }
    }
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = first; i <= deleting; i++)
        cdr_nearest_offer(&nearest, cdr_filters_describe(filters, i)->name);
    cdr_error_set(parser->error, CADRE_ERROR_UNKNOWN, "%s has no component ",
        cdr_filters_subject(filters));
    return syntax_unknown(parser, &nearest);
}

static cadre_status syntax_key_number(query_parser *parser, cdr_name digits, uint32_t *key)
{
    uint64_t number = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (syntax_is_digit(digits.text[i]))
            number = number * 10 + (uint64_t)(digits.text[i] - '0');
        if (!syntax_is_digit(digits.text[i]) || number > UINT32_MAX)
            return syntax_expected(parser, "a key from 0 to 4294967295");
    }
    *key = (uint32_t)number;
    syntax_advance(parser, digits.length);
    return CADRE_OK;
}

static cadre_status syntax_key(query_parser *parser, const cdr_component *isotope, uint32_t *key)
{
    cdr_name name = syntax_peek_word(parser);
    const bool quoted = *parser->at == '"' || *parser->at == '\'';
    if (quoted) {
        const char *const end = strchr(parser->at + 1, *parser->at);
        if (!end)
            return CDR_FAIL(parser->error, CADRE_ERROR_SYNTAX, "this quote is never closed");
        name = (cdr_name){parser->at + 1, (size_t)(end - parser->at - 1)};
    } else if (!name.length) {
        return syntax_expected(parser, "the number or name of a key");
    } else if (syntax_is_digit(name.text[0])) {
        return syntax_key_number(parser, name, key);
    }
    for (uint32_t i = 0; i < isotope->names.count; i++) {
        if (cdr_name_is(name, isotope->names.items[i].name)) {
            *key = isotope->names.items[i].key;
            syntax_advance(parser, name.length + (quoted ? 2 : 0));
            return CADRE_OK;
        }
    }
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = 0; i < isotope->names.count; i++)
        cdr_nearest_offer(&nearest, isotope->names.items[i].name);
    cdr_error_set(parser->error, CADRE_ERROR_UNKNOWN, "%s.%s has no key named ",
        isotope->table->model->name, isotope->model->desc.name);
    return syntax_unknown(parser, &nearest);
}

/* Each member names the keys of its own isotope, so a name must mean one key in all that have it.
 */
static cadre_status syntax_shared_key(query_parser *parser, const cdr_shared_model *shared,
    uint32_t *key)
{
    const char *const start = parser->at;
    const cdr_component *first = NULL;
    for (uint32_t i = 0; i < parser->filters->family->member_count; i++) {
        if (shared->components[i] == CDR_NONE)
            continue;
        const cdr_component *const isotope =
            &parser->filters->store->components[shared->components[i]];
        uint32_t own = 0;
        parser->at = start;
        CDR_TRY(syntax_key(parser, isotope, &own));
        if (first && own != *key) {
            parser->at = start;
            return CDR_FAIL(parser->error, CADRE_ERROR_ARGUMENT,
                "this name is key %u of %s.%s, but key %u of %s.%s", *key,
                first->table->model->name, shared->desc.name, own, isotope->table->model->name,
                shared->desc.name);
        }
        first = first ? first : isotope;
        *key = own;
    }
    return CADRE_OK;
}

static cadre_status syntax_filter(query_parser *parser, cdr_filter *filter)
{
    CDR_TRY(syntax_component(parser, &filter->component));
    const cdr_store *const store = parser->filters->store;
    const char *const name = cdr_filters_describe(parser->filters, filter->component)->name;
    if (!cdr_filters_keyed(parser->filters, filter->component)) {
        if (*parser->at == '[')
            return CDR_FAIL(parser->error, CADRE_ERROR_SYNTAX,
                "%s is not an isotope, so it has no keys", name);
        return CADRE_OK;
    }
    if (!syntax_accept(parser, '['))
        return CDR_FAIL(parser->error, CADRE_ERROR_SYNTAX, "the isotope %s needs a key, as %s[0]",
            name, name);
    CDR_TRY(parser->filters->family
                ? syntax_shared_key(parser, &store->model->shared[filter->component], &filter->key)
                : syntax_key(parser, &store->components[filter->component], &filter->key));
    return syntax_accept(parser, ']') ? CADRE_OK : syntax_expected(parser, "']'");
}

static cadre_status syntax_term(query_parser *parser)
{
    const bool negated = syntax_accept(parser, '!');
    cdr_filter filter = {negated ? CADRE_TERM_WITHOUT : CADRE_TERM_WITH, 0, 0};
    CDR_TRY(syntax_filter(parser, &filter));
    if (*parser->at == '|') {
        if (negated)
            return CDR_FAIL(parser->error, CADRE_ERROR_SYNTAX,
                "'|' cannot follow a term with '!'; for neither of two, write '!a, !b'");
        if (parser->has_alternatives)
            return CDR_FAIL(parser->error, CADRE_ERROR_SYNTAX,
                "a query has only one group joined by '|'");
        parser->has_alternatives = true;
        filter.kind = CADRE_TERM_ANY;
    }
    while (syntax_accept(parser, '|')) {
        CDR_TRY(cdr_filters_add(parser->filters, filter, parser->error));
        CDR_TRY(syntax_filter(parser, &filter));
    }
    return cdr_filters_add(parser->filters, filter, parser->error);
}

static cadre_status syntax_query(query_parser *parser)
{
    syntax_advance(parser, 0);
    CDR_TRY(syntax_archetype(parser));
    if (*parser->at && !syntax_accept(parser, ':'))
        return syntax_expected(parser, "':'");
    while (*parser->at) {
        CDR_TRY(syntax_term(parser));
        if (*parser->at && !syntax_accept(parser, ','))
            return syntax_expected(parser, "','");
    }
    return CADRE_OK;
}

/* Lines and columns count from 1, and columns count characters. */
static void syntax_locate(const query_parser *parser)
{
    unsigned long line = 1, column = 1;
    const bool marked = strncmp(parser->text, "\xEF\xBB\xBF", 3) == 0;
    for (const char *at = parser->text + (marked ? 3 : 0); at < parser->at; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            column = 1;
        } else {
            column += !syntax_is_continuation(*at);
        }
    }
    if (line > 1)
        cdr_error_prefix(parser->error, "query text, line %lu, column %lu: ", line, column);
    else
        cdr_error_prefix(parser->error, "query text, column %lu: ", column);
}

cadre_status cdr_query_parse(const char *text, cdr_filters *filters, size_t *position,
    cadre_error *error)
{
    query_parser parser = {text, text, filters, error, false};
    const cadre_status status = syntax_query(&parser);
    if (status != CADRE_OK) {
        *position = (size_t)(parser.at - text);
        syntax_locate(&parser);
    }
    return status;
}
