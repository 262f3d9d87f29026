kernel void add(global const int *x, global const int *y, global int *z) {
    size_t i = get_global_id(0);
    z[i] = x[i] + y[i];
}
