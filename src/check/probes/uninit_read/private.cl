/* A private array, struct or variable whose address is taken has a bit for each of its bytes, which
 * is 1 while that is unset. CK_MARKS_OF gives the first word of those from the object's number, or
 * -1 if it has none. Where indices are constants, the compiler removes all of this. */
#ifdef CK_MARKS_OF

/* Marks are read and written in parts of up to 64, each of which lies in one word or two. So no
 * loop depends on an offset, and a usual access has no branch. */
CK_INLINE ulong ck_low_bits(uint count) {
    return ~0UL >> (64 - count);
}

CK_INLINE ulong ck_marks_at(const __private ulong *marks, uint offset, uint count) {
    uint shift = offset % 64;
    ulong low = marks[offset / 64], high = marks[(offset + count - 1) / 64];
    return (low >> shift | high << 1 << (63 - shift)) & ck_low_bits(count);
}

CK_INLINE void ck_put_bits(__private ulong *word, ulong bits, bool are_set) {
    *word = are_set ? *word | bits : *word & ~bits;
}

CK_INLINE void ck_put_marks(__private ulong *marks, uint offset, uint bytes, bool is_unset) {
    for (uint done = 0; done < bytes; done += 64) {
        uint at = offset + done, count = min(bytes - done, 64U), shift = at % 64;
        ulong bits = ck_low_bits(count);
        ck_put_bits(marks + at / 64, bits << shift, is_unset);
        ck_put_bits(marks + (at + count - 1) / 64, bits >> 1 >> (63 - shift), is_unset);
    }
}

CK_INLINE bool ck_is_unset(const __private ulong *marks, uint offset, uint bytes) {
    bool is_unset = true;
    for (uint done = 0; done < bytes; done += 64) {
        uint count = min(bytes - done, 64U);
        is_unset &= ck_marks_at(marks, offset + done, count) == ck_low_bits(count);
    }
    return is_unset;
}

CK_CHECK void ck_mark_private(CK_ITEM, uint number, uint offset, uint bytes, bool is_unset) {
    if (CK_MARKS_OF(number) >= 0)
        ck_put_marks(w->own.marks + CK_MARKS_OF(number), offset, bytes, is_unset);
}

/* A struct, with its padding and its spare members, is one lane: it counts if all of it is unset.
 */
CK_CHECK uint ck_private_taint(CK_ITEM, uint number, uint offset, uint bytes, uint lanes) {
    if (CK_MARKS_OF(number) < 0) return 0;
    const __private ulong *marks = w->own.marks + CK_MARKS_OF(number);
    uint missing = 0, size = bytes / lanes;
    if (bytes > 64) {
        for (uint i = 0; i < lanes; i++)
            missing |= ck_is_unset(marks, offset + i * size, size) << i;
    } else {
        ulong set = ~ck_marks_at(marks, offset, bytes);
        for (uint i = 0; i < lanes; i++)
            missing |= !(set >> i * size & ck_low_bits(size)) << i;
    }
    return missing ? missing << 8 | min(CK_FIRST_UNSET + number, (uint)CK_LAST_UNSET) : 0;
}

#endif
