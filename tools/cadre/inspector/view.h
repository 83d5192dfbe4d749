#ifndef TOOL_VIEW_H
#define TOOL_VIEW_H

int view_command(int count, char **operands);

#endif
