/* The least that a driver must build, for the variants that need wgmma to be chosen. */
kernel void try_wgmma(global int *unused) {
    END_PRODUCTS();
}
