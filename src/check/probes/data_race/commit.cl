#if CK_JOURNAL
to->reads = from->reads;
#endif
