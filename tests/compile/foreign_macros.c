/* Names that the headers of Qt, Windows, X11, Apple, Unreal and libc define as macros. A program
 * may include those first, so cadre's headers and macros use none of them. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define slots taken by another header
#define signals taken by another header
#define emit taken by another header
#define foreach taken by another header
#define forever taken by another header
#define near taken by another header
#define far taken by another header
#define small taken by another header
#define interface taken by another header
#define hyper taken by another header
#define min taken by another header
#define max taken by another header
#define IN taken by another header
#define OUT taken by another header
#define OPTIONAL taken by another header
#define CONST taken by another header
#define VOID taken by another header
#define DELETE taken by another header
#define ERROR taken by another header
#define TEXT taken by another header
#define None taken by another header
#define Bool taken by another header
#define Status taken by another header
#define Success taken by another header
#define Always taken by another header
#define check taken by another header
#define verify taken by another header
#define ensure taken by another header
#define require taken by another header
#define nil taken by another header
#define I taken by another header
#define complex taken by another header
#define major taken by another header
#define minor taken by another header

#include "mistakes.c" /* NOLINT(bugprone-suspicious-include): without a mistake, it compiles */
