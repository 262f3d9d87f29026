#ifdef CK_BIRTHS
_Pragma("unroll") for (uint i = 0; i < CK_BIRTHS; i++) to->births[i] = from->births[i];
#endif
