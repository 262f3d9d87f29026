uint epoch, local_epoch, global_epoch; /* barriers passed; and as of the last of each fence */
uint sub_epoch;
uint awaited;    /* see ck_start_copy */
ulong own_cells; /* a filter of the race words that it has written since the last barrier */
#if CK_JOURNAL
__private struct ck_journal *journal;
uint reads, writes;    /* that it has */
uint filter, granules; /* as in the ck_launch */
#endif
