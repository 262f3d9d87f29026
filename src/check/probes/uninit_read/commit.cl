#ifdef CK_TAINTS
_Pragma("unroll") for (uint i = 0; i < CK_TAINTS; i++) to->taints[i] = from->taints[i];
#endif
