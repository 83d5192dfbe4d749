/* Stands in for Microsoft's header when clang checks an example in its MSVC mode. */
#ifdef __cplusplus
extern "C" {
#endif
extern struct stream *stderr;
int fprintf(struct stream *to, const char *format, ...);
int printf(const char *format, ...);
#ifdef __cplusplus
}
#endif
