/* This does not build. */
kernel void halve(global float *values) {
    values[get_global_id(0)] /= 2;
    values[0] = value[1];
}
