/* libyaml says where its grammar broke. These say what the author is likely to have done. */
#ifndef SCENE_HINTS_H
#define SCENE_HINTS_H

#include "common/bytes.h"

#include <yaml.h>

/* What to append to the message of a parser that has failed; perhaps empty. */
const char *scene_syntax_hint(const yaml_parser_t *parser, const byte_buffer *bytes);

#endif
