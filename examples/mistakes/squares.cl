/* The result is a long, but the product is taken in int. It is right up to 46,340. */
kernel void squares(global long *out) {
    int i = get_global_id(0);
    out[i] = i * i;
}
