/** @file
 * The tables behind CADRE_IMPL_FOR, for up to 64 items and the blank after a last comma. Each row
 * follows from an earlier one. */
#ifndef CADRE_TYPED_FOR_EACH_H
#define CADRE_TYPED_FOR_EACH_H

/** @cond */

#define CADRE_IMPL_PICK(head, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15,    \
    a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, \
    a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, \
    a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, picked, ...)                       \
    picked

/* How many arguments follow the first. */
#define CADRE_IMPL_TAIL_COUNT(...)                                                                \
    CADRE_IMPL_PICK(__VA_ARGS__, 65, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50,  \
        49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28,   \
        27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, \
        3, 2, 1, 0, ~)

#define CADRE_IMPL_LAST_0(f, m, c, position, x) f(m, c, position, x)
#define CADRE_IMPL_LAST_1(...)

#define CADRE_IMPL_FOR_0(f, m, c, n, ...)
#define CADRE_IMPL_FOR_1(f, m, c, n, x, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_LAST_, CADRE_IMPL_IS_BLANK(x))(f, m, c, n - 1, x)
#define CADRE_IMPL_FOR_2(f, m, c, n, x, ...) \
    f(m, c, n - 2, x) CADRE_IMPL_FOR_1(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_3(f, m, c, n, x, ...) \
    f(m, c, n - 3, x) CADRE_IMPL_FOR_2(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_4(f, m, c, n, x, ...) \
    f(m, c, n - 4, x) CADRE_IMPL_FOR_3(f, m, c, n, __VA_ARGS__)

/* Four at a time, since each row copies all the items that it passes on. */
#define CADRE_IMPL_FOR_5(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 5, w) f(m, c, n - 4, x) f(m, c, n - 3, y) f(m, c, n - 2, z) \
        CADRE_IMPL_FOR_1(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_6(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 6, w) f(m, c, n - 5, x) f(m, c, n - 4, y) f(m, c, n - 3, z) \
        CADRE_IMPL_FOR_2(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_7(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 7, w) f(m, c, n - 6, x) f(m, c, n - 5, y) f(m, c, n - 4, z) \
        CADRE_IMPL_FOR_3(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_8(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 8, w) f(m, c, n - 7, x) f(m, c, n - 6, y) f(m, c, n - 5, z) \
        CADRE_IMPL_FOR_4(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_9(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 9, w) f(m, c, n - 8, x) f(m, c, n - 7, y) f(m, c, n - 6, z) \
        CADRE_IMPL_FOR_5(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_10(f, m, c, n, w, x, y, z, ...)                       \
    f(m, c, n - 10, w) f(m, c, n - 9, x) f(m, c, n - 8, y) f(m, c, n - 7, z) \
        CADRE_IMPL_FOR_6(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_11(f, m, c, n, w, x, y, z, ...)                        \
    f(m, c, n - 11, w) f(m, c, n - 10, x) f(m, c, n - 9, y) f(m, c, n - 8, z) \
        CADRE_IMPL_FOR_7(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_12(f, m, c, n, w, x, y, z, ...)                         \
    f(m, c, n - 12, w) f(m, c, n - 11, x) f(m, c, n - 10, y) f(m, c, n - 9, z) \
        CADRE_IMPL_FOR_8(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_13(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 13, w) f(m, c, n - 12, x) f(m, c, n - 11, y) f(m, c, n - 10, z) \
        CADRE_IMPL_FOR_9(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_14(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 14, w) f(m, c, n - 13, x) f(m, c, n - 12, y) f(m, c, n - 11, z) \
        CADRE_IMPL_FOR_10(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_15(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 15, w) f(m, c, n - 14, x) f(m, c, n - 13, y) f(m, c, n - 12, z) \
        CADRE_IMPL_FOR_11(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_16(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 16, w) f(m, c, n - 15, x) f(m, c, n - 14, y) f(m, c, n - 13, z) \
        CADRE_IMPL_FOR_12(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_17(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 17, w) f(m, c, n - 16, x) f(m, c, n - 15, y) f(m, c, n - 14, z) \
        CADRE_IMPL_FOR_13(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_18(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 18, w) f(m, c, n - 17, x) f(m, c, n - 16, y) f(m, c, n - 15, z) \
        CADRE_IMPL_FOR_14(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_19(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 19, w) f(m, c, n - 18, x) f(m, c, n - 17, y) f(m, c, n - 16, z) \
        CADRE_IMPL_FOR_15(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_20(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 20, w) f(m, c, n - 19, x) f(m, c, n - 18, y) f(m, c, n - 17, z) \
        CADRE_IMPL_FOR_16(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_21(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 21, w) f(m, c, n - 20, x) f(m, c, n - 19, y) f(m, c, n - 18, z) \
        CADRE_IMPL_FOR_17(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_22(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 22, w) f(m, c, n - 21, x) f(m, c, n - 20, y) f(m, c, n - 19, z) \
        CADRE_IMPL_FOR_18(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_23(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 23, w) f(m, c, n - 22, x) f(m, c, n - 21, y) f(m, c, n - 20, z) \
        CADRE_IMPL_FOR_19(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_24(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 24, w) f(m, c, n - 23, x) f(m, c, n - 22, y) f(m, c, n - 21, z) \
        CADRE_IMPL_FOR_20(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_25(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 25, w) f(m, c, n - 24, x) f(m, c, n - 23, y) f(m, c, n - 22, z) \
        CADRE_IMPL_FOR_21(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_26(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 26, w) f(m, c, n - 25, x) f(m, c, n - 24, y) f(m, c, n - 23, z) \
        CADRE_IMPL_FOR_22(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_27(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 27, w) f(m, c, n - 26, x) f(m, c, n - 25, y) f(m, c, n - 24, z) \
        CADRE_IMPL_FOR_23(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_28(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 28, w) f(m, c, n - 27, x) f(m, c, n - 26, y) f(m, c, n - 25, z) \
        CADRE_IMPL_FOR_24(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_29(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 29, w) f(m, c, n - 28, x) f(m, c, n - 27, y) f(m, c, n - 26, z) \
        CADRE_IMPL_FOR_25(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_30(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 30, w) f(m, c, n - 29, x) f(m, c, n - 28, y) f(m, c, n - 27, z) \
        CADRE_IMPL_FOR_26(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_31(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 31, w) f(m, c, n - 30, x) f(m, c, n - 29, y) f(m, c, n - 28, z) \
        CADRE_IMPL_FOR_27(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_32(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 32, w) f(m, c, n - 31, x) f(m, c, n - 30, y) f(m, c, n - 29, z) \
        CADRE_IMPL_FOR_28(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_33(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 33, w) f(m, c, n - 32, x) f(m, c, n - 31, y) f(m, c, n - 30, z) \
        CADRE_IMPL_FOR_29(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_34(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 34, w) f(m, c, n - 33, x) f(m, c, n - 32, y) f(m, c, n - 31, z) \
        CADRE_IMPL_FOR_30(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_35(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 35, w) f(m, c, n - 34, x) f(m, c, n - 33, y) f(m, c, n - 32, z) \
        CADRE_IMPL_FOR_31(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_36(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 36, w) f(m, c, n - 35, x) f(m, c, n - 34, y) f(m, c, n - 33, z) \
        CADRE_IMPL_FOR_32(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_37(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 37, w) f(m, c, n - 36, x) f(m, c, n - 35, y) f(m, c, n - 34, z) \
        CADRE_IMPL_FOR_33(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_38(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 38, w) f(m, c, n - 37, x) f(m, c, n - 36, y) f(m, c, n - 35, z) \
        CADRE_IMPL_FOR_34(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_39(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 39, w) f(m, c, n - 38, x) f(m, c, n - 37, y) f(m, c, n - 36, z) \
        CADRE_IMPL_FOR_35(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_40(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 40, w) f(m, c, n - 39, x) f(m, c, n - 38, y) f(m, c, n - 37, z) \
        CADRE_IMPL_FOR_36(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_41(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 41, w) f(m, c, n - 40, x) f(m, c, n - 39, y) f(m, c, n - 38, z) \
        CADRE_IMPL_FOR_37(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_42(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 42, w) f(m, c, n - 41, x) f(m, c, n - 40, y) f(m, c, n - 39, z) \
        CADRE_IMPL_FOR_38(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_43(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 43, w) f(m, c, n - 42, x) f(m, c, n - 41, y) f(m, c, n - 40, z) \
        CADRE_IMPL_FOR_39(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_44(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 44, w) f(m, c, n - 43, x) f(m, c, n - 42, y) f(m, c, n - 41, z) \
        CADRE_IMPL_FOR_40(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_45(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 45, w) f(m, c, n - 44, x) f(m, c, n - 43, y) f(m, c, n - 42, z) \
        CADRE_IMPL_FOR_41(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_46(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 46, w) f(m, c, n - 45, x) f(m, c, n - 44, y) f(m, c, n - 43, z) \
        CADRE_IMPL_FOR_42(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_47(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 47, w) f(m, c, n - 46, x) f(m, c, n - 45, y) f(m, c, n - 44, z) \
        CADRE_IMPL_FOR_43(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_48(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 48, w) f(m, c, n - 47, x) f(m, c, n - 46, y) f(m, c, n - 45, z) \
        CADRE_IMPL_FOR_44(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_49(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 49, w) f(m, c, n - 48, x) f(m, c, n - 47, y) f(m, c, n - 46, z) \
        CADRE_IMPL_FOR_45(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_50(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 50, w) f(m, c, n - 49, x) f(m, c, n - 48, y) f(m, c, n - 47, z) \
        CADRE_IMPL_FOR_46(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_51(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 51, w) f(m, c, n - 50, x) f(m, c, n - 49, y) f(m, c, n - 48, z) \
        CADRE_IMPL_FOR_47(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_52(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 52, w) f(m, c, n - 51, x) f(m, c, n - 50, y) f(m, c, n - 49, z) \
        CADRE_IMPL_FOR_48(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_53(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 53, w) f(m, c, n - 52, x) f(m, c, n - 51, y) f(m, c, n - 50, z) \
        CADRE_IMPL_FOR_49(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_54(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 54, w) f(m, c, n - 53, x) f(m, c, n - 52, y) f(m, c, n - 51, z) \
        CADRE_IMPL_FOR_50(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_55(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 55, w) f(m, c, n - 54, x) f(m, c, n - 53, y) f(m, c, n - 52, z) \
        CADRE_IMPL_FOR_51(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_56(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 56, w) f(m, c, n - 55, x) f(m, c, n - 54, y) f(m, c, n - 53, z) \
        CADRE_IMPL_FOR_52(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_57(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 57, w) f(m, c, n - 56, x) f(m, c, n - 55, y) f(m, c, n - 54, z) \
        CADRE_IMPL_FOR_53(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_58(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 58, w) f(m, c, n - 57, x) f(m, c, n - 56, y) f(m, c, n - 55, z) \
        CADRE_IMPL_FOR_54(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_59(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 59, w) f(m, c, n - 58, x) f(m, c, n - 57, y) f(m, c, n - 56, z) \
        CADRE_IMPL_FOR_55(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_60(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 60, w) f(m, c, n - 59, x) f(m, c, n - 58, y) f(m, c, n - 57, z) \
        CADRE_IMPL_FOR_56(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_61(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 61, w) f(m, c, n - 60, x) f(m, c, n - 59, y) f(m, c, n - 58, z) \
        CADRE_IMPL_FOR_57(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_62(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 62, w) f(m, c, n - 61, x) f(m, c, n - 60, y) f(m, c, n - 59, z) \
        CADRE_IMPL_FOR_58(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_63(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 63, w) f(m, c, n - 62, x) f(m, c, n - 61, y) f(m, c, n - 60, z) \
        CADRE_IMPL_FOR_59(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_64(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 64, w) f(m, c, n - 63, x) f(m, c, n - 62, y) f(m, c, n - 61, z) \
        CADRE_IMPL_FOR_60(f, m, c, n, __VA_ARGS__)
#define CADRE_IMPL_FOR_65(f, m, c, n, w, x, y, z, ...)                          \
    f(m, c, n - 65, w) f(m, c, n - 64, x) f(m, c, n - 63, y) f(m, c, n - 62, z) \
        CADRE_IMPL_FOR_61(f, m, c, n, __VA_ARGS__)

/* The tables behind CADRE_IMPL_PASS. */
#define CADRE_IMPL_PASS_0(f, ...)
#define CADRE_IMPL_PASS_1(f, a, ...) f a
#define CADRE_IMPL_PASS_2(f, a, b, ...) f a f b
#define CADRE_IMPL_PASS_3(f, a, b, c, ...) f a f b f c
#define CADRE_IMPL_PASS_4(f, a, b, c, d, ...) f a f b f c f d
#define CADRE_IMPL_PASS_5(f, a, b, c, d, e, ...) f a f b f c f d f e
#define CADRE_IMPL_PASS_6(f, a, b, c, d, e, g, ...) f a f b f c f d f e f g
#define CADRE_IMPL_PASS_7(f, a, b, c, d, e, g, h, ...) f a f b f c f d f e f g f h
#define CADRE_IMPL_PASS_8(f, a, b, c, d, e, g, h, i, ...) f a f b f c f d f e f g f h f i
#define CADRE_IMPL_PASS_9(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_1(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_10(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_2(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_11(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_3(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_12(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_4(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_13(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_5(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_14(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_6(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_15(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_7(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_16(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_8(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_17(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_9(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_18(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_10(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_19(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_11(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_20(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_12(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_21(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_13(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_22(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_14(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_23(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_15(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_24(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_16(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_25(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_17(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_26(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_18(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_27(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_19(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_28(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_20(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_29(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_21(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_30(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_22(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_31(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_23(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_32(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_24(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_33(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_25(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_34(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_26(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_35(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_27(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_36(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_28(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_37(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_29(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_38(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_30(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_39(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_31(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_40(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_32(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_41(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_33(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_42(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_34(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_43(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_35(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_44(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_36(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_45(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_37(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_46(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_38(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_47(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_39(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_48(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_40(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_49(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_41(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_50(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_42(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_51(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_43(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_52(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_44(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_53(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_45(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_54(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_46(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_55(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_47(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_56(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_48(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_57(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_49(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_58(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_50(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_59(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_51(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_60(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_52(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_61(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_53(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_62(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_54(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_63(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_55(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_64(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_56(f, __VA_ARGS__)
#define CADRE_IMPL_PASS_65(f, a, b, c, d, e, g, h, i, ...) \
    f a f b f c f d f e f g f h f i CADRE_IMPL_PASS_57(f, __VA_ARGS__)

/** @endcond */

#endif
